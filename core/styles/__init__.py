"""Styles: how the body looks at each phase of a gait. `style.Style` is the interface."""

from __future__ import annotations

from collections.abc import Sequence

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
    if settings.style == "example":
        return ExampleStyle(character, settings, examples)
    return STYLES[settings.style](character, settings)
