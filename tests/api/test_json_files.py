"""Presets, clip lists and anatomy files follow the same rules."""

import codecs
import json
import random

import pytest

from footfall.scene import files
from support import rigs
from support.command import clips_beside, footfall, succeeds

FLAGS = ["--preset", "--clips", "--anatomy"]
LEG = {"name": "L1", "side": "L", "bones": ["humerus.L", "radius.L", "cannon.L", "fore_paw.L"]}


@pytest.fixture(scope="module")
def dog(tmp_path_factory):
    files.start_empty()
    rigs.quadruped()
    files.save(path := tmp_path_factory.mktemp("dog") / "dog.blend")
    return path


@pytest.fixture
def bake(dog, tmp_path):
    def bake(flag, content):
        (tmp_path / "mine.JSON").write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return footfall("bake", dog, "-o", tmp_path / "a.blend", flag, tmp_path / "mine.JSON")

    return bake


def assert_refused(done, *words):
    assert (done.status, done.err.count("\n"), len(done.err) < 400) == (1, 1, True), done.err
    assert all(word in done.err for word in ("mine.JSON", *words)), done.err


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"[" * 100_000 + b"]" * 100_000, "nested too deeply"),
        (b'{"a":' * 500 + b"1" + b"}" * 500, ""),
        (b"[" * 500 + b"]" * 500, ""),
        ('{"name": "é"}'.encode("cp1252"), "not UTF-8"),
        (b'[{"name": "A", "name": "B"}]', "'name' is given twice"),
        (b'{"speed": 1,\n"gait": trot}', "line 2"),
        (b"9" * 5000, ""),
    ],
    ids=["deep", "tables", "lists", "ansi", "repeat", "syntax", "digits"],
)
def test_every_kind_of_file_is_refused_alike(bake, flag, content, named):
    assert_refused(bake(flag, content), named)


@pytest.mark.parametrize(
    ("flag", "content", "named"),
    [
        ("--preset", {"Speed": 1, "speed": 2}, "'speed' is given twice"),
        ("--preset", {"leg_phases": {"l1": 1, "L1": 2}}, "L1 twice"),
        ("--preset", {"speed": 1e308}, "1e+308"),
        ("--clips", [{"name": "A", "Name": "B"}], "'name' is given twice"),
        ("--clips", [{"name": "A", "speed": "fast"}], "'fast'"),
        ("--clips", [{"name": "\ud800"}], "needs a name"),
        ("--anatomy", {"Spine": [], "spine": []}, "'spine' is given twice"),
        ("--anatomy", {"spine": "spine"}, "'spine' in the anatomy must be a list of bones' names, not 'spine'"),
        ("--anatomy", {"legs": [{**LEG, "sole_offset": None}]}, "'sole_offset' in entry 1 of 'legs' must be a"),
        ("--anatomy", {"legs": [{**LEG, "toes": 5}]}, "no 'toes'"),
        ("--anatomy", {"legs": [{"name": "L"}]}, "'side' is missing"),
        ("--anatomy", {"forward": [0, -1]}, "three finite numbers"),
        ("--anatomy", {"ground": 1e308}, "1e+308"),
    ],
)
def test_the_bad_value_is_named(bake, flag, content, named):
    assert_refused(bake(flag, content), named)


@pytest.mark.parametrize("flag", FLAGS)
def test_any_letter_case_gives_the_same_clip(bake, dog, tmp_path, flag):
    values = {"gait": "rotary-gallop", "step_height": 0.1, "leg_phases": {"L1": 20}}
    anatomy = json.loads(succeeds("inspect", dog, "--json", "--remove-leg", "L1").out)
    content = {"--preset": values, "--clips": ["Idle", {"name": "1", **values}], "--anatomy": anatomy}[flag]
    text, results = json.dumps(content, indent=1), []
    shouted = text.upper().replace("NULL", "null").replace("TRUE", "true").replace("FALSE", "false")
    marked = codecs.BOM_UTF8 + shouted.replace("\n", "\r\n").encode()
    for each in (text.encode(), text.lower().encode("utf-16"), marked):
        assert (done := bake(flag, each)).status == 0, done.err
        results.append(clips_beside(tmp_path / "a.blend"))
    assert results[0] == results[1] == results[2]


def test_no_value_in_an_anatomy_gives_a_traceback(bake, dog):
    text, choose = succeeds("inspect", dog, "--json").out, random.Random(1).choice
    values = [None, True, 3, 1e9, -1e308, "", "hips", [], [None], [[]], [[[1]]], ["hips"], {}, [{}], {"a": 1}]
    refused = 0
    for _ in range(80):
        anatomy = json.loads(text)
        table = choose([anatomy, anatomy["legs"][0]])
        table[choose(list(table))] = choose(values)
        done = bake("--anatomy", anatomy)
        refused += done.status
        assert done.status == 0 or done.err.count("\n") == 1
    assert refused > 40
