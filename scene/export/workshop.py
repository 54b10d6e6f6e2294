"""A temporary scene that holds only what is exported, so that the exporters never touch the user's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import bpy
from bpy.types import Action, Object

from ...core.output.game import GameSkeleton, unused_name
from ..game_skeleton import build_armature
from ..keys.fcurves import set_action
from ..state import in_scene

# Unreal is reported to skip a node of this name; under any other it would become a bone above the root.
TOP_NODE = "Armature"
SCENE_NAME = "Footfall export"  # an FBX keeps it, which tells Footfall's own files from others


@contextmanager
def workshop(game: GameSkeleton, meshes: Mapping[str, Object]) -> Iterator[Object]:
    """The game armature, in a new scene that is the current one within the block. The caller deletes the data."""
    with ExitStack() as undo:
        undo.enter_context(in_scene(bpy.data.scenes.new(SCENE_NAME)))
        rig = build_armature(game, TOP_NODE, meshes.values())

        # Engines find bones by name, and rename one that shares its name with another node.
        taken = set(game.names)
        for wanted, obj in ((TOP_NODE, rig), *meshes.items()):
            name = unused_name(f"{wanted}_node" if wanted in taken else wanted, taken)
            taken.add(name)
            _borrow_name(undo, obj, name, bpy.data.objects)
            if isinstance(obj.data, bpy.types.Mesh):
                _borrow_name(undo, obj.data, name, bpy.data.meshes)
        yield rig


def lay_out(rig: Object, actions: Mapping[str, Action], active: Action | None) -> None:
    """Make these the rig's only clips, each a strip of that name on its own NLA track."""
    rig.animation_data_clear()
    tracks = rig.animation_data_create().nla_tracks
    for name, action in actions.items():
        track = tracks.new()
        track.name = action.name
        strip = track.strips.new(name, 0, action)
        strip.name = name
    set_action(rig, active)


def _borrow_name(undo: ExitStack, block: bpy.types.ID, name: str, blocks: bpy.types.bpy_prop_collection) -> None:
    """Exporters write Blender's names, which are unique, so the user's block gives its own up for a moment."""
    owner = blocks.get((name, None))
    if owner is not None and owner != block:
        if owner.override_library:
            return
        undo.callback(setattr, owner, "name", name)
        owner.name = "Footfall export"
    undo.callback(setattr, block, "name", "Footfall export")
    block.name = name
