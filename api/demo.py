"""The demonstration: creatures built, baked and exported, an obstacle course, and a picture of each."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..core.math import Array, Z, cross, unit
from ..scene import files, render
from ..scene.course import build_course
from ..scene.export.staging import staged
from ..scene.stored_settings import store_values
from .baking import BakeResult, bake
from .creatures import add_creature
from .exporting import export

# Per creature: how it is built and how it walks.
CAST: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "biped": ({"legs": 2}, {}),
    "quadruped": ({"legs": 4}, {}),
    "spider": ({"legs": 8}, {}),
    "piston": ({"legs": 6, "build": "piston"}, {"style": "piston"}),
}
_GAP = 0.25
_COURSE_MOMENTS = 7
_COURSE_VIEW = (1.0, -0.3, 0.3)


def demo(folder: Path) -> Iterator[tuple[Path, BakeResult | None]]:
    """Yield each file as it is written, with the bake that it holds. This replaces the open file."""
    files.start_empty()
    rigs = []
    for name, (options, settings) in CAST.items():
        rigs.append(add_creature(name=name.title(), **options))
        store_values(rigs[-1], **settings)
        result = bake(rigs[-1])
        export(rigs[-1], folder / f"{name}.glb", add_to_file=False)
        yield folder / f"{name}.glb", result
    bpy.context.scene.frame_set(bpy.context.scene.frame_start + 1)
    render.set_up_studio(1200, 400, samples=8)
    render.aim_camera(line_up(rigs), margin=1.06)
    yield _picture(folder / "walks.png"), None

    files.start_empty()
    rig = add_creature(4)
    course = build_course(1.0, ("log", "stairs", "stones"))
    store_values(rig, path=course.path, terrain=course.terrain)
    result = bake(rig)
    bpy.context.scene.frame_end = round(result.action.frame_range[1])
    files.save(folder / "course.blend")
    yield folder / "course.blend", result
    frames = np.linspace(result.action.frame_range[0], result.action.frame_range[1], _COURSE_MOMENTS)
    statues = [render.statue(rig.children[0], round(frame)) for frame in frames]
    rig.children[0].hide_render = True
    render.set_up_studio(1500, 400, samples=8, floor=-0.5)
    render.aim_camera(render.posed_points([*statues, course.terrain]), _COURSE_VIEW, margin=1.02)
    yield _picture(folder / "course.png"), None


def _picture(path: Path) -> Path:
    with staged(files.direct(path).parent) as folder:
        render.render_picture(folder / path.name)
    return path


def line_up(rigs: list[Object]) -> Array:
    """Stand the rigs side by side as the camera sees them, and return their vertices (vertices, 3)."""
    right, edge = unit(cross(Z, np.array(render.THREE_QUARTER))), 0.0
    for rig in rigs:
        across = render.posed_points(rig.children) @ right
        rig.location = right * (edge - across.min())
        edge += float(np.ptp(across)) + _GAP
    bpy.context.view_layer.update()
    return render.posed_points(mesh for rig in rigs for mesh in rig.children)
