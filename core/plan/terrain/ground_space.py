"""Walks on ground that moves.

The walk is planned in a space that the ground carries along. That space shifts, and turns about the vertical, as the
ground under the creature does, so gravity stays down in it and the ground is nearly still. What is left, such as a
deck's roll or a wave, each footprint follows by itself.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...gait.footsteps import locate
from ...math import Array, Values, dot, inverse, length, nearest_rotation, slerp, smoothstep
from ...math.carrying import carrying_moves, without_tilt
from ...math.curves import at
from ...math.ground import Ground, Hits
from ...math.moving_ground import cast_through, frames_at, moved, nearest_through
from ...work import Work
from ..guides import GroundMotion, ObjectMotion, Route
from ..plan import Plan, Riding, Trajectory
from ..walker import Walker
from .drape import first_height

# All tuned. Lengths are in leg lengths.
_FEELERS = np.array([(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0.5, 0, 0), (-0.5, 0, 0), (0, 1, 0), (0, -1, 0)])
_LEAST_FEELERS = (0.45, 0.12)  # ahead and aside, so that a biped feels a slope too
_DEEPEST = 3.0  # below the route, to look for ground that has sunk
_AT_ONCE = 256  # queries between two chances to cancel
_AT_REST = 1e-3  # ground that moves less than this counts as still
_TOO_LONG = (
    "The ground goes on moving after the walk, and following it to the end of the scene would pass the limits of a "
    "clip. The clip ends with the walk. To keep the creature on the ground, shorten the scene or simplify the terrain."
)
_SOLE_PROBES = [0, 2, 4, 6]  # the points of a sole's rim at its toe, sides and heel
_INNER = 0.25  # of the way to the rim, where a probe goes that overhangs
_ON_SOLE = 0.06  # off the sole's plane, beyond which a probe has met another surface


@dataclass(frozen=True, eq=False)
class GroundSpace:
    """The space of the plan, on each of its frames."""

    moves: Array  # (frames, 4, 4) to the world
    times: Array  # (frames,) on the ground's clock
    places: Array  # (frames, 3) where the creature was taken to be, in that space


@dataclass(frozen=True, eq=False)
class CarriedGround:
    """Moving ground, seen from the space of the plan."""

    ground: Ground
    space: GroundSpace
    fps: float

    def cast(self, origins: Array, directions: Array, reach: Values, time: Values = 0.0) -> Hits:
        frames = self.frames(origins, time)
        return cast_through(self.ground, self.space.moves[frames], origins, directions, reach, self.space.times[frames])

    def nearest(self, points: Array, reach: float, time: Values = 0.0) -> Hits:
        frames = self.frames(points, time)
        return nearest_through(self.ground, self.space.moves[frames], points, reach, self.space.times[frames])

    def frames(self, points: Array, time: Values) -> Array:
        return frames_at(time, self.fps, len(self.space.times))


class PassedGround(CarriedGround):
    """The same, with each place as it is when the creature passes. It is still, so any walk can be planned on it."""

    def frames(self, points: Array, time: Values) -> Array:
        places = self.space.places[:, :2] - self.space.places[0, :2]
        offsets = (points[..., :2] - self.space.places[0, :2]).reshape(-1, 2)
        frames, order = np.zeros(len(offsets), int), np.arange(len(offsets))
        if len(offsets) > _AT_ONCE:  # In the order of the walk, only a short stretch of it can be nearest to a batch.
            order = np.argsort(offsets @ places[dot(places, places).argmax()])
        for rows in (order[first : first + _AT_ONCE] for first in range(0, len(offsets), _AT_ONCE)):
            some = offsets[rows]
            apart = length(places - some[0])
            near = np.flatnonzero(~(apart > apart.min() + 2 * length(some - some[0]).max() + 1e-9))
            frames[rows] = near[(dot(places[near], places[near]) - 2 * some @ places[near].T).argmin(-1)]
        return frames.reshape(points.shape[:-1])


def ground_space_of(walker: Walker, route: Route, trajectory: Trajectory, run_up: int) -> Work[GroundSpace]:
    """Return how the ground carries a creature that goes this way, of which so many frames are a run-up."""
    assert route.motion
    times = np.maximum(np.arange(len(trajectory.position)) - run_up, 0) / walker.fps
    return _marched(walker, route.motion, times, trajectory.position, trajectory.rotation, carried=True)


def in_ground_space(walker: Walker, route: Route, space: GroundSpace) -> Route:
    """Return the route in the space of the plan."""
    target = None if route.target is None else _into(route, space, route.target)[int((space.times == 0).sum()) - 1 :]
    return replace(route, ground=PassedGround(route.ground, space, walker.fps), target=target, motion=None)


def followed_object(walker: Walker, route: Route) -> Work[Route]:
    """Return the route with an object that was animated in the world as the way that it goes over the ground."""
    guide, motion = route.guide, route.motion
    if not (motion and isinstance(guide, ObjectMotion) and motion.deck is None):
        return route
    times = np.arange(len(guide.points)) / walker.fps
    upright = np.broadcast_to(walker.character.axes, (len(times), 3, 3))
    moves = (yield from _marched(walker, motion, times, guide.points, upright, carried=False)).moves
    turns = guide.turns - np.unwrap(np.arctan2(moves[:, 1, 0], moves[:, 0, 0]))
    return replace(route, guide=replace(guide, points=moved(np.linalg.inv(moves), guide.points), turns=turns))


def drift(first: GroundSpace, second: GroundSpace) -> float:
    """Return how far apart two spaces take the creature, or differ in where they take it to be."""
    frames = np.arange(len(second.times))
    gaps = moved(at(first.moves, frames) - second.moves, second.places)
    return float(max(length(gaps).max(), length((at(first.places, frames) - second.places)[:, :2]).max() / 4))


def standing_on(walker: Walker, route: Route, space: GroundSpace, plan: Plan) -> Work[Plan]:
    """Return the plan with the creature standing at its end, for as long in the scene as the ground there moves."""
    assert route.motion
    motion, steps, count = route.motion, plan.steps, len(plan.times)
    if walker.settings.motion == "start" or walker.settings.end == "in-stride":
        return plan
    space = yield from _continued(walker, motion, space, plan)
    end, known = round(space.times[-1] * plan.fps), int(min(motion.scene_frames, route.frames))
    last = ~steps.followed
    ups = steps.rotation[last, :, 2]
    hits = CarriedGround(motion.ground, space, plan.fps).cast(
        steps.position[last] + ups * walker.ray_height, -ups, 2 * walker.ray_height, plan.times[-1]
    )
    if end + 1 >= known or not hits.found.any():
        return plan
    frames, spots = np.arange(end, known), moved(space.moves[-1], hits.point[hits.found])
    times = np.broadcast_to(frames / plan.fps, (len(spots), len(frames)))
    places = motion.ground.follow(spots, times[:, 0], times)
    if motion.deck is not None:  # the rig goes with its deck, so only a tilt or motion on the deck needs keys
        deck = motion.deck[frames]
        places = np.vstack([moved(np.linalg.inv(deck), places), deck[None, :, 2, :3] * walker.leg_length])
    more = (
        int(np.flatnonzero(length(places - places[:, -1:]).max(0) > _AT_REST * walker.leg_length).max(initial=-1)) + 1
    )
    if more and known < motion.scene_frames:
        return replace(plan, warnings=(*plan.warnings, _TOO_LONG))
    if not more:
        return plan
    return replace(
        plan,
        trajectory=plan.trajectory.lasting(count + more),
        gait=plan.gait.lasting(count + more),
        steps=replace(steps, lift=np.where(last, np.inf, steps.lift)),
        kept=range(plan.kept.start, count + more),
    )


def riding(walker: Walker, route: Route, space: GroundSpace, plan: Plan) -> Work[Plan]:
    """Return the plan with each footprint fixed to the ground that it lands on."""
    assert route.motion
    frames, steps, size = np.arange(len(plan.times)), plan.steps, walker.leg_length
    # A plan that ends later than the last one is carried on as the creature stands.
    space = yield from _continued(walker, route.motion, space, plan)
    ground, back = CarriedGround(route.ground, space, plan.fps), np.linalg.inv(space.moves)
    contacts = locate(steps, plan.times, walker.legs)
    shifts, turns = np.zeros((2, *contacts.step.shape, 3)), np.tile(np.eye(3), (2, *contacts.step.shape, 1, 1))
    for step, leg in enumerate(steps.leg.tolist()):
        yield
        ends, rows = np.nonzero([contacts.step[:, leg] == step, contacts.coming[:, leg] == step])
        if not len(rows):
            continue
        landing = int(frames_at(max(steps.land[step], 0) + 0.499 / plan.fps, plan.fps, len(frames)))
        up, rim = steps.rotation[step, :, 2], walker.sole_rims[leg, _SOLE_PROBES]
        offsets = np.vstack([np.zeros(3), rim, _INNER * rim]) @ steps.rotation[step].T
        tops = steps.position[step] + offsets + up * walker.ray_height
        hits = ground.cast(tops, -up, 2 * walker.ray_height, landing / plan.fps)
        if not hits.found[0]:
            continue
        level = np.abs(dot(hits.point - hits.point[0], hits.normal[0])) < _ON_SOLE * size
        probes = np.flatnonzero(hits.found & level)
        when = np.broadcast_to(space.times[rows], (len(probes), len(rows)))
        landed = np.full(len(probes), space.times[landing])
        places = moved(
            back[rows], route.motion.ground.follow(moved(space.moves[landing], hits.point[probes]), landed, when)
        )
        middles, turns[ends, rows, leg] = _resting(offsets[probes], places.swapaxes(0, 1), up)
        shifts[ends, rows, leg] = middles - steps.position[step]
    share = smoothstep(contacts.swing)
    shift, turn = shifts[0] + (shifts[1] - shifts[0]) * share[..., None], slerp(turns[0], turns[1], share)
    look_at = None if plan.keys.look_at is None else _into(route, space, plan.keys.look_at, delayed=True)
    moves = np.linalg.inv(_deck(route, space)) @ space.moves
    return replace(
        plan, ground=ground, keys=replace(plan.keys, look_at=look_at), riding=Riding(moves, shift, turn, plan.ground)
    )


def _resting(offsets: Array, places: Array, up: Array) -> tuple[Array, Array]:
    """Return the middle (frames, 3) and the turn of a sole whose probes (n, 3) lie on these places (frames, n, 3)."""
    own, theirs = offsets - offsets.mean(0), places - places.mean(1, keepdims=True)
    # The sole's own up keeps the fit sound where the probes are too few to set it.
    turns = nearest_rotation(theirs.swapaxes(1, 2) @ own + 1e-6 * (own**2).sum() * np.outer(up, up) + 1e-18 * np.eye(3))
    middles, ups = places.mean(1) - turns @ offsets.mean(0), turns @ up
    return middles + ups * dot(places - middles[:, None], ups[:, None]).max(1, keepdims=True), turns


def _deck(route: Route, space: GroundSpace) -> Array:
    """Return the moves (frames, 4, 4) that take what was read from the scene to the world."""
    assert route.motion
    deck = np.eye(4)[None] if route.motion.deck is None else route.motion.deck
    return deck[frames_at(space.times, route.motion.fps, len(deck))]


def _into(route: Route, space: GroundSpace, places: Array, delayed: bool = False) -> Array:
    """Return places that were read from the scene in the space of the plan, on each of its frames."""
    assert route.motion
    rows = np.arange(len(space.times)) if delayed else space.times * route.motion.fps
    return moved(np.linalg.inv(space.moves) @ _deck(route, space), at(places, rows))


def _continued(walker: Walker, motion: GroundMotion, space: GroundSpace, plan: Plan) -> Work[GroundSpace]:
    count, known = len(plan.times), len(space.times)
    if count <= known:
        return GroundSpace(*(each[:count] for each in vars(space).values()))
    times = space.times[-1] + np.arange(count - known + 1) / plan.fps
    rest = plan.trajectory.position[known - 1 :], plan.trajectory.rotation[known - 1 :]
    more = yield from _marched(walker, replace(motion, start=space.moves[-1]), times, *rest, carried=True)
    return GroundSpace(
        *(np.concatenate([a, b[1:]]) for a, b in zip(vars(space).values(), vars(more).values(), strict=True))
    )


def _marched(
    walker: Walker, motion: GroundMotion, times: Array, places: Array, rotations: Array, carried: bool
) -> Work[GroundSpace]:
    """Add up the ground's motion under the creature, frame by frame. Unless `carried`, `places` are in the world."""
    size, ground = walker.leg_length, motion.ground
    spread = np.maximum((walker.half_length, walker.half_width), np.multiply(_LEAST_FEELERS, size))
    feelers = places[:, None] + (_FEELERS * (*spread, 0)) @ inverse(rotations)
    start = without_tilt(motion.start, places[0])
    height = first_height(replace(walker, ground=ground), moved(start, feelers[0]) if carried else feelers[0], times[0])
    span = height, walker.ray_height, _DEEPEST * size
    return GroundSpace((yield from carrying_moves(ground, start, feelers, times, span, carried)), times, places)
