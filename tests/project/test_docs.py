import json
import re
import runpy
import tomllib
from dataclasses import fields
from pathlib import Path

import jsonschema
import pytest

from footfall import api
from footfall.core.rig.anatomy.model import Anatomy, Leg
from footfall.jobs.export.writing import ExportResult

ROOT = Path(__file__).resolve().parents[2]
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
# Their bold words are the engine's own.
OF_ENGINES = {"engines-godot.md", "engines-unity.md", "engines-unreal.md"}
SIDEBAR_PAGES = [page for page in PAGES[1:] if page.name not in {*OF_ENGINES, "code-map.md", "performance.md"}]
NOT_OUR_LABELS = {"A", "+", "−", "Add", "Armature", "File", "Bake 3 Rigs"}


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"`[^`\n]+`", "", text_of(page))


def links(page):
    """Each link's file, and the heading that it names."""
    found = re.findall(r"\]\(([^)#\s]*)#?([^)\s]*)\)", text_of(page))
    return {((page.parent / (file or page.name)).resolve(), heading) for file, heading in found if "://" not in file}


def headings(page):
    titles = re.findall(r"^#+ (.*)", text_of(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_settings_reference_is_current():
    generator = runpy.run_path(str(ROOT / "tools" / "settings_page.py"))
    assert text_of(generator["PAGE"]) == generator["page"](), "Run: python tools/run.py tools/settings_page.py"


def test_the_tables_from_the_code_are_current():
    generator = runpy.run_path(str(ROOT / "tools" / "doc_tables.py"))
    texts = [text_of(page) for page in generator["PAGES"]]
    used = [found[2] for text in texts for found in generator["BLOCK"].finditer(text)]
    assert sorted(used) == sorted(generator["TABLES"])
    assert texts == [generator["filled"](text) for text in texts], "Run: python tools/run.py tools/doc_tables.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file.name, heading) for file, heading in links(page) if heading and heading not in headings(file)] == []


def test_every_page_is_linked():
    assert set(PAGES[1:]) - {file for page in PAGES for file, _ in links(page) if file != page} == set()


def test_bold_names_are_the_sidebars():
    folders = ("panels", "operators", "properties", "core/settings", "core/creature", "core/rig/rehearsal")
    source = "".join(text_of(file) for folder in folders for file in (ROOT / folder).glob("*.py"))
    labels = {*re.findall(r'"([A-Z][\w -]*?)(?:"| \()', source), *NOT_OUR_LABELS}
    bold = {(page.name, words) for page in SIDEBAR_PAGES for words in re.findall(r"\*\*([^*]+)\*\*", prose(page))}
    assert sorted((page, words) for page, words in bold if not set(words.split(" > ")) <= labels) == []


@pytest.mark.parametrize(
    ("page", "results"),
    [
        ("anatomy.md", (Anatomy, Leg)),
        ("examples.md", (api.ClipCheck,)),
        ("scripting.md", (api.BakeResult, ExportResult)),
    ],
)
def test_every_field_of_a_result_is_described(page, results):
    names = {field.name for result in results for field in fields(result)}
    assert names - set(re.findall(r"`(\w+)`", text_of(DOCS / page))) == set()


def test_the_code_maps_paths_exist():
    paths = re.findall(r"`([\w./*-]+(?:/|\.py)|\.ci/run)(?: [^`]*)?`", text_of(DOCS / "code-map.md"))
    folders = (".", "core", "scene", "jobs", "core/rig", "core/plan", "core/pose")
    assert len(paths) > 40
    assert [path for path in paths if not any(any((ROOT / folder).glob(path)) for folder in folders)] == []


def test_the_readme_names_this_versions_zip():
    version = tomllib.loads(text_of(ROOT / "blender_manifest.toml"))["version"]
    assert re.findall(r"footfall-([\d.]+)\.zip", text_of(README)) == [version]


def test_the_example_of_clip_data_fits_the_schema():
    (example,) = re.findall(r"```json\n(.*?)```", text_of(DOCS / "engines-data.md"), re.S)
    jsonschema.validate(json.loads(example), json.loads(text_of(ROOT / "core" / "output" / "footfall.schema.json")))


def test_the_scripting_example_runs(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", text_of(DOCS / "scripting.md"), re.S)
    exec(example, {})
    assert {file.name for file in tmp_path.iterdir()} == {"dog.glb", "dog.glb.import", "dog.footfall.json"}
