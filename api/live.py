"""Live preview: write the stored settings into the clip that is playing, and never into a new action."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from ..core.errors import FootfallError
from ..scene.actions import active_action, own_clips
from ..scene.keys.store import is_untouched
from .baking import BakeResult, prepare, rewrite


def playing_clip(armature: Object) -> str | None:
    """The name of the active action's clip, if it is one of Footfall's."""
    action = active_action(armature)
    return next((name for name, each in own_clips(armature).items() if each == action), None) if action else None


def preview(armature: Object, **keywords: Any) -> BakeResult:
    """Bake over the active clip, quickly. Keywords are those of `bake`."""
    name, action = playing_clip(armature), active_action(armature)
    if name is None:
        raise FootfallError(f"'{armature.name}' is not playing one of Footfall's clips. Bake one first.")
    if action is None or not is_untouched(armature, action):
        raise FootfallError(f"You have edited '{name}', so the live preview leaves it alone. Bake makes a new clip.")
    return rewrite(prepare(armature, **{**keywords, "name": name}))
