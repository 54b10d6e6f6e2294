"""What engines see in an export, read by three.js, Khronos's validator and ufbx."""

import json
import math

import bpy
import jsonschema
import numpy as np
import pytest

from footfall import api
from footfall.core.output.sidecar import SCHEMA
from footfall.core.settings.export import ENGINES
from footfall.scene import files
from footfall.scene.files.gltf import read_glb
from footfall.scene.ownership.actions import assign
from footfall.scene.shot.frame_rate import set_frame_rate
from support import measure, rigify, rigs
from support.exports import joint_error, read_in_three, read_in_ufbx, sidecar, y_up

pytestmark = pytest.mark.usefixtures("scene")


def edit_bones(rig, change):
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    change(rig.data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")


def rootless():
    rig = rigs.humanoid()
    edit_bones(rig, lambda bones: bones.remove(bones["root"]))
    return rig


def own_action(rig, name, bone="head"):
    """A nod that the user keyed on frames 5 to 15."""
    assign(rig, None)
    for frame, turn in ((5, 0.0), (10, 0.3), (15, 0.0)):
        rig.pose.bones[bone].rotation_quaternion = (1, turn, 0, 0)
        rig.pose.bones[bone].keyframe_insert("rotation_quaternion", frame=frame)
    rig.animation_data.action.name = name
    return rig.animation_data.action


@pytest.mark.parametrize("fps", [24, 30 / 1.001, 30, 60])
def test_a_loop_of_n_frames_has_n_plus_1_keys_from_time_0_and_matches_blender(scene, tmp_path, fps):
    set_frame_rate(fps)
    scene.frame_start, scene.frame_end = 101, 300
    rig = rigs.humanoid()
    baked = api.bake(rig, root_motion=True, cycle_time=1.0)
    frames = round(fps)
    results = [api.export(rig, tmp_path / name) for name in ("a.glb", "b.fbx")]
    for result, seen in zip(results, read_in_three(*(result.files[0] for result in results))):
        assert seen["errors"] == []
        assert seen["clips"]["Walk"]["times"] == pytest.approx(np.arange(frames + 1) / fps, abs=1e-5)
        assert sidecar(result)["clips"][0]["seconds"] == pytest.approx(frames / fps)
        assert joint_error(rig, baked.action, seen, "Walk") < 0.1


@pytest.mark.parametrize("make", [rigs.humanoid, rootless])
def test_one_unturned_root_on_the_ground_carries_exactly_one_stride(tmp_path, make):
    rig = make()
    rig.name = "root"
    bones = rig.data.bones.keys()
    api.bake(rig, root_motion=True, stride=1.1)
    path = api.export(rig, tmp_path / "hero.glb", engine="godot").files[0]
    document, _ = read_glb(path)
    nodes, joints = document["nodes"], document["skins"][0]["joints"]
    tops = set(joints) - {child for joint in joints for child in nodes[joint].get("children", ())}
    assert [nodes[top]["name"] for top in tops] == ["root"]
    for node in (nodes[tops.pop()], *(nodes[top] for top in document["scenes"][0]["nodes"])):
        assert node.get("rotation", [0, 0, 0, 1]) == pytest.approx([0, 0, 0, 1], abs=1e-6)

    joints = np.array(read_in_three(path)[0]["clips"]["Walk-loop"]["joints"])
    assert joints[:, 0] == pytest.approx(np.linspace([0, 0, 0], [0, 0, 1.1], len(joints)), abs=1e-4)
    assert joints[-1] - joints[-1, 0] == pytest.approx(joints[0] - joints[0, 0], abs=1e-4)
    assert rig.data.bones.keys() == bones


@pytest.mark.parametrize("make", [rigs.humanoid, rootless])
def test_the_top_joint_carries_the_turning(tmp_path, make):
    rig = make()
    api.bake(rig, name="Arc", root_motion=True, turn_rate=40, cycle_time=1.0)
    (seen,) = read_in_ufbx(api.export(rig, tmp_path / "hero.fbx", engine="unreal").files[0])
    root, *others = (node for node in seen["nodes"] if node["bone"])
    half = math.radians(40) / 2
    assert root["ends"]["Arc"]["rotation"] == pytest.approx([0, 0, math.sin(half), math.cos(half)], abs=1e-4)
    assert root["ends"]["Arc"]["translation"][2] == pytest.approx(0, abs=1e-3)
    for node in others:
        assert node["ends"]["Arc"]["translation"] == pytest.approx(node["starts"]["Arc"]["translation"], abs=1e-2)
        assert abs(np.dot(node["ends"]["Arc"]["rotation"], node["starts"]["Arc"]["rotation"])) > 1 - 1e-6


@pytest.mark.parametrize("unit", [1, 0.01])
@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_no_node_is_scaled_and_lengths_are_metres(scene, tmp_path, scale, unit):
    scene.unit_settings.scale_length = unit
    rig = rigs.humanoid()
    rig.scale = (scale,) * 3
    api.bake(rig, root_motion=True, stride=1.1 * scale, cycle_time=1.0)
    glb, fbx = (api.export(rig, tmp_path / name, engine="unity") for name in ("a.glb", "b.fbx"))
    document, _ = read_glb(glb.files[0])
    assert np.array([node.get("scale", [1, 1, 1]) for node in document["nodes"]]) == pytest.approx(1, abs=1e-4)
    assert "scale" not in {channel["target"]["path"] for channel in document["animations"][0]["channels"]}
    (seen,) = read_in_ufbx(fbx.files[0])
    assert np.array([node["rest"]["scale"] for node in seen["nodes"]]) == pytest.approx(1, abs=1e-4)
    root = next(node for node in seen["nodes"] if node["bone"])
    assert root["ends"]["Walk"]["translation"][2] * seen["metres"] == pytest.approx(1.1 * scale * unit, rel=1e-3)
    assert sidecar(fbx)["clips"][0]["speed"] == pytest.approx(1.1 * scale * unit, rel=1e-3)


@pytest.mark.parametrize(
    ("engine", "up", "metres", "stride"), [("unity", "Y", 1, [0, 0, 1.1]), ("unreal", "Z", 0.01, [0, -110, 0])]
)
def test_an_fbx_stands_at_the_origin_in_its_engines_axes_with_nothing_turned(tmp_path, engine, up, metres, stride):
    rig = rigs.humanoid()
    rig.location, rig.rotation_euler = (4, -7, 2), (0, 0, 1.0)
    api.bake(rig, root_motion=True, stride=1.1)
    result = api.export(rig, tmp_path / "hero.fbx", engine=engine)
    (seen,) = read_in_ufbx(result.files[0])
    assert (seen["up"], seen["metres"], seen["takes"]) == (up, pytest.approx(metres), ["Walk"])
    (root,) = (node for node in seen["nodes"] if node["parent"] == "Armature" and node["bone"])
    for node in (root, *(node for node in seen["nodes"] if not node["bone"])):
        assert node["rest"]["rotation"] == pytest.approx([0, 0, 0, 1], abs=1e-5)
        assert node["rest"]["translation"] == pytest.approx([0, 0, 0], abs=1e-3)
        assert node["rest"]["scale"] == pytest.approx([1, 1, 1], abs=1e-5)
    assert root["ends"]["Walk"]["translation"] == pytest.approx(stride, abs=2e-3 / metres)
    assert sidecar(result)["forward"] == pytest.approx(np.sign(stride), abs=1e-3)


def test_an_fbx_rests_in_the_rest_pose_and_not_in_its_last_clip(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig, root_motion=True)
    (seen,) = read_in_ufbx(api.export(rig, tmp_path / "hero.fbx", mesh=False).files[0])
    places = {node["name"]: node["place"] for node in seen["nodes"]}
    for bone in rig.data.bones:
        assert places[bone.name] == pytest.approx(y_up(bone.head_local), abs=1e-4), bone.name


def test_joints_are_the_deforming_bones_and_the_root(tmp_path):
    def add_helper(bones):
        helper = bones.new("helper")
        helper.head, helper.tail, helper.use_deform = bones["neck"].head, bones["neck"].tail, False
        helper.parent, bones["neck"].parent = bones["chest"], helper

    rig = rigs.humanoid()
    edit_bones(rig, add_helper)
    rig.data.bones["root"].use_deform = False
    skin = rig.children[0]
    for group in skin.vertex_groups:
        group.remove([0])
    baked = api.bake(rig)
    results = [api.export(rig, tmp_path / name) for name in ("a.glb", "b.fbx")]
    for seen in read_in_three(*(result.files[0] for result in results)):
        assert sorted(seen["bones"]) == sorted(["root", *(bone.name for bone in rig.data.bones if bone.use_deform)])
        assert joint_error(rig, baked.action, seen, "Walk") < 0.1
    assert "follow no bone" in results[0].warnings[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_sidecar_fits_its_schema_and_the_extras_and_states_import_settings(tmp_path, engine):
    rig = rigs.humanoid()
    api.bake(rig, root_motion=True, speed=1.2, cycle_time=1.0)
    api.bake(rig, name="Stop", motion="stop")
    result = api.export(rig, tmp_path / "hero.glb", engine=engine)
    data = sidecar(result)
    jsonschema.validate(data, json.loads(SCHEMA.read_text()))
    walk, stop = data["clips"]
    assert (walk["name"], walk["loop"], walk["root_motion"], walk["speed"]) == ("Walk", True, True, pytest.approx(1.2))
    assert (stop["animation"], stop["loop"], stop["root_motion"]) == ("Stop", False, False)
    assert list(walk["contacts"]) == [leg["name"] for leg in data["legs"]] == ["L", "R"]
    left, right = (leg["sole"] for leg in data["legs"])
    assert left == pytest.approx([-right[0], 0, right[2]], abs=0.01)
    assert left[0] > 0.05
    document, _ = read_glb(result.files[0])
    assert [animation["extras"]["footfall"] for animation in document["animations"]] == data["clips"]
    assert [animation["name"] for animation in document["animations"]] == [walk["animation"], "Stop"]
    needed = {"web": "LoopRepeat", "godot": "Root Motion > Track", "unity": "Loop Time", "unreal": "Enable Root Motion"}
    (note,) = (note for note in result.notes if needed[engine] in note)
    assert "Walk" in note and "Stop" not in note
    assert data["import_notes"] == list(result.notes)


def test_clips_keep_their_names_and_other_actions_come_only_when_asked(tmp_path):
    rig = rigs.humanoid()
    own_action(rig, "Walk")
    baked = api.bake(rig)
    assert baked.action.name != "Walk"
    alone, both = api.export(rig, tmp_path / "a.glb"), api.export(rig, tmp_path / "b.fbx", other_actions=True)
    first, second = read_in_three(alone.files[0], both.files[0])
    assert (list(first["clips"]), sorted(second["clips"])) == (["Walk"], ["Walk", "Walk_2"])
    assert joint_error(rig, baked.action, second, "Walk") < 0.1
    nod = np.array(second["clips"]["Walk_2"]["joints"])
    rest = y_up([rig.data.bones[name].head_local for name in second["bones"]])
    assert len(nod) == 11
    assert nod[5] == pytest.approx(rest, abs=1e-4), "the walk's pose leaked into bones that the nod does not key"
    assert [clip["generated"] for clip in sidecar(both)["clips"]] == [True, False]


def test_a_file_per_clip_without_the_mesh(tmp_path):
    rig = rigs.humanoid()
    baked = {"Walk": api.bake(rig), "Run": api.bake(rig, name="Run", gait="run")}
    result = api.export(rig, tmp_path / "my hero.gltf", file_per_clip=True, mesh=False)
    assert set(result.files) == set(tmp_path.iterdir())
    assert [clip["file"] for clip in sidecar(result)["clips"]] == ["my hero_Walk.gltf", "my hero_Run.gltf"]
    for name, seen in zip(baked, read_in_three(*result.files[:2])):
        assert (seen["errors"], seen["meshes"], list(seen["clips"])) == ([], 0, [name])
        assert joint_error(rig, baked[name].action, seen, name) < 0.1


def test_clips_baked_at_different_rates_keep_their_true_speed(tmp_path):
    rig = rigs.humanoid()
    for fps in (24, 60):
        set_frame_rate(fps)
        api.bake(rig, name=f"At{fps}", root_motion=True, speed=1.2, cycle_time=25 / 24)
    result = api.export(rig, tmp_path / "hero.glb")
    (seen,) = read_in_three(result.files[0])
    for clip in sidecar(result)["clips"]:
        played = seen["clips"][clip["name"]]
        assert played["joints"][-1][0][2] / played["seconds"] == pytest.approx(clip["speed"], rel=1e-4)
        assert clip["speed"] == pytest.approx(1.2, rel=0.01)


def test_props_modifiers_and_shape_keys_arrive_as_blender_shows_them(tmp_path):
    rig = rigs.humanoid()
    bpy.ops.mesh.primitive_cube_add(size=0.2)
    hat = bpy.context.object
    hat.name, hat.parent, hat.parent_type, hat.parent_bone = "head", rig, "BONE", "head"
    hat.modifiers.new("Row", "ARRAY").count = 12
    hat.shape_key_add(name="Basis")
    hat.shape_key_add(name="Tall").data[0].co.z += 0.1
    hat.data.shape_keys.key_blocks["Tall"].value = 0
    api.bake(rig)
    path = api.export(rig, tmp_path / "hero.glb").files[0]
    (seen,) = read_in_three(path)
    bpy.context.scene.frame_set(round(rig.animation_data.action.frame_range[0]))
    shown = y_up(measure.posed_points([hat, *rig.children]))
    assert seen["clips"]["Walk"]["firstBounds"] == pytest.approx(np.array([shown.min(0), shown.max(0)]), abs=1e-3)
    meshes = {mesh["name"]: mesh for mesh in read_glb(path)[0]["meshes"]}
    assert meshes["head_node"]["extras"]["targetNames"] == ["Tall"]
    assert len(meshes.keys() & {child.name for child in rig.children}) == 1


@pytest.mark.parametrize("name", ["hero.glb", "hero.fbx"])
def test_a_mirrored_rig_walks_planted_between_keys_when_read_back(tmp_path, name):
    rig = rigs.quadruped()
    rig.scale.x = -1
    api.bake(rig, root_motion=True)
    files.load(api.export(rig, tmp_path / name).files[0])
    back = next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
    measure.assert_good_walk(measure.score(back, rigs.LEGS["quadruped"], between=4), slip=1.5)


def test_a_clean_copy_is_a_plain_rig_that_walks():
    rig = rigs.humanoid()
    rig.scale = (2, 2, 2)
    rig.pose.bones["shin.L"].constraints.new("LIMIT_ROTATION").use_limit_x = True
    copy = api.clean_copy(rig)
    assert bpy.context.selected_objects == [copy]
    assert not any(bone.constraints for bone in copy.pose.bones)
    assert len(rig.pose.bones["shin.L"].constraints) == 1
    api.bake(copy, root_motion=True)
    score = measure.score(copy, rigs.LEGS["humanoid"])
    measure.assert_good_walk(score)
    assert score.leg_length > 1.8


def test_a_rigify_walk_arrives_uncontorted_on_one_hierarchy(tmp_path):
    rig = rigify.generated()
    baked = api.bake(rig, root_motion=True)
    results = [api.export(rig, tmp_path / name) for name in ("a.glb", "b.fbx")]
    for seen in read_in_three(*(result.files[0] for result in results)):
        assert seen["errors"] == []
        assert sorted(seen["bones"]) == sorted(["root", *(bone.name for bone in rig.data.bones if bone.use_deform)])
        assert joint_error(rig, baked.action, seen, "Walk") < 0.1
    files.load(results[0].files[0])
    back = next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
    assert {"DEF-thigh.L", "DEF-spine", "root"} <= {bone.name for bone in back.data.bones["DEF-toe.L"].parent_recursive}
    measure.assert_good_walk(measure.score(back, rigify.LEGS["basic_human"]))


def test_godot_gets_import_settings_that_keep_every_key_unless_it_has_its_own(tmp_path):
    rig = rigs.humanoid()
    api.bake(rig, fps=24)
    settings = tmp_path / "hero.glb.import"
    assert settings in api.export(rig, tmp_path / "hero.glb", engine="godot").files
    assert "animation/fps=24\n" in settings.read_text()
    assert '"optimizer/enabled": false' in settings.read_text()
    settings.write_text("the user's")
    assert settings not in api.export(rig, tmp_path / "hero.glb", engine="godot").files
    assert settings.read_text() == "the user's"


def test_odd_names_of_bones_and_long_names_of_clips_survive(tmp_path):
    rig = rigs.humanoid()
    for old, new in (("shin.L", 'shin "left"'), ("shin.R", "shin\\right"), ("spine", "背骨"), ("foot.L", "foot[0]")):
        rig.data.bones[old].name = new
    name = "Шаг " * 12 + "end"
    baked = api.bake(rig, name=name, root_motion=True)
    results = [api.export(rig, tmp_path / file) for file in ("a.glb", "b.fbx")]
    for result, seen in zip(results, read_in_three(*(result.files[0] for result in results))):
        (clip,) = sidecar(result)["clips"]
        assert clip["name"] == name
        assert list(seen["clips"]) == [clip["animation"]]
        assert joint_error(rig, baked.action, seen, clip["animation"]) < 0.1
