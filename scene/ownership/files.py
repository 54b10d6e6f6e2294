"""Every file that Footfall writes goes through here: several at once, whole or not at all.

A file is replaced only if the user named it, or if Footfall made it and it has not changed since. A script or a
.footfall.json shows that by a seal of its own. A .footfall.json also lists the checksums of the files made with it.
"""

from __future__ import annotations

import filecmp
import json
import os
import shutil
import stat
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from ...core.errors import FootfallError
from ...core.settings.names import folded

SCRATCH_PREFIX = ".footfall-"  # Engines skip names that begin with a dot.
_COMMENTS = {".tscn": ";", ".gd": "#", ".py": "#", ".cs": "//", ".js": "//", ".ts": "//"}


@dataclass(frozen=True)
class Permit:
    """Which of the files that exist a job may replace."""

    named: Collection[Path] = ()  # by the user
    made: Mapping[str, str] = field(default_factory=dict)  # the checksums of Footfall's files, by their folded names
    protected: Collection[Path] = ()  # never replaced, even if named

    def allows(self, path: Path) -> bool:
        return path in self.named or is_untouched(path) or self.has_made(path)

    def has_made(self, path: Path) -> bool:
        """Return whether the file is still as Footfall wrote it."""
        return folded(path.name) in self.made and self.made[folded(path.name)] == checksum(path)

    def check(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self.check_protected(path)
            check_writable(path)
            if not self.allows(path):
                raise FootfallError(
                    f"'{path}' already exists, and Footfall did not write it or it has changed since. "
                    "Move it, or choose another name or folder."
                )

    def check_protected(self, path: Path) -> None:
        for kept in self.protected:
            if same_file(path, kept):
                raise FootfallError(f"The export would overwrite '{kept}'. Choose another name or folder.")

    def free_path(self, wanted: Path, taken: Collection[Path] = ()) -> Path:
        """Return the first of `name`, `name_2` and so on that may be written and is not taken."""
        self.check_protected(wanted)
        names = {folded(path.name) for path in taken}
        return next(path for path in numbered(wanted) if folded(path.name) not in names and self.allows(path))


@contextmanager
def staged(folder: Path, permit: Permit, *, backed_up: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder to write in. Its files move into `folder` only if the block ends well.

    A link is written through, and a replaced file keeps its permissions. What a file named in `backed_up`
    held before stays beside it with a 1 after its name, as Blender does it.
    """
    try:
        with ExitStack() as cleanup:
            _make_folder(cleanup, folder)
            new = _scratch(cleanup, folder)
            yield new
            targets = {file: folder / file.name for file in sorted(new.iterdir()) if file.is_file()}
            permit.check(target for file, target in targets.items() if not _is_repeat(file, target))
            moves = [_ready(cleanup, file, target) for file, target in targets.items()]
            _swap_in(moves)
            for _, target, old in moves:
                with suppress(OSError, FootfallError):  # The new file is in, with or without a backup.
                    if target.name in backed_up:
                        check_writable(backup := target.with_name(f"{target.name}1"))
                        old.replace(backup)
    except OSError as error:
        raise FootfallError(f"Cannot write in '{folder}' ({error.strerror or error}). Choose another place.") from error


def check_writable(path: Path) -> None:
    """Refuse to replace anything but an ordinary file that may be written to."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FootfallError(f"Cannot write {str(path)!r} ({reason}). Choose another name or place.") from error
    if not stat.S_ISREG(mode):
        raise FootfallError(f"'{path}' is a {'folder' if stat.S_ISDIR(mode) else 'device'}. Choose another name.")
    # Replacing a file asks only its folder's permission, and the system lets an administrator write anything.
    if not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        raise FootfallError(f"'{path}' is read-only. Make it writable, or choose another name.")


def same_file(first: Path, second: Path) -> bool:
    """Return whether both lead to one existing file, by any spelling or link."""
    try:
        return os.path.samefile(os.path.realpath(first), os.path.realpath(second))  # noqa: PTH121
    except (OSError, ValueError):
        return False


def numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}_{number}") for number in count(2))


def checksum(path: Path) -> str:
    """Return a text that changes with the file's content, or an empty one if there is no file to read."""
    try:
        content = path.read_bytes() if path.is_file() else b""
    except OSError:
        return ""
    # Version control changes the line ends of text.
    return _digest(content.replace(b"\r\n", b"\n") if path.suffix.lower() == ".gltf" else content) if content else ""


def sealed(path: Path, text: str) -> str:
    """Return a script with a last line by which a later export can tell that it is still as Footfall wrote it."""
    return (
        f"{text}\n{_COMMENTS[path.suffix]} Footfall rewrites this file until you change it. {_digest(text.encode())}\n"
    )


def sealed_json(text: str, made: Mapping[str, str]) -> str:
    """Return an indented JSON table with the checksums of other files, and its own, at its end."""
    added: dict[str, Any] = {"files": dict(sorted(made.items()))}
    added["checksum"] = _json_digest({**json.loads(text), **added})
    return f"{text.rstrip().removesuffix('}').rstrip()},{json.dumps(added, indent=2, ensure_ascii=False)[1:]}\n"


def read_table(path: Path) -> dict[str, Any]:
    """Return the table in a JSON file, or an empty one if there is no such file or it holds something else."""
    try:
        table = json.loads(path.read_bytes()) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def made_with(record: Path) -> dict[str, str]:
    """Return the checksums that `sealed_json` put in this file, for the files that are still there."""
    made = read_table(record).get("files")
    if not isinstance(made, dict):
        return {}
    present = {folded(path.name) for path in record.parent.iterdir()}
    return {name: digest for name, digest in made.items() if name in present}


def is_untouched(path: Path) -> bool:
    """Return whether nothing is there, or a sealed file that has not changed."""
    if not os.path.lexists(path):
        return True
    if path.suffix == ".json":
        table = read_table(path)
        if {"files", "checksum"}.isdisjoint(table):
            return {"format", "clips", "import_notes"} <= table.keys()  # Releases up to 2.0 sealed none.
        return table.pop("checksum", None) == _json_digest(table)
    if path.suffix not in _COMMENTS or not path.is_file():
        return False
    content = path.read_text(encoding="utf-8-sig", errors="replace")
    return content == sealed(path, content[: -len(sealed(path, ""))])


def _digest(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"


def _json_digest(table: Mapping[str, Any]) -> str:
    """Return the same for a table however a formatter has laid it out and spelled its numbers."""
    return _digest(json.dumps(json.loads(json.dumps(table), parse_int=float), sort_keys=True).encode())


def _is_repeat(new: Path, old: Path) -> bool:
    """Return whether the old file holds the same, as a script does that several characters share."""
    check_writable(old)
    return old.is_file() and filecmp.cmp(new, old, shallow=False)


def _make_folder(cleanup: ExitStack, folder: Path) -> None:
    """Folders that are made here go again if they end up empty."""
    for above in reversed([above for above in (folder, *folder.parents) if not above.exists()]):
        cleanup.callback(_remove_if_empty, above)
        above.mkdir(exist_ok=True)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _scratch(cleanup: ExitStack, folder: Path) -> Path:
    """Yield a folder on the same file system, so that moving a file out of it is one step."""
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=folder))
    cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
    return scratch


def _ready(cleanup: ExitStack, file: Path, wanted: Path) -> tuple[Path, Path, Path]:
    """Return the new file, safely on its target's disk; that target; and a place to set the old file aside."""
    check_writable(wanted)
    target = wanted.resolve()
    scratch = _scratch(cleanup, target.parent)
    new = Path(shutil.move(file, scratch / "new"))
    with new.open("r+b") as written:
        os.fsync(written.fileno())  # Some file systems tell of a full disk only now.
    with suppress(OSError):  # There is no old file, or the file system has no permissions.
        shutil.copymode(target, new)
    return new, target, scratch / "old"


def _swap_in(moves: list[tuple[Path, Path, Path]]) -> None:
    try:
        for new, target, old in moves:
            if target.exists():
                target.rename(old)
            new.rename(target)
    except BaseException:
        for new, target, old in reversed(moves):
            if old.exists():
                old.replace(target)
            elif not new.exists():
                target.unlink()
        raise
