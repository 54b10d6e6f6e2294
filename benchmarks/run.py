"""Print Footfall's speed as Markdown tables: python tools/run.py benchmarks/run.py [PART | --write]"""

import argparse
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
import reference
import scenes
from artists import artists_table
from cancelling import cancelling_table
from herds import herd_table
from learning import example_table
from scenes import creature, forget_bakes, winding_path
from solvers import solver_table
from timed_jobs import GROWTH
from timing import best_of, in_turns, ratio, table, together
from workers import compare, workers

import footfall
from footfall import api
from footfall.cli.console import run_and_exit

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "performance.md"
README = ROOT / "README.md"
FRAMES = 1000
BYSTANDERS = 200
GAME_LEGS = 20  # which takes 73 bones
# For each rig and length of clip, Footfall's jobs and their rows.
COMPARED = {
    ("8 legs", "1,000 frames"): {"1,000 frames": "8 legs, 1,000 frames along a curve, first bake"},
    ("8 legs", "one cycle"): {"slider": "8 legs, one cycle, slider moved", "Bake clicked": "8 legs, Bake clicked"},
    ("Rigify", "one cycle"): {"slider": "Rigify, one cycle, slider moved", "Bake clicked": "Rigify, Bake clicked"},
}


def against_blender():
    rows = []
    for (subject, length), jobs in COMPARED.items():
        labels = [f"{length}, {way}" for way in reference.WAYS]
        labels += [label for job in jobs for label in (job, f"{job}, fixed cost")]
        with workers(*[None] * len(labels)) as team:
            trimmed, theirs, keys, *ours = compare(team, [f"{subject}, {label}" for label in labels])
        for name, time, fixed in zip(jobs.values(), ours[::2], ours[1::2], strict=True):
            floor = together(fixed, keys) if length != "one cycle" else fixed
            rows.append((name, time, trimmed, ratio(trimmed, time), theirs, keys, floor, ratio(time, floor)))
    return table(("Job", "Footfall", "Trimmed", "Speed-up", "`nla.bake`", "Keys alone", "Floor", "÷ floor"), rows)


def scaling():
    rows = []
    for label, (size, _) in GROWTH.items():
        with workers(None, None) as team:
            time, more_time = compare(team, [f"{size} {label}", f"{10 * size} {label}"])
            memory, more_memory = (worker.megabytes() for worker in team)
        megabytes = f"{memory:.0f}", f"{more_memory:.0f}", f"{more_memory / memory:.1f}×"
        rows.append((f"{size:,} to {10 * size:,} {label}", time, more_time, ratio(more_time, time), *megabytes))
    return table(("Ten times the work", "Before", "After", "Time", "MB before", "MB after", "Memory"), rows)


def long_route():
    rig = creature(8)
    path = winding_path(rig, FRAMES)
    plain = partial(api.bake, rig, path=path)
    reduced = partial(plain, reduce_keys=True)
    yield "Reduce Keys, against the plain bake", *in_turns(3, partial(best_of, 2, plain), partial(best_of, 1, reduced))
    bakes = plain, partial(plain, terrain=scenes.hills(path))
    first = in_turns(3, *(partial(best_of, 1, bake, forget_bakes) for bake in bakes))
    yield "First bake on 1M triangles, against a level floor", *first
    yield "The same, baked again", *in_turns(3, *(partial(best_of, 2, bake) for bake in bakes))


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
    rows = []
    for legs in (2, GAME_LEGS):
        rig = creature(legs)
        bake = partial(api.bake_set, rig, "full", root_motion=True)
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder) / name for name in ("hero.glb", "hero.fbx")]
            jobs = [(partial(api.export, rig, file), partial(file.unlink, missing_ok=True)) for file in files]
            baking, *exports = in_turns(2, *(partial(best_of, 1, *job) for job in [(bake, forget_bakes), *jobs]))
            row = [f"{len(rig.data.bones)} bones, {len(api.clips.own_clips(rig))} clips", baking]
            for file, exporting in zip(files, exports, strict=True):
                row += [exporting, ratio(exporting, baking), f"{file.stat().st_size / 1e6:.2f}"]
        rows.append(row)
    return table(("Set", "Bake", "Export GLB", "÷ bake", "MB", "Export FBX", "÷ bake", "MB"), rows)


PARTS = {
    "blender": ("Against Blender's own bake", against_blender),
    "scaling": ("Growth", scaling),
    "production": ("In a heavy scene", production),
    "huge": ("Huge terrain", huge_terrain),
    "examples": ("Examples", example_table),
    "artists": ("Artists' rigs", artists_table),
    "set": ("The full set", full_set),
    "herds": ("Herds", herd_table),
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
        re.search(rf"{job} \| ([\d,]+)\.\d .*? \| ([\d.]+×)", compared_table).groups()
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
