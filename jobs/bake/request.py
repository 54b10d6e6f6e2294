"""What a bake is asked for: the stored settings, a preset and the keywords, checked and put together."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bpy.types import Action, Object

from ...core.errors import FootfallError, SettingError
from ...core.math import Array
from ...core.rig.character import Character
from ...core.rig.standing import stand
from ...core.settings import Settings
from ...core.settings.cycle import LOOP_TO_LOOP
from ...core.settings.declare import Spec, check
from ...core.settings.limits import check_frame_rate, check_size
from ...core.settings.presets import layered
from ...core.styles.acts.model import Act
from ...core.styles.example.model import Example
from ...core.styles.example.retargeting import fitted_to
from ...scene.examples.finding import find_source
from ...scene.rig.reading import read_skeleton
from ...scene.rig.scale import placement_of
from ...scene.state import scene_rate
from ...scene.stored_settings import DIRECTED, OBJECT_INPUTS
from ..examples.learning import Choice, choice_for, learn_examples, without_examples
from ..examples.memory import forget_actions
from ..examples.posture import in_posture, own_carriage
from ..rig.anatomy import anatomy_for
from ..rig.herds import values_of
from ..shot.direction import Direction
from ..shot.routes import check_kinds
from .neighbours import between_clips
from .presets import preset_values

_FPS = Spec("number", "Frame Rate", "Keys in a second", "output", low=1, high=1000, positive=True)
_OF_LOOPS = ("root_motion", "repeat", "direction", "turn_rate")
# Each of these settings asks for its motion.
_OF_MOTIONS = {"turn_angle": "turn", "jump_height": "jump", "jump_distance": "jump", "jump_part": "jump"}
_NOT_IN_NAMES = ("Cc", "Cs", "Zl", "Zp")  # Unicode's categories of control characters, broken ones and line breaks.


@dataclass(frozen=True, eq=False)
class Request:
    armature: Object
    character: Character
    placement: Array  # (4, 4) from the bones at rest to the world, as the character was read
    fps: float
    keywords: dict[str, Any]
    settings: Settings
    other_end: Settings | None  # of the clip that a one-shot joins
    objects: dict[str, Any]  # the route's: path, terrain and the like
    direction: Direction
    changes: bool  # keys on settings, or something to look at that moves
    choice: Choice
    examples: list[Example | Act]
    sources: tuple[Action, ...]  # what the clip is made from: its examples or its posture

    @property
    def wants_loop(self) -> bool:
        """Whether a loop is asked for: by a path that is expressly None, or by settings that only a loop uses."""
        if self.settings.motion != "cycle" or "path" in self.keywords:
            return True
        unrouted = not (self.changes or any(self.objects.values()))
        return unrouted and any(getattr(self.settings, name) for name in _OF_LOOPS)


def read_request(
    armature: Object,
    *,
    preset: Any = None,
    fps: float | None = None,
    relearn: bool = True,
    joins: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Request:
    """Return the request that the keywords of `bake` make, or refuse it.

    Without `relearn`, an example is read from its action only if that or the rig has changed.
    `joins` are the keywords of the clip at a one-shot's other end, as `core.settings.sets.other_end` gives them.
    """
    skeleton = read_skeleton(armature)
    require_editable(armature)
    rate = checked_rate(fps)
    stored = values_of(armature)
    for name, motion in _OF_MOTIONS.items():
        if keywords.get(name):
            keywords.setdefault("motion", motion)
    settings, objects = checked_settings(stored, keywords)

    anatomy = anatomy_for(armature, skeleton)
    check_size(len(anatomy.legs), len(skeleton.names), 1)
    character = stand(skeleton, anatomy)
    if joins is None and (settings.from_clip or settings.to_clip or settings.motion in LOOP_TO_LOOP):
        keywords, joins = between_clips(armature, len(anatomy.legs), settings, keywords)
        settings, objects = checked_settings(stored, keywords)
    if layer := preset_values(preset, character.leg_length) if preset else {}:
        settings, objects = checked_settings(stored, layer, keywords)
    other_end = checked_settings(stored, layer, dict(joins))[0] if joins else None

    choice = choice_for(armature, settings, layer, keywords)
    if relearn:
        forget_actions(armature)
    examples = learn_examples(armature, character, choice)
    sources = choice.actions
    cycles = [each for each in examples if isinstance(each, Example)]
    if settings.posture and not cycles:  # An example has a posture of its own.
        sources = (*sources, find_source(armature, settings.posture))
        character = in_posture(armature, character, sources[-1])
    elif settings.own_carriage and not any(fitted_to(character, example).own_legs for example in cycles):
        character = own_carriage(armature, character, relearn).character
    if examples and not cycles:  # Jumps and turns alone play on a built-in walk, and so from its posture.
        examples = learn_examples(armature, character, choice)

    directed = {name: objects.pop(name) for name in DIRECTED}
    check_kinds(**directed)
    direction = Direction(**directed)
    placement, changes = placement_of(armature), direction.changes(armature)
    return Request(
        armature,
        character,
        placement,
        rate,
        keywords,
        settings,
        other_end,
        objects,
        direction,
        changes,
        choice,
        examples,
        sources,
    )


def checked_rate(fps: float | None) -> float:
    """Return the frames a second that were asked for, or else the scene's."""
    rate = scene_rate() if fps is None else check("fps", _FPS, fps)
    check_frame_rate(rate)
    return rate


def checked_settings(*layers: dict[str, Any]) -> tuple[Settings, dict[str, Any]]:
    """Return the settings and the input objects that layers of values give. Later layers win."""
    values = layered(*map(without_examples, layers))
    objects = {name: values.pop(name, None) for name in OBJECT_INPUTS}
    settings = Settings.of(**values)
    if not settings.name.strip() or any(unicodedata.category(letter) in _NOT_IN_NAMES for letter in settings.name):
        raise SettingError(f"'name' cannot be {settings.name!r}. Give the clip a name on one line, such as Walk.")
    return settings, objects


def require_editable(armature: Object) -> None:
    override = armature.override_library
    if armature.library or (override and override.is_system_override):
        raise FootfallError(
            f"'{armature.name}' is linked from another file, so keys on it would not be saved. "
            "Select it and use Object > Library Override > Make."
        )
