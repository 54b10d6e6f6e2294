"""Saved styles: examples in a file of their own, which is kept with the user's presets unless told otherwise."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from bpy.types import Object

from ...core.errors import FootfallError
from ...core.settings import Settings
from ...core.styles import style_of
from ...core.styles.example.record import write_style
from ...scene.examples.choice import choice_of
from ...scene.ownership.files import Permit, staged
from ..examples.learning import learn_examples
from ..examples.memory import forget_actions
from ..rig.anatomy import character_of
from .presets import file_to_save


def save_style(
    armature: Object, action: Any, path: str | os.PathLike[str], *, file: Any = None, frames: Any = None
) -> Path:
    """Learn a style from a clip, or from a list of them, and write it to a .json file.

    Any other `path` is a name, under which it joins the user's presets.
    `file` and `frames` are `bake`'s `example_file` and `example_frames`.
    """
    character, choice = character_of(armature), choice_of(armature, action, file, frames)
    target = file_to_save(path, style=True)
    if not choice:
        raise FootfallError("There is no example to save. Choose a clip that walks or runs.")
    forget_actions(armature)
    examples = learn_examples(armature, character, choice)
    style_of(character, Settings(style="example"), examples)  # This refuses what could not be baked.
    text = write_style(examples)
    with staged(target.parent, Permit([target])) as folder:
        (folder / target.name).write_text(text, encoding="utf-8")
    return target
