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
    if settings.speed is None and (settings.speed_factor != 1 or settings.one_speed):
        heading = 0.0 if settings.one_speed else settings.direction
        plain = style_of(character, replace(settings, speed_factor=1.0, one_speed=False, direction=heading), examples)
        if speed := choose_cycle(character, plain.settings, plain).speed * settings.speed_factor:
            own_pace = settings.speed_factor == 1 and heading == settings.direction
            settings = replace(settings if own_pace else replace(settings, stride=None, cycle_time=None), speed=speed)
    if settings.style == "example":
        return ExampleStyle(character, settings, examples)
    return STYLES[settings.style](character, settings)
