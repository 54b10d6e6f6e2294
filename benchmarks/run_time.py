"""The CPU time that exported characters take in a frame, as they walk up stairs in Godot and in three.js.

    python tools/run.py benchmarks/run_time.py [LEGS ...]

It needs Godot, as `godot` or in $GODOT, and `npm install` in tests/node. Nothing is drawn.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from footfall import api
from footfall.cli.console import run_and_exit
from footfall.scene import files

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))
from support import levels  # noqa: E402

WARM_UP = 120  # frames
CROWDS = {1: 2400, 50: 240}  # the frames that each is timed for


def cpu_seconds(command, folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([str(word) for word in command], cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def milliseconds(rig, engine, folder):
    """Return a frame's for each crowd: what a long run takes more than a short one."""
    files_written = api.export(rig, folder / "hero.glb", engine=engine, engine_setup=True).files
    size = json.loads(files_written[-1].read_text())["body"]["leg_length"]
    (folder / "stairs.json").write_text(json.dumps(levels.stairs(0.16 * size, 0.3 * size, 30)["corners"]))
    if engine == "godot":
        (folder / "project.godot").write_text("config_version=5\n")
        cpu_seconds([levels.GODOT, "--headless", "--import"], folder)
        command = [levels.GODOT, "--headless", "--fixed-fps", 60, "-s", shutil.copy(HERE / "crowd.gd", folder), "--"]
    else:
        levels.add_three(folder)
        command = ["node", shutil.copy(HERE / "crowd.mjs", folder)]
    for count, frames in CROWDS.items():
        short, long = (cpu_seconds([*command, count, WARM_UP + more], folder) for more in (0, frames))
        yield 1000 * (long - short) / frames


def report(console):
    console.result("| Legs | Godot, 1 | Godot, 50 | three.js, 1 | three.js, 50 |\n|---|---|---|---|---|")
    for legs in map(int, sys.argv[1:] or (2, 4, 8)):
        files.start_empty()
        api.bake_set(rig := api.add_creature(legs=legs), "full")
        times = []
        for engine in ("godot", "web"):
            with tempfile.TemporaryDirectory() as folder:
                times += milliseconds(rig, engine, Path(folder))
        console.result(f"| {legs} | {' | '.join(f'{time:.2g} ms' for time in times)} |")
    return 0


if __name__ == "__main__":
    run_and_exit(report)
