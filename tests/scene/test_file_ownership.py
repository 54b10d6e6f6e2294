"""A file is replaced only if the user named it, or if Footfall made it and nobody has changed it."""

import json
import shutil

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.jobs.demo import gallery as demo
from footfall.scene import files
from footfall.scene.export.models import read_model
from footfall.scene.export.original import rest_in_file
from footfall.scene.generated import render
from footfall.scene.ownership.files import Permit, staged
from support import rigs
from support.command import clips_beside, footfall, succeeds
from support.exports import folder_state, read_in_three, sidecar, write_text_fbx

FORMATS = ["hero.glb", "hero.gltf", "hero.fbx"]


@pytest.fixture
def rig(scene):
    api.bake_set(rig := rigs.humanoid(), ["Walk", "Run"], root_motion=True)
    return rig


def joints_in(path):
    """Per animation and joint, its matrices in the file's space."""
    model = read_model(path)
    return {
        name: {node.name: rest_in_file(model, key, poses) for key, node in model.nodes.items() if node.is_joint}
        for name, poses in ((name, model.read_keys(name).poses) for name in model.clips())
    }


def assert_same_clips(path, other):
    got, wanted = joints_in(path), joints_in(other)
    assert list(got) == list(wanted)
    for name, joints in wanted.items():
        for joint, matrices in joints.items():
            assert np.abs(got[name][joint] - matrices).max() < 1e-3 * np.abs(matrices).max(), (name, joint)
    for own, theirs in zip(clips_beside(path), clips_beside(other), strict=True):
        assert (own["animation"], own["speed"]) == (theirs["animation"], pytest.approx(theirs["speed"], rel=1e-4))
        assert own["travel"]["forward"] == pytest.approx(theirs["travel"]["forward"], abs=1e-4)


def test_nothing_is_moved_onto_a_file_that_was_not_offered(tmp_path):
    (tmp_path / "b.txt").write_text("precious")
    with pytest.raises(FootfallError, match="already exists"), staged(tmp_path, Permit([tmp_path / "a.txt"])) as folder:
        for name in ("a.txt", "b.txt"):
            (folder / name).write_text("new")
    assert folder_state(tmp_path) == {tmp_path / "b.txt": b"precious"}


@pytest.mark.parametrize("kind", ["text.fbx", "cut.fbx", "cut.glb", "pointer.glb", "list.gltf"])
def test_a_model_that_cannot_be_read_is_replaced_only_when_asked(rig, tmp_path, kind):
    path = api.export(rig, tmp_path / kind).files[0]
    if kind == "text.fbx":
        write_text_fbx(path)
    else:
        content = {"cut": path.read_bytes()[:-4000], "pointer": b"version 1\noid 12", "list": b"[]"}
        path.write_bytes(content[path.stem])
    files.save(blend := tmp_path / "in.blend")
    before = folder_state(tmp_path)
    with pytest.raises(FootfallError, match="would lose what it holds"):
        api.export(rig, path)
    assert "--replace" in footfall("bake", blend, "-o", path).err
    assert folder_state(tmp_path) == before
    succeeds("bake", blend, "-o", path, "--replace")
    assert list(read_model(path).clips()) == ["Walk", "Run"]


@pytest.mark.parametrize(("name", "engine", "joint"), [("hero.fbx", "unity", "@"), ("hero.glb", "web", "_")])
def test_file_per_clip_goes_round_the_users_files(rig, tmp_path, name, engine, joint):
    def export(**keywords):
        result = api.export(rig, tmp_path / name, engine=engine, file_per_clip=True, **keywords)
        return {clip["name"]: clip["file"].removeprefix(f"hero{joint}")[:-4] for clip in sidecar(result)["clips"]}

    theirs, edited = (tmp_path / f"hero{joint}{clip}{name[-4:]}" for clip in ("Walk", "Run"))
    theirs.write_bytes(b"another program's")
    assert export() == export() == export(clips="Run") == {"Walk": "Walk_2", "Run": "Run"}
    edited.write_bytes(content := edited.read_bytes() + b"\0" * 4)
    assert export() == {"Walk": "Walk_2", "Run": "Run_2"}
    assert (theirs.read_bytes(), edited.read_bytes()) == (b"another program's", content)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("sidecar_is", ["unsealed", "deleted"])
def test_exports_without_checksums_are_still_known(rig, tmp_path, name, sidecar_is):
    first = api.export(rig, tmp_path / name, file_per_clip=True, mesh=False)
    table = {key: value for key, value in sidecar(first).items() if key not in ("files", "checksum")}
    first.files[-1].unlink() if sidecar_is == "deleted" else first.files[-1].write_text(json.dumps(table))
    assert api.export(rig, tmp_path / name, file_per_clip=True).files == first.files


def test_a_gltf_leaves_every_other_models_buffer_alone(rig, tmp_path):
    (tmp_path / "hero.bin").write_text("precious")
    for _ in range(2):
        assert api.export(rig, tmp_path / "hero.gltf").files[1].name == "hero_2.bin"
    shutil.copy(tmp_path / "hero.gltf", tmp_path / "copy.GLTF")
    shared = (tmp_path / "hero_2.bin").read_bytes()
    api.bake(rig, speed=0.5)
    assert api.export(rig, tmp_path / "hero.gltf", clips="Walk").files[1].name == "hero_3.bin"
    assert ((tmp_path / "hero.bin").read_text(), (tmp_path / "hero_2.bin").read_bytes()) == ("precious", shared)
    assert list(joints_in(tmp_path / "hero.gltf")) == ["Walk", "Run"]


def test_an_edited_sidecar_stays_and_one_that_is_only_laid_out_anew_does_not(rig, tmp_path):
    result = api.export(rig, tmp_path / "hero.glb")
    usual, table = result.files[-1], sidecar(result)
    usual.write_text(json.dumps(table, indent="\t", sort_keys=True), encoding="utf-8-sig", newline="\r\n")
    assert api.export(rig, tmp_path / "hero.glb").files[-1] == usual
    usual.write_text(edited := json.dumps({**table, "sounds": "gravel"}))
    result = api.export(rig, tmp_path / "hero.glb", clips="Run")
    assert (usual.read_text(), result.files[-1].name) == (edited, "hero.glb.footfall.json")
    assert [clip["name"] for clip in sidecar(result)["clips"]] == ["Walk", "Run"]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        *((name, {}, {}) for name in FORMATS),
        ("hero.glb", {}, {"engine": "godot", "export_scale": 2}),
        ("hero.fbx", {"engine": "unity"}, {"engine": "unreal"}),
        ("hero.fbx", {"skeleton": "original"}, {"skeleton": "original"}),
    ],
)
def test_one_clip_over_our_own_set_keeps_the_rest_on_the_new_model(rig, tmp_path, name, before, after):
    api.export(rig, path := tmp_path / name, **before)
    api.bake(rig, speed=0.6)
    bpy.ops.object.empty_add()
    socket = bpy.context.object
    socket.name, socket.parent, socket.parent_type, socket.parent_bone = "Socket", rig, "BONE", "head"
    api.export(rig, whole := tmp_path / "whole" / name, **after)
    bpy.data.actions.remove(bpy.data.actions["Run"])
    api.export(rig, path, clips="Walk", **after)
    assert "Socket" in [node.name for node in read_model(path).nodes.values()]
    assert_same_clips(path, whole)
    if name == "hero.glb":
        assert not read_in_three(path)[0]["errors"]


def test_clips_for_a_skeleton_that_has_changed_come_from_the_scene_or_stay_in_a_backup(rig, tmp_path):
    api.bake(rig, name="Amble")
    content = api.export(rig, path := tmp_path / "hero.glb").files[0].read_bytes()
    bpy.data.actions.remove(bpy.data.actions["Amble"])
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["head"].head.z += 0.05
    bpy.ops.object.mode_set(mode="OBJECT")
    assert "'hero.glb1'" in api.export(rig, path, clips="Walk").warnings[-1]
    assert (list(joints_in(path)), (tmp_path / "hero.glb1").read_bytes()) == (["Walk", "Run"], content)


def test_the_command_keeps_its_set_and_finds_free_names_in_a_folder(scene, tmp_path):
    rigs.humanoid()
    files.save(source := tmp_path / "hero.blend")
    (out := tmp_path / "out").mkdir()
    bpy.ops.export_scene.gltf(filepath=str(out / "hero.glb"))
    shutil.copy(source, out)
    theirs = folder_state(out)
    for clip in ("Amble", "Stroll"):
        for kind in ("glb", "blend"):
            succeeds("bake", source, "-o", out, "--format", kind, "--name", clip)
    assert list(joints_in(out / "hero_2.glb")) == ["Amble", "Stroll"]
    assert sorted(path.name for path in out.glob("*.blend")) == ["hero.blend", "hero_2.blend"]
    assert theirs.items() <= folder_state(out).items()
    succeeds("bake", source, "-o", out / "hero_2.glb", "--replace")
    assert list(joints_in(out / "hero_2.glb")) == ["Walk"]


@pytest.mark.parametrize(("engine", "kind", "made"), [("godot", "glb", "*.tscn"), ("unreal", "fbx", "*.fbx")])
def test_a_batch_shares_the_engines_scripts(scene, tmp_path, engine, kind, made):
    rigs.humanoid()
    for name in ("a.blend", "b.blend"):
        files.save(tmp_path / name)
    flags = ["--format", kind, "--clips", "Idle,Walk", "--engine", engine, "--engine-setup"]
    succeeds("bake", *tmp_path.glob("*.blend"), "-o", tmp_path / "out", *flags)
    assert sorted(path.stem for path in (tmp_path / "out").glob(made)) == ["a", "b"]


def test_the_demo_replaces_only_what_it_wrote(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "CAST", {"biped": demo.CAST["biped"]})
    monkeypatch.setattr(render, "render_picture", lambda path: path.write_bytes(np.random.default_rng().bytes(8)))

    def run():
        steps = demo.demo(tmp_path)
        return [next(steps)[0].name for _ in range(3)]

    (tmp_path / "walks.png").write_text("precious")
    assert run() == run() == ["biped.glb", "walks_2.png", "course.blend"]
    for name in ("biped.glb", "course.blend"):
        (tmp_path / name).write_text("precious")
    assert run() == ["biped_2.glb", "walks_2.png", "course_2.blend"]
    assert {(tmp_path / name).read_text() for name in ("walks.png", "biped.glb", "course.blend")} == {"precious"}
