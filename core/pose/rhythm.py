"""The signals that the body moves to. All come from the footsteps, so they hold for any gait or route."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..gait.tables import first_leg
from ..math import Array, dot, length, signed_angle, smoothstep, unrotate
from ..math.timeline import Timeline
from ..plan.contacts import Contacts
from ..plan.plan import Plan
from ..rig.character import Character


@dataclass(frozen=True, eq=False)
class Rhythm:
    time: Timeline
    half_bob: float  # cycles from a crest of the body's bob to its trough
    activity: Array  # (frames,) 0 standing, 1 under way
    running: Array  # (frames,) 0 while some foot is always down, 1 with time in the air
    beat: Array  # (frames,) radians; a full turn from one landing of the first leg to the next
    breath: Array  # (frames,) radians; zero unless idling
    velocity: Array  # (frames, 3) creature space
    acceleration: Array  # (frames, 3) creature space
    stance_share: Array  # (frames, legs) how much of its contact has passed
    duty: Array  # (frames, legs) of the step in progress
    ahead: Array  # (frames, legs) each foot's lead on its home, in leg lengths
    load: Array  # (frames, legs) 1 bearing weight, 0 in the air

    @property
    def stepping(self) -> Array:
        """(frames, legs) bool: the leg is taking steps, not standing."""
        return self.duty < 0.85

    def wobble(self, signal: Array) -> Array:
        """A signal about its running mean."""
        return (signal - self.time.mean(signal, self.time.reach(self.half_bob))) * self.activity


def feel_rhythm(character: Character, plan: Plan, contacts: Contacts, soles: Array, idle: bool) -> Rhythm:
    trajectory, steps, period = plan.trajectory, plan.steps, plan.cycle.seconds
    times = plan.times
    time = Timeline(len(times), plan.fps, period, plan.loop)
    forward, up = trajectory.rotation[..., 0], trajectory.rotation[..., 2]
    velocity = _on_frames(time, unrotate(trajectory.rotation[:-1], np.diff(trajectory.position, axis=0)) * plan.fps)
    turning = _on_frames(time, signed_angle(forward[:-1], forward[1:], up[:-1]) * plan.fps)
    acceleration = time.rate(velocity)
    acceleration[:, 1] += turning * velocity[:, 0]
    pace = (length(velocity) + 0.5 * character.leg_length * np.abs(turning)) * period / character.leg_length
    full = min(max(plan.cycle.stride / character.leg_length, 0.3), 1.0)
    activity = smoothstep(pace, 0, 0.7 * full)

    land = np.maximum(steps.land, times[0] - 9 * period)
    lift = np.minimum(steps.lift, times[-1] + 9 * period)
    flight = np.where(steps.followed, np.roll(land, -1) - lift, 0)
    held = np.maximum(lift - land, 1e-6)
    duty = (held / (held + flight)).round(9)[contacts.step]
    return Rhythm(
        time=time,
        half_bob=0.25 if plan.cycle.pattern.offset == 0.5 else 0.5,
        activity=activity,
        running=time.smooth(smoothstep(duty.mean(1), 0.5, 0.43), 0.3) * activity,
        beat=2 * np.pi * (times / period if idle else _cycles(plan, first_leg(character.sides))),
        breath=2 * np.pi * times / period * idle,
        velocity=velocity,
        acceleration=time.smooth(acceleration, 0.2) * activity[:, None],
        stance_share=np.minimum((times[:, None] - land[contacts.step]) / held[contacts.step], 1),
        duty=duty,
        ahead=dot(soles - trajectory.homes, trajectory.home_rotations[..., 0]) / character.leg_length,
        load=time.smooth(1 - smoothstep(4 * contacts.swing * (1 - contacts.swing), 0, 0.6), 0.14),
    )


def _on_frames(time: Timeline, between: Array) -> Array:
    """Values between frames, as values on them."""
    ends = (between[-1:], between[:1]) if time.loop else (between[:1], between[-1:])
    padded = np.concatenate([ends[0], between, ends[1]])
    return (padded[1:] + padded[:-1]) / 2


def _cycles(plan: Plan, leg: int) -> Array:
    times, period = plan.times, plan.cycle.seconds
    lands = plan.steps.land[(plan.steps.leg == leg) & np.isfinite(plan.steps.land)]
    if not len(lands):
        return times / period
    counts = np.concatenate([[0], np.cumsum(np.maximum(np.round(np.diff(lands) / period), 1))])
    # A creature that stands at either end of its clip does so on a whole beat, as the idle does.
    if lands[0] > times[0]:
        counts, lands = np.append(-max(round((lands[0] - times[0]) / period), 1), counts), np.append(times[0], lands)
    if lands[-1] < times[-1]:
        counts = np.append(counts, counts[-1] + max(round((times[-1] - lands[-1]) / period), 1))
        lands = np.append(lands, times[-1])
    return np.interp(times, lands, counts)
