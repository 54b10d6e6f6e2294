"""Blender's FBX exporter, for the model and its textures."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material, NodeTree

from ...core.output.game import unused_name
from ...core.settings.names import file_safe, folded
from ..shot.frame_rate import set_frame_rate
from ..state import change

_ENDINGS = {b"\x89PN": ".png", b"\xff\xd8\xff": ".jpg"}  # A file's first bytes tell which ending it needs.
_SLOTS = (
    "base_color",
    "specular",
    "roughness",
    "metallic",
    "alpha",
    "normalmap",
    "emission_color",
    "emission_strength",
)


def export_fbx(path: Path, fps: float, layout: dict[str, Any]) -> list[str]:
    """Export the current scene without animation, and return warnings. `layout` is the exporter's axes and units."""
    set_frame_rate(fps)
    slots = (slot for obj in bpy.context.scene.objects for slot in obj.material_slots)
    materials = list(dict.fromkeys(slot.material for slot in slots if slot.material))
    carried = dict.fromkeys(image for material in materials for image in _carried_images(material))
    with ExitStack() as undo:
        _give_files(undo, list(carried), path.parent)
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            object_types={"ARMATURE", "MESH", "EMPTY"},
            mesh_smooth_type="FACE",
            add_leaf_bones=False,
            use_custom_props=True,
            bake_anim=False,
            path_mode="COPY",
            embed_textures=True,
            **layout,
        )
    return [
        f"The texture '{image.name}' of '{material.name}' is left out: an FBX takes only those that go straight "
        "into a Principled BSDF. Assign it in the engine, or export a GLB."
        for material in materials
        for image in dict.fromkeys(_images_in(material.node_tree))
        if image not in carried
    ]


def header_only(up: str, metres: float) -> dict[str, Any]:
    """Return a layout that puts the axes and the unit in the header, so that no node is turned or scaled."""
    return {
        "axis_up": up,
        "axis_forward": "-Z" if up == "Y" else "Y",
        "use_space_transform": False,
        "apply_unit_scale": False,
        "apply_scale_options": "FBX_SCALE_ALL",
        "global_scale": metres,
    }


def _carried_images(material: Material) -> list[Image]:
    shader = import_module("bpy_extras.node_shader_utils").PrincipledBSDFWrapper(material, is_readonly=True)
    textures = (getattr(shader, f"{slot}_texture") for slot in _SLOTS)
    return [texture.image for texture in textures if texture and texture.image]


def _images_in(tree: NodeTree | None) -> Iterator[Image]:
    nodes: Any = tree.nodes if tree else ()
    for node in (node for node in nodes if any(output.is_linked for output in node.outputs)):
        if node.type == "TEX_IMAGE" and node.image:
            yield node.image
        elif node.type == "GROUP":
            yield from _images_in(node.node_tree)


def _give_files(undo: ExitStack, images: list[Image], folder: Path) -> None:
    """An FBX knows a texture by its file's name, so each image that has none to itself gets one."""
    homeless = [image for image in images if image.packed_file or image.source == "GENERATED"]
    taken: dict[str, Path] = {}
    for image in [image for image in images if image not in homeless]:
        file = Path(bpy.path.abspath(image.filepath, library=image.library))
        if taken.setdefault(folded(file.stem), file) != file and file.is_file():
            homeless.append(image)
    for image in homeless:
        data = _file_bytes(image)
        ending = _ENDINGS.get(data[:3], f".{image.file_format.lower().replace('targa', 'tga')}") if data else ".png"
        stem = file_safe(Path(bpy.path.basename(image.filepath) or image.name).stem)
        unique = unused_name(folded(stem), taken)
        taken[unique] = file = folder / f"{stem}{unique.removeprefix(folded(stem))}{ending}"
        if data:
            file.write_bytes(data)
        else:
            _save_pixels(image, file)
        change(undo, image, filepath_raw=str(file))


def _file_bytes(image: Any) -> bytes:
    """Return an image's file, or nothing for one that Blender generates."""
    if image.packed_file:
        return bytes(image.packed_file.data)
    if image.source == "GENERATED":
        return b""
    return Path(bpy.path.abspath(image.filepath, library=image.library)).read_bytes()


def _save_pixels(image: Any, file: Path) -> None:
    """Through a new image, because saving changes the one that is saved."""
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    copy: Any = bpy.data.images.new(image.name, image.size[0], image.size[1], alpha=True, float_buffer=image.is_float)
    copy.pixels.foreach_set(pixels)
    copy.save(filepath=str(file))
