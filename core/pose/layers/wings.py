"""Fold the wings along the body."""

from __future__ import annotations

from functools import partial

from ...math import Array, X, axis_angle
from ...rig.wings import Wing
from ...styles.rhythm import Rhythm
from ...styles.style import Style
from ..pose import Pose
from .layer import Layer


def wing_layers(style: Style) -> list[Layer]:
    return [
        Layer(list(wing.folds), style.settings.wings, partial(_fold, style, wing)) for wing in style.character.wings
    ]


def _fold(style: Style, wing: Wing, pose: Pose, rhythm: Rhythm, bob: Array) -> None:
    if (flap := style.wing_flap(rhythm, bob)) is None:
        return
    weight = rhythm.settings.wings
    carried = pose.rotation(pose.parents[wing.bone]) @ axis_angle(X, -wing.side * weight * flap)
    for bone, fold in wing.folds.items():
        pose.drive(bone, carried @ fold)
