"""The user's own clips, hands and notes in a shot: a mark's clip, keys by name, carrying, and locked frames."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Object

from .. import api
from ..api.clips import is_shot, layer_actions, own_clips, playing_clip, stamp_of
from ..api.examples import actions_for, clips_in_files
from ..api.files import INPUT_SUFFIXES, absolute
from ..api.shots import is_director, is_footprint, is_mark, play_at
from ..api.stored import stored_choice
from ..core.errors import FootfallError
from ..core.settings.keys import OF_OBJECTS
from ..properties.session import rig_of
from .base import EditOperator, Outcome, RigOperator
from .directing import MarkOperator
from .picking import Picker

_NOTHING = "(None)"


def _clip_names(rig: Object, own_only: bool = False) -> list[str]:
    """Return the rig's own clips, then other rigs', then those that Footfall made, then those of the example files."""
    others = [] if own_only else [obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and obj != rig]
    actions = [each for owner in (rig, *others) for each in actions_for(owner) if each not in layer_actions(owner)]
    names = [action.name for action in actions if stamp_of(action) is None]
    names += [action.name for action in own_clips(rig).values() if not is_shot(action)]
    return list(dict.fromkeys([*names, *(() if own_only else clips_in_files(stored_choice(rig).files))]))


def _things(rig: Object) -> list[Object]:
    """Return the visible objects that are neither this creature's nor Footfall's."""
    objects = (obj for obj in bpy.context.scene.objects if not (is_director(obj) or is_footprint(obj) or is_mark(obj)))
    return [obj for obj in objects if obj.visible_get() and rig not in (obj, obj.find_armature())]


class FOOTFALL_OT_play_at_mark(Picker, MarkOperator):
    """Choose one of your clips for the creature to play at this mark"""

    bl_idname = "footfall.play_at_mark"
    bl_label = "Play Clip"
    bl_property = "offered"

    clip: StringProperty(name="Clip", options={"SKIP_SAVE"})

    def names(self, rig: Object) -> list[str]:
        mark: Any = self.named(rig)
        return list(clips_in_files([mark["play_file"]])) if mark.get("play_file") else _clip_names(rig)

    def run(self, context: Context, rig: Object) -> None:
        mark: Any = self.named(rig)
        play_at(mark, self.picked_or(self.clip), mark.get("play_file"))


class FOOTFALL_OT_play_file_at_mark(MarkOperator):
    """Play a clip from another rig's file, or a capture, at this mark"""

    bl_idname = "footfall.play_file_at_mark"
    bl_label = "Play File"

    filepath: StringProperty(name="File", subtype="FILE_PATH")
    filter_glob: StringProperty(default=";".join(f"*{each}" for each in INPUT_SUFFIXES), options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Outcome:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context, rig: Object) -> None:
        clips = list(clips_in_files([file := str(absolute(self.filepath))]))
        if not clips:
            raise FootfallError(f"'{absolute(file).name}' has no clip that moves its armature. Choose another file.")
        play_at(self.named(rig), clips[0] if len(clips) > 1 else None, file)


class FOOTFALL_OT_play_nothing(MarkOperator):
    """Play no clip at this mark"""

    bl_idname = "footfall.play_nothing"
    bl_label = "Clear Clip"

    def run(self, context: Context, rig: Object) -> None:
        play_at(self.named(rig), None)


class FOOTFALL_OT_key_by_name(Picker):
    """Choose what this changes to on the current frame, and key it"""

    bl_idname = "footfall.key_by_name"
    bl_label = "Key a Change"
    bl_property = "offered"

    setting: StringProperty(options={"SKIP_SAVE"})
    value: StringProperty(name="Value", options={"SKIP_SAVE"})

    def names(self, rig: Object) -> list[str]:
        if self.setting in OF_OBJECTS:
            return [*(obj.name for obj in _things(rig)), _NOTHING]
        return [*_clip_names(rig, own_only=self.setting == "posture"), _NOTHING]

    def run(self, context: Context, rig: Object) -> None:
        value = self.picked_or(self.value)
        api.key_setting(rig, self.setting, None if value in (_NOTHING, "") else value)


class FOOTFALL_OT_carry(Picker):
    """Take an object in both hands on the current frame, and carry it from then on"""

    bl_idname = "footfall.carry"
    bl_label = "Pick Up and Carry"
    bl_property = "offered"

    object: StringProperty(name="Object", options={"SKIP_SAVE"})

    def names(self, rig: Object) -> list[str]:
        things = (obj for obj in _things(rig) if obj.type in ("MESH", "EMPTY") and rig not in obj.children_recursive)
        return [obj.name for obj in things if rig_of(obj) is None]

    def lacking(self, rig: Object) -> str:
        return "There is nothing to carry. Add an object to the scene."

    def run(self, context: Context, rig: Object) -> None:
        thing: Any = context.scene.objects.get(self.picked_or(self.object))
        api.carry(rig, thing)


class FOOTFALL_OT_lock_frames(RigOperator):
    """Keep the shot as it is up to the current frame, whatever changes later"""

    bl_idname = "footfall.lock_frames"
    bl_label = "Lock Up to Here"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        action = own_clips(rig).get(playing_clip(rig) or "")
        return "" if action and is_shot(action) else "Bake the shot first"

    def run(self, context: Context, rig: Object) -> None:
        self.tell(f"The frames up to {api.lock_frames(rig, context.scene.frame_current)} are locked")


class FOOTFALL_OT_unlock_frames(EditOperator):
    """Let a bake change every frame again"""

    bl_idname = "footfall.unlock_frames"
    bl_label = "Unlock"

    def run(self, context: Context, rig: Object) -> None:
        api.lock_frames(rig, None)


CLASSES = (
    FOOTFALL_OT_play_at_mark,
    FOOTFALL_OT_play_file_at_mark,
    FOOTFALL_OT_play_nothing,
    FOOTFALL_OT_key_by_name,
    FOOTFALL_OT_carry,
    FOOTFALL_OT_lock_frames,
    FOOTFALL_OT_unlock_frames,
)
