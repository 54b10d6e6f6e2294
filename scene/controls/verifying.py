"""Checking a written clip on the evaluated rig, and mending it where the rig surprised us."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.analysis.quality import complaints, measure
from ...core.clip import Quality
from ..keys.tracks import Keying
from .checking import Checker, Obstacle
from .driving import Drive

_FIRST_LOOK, _SECOND_LOOK = 8, 2  # frames checked on a rig that is new to us, and on one that has followed before
_ROUNDS = 3
_WORTH_IT = 0.8  # a round must leave no more than this share of the miss, for there to be another
_ASTRAY = 0.2  # leg lengths
_REMEMBERED = 64

_followed: dict[int, None] = {}  # digests of rigs whose first check passed


@dataclass(frozen=True)
class Verdict:
    quality: Quality
    obstacles: tuple[Obstacle, ...] = ()


def verify(drive: Drive, first_frame: int, write: Callable[[Keying], object]) -> Verdict:
    """The drive's keying must be playing, with a key on every frame. `write` replaces it."""
    clip, digest = drive.local.clip, drive.rig.digest
    checker = Checker(drive.armature, drive.local, drive.posed, first_frame)
    count = len(clip.heads)
    looks = _SECOND_LOOK if digest in _followed else _FIRST_LOOK
    # Spread by the golden ratio, so that a long clip is not seen at the same point of every step.
    some = sorted({int((look + 0.3) * 0.618034 % 1 * count) for look in range(looks)})
    if checker.misses(some, checker.moves(some)).max() <= 1:
        if len(_followed) >= _REMEMBERED:
            _followed.clear()
        _followed[digest] = None
        return Verdict(clip.quality)
    _followed.pop(digest, None)

    frames = list(range(count))
    best, moves = drive.keying(), None
    written, least = best, np.inf
    for remaining in reversed(range(_ROUNDS + 1)):
        real = drive.sample(range(first_frame, first_frame + count))
        now = checker.moves_of(real[:, [drive.rig.graph.bones[bone] for bone in drive.posed]])
        misses = checker.misses(frames, now)
        excess, before = float(np.maximum(misses.max(0) - 1, 0).sum()), least
        if moves is None or excess < least:
            best, moves, least = written, now, excess
        if not remaining or not 0 < excess < before * _WORTH_IT:
            break
        drive.refine(real)
        write(written := drive.keying())
    if written is not best:
        write(best)

    assert moves is not None
    quality, misses = measure(clip, *checker.poses(moves)), checker.misses(frames, moves)
    spoilt = len(complaints(quality)) > len(complaints(clip.quality))
    astray = misses.max(0) > 1
    if not spoilt:  # knees may go where the rig's own IK takes them, as long as the feet stay planted
        astray &= ~checker.in_legs | (misses.max(0) * checker.allowed > _ASTRAY * clip.character.leg_length)
    if not astray.any():
        return Verdict(quality)
    column = int(astray.argmax())  # the topmost bone: those below it only follow
    obstacle = checker.blame(drive.rig, int(misses[:, column].argmax()), column)
    return Verdict(quality, (obstacle,) if obstacle else ())


def measured_quality(checker: Checker) -> Quality:
    """Of the evaluated rig, on every frame."""
    clip = checker.local.clip
    return measure(clip, *checker.poses(checker.moves(range(len(clip.heads)))))
