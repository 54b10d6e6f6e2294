"""Skinned rigs built the way artists build them, and unlike the generated creature.

Each builder adds its armature to the open scene, facing -Y on Z = 0, and returns it selected and active.
`LEGS` holds each rig's true leg chains, front to back, left before right.
"""

import json
import math
from pathlib import Path

import bpy
import pytest
from mathutils import Vector

from footfall.scene import files

SHARED = Path(__file__).resolve().parents[3] / "shared"
_SIDES = 8


def _both(*chains):
    return [[f"{bone}.{side}" for bone in chain.split()] for chain in chains for side in "LR"]


LEGS = {
    "humanoid": _both("thigh shin foot toe"),
    "quadruped": _both("humerus radius cannon fore_paw", "femur tibia hock hind_paw"),
    "spider": _both(*(f"femur{n} patella{n} tarsus{n}" for n in range(1, 5))),
}


def chain(names, parent, joints, radii):
    """Bones as (name, parent, head, tail, head radius, tail radius). A radius of 0 means no skin."""
    names = names.split()
    radii = radii if isinstance(radii, list) else [radii] * len(joints)
    return list(zip(names, [parent, *names], joints, joints[1:], radii, radii[1:]))


def mirrored(bones):
    """The bones as .L, and their mirror images as .R."""
    own = {bone[0] for bone in bones}
    return [
        (f"{name}.{side}", f"{parent}.{side}" if parent in own else parent, (x * h[0], *h[1:]), (x * t[0], *t[1:]), *r)
        for side, x in (("L", 1), ("R", -1))
        for name, parent, h, t, *r in bones
    ]


def build(name, bones):
    """An armature with a tube round each bone. Tubes share weight at joints, and are cut flat at the floor."""
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.object.select_all(action="DESELECT")
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    rig.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, parent, head, tail, radius, _ in bones:
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.use_deform = head, tail, radius > 0
        if parent:
            bone.parent = rig.data.edit_bones[parent]
            bone.use_connect = (bone.parent.tail - bone.head).length < 1e-6
    bpy.ops.object.mode_set(mode="OBJECT")
    _add_skin(rig, [bone for bone in bones if bone[4] > 0])
    bpy.context.view_layer.update()
    return rig


def _add_skin(rig, bones):
    points, faces, weights = [], [], []
    for name, parent, head, tail, head_radius, tail_radius in bones:
        head, tail = Vector(head), Vector(tail)
        turn, first = (tail - head).to_track_quat("Z", "Y"), len(points)
        for share in (0, 0.5, 1):
            radius = head_radius + share * (tail_radius - head_radius)
            for side in range(_SIDES):
                angle = math.tau * side / _SIDES
                point = head.lerp(tail, share) + turn @ Vector((math.cos(angle), math.sin(angle), 0)) * radius
                blends = share == 0 and rig.data.bones[name].use_connect and point.z > 0.1
                weights.append({name: 0.6, parent: 0.4} if blends else {name: 1.0})
                points.append((point.x, point.y, max(point.z, 0)))
        rings = [[first + ring * _SIDES + side for side in range(_SIDES)] for ring in range(3)]
        faces += [rings[0][::-1], rings[2]]
        faces += [(a[k - 1], a[k], b[k], b[k - 1]) for a, b in (rings[:2], rings[1:]) for k in range(_SIDES)]
    mesh = bpy.data.meshes.new(f"{rig.name} skin")
    mesh.from_pydata(points, [], faces)
    skin = bpy.data.objects.new(mesh.name, mesh)
    bpy.context.scene.collection.objects.link(skin)
    skin.parent = rig
    skin.modifiers.new("Armature", "ARMATURE").object = rig
    for vertex, shares in enumerate(weights):
        for bone, weight in shares.items():
            (skin.vertex_groups.get(bone) or skin.vertex_groups.new(name=bone)).add([vertex], weight, "REPLACE")


def widen_unconnected(rig):
    """Disconnect every bone, and scale the armature by 1.3 from side to side."""
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.use_connect = False
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.scale.x = 1.3
    bpy.context.view_layer.update()


def _root():
    return chain("root", None, [(0, 0, 0), (0, 0.3, 0)], 0)


def _add_heels(rig):
    """Stretch the back of each foot's tube into a heel on the floor."""
    skin = rig.children[0]
    for side in "LR":
        foot = skin.vertex_groups[f"foot.{side}"].index
        ring = [v for v in skin.data.vertices if any(g.group == foot and g.weight > 0.5 for g in v.groups)][:_SIDES]
        for vertex in sorted(ring, key=lambda v: v.co.z)[:3]:
            vertex.co.y, vertex.co.z = 0.06, 0
    skin.data.update()
    bpy.context.view_layer.update()


# fmt: off
def humanoid(name="Humanoid", more=()):
    """1.75 tall, in a T-pose, with dead-straight legs in a wide stance, heels and toes."""
    rig = build(name, [
        *_root(),
        *chain("hips spine chest neck head", "root",
               [(0, 0, z) for z in (0.95, 1.08, 1.25, 1.48, 1.56, 1.75)], [0.13, 0.115, 0.135, 0.09, 0.07, 0.09]),
        *mirrored(chain("thigh shin foot toe", "hips",
                        [(0.09, 0, 0.92), (0.14, 0, 0.5), (0.19, 0, 0.08), (0.19, -0.13, 0.025), (0.19, -0.2, 0.02)],
                        [0.075, 0.055, 0.04, 0.042, 0.035])),
        *mirrored(chain("clavicle upper_arm forearm hand", "chest",
                        [(x, 0, 1.43) for x in (0.03, 0.19, 0.47, 0.72, 0.88)], [0.05, 0.05, 0.04, 0.03, 0.025])),
        *more,
    ])
    _add_heels(rig)
    return rig


def booted(name="Booted"):
    """A toy 1.4 tall, whose legs are one bone each and end in a broad sole."""
    return build(name, [
        *_root(),
        *chain("hips head", "root", [(0, 0, 0.6), (0, 0, 1.05), (0, -0.03, 1.4)], 0.3),
        *mirrored(chain("leg", "hips", [(0.2, 0, 0.6), (0.2, 0, 0)], [0.12, 0.18])),
    ])


def quadruped(name="Quadruped"):
    """A dog 0.6 tall that stands on its toes, with shoulder blades, a neck and a tail."""
    return build(name, [
        *_root(),
        *chain("hips loin ribs withers neck head", "root",
               [(0, 0.33, 0.57), (0, 0.17, 0.58), (0, 0, 0.56), (0, -0.17, 0.56), (0, -0.32, 0.58), (0, -0.46, 0.72),
                (0, -0.68, 0.68)], [0.085, 0.075, 0.1, 0.115, 0.085, 0.065, 0.03]),
        *chain("tail1 tail2 tail3 tail4", "hips",
               [(0, 0.38 + 0.1 * n, 0.59 - 0.035 * n) for n in range(5)], [0.03, 0.028, 0.024, 0.018, 0.01]),
        *mirrored(chain("scapula humerus radius cannon fore_paw", "withers",
                        [(0.06, -0.23, 0.63), (0.09, -0.31, 0.49), (0.09, -0.23, 0.33), (0.09, -0.25, 0.11),
                         (0.09, -0.265, 0.025), (0.09, -0.325, 0.02)], [0.04, 0.045, 0.032, 0.022, 0.028, 0.026])),
        *mirrored(chain("femur tibia hock hind_paw", "hips",
                        [(0.08, 0.32, 0.54), (0.09, 0.23, 0.35), (0.09, 0.39, 0.17), (0.09, 0.365, 0.025),
                         (0.09, 0.305, 0.02)], [0.065, 0.04, 0.022, 0.028, 0.026])),
    ])


def spider(name="Spider"):
    """Eight pointed legs of three bones with high knees, a head and an abdomen."""
    legs = []
    for number, degrees in enumerate((-55, -20, 18, 52), 1):
        across, along = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        outline = ((0.11, 0.2), (0.3, 0.38), (0.52, 0.24), (0.62, 0))
        legs += chain(f"femur{number} patella{number} tarsus{number}", "thorax",
                      [(out * across, out * along, z) for out, z in outline], [0.025, 0.022, 0.016, 0.003])
    return build(name, [
        *_root(),
        *chain("thorax head", "root", [(0, 0.1, 0.2), (0, -0.11, 0.2), (0, -0.22, 0.21)], [0.09, 0.085, 0.045]),
        *chain("abdomen", "thorax", [(0, 0.12, 0.23), (0, 0.42, 0.28)], [0.08, 0.12]),
        *mirrored(legs),
    ])
# fmt: on


def shared_labels():
    """The shared rigs' model-labelled entries by file name; empty when the folder is absent."""
    labels = SHARED / "rigs" / "rigs.json"
    return {entry["file"]: entry for entry in json.loads(labels.read_text())} if labels.exists() else {}


def shared_path(name):
    """Skips the test when the shared rigs are absent."""
    if name not in shared_labels():
        pytest.skip(f"../shared/rigs/{name} is not here")
    return SHARED / "rigs" / name


def shared_legs(name):
    shared_path(name)
    return [leg["bones"] for leg in shared_labels()[name]["legs"]]


def load_shared(name):
    """Replace the open file with a shared rig, and return the armature that has its legs and its skin."""
    files.load(shared_path(name))
    hip = shared_legs(name)[0][0]
    objects = bpy.context.scene.objects
    rigs = [rig for rig in objects if rig.type == "ARMATURE" and hip in rig.data.bones]
    return max(rigs, key=lambda rig: sum(each.find_armature() == rig or each.parent == rig for each in objects))
