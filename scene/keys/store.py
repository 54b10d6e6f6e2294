"""Writing a clip into the file as actions, in a way that can be undone."""

from __future__ import annotations

import json
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy

from ...core.errors import FootfallError
from ...core.settings import Settings
from ..actions import active_action, assign, keep_action
from ..state import AT_REST, change, keep_pose
from .fcurves import (
    Curve,
    SavedCurve,
    add_saved,
    fcurves_of,
    fingerprint,
    move_keys,
    read_curve,
    save_fcurve,
    set_action,
    slot_name,
    write_curves,
)
from .leftovers import at_rest, hand_pose, holds, keyed_paths, root_paths, set_channels
from .motion import is_object_path, object_fcurves
from .records import FORMAT, KEY, baked_for, bones_digest, details_of, stamp_of
from .space import LocalClip
from .tracks import Keying, curves_of

Marker = tuple[str, int]


@dataclass(frozen=True, eq=False)
class Draft:
    """All that goes into a clip's actions."""

    armature: bpy.types.Object
    local: LocalClip
    settings: Settings
    first_frame: int
    keying: Keying
    slack: float = 0.1  # share of the key tolerance that is left to whatever carries a planted foot
    only_over: bpy.types.Action | None = None  # refuse, rather than write the clip into any other action

    @property
    def span(self) -> tuple[int, int]:
        return self.first_frame, self.first_frame + len(self.local.heads) - 1


class _Contents(NamedTuple):
    curves: list[Curve]
    carried: list[SavedCurve]  # the user's keys on the object itself
    markers: list[Marker]
    span: tuple[float, ...]
    stamp: dict[str, Any]


def store_clip(undo: ExitStack, draft: Draft) -> bpy.types.Action:
    """Write the clip and make it the active action. The objects must be outside NLA tweak mode."""
    armature, clip = draft.armature, draft.local.clip
    curves = curves_of(draft.keying.tracks, clip, draft.settings, draft.first_frame, draft.slack)
    earlier = baked_for(armature)
    targets = dict.fromkeys([*curves, *(obj for obj, _ in draft.keying.bearing)])
    targets.pop(armature, None)
    others = {obj.name: _store(undo, draft, obj, curves.get(obj, []), earlier, {}).name for obj in targets}
    details = {"clip": _describe(draft), "companions": others}
    return _store(undo, draft, armature, curves.get(armature, []), earlier, details)


def _store(
    undo: ExitStack,
    draft: Draft,
    obj: bpy.types.Object,
    curves: list[Curve],
    earlier: list[bpy.types.Action],
    details: dict[str, Any],
) -> bpy.types.Action:
    """Write one object's action and assign it."""
    name, is_rig = draft.settings.name, obj == draft.armature
    target = None if is_rig else obj.name
    former = active_action(obj)
    # The object's own keys go on into the clip when they are part of the route.
    carried = list(map(save_fcurve, object_fcurves(obj))) if is_rig and draft.local.object_motion is not None else []
    action, old = _replaceable(earlier, name, target, former if carried else None)
    if is_rig and draft.only_over not in (None, action):
        raise FootfallError(f"You have edited '{name}', so the live preview leaves it alone. Bake makes a new clip.")
    keep_pose(undo, obj)

    inherited = details_of(former)
    left = {curve.path for curve in old.curves} if old and former == action else _paths(former, obj)
    before = hand_pose(obj)
    if not is_rig:
        before = {name: list(getattr(obj, name)) for name in AT_REST} | before
    keyed = {curve.path for curve in curves}
    foreign = [other for other in bpy.data.actions if other in earlier or stamp_of(other) is None]
    unsteady = keyed_paths(other for other in foreign if other != action) | before.keys()
    unsteady |= root_paths(obj, draft.keying)
    curves = curves + holds(obj, draft.keying, unsteady - keyed, before, draft.first_frame)
    keyed = {curve.path for curve in curves}
    details = details | {"before": {path: value for path, value in before.items() if path in keyed}}
    if not is_rig:
        details["displaced"] = inherited.get("displaced", former.name if former else "")

    if action is None or old is None:
        action = bpy.data.actions.new(name if is_rig else f"{name} {obj.name}")
        undo.callback(bpy.data.actions.remove, action)
        serial = 1 + max((other[KEY].get("serial", 0) for other in earlier), default=0)
    else:
        serial = action[KEY]["serial"]
        undo.callback(_fill, action, slot_name(obj), old)
    markers = _contact_markers(draft) if is_rig else []
    stamp = {
        "format": FORMAT,
        "name": name,
        "action": action.name,
        "rig": draft.armature.name,
        "bones": bones_digest(draft.armature),
        "serial": serial,
        "keys": _keys_print(curves, markers),
        "route": _route_print(carried),
        "details": json.dumps(details),
        **({"travel": draft.local.clip.travel.astype(float).reshape(-1)} if is_rig else {"target": target}),
    }
    change(undo, action, use_fake_user=True, use_frame_range=True, use_cyclic=draft.local.clip.loop)
    _fill(action, slot_name(obj), _Contents(curves, carried, markers, draft.span, stamp), old)
    if former != action:
        keep_action(undo, obj)
        for name_of_target in inherited.get("companions", ()):
            if other := bpy.data.objects.get(name_of_target):
                keep_action(undo, other)
        assign(obj, action)
    set_action(obj, action)
    set_channels(obj, {path: before.get(path, rest) for path, rest in at_rest(left - keyed).items()})
    return action


def _replaceable(
    earlier: list[bpy.types.Action], name: str, target: str | None, route: bpy.types.Action | None
) -> tuple[bpy.types.Action, _Contents] | tuple[None, None]:
    """The earlier bake of this clip and what it holds, if nobody has edited it.

    The object's own keys in the action `route` may have been edited, because they are kept.
    """
    for action in reversed(earlier):
        stamp = action[KEY]
        if (stamp.get("name"), stamp.get("target"), stamp.get("action")) != (name, target, action.name):
            continue
        if action.library or action.override_library or stamp["format"] > FORMAT:
            continue
        curves, carried = [], []
        for fcurve in fcurves_of(action):
            if (stamp["route"] or action == route) and is_object_path(fcurve.data_path):
                carried.append(save_fcurve(fcurve))
            elif curve := read_curve(fcurve):
                curves.append(curve)
            else:
                break
        else:
            markers = [(marker.name, marker.frame) for marker in action.pose_markers]
            same_route = action == route or _route_print(carried) == stamp["route"]
            if same_route and _keys_print(curves, markers) == stamp["keys"]:
                return action, _Contents(curves, carried, markers, action.frame_range[:], stamp.to_dict())
    return None, None


def prints_of(action: bpy.types.Action) -> dict[str, int]:
    """Return the fingerprints that the action's stamp would hold if it had just been written."""
    fcurves = fcurves_of(action)
    route = [fcurve for fcurve in fcurves if action[KEY].get("route") and is_object_path(fcurve.data_path)]
    curves = [curve for fcurve in fcurves if fcurve not in route and (curve := read_curve(fcurve))]
    markers = [(marker.name, marker.frame) for marker in action.pose_markers]
    return {"keys": _keys_print(curves, markers), "route": _route_print(list(map(save_fcurve, route)))}


def _keys_print(curves: list[Curve], markers: list[Marker]) -> int:
    return (fingerprint(curves) + sum(frame + 1 for _, frame in markers)) % 2**31


def _route_print(carried: list[SavedCurve]) -> int:
    return fingerprint(Curve(saved.path, saved.component, "", saved.keys["co"]) for saved in carried)


def _fill(action: bpy.types.Action, owner: str, contents: _Contents, old: _Contents | None = None) -> None:
    if not old or contents.carried or not move_keys(action, old.curves, contents.curves):
        write_curves(action, owner, contents.curves)
        add_saved(action, owner, contents.carried)
    if not old or old.markers != contents.markers:
        for marker in list(action.pose_markers):
            action.pose_markers.remove(marker)
        for name, frame in contents.markers:
            action.pose_markers.new(name).frame = frame
    action.frame_range = contents.span
    action[KEY] = contents.stamp


def _paths(action: bpy.types.Action | None, obj: bpy.types.Object) -> set[str]:
    return {fcurve.data_path for fcurve in fcurves_of(action, obj)}


def _contact_markers(draft: Draft) -> list[Marker]:
    clip, markers = draft.local.clip, []
    for leg, contacts in clip.contacts.items():
        if not contacts:
            continue
        starts_down, ends_down = contacts[0][0] < 1e-6, contacts[-1][1] > clip.seconds - 1e-6
        downs, ups = [down for down, _ in contacts], [up for _, up in contacts]
        # A foot that is down as the clip starts has not just landed, unless it was up as the loop ended.
        if starts_down and (ends_down or not clip.loop):
            del downs[0]
        if ends_down and (starts_down or not clip.loop):
            del ups[-1]
        for event, times in (("down", downs), ("up", ups)):
            markers += [(f"{leg} {event}", draft.first_frame + round(time * clip.fps)) for time in times]
    return sorted(markers, key=lambda marker: marker[1])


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
        "leg_length": float(clip.character.leg_length),
        "placement": draft.local.placement.tolist(),
    }
