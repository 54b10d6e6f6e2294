"""What Footfall writes lands whole, where it was meant to, and on nothing else."""

import json
import os
import shutil
import signal
import stat
import subprocess
import time

import bpy
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.jobs.bake import presets
from footfall.scene import files
from footfall.scene.files.gltf import read_glb
from support import rigs
from support.command import COMMAND, clips_beside, footfall, succeeds
from support.exports import folder_state, sidecar

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX links, signals or limits")
NAMES = ["चलना", "चालना", "می\u200cدود", "เดิน", "歩く\u3000速い", "Шаг"]


@pytest.fixture
def dog(scene, tmp_path):
    rigs.quadruped("Dog")
    files.save(tmp_path / "dog.blend")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "dog.glb"))
    return tmp_path / "dog.blend"


def writers(dog):
    """Each way to write a file, by the ending of its name."""
    return {
        ".blend": lambda path: files.save(path),
        ".glb": lambda path: api.export(bpy.data.objects["Dog"], path, clips=[], add_to_file=False),
        ".json": lambda path: api.save_preset(path, {"lean": 5}, 1.0),
    }


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".json"])
def test_a_read_only_file_is_respected(dog, tmp_path, suffix):
    (path := tmp_path / f"locked{suffix}").write_text("precious")
    path.chmod(stat.S_IREAD)
    before = folder_state(tmp_path)
    with pytest.raises(FootfallError, match="read-only"):
        writers(dog)[suffix](path)
    assert folder_state(tmp_path) == before


@posix_only
@pytest.mark.parametrize("suffix", [".blend", ".glb", ".json"])
def test_a_write_goes_through_a_link_and_keeps_permissions(dog, tmp_path, suffix):
    (tmp_path / "assets").mkdir()
    (real := tmp_path / "assets" / f"real{suffix}").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / f"link{suffix}").symlink_to(real)
    writers(dog)[suffix](link)
    assert link.is_symlink()
    assert (real.stat().st_size > 20, stat.S_IMODE(real.stat().st_mode)) == (True, 0o640)
    assert not list(tmp_path.rglob(".*"))


@posix_only
@pytest.mark.parametrize("name", ["dog.blend", "dog.glb"])
def test_a_write_that_is_cut_short_leaves_the_old_file(dog, tmp_path, name):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    before = folder_state(tmp_path)
    words = ["bake", tmp_path / name, "-o", tmp_path / name, "--overwrite"]
    done = subprocess.run([*COMMAND, *words], capture_output=True, text=True, preexec_fn=limit)
    assert (done.returncode, done.stderr.count("\n"), "Cannot write" in done.stderr) == (1, 1, True)
    assert folder_state(tmp_path) == before


def test_a_saved_blend_keeps_its_relative_paths_and_a_backup(dog, tmp_path):
    files.load(dog)
    image = bpy.data.images.new("Fur", 1, 1)
    image.source, image.filepath, image.use_fake_user = "FILE", "//fur.png", True
    before = dog.read_bytes()
    files.save(dog)
    assert dog.with_suffix(".blend1").read_bytes() == before
    files.load(dog)
    assert bpy.data.images["Fur"].filepath == "//fur.png"


@pytest.mark.parametrize("spelling", ["none/../dog.blend", "none/more/../../dog.blend", "none/.."])
def test_an_input_is_known_however_the_output_is_spelled(dog, tmp_path, spelling):
    before = folder_state(tmp_path)
    done = footfall("bake", dog, "-o", tmp_path / spelling, "--format", "blend")
    assert (done.status, "is an input" in done.err) == (1, True)
    with pytest.raises(FootfallError, match="would overwrite"):
        api.export(bpy.data.objects["Dog"], tmp_path / "none/../dog.glb", clips=[], protect=[tmp_path / "dog.glb"])
    assert folder_state(tmp_path) == before


@pytest.mark.parametrize("order", [1, -1])
def test_in_a_batch_no_output_lands_on_another_input(dog, tmp_path, order):
    files.start_empty()
    rigs.humanoid()
    for name in ("dog.glb", "dog_2.glb"):
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / name))
    inputs = [dog, tmp_path / "dog.glb", tmp_path / "dog_2.glb"]
    succeeds("bake", *inputs[::order], "-o", tmp_path, "--overwrite")
    legs = {path.name: len(clips_beside(path)[0]["contacts"]) for path in tmp_path.glob("*.glb")}
    assert legs == {"dog.glb": 2, "dog_2.glb": 2, "dog_3.glb": 4}


def test_a_file_per_clip_does_not_land_on_another_input(dog, tmp_path):
    other = shutil.copy(tmp_path / "dog.glb", tmp_path / "dog_Walk.glb")
    done = footfall("bake", dog, other, "-o", tmp_path, "--overwrite", "--file-per-clip")
    assert (done.status, "would overwrite" in done.err) == (1, True)
    assert other.read_bytes() == (tmp_path / "dog.glb").read_bytes()


def test_a_linked_library_is_an_input_too(dog, tmp_path):
    files.start_empty()
    with bpy.data.libraries.load(str(dog), link=True) as (there, here):
        here.meshes = there.meshes
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Statue", here.meshes[0]))
    rigs.humanoid()
    files.save(tmp_path / "shot.blend")
    assert "is an input" in footfall("bake", tmp_path / "shot.blend", "-o", dog, "--overwrite").err


def test_models_of_one_name_each_keep_their_clip_data(dog, tmp_path):
    succeeds("bake", dog, "-o", tmp_path / "hero.glb", "--name", "Amble")
    assert "hero.blend.footfall.json" in succeeds("bake", dog, "-o", tmp_path / "hero.blend").err
    for _ in range(2):
        result = api.export(bpy.data.objects["Dog"], tmp_path / "hero.fbx")
    assert (result.files[-1].name, result.warnings) == ("hero.fbx.footfall.json", ())
    described = [json.loads(path.read_bytes())["clips"][0] for path in tmp_path.glob("*.json")]
    names = {clip["file"]: clip["name"] for clip in described}
    assert names == {"hero.glb": "Amble", "hero.blend": "Walk", "hero.fbx": "Walk"}


@posix_only
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_signal_stops_the_batch_and_leaves_no_scratch(dog, tmp_path, name, status):
    out, temporary = tmp_path / "out", tmp_path / "temporary"
    temporary.mkdir()
    words = ["bake", *[dog] * 3, "-o", out, "--cycle-time", "20"]
    with subprocess.Popen(
        [*COMMAND, *words], stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": str(temporary)}
    ) as job:
        while job.poll() is None and not list(out.glob(".*/scratch")):  # Blender's exporter is about to run
            time.sleep(0.01)
        time.sleep(0.05)
        job.send_signal(getattr(signal, name))
        assert (job.wait(), b"[3/3]" in job.stderr.read()) == (status, False)
    assert [*out.glob(".*"), *temporary.iterdir()] == []


def test_names_in_any_script_reach_a_pipe(dog, tmp_path):
    """On Windows, Python gives a pipe an encoding without them."""
    source = shutil.copy(tmp_path / "dog.glb", tmp_path / "собака.glb")
    done = subprocess.run([*COMMAND, "bake", source, "-o", tmp_path / "歩く.glb", "--name", "Шаг"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert all(name in done.stdout.decode() for name in ("Шаг:", "歩く.glb"))


def test_names_in_any_script_stay_whole_in_sets_files_and_presets(dog, tmp_path, monkeypatch):
    rig = bpy.data.objects["Dog"]
    api.store_set(rig, [{"name": name} for name in NAMES])
    api.bake_set(rig, [name.upper() for name in NAMES])
    result = api.export(rig, tmp_path / "a.glb", file_per_clip=True, mesh=False)
    assert [(clip["name"], clip["file"]) for clip in sidecar(result)["clips"]] == [(n, f"a_{n}.glb") for n in NAMES]
    monkeypatch.setattr(presets, "user_folder", lambda: tmp_path / "own")
    names = [*NAMES, "Café v1.2", "NUL"]
    saved = [api.save_preset(name, {"lean": lean}, 1.0).stem for lean, name in enumerate(names)]
    assert saved[:4] == NAMES[:4]
    assert [api.preset_values(name.upper(), 1.0)["lean"] for name in names] == list(range(len(names)))
    assert api.save_preset("cafe\u0301 V1.2", {}, 1.0).stem == "Café_v1_2"


@pytest.mark.parametrize("name", ['thigh"].L', '"]', 'a\\"].b["c'])
def test_a_bone_keeps_its_animation_in_a_glb_whatever_its_name(scene, tmp_path, name):
    def channels(path):
        document = read_glb(api.export(rig, path, file_per_clip=True).files[1])[0]
        targets = [channel["target"] for channel in document["animations"][0]["channels"]]
        return {(document["nodes"][target["node"]]["name"], target["path"]) for target in targets}

    def with_thigh(thigh):
        nonlocal rig
        files.start_empty()
        rig = rigs.humanoid()
        rig.data.bones["thigh.L"].name = thigh
        api.bake_set(rig, ["Walk", "Run"])
        return {(bone.replace(thigh, "thigh.L"), path) for bone, path in channels(tmp_path / "hero.glb")}

    rig = None
    assert with_thigh(name) == with_thigh("thigh.L")
