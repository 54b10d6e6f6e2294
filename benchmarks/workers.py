"""Processes that each hold a scene and a commit of their own, so that jobs which cannot share one can take turns."""

import io
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

from timing import Time, in_turns

ROOT = Path(__file__).resolve().parents[1]


class Worker:
    """It runs `worker.py` with one commit's Footfall, or with the checkout's."""

    def __init__(self, stack, commit):
        source = ROOT
        if commit is not None:
            packed = subprocess.run(["git", "-C", ROOT, "archive", commit], stdout=subprocess.PIPE, check=False)
            if packed.returncode:
                sys.exit(f"'{commit}' is not a commit of this repository.")
            source = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "footfall"
            with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
                archive.extractall(source, filter="data")
        command = [sys.executable, Path(__file__).with_name("worker.py"), source]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._stack = stack
        stack.enter_context(self.process)

    def send(self, request):
        print(request, file=self.process.stdin, flush=True)

    def answer(self):
        return self.process.stdout.readline().split() or sys.exit("A job of the benchmark failed.")

    @cached_property
    def rigify_file(self):
        """Generating the rig takes longer than all its jobs, so one worker does that for the team."""
        file = Path(self._stack.enter_context(tempfile.TemporaryDirectory())) / "rigify.blend"
        self.send(f"rigify {file}")
        self.answer()
        return file

    def time(self):
        self.send("time")
        return Time(*map(float, self.answer()))

    def megabytes(self):
        self.send("memory")
        return float(self.answer()[0])


@contextmanager
def workers(*commits):
    """Yield a worker for each commit. None stands for the files as they are now."""
    with ExitStack() as stack:
        yield [Worker(stack, commit) for commit in commits]


def compare(team, labels):
    """Give each worker a job, and return their times."""
    for worker, label in zip(team, labels, strict=True):
        subject, _, job = label.partition(", ")
        worker.send(f"{team[0].rigify_file}, {job}" if subject == "Rigify" else label)
    rounds = min([int(worker.answer()[0]) for worker in team])
    return in_turns(rounds, *(worker.time for worker in team))
