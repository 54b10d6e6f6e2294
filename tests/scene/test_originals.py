"""A model that is baked over itself gains the clips and loses nothing."""

import json
import shutil

import bpy
import numpy as np
import pytest
from io_scene_fbx import encode_bin, parse_fbx
from mathutils import Matrix, Quaternion

from footfall import api
from footfall.core.errors import FootfallError
from footfall.scene import files
from footfall.scene.export import fbx_elements
from footfall.scene.files.gltf import read_glb
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import playing
from footfall.scene.sampling import sample_pose
from support import rigs
from support.command import clips_beside, footfall, succeeds
from support.exports import read_in_three, read_in_ufbx, scene_state

FORMATS = ["hero.glb", "hero.gltf", "hero.fbx"]


def artists_file(path):
    """A turned and scaled dog with a clip named Walk, a saddle and a socket."""
    files.start_empty()
    rig = rigs.quadruped("Dog")
    rig.rotation_euler.z, rig.scale = 0.5, (2, 2, 2)
    for frame in (1, 31):
        rig.pose.bones["head"].rotation_quaternion.x = (frame - 1) / 100
        rig.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=frame)
    rig.animation_data.action.name = "Walk"
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=(0, 0, 0.9))
    bpy.context.object.name, bpy.context.object.parent = "Saddle", rig
    bpy.ops.object.empty_add()
    socket = bpy.context.object
    socket.name, socket.parent, socket.parent_type, socket.parent_bone = "Socket", rig, "BONE", "head"
    if path.suffix == ".fbx":
        bpy.ops.export_scene.fbx(filepath=str(path))
    else:
        kind = "GLB" if path.suffix == ".glb" else "GLTF_SEPARATE"
        bpy.ops.export_scene.gltf(filepath=str(path), export_format=kind, export_copyright="CC-BY")
    return path


def loaded(path):
    files.load(path, None if path.suffix == ".fbx" else files.DEFAULT_FPS)
    return max((obj for obj in bpy.data.objects if obj.type == "ARMATURE"), key=lambda obj: len(obj.data.bones))


def poses(rig, action):
    first, last = action.frame_range
    with playing(rig, action):
        return sample_pose(rig, sorted(rig.data.bones.keys()), np.arange(round(first), round(last) + 1))


def action_named(rig, name):
    own = [action for action in bpy.data.actions if not action.name.startswith(("Socket", "Saddle"))]
    (action,) = [action for action in own if action.name.removesuffix(f"_{rig.name}").endswith(name)]
    return action


def assert_gains_the_bake(path, *flags, **settings):
    rig = loaded(path)
    result = api.bake(rig, name="Stroll", **settings)
    wanted, size = poses(rig, result.action), result.clip.character.leg_length
    succeeds("bake", path, "-o", path, "--overwrite", "--name", "Stroll", *flags)
    rig = loaded(path)
    got = poses(rig, action_named(rig, "Stroll"))
    assert np.abs(got - wanted)[..., :3, 3].max() < 1e-3 * size
    assert np.abs(got - wanted)[..., :3, :3].max() < 2e-3 * np.abs(wanted[..., :3, :3]).max()


@pytest.mark.parametrize("name", FORMATS)
def test_the_clip_plays_on_the_files_own_joints(tmp_path, name):
    assert_gains_the_bake(artists_file(tmp_path / name), "--root-motion", root_motion=True)


@pytest.mark.parametrize("name", [name for name in rigs.shared_labels() if not name.endswith(".blend")])
def test_artists_rigs_gain_the_bake(tmp_path, name):
    assert_gains_the_bake(tmp_path / shutil.copyfile(rigs.shared_path(name), tmp_path / name).name)


def test_fbx_joints_with_pivots_and_fixed_turns(tmp_path):
    """As Maya and Mixamo write them."""
    path = artists_file(tmp_path / "hero.fbx")
    root, version = parse_fbx.parse(str(path))
    row = fbx_elements.element
    for model in fbx_elements.child_of(root, b"Objects").elems:
        if model.id == b"Model" and model.props[2] == b"LimbNode":
            vectors = {
                b"PreRotation": (2.0, 3.0, -1.0),
                b"PostRotation": (1.0, -2.0, 3.0),
                b"RotationPivot": (0.01, 0.0, 0.02),
            }
            fbx_elements.child_of(model, b"Properties70").elems.extend([
                row("P", "SSSSI", b"RotationOrder", b"enum", b"", b"", 4),
                row("P", "SSSSI", b"RotationActive", b"bool", b"", b"", 1),
                *(row("P", "SSSSDDD", key, b"Vector3D", b"Vector", b"", *value) for key, value in vectors.items()),
            ])  # fmt: skip
    encode_bin.write(str(path), fbx_elements.encode(encode_bin.FBXElem, root), version)
    assert_gains_the_bake(path)


def test_a_glb_keeps_every_byte_of_its_own_and_stays_valid(tmp_path):
    path = artists_file(tmp_path / "hero.glb")
    before, data = read_glb(path)
    done = succeeds("bake", path, "-o", path, "--overwrite")
    after, more_data = read_glb(path)
    assert more_data.startswith(data)
    for key in before.keys() - {"buffers"}:
        assert before[key] == (after[key][: len(before[key])] if isinstance(before[key], list) else after[key])
    assert [each["name"] for each in after["animations"]] == ["Walk", "Walk_2"]
    assert "keeps its own 'Walk'" in done.err
    assert not read_in_three(path)[0]["errors"]


def test_an_fbx_keeps_its_header_and_every_object(tmp_path):
    path = artists_file(tmp_path / "hero.fbx")
    before = {each.id: each.elems for each in parse_fbx.parse(str(path))[0].elems}
    succeeds("bake", path, "-o", path, "--overwrite")
    after = {each.id: each.elems for each in parse_fbx.parse(str(path))[0].elems}
    for key in before.keys() - {b"Definitions"}:
        assert after[key][: len(before[key])] == before[key]
    assert len(after[b"Takes"]) == len(before[b"Takes"]) + 1


@pytest.mark.parametrize("name", FORMATS)
def test_baking_again_replaces_only_footfalls_clip_of_that_name(tmp_path, name):
    path = artists_file(tmp_path / name)
    sizes = []
    for clip in ("Amble", "Walk", "Walk"):
        succeeds("bake", path, "-o", path, "--overwrite", "--name", clip, "--other-actions")
        sizes.append(path.stat().st_size)
    assert sizes[2] == pytest.approx(sizes[1], rel=0.01)
    assert [(clip["name"], clip["animation"]) for clip in clips_beside(path)] == [
        ("Amble", "Amble"),
        ("Walk", "Walk_2"),
    ]
    rig = loaded(path)
    assert {"Saddle", "Socket"} < set(bpy.data.objects.keys())
    assert np.ptp(action_named(rig, "Walk").frame_range) == pytest.approx(30, abs=0.01)
    assert action_named(rig, "Amble") != action_named(rig, "Walk_2")


@pytest.mark.parametrize("name", FORMATS)
def test_an_export_over_the_imported_file_adds_to_it(tmp_path, name):
    rig = loaded(path := artists_file(tmp_path / name))
    api.bake(rig, name="Stroll")
    bpy.context.scene.frame_set(1)
    before = scene_state()
    assert "were added" in api.export(rig, path).notes[0]
    assert scene_state() == before
    rig = loaded(path)
    assert {"Saddle", "Socket"} < set(bpy.data.objects.keys())
    assert action_named(rig, "Walk") != action_named(rig, "Stroll")


def test_a_rig_that_no_longer_fits_its_file_does_not_replace_it_unasked(tmp_path):
    rig = loaded(path := artists_file(tmp_path / "hero.glb"))
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.transform_apply()
    api.bake(rig)
    content = path.read_bytes()
    with pytest.raises(FootfallError, match="other axes or units"):
        api.export(rig, path)
    assert footfall("bake", path, "-o", path, "--overwrite", "--clean-copy").status == 1
    assert path.read_bytes() == content
    api.export(loaded(path), path, clips=[], add_to_file=False)
    assert "animations" not in read_glb(path)[0]


@pytest.mark.parametrize("name", ["hero.glb", "hero.fbx"])
def test_footfalls_own_export_is_added_to_if_the_rig_came_from_it(scene, tmp_path, name):
    rig, path = rigs.humanoid(), tmp_path / name
    for clip in ("Amble", "Stroll"):
        api.bake(rig, name=clip)
        api.export(rig, path, clips=clip)
    assert [clip["name"] for clip in clips_beside(path)] == ["Amble", "Stroll"]
    api.bake(rig := loaded(path), name="Run", gait="run")
    assert "were added" in api.export(rig, path).notes[0]
    assert [clip["name"] for clip in clips_beside(path)] == ["Amble", "Stroll", "Run"]


def test_a_gltfs_buffer_is_left_alone_and_matrix_nodes_can_be_animated(tmp_path):
    path = artists_file(tmp_path / "hero.gltf")
    document = json.loads(path.read_bytes())
    del document["animations"]
    root = next(node for node in document["nodes"] if node["name"] == "root")
    root["matrix"] = original_matrix(root).T.ravel().tolist()
    path.write_text(json.dumps(document))
    data = path.with_suffix(".bin").read_bytes()
    assert_gains_the_bake(path)
    assert path.with_suffix(".bin").read_bytes() == data
    assert not any("matrix" in node for node in json.loads(path.read_bytes())["nodes"])


def original_matrix(node):
    x, y, z, w = node.pop("rotation", (0, 0, 0, 1))
    return np.array(
        Matrix.LocRotScale(node.pop("translation", None), Quaternion((w, x, y, z)), node.pop("scale", None))
    )


def test_an_outside_reader_plays_the_take_that_was_added_to_an_fbx(tmp_path):
    path = artists_file(tmp_path / "hero.fbx")
    succeeds("bake", path, "-o", path, "--overwrite", "--name", "Stroll", "--root-motion")
    (seen,), (clip,) = read_in_ufbx(path), clips_beside(path)
    root = next(node for node in seen["nodes"] if node["name"] == "root")
    way = np.subtract(root["ends"]["Stroll"]["translation"], root["starts"]["Stroll"]["translation"])
    assert 2 * np.linalg.norm(way) == pytest.approx(clip["speed"] * clip["seconds"], rel=1e-3)


@pytest.mark.parametrize("name", FORMATS)
def test_edits_to_an_imported_clip_reach_the_file_once_and_its_own_clip_stays(tmp_path, name):
    rig = loaded(path := artists_file(tmp_path / name))
    walk = action_named(rig, "Walk")
    api.bake(rig, name="Stroll")
    api.export(rig, path, other_actions=True)
    assert [clip["animation"] for clip in clips_beside(path)] == ["Stroll"]
    for curve in fcurves_of(walk):
        if curve.data_path == 'pose.bones["head"].rotation_quaternion' and curve.array_index == 1:
            curve.keyframe_points[-1].co.y = -0.2
    wanted = poses(rig, walk)
    for _ in range(2):
        api.export(rig, path)
        assert [clip["animation"] for clip in clips_beside(path)] == ["Stroll", "Walk_2"]
    rig = loaded(path)
    assert np.abs(poses(rig, action_named(rig, "Walk_2")) - wanted).max() < 1e-2
    assert np.abs(poses(rig, action_named(rig, "Walk")) - wanted).max() > 0.1


def test_a_rigs_own_walk_is_not_taken_for_the_one_in_our_export(tmp_path):
    rig = loaded(artists_file(tmp_path / "hero.glb"))
    api.bake(rig)
    api.export(rig, path := tmp_path / "game.glb")
    bpy.data.objects["Saddle"].name = "Pack"
    api.export(rig, path)
    assert "Pack" in [node["name"] for node in read_glb(path)[0]["nodes"]]


def test_a_layer_over_an_imported_clip_is_an_edit_too(tmp_path):
    rig = loaded(path := artists_file(tmp_path / "hero.glb"))
    api.bake(rig, name="Stroll")
    (turn := bpy.data.actions.new("Turn")).use_fake_user = True
    rig.animation_data.action = turn
    rig.pose.bones["head"].rotation_quaternion = (1, 0, 0.3, 0)
    rig.pose.bones["head"].keyframe_insert("rotation_quaternion", frame=1)
    rig.animation_data.action = None
    rig.animation_data.nla_tracks.new().strips.new("Walk", 1, action_named(rig, "Walk"))
    rig.animation_data.nla_tracks.new().strips.new("Turn", 1, turn).blend_type = "COMBINE"
    api.export(rig, path)
    assert [clip["animation"] for clip in clips_beside(path)] == ["Stroll", "Walk_2"]
