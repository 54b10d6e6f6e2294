"""How well a clip keeps its feet planted, measured on the skinned soles."""

from __future__ import annotations

import numpy as np

from ..clip import Clip, Quality
from ..math import Array, dot, inverse, length
from ..plan.contacts import locate

_TOUCH = 0.01  # of leg length
_NEAR_FLOOR = 0.25  # of leg length
_MOST_VERTICES = 300
_POOR = {
    "slide": (1.5, "Planted feet slide by {:.1f}% of a leg's length. Shorten the stride or check the legs' bones."),
    "sink": (1.5, "Legs sink into the ground by {:.1f}% of a leg's length. Check the legs' feet and joint limits."),
    "overreach": (1.5, "A leg falls short of its foot by {:.1f}% of its length. Shorten the stride or the step."),
    "seam": (0.05, "The loop jumps by {:.2f}% of a leg's length. Check what else moves the rig."),
}


def measure(clip: Clip, rotations: Array, heads: Array) -> Quality:
    """The quality of these poses of the clip: its own, or those that a rig really takes."""
    character, steps = clip.character, clip.plan.steps
    contacts = locate(steps, clip.plan.times[clip.plan.keep or slice(None)], len(character.sides))
    positions, axes = steps.position[contacts.step], steps.rotation[contacts.step]
    turning, moving = clip.travel[:, :3, :3], clip.travel[:, :3, 3]
    if not clip.root_motion:
        positions, axes = (positions - moving[:, None]) @ turning, inverse(turning)[:, None] @ axes
    probes, size = character.figure.probes, character.leg_length
    turns = rotations[:, probes.bones] @ inverse(character.figure.posture.turns[probes.bones])
    points = probes.skinned(turns, heads[:, probes.bones], positions, axes)

    down, step, lowest = contacts.down, contacts.step, points[:, :, 2].min(-1)
    climbs = dot(np.roll(steps.position, -1, 0) - steps.position, steps.rotation[..., 2])
    sink = -lowest.min(where=down | (np.abs(climbs[step]) < 1e-6 * size), initial=0)
    hover = lowest.max(where=down, initial=0)
    frames, legs = np.nonzero(down[1:] & down[:-1] & (step[1:] == step[:-1]))
    before = points[frames, legs]
    moves = points[frames + 1, legs, :2] - before[:, :2]
    touching = before[:, 2] <= np.maximum(lowest[frames, legs, None], 0) + _TOUCH * size
    stillest = np.sqrt(np.where(touching, moves[:, 0] ** 2 + moves[:, 1] ** 2, np.inf).min(1))
    slide = np.bincount(step[frames, legs], stillest).max(initial=0)

    percent = 100 / character.leg_length
    overreach = max(clip.quality.overreach, float(hover) * percent)
    return Quality(
        float(slide) * percent,
        max(abs(float(sink)), _limb_sink(clip, rotations, heads)) * percent,
        overreach,
        _seam(clip, heads) * percent,
    )


def _limb_sink(clip: Clip, rotations: Array, heads: Array) -> float:
    """How far the skin above the feet goes below a level floor. Only a leg with a joint near the floor can."""
    character, skeleton = clip.character, clip.character.skeleton
    limbs = [bone for leg in character.figure.legs for bone in leg.bones[: leg.sole.foot]]
    floor = character.anatomy.ground
    if not clip.loop or heads[:, limbs, 2].min() > floor + _NEAR_FLOOR * character.leg_length:
        return 0.0
    vertices = skeleton.vertices_of(limbs)
    vertices = vertices[:: len(vertices) // _MOST_VERTICES + 1]
    bones, frames = skeleton.skin.bones[vertices], slice(None, None, len(heads) // 12 + 1)
    offsets = skeleton.skin.points[vertices, None] - skeleton.heads[bones]
    heights = dot(rotations[frames, :, 2][:, bones], offsets) + heads[frames, :, 2][:, bones]
    return floor - float((heights * skeleton.skin.weights[vertices]).sum(-1).min(initial=floor))


def _seam(clip: Clip, heads: Array) -> float:
    if not clip.loop:
        return 0.0
    bones = np.flatnonzero(clip.turned)
    first, last = heads[0, bones], heads[-1, bones]
    if clip.root_motion:
        move = clip.travel[-1] @ np.linalg.inv(clip.travel[0])
        first = first @ move[:3, :3].T + move[:3, 3]
    return float(length(last - first).max())


def complaints(quality: Quality) -> list[str]:
    """A warning for each figure that is poor."""
    return [
        text.format(getattr(quality, name)) for name, (most, text) in _POOR.items() if getattr(quality, name) > most
    ]
