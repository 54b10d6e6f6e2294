"""The gaits, as data. Times are shares of the cycle, from the left hind foot's touchdown."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError
from ..math import Array
from ..settings import Settings
from ..settings.cycle import GAITS


@dataclass(frozen=True)
class Gait:
    name: str
    spacing: float  # from each leg to the next one forward on its side
    offset: float  # from the left side to the right
    duty: float  # at its usual speed
    duties: tuple[float, float]  # least and most
    froude: float  # its usual speed
    step_height: float  # in hip heights
    stride: float = 1.0  # against Alexander's rule
    rotary: bool = False  # the front pair lands in the other order
    crouch: float = 0.0
    on_toes: bool = False


_BIPED = (
    Gait("walk", 0, 0.5, 0.59, (0.55, 0.68), 0.185, 0.078, 1.03),
    Gait("run", 0, 0.5, 0.33, (0.2, 0.38), 1.2, 0.3, 1.05),
    Gait("sneak", 0, 0.5, 0.66, (0.6, 0.75), 0.05, 0.13, 1.15, crouch=0.55, on_toes=True),
    Gait("hop", 0, 0, 0.5, (0.3, 0.55), 0.3, 0.24, 0.8, crouch=0.1),
)
_QUADRUPED = (
    Gait("walk", 0.25, 0.5, 0.63, (0.6, 0.75), 0.15, 0.095, 1.04),
    Gait("run", 0.5, 0.5, 0.35, (0.22, 0.38), 1.2, 0.18, 0.95),
    Gait("amble", 0.2, 0.5, 0.52, (0.4, 0.55), 0.35, 0.1, 0.92),
    Gait("trot", 0.5, 0.5, 0.42, (0.3, 0.55), 0.75, 0.16, 0.86),
    Gait("pace", 0, 0.5, 0.43, (0.3, 0.5), 0.75, 0.13, 0.86),
    Gait("canter", 0.3, 0.3, 0.37, (0.3, 0.45), 1.4, 0.19, 0.98),
    Gait("gallop", 0.5, 0.1, 0.25, (0.2, 0.3), 3.0, 0.24),
    Gait("rotary-gallop", 0.6, 0.1, 0.22, (0.15, 0.3), 3.5, 0.26, 1.05, rotary=True),
    Gait("bound", 0.5, 0, 0.3, (0.2, 0.36), 1.8, 0.26),
    Gait("pronk", 0, 0, 0.36, (0.2, 0.4), 0.6, 0.3, 0.72),
)
_SPREAD = Gait("even", 0, 0, 0.66, (0.6, 0.8), 0.1, 0.11)
_MANY_RUN = Gait("run", 0.5, 0.5, 0.35, (0.25, 0.38), 0.8, 0.17)


def _table(count: int, per_side: int) -> dict[str, Gait]:
    ripple = replace(_SPREAD, name="metachronal", spacing=1 / min(max(per_side, 3), 6), offset=0.5, duty=0.62)
    if count == 1:
        own: tuple[Gait, ...] = (replace(_BIPED[3], name="walk"), replace(_BIPED[3], name="run", duty=0.35, froude=0.8))
    elif count in (2, 4):
        own = _BIPED if count == 2 else _QUADRUPED
    elif count in (6, 8):
        own = (
            Gait("walk", 0.5 if count == 6 else 0.45, 0.5, 0.58, (0.54, 0.7), 0.15, 0.13),
            _MANY_RUN,
            Gait("tripod", 0.5, 0.5, 0.54, (0.5, 0.65), 0.22, 0.13),
            Gait("tetrapod", 1 / 3, 1 / 3, 0.69, (2 / 3, 0.78), 0.07, 0.13),
            Gait("wave", 1 / count, 0.5, 1 - 1 / count, (1 - 1 / count, 0.92), 0.02, 0.12),
        )
    elif count < 6:
        own = (replace(_SPREAD, name="walk", spacing=2 / count, offset=1 / count if count == 3 else 0.6), _MANY_RUN)
    else:
        own = (replace(ripple, name="walk"), _MANY_RUN)
    even = replace(_SPREAD, spacing=1 / per_side, offset=0.5 / per_side)
    return {gait.name: gait for gait in (*own, even, ripple, replace(own[0], name="custom"))}


def fitting_gaits(leg_count: int) -> list[str]:
    fitting = _table(max(leg_count, 1), 1)
    return [name for name in GAITS if name == "auto" or name in fitting]


def _by_speed(count: int, froude: float) -> str:
    """The gait that animals choose at this Froude number."""
    if count == 4:
        return "walk" if froude < 0.42 else "trot" if froude < 2.5 else "gallop"
    if count in (6, 8) and froude < 0.5:
        return "wave" if froude < 0.015 else "tetrapod" if froude < 0.07 else "tripod"
    return "walk" if froude < 0.5 else "run"


def pick_gait(sides: Array, settings: Settings, froude: float | None) -> Gait:
    """The gait that the settings ask for, with their spacing and offset in place of its own."""
    count = len(sides)
    per_side = max(int((sides > 0).sum()), int((sides < 0).sum()), 1)
    name = settings.gait
    if name == "auto":
        name = "walk" if froude is None else _by_speed(count, froude)
    table = _table(count, per_side)
    if name not in table:
        legs = "one leg" if count == 1 else f"{count} legs"
        raise SettingError(f"The gait '{name}' does not fit {legs}. Choose one of: {', '.join(fitting_gaits(count))}.")
    gait = table[name]
    if name == "metachronal" or (name == "walk" and count > 8):
        spacing = gait.spacing if settings.wave_count is None else settings.wave_count / per_side
        gait = replace(gait, spacing=spacing if settings.wave_direction == "forward" else -spacing)
    if name == "walk" and settings.style in ("toy", "cartoon") and count % 2 == 0:
        gait = replace(gait, spacing=0.5, offset=0.5, duty=0.5, duties=(0.5, 0.5))
    if settings.style == "piston" and settings.ellipse_width:
        gait = replace(gait, duties=(gait.duty, gait.duty))
    if settings.phase_spacing is not None:
        spacing = settings.phase_spacing / 360
        gait = replace(gait, spacing=spacing, offset=spacing / 2 if name == "even" and per_side > 1 else gait.offset)
    return gait if settings.side_offset is None else replace(gait, offset=settings.side_offset / 360)


def touchdowns(gait: Gait, sides: Array, ranks: Array, lead: str) -> Array:
    """When each leg lands (legs,), from 0 to 1."""
    if not ((sides > 0).any() and (sides < 0).any()):
        return np.arange(len(sides))[::-1] * (gait.spacing or gait.offset) % 1
    from_rear = np.array([np.count_nonzero(sides == side) for side in sides]) - 1 - ranks
    second = sides == (1 if lead == "left" and gait.offset % 0.5 and gait.name in _WITH_LEAD else -1)
    offsets = np.where(gait.rotary & (from_rear > 0), -gait.offset, gait.offset)
    phases = from_rear * gait.spacing + second * offsets
    for leg in np.flatnonzero(sides == 0):
        taken = np.sort(np.concatenate([phases[sides != 0], phases[:leg][sides[:leg] == 0]]) % 1)
        gaps = np.diff(taken, append=taken[0] + 1)
        phases[leg] = 0 if gait.duty < 0.5 else taken[gaps.argmax()] + gaps.max() / 2
    return np.round(phases - phases[first_leg(sides)], 9) % 1


def first_leg(sides: Array) -> int:
    """The leg that lands at time 0: the hindmost on the left."""
    left = np.flatnonzero(sides > 0)
    return int(left[-1]) if len(left) else len(sides) - 1


_WITH_LEAD = ("canter", "gallop", "rotary-gallop")
