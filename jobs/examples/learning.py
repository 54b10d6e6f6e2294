"""From a choice of clips or of a file to learned examples."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bpy.types import Object

from ...core.errors import SettingError
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.style import needs_examples
from ...core.styles.acts.learning import learn_clip
from ...core.styles.acts.model import Act
from ...core.styles.example.model import Example
from ...scene.examples.choice import KEYWORDS, Choice, choice_of, store_choice, stored_choice
from ...scene.examples.reading import checked_span
from ...scene.rig.reading import require_armature
from ...scene.stored_settings import store_values, stored_section
from .files import choice_key, examples_in_files
from .memory import action_key, from_action, recalled


def store_examples(armature: Object, example: Any = None, *, file: Any = None, frames: Any = None) -> None:
    """Save a choice of examples with the rig, and make Example its style. With none, the choice is forgotten.

    The arguments are `bake`'s `example`, `example_file` and `example_frames`.
    """
    require_armature(armature)
    store_choice(armature, choice := choice_of(armature, example, file, frames))
    if choice or needs_examples(stored_section(armature, "settings").get("style")):
        store_values(armature, style="example" if choice else None)


def stored_examples(armature: Object) -> dict[str, Any]:
    """Return the rig's choice of examples as keywords of `bake`."""
    require_armature(armature)
    choice = stored_choice(armature)
    files = list(choice.files)
    keywords = {"example": list(choice.actions or choice.clips), "example_file": files[0] if len(files) == 1 else files}
    return {name: value for name, value in {**keywords, "example_frames": choice.frames}.items() if value}


def names_example(keywords: Mapping[str, Any]) -> bool:
    return any(keywords.get(name) not in (None, [], ()) for name in ("example", "example_file"))


def without_examples(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the other keywords of `bake`. Giving an example chooses the Example style, unless they name another."""
    others = {name: value for name, value in keywords.items() if name not in KEYWORDS}
    return {**others, "style": others.get("style") or "example"} if names_example(keywords) else others


def choice_for(armature: Object, settings: Settings, preset: Mapping[str, Any], keywords: Mapping[str, Any]) -> Choice:
    """Return the examples of a bake: those of its keywords, or else of its preset, or else those stored on the rig."""
    given = next(filter(names_example, (keywords, preset)), None)
    frames = checked_span(keywords.get("example_frames"), "example_frames")
    if not needs_examples(settings.style):
        if frames and not given:
            raise SettingError("'example_frames' are frames of an example, and there is none. Give 'example' too.")
        return Choice()
    choice = choice_of(armature, *map(given.get, KEYWORDS)) if given else stored_choice(armature)
    return replace(choice, frames=frames or choice.frames)


def learn_examples(armature: Object, character: Character, choice: Choice) -> list[Example | Act]:
    """Return the examples of a choice, learning those that are new or have changed. The scene does not change."""
    if choice.files:
        return examples_in_files(choice)
    return [
        each
        for action in choice.actions
        for each in from_action(armature, action, learn_clip, choice.frames, character)
    ]


def last_learned(armature: Object, choice: Choice) -> list[Example | Act] | None:
    """Return the examples as they were last learned, if they have been. It reads nothing, so a panel may ask."""
    keys = [action_key(armature, each, learn_clip, choice.frames) for each in choice.actions]
    found = [recalled(key) for key in keys or [choice_key(choice)] * bool(choice)]
    return None if None in found else [each for own in found for each in own or () if not isinstance(each, str)]
