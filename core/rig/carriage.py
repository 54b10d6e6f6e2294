"""How a creature carries its tail, head, wings, pincers and hands, from what its own clips have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..math import DEGREE, Array, Z, axis_angle, inverse, length, nearest_rotation, rotate, to_rotvec
from .anatomy.names import hints
from .animation import Animation
from .arms import measure_arm
from .character import Character
from .neck import measure_neck
from .tails import measure_tail
from .wings import measure_wing

# All tuned.
_WALK_SAY = 1.5  # a walk counts this much against another clip, so that only two which agree outvote it
_MOST_TILT = 50 * DEGREE  # a pose whose hips are tilted more does not stand
_HIP_HEIGHTS = (0.5, 1.5)  # nor does one whose hips are outside these shares of their standing height over the feet
_STANDING_SHARE = 0.5  # a clip that stands for less of its time says nothing
_POSED = {"tail": 0.0, "head": 4 * DEGREE, "wings": 15 * DEGREE, "arms": 10 * DEGREE, "hands": 12 * DEGREE}  # the least
_MIDDLE = 0.05  # leg lengths; a chain that rests this near to the middle line is carried on it
_MIRROR = np.diag([1.0, -1.0, 1.0])


class OwnClip(NamedTuple):
    name: str
    walks: bool
    poses: Animation  # a few, spread over it


@dataclass(frozen=True, eq=False)
class Carriage:
    character: Character  # standing with those parts so carried
    sources: dict[str, str]  # by kind of part: the clip that it was taken from


def carriage_from(character: Character, clips: Sequence[OwnClip]) -> Carriage:
    """Return the creature with each loose part as the clips hold it. Parts that the user posed stay."""
    seen = [(clip, turns) for clip in clips if (turns := _standing_turns(character, clip.poses)) is not None]
    says = np.array([_WALK_SAY if clip.walks else 1.0 for clip, _ in seen])
    local, walking, sources = dict[int, Array](), set[int](), dict[str, str]()
    for kind, chains in _parts(character).items() if seen else ():
        bones = [bone for chain in chains for bone in chain]
        if character.posture.posed[bones].any():
            continue
        poses = np.array([np.vstack([_mean_pose(character, kind, each, own) for each in chains]) for _, own in seen])
        # With roots, a clip is not chosen just for lying between two others.
        apart = np.sqrt(length(to_rotvec(poses[:, None] @ inverse(poses))).sum(-1))
        best = int((apart @ says).argmin())
        if length(to_rotvec(poses[best])).max() >= _POSED[kind]:
            local.update(zip(bones, poses[best], strict=True))
            walking.update(bones * seen[best][0].walks)
            sources[kind] = seen[best][0].name
    return Carriage(_carrying(character, local, walking) if local else character, sources)


def has_loose_parts(character: Character) -> bool:
    return bool(_parts(character))


def _parts(character: Character) -> dict[str, list[list[int]]]:
    """Return the bones of each part, by kind. An arm that hangs is the style's to swing, but for its fingers."""
    skeleton = character.skeleton
    fixed = {bone for leg in character.legs for bone in leg.bones}
    fixed |= skeleton.above(fixed)
    parts = [("tail", tail.bones) for tail in character.tails]
    parts += [("head", character.neck.bones)] if character.neck else []
    parts += [("wings", skeleton.family(wing.bone)) for wing in character.wings]
    for arm in character.arms:
        if not (arm.hangs or character.plantigrade):
            parts.append(("arms", skeleton.family(arm.shoulder)))
        else:
            parts.append(("hands", sorted({bone for bones, _ in arm.fingers for bone in skeleton.family(*bones)})))
    # Claws that hang from the head are no arms, but are carried as pincers are.
    limbs = [*(arm.shoulder for arm in character.arms), *(leg.bones[0] for leg in character.legs)]
    taken = {*fixed, *skeleton.family(*limbs), *(bone for _, bones in parts for bone in bones)}
    for bone, name in enumerate(skeleton.names):
        if bone not in taken and hints(name, "pincer") and character.sprawl > 0.5:
            parts.append(("arms", skeleton.family(bone)))
            taken.update(parts[-1][1])
    found: dict[str, list[list[int]]] = {}
    for kind, bones in parts:
        if bones and fixed.isdisjoint(bones):
            found.setdefault(kind, []).append(bones)
    return found


def _standing_turns(character: Character, poses: Animation) -> Array | None:
    """Return each bone's turn from the posture (frames, bones, 3, 3) in creature space, where the clip stands."""
    turns = character.axes.T @ poses.rotations @ inverse(character.posture.turns)
    hips = nearest_rotation(turns[:, [character.parents[leg.girdle or leg.bones[0]] for leg in character.legs]].sum(1))
    tops, feet = ([leg.bones[end] for leg in character.legs] for end in (0, -1))
    heights = poses.heads[:, tops, 2].mean(1) - poses.heads[:, feet, 2].min(1)
    usual = character.posture.heads[tops, 2].mean() - character.posture.heads[feet, 2].min()
    stands = hips[:, 2, 2] > np.cos(_MOST_TILT)
    if character.sprawl < 0.5 and usual > 0:
        stands &= (heights > _HIP_HEIGHTS[0] * usual) & (heights < _HIP_HEIGHTS[1] * usual)
    if stands.mean() < _STANDING_SHARE:
        return None
    return (axis_angle(Z, np.arctan2(hips[:, 0, 1], hips[:, 1, 1]))[:, None] @ turns)[stands]


def _mean_pose(character: Character, kind: str, bones: list[int], turns: Array) -> Array:
    """Return each bone's mean turn on its parent (bones, 3, 3).

    A tail and a head keep their angle to the ground, since the trunk under them will be the style's and not the clip's.
    """
    parents = [character.parents[bone] for bone in bones]
    if kind not in ("tail", "head"):
        return nearest_rotation((inverse(turns[:, parents]) @ turns[:, bones]).sum(0))
    sums = turns[:, bones].sum(0)
    if np.abs(character.posture.heads[bones, 1] - character.hips[:, 1].mean()).max() < _MIDDLE * character.leg_length:
        sums = sums + _MIRROR @ sums @ _MIRROR  # a glance or a wag to one side is no carriage
    whole = dict(zip(bones, nearest_rotation(sums), strict=True))
    above = [next((each for each in character.skeleton.ancestors(bone) if each in whole), -1) for bone in bones]
    return np.array([whole.get(over, np.eye(3)).T @ whole[bone] for bone, over in zip(bones, above, strict=True)])


def _carrying(character: Character, local: dict[int, Array], walking: set[int]) -> Character:
    """Return the creature with these bones turned on their parents, and those parts measured again."""
    old, anatomy, parents = character.posture, character.anatomy, character.parents
    backward = {bone for tail in character.tails for bone, back in zip(tail.bones, tail.reversed, strict=True) if back}
    moves = np.tile(np.eye(4), (len(parents) + 1, 1, 1))  # the last stands for no parent
    for bone in sorted(range(len(parents)), key=lambda each: _depth(parents, each)):
        if bone in local:
            joint = old.tails[bone] if bone in backward else old.heads[bone]
            moves[bone, :3, :3], moves[bone, :3, 3] = local[bone], joint - rotate(local[bone], joint)
        moves[bone] = moves[parents[bone]] @ moves[bone]
    posture = replace(old.reposed(moves[:-1]), posed=old.posed | np.isin(range(len(parents)), list(local)))
    arms = list(character.arms)
    for place, (arm, limb) in enumerate(zip(arms, (each for each in anatomy.arms if each.bones), strict=True)):
        if arm.shoulder in local:
            arms[place] = replace(measure_arm(posture, anatomy, character.legs, limb), hangs=False, own_bend=0.0)
        elif any(bones[0] in local for bones, _ in arm.fingers):
            arms[place] = replace(arm, fingers=[])
    tails = [
        replace(measure_tail(posture, parents, names, False), under_way=tail.bones[0] in walking, massive=tail.massive)
        if tail.bones[0] in local
        else tail
        for tail, names in zip(character.tails, filter(None, anatomy.tails), strict=True)
    ]
    wings = tuple(measure_wing(posture, anatomy, limb) for limb in anatomy.wings if limb.bones)
    neck = measure_neck(posture, anatomy)
    return replace(character, posture=posture, neck=neck, arms=tuple(arms), tails=tuple(tails), wings=wings)


def _depth(parents: list[int], bone: int) -> int:
    depth = 0
    while (bone := parents[bone]) >= 0:
        depth += 1
    return depth
