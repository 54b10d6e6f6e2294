"""The record that is stored on a clip's actions."""

from __future__ import annotations

import json
import math
from typing import Any

import bpy

from ...core.settings.sets import neighbours
from ..keys.markers import contact_markers
from ..keys.motion import is_moved_from_outside
from ..keys.records import FORMAT, bone_numbers, bones_digest, rest_points
from ..ownership.blocking import blocking_print
from ..recent import held
from ..rig.scale import root_scales
from ..shot.played_poses import route_record
from ..stored_settings import RIG_ID, read_text
from .draft import Draft


def rig_details(draft: Draft, companions: dict[bpy.types.Object, bpy.types.Action]) -> dict[str, Any]:
    """Return the details of the rig's own action. `companions` are the actions of its target objects."""
    armature, tracks = draft.armature, draft.keying.tracks
    details: dict[str, Any] = {
        "clip": _describe(draft),
        "companions": {obj.name: each.name for obj, each in companions.items()},
        "inputs": draft.inputs,
        "fit": _fit(draft),
        "carried": draft.given.paths,
        "legs": sorted({each.bone for each in tracks if each.leg is not None and each.obj == armature}),
    }
    if original := draft.original:
        markers = [*contact_markers(details["clip"]), *original.markers]
        details |= {"copied": original.paths, "carried": original.paths, "markers": markers}
    if draft.local.object_motion is None and draft.local.root_poses is None:
        moved = held(("moved", armature.session_uid), lambda: is_moved_from_outside(armature))
        details["rides"] = bool(draft.given.root) or moved
    if draft.sketched:
        details["sketched"] = True
    if draft.followed:
        details["followed"] = blocking_print(draft.followed, draft.first_frame)
    return details


def target_details(draft: Draft) -> dict[str, Any]:
    """Return the details of a target object's action."""
    clip = draft.local.clip
    return {"timing": {"loop": bool(clip.loop), "root_motion": bool(clip.root_motion)}}


def identity(draft: Draft, obj: bpy.types.Object, details: dict[str, Any]) -> dict[str, Any]:
    """Return the part of a stamp that says what an action is for."""
    return {
        "format": FORMAT,
        "name": draft.settings.name,
        "rig": draft.armature.name,
        "rig_id": read_text(draft.armature, RIG_ID),
        "bones": bones_digest(draft.armature),
        "details": json.dumps(details),
        **(_arrays(draft, details["fit"]["bones"]) if obj == draft.armature else {"target": obj.name}),
    }


def _fit(draft: Draft) -> dict[str, Any]:
    """Return what the keys assume of the rig, for `stale_warnings`."""
    armature, scales = draft.armature, root_scales(draft.armature)
    modes = {track.bone: track.mode for track in draft.keying.tracks if track.obj == armature}
    return {
        "bones": sorted({*modes, *draft.local.bearing}),
        "modes": {bone: mode for bone, mode in modes.items() if len(mode) == 3},
        "leg_length": float(draft.local.leg_length),
        "root_scale": math.prod(scales.values()),
        "scaled": list(scales),
    }


def _arrays(draft: Draft, bones: list[str]) -> dict[str, Any]:
    armature, clip = draft.armature, draft.local.clip
    rests = held(("rests", armature.session_uid, *bones), lambda: rest_points(armature)[bone_numbers(armature, bones)])
    route = route_record(clip.plan) if clip.plan.trace else {}
    return {"travel": clip.travel.astype(float).reshape(-1), "rests": rests.reshape(-1), **route}


def _joins(draft: Draft) -> tuple[str, str] | None:
    """Return the clips that a one-shot begins and ends on. A start or a stop knows them only from its set."""
    settings = draft.settings
    is_named = settings.motion in ("turn", "jump") or bool(settings.from_clip and settings.to_clip)
    return neighbours(vars(settings)) if is_named else None


def _describe(draft: Draft) -> dict[str, Any]:
    clip = draft.local.clip
    return {
        "seconds": float(clip.seconds),
        "fps": float(clip.fps),
        "loop": bool(clip.loop),
        "speed": float(clip.speed),
        "direction": float(clip.direction),
        "turn_rate": float(clip.turn_rate),
        "root_motion": bool(clip.root_motion),
        "first_frame": draft.first_frame,
        "frames": len(clip.heads),
        "contacts": {leg: [[float(down), float(up)] for down, up in spans] for leg, spans in clip.contacts.items()},
        "footsteps": clip.landings,
        "joins": _joins(draft),
        "spans": [(first / clip.fps, last / clip.fps, mark) for first, last, mark in clip.plan.spans],
        "gait": clip.plan.usual_gait or clip.plan.cycle.gait.name,
        "leg_length": float(clip.character.leg_length),
        "placement": draft.local.placement.tolist(),
    }
