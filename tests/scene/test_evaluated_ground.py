"""Whatever moves the ground in Blender, the creature stays on it, to the end of the scene."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.settings import limits
from footfall.scene.clips.stale import stale_warnings
from footfall.scene.ownership.actions import own_clips
from footfall.scene.terrain.ground import placed_triangles
from support import grounds, measure
from support.routes import Subject, keyed_empty
from support.shots import slab


@pytest.fixture
def walker(scene):
    scene.frame_end = 120
    return Subject("humanoid")


def gaps(walker, ground, frames):
    """How far the lowest point of the skin is above level ground, and that ground's height."""
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        top = placed_triangles({ground})[0][:, 2].max()
        rows.append((measure.posed_points(measure._skins(walker.rig))[:, 2].min() - top, top))
    return np.array(rows).T


def assert_stays_on(walker, ground, rise=0.3, **settings):
    result = api.bake(walker.rig, path=walker.straight(1.2), terrain=ground, **settings)
    assert not result.warnings
    gap, heights = gaps(walker, ground, range(1, 121))
    assert np.ptp(heights) >= rise
    assert np.abs(gap).max() < 0.01
    return result


@pytest.mark.parametrize("cause", grounds.CAUSES)
def test_ground_that_rises_during_and_after_the_walk(walker, cause):
    result = assert_stays_on(walker, grounds.raised_by(cause, {1: 0, 110: 0.5})[0])
    assert 100 < result.action.frame_range[1] <= 110, "the clip ends when the ground comes to rest"


def test_a_driver_on_the_frame(walker):
    swell, *_ = grounds.modifier(ground := grounds.grid())
    swell.driver_add("strength").driver.expression = "(frame - 1) / 200"
    assert_stays_on(walker, ground)


def _by_scene_time(ground):
    tree, move = grounds.node_tree(ground)
    clock, scale = tree.nodes.new("GeometryNodeInputSceneTime"), tree.nodes.new("ShaderNodeVectorMath")
    scale.operation, scale.inputs[1].default_value = "MULTIPLY", (0, 0, 0.1)
    tree.links.new(clock.outputs["Seconds"], scale.inputs[0])
    tree.links.new(scale.outputs[0], move.inputs["Translation"])
    return ground


def test_the_scene_time_node(walker):
    assert_stays_on(walker, _by_scene_time(grounds.grid()))


@pytest.mark.parametrize("what", ["object", "vertices"])
def test_a_script_that_follows_the_frame(walker, what):
    ground = grounds.grid(2)

    def lift(scene, *_):
        for place in [ground.location] if what == "object" else [each.co for each in ground.data.vertices]:
            place.z = scene.frame_current / 200

    bpy.app.handlers.frame_change_pre.append(lift)
    bpy.context.scene.frame_set(1)
    assert_stays_on(walker, ground)


def test_a_bump_of_three_frames(walker):
    assert_stays_on(walker, grounds.raised_by(grounds.shape_key, {21: 0, 22: 0.05, 23: 0})[0], 0.049)


def test_ground_whose_vertices_come_and_go(walker):
    ground, _ = grounds.raised_by(grounds.modifier, {1: 0, 110: 0.5})
    (finer := ground.modifiers.new("Finer", "SUBSURF")).subdivision_type = "SIMPLE"
    for frame, finer.levels in ((1, 0), (20, 1), (40, 2), (90, 0)):
        finer.keyframe_insert("levels", frame=frame)
    assert_stays_on(walker, ground)


def test_a_walk_that_ends_in_stride_is_not_held(walker):
    ground, _ = grounds.raised_by(grounds.modifier, {1: 0, 110: 0.5})
    assert api.bake(walker.rig, path=walker.straight(2), terrain=ground, end="in-stride").action.frame_range[1] < 90


def test_ground_that_moves_elsewhere_does_not_lengthen_the_clip(walker):
    level, path = bpy.data.collections.new("Level"), walker.straight(1.2)
    level.objects.link(slab("Floor"))
    frames = len(api.bake(walker.rig, path=path, terrain=level).clip.heads)
    level.objects.link(slab("Lift", {1: (0, 0, -1), 120: (0, 0, -0.2)}, (1, 0, 0), 0.3))
    assert len(api.bake(walker.rig, path=path, terrain=level).clip.heads) == frames


def test_only_the_walk_counts_toward_the_limit(walker, scene, monkeypatch):
    ground, path = _by_scene_time(grounds.grid()), walker.straight(1.2)
    scene.frame_end = 3000
    monkeypatch.setattr(limits, "MOST_MOVING_VERTICES", 81 * 100)
    result = api.bake(walker.rig, path=path, terrain=ground)
    assert "The clip ends with the walk" in result.warnings[0]
    assert np.abs(gaps(walker, ground, range(1, len(result.clip.heads)))[0]).max() < 0.01
    with pytest.raises(FootfallError, match="81 vertices that move"):
        api.bake(walker.rig, path=walker.straight(5), terrain=ground)


@pytest.mark.parametrize("cause", [each for each in grounds.CAUSES if each is not grounds.driver_input])
def test_still_ground_is_read_on_one_frame(walker, cause, monkeypatch):
    ground, _ = grounds.raised_by(cause)
    monkeypatch.setattr("footfall.scene.terrain.recording.evaluator", None)
    assert not api.bake(walker.rig, path=walker.straight(1), terrain=ground).clip.plan.riding


def test_a_no_step_object_counts_where_it_is_when_the_creature_passes(walker):
    puddle = slab("Puddle", {1: (0, -2, 0), 10: (9, -2, 0)}, size=1)
    result = api.bake(walker.rig, path=walker.path((0, 0), (0, -4)), terrain=slab("Floor"), no_step=puddle, jump=False)
    assert not result.warnings
    assert result.clip.travel[-1, 1, 3] == pytest.approx(-4 * walker.size, abs=0.05)


def test_the_creature_waits_on_ground_that_moves_before_its_path_does(walker):
    ground, _ = grounds.raised_by(grounds.constraint, {1: 0, 40: 0.5})
    leader = keyed_empty(walker.size, {50: (0, 0, 0), 110: (0, -1.5, 0)})
    assert not api.bake(walker.rig, path=leader, terrain=ground).warnings
    assert np.abs(gaps(walker, ground, range(1, 121))[0]).max() < 0.01
    later = slab("Later", {60: (0, 0, 0), 90: (0, 0, 0.2)})
    bpy.context.scene.frame_set(100)
    assert api.bake(walker.rig, path=leader, terrain=later).action.frame_range[0] == 50


def test_a_longer_scene_outdates_a_clip_that_was_held_to_its_end(walker, scene):
    api.bake(walker.rig, path=walker.straight(1), terrain=_by_scene_time(grounds.grid()), fps=60)
    assert not stale_warnings(walker.rig, own_clips(walker.rig))
    scene.frame_end += 20
    assert "made longer" in stale_warnings(walker.rig, own_clips(walker.rig))[0]


@pytest.mark.parametrize("road", [False, True])
def test_nodes_that_reshape_a_path_count_unless_they_build_on_it(walker, road):
    tree, move = grounds.node_tree(path := walker.straight(1))
    move.inputs["Scale"].default_value = 2, 2, 2
    if road:
        tree.links.new(tree.nodes.new("GeometryNodeMeshCube").outputs[0], move.inputs[0])
    travel = api.bake(walker.rig, path=path).clip.travel
    assert travel[-1, 1, 3] == pytest.approx((-1 if road else -2) * walker.size, abs=0.02)
