"""What Blender shows of a character is what the file holds, or the export names the part that differs."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from io_scene_fbx import parse_fbx
from mathutils import Matrix

from footfall import api
from footfall.scene import files
from footfall.scene.export.fbx_elements import child_of
from footfall.scene.files.gltf import read_glb
from footfall.scene.state import read_array
from support import measure, rigs
from support.exports import scene_state

pytestmark = pytest.mark.usefixtures("scene")
FRAME = 9  # of the walk, from its first


def box(name, place):
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=place)
    bpy.context.object.name = name
    return bpy.context.object


def hang(obj, rig, bone):
    bpy.context.view_layer.update()
    world = obj.matrix_world.copy()
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE", bone
    bpy.context.view_layer.update()
    obj.matrix_world = world
    return obj


def shown(names):
    bpy.context.scene.frame_set(round(bpy.data.actions[0].frame_range[0]) + FRAME)
    return {name: measure.posed_points([bpy.data.objects[name]]) for name in names}


def assert_arrives(rig, path, names):
    wanted, before = shown(names), scene_state()
    assert api.export(rig, path).warnings == ()
    assert scene_state() == before
    files.load(path)
    bpy.context.view_layer.objects.active = bpy.data.objects["Armature"]
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in bpy.context.object.data.edit_bones:
        bone.use_connect = False  # the FBX importer connects hips that are right above the root, which pins them
    bpy.ops.object.mode_set(mode="OBJECT")
    for name, got in shown(names).items():
        assert np.linalg.norm(wanted[name][:, None] - got, axis=-1).min(1).max() < 2e-3, name


@pytest.mark.parametrize("name", ["hero.glb", "hero.fbx"])
def test_parts_on_constraints_and_sockets_move_as_in_blender(tmp_path, name):
    rig = rigs.humanoid()
    hat = box("Hat", (0, 0, 2)).constraints.new("CHILD_OF")
    hat.target, hat.subtarget, hat.inverse_matrix = rig, "head", rig.data.bones["head"].matrix_local.inverted()
    plate = box("Plate", (0.1, -0.1, 0.3)).constraints.new("ARMATURE").targets.new()
    plate.target, plate.subtarget = rig, "shin.L"
    rod = hang(box("Rod", (0.1, 0.2, 0.7)), rig, "thigh.L").constraints.new("DAMPED_TRACK")
    rod.target, rod.subtarget = rig, "foot.L"
    watcher = box("Turret", (3, 0, 0)).constraints.new("TRACK_TO")
    watcher.target = rig
    bpy.ops.object.empty_add(location=(0.5, 0, 1))
    socket = hang(bpy.context.object, rig, "hand.L")
    socket.name = "Socket"
    api.bake(rig, root_motion=True)
    shown([])
    place = socket.matrix_world.translation.copy()
    assert_arrives(rig, tmp_path / name, ["Hat", "Plate", "Rod"])
    back = bpy.data.objects["Armature"]
    assert (back.matrix_world @ back.pose.bones["Socket"].head - place).length < 1e-3
    assert "Turret" not in bpy.data.objects
    assert [bone.name for bone in back.data.bones if bone.name.endswith("_joint")] == ["Rod_joint"]


def test_a_body_in_a_cage_is_skinned_and_hidden_parts_stay_behind(scene, tmp_path):
    rig = rigs.humanoid()
    cage, skin = box("Cage", (0.1, 0, 0.7)), box("Skin", (0.1, 0, 0.7))
    skin.scale = (0.8, 0.8, 0.8)
    cage.vertex_groups.new(name="thigh.L").add(range(8), 1, "REPLACE")
    cage.modifiers.new("Armature", "ARMATURE").object = rig
    skin.modifiers.new("Deform", "SURFACE_DEFORM").target = cage
    bpy.context.view_layer.objects.active = skin
    bpy.ops.object.surfacedeform_bind(modifier="Deform")
    assert skin.modifiers[0].is_bound
    spare, boot = bpy.data.collections.new("Spare"), hang(box("Boot", (0.1, 0, 0.1)), rig, "foot.L")
    scene.collection.children.link(spare)
    scene.collection.objects.unlink(boot)
    spare.objects.link(boot)
    cage.hide_render = spare.hide_render = True
    api.bake(rig)
    assert_arrives(rig, tmp_path / "hero.glb", ["Skin"])
    assert {"Cage", "Boot"}.isdisjoint(bpy.data.objects.keys())


def test_shape_keys_that_are_relative_masked_or_muted_keep_their_look(tmp_path):
    rig = rigs.humanoid()
    body = rig.children[0]
    _, tall, stout, muted = (body.shape_key_add(name=name) for name in ("Basis", "Tall", "Stout", "Muted"))
    for block, scale in ((tall, (1, 1, 1.1)), (stout, (1, 1.5, 1.1)), (muted, (2, 1, 1))):
        block.data.foreach_set("co", (read_array(block.data, "co", 3) * scale).astype(np.float32).ravel())
        block.value = 1
    stout.relative_key, stout.vertex_group, muted.mute = tall, "head", True
    api.bake(rig)
    assert_arrives(rig, tmp_path / "hero.glb", [body.name])


def test_what_an_engine_cannot_do_is_named(tmp_path):
    rig = rigs.humanoid()
    pouch = hang(box("Pouch", (0, 0.2, 1)), rig, "spine")
    _, bulge, _ = (pouch.shape_key_add(name=name) for name in ("Basis", "Bulge", "Blink"))
    bulge.data[0].co.x += 0.3
    for frame, bulge.value in ((1, 0), (10, 1)):
        bulge.keyframe_insert("value", frame=frame)
    for group in rig.children[0].vertex_groups:
        group.add([0], 0.5, "ADD")
    bpy.ops.object.metaball_add()
    hang(bpy.context.object, rig, "head").name = "Halo"
    api.bake(rig)
    bpy.context.scene.frame_set(1)
    glb, fbx = (" ".join(api.export(rig, tmp_path / name).warnings) for name in ("a.glb", "b.fbx"))
    assert all(word in glb for word in ("'Halo'", "four strongest"))
    assert "four strongest" not in fbx
    links = child_of(parse_fbx.parse(str(tmp_path / "b.fbx"))[0], b"Connections").elems
    assert sum(b"DeformPercent" in link.props for link in links) == 1, "a take would undo a blink set by script"


def test_a_mirrored_part_keeps_its_custom_normals(tmp_path):
    rig, pad = rigs.humanoid(), box("Pad", (0, 0, 0))
    pad.data.transform(Matrix.Translation((0.3, 0, 1.4)))
    pad.data.shade_smooth()
    normals = np.array([vertex.normal for vertex in pad.data.vertices]) + (0.3, 0, 0.4)
    pad.data.normals_split_custom_set_from_vertices((normals / np.linalg.norm(normals, axis=1)[:, None]).tolist())
    pad.scale.x = -1
    corners = read_array(pad.data.vertices, "co", 3) * (-1, 1, 1)
    hang(pad, rig, "spine")
    api.bake(rig)
    files.load(api.export(rig, tmp_path / "hero.glb").files[0])
    mesh = bpy.data.objects["Pad"].data
    for loop, normal in zip(mesh.loops, mesh.corner_normals):
        corner = np.linalg.norm(corners - mesh.vertices[loop.vertex_index].co, axis=1).argmin()
        assert normal.vector.angle(normals[corner] * (-1, 1, 1)) < 0.03


def test_custom_properties_and_packed_textures_are_carried(tmp_path):
    rig = rigs.humanoid()
    body = rig.children[0]
    rig["team"], rig.pose.bones["head"]["damage"], body["armour"] = "red", 2.5, 3
    for number in range(2):
        body.data.materials.append(material := bpy.data.materials.new("Paint"))
        material.use_nodes = True
        node = material.node_tree.nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.new(f"paint{number}", 4, 4)
        material.node_tree.links.new(node.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    node.image.pack()
    api.bake(rig, speed=1)
    nodes = read_glb(api.export(rig, tmp_path / "a.glb").files[0])[0]["nodes"]
    extras = {node["name"]: node["extras"] for node in nodes if "extras" in node}
    assert extras == {"Armature": {"team": "red"}, "head": {"damage": 2.5}, body.name: {"armour": 3}}
    path = api.export(rig, tmp_path / "b.fbx").files[0]
    assert [image.filepath for image in bpy.data.images] == ["", ""]
    files.load(path)
    assert bpy.data.objects["Armature"].pose.bones["head"]["damage"] == 2.5
    found = {(Path(image.filepath).name, image.size[0]) for image in bpy.data.images}
    assert found == {("paint0.png", 4), ("paint1.png", 4)}


def test_a_foot_that_hangs_from_the_root_goes_under_its_shin(tmp_path):
    rig = rigs.humanoid()
    bpy.ops.object.mode_set(mode="EDIT")
    for side in "LR":
        foot = rig.data.edit_bones[f"foot.{side}"]
        foot.use_connect, foot.parent = False, rig.data.edit_bones["root"]
    bpy.ops.object.mode_set(mode="OBJECT")
    api.bake(rig)
    assert_arrives(rig, tmp_path / "hero.glb", [rig.children[0].name])
    assert bpy.data.objects["Armature"].data.bones["foot.L"].parent.name == "shin.L"
