"""Fix Feet: a copy of any clip, with its feet planted."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...core.analysis import Analysis, analyse_moves, best_move
from ...core.clip import Clip
from ...core.math import Array
from ...core.pipeline import fix_take
from ...core.rig.animation import Animation, Channel
from ...core.settings.limits import check_frame_rate
from ...core.work import Work, finish
from ...scene.clips.draft import Draft, Fallback, Prepared
from ...scene.controls.driving import Drive
from ...scene.controls.plain import key_plain_rig
from ...scene.controls.reading import is_plain
from ...scene.controls.space import bearing_bones, localize
from ...scene.examples.channels import read_channels
from ...scene.examples.finding import find_action, own_curves, short_name
from ...scene.examples.keying import Keyed, limb_bones, limb_chains
from ...scene.examples.reading import checked_span, read_action, span_of
from ...scene.examples.squash import with_squash
from ...scene.keys.copying import Original, kept_curves, own_markers, scale_left_out
from ...scene.keys.records import bone_of
from ...scene.ownership.copies import player_of
from ...scene.ownership.given_motion import Moving, read_given_motion
from ...scene.ownership.polish import layers_of
from ...scene.rig.scale import placement_of
from ...scene.rig.shape_keys import is_shape
from ...scene.state import outside_edit_mode, outside_tweak_mode, scene_rate
from ..examples.checking import not_level, take_notes
from ..rig.anatomy import character_of
from .baking import BakeResult, commit
from .request import checked_settings, require_editable

_SAME_TURN = 2e-3  # Radians. A bone that is turned less keeps the artist's keys, since nobody would see it. Tuned.
_SAME_PLACE = 1e-3  # Leg lengths. The same holds for a bone that is moved less. Tuned.


def fix_clip(armature: Object, action: Action | str, *, name: str | None = None, frames: Any = None) -> BakeResult:
    """Write a copy of a clip with its feet planted, nothing under the floor and any loop closed, and play it.

    The original stays as it is. The copy has its polish, frames and timing, and is called `name`, or else "NAME Fixed".
    A loop gets any closing frame that it lacks, and loses frames on which it stands still before or after.
    `frames` is the first and last frame of a part to copy.
    """
    character, action = character_of(armature), find_action(armature, action)
    require_editable(armature)
    check_frame_rate(fps := scene_rate())
    settings, _ = checked_settings(
        {"name": f"{short_name(action.name, [armature.name])} Fixed" if name is None else name}
    )
    span = span_of(armature, action, checked_span(frames, "frames"))
    reading = read_action(armature, character, action, span, fps)
    moves = analyse_moves(character, played := replace(reading.animation, fps=fps))
    clip, first = finish(fix_take(character, moves, settings)), moves[0][1].first * (len(moves) == 1)

    rows = np.minimum(first + np.arange(len(clip.heads)), len(reading.frames) - 1)
    before = played.part(rows)
    clip = _on_its_own_root(clip, _mended(played, moves).part(rows))
    if layers_of(armature, action).players or player_of(armature, action) != armature:
        # A bone can keep the action's own keys only if those alone pose it.
        bare = read_action(armature, character, action, span, fps, layers=False).animation
        before = replace(bare, fps=fps).part(rows)
    channels = read_channels(armature, action, reading.frames[rows])
    clip = replace(clip, channels={name: values for name, values in channels.items() if is_shape(name.path)})
    moving = Moving(None if reading.placements is None else reading.placements[rows])
    start, step = float(reading.frames[rows[0]]), float(reading.frames[1] - reading.frames[0]) or 1.0
    whole = (start, start + step * (len(rows) - 1)) if clip.loop else span
    changed, notes = _changed(clip, before), take_notes(action, moves, reading.frames, fixed=True)
    notes += [*_input_warnings(action, best_move([move for _, move in moves])), *clip.notes]
    if whole[1] - whole[0] < span[1] - span[0] - step / 2:
        notes.append(
            f"The loop is frames {whole[0]:g} to {whole[1]:.4g}. "
            "The rig stands still on the other frames, so they are left out."
        )

    def prepared(spared: list[int]) -> Work[Prepared]:
        curves, given = own_curves(armature, action), read_given_motion(armature, character.anatomy.root)
        with outside_edit_mode(armature), outside_tweak_mode(armature):
            if is_plain(armature):
                posed = _posed_bones(armature, clip, changed, {bone_of(curve.data_path) for curve in curves})
                local, drive, keying = _keyed_only(armature, clip, moving, posed, channels)
            else:
                local = localize(armature, clip.of_known_parts(), placement_of(armature), moving, "")
                drive = Drive(given, local, spared, roaming=())
                yield from drive.solve()
                keying, posed = drive.keying(), drive.bones
        squashed = {name.path for name in local.clip.channels or () if bone_of(name.path) not in local.legs}
        original = Original(kept_curves(armature, curves, keying, posed), own_markers(action), whole, start, step)
        draft = Draft(armature, local, settings, round(start), keying, given, {}, spared=(action,), original=original)
        return Prepared(draft, drive, (*notes, *keying.warnings, *scale_left_out(armature, curves, keying, squashed)))

    unchanged = [bone for chain in limb_chains(character) if not changed[chain].any() for bone in chain]
    first_try, limbs = finish(prepared(character.skeleton.family(*unchanged))), limb_bones(character)
    return commit(replace(first_try, fallback=Fallback(limbs, lambda: prepared(limbs))))


def _input_warnings(action: Action, analysis: Analysis) -> list[str]:
    warnings = []
    if not analysis.steps:
        warnings.append(f"'{action.name}' has no steps in it, so its feet are held where they stand.")
    if analysis.uneven:
        warnings.append(f"{not_level(action)}, so the copy may be poor. Fix a level part of it.")
    return warnings


def _keyed_only(armature: Object, clip: Clip, moving: Moving, bones: set[str], channels: dict[Channel, Array]) -> Keyed:
    """Return the keys of these bones of a plain rig, under any scales that its trunk has."""
    mask = np.array([name in bones for name in clip.character.skeleton.names])
    local = localize(armature, replace(clip, turned=mask, shifted=mask), placement_of(armature), moving, "")
    keying = key_plain_rig(armature, local)
    keying, scales = with_squash(armature, local, keying, channels)
    local = replace(local, clip=replace(local.clip, channels=(clip.channels or {}) | scales))
    return Keyed(local, None, replace(keying, tracks=[track for track in keying.tracks if track.bone in bones]))


def _mended(played: Animation, moves: list[tuple[range, Analysis]]) -> Animation:
    """Return the take without its glitches, and on a level floor."""
    rotations, heads = played.rotations.copy(), played.heads.copy()
    for frames, move in (each for each in moves if each[1].tilt or len(each[1].glitches)):
        rows = np.clip(np.array(frames) - move.first, 0, len(move.belt) - 1)
        rotations[frames], heads[frames] = move.walked.rotations[rows], move.walked.heads[rows] - move.belt[rows, None]
    return Animation(played.fps, rotations, heads)


def _on_its_own_root(clip: Clip, before: Animation) -> Clip:
    """Return the clip with the bones above its body as they were, however those share out the travel."""
    above = _above_body(clip)
    rotations, heads, turned, shifted = (
        each.copy() for each in (clip.rotations, clip.heads, clip.turned, clip.shifted)
    )
    rotations[:, above], heads[:, above] = before.rotations[:, above], before.heads[:, above]
    turned[above] = shifted[above] = True
    return replace(clip, rotations=rotations, heads=heads, turned=turned, shifted=shifted)


def _changed(clip: Clip, before: Animation) -> Array:
    """Return which bones now move differently on their parents."""
    parents = clip.character.skeleton.parents
    (turns, shifts), (old_turns, old_shifts) = (each.on_parents(parents) for each in (clip, before))
    turned = np.abs(turns - old_turns).max((0, 2, 3)) > _SAME_TURN
    return turned | (np.abs(shifts - old_shifts).max((0, 2)) > _SAME_PLACE * clip.character.leg_length)


def _posed_bones(armature: Object, clip: Clip, changed: Array, keyed: set[str]) -> set[str]:
    """Return the bones of a plain rig that need new keys. The others keep the artist's, which are easier to edit."""
    character, bones = clip.character, armature.data.bones
    skeleton = character.skeleton
    names = {
        name
        for name, new, parent in zip(skeleton.names, changed, skeleton.parents.tolist(), strict=True)
        if new
        or not bones[name].use_inherit_rotation
        or (parent >= 0 and bones[name].parent != bones[skeleton.names[parent]])
    }
    roots = keyed.intersection(skeleton.names[bone] for bone in _above_body(clip))
    if bones[character.anatomy.body].use_connect:  # Its parent moves it.
        roots = set()
    return names | (bearing_bones(character) - roots)


def _above_body(clip: Clip) -> list[int]:
    skeleton = clip.character.skeleton
    return skeleton.ancestors(skeleton.index[clip.character.anatomy.body])
