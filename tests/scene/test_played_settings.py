"""Settings and a path's speed count as Blender plays them: from the action, from NLA strips or from a driver."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.shot.director import director_of, keyed_settings, read_keys
from support.routes import Subject
from support.shots import link, push_down

pytestmark = pytest.mark.usefixtures("scene")


def pushed_down(obj, name):
    push_down(obj)


def moved_and_slowed(obj, name):
    push_down(obj, start=11).scale = 1.5


def layered(obj, name):
    push_down(obj)
    obj.animation_data.action_blend_type = "ADD"
    obj[name] = 0.05
    obj.keyframe_insert(f'["{name}"]', frame=1)


def half_influence(obj, name):
    obj.animation_data.action_influence = 0.5


def driven(obj, name):
    obj.animation_data.action = None
    driver = obj.driver_add(f'["{name}"]').driver
    driver.expression, target = "0.4 + var", driver.variables.new().targets[0]
    target.id, target.data_path = link("Dial", keys={1: (0, 0, 0), 40: (0.5, 0, 0)}), "location.x"


@pytest.mark.parametrize("play", [pushed_down, moved_and_slowed, layered, half_influence, driven])
@pytest.mark.parametrize("name", ["crouch", "speed"])
def test_the_walk_is_that_of_plain_keys_with_the_same_values(scene, name, play):
    walker, scene.frame_end = Subject("humanoid"), 70
    path = walker.straight(1.5)

    def key(value, frame):
        return (
            api.key_speed(path, value, frame) or path
            if name == "speed"
            else api.key_setting(walker.rig, name, value, frame)
        )

    key(0.4, 1)
    play(obj := key(0.9, 40), name)
    shown = []
    for frame in range(1, 71):
        scene.frame_set(frame)
        shown.append(obj[name])
    played = api.bake(walker.rig, path=path).clip.heads
    obj.animation_data_clear()
    for frame, value in enumerate(shown, 1):
        key(value, frame)
    assert np.ptp(shown) > 0.2
    assert played == pytest.approx(api.bake(walker.rig, path=path).clip.heads, abs=1e-4)


def test_a_choice_in_a_strip():
    rig = Subject("humanoid").rig
    api.key_setting(rig, "gait", "walk", 1)
    plain = read_keys(director := api.key_setting(rig, "gait", "run", 20), 1, 30)["gait"]
    push_down(director, start=11)
    assert read_keys(director, 1, 30)["gait"].tolist() == [plain[0]] * 10 + plain.tolist()


@pytest.mark.parametrize("play", [pushed_down, driven])
def test_clearing_a_duplicates_setting_takes_its_strips_and_drivers_and_leaves_the_originals(play):
    rig = Subject("humanoid").rig
    api.key_setting(rig, "crouch", 0.1, 1)
    play(api.key_setting(rig, "crouch", 0.5, 20), "crouch")
    bpy.context.collection.objects.link(twin := rig.copy())
    api.clear_setting_keys(twin)
    assert [keyed_settings(director_of(each)) for each in (rig, twin)] == [["crouch"], []]
    assert read_keys(api.key_setting(twin, "crouch", 0.25, 1), 1, 30)["crouch"].tolist() == [0.25]
