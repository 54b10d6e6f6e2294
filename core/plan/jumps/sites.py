"""Choose where a jump over a gap leaves the ground and lands, and how high it must fly to touch nothing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...gait.flights import Moment, flying_sole
from ...math import Array, X, Z, length, rotate
from ...math.ground import cast_between
from ..plan import Gap, Trajectory
from ..stepping.steps import stand_at
from ..terrain.footholds import Footholds
from ..walker import Walker
from .standing import Jump, standing_jump

# All tuned. Lengths are in leg lengths.
_SPACING, _FARTHEST = 0.06, 1.6  # of the places tried, and how far they go from the edge
_EDGE_ROOM = 0.1
_SET_BACKS = (0.0, 0.25, 0.5, 0.8, 1.2)  # from the nearest place to stand, for room to rise before a wall
_HEIGHT_PER_LENGTH, _LEAST_HEIGHT = 0.13, 0.1  # over the higher side
_HIGHER = np.array([0, 0.08, 0.18, 0.3, 0.45, 0.65, 0.9, 1.2, 1.5])
_NOSE_ROOM, _CHIN = 0.15, 0.4  # ahead of the nose, and below it in a crouch
_STIFF_TAIL = 0.8  # the rest of a tail lifts out of the way
_KNEE, _LEANING = 0.34, 0.6  # ahead of a biped's hip; and of its height over the hips, that its head is ahead
_SHARES = np.linspace(0.04, 0.96, 20)


@dataclass(frozen=True, eq=False)
class Site:
    """Where a standing jump is made."""

    take_off: float  # progress
    landing: float
    height: float


def find_site(walker: Walker, trajectory: Trajectory, gap: Gap, earliest: float) -> Site | None:
    """Return the easiest jump that clears the gap, from no less progress than `earliest`."""
    if gap.fault or gap.after >= trajectory.progress[-1]:
        return None
    size, feet = walker.leg_length, walker.standing_homes[:, :1] + walker.foot_rims[..., 0]
    take_offs = _stands(walker, trajectory, gap.before - feet.max(), -1, earliest)
    landings = _stands(walker, trajectory, gap.after - feet.min(), 1, float(trajectory.progress[-1]))
    options = []
    for take_off, before in take_offs:
        for landing, after in landings:
            ends = trajectory.retimed(trajectory.frame_of(np.array([take_off, landing])))
            move = ends.position[1] - ends.position[0]
            distance, rise = float(length(move[:2])), float(move[2])
            usual = max(_HEIGHT_PER_LENGTH * distance + min(rise, 0) / 4, _LEAST_HEIGHT * size)
            for height in max(rise, 0) + usual + _HIGHER * size:
                options.append((height + distance / 3, Site(take_off, landing, height), ends, (before, after)))
    highest = walker.settings.longest_jump * size
    for _, site, ends, footholds in sorted(options, key=lambda option: option[0]):
        if site.height < highest and _is_clear(walker, standing_jump(walker, ends, footholds, site.height, 0.0)):
            return site
    return None


def stop_before(walker: Walker, gap: Gap | None, wall: float | None) -> float | None:
    """Return the progress at which to stop for a gap that is not jumped, or for a wall."""
    if gap is None:
        return wall
    feet = walker.standing_homes[:, :1] + walker.foot_rims[..., 0]
    return min(gap.before - float(feet.max()) - _EDGE_ROOM * walker.leg_length, np.inf if wall is None else wall)


def _stands(
    walker: Walker, trajectory: Trajectory, edge: float, way: int, limit: float
) -> list[tuple[float, Footholds]]:
    """Return the progress and the footholds of a few good places to stand, going away from an edge."""
    found: list[tuple[float, Footholds]] = []
    size = walker.leg_length
    for distance in np.arange(0, _FARTHEST, _SPACING) * size:
        progress = way * min(way * edge + distance, way * limit)
        if not found or abs(progress - found[0][0]) >= _SET_BACKS[len(found)] * size or progress == limit:
            footholds = stand_at(walker, trajectory.retimed(trajectory.frame_of(np.full(2, progress))), 0.0)
            if footholds.direct.all() or (distance > size / 2 and not found and footholds.found.all()):
                found.append((progress, footholds))
        if progress == limit or len(found) == len(_SET_BACKS):
            break
    return found


def _is_clear(walker: Walker, jump: Jump) -> bool:
    """Return whether the feet, the knees and the front of the body pass everything."""
    character, flight, size = walker.character, jump.flight, walker.leg_length
    times = flight.moments[Moment.CROUCHED] + _SHARES * np.ptp(flight.moments[[Moment.CROUCHED, Moment.ABSORBED]])
    hips, rotations = jump.hips(walker, times), jump.trajectory(times).rotation
    trunk = walker.trunk_points - character.hips.mean(0)
    nose, tail = trunk[trunk[:, 0].argmax()], trunk[trunk[:, 0].argmin()]
    belly = character.belly - character.hip_height
    reaches = [
        X * (nose[0] + _NOSE_ROOM * size) + Z * max(nose[2] - _CHIN * size, belly / 2),
        tail * X * _STIFF_TAIL + Z * belly / 2,
        Z * belly,
    ]
    if character.plantigrade:
        torso = character.height - character.hip_height
        reaches += [(X - Z / 2) * _KNEE * size, (X * _LEANING + Z * np.sqrt(1 - _LEANING**2)) * torso, Z * torso]
    paths = [hips.mean(1) + rotations @ reach for reach in reaches]
    if not is_free(walker, np.stack(paths, 1), hips.mean(1)):
        return False
    low = jump.hips(walker, flight.moments[[Moment.CROUCHED, Moment.ABSORBED]])
    shins = (low + 2 * np.array([each.position for each in jump.footholds])) / 3
    bends = rotations[[0, -1], None, :, 0] * (_KNEE * size * ~character.sprawled[:, None])
    if cast_between(walker.ground, shins - bends, shins + bends).found.any():
        return False
    for leg in {*character.backbone.rows[0], *character.backbone.rows[-1]}:
        moments = np.array([jump.leave[leg], jump.land[leg]])
        times = moments[0] + _SHARES * np.ptp(moments)
        ends = np.array([each.position[leg] for each in jump.footholds]) - jump.hips(walker, moments)[:, leg]
        own = jump.hips(walker, times)[:, leg]
        if not foot_is_free(
            walker,
            leg,
            own + flying_sole(character, flight, leg, moments, ends, rotations[0], times),
            own,
            rotations[0],
        ):
            return False
    return True


def foot_is_free(walker: Walker, leg: int, soles: Array, hips: Array, rotation: Array) -> bool:
    """Return whether a foot in the air, at evenly spaced moments (n, 3), clears the ground with room to spare."""
    shares = np.linspace(0, 1, len(soles))
    room = walker.settings.clearance * walker.leg_length * np.minimum(6 * shares * (1 - shares), 1)[:, None, None]
    outline = walker.foot_rims[leg, [0, 4]] + room * np.array([X - Z, -X - Z])
    return is_free(walker, soles[:, None] + rotate(rotation, outline), hips)


def is_free(walker: Walker, paths: Array, inside: Array) -> bool:
    """Return whether points (moments, n, 3) meet nothing on their way, or between them and a place in the body."""
    if cast_between(walker.ground, paths[:-1], paths[1:]).found.any():
        return False
    return not cast_between(walker.ground, inside[:, None], paths).found.any()
