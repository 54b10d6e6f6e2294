"""A clean copy and the rig that it was made from. The original's actions play on the original, and the copy follows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Matrix

from ..keys.fcurves import fcurves_of
from ..keys.records import bone_of, stamp_of
from ..state import keep_pose
from .clips import baked_for, used_actions

_KEY = "footfall_copy_of"


def note_original(copy: Any, original: Object, actions: list[Action], carrier: str | None) -> None:
    """`actions` are the original's, and `carrier` is its bone that the copy's root stands for."""
    copy[_KEY] = {
        "rig": original,
        "actions": {str(place): action for place, action in enumerate(actions)},
        "carrier": carrier or "",
        "placement": np.array(original.matrix_world).ravel().tolist(),
    }


def original_of(armature: Any) -> Object | None:
    return armature[_KEY].get("rig") if _KEY in armature else None


def player_of(armature: Any, action: Action) -> Object:
    """Return the rig that an action was made for: this one, or the one that it is a clean copy of."""
    if (original := original_of(armature)) is None or (stamp_of(action) is not None and action in baked_for(armature)):
        return armature
    keyed = {bone_of(curve.data_path) for curve in fcurves_of(action, original)} - {""}
    is_theirs = action in (*armature[_KEY]["actions"].values(), *used_actions(original))
    return original if is_theirs or not keyed <= set(armature.data.bones.keys()) else armature


@contextmanager
def following_original(copy: Any) -> Iterator[None]:
    """Within the block each bone of a clean copy is where the original's is. The copy must play no action."""
    original, record = copy[_KEY]["rig"], copy[_KEY]
    with ExitStack() as undo:
        keep_pose(undo, copy)
        bpy.context.view_layer.update()
        # The original may have been moved since, or ride on something.
        start = Matrix(np.reshape(record["placement"], (4, 4)).tolist())
        if not any(not bone_of(each.data_path) for each in fcurves_of(original.animation_data.action, original)):
            copy.matrix_world = original.matrix_world @ start.inverted_safe()
        else:
            copy.matrix_world = Matrix()

        def constrain(bone: Any, kind: str) -> Any:
            undo.callback(bone.constraints.remove, constraint := bone.constraints.new(kind))
            return constraint

        for bone in copy.pose.bones:
            if bone.parent and bone.name in original.pose.bones:
                for each in (constrain(bone, "COPY_LOCATION"), constrain(bone, "COPY_ROTATION")):
                    each.target, each.subtarget = original, bone.name
            elif not bone.parent and record["carrier"] in original.pose.bones:
                # The root has other axes, so it takes the bone's move from rest.
                target = constrain(bone, "ARMATURE").targets.new()
                target.target, target.subtarget = original, record["carrier"]
        yield
