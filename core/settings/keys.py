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
# These are keyed by name: to objects, and to clips.
OF_OBJECTS = {"look_at": "Look At", "left_hand": "Left Hand", "right_hand": "Right Hand"}
OF_CLIPS = {"example": "Example", "posture": "Base Posture"}
NAMED = OF_OBJECTS | OF_CLIPS
_EVERY_FRAME = [name for name, spec in KEYABLE.items() if spec.read == "frame"]
_STRENGTHS = {name for name, spec in KEYABLE.items() if spec.group in ("layers", "look", "hands")}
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
class Hold:
    """What a hand goes to. Arrays start on the clip's first frame, and the last row of each goes on."""

    side: int
    # (frames, 4) the place in the world and 1, both times the share of it that the creature does not carry.
    places: Array
    bone: int = -1  # that carries the rest
    carried_at: Array | None = None  # (3,) where that has it, with the rig at rest
    box: Array | None = None  # (frames, 3, 3) columns from the middle of something held in both hands to its sides
    carried_width: float = 0.0  # from its middle to this hand, while it is carried
    rail: Array | None = None  # (points, 3) a line, from the place, along which the hand slides
    turns: Array | None = None  # (frames, 3, 3) the rotation of an object that turns by itself

    def delayed(self, frames: int) -> Hold:
        box, turns = (None if each is None else held_before(each, frames) for each in (self.box, self.turns))
        return replace(self, places=held_before(self.places, frames), box=box, turns=turns)


@dataclass(frozen=True, eq=False)
class Keys:
    """Arrays start on the clip's first frame, and the last row of each goes on."""

    values: Mapping[str, Array] = field(default_factory=dict)  # Each is (frames,). A choice is stored as its index.
    look_at: Array | None = None  # It is (frames, 3), in world space.
    examples: Array | None = None  # (frames,) the name of the example to walk by; empty for the style as it is set
    postures: tuple[tuple[Array, Array], ...] = ()  # each one's moves (bones, 7), and whether it is on (frames,)
    hands: tuple[tuple[Hold, Array], ...] = ()  # each with whether it is on (frames,)

    @property
    def frames(self) -> int:
        """How many frames pass until no setting changes any more."""
        switches = [on for _, on in (*self.postures, *self.hands) if len(on) > 1]
        return max(map(len, (*self.values.values(), *switches, () if self.examples is None else self.examples)))

    @property
    def length(self) -> int:
        """How many frames pass until nothing changes any more, the places to look at and to reach for included."""
        places = [each for hold, _ in self.hands for each in (hold.places, hold.turns) if each is not None]
        return max(self.frames, *map(len, places), 0 if self.look_at is None else len(self.look_at))

    @property
    def changes_cycle(self) -> bool:
        return self.examples is not None or not _OF_CYCLES.isdisjoint(self.values)

    def example_on(self, frame: int) -> str:
        return "" if self.examples is None else str(self.examples[min(frame, len(self.examples) - 1)])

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
        look_at, examples = (
            None if each is None else held_before(each, frames) for each in (self.look_at, self.examples)
        )
        postures = tuple((moves, held_before(on, frames)) for moves, on in self.postures)
        hands = tuple((hold.delayed(frames), held_before(on, frames)) for hold, on in self.hands)
        return Keys(values, look_at, examples, postures, hands)

    def since(self, frame: int) -> Keys:
        """Return the keyed settings for a clip that starts this many frames later."""
        examples = None if self.examples is None else from_frame(self.examples, frame)
        return Keys({name: from_frame(each, frame) for name, each in self.values.items()}, examples=examples)

    def _value(self, name: str, frame: int) -> Any:
        value, choices = float(at(self.values[name], frame)), list(KEYABLE[name].choices)
        return choices[round(value)] if choices else value


def keyable(name: Any) -> Spec:
    """Return the declaration of a setting that can be keyed. Raises SettingError for any other name."""
    if not isinstance(name, str) or name not in specs(Settings):
        Settings.of(**{str(name): None})  # This raises an error that suggests the nearest name.
    if name not in KEYABLE:
        known = ", ".join([*KEYABLE, *NAMED])
        raise SettingError(f"'{name}' holds for a whole clip, so it cannot be keyed. These can: {known}.")
    return KEYABLE[name]


def checked_key(name: Any, value: Any, frame: Any) -> tuple[Any, float]:
    """Return a key's value and frame in their stored form. A keyed speed may be 0, which is a stop."""
    if not (isinstance(name, str) and name in NAMED):
        value = check(name, replace(keyable(name), positive=False) if name == "speed" else keyable(name), value)
    return value, check("frame", replace(specs(MarkSettings)["frame"], kind="number"), frame)


def held_before(values: Array, frames: int) -> Array:
    """Return the values after this many copies of their first row."""
    return np.concatenate([values[:1].repeat(frames, 0), values])


def from_frame(values: Array, frame: int) -> Array:
    """Return the rows from this one on, or the last if that has passed."""
    return values[min(frame, len(values) - 1) :]
