"""The files that set an engine up. Godot itself plays the scene if it is installed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from support import rigs
from support.command import succeeds

pytestmark = pytest.mark.usefixtures("scene")
GODOT = shutil.which(os.environ.get("GODOT", "godot"))


def test_the_godot_scene_is_rewritten_until_the_user_changes_it(tmp_path):
    rig, scene = rigs.humanoid(), tmp_path / "hero.tscn"
    api.bake_set(rig, ["Idle", "Walk"])
    result = api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True)
    assert {"hero.tscn", "footfall_character.gd", "footfall_feet.gd"} < {file.name for file in result.files}
    assert '&"Run"' not in scene.read_text()
    api.bake_set(rig, ["Run"])
    api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True)
    assert '&"Run"' in scene.read_text()
    scene.write_text(edited := scene.read_text().replace("CapsuleShape3D", "CylinderShape3D"))
    result = api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True)
    assert (scene.read_text(), scene in result.files) == (edited, False)
    assert "'hero.tscn' is kept, because you have changed it" in result.notes[-1]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("hero.glb", {}, "Godot, Unity and Unreal"),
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


@pytest.mark.parametrize(
    "clips",
    [
        ["Walk"],
        ["Walk", "Run", "WalkBack"],
        [{"name": "Walk", "direction": 90}, "StrafeLeft", "StrafeRight"],
        ["Walk", {"name": "Run"}, {"name": "WalkBack", "direction": 179}],
        ["Walk", "RunLeft", {"name": "WalkBack", "motion": "idle"}],
    ],
)
def test_the_godot_blend_space_has_a_triangle_whatever_the_set(tmp_path, clips):
    api.bake_set(rig := rigs.humanoid(), ["Idle", *clips])
    api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True)
    text = (tmp_path / "hero.tscn").read_text()
    points = np.array(re.findall(r"blend_point_\d+/pos = Vector2\((.*), (.*)\)", text), float)
    long, across = np.linalg.svd(points)[1]
    assert across > 0.2 * long
    assert len(np.unique(points, axis=0)) == len(points)
    assert text.startswith("; SPDX-License-Identifier: MIT-0")


def test_the_godot_scene_moves_by_root_motion_only_if_every_loop_has_it(tmp_path):
    rig = rigs.humanoid()
    for moves in (True, False):
        api.bake_set(rig, ["Idle", "Walk", {"name": "Run", "gait": "run", "root_motion": moves}], root_motion=True)
        api.export(rig, tmp_path / "hero.glb", engine="godot", engine_setup=True)
        assert f"\nroot_motion = {str(moves).lower()}\n" in (tmp_path / "hero.tscn").read_text()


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


@pytest.mark.skipif(not GODOT, reason="needs Godot 4.4 or later, as `godot` or in $GODOT")
def test_in_godot_the_scene_runs_and_jumps_on_planted_feet():
    check = Path(__file__).parents[2] / "tools" / "godot_check.py"
    words = [sys.executable, check, "--godot", GODOT, "--steer", "--namespace", "mixamorig:"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "JumpStart, Fall, Land, Ground" in done.stdout


@pytest.mark.skipif(not GODOT, reason="needs Godot 4.4 or later, as `godot` or in $GODOT")
@pytest.mark.parametrize("flags", ["Idle,Walk,Run", "Idle,Walk,StrafeLeft --in-place", "Idle,Walk --no-foot-lock"])
def test_in_godot_a_small_set_walks_and_sends_footsteps(flags):
    check = Path(__file__).parents[2] / "tools" / "godot_check.py"
    words = [sys.executable, check, "--godot", GODOT, "--steer", "--clips", *flags.split()]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
