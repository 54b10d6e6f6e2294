"""Settings of the styles. Each style's group is shown only while it is chosen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .body import WAVEFORMS
from .declare import setting

STYLES = {
    "natural": "A living body with weight",
    "piston": "The feet move in ellipses while the knees pump up and down",
    "toy": "Stiff legs and arms swing like a wind-up toy's",
    "cartoon": "A brisk game cycle",
    "example": "Your own clips, with planted feet, at any speed and on any ground",
}


def needs_examples(style: str | None) -> bool:
    """Whether a style is learned from the user's clips."""
    return style == "example"


def _piston(label: str, help: str) -> Any:
    return setting(None, "number", label, help, "piston", unit="length", low=0, positive=True)


def _cartoon(default: float | None, label: str, help: str, high: float = 45) -> Any:
    return setting(default, "number", label, help, "cartoon", unit="degrees", low=0, high=high)


# fmt: off
@dataclass(frozen=True)
class StyleSettings:
    style: str = setting("natural", "choice", "Style", "The manner of the whole walk", "style", choices=STYLES)
    ellipse_width: float | None = _piston("Ellipse Width", "Length of the foot's ellipse in the direction of travel")
    ellipse_height: float | None = _piston("Ellipse Height", "Height of the foot's ellipse above the floor")
    knee_height: float | None = _piston("Knee Height", "Height of the knee above the foot, when standing")
    leg_spread: float | None = _piston("Leg Spread", "Sideways distance from each hip to its foot")
    body_bob: float = setting(
        0.015, "number", "Body Bob", "Rise and fall of the body", "piston", unit="leg_lengths", low=0, high=0.3)
    telescope: bool = setting(
        True, "switch", "Telescope", "Let an upper leg that is built to slide change its length", "piston")
    toy_swing: float = setting(
        11.25, "number", "Swing", "Swing of the legs and arms, each way", "toy", unit="degrees", low=1, high=45)
    toy_wave: str = setting("triangle", "choice", "Wave", "Shape of the swing", "toy", choices=WAVEFORMS)
    hip_swing: float | None = _cartoon(None, "Hip Swing", "Swing of the leg, each way")
    knee_give: float = _cartoon(6.0, "Knee Give", "How far the knee bends while the foot is down")
    knee_bend: float = _cartoon(30.0, "Knee Bend", "How far the knee bends while the foot is in the air", high=120)
    paw_flatten: float = setting(
        0.4, "number", "Paw Flatten", "At 0 a paw follows its leg, and at 1 it stays flat", "cartoon", low=0, high=1)
    body_roll: float = _cartoon(0.6, "Body Roll", "Roll of the body, each way")
    head_nod: float = _cartoon(2.0, "Head Nod", "Nod of the head, each way")
    tail_sway: float = _cartoon(10.0, "Tail Sway", "Sway of the tail, each way", high=90)
# fmt: on
