"""Go There, and the herd's buttons: add it, preview its paths, bake it and export it."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, Event, Object

from .. import api
from ..api.clips import playing_clip, shown_action
from ..api.herds import leader_of, select_alone
from ..core.errors import FootfallError
from ..core.plan.crowd.passages import Passage
from ..core.settings.herd import HerdSettings
from ..core.settings.names import file_safe
from ..properties.derive import BLEND_RELATIVE, operator_properties, operator_values
from ..properties.session import active_rig, forget_crowds, memory_of
from .baking import CrowdOperator, selected_rigs
from .base import Outcome, RigOperator
from .paths import StrokeOperator


def company_of(context: Context) -> list[Object]:
    """Return the rigs that a button is about: several that are selected, or else the active rig's herd."""
    rig, selected = active_rig(context), selected_rigs(context)
    return selected if len(selected) > 1 or rig is None else api.herd_of(rig)


class FOOTFALL_OT_add_herd(RigOperator):
    """Scatter copies of this rig over the ground round it, each with its own size, pace and character"""

    bl_idname = "footfall.add_herd"
    bl_label = "Add Herd"

    __annotations__ = operator_properties(HerdSettings)

    def run(self, context: Context, rig: Object) -> None:
        options = {"count": self.properties.count, **operator_values(HerdSettings, self)}
        self.tell(f"The herd has {len(api.add_herd(rig, **options))} members")
        forget_crowds()


class FOOTFALL_OT_select_leader(RigOperator):
    """Select the rig whose settings and path the whole herd follows"""

    bl_idname = "footfall.select_leader"
    bl_label = "Select Leader"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if leader_of(rig).name in context.view_layer.objects else "The leader is not in this view layer"

    def run(self, context: Context, rig: Object) -> None:
        select_alone(leader_of(rig))


class FOOTFALL_OT_bake_herd(CrowdOperator):
    """Bake the whole herd together, so that they keep out of each other's way"""

    bl_idname = "footfall.bake_herd"
    bl_label = "Bake Herd"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if len(api.herd_of(rig)) > 1 else "Add a herd first"

    def rigs(self, context: Context) -> list[Any]:
        rig: Any = active_rig(context)
        return api.herd_of(rig)

    def steps(self, rigs: list[Object]) -> Generator[float, None, list[api.BakeResult]]:
        return api.bake_many_steps(rigs, bpy.context.scene.footfall.crowd_seed, keep_loop=True)


class FOOTFALL_OT_preview_paths(CrowdOperator):
    """Plan where the herd or the selected rigs go, and show that without baking. Play to see them move"""

    bl_idname = "footfall.preview_paths"
    bl_label = "Preview Paths"
    doing = "Planning"

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if len(company_of(context)) > 1 else "Add a herd, or select several rigs"

    def rigs(self, context: Context) -> list[Any]:
        return company_of(context)

    def steps(self, rigs: list[Object]) -> Generator[float, None, Any]:
        return api.plan_many_steps(rigs, bpy.context.scene.footfall.crowd_seed, keep_loop=True)

    def note(self, rigs: list[Object], outcome: Any, seconds: float) -> None:
        _show(self, outcome)


class FOOTFALL_OT_go_there(CrowdOperator):
    """Find the way to the Goal, and make it the path. One creature is baked, and a herd's paths are previewed"""

    bl_idname = "footfall.go_there"
    bl_label = "Go There"
    doing = "Finding the way"

    location: FloatVectorProperty(name="Location", subtype="TRANSLATION", options={"SKIP_SAVE", "HIDDEN"})

    def rigs(self, context: Context) -> list[Any]:
        rig: Any = active_rig(context)
        # A copy that is sent somewhere goes by itself.
        return [rig] if leader_of(rig) != rig and len(selected_rigs(context)) < 2 else company_of(context)

    def steps(self, rigs: list[Object]) -> Generator[float, None, Any]:
        sidebar = bpy.context.scene.footfall
        goal = self.location[:] if self.properties.is_property_set("location") else sidebar.goal
        if goal is None:
            raise FootfallError("There is no goal. Choose an object as the Goal, or use Click a Goal.")
        if len(rigs) == 1:
            return api.bake_steps(rigs[0], goal=goal, scenery=True, keep_loop=True)
        return api.plan_many_steps(rigs, sidebar.crowd_seed, goal=goal, scenery=True, keep_loop=True)

    def note(self, rigs: list[Object], outcome: Any, seconds: float) -> None:
        if len(rigs) == 1:
            super().note(rigs, [outcome], seconds)
        else:
            _show(self, outcome)


class FOOTFALL_OT_click_goal(StrokeOperator):
    """Click a spot, and the creature finds its way there"""

    bl_idname = "footfall.click_goal"
    bl_label = "Click a Goal"
    bl_options = {"INTERNAL"}
    hint = "Click where it should go.   Esc cancels"

    def finish(self, context: Context, stroke: tuple[tuple[float, ...], ...]) -> Outcome:
        if not stroke:
            self.report({"WARNING"}, "There is no ground there. Click on the ground")
            return {"CANCELLED"}
        operators: Any = bpy.ops
        operators.footfall.go_there("INVOKE_DEFAULT", True, location=stroke[-1])
        return {"FINISHED"}


class FOOTFALL_OT_export_herd(CrowdOperator):
    """Write the herd, or the selected rigs, into one GLB with one animation that plays them all"""

    bl_idname = "footfall.export_herd"
    bl_label = "Export Herd"
    bl_options = set()
    doing, plays = "Exporting", False
    _is_clicked = False

    filepath: StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_SAVE", *BLEND_RELATIVE})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: StringProperty(default="*.glb", options={"HIDDEN"})
    replace: BoolProperty(
        name="Replace File", description="Replace a file that is not an earlier herd", options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        if len(company := company_of(context)) < 2:
            return "Add a herd, or select several rigs"
        return "" if all(shown_action(each) or playing_clip(each) for each in company) else "Bake the herd first"

    def invoke(self, context: Context, event: Event) -> Outcome:
        rig: Any = active_rig(context)
        self.filepath = self.filepath or str(
            Path(bpy.data.filepath).parent / f"{file_safe(leader_of(rig).name)} Herd.glb"
        )
        self._is_clicked = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Outcome:
        return self.start(context) if self._is_clicked else super().execute(context)

    def rigs(self, context: Context) -> list[Any]:
        return company_of(context)

    def steps(self, rigs: list[Object]) -> Generator[float, None, Any]:
        if not self.filepath:
            raise FootfallError("The export needs a file. Give a filepath that ends in .glb.")
        path = self.filepath if Path(self.filepath).suffix else f"{self.filepath}.glb"
        return api.export_herd_steps(rigs, path, replace=self.replace)

    def note(self, rigs: list[Object], outcome: Any, seconds: float) -> None:
        self.tell(f"Wrote {outcome.files[0].name}", outcome.warnings)


def _show(operator: RigOperator, planned: dict[Object, Any]) -> None:
    forget_crowds()
    passages: tuple[Passage, ...] = tuple(each.passage for each in planned.values())
    for rig in planned:
        memory_of(rig).crowd = passages
    warnings = [f"{rig.name}: {each}" for rig, course in planned.items() for each in course.notes]
    if active := active_rig():
        memory_of(active).crowd_notes = tuple(warnings)
    operator.tell(f"Planned {len(planned)} paths. Play to see them, then bake", warnings)


CLASSES = (
    FOOTFALL_OT_add_herd,
    FOOTFALL_OT_select_leader,
    FOOTFALL_OT_bake_herd,
    FOOTFALL_OT_preview_paths,
    FOOTFALL_OT_go_there,
    FOOTFALL_OT_click_goal,
    FOOTFALL_OT_export_herd,
)
