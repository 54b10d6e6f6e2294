"""Styles: how the body looks at each phase of a gait. `style.Style` is the interface."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..gait.cycle import choose_cycle
from ..rig.character import Character
from ..settings import Settings
from .cartoon import Cartoon
from .example import ExampleStyle
from .example.model import Example
from .natural import Natural
from .piston import Piston
from .style import Style
from .toy import Toy

STYLES: dict[str, type[Style]] = {"natural": Natural, "piston": Piston, "toy": Toy, "cartoon": Cartoon}


def style_of(character: Character, settings: Settings, examples: Sequence[Example] = ()) -> Style:
    """Return the style that the settings name. Only the example style reads `examples`."""
    if settings.speed is None and settings.forward_speed:
        settings = _keeping_pace(character, settings, examples)
    elif settings.speed is None and (settings.speed_factor != 1 or settings.one_speed):
        heading = 0.0 if settings.one_speed else settings.direction
        plain = style_of(character, replace(settings, speed_factor=1.0, one_speed=False, direction=heading), examples)
        if speed := choose_cycle(character, plain.settings, plain).speed * settings.speed_factor:
            own_pace = settings.speed_factor == 1 and heading == settings.direction
            settings = replace(settings if own_pace else replace(settings, stride=None, cycle_time=None), speed=speed)
    if settings.style == "example":
        return ExampleStyle(character, settings, examples)
    return STYLES[settings.style](character, settings)


def _keeping_pace(character: Character, settings: Settings, examples: Sequence[Example]) -> Settings:
    """Return the settings with the speed that their direction has when the forward loop has its Forward Speed."""
    if settings.one_speed:
        return replace(settings, speed=settings.forward_speed, stride=None, cycle_time=None)
    usual = replace(settings, forward_speed=None, speed_factor=1.0, motion="cycle", turn_rate=0.0)
    styles = [style_of(character, replace(usual, direction=way), examples) for way in (settings.direction, 0.0)]
    own, forward = (choose_cycle(character, style.settings, style).speed for style in styles)
    return replace(settings, speed=(settings.forward_speed or 0.0) * own / forward, stride=None)
