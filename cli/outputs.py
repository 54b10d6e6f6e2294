"""Which file each input of `footfall bake` is written to, and which files it must leave alone."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from ..api.examples import files_of
from ..api.files import check_writable, direct, is_replaceable, parts_of, same_file
from ..core.errors import FootfallError
from ..core.settings.names import folded
from .arguments import OUTPUT_SUFFIXES, UsageError, check_output


def outputs(arguments: Namespace) -> list[Path]:
    """Return a file for each input. In a folder, none is another's output, another input or a file of the user's."""
    inputs, output = arguments.inputs, direct(Path(arguments.output))
    is_folder = os.path.isdir(output) or arguments.output.endswith(("/", os.sep))  # noqa: PTH112  never raises
    if not is_folder and output.suffix.lower() in OUTPUT_SUFFIXES:
        if len(inputs) > 1:
            raise UsageError(f"{len(inputs)} inputs cannot go into the one file '{output}'. Give -o a folder.")
        if arguments.format not in (None, output.suffix.lower()[1:]):
            raise UsageError(f"'{output}' is not a .{arguments.format} file. Leave out --format.")
        return [output]
    if not (is_folder or len(inputs) > 1 or arguments.format):
        check_output(output)
    # With File per Clip the name is only a stem, and the export finds a free name for each file.
    anywhere = arguments.replace or (arguments.export.get("file_per_clip") and arguments.format != "blend")
    return _in_folder(inputs, output, f".{arguments.format or 'glb'}", (lambda _: True) if anywhere else is_replaceable)


def files_read(arguments: Namespace) -> list[tuple[Path | None, Path]]:
    """Return every file that the command reads, each after the input that it is part of, if any."""
    named: tuple[str | Path | None, ...] = (arguments.preset, arguments.anatomy, arguments.clips)
    clips = [
        *(each for mark in arguments.mark for each in (mark.play, mark.play_file)),
        *(each for _, each, _ in arguments.key),
    ]
    files = [
        *(arguments.example_file or ()),
        *(each for each in clips if isinstance(each, str) and Path(each).is_file()),
    ]
    named += tuple(part for file in files_of(files) for part in parts_of(file))
    parts = [(source, part) for source in arguments.inputs for part in parts_of(source)]
    return [*parts, *((None, Path(name)) for name in named if name)]


def check_target(target: Path, protected: Sequence[Path], overwrite: bool) -> None:
    if any(same_file(target, kept) for kept in protected):
        way_out = "Choose another output" + ("" if overwrite else ", or pass --overwrite")
        raise FootfallError(f"'{target}' is an input. {way_out}.")
    check_writable(target)


def add_to_file(arguments: Namespace, in_place: bool) -> bool | None:
    """Return the export's keyword of that name."""
    return False if arguments.replace else in_place or None


def _in_folder(inputs: Sequence[Path], folder: Path, suffix: str, is_free: Callable[[Path], bool]) -> list[Path]:
    def own(source: Path) -> Path | None:
        spellings = (
            folder / f"{source.stem}{ending}" for ending in (suffix, source.suffix) if ending.lower() == suffix
        )
        return next((path for path in spellings if same_file(path, source)), None)

    chosen: dict[int, Path] = {}
    taken = {_identity(source) for source in inputs}
    for place, source in enumerate(inputs):
        if (path := own(source)) and path not in chosen.values():
            chosen[place] = path
    for place, source in enumerate(inputs):
        path, number = folder / f"{source.stem}{suffix}", 1
        while place not in chosen and (_identity(path) in taken or not is_free(path)):
            number += 1
            path = folder / f"{source.stem}_{number}{suffix}"
        taken.add(_identity(chosen.setdefault(place, path)))
    return [chosen[place] for place in range(len(inputs))]


def _identity(path: Path) -> str:
    """Return a text that is the same for all paths that some file system would take for one file."""
    return folded(os.path.realpath(path))
