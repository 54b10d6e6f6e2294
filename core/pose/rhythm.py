"""Read the signals that the body moves to off a plan."""

from __future__ import annotations

import numpy as np

from ..gait.flights import jump_weight
from ..gait.footsteps import Contacts
from ..gait.tables import first_leg
from ..gait.tempo import idle_breaths
from ..math import Array, Z, dot, length, signed_angle, smoothstep, unrotate
from ..math.curves import at, bump
from ..math.filters import Timeline
from ..plan.plan import Plan
from ..styles.rhythm import Rhythm
from ..styles.style import Style
from .rests import breath_at_rests
from .waiting import fidgets_of

# All tuned.
_TURNING_RADIUS = 0.5  # leg lengths at which a turn counts as travel
_FULL_ACTIVITY = 0.7  # share of the stride in a cycle at which a creature is fully under way
_STRIDE_RANGE = (0.3, 1.0)  # leg lengths; the stride is taken to be within these for that
_RUNNING_DUTY = (0.5, 0.43)  # duty factors over which a gait comes to count as a run
_FULL_SCISSOR = 0.42  # leg lengths that a foot is from its home
_UNLOADED = 0.6  # of a swing's arc
_STEEPEST_LEAN = 0.6  # the sine of it
_LONGEST_STAND = 9  # cycles; stands in for a contact with no end
_RUNNING_SMOOTHING = 0.3  # cycles over which a walk becomes a run
_WAITING = 0.05  # of full activity, below which a creature with all its feet down waits
_CREEPING = 0.2  # share of the cruising speed; a rise at a lower speed counts less as a climb
_CLIMB_SMOOTHING = 0.4  # cycles over which the velocity is smoothed, to find the slope of a climb
_PULL_SMOOTHING = 0.2  # cycles over which the acceleration is smoothed
_LOAD_SMOOTHING = 0.14  # cycles over which a leg takes the weight
_SCISSOR_SMOOTHING = 0.1  # cycles over which the feet's lead is smoothed


def read_rhythm(style: Style, plan: Plan, contacts: Contacts, soles: Array) -> Rhythm:
    """`soles` (frames, legs, 3) are in world space."""
    character, own = style.character, style.settings
    trajectory, steps, period, size = plan.trajectory, plan.steps, plan.cycle.seconds, character.leg_length
    times = plan.times
    time = Timeline(len(times), plan.fps, period, plan.loop, plan.gait.seconds / period)
    forward, up = trajectory.rotation[..., 0], trajectory.rotation[..., 2]
    velocity = time.on_frames(unrotate(trajectory.rotation[:-1], np.diff(trajectory.position, axis=0)) * plan.fps)
    for flight in plan.flights:  # the gait does not answer to a jump
        velocity *= 1 - np.outer(flight.weight(times), Z if flight.running else np.ones(3))
    turning = time.on_frames(signed_angle(forward[:-1], forward[1:], up[:-1]) * plan.fps)
    acceleration = time.rate(velocity)
    acceleration[:, 1] += turning * velocity[:, 0]
    pace = (length(velocity) / size + _TURNING_RADIUS * np.abs(turning)) * plan.gait.seconds
    activity = smoothstep(pace, 0, _FULL_ACTIVITY * float(np.clip(plan.cycle.stride / size, *_STRIDE_RANGE)))

    land = np.maximum(steps.land, times[0] - _LONGEST_STAND * period)
    lift = np.minimum(steps.lift, times[-1] + _LONGEST_STAND * period)
    stance_time, swing_time = np.maximum(lift - land, 1e-6), np.where(steps.followed, np.roll(land, -1) - lift, 0)
    ahead = dot(soles - trajectory.homes, trajectory.home_rotations[..., 0]) / size
    scissor = time.smooth(ahead @ character.backbone.opposed, _SCISSOR_SMOOTHING) / _FULL_SCISSOR
    busy = np.maximum(activity, jump_weight(plan.flights, times) > 0)
    idle = plan.loop and not np.isfinite(steps.land).any()
    breath = 2 * np.pi * times / period * idle * idle_breaths(own) if plan.loop else breath_at_rests(time, busy)
    # On a route it waits restlessly, unless an example shows how it waits.
    kind = own.idle_kind if own.motion == "idle" else "restless" if plan.trace and not style.idle_seconds else "calm"
    settings, standing = plan.keys.on_frames(own, len(times)), contacts.down.all(1) & (busy < _WAITING)
    travel = time.smooth(velocity, _CLIMB_SMOOTHING)
    return Rhythm(
        time=time,
        settings=settings,
        cycle=plan.cycle,
        gait=plan.gait,
        steps=steps,
        contacts=contacts,
        activity=activity,
        running=time.smooth(smoothstep(plan.gait.duties.mean(1), *_RUNNING_DUTY), _RUNNING_SMOOTHING) * activity,
        beat=2 * np.pi * _cycles(plan, first_leg(character.sides)),
        breath=breath * (style.idle_seconds is None),
        velocity=velocity,
        acceleration=time.smooth(acceleration, _PULL_SMOOTHING) * activity[:, None],
        turning=turning,
        bend=signed_angle(trajectory.home_rotations[:, -1, :, 0], trajectory.home_rotations[:, 0, :, 0], up),
        stance_share=np.minimum((times[:, None] - land[contacts.step]) / stance_time[contacts.step], 1),
        duty=(stance_time / (stance_time + swing_time)).round(9)[contacts.step],
        ahead=ahead,
        lean=-np.arcsin(np.clip(ahead * size / character.chords, -_STEEPEST_LEAN, _STEEPEST_LEAN)),
        load=time.smooth(1 - smoothstep(bump(contacts.swing), 0, _UNLOADED), _LOAD_SMOOTHING),
        flights=plan.flights,
        scissor=scissor * activity[:, None],
        climb=travel[:, 2] / np.maximum(length(travel), _CREEPING * plan.cycle.speed + 1e-9 * size),
        hip_turn=plan.hip_turn,
        fidgets=fidgets_of(time, standing, kind, own.seed, settings.fidget),
        look_at=_look_at(plan),
    )


def _look_at(plan: Plan) -> Array | None:
    """Return the place to look at on each frame. A loop carries it along, or it would not loop."""
    places, trajectory = plan.keys.look_at, plan.trajectory
    if places is None or not plan.loop:
        return None if places is None else at(places, np.arange(len(trajectory.position)))
    return trajectory.position + trajectory.rotation @ unrotate(
        trajectory.rotation[0], places[0] - trajectory.position[0]
    )


def _cycles(plan: Plan, leg: int) -> Array:
    """Return the count of a leg's cycles on each frame, which is whole whenever it lands."""
    times, period = plan.times, plan.cycle.seconds
    lands = plan.steps.land[(plan.steps.leg == leg) & np.isfinite(plan.steps.land)]
    if not len(lands):
        return times / period
    periods = at(plan.gait.seconds, (lands[1:] + lands[:-1]) / 2 * plan.fps)
    counts = np.concatenate([[0], np.cumsum(np.maximum(np.round(np.diff(lands) / periods), 1))])
    # A creature that stands at either end of its clip does so on a whole beat, as the idle does.
    if lands[0] > times[0]:
        counts, lands = np.append(-max(round((lands[0] - times[0]) / period), 1), counts), np.append(times[0], lands)
    if lands[-1] < times[-1]:
        counts = np.append(counts, counts[-1] + max(round((times[-1] - lands[-1]) / period), 1))
        lands = np.append(lands, times[-1])
    return np.interp(times, lands, counts)
