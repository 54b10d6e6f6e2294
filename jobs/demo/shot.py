"""The demonstration's directed shot: a robot comes down stairs by a rail, waves at a drone, ducks and leaps a gap."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object
from mathutils import Quaternion, Vector

from ...scene.generated.course import add_path, extrude
from ...scene.generated.creature import material
from ...scene.stored_settings import store_values
from ..rig.anatomy import character_of
from ..rig.creatures import add_creature
from ..shot.directing import add_mark, key_setting

# Metres along -Y from the start, and heights, of the stairs' outline.
_STAIRS = [(1 + 0.3 * step, 0.17 * (4 - step - drop)) for step in range(4) for drop in (0, 1)]
_FLOORS = ([(-3, 0.68), *_STAIRS, (8, 0)], [(9.5, 0), (16, 0)])  # The same for the floors on both sides of the gap.
_LENGTH = 12.0  # Metres from the start to the end of the path.
_MARK = 3.8  # Metres from the start to the mark, just past the stairs.
_ARRIVAL = 4.7  # Seconds until the creature is on the mark.
_WAIT = 0.7  # Seconds that it waits there after its wave, while the drone comes close.
_RAIL = [(-0.42, 0.4, 1.66), (-0.42, -0.85, 1.66), (-0.42, -2.1, 0.98), (-0.42, -2.6, 0.98)]  # Metres.
_FAR_SIDE = (0, -13, 1.2)  # Metres. It looks here once it has ducked.
# The degrees by which the upper arm is raised to the side, and the forearm more, at each of these seconds of the wave.
_WAVE = {0: (5, 0), 0.3: (95, 50), 0.5: (100, 95), 0.7: (95, 45), 0.9: (100, 95), 1.25: (5, 0)}
# The drone's place in metres at each of these seconds.
_DRONE = {0: (2.5, -8, 2.8), 4.4: (2.2, -4.8, 2.4), 5.4: (1.6, -3.4, 2.1), 6.4: (1.4, -2.8, 2.0), 9: (0.6, -5, 2.6)}
_KEYS: dict[str, dict[float, Any]] = {
    "right_hand_strength": {1.9: 1, 2.4: 0},
    "look_strength": {2.0: 0, 2.7: 1},
    "crouch": {5.9: 0, 6.3: 0.8, 6.6: 0.8, 7.5: 0},
    "gait": {0: "walk", 7.4: "run"},
}


class Shot(NamedTuple):
    rig: Object
    terrain: Object
    drone: Object


def build_shot() -> Shot:
    """Set the shot up in the open scene, ready to bake."""
    scene = bpy.context.scene

    def frame(seconds: float) -> int:
        return scene.frame_start + round(seconds * scene.render.fps)

    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.14)
    drone: Any = bpy.context.object
    drone.name = "Drone"
    drone.data.materials.append(material("Footfall Drone", (0.8, 0.05, 0.05)))
    for seconds, drone.location in _DRONE.items():
        drone.keyframe_insert("location", frame=frame(seconds))
    terrain = extrude("Set", [np.array(floor, float) for floor in _FLOORS], 1.0, 2.4)
    terrain.data.materials.append(material("Footfall Course", (0.45, 0.42, 0.36)))
    path = add_path("Path", np.array([(0, 0, 0.68), (0, -_LENGTH, 0)]))
    rail: Any = add_path("Rail", np.array(_RAIL), "POLY")
    rail.data.bevel_depth = 0.02
    far_side = bpy.data.objects.new("Far Side", None)
    far_side.location = _FAR_SIDE
    scene.collection.objects.link(far_side)

    rig = add_creature(2, name="Robot")
    add_mark(path, (0, -_MARK, 0.46), frame=frame(_ARRIVAL), wait=_WAIT, facing=60, play=_wave(rig, frame))
    store_values(rig, path=path, terrain=terrain, look_at=drone, right_hand=rail, name="Shot", jump=True)
    store_values(rig, begin="in-stride", end="in-stride")
    for name, keys in {**_KEYS, "look_at": {6.9: far_side}}.items():
        for seconds, value in keys.items():
            key_setting(rig, name, value, frame(seconds))
    return Shot(rig, terrain, drone)


def _wave(rig: Any, frame: Callable[[float], int]) -> Action:
    """Key a wave of the left arm, as an animator would."""
    character = character_of(rig)
    arm = next(each for each in character.arms if each.side > 0)
    for bone, angles in zip((arm.shoulder, arm.elbow), zip(*_WAVE.values(), strict=True), strict=True):
        posed = rig.pose.bones[character.skeleton.names[bone or 0]]
        forward = Vector(character.axes[:, 0].tolist()) @ posed.bone.matrix_local.to_3x3()
        for seconds, angle in zip(_WAVE, angles, strict=True):
            posed.rotation_quaternion = Quaternion(forward, np.radians(angle))
            posed.keyframe_insert("rotation_quaternion", frame=frame(seconds))
        posed.rotation_quaternion = Quaternion()
    action: Action = rig.animation_data.action
    action.name, rig.animation_data.action = "Wave", None
    return action
