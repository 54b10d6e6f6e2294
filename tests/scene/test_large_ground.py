"""A large terrain's ray tree holds only what is near the route, and answers as the whole terrain would."""

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.math import unit
from footfall.core.settings import limits
from footfall.core.work import finish
from footfall.scene.state import read_array
from footfall.scene.terrain import ground, rays
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")


@pytest.fixture
def trees(monkeypatch):
    """The number of triangles in each tree that is built."""
    counts, build = [], rays.ray_tree

    def counting(points, triangles):
        counts.append(len(triangles))
        return build(points, triangles)

    ground.forget_grounds()
    monkeypatch.setattr(rays, "ray_tree", counting)
    return counts


def tiles(count=9):
    """Hilly tiles of one mesh of 7,200 triangles, 12 wide, each turned or mirrored."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=60, y_subdivisions=60, size=12)
    tile, land = bpy.context.object, bpy.data.collections.new("Land")
    points = read_array(tile.data.vertices, "co", 3)
    points[:, 2] = 0.2 * np.sin(points[:, 0] * np.pi / 3) * np.sin(points[:, 1] * np.pi / 2)
    tile.data.vertices.foreach_set("co", points.ravel())
    bpy.context.scene.collection.children.link(land)
    for number in range(count):
        land.objects.link(copy := tile.copy())
        copy.location = (12 * (number % 3 - 1), 12 * (number // 3 - 1), 0)
        copy.rotation_euler.z, copy.scale.x = number * np.pi / 2, (-1) ** number
    bpy.data.objects.remove(tile)
    return land


@pytest.mark.parametrize("seed", range(3))
def test_queries_far_from_the_expected_place_get_the_whole_terrains_answers(seed):
    land, rng = tiles(), np.random.default_rng(seed)
    whole = finish(ground.read_ground(land))
    for reach in (1, 8, 1e4):
        ground.forget_grounds()
        part = finish(ground.read_ground(land, near=np.array([[[-1.0, -1], [1, 1]]])))
        for _ in range(20):
            origins, ways = rng.uniform(-1, 1, (2, 3)) * (25, 25, 1), unit(rng.normal(size=(2, 3)) * (1, 1, 0.2))
            for ask in (lambda each: each.cast(origins, ways, reach), lambda each: each.nearest(origins, reach)):  # noqa: B023
                got, wanted = ask(part), ask(whole)
                assert got.distance == pytest.approx(wanted.distance, abs=1e-5)
                assert got.point == pytest.approx(wanted.point, abs=1e-2)


def test_a_terrain_in_many_trees_answers_as_it_does_in_one(trees, monkeypatch):
    land, rng = tiles(), np.random.default_rng(0)
    whole = finish(ground.read_ground(land))
    ground.forget_grounds()
    monkeypatch.setattr(rays, "_MOST_IN_A_TREE", 5000)
    parts = finish(ground.read_ground(land))
    assert (trees[0], sum(trees[1:]), max(trees[1:]) <= 5000) == (9 * 7200, 9 * 7200, True)
    origins, ways = rng.uniform(-1, 1, (20, 20, 3)) * (20, 20, 1), unit(rng.normal(size=(20, 20, 3)) * (1, 1, 0.2))
    for reach in (0.5, 8, 1e4):
        assert parts.nearest(origins, reach).distance == pytest.approx(whole.nearest(origins, reach).distance, abs=1e-5)
        for way in (ways, np.array([0, 0, -1.0])):
            got, wanted = parts.cast(origins, way, reach), whole.cast(origins, way, reach)
            assert wanted.found.any()
            assert got.distance == pytest.approx(wanted.distance, abs=1e-5)
            assert got.normal == pytest.approx(wanted.normal, abs=1e-5)


def test_a_walk_builds_one_small_tree_and_is_the_same_as_on_the_whole_terrain(trees):
    walker, land = Subject("quadruped"), tiles()
    values = {"path": walker.path((0, 0), (2, -6), (9, -12), kind="BEZIER"), "terrain": land}
    near = walker.plan(**values).steps
    walker.plan(**values)
    assert len(trees) == 1
    assert trees[0] < 0.1 * 9 * 7200
    finish(ground.read_ground(land))
    assert trees[1] == 9 * 7200
    assert walker.plan(**values).steps.position == pytest.approx(near.position, abs=1e-5)


def test_mirrored_tiles_face_up():
    spots = np.array([(x + 0.1, y + 0.1, 1) for x in (-12, 0, 12) for y in (-12, 0, 12)])
    assert finish(ground.read_ground(tiles())).cast(spots, np.array([0, 0, -1.0]), 2).normal[:, 2].min() > 0.9


def test_a_route_beside_the_terrain_is_told_so():
    walker = Subject("quadruped")
    with pytest.raises(FootfallError, match="no terrain above or below"):
        api.bake(walker.rig, path=walker.path((90, 0), (90, -3)), terrain=tiles())


def test_an_instanced_mesh_counts_once_toward_the_limit(monkeypatch):
    walker, land = Subject("quadruped"), tiles()
    monkeypatch.setattr(limits, "MOST_TRIANGLES", 10_000)
    assert api.bake(walker.rig, terrain=land, distance=1).clip.speed > 0
    land.objects[0].data = land.objects[0].data.copy()
    with pytest.raises(FootfallError, match="'Land' has 14,400 triangles"):
        api.bake(walker.rig, terrain=land, distance=1)
