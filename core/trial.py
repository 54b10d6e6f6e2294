"""Try the default walk on a new creature, and ask less of legs that cannot take it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .clip import Clip
from .gait.cycle import choose_cycle
from .math import length, unit
from .plan.loops import plan_level
from .pose import animate
from .rig.character import Character
from .settings import Settings

# Shares of the usual stride, step height and foot roll, boldest first.
_EFFORTS = ((1.0, 1.0, 1.0), (0.87, 0.85, 1.0), (0.8, 0.68, 1.0), (0.7, 0.65, 0.5))
_SHORTEST_STRIDE = 0.54  # leg lengths
_SHARPEST = np.radians(11.5 * 30**2)  # change of a leg bone's turning rate, per cycle squared
_MOST_SLIP = 0.9  # percent of leg length
_MOST_LEGS = 12  # more take short steps anyway, and are slow to try
_FPS = 30


def suited(character: Character, settings: Settings, fps: float) -> Settings:
    """The settings of a walk on a level floor, with those left automatic toned down if this creature needs it."""
    if settings.style != "natural" or settings.gait != "walk" or len(character.sides) > _MOST_LEGS:
        return settings
    derived = character.figure.derived
    if suited not in derived:
        derived[suited] = _best_effort(character)
    return _toned(character, settings, fps, derived[suited])


def _best_effort(character: Character) -> tuple[float, float, float]:
    """The boldest that walks well. If none does, timid steps would only hide the cause."""
    for effort in _EFFORTS:
        settings = _toned(character, Settings.of(), _FPS, effort)
        if _is_smooth(animate(character, plan_level(character, settings, _FPS), settings)):
            return effort
    return _EFFORTS[0]


def _toned(character: Character, settings: Settings, fps: float, effort: tuple[float, float, float]) -> Settings:
    if effort == _EFFORTS[0]:
        return settings
    (stride, step, roll), usual = effort, choose_cycle(character, settings, fps)
    settings = replace(
        settings, step_height=settings.step_height or step * usual.step_height, foot_roll=roll * settings.foot_roll
    )
    if settings.speed or settings.stride or settings.cycle_time or settings.turn_rate or not usual.stride:
        return settings
    shortest = min(usual.stride, _SHORTEST_STRIDE * character.leg_length)
    return replace(settings, stride=max(stride * usual.stride, shortest), cycle_time=usual.seconds)


def _is_smooth(clip: Clip) -> bool:
    for leg in clip.character.figure.legs:
        ways = unit(np.diff(clip.heads[:, leg.bones], axis=1))
        jerks = length(np.diff(np.concatenate([ways, ways[1:2]]), 2, axis=0))
        if jerks.max(initial=0) * (len(ways) - 1) ** 2 > _SHARPEST:
            return False
    return max(clip.quality.slide, clip.quality.sink) <= _MOST_SLIP
