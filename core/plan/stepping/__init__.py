"""When each foot lifts and lands: one stage, with three steppers."""

from __future__ import annotations

from collections.abc import Callable

from ..plan import Trajectory
from ..walker import Walker
from .clock import step_by_clock
from .periodic import step_periodically
from .reactive import step_reactively
from .steps import DeadEnd, Steps

Stepper = Callable[[Walker, Trajectory], Steps | DeadEnd]
STEPPERS: dict[str, Stepper] = {"periodic": step_periodically, "gait": step_by_clock, "reactive": step_reactively}
