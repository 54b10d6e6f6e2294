"""Cyclic coordinate descent: each joint in turn, from the foot up, points the chain's end at the target."""

from __future__ import annotations

import numpy as np

from ..vectors import Array
from .chain import Chains


def sweep(chains: Chains, angles: Array, targets: Array) -> Array:
    angles = angles.copy()
    bones = chains.bones(angles)
    starts = np.cumsum(bones, 1) - bones
    ends = bones.sum(1)
    for joint in reversed(range(angles.shape[1])):
        arm = ends - starts[:, joint]
        turned = chains.turned(angles, joint, np.angle((targets - starts[:, joint]) * arm.conj()))
        ends = starts[:, joint] + arm * np.exp(1j * (turned - angles[:, joint]))
        angles[:, joint] = turned
    return angles
