"""The creature as it stands in a pose or an action that the user named, or as its own clips carry it."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

from bpy.types import Action, Object

from ...core.errors import FootfallError
from ...core.rig.base_posture import with_posture
from ...core.rig.carriage import Carriage, OwnClip, carriage_from, has_loose_parts
from ...core.rig.character import Character
from ...core.rig.standing import stand
from ...scene.examples.own_carriage import carriage_clips, is_walk, poses_print, read_poses
from ...scene.examples.reading import read_action, span_of
from ...scene.state import scene_rate
from ..rig.anatomy import character_of

_MOST_REMEMBERED = 4  # Rigs whose carriage is kept. Each holds a whole character.


class _Known(NamedTuple):
    standing: Character
    made_of: Any
    carriage: Carriage


# By the rig's session id. Holds no Blender data.
_known: dict[int, _Known] = {}


def carriage_of(armature: Object) -> dict[str, str]:
    """Return the rig's own clip that a bake takes the carriage of each part from. Nothing changes.

    The parts are `tail`, `head`, `wings`, `arms` and `hands`. Those that the clips say nothing of are left out.
    """
    return dict(own_carriage(armature, character_of(armature)).sources)


def own_carriage(armature: Object, character: Character, recheck: bool = True) -> Carriage:
    """Return the creature as its own clips carry it. Without `recheck`, the clips are taken not to have changed."""
    known = _known.pop(armature.session_uid, None)
    known = known if known and known.standing is character else None
    if known is None or recheck:
        actions = carriage_clips(armature, character) if has_loose_parts(character) else []
        made_of = poses_print(armature, actions)
        if known is None or known.made_of != made_of:
            clips = []
            for action in actions:
                with suppress(FootfallError):  # A clip that cannot be read is no reason to refuse a bake.
                    poses = read_poses(armature, character, action)
                    clips.append(OwnClip(action.name, is_walk(armature, action), poses))
            known = _Known(character, made_of, carriage_from(character, clips))
    _known[armature.session_uid] = known
    if len(_known) > _MOST_REMEMBERED:
        del _known[next(iter(_known))]
    return known.carriage


def last_carriage(armature: Object) -> dict[str, str] | None:
    """Return `carriage_of` as it was last read, if it has been. It reads nothing, so a panel may ask."""
    known = _known.get(armature.session_uid)
    return known.carriage.sources if known else None


def in_posture(armature: Object, character: Character, action: Action) -> Character:
    """Return the character with its trunk, head, arms and tail as this action holds them."""
    animation = read_action(armature, character, action, span_of(armature, action), scene_rate()).animation
    return stand(character.skeleton, with_posture(character.skeleton, character.anatomy, animation))
