"""Directing a shot with the sidebar's buttons."""

import bpy
import pytest

from footfall.api.clips import layers_put_away
from footfall.properties.session import active_rig
from footfall.scene.shot.director import director_of, keyed_curves
from footfall.scene.shot.marks import marks_of
from support.addon import add, sidebar  # noqa: F401
from support.routes import Subject

ops = bpy.ops.footfall


def test_a_shot_is_made_with_the_buttons(sidebar):  # noqa: F811
    walker, scene = Subject("humanoid"), bpy.context.scene
    rig = walker.rig
    assert not ops.add_mark.poll()
    rig.footfall_path = walker.straight(5)
    bpy.context.view_layer.objects.active = rig
    ops.bake()
    scene.frame_set(60)
    there = rig.pose.bones["root"].head.copy()
    ops.add_mark()
    [mark] = marks_of(rig.footfall_path)
    assert (bpy.context.active_object, active_rig()) == (mark, rig)
    mark["frame"], mark["wait"] = 80, 1.0

    ops.key_setting(setting="crouch")
    scene.frame_set(80)
    director_of(rig)["crouch"] = 1.0  # the field that the sidebar now shows
    ops.key_setting(setting="crouch")
    ops.key_setting(setting="gait")
    ops.select_keys()
    assert bpy.context.selected_objects == [director_of(rig)]
    ops.add_polish_layer()
    ops.bake()
    scene.frame_set(95)
    assert rig.pose.bones["root"].head[:] == pytest.approx(there[:], abs=0.01)
    assert rig.pose.bones["hips"].head.z < 0.8
    assert rig.animation_data.action.name == "Walk Polish"

    ops.clear_setting_keys(setting="crouch")
    ops.remove_mark(mark=mark.name)
    assert (list(keyed_curves(director_of(rig))), marks_of(rig.footfall_path), active_rig()) == (["gait"], [], rig)


def test_a_polish_layer_is_listed_as_kept_only_while_another_clip_plays(sidebar):  # noqa: F811
    rig = add(2)
    ops.bake()
    ops.add_polish_layer()
    layer = rig.animation_data.action
    rig.pose.bones[1].keyframe_insert("location", frame=3)
    assert layers_put_away(rig) == []
    sidebar.walk.name = "Other"
    ops.bake()
    assert layers_put_away(rig) == [layer]
    ops.play_clip(name="Walk")
    assert layers_put_away(rig) == []
