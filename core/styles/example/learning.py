"""Learn an example from any animation, after Johansen's semi-procedural locomotion (2009)."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ...analysis import Analysis, analyse_moves, best_move
from ...analysis.contacts import sole_points
from ...analysis.cycles import body_path, yaw_of
from ...analysis.footfalls import cycle_timing
from ...errors import FootfallError
from ...math import DEGREE, Array, Z, axis_angle, length, rotate, smoothstep, unit
from ...math.curves import bump
from ...rig.animation import Animation, Channel
from ...rig.character import Character
from ...rig.foot_pivots import rolled_ankles
from ..base_pose import ankles_of
from .channels import Channels
from .model import Example, Roles
from .tracks import (
    PATH,
    PITCH,
    TOE_PITCH,
    Tracks,
    closed,
    closed_moves,
    foot_rolls,
    in_creature_space,
    local_moves,
    posed,
)

# All tuned.
_SHORTEST_STRIDE = 0.1  # leg lengths; a clip with a shorter stride steps on the spot
_OWN_PLACE = 0.3  # leg lengths; a clip in place that is farther from where the rig rests was made somewhere else
_CAPTURE_ASKEW = 25 * DEGREE  # a take that travels this near to straight ahead, back or aside is straightened
_LOOP_ASKEW = 8 * DEGREE  # the same for a loop, which an artist aims more exactly
_WALKING_DUTY = 0.45  # above this a foot stays down until the frame on which it is seen to lift
_LONGEST_DUTY = 0.9  # share of the cycle; every foot of a walk gets some time in the air


def learn(
    character: Character,
    animation: Animation,
    name: str,
    channels: Mapping[Channel, Array] = {},
    analysis: Analysis | None = None,
) -> Example:
    """Return the best cycle of an animation's best move, or all of that as an idle if it takes no steps.

    `analysis` is that move's, if it is known already.
    """
    analysis = analysis or best_move([move for _, move in analyse_moves(character, animation)])
    if analysis.steps and analysis.cycle is None:
        raise FootfallError(
            f"The steps of '{name}' never repeat, so it has no cycle to learn. "
            "Choose a clip, or frames of it, in which every foot steps and comes back to the same pose."
        )
    span = analysis.cycle or range(len(analysis.walked.heads))
    frames = np.resize(span, max(len(span), 2))  # a single pose is an idle too
    cycle = analysis.walked.part(frames)
    # A cycle that climbs is learned as if it were level.
    start, end = analysis.rises[frames[[0, -1]]].mean(1)
    floors = analysis.floor + np.linspace(start, end, len(frames))
    position, rotation, travel = _trajectory(character, analysis, cycle, floors)
    size, stride = character.leg_length, float(length(travel)) / character.leg_length
    if analysis.steps and stride < _SHORTEST_STRIDE:
        raise FootfallError(
            f"'{name}' steps on the spot, so it has no stride to learn. Choose a clip that walks or runs."
        )

    bones = closed_moves(local_moves(character, *in_creature_space(character, cycle, position, rotation)))
    turns, heads = posed(character.parents, character.posture.heads / size, bones)
    feet = foot_rolls(character, turns)[:-1]
    ankles = ankles_of(character, turns, heads * size)[:-1]
    probes = sole_points(character, cycle)
    lowest = closed(probes[:, :, 2].min(-1) - floors[:, None])[:-1]
    count = len(feet)
    ahead = np.diff(probes.mean(-1), axis=0) @ unit(position[-1] - position[0]) / size
    phases, duties = cycle_timing(analysis.planted[frames[:-1]], ahead)
    lands, stances = (
        np.rint(phases * count).astype(int),
        np.rint(duties * count).astype(int) - (duties.mean() < _WALKING_DUTY),
    )
    stances = np.clip(stances, 1, _LONGEST_DUTY * count).astype(int) if analysis.steps else np.full(len(lands), count)
    since = (np.arange(count)[:, None] - lands) % count
    swing = np.maximum(since - stances, 0) / np.maximum(count - stances, 1)

    soles = ankles - rolled_ankles(character.pivots, feet[..., PITCH], feet[..., TOE_PITCH], bump(swing))
    soles[..., 2] = np.minimum(soles[..., 2], lowest)
    down, legs = since <= stances, np.arange(len(lands))
    homes = (soles * down[..., None]).sum(0) / down.sum(0)[:, None] * (1, 1, 0)
    over_ground = soles + np.multiply.outer(since / count, travel)
    lifted, landed = over_ground[(lands + stances) % count, legs], over_ground[lands % count, legs] + travel
    feet[..., PATH] = (
        (over_ground - lifted - (landed - lifted) * smoothstep(swing)[..., None]) * ~down[..., None] / size
    )
    return Example(
        name=name,
        gait=analysis.gait,
        roles=Roles.of(character),
        seconds=cycle.seconds,
        stride=stride,
        direction=float(np.arctan2(travel[1], travel[0])),
        phases=lands / count,
        duties=stances / count,
        homes=homes / size,
        channels=Channels.of(channels, analysis.first + frames),
        tracks=Tracks(bones[:-1], feet),
    )


def _trajectory(
    character: Character, analysis: Analysis, cycle: Animation, floors: Array
) -> tuple[Array, Array, Array]:
    """Return the even trajectory under a cycle (positions and rotations), and its travel in creature space."""
    hips, yaw = body_path(character, cycle)
    share, moved = np.linspace(0, 1, len(hips)), (hips[-1] - hips[0]) * (1, 1, 0)
    in_place = analysis.in_place
    # A loop was made facing along one of the rig's axes. A take faces wherever it has got to.
    turning = (
        0 * yaw + _quarter_turn(character, cycle, yaw)
        if in_place or (analysis.loop and abs(yaw[-1] - yaw[0]) < _LOOP_ASKEW)
        else closed(yaw).mean() + yaw - closed(yaw)
    )
    travel = axis_angle(Z, -turning.mean()) @ character.axes.T @ moved * analysis.steps
    direction = np.arctan2(travel[1], travel[0])
    askew = (direction + np.pi / 4) % (np.pi / 2) - np.pi / 4
    askew *= abs(askew) < (_LOOP_ASKEW if analysis.loop else _CAPTURE_ASKEW)
    rotation = character.axes @ axis_angle(Z, turning + askew * (not in_place))
    position = character.origin + np.outer(share, moved)
    apart = (hips - position - rotate(rotation, character.hips.mean(0))).mean(0)
    if not in_place or length(apart[:2]) > _OWN_PLACE * character.leg_length:
        position += apart
    position[:, 2] = floors
    return position, rotation, axis_angle(Z, -askew) @ travel


def _quarter_turn(character: Character, cycle: Animation, yaw: Array) -> float:
    """Return the quarter turns by which a whole loop faces away from the rig. In a sidestep only the hips turn."""
    index, anatomy = character.skeleton.index, character.anatomy
    top = index[anatomy.head or (anatomy.body, *anatomy.spine)[-1]]
    hips, head = np.rint(np.array([yaw, yaw_of(character, cycle, [top])]).mean(1) / (np.pi / 2))
    return float(hips * np.pi / 2) if (hips - head) % 4 == 0 else 0.0
