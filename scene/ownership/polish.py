"""The polish layer: an active action that adds to a clip in the NLA stack. `layers` keeps later bakes under it."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.errors import FootfallError
from ..actions import active_action, keep_action
from ..keys.fcurves import set_action
from ..keys.records import details_of, stamp_of
from ..state import all_or_nothing, change, outside_tweak_mode
from .layers import playing_strips, put_under_layers


def polish_layer(armature: Object) -> Action | None:
    """Return the user's active action, if it adds to the NLA stack."""
    action, data = active_action(armature), armature.animation_data
    return action if action and stamp_of(action) is None and data.action_blend_type == "COMBINE" else None


def add_layer(armature: Object, clip: Action) -> Action:
    data: Any = armature.animation_data
    if data.action and stamp_of(data.action) is None:
        raise FootfallError(
            f"'{data.action.name}' is the active action, and a new layer would take its place. Push it down in the "
            "NLA editor first, or set its Blending to Combine to make it the layer."
        )
    with outside_tweak_mode(armature), all_or_nothing() as undo:
        keep_action(undo, armature)
        layer = bpy.data.actions.new(f"{armature.name} Polish")
        undo.callback(bpy.data.actions.remove, layer)
        was_active = data.action == clip
        set_action(armature, layer)
        change(undo, data, use_nla=True, action_blend_type="COMBINE", action_influence=1.0, action_extrapolation="HOLD")
        put_under_layers(undo, armature, clip)
        record = details_of(clip)["clip"]
        if was_active and record["loop"] and not record["root_motion"]:  # so that the polish can outlast one cycle
            strip = next(strip for strip in playing_strips(armature) if strip.action == clip)
            strip.repeat = max(-(-(bpy.context.scene.frame_end - record["first_frame"]) // (record["frames"] - 1)), 1)
    return layer
