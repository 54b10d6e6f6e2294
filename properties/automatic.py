"""The values that Footfall chose for the settings that the user left automatic."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.gait.cycle import Cycle
from ..core.rig.character import Character
from ..core.settings.declare import Spec
from ..core.styles.piston import ELLIPSE_CUT


def chosen_values(character: Character | None, cycle: Cycle | None) -> dict[str, float]:
    if character is None or cycle is None:
        return {}
    duty = float(cycle.duties.mean())
    return {
        "speed": cycle.speed,
        "stride": cycle.stride,
        "cycle_time": cycle.seconds,
        "step_height": cycle.step_height,
        "duty_factor": duty,
        "phase_spacing": cycle.gait.spacing * 360,
        "side_offset": cycle.gait.offset * 360,
        "wave_count": abs(cycle.gait.spacing) * (int(character.ranks.max()) + 1),
        "ellipse_width": float(cycle.stride * duty / np.cos(ELLIPSE_CUT)),
        "ellipse_height": cycle.step_height,
        "leg_spread": float(np.abs(cycle.homes - character.hips)[:, 1].mean()),
        "hip_swing": float(np.degrees(np.arcsin(min(cycle.stride * duty / (2 * character.pendulum), 1)))),
    }


def starting_value(name: str, spec: Spec, character: Character | None, cycle: Cycle | None) -> Any:
    """Where to start a setting whose automatic value is known only once a bake is under way."""
    if name == "gravity" and character:
        return character.gravity
    if name == "forward_speed" and cycle:
        return cycle.speed
    if spec.unit == "length":
        return (character.leg_length if character else 1.0) * (10 if spec.group == "route" else 0.5)
    typical = {"seconds": 0.3, "leg_lengths": 0.25}.get(spec.unit, 1)
    return min(max(typical, spec.low), spec.high)
