"""When an export adds its clips to the model at its path, and what becomes of the clips that are there."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.errors import FootfallError
from ...core.output.game import unused_name
from ...core.output.sidecar import read_entries
from ...core.output.spelling import GODOT_LOOP
from ...scene.export.choosing import choose_actions
from ...scene.export.imported import imports_among, plain_name, unedited
from ...scene.export.models import TOP_NODE, read_model
from ...scene.export.original import ModelFile, match_joints, same_rest
from ...scene.files.parsing import UnreadableError, parsing
from ...scene.keys.records import stamp_of
from .destination import Destination

_REPLACE = "Choose another name, or turn on Replace File (--replace) to overwrite that file."


@dataclass(frozen=True, eq=False)
class Existing:
    """The model that is at an export's path, and how the rig is related to it."""

    path: Path
    model: ModelFile
    armature: Object
    clips: dict[str, Mapping[str, Any]]  # each animation's sidecar entry, or an empty one
    is_own: bool  # the whole model is one of Footfall's exports

    @cached_property
    def animations(self) -> dict[str, str]:
        """Each animation by the name of its clip."""
        found: dict[str, str] = {}
        for animation, entry in self.clips.items():
            found[unused_name(entry.get("name") or plain_name(animation), found)] = animation
        return found

    @cached_property
    def _others(self) -> dict[str, Action]:
        actions = choose_actions(self.armature, [], True)
        return {name: action for name, action in actions.items() if stamp_of(action) is None}

    @cached_property
    def _imports(self) -> dict[Action, str]:
        return imports_among(self._others.values(), self.clips)

    @cached_property
    def _unedited(self) -> set[Action]:
        return unedited(self.armature, self.path, self._imports, self.clips)

    def is_to_be_added_to(self, wanted: bool | None) -> bool:
        """Return whether the model stays and gets the clips. `wanted` is the export's `add_to_file`."""
        joints = match_joints(self.armature, self.model.nodes)
        deforming = [bone.name for bone in self.armature.data.bones if bone.use_deform]
        missing = [name for name in deforming if name not in joints]
        fits = not missing and (wanted or same_rest(self.armature, self.model, joints))
        if not wanted and self.is_own:
            return fits and self._gave_the_rig(joints)
        if not wanted and 2 * len(missing) > len(deforming):
            return False
        if not fits:
            difference = f"no joint '{missing[0]}'" if missing else "other axes or units for its joints"
            raise FootfallError(
                f"'{self.path.name}' has {difference}, so the clips cannot be added to it, and replacing it would "
                f"lose what it holds. {_REPLACE}"
            )
        return True

    def lacking(self, actions: Mapping[str, Action], picked: bool) -> dict[str, Action]:
        """Return the actions that the file does not have already.

        Unless the user `picked` them, the file's own clips that were edited since their import are among them.
        """
        imports = {} if picked else {name: each for name, each in self._others.items() if each in self._imports}
        found = {**actions, **imports}
        return {name: each for name, each in found.items() if each not in self._imports or each not in self._unedited}

    def earlier_versions(self, actions: Mapping[str, Action]) -> list[str]:
        """Return the animations that Footfall wrote and these actions replace. No other is ever replaced."""

        def replaces(name: str, action: Action, animation: str) -> bool:
            entry = self.clips[animation]
            if stamp_of(action) is not None:
                return bool(entry.get("generated")) and entry.get("name") == name
            is_import = bool(entry) and self._imports.get(action) == animation and plain_name(animation) == name
            return is_import or (entry.get("name") == name and not entry.get("generated"))

        return [each for each in self.clips if any(replaces(*pair, each) for pair in actions.items())]

    def kept_entries(self, actions: Mapping[str, Action]) -> list[Mapping[str, Any]]:
        gone = self.earlier_versions(actions)
        return [{**entry, "file": self.path.name} for name, entry in self.clips.items() if entry and name not in gone]

    def free_names(self, wanted: Sequence[str], actions: Mapping[str, Action]) -> tuple[list[str], list[str]]:
        """Return animation names that clash with none that stays, and a warning for each that had to change."""
        taken = set(map(plain_name, self.clips.keys() - self.earlier_versions(actions)))
        free, warnings = [], []
        for name in wanted:
            stem = name.removesuffix(GODOT_LOOP)
            taken.add(unused := unused_name(stem, taken))
            free.append(unused + name.removeprefix(stem))
            if unused != stem:
                warnings.append(f"'{self.path.name}' keeps its own '{stem}', so the new clip is '{free[-1]}' there.")
        return free, warnings

    def _gave_the_rig(self, joints: Mapping[str, int]) -> bool:
        """Return whether the rig was imported from Footfall's own file: a clip baked into that is a plain action here.

        A rig's own Walk only has the name of the Walk that was baked for it, so the name is not enough.
        """
        baked = [action for action, animation in self._imports.items() if self.clips[animation].get("generated")]
        all_joints = {key for key, node in self.model.nodes.items() if node.is_joint} == set(joints.values())
        if not (baked and all_joints):
            return False
        own_root = next(iter(joints)) in ("root", "game_root") and self.armature.name.startswith(TOP_NODE)
        return own_root or not self._unedited.isdisjoint(baked)


def existing_model(destination: Destination, armature: Object, wanted: bool | None) -> Existing | None:
    """Return the model at the export's path, unless there is none or `add_to_file` is False."""
    path = destination.path
    if wanted is False or not (wanted or (path.exists() and path.stat().st_size)):
        return None
    described = {entry["animation"]: entry for entry in read_entries(destination.record) if entry["file"] == path.name}
    try:
        model = read_model(path)
        with parsing(path):
            clips = {name: entry or described.get(name, {}) for name, entry in model.clips().items()}
    except UnreadableError as error:
        if not path.exists():
            raise
        raise FootfallError(
            f"The clips cannot be added to '{path.name}' ({error.reason}), and replacing it would lose what it "
            f"holds. {_REPLACE}"
        ) from error
    return Existing(path, model, armature, clips, model.by_footfall or destination.permit.has_made(path))


def source_model(path: Path, armature: Object, meshes: bool) -> ModelFile:
    """Return the model that the rig came from, without its clips, for new ones to go on its joints."""
    model = read_model(path)
    with parsing(path):
        model.detach(meshes)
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
    importers = ["import_scene.gltf"]
    if suffix.lower() == ".fbx":
        importers = ["import_scene.fbx", *(["wm.fbx_import"] if "fbx_import" in dir(bpy.ops.wm) else [])]
    for importer in importers:
        path = getattr(bpy.context.window_manager.operator_properties_last(importer), "filepath", "")
        with suppress(FootfallError):
            source_model(Path(path), armature, meshes=False)
            return path
    return ""
