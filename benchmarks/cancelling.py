"""How long Esc may have to wait: the longest step of some long bakes, and the time that undoing them takes."""

import time
from contextlib import suppress
from functools import partial
from itertools import chain
from unittest.mock import patch

import bpy
import scenes
from timing import Time, table

from footfall import api
from footfall.core.work import finish
from footfall.scene.clips import transaction
from footfall.scene.generated.course import add_path

FRAMES = 2000
CROWD = 50


def on_hills():
    rig = scenes.creature(4)
    path = scenes.winding_path(rig, FRAMES)
    land = scenes.hills(path, 2_000_000, width=10)  # The width brings most of its triangles near the route.
    return partial(api.bake_steps, rig, path=path, terrain=land)


def on_waves():
    rig = scenes.creature(4)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=200, y_subdivisions=200, size=30, calc_uvs=False)
    sea = bpy.context.object
    wave = sea.modifiers.new("Wave", "WAVE")
    wave.height, wave.speed = 0.05, 0.02
    return partial(api.bake_steps, rig, path=add_path("Path", [(0, 0, 0), (0, -10, 0)]), terrain=sea)


def rigify(**settings):
    rig = scenes.rigify_human()
    return partial(api.bake_steps, rig, path=scenes.winding_path(rig, FRAMES), **settings)


def crowd():
    rig = scenes.creature(4)
    return partial(api.bake_many_steps, [rig, *scenes.crowd(rig, CROWD - 1)])


JOBS = {
    f"{FRAMES:,} frames over 2M triangles": on_hills,
    "Over waves of 80,000 triangles": on_waves,
    f"Rigify human, {FRAMES:,} frames": rigify,
    "The same with Reduce Keys": partial(rigify, reduce_keys=True),
    "The full set, on 73 bones": lambda: partial(api.bake_set_steps, scenes.creature(20), "full"),
    f"A crowd of {CROWD}": crowd,
}


def now():
    return Time(time.perf_counter(), time.process_time())


def since(start):
    end = now()
    return Time(end.wall - start.wall, end.cpu - start.cpu)


def longest_step(steps):
    """Return the times of the whole bake and of its longest step."""
    start = before = now()
    gaps = []
    for _ in chain(steps, [None]):
        gaps.append(since(before))
        before = now()
    return since(start), Time(max(gap.wall for gap in gaps), max(gap.cpu for gap in gaps))


def undoing(steps):
    """Return the time that a bake takes to undo itself if it is stopped at the last moment, with all keys written."""
    stopped = []

    def stop(*_):
        stopped.append(now())
        raise InterruptedError

    with patch.object(transaction, "show_clip", stop), suppress(InterruptedError):
        finish(steps)
    return since(stopped[0])


def cancelling_table():
    rows = []
    for label, set_up in JOBS.items():
        job = set_up()
        scenes.forget_bakes()
        rows.append((label, *longest_step(job()), undoing(job())))
    return table(("Job", "Whole bake", "Longest step", "Undoing it all"), rows)
