"""Each constant has a line of its own, so that there is room for its unit and its reason."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def shared_lines(source):
    """The lines on which several upper-case names are assigned. A statement counts as being on its first line."""
    counts = Counter()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Assign | ast.AnnAssign):
            stored = (each for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
            counts[node.lineno] += sum(bool(re.fullmatch(r"_*[A-Z][A-Z0-9_]*", each.id)) for each in stored)
    return sorted(line for line, count in counts.items() if count > 1)


def source_files():
    """The project's Python files from its root, without the tests and the hidden folders that hold environments."""
    folders = (each for each in ROOT.iterdir() if each.is_dir() and each.name != "tests" and each.name[0] != ".")
    paths = (*ROOT.glob("*.py"), *(path for folder in folders for path in folder.rglob("*.py")))
    return [path.relative_to(ROOT).as_posix() for path in paths]


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("_TRIES, _SHORTER = 3, 0.35", [1]),
        ("import numpy\nX, Y, Z = numpy.eye(3)", [2]),
        ("(\n    RUN,\n    SPRINT,\n) = 2.3, 4.6", [1]),
        ("LOW = HIGH = 0", [1]),
        ("LOW = 0; HIGH: int = 1", [1]),
        ("class Side:\n    LEFT, RIGHT = 1, -1", [2]),
        ("LOW = 0\nRANGE = (LOW, 2 * LOW)", []),
        ("low, high = RANGE", []),
    ],
)
def test_it_finds_constants_that_share_a_line(source, lines):
    assert shared_lines(source) == lines


def test_each_constant_has_a_line_of_its_own():
    checked = source_files()
    assert "core/gait/cycle.py" in checked
    crowded = [f"{path}:{line}" for path in checked for line in shared_lines((ROOT / path).read_text(encoding="utf-8"))]
    assert crowded == []
