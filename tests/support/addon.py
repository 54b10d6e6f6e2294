"""The add-on, registered for one test, and what its tests ask of the evaluated rig."""

import bpy
import numpy as np
import pytest

import footfall


@pytest.fixture
def sidebar(scene):
    """The scene's sidebar fields, with the add-on registered."""
    footfall.register()
    yield scene.footfall
    footfall.unregister()


def add(legs=4, **options):
    assert bpy.ops.footfall.add_creature(legs=legs, **options) == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def joints(rig, frames=(1, 4, 9)):
    """(frames, bones, 3) as Blender evaluates the rig."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append([rig.matrix_world @ bone.tail for bone in rig.pose.bones])
    return np.array(found)


def moved(first, second):
    return float(np.abs(first - second).max())
