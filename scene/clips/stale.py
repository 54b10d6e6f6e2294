"""Clips that no longer fit, because the rig, the path or the terrain has changed since the bake."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.math import length
from ..isolation import scripts_follow_frames
from ..keys.fcurves import fcurves_of
from ..keys.motion import is_moved_from_outside, object_fcurves
from ..keys.prints import carried_curves, route_print
from ..keys.records import KEY, bone_of, details_of, rest_points
from ..keys.tracks import path_of, rotation_property
from ..ownership.actions import companions
from ..ownership.blocking import has_changed
from ..ownership.given_motion import GivenMotion
from ..ownership.movers import carriers_of
from ..rig.scale import placement_of, root_scales
from ..stored_settings import route_inputs
from ..terrain.ground import Source
from ..terrain.recording import moved_by_scripts
from .input_prints import Reading
from .input_prints_1 import source_print

_MOVED = 1e-3  # Leg lengths, or a share of a scale. A smaller change cannot show in a walk. Tuned.
_CARRIER = "parent or constraint target"
_SAME_CLOCK = (1.0, 0.0)  # The rate and the offset that lead from a frame of now to the same frame of the bake.
_FORMAT = 2  # The format of a route's prints of its inputs.
_NUMBER = re.compile(r"\.\d{3,}$")


def stale_warnings(armature: Object, clips: Mapping[str, Action]) -> list[str]:
    """Return one warning for each change, with the names of the clips that it spoils."""
    matches = cache(_matches)
    spoilt: dict[str, list[str]] = {}
    for name, action in clips.items():
        details = details_of(action)
        if "clip" in details and (
            change := _changed_channels(armature, action, details)
            or _changed_shape(armature, action, details)
            or _changed_scene(armature, action, details, matches)
        ):
            spoilt.setdefault(change, []).append(f"'{name}'")
    return [
        f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} out of date: {change}. Bake again."
        for change, names in spoilt.items()
    ]


def input_prints(given: GivenMotion, inputs: Mapping[str, Source | None]) -> dict[str, Any]:
    """Return what a route keeps of its path, its terrain and whatever carries its rig, to notice a change."""
    armature = given.armature
    sources = {key: source for key, source in inputs.items() if source is not None and source != armature}
    carriers = [obj for obj in given.carriers() if obj not in carriers_of(filter(None, [given.deck]))]
    readings = [
        Reading(key, source, armature, given.deck, _SAME_CLOCK)
        for key, source in (*sources.items(), *((_CARRIER, obj) for obj in carriers))
    ]
    # Where a script moves an object with the frame, a change of frame cannot be told from an edit.
    scripted = (
        moved_by_scripts({obj for each in readings for obj in each.members()}) if scripts_follow_frames() else set()
    )
    above = carriers_of([armature])
    return {
        "format": _FORMAT,
        "deck": given.deck.name if given.deck else "",
        "deck_place": above.index(given.deck) if given.deck in above else None,
        "clock": _SAME_CLOCK,
        "placed": bool(sources),
        "scene_end": bpy.context.scene.frame_end,
        "sources": [
            [each.key, each.source.name, isinstance(each.source, Object), each.record()]
            for each in readings
            if not (scripted and scripted & each.members())
        ],
    }


def _changed_channels(armature: Object, action: Action, details: dict[str, Any]) -> str:
    modes = details.get("fit", {}).get("modes", {})
    paths = dict.fromkeys(fcurve.data_path for fcurve in fcurves_of(action))
    for path in paths:
        if not (name := bone_of(path)):
            continue
        if (bone := armature.pose.bones.get(name)) is None:
            return f"bone '{name}' has been renamed or deleted"
        unplayed = path_of(name, rotation_property(bone.rotation_mode)) not in paths
        if path.startswith(path_of(name, "rotation_")) and (
            unplayed or (len(bone.rotation_mode) == len(modes.get(name, "")) == 3 and bone.rotation_mode != modes[name])
        ):
            return f"the rotation mode of bone '{name}' has changed"
    if len(companions(action)) < len(details.get("companions", ())):
        return "one of the rig's target objects, or its action, has been deleted"
    return ""


def _changed_shape(armature: Object, action: Action, details: dict[str, Any]) -> str:
    if (fit := details.get("fit")) is None:  # The first release did not record it.
        return ""
    if not math.isclose(math.prod(root_scales(armature).values()), fit["root_scale"], rel_tol=_MOVED):
        scaled = {path_of(name, "scale") for name in fit["scaled"]}
        if not scaled or not scaled <= {fcurve.data_path for fcurve in fcurves_of(action)}:
            return "the scale of the root bone has changed"
    names, then = fit["bones"], np.array(action[KEY]["rests"]).reshape(-1, 3, 3)
    now, rows = rest_points(armature), {name: row for row, name in enumerate(armature.data.bones.keys())}
    allowed = _MOVED * fit["leg_length"]
    same = np.abs(now[[rows.get(name, 0) for name in names]] - then).max((1, 2)) <= allowed
    for bone in np.flatnonzero(~same).tolist():
        if names[bone] not in rows and np.abs(now - then[bone]).max((1, 2)).min() <= allowed:
            continue  # It was renamed, and Blender mended the action.
        sizes = [float(length(points[1] - points[0])) for points in (then[bone], now[rows.get(names[bone], 0)])]
        if not same.any() and names[bone] in rows and abs(sizes[1] - sizes[0]) > allowed:
            return "the rig's scale has been applied, or its bones resized"
        return f"the rest pose of bone '{names[bone]}' has changed"
    return ""


def _matches(reading: Reading, record: str, leg_length: float) -> bool:
    if isinstance(then := json.loads(record), int):
        return then == source_print(reading.source, reading.armature, reading.deck, reading.key, reading.clock)
    return reading.matches(then, leg_length)


def _changed_scene(armature: Object, action: Action, details: dict[str, Any], matches: Callable[..., bool]) -> str:
    if not (inputs := details.get("inputs")) or inputs.get("format", 1) > _FORMAT:
        return ""
    deck, (rate, offset) = _deck_of(armature, inputs), inputs["clock"]
    for key, name, is_object, then in inputs["sources"] if deck or not inputs["deck"] else ():
        sources = _candidates(armature, key, name, is_object)
        readings = (Reading(key, source, armature, deck, (rate, offset)) for source in sources)
        if sources and not any(matches(each, json.dumps(then), details["clip"]["leg_length"]) for each in readings):
            return f"its {key.replace('_', ' ')} '{sources[0].name}' has moved or changed"
    if _is_cut_by_the_scene(details, inputs):
        return "it stands on moving ground to the end of the scene, and the scene has been made longer"
    keyed = carried_curves(action)
    if action[KEY]["route"] not in (0, route_print(keyed)) or has_changed(action):
        return "the keys that move the rig have changed"
    if inputs["placed"] and not (keyed or object_fcurves(armature) or is_moved_from_outside(armature)):
        then, now = np.array(details["clip"]["placement"]), placement_of(armature)
        size = details["fit"]["leg_length"]
        if length((now - then)[:3] @ np.diag([size, size, size, 1])).max() > _MOVED * details["clip"]["leg_length"]:
            return "the rig has been moved or scaled away from its route"
    return ""


def _is_cut_by_the_scene(details: dict[str, Any], inputs: dict[str, Any]) -> bool:
    if not any(
        key == "terrain" and isinstance(then, dict) and then["moving"][0] for key, *_, then in inputs["sources"]
    ):
        return False
    (rate, offset), clip = inputs["clock"], details["clip"]
    last, end = clip["first_frame"] + clip["frames"] - 1, (inputs["scene_end"] - offset) / rate
    return bool(abs(last - end) <= 1 and bpy.context.scene.frame_end > last + 1)


def _deck_of(armature: Object, inputs: dict[str, Any]) -> Object | None:
    above, place = carriers_of([armature]), inputs.get("deck_place")
    return above[place] if place and place < len(above) else bpy.data.objects.get(inputs["deck"])


def _candidates(armature: Object, key: str, name: str, is_object: bool) -> list[Source]:
    """Return what may be the input that had this name. It may have been renamed since, by the user or by appending."""
    blocks: Any = bpy.data.objects if is_object else bpy.data.collections
    found = [blocks.get(name), route_inputs(armature).get(key), *(carriers_of([armature])[1:] * (key == _CARRIER))]
    if found[0] is None or found[0] != found[1]:
        found += [each for each in blocks if _NUMBER.sub("", each.name) == _NUMBER.sub("", name)]
    return [each for each in dict.fromkeys(found) if each is not None]
