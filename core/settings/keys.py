"""Settings that change over time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..math import Array
from . import Settings
from .declare import specs

KEYABLE = {name: spec for name, spec in specs(Settings).items() if spec.read != "clip"}
_EVERY_FRAME = [name for name, spec in KEYABLE.items() if spec.read == "frame"]


class FrameSettings:
    """What the poser reads: each setting that is declared to be read every frame, as an array (frames,)."""

    def __init__(self, values: Mapping[str, Array]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Array:
        raise AttributeError(f"'{name}' is not a setting that is read every frame")


@dataclass(frozen=True, eq=False)
class Keys:
    """The values of the keyed settings on each frame of a clip. The last value of each goes on."""

    values: Mapping[str, Array] = field(default_factory=dict)  # (frames,); a choice is its place among the choices

    def on_frames(self, settings: Settings, frames: int) -> FrameSettings:
        plain = {name: np.full(frames, float(getattr(settings, name))) for name in _EVERY_FRAME}
        return FrameSettings(plain | {name: self.lasting(name, frames) for name in plain.keys() & self.values.keys()})

    def lasting(self, name: str, frames: int) -> Array:
        """Return a keyed setting's values, cut short or held at the end to last this many frames."""
        values = self.values[name]
        return values[np.minimum(np.arange(frames), len(values) - 1)]
