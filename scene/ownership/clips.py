"""Which actions are a rig's.

A rig gets an id at its first bake, and each of its clips holds that id, so names do not matter. A pointer would
do the same, but would keep a deleted rig in the file and bring the rig along with an appended action.
"""

from __future__ import annotations

import uuid
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ..keys.fcurves import fcurves_of
from ..keys.records import KEY, bone_of, bones_digest, is_readable, stamp_of, unnumbered
from ..stored_settings import RIG_ID, properties_declared, read_text, write_text
from .belongings import belongings_of

_MOSTLY = 0.9  # Share of a clip's bones that a rig must have to be its owner. A few may have been renamed. Tuned.

# A duplicate has the id of its original. By id: the session id of the object that is known to be the original.
_originals: dict[str, int] = {}


def baked_for(armature: Object) -> list[Action]:
    """Return every action that was baked for this rig or its targets, oldest first."""
    stamps = [(action, stamp) for action in bpy.data.actions if (stamp := stamp_of(action)) is not None]
    if not stamps:
        return []
    holders, digest, tied = _holders(), bones_digest(armature), cache(belongings_of)

    @cache
    def owner(rig_id: str, name: str, bones: int, rivals: tuple[Object, ...]) -> Object | None:
        if rivals:
            return _original(rig_id, name, list(rivals))
        return _owner_by_name(name, bones)

    found = []
    for action, stamp in stamps:
        rig_id, bones = stamp.get("rig_id", ""), stamp.get("bones", 0)
        rivals = _rivals(action, holders.get(rig_id, []), tied)
        if owner(rig_id, stamp.get("rig", ""), bones, rivals) == armature and (
            rig_id in holders or bones == digest or "target" in stamp or _fits(action, armature)
        ):
            found.append(action)
    return sorted(found, key=lambda action: action[KEY].get("serial", 0))


def claim(undo: ExitStack, armature: Object) -> None:
    """Give the rig an id of its own, and write that and its present name on its clips."""
    actions, rig_id = baked_for(armature), read_text(armature, RIG_ID)
    # A rig that was appended twice has its own clips under the id that the other has too.
    theirs = (each for each in bpy.data.actions if each not in actions and stamp_of(each) is not None)
    shared = len(_holders().get(rig_id, ())) > 1 and any(each[KEY].get("rig_id") == rig_id for each in theirs)
    if shared or not any(rig_id and action[KEY].get("rig_id") == rig_id for action in actions):
        undo.callback(write_text, armature, RIG_ID, rig_id)
        write_text(armature, RIG_ID, rig_id := uuid.uuid4().hex)
    _originals[rig_id] = armature.session_uid
    for action in actions:
        before = action[KEY].get("rig_id", ""), action[KEY].get("rig", "")
        if before != (rig_id, armature.name):
            undo.callback(_sign, action, *before)
            _sign(action, rig_id, armature.name)
        if not is_renamed(action, armature) and is_readable(action) and not action.library:
            action[KEY]["action"] = action.name


def is_renamed(action: Action, armature: Object) -> bool:
    """Return whether the user gave a baked action its name. Blender numbers an appended one whose name is taken."""
    written = action[KEY].get("action", "")
    numbered = unnumbered(action.name) == unnumbered(written) and action in belongings_of(armature)
    return action.name != written and not numbered


def note_originals() -> None:
    """After loading: remember each id's rig, before the user duplicates or renames it."""
    _originals.clear()
    holders = _holders()
    for stamp in map(stamp_of, bpy.data.actions):
        if stamp is not None and (rig_id := stamp.get("rig_id")) in holders:
            _originals[rig_id] = _original(rig_id, stamp.get("rig", ""), holders[rig_id]).session_uid


def save_names() -> None:
    """Before saving: in a file, only the name tells a rig from its duplicates."""
    holders, tied = _holders(), cache(belongings_of)
    for action in bpy.data.actions:
        if (stamp := stamp_of(action)) is not None and (rig_id := stamp.get("rig_id")) in holders:
            _sign(
                action,
                rig_id,
                _original(rig_id, stamp.get("rig", ""), list(_rivals(action, holders[rig_id], tied))).name,
            )


def used_actions(obj: Object) -> list[Action]:
    """Return the active action and those of the strips, muted or not."""
    data = obj.animation_data
    actions = [data.action, *(strip.action for track in data.nla_tracks for strip in track.strips)] if data else []
    return [action for action in actions if action]


def _sign(action: Action, rig_id: str, name: str) -> None:
    if is_readable(action) and not action.library:
        action[KEY]["rig_id"], action[KEY]["rig"] = rig_id, name


def _rigs() -> list[Object]:
    """Local ones first: a library override has the name of the object that it stands for."""
    return sorted((obj for obj in bpy.data.objects if obj.type == "ARMATURE"), key=lambda obj: bool(obj.library))


def _holders() -> dict[str, list[Object]]:
    found: dict[str, list[Object]] = {}
    with properties_declared():
        for rig in _rigs():
            if rig_id := getattr(rig, RIG_ID):
                found.setdefault(rig_id, []).append(rig)
    return found


def _rivals(action: Action, holders: list[Object], tied: Callable[[Object], list[Any]]) -> tuple[Object, ...]:
    """Return those of the rigs with a clip's id that point to it, or else all of them."""
    return (
        tuple(holders) if len(holders) < 2 else tuple(rig for rig in holders if action in tied(rig)) or tuple(holders)
    )


def _original(rig_id: str, name: str, holders: list[Object]) -> Object:
    def claim_of(rig: Object) -> tuple[bool, ...]:
        return not rig.library, rig.session_uid == _originals.get(rig_id), rig.name == name

    # Looking up a rig's collections is slow, and a crowd may share one id.
    ranked = sorted(holders, key=claim_of, reverse=True)
    in_use = (rig for rig in ranked if bool(rig.library) == bool(ranked[0].library) and rig.users_collection)
    return ranked[0] if len(ranked) == 1 else next(in_use, ranked[0])


def _owner_by_name(name: str, bones: int) -> Object | None:
    """For a clip whose id no rig has: from the first release, appended, or of a rig that was imported again."""
    rigs = _rigs()
    named = next((rig for rig in rigs if rig.name == name), None)
    if named and named.animation_data and not read_text(named, RIG_ID):
        return named

    def plays_one(rig: Object) -> bool:
        stamps: Any = filter(None, map(stamp_of, used_actions(rig)))
        return any(stamp.get("rig") == name for stamp in stamps)

    renamed = (rig for rig in rigs if not read_text(rig, RIG_ID) and plays_one(rig) and bones_digest(rig) == bones)
    return next(renamed, named)


def _fits(action: Action, armature: Object) -> bool:
    """Tells a rig that gained or lost a bone from another creature that took its name."""
    names = [name for fcurve in fcurves_of(action) if (name := bone_of(fcurve.data_path))]
    return action in used_actions(armature) or (
        bool(names) and bool(np.mean([name in armature.data.bones for name in names]) >= _MOSTLY)
    )
