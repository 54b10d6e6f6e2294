"""Files that are opened and written, for the sidebar and the command."""

from ..jobs.demo.gallery import demo
from ..jobs.export.destination import is_replaceable
from ..jobs.export.exporting import save_blend, save_whole_file
from ..jobs.export.originals import last_import
from ..jobs.export.writing import ExportResult
from ..scene.export.choosing import choose_actions
from ..scene.export.models import can_be_source
from ..scene.files.bvh import check_as_clip
from ..scene.files.loading import (
    DEFAULT_FPS,
    INPUT_SUFFIXES,
    absolute,
    direct,
    libraries,
    load,
    parts_of,
    save,
    start_empty,
)
from ..scene.ownership.files import check_writable, same_file

__all__ = [
    "DEFAULT_FPS",
    "INPUT_SUFFIXES",
    "ExportResult",
    "absolute",
    "can_be_source",
    "check_as_clip",
    "check_writable",
    "choose_actions",
    "demo",
    "direct",
    "is_replaceable",
    "last_import",
    "libraries",
    "load",
    "parts_of",
    "same_file",
    "save",
    "save_blend",
    "save_whole_file",
    "start_empty",
]
