"""Putting a prepared clip on its rig: writing, checking, and setting the scene to play it."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace

import bpy
import numpy as np

from ...core.clip import Quality
from ..actions import alone, companions
from ..controls.checking import Checker
from ..controls.driving import Drive
from ..controls.verifying import Verdict, measured_quality, verify
from ..frame_rate import change_frame_rate
from ..state import change
from .store import Draft, store_clip
from .tracks import Keying

_ADDED_SLIP = 0.6  # percent of leg length that fewer keys may add to slide or sink
_TIGHTENINGS = 4


def write_clip(undo: ExitStack, draft: Draft, drive: Drive | None, check: bool) -> tuple[bpy.types.Action, Verdict]:
    """Without `check`, the rig is not evaluated and the clip's own quality stands."""
    clip, settings = draft.local.clip, draft.settings
    _set_timing(undo, draft)
    verdict = Verdict(clip.quality)
    if drive and check:
        dense = replace(draft, settings=replace(settings, reduce_keys=False))

        def write(keying: Keying) -> bpy.types.Action:
            nonlocal draft
            draft = replace(draft, keying=keying)
            return store_clip(undo, replace(dense, keying=keying))

        action = write(draft.keying)
        with alone([draft.armature, *companions(action)]):
            verdict = verify(drive, draft.first_frame, write)
        if not settings.reduce_keys:
            return action, verdict
    action = store_clip(undo, draft)
    if check and settings.reduce_keys:
        with alone([draft.armature, *companions(action)]):
            verdict = replace(verdict, quality=_keep_planted(undo, draft, verdict.quality))
    return action, verdict


def _keep_planted(undo: ExitStack, draft: Draft, dense: Quality) -> Quality:
    """Measure the reduced keys on the rig, and give the planted feet more of them until they stay put."""
    clip = draft.local.clip
    legs = [clip.character.skeleton.index[name] for leg in clip.character.anatomy.legs for name in leg.bones]
    bones = np.union1d(np.flatnonzero(clip.turned | clip.shifted), legs).tolist()
    checker = Checker(draft.armature, draft.local, bones, draft.first_frame)
    quality = measured_quality(checker)
    for _ in range(_TIGHTENINGS):
        if max(quality.slide, quality.sink) <= max(dense.slide, dense.sink) + _ADDED_SLIP:
            break
        draft = replace(draft, slack=draft.slack / 3)
        store_clip(undo, draft)
        quality = measured_quality(checker)
    return quality


def playback_warnings(armature: bpy.types.Object) -> list[str]:
    """Reasons why the active action would not be seen as it is."""
    data = armature.animation_data
    reasons = {
        "The armature is in Rest Position. Choose Pose Position": armature.data.pose_position == "REST",
        "An NLA strip is being tweaked. Leave tweak mode": data.use_tweak_mode,
        "An NLA track is starred. Clear its star": data.use_nla and any(track.is_solo for track in data.nla_tracks),
        "The rig blends its active action with its NLA tracks. Set Blending to Replace and Influence to 1": (
            data.action_blend_type != "REPLACE" or data.action_influence < 1
        ),
    }
    return [f"{reason} to see the clip." for reason, holds in reasons.items() if holds]


def _set_timing(undo: ExitStack, draft: Draft) -> None:
    """A loop's last key repeats its first, so the playback range stops one frame short of it."""
    scene, clip = bpy.context.scene, draft.local.clip
    change_frame_rate(undo, clip.fps)
    first, last = draft.span
    change(undo, scene, frame_end=max(first, last - 1) if clip.loop else max(last, scene.frame_end))
