"""Few Bézier keys in place of a key on every frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..math import Array

_SPANS = (*range(1, 17), 18, 20, 24, 28, 32, 40, 48, 64)  # frames from one key to the next


@dataclass(frozen=True, eq=False)
class Reduced:
    """Keys that some channels share. Each handle lies a third of the way to the neighbouring key."""

    frames: Array  # (keys,) indices
    handle_frames: Array  # (keys, 2) left and right
    handle_values: Array  # (keys, 2, channels)


def reduce_keys(values: Array, tolerance: Array, kept: Array) -> Reduced:
    """Return the fewest keys that follow `values` (frames, channels) within `tolerance` (frames,).

    The first and last frames, and those where `kept` (frames,) is true, are always keys.
    """
    return fit_keys(values, fewest_keys([(values, tolerance)], kept))


def fit_keys(values: Array, frames: Array) -> Reduced:
    """Return the keys on these rising frames that follow `values` (frames, channels) best."""
    spans = np.diff(frames)
    inner = np.array([_fit(int(span))[0] @ values[at : at + span + 1] for at, span in zip(frames, spans, strict=False)])
    handle_values = np.empty((len(frames), 2, values.shape[1]))
    handle_values[:-1, 1], handle_values[1:, 0] = inner[:, 0], inner[:, 1]
    handle_values[0, 0], handle_values[-1, 1] = 2 * values[0] - inner[0, 0], 2 * values[-1] - inner[-1, 1]
    thirds = np.stack([-np.r_[spans[0], spans], np.r_[spans, spans[-1]]], -1) / 3
    return Reduced(frames, frames[:, None] + thirds, handle_values)


def fewest_keys(groups: Sequence[tuple[Array, Array]], kept: Array) -> Array:
    """Return the fewest frames that can be the keys of every group of values, each within its tolerance."""
    count = len(kept)
    kept_before = np.cumsum(kept)
    arrivals: list[list[tuple[int, float]]] = [[] for _ in range(count)]
    for span in _SPANS:
        if span >= count:
            break
        strain = np.max([_strain(values, tolerance, span) for values, tolerance in groups], axis=0)
        starts = np.flatnonzero((strain <= 1) & (kept_before[span - 1 : -1] == kept_before[:-span]))
        # Among equally few keys, the closest fit wins.
        for start, cost in zip(starts.tolist(), (1 + strain[starts] / count).tolist(), strict=True):
            arrivals[start + span].append((start, cost))
    best = [(0.0, 0)]
    for options in arrivals[1:]:
        best.append(min((best[start][0] + cost, start) for start, cost in options))
    frames = [count - 1]
    while frames[-1]:
        frames.append(best[frames[-1]][1])
    return np.array(frames[::-1])


def _strain(values: Array, tolerance: Array, span: int) -> Array:
    """Return the worst miss, in tolerances, of one curve over this span from each frame."""
    misses = np.linalg.norm(sliding_window_view(values, span + 1, axis=0) @ _fit(span)[1].T, axis=1)
    return (misses / sliding_window_view(tolerance, span + 1)).max(-1)


def key_poses(down: Array, gap: int) -> Array:
    """Return the frames (frames,) of the contact and passing poses, from which feet are down (frames, legs).

    A passing pose is a foot's mid-swing. No pose comes within `gap` frames of a contact or of an earlier one.
    """
    poses, changes = np.zeros(len(down), bool), np.diff(down.T.astype(int), prepend=1, append=1)
    lifts, lands = np.nonzero(changes < 0)[1], np.nonzero(changes > 0)[1]
    whole = (lifts > 0) & (lands < len(down))
    for frame in [0, len(down) - 1, *np.sort(lands[lands < len(down)]), *np.sort((lifts + lands - 1)[whole] // 2)]:
        poses[frame] |= not poses[max(frame - gap, 0) : frame + gap + 1].any()
    return poses


@cache
def _fit(span: int) -> tuple[Array, Array]:
    """Return matrices from a span's samples to the best two inner control values, and to the misses they leave."""
    t = np.linspace(0, 1, span + 1)
    line = np.zeros((span + 1, span + 1))
    line[:, 0], line[:, -1] = 1 - t, t
    straight = np.zeros((2, span + 1))
    straight[:, 0], straight[:, -1] = (2 / 3, 1 / 3), (1 / 3, 2 / 3)
    bulges = np.stack([3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t)], -1)
    off_line = np.eye(span + 1) - line
    bends = np.linalg.pinv(bulges) @ off_line
    return straight + bends, off_line - bulges @ bends
