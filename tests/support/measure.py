"""Scores what the rig is playing from its evaluated, skinned mesh, without Footfall's own report."""

from dataclasses import dataclass
from itertools import combinations
from operator import attrgetter

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from footfall.scene.generated.render import posed_points

_TOUCHING = 0.01  # leg lengths above the ground
_NEAR_SOLE = 0.2  # leg lengths above a foot's lowest vertex that can stand on terrain
_LEG_ROOM = 0.02  # leg lengths that the bones of two legs need between them
_PASSING_RATE = 120  # samples a second at which legs are compared, since quick ones cross between frames
_POINTS_ON_A_BONE = 25  # at which its distance from another is measured
# Where the manual says that users are warned. They are not imported, so that a looser product fails here.
LIMITS = {"slide": 1.5, "sink": 1.5, "tear": 2, "under": 3, "crossing": 0}
_FLIP_LIMITS = {7.5: 150, 15: 110, 30: 70, 60: 44, 120: 27, 1000: 10}  # degrees, by samples a second


@dataclass(frozen=True)
class Score:
    """Slide, sink, tear, seam, lift, under and crossing are worst cases, in percent of leg length."""

    slide: float  # ground covered by a foot's stillest touching vertex during one contact
    sink: float  # how far a leg's skin goes into the ground
    tear: float  # how far a joint leaves the place that its parent holds for it
    seam: float  # first pose against last, travel removed
    lift: float  # the highest point of the lowest-stepping foot
    under: float  # how far any other skin does
    crossing: float  # how much more room the bones of two legs need to pass each other
    flip: float  # the most degrees that a leg's bone turns from one sample to the next
    down: tuple[float, ...]  # per leg, the share of the clip that it touches
    touching: np.ndarray  # (legs, samples) bool
    velocity: np.ndarray  # (3,) world units a second; for a clip in place, what it implies
    seconds: float
    rate: float  # samples a second
    leg_length: float

    @property
    def stride(self):
        """Travel in one clip, in leg lengths."""
        return float(np.linalg.norm(self.velocity)) * self.seconds / self.leg_length


def score(rig, legs, *, ground=None, floor=None, speed=None, between=1):
    """Score the rig's active action.

    `legs` lists each leg's bone names from hip to toe. The ground is the mesh object `ground`, or else level at
    height `floor`, by default where the feet mostly rest. `speed` fixes how fast the floor runs under a clip in place.
    """
    scene = bpy.context.scene
    first, last = rig.animation_data.action.frame_range
    frames = np.linspace(first, last, round(last - first) * between + 1)
    seconds = (last - first) * scene.render.fps_base / scene.render.fps
    skins = _skins(rig)
    members = _vertices_of(rig, skins, legs)
    rig.data.pose_position = "REST"
    rest_clouds, rest_joints, _ = _sample(rig, skins, legs, members, frames[:1])
    rig.data.pose_position = "POSE"
    clouds, joints, body = _sample(rig, skins, legs, members, frames)
    size = float(np.mean([_leg_length(cloud[0], chain[0]) for cloud, chain in zip(rest_clouds, rest_joints)]))

    if ground:
        tree = _tree(ground)
        heights = [_heights_above(tree, cloud, _near_sole(cloud, size)) for cloud in clouds]
        top = posed_points([ground])[:, 2].max()
        shins = [cloud[~_near_sole(cloud, size)] for cloud in clouds]
        sink, under = (
            -_heights_above(tree, points, points[..., 2] < top).min(initial=0) for points in (np.vstack(shins), body)
        )
    else:
        if floor is None:
            floor = np.median([np.quantile(cloud[..., 2].min(1), 0.15) for cloud in clouds])
        heights = [cloud[..., 2] - floor for cloud in clouds]
        sink, under = 0.0, (floor - body[..., 2]).max(initial=0)
    touches = [height <= _TOUCHING * size for height in heights]
    lowest = np.array([height.min(1) for height in heights])

    shifts = np.concatenate([chain[-1, :, :3, 3] - chain[0, :, :3, 3] for chain in joints])
    travel = shifts.mean(0)
    seam = np.linalg.norm(shifts - travel, axis=1).max()
    intervals = len(frames) - 1
    belt = np.zeros(3)
    if not ground and np.linalg.norm(travel) < 0.05 * size:
        belt = _belt(clouds, touches, None if speed is None else speed * seconds / intervals)
    loops = not ground and seam < 0.01 * size
    worst = {
        "slide": max(_slide(cloud, touch, belt, loops) for cloud, touch in zip(clouds, touches)),
        "sink": max(sink, -lowest.min()),
        "tear": max(_tear(chain, rest[0]) for chain, rest in zip(joints, rest_joints)),
        "seam": seam,
        "lift": lowest.max(1).min(),
        "under": under,
        "crossing": _crossing(joints, rest_joints, _LEG_ROOM * size, intervals / seconds),
    }
    touching = lowest <= _TOUCHING * size
    return Score(
        **{name: 100 * float(value) / size for name, value in worst.items()},
        flip=max(map(_flip, joints)),
        down=tuple(touching[:, :-1].mean(1).tolist()),
        touching=touching,
        velocity=(travel - belt * intervals) / seconds,
        seconds=seconds,
        rate=intervals / seconds,
        leg_length=size,
    )


def assert_good_walk(result, forward=(0, -1, 0), slip=1.0):
    """The standard that every default walk meets. `slip` bounds slide and sink."""
    assert_sound(result, slip, tear=0.5)
    assert result.seam <= 0.01
    assert result.lift >= 4
    assert min(result.down) >= 0.45
    assert max(result.down) <= 0.9
    assert result.velocity @ forward * result.seconds >= 0.5 * result.leg_length


def assert_sound(result, slip=LIMITS["slide"], **limits):
    """Nothing looks broken. `slip` bounds slide and sink."""
    seen = faults_seen(result, slide=slip, sink=slip, **limits)
    assert not seen, f"The clip shows {seen}"


def faults_seen(result, **limits):
    """The figures that are past the point where users are warned, or past the limits given."""
    limits = {**LIMITS, "flip": np.interp(result.rate, list(_FLIP_LIMITS), list(_FLIP_LIMITS.values())), **limits}
    return {name: round(getattr(result, name), 2) for name, limit in limits.items() if getattr(result, name) > limit}


def _skins(rig):
    """The rig's meshes, with only their armature modifiers on, so that vertices keep their numbers."""
    meshes = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    skins = [mesh for mesh in meshes if mesh.find_armature() == rig or (mesh.parent == rig and mesh.parent_bone)]
    for skin in skins:
        skin.hide_viewport = False
        for modifier in skin.modifiers:
            modifier.show_viewport = modifier.type == "ARMATURE"
    return skins


def _vertices_of(rig, skins, legs):
    """For each leg, a mask over all the skins' vertices: those that mostly follow it or what hangs from it."""
    followed = []
    for skin in skins:
        names = [group.name for group in skin.vertex_groups]
        for vertex in skin.data.vertices:
            strongest = max(vertex.groups, key=attrgetter("weight"), default=None)
            followed.append(names[strongest.group] if strongest else skin.parent_bone)
    families = (
        {*leg, *(child.name for name in leg for child in rig.data.bones[name].children_recursive)} for leg in legs
    )
    return [np.array([name in bones for name in followed], bool) for bones in families]


def bone_matrices(rig):
    """The world matrices (bones, 4, 4) of all the rig's bones on the current frame."""
    columns = np.empty(16 * len(rig.pose.bones), np.float32)
    rig.pose.bones.foreach_get("matrix", columns)
    return np.array(rig.matrix_world, float) @ columns.reshape(-1, 4, 4).swapaxes(1, 2)


def _sample(rig, skins, legs, members, frames):
    """Per leg its vertices (frames, vertices, 3) and its bones (frames, bones, 4, 4), and then all other vertices."""
    clouds, joints, body = [[] for _ in legs], [[] for _ in legs], []
    off_legs, numbers = ~np.any(members, axis=0), [[rig.pose.bones.find(name) for name in leg] for leg in legs]
    assert min(map(min, numbers)) >= 0, f"The rig lacks a bone of {legs}"
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        points, matrices = posed_points(skins) if skins else np.zeros((0, 3)), bone_matrices(rig)
        body.append(points[off_legs])
        for leg, own, mask, cloud, chain in zip(legs, numbers, members, clouds, joints):
            chain.append(matrices[own])
            cloud.append(
                points[mask] if mask.any() else [(rig.matrix_world @ rig.pose.bones[name].tail)[:] for name in leg]
            )
    return [np.array(cloud) for cloud in clouds], [np.array(chain) for chain in joints], np.array(body)


def _leg_length(cloud, chain):
    heads = chain[:, :3, 3]
    farthest = cloud[np.linalg.norm(cloud - heads[0], axis=1).argmax()]
    return sum(np.linalg.norm(end - start) for start, end in zip(heads, [*heads[1:], farthest]))


def _tree(ground):
    mesh = ground.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return BVHTree.FromPolygons(posed_points([ground]).tolist(), [face.vertices[:] for face in mesh.polygons])


def _near_sole(cloud, size):
    return cloud[..., 2] <= cloud[..., 2].min(1, keepdims=True) + _NEAR_SOLE * size


def _heights_above(tree, cloud, low):
    """Each point's distance from the surface, negative behind it, and infinite outside the mask `low`."""
    heights = np.full(low.shape, np.inf)
    if not low.any():
        return heights
    found = ((*hit[0][:], *hit[1][:]) for hit in map(tree.find_nearest, zip(*cloud[low].T.tolist())))
    spots, normals = np.split(np.fromiter(found, (float, 6)), 2, axis=1)
    offsets = cloud[low] - spots
    distances = np.linalg.norm(offsets, axis=1)
    before_face = np.einsum("ij,ij->i", offsets, normals)
    inside = before_face < 0
    # Over a stair's edge the nearest face may be the riser, seen edge on. A ray settles which side that is.
    points = cloud[low]
    for index in np.flatnonzero(inside & (-before_face < 0.5 * distances)):
        normal = tree.ray_cast(points[index], offsets[index])[1]
        inside[index] = normal is not None and offsets[index] @ normal > 0
    heights[low] = np.where(inside, -distances, distances)
    return heights


def _belt(clouds, touches, length):
    """How far the floor runs in one interval under a clip in place."""
    moves = np.concatenate([np.diff(cloud, axis=0)[touch[:-1] & touch[1:]] for cloud, touch in zip(clouds, touches)])
    belt = np.median(moves, axis=0) * (1, 1, 0) if len(moves) else np.zeros(3)
    return belt if length is None else belt * length / max(np.linalg.norm(belt), 1e-12)


def _slide(cloud, touch, belt, loops):
    """A contact's first and last intervals are the landing and the lift, and do not count."""
    slips = np.linalg.norm((np.diff(cloud, axis=0) - belt)[..., :2], axis=-1)
    stillest = np.where(touch[:-1], slips, np.inf).min(1)
    stillest[~touch[1:].any(1)] = np.inf
    stillest = np.tile(stillest, 2 if loops else 1)
    contacts = np.split(stillest, np.flatnonzero(np.isinf(stillest)))
    return max(contact[np.isfinite(contact)][1:-1].sum() for contact in contacts)


def _flip(chain):
    ways = chain[..., :3, 1] / np.linalg.norm(chain[..., :3, 1], axis=-1, keepdims=True)
    return float(np.degrees(np.arccos(np.clip((ways[1:] * ways[:-1]).sum(-1).min(), -1, 1))))


def _crossing(joints, rest_joints, room, rate):
    """Legs are compared below their first joints. Those that rest close together need only half of that gap."""
    lower = [
        (chain[:, 1:, :3, 3], rest[:, 1:, :3, 3]) for chain, rest in zip(joints, rest_joints) if chain.shape[1] > 2
    ]
    shares = np.linspace(0, 1, int(np.ceil(_PASSING_RATE / rate)), endpoint=False)[:, None, None, None]
    moving = [np.vstack([*(heads[:-1] + shares * np.diff(heads, axis=0)), heads[-1:]]) for heads, _ in lower]
    boxes, worst = [(heads.min(1), heads.max(1) + room) for heads in moving], 0.0
    for a, b in combinations(range(len(lower)), 2):
        near = ((boxes[a][0] < boxes[b][1]) & (boxes[b][0] < boxes[a][1])).all(1)
        if near.any():
            needed = min(room, _least_gap(lower[a][1], lower[b][1]) / 2)
            worst = max(worst, needed - _least_gap(moving[a][near], moving[b][near]))
    return worst


def _least_gap(first, second):
    """The nearest that two chains of joints (frames, joints, 3) come."""
    points = np.concatenate(np.linspace(first[:, :-1], first[:, 1:], _POINTS_ON_A_BONE), axis=1)[:, :, None]
    offsets, bones = points - second[:, None, :-1], np.diff(second, axis=1)[:, None]
    along = np.clip((offsets * bones).sum(-1) / np.maximum((bones**2).sum(-1), 1e-30), 0, 1)
    return np.linalg.norm(offsets - along[..., None] * bones, axis=-1).min()


def _tear(chain, rest):
    held = chain[:, :-1] @ np.linalg.inv(rest[:-1]) @ rest[1:]
    return np.linalg.norm((held - chain[:, 1:])[..., :3, 3], axis=-1).max(initial=0.0)
