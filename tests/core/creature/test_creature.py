import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import SettingError
from footfall.scene.generated.render import posed_points

pytestmark = pytest.mark.usefixtures("scene")


def leg_bones(rig):
    """Per leg, its bones, read from the hierarchy and not by Footfall's detection."""
    hips = [bone for bone in rig.data.bones if bone.name.startswith(("thigh", "leg", "sleeve"))]
    return [[hip.name, *(bone.name for bone in hip.children_recursive)] for hip in hips]


@pytest.mark.parametrize("build", ["upright", "sprawling", "piston"])
@pytest.mark.parametrize("legs", [1, 2, 3, 4, 7, 12])
def test_it_stands_on_every_foot_and_its_legs_are_found(legs, build):
    rig = api.add_creature(legs, build=build)
    skin = rig.children[0]
    heights = posed_points([skin])[:, 2]
    assert heights.min() == pytest.approx(0, abs=1e-4)
    grounded = {skin.vertex_groups[skin.data.vertices[i].groups[0].group].name for i in np.flatnonzero(heights < 1e-4)}
    chains = leg_bones(rig)
    assert len(chains) == legs
    assert all(chain[-1] in grounded for chain in chains)
    anatomy = api.detect(rig)
    assert sorted(list(leg.bones) for leg in anatomy.legs) == sorted(chains)
    assert anatomy.forward == pytest.approx((0, -1, 0), abs=1e-3)
    assert anatomy.root == "root"


@pytest.mark.parametrize("legs", [2, 4, 6])
@pytest.mark.parametrize("bones", range(1, 9))
def test_bones_per_leg(legs, bones):
    rig = api.add_creature(legs, bones=bones)
    assert [len(chain) for chain in leg_bones(rig)] == [bones] * legs
    assert [len(leg.bones) for leg in api.detect(rig).legs] == [bones] * legs


def test_a_hundred_legs():
    assert len(api.detect(api.add_creature(100)).legs) == 100


def test_every_vertex_is_skinned_and_every_face_points_out():
    skin = api.add_creature(4, arms=True).children[0]
    assert all([share.weight for share in vertex.groups] == [1] for vertex in skin.data.vertices)
    volumes = np.zeros(len(skin.data.materials))
    for face in skin.data.polygons:
        volumes[face.material_index] += face.area * face.normal.dot(face.center)
    assert (volumes > 0).all()


@pytest.mark.parametrize("legs", [2, 4, 8])
def test_options_change_the_shape(legs):
    def knee_and_foot(**options):
        rig = api.add_creature(legs, **options)
        _, shin, *_, last = leg_bones(rig)[0]
        return rig.data.bones[shin].head_local.z, abs(rig.data.bones[last].tail_local.x)

    knee, foot = knee_and_foot()
    assert knee_and_foot(knee_height=1.3) == pytest.approx((1.3 * knee, foot), abs=1e-5)
    assert knee_and_foot(size=10) == pytest.approx((10 * knee, 10 * foot), abs=1e-4)
    assert knee_and_foot(leg_spread=1.5)[1] > 1.25 * foot
    for wanted in (True, False):
        anatomy = api.detect(api.add_creature(legs, arms=wanted, tail=wanted))
        assert (len(anatomy.legs), len(anatomy.arms), len(anatomy.tails)) == (legs, 2 * wanted, wanted)


def test_a_piston_leg_is_built_to_slide():
    rig = api.add_creature(4, build="piston")
    for chain in leg_bones(rig):
        sleeve, rod, shin = (rig.pose.bones[name] for name in chain)
        assert (sleeve.y_axis - rod.y_axis).length < 1e-5
        assert (rod.bone.use_connect, rod.lock_ik_x, rod.lock_ik_y, rod.lock_ik_z) == (False, True, True, True)
        assert shin.y_axis[:] == pytest.approx((0, 0, -1), abs=1e-5)


def test_it_can_be_added_while_another_is_being_edited():
    first = api.add_creature(2)
    bpy.ops.object.mode_set(mode="EDIT")
    second = api.add_creature(6)
    assert (bpy.context.object, bpy.context.selected_objects) == (second, [second])
    assert (len(leg_bones(first)), len(leg_bones(second))) == (2, 6)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"legs": 0}, "legs"),
        ({"legs": 101}, "legs"),
        ({"bones": 9}, "bones"),
        ({"build": "piston", "bones": 2}, "bones"),
    ],
)
def test_impossible_options_are_named_and_add_nothing(options, named):
    with pytest.raises(SettingError, match=f"'{named}'"):
        api.add_creature(**options)
    assert not bpy.data.objects
