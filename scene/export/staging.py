"""Write several files all at once or not at all."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.errors import FootfallError


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty folder to write in. Its files move into `folder` only if the block ends well."""
    created = [above for above in (folder, *folder.parents) if not above.exists()]
    work = None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # On the same file system, so that moving a file is one step. Engines skip names with a dot first.
        work = Path(tempfile.mkdtemp(prefix=".footfall-", dir=folder))
        new, old = work / "new", work / "old"
        new.mkdir()
        old.mkdir()
        yield new
        _swap_in(new, old, folder)
        created = []
    except OSError as error:
        raise FootfallError(f"Cannot write in '{folder}' ({error.strerror or error}). Choose another place.") from error
    finally:
        if work:
            shutil.rmtree(work, ignore_errors=True)
        for empty in created:
            with suppress(OSError):
                empty.rmdir()


def _swap_in(new: Path, old: Path, folder: Path) -> None:
    names = sorted(file.name for file in new.iterdir() if file.is_file())
    for name in names:
        if (folder / name).is_dir():
            raise FootfallError(f"'{folder / name}' is a folder. Choose another name.")
    try:
        for name in names:
            if (folder / name).exists():
                (folder / name).rename(old / name)
            (new / name).rename(folder / name)
    except BaseException:
        for name in names:
            if (old / name).exists():
                (old / name).replace(folder / name)
            elif not (new / name).exists():
                (folder / name).unlink()
        raise
