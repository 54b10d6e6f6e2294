"""What the sidebar says of a rig: its preset, its last export, and where a warning is."""

import bpy
import pytest

from footfall.jobs.bake.presets import SHIPPED, preset_suits
from footfall.properties.remembered import export_path, preset_label
from footfall.properties.session import memory_of
from footfall.scene.stored_settings import store_values
from support.addon import add, sidebar  # noqa: F401

pytestmark = pytest.mark.usefixtures("sidebar")
ops = bpy.ops.footfall


def test_the_chosen_preset_is_named_until_the_walk_is_reset():
    rig = add(legs=2)
    ops.apply_preset(filepath=str(SHIPPED / "strut.json"))
    assert preset_label(rig).lower() == "strut"
    bpy.context.scene.footfall.walk.crouch = 0.4
    assert preset_label(rig).lower() == "strut, changed"
    ops.reset_settings()
    assert preset_label(rig) == "Presets"


def test_a_preset_is_offered_only_to_the_legs_that_it_is_for():
    assert [preset_suits(SHIPPED / "centipede.json", legs) for legs in (2, 4, 16)] == [False, False, True]
    assert all(preset_suits(SHIPPED / "wounded.json", legs) for legs in (2, 4, 16))


def test_the_export_path_is_kept_with_the_file_and_moves_with_it(tmp_path):
    (tmp_path / "old").mkdir()
    name = add().name
    ops.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old" / "scene.blend"))
    ops.export(filepath=str(tmp_path / "old" / "dog.glb"))
    bpy.ops.wm.save_mainfile()
    (tmp_path / "old").rename(tmp_path / "new")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new" / "scene.blend"))
    assert export_path(bpy.data.objects[name]) == str(tmp_path / "new" / "dog.glb")


def test_a_click_on_a_warning_goes_to_its_frame():
    rig = add(legs=2)
    store_values(rig, gait="run", cycle_time=0.15)
    ops.bake()
    warning = next(each for each in memory_of(rig).report.warnings if "frame " in each)
    bpy.context.scene.frame_set(500)
    assert ops.show_frame(warning=warning) == {"FINISHED"}
    assert f"frame {bpy.context.scene.frame_current}" in warning
    assert ops.show_frame(warning="No warnings.") == {"CANCELLED"}
