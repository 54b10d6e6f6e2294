"""All of a bake that changes nothing: from a request to a clip that is ready to be written."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Object

from ...core.clip import Clip
from ...core.pipeline import animate
from ...core.settings.limits import check_size
from ...core.work import Work, with_progress
from ...scene.clips.draft import Draft, Fallback, Prepared
from ...scene.clips.stale import input_prints
from ...scene.examples.keying import keyed, limb_bones
from ...scene.keys.motion import is_keyed_to_travel
from ...scene.keys.tracks import can_repeat
from ...scene.ownership.given_motion import Moving
from ...scene.rig.herds import herd_of
from ...scene.rig.scale import scale_warnings
from ...scene.state import on_frame, outside_edit_mode, outside_tweak_mode
from ...scene.terrain.moving import upright_frame
from ..examples.files import files_left_out
from ..examples.learning import names_example
from ..shot.routes import path_warnings
from .crowds import SharedRoutes, among_the_others, has_company
from .polished import polish_for
from .request import Request, read_request
from .staging import Staged, planning, staging

# The share of a bake's progress bar that is full after each stage. All are tuned.
_READ = 0.15  # The rig and the settings are read.
_STAGED = 0.3  # The terrain is read.
_PLANNED = 0.5  # The footsteps are planned.
_POSED = 0.8  # The body is posed.
PREPARED = 0.9  # The controls are solved, and only writing is left.


def preparing(
    armature: Object,
    sizes: list[int] | None = None,
    staged: Staged | None = None,
    /,
    *,
    keep_loop: bool = False,
    sketched: bool = False,
    **keywords: Any,
) -> Generator[float, None, Prepared]:
    """`prepare` in steps. The clip's number of bone poses joins `sizes` once it is planned, before it is posed.

    A `sketched` clip is not measured. A crowd has `staged` its members already.
    """
    # The bakes of a crowd take turns after planning, so the scene must be on its own frame again by then.
    upright = yield from with_progress(upright_frame(armature), 0, _READ)
    with on_frame(upright):
        if staged is None:
            request = read_request(armature, **keywords)
            yield _READ
            staged = yield from with_progress(_staging_alone(request, keep_loop), _READ, _STAGED)
        plan = staged.plan or (yield from with_progress(planning(staged), _STAGED, _PLANNED))
        polish = polish_for(staged.given, staged.request.character, staged.settings.name, plan, staged.spared)
        plan = replace(plan, polish=polish)
    planned, character = replace(staged, plan=plan), staged.request.character
    check_size(len(character.legs), len(character.skeleton.names), len(plan.kept) - 1)
    if sizes is not None:
        sizes.append(len(character.skeleton.names) * (len(plan.trajectory.position) - 1))
    yield _PLANNED
    clip = yield from with_progress(animate(planned.style, plan, planned.other, not sketched), _PLANNED, _POSED)
    yield _POSED
    with on_frame(upright):
        prepared = yield from with_progress(_prepared(planned.request, planned, clip), _POSED, PREPARED)
    yield PREPARED
    return prepared


def _staging_alone(request: Request, keep_loop: bool) -> Work[Staged]:
    if not has_company(request.armature):
        return (yield from staging(request, keep_loop))
    staged = yield from staging(request, keep_loop, SharedRoutes(herd_of(request.armature)))
    return (yield from among_the_others(staged)) if staged.route else staged


def _prepared(request: Request, planned: Staged, clip: Clip) -> Work[Prepared]:
    armature, character, given, objects = request.armature, request.character, planned.given, planned.objects
    first = bpy.context.scene.frame_start if clip.plan.first_frame is None else clip.plan.first_frame
    frames, placement = range(first, first + len(clip.heads)), request.placement
    with outside_edit_mode(armature), outside_tweak_mode(armature):
        moving = (yield from given.under_route(frames, objects["path"] == armature)) if objects else Moving()
        local, drive, keying = yield from keyed(given, clip, placement, moving)
        warnings = [*planned.notes, *clip.notes, *keying.warnings, *scale_warnings(armature, character.anatomy.root)]
        warnings += path_warnings(given, clip, frames, objects["path"]) if objects else []
        warnings += _travel_not_followed(request, planned, moving)
    warnings += _settings_not_used(request, planned, clip)
    yield
    inputs = planned.inputs or (input_prints(given, objects | request.direction.inputs()) if objects else {})
    keeps_marks = not planned.guide or bool(getattr(planned.guide, "marks", None))  # In a herd, only the foremost does.
    path = objects["path"] if objects and keeps_marks else None
    draft = Draft(armature, local, planned.settings, first, keying, given, inputs, spared=planned.spared, path=path)

    def with_own_limbs() -> Work[Prepared]:
        with outside_edit_mode(armature), outside_tweak_mode(armature):
            other = yield from keyed(given, clip, placement, moving, limb_bones(character))
        note = "Footfall cannot drive this rig's arms, wings or tail, so they play the example's own keys."
        return Prepared(replace(draft, local=other.local, keying=other.keying), other.drive, (*warnings, note))

    fallback = None if clip.channels is None else Fallback(limb_bones(character), with_own_limbs)
    return Prepared(draft, drive, tuple(warnings), fallback)


def _travel_not_followed(request: Request, planned: Staged, moving: Moving) -> list[str]:
    armature, leg_length = request.armature, request.character.leg_length
    if moving.placement is None and is_keyed_to_travel(armature, leg_length):
        return [
            f"The action that was playing moves '{armature.name}' itself, and this clip does not. "
            "To walk along that motion, play that action again and choose the armature as the path."
        ]
    loops_unasked = not planned.objects and "path" not in request.keywords and request.wants_loop
    if loops_unasked and planned.given.travels(leg_length):
        return [
            f"A parent or a constraint moves '{armature.name}', and this clip's feet do not follow that motion. "
            "To walk along that motion, choose the armature as the path."
        ]
    return []


def _settings_not_used(request: Request, planned: Staged, clip: Clip) -> list[str]:
    settings, keywords, warnings = planned.settings, request.keywords, []
    if not planned.objects and keywords.get("stepping") and settings.stepping == "reactive":
        warnings.append("Reactive stepping needs a path or a terrain, so this clip uses the gait's regular steps.")
    if names_example(keywords) and not request.choice:
        warnings.append(f"The style is {settings.style.title()}, so the example is not used.")
    warnings += files_left_out(request.choice)
    timeless = not planned.objects and settings.motion != "idle"
    warnings += request.direction.warnings(request.armature, request.character, timeless)
    if settings.repeat and not can_repeat(clip):
        warnings.append("Only a loop that goes straight or stays in place can repeat, so this clip plays once.")
    return warnings
