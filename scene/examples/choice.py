"""Which examples a rig walks by, and how that is stored on it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from bpy.types import Action, Object

from ...core.errors import SettingError
from ...core.settings.declare import is_text, shown
from ...core.settings.limits import check_example_count
from ..rig.herds import copy_record
from ..stored_settings import EXAMPLES, properties_declared, store_section, stored_section
from .finding import find_source
from .reading import Span, checked_span

KEYWORDS = ("example", "example_file", "example_frames")
_SECTION = "examples"


@dataclass(frozen=True)
class Choice:
    actions: tuple[Action, ...] = ()  # the rig's own
    files: tuple[str, ...] = ()  # or other files and folders, as they were given
    clips: tuple[str, ...] = ()  # and the names of clips in those
    frames: Span | None = None

    def __bool__(self) -> bool:
        return bool(self.actions or self.files)


def choice_of(armature: Object, example: Any = None, example_file: Any = None, example_frames: Any = None) -> Choice:
    """Return the choice that the keywords of `bake` make."""
    clips = [] if example is None else list(example) if isinstance(example, list | tuple) else [example]
    check_example_count(len(clips))
    frames = checked_span(example_frames, "example_frames")
    if example_file in (None, [], ()):
        return Choice(tuple(dict.fromkeys(find_source(armature, clip) for clip in clips)), frames=frames)
    files = example_file if isinstance(example_file, list | tuple) else [example_file]
    check_example_count(len(files))
    for file in files:
        if not isinstance(file, str | os.PathLike) or not is_text(os.fspath(file)) or not os.fspath(file):
            raise SettingError(f"'example_file' must be the path of a file, or a list of them, not {shown(file)}.")
    if not all(map(is_text, clips)):
        raise SettingError("With 'example_file', 'example' names clips in that file. Give names, or leave one out.")
    return Choice(files=tuple(dict.fromkeys(map(os.fspath, files))), clips=tuple(dict.fromkeys(clips)), frames=frames)


def stored_choice(armature: Object) -> Choice:
    if not (table := stored_section(armature, _SECTION)):
        return stored_choice(copy.leader) if (copy := copy_record(armature)) else Choice()
    with properties_declared():
        actions = [getattr(armature, key) for key in EXAMPLES if armature.is_property_set(key)]
    frames = checked_span(table.get("frames"), "example_frames")
    files = tuple(filter(None, (table.get("file"), *table.get("more_files", ()))))
    return Choice(tuple(filter(None, actions)), files, tuple(table.get("clips", ())), frames)


def store_choice(armature: Object, choice: Choice) -> None:
    """Actions are held by pointers, so they can be renamed, and are saved with the file even if nothing plays them."""
    former = stored_choice(armature).actions
    table = {"file": "".join(choice.files[:1]), "clips": choice.clips, "frames": choice.frames}
    table |= {"more_files": choice.files[1:] or None}
    store_section(armature, _SECTION, table if choice else {})
    with properties_declared():
        for place, key in enumerate(EXAMPLES):
            if place < len(choice.actions):
                setattr(armature, key, choice.actions[place])
            elif armature.is_property_set(key):
                setattr(armature, key, None)
                armature.property_unset(key)
    for action in former:
        if not action.users:
            action.use_fake_user = True  # Otherwise saving the file would drop it.
