"""One gait cycle: its speed, stride and time, and when each foot lands."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingError
from ..math import DEGREE, Array, Z, cross, length
from ..rig.character import Character
from ..settings import Settings
from ..settings.names import spelled_as_in
from .lanes import walking_homes
from .reach import foot_offsets, widest_turn
from .style import GaitStyle
from .tables import Gait, first_leg, pick_gait, spaced, touchdowns
from .tempo import Tempo, choose_tempo, travel_direction

# All tuned.
_LIMP_HANDOVER = 1 / 6  # share of its stance that a lame leg hands to its partner
_PHASE_NOISE = 0.03  # cycles by which a touchdown may move, at an irregularity of 1
_DUTY_NOISE = 0.02  # cycles by which a stance may grow or shrink, at an irregularity of 1
_FORWARD_NOISE = 0.04  # leg lengths that a home may move forward or back, at an irregularity of 1
_OUTWARD_NOISE = 0.02  # leg lengths that it may move outward; it never moves inward
_DUTY_RANGE = (0.1, 0.95)  # every foot spends some of the cycle on the ground, and some in the air
_MOST_SPOT_TURN = 60 * DEGREE  # the most that an automatic turn on the spot covers in one cycle
_LONGEST_SPOT_STEP = 0.42  # leg lengths; the longest step of such a turn
_TURN_MARGIN = 0.9  # quicker steps aim for this share of the widest turn, which leaves some to spare
_SHORTEST_TURNING_CYCLE = 0.55  # a sharp turn may shorten the cycle time to this share
_LEAST_STEP_SCALE = 0.8  # leg lengths; step heights scale with this where the hips are lower, as a spider's are
_ENERGETIC_STEP = 0.4  # share added to the step height at an energy of 1
_SHUFFLE_LENGTHS = (0, 0.5)  # hip heights; a step shorter than the second is lifted less
_SHUFFLE_HEIGHTS = (0.8, 1)  # share of the step height that steps of those lengths get
_KNEE_FOLD = 0.65  # a step may use this share of how far the stiffest knee can shorten its leg
_SNAP_BELOW = 16  # frames in a cycle; contacts between so few would visibly miss their beat


@dataclass(frozen=True, eq=False)
class Cycle:
    gait: Gait
    stride: float
    seconds: float
    step_height: float
    skew: float  # of the swing's arc; see `plan.swings`
    turn_rate: float  # radians per second, to the left
    phases: Array  # (legs,) touchdown, as a share of the cycle
    duties: Array  # (legs,)
    centres: Array  # (legs,) the share of its stance at which a foot passes its home
    homes: Array  # (legs, 3) creature space
    step_lengths: Array  # (legs,) from one print of a foot to its next; unlike the stride, a turn adds to it
    warnings: tuple[str, ...]
    hip_turn: float = 0.0  # radians to the left: the legs and the trajectory face so, and the chest faces forward

    @property
    def speed(self) -> float:
        return self.stride / self.seconds


def choose_cycle(character: Character, settings: Settings, style: GaitStyle, fps: float | None = None) -> Cycle:
    """Return the cycle that the settings ask for, with the rest chosen to suit. With `fps` it lasts whole frames."""
    asked = settings.speed
    if asked is None and settings.stride and settings.cycle_time:
        asked = settings.stride / settings.cycle_time
    froude = None if asked is None else asked**2 / (character.gravity * character.pendulum)
    gait = spaced(style.gait(pick_gait(character.sides, settings, froude), asked), character.sides, settings)
    hip_turn = float(style.hip_turn(gait, settings.direction * DEGREE)) if settings.motion == "cycle" else 0.0
    settings = replace(settings, direction=settings.direction - hip_turn / DEGREE) if hip_turn else settings
    phases = touchdowns(gait, character.sides, character.ranks, settings.lead)
    tempo, turn_rate = _turning(character, settings, lambda ask: choose_tempo(character, ask, style, gait, phases, fps))
    phases, duties, jitter = _uneven(character, settings, phases, tempo.duty)
    duties = np.clip(duties * (gait.duty_shares or 1), *_DUTY_RANGE)
    phases = _per_leg(character, "leg_phases", settings.leg_phases, phases * 360)
    phases = (phases + settings.phase_offset) / 360 % 1
    duties = _per_leg(character, "leg_duty_factors", settings.leg_duty_factors, duties)

    way, turn = travel_direction(settings), turn_rate * tempo.seconds
    stride = 0.0 if settings.motion in ("turn", "idle") else tempo.stride
    steps = stride * way + turn * cross(Z, character.homes)
    offsets = foot_offsets(phases, duties)[..., None] * steps
    homes = walking_homes(character, settings, style, gait, offsets, steps * duties[:, None], turn) + jitter
    return Cycle(
        gait=gait,
        stride=stride,
        seconds=tempo.seconds,
        step_height=_step_height(character, settings, style, gait, float(length(steps).max())),
        skew=style.swing_skew(gait) * max(way[0], 0),
        turn_rate=turn_rate,
        phases=phases,
        duties=duties,
        centres=0.5 + (style.centres(homes, stride, tempo.duty) - 0.5) * way[0] * (stride > 0),
        homes=homes,
        step_lengths=length(stride * way + turn * cross(Z, homes)),
        warnings=tempo.warnings,
        hip_turn=hip_turn,
    )


def on_frames(cycle: Cycle, fps: float) -> Cycle:
    """Return the cycle with its feet landing and lifting on frames, if it has only a few."""
    frames = round(cycle.seconds * fps)
    if frames >= _SNAP_BELOW:
        return cycle
    duties = np.clip(np.round(cycle.duties * frames), 1, frames - 2) / frames
    return replace(cycle, phases=np.round(cycle.phases * frames) % frames / frames, duties=duties)


def spared_leg(character: Character, limp: float) -> int:
    """Return the front leg on the side that limps."""
    return int((character.sides * limp).argmax())


def step_scale(character: Character) -> float:
    """Return the length that automatic step heights are a share of."""
    return max(character.pendulum, _LEAST_STEP_SCALE * character.leg_length)


def step_height_gain(settings: Settings) -> float:
    """Return what the Energy slider multiplies an automatic step height by."""
    return 1 + _ENERGETIC_STEP * settings.energy


def _uneven(character: Character, settings: Settings, phases: Array, duty: float) -> tuple[Array, Array, Array]:
    """Return phases, duty factors and shifts of the homes, with a limp and the seeded irregularity."""
    sides, legs = character.sides, np.arange(len(phases))
    lame, spared = spared_leg(character, settings.limp), _LIMP_HANDOVER * abs(settings.limp) * duty
    partners = (sides == -sides[lame]) & (character.ranks == character.ranks[lame]) & (legs != lame)
    phases, duties = phases - spared * partners, duty + spared * partners - spared * (legs == lame)
    jitter = np.zeros((len(phases), 3))
    if settings.irregularity:
        noise = np.random.default_rng(settings.seed).uniform(-1, 1, (4, len(phases))) * settings.irregularity
        phases, duties = phases + _PHASE_NOISE * noise[0], duties + _DUTY_NOISE * noise[1]
        jitter[:, :2] = np.column_stack([noise[2], np.abs(noise[3]) * sides]) * (_FORWARD_NOISE, _OUTWARD_NOISE)
    return phases - phases[first_leg(sides)], duties, jitter * character.leg_length


def _per_leg(character: Character, setting: str, given: dict[str, float], values: Array) -> Array:
    names = [leg.name for leg in character.legs]
    given = {spelled_as_in(name, names): value for name, value in given.items()}
    for name in given:
        if name not in names:
            raise SettingError(f"'{setting}' names a leg '{name}', but the legs are {', '.join(names)}.")
    return np.array([given.get(name, value) for name, value in zip(names, values.tolist(), strict=True)])


def _turning(character: Character, settings: Settings, tempo_for: Callable[[Settings], Tempo]) -> tuple[Tempo, float]:
    """Return the tempo and the turning rate. A sharp turn takes quicker steps, and beyond that it is slowed."""
    tempo, rate = tempo_for(settings), float(np.radians(settings.turn_rate))
    travels = settings.motion != "turn"
    if settings.motion == "idle" or (travels and not rate):
        return tempo, 0.0
    widest = widest_turn(character, tempo.stride * travels, tempo.duty)
    if not rate:
        radius = max(float(length(character.homes).max()), 1e-9)
        side = -1 if travel_direction(settings)[1] < 0 else 1
        return tempo, side * min(
            _MOST_SPOT_TURN, _LONGEST_SPOT_STEP * character.leg_length / radius, widest
        ) / tempo.seconds
    if abs(rate) * tempo.seconds > widest and settings.cycle_time is None and settings.stride is None:
        seconds = max(_TURN_MARGIN * widest / abs(rate), _SHORTEST_TURNING_CYCLE * tempo.seconds)
        tempo = tempo_for(replace(settings, cycle_time=seconds, speed=settings.speed or tempo.stride / tempo.seconds))
        widest = widest_turn(character, tempo.stride * travels, tempo.duty)
    if abs(rate) * tempo.seconds <= widest:
        return tempo, rate
    rate = float(np.copysign(widest / tempo.seconds, rate))
    slowed = (
        f"The legs cannot turn {abs(settings.turn_rate):.3g} degrees a second, so the turn was slowed to "
        f"{abs(np.degrees(rate)):.0f}. Shorten the cycle time to turn faster."
    )
    return replace(tempo, warnings=(*tempo.warnings, slowed)), rate


def _step_height(character: Character, settings: Settings, style: GaitStyle, gait: Gait, step: float) -> float:
    if (given := style.fixed_step_height) is not None:
        if given > character.leg_length:
            raise SettingError(
                f"A step height of {given:.3g} is more than the leg's length. Use at most {character.leg_length:.3g}."
            )
        return given
    size = step_scale(character)
    height = gait.step_height * size * step_height_gain(settings)
    height *= float(np.interp(step / size, _SHUFFLE_LENGTHS, _SHUFFLE_HEIGHTS))
    height = style.step_height(gait, height, step)
    folds = (character.chords - character.min_reach)[character.has_knee & ~character.sprawled]
    return height if gait.proven_sweep else min(height, _KNEE_FOLD * float(folds.min(initial=np.inf)))
