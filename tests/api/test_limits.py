"""Jobs past a limit, and numbers past all sense, are refused in plain words before the work starts."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError, SettingError
from footfall.core.settings import Settings
from footfall.core.settings.declare import specs
from footfall.core.settings.limits import MOST_LEGS
from footfall.jobs.bake import preparing
from footfall.scene.sampling import sample_pose
from support import rigs, skeletons
from support.exports import scene_state
from support.routes import Subject, keyed_empty

NUMBERS = [name for name, spec in specs(Settings).items() if spec.kind in ("number", "integer")]


@pytest.fixture
def dog(scene):
    return Subject("quadruped")


@pytest.mark.parametrize("value", [1e308, -1e308, 10**400], ids=["huge", "negative", "past floats"])
def test_every_setting_refuses_a_huge_number_by_name(value):
    for name in NUMBERS:
        with pytest.raises(SettingError, match=f"^'{name}' must be .{{,90}}$"):
            Settings.of(**{name: value})


def test_settings_that_divide_refuse_a_tiny_number():
    for name in ("speed", "stride", "ellipse_width", "key_tolerance"):
        with pytest.raises(SettingError, match=f"'{name}' must be at least"):
            Settings.of(**{name: 1e-320})


@pytest.mark.parametrize("stepping", ["gait", "reactive"])
@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"stride": 1e-6}, "footsteps .* stride"),
        ({"stride": 1e-6, "speed": 1}, "footsteps .* stride"),
        ({"speed": 300}, "speed of 300 .* Lower the speed"),
        ({"speed": 1e9}, "Lower the speed"),
        ({"speed": 1e-4, "stride": 0.5, "distance": 0.1}, "One cycle .* Raise the speed"),
    ],
)
def test_a_route_that_cannot_be_walked_names_the_setting(dog, values, message, stepping):
    path = dog.straight(10)
    before = scene_state()
    with pytest.raises(FootfallError, match=message):
        api.bake(dog.rig, path=path, stepping=stepping, **values)
    assert scene_state() == before


def test_footsteps_of_a_turn_on_the_spot_count_too(dog):
    leader = keyed_empty(1, {1: (0, 0, 0), 60: (0, 0, 6)}, "rotation_euler")
    with pytest.raises(FootfallError, match="footsteps"):
        api.bake(dog.rig, path=leader, stride=1e-6)


def test_a_curves_own_speed_is_checked(dog):
    path = dog.straight(10)
    for path["speed"] in (300.0, 1e308):
        with pytest.raises(FootfallError, match=r"speed.*Lower"):
            api.bake(dog.rig, path=path)


@pytest.mark.parametrize("speed", [40, 55, 70])
def test_a_very_fast_walk_reaches_the_end_of_its_route(dog, speed):
    action = api.bake(dog.rig, path=dog.straight(10), speed=speed).action
    assert np.ptp(sample_pose(dog.rig, ["root"], action.frame_range[:])[:, 0, 1, 3]) == pytest.approx(
        10 * dog.size, rel=0.01
    )


@pytest.mark.parametrize(("fps", "base"), [(30000, 1.0), (1, 100.0)])
def test_the_scenes_own_frame_rate_is_checked(dog, scene, fps, base):
    scene.render.fps, scene.render.fps_base = fps, base
    with pytest.raises(FootfallError, match=r"scene runs at .* Frame Rate"):
        api.bake(dog.rig)
    assert api.bake(dog.rig, fps=30).clip.fps == 30


@pytest.fixture
def no_posing(monkeypatch):
    def posed(*_):
        pytest.fail("the work began")

    return lambda: monkeypatch.setattr(preparing, "animate", posed)


def test_a_set_is_measured_whole_before_any_clip_is_made(dog, no_posing):
    no_posing()
    with pytest.raises(FootfallError, match=r"Together the clips .* Bake fewer"):
        api.bake_set(dog.rig, [{"name": f"Slow {number}", "cycle_time": 120} for number in range(200)])


def test_a_crowd_is_measured_whole_before_any_clip_is_made(scene, no_posing):
    crowd = [rigs.quadruped(f"Dog {number}") for number in range(3)]
    no_posing()
    with pytest.raises(FootfallError, match="Together the clips"):
        api.bake_many(crowd, cycle_time=50, fps=1000)


@pytest.mark.parametrize(("last", "message"), [(500_000, "'Stray' lasts 499,999 frames"), (99_000, "for one export")])
def test_another_actions_length_is_checked_before_the_export(dog, tmp_path, last, message):
    for frame in (1, last):
        dog.rig.pose.bones["head"].keyframe_insert("location", frame=frame)
    dog.rig.animation_data.action.name = "Stray"
    with pytest.raises(FootfallError, match=message):
        api.export(dog.rig, tmp_path / "a.glb", other_actions=True)


def test_detection_stops_at_too_many_legs_and_legs_can_still_be_chosen(scene):
    bones, legs = skeletons.radial(MOST_LEGS + 40)
    rig = rigs.build("Urchin", bones)
    with pytest.raises(FootfallError, match=f"limit is {MOST_LEGS}.*Add Leg"):
        api.bake(rig)
    assert len(api.add_leg(rig, legs[0]).legs) == 1


def test_terrain_past_the_limit_is_refused_by_name(dog):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=224, y_subdivisions=224)
    land = bpy.data.collections.new("Land")
    bpy.context.scene.collection.children.link(land)
    for _ in range(100):
        land.objects.link(bpy.context.object.copy())
    with pytest.raises(FootfallError, match="'Land' has more than 10,000,000 triangles near the route"):
        api.bake(dog.rig, terrain=land)
