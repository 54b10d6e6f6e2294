"""The clips of a rig's own that show how it carries itself, and a few poses of each."""

from __future__ import annotations

import re
import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.rig.animation import Animation
from ...core.rig.character import Character
from ..controls.reading import is_plain
from ..keys.records import bone_of, stamp_of
from ..ownership.leftovers import own_pose
from ..ownership.polish import layer_actions
from ..state import scene_rate
from .finding import fits, own_curves, short_name
from .own_walks import posed_by_curves
from .reading import read_action, span_of

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_WALK = {"walk", "walking", "walkcycle", "move", "moving", "crawl"}
_KINDS = (_WALK, {"idle", "stand", "standing", "wait", "survey"}, {"run", "running", "jog", "trot", "gallop", "sprint"})
# A clip with one of these words in its name holds the body in some other way.
_OTHER = {
    *("attack", "bite", "punch", "kick", "shoot", "aim", "fight", "combat", "hit", "hurt", "damage", "block", "roar"),
    *("death", "die", "dead", "dying", "sleep", "lay", "lie", "sit", "sitting", "eat", "eating", "drink", "graze"),
    *("jump", "fall", "land", "fly", "flying", "flap", "glide", "hover", "swim", "swimming", "climb", "dance", "wave"),
    *("back", "backward", "backwards", "strafe", "left", "right", "turn", "crouch", "sneak", "carry", "holding", "to"),
    *("rest", "pose", "tpose", "apose", "bind", "polish"),
}
_MOST_TRIED = 12  # Actions whose curves are looked at, since a library may hold hundreds. Tuned.
_KEYED_LEGS = 0.5  # Share of the legs that a clip of the whole body keys. Tuned.
_FEWEST_CONTROLS = 6  # Bones that such a clip keys on a rig with constraints, whose legs have other controls. Tuned.
_SAMPLES = 8  # Poses that are read of each clip. Tuned.
_LONGEST = 10.0  # Seconds at the start of a clip, over which they are spread. Tuned.


def carriage_clips(armature: Object, character: Character) -> list[Action]:
    """Return the user's plainest walk, idle and run, or without those any few clips of the whole body."""
    named = {action: _words(armature, action) for action in bpy.data.actions if stamp_of(action) is None}
    plain = sorted((each for each in named if _OTHER.isdisjoint(named[each])), key=lambda each: len(named[each]))
    if not plain:
        return []
    layers, legs = layer_actions(armature), [set(leg.bones) for leg in character.anatomy.legs]

    def is_whole(action: Action) -> bool:
        keyed = set(map(bone_of, {curve.data_path for curve in own_curves(armature, action)}))
        stepping = np.mean([not leg.isdisjoint(keyed) for leg in legs]) >= _KEYED_LEGS
        whole = stepping or (len(keyed) >= _FEWEST_CONTROLS and not is_plain(armature))
        return bool(whole and action not in layers and fits(armature, action))

    kinds = ([each for each in plain if named[each] & kind][:_MOST_TRIED] for kind in _KINDS)
    found = [action for kind in kinds if (action := next(filter(is_whole, kind), None))]
    # A rig with constraints keeps poses for them in actions too, so there only a name or a lone clip is trusted.
    if not found and (is_plain(armature) or len(named) == 1):
        found = list(filter(is_whole, plain[:_MOST_TRIED]))[: len(_KINDS)]
    return list(dict.fromkeys(found))


def is_walk(armature: Object, action: Action) -> bool:
    return bool(_words(armature, action) & _WALK)


def read_poses(armature: Object, character: Character, action: Action) -> Animation:
    """Return a few poses, spread over the action. Only a rig with constraints has to be played for that."""
    first, last = span_of(armature, action)
    last = first + min(last - first, _LONGEST * scene_rate()) * (1 - 1 / _SAMPLES)
    if is_plain(armature):
        return posed_by_curves(armature, character.skeleton, action, np.linspace(first, last, _SAMPLES))
    return read_action(armature, character, action, (first, last), scene_rate(), False, _SAMPLES).animation


def poses_print(armature: Object, actions: list[Action]) -> tuple[Any, ...]:
    """Return a value that changes with whatever `read_poses` reads of these actions."""
    digest = 0
    for curve in (each for action in actions for each in own_curves(armature, action)):
        points = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get("co", points)
        digest = zlib.crc32(points.data, digest + curve.mute)
    ranges = [(each.name, each.use_frame_range and each.frame_range[:]) for each in actions]
    return digest, ranges, scene_rate(), None if is_plain(armature) or not actions else own_pose(armature)


def _words(armature: Object, action: Action) -> set[str]:
    return {word.lower() for word in _WORD.findall(short_name(action.name, [armature.name]))}
