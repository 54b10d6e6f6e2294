"""The `footfall` command, for tests."""

import io
import json
import sys
from types import SimpleNamespace

from footfall.cli import main
from footfall.cli.console import Console

COMMAND = [sys.executable, "-P", "-m", "footfall"]


def footfall(*words):
    """The command, in this process."""
    out, err = io.StringIO(), io.StringIO()
    status = main([str(word) for word in words], Console(out, err))
    return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())


def succeeds(*words):
    done = footfall(*words)
    assert done.status == 0, done.err
    return done


def clips_beside(model):
    return json.loads(model.with_suffix(".footfall.json").read_text(encoding="utf-8"))["clips"]
