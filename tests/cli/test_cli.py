import json
import shutil
import subprocess

import bpy
import numpy as np
import pytest
from PIL import Image

from footfall.cli.flags import flag
from footfall.core.settings import Settings
from footfall.core.settings.declare import specs
from footfall.scene import files
from footfall.scene.generated import render
from footfall.scene.generated.course import build_course
from footfall.scene.ownership.actions import assign, own_clips
from support import measure, rigs
from support.command import COMMAND, clips_beside, footfall, succeeds

LEGS = rigs.LEGS["quadruped"]


def in_own_process(*words):
    return subprocess.run([*COMMAND, *words], capture_output=True, encoding="utf-8")


def reopened(path):
    files.load(path)
    rig = next(each for each in bpy.context.scene.objects if each.type == "ARMATURE")
    if not (rig.animation_data and rig.animation_data.action) and bpy.data.actions:
        assign(rig, bpy.data.actions[0])
    return rig


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A dog in every format that Footfall reads, written by Blender's own exporters, and some bad files."""
    folder = tmp_path_factory.mktemp("my rigs")
    files.start_empty()
    files.save(folder / "empty.blend")
    rigs.build("Pole", rigs.chain("base", None, [(0, 0, 0), (0, 0, 1)], 0.1))
    files.save(folder / "pole.blend")
    files.start_empty(fps=24)
    rigs.quadruped("Dog")
    files.save(folder / "dog.blend")
    bpy.ops.export_scene.gltf(filepath=str(folder / "dog.glb"))
    bpy.ops.export_scene.gltf(filepath=str(folder / "dog.gltf"), export_format="GLTF_SEPARATE")
    bpy.ops.export_scene.fbx(filepath=str(folder / "dog.fbx"), add_leaf_bones=False)
    bpy.ops.export_anim.bvh(filepath=str(folder / "dog.bvh"), frame_start=1, frame_end=2)
    shutil.copy(folder / "dog.glb", folder / "собака 1.GLB")
    for suffix in files.INPUT_SUFFIXES:
        (folder / f"broken{suffix}").write_text("not a rig")
    (folder / "notes.txt").write_text("not a rig")
    return folder


@pytest.mark.parametrize(
    ("source", "target", "flags"),
    [
        ("dog.blend", "walk.glb", ["--root-motion"]),
        ("dog.glb", "walk.fbx", []),
        ("dog.gltf", "new folder/walk.blend", []),
        ("dog.fbx", "walk.gltf", []),
        ("собака 1.GLB", "шаг 1.GLB", ["--root-motion"]),
    ],
)
def test_bake_turns_any_format_into_a_good_walk(inputs, tmp_path, source, target, flags):
    done = succeeds("bake", inputs / source, "-o", tmp_path / target, "--fps", 30, *flags)
    assert str(tmp_path / target) in done.out
    (clip,) = clips_beside(tmp_path / target)
    assert (clip["name"], clip["loop"], clip["root_motion"]) == ("Walk", True, bool(flags))
    score = measure.score(reopened(tmp_path / target), LEGS, speed=clip["speed"])
    measure.assert_good_walk(score)
    assert score.seconds == pytest.approx(clip["seconds"], abs=1e-4)


def test_a_bvh_has_no_skin_and_still_walks(inputs, tmp_path):
    succeeds("bake", inputs / "dog.bvh", "-o", tmp_path / "walk.blend")
    rig = reopened(tmp_path / "walk.blend")
    score = measure.score(rig, LEGS, speed=clips_beside(tmp_path / "walk.blend")[0]["speed"])
    assert score.slide <= 1
    assert score.stride >= 0.5


@pytest.mark.parametrize(("source", "fps"), [("dog.blend", 24), ("dog.fbx", 30), ("dog.bvh", 30), ("dog.glb", 30)])
def test_the_frame_rate_is_a_blends_own_and_otherwise_30(inputs, tmp_path, source, fps):
    succeeds("bake", inputs / source, "-o", tmp_path / "walk.blend")
    files.load(tmp_path / "walk.blend")
    assert bpy.context.scene.render.fps == fps


def test_an_fbx_files_own_clip_keeps_its_length(tmp_path):
    files.start_empty(fps=24)
    bone = rigs.quadruped().pose.bones["head"]
    for frame in (1, 25):
        bone.rotation_quaternion.x = frame / 50
        bone.keyframe_insert("rotation_quaternion", frame=frame)
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "nod.fbx"))
    files.load(tmp_path / "nod.fbx")
    assert np.ptp(bpy.data.actions[0].frame_range) == pytest.approx(30, abs=1e-3)


def test_flags_reach_the_clip(inputs, tmp_path):
    flags = ["--name", "Jog", "--gait", "custom", "--speed", 0.6, "--stride", 0.48, "--leg-phases", "L1=90,R1=270"]
    succeeds("bake", inputs / "dog.glb", "-o", tmp_path / "jog.glb", *flags)
    (clip,) = clips_beside(tmp_path / "jog.glb")
    assert (clip["name"], clip["speed"], clip["seconds"]) == ("Jog", pytest.approx(0.6), pytest.approx(0.8))
    assert max(down for down, _ in clip["contacts"]["L1"]) == pytest.approx(0.2, abs=0.04)


def test_oscillators_from_flags(inputs, tmp_path):
    flags = ["--tail", 0, "--oscillators", "bone=tail4,axis=x,amplitude=30,wave=triangle"]
    succeeds("bake", inputs / "dog.blend", "-o", tmp_path / "wag.blend", *flags)
    rig = reopened(tmp_path / "wag.blend")
    angles = []
    for frame in range(1, bpy.context.scene.frame_preview_end + 1):
        bpy.context.scene.frame_set(frame)
        angles.append(rig.pose.bones["tail4"].matrix_basis.to_euler().x)
    assert np.degrees(np.ptp(angles)) == pytest.approx(60, abs=7)


def test_a_set_for_an_engine(inputs, tmp_path):
    done = succeeds("bake", inputs / "dog.glb", "-o", tmp_path / "hero.glb", "--set", "--engine", "godot")
    assert {"Idle", "Walk", "Run", "TurnLeft", "Stop"} < {clip["name"] for clip in clips_beside(tmp_path / "hero.glb")}
    assert "Godot" in done.out
    succeeds("bake", inputs / "dog.glb", "-o", tmp_path / "hero.glb", "--clips", "Idle,Run", "--replace")
    assert [clip["name"] for clip in clips_beside(tmp_path / "hero.glb")] == ["Idle", "Run"]


def test_path_and_terrain_by_name(scene, tmp_path):
    rigs.quadruped()
    build_course(0.6, ["ramp"])
    files.save(tmp_path / "hill.blend")
    flags = ["--path", "Course Path", "--terrain", "Course"]
    succeeds("bake", tmp_path / "hill.blend", "-o", tmp_path / "climb.blend", *flags)
    rig = reopened(tmp_path / "climb.blend")
    bpy.context.scene.frame_set(round(np.mean(rig.animation_data.action.frame_range)))
    assert (rig.matrix_world @ rig.pose.bones["hips"].head).z > 1


@pytest.mark.parametrize("suffix", [".blend", ".glb", ".fbx"])
def test_creature_then_inspect(tmp_path, suffix):
    path = tmp_path / f"robot{suffix}"
    assert succeeds("creature", "--legs", 5, "--bones", 4, "--tail", "-o", path).out == f"{path}\n"
    found = json.loads(succeeds("inspect", path, "--json").out)
    assert [(leg["side"], len(leg["bones"])) for leg in found["legs"]] == [(side, 4) for side in "LRLRC"]
    assert (found["forward"], len(found["tails"])) == (pytest.approx([0, -1, 0], abs=1e-3), 1)
    assert "thigh_1.L > shin_1.L" in succeeds("inspect", path).out


def test_corrections(inputs, tmp_path):
    def inspected(*flags):
        return json.loads(succeeds("inspect", inputs / "dog.glb", "--json", *flags).out)

    found = inspected("--remove-leg", "L1", "--remove-leg", "L2", "--add-leg", "tail1,tail2,tail3,tail4")
    assert [leg["bones"][0] for leg in found["legs"]] == ["humerus.R", "femur.R", "tail1"]
    assert inspected("--forward", "-X")["forward"] == pytest.approx([-1, 0, 0])
    edited = inspected()
    edited["legs"][0]["name"] = "Lame"
    (tmp_path / "anatomy.json").write_text(json.dumps(edited), encoding="utf-8-sig")
    succeeds("bake", inputs / "dog.glb", "-o", tmp_path / "walk.glb", "--anatomy", tmp_path / "anatomy.json")
    assert "Lame" in clips_beside(tmp_path / "walk.glb")[0]["contacts"]


def test_of_several_armatures_the_skinned_one_is_used_unless_another_is_named(scene, tmp_path):
    rigs.spider("Skinned")
    bpy.data.objects.remove(rigs.quadruped("Bare").children[0])
    files.save(tmp_path / "two.blend")
    done = succeeds("inspect", tmp_path / "two.blend", "--json")
    assert json.loads(done.out)["armature"] == "Skinned"
    assert "--armature" in done.err
    assert (
        json.loads(succeeds("inspect", tmp_path / "two.blend", "--json", "--armature", "Bare").out)["armature"]
        == "Bare"
    )


@pytest.mark.parametrize(
    ("words", "status", "named"),
    [
        ("missing.glb", 1, "missing.glb"),
        ("notes.txt", 1, ".blend, .glb"),
        *((f"broken{suffix}", 1, f"broken{suffix}") for suffix in files.INPUT_SUFFIXES),
        ("empty.blend", 1, "no armature"),
        ("pole.blend", 1, "leg"),
        ("dog.blend --armature Cat", 1, "Dog"),
        ("dog.blend --path Road", 1, "Road"),
        ("dog.blend --gait tripod", 1, "trot"),
        ("dog.blend --preset nothing", 1, "stroll"),
        ("dog.blend --remove-leg L9", 1, "L1"),
        ("dog.blend --anatomy notes.txt", 1, "not valid JSON"),
        ("dog.blend --speed 0", 2, "speed"),
        ("dog.blend --stride nan", 2, "stride"),
        ("dog.blend --step-height -1", 2, "step_height"),
        ("dog.blend --fps inf", 2, "--fps"),
        ("dog.blend --gait moonwalk", 2, "trot"),
        ("dog.blend --leg-phases 90", 2, "NAME=VALUE"),
        ("dog.blend --oscillators bone=head,size=2", 2, "size"),
        ("dog.blend --sped 1", 2, "--sped"),
        ("dog.blend dog.glb", 2, "folder"),
        ("dog.blend -o walk.obj", 2, ".fbx"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(inputs, tmp_path, monkeypatch, words, status, named):
    monkeypatch.chdir(inputs)
    done = footfall("bake", "-o", tmp_path / "walk.glb", *words.split())
    assert (done.status, done.out, done.err.count("\n")) == (status, "", 1)
    assert named in done.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["dog.blend", "dog.glb"])
def test_an_input_is_overwritten_only_on_request(inputs, tmp_path, name):
    source = shutil.copy(inputs / name, tmp_path)
    for output in (tmp_path / ".." / tmp_path.name / name, tmp_path):
        done = footfall("bake", source, "-o", output, "--format", name.split(".")[1])
        assert (done.status, "--overwrite" in done.err) == (1, True)
    assert (tmp_path / name).read_bytes() == (inputs / name).read_bytes()
    succeeds("bake", source, "-o", source, "--overwrite")
    assert reopened(source).animation_data.action.name.startswith("Walk")


def test_scripts_in_a_blend_do_not_run(scene, tmp_path, monkeypatch):
    rigs.quadruped()
    script = bpy.data.texts.new("on_load.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    script.use_module = True
    files.save(tmp_path / "scripted.blend")
    monkeypatch.setattr(bpy.context.preferences.filepaths, "use_scripts_auto_execute", True)
    succeeds("bake", tmp_path / "scripted.blend", "-o", tmp_path / "walk.blend")
    assert not (tmp_path / "ran").exists()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scripted.blend"), use_scripts=True)
    assert (tmp_path / "ran").exists()


def test_many_inputs_carry_on_past_a_bad_one(inputs, tmp_path):
    done = footfall("bake", inputs / "dog.glb", inputs / "broken.glb", inputs / "dog.gltf", "-o", tmp_path, "--vary")
    assert done.status == 1
    assert "[3/3]" in done.err
    assert "Baked 2 of 3" in done.err.splitlines()[-1]
    first, second = (clips_beside(model)[0]["contacts"] for model in tmp_path.glob("*.glb"))
    assert first != second


def test_help_lists_every_setting():
    text = succeeds("bake", "--help").out
    assert [name for name in specs(Settings) if flag(name) not in text] == []


def test_the_process_keeps_blenders_chatter_off_both_streams(inputs):
    good = in_own_process("inspect", inputs / "dog.glb", "--json")
    assert (good.returncode, good.stderr, len(json.loads(good.stdout)["legs"])) == (0, "", 4)
    bad = in_own_process("inspect", inputs / "broken.bvh")
    assert (bad.returncode, bad.stdout, bad.stderr.count("\n")) == (1, "", 1)


def test_demo(tmp_path, monkeypatch):
    studio = render.set_up_studio  # small pictures keep this quick
    monkeypatch.setattr(render, "set_up_studio", lambda width, height, **more: studio(width // 4, height // 4, **more))
    done = succeeds("demo", "-o", tmp_path / "demo #1")
    assert done.err == ""
    assert len(list(tmp_path.glob("*/*.glb"))) == len(list(tmp_path.glob("*/*.footfall.json"))) == 4
    for name in ("walks.png", "course.png", "shot.png"):
        red, _, blue = np.array(Image.open(tmp_path / "demo #1" / name), int).transpose(2, 0, 1)[:3]
        assert (red - blue > 60).sum() > 20, "no orange robot in the picture"
    assert list(own_clips(reopened(tmp_path / "demo #1" / "shot.blend"))) == ["Shot"]
    rig = reopened(tmp_path / "demo #1" / "course.blend")
    assert list(own_clips(rig)) == ["Walk"]
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    path_end = bpy.data.objects["Course Path"].data.splines[0].points[-1].co.xyz
    assert (rig.pose.bones["root"].head - path_end).length < 0.1
