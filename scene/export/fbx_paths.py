"""Make an FBX stand alone: its textures inside it, and no path of the computer that wrote it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, cast

import bpy

from ...core.output.game import unused_name
from ...core.settings.names import folded
from ..stored_settings import PREFIX
from .fbx_elements import NAME_END, Element, child_of, element
from .local_paths import file_name, without_folders

_FILE_NAMES = (b"FileName", b"Filename", b"RelativeFilename")
_FILE_PROPERTIES = (b"Path", b"RelPath")
_NAMED_AFTER_FILES = (b"Texture", b"Video", b"Material")


def drop_local_paths(root: Element, folder: Path) -> None:
    """`folder` is where the file is, and where its linked textures are looked for."""
    objects, names = child_of(root, b"Objects").elems, {"": ""}
    for media in (each for each in objects if each.id in (b"Video", b"Texture")):
        places = [row for row in _all_in(media) if _holds_file(row)]
        paths = [path for row in places if (path := row.props[-1].decode(errors="replace").replace("\\", "/"))]
        if media.id == b"Video":
            _embed(media, [folder / each for each in (*paths[::-1], *map(file_name, paths))])
        # Engines know an embedded texture by its name, so two from different folders get different ones.
        whole = max(paths, key=len, default="")
        if whole not in names:
            name = PurePosixPath(file_name(whole))
            unique = unused_name(folded(name.stem), {folded(PurePosixPath(each).stem) for each in names.values()})
            names[whole] = name.stem + unique.removeprefix(folded(name.stem)) + name.suffix
        for row in places:
            row.props[-1] = names[whole].encode()
    for each in _all_in(root):
        if each.id == b"Properties70":
            each.elems[:] = [row for row in each.elems if not row.props[0].startswith(PREFIX.encode())]
        elif each.id in (b"P", b"Media", b"TextureName", *_FILE_NAMES, *_NAMED_AFTER_FILES):
            each.props[:] = [
                _public(value) if code == ord("S") else value for code, value in zip(each.props_type, each.props)
            ]


def _holds_file(row: Element) -> bool:
    named = row.id in _FILE_NAMES or (row.id == b"P" and row.props[0] in _FILE_PROPERTIES)
    return named and row.props_type.endswith(b"S")


def _embed(video: Element, candidates: list[Path]) -> None:
    """Without its folder a linked texture could not be found again."""
    images = (each for each in candidates if each.suffix.lower() in cast(Any, bpy.path).extensions_image)
    if not any(child_of(video, b"Content").props) and (file := next(filter(os.path.isfile, images), None)):
        video.elems[:] = [
            *(each for each in video.elems if each.id != b"Content"),
            element("Content", "R", file.read_bytes()),
        ]


def _public(text: bytes) -> bytes:
    name, *kind = text.partition(NAME_END)
    return without_folders(name.decode(errors="surrogateescape")).encode(errors="surrogateescape") + b"".join(kind)


def _all_in(holder: Element) -> Iterator[Element]:
    for each in holder.elems:
        yield each
        yield from _all_in(each)
