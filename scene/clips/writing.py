"""Putting a prepared clip on its rig: writing it, and checking it there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import bpy
import numpy as np

from ...core.analysis.quality import Assessment, Quality
from ...core.work import Work
from ..controls.checking import Checker, UnevenScale
from ..controls.driving import Drive
from ..controls.verifying import Verdict, assess_on_rig, verify
from ..keys.tracks import Keying
from ..ownership.actions import alone, companions, playing
from ..rig.scale import is_uneven
from .draft import Draft
from .store import store_clip

_ADDED_SLIP = 0.6  # Percent of a leg length that fewer keys may add to slide or sink. It is too little to see. Tuned.
_TIGHTENINGS = 4  # Times that planted feet may get more keys. Each takes a check of the whole clip. Tuned.


def write_clip(
    undo: ExitStack, draft: Draft, drive: Drive | None, check: bool
) -> Work[tuple[bpy.types.Action, Verdict]]:
    """Without `check`, the rig is not evaluated and the clip's own quality stands."""
    reduces = draft.settings.reduce_keys
    uneven = is_uneven(draft.local.placement)
    verdict = Verdict(draft.local.clip.assessment, (UnevenScale("", draft.armature.name, ""),) * uneven)
    if not (check and (drive or reduces or uneven)):
        return (yield from store_clip(undo, draft)), verdict
    if original := draft.original:
        draft = replace(draft, original=original.on_whole_frames(draft.first_frame, len(draft.local.heads)))
    dense = replace(draft, settings=replace(draft.settings, reduce_keys=False))
    action = yield from store_clip(undo, dense if drive else draft)
    with _on_trial(draft, action):
        draft = replace(draft, layered=False)  # It is the active action for now.
        if uneven:  # No keys can mend that, so only measure it.
            found = yield from assess_on_rig(_checker(draft))
            # A bone that has stretched still meets the next, though it measures as torn from it, and as turned.
            planned = verdict.assessment
            faults = [fault for fault in found.faults if fault.figure not in ("tear", "flip")]
            faults += [fault for fault in planned.faults if fault.figure == "flip"]
            quality = replace(found.quality, flip=planned.quality.flip)
            verdict = replace(verdict, assessment=replace(found, quality=quality, faults=tuple(faults)))
        elif drive:

            def write(keying: Keying) -> Work[None]:
                nonlocal draft
                draft = replace(draft, keying=keying)
                yield from store_clip(undo, replace(draft, settings=dense.settings))

            verdict = yield from verify(drive, draft.first_frame, write)
        if drive and reduces:
            yield from store_clip(undo, draft)
        if reduces:
            verdict = replace(verdict, assessment=(yield from _keep_planted(undo, draft, verdict.quality)))
        if original:
            yield from store_clip(undo, replace(draft, original=original))
    return action, verdict


@contextmanager
def _on_trial(draft: Draft, action: bpy.types.Action) -> Iterator[None]:
    """Within the block the rig shows this action alone."""
    armature = draft.armature
    with ExitStack() as stack:
        stack.enter_context(playing(armature, action) if draft.layered else alone([armature, *companions(action)]))
        if draft.local.root_poses is None:
            stack.enter_context(draft.given.root_set_free())
        yield


def _checker(draft: Draft) -> Checker:
    """Return a checker of the legs and of every other bone that the clip moves."""
    clip = draft.local.clip
    legs = [clip.character.skeleton.index[name] for leg in clip.character.anatomy.legs for name in leg.bones]
    bones = np.union1d(np.flatnonzero(clip.turned | clip.shifted), legs).tolist()
    return Checker(draft.armature, draft.local, bones, draft.first_frame)


def _keep_planted(undo: ExitStack, draft: Draft, dense: Quality) -> Work[Assessment]:
    """Measure the reduced keys on the rig, and give the planted feet more of them until they stay put."""
    checker = _checker(draft)
    measured = yield from assess_on_rig(checker)
    for _ in range(_TIGHTENINGS):
        if max(measured.quality.slide, measured.quality.sink) <= max(dense.slide, dense.sink) + _ADDED_SLIP:
            break
        draft = replace(draft, slack=draft.slack / 3)
        yield from store_clip(undo, draft)
        measured = yield from assess_on_rig(checker)
    return measured
