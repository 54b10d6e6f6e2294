"""A jump from a stand to a stand: a crouch, a push as long as the legs allow, a free fall, and a landing."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ...gait.flights import Flight, Moment
from ...math import DEGREE, Array, X, Y, Z, axis_angle, dot, length, rotate, unit, unrotate
from ...math.curves import through_keys
from ...rig.foot_pivots import rolled_ankles
from ...rig.leg_model import LegKind
from ...styles.jumping import foot_pitches
from ..plan import Trajectory
from ..terrain.footholds import Footholds
from ..walker import Walker

# All tuned. Times are in swings of a pendulum as long as the leg, over 2 pi.
_CROUCH_TIME = 1.25  # to sink into the crouch
_RECOVERY_TIME = 1.55  # to stand up after the landing, which is the more leisurely
_FEWEST_FRAMES = 2.5  # for a push or a landing to be seen
_DEEPEST_CROUCH = 0.32  # of the hip height, which is about a half squat
_CROUCH_FOLD = 0.55  # of how far a leg can fold, so that stiff legs crouch less
_CROUCH_BELLY = 0.6  # of the room under the belly, so that it stays off the ground
_FULL_EFFORT = 0.9  # the root of the launch's Froude number at which the pose is at its fullest
_LEAST_EFFORT = 0.3  # of that pose, which even a skip has
_PUSH_TRAVEL = 0.46  # leg lengths that the body may go forward before its feet leave
_LANDING_TRAVEL = 0.3  # leg lengths that it may go on after they land
_SPRAWLED_TRAVEL = 0.2  # leg lengths for either, on sprawled legs, which have less reach that way
_STROKE_SHARE = 0.4  # of the whole distance, at most, for each of those
_LANDING_REACH = 0.965  # of the pushing reach: a leg lands a little bent
_SPRAWLED_RISE = 0.2  # leg lengths, at most, before sprawled legs leave the ground
_REARING = (14 * DEGREE, 27 * DEGREE)  # nose up, in a jump straight up and in one forward
_DIVING = 24 * DEGREE  # nose down, so that the forefeet land first
_HAUNCHES = 0.18  # of the rearing, as the body sinks onto its hind legs
_SPRAWLED_PITCH = 0.35  # of those angles, for a sprawled body, which jumps with all its legs at once
_HIGHEST_NOSE = 0.4  # leg lengths that pitching may raise a hip, so that a long body pitches less
_SAMPLES = np.linspace(0, 1, 33)  # shares of a push or a landing, enough to find where a leg runs out


@dataclass(frozen=True, eq=False)
class Jump:
    """A flight with its way over the ground, and each leg's part in it."""

    flight: Flight
    ends: Trajectory  # two frames: where the creature stands before and after
    covered: Array  # (7,) the share of the way, by `Moment`
    footholds: tuple[Footholds, Footholds]  # each leg's, before and after
    leave: Array  # (legs,) seconds
    land: Array  # (legs,) seconds

    def trajectory(self, times: Array) -> Trajectory:
        flight, rates = self.flight, np.zeros(len(Moment))
        rates[Moment.LIFT : Moment.ABSORBED] = np.ptp(self.covered[[Moment.LIFT, Moment.LAND]]) / (
            flight.land - flight.lift
        )
        along = self.ends.retimed(through_keys(times, flight.moments, self.covered, rates))
        in_air = self.ends.retimed(flight.share(times))
        position, homes = along.position.copy(), along.homes.copy()
        position[:, 2] = self.ends.position[0, 2] + flight.arc(times)
        homes[..., 2] = in_air.homes[..., 2] + (position - in_air.position)[:, 2:]
        return replace(along, position=position, homes=homes)

    def hips(self, walker: Walker, times: Array) -> Array:
        """Return where the hips will be (times, legs, 3), near enough to plan by."""
        flight, trajectory, hips = self.flight, self.trajectory(times), walker.character.hips
        level = trajectory.homes + rotate(trajectory.home_rotations, hips - walker.cycle.homes)
        level = level + Z * (flight.floor(times) + flight.rise(times)[:, None])[..., None]
        pitch = axis_angle(trajectory.rotation[..., 1], -flight.keyed(times, flight.pitches))
        middle = level.mean(1, keepdims=True)
        return middle + rotate(pitch[:, None], level - middle)


def standing_jump(
    walker: Walker, ends: Trajectory, footholds: tuple[Footholds, Footholds], height: float, begin: float
) -> Jump:
    """Return the jump whose trajectory rises by `height`, which must be above its end. It begins at `begin` seconds."""
    character, gravity = walker.character, walker.gravity
    move = unrotate(ends.rotation[0], ends.position[1] - ends.position[0])
    distance, way = float(length(move[:2])), unit(move * (1, 1, 0), X)
    vertical = np.sqrt(2 * gravity * np.array([height, height - move[2]]))  # speeds at both ends of the flight
    seconds = float(vertical.sum() / gravity)
    efforts = jump_efforts(walker, np.hypot(vertical, distance / seconds))
    depths = crouch_depth(walker) * efforts

    # The body moves along its line of flight while the feet are still down, which shortens the flight.
    most = np.array([_PUSH_TRAVEL, _LANDING_TRAVEL]) * character.hip_height
    most += (_SPRAWLED_TRAVEL * character.leg_length - most) * character.sprawl
    most *= 1 - abs(way[1]) / 2
    slants = (depths + 0.1 * character.leg_length) / vertical / seconds
    strokes = np.minimum(distance * np.minimum(slants / (1 + slants.sum()), _STROKE_SHARE), most)
    speed = (distance - strokes.sum()) / seconds
    forward = np.clip(speed * way[0] / vertical, -1, 1)
    rearing, diving = body_pitches(walker, forward) * jump_efforts(walker, vertical)
    pushed = highest_rise(walker, way * strokes[0], rearing, Moment.LIFT, efforts[0])
    landed = highest_rise(walker, -way * strokes[1], diving, Moment.LAND, efforts[0])
    reached = -character.backbone.row_max(-np.array([pushed, landed])).min(1)  # by the row that reaches longest
    reached = np.minimum(reached, reached * jump_efforts(walker, vertical))
    spans = 2 * np.hypot(np.maximum(depths + reached, depths / 2), strokes) / np.hypot(vertical, speed)
    push, absorb = np.maximum(spans, _FEWEST_FRAMES / walker.fps)

    beat = math.sqrt(character.pendulum / character.gravity) * np.sqrt(efforts)
    lift = math.ceil((begin + _CROUCH_TIME * beat[0] + push) * walker.fps) / walker.fps
    land = lift + seconds
    moments = [
        begin,
        lift - push,
        lift,
        lift + seconds / 2,
        land,
        land + absorb,
        land + absorb + _RECOVERY_TIME * beat[1],
    ]
    flight = Flight(
        moments=np.array(moments),
        rises=np.array([0, -depths[0], reached[0], reached.mean(), reached[1], -depths[1], 0]),
        pitches=np.array([0, _HAUNCHES * rearing, rearing, (rearing + diving) / 2, diving, 0, 0]),
        launch=way * speed + Z * vertical[0],
        gravity=gravity,
        effort=float(efforts[0]),
        floors=np.array([each.position[:, 2] for each in footholds]) - ends.homes[..., 2],
    )
    first, last = np.array([strokes[0], distance - strokes[1]]) / distance if distance else (0.0, 1.0)
    covered = np.array([0, 0, first, (first + last) / 2, last, 1, 1])
    jump = Jump(flight, ends, covered, footholds, np.zeros(0), np.zeros(0))
    return replace(
        jump,
        leave=_last_in_reach(walker, jump, Moment.CROUCHED, Moment.LIFT),
        land=_last_in_reach(walker, jump, Moment.ABSORBED, Moment.LAND),
    )


def jump_efforts(walker: Walker, speeds: Array) -> Array:
    """Return `Flight.effort` for leaving or meeting the ground at these speeds."""
    full = _FULL_EFFORT * math.sqrt(walker.gravity * walker.character.pendulum)
    return np.asarray(np.clip(speeds / full, _LEAST_EFFORT, 1))


def crouch_depth(walker: Walker) -> float:
    """Return how far the hips can sink."""
    character = walker.character
    folds = [
        leg.max_slide if leg.kind is LegKind.STIFF else _CROUCH_FOLD * (leg.chord - leg.min_reach)
        for leg in character.legs
        if not leg.sprawled
    ]
    room = character.hip_height * _DEEPEST_CROUCH * (1 + character.sprawl), _CROUCH_BELLY * character.belly
    return max(min(*room, *folds), 0.0)


def body_pitches(walker: Walker, forward: Array) -> Array:
    """Return the pitch (2,) as the creature leaves the ground and as it lands, given `Flight.forward` at each."""
    character = walker.character
    if character.backbone.one_row:
        return np.zeros(2)
    onward = np.maximum(forward, 0)
    pitches = np.array([_REARING[0] + (_REARING[1] - _REARING[0]) * onward[0], -_DIVING * (0.3 + 0.7 * onward[1])])
    room = np.interp(character.sprawl, (0, 1), (_HIGHEST_NOSE * character.leg_length, max(character.belly, 0) / 2))
    steepest = room / max(walker.half_length, 1e-9)  # sprawled legs cannot lift the far end off the floor
    return np.asarray(np.clip(pitches * (1 + (_SPRAWLED_PITCH - 1) * character.sprawl), -steepest, steepest))


def _reach(walker: Walker, moment: Moment) -> Array:
    character = walker.character
    return character.usable_reach * np.where(character.has_knee & (moment == Moment.LAND), _LANDING_REACH, 1)


def _ankles(walker: Walker, moment: Moment, effort: float) -> Array:
    """Return the ankles (legs, 3) from the middles of their soles, on the toes."""
    pitch, toe_pitch = foot_pitches(walker.character, walker.settings, moment, effort)
    return rolled_ankles(walker.character.pivots, pitch[None], toe_pitch[None], 0 * pitch[None])[0]


def highest_rise(walker: Walker, shift: Array, pitch: float, moment: Moment, effort: float) -> Array:
    """Return how far the shifted and pitched body can rise before each leg (legs,) has to leave the ground."""
    character = walker.character
    middle = character.hips.mean(0)
    hips = middle + shift + rotate(axis_angle(Y, -pitch), character.hips - middle)
    chords = hips - walker.standing_homes - _ankles(walker, moment, effort)
    rises = np.sqrt(np.maximum(_reach(walker, moment) ** 2 - dot(chords, chords) + chords[:, 2] ** 2, 0)) - chords[:, 2]
    return np.where(character.sprawled, np.minimum(rises, _SPRAWLED_RISE * character.leg_length), rises)


def _last_in_reach(walker: Walker, jump: Jump, low: Moment, high: Moment) -> Array:
    """Return when each leg runs out (legs,), going from the body's low moment to its high one."""
    flight, footholds = jump.flight, jump.footholds[high == Moment.LAND]
    times = flight.moments[low] + _SAMPLES * (flight.moments[high] - flight.moments[low])
    ankles = footholds.position + rotate(footholds.rotation, _ankles(walker, high, flight.effort))
    reaching = length(jump.hips(walker, times) - ankles) <= _reach(walker, high) * 1.002
    counts = np.minimum.accumulate(reaching, axis=0).sum(0)
    for row in walker.character.backbone.rows:
        counts[row] = counts[row].min()
    counts[counts == counts.max()] = len(times)
    return times[np.maximum(counts - 1, 0)]
