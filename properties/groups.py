"""The registered property groups.

An armature holds only its stored text and its pointers. The sidebar's fields hang on the scene, so that editing one
is an undo step, and they hold nothing: each reads and writes the active rig's stored settings.
"""

from __future__ import annotations

from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ..api.clips import scene_rate
from ..api.shots import is_director
from ..api.stored import COLLECTION, EXAMPLES, PREFIX, RIG_ID, TEXT
from ..core.errors import FootfallError
from ..core.gait.tables import fitting_gaits
from .anatomy import BODY, LEG
from .creature import CREATURE
from .derive import choice_items, from_blender, make_property, to_blender
from .herd import HERD
from .pickers import can_lead, is_scenery
from .preview import after_edit
from .session import active_rig, memory_of
from .tables import CLIP, EXPORT, LEG_TIMING, OSCILLATOR, SPRING, WALK, Table
from .view import view_of

TABLES = {table.key: table for table in (WALK, CLIP, EXPORT, OSCILLATOR, SPRING, LEG_TIMING, LEG, BODY, CREATURE, HERD)}
_OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
LIVE_MODES = (
    ("PLAYING", "While Playing", "While the animation plays, every change goes straight into the baked clip"),
    ("ALWAYS", "Always", "Every change goes straight into the baked clip, playing or not"),
    ("OFF", "Off", "The clip changes only when you click Bake"),
)


def _field(table: Table, name: str) -> Any:
    spec = table.specs[name]

    def read(_: PropertyGroup) -> Any:
        rig = active_rig()
        return to_blender(spec, table.shown(view_of(rig), name) if rig else table.defaults[name])

    def write(_: PropertyGroup, value: Any) -> None:
        if (rig := active_rig()) is None:
            return
        try:
            table.write(rig, name, from_blender(spec, value))
        except FootfallError as error:
            memory_of(rig).refusal = str(error)
        else:
            if table not in (EXPORT, CREATURE, HERD):
                after_edit(rig)

    def gaits(_: PropertyGroup, context: Context | None) -> Any:
        view = view_of(rig) if (rig := active_rig(context)) else None
        return _gait_items(len(view.anatomy.legs), table.shown(view, name)) if view and view.anatomy else _gait_items()

    more = {"items": gaits} if name == "gait" else {}
    return make_property(spec, table.defaults[name], get=read, set=write, **more)


@cache  # Blender needs these strings to be kept alive.
def _gait_items(legs: int = 0, current: str = "") -> list[tuple[str, str, str, int]]:
    items = choice_items(WALK.specs["gait"])
    return [item for item in items if not legs or item[0] in (current, *fitting_gaits(legs))]


def _group(table: Table) -> type[PropertyGroup]:
    fields = {name: _field(table, name) for name in table.specs}
    return type(f"FOOTFALL_PG_{table.key}", (PropertyGroup,), {"__annotations__": fields})


_GROUPS = {key: _group(table) for key, table in TABLES.items()}


def _input(name: str, label: str, meaning: str, poll: Any = None) -> tuple[str, Any]:
    """A pointer to an object or a collection. Choosing one clears the other of its pair."""
    key, is_collection = PREFIX + name, name.endswith(COLLECTION)
    other = key.removesuffix(COLLECTION) if is_collection else key + COLLECTION

    def changed(rig: Object, _: Context) -> None:
        if getattr(rig, key) and getattr(rig, other, None):
            rig.property_unset(other)
        after_edit(rig)

    more: Any = {"type": bpy.types.Collection if is_collection else Object, **({"poll": poll} if poll else {})}
    return key, PointerProperty(name=label, description=meaning, update=changed, override=_OVERRIDABLE, **more)


# scene/stored_settings.py reads these properties.
_STORED = (
    *((key, StringProperty(options={"HIDDEN"}, override=_OVERRIDABLE)) for key in (TEXT, RIG_ID)),
    *((key, PointerProperty(type=bpy.types.Action, options={"HIDDEN"}, override=_OVERRIDABLE)) for key in EXAMPLES),
    _input("path", "Path", "A curve to walk along, or an animated object to follow", can_lead),
    _input("terrain", "Terrain", "An object to walk on", is_scenery),
    _input("terrain_collection", "Terrain Group", "A collection to walk on"),
    _input("no_step", "No Step", "An object that no foot may land on", is_scenery),
    _input("no_step_collection", "No Step Group", "A collection that no foot may land on"),
    _input("face_target", "Face Target", "An object that the creature keeps facing"),
    _input("look_at", "Look At", "An object that the eyes, head, neck and chest turn to"),
    _input("left_hand", "Left Hand", "An object that the left wrist goes to. A curve is a rail to slide along"),
    _input("right_hand", "Right Hand", "An object that the right wrist goes to. A curve is a rail to slide along"),
    _input("director", "Keys", "The empty that holds the keys on this rig's settings", lambda _, obj: is_director(obj)),
)


def _switch(label: str, meaning: str, default: bool = True) -> Any:
    return BoolProperty(name=label, description=meaning, default=default, options=set())


def _cycle_frames(_: PropertyGroup) -> int:
    rig = active_rig()
    return round((WALK.shown(view_of(rig), "cycle_time") or 0) * scene_rate()) if rig else 0


def _set_cycle_frames(sidebar: Any, frames: int) -> None:
    sidebar.walk.cycle_time = frames / scene_rate()


class FOOTFALL_PG_sidebar(PropertyGroup):
    __annotations__ = {
        **{key: PointerProperty(type=group) for key, group in _GROUPS.items()},
        "live": EnumProperty(name="Live", description="When the clip follows changes", items=LIVE_MODES, options=set()),
        "cycle_frames": IntProperty(
            name="Cycle Frames",
            description="Cycle Time, counted in frames instead of seconds",
            min=4,
            get=_cycle_frames,
            set=_set_cycle_frames,
            options=set(),
        ),
        "goal": PointerProperty(name="Goal", description="An object for Go There to find the way to", type=Object),
        "crowd_seed": IntProperty(
            name="Seed", description="Picks the random timing and character of each rig", min=0, options=set()
        ),
        "play_after_bake": _switch("Play After Baking", "Start the animation when a bake is done"),
        "show_diagram": _switch("Footfall Diagram", "One bar for each leg. Drag a bar or its end to retime the leg"),
        "show_legs": _switch("Legs and Forward", "Colour and name each leg, and point the way forward"),
        "show_steps": _switch("Footprints and Arcs", "The footprints, swings and problems of a baked route"),
        "show_states": _switch("Leg States", "Say whether each foot is landing, down, lifting or swinging", False),
        "show_probes": _switch("Rays and Samples", "Where Footfall looked for a place to put each foot", False),
    }


class FOOTFALL_PG_row(PropertyGroup):
    pass


class FOOTFALL_PG_lists(PropertyGroup):
    """Blender's list widget needs a collection. These are blank rows that the panels keep at the right count."""

    __annotations__ = {
        key: made
        for rows, label in (("legs", "Leg"), ("clips", "Clip"), ("oscillators", "Oscillator"), ("springs", "Spring"))
        for key, made in (
            (rows, CollectionProperty(type=FOOTFALL_PG_row)),
            (f"active_{rows}", IntProperty(name=label, min=0)),
        )
    }


CLASSES = (*_GROUPS.values(), FOOTFALL_PG_sidebar, FOOTFALL_PG_row, FOOTFALL_PG_lists)
PROPERTIES = (
    *((Object, name, made) for name, made in _STORED),
    (bpy.types.Scene, "footfall", PointerProperty(type=FOOTFALL_PG_sidebar)),
    (bpy.types.WindowManager, "footfall", PointerProperty(type=FOOTFALL_PG_lists)),
)
