"""Writing a clip's shape keys, as an action for each mesh."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

import bpy
from bpy.types import Action, Object

from ..keys.fcurves import Curve, fcurves_of, fingerprint, read_curve, write_curves
from ..ownership.shapes import keep_shapes, switch_shapes
from ..rig.shape_keys import SHAPES, keys_of, shape_actions, shape_targets
from ..state import change


def store_shapes(undo: ExitStack, armature: Object, clip: Action, curves: Sequence[Curve]) -> None:
    """Make these the clip's shape keys, and play them. An action that the user has edited is left to them."""
    if not (curves or shape_actions(clip)):
        return
    earlier, targets = shape_actions(clip), shape_targets(armature)
    keep_shapes(undo, clip)
    switch_shapes(clip, None)
    by_mesh: dict[Object, list[Curve]] = {}
    for curve in curves:
        if (mesh := targets.get((curve.path, curve.component))) and not keys_of(mesh).library:
            by_mesh.setdefault(mesh, []).append(curve._replace(component=0, group=""))
    actions = [_write(undo, clip, mesh, own, earlier.get(mesh)) for mesh, own in by_mesh.items()]
    undo.callback(_tie, clip, list(earlier.values()))
    _tie(clip, actions)
    for action in earlier.values():
        if action not in actions and _unedited(action) is None:
            change(undo, action, use_fake_user=True)
    keep_shapes(undo, clip)
    switch_shapes(None, clip)


def _write(undo: ExitStack, clip: Action, mesh: Object, curves: list[Curve], action: Action | None) -> Action:
    owner = keys_of(mesh).name
    if action and action.users == 1 and (old := _unedited(action)) is not None:
        undo.callback(write_curves, action, owner, old, "KEY")
        undo.callback(action[SHAPES].update, {"keys": action[SHAPES]["keys"]})
    else:
        action = bpy.data.actions.new(f"{clip.name} {mesh.name}")
        undo.callback(bpy.data.actions.remove, action)
        action[SHAPES] = {"mesh": mesh}
    write_curves(action, owner, curves, "KEY")
    action[SHAPES]["keys"] = fingerprint(curves)
    return action


def _unedited(action: Action) -> list[Curve] | None:
    """Return its curves, if they are as they were written."""
    read = [read_curve(each) for each in fcurves_of(action)]
    curves = [each for each in read if each]
    return curves if len(curves) == len(read) and fingerprint(curves) == action[SHAPES].get("keys") else None


def _tie(clip: Action, actions: list[Action]) -> None:
    clip[SHAPES] = {str(place): action for place, action in enumerate(actions)}
    if not actions:
        del clip[SHAPES]
