"""Presets: how they are read, how they carry between rigs, and that the shipped ones walk."""

import codecs
import json

import pytest

from footfall import api
from footfall.core.errors import SettingError
from footfall.core.settings.presets import layered
from footfall.jobs.bake import presets
from support import rigs

TABLE = {"format": 1, "gait": "trot", "step_height": 0.2, "speed": 1.5, "lean": 5, "leg_phases": {"L1": 10}}
ON_LEGS_OF_TWO = {"gait": "trot", "step_height": 0.4, "speed": 3.0, "lean": 5, "leg_phases": {"L1": 10}}
TEXT = json.dumps(TABLE, indent=1)
SHIPPED = sorted(file.stem for file in presets.SHIPPED.glob("*.json"))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "user_folder", lambda: tmp_path / "own")


def read(tmp_path, content):
    (tmp_path / "my walk.JSON").write_bytes(content)
    return presets.preset_values(tmp_path / "my walk.JSON", 2.0)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.upper().encode(),
        TEXT.lower().encode(),
        TEXT.replace("step_height", "Step Height").encode(),
        json.dumps(dict(reversed(TABLE.items()))).encode(),
    ],
    ids=["plain", "bom", "crlf", "upper", "lower", "label", "reordered"],
)
def test_a_preset_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == ON_LEGS_OF_TWO


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b'{"sped": 1}', "'sped'.*'speed'"),
        (b'{"speed": -1}', "'speed'"),
        (b'{"stride": NaN}', "'stride'"),
        (b'{"gait": "moonwalk"}', "moonwalk"),
        (b'{"speed": 1, "Speed": 2}', "'speed' is given twice"),
        (b'{"format": 2, "new_thing": 1}', "newer Footfall"),
        (b'{"format": "one"}', "'format'"),
        (b'{"speed": 1', "not valid JSON"),
        (b"\xff\x00\xfe", "not UTF-8"),
        (b"", "not valid JSON"),
        (b"[1]", "table of settings"),
    ],
)
def test_a_bad_preset_names_the_file_and_the_fault(tmp_path, content, named):
    with pytest.raises(SettingError, match=f"my walk.JSON.*{named}"):
        read(tmp_path, content)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(SettingError, match=r"no preset 'tango'.*heavy-mech"):
        presets.preset_values("tango", 1)
    assert presets.preset_values("Heavy Mech", 1) == presets.preset_values("heavy-mech", 1)


def test_a_saved_preset_scales_with_the_legs_and_stays_in_its_folder(tmp_path):
    file = presets.save_preset("../Mine", {"stride": 3.0, "cycle_time": 1.2, "oscillators": [{"bone": "Ear"}]}, 2.0)
    assert file.parent == tmp_path / "own"
    values = presets.preset_values("mine", 10.0)
    assert (values["stride"], values["cycle_time"], values["oscillators"][0].bone) == (15.0, 1.2, "Ear")
    presets.delete_preset("mine")
    assert not file.exists()
    with pytest.raises(SettingError, match="not one of your own"):
        presets.delete_preset("stroll")


def test_layers_leave_two_of_speed_stride_and_cycle_time():
    assert layered({"speed": 1, "stride": 2}, {"cycle_time": 3}) == {"stride": 2, "cycle_time": 3}
    assert layered({"speed": 1, "lean": 4}, {"stride": 2, "cycle_time": 3}) == {"lean": 4, "stride": 2, "cycle_time": 3}
    assert layered({"speed": 1, "stride": 2}, {"speed": None}) == {"stride": 2, "speed": None}


@pytest.mark.parametrize("build", [rigs.humanoid, rigs.quadruped, rigs.spider])
def test_every_shipped_preset_walks_cleanly_and_differently(scene, build):
    rig, seen = build(), set()
    assert len(SHIPPED) >= 12
    for name in SHIPPED:
        result = api.bake(rig, preset=name)
        assert result.warnings == (), name
        assert max(result.quality.slide, result.quality.sink) <= 1, name
        assert presets.preset_description(name)
        seen.add(result.clip.heads.round(4).tobytes())
    assert len(seen) == len(SHIPPED)
