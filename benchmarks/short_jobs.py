"""One side of `short.py`: short_jobs.py PACKAGE SCRATCH [RIG ...]

It answers each line of its input: "list" with the labels, a label with its number of runs, and "run" with seconds.
"""

import importlib.util
import itertools
import os
import sys
from functools import lru_cache, partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle BLAS threads spin, which would count as processor time.
PACKAGE = sys.argv[1]
SCRATCH = sys.argv[2]
RIGS = sys.argv[3:]
_spec = importlib.util.spec_from_file_location("footfall", Path(PACKAGE) / "__init__.py")
sys.modules["footfall"] = footfall = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(footfall)

import scenes  # noqa: E402
from timing import best_of  # noqa: E402

from footfall import api  # noqa: E402
from footfall.cli.console import run_and_exit  # noqa: E402
from footfall.jobs.bake.live import preview  # noqa: E402

ENERGIES = itertools.cycle((0.01, 0.02, 0.03, 0.04, 0.05))


@lru_cache(maxsize=1)
def rig_of(name):
    """Rows that follow one another share a rig."""
    if isinstance(name, int):
        return scenes.creature(name)
    return scenes.rigify_human() if name == "Rigify" else scenes.shared_rig(name)


# Each of these prepares a job, and returns its number of runs, the job, and what to do before each run.
def long_route(rig):
    return 4, partial(api.bake, rig, path=scenes.winding_path(rig, 1000)), scenes.forget_bakes


def slider(rig, example=False):
    scenes.forget_bakes()
    keywords = {"example": api.bake(rig, name="Example").action} if example else {}
    api.bake(rig, **keywords)
    return 12, lambda: preview(rig, energy=next(ENERGIES), **keywords)


def clicked(rig):
    api.bake(rig)
    return 4, lambda: api.bake(rig, energy=next(ENERGIES))


def over(rig, kind):
    return 3, partial(api.bake, rig, **scenes.course(rig, kind))


def full_set(rig):
    return 1, partial(api.bake_set, rig, "full", root_motion=True), scenes.forget_bakes


def export(rig, suffix):
    if len(api.clips.own_clips(rig)) < 10:
        api.bake_set(rig, "full", root_motion=True)
    file = Path(SCRATCH) / f"hero{suffix}"
    api.export(rig, file, clips=[])  # The first export also loads Blender's exporter.
    return 1, partial(api.export, rig, file), file.unlink


def on_ground(label, name):
    return {f"{label}, {kind}": (name, partial(over, kind=kind)) for kind in ("level", "stairs", "rocks")}


def of_shared(name):
    return {f"{name}, slider": (name, slider), f"{name}, Bake clicked": (name, clicked), **on_ground(name, name)}


JOBS = {label: job for name in RIGS for label, job in of_shared(name).items()} or {
    "8 legs, 1,000 frames": (8, long_route),
    "8 legs, slider": (8, slider),
    "Rigify, slider": ("Rigify", slider),
    "Rigify, Bake clicked": ("Rigify", clicked),
    **on_ground("2 legs", 2),
    **on_ground("4 legs", 4),
    "4 legs, slider": (4, slider),
    "4 legs, slider in an example": (4, partial(slider, example=True)),
    "4 legs, full set": (4, full_set),
    "4 legs, export GLB": (4, partial(export, suffix=".glb")),
    "4 legs, export FBX": (4, partial(export, suffix=".fbx")),
}


def serve(console):
    footfall.register()
    job = ()
    for request in map(str.strip, sys.stdin):
        if request == "list":
            console.result("\t".join(JOBS))
        elif request == "run":
            console.result(best_of(1, *job).cpu)
        else:
            name, prepare = JOBS[request]
            runs, *job = prepare(rig_of(name))
            console.result(runs)


if __name__ == "__main__":
    run_and_exit(serve)
