"""Forward and backward reaching (Aristidou and Lasenby), with hinge limits in both passes."""

from __future__ import annotations

import numpy as np

from ..vectors import Array
from .chain import Chains


def sweep(chains: Chains, angles: Array, targets: Array) -> Array:
    count = angles.shape[1]
    angles = angles.copy()
    bones = chains.bones(angles)
    starts = np.cumsum(bones, 1) - bones
    headings = np.cumsum(angles, 1)

    # From the foot to the hip: put each bone's end in place and point it back at its old start.
    ends = np.empty_like(bones)
    point, heading = targets, headings[:, -1]
    for bone in reversed(range(count)):
        ends[:, bone] = point
        wanted = np.angle(point - starts[:, bone])
        if bone < count - 1:
            wanted = heading - chains.turned(angles, bone + 1, _wrap(heading - wanted - angles[:, bone + 1]))
        heading = wanted
        point = point - chains.lengths[:, bone] * np.exp(1j * heading)

    # From the hip to the foot: put each bone's start in place and point it at its new end.
    point, heading = np.zeros_like(targets), np.zeros(len(targets))
    for bone in range(count):
        wanted = np.angle(ends[:, bone] - point)
        angles[:, bone] = chains.turned(angles, bone, _wrap(wanted - heading - angles[:, bone]))
        heading = heading + angles[:, bone]
        point = point + chains.lengths[:, bone] * np.exp(1j * heading)
    return angles


def _wrap(angles: Array) -> Array:
    return (angles + np.pi) % (2 * np.pi) - np.pi
