import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def links(page):
    targets = re.findall(r"\]\(([^)#\s]+)[^)]*\)", page.read_text(encoding="utf-8"))
    return {(page.parent / target).resolve() for target in targets if "://" not in target}


def test_the_settings_reference_is_current():
    generator = runpy.run_path(str(ROOT / "tools" / "settings_page.py"))
    written = generator["PAGE"].read_text(encoding="utf-8")
    assert written == generator["page"](), "Run: python tools/run.py tools/settings_page.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_exist(page):
    assert [target for target in links(page) if not target.exists()] == []


def test_every_page_is_linked():
    assert set(PAGES[1:]) - set().union(*map(links, PAGES)) == set()


def test_the_scripting_example_runs(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "scripting.md").read_text(encoding="utf-8"), re.S)
    exec(example, {})
    assert {file.name for file in tmp_path.iterdir()} == {"dog.glb", "dog.glb.import", "dog.footfall.json"}
