"""Speed = stride / cycle time: fill in what the user left out, and keep it within the legs' reach."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError
from ..math import Array
from ..rig.character import Character
from ..settings import Settings
from .lanes import clear_stride, longest_sweeps
from .tables import Gait

ELLIPSE_CUT = np.radians(30)  # the floor cuts the piston's ellipse this far below its middle
_FEWEST_FRAMES = 4
_IDLE_CYCLES = 3.5


@dataclass(frozen=True)
class Tempo:
    stride: float
    seconds: float
    duty: float
    warnings: tuple[str, ...]


def pendulum(character: Character) -> float:
    """The length that sets a creature's pace: its hip height, unless it sprawls."""
    return max(character.hip_height, 0.55 * character.leg_length)


def heading(settings: Settings) -> Array:
    """The way of travel in creature space."""
    angle = np.radians(settings.direction)
    return np.array([np.cos(angle), np.sin(angle), 0.0]).round(12)


def choose_tempo(character: Character, settings: Settings, gait: Gait, phases: Array, fps: float | None) -> Tempo:
    speed, stride, seconds = _given(settings)
    way, size = heading(settings), pendulum(character)
    unit_speed = np.sqrt(character.gravity * size)
    awkward = _awkwardness(character, way)
    stride_given, warnings = stride is not None, []
    if settings.style != "natural":
        speed, stride, seconds = _styled(character, settings, gait, awkward, speed, stride, seconds)

    usual = np.sqrt(gait.froude) * unit_speed * (1 + 0.18 * settings.energy) * (1 - 0.15 * settings.weight)
    usual *= 1 - 0.25 * abs(settings.limp)
    reach = 2.3 * gait.stride * size * awkward * (1 + 0.06 * settings.weight - 0.1 * abs(settings.limp))
    reach, usual = reach * (1 + 0.06 * character.figure.stubby), usual * (1 + 0.2 * character.figure.stubby)
    if speed is not None:
        pace = speed / awkward
    elif stride is not None:
        pace = float(np.clip(unit_speed * (stride / reach) ** (1 / 0.6), 0.4 * usual, 1.6 * usual))
    else:
        pace = usual
    froude = (pace / unit_speed) ** 2
    duty = settings.duty_factor or float(np.clip(gait.duty * (froude / gait.froude) ** _duty_slope(gait), *gait.duties))

    natural = reach * froude**0.3
    if stride is None:
        sweep = float(longest_sweeps(character, way, min(max(pace / usual - 1, 0), 0.5)).min())
        if not settings.duty_factor and gait.duty < 0.5:
            duty = max(min(duty, sweep / natural), gait.duties[0])
        stride = min(natural, sweep / duty)
        if gait.duty > 0.5 and len(phases) > 2:
            clear = clear_stride(character, phases, duty, way)
            stride = min(stride, max(clear, 0.56 * character.leg_length))
        stride = max(stride, min(natural, 0.56 * character.leg_length * awkward))
    longest = float(longest_sweeps(character, way, 1).min()) / max([duty, *settings.leg_duty_factors.values()])
    if stride > longest and not settings.duty_factor and gait.duties[0] < duty:
        lower = max(duty * longest / stride, gait.duties[0])
        longest, duty = longest * duty / lower * (1 + 1e-9), lower
    if stride > longest:
        if stride_given:
            warnings.append(
                f"A stride of {stride:.3g} is too long for these legs, so it was shortened to {longest:.3g}. "
                "Lower the stride, or choose a running gait."
            )
        stride, seconds = longest, None if speed is not None else seconds

    keep_speed = settings.speed is not None and settings.stride is None
    if seconds is None and speed is not None:
        seconds = stride / speed
    elif seconds is None and not stride_given and way[0] < 1:  # every direction keeps one tempo, so clips blend
        seconds = choose_tempo(character, replace(settings, direction=0, motion="cycle"), gait, phases, None).seconds
    elif seconds is None:
        seconds = (stride if stride_given else (stride + natural) / 2) / (pace * awkward)
        if not stride_given:
            seconds = float(np.clip(seconds, 0.56 if gait.duty >= 0.5 else 0.45, 1.55 if gait.duty < 0.8 else 2.5))
    if settings.motion == "idle":
        seconds = settings.cycle_time or max(_IDLE_CYCLES * seconds, 3.0)
    if fps is not None:
        free = settings.cycle_time is None and not (stride_given and speed is not None) and settings.style != "cartoon"
        whole = _whole_frames(seconds * fps, even=free) / fps
        if keep_speed and settings.motion != "idle":
            if stride * whole / seconds > longest and whole * fps > _FEWEST_FRAMES + 1:
                whole -= (2 if free else 1) / fps
            stride = min(stride * whole / seconds, 1.1 * longest)
        seconds = whole
    if settings.motion not in ("idle", "turn"):
        warnings += _doubts(settings, gait, stride / seconds, unit_speed)
    return Tempo(float(stride), float(seconds), duty, tuple(warnings))


def _given(settings: Settings) -> tuple[float | None, float | None, float | None]:
    """Speed, stride and cycle time; any two settle the third."""
    speed, stride, seconds = settings.speed, settings.stride, settings.cycle_time
    if speed and stride and seconds and abs(speed * seconds / stride - 1) > 0.02:
        raise SettingError(
            f"Speed {speed:g}, stride {stride:g} and cycle time {seconds:g} disagree, as speed is stride "
            "divided by cycle time. Set only two of them."
        )
    if speed and stride:
        return speed, stride, stride / speed
    if seconds and (speed or stride):
        stride = stride or seconds * (speed or 0)
        return stride / seconds, stride, seconds
    return speed, stride, seconds


def _awkwardness(character: Character, way: Array) -> float:
    """How much shorter steps are backward and sideways. Sprawled legs hardly mind."""
    upright = 1 / np.hypot(way[0] / (1 if way[0] >= 0 else 0.75), way[1] / 0.45)
    return float(upright + (1 - upright) * character.sprawl)


def _duty_slope(gait: Gait) -> float:
    return -0.055 if gait.duty > 0.5 else -0.2


def _styled(
    character: Character,
    settings: Settings,
    gait: Gait,
    awkward: float,
    speed: float | None,
    stride: float | None,
    seconds: float | None,
) -> tuple[float | None, float | None, float | None]:
    """What a style's own settings fix of the three that the user left open."""
    if stride is not None:
        return speed, stride, seconds
    duty = settings.duty_factor or gait.duty
    if settings.style == "piston" and settings.ellipse_width:
        stride = settings.ellipse_width * np.cos(ELLIPSE_CUT) / duty
    elif settings.style == "toy":
        stride = 2 * float(character.figure.chords.mean()) * np.sin(np.radians(settings.toy_swing)) / duty
        seconds = seconds or (None if speed else 0.8)
    elif settings.style == "cartoon":
        height, leg = max(character.figure.height, character.hip_height), pendulum(character)
        usual = min(0.75 * height, 2.4 * leg) * awkward * np.sqrt(max(gait.froude / 0.2, 1)) ** 0.7
        brisk = (speed or usual) / height
        if settings.hip_swing:
            stride = 2 * leg * np.sin(np.radians(settings.hip_swing)) / duty
        if not (speed and stride):
            seconds = seconds or min(max(0.9 - 0.3 * brisk, 0.45), 0.8)
            stride = stride or brisk * height * seconds
    if speed and stride:
        seconds = stride / speed
    return speed, stride, seconds


def _whole_frames(frames: float, even: bool) -> int:
    """An even count lets left and right mirror each other exactly."""
    return max(2 * round(frames / 2) if even else round(frames), _FEWEST_FRAMES)


def _doubts(settings: Settings, gait: Gait, speed: float, unit_speed: float) -> list[str]:
    doubts = []
    if settings.speed and abs(speed / settings.speed - 1) > 0.025:
        doubts.append(
            f"The speed is {speed:.3g}, not {settings.speed:.3g}, because a loop lasts whole frames. "
            "Change the stride or the frame rate to get nearer."
        )
    if gait.duty > 0.5 and settings.style == "natural" and speed > 1.1 * unit_speed:
        doubts.append(f"A speed of {speed:.3g} is too fast for the gait '{gait.name}'. Choose 'auto' or 'run'.")
    return doubts
