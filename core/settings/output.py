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
        "Few Bézier keys that are easy to edit, in place of one on every frame. Loops also repeat", "output")
    key_tolerance: float = setting(
        0.005, "number", "Key Tolerance",
        "How far fewer keys may move a joint. Planted feet are held much closer",
        "output", unit="leg_lengths", low=0, high=0.2, positive=True)
    key_poses: bool = setting(
        False, "switch", "Keys on Poses",
        "With Reduce Keys, key every bone on the contact and passing poses, and between them only where it must",
        "output")
    repeat: bool = setting(
        False, "switch", "Repeat", "Play a loop on past its last key, through a Cycles modifier", "output")
# fmt: on
