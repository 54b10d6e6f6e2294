"""What the planner tried, kept for the viewport overlay. All of it is in world space."""

from __future__ import annotations

from dataclasses import dataclass

from ..math import Array


@dataclass(frozen=True, eq=False)
class Problem:
    seconds: float  # from the clip's first frame
    position: Array  # (3,)
    message: str


@dataclass(frozen=True, eq=False)
class Trace:
    """Footprints and swing arcs are in the plan's own Footsteps."""

    rays: Array  # (rays, 2, 3) start and end of the ray down from each home position
    ray_valid: Array  # (rays,) bool: it found a foothold without a search
    ray_seconds: Array  # (rays,) when the foot lands
    samples: Array  # (samples, 3) the spiral's points, as far as each search went
    sample_valid: Array  # (samples,) bool
    sample_seconds: Array  # (samples,)
    bad_steps: Array  # (steps,) bool: the footprint is out of reach or poorly supported
    bad_swings: Array  # (steps,) bool: the swing that arrives here does not clear an obstacle
    problems: tuple[Problem, ...]
    planned: Array  # (steps, 3) each footprint before the user's edits
    edited: Array  # (edits,) the step that each of the user's edits took, or -1
