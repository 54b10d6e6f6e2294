"""How joggers, and bodies that are not people or dogs, depart from the table's gaits."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from ...gait.reach import longest_sweeps
from ...gait.tables import Gait
from ...math import X
from ...rig.character import Character
from ...settings import Settings
from ..exaggeration import boldness, leg_boldness, stubbiness
from .backs import SWEEP_PER_BACK, back_length
from .builds import stands_square, stoutness
from .strokes import arching


@dataclass(frozen=True)
class GaitGains:
    """Shares added to the table's figures."""

    froude: float = 0.0
    stride: float = 0.0
    sweep: float = 0.0
    step_height: float = 0.0
    duty: float = 0.0


class _BodyGains(NamedTuple):
    walking: GaitGains  # for gaits with a foot always down
    running: GaitGains  # for gaits with time in the air


# All tuned, against artists' walks of such creatures.
_STUBBY = _BodyGains(  # a person's steps, scaled down to such short legs, would hardly be seen
    walking=GaitGains(froude=1.0, stride=0.25, sweep=0.36, step_height=1.3, duty=-0.05),
    running=GaitGains(froude=0.44, stride=0.06),
)
_BIRD = _BodyGains(  # folded legs reach far for their height
    walking=GaitGains(froude=0.7, stride=0.24, sweep=0.4, step_height=0.7, duty=-0.04),
    running=GaitGains(stride=0.08, sweep=0.2, step_height=-0.2),
)
_STRIDER = _BodyGains(  # the same legs under a heavy body keep their feet low, and down for longer
    walking=GaitGains(froude=0.4, stride=0.17, sweep=0.06, step_height=0.4, duty=0.02),
    running=_BIRD.running,
)
_SPRAWLED = _BodyGains(walking=GaitGains(step_height=0.5), running=GaitGains(step_height=0.15))
_STOUT = GaitGains(froude=-0.25, stride=-0.24, sweep=-0.3)  # the walk of a deep body on four legs
_BOLD = GaitGains(froude=0.7, stride=0.15, sweep=0.3)  # a person's walk, at a boldness of 1
_BOLD_STYLISED = GaitGains(step_height=1.0)  # added on a stylised body; a real one's feet skim the floor
_BOLD_ANIMAL = GaitGains(step_height=0.7)  # the same on any other upright legs
_FIXED_SHOULDER_SWEEP = 1.08  # the most `Gait.sweep` that forelegs take without crouching, if shoulders cannot move
_JOGGING_STRIDE_POWER = 0.16  # below a Froude number of 1, a jogger's stride shrinks with this power of it


def fit_gait_to_body(character: Character, settings: Settings, gait: Gait, speed: float | None) -> Gait:
    """Return the table's gait with the speed, stride and step height that suit this kind of body."""
    if character.plantigrade and gait.has_flight and not gait.hops and speed:
        froude = speed**2 / (character.gravity * character.pendulum)
        gait = replace(gait, stride=gait.stride * min(froude, 1) ** _JOGGING_STRIDE_POWER)
    if len(character.legs) == 4 and character.bladeless[0] > 0.5 and not character.gliding[0]:
        gait = replace(gait, sweep=min(gait.sweep, _FIXED_SHOULDER_SWEEP))
    if not character.is_biped:
        table, share = _SPRAWLED, character.sprawl * arching(character)
    elif character.plantigrade:
        table, share = _STUBBY, float(stubbiness(character, settings.exaggeration))
    else:
        table, share = _STRIDER if character.is_strider else _BIRD, 1.0
    if gait.hops or gait.on_toes:
        return gait
    # Long steps need a foot that rolls and a leg that straightens.
    striding = min(settings.foot_roll, 1) * (1 - settings.crouch) if character.is_biped else 1
    if character.plantigrade and not gait.has_flight:
        pace = math.inf if speed is None else speed / math.sqrt(character.gravity * character.pendulum)
        bold = float(leg_boldness(character, settings.exaggeration, pace))
        bold = max(bold - share, 0) * striding  # a stubby body's steps are bold already
        gait = _with_gains(_with_gains(gait, _BOLD, bold), _BOLD_STYLISED, bold * character.stylised)
    elif len(character.legs) in (2, 4) and not gait.has_flight:
        bold = float(boldness(character, settings.exaggeration)) * (1 - character.sprawl) * (1 - settings.crouch)
        gait = _with_gains(_with_gains(gait, _BOLD_ANIMAL, bold), _STOUT, stoutness(character))
        if stands_square(character):  # under a short back, longer steps would bunch the feet together
            most = SWEEP_PER_BACK * back_length(character) / float(longest_sweeps(character, X, 0).min())
            gait = replace(gait, sweep=min(gait.sweep, most))
    return _with_gains(gait, table.running if gait.has_flight else table.walking, share * striding)


def _with_gains(gait: Gait, gains: GaitGains, share: float) -> Gait:
    added = vars(gains)
    return replace(gait, **{name: getattr(gait, name) * (1 + share * more) for name, more in added.items()})
