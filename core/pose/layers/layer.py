"""The interface of a layer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from ...math import Array
from ...styles.rhythm import Rhythm
from ..pose import Pose


@dataclass(frozen=True, eq=False)
class Layer:
    """One addition to a pose."""

    bones: list[int]  # the mask: those that it turns. What hangs from them comes along
    weight: float  # its highest in the clip. At 0 the layer is left out, and its bones get no keys from it
    apply: Callable[[Pose, Rhythm, Array], None]  # also takes the body's bob (frames,)
    after_legs: bool = False  # it looks at the posed legs. So does any layer that turns only their bones
