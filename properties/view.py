"""A rig as the interface shows it: worked out once, and kept until the rig or its settings change."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from .. import api
from ..api import stored_set
from ..api.examples import carriage_clips, last_learned
from ..api.herds import inherited_values, leader_of
from ..api.rigs import placement_of, read_skeleton
from ..api.stored import OBJECT_INPUTS, stored_choice, stored_section, stored_text
from ..core.errors import FootfallError
from ..core.gait.cycle import Cycle
from ..core.math import Array, length
from ..core.pipeline import cycle_of
from ..core.rig.anatomy.feet import leg_points
from ..core.rig.anatomy.model import Anatomy
from ..core.rig.character import Character
from ..core.rig.standing import stand
from ..core.settings import Settings
from ..core.settings.families import GAIT_SPEEDS, in_families
from ..core.settings.full_set import full_set
from ..core.settings.presets import layered
from ..core.settings.sets import set_values
from ..core.settings.style import needs_examples
from ..core.styles import style_of
from ..core.styles.acts.model import Act
from ..core.styles.example.model import Example

MOST_VIEWS = 8  # Rigs whose views are cached. Each holds a whole character, so a crowd must not keep them all.


@dataclass
class View:
    key: tuple[Any, ...]
    placement: Matrix  # This is where the armature stood in the world when the view was made.
    move: Array = field(default_factory=lambda: np.eye(4))  # The armature has moved by this since then.
    values: dict[str, Any] = field(default_factory=dict)  # The user set these settings.
    inherited: dict[str, Any] = field(default_factory=dict)  # A copy in a herd has these from its leader.
    export: dict[str, Any] = field(default_factory=dict)
    creature: dict[str, Any] = field(default_factory=dict)  # Only a generated creature has these options.
    clips: list[dict[str, Any]] = field(default_factory=list)
    anatomy: Anatomy | None = None
    character: Character | None = None
    cycle: Cycle | None = None
    examples: list[Example | Act] | None = field(default_factory=list)  # It is None until the examples are learned.
    own_clips: list[str] = field(default_factory=list)  # The carriage is taken from these.
    problem: str = ""  # This says why one of the fields above is missing.
    readable: bool = False  # The stored settings could be read.
    _clip_cycles: dict[int, Cycle | None] = field(default_factory=dict)

    @cached_property
    def clip_values(self) -> list[dict[str, Any]]:
        """The settings of each of `paced_clips`, with those that it takes over from the walk."""
        return set_values(self.paced_clips, self.values)

    @cached_property
    def paced_clips(self) -> list[dict[str, Any]]:
        """The set's clips and then the full set's, at the speeds of their families."""
        return in_families([*self.clips, *(full_set(len(self.anatomy.legs)) if self.anatomy else ())], self.values)

    @cached_property
    def tips(self) -> list[Array]:
        """Where each leg ends at rest, in world space. The skin says, because importers invent bone tails."""
        if self.character is None:
            return []
        skeleton, tips = self.character.skeleton, []
        for leg in self.character.anatomy.legs:
            last = skeleton.index[leg.bones[-1]]
            points = leg_points(skeleton, [last])
            distances = length(points - skeleton.heads[last])
            tips.append(points[distances >= 0.9 * distances.max()].mean(0))
        return tips

    @cached_property
    def gait_speeds(self) -> dict[str, float]:
        """The speeds that the set's run and sprint come to, by the names of their settings."""
        names = [clip["name"] for clip in self.paced_clips]
        cycles = {name: self.clip_cycle(names.index(gait)) for gait, name in GAIT_SPEEDS.items() if gait in names}
        return {name: cycle.speed for name, cycle in cycles.items() if cycle}

    def clip_cycle(self, index: int) -> Cycle | None:
        """The cycle of one of `paced_clips`."""
        if self.character and index not in self._clip_cycles:
            try:
                settings = Settings.of(**self.clip_values[index])
                self._clip_cycles[index] = cycle_of(
                    style_of(self.character, settings, self.examples or ()), _frame_rate()
                )
            except FootfallError:
                self._clip_cycles[index] = None
        return self._clip_cycles.get(index)


_views: dict[int, View] = {}


def view_of(rig: Object) -> View:
    known = _views.get(rig.session_uid)
    placement = Matrix(placement_of(rig).tolist())
    scale = tuple(float(f"{size:.4g}") for size in placement.to_scale()[:])
    upright = round(rig.matrix_world.to_quaternion().to_matrix()[2][2], 3)
    key = (stored_text(rig), stored_text(leader_of(rig)), _frame_rate(), scale, upright, rig.data.is_editmode)
    if known is None or (known.key != key and not is_transforming()):
        known = _views[rig.session_uid] = _make_view(rig, key, placement)
        if len(_views) > MOST_VIEWS:
            del _views[next(iter(_views))]
    known.move = np.array(placement @ known.placement.inverted_safe())
    return known


def fresh_view(rig: Object) -> View:
    """A view of the rig where it stands now. Edits of its anatomy start from this."""
    _views.pop(rig.session_uid, None)
    return view_of(rig)


def forget_views() -> None:
    _views.clear()


def _make_view(rig: Object, key: tuple[Any, ...], placement: Matrix) -> View:
    view = View(key, placement)
    try:
        view.values, view.export = stored_section(rig, "settings"), stored_section(rig, "export")
        view.clips, view.creature = list(stored_set(rig)), api.creature_options(rig)
        view.inherited = {name: each for name, each in inherited_values(rig).items() if name not in OBJECT_INPUTS}
        view.readable = True
        view.anatomy = api.anatomy_of(rig)
        settings = Settings.of(**layered(view.inherited, view.values))
        view.character = stand(read_skeleton(rig), view.anatomy)
        view.own_clips = [action.name for action in carriage_clips(rig, view.character)]
        view.examples = last_learned(rig, stored_choice(rig))
        if view.examples is not None or not needs_examples(settings.style):
            view.cycle = cycle_of(style_of(view.character, settings, view.examples or ()), _frame_rate())
    except FootfallError as error:
        view.problem = str(error)
    return view


def _frame_rate() -> float:
    render = bpy.context.scene.render
    return render.fps / render.fps_base


def is_transforming() -> bool:
    """Reading a rig again on every move of the mouse would make it drag."""
    window = bpy.context.window
    return bool(window) and any(each.bl_idname.startswith("TRANSFORM_OT") for each in window.modal_operators if each)
