"""A plain photo studio, for pictures of creatures. It changes the open scene, so use it on a throwaway one."""

from __future__ import annotations

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.errors import FootfallError
from ...core.math import Array
from ..files.loading import reason_of
from .creature import material

THREE_QUARTER = (1.0, -0.9, 0.42)  # The direction from the subject to the camera, which shows its front and its side.
_FLOOR_COLOUR = (0.42, 0.47, 0.54)  # Linear RGB: a grey blue that sets off the pale robot.


def set_up_studio(width: int, height: int, samples: int = 16, floor: float = 0.0) -> None:
    """Add a floor, a sun and a camera. Cycles on the processor needs no display or graphics driver."""
    scene: Any = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.max_bounces = samples, 3
    scene.cycles.denoising_prefilter = scene.cycles.denoising_quality = "FAST"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = width, height, 100
    scene.render.image_settings.file_format, scene.render.image_settings.color_mode = "PNG", "RGB"
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.color = (0.55, 0.58, 0.63)
    if scene.world.node_tree:  # From Blender 5, the nodes decide.
        background = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
        background.inputs["Color"].default_value = (*scene.world.color, 1)

    ground = bpy.data.meshes.new("Floor")
    ground.from_pydata([(x * 500, y * 500, floor) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [], [range(4)])
    ground.materials.append(material("Footfall Floor", _FLOOR_COLOUR))
    sun: Any = bpy.data.lights.new("Sun", "SUN")
    sun.energy, sun.angle = 2.2, math.radians(12)
    added = [bpy.data.objects.new(data.name, data) for data in (ground, sun, bpy.data.cameras.new("Camera"))]
    for each in added:
        scene.collection.objects.link(each)
    added[1].rotation_euler = (math.radians(35), 0, math.radians(10))
    scene.camera = added[2]


def posed_points(meshes: Iterable[bpy.types.Object]) -> Array:
    """Return the vertices (n, 3) in world space, as the current frame shows them."""
    graph, clouds = bpy.context.evaluated_depsgraph_get(), []
    for mesh in meshes:
        posed: Any = mesh.evaluated_get(graph)
        flat = np.empty(3 * len(posed.data.vertices), np.float32)
        posed.data.vertices.foreach_get("co", flat)
        world = np.array(posed.matrix_world)
        clouds.append(flat.reshape(-1, 3) @ world[:3, :3].T + world[:3, 3])
    return np.vstack(clouds)


def aim_camera(points: Array, view: tuple[float, float, float] = THREE_QUARTER, margin: float = 1.12) -> None:
    """Frame these points (points, 3), seen from the direction `view`."""
    scene: Any = bpy.context.scene
    rotation = Vector(view).to_track_quat("Z", "Y")
    axes = np.array(rotation.to_matrix())
    low, high = (points @ axes).min(0), (points @ axes).max(0)
    aspect = scene.render.resolution_x / scene.render.resolution_y
    span = margin * max(high[0] - low[0], (high[1] - low[1]) * aspect)
    camera = scene.camera
    camera.data.type, camera.data.sensor_fit, camera.data.ortho_scale = "ORTHO", "HORIZONTAL", span
    camera.data.clip_end = 100 * span
    camera.rotation_euler = rotation.to_euler()
    camera.location = axes @ ((low + high) / 2 + (0, 0, 10 * span))


def statue(mesh: bpy.types.Object, frame: int) -> bpy.types.Object:
    """Return a still copy of the mesh as it is posed on this frame."""
    bpy.context.scene.frame_set(frame)
    posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    copy = bpy.data.objects.new(f"{mesh.name} {frame}", bpy.data.meshes.new_from_object(posed))
    copy.matrix_world = posed.matrix_world
    bpy.context.scene.collection.objects.link(copy)
    return copy


def render_picture(path: Path) -> Path:
    bpy.ops.render.render()
    try:
        # Unlike the render's own output path, this one takes a # in a name literally.
        bpy.data.images["Render Result"].save_render(str(path.absolute()))
    except RuntimeError as error:
        raise FootfallError(f"Cannot write '{path}' ({reason_of(error)}). Choose another place.") from error
    return path
