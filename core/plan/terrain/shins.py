"""Keep shins, hocks and elbows out of obstacles.

Where a leg will be depends on the whole body, so the pipeline poses the creature, and this looks at it and moves
the footprints and swings at fault.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...gait.footsteps import locate
from ...math import Array, dot, length, reject, rotate, unit
from ...math.ground import cast_between
from ...rig.animation import Animation
from ..plan import Plan
from ..stepping.steps import Steps
from ..walker import Walker
from .footholds import Footholds, find_footholds, foothold_queries

# All tuned. Lengths are in leg lengths.
_SKIN = 0.012  # room to keep round the skin
_SOLE = 0.07  # skin this close to the sole belongs to the foot, which is meant to touch
_HIP = 0.25  # and skin this close to the hip goes with the body
_DEEP = 3 * _SKIN
_MID_SWING = (0.25, 0.75)  # outside it, a graze is the nearer footprint's fault too
_NUDGE, _FARTHEST_NUDGE = 0.07, 0.21
_LEAST_NUDGE = 0.4  # of it
_NUDGE_SLACK, _STRETCH, _CROUCH = 0.02, 1.03, 0.1  # a nudged foot may be this many reaches away, and a crouch more
_WORSE_FOOTHOLD = 0.3  # the penalty that is worth paying to be rid of a graze
_SLICE = 0.1
_AROUND = np.array([[1.0, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, -1]])


@dataclass(frozen=True, eq=False)
class Grazes:
    standing: Array  # (steps, 3) the way to move each footprint, or zero
    swinging: Array  # (steps,) bool: the swing that arrives here
    deep: Array  # (steps,) bool: the skin itself goes in, not only the room round it
    depth: float  # summed over all frames


def find_grazes(walker: Walker, plan: Plan, animation: Animation, suspects: Array) -> Grazes:
    """Look at the swings that arrive at the suspect steps (steps,), and at the stances on either side."""
    contacts = locate(plan.steps, plan.times, walker.legs)
    watched = suspects[np.minimum(contacts.step + 1, len(suspects) - 1)] | (contacts.down & suspects[contacts.step])
    standing, swinging = np.zeros((len(suspects), 3)), np.zeros(len(suspects), bool)
    deep, total = swinging.copy(), 0.0
    for leg in range(walker.legs):
        frames = np.flatnonzero(watched[:, leg])
        bones, offsets = _probes(walker, leg)
        joints = animation.heads[frames[:, None], bones]
        skin = joints + rotate(animation.rotations[frames[:, None], bones], offsets)
        hits = cast_between(walker.ground, joints, skin, plan.times[frames, None])
        depths = np.maximum(length(skin - joints) - hits.distance, 0).max(axis=1, initial=0)
        total += float(depths.sum())
        for row in np.flatnonzero(hits.found.any(axis=1)):
            frame, touch = frames[row], hits.point[row][hits.found[row]].mean(axis=0)
            share, left, coming = contacts.swing[frame, leg], contacts.step[frame, leg], contacts.coming[frame, leg]
            if contacts.down[frame, leg] or (walker.legs > 2 and not _MID_SWING[0] < share < _MID_SWING[1]):
                step = left if contacts.down[frame, leg] or share < 0.5 else coming
                away = reject(plan.steps.position[step] - touch, plan.steps.rotation[step][:, 2])
                standing[step] += unit(away)
            if not contacts.down[frame, leg]:
                swinging[coming] = True
            deep[left if contacts.down[frame, leg] else coming] |= depths[row] > _DEEP * walker.leg_length
    return Grazes(unit(standing), swinging, deep, total)


def step_aside(walker: Walker, steps: Steps, grazes: Grazes, fixed: Array) -> Footholds:
    """Move each grazing footprint a little away, where there is a sound foothold. `fixed` steps stay."""
    rows = np.setdiff1d(np.flatnonzero(grazes.standing.any(axis=1)), fixed)
    footholds, away = steps.footholds, grazes.standing[rows] * _NUDGE * walker.leg_length
    spans = np.column_stack([steps.land[rows], steps.lift[rows]]) * walker.fps
    queries = foothold_queries(walker, steps.trajectory, steps.leg[rows], spans[:, 0], spans)
    here = footholds.position[rows]
    max_reach = np.maximum(
        queries.max_reach,
        length(queries.anchors - (here + away)[:, None]).max(axis=1) - _NUDGE_SLACK * walker.leg_length,
    )
    max_reach = np.minimum(
        max_reach, _STRETCH * queries.max_reach + _CROUCH * walker.leg_length * (1 - walker.character.sprawl)
    )
    found = find_footholds(
        walker, replace(queries, home=here + away, max_reach=max_reach, beyond=here + _LEAST_NUDGE * away)
    )
    sound = found.penalty <= footholds.penalty[rows] + _WORSE_FOOTHOLD * walker.leg_length
    sound &= dot(found.position - here, away) > 0
    sound &= length(found.position - here) < _FARTHEST_NUDGE * walker.leg_length
    position, rotation = footholds.position.copy(), footholds.rotation.copy()
    position[rows[sound]], rotation[rows[sound]] = found.position[sound], found.rotation[sound]
    return replace(footholds, position=position, rotation=rotation)


def _probes(walker: Walker, leg: int) -> tuple[Array, Array]:
    """Return outer points of the leg's skin: each one's bone (probes,), and its offset from that bone at rest."""
    character, size = walker.character, walker.leg_length
    skeleton, shape = character.skeleton, character.legs[leg]
    bones, offsets = [np.zeros(0, int)], [np.zeros((0, 3))]
    for bone in shape.bones[: max(shape.sole.foot, 1)]:
        vertices = skeleton.vertices_of([bone])
        posed = character.posture.points[vertices]
        kept = (length(posed - shape.sole.middle) > _SOLE * size) & (length(posed - character.hips[leg]) > _HIP * size)
        vertices, posed = vertices[kept], posed[kept]
        slices = (length(posed - character.posture.heads[bone]) / (_SLICE * size)).astype(int)
        for each in np.unique(slices):
            part = np.flatnonzero(slices == each)
            outer = part[np.unique((posed[part] @ _AROUND.T).argmax(axis=0))]
            points = skeleton.skin.points[vertices[outer]]
            bones.append(np.full(len(outer), bone))
            offsets.append(points - skeleton.heads[bone] + unit(points - points.mean(axis=0)) * _SKIN * size)
    return np.concatenate(bones), np.vstack(offsets)
