"""Write docs/settings.md from the declared settings."""

import math
from pathlib import Path

from footfall.cli.flags import flag
from footfall.core.creature import CreatureSettings
from footfall.core.settings import Settings
from footfall.core.settings.declare import Spec, specs
from footfall.core.settings.export import ExportSettings

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"
INTRODUCTION = """# Settings

Each setting has one name, which is its Python keyword and its key in a preset. Its flag is the same name with dashes:
`step_height` is `--step-height`. To turn a switch off, put `--no-` before its name. Lengths are in world units and
angles are in degrees. A default of *auto* is worked out from the rig. Paths, terrain, presets and the frame rate are
described under [scripting](scripting.md).

`python tools/run.py tools/settings_page.py` writes this page from the code.
"""
UNITS = {"length": "units", "speed": "units a second", "degrees_per_second": "degrees a second"}


def values(name: str, spec: Spec) -> str:
    if spec.choices:
        return "<br>".join(f"`{choice}`: {meaning}" for choice, meaning in spec.choices.items())
    if spec.record:
        return f"a list of [tables](#{spec.record.__name__.lower()}); `{flag(name)} KEY=VALUE,...` for each"
    if spec.kind in ("switch", "text"):
        return {"switch": "on, off", "text": "text"}[spec.kind]
    if spec.high < math.inf:
        span = f"{'over ' * (spec.positive and spec.low == 0)}{spec.low:.10g} to {spec.high:.10g}"
    else:
        span = f"over {spec.low:g}" if spec.positive else f"{spec.low:g} or more"
    span = f"{span} {UNITS.get(spec.unit, spec.unit.replace('_', ' '))}".strip()
    return f"{span}, by leg name; `{flag(name)} LEG=VALUE,...`" if spec.kind == "per_leg" else span


def default(value: object) -> str:
    if value is None:
        return "*auto*"
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return f"{value:g}"
    return f"`{value}`" if value else "none"


def tables(declared: type, level: str) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name, spec in specs(declared).items():
        cells = (f"`{name}`", spec.label, spec.help, default(getattr(declared(), name)), values(name, spec))
        groups.setdefault(spec.group, []).append(f"| {' | '.join(cells)} |\n")
    header = "| Name | In Blender | Meaning | Default | Values |\n|---|---|---|---|---|\n"
    found = [f"{level} {group.replace('_', ' ').title()}\n\n{header}{''.join(rows)}" for group, rows in groups.items()]
    records = [spec.record for spec in specs(declared).values() if spec.record]
    return found + [table for record in records for table in tables(record, level)]


def page() -> str:
    parts = [*tables(Settings, "###"), *tables(ExportSettings, "##"), *tables(CreatureSettings, "##")]
    return "\n".join([INTRODUCTION, "## Bake\n", *parts])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
