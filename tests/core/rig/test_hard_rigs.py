"""Rigs as tools and hobbyists really make them: what is found in them, and how they stand."""

import json

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import NoLegsError
from footfall.core.math import X, axis_angle
from footfall.core.rig.anatomy.detect import find_anatomy
from footfall.core.rig.standing import felt_gravity, stand
from footfall.scene import files
from footfall.scene.rig.reading import prominence, read_skeleton
from support import hard_skeletons, measure, motion, poses, rigs, skeletons
from support.rigs import chain, mirrored
from support.skeletons import ARM, BARREL, FORE, HIND, LEG, NECK, ROOT, TORSO, varied

pytestmark = pytest.mark.usefixtures("scene")
VARIANTS = ({}, {"bare": True, "scale": 100}, {"scramble": True, "scale": 0.01}, {"scramble": True, "bare": True})


def labelled(path):
    return {entry["file"]: entry for entry in json.loads(path.read_text())} if path.exists() else {}


HARD_RIGS = labelled(rigs.SHARED / "hard_rigs" / "rigs.json")
CAPTURES = labelled(rigs.SHARED / "motion" / "clips.json")


def imported(bones):
    rig = rigs.build("Rig", bones)
    for bone in rig.data.bones:
        bone.use_deform = True
    return read_skeleton(rig)


def found_in(skeleton, variant):
    """The anatomy, and a function that gives bones their first names back."""
    changed = varied(skeleton, **variant)
    return find_anatomy(changed), lambda bones: [skeleton.names[changed.index[bone]] for bone in bones]


@pytest.mark.parametrize("design", hard_skeletons.LEGGED)
def test_legs_arms_and_forward(design):
    bones, legs = design()
    skeleton = imported(bones)
    arms = "upper_arm" if design in hard_skeletons.BIPEDS else "g0" if design is hard_skeletons.piston_mech else ""
    for variant in VARIANTS:
        anatomy, named = found_in(skeleton, variant)
        assert [named(leg.bones) for leg in anatomy.legs] == legs, variant
        assert anatomy.forward == (0, -1, 0), variant
        # Hair, capes, ears and props are left for springs.
        limbs = named(limb.bones[0] for limb in anatomy.arms + anatomy.wings)
        assert limbs == [f"{arms}.{side}" for side in "LR" if arms], variant


@pytest.mark.parametrize("design", hard_skeletons.LEGLESS)
def test_what_has_no_legs_is_refused(design):
    skeleton = imported(design()[0])
    for variant in VARIANTS[::2]:
        with pytest.raises(NoLegsError, match="Add Leg"):
            found_in(skeleton, variant)


def test_a_shark_is_refused():
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_shark_metarig_add()
    for variant in VARIANTS[::2]:
        with pytest.raises(NoLegsError):
            found_in(read_skeleton(bpy.context.object), variant)


@pytest.mark.parametrize("design", [skeletons.mixamo, skeletons.kangaroo, skeletons.elephant, skeletons.dragon])
@pytest.mark.parametrize("seed", range(3))
def test_a_curled_rig_in_mid_stride_stands_square(design, seed):
    bones, legs = design()
    skeleton = hard_skeletons.in_mid_stride(imported(bones), legs, np.random.default_rng(seed))
    for variant in VARIANTS:
        anatomy, named = found_in(skeleton, variant)
        assert [named(leg.bones) for leg in anatomy.legs] == legs, variant
        assert anatomy.forward == pytest.approx((0, -1, 0), abs=0.02), variant
        character = stand(varied(skeleton, **variant), anatomy)
        for left, right in zip(character.legs[::2], character.legs[1::2]):
            assert left.joints * (1, -1, 1) == pytest.approx(right.joints, abs=0.04 * left.length), variant
        assert abs(character.posture.heads[character.neck.bones[0], 1]) < 0.02 * character.leg_length


@pytest.mark.parametrize("settings", [{"motion": "jump"}, {"motion": "start"}, {"spine": 0}])
def test_a_curled_rig_plays_the_clip_that_was_measured(settings):
    bones, legs = skeletons.elephant()
    curled = hard_skeletons.in_mid_stride(imported(bones), legs, np.random.default_rng(0))
    ends = {name: (tuple(curled.heads[bone]), tuple(curled.tails[bone])) for name, bone in curled.index.items()}
    rig = rigs.build("Curled", [(name, parent, *ends[name], *radii) for name, parent, _, _, *radii in bones])
    assert poses.worst_miss(rig, api.bake(rig, **settings), [bone for leg in legs for bone in leg] + ["head"]) < 0.02


def test_a_name_never_vetoes_a_leg():
    for name in ("tail", "wing", "fin"):
        hind = [(f"{name}_{bone}", up if up == "hips" else f"{name}_{up}", *rest) for bone, up, *rest in HIND]
        assert len(find_anatomy(imported([*ROOT, *BARREL, *NECK, *mirrored([*FORE, *hind])])).legs) == 4


def test_pillar_legs_bend_as_a_quadrupeds_do():
    bones, legs = hard_skeletons.pillar_legs()
    rig = rigs.build("Beast", bones)
    api.bake(rig)
    elbow, knee = (np.diff(motion.pitches(rig, legs[place])) for place in (0, 2))
    assert elbow.min() > 0 > knee.max()


def test_a_quadruped_that_is_built_with_reverse_knees_keeps_them():
    hind = chain("a b c", "hips", [(0.1, 0.32, 0.55), (0.1, 0.48, 0.3), (0.1, 0.32, 0.04), (0.1, 0.24, 0.02)], 0.03)
    anatomy = find_anatomy(imported([*ROOT, *BARREL, *NECK, *mirrored([*FORE, *hind])]))
    assert [leg.knee for leg in anatomy.legs] == ["backward"] * 4


def person_in_boots(leg, turn):
    """A person with a flat box on each foot, which is then turned about the ankle as the leg is."""
    rig = rigs.build("Person", [*ROOT, *TORSO, *mirrored([*leg, *ARM])])
    skin, corners = rig.children[0], np.array(np.meshgrid((-0.06, 0.06), (-0.24, 0.08), (-0.1, -0.03))).reshape(3, -1).T
    first = len(skin.data.vertices)
    skin.data.vertices.add(16)
    for number, (side, mirror) in enumerate((("L", 1), ("R", -1))):
        own = range(first + 8 * number, first + 8 * number + 8)
        for vertex, point in zip(own, (corners @ turn.T + leg[2][2]) * (mirror, 1, 1)):
            skin.data.vertices[vertex].co = point
        skin.vertex_groups[f"foot.{side}"].add(list(own), 1, "REPLACE")
    return rig, first + np.flatnonzero(corners[:, 2] < -0.05)


@pytest.mark.parametrize(("axis", "degrees", "pivot"), [(X, 35, 2), (X, -20, 2), (np.array([0, -1.0, 0]), 30, 0)])
def test_tilted_soles_stand_flat(axis, degrees, pivot):
    turn, joints = axis_angle(axis, np.radians(degrees)), np.array([bone[2] for bone in LEG]) + (0, 0, 0.15)
    joints[pivot:] = (joints[pivot:] - joints[pivot]) @ turn.T + joints[pivot]
    rig, sole = person_in_boots(chain("thigh shin foot", "hips", list(map(tuple, joints)), 0.03), turn)
    api.bake(rig, motion="idle")
    bpy.context.scene.frame_set(1)
    assert np.ptp(measure.posed_points(rig.children)[sole, 2]) < 0.012


def test_a_flat_leg_with_a_paw_stands_on_it():
    bones = hard_skeletons.flat_quadruped()[0]
    rig = rigs.build("Pelt", [(name.replace("2.", "_paw."), *rest) for name, *rest in bones])
    api.bake(rig, motion="idle")
    wrist, knee = motion.heads(rig, ["fore_paw.L", "fore1.L"])[0, :, 2] - api.anatomy_of(rig).ground
    assert wrist == pytest.approx(0.03, abs=0.01)
    assert knee > 0.1


def test_pace_changes_smoothly_with_size():
    heights = np.geomspace(0.01, 1000, 400)
    periods = np.sqrt(heights / [felt_gravity(height) for height in heights])
    assert np.abs(np.diff(np.log(periods))).max() < 0.025


@pytest.mark.skipif(not HARD_RIGS, reason="../shared/hard_rigs is not here")
@pytest.mark.parametrize("name", HARD_RIGS)
def test_shared_hard_rigs(name):
    files.load(rigs.SHARED / "hard_rigs" / name)
    rig, label = max((o for o in bpy.context.scene.objects if o.type == "ARMATURE"), key=prominence), HARD_RIGS[name]
    if not label["legs"]:
        with pytest.raises(NoLegsError):
            api.detect(rig)
        return
    anatomy = api.detect(rig)
    assert anatomy.forward == (0, 1 if label["forward"] == "+Y" else -1, 0)
    for leg, true in zip(anatomy.legs, label["legs"], strict=True):
        assert (leg.side, list(leg.bones[: len(true["bones"])])) == (true["side"], true["bones"])
    result = api.bake(rig)
    assert max(result.quality.slide, result.quality.sink) <= 1
    assert not result.obstacles or name == "red_robot.blend"  # whose right forearm rests off its IK target


@pytest.mark.skipif(not CAPTURES, reason="../shared/motion is not here")
@pytest.mark.parametrize("name", CAPTURES)
def test_shared_captures(name):
    files.load(rigs.SHARED / "motion" / "clips" / name)
    anatomy = api.detect(bpy.data.objects[0])
    found = [[bone for bone in (leg.girdle, *leg.bones) if bone] for leg in anatomy.legs]
    assert sorted(found) == sorted(CAPTURES[name]["legs"].values())
    assert anatomy.forward == (0, -1, 0)
    assert [leg.knee for leg in anatomy.legs] == ["backward", "backward", "forward", "forward"][-len(found) :]
