"""Turn the finished pose into a clip: travel in or out, what needs keys, and the record of the walk."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..analysis.quality import complaints, measure
from ..clip import Clip, LegState, Quality
from ..gait.lanes import pairs
from ..math import Array, inverse, path_length, signed_angle
from ..plan.contacts import Contacts, intervals
from ..plan.plan import Plan
from ..settings import Settings
from .pose import Pose
from .rhythm import Rhythm

_BRIEF = 0.06  # share of a contact that counts as its initial contact
_LIFTING = 0.15  # share of a swing that counts as foot lift


def finish(pose: Pose, plan: Plan, settings: Settings, contacts: Contacts, rhythm: Rhythm, short: Array) -> Clip:
    character, keep = pose.character, plan.keep or slice(None)
    skeleton = character.skeleton
    rotations, heads = (each[keep] for each in pose.arrays())
    travel = np.tile(np.eye(4), (len(heads), 1, 1))
    travel[:, :3, :3] = turning = plan.trajectory.rotation[keep] @ character.axes.T
    travel[:, :3, 3] = moving = plan.trajectory.position[keep] - turning @ character.origin

    body = skeleton.index[character.anatomy.body]
    root = body if character.anatomy.root is None else skeleton.index[character.anatomy.root]
    above = [bone for bone in skeleton.ancestors(body) if bone not in pose.driven]
    rotations[:, above], heads[:, above] = turning[:, None], skeleton.heads[above] @ inverse(turning) + moving[:, None]
    if settings.root_motion:
        still = skeleton.ancestors(root)
        rotations[:, still], heads[:, still] = np.eye(3), skeleton.heads[still]
    else:
        if np.abs(turning - np.eye(3)).max() > 1e-12:
            rotations = inverse(turning)[:, None] @ rotations
        heads = (heads - moving[:, None]) @ turning

    times = plan.times[keep]
    velocity = rhythm.velocity[keep].mean(0)
    forward, up = plan.trajectory.rotation[keep][..., 0], plan.trajectory.rotation[keep][..., 2]
    seconds = max(times[-1] - times[0], 1e-9)
    path = path_length(plan.trajectory.position[keep])
    names = [leg.name for leg in character.anatomy.legs]
    turned, shifted = _keyed(pose, root, body)
    clip = Clip(
        character=character,
        plan=plan,
        rotations=rotations,
        heads=heads,
        turned=turned,
        shifted=shifted,
        travel=travel,
        root_motion=settings.root_motion,
        states=_states(pose, contacts, rhythm)[keep],
        contacts=dict(zip(names, intervals(plan.steps, len(names), times[0], times[-1]), strict=True)),
        speed=path / seconds,
        direction=float(np.degrees(np.arctan2(velocity[1], velocity[0])).round(6)) if path > 0 else 0.0,
        turn_rate=float(np.degrees(signed_angle(forward[:-1], forward[1:], up[:-1]).sum() / seconds).round(6)),
        quality=Quality(0, 0, 100 * float(short[keep].max()) / character.leg_length, 0),
        warnings=(),
    )
    quality = measure(clip, rotations, heads)
    warnings = (*character.figure.notes, *plan.warnings, *complaints(quality))
    return replace(clip, quality=quality, warnings=tuple(dict.fromkeys(warnings)))


def _keyed(pose: Pose, root: int, body: int) -> tuple[Array, Array]:
    """The bones that need rotation keys, and those that need location keys."""
    skeleton, figure = pose.character.skeleton, pose.character.figure
    shifted = figure.posture.posed.copy()
    shifted[[root, body, *pose.shifted]] = True
    carried = np.zeros(len(shifted), bool)
    carried[[*skeleton.family(root), *skeleton.ancestors(root)]] = True
    shifted |= skeleton.parents != pose.parents
    for bone, parent in enumerate(pose.parents):  # loose bones have to be told to come along
        shifted[bone] |= not carried[bone] and (parent < 0 or carried[parent])
    for leg in figure.legs:
        for upper, lower in zip(leg.bones, leg.bones[1:], strict=False):
            shifted[lower] |= pose.carrier(pose.parents[lower]) != upper
    turned = shifted.copy()
    turned[list(pose.driven)] = True
    return turned, shifted


def _states(pose: Pose, contacts: Contacts, rhythm: Rhythm) -> Array:
    """A planted leg is in double support while the other leg of its pair is down too."""
    partners = np.arange(contacts.down.shape[1])
    for row in pairs(pose.character.sides):
        partners[row] = row[::-1]
    shared = contacts.down[:, partners] & (partners != np.arange(len(partners)))
    landed = contacts.down & ~rhythm.time.padded(contacts.down, 1)[:-2]
    landed |= contacts.down & (rhythm.stance_share < _BRIEF) & rhythm.stepping
    planted = np.where(shared, LegState.DOUBLE_SUPPORT, LegState.SINGLE_SUPPORT)
    lifting = (contacts.swing < _LIFTING) | rhythm.time.padded(contacts.down, 1)[:-2]
    airborne = np.where(lifting, LegState.FOOT_LIFT, LegState.SWING)
    return np.where(landed, LegState.INITIAL_CONTACT, np.where(contacts.down, planted, airborne)).astype(np.int8)
