"""The settings that are saved with a rig, and presets, for the sidebar and the command."""

from ..jobs.bake.presets import SHIPPED, delete_preset, preset_description, preset_suits, user_folder
from ..scene.examples.choice import KEYWORDS, Choice, stored_choice
from ..scene.stored_settings import (
    COLLECTION,
    DIRECTED,
    EXAMPLES,
    OBJECT_INPUTS,
    PREFIX,
    RIG_ID,
    TEXT,
    forget_settings,
    is_deleted,
    route_inputs,
    store_section,
    store_values,
    stored_section,
    stored_text,
)

__all__ = [
    "COLLECTION",
    "DIRECTED",
    "EXAMPLES",
    "KEYWORDS",
    "OBJECT_INPUTS",
    "PREFIX",
    "RIG_ID",
    "SHIPPED",
    "TEXT",
    "Choice",
    "delete_preset",
    "forget_settings",
    "is_deleted",
    "preset_description",
    "preset_suits",
    "route_inputs",
    "store_section",
    "store_values",
    "stored_choice",
    "stored_section",
    "stored_text",
    "user_folder",
]
