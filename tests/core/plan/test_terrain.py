"""Walks over terrain: courses, gaps, obstacles, walls, and footprints that the user edits."""

import re

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.work import finish
from footfall.scene import files
from footfall.scene.generated.course import build_course
from footfall.scene.sampling import sample_pose
from footfall.scene.shot.footprints import KEY, footprints_of, is_pinned, owner_of
from footfall.scene.terrain.ground import read_ground
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")
FLOOR = [(-3, 0), (9, 0)]
BOTH = pytest.mark.parametrize("stepping", ["gait", "reactive"])


def along(plan, walker):
    """Each footprint's distance down the course."""
    return -plan.steps.position[:, 1] / walker.size


@pytest.mark.parametrize(
    ("kind", "piece", "stepping"),
    [
        ("humanoid", "stairs", "gait"),
        ("humanoid", "stones", "reactive"),
        ("humanoid", "log", "gait"),
        ("humanoid", "ramp", "reactive"),
        ("quadruped", "hills", "gait"),
        ("quadruped", "stairs", "reactive"),
        ("spider", "log", "gait"),
    ],
)
def test_it_crosses_the_course(kind, piece, stepping):
    walker = Subject(kind)
    course = build_course(walker.size, [piece])
    result = api.bake(walker.rig, path=course.path, terrain=course.terrain, stepping=stepping, fps=15)
    assert not result.warnings
    assert result.clip.plan.trajectory.position[-1, 1] == pytest.approx(course.path.data.splines[0].points[-1].co.y)
    walker.assert_planted(course.terrain)


def test_it_crosses_when_rig_curve_and_terrain_are_each_transformed():
    walker = Subject("humanoid")
    walker.rig.location, walker.rig.rotation_euler, walker.rig.scale = (5, 2, -1), (0, 0, 1), (3, 3, 3)
    bpy.context.view_layer.update()
    course = build_course(3 * walker.size, ["log"])
    placing = Matrix.Translation((-40, 9, 7)) @ Matrix.Rotation(2.2, 4, "Z")
    for obj, own in zip(course, (Matrix.Scale(0.01, 4), Matrix.Rotation(1, 4, "X") @ Matrix.Diagonal((2, 5, 0.5, 1)))):
        obj.data.transform(own.inverted())
        obj.scale, obj.rotation_euler = own.to_scale(), (placing @ own).to_euler()
        obj.location = placing.translation
    assert not api.bake(walker.rig, path=course.path, terrain=course.terrain).warnings
    walker.assert_planted(course.terrain)


def test_a_biped_takes_stairs_a_tread_at_a_time_with_its_whole_sole():
    walker = Subject("humanoid")
    course = build_course(walker.size, ["stairs"])
    steps = walker.plan(path=course.path, terrain=course.terrain).steps
    rises = np.diff(steps.position[np.argsort(steps.land), 2]) / walker.size
    assert "".join("0+-"[round(rise / 0.2)] for rise in rises).strip("0").split("0")[::-1][0] == "-----"
    assert np.abs(rises).max() < 0.21
    soles = steps.position[:, None] + walker.character.legs[0].sole.outline @ steps.rotation.transpose(0, 2, 1)
    drops = finish(read_ground(course.terrain)).cast(soles + (0, 0, 1), np.array([0, 0, -1.0]), 2).distance
    assert drops == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("height", [8, -0.3, -8])
def test_normals_and_the_paths_height_do_not_matter(height, flipped):
    walker = Subject("quadruped")
    terrain = walker.solids([(-3, 0.5), (1.5, 0.5), (3, 1), (9, 1)])
    expected = walker.plan(path=walker.straight(4, 0.5), terrain=terrain).steps
    if flipped:
        terrain.data.flip_normals()
    steps = walker.plan(path=walker.straight(4, height), terrain=terrain).steps
    assert steps.position == pytest.approx(expected.position, abs=1e-4)
    assert steps.rotation[:, 2, 2].min() > 0.9
    assert steps.position[-1, 2] == pytest.approx(walker.size)


def test_it_passes_under_a_bridge():
    walker = Subject("spider")
    level = bpy.data.collections.new("Level")
    level.objects.link(walker.solids(FLOOR))
    level.objects.link(walker.box((0, -2.5, 0.9), (6, 1.5, 0.2)))
    plan = walker.plan(path=walker.straight(5, 4), terrain=level)
    assert not plan.warnings
    assert np.abs(plan.steps.position[:, 2]).max() < 1e-4


def test_modifiers_nodes_and_instances_count_but_not_the_creature():
    walker = Subject("humanoid")
    tiles = walker.box((0, 0, -0.4), (3, 1, 1))
    array = tiles.modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = 3, (0, -1, 0)
    slab, carrier = walker.box((0, 0, -0.3), (3, 4, 1)), walker.box((0, -4.5, 0), (1, 1, 1))
    tree = bpy.data.node_groups.new("Place", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    source, output = tree.nodes.new("GeometryNodeObjectInfo"), tree.nodes.new("NodeGroupOutput")
    source.inputs["Object"].default_value, source.inputs["As Instance"].default_value = slab, True
    tree.links.new(source.outputs["Geometry"], output.inputs[0])
    carrier.modifiers.new("Nodes", "NODES").node_group = tree
    bpy.context.scene.collection.objects.unlink(slab)
    tiles.hide_viewport = True
    plan = walker.plan(path=walker.straight(5), terrain=bpy.context.scene.collection)
    assert not plan.warnings
    assert plan.steps.position[:, 2] / walker.size == pytest.approx(
        np.where(along(plan, walker) < 2.5, 0.1, 0.5), abs=1e-4
    )
    assert tiles.hide_viewport


def test_the_ray_tree_is_kept_until_the_terrain_changes():
    terrain = Subject("humanoid").solids(FLOOR)
    grounds = [finish(read_ground(terrain))]
    assert finish(read_ground(terrain)) is grounds[0]
    terrain.data.vertices[0].co.z += 0.01
    grounds.append(finish(read_ground(terrain)))
    terrain.location.x += 0.01
    grounds.append(finish(read_ground(terrain)))
    terrain.modifiers.new("Smooth", "SUBSURF")
    assert len({*grounds, finish(read_ground(terrain))}) == 4


@BOTH
@pytest.mark.parametrize("kind", ["humanoid", "quadruped", "spider"])
def test_it_stops_at_a_gap_too_wide_and_names_the_frame_and_leg(kind, stepping):
    walker = Subject(kind)
    terrain = walker.solids([(-3, 0), (3, 0)], [(5, 0), (9, 0)])
    plan = walker.plan(path=walker.straight(7), terrain=terrain, stepping=stepping)
    assert re.match(r"At frame \d+ leg [LR]\d? has no foothold", plan.warnings[-1])
    assert 2.2 < along(plan, walker).max() < 3
    assert not plan.trace.ray_valid[-1]
    assert not plan.trace.sample_valid[-100:].any()


def test_a_route_that_leaves_the_terrain_ends_standing_on_it():
    walker = Subject("humanoid")
    terrain = walker.solids([(-3, 0), (2, 0)])
    assert "leaves the terrain" in api.bake(walker.rig, path=walker.straight(5), terrain=terrain).warnings[-1]
    walker.assert_planted(terrain)


def test_a_route_that_starts_at_the_very_edge_starts_where_it_can_stand():
    walker = Subject("spider")
    plan = walker.plan(path=walker.straight(4), terrain=walker.solids([(0.2, 0), (9, 0)]))
    assert "starts a little along" in plan.warnings[0]
    assert 0.2 < along(plan, walker).min() < 0.5


def test_with_no_path_it_walks_ahead_to_the_end_of_the_terrain():
    walker = Subject("quadruped")
    terrain = walker.solids([(-3, 0), (5, 0.5)])
    plan = walker.plan(terrain=terrain)
    assert not plan.warnings
    assert 4.2 < along(plan, walker).max() < 5
    start, end = walker.plan(terrain=terrain, distance=1.0).trajectory.position[[0, -1], 1]
    assert start - end == pytest.approx(1, abs=1e-3)


def test_the_slope_limit_and_walls_stop_it():
    walker = Subject("humanoid")
    path, ramp = walker.straight(6), walker.solids([(-3, 0), (2, 0), (5, 1.7), (9, 1.7)])
    assert along(walker.plan(path=path, terrain=ramp), walker).max() > 5.8
    assert along(walker.plan(path=path, terrain=ramp, slope_limit=20), walker).max() < 2
    plan = walker.plan(path=path, terrain=walker.solids([(-3, 0), (3, 0), (3, 2), (3.02, 2), (3.02, 0), (9, 0)]))
    assert "in the way" in plan.warnings[-1]
    assert along(plan, walker).max() < 2.8


@pytest.mark.parametrize("with_terrain", [True, False])
def test_no_foot_lands_on_a_no_step_object(with_terrain):
    walker = Subject("quadruped")
    values = {"path": walker.straight(5), "terrain": walker.solids(FLOOR) if with_terrain else None}
    place = along(walker.plan(**values), walker)[3]
    plan = walker.plan(no_step=walker.box((0, -place, -0.05), (4, 0.2, 0.1)), **values)
    assert not plan.warnings
    assert np.abs(along(plan, walker) - place).min() > 0.1
    assert plan.trace.sample_valid.any()


def test_a_swing_clears_a_thin_fence():
    walker = Subject("humanoid")
    terrain = walker.solids([(-3, 0), (1.51, 0), (1.51, 0.22), (1.513, 0.22), (1.513, 0), (9, 0)])
    result = api.bake(walker.rig, path=walker.straight(3), terrain=terrain)
    assert not result.warnings
    joints = sample_pose(walker.rig, [leg[-1] for leg in walker.legs], np.arange(1, len(result.clip.heads), 0.25))
    places = joints[..., :3, 3].reshape(-1, 3) / walker.size
    assert places[np.abs(places[:, 1] + 1.51) < 0.04, 2].min() > 0.22


def test_unusable_terrain_is_refused():
    walker = Subject("humanoid")
    bare = bpy.data.objects.new("Bare", bpy.data.meshes.new("Bare"))
    cases = [("no faces", bare), ("no faces", walker.rig.children[0]), ("no terrain", walker.solids([(7, 0), (9, 0)]))]
    for message, terrain in cases:
        with pytest.raises(FootfallError, match=message):
            api.bake(walker.rig, path=walker.straight(3), terrain=terrain)
    assert walker.rig.animation_data is None


def assert_clings(walker, result, terrain):
    """Planted feet are on the surface, in the evaluated pose too, and the body is clear of it."""
    ground, plan = finish(read_ground(terrain)), result.clip.plan
    assert not result.warnings
    assert max(result.quality.slide, result.quality.sink, result.quality.overreach) < 1.5
    assert ground.nearest(plan.steps.position, 1).distance.max() < 0.015 * walker.size
    body = sample_pose(walker.rig, [walker.character.anatomy.body], range(1, len(plan.times), 3))[:, 0, :3, 3]
    assert ground.nearest(body, 9).distance.min() > 0.08 * walker.size
    return plan.trajectory.rotation[:, :, 2]


@BOTH
def test_a_spider_goes_from_floor_to_wall_to_ceiling(stepping):
    walker = Subject("spider")
    room = walker.box((0, 0, 1.5), (6, 5, 3))
    path = walker.path((0, 0, 0.1), (0, -2.4, 0.1), (0, -2.4, 2.9), (0, 0, 2.9))
    result = api.bake(walker.rig, path=path, terrain=room, climb=True, stepping=stepping, fps=15)
    ups = assert_clings(walker, result, room)
    assert ups[[0, len(ups) // 2, -1]] == pytest.approx(np.array([(0, 0, 1), (0, 1, 0), (0, 0, -1)]), abs=0.15)


@pytest.mark.parametrize("down", [1, -1], ids=["hollow corners", "outer edges"])
@pytest.mark.parametrize("tallness", [1, 2.5])
def test_low_and_tall_spiders_turn_sharp_corners(down, tallness):
    walker = Subject("spider")
    bpy.ops.object.select_all(action="SELECT")
    walker.rig.scale.z = tallness
    bpy.ops.object.transform_apply()
    walker.size = walker.character.leg_length
    box, side = walker.box((0, 0, 1.5 * down), (6, 4, 3)), 2 - 0.1 * down
    far = 3 * down - 0.1
    path = walker.path((0, 0, 0.1), (0, -side, 0.1), (0, -side, far), (0, 0, far))
    assert assert_clings(walker, api.bake(walker.rig, path=path, terrain=box, climb=True, fps=15), box)[-1, 2] < -0.9


def test_a_spider_goes_round_a_pipe():
    walker = Subject("spider")
    radius = 1.2 * walker.size
    bpy.ops.mesh.primitive_cylinder_add(
        radius=radius, depth=9 * radius, location=(0, 0, -radius), rotation=(0, np.pi / 2, 0)
    )
    pipe = bpy.context.object
    result = api.bake(walker.rig, terrain=pipe, climb=True, distance=2 * np.pi * radius, fps=15)
    ups = assert_clings(walker, result, pipe)
    assert ups[:, 2].min() < -0.98
    assert ups[-1, 2] > 0.95


def test_a_moved_or_turned_footprint_is_kept_through_bakes_and_saves(tmp_path):
    walker = Subject("humanoid")
    values = {"path": walker.straight(4), "terrain": walker.solids([(-3, -0.6), (9, 1.8)])}
    api.bake(walker.rig, **values)
    footprint = api.show_footprints(walker.rig)[2]
    assert owner_of(footprint) == walker.rig
    footprint.location += type(footprint.location)((0.1, -0.1, 0.1)) * walker.size
    footprint.rotation_euler.z += 0.4
    wanted = np.array(footprint.location[:2])
    steps = api.bake(walker.rig, **values).clip.plan.steps
    assert steps.position[2] == pytest.approx((*wanted, -0.2 * wanted[1]), abs=1e-3), "dropped onto the slope"
    assert np.arctan2(steps.rotation[2, 0, 0], -steps.rotation[2, 1, 0]) == pytest.approx(0.4, abs=0.02)
    walker.assert_planted(values["terrain"])

    names = {key: obj.name for key, obj in values.items()} | {"rig": walker.rig.name}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "edit.blend"))
    files.load(tmp_path / "edit.blend")
    values = {key: bpy.data.objects[name] for key, name in names.items()}
    rig = values.pop("rig")
    steps = api.bake(rig, stride=0.9 * walker.size, **values).clip.plan.steps
    assert np.abs(steps.position[:, :2] - wanted).max(axis=1).min() < 1e-3
    assert len(footprints_of(rig)) == len(steps.leg)
    assert sum(map(is_pinned, footprints_of(rig))) == 1


def test_a_pinned_footprint_stays_until_it_is_released_and_clearing_leaves_nothing():
    walker = Subject("quadruped")
    path = walker.straight(4)
    before = [set(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.collections)]
    with pytest.raises(FootfallError, match="Bake it"):
        api.show_footprints(walker.rig)
    api.bake(walker.rig, path=path)
    footprint = api.show_footprints(walker.rig)[2]
    place = np.array(footprint.location)

    def distance():
        return np.abs(walker.plan(path=path, stride=0.8 * walker.size).steps.position - place).max(axis=1).min()

    api.pin_footprints([footprint])
    assert distance() < 1e-5
    api.pin_footprints([footprint], pinned=False)
    assert distance() > 0.02 * walker.size
    footprint.location.x += 3 * walker.size
    assert "out of reach" in walker.plan(path=path).warnings[0]
    footprint[KEY]["format"] = 2
    with pytest.raises(FootfallError, match="newer Footfall"):
        distance()
    api.clear_footprints(walker.rig)
    assert [set(each) for each in (bpy.data.objects, bpy.data.meshes, bpy.data.collections)] == before
