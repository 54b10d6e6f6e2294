"""When each foot lifts and lands. A loop's steps are periodic, and a route has a choice of two steppers."""

from __future__ import annotations

from collections.abc import Callable

from ...work import Work
from ..plan import Trajectory
from ..walker import Walker
from .clock import step_by_clock
from .reactive import step_reactively
from .steps import DeadEnd, Steps

Stepper = Callable[[Walker, Trajectory], Work[Steps | DeadEnd]]
STEPPERS: dict[str, Stepper] = {"gait": step_by_clock, "reactive": step_reactively}
