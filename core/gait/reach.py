"""The longest stride and the sharpest turn that the legs can make."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ..math import DEGREE, Array, Y, dot, length, smoothstep
from ..rig.character import Character
from ..rig.leg_model import LegModel

# All tuned. A sweep is how far a planted foot travels under its hip.
_POINTED_SWEEP = 0.76  # hip heights, for a leg with no foot
_PAW_SWEEP = 0.84  # hip heights, for the paws of a creature that is not a biped
_FULL_SWEEP = 0.92  # hip heights, for a biped on its toes; no relaxed sweep is longer
_SOLE_SWEEP = 0.6  # hip heights, for a foot that stands flat, before its sole's length is added
_SWEEP_PER_SOLE = 1.05  # sole lengths that rolling from heel to toe adds
_LEAST_SOLE_SWEEP = 0.72  # hip heights, however short the sole is
_STUBBY_SWEEP = 0.08  # hip heights added for short legs under a big body
_STRAINED_SWEEP = 0.3  # hip heights beyond the full sweep that a leg makes at its limit
_UP_THE_BLADE = 0.4  # a leg swings from this share of the way up its shoulder blade
_SIDEWAYS_LOSS = 0.4  # share of its sweep that an upright leg loses going sideways
_RELAXED_SPRAWLED_SWEEPS = (0.38, 0.5)  # leg lengths; the range of a sprawled leg's sweep
_STRAINED_SPRAWLED_SWEEPS = (0.46, 0.8)  # leg lengths; that range when the leg is at its limit
_TURNING_STRAIN = 0.6  # the strain that a turn may ask of the legs, from 0 (relaxed) to 1
_STRIDE_IN_TURN = 0.6  # share of the stride's sweep that is not available for turning
_LEFT_FOR_TURN = 0.3  # share of a leg's longest sweep that is always available for turning
_SHARPEST_TURN = 120 * DEGREE  # the most that any creature turns in one cycle

# Room between neighbouring legs.
_IN_LINE = 0.05  # leg lengths; feet whose lanes are nearer than a foot's width plus this can tread on each other
_TOES_UNDER = 0.7  # foot lengths that a hind foot may pass under the lifted heel of the foot ahead
_FOLDS_BACK = 0.4  # of its ankle's height, by which a foot swings back as it lifts
_TALL_FOOT = (0.3, 0.18)  # leg lengths; from a foot that is too tall for that to one that is low enough
_LEG_GAP = 0.08  # leg lengths kept between a sprawled foot and the line of the next leg
_BESIDE_LEG = 1.15  # times that leg's span; a foot that is farther out passes round its tip
_TRIED_STRIDES = np.linspace(0.5, 1.3, 17)  # leg lengths; the strides that are tested for crossing legs
_SAMPLES = np.linspace(0, 1, 48, endpoint=False)[:, None]  # the phases of a cycle at which feet are compared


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
    least, most = (1 - strain, strain) @ np.array([_RELAXED_SPRAWLED_SWEEPS, _STRAINED_SPRAWLED_SWEEPS])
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


def clear_stride(character: Character, phases: Array, duty: float, way: Array, homes: Array, centres: Array) -> float:
    """Return the longest stride at which no foot runs into the leg ahead of it on its side.

    `centres` are the shares of their stances at which the feet pass their homes.
    """
    shifts = tuple(np.round((centres - 0.5) * duty * way[0], 2).tolist())
    ahead = tuple(homes[:, 0].tolist())
    return _clear_stride(character, tuple(phases.tolist()), round(duty, 2), complex(*way[:2]), ahead, shifts)


@lru_cache(maxsize=8)  # most sliders leave it as it was
def _clear_stride(
    character: Character,
    phases: tuple[float, ...],
    duty: float,
    way: complex,
    ahead: tuple[float, ...],
    shifts: tuple[float, ...],
) -> float:
    order = np.lexsort((character.ranks, character.sides))
    same = character.sides[order[:-1]] == character.sides[order[1:]]
    front, rear = order[:-1][same], order[1:][same]
    gaps, sizes = character.homes[front] - character.homes[rear], character.foot_sizes
    gaps[:, 0] = np.take(ahead, front) - np.take(ahead, rear)
    in_line = np.abs(gaps[:, 1]) < sizes[front, 1] + _IN_LINE * character.leg_length
    offsets = foot_offsets(np.array(phases), duty) + shifts
    closing = ((offsets[:, rear] - offsets[:, front]) * way.real).max(0, initial=0)
    # With more than four legs, the foot ahead is still down when the next one lands.
    heights = np.array([leg.sole.hull[:, 2].max() for leg in character.legs]) / character.leg_length
    under = _TOES_UNDER * smoothstep(heights[rear], *_TALL_FOOT) * ~character.sprawled[front] * (len(heights) <= 4)
    room = gaps[:, 0] - (sizes[front, 0] + sizes[rear, 0]) / 2 * (1 - under)
    ankles = character.ankles  # toes may pass under a heel, but the leg above them may not
    room = np.minimum(room, gaps[:, 0] + ankles[front, 0] - ankles[rear, 0] - _FOLDS_BACK * ankles[front, 2])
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
