"""Keeping a shot that was baked by keywords, so that the sidebar bakes the same one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bpy.types import Object

from ...core.settings.presets import layered
from ...scene.examples.choice import KEYWORDS, choice_of
from ...scene.files.loading import absolute
from ...scene.shot.packing import pack
from ...scene.stored_settings import OBJECT_INPUTS, store_section, store_values, stored_section
from ..examples.learning import names_example, store_examples, without_examples
from ..rig.anatomy import character_of
from .presets import preset_values


def store_shot(armature: Object, keywords: Mapping[str, Any]) -> None:
    """Save the keywords of a `bake` with the rig, as if they had been set in the sidebar."""
    preset = preset_values(keywords["preset"], character_of(armature).leg_length) if keywords.get("preset") else {}
    if given := next(filter(names_example, (keywords, preset)), None):
        example, file, frames = map(given.get, KEYWORDS)
        files = [str(absolute(each)) for each in choice_of(armature, example, file).files]
        store_examples(armature, example, file=files, frames=frames)
    values = layered(stored_section(armature, "settings"), *map(without_examples, (preset, keywords)))
    store_section(armature, "settings", {k: v for k, v in values.items() if k not in (*OBJECT_INPUTS, "preset", "fps")})
    store_values(armature, **{name: values[name] for name in OBJECT_INPUTS if name in values})
    pack(armature)
