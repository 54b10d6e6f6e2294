"""The longest stride and the sharpest turn that the legs can make."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ..math import DEGREE, Array, Y, dot, length, smoothstep
from ..rig.character import Character
from ..rig.leg_model import LegModel

# All tuned. A sweep is how far a planted foot travels under its hip. Upright legs, in hip heights:
_POINTED_SWEEP, _PAW_SWEEP, _FULL_SWEEP = 0.76, 0.84, 0.92
_SOLE_SWEEP, _SWEEP_PER_SOLE, _LEAST_SOLE_SWEEP = 0.6, 1.05, 0.72  # rolling from heel to toe adds the sole's length
_STUBBY_SWEEP, _STRAINED_SWEEP = 0.08, 0.3  # added
_UP_THE_BLADE = 0.4
_SIDEWAYS_LOSS = 0.4
_SPRAWLED_SWEEPS = np.array([(0.38, 0.5), (0.46, 0.8)])  # least and most in leg lengths, relaxed and strained
_TURNING_STRAIN = 0.6
_STRIDE_IN_TURN, _LEFT_FOR_TURN = 0.6, 0.3  # of its sweep that a stride takes from a turn, and of the whole at least
_SHARPEST_TURN = 120 * DEGREE  # in a cycle
# Neighbours, in leg lengths:
_IN_LINE = 0.05  # feet whose lanes are nearer than their width and this can tread on each other
_TOES_UNDER = 0.7  # of their length, by which a hind foot may pass under the lifted heel of the one ahead
_LEG_GAP = 0.08  # between a sprawled foot and the line of the next leg
_BESIDE_LEG = 1.15  # of that leg's span; a foot farther out passes round its tip
_TRIED_STRIDES = np.linspace(0.5, 1.3, 17)
_SAMPLES = np.linspace(0, 1, 48, endpoint=False)[:, None]


def longest_sweeps(character: Character, way: Array, strain: float) -> Array:
    """Return how far each planted foot can travel along `way`. `strain` runs from 0, relaxed, to 1, at the limit."""
    share = np.where(character.has_foot, _FULL_SWEEP if len(character.legs) == 2 else _PAW_SWEEP, _POINTED_SWEEP)
    if character.plantigrade:
        soles = (character.pivots[3] - character.pivots[1])[:, 0] / character.hip_height
        share = np.clip(_SOLE_SWEEP + _SWEEP_PER_SOLE * soles, _LEAST_SOLE_SWEEP, _FULL_SWEEP)
    share = share + (_FULL_SWEEP - share + _STRAINED_SWEEP) * strain
    share = share + _STUBBY_SWEEP * character.stubby * character.plantigrade * character.has_foot
    upright = _pivot_heights(character) * share * (1 - _SIDEWAYS_LOSS * way[1] ** 2)

    chords: Array = character.homes + character.ankles - character.hips
    reach = character.easy_reach + (character.max_reach - character.easy_reach) * strain / 2
    along = np.abs(chords @ way)
    room = np.sqrt(np.maximum(reach**2 - dot(chords, chords) + along**2, 0)) - along
    least, most = (1 - strain, strain) @ _SPRAWLED_SWEEPS
    sprawled = np.clip(2 * room, least * character.leg_lengths, most * character.leg_lengths)
    return np.where(character.sprawled, sprawled, upright)


def _pivot_heights(character: Character) -> Array:
    """Return the height that each leg swings from (legs,): its hip, or part of the way up a shoulder blade."""
    tops = [leg.hip[2] if leg.girdle is None else character.posture.heads[leg.girdle, 2] for leg in character.legs]
    return character.hips[:, 2] + _UP_THE_BLADE * np.maximum(tops - character.hips[:, 2], 0) * (not character.is_biped)


def widest_turn(character: Character, stride: float, duty: float) -> float:
    """Return the most that the creature can turn in one cycle, in radians."""
    sweeps = longest_sweeps(character, Y, _TURNING_STRAIN)
    spare = np.maximum(sweeps - _STRIDE_IN_TURN * stride * duty, _LEFT_FOR_TURN * sweeps)
    return min(float((spare / np.maximum(length(character.homes) * duty, 1e-9)).min()), _SHARPEST_TURN)


def foot_offsets(phases: Array, duties: Array | float) -> Array:
    """Return each foot's place along its stride over one cycle (samples, legs), in strides from home."""
    since = (_SAMPLES - phases) % 1
    return duties / 2 - since + smoothstep(since, duties, 1)


def clear_stride(character: Character, phases: Array, duty: float, way: Array) -> float:
    """Return the longest stride at which no foot runs into the leg ahead of it on its side."""
    return _clear_stride(character, tuple(phases.tolist()), round(duty, 2), complex(*way[:2]))


@lru_cache(maxsize=8)  # most sliders leave it as it was
def _clear_stride(character: Character, phases: tuple[float, ...], duty: float, way: complex) -> float:
    order = np.lexsort((character.ranks, character.sides))
    same = character.sides[order[:-1]] == character.sides[order[1:]]
    front, rear = order[:-1][same], order[1:][same]
    gaps, sizes = character.homes[front] - character.homes[rear], character.foot_sizes
    in_line = np.abs(gaps[:, 1]) < sizes[front, 1] + _IN_LINE * character.leg_length
    offsets = foot_offsets(np.array(phases), duty)
    closing = ((offsets[:, rear] - offsets[:, front]) * way.real).max(0, initial=0)
    room = gaps[:, 0] - (sizes[front, 0] + sizes[rear, 0]) / 2 * (1 - _TOES_UNDER * ~character.sprawled[front])
    longest = float((room / np.maximum(closing, 1e-6))[in_line].min(initial=np.inf))
    fanned = character.sprawled[front] & character.sprawled[rear]
    if not fanned.any():
        return longest

    # Seen from above, neither of two sprawled legs may put its foot across the other.
    front, rear = front[fanned], rear[fanned]
    strides = _TRIED_STRIDES * character.leg_length
    hips = character.hips @ (1, 1j, 0)
    feet = character.homes @ (1, 1j, 0) + np.multiply.outer(strides, offsets[::2]) * way
    clearances, bows = [], np.array([_bow(leg) for leg in character.legs])
    for own, other, sign in ((front, rear, 1), (rear, front, -1)):
        line, foot = feet[..., other] - hips[other], feet[..., own] - hips[other]
        gap = -sign * character.sides[own] * (foot * line.conj()).imag / np.abs(line)
        gap -= (bows[own] + bows[other]) * (duty < 0.5)  # a running foot is high, among its neighbour's joints
        clearances.append(np.where(np.abs(foot) < _BESIDE_LEG * np.abs(line), gap, np.inf).min((1, 2)))
    crossing = np.minimum(*clearances) < _LEG_GAP * character.leg_length
    return min(longest, float(strides[max(crossing.argmax() - 1, 0)])) if crossing.any() else longest


def _bow(leg: LegModel) -> float:
    """Return how far a leg's joints stray, seen from above, from the line between its hip and its foot."""
    joints = (leg.joints - leg.hip) @ (1, 1j, 0)
    return float(np.abs((joints * np.exp(-1j * np.angle(joints[-1]))).imag).max())
