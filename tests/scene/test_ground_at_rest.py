"""Moving ground is read only until it rests for good, and from its curves alone if plain keys move it."""

import bpy
import numpy as np
import pytest

from footfall.core.work import finish
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.keys.motion import keyed_matrices
from footfall.scene.terrain.recording import record
from support.routes import key

FRAMES = range(1, 41)


def _later_parent(lift):
    lift.parent = bpy.data.objects.new("Crane", None)
    bpy.context.scene.collection.objects.link(lift.parent)
    key(lift.parent, 1, {20: (0, 0, 0), 30: (1, 0, 0)})


def _cycles(lift):
    fcurves_of(lift.animation_data.action)[2].modifiers.new("CYCLES")


def _goes_on(lift):
    (curve := fcurves_of(lift.animation_data.action)[2]).extrapolation = "LINEAR"
    for point in curve.keyframe_points:
        point.interpolation = "LINEAR"


def _driver(lift):
    lift.driver_add("rotation_euler", 2).driver.expression = "frame / 50"


def _strip(lift):
    data = lift.animation_data
    data.nla_tracks.new().strips.new("Again", 25, data.action)
    data.action = None


def _turning(mode, path, value):
    def change(lift):
        lift.rotation_mode = mode
        for name, last in ((path, value), ("scale", (1, 1.5, 0.5))):
            lift.keyframe_insert(name, frame=1)
            setattr(lift, name, last)
            lift.keyframe_insert(name, frame=10)

    return change


def _delta(lift):
    lift.delta_rotation_euler = (0.3, 0, 0)


def _muted(lift):
    fcurves_of(lift.animation_data.action)[2].mute = True


@pytest.mark.parametrize(
    ("change", "read", "is_plain"),
    [
        *((bool, 10, True), (_cycles, 40, True), (_goes_on, 40, True)),
        (_turning("ZXY", "rotation_euler", (0.3, -0.5, 2)), 10, True),
        (_turning("QUATERNION", "rotation_quaternion", (0.5, 0.2, -0.4, 1)), 10, True),
        (_turning("AXIS_ANGLE", "rotation_axis_angle", (1, 0.2, 0.5, 2)), 10, True),
        *((_later_parent, 30, False), (_driver, 40, False), (_strip, 40, False)),
        *((_delta, 10, False), (_muted, 10, False)),
    ],
)
def test_the_last_frame_that_is_read_holds_for_all_later_ones(scene, change, read, is_plain):
    bpy.ops.mesh.primitive_plane_add()
    key(lift := bpy.context.object, 1, {1: (0, 0, 0), 10: (0, 0, 1)})
    change(lift)
    scene.frame_set(1)
    recordings, known = finish(record({lift}, FRAMES, 0, 1.0))
    assert (keyed_matrices(lift, FRAMES) is not None) == is_plain
    moves, now = recordings[lift].moves, np.array(lift.matrix_world)
    assert (len(moves), known) == (read, len(FRAMES))
    for row, frame in enumerate(FRAMES):
        scene.frame_set(frame)
        np.testing.assert_allclose(moves[min(row, read - 1)] @ now, lift.matrix_world, atol=1e-5)
