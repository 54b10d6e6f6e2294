"""Which settings have any effect on this creature, given the others. The sidebar shows only those."""

from __future__ import annotations

from collections.abc import Callable

from ..core.rig.character import Character
from ..core.rig.loose_chains import loose_chains
from .tables import CLIP, WALK, Table
from .view import View

# These settings are shown only for a creature that has the given part.
_NEEDS: dict[tuple[str, ...], Callable[[Character], object]] = {
    ("arms", "arm_spread"): lambda each: each.arms,
    ("elbow_bend",): lambda each: any(arm.elbow is not None for arm in each.arms),
    ("wings",): lambda each: each.wings,
    ("tail", "tail_height", "tail_sway"): lambda each: each.tails,
    ("head", "head_height", "head_nod"): lambda each: each.neck,
    ("spine",): lambda each: each.anatomy.spine,
    ("shoulder_blades",): lambda each: (
        not each.is_biped and (each.gliding.any() or any(leg.girdle for leg in each.legs))
    ),
    ("tiptoe", "toe_out"): lambda each: each.has_foot.any(),
    ("follow_through",): lambda each: each.tails or loose_chains(each),
    ("phase_spacing",): lambda each: len(each.legs) > 2,
}
_NEED_OF = {name: need for names, need in _NEEDS.items() for name in names}
# Each of these settings has an effect only while another setting has one of the given values.
_READ_WITH: dict[str, tuple[str, tuple[object, ...]]] = {
    "lead": ("gait", ("auto", "canter", "gallop", "rotary-gallop")),
    **dict.fromkeys(("wave_count", "wave_direction"), ("gait", ("metachronal",))),
    "exaggeration": ("style", ("natural", "example")),
    "idle_kind": ("motion", ("idle",)),
    "turn_angle": ("motion", ("turn", "pivot")),
    "jump_height": ("motion", ("jump", "leap")),
    **dict.fromkeys(("jump_distance", "jump_part"), ("motion", ("jump",))),
    **dict.fromkeys(("from_clip", "to_clip"), ("motion", ("transition", "pivot", "leap", "start", "stop"))),
    **dict.fromkeys(("key_tolerance", "key_poses"), ("reduce_keys", (True,))),
    "longest_jump": ("jump", (True,)),
    **dict.fromkeys(("step_threshold", "step_time", "legs_in_air", "speed_limit"), ("stepping", ("reactive",))),
}
_MOST_LEGS_OF_WALK = 8  # With more legs than this, the walk is metachronal.


def applies(table: Table, view: View, name: str) -> bool:
    """A setting that the user has set always shows, so that it can be reset."""
    character = view.character
    if table not in (WALK, CLIP) or character is None or name in table.own(view):
        return True
    if name in _NEED_OF:
        return bool(_NEED_OF[name](character))
    if name not in _READ_WITH:
        return True
    other, values = _READ_WITH[name]
    shown = table.shown(view, other)
    if name == "lead" and len(character.legs) != 4:
        return False
    return ("metachronal" if shown == "walk" and len(character.legs) > _MOST_LEGS_OF_WALK else shown) in values
