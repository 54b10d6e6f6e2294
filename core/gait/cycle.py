"""One gait cycle: its speed, stride and time, and when each foot lands."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError
from ..math import Array, Z, cross, length
from ..rig.character import Character
from ..settings import Settings
from ..settings.names import spelled_as_in
from ..styles.rolls import balanced_centre
from .lanes import lanes, widest_turn
from .tables import Gait, first_leg, pick_gait, touchdowns
from .tempo import Tempo, choose_tempo, heading, pendulum

_SKEW = 0.15
_ANIMAL_SKEW = 0.12


@dataclass(frozen=True, eq=False)
class Cycle:
    gait: str
    speed: float
    stride: float
    seconds: float
    step_height: float
    phases: Array  # (legs,) touchdown, as a share of the cycle
    duties: Array  # (legs,)
    centres: Array  # (legs,) the share of its stance at which a foot passes its home
    homes: Array  # (legs, 3) creature space
    warnings: tuple[str, ...]
    pattern: Gait
    turn_rate: float = 0.0  # radians per second, to the left
    skew: float = 0.0  # of the swing's arc; see `swing.swing_controls`


def choose_cycle(character: Character, settings: Settings, fps: float | None = None) -> Cycle:
    """The cycle that the settings ask for, with the rest chosen to suit. With `fps` it lasts whole frames."""
    asked = settings.speed
    if asked is None and settings.stride and settings.cycle_time:
        asked = settings.stride / settings.cycle_time
    froude = None if asked is None else asked**2 / (character.gravity * pendulum(character))
    gait = pick_gait(character.sides, settings, froude)
    phases = touchdowns(gait, character.sides, character.ranks, settings.lead)
    tempo, turn_rate = _turning(character, settings, lambda asked: choose_tempo(character, asked, gait, phases, fps))
    phases, duties, jitter = _character(character, settings, phases, tempo.duty)
    phases = _per_leg(character, "leg_phases", settings.leg_phases, phases * 360)
    phases = (phases + settings.phase_offset) / 360 % 1
    duties = _per_leg(character, "leg_duty_factors", settings.leg_duty_factors, duties)

    way = heading(settings)
    stride = 0.0 if settings.motion in ("turn", "idle") else tempo.stride
    steps = stride * way + turn_rate * tempo.seconds * cross(Z, character.homes)
    homes = lanes(character, settings, gait, phases, duties, steps, turn_rate * tempo.seconds) + jitter
    skew = (_SKEW if character.figure.plantigrade else _ANIMAL_SKEW) * (1 - character.sprawl) * max(way[0], 0)
    if len(phases) == 2 and gait.duty < 0.5:
        skew = 0.62 * max(way[0], 0)  # a runner's heel kicks up behind
    return Cycle(
        gait=gait.name,
        speed=stride / tempo.seconds,
        stride=stride,
        seconds=tempo.seconds,
        step_height=_step_height(character, settings, gait, float(length(steps).max())),
        phases=phases,
        duties=duties,
        centres=_centres(character, settings, homes, stride, tempo.duty),
        homes=homes,
        warnings=tempo.warnings,
        pattern=gait,
        turn_rate=turn_rate,
        skew=skew * (settings.style == "natural" and gait.offset > 0),
    )


def _character(character: Character, settings: Settings, phases: Array, duty: float) -> tuple[Array, Array, Array]:
    """Phases, duty factors and shifts of the homes, with a limp and the seeded irregularity."""
    duties = np.full(len(phases), duty)
    if settings.limp:
        lame = spared_leg(character, settings.limp)
        spared = 0.1 * abs(settings.limp) * duty / 0.6
        duties[lame] -= spared
        for partner in np.flatnonzero(
            (character.sides == -character.sides[lame]) & (character.ranks == character.ranks[lame])
        ):
            if partner != lame:
                phases = phases - spared * (np.arange(len(phases)) == partner)
                duties[partner] += spared
    jitter = np.zeros((len(phases), 3))
    if settings.irregularity:
        noise = np.random.default_rng(settings.seed).uniform(-1, 1, (4, len(phases))) * settings.irregularity
        phases, duties = phases + 0.03 * noise[0], duties + 0.02 * noise[1]
        jitter[:, 0], jitter[:, 1] = 0.04 * noise[2], 0.02 * np.abs(noise[3]) * character.sides
    return phases - phases[first_leg(character.sides)], np.clip(duties, 0.1, 0.95), jitter * character.leg_length


def _centres(character: Character, settings: Settings, homes: Array, stride: float, duty: float) -> Array:
    """A foot that rolls off its toes reaches farther behind the hip than ahead of it."""
    figure, strength = character.figure, min(settings.foot_roll, 1.5)
    rolling = ~figure.pointed & ~figure.sprawled & (settings.style == "natural") & (stride > 0)
    lead_in = np.full(len(homes), (0.02 if len(homes) > 2 else -0.02) * min(strength, 1))
    if figure.plantigrade and rolling.all():
        lead_in = 0.5 - balanced_centre(character, homes, stride, duty, strength)
    return 0.5 - rolling * lead_in * heading(settings)[0]


def spared_leg(character: Character, limp: float) -> int:
    """The front leg on the side that limps."""
    return int((character.sides * limp).argmax())


def _per_leg(character: Character, setting: str, given: dict[str, float], values: Array) -> Array:
    names = [leg.name for leg in character.anatomy.legs]
    given = {spelled_as_in(name, names): value for name, value in given.items()}
    for name in given:
        if name not in names:
            raise SettingError(f"'{setting}' names a leg '{name}', but the legs are {', '.join(names)}.")
    return np.array([given.get(name, value) for name, value in zip(names, values.tolist(), strict=True)])


def _turning(character: Character, settings: Settings, tempo_for: Callable[[Settings], Tempo]) -> tuple[Tempo, float]:
    """The tempo and the turning rate. A sharp turn takes quicker steps, and beyond that it is slowed."""
    tempo, rate = tempo_for(settings), float(np.radians(settings.turn_rate))
    travels = settings.motion != "turn"
    if settings.motion == "idle" or (travels and not rate):
        return tempo, 0.0
    widest = widest_turn(character, tempo.stride * travels, tempo.duty)
    if not rate:
        radius = max(float(length(character.homes).max()), 1e-9)
        side = -1 if heading(settings)[1] < 0 else 1
        return tempo, side * min(np.radians(60), 0.42 * character.leg_length / radius, widest) / tempo.seconds
    if abs(rate) * tempo.seconds > widest and settings.cycle_time is None and settings.stride is None:
        seconds = max(0.9 * widest / abs(rate), 0.55 * tempo.seconds)
        tempo = tempo_for(replace(settings, cycle_time=seconds, speed=settings.speed or tempo.stride / tempo.seconds))
        widest = widest_turn(character, tempo.stride * travels, tempo.duty)
    if abs(rate) * tempo.seconds <= widest:
        return tempo, rate
    rate = float(np.copysign(widest / tempo.seconds, rate))
    slowed = (
        f"The legs cannot turn {abs(settings.turn_rate):g} degrees a second, so the turn was slowed to "
        f"{abs(np.degrees(rate)):.0f}. Shorten the cycle time to turn faster."
    )
    return replace(tempo, warnings=(*tempo.warnings, slowed)), rate


def _step_height(character: Character, settings: Settings, gait: Gait, step: float) -> float:
    legs = [leg.limb for leg in character.figure.legs]
    given = settings.ellipse_height if settings.style == "piston" and settings.ellipse_height else settings.step_height
    if given is not None:
        if given > character.leg_length:
            raise SettingError(
                f"A step height of {given:g} is more than the leg's length. Use at most {character.leg_length:.3g}."
            )
        return given
    size = max(pendulum(character), 0.8 * character.leg_length)
    height = gait.step_height * size * (1 + 0.4 * settings.energy) * min(0.8 + 0.4 * step / size, 1)
    if gait.step_height < 0.1 and len(legs) == 2:
        height *= 1 + 0.45 * (character.figure.stubby if character.figure.plantigrade else 1)
    if settings.style == "piston":
        height = max(height, 0.16 * size)
    elif settings.style == "toy" and gait.duty >= 0.5:
        height = 0.045 * character.leg_length
    elif settings.style == "cartoon" and gait.duty >= 0.5:
        give, bend = np.radians((settings.knee_give, settings.knee_bend))
        height = max(float(np.mean([leg.span(give) - leg.span(bend) for leg in legs])), 0.03 * size)
    stiffest = min((leg.chord - leg.shortest for leg in legs if len(leg.lengths) > 1), default=np.inf)
    return float(min(height, max(0.65 * stiffest, 0.045 * size)) if character.sprawl < 0.5 else height)
