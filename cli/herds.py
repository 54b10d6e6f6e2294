"""`footfall bake` on a herd, or on all the rigs in a file."""

from __future__ import annotations

import time
from argparse import Namespace
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

import bpy
from bpy.types import Object

from .. import api
from ..api.files import ExportResult, save_whole_file
from ..api.herds import check_herd_file, leader_of, values_of
from ..api.shots import store_shot
from ..core.errors import FootfallError
from .console import Console
from .flags import flag
from .rigs import has_legs
from .signals import stop_if_asked

T = TypeVar("T")
_BETWEEN_NOTES = 5.0  # Seconds from one line of progress to the next, so that a farm's log stays short.


def check_crowd_output(arguments: Namespace, target: Path) -> None:
    if target.suffix.lower() == ".blend":
        return
    if arguments.plan:
        raise FootfallError("Only a .blend can hold a plan. Write one, or leave out --plan.")
    check_herd_file(target, arguments.replace)


def gather(armature: Object, arguments: Namespace, keywords: dict[str, Any]) -> list[Object]:
    """Return the rigs to bake together, after making any herd that is asked for."""
    if arguments.herd is not None:
        ground = {name: keywords.get(name) for name in ("terrain", "no_step")}
        api.add_herd(armature, arguments.herd, keywords.get("seed"), spread=arguments.spread, **ground)
    if arguments.together:
        return [
            each
            for each in bpy.context.scene.objects
            if each.type == "ARMATURE" and each.visible_get() and has_legs(each)
        ]
    if len(herd := api.herd_of(armature)) == 1 and arguments.herd is None:
        raise FootfallError(f"'{armature.name}' is in no herd. Give --herd N, or --together for all rigs in the file.")
    return herd


def bake_crowd(
    rigs: list[Object],
    keywords: dict[str, Any],
    target: Path,
    protected: list[Path],
    arguments: Namespace,
    console: Console,
) -> tuple[list[api.BakeResult], ExportResult]:
    """Return the results, and what was written."""
    # The flags go into the file, so that the sidebar and each share bake the same shot.
    for rig in dict.fromkeys(map(leader_of, rigs)):
        store_shot(rig, keywords)
    keywords = {**keywords, "seed": _seed_of(rigs[0], keywords)}
    if arguments.plan:
        planned = _with_progress(api.plan_many_steps(rigs, **keywords), "Planning", console)
        for rig, course in planned.items():
            for note in course.notes:
                console.warn(f"{rig.name}: {note}")
        frames = max(round(each.passage.last) + 1 for each in planned.values())
        console.result(f"Planned {len(rigs)} rigs over {frames} frames")
        results = []
    else:
        results = _with_progress(api.bake_many_steps(rigs, **keywords, share=arguments.share), "Baking", console)
    baked = [each.armature for each in results if each.armature]
    used = {"export_scale"} if target.suffix.lower() == ".glb" else set()
    unused = tuple(f"{flag(name)} has no effect on a herd." for name in arguments.export if name not in used)
    if not used:
        written = save_whole_file(target, protected)
    else:
        shown = baked if arguments.share else [rig for rig in rigs if rig.animation_data]
        values = {"fps": arguments.fps, "export_scale": arguments.export.get("export_scale")}
        written = api.export_herd(shown, target, protect=protected, replace=arguments.replace, **values)
    return results, replace(written, warnings=(*written.warnings, *unused))


def _with_progress(steps: Generator[float, None, T], doing: str, console: Console) -> T:
    due = time.monotonic() + _BETWEEN_NOTES
    with closing(steps):
        while True:
            stop_if_asked()
            try:
                progress = next(steps)
            except StopIteration as stop:
                return cast(T, stop.value)
            if time.monotonic() > due:
                console.note(f"{doing}: {progress:.0%}")
                due = time.monotonic() + _BETWEEN_NOTES


def _seed_of(rig: Object, keywords: dict[str, Any]) -> int:
    return int(keywords.get("seed", values_of(leader_of(rig)).get("seed", 0)))
