"""Motion that the user gave the rig stays, and the creature walks along it or rides on it."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.scene import files
from footfall.scene.generated.course import add_path
from footfall.scene.sampling import sample_parts
from support import control_rigs, measure, rigs
from support.control_rigs import constrain
from support.poses import frames_of, played, worst_miss
from support.shots import add_layer, link, push_down, slab

BUILDS = pytest.mark.parametrize("build", [rigs.humanoid, control_rigs.with_ik])
LEGS = rigs.LEGS["humanoid"]
WAY = {1: (0, 0, 0), 70: (0.4, -2, 0)}


def _follow(owner):
    curve = add_path("Curve", np.array([(0, 0, 0), (0, -1, 0), (0.8, -2, 0)]), "NURBS")
    options = {"use_fixed_location": True, "use_curve_follow": True, "forward_axis": "TRACK_NEGATIVE_Y"}
    follow = constrain(owner, "FOLLOW_PATH", None, **options)
    follow.target = curve
    for frame, follow.offset_factor in ((1, 0), (70, 1)):
        follow.keyframe_insert("offset_factor", frame=frame)


MOTIONS = {
    "path on the object": _follow,
    "path on the root": lambda rig: _follow(rig.pose.bones["root"]),
    "parent": lambda rig: setattr(rig, "parent", link("Mover", keys=WAY)),
    "root is a child": lambda rig: constrain(rig.pose.bones["root"], "CHILD_OF", link("Mover", keys=WAY)),
    "root copies": lambda rig: constrain(rig.pose.bones["root"], "COPY_LOCATION", link("Mover", keys=WAY)),
}


@BUILDS
@pytest.mark.parametrize("motion", MOTIONS)
def test_bake_walks_along_the_motion(scene, build, motion):
    rig = build()
    MOTIONS[motion](rig)
    scene.frame_set(1)
    way = played(rig, [1, 30, 70], ["root"])[:, 0, :3, 3]
    assert np.linalg.norm(way[2] - way[0]) > 2
    actions = set()
    for frame in (1, 25):
        scene.frame_set(frame)
        result = api.bake(rig)
        actions.add(result.action)
        assert (result.clip.loop, result.warnings) == (False, ())
        assert played(rig, [1, 30, 70], ["root"])[:, 0, :3, 3] == pytest.approx(way, abs=0.02)
        assert worst_miss(rig, result, LEGS[0]) < 0.25
    assert len(actions) == 1
    assert measure.score(rig, LEGS, floor=0).slide < 1.5


def test_a_root_motion_loop_that_was_playing_does_not_bend_the_path(scene):
    rig = rigs.humanoid()
    api.bake(rig, root_motion=True)
    _follow(rig.pose.bones["root"])
    api.bake(rig, name="Route")
    assert played(rig, [70], ["root"])[0, 0, :3, 3] == pytest.approx((0.8, -2, 0), abs=0.02)


def test_the_motion_stays_when_its_clip_is_in_a_strip(scene):
    rig = control_rigs.with_ik()
    _follow(rig)
    action = api.bake(rig).action
    push_down(rig)
    add_layer(rig)
    result = api.bake(rig, lean=5)
    assert (result.action, result.warnings) == (action, ())
    assert played(rig, [70], ["root"])[0, 0, :3, 3] == pytest.approx((0.8, -2, 0), abs=0.02)


@BUILDS
@pytest.mark.parametrize("motion", ["path on the object", "path on the root", "parent"])
def test_a_loop_rides_on_the_motion_and_exports_without_it(scene, tmp_path, build, motion):
    rig = build()
    MOTIONS[motion](rig)
    scene.frame_set(1)
    (warning,) = api.bake(rig, repeat=True).warnings
    assert "choose the armature as the path" in warning
    (result,) = api.bake_set(rig, ["Walk"], root_motion=True)
    assert (result.clip.loop, result.warnings, len(api.bake_set(rig, ["Idle"]))) == (True, (), 1)
    assert played(rig, [70], ["root"])[0, 0, 1, 3] == pytest.approx(-2, abs=0.02)
    api.export(rig, tmp_path / "loop.glb", clips="Walk")
    files.load(tmp_path / "loop.glb")
    score = measure.score(next(obj for obj in bpy.data.objects if obj.pose), LEGS)
    assert (score.slide < 1.5, score.seconds) == (True, pytest.approx(result.clip.seconds))


@BUILDS
@pytest.mark.parametrize("lead", ["curve", "empty", "none", "root is a child"])
def test_a_walk_on_a_deck_rides_with_it(scene, build, lead):
    rig, deck = build(), slab("Deck", {1: (0, 0, 0), 80: (9, 0, 1)})
    for frame, deck.rotation_euler.z in ((1, 0), (80, 1)):
        deck.keyframe_insert("rotation_euler", frame=frame)
    scene.frame_set(1)
    path = link("Lead", keys={1: (0, 0, 0), 50: (0, -1.5, 0)}) if lead == "empty" else None
    path = path or (None if lead == "none" else add_path("Path", [(0, 0, 0), (0, -1.5, 0)]))
    if lead == "root is a child":
        constrain(rig.pose.bones["root"], "CHILD_OF", deck)
    else:
        rig.parent = deck
    if path:
        path.parent = deck
    result = api.bake(rig, path=path, terrain=deck, distance=None if path else 1.5)
    assert result.warnings == ()
    sampled = sample_parts([(deck, ""), (rig, "root"), (rig, "toe.L")], frames_of(result.action))
    root, toe = (np.linalg.inv(sampled[:, :1]) @ sampled[:, 1:])[..., :3, 3].swapaxes(0, 1)
    assert root[-1] == pytest.approx((0, -1.5, 0), abs=0.03)
    assert toe == pytest.approx(result.clip.heads[:, result.clip.character.skeleton.index["toe.L"]], abs=3e-3)


def test_what_moves_far_away_or_later_is_no_fault(scene):
    level = bpy.data.collections.new("Level")
    for obj in (slab("Floor", {200: (0, 0, 0), 240: (0, 0, 3)}), slab("Mill", WAY, centre=(30, 0, 0))):
        level.objects.link(obj)
    assert api.bake(rigs.humanoid(), path=add_path("Path", [(0, 0, 0), (0, -1.5, 0)]), terrain=level).warnings == ()


def test_a_path_that_moves_without_the_rig_is_named(scene):
    path = add_path("Path", [(0, 0, 0), (0, -1.5, 0)])
    path.parent = link("Mover", keys=WAY)
    assert "The path 'Path' moves" in " ".join(api.bake(rigs.humanoid(), path=path).warnings)
