"""Print a short walk's seconds on 20 million triangles, the scene's megabytes, and those that the bake adds."""

import re
import resource
import sys
import time
from pathlib import Path

import scenes

from footfall import api
from footfall.cli.console import run_and_exit


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():  # on Linux `ru_maxrss` starts at the parent process's
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main(console):
    rig, land = scenes.creature(4), scenes.tiles(20_000_000, linked=sys.argv[1] == "linked")
    before, start = peak_megabytes(), time.perf_counter()
    api.bake(rig, terrain=land, distance=5)
    console.result(f"{time.perf_counter() - start:.1f} {before:,.0f} {peak_megabytes() - before:,.0f}")


if __name__ == "__main__":
    run_and_exit(main)
