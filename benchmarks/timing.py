"""Timing and tables."""

import gc
import time
import tracemalloc
from typing import NamedTuple


class Time(NamedTuple):
    """Seconds. Processor time is the steadier of the two on a busy machine."""

    wall: float
    cpu: float

    def __str__(self):
        return f"{1000 * self.wall:,.1f} ({1000 * self.cpu:,.1f})"


def best_of(runs, job, before=lambda: None):
    """The shortest of several runs. `before` is called ahead of each, and is not timed."""
    times = []
    for _ in range(runs):
        before()
        gc.collect()
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return Time(*map(min, zip(*times)))


def peak_megabytes(job):
    """The most that Python and numpy hold at once during the job."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def ratio(above, below):
    return f"{above.wall / below.wall:.1f}× ({above.cpu / below.cpu:.1f}×)"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
