"""The one way to put clips into a file: all or none, with everything that is the user's left as it was."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from bpy.types import Action

from ..controls.driving import Drive
from ..controls.verifying import Verdict
from ..keys.layers import is_clip, is_layered, playing_stack
from ..keys.paths import forget_paths, keyed_paths
from ..keys.records import KEY, bone_of
from ..ownership.actions import is_version_of
from ..ownership.clips import baked_for, claim
from ..ownership.playback import show_clip
from ..ownership.polish import make_room, put_clip_under_layers
from ..ownership.strips import layer_warnings
from ..shot.frame_rate import change_frame_rate
from ..shot.packing import pack
from ..state import all_or_nothing, outside_edit_mode, outside_tweak_mode
from .store import Draft
from .watching import watch_this_file
from .writing import write_clip


class Written(NamedTuple):
    action: Action
    verdict: Verdict
    warnings: tuple[str, ...]  # about the scene, not the walk


def write_clips(clips: Sequence[tuple[Draft, Drive | None]], check: bool, after: Callable[[], None]) -> list[Written]:
    """Each rig is left playing its last clip. `after` runs once all are written; if it fails, they are undone."""
    drafts = [draft for draft, _ in clips]
    shown = {draft.armature: number for number, draft in enumerate(drafts)}
    if check:  # the user may have swapped one curve for another, or renamed a bone
        forget_paths()
    with ExitStack() as modes:
        for armature in shown:
            modes.enter_context(outside_edit_mode(armature))
        for obj in {*shown, *(track.obj for draft in drafts for track in draft.keying.tracks)}:
            modes.enter_context(outside_tweak_mode(obj))
        with all_or_nothing() as undo:
            retimed = change_frame_rate(undo, drafts[-1].local.clip.fps)
            layered = {}
            for armature, number in shown.items():
                claim(undo, armature)
                layered[armature] = _make_room(undo, drafts[number])
            written = [
                write_clip(undo, replace(draft, layered=layered[draft.armature]), drive, check)
                for draft, drive in clips
            ]
            for armature, number in shown.items():
                if layered[armature]:
                    put_clip_under_layers(undo, armature, written[number][0])
            show_clip(undo, drafts[-1].armature, written[-1][0])
            after()
    for armature in shown if check else ():
        pack(armature)
    watch_this_file()
    # What holds for a rig or the scene is said once, with the first clip.
    notes = {drafts[0].armature: retimed}
    for armature, number in shown.items():
        notes[armature] = notes.get(armature, []) + _playback_warnings(drafts[number], written[number][0])
    return [Written(*each, tuple(notes.pop(draft.armature, ()))) for draft, each in zip(drafts, written, strict=True)]


def _make_room(undo: ExitStack, draft: Draft) -> bool:
    """Leave playing only the layers that belong over this clip. Return whether it goes into the NLA stack."""
    armature, name = draft.armature, draft.settings.name
    clips = playing_stack(armature).clips
    if not clips or any(is_clip(strip.action) or strip.action in draft.spared for strip in clips):
        make_room(undo, armature, lambda action: is_version_of(action, name) and action not in draft.spared)
    versions = [each for each in baked_for(armature) if each[KEY].get("name") == name]
    return is_layered(armature, versions)


def _playback_warnings(draft: Draft, action: Action) -> list[str]:
    """Reasons why the clip would not be seen as it is."""
    armature = draft.armature
    active: Any = armature.animation_data.action
    legs = {track.bone for track in draft.keying.tracks if track.leg is not None}
    covered = bool(active) and active != action and not legs.isdisjoint(map(bone_of, keyed_paths([active])))
    warnings = layer_warnings(armature, action, covered)
    if armature.data.pose_position == "REST":
        warnings.insert(0, "The armature is in Rest Position. Choose Pose Position to see the clip.")
    return warnings
