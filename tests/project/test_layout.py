"""The shape of the source, as docs/code-map.md states it."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from footfall.core.settings.style import STYLES

ROOT = Path(__file__).resolve().parents[2]
# Each imports only from those before it.
CORE = "errors work math settings rig gait analysis styles plan pose clip take_clip".split()  # noqa: SIM905
CORE += ["controls", "output", "creature", "pipeline"]
SCENE = "keys rig ownership controls shot terrain clips files examples export generated".split()  # noqa: SIM905
JOBS = ["rig", "examples", "shot", "bake", "export", "demo"]
LAYERS = ["core", "scene", "jobs", "api", "cli", "properties", "operators", "panels"]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
    for layer in LAYERS
    for path in (ROOT / layer).rglob("*.py")
}


def imports_of(module):
    """The modules that it imports: ours by their keys in SOURCES, and others by their own names."""
    found = set()
    for node in ast.walk(SOURCES[module]):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            package = f"footfall.{module.rpartition('.')[0]}"
            base = resolve_name("." * node.level + (node.module or ""), package).removeprefix("footfall").lstrip(".")
            for alias in node.names:
                inner = f"{base}.{alias.name}".lstrip(".")
                choices = (inner, f"{inner}.__init__", base, f"{base}.__init__")
                found.add(next((each for each in choices if each in SOURCES), base))
    return found


IMPORTS = {module: imports_of(module) for module in SOURCES}
OURS = {module: imported & SOURCES.keys() for module, imported in IMPORTS.items()}
IN_CORE = [module for module in SOURCES if module.startswith("core.") and module != "core.__init__"]


def upward(order, part, modules):
    def rank(module):
        return order.index(module.split(".")[part])

    return [(module, other) for module in modules for other in OURS[module] if rank(other) > rank(module)]


def test_a_layer_imports_only_from_those_under_it():
    assert "core.pipeline.__init__" in OURS["jobs.bake.preparing"]
    assert upward(LAYERS, 0, SOURCES) == []


def test_a_folder_of_core_imports_only_from_those_before_it():
    assert upward(CORE, 1, IN_CORE) == []


@pytest.mark.parametrize(("layer", "folders"), [("scene", SCENE), ("jobs", JOBS)])
def test_a_folder_imports_only_from_those_before_it_and_from_loose_files(layer, folders):
    def rank(module):
        return folders.index(module.split(".")[1]) if module.count(".") > 1 else -1

    inside = [module for module in SOURCES if module.startswith(f"{layer}.")]
    assert [(one, other) for one in inside for other in OURS[one] if other in inside and rank(other) > rank(one)] == []
    assert len([module for module in inside if rank(module) < 0 and module != f"{layer}.__init__"]) <= 5


def test_the_sidebar_and_the_command_go_through_the_api():
    above = [module for module in SOURCES if LAYERS.index(module.split(".")[0]) > LAYERS.index("api")]
    assert [(one, other) for one in above for other in OURS[one] if other.startswith(("scene.", "jobs."))] == []


def test_nothing_starts_a_thread():
    assert [module for module in SOURCES if IMPORTS[module] & {"threading", "concurrent.futures", "_thread"}] == []


def test_core_needs_no_blender():
    blender = {"bpy", "bmesh", "mathutils", "gpu"}
    assert [module for module in IN_CORE if blender & {name.split(".")[0] for name in IMPORTS[module]}] == []


def test_core_has_no_import_cycle():
    TopologicalSorter({module: OURS[module] for module in IN_CORE}).prepare()  # raises CycleError, with the cycle


def test_few_files_are_at_the_top_of_core():
    assert len(list((ROOT / "core").glob("*.py"))) <= 6


def test_no_two_classes_of_core_share_a_name():
    classes = (node for module in IN_CORE for node in SOURCES[module].body if isinstance(node, ast.ClassDef))
    names = Counter(node.name for node in classes if not node.name.startswith("_"))
    assert [name for name, count in names.items() if count > 1] == []


def style_tests(tree):
    """The lines that compare something called style with a style's name."""
    for node in ast.walk(tree):
        on_style = isinstance(node, ast.Compare | ast.Match) and "style" in ast.unparse(node).lower()
        if on_style and any(isinstance(each, ast.Constant) and each.value in STYLES for each in ast.walk(node)):
            yield node.lineno


def test_only_styles_and_settings_test_a_styles_name():
    assert list(style_tests(ast.parse("if settings.style in ('toy', 'piston'): pass"))) == [1]
    others = {name: tree for name, tree in SOURCES.items() if not name.startswith(("core.styles", "core.settings"))}
    assert [(module, line) for module, tree in others.items() for line in style_tests(tree)] == []
