"""Draw Path takes the visible ground along the way as the terrain."""

import bpy
import pytest

from footfall import api
from footfall.scene.stored_settings import route_inputs, store_values
from footfall.scene.terrain.ground import members_of
from support import grounds, motion, rigs
from support.shots import link, slab

pytestmark = pytest.mark.usefixtures("scene")


def terrain(rig):
    source = route_inputs(rig).get("terrain")
    return {obj.name for obj in members_of(source)} if source else set()


def block(name, start, end, top, bottom=-3, x=0):
    """A box from `start` to `end` along -Y."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=(x, -(start + end) / 2, (top + bottom) / 2))
    bpy.context.object.name, bpy.context.object.scale = name, (3, end - start, top - bottom)
    return bpy.context.object


@pytest.mark.parametrize("rise", [-0.15, 0.15])
def test_one_click_beyond_stairs_takes_every_step_and_nothing_else(rise):
    rig, other = rigs.humanoid(), api.add_creature(legs=4)
    other.location = (0, -0.6, 0)
    steps = [block(f"Step {n}", 1 + 0.3 * n, 1.3 + 0.3 * n, rise * (n + 1)) for n in range(7)]
    ground = [block("Start", -2, 1, 0), *steps, block("End", 3.1, 7, 8 * rise)]
    block("Roof", -2, 7, 4.2, 4), block("Aside", -2, 7, 0, x=9), block("Cellar", -2, 7, -4, -5)
    block("Hidden", 0.2, 0.6, 0.1).hide_set(True)
    block("Cutter", 0.2, 0.6, 0.2).display_type = "WIRE"
    api.draw_path(rig, [(0, -5, 8 * rise)], [ground[-1], other.children[0]])
    assert terrain(rig) == {each.name for each in ground}
    api.bake(rig)
    assert motion.heads(rig, ["root"])[-1, 0] == pytest.approx((0, -5, 8 * rise), abs=0.05)


def test_a_lamp_that_the_mouse_met_is_no_ground_but_a_ledge_is():
    rig, floor = rigs.humanoid(), slab("Floor", size=12)
    met = [floor, block("Lamp", 1.8, 2.2, 2.6, 2.4), block("Ledge", 7, 9, 0.8, 0)]
    block("Beyond", 9, 11, 0.8, 0)
    api.draw_path(rig, [(0, -1, 0), (0, -2, 2.6), (0, -3, 0), (0, -6.5, 0), (0, -7.2, 0.8), (0, -10, 0.8)], met)
    assert terrain(rig) == {"Floor", "Ledge", "Beyond"}


def test_instances_and_a_platform_that_comes_later_count():
    rig, kit = rigs.humanoid(), bpy.data.collections.new("Kit")
    kit.objects.link(tile := block("Tile", -2, 2, 0))
    bpy.context.scene.collection.objects.unlink(tile)
    for name, y in (("Near", 0), ("Far", -6)):
        holder = link(name)
        holder.location.y, holder.instance_type, holder.instance_collection = y, "COLLECTION", kit
    slab("Ferry", {1: (9, -3, 0), 40: (0, -3, 0)}, size=1)
    slab("Cloud", {1: (9, -3, 5), 40: (0, -3, 5)}, size=1)
    api.draw_path(rig, [(0, -6, 0)])
    assert terrain(rig) == {"Near", "Far", "Ferry"}


def test_a_stroke_that_ends_on_another_storey_takes_that_too():
    rig = rigs.humanoid()
    block("Hall", -2, 9, 0), block("Gallery", 3, 6, 4, 3.8), block("Landing", 6, 9, 4, 3.8)
    api.draw_path(rig, [(0, -2.9, 0), (0, -3.1, 4), (0, -8, 4)])
    assert terrain(rig) == {"Hall", "Gallery", "Landing"}


def test_with_no_ground_under_the_creature_a_prop_on_the_way_is_no_terrain():
    rig = rigs.humanoid()
    block("Crate", 3, 4, 0.2, 0)
    api.draw_path(rig, [(0, -6, 0)])
    assert terrain(rig) == set()


def test_drawing_again_finds_the_ground_again():
    rig = rigs.humanoid()
    block("Home", -2, 3, 0), block("South", 3, 9, 0), block("North", -9, -2, 0)
    for end, names in ((-1, {"Home"}), (-6, {"Home", "South"}), (6, {"Home", "North"})):
        api.draw_path(rig, [(0, end, 0)])
        assert terrain(rig) == names
    assert len(bpy.data.collections) == 1
    bpy.context.collection.objects.link(twin := rig.copy())
    api.draw_path(twin, [(0, -6, 0)])
    assert (terrain(rig), terrain(twin)) == ({"Home", "North"}, {"Home", "South"})
    bpy.context.scene.collection.objects.unlink(bpy.data.objects["North"])  # as Delete does
    assert terrain(rig) == {"Home"}


@pytest.mark.parametrize("choice", ["object", "collection", "added to"])
def test_a_terrain_that_the_user_chose_stays(choice):
    rig, own = rigs.humanoid(), slab("Own", centre=(40, 0, 0))
    block("Home", -2, 3, 0), block("South", 3, 9, 0), block("North", -9, -2, 0)
    api.draw_path(rig, [(0, -6, 0)])
    if choice != "added to":
        store_values(rig, terrain=own if choice == "object" else bpy.data.collections.new("Level"))
    if choice != "object":
        route_inputs(rig)["terrain"].objects.link(own)
    before = terrain(rig)
    api.draw_path(rig, [(0, 6, 0)])
    assert terrain(rig) == before


def test_ground_that_geometry_nodes_place_far_from_their_object():
    rig, ground = rigs.humanoid(), slab("Scatter", centre=(50, 0, 0))
    tree, move = grounds.node_tree(ground)
    tree.links.new(
        tree.nodes.new("GeometryNodeMeshGrid").outputs[0],
        (each := tree.nodes.new("GeometryNodeGeometryToInstance")).inputs[0],
    )
    tree.links.new(each.outputs[0], move.inputs[0])
    move.inputs["Scale"].default_value = 10, 10, 1
    api.draw_path(rig, [(0, -3, 0)])
    assert terrain(rig) == {"Scatter"}
