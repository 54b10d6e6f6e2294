"""What changes over a clip: keyed settings, and the place that the creature looks at."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import SettingError
from ..math import Array
from ..math.curves import at
from . import Settings
from .declare import Spec, check, specs
from .shot import MarkSettings

KEYABLE = {name: spec for name, spec in specs(Settings).items() if spec.read != "clip"}
_EVERY_FRAME = [name for name, spec in KEYABLE.items() if spec.read == "frame"]
_STRENGTHS = {name for name, spec in KEYABLE.items() if spec.group in ("layers", "look")}
# These settings choose the cycle. Speed is left out, because a keyed speed acts through the trajectory.
_OF_CYCLES = {name for name, spec in KEYABLE.items() if spec.read == "step" and name != "speed"}
_OF_CYCLES |= {"exaggeration", "weight", "energy", "limp"}


class FrameSettings:
    """What the poser reads: each setting that is declared to be read every frame, as an array (frames,)."""

    def __init__(self, values: Mapping[str, Array]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Array:
        raise AttributeError(f"'{name}' is not a setting that is read every frame")


@dataclass(frozen=True, eq=False)
class Keys:
    """Arrays start on the clip's first frame, and the last row of each goes on."""

    values: Mapping[str, Array] = field(default_factory=dict)  # Each is (frames,). A choice is stored as its index.
    look_at: Array | None = None  # It is (frames, 3), in world space.

    @property
    def frames(self) -> int:
        """How many frames pass until no setting changes any more."""
        return max(map(len, self.values.values()), default=0)

    @property
    def length(self) -> int:
        """How many frames pass until nothing changes any more, the place to look at included."""
        return max(self.frames, 0 if self.look_at is None else len(self.look_at))

    @property
    def changes_cycle(self) -> bool:
        return not _OF_CYCLES.isdisjoint(self.values)

    def usual(self) -> dict[str, Any]:
        """Return one value for each keyed setting: its first, or for a strength its highest, so that it is on."""
        frames = {name: int(each.argmax()) * (name in _STRENGTHS) for name, each in self.values.items()}
        return {name: self._value(name, frame) for name, frame in frames.items() if name != "speed"}

    def of_cycle(self, frame: int) -> dict[str, Any]:
        """Return the keyed settings that choose the cycle, as they are on a frame."""
        return {name: self._value(name, frame) for name in self.values if name in _OF_CYCLES}

    def on_frames(self, settings: Settings, frames: int) -> FrameSettings:
        plain = {name: np.full(frames, float(getattr(settings, name))) for name in _EVERY_FRAME}
        keyed = {name: at(each, np.arange(frames)) for name, each in self.values.items() if name in plain}
        return FrameSettings(plain | keyed)

    def delayed(self, frames: int) -> Keys:
        """Return the keys for a clip that starts this many frames earlier."""
        values = {name: held_before(each, frames) for name, each in self.values.items()}
        return Keys(values, None if self.look_at is None else held_before(self.look_at, frames))

    def since(self, frame: int) -> Keys:
        """Return the keyed settings for a clip that starts this many frames later."""
        return Keys({name: each[min(frame, len(each) - 1) :] for name, each in self.values.items()})

    def _value(self, name: str, frame: int) -> Any:
        value, choices = float(at(self.values[name], frame)), list(KEYABLE[name].choices)
        return choices[round(value)] if choices else value


def keyable(name: Any) -> Spec:
    """Return the declaration of a setting that can be keyed. Raises SettingError for any other name."""
    if not isinstance(name, str) or name not in specs(Settings):
        Settings.of(**{str(name): None})  # This raises an error that suggests the nearest name.
    if name not in KEYABLE:
        raise SettingError(f"'{name}' holds for a whole clip, so it cannot be keyed. These can: {', '.join(KEYABLE)}.")
    return KEYABLE[name]


def checked_key(name: Any, value: Any, frame: Any) -> tuple[Any, float]:
    """Return a key's value and frame in their stored form. A keyed speed may be 0, which is a stop."""
    spec = replace(keyable(name), positive=False) if name == "speed" else keyable(name)
    return check(name, spec, value), check("frame", replace(specs(MarkSettings)["frame"], kind="number"), frame)


def held_before(values: Array, frames: int) -> Array:
    """Return the values after this many copies of their first row."""
    return np.concatenate([values[:1].repeat(frames, 0), values])
