"""What a walk has to be on time for. Frames count from the start of any run-up."""

from __future__ import annotations

from dataclasses import dataclass, field

from .guides import Mark


@dataclass(frozen=True)
class Cue:
    """A foot lands on `frame`. To get it there, the gait's clock may be bent from `since` to `until`."""

    frame: float
    since: float
    until: float
    leg: int | None = None  # None for whichever is nearest to landing then

    def moved(self, frames: float) -> Cue:
        return Cue(self.frame + frames, max(self.since + frames, 0), self.until + frames, self.leg)


@dataclass(frozen=True)
class Entry:
    """How a walk that takes over in stride is going on its first frame."""

    speed: float
    leg: int  # that landed last
    since: float  # frames ago


@dataclass(frozen=True)
class Arrival:
    mark: Mark
    due: float  # the frame that the user asked for
    planned: float  # the frame that the trajectory is there on
    wait: float | None  # frames until it sets off again; None for a mark that is passed in stride


@dataclass(eq=False)
class Timetable:
    run_up: int = 0  # frames before the clip's first, for a walk that begins in stride
    last: int | None = None  # the clip's last frame, for one that ends in stride
    least_frames: int = 0  # until a wait at the end is over
    cues: list[Cue] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
