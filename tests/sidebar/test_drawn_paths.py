"""Draw Path, the lists of paths and terrain, and a preview that follows them."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from footfall import api
from footfall.core.errors import FootfallError
from footfall.operators.paths import ground_under
from footfall.properties import preview
from footfall.properties.pickers import can_lead, is_scenery
from footfall.properties.session import active_rig
from support import measure
from support.addon import add, joints, sidebar  # noqa: F401

pytestmark = pytest.mark.usefixtures("sidebar")
ops = bpy.ops.footfall


def draw(*points):
    return ops.draw_path(stroke=[{"name": "", "location": point} for point in points])


def last_place(rig):
    return joints(rig, [round(rig.animation_data.action.frame_range[1])])[0].mean(0)[:2]


def select(obj):
    for each in bpy.context.selected_objects:
        each.select_set(False)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj


def plane(height):
    bpy.ops.mesh.primitive_plane_add(size=20, location=(0, 0, height))
    return bpy.context.object


def test_the_creature_walks_to_the_end_of_a_stroke():
    rig = add(legs=2)
    assert draw((0, -1, 0), (0.5, -2.5, 0), (2, -3, 0)) == {"FINISHED"}
    ops.bake()
    assert last_place(rig) == pytest.approx((2, -3), abs=0.2)
    assert measure.score(rig, [leg.bones for leg in api.anatomy_of(rig).legs]).slide < 1


def test_a_second_stroke_reshapes_the_path_and_keeps_its_marks():
    rig = add(legs=2)
    draw((0, -3, 0))
    path, mark = rig.footfall_path, api.add_mark(rig.footfall_path, 1.0)
    draw((0, -2, 0), (-2, -4, 0))
    assert (rig.footfall_path, mark.parent, len(bpy.data.curves)) == (path, path, 1)
    ops.bake()
    assert last_place(rig) == pytest.approx((-2, -4), abs=0.2)


@pytest.mark.parametrize("points", [[], [(0.01, 0, 0)], [(np.nan, 0, 0)], [(1, 2)], ["here"]])
def test_a_stroke_that_leads_nowhere_changes_nothing(points):
    rig = add()
    with pytest.raises(FootfallError, match=r"is too short|three numbers"):
        api.draw_path(rig, points)
    assert (rig.footfall_path, len(bpy.data.curves)) == (None, 0)


def test_the_mouse_finds_the_ground_behind_the_creature_or_else_its_floor():
    rig, down = add(), (Vector((0, 0, 5)), Vector((0, 0, -1)))
    point, ground = ground_under(bpy.context, rig, *down)
    assert (point.z, ground) == (pytest.approx(0, abs=0.01), None)
    floor = plane(-0.2)
    point, ground = ground_under(bpy.context, rig, *down)
    assert (point.z, ground) == (pytest.approx(-0.2), floor)
    api.draw_path(rig, [(0, -3, -0.2)], [ground])
    assert rig.footfall_terrain == floor


def test_the_lists_offer_neither_the_rigs_own_parts_nor_hidden_things():
    rig = add()
    draw((0, -3, 0))
    mark, floor, hidden = api.add_mark(rig.footfall_path), plane(0), plane(1)
    hidden.hide_set(True)
    parent, end, runner = (bpy.data.objects.new(name, None) for name in ("Parent", "End", "Runner"))
    for each in (parent, end, runner):
        bpy.context.collection.objects.link(each)
    rig.parent, end.parent = parent, rig
    for each in (runner, end, mark):
        each.keyframe_insert("location")
    assert {obj for obj in bpy.data.objects if can_lead(rig, obj)} == {rig.footfall_path, runner}
    assert {obj for obj in bpy.data.objects if is_scenery(rig, obj)} == {floor}


def test_the_panels_stay_up_and_the_walk_follows_a_moved_path():
    rig = add(legs=2)
    draw((0, -3, 0))
    mark = api.add_mark(rig.footfall_path, 1.0)
    bpy.context.scene.footfall.live = "ALWAYS"
    ops.bake()
    for each in (mark, rig.footfall_path):
        select(each)
        assert active_rig() == rig
    end = rig.footfall_path.data.splines[0].bezier_points[-1]
    for point in (end.co, end.handle_left, end.handle_right):
        point.x += 1
    bpy.context.view_layer.update()
    preview.refresh_waiting()  # as Blender's timer does when the mouse rests
    assert last_place(rig) == pytest.approx((1, -3), abs=0.2)


def test_a_stroke_for_a_duplicate_leaves_the_originals_path_alone():
    rig = add(legs=2)
    path = api.draw_path(rig, [(0, -3, 0)])
    shape, twin = path.data, rig.copy()
    bpy.context.collection.objects.link(twin)
    assert api.draw_path(twin, [(2, -3, 0)]) == twin.footfall_path != path
    assert (rig.footfall_path, path.data) == (path, shape)
