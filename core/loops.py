"""Plans on a level floor: the travelling loop, the turn, the idle, and the start and stop that join them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .arrays import Array, Z, about, turn
from .cycle import Cycle, choose_cycle
from .limits import check_size
from .plan import Footsteps, Plan, Route
from .settings import Settings
from .stance import Stance
from .swing import swing_controls
from .tempo import heading

_CHANGE_CYCLES = 2  # a start or a stop lasts this long
_RUN_UP_CYCLES = 2  # planned beyond its moving end, so that the body there moves as in the loop
_SNAP_BELOW = 16  # frames in a cycle; contacts between so few would visibly miss their beat

Clock = Callable[[Array], Array]  # seconds to seconds' worth of travel at full speed


def plan_level(stance: Stance, settings: Settings, fps: float) -> Plan:
    cycle = choose_cycle(stance, settings, fps)
    frames = round(cycle.seconds * fps)
    check_size(len(stance.sides), len(stance.skeleton.names), frames)
    if frames < _SNAP_BELOW:
        duties = np.clip(np.round(cycle.duties * frames), 1, frames - 2) / frames
        cycle = replace(cycle, phases=np.round(cycle.phases * frames) % frames / frames, duties=duties)
    floor = _Floor(stance, cycle, heading(settings))
    if settings.motion in ("start", "stop"):
        standing = choose_cycle(stance, replace(settings, motion="idle"), fps).homes
        return _change(floor, standing, fps, frames, starting=settings.motion == "start")
    legs = np.arange(len(cycle.phases))
    if settings.motion == "idle":
        forever = np.full(len(legs), np.inf)
        steps = floor.steps(legs, -forever, forever, 0 * legs, cycle.homes)
    else:
        leg, land, lift, passing = _beats(cycle, -2, 3)
        steps = floor.steps(leg, land, lift, passing, cycle.homes[leg])
    return Plan(fps, floor.route(np.arange(frames + 1) / fps), steps, cycle, loop=True, warnings=cycle.warnings)


class _Floor:
    """Travel at the cycle's speed and turning rate, from where the rig rests."""

    def __init__(self, stance: Stance, cycle: Cycle, way: Array) -> None:
        self.stance, self.cycle, self.way = stance, cycle, way

    def places(self, travelled: Array) -> tuple[Array, Array]:
        yaw = self.cycle.turn_rate * travelled
        chord = self.cycle.speed * travelled * np.sinc(yaw / (2 * np.pi))
        moved = turn(about(Z, yaw / 2), self.way) * chord[:, None]
        return self.stance.origin + moved @ self.stance.axes.T, self.stance.axes @ about(Z, yaw)

    def route(self, travelled: Array) -> Route:
        return Route.rigid(*self.places(travelled), self.cycle.homes)

    def steps(self, leg: Array, land: Array, lift: Array, travelled: Array, homes: Array) -> Footsteps:
        position, rotation = self.places(travelled)
        position = position + turn(rotation, homes)
        before = np.where((np.roll(leg, 1) == leg)[:, None], np.roll(position, 1, 0), position)
        controls = swing_controls(before, position, Z, Z, self.cycle.step_height, self.cycle.skew)
        return Footsteps(leg, land, lift, position, rotation, controls)


def _beats(cycle: Cycle, first: int, last: int) -> tuple[Array, Array, Array, Array]:
    """Every step of these cycles: its leg, and when it lands, lifts and passes its home."""
    leg = np.repeat(np.arange(len(cycle.phases)), last - first)
    land = (np.tile(np.arange(first, last), len(cycle.phases)) + cycle.phases[leg]) * cycle.seconds
    down = cycle.duties[leg] * cycle.seconds
    return leg, land, land + down, land + down * cycle.centres[leg]


def _change(floor: _Floor, standing: Array, fps: float, frames: int, starting: bool) -> Plan:
    """A start, or a stop. The gait's clock runs steadily while the speed changes."""
    cycle = floor.cycle
    period, lead_in = cycle.seconds, 0 if starting else _RUN_UP_CYCLES
    leg, land, lift, passing = _beats(cycle, -lead_in - 2, _CHANGE_CYCLES + _RUN_UP_CYCLES + 2)
    begin, end = lead_in * period, (lead_in + _CHANGE_CYCLES) * period
    rest = 0.2 * period  # every foot is down for this long at the standing end
    if starting:
        first_lift = lift[lift >= rest].min()
        clock = _speeding_up(max(first_lift - 0.25 * period, 0), min(0.6 * period, 1.15 * period - first_lift))
        still, keep = lift < rest, slice(0, _CHANGE_CYCLES * frames + 1)
        edge = ~still & np.roll(still, 1)
        kept = ~still
        land, passing = np.where(edge, -np.inf, land), np.where(edge, 0, clock(passing))
    else:
        last_land = land[land <= end - begin - rest].max()
        halt, span = last_land + 0.1 * period, 0.8 * period
        rising = _speeding_up(0, span)

        def clock(times: Array) -> Array:
            return rising(np.array(halt)) - rising(halt - times)

        kept = land <= last_land
        edge = kept & ~np.roll(kept, -1)
        lift, passing = np.where(edge, np.inf, lift), clock(np.where(edge, halt, passing))
        keep = slice(lead_in * frames, lead_in * frames + min(round((halt + rest) * fps) + 2, 2 * frames) + 1)
    homes = np.where(edge[:, None], standing[leg], cycle.homes[leg])
    steps = floor.steps(leg[kept], land[kept] + begin, lift[kept] + begin, passing[kept], homes[kept])
    times = np.arange((_CHANGE_CYCLES + _RUN_UP_CYCLES) * frames + 1) / fps - begin
    return Plan(fps, floor.route(clock(times)), steps, cycle, keep=keep, warnings=cycle.warnings)


def _speeding_up(begin: float, span: float) -> Clock:
    def clock(times: Array) -> Array:
        share = np.clip((times - begin) / span, 0, 1)
        return span * share**3 * (1 - share / 2) + np.maximum(times - begin - span, 0)

    return clock
