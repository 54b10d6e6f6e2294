"""Few Bézier keys in place of a key on every frame."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..math import Array

_SPANS = np.array([*range(1, 17), 18, 20, 24, 28, 32, 40, 48, 64])  # frames from one key to the next
_EXACT_SPAN = 3  # a cubic passes through any four samples
_HOPELESS = 1.5  # tolerances; a curve that misses by more is not tried any longer. Tuned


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
    count, strains = len(kept), _strains(groups, kept)
    # Breadth first: each round finds the frames that one more key reaches. Of equal ways, the closest fit wins.
    before, totals, frontier = np.full(count, -1), np.zeros(count), np.zeros(1, int)
    while before[-1] < 0 and count > 1:
        rows, columns = (strains[frontier] <= 1).nonzero()
        starts = frontier[rows]
        ends, costs = starts + _SPANS[columns], totals[starts] + strains[starts, columns]
        ways = (-costs).argsort(kind="stable")  # the best comes last, so it is what an end is left with
        ways = ways[before[ends[ways]] < 0]
        starts, ends = starts[ways], ends[ways]
        before[ends], totals[ends] = starts, costs[ways]
        frontier = ends[before[ends] == starts]
    frames = [count - 1]
    while frames[-1]:
        frames.append(before[frames[-1]])
    return np.array(frames[::-1])


def _strains(groups: Sequence[tuple[Array, Array]], kept: Array) -> Array:
    """Return the worst miss, in tolerances, of one curve from each frame over each span (frames, spans).

    It is infinite where the curve would pass a kept frame or the end, or where a shorter one is far off already.
    """
    count = len(kept)
    keys = np.append(np.flatnonzero(kept), count - 1)
    room = keys[np.searchsorted(keys[:-1], np.arange(count), side="right")] - np.arange(count)
    strains, starts = np.full((count, len(_SPANS)), np.inf), np.arange(count)
    for column, span in enumerate(_SPANS.tolist()):
        starts = starts[room[starts] >= span]
        strain = np.zeros(len(starts))
        if span > _EXACT_SPAN and len(starts):
            strain = np.max([_strain(values, tolerance, starts, span) for values, tolerance in groups], axis=0)
        strains[starts, column] = strain
        starts = starts[strain <= _HOPELESS]
    return strains


def _strain(values: Array, tolerance: Array, starts: Array, span: int) -> Array:
    frames = starts + np.arange(span + 1)[:, None]
    misses = (_fit(span)[1] @ values.T.take(frames, axis=1)) ** 2
    return np.sqrt((misses.sum(axis=0) / tolerance[frames] ** 2).max(axis=0))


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
