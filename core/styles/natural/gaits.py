"""How joggers, and bodies that are not people or dogs, depart from the table's gaits."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...gait.tables import Gait
from ...rig.character import Character
from ...settings import Settings
from .strokes import arching


@dataclass(frozen=True)
class Boldness:
    """Shares added to the table's figures."""

    froude: float = 0.0
    stride: float = 0.0
    sweep: float = 0.0
    step_height: float = 0.0
    duty: float = 0.0


# All tuned, against artists' walks of such creatures. Each has a pair: for gaits with a foot always down, and flight.
_STUBBY = Boldness(1.0, 0.25, 0.36, 1.1, -0.05), Boldness(0.44, 0.06)  # scaled down, a person's steps are not seen
_BIRD = Boldness(0.7, 0.24, 0.4, 0.6, -0.04), Boldness(0, 0.08, 0.2, -0.2)  # folded legs reach far for their height
_SPRAWLED = Boldness(step_height=0.5), Boldness(step_height=0.15)
_FIXED_SHOULDERS = 1.08  # the most sweep that forelegs take without crouching, if their shoulders cannot move
_JOGGING_STRIDE = 0.16  # a power of the Froude number: below 1, people shorten their steps and keep their beat


def emboldened(character: Character, settings: Settings, gait: Gait, speed: float | None) -> Gait:
    if character.plantigrade and gait.has_flight and not gait.hops and speed:
        froude = speed**2 / (character.gravity * character.pendulum)
        gait = replace(gait, stride=gait.stride * min(froude, 1) ** _JOGGING_STRIDE)
    if len(character.legs) == 4 and character.legs[0].girdle is None and not character.gliding[0]:
        gait = replace(gait, sweep=min(gait.sweep, _FIXED_SHOULDERS))
    if not character.is_biped:
        table, share = _SPRAWLED, character.sprawl * arching(character)
    elif character.plantigrade:
        table, share = _STUBBY, character.stubby
    else:
        table, share = _BIRD, 1.0
    if gait.hops or gait.on_toes:
        return gait
    if character.is_biped:  # long steps need a foot that rolls and a leg that straightens
        share *= min(settings.foot_roll, 1) * (1 - settings.crouch)
    added = vars(table[gait.has_flight])
    return replace(gait, **{name: getattr(gait, name) * (1 + share * more) for name, more in added.items()})
