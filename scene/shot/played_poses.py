"""A baked clip as the rig plays it: the frames that are locked, and what the user's layers add."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Action, NlaStrip, Object

from ...core.controls.model import rigid
from ...core.gait.footsteps import Footsteps
from ...core.math import Array, inverse, length
from ...core.math.curves import at, rotations_at
from ...core.math.tables import rows_of
from ...core.plan.guides import Locked, Span
from ...core.plan.plan import Plan
from ...core.rig.animation import Animation
from ...core.rig.character import Character
from ...core.rig.polish import Polish
from ...core.styles.base_pose import foot_bones
from ...core.work import finish
from ..controls.reading import is_plain
from ..keys.fcurves import fcurves_of
from ..keys.layers import playing_stack
from ..keys.records import KEY, bone_of, details_of
from ..ownership.actions import playing
from ..ownership.given_motion import GivenMotion
from ..ownership.polish import layers_of, repeats
from ..ownership.showing import as_shown, shown_frames
from ..rig.scale import placement_of
from ..state import outside_edit_mode, read_array

_UNSEEN = 2e-4  # Leg lengths or radians. A layer that adds less adds nothing. Tuned.
_STEP_COLUMNS = 15  # Numbers in the record of a footstep: its leg, two times, its place and its rotation.


def route_record(plan: Plan) -> dict[str, Array]:
    """Return the arrays that a route's clip keeps of its plan, so that a later bake can go on from any frame."""
    steps, kept, start = plan.steps, slice(plan.kept.start, plan.kept.stop), plan.kept.start / plan.fps
    columns = steps.leg, steps.land - start, steps.lift - start, steps.position, steps.rotation.reshape(-1, 9)
    way = np.concatenate([plan.trajectory.rotation[kept], plan.trajectory.position[kept, :, None]], -1)
    return {"footprints": np.column_stack(columns).astype(float).ravel(), "trajectory": way.astype(float).ravel()}


def spans_of(action: Action) -> list[Span]:
    """Return a route's jumps and played clips, in frames from its first."""
    record = details_of(action)["clip"]
    return [Span(round(a * record["fps"]), round(b * record["fps"]), mark) for a, b, mark in record.get("spans", ())]


def read_locked(given: GivenMotion, character: Character, action: Action, last_frame: int) -> Locked:
    """Return a route's frames up to this one of the scene."""
    record, stamp = details_of(action)["clip"], action[KEY]
    frames = np.arange(min(last_frame - record["first_frame"] + 1, record["frames"]))
    with outside_edit_mode(given.armature), playing(given.armature, action):
        animation = _sampled(given, character, record["first_frame"] + frames, record["fps"])
    way, rows = (
        np.array(stamp["trajectory"]).reshape(-1, 3, 4),
        np.array(stamp["footprints"]).reshape(-1, _STEP_COLUMNS),
    )
    places = frames * (len(way) - 1) / (record["frames"] - 1)  # The frame rate may have changed.
    steps = Footsteps(
        rows[:, 0].astype(int), rows[:, 1], rows[:, 2], rows[:, 3:6], rows[:, 6:].reshape(-1, 3, 3), rows[:, :0]
    )
    begun = np.where(np.roll(steps.followed, 1), np.roll(steps.lift, 1), -np.inf) < frames[-1] / record["fps"]
    steps = rows_of(steps, begun)
    steps.lift[~steps.followed] = np.inf
    spans = tuple(span for span in spans_of(action) if span.first < frames[-1])
    return Locked(animation, at(way[..., 3], places), rotations_at(way[..., :3], places), steps, spans)


def read_polish(
    given: GivenMotion, character: Character, action: Action, frames: Array, holding: Sequence[int]
) -> Polish | None:
    """Return what a clip's layers add, on these of its frames, to its feet and to what carries them.

    The bones in `holding` count too, and all that carries them. None if there is nothing to make up for: a rig's own
    IK keeps its feet in place, and a loop's one cycle cannot suit polish that differs from cycle to cycle.
    """
    armature, skeleton, anatomy = given.armature, character.skeleton, character.anatomy
    stack, body, feet = layers_of(armature, action), skeleton.index[anatomy.body], foot_bones(character)
    legs = [bone for leg in character.legs for bone in leg.bones]
    carrying = (skeleton.above([*legs, *holding]) | {*holding}) - {*legs, *skeleton.ancestors(body)}
    bones = np.array(sorted(carrying | {bone for bone, own in zip(feet, character.has_foot, strict=True) if own}))
    names, plain = {skeleton.names[bone] for bone in bones}, is_plain(armature)
    curves = [each for player in stack.players for each in fcurves_of(player.action, armature) if not each.is_empty]
    curves = [each for each in curves if not plain or bone_of(each.data_path) in names]
    changing = [
        each for each in curves if np.ptp(read_array(each.keyframe_points, "co", 2)[:, 1]) and not repeats(each)
    ]
    if not curves or (changing and action.use_cyclic and any(strip.repeat > 1 for strip in stack.clips)):
        return None

    shown = shown_frames(armature, action, frames)
    if not any(isinstance(each, NlaStrip) for each in stack.players) and not any(
        len(each.modifiers) for each in curves
    ):
        ends = np.array([each.range()[:] for each in curves])  # Beyond its keys, a layer holds still.
        rows = np.clip(
            np.arange(len(frames)),
            *np.clip(np.searchsorted(shown, (ends.min(), ends.max())) - (1, 0), 0, len(frames) - 1),
        )
    else:
        rows = np.arange(len(frames))
    own = slice(rows[0], rows[-1] + 1)
    with outside_edit_mode(armature), playing(armature, action):
        under = _sampled(given, character, frames[own], 1.0)
    with outside_edit_mode(armature), as_shown(armature, action):
        over = _sampled(given, character, shown[own], 1.0)
    parents = skeleton.parents.copy()
    parents[body] = parents[body] if anatomy.root else -1
    (turns, offsets), (new_turns, new_offsets) = under.on_parents(parents), over.on_parents(parents)
    turns, shifts = (inverse(turns) @ new_turns)[:, bones], (new_offsets - offsets)[:, bones]
    used = np.maximum(np.abs(turns - np.eye(3)).max((0, 2, 3)), length(shifts).max(0) / character.leg_length) > _UNSEEN
    if not plain:
        trunk = used & ~np.isin(bones, feet)
        carried = Polish(parents, bones[trunk], turns[:, trunk], shifts[:, trunk]).added_to(under).heads[:, feet]
        used &= length(carried - over.heads[:, feet]).sum() < length(carried - under.heads[:, feet]).sum() / 2
    return (
        Polish(parents, bones[used], turns[:, used], shifts[:, used]).on_frames(rows - rows[0]) if used.any() else None
    )


def polish_print(armature: Object) -> tuple[Any, ...]:
    """Return a value that changes with the keys of the layers that play."""
    curves = [each for player in playing_stack(armature).players for each in fcurves_of(player.action, armature)]
    return tuple(
        hash((each.data_path, each.mute, read_array(each.keyframe_points, "co", 2).tobytes())) for each in curves
    )


def _sampled(given: GivenMotion, character: Character, frames: Array, fps: float) -> Animation:
    armature, names = given.armature, character.skeleton.names
    posed = rigid(finish(given.on_deck(armature, frames.tolist(), names)))
    rests = rigid(placement_of(armature) @ np.array([armature.data.bones[name].matrix_local for name in names]))
    rotations = posed[..., :3, :3] @ inverse(rests[:, :3, :3])
    return Animation(fps, rotations, character.skeleton.lifted(rotations, posed[..., :3, 3]))
