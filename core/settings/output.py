"""Settings for the action that a bake writes."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import setting


# fmt: off
@dataclass(frozen=True)
class OutputSettings:
    name: str = setting("Walk", "text", "Name", "Name of the clip", "output")
    reduce_keys: bool = setting(
        False, "switch", "Reduce Keys",
        "Write a few Bézier keys that are easy to edit, instead of a key on every frame. Loops also repeat", "output")
    key_tolerance: float = setting(
        0.005, "number", "Key Tolerance",
        "How far Reduce Keys may move a joint from its exact place. Planted feet move much less",
        "output", unit="leg_lengths", low=0, high=0.2, positive=True)
    key_poses: bool = setting(
        False, "switch", "Keys on Poses",
        "With Reduce Keys, key every bone on the contact and passing poses, and add breakdowns only where needed",
        "output")
    repeat: bool = setting(
        False, "switch", "Repeat", "Repeat a loop after its last key, with a Cycles modifier", "output")
# fmt: on
