"""Footfall's clips in the file: finding them, reading their records and playing them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.errors import FootfallError
from ..keys.fcurves import active_action, fcurves_of, set_action, slot_for, slot_players
from ..keys.layers import blends, is_clip, played_actions
from ..keys.records import FORMAT, KEY, details_of, is_readable, stamp_of, unnumbered
from ..state import change, keep_pose, outside_tweak_mode, revealed
from .belongings import belongings_of
from .clips import baked_for, is_renamed, used_actions
from .leftovers import at_rest, kept_scales, set_channels
from .shapes import keep_shapes, switch_shapes

# By session id: the clip or the layer that each object was last known to play, to tell the user's changes from ours.
noted_actions: dict[int, int] = {}


def own_clips(armature: bpy.types.Object) -> dict[str, bpy.types.Action]:
    """Return the rig's clips by the names asked for, oldest first. Clips that the user has polished count too.

    Of two with one name, the later bake counts. A clip whose action was renamed goes by its new name.
    """
    actions = [action for action in baked_for(armature) if "target" not in action[KEY]]
    originals = {action[KEY].get("serial") for action in actions if not is_renamed(action, armature)}
    return {
        action.name if is_renamed(action, armature) else action[KEY]["name"]: action
        for action in actions
        if not (
            is_renamed(action, armature) and action[KEY].get("serial") in originals
        )  # This is a duplicate that the user made.
    }


def passed_over(armature: bpy.types.Object) -> dict[bpy.types.Action, str]:
    """Baked actions that the user may take for the rig's clips, but that `own_clips` leaves out, and why."""
    own, mine, used = own_clips(armature), baked_for(armature), used_actions(armature)
    elsewhere = {action for obj in bpy.data.objects if obj.pose and obj != armature for action in used_actions(obj)}
    found = {}
    for action in dict.fromkeys([*mine, *used]):
        if stamp_of(action) is None or "target" in action[KEY] or action in own.values():
            continue
        if action not in mine:
            found[action] = "it was baked for another rig"
        elif action in used or action not in elsewhere:
            found[action] = (
                "it is a copy of a clip" if is_renamed(action, armature) else "a later bake has the same name"
            )
    return found


def clip_record(action: bpy.types.Action) -> dict[str, Any]:
    """Return what a game needs to know of a clip.

    `format`, `name`, `seconds`, `fps`, `loop`, `speed`, `direction`, `turn_rate`, `root_motion`, `first_frame`,
    `frames` (poses, so N + 1 for a loop of N), `contacts` ({leg: [[down, up]]} in seconds), `leg_length`,
    `placement` (4, 4), the armature's world matrix when it was baked, and `travel` (frames, 4, 4), the route as
    a move in world space from there.
    """
    if (stamp := stamp_of(action)) is not None and not is_readable(action):
        raise FootfallError(
            f"The action '{action.name}' was baked by a newer Footfall (format {stamp['format']}, and this one reads "
            f"{FORMAT}). Update Footfall, or delete the action and bake it again."
        )
    details = details_of(action)
    if "clip" not in details:
        raise FootfallError(f"The action '{action.name}' is not one of Footfall's clips. Bake a clip first.")
    record = {"format": action[KEY]["format"], "name": _clip_name(action), **details["clip"]}
    record["placement"] = np.array(record["placement"])
    record["travel"] = np.array(action[KEY]["travel"]).reshape(-1, 4, 4)
    return record


def companions(action: bpy.types.Action | None) -> dict[bpy.types.Object, bpy.types.Action]:
    """Return the actions that a clip has on the rig's target objects. It points to each, and that to its object."""
    if action and is_clip(action) and (tied := belongings_of(action)):
        return {obj: each for each in tied if (obj := target_of(each)) and obj.users_collection}
    pairs = details_of(action).get("companions", {}).items()  # Releases before 3.0 kept only names.
    found: Any = ((bpy.data.objects.get(obj), bpy.data.actions.get(name)) for obj, name in pairs)
    return {obj: companion for obj, companion in found if obj and companion}


def target_of(companion: bpy.types.Action) -> bpy.types.Object | None:
    """Return the object that one of a clip's other actions is for."""
    return next(iter(belongings_of(companion)), None) or bpy.data.objects.get(companion[KEY].get("target", ""))


def assign(obj: bpy.types.Object, action: bpy.types.Action | None) -> None:
    """Make an action the active one, with its slot and its target objects' actions, and no pose left over."""
    with outside_tweak_mode(obj):
        former = active_action(obj)
        if former and former != action and former.users == 1:
            former.use_fake_user = True  # Otherwise saving the file would drop it.
        _switch(obj, action)


def hand_back(
    obj: bpy.types.Object, former: bpy.types.Action | None, action: bpy.types.Action | None, spare: Collection[str] = ()
) -> None:
    """Clear away what `former` left on the rig and its targets, but for the `spare` paths, now that `action` plays."""
    note_action(obj)
    if former == action:
        return
    switch_shapes(former, action)
    coming = companions(action)
    for target, companion in companions(former).items():
        if target not in coming and active_action(target) == companion:
            dismiss(target)
    for target, companion in coming.items():
        assign(target, companion)
    if stamp_of(former) is not None:
        values = at_rest({fcurve.data_path for fcurve in fcurves_of(former)})
        if stamp_of(action) is None:
            values |= details_of(former).get("before", {})
        keyed = {(fcurve.data_path, fcurve.array_index) for fcurve in fcurves_of(action, obj)}
        whole = {path for path, value in values.items() if all((path, i) in keyed for i in range(len(value)))}
        set_channels(obj, {path: value for path, value in values.items() if path not in whole and path not in spare})


def dismiss(target: bpy.types.Object) -> None:
    """Give an object that plays a clip's action for a target the action that it had before."""
    _switch(target, bpy.data.actions.get(details_of(active_action(target)).get("displaced", "")))


@contextmanager
def playing(armature: bpy.types.Object, action: bpy.types.Action | None) -> Iterator[None]:
    """Within the block the rig, even a hidden one, plays this action alone. Its action and pose are restored after.

    The objects that the action's other slots are for, such as a sword or an IK target, play it too.
    """
    with ExitStack() as undo:
        partners = slot_players(action, armature) if action else {}
        objects = dict.fromkeys([armature, *companions(action), *companions(active_action(armature)), *partners])
        for obj in objects:
            keep_pose(undo, obj)
        for obj in objects:
            undo.enter_context(outside_tweak_mode(obj))
            keep_action(undo, obj)
        _keep_properties(undo, armature, action)
        keep_shapes(undo, action, active_action(armature))
        stale = {fcurve.data_path for each in played_actions(armature) for fcurve in fcurves_of(each, armature)}
        set_channels(armature, at_rest(stale) | kept_scales(armature))
        _switch(armature, action)
        set_action(armature, action, action and slot_for(armature, action))
        for partner, slot in partners.items():
            set_action(partner, action, slot)
        undo.enter_context(alone(list(objects)))
        note_action(armature)
        yield


@contextmanager
def alone(objects: list[bpy.types.Object]) -> Iterator[None]:
    """Within the block these objects are evaluated, and follow their active actions only."""
    with ExitStack() as undo:
        undo.enter_context(revealed(objects))
        for obj in objects:
            if obj.pose:
                change(undo, obj.data, pose_position="POSE")
            if data := obj.animation_data:
                change(undo, data, action_influence=1.0, action_blend_type="REPLACE")
                if data.nla_tracks:
                    change(undo, data, use_nla=False)
        yield


def keep_action(undo: ExitStack, obj: bpy.types.Object) -> None:
    """Note on `undo` how to give the object back its present action, or its lack of one."""
    undo.callback(note_action, obj)
    if not (data := obj.animation_data):
        undo.callback(obj.animation_data_clear)
        return
    if last := getattr(data, "last_slot_identifier", ""):
        undo.callback(setattr, data, "last_slot_identifier", last)
    if data.action:
        undo.callback(setattr, data.action, "use_fake_user", data.action.use_fake_user)
    undo.callback(set_action, obj, data.action, getattr(data, "action_slot", None))


def note_action(obj: bpy.types.Object) -> None:
    """Remember the active action if it is a clip or a layer, so that `watching` sees when the user picks another."""
    if (action := active_action(obj)) and (stamp_of(action) is not None or blends(obj.animation_data)):
        noted_actions[obj.session_uid] = action.session_uid
    else:
        noted_actions.pop(obj.session_uid, None)


def _switch(obj: bpy.types.Object, action: bpy.types.Action | None) -> None:
    former = active_action(obj)
    set_action(obj, action)
    hand_back(obj, former, action)


def _keep_properties(undo: ExitStack, obj: Any, action: bpy.types.Action | None) -> None:
    """Note on `undo` how to bring back the switches and influences that the action keys."""
    paths = {fcurve.data_path for fcurve in fcurves_of(action)}
    for path in paths - at_rest(paths).keys():
        try:
            value = obj.path_resolve(path)
        except ValueError:
            continue
        if not isinstance(value, bool | int | float):
            continue
        if path.endswith('"]'):
            owner, _, name = path[:-2].rpartition('["')
            holder = obj.path_resolve(owner) if owner else obj
            undo.callback(holder.__setitem__, bpy.utils.unescape_identifier(name), value)
        else:
            owner, _, name = path.rpartition(".")
            undo.callback(setattr, obj.path_resolve(owner) if owner else obj, name, value)


def is_version_of(action: bpy.types.Action, name: str) -> bool:
    """Return whether an action is a bake of the clip of this name, or a copy of one that Blender has numbered."""
    return (
        is_clip(action)
        and action[KEY].get("name") == name
        and unnumbered(action.name) == unnumbered(action[KEY]["action"])
    )


def _clip_name(action: bpy.types.Action) -> str:
    stamp = action[KEY]
    return stamp["name"] if unnumbered(action.name) == unnumbered(stamp.get("action", "")) else action.name
