"""The public functions, which the manual describes.

The modules of this folder offer what else the sidebar and the command need. Those names may change in any release.
"""

from ..jobs.bake.baking import BakeResult, bake, bake_steps
from ..jobs.bake.batch import bake_many, bake_many_steps, plan_many, plan_many_steps
from ..jobs.bake.fixing import fix_clip
from ..jobs.bake.goals import go_to
from ..jobs.bake.locks import lock_frames, locked_frame
from ..jobs.bake.polish import add_polish_layer
from ..jobs.bake.presets import preset_files, preset_values, save_preset
from ..jobs.bake.sets import bake_set, bake_set_steps, store_set, stored_set
from ..jobs.bake.styles import save_style
from ..jobs.examples.checking import ClipCheck, check_clip
from ..jobs.examples.learning import store_examples, stored_examples
from ..jobs.examples.posture import carriage_of
from ..jobs.export.copying import clean_copy
from ..jobs.export.exporting import export
from ..jobs.export.herds import export_herd, export_herd_steps
from ..jobs.rig.anatomy import (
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
from ..jobs.rig.creatures import add_creature, creature_options, rebuild_creature
from ..jobs.shot.carrying import carry
from ..jobs.shot.directing import add_mark, clear_setting_keys, key_setting
from ..jobs.shot.footprints import clear_footprints, pin_footprints, show_footprints
from ..jobs.shot.herds import add_herd, herd_options
from ..jobs.shot.paths import draw_path
from ..jobs.shot.routes import key_speed
from ..scene.rig.herds import herd_of

__all__ = [
    "BakeResult",
    "ClipCheck",
    "add_creature",
    "add_herd",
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
    "carriage_of",
    "carry",
    "check_clip",
    "clean_copy",
    "clear_footprints",
    "clear_setting_keys",
    "creature_options",
    "describe",
    "detect",
    "draw_path",
    "export",
    "export_herd",
    "export_herd_steps",
    "face",
    "fix_clip",
    "flip_knee",
    "forget_anatomy",
    "go_to",
    "has_stored_anatomy",
    "herd_of",
    "herd_options",
    "keep_reading",
    "key_setting",
    "key_speed",
    "leg_of",
    "lock_frames",
    "locked_frame",
    "pin_footprints",
    "plan_many",
    "plan_many_steps",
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
