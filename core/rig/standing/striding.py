"""Stand a rig evenly that was modelled, scanned or captured in the middle of a step."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...math import Array, Y, axis_angle, length, path_length
from ...math.vectors import far_end
from ..anatomy.model import Anatomy, Leg, Limb
from ..anatomy.squaring import LimbPair, Reposing, mirror_limbs, planted_share, straighten_trunk
from ..anatomy.twins import POSED
from ..posture import Posture
from .levelling import flat_pitch

# All tuned.
_STRIDING = 0.12  # leg lengths; legs are in mid-step if a joint is this far from its partner, seen from the side
_DRAWN_EVEN = 0.005  # leg lengths; bones that are this near to each other's image were mirrored
_ALIKE = 0.5  # the least `LimbPair.likeness` of limbs that are mirrored; a peg leg keeps its own shape
_FAR_END = 0.9  # skin beyond this share of its reach stands for the end of a last bone


def squared_up(anatomy: Anatomy, posture: Posture) -> Posture:
    """Return the posture with a straight trunk and mirrored limbs, on flat feet. A symmetric one is left alone."""
    pose = Reposing(posture.heads, _joined_parents(anatomy, posture))
    legs = _pairs(posture, anatomy.legs)
    if anatomy.standing or all(_is_even(pose, posture, pair) for _, pair in legs):
        return posture
    others = [pair for limbs in (anatomy.arms, anatomy.wings) for _, pair in _pairs(posture, limbs)]
    trunk = {bone: posture.points_of([bone]).mean(0) for bone in _trunk(anatomy, posture)}
    straighten_trunk(pose, trunk, [*(pair for _, pair in legs), *others], Y)
    for pair in others:
        mirror_limbs(pose, pair, Y)
    for leg, pair in legs:
        if isinstance(leg, Leg) and leg.knee in ("forward", "backward"):  # sprawled ones are fanned out later
            _square_legs(pose, posture, leg, pair)
    return posture.reposed(pose.moves)


def _is_even(pose: Reposing, posture: Posture, pair: LimbPair) -> bool:
    """Return whether two limbs mirror each other, by their skin or by their tails. Skin may be shared out unevenly."""
    drawn = LimbPair(pair.chains, posture.tails[[chain[-1] for chain in pair.chains]])
    return pair.asymmetry(pose, Y) < POSED or drawn.asymmetry(pose, Y) < _DRAWN_EVEN


def _joined_parents(anatomy: Anatomy, posture: Posture) -> list[int]:
    """Return each bone's parent, with detached feet on the ends of their legs."""
    skeleton = posture.skeleton
    parents = skeleton.parents.tolist()
    for leg in anatomy.legs:
        for above, bone in pairwise(skeleton.index[name] for name in leg.bones):
            if above not in skeleton.ancestors(bone):
                parents[bone] = above
    return parents


def _pairs(posture: Posture, limbs: Sequence[Leg | Limb]) -> list[tuple[Leg | Limb, LimbPair]]:
    """Return each left limb that is built like the right one beside it, with the two as a pair."""
    left, right = ([limb for limb in limbs if limb.side == side] for side in "LR")
    found = []
    for both in zip(left, right, strict=True) if len(left) == len(right) else ():
        names = [(limb.girdle, *limb.bones) if isinstance(limb, Leg) else limb.bones for limb in both]
        first, second = ([posture.skeleton.index[name] for name in each if name] for each in names)
        ends = np.array([_end(posture, first[-1]), _end(posture, second[-1])])
        pair = LimbPair((first, second), ends)
        if len(first) == len(second) and pair.likeness(posture.heads) > _ALIKE:
            found.append((both[0], pair))
    return found


def _end(posture: Posture, bone: int) -> Array:
    """Return the far end of a bone's skin, or its tail."""
    skin = posture.skin_of(posture.skeleton.family(bone))
    return far_end(skin, posture.heads[bone], _FAR_END) if len(skin) else posture.tails[bone]


def _trunk(anatomy: Anatomy, posture: Posture) -> list[int]:
    """Return the bones of the middle line, parents first."""
    skeleton = posture.skeleton
    tails = [bone for tail in anatomy.tails for bone in tail] if len(anatomy.tails) == 1 else []
    names = [anatomy.body, *anatomy.spine, *anatomy.neck, anatomy.head, *tails]
    return sorted(skeleton.index[name] for name in names if name)


def _square_legs(pose: Reposing, posture: Posture, leg: Leg, pair: LimbPair) -> None:
    """Mirror two upright legs. If they were striding, also bring the ankles under the hips and lay the feet flat."""
    hip = int(leg.girdle is not None)
    foot = hip + leg.bones.index(leg.foot) if leg.foot in leg.bones[1:] else None
    joints = pair.joints(pose)
    size, steps = path_length(joints[0]), np.diff(joints, axis=1)
    striding = length(np.cumsum(steps[0] - steps[1], 0)[:foot] * (1, 0, 1)).max() > _STRIDING * size

    def feet() -> list[Array]:
        lower = [chain[foot or -1 :] for chain in pair.chains]
        return [pose.carried(bones[0], posture.points_of(list(bones))) for bones in lower]

    lift = (feet()[0][:, 2].min() - feet()[1][:, 2].min()) / size
    shares = np.full(steps.shape[1], planted_share(lift * striding))
    if not striding or foot is None:
        mirror_limbs(pose, pair, Y, shares)
        return
    skinned = len(posture.skin_of(posture.skeleton.family(*pair.chains[0]))) > 0
    slopes = -steps[:, foot, 2] / length(steps[:, foot])
    flatter = int(np.argmin([abs(flat_pitch(each)) for each in feet()] if skinned else slopes))
    shares[foot:] = flatter  # it shows how both stand
    mirror_limbs(pose, pair, Y, shares)
    tilt = flat_pitch(feet()[flatter]) if skinned else 0.0
    for chain in pair.chains:
        chord = pose.head(chain[foot]) - pose.head(chain[hip])
        lean = np.arctan2(chord[0], -chord[2])
        pose.turn(chain[hip], axis_angle(Y, lean))
        pose.turn(chain[foot], axis_angle(Y, tilt - lean))
