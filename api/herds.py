"""Herds and crowds, for the sidebar and the command."""

from ..jobs.export.herds import check_herd_file
from ..jobs.rig.herds import inherited_values, values_of
from ..scene.rig.herds import leader_of
from ..scene.state import select_alone

__all__ = ["check_herd_file", "inherited_values", "leader_of", "select_alone", "values_of"]
