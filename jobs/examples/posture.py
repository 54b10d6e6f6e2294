"""The creature as it stands in a pose or an action that the user named."""

from __future__ import annotations

from bpy.types import Action, Object

from ...core.rig.base_posture import with_posture
from ...core.rig.character import Character
from ...core.rig.standing import stand
from ...scene.examples.reading import read_action, span_of
from ...scene.state import scene_rate


def in_posture(armature: Object, character: Character, action: Action) -> Character:
    """Return the character with its trunk, head, arms and tail as this action holds them."""
    animation = read_action(armature, character, action, span_of(armature, action), scene_rate()).animation
    return stand(character.skeleton, with_posture(character.skeleton, character.anatomy, animation))
