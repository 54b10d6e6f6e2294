"""Files that the first release saved, in Blender 4.2 and in Blender 5, open whole."""

from pathlib import Path

import bpy
import pytest

import footfall
from footfall import api
from footfall.scene import files
from footfall.scene.ownership.actions import own_clips
from footfall.scene.stored_settings import store_values, stored_section, stored_values


@pytest.fixture(params=[False, True], ids=["script", "add-on"])
def registered(request, scene):
    if request.param:
        footfall.register()
    yield
    if request.param:
        footfall.unregister()


@pytest.fixture(params=[4, 5])
def rig(request, registered):
    if request.param > bpy.app.version[0]:
        pytest.skip("the file is from a later Blender")
    files.load(Path(__file__).parents[1] / "released" / "1.0" / f"blender-{request.param}.blend")
    return bpy.data.objects["Dog"]


def test_settings_pointers_and_anatomy_are_read(rig):
    inputs = {"path": bpy.data.objects["Path"], "terrain": bpy.data.collections["Level"]}
    assert stored_values(rig) == {"step_height": 0.17, "name": "Шаг", **inputs}
    assert stored_section(rig, "export") == {"engine": "godot"}
    assert api.stored_set(rig) == [{"name": "Jog", "speed": 2.0}]
    assert len(api.anatomy_of(rig).legs) == 3


def test_changes_are_saved_and_cleared_pointers_stay_cleared(rig, tmp_path):
    store_values(rig, step_height=0.2, name=None, path=None, terrain=bpy.data.objects["Plane"])
    files.save(tmp_path / "again.blend")
    files.load(tmp_path / "again.blend")
    assert stored_values(bpy.data.objects["Dog"]) == {"step_height": 0.2, "terrain": bpy.data.objects["Plane"]}


def test_its_clip_is_exported_and_baked_again_in_place(rig, tmp_path):
    walk = bpy.data.actions["Walk"]
    assert own_clips(rig) == {"Walk": walk}
    assert not api.export(rig, tmp_path / "dog.glb").warnings
    assert api.bake(rig, name="Walk", path=None, terrain=None).action == walk
