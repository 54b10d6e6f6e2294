"""Speed = stride / cycle time: fill in what the user left out, and keep it within the legs' reach."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError
from ..math import Array
from ..rig.character import Character
from ..settings import Settings
from .reach import clear_stride, longest_sweeps
from .style import GaitStyle, Timing
from .tables import Gait

# Alexander's rule for walking and running animals: stride = 2.3 Fr^0.3 hip heights.
_STRIDE_FACTOR = 2.3  # hip heights at a Froude number of 1
_STRIDE_POWER = 0.3  # the stride grows with this power of the Froude number
STRIDE_GROWTH = 2 * _STRIDE_POWER  # the stride grows with this power of the speed

# The rest are tuned.
_SPEED_GAINS = {"energy": 0.18, "weight": -0.15, "limp": -0.25}  # share of the speed that each slider adds at 1
_STRIDE_GAINS = {"weight": 0.06, "limp": -0.1}  # share of the stride that each slider adds at 1
_BACKWARD_STRIDE = 0.75  # share of a forward stride that upright legs take going backward
_SIDEWAYS_STRIDE = 0.45  # share of a forward stride that upright legs take going sideways
_WALKING_DUTY_POWER = -0.055  # a walk's duty factor follows this power of the Froude number
_RUNNING_DUTY_POWER = -0.2  # a run's duty factor follows this power of the Froude number
_PACE_RANGE = (0.4, 1.6)  # times the gait's usual speed; the speeds that may be chosen when only the stride is set
_MOST_STRAIN = 0.5  # the strain, from 0 to 1, that a speed above the usual one may ask of the legs
_SHORTEST_STRIDE = 1.0  # hip heights; short or crowded legs strain or brush each other rather than step shorter
_IDLE_CYCLES = 3.5  # an idle lasts this many walk cycles
_SHORTEST_IDLE = 3.0  # seconds; an idle is one breath, which must not look hurried
_BUSY_IDLE = 2  # calm idles that any other kind lasts
_FEWEST_FRAMES = 4  # the shortest loop
_ROUNDING_STRETCH = 1.1  # times the longest stride; allowed so that rounding to whole frames keeps the speed
_AGREEMENT = 0.02  # share by which a given speed may differ from a given stride over a given cycle time
_SPEED_ERROR = 0.025  # share by which a loop may miss the speed that was set before the user is told


@dataclass(frozen=True)
class Tempo:
    stride: float
    seconds: float
    duty: float
    warnings: tuple[str, ...]


def travel_direction(settings: Settings) -> Array:
    """Return the way of travel in creature space."""
    angle = np.radians(settings.direction)
    return np.array([np.cos(angle), np.sin(angle), 0.0]).round(12)


def choose_tempo(
    character: Character, settings: Settings, style: GaitStyle, gait: Gait, phases: Array, fps: float | None
) -> Tempo:
    """Return the tempo that the settings ask for. With `fps` it lasts whole frames."""
    given, way = _given(settings), travel_direction(settings)
    shortening = step_shortening(character, way)
    speed, stride, seconds = style.timing(gait, given, shortening)
    unit_speed = np.sqrt(character.gravity * character.pendulum)  # at a Froude number of 1
    speed_gain, stride_gain = pace_gains(settings)
    usual = np.sqrt(gait.froude) * unit_speed * speed_gain
    unit_stride = _STRIDE_FACTOR * gait.stride * character.pendulum * stride_gain
    pace = usual  # the forward speed that takes the same effort
    if speed is not None:
        pace = speed / shortening
    elif stride is not None:
        pace = unit_speed * (stride / unit_stride / shortening) ** (1 / STRIDE_GROWTH)
        pace = float(np.clip(pace, *np.multiply(_PACE_RANGE, usual)))
    froude = (pace / unit_speed) ** 2
    power = _WALKING_DUTY_POWER if gait.has_double_support else _RUNNING_DUTY_POWER
    duty = settings.duty_factor or float(np.clip(gait.duty * (froude / gait.froude) ** power, *gait.duties))
    least_duty = settings.duty_factor or gait.duties[0]

    natural = unit_stride * shortening * froude**_STRIDE_POWER
    if stride is None:
        sweep = float(longest_sweeps(character, way, min(max(pace / usual - 1, 0), _MOST_STRAIN)).min())
        sweep *= 1 + (gait.sweep - 1) * way[0] ** 2 * (1 - character.sprawl)
        if gait.has_flight:
            duty = max(min(duty, sweep / natural), least_duty)
        stride = min(natural, sweep / duty)
        if not character.is_biped and (gait.has_double_support or character.sprawl > 0.5):  # others overtake
            homes = style.homes(gait, standing=False)
            stride = min(stride, clear_stride(character, phases, duty, way, homes, style.centres(homes, stride, duty)))
        stride = max(stride, min(natural, _SHORTEST_STRIDE * character.pendulum * shortening))

    warnings = []
    longest = max(float(longest_sweeps(character, way, 1).min()), gait.proven_sweep)
    longest /= max([duty, *settings.leg_duty_factors.values()])
    if stride > longest and least_duty < duty:  # a shorter stance reaches a longer stride
        lower = max(duty * longest / stride, least_duty)
        longest, duty = longest * duty / lower * (1 + 1e-9), lower
    if stride > longest:
        if given.stride:
            warnings.append(
                f"A stride of {stride:.3g} is too long for these legs, so it was shortened to {longest:.3g}. "
                "Lower the stride, or choose a running gait."
            )
        stride, seconds = longest, None if speed is not None else seconds

    if seconds is None and speed is not None:
        seconds = stride / speed
    elif seconds is None and not given.stride and way[0] < 1:  # every direction keeps one tempo, so clips blend
        forward = replace(settings, direction=0, motion="cycle")
        seconds = choose_tempo(character, forward, style, gait, phases, None).seconds
    elif seconds is None:  # legs that cannot take the natural stride make up half of the speed by stepping faster
        seconds = (stride if given.stride else (stride + natural) / 2) / (pace * shortening)
    if settings.motion == "idle":
        seconds = settings.cycle_time or idle_breaths(settings) * (
            style.idle_seconds or max(_IDLE_CYCLES * seconds, _SHORTEST_IDLE)
        )
    if fps is not None:
        even = style.even_frames and given.seconds is None
        stride, seconds = _in_whole_frames(settings, stride, seconds, longest, fps, even)
    speed = stride / seconds * (settings.motion not in ("idle", "turn"))
    if gait.has_double_support and (speed / unit_speed) ** 2 > style.fastest_walk:
        warnings.append(f"A speed of {speed:.3g} is too fast for the gait '{gait.name}'. Choose 'auto' or 'run'.")
    return Tempo(float(stride), float(seconds), duty, tuple(warnings))


def idle_breaths(settings: Settings) -> int:
    """Return how many calm idles this one lasts."""
    return 1 if settings.idle_kind == "calm" else _BUSY_IDLE


def rounding_warnings(settings: Settings, speed: float) -> tuple[str, ...]:
    """Say so if whole frames took a travelling loop away from the speed that was set."""
    if not speed or not settings.speed or abs(speed / settings.speed - 1) <= _SPEED_ERROR:
        return ()
    return (
        f"The speed is {speed:.3g}, not {settings.speed:.3g}, because a loop lasts a whole number of frames. "
        "Change the stride or the frame rate to get closer to that speed.",
    )


def _given(settings: Settings) -> Timing:
    """Any two of speed, stride and cycle time settle the third."""
    speed, stride, seconds = settings.speed, settings.stride, settings.cycle_time
    if speed and stride and seconds and abs(speed * seconds / stride - 1) > _AGREEMENT:
        raise SettingError(
            f"Speed {speed:.3g}, stride {stride:.3g} and cycle time {seconds:.3g} disagree. Speed must be the stride "
            "divided by cycle time. Set only two of them."
        )
    if speed and stride:
        return Timing(speed, stride, stride / speed)
    if seconds and (speed or stride):
        stride = stride or seconds * (speed or 0)
        return Timing(stride / seconds, stride, seconds)
    return Timing(speed, stride, seconds)


def pace_gains(settings: Settings) -> tuple[float, float]:
    """Return what the character sliders multiply the usual speed by, and the stride."""
    values = {"energy": settings.energy, "weight": settings.weight, "limp": abs(settings.limp)}
    speed, stride = (
        math.prod(1 + gain * values[name] for name, gain in table.items()) for table in (_SPEED_GAINS, _STRIDE_GAINS)
    )
    return speed, stride


def step_shortening(character: Character, way: Array) -> float:
    """Return how much shorter steps are backward and sideways. Sprawled legs hardly mind."""
    upright = 1 / np.hypot(way[0] / (1 if way[0] >= 0 else _BACKWARD_STRIDE), way[1] / _SIDEWAYS_STRIDE)
    return float(upright + (1 - upright) * character.sprawl)


def _in_whole_frames(
    settings: Settings, stride: float, seconds: float, longest: float, fps: float, even: bool
) -> tuple[float, float]:
    """Return the stride and cycle time of a loop. A speed that was set is kept, unless the stride was set too."""
    step = 2 if even else 1
    frames = max(step * round(seconds * fps / step), _FEWEST_FRAMES)
    if settings.speed is None or settings.stride is not None or settings.motion == "idle":
        return stride, frames / fps
    per_frame = stride / seconds / fps
    if per_frame * frames > longest and frames > _FEWEST_FRAMES + 1:
        frames -= step
    return min(per_frame * frames, _ROUNDING_STRETCH * longest), frames / fps
