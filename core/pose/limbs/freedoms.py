"""One posed leg on every frame, and the ways in which it can still move."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ...math import DEGREE, TINY, Array, Values, cross, from_rotvec, inverse, rotate, signed_angle, to_rotvec, unit
from ...rig.leg_model import FootKind, LegKind, LegModel
from ...rig.leg_skin import leg_skins, stray_levers
from ..pose import Pose

# Tuned.
_WIDEST_TWIST = 55 * DEGREE  # of a leg about the line from its hip to its ankle
_STRAY_MOVE = 0.05  # leg lengths that its twist may move another leg's skin
_WIDEST_PITCH = 60 * DEGREE  # that is added to a foot's

HINGES = slice(2, -2)  # among the freedoms, after the hip's twist and its swing to the side
PITCH = -2  # of the foot
SLIDE = -1  # of a leg with no knee, into its hip


class PosedLimb:
    """Its parts are its segments and then its foot. A freedom is in radians or leg lengths, from the proposed pose."""

    def __init__(self, pose: Pose, place: int, down: Array | bool = False, heel_room: Values = np.inf) -> None:
        """`heel_room` is the pitch by which its heel may come down."""
        character, self.pose, self.place = pose.character, pose, place
        self.leg, self.skin, self.size = character.legs[place], leg_skins(character)[place], character.leg_length
        leg, count = self.leg, len(self.leg.starts)
        self.turns, self.heads = pose.of_bones(self.skin.bones)
        self.firsts = [*leg.starts, min(leg.sole.foot, len(leg.bones) - 1)]  # each part's first bone
        self.joints = self.heads[:, self.firsts]
        self.joints[:, -1] = pose.carried(leg.bones[self.firsts[-1]], leg.joints[-1])
        self.down, self.held_part = down, count - (leg.sole.kind is not FootKind.SOLE)  # the part that it stands on
        self.pivots = np.array([0, 0, *range(count), count, 0])  # the joint that each freedom is at
        self.spent = np.zeros((len(self.joints), len(self.pivots)))
        self.is_bent, self.newly_bent, self.heel_room = False, np.zeros(len(self.joints), bool), heel_room
        limits = character.skeleton.limits[[leg.bones[start] for start in leg.starts]]
        self.limited = (np.isfinite(limits) & (limits != 0)).any((1, 2))  # each hinge, by the rig's own IK limits

    def line(self, frames: Array | slice) -> Array:
        """Return its joints (frames, n, 3), and then that of its last toe."""
        toe = self.heads[frames, len(self.leg.bones) - 1 : len(self.leg.bones) * has_toe(self.leg)]
        return np.concatenate([self.joints[frames], toe], 1)

    def points(self, frames: Array, axes: slice = slice(3)) -> Array:
        """Return the samples of its skin (frames, points, axes)."""
        own = frames[:, None], self.skin.carriers, axes
        return self.skin.samples.from_posture(self.turns[own], self.heads[own])

    def sole_points(self, frames: Array) -> Array:
        """Return the probes of its sole (frames, 3, probes)."""
        probes = self.pose.character.standing_sole_probes.part(np.array([self.place]))
        own = frames[:, None, None], self.skin.sole_carriers
        return probes.skinned(self.turns[own], self.heads[own])[:, 0]

    def axes(self, frames: Array) -> Array:
        """Return each freedom's axis (frames, freedoms, 3)."""
        turns, along = self.turns[frames], unit(self.joints[frames, -1] - self.joints[frames, 0])
        hinges = (turns[:, [self.firsts[0], *self.firsts[:-2]]] @ self.leg.frame[:, 2]).swapaxes(0, 1)
        return np.stack([along, unit(cross(hinges[0], along)), *hinges, turns[:, self.firsts[-1], :, 1], along], 1)

    def slopes(self, frames: Array, axes: Array, points: Array, shares: Array) -> Array:
        """Return how points (n, 3) with these shares of each part move (n, freedoms, 3) as each freedom does."""
        pivots, on_foot = self.joints[frames][:, self.pivots], shares[:, -1:, None]
        on_segments = shares[:, :-1] @ (np.arange(shares.shape[1] - 1)[:, None] >= self.pivots)
        # A foot keeps its own rotation, so it moves as its ankle does.
        levers = on_segments[..., None] * (points[:, None] - pivots) + on_foot * (self.joints[frames, -1:] - pivots)
        # Skin that is mostly the shin's would need the foot turned right round to move it.
        levers[:, PITCH] = on_foot[:, 0] * (on_foot[:, 0] > 0.5) * (points - pivots[:, PITCH])
        slopes = cross(axes, levers) / self.size
        slopes[:, SLIDE] = axes[:, SLIDE] * shares.sum(1, keepdims=True)
        return slopes

    def turned_by(self, parts: Array) -> Array:
        """Return which freedoms turn each of these parts (n, freedoms)."""
        on_foot = parts == self.pivots[PITCH]
        turning = (self.pivots <= parts[:, None]) & ~on_foot[:, None]
        turning[:, PITCH], turning[:, SLIDE] = on_foot, False
        return turning

    def bend(self, frames: Array, steps: Array) -> None:
        axes, old = self.axes(frames), self.joints[frames]
        each = from_rotvec(axes[:, :SLIDE] * steps[:, :SLIDE, None])
        turns = [each[:, 0] @ each[:, 1] @ each[:, 2]]
        joints = [old[:, 0] + axes[:, SLIDE] * steps[:, SLIDE, None] * self.size]
        for part in range(1, old.shape[1]):
            joints.append(joints[-1] + rotate(turns[-1], old[:, part] - old[:, part - 1]))
            turns.append(turns[-1] @ each[:, 2 + part] if part < old.shape[1] - 1 else each[:, -1])
        own = np.flatnonzero(self.skin.parts >= 0)
        parts, place = self.skin.parts[own], np.ix_(frames, own)
        by, self.joints[frames] = np.stack(turns, 1)[:, parts], np.stack(joints, 1)
        self.turns[place] = by @ self.turns[place]
        self.heads[place] = self.joints[frames][:, parts] + rotate(by, self.heads[place] - old[:, parts])
        self.spent[frames] += steps
        self.is_bent = self.newly_bent[frames] = True

    def write(self) -> None:
        for row, bone in enumerate(self.leg.bones if self.spent.any() else ()):
            self.pose.place(bone, self.turns[:, row], self.heads[:, row])

    def past_limits(self) -> Array:
        """Return how far each freedom must come back (frames, freedoms)."""
        return np.clip(self.spent, *self.ranges) - self.spent if self.limited.any() or self.spent.any() else self.spent

    def turning_axes(self, frames: Array, parts: Array) -> Array:
        """Return the axes (n, 3) about which these parts turn from these frames to the next."""
        bones = np.array(self.firsts)[parts]
        return unit(to_rotvec(self.turns[frames + 1, bones] @ inverse(self.turns[frames, bones])))

    @cached_property
    def ranges(self) -> tuple[Array, Array]:
        """A hinge may stay as far out of its natural range as it is posed, but not out of the rig's own IK limits."""
        leg, pose, turns = self.leg, self.pose, self.turns[:, self.leg.starts]
        above = np.concatenate([pose.whole_rotation(pose.parents[leg.bones[0]])[:, None], turns[:, :-1]], 1)
        segments = np.diff(leg.joints, axis=0)
        angles = leg.angles + signed_angle(rotate(above, segments), rotate(turns, segments), above @ leg.frame[:, 2])
        slack = np.where(self.limited, np.inf, 0)
        high = np.full(self.spent.shape, np.inf)
        twist = min(_WIDEST_TWIST, _STRAY_MOVE * self.size / (stray_levers(pose.character)[self.place] + TINY))
        high[:, 0], high[:, PITCH] = twist, _WIDEST_PITCH * (leg.sole.kind is FootKind.SOLE)
        high[:, SLIDE] = leg.max_slide / self.size * (leg.kind is LegKind.STIFF)
        low = -high
        low[:, PITCH] = np.maximum(low[:, PITCH], -self.heel_room)
        low[:, HINGES], high[:, HINGES] = np.minimum(leg.low - angles, slack), np.maximum(leg.high - angles, -slack)
        return low, high


def has_toe(leg: LegModel) -> bool:
    return leg.sole.foot < len(leg.bones) - 1
