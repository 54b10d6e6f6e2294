"""How well the ground under a spot would carry a whole sole."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math import Array, Values, Y, Z, axis_angle, dot, length, rotate, rotation_between, unit, unrotate
from ...math.ground import cast_between
from ...math.tables import rows_of
from ..walker import RIM_DIRECTIONS, Walker

# All tuned, and in leg lengths. A penalty is how much farther a foot would go to be rid of the fault.
OVERHANG_PENALTY = 0.6
_FLAT = 0.012  # a bump that a sole does not feel
_ROUGHEST = 0.06  # the highest that it can stand on
_LEAST_ROOM = 0.02  # between a foot and a riser or a rock
_AMPLE_ROOM = 0.13  # the same, with nothing more to gain
_PROBE = 0.12  # above a sole, where its rays start
_STAIR_DROP = 0.45  # the deepest drop beside a foot that is still a stair
_STAIR_PENALTY = 0.15  # for a heel or toes that hang over one
_ARCH = 0.15  # of the sole's length, in its middle
_PERCH = 0.04  # on each side of its middle, that the ground must carry a foot
_PERCH_PENALTY = 0.8  # for balancing on a log or a stone
_LONG_FOOT = 0.36  # no tread has room for a longer one
_LYING_PENALTY = 0.2  # for such a foot, lying across edges
_SOLE_ROWS = 20  # of rays along a sole that lies so
_SOLE_GRID = np.array([(x, y, 0) for x in np.linspace(0, 1, _SOLE_ROWS) for y in (0.1, 0.5, 0.9)])
_ROUGH_PENALTY = 6.0  # for each unit of roughness
_CROWDED_PENALTY = 2.0  # for each unit of room that is lacking
_STUBBING_PENALTY = 5.0  # more for each unit that thick toes lack to roll in
_ASTRIDE = 0.015  # between a sole and the surfaces under it, where it lies across an edge
_STEEPEST_TILT = 0.85  # the cosine between the sole and the ground under its middle
_LEAST_CARRIED = 5  # of the rim's eight points
_SIDE_ROOM = np.where(np.isclose(RIM_DIRECTIONS[:, 1], 0), 1.0, 0.6)  # of the room at the toe and the heel
_FEELER_START = 0.025  # the height at which the rays that feel round a foot start
_FEELER_END = 0.035  # their height at its rim
_FEELER_SLOPE = 0.45  # at which they rise from there


@dataclass(frozen=True, eq=False)
class Support:
    position: Array  # (spots, 3) the middle of the sole at rest
    rotation: Array  # (spots, 3, 3)
    penalty: Array  # (spots,) world units; infinite where the foot cannot stand


def rest_soles(
    walker: Walker, legs: Array, points: Array, normals: Array, rotations: Array, times: Array, most: Values = np.inf
) -> Support:
    """Put each leg's sole on a surface point. `rotations` (spots, 3, 3) are the feet's before they tilt.

    No more rays are spent on a spot once it is sure to cost the `most` (spots,) or more.
    """
    size, ground, most = walker.leg_length, walker.ground, most / walker.leg_length
    rims = walker.sole_rims[legs]
    tilted = rotation_between(rotations[..., 2], normals) @ rotations
    probes = points[:, None] + rotate(tilted[:, None], rims + Z * _PROBE * size)
    hits = ground.cast(probes, -normals[:, None], 2 * _PROBE * size, times[:, None])
    heights = np.where(hits.found, _PROBE - hits.distance / size, -1.0)
    heights[(heights < 0) & (heights > -_FLAT)] = 0  # a worn edge or a crack does not tip a foot
    banned = (hits.found & ~hits.allowed).any(axis=1)

    # The plane through the rim, raised until nothing pokes through it.
    offsets = rims[..., :2] - rims[..., :2].mean(axis=1, keepdims=True)
    slopes = np.einsum("nk,nki->ni", heights * size, offsets) / (offsets**2).sum(axis=1)
    bumps = np.column_stack([heights - dot(rims[..., :2], slopes[:, None]) / size, np.zeros(len(legs))])
    roughness = np.ptp(bumps, axis=1)
    # Across a stair's edge the rim's heights can also lie near a plane, but the surfaces do not lie along it.
    fitted = unit(np.column_stack([-slopes, np.ones(len(legs))]))
    surfaces = unrotate(tilted, hits.normal_towards(normals[:, None]).mean(axis=1))
    astride = length(fitted - unit(surfaces)) * length(offsets).max(axis=1) > _ASTRIDE * size
    whole = hits.found.all(axis=1) & (roughness < _ROUGHEST) & ~astride & (fitted[:, 2] > _STEEPEST_TILT)
    overhangs = (heights.max(axis=1) < _FLAT) & ((heights > -2 * _FLAT).sum(axis=1) >= _LEAST_CARRIED)

    position = points + normals * (np.where(whole, bumps.max(axis=1), 0) * size)[:, None]
    rotation = np.where(whole[:, None, None], tilted @ rotation_between(Z, fitted), tilted)
    rough = _ROUGH_PENALTY * np.maximum(roughness - _FLAT, 0)
    penalty = np.where(whole, rough, np.where(overhangs, OVERHANG_PENALTY, np.inf))
    # On a stair, a heel or the toes may hang over the edge, if the arch and the ball of the foot are carried.
    if len(hanging := np.flatnonzero(overhangs & ~whole & (most > _STAIR_PENALTY))):
        inner = rims[hanging] * _ARCH + rims[hanging].mean(axis=1, keepdims=True) * (1 - _ARCH) + Z * _PROBE * size
        arch = points[hanging, None] + rotate(tilted[hanging, None], inner)
        drops = ground.cast(arch, -normals[hanging, None], (_PROBE + 2 * _FLAT) * size, times[hanging, None])
        carried, (rows, rim) = drops.found.all(1), np.nonzero(~hits.found[hanging] & drops.found.all(1)[:, None])
        spots, deepest = hanging[rows], (_PROBE + _STAIR_DROP) * size
        carried[rows[~ground.cast(probes[spots, rim], -normals[spots], deepest, times[spots]).found]] = False
        penalty[hanging[carried]] = _STAIR_PENALTY
    # A foot that is too long for a log, a stone or a tread can still lie across it.
    long = walker.character.foot_sizes[legs, 0] > _LONG_FOOT * size
    least = np.where(long, _LYING_PENALTY, _PERCH_PENALTY)
    penalty[banned] = np.inf
    _add_crowding(walker, legs, Support(position, rotation, penalty), times, most)
    worse = np.isinf(penalty) & (heights.max(axis=1) < _FLAT) & ~whole | long & (penalty > _LYING_PENALTY)
    if len(rows := np.flatnonzero(worse & ~banned & (least < most))):
        feet = np.where(long[rows, None, None], walker.character.foot_rims[legs[rows]], rims[rows])
        lying = _lying(walker, feet, points[rows], rotations[rows], times[rows])
        _add_crowding(walker, legs[rows], lying, times[rows])
        lying.penalty[:] += least[rows]
        better = lying.penalty < penalty[rows]
        position[rows[better]], rotation[rows[better]], penalty[rows[better]] = vars(rows_of(lying, better)).values()
    return Support(position, rotation, penalty * size)


def _lying(walker: Walker, rims: Array, points: Array, rotations: Array, times: Array) -> Support:
    """Lay soles on the two points of the ground, one on each side of their middles, that hold them highest."""
    size, low, high = walker.leg_length, rims.min(1)[:, None], rims.max(1)[:, None]
    grid = (low + (high - low) * _SOLE_GRID).reshape(len(rims), _SOLE_ROWS, 3, 3)
    starts = points[:, None, None] + rotate(rotations[:, None, None], grid + Z * _STAIR_DROP * size)
    hits = walker.ground.cast(starts, -rotations[:, None, None, :, 2], 2 * _STAIR_DROP * size, times[:, None, None])
    # A foot that stands on its heel or its tip still balances about the middle of its length.
    centres = (low + high)[:, :, 0] / 2
    x, z = grid[:, :, 0, 0] - centres, _STAIR_DROP * size - np.minimum(hits.distance.min(-1), size)
    half, spots = _SOLE_ROWS // 2, np.arange(len(rims))
    slopes = (z[:, None, half:] - z[:, :half, None]) / (x[:, None, half:] - x[:, :half, None] + 1e-12)
    middles = (z[:, :half, None] - slopes * x[:, :half, None]).reshape(len(rims), half * half)
    best = middles.argmax(1)
    slope, middle = slopes.reshape(middles.shape)[spots, best], middles[spots, best]
    gaps = (middle[:, None] + slope[:, None] * x - z) / size
    carried = gaps < 2 * _FLAT
    # It would tip off a crest that is not as wide as a perch, and slip off what is too steep.
    stable = (carried & (x < -_PERCH * size)).any(1) & (carried & (x > _PERCH * size)).any(1)
    stable &= (np.abs(slope) < np.tan(np.radians(walker.settings.slope_limit))) & (hits.allowed == hits.found).all(
        (1, 2)
    )
    # An edge may lie anywhere between two rows of rays.
    edge = np.abs(slope) * (x[:, 1] - x[:, 0]) / 2 * (gaps.max(1) > _ROUGHEST)
    position = points + rotations[..., 2] * (middle + edge - slope * centres[:, 0])[:, None]
    return Support(position, rotations @ axis_angle(Y, -np.arctan(slope)), np.where(stable, 0, np.inf))


def _add_crowding(walker: Walker, legs: Array, support: Support, times: Array, most: Values = np.inf) -> None:
    """Add the penalty for risers and other things close round the foot, which its roll and its shin would hit."""
    if not (stands := support.penalty < most).any():
        return
    legs, position, rotation, times = legs[stands], support.position[stands], support.rotation[stands], times[stands]
    size, feet, bulks = walker.leg_length, walker.character.foot_rims[legs], walker.character.bulk_rims[legs]
    ample = _AMPLE_ROOM * _SIDE_ROOM
    middle = feet.mean(axis=1, keepdims=True) + Z * _FEELER_START * size
    # The leg's bulk would like as much room as the foot, but can do without.
    beyond = ample + np.maximum(dot(bulks - feet, RIM_DIRECTIONS), 0) / size
    outer = feet + (RIM_DIRECTIONS * beyond[..., None] + Z * (_FEELER_SLOPE * ample[:, None] + _FEELER_END)) * size
    starts, ends = (position[:, None] + rotate(rotation[:, None], local) for local in (middle, outer))
    hits = cast_between(walker.ground, starts, ends, times[:, None])
    lacking = np.where(hits.found, (length(outer - middle) - hits.distance) / size, 0.0)
    leaning = np.outer(walker.toe_leans[legs], RIM_DIRECTIONS[:, 0]) / size - (beyond - lacking)
    penalties = _CROWDED_PENALTY * lacking + _STUBBING_PENALTY * np.maximum(leaning, 0) * hits.found
    support.penalty[stands] += np.where(beyond - lacking < _LEAST_ROOM, np.inf, penalties).max(axis=1)
