"""The public functions. The sidebar and the command line both call these."""

from .anatomy import (
    add_leg,
    anatomy_of,
    describe,
    detect,
    forget_anatomy,
    has_stored_anatomy,
    remove_leg,
    store_anatomy,
    use_current_pose,
)
from .exporting import ExportResult, clean_copy, export

__all__ = [
    "ExportResult",
    "add_leg",
    "anatomy_of",
    "clean_copy",
    "describe",
    "detect",
    "export",
    "forget_anatomy",
    "has_stored_anatomy",
    "remove_leg",
    "store_anatomy",
    "use_current_pose",
]
