"""Print Footfall's speed as Markdown tables: python tools/run.py benchmarks/run.py [PART | --write]"""

import argparse
import itertools
import os
import platform
import tempfile
from functools import partial
from pathlib import Path

# Idle BLAS threads spin, which would count as processor time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import bpy
import numpy as np
import reference
from learning import example_table
from solvers import solver_table
from timing import best_of, peak_megabytes, ratio, table

from footfall import api
from footfall.api.baking import prepare
from footfall.api.live import preview
from footfall.cli.console import run_and_exit
from footfall.scene import files
from footfall.scene.course import add_path
from footfall.scene.rig import forget_skeletons

PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
FRAMES = 1000
GAME_LEGS = 20  # which takes 73 bones
TRIANGLES = 1_000_000


def creature(legs):
    files.start_empty()
    return api.add_creature(legs)


def forget_bakes():
    """The next bake reads the rig, finds its legs and makes its action, as a first one does."""
    forget_skeletons()
    bpy.data.batch_remove(bpy.data.actions)


def winding_path(rig, frames):
    """A curve that takes this rig about so many frames to walk."""
    length = prepare(rig).clip.speed * frames / files.DEFAULT_FPS
    for _ in range(3):
        along = np.linspace(0, length, max(4, round(length / 4)))
        path = add_path("Path", np.column_stack([1.5 * (1 - np.cos(along / 4)), -along, 0 * along]), "BEZIER")
        length *= frames / len(prepare(rig, path=path).clip.heads)
    return path


def hills(path):
    """Rolling ground of a million triangles under the path."""
    size, side = 1.2 * path.dimensions.y + 8, round((TRIANGLES / 2) ** 0.5) + 1
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=size, calc_uvs=False)
    vertices = bpy.context.object.data.vertices
    points = np.empty((len(vertices), 3), np.float32)
    vertices.foreach_get("co", points.ravel())
    points[:, 1] -= path.dimensions.y / 2
    points[:, 2] = 0.3 * np.sin(points[:, 0] / 2) + 0.3 * np.sin(points[:, 1] / 2)
    vertices.foreach_set("co", points.ravel())
    bpy.context.object.data.update()
    return bpy.context.object


def rigify_human():
    files.start_empty()
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    return metarig.data.rigify_target_rig


def compared(job, target, ours, rig, result, runs):
    floor = reference.keys_alone(rig, result.action, runs)
    if not any(bone.constraints for bone in rig.pose.bones):
        reference.add_ik(rig, result)
    theirs, trimmed = (reference.nla_bake(rig, result.action, runs, trimmed) for trimmed in (False, True))
    frames = f"{len(result.clip.heads):,}"
    return [
        (f"{job}, {way}", frames, time, theirs, ratio(theirs, time), target, trimmed, ratio(trimmed, time), floor)
        for way, time in ours.items()
    ]


def cycle_again(job, rig):
    api.bake(rig)
    energies = itertools.cycle(np.linspace(0.01, 0.05, 7).tolist())
    ours = {
        "slider moved": best_of(30, lambda: preview(rig, energy=next(energies))),
        "Bake clicked": best_of(7, lambda: api.bake(rig, energy=next(energies))),
    }
    result = api.bake(rig)
    return compared(job, "3×", ours, rig, result, 7)


def against_blender():
    rig = creature(8)
    bake = partial(api.bake, rig, path=winding_path(rig, FRAMES))
    ours = {"first bake": best_of(5, bake, before=forget_bakes)}
    rows = compared("8 legs along a curve", "6×", ours, rig, bake(), 3)
    rows += cycle_again("8 legs, one cycle", creature(8))
    rows += cycle_again("Rigify human, one cycle", rigify_human())
    header = ("Job", "Frames", "Footfall", "`nla.bake`", "Speed-up", "Target", "Trimmed", "Speed-up", "Keys alone")
    return table(header, rows)


def cost(legs, frames):
    rig = creature(legs)
    bake = partial(api.bake, rig, path=winding_path(rig, frames))
    return best_of(5, bake, before=forget_bakes), peak_megabytes(bake)


def scaling():
    rows = []
    for label, small, large in (
        ("1,000 to 10,000 frames, 8 legs", (8, FRAMES), (8, 10 * FRAMES)),
        ("10 to 100 legs, 300 frames", (10, 300), (100, 300)),
    ):
        (time, memory), (more_time, more_memory) = cost(*small), cost(*large)
        growth = f"{more_memory / memory:.1f}×"
        rows.append((label, time, more_time, ratio(more_time, time), f"{memory:.0f}", f"{more_memory:.0f}", growth))
    return table(("Ten times the work", "Before", "After", "Time", "MB before", "MB after", "Memory"), rows)


def terrain():
    rig = creature(8)
    path = winding_path(rig, FRAMES)
    level = best_of(5, partial(api.bake, rig, path=path))
    on_hills = partial(api.bake, rig, path=path, terrain=hills(path))
    first, again = best_of(1, on_hills), best_of(5, on_hills)
    row = ("8 legs, 1,000 frames", level, first, again, ratio(again, level), "3× at most")
    return table(("Job", "Level floor", "1M triangles, first", "Again", "Again ÷ level", "Target"), [row])


def full_set():
    files.start_empty()
    rig = api.add_creature(GAME_LEGS)
    clips = len(api.bake_set(rig, "full"))
    with tempfile.TemporaryDirectory() as folder:

        def job(name):
            api.bake_set(rig, "full", root_motion=True)
            api.export(rig, Path(folder) / name)

        times = [best_of(3, partial(job, name), before=forget_bakes) for name in ("hero.glb", "hero.fbx")]
    row = (f"{len(rig.data.bones)} bones, {clips} clips", *times, "20,000")
    return table(("Bake and export", "GLB", "FBX", "Target"), [row])


PARTS = {
    "blender": ("Against Blender's own bake", against_blender),
    "scaling": ("Growth", scaling),
    "terrain": ("Terrain", terrain),
    "examples": ("Examples", example_table),
    "set": ("The full set", full_set),
    "solvers": ("Solvers", solver_table),
}


def sections(parts):
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    yield f"Blender {bpy.app.version_string}, {machine}. Milliseconds on the clock (of processor time).\n"
    for title, measure in map(PARTS.get, parts):
        yield f"### {title}\n\n{measure()}\n"


def main(arguments, console):
    figures = []
    for section in sections([arguments.only] if arguments.only else PARTS):
        console.result(section)
        figures.append(section)
    if arguments.write:
        page = PAGE.read_text(encoding="utf-8")
        before, after = page[: page.index("## Figures")], page[page.index("## Method") :]
        PAGE.write_text("\n".join([f"{before}## Figures\n", *figures, after]), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    either = parser.add_mutually_exclusive_group()
    either.add_argument("only", nargs="?", choices=PARTS, help="measure this part alone")
    either.add_argument("--write", action="store_true", help="put the figures in docs/performance.md")
    run_and_exit(partial(main, parser.parse_args()))
