"""The user's own clips, for the sidebar and the command."""

from ..jobs.examples.files import clips_in_files, file_has_changed, files_of
from ..jobs.examples.learning import last_learned, learn_examples
from ..jobs.examples.memory import forget_examples
from ..jobs.examples.posture import last_carriage
from ..scene.examples.finding import actions_for, find_action, short_name
from ..scene.examples.own_carriage import carriage_clips
from ..scene.examples.reading import checked_span, span_of

__all__ = [
    "actions_for",
    "carriage_clips",
    "checked_span",
    "clips_in_files",
    "file_has_changed",
    "files_of",
    "find_action",
    "forget_examples",
    "last_carriage",
    "last_learned",
    "learn_examples",
    "short_name",
    "span_of",
]
