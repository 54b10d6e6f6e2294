"""What speaks for and against each side branch being a leg, in points. No one clue decides; the sum does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...math import Array, dot, length, smoothstep, unit
from .branches import Branch
from .names import NOT_LEGS
from .symmetry import Mirror
from .tree import TOP, Tree

# The points. All tuned. A branch is a leg if its sum is above zero.
_CLEARANCES, _BY_CLEARANCE = (0.03, 0.08, 0.25, 0.5), (1.0, -2.2, -2.8, -6.0)  # over the floor, in its own heights
_PAIRED, _UNPAIRED = 1.0, -1.5
_JOINTED, _ONE_BONE = 0.5, -0.5
_FOOT = 0.5
_IK = 0.5
_NAMED_LEG, _NAMED_OTHER = 1.5, -4.0
_LIKE_THE_LEGS = 1.8
_NEEDED, _REARING = 1.5, 3.5  # near the floor, and well above it
_DANGLES = 8.0
_ARM = -5.5
_OUTRANKED = -4.0
_SHORT = -4.5
_ODD_ONE, _FEELER = -1.5, -2.0
_FOOTLESS = -3.0  # beside four legs that have feet
_ABOVE_TRUNK = -4.5
_FIN, _FLIPPER = -4.0, -2.7
_HINGED_PANEL = -4.0
PLANTED = 4.5  # by the rig's own walk

# The shapes. All tuned. Lengths are in the branch's own, unless they say otherwise.
NEAR_FLOOR = 0.25  # clearance
_FOOT_SLOPE, _ANKLE_BEND = 0.6, 0.95  # sine of the steepest foot, and cosine of the least bend above it
_IK_SLACK = 0.1
_TWIN_SOCKET, _TWIN_LENGTH = 0.1, 0.25
_ALIKE, _ALIKE_IN_AIR = (1.45, 0.3), (1.8, 0.4)  # the most that lengths differ by as a ratio, and sockets in height
_SHORT_SHARES = (0.45, 0.3)  # of the longest branch near the floor
_SHOULDER = (0.3, 0.6)  # least height over a hip, and most distance ahead of it for each unit of height
_UPRIGHT, _PLUMB = 0.5, 0.4  # least drop of a leg under the body; most spread, over its drop, of a straight one
_NEIGHBOUR = 0.35
_CROWD = 6  # so many like legs make an unlike one suspect
_LENGTHWISE = 0.7  # cosine
_BELOW = 0.15
_FIN_SHARES, _FIN_DROPS = (0.35, 0.2), (0.8, 0.5)  # of the body's length, for one pair; and its drop
_SPLAYED, _STRAIGHT = 0.6, 0.9  # a flipper's reach to the side over its drop, and its chord
_PANEL_RISES = (0.35, 0.6)  # of its skin above its highest joint
_LEVER, _REACHES_FLOOR = 0.35, 0.85


class Evidence:
    """Each method gives a value for each branch. In a table (branches, branches), rows are judged against columns."""

    def __init__(self, tree: Tree, mirror: Mirror, branches: Sequence[Branch]) -> None:
        self.tree, self.mirror, self.branches = tree, mirror, branches
        self.sockets = np.array([branch.joints[0] for branch in branches])
        self.tips = np.array([branch.joints[-1] for branch in branches])
        rows = [(b.length, b.low, b.drop, b.height, b.spread, b.across, len(b.chain)) for b in branches]
        self.lengths, self.lows, self.drops, self.heights, self.spreads, self.sides, self.counts = np.array(rows).T
        self.footed = np.array([has_foot(branch) for branch in branches])
        self.offsets = self.sockets[:, None] - self.sockets

    def clearances(self, floor: float) -> Array:
        tallest = np.maximum(self.heights + self.lows - floor, _SHORT_SHARES[1] * self.lengths)
        return (self.lows - floor) / tallest

    def points(self, floor: float, in_air: bool) -> Array:
        """Return the sums, if the floor is at this height. `in_air` says that the body hangs below the feet."""
        clearances = self.clearances(floor)
        low, touching = clearances < NEAR_FLOOR, clearances < _CLEARANCES[0]
        misnamed = self._named(NOT_LEGS)
        arms = self._above(self.footed & (self.drops > _UPRIGHT * self.lengths) & (clearances < 2 * NEAR_FLOOR))
        longest = self.lengths[low & ~arms].max(initial=self.lengths.min())
        points = (
            np.interp(clearances, _CLEARANCES, _BY_CLEARANCE)
            + self._by_build
            + _NAMED_OTHER * misnamed * (not misnamed[touching].all())  # a name only tells branches apart
            + _ARM * arms
            + _OUTRANKED * self._outranked(low)
            + _SHORT * smoothstep(self.lengths / longest, *_SHORT_SHARES)
            + self._by_company(low, touching)
        )
        legs = touching & (points > 0)
        if not legs.any():
            return points
        points = points + _ARM * (self._above(legs) & ~self._above(legs & self.footed))
        legs &= points > 0
        hanging = self._alike(*_ALIKE_IN_AIR)[:, legs].any(1) & (
            self.tips[:, 2] < self.sockets[:, 2] + _BELOW * self.lengths
        )
        if in_air or (legs.sum() <= 2 and (hanging & ~legs).sum() >= 4 and not self.footed[legs].any()):
            points = points + _DANGLES * (hanging & ~legs & ~misnamed)
        needed = self._holds_up_an_end(legs, floor)
        like = (self._like & ~np.eye(len(legs), dtype=bool))[:, legs].any(1)
        return (
            points + _LIKE_THE_LEGS * like + np.where(low, _NEEDED, _REARING * self._could_rear(legs, floor)) * needed
        )

    @cached_property
    def twins(self) -> Array:
        """(branches, branches) bool: the two start at each other's mirror image, and are about as long."""
        gaps = length(self.mirror.reflect(self.sockets)[:, None] - self.sockets)
        slack = self.lengths[:, None]
        same = (gaps < _TWIN_SOCKET * slack) & (np.abs(slack - self.lengths) < _TWIN_LENGTH * slack)
        return same & (self.sides[:, None] * self.sides < 0)

    @cached_property
    def _by_build(self) -> Array:
        """The points that do not depend on the floor."""
        return (
            np.where(self.twins.any(1), _PAIRED, _UNPAIRED)
            + np.where(self.counts > 1, _JOINTED, _ONE_BONE)
            + _FOOT * self.footed
            + _IK * np.array([self._has_ik(branch) for branch in self.branches])
            + _NAMED_LEG * self._named(("leg",))
            + _HINGED_PANEL * np.array([panel_share(self.tree, branch) for branch in self.branches])
        )

    def _by_company(self, low: Array, touching: Array) -> Array:
        """Return the points that depend on how many like branches there are."""
        company = np.maximum(self._like[:, low].sum(1), 1)
        ahead = (self.tips - self.sockets) @ self.mirror.along
        is_odd = (company <= 2) & (company[touching].max() >= _CROWD) & ~self._plumb
        lacks_foot = ~self.footed & (company <= 2) & ((low & self._plumb).sum() >= 4)
        is_feeler = np.abs(ahead) > _LENGTHWISE * self.spreads
        body = np.ptp(self.tree.points_of(self.tree.bones) @ self.mirror.along)
        # More limbs share the load, so each may be smaller.
        is_fin = smoothstep(self.lengths * company / 2 / max(body, self.lengths.min()), *_FIN_SHARES)
        is_fin = is_fin * smoothstep(self.drops / self.lengths, *_FIN_DROPS) * ~self.footed
        odd = is_odd * (_ODD_ONE + _FEELER * is_feeler) + _FOOTLESS * lacks_foot
        aside = np.abs((self.tips - self.sockets) @ self.mirror.normal)
        straight = length(self.tips - self.sockets) > _STRAIGHT * self.lengths
        is_flipper = straight & ~self.footed & (company <= 2) & (aside > _SPLAYED * self.drops)
        return odd + np.minimum(_FIN * is_fin, _FLIPPER * is_flipper) + _ABOVE_TRUNK * (company <= 2) * self._on_bust

    @cached_property
    def _plumb(self) -> Array:
        """Whether it stands on a foot right under its hip."""
        return self.footed & (self.spreads < _PLUMB * self.drops)

    @cached_property
    def _on_bust(self) -> Array:
        """Whether the trunk comes up to the branch from below its end."""
        tree = self.tree
        trunk = [b for b in tree.bones if (len(tree.skin_of([b])) if tree.skinned else tree.parents[b] != TOP)]
        lowest = tree.least_on_lines(np.where(np.isin(np.arange(len(tree.heads)), trunk), tree.heads[:, 2], np.inf))
        return np.array([lowest[tree.parents[b.chain[0]]] < b.low - _BELOW * b.length for b in self.branches])

    @cached_property
    def _like(self) -> Array:
        return self._alike(*_ALIKE) & (self.footed[:, None] == self.footed)

    def _alike(self, ratio: float, rise: float) -> Array:
        return (
            (np.abs(self.counts[:, None] - self.counts) <= 1)
            & (np.abs(np.log(self.lengths[:, None] / self.lengths)) < np.log(ratio))
            & (np.abs(self.offsets[..., 2]) < rise * self.lengths)
        )

    def _above(self, legs: Array) -> Array:
        """However long they are, limbs that start straight above legs are arms."""
        rise, ahead = self.offsets[..., 2], np.abs(self.offsets @ self.mirror.along)
        comparable = self.lengths > NEAR_FLOOR * self.lengths[:, None]
        return ((rise > _SHOULDER[0] * self.lengths) & (ahead < _SHOULDER[1] * rise) & comparable)[:, legs].any(1)

    def _outranked(self, low: Array) -> Array:
        """Whether a better, straight leg stands right beside it, as under a skirt."""
        better = (self._by_build > self._by_build[:, None]) & ~self._like
        beside = length(self.offsets) < _NEIGHBOUR * self.lengths
        return (better & beside)[:, low & self._plumb].any(1)

    def _holds_up_an_end(self, legs: Array, floor: float) -> Array:
        """Whether it could reach the floor from an end of the body that has no other leg."""
        levers = (np.abs(self.offsets @ self.mirror.along) / self.lengths)[:, legs].min(1, initial=np.inf)
        reaches = self.lengths > _REACHES_FLOOR * (self.sockets[:, 2] - floor)
        return (levers > _LEVER) & reaches & (legs.sum() < 4)

    def _could_rear(self, legs: Array, floor: float) -> Array:
        """Whether it is a folded leg with a foot, on a trunk that is level enough to come down on it."""
        level = (np.abs(self.offsets[..., 2]) < _ALIKE_IN_AIR[1] * self.lengths)[:, legs].any(1)
        return (
            level & self.footed & (self.lengths > self.sockets[:, 2] - floor) & (self.drops > _UPRIGHT * self.lengths)
        )

    def _named(self, parts: Sequence[str]) -> Array:
        return np.array([self.tree.hinted(branch.chain, *parts) for branch in self.branches])

    def _has_ik(self, branch: Branch) -> bool:
        ends = self.tree.skeleton.ik_ends
        return ends is not None and bool((length(ends[:, None] - branch.joints[1:]) < _IK_SLACK * branch.length).any())


def has_foot(branch: Branch) -> bool:
    """Return whether the branch's last bone turns off along the floor."""
    last = unit(branch.joints[-1] - branch.joints[-2])
    bends = dot(last, unit(branch.joints[-2] - branch.joints[0])) < _ANKLE_BEND
    return len(branch.chain) > 1 and bool(abs(last[2]) < _FOOT_SLOPE and bends)


def panel_share(tree: Tree, branch: Branch) -> float:
    """Return 1 for a door or a wheel, whose skin rises far above its joints, and 0 for a limb."""
    top = tree.skin_of(branch.chain)[:, 2].max(initial=-np.inf) - branch.joints[:-1, 2].max()
    return float(smoothstep(max(top, 0) / branch.length, *_PANEL_RISES))
