"""The values that Footfall chose for the settings that the user left automatic."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.cycle import Cycle
from ..core.settings.declare import Spec
from ..core.stance import Stance
from ..core.tempo import ELLIPSE_CUT, pendulum


def chosen_values(stance: Stance | None, cycle: Cycle | None) -> dict[str, float]:
    if stance is None or cycle is None:
        return {}
    duty = float(cycle.duties.mean())
    return {
        "speed": cycle.speed,
        "stride": cycle.stride,
        "cycle_time": cycle.seconds,
        "step_height": cycle.step_height,
        "duty_factor": duty,
        "phase_spacing": cycle.pattern.spacing * 360,
        "side_offset": cycle.pattern.offset * 360,
        "wave_count": abs(cycle.pattern.spacing) * (int(stance.ranks.max()) + 1),
        "ellipse_width": float(cycle.stride * duty / np.cos(ELLIPSE_CUT)),
        "ellipse_height": cycle.step_height,
        "leg_spread": float(np.abs(cycle.homes - stance.hips)[:, 1].mean()),
        "hip_swing": float(np.degrees(np.arcsin(min(cycle.stride * duty / (2 * pendulum(stance)), 1)))),
    }


def starting_value(spec: Spec, stance: Stance | None) -> Any:
    """Where to start a setting whose automatic value is known only once a bake is under way."""
    if spec.unit == "length":
        return (stance.leg_length if stance else 1.0) * (10 if spec.group == "route" else 0.5)
    typical = {"seconds": 0.3, "leg_lengths": 0.25}.get(spec.unit, 1)
    return min(max(typical, spec.low), spec.high)
