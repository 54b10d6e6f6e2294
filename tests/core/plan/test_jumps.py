"""Jumps: the clip of one, and those on a route."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError, SettingError
from support import measure, motion
from support.routes import Subject

KINDS = ["humanoid", "quadruped", "spider"]


@pytest.fixture(autouse=True)
def _thirty_frames_a_second(scene):
    scene.render.fps = 30


def _hips(subject):
    return motion.heads(subject.rig, [leg[0] for leg in subject.legs]).mean(1)


def _centre(subject):
    """The centre of mass (frames, 3). Each bone carries the closed piece of mesh that it has at rest.

    The evaluated skin would not do, since it loses volume in a bent joint, and a body loses no mass.
    """
    (body,) = (child for child in subject.rig.children if child.type == "MESH")
    points = np.array([vertex.co for vertex in body.data.vertices])
    triangles = np.array([triangle.vertices for triangle in body.data.loop_triangles])
    owners = np.array([max(vertex.groups, key=lambda each: each.weight).group for vertex in body.data.vertices])
    groups, pieces = np.unique(owners[triangles[:, 0]], return_inverse=True)
    volumes, middles = np.linalg.det(points[triangles]), points[triangles].sum(1) / 4
    moments = np.column_stack([np.bincount(pieces, volumes * each) for each in (*middles.T, 1)]) / volumes.sum()
    names = [body.vertex_groups[int(group)].name for group in groups]
    rests = np.array([subject.rig.data.bones[name].matrix_local for name in names])
    return np.einsum("fbij,bj->fi", motion.matrices(subject.rig, names) @ np.linalg.inv(rests), moments)[:, :3]


def _fall(heights, flight, fps=30):
    """The downward acceleration on each frame of a flight."""
    return -np.diff(heights[int(np.ceil(flight.lift * fps)) : int(flight.land * fps) + 1], 2) * fps**2


def _assert_falls(falls, gravity, within=0.02):
    """The bake only estimates each bone's mass, so single frames are less exact than the whole flight."""
    assert falls.mean() == pytest.approx(gravity, rel=within)
    assert falls == pytest.approx(gravity, rel=0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_a_jump_crouches_flies_at_gravity_and_absorbs_its_landing(kind):
    subject = Subject(kind)
    size = subject.size
    result = api.bake(subject.rig, motion="jump", jump_height=0.6 * size, jump_distance=2 * size, root_motion=True)
    assert not result.warnings
    hips, (flight,) = _hips(subject), result.clip.plan.flights
    lift, land, heights = round(flight.lift * 30), round(flight.land * 30), hips[:, 2] - hips[0, 2]
    assert hips[-1] - hips[0] == pytest.approx((0, -2 * size, 0), abs=0.01 * size)
    centre = _centre(subject)[:, 2]
    assert centre.max() - centre[[lift, land]].mean() == pytest.approx(0.6 * size, rel=0.1)
    _assert_falls(_fall(centre, flight), 9.81)
    assert max(heights[:lift].min(), heights[land:].min()) < -0.05 * size
    score = measure.score(subject.rig, subject.legs)
    measure.assert_sound(score)
    assert not score.touching[:, lift + 1 : land - 1].any()


def test_a_jump_falls_at_the_scenes_gravity_unless_another_is_set():
    subject = Subject("humanoid")
    bpy.context.scene.gravity.z = -1.62
    for gravity, expected in ((None, 1.62), (20, 20)):
        result = api.bake(subject.rig, motion="jump", gravity=gravity, root_motion=True)
        _assert_falls(_fall(_centre(subject)[:, 2], result.clip.plan.flights[0]), expected)


def test_one_jump_cannot_follow_a_route():
    subject = Subject("humanoid")
    with pytest.raises(SettingError, match="turn on Jump"):
        api.bake(subject.rig, motion="jump", path=subject.straight(4))


GROUNDS = {
    "gap": [[(-3, 0), (2.5, 0)], [(3.8, 0), (10, 0)]],
    "ledge": [[(-3, 0), (2.5, 0), (2.5, 0.8), (10, 0.8)]],
    "drop": [[(-3, 0), (2.5, 0), (2.5, -1.2), (10, -1.2)]],
    "wall": [[(-3, 0), (2.5, 0), (2.5, 0.6), (2.8, 0.6), (2.8, 0), (10, 0)]],
}


def _cross(subject, outlines, length=6.5, **settings):
    """Bake over the ground, and check that the creature gets to the end on planted feet, falling freely in flight."""
    terrain, settings = subject.solids(*outlines), {"path": subject.straight(length), **settings}
    result = api.bake(subject.rig, terrain=terrain, jump=True, **settings)
    assert not result.warnings
    score, hips = measure.score(subject.rig, subject.legs, ground=terrain), _hips(subject)
    measure.assert_sound(score)
    assert hips[0, 1] - hips[-1, 1] == pytest.approx(length * subject.size, abs=0.1 * subject.size)
    centre = _centre(subject)
    for flight in result.clip.plan.flights:
        _assert_falls(_fall(centre[:, 2], flight)[1:-1], 9.81, within=0.05)
    return result.clip.plan


@pytest.mark.parametrize(
    ("kind", "ground", "stepping"),
    [
        *(("humanoid", ground, "gait") for ground in GROUNDS),
        ("quadruped", "gap", "gait"),
        ("quadruped", "drop", "gait"),
        ("spider", "ledge", "reactive"),
    ],
)
def test_what_is_too_big_to_step_is_jumped(kind, ground, stepping):
    (flight,) = _cross(Subject(kind), GROUNDS[ground], stepping=stepping).flights
    assert not flight.running


@pytest.mark.parametrize(("kind", "gait"), [("humanoid", "run"), ("quadruped", "gallop")])
def test_a_runner_leaps_without_slowing(kind, gait):
    plan = _cross(Subject(kind), [[(-3, 0), (8, 0)], [(9.5, 0.3), (20, 0.3)]], 16, gait=gait)
    (flight,) = plan.flights
    speeds = np.linalg.norm(np.diff(plan.trajectory.position[:, :2], axis=0), axis=1) * plan.fps
    assert speeds[round(flight.lift * 30) - 8 : round(flight.land * 30) + 8] == pytest.approx(plan.cycle.speed, rel=0.1)


@pytest.mark.parametrize(("edge", "leaps"), [(24, [True, True]), (19, [True, False])])
def test_a_dead_end_costs_a_runner_only_the_leap_that_is_near_it(edge, leaps):
    subject = Subject("humanoid")
    terrain = subject.solids([(-3, 0), (7, 0)], [(8.3, 0), (16, 0)], [(17.3, 0), (edge, 0)])
    result = api.bake(subject.rig, path=subject.straight(30), terrain=terrain, jump=True, gait="run")
    (warning,) = result.warnings
    assert "stops at the edge" in warning
    assert [flight.running for flight in result.clip.plan.flights] == leaps
    measure.assert_sound(measure.score(subject.rig, subject.legs, ground=terrain))
    assert edge - 1.7 < -_hips(subject)[-1, 1] / subject.size < edge


@pytest.mark.parametrize("gait", ["walk", "run"])
def test_a_mark_makes_a_jump_higher_than_it_needs(gait):
    subject, rises = Subject("humanoid"), []
    inputs = {"terrain": subject.solids([(-3, 0), (6, 0)], [(7, 0), (16, 0)]), "path": subject.straight(12)}
    for height in (0, 0.7):
        api.add_mark(inputs["path"], 6.5 * subject.size, jump_height=height)
        api.bake(subject.rig, jump=True, gait=gait, **inputs)
        rises.append(_hips(subject)[:, 2].max() - _hips(subject)[0, 2])
    assert rises[0] < 0.45 < 0.55 < rises[1]
    with pytest.raises(FootfallError, match="nothing is jumped there"):
        api.bake(subject.rig, path=inputs["path"], terrain=None, jump=False)


def test_four_legs_fold_their_wrists_in_the_air():
    subject = Subject("quadruped")
    (flight,) = api.bake(subject.rig, motion="jump", jump_distance=2, root_motion=True).clip.plan.flights
    forearm, cannon = motion.pitches(subject.rig, ["radius.L", "cannon.L", "fore_paw.L"]).T
    assert (forearm - cannon)[round((flight.lift + flight.land) * 15)] > 90


def test_pillars_are_jumped_one_after_another_and_a_crack_is_stepped_over():
    pillars = [[(-3, 0), (1, 0)], [(1.25, 0), (2.5, 0)], [(3.5, 0.2), (4.2, 0.2)], [(5.2, 0), (10, 0)]]
    assert len(_cross(Subject("humanoid"), pillars).flights) == 2


def test_a_mark_beyond_a_jump_is_still_met():
    subject = Subject("humanoid")
    path = subject.straight(6.5)
    api.add_mark(path, (0, -6.5 * subject.size, 0), frame=240)
    plan = _cross(subject, GROUNDS["gap"], path=path)
    assert plan.steps.land.max() * 30 + 1 == pytest.approx(240, abs=8)


@pytest.mark.parametrize(
    ("far_side", "words"), [([(6.5, 0), (12, 0)], "too far to jump"), ([(3, 2), (12, 2)], "too high to jump")]
)
def test_too_much_to_jump_is_said_and_the_creature_stops(far_side, words):
    subject = Subject("humanoid")
    inputs = {"path": subject.straight(9), "terrain": subject.solids([(-3, 0), (2.5, 0)], far_side), "jump": True}
    (warning,) = api.bake(subject.rig, **inputs).warnings
    assert words in warning
    assert -_hips(subject)[-1, 1] < 2.5 * subject.size
    assert len(api.bake(subject.rig, **inputs, longest_jump=5).clip.plan.flights) == 1


def test_a_gap_is_not_jumped_unasked():
    subject = Subject("humanoid")
    result = api.bake(subject.rig, path=subject.straight(6), terrain=subject.solids(*GROUNDS["gap"]))
    assert not result.clip.plan.flights
    assert "Jump" in result.warnings[0]
