"""Walks along curves and animated objects, and the reactive stepper."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.plan.terrain import spiral
from footfall.scene.sampling import sample_pose
from support.routes import Subject, airborne, headings_of, key, keyed_empty, speeds_of

pytestmark = pytest.mark.usefixtures("scene")
UNEVEN = [(0, 0), (0, -0.1), (0.05, -0.3), (0.6, -3.0), (0.8, -3.2), (2.6, -4.0)]
BOTH = pytest.mark.parametrize("stepping", ["gait", "reactive"])


@pytest.mark.parametrize(("kind", "closed"), [("POLY", False), ("BEZIER", False), ("NURBS", False), ("BEZIER", True)])
def test_feet_stay_planted_on_unevenly_spaced_curves(kind, closed):
    walker = Subject("humanoid")
    points = [(0, 0), (0.3, -0.8), (1.6, -1.2), (1.8, 0.6)] if closed else UNEVEN
    path = walker.path(*points, kind=kind, closed=closed)
    path.scale, path.data.bevel_depth = (1.2, 0.8, 1), 0.1
    route = api.bake(walker.rig, path=path).clip.plan.trajectory
    walker.assert_planted()
    end = np.array(points[0 if closed else -1]) * (1.2, 0.8)
    assert route.position[-1, :2] / walker.size == pytest.approx(end, abs=0.05)


def test_an_edited_curve_is_walked_as_it_now_is():
    walker = Subject("humanoid")
    path = walker.path((0, 0), (0, -1), (0, -3), kind="BEZIER")
    api.bake(walker.rig, path=path)
    path.data.splines[0].bezier_points[-1].co = (2, -3, 0)
    assert api.bake(walker.rig, path=path).clip.plan.trajectory.position[-1] == pytest.approx((2, -3, 0), abs=0.03)
    walker.assert_planted()


def test_a_hook_moves_the_route():
    walker = Subject("humanoid")
    path, handle = walker.straight(3), keyed_empty(1, {1: (1, 0, 0)})
    hook = path.modifiers.new("Hook", "HOOK")
    hook.object, hook.falloff_type = handle, "NONE"
    hook.vertex_indices_set([1])
    objects = set(bpy.data.objects)
    assert walker.plan(path=path).trajectory.position[-1, 0] == pytest.approx(1, abs=0.02)
    assert set(bpy.data.objects) == objects


def test_speed_and_stride_are_the_settings_whatever_the_spacing_of_the_points():
    walker = Subject("humanoid")
    path = walker.path((0, 0), (0, -0.2), (0, -0.3), (0, -11), (0, -12), kind="NURBS")
    plan = walker.plan(path=path, speed=1.0, stride=0.9)
    speeds = speeds_of(plan)
    assert speeds[60:-80] == pytest.approx(1.0, rel=0.01)
    assert max(speeds[0], speeds[-1]) < 0.02
    assert -np.diff(plan.steps.position[plan.steps.leg == 0, 1])[3:-3] == pytest.approx(0.9, rel=0.01)


@BOTH
@pytest.mark.parametrize("kind", ["humanoid", "quadruped", "spider"])
def test_it_ends_with_its_feet_where_the_idle_has_them(kind, stepping):
    walker = Subject(kind)
    plan = walker.plan(path=walker.path(*UNEVEN), stepping=stepping)
    last = plan.steps.position[np.isinf(plan.steps.lift)]
    idle = api.bake(walker.rig, motion="idle").clip.plan.cycle.homes
    assert (
        np.abs(last - plan.trajectory.position[-1] - idle @ plan.trajectory.rotation[-1].T).max() < 0.04 * walker.size
    )
    assert not airborne(plan, plan.times[[0, -1]]).any()


@BOTH
def test_keyed_speed_stops_and_restarts(stepping):
    walker = Subject("quadruped")
    path = walker.straight(4.5)
    for frame, speed in {1: 1, 40: 1, 50: 0, 110: 0, 120: 1}.items():
        api.key_speed(path, speed * walker.size, frame)
    plan = api.bake(walker.rig, path=path, stepping=stepping).clip.plan
    assert speeds_of(plan)[70:95].max() < 1e-3 * walker.size
    assert not airborne(plan, plan.times[70:95]).any()
    assert plan.trajectory.position[-1, 1] == pytest.approx(-4.5 * walker.size, rel=0.01)
    walker.assert_planted()


def test_stride_and_gait_follow_the_speed():
    walker = Subject("quadruped")
    path = walker.straight(60)
    for frame, speed in {1: 0.8, 100: 0.8, 400: 4.5}.items():
        api.key_speed(path, speed * walker.size, frame)
    steps = walker.plan(path=path, gait="auto").steps
    land, lift, place = (each[steps.leg == 0][1:-1] for each in (steps.land, steps.lift, steps.position[:, 1]))
    duties, strides = (lift - land)[:-1] / np.diff(land), -np.diff(place)
    slow, fast = np.searchsorted(land, (2, 14))
    assert duties[slow] > 0.6
    assert duties[fast] < 0.5
    assert strides[fast] > 1.4 * strides[slow]
    assert np.abs(np.diff(strides[slow:fast]) / strides[slow : fast - 1]).max() < 0.45


@BOTH
def test_it_turns_on_the_spot_at_a_hairpin(stepping):
    walker = Subject("humanoid")
    plan = api.bake(walker.rig, path=walker.path((0, 0), (0, -2), (0.05, 0)), stepping=stepping).clip.plan
    headings = headings_of(plan)
    turning = (np.abs(headings) > 30) & (np.abs(headings) < 150)
    assert abs(headings[-1]) == pytest.approx(180, abs=3)
    assert np.ptp(plan.trajectory.position[turning], axis=0).max() < 0.15 * walker.size
    assert np.abs(np.diff(headings)).max() < 6
    walker.assert_planted()


def test_it_faces_a_fixed_way_or_a_target():
    walker = Subject("humanoid")
    path = walker.path((0, 0), (2, 0))
    assert headings_of(walker.plan(path=path))[-1] == pytest.approx(90)
    assert headings_of(walker.plan(path=path, facing="fixed", facing_angle=20)) == pytest.approx(20, abs=0.5)
    target = keyed_empty(walker.size, {1: (1, -1, 1)})
    headings = headings_of(api.bake(walker.rig, path=path, face_target=target).clip.plan)
    assert headings[[0, -1]] == pytest.approx((45, -45), abs=2)
    walker.assert_planted()


def test_a_long_body_lies_along_the_curve():
    walker = Subject("spider")
    walker.rig = api.add_creature(20)
    size, radius = walker.character.leg_length, 4
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    walker.size = size
    path = walker.path(*np.column_stack([np.cos(angles), np.sin(angles)]) * radius, closed=True)
    plan = walker.plan(path=path, distance=3 * size)
    middles = plan.trajectory.homes[-1].reshape(-1, 2, 3).mean(axis=1)
    assert np.linalg.norm(middles[:, :2], axis=1) / size == pytest.approx(radius, abs=0.08)


def test_it_follows_an_animated_object_frame_for_frame():
    walker = Subject("humanoid")
    leader = keyed_empty(walker.size, {10: (0, 0, 3), 100: (1, -2.5, 3)})
    result = api.bake(walker.rig, path=leader)
    assert result.action.frame_range[0] == 10
    bpy.context.scene.frame_set(50)
    assert result.clip.plan.trajectory.position[40] == pytest.approx((*leader.location[:2], 0), abs=1e-3)
    walker.assert_planted()


def test_no_leg_is_left_behind_when_an_object_eases_in():
    walker = Subject("quadruped")
    walk = api.bake(walker.rig).clip
    leader = keyed_empty(0.7 * walk.speed * 79 / walk.fps, {1: (0, 0, 0), 80: (0, -1, 0)})
    plan = api.bake(walker.rig, path=leader).clip.plan
    first_steps = np.unique(plan.steps.leg, return_index=True)[1]
    gone = np.interp(plan.steps.lift[first_steps], plan.times, -plan.trajectory.position[:, 1])
    assert gone.max() < 0.45 * walk.speed * walk.seconds
    walker.assert_planted()


def test_an_object_that_only_turns_makes_it_turn_on_the_spot():
    walker = Subject("quadruped")
    plan = walker.plan(path=keyed_empty(1, {1: (0, 0, 0), 90: (0, 0, np.pi / 2)}, "rotation_euler"))
    assert headings_of(plan)[[0, -1]] == pytest.approx((0, 90), abs=0.5)
    assert np.bincount(plan.steps.leg).min() >= 3


def test_feet_stay_planted_under_the_armatures_own_motion():
    walker = Subject("humanoid")
    key(walker.rig, walker.size, {1: (0, 0, 0), 80: (0.5, -2, 0)})
    key(walker.rig, 1, {1: (0, 0, 0), 80: (0, 0, 0.5)}, "rotation_euler")
    poses = []
    for frame in (1, 33):
        bpy.context.scene.frame_set(frame)
        api.bake(walker.rig, path=walker.rig)
        poses.append(sample_pose(walker.rig, walker.legs[0], [20, 60]))
    assert poses[1] == pytest.approx(poses[0], abs=2e-3)
    assert walker.assert_planted().velocity[1] < -0.3 * walker.size


def test_paths_that_lead_nowhere_are_refused():
    walker = Subject("humanoid")
    stopped = walker.straight(2)
    api.key_speed(stopped, 0, 1)
    cases = {
        "no length": {"path": walker.path((1, 1), (1, 1))},
        "no length along the ground": {"path": walker.path((0, 0, 0), (0, 0, 2))},
        "does not move": {"path": keyed_empty(1, {1: (0, 0, 0)})},
        "never above 0": {"path": stopped},
        "no target": {"path": walker.straight(2), "facing": "target"},
        "limit is 100,000": {"path": walker.straight(1e7)},
        "must be an object": {"path": "Path"},
    }
    for message, values in cases.items():
        with pytest.raises(FootfallError, match=message):
            api.bake(walker.rig, **values)
    assert walker.rig.animation_data is None


@pytest.mark.parametrize(("kind", "most"), [("humanoid", 2), ("quadruped", 1), ("spider", 2), ("spider", 3)])
def test_the_reactive_stepper_keeps_enough_legs_down(kind, most):
    walker = Subject(kind)
    plan = walker.plan(path=walker.path(*UNEVEN), stepping="reactive", legs_in_air=most, speed=5 * walker.size)
    lifted = airborne(plan, np.arange(0, plan.times[-1], 0.004))
    assert lifted.sum(axis=1).max() == (1 if kind == "humanoid" else most)
    assert not (lifted[:, 0::2] & lifted[:, 1::2]).any(), "the leg across"
    assert not (lifted[:, 2:] & lifted[:, :-2]).any(), "the leg behind"


@pytest.mark.parametrize("kind", ["humanoid", "spider"])
def test_doubling_the_step_time_halves_the_top_speed(kind):
    walker = Subject(kind)
    path, tops = walker.straight(14), []
    for step_time in (0.2, 0.4):
        plan = walker.plan(path=path, stepping="reactive", step_time=step_time, speed=20 * walker.size)
        speeds = speeds_of(plan)
        tops.append(speeds[len(speeds) // 4 : -len(speeds) // 4].mean())
        assert "held the body back" in plan.warnings[0]
        assert plan.warnings[0].startswith("At frame")
    assert tops[0] / tops[1] == pytest.approx(2, rel=0.03)


def test_a_body_that_is_held_back_keeps_its_feet_planted():
    walker = Subject("quadruped")
    api.bake(walker.rig, path=walker.straight(3), stepping="reactive", step_time=0.3, speed=9 * walker.size)
    walker.assert_planted()


def test_without_the_limit_the_speed_is_kept_and_warned_of():
    walker = Subject("quadruped")
    values = {"path": walker.straight(20), "stepping": "reactive", "speed_limit": False, "step_time": 0.3}
    plan = walker.plan(speed=6 * walker.size, **values)
    assert speeds_of(plan).max() == pytest.approx(6 * walker.size, rel=0.01)
    assert "cannot keep up" in plan.warnings[0]
    assert not walker.plan(speed=0.6 * walker.size, **values).warnings


def test_the_spiral_is_evenly_spaced():
    apart = np.linalg.norm(spiral.OFFSETS[:, None] - spiral.OFFSETS, axis=-1) + np.eye(len(spiral.OFFSETS))
    assert apart.min(axis=1).max() < 1.25 * apart.min()


def test_the_spiral_returns_the_nearest_valid_sample():
    random = np.random.default_rng(4)
    valid = random.random((200, len(spiral.OFFSETS))) < random.random((200, 1)) ** 4 * 0.1
    found = spiral.search(lambda rows, samples, _: np.where(valid[rows, samples], 0, np.inf), np.full(200, np.inf), 2.0)
    distances = np.where(valid, np.linalg.norm(spiral.OFFSETS, axis=1), np.inf)
    assert (found == np.where(valid.any(axis=1), distances.argmin(axis=1), -1)).all()
    assert 0 < (found < 0).sum() < 150
