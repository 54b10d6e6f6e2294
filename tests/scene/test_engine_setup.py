"""The files that set an engine up. Godot itself plays the scene if it is installed."""

import json
import re
import subprocess
import sys
from pathlib import Path

import bpy
import jsonschema
import numpy as np
import pytest
from mathutils import Vector

from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.output.sidecar import SCHEMA
from footfall.scene.ownership.actions import assign
from support import rigs
from support.command import succeeds
from support.exports import sidecar
from support.levels import GODOT

pytestmark = pytest.mark.usefixtures("scene")


def test_new_speeds_arrive_and_the_users_godot_scene_stays(tmp_path):
    rig, scene, script = rigs.humanoid(), tmp_path / "hero.tscn", tmp_path / "footfall/footfall_input.gd"
    api.bake_set(rig, ["Idle", "Walk"], speed=1.0)
    result = api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True)
    assert {"hero.tscn", "hero_base.tscn", "footfall_controller.gd"} < {file.name for file in result.files}
    scene.write_text(edited := scene.read_text() + '[node name="Camera3D" type="Camera3D" parent="."]\n')
    script.write_text(own := script.read_text().replace("KEY_C", "KEY_X"))
    for speed, setup in ((1.3, True), (1.6, False)):
        api.bake_set(rig, ["Walk"], speed=speed)
        result = api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=setup)
        assert (scene.read_text(), script.read_text()) == (edited, own)
        assert ["footfall_input.gd"] * setup == re.findall(r"'([^']*)' is kept", " ".join(result.notes))
        data = sidecar(result)
        assert (data["clips"][1]["speed"], "body" in data) == (pytest.approx(speed, rel=0.02), True)
    jsonschema.validate(data, json.loads(SCHEMA.read_text()))
    assert 'path="../hero.footfall.json"' in (tmp_path / "footfall/hero_base.tscn").read_text()


def test_a_scene_of_the_last_release_keeps_its_own_scripts(tmp_path):
    old = {name: f"; the user's {name}" for name in ("hero.tscn", "footfall_character.gd", "footfall_feet.gd")}
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    api.bake_set(rig := rigs.humanoid(), ["Idle", "Walk"])
    result = api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True)
    assert {name: (tmp_path / name).read_text() for name in old} == old
    assert "'hero.tscn' is kept, because you have changed it" in result.notes[1]


@pytest.mark.parametrize(("kind", "shape"), [("humanoid", "Capsule"), ("quadruped", "ConvexPolygon")])
def test_a_long_body_gets_a_long_collider(tmp_path, kind, shape):
    api.bake_set(rig := getattr(rigs, kind)(), ["Idle", "Walk"])
    data = sidecar(api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True))
    text = (tmp_path / "footfall/hero_base.tscn").read_text()
    assert f'type="{shape}Shape3D"' in text
    for numbers in re.findall(r"PackedVector3Array\((.*)\)", text):
        wide, _, long = np.ptp(np.array(numbers.split(","), float).reshape(-1, 3), axis=0)
        assert long > max(1.5 * wide, 0.6 * data["size"]["length"])


def test_a_footprint_is_where_the_sole_stands(tmp_path):
    assign(rig := rigs.humanoid(), api.bake_set(rig, ["Idle", "WalkBack"], root_motion=True)[0].action)
    bpy.context.scene.frame_set(1)
    data = sidecar(api.export(rig, tmp_path / "hero.glb", placement="origin"))
    assert "body" not in data
    for leg in data["legs"]:
        idle, back = (clip["footprints"][leg["name"]] for clip in data["clips"])
        foot = rig.pose.bones[leg["foot"]]
        left, up, forward = leg["sole"]
        x, y, _ = foot.matrix @ foot.bone.matrix_local.inverted() @ Vector((left, -forward, up))
        assert idle == [pytest.approx([-y, x], abs=0.002)]
        assert len(back) == len(data["clips"][1]["contacts"][leg["name"]])
    early, late = max(data["clips"][1]["footprints"].values(), key=len)
    assert early[0] > 0.1 > 0 > late[0]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("hero.fbx", {}, "plays a .glb"),
        ("hero.glb", {}, "clip named Idle"),
        ("hero.glb", {"engine": "unity"}, "sets up an FBX"),
        ("hero.glb", {"engine": "godot", "file_per_clip": True}, "in one file"),
        ("hero.glb", {"engine": "godot"}, "clip named Idle"),
    ],
)
def test_a_setup_that_could_not_work_is_refused(tmp_path, name, values, message):
    api.bake(rig := rigs.humanoid())
    with pytest.raises(FootfallError, match=message):
        api.export(rig, tmp_path / name, engine_setup=True, **values)
    assert not list(tmp_path.iterdir())


def test_godots_import_rate_follows_the_export_unless_the_user_chose_it(tmp_path):
    api.bake(rig := rigs.humanoid())
    settings = tmp_path / "hero.glb.import"
    api.export(rig, tmp_path / "hero.glb", engine="godot", fps=24)
    settings.write_text(theirs := settings.read_text() + "nodes/root_scale=2.0\n")
    api.export(rig, tmp_path / "hero.glb", engine="godot", fps=60)
    assert settings.read_text() == theirs.replace("fps=24\n", "fps=60\n") != theirs
    settings.write_text(theirs := theirs.replace("fps=24\n", "fps=15\n"))
    api.export(rig, tmp_path / "hero.glb", engine="godot", fps=30)
    assert settings.read_text() == theirs


def test_the_godot_scene_refuses_a_walk_that_is_no_loop(tmp_path):
    api.bake_set(rig := rigs.humanoid(), ["Idle", {"name": "Walk", "motion": "turn", "turn_angle": 90}])
    with pytest.raises(FootfallError, match="Walk to be a loop"):
        api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("engine", "script"), [("unity", "FootfallImporter.cs"), ("unreal", "footfall_unreal.py")])
def test_the_command_writes_an_import_script_that_says_it_was_not_run(tmp_path, engine, script):
    succeeds("creature", "--legs", 2, "-o", tmp_path / "in.blend")
    done = succeeds("bake", tmp_path / "in.blend", "-o", tmp_path / "hero.fbx", "--engine", engine, "--engine-setup")
    text = (tmp_path / script).read_text()
    assert "has not been run" in text and "has not been run" in done.out


@pytest.mark.skipif(not GODOT, reason="needs Godot 4.5 or later, as `godot` or in $GODOT")
def test_in_godot_the_scene_runs_and_jumps_on_planted_feet():
    check = Path(__file__).parents[2] / "tools" / "godot_check.py"
    words = [sys.executable, check, "--godot", GODOT, "--steer", "--namespace", "mixamorig:"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "JumpStart, Fall, Land, Idle" in done.stdout


@pytest.mark.skipif(not GODOT, reason="needs Godot 4.5 or later, as `godot` or in $GODOT")
@pytest.mark.parametrize("flags", ["Idle,Walk,Run", "Idle,Walk,StrafeLeft --in-place", "Idle,Walk --no-foot-lock"])
def test_in_godot_a_small_set_walks_and_sends_footsteps(flags):
    check = Path(__file__).parents[2] / "tools" / "godot_check.py"
    words = [sys.executable, check, "--godot", GODOT, "--steer", "--clips", *flags.split()]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
