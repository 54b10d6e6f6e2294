"""The inputs of a bake that act over time, whatever its route: keys, and what the eyes and the hands go to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.math import Array
from ...core.math.curves import at
from ...core.math.filters import smooth
from ...core.pose.acts.hands import arm_on
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.keys import OF_OBJECTS, Hold, Keys
from ...core.settings.presets import layered
from ...core.styles.example.model import Example
from ...core.work import Work
from ...scene.ownership.given_motion import GivenMotion
from ...scene.ownership.movers import may_move
from ...scene.shot import director
from ...scene.shot.curves import read_places
from ...scene.shot.holds import read_hold
from ...scene.state import scene_rate
from ..examples.sources import Sources
from ..rig.anatomy import character_of

_HANDS = {"left_hand": 1, "right_hand": -1}
_LOOKING_AWAY = 0.35  # Seconds on each side of a key, over which the gaze goes to an object or leaves it. Tuned.
Switches = list[tuple[Any, Array]]  # Each object or clip, with whether it is on (frames,).


class Directed(NamedTuple):
    settings: Settings  # as keyed
    keys: Keys
    examples: list[Example]  # that keys name


@dataclass(frozen=True)
class Direction:
    look_at: Object | None
    left_hand: Object | None
    right_hand: Object | None
    director: Object | None

    def changes(self, armature: Object) -> bool:
        """Return whether anything changes, so that the clip cannot be a loop."""
        first, fps = bpy.context.scene.frame_start, scene_rate()
        switches = self._switches(first, fps)
        moves = any(may_move(obj, armature) for name in OF_OBJECTS for obj, _ in switches[name])
        changes = any(len(on) > 1 for own in switches.values() for _, on in own)
        return Keys(director.read_keys(self.director, first, fps)).frames > 1 or moves or changes

    def inputs(self) -> dict[str, Object | None]:
        """Return every object that it reads, by what a message calls it."""
        found = dict(vars(self))
        for name in OF_OBJECTS.keys() & director.keyed_names(self.director):
            targets = director.named_targets(self.director, name)
            found |= {f"{name} key {n}": each for n, each in enumerate(targets) if isinstance(each, Object)}
        return found

    def read(
        self, given: GivenMotion, sources: Sources, settings: Settings, first: int, fps: float, loops: bool
    ) -> Work[Directed]:
        """Return the settings as keyed, and what changes from the scene frame `first` on. A loop takes that frame's."""
        values, switches = director.read_keys(self.director, first, fps), self._switches(first, fps)
        if not (values or any(switches.values())):
            return Directed(settings, Keys(), [])
        if loops:
            values = {name: each[:1] for name, each in values.items()}
            switches = {name: [(each, on[:1]) for each, on in own if on[0]] for name, own in switches.items()}
        usual = Keys(values).usual()
        if "speed" in values and loops and values["speed"][0]:
            usual["speed"] = values["speed"][0]
        settings = Settings.of(**layered(vars(settings), usual))
        values = {name: each for name, each in values.items() if len(each) > 1 or name == "speed"}
        places, looking = yield from _looks(switches["look_at"], given, first, fps)
        if not looking.all():
            strength = values.get("look_strength", np.array([settings.look_strength]))
            frames = np.arange(max(len(strength), len(looking) + round(_LOOKING_AWAY * fps)))
            values["look_strength"] = at(strength, frames) * smooth(at(looking, frames), _LOOKING_AWAY * fps)
        hands = yield from _hands(switches, given, sources.character, first, fps)
        postures = tuple((sources.posture(clip), on) for clip, on in switches["posture"])
        examples, names = [sources.example(clip) for clip, _ in switches["example"]], None
        for example, (_, on) in zip(examples, switches["example"], strict=True):
            names = np.where(on, example.name, "" if names is None else names)
        if loops:
            places = None if places is None else places[:1]
            hands = tuple((replace(hold, places=hold.places[:1], turns=None), on) for hold, on in hands)
        return Directed(settings, Keys(values, places, names, postures, hands), examples)

    def warnings(self, armature: Object, character: Character, loops: bool) -> list[str]:
        looks = self.look_at is not None or "look_at" in director.keyed_names(self.director)
        found = {
            "This clip takes its keyed settings and its Look At object as they are on the first frame. "
            "To follow them, bake a route or an idle.": loops and self.changes(armature),
            "The rig has no head to look with. Choose one under Anatomy, or use Face Target to turn the whole body.": (
                looks and character.neck is None
            ),
        }
        return [warning for warning, holds in found.items() if holds]

    def _switches(self, first: int, fps: float) -> dict[str, Switches]:
        keyed, found = director.read_named_keys(self.director, first, fps), {}
        for name in (*OF_OBJECTS, "example", "posture"):
            own = keyed.get(name, [(director.AS_SET, np.ones(1))])
            own = [(getattr(self, name, None) if each is director.AS_SET else each, on) for each, on in own]
            found[name] = [(each, on) for each, on in own if each]
        return found


def _looks(switches: Switches, given: GivenMotion, first: int, fps: float) -> Work[tuple[Array | None, Array]]:
    """Return the place to look at (frames, 3), and whether there is one. Between two, the nearer in time holds."""
    if not switches:
        return None, np.ones(1)
    places = []
    for obj, _ in switches:
        places.append((yield from read_places(obj, given, first, fps)))
    frames = np.arange(max(len(switches[0][1]), *map(len, places)))
    on = np.array([at(each, frames) for _, each in switches])
    looking = np.flatnonzero(on.any(0))
    chosen = on.argmax(0)[looking[np.rint(np.interp(frames, looking, np.arange(len(looking)))).astype(int)]]
    return np.array([at(each, frames) for each in places])[chosen, frames], on.max(0)[: len(switches[0][1])]


def _hands(
    switches: dict[str, Switches], given: GivenMotion, character: Character, first: int, fps: float
) -> Work[tuple[tuple[Hold, Array], ...]]:
    hands = []
    for name, side in _HANDS.items():
        for obj, on in switches[name]:
            if arm_on(character, side) is None:
                raise FootfallError(
                    f"'{given.armature.name}' has no {name.removesuffix('_hand')} arm, so no hand can go to "
                    f"'{obj.name}'. Clear {OF_OBJECTS[name]}, or add the arm under Anatomy."
                )
            if obj == given.armature:
                raise FootfallError(f"{OF_OBJECTS[name]} is the rig itself. Choose another object.")
            in_both = all(any(obj == other for other, _ in switches[each]) for each in _HANDS)
            bone = _partners_hand(obj, -side) if obj.type == "ARMATURE" else ""
            hands.append(((yield from read_hold(obj, bone, side, in_both, given, character, first, fps)), on))
    return tuple(hands)


def _partners_hand(armature: Object, side: int) -> str:
    """Return the bone of another character's hand, or nothing for a rig that is no character."""
    try:
        character = character_of(armature)
    except FootfallError:
        return ""
    arm = arm_on(character, side)
    return character.skeleton.names[arm.hand] if arm else ""
