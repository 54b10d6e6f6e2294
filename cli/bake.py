"""`footfall bake`: one input or many, each loaded, baked and written."""

from __future__ import annotations

import os
import traceback
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from .. import api
from ..api.baking import BakeResult
from ..api.batch import varied
from ..api.exporting import write_sidecar
from ..core.errors import FootfallError
from ..core.output.game import unused_name
from ..core.settings.reading import json_file
from ..core.settings.sets import checked_set
from ..scene import files
from .arguments import OUTPUT_SUFFIXES, SCENE_INPUTS, UsageError, check_output
from .console import Console
from .flags import flag
from .rigs import chosen_rig, named


def execute(arguments: Namespace, console: Console) -> None:
    jobs = list(zip(arguments.inputs, _outputs(arguments)))
    if len(jobs) == 1:
        _bake_file(*jobs[0], 0, arguments, console)
        return
    failed = []
    for place, (source, target) in enumerate(jobs):
        console.note(f"[{place + 1}/{len(jobs)}] {source}")
        try:
            _bake_file(source, target, place, arguments, console)
        except BrokenPipeError:
            raise
        except Exception as error:  # one file's fault must not cost the rest
            console.fail(error if isinstance(error, FootfallError) else traceback.format_exc())
            failed.append(str(source))
    summary = f"Baked {len(jobs) - len(failed)} of {len(jobs)} files."
    if failed:
        raise FootfallError(f"{summary} {len(failed)} failed: {', '.join(failed)}")
    console.note(summary)


def report(result: BakeResult, console: Console) -> None:
    clip, quality = result.clip, result.quality
    console.result(
        f"{result.settings.name}: {clip.seconds:.2f} s at {clip.speed:.3g} units/s; slide {quality.slide:.2f}, "
        f"sink {quality.sink:.2f}, overreach {quality.overreach:.2f}, seam {quality.seam:.2f} (% of leg length)"
    )
    for warning in result.warnings:
        console.warn(f"{result.settings.name}: {warning}")


def _outputs(arguments: Namespace) -> list[Path]:
    """A file for each input. In a folder, inputs that share a name are told apart."""
    inputs, output = arguments.inputs, Path(arguments.output)
    is_folder = output.is_dir() or arguments.output.endswith(("/", os.sep))
    if not is_folder and output.suffix.lower() in OUTPUT_SUFFIXES:
        if len(inputs) > 1:
            raise UsageError(f"{len(inputs)} inputs cannot go into the one file '{output}'. Give -o a folder.")
        if arguments.format not in (None, output.suffix.lower()[1:]):
            raise UsageError(f"'{output}' is not a .{arguments.format} file. Leave out --format.")
        return [output]
    if not (is_folder or len(inputs) > 1 or arguments.format):
        check_output(output)
    taken: set[str] = set()
    outputs = []
    for source in inputs:
        folded = unused_name(source.stem.casefold(), taken)
        taken.add(folded)
        outputs.append(
            output / f"{source.stem}{folded.removeprefix(source.stem.casefold())}.{arguments.format or 'glb'}"
        )
    return outputs


def _bake_file(source: Path, target: Path, place: int, arguments: Namespace, console: Console) -> None:
    protected = [] if arguments.overwrite else [path for each in arguments.inputs for path in files.parts_of(each)]
    if target.exists() and any(target.samefile(kept) for kept in protected):
        raise FootfallError(f"'{target}' is an input. Choose another output, or pass --overwrite.")
    files.load(source, arguments.fps or files.DEFAULT_FPS)
    armature = chosen_rig(arguments, console)
    if arguments.clean_copy:
        armature = api.clean_copy(armature)
    results = _bake(armature, place, arguments)
    if target.suffix.lower() == ".blend":
        files.save(target)
        unused = tuple(f"{flag(name)} has no effect on a .blend." for name in arguments.export)
        written = api.ExportResult((target, write_sidecar(armature, target)), notes=(), warnings=unused)
    else:
        written = api.export(armature, target, protect=protected, **arguments.export)
    for result in results:
        report(result, console)
    for line in (*(f"Wrote {target.with_name(file.name)}" for file in written.files), *written.notes):
        console.result(line)
    for warning in written.warnings:
        console.warn(warning)


def _clips(armature: Object, given: str) -> Sequence[Any]:
    if not given.lower().endswith(".json"):
        return [name.strip() for name in given.split(",")]
    with json_file(Path(given), "clip list") as clips:
        return checked_set(clips, api.stored_set(armature))


def _bake(armature: Object, place: int, arguments: Namespace) -> Sequence[BakeResult]:
    keywords: dict[str, Any] = {"preset": arguments.preset, "fps": arguments.fps, **arguments.settings}
    for key, (kind, _) in SCENE_INPUTS.items():
        if (name := getattr(arguments, key)) is not None:
            things = [*bpy.context.scene.objects, *(bpy.data.collections if "COLLECTION" in kind else ())]
            keywords[key] = named(name, things, kind.lower().replace("_", " "))
    if arguments.vary:
        keywords = varied(armature, keywords.get("seed", 0), place, keywords)
    if arguments.clips is not None:
        return api.bake_set(armature, _clips(armature, arguments.clips), **keywords)
    return api.bake_set(armature, **keywords) if arguments.set else [api.bake(armature, **keywords)]
