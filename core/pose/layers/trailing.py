"""Lay a long tail along the way that the body has come, and a long neck along the way that it will go."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...math import DEGREE, Array, Z, dot, from_rotvec, inverse, length, rotate, smoothstep, to_rotvec, unit
from ...math.curves import at, index_of, rotations_at, running_sum, soft_limit
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

# All tuned. Lengths are in leg lengths.
_LONG = (0.8, 1.8)  # of a chain, seen from above, over which it comes to follow the way
_LOW = (1.0, 0.4)  # its mean height, over which it comes to follow fully
_CARRIED_SHARE = 0.5  # of the way's bends and slopes, that a chain which is carried high takes
_SHARPEST = 75 * DEGREE  # at the tip
_SMOOTHING = 0.5  # cycles
_NUDGE = 0.3  # along the way, over which its slope is measured


def trailing_layers(style: Style) -> list[Layer]:
    character, size, layers = style.character, style.character.leg_length, []
    chains = [(tail.bones, style.settings.tail, -1) for tail in character.tails]
    for bones, weight, row in chains + ([(character.neck.bones, style.settings.head, 0)] if character.neck else []):
        points = np.vstack([character.posture.heads[bones], character.posture.points_of(bones[-1:]).mean(0)])
        lying = _CARRIED_SHARE + (1 - _CARRIED_SHARE) * smoothstep(points[:, 2].mean() / size, *_LOW)
        share = float(smoothstep(np.ptp(points[:, 0]) / size, *_LONG) * lying)
        follow = partial(_follow, bones, character.backbone.rows[row], (points[1:, 0] + points[:-1, 0]) / 2, share)
        layers.append(Layer(bones, weight * share, follow))
    return [] if style.is_take else layers


def _follow(
    bones: list[int], legs: list[int], places: Array, share: float, pose: Pose, rhythm: Rhythm, bob: Array
) -> None:
    """Turn each bone as the nearest row of `legs` is turned when it passes that bone's place along the body."""
    character, plan = pose.character, pose.plan
    way, frames = plan.trajectory.homes[:, legs].mean(1), plan.trajectory.home_rotations[:, legs[0]]
    way = way - Z * sum(flight.arc(plan.times)[:, None] for flight in plan.flights)  # a jump is no slope
    moves, nudge = np.diff(way, axis=0), _NUDGE * character.leg_length
    onward = dot(moves, frames[1:, :, 0])
    if plan.loop or onward.sum() < max(length(moves).sum() / 2, nudge):  # it does not go the way that it faces
        return
    travelled = np.maximum.accumulate(running_sum(onward))
    stations = travelled[:, None] + np.append(0, places - character.homes[legs, 0].mean())
    # Past the ends of the walk, the way is taken to go on as it does there.
    stations = np.clip(stations, 0, travelled[-1])
    rows = index_of(travelled + np.arange(len(way)) * 1e-9 * nudge, stations + np.multiply.outer((0, -1, 1), [[nudge]]))
    rows[0, :, 0] = np.arange(len(way))
    there, chord = at(frames, rows[0]), at(way, rows[2]) - at(way, rows[1])
    slopes = np.arcsin(dot(unit(chord), unit(there[..., 2])))
    turns = to_rotvec(inverse(frames)[:, None] @ rotations_at(frames, rows[0, :, 1:]))
    turns[..., 1] -= slopes[:, 1:] - slopes[:, :1] * (not character.backbone.one_row)
    turns = rhythm.time.smooth(soft_limit(turns, _SHARPEST), _SMOOTHING) * share
    before = np.eye(3)
    for bone, turn in zip(bones, from_rotvec(rotate(frames[:, None], turns)).swapaxes(0, 1), strict=True):
        pose.swing(bone, turn @ inverse(before))
        before = turn
