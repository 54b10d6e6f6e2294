"""Detection finds the true legs and forward, whatever the rig's names, size and heading."""

import math

import bpy
import numpy as np
import pytest

from footfall import api
from footfall.core.errors import FootfallError
from footfall.core.math import Z, axis_angle
from footfall.core.rig.anatomy.detect import NoLegsError, find_anatomy
from footfall.core.rig.anatomy.validity import checked
from footfall.core.rig.skeleton import Skeleton, Skin
from footfall.jobs.rig.creatures import add_creature
from footfall.scene.rig.reading import read_skeleton
from support import rigs, skeletons
from support.skeletons import varied

VARIANTS = (
    {},
    {"bare": True, "degrees": 180, "scale": 100},
    {"scramble": True, "degrees": 143, "scale": 0.01},
    {"scramble": True, "bare": True, "degrees": -61},
)
DIRECTIONS = {"-Y": (0, -1, 0), "+Y": (0, 1, 0), "+X": (1, 0, 0)}


def detect_varied(skeleton, variant):
    """The anatomy, its legs under their first names, and its forward before the turn."""
    changed = varied(skeleton, **variant)
    anatomy = find_anatomy(changed)
    checked(changed, anatomy)
    legs = [[skeleton.names[changed.index[bone]] for bone in leg.bones] for leg in anatomy.legs]
    return anatomy, legs, axis_angle(Z, -math.radians(variant.get("degrees", 0))) @ anatomy.forward


def built(design):
    bones, legs = design
    rig = rigs.build("Rig", bones)
    for bone in rig.data.bones:  # as after an import
        bone.use_deform = True
    return rig, legs


@pytest.mark.parametrize("design", skeletons.BILATERAL)
def test_awkward_skeletons(scene, design):
    rig, true_legs = built(design())
    for variant in VARIANTS:
        anatomy, legs, forward = detect_varied(read_skeleton(rig), variant)
        assert legs == true_legs, variant
        assert forward @ (0, -1, 0) > 0.9999, variant
        assert [leg.side for leg in anatomy.legs] == [leg[0][-1] for leg in true_legs], variant


@pytest.mark.parametrize(("count", "first"), [(3, 90), (3, 0), (4, 0), (4, 45), (5, 90), (6, 0), (7, 20), (16, 0)])
def test_radial_bodies(scene, count, first):
    rig, true_legs = built(skeletons.radial(count, first))
    for variant in VARIANTS:
        anatomy, legs, _ = detect_varied(read_skeleton(rig), variant)
        assert sorted(legs) == sorted(true_legs), variant
        sides = [leg.side for leg in anatomy.legs]
        assert sides.count("L") == sides.count("R") >= (count - 2) / 2


def test_a_guessed_forward_is_told(scene):
    anatomy = api.detect(built(skeletons.radial(4, 45))[0])
    assert anatomy.forward == (0, -1, 0)
    assert "no clear front" in anatomy.notes[0]


@pytest.mark.parametrize("design", skeletons.LEGLESS)
def test_no_legs_gives_one_message(scene, design):
    rig, _ = built(design())
    for variant in VARIANTS:
        with pytest.raises(NoLegsError, match=r"No legs found.*Add Leg"):
            detect_varied(read_skeleton(rig), variant)


@pytest.mark.parametrize("scramble", [False, True])
@pytest.mark.parametrize(
    ("design", "body", "spine", "neck", "arm", "wing", "tail"),
    [
        (skeletons.unreal, "hips", "spine chest", "neck", "upper_arm forearm hand", "", ""),
        (skeletons.swordsman, "hips", "spine chest", "neck", "upper_arm forearm hand", "", ""),
        (skeletons.long_skirt, "hips", "spine chest", "neck", "upper_arm forearm hand", "", ""),
        (skeletons.kangaroo, "hips", "spine chest", "neck", "upper_arm forearm hand", "", "t0 t1 t2 t3"),
        (skeletons.centaur, "hips", "loin withers waist chest", "neck", "upper_arm forearm hand", "", ""),
        (skeletons.dragon, "hips", "loin withers", "neck", "", "w0 w1 w2", "t0 t1 t2 t3"),
        (skeletons.elephant, "hips", "loin withers", "neck", "", "", "t0 t1 t2 t3"),
    ],
)
def test_the_rest_of_the_body(scene, scramble, design, body, spine, neck, arm, wing, tail):
    skeleton = read_skeleton(built(design())[0])
    changed = varied(skeleton, scramble=scramble, degrees=30)
    anatomy = find_anatomy(changed)

    def named(bones):
        return " ".join(skeleton.names[changed.index[bone]].split(".")[0] for bone in bones)

    assert named([anatomy.root, anatomy.body]) == f"root {body}"
    if design is not skeletons.elephant or not scramble:  # nothing but a name tells its trunk from a neck
        assert (named(anatomy.spine), named(anatomy.neck), named([anatomy.head])) == (spine, neck, "head")
    assert [named(limb.bones[:3]) for limb in anatomy.arms] == [arm] * 2 * bool(arm)
    assert [named(limb.bones) for limb in anatomy.wings] == [wing] * 2 * bool(wing)
    assert [named(chain) for chain in anatomy.tails] == [tail] * bool(tail)
    assert anatomy.ground == pytest.approx(1, abs=1e-6)


def test_a_shoulder_blade_is_a_girdle(scene):
    anatomy = api.detect(rigs.quadruped())
    assert [list(leg.bones) for leg in anatomy.legs] == rigs.LEGS["quadruped"]
    assert [(leg.name, leg.girdle) for leg in anatomy.legs] == [
        ("L1", "scapula.L"), ("R1", "scapula.R"), ("L2", None), ("R2", None),
    ]  # fmt: skip


def test_detached_feet_join_their_legs(scene):
    bones, true_legs = skeletons.kangaroo()
    bones = [(name, "root" if name.startswith("foot") else parent, *rest) for name, parent, *rest in bones]
    rig, _ = built((bones, true_legs))
    for variant in VARIANTS:
        assert detect_varied(read_skeleton(rig), variant)[1] == true_legs, variant


def test_a_mesh_on_the_head_alone_does_not_hide_the_legs(scene):
    rig = rigs.humanoid()
    skin = rig.children[0]
    for group in [group for group in skin.vertex_groups if group.name != "head"]:
        skin.vertex_groups.remove(group)
    anatomy = api.detect(rig)
    assert [list(leg.bones) for leg in anatomy.legs] == rigs.LEGS["humanoid"]
    assert "No mesh is weighted to the legs" in anatomy.notes[0]


@pytest.mark.parametrize(
    ("legs", "bones", "build"),
    [
        (1, 3, "upright"), (1, 1, "sprawling"), (2, 1, "upright"), (2, 4, "piston"), (3, 8, "upright"),
        (3, 3, "sprawling"), (4, 2, "upright"), (5, 5, "sprawling"), (6, 3, "piston"), (30, 8, "sprawling"),
        (100, 2, "sprawling"),
    ],
)  # fmt: skip
def test_generated_creatures(scene, legs, bones, build):
    anatomy = api.detect(add_creature(legs, bones=bones, build=build, arms=True, tail=True))
    assert [len(leg.bones) for leg in anatomy.legs] == [bones] * legs
    assert [leg.side for leg in anatomy.legs] == ["L", "R"] * (legs // 2) + ["C"] * (legs % 2)
    assert (anatomy.forward, len(anatomy.arms), len(anatomy.tails), anatomy.head) == ((0, -1, 0), 2, 1, "head")


def test_motion_capture_skeleton(scene, tmp_path):
    """Y up, centimetres, hips at the origin, and hip joints of no length."""

    def joints(*rows, channels="CHANNELS 3 Zrotation Xrotation Yrotation"):
        text = "".join(f"JOINT {name}\n{{\nOFFSET {offset}\n{channels}\n" for name, offset in rows[:-1])
        return f"{text}End Site\n{{\nOFFSET {rows[-1]}\n}}\n" + "}\n" * (len(rows) - 1)

    legs = "".join(
        joints((f"{s}a", "0 0 0"), (f"{s}b", f"{9 * x} -9 3"), (f"{s}c", f"{14 * x} -40 0"),
               (f"{s}d", f"{14 * x} -40 0"), (f"{s}e", f"{x} -3 12"), "0 0 6")
        for s, x in (("p", 1), ("q", -1))
    )  # fmt: skip
    body = legs + joints(("u", "0 10 0"), ("v", "0 20 0"), ("w", "0 25 0"), "0 15 0")
    path = tmp_path / "take.bvh"
    path.write_text(
        f"HIERARCHY\nROOT top\n{{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n{body}}}\n"
        f"MOTION\nFrames: 1\nFrame Time: 0.033\n{'0 ' * 42}\n"
    )
    bpy.ops.import_anim.bvh(filepath=str(path))
    anatomy = api.detect(bpy.context.object)
    assert [(leg.side, leg.girdle, leg.bones) for leg in anatomy.legs] == [
        ("L", "pa", ("pb", "pc", "pd", "pe")), ("R", "qa", ("qb", "qc", "qd", "qe")),
    ]  # fmt: skip
    assert (anatomy.forward, anatomy.body, anatomy.ground) == ((0, -1, 0), "top", pytest.approx(-92))


@pytest.mark.parametrize(
    ("kind", "hips", "head", "limbs"),
    [
        ("human", "thigh", "spine.006", (2, 0, 0)),
        ("basic_human", "thigh", "spine.006", (2, 0, 0)),
        ("basic_quadruped", "front_thigh thigh", "spine.011", (0, 0, 1)),
        ("wolf", "front_thigh thigh", "spine.011", (0, 0, 1)),
        ("cat", "upper_arm thigh", "spine.006", (0, 0, 1)),
        ("horse", "upper_arm thigh", "head", (0, 0, 1)),
        ("bird", "thigh", "head", (0, 2, 1)),
    ],
)
def test_rigify(scene, kind, hips, head, limbs):
    bpy.ops.preferences.addon_enable(module="rigify")
    getattr(bpy.ops.object, f"armature_{kind}_metarig_add")()
    found = {"": api.detect(bpy.context.object)}
    if kind == "basic_quadruped":  # generating is slow; this one has twist segments and a tail built from its tip
        bpy.ops.pose.rigify_generate()
        found["DEF-"] = generated = api.detect(bpy.context.object)
        assert generated.legs[2].bones[:3] == ("DEF-thigh.L", "DEF-thigh.L.001", "DEF-shin.L")
        assert (generated.root, generated.tails[0][0]) == ("root", "DEF-spine.003")
    for prefix, anatomy in found.items():
        assert [leg.bones[0] for leg in anatomy.legs] == [f"{prefix}{hip}.{s}" for hip in hips.split() for s in "LR"]
        assert all("toe" in leg.bones[-1] or "hoof" in leg.bones[-1] for leg in anatomy.legs)
        assert (anatomy.forward, anatomy.head, anatomy.notes) == ((0, -1, 0), prefix + head, ())
        assert (len(anatomy.arms), len(anatomy.wings), len(anatomy.tails)) == limbs


@pytest.mark.parametrize("name", rigs.shared_labels() or ["fox.glb"])
def test_shared_rigs(name):
    skeleton, label = read_skeleton(rigs.load_shared(name)), rigs.shared_labels()[name]
    for variant in VARIANTS[:3]:
        anatomy, legs, forward = detect_varied(skeleton, variant)
        if name == "spiderbot.gltf" and variant.get("scramble"):  # only its names say where its front is
            assert sorted(legs) == sorted(leg["bones"] for leg in label["legs"])
            continue
        assert forward @ DIRECTIONS[label["forward"]] > 0.9999, variant
        assert [leg.side for leg in anatomy.legs] == [leg["side"] for leg in label["legs"]], variant
        for bones, true in zip(legs, label["legs"], strict=True):
            if variant.get("bare"):  # only weights tell an end marker from a last bone
                assert [bone for bone in bones if bone not in true["girdle"]][:3] == true["bones"][:3]
            else:
                assert bones in (true["bones"], true["girdle"] + true["bones"]), variant


def test_random_skeletons_give_a_valid_anatomy_or_our_error():
    random, found = np.random.default_rng(7), 0
    for _ in range(300):
        count = int(random.integers(1, 30))
        parents = np.array([bone - 1 if random.random() < 0.7 else random.integers(-1, bone) for bone in range(count)])
        steps = random.normal(size=(count, 3)).round(random.integers(0, 3)) * (random.random(3) < 0.9)
        heads = np.zeros((count, 3))
        for bone, parent in enumerate(parents):
            heads[bone] = heads[parent] + steps[parent] if parent >= 0 else steps[bone - 1]
        owners = random.integers(0, count, (random.choice([0, 5, 200]), 1))
        skin = Skin(heads[owners[:, 0]] + random.normal(size=(len(owners), 3)) * 0.2, owners, np.ones(owners.shape))
        skeleton = Skeleton(
            tuple(f"b{bone}" for bone in range(count)), parents, heads, heads + steps + 1e-3,
            np.tile(np.eye(3), (count, 1, 1)), random.random(count) < 0.9, np.zeros((count, 3, 2)), skin,
        )  # fmt: skip
        try:
            with np.errstate(all="raise", under="ignore"):
                anatomy = find_anatomy(skeleton)
        except FootfallError:
            continue
        found += 1
        assert checked(skeleton, anatomy).legs == anatomy.legs
    assert found > 50


def test_an_exported_control_rig_keeps_its_trunk_rigid_only_if_its_pieces_are_connected(scene):
    """The skin follows one spine and the limbs another. Connected bones cannot be keyed to follow a new parent."""
    bare_spine = [(*bone[:4], 0, 0) for bone in skeletons.TORSO]
    skinned_spine = [(f"skin_{n}", p if p == "root" else f"skin_{p}", *rest) for n, p, *rest in skeletons.TORSO]
    limbs = rigs.mirrored([*skeletons.LEG, *skeletons.ARM])
    rig = rigs.build("Rig", [*skeletons.ROOT, *bare_spine, *skinned_spine, *limbs])
    assert api.detect(rig).spine == ("skin_spine", "skin_chest")
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["skin_hips"].parent.tail = rig.data.edit_bones["skin_hips"].head
    rig.data.edit_bones["skin_hips"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")
    anatomy = api.detect(rig)
    assert [list(leg.bones) for leg in anatomy.legs] == skeletons.HUMAN_LEGS
    assert (anatomy.body, anatomy.spine, anatomy.head, len(anatomy.arms)) == ("root", (), None, 2)
    assert "kept rigid" in anatomy.notes[0]
