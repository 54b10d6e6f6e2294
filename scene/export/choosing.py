"""Choose the clips to export, their names and their frames."""

from __future__ import annotations

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.errors import FootfallError
from ...core.output.game import unused_name
from ...core.settings.names import spelled_as_in
from ..clips.stale import stale_warnings
from ..examples.finding import own_curves
from ..examples.periods import loop_span
from ..keys.fcurves import fcurves_of, slot_for
from ..keys.records import bone_of, details_of, stamp_of
from ..ownership.actions import clip_record, own_clips, passed_over
from ..ownership.clips import used_actions
from ..ownership.copies import original_of, player_of
from ..ownership.polish import layer_actions, layers_of
from ..ownership.showing import polished_cycles, shown_frames
from ..state import scene_rate

_OPEN_LOOP = 1e-3  # A channel's own units. A smaller jump at the end of a loop cannot be seen. Tuned.


def choose_actions(armature: Object, names: Sequence[str] | str | None, others: bool) -> dict[str, Action]:
    """Actions by the names that they get in the file. A name may also pick one of the rig's other actions."""
    own = own_clips(armature)
    found = dict(own)
    if others or names is not None:
        for action in _other_actions(armature):
            found[unused_name(_plain_name(action, armature), found)] = action
    if names is None:
        if not found:
            raise FootfallError(
                f"'{armature.name}' has no Footfall clip to export. Bake one first, or include its other actions."
            )
        return found
    wanted = [names] if isinstance(names, str) else list(names)
    for name in wanted:
        if name not in found:
            raise FootfallError(f"'{armature.name}' has no clip named {name!r}. It has: {', '.join(found) or 'none'}.")
    if others:
        wanted += [name for name in found if name not in own]
    return {name: found[name] for name in wanted}


def clip_warnings(armature: Object, actions: dict[str, Action], picked: bool) -> list[str]:
    """Return which clips are out of date and, unless the user `picked` them, which actions are left out."""
    missing = {} if picked else passed_over(armature)
    clashes = [
        f"Two clips are named '{plain}', so the action '{action.name}' is exported as '{name}'. "
        "Rename one of them to choose the names yourself."
        for name, action in actions.items()
        if stamp_of(action) is None and (plain := _plain_name(action, armature)) != name
    ]
    return (
        stale_warnings(armature, actions)
        + clashes
        + [warning for name, action in actions.items() for warning in _polish_warnings(armature, name, action)]
        + [
            f"The action '{action.name}' is left out, because {reason}. Turn on Other Actions to export it too."
            for action, reason in missing.items()
            if action not in actions.values()
        ]
    )


def _polish_warnings(armature: Object, name: str, action: Action) -> list[str]:
    """Say where polish that does not repeat makes a loop longer, or leaves it open."""
    layer = layers_of(armature, action).active
    if not (layer and action.use_cyclic):
        return []
    cycles, (first, last) = polished_cycles(armature, action), action.frame_range[:]
    ends = shown_frames(armature, action, np.array([first, first + cycles * (last - first)])).tolist()
    curves = [each for each in fcurves_of(layer.action, armature) if not each.mute]
    if open_curve := next((each for each in curves if np.ptp(list(map(each.evaluate, ends))) > _OPEN_LOOP), None):
        return [
            f"The polish on '{bone_of(open_curve.data_path) or armature.name}' differs between frames {ends[0]:g} and "
            f"{ends[1]:g}, so '{name}' jumps when it repeats. Give both frames the same key."
        ]
    return []


def file_rate(actions: Sequence[Action]) -> float:
    """Keys per second in the file: the highest that a clip was baked at."""
    rates = [clip_record(action)["fps"] for action in actions if stamp_of(action) is not None]
    return max(rates, default=scene_rate())


def loop_overrides(actions: dict[str, Action], loops: str, one_shots: str) -> dict[str, bool]:
    """Return whether each of the other actions that the two lists name is a loop."""
    others = [name for name, action in actions.items() if stamp_of(action) is None]
    found: dict[str, bool] = {}
    for names, loop in ((loops, True), (one_shots, False)):
        for name in (spelled_as_in(part.strip(), others) for part in names.split(",") if part.strip()):
            if name not in others:
                known = f"They are: {', '.join(others)}." if others else "Turn on Other Actions, or clear the list."
                raise FootfallError(f"'{name}' is not among the other actions that are exported. {known}")
            if found.setdefault(name, loop) != loop:
                raise FootfallError(f"'{name}' is listed both as a loop and as a one-shot. Keep one.")
    return found


def _other_actions(armature: Object) -> list[Action]:
    """Return those that mostly key this rig's bones, except for layers and the ones that only another rig uses."""
    if original := original_of(armature):
        theirs = [each for each in _actions_of(original) if stamp_of(each) is None]
        own = [each for each in _actions_of(armature) if stamp_of(each) or player_of(armature, each) == armature]
        return [*own, *(each for each in theirs if each not in own)]
    return _actions_of(armature)


def _actions_of(armature: Object) -> list[Action]:
    bones = set(armature.data.bones.keys())
    others = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj != armature]
    own, layers = used_actions(armature), layer_actions(armature)
    found = list(passed_over(armature))
    for action in (each for each in bpy.data.actions if stamp_of(each) is None and each not in layers):
        keyed = [name for fcurve in own_curves(armature, action) if (name := bone_of(fcurve.data_path))]
        slot = slot_for(armature, action)
        is_theirs = any(action in used_actions(obj) and slot_for(obj, action) == slot for obj in others)
        if 2 * sum(name in bones for name in keyed) > len(keyed) and (action in own or not is_theirs):
            found.append(action)
    return found


def _plain_name(action: Action, armature: Object) -> str:
    """Without the rig's name, which importers add."""
    parts = [part for part in action.name.removesuffix(f"_{armature.name}").split("|") if part != armature.name]
    return "|".join(parts) or action.name


def key_frames(action: Action, fps: float) -> tuple[float, float, int]:
    """Return the first and last scene frame, and the number of keys that they become."""
    (first, last), rate = action.frame_range[:], scene_rate()
    if stamp_of(action) is not None:
        record = clip_record(action)
        # By the keys, since the user may have moved or stretched them.
        posing = [each for each in fcurves_of(action) if each.data_path.startswith("pose.bones[")]
        # Curves that a corrected copy kept of its original may be keyed over other frames, and repeat.
        copied = set(details_of(action).get("copied", ()))
        posing = [each for each in posing if not (each.data_path in copied and each.modifiers)]
        spans = [each.range()[:] for each in posing if ".constraints[" not in each.data_path]
        first, last = (np.min(spans), np.max(spans)) if spans else action.curve_frame_range[:]
        rate = record["fps"]
    elif not action.use_frame_range:
        first, last = loop_span(fcurves_of(action)) or (first, last)
    return first, last, max(1, round((last - first) * fps / rate)) + 1
