"""`--skeleton original`: outside readers find the source's joints in the result, and its clip plays on them."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion

from footfall import api
from footfall.core.errors import FootfallError
from footfall.jobs.export.originals import last_import
from footfall.scene import files
from footfall.scene.export.fbx import header_only
from footfall.scene.export.models import read_model
from footfall.scene.export.original_fbx import FbxFile
from footfall.scene.files.gltf import read_glb
from footfall.scene.sampling import sample_pose
from support import rigs
from support.command import clips_beside, footfall, succeeds
from support.exports import read_in_three, read_in_ufbx, scene_state, y_up


def humanoid_in_centimetres(up, change):
    files.start_empty()
    rig = rigs.humanoid()
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.remove(rig.data.edit_bones["root"])
    change(rig.data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")
    matrix = Matrix.Scale(100, 4) @ Matrix.Rotation(-np.pi / 2 * (up == "Y"), 4, "X")
    for obj in (rig, *rig.children):
        obj.data.transform(matrix)
    return rig


def mixamo_style(path):
    """Y up, centimetres, namespaced joints, end joints, and nothing above the hips."""
    rig = humanoid_in_centimetres("Y", lambda bones: None)
    rig.name = "Armature"
    for bone in rig.data.bones:
        bone.name = f"mixamorig:{bone.name}"
    bpy.ops.export_scene.fbx(filepath=str(path), bake_anim=False, **header_only("Y", 0.01))
    model = FbxFile(path)
    model.dissolve(next(key for key, node in model.nodes.items() if node.name == "Armature"))
    model.write(path, [], ())
    return path


def unreal_style(path):
    """Z up, centimetres, a top node named root that Blender makes the armature of, and IK helpers."""

    def add_helpers(bones):
        for limb in ("foot", "hand"):
            top = bones.new(f"ik_{limb}_root")
            top.tail = (0, 0.1, 0)
            for side in "LR":
                helper, own = bones.new(f"ik_{limb}_{side.lower()}"), bones[f"{limb}.{side}"]
                helper.head, helper.tail, helper.roll, helper.parent = own.head, own.tail, own.roll, top

    humanoid_in_centimetres("Z", add_helpers).name = "root"
    bpy.ops.export_scene.fbx(filepath=str(path), bake_anim=False, add_leaf_bones=False, **header_only("Z", 0.01))
    return path


def glb_style(path):
    """Turned and scaled, with a bone that deforms nothing, a socket and a clip of its own."""
    files.start_empty()
    rig = rigs.humanoid()
    rig.rotation_euler.z, rig.scale = 0.5, (2, 2, 2)
    rig.data.bones["root"].use_deform = False
    for frame in (1, 9):
        rig.pose.bones["head"].keyframe_insert("location", frame=frame)
    socket = bpy.data.objects.new("Socket", None)
    bpy.context.scene.collection.objects.link(socket)
    socket.parent, socket.parent_type, socket.parent_bone = rig, "BONE", "head"
    bpy.ops.export_scene.gltf(filepath=str(path))
    return path


def baked(source):
    """The imported rig with a walk, and where its joints are on the walk's last frame."""
    files.load(source)
    rig = next(obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    action = api.bake(rig, root_motion=True).action
    names = rig.data.bones.keys()
    return rig, dict(zip(names, sample_pose(rig, names, action.frame_range[1:])[0, :, :3, 3]))


def matrix_of(parts):
    x, y, z, w = parts["rotation"]
    return np.array(Matrix.LocRotScale(parts["translation"], Quaternion((w, x, y, z)), parts["scale"]))


@pytest.mark.parametrize("knows_source", [True, False])
@pytest.mark.parametrize("make", [mixamo_style, unreal_style])
def test_an_fbx_of_clips_alone_plays_on_the_sources_joints(tmp_path, make, knows_source):
    source = make(tmp_path / "hero.fbx")
    rig, wanted = baked(source)
    before = scene_state()
    values = {"source": str(source)} if knows_source else {}
    result = api.export(rig, tmp_path / "walk.fbx", skeleton="original", mesh=False, **values)
    assert scene_state() == before
    theirs, ours = read_in_ufbx(source, result.files[0])
    assert (ours["up"], ours["metres"], ours["takes"]) == (theirs["up"], pytest.approx(0.01), ["Walk"])
    joints = {node["name"]: node for node in theirs["nodes"] if node["bone"] or node["name"] == "root"}
    written = {node["name"]: node for node in ours["nodes"]}
    assert written.keys() == joints.keys()
    played = {"": np.eye(4)}
    for name, joint in joints.items():
        assert written[name]["parent"] == joint["parent"]
        assert matrix_of(written[name]["rest"]) == pytest.approx(matrix_of(joint["rest"]), abs=1e-3), name
        played[name] = played[joint["parent"]] @ matrix_of(written[name]["ends"]["Walk"])
    places = {name: matrix[:3, 3] / 100 for name, matrix in played.items()}
    for name, place in wanted.items():
        if not name.startswith("ik_"):
            assert places[name] == pytest.approx(y_up(place) if theirs["up"] == "Y" else place, abs=1e-3), name
    if make is unreal_style:
        (clip,) = clips_beside(result.files[0])
        assert places["root"] == pytest.approx([0, -clip["speed"] * clip["seconds"], 0], abs=1e-3)
        for helper, limb in (("ik_foot_l", "foot.L"), ("ik_hand_r", "hand.R")):
            assert played[helper] == pytest.approx(played[limb], abs=0.01)
    assert any("no root joint" in warning for warning in result.warnings) == (make is mixamo_style)


@pytest.mark.parametrize(("name", "mesh"), [("walk.glb", True), ("walk.glb", False), ("walk.gltf", True)])
def test_the_command_keeps_a_glbs_nodes_exactly(tmp_path, name, mesh):
    source = glb_style(tmp_path / "hero.glb")
    _, wanted = baked(source)
    flags = ["--skeleton", "original", "--root-motion", "--mesh" if mesh else "--no-mesh"]
    succeeds("bake", source, "-o", tmp_path / name, *flags)
    theirs, ours = (read_model(path).nodes.values() for path in (source, tmp_path / name))
    assert [(n.name, n.parent, n.local.tolist()) for n in ours] == [
        (n.name, n.parent, n.local.tolist()) for n in theirs
    ]
    (seen,) = read_in_three(tmp_path / name)
    assert (seen["errors"], list(seen["clips"]), seen["meshes"]) == ([], ["Walk"], int(mesh))
    ends = y_up([wanted[bone] for bone in seen["bones"]])
    assert np.array(seen["clips"]["Walk"]["joints"][-1]) == pytest.approx(ends, abs=1e-3)


def test_without_its_source_a_glb_still_gets_its_joints_back(tmp_path):
    source = glb_style(tmp_path / "hero.glb")
    result = api.export(baked(source)[0], tmp_path / "walk.glb", skeleton="original")

    def nodes(path):
        found = read_model(path).nodes
        return {n.name: (n.parent is not None and found[n.parent].name, n.local) for n in found.values()}

    theirs, ours = nodes(source), nodes(result.files[0])
    assert ours.keys() == theirs.keys()
    del theirs["Socket"]  # Blender's importer misplaces it on a scaled rig
    for name, (parent, local) in theirs.items():
        assert ours[name] == (parent, pytest.approx(local, abs=1e-4)), name
    assert [each["name"] for each in read_glb(result.files[0])[0]["animations"]] == ["Walk"]


def test_a_source_that_is_missing_or_does_not_fit_is_refused(tmp_path):
    other, source = mixamo_style(tmp_path / "other.fbx"), unreal_style(tmp_path / "hero.fbx")
    for wrong, message in ((other, "has no joint"), (tmp_path / "gone.fbx", "no readable model")):
        done = footfall("bake", source, "-o", tmp_path / "walk.fbx", "--skeleton", "original", "--source", wrong)
        assert (done.status, message in done.err) == (1, True)
    content = source.read_bytes()
    with pytest.raises(FootfallError, match="would overwrite"):
        api.export(baked(source)[0], source, skeleton="original", source=str(source), add_to_file=False)
    assert (source.read_bytes(), (tmp_path / "walk.fbx").exists()) == (content, False)


def test_the_sidebar_takes_the_file_that_was_imported_last(tmp_path):
    source = glb_style(tmp_path / "hero.glb")
    files.start_empty()
    bpy.ops.import_scene.gltf("EXEC_DEFAULT", True, filepath=str(source))  # as from the menu
    assert last_import(bpy.data.objects["Humanoid"], ".glb") == str(source)
    assert last_import(rigs.spider(), ".glb") == ""
