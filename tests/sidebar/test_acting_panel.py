"""The buttons for clips at marks, keys by name, carrying and locks, and the markers that a timer follows."""

import bpy
import pytest

from footfall import api
from footfall.properties import timeline
from support import examples
from support.addon import add, sidebar  # noqa: F401
from support.drawing import words
from support.shots import link

pytestmark = pytest.mark.usefixtures("sidebar")


def test_a_shot_is_acted_and_retimed_from_the_sidebar(scene):
    rig, ops = add(2), bpy.ops.footfall
    examples.artist_clip(rig, "Shift", motion="idle")
    rig.footfall_path = path = api.draw_path(rig, [(0, -4, 0)])
    mark = api.add_mark(path, 2.0, frame=70)
    link("Door").location = (2, -3, 1)
    ops.play_at_mark(mark=mark.name, clip="Shift")
    scene.frame_set(80)
    ops.key_by_name(setting="look_at", value="Door")
    assert api.bake(rig).clip.plan.spans[0].first == 69
    scene.frame_set(30)
    ops.lock_frames()
    assert all(each in words() for each in ("unlock_frames", "Left Hand", "upper_body", "play_nothing"))

    scene.timeline_markers[mark.name].frame = 82
    timeline.look_at_timeline()
    timeline.look_at_timeline()
    assert mark["frame"] == 82
    assert rig.footfall_director.animation_data.action.curve_frame_range[1] == 92
    api.add_mark(path, 3.0)
    assert "play_nothing" not in words()
    mark.select_set(True)
    assert "play_nothing" in words()
    ops.remove_mark(mark=next(each.name for each in path.children if each != mark))
    ops.unlock_frames()
    ops.remove_mark(mark=mark.name)
    assert (api.locked_frame(rig), len(scene.timeline_markers)) == (None, 0)
