"""The signals that a style moves the body to. All come from the plan, so they hold for any gait or route."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..gait.cycle import Cycle
from ..gait.flights import Flight
from ..gait.footsteps import Contacts, Footsteps
from ..gait.schedule import GaitSchedule
from ..math import Array, length, smoothstep
from ..math.filters import Timeline
from ..settings.keys import FrameSettings

_STANDING_DUTY = 0.85  # a foot that is down for more of its step than this is standing, not stepping; tuned
_BOB_MARGIN = 0.02  # cycles added to half a bob, so that a filter surely spans a crest and a trough; tuned
_SETTLING = 0.3  # cycles in which motion fades at a clip's standing start or end; tuned


@dataclass(frozen=True, eq=False)
class Fidgets:
    """What a waiting creature does. Each is (frames,), from -1 to 1 at full strength, and positive to the left."""

    weight: Array  # the side that it rests on
    foot: Array  # the other side's foot is resettled
    glance: Array
    nod: Array  # downward
    ears: Array  # the side whose ear flicks
    tail: Array


@dataclass(frozen=True, eq=False)
class Rhythm:
    time: Timeline
    settings: FrameSettings  # the character sliders and the layers' strengths, which may be keyed: each (frames,)
    cycle: Cycle  # that the settings choose; `gait` has each frame's
    gait: GaitSchedule
    steps: Footsteps
    contacts: Contacts
    activity: Array  # (frames,) 0 standing, 1 under way
    running: Array  # (frames,) 0 while some foot is always down, 1 with time in the air
    beat: Array  # (frames,) radians; a full turn from one landing of the first leg to the next
    breath: Array  # (frames,) radians; whole turns unless idling
    velocity: Array  # (frames, 3) creature space
    acceleration: Array  # (frames, 3) creature space
    turning: Array  # (frames,) radians a second, to the left
    bend: Array  # (frames,) radians by which the trajectory already turns the front legs against the hind
    stance_share: Array  # (frames, legs) how much of its contact has passed
    duty: Array  # (frames, legs) of the step in progress
    ahead: Array  # (frames, legs) each foot's lead on its home, in leg lengths
    lean: Array  # (frames, legs) radians by which the line from foot to hip leans forward
    load: Array  # (frames, legs) 1 bearing weight, 0 in the air
    scissor: Array  # (frames, rows) each left foot's lead on the right, -1 to 1 in a full stride
    climb: Array  # (frames,) the sine of the slope that it goes up; below 0 going down
    hip_turn: Array  # (frames,) radians to the left that the trajectory faces of the way that the creature does
    fidgets: Fidgets | None = None  # if it ever waits
    look_at: Array | None = None  # (frames, 3) world space
    flights: tuple[Flight, ...] = ()

    @property
    def stepping(self) -> Array:
        """(frames, legs) bool: the leg is taking steps, not standing."""
        return self.duty < _STANDING_DUTY

    @property
    def step_lengths(self) -> Array:
        """(frames, legs) of the step that each foot has just taken, fading into that of the one that it takes next."""
        steps, step = self.steps, self.contacts.step
        leaving = length(np.roll(steps.position, -1, 0) - steps.position) * steps.followed
        return np.roll(leaving, 1)[step] + (leaving - np.roll(leaving, 1))[step] * smoothstep(self.stance_share)

    @property
    def half_bob(self) -> Array:
        """(frames,) cycles from a crest of the body's bob to its trough."""
        return 0.5 - 0.25 * self.gait.alternating

    @property
    def bob_span(self) -> Array:
        """The span of a filter that sees both a crest and a trough from any frame."""
        return self.half_bob + _BOB_MARGIN

    @property
    def inhaled(self) -> Array:
        """(frames,) 0 to 2, once a breath."""
        return 1 - np.cos(self.breath)

    @property
    def unsettled(self) -> Array:
        """(frames,) 1, but falling to 0 where a clip begins or ends standing, so that it joins the idle."""
        if self.time.loop:
            return np.ones(self.time.frames)
        times = self.time.times / self.time.period
        return np.maximum(smoothstep(np.minimum(times, times[-1] - times), 0, _SETTLING), self.activity)

    def foreseen(self, signal: Array, span: float) -> Array:
        """Return a signal (frames,) as it will be `span` cycles later."""
        return self.time.delayed(signal, -span)

    def wobble(self, signal: Array) -> Array:
        """Return a signal (frames,) about its running mean."""
        return (signal - self.time.mean(signal, self.half_bob)) * self.activity
