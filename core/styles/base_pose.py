"""A whole pose on every frame, for a style that has one. The poser bends it as little as it can."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, cast

import numpy as np

from ..math import Array, dot, length, rotate, smoothstep, unit
from ..rig.character import Character, per_character
from ..rig.leg_group import LegGroup
from ..rig.leg_model import LegModel

_UNSEEN = 1e-4  # in radians and in leg lengths; a bone that never moves more than this needs no keys
_STRAIGHTENING = 0.7  # share of its spare length that a posed leg uses; the foot lock needs the rest. Tuned
_SLIPPED = 0.04  # leg lengths. A joint this far out of its socket is put back; more is the clip's own stretch. Tuned
_STROKE = 0.65  # share of its widest gap that a sliding joint uses, since a rig's own IK may widen it further. Tuned
_SLIDING = (0.12, 0.24)  # leg lengths. Over this range of gaps, a joint is taken as built to slide. Tuned


@dataclass(frozen=True, eq=False)
class BasePose:
    """Creature space."""

    turns: Array  # (frames, bones, 3, 3) from the posture
    heads: Array  # (frames, bones, 3)
    turned: Array  # (bones,) bool: it turns on its parent
    shifted: Array  # (bones,) bool: it leaves its socket
    has_legs: bool  # the legs are posed too, and start from that. Otherwise each folds in its own natural way

    @cached_property
    def measures(self) -> dict[Any, Any]:
        """What has been worked out from this pose alone, which every pass over the legs needs again."""
        return {}

    @staticmethod
    def of(turns: Array, heads: Array, moves: Array, has_legs: bool) -> BasePose:
        """`moves` (frames, bones, 7) are the same pose as a quaternion and a shift on each bone's parent."""
        used = np.abs(moves).max(0) > _UNSEEN
        return BasePose(turns, heads, used[:, 1:4].any(1), used[:, 4:].any(1), has_legs)


def foot_bones(character: Character) -> list[int]:
    """Return the bone that each foot begins with, or its leg's last if it has none of its own."""
    return [leg.bones[min(leg.sole.foot, len(leg.bones) - 1)] for leg in character.legs]


def ankles_of(character: Character, turns: Array, heads: Array) -> Array:
    """Return the ankles (frames, legs, 3) of poses in creature space. A foot with no bone has its sole there."""
    bones = foot_bones(character)
    offsets = np.array([leg.joints[-1] for leg in character.legs]) - character.posture.heads[bones]
    return heads[:, bones] + rotate(turns[:, bones], offsets)


def posed_links(character: Character, base: BasePose, leg: LegModel) -> Array:
    """Return the offset (frames, bones, 3) from the head of each of a leg's bones to the next one's, or the ankle."""
    return _links(character, base).closed[:, _columns(character)[leg.bones[0]]]


def ankle_slide(character: Character, base: BasePose, leg: LegModel) -> Array:
    """Return how far a foot may slide in and out (2, frames) along a leg that has no knee, as the pose does."""
    if len(leg.starts) > 1 or leg.sole.foot == len(leg.bones):
        return np.zeros((2, len(base.heads)))
    found, column = _links(character, base), _columns(character)[leg.bones[0]].start + leg.sole.foot - 1
    links, gaps = found.socketed[:, column], found.gaps[:, column]
    out = dot(gaps, unit(links))
    travel = np.sqrt(np.maximum((_STROKE * length(gaps).max()) ** 2 - dot(gaps, gaps) + out**2, 0))
    return np.asarray(_sliding(character, gaps) * np.maximum([travel + out, travel - out], 0))


def posed_tear(character: Character, base: BasePose | None) -> float:
    """Return the widest gap that the pose itself has at a leg's joint."""
    return float(length(_links(character, base).gaps).max()) if base and base.has_legs else 0.0


class _Links(NamedTuple):
    """The offsets (frames, bones, 3) along all the legs' bones, leg after leg."""

    socketed: Array  # with every joint in its socket
    gaps: Array  # how far out of that the next joint is
    closed: Array  # with only a joint that has slipped put back


@per_character
def _columns(character: Character) -> dict[int, slice]:
    """Return where each leg is among the `_Links`, by its first bone."""
    ends = accumulate(len(leg.bones) for leg in character.legs)
    return {leg.bones[0]: slice(end - len(leg.bones), end) for leg, end in zip(character.legs, ends, strict=True)}


def _links(character: Character, base: BasePose) -> _Links:
    if "links" not in base.measures:
        bones = [bone for leg in character.legs for bone in leg.bones]
        lasts, following = [own.stop - 1 for own in _columns(character).values()], [*bones[1:], bones[-1]]
        ends = character.posture.heads[following]
        ends[lasts] = [leg.joints[-1] for leg in character.legs]
        links = rotate(base.turns[:, bones], ends - character.posture.heads[bones])
        gaps = base.heads[:, following] - base.heads[:, bones] - links
        gaps[:, lasts] = 0
        slipped, widths, closed = _SLIPPED * character.leg_length, length(gaps), links
        if widths.max() > slipped:
            sliding, knees = _sliding(character, gaps), character.has_knee.repeat(np.diff([-1, *lasts]))
            # A leg that the clip squashes can fold instead, and then its joints stay in their sockets.
            kept = np.where(knees & (dot(gaps, links) < 0), sliding, 1)
            closed = links + unit(gaps) * (kept * np.maximum(widths - slipped * (1 - sliding), 0))[..., None]
        base.measures["links"] = _Links(links, gaps, closed)
    return cast(_Links, base.measures["links"])


def _sliding(character: Character, gaps: Array) -> Array:
    """Return from 0 to 1 whether each joint is built to slide, like a piston or a floating foot."""
    return smoothstep(length(gaps).max(0) / character.leg_length, *_SLIDING)


def posed_segments(character: Character, base: BasePose, leg: LegModel) -> Array:
    """Return a posed leg's segments from hip to ankle (frames, segments, 3)."""
    return np.add.reduceat(posed_links(character, base, leg)[:, : leg.sole.foot], leg.starts, axis=1)


def posed_group(character: Character, base: BasePose, group: LegGroup) -> tuple[Array, Array]:
    """Return the `posed_segments` (frames, legs, segments, 3) and the `ankle_slide` (2, frames, legs) of a group."""
    if (key := ("segments", group)) not in base.measures:
        legs = [character.legs[place] for place in group.legs]
        segments = np.stack([posed_segments(character, base, leg) for leg in legs], 1)
        base.measures[key] = segments, np.stack([ankle_slide(character, base, leg) for leg in legs], -1)
    return cast(tuple[Array, Array], base.measures[key])


def straight_reach(character: Character, base: BasePose) -> Array:
    """Return each posed leg's length from hip to ankle if straight, and how far it slides out (2, frames, legs)."""
    found = np.empty((2, len(base.heads), len(character.legs)))
    for group in character.leg_groups:
        segments, (_, slides) = posed_group(character, base, group)
        found[:, :, group.legs] = length(segments).sum(2), slides
    return found


def posed_reach(character: Character, base: BasePose) -> Array:
    """Return how far each posed leg may stretch from hip to ankle (frames, legs)."""
    hips = base.heads[:, [leg.bones[0] for leg in character.legs]]
    straight, slides = straight_reach(character, base)
    chords = np.minimum(length(ankles_of(character, base.turns, base.heads) - hips), straight)
    return chords + _STRAIGHTENING * (straight - chords) + slides
