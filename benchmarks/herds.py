"""A herd over hills, against one of its members alone. Run by itself, it prints one row's figures."""

import subprocess
import sys
import time

import numpy as np
import scenes
from huge_terrain import peak_megabytes
from timing import Time, ratio, table

from footfall import api
from footfall.cli.console import run_and_exit
from footfall.scene.generated.course import add_path

COUNTS = (1, 100, 300)
_LENGTHS = (10.2, 8.4)  # metres that take 300 frames over these hills: alone, and in a herd, which sets off later
_FIELD = 60.0  # metres along the hills' side, on which the largest herd has room


def first_bake(count):
    """Return the time, the mean number of frames, and the number of clips with a warning."""
    rig = scenes.creature(4)
    field = add_path("Field", np.array([(0, 0, 0), (0, -(_FIELD - 8) / 1.2, 0)]))
    scenes.bpy.context.view_layer.update()
    ground = scenes.hills(field)
    rig.location.y, rig.location.z = -16, 0.3 * np.sin(-8)
    path = add_path("Path", np.array([(0, -16, 0), (0, -16 - _LENGTHS[count > 1], 0)]))
    rigs = api.add_herd(rig, count, terrain=ground)
    scenes.forget_bakes()
    wall, cpu = time.perf_counter(), time.process_time()
    results = (
        api.bake_many(rigs, path=path, terrain=ground) if count > 1 else [api.bake(rig, path=path, terrain=ground)]
    )
    taken = time.perf_counter() - wall, time.process_time() - cpu
    return *taken, np.mean([len(each.clip.heads) for each in results]), sum(bool(each.warnings) for each in results)


def herd_table():
    rows, before = [], None
    for count in COUNTS:
        printed = subprocess.run([sys.executable, __file__, str(count)], capture_output=True, text=True, check=True)
        wall, cpu, frames, warned, megabytes = map(float, printed.stdout.split())
        taken = Time(wall, cpu)
        rows.append(
            (
                count,
                f"{frames:.0f}",
                taken,
                ratio(taken, before) if before else "",
                f"{megabytes:,.0f}",
                f"{warned:.0f}",
            )
        )
        before = taken
    return table(
        ("Quadrupeds", "Mean frames", "First bake", "Against the row above", "Peak MB", "With a warning"), rows
    )


def main(console):
    count = int(sys.argv[1])
    figures = min(first_bake(count) for _ in range(3 if count == 1 else 1))
    console.result(" ".join(map(str, (*figures, peak_megabytes()))))


if __name__ == "__main__":
    run_and_exit(main)
