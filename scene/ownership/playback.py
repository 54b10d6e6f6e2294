"""The scene's frame range is the user's, so a clip is shown through the preview range."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Action, Object

from ..keys.layers import playing_stack
from ..keys.records import details_of, stamp_of
from ..state import change


def show_clip(undo: ExitStack, armature: Object, action: Action) -> None:
    """Make playback show a loop once round, and all of any other clip. Strips that the user timed are left alone."""
    if armature.animation_data.action != action and not _is_as_baked(playing_stack(armature).clips, action):
        return
    scene, record = bpy.context.scene, details_of(action)["clip"]
    first, last = _shown_range(action)
    wanted = True
    if not record["loop"]:
        preview = scene.frame_preview_start, scene.frame_preview_end
        if scene.use_preview_range and preview[0] <= first and last <= preview[1] and not _is_ours(preview):
            return
        wanted = first < scene.frame_start or scene.frame_end < last
    change(undo, scene, use_preview_range=wanted)
    if wanted:
        # Each end pushes the other along, so both are put back together.
        undo.callback(_set_preview, scene.frame_preview_start, scene.frame_preview_end)
        _set_preview(first, last)


def _is_as_baked(strips: list[Any], action: Action) -> bool:
    """Return whether these are one strip, which plays the action on its own frames."""
    return [(each.action, each.frame_start, each.scale) for each in strips] == [(action, action.frame_range[0], 1)]


def _shown_range(action: Action) -> tuple[int, int]:
    """A loop's last key repeats its first, so playback stops one frame short of it."""
    record = details_of(action)["clip"]
    first = record["first_frame"]
    return first, max(first, first + record["frames"] - 1 - record["loop"])


def _is_ours(preview: tuple[int, int]) -> bool:
    clips = (action for action in bpy.data.actions if stamp_of(action) is not None and "clip" in details_of(action))
    return any(_shown_range(action) == preview for action in clips)


def _set_preview(first: int, last: int) -> None:
    scene = bpy.context.scene
    if (scene.frame_preview_start, scene.frame_preview_end) != (first, last):
        scene.frame_preview_start, scene.frame_preview_end = first, last
