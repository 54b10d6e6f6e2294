"""What a game needs to know of an action that Footfall did not make, read from its poses."""

from __future__ import annotations

import numpy as np

from ..analysis import Analysis
from ..math import Array, length
from .game import GameSkeleton
from .sidecar import ClipFacts, footsteps_in
from .travel import Travel

_STILL = 1e-3  # a clip that moves by less than this share of the creature's size, or in radians, is in place
_SAME_PLACE = 2e-3  # share of the creature's size by which a joint may differ in two poses that match
_SAME_TURN = 0.02  # radians by which a bone may differ in them


def loops(game: GameSkeleton, poses: Array, analysis: Analysis) -> bool:
    """The legs decide if they step. Otherwise the whole body must end as it began."""
    if analysis.steps:
        return analysis.loop
    ends = np.linalg.solve(poses[[0, -2, -1], :1], poses[[0, -2, -1]])
    gap, last_move = np.abs(ends[2] - ends[0]), np.abs(ends[2] - ends[1])
    parts = ((np.s_[:, :3, 3], _SAME_PLACE * game.size), (np.s_[:, :3, :3], _SAME_TURN))
    return all(gap[part].max() < near + 1.5 * last_move[part].max() * (len(poses) > 8) for part, near in parts)


def lacks_closing_key(analysis: Analysis, keys: int) -> bool:
    """Whether a loop in place leaves out the last key, which would repeat its first."""
    return analysis.in_place and len(analysis.walked.heads) > keys


def measured_facts(
    game: GameSkeleton, analysis: Analysis, legs: list[str], travel: Travel, fps: float, loop: bool
) -> ClipFacts:
    keys = len(travel.turn)
    seconds, way = (keys - 1) / fps, travel.offsets[-1, :2]
    travels, turns = bool(length(way) > _STILL * game.size), abs(np.radians(travel.turn[-1])) > _STILL
    speed, direction = float(length(way)) / seconds * travels, float(np.degrees(np.arctan2(way[1], way[0]))) * travels
    if not travels and analysis.in_place and analysis.cycle:  # the feet tell how fast it is meant to go
        speed, direction = analysis.speed, analysis.direction
        heading = np.array([np.cos(np.radians(direction)), np.sin(np.radians(direction)), 0])
        travel = Travel(np.outer(np.arange(keys) / fps * speed, heading), travel.turn)
    down = analysis.down[np.clip(np.arange(keys) - analysis.first, 0, len(analysis.down) - 1)]
    edges = np.diff(down, axis=0, prepend=False, append=False)
    contacts = {leg: ((np.flatnonzero(own).reshape(-1, 2) - (0, 1)) / fps).tolist() for leg, own in zip(legs, edges.T)}
    return ClipFacts(
        name="",
        seconds=seconds,
        loop=loop,
        speed=speed,
        direction=direction,
        turn_rate=float(travel.turn[-1]) / seconds,
        root_motion=bool(travels or turns),
        contacts=contacts,
        generated=False,
        footsteps=[(leg, time % seconds if loop else time) for leg, time in footsteps_in(contacts, seconds, False)],
        travel=travel,
    )
