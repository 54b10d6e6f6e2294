"""Paths, marks, keyed settings and footprints, for the sidebar and the command."""

from ..jobs.bake.shots import store_shot
from ..jobs.shot.directing import play_at
from ..jobs.shot.footprints import has_footprints
from ..jobs.shot.routes import forget_clips, last_clip, last_first_frame
from ..scene.clips.input_prints import path_print
from ..scene.keys.motion import is_keyed_to_travel, is_moved_from_outside
from ..scene.ownership.given_motion import read_given_motion
from ..scene.shot.curves import SPEED, is_curve
from ..scene.shot.director import director_of, is_director, keyed_names, keyed_settings, shown_value
from ..scene.shot.footprints import footprints_of, is_footprint, owner_of
from ..scene.shot.frame_rate import change_frame_rate
from ..scene.shot.marks import clip_of, is_mark, marks_of
from ..scene.shot.played_poses import polish_print
from ..scene.shot.timeline import follow_timeline, timeline_print

__all__ = [
    "SPEED",
    "change_frame_rate",
    "clip_of",
    "director_of",
    "follow_timeline",
    "footprints_of",
    "forget_clips",
    "has_footprints",
    "is_curve",
    "is_director",
    "is_footprint",
    "is_keyed_to_travel",
    "is_mark",
    "is_moved_from_outside",
    "keyed_names",
    "keyed_settings",
    "last_clip",
    "last_first_frame",
    "marks_of",
    "owner_of",
    "path_print",
    "play_at",
    "polish_print",
    "read_given_motion",
    "shown_value",
    "store_shot",
    "timeline_print",
]
