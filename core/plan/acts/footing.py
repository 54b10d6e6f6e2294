"""The footsteps of the user's own motion: an act's on the actual ground, and those of locked frames."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...analysis.footfalls import runs_of
from ...errors import FootfallError
from ...gait.footsteps import Footsteps, locate
from ...gait.schedule import GaitSchedule
from ...math import Array, Z, axis_angle, length, rotate, smoothstep
from ...math.curves import running_sum
from ...math.filters import smooth
from ...styles.acts.fitting import at_rate, turned_on_the_spot
from ...styles.acts.model import Act
from ..guides import Locked
from ..plan import Played, Trajectory, rigid_homes
from ..stepping.steps import Steps
from ..terrain.footholds import REACH_SLACK, FootholdQueries, Footholds, find_footholds, level_footholds
from ..walker import Walker

# All tuned. Lengths are in leg lengths.
_OUTSIDE = 0.25  # seconds before an act and after it, in which a foot that it has in the air lifts and lands
_DEEPEST_DROP = 1.5  # under a foot's last footprint, that its next is looked for
_GOOD_ENOUGH = 0.2  # a penalty that is not worth moving a foot from where the clip has it
_GROUND_SMOOTHING = 0.3  # seconds over which the trajectory follows the ground under the feet


def act_steps(walker: Walker, played: Played, position: Array, rotation: Array, heights: Array) -> Steps:
    """Return an act's steps from this place, at which the feet stand at these `heights` (legs,).

    A foot that is in the air at either end of it has a footprint outside its frames.
    """
    act, character = played.act, walker.character
    rotations = rotation @ axis_angle(Z, act.path[:, 2])
    positions = position + rotate(rotation, act.path * (1, 1, 0) * walker.leg_length)
    soles, turns = positions[:, None] + rotate(rotations[:, None], act.soles(character)), act.foot_turns
    leg, land, lift = np.array(runs_of(np.pad(act.down, ((1, 1), (0, 0)), constant_values=True))).T
    first, last = np.clip(land - 1, 0, act.last), np.clip(lift - 2, 0, act.last)
    frames = anchor_frames(land - 1, lift - 2, act.last)
    own = turns[frames, leg]
    yaws = np.arctan2(-own[:, 0, 1], own[:, 1, 1]) * character.has_foot[leg]
    ends = np.column_stack([first, last])
    hips = positions[ends] + rotate(rotations[ends], character.hips[leg, None])
    footholds = _on_the_ground(
        walker, leg, first, soles[frames, leg], rotations[frames] @ axis_angle(Z, yaws), hips, heights
    )
    if not footholds.found[(land <= act.last + 1) & (lift > 1)].all():
        raise FootfallError(
            f"'{act.name}' puts a foot where there is nothing to stand on, at the mark '{played.mark}'. "
            "Move the mark or turn it, so that the clip has room."
        )
    footholds.penalty[~footholds.found] = 0

    lands = np.where(land == 0, -np.inf, (land - 1) / walker.fps + _OUTSIDE * (land > act.last + 1))
    lifts = (lift - 2) / walker.fps - _OUTSIDE * (lift == 1)
    leaves = np.where(land == 0, -np.inf, np.roll(lifts, 1))
    prints = Footsteps(
        leg, lands, np.where(lift > act.last + 2, np.inf, lifts), footholds.position, footholds.rotation, hips
    )
    ground = along_steps(prints, np.arange(act.last + 1) / walker.fps, footholds.position)[..., 2].mean(1)
    ground = smooth(ground, _GROUND_SMOOTHING * walker.fps)
    positions[:, 2] += ground - ground[0]
    gait = GaitSchedule.steady(walker.cycle, act.last + 1)
    trajectory = _through(walker, positions, rotations)
    return Steps(trajectory, walker.cycle, gait, leg, leaves, lands, footholds, acts=(replace(played, first=0),))


def own_turn(walker: Walker, act: Act, angle: float) -> Steps:
    """Return the steps of the user's turn, fitted to an angle, from where the idle stands to where it then does."""
    character, act = walker.character, at_rate(turned_on_the_spot(act, angle), walker.fps)
    heights = np.full(walker.legs, character.origin[2])
    steps = act_steps(walker, Played(act, 0), character.origin, character.axes, heights)
    for ends, frame in ((np.isinf(steps.lift), -1), (np.isinf(steps.land), 0)):
        steps.footholds.rotation[ends] = facing = steps.trajectory.rotation[frame]
        steps.footholds.position[ends] = character.origin + rotate(facing, walker.standing_homes)
    return steps


def locked_steps(walker: Walker, locked: Locked) -> Steps:
    own, trajectory = locked.steps, _through(walker, locked.position, locked.rotation)
    leave = np.where(np.roll(own.followed, 1), np.roll(own.lift, 1), -np.inf)
    footholds = level_footholds(walker, own.position.copy(), own.rotation.copy())
    gait = GaitSchedule.steady(walker.cycle, locked.last + 1)
    return Steps(trajectory, walker.cycle, gait, own.leg, leave, np.where(np.isinf(leave), leave, own.land), footholds)


def anchor_frames(land: Array, lift: Array, last: int) -> Array:
    """Return the frame on which each contact's foot is right on its footprint: an end of the act, or its middle."""
    return np.where(
        land <= 0, 0, np.where(lift >= last, last, np.clip(land, 0, last) / 2 + np.clip(lift, 0, last) / 2)
    ).astype(int)


def along_steps(steps: Footsteps, times: Array, values: Array) -> Array:
    """Return a vector of each step on every frame (frames, legs, 3). In the air it eases to the next step's."""
    contacts = locate(steps, times, int(steps.leg.max()) + 1)
    return (
        values[contacts.step]
        + (values[contacts.coming] - values[contacts.step]) * smoothstep(contacts.swing)[..., None]
    )


def _through(walker: Walker, position: Array, rotation: Array) -> Trajectory:
    homes, turns = rigid_homes(position, rotation, walker.cycle.homes)
    progress = running_sum(length(np.diff(homes, axis=0)).max(1))
    speed, ones = np.gradient(progress) * walker.fps, np.ones(len(position))
    return Trajectory(position, rotation, homes, turns, progress, speed, ones, walker.cycle_frames, hip_turn=0 * ones)


def _on_the_ground(
    walker: Walker, legs: Array, lands: Array, spots: Array, rotations: Array, hips: Array, heights: Array
) -> Footholds:
    """Return the footholds at these spots, seen from above. Each is looked for from the height of the one before."""
    spots, size, heights = spots.copy(), walker.leg_length, heights.copy()
    for step in np.argsort(lands, kind="stable").tolist():
        top = np.append(spots[step, :2], max(heights[legs[step]], heights.mean()) + walker.ray_height)
        hits = walker.ground.cast(top[None], -Z, walker.ray_height + _DEEPEST_DROP * size)
        spots[step, 2] = heights[legs[step]] = hits.point[0, 2] if hits.found[0] else heights[legs[step]]
    hips[..., 2] = (spots[:, 2] + walker.low_hips[legs, 2])[:, None]
    reach = np.maximum(walker.reaches[legs], length(hips - spots[:, None]).max(1) + REACH_SLACK * size)
    enough = np.full(len(legs), _GOOD_ENOUGH * size)
    return find_footholds(
        walker, FootholdQueries(legs, lands / walker.fps, spots, rotations, hips, reach, spots, enough)
    )
