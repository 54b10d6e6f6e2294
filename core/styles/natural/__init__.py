"""A living body with weight. Its feet, trunk and loose parts each have a module, with a table for each body plan."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...gait.schedule import GaitSchedule
from ...gait.style import Lanes
from ...gait.tables import Gait
from ...math import DEGREE, Array, Values, X, smoothstep
from ...math.curves import bump
from ...rig.arms import Arm
from ...rig.backbone import Backbone
from ...rig.neck import Neck
from ...rig.tails import Tail
from ..base_pose import BasePose
from ..rhythm import Rhythm
from ..shapes import eased_swing, least_lift
from ..style import ArmPose, FootRoll, HeadPose, Style, Swing, TailPose, TrunkSway
from . import appendages, feet, height, trunk
from .arms import swing_arm
from .backs import level_homes, spaced_centres
from .builds import stands_square, stoutness
from .gaits import fit_gait_to_body
from .rolls import MOST_ROLL, balanced_centres, fitted_strokes, room_to_lift
from .strokes import RUNNING_STRIDE, SPRINTING_STRIDE, running_share

# Tuned against people's mean joint angles (Schwartz et al. 2008).
_PERSON_SKEW = 0.15  # how early a walking foot is highest, from 0 (in mid-swing) to 1
_PERSON_LIFT_OFF_RATE = 1.3  # times the swing's mean rate; a low step that rolls off the toes leaves briskly
_PERSON_TOUCHDOWN_RATE = 0.2  # times the swing's mean rate
# Fitted to runners (Hamner and Delp 2013), whose heels come up higher in a longer stride.
_RECOVERY_STRIDES = (1.0, RUNNING_STRIDE, SPRINTING_STRIDE)  # hip heights
_RECOVERY_LIFTS = (0.04, 0.14, 0.56)  # hip heights that the foot rises at each of those strides
# Tuned.
_ANIMAL_SKEW = 0.12  # as _PERSON_SKEW, for a leg that stands on its toes
_RUNNER_SKEW = 0.52  # the same for a running biped, whose heel kicks up behind
_LOW_STEP = (0.18, 0.1)  # step heights, as shares of the leg's reach, over which a step comes to count as low
_UNDER_HIPS = 0.4  # share of the way from its standing ankles back to its hips, by which a strider's steps are moved
_BIPED_TRACK = 0.72  # a biped's feet walk this share of the hips' width apart
_QUADRUPED_TRACK = 0.95  # the same for more legs
_KEPT_STANCE = 0.75  # share of their standing width that those keep, since some riggers put the hips by the spine
_WIDE_TRACK = 0.22  # added to either for a stylised or a stout body, or one on two folded legs
_STOUT_GIRDLES = (
    0.6  # share of the swing of its shoulders and hips that a stout animal goes without, or its skin shears
)
_RUNNING_CLEARANCE = 0.4  # share of `least_lift` that is added, because a running foot is low for much of its swing
_HIP_FOLLOW = 0.85  # share of the direction of travel by which a runner's hips turn
_MOST_HIP_TURN = 58  # degrees; the limit of that turn
_BACKPEDAL = 112  # degrees from forward, beyond which a runner runs backward
_DRAGGING_STEP = (0.075, 0.05)  # step heights, in leg lengths, over which a foot comes to risk dragging
_DRAGGING_CLEARANCE = 0.6  # share of `least_lift` that is added at the ends of such a step
_HEEL_CLEARANCE = 0.32  # the same late in a person's low step, so that the heel strikes and does not skim in
_HEEL_BUMP = (12, 1)  # the powers of the `bump` that it follows
_AHEAD_OF_KNEES = 0.12  # leg lengths that upright forelegs move forward, to keep clear of sprawled hind knees
_EARLY_BUMP = (2, 4.5)  # the powers of a `bump` that peaks early in the swing; reversed, it peaks late
_GIRDLE_SMOOTHING = 0.08  # cycles over which the feet's lead is smoothed for the shoulder blades


class Natural(Style):
    fastest_walk = 1.2
    follows_through = True

    def gait(self, gait: Gait, speed: float | None) -> Gait:
        return fit_gait_to_body(self.character, self.settings, gait, speed)

    def hip_turn(self, gait: Gait, way: Values) -> Values:
        """A runner does not sidestep: the legs run, forward or backward, nearly along the way of travel."""
        if len(self.character.legs) != 2 or not self.character.backbone.torso or not gait.has_flight or gait.hops:
            return 0.0
        way = (way / DEGREE + 180) % 360 - 180
        way = way - np.copysign(180, way) * (np.abs(way) > _BACKPEDAL)
        return np.asarray(np.clip(_HIP_FOLLOW * way, -_MOST_HIP_TURN, _MOST_HIP_TURN) * DEGREE)

    def lanes(self, gait: Gait, standing: Lanes) -> Array:
        """Walking feet come in under the body."""
        character = self.character
        track = _BIPED_TRACK if character.is_biped else _QUADRUPED_TRACK
        track += _WIDE_TRACK * max(character.stylised, character.is_strider, stoutness(character))
        under = np.minimum(standing.feet, np.maximum(track * standing.hips, standing.narrowest))
        under = np.maximum(under, _KEPT_STANCE * standing.feet * (not character.is_biped))
        return replace(standing, feet=under if standing.upright and not gait.hops else standing.feet).overtaking(gait)

    def homes(self, gait: Gait, standing: bool) -> Array:
        """Upright forelegs keep ahead of sprawled hind ones, whose knees would meet their elbows."""
        character = self.character
        ahead = ~character.sprawled & (character.ranks == 0) & character.sprawled[-1]
        return level_homes(character) + np.outer(ahead * _AHEAD_OF_KNEES * character.leg_length, X)

    def centres(self, homes: Array, stride: float, duty: float) -> Array:
        """A foot that rolls off its toes reaches farther behind the hip than ahead of it."""
        character, strength = self.character, min(self.settings.foot_roll, MOST_ROLL)
        running = running_share(duty)
        stroke = fitted_strokes(character).blended(np.arange(len(homes)), duty, stride / character.pendulum)
        centres = np.asarray(stroke.centre)
        if character.plantigrade and character.has_foot.all() and not character.sprawl:
            return centres + (balanced_centres(character, homes, stride, duty, strength) - 0.5) * (1 - running)
        if stands_square(character):
            return centres + (spaced_centres(character, homes, centres, stride, duty) - centres) * (1 - running)
        if character.is_strider:  # it stands with its feet ahead, and from there a step would overreach
            ahead = np.maximum((homes + character.ankles - character.hips)[:, 0], 0)
            centres = centres - _UNDER_HIPS * ahead / max(stride * duty, character.pendulum)
        return 0.5 + (centres - 0.5) * (character.has_foot * min(strength, 1) if character.is_biped else 1)

    def step_height(self, gait: Gait, usual: float, step: float) -> float:
        """A runner's heel comes up higher the longer the stride. An animal's knees need room under its belly."""
        if not (gait.has_flight or gait.hops):
            return usual * room_to_lift(self.character)
        if not (self.character.plantigrade and gait.has_flight) or gait.hops:
            return usual
        return (
            usual
            / gait.step_height
            * float(np.interp(step / self.character.pendulum, _RECOVERY_STRIDES, _RECOVERY_LIFTS))
        )

    def swing_skew(self, gait: Gait) -> float:
        if gait.offset <= 0:
            return 0.0
        if len(self.character.legs) == 2 and gait.has_flight:
            return _RUNNER_SKEW
        return (_PERSON_SKEW if self.character.plantigrade else _ANIMAL_SKEW) * (1 - self.character.sprawl)

    def swing(self, gait: GaitSchedule, legs: Array, share: Array) -> Swing:
        character = self.character
        duty = np.maximum(gait.duties.mean(1), gait.hopping * character.is_biped)  # a hop has no runner's kick
        stroke, running = (
            fitted_strokes(character).blended(legs, duty, gait.stride / character.pendulum),
            running_share(duty),
        )
        low = smoothstep(gait.step_height / character.max_reach.mean(), *_LOW_STEP)
        low = low * (1 - gait.hopping) * (1 - running) * (character.plantigrade and character.has_foot.all())
        rates = zip((stroke.leaving, stroke.landing), (_PERSON_LIFT_OFF_RATE, _PERSON_TOUCHDOWN_RATE), strict=True)
        along = eased_swing(share, *(usual + (brisk - usual) * low for usual, brisk in rates))
        early, late = bump(share, *_EARLY_BUMP), bump(share, *_EARLY_BUMP[::-1])
        trail = (
            stroke.early_trail * early + stroke.middle_trail * (1 + low) * bump(share, 3, 3) + stroke.late_trail * late
        )
        lift = stroke.lift * np.exp(stroke.late_lift * (2 * share - 1))
        dragging = smoothstep(gait.step_height / character.leg_length, *_DRAGGING_STEP) * (1 - bump(along))
        clear = np.maximum(_RUNNING_CLEARANCE * running, _DRAGGING_CLEARANCE * dragging)
        clear = np.maximum(clear, _HEEL_CLEARANCE * low * bump(share, *_HEEL_BUMP))
        clear *= (
            least_lift(share)
            * character.leg_length
            / np.maximum(gait.step_height, least_lift(0.5) * character.leg_length)
        )
        if self.fixed_step_height is not None:
            return Swing(along, rise=clear, trail=trail)
        return Swing(along, rise=clear + stroke.flick * (early + late), trail=trail, lift=lift)

    def foot_roll(self, rhythm: Rhythm) -> FootRoll:
        return feet.roll_feet(self.character, np.minimum(rhythm.settings.foot_roll, MOST_ROLL), rhythm)

    def leg_reach(self, rhythm: Rhythm, base: BasePose | None) -> Array:
        return height.leg_reach(self.character, rhythm)

    def girdle_lead(self, rhythm: Rhythm) -> Array | None:
        if self.character.is_biped:
            return None
        share = rhythm.activity * (1 - _STOUT_GIRDLES * stoutness(self.character) * (1 - rhythm.running))
        return rhythm.time.smooth(rhythm.ahead, _GIRDLE_SMOOTHING) * share[:, None]

    def sway(self, rhythm: Rhythm, backbone: Backbone) -> TrunkSway:
        return trunk.sway(self.character, rhythm.settings, rhythm, backbone)

    def bob(self, rhythm: Rhythm) -> Array:
        return height.bob(self.character, rhythm.settings, rhythm)

    def ride(self, rhythm: Rhythm, vaulting: Array, level: Array) -> Array:
        return height.ride(self.character, rhythm.settings, rhythm, vaulting, level)

    def head(self, rhythm: Rhythm, neck: Neck, bob: Array) -> HeadPose:
        return appendages.carry_head(self.character, rhythm.settings, rhythm, neck, bob)

    def arm(self, rhythm: Rhythm, arm: Arm) -> ArmPose:
        return swing_arm(self.character, rhythm, arm)

    def tail(self, rhythm: Rhythm, tail: Tail, bob: Array) -> TailPose:
        return appendages.sway_tail(self.character, rhythm.settings, rhythm, tail)

    def wing_flap(self, rhythm: Rhythm, bob: Array) -> Array:
        return appendages.flap_wings(self.character, rhythm, bob)
