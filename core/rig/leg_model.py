"""One standing leg: a chain of hinges in a plane from hip to ankle, and the sole below it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from ..math import Array, X, length, unit
from ..math.skinning import Skin
from .anatomy.knees import lead_joint

FOLD_STEPS = 96  # poses in the table of how a leg folds, from straight to tight
_SAME_SPOT = 1e-3  # leg lengths; the way between two joints that are nearer is only rounding


class LegKind(Enum):
    """How a leg changes its length, which is all that the solver asks."""

    HINGED = auto()  # bends at its joints
    TELESCOPING = auto()  # bends too, or slides a rod in its upper part where the style wants that
    STIFF = auto()  # draws into its hip: it has no knee, or a shoe with no bone that a bent knee would tip over
    RIGID = auto()  # can do neither, so it clears the ground by swinging outward


class FootKind(Enum):
    SOLE = auto()  # has a bone of its own, and rolls
    SHOE = auto()  # a long sole on the leg's last bone, which rolls as the leg leans
    POINT = auto()


@dataclass(frozen=True, eq=False)
class Sole:
    """The part of a leg that meets the ground. Points are from its middle, along creature space's axes."""

    kind: FootKind
    foot: int  # place in the leg's bones where the foot begins; their count where it has no bone
    toe: int  # place where the toes begin, counted in the same way
    skinned: bool  # False where joints stand in for a mesh
    middle: Array  # (3,) in the posture
    ankle: Array  # (3,) like the three pivots, zero where the foot has no bone
    heel: Array  # (3,) pivot while the toes are up
    ball: Array  # (3,) pivot while the heel is up
    tip: Array  # (3,) pivot while the toes roll too
    outline: Array  # (points, 3) with z = 0
    hull: Array  # (points, 3) of the whole foot
    probes: Skin  # what may touch, however the foot is turned
    on_toes: Array  # (probes,) share of the weight


@dataclass(frozen=True, eq=False)
class LegModel:
    """In creature space. Segments are runs of bones that move as one, and angles are as in `ik.Chains`."""

    name: str
    side: int  # +1 left, -1 right, 0 centre
    bones: list[int]
    girdle: int | None
    kind: LegKind
    sprawled: bool  # spread like a spider's, not under the body
    length: float  # from hip to sole along the joints
    max_slide: float  # how far the first bone may leave its socket; 0 if it is connected
    home: Array  # (3,) where the middle of the sole stands
    sole: Sole
    starts: tuple[int, ...]  # place in `bones` where each segment begins
    joints: Array  # (segments + 1, 3) from the hip to the ankle
    frame: Array  # (3, 3) columns: along the chord, toward the knee, the hinge axis
    hinge: Array  # (3,) where the hinge axis should point in the walk
    lengths: Array  # (segments,) in the plane
    angles: Array  # (segments,) in the posture
    low: Array  # (segments,)
    high: Array  # (segments,)
    folds: Array  # (2, FOLD_STEPS, segments) natural poses under load and in the air; see `fold_place`
    max_reach: float  # from hip to ankle
    min_reach: float
    easy_reach: float  # the longest that still looks relaxed
    rod: int | None  # place of the bone that slides in a telescoping leg

    @property
    def hip(self) -> Array:
        return self.joints[0]

    @property
    def chord(self) -> float:
        """From hip to ankle in the posture."""
        return float(length(self.joints[-1] - self.joints[0]))

    @property
    def has_elbow(self) -> bool:
        """Whether its first joint points backward as it folds."""
        return len(self.lengths) > 1 and bool(self.frame[0, 1] * (self.low[1] + self.high[1]) > 0)

    def chord_when_bent(self, extra_bend: float) -> float:
        """Return the chord with the main knee bent this many radians more than in the posture."""
        angles = self.angles.copy()
        if len(angles) > 1:
            knee = 1 + lead_joint(angles[1:])
            angles[knee] += extra_bend * np.sign(self.low[knee] + self.high[knee])
        return float(chords_of(self.lengths, angles))

    def ways(self, turns: Array, heads: Array) -> Array:
        """Return the knee's axis, the last bone's way and each link's, for its bones' turns and heads on each frame.

        The links alone would not show a straight leg that spins, or a foot that flicks.
        """
        end = X if self.sole.foot < len(self.bones) else unit(self.joints[-1] - self.joints[-2])
        ends = np.stack([turns[:, 0] @ self.frame[:, 2], turns[:, -1] @ end], 1)
        return np.concatenate([ends, self.links(heads)], 1)

    def links(self, heads: Array) -> Array:
        """Return the ways (frames, bones - 1, 3) between its bones' heads. Two that are at one spot have none."""
        links = np.diff(heads, axis=1)
        return np.asarray(unit(links) * (length(links) > _SAME_SPOT * self.length)[..., None])

    def moved(self, by: Array) -> LegModel:
        return replace(self, joints=self.joints + by, sole=replace(self.sole, middle=self.sole.middle + by))


def chords_of(lengths: Array, angles: Array) -> Array:
    """Return the distance from the start of each chain of hinges (..., segments) to its end."""
    return np.abs((lengths * np.exp(1j * np.cumsum(angles, -1))).sum(-1))


def fold_place(distance: Array, max_reach: Array | float, min_reach: Array | float) -> Array:
    """Return where a hip-to-ankle distance lies in `LegModel.folds`. Angles are nearly linear in this."""
    share = np.minimum(np.maximum((max_reach - distance) / np.maximum(max_reach - min_reach, 1e-12), 0), 1)
    return np.sqrt(share) * (FOLD_STEPS - 1)


def leg_rows(sides: Array) -> list[list[int]]:
    """Return the legs in rows across the body, front to back: a left with the right after it, or one alone."""
    rows: list[list[int]] = []
    for leg, side in enumerate(sides.tolist()):
        if rows and len(rows[-1]) == 1 and side * sides[rows[-1][0]] < 0:
            rows[-1].append(leg)
        else:
            rows.append([leg])
    return rows
