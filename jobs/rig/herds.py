"""What the copies in a herd take from their leader, and how each differs from it."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Object

from ...core.settings import Settings
from ...core.settings.presets import layered
from ...scene.rig.herds import copy_record
from ...scene.stored_settings import stored_values

_GOLDEN_ANGLE = 137.508  # Degrees. Steps of this size keep any number of phases well apart.
_CHARACTER_SPREAD = 0.3  # The most that weight and energy vary in a crowd, on their scale of -1 to 1. Tuned.
_LEAST_IRREGULARITY = 0.15  # On its scale of 0 to 1. With less, a crowd steps like clockwork. Tuned.


def values_of(armature: Object) -> dict[str, Any]:
    """Return the bake keywords that hold for a rig. A copy has its leader's, varied, under those set on itself."""
    return layered(inherited_values(armature), stored_values(armature))


def inherited_values(armature: Object) -> dict[str, Any]:
    if (copy := copy_record(armature)) is None:
        return {}
    theirs = stored_values(copy.leader)
    return layered(theirs, variation(theirs, copy.seed, copy.place))


def variation(values: dict[str, Any], seed: int, place: int) -> dict[str, Any]:
    """Return the timing and the character of one member of a crowd: those in `values`, moved a little."""
    own = Settings.of(
        seed=seed, **{key: values.get(key) for key in ("weight", "energy", "irregularity", "phase_offset")}
    )
    first_phase = np.random.default_rng(own.seed).uniform(0, 360)
    random = np.random.default_rng([own.seed, place])
    weight, energy = np.clip(random.uniform(-1, 1, 2) * _CHARACTER_SPREAD + (own.weight, own.energy), -1, 1).tolist()
    return {
        "phase_offset": (own.phase_offset + first_phase + place * _GOLDEN_ANGLE) % 360,
        "weight": weight,
        "energy": energy,
        "irregularity": max(own.irregularity, _LEAST_IRREGULARITY),
        "seed": int(random.integers(2**31)),
    }
