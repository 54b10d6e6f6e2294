"""Times the jobs of `timed_jobs.py` for `workers.py`: worker.py PACKAGE

It answers each line of its input: a label with its number of rounds, "time" with seconds, "memory" with megabytes,
and "rigify FILE" once it has saved that rig there.
"""

import importlib.util
import os
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle BLAS threads spin, which would count as processor time.
_spec = importlib.util.spec_from_file_location("footfall", Path(sys.argv[1]) / "__init__.py")
sys.modules["footfall"] = footfall = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(footfall)

from timed_jobs import prepared, save_rigify  # noqa: E402
from timing import best_of, peak_megabytes  # noqa: E402

from footfall.cli.console import run_and_exit  # noqa: E402


def serve(console):
    footfall.register()
    job = None
    for request in map(str.strip, sys.stdin):
        if request == "time":
            console.result("{} {}".format(*best_of(job.runs, job.run, job.before)))
        elif request == "memory":
            job.before()
            console.result(peak_megabytes(job.run))
        elif request.startswith("rigify "):
            save_rigify(request.removeprefix("rigify "))
            console.result("saved")
        else:
            job = prepared(request)
            console.result(job.rounds)


if __name__ == "__main__":
    run_and_exit(serve)
