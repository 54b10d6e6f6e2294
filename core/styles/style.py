"""The interface of a style: what the planner asks of it, and what the poser asks.

Answers are by anatomical role. Angles are radians about creature axes, and a positive pitch is nose down or heel up.
A style overrides only what it has something to say about: the answers here are a plain walk with a still body.
"""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..gait.schedule import GaitSchedule
from ..gait.style import Lanes, Timing
from ..gait.tables import Gait
from ..math import DEGREE, Array, Values
from ..rig.animation import Channel
from ..rig.arms import Arm
from ..rig.backbone import Backbone
from ..rig.character import Character
from ..rig.leg_model import LegModel
from ..rig.neck import Neck
from ..rig.tails import Tail
from ..settings import Settings
from .base_pose import BasePose
from .rhythm import Rhythm
from .shapes import LIFT_OFF_RATE, TOUCHDOWN_RATE, eased_swing, spring_bob, tail_wave, upright_rise

if TYPE_CHECKING:
    from .acts.model import Act


@dataclass(frozen=True, eq=False)
class Swing:
    """Where feet in the air are, against the curve that was planned for each."""

    along: Array  # the curve's parameter
    lead: Values = 0.0  # ahead of the curve, as a share of the step
    rise: Values = 0.0  # above it, as a share of the step height
    trail: Values = 0.0  # behind it, as a share of the step; given up where the curve has something to clear
    lift: Values = 1.0  # times the curve's height over the line between the footprints; given up like `trail`
    # A path to take in place of the curve where that has nothing to clear: the share of the step that is covered (n,),
    # and the offset from there along the foot's axes (n, 3).
    own_path: tuple[Array, Array] | None = None
    own_share: Values = 1.0  # how much of that path is taken; the curve has the rest


@dataclass(frozen=True, eq=False)
class FootRoll:
    """Each (frames, legs)."""

    pitch: Array
    toe_pitch: Array
    tuck: Values = 0.0  # 0 where the leg folds as it does under load, 1 as it does in the air
    twist: Array | None = None  # (frames, legs, 3) rotation vectors for any other turn of the foot, before its pitch
    hock: Array | None = None  # added to the bend of the last joint of a leg that has two or more


@dataclass(frozen=True, eq=False)
class TrunkSway:
    shift: Array  # (frames, 3) of the whole trunk, creature space
    carrying: Array  # (frames, backbone bones, 3) roll, pitch and yaw
    chest: Array  # (frames, 3) the same for the top of the torso
    lean: Array  # (frames,) forward, which the poser shares out along the trunk
    bank: Array  # (frames,) into a bend, which the poser shares out too


@dataclass(frozen=True, eq=False)
class HeadPose:
    """Each (frames,)."""

    nod: Array  # pitch of the head against a level gaze
    droop: Array  # pitch of the neck
    carriage: tuple[Values, Values] = (0.0, 0.0)  # nod and droop that are posture, and stay at any strength
    tilt: Values = 0.0  # roll of the head
    turn: Values = 0.0  # and its yaw


@dataclass(frozen=True, eq=False)
class ArmPose:
    """Each (frames,), from hanging straight down."""

    swing: Array  # forward, at the shoulder
    bend: Array  # of the elbow
    inward: Values = 0.0  # turn of the forearm across the body
    curl: Array | None = None  # of every finger joint
    spread: Values = 0.0  # away from the body
    wrist: Array | None = None  # forward, of an empty hand


@dataclass(frozen=True, eq=False)
class TailPose:
    """Each (frames, bones), from the way that the tail hangs."""

    wag: Array
    lift: Array
    carriage: Values = 0.0  # lift that is posture, and so stays whatever the layer's strength
    freedom: float = 1.0  # share of its spring's swing that it has


class Style:
    """One style on one creature. `gait.style.GaitStyle` describes the planner's half."""

    even_frames = True
    fastest_walk = math.inf
    rides_on_legs = False  # the body follows the legs' reach exactly, without smoothing
    has_base_pose = False  # then arms, tails and wings are left as that has them, not hung and folded
    is_take = False  # the base pose is an animator's finished work, which only the ground may change
    idle_seconds: float | None = None  # without an idle of its own, the poser adds breath and a shift of weight
    follows_through = False  # loose parts trail on springs, and the head leads into turns
    leg_slide = 0.0  # share of its length that a leg draws into its hip before its knee bends
    acts: tuple[Act, ...] = ()  # the user's own jumps, starts, stops and turns
    understudy: Style | None = None  # of a built-in style: it takes over on the frames that are keyed to an example
    usual_mix: tuple[float, ...] = ()  # the `Gait.mix` that it has ready meanwhile

    def __init__(self, character: Character, settings: Settings) -> None:
        self.character, self.settings = character, settings

    def with_settings(self, settings: Settings) -> Style:
        """Return this style for other values of the settings that can be keyed."""
        style = copy.copy(self)
        style.settings = settings
        return style

    def with_example(self, name: str) -> Style:
        """Return the style that walks by this one of its examples alone, or with no name this one."""
        return self.understudy.with_example(name) if name and self.understudy else self

    # The planner's half.

    @property
    def fixed_step_height(self) -> float | None:
        return self.settings.step_height

    def gait(self, gait: Gait, speed: float | None) -> Gait:
        return gait

    def hip_turn(self, gait: Gait, way: Values) -> Values:
        return 0.0

    def timing(self, gait: Gait, asked: Timing, shortening: float) -> Timing:
        return asked

    def step_height(self, gait: Gait, usual: float, step: float) -> float:
        return usual

    def lanes(self, gait: Gait, standing: Lanes) -> Array:
        return standing.overtaking(gait)

    def homes(self, gait: Gait, standing: bool) -> Array:
        return self.character.homes

    def centres(self, homes: Array, stride: float, duty: float) -> Array:
        return np.full(len(homes), 0.5)

    def swing_skew(self, gait: Gait) -> float:
        return 0.0

    # The poser's half.

    def swing(self, gait: GaitSchedule, legs: Array, share: Array) -> Swing:
        """Return where feet are that have gone `share` (n,) of their time in the air. `gait` and `legs` are theirs."""
        return Swing(eased_swing(share, LIFT_OFF_RATE, TOUCHDOWN_RATE))

    def foot_roll(self, rhythm: Rhythm) -> FootRoll:
        flat = np.zeros(rhythm.ahead.shape)
        return FootRoll(flat, flat)

    def base_pose(self, rhythm: Rhythm) -> BasePose | None:
        """Return a whole pose for the answers below to add to, or None to start from the standing posture."""
        return None

    def channels(self, rhythm: Rhythm) -> dict[Channel, Array] | None:
        """Return what else the rig's own clips animate, each (frames,). None for a style that is not from this rig."""
        return None

    def leg_reach(self, rhythm: Rhythm, base: BasePose | None) -> Array:
        """Return how far each leg stretches from hip to ankle before the body must come down: ([frames,] legs)."""
        return self.character.usable_reach

    def knee_track(self, leg: LegModel) -> Array | None:
        """Return where a telescoping leg holds its knee, level from its hip (2,), or None to let it bend."""
        return None

    def girdle_lead(self, rhythm: Rhythm) -> Array | None:
        """Return the lead (frames, legs), in leg lengths, that the shoulder blades and hip bones swing after."""
        return None

    def sway(self, rhythm: Rhythm, backbone: Backbone) -> TrunkSway:
        frames = rhythm.time.frames
        shapes = (frames, 3), (frames, len(backbone.bones), 3), (frames, 3), (frames,), (frames,)
        return TrunkSway(*map(np.zeros, shapes))

    def bob(self, rhythm: Rhythm) -> Array:
        """Return how far above its place in the posture each row of hips would like to be: (frames, rows or 1)."""
        return upright_rise(self.character) + spring_bob(self.character, rhythm) * rhythm.running[:, None]

    def ride(self, rhythm: Rhythm, vaulting: Array, level: Array) -> Array:
        """Return the rows' heights under way.

        `vaulting` is as high as the legs allow on each frame, and `level` is low enough for the whole step.
        """
        return level

    def head(self, rhythm: Rhythm, neck: Neck, bob: Array) -> HeadPose | None:
        """`bob` (frames,) is the body's real rise and fall. None leaves the head to ride on the chest."""
        return None

    def arm(self, rhythm: Rhythm, arm: Arm) -> ArmPose | None:
        return None if self.has_base_pose else ArmPose(0 * rhythm.activity, 0 * rhythm.activity)

    def tail(self, rhythm: Rhythm, tail: Tail, bob: Array) -> TailPose | None:
        if self.has_base_pose:
            return None
        wag = self.settings.tail_sway * DEGREE * tail_wave(rhythm, tail)
        return TailPose(wag, 0 * wag)

    def wing_flap(self, rhythm: Rhythm, bob: Array) -> Array | None:
        """Return how far folded wings are pressed down (frames,)."""
        return None if self.has_base_pose else 0 * bob
