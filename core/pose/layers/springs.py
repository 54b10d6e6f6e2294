"""Secondary motion: loose chains trail the body on springs, and hanging ones keep clear of the legs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...errors import SettingError
from ...math import DEGREE, Array, Z, cross, dot, from_rotvec, inverse, length, rotate, unit, unrotate
from ...math.curves import ease_in, soft_limit
from ...rig.character import Character
from ...rig.loose_chains import LooseChain, chain_from, loose_chains
from ...settings.body import Spring
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer
from .skirts import leg_clearance


@dataclass(frozen=True)
class Material:
    gain: float  # radians at the tip, for an acceleration of one gravity
    most: float  # degrees that the body's motion can swing the tip
    beats: tuple[float, float]  # natural frequency at the base and at the tip, against that of the legs as pendulums
    base: float = 0.3  # share of the tip's swing that the base has
    weight: float = 0.0  # share of its parent's tilt that it hangs against
    drag: float = 0.0  # radians at the tip, for a Froude number of 1


# All tuned. Real parts move less: these swing as animators make them, so that it is seen.
TAIL = Material(gain=1.25, most=28, beats=(5.5, 1.9), base=0.05)
MASSIVE_TAIL = Material(gain=0.5, most=10, beats=(6.5, 4.5), base=0.05)
_FEELER = Material(gain=1.0, most=24, beats=(5.5, 3.4), drag=0.08)
_HANGING = Material(gain=1.2, most=26, beats=(3.6, 2.2), weight=0.7, drag=0.45)
_DAMPING = 0.42  # share of critical damping, which leaves one visible overshoot
_WHIP = 1.4  # the power with which the swing grows toward the tip
_MOST_DRAG = 55 * DEGREE  # that the air can swing a chain
_INWARD = 3 * DEGREE  # that a hanging chain may swing toward the body
_INWARD_EASE = 10 * DEGREE  # over which it comes to a stop there


def spring_layers(style: Style) -> list[Layer]:
    character, settings = style.character, style.settings
    tails = {bone for tail in character.tails for bone in tail.bones}
    chains = list(loose_chains(character))
    for row in settings.springs:
        if row.bone and row.bone not in character.skeleton.index:
            raise SettingError(
                f"A spring names the bone '{row.bone}', which is not among the bones that move the mesh. "
                "Choose a deforming bone, or remove the spring."
            )
        bone = character.skeleton.index.get(row.bone, -1)
        if bone >= 0 and bone not in tails and not any(bone in chain.bones for chain in chains):
            chains += [_own_chain(character, row.bone)]
    layers = []
    for chain in sorted(chains, key=lambda each: each.bones[0]):
        weight = settings.follow_through * spring_of(style, chain.bones).strength
        layers.append(Layer(chain.bones, weight, partial(_trail, style, chain), after_legs=True))
    return layers


def spring_of(style: Style, bones: list[int]) -> Spring:
    """Return the user's settings for a chain. Without any, it springs if the style's loose parts do."""
    names = {style.character.skeleton.names[bone] for bone in bones}
    own = [row for row in style.settings.springs if row.bone in names]
    return own[-1] if own else Spring(strength=float(style.follows_through))


def follow_through(pose: Pose, rhythm: Rhythm, base: int, joints: Array, material: Material, spring: Spring) -> Array:
    """Return each bone's swing (frames, bones, 3) from where a rigid chain would be, in the axes of what carries it.

    `joints` (bones + 1, 3) are in the posture. The spring is linear, so a loop closes exactly.
    """
    character, time, (rotation, position) = pose.character, rhythm.time, pose.trajectory
    parent, along = pose.parents[base], np.arange(1, len(joints)) / (len(joints) - 1)
    carrier = inverse(rotation) @ pose.whole_rotation(parent)
    middle = unrotate(rotation, pose.carried(parent, (joints[0] + joints.mean(0)) / 2) - position)
    pull = unrotate(carrier, -(time.rate(time.rate(middle)) + rhythm.acceleration) / character.gravity)
    beats = np.interp(along, (0, 1), material.beats) * np.sqrt(character.gravity / character.pendulum)
    pulls = time.spring(pull, beats * np.sqrt(spring.stiffness), _DAMPING) * material.gain / spring.stiffness
    pulls *= (soft_limit(size := length(pulls) + 1e-12, material.most * DEGREE) / size)[..., None]

    pace = time.spring(rhythm.velocity, beats[-1:], 1.0)[:, 0] / np.sqrt(character.gravity * character.pendulum)
    wind = unit(pace) * soft_limit(material.drag * dot(pace, pace) / spring.stiffness, _MOST_DRAG)[:, None]
    pulls = (
        (pulls - wind[:, None])
        * rhythm.unsettled[:, None, None]
        * (material.base + (1 - material.base) * along**_WHIP)[:, None]
    )
    pulls += material.weight * (Z - carrier[:, 2])[:, None]
    strength = spring.strength * rhythm.settings.follow_through
    return cross(unit(np.diff(joints, axis=0)), pulls) * strength[:, None, None]


def _own_chain(character: Character, name: str) -> LooseChain:
    bone = character.skeleton.index[name]
    on_legs = any(bone in leg.bones or bone in character.skeleton.ancestors(leg.bones[0]) for leg in character.legs)
    chain = None if on_legs or character.parents[bone] < 0 else chain_from(character, bone)
    if chain is None:
        raise SettingError(
            f"The bone '{name}' cannot spring: it carries a leg, forks at once or moves no skin. "
            "Choose the first bone of a loose chain, or remove the spring."
        )
    return chain


def _trail(style: Style, chain: LooseChain, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    base, spring = chain.bones[0], spring_of(style, chain.bones)
    if pose.base and not spring.bone and (pose.base.has_legs or pose.base.turned[chain.bones].any()):
        return  # it plays as it does in the example
    swings = follow_through(pose, rhythm, base, chain.joints, _HANGING if chain.hangs else _FEELER, spring)
    if chain.hangs:
        outward = cross(-Z, chain.outward)
        least = leg_clearance(pose, rhythm, chain)[:, None] - _INWARD
        swings += outward * ease_in(least - swings @ outward + _INWARD_EASE / 2, _INWARD_EASE)[..., None]
    turns = from_rotvec(rotate(pose.whole_rotation(pose.parents[base])[:, None], swings))
    before = [pose.rotation(bone) for bone in chain.bones]
    for bone, turn, rotation in zip(chain.bones, turns.swapaxes(0, 1), before, strict=True):
        pose.drive(bone, turn @ rotation)
