"""Fit the trunk to the feet, and swing the bones that carry the legs."""

from __future__ import annotations

import numpy as np

from ..math import DEGREE, Array, X, Y, cross, dot, from_rotvec, length, reject, rotate, unit
from ..plan.plan import Plan
from ..rig.backbone import Backbone
from ..rig.character import Character
from ..rig.leg_model import LegKind
from ..rig.leg_skin import leg_skin
from ..rig.low_parts import low_parts
from ..styles.rhythm import Rhythm
from ..styles.style import Style, TrunkSway
from .cramped_legs import CRAMPED, lacking_height, spare_lift
from .feet import Feet
from .height import cushioning, excess_height, follows_exactly, ground_under_legs, lowered, wanted_heights
from .limbs.natural import reach_legs
from .pose import Pose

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
_RISE_SMOOTHING = 0.2  # cycles over which a row rises to its floor
_DROP_SMOOTHING = 0.1  # cycles over which it comes down to its ceiling
_ROUNDS = 5  # in which the rows are brought into their intervals
_GIVE_GAIN = 2.0  # times what a row lacks, since its neighbours take part of any rise
_MOST_GIVE = 0.25  # leg lengths that a leg with no knee may come out of its hip
_UNSEEN = 0.015  # leg lengths outside its interval, that are not worth a round
_BELLY_ROOM = 0.05  # leg lengths between the trunk and the ground
_BELLY_SHARE = 0.25  # and at most this share of what the standing trunk has
_OWN_HEADING = 0.7  # share of its yaw that a trunk bone takes from the trajectory, not from the line through the rows
_CAMBER = 0.25  # share of a cross slope that the trunk rolls with
_SPRAWLED_CAMBER = 0.9  # the same on splayed legs
_SHOULDER_GLIDE = 0.2  # of its foot's lead
_BLADE_SWING = 0.66  # radians that a shoulder blade swings for each leg length of its foot's lead
_HIP_SWING = 0.26  # the same for a hip bone
_MOST_GIRDLE_LEAD = 0.6  # leg lengths of that lead


def fit_trunk(pose: Pose, plan: Plan, style: Style, rhythm: Rhythm, feet: Feet) -> Array:
    """Pose the trunk. Returns its bob (frames,), for the parts that trail behind it."""
    character, trajectory, time = pose.character, plan.trajectory, rhythm.time
    backbone = character.backbone if style.settings.spine > 0 else character.stiff_backbone
    ups, reach = trajectory.home_rotations[..., 2], style.leg_reach(rhythm, pose.base)
    sway = _whole_sway(style, rhythm, backbone)
    trunk = _PlacedTrunk(pose, plan, style, rhythm, backbone, sway)
    wanted = wanted_heights(style, rhythm)

    def interval(heights: Array) -> tuple[Array, Array]:
        """Place the trunk, and return how far each row is under its floor and each hip is over its ceiling."""
        hips = trunk.place(heights)
        folded = lacking_height(pose, feet, hips, ups) - spare_lift(character, feet) - CRAMPED * character.leg_length
        excess = excess_height(character, reach, feet, hips, ups)
        folded = np.maximum(folded, _legs_in_ground(pose, style, rhythm, feet))
        return np.maximum(backbone.row_max(folded), _in_ground(pose, backbone)), excess

    lacking, excess = interval(wanted)
    if lacking.any():
        wanted = wanted + time.envelope(lacking, _RISE_SMOOTHING)
        lacking, excess = interval(wanted)
    if character.sprawl > 0.5 and len(backbone.bones) == 1:
        excess = excess.max(1, keepdims=True).repeat(excess.shape[1], 1)
    heights = lowered(style, rhythm, wanted, backbone.row_max(excess))
    # A spine does not follow every row exactly, so the rows are brought into their intervals together.
    slides = np.array([leg.max_slide * (leg.kind is LegKind.STIFF) for leg in character.legs])
    given = 0 * excess
    for rounds_left in reversed(range(_ROUNDS)):
        lacking, excess = interval(heights)
        # Where an interval is empty, a leg with no knee comes a little out of its hip.
        empty = np.minimum(
            lacking @ (backbone.across.T > 0) * _GIVE_GAIN, np.minimum(slides, _MOST_GIVE * character.leg_length)
        )
        given = np.maximum(given, time.envelope(empty, 2 * _RISE_SMOOTHING))
        excess = excess - given
        over = backbone.row_max(excess)
        rise, fall = np.minimum(lacking, -over).clip(0), over.clip(0) * (not backbone.one_row)
        if not rounds_left or max(rise.max(), fall.max()) < _UNSEEN * character.leg_length:
            break
        heights = heights + time.envelope(rise, _RISE_SMOOTHING) - time.envelope(fall, _DROP_SMOOTHING)
    # Where an interval is empty, the feet stay planted.
    left = np.maximum(excess.max(1), 0)
    drop = left if follows_exactly(style, rhythm) else time.envelope(left, _DROP_SMOOTHING)
    if not (plan.loop or follows_exactly(style, rhythm)):
        drop = drop + cushioning(rhythm, pose.hips().mean(1), trajectory.rotation[..., 2], drop, character.leg_length)
    pose.move(list(pose.driven), -trajectory.rotation[..., 2] * drop[:, None])
    if backbone.torso:
        base = sway.carrying[:, backbone.places.argmax()]
        twists = from_rotvec((sway.chest - base)[:, None] * backbone.rises[:, None])
        under = pose.rotation(pose.parents[backbone.torso[0]])
        for place, bone in enumerate(backbone.torso):
            pose.drive(bone, under @ twists[:, place])
    return heights.mean(1) - drop


def _in_ground(pose: Pose, backbone: Backbone) -> Array:
    """Return how far each row must rise (frames, rows) for the trunk's skin near it to clear the ground."""
    character, samples = pose.character, low_parts(pose.character)[1]
    points, frames = pose.skin(samples), np.arange(len(pose.trajectory[1]))
    wanted = _room_for(character, samples.standing[:, 2])
    nearest = np.abs(samples.standing[:, :1] - character.hips[:, 0] @ backbone.across).argmin(1)
    lacking = np.zeros((len(frames), len(backbone.rows)))
    for place, row in enumerate(backbone.rows):
        own = nearest == place
        lacking[:, place] = (
            wanted[own]
            - pose.surroundings.body_heights(
                points[:, own], frames, row[0], pose.socket(character.legs[row[0]].bones[0])
            )[0]
        ).max(1, initial=0)
    return lacking


def _legs_in_ground(pose: Pose, style: Style, rhythm: Rhythm, feet: Feet) -> Array:
    """Return how deep the upper skin of each low-slung leg is in the ground (frames, legs)."""
    character, depths = pose.character, np.zeros(feet.arc.shape)
    skins = {place: skin for place in range(len(character.legs)) if (skin := leg_skin(character, place)).is_slung_low}
    if skins:
        reach_legs(pose, style, rhythm.time, feet, feet.ankles)
    for place, skin in skins.items():
        distances = pose.surroundings.distances(pose.skin(skin.samples), np.arange(len(depths)), place, skin.guides)[0]
        depths[:, place] = (_room_for(character, skin.heights) - distances)[:, skin.upper].max(1) * (
            1 - feet.arc[:, place]
        )
    return depths


def _room_for(character: Character, standing: Array) -> Array:
    """Return how high skin that stands at these heights is to stay. What stands in the floor may stay so deep."""
    return np.minimum(np.minimum(standing, _BELLY_SHARE * standing), _BELLY_ROOM * character.leg_length)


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
    sway.chest[:, 2] -= _SQUARE_CHEST * rhythm.cycle.hip_turn
    return sway


class _PlacedTrunk:
    """The bones that carry the legs, with all but their heights worked out."""

    def __init__(
        self, pose: Pose, plan: Plan, style: Style, rhythm: Rhythm, backbone: Backbone, sway: TrunkSway
    ) -> None:
        character, trajectory = pose.character, plan.trajectory
        self.pose, self.backbone = pose, backbone
        homes, rotations = plan.cycle.homes, trajectory.home_rotations
        floors = trajectory.homes + rotations[..., 2] * ground_under_legs(character, plan, rhythm)[..., None]
        self.centres = backbone.across.T @ (floors - rotations[..., 1] * homes[:, 1, None])
        self.ups = backbone.across.T @ rotations[..., 2]
        self.headings = backbone.follow.T @ (backbone.across.T @ rotations[..., 0])
        own = pose.base.heads[:, [leg.bones[0] for leg in character.legs]] if pose.base else character.hips
        hips = floors + rotate(rotations, own - homes)
        self.anchor = hips.mean(1) + rotate(trajectory.rotation, sway.shift)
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
            self.glides = rotations[..., 0] * (lead * gliding * _SHOULDER_GLIDE * character.leg_lengths)[..., None]
            pose.shifted.update(leg.bones[0] for leg, glides in zip(character.legs, gliding, strict=True) if glides)

    def place(self, heights: Array) -> Array:
        """Pose the trunk with its rows at these heights, and return the hips (frames, legs, 3)."""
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
        shift = self.anchor + (backbone.across > 0).mean(0) @ lifts
        pose.move(backbone.bones, shift - pose.hips().mean(1))
        for bone, swing in self.girdles.items():
            pose.drive(bone, pose.rotation(bone) @ swing)
        pose.hip_slides = self.glides
        return pose.hips()

    def _camber(self, homes: Array, floors: Array) -> Array:
        """Return the roll (frames, bones) toward the slope across the feet. Upright legs take up most of it."""
        character, backbone = self.pose.character, self.backbone
        share = 0.0 if character.is_biped else _CAMBER + (_SPRAWLED_CAMBER - _CAMBER) * character.splay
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
