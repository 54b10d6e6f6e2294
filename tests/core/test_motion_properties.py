"""Random skeletons and settings give a sound clip, or name their contradiction. No Blender is involved."""

import os

import numpy as np
import pytest

from footfall.core.errors import FootfallError
from footfall.core.gait.tables import fitting_gaits
from footfall.core.math import Z, axis_angle, length, rotate, unit
from footfall.core.pipeline import animate, plan_walk
from footfall.core.rig.anatomy.feet import guess_foot
from footfall.core.rig.anatomy.knees import guess_knees
from footfall.core.rig.anatomy.model import Anatomy, Leg
from footfall.core.rig.skeleton import Skeleton, Skin
from footfall.core.rig.standing import stand
from footfall.core.settings import Settings
from footfall.core.styles import style_of
from footfall.core.work import finish

SEEDS = range(int(os.environ.get("FOOTFALL_SEEDS", "200")))


def random_rig(rng):
    """Pairs of zigzag or arched legs on a spine, at any size and heading."""
    rows, bones, sprawls = rng.integers(1, 5), rng.integers(1, 7), rng.random() < 0.5
    parents, heads, tails = [-1], [(0, 0, 0)], [(0, 0.2, 0)]
    height, carrier = rng.uniform(0.4, 0.7) if sprawls else 1, 0
    chains = {}
    for row in range(rows):
        hip = np.array([0, row * rng.uniform(0.9, 1.1), height])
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
            chains[f"{'L' if side > 0 else 'R'}{row + 1}"] = tuple(map(str, range(len(parents), len(parents) + bones)))
            parents += [carrier, *range(len(parents), len(parents) + bones - 1)]
            heads, tails = [*heads, *points[:-1]], [*tails, *points[1:]]
    placing, count = axis_angle(Z, rng.uniform(0, 7)) * 10 ** rng.uniform(-2, 2), len(parents)
    heads, tails = np.array(heads) @ placing.T, np.array(tails) @ placing.T
    limits = np.tile([-np.inf, np.inf], (count, 3, 1))
    names, axes = tuple(map(str, range(count))), np.tile(np.eye(3), (count, 1, 1))
    skeleton = Skeleton(names, np.array(parents), heads, tails, axes, np.arange(count) > 0, limits, Skin.empty())
    forward = tuple(unit(placing @ (0, -1, 0)))
    legs = [
        Leg(name, name[0], chain, foot=guess_foot(skeleton, chain), knee=guess_knees(skeleton, [chain], forward)[0])
        for name, chain in chains.items()
    ]
    spine = tuple(str(parents[int(chain[0])]) for chain in chains.values())[::2]
    return skeleton, Anatomy(tuple(legs), forward, 0.0, spine[0], "0", spine[1:])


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
    skeleton, anatomy = random_rig(rng)
    character = stand(skeleton, anatomy)
    settings = random_settings(rng, character)
    style = style_of(character, settings)
    try:
        clip = finish(animate(style, finish(plan_walk(style, rng.choice([24, 29.97, 30, 60])))))
    except FootfallError as error:
        # Only this mistake can be drawn, so any other refusal is a fault.
        assert settings.speed and settings.stride and settings.cycle_time and "Set only two" in str(error)
        return

    size = character.leg_length
    assert np.isfinite(clip.heads).all()
    assert np.abs(clip.rotations @ clip.rotations.swapaxes(-1, -2) - np.eye(3)).max() < 1e-6
    assert clip.quality.seam <= 0.01
    walked = clip if clip.root_motion else clip.moved(clip.travel)
    for place, leg in enumerate(character.legs):
        lengths = length(np.diff(clip.heads[:, leg.bones], axis=1)) - length(np.diff(skeleton.heads[leg.bones], axis=0))
        assert np.abs(lengths).max(initial=0) < 1e-6 * size
        last = leg.bones[-1]
        ends = [(last, skeleton.tails[last])] + [(bone, skeleton.heads[bone]) for bone in leg.bones[leg.sole.foot :]]
        if leg.sole.foot < len(leg.bones):  # with no mesh, a foot's heel is on the floor under its ankle
            ankle = leg.bones[leg.sole.foot]
            ends.append((ankle, np.append(skeleton.heads[ankle, :2], skeleton.tails[last, 2])))
        points = np.stack(
            [walked.heads[:, b] + rotate(walked.rotations[:, b], p - skeleton.heads[b]) for b, p in ends], 1
        )
        down = clip.states[:, place] < 3
        still = down[1:] & down[:-1] & (clip.states[1:, place] > 0)
        assert length(np.diff(points, axis=0)).min(1)[still].max(initial=0) < 0.01 * size, "some part of the foot stays"
        assert points[..., 2].min() > -0.01 * size
