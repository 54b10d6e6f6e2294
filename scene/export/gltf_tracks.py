"""A clip's channels as few glTF bytes: 16-bit rotations, and no keys that a straight line passes anyway."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...core.math import Array, unit
from ...core.math.channels import rotation_channels
from .original import JointClip, split_scale

SHORT = 32767  # The 16-bit number that stands for 1.
_STILL = 1e-6  # Share of a channel's largest value. A smaller change is rounding in single precision.
_STRIDES = (2, 4, 8)  # Frames from one key to the next that are tried.
_MOST_STRAY = 2e-4  # Of a quaternion's part. It turns a joint by 0.02 degrees, and moves a foot 0.04% of its leg.


class Track(NamedTuple):
    node: int
    path: str
    keys: tuple[int, ...]  # the frames that have one
    values: Array


def joint_tracks(clip: JointClip) -> Iterator[Track]:
    """Yield each keyed channel. The first that moves keeps every frame, which tells a reader the clip's rate."""
    if not clip.poses:
        return
    count, has_rate = len(clip.times), False
    every, channels = tuple(range(count)), channels_of(np.stack(list(clip.poses.values()), 1))
    strides = _strides(channels["rotation"])
    stills = {
        path: np.ptp(values, axis=0).max(1) <= _STILL * np.maximum(np.abs(values).max((0, 2)), _STILL)
        for path, values in channels.items()
    }
    channels["rotation"] = np.rint(channels["rotation"] * SHORT).astype("<i2")
    for column, node in enumerate(clip.poses):
        for channel, (path, values) in enumerate(channels.items()):
            if (node, channel) in clip.unkeyed:
                continue
            if stills[path][column]:
                yield Track(node, path, (0, count - 1), values[[0, 0], column])
                continue
            keys = _keys(count, strides[column]) if path == "rotation" and has_rate else every
            has_rate = True
            yield Track(node, path, keys, values[list(keys), column])


def channels_of(poses: Array) -> dict[str, Array]:
    """Return glTF's channels (frames, nodes, 3 or 4) of matrices (frames, nodes, 4, 4)."""
    rotations, scales = split_scale(poses)
    quaternions = unit(rotation_channels(rotations, "QUATERNION"))
    return {"translation": poses[..., :3, 3], "rotation": np.roll(quaternions, -1, -1), "scale": scales}


def between_keys(values: Array, keys: Sequence[float] | Array, times: Array) -> Array:
    """Return values (keys, ...) at these times, on straight lines."""
    place = np.interp(times, keys, np.arange(len(keys)))
    before = np.clip(place.astype(int), 0, max(len(keys) - 2, 0))
    share = (place - before).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] * (1 - share) + values[np.minimum(before + 1, len(keys) - 1)] * share)


def _keys(count: int, stride: int) -> tuple[int, ...]:
    return (*range(0, count - 1, stride), count - 1)


def _strides(quaternions: Array) -> list[int]:
    """Return the longest stride at which each node's keys (frames, nodes, 4) still pass through all of its frames."""
    strides = np.ones(quaternions.shape[1], int)
    for stride in _STRIDES:
        keys = _keys(len(quaternions), stride)
        played = unit(between_keys(quaternions[list(keys)], keys, np.arange(len(quaternions))))
        strides[np.abs(played - quaternions).max((0, 2)) <= _MOST_STRAY] = stride
    return list(strides.tolist())
