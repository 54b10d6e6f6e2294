"""The user's own clips as the style: their poses are replayed by phase, between whatever footsteps the plan has."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import FootfallError
from ...gait.cycle import step_height_gain
from ...gait.schedule import GaitSchedule
from ...gait.style import Lanes, Timing
from ...gait.tables import Gait, first_leg
from ...gait.tempo import STRIDE_GROWTH, pace_gains, step_shortening, travel_direction
from ...math import DEGREE, Array, Values, X, smoothstep
from ...rig.animation import Channel
from ...rig.backbone import Backbone
from ...rig.character import Character
from ...settings import Settings
from ..base_pose import BasePose, posed_reach
from ..natural import Natural, feet, height, trunk
from ..natural.strokes import running_share
from ..rhythm import Rhythm
from ..shapes import least_lift
from ..style import FootRoll, Style, Swing, TrunkSway
from .mixing import angle_between, direction_groups, speed_weights, with_reverses
from .model import Example
from .playback import Playback
from .retargeting import fitted_to
from .tracks import PATH, PITCH, TOE_PITCH, TWIST, sampled

# All tuned.
_OWN_GAITS = ("walk", "auto", "custom")  # these leave the gait to the examples
_FORWARD = 45 * DEGREE  # with no example this near to forward, the first one's own way is the default
_OUTRUN = 1.5  # times the fastest example's speed, beyond which 'auto' breaks into a run that no example has
_WALK_DUTY_POWER = -0.11  # a walk's duty factor follows this power of the speed, relative to the example's
_RUN_DUTY_POWER = -0.4  # the same for a run
_DUTY_RANGE = (0.1, 0.9)  # every foot spends some of the cycle on the ground, and some in the air
_SEEN_DUTY = 0.2  # a sprinter's; a foot that is down for less is not seen to stand, so it stays down if its leg reaches
_SWEEP_MARGIN = 1.2  # an example's legs are trusted to sweep this many times as far as they do in it
_STEP_GROWTH = 0.5  # the step height grows with this power of the stride
_SLOWEST = 0.4  # times the example's speed; the slowest that is chosen when only the stride is set
_FASTEST = 1.6  # times the example's speed; the fastest that is chosen then
_OTHER_RIG_LEVEL = 0.6  # from 0 to 1, how level another rig's body is kept, so that it does not lurch at each step
_BORROWED_DUTY = 0.75  # share of a walk's duty factor, below which it is being made to run
_BORROWED_LEAN = 9 * DEGREE  # forward, added to a walk that is made to run
_WEARY_LEAN = 5 * DEGREE  # forward, at an energy of -1


class ExampleStyle(Style):
    """`Gait.mix` holds a weight for each of `examples`, and last 1 for a gait that is borrowed from the table."""

    even_frames = False
    has_base_pose = True
    follows_through = True

    def __init__(
        self, character: Character, settings: Settings, examples: Sequence[Example] = (), keyed: Sequence[Example] = ()
    ) -> None:
        """The `keyed` examples play only where a key names them."""
        fitted = [fitted_to(character, example) for example in examples]
        moving = [example for example in fitted if not example.is_idle]
        if not moving and not (fitted and settings.motion == "idle"):
            fault = f"'{fitted[0].name}' has no steps in it" if fitted else "The style is Example, but none is chosen"
            raise FootfallError(f"{fault}. Choose a clip that walks or runs as the example.")
        if moving and not settings.direction and min(abs(angle_between(e.direction, 0)) for e in moving) > _FORWARD:
            settings = replace(settings, direction=float(np.degrees(moving[0].direction)))
        super().__init__(character, settings)
        self._usual = {example.name for example in moving}
        moving += [fitted_to(character, example) for example in keyed if example.name not in self._usual]
        self.examples = with_reverses(moving) if moving else []
        self.idle = next((example for example in fitted if example.is_idle), None)
        self.given = len(moving)  # the rest are reversed
        self.idle_seconds = self.idle.seconds if self.idle else None
        self.groups = self._groups(self._usual)
        self.usual_mix = tuple(np.eye(len(self.examples) + 1)[0].tolist())
        self.playback = Playback(character, settings, self.examples, self.idle)

    def with_example(self, name: str) -> Style:
        style = copy.copy(self)
        style.groups = self._groups({name} if name else self._usual)
        return style

    def _groups(self, names: set[str]) -> list[tuple[float, Array]]:
        """Return `direction_groups` of the examples that have these names."""
        own = np.flatnonzero([example.name in names for example in self.examples])
        chosen, given = [self.examples[each] for each in own], int((own < self.given).sum())
        groups = direction_groups(chosen, given, self.settings.direction * DEGREE) if chosen else []
        return [(weight, own[group]) for weight, group in groups]

    @property
    def _runner(self) -> Natural:
        """A walk's legs swing straight and low, so a run that no example shows takes a living body's."""
        return Natural(self.character, self.settings)

    def _borrows_run(self, gait: Gait) -> bool:
        return bool(gait.mix and gait.mix[-1] and gait.has_flight and self.playback.walks @ gait.mix[:-1] > 0.5)

    # The planner's half.

    def gait(self, gait: Gait, speed: float | None) -> Gait:
        if not self.groups:
            return gait
        mix, borrowed = np.zeros(len(self.examples)), False
        for weight, group in self.groups:
            speeds = np.array([self.examples[each].speed for each in group])
            fitting = [self._shows(self.examples[each], gait, speed) for each in group]
            borrowed |= not any(fitting)
            usual = speeds[fitting.index(True) if any(fitting) else -1]
            mix[group] += weight * speed_weights(speeds, usual if speed is None else speed / self._size)
        if borrowed:
            gait = replace(gait, mix=(*mix.tolist(), 1.0))
            return self._runner.gait(gait, speed) if self._borrows_run(gait) else gait
        leading, first = self.examples[mix.argmax()], first_leg(self.character.sides)
        phases = np.array([example.phases - example.phases[first] for example in self.examples])
        phases = phases[mix.argmax()] + mix @ ((phases - phases[mix.argmax()] + 0.5) % 1 - 0.5)
        duties = mix @ [example.duties for example in self.examples]
        faster = 1.0 if speed is None else speed / self._size / (mix @ self._own("speed") * self._shortening(mix))
        duties = np.clip(duties * faster ** (_RUN_DUTY_POWER if leading.runs else _WALK_DUTY_POWER), *_DUTY_RANGE)
        reached = self.character.max_reach / self._size / (mix @ self._own("stride") * faster**STRIDE_GROWTH)
        duties = np.maximum(duties, np.minimum(_SEEN_DUTY, reached))
        sweeps = [example.stride * example.duties.max() * example.own_legs for example in self.examples]
        return replace(
            gait,
            name=leading.gait,
            duty=float(duties.mean()),
            duties=(float(duties.mean()),) * 2,
            crouch=0.0,
            on_toes=False,
            own_phases=tuple(phases.tolist()),
            duty_shares=tuple((duties / duties.mean()).tolist()),
            proven_sweep=float(_SWEEP_MARGIN * mix @ sweeps * self._size * self._shortening(mix)),
            mix=(*mix.tolist(), 0.0),
        )

    def timing(self, gait: Gait, asked: Timing, shortening: float) -> Timing:
        if not gait.mix or gait.mix[-1] or (asked.speed and asked.stride):
            return asked
        mix = np.array(gait.mix[:-1])
        speed_gain, stride_gain = pace_gains(self.settings)
        speeds, strides = (self._own(name) * self._size * self._shortening(mix) for name in ("speed", "stride"))
        strides, usual = strides * stride_gain, float(mix @ speeds)
        if asked.stride:
            speed = usual * float(np.clip((asked.stride / (mix @ strides)) ** (1 / STRIDE_GROWTH), _SLOWEST, _FASTEST))
            return Timing(speed, asked.stride, asked.stride / speed)
        if asked.seconds:
            return Timing(float(mix @ strides) / asked.seconds, float(mix @ strides), asked.seconds)
        speed = asked.speed or usual * speed_gain
        stride = float(mix @ (strides * (speed / speeds) ** STRIDE_GROWTH))
        return Timing(speed, stride, stride / speed)

    def step_height(self, gait: Gait, usual: float, step: float) -> float:
        if not gait.mix or gait.mix[-1]:
            return self._runner.step_height(gait, usual, step) if self._borrows_run(gait) else usual
        mix = np.array(gait.mix[:-1])
        longer = max(step / self._size / (mix @ self._own("stride")), _SLOWEST)
        height = mix @ self.playback.step_heights * self._size * longer**_STEP_GROWTH
        return float(height * step_height_gain(self.settings))

    def centres(self, homes: Array, stride: float, duty: float) -> Array:
        """A runner lands nearly under the body."""
        borrowed = self.examples and self.playback.walks.all() and duty < _BORROWED_DUTY * self._own("duties").mean()
        return self._runner.centres(homes, stride, duty) if borrowed else super().centres(homes, stride, duty)

    def hip_turn(self, gait: Gait, way: Values) -> Values:
        """Examples that only go forward and back say nothing of a sideways run."""
        lengthwise = all(abs(np.sin(example.direction)) < np.sin(_FORWARD / 2) for example in self.examples)
        return self._runner.hip_turn(gait, way) if lengthwise else 0.0

    def swing_skew(self, gait: Gait) -> float:
        return self._runner.swing_skew(gait) * self._borrows_run(gait)

    def homes(self, gait: Gait, standing: bool) -> Array:
        if standing:
            return self.playback.standing_homes * self._size
        own = np.tensordot(gait.mix[:-1], [example.homes for example in self.examples], 1) * self._size
        # A runner's feet are set ahead, or the one that pushes off would be left out of reach.
        return own + (self._runner.homes(gait, standing) - own) * X * self._borrows_run(gait)

    def lanes(self, gait: Gait, standing: Lanes) -> Array:
        return standing.overtaking(gait) if gait.mix and gait.mix[-1] else standing.feet

    # The poser's half.

    def swing(self, gait: GaitSchedule, legs: Array, share: Array) -> Swing:
        """Each swing keeps its shape against the line between its footprints."""
        lead, offset = np.zeros(len(share)), np.zeros((len(share), 3))
        for example, weight, own_height in zip(self.examples, gait.mix.T, self.playback.step_heights, strict=False):
            if weight.any():
                phases = example.phases[legs] + 1 - (1 - example.duties[legs]) * [1 - share, 0 * share + 1, 0 * share]
                path, leaving, landing = sampled(example.tracks.feet[..., PATH], phases, legs)
                # A contact may end between two of the example's frames, and the path must start on the footprint.
                path -= leaving + (landing - leaving) * share[:, None]
                way = np.array([np.cos(example.direction), np.sin(example.direction), 0])
                lead += weight * (path @ way) / example.stride
                path = (path - np.outer(path @ way, way)) * self._size
                path[:, 2] *= gait.step_height / self._size / own_height
                offset += weight[:, None] * path
        offset[:, 2] = np.maximum(offset[:, 2], least_lift(share) * self._size)
        running = gait.mix[:, -1] * (gait.mix[:, :-1] @ self.playback.walks) if self.examples else 0 * share
        running = running * running_share(gait.duties.mean(1))
        curve = self._runner.swing(gait, legs, share) if running.any() else super().swing(gait, legs, share)
        return replace(curve, own_path=(smoothstep(share) + lead, offset), own_share=1 - running)

    def foot_roll(self, rhythm: Rhythm) -> FootRoll:
        tracks = self.playback.feet(rhythm)
        own = FootRoll(tracks[..., PITCH], tracks[..., TOE_PITCH], twist=tracks[..., TWIST])
        running = self.playback.made_to_run(rhythm)[:, None]
        if self.playback.has_legs and not running.any():
            return own
        # On another rig the joints fold as a living leg's do. So do paws, whose bones differ too much from rig to rig.
        natural = feet.roll_feet(self.character, np.minimum(rhythm.settings.foot_roll, 1), rhythm)
        if not (self.playback.has_legs or (self.character.is_biped and own.pitch.any())):
            return natural
        return replace(
            natural,
            pitch=own.pitch + (natural.pitch - own.pitch) * running,
            toe_pitch=own.toe_pitch + (natural.toe_pitch - own.toe_pitch) * running,
            twist=tracks[..., TWIST] * (1 - running[..., None]),
        )

    def base_pose(self, rhythm: Rhythm) -> BasePose:
        return self.playback.pose(rhythm)

    def channels(self, rhythm: Rhythm) -> dict[Channel, Array] | None:
        return self.playback.channels(rhythm) if self.playback.has_legs else None

    def leg_reach(self, rhythm: Rhythm, base: BasePose | None) -> Array:
        if not (base and base.has_legs):
            return height.leg_reach(self.character, rhythm)
        reach, running = posed_reach(self.character, base), self.playback.made_to_run(rhythm)[:, None]
        if running.any():
            reach = reach + (np.minimum(height.leg_reach(self.character, rhythm), reach) - reach) * running
        return reach

    def sway(self, rhythm: Rhythm, backbone: Backbone) -> TrunkSway:
        """The example has its own sway. What it cannot know of is added: bends, slopes and changes of speed."""
        lean, bank = trunk.lean_into_effort(self.character, rhythm)
        lean += _BORROWED_LEAN * self.playback.made_to_run(rhythm) - _WEARY_LEAN * np.minimum(rhythm.settings.energy, 0)
        sway = super().sway(rhythm, backbone)
        trunk.bend_into_turns(self.character, rhythm, backbone, sway)
        return replace(sway, lean=lean * backbone.one_row, bank=bank)

    def bob(self, rhythm: Rhythm) -> Array:
        running = self.playback.made_to_run(rhythm)[:, None]
        return self._runner.bob(rhythm) * running if running.any() else running

    def ride(self, rhythm: Rhythm, vaulting: Array, level: Array) -> Array:
        steady = self.playback.made_to_run(rhythm)[:, None]
        return vaulting + (level - vaulting) * (
            steady if self.playback.has_legs else np.maximum(steady, _OTHER_RIG_LEVEL)
        )

    @property
    def _size(self) -> float:
        return self.character.leg_length

    def _shows(self, example: Example, gait: Gait, speed: float | None) -> bool:
        """Return whether an example can stand for the gait that the settings ask for, which is `gait` in the table."""
        runs, asked = example.runs, self.settings.gait
        if asked == "auto" and gait.has_flight and speed is not None:
            return runs or speed < _OUTRUN * example.speed * self._size
        return asked in _OWN_GAITS or asked == example.gait or (asked == "run" and runs)

    def _own(self, name: str) -> Array:
        return np.array([getattr(example, name) for example in self.examples])

    def _shortening(self, mix: Array) -> float:
        """Return how much shorter steps must be in the direction asked for than in those of these examples."""
        ways = self._own("direction") - np.pi * (np.arange(len(mix)) >= self.given)
        own = [step_shortening(self.character, np.array([np.cos(way), np.sin(way), 0])) for way in ways]
        return min(step_shortening(self.character, travel_direction(self.settings)) / float(mix @ own), 1.0)
