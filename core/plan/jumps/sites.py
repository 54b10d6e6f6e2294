"""Choose where a jump over a gap leaves the ground and lands, and how high it must fly to touch nothing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...gait.flights import Moment, flying_sole
from ...math import Array, X, Z, inverse, length, rotate
from ...math.curves import bump
from ...math.ground import cast_between
from ..plan import Gap, Trajectory
from ..stepping.steps import stand_at
from ..terrain.footholds import Footholds
from ..walker import Walker
from .standing import Jump, crouch_depth, standing_jump

# All tuned. Lengths are in leg lengths.
_SPACING = 0.06  # between the places that are tried, less than a foot is long
_FARTHEST = 1.6  # from the edge, beyond which the jump would be too long
_EDGE_ROOM = 0.1  # between the toes and an edge that is not jumped
_SET_BACKS = (0.0, 0.25, 0.5, 0.8, 1.2)  # from the nearest place to stand, for room to rise before a wall
_HEIGHT_PER_LENGTH = 0.13  # of the distance, over the higher side, for an easy arc
_LEAST_HEIGHT = 0.1  # over the higher side, so that the feet are seen to leave the ground
_HIGHER = np.array([0, 0.08, 0.18, 0.3, 0.45, 0.65, 0.9, 1.2, 1.5])  # tried on top of that, to clear things
_NOSE_ROOM = 0.15  # kept free ahead of the nose
_CHIN = 0.4  # by which the nose sinks in a crouch
_STIFF_TAIL = 0.8  # of a tail's length; the rest lifts out of the way
_KNEE = 0.34  # that a crouching biped's knee is ahead of its hip
_LEANING = 0.6  # of its height over the hips, that its head is then ahead
_SHARES = np.linspace(0.04, 0.96, 20)  # of a jump, at which it is checked against the ground


@dataclass(frozen=True, eq=False)
class Site:
    """Where a standing jump is made."""

    take_off: float  # progress
    landing: float
    height: float


def stops_for(trajectory: Trajectory, wall: float | None) -> list[Gap]:
    """Return the gaps that the creature has to stop at, before any wall."""
    return [gap for gap in trajectory.gaps if not gap.leap and (gap.fault or wall is None or gap.before < wall)]


def find_site(walker: Walker, trajectory: Trajectory, gap: Gap, earliest: float) -> Site | None:
    """Return the easiest jump that clears the gap, from no less progress than `earliest`."""
    if gap.fault or gap.after >= trajectory.progress[-1]:
        return None
    size, feet = walker.leg_length, walker.standing_homes[:, :1] + walker.character.foot_rims[..., 0]
    take_offs = _stands(walker, trajectory, gap.before - feet.max(), -1, earliest)
    landings = _stands(walker, trajectory, gap.after - feet.min(), 1, float(trajectory.progress[-1]))
    options = []
    for take_off, before in take_offs:
        for landing, after in landings:
            ends = trajectory.retimed(trajectory.frame_of(np.array([take_off, landing])))
            move = ends.position[1] - ends.position[0]
            distance, rise = float(length(move[:2])), float(move[2])
            usual = max(_HEIGHT_PER_LENGTH * distance + min(rise, 0) / 4, _LEAST_HEIGHT * size)
            for height in max(max(rise, 0) + usual, gap.least_height) + _HIGHER * size:
                options.append((height + distance / 3, Site(take_off, landing, height), ends, (before, after)))
    highest = walker.settings.longest_jump * size + gap.least_height
    for _, site, ends, footholds in sorted(options, key=lambda option: option[0]):
        if site.height < highest and _is_clear(walker, standing_jump(walker, ends, footholds, site.height, 0.0)):
            return site
    return None


def stop_before(walker: Walker, gap: Gap | None, wall: float | None) -> float | None:
    """Return the progress at which to stop for a gap that is not jumped, or for a wall."""
    if gap is None:
        return wall
    feet = walker.standing_homes[:, :1] + walker.character.foot_rims[..., 0]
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
    """Return whether the trunk, the knees and the feet pass everything."""
    character, moments = walker.character, jump.flight.moments[[Moment.CROUCHED, Moment.ABSORBED]]
    times = moments[0] + _SHARES * np.ptp(moments)
    middles, rotations = jump.hips(walker, times).mean(1), jump.trajectory(times).rotation
    if not is_free(walker, middles[:, None] + _outline(walker) @ inverse(rotations), middles):
        return False
    shins = (jump.hips(walker, moments) + 2 * np.array([each.position for each in jump.footholds])) / 3
    bends = rotations[[0, -1], None, :, 0] * (_KNEE * walker.leg_length * ~character.sprawled[:, None])
    if cast_between(walker.ground, shins - bends, shins + bends).found.any():
        return False
    return all(_foot_is_clear(walker, jump, leg) for leg in {*character.backbone.rows[0], *character.backbone.rows[-1]})


def _outline(walker: Walker) -> Array:
    """Return the points (n, 3) of a jumping body that meet things first, from the middle of its hips."""
    character, size = walker.character, walker.leg_length
    trunk, belly = walker.trunk_points - character.hips.mean(0), character.belly - character.hip_height
    nose, tail = trunk[trunk[:, 0].argmax()], trunk[trunk[:, 0].argmin()]
    lowest = min(crouch_depth(walker) + _NOSE_ROOM * size / 2 - character.hip_height, belly / 2)
    points = [
        X * (nose[0] + _NOSE_ROOM * size) + Z * max(nose[2] - _CHIN * size, belly / 2),
        X * tail[0] * _STIFF_TAIL + Z * np.clip(tail[2] - _NOSE_ROOM * size, lowest, belly / 2),
        Z * belly,
    ]
    if character.plantigrade:
        torso = character.height - character.hip_height
        points += [(X - Z / 2) * _KNEE * size, (X * _LEANING + Z * np.sqrt(1 - _LEANING**2)) * torso, Z * torso]
    return np.array(points)


def _foot_is_clear(walker: Walker, jump: Jump, leg: int) -> bool:
    span, rotation = np.array([jump.leave[leg], jump.land[leg]]), jump.ends.rotation[0]
    times = span[0] + _SHARES * np.ptp(span)
    ends = np.array([each.position[leg] for each in jump.footholds]) - jump.hips(walker, span)[:, leg]
    hips = jump.hips(walker, times)[:, leg]
    soles = hips + flying_sole(walker.character, jump.flight, leg, span, ends, rotation, times)
    room = walker.settings.clearance * walker.leg_length * bump(np.linspace(0, 1, len(times)))[:, None, None]
    toe_and_heel = walker.character.foot_rims[leg, [0, 4]] + room * np.array([X - Z, -X - Z])
    return is_free(walker, soles[:, None] + rotate(rotation, toe_and_heel), hips)


def is_free(walker: Walker, paths: Array, inside: Array) -> bool:
    """Return whether points (moments, n, 3) meet nothing on their way, or between them and a place in the body."""
    if cast_between(walker.ground, paths[:-1], paths[1:]).found.any():
        return False
    return not cast_between(walker.ground, inside[:, None], paths).found.any()
