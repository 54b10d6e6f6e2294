"""The public functions. The sidebar and the command line both call these."""

from .anatomy import (
    add_leg,
    add_leg_of,
    anatomy_of,
    describe,
    detect,
    face,
    flip_knee,
    forget_anatomy,
    has_stored_anatomy,
    keep_reading,
    leg_of,
    remove_leg,
    store_anatomy,
    take_other_reading,
    use_current_pose,
)
from .baking import BakeResult, bake, bake_steps
from .batch import bake_many, bake_many_steps
from .checking import ClipCheck, check_clip
from .copying import clean_copy
from .creatures import add_creature, creature_options, rebuild_creature
from .directing import add_mark, clear_setting_keys, key_setting
from .examples import store_examples, stored_examples
from .exporting import ExportResult, export
from .fixing import fix_clip
from .footprints import clear_footprints, pin_footprints, show_footprints
from .paths import draw_path
from .polish import add_polish_layer
from .presets import preset_files, preset_values, save_preset
from .routes import key_speed
from .sets import bake_set, bake_set_steps, store_set, stored_set
from .styles import save_style

__all__ = [
    "BakeResult",
    "ClipCheck",
    "ExportResult",
    "add_creature",
    "add_leg",
    "add_leg_of",
    "add_mark",
    "add_polish_layer",
    "anatomy_of",
    "bake",
    "bake_many",
    "bake_many_steps",
    "bake_set",
    "bake_set_steps",
    "bake_steps",
    "check_clip",
    "clean_copy",
    "clear_footprints",
    "clear_setting_keys",
    "creature_options",
    "describe",
    "detect",
    "draw_path",
    "export",
    "face",
    "fix_clip",
    "flip_knee",
    "forget_anatomy",
    "has_stored_anatomy",
    "keep_reading",
    "key_setting",
    "key_speed",
    "leg_of",
    "pin_footprints",
    "preset_files",
    "preset_values",
    "rebuild_creature",
    "remove_leg",
    "save_preset",
    "save_style",
    "show_footprints",
    "store_anatomy",
    "store_examples",
    "store_set",
    "stored_examples",
    "stored_set",
    "take_other_reading",
    "use_current_pose",
]
