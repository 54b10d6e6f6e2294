"""How well a clip keeps its feet planted, measured on the skinned soles."""

from __future__ import annotations

import numpy as np

from .arrays import Array, inverse, length, turn
from .clip import Clip, Quality
from .contacts import locate

_TOUCH = 0.01  # of leg length
_POOR = {
    "slide": (1.5, "Planted feet slide by {:.1f}% of a leg's length. Shorten the stride or check the legs' bones."),
    "sink": (1.5, "Feet sink into the ground by {:.1f}% of a leg's length. Check the legs' feet and joint limits."),
    "overreach": (1.5, "A leg falls short of its foot by {:.1f}% of its length. Shorten the stride or the step."),
    "seam": (0.05, "The loop jumps by {:.2f}% of a leg's length. Check what else moves the rig."),
}


def sole_points(probes: Array, rotations: Array, heads: Array, origin: Array, axes: Array) -> Array:
    """A sole's probes (frames, 3, probes), from an origin (frames, 3) along axes (frames, 3, 3).

    `rotations` (frames, carriers, 3, 3) take the posture to the world, and `heads` are (frames, carriers, 3).
    """
    moves = np.concatenate([rotations, (heads - origin[:, None])[..., None]], -1)
    moves = inverse(axes) @ moves.swapaxes(1, 2).reshape(len(origin), 3, -1)
    return (moves.reshape(3 * len(origin), -1) @ probes.reshape(-1, probes.shape[-1])).reshape(len(origin), 3, -1)


def measure(clip: Clip, rotations: Array, heads: Array) -> Quality:
    """The quality of these poses of the clip: its own, or those that a rig really takes."""
    stance, steps = clip.stance, clip.plan.steps
    contacts = locate(steps, clip.plan.times[clip.plan.keep or slice(None)], len(stance.sides))
    positions, axes = steps.position[contacts.step], steps.rotation[contacts.step]
    turning, moving = clip.travel[:, :3, :3], clip.travel[:, :3, 3]
    if not clip.root_motion:
        positions, axes = (positions - moving[:, None]) @ turning, inverse(turning)[:, None] @ axes
    to_posture = inverse(stance.figure.posture.turns)

    slide = sink = hover = 0.0
    for leg, shape in enumerate(stance.figure.legs):
        bones, down, step = shape.sole.carriers, contacts.down[:, leg], contacts.step[:, leg]
        turns = rotations[:, bones] @ to_posture[bones]
        points = sole_points(shape.sole.probes, turns, heads[:, bones], positions[:, leg], axes[:, leg])
        lowest = points[:, 2].min(1)
        on_level = np.abs(
            turn(inverse(steps.rotation[step]), steps.position[contacts.coming[:, leg]] - steps.position[step])
        )
        sink = max(sink, -lowest.min(where=down | (on_level[:, 2] < 1e-6 * stance.leg_length), initial=0))
        hover = max(hover, lowest.max(where=down, initial=0))
        moves = np.diff(points[:, :2], axis=0)
        touching = points[:-1, 2] <= np.maximum(lowest[:-1, None], 0) + _TOUCH * stance.leg_length
        stillest = np.sqrt((moves[:, 0] ** 2 + moves[:, 1] ** 2).min(1, where=touching, initial=np.inf))
        planted = down[1:] & down[:-1] & (step[1:] == step[:-1])
        slide = max(slide, np.bincount(step[1:][planted], stillest[planted]).max(initial=0))

    percent = 100 / stance.leg_length
    overreach = max(clip.quality.overreach, float(hover) * percent)
    return Quality(float(slide) * percent, float(sink) * percent, overreach, _seam(clip, heads) * percent)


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
