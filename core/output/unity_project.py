"""Where a script belongs in a Unity project, which does not compile with two classes of one name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_COMPILED = ("assets", "packages")  # the folders of a project that hold its scripts


def script_path(wanted: Path) -> Path:
    """Return the file of the project that holds the class which `wanted` is named for, or else `wanted`."""
    declares = re.compile(rf"^[ \t\w]*\bclass\s+{wanted.stem}\b".encode(), re.MULTILINE)
    if not wanted.exists():
        for script in _scripts(wanted.parent):
            with suppress(OSError):
                if wanted.stem.encode() in (text := script.read_bytes()) and declares.search(text):
                    return script
    return wanted


def _scripts(folder: Path) -> Iterator[Path]:
    for top in _tops(folder):
        for place, folders, files in os.walk(top):
            # Unity skips these names.
            folders[:] = sorted(name for name in folders if not name.startswith(".") and not name.endswith("~"))
            yield from (Path(place, name) for name in sorted(files) if name.endswith(".cs") and name[0] != ".")


def _tops(folder: Path) -> list[Path]:
    """Return the folders of scripts of the project that `folder` is in."""
    above = [each for each in (folder, *folder.parents) if each.name.lower() in _COMPILED]
    for each in above:
        if (each.parent / "ProjectSettings").is_dir():
            return sorted(top for top in each.parent.iterdir() if top.name.lower() in _COMPILED)
    return [each for each in above if each.name == "Assets"][:1]  # a project that Unity has not opened yet
