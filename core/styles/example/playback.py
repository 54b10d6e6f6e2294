"""Play examples to a rhythm: each leg by its own steps, the body by the beat, and an idle where it stands."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...gait.tables import first_leg
from ...gait.tempo import idle_breaths
from ...math import DEGREE, Array, Y, from_quaternion, from_rotvec, to_quaternion, unit, unrotate
from ...rig.animation import Channel
from ...rig.character import Character
from ...settings import Settings
from ..base_pose import BasePose
from ..exaggeration import example_gain
from ..rhythm import Rhythm
from .channels import mixed
from .model import Example
from .tracks import NO_TURN, PATH, posed, sampled

# All tuned.
_VIGOUR_RANGE = (0.25, 1.3)  # times the example's stride; the range over which the body's motion follows the stride
_VIGOUR_GROWTH = 0.7  # the body's motion grows with this power of the stride
_FULL_STEP = 0.8  # share of the stride from which a step rolls the foot fully
_ASKEW_VIGOUR = 0.4  # share of the motion that is left when the creature goes at right angles to the example
_ENERGETIC = {"arms": 0.45, "bounce": 0.35, "spine": 0.3}  # added to each strength at an energy of 1
_HEAVY = {"pelvis": 0.5, "bounce": 0.25}  # added to each strength at a weight of 1
_EXAGGERATED = ("arms", "bounce", "pelvis", "spine", "head", "tail", "wings")  # the strengths that the slider adds to
_RUNNING_ELBOW = 60 * DEGREE  # added to a walk that is made to run
_LOWEST_STEP = 0.03  # leg lengths; an example that drags its feet is taken to lift them this far


class Playback:
    def __init__(
        self, character: Character, settings: Settings, examples: Sequence[Example], idle: Example | None
    ) -> None:
        self.character, self.settings, self.examples, self.idle = character, settings, examples, idle
        self.has_legs = all(example.own_legs for example in (*examples, idle) if example)
        self.step_heights = np.array(
            [max(e.tracks.feet[..., PATH][..., 2].max(0).mean(), _LOWEST_STEP) for e in examples]
        )
        self.walks = np.array([not example.runs for example in examples], float)
        skeleton = character.skeleton
        self._limbs = np.full(len(skeleton.names), len(character.legs))  # each bone's leg, or one more for the body
        self._on_feet = np.zeros(len(skeleton.names), bool)
        for place, leg in enumerate(character.legs):
            self._limbs[skeleton.family(*leg.bones, leg.girdle or leg.bones[0])] = place
            self._on_feet[skeleton.family(*leg.bones[leg.sole.foot :])] = True
        self._slowest = min(examples, key=lambda example: example.speed, default=None)

    @property
    def standing_homes(self) -> Array:
        """(legs, 3) in leg lengths."""
        return self.idle.homes if self.idle else self.character.homes / self.character.leg_length

    def made_to_run(self, rhythm: Rhythm) -> Array:
        """Return how far a walk is being played as a run that no example shows (frames,)."""
        if not self.examples:
            return 0 * rhythm.running
        return rhythm.running * rhythm.gait.mix[:, -1] * (rhythm.gait.mix[:, :-1] @ self.walks)

    def feet(self, rhythm: Rhythm) -> Array:
        """Return `Tracks.feet` on the rhythm's frames."""
        legs = np.arange(len(self.character.legs))
        total = np.zeros((rhythm.time.frames, len(legs), PATH.stop))
        if self.idle:
            total += (1 - rhythm.activity)[:, None, None] * sampled(
                self.idle.tracks.feet, self._idle_phases(rhythm), legs
            )
        # A step that the ground has shortened rolls less, or long toes would lean into the next stair.
        full = np.minimum(rhythm.step_lengths / (_FULL_STEP * rhythm.gait.stride[:, None] + 1e-12), 1)[..., None]
        for example, weight, vigour in self._playing(rhythm):
            own = sampled(example.tracks.feet, self._phases(example, rhythm)[:, :-1], legs)
            total += (weight * np.minimum(vigour, 1) * rhythm.settings.foot_roll)[:, None, None] * own * full
        return total

    def pose(self, rhythm: Rhythm) -> BasePose:
        character, bones = self.character, np.arange(len(self._limbs))
        standing = self._standing(rhythm, bones)
        reference, moves = standing[0, :, :4], standing * (1 - rhythm.activity)[:, None, None]
        strengths, loose = self._strengths(rhythm), self._loose_bones()
        for example, weight, vigour in self._playing(rhythm):
            track = example.tracks.bones
            mean = np.where(self._on_feet[:, None], NO_TURN * np.sign(track[..., :1].mean(0)), track.mean(0))
            gains = strengths * np.where(loose[:, None], 1, vigour[:, None, None])
            gains[:, character.skeleton.index[character.anatomy.body], -1] *= 1 - self.made_to_run(rhythm)
            own = mean + (sampled(track, self._phases(example, rhythm)[:, self._limbs], bones) - mean) * gains
            own[..., :4] *= np.where((track[..., :4].mean(0) * reference).sum(-1) < 0, -1, 1)[:, None]
            moves += weight[:, None, None] * own
        self._bend_elbows(moves, _RUNNING_ELBOW * self.made_to_run(rhythm))
        turns, heads = posed(character.parents, character.posture.heads / character.leg_length, moves)
        return BasePose.of(turns, heads * character.leg_length, moves, self.has_legs)

    def channels(self, rhythm: Rhythm) -> dict[Channel, Array]:
        """Return the examples' other channels on the rhythm's frames."""
        standing = self.idle or self._slowest
        assert standing is not None
        still = standing.channels, 1 - rhythm.activity, self._idle_phases(rhythm) if self.idle else None
        moving = [
            (each.channels, weight, self._phases(each, rhythm)[:, -1:]) for each, weight, _ in self._playing(rhythm)
        ]
        return mixed([still, *moving])

    def _playing(self, rhythm: Rhythm) -> list[tuple[Example, Array, Array]]:
        """Return each example that plays, with its weight (frames,) and how much of its motion the stride asks for."""
        if not self.examples:
            return []
        weights = rhythm.gait.mix[:, :-1]
        longer = rhythm.gait.stride / self.character.leg_length / (weights @ [each.stride for each in self.examples])
        vigour = np.clip(longer, *_VIGOUR_RANGE) ** _VIGOUR_GROWTH
        ways = np.exp(1j * np.array([example.direction for example in self.examples]))
        aligned = np.cos(np.angle(weights @ ways) - self.settings.direction * DEGREE) ** 2
        vigour = vigour * (_ASKEW_VIGOUR + (1 - _ASKEW_VIGOUR) * aligned)
        pairs = zip(self.examples, weights.T * rhythm.activity, strict=True)
        return [(example, weight, vigour) for example, weight in pairs if weight.any()]

    def _phases(self, example: Example, rhythm: Rhythm) -> Array:
        """Return the example's phase (frames, legs + 1) for each leg, and last for the body."""
        legs = example.phases + example.duties * rhythm.stance_share + (1 - example.duties) * rhythm.contacts.swing
        return np.column_stack([legs, rhythm.beat / (2 * np.pi) + example.phases[first_leg(self.character.sides)]])

    def _idle_phases(self, rhythm: Rhythm) -> Array:
        """Return the idle's phase (frames, 1). It is 0 on the first frame and on the last, so that clips join."""
        assert self.idle is not None
        times = rhythm.time.times
        if rhythm.time.loop:
            return times[:, None] / times[-1] * idle_breaths(self.settings)
        if rhythm.flights and not rhythm.activity.any():  # a jump leaves no moment to skip in
            return times[:, None] / times[-1] * round(times[-1] / self.idle.seconds)
        return (
            np.where(times <= times[rhythm.activity.argmax() or -1], times, times - times[-1])[:, None]
            / self.idle.seconds
        )

    def _standing(self, rhythm: Rhythm, bones: Array) -> Array:
        """Return `Tracks.bones` for the standing creature: the idle, or else the slowest example's mean pose."""
        if self.idle:
            return sampled(self.idle.tracks.bones, self._idle_phases(rhythm), bones)
        assert self._slowest is not None
        mean = self._slowest.tracks.bones.mean(0)
        mean[self._limbs < len(self.character.legs)] = NO_TURN
        mean[self.character.skeleton.index[self.character.anatomy.body], 4:] *= (0, 0, 1)
        return mean[None]

    def _loose_bones(self) -> Array:
        """Return which bones play as in the example whatever the stride: the legs, and those that have no role."""
        loose = np.ones(len(self._limbs), bool)
        loose[[bone for name, bones in self._roles().items() if name != "wings" for bone in bones]] = False
        return loose

    def _roles(self) -> dict[str, list[int]]:
        """Return the bones that each strength acts on."""
        character, skeleton, anatomy = self.character, self.character.skeleton, self.character.anatomy
        return {
            "spine": [skeleton.index[name] for name in anatomy.spine],
            "pelvis": [skeleton.index[anatomy.body]],
            "head": character.neck.bones if character.neck else [],
            "arms": [skeleton.index[name] for arm in anatomy.arms for name in arm.bones],
            "tail": [bone for tail in character.tails for bone in tail.bones],
            "wings": [bone for wing in character.wings for bone in skeleton.family(wing.bone)],
            "shoulder_blades": [leg.girdle for leg in character.legs if leg.girdle is not None],
            "foot_roll": np.flatnonzero(self._on_feet).tolist(),
        }

    def _strengths(self, rhythm: Rhythm) -> Array:
        """Return the sliders' gain (frames, bones, 7) on each bone's motion about its mean."""
        settings, roles = rhythm.settings, self._roles()
        gains = np.ones((rhythm.time.frames, len(self._limbs), len(NO_TURN)))

        def strength(name: str) -> Array:
            gain = 1 + _ENERGETIC.get(name, 0) * settings.energy + _HEAVY.get(name, 0) * settings.weight
            gain = gain * (example_gain(settings.exaggeration) if name in _EXAGGERATED else 1)
            return (getattr(settings, name) * gain)[:, None]

        for name, bones in roles.items():
            gains[:, bones] = strength(name)[..., None]
        gains[:, roles["pelvis"], -1] = strength("bounce")
        return gains

    def _bend_elbows(self, moves: Array, bend: Array) -> None:
        """Add a bend (frames,) to each elbow, about the way that is the body's left in the arm's mean pose."""
        if not bend.any() or not (elbows := [arm.elbow for arm in self.character.arms if arm.elbow and arm.hangs]):
            return
        parents = self.character.parents
        turns, _ = posed(parents, self.character.posture.heads, moves.mean(0, keepdims=True))
        axes = unrotate(turns[0, [parents[elbow] for elbow in elbows]], -Y)
        own = from_quaternion(unit(moves[:, elbows, :4]))
        moves[:, elbows, :4] = to_quaternion(from_rotvec(bend[:, None, None] * axes) @ own)
