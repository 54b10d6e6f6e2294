"""Clips, hands, polish and locks with the live preview, other characters, slopes and moving ground."""

import numpy as np
import pytest
from mathutils import Quaternion, Vector
from test_acting import hop, jerk, lifted, places, polish, soles, wrist

from footfall import api
from footfall.jobs.bake import live
from support import poses, rigs
from support.routes import Subject, key

pytestmark = pytest.mark.usefixtures("scene")


def test_the_legs_meet_polished_hips_on_every_tick_of_a_drag():
    walker = Subject("humanoid")
    rig, path, frames = walker.rig, walker.straight(3), range(35, 66)
    api.bake(rig, path=path)
    feet, hips = soles(rig, walker.legs, frames), places(rig, [50], "hips")[0, 2]
    api.add_polish_layer(rig)
    polish(rig, "hips", (0, 0, -0.12), (35, 50, 65))
    for tick, arms in ((live.preview, 0.5), (live.preview, 0.7), (live.settle, 0.7)):
        tick(rig, path=path, arms=arms)
        assert places(rig, [50], "hips")[0, 2] == pytest.approx(hips - 0.12, abs=0.005)
        assert soles(rig, walker.legs, frames) == pytest.approx(feet, abs=0.012)


def test_a_hand_holds_the_hand_of_another_character():
    first, second = rigs.humanoid("First"), rigs.humanoid("Second")
    second.location.x = -0.75
    api.bake(first, path=api.draw_path(first, [(0, -2.5, 0)]), arms=0.3)
    result = api.bake(second, path=api.draw_path(second, [(-0.75, -2.5, 0)]), left_hand=first)
    own, other = (places(rig, range(1, 80), wrist(rig, side)) for rig, side in ((second, 1), (first, -1)))
    assert np.linalg.norm(own - other, axis=1).max() < 0.01
    assert not result.warnings


@pytest.mark.parametrize("parented", [False, True])
def test_a_clip_and_a_lock_ride_moving_ground(parented):
    walker = Subject("humanoid")
    rig, _, path, deck = walker.rig, hop(walker.rig), walker.straight(5), walker.solids([(-4, 0), (12, 0)])
    key(deck, 1, {1: (0, 0, 0), 200: (0.8, 0, 0.6)})
    key(deck, 1, {1: (0, 0, 0), 200: (0, 0.08, 0.1)}, "rotation_euler")
    if parented:
        rig.parent = path.parent = deck
    api.add_mark(path, 1.5 * walker.size, frame=55, play="Hop")
    result = api.bake(rig, path=path, terrain=deck)
    assert not result.warnings
    assert lifted(rig, [70])[0] > lifted(rig, [20])[0] + 0.4
    last = api.lock_frames(rig, 1 + result.clip.plan.spans[0].last + 20)
    opening = poses.played(rig, list(range(1, last + 1)))
    result = api.bake(rig, path=path, terrain=deck, speed_factor=0.8)
    assert poses.played(rig, list(range(1, last + 1))) == pytest.approx(opening, abs=1e-3)
    assert jerk(rig, range(last - 4, last + 12)) < 0.02
    assert max(result.quality.slide, result.quality.sink) <= 1.5
    assert not result.warnings


def test_a_member_of_a_herd_plays_a_clip_and_keeps_its_lock():
    clip = hop(actor := rigs.humanoid("Actor"))
    actor.location.x = 30
    herd = api.add_herd(api.add_creature(2), 2)
    path = api.draw_path(herd[0], [(0, -6, 0)])
    api.add_mark(path, 2.5, play=clip)
    results = dict(zip(herd, api.bake_many(herd, path=path), strict=True))
    assert sorted(len(each.clip.plan.spans) for each in results.values()) == [0, 1], "the foremost keeps the marks"
    assert not any(each.warnings for each in results.values())
    for rig, before in results.items():
        opening = poses.played(rig, list(range(1, 1 + api.lock_frames(rig, 30))))
        result = api.bake(rig, path=path, arms=0.3)
        assert poses.played(rig, list(range(1, 31))) == pytest.approx(opening, abs=1e-3)
        assert len(result.clip.plan.spans) == len(before.clip.plan.spans)
        assert not result.warnings
    api.lock_frames(herd[0], None)
    (result,) = api.bake_many(herd, path=path)
    assert poses.played(herd[1], list(range(1, 31))) == pytest.approx(opening, abs=1e-3)
    assert not result.warnings


def pitched(rig, name, degrees, shares):
    """Key a clip in which bones pitch by their degrees, times each frame's share."""
    for bone, angle in degrees.items():
        posed = rig.pose.bones[bone]
        posed.rotation_mode, axis = "QUATERNION", Vector((-1, 0, 0)) @ posed.bone.matrix_local.to_3x3()
        for frame, share in shares.items():
            posed.rotation_quaternion = Quaternion(axis, np.radians(angle * share))
            posed.keyframe_insert("rotation_quaternion", frame=frame)
    rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True


def test_a_rearing_body_is_as_steep_on_a_slope_as_on_the_level():
    walker = Subject("quadruped")
    rig, path, pitches = walker.rig, walker.straight(3), []
    thighs = {leg[0]: -55 for leg in walker.legs if "femur" in leg[0]}
    pitched(rig, "Rear", {"hips": 55, **thighs}, {1: 0, 8: 0, 22: 1, 42: 1, 56: 0, 62: 0})
    api.add_mark(path, 1.5 * walker.size, play="Rear")
    for slope in (0, 0.3, -0.3):
        result = api.bake(rig, path=path, terrain=walker.solids([(-4, -4 * slope), (8, 8 * slope)]))
        frame = [result.clip.plan.spans[0].first + 32]
        _, along, up = (places(rig, frame, "withers") - places(rig, frame, "hips"))[0]
        pitches.append(np.degrees(np.arctan2(up, -along)))
        assert max(result.quality.slide, result.quality.sink) <= 1.5
    assert pitches == pytest.approx([54] * 3, abs=3)


def test_a_warning_in_a_played_clip_names_the_mark_and_the_clip():
    walker = Subject("humanoid")
    path = walker.straight(2)
    pitched(walker.rig, "Snap", {"head": 130}, {1: 0, 10: 0, 11: 1, 20: 1, 40: 0})
    api.add_mark(path, walker.size, play="Snap")
    (warning,) = api.bake(walker.rig, path=path).warnings
    assert "flips" in warning
    assert "The mark 'Mark' plays 'Snap' then." in warning
    assert "Lower" not in warning
