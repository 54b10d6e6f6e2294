"""Go there: the way that is found, and the curve that it becomes."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError, SettingError
from footfall.scene.shot.curves import read_line
from footfall.scene.stored_settings import route_inputs
from support.crowds import assert_clean, creature, last_frame, level, roots, solids, wall_with
from support.shots import link


def way(rig, goal, **settings):
    (found,) = api.go_to(rig, goal, **settings)
    return read_line(found.path, 30).points, found.warnings


def x_at(points, y):
    return points[np.abs(points[:, 1] - y).argmin(), 0]


def test_it_walks_through_a_door_on_a_curve_that_can_be_edited(scene):
    rig, ground = creature(2), level(*wall_with((2, 0.95), y=-2.5))
    goal = link("Goal", keys={1: (0, -5, 0)})
    assert_clean([api.bake(rig, goal=goal, terrain=ground)], ground.objects[1:])
    assert roots([rig], [last_frame([rig])])[0, 0] == pytest.approx((0, -5, 0), abs=0.05)

    path = route_inputs(rig)["path"]
    path.data.splines[0].bezier_points[-1].co.y = -6
    api.bake(rig)
    assert roots([rig], [last_frame([rig])])[0, 0] == pytest.approx((0, -6, 0), abs=0.05)
    for _ in range(2):  # The edited way stays, and one that was only found gives place to the next.
        api.go_to(rig, goal)
    assert {each for each in scene.objects if each.type == "CURVE"} == {path, route_inputs(rig)["path"]}


def test_each_takes_the_door_that_it_fits(scene):
    lintel = ((0, -4, 2), (1.4, 0.2, 2))
    ground = level(*wall_with((-3, 0.5), (0, 1.2), (6, 2)), lintel)
    assert abs(x_at(way(creature(4, size=0.5), (0, -8, 0), terrain=ground)[0], -4)) < 0.5
    assert x_at(way(creature(2), (0, -8, 0), terrain=ground)[0], -4) == pytest.approx(6, abs=0.7)


def test_it_goes_round_no_step_ground_and_rails(scene):
    pond, rig = solids(((0, -4, 0), (5, 2, 0.01))), creature(4)
    assert abs(x_at(way(rig, (0, -8, 0), no_step=pond)[0], -4)) > 2.7
    fence = level(((1, -4, 0.8), (6, 0.04, 0.04)))
    assert x_at(way(rig, (0, -8, 0), terrain=fence, no_step=None)[0], -4) < -2.2


def test_it_takes_the_stairs_to_an_upper_floor_and_walks_under_that_too(scene):
    steps = [((4, -2.15 - 0.3 * step, 0.085 * (step + 1)), (1.4, 0.3, 0.17 * (step + 1))) for step in range(14)]
    rig, ground = creature(2), level(*steps, ((1.5, -8.2, 2.33), (7, 4, 0.1)))
    below, _ = way(rig, (0, -8, 0), terrain=ground)
    assert np.abs(below[:, [0, 2]]).max() < 0.1
    result = api.bake(rig, goal=(0, -8, 2.4))
    assert result.warnings == ()
    assert roots([rig], [last_frame([rig])])[0, 0] == pytest.approx((0, -8, 2.38), abs=0.1)


def test_a_gap_ends_the_way_unless_it_may_be_jumped(scene):
    rig, ground = creature(2), solids(((0, 0, -0.5), (6, 8, 1)), ((0, -9.4, -0.5), (6, 8, 1)))
    points, (warning,) = way(rig, (0, -9, 0), terrain=ground)
    assert -4 < points[-1, 1] < -3
    assert "cannot be reached" in warning
    assert f"ends at (0, {points[-1, 1]:.1f}, 0)" in warning
    result = api.bake(rig, goal=(0, -9, 0), jump=True)
    assert (result.warnings, len(result.clip.plan.flights)) == ((), 1)
    assert roots([rig], [last_frame([rig])])[0, 0] == pytest.approx((0, -9, 0), abs=0.1)


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"goal": "there"}, SettingError, "must be an object"),
        ({"goal": (0, 0, 0)}, FootfallError, "stands already"),
        ({"goal": (0, -3, 0), "motion": "idle"}, SettingError, "stays on the spot"),
    ],
)
def test_a_refusal_leaves_no_way_behind(scene, keywords, error, words):
    rig = creature(2)
    with pytest.raises(error, match=words):
        api.bake(rig, **keywords)
    assert (route_inputs(rig), len(bpy.data.curves)) == ({}, 0)
