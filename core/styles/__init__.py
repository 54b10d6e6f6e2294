"""Styles: how the body looks at each phase of a gait. `style.Style` is the interface."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..gait.cycle import choose_cycle
from ..rig.character import Character
from ..settings import Settings
from .acts.fitting import fitted_act
from .acts.model import Act
from .cartoon import Cartoon
from .example import ExampleStyle
from .example.model import Example
from .example.retargeting import fitted_to
from .natural import Natural
from .piston import Piston
from .style import Style
from .toy import Toy

STYLES: dict[str, type[Style]] = {"natural": Natural, "piston": Piston, "toy": Toy, "cartoon": Cartoon}


_SAME_PACE = 1.6  # a cycle within this ratio of another's speed adds nothing to it. Tuned


def style_of(
    character: Character, settings: Settings, examples: Sequence[Example | Act] = (), keyed: Sequence[Example] = ()
) -> Style:
    """Return the style that the settings name. Only the example style reads `examples`.

    The `keyed` ones play, in any style, on the frames whose keys name them.
    """
    if settings.speed is None and settings.forward_speed:
        settings = _keeping_pace(character, settings, examples)
    elif settings.speed is None and (settings.speed_factor != 1 or settings.one_speed):
        heading = 0.0 if settings.one_speed else settings.direction
        plain = style_of(character, replace(settings, speed_factor=1.0, one_speed=False, direction=heading), examples)
        if speed := choose_cycle(character, plain.settings, plain).speed * settings.speed_factor:
            own_pace = settings.speed_factor == 1 and heading == settings.direction
            settings = replace(settings if own_pace else replace(settings, stride=None, cycle_time=None), speed=speed)
    learned = examples if settings.style == "example" else ()
    acts = tuple(fitted_act(character, each) for each in learned if isinstance(each, Act) and each.gait)
    cycles = _cycles(character, learned)
    style: Style
    if settings.style == "example" and (cycles or not acts):
        style = ExampleStyle(character, settings, cycles, keyed)
    else:
        style = STYLES.get(settings.style, Natural)(character, settings)
        style.understudy = ExampleStyle(character, settings, keyed) if keyed else None
    style.acts = acts
    return style


def _cycles(character: Character, learned: Sequence[Example | Act]) -> list[Example]:
    """Return the cycles and idles, without those that are only the strides round a jump, a start, a stop or a turn."""
    kinds = {each.name: each.gait for each in learned if isinstance(each, Act) and each.gait}
    cycles = [each for each in learned if isinstance(each, Example)]
    if not kinds:
        return cycles
    paces = [fitted_to(character, each).speed for each in cycles if each.name not in kinds and not each.is_idle]

    def adds(example: Example) -> bool:
        if example.is_idle or kinds[example.name] in ("jump", "turn"):
            return not (paces or example.is_idle)
        speed = fitted_to(character, example).speed
        return all(not 1 / _SAME_PACE < speed / pace < _SAME_PACE for pace in paces)

    kept = [each for each in cycles if each.name not in kinds or adds(each)]
    return kept if not all(each.is_idle for each in kept) else []


def _keeping_pace(character: Character, settings: Settings, examples: Sequence[Example | Act]) -> Settings:
    """Return the settings with the speed that their direction has when the forward loop has its Forward Speed."""
    if settings.one_speed:
        return replace(settings, speed=settings.forward_speed, stride=None, cycle_time=None)
    usual = replace(settings, forward_speed=None, speed_factor=1.0, motion="cycle", turn_rate=0.0)
    styles = [style_of(character, replace(usual, direction=way), examples) for way in (settings.direction, 0.0)]
    own, forward = (choose_cycle(character, style.settings, style).speed for style in styles)
    return replace(settings, speed=(settings.forward_speed or 0.0) * own / forward, stride=None)
