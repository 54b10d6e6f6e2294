"""Reads joints off the evaluated rig, for tests of how a walk moves."""

import bpy
import numpy as np

from footfall import api

FORWARD, LEFT = np.array([0.0, -1, 0]), np.array([1.0, 0, 0])  # of the rigs that the tests build


def matrices(rig, bones):
    """World matrices (frames, bones, 4, 4) over the active action, both ends included."""
    first, last = rig.animation_data.action.frame_range
    poses = []
    for frame in range(round(first), round(last) + 1):
        bpy.context.scene.frame_set(frame)
        poses.append([np.array(rig.matrix_world @ rig.pose.bones[name].matrix) for name in bones])
    return np.array(poses)


def heads(rig, bones):
    return matrices(rig, bones)[..., :3, 3]


def pitches(rig, bones):
    """Degrees ahead of straight down, from each bone's head to the next: (frames, bones - 1)."""
    limbs = np.diff(heads(rig, bones), axis=1)
    return np.degrees(np.arctan2(limbs @ FORWARD, -limbs[..., 2]))


def pop(rig, legs, fps=30):
    """The sharpest change of a leg bone's turning rate, in degrees per (1/30 s) squared."""
    sharpest, joints = 0, heads(rig, [bone for leg in legs for bone in leg])
    for leg in np.split(joints, np.cumsum([len(leg) for leg in legs])[:-1], axis=1):
        limbs = np.diff(leg, axis=1)
        limbs /= np.linalg.norm(limbs, axis=2, keepdims=True)
        looped = np.concatenate([limbs, limbs[1:2]])
        sharpest = max(sharpest, np.linalg.norm(np.diff(looped, 2, axis=0), axis=2).max())
    return np.degrees(sharpest) * (fps / 30) ** 2


def assert_no_pops(rig, legs, rates=(30, 60), **settings):
    """A kink in a joint's motion would double its acceleration each time that the frame rate doubles."""
    pops = [api.bake(rig, fps=fps, **settings).clip.seconds ** 2 * pop(rig, legs, fps) for fps in rates]
    assert (np.array(pops[1:]) <= 1.5 * np.array(pops[:-1]) + 1e-3).all(), pops


def beats(signal):
    """How many times a looped signal, both ends included, swings in its loop."""
    return int(np.abs(np.fft.rfft(signal[:-1] - signal[:-1].mean())).argmax())


def touchdowns(touching):
    """Per leg, the share of the loop at which it lands. `touching` is (legs, samples), both ends included."""
    down = touching[:, :-1]
    return (down & ~np.roll(down, 1, 1)).argmax(1) / down.shape[1]
