"""The words for a fault: the part that has it, and the setting to change."""

from __future__ import annotations

from typing import NamedTuple

from ..rig.character import Character

_SENTENCES = {
    "slide": "{part} slides by {value:.1f}% of a leg's length. Shorten the Stride or raise the Step Height.",
    "sink": "{part} sinks into the ground by {value:.1f}% of a leg's length. Lower Crouch, Stride or Foot Roll.",
    "overreach": "{part} falls short of its foot by {value:.1f}% of its length. Shorten the Stride or the Step Height.",
    "seam": "the loop jumps by {value:.2f}% of a leg's length at {bone}. Check what else moves the rig.",
    "tear": (
        "{bone} leaves the rest of its leg by {value:.1f}% of a leg's length. Lower Crouch, Stride or Step Height, or "
        "bake onto a Clean Copy."
    ),
    "under": "{bone} goes {value:.0f}% of a leg's length under the ground. {advice}.",
    "crossing": "{part} pass through each other. Shorten the Stride, raise the Stance Width or choose another Gait.",
    "flip": "{bone} flips, turning {value:.0f} degrees in one frame. {advice}.",
}
_ADVICE = {
    "leg": "Lower Step Height, Crouch or Speed",
    "head": "Lower Crouch, Lean or Head",
    "arm": "Lower Arms, Crouch or Lean, or raise the arm and click Use Current Pose",
    "tail": "Lower Tail or Crouch, or raise the tail and click Use Current Pose",
    "wing": "Lower Wings, Crouch or Lean",
    "body": "Lower Crouch, Lean or Bounce",
}


class BodyPart(NamedTuple):
    role: str
    name: str
    bone: str


def part_of(character: Character, bone: int) -> BodyPart:
    """Return the part of the body that a bone belongs to or hangs from."""
    skeleton = character.skeleton
    sides = {1: "left", -1: "right"}
    roles = {each: ("leg", f"leg {leg.name}") for leg in character.legs for each in leg.bones}
    roles |= {arm.shoulder: ("arm", f"the {sides[arm.side]} arm") for arm in character.arms}
    roles |= {wing.bone: ("wing", f"the {sides[wing.side]} wing") for wing in character.wings}
    roles |= {tail.bones[0]: ("tail", "the tail") for tail in character.tails}
    roles |= {character.neck.bones[0]: ("head", "the head")} if character.neck else {}
    found = (roles[each] for each in (bone, *skeleton.ancestors(bone)) if each in roles)
    return BodyPart(*next(found, ("body", "the body")), skeleton.names[bone])


def describe_fault(figure: str, value: float, parts: list[BodyPart]) -> tuple[str, str]:
    """Return what is wrong, and what to change."""
    names, first = " and ".join(part.name for part in parts), parts[0]
    bone = f"bone '{first.bone}' of {first.name}"
    complaint, _, advice = _SENTENCES[figure].partition(". ")
    return f"{complaint}.".format(part=names, bone=bone, value=value), advice.format(advice=_ADVICE[first.role])
