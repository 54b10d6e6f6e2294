"""Fit the trunk to the feet, and swing the bones that carry the legs."""

from __future__ import annotations

import numpy as np

from ..math import Array, X, Y, cross, dot, from_rotvec, length, reject, rotate, unit
from ..plan.plan import Plan
from ..rig.character import Character
from ..settings import Settings
from .backbone import Backbone
from .feet import Feet
from .height import bob, cramp, excess_height, follows_exactly, ground_under_legs, lowered
from .pose import Pose
from .rhythm import Rhythm
from .sway import Sway


def fit_trunk(
    pose: Pose, plan: Plan, settings: Settings, rhythm: Rhythm, feet: Feet, backbone: Backbone, sway: Sway
) -> Array:
    """Pose the trunk. Returns its bob (frames,), for the parts that trail behind it."""
    character, trajectory = pose.character, plan.trajectory
    ups = trajectory.home_rotations[..., 2]
    ground = ground_under_legs(character, plan, rhythm)
    trunk = _Trunk(pose, plan, settings, rhythm, backbone, sway, ground)
    wanted = bob(character, plan, settings, rhythm, backbone)
    hips = trunk.place(wanted)
    if not plan.loop and (cramped := cramp(character, feet, hips, ups)).max() > 0.05 * character.leg_length:
        wanted = wanted + rhythm.time.envelope(backbone.worst(cramped), 0.2)
        hips = trunk.place(wanted)
    excess = excess_height(character, settings, rhythm, feet, hips, ups)
    if character.sprawl > 0.5 and len(backbone.bones) == 1:
        by_row = np.repeat(excess.max(1, keepdims=True), len(backbone.rows), 1)
    else:
        by_row = backbone.worst(excess)
    heights = lowered(character, plan, settings, rhythm, wanted, by_row)

    # A trunk cannot follow every row exactly, so the whole of it makes up what is left.
    left = np.maximum(excess_height(character, settings, rhythm, feet, trunk.place(heights), ups).max(1), 0)
    drop = left if follows_exactly(settings, rhythm) else rhythm.time.envelope(left, 0.1)
    pose.move(list(pose.driven), -trajectory.rotation[..., 2] * drop[:, None])

    if backbone.torso:
        base = sway.carrying[:, backbone.places.argmax()]
        twists = from_rotvec((sway.chest - base)[:, None] * backbone.rises[:, None])
        under = pose.rotation(pose.parents[backbone.torso[0]])
        for place, bone in enumerate(backbone.torso):
            pose.drive(bone, under @ twists[:, place])
    return heights.mean(1) - drop


class _Trunk:
    def __init__(
        self, pose: Pose, plan: Plan, settings: Settings, rhythm: Rhythm, backbone: Backbone, sway: Sway, ground: Array
    ) -> None:
        character, trajectory = pose.character, plan.trajectory
        self.pose, self.backbone = pose, backbone
        homes, rotations = plan.cycle.homes, trajectory.home_rotations
        floors = trajectory.homes + rotations[..., 2] * ground[..., None]
        self.centres = _mix(floors - rotations[..., 1] * homes[:, 1, None], backbone.across)
        self.ups = _mix(rotations[..., 2], backbone.across)
        self.headings = _mix(_mix(rotations[..., 0], backbone.across), backbone.follow)
        self.anchor = (floors + rotate(rotations, character.hips - homes)).mean(1) + rotate(
            trajectory.rotation, sway.shift
        )
        angles = sway.carrying.copy()
        angles[..., 0] += _camber(character, homes, floors, rotations, backbone)
        self.sways = from_rotvec(angles)
        self.girdles = _girdle_swings(character, settings, rhythm)

    def place(self, heights: Array) -> Array:
        """Pose the trunk with its rows at these heights, and return the hips (frames, legs, 3)."""
        pose, backbone = self.pose, self.backbone
        lifts = self.ups * heights[..., None]
        up, forward = unit(_mix(self.ups, backbone.follow)), self.headings
        if not backbone.level:
            line = unit(_mix(self.centres + lifts, backbone.slopes), forward)
            forward = line + 0.7 * reject(forward - line, up)
        forward = unit(forward)
        left = unit(cross(up, forward))
        rotations = np.stack([forward, left, cross(forward, left)], -1) @ self.sways

        pose.driven.clear()
        for place, bone in enumerate(backbone.bones):
            pose.drive(bone, rotations[:, place])
        shift = self.anchor + (backbone.across > 0).mean(0) @ lifts
        pose.move(backbone.bones, shift - pose.hips().mean(1))
        for bone, swing in self.girdles.items():
            pose.drive(bone, pose.rotation(bone) @ swing)
        return pose.hips()


def _mix(vectors: Array, weights: Array) -> Array:
    """Weighted sums (frames, n, 3) of vectors (frames, m, 3), by weights (m, n)."""
    return weights.T @ vectors


def _camber(character: Character, homes: Array, floors: Array, rotations: Array, backbone: Backbone) -> Array:
    """Roll (frames, bones) toward the slope across the feet. Upright legs take up most of it themselves."""
    share = 0.0 if len(homes) <= 2 else 0.25 + 0.65 * character.sprawl
    rise = dot(_mix(floors, backbone.opposed), _mix(rotations[..., 2], backbone.across))
    width = homes[:, 1] @ backbone.opposed
    weights = backbone.follow * width[:, None]
    return share * np.arctan(rise @ weights / np.maximum(width @ weights, 1e-3 * character.leg_length**2))


def _girdle_swings(character: Character, settings: Settings, rhythm: Rhythm) -> dict[int, Array]:
    """Turns that carry each hip after its foot, for the legs with a shoulder blade of their own."""
    swings: dict[int, Array] = {}
    if settings.style != "natural" or not settings.shoulder_blades or len(character.sides) <= 2:
        return swings
    ahead = rhythm.time.smooth(rhythm.ahead, 0.08) * rhythm.activity[:, None] * settings.shoulder_blades
    for place, (leg, hip) in enumerate(zip(character.figure.legs, character.hips, strict=True)):
        if leg.girdle is None:
            continue
        blade = hip - character.figure.posture.heads[leg.girdle]
        hanging = -blade[2] > 0.5 * length(blade) and hip[0] > character.hips[:, 0].mean()
        axis = unit(cross(blade, X), Y) * (0.62 if hanging else 0.22)
        swings[leg.girdle] = from_rotvec(np.clip(ahead[:, place], -0.6, 0.6)[:, None] * axis)
    return swings
