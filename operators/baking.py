"""Bake, Bake Set and Bake Selected. Clicked, they show progress and stop on Esc; from a script they run through."""

from __future__ import annotations

import re
import time
from collections.abc import Generator
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ..api import BakeResult, bake_many_steps, bake_set_steps, bake_steps
from ..api.clips import own_clips
from ..api.rigs import forget_skeletons, read_skeleton
from ..api.stored import route_inputs
from ..core.errors import FootfallError
from ..properties.preview import note_results
from ..properties.session import active_rig, forget_crowds, memory_of, redraw, redraw_sidebars, rig_of
from ..properties.view import MOST_VIEWS, forget_views
from .base import Outcome, RigOperator
from .interruption import Watch

_SLICE = 0.05  # Seconds of work between two checks for Esc. A delay this short is not felt.
_CROWD_SLICE = 0.25  # The same for a crowd, whose thousands of steps would each wait for the sidebar to be drawn.
_FRAME = re.compile(r"\b[Ff]rames? (-?\d+)")
NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}


class _BakeOperator(RigOperator):
    doing = "Baking"
    plays = True  # The scene plays when the job is done.

    def rigs(self, context: Context) -> list[Any]:
        return [active_rig(context)]

    def steps(self, rigs: list[Object]) -> Generator[float, None, Any]:
        raise NotImplementedError

    def note(self, rigs: list[Object], outcome: Any, seconds: float) -> None:
        raise NotImplementedError

    def job(self, rigs: list[Object]) -> Generator[float, None, None]:
        start = time.perf_counter()
        if len(rigs) > 1:  # They are read afresh in their turns, between which Esc can stop the job.
            forget_skeletons()
        else:
            read_skeleton(rigs[0], thorough=True)
        forget_views()
        outcome = yield from self.steps(rigs)
        self.note(rigs, outcome, time.perf_counter() - start)

    def run(self, context: Context, rig: Object) -> None:
        for _ in self.job(self.rigs(context)):
            pass

    def invoke(self, context: Context, event: Event) -> Outcome:
        return self.start(context)

    def start(self, context: Context) -> Outcome:
        """Run the job in slices, with a progress bar."""
        rig: Any = active_rig(context)
        self._rig, self._memory, self._job = rig, memory_of(rig), self.job(self.rigs(context))
        self._memory.refusal = ""
        self._watch = Watch(self._job, self.rigs(context))
        # A route's steps are long, so the progress bar must be drawn before every step.
        self._slice = 0.0 if any(route_inputs(self._rig).values()) else _SLICE
        self._slice = _CROWD_SLICE if len(self.rigs(context)) > 1 else self._slice
        self._memory.doing = self.doing
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        outcome = self._advance(context)
        if "RUNNING_MODAL" in outcome:
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, "Cancelled. Nothing was changed")
            return {"CANCELLED"}
        if event.type == "TIMER" and self._watch.is_interrupted():
            self.cancel(context)
            self._memory.refusal = f"{self.doing} stopped because the scene was changed in another window. Try again."
            self.report({"WARNING"}, self._memory.refusal)
            return {"CANCELLED"}
        if event.type == "TIMER":
            return self._advance(context)
        # This window's other input is held back, since an undo or a deletion would end the bake.
        return {"PASS_THROUGH" if event.type in NAVIGATION else "RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._watch.close()
        self._memory.progress = None
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)
        redraw()

    def _advance(self, context: Context) -> Outcome:
        until = time.perf_counter() + self._slice
        try:
            for progress in self._job:
                if time.perf_counter() > until:
                    self._memory.progress = progress
                    context.workspace.status_text_set(f"{self.doing}: {progress:.0%}. Esc cancels")
                    redraw_sidebars()
                    self._watch.pause()
                    return {"RUNNING_MODAL"}
        except FootfallError as error:
            self.cancel(context)
            return self.refuse(self._rig, error)
        except BaseException:
            self.cancel(context)
            raise
        self.cancel(context)
        if self.plays:
            start_playing(context)
        return {"FINISHED"}


class FOOTFALL_OT_bake(_BakeOperator):
    """Bake the walk to an action and play it. Replaces Footfall's clip of that name, unless you have edited it"""

    bl_idname = "footfall.bake"
    bl_label = "Bake"

    def steps(self, rigs: list[Object]) -> Generator[float, None, BakeResult]:
        return bake_steps(rigs[0], keep_loop=True)

    def note(self, rigs: list[Object], outcome: BakeResult, seconds: float) -> None:
        _note_single(rigs[0], outcome, seconds)
        self.tell(f"Baked '{outcome.action.name}'", outcome.warnings)


class FOOTFALL_OT_bake_set(_BakeOperator):
    """Bake every clip in the list, for a game"""

    bl_idname = "footfall.bake_set"
    bl_label = "Bake Set"

    def steps(self, rigs: list[Object]) -> Generator[float, None, list[BakeResult]]:
        return bake_set_steps(rigs[0])

    def note(self, rigs: list[Object], outcome: list[BakeResult], seconds: float) -> None:
        note_results(rigs[0], outcome, seconds)
        memory_of(rigs[0]).set_clips = frozenset(result.settings.name for result in outcome)
        warnings = [f"{result.settings.name}: {each}" for result in outcome for each in result.warnings]
        self.tell(f"Baked {len(outcome)} clips", warnings)


class CrowdOperator(_BakeOperator):
    def note(self, rigs: list[Object], outcome: list[BakeResult], seconds: float) -> None:
        forget_crowds()
        active, baked = active_rig(), [(result.armature, result) for result in outcome if result.armature]
        for rig, result in baked:
            if len(baked) <= MOST_VIEWS:
                _note_single(rig, result, seconds / len(baked))
            else:  # A report of its own would have each rig read again.
                memory_of(rig).report = None
        if active and len(baked) > MOST_VIEWS:
            note_results(active, outcome, seconds)
        warnings = [f"{rig.name}: {each}" for rig, result in baked for each in result.warnings]
        self.tell(f"Baked {len(baked)} rigs" if len(baked) > 1 else f"Baked '{outcome[0].action.name}'", warnings)


class FOOTFALL_OT_bake_selected(CrowdOperator):
    """Bake every selected armature, each out of step with the others, a little different, and out of their way"""

    bl_idname = "footfall.bake_selected"
    bl_label = "Bake All Selected"

    seed: IntProperty(name="Seed", description="Picks the random timing and character of each rig", min=0)

    @classmethod
    def obstacle(cls, context: Context, rig: Object) -> str:
        return "" if selected_rigs(context) else "Select the armatures to bake"

    def rigs(self, context: Context) -> list[Any]:
        return selected_rigs(context)

    def steps(self, rigs: list[Object]) -> Generator[float, None, list[BakeResult]]:
        return bake_many_steps(rigs, seed=self.seed, keep_loop=True)


class FOOTFALL_OT_show_frame(Operator):
    """Go to the frame of this warning"""

    bl_idname = "footfall.show_frame"
    bl_label = "Show Warning"
    bl_options = {"INTERNAL"}

    warning: StringProperty(options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return properties.warning.rstrip(".") + ".\n\nClick to go to that frame" * bool(
            _FRAME.search(properties.warning)
        )

    def execute(self, context: Context) -> Outcome:
        rig, found = active_rig(context), _FRAME.search(self.warning)
        if rig is None or found is None:
            return {"CANCELLED"}
        if own_clips(rig).get(self.warning.partition(": ")[0]):  # A set's warnings begin with their clip's name.
            operators: Any = bpy.ops
            operators.footfall.play_clip(name=self.warning.partition(": ")[0])
        if context.screen and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        context.scene.frame_set(int(found[1]))
        return {"FINISHED"}


def selected_rigs(context: Context) -> list[Object]:
    rigs = {rig for obj in context.view_layer.objects.selected if (rig := rig_of(obj))}
    return sorted(rigs, key=lambda rig: rig.name)


def start_playing(context: Context) -> None:
    scene = context.scene
    if scene.footfall.play_after_bake and not bpy.app.background and not context.screen.is_animation_playing:
        bpy.ops.screen.animation_play()


def _note_single(rig: Object, result: BakeResult, seconds: float) -> None:
    note_results(rig, [result], seconds)
    memory_of(rig).set_clips -= {result.settings.name}


CLASSES = (FOOTFALL_OT_bake, FOOTFALL_OT_bake_set, FOOTFALL_OT_bake_selected, FOOTFALL_OT_show_frame)
