"""The Use My Clip panel's buttons."""

import bpy
import pytest

from footfall import api
from footfall.jobs.bake import presets
from footfall.jobs.examples.memory import forget_examples
from footfall.properties import preview
from footfall.properties.session import memory_of
from footfall.properties.view import forget_views
from support import examples, measure, rigs
from support.addon import joints, moved, sidebar  # noqa: F401

ops = bpy.ops.footfall


@pytest.fixture
def rig(sidebar, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.setattr(preview, "QUICK", 1e9)  # whatever the machine's load
    monkeypatch.setattr(presets, "user_folder", lambda: tmp_path)
    rig = rigs.humanoid()
    examples.make_feet_slide(rig, examples.artist_clip(rig, speed=0.8, arms=1.8))
    sidebar.live = "ALWAYS"
    return rig


def walk():
    return bpy.context.scene.footfall.walk


def test_adding_a_clip_chooses_the_style_and_sliders_follow(rig):
    ops.add_example(clip="Stroll")
    assert (walk().style, walk().speed) == ("example", pytest.approx(0.8, rel=0.1))
    ops.bake()
    before = joints(rig)
    walk().speed = 1.1
    previewed = joints(rig)
    assert moved(previewed, before) > 0.02
    ops.bake()
    assert moved(joints(rig), previewed) < 1e-6
    ops.remove_example(index=0)
    assert (walk().style, api.stored_examples(rig)) == ("natural", {})


def test_a_clip_is_taken_from_the_search_menu(rig, monkeypatch):
    monkeypatch.setattr("footfall.operators.picking._offered", [("Stroll", "Stroll", "")])
    ops.add_example(offered="Stroll")
    assert api.stored_examples(rig) == {"example": [bpy.data.actions["Stroll"]]}


def test_after_reopening_the_first_edit_learns_the_example(rig):
    ops.add_example(clip="Stroll")
    ops.bake()
    before = joints(rig)
    forget_examples()
    forget_views()
    walk().crouch = 0.5
    preview.refresh_waiting()
    assert moved(joints(rig), before) > 0.02
    assert walk().speed > 0.5


def test_a_file_with_several_clips_waits_for_one(rig, tmp_path):
    api.bake(rig, name="Run", gait="run")
    api.export(rig, file := tmp_path / "two.glb", clips=["Stroll", "Run"])
    ops.example_file(filepath=str(file))
    with pytest.raises(RuntimeError, match="no clip named 'Jog'"):
        ops.add_example(clip="Jog")
    ops.add_example(clip="Run")
    assert api.stored_examples(rig) == {"example": ["Run"], "example_file": str(file)}
    assert walk().speed > 2


def test_a_saved_style_is_applied_like_a_preset(rig):
    ops.save_style(name="Mine")
    other = rigs.humanoid("Other")
    ops.apply_preset(filepath=str(api.preset_files()["mine"]))
    ops.bake()
    assert examples.distance(other, bpy.data.actions["Stroll"], other.animation_data.action)[1] <= 3


def test_check_and_fix_take_the_clip_that_plays(rig):
    ops.bake()
    ops.pick_clip(clip="Stroll")
    ops.check_clip()
    assert "slide" in memory_of(rig).check.poor
    ops.fix_clip()
    assert rig.animation_data.action.name == "Stroll Fixed"
    before = joints(rig)
    walk().crouch = 0.5
    assert moved(joints(rig), before) == 0
    assert measure.score(rig, rigs.LEGS["humanoid"], floor=0).slide <= 1.5
