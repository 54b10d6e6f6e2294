"""The demonstration: creatures built, baked and exported, a course, a shot and a herd, with a picture of each."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.math import Array, Z, cross, unit
from ...core.settings.names import folded
from ...scene import files
from ...scene.generated import render
from ...scene.generated.course import build_course
from ...scene.ownership.files import Permit, checksum, made_with, sealed_json, staged
from ...scene.stored_settings import store_values
from ..bake.baking import BakeResult, bake
from ..bake.batch import bake_many
from ..export.destination import replaceable_path
from ..export.exporting import export
from ..rig.creatures import add_creature
from .herd import VIEW, build_herd
from .shot import build_shot

# Per creature: how it is built and how it walks.
CAST: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "biped": ({"legs": 2}, {}),
    "quadruped": ({"legs": 4}, {}),
    "spider": ({"legs": 8}, {}),
    "piston": ({"legs": 6, "build": "piston"}, {"style": "piston"}),
}
_RECORD = ".footfall-demo.json"  # This file holds the checksums of the scenes and pictures that an earlier run wrote.
_GAP = 0.25  # Metres between two creatures in the line-up, so that they do not overlap.
_COURSE_MOMENTS = 7  # Poses in the picture of the course, as many as fit side by side.
_SHOT_MOMENTS = (0, 0.15, 0.55, 0.8, 0.9, 1)  # Shares of the shot's length at which its picture shows a pose.
_COURSE_VIEW = (1.0, -0.3, 0.3)  # The direction from the course to the camera, which is nearly from the side.


def demo(folder: Path) -> Iterator[tuple[Path, BakeResult | None]]:
    """Yield each file as it is written, with the bake that it holds. This replaces the open file.

    A file that the user made or changed stays, and the new one gets a number.
    """
    files.start_empty()
    rigs = []
    for name, (options, settings) in CAST.items():
        rigs.append(add_creature(name=name.title(), **options))
        store_values(rigs[-1], **settings)
        result = bake(rigs[-1])
        export(rigs[-1], model := replaceable_path(folder / f"{name}.glb"), add_to_file=False)
        yield model, result
    bpy.context.scene.frame_set(bpy.context.scene.frame_start + 1)
    render.set_up_studio(1200, 400, samples=8)
    render.aim_camera(line_up(rigs), margin=1.06)
    yield _picture(folder / "walks.png"), None

    files.start_empty()
    rig = add_creature(4)
    course = build_course(1.0, ("log", "stairs", "stones"))
    store_values(rig, path=course.path, terrain=course.terrain)
    yield from _route(folder / "course.blend", rig, course.terrain, np.linspace(0, 1, _COURSE_MOMENTS))

    files.start_empty()
    shot = build_shot()
    yield from _route(folder / "shot.blend", shot.rig, shot.terrain, np.array(_SHOT_MOMENTS))

    files.start_empty()
    yield from _herd(folder / "herd.blend")


def _herd(path: Path) -> Iterator[tuple[Path, BakeResult | None]]:
    """Bake and save the herd, and render it as it goes through the gate."""
    rigs = build_herd().rigs
    scene: Any = bpy.context.scene
    results = bake_many(rigs)
    scene.frame_end = max(round(each.action.frame_range[1]) for each in results)
    permit, saved = _place_for(path)
    with files.saving(files.direct(saved).absolute(), permit) as staging:
        _record(staging, saved, permit)
    yield saved, max(results, key=lambda each: (len(each.warnings), each.quality.slide))
    scene.frame_set((scene.frame_start + scene.frame_end) // 2)
    render.set_up_studio(900, 400, samples=8, floor=-1)
    render.aim_camera(render.posed_points(mesh for rig in rigs for mesh in rig.children), VIEW, margin=1.2)
    yield _picture(path.with_suffix(".png")), None


def _route(path: Path, rig: Object, terrain: Object, moments: Array) -> Iterator[tuple[Path, BakeResult | None]]:
    """Bake and save a route, and render it with the creature as it is at these shares of its length."""
    result, scene = bake(rig), bpy.context.scene
    first, scene.frame_end = map(round, result.action.frame_range[:])
    permit, saved = _place_for(path)
    with files.saving(files.direct(saved).absolute(), permit) as staging:
        _record(staging, saved, permit)
    yield saved, result
    statues = [render.statue(rig.children[0], round(first + share * (scene.frame_end - first))) for share in moments]
    rig.children[0].hide_render = True
    scene.frame_set((first + scene.frame_end) // 2)
    render.set_up_studio(1500, 400, samples=8, floor=-0.5)
    render.aim_camera(render.posed_points([*statues, terrain]), _COURSE_VIEW, margin=1.02)
    yield _picture(path.with_suffix(".png")), None


def _picture(wanted: Path) -> Path:
    permit, path = _place_for(wanted)
    with staged(files.direct(path).parent, permit) as staging:
        render.render_picture(staging / path.name)
        _record(staging, path, permit)
    return path


def _place_for(wanted: Path) -> tuple[Permit, Path]:
    permit = Permit(made=made_with(files.direct(wanted).with_name(_RECORD)))
    return permit, wanted.with_name(permit.free_path(files.direct(wanted)).name)


def _record(staging: Path, path: Path, permit: Permit) -> None:
    made = {**permit.made, folded(path.name): checksum(staging / path.name)}
    (staging / _RECORD).write_text(sealed_json('{"format": 1}', made), encoding="utf-8")


def line_up(rigs: list[Object]) -> Array:
    """Stand the rigs side by side as the camera sees them, and return their vertices (vertices, 3)."""
    right, edge = unit(cross(Z, np.array(render.THREE_QUARTER))), 0.0
    for rig in rigs:
        across = render.posed_points(rig.children) @ right
        rig.location = right * (edge - across.min())
        edge += float(np.ptp(across)) + _GAP
    bpy.context.view_layer.update()
    return render.posed_points(mesh for rig in rigs for mesh in rig.children)
