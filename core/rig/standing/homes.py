"""Where the feet stand, and how far the floor is below the body."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import TINY, Array, X, Y, axis_angle, cross, length, reject, unit
from ..leg_model import FootKind, LegKind, LegModel

# All tuned.
_BELLY_CLEARANCE = 0.1  # leg lengths; a creature that rests on its belly rises by up to this much to walk
_HANGING_CLEARANCE = 0.12  # leg lengths wanted under the belly of one whose rest pose does not stand
_MOST_RAISED = 0.2  # leg lengths that such a creature may be raised to get that
_DEEPEST_SQUAT = 0.55  # share of its reach; a creature whose upright legs stand shorter than this is raised
_SPRAWLED_DROP = 0.33  # share of its reach that a sprawled leg stands below its hip, if it rests in the air
_UPRIGHT_DROP = 0.7  # the same for an upright leg
_STILTED = 0.55  # share of their reach; an insect whose legs stand taller than this lets its body down between them
_STILTED_BELLY = 0.2  # leg lengths that it keeps under its belly then
_INSECT_SPREAD = 0.55  # share of its reach; an insect's foot that is nearer to its hip moves out, if it has room
_INSECT_FAN = 2.0  # times as far forward and back as another creature's, that its dangling legs spread
_ROOM_TO_STEP = 0.2  # leg lengths of its reach that a sprawled leg keeps for stepping
_ROOM_IF_UNKNOWN = 0.3  # leg lengths that it keeps if the rest pose does not show where it stands
_BLUNT = 0.12  # leg lengths; the end of a blunt leg has a greater radius
_BLUNT_DROP = 0.6  # share of its reach that such a leg stands below its hip, so that it stands on its end
_BLUNT_SPREAD = 0.58  # share of its reach that it then stands out from its hip
_BLUNT_SPREAD_ANGLE = 0.85  # as _SPREAD_ANGLE, for such legs, whose feet are wide and near the body
_LEAST_SPRAWL = 0.25  # leg lengths; to make that room, a foot is brought no nearer to its hip than this
_FOLDED = 0.48  # share of its reach; a sprawled leg that rests shorter than this is opened
_UNFOLDING = 1.3  # its foot moves out by this many times the length that it lacks
_UNFOLDS_TOWARD = (0.5, 1, 0)  # scales the way from hip to ankle, so that the leg opens mostly sideways
_HIP_WIDTHS = 1.15  # a biped's foot may stand this many times as far from the middle line as its hip
_FOOT_WIDTHS = 0.6  # foot widths; a wide foot may stand this far out, if that is more
_LEAST_WIDTH = 0.1  # leg lengths; any biped's foot may stand this far out
_SPREAD_OUT = 0.45  # share of its reach that a dangling leg spreads out to stand
_UNDER_HIP = 0.6  # share of the way that a quadruped's foot is brought to just ahead of its hip
_AHEAD = 0.02  # leg lengths; how far ahead of the hip that place is
_TRAILING_ANKLE = 0.18  # leg lengths behind its hip; from farther back, a heel would rise into the rump
_MOST_BROUGHT = 0.1  # leg lengths; a jointed leg is moved no more, since it was built to stand where it does
_TAUT = 0.98  # share of its reach; a leg that rests longer than this is straight
_MOST_LEAN = 0.12  # leg lengths; a straight leg's ankle stands no farther ahead of its hip or behind it
_ROUND_BODY = 0.6  # leg lengths from the first hips to the last; legs on a shorter body are fanned out
_COMBED = 0.3  # radians; legs that lie flat and differ less in direction were laid out side by side
_CROWDED = 0.35  # leg lengths; such legs are turned apart even if they stand, where their feet are nearer than this
_MOST_SPREAD = 4  # legs on a side; more than these step in a wave, and so keep clear of each other
_SPREAD_ANGLE = 0.5  # radians by which the first and the last of those are turned forward and back
_FAN_ANGLES = (0.3, 2.8)  # radians from straight ahead; the range within which they are fanned
_LEAST_FAN = (0.9, 2.25)  # and the range that they are fanned over at least, or they would stand like a table's


def place_homes(legs: tuple[LegModel, ...], standing: Array, belly: float) -> tuple[Array, float]:
    """Return where each sole stands (legs, 3), and the floor's height in the posture."""
    homes, hips = np.array([leg.sole.middle for leg in legs]), np.array([leg.hip for leg in legs])
    size, sides = float(np.mean([leg.length for leg in legs])), np.array([leg.side for leg in legs])
    floor, ahead, middle = _floor(legs, standing, belly, size), float(homes[:, 0].mean()), hips.mean(0)
    for home, leg, stands in zip(homes, legs, standing, strict=True):
        if leg.sprawled:
            home[:] = _sprawled_home(leg, stands, floor, _INSECT_SPREAD * (len(legs) > 4))
        elif len(legs) == 2:
            hip, foot = abs(leg.hip[1] - middle[1]), np.ptp(leg.sole.hull[:, 1])
            width = max(_HIP_WIDTHS * hip, _FOOT_WIDTHS * foot, _LEAST_WIDTH * leg.length)
            home[:2] = ahead, middle[1] + np.clip(home[1] - middle[1], -width, width)
        elif not stands:  # legs that dangle in a bunch spread out to stand
            along = (leg.hip[0] - middle[0]) / max(np.ptp(hips[:, 0]), TINY)
            along *= _INSECT_FAN if len(legs) > 4 else 1
            home[:] = leg.hip + _SPREAD_OUT * leg.max_reach * np.array([along, leg.side, 0])
        elif len(legs) <= 4:  # more would crowd each other
            most = (1 if leg.kind is LegKind.STIFF else _MOST_BROUGHT) * leg.length
            home[0] += np.clip(_UNDER_HIP * (leg.hip[0] + _AHEAD * leg.length - home[0]), -most, most)
            home[0] = max(home[0], leg.hip[0] - leg.sole.ankle[0] - _TRAILING_ANKLE * leg.length)
            if leg.chord > _TAUT * leg.max_reach:  # it has no slack, so the body would crouch to let it step
                lean = home[0] + leg.sole.ankle[0] - leg.hip[0]
                home[0] -= lean - np.clip(lean, -_MOST_LEAN * leg.length, _MOST_LEAN * leg.length)
    for side in (-1, 1):
        if len(row := np.flatnonzero((sides == side) & ~standing & [leg.sprawled for leg in legs])) > 1:
            angle = _BLUNT_SPREAD_ANGLE if _is_blunt(legs[row[0]]) else _SPREAD_ANGLE
            homes[row] = _spread(hips[row], homes[row], angle)
        elif 2 < len(row := np.flatnonzero((sides == side) & [leg.sprawled for leg in legs])) <= _MOST_SPREAD:
            crowded = np.abs(np.diff(homes[row, 0])).min() < _CROWDED * size
            homes[row] = _spread(hips[row], homes[row], _SPREAD_ANGLE) if crowded else homes[row]
    if all(leg.sprawled for leg in legs) and np.ptp(hips[:, 0]) < _ROUND_BODY * size:
        for side in (-1, 1):
            homes[sides == side] = _fanned(hips[sides == side], homes[sides == side])
    return homes, floor


def turned_out(leg: LegModel) -> LegModel:
    """Return an insect's dangling leg with its main knee toward its home, so that it arches clear of the others."""
    if len(leg.lengths) < 2:
        return leg
    main = 1 + int(np.abs(leg.angles[1:]).argmax())
    knee = -np.sign(leg.low[main] + leg.high[main]) * cross(leg.hinge, leg.frame[:, 0])
    turn = np.angle((leg.home - leg.hip) @ (1, 1j, 0) * np.conj(knee @ (1, 1j, 0)))
    return replace(leg, hinge=axis_angle(leg.frame[:, 0], -turn) @ leg.hinge)


def _floor(legs: tuple[LegModel, ...], standing: Array, belly: float, size: float) -> float:
    if not standing.any():
        depth = min(leg.max_reach * _drop(leg) - leg.hip[2] for leg in legs)
        return float(np.clip(belly - _HANGING_CLEARANCE * size, -depth - _MOST_RAISED * size, -depth))
    floor = float(np.quantile(np.array([leg.sole.middle[2] for leg in legs])[standing], 0.5, method="lower"))
    clearance = _BELLY_CLEARANCE * size
    floor = float(np.clip(belly - clearance, floor - clearance, floor))  # rise off the belly to walk
    if len(legs) > 4 and all(leg.sprawled for leg in legs):
        stilts = min(leg.hip[2] - floor - leg.sole.ankle[2] - _STILTED * leg.max_reach for leg in legs)
        floor += max(min(stilts, belly - floor - _STILTED_BELLY * size), 0)
    return floor - max([0, *(_DEEPEST_SQUAT * leg.max_reach - leg.chord for leg in legs if not leg.sprawled)])


def _drop(leg: LegModel) -> float:
    """Return the share of its reach that a leg which rests in the air stands below its hip."""
    if not leg.sprawled:
        return _UPRIGHT_DROP
    return _BLUNT_DROP if _is_blunt(leg) else _SPRAWLED_DROP


def _is_blunt(leg: LegModel) -> bool:
    """Return whether a leg with no foot bone ends in a club or a boot, and not in a point."""
    radius = length(reject(leg.sole.probes.points, unit(leg.sole.middle - leg.joints[-2]))).max()
    return leg.sole.kind is not FootKind.SOLE and bool(radius > _BLUNT * leg.length)


def _sprawled_home(leg: LegModel, stands: bool, floor: float, least: float) -> Array:
    """Return the foot's own place, `least` of its reach out or more, or a nearer one that leaves it room to step."""
    away = (leg.sole.middle - leg.hip) * (1, 1, 0)
    room = np.sqrt(max(leg.easy_reach**2 - (leg.hip[2] - floor) ** 2, 0))
    room -= (_ROOM_TO_STEP if stands else _ROOM_IF_UNKNOWN) * leg.length
    if not stands and _is_blunt(leg):
        room = _BLUNT_SPREAD * leg.max_reach
    room = max(room, _LEAST_SPRAWL * leg.length) + length(leg.sole.ankle[:2])
    home = leg.hip + unit(away, leg.side * Y if leg.side else X) * (
        min(max(length(away), least * leg.max_reach), room) if stands else room
    )
    lacking = max(_FOLDED * leg.max_reach - leg.chord, 0) * stands  # a sitting frog's legs have to open first
    return home + unit((leg.joints[-1] - leg.hip) * _UNFOLDS_TOWARD, leg.side * Y) * _UNFOLDING * lacking


def _spread(hips: Array, homes: Array, angle: float) -> Array:
    """Return one side's feet, turned apart if the legs were modelled side by side like the teeth of a comb."""
    away = (homes - hips) @ (1, 1j, 0)
    angles = np.abs(np.angle(away))
    if np.ptp(angles) > _COMBED or np.ptp(hips[:, 0]) > (len(hips) - 1) * np.abs(away).mean():
        return homes
    angles = angles.mean() + np.linspace(-angle, angle, len(away))
    away = np.abs(away) * np.exp(1j * angles * np.sign(away.imag.sum()))
    return np.column_stack([hips[:, 0] + away.real, hips[:, 1] + away.imag, homes[:, 2]])


def _fanned(hips: Array, homes: Array) -> Array:
    """Return one side's feet, spread between the first and the last so that neighbours have room to step."""
    if len(homes) < 3:
        return homes
    away = (homes - hips) @ (1, 1j, 0)
    # A leg that points sideways sweeps the widest angle, so it gets the most room.
    ends = np.clip(np.abs(np.angle(away[[0, -1]])), (_FAN_ANGLES[0], _LEAST_FAN[1]), (_LEAST_FAN[0], _FAN_ANGLES[1]))
    first, last = np.log(np.tan(ends / 2))
    angles = 2 * np.arctan(np.exp(np.linspace(first, last, len(away)))) * np.sign(away.imag.sum())
    away = np.abs(away) * np.exp(1j * angles)
    return np.column_stack([hips[:, 0] + away.real, hips[:, 1] + away.imag, homes[:, 2]])
