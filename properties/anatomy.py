"""The anatomy as fields that the user can correct."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from .. import api
from ..api.rigs import read_skeleton
from ..api.stored import store_values
from ..core.rig.anatomy.corrections import in_order
from ..core.rig.anatomy.model import Anatomy
from ..core.settings.declare import setting
from .tables import PER_LEG, Table, active_row, set_active_row
from .view import View, forget_views, fresh_view

SIDES = {"L": "On the creature's left", "R": "On the creature's right", "C": "On the centre line"}
KNEES = {
    "forward": "Like a person's knee",
    "backward": "Like a dog's elbow",
    "out": "Away from the body, like a lizard's",
    "up": "Arched, like a spider's",
}
BONE_FIELDS = ("girdle", "foot", "body", "root", "head")


# fmt: off
@dataclass(frozen=True)
class LegFields:
    name: str = setting("", "text", "Name", "The leg's name in contacts and markers. If empty, it is numbered", "leg")
    side: str = setting("L", "choice", "Side", "The side that the leg is on", "leg", choices=SIDES)
    knee: str = setting("forward", "choice", "Knee", "Where the first bending joint points", "leg", choices=KNEES)
    foot: str = setting("", "text", "Foot", "The first bone that lies on the ground. Empty for a pointed leg", "leg")
    girdle: str = setting("", "text", "Girdle", "A shoulder blade or hip bone that carries this leg alone", "leg")
    sole_offset: float = setting(
        0.0, "number", "Sole Offset", "Increase this if the foot sinks into the ground, and decrease it if it floats",
        "leg", unit="leg_lengths", low=-1, high=1)


@dataclass(frozen=True)
class BodyFields:
    forward: float = setting(
        0.0, "number", "Forward", "The way that the creature faces: 0 is -Y, 90 is +X, 180 is +Y",
        "body", unit="degrees", low=-360, high=360)
    ground: float = setting(0.0, "number", "Ground", "Height of the floor in the world", "body", unit="length")
    body: str = setting("", "text", "Body", "The lowest bone that carries the trunk and the hips", "body")
    root: str = setting("", "text", "Root", "A bone above the body that carries the travel. May be empty", "body")
    head: str = setting("", "text", "Head", "The bone that is held steady and nods. May be empty", "body")
# fmt: on


@contextmanager
def changing_legs(rig: Object) -> Iterator[None]:
    """Legs are numbered again when one comes or goes. Within this block, their own timing stays with their bones."""
    before = fresh_view(rig)
    yield
    forget_views()
    old_legs, new_legs = before.anatomy.legs if before.anatomy else (), api.anatomy_of(rig).legs
    heirs = {old.name: new.name for old in old_legs for new in new_legs if set(old.bones) & set(new.bones)}
    for name in PER_LEG.keys() & before.values.keys():
        kept = {heirs[leg]: value for leg, value in before.values[name].items() if leg in heirs}
        store_values(rig, **{name: kept or None})


def show_leg_with(anatomy: Anatomy, bones: set[str]) -> None:
    set_active_row("legs", next((row for row, leg in enumerate(anatomy.legs) if bones & set(leg.bones)), 0))


class _AnatomyTable(Table):
    def write(self, rig: Object, name: str, value: Any) -> None:
        with changing_legs(rig):
            self.store(rig, name, (value or None) if name in BONE_FIELDS else value)


class LegTable(_AnatomyTable):
    """The highlighted leg."""

    def own(self, view: View) -> dict[str, Any]:
        return vars(view.anatomy.legs[active_row("legs", len(view.anatomy.legs))]) if view.anatomy else {}

    def store(self, rig: Object, name: str, value: Any) -> None:
        anatomy = api.anatomy_of(rig)
        legs = list(anatomy.legs)
        index = active_row("legs", len(legs))
        legs[index] = replace(legs[index], **{name: value})
        ordered = in_order(read_skeleton(rig), legs, np.array(anatomy.forward))
        show_leg_with(api.store_anatomy(rig, replace(anatomy, legs=ordered)), set(legs[index].bones))


class BodyTable(_AnatomyTable):
    def own(self, view: View) -> dict[str, Any]:
        if view.anatomy is None:
            return {}
        # The view may date from before the rig was last moved or turned.
        move = view.move
        x, y, _ = move[:3, :3] @ view.anatomy.forward
        ground = view.anatomy.ground + float(move[2, 3])
        return {**vars(view.anatomy), "forward": round(math.degrees(math.atan2(x, -y)), 3) + 0.0, "ground": ground}

    def store(self, rig: Object, name: str, value: Any) -> None:
        anatomy = api.anatomy_of(rig)
        if name == "forward":
            api.face(rig, (math.sin(math.radians(value)), -math.cos(math.radians(value)), 0.0))
            return
        if name in BONE_FIELDS:  # A bone that becomes a part of its own leaves its chain.
            anatomy = replace(
                anatomy,
                spine=tuple(bone for bone in anatomy.spine if bone != value),
                neck=tuple(bone for bone in anatomy.neck if bone != value),
            )
        api.store_anatomy(rig, replace(anatomy, **{name: value}))


LEG = LegTable("leg", LegFields)
BODY = BodyTable("body", BodyFields)
