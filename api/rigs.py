"""A rig's bones, meshes and anatomy, for the sidebar and the command."""

from ..jobs.rig.anatomy import character_of
from ..scene.controls.reading import is_plain
from ..scene.rig.reading import forget_skeletons, prominence, read_skeleton
from ..scene.rig.scale import placement_of
from ..scene.rig.selected_bones import select_bones, selected_bones
from ..scene.rig.skin import skinned_meshes

__all__ = [
    "character_of",
    "forget_skeletons",
    "is_plain",
    "placement_of",
    "prominence",
    "read_skeleton",
    "select_bones",
    "selected_bones",
    "skinned_meshes",
]
