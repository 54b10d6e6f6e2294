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

__all__ = [
    "add_leg",
    "anatomy_of",
    "describe",
    "detect",
    "forget_anatomy",
    "has_stored_anatomy",
    "remove_leg",
    "store_anatomy",
    "use_current_pose",
]
