"""Speed, gait and cadence along a route follow the present moment, within what a body can do."""

import numpy as np
import pytest

from footfall import api
from footfall.scene.sampling import sample_pose
from support import measure
from support.routes import Subject, speeds_of

pytestmark = pytest.mark.usefixtures("scene")
GRAVITY = 9.81
GAP = [[(-3, 0), (2.5, 0)], [(3.8, 0), (20, 0)]]


def keyed(subject, length, speeds):
    path = subject.straight(length)
    for frame, speed in speeds.items():
        api.key_speed(path, speed, frame)
    return path


def stairs(subject, start, risers):
    """A floor that goes down stairs at `start`, with the proportions of a house's."""
    steps = [(start + 0.33 * k, -0.19 * (k + drop)) for k in range(risers) for drop in (0, 1)]
    return subject.solids([(-8, 0), *steps, (start + 20, -0.19 * risers)])


def baked(subject, **values):
    """The plan, and the body's speed over the ground on each frame of the baked action."""
    result = api.bake(subject.rig, **values)
    assert not result.warnings
    first, last = map(int, result.action.frame_range)
    hips = sample_pose(subject.rig, [leg[0] for leg in subject.legs], range(first, last + 1))[..., :2, 3].mean(1)
    return result.clip.plan, np.linalg.norm(np.diff(hips, axis=0), axis=1) * 30


def pulls(speeds):
    """Accelerations over two fifths of a second, which evens out the surge of each step."""
    return (speeds[12:] - speeds[:-12]) * 30 / 12


def landings(plan, leg):
    return plan.steps.land[plan.steps.leg == leg][1:] - plan.kept.start / plan.fps


@pytest.mark.parametrize("kind", ["humanoid", "quadruped"])
def test_a_walk_has_the_same_cadence_before_a_run_after_one_and_without(kind):
    subject, cycles = Subject(kind), []
    walk, run = 1.2 * subject.size, 4.5 * subject.size
    for speeds in ({1: walk}, {1: run, 60: run, 70: walk}, {1: walk, 330: walk, 340: run}):
        lands = landings(subject.plan(path=keyed(subject, 45, speeds), gait="auto"), 0)
        cycles.append(np.diff(lands[(lands > 5) & (lands < 10)]).mean())
    assert cycles[1:] == pytest.approx([cycles[0]] * 2, rel=0.01)


def test_reactive_steps_do_not_depend_on_a_later_hurry():
    subject, poses = Subject("spider"), []
    for last in (0.6, 3):
        path = keyed(subject, 12, {1: 0.6 * subject.size, 150: 0.6 * subject.size, 160: last * subject.size})
        api.bake(subject.rig, path=path, stepping="reactive")
        poses.append(sample_pose(subject.rig, subject.legs[0], range(1, 100, 3)))
    assert poses[1] == pytest.approx(poses[0], abs=1e-3)


def test_stairs_take_as_long_after_a_run():
    subject, seconds = Subject("humanoid"), []
    terrain = stairs(subject, 16, 7)
    for speeds in ({1: 1.3}, {1: 3.8, 70: 3.8, 90: 1.3}):
        plan = subject.plan(path=keyed(subject, 22, speeds), terrain=terrain, gait="auto")
        gone = -plan.trajectory.position[:, 1] / subject.size
        seconds.append(np.ptp(np.interp([16, 18], gone, plan.times)))
    assert seconds[1] == pytest.approx(seconds[0], rel=0.02)


@pytest.mark.parametrize("end", ["path", "wall", "edge", "key"])
def test_a_runner_takes_time_to_start_and_to_stop(end):
    subject = Subject("humanoid")
    grounds = {"wall": [(-3, 0), (20, 0), (20, 3), (40, 3)], "edge": [(-3, 0), (20, 0)]}
    path = keyed(subject, 20 if end == "path" else 35, {1: 4, 110: 4, 111: 0} if end == "key" else {1: 4})
    terrain = subject.solids(grounds[end]) if end in grounds else None
    speeds = speeds_of(api.bake(subject.rig, path=path, terrain=terrain, gait="auto").clip.plan)
    fast, moving = np.flatnonzero(speeds > 3.9), np.flatnonzero(speeds > 0.1)
    assert 1.2 < (fast[0] - moving[0]) / 30 < 2
    assert 1.6 < (moving[-1] - fast[-1]) / 30 < 2.5
    assert np.abs(pulls(speeds)).max() < 0.35 * GRAVITY


@pytest.mark.parametrize("wall", [False, True])
def test_a_gallop_goes_up_and_comes_down_through_walk_and_trot(wall):
    dog = Subject("quadruped")
    terrain = dog.solids([(-3, 0), (55, 0), (55, 3), (70, 3)]) if wall else None
    plan = api.bake(dog.rig, path=dog.straight(60), terrain=terrain, gait="auto", speed=4.5).clip.plan
    phases = plan.gait.phases[speeds_of(plan).nonzero()]

    def near(first, second, apart):
        return np.abs(np.abs((phases[:, first] - phases[:, second] + 0.5) % 1 - 0.5) - apart) < 0.08

    gaits = near(0, 1, 0.5) * (near(0, 2, 0.25) + 2 * near(0, 2, 0.5)) + 3 * near(0, 1, 0.1)
    gaits = gaits[gaits > 0]
    assert gaits[np.diff(gaits, prepend=0) != 0].tolist() == [1, 2, 3, 2, 1]
    measure.assert_sound(measure.score(dog.rig, dog.legs, ground=terrain))


def test_a_runner_slows_before_stairs_and_a_mark_takes_its_time_from_the_slow_part():
    subject = Subject("humanoid")
    path, terrain = keyed(subject, 18, {1: 3.5, 45: 3.5, 70: 1.2}), stairs(subject, 10, 7)
    values = {"path": path, "terrain": terrain, "gait": "auto", "begin": "in-stride"}
    api.add_mark(path, 15 * subject.size, wait=1)
    unhurried = api.bake(subject.rig, **values).clip.plan
    arrival = np.argmax(-unhurried.trajectory.position[unhurried.kept, 1] > 14.99 * subject.size)
    api.add_mark(path, 15 * subject.size, frame=(due := int(0.6 * arrival)), wait=1)
    plan = api.bake(subject.rig, **values).clip.plan
    speeds = speeds_of(plan)[plan.kept.start :]
    assert -plan.trajectory.position[plan.kept[due - 1], 1] == pytest.approx(15 * subject.size, abs=0.02)
    assert speeds.max() < 1.02 * 3.5
    assert np.abs(pulls(speeds)).max() < 0.55 * GRAVITY


@pytest.mark.parametrize("kind", ["humanoid", "quadruped"])
@pytest.mark.parametrize("later", [{"frame": 330}, {"frame": 235}, {"wait": 0}])
def test_changing_a_mark_leaves_everything_before_the_last_timed_one(kind, later):
    subject = Subject(kind)
    path, bones = subject.straight(14), [bone.name for bone in subject.rig.pose.bones]
    api.add_mark(path, 5 * subject.size, frame=120)
    mark, poses = api.add_mark(path, 12 * subject.size, frame=280, wait=1), []
    for change in ({}, later):
        for name, value in change.items():
            mark[name] = value
        api.bake(subject.rig, path=path, gait="auto")
        poses.append(sample_pose(subject.rig, bones, [*range(1, 121, 7), 260])[..., :3, 3])
    moved = np.linalg.norm(poses[0] - poses[1], axis=-1).max(1) / subject.size
    assert moved[:-1].max() < 0.005 < moved[-1]


@pytest.mark.parametrize("stepping", ["gait", "reactive"])
def test_keyed_speeds_keep_their_frames_after_a_jump_from_a_stand(stepping):
    subject = Subject("humanoid")
    path = keyed(subject, 14, {1: 1.1, 250: 1.1, 251: 0.6})
    _, speeds = baked(subject, path=path, terrain=subject.solids(*GAP), jump=True, stepping=stepping)
    assert speeds[215:245].mean() == pytest.approx(1.1, rel=0.05)
    assert speeds[265:305].mean() == pytest.approx(0.6, rel=0.05)


def test_a_mark_just_beyond_a_jump_is_passed_on_its_frame():
    subject = Subject("humanoid")
    api.add_mark(path := subject.straight(9), 5.5 * subject.size, frame=190)
    plan, _ = baked(subject, path=path, terrain=subject.solids(*GAP), jump=True)
    assert -plan.trajectory.position[189, 1] / subject.size == pytest.approx(5.5, abs=0.05)


def test_a_clip_is_labelled_with_the_gait_that_its_speeds_call_for():
    subject = Subject("humanoid")
    assert subject.plan(path=keyed(subject, 20, {1: 4}), gait="auto").usual_gait == "run"
    assert "too fast for the gait" in subject.plan(path=keyed(subject, 20, {1: 4}), gait="walk").warnings[0]


@pytest.mark.parametrize("speed", [0.5, 4.0])
def test_a_keyed_speed_moves_the_body_as_the_same_speed_in_the_field_does(speed):
    subject, swings = Subject("humanoid"), []
    for values in (
        {"path": subject.straight(6 * speed), "speed": speed},
        {"path": keyed(subject, 6 * speed, {1: speed})},
    ):
        api.bake(subject.rig, gait="auto", begin="in-stride", **values)
        hips, hand = sample_pose(subject.rig, ["hips", "hand.L"], range(20, 110))[..., :3, 3].swapaxes(0, 1)
        swings.append([np.ptp(hips[:, 2]), np.ptp((hand - hips)[:, 1])])
    assert swings[1] == pytest.approx(swings[0], rel=0.08, abs=0.001)
