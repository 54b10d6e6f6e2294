"""Moving ground is read only until it rests for good."""

import bpy
import numpy as np
import pytest

from footfall.core.work import finish
from footfall.scene.keys.fcurves import fcurves_of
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


@pytest.mark.parametrize(
    ("change", "read"),
    [(bool, 10), (_later_parent, 30), (_cycles, 40), (_goes_on, 40), (_driver, 40), (_strip, 40)],
)
def test_the_last_frame_that_is_read_holds_for_all_later_ones(scene, change, read):
    bpy.ops.mesh.primitive_plane_add()
    key(lift := bpy.context.object, 1, {1: (0, 0, 0), 10: (0, 0, 1)})
    change(lift)
    scene.frame_set(1)
    recordings, known = finish(record({lift}, FRAMES, 0, 1.0))
    moves, now = recordings[lift].moves, np.array(lift.matrix_world)
    assert (len(moves), known) == (read, len(FRAMES))
    for row, frame in enumerate(FRAMES):
        scene.frame_set(frame)
        np.testing.assert_allclose(moves[min(row, read - 1)] @ now, lift.matrix_world, atol=1e-5)
