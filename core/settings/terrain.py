"""Settings for walks along a route and over terrain."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import setting

STEPPING = {"gait": "Feet land in the gait's rhythm", "reactive": "A leg steps when its foot is left behind"}
FACINGS = {
    "auto": "Towards the Face Target. Without one, as an animated path object turns, or else along the route",
    "route": "Along the route",
    "fixed": "The way that the creature faces now, turned by the facing angle",
    "target": "Towards the target object",
    "object": "As the animated object turns",
}


# fmt: off
@dataclass(frozen=True)
class TerrainSettings:
    stepping: str = setting("gait", "choice", "Stepping", "What makes a leg step", "route", choices=STEPPING)
    facing: str = setting("auto", "choice", "Facing", "Which way the body faces", "route", choices=FACINGS)
    facing_angle: float = setting(
        0.0, "number", "Facing Angle", "Turns the creature to the left of the way that it would face",
        "route", unit="degrees", low=-360, high=360, read="frame")
    distance: float | None = setting(
        None, "number", "Distance", "How far to walk. Past the end of a closed curve, the creature goes round again",
        "route", unit="length", low=0, positive=True)
    slow_down: bool = setting(
        True, "switch", "Slow Down", "Slow for stairs, slopes, rough ground and sidesteps", "route")
    slope_limit: float = setting(
        45.0, "number", "Slope Limit", "The steepest surface that a foot may stand on",
        "route", unit="degrees", low=0, high=89)
    clearance: float = setting(
        0.04, "number", "Clearance", "Room that a swinging foot leaves round an obstacle",
        "route", unit="leg_lengths", low=0, high=0.3)
    climb: bool = setting(
        False, "switch", "Walls and Ceilings", "Walk on walls and ceilings too. Down is towards the surface", "route")
    jump: bool = setting(
        False, "switch", "Jump", "Jump a gap, a ledge or an obstacle that is too big to step", "route")
    longest_jump: float = setting(
        3.0, "number", "Longest Jump", "The widest gap or deepest drop to jump. The creature jumps up half as far",
        "route", unit="leg_lengths", low=0.5, high=30)
    step_threshold: float | None = setting(
        None, "number", "Step Threshold", "How far a foot may be from its preferred spot before it steps",
        "reactive", unit="leg_lengths", low=0.05, high=1)
    step_time: float | None = setting(
        None, "number", "Step Time", "Time that a foot spends in the air",
        "reactive", unit="seconds", low=0.04, high=10)
    legs_in_air: int | None = setting(
        None, "integer", "Most Legs in the Air", "How many legs may swing at once", "reactive", low=1, high=500)
    speed_limit: bool = setting(
        True, "switch", "Speed Limit", "Slow the body down when the legs cannot keep up", "reactive")
# fmt: on
