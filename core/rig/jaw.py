"""How far a mouth that was modelled open has to close."""

from __future__ import annotations

import numpy as np

from ..math import DEGREE, Array, Y, length
from .anatomy.names import hints
from .posture import Posture

# All tuned.
_SHORTEST = 0.35  # head lengths; a shorter part of the face is not a jaw
_FRONT = 0.6  # jaw lengths from the hinge, where the lips begin
_SAME_REACH = 0.15  # jaw lengths; two points can meet if their distances from the hinge differ by less
_OFF_CENTRE = 0.15  # jaw lengths; a part that is farther from the middle line is not a jaw
_AJAR = 3 * DEGREE  # a mouth that is open by less is left as it is
_WIDEST = 50 * DEGREE  # a wider gap is not taken for a mouth
_LIP_POINTS = 200  # the topmost vertices of the jaw that are compared with the head's


def open_jaw(posture: Posture, head: int) -> tuple[int, float] | None:
    """Return the bone that is an open lower jaw, and the radians that shut it."""
    skeleton = posture.skeleton
    family = skeleton.family(head)
    face = posture.skin_of(family)
    for bone in family[1:]:
        own = skeleton.family(bone)
        jaw = posture.skin_of(own) - posture.heads[bone]
        if not len(jaw) or posture.posed[bone] or hints(skeleton.names[bone], "soft"):
            continue
        size = float(length(jaw).max())
        is_central = abs((posture.heads[bone] + jaw.mean(0) - posture.heads[head]) @ Y) < _OFF_CENTRE * size
        is_low = posture.heads[bone, 2] + jaw[:, 2].mean() < face[:, 2].mean()
        if is_central and is_low and size > _SHORTEST * np.ptp(face, axis=0).max() and jaw[:, 0].mean() > 0:
            above = posture.skin_of(sorted(set(family) - set(own))) - posture.heads[bone]
            if _AJAR < (gap := _gap(jaw / size, above / size)) < _WIDEST:
                return bone, gap - _AJAR / 3
    return None


def _gap(jaw: Array, head: Array) -> float:
    """Return the least angle about the hinge from the front of the jaw up to the head."""
    lower, upper = (points[:, 0] + 1j * points[:, 2] for points in (jaw, head))
    lower, upper = lower[np.abs(lower) > _FRONT], upper[np.abs(upper) > _FRONT]
    if not len(lower) or not len(upper):
        return 0.0
    lower = lower[np.argsort(np.angle(lower))[-_LIP_POINTS:]]
    upper = upper[np.angle(upper / lower.mean()) > 0]
    upper = upper[np.argsort(np.angle(upper))[: _LIP_POINTS * 4]]
    meets = np.abs(np.abs(lower)[:, None] - np.abs(upper)) < _SAME_REACH
    return float(np.angle(upper / lower[:, None])[meets].min(initial=np.inf))
