"""Print Footfall's speed as Markdown tables: python tools/run.py benchmarks/run.py [PART | --write]"""

import argparse
import itertools
import os
import platform
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

# Idle BLAS threads spin, which would count as processor time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import bpy
import numpy as np
import reference
import scenes
from cancelling import cancelling_table
from learning import example_table
from scenes import creature, forget_bakes, winding_path
from solvers import solver_table
from timing import best_of, peak_megabytes, ratio, table

import footfall
from footfall import api
from footfall.cli.console import run_and_exit
from footfall.jobs.bake.live import preview
from footfall.scene.generated.course import add_path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "performance.md"
README = ROOT / "README.md"
FRAMES = 1000
BYSTANDERS = 200
GAME_LEGS = 20  # which takes 73 bones


def compared(job, ours, rig, result, runs):
    floor = reference.keys_alone(rig, result.action, runs)
    if not any(bone.constraints for bone in rig.pose.bones):
        reference.add_ik(rig, result)
    theirs, trimmed = (reference.nla_bake(rig, result.action, runs, trimmed) for trimmed in (False, True))
    frames = f"{len(result.clip.heads):,}"
    return [(f"{job}, {way}", frames, time, trimmed, ratio(trimmed, time), theirs, floor) for way, time in ours.items()]


def cycle_again(job, rig):
    api.bake(rig)
    energies = itertools.cycle(np.linspace(0.01, 0.05, 7).tolist())
    ours = {
        "slider moved": best_of(30, lambda: preview(rig, energy=next(energies))),
        "Bake clicked": best_of(7, lambda: api.bake(rig, energy=next(energies))),
    }
    return compared(job, ours, rig, api.bake(rig), 7)


def against_blender():
    rig = creature(8)
    bake = partial(api.bake, rig, path=winding_path(rig, FRAMES))
    ours = {"first bake": best_of(5, bake, before=forget_bakes)}
    rows = compared("8 legs along a curve", ours, rig, bake(), 3)
    rows += cycle_again("8 legs, one cycle", creature(8))
    rows += cycle_again("Rigify human, one cycle", scenes.rigify_human())
    return table(("Job", "Frames", "Footfall", "Trimmed", "Speed-up", "`nla.bake`", "Keys alone"), rows)


def route(rig, frames):
    return partial(api.bake, rig, path=winding_path(rig, frames))


def characters(count):
    rig = creature(4)
    return partial(api.bake_many, [rig, *scenes.crowd(rig, count - 1)])


def over_platforms(count, length):
    rig, path = creature(4), add_path("Path", [(0, 0, 0), (0, 2 - length, 0)])
    return partial(api.bake, rig, path=path, terrain=scenes.platforms(count, length))


# What grows tenfold: its label, its smaller size, and the job of a size.
GROWTH = (
    ("frames, on 8 legs", FRAMES, lambda frames: route(creature(8), frames)),
    ("legs, over 300 frames", 10, lambda legs: route(creature(legs), 300)),
    ("legs, one cycle", 50, lambda legs: partial(api.bake, creature(legs))),
    ("bones, over 300 frames", 200, lambda bones: route(scenes.with_bones(creature(4), bones), 300)),
    ("vertices, one cycle", 50_000, lambda count: partial(api.bake, scenes.with_vertices(creature(4), count))),
    ("characters, one cycle", 10, characters),
    ("moving platforms, under one walk", 20, lambda count: over_platforms(count, 10)),
    ("moving platforms, and a walk as much longer", 10, lambda count: over_platforms(count, count)),
)


def cost(bake):
    time = best_of(3, bake, before=forget_bakes)
    forget_bakes()
    return time, peak_megabytes(bake)


def scaling():
    rows = []
    for label, size, job in GROWTH:
        (time, memory), (more_time, more_memory) = cost(job(size)), cost(job(10 * size))
        megabytes = f"{memory:.0f}", f"{more_memory:.0f}", f"{more_memory / memory:.1f}×"
        rows.append((f"{size:,} to {10 * size:,} {label}", time, more_time, ratio(more_time, time), *megabytes))
    return table(("Ten times the work", "Before", "After", "Time", "MB before", "MB after", "Memory"), rows)


def long_route():
    rig = creature(8)
    path = winding_path(rig, FRAMES)
    plain = partial(api.bake, rig, path=path)
    first, again, reduced = best_of(5, plain, forget_bakes), best_of(5, plain), partial(plain, reduce_keys=True)
    yield "Reduce Keys, against the plain bake", again, best_of(3, reduced)
    on_hills = partial(plain, terrain=scenes.hills(path))
    yield "First bake on 1M triangles, against a level floor", first, best_of(3, on_hills, forget_bakes)
    yield "The same, baked again", again, best_of(5, on_hills)


def among_others():
    rig, other, leader = creature(4), api.add_creature(4), scenes.moving_empty(100)
    api.bake(other)
    with tempfile.TemporaryDirectory() as folder:
        jobs = {
            "Following an empty": partial(api.bake, rig, path=leader),
            "Exporting that walk": partial(api.export, rig, Path(folder) / "walk.glb"),
        }
        alone = [best_of(3, job, bpy.context.view_layer.update) for job in jobs.values()]
        scenes.crowd(other, BYSTANDERS - 1)
        for (label, job), before in zip(jobs.items(), alone):
            label = f"{label} among {BYSTANDERS} others, against alone"
            yield label, before, best_of(3, job, bpy.context.view_layer.update)


def production():
    rows = [(job, plain, heavy, ratio(heavy, plain)) for job, plain, heavy in (*long_route(), *among_others())]
    return table(("Job", "Plain", "Heavy", "Ratio"), rows)


def huge_terrain():
    """Each in a process of its own, so that its memory can be told."""
    script, rows = Path(__file__).with_name("huge_terrain.py"), []
    for meshes, label in (("linked", "100 tiles of one mesh"), ("own", "100 meshes")):
        done = subprocess.run([sys.executable, script, meshes], capture_output=True, text=True, check=True)
        rows.append((label, *done.stdout.split()))
    return table(("A short walk on 20M triangles", "Seconds", "MB of the scene", "MB more in the bake"), rows)


def full_set():
    rig = creature(GAME_LEGS)
    clips = len(api.bake_set(rig, "full"))
    with tempfile.TemporaryDirectory() as folder:

        def job(name):
            api.bake_set(rig, "full", root_motion=True)
            api.export(rig, Path(folder) / name)

        times = [best_of(3, partial(job, name), before=forget_bakes) for name in ("hero.glb", "hero.fbx")]
    return table(("Bake and export", "GLB", "FBX"), [(f"{len(rig.data.bones)} bones, {clips} clips", *times)])


PARTS = {
    "blender": ("Against Blender's own bake", against_blender),
    "scaling": ("Growth", scaling),
    "production": ("In a heavy scene", production),
    "huge": ("Huge terrain", huge_terrain),
    "examples": ("Examples", example_table),
    "set": ("The full set", full_set),
    "esc": ("Waiting for Esc", cancelling_table),
    "solvers": ("Solvers", solver_table),
}


def sections(parts):
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    yield f"Blender {bpy.app.version_string}, {machine}. Times are in milliseconds, with processor time in brackets.\n"
    for title, measure in map(PARTS.get, parts):
        yield f"### {title}\n\n{measure()}\n"


def write_headline(compared_table):
    """Repeat two figures of the first table in the README."""
    (route, speed_up), (cycle, _) = (
        re.search(rf"{job} \| [\d,]+ \| ([\d,]+)\.\d .*? \| ([\d.]+×)", compared_table).groups()
        for job in ("first bake", "slider moved")
    )
    headline = (
        f"- Eight legs bake 1,000 frames in {route} ms, {speed_up} as fast as Blender's own Bake Action with "
        f"its fastest options.\n  A loop follows a moved slider in {cycle} ms. "
        "[Performance](docs/performance.md) has the method."
    )
    old = r"^- (?:(?!\n- ).)*?\[Performance\]\(docs/performance.md\) has the \w+\."
    README.write_text(
        re.sub(old, headline, README.read_text(encoding="utf-8"), count=1, flags=re.M | re.S), encoding="utf-8"
    )


def main(arguments, console):
    footfall.register()
    figures = []
    for section in sections([arguments.only] if arguments.only else PARTS):
        console.result(section)
        figures.append(section)
    if arguments.write:
        page = PAGE.read_text(encoding="utf-8")
        before, after = page[: page.index("## Figures")], page[page.index("## Method") :]
        PAGE.write_text("\n".join([f"{before}## Figures\n", *figures, after]), encoding="utf-8")
        write_headline(figures[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("only", nargs="?", choices=PARTS, help="measure this part alone")
    either.add_argument("--write", action="store_true", help="put the figures in docs/performance.md and the README")
    run_and_exit(partial(main, parser.parse_args()))
