"""Feet, tails and clips of unusual shapes, judged on their evaluated skin."""

import bmesh
import numpy as np
import pytest

from footfall import api
from footfall.scene.generated.course import add_path, extrude
from support import bodies, examples, measure, motion, rigs

pytestmark = pytest.mark.usefixtures("scene")


def straight(length):
    return add_path("Path", np.array([(0, 0, 0), (0, -length, 0)]))


def finer(rig, cuts):
    (skin,) = rig.children
    mesh = bmesh.new()
    mesh.from_mesh(skin.data)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=cuts, use_grid_fill=True)
    mesh.to_mesh(skin.data)
    mesh.free()


@pytest.mark.parametrize("moved", [0.3, -0.3], ids=["back", "ahead"])
def test_the_trunk_keeps_over_footprints_that_were_moved_and_does_not_dip_to_them(moved):
    rig, path = rigs.humanoid(), straight(7)
    api.bake(rig, path=path, fps=30)
    usual = motion.heads(rig, ["hips"])[:, 0, 2].min()
    for footprint in api.show_footprints(rig):  # a stretch of the walk is moved, and eases in and out
        footprint.location.y += moved * np.interp(-footprint.location.y, (1, 3, 4, 6), (0, 1, 1, 0))
    result = api.bake(rig, path=path, fps=30)
    assert motion.heads(rig, ["hips"])[:, 0, 2].min() > usual - 0.06
    assert not result.faults
    measure.assert_sound(measure.score(rig, rigs.LEGS["humanoid"]))


def test_a_stone_under_the_middle_of_a_broad_shoe_does_not_come_through_it():
    leg = rigs.chain("leg", "hips", [(0.2, 0, 0.4), (0.2, 0, 0)], 0.16)
    rig = rigs.build("Toy", [*(bone for bone in bodies.one_boned()[0] if "leg" not in bone[0]), *rigs.mirrored(leg)])
    (skin,) = rig.children
    mesh = bmesh.new()
    mesh.from_mesh(skin.data)
    bmesh.ops.poke(mesh, faces=[face for face in mesh.faces if len(face.verts) > 4])
    mesh.to_mesh(skin.data)
    mesh.free()
    finer(rig, 2)
    x = np.linspace(-4, 8, 241)
    size = api.bake(rig).clip.character.leg_length
    ground = extrude("Ground", [np.column_stack([x, 0.04 * np.sin(5 * x)])], size, 8)
    api.bake(rig, path=straight(5 * size), terrain=ground, fps=30)
    score = measure.score(rig, [["leg.L"], ["leg.R"]], ground=ground)
    assert score.sink < 0.3


def test_the_upturned_toe_of_a_shoe_with_no_bone_stays_out_of_the_next_step():
    bones, legs = bodies.one_boned()
    rig = rigs.build("Toy", bones)
    (skin,) = rig.children
    mesh = bmesh.new()
    mesh.from_mesh(skin.data)
    weights = mesh.verts.layers.deform.active
    for side, x in (("L", 0.12), ("R", -0.12)):
        for vertex in bmesh.ops.create_cube(mesh, size=1)["verts"]:
            vertex.co = np.array(vertex.co) * (0.08, 0.05, 0.025) + (x, -0.125, 0.055)
            vertex[weights][skin.vertex_groups[f"leg.{side}"].index] = 1
    mesh.to_mesh(skin.data)
    mesh.free()
    size = api.bake(rig).clip.character.leg_length
    edges = [(1.2 + 0.38 * step, 0.17 * (step + high)) for step in range(4) for high in (0, 1)]
    ground = extrude("Ground", [np.array([(-8, 0), *edges, (20, edges[-1][1])])], size, 8)
    api.bake(rig, path=straight(4 * size), terrain=ground, fps=30)
    assert measure.score(rig, legs, ground=ground).sink < 1.5
    assert motion.heads(rig, ["hips"])[-1, 0, 1] < -3.5 * size


def test_a_leg_that_the_example_squashes_stays_in_its_sockets():
    rig = rigs.humanoid()
    rigs.widen_unconnected(rig)
    rig.scale.x = 1
    example = examples.artist_clip(rig)
    for side in "LR":
        examples.key_extra(rig, example, rig.pose.bones[f"thigh.{side}"], "scale", [(0.82,) * 3] * 2)
    api.bake(rig, example=example)
    assert measure.score(rig, rigs.LEGS["humanoid"]).tear < 1


def test_a_bulky_tail_on_its_last_bone_is_lifted_from_its_base():
    bones, legs = bodies.long_spined()
    bones = [bone for bone in bones if not bone[0].startswith("tail")]
    tail = rigs.chain("tail0 tail1", "hips", [(0, 0.5, 0.25), (0, 1.0, 0.25), (0, 1.45, 0.25)], 0.02)
    rig = rigs.build("Ant", [*bones, *tail])
    (skin,) = rig.children
    mesh = bmesh.new()
    mesh.from_mesh(skin.data)
    weights = mesh.verts.layers.deform.active
    for vertex in bmesh.ops.create_icosphere(mesh, subdivisions=3, radius=1)["verts"]:
        vertex.co = np.array(vertex.co) * (0.2, 0.48, 0.22) + (0, 1.0, 0.25)
        vertex[weights][skin.vertex_groups["tail1"].index] = 1
    mesh.to_mesh(skin.data)
    mesh.free()
    size = api.bake(rig).clip.character.leg_length
    ground = extrude("Ground", [np.array([(-8, 0), (3, 0), (9, 2.2), (20, 2.2)])], size, 20)
    assert not api.bake(rig, path=straight(7 * size), terrain=ground, fps=30).faults
    assert measure.score(rig, legs, ground=ground).under < 1
