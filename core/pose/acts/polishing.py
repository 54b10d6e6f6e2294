"""Bend the legs and the holding arms to meet a polished body, and take the polish out again, since it plays on top."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math import DEGREE, Array, axis_angle, inverse, length, rotate, smoothstep
from ...rig.character import Character
from ...styles.base_pose import ankles_of, foot_bones, posed_segments
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ...work import Work
from ..feet.rolling import Feet
from ..joining import replayed
from ..limbs.planting import plant_legs
from ..pose import Pose
from .hands import reach_hands
from .proposal import Proposal

# All tuned.
_HEEL_RAISES = np.linspace(0, 50 * DEGREE, 26)  # that are tried for a leg which is too short
_STRAIGHTEST = 0.995  # of its full length, that a leg stretches before its heel rises
_KEYED = 1e-3  # leg lengths or radians, from which a foot counts as moved by its own keys


def under_polish(pose: Pose, style: Style, rhythm: Rhythm) -> Work[tuple[Pose, Array]]:
    """Return the pose that keeps its feet and hands in place once it is polished, and how far each leg falls short."""
    character, plan = pose.character, pose.plan
    assert plan.polish
    polish, walked = plan.polish.on_frames(np.arange(len(plan.times)) - plan.kept.start), pose.animation(plan.fps)
    own, feet = Proposal.of(character, walked, plan), foot_bones(character)
    on_feet = np.isin(polish.bones, feet)
    in_sockets = replace(polish, shifts=polish.shifts * ~on_feet[:, None])
    proposal = Proposal.of(character, in_sockets.added_to(walked), plan)
    ankles, turns, keyed = own.ankles.copy(), own.feet.copy(), np.zeros(own.ankles.shape[:2], bool)
    for column in np.flatnonzero(on_feet).tolist():
        leg, bone = feet.index(polish.bones[column]), polish.bones[column]
        above = walked.rotations[:, polish.parents[bone]] if polish.parents[bone] >= 0 else np.eye(3)
        ankles[:, leg] += rotate(above, polish.shifts[:, column])
        turns[:, leg] = walked.rotations[:, bone] @ polish.turns[:, column] @ inverse(character.posture.turns[bone])
        keyed[:, leg] = length(polish.shifts[:, column]) > _KEYED * character.leg_length
        keyed[:, leg] |= np.abs(polish.turns[:, column] - np.eye(3)).max((1, 2)) > _KEYED

    polished, placed = replace(proposal, ankles=ankles, feet=turns).posed(pose, rhythm)
    # A foot goes where its keys put it, so it is not held on its footprint then.
    free = replace(rhythm, contacts=replace(rhythm.contacts, down=rhythm.contacts.down & ~keyed))
    soles = placed.soles - placed.flat[..., 2] * (keyed * character.leg_length)[..., None]
    placed = _on_toes(character, polished, replace(placed, soles=soles))
    shortfall = yield from plant_legs(polished, style, rhythm, placed, held=free)
    reach_hands(polished, rhythm, style.settings.solver, helped=False)

    clip = polish.undoing().added_to(polished.animation(plan.fps))
    result = replayed(character, plan, Proposal.of(character, clip, plan).moves, pose.surroundings)
    result.own_bones = polished.own_bones
    return result, shortfall


def _on_toes(character: Character, pose: Pose, feet: Feet) -> Feet:
    """Return the feet, each rolled over its tip as little as brings its ankle within the leg's reach."""
    assert pose.base
    reach = np.stack([length(posed_segments(character, pose.base, leg)).sum(1) for leg in character.legs], 1)
    hips, levers = pose.hips(), rotate(feet.rotation, character.ankles - character.pivots[3])
    heads = pose.base.heads
    own = heads[:, [leg.bones[0] for leg in character.legs]] - ankles_of(character, pose.base.turns, heads)
    reach, tips = np.maximum(_STRAIGHTEST * reach, length(own)), feet.ankles - levers
    rolls = axis_angle(feet.rotation[..., 1], _HEEL_RAISES[:, None, None])
    lacking = np.minimum.accumulate(length(tips + rotate(rolls, levers) - hips) - reach)
    gains = -np.diff(lacking, axis=0)
    angles = (np.clip(lacking[:-1] / np.maximum(gains, 1e-12), 0, 1) * (gains > 0)).sum(0) * _HEEL_RAISES[1]
    roll = axis_angle(feet.rotation[..., 1], angles * character.has_foot * smoothstep(feet.arc, 1, 0))
    return replace(feet, ankles=tips + rotate(roll, levers), rotation=roll @ feet.rotation)
