"""Every file that Footfall writes goes through here: several at once, whole or not at all."""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ...core.errors import FootfallError

SCRATCH_PREFIX = ".footfall-"  # engines skip names with a dot first


@contextmanager
def staged(folder: Path, *, backed_up: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder to write in. Its files move into `folder` only if the block ends well.

    A link is written through, and a replaced file keeps its permissions. What a file named in `backed_up`
    held before stays beside it with a 1 after its name, as Blender does it.
    """
    try:
        with ExitStack() as cleanup:
            _make_folder(cleanup, folder)
            new = _scratch(cleanup, folder)
            yield new
            moves = [_ready(cleanup, file, folder / file.name) for file in sorted(new.iterdir()) if file.is_file()]
            _swap_in(moves)
            for _, target, old in moves:
                with suppress(OSError, FootfallError):  # the new file is in, with or without a backup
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
    """Whether both lead to one existing file, by any spelling or link."""
    try:
        return os.path.samefile(os.path.realpath(first), os.path.realpath(second))  # noqa: PTH121
    except (OSError, ValueError):
        return False


def refuse_to_overwrite(files: Iterable[Path], protected: Collection[Path]) -> None:
    for file in files:
        check_writable(file)
        for kept in protected:
            if same_file(file, kept):
                raise FootfallError(f"The export would overwrite '{kept}'. Choose another name or folder.")


def _make_folder(cleanup: ExitStack, folder: Path) -> None:
    """Folders that are made here go again if they end up empty."""
    for above in reversed([above for above in (folder, *folder.parents) if not above.exists()]):
        cleanup.callback(_remove_if_empty, above)
        above.mkdir(exist_ok=True)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _scratch(cleanup: ExitStack, folder: Path) -> Path:
    """A folder on the same file system, so that moving a file out of it is one step."""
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
        os.fsync(written.fileno())  # some file systems tell of a full disk only now
    with suppress(OSError):  # there is no old file, or the file system has no permissions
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
