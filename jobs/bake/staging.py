"""All that a bake reads from the scene before it plans: the route, the keyed settings and the style."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import bpy
from bpy.types import Action, Object

from ...core.pipeline import plan_walk
from ...core.plan.guides import Guide, Route
from ...core.plan.plan import Plan
from ...core.settings import Settings
from ...core.settings.keys import Keys
from ...core.styles import style_of
from ...core.styles.acts.model import Act
from ...core.styles.style import Style
from ...core.work import Work
from ...scene.keys.records import details_of
from ...scene.ownership.actions import own_clips
from ...scene.ownership.given_motion import GivenMotion
from ...scene.shot.gravity import scene_gravity
from ...scene.shot.timeline import follow_timeline
from ...scene.state import outside_tweak_mode
from ..examples.sources import Sources
from ..shot.acting import with_acts
from ..shot.routes import read_route, route_of
from .locks import with_lock
from .request import Request


@dataclass(frozen=True, eq=False)
class Staged:
    request: Request
    style: Style
    other: Style | None  # of the clip that a one-shot joins
    settings: Settings  # as keyed
    keys: Keys
    given: GivenMotion
    objects: dict[str, Any] | None  # the route's, if it is one
    route: Route | None
    spared: tuple[Action, ...]  # all that the clip is made from, which it never replaces
    guide: Guide | None = None  # that a crowd has given it in place of the route's own
    plan: Plan | None = None
    inputs: dict[str, Any] | None = None  # the prints of the route's objects, if they have been taken
    notes: tuple[str, ...] = ()


def route_name(armature: Object, name: str) -> str:
    """Return the name that a route takes in the sidebar, so as not to replace a loop."""
    loop = details_of(own_clips(armature).get(name)).get("clip", {}).get("loop")
    return f"{name} Route" if loop else name


def staging(request: Request, keep_loop: bool, read: Callable[..., Work[Route]] = read_route) -> Work[Staged]:
    armature, character, settings, fps = request.armature, request.character, request.settings, request.fps
    with outside_tweak_mode(armature):
        given, objects = route_of(armature, character, request.objects, not request.wants_loop)
    route, sources = None, Sources(armature, character, request.choice.files)
    follow_timeline(objects["path"])
    if any(thing is not None for thing in objects.values()) or (request.changes and not request.wants_loop):
        name = route_name(armature, settings.name) if keep_loop else settings.name
        settings = replace(settings, name=name, root_motion=True)
        with outside_tweak_mode(armature):
            route = yield from read(armature, character, settings, fps, given=given, **objects)
            route = with_acts(route, objects["path"], sources)
    route = with_lock(route, given, character, settings.name)
    first = route.first_frame if route else bpy.context.scene.frame_start
    loops = not route and settings.motion != "idle"
    settings, keys, keyed = yield from request.direction.read(given, sources, settings, first, fps, loops)
    gravity, examples = settings.gravity or scene_gravity(character), request.examples
    if keyed and not (route and keys.examples is not None and len(keys.examples) > 1):  # One example holds throughout.
        examples = [*keyed[:1], *(each for each in examples if isinstance(each, Act) or each.is_idle)]
        settings, keys, keyed = replace(settings, style="example"), replace(keys, examples=None), []
    style = style_of(character, replace(settings, gravity=gravity), examples, keyed)
    other = style_of(character, request.other_end, request.examples) if request.other_end else None
    spared = (*request.sources, *sources.actions)
    return Staged(request, style, other, settings, keys, given, objects if route else None, route, spared)


def planning(staged: Staged) -> Work[Plan]:
    request, route = staged.request, staged.route
    while True:
        if route and staged.guide:
            first = getattr(staged.guide, "first_frame", None)
            route = replace(route, guide=staged.guide, first_frame=route.first_frame if first is None else first)
        plan = yield from plan_walk(staged.style, request.fps, route, staged.keys, staged.other)
        if not route or len(plan.times) <= route.frames:
            return plan
        with outside_tweak_mode(request.armature):  # The walk outlasts what was read of the ground's motion.
            more = {"given": staged.given, "frames": len(plan.times), **(staged.objects or {})}
            longer = yield from read_route(request.armature, request.character, staged.settings, request.fps, **more)
        route = replace(route, ground=longer.ground, motion=longer.motion, frames=longer.frames)
