"""The jobs that a worker can time. A label is a subject and what is done to it, such as "8 legs, slider"."""

import itertools
import tempfile
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import bpy
import reference
import scenes

from footfall import api
from footfall.jobs.bake.live import preview
from footfall.scene import files
from footfall.scene.generated.course import add_path

_ENERGIES = itertools.cycle((0.01, 0.02, 0.03, 0.04, 0.05))
FEW_FRAMES = 8  # in a loop; with fewer, legs turn so far in each that the limb solver has more to do
_SHORT_ROUTE = 1.0  # leg lengths


class Job(NamedTuple):
    rounds: int
    run: Callable
    before: Callable = lambda: None
    runs: int = 1  # in each round, of which the best counts


@lru_cache(maxsize=1)
def rig_of(subject):
    """Jobs that follow one another share a rig. A subject may be a file that `save_rigify` made."""
    if Path(subject).is_absolute():
        files.load(Path(subject))
        return bpy.data.objects["rig"]
    if subject.endswith(" legs"):
        return scenes.creature(int(subject.split()[0]))
    return scenes.shared_rig(subject)


def save_rigify(file):
    rig_of.cache_clear()
    scenes.rigify_human()
    files.save(Path(file))


def first_bake(bake, rounds=3):
    return Job(rounds, bake, scenes.forget_bakes)


def route(rig, frames):
    return partial(api.bake, rig, path=scenes.winding_path(rig, frames))


def long_route(rig):
    return first_bake(route(rig, 1000), 5)


def short_route(rig):
    end = (0, -_SHORT_ROUTE * api.bake(rig).clip.character.leg_length, 0)
    return first_bake(partial(api.bake, rig, path=add_path("Path", [(0, 0, 0), end])), 5)


def slider(rig, example=False):
    scenes.forget_bakes()
    keywords = {"example": api.bake(rig, name="Example").action} if example else {}
    api.bake(rig, **keywords)

    def tick():
        preview(rig, energy=next(_ENERGIES), **keywords)

    return Job(5, tick, runs=3)  # After the wait for its turn, the first tick begins a new drag.


def clicked(rig):
    api.bake(rig)
    return Job(3, lambda: api.bake(rig, energy=next(_ENERGIES)))


def on_few_frames(prepare, rig):
    """The same walk at so low a frame rate that little is left but the cost of calling each stage."""
    bpy.context.scene.render.fps = round(FEW_FRAMES / api.bake(rig).clip.seconds)
    rig_of.cache_clear()
    return prepare(rig)


def by_others(way, rig, frames=None):
    """One of `reference.py`'s jobs, on a route of so many frames or on a cycle. It leaves the rig changed."""
    rig_of.cache_clear()
    return Job(5, *way(rig, route(rig, frames)() if frames else api.bake(rig)), runs=1 if frames else 2)


def over(kind, rig):
    return Job(3, partial(api.bake, rig, **scenes.course(rig, kind)))


def full_set(rig):
    return first_bake(partial(api.bake_set, rig, "full", root_motion=True), 1)


def export(suffix, rig):
    if len(api.clips.own_clips(rig)) < 10:
        api.bake_set(rig, "full", root_motion=True)
    folder = tempfile.TemporaryDirectory()

    def file():
        return Path(folder.name) / f"hero{suffix}"

    api.export(rig, file(), clips=[])  # The first export also loads Blender's exporter.
    return Job(1, lambda: api.export(rig, file()), lambda: file().unlink())


JOBS = {
    "1,000 frames": long_route,
    "1,000 frames, fixed cost": short_route,
    "slider": slider,
    "slider, fixed cost": partial(on_few_frames, slider),
    "slider in an example": partial(slider, example=True),
    "Bake clicked": clicked,
    "Bake clicked, fixed cost": partial(on_few_frames, clicked),
    **{f"1,000 frames, {name}": partial(by_others, way, frames=1000) for name, way in reference.WAYS.items()},
    **{f"one cycle, {name}": partial(by_others, way) for name, way in reference.WAYS.items()},
    **{kind: partial(over, kind) for kind in ("level", "stairs", "rocks")},
    "full set": full_set,
    "export GLB": partial(export, ".glb"),
    "export FBX": partial(export, ".fbx"),
}


def characters(count):
    rig = scenes.creature(4)
    return partial(api.bake_many, [rig, *scenes.crowd(rig, count - 1)])


def over_platforms(count, length, endless=False):
    rig, path = scenes.creature(4), add_path("Path", [(0, 0, 0), (0, 2 - length, 0)])
    return partial(api.bake, rig, path=path, terrain=scenes.platforms(count, length, endless))


# What grows tenfold: its smaller size, and the bake of a size.
GROWTH = {
    "frames, on 8 legs": (1000, lambda frames: route(scenes.creature(8), frames)),
    "legs, over 300 frames": (10, lambda legs: route(scenes.creature(legs), 300)),
    "legs, one cycle": (50, lambda legs: partial(api.bake, scenes.creature(legs))),
    "bones, over 300 frames": (200, lambda bones: route(scenes.with_bones(scenes.creature(4), bones), 300)),
    "vertices, one cycle": (50_000, lambda count: partial(api.bake, scenes.with_vertices(scenes.creature(4), count))),
    "characters, one cycle": (10, characters),
    "moving platforms, under one walk": (20, lambda count: over_platforms(count, 10)),
    "moving platforms, and a walk as much longer": (10, lambda count: over_platforms(count, count)),
    "platforms that never rest, and a walk as much longer": (10, lambda count: over_platforms(count, count, True)),
}


def prepared(label):
    size, _, grown = label.partition(" ")
    if grown in GROWTH:
        rig_of.cache_clear()
        return first_bake(GROWTH[grown][1](int(size)))
    subject, _, job = label.partition(", ")
    return JOBS[job](rig_of(subject))
