"""The two skeletons that clips are exported on: a clean one for games, and the rig's original."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from bpy.types import Action

from ...core.math import Array
from ...core.output import engines
from ...core.output.game import Placing, as_in_scene, at_origin, placed, placed_poses
from ...core.output.sidecar import ClipFacts, tidy
from ...core.settings.export import ExportSettings
from ...scene.export.compare import differences
from ...scene.export.game_meshes import copy_meshes
from ...scene.export.game_skeleton import metres_per_unit
from ...scene.export.models import Opener, blender_model, game_model
from ...scene.export.original import match_joints, moved_joints, resting_channels, root_node, sample_joints
from ...scene.export.parts import find_parts
from ...scene.export.passengers import bones_of, passenger_poses, passengers_of, seat_passengers
from ...scene.export.riders import nearest_joint, riders_of, seat_riders
from ...scene.export.shapes import Shapes, sample_shapes
from ...scene.export.takes import Subject, posed, sample_takes
from ...scene.files.loading import absolute
from ...scene.isolation import without_bystanders
from .data import Layout, layout_in
from .originals import source_model

_GLTF_WEIGHTS = 4  # Bones for each vertex, as one set of glTF's weights holds.


@dataclass(frozen=True, eq=False)
class Job:
    path: Path
    settings: ExportSettings
    actions: Mapping[str, Action]
    loops: Mapping[str, bool]  # what the user says of their own actions
    fps: float

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def source(self) -> Path | None:
        """The file whose joints are kept, if it is of the kind that is written."""
        source = absolute(self.settings.source) if self.settings.source else None
        fits = source and (source.suffix.lower() == ".fbx") == (self.suffix == ".fbx")
        return source if fits and self.settings.skeleton == "original" else None

    def model_in(self, folder: Path) -> Path:
        return folder / ("model.fbx" if self.suffix == ".fbx" else "model.glb")

    def without_effect(self, *names: str) -> list[str]:
        changed = [name for name in names if getattr(self.settings, name) != getattr(ExportSettings(), name)]
        return [f"'{name}' has no effect, because '{self.path.name}' keeps the original's model." for name in changed]


@dataclass(frozen=True, eq=False)
class Animated:
    """A model, and clips on its joints."""

    model: Opener
    layout: Layout
    facts: Sequence[ClipFacts]
    poses: Sequence[Mapping[int, Array]]  # as in `JointClip`
    shapes: Sequence[Shapes]
    # From the poses of all the clips in a file, the channels that they leave at rest.
    unkeyed: Callable[[Sequence[Mapping[int, Array]]], Collection[tuple[int, int]]]
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()


def on_game_skeleton(subject: Subject, job: Job, scratch: Path) -> Animated:
    armature, settings, space = subject.armature, job.settings, engines.space_for(job.settings.engine, job.suffix)
    parts, placing = find_parts(armature), _placing(subject, settings)
    to_space = placing.then(space.rotation, space.units_per_metre)
    # Riders are seated with or without the meshes, so that a file of clips alone fits the model's.
    passengers = passengers_of(armature, parts)
    skinned = {mesh for each in passengers if each.carries_all for mesh in each.meshes}
    riders = [obj for obj in riders_of(armature, subject.game, parts) if obj not in skinned]
    with without_bystanders({armature, *parts.meshes, *parts.armatures, *riders}):
        sampled = [*((obj, "") for obj in riders), *bones_of(passengers)]
        takes = sample_takes(subject, job.actions, job.fps, job.loops, sampled)
        game, takes, skinnings = seat_passengers(armature, subject.game, takes, passengers)
        game, takes, seats = seat_riders(armature, game, takes, riders, space.axes.T)
        carriers = {
            mesh: seats.get(mesh) or nearest_joint(armature, game, mesh) for mesh in parts.meshes if settings.mesh
        }
        meshes, warnings = copy_meshes(armature, carriers, game.names[0], to_space.matrix, skinnings)
        poses = []
        for take in takes:
            own, squashed = posed(game, take)
            poses.append(own)
            warnings += squashed
        shapes = sample_shapes(armature, meshes, takes)
        most_weights = None if job.suffix == ".fbx" else _GLTF_WEIGHTS
        warnings += differences(armature, meshes, game, list(zip(takes, poses, shapes)), to_space.matrix, most_weights)

    laid_out, sockets = placed(game, to_space, space.root_axes), {seats[each]: each for each in parts.sockets}
    opener, lost = game_model(armature, laid_out, meshes, sockets, job.model_in(scratch), job.fps, space)
    model = opener(False)
    by_name = {node.name: key for key, node in model.nodes.items()}
    keys = [by_name[name] for name in game.names]
    from_file = np.linalg.inv(model.top @ laid_out.rests)
    clips = [
        moved_joints(model, keys, model.top @ placed_poses(game, each, to_space, space.root_axes) @ from_file)
        for each in poses
    ]

    def unkeyed(poses: Sequence[Mapping[int, Array]]) -> set[tuple[int, int]]:
        return resting_channels(model, poses, laid_out.size) - {(keys[0], 0), (keys[0], 1)}

    layout = replace(layout_in(model, keys[0], placing), axes=space.axes)
    warnings += [*lost, *parts.warnings] if settings.mesh else []
    if settings.source.lower().endswith(".vrm"):
        warnings.append("The game skeleton has no place for a VRM's own data. Set Skeleton to Original to keep it.")
    return Animated(opener, layout, [take.facts for take in takes], clips, shapes, unkeyed, warnings)


def on_original_skeleton(subject: Subject, job: Job, scratch: Path) -> Animated:
    armature, notes = subject.armature, []
    opener: Opener
    warnings: list[str]
    if job.source:
        opener, warnings = partial(source_model, job.source, armature), []
        notes.append(f"The joints and the model are those of '{job.source.name}'.")
    else:
        parts = find_parts(armature)
        opener, warnings = blender_model(armature, parts, job.model_in(scratch), job.fps)
        warnings += parts.warnings if job.settings.mesh else ()
        notes.append(
            "The joints are as Blender's exporter writes this armature. If the game's model came from elsewhere, "
            "name it as the Source File, and export the same format."
        )
    animated = on_joints(subject, job, opener)
    warnings += [*animated.warnings, *job.without_effect("placement", "export_scale")]
    return replace(animated, warnings=warnings, notes=notes)


def on_joints(subject: Subject, job: Job, opener: Opener) -> Animated:
    """Return the clips on the joints of a model that has the armature's bones."""
    armature, anatomy, model = subject.armature, subject.anatomy, opener(False)
    joints = match_joints(armature, model.nodes)
    above = None if anatomy.root else root_node(armature, model, joints)
    parts = find_parts(armature)
    passengers = passengers_of(armature, parts)
    with without_bystanders([armature, *parts.armatures]):
        takes = sample_takes(subject, job.actions, job.fps, job.loops)
        poses = [sample_joints(armature, take, model, joints, above) for take in takes]
        poses = [passenger_poses(armature, passengers, take, model, joints, own) for take, own in zip(takes, poses)]
        shapes = sample_shapes(armature, parts.meshes, takes)
    root = above if above is not None else joints.get(anatomy.root or anatomy.body, joints.get(anatomy.body))
    layout = layout_in(model, root if root is not None else next(iter(joints.values())), as_in_scene())
    rootless = above is None and not anatomy.root
    warnings = [
        f"This skeleton has no root joint, so '{layout.root}' carries the travel along with the body's sway. "
        "Bake in place, unless the engine takes root motion from the hips."
    ] * (rootless and any(take.facts.root_motion and take.facts.generated for take in takes))
    return Animated(
        opener,
        replace(layout, rootless=rootless),
        [take.facts for take in takes],
        poses,
        shapes,
        lambda _: (),
        warnings,
    )


def _placing(subject: Subject, settings: ExportSettings) -> Placing:
    web = settings.engine == "web"
    scale = settings.export_scale or (1.0 if web else tidy(metres_per_unit()))
    stays = settings.placement == "scene" or (settings.placement == "auto" and web)
    return as_in_scene(scale) if stays else at_origin(subject.game, scale)
