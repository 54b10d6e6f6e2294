"""Additions to a pose, and the order in which they are made."""

from __future__ import annotations

from ...styles.style import Style
from .arms import arm_layers
from .carriage import carriage_layers
from .clearance import clearance_layers
from .climbing import climbing_layers
from .flicks import flick_layers
from .floor import floor_layers
from .gaze import gaze_layers
from .head import head_layers
from .jumping import jump_layers
from .layer import Layer
from .look import look_layers
from .oscillators import oscillator_layers
from .springs import spring_layers
from .tails import tail_layers
from .trailing import trailing_layers
from .upper_body import upper_body_layers
from .wings import wing_layers

# A later layer sees what the earlier ones did. The user's own swings come last, on top of all.
ORDER = (
    floor_layers("torso"),
    head_layers,
    arm_layers,
    tail_layers,
    trailing_layers,
    wing_layers,
    carriage_layers,
    gaze_layers,
    climbing_layers,
    flick_layers,
    jump_layers,
    upper_body_layers,
    look_layers,
    clearance_layers,
    floor_layers("tail", "wings", "head", "arms"),
    spring_layers,
    floor_layers("loose"),
    oscillator_layers,
)


def layers_of(style: Style) -> tuple[list[Layer], list[Layer]]:
    """Return the layers that run before the legs, so that feet stay planted under them, and those on the legs."""
    character = style.character
    layers = [layer for source in ORDER for layer in source(style) if layer.weight]
    on_legs = set(character.skeleton.family(*(bone for leg in character.legs for bone in leg.bones)))
    after = [layer for layer in layers if layer.after_legs or on_legs.issuperset(layer.bones)]
    loose = {bone for layer in after for bone in layer.bones}
    after = [layer for layer in layers if layer in after or loose.issuperset(layer.bones)]
    return [layer for layer in layers if layer not in after], after
