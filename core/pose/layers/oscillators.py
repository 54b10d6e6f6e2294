"""The user's own swings, on any bone or chain."""

from __future__ import annotations

from functools import partial

import numpy as np

from ...errors import SettingError
from ...math import Array, axis_angle, rotate
from ...rig.character import Character
from ...settings.body import Oscillator
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer

_BODY_AXES = {"roll": 0, "pitch": 1, "yaw": 2}


def oscillator_layers(style: Style) -> list[Layer]:
    chains = [(each, _chain_of(style.character, each)) for each in style.settings.oscillators if each.bone]
    return [Layer(bones, 1.0, partial(_oscillate, each, bones)) for each, bones in chains]


def _chain_of(character: Character, oscillator: Oscillator) -> list[int]:
    """Return the bones that swing. At a fork the chain takes the longer branch."""
    skeleton = character.skeleton
    if oscillator.bone not in skeleton.index:
        raise SettingError(
            f"An oscillator names the bone '{oscillator.bone}', which is not among the bones that move the mesh. "
            "Choose a deforming bone, or remove the oscillator."
        )
    bones = [skeleton.index[oscillator.bone]]
    while len(bones) < oscillator.chain and skeleton.children[bones[-1]]:
        bones.append(max(skeleton.children[bones[-1]], key=lambda child: len(skeleton.family(child))))
    return bones


def _oscillate(oscillator: Oscillator, bones: list[int], pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    character = pose.character
    for place, bone in enumerate(bones):
        wave = np.sin(oscillator.beats * rhythm.beat - np.radians(oscillator.phase + oscillator.lag * place))
        if oscillator.wave == "triangle":
            wave = np.arcsin(wave) * 2 / np.pi
        if oscillator.axis in _BODY_AXES:
            axis = pose.trajectory[0][..., _BODY_AXES[oscillator.axis]]
        else:
            own = character.posture.turns[bone] @ character.skeleton.axes[bone][:, "xyz".index(oscillator.axis)]
            axis = rotate(pose.whole_rotation(bone), own)
        pose.swing(bone, axis_angle(axis, np.radians(oscillator.amplitude) * wave))
