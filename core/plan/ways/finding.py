"""The easiest way from one place to another: the cheapest over a survey, pulled straight and rounded."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...math import Array, length
from ...math.curves import arc_lengths, at, index_of
from ...math.ground import Ground, LevelGround, cast_between
from ...work import Work
from .bodies import Capsule, direction, in_space, on_map
from .survey import CELL, MOST_CELLS, STEPS, Survey, cells_along, read_survey

# All tuned. Lengths are in leg lengths.
_FIRST_REACH = 6.0  # to each side of the straight line, that is looked at first
_CLIMBING = 1.5  # times the square of the slope, that a way costs more than on the level
_LEDGE = 0.25  # a higher step is a scramble
_SCRAMBLE = 25.0  # that each leg length of a step beyond that costs
ELBOW_ROOM = 0.5  # that a body likes to have between its side and a barrier
_BRUSHING = 2.0  # times the length, that a way with no such room costs more
_SQUEEZE = 0.3  # cells by which the grid may understate the room in a door
_JUMPING = 4.0  # that a jump costs more than its length
_RUN_UP = 0.5  # that a body goes straight before a jump and after it, beyond its own length
_OVER_EDGE = 0.5  # above the higher side of a jump, where nothing may be in the way
_NOSE_ROOM = 0.6  # between the nose and a wall at the end of the way
_OTHER_STOREY = 1.0  # a node that is farther above or below a place is not at it
_SHORTCUT = 1.02  # times the cost, that a straight line may have and still be taken
_ROUNDINGS = 40  # passes that take the corners out


class FoundWay(NamedTuple):
    points: Array  # (points, 3) on the ground, from the start
    short: float  # how far from the goal it ends, if it does not get there. Otherwise 0
    searched_all: bool = True  # False if ground that is too far off to be searched might hold a way


class _Jumps(NamedTuple):
    starts: Array
    ends: Array
    costs: Array


def find_way(ground: Ground, start: Array, goal: Array, body: Capsule) -> Work[FoundWay]:
    """Return the way to the goal, or to the nearest place to it. More ground is read only while that could help."""
    if isinstance(ground, LevelGround):
        return FoundWay(in_space(on_map(np.array([start, goal])), ground.height), 0.0)
    reach, found = max(_FIRST_REACH * body.leg_length, 2 * body.length), None
    while (cells := cells_along([np.array([start, goal])], reach, body)) is not None:
        survey = yield from read_survey(ground, cells, float(start[2]), body)
        was_reached = found is not None and not found.short
        found = yield from way_over(survey, ground, start, goal, body)
        # Any shorter way lies within the ellipse that this one's length gives.
        aside = np.sqrt(max(arc_lengths(found.points)[-1] ** 2 - length(goal - start) ** 2, 0)) / 2
        if found.searched_all and (found.short or was_reached or aside < reach):
            break
        reach *= 2
    if found is None:
        most = MOST_CELLS * CELL**2 / (2 * _FIRST_REACH) * body.leg_length
        raise FootfallError(
            f"The goal is too far off to find a way to: the limit for this creature is about {most:,.0f} units. "
            "Choose a nearer goal, or draw the path."
        )
    return found


def way_over(survey: Survey, ground: Ground, start: Array, goal: Array, body: Capsule) -> Work[FoundWay]:
    """`find_way` on ground that has been surveyed."""
    size, passable, spots = body.leg_length, _passable(survey, body), in_space(survey.places, survey.heights)
    start, goal = _on_floor(survey, start, size), _on_floor(survey, goal, size)
    tolls, jumps = _tolls(survey, body, passable), _jumps(survey, ground, body, passable)
    costs, before = yield from _costs_from(_first_node(survey, start, body), survey, body, tolls, jumps)
    misses = length(spots - goal)
    # Of the places that are about as near as any, the one that is reached first.
    last = int(np.where(np.isfinite(costs), misses + 0.02 * costs, np.inf).argmin())
    is_there = abs(spots[last, 2] - goal[2]) < _OTHER_STOREY * size and misses[last] < body.radius + 3 * survey.cell
    searched_all = is_there or not np.isfinite(costs[survey.at_border]).any()
    if not searched_all and (near := passable & (misses < body.length)).any():  # The goal may be what is shut in.
        back = _Jumps(jumps.ends, jumps.starts, jumps.costs)
        from_goal, _ = yield from _costs_from(int(np.where(near, misses, np.inf).argmin()), survey, body, tolls, back)
        searched_all = not np.isfinite(from_goal[survey.at_border]).any()
    nodes = [last]
    while before[nodes[-1]] >= 0:
        nodes.append(before[nodes[-1]])
    chain = np.array(nodes[::-1])
    leaps = np.flatnonzero(np.abs(np.diff(survey.places[chain])) > 2 * survey.cell) + 1
    parts = [spots[each] for each in np.split(chain, leaps)]
    parts[0] = np.vstack([start, parts[0][1:] if len(parts[0]) > 1 else parts[0]])
    if is_there and misses[last] < survey.cell:
        parts[-1] = np.vstack([parts[-1][: max(len(parts[-1]) - 1, 1)], goal])
    yield
    points = np.vstack([_rounded(survey, _pulled_straight(survey, each, body, tolls), body) for each in parts])
    points = with_nose_room(ground, evenly(points, survey.cell), body)
    return FoundWay(points, 0.0 if is_there else float(length(points[-1] - goal)), searched_all)


def reached_from(survey: Survey, start: Array, body: Capsule) -> Work[Array]:
    """Return whether the body can walk to each node."""
    first = _first_node(survey, _on_floor(survey, start, body.leg_length), body)
    no_jumps = _Jumps(*np.zeros((3, 0), int))
    costs, _ = yield from _costs_from(first, survey, body, _tolls(survey, body, _passable(survey, body)), no_jumps)
    return np.isfinite(costs)


def evenly(points: Array, spacing: float) -> Array:
    """Return points along a line that are about this far apart, seen from above, from end to end."""
    along = arc_lengths(points * (1, 1, 0))
    return at(points, index_of(along, np.linspace(0, along[-1], max(round(along[-1] / spacing), 1) + 1)))


def with_nose_room(ground: Ground, points: Array, body: Capsule) -> Array:
    """Return a way without any end that would bring the creature's nose to a wall."""
    if len(points) < 3:
        return points
    ahead = (body.front + body.radius + _NOSE_ROOM * body.leg_length) * direction(np.gradient(on_map(points)))
    rows = np.flatnonzero(arc_lengths(points[::-1])[::-1] < 2 * body.length)
    eyes = points[rows] + (0, 0, 1.5 * body.step)
    clear = rows[~cast_between(ground, eyes, eyes + in_space(ahead[rows], 0.0)).found]
    return points[: max(clear[-1] + 1, 2)] if len(clear) else points


def _passable(survey: Survey, body: Capsule) -> Array:
    return survey.room >= body.radius - _SQUEEZE * survey.cell


def _first_node(survey: Survey, start: Array, body: Capsule) -> int:
    gaps = np.where(_passable(survey, body), length(in_space(survey.places, survey.heights) - start), np.inf)
    if gaps.min() > 2 * body.length:
        raise FootfallError("There is no terrain with room to stand where the creature is. Move it onto open ground.")
    return int(gaps.argmin())


def _on_floor(survey: Survey, point: Array, size: float) -> Array:
    """Return the point on the floor that it is over, or failing that under."""
    heights = survey.heights[:-1][np.abs(survey.places[:-1] - on_map(point)) < survey.cell]
    below = heights[heights < point[2] + _OTHER_STOREY * size / 2]
    return in_space(on_map(point), below.max() if len(below) else heights.min() if len(heights) else point[2])


def _tolls(survey: Survey, body: Capsule, passable: Array) -> Array:
    """Return what a unit of length costs at each node."""
    lacking = np.clip(1 - (survey.room - body.radius) / (ELBOW_ROOM * body.leg_length), 0, 1)
    return np.where(passable, 1 + _BRUSHING * lacking**2, np.inf)


def _step_costs(runs: Array, rises: Array, tolls: Array, size: float) -> Array:
    return np.asarray(
        runs * tolls + _CLIMBING * rises**2 / runs + _SCRAMBLE * np.maximum(np.abs(rises) - _LEDGE * size, 0)
    )


def _jumps(survey: Survey, ground: Ground, body: Capsule, passable: Array) -> _Jumps:
    """Return the jumps straight off each edge, from where the run-up starts to where the landing ends."""
    edges = np.flatnonzero((survey.links[:, :4] < 0).any(axis=1) & survey.is_open & ~survey.at_border & (body.jump > 0))
    ways = direction((survey.links[edges] < 0) @ direction(STEPS))
    edges, ways = edges[np.abs(ways) > 0.5], ways[np.abs(ways) > 0.5]
    places, heights = survey.places[edges], survey.heights[edges]
    run = body.length / 2 + _RUN_UP * body.leg_length
    starts, ends = survey.nodes_at(places - ways * run, heights), np.full(len(edges), -1)
    is_ready = passable[starts] & (np.abs(survey.heights[starts] - heights) < body.step)
    for width in np.arange(survey.cell, body.jump, survey.cell):
        beyond, past = (survey.nodes_at(places + ways * far, heights) for far in (width, width + run))
        rises = survey.heights[beyond] - heights
        lands = survey.is_open[beyond] & passable[past] & (np.abs(survey.heights[past] - heights - rises) < body.step)
        lands &= (
            (rises < body.jump / 2) & (rises > -body.jump) & ((width > 2 * survey.cell) | (np.abs(rises) > body.step))
        )
        ends = np.where((ends < 0) & is_ready & lands, past, ends)
    starts, ends = starts[ends >= 0], ends[ends >= 0]
    over = np.maximum(survey.heights[starts], survey.heights[ends]) + _OVER_EDGE * body.leg_length
    if len(starts):
        clear = ~cast_between(ground, in_space(survey.places[starts], over), in_space(survey.places[ends], over)).found
        starts, ends = starts[clear], ends[clear]
    spans = np.abs(survey.places[ends] - survey.places[starts]) + np.abs(survey.heights[ends] - survey.heights[starts])
    return _Jumps(starts, ends, spans + _JUMPING * body.leg_length)


def _costs_from(first: int, survey: Survey, body: Capsule, tolls: Array, jumps: _Jumps) -> Work[tuple[Array, Array]]:
    """Return the least cost of getting to each node, and the node before it. A whole wave of nodes goes on at once."""
    costs, before = np.full(len(tolls), np.inf), np.full(len(tolls), -1)
    costs[first], wave, runs = 0.0, np.array([first]), np.abs(STEPS) * survey.cell
    while len(wave):
        yield
        # The dear ones wait, since most of them are about to be reached more cheaply.
        is_due = costs[wave] < costs[wave].min() + 2 * body.leg_length
        wave, waiting = wave[is_due], wave[~is_due]
        ends, taken = survey.links[wave], np.isin(jumps.starts, wave)
        steps = _step_costs(runs, survey.heights[ends] - survey.heights[wave, None], tolls[ends], body.leg_length)
        starts, ends = np.append(wave.repeat(len(STEPS)), jumps.starts[taken]), np.append(ends, jumps.ends[taken])
        offers = costs[starts] + np.append(steps, jumps.costs[taken])
        better = np.flatnonzero(offers < costs[ends] - 1e-9 * survey.cell)
        better = better[np.argsort(offers[better], kind="stable")]
        wave, best = np.unique(ends[better], return_index=True)
        costs[wave], before[wave] = offers[better[best]], starts[better[best]]
        wave = np.union1d(wave, waiting)
    return costs, before


def _pulled_straight(survey: Survey, points: Array, body: Capsule, tolls: Array) -> Array:
    """Return the line with a straight one in place of each stretch that costs no less."""

    def cost(line: Array) -> float:
        line = evenly(line, survey.cell)
        nodes = survey.nodes_at(on_map(line), line[:, 2])
        rises, runs = np.diff(survey.heights[nodes]), np.abs(np.diff(on_map(line))) + 1e-9 * survey.cell
        steps = _step_costs(runs, rises, tolls[nodes[1:]], body.leg_length)
        return float(steps.sum()) if np.abs(rises).max() <= body.step else np.inf

    kept = [0]
    while (first := kept[-1]) < len(points) - 1:
        last = len(points) - 1
        while last > first + 1:
            if np.inf > cost(points[[first, last]]) <= _SHORTCUT * cost(points[first : last + 1]):
                break
            last = first + int(0.85 * (last - first))
        kept.append(last)
    return np.vstack([points[:1], *(evenly(points[list(pair)], survey.cell)[1:] for pair in pairwise(kept))])


def _rounded(survey: Survey, points: Array, body: Capsule) -> Array:
    """Return the line with its corners rounded, and eased away from barriers, as far as that leaves it room."""
    places, wanted = on_map(points), body.radius + ELBOW_ROOM * body.leg_length
    heights = survey.laid(places, points[0, 2])
    for _ in range(_ROUNDINGS * (len(places) > 2)):
        inner, nodes = places[1:-1], survey.nodes_at(places[1:-1], heights[1:-1])
        away, along = inner - survey.barriers[nodes], direction(places[2:] - places[:-2])
        push = 0.2 * np.clip(wanted - np.abs(away), 0, survey.cell) * (direction(away) / along).imag * 1j * along
        moved = inner + 0.5 * ((places[2:] + places[:-2]) / 2 - inner) + push
        is_roomy = survey.room_at(moved, heights[1:-1]) >= np.minimum(np.abs(away), (body.radius + wanted) / 2)
        places[1:-1] = np.where(is_roomy, moved, inner)
    return in_space(places, survey.laid(places, points[0, 2]))
