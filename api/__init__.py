"""The public functions. The sidebar and the command line both call these."""

from .anatomy import (
    add_leg,
    anatomy_of,
    describe,
    detect,
    face,
    forget_anatomy,
    has_stored_anatomy,
    remove_leg,
    store_anatomy,
    use_current_pose,
)
from .baking import BakeResult, bake, bake_steps
from .batch import bake_many, bake_many_steps
from .creatures import add_creature
from .exporting import ExportResult, clean_copy, export
from .footprints import clear_footprints, pin_footprints, show_footprints
from .presets import preset_files, preset_values, save_preset
from .routes import key_speed
from .sets import bake_set, bake_set_steps, store_set, stored_set

__all__ = [
    "BakeResult",
    "ExportResult",
    "add_creature",
    "add_leg",
    "anatomy_of",
    "bake",
    "bake_many",
    "bake_many_steps",
    "bake_set",
    "bake_set_steps",
    "bake_steps",
    "clean_copy",
    "clear_footprints",
    "describe",
    "detect",
    "export",
    "face",
    "forget_anatomy",
    "has_stored_anatomy",
    "key_speed",
    "pin_footprints",
    "preset_files",
    "preset_values",
    "remove_leg",
    "save_preset",
    "show_footprints",
    "store_anatomy",
    "store_set",
    "stored_set",
    "use_current_pose",
]
