"""A clean copy: a plain rig that stands in for one that Footfall cannot drive."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...scene.examples.choice import store_choice, stored_choice
from ...scene.examples.finding import actions_for
from ...scene.export.game_meshes import copy_meshes
from ...scene.export.game_skeleton import borrowed_scene, build_armature
from ...scene.export.parts import find_parts
from ...scene.export.riders import nearest_joint
from ...scene.ownership.copies import note_original
from ...scene.rig.reading import require_armature
from ...scene.shot.footprints import copy_pinned_footprints
from ...scene.state import select_alone, world_matrix
from ...scene.stored_settings import store_section, store_values, stored_section, stored_values
from ..rig.anatomy import store_anatomy
from .data import read_subject

_OF_THE_WALK = ("set", "export")  # These stored sections hold for any rig of this shape.


def clean_copy(armature: Object) -> Object:
    """Add a plain rig of one root and the deforming bones, with copies of the meshes, where this one rests.

    It has no constraints or drivers, so any bake can drive it. It has the same settings, set, examples and route,
    and ends up active. The original is unchanged.
    """
    require_armature(armature)
    with borrowed_scene(keep_new=True):
        subject = read_subject(armature)
        game = subject.game
        carriers = {mesh: nearest_joint(armature, game, mesh) for mesh in find_parts(armature).meshes}
        meshes, _ = copy_meshes(armature, carriers, game.names[0], np.eye(4))
        for original, mesh in meshes.items():
            mesh.name = f"{original.name} Clean"
        copy = build_armature(game, f"{armature.name} Clean", meshes.values())
        parts = replace(subject.anatomy, root=game.names[0])
        if set(parts.spine) | {parts.body} <= set(game.names[1:]):
            store_anatomy(copy, parts)
        store_values(copy, **stored_values(armature))
        store_choice(copy, stored_choice(armature))
        for section in _OF_THE_WALK:
            store_section(copy, section, stored_section(armature, section))
        note_original(copy, armature, actions_for(armature), game.carrier)
        copy_pinned_footprints(armature, copy)
        if armature.parent and armature.parent_type == "OBJECT":
            copy.parent = armature.parent
            copy.matrix_parent_inverse = np.linalg.pinv(world_matrix(armature.parent)).T.tolist()
    select_alone(copy)
    return copy
