"""Where on the ground each foot may go: its lane, and the longest stride that fits."""

from __future__ import annotations

import numpy as np

from ..math import Array, Y, dot, length, unit
from ..rig.character import Character
from ..settings import Settings
from .tables import Gait

_SAMPLES = np.linspace(0, 1, 48, endpoint=False)[:, None]


def pairs(sides: Array) -> list[list[int]]:
    """Legs in rows across the body, front to back: a left with the right that follows it, or one alone."""
    rows: list[list[int]] = []
    for leg, side in enumerate(sides.tolist()):
        if rows and len(rows[-1]) == 1 and side * sides[rows[-1][0]] < 0:
            rows[-1].append(leg)
        else:
            rows.append([leg])
    return rows


def longest_sweeps(character: Character, way: Array, strain: float) -> Array:
    """How far each planted foot can travel along `way`. `strain` runs from 0, relaxed, to 1, at the limit."""
    figure = character.figure
    share = np.where(figure.pointed, 0.76, 0.92 if len(character.sides) == 2 else 0.84)
    if figure.plantigrade:  # rolling from heel to toe adds the length of the sole
        share = np.clip(0.6 + 1.05 * (figure.pivots[3] - figure.pivots[1])[:, 0] / character.hip_height, 0.72, 0.92)
    share = share + (0.92 - share) * strain + 0.08 * figure.stubby * figure.plantigrade * ~figure.pointed
    upright = character.hips[:, 2] * (share + 0.3 * strain) * (1 - 0.4 * way[1] ** 2)
    ankles = character.homes + figure.pivots[0] - character.hips
    reach = figure.easy + (figure.longest - figure.easy) * 0.5 * strain
    along = np.abs(ankles @ way)
    room = np.sqrt(np.maximum(reach**2 - dot(ankles, ankles) + along**2, 0)) - along
    sprawled = np.clip(2 * room, (0.38 + 0.08 * strain) * figure.sizes, (0.5 + 0.3 * strain) * figure.sizes)
    return np.where(figure.sprawled, sprawled, upright)


def clear_stride(character: Character, phases: Array, duty: float, way: Array) -> float:
    """The longest stride at which no foot runs into the one ahead of it on its side."""
    key, derived = (phases.tobytes(), round(duty, 2), way.tobytes()), character.figure.derived
    if derived.get(clear_stride, (None,))[0] != key:  # most sliders leave it as it was
        derived[clear_stride] = key, _clear_stride(character, phases, np.full(len(phases), round(duty, 2)), way)
    return derived[clear_stride][1]


def _clear_stride(character: Character, phases: Array, duties: Array, way: Array) -> float:
    order = np.lexsort((character.ranks, character.sides))
    same = character.sides[order[:-1]] == character.sides[order[1:]]
    front, rear = order[:-1][same], order[1:][same]
    gaps, sizes = character.homes[front] - character.homes[rear], character.figure.foot_sizes
    in_line = np.abs(gaps[:, 1]) < sizes[front, 1] + 0.05 * character.leg_length
    offsets = _offsets(phases, duties)
    closing = ((offsets[:, rear] - offsets[:, front]) * way[0]).max(0, initial=0)
    room = gaps[:, 0] - 0.5 * (sizes[front, 0] + sizes[rear, 0])
    longest = float((room / np.maximum(closing, 1e-6))[in_line].min(initial=np.inf))
    fanned = character.figure.sprawled[front] & character.figure.sprawled[rear]
    if not fanned.any():
        return longest

    # Seen from above, neither of two sprawled legs may put its foot across the other.
    front, rear = front[fanned], rear[fanned]
    strides = np.linspace(0.5, 1.3, 17) * character.leg_length
    hips = character.hips @ (1, 1j, 0)
    feet = character.homes @ (1, 1j, 0) + np.multiply.outer(strides, offsets[::2]) * (way @ (1, 1j, 0))
    gaps = []
    for own, other, turn in ((front, rear, 1), (rear, front, -1)):
        line, foot = feet[..., other] - hips[other], feet[..., own] - hips[other]
        gap = -turn * character.sides[own] * (foot * line.conj()).imag / np.abs(line)
        gaps.append(np.where(np.abs(foot) < 1.15 * np.abs(line), gap, np.inf).min((1, 2)))
    crossing = np.minimum(*gaps) < 0.08 * character.leg_length
    return min(longest, float(strides[max(crossing.argmax() - 1, 0)])) if crossing.any() else longest


def lanes(
    character: Character, settings: Settings, gait: Gait, phases: Array, duties: Array, steps: Array, turn: float
) -> Array:
    """Each foot's home while walking (legs, 3), for its move in one cycle (legs, 3) and a turn in radians."""
    figure, homes = character.figure, character.homes.copy()
    offsets = _offsets(phases, duties)
    rows = np.array([row for row in pairs(character.sides) if len(row) == 2], int).reshape(-1, 2)
    sides, (lengths, widths) = character.sides[rows], figure.foot_sizes[rows].mean(1).T
    middle = homes[rows, 1].mean(1)
    half, hips = (np.abs(points[rows, 1] @ (0.5, -0.5)) for points in (homes, character.hips))
    clear = widths / 2 + 0.012 * character.leg_length
    splay = lengths * np.sin(min(abs(turn), 2) / 4)  # turning feet swing their toes in
    least = np.minimum(clear, half) + splay - (offsets[:, rows] * steps[rows, 1] * sides).sum(-1).min(0) / 2
    upright = ~figure.sprawled[rows].any(1) & (len(homes) <= 4 and settings.motion != "idle")
    if settings.style == "natural" and gait.offset:
        under = np.minimum(half, np.maximum((0.72 if len(homes) == 2 else 0.85) * hips, clear))
        half = np.where(upright, under, half)
    if len(rows) == 2 and gait.duty < 0.5:  # hind feet overtake outside the front ones
        half = np.where(upright, (clear[0], max(half[1], 2.4 * clear[1])), half)
    if settings.style == "piston" and settings.leg_spread is not None:
        half = hips + settings.leg_spread
    half = np.maximum(half * (settings.stance_width + 0.15 * max(settings.weight, 0)), least)
    homes[rows, 1] = middle[:, None] + sides * half[:, None]
    if settings.style in ("toy", "cartoon"):
        under_hips = character.hips[:, 0] - figure.pivots[0, :, 0]
        homes[:, 0] = np.where(figure.sprawled, homes[:, 0], under_hips)
    return _within_reach(character, homes, steps * duties[:, None] / 2)


def _within_reach(character: Character, homes: Array, half_sweeps: Array) -> Array:
    """Homes drawn in toward the hips until the legs reach both ends of their sweeps."""
    figure = character.figure
    ankles = homes + figure.pivots[0] - character.hips
    away = ankles * (1, 1, 0)
    room = np.sqrt(np.maximum((0.97 * figure.usable) ** 2 - ankles[:, 2] ** 2, 0))
    farthest = np.maximum(length(away + half_sweeps), length(away - half_sweeps))
    upright = np.maximum(0.5 * character.reaches, length((character.homes + figure.pivots[0] - character.hips)[:, :2]))
    excess = np.where(figure.sprawled, 1.2 * (farthest - room), length(away) - upright)
    return homes - unit(away, Y) * np.clip(excess, 0, 0.7 * length(away))[:, None]


def widest_turn(character: Character, stride: float, duty: float) -> float:
    """The most that the creature can turn in one cycle, in radians."""
    sweeps = longest_sweeps(character, Y, 0.6)
    spare = np.maximum(sweeps - 0.6 * stride * duty, 0.3 * sweeps)
    return min(float((spare / np.maximum(length(character.homes) * duty, 1e-9)).min()), np.radians(120))


def _offsets(phases: Array, duties: Array) -> Array:
    """Each foot's place along its stride over one cycle (samples, legs), in strides from home."""
    since = (_SAMPLES - phases) % 1
    swing = np.maximum(since - duties, 0) / (1 - duties)
    return duties / 2 - since + swing * swing * (3 - 2 * swing)
