"""Scores what the rig is playing from its evaluated, skinned mesh, without Footfall's own report."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from footfall.scene.generated.render import posed_points

_TOUCHING = 0.01  # leg lengths above the ground
_NEAR_SOLE = 0.2  # leg lengths above a foot's lowest vertex that are checked against terrain


@dataclass(frozen=True)
class Score:
    """Slide, sink, tear, seam, lift and under are worst cases, in percent of leg length."""

    slide: float  # ground covered by a foot's stillest touching vertex during one contact
    sink: float
    tear: float  # how far a joint leaves the place that its parent holds for it
    seam: float  # first pose against last, travel removed
    lift: float  # the highest point of the lowest-stepping foot
    under: float  # how far any skin goes below a level floor
    flip: float  # the most degrees that a leg's bone turns from one sample to the next
    down: tuple[float, ...]  # per leg, the share of the clip that it touches
    touching: np.ndarray  # (legs, samples) bool
    velocity: np.ndarray  # (3,) world units a second; for a clip in place, what it implies
    seconds: float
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
    members = [_vertices_of(rig, skins, leg) for leg in legs]
    rig.data.pose_position = "REST"
    rest_clouds, rest_joints, _ = _sample(rig, skins, legs, members, frames[:1])
    rig.data.pose_position = "POSE"
    clouds, joints, bottom = _sample(rig, skins, legs, members, frames)
    size = float(np.mean([_leg_length(cloud[0], chain[0]) for cloud, chain in zip(rest_clouds, rest_joints)]))

    if ground:
        tree = _tree(ground)
        heights = [_heights_above(tree, cloud, size) for cloud in clouds]
    else:
        if floor is None:
            floor = np.median([np.quantile(cloud[..., 2].min(1), 0.15) for cloud in clouds])
        heights = [cloud[..., 2] - floor for cloud in clouds]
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
        "sink": max(0.0, -lowest.min()),
        "tear": max(_tear(chain, rest[0]) for chain, rest in zip(joints, rest_joints)),
        "seam": seam,
        "lift": lowest.max(1).min(),
        "under": 0.0 if ground else max(0.0, floor - bottom),
    }
    touching = lowest <= _TOUCHING * size
    return Score(
        **{name: 100 * float(value) / size for name, value in worst.items()},
        flip=max(map(_flip, joints)),
        down=tuple(touching[:, :-1].mean(1).tolist()),
        touching=touching,
        velocity=(travel - belt * intervals) / seconds,
        seconds=seconds,
        leg_length=size,
    )


def assert_good_walk(result, forward=(0, -1, 0), slip=1.0):
    """The standard that every default walk meets. `slip` bounds slide and sink."""
    assert result.slide <= slip
    assert result.sink <= slip
    assert result.tear <= 0.5
    assert result.seam <= 0.01
    assert result.lift >= 4
    assert min(result.down) >= 0.45
    assert max(result.down) <= 0.9
    assert result.velocity @ forward * result.seconds >= 0.5 * result.leg_length


def faults_seen(result):
    """The figures that anyone would see as broken. The limit on `flip` is for 120 frames a second."""
    limits = {"slide": 1.5, "sink": 1.5, "tear": 3, "flip": 30, "under": 5}
    return {name: round(getattr(result, name), 1) for name, limit in limits.items() if getattr(result, name) > limit}


def _skins(rig):
    """The rig's meshes, with only their armature modifiers on, so that vertices keep their numbers."""
    meshes = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    skins = [mesh for mesh in meshes if mesh.find_armature() == rig or (mesh.parent == rig and mesh.parent_bone)]
    for skin in skins:
        skin.hide_viewport = False
        for modifier in skin.modifiers:
            modifier.show_viewport = modifier.type == "ARMATURE"
    return skins


def _vertices_of(rig, skins, leg):
    """A mask over all the skins' vertices: those that mostly follow this leg or what hangs from it."""
    bones = {*leg, *(child.name for name in leg for child in rig.data.bones[name].children_recursive)}
    mask = []
    for skin in skins:
        names = [group.name for group in skin.vertex_groups]
        for vertex in skin.data.vertices:
            strongest = max(vertex.groups, key=lambda share: share.weight, default=None)
            mask.append((names[strongest.group] if strongest else skin.parent_bone) in bones)
    return np.array(mask, bool)


def _sample(rig, skins, legs, members, frames):
    """Per leg its vertices (frames, vertices, 3) and its bones (frames, bones, 4, 4), and then the lowest skin."""
    clouds, joints, bottom = [[] for _ in legs], [[] for _ in legs], np.inf
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=frame % 1)
        points = posed_points(skins) if skins else None
        bottom = min(bottom, points[:, 2].min()) if skins else bottom
        for leg, mask, cloud, chain in zip(legs, members, clouds, joints):
            bones = [rig.pose.bones[name] for name in leg]
            chain.append([np.array(rig.matrix_world @ bone.matrix) for bone in bones])
            cloud.append(points[mask] if mask.any() else [(rig.matrix_world @ bone.tail)[:] for bone in bones])
    return [np.array(cloud) for cloud in clouds], [np.array(chain) for chain in joints], bottom


def _leg_length(cloud, chain):
    heads = chain[:, :3, 3]
    farthest = max(cloud, key=lambda point: np.linalg.norm(point - heads[0]))
    return sum(np.linalg.norm(end - start) for start, end in zip(heads, [*heads[1:], farthest]))


def _tree(ground):
    mesh = ground.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return BVHTree.FromPolygons(posed_points([ground]).tolist(), [face.vertices[:] for face in mesh.polygons])


def _heights_above(tree, cloud, size):
    """(frames, vertices) distance from the surface, negative behind it; infinite well above the sole."""
    heights = np.full(cloud.shape[:2], np.inf)
    low = cloud[..., 2] <= cloud[..., 2].min(1, keepdims=True) + _NEAR_SOLE * size
    found = [tree.find_nearest(point) for point in cloud[low].tolist()]
    offsets = cloud[low] - [hit[0][:] for hit in found]
    distances = np.linalg.norm(offsets, axis=1)
    before_face = np.einsum("ij,ij->i", offsets, [hit[1][:] for hit in found])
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


def _tear(chain, rest):
    held = chain[:, :-1] @ np.linalg.inv(rest[:-1]) @ rest[1:]
    return np.linalg.norm((held - chain[:, 1:])[..., :3, 3], axis=-1).max(initial=0.0)
