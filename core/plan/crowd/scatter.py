"""Places for the members of a new herd, round its leader."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import FootfallError
from ...math import Array, Z
from ...math.ground import Ground, LevelGround
from ...work import Work
from ..ways.bodies import Capsule, between_lines, in_space, on_map
from ..ways.finding import reached_from
from ..ways.survey import Survey, cells_along, read_survey

# All tuned. Lengths are in leg lengths.
_SIZES = 0.11  # share by which a member may be larger or smaller
_ASKEW = np.radians(18)  # by which it may face another way than its leader
_ROOM = 0.5  # the least between two
_AREA = 1.7  # that each has at a spread of 1, in boxes round a body and its room
_TRIES = 48  # places in one disc
_WIDENING = 1.15  # of the disc, when none of those is free


class Standpoint(NamedTuple):
    point: Array  # (3,)
    heading: float
    size: float = 1.0  # times the leader's


def scatter(
    body: Capsule, taken: Sequence[Standpoint], places: Sequence[int], spread: float, seed: int, ground: Ground
) -> Work[list[Standpoint]]:
    """Return a spot for each of these places in the herd, on ground that can be walked to from the first of `taken`.

    A place's spot depends only on those before it, so a larger herd is a smaller one with more round it.
    """
    spots, leader, room = list(taken), taken[0], _ROOM * body.leg_length
    unit = spread * np.sqrt(_AREA * (body.length + room) * (2 * body.radius + room) / np.pi)
    survey, reach, is_reached = None, 0.0, np.zeros(0, bool)
    for place in places:
        random = np.random.default_rng([seed, place])
        size, radius = 1 + random.uniform(-_SIZES, _SIZES), unit * np.sqrt(place + 1)
        ahead = np.exp(1j * (leader.heading + random.uniform(-_ASKEW, _ASKEW)))
        while True:
            yield
            if radius + body.length > reach and not isinstance(ground, LevelGround):
                reach = max(2 * reach, radius + body.length, unit * np.sqrt(max(places) + 1) * _WIDENING + body.length)
                is_shut_in = survey is not None and not is_reached[survey.at_border].any()
                if is_shut_in or (cells := cells_along([np.array([leader.point] * 2)], reach, body)) is None:
                    raise FootfallError(
                        f"The ground round the rig has room for only {len(spots)} of them. Lower the count or the "
                        "spread, or move the rig to open ground."
                    )
                survey = yield from read_survey(ground, cells, float(leader.point[2]), body)
                is_reached = yield from reached_from(survey, leader.point, body)
            tries = on_map(leader.point) + radius * np.sqrt(random.random(_TRIES)) * np.exp(
                2j * np.pi * random.random(_TRIES)
            )
            gaps = _gaps(body, tries, ahead, size, spots)
            heights = np.full(_TRIES, leader.point[2])
            if survey:
                heights, stands = _footing(survey, is_reached, body, tries, ahead * size, heights)
                gaps = np.where(stands, gaps, -np.inf)
            if gaps.max() >= room:
                break
            radius *= _WIDENING
        best = int(np.argmax(gaps >= room))
        point = in_space(tries[best], heights[best])
        under = ground.cast((point + Z * body.step)[None], -Z, 2 * body.step)
        spots.append(Standpoint(under.point[0] if under.found[0] else point, float(np.angle(ahead)), size))
    return spots[len(taken) :]


def _gaps(body: Capsule, tries: Array, ahead: complex, size: float, spots: Sequence[Standpoint]) -> Array:
    """Return the room between a body at each of these places and the nearest of the others."""
    points, headings, sizes = map(np.array, zip(*spots, strict=True))
    theirs, own, span = np.exp(1j * headings) * sizes, np.array(ahead * size), body.front - body.back
    ways = between_lines(
        tries[:, None] + own * body.back, own * span, on_map(points) + theirs * body.back, theirs * span
    )
    return np.asarray((np.abs(ways[0]) - body.radius * (size + sizes)).min(axis=1))


def _footing(
    survey: Survey, is_reached: Array, body: Capsule, tries: Array, ahead: complex, near: Array
) -> tuple[Array, Array]:
    """Return the floor's height at each place, and whether the whole body can stand there."""
    probes = tries[:, None] + ahead * np.array([0, body.back, body.front, body.back / 2, body.front / 2])
    nodes = survey.nodes_at(probes, near[:, None])
    is_clear = is_reached[nodes] & (survey.room[nodes] > body.radius * abs(ahead) + survey.cell)
    return survey.heights[nodes[:, 0]], is_clear.all(axis=1)
