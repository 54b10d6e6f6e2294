"""Settings for directing a shot: how a route begins and ends, and where the creature looks."""

from __future__ import annotations

from dataclasses import dataclass

from .declare import setting

ENDS = {"standing": "At rest, on all feet", "in-stride": "At full speed, as if the walk went on outside the clip"}
FEET = {"auto": "The gait decides", "left": "The foremost left foot", "right": "The foremost right foot"}


# fmt: off
@dataclass(frozen=True)
class ShotSettings:
    begin: str = setting("standing", "choice", "Begin", "How a route begins", "shot", choices=ENDS)
    first_foot: str = setting(
        "auto", "choice", "First Foot",
        "The foot that takes the first step. If the route begins in stride, this foot lands on the first frame",
        "shot", choices=FEET)
    end: str = setting("standing", "choice", "End", "How a route ends", "shot", choices=ENDS)
    last_foot: str = setting(
        "auto", "choice", "Last Foot",
        "The foot that lands last. If the route ends in stride, it lands on the last frame", "shot", choices=FEET)
    look_strength: float = setting(
        1.0, "number", "Look Strength", "How far the gaze turns to the Look At object",
        "look", low=0, high=1, read="frame")
    left_hand_strength: float = setting(
        1.0, "number", "Left Strength", "How far the left wrist goes to the Left Hand object",
        "hands", low=0, high=1, read="frame")
    right_hand_strength: float = setting(
        1.0, "number", "Right Strength", "How far the right wrist goes to the Right Hand object",
        "hands", low=0, high=1, read="frame")


@dataclass(frozen=True)
class MarkSettings:
    frame: int | None = setting(
        None, "integer", "Frame", "The frame on which the creature arrives. At a stop, all feet are down by then",
        "mark", low=-1_048_574, high=1_048_574)
    wait: float = setting(0.0, "number", "Wait", "How long to stand here", "mark", unit="seconds", low=0, high=3600)
    facing: float | None = setting(
        None, "number", "Facing", "Stop here, turned this far to the left of the way that the path goes",
        "mark", unit="degrees", low=-360, high=360)
    jump_height: float = setting(
        0.0, "number", "Jump Height", "The jump at this mark is at least this high. At 0 it is as high as it needs",
        "mark", unit="length", low=0)
    distance: float | None = setting(
        None, "number", "Distance", "How far along the path the mark is. Without it, the mark is at the end",
        "mark", unit="length", low=0)
    play: str = setting("", "text", "Play", "A clip to play here: an action, or a clip of the example files", "mark")
    play_file: str = setting("", "text", "Play File", "The file that has the clip to play", "mark", unit="file")
    upper_body: bool = setting(
        False, "switch", "Upper Body", "Play the clip above the legs alone, while they go on as they would", "mark")
    move_keys: bool = setting(
        True, "switch", "Move Keys", "When this mark's frame changes, keys on settings and polish move with it", "mark")
# fmt: on
