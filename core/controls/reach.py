"""A model of Blender's standard IK solver: selectively damped least squares (Buss and Kim).

Where a chain has freedom to spare, the pose that Blender finds depends on its way there. A
stretchy leg, for one, shrinks a little as it bends. So this takes the same kind of steps.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..math import TINY, Array, cross, from_rotvec, length
from .model import RigNode

# As in Blender's own solver, intern/iksolver.
_MOST_TURN = np.pi / 4  # radians that a joint turns in one step, at most
_STEP_GAIN = 0.8  # share of each worked-out step that is taken
# Tuned.
_LONGEST_STEP = 0.5  # mean segment lengths that the tip is asked to move in one step
_STEPS = 40  # the most that are taken
_NEAR = 2e-4  # chain lengths; a tip that is this near to its goal has arrived


def reach(bones: Sequence[RigNode], poses: Sequence[Array], goal: Array, may_stretch: bool) -> tuple[Array, Array]:
    """Bring a chain's tip from its `poses`, each (frames, 4, 4), to the goal (frames, 3).

    Returns the poses (frames, bones, 4, 4) and each bone's stretch (frames, bones).
    """
    result = np.stack(poses, 1)
    lengths = np.array([bone.length for bone in bones])
    axes, heads = result[..., :3, :3], result[..., :3, 3]
    ends = np.concatenate([heads[:, 1:], heads[:, -1:] + lengths[-1] * axes[:, -1:, :, 1]], 1)
    size = max(float(length(ends[0] - heads[0]).sum()), TINY)
    links, wanted = (ends - heads) / size, (goal - heads[:, 0]) / size
    weights = (np.array([bone.ik_weights for bone in bones]) * (1, 1, 1, may_stretch)).reshape(-1)
    stretchy = np.count_nonzero(weights[3::4])
    grown = np.zeros(links.shape[:2])

    for _ in range(_STEPS):
        to_tip = np.cumsum(links[:, ::-1], 1)[:, ::-1]
        gap = wanted - to_tip[:, 0]
        distance = length(gap)
        if distance.max() < _NEAR:
            break
        gap *= np.minimum(1, _LONGEST_STEP / (len(bones) + stretchy) / np.maximum(distance, TINY))[:, None]
        spins = axes.swapaxes(-1, -2)
        effects = np.concatenate([cross(spins, to_tip[:, :, None]), spins[:, :, 1:2]], 2)
        step = _step(effects.reshape(len(gap), -1, 3), weights, gap).reshape(len(gap), -1, 4)
        links += axes[..., 1] * step[..., 3:]
        grown += step[..., 3]
        turns = from_rotvec((axes @ step[..., :3, None])[..., 0])
        for bone in range(1, len(bones)):
            turns[:, bone] = turns[:, bone - 1] @ turns[:, bone]
        axes[:] = turns @ axes
        links = (turns @ links[..., None])[..., 0]

    heads[:, 1:] = heads[:, :1] + size * np.cumsum(links[:, :-1], 1)
    return result, 1 + grown * size / np.maximum(lengths, TINY)


def _step(effects: Array, weights: Array, gap: Array) -> Array:
    """Return changes (frames, freedoms), from each freedom's effect on the tip (frames, freedoms, 3)."""
    roots = np.sqrt(weights)
    jacobian = effects * roots[:, None]
    squares, directions = np.linalg.eigh(jacobian.swapaxes(1, 2) @ jacobian)
    gains = np.where(squares > TINY, 1 / np.sqrt(np.maximum(squares, TINY)), 0)[:, None]
    mixes = jacobian @ directions * gains  # (frames, freedoms, 3): how each direction of the tip is brought about
    changes = mixes * (gap[:, None] @ directions) * gains
    # A direction that takes much turning for little effect is damped the most.
    efforts = (np.abs(mixes) * length(jacobian)[..., None]).sum(1, keepdims=True) * gains
    largest = (np.abs(changes) * roots[:, None]).max(1, keepdims=True)
    damping = _MOST_TURN / np.maximum(efforts, 1) / np.maximum(largest, TINY)
    step = _STEP_GAIN * weights * (changes * np.minimum(damping / np.maximum(weights, TINY)[:, None], 1)).sum(-1)
    most = np.abs(step).max(1, keepdims=True)
    return step * np.where(most > _MOST_TURN, _MOST_TURN / (_MOST_TURN + most), 1)
