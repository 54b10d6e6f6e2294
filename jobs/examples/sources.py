"""The clip that a mark or a key names: the rig's own action, another rig's, or one in a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, TypeVar

import bpy
from bpy.types import Action, Object

from ...core.errors import FootfallError
from ...core.math import Array
from ...core.rig.animation import Animation, Channel
from ...core.rig.character import Character
from ...core.styles.acts.fitting import fitted_act
from ...core.styles.acts.learning import learn_act, learn_clip, mean_pose
from ...core.styles.acts.model import Act
from ...core.styles.example.model import Example
from ...scene.examples.choice import Choice
from ...scene.examples.finding import find_source, fits, pick_name
from ...scene.files.loading import INPUT_SUFFIXES, absolute
from .files import examples_in_files, find_in_files, from_file, is_style
from .memory import Learner, from_action

T = TypeVar("T")


@dataclass(eq=False)
class Sources:
    """Finds clips for one bake, and notes the actions that it has read."""

    armature: Object
    character: Character
    files: Sequence[str] = ()  # the example files, in which a name is looked for last
    actions: list[Action] = field(default_factory=list)

    def act(self, clip: Action | str, file: str = "") -> Act:
        return fitted_act(self.character, self._learned(clip, file, learn_act))

    def posture(self, clip: Action | str) -> Array:
        """Return the moves (bones, 7) of the mean pose of one of the rig's own actions."""
        self.actions.append(action := find_source(self.armature, clip))
        return self._from_action(self.armature, action, _mean_pose)

    def example(self, clip: Action | str) -> Example:
        found = self._find(clip, "")
        learned = examples_in_files(found) if isinstance(found, Choice) else self._from_action(*found, learn_clip)
        cycles = [each for each in learned if isinstance(each, Example) and not each.is_idle]
        name = clip if isinstance(clip, str) else clip.name
        if not cycles:
            raise FootfallError(
                f"'{name}' has no steps that repeat, so it cannot be keyed as the example. "
                "Key it as the base posture, or play it at a mark."
            )
        return replace(cycles[0], name=name) if isinstance(found, Choice) else cycles[0]

    def _learned(self, clip: Action | str, file: str, learner: Learner[T]) -> T:
        found = self._find(clip, file)
        if not isinstance(found, Choice):
            return self._from_action(*found, learner)
        if is_style(path := absolute(found.files[0])):
            raise FootfallError(f"'{path.name}' is a saved style, which holds no whole clip. Choose the clip's file.")
        return from_file(path, found.clips, learner)[0]

    def _from_action(self, rig: Object, action: Action, learner: Learner[T]) -> T:
        return from_action(rig, action, learner, standing=self.character if rig == self.armature else None)

    def _find(self, clip: Action | str, file: str) -> tuple[Object, Action] | Choice:
        """Return an action with the rig that it is for, or else one file with the clip's name in it."""
        name = clip if isinstance(clip, str) else clip.name
        if file:
            return Choice(files=(file,), clips=(name,) * bool(name))
        if isinstance(clip, str) and clip not in bpy.data.actions and is_file(clip):
            return Choice(files=(clip,))
        try:
            rig, action = self.armature, find_source(self.armature, clip)
        except FootfallError as error:
            if not (other := _of_another_rig(clip)):
                if not (self.files and isinstance(clip, str)):
                    raise
                try:
                    path, names = find_in_files(self.files, clip)
                except FootfallError as elsewhere:
                    raise FootfallError(f"{error} {elsewhere}") from error
                return Choice(files=(str(path),), clips=tuple(names))
            rig, action = other
        self.actions.append(action)
        return rig, action


def is_file(name: str) -> bool:
    return PurePath(name).suffix.lower() in (*INPUT_SUFFIXES, ".json")


def _of_another_rig(clip: Any) -> tuple[Object, Action] | None:
    actions = {action.name: action for action in bpy.data.actions}
    try:
        action = actions[pick_name(clip, actions, "")] if isinstance(clip, str) else clip
    except FootfallError:
        return None
    rigs = (obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE" and isinstance(action, Action))
    return next(((rig, action) for rig in rigs if fits(rig, action)), None)


def _mean_pose(character: Character, animation: Animation, name: str, channels: Mapping[Channel, Array]) -> Array:
    return mean_pose(character, animation)
