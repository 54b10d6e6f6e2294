"""What an export says of the character: the sidecar's head and the notes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.math import Array, Z, cross, length
from ...core.output import engines, spelling
from ...core.output.game import FRONT, Placing, game_skeleton
from ...core.output.sidecar import ClipFacts, tidy
from ...core.rig.standing import felt_gravity
from ...core.settings.export import ExportSettings
from ...scene.export.original import ModelFile
from ...scene.export.takes import Subject
from ...scene.rig.reading import read_skeleton
from ..rig.anatomy import anatomy_of

_ODD_TEMPO = 1.25  # A walk looks wrong if it is this many times too slow or too quick for its size. Tuned.
_ODD_SIZES = (0.03, 30)  # Metres. A character outside this range is more likely in the wrong unit. Tuned.


@dataclass(frozen=True, eq=False)
class Layout:
    """Where the character is in the file."""

    placing: Placing
    axes: Array  # (3, 3) from Blender's world to the file's
    root: str  # the joint that carries the travel
    above: tuple[str, ...] = ()  # the nodes above the skeleton, from the top
    rootless: bool = False  # `root` is only the body's bone


def read_subject(armature: Object) -> Subject:
    skeleton, anatomy = read_skeleton(armature, thorough=True), anatomy_of(armature)
    game = game_skeleton(skeleton, anatomy, np.array(armature.matrix_world.translation))
    return Subject(armature, skeleton, anatomy, game)


def layout_in(model: ModelFile, root: int, placing: Placing) -> Layout:
    above: list[str] = []
    key = model.nodes[root].parent
    while key is not None:
        above = [] if model.nodes[key].is_joint else [model.nodes[key].name, *above]
        key = model.nodes[key].parent
    return Layout(placing, model.axes, model.nodes[root].name, tuple(above))


def character_data(subject: Subject, layout: Layout, engine: str, fps: float) -> dict[str, Any]:
    """Return what the sidecar and the glTF scene's extras say of the file as a whole."""
    game, placing = subject.game, layout.placing

    def vector(parts: Array) -> list[float]:
        return [tidy(part) for part in layout.axes @ parts]

    def mirrored(name: str, parts: Array) -> dict[str, list[float]]:
        axes = engines.MIRRORED_AXES.get(engine)
        return {} if axes is None else {name: [tidy(part) for part in axes @ parts]}

    legs = [
        {
            "name": leg.name,
            "side": leg.side,
            "foot": foot,
            "engine_foot": spelling.bone_name(engine, foot),
            "sole": vector(placing.points(sole)),
            **mirrored("engine_sole", placing.points(sole)),
        }
        for leg, (foot, sole) in zip(subject.anatomy.legs, game.feet.values())
    ]
    return {
        "engine": engine,
        "fps": tidy(fps),
        "scale": tidy(placing.scale),
        "root": layout.root,
        "engine_root": spelling.bone_name(engine, layout.root),
        **({"root_track": _root_track(layout)} if engine == "godot" else {}),
        **({"root_path": "/".join([*layout.above, layout.root])} if engine == "unity" else {}),
        "up": vector(Z),
        "forward": vector(placing.rotation @ game.forward),
        **mirrored("engine_forward", placing.rotation @ game.forward),
        "size": dict(zip(("length", "width", "height"), map(tidy, _extents(subject) * placing.scale))),
        "legs": legs,
    }


def notes_for(
    subject: Subject, layout: Layout, settings: ExportSettings, suffix: str, clips: Sequence[ClipFacts], fps: float
) -> list[str]:
    """Return the character's size, anything surprising about its place, and the engine's import settings."""
    game, placing, engine = subject.game, layout.placing, settings.engine
    root = _root_track(layout) if engine == "godot" else spelling.bone_name(engine, layout.root)
    long, wide, tall = _extents(subject) * placing.scale
    notes = [f"The character arrives {tall:.3g} m tall, {long:.3g} m from front to back and {wide:.3g} m wide."]
    if settings.skeleton == "game":
        if not _ODD_SIZES[0] <= game.size * placing.scale <= _ODD_SIZES[1]:
            notes[0] += " Export Scale changes that."
        away = length(placing.points(game.rests[0, :3, 3])[:2]) > 0.1 * game.size * placing.scale
        if away or length(placing.rotation @ game.forward - FRONT) > 0.01:
            notes.append(
                "The character is off the origin or turned, as in the scene. To centre it, set Placement to 'origin'."
            )
    return [*notes, *engines.import_notes(engine, suffix, clips, root, fps)]


def scale_warnings(subject: Subject, layout: Layout, settings: ExportSettings) -> list[str]:
    """Warn if the scale leaves a creature with the timing of a much larger or smaller one."""
    scale = layout.placing.scale
    if scale == 1 or settings.skeleton != "game":
        return []
    character = subject.character
    slowness = math.sqrt(felt_gravity(character.pendulum * scale) / (felt_gravity(character.pendulum) * scale))
    if 1 / _ODD_TEMPO < slowness < _ODD_TEMPO:
        return []
    how = f"{slowness:.1f} times too slowly" if slowness > 1 else f"{1 / slowness:.1f} times too quickly"
    return [
        f"Scaled by {scale:g}, the character is {_extents(subject)[2] * scale:.3g} m tall and moves {how} for that "
        f"size. Scale the rig by {scale:g} in Blender, bake again, and export at a scale of 1."
    ]


def _root_track(layout: Layout) -> str:
    nodes = "/".join([*map(spelling.godot_node_name, layout.above), "Skeleton3D"])
    return f"{nodes}:{spelling.bone_name('godot', layout.root)}"


def _extents(subject: Subject) -> Array:
    """Return the rig's length, width and height at rest, in world units."""
    skeleton, forward = subject.skeleton, subject.game.forward
    points = skeleton.skin.points if len(skeleton.skin.points) else skeleton.heads[skeleton.deforms]
    return np.ptp(points @ np.column_stack([forward, cross(Z, forward), Z]), axis=0)
