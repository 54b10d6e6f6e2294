"""Wrote the folders here. Run it with release 2.0 and its tests on the path, in the Blender named, and the folder."""

import json
import os
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Quaternion

import footfall
from footfall import api
from footfall.scene import files
from footfall.scene.stored_settings import store_values
from support import control_rigs, examples, rigs
from support.routes import Subject

FOLDER = Path(sys.argv[1]).resolve()
BONES = ["hips", "head", "hand.L", "foot.L", "foot.R"]
played = {}


def save(name, rig):
    """Write the file, and note how some bones stand on every tenth frame."""
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / f"{name}.blend"), compress=True)
    played[name] = {}
    for frame in range(1, 62, 10):
        bpy.context.scene.frame_set(frame)
        matrices = [rig.matrix_world @ rig.pose.bones[bone].matrix for bone in BONES]
        played[name][frame] = dict(zip(BONES, np.round(matrices, 4)[:, :3].reshape(len(BONES), -1).tolist()))


def start():
    files.start_empty()
    bpy.context.scene.render.fps = 15  # few keys keep the files small


footfall.register()

start()
walker = Subject("humanoid")
rig, path = walker.rig, walker.straight(3)
terrain = walker.solids([(-2, 0), (0.8, 0), (2.2, 0.25), (5, 0.25)])
bpy.context.scene.collection.objects.link(ball := bpy.data.objects.new("Ball", None))
ball.location = 1, -6, 1.5
api.add_mark(path, 1.2, frame=30, wait=0.6, facing=40)
api.key_setting(rig, "crouch", 0, 40)
api.key_setting(rig, "crouch", 0.6, 55)
store_values(rig, path=path, terrain=terrain, look_at=ball, name="Shot", step_height=0.12)
print(api.bake(rig).warnings)
api.add_polish_layer(rig)
bpy.context.scene.frame_set(20)
head = rig.pose.bones["head"]
head.rotation_quaternion = head.rotation_quaternion @ Quaternion((1, 0, 0), np.radians(30))
head.keyframe_insert("rotation_quaternion", frame=20)
save("shot", rig)

start()
rig = control_rigs.with_empties()
print(api.bake(rig, root_motion=True).warnings)
save("targets", rig)

start()
rig = rigs.humanoid()
api.save_style(rig, examples.artist_clip(rig, lean=25, cycle_time=0.8, stride=0.9), FOLDER / "stoop.json")

(FOLDER / "played.json").write_text(json.dumps(played) + "\n", encoding="utf-8")
sys.stdout.flush()
os._exit(0)
