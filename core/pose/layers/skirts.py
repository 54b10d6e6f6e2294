"""How far a hanging chain, such as a panel of a skirt or a cape, must swing out for the legs to pass."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ...math import Array, Z, cross, length, reject, smoothstep, unit
from ...rig.character import Character
from ...rig.loose_chains import LooseChain
from ...styles.rhythm import Rhythm
from ..pose import Pose

# All tuned. Lengths are in leg lengths.
_ALONG = np.array([0.35, 0.7, 1.0])[:, None]  # places on each of a leg's segments that push
_BARE_RADIUS = 0.07  # of a leg with no skin
_GIRTH_PERCENTILE = 85  # of the skin's distances from its bone, so that stray vertices do not count
_GAP = 0.015  # between a leg and the cloth
_PANEL = (0.06, 0.22)  # beside a chain, beyond the leg's radius: where a leg pushes it fully, and not at all
_HEM = (1.0, 1.3)  # likewise below it, in its own lengths
_SMOOTHING = 0.08  # cycles


def leg_clearance(pose: Pose, rhythm: Rhythm, chain: LooseChain) -> Array:
    """Return the outward swing (frames,) at its base that posed legs ask of a chain, beyond standing ones."""
    character, parent = pose.character, pose.parents[chain.bones[0]]
    bones, points, radii = _leg_points(character)
    posed = np.concatenate([pose.carried(bone, own) for bone, own in zip(bones, points, strict=True)], 1)
    seen = (posed - pose.socket(chain.bones[0])[:, None]) @ pose.whole_rotation(parent)
    needed, standing = (_pushed(character, chain, each, radii) for each in (seen, np.vstack(points) - chain.joints[0]))
    return rhythm.time.envelope(np.maximum(needed - standing, 0), _SMOOTHING)


def _pushed(character: Character, chain: LooseChain, points: Array, radii: Array) -> Array:
    """Return the swing that takes the chain past spheres (..., n, 3) at these offsets from its base."""
    size, links = character.leg_length, chain.joints[1:] - chain.joints[0]
    reach, out, aside = length(points), points @ chain.outward, np.abs(points @ cross(Z, chain.outward))
    own = np.interp(reach, length(links), np.arctan2(links @ chain.outward, -links[:, 2]))
    angles = np.arctan2(out, -points[..., 2]) + np.arctan2(radii + _GAP * size, reach) - own
    near = smoothstep((aside - radii) / size, *_PANEL[::-1]) * smoothstep(reach / length(links).max(), *_HEM[::-1])
    return (np.maximum(angles, 0) * near).max(-1)


@lru_cache(maxsize=4)
def _leg_points(character: Character) -> tuple[list[int], list[Array], Array]:
    """Return the bones of the legs' segments, points (n, 3) along each in the posture, and each point's radius."""
    bones, points, radii = [], [], []
    for leg in character.legs:
        for start, top, bottom in zip(leg.starts, leg.joints, leg.joints[1:], strict=False):
            skin = reject(character.posture.skin_of([leg.bones[start]]) - top, unit(bottom - top))
            radius = np.percentile(length(skin), _GIRTH_PERCENTILE) if len(skin) else _BARE_RADIUS * leg.length
            bones.append(leg.bones[start])
            points.append(top + (bottom - top) * _ALONG)
            radii += [radius] * len(_ALONG)
    return bones, points, np.array(radii)
