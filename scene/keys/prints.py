"""The fingerprints in an action's stamp, which tell whether the user has edited it."""

from __future__ import annotations

from bpy.types import Action

from .fcurves import Curve, SavedCurve, fcurves_of, fingerprint, read_curve, save_fcurve
from .markers import Marker, baked_markers
from .motion import is_object_path
from .records import KEY, details_of


def keys_print(curves: list[Curve], markers: list[Marker]) -> int:
    """Return the fingerprint of the curves and markers that a bake wrote."""
    return (fingerprint(curves) + sum(frame + 1 for _, frame in markers)) % 2**31


def route_print(carried: list[SavedCurve]) -> int:
    """Return the fingerprint of the user's keys that move the rig."""
    return fingerprint(Curve(saved.path, saved.component, "", saved.keys["co"]) for saved in carried)


def carried_curves(action: Action) -> list[SavedCurve]:
    """Return the user's keys that move the rig, out of one of its clips."""
    paths = tuple(details_of(action).get("carried", ()))
    fcurves = [] if "target" in action[KEY] else fcurves_of(action)
    return [save_fcurve(each) for each in fcurves if is_object_path(each.data_path) or each.data_path.startswith(paths)]


def prints_of(action: Action) -> dict[str, int]:
    """Return the fingerprints that the action's stamp would hold if its present keys had just been written."""
    carried = carried_curves(action)
    theirs = {saved.path for saved in carried}
    curves = [curve for each in fcurves_of(action) if each.data_path not in theirs and (curve := read_curve(each))]
    return {"keys": keys_print(curves, baked_markers(action)), "route": route_print(carried)}
