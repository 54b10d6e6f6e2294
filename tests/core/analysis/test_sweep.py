"""Over every shipped gait and preset, each fault that shows has its own warning, and a fine default walk has none.

Each shared rig gets a few of the choices. FOOTFALL_SWEEP=all gives it every one, which takes some minutes.
"""

import os
from itertools import combinations

import numpy as np
import pytest
from mathutils import Matrix, Vector

from footfall import api
from footfall.core.gait.tables import fitting_gaits
from footfall.scene.keys.fcurves import fcurves_of
from support import measure, motion, rigs
from support.routes import Subject

pytestmark = pytest.mark.usefixtures("scene")
SHARED = list(rigs.shared_labels())
EVERY = 1 if os.environ.get("FOOTFALL_SWEEP") == "all" else 8


def choices(legs):
    gaits = [{"gait": gait} for gait in fitting_gaits(len(legs)) if gait not in ("auto", "custom")]
    return gaits + [{"preset": name} for name in api.preset_files()]


def silent_faults(rig, legs, chosen):
    silent = []
    for settings in chosen:
        result = api.bake(rig, fps=120, root_motion=True, **settings)
        seen = measure.faults_seen(measure.score(rig, legs, floor=result.clip.character.origin[2]))
        warned = {fault.figure for fault in result.faults}
        silent += [(settings, figure, value) for figure, value in seen.items() if figure not in warned]
    return silent


def least_gap(rig, legs):
    """The nearest that the bones of two legs come, below their first joints."""
    joints = [motion.heads(rig, leg[1:]) for leg in legs]
    points = [np.concatenate(np.linspace(each[:, :-1], each[:, 1:], 20), axis=1) for each in joints]
    return min(np.linalg.norm(a[:, :, None] - b[:, None], axis=-1).min() for a, b in combinations(points, 2))


@pytest.mark.parametrize("kind", rigs.LEGS)
def test_no_bad_clip_of_a_built_rig_passes_in_silence(kind):
    assert silent_faults(getattr(rigs, kind)(), rigs.LEGS[kind], choices(rigs.LEGS[kind])) == []


@pytest.mark.parametrize("name", SHARED)
def test_no_bad_clip_of_a_shared_rig_passes_in_silence(name):
    rig, legs = rigs.load_shared(name), rigs.shared_legs(name)
    assert silent_faults(rig, legs, choices(legs)[SHARED.index(name) % EVERY :: EVERY]) == []


@pytest.mark.parametrize("fps", [24, 30, 60, 120])
@pytest.mark.parametrize("kind", rigs.LEGS)
def test_a_default_walk_has_no_warning_at_any_frame_rate(kind, fps):
    assert api.bake(getattr(rigs, kind)(), fps=fps).warnings == ()


@pytest.mark.parametrize("name", [name for name in SHARED if "wasp" not in name])  # that one is posed in flight
def test_a_shared_rigs_default_walk_has_no_false_alarm(name):
    rig = rigs.load_shared(name)
    result = api.bake(rig, fps=30)
    if result.faults:
        assert [fault.figure for fault in result.faults] == ["crossing"]
        assert least_gap(rig, rigs.shared_legs(name)) < 0.025 * result.clip.character.leg_length


def test_the_measure_sees_a_flip_and_skin_under_the_floor():
    rig, legs = rigs.quadruped(), rigs.LEGS["quadruped"]
    api.bake(rig, fps=120, root_motion=True)
    assert measure.faults_seen(measure.score(rig, legs, floor=0)) == {}
    for name, channel, value in (("radius.L", "rotation_quaternion", (0.7, 0.7, 0, 0)), ("head", "scale", (30,) * 3)):
        setattr(rig.pose.bones[name], channel, value)
        rig.pose.bones[name].keyframe_insert(channel, frame=20)
    assert {"flip", "under"} <= measure.faults_seen(measure.score(rig, legs, floor=0)).keys()


def test_the_measure_sees_skin_and_shins_in_terrain():
    walker = Subject("humanoid")
    api.bake(walker.rig, path=walker.straight(2))

    def seen(*obstacle):
        return measure.faults_seen(measure.score(walker.rig, walker.legs, ground=walker.solids([(-3, 0), *obstacle])))

    assert seen((6, 0)) == {}
    assert seen((1, 0), (1, 1.5), (1.5, 1.5), (1.5, 0), (6, 0)).keys() >= {"sink", "under"}


def test_the_measure_sees_legs_cross():
    rig, legs = rigs.humanoid(), rigs.LEGS["humanoid"]
    api.bake(rig, root_motion=True)
    assert measure.score(rig, legs, floor=0).crossing == 0
    for curve in list(fcurves_of(rig.animation_data.action)):
        curve.mute = any(name in curve.data_path for name in legs[0] + legs[1])
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
    thigh = rig.pose.bones["thigh.L"]
    thigh.matrix_basis = Matrix.Rotation(0.45, 4, thigh.bone.matrix_local.inverted().to_3x3() @ Vector((0, 1, 0)))
    assert "crossing" in measure.faults_seen(measure.score(rig, legs, floor=0))
