"""`footfall bake`: one input or many, each loaded, baked and written."""

from __future__ import annotations

import math
import traceback
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from .. import api
from ..api import BakeResult
from ..api.clips import FULL, all_or_nothing, checked_clips, scene_rate, varied
from ..api.files import DEFAULT_FPS, ExportResult, can_be_source, check_as_clip, libraries, load, same_file, save_blend
from ..api.shots import change_frame_rate, store_shot
from ..api.stored import KEYWORDS, route_inputs, stored_choice
from ..core.clip import Quality
from ..core.errors import FootfallError
from ..core.settings.keys import OF_OBJECTS
from ..core.settings.reading import json_file
from .arguments import SCENE_INPUTS
from .console import Console
from .flags import flag
from .herd_flags import is_crowd
from .herds import bake_crowd, check_crowd_output, gather
from .outputs import add_to_file, check_target, files_read, outputs
from .rigs import chosen_rig, named
from .signals import stop_if_asked

_SAME_RATE = 1e-6  # Frame rates within this share are the same, since Blender stores them in single precision.


def execute(arguments: Namespace, console: Console) -> None:
    jobs, read = list(zip(arguments.inputs, outputs(arguments))), files_read(arguments)
    written: list[Path] = []

    def bake(place: int) -> None:
        source, target = jobs[place]
        # --overwrite lets each input replace itself, and no other input.
        own = {each for each in arguments.inputs if arguments.overwrite and same_file(each, source)}
        protected = [*(path for owner, path in read if owner not in own), *written]
        written.extend(_bake_file(source, target, place, protected, arguments, console))

    if len(jobs) == 1:
        bake(0)
        return
    failed = []
    for place, source in enumerate(arguments.inputs):
        console.note(f"[{place + 1}/{len(jobs)}] {source}")
        try:
            bake(place)
        except BrokenPipeError:
            raise
        except Exception as error:  # A fault in one file must not stop the others.
            console.fail(error if isinstance(error, FootfallError) else traceback.format_exc())
            failed.append(str(source))
    summary = f"Baked {len(jobs) - len(failed)} of {len(jobs)} files."
    if failed:
        raise FootfallError(f"{summary} {len(failed)} failed: {', '.join(failed)}")
    console.note(summary)


def report(result: BakeResult, console: Console, by_rig: bool = False) -> None:
    pace = f"{result.clip.seconds:.2f} s at {result.clip.speed:.3g} units/s"
    name = result.armature.name if by_rig and result.armature else result.settings.name
    console.result(f"{name}: {pace}; {quality_line(result.quality)}")
    for warning in result.warnings:
        console.warn(f"{name}: {warning}")


def quality_line(quality: Quality) -> str:
    figures = (f"{name} {getattr(quality, name):.2f}" for name in ("slide", "sink", "overreach", "seam"))
    return f"{', '.join(figures)} (% of leg length)"


def _bake_file(
    source: Path, target: Path, place: int, protected: list[Path], arguments: Namespace, console: Console
) -> tuple[Path, ...]:
    """Return the files that were written."""
    check_target(target, protected, arguments.overwrite)
    is_blend, in_place = target.suffix.lower() == ".blend", same_file(source, target)
    if in_place and arguments.clean_copy and not is_blend:
        raise FootfallError(f"'{target}' has no place for a clean copy's skeleton. Choose another output.")
    if is_crowd(arguments):
        check_crowd_output(arguments, target)
    adds = add_to_file(arguments, in_place)
    if arguments.example and not arguments.example_file:
        check_as_clip(source, arguments.example_frames)
    keeps_rate = adds and source.suffix.lower() == ".fbx"  # Engines sample all its takes at one rate.
    load(source, None if keeps_rate else arguments.fps or DEFAULT_FPS)
    stop_if_asked()
    protected = [*protected, *libraries()]
    check_target(target, protected, overwrite=True)
    with all_or_nothing() as undo:
        unsaved = change_frame_rate(undo, arguments.fps) if arguments.fps and is_blend else []
    armature = chosen_rig(arguments, console)
    if is_crowd(arguments):
        rigs = gather(armature, arguments, _keywords(arguments))
        keywords = _directed(armature, rigs, arguments, console)
        baked, written = bake_crowd(rigs, keywords, target, protected, arguments, console)
        return _told(baked, replace(written, warnings=(*written.warnings, *unsaved)), target, console, by_rig=True)
    if arguments.clean_copy:
        armature = api.clean_copy(armature)
    results, is_copy = _bake(armature, place, arguments, console), arguments.clean_copy
    obstacles = [each for result in results for each in result.obstacles]
    if obstacles and not (is_blend or in_place):
        console.warn(f"{obstacles[0].cause} So the clips were baked on a clean copy of the deforming skeleton.")
        armature = api.clean_copy(armature)
        results, is_copy = _bake(armature, place, arguments, console), True
    if arguments.polish_layer:
        if not is_blend:
            raise FootfallError("Only a .blend can hold a polish layer. Write one, or leave out --polish-layer.")
        api.add_polish_layer(armature)
    stop_if_asked()
    if is_blend:
        written = save_blend(armature, target, protected)
        unused = [f"{flag(name)} has no effect on a .blend." for name in arguments.export]
        written = replace(written, warnings=(*written.warnings, *unsaved, *unused))
    else:
        values: dict[str, Any] = {"source": str(source)} if can_be_source(source) and not is_copy else {}
        values |= {"fps": arguments.fps, **arguments.export}
        written = api.export(armature, target, protect=protected, add_to_file=adds, **values)
    return _told(results, written, target, console)


def _told(
    results: Sequence[BakeResult], written: ExportResult, target: Path, console: Console, by_rig: bool = False
) -> tuple[Path, ...]:
    for result in results:
        report(result, console, by_rig)
    for line in (*(f"Wrote {target.with_name(file.name)}" for file in written.files), *written.notes):
        console.result(line)
    for warning in written.warnings:
        console.warn(warning)
    return written.files


def _clips(armature: Object, given: str) -> Sequence[Any]:
    if given.strip().lower() == FULL:
        return FULL
    if not given.lower().endswith(".json"):
        return [name.strip() for name in given.split(",")]
    with json_file(Path(given), "clip list") as clips:
        return checked_clips(armature, clips)


def _keywords(arguments: Namespace) -> dict[str, Any]:
    keywords: dict[str, Any] = {"preset": arguments.preset, **arguments.settings}
    keywords |= {key: getattr(arguments, key) for key in KEYWORDS}
    for key, (kind, _) in SCENE_INPUTS.items():
        if (name := getattr(arguments, key)) is not None:
            things = [*bpy.context.scene.objects, *(bpy.data.collections if "COLLECTION" in kind else ())]
            keywords[key] = named(name, things, kind.lower().replace("_", " "))
    return keywords


def _directed(armature: Object, rigs: list[Object], arguments: Namespace, console: Console) -> dict[str, Any]:
    """Find the way to any goal, add the keys and the marks, and return the keywords of the bake."""
    keywords = _keywords(arguments)
    if arguments.goal is not None:
        goal = named(arguments.goal, bpy.context.scene.objects, "object")
        for way in dict.fromkeys(api.go_to(rigs, goal, **keywords)):
            for warning in way.warnings:
                console.warn(warning)
    if arguments.unlock or arguments.lock is not None:
        api.lock_frames(armature, arguments.lock)
    for mark in arguments.mark:  # A mark that is retimed moves the old keys, and not those of this command.
        path: Any = keywords.get("path") or route_inputs(armature).get("path")
        api.add_mark(path, mark.distance, **{name: each for name, each in vars(mark).items() if name != "distance"})
    for key_name, value, frame in arguments.key:
        is_object = value and key_name in OF_OBJECTS
        api.key_setting(
            armature, key_name, named(value, bpy.context.scene.objects, "object") if is_object else value, frame
        )
    if arguments.carry:
        api.carry(armature, named(arguments.carry[0], bpy.context.scene.objects, "object"), arguments.carry[1])
    return keywords


def _bake(armature: Object, place: int, arguments: Namespace, console: Console) -> Sequence[BakeResult]:
    keywords = _directed(armature, [armature], arguments, console)
    if arguments.vary:
        keywords = varied(armature, keywords.get("seed", 0), place, keywords)
    is_set = arguments.set or arguments.clips is not None
    clips = None if arguments.clips is None else _clips(armature, arguments.clips)

    def bake(fps: float | None = None) -> Sequence[BakeResult]:
        if is_set:
            return api.bake_set(armature, clips, fps=fps, **keywords)
        result = api.bake(armature, fps=fps, **keywords)
        if result.clip.plan.trace is not None:  # Only a route has a trace.
            store_shot(armature, keywords)
        return [result]

    own_rate = scene_rate()
    if not arguments.fps or math.isclose(arguments.fps, own_rate, rel_tol=_SAME_RATE):
        return bake()
    # A shot, or an example's frames, go by the scene's clock. They are baked at its rate, and the export samples that.
    if arguments.example_frames or stored_choice(armature).frames:
        return bake()
    if not is_set and not (results := bake())[0].clip.loop:
        return results
    # A loop has a clock of its own, and gets a key on each of the file's frames.
    results = bake(fps=arguments.fps)
    with all_or_nothing() as undo:
        change_frame_rate(undo, own_rate)
    return results
