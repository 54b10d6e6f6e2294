"""Shape each swing so that the whole foot clears whatever lies between its footprints."""

from __future__ import annotations

from itertools import product

import numpy as np

from ...math import Array, X, Z, dot, length, look_rotation, reject, rotate, unit, unrotate
from ...math.curves import bezier, bump
from ...math.filters import running_max
from ...math.ground import cast_between
from ...math.tables import rows_of
from ...work import Work
from ..swings import Swings
from ..walker import RIM_DIRECTIONS, Walker

_CHECKS = np.array([0.04, 0.16, 0.32, 0.5, 0.68, 0.84, 0.96])
_SHARES = np.linspace(0.04, 0.96, 31)
_CORNERS, _TOE_AND_HEEL = [1, 3, 5, 7], [0, 4]  # of a foot's rim
_ROUNDS = 4
_MID_SWING = np.linspace(0.2, 0.8, 7)
# All tuned. Lengths are in leg lengths.
_CELL, _PROFILE_OVERRUN, _PROFILE_DEPTH = 0.025, 0.3, 3.0
_TALL = 0.12
_TRAILING = 5.0  # how far a biped's foot waits behind, for each unit of extra room
_UPRIGHT_LIFT, _FOLDED_LEG, _SPRAWLED_LIFT = 0.85, 0.12, 0.7  # of the height from ankle to hip, less this; or this
_ROOM_RISE = 5.0  # how soon after its footprint a foot wants all of its clearance
_OWN_RISE, _GRAZE = 0.9, 0.006  # the room under a foot is at most this share of its plain rise, less this
_WIDE_FOOT, _WIDE_LANE = 0.07, 0.1  # past these, more rays are needed
_ROLLED_FOOT = 0.25  # of its length, that a foot which pitches in mid-swing sweeps more
_STEEPEST_FOOTPRINT, _UNEVEN = 0.3, 0.02  # a cosine; the bumps that belong to a footprint's own ground
_UNDER_WAY, _ROOM_ABOVE = 0.95, 0.8  # of the clearance
_LIFT_COST, _TOO_HIGH_COST, _TOO_LOW_COST = 3.0, 60.0, 40.0  # against 1 for raising a control by as much
_OVER_THIN = 0.08
_RAISES = np.array([0, 0.04, 0.08, 0.13, 0.19, 0.26, 0.34, 0.44, 0.56, 0.72])
_WIDENINGS = np.array([0, 0.1, 0.22, 0.38])
_CHOICES = np.array(list(product(_RAISES, _RAISES, _WIDENINGS, _WIDENINGS)))
_CHOICE_COSTS = _CHOICES @ [1, 1, 0.8, 0.8] + (_CHOICES**2).sum(axis=1)
_BASIS = 3 * np.stack([_SHARES * (1 - _SHARES) ** 2, _SHARES**2 * (1 - _SHARES)])


def clear_swings(walker: Walker, swings: Swings, extra: Array) -> Work[tuple[Array, Array, Array]]:
    """Return inner control points (swings, 2, 3), which swings pass something tall, and which still hit something.

    `extra` (swings,) is room to add for the rest of the leg.
    """
    ends, rotations, controls = swings.ends, swings.rotations, swings.controls.copy()
    stuck = np.zeros(len(ends), bool)
    if walker.level:
        return controls, stuck, stuck
    if walker.character.is_biped:
        # A trailing knee hangs lowest under a high heel, so the foot waits behind until the hips have risen.
        controls[:, 0] -= unit(ends[:, 1] - ends[:, 0]) * _TRAILING * extra[:, None]
    plain = controls.copy()
    hit, _ = _collisions(walker, swings, controls, 1.0)
    for swing in np.flatnonzero(hit.any(axis=(1, 2))):
        yield
        controls[swing], stuck[swing] = _clear(walker, rows_of(swings, slice(swing, swing + 1)), controls[swing])
    rows = np.flatnonzero(hit.any(axis=(1, 2)) & ~stuck)
    controls[rows] = _wide_of_hips(walker, rows_of(swings, rows), controls[rows])
    climbs = np.abs(dot(ends[:, 1] - ends[:, 0], rotations[..., 2].mean(axis=1)))
    tall = np.maximum(length(controls - plain).max(axis=1), climbs) > _TALL * walker.leg_length
    headroom = _ceiling(walker) * 4 / 3 - dot(controls - ends, rotations[..., 2]).mean(axis=1)
    return controls + rotations[..., 2] * np.clip(headroom, 0, extra)[:, None, None], tall, stuck


def _wide_of_hips(walker: Walker, swings: Swings, controls: Array) -> Array:
    """Return the controls moved outward, where a raised foot would pass so near its hip that the leg folds up."""
    character, shares = walker.character, _MID_SWING[:, None]
    feet = bezier(swings.ends[:, None, 0], controls[:, None], swings.ends[:, None, 1], _MID_SWING)
    spans = feet - (swings.hips[:, None, 0] * (1 - shares) + swings.hips[:, None, 1] * shares)
    standing = (character.homes - character.hips)[swings.leg, None]
    along_ground = rotate(swings.rotations, unit(standing * [1, 1, 0]))
    outward = unit(along_ground.sum(axis=1, keepdims=True))
    shifts = walker.unfolding(swings.leg[:, None], spans, outward) / (3 * _MID_SWING * (1 - _MID_SWING))
    wide = controls + along_ground * np.minimum(shifts.max(axis=1, keepdims=True), length(standing))[..., None]
    blocked = _collisions(walker, swings, wide, 0.0)[0].any(axis=(1, 2))
    return np.where(blocked[:, None, None], controls, wide)


def _ceiling(walker: Walker) -> float:
    """Return how high a sole can be lifted. An upright leg cannot fold its foot past its own hip."""
    character = walker.character
    upright = (
        _UPRIGHT_LIFT * (character.hip_height - float(character.ankles[:, 2].max())) - _FOLDED_LEG * walker.leg_length
    )
    return max(upright + character.sprawl * (_SPRAWLED_LIFT * walker.leg_length - upright), walker.cycle.step_height)


def _room(shares: Array) -> Array:
    """Return the share of the clearance that is wanted. It is none at the footprints."""
    return np.minimum(_ROOM_RISE * shares * (1 - shares), 1.0)


def _collisions(walker: Walker, swings: Swings, controls: Array, margin: float) -> tuple[Array, Array]:
    """Sweep each foot's corners along its curve. Return which pieces hit (swings, pieces, corners), and where."""
    legs, ends, rotations = swings.leg, swings.ends, swings.rotations
    path = bezier(ends[:, None, 0], controls[:, None], ends[:, None, 1], _CHECKS)
    room = margin * walker.settings.clearance * walker.leg_length * _room(_CHECKS)
    rise = dot(controls - ends, rotations[..., 2]).min(axis=1)
    under = np.minimum(room, _OWN_RISE * rise[:, None] * _CHECKS * (1 - _CHECKS)) - _GRAZE * walker.leg_length
    # A stone can pass between the corners of a wide foot.
    wide = np.ptp(walker.foot_rims[..., 1], axis=1).max() > _WIDE_FOOT * walker.leg_length
    swept = _CORNERS + _TOE_AND_HEEL * bool(wide)
    rolled = 1 + _ROLLED_FOOT * X * bump(_CHECKS, 3, 3)[:, None, None]
    rims = walker.foot_rims[legs][:, None, swept] * rolled + RIM_DIRECTIONS[swept] * room[:, None, None]
    shares = _CHECKS[:, None, None]
    tilts = rotations[:, None, 0] * (1 - shares) + rotations[:, None, 1] * shares
    points = path[:, :, None] + rotate(tilts[:, :, None], rims - Z * under[..., None, None])
    hits = cast_between(walker.ground, points[:, :-1], points[:, 1:], swings.time[:, None, None])
    return hits.found, hits.point


def _clear(walker: Walker, swing: Swings, plain: Array) -> tuple[Array, bool]:
    """Return the least raised and widened controls that pass over the ground's profile, and whether they fail."""
    leg, ends, rotations = swing.leg[0], swing.ends[0], swing.rotations[0]
    size, margin = walker.leg_length, walker.settings.clearance * walker.leg_length
    up = unit(rotations[0, :, 2] + rotations[1, :, 2], rotations[0, :, 2])
    frame = look_rotation(unit(reject(ends[1] - ends[0], up), rotations[0] @ X), up)
    # From here on the start is the origin, X points to the end and Z is up.
    local_ends, local_plain = unrotate(frame, ends - ends[0]), unrotate(frame, plain - ends[0])
    ups = unrotate(frame, rotations[:, :, 2])
    rims = unrotate(frame, rotate(rotations[:, None], walker.foot_rims[leg])).reshape(-1, 3)
    low, high = rims.min(axis=0), rims.max(axis=0)
    xs = np.arange(low[0] - _PROFILE_OVERRUN * size, local_ends[1, 0] + high[0] + _PROFILE_OVERRUN * size, _CELL * size)
    profile = _profile(walker, swing, frame, xs, (low[1] - margin / 2, high[1] + margin / 2), local_ends[1, 2])
    # The ground that a footprint lies on is no obstacle to it, however the two are tilted.
    for end, normal in zip(local_ends, ups, strict=True):
        plane = end[2] - (xs - end[0]) * normal[0] / max(normal[2], _STEEPEST_FOOTPRINT)
        underfoot = (xs - end[0] > low[0] - 2 * margin) & (xs - end[0] < high[0] + 2 * margin)
        own = underfoot & (profile < plane + _UNEVEN * size + abs(normal[1]) * (high[1] - low[1] + margin))
        profile[own] = np.minimum(profile[own], end[2])

    outward = np.array([[-1.0, 0, 0], [1.0, 0, 0]])
    shifts = (_CHOICES[:, :2, None] * ups + _CHOICES[:, 2:, None] * outward) * size
    curves = bezier(local_ends[0], local_plain, local_ends[1], _SHARES)
    x, z = (curves[:, axis] + shifts[:, :, axis] @ _BASIS for axis in (0, 2))
    cells = np.clip(np.rint((x + (low[0] + high[0]) / 2 - xs[0]) / (_CELL * size)).astype(int), 0, len(xs) - 1)
    middles = (local_ends[:, 0] + (low[0] + high[0]) / 2 - xs[0]) / (_CELL * size)
    half, room = (high[0] - low[0]) / 2, margin * _room(_SHARES)
    lift = (z.max(axis=1) - max(local_ends[1, 2], 0)) / size
    costs = _CHOICE_COSTS + _LIFT_COST * lift + _TOO_HIGH_COST * np.maximum(lift - _ceiling(walker) / size, 0)
    for _ in range(_ROUNDS):
        # The foot's own length always counts; the margin round it only once the foot is well under way.
        close = running_max(profile, min(half / (_CELL * size) + 0.5, _free_cells(profile, middles, local_ends, size)))
        wide = running_max(profile, (half + margin + _UNEVEN * size) / (_CELL * size) + 0.5)
        needed = np.where(room > _UNDER_WAY * margin, wide[cells], close[cells]) + _ROOM_ABOVE * room
        short = np.maximum(needed - z, 0).max(axis=1) / size
        controls = plain + rotate(frame, shifts[np.argmin(costs + _TOO_LOW_COST * short)])
        hit, points = _collisions(walker, swing, controls[None], 0.0)
        if not hit.any():
            break
        # Something too thin or too tall for the profile's rays.
        found = unrotate(frame, points[hit] - ends[0])
        columns = np.clip(np.rint((found[:, 0] - xs[0]) / (_CELL * size)).astype(int), 0, len(xs) - 1)
        np.maximum.at(profile, columns, found[:, 2] + _OVER_THIN * size)
    return controls, bool(hit.any())


def _free_cells(profile: Array, middles: Array, ends: Array, size: float) -> float:
    """Return how many cells round both footprints are clear. A foot that stands by a riser is not inside it."""
    apart = np.abs(np.arange(len(profile)) - np.rint(middles)[:, None])
    return max(float(apart.min(where=profile > ends[:, 2:] + _TALL * size / 2, initial=np.inf)) - 1, 0)


def _profile(walker: Walker, swing: Swings, frame: Array, xs: Array, sides: tuple[float, float], rise: float) -> Array:
    """Return the highest ground across the foot's width at each X, in the swing's frame."""
    lanes = np.linspace(*sides, 3 if sides[1] - sides[0] > _WIDE_LANE * walker.leg_length else 2)
    top = np.interp(xs, [xs[0], xs[-1]], [0, rise]).clip(0.5 * max(rise, 0)) + walker.ray_height
    local = np.stack(np.broadcast_arrays(xs[:, None], lanes, top[:, None]), -1)
    hits = walker.ground.cast(
        swing.ends[0, 0] + rotate(frame, local), -frame[:, 2], _PROFILE_DEPTH * walker.leg_length, swing.time[0]
    )
    return np.maximum(top - hits.distance.min(axis=1), -_PROFILE_DEPTH * walker.leg_length)
