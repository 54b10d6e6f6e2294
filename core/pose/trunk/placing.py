"""Fit the trunk to the feet, and swing the bones that carry the legs."""

from __future__ import annotations

import numpy as np

from ...math import (
    DEGREE,
    Array,
    Values,
    X,
    Y,
    axis_angle,
    cross,
    dot,
    from_rotvec,
    length,
    reject,
    rotate,
    smoothstep,
    unit,
    unrotate,
)
from ...rig.backbone import Backbone
from ...rig.character import Character
from ...styles.rhythm import Rhythm
from ...styles.style import Style, TrunkSway
from ..feet.rolling import Feet
from ..fidgeting import with_fidgets
from ..layers.floor import tipping
from ..pose import Pose
from .height import ground_under_legs
from .interval import fit_heights

# All tuned.
_PELVIS_LEAN = 0.55  # share of the lean that a pelvis under a torso takes
_LEVEL_BODY_LEAN = 0.3  # the same for a body on several rows of legs
_CHEST_LEAN = 1.15  # the same for the chest
_HIPS_BACK = 0.16  # hip heights for each radian of stoop, which keeps the balance
_CROUCH_BACK = 0.3  # radians of stoop that a full crouch counts as
_STUBBY_CHEST = 0.6  # of the chest's lift, that a trunk so near the ground goes without
_BODY_CHEST = 0.5  # of the chest's lift, that a trunk of one piece takes
_SQUARE_CHEST = 0.9  # of the hips' turn toward a sideways run, that the chest takes back
_BANK_PIVOT = 0.6  # of the hip height, below the hips
_BREATH_PITCH = 0.7 * DEGREE  # of the chest, in a breath
_BIPED_SETTLING = (0.014, 0.92 * DEGREE)  # an idle's shift in leg lengths, and its roll
_MANY_LEGS_SETTLING = (0.008, 0.46 * DEGREE)  # the same on more legs
_OWN_HEADING = 0.7  # share of its yaw that a trunk bone takes from the trajectory, not from the line through the rows
_CAMBER = 0.25  # share of a cross slope that the trunk rolls with
_SPRAWLED_CAMBER = 0.9  # the same on splayed legs
_WIDE_CAMBER = 0.7  # the same on upright legs that stand too wide for their length to take the slope up
_WIDE_STANCE = (0.6, 1.5)  # times the distance from hip to ankle, over which they come to
_EDIT_SMOOTHING = 0.6  # cycles over which it follows footprints that the user has moved
_SHOULDER_GLIDE = 0.2  # of its foot's lead
_SHOULDER_REACH = 0.3  # of the square of that lead, by which it reaches down, so that the chest need not crouch
_BLADE_SWING = 0.66  # radians that a shoulder blade swings for each leg length of its foot's lead
_HIP_SWING = 0.26  # the same for a hip bone
_MOST_GIRDLE_LEAD = 0.6  # leg lengths of that lead


def fit_trunk(pose: Pose, style: Style, rhythm: Rhythm, feet: Feet) -> tuple[Array, Array]:
    """Pose the trunk. Returns what `fit_heights` does."""
    backbone = pose.character.backbone if style.settings.spine > 0 else pose.character.stiff_backbone
    sway = _whole_sway(style, rhythm, backbone)
    fit = fit_heights(_PlacedTrunk(pose, style, rhythm, backbone, sway).place, pose, style, rhythm, feet, backbone)
    if backbone.one_row and (pitch := tipping(pose, rhythm)).any():
        hips = pose.hips().mean(1)
        pose.swing(backbone.bones[0], axis_angle(pose.trajectory[0][..., 1], pitch))
        pose.move(list(pose.driven), hips - pose.hips().mean(1))
        sway.carrying[..., 1] += pitch[:, None]
    if backbone.torso:
        base = sway.carrying[:, backbone.places.argmax()]
        twists = from_rotvec((sway.chest - base)[:, None] * backbone.rises[:, None])
        under = pose.rotation(pose.parents[backbone.torso[0]])
        for place, bone in enumerate(backbone.torso):
            pose.drive(bone, under @ twists[:, place])
    return fit


def _whole_sway(style: Style, rhythm: Rhythm, backbone: Backbone) -> TrunkSway:
    """Return the style's sway with its lean and bank shared out, and with what an idle of any style does."""
    character, settings, sway = style.character, rhythm.settings, style.sway(rhythm, backbone)
    lean = sway.lean + settings.lean * DEGREE
    settling = np.sin(rhythm.breath) * rhythm.inhaled * settings.pelvis
    shift, roll = _BIPED_SETTLING if backbone.one_row else _MANY_LEGS_SETTLING
    sway.shift[:, 1] += shift * character.leg_length * settling - np.sin(sway.bank) * character.hip_height * _BANK_PIVOT
    sway.carrying[..., 0] += (sway.bank + roll * settling)[:, None]
    sway.carrying[..., 1] += lean[:, None] * (_PELVIS_LEAN if backbone.torso else backbone.one_row or _LEVEL_BODY_LEAN)
    sway.chest[:, 0] += sway.bank
    sway.chest[:, 1] += lean * _CHEST_LEAN - _BREATH_PITCH * rhythm.inhaled * settings.spine
    stoop = (settings.lean - settings.chest_height / 2) * DEGREE + _CROUCH_BACK * settings.crouch
    sway.shift[:, 0] -= _HIPS_BACK * character.hip_height * stoop * bool(backbone.torso and backbone.one_row)
    sway.chest[:, 1] -= settings.chest_height * DEGREE * (1 - _STUBBY_CHEST * character.stubby)
    if not backbone.torso:
        sway.carrying[..., 1] -= settings.chest_height[:, None] * DEGREE * _BODY_CHEST * backbone.one_row
    sway.chest[:, 2] -= _SQUARE_CHEST * rhythm.hip_turn
    return with_fidgets(character, rhythm, backbone, sway)


class _PlacedTrunk:
    """The bones that carry the legs, with all but their heights worked out."""

    def __init__(self, pose: Pose, style: Style, rhythm: Rhythm, backbone: Backbone, sway: TrunkSway) -> None:
        character, plan, trajectory = pose.character, pose.plan, pose.plan.trajectory
        self.pose, self.backbone = pose, backbone
        homes, rotations = plan.cycle.homes, trajectory.home_rotations
        floors = trajectory.homes + rotations[..., 2] * ground_under_legs(character, plan, rhythm)[..., None]
        self.centres = backbone.across.T @ (floors - rotations[..., 1] * homes[:, 1, None])
        self.ups = backbone.across.T @ rotations[..., 2]
        self.headings = backbone.follow.T @ (backbone.across.T @ rotations[..., 0])
        own = pose.base.heads[:, [leg.bones[0] for leg in character.legs]] if pose.base else character.hips
        hips = floors + rotate(rotations, own - homes)
        self.anchor = hips.mean(1) + rotate(trajectory.rotation, sway.shift)
        if backbone.one_row:  # It stays on its way where its feet come under it.
            ahead = unrotate(trajectory.rotation, trajectory.homes.mean(1) - trajectory.position) - homes.mean(0)
            self.anchor -= trajectory.rotation[..., 0] * ahead[:, :1]
        if plan.edit_shifts is not None:  # It keeps over footprints that the user has moved.
            moved = plan.edit_shifts[rhythm.contacts.step].mean(1)
            self.anchor += reject(rhythm.time.smooth(moved, _EDIT_SMOOTHING), trajectory.rotation[..., 2])
        angles = sway.carrying.copy()
        angles[..., 0] += self._camber(homes, floors)
        self.sways = from_rotvec(angles)
        lead = style.girdle_lead(rhythm) if style.settings.shoulder_blades else None
        lead = (
            None
            if lead is None
            else np.clip(lead * rhythm.settings.shoulder_blades[:, None], -_MOST_GIRDLE_LEAD, _MOST_GIRDLE_LEAD)
        )
        self.girdles = {} if lead is None else _girdle_swings(character, lead)
        gliding = character.gliding
        self.glides = None
        if lead is not None and gliding.any():
            glides = rotations[..., 0] * _SHOULDER_GLIDE - rotations[..., 2] * _SHOULDER_REACH * lead[..., None]
            self.glides = glides * (lead * gliding * character.leg_lengths)[..., None]
            pose.shifted.update(leg.bones[0] for leg, glides in zip(character.legs, gliding, strict=True) if glides)

    def place(self, heights: Array, surge: Values) -> Array:
        """Pose the trunk with its rows at these heights and so far ahead, and return the hips (frames, legs, 3)."""
        pose, backbone = self.pose, self.backbone
        lifts = self.ups * heights[..., None]
        up, forward = unit(backbone.follow.T @ self.ups), self.headings
        if not backbone.one_row:
            line = unit(backbone.slopes.T @ (self.centres + lifts), forward)
            forward = line + _OWN_HEADING * reject(forward - line, up)
        forward = unit(forward)
        left = unit(cross(up, forward))
        rotations = np.stack([forward, left, cross(forward, left)], -1) @ self.sways

        pose.driven.clear()
        pose.hip_slides = None
        for place, bone in enumerate(backbone.bones):
            pose.drive(bone, rotations[:, place])
        shift = self.anchor + (backbone.across > 0).mean(0) @ lifts + (surge * pose.trajectory[0][..., 0].T).T
        pose.move(backbone.bones, shift - pose.hips().mean(1))
        for bone, swing in self.girdles.items():
            pose.drive(bone, pose.rotation(bone) @ swing)
        pose.hip_slides = self.glides
        return pose.hips()

    def _camber(self, homes: Array, floors: Array) -> Array:
        """Return the roll (frames, bones) toward the slope across the feet. Upright legs take up most of it."""
        character, backbone = self.pose.character, self.backbone
        share = 0.0 if character.is_biped else _CAMBER + (_SPRAWLED_CAMBER - _CAMBER) * character.splay
        share = max(
            share, _WIDE_CAMBER * float(smoothstep(np.ptp(homes[:, 1]) / character.chords.mean(), *_WIDE_STANCE))
        )
        rise, width = dot(backbone.opposed.T @ floors, self.ups), homes[:, 1] @ backbone.opposed
        weights = backbone.follow * width[:, None]
        return share * np.arctan(rise @ weights / np.maximum(width @ weights, 1e-3 * character.leg_length**2))


def _girdle_swings(character: Character, lead: Array) -> dict[int, Array]:
    """Return the turns that carry each hip after its foot, for the legs with a shoulder blade or hip bone."""
    swings = {}
    for leg, own in zip(character.legs, lead.T, strict=True):
        if leg.girdle is not None:
            blade = leg.hip - character.posture.heads[leg.girdle]
            hanging = -blade[2] > length(blade) / 2 and leg.hip[0] > character.hips[:, 0].mean()
            axis = unit(cross(blade, X), Y) * (_BLADE_SWING if hanging else _HIP_SWING)
            swings[leg.girdle] = from_rotvec(own[:, None] * axis)
    return swings
