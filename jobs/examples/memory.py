"""Learning from one action, and keeping what was learned until its source changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from bpy.types import Action, Object

from ...core.math import Array
from ...core.rig.animation import Animation, Channel
from ...core.rig.character import Character
from ...scene.examples.channels import read_channels
from ...scene.examples.finding import find_action, short_name
from ...scene.examples.reading import Span, action_print, read_action, span_of
from ...scene.recent import Recent, held
from ...scene.state import scene_rate
from ..rig.anatomy import character_of

T = TypeVar("T")
Learner = Callable[[Character, Animation, str, Mapping[Channel, Array]], T]
Key = tuple[Any, ...]
_MOST_REMEMBERED = 96  # Things that are kept once learned: four times as many as a style has examples.

# By what was asked for: a print of all that it was learned from, and the result. Holds no Blender data.
_learned: Recent[Key, tuple[Any, Any]] = Recent(_MOST_REMEMBERED)


def from_action(
    armature: Object, action: Action, learner: Learner[T], frames: Span | None = None, standing: Character | None = None
) -> T:
    """Return what is learned from one of a rig's actions. It is read only if it is new or has changed.

    Poses are learned from the posture, so give the character as it is `standing` in the bake, if that differs.
    """
    key, character = action_key(armature, action, learner, frames), standing or character_of(armature)
    keys = held(("example", *key), partial(action_print, armature, action))
    made_of = character, action.name, scene_rate(), keys
    return remembered(key, made_of, partial(learned, armature, character, action, action.name, learner, frames))


def learned(
    armature: Object, character: Character, action: Action, name: str, learner: Learner[T], frames: Span | None
) -> T:
    action = find_action(armature, action)
    reading = read_action(armature, character, action, span_of(armature, action, frames), scene_rate())
    channels = read_channels(armature, action, reading.frames)
    return learner(character, reading.animation, short_name(name, [armature.name]), channels)


def action_key(armature: Object, action: Action, learner: Learner[Any], frames: Span | None) -> Key:
    return armature.session_uid, action.session_uid, learner, frames


def remembered(key: Key, made_of: Any, make: Callable[[], T]) -> T:
    known = _learned.pop(key, None)
    _learned[key] = known = known if known and known[0] == made_of else (made_of, make())
    result: T = known[1]
    return result


def recalled(key: Key) -> Any:
    """Return what was last learned for this key, or None."""
    return _learned[key][1] if key in _learned else None


def has_changed(key: Key, made_of: Any) -> bool:
    return key in _learned and _learned[key][0] != made_of


def forget_actions(armature: Object) -> None:
    """Have the rig's actions read afresh. Drivers and other objects can change a pose in ways that no print shows."""
    for key in [key for key in _learned if key[0] == armature.session_uid]:
        del _learned[key]


def forget_examples() -> None:
    _learned.clear()
