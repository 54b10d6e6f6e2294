"""When an export adds its clips to the model at its path, and what becomes of the clips that are there."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ..core.errors import FootfallError
from ..core.output.game import unused_name
from ..core.output.sidecar import read_entries
from ..core.output.spelling import GODOT_LOOP
from ..scene.export.choosing import choose_actions
from ..scene.export.models import UNREADABLE, read_model
from ..scene.export.original import ModelFile, match_joints, same_rest
from ..scene.keys.records import stamp_of


@dataclass(frozen=True, eq=False)
class Original:
    path: Path
    model: ModelFile
    joints: dict[str, int]  # each bone's node
    clips: dict[str, Mapping[str, Any]]  # each animation's sidecar entry, or an empty one

    def lacking(self, actions: Mapping[str, Action]) -> dict[str, Action]:
        """Return the actions without those that were imported from the file, which has them already."""
        return {name: action for name, action in actions.items() if not _is_import(action, self.clips)}

    def earlier_bakes(self, names: Collection[str]) -> list[str]:
        """Return the animations that Footfall made under these clip names. No other is ever replaced."""
        return [name for name, entry in self.clips.items() if entry.get("generated") and entry.get("name") in names]

    def kept_entries(self, names: Collection[str]) -> list[Mapping[str, Any]]:
        gone = self.earlier_bakes(names)
        return [{**entry, "file": self.path.name} for name, entry in self.clips.items() if entry and name not in gone]

    def free_names(self, wanted: Sequence[str], names: Collection[str]) -> tuple[list[str], list[str]]:
        """Return animation names that clash with none that stays, and a warning for each that had to change."""
        taken = set(map(_plain, self.clips.keys() - self.earlier_bakes(names)))
        free, warnings = [], []
        for name in wanted:
            stem = name.removesuffix(GODOT_LOOP)
            taken.add(unused := unused_name(stem, taken))
            free.append(unused + name.removeprefix(stem))
            if unused != stem:
                warnings.append(f"'{self.path.name}' keeps its own '{stem}', so the new clip is '{free[-1]}' there.")
        return free, warnings


def original_at(
    path: Path, armature: Object, actions: Mapping[str, Action], sidecar: Path, wanted: bool | None
) -> Original | None:
    """Return the model to add the clips to, or None to write a new one. `wanted` is the export's `add_to_file`."""
    if wanted is False:
        return None
    try:
        model = read_model(path)
        described = {entry["animation"]: entry for entry in read_entries(sidecar) if entry["file"] == path.name}
        clips = {name: entry or described.get(name, {}) for name, entry in model.clips().items()}
    except UNREADABLE as error:
        if wanted:
            raise FootfallError(f"There is no readable model at '{path}' to add clips to. Check the path.") from error
        return None
    joints = match_joints(armature, model.nodes)
    deforming = [bone.name for bone in armature.data.bones if bone.use_deform]
    missing = [name for name in deforming if name not in joints]
    if not wanted and (2 * len(missing) > len(deforming) or (model.by_footfall and not _imported(armature, clips))):
        return None
    if missing or not (wanted or same_rest(armature, model, joints)):
        difference = f"no joint '{missing[0]}'" if missing else "other axes or units for its joints"
        raise FootfallError(
            f"'{path.name}' has {difference}, so the clips cannot be added to it, and replacing it would lose "
            "what it holds. Choose another name, or delete that file first."
        )
    return Original(path, model, joints, clips)


def source_model(path: Path, armature: Object, meshes: bool) -> ModelFile:
    """Return the model that the rig came from, without its clips, for new ones to go on its joints."""
    try:
        model = read_model(path)
        model.detach(meshes)
    except UNREADABLE as error:
        raise FootfallError(
            f"There is no readable model at '{path}' to take the skeleton from. Check the path."
        ) from error
    joints = match_joints(armature, model.nodes)
    missing = [bone.name for bone in armature.data.bones if bone.use_deform and bone.name not in joints]
    if missing or not same_rest(armature, model, joints):
        difference = f"no joint '{missing[0]}'" if missing else "other axes or units for its joints"
        raise FootfallError(
            f"'{path.name}' has {difference}, so the clips would not fit it. Import it again with the importer's "
            "default bone settings and without applying its transform, or export the game skeleton."
        )
    return model


def last_import(armature: Object, suffix: str) -> str:
    """Return the file of this format that File > Import read last, if it has the rig's joints."""
    importer = "import_scene.fbx" if suffix.lower() == ".fbx" else "import_scene.gltf"
    path = getattr(bpy.context.window_manager.operator_properties_last(importer), "filepath", "")
    try:
        source_model(Path(path), armature, meshes=False)
    except FootfallError:
        return ""
    return path


def _imported(armature: Object, clips: Mapping[str, Mapping[str, Any]]) -> bool:
    """Whether a clip that Footfall baked into the file is a plain action here, as importing leaves it."""
    baked = [name for name, entry in clips.items() if entry.get("generated")]
    return any(_is_import(action, baked) for action in choose_actions(armature, [], True).values())


def _is_import(action: Action, animations: Iterable[str]) -> bool:
    """Importers put the object's name before an animation's or after it, and Blender numbers repeats."""
    name = re.sub(r"\.\d{3}$", "", action.name)
    spellings = {name, *(name.removesuffix(f"_{obj.name}") for obj in bpy.data.objects if obj.type == "ARMATURE")}
    parts = {_plain(part) for each in spellings for part in each.split("|")[-2:]}
    return stamp_of(action) is None and not parts.isdisjoint(map(_plain, animations))


def _plain(animation: str) -> str:
    return animation.rpartition("|")[2].removesuffix(GODOT_LOOP)
