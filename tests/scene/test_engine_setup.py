"""The files that set an engine up. Godot itself plays the scene if it is installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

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
    assert "'hero.tscn' has changes of yours" in result.notes[-1]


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


@pytest.mark.parametrize(("engine", "script"), [("unity", "FootfallImporter.cs"), ("unreal", "footfall_unreal.py")])
def test_the_command_writes_an_import_script_that_says_it_was_not_run(tmp_path, engine, script):
    succeeds("creature", "--legs", 2, "-o", tmp_path / "in.blend")
    done = succeeds("bake", tmp_path / "in.blend", "-o", tmp_path / "hero.fbx", "--engine", engine, "--engine-setup")
    text = (tmp_path / script).read_text()
    assert "has not been run" in text and "has not been run" in done.out
    if engine == "unreal":
        compile(text, script, "exec")


@pytest.mark.skipif(not GODOT, reason="needs Godot 4.4 or later, as `godot` or in $GODOT")
def test_in_godot_the_scene_runs_and_jumps_on_planted_feet():
    check = Path(__file__).parents[2] / "tools" / "godot_check.py"
    words = [sys.executable, check, "--godot", GODOT, "--steer", "--namespace", "mixamorig:"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "JumpStart, Fall, Land, Ground" in done.stdout
