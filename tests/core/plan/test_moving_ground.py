"""Walks on ground that moves, measured on the evaluated skin against the evaluated ground."""

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from footfall import api
from footfall.scene.terrain.ground import placed_triangles
from support import measure, motion, poses
from support.routes import Subject, key, keyed_empty


@pytest.fixture(autouse=True)
def _thirty_frames_a_second(scene):
    scene.render.fps = 30


def _plane(size, cuts=1):
    bpy.ops.mesh.primitive_grid_add(size=10 * size, x_subdivisions=cuts, y_subdivisions=cuts)
    return bpy.context.object


def _keyed(scale, keys, channel):
    def make(size):
        key(ground := _plane(size), size if channel == "location" else scale, keys, channel)
        return ground

    return make


def _waves(size):
    wave = (ground := _plane(size, 40)).modifiers.new("Wave", "WAVE")
    wave.use_x, wave.height, wave.width, wave.narrowness = False, 0.2 * size, 2 * size, 1 / size
    wave.speed, wave.time_offset = 0.03 * size, -400
    return ground


GROUNDS = {
    "lift": _keyed(1, {1: (0, 0, 0), 100: (0, 0, 2)}, "location"),
    "ferry": _keyed(1, {1: (0, 0, 0), 100: (14, 3, 0)}, "location"),
    "turntable": _keyed(1, {1: (0, 0, 0), 130: (0, 0, 3)}, "rotation_euler"),
    "rolling": _keyed(0.2, {1: (0, 0, 0), 30: (0.5, 1, 0), 70: (-0.5, -1, 0), 110: (0.3, 1, 0)}, "rotation_euler"),
    "waves": _waves,
}


def slide_and_gap(rig, legs, result, members):
    """The worst slide over the surface in a contact, and the worst gap of a planted sole, in percent of leg length."""
    skins, size, planted = measure._skins(rig), result.clip.character.leg_length, result.clip.states < 3
    masks = measure._vertices_of(rig, skins, legs)
    slide, gap, slid, held = 0, 0, np.zeros(len(legs)), [None] * len(legs)
    for row, frame in enumerate(poses.frames_of(result.action)):
        bpy.context.scene.frame_set(frame)
        ground, triangles = placed_triangles(members)
        tree, skin = BVHTree.FromPolygons(ground.tolist(), triangles.tolist()), measure.posed_points(skins)
        for leg, mask in enumerate(masks):
            points = skin[mask]
            if not planted[row, leg]:
                held[leg], slid[leg] = None, 0
                continue
            low = np.flatnonzero(points[:, 2] < points[:, 2].min() + 0.08 * size)
            hits = [tree.ray_cast(point + (0, 0, 0.2 * size), (0, 0, -1)) for point in points[low]]
            heights = np.array([np.inf if hit[0] is None else hit[3] - 0.2 * size for hit in hits])
            gap = max(gap, abs(heights.min()))
            if held[leg]:
                vertex, corners, weights = held[leg]
                move = points[vertex] - weights @ ground[corners]
                slid[leg] += np.linalg.norm(move[:2])
                slide = max(slide, slid[leg])
            lowest, corners = low[heights.argmin()], triangles[hits[heights.argmin()][2]]
            weights = np.linalg.solve(np.vstack([ground[corners, :2].T, np.ones(3)]), (*points[lowest, :2], 1))
            held[leg] = lowest, corners, weights
    return 100 * slide / size, 100 * gap / size


def _assert_rides(subject, result, members):
    assert not result.warnings
    slide, gap = slide_and_gap(subject.rig, subject.legs, result, members)
    assert slide <= 1.5
    assert gap <= 1.5


@pytest.mark.parametrize(
    ("kind", "ground"), [*(("humanoid", ground) for ground in GROUNDS), ("quadruped", "waves"), ("spider", "turntable")]
)
def test_feet_stay_on_their_spots(kind, ground):
    subject = Subject(kind)
    terrain = GROUNDS[ground](subject.size)
    _assert_rides(subject, api.bake(subject.rig, path=subject.straight(2.5), terrain=terrain), {terrain})


@pytest.mark.parametrize("parented", [False, True])
def test_the_body_stays_upright_on_a_rolling_deck(scene, parented):
    subject = Subject("humanoid")
    deck, path = GROUNDS["rolling"](subject.size), subject.straight(2.5)
    path.parent, subject.rig.parent = deck, deck if parented else None
    scene.frame_set(40)
    result = api.bake(subject.rig, path=path, terrain=deck)
    assert scene.frame_current == 40
    assert result.clip.character.hips[:, 1].sum() == pytest.approx(0, abs=0.01), "it is measured standing straight"
    _assert_rides(subject, result, {deck})
    anatomy = api.anatomy_of(subject.rig)
    spine = np.diff(motion.heads(subject.rig, [anatomy.body, anatomy.head]), axis=1)[:, 0]
    assert np.degrees(np.abs(np.arctan2(spine[:, 0], spine[:, 2]))).max() < 4, "the deck rolls by 11 degrees"


def test_a_lift_takes_the_creature_from_one_floor_to_the_next():
    subject, level = Subject("humanoid"), bpy.data.collections.new("Level")
    lift = subject.solids([(1.5, 0), (3.5, 0)])
    key(lift, subject.size, {105: (0, 0, 0), 150: (0, 0, 3)})
    for obj in (lift, subject.solids([(-2, 0), (1.5, 0)], [(3.5, 3), (8, 3)])):
        level.objects.link(obj)
    path = subject.straight(5)
    api.add_mark(path, (0, -2.5 * subject.size, 0), frame=90, wait=2.2)
    bpy.context.scene.frame_end = 50  # the walk outlasts the scene
    _assert_rides(subject, api.bake(subject.rig, path=path, terrain=level), set(level.objects))
    assert motion.heads(subject.rig, ["root"])[-1, 0] == pytest.approx(np.multiply((0, -5, 3), subject.size), abs=0.05)


@pytest.mark.parametrize("ground", ["ferry", "turntable"])
def test_a_walk_stops_at_the_edge_of_ground_that_moves(ground):
    subject = Subject("humanoid")
    terrain = GROUNDS[ground](subject.size)
    result = api.bake(subject.rig, path=subject.straight(8), terrain=terrain)
    (warning,) = result.warnings
    assert "stops at the edge" in warning
    assert max(slide_and_gap(subject.rig, subject.legs, result, {terrain})) <= 1.5
    place = terrain.matrix_world.inverted() @ subject.rig.matrix_world @ subject.rig.pose.bones["root"].head
    assert 3.8 < -place.y / subject.size < 5


def test_an_animated_object_holds_the_creature_to_its_line_in_the_world():
    subject = Subject("humanoid")
    belt = _keyed(1, {1: (0, 0, 0), 100: (0, 1, 0)}, "location")(subject.size)
    leader = keyed_empty(subject.size, {1: (0, 0, 0), 100: (0, -1.5, 0)})
    _assert_rides(subject, api.bake(subject.rig, path=leader, terrain=belt), {belt})
    assert motion.heads(subject.rig, ["root"])[-1, 0, 1] == pytest.approx(-1.5 * subject.size, abs=0.05)


def test_a_rig_rides_a_rolling_deck_with_no_terrain_chosen():
    subject = Subject("humanoid")
    deck, path = GROUNDS["rolling"](subject.size), subject.straight(2)
    path.parent = subject.rig.parent = deck
    bpy.context.scene.frame_set(25)
    _assert_rides(subject, api.bake(subject.rig, path=path), {deck})
