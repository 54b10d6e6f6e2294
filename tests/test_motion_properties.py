"""Random skeletons and settings give a sound clip, or one of our own errors. No Blender is involved."""

import os

import numpy as np
import pytest

from footfall.core.errors import FootfallError
from footfall.core.gait.tables import fitting_gaits
from footfall.core.math import Z, axis_angle, length, rotate
from footfall.core.plan.loops import plan_level
from footfall.core.pose import animate
from footfall.core.rig.anatomy.detect import find_anatomy
from footfall.core.rig.skeleton import Skeleton, Skin
from footfall.core.rig.standing import stand
from footfall.core.settings import Settings

SEEDS = range(int(os.environ.get("FOOTFALL_SEEDS", "200")))


def random_skeleton(rng):
    """Pairs of zigzag or arched legs on a spine, at any size and heading."""
    rows, bones, sprawls = rng.integers(1, 5), rng.integers(1, 7), rng.random() < 0.5
    parents, heads, tails = [-1], [(0, 0, 0)], [(0, 0.2, 0)]
    height, carrier = rng.uniform(0.4, 0.7) if sprawls else 1, 0
    for row in range(rows):
        hip = np.array([0, -row * rng.uniform(0.9, 1.1), height])
        parents, heads, tails = [*parents, carrier], [*heads, hip], [*tails, hip - (0, 0.5, 0)]
        carrier = len(parents) - 1
        down = np.linspace(0, 1, bones + 1)
        inner = (down > 0) & (down < 1)
        joints = np.outer(down, (1.1 * sprawls, 0, -height))
        if sprawls:
            joints[:, 2] += np.sin(np.pi * down) * rng.uniform(0.3, 0.6)
        else:
            joints[:, 1] += inner * (-1.0) ** np.arange(bones + 1) * rng.uniform(0, 0.3) / bones
        for side in (1, -1):
            points = hip + (joints + np.array([0.18, 0, 0])) * (side, 1, 1)
            parents += [carrier, *range(len(parents), len(parents) + bones - 1)]
            heads, tails = [*heads, *points[:-1]], [*tails, *points[1:]]
    placing, count = axis_angle(Z, rng.uniform(0, 7)) * 10 ** rng.uniform(-2, 2), len(parents)
    heads, tails = np.array(heads) @ placing.T, np.array(tails) @ placing.T
    limits = np.tile([-np.inf, np.inf], (count, 3, 1))
    names, axes = tuple(map(str, range(count))), np.tile(np.eye(3), (count, 1, 1))
    return Skeleton(names, np.array(parents), heads, tails, axes, np.arange(count) > 0, limits, Skin.empty())


def random_settings(rng, character):
    choices = {
        "gait": rng.choice(fitting_gaits(len(character.sides))),
        "style": rng.choice(["natural", "piston", "toy", "cartoon"]),
        "solver": rng.choice(["fabrik", "two-bone", "ccd"]),
        "motion": rng.choice(["cycle", "turn", "idle", "start", "stop"]),
        "speed": 10 ** rng.uniform(-1, 0.7) * character.leg_length,
        "stride": 10 ** rng.uniform(-1, 1) * character.leg_length,
        "step_height": rng.uniform(0.02, 0.3) * character.leg_length,
        "cycle_time": rng.uniform(0.3, 3),
        "duty_factor": rng.uniform(0.2, 0.9),
        "direction": rng.uniform(-180, 180),
        "turn_rate": rng.uniform(-200, 200),
        "phase_spacing": rng.uniform(-180, 180),
        "phase_offset": rng.uniform(0, 360),
        "root_motion": True,
        "lean": rng.uniform(-20, 30),
        "stance_width": rng.uniform(0.3, 3),
        **{name: rng.uniform(-1, 1) for name in ("weight", "energy", "limp")},
        **{name: rng.random() for name in ("crouch", "irregularity")},
        **{name: rng.uniform(0, 2) for name in ("bounce", "pelvis", "spine", "foot_roll")},
    }
    return Settings.of(**{name: value for name, value in choices.items() if rng.random() < 0.3})


@pytest.mark.parametrize("seed", SEEDS)
def test_a_clip_is_sound_or_refused(seed):
    rng = np.random.default_rng(seed)
    skeleton = random_skeleton(rng)
    try:
        character = stand(skeleton, find_anatomy(skeleton))
        settings = random_settings(rng, character)
        clip = animate(character, plan_level(character, settings, rng.choice([24, 29.97, 30, 60])), settings)
    except FootfallError as error:
        assert str(error).count(".") >= 2  # the cause, and the way out
        return

    size = character.leg_length
    assert np.isfinite(clip.heads).all()
    assert np.abs(clip.rotations @ clip.rotations.swapaxes(-1, -2) - np.eye(3)).max() < 1e-6
    assert clip.quality.seam <= 0.01
    for place, leg in enumerate(character.figure.legs):
        lengths = length(np.diff(clip.heads[:, leg.bones], axis=1)) - length(np.diff(skeleton.heads[leg.bones], axis=0))
        assert np.abs(lengths).max(initial=0) < 1e-6 * size
        last = leg.bones[-1]
        tip = clip.heads[:, last] + rotate(clip.rotations[:, last], skeleton.tails[last] - skeleton.heads[last])
        if not clip.root_motion:
            tip = rotate(clip.travel[:, :3, :3], tip) + clip.travel[:, :3, 3]
        down = clip.states[:, place] < 3
        still = down[1:] & down[:-1] & (clip.states[1:, place] > 0)
        assert length(np.diff(tip, axis=0))[still].max(initial=0) < 0.01 * size or not leg.pointed
        assert tip[:, 2].min() > -0.01 * size
