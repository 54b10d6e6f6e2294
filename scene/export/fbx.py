"""FBX, with a take for each NLA strip."""

from __future__ import annotations

from pathlib import Path

import bpy

from ...core.output.engines import Space
from ..frame_rate import set_frame_rate


def write_fbx(path: Path, fps: float, space: Space) -> None:
    """Export the current scene, which is already laid out in `space`."""
    set_frame_rate(fps)
    raw = path.parent / "raw" / "scene.fbx"
    raw.parent.mkdir(exist_ok=True)
    bpy.ops.export_scene.fbx(
        filepath=str(raw),
        object_types={"ARMATURE", "MESH"},
        # Axes and units go in the header only, so that no node is turned or scaled.
        axis_up=space.up,
        axis_forward="-Z" if space.up == "Y" else "Y",
        use_space_transform=False,
        apply_unit_scale=False,
        apply_scale_options="FBX_SCALE_ALL",
        global_scale=1 / space.units_per_metre,
        use_mesh_modifiers=False,
        mesh_smooth_type="FACE",
        add_leaf_bones=False,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=True,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )
    raw.rename(path)
