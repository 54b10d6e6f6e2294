"""Timing and tables.

Other work on the machine slows even processor time, by up to a half and for seconds on end. So the jobs that are
compared take turns, and their ratio is taken within each round.
"""

import gc
import time
import tracemalloc
from statistics import median
from typing import NamedTuple


class Time(NamedTuple):
    """Seconds. Processor time is the steadier of the two on a busy machine."""

    wall: float
    cpu: float
    rounds: tuple = ()  # the `Time` of each round, if the job took turns with others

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


def in_turns(rounds, *timers):
    """The best `Time` of each of these functions, which are called one after the other, round by round."""
    return list(map(best, zip(*([timer() for timer in timers] for _ in range(rounds)))))


def best(rounds):
    return Time(min(each.wall for each in rounds), min(each.cpu for each in rounds), tuple(rounds))


def together(first, second):
    """The sum of two jobs that took turns."""
    return best([Time(a.wall + b.wall, a.cpu + b.cpu) for a, b in zip(first.rounds, second.rounds, strict=True)])


def quotient(above, below):
    """The median of the rounds' ratios, for both clocks."""
    pairs = list(zip(above.rounds or [above], below.rounds or [below], strict=True))
    return Time(median(a.wall / b.wall for a, b in pairs), median(a.cpu / b.cpu for a, b in pairs))


def ratio(above, below):
    wall, cpu, _ = quotient(above, below)
    return f"{wall:.1f}× ({cpu:.1f}×)"


def peak_megabytes(job):
    """The most that Python and numpy hold at once during the job."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
