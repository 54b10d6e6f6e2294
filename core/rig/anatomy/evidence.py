"""What speaks for and against each side branch being a leg, in points. No one clue decides; the sum does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...math import Array, dot, length, smoothstep, unit
from .branches import Branch
from .names import NOT_LEGS
from .symmetry import Mirror
from .tree import TOP, Tree


class _Likeness(NamedTuple):
    """How much two branches may differ and still be alike."""

    ratio: float  # of their lengths
    rise: float  # branch lengths between the heights at which they start


# The points that a branch gets for each clue. All tuned. A branch is a leg if its sum is above zero.
_CLEARANCES = (0.03, 0.08, 0.25, 0.5)  # heights of its end above the floor, as shares of the branch's own height
_CLEARANCE_POINTS = (1.0, -2.2, -2.8, -6.0)  # at each of those heights
_PAIRED = 1.0  # it has a twin on the other side
_UNPAIRED = -1.5  # it has no twin
_JOINTED = 0.5  # it has several bones
_ONE_BONE = -0.5  # it has only one
_FOOT = 0.5  # its last bone turns off along the floor
_IK = 0.5  # one of the rig's IK chains ends on it
_NAMED_LEG = 1.5  # a bone's name hints at a leg
_NAMED_OTHER = -4.0  # a bone's name hints at a tail, a wing, a prop or a trimming
_NAMED_ARM = -1.5  # it ends in a hand that hangs clear of the floor
_LIKE_THE_LEGS = 1.8  # it is built like a branch that is a leg
_NEEDED = 1.5  # it is near the floor, at an end of the body that has no other leg
_REARING = 3.5  # it is at such an end, but folded well above the floor, as on a rearing horse
_DANGLES = 8.0  # it hangs beside legs like itself, on a creature that rests in the air
_ARM = -5.5  # it starts straight above a leg
_OUTRANKED = -4.0  # a better, straight leg stands right beside it
_SHORT = -4.5  # it is much shorter than the longest branch near the floor
_ODD_ONE = -1.5  # it is unlike a crowd of legs that are all alike
_FEELER = -2.0  # such an odd one also points along the body
_FOOTLESS = -3.0  # it has no foot, beside four legs that have feet
_ABOVE_TRUNK = -4.5  # the trunk comes up to it from below its end, as on a bust
_FIN = -4.0  # it is small for the body, hardly drops, and has no foot
_FLIPPER = -2.7  # it is straight, splayed, and has no foot
_HINGED_PANEL = -4.0  # its skin rises far above its joints, like a door or a wheel
PLANTED = 4.5  # it steps in the rig's own walk

# The shapes. All tuned.
NEAR_FLOOR = 0.25  # share of its own height; a branch that ends lower is near the floor
_FOOT_SLOPE = 0.6  # the sine of the steepest foot
_ANKLE_BEND = 0.95  # the cosine of the least bend between a leg and its foot
_IK_SLACK = 0.1  # branch lengths; an IK chain that ends this near to a joint ends on the branch
_TWIN_SOCKET = 0.1  # branch lengths that a twin may start from the mirror image
_TWIN_LENGTH = 0.25  # share by which twins may differ in length
_ALIKE = _Likeness(ratio=1.45, rise=0.3)  # for branches on the ground
_ALIKE_IN_AIR = _Likeness(ratio=1.8, rise=0.4)  # for branches that dangle
_LONG_ENOUGH = 0.45  # share of the longest branch near the floor; a shorter one starts to lose points
_TOO_SHORT = 0.3  # the share at which it has lost all of _SHORT
_SHOULDER_RISE = 0.3  # leg lengths; an arm starts at least this far above a hip
_SHOULDER_LEAN = 0.6  # an arm starts at most this far ahead of the hip or behind it, for each unit of its rise
_UPRIGHT = 0.5  # branch lengths; a leg under the body drops at least this far
_PLUMB = 0.4  # a leg stands right under its hip if it spreads by less than this share of its drop
_NEIGHBOUR = 0.35  # leg lengths; two branches that start this near stand right beside each other
_CROWD = 6  # so many like legs make an unlike one suspect
_LENGTHWISE = 0.7  # a cosine; a branch that is nearer to the body's direction points along it
_BELOW = 0.15  # branch lengths; the margin in telling whether one point is below another
_FIN_SHARES = (0.35, 0.2)  # body lengths, over which one pair of shorter and shorter limbs comes to be fins
_FIN_DROPS = (0.8, 0.5)  # branch lengths of drop, over which the same happens
_SPLAYED = 0.6  # a flipper reaches to the side by more than this share of its drop
_STRAIGHT = 0.9  # a flipper's chord is more than this share of its length
_PANEL_RISES = (0.35, 0.6)  # branch lengths that skin rises above the highest joint, over which it becomes a panel
_PEG = 0.45  # width over height; skin that is more slender is no panel
_LEVER = 0.35  # leg lengths along the body from the nearest leg, beyond which an end needs a leg of its own
_LAID_OUT = 0.35  # branch lengths; a branch that ends this near to the height of its start lies flat
_REACHES_FLOOR = 0.85  # a branch could reach the floor if its length is over this share of its socket's height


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
        tallest = np.maximum(self.heights + self.lows - floor, _TOO_SHORT * self.lengths)
        return (self.lows - floor) / tallest

    def points(self, floor: float, in_air: bool) -> Array:
        """Return the sums, if the floor is at this height. `in_air` says that the body hangs below the feet."""
        clearances = self.clearances(floor)
        low, touching = clearances < NEAR_FLOOR, clearances < _CLEARANCES[0]
        misnamed = self._named(NOT_LEGS)
        arms = self._above(self.footed & (self.drops > _UPRIGHT * self.lengths) & (clearances < 2 * NEAR_FLOOR))
        longest = self.lengths[low & ~arms & self.twins.any(1)].max(initial=self.lengths.min())  # no sword
        points = (
            np.interp(clearances, _CLEARANCES, _CLEARANCE_POINTS)
            + self._by_build
            + _NAMED_OTHER * misnamed * (not misnamed[touching].all())  # a name only tells branches apart
            + _NAMED_ARM * (self._named(("hand",)) & ~self.footed & (clearances > _CLEARANCES[1]))
            + _ARM * arms
            + _OUTRANKED * self._outranked(low)
            + _SHORT * smoothstep(self.lengths / longest, _LONG_ENOUGH, _TOO_SHORT)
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
        flat = np.abs(self.tips[:, 2] - self.sockets[:, 2]) < _LAID_OUT * self.lengths
        if flat[legs].all() and not in_air:  # limbs that are laid out touch the floor only by chance
            points = points + _DANGLES * (hanging & flat & ~legs & ~misnamed & self._named(("leg",)))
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
        return ((rise > _SHOULDER_RISE * self.lengths) & (ahead < _SHOULDER_LEAN * rise) & comparable)[:, legs].any(1)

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
        level = (np.abs(self.offsets[..., 2]) < _ALIKE_IN_AIR.rise * self.lengths)[:, legs].any(1)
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
    skin = tree.skin_of(branch.chain)
    if not len(skin) or (size := np.ptp(skin, axis=0))[:2].max() < _PEG * size[2]:
        return 0.0  # a peg goes on up into the body, so that no gap opens as it swings
    top = skin[:, 2].max() - branch.joints[:-1, 2].max()
    return float(smoothstep(max(top, 0) / branch.length, *_PANEL_RISES))
