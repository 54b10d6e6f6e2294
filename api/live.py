"""Live preview: write the stored settings into the clip that is playing, and never into a new action."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bpy.types import Object

from ..core.errors import FootfallError
from ..scene.actions import active_action, own_clips
from .baking import BakeResult, prepare, rewrite


def playing_clip(armature: Object) -> str | None:
    """The name of the active action's clip, if it is one of Footfall's."""
    action = active_action(armature)
    return next((name for name, each in own_clips(armature).items() if each == action), None) if action else None


def preview(armature: Object, **keywords: Any) -> BakeResult:
    """Bake over the active clip, quickly. Keywords are those of `bake`."""
    name = playing_clip(armature)
    if name is None:
        raise FootfallError(f"'{armature.name}' is not playing one of Footfall's clips. Bake one first.")
    prepared = prepare(armature, **{**keywords, "name": name})
    return rewrite(replace(prepared, draft=replace(prepared.draft, only_over=active_action(armature))))
