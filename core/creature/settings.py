"""The options of a generated creature."""

from __future__ import annotations

from dataclasses import dataclass

from ..settings.declare import setting

BUILDS = {
    "auto": "Upright on one, two or four legs, otherwise sprawling",
    "upright": "Legs under the body, like a person's or a dog's",
    "sprawling": "Legs out to the sides with high knees, like a spider's",
    "piston": "Telescoping upper legs and upright shins, for the piston style",
}


# fmt: off
@dataclass(frozen=True)
class CreatureSettings:
    legs: int = setting(
        4, "integer", "Legs", "Number of legs. If it is odd, one leg is at the back", "creature", low=1, high=100)
    bones: int | None = setting(
        None, "integer", "Bones per Leg", "Bones in each leg, foot and toe included", "creature", low=1, high=8)
    build: str = setting("auto", "choice", "Build", "How the legs carry the body", "creature", choices=BUILDS)
    knee_height: float = setting(
        1.0, "number", "Knee Height", "Multiplies the height of the knees", "creature", low=0.7, high=1.4)
    leg_spread: float = setting(
        1.0, "number", "Leg Spread", "Multiplies the distance between the feet",
        "creature", low=0.7, high=2)
    arms: bool | None = setting(
        None, "switch", "Arms", "Add two arms. By default, on one or two legs", "creature")
    tail: bool | None = setting(
        None, "switch", "Tail", "Add a tail. By default, on four upright legs", "creature")
    size: float = setting(
        1.0, "number", "Size", "Scale of the creature. At 1, a leg is about one unit long",
        "creature", low=0.01, high=1000)
# fmt: on
