"""Which actions a rig can play, and which of them a name means."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Action, FCurve, Object

from ...core.errors import FootfallError, SettingError
from ...core.settings.declare import is_text, shown
from ...core.settings.names import folded, listed
from ..keys.fcurves import curves_by_slot, slot_for
from ..keys.records import bone_of, stamp_of
from ..ownership.clips import used_actions
from ..ownership.copies import original_of, player_of
from ..recent import held


def find_action(armature: Object, clip: Any) -> Action:
    """Return the action that is given or named. Refuses one that is not for this rig."""
    if isinstance(clip, str):
        clip = _named(armature, clip)
    if not isinstance(clip, Action):
        raise SettingError(f"A clip must be an action or an action's name, not {shown(clip)}.")
    try:
        name = clip.name
    except ReferenceError:
        raise FootfallError("That action has been deleted. Choose another.") from None
    if not _keyed_bones(armature, clip):
        raise FootfallError(f"The action '{name}' keys no bones. Choose one of: {_names_for(armature)}.")
    if not fits(armature, clip):
        raise FootfallError(
            f"The action '{name}' is for another rig: it keys bones that '{armature.name}' does not have, such as "
            f"'{min(_keyed_bones(armature, clip).difference(armature.data.bones.keys()))}'. "
            "To carry it over, use Save Style on its own rig, or give its file as the example file."
        )
    return clip


def find_source(armature: Object, clip: Any) -> Action:
    """`find_action` for something that a bake is made from.

    A name means the user's own action before a baked clip. Or else the first bake would change what it means.
    """
    if isinstance(clip, str) and is_text(clip):
        theirs = {action.name: action for action in bpy.data.actions if stamp_of(action) is None}
        if len(theirs) < len(bpy.data.actions) and clip not in theirs:
            theirs = {action.name: action for action in actions_for(armature, theirs.values())}
            with suppress(FootfallError):
                clip = theirs[pick_name(clip, theirs, "", _rig_names(armature))]
    return find_action(armature, clip)


def actions_for(armature: Object, among: Iterable[Action] | None = None) -> list[Action]:
    return [action for action in (bpy.data.actions if among is None else among) if fits(armature, action)]


def fits(armature: Object, action: Action) -> bool:
    """Return whether the action is for this rig: they share most bones, and no rig that plays it has more of them."""
    armature = player_of(armature, action)
    keyed, bones = _keyed_bones(armature, action), armature.data.bones.keys()
    shared = len(keyed.intersection(bones))
    if shared in (0, len(keyed)) or action in used_actions(armature):
        return shared > 0
    rivals = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and action in used_actions(obj)]
    most = max((len(keyed.intersection(rival.data.bones.keys())) for rival in rivals), default=0)
    return 2 * shared > min(len(keyed), len(bones)) and shared >= most


def own_curves(armature: Object, action: Action) -> list[FCurve]:
    """Return the curves of the action's slot that is for this rig, even if it plays another slot now."""
    slots = curves_by_slot(action)
    own = slot_for(armature, action) if len(slots) > 1 else None
    return next((curves for slot, curves in slots if own in (None, slot)), [])


def short_name(name: str, rigs: Collection[str] = ()) -> str:
    """Return a clip's name without what importers add: all up to the last |, and the name of one of these rigs."""
    name = name.rpartition("|")[2] or name
    return next((name.removesuffix(f"_{rig}") for rig in rigs if name.endswith(f"_{rig}")), name)


def pick_name(wanted: str, names: Mapping[str, Any], owner: str, rigs: Collection[str] = ()) -> str:
    """Return the one name that is meant: the whole of it or its short form, in any letter case if need be."""
    forms: list[Callable[[str], str]] = [str, lambda name: name.rpartition("|")[2], lambda name: short_name(name, rigs)]
    for spelled in (str, lambda name: folded(name.strip())):
        for form in forms:
            found = [name for name in names if spelled(form(name)) == spelled(wanted)]
            if len(found) > 1:
                raise FootfallError(f"{shown(wanted)} could be any of: {listed(found)}. Give the whole name.")
            if found:
                return found[0]
    raise FootfallError(f"{owner} has no clip named {shown(wanted)}. It has: {listed(names, like=wanted)}.")


def _named(armature: Object, name: str) -> Action:
    exact = bpy.data.actions.get(name) if is_text(name) else None
    if exact and fits(armature, exact):
        return exact
    own = {action.name: action for action in actions_for(armature)}
    try:
        return own[pick_name(name, own, f"'{armature.name}'", _rig_names(armature))]
    except FootfallError:
        others = (action for action in bpy.data.actions if action.name not in own and short_name(action.name) == name)
        if other := exact or next(others, None):  # `find_action` says what is wrong with it.
            return other
        raise


def _rig_names(armature: Object) -> list[str]:
    return [rig.name for rig in (armature, original_of(armature)) if rig]


def _keyed_bones(armature: Object, action: Action) -> set[str]:
    def read() -> set[str]:
        return set(map(bone_of, {curve.data_path for curve in own_curves(armature, action)})) - {""}

    return held(("keyed bones", armature.session_uid, action.session_uid), read)


def _names_for(armature: Object) -> str:
    return listed(action.name for action in actions_for(armature))
