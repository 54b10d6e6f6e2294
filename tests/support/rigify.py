"""Generated Rigify rigs. Each is generated once in a run, and opened from a file after that."""

import tempfile
from functools import cache
from pathlib import Path

import addon_utils
import bpy

from footfall.scene import files
from support import rigs

_folder = tempfile.TemporaryDirectory(prefix="footfall-rigify-")


def _leg(*bones):
    return [[f"DEF-{bone.format(side)}" for bone in bones] for side in "LR"]


_PAW = ("thigh.{}", "thigh.{}.001", "shin.{}", "shin.{}.001", "foot.{}", "foot.{}.001", "toe.{}")
LEGS = {
    "basic_human": _leg(*(bone for bone in _PAW if bone != "foot.{}.001")),
    "basic_quadruped": _leg(*(f"front_{bone}" for bone in _PAW)) + _leg(*_PAW),
}


def generated(kind="basic_human"):
    """Replace the open file with the rig, skinned with tubes, and return it. `kind` is a key of `LEGS`."""
    files.load(_file(kind))
    return bpy.data.objects["rig"]


def add_tubes(rig):
    """Skin every deforming bone, with a sole on the floor under each foot."""
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    radius = 0.025 * max(bone.head_local.z for bone in bones)
    tubes = [(bone.name, bone.parent.name, bone.head_local, bone.tail_local, radius, radius) for bone in bones]
    rigs._add_skin(rig, tubes)
    bpy.context.view_layer.update()


@cache
def _file(kind):
    files.start_empty()
    addon_utils.enable("rigify", default_set=True)
    try:
        getattr(bpy.ops.object, f"armature_{kind}_metarig_add")()
        metarig = bpy.context.object
        bpy.ops.pose.rigify_generate()
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.data.objects.remove(metarig)
    finally:
        addon_utils.disable("rigify", default_set=True)
    add_tubes(bpy.data.objects["rig"])
    path = Path(_folder.name) / f"{kind}.blend"
    files.save(path)
    return path
