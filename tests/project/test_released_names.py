"""A program that follows the last release's manual keeps working. Names that the manual does not show may change."""

import argparse
import ast
import inspect
import json
from operator import attrgetter
from pathlib import Path

import bpy
import pytest

from footfall import api
from footfall.cli import arguments
from footfall.core.analysis.quality import Fault
from footfall.core.creature import CreatureSettings
from footfall.core.errors import FootfallError, SettingError
from footfall.core.settings import Settings
from footfall.core.settings.declare import specs
from footfall.core.settings.export import ExportSettings
from support import rigs
from support.addon import sidebar  # noqa: F401
from support.routes import Subject

# The manual's tables. What it says in sentences is in the tests below.
DOCUMENTED = json.loads((Path(__file__).parents[1] / "released" / "documented.json").read_text(encoding="utf-8"))
SETTINGS = DOCUMENTED["settings"]
DECLARED = {
    "bake": Settings,
    "export": ExportSettings,
    "creature": CreatureSettings,
    "spring": specs(Settings)["springs"].record,
    "oscillator": specs(Settings)["oscillators"].record,
}


@pytest.mark.parametrize("name", DOCUMENTED["functions"])
def test_a_function_takes_its_documented_arguments(name):
    shown = ast.parse(f"def function{DOCUMENTED['functions'][name]}: ...").body[0].args
    places = [each.arg for each in (*shown.posonlyargs, *shown.args)]
    keywords = {each.arg: each.arg for each in shown.kwonlyargs}
    signature = inspect.signature(getattr(api, name))
    signature.bind(*places[: len(places) - len(shown.defaults)])
    bound = signature.bind(*places, **keywords).arguments
    named = {each.arg: each.arg for each in shown.args}
    assert bound.items() >= (named | keywords).items()
    signature.bind(*places[: len(shown.posonlyargs)], **named, **({"any_setting": 0} if shown.kwarg else {}))


@pytest.mark.parametrize("group", SETTINGS)
def test_every_setting_is_there_with_its_choices(group):
    declared = specs(DECLARED[group])
    assert SETTINGS[group].keys() - declared.keys() == set()
    for name, choices in SETTINGS[group].items():
        assert set(choices.split()) <= declared[name].choices.keys(), name


@pytest.mark.parametrize("command", DOCUMENTED["flags"])
def test_a_command_takes_its_documented_flags(command):
    (commands,) = (each for each in arguments._parser()._actions if isinstance(each, argparse._SubParsersAction))
    wanted = set(DOCUMENTED["flags"][command].split())
    for group in {"bake": ["bake", "export"], "fix": ["export"], "creature": ["creature"]}.get(command, ()):
        for name in SETTINGS[group]:
            starts = ("--", "--no-") if specs(DECLARED[group])[name].kind == "switch" else ("--",)
            wanted |= {start + name.replace("_", "-") for start in starts}
    assert wanted - {flag for action in commands.choices[command]._actions for flag in action.option_strings} == set()


def test_the_operators_and_the_sidebars_fields_are_there(sidebar):  # noqa: F811
    for name, shown in DOCUMENTED["operators"].items():
        assert set(shown.split()) <= set(getattr(bpy.ops.footfall, name).get_rna_type().properties.keys()), name
    for fields, group in ((sidebar.walk, "bake"), (sidebar.export, "export")):
        single = {name for name in SETTINGS[group] if specs(DECLARED[group])[name].kind not in ("per_leg", "records")}
        assert single - set(fields.bl_rna.properties.keys()) == set()


def test_each_way_to_bake_takes_its_keywords_and_has_its_steps(scene):
    rig = rigs.humanoid()
    shared = dict.fromkeys([*SETTINGS["bake"], "preset", "fps", "example", "example_file", "example_frames"])
    objects = dict.fromkeys(["path", "terrain", "no_step", "face_target", "look_at"])
    for steps in (
        api.bake_steps(rig, **shared, **objects),
        api.bake_many_steps([rig], seed=None, **{name: None for name in shared | objects if name != "seed"}),
        api.bake_set_steps(rig, [{"name": "Walk"}], **shared),
    ):
        progress = list(steps)
        assert progress
        assert 0 <= min(progress) <= max(progress) <= 1


def test_results_and_errors_have_their_documented_parts(scene, tmp_path):
    walker = Subject("humanoid")
    result = api.bake(walker.rig, motion="jump")
    figures = ["slide", "sink", "overreach", "seam", "tear", "under", "crossing", "flip"]
    attrgetter("action", "settings", "warnings", "faults", "obstacles", "clip.states")(result)
    attrgetter(*figures)(result.quality)
    (flight,) = result.clip.plan.flights
    assert flight.lift < flight.land
    assert {"figure", "value", "part", "frame"} <= inspect.get_annotations(Fault).keys()
    attrgetter("files", "warnings", "notes")(api.export(walker.rig, tmp_path / "jump.glb"))
    assert issubclass(SettingError, FootfallError)
