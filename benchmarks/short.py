"""Compare two commits in under a minute: python tools/run.py benchmarks/short.py [OLD [NEW]]

Each commit runs in a process of its own. The two take turns, run by run, so that a busy machine slows both alike.
"""

import argparse
import io
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack
from pathlib import Path

from timing import table

ROOT = Path(__file__).resolve().parents[1]


class Worker:
    """A process that times the jobs of `short_jobs.py` with one commit's Footfall, or with the checkout's."""

    def __init__(self, stack, commit, rigs):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if commit is None:
            source = ROOT
        else:
            packed = subprocess.run(["git", "-C", ROOT, "archive", commit], stdout=subprocess.PIPE, check=False)
            if packed.returncode:
                sys.exit(f"'{commit}' is not a commit of this repository.")
            with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
                archive.extractall(source := folder / "footfall", filter="data")
        command = [sys.executable, Path(__file__).with_name("short_jobs.py"), source, folder, *rigs]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        stack.enter_context(self.process)

    def ask(self, request):
        print(request, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip() or sys.exit(f"The benchmark failed at '{request}'.")


def rows(workers, words):
    labels, _ = (worker.ask("list").split("\t") for worker in workers)
    for label in labels:
        if not words or any(word.lower() in label.lower() for word in words):
            runs, _ = (int(worker.ask(label)) for worker in workers)
            times = [[float(worker.ask("run")) for worker in workers] for _ in range(runs)]
            old, new = map(min, zip(*times))
            yield label, f"{1000 * old:,.1f}", f"{1000 * new:,.1f}", f"{old / new:.2f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", nargs="?", default="HEAD", help="a commit; by default HEAD")
    parser.add_argument("new", nargs="?", help="another; by default the files as they are now")
    parser.add_argument("--only", nargs="+", default=(), metavar="WORD", help="time the rows with one of these words")
    parser.add_argument("--rigs", nargs="+", default=(), metavar="FILE", help="time these shared rigs instead")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        workers = [Worker(stack, commit, arguments.rigs) for commit in (arguments.old, arguments.new)]
        header = "Processor time, ms", arguments.old, arguments.new or "Now", "Speed-up"
        print(table(header, list(rows(workers, arguments.only))))


if __name__ == "__main__":
    main()
