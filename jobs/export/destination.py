"""The files that an export writes, chosen so that none lands on a file that the user did not offer."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from shutil import copyfile
from typing import Any

from ...core.output.sidecar import choose_sidecar, read_entries, sidecar_path, spare_sidecar_path
from ...core.settings.names import folded
from ...scene.export.models import read_model
from ...scene.files.gltf import linked_files
from ...scene.files.parsing import UnreadableError
from ...scene.ownership.files import Permit, checksum, is_untouched, made_with, numbered, same_file, sealed_json


@dataclass(frozen=True, eq=False)
class Destination:
    path: Path  # the one that the user named
    sidecar: Path
    record: Path  # the sidecar of the last export: the same, unless that one has to stay as it is
    permit: Permit
    warnings: tuple[str, ...]

    def protecting(self, files: Iterable[Path]) -> Destination:
        return replace(self, permit=replace(self.permit, protected=[*self.permit.protected, *files]))

    def allowing(self, files: Iterable[Path]) -> Destination:
        """Return one that may also replace these files, of which the export changes only its own part."""
        return replace(self, permit=replace(self.permit, named=[*self.permit.named, *files]))

    def with_clip_files(self, wanted: Sequence[Path]) -> tuple[Destination, list[Path]]:
        """Return a file for each clip: the wanted one, or else the next free name."""
        known = self._adopting(path for path in wanted if _is_unrecorded_export(path, self.record, most_clips=1))
        paths: list[Path] = []
        for place, path in enumerate(wanted):
            paths.append(known.permit.free_path(path, [*paths, *wanted[place + 1 :]]))
        warnings = [
            f"'{path.name}' is kept: Footfall did not write it, or you changed it. The clip is in '{free.name}'."
            for path, free in zip(wanted, paths)
            if free != path
        ]
        return replace(known, warnings=(*self.warnings, *warnings)), paths

    def with_buffers(self, models: Sequence[Path], spared: Sequence[Path]) -> tuple[Destination, dict[Path, Path]]:
        """Return a .bin for each .gltf that no other model needs. The `spared` models are kept as backups."""
        models = [model for model in models if model.suffix.lower() == ".gltf"]
        if not models:
            return self, {}
        known = self._adopting(
            buffer
            for model in models
            if (buffer := model.with_suffix(".bin")) in linked_files(model)
            and _is_unrecorded_export(model, self.record)
        )
        others = [
            other
            for other in self.path.parent.glob("*.[gG][lL][tT][fF]*")
            if other in spared or not any(same_file(other, model) for model in models)
        ]
        taken, buffers = [link for other in others for link in linked_files(other) if link.exists()], {}
        for model in models:
            buffers[model] = known.permit.free_path(model.with_suffix(".bin"), taken)
            taken.append(buffers[model])
        return known, buffers

    def entries_elsewhere(self, written: Sequence[Path], names: Iterable[str]) -> list[dict[str, Any]]:
        """Return the last export's clips that are not among `names`, and stay in files that are not written now."""
        replaced, files = set(names), {path.name for path in written}
        return [
            entry
            for entry in read_entries(self.record)
            if entry["name"] not in replaced and entry["file"] not in files and _is_of(self.path, entry["file"])
            if os.path.lexists(self.path.parent / entry["file"])
        ]

    def back_up(self, folder: Path) -> str:
        """Copy the model and its clip data into the staging folder, with a free number at the end of their names."""
        files = [file for file in (self.path, self.record) if file.is_file()]
        number = next(each for each in count(1) if not any(os.path.lexists(f"{file}{each}") for file in files))
        for file in files:
            copyfile(file, folder / f"{file.name}{number}")
        return f"{self.path.name}{number}"

    def sealed_sidecar(self, text: str, folder: Path, made: Iterable[Path]) -> str:
        """Return the sidecar with the checksums of the files that are Footfall's, the new ones being in `folder`."""
        new = {folded(file.name): checksum(folder / file.name) for file in made}
        return sealed_json(text, {**self.permit.made, **new})

    def _adopting(self, files: Iterable[Path]) -> Destination:
        made = {**self.permit.made, **{folded(file.name): checksum(file) for file in files}}
        return replace(self, permit=replace(self.permit, made=made))


def destination_for(path: Path, protect: Iterable[str | os.PathLike[str]] = ()) -> Destination:
    sidecar, warnings = choose_sidecar(path, is_untouched)
    record = sidecar if os.path.lexists(sidecar) else sidecar_path(path)
    made = {name: digest for name, digest in made_with(record).items() if _is_of(path, name)}
    return Destination(path, sidecar, record, Permit([path], made, [Path(each) for each in protect]), tuple(warnings))


def is_replaceable(path: Path) -> bool:
    """Return whether a model or a .blend that the user did not name may be written here."""
    record = spare if (spare := spare_sidecar_path(path)).is_file() else sidecar_path(path)
    return Permit(made=made_with(record)).allows(path) or _is_unrecorded_export(path, record)


def replaceable_path(wanted: Path) -> Path:
    """Return the first of `name`, `name_2` and so on that `is_replaceable`."""
    return next(filter(is_replaceable, numbered(wanted)))


def _is_of(model: Path, name: str) -> bool:
    """Return whether a file that a sidecar names goes with this model, and not with one in another format."""
    suffix = model.suffix.lower()
    return name.lower().endswith((suffix, ".bin") if suffix == ".gltf" else suffix)


def _is_unrecorded_export(path: Path, record: Path, most_clips: int | None = None) -> bool:
    """Return whether Footfall wrote a file that has no checksum: its sidecar is gone, or is from an earlier release."""
    if made_with(record) or not path.is_file():
        return False
    listed = {entry["animation"] for entry in read_entries(record) if entry["file"] == path.name}
    if path.suffix.lower() == ".blend":
        return bool(listed) and path.stat().st_mtime <= record.stat().st_mtime
    with suppress(UnreadableError):
        model = read_model(path)
        if most_clips is None:
            return model.by_footfall
        is_alone = len(model.clips()) <= most_clips and not sidecar_path(path).exists()
        return is_alone and (model.by_footfall or (bool(listed) and model.clips().keys() == listed))
    return False
