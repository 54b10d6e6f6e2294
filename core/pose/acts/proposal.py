"""Whole poses with places for their feet, which are mixed first and given legs that meet those feet afterward."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...gait.footsteps import Contacts
from ...math import (
    Array,
    from_quaternion,
    from_rotvec,
    inverse,
    rotate,
    slerp,
    smoothstep,
    to_quaternion,
    to_rotvec,
    unit,
)
from ...math.curves import bump
from ...plan.plan import Plan
from ...rig.animation import Animation
from ...rig.character import Character
from ...styles.base_pose import ankles_of, foot_bones, posed_reach
from ...styles.example.tracks import in_creature_space, local_moves
from ...styles.rhythm import Rhythm
from ...styles.shapes import least_lift
from ..feet.rolling import Feet
from ..joining import replayed
from ..pose import Pose
from ..trunk.height import excess_height

# All tuned.
_MOMENTUM = 0.5  # share of a fade for which a difference in speed lasts
_DROP_SMOOTHING = 0.15  # cycles over which the trunk comes down for a leg to reach
_UNSEEN = 0.002  # leg lengths that a leg may lack before it does


@dataclass(frozen=True, eq=False)
class Proposal:
    """Its methods change it in place."""

    moves: Array  # (frames, bones, 7) as in `Tracks`, along the plan's trajectory
    ankles: Array  # (frames, legs, 3) world space
    feet: Array  # (frames, legs, 3, 3) from the posture to the world

    @staticmethod
    def of(character: Character, animation: Animation, plan: Plan, first: int = 0) -> Proposal:
        """Return an animation that begins on this frame of a plan."""
        frames = slice(first, first + len(animation.heads))
        position, rotation = plan.trajectory.position[frames], plan.trajectory.rotation[frames]
        turns, heads = in_creature_space(character, animation, position, rotation)
        ankles = rotate(rotation[:, None], ankles_of(character, turns, heads)) + position[:, None]
        return Proposal(
            local_moves(character, turns, heads), ankles, rotation[:, None] @ turns[:, foot_bones(character)]
        )

    def fade_to(self, other: Proposal, first: int, bones: Array, legs: Array) -> None:
        """Mix in another from this frame on, by weights for the bones (frames, bones) and the feet (frames, legs)."""
        own = slice(first, first + len(other.moves))
        self.moves[own] = mixed_moves(self.moves[own], other.moves, bones)
        self.ankles[own] += (other.ankles - self.ankles[own]) * legs[..., None]
        self.feet[own] = slerp(self.feet[own], other.feet, legs)

    def cut_to(self, other: Proposal, first: int, character: Character, contacts: Contacts, fade: float) -> None:
        """Play another from this frame on, just as it is. On both sides, the difference dies away in `fade` frames."""
        last = first + len(other.moves) - 1
        for edge, side in ((first, -1), (last, 1)):
            rows = np.array([edge, edge - side * (last > first)])
            outside = np.arange(edge + side, len(self.moves) if side > 0 else -1, side)
            near = outside[: int(fade)]
            shares = np.abs(near - edge) / fade
            weights = smoothstep(shares, 1, 0)
            leads = np.abs(near - edge) * np.maximum(1 - shares / _MOMENTUM, 0) ** 2
            turns = to_rotvec(_turns(other.moves[rows - first]) @ inverse(_turns(self.moves[rows])))
            shifts = other.moves[rows - first, :, 4:] - self.moves[rows, :, 4:]
            turns, shifts = (
                np.multiply.outer(weights, each[0]) + np.multiply.outer(leads, each[0] - each[1])
                for each in (turns, shifts)
            )
            self.moves[near, :, :4] = to_quaternion(from_rotvec(turns) @ _turns(self.moves[near]))
            self.moves[near, :, 4:] += shifts

            # A planted foot settles on its spot, and leaves that spot only in its next swing.
            turn = other.feet[edge - first] @ inverse(self.feet[edge])
            offset, down = other.ankles[edge - first] - self.ankles[edge], contacts.down[edge]
            spot = (offset - rotate(other.feet[edge - first] - self.feet[edge], character.ankles)) * (1, 1, 0)
            spot, stepped = spot * down[:, None], _until_stepped(contacts, edge, outside, side)
            settling = np.where(down, smoothstep(np.abs(outside - edge), fade, 0)[:, None], stepped)[..., None]
            self.ankles[outside] += spot * stepped[..., None] + (offset - spot) * settling
            self.feet[outside] = from_rotvec(to_rotvec(turn) * settling) @ self.feet[outside]
        own = slice(first, last + 1)
        self.moves[own], self.ankles[own], self.feet[own] = other.moves, other.ankles, other.feet

    def posed(self, walked: Pose, rhythm: Rhythm) -> tuple[Pose, Feet]:
        """Return the pose before its legs are bent, and the feet. `walked` is the pose that it was made from."""
        character, plan, contacts = walked.character, walked.plan, rhythm.contacts
        pose = replayed(character, plan, self.moves, walked.surroundings)
        pose.own_bones = walked.walks_own()
        body = character.skeleton.index[character.anatomy.body]
        pose.drive(body, pose.rotation(body))
        soles, flat = plan.steps.position[contacts.step], plan.steps.rotation[contacts.step]
        if plan.riding:
            soles, flat = soles + plan.riding.shift, plan.riding.turn @ flat
        arc, lift = bump(contacts.swing), least_lift(contacts.swing) * character.leg_length
        # A foot in the air has been taken over the ground already, and only keeps above the lower of its footprints.
        over = self.ankles - flat[..., 2] * character.leg_length
        if not (plan.riding or plan.climbs):
            over[..., 2] = plan.steps.position[[contacts.step, contacts.coming], 2].min(0) + lift / 2
            over[..., :2] = self.ankles[..., :2]
        soles = np.where(contacts.down[..., None], soles, over)
        left = np.broadcast_to(pose.trajectory[0][:, None, :, 1], soles.shape)
        return pose, Feet(soles, flat, self.feet, self.feet, self.ankles, arc, 0 * arc, 0 * arc, lift, left)


def within_reach(pose: Pose, rhythm: Rhythm, feet: Feet) -> None:
    """Bring the trunk down as far as its planted legs need."""
    assert pose.base
    character, ups = pose.character, pose.plan.trajectory.home_rotations[..., 2]
    planted = replace(feet, arc=0 * feet.arc)
    excess = excess_height(character, posed_reach(character, pose.base), planted, pose.hips(), ups)
    excess = ((excess - _UNSEEN * character.leg_length) * rhythm.contacts.down).max(1).clip(0)
    pose.move(list(pose.driven), -pose.trajectory[0][..., 2] * rhythm.time.envelope(excess, _DROP_SMOOTHING)[:, None])


def mixed_moves(own: Array, other: Array, weights: Array) -> Array:
    """Return moves (frames, bones, 7) that are these shares (frames, bones) of the way to others."""
    turns = to_quaternion(slerp(_turns(own), _turns(other), weights))
    return np.concatenate([turns, own[..., 4:] + (other[..., 4:] - own[..., 4:]) * weights[..., None]], -1)


def _turns(moves: Array) -> Array:
    return from_quaternion(unit(moves[..., :4]))


def _until_stepped(contacts: Contacts, edge: int, frames: Array, side: int) -> Array:
    """Return weights (frames, legs) that are 1 on the frame `edge`, and fall to 0 in each foot's nearest swing."""
    state = contacts.step + contacts.coming
    later, down = np.abs(state[frames] - state[edge]), contacts.down[edge]
    gone, begun = (each if side > 0 else 1 - each for each in (contacts.swing[frames], contacts.swing[edge]))
    falling = smoothstep((gone - begun * ~down) / np.maximum(1 - begun * ~down, 1e-6), 1, 0)
    return np.where(later == down, falling, later < down)
