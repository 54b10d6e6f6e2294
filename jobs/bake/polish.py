"""A layer for the animator's own keys, which stays on top when the walk is baked again."""

from __future__ import annotations

from bpy.types import Action, Object

from ...core.errors import FootfallError
from ...scene.ownership.actions import own_clips
from ...scene.ownership.polish import add_layer, polish_layer
from .live import require_playing_clip


def add_polish_layer(armature: Object) -> Action:
    """Put the clip that plays in an NLA strip, under a new active action whose keys add to it. Returns that action.

    A rig that has such a layer keeps it.
    """
    if not isinstance(armature, Object) or armature.type != "ARMATURE":
        raise FootfallError(f"A polish layer goes on an armature, not on {armature!r}.")
    name = require_playing_clip(armature)
    return polish_layer(armature) or add_layer(armature, own_clips(armature)[name])
