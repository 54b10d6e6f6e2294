"""Use My Clip: choosing examples, Save Style, Check and Fix Feet."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

from bpy.props import CollectionProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, OperatorFileListElement

from .. import api
from ..api.clips import all_or_nothing, layer_actions, play, shown_action
from ..api.examples import (
    actions_for,
    checked_span,
    clips_in_files,
    files_of,
    find_action,
    learn_examples,
    short_name,
    span_of,
)
from ..api.files import INPUT_SUFFIXES, absolute
from ..api.rigs import character_of
from ..api.stored import Choice, stored_choice
from ..core.settings.limits import check_example_count
from ..properties.preview import note_results
from ..properties.session import active_rig, memory_of
from .baking import start_playing
from .base import EditOperator, Outcome, RigOperator
from .picking import Picker


def choose(rig: Object, choice: Choice) -> None:
    """Store a choice, once it has proved possible to learn from."""
    check_example_count(len(choice.actions or choice.clips))
    if choice.actions or choice.clips or (choice.files and not _needs_a_name(choice.files)):
        learn_examples(rig, character_of(rig), choice)
    api.store_examples(rig, choice.actions or choice.clips, file=choice.files, frames=choice.frames)


def _needs_a_name(files: tuple[str, ...]) -> bool:
    paths = files_of(files)
    return len(paths) == 1 and paths[0].suffix.lower() != ".json" and len(clips_in_files(files)) > 1


class _ClipPicker(Picker):
    """Clicked, it offers clips in a search menu. A script names one."""

    clip: StringProperty(name="Clip", options={"SKIP_SAVE"})

    def names(self, rig: Object) -> list[str]:
        return [action.name for action in actions_for(rig) if action not in layer_actions(rig)]

    def picked(self) -> str:
        return self.picked_or(self.clip)


class FOOTFALL_OT_add_example(_ClipPicker):
    """Walk like one of your clips. Several clips, such as an idle, a walk and a run, blend by speed and direction"""

    bl_idname = "footfall.add_example"
    bl_label = "Add Clip"
    bl_property = "offered"

    def names(self, rig: Object) -> list[str]:
        choice = stored_choice(rig)
        taken = {*choice.clips, *(action.name for action in choice.actions)}
        return [
            name
            for name in (clips_in_files(choice.files) if choice.files else super().names(rig))
            if not taken & {name, short_name(name)}
        ]

    def run(self, context: Context, rig: Object) -> None:
        choice = stored_choice(rig)
        if choice.files:
            choose(rig, replace(choice, clips=(*choice.clips, self.picked())))
        else:
            choose(rig, replace(choice, actions=(*choice.actions, find_action(rig, self.picked()))))


class FOOTFALL_OT_remove_example(EditOperator):
    """Stop using this as an example. The clip itself stays"""

    bl_idname = "footfall.remove_example"
    bl_label = "Remove Example"

    index: IntProperty(description="Its place in the list, or -1 for all", default=-1, options={"SKIP_SAVE"})
    file: StringProperty(description="A file or a folder to stop using", options={"SKIP_SAVE"})

    def run(self, context: Context, rig: Object) -> None:
        if self.file and (files := [each for each in stored_choice(rig).files if each != self.file]):
            api.store_examples(rig, file=files, frames=stored_choice(rig).frames)
            return
        choice = Choice() if self.index < 0 else stored_choice(rig)
        kept = [each for place, each in enumerate(choice.actions or choice.clips) if place != self.index]
        api.store_examples(rig, kept, file=choice.files, frames=choice.frames)


class FOOTFALL_OT_example_file(EditOperator):
    """Walk like another rig's clip, a capture or a saved style. Choose several files, or none for the whole folder"""

    bl_idname = "footfall.example_file"
    bl_label = "Choose Example File"

    filepath: StringProperty(name="File", subtype="FILE_PATH")
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: StringProperty(default=";".join(f"*{each}" for each in (*INPUT_SUFFIXES, ".json")), options={"HIDDEN"})

    def invoke(self, context: Context, event: Event) -> Outcome:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context, rig: Object) -> None:
        path = absolute(self.filepath)
        choose(
            rig, Choice(files=tuple(str(path.parent / each.name) for each in self.files if each.name) or (str(path),))
        )


class FOOTFALL_OT_example_frames(EditOperator):
    """Learn from only a part of the clip. To use all of it, make the first and last frame the same"""

    bl_idname = "footfall.example_frames"
    bl_label = "Example Frames"

    first: FloatProperty(name="First", step=100, precision=0, options={"SKIP_SAVE"})
    last: FloatProperty(name="Last", step=100, precision=0, options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if stored_choice(rig) else "Add a clip or a file first"

    def invoke(self, context: Context, event: Event) -> Outcome:
        rig: Any = active_rig(context)
        choice = stored_choice(rig)
        self.first, self.last = choice.frames or (span_of(rig, choice.actions[0]) if choice.actions else (0, 0))
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context, rig: Object) -> None:
        frames = None if self.first == self.last else checked_span((self.first, self.last), "Frames")
        choose(rig, replace(stored_choice(rig), frames=frames))


class FOOTFALL_OT_save_style(RigOperator):
    """Save the examples as a preset for any rig with as many legs. With no examples, save the clip that plays"""

    bl_idname = "footfall.save_style"
    bl_label = "Save Style"
    bl_options = {"INTERNAL"}

    name: StringProperty(name="Name", description="A name, or the path of a .json file", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if stored_choice(rig) or shown_action(rig) else "Add a clip or a file first"

    def invoke(self, context: Context, event: Event) -> Outcome:
        rig: Any = active_rig(context)
        choice = self._choice(rig)
        self.name = (
            absolute(choice.files[0]).stem if choice.files else f"{rig.name} {short_name(choice.actions[0].name)}"
        )
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context, rig: Object) -> None:
        choice = self._choice(rig)
        clips = choice.actions or choice.clips
        self.tell(f"Saved {api.save_style(rig, clips, self.name, file=choice.files, frames=choice.frames)}")

    @staticmethod
    def _choice(rig: Any) -> Choice:
        return stored_choice(rig) or Choice((find_action(rig, shown_action(rig)),))


class FOOTFALL_OT_pick_clip(_ClipPicker):
    """Choose the clip that the rig plays, to check it or fix it"""

    bl_idname = "footfall.pick_clip"
    bl_label = "Pick Clip"
    bl_property = "offered"
    changes_walk = False

    def run(self, context: Context, rig: Object) -> None:
        with all_or_nothing() as undo:
            play(undo, rig, find_action(rig, self.picked()))


class _PlayingOperator(RigOperator):
    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if shown_action(rig) else "Choose a clip for the rig to play first"


class FOOTFALL_OT_check_clip(_PlayingOperator):
    """Find the cycle, gait and speed of the clip that plays, and measure how far its feet slide and sink"""

    bl_idname = "footfall.check_clip"
    bl_label = "Check"
    bl_options = set()

    def run(self, context: Context, rig: Any) -> None:
        memory_of(rig).check = found = api.check_clip(rig, find_action(rig, shown_action(rig)))
        self.tell(f"Checked '{found.name}'", found.warnings)


class FOOTFALL_OT_fix_clip(_PlayingOperator):
    """Make a copy of the clip that plays, with planted feet, nothing under the floor and a closed loop"""

    bl_idname = "footfall.fix_clip"
    bl_label = "Fix Feet"
    bl_options = {"UNDO"}

    def run(self, context: Context, rig: Any) -> None:
        start = time.perf_counter()
        result = api.fix_clip(rig, find_action(rig, shown_action(rig)))
        note_results(rig, [result], time.perf_counter() - start)
        self.tell(f"Made '{result.action.name}'. The original is unchanged", result.warnings)
        start_playing(context)


CLASSES = (
    FOOTFALL_OT_add_example,
    FOOTFALL_OT_remove_example,
    FOOTFALL_OT_example_file,
    FOOTFALL_OT_example_frames,
    FOOTFALL_OT_save_style,
    FOOTFALL_OT_pick_clip,
    FOOTFALL_OT_check_clip,
    FOOTFALL_OT_fix_clip,
)
