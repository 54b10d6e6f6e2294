"""How well the ground under a spot would carry a whole sole."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math import Array, Z, dot, length, rotate, rotation_between, unit, unrotate
from ...math.ground import cast_between
from ..walker import RIM_DIRECTIONS, Walker

# All tuned, and in leg lengths. A penalty is how much farther a foot would go to be rid of the fault.
OVERHANG_PENALTY = 0.6
_FLAT, _ROUGHEST = 0.012, 0.06
_LEAST_ROOM, _AMPLE_ROOM = 0.02, 0.13
_PROBE = 0.12
_STAIR_DROP, _STAIR_PENALTY = 0.45, 0.15
_ARCH = 0.15  # of the sole's length, in its middle
_PERCH, _PERCH_PENALTY = 0.06, 0.8
_ROUGH_PENALTY, _CROWDED_PENALTY = 6.0, 2.0  # for each unit of roughness, and of room that is lacking
_ASTRIDE = 0.015
_STEEPEST_TILT = 0.85  # the cosine between the sole and the ground under its middle
_LEAST_CARRIED = 5  # of the rim's eight points
_SIDE_ROOM = np.where(np.isclose(RIM_DIRECTIONS[:, 1], 0), 1.0, 0.6)  # of the room at the toe and the heel
_FEELER_START, _FEELER_END, _FEELER_SLOPE = 0.025, 0.035, 0.45  # heights of the rays that feel round a foot


@dataclass(frozen=True, eq=False)
class Support:
    position: Array  # (spots, 3) the middle of the sole at rest
    rotation: Array  # (spots, 3, 3)
    penalty: Array  # (spots,) world units; infinite where the foot cannot stand


def rest_soles(walker: Walker, legs: Array, points: Array, normals: Array, rotations: Array, times: Array) -> Support:
    """Put each leg's sole on a surface point. `rotations` (spots, 3, 3) are the feet's before they tilt."""
    size, ground = walker.leg_length, walker.ground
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
    hanging = np.flatnonzero(overhangs & ~whole)
    inner = rims[hanging] * _ARCH + rims[hanging].mean(axis=1, keepdims=True) * (1 - _ARCH) + Z * _PROBE * size
    probes = points[hanging, None] + rotate(
        tilted[hanging, None], np.hstack([inner, rims[hanging] + Z * _PROBE * size])
    )
    drops = ground.cast(probes, -normals[hanging, None], size, times[hanging, None]).distance / size - _PROBE
    penalty[hanging[(drops[:, : rims.shape[1]] < 2 * _FLAT).all(1) & (drops < _STAIR_DROP).all(1)]] = _STAIR_PENALTY
    # A foot too long for a log or a stone can still balance on it.
    doubtful = np.flatnonzero(np.isinf(penalty) & (heights.max(axis=1) < _FLAT) & ~banned)
    middles = points[doubtful, None] + rotate(tilted[doubtful, None], (RIM_DIRECTIONS * _PERCH + Z * _PROBE) * size)
    perches = ground.cast(
        middles, -normals[doubtful, None], (_PROBE + 2 * _FLAT) * size, times[doubtful, None]
    ).allowed.all(axis=1)
    penalty[doubtful[perches]] = _PERCH_PENALTY
    penalty[banned] = np.inf
    stands = np.isfinite(penalty)
    penalty[stands] += _crowding(walker, legs[stands], position[stands], rotation[stands], times[stands])
    return Support(position, rotation, penalty * size)


def _crowding(walker: Walker, legs: Array, position: Array, rotation: Array, times: Array) -> Array:
    """Return the penalty for risers and other things close round the foot, which its roll and its shin would hit."""
    size, rims = walker.leg_length, walker.foot_rims[legs]
    ample = _AMPLE_ROOM * _SIDE_ROOM
    middle = rims.mean(axis=1, keepdims=True) + Z * _FEELER_START * size
    outer = rims + (RIM_DIRECTIONS + _FEELER_SLOPE * Z) * ample[:, None] * size + Z * _FEELER_END * size
    starts, ends = (position[:, None] + rotate(rotation[:, None], local) for local in (middle, outer))
    hits = cast_between(walker.ground, starts, ends, times[:, None])
    lacking = np.where(hits.found, (length(outer - middle) - hits.distance) / size, 0.0)
    return np.where(
        (ample - lacking < _LEAST_ROOM).any(axis=1), np.inf, _CROWDED_PENALTY * lacking.max(axis=1, initial=0)
    )
