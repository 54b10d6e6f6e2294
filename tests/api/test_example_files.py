"""Examples from another file, and saved styles."""

import codecs
import json
import shutil

import bpy
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.jobs.bake import presets
from footfall.scene import files
from support import examples, measure, poses, rigs

LEGS = rigs.LEGS["humanoid"]
SECONDS = 1.25


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A robot's walk at 24 frames a second, in every kind of file. Those named `two` have a run as well."""
    folder = tmp_path_factory.mktemp("examples")
    files.start_empty(24)
    robot = api.add_creature(2)
    api.bake(robot, cycle_time=SECONDS, arms=1.8)
    for suffix in (".glb", ".gltf", ".fbx"):
        api.export(robot, folder / f"one{suffix}")
    files.save(folder / "one.blend")
    api.save_style(robot, "Walk", folder / "one.json")
    bpy.ops.export_anim.bvh(filepath=str(folder / "one.bvh"), frame_start=1, frame_end=31)
    api.bake(robot, name="Run", gait="run")
    api.export(robot, folder / "two.glb")
    api.save_style(robot, ["Walk", "Run"], folder / "two.json")
    files.start_empty()
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.export_scene.gltf(filepath=str(folder / "cube.glb"))
    return folder


@pytest.fixture
def rig(folder, scene):
    return rigs.humanoid()


def all_data():
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    return {kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in kinds}


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".fbx", ".bvh", ".blend"])
def test_every_kind_of_file_gives_the_same_walk_and_leaves_nothing(rig, folder, suffix):
    examples.artist_clip(rig, "Walk")
    saved = api.bake(rig, name="Saved", example_file=folder / "one.json")
    bpy.ops.object.mode_set(mode="POSE")
    before = all_data(), poses.file_state(), bpy.context.scene
    api.save_style(rig, None if suffix == ".bvh" else "Walk", folder / "again.json", file=folder / f"one{suffix}")
    assert (all_data(), poses.file_state(), bpy.context.scene) == before
    assert json.loads((folder / "again.json").read_text())["examples"][0]["seconds"] == pytest.approx(SECONDS, abs=1e-3)
    result = api.bake(rig, name="Carried", example_file=str(folder / f"one{suffix}"))
    score = measure.score(rig, LEGS, floor=0)
    assert max(score.slide, score.sink) <= 1
    assert result.clip.speed == pytest.approx(saved.clip.speed, rel=0.1)
    assert max(examples.distance(rig, saved.action, result.action)) <= 6


def test_the_open_file_can_be_the_example(folder, scene):
    files.load(folder / "one.blend")
    robot, before = next(obj for obj in bpy.data.objects if obj.pose), all_data()
    result = api.bake(robot, example_file="//one.blend")
    assert result.clip.seconds == pytest.approx(SECONDS)
    assert all_data() == before


def test_a_changed_file_is_learned_again(rig, folder, tmp_path):
    shutil.copy(folder / "one.glb", file := tmp_path / "clip.glb")
    api.bake(rig, example_file=file)
    shutil.copy(folder / "two.glb", file)
    with pytest.raises(FootfallError, match=r"has 2 clips. Name one or more as the example: Run, Walk"):
        api.bake(rig, example_file=file)
    assert api.bake(rig, example_file=file, example="run").clip.plan.cycle.gait.name == "run"


def test_a_saved_style_replays_as_its_clip_does(rig, tmp_path):
    jaw, action = examples.add_jaw(rig), examples.artist_clip(rig)
    examples.key_extra(rig, action, jaw, "scale", [(1, 1, 1), (2, 2, 2), (1, 1, 1)])
    file = api.save_style(rig, action, tmp_path / "mine.json")
    assert file.stat().st_size < 30_000
    direct = examples.sample(rig, api.bake(rig, example=action).action)
    file.write_bytes(
        codecs.BOM_UTF8 + json.dumps(json.loads(file.read_text()), indent=1).replace("\n", "\r\n").encode()
    )
    assert examples.sample(rig, api.bake(rig, example_file=file).action) == pytest.approx(direct, abs=2e-3)


def test_a_saved_style_plays_all_its_clips_or_those_named(rig, folder):
    gaits = [
        api.bake(rig, example_file=folder / "two.json", **more).clip.plan.cycle.gait.name
        for more in ({}, {"speed": 3.2}, {"example": "Run"})
    ]
    assert gaits == ["walk", "run", "run"]


def test_a_style_saved_by_name_is_among_the_presets(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "user_folder", lambda: tmp_path)
    action = examples.artist_clip(rig, arms=1.8)
    api.save_style(rig, action, "My Stroll")
    assert "my-stroll" in api.preset_files()
    assert examples.distance(rig, action, api.bake(rig, preset="my stroll").action)[1] <= 3
    api.save_preset("Mine", {"crouch": 0.2}, 1.0)
    with pytest.raises(FootfallError, match="You have a preset named 'Mine'"):
        api.save_style(rig, action, "Mine")
    with pytest.raises(FootfallError, match="You have a saved style named"):
        api.save_preset("My Stroll", {}, 1.0)


def test_bad_files_get_one_message_and_leave_nothing(folder, scene, tmp_path):
    dog = rigs.quadruped()
    for name in ("broken.glb", "broken.blend", "broken.bvh", "broken.fbx", "broken.json", "notes.txt"):
        (tmp_path / name).write_text("not a model")
    before = all_data(), poses.file_state()
    for file, more, message in (
        (folder / "cube.glb", {}, "'cube.glb' has no armature"),
        (folder / "one.glb", {}, "has 2 legs and this rig has 4 legs"),
        (folder / "two.glb", {"example": "Jog"}, "no clip named 'Jog'. It has: Run, Walk"),
        (folder / "one.json", {"example_frames": (1, 9)}, "Leave out the frames"),
        (tmp_path / "gone.fbx", {}, "There is no file at"),
        (tmp_path / "notes.txt", {}, "cannot learn from 'notes.txt'"),
        (tmp_path / "broken.json", {}, "Saved style 'broken.json': It is not valid JSON"),
        *((tmp_path / f"broken{each}", {}, "is not a readable") for each in (".glb", ".blend", ".bvh", ".fbx")),
        (7, {}, "must be the path of a file"),
    ):
        with pytest.raises(FootfallError, match=message):
            api.bake(dog, example_file=file, **more)
    assert (all_data(), poses.file_state()) == before


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (["format"], 2, "newer Footfall"),
        (["examples"], [], "must be a list of one or more"),
        (["examples", 0, "gait"], "trot", "cannot be 'trot' with 2 legs"),
        (["examples", 0, "seconds"], 0, "seconds' is out of range"),
        (["examples", 0, "stride"], "long", "stride' must be a number, not 'long'"),
        (["examples", 0, "phases"], [0.1], "phases' must hold 2 numbers"),
        (["examples", 0, "homes", 0, 0], float("nan"), "only finite numbers"),
        (["examples", 0, "roles"], {}, "roles.names' is missing"),
        (["examples", 0, "roles", "hips", 0], 999, "a bone that it does not list"),
        (["examples", 0, "roles", "parents", 0], 0, "hang from itself"),
        (["examples", 0, "tracks", "bones", "frames"], 10**9, "must be from 1 to 10,001"),
        (["examples", 0, "tracks", "bones", "parts", 0, 0], 0, "unit quaternion"),
        (["examples", 0, "tracks", "feet", "parts", 0, 0], [1, 2], "lists of one length"),
    ],
)
def test_a_damaged_style_is_refused(rig, folder, tmp_path, place, value, message):
    table = inner = json.loads((folder / "one.json").read_text())
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = value
    (tmp_path / "style.json").write_text(json.dumps(table))
    with pytest.raises(FootfallError, match=f"Saved style 'style.json': .*{message}"):
        api.bake(rig, example_file=tmp_path / "style.json")
