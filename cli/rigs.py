"""Finding the rig in a loaded file, and correcting its anatomy from flags."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from .. import api
from ..api.examples import actions_for, find_action
from ..api.herds import leader_of
from ..api.rigs import prominence, read_skeleton
from ..core.errors import FootfallError
from ..core.rig.anatomy.detect import NoLegsError
from ..core.rig.anatomy.doubts import doubt_numbered
from ..core.rig.anatomy.model import Anatomy
from ..core.rig.anatomy.reading import read_parts
from ..core.settings.names import listed
from ..core.settings.reading import json_file
from .console import Console


def chosen_rig(arguments: Namespace, console: Console) -> Object:
    """The armature that the flags ask for, with their corrections stored on it."""
    armatures = [each for each in bpy.context.scene.objects if each.type == "ARMATURE"]
    if not armatures:
        raise FootfallError("The file's scene has no armature. Give a rigged file; `footfall creature` writes one.")
    if arguments.armature is not None:
        armature = named(arguments.armature, armatures, "armature")
    elif len(armatures) == 1:
        armature = armatures[0]
    else:
        ranked = sorted(
            [each for each in armatures if leader_of(each) == each] or armatures, key=prominence, reverse=True
        )
        armature = next(filter(has_legs, ranked), ranked[0])
        console.note(f"Using '{armature.name}' of {len(armatures)} armatures. --armature picks another.")
    _correct(armature, arguments)
    return armature


def chosen_clip(armature: Object, name: str | None) -> Action:
    """Return the clip that --clip names, or without it the only one."""
    if name is not None:
        return find_action(armature, name)
    actions = actions_for(armature)
    if not actions:
        raise FootfallError(f"'{armature.name}' has no clips. Give a file with an animated rig.")
    if len(actions) > 1:
        names = listed(action.name for action in actions)
        raise FootfallError(f"'{armature.name}' has {len(actions)} clips. Choose one with --clip: {names}.")
    return actions[0]


def named(name: str, candidates: Iterable[Any], kind: str) -> Any:
    """The first candidate of this name."""
    names = []
    for candidate in candidates:
        if candidate.name == name:
            return candidate
        names.append(candidate.name)
    raise FootfallError(f"The file has no {kind} named '{name}'. It has: {listed(names, like=name)}.")


def has_legs(armature: Object) -> bool:
    try:
        return bool(api.anatomy_of(armature).legs)
    except NoLegsError:
        return False


def _correct(armature: Object, arguments: Namespace) -> None:
    if arguments.current_pose:
        api.use_current_pose(armature)
    if arguments.anatomy:
        _store_file(armature, arguments.anatomy)
    # Doubts and legs are numbered again after each change, so they are held by what they are about.
    doubts = [doubt_numbered(api.anatomy_of(armature), number) for number in arguments.other_reading]
    for doubt in doubts:
        if doubt in (left := api.anatomy_of(armature).doubts):
            api.take_other_reading(armature, left.index(doubt) + 1)
    if arguments.forward and has_legs(armature):
        api.face(armature, arguments.forward)
    for name in arguments.flip_knee:
        api.flip_knee(armature, name)
    doomed = [named(name, api.anatomy_of(armature).legs, "leg").bones for name in arguments.remove_leg]
    for bones in arguments.add_leg:
        api.add_leg(armature, [bone.strip() for bone in bones.split(",")])
    for bone in arguments.add_foot:
        api.add_leg_of(armature, bone)
    for bones in doomed:
        for leg in api.anatomy_of(armature).legs:
            if leg.bones == bones:
                api.remove_leg(armature, leg.name)


def _store_file(armature: Object, path: Path) -> None:
    """Keys that the file leaves out keep their detected values."""
    detected = has_legs(armature)
    with json_file(path, "anatomy") as document:
        parts = read_parts(document, read_skeleton(armature).index, whole=not detected)
        anatomy = replace(api.anatomy_of(armature), notes=(), doubts=(), **parts) if detected else Anatomy(**parts)
        api.store_anatomy(armature, anatomy)
