"""Creatures that are baked together: they move as a group, and never through each other."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene.stored_settings import route_inputs, store_values
from support.crowds import assert_clean, creature, hills, last_frame, level, line, roots, touching, wall_with
from support.poses import keys_of
from support.shots import link

SEEDS = (1, 2, 3)
RING = 3 * np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(4) * np.pi / 2])
# Each is some creatures: their legs, where they start and where they go.
MEETINGS = {
    "head-on": [(4, (0, 0), (0, -7)), (4, (0, -7), (0, 0))],
    "crossing": [(4, (0, 3.5), (0, -3.5)), (6, (3.5, 0), (-3.5, 0))],
    "circle": [(2, at, -at) for at in RING],
}


def ends(rigs):
    return roots(rigs, [last_frame(rigs)])[0, :, :2]


def places(courses, frames):
    """(frames, rigs) as complex numbers."""
    points = np.array([each.passage.on(np.array(frames))[0] for each in courses.values()])
    return (points[..., 0] + 1j * points[..., 1]).T


@pytest.mark.parametrize("name", MEETINGS)
def test_they_pass_each_other_and_arrive(scene, name):
    rigs = [creature(*each) for each in MEETINGS[name]]
    for seed in SEEDS:
        assert_clean(api.bake_many(rigs, seed))
        assert ends(rigs) == pytest.approx(np.array([to for *_, to in MEETINGS[name]]), abs=0.3)
        assert last_frame(rigs) < 360


def test_a_doorway(scene):
    ground = level(*wall_with((0.5, 1.1), y=-3))
    rigs = [creature(legs, at, size=size) for legs, at, size in ((2, (-1, 0), 1), (2, (1, 0), 1.1), (4, (0, 0), 0.7))]
    api.go_to(rigs, (0, -6, 0), terrain=ground)
    for seed in SEEDS:
        assert_clean(api.bake_many(rigs, seed), ground.objects[1:])
        assert np.abs(ends(rigs) - (0, -6)).max() < 1.6
        assert np.ptp(ends(rigs)[:, 0]) > 1.5, "they did not spread out again"


def test_a_herd_on_hills(scene):
    leader, ground, path = creature(4), hills(), line((0, 0), (0, -5))
    for seed in SEEDS:
        rigs = api.add_herd(leader, 4, seed, terrain=ground)
        starts = np.array([rig.location[:2] for rig in rigs])
        results = api.bake_many(rigs, seed, path=path, terrain=ground)
        assert_clean(results)
        assert roots(rigs, [1])[0, :, :2] == pytest.approx(starts, abs=0.01)
        assert ends(rigs).mean(axis=0) == pytest.approx((0, -5), abs=1)
        first_steps = {round(30 * each.clip.plan.steps.land[each.clip.plan.steps.land > 0].min()) for each in results}
        assert len(first_steps) > 2, "they set off in step"


def test_a_file_and_a_formation(scene):
    rigs, path = [creature(2, (x, y)) for x in (-0.7, 0.7) for y in (0, 1.5)], line((0, 0), (0, -5), (7, -5))
    before, after = places(api.plan_many(rigs, path=path, formation="keep"), [0, 1e4])
    assert after - after.mean() == pytest.approx((before - before.mean()) * 1j, abs=0.35)
    (after,) = places(api.plan_many(rigs, path=path, formation="file"), [1e4])
    assert after.imag == pytest.approx([-5] * 4, abs=0.15)
    assert after.real.max() == pytest.approx(7, abs=0.3)


def test_timed_marks_win(scene):
    rigs = [creature(2, (0, 3), (0, -3)), creature(2, (0, -3), (0, 3)), creature(2, (3, 0), (-3, 0))]
    for rig in rigs[:2]:
        api.add_mark(route_inputs(rig)["path"], frame=160)
    assert_clean(api.bake_many(rigs))
    assert roots(rigs[:2], [160])[0, :, :2] == pytest.approx(np.array([(0, -3), (0, 3)]), abs=0.02)


def test_a_herd_waits_with_the_one_that_keeps_its_marks(scene):
    rigs, path = api.add_herd(creature(2), 4), line((0, 0), (0, -10))
    api.add_mark(path, 5.0, frame=130, wait=3)
    waiting, later, end = places(api.plan_many(rigs, path=path), [165, 210, 1e4])
    assert np.abs(waiting + 5j).min() < 0.02
    assert np.abs(later - waiting).max() < 0.15
    assert (np.abs(end - later) > 4).all()


def test_a_marks_marker_shows_when_the_foremost_of_a_herd_arrives(scene):
    rigs, path = api.add_herd(creature(2), 3), line((0, 0), (0, -8))
    api.add_mark(path, 5.0, wait=1)
    rigs.sort(key=lambda rig: rig.location.y)  # The hindmost is baked last.
    results = api.bake_many(rigs, path=path)
    (marker,) = scene.timeline_markers
    there = [np.abs(each.clip.plan.trajectory.position[:, :2] - (0, -5)).max(1) < 0.2 for each in results]
    first = min(int(each.argmax()) for each in there if each.any())
    assert marker.frame == pytest.approx(scene.frame_start + first, abs=15)


def test_a_herd_follows_an_object_or_keyed_speeds_and_may_be_in_stride(scene):
    rigs = api.add_herd(creature(2), 3)
    leader = link("Leader", keys={40: (0, 0, 0), 200: (0, -6, 0)})
    start, early, end = places(api.plan_many(rigs, path=leader), [0, 35, 230])
    assert np.abs(early - start).max() < 0.05
    assert end.mean() == pytest.approx(-6j, abs=0.5)
    path = line((0, 0), (0, -8))
    for speed, frame in ((1.5, 60), (0, 75), (0, 150), (1.5, 165)):
        api.key_speed(path, speed, frame)
    paused, still, end = places(api.plan_many(rigs, path=path), [120, 145, 1e4])
    assert np.abs(still - paused).max() < 0.1
    assert end.mean() == pytest.approx(-8j, abs=0.5)
    assert_clean(api.bake_many(rigs, path=line((0, 0), (0, -4)), begin="in-stride", end="in-stride"))
    last = min(round(rig.animation_data.action.frame_range[1]) for rig in rigs)
    moves = np.diff(roots(rigs, [1, 2, last - 1, last])[..., 1], axis=0)[::2]
    assert (moves < -0.025).all()


def test_one_member_is_directed_again_and_the_rest_stay_as_they_are(scene):
    rigs = [creature(2, (x, 0)) for x in (-1.2, 0, 1.2)]
    path = line((0, 0), (0, -5))
    for rig in rigs:
        store_values(rig, path=path)
    api.bake_many(rigs)
    keys, walked = [keys_of(rig.animation_data.action) for rig in rigs[1:]], roots(rigs[:1], [1, 60, 120])
    api.bake(rigs[0], crouch=0.3)
    assert roots(rigs[:1], [1, 60, 120]) == pytest.approx(walked, abs=0.01)

    api.draw_path(rigs[0], [(3, -4, 0)])
    assert api.bake(rigs[0]).warnings == ()
    assert touching(rigs, step=4) == []
    assert ends(rigs)[0] == pytest.approx((3, -4), abs=0.3)
    assert [keys_of(rig.animation_data.action) for rig in rigs[1:]] == keys


def test_a_copy_that_is_animated_by_hand_is_avoided_and_left_alone(scene):
    leader, by_hand = api.add_herd(creature(2), 2)
    for frame, by_hand.location in ((1, (0, -6, 0)), (150, (0, -1, 0))):
        by_hand.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    keys = keys_of(action := by_hand.animation_data.action)
    (result,) = api.bake_many([leader, by_hand], path=line((0, 0), (0, -7)))
    assert (result.armature, result.warnings) == (leader, ())
    assert (by_hand.animation_data.action, keys_of(action)) == (action, keys)
    assert touching([leader, by_hand], step=4) == []


def test_a_locked_member_is_avoided_and_left_alone_and_can_be_baked_by_itself(scene):
    rigs, path = [creature(2, (x, 0)) for x in (-0.6, 0.6)], line((0, 0), (0, -4))
    api.bake_many(rigs, path=path)
    api.lock_frames(rigs[0], 70)
    keys, walked = keys_of(rigs[0].animation_data.action), roots(rigs[:1], [40, 70])
    (result,) = api.bake_many(rigs, path=line((0, 0), (-3, -3)))
    assert (result.armature, result.warnings) == (rigs[1], ())
    assert keys_of(rigs[0].animation_data.action) == keys
    assert touching(rigs, step=4) == []
    assert api.bake(rigs[0], path=path, crouch=0.3).warnings == ()
    assert roots(rigs[:1], [40, 70]) == pytest.approx(walked, abs=1e-3)


def test_those_that_never_meet_walk_as_they_would_alone(scene):
    rigs = [creature(2, (x, 0), (x, -2)) for x in (0, 3)]
    alone = keys_of(api.bake(rigs[0]).action)
    assert keys_of(api.bake_many(rigs, None)[0].action) == alone


def test_an_overlap_that_cannot_be_helped_is_reported(scene):
    results = api.bake_many([creature(2), creature(2, (0.1, 0))], path=line((0, 0), (0, -3)))
    assert all(any("it overlaps 'Creature" in warning for warning in each.warnings) for each in results)


def test_esc_leaves_nothing_at_any_stage(scene):
    rigs, ground = api.add_herd(creature(2), 2), level()

    def state():
        return [len(each) for each in (bpy.data.objects, bpy.data.curves, bpy.data.actions)], [
            (sorted(rig.keys()), route_inputs(rig)) for rig in rigs
        ]

    before = state()
    for progress in (0.1, 0.3, 0.85):
        steps = api.bake_many_steps(rigs, goal=(0, -2, 0), terrain=ground)
        assert any(each >= progress for each in steps)
        steps.close()
        assert state() == before
