"""The gaits, as data. Times are shares of the cycle, from the left hind foot's touchdown."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError
from ..math import Array
from ..settings import Settings
from ..settings.cycle import GAITS

# Froude numbers at which animals change gait.
_RUN_FROM = 0.5  # walking animals start to run at 0.3 to 0.5
_TROT_FROM = 0.42  # the same change on four legs
_GALLOP_FROM = 2.5  # trotting animals start to gallop at 2 to 3
_TETRAPOD_FROM = 0.015  # insects leave the wave gait; tuned
_TRIPOD_FROM = 0.07  # insects leave the tetrapod gait; tuned

_LEGS_IN_A_WAVE = (3, 6)  # the range of legs on one side that one wave of steps spans; tuned


@dataclass(frozen=True)
class Gait:
    name: str
    spacing: float  # cycles from a leg's touchdown to that of the next one forward on its side
    offset: float  # cycles from a left leg's touchdown to its right partner's
    duty: float  # the duty factor at its usual speed
    duties: tuple[float, float]  # the range of the duty factor
    froude: float  # its usual speed, as a Froude number
    step_height: float  # in hip heights
    stride: float = 1.0  # times the stride that Alexander's rule gives
    rotary: bool = False  # the front pair lands in the other order
    crouch: float = 0.0
    on_toes: bool = False
    sweep: float = 1.0  # times how far a planted foot usually travels
    has_lead: bool = False  # one side reaches farther, and may be swapped
    # A gait that was learned from a clip has these too.
    own_phases: tuple[float, ...] = ()  # each leg's touchdown, in place of the spacing and the offset
    duty_shares: tuple[float, ...] = ()  # each leg's duty factor, as a share of the mean
    proven_sweep: float = 0.0  # how far its feet are known to be able to travel while down
    mix: tuple[float, ...] = ()  # the style's own weights, which are blended along with the gait

    @property
    def has_flight(self) -> bool:
        return self.duty < 0.5

    @property
    def has_double_support(self) -> bool:
        return self.duty > 0.5

    @property
    def hops(self) -> bool:
        """Left and right land together."""
        return self.offset == 0


# The columns are name, spacing, offset, duty, duties, froude, step_height and stride.
# Spacings and offsets are the textbook patterns. The two-legged walk's duty factor, speed and stride are those of
# people (Schwartz et al. 2008). The other figures are tuned within the usual ranges for each gait.
_BIPED = (
    Gait("walk", 0, 0.5, 0.59, (0.55, 0.68), 0.185, 0.078, 1.03),
    Gait("run", 0, 0.5, 0.345, (0.2, 0.39), 1.2, 0.3, 1.03),
    Gait("sneak", 0, 0.5, 0.66, (0.6, 0.75), 0.05, 0.13, 1.15, crouch=0.55, on_toes=True),
    Gait("hop", 0, 0, 0.5, (0.3, 0.55), 0.3, 0.24, 0.8, crouch=0.1),
)
_QUADRUPED = (
    Gait("walk", 0.25, 0.5, 0.61, (0.58, 0.75), 0.2, 0.115, 1.13, sweep=1.2),
    Gait("run", 0.5, 0.5, 0.35, (0.22, 0.38), 1.2, 0.18, 0.95),
    Gait("amble", 0.2, 0.5, 0.52, (0.4, 0.55), 0.35, 0.115, 1.0, sweep=1.1),
    Gait("trot", 0.5, 0.5, 0.41, (0.3, 0.55), 0.75, 0.16, 1.0, sweep=1.08),
    Gait("pace", 0, 0.5, 0.43, (0.3, 0.5), 0.75, 0.13, 0.98, sweep=1.08),
    Gait("canter", 0.3, 0.3, 0.37, (0.3, 0.45), 1.4, 0.19, 0.98, has_lead=True),
    Gait("gallop", 0.5, 0.1, 0.25, (0.2, 0.3), 3.0, 0.24, 1.12, has_lead=True),
    Gait("rotary-gallop", 0.6, 0.1, 0.22, (0.15, 0.3), 3.5, 0.26, 1.15, rotary=True, has_lead=True),
    Gait("bound", 0.5, 0, 0.3, (0.2, 0.36), 1.8, 0.26),
    Gait("pronk", 0, 0, 0.36, (0.2, 0.4), 0.6, 0.3, 0.72),
)
_SPREAD = Gait("even", 0, 0, 0.66, (0.6, 0.8), 0.1, 0.11)
_RIPPLE = replace(_SPREAD, name="metachronal", offset=0.5, duty=0.62)
_MANY_RUN = Gait("run", 0.5, 0.5, 0.35, (0.25, 0.38), 0.8, 0.17)
_TRIPOD = Gait("tripod", 0.5, 0.5, 0.54, (0.5, 0.65), 0.22, 0.13)
_TETRAPOD = Gait("tetrapod", 1 / 3, 1 / 3, 0.69, (2 / 3, 0.78), 0.07, 0.13)
_INSECT_WALK = Gait("walk", 0.5, 0.5, 0.58, (0.54, 0.7), 0.15, 0.13)
_WAVES = {n: Gait("wave", 1 / n, 0.5, 1 - 1 / n, (1 - 1 / n, 0.92), 0.02, 0.12) for n in (6, 8)}
# By leg count, the walk first.
_OWN_GAITS = {
    1: (replace(_BIPED[3], name="walk"), replace(_BIPED[3], name="run", duty=0.35, froude=0.8)),
    2: _BIPED,
    3: (replace(_SPREAD, name="walk", spacing=2 / 3, offset=1 / 3), _MANY_RUN),
    4: _QUADRUPED,
    5: (replace(_SPREAD, name="walk", spacing=0.4, offset=0.6), _MANY_RUN),
    6: (_INSECT_WALK, _MANY_RUN, _TRIPOD, _TETRAPOD, _WAVES[6]),
    8: (replace(_INSECT_WALK, spacing=0.45), _MANY_RUN, _TRIPOD, _TETRAPOD, _WAVES[8]),
}


def _table(count: int, per_side: int) -> dict[str, Gait]:
    ripple = replace(_RIPPLE, spacing=1 / min(max(per_side, _LEGS_IN_A_WAVE[0]), _LEGS_IN_A_WAVE[1]))
    own = _OWN_GAITS.get(count) or (replace(ripple, name="walk"), _MANY_RUN)
    even = replace(_SPREAD, spacing=1 / per_side, offset=0.5 / per_side)
    return {gait.name: gait for gait in (*own, even, ripple, replace(own[0], name="custom"))}


def gaits_for(sides: Array) -> dict[str, Gait]:
    """Return the gaits that fit legs on these sides, by name."""
    return _table(len(sides), _per_side(sides))


def _per_side(sides: Array) -> int:
    return max(int((sides > 0).sum()), int((sides < 0).sum()), 1)


def fitting_gaits(leg_count: int) -> list[str]:
    fitting = _table(max(leg_count, 1), 1)
    return [name for name in GAITS if name == "auto" or name in fitting]


def _by_speed(count: int, froude: float) -> str:
    """Return the gait that animals choose at this Froude number."""
    if count == 4:
        return "walk" if froude < _TROT_FROM else "trot" if froude < _GALLOP_FROM else "gallop"
    if count in (6, 8) and froude < _RUN_FROM:
        return "wave" if froude < _TETRAPOD_FROM else "tetrapod" if froude < _TRIPOD_FROM else "tripod"
    return "walk" if froude < _RUN_FROM else "run"


def pick_gait(sides: Array, settings: Settings, froude: float | None) -> Gait:
    """Return the table's gait for the settings, and for this Froude number if they leave the choice to the speed."""
    count, per_side = len(sides), _per_side(sides)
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
    return gait


def spaced(gait: Gait, sides: Array, settings: Settings) -> Gait:
    """Return the gait with the user's phase spacing and side offset in place of its own."""
    if settings.phase_spacing is not None or settings.side_offset is not None:
        gait = replace(gait, own_phases=())
    if settings.phase_spacing is not None:
        spacing, evenly = settings.phase_spacing / 360, gait.name == "even" and _per_side(sides) > 1
        gait = replace(gait, spacing=spacing, offset=spacing / 2 if evenly else gait.offset)
    return gait if settings.side_offset is None else replace(gait, offset=settings.side_offset / 360)


def touchdowns(gait: Gait, sides: Array, ranks: Array, lead: str) -> Array:
    """Return when each leg lands (legs,), from 0 to 1."""
    if gait.own_phases:
        return np.round(gait.own_phases, 9) % 1
    if not ((sides > 0).any() and (sides < 0).any()):
        return np.arange(len(sides))[::-1] * (gait.spacing or gait.offset) % 1
    from_rear = np.array([np.count_nonzero(sides == side) for side in sides]) - 1 - ranks
    second = sides == (1 if lead == "left" and gait.offset % 0.5 and gait.has_lead else -1)
    offsets = np.where(gait.rotary & (from_rear > 0), -gait.offset, gait.offset)
    phases = from_rear * gait.spacing + second * offsets
    for leg in np.flatnonzero(sides == 0):
        taken = np.sort(np.concatenate([phases[sides != 0], phases[:leg][sides[:leg] == 0]]) % 1)
        gaps = np.diff(taken, append=taken[0] + 1)
        phases[leg] = 0 if gait.has_flight else taken[gaps.argmax()] + gaps.max() / 2
    return np.round(phases - phases[first_leg(sides)], 9) % 1


def first_leg(sides: Array) -> int:
    """Return the leg that lands at time 0: the hindmost on the left."""
    left = np.flatnonzero(sides > 0)
    return int(left[-1]) if len(left) else len(sides) - 1
