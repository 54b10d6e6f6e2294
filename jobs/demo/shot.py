"""The demonstration's directed shot: a robot comes down stairs, sees a drone, stops, ducks, and leaps a gap."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...scene.generated.course import add_path, extrude
from ...scene.generated.creature import material
from ...scene.stored_settings import store_values
from ..rig.creatures import add_creature
from ..shot.directing import add_mark, key_setting

# Metres along -Y from the start, and heights, of the stairs' outline.
_STAIRS = [(1 + 0.3 * step, 0.17 * (4 - step - drop)) for step in range(4) for drop in (0, 1)]
_FLOORS = ([(-3, 0.68), *_STAIRS, (8, 0)], [(9.5, 0), (16, 0)])  # The same for the floors on both sides of the gap.
_LENGTH = 12.0  # Metres from the start to the end of the path.
_MARK = 3.8  # Metres from the start to the mark, just past the stairs.
_ARRIVAL = 4.7  # Seconds until the creature is on the mark.
_WAIT = 1.9  # Seconds that it waits there, while the drone comes close.
# The drone's place in metres at each of these seconds.
_DRONE = {0: (2.5, -8, 2.8), 4.4: (2.2, -4.8, 2.4), 5.4: (1.6, -3.4, 2.1), 6.4: (1.4, -2.8, 2.0), 9: (0.6, -5, 2.6)}
_KEYS: dict[str, dict[float, Any]] = {
    "look_strength": {2.0: 0, 2.7: 1, 6.5: 1, 7.1: 0},
    "crouch": {5.3: 0, 5.9: 0.8, 6.5: 0.8, 7.5: 0},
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
    add_mark(path, (0, -_MARK, 0.46), frame=frame(_ARRIVAL), wait=_WAIT, facing=60)

    rig = add_creature(2, name="Robot")
    store_values(
        rig, path=path, terrain=terrain, look_at=drone, begin="in-stride", end="in-stride", name="Shot", jump=True
    )
    for name, keys in _KEYS.items():
        for seconds, value in keys.items():
            key_setting(rig, name, value, frame(seconds))
    return Shot(rig, terrain, drone)
