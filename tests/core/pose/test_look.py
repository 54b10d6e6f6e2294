"""Look At, on the evaluated rig."""

from dataclasses import replace
from itertools import pairwise

import bpy
import numpy as np
import pytest
from mathutils import Vector

from footfall import api
from support import control_rigs, measure, rigs
from support.routes import Subject
from support.shots import link

pytestmark = pytest.mark.usefixtures("scene")


def gazes(rig, frames, bone="head"):
    """Where the bone is, and the way that it faces which was forward at rest."""
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        posed = rig.pose.bones[bone]
        yield (
            posed.head.copy(),
            posed.matrix.to_3x3() @ posed.bone.matrix_local.to_3x3().inverted() @ Vector((0, -1, 0)),
        )


def misses(rig, target, frames, bone="head"):
    return np.degrees([way.angle(target.matrix_world.translation - at) for at, way in gazes(rig, frames, bone)])


@pytest.mark.parametrize(("kind", "gait"), [("humanoid", "walk"), ("humanoid", "run"), ("quadruped", "gallop")])
def test_the_gaze_follows_a_moving_target_while_the_hips_keep_to_the_path(kind, gait):
    walker = Subject(kind)
    size, path = walker.size, walker.straight(5)
    plain = api.bake(walker.rig, path=path, gait=gait).clip
    target = link("Bird", keys={1: (6 * size, -7 * size, 0), 90: (-4 * size, -9 * size, 4 * size)})
    clip = api.bake(walker.rig, path=path, gait=gait, look_at=target).clip
    assert misses(walker.rig, target, range(1, len(clip.heads), 2)).max() < 8
    hips = clip.character.skeleton.index["hips"]
    assert np.allclose(clip.rotations[:, hips], plain.rotations[:, hips])
    assert measure.score(walker.rig, walker.legs).slide <= 1.5


def test_the_chest_neck_and_head_share_a_turn_and_a_loop_still_loops():
    rig = rigs.humanoid()
    result = api.bake(rig, motion="idle", look_at=link("Friend", keys={1: (5, 0, 1.6)}), path=None)
    assert result.quality.seam < 0.01
    yaws = [
        np.degrees(np.arctan2(way.x, -way.y))
        for n in ("hips", "chest", "neck", "head")
        for _, way in gazes(rig, [1], n)
    ]
    assert yaws[0] == pytest.approx(0, abs=1)
    assert yaws[-1] == pytest.approx(90, abs=3)
    assert all(15 < share < 55 for share in np.diff(yaws))


def test_a_target_that_passes_behind_is_given_up_without_a_snap():
    walker = Subject("humanoid")
    clip = api.bake(walker.rig, path=walker.straight(7), look_at=link("Post", keys={1: (0.5, -2, 1.5)})).clip
    ways = [way for _, way in gazes(walker.rig, range(1, len(clip.heads)))]
    assert np.degrees(max(a.angle(b) for a, b in pairwise(ways))) < 12
    assert 80 < np.degrees(max(way.angle((0, -1, 0)) for way in ways)) < 125
    assert np.degrees(ways[-1].angle((0, -1, 0))) < 8


def test_the_strength_is_keyed_and_moves_no_foot():
    walker = Subject("humanoid")
    path, target = walker.straight(4), link("Door", keys={1: (8, -9, 1.6)})
    plain = api.bake(walker.rig, path=path).clip.plan.steps.position
    for frame, strength in ((40, 0), (55, 1)):
        api.key_setting(walker.rig, "look_strength", strength, frame)
    assert np.array_equal(api.bake(walker.rig, path=path, look_at=target).clip.plan.steps.position, plain)
    before, after = misses(walker.rig, target, [39, 56])
    assert before > 35
    assert after < 8


def test_eyes_take_what_the_head_cannot_and_lids_stay():
    rig = rigs.humanoid()
    eye = (0.03, -0.06, 1.66), (0.03, -0.09, 1.66)
    control_rigs.add_bones(rig, [(name, "head", *eye, 0) for name in ("Eye.L", "eye_lid.L")])
    for name in ("Eye.L", "eye_lid.L"):
        rig.data.bones[name].use_deform = True
    target = link("Friend", keys={1: (20 * np.sin(2.2), -20 * np.cos(2.2), 1.6)})
    api.bake(rig, motion="idle", look_at=target, path=None)
    head, lid, eye = (misses(rig, target, [1], name)[0] for name in ("head", "eye_lid.L", "Eye.L"))
    assert eye < 2 < 8 < head == pytest.approx(lid, abs=0.5)


def test_a_rig_without_a_head_says_so():
    rig = rigs.spider()
    api.store_anatomy(rig, replace(api.anatomy_of(rig), head=None, neck=()))
    assert "no head" in api.bake(rig, look_at=link("Fly")).warnings[0]


@pytest.mark.parametrize("held_by", ["parent", "constraint"])
def test_the_gaze_follows_a_carried_target_past_the_end_of_the_scenes_range(held_by):
    walker, ball = Subject("humanoid"), link("Ball")
    cart = link("Cart", keys={1: (4, -5, 1.6), 120: (-4, -8, 1.6)})
    if held_by == "parent":
        ball.parent = cart
    else:
        ball.constraints.new("COPY_LOCATION").target = cart
    bpy.context.scene.frame_end = 20
    clip = api.bake(walker.rig, path=walker.straight(5), look_at=ball).clip
    assert misses(walker.rig, ball, range(1, len(clip.heads), 5)).max() < 8
