"""The set's list of clips."""

from __future__ import annotations

from typing import Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Object

from ..api import store_set, stored_set
from ..api.clips import FULL, all_or_nothing, clip_record, own_clips, play, show_clip
from ..core.errors import FootfallError
from ..core.output.game import unused_name
from ..properties.tables import active_row, set_active_row
from ..properties.view import view_of
from .baking import start_playing
from .base import EditOperator, Outcome

# Each template has a label and settings. The first one copies the highlighted clip.
_TEMPLATES: dict[str, tuple[str, dict[str, Any]]] = {
    "COPY": ("Copy of the Highlighted Clip", {}),
    "FORWARD_LEFT": ("Diagonal, Forward Left", {"name": "WalkForwardLeft", "direction": 45.0}),
    "FORWARD_RIGHT": ("Diagonal, Forward Right", {"name": "WalkForwardRight", "direction": -45.0}),
    "BACK_LEFT": ("Diagonal, Back Left", {"name": "WalkBackLeft", "direction": 135.0}),
    "BACK_RIGHT": ("Diagonal, Back Right", {"name": "WalkBackRight", "direction": -135.0}),
    "ARC_LEFT": ("Arc Left", {"name": "ArcLeft", "turn_rate": 45.0}),
    "ARC_RIGHT": ("Arc Right", {"name": "ArcRight", "turn_rate": -45.0}),
}


class FOOTFALL_OT_add_clip(EditOperator):
    """Add a clip to the set"""

    bl_idname = "footfall.add_clip"
    bl_label = "Add Clip"
    changes_walk = False

    kind: EnumProperty(name="Start From", items=[(key, label, "") for key, (label, _) in _TEMPLATES.items()])

    def run(self, context: Context, rig: Object) -> None:
        clips = stored_set(rig)
        clip = _TEMPLATES[self.kind][1] or clips[active_row("clips", len(clips))]
        store_set(rig, [*clips, {**clip, "name": unused_name(clip["name"], {each["name"] for each in clips})}])
        set_active_row("clips", len(clips))


class FOOTFALL_OT_remove_clip(EditOperator):
    """Take the highlighted clip out of the set. An action that is already baked stays"""

    bl_idname = "footfall.remove_clip"
    bl_label = "Remove Clip"
    changes_walk = False

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if len(view_of(rig).clips) > 1 else "A set needs at least one clip"

    def run(self, context: Context, rig: Object) -> None:
        clips = stored_set(rig)
        del clips[active_row("clips", len(clips))]
        store_set(rig, clips)


class FOOTFALL_OT_reset_set(EditOperator):
    """Replace the list with the standard ten clips, or with the full set for a third-person controller"""

    bl_idname = "footfall.reset_set"
    bl_label = "Reset Set"

    full: BoolProperty(name="Full Set", options={"SKIP_SAVE"})

    def run(self, context: Context, rig: Object) -> None:
        store_set(rig, FULL if self.full else None)


class FOOTFALL_OT_play_clip(EditOperator):
    """Play this clip"""

    bl_idname = "footfall.play_clip"
    bl_label = "Play Clip"
    changes_walk = False

    name: StringProperty(name="Clip")

    def invoke(self, context: Context, event: Event) -> Outcome:
        outcome = self.execute(context)
        if "FINISHED" in outcome:
            start_playing(context)
        return outcome

    def run(self, context: Context, rig: Object) -> None:
        action = own_clips(rig).get(self.name)
        if action is None:
            raise FootfallError(f"'{rig.name}' has no clip '{self.name}'. Click Bake Set first.")
        clip_record(action)  # This refuses a clip from a newer Footfall.
        with all_or_nothing() as undo:
            play(undo, rig, action)
            show_clip(undo, rig, action)
        names = [clip["name"] for clip in stored_set(rig)]
        if self.name in names:
            set_active_row("clips", names.index(self.name))


CLASSES = (FOOTFALL_OT_add_clip, FOOTFALL_OT_remove_clip, FOOTFALL_OT_reset_set, FOOTFALL_OT_play_clip)
