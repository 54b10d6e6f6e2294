"""Another armature that rides on the rig is exported as Blender shows it."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene import files
from support import rigs
from support.exports import scene_state


def cube(name, place):
    bpy.ops.mesh.primitive_cube_add(size=0.1)
    bpy.context.object.name = name
    for vertex in bpy.context.object.data.vertices:
        vertex.co = np.add(vertex.co, place)
    return bpy.context.object


def add_face(rig, tie):
    """A skull bone named like one of the body's, a jaw that is keyed, and an eye that hangs from a bone."""
    bpy.ops.object.armature_add(enter_editmode=True)
    face = bpy.context.object
    skull, jaw = face.data.edit_bones[0], face.data.edit_bones.new("jaw")
    skull.name, jaw.head, jaw.tail, jaw.parent = "head", (0, -0.1, 0), (0, -0.3, 0), skull
    bpy.ops.object.mode_set(mode="OBJECT")
    if tie == "bone parent":
        face.parent, face.parent_type, face.parent_bone = rig, "BONE", "head"
    else:
        face.parent = rig if tie == "copied bone" else None
        follow = face.pose.bones["head"].constraints.new("COPY_TRANSFORMS")
        follow.target, follow.subtarget = rig, "head"
    for frame, face.pose.bones["jaw"].rotation_quaternion.x in ((1, 0.2), (20, -0.4)):
        face.pose.bones["jaw"].keyframe_insert("rotation_quaternion", frame=frame)
    muzzle, eye = cube("Muzzle", (0, -0.25, 0.1)), cube("Eye", (0.1, -0.9, 0))
    muzzle.parent, muzzle.modifiers.new("Armature", "ARMATURE").object = face, face
    muzzle.vertex_groups.new(name="head").add(range(6), 0.5, "REPLACE")
    muzzle.vertex_groups.new(name="jaw").add(range(3, 8), 0.5, "REPLACE")
    eye.parent, eye.parent_type, eye.parent_bone = face, "BONE", "jaw"


def points(name, frame):
    bpy.context.scene.frame_set(frame)
    shown = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.to_mesh().vertices])


@pytest.mark.parametrize("tie", ["bone parent", "copied bone", "copied bone, no parent"])
@pytest.mark.parametrize(("name", "skeleton"), [("a.glb", "game"), ("a.fbx", "game"), ("a.glb", "original")])
def test_a_face_moves_as_in_blender(scene, tmp_path, tie, name, skeleton):
    add_face(rig := rigs.humanoid(), tie)
    api.bake(rig, root_motion=True)
    wanted = {(part, frame): points(part, frame) for part in ("Muzzle", "Eye") for frame in (5, 17)}
    before = scene_state()
    assert api.export(rig, tmp_path / name, skeleton=skeleton).warnings == ()
    assert scene_state() == before
    files.load(tmp_path / name)
    bpy.context.view_layer.objects.active = next(
        obj for obj in bpy.data.objects if obj.pose and "hips" in obj.pose.bones
    )
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.object.data.edit_bones["hips"].use_connect = False  # the FBX importer may pin them to the root
    bpy.ops.object.mode_set(mode="OBJECT")
    for (part, frame), own in wanted.items():
        got = points(part, frame - (name == "a.glb"))  # a glTF's clip is imported from frame 0
        assert np.linalg.norm(got[:, None] - own, axis=-1).min(0).max() < 2e-3, part
