"""The clip of a take that holds several moves, each of which was fixed by itself."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from .analysis.quality import Assessment, Quality
from .clip import Clip
from .gait.footsteps import Footsteps
from .math import Array


@dataclass(frozen=True, eq=False)
class Move:
    frames: range  # of the take
    first: int  # the take's frame that its clip starts on. It holds its first and last pose outside that
    clip: Clip

    @property
    def rows(self) -> Array:
        """The clip's frame on each of its frames of the take."""
        return np.clip(np.array(self.frames) - self.first, 0, len(self.clip.heads) - 1)


@dataclass(frozen=True, eq=False)
class TakeClip(Clip):
    """Its moves are measured apart, since the jump at a cut is no fault."""

    moves: tuple[Move, ...] = ()

    def assess(self, rotations: Array, heads: Array) -> Assessment:
        found = []
        for move in self.moves:
            own = move.clip.rotations.copy(), move.clip.heads.copy()
            own[0][move.rows], own[1][move.rows] = rotations[move.frames], heads[move.frames]
            found.append((move.first, move.clip.assess(*own)))
        return worst_of(found)


def join_moves(moves: Sequence[Move], main: Clip) -> TakeClip:
    """Return the moves one after another. The take has the gait and the speed of its `main` move."""
    fps, root_motion = main.fps, any(move.clip.root_motion for move in moves)
    joined = {
        name: np.concatenate([getattr(move.clip, name)[move.rows] for move in moves])
        for name in ("rotations", "heads", "travel", "states", "shortfall")
    }
    contacts: dict[str, list[tuple[float, float]]] = {leg: [] for leg in main.contacts}
    for move in moves:
        if root_motion and not move.clip.root_motion:
            joined["travel"][move.frames] = np.eye(4)
        start, end = move.first / fps, move.frames[-1] / fps
        for leg, spans in move.clip.contacts.items():
            contacts[leg] += [(start + down, min(start + up, end)) for down, up in spans if start + down <= end]
    plan = replace(main.plan, steps=_footsteps(contacts, main), loop=False, kept=range(len(joined["heads"])))
    return replace(
        TakeClip(**vars(main) | joined, moves=tuple(moves)),
        plan=plan,
        turned=np.any([move.clip.turned for move in moves], 0),
        shifted=np.any([move.clip.shifted for move in moves], 0),
        root_motion=root_motion,
        contacts=contacts,
        assessment=worst_of([(move.first, move.clip.assessment) for move in moves]),
    )


def worst_of(assessments: Sequence[tuple[int, Assessment]]) -> Assessment:
    """Return the worst of each figure among assessments that start on these frames."""
    faults = [replace(fault, frame=first + fault.frame) for first, each in assessments for fault in each.faults]
    worst = {fault.figure: fault for fault in sorted(faults, key=lambda fault: fault.value)}
    quality = Quality(*np.max([astuple(each.quality) for _, each in assessments], 0).tolist())
    return Assessment(quality, tuple(worst.values()))


def _footsteps(contacts: dict[str, list[tuple[float, float]]], main: Clip) -> Footsteps:
    """Return footsteps with the times of these contacts. As in any take's plan, their places are not used."""
    rows = np.array([(leg, *span) for leg, spans in enumerate(contacts.values()) for span in spans]).reshape(-1, 3)
    steps, same = main.plan.steps, np.zeros(len(rows), int)
    places = steps.position[same], steps.rotation[same], steps.controls[same]
    return Footsteps(rows[:, 0].astype(int), rows[:, 1], rows[:, 2], *places)
