"""The polish that a new bake of a clip has to meet."""

from __future__ import annotations

from collections.abc import Collection

import bpy
import numpy as np
from bpy.types import Action

from ...core.plan.plan import Plan
from ...core.pose.acts.hands import arm_on
from ...core.rig.character import Character
from ...core.rig.polish import Polish
from ...scene.ownership.actions import own_clips
from ...scene.ownership.given_motion import GivenMotion
from ...scene.recent import held
from ...scene.shot.played_poses import read_polish


def polish_for(
    given: GivenMotion, character: Character, name: str, plan: Plan, spared: Collection[Action]
) -> Polish | None:
    """Return what the layers over the last clip of this name will add to a plan's frames, unless it is `spared`."""
    armature, count = given.armature, len(plan.kept)
    action = own_clips(armature).get(name) if armature.animation_data and armature.animation_data.nla_tracks else None
    if action is None or action in spared:
        return None
    first = bpy.context.scene.frame_start if plan.first_frame is None else plan.first_frame
    # A loop's polish is stretched to its new length after the bake.
    start, end = action.frame_range[:]
    frames = np.linspace(start, end, count) if plan.loop and action.use_cyclic else first + np.arange(count)
    arms = [arm for hold, _ in plan.keys.hands if (arm := arm_on(character, hold.side))]
    holding = [character.parents[arm.shoulder] for arm in arms]
    return held(
        ("polish", armature.session_uid, name, count), lambda: read_polish(given, character, action, frames, holding)
    )
