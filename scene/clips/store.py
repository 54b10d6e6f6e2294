"""Writing a clip into the file as actions, in a way that can be undone."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy

from ...core.errors import FootfallError
from ...core.work import Work
from ..controls.space import outside_root_scale
from ..keys.fcurves import (
    Curve,
    SavedCurve,
    active_action,
    fcurves_of,
    save_fcurve,
    set_action,
    slot_name,
)
from ..keys.layers import played_actions
from ..keys.markers import Marker, contact_markers
from ..keys.paths import keyed_paths
from ..keys.prints import keys_print, route_print
from ..keys.records import KEY, details_of, stamp_of
from ..keys.tracks import channel_curves, curves_of
from ..ownership.actions import assign, companions, dismiss, keep_action, target_of
from ..ownership.belongings import belongings_of, tie
from ..ownership.blocking import note_followed
from ..ownership.clips import baked_for
from ..ownership.leftovers import at_rest, hand_pose, holds, kept_scales, root_paths, set_channels
from ..ownership.polish import follow_bake, hand_over_layers, is_put_away
from ..ownership.shapes import keep_shapes
from ..ownership.strips import refit_strips
from ..rig.shape_keys import is_shape
from ..state import AT_REST, change, keep_pose
from .contents import Contents, fill, replaceable
from .describing import identity, rig_details, target_details
from .draft import Draft
from .shapes import store_shapes


class _Place(NamedTuple):
    """Where one object's part of a clip goes."""

    obj: bpy.types.Object
    former: bpy.types.Action | None  # its active action before the bake
    layered: bool  # whether the clip plays in a strip, so that `former` stays active
    source: bpy.types.Action | None  # what played where the clip will
    carried: list[SavedCurve]  # the user's keys that go on into the clip
    versions: list[bpy.types.Action]  # earlier bakes of this clip
    action: bpy.types.Action | None  # the one of them that is written over
    old: Contents | None  # what that one holds
    their_markers: list[Marker]  # the markers that the user added to it


def store_clip(undo: ExitStack, draft: Draft) -> Work[bpy.types.Action]:
    """Write the clip and, unless it is layered, make it active. The objects must be outside NLA tweak mode.

    All of its actions are written in one step, so that a rig is never drawn with a part of a clip.
    """
    armature = draft.armature
    curves = yield from _curves(draft)
    yield
    earlier = baked_for(armature)
    targets = dict.fromkeys([*curves, *(obj for obj, _ in draft.keying.bearing)])
    targets.pop(armature, None)
    served = companions(active_action(armature))
    others = {
        obj: _store(undo, draft, obj, curves.get(obj, []), earlier, target_details(draft), [obj]) for obj in targets
    }
    details = rig_details(draft, others)
    own = [curve for curve in curves.get(armature, []) if not is_shape(curve.path)]
    keep_shapes(undo, active_action(armature))
    action = _store(undo, draft, armature, own, earlier, details, list(others.values()))
    store_shapes(undo, armature, action, [curve for curve in curves.get(armature, []) if is_shape(curve.path)])
    note_followed(undo, action, draft.followed)
    for target, companion in served.items():
        if target not in targets and active_action(target) == companion:
            keep_pose(undo, target)
            keep_action(undo, target)
            dismiss(target)
    yield
    return action


def _curves(draft: Draft) -> Work[dict[bpy.types.Object, list[Curve]]]:
    armature, clip, first = draft.armature, draft.local.clip, draft.first_frame
    tracks = outside_root_scale(armature, draft.keying.tracks)
    curves = yield from curves_of(tracks, clip, draft.settings, first, draft.slack)
    if clip.channels:
        curves.setdefault(armature, []).extend(channel_curves(clip.channels, clip, draft.settings, first))
    if original := draft.original:
        curves = {obj: [original.timed(curve, first) for curve in own] for obj, own in curves.items()}
    return curves


def _store(
    undo: ExitStack,
    draft: Draft,
    obj: bpy.types.Object,
    curves: list[Curve],
    earlier: list[bpy.types.Action],
    details: dict[str, Any],
    belongings: Sequence[bpy.types.ID],
) -> bpy.types.Action:
    """Write one object's action and assign it. It points to its `belongings`: see `companions`."""
    place = _place_of(draft, obj, earlier)
    keep_pose(undo, obj)
    left, copied = _paths_played(place), set(details.get("copied", ()))
    held, before = _holds(draft, place, earlier, {curve.path for curve in curves} | copied)
    curves = curves + held
    keyed = {curve.path for curve in curves} | copied
    details = details | {"before": {path: value for path, value in before.items() if path in keyed}}
    if obj != draft.armature:
        details["displaced"] = details_of(place.source).get("displaced", place.former.name if place.former else "")

    action, serial = _action_for(undo, draft, place, earlier)
    was_loop = action.use_cyclic
    undo.callback(tie, action, belongings_of(action))
    tie(action, belongings)
    change(undo, action, use_fake_user=True, use_frame_range=True, use_cyclic=draft.local.clip.loop)
    markers = (details.get("markers") or contact_markers(details["clip"])) if obj == draft.armature else []
    stamp = identity(draft, obj, details) | {"action": action.name, "serial": serial}
    stamp |= {"keys": keys_print(curves, markers), "route": route_print(place.carried)}
    contents = Contents(curves, place.carried, [*markers, *place.their_markers], draft.span, stamp)
    fill(action, slot_name(obj), contents, place.old)
    _refit_layers(undo, draft, place, action, was_loop)
    if not place.layered:
        _activate(undo, place, action)
    set_channels(obj, {path: before.get(path, rest) for path, rest in at_rest(left - keyed).items()})
    return action


def _place_of(draft: Draft, obj: bpy.types.Object, earlier: list[bpy.types.Action]) -> _Place:
    name, is_rig, former = draft.settings.name, obj == draft.armature, active_action(obj)
    versions = [
        each
        for each in earlier
        if each[KEY].get("name") == name
        and ("target" not in each[KEY] if is_rig else "target" in each[KEY] and target_of(each) == obj)
    ]
    in_strips = [each for each in played_actions(obj) if each in versions and each != former]
    layered = draft.layered if is_rig else bool(in_strips) and stamp_of(former) is None
    source = next(reversed(in_strips), None) if layered else former
    carried = [save_fcurve(each) for each in fcurves_of(source, obj) if is_rig and draft.carries(each.data_path)]
    carried = draft.original.curves if draft.original and is_rig else carried
    action, old, their_markers = replaceable(draft, obj, versions, carried)
    if is_rig and draft.only_over not in (None, action):
        raise FootfallError(
            f"You have edited '{name}', or another rig plays it, so the live preview does not change it. "
            "Bake makes a new clip."
        )
    return _Place(obj, former, layered, source, carried, versions, action, old, their_markers)


def _paths_played(place: _Place) -> set[str]:
    """Return the paths of the keys that the clip takes over from."""
    if place.layered or place.former == place.action:
        return {curve.path for curve in place.old.curves} if place.old else set()
    return {fcurve.data_path for fcurve in fcurves_of(place.former, place.obj)}


def _holds(
    draft: Draft, place: _Place, earlier: list[bpy.types.Action], keyed: set[str]
) -> tuple[list[Curve], dict[str, Any]]:
    """Return curves that hold still what other actions or the user's hand may move, and the values before the bake."""
    obj = place.obj
    sized = kept_scales(obj)
    before = hand_pose(obj) | sized
    if obj != draft.armature:
        before = {name: list(getattr(obj, name)) for name in AT_REST} | before
    foreign = [other for other in bpy.data.actions if other in earlier or stamp_of(other) is None]
    unsteady = keyed_paths(other for other in foreign if other != place.action) | (before.keys() - sized.keys())
    unsteady |= root_paths(obj, draft.keying)
    return holds(obj, draft.keying, unsteady - keyed, before, draft.first_frame), before


def _action_for(
    undo: ExitStack, draft: Draft, place: _Place, earlier: list[bpy.types.Action]
) -> tuple[bpy.types.Action, int]:
    """Return the action to write into, which may be new, and its number among the rig's bakes."""
    if place.action is not None and place.old is not None:
        undo.callback(fill, place.action, slot_name(place.obj), place.old)
        return place.action, place.action[KEY]["serial"]
    name = draft.settings.name
    action = bpy.data.actions.new(name if place.obj == draft.armature else f"{name} {place.obj.name}")
    undo.callback(bpy.data.actions.remove, action)
    return action, 1 + max((other[KEY].get("serial", 0) for other in earlier), default=0)


def _refit_layers(undo: ExitStack, draft: Draft, place: _Place, action: bpy.types.Action, was_loop: bool) -> None:
    """Make the strips and the polish of the clip's last version suit the new one."""
    obj, is_rig = place.obj, place.obj == draft.armature
    if place.old:
        refit_strips(undo, obj, action, place.old.span, was_loop)
        if is_rig and was_loop:
            follow_bake(undo, obj, action, place.old.span)
    elif is_rig and place.versions and (last := place.versions[-1]) not in draft.spared and is_put_away(obj, last):
        hand_over_layers(undo, obj, last, action)
        refit_strips(undo, obj, action, last.frame_range[:], last.use_cyclic)


def _activate(undo: ExitStack, place: _Place, action: bpy.types.Action) -> None:
    if place.former != action:
        keep_action(undo, place.obj)
        for other in companions(place.former):
            keep_action(undo, other)
        assign(place.obj, action)
    set_action(place.obj, action)
