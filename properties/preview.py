"""When the live preview runs.

A quick clip is sketched inside the edit, so that the edit's own undo step holds both. When the mouse rests, quick and
slow clips alike get the checked bake. Saving, and any of Footfall's buttons, bring that forward.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
from bpy.types import Object

from ..api import BakeResult
from ..api.clips import is_route, is_sketched, playing_clip, preview, route_name, settle
from ..api.examples import file_has_changed, learn_examples
from ..api.rigs import character_of, is_plain
from ..api.shots import footprints_of, is_moved_from_outside, path_print, polish_print, read_given_motion
from ..api.stored import DIRECTED, OBJECT_INPUTS, route_inputs, stored_choice
from ..core.clip import Quality
from ..core.errors import FootfallError
from ..core.settings.sets import set_values
from ..core.settings.style import needs_examples
from .session import Report, active_rig, memory_of, redraw
from .tables import WALK
from .view import forget_views, is_transforming, view_of

QUICK = 0.15  # Seconds. A preview that is quicker than this runs during a drag without making it stutter.
PAUSE = 0.35  # Seconds that the mouse must rest before the checked bake runs.
CHECKING = 3  # Times as long as a sketch that the checked bake of a control rig takes, at least.
LONGEST_CYCLE = 60.0  # Seconds. A speed dragged near 0 makes longer cycles, whose preview would freeze Blender.

_refreshing: set[int] = set()
_waiting: set[int] = set()  # These are session ids, because an undo replaces the objects.


def after_edit(rig: Object) -> None:
    memory = memory_of(rig)
    memory.refusal = ""
    if memory.progress is None and _must_learn(rig):  # Learning may import a file, so it must wait.
        _refresh_later(rig)
    elif _is_live() and memory.progress is None and _clip_keywords(rig) is not None:
        if memory.preview_seconds < QUICK:
            _refresh(rig, live=True, sketched=True)
        if not memory.refusal or is_sketched(rig):
            _refresh_later(rig)
    redraw()


def after_scene_change() -> None:
    """Follow the path, its marks, the footprints and the polish as the user changes them."""
    rig = active_rig() if bpy.context.view_layer and _is_live() else None
    if (
        rig
        and (memory := memory_of(rig)).progress is None
        and not _refreshing
        and memory.route_print != _route_print(rig)
    ):
        _refresh_later(rig)


def refresh_now(rig: Object) -> None:
    """Bake the clip that plays again, whether or not the preview is live."""
    memory_of(rig).refusal = ""
    _refresh(rig, live=True)
    redraw()


def after_undo() -> None:
    """The undo step of an edit holds its sketch, or if it was too slow for one, the clip from before it."""
    cancel()
    rig = active_rig()
    if rig and memory_of(rig).previewed_late and _is_live():
        _refresh_later(rig)
    for each in bpy.context.scene.objects:
        if each.type == "ARMATURE" and is_sketched(each):
            _refresh_later(each)


def settle_sketches() -> None:
    """Give each rig that plays a sketch its checked bake now."""
    for rig in _waiting_rigs():
        if is_sketched(rig) and memory_of(rig).progress is None:
            _waiting.discard(rig.session_uid)
            _refresh(rig, live=True)


def stays_sketched(rig: Object) -> bool:
    """Return whether the checked bake could not follow a drag, as when the clip was given another name meanwhile."""
    return rig.session_uid not in _waiting and is_sketched(rig)


def cancel() -> None:
    _waiting.clear()
    if bpy.app.timers.is_registered(refresh_waiting):
        bpy.app.timers.unregister(refresh_waiting)


def refresh_waiting() -> float | None:
    if is_transforming():
        return PAUSE
    for rig in _waiting_rigs():
        if memory_of(rig).progress is None:
            sketched = is_sketched(rig)
            _refresh(rig, sketched or _is_live())
            memory_of(rig).previewed_late |= not sketched
    _waiting.clear()
    redraw()
    return None


def _waiting_rigs() -> list[Object]:
    return [obj for obj in bpy.context.scene.objects if obj.session_uid in _waiting] if _waiting else []


def note_results(rig: Object, results: Sequence[BakeResult], seconds: float) -> None:
    """Keep the report of one bake, or of a set, for the sidebar."""
    memory, clip = memory_of(rig), results[0].clip
    worst = Quality(*map(max, zip(*(vars(result.quality).values() for result in results))))
    if len(results) == 1:
        title = f"{results[0].settings.name}: {len(clip.heads) - clip.loop} frames, {clip.seconds:.2f} s"
        warnings = results[0].warnings
    else:
        title = f"{len(results)} clips"
        is_crowd = results[0].armature != results[-1].armature
        names = [each.armature.name if is_crowd and each.armature else each.settings.name for each in results]
        warnings = tuple(f"{name}: {each}" for name, result in zip(names, results) for each in result.warnings)
    poor = frozenset(fault.figure for result in results for fault in result.faults)
    loops = any(result.clip.loop for result in results)
    memory.report = Report(title, worst, poor, warnings, any(result.obstacles for result in results), loops)
    memory.baked, memory.route_print = signature(rig), _route_print(rig)
    memory.preview_seconds = seconds if clip.plan.trace else min(seconds, memory.preview_seconds)


def signature(rig: Object) -> tuple[Any, ...]:
    """Differs whenever something that the sidebar sets for a bake does."""
    view, choice = view_of(rig), stored_choice(rig)
    examples = [action.session_uid for action in choice.actions], replace(choice, actions=())
    return view.values, view.clips, examples, {name: block.session_uid for name, block in route_inputs(rig).items()}


def _route_print(rig: Object) -> tuple[Any, ...]:
    """Differs whenever the user has moved or edited the path, a mark, a footprint or the polish."""
    path = route_inputs(rig).get("path")
    own = path_print(path) if path and path.type == "CURVE" else None
    return own, polish_print(rig), *(each.matrix_basis.copy() for each in footprints_of(rig))


def _must_learn(rig: Object) -> bool:
    view = view_of(rig)
    if view.character is None or rig.data.is_editmode or not needs_examples(WALK.shown(view, "style")):
        return False
    return view.examples is None or file_has_changed(stored_choice(rig))


def _is_live() -> bool:
    context: Any = bpy.context
    playing = any(window.screen.is_animation_playing for window in context.window_manager.windows)
    return context.scene.footfall.live == "ALWAYS" or (context.scene.footfall.live == "PLAYING" and playing)


def _clip_keywords(rig: Object) -> dict[str, Any] | None:
    """How to bake the clip that is playing; None if the sidebar's settings are not that clip's."""
    view, name = view_of(rig), playing_clip(rig)
    if name is None or rig.data.is_editmode or view.cycle is None or view.cycle.seconds > LONGEST_CYCLE:
        return None
    if name in memory_of(rig).set_clips:
        clips = set_values(view.paced_clips[: len(view.clips)], dict.fromkeys(OBJECT_INPUTS))
        return next((each for each in clips if each["name"] == name), None)
    wanted = WALK.shown(view, "name")
    follows_own_motion = is_route(rig, name) and bool(view.anatomy and _is_carried(rig, view.anatomy.root))
    inputs = route_inputs(rig).keys()  # Keys and a place to look at make a route only if they change.
    if inputs - set(DIRECTED) or (inputs and is_route(rig, name)) or follows_own_motion:
        wanted = route_name(rig, wanted)
    return {} if name == wanted else None


def _is_carried(rig: Object, root: str | None) -> bool:
    return is_moved_from_outside(rig) or bool(read_given_motion(rig, root).root)


def _refresh(rig: Object, live: bool, sketched: bool = False) -> None:
    memory = memory_of(rig)
    _refreshing.add(rig.session_uid)
    try:
        if _must_learn(rig):
            learn_examples(rig, character_of(rig), stored_choice(rig))
            forget_views()
        start, keywords = time.perf_counter(), _clip_keywords(rig) if live else None
        if keywords is not None and sketched:
            preview(rig, **keywords)
            memory.preview_seconds, memory.baked = time.perf_counter() - start, signature(rig)
        elif keywords is not None:
            result = settle(rig, **keywords)
            note_results(rig, [result], (time.perf_counter() - start) / (1 if is_plain(rig) else CHECKING))
    except FootfallError as error:
        memory.refusal = str(error)
    finally:
        memory.route_print = _route_print(rig)
        _refreshing.clear()


def _refresh_later(rig: Object) -> None:
    _waiting.add(rig.session_uid)
    if bpy.app.timers.is_registered(refresh_waiting):
        bpy.app.timers.unregister(refresh_waiting)
    bpy.app.timers.register(refresh_waiting, first_interval=PAUSE)
