"""Keep the skin itself still on the ground.

Real soles are rounded and blend between bones, so rolling a foot about ideal pivots leaves a little
slip and sink. This measures both on the skinned sole and moves the ankle to cancel them.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Array, ramp, turn
from ..plan import Plan
from ..quality import sole_points
from .feet import Feet
from .pose import Pose
from .timeline import Timeline


def grip(pose: Pose, plan: Plan, time: Timeline, feet: Feet) -> Array:
    """The move (frames, legs, 3) that each ankle needs, world space."""
    down, frames = feet.contacts.down, np.arange(time.frames)
    lowest, slip = np.empty(down.shape), np.zeros((*down.shape, 2))
    for leg, shape in enumerate(pose.stance.figure.legs):
        bones = shape.sole.carriers.tolist()
        rotations = np.stack([pose.rotation(bone) for bone in bones], 1)
        heads = np.stack([pose.head(bone) for bone in bones], 1)
        points = sole_points(shape.sole.probes, rotations, heads, feet.soles[:, leg], feet.level[:, leg])
        touching = points[:, 2].argmin(1)
        lowest[:, leg] = points[frames, 2, touching]
        for probe in (touching[:-1], touching[1:]):
            slip[1:, leg] += (points[frames[1:], :2, probe] - points[frames[:-1], :2, probe]) / 2
    planted = down[1:] & down[:-1] & (feet.contacts.step[1:] == feet.contacts.step[:-1])
    slip[1:] *= planted[..., None]

    # A contact that spans a loop's end is one contact, so work on the loop with a copy on each side.
    reach = time.frames - 1 if time.loop else 0
    if time.loop:
        slip[0] = slip[-1]
        slip -= slip[1:].mean(0) * down.all(0)[:, None]
    down, lowest, slip, swing = (time.padded(each, reach) for each in (down, lowest, slip, feet.contacts.swing))
    rows, legs = np.arange(len(down))[:, None], np.arange(down.shape[1])
    before = np.maximum.accumulate(np.where(down, rows, 0))
    after = np.minimum.accumulate(np.where(down, rows, len(down) - 1)[::-1])[::-1]
    landed = np.maximum.accumulate(np.where(down, 0, rows))
    lifted = np.minimum.accumulate(np.where(down, len(down) - 1, rows)[::-1])[::-1]
    drift = np.cumsum(slip, 0)
    # The footprint is true in the middle of a contact, or while the creature stands.
    true_at = np.where(landed == 0, reach, np.where(lifted == len(down) - 1, lifted, (landed + lifted) // 2))
    move = np.concatenate([drift[true_at, legs] - drift, -lowest[..., None]], -1)

    share = ramp(swing)[..., None]
    flying = move[before, legs] * (1 - share) + move[after, legs] * share
    flying[..., 2] = np.maximum(flying[..., 2], -lowest)
    move = np.where(down[..., None], move, flying)
    return turn(feet.level, move[reach : reach + time.frames])
