"""Plans on a level floor: the travelling loop, the turn, the idle, and the start and stop that join them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..gait.cycle import Cycle, choose_cycle
from ..gait.tables import first_leg
from ..gait.tempo import heading
from ..math import Array, Z, axis_angle, rotate
from ..rig.character import Character
from ..settings import Settings
from ..settings.limits import check_size
from .plan import Footsteps, Plan, Trajectory
from .swing import swing_controls

# Lengths of the parts of a start or a stop, in cycles.
_REST = 0.22  # every foot is down
_CHANGE = 0.7  # the speed changes
_STEADY = 0.6  # at full speed, so that the body moves as in the loop
_RUN_UP = 2  # planned beyond the moving end, for the same reason
_SNAP_BELOW = 16  # frames in a cycle; contacts between so few would visibly miss their beat


def plan_level(character: Character, settings: Settings, fps: float) -> Plan:
    cycle = choose_cycle(character, settings, fps)
    frames = round(cycle.seconds * fps)
    check_size(len(character.sides), len(character.skeleton.names), frames)
    if frames < _SNAP_BELOW:
        duties = np.clip(np.round(cycle.duties * frames), 1, frames - 2) / frames
        cycle = replace(cycle, phases=np.round(cycle.phases * frames) % frames / frames, duties=duties)
    floor = _Floor(character, cycle, heading(settings))
    if settings.motion in ("start", "stop"):
        standing = choose_cycle(character, replace(settings, motion="idle"), fps).homes
        return (_start if settings.motion == "start" else _stop)(floor, standing, fps)
    legs = np.arange(len(cycle.phases))
    if settings.motion == "idle":
        forever = np.full(len(legs), np.inf)
        steps = floor.steps(legs, -forever, forever, 0 * legs, cycle.homes)
    else:
        leg, land, lift, passing = _beats(cycle, -2, 3)
        steps = floor.steps(leg, land, lift, passing, cycle.homes[leg])
    return Plan(fps, floor.trajectory(np.arange(frames + 1) / fps), steps, cycle, loop=True, warnings=cycle.warnings)


class _Floor:
    """Travel at the cycle's speed and turning rate, from where the rig rests."""

    def __init__(self, character: Character, cycle: Cycle, way: Array) -> None:
        self.character, self.cycle, self.way = character, cycle, way

    def places(self, travelled: Array) -> tuple[Array, Array]:
        yaw = self.cycle.turn_rate * travelled
        chord = self.cycle.speed * travelled * np.sinc(yaw / (2 * np.pi))
        moved = rotate(axis_angle(Z, yaw / 2), self.way) * chord[:, None]
        return self.character.origin + moved @ self.character.axes.T, self.character.axes @ axis_angle(Z, yaw)

    def lead(self, homes: Array) -> Array:
        """Seconds of travel by which these homes lie ahead of the walking ones (legs,)."""
        return (homes - self.cycle.homes) @ self.way / self.cycle.speed

    def trajectory(self, travelled: Array) -> Trajectory:
        return Trajectory.rigid(*self.places(travelled), self.cycle.homes)

    def steps(self, leg: Array, land: Array, lift: Array, travelled: Array, homes: Array) -> Footsteps:
        position, rotation = self.places(travelled)
        position = position + rotate(rotation, homes)
        before = np.where((np.roll(leg, 1) == leg)[:, None], np.roll(position, 1, 0), position)
        controls = swing_controls(before, position, Z, Z, self.cycle.step_height, self.cycle.skew)
        return Footsteps(leg, land, lift, position, rotation, controls)


def _beats(cycle: Cycle, first: int, last: int) -> tuple[Array, Array, Array, Array]:
    """Every step of these cycles: its leg, and when it lands, lifts and passes its home."""
    leg = np.repeat(np.arange(len(cycle.phases)), last - first)
    land = (np.tile(np.arange(first, last), len(cycle.phases)) + cycle.phases[leg]) * cycle.seconds
    down = cycle.duties[leg] * cycle.seconds
    return leg, land, land + down, land + down * cycle.centres[leg]


def _start(floor: _Floor, standing: Array, fps: float) -> Plan:
    """The gait's clock runs steadily while the speed rises, no faster than lets the last foot keep up."""
    cycle = floor.cycle
    period, span = cycle.seconds, _CHANGE * cycle.seconds
    leg, land, lift, passing = _beats(cycle, -2, 7)
    first_lift = lift[(leg == first_leg(floor.character.sides)) & (lift > 0)].min()
    kept = lift >= first_lift - 1e-9
    stands = kept & ~np.roll(kept, 1)
    begin = np.floor((first_lift - _REST * period) * fps) / fps
    moving = max(float((passing[stands] - floor.lead(standing)).max()) - span / 2, begin + 0.1 * period)
    end = np.ceil((moving + span) / period + _STEADY) * period

    def clock(times: Array) -> Array:
        return _speeding_up(times - moving, span)

    homes = np.where(stands[:, None], standing[leg], cycle.homes[leg])
    land, travelled = np.where(stands, -np.inf, land), np.where(stands, 0, clock(passing))
    steps = floor.steps(leg[kept], land[kept] - begin, lift[kept] - begin, travelled[kept], homes[kept])
    frames = round((end - begin) * fps)
    trajectory = floor.trajectory(clock(begin + np.arange(frames + round(_RUN_UP * period * fps)) / fps))
    return Plan(fps, trajectory, steps, cycle, keep=slice(0, frames + 1), warnings=cycle.warnings)


def _stop(floor: _Floor, standing: Array, fps: float) -> Plan:
    """The reverse: each foot's last step lands no farther ahead than its others."""
    cycle = floor.cycle
    period, span, run_up = cycle.seconds, _CHANGE * cycle.seconds, round(_RUN_UP * cycle.seconds * fps)
    leg, land, lift, passing = _beats(cycle, -_RUN_UP - 2, 4)
    kept = passing < (_STEADY + 1) * period + span / 2
    stands = kept & ~np.roll(kept, -1)
    halt = float((passing[stands] - floor.lead(standing)).min()) + span / 2

    def clock(times: Array) -> Array:
        return halt - span / 2 - _speeding_up(halt - times, span)

    homes = np.where(stands[:, None], standing[leg], cycle.homes[leg])
    lift, travelled = np.where(stands, np.inf, lift), clock(np.where(stands, halt, passing))
    begin = run_up / fps
    steps = floor.steps(leg[kept], land[kept] + begin, lift[kept] + begin, travelled[kept], homes[kept])
    frames = int(np.ceil((max(halt, land[stands].max()) + 1.5 * _REST * period) * fps))
    trajectory = floor.trajectory(clock(np.arange(-run_up, frames + 1) / fps))
    return Plan(fps, trajectory, steps, cycle, keep=slice(run_up, None), warnings=cycle.warnings)


def _speeding_up(times: Array, span: float) -> Array:
    """Seconds' worth of travel at full speed, for a speed that rises smoothly from 0 over `span` seconds."""
    share = np.clip(times / span, 0, 1)
    return span * share**3 * (1 - share / 2) + np.maximum(times - span, 0)
