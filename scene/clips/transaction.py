"""The one way to put clips into a file: all or none, with everything that is the user's left as it was."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple

from bpy.types import Action

from ...core.work import Work
from ..controls.verifying import Verdict
from ..keys.layers import is_clip, is_layered, playing_stack
from ..keys.paths import forget_paths, keyed_paths
from ..keys.records import KEY, bone_of
from ..ownership.actions import is_version_of
from ..ownership.clips import baked_for, claim
from ..ownership.playback import show_clip
from ..ownership.polish import make_room, put_clip_under_layers
from ..ownership.strips import layer_warnings
from ..recent import end_drag
from ..shot.packing import pack
from ..state import all_or_nothing, outside_edit_mode, outside_tweak_mode
from .draft import Draft, Prepared
from .watching import watch_this_file
from .writing import write_clip


class Written(NamedTuple):
    prepared: Prepared  # as it was written, which may be its fallback
    action: Action
    verdict: Verdict
    warnings: tuple[str, ...] = ()  # about the scene, not the walk


def write_clips(clips: Sequence[Prepared], check: bool, after: Callable[[], None]) -> Work[list[Written]]:
    """Write the clips, and leave each rig playing its last one. Closing the work early undoes all of it.

    `after` runs once all are written. If it fails, they are undone too.
    """
    shown = {each.armature: number for number, each in enumerate(clips)}
    if check:  # The user may have swapped one curve for another, or renamed a bone.
        forget_paths()
        end_drag()
    with ExitStack() as modes:
        for armature in shown:
            modes.enter_context(outside_edit_mode(armature))
        for obj in {*shown, *(track.obj for each in clips for track in each.draft.keying.tracks)}:
            modes.enter_context(outside_tweak_mode(obj))
        with all_or_nothing() as undo:
            layered, written = {}, []
            for armature, number in shown.items():
                claim(undo, armature)
                layered[armature] = _make_room(undo, clips[number].draft)
                yield
            for each in clips:
                written.append((yield from _write(undo, each, layered[each.armature], check)))
            for armature, number in shown.items():
                if layered[armature]:
                    put_clip_under_layers(undo, armature, written[number].action)
                    yield
            longest = max(reversed(shown.values()), key=lambda number: written[number].action.frame_range[1])
            show_clip(undo, clips[longest].armature, written[longest].action)
            after()
    for armature in shown if check else ():
        pack(armature)
    watch_this_file()
    # What holds for a rig is said once, with its first clip.
    notes = {rig: _playback_warnings(written[last].prepared.draft, written[last].action) for rig, last in shown.items()}
    return [each._replace(warnings=tuple(notes.pop(each.prepared.armature, ()))) for each in written]


def _write(undo: ExitStack, prepared: Prepared, layered: bool, check: bool) -> Work[Written]:
    """Write one clip. If a bone does not follow it and there is a fallback for that bone, write the fallback."""
    action, verdict = yield from write_clip(undo, replace(prepared.draft, layered=layered), prepared.drive, check)
    fallback, index = prepared.fallback, prepared.clip.character.skeleton.index
    if fallback and verdict.obstacles and index.get(verdict.obstacles[0].bone) in fallback.bones:
        return (yield from _write(undo, (yield from fallback.prepare()), layered, check))
    return Written(prepared, action, verdict)


def _make_room(undo: ExitStack, draft: Draft) -> bool:
    """Leave playing only the layers that belong over this clip. Return whether it goes into the NLA stack."""
    armature, name = draft.armature, draft.settings.name
    clips = playing_stack(armature).clips
    if not clips or any(is_clip(strip.action) or strip.action in draft.spared for strip in clips):
        make_room(undo, armature, lambda action: is_version_of(action, name) and action not in draft.spared)
    versions = [each for each in baked_for(armature) if each[KEY].get("name") == name]
    return is_layered(armature, versions)


def _playback_warnings(draft: Draft, action: Action) -> list[str]:
    """Return the reasons why the clip would not be seen as it is."""
    armature = draft.armature
    active: Any = armature.animation_data.action
    legs = {track.bone for track in draft.keying.tracks if track.leg is not None}
    covered = bool(active) and active != action and not legs.isdisjoint(map(bone_of, keyed_paths([active])))
    warnings = layer_warnings(armature, action, covered)
    if armature.data.pose_position == "REST":
        warnings.insert(0, "The armature is in Rest Position. Choose Pose Position to see the clip.")
    return warnings
