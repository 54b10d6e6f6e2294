"""An object's data under its true type, which Blender's type stubs cannot know."""

from __future__ import annotations

from typing import cast

import bpy


def armature_data(armature: bpy.types.Object) -> bpy.types.Armature:
    return cast(bpy.types.Armature, armature.data)


def mesh_data(mesh: bpy.types.Object) -> bpy.types.Mesh:
    return cast(bpy.types.Mesh, mesh.data)


def pose_bones(armature: bpy.types.Object) -> bpy.types.bpy_prop_collection[bpy.types.PoseBone]:
    return cast(bpy.types.Pose, armature.pose).bones
