"""Writing a clip into the file as actions, in a way that can be undone."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy

from ...core.errors import FootfallError
from ...core.settings import Settings
from ...core.settings.sets import neighbours
from ..controls.space import LocalClip, outside_root_scale
from ..keys.copying import Original
from ..keys.fcurves import (
    Curve,
    SavedCurve,
    active_action,
    add_saved,
    fcurves_of,
    move_keys,
    read_curve,
    save_fcurve,
    set_action,
    slot_name,
    write_curves,
)
from ..keys.layers import is_played_elsewhere, played_actions, playing_strips
from ..keys.markers import Marker, baked_markers, contact_markers
from ..keys.motion import is_moved_from_outside, is_object_path
from ..keys.paths import keyed_paths
from ..keys.prints import keys_print, route_print
from ..keys.records import FORMAT, KEY, bone_numbers, bones_digest, details_of, rest_points, stamp_of
from ..keys.tracks import Keying, channel_curves, curves_of
from ..ownership.actions import assign, companions, dismiss, keep_action, target_of
from ..ownership.belongings import belongings_of, tie
from ..ownership.blocking import blocking_print, note_followed
from ..ownership.clips import baked_for
from ..ownership.given_motion import GivenMotion
from ..ownership.leftovers import at_rest, hand_pose, holds, kept_scales, root_paths, set_channels
from ..ownership.polish import follow_bake, hand_over_layers, is_put_away
from ..ownership.strips import refit_strips
from ..rig.scale import root_scales
from ..state import AT_REST, change, keep_pose
from ..stored_settings import RIG_ID, read_text


@dataclass(frozen=True, eq=False)
class Draft:
    """All that goes into a clip's actions."""

    armature: bpy.types.Object
    local: LocalClip
    settings: Settings
    first_frame: int
    keying: Keying
    given: GivenMotion
    inputs: dict[str, Any]  # prints of the path and the terrain; empty unless the clip is a route
    slack: float = 0.1  # share of the key tolerance that is left to whatever carries a planted foot
    only_over: bpy.types.Action | None = None  # refuse, rather than write the clip into any other action
    layered: bool = False  # the clip plays in the NLA stack, so the active action stays
    spared: tuple[bpy.types.Action, ...] = ()  # what the clip was made from, which it never replaces
    original: Original | None = None  # if the clip is a corrected copy

    @property
    def span(self) -> tuple[float, float]:
        return self.original.span if self.original else (self.first_frame, self.first_frame + len(self.local.heads) - 1)

    def carries(self, path: str) -> bool:
        """Whether the user's keys with this path go on into the clip, because they move the rig."""
        return path.startswith(self.given.paths) or (self.local.object_motion is not None and is_object_path(path))


class _Contents(NamedTuple):
    curves: list[Curve]
    carried: list[SavedCurve]  # the user's keys that move the rig
    markers: list[Marker]
    span: tuple[float, ...]
    stamp: dict[str, Any]


def store_clip(undo: ExitStack, draft: Draft) -> bpy.types.Action:
    """Write the clip and, unless it is layered, make it active. The objects must be outside NLA tweak mode."""
    armature, clip = draft.armature, draft.local.clip
    curves = curves_of(
        outside_root_scale(armature, draft.keying.tracks), clip, draft.settings, draft.first_frame, draft.slack
    )
    if clip.channels:
        curves.setdefault(armature, []).extend(channel_curves(clip.channels, clip, draft.settings, draft.first_frame))
    if original := draft.original:
        curves = {obj: [original.timed(curve, draft.first_frame) for curve in own] for obj, own in curves.items()}
    earlier = baked_for(armature)
    targets = dict.fromkeys([*curves, *(obj for obj, _ in draft.keying.bearing)])
    targets.pop(armature, None)
    served = companions(active_action(armature))
    timing = {"timing": {"loop": bool(clip.loop), "root_motion": bool(clip.root_motion)}}
    others = {obj: _store(undo, draft, obj, curves.get(obj, []), earlier, timing, [obj]) for obj in targets}
    details: dict[str, Any] = {
        "clip": _describe(draft),
        "companions": {obj.name: each.name for obj, each in others.items()},
    }
    details |= {"inputs": draft.inputs, "fit": _fit(draft), "carried": draft.given.paths}
    details["legs"] = sorted(
        {each.bone for each in draft.keying.tracks if each.leg is not None and each.obj == armature}
    )
    if original:
        markers = [*contact_markers(details["clip"]), *original.markers]
        details |= {"copied": original.paths, "carried": original.paths, "markers": markers}
    if draft.local.object_motion is None and draft.local.root_poses is None:
        details["rides"] = bool(draft.given.root) or is_moved_from_outside(armature)
    if followed := draft.given.blocking and draft.given.blocking.action:
        details["followed"] = blocking_print(followed, draft.first_frame)
    action = _store(undo, draft, armature, curves.get(armature, []), earlier, details, list(others.values()))
    note_followed(undo, action, followed or None)
    for target, companion in served.items():
        if target not in targets and active_action(target) == companion:
            keep_pose(undo, target)
            keep_action(undo, target)
            dismiss(target)
    return action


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
    name, is_rig = draft.settings.name, obj == draft.armature
    target = None if is_rig else obj.name
    former = active_action(obj)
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
    action, old, their_markers = _replaceable(draft, obj, versions, carried)
    if is_rig and draft.only_over not in (None, action):
        raise FootfallError(
            f"You have edited '{name}', or another rig plays it, so the live preview leaves it alone. "
            "Bake makes a new clip."
        )
    keep_pose(undo, obj)

    left = {curve.path for curve in old.curves} if old and (layered or former == action) else set()
    left |= set() if layered or former == action else _paths(former, obj)
    sized = kept_scales(obj)
    before = hand_pose(obj) | sized
    if not is_rig:
        before = {name: list(getattr(obj, name)) for name in AT_REST} | before
    copied = set(details.get("copied", ()))
    keyed = {curve.path for curve in curves} | copied
    foreign = [other for other in bpy.data.actions if other in earlier or stamp_of(other) is None]
    unsteady = keyed_paths(other for other in foreign if other != action) | (before.keys() - sized.keys())
    unsteady |= root_paths(obj, draft.keying)
    curves = curves + holds(obj, draft.keying, unsteady - keyed, before, draft.first_frame)
    keyed = {curve.path for curve in curves} | copied
    details = details | {"before": {path: value for path, value in before.items() if path in keyed}}
    if not is_rig:
        details["displaced"] = details_of(source).get("displaced", former.name if former else "")

    if action is None or old is None:
        action = bpy.data.actions.new(name if is_rig else f"{name} {obj.name}")
        undo.callback(bpy.data.actions.remove, action)
        serial = 1 + max((other[KEY].get("serial", 0) for other in earlier), default=0)
    else:
        serial = action[KEY]["serial"]
        undo.callback(_fill, action, slot_name(obj), old)
    markers = (details.get("markers") or contact_markers(details["clip"])) if is_rig else []
    stamp = {
        "format": FORMAT,
        "name": name,
        "action": action.name,
        "rig": draft.armature.name,
        "rig_id": read_text(draft.armature, RIG_ID),
        "bones": bones_digest(draft.armature),
        "serial": serial,
        "keys": keys_print(curves, markers),
        "route": route_print(carried),
        "details": json.dumps(details),
        **(_arrays(draft, details["fit"]["bones"]) if is_rig else {"target": target}),
    }
    was_loop = action.use_cyclic
    undo.callback(tie, action, belongings_of(action))
    tie(action, belongings)
    change(undo, action, use_fake_user=True, use_frame_range=True, use_cyclic=draft.local.clip.loop)
    _fill(action, slot_name(obj), _Contents(curves, carried, [*markers, *their_markers], draft.span, stamp), old)
    if old:
        refit_strips(undo, obj, action, old.span, was_loop)
        if is_rig and was_loop:
            follow_bake(undo, obj, action, old.span)
    elif is_rig and versions and (last := versions[-1]) not in draft.spared and is_put_away(obj, last):
        hand_over_layers(undo, obj, last, action)
        refit_strips(undo, obj, action, last.frame_range[:], last.use_cyclic)
    if former != action and not layered:
        keep_action(undo, obj)
        for other in companions(former):
            keep_action(undo, other)
        assign(obj, action)
    if not layered:
        set_action(obj, action)
    set_channels(obj, {path: before.get(path, rest) for path, rest in at_rest(left - keyed).items()})
    return action


def _replaceable(
    draft: Draft,
    obj: bpy.types.Object,
    versions: list[bpy.types.Action],
    kept: list[SavedCurve],
) -> tuple[bpy.types.Action | None, _Contents | None, list[Marker]]:
    """The earlier bake that can be written over with no loss to the user, what it holds, and their markers in it.

    `kept` are their keys that go on into the clip. Edited markers make an action theirs,
    unless it plays in a strip: that has to follow the bake, so there the markers are kept beside the new ones.
    """
    for action in reversed([each for each in versions if each not in draft.spared]):
        stamp = action[KEY]
        if stamp.get("action") != action.name or action.library or action.override_library or stamp["format"] > FORMAT:
            continue
        curves, carried, copied = [], [], set(details_of(action).get("copied", ()))
        unedited = (route_print(kept), *([stamp["route"]] if copied else ()))
        for fcurve in fcurves_of(action):
            path = fcurve.data_path
            if obj == draft.armature and (is_object_path(path) or draft.carries(path) or path in copied):
                carried.append(save_fcurve(fcurve))
            elif curve := read_curve(fcurve):
                curves.append(curve)
            else:
                break
        else:
            planned = baked_markers(action)
            markers = [(marker.name, marker.frame) for marker in action.pose_markers]
            in_strip = any(strip.action == action for strip in playing_strips(obj))
            if (
                keys_print(curves, planned) == stamp["keys"]
                and (not carried or route_print(carried) in unedited)
                and (in_strip or sorted(markers) == sorted(planned))
                and not is_played_elsewhere(action, obj)
            ):
                old = _Contents(curves, carried, markers, action.frame_range[:], stamp.to_dict())
                return action, old, [marker for marker in markers if marker not in planned]
    return None, None, []


def _fill(action: bpy.types.Action, owner: str, contents: _Contents, old: _Contents | None = None) -> None:
    if not old or old.carried or contents.carried or not move_keys(action, old.curves, contents.curves):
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


def _fit(draft: Draft) -> dict[str, Any]:
    """What the keys assume of the rig, for `stale_warnings`."""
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
    rests = rest_points(draft.armature)[bone_numbers(draft.armature, bones)]
    return {"travel": draft.local.clip.travel.astype(float).reshape(-1), "rests": rests.reshape(-1)}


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
        "gait": clip.plan.cycle.gait.name,
        "leg_length": float(clip.character.leg_length),
        "placement": draft.local.placement.tolist(),
    }
