"""Keys on settings. They are custom properties of an empty, the rig's director, as a bake replaces the rig's action."""

from __future__ import annotations

from itertools import count, takewhile
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, FCurve, Object

from ...core.errors import FootfallError
from ...core.math import Array
from ...core.settings.declare import Spec
from ...core.settings.keys import KEYABLE, NAMED
from ...core.settings.limits import LARGEST, SMALLEST
from ..keys.fcurves import active_action, fcurves_of, remove_fcurve
from ..keys.played import animated_paths
from ..stored_settings import is_deleted, route_inputs, store_values
from .curves import property_values

FORMAT = 1  # The format of the record on a director.
KEY = "footfall_director"
AS_SET = object()  # A key by name that leaves the rig's own setting in force.
_STILL = 1e-6  # Share of a value that single precision may lose.


def director_of(armature: Object) -> Object | None:
    return route_inputs(armature).get("director")


def is_director(obj: Any) -> bool:
    return KEY in obj


def keyed_settings(director: Any) -> list[str]:
    """Return the settings that keys, NLA strips or drivers decide."""
    paths = animated_paths(director)
    return [name for name in KEYABLE if f'["{name}"]' in paths and name in director]


def keyed_names(director: Any) -> list[str]:
    """Return those of `NAMED` that are keyed."""
    paths = animated_paths(director)
    return [name for name in NAMED if f'["{name}"]' in paths and name in director]


def insert_named_key(armature: Object, name: str, target: ID | str, frame: float) -> Object:
    """Key an object, a clip or with an empty text nothing, and return the director.

    Until the first key the rig's own setting holds, so a first key that comes later gets one for that before it.
    """
    director: Any = _own_director(armature)
    keys: list[tuple[float, Any]] = [(frame, target)]
    start = bpy.context.scene.frame_start
    if name not in keyed_names(director) and frame > start:
        keys.insert(0, (start, AS_SET))
    targets = named_targets(director, name)
    if target not in targets:
        director[f"{name} {len(targets)}"] = target
        targets.append(target)
    director[name] = 0
    labels = ["As Set", *(getattr(each, "name", each) or "None" for each in targets[1:])]
    director.id_properties_ui(name).update(items=[(str(n), label, "") for n, label in enumerate(labels)])
    for when, each in keys:
        director[name] = targets.index(each)
        director.keyframe_insert(f'["{name}"]', frame=when, group="Footfall")
    for curve in fcurves_of(active_action(director), director):
        for key in curve.keyframe_points if curve.data_path == f'["{name}"]' else ():
            key.interpolation = "CONSTANT"
    director.update_tag(refresh={"TIME"})
    return director


def named_targets(director: Any, name: str) -> list[Any]:
    """Return what the values of a key by name stand for. The first is `AS_SET`; one that was deleted is empty."""
    numbers = takewhile(lambda number: f"{name} {number}" in director, count(1))
    targets = (director[f"{name} {number}"] for number in numbers)
    return [AS_SET, *("" if each is None or is_deleted(each) else each for each in targets)]


def read_named_keys(director: Any, first: int, fps: float) -> dict[str, list[tuple[Any, Array]]]:
    """Return each target that a key names, with the frames on which it is on. They last until the last change."""
    found = {}
    for name in keyed_names(director):
        targets, values = named_targets(director, name), np.rint(property_values(director, name, first, fps))
        values = until_still(values.clip(0, len(targets) - 1).astype(int))
        found[name] = [(targets[number], (values == number) * 1.0) for number in np.unique(values).tolist()]
    return found


def until_still(values: Array) -> Array:
    """Return the rows up to the first of those that all equal the last."""
    changes = np.abs(values - values[-1]).reshape(len(values), -1).max(1) > _STILL * np.abs(values).max()
    return values[: np.flatnonzero(changes).max(initial=-1) + 2]


def keyed_curves(director: Any) -> dict[str, FCurve]:
    """Return the curve of each setting that has keys in the active action."""
    curves = {each.data_path: each for each in fcurves_of(active_action(director), director)}
    return {name: curves[path] for name in KEYABLE if (path := f'["{name}"]') in curves}


def shown_value(director: Any, name: str) -> Any:
    """Return a keyed setting's value as its field shows it now."""
    return _choices(director, name).get(director[name]) if KEYABLE[name].choices else director[name]


def insert_key(armature: Object, name: str, value: Any, frame: float) -> Object:
    """Key a checked value, and return the director."""
    director: Any = _own_director(armature)
    spec = KEYABLE[name]
    if name not in director:
        _declare(director, name, spec)
    if spec.choices and value not in _choices(director, name).values():
        raise FootfallError(
            f"The keys on '{name}' were made before '{value}' was a choice. Clear them and key it again."
        )
    director[name] = {each: n for n, each in _choices(director, name).items()}[value] if spec.choices else float(value)
    director.keyframe_insert(f'["{name}"]', frame=frame, group="Footfall")
    if spec.choices and (curve := keyed_curves(director).get(name)):
        for key in curve.keyframe_points:
            key.interpolation = "CONSTANT"
    director.update_tag(refresh={"TIME"})
    return director


def remove_keys(armature: Object, name: str) -> None:
    shared: Any = director_of(armature)
    if shared is None or name not in shared:
        return
    director: Any = _own_director(armature)
    for player in _players(director):
        for curve in fcurves_of(player.action, director):
            if curve.data_path == f'["{name}"]':
                remove_fcurve(player.action, curve)
    director.driver_remove(f'["{name}"]')
    for key in [key for key in director.keys() if key.partition(" ")[0] == name]:  # noqa: SIM118
        del director[key]


def read_keys(director: Any, first: int, fps: float) -> dict[str, Array]:
    """Return `Keys.values` from the scene frame `first` on, each for as long as it changes."""
    if director is None:
        return {}
    if director.get(KEY, FORMAT) > FORMAT:
        raise FootfallError(f"The keys on '{director.name}' were saved by a newer Footfall. Update Footfall.")
    found = {}
    for name in keyed_settings(director):
        spec, values = KEYABLE[name], property_values(director, name, first, fps)
        if spec.choices:
            stored, known = _choices(director, name), list(spec.choices)
            if not all(stored.get(round(value)) in known for value in np.unique(values)):
                raise FootfallError(
                    f"A key on '{name}' of '{director.name}' has a value that is not one of its choices. Key it again."
                )
            values = np.array([known.index(stored[round(value)]) for value in values], float)
        else:  # A Bézier curve may overshoot.
            values = np.clip(values, *_range(name, spec))
        found[name] = until_still(values)
    return found


def _own_director(armature: Object) -> Object:
    """Return the rig's director. One is made if it has none, and copied if it shares one, as a duplicate does."""
    shared = director_of(armature)
    others = (obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj != armature and obj.users_scene)
    if shared and not shared.library and not any(director_of(obj) == shared for obj in others):
        return shared
    director: Any = shared.copy() if shared else bpy.data.objects.new("", None)
    for player in _players(director):
        player.action = player.action.copy()
    director.name, director[KEY] = f"{armature.name} Settings", FORMAT
    director.empty_display_size, director.hide_render = 0.0, True
    director.lock_location = director.lock_rotation = director.lock_scale = (True, True, True)
    homes = [each for each in armature.users_collection if not (each.library or each.override_library)]
    (homes[0] if homes else bpy.context.scene.collection).objects.link(director)
    store_values(armature, director=director)
    return director


def _players(director: Any) -> list[Any]:
    """Return all that holds one of its actions: its animation data, and its strips."""
    data = director.animation_data
    strips = [strip for track in data.nla_tracks for strip in track.strips] if data else []
    for strip in strips:
        strips.extend(strip.strips)
    return [each for each in (data, *strips) if each and each.action]


def _declare(director: Any, name: str, spec: Spec) -> None:
    if spec.choices:
        director[name] = 0
        items = [(choice, choice.replace("-", " ").title(), meaning) for choice, meaning in spec.choices.items()]
        director.id_properties_ui(name).update(items=items, description=spec.help)
        return
    director[name], (low, high) = 0.0, _range(name, spec)
    subtype = "DISTANCE" if spec.unit == "length" else "FACTOR" if high <= 3 else "NONE"
    help = spec.help + ". In degrees" * (spec.unit == "degrees")
    limits = {"min": low, "max": high, "soft_min": low, "soft_max": high}
    director.id_properties_ui(name).update(**limits, subtype=subtype, description=help, precision=2)


def _choices(director: Any, name: str) -> dict[int, str]:
    """Return the choices by number as the file has them, so that new ones do not change what old keys mean."""
    return {item[-1]: item[0] for item in director.id_properties_ui(name).as_dict().get("items", ())}


def _range(name: str, spec: Spec) -> tuple[float, float]:
    """A keyed speed may be 0, which is a stop."""
    return max(spec.low, SMALLEST) if spec.positive and name != "speed" else spec.low, min(spec.high, LARGEST)
