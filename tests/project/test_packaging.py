import ast
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
NOT_SHIPPED = {"tests", "benchmarks", "docs", "tools", "examples"}
# What each layer must not import.
ABOVE = {
    "core": {"bpy", "mathutils", "scene", "jobs", "api", "properties", "operators", "panels", "cli"},
    "scene": {"jobs", "api", "properties", "operators", "panels", "cli"},
    "jobs": {"api", "properties", "operators", "panels", "cli"},
    "api": {"properties", "operators", "panels", "cli"},
}


def read_toml(name):
    return tomllib.loads((ROOT / name).read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def product_files():
    """Every file of every package in the checkout, whatever the two builds list, and the folders of data."""
    data = (ROOT / "presets", ROOT / "runtime")
    folders = {init.parent for init in ROOT.glob("*/__init__.py") if init.parent.name not in NOT_SHIPPED}
    found = [*ROOT.glob("*.py"), *(path for folder in (*folders, *data) for path in folder.rglob("*"))]
    files = {path.relative_to(ROOT).as_posix() for path in found if path.is_file() and path.suffix != ".pyc"}
    return files | {"blender_manifest.toml"}


def test_the_zip_validates_and_holds_the_extension_alone(tmp_path, product_files):
    built = subprocess.check_output([sys.executable, ROOT / "tools" / "build_zip.py", "-o", tmp_path], text=True)
    names = {name for name in zipfile.ZipFile(built.strip()).namelist() if not name.endswith("/")}
    command_line = {name for name in product_files if name.startswith(("cli/", "__main__"))}
    assert names == product_files - command_line | {"LICENSE"}


def test_the_wheel_holds_every_file_and_the_command(tmp_path, product_files):
    source = tmp_path / "my-checkout.v1"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "node_modules", "build", "*.egg-info", "*-demo"))
    script = "import sys, setuptools.build_meta as backend; backend.build_wheel(sys.argv[1])"
    subprocess.run([sys.executable, "-P", "-c", script, tmp_path], cwd=source, check=True, capture_output=True)
    wheel = zipfile.ZipFile(next(tmp_path.glob("*.whl")))
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == {f"footfall/{n}" for n in product_files}
    entry_points = next(name for name in wheel.namelist() if name.endswith("entry_points.txt"))
    assert b"footfall = footfall.cli:run" in wheel.read(entry_points)


def test_the_wheel_and_the_extension_have_one_version():
    assert read_toml("pyproject.toml")["project"]["version"] == read_toml("blender_manifest.toml")["version"]


def test_what_goes_into_a_game_has_its_licence_in_its_first_lines():
    kinds = ("runtime/*/*.*", "examples/*/main.*", "examples/*/project.godot", "examples/*/*.js", "examples/*/*.html")
    files = [file for kind in kinds for file in ROOT.glob(kind) if file.suffix != ".uid"]
    assert len(files) >= 10
    assert [file for file in files if "SPDX-License-Identifier: MIT-0" not in file.read_text()[:80]] == []
    assert read_toml("pyproject.toml")["project"]["license"] == "GPL-3.0-or-later AND MIT-0"
    assert read_toml("blender_manifest.toml")["license"] == ["SPDX:GPL-3.0-or-later", "SPDX:MIT-0"]


def imported_layers(name):
    """The first word of everything that a module imports, with relative imports resolved."""
    package = name.split("/")[:-1]
    for node in ast.walk(ast.parse((ROOT / name).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            module = start + (node.module.split(".") if node.module else [])
            yield from module[:1] or [alias.name for alias in node.names]


def test_imports_are_relative_and_run_one_way(product_files):
    for name in sorted(name for name in product_files if name.endswith(".py")):
        forbidden = ABOVE.get(name.split("/")[0], set()) | {"footfall"}
        assert not forbidden & set(imported_layers(name)), name
