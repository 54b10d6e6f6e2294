"""Wrote the .blend files in this folder. Run with release 1.0.0 importable as `footfall`, in the Blender named."""

import os
import sys

import bpy

import footfall
from footfall.scene import files
from footfall.scene.course import add_path
from footfall.scene.stored_settings import store_section, store_values

files.start_empty()
footfall.register()
api = footfall.api
rig = api.add_creature(legs=4, name="Dog")
api.remove_leg(rig, "R2")
api.store_set(rig, [{"name": "Jog", "speed": 2.0}])
store_section(rig, "export", {"engine": "godot"})
api.bake(rig, cycle_time=0.5)
bpy.ops.mesh.primitive_plane_add(size=20)
level = bpy.data.collections.new("Level")
level.objects.link(bpy.context.object)
store_values(rig, step_height=0.17, name="Шаг", path=add_path("Path", [(0, 0, 0), (0, -2, 0)]), terrain=level)
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1], compress=True)
os._exit(0)
