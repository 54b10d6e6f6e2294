"""An export leaves the scene as it was, and a failed one leaves the disk as it was too."""

from pathlib import Path

import bpy
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.jobs.export import writing as export_writing
from footfall.scene.export import compare, fbx, game_meshes, game_skeleton, original_gltf, takes
from footfall.scene.files.gltf import read_glb
from support import rigs
from support.exports import folder_state, scene_state, sidecar


@pytest.fixture
def rig(scene):
    """Baked, with an NLA track, an unkeyed pose, a hidden mesh and a frame that is not the first."""
    rig = rigs.humanoid("Armature")
    action = api.bake(rig).action
    rig.animation_data.nla_tracks.new().strips.new("Strip", 1, action).select = True
    scene.frame_set(7)
    rig.children[0].hide_viewport = True
    rig.pose.bones["thigh.L"].rotation_quaternion = (0.8, 0.6, 0, 0)
    bpy.context.view_layer.objects.active = rig
    bpy.context.view_layer.update()
    return rig


@pytest.mark.parametrize("mode", ["OBJECT", "POSE", "EDIT", "TWEAK"])
def test_the_scene_is_left_as_it_was(rig, tmp_path, mode):
    if mode == "TWEAK":
        rig.animation_data.nla_tracks.active = rig.animation_data.nla_tracks[0]
        rig.animation_data.use_tweak_mode = True
        bpy.context.view_layer.update()
    else:
        bpy.ops.object.mode_set(mode=mode)
    before = scene_state()
    for name in ("hero.glb", "hero.fbx"):
        assert api.export(rig, tmp_path / name).files[0].stat().st_size > 1000
        assert scene_state() == before


@pytest.mark.parametrize(
    ("module", "stage", "name"),
    [
        (game_meshes, "_bind", "hero.glb"),
        (takes, "keyed_poses", "hero.glb"),
        (game_skeleton, "_add_bones", "hero.glb"),
        (compare, "_gap", "hero.glb"),
        (original_gltf, "write_glb", "hero.glb"),
        (fbx, "set_frame_rate", "hero.fbx"),
        (export_writing, "sidecar_text", "hero.gltf"),
    ],
)
def test_a_failure_at_any_stage_changes_nothing(rig, tmp_path, monkeypatch, module, stage, name):
    def fail(*_):
        raise KeyboardInterrupt

    api.export(rig, tmp_path / name, mesh=False)
    before = scene_state(), folder_state(tmp_path)
    monkeypatch.setattr(module, stage, fail)
    for path in (tmp_path / name, tmp_path / "new" / "folder" / name):
        with pytest.raises(KeyboardInterrupt):
            api.export(rig, path)
        assert (scene_state(), folder_state(tmp_path)) == before


def test_a_file_that_cannot_be_replaced_brings_back_the_others(rig, tmp_path, monkeypatch):
    rename = Path.rename

    def locked(source, target):
        if source == tmp_path / "hero.gltf":
            raise PermissionError(13, "Permission denied")
        return rename(source, target)

    api.export(rig, tmp_path / "hero.gltf", mesh=False)
    before = folder_state(tmp_path)
    monkeypatch.setattr(Path, "rename", locked)
    with pytest.raises(FootfallError, match="Permission denied"):
        api.export(rig, tmp_path / "hero.gltf")
    assert folder_state(tmp_path) == before


def test_a_clips_name_cannot_steer_its_file(rig, tmp_path):
    names = ["../../up", "a/b", "a\\b", "WALK", 'Шаг "é"', ".."]
    for name in names:
        api.bake(rig, name=name)
    folder = tmp_path / "deep" / "my folder"
    result = api.export(rig, folder / "my hero.GLB", file_per_clip=True, mesh=False)
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == set(result.files) == set(folder.iterdir())
    assert len({path.name.lower() for path in result.files}) == len(names) + 2
    inside = [read_glb(folder / clip["file"])[0]["animations"][0]["name"] for clip in sidecar(result)["clips"]]
    assert inside == ["Walk", *names]


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [
        ("hero.obj", {}, r"\.glb, \.gltf, \.fbx"),
        ("hero.glb", {"engine": "doom"}, "godot"),
        ("hero.glb", {"clips": ["Jump"]}, "no clip named 'Jump'. It has: Walk"),
        ("hero.glb", {"export_scale": 0}, "export_scale"),
        ("folder.glb", {}, "is a folder"),
        ("input.bin/hero.glb", {}, "Cannot write"),
        ("input.gltf", {}, "would overwrite"),
    ],
)
def test_bad_requests_get_a_message(rig, tmp_path, name, keywords, message):
    (tmp_path / "folder.glb").mkdir()
    (tmp_path / "input.bin").write_text("precious")
    before = folder_state(tmp_path)
    with pytest.raises(FootfallError, match=message):
        api.export(rig, tmp_path / name, protect=[tmp_path / "input.bin"], **keywords)
    assert folder_state(tmp_path) == before


def test_a_rig_without_clips_is_told_to_bake(scene, tmp_path):
    with pytest.raises(FootfallError, match="Bake one first"):
        api.export(rigs.humanoid(), tmp_path / "hero.glb")
