"""From an armature and its settings to a finished action."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import Action, Object

from ..core.analysis.quality import Fault
from ..core.clip import Clip, Quality
from ..core.errors import FootfallError, SettingError
from ..core.pausing import in_slices
from ..core.pipeline import animate, plan_walk
from ..core.rig.standing import stand
from ..core.settings import Settings
from ..core.settings.declare import Spec, check
from ..core.settings.limits import check_frame_rate, check_size
from ..core.settings.presets import layered
from ..core.styles import style_of
from ..scene.actions import own_clips
from ..scene.controls.checking import Obstacle
from ..scene.controls.driving import Drive
from ..scene.examples.keying import keyed, limb_bones
from ..scene.frame_rate import stretch_to
from ..scene.gravity import scene_gravity
from ..scene.keys.motion import is_keyed_to_travel
from ..scene.keys.records import details_of
from ..scene.keys.retiming import stretched_inputs
from ..scene.keys.space import Moving
from ..scene.keys.store import Draft
from ..scene.keys.tracks import can_repeat
from ..scene.moving_ground import stood_upright
from ..scene.ownership.transaction import Written, write_clips
from ..scene.rig import read_skeleton
from ..scene.rig_scale import placement_of, scale_warnings
from ..scene.stale import input_prints
from ..scene.state import outside_edit_mode, outside_tweak_mode
from ..scene.stored_settings import DIRECTED, OBJECT_INPUTS, stored_values
from .anatomy import anatomy_of
from .directing import Direction
from .examples import choice_for, forget_actions, learn_examples, names_example, without_examples
from .neighbours import between_clips
from .posture import in_posture
from .presets import preset_values
from .routes import check_kinds, path_warnings, read_route, remember, route_of

T = TypeVar("T")
_FPS = Spec("number", "Frame Rate", "Keys in a second", "output", low=1, high=1000, positive=True)
_OF_LOOPS = ("root_motion", "repeat", "direction", "turn_rate")
_OF_MOTIONS = {
    "turn_angle": "turn",
    "jump_height": "jump",
    "jump_distance": "jump",
    "jump_part": "jump",
}  # each asks for its motion
_READ_AHEAD = 1.3
_NOT_IN_NAMES = ("Cc", "Cs", "Zl", "Zp")  # control characters, broken ones and line breaks


@dataclass(frozen=True, eq=False)
class BakeResult:
    action: Action
    quality: Quality
    warnings: tuple[str, ...]
    clip: Clip
    settings: Settings
    obstacles: tuple[Obstacle, ...] = ()  # what could not be driven; `clean_copy` is the way round it
    faults: tuple[Fault, ...] = ()  # the figures of `quality` that are poor, each with its part and frame


@dataclass(frozen=True, eq=False)
class Prepared:
    """A clip that has been worked out but not yet written."""

    draft: Draft
    drive: Drive | None  # for a rig with constraints
    warnings: tuple[str, ...]
    # The same with its arms, wings and tails left to the user's own keys, for a rig whose limbs cannot be driven.
    with_own_limbs: Callable[[], Prepared] | None = None

    @property
    def armature(self) -> Object:
        return self.draft.armature

    @property
    def clip(self) -> Clip:
        return self.draft.local.clip

    @property
    def settings(self) -> Settings:
        return self.draft.settings


def bake(armature: Object, *, preset: Any = None, fps: float | None = None, **settings: Any) -> BakeResult:
    """Bake a clip onto the armature and play it, as the active action or in its NLA strip. A failure changes nothing.

    `settings` are those of the settings reference, and the objects `path`, `terrain`, `no_step`, `face_target`
    and `look_at`. They override the preset, which overrides what is stored on the armature. Keys on settings
    override all. None makes a setting automatic.
    `fps` becomes the scene's frame rate, and the scene's animation is stretched to last as long as before.
    `example` is an action, its name or a list of them, whose manner the walk takes. With `example_file` it names clips
    in that file. `example_frames` is the first and last frame to learn from.
    With `keep_loop`, a route whose name a loop has gets "Route" added to it.
    """
    return commit(prepare(armature, preset=preset, fps=fps, **settings))


def bake_steps(armature: Object, **keywords: Any) -> Generator[float, None, BakeResult]:
    """`bake` in steps: yields progress from 0 to 1 and returns the result. Closing it early changes nothing."""
    return commit((yield from preparing(armature, **keywords)))


def prepare(armature: Object, **keywords: Any) -> Prepared:
    """All of `bake` that changes nothing."""
    return finish(preparing(armature, sliced=False, **keywords))


def commit(prepared: Prepared) -> BakeResult:
    return commit_all([prepared])[0]


def rewrite(prepared: Prepared) -> BakeResult:
    """`commit` without checking the evaluated rig: quick enough to follow a slider."""
    return commit_all([prepared], check=False)[0]


def commit_all(clips: Sequence[Prepared], *, check: bool = True) -> list[BakeResult]:
    """Write every clip, or none. Each rig is left playing its last one."""

    def note() -> None:
        for each in clips:
            remember(each.armature, each.clip, each.draft.first_frame)

    written = write_clips([(each.draft, each.drive) for each in clips], check, note)
    second = [_past_obstacles(*pair) for pair in zip(clips, written, strict=True)]
    if second != list(clips):
        return commit_all(second)
    return [_result(*pair) for pair in zip(clips, written, strict=True)]


def route_name(armature: Object, name: str) -> str:
    """The name that a route takes in the sidebar, so as not to replace a loop."""
    loop = details_of(own_clips(armature).get(name)).get("clip", {}).get("loop")
    return f"{name} Route" if loop else name


def preparing(armature: Object, sizes: list[int] | None = None, /, **keywords: Any) -> Generator[float, None, Prepared]:
    """`prepare` in steps. The clip's number of bone poses joins `sizes` once it is planned, before it is posed."""
    with stood_upright(armature):
        return (yield from _preparing(armature, sizes, **keywords))


def _preparing(
    armature: Object,
    sizes: list[int] | None = None,
    /,
    *,
    preset: Any = None,
    fps: float | None = None,
    keep_loop: bool = False,
    relearn: bool = True,
    sliced: bool = True,
    joins: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Generator[float, None, Prepared]:
    """Do the work of `preparing`.

    Without `relearn`, an example is read from its action only if that or the rig has changed.
    With `sliced`, a route yields several times a second while it is planned and posed.
    `joins` are the keywords of the clip at a one-shot's other end, as `core.settings.sets.other_end` gives them.
    """
    skeleton = read_skeleton(armature)
    require_editable(armature)
    scene, placement = bpy.context.scene, placement_of(armature)
    rate = scene.render.fps / scene.render.fps_base if fps is None else check("fps", _FPS, fps)
    check_frame_rate(rate)
    stored = stored_values(armature)
    for name, motion in _OF_MOTIONS.items():
        if keywords.get(name):
            keywords.setdefault("motion", motion)
    settings, objects = checked_settings(stored, keywords)
    yield 0.05

    anatomy = anatomy_of(armature)
    check_size(len(anatomy.legs), len(skeleton.names), 1)
    character = stand(skeleton, anatomy)
    if joins is None and (settings.from_clip or settings.to_clip or settings.motion == "transition"):
        keywords, joins = between_clips(armature, len(anatomy.legs), settings, keywords)
        settings, objects = checked_settings(stored, keywords)
    if layer := preset_values(preset, character.leg_length) if preset else {}:
        settings, objects = checked_settings(stored, layer, keywords)
    choice = choice_for(armature, settings, layer, keywords)
    if relearn:
        forget_actions(armature)
    examples = learn_examples(armature, character, choice)
    if settings.posture and not examples:  # an example has a posture of its own
        character = in_posture(armature, character, settings.posture)
    yield 0.15

    directed = {name: objects.pop(name) for name in DIRECTED}
    check_kinds(**directed)
    direction = Direction(**directed)
    changes = direction.changes(armature)
    # A path that is expressly None asks for a loop, and so do the settings that only a loop has a use for.
    wants_loop = settings.motion != "cycle" or "path" in keywords
    wants_loop |= any(getattr(settings, name) for name in _OF_LOOPS) and not (changes or any(objects.values()))
    with outside_tweak_mode(armature):
        given, objects = route_of(armature, character, objects, not wants_loop)
    journey = any(thing is not None for thing in objects.values()) or (changes and not wants_loop)
    if journey:
        settings = replace(settings, name=route_name(armature, settings.name)) if keep_loop else settings
        settings = replace(settings, root_motion=True)
        with outside_tweak_mode(armature):
            route = read_route(armature, character, settings, rate, given=given, **objects)
    timeless = not journey and settings.motion != "idle"
    start = route.first_frame if journey else scene.frame_start
    settings, keys = direction.read(given, settings, start, rate, timeless)
    style = style_of(character, replace(settings, gravity=settings.gravity or scene_gravity(character)), examples)
    other = style_of(character, checked_settings(stored, layer, dict(joins))[0], examples) if joins else None
    while True:
        planning = partial(plan_walk, style, rate, route if journey else None, keys, other)
        plan = (yield from in_slices(planning, 0.15, 0.5)) if journey and sliced else planning()
        if not journey or len(plan.times) <= route.frames:
            break
        with outside_tweak_mode(armature):  # the walk outlasts what was read of the ground's motion
            count = round(_READ_AHEAD * len(plan.times))
            route = read_route(armature, character, settings, rate, given=given, frames=count, **objects)
    check_size(len(anatomy.legs), len(skeleton.names), len(plan.kept) - 1)
    if sizes is not None:
        sizes.append(len(skeleton.names) * (len(plan.trajectory.position) - 1))
    yield 0.5

    posing = partial(animate, style, plan, other)
    clip = (yield from in_slices(posing, 0.5, 0.8)) if journey and sliced else posing()
    yield 0.8

    first_frame = scene.frame_start if plan.first_frame is None else plan.first_frame
    stretch = stretch_to(rate)
    frames = (first_frame + np.arange(len(clip.heads)) / stretch.ratio).tolist()
    first_frame = round(stretch(first_frame))
    with outside_edit_mode(armature), outside_tweak_mode(armature):
        moving = given.under_route(frames, objects["path"] == armature) if journey else Moving()
        local, drive, keying = keyed(given, clip, placement, moving)
        warnings = [*clip.notes, *keying.warnings, *scale_warnings(armature, anatomy.root)]
        if journey:
            warnings += path_warnings(given, clip, frames, objects["path"])
        if moving.placement is None and is_keyed_to_travel(armature, character.leg_length):
            warnings.append(
                f"The action that was playing moves '{armature.name}' itself, and this clip does not. "
                "To walk along that motion, play that action again and choose the armature as the path."
            )
        elif not journey and "path" not in keywords and wants_loop and given.travels(character.leg_length):
            warnings.append(
                f"A parent or a constraint moves '{armature.name}', and this clip does not keep step with it. "
                "To walk along that motion, choose the armature as the path."
            )
    if not journey and keywords.get("stepping") and settings.stepping == "reactive":
        warnings.append("Reactive stepping needs a path or a terrain, so this clip steps by the gait's clock.")
    if names_example(keywords) and not choice:
        warnings.append(f"The style is {settings.style.title()}, so the example is not used.")
    warnings += direction.warnings(armature, character, timeless)
    if settings.repeat and not can_repeat(clip):
        warnings.append("Only a loop that goes straight or stays in place can repeat, so this clip plays once.")
    yield 0.9
    inputs = stretched_inputs(input_prints(given, objects | directed), stretch) if journey else {}
    draft = Draft(armature, local, settings, first_frame, keying, given, inputs, spared=choice.actions)

    def with_own_limbs() -> Prepared:
        with outside_edit_mode(armature), outside_tweak_mode(armature):
            other = keyed(given, clip, placement, moving, limb_bones(character))
        note = "Footfall cannot drive this rig's arms, wings or tail, so they play the example's own keys."
        return Prepared(replace(draft, local=other.local, keying=other.keying), other.drive, (*warnings, note))

    return Prepared(draft, drive, tuple(warnings), None if clip.channels is None else with_own_limbs)


def _past_obstacles(prepared: Prepared, written: Written) -> Prepared:
    """Return the clip with the user's own keys on its limbs, if it can have them and a limb did not follow."""
    character, stuck = prepared.clip.character, [each.bone for each in written.verdict.obstacles]
    if prepared.with_own_limbs and stuck and character.skeleton.index[stuck[0]] in limb_bones(character):
        return prepared.with_own_limbs()
    return prepared


def checked_settings(*layers: dict[str, Any]) -> tuple[Settings, dict[str, Any]]:
    values = layered(*map(without_examples, layers))
    objects = {name: values.pop(name, None) for name in OBJECT_INPUTS}
    settings = Settings.of(**values)
    if not settings.name.strip() or any(unicodedata.category(letter) in _NOT_IN_NAMES for letter in settings.name):
        raise SettingError(f"'name' cannot be {settings.name!r}. Give the clip a name on one line, such as Walk.")
    return settings, objects


def require_editable(armature: Object) -> None:
    override = armature.override_library
    if armature.library or (override and override.is_system_override):
        raise FootfallError(
            f"'{armature.name}' is linked from another file, so keys on it would not be saved. "
            "Select it and use Object > Library Override > Make."
        )


def _result(prepared: Prepared, written: Written) -> BakeResult:
    clip = prepared.clip
    action, verdict, of_scene = written
    warnings = [*map(str, verdict.obstacles), *prepared.warnings]
    warnings += [
        *verdict.assessment.warnings(prepared.draft.first_frame, advice=not prepared.draft.original),
        *of_scene,
    ]
    return BakeResult(
        action, verdict.quality, tuple(warnings), clip, prepared.settings, verdict.obstacles, verdict.assessment.faults
    )


def finish(steps: Generator[float, None, T]) -> T:
    """Run a job in steps to its end, and return its result."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value
