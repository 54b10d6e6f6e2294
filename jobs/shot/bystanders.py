"""The other characters in the scene, as bodies that a crowd has to go round."""

from __future__ import annotations

from collections.abc import Collection

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.math import Array
from ...core.math.curves import at
from ...core.math.filters import smooth
from ...core.plan.crowd.passages import Passage
from ...core.plan.ways.bodies import capsule_of, on_map
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.limits import MOST_CLIP_FRAMES
from ...core.work import Work
from ...scene.keys.layers import played_actions
from ...scene.ownership.copies import original_of
from ...scene.ownership.movers import carriers_of
from ...scene.rig.scale import placement_of
from ...scene.sampling import sampling
from ...scene.state import scene_rate
from ..rig.anatomy import character_of

# All tuned, in seconds.
_BETWEEN_LOOKS = 0.1  # at where a body is
_BETWEEN_GLANCES = 0.7  # at whether it comes near at all
_SWAY = 0.4  # each way, over which the swing of its hips is evened out


def read_bystanders(rigs: Collection[Object], area: Array) -> Work[dict[str, Passage]]:
    """Return by name where the other visible characters go, if that is into the box `area` (2, 2), seen from above."""
    scene, ours = bpy.context.scene, {*rigs, *map(original_of, rigs)}
    others = [
        obj
        for obj in scene.objects
        if obj.type == "ARMATURE" and obj not in ours and obj.visible_get() and obj.pose and len(obj.pose.bones)
        if original_of(obj) not in rigs and ours.isdisjoint(carriers_of([obj]))
    ]
    if not others:
        return {}
    ends = [action.frame_range[1] for obj in others for action in played_actions(obj)]
    first = scene.frame_start
    count = int(min(max([scene.frame_end, *ends]) - first, MOST_CLIP_FRAMES)) + 1
    anchors = [
        (obj, next((bone for bone in obj.data.bones if bone.use_deform and bone.parent), obj.data.bones[0]).name)
        for obj in others
    ]
    places = (yield from sampling(anchors, (first + _frames(count, _BETWEEN_GLANCES)).tolist()))[..., :2, 3]
    characters: dict[Object, Character] = {}
    for obj, low, high in zip(others, places.min(axis=0), places.max(axis=0), strict=True):
        if (low <= area[1]).all() and (high >= area[0]).all():
            yield
            try:
                characters[obj] = character_of(obj)
            except FootfallError:  # An armature with no legs is a prop.
                continue
    if not characters:
        return {}
    frames = _frames(count, _BETWEEN_LOOKS)
    bodies = yield from sampling(
        [(obj, each.anatomy.body) for obj, each in characters.items()], (first + frames).tolist()
    )
    rows = np.interp(np.arange(count), frames, np.arange(len(frames)))
    return {
        obj.name: _passage(obj, each, at(bodies[:, column], rows))
        for column, (obj, each) in enumerate(characters.items())
    }


def _frames(count: int, seconds: float) -> Array:
    return np.unique([*range(0, count, max(round(seconds * scene_rate()), 1)), count - 1])


def _passage(armature: Object, character: Character, bodies: Array) -> Passage:
    """Return the passage of a character whose body bone has these matrices (frames, 4, 4)."""
    rest = placement_of(armature) @ np.array(armature.data.bones[character.anatomy.body].matrix_local)
    moves, radius = bodies @ np.linalg.inv(rest), _SWAY * scene_rate()
    # Its left side stays level when it rears or bows, which its front does not.
    headings = smooth(np.unwrap(np.angle(on_map(moves[:, :3, :3] @ character.axes[:, 1]) / 1j)), radius)
    hips = (rest[:3, 3] - character.origin) @ character.axes
    points = smooth(bodies[:, :3, 3], radius / 2)
    offsets = on_map(hips) * np.exp(1j * headings)
    points = points - np.column_stack([offsets.real, offsets.imag, np.full(len(points), hips[2])])
    changes = np.abs(np.diff(np.column_stack([points / character.leg_length, headings]), axis=0)).max(axis=1, initial=0)
    count = np.flatnonzero(changes > 1e-4).max(initial=-1) + 2
    return Passage(capsule_of(character, Settings()), points[:count], headings[:count])
