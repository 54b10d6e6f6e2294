"""Checking a written clip on the evaluated rig, and mending it where the rig surprised us."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.analysis.quality import Assessment, Quality
from ...core.clip import Clip
from ...core.math import Array, dot, length, unit, unrotate
from ...core.work import Work
from ..keys.tracks import Keying
from .checking import Checker, Obstacle
from .driving import Drive

_SPREAD_LOOKS = 6  # Frames across the clip on which a rig is first checked. Each is one evaluation. Tuned.
_MOST_LEGS_LOOKED_AT = 8  # Legs whose extreme poses are checked too, so that a centipede stays quick. Tuned.
_ROUNDS = 3  # Times that the keys may be corrected. Each plays the whole clip on the rig. Tuned.
_MOST_MISS_LEFT = 0.8  # A round that leaves more than this share of the miss is the last. Tuned.
_NO_GAIN = 0.97  # One that leaves more than this share is dropped. Tuned.


@dataclass(frozen=True)
class Verdict:
    assessment: Assessment
    obstacles: tuple[Obstacle, ...] = ()

    @property
    def quality(self) -> Quality:
        return self.assessment.quality


def verify(drive: Drive, first_frame: int, write: Callable[[Keying], Work[None]]) -> Work[Verdict]:
    """The drive's keying must be playing, with a key on every frame. `write` replaces it."""
    clip = drive.local.clip
    checker = Checker(drive.armature, drive.local, drive.posed, first_frame)
    count, some = len(clip.heads), _telling_frames(clip)
    if checker.misses(some, (yield from checker.moves(some))).max() <= 1:
        return Verdict(clip.assessment)

    frames, best = list(range(count)), drive.keying()
    plain, written, least = best, best, np.inf
    for remaining in reversed(range(_ROUNDS + 1)):
        real = yield from drive.sample(range(first_frame, first_frame + count))
        yield
        now = checker.moves_of(real[:, [drive.rig.graph.bones[bone] for bone in drive.posed]])
        excess, before = _excess(missed := checker.misses(frames, now)), least
        if written is plain or excess < least:
            best, moves, misses, least = written, now, missed, excess
        if not (remaining and 0 < excess < before * _MOST_MISS_LEFT and (yield from drive.refine(real))):
            break
        yield from write(written := drive.keying())
        # Keys that are no better where the last ones were worst are not worth playing whole.
        worst = np.unique(misses.argmax(0)[misses.max(0) > 1]).tolist()
        if not drive.rig.lags and _excess(checker.misses(worst, (yield from checker.moves(worst)))) > least * _NO_GAIN:
            break
    if written is not best:
        yield from write(best)

    assessment = yield from checker.assess(moves)
    astray = misses.max(0) > checker.leeway
    # A small miss is blamed only where the walk is the worse for it, and no gross one explains that.
    if not astray.any() and len(assessment.faults) > len(clip.assessment.faults):
        astray = misses.max(0) > 1
    if not astray.any():
        return Verdict(assessment)
    column = int(astray.argmax())  # This is the topmost bone. Those below it only follow.
    if best is not plain:  # Mended keys work against the obstacle, so turning it off would not bring the bone back.
        yield from write(plain)
    obstacle = yield from checker.blame(drive.rig, int(misses[:, column].argmax()), column)
    if best is not plain:
        yield from write(best)
    return Verdict(assessment, (obstacle,) if obstacle else ())


def assess_on_rig(checker: Checker) -> Work[Assessment]:
    """Measure the evaluated rig, on every frame."""
    moves = yield from checker.moves(range(len(checker.local.heads)))
    return (yield from checker.assess(moves))


def _excess(misses: Array) -> float:
    """Return how far the bones are beyond what is allowed, each at its worst."""
    return float(np.maximum(misses.max(0) - 1, 0).sum())


def _telling_frames(clip: Clip) -> list[int]:
    """Return a few frames on which a rig that does not follow would show it.

    A rig's own IK fails first where a leg is most stretched, most folded, or swung farthest. A pole loses its hold
    where the thigh is square to the line from hip to ankle.
    """
    # Spread by the golden ratio, so that a long clip is not seen at the same point of every step.
    frames = {int((look + 0.3) * 0.618034 % 1 * len(clip.heads)) for look in range(_SPREAD_LOOKS)}
    legs, body = clip.character.legs, clip.character.skeleton.index[clip.character.anatomy.body]
    for leg in legs[:: len(legs) // (_MOST_LEGS_LOOKED_AT + 1) + 1]:
        hip, knee, ankle = (clip.heads[:, leg.bones[min(place, len(leg.bones) - 1)]] for place in (0, 1, leg.sole.foot))
        thigh = unrotate(clip.rotations[:, body], knee - hip)
        frames |= {int(length(ankle - hip).argmin()), int(length(ankle - hip).argmax())}
        frames.add(int(length(thigh - thigh.mean(0)).argmax()))
        frames.add(int(np.abs(dot(knee - hip, unit(ankle - hip))).argmin()))
    return sorted(frames)
