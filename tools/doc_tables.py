"""Write the manual's tables from the code. Each stands between `<!-- table NAME -->` and `<!-- end -->` in a page."""

import argparse
import inspect
import json
import re
from dataclasses import fields
from pathlib import Path

import bpy
import numpy as np

from footfall import api, operators
from footfall.cli import arguments
from footfall.cli.console import run_and_exit
from footfall.core.analysis import joints, quality
from footfall.core.creature import CreatureSettings
from footfall.core.gait.tables import gaits_for
from footfall.core.pose.layers import look
from footfall.core.settings import Settings, limits
from footfall.core.settings.declare import specs
from footfall.core.settings.export import ExportSettings
from footfall.core.settings.full_set import full_set
from footfall.core.settings.sets import DEFAULT_SET, MOST_CLIPS
from footfall.jobs.bake.presets import SHIPPED

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted((ROOT / "docs").glob("*.md"))
BLOCK = re.compile(r"(<!-- table (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
FIGURES = {
    "slide": "How far a foot slides while it is down, measured at the touching point that moves least",
    "sink": "How deep any skin of a leg goes into the ground, planted or in the air",
    "overreach": "How much too short a leg is to reach its footprint",
    "seam": "How much the first and last pose of a loop differ",
    "tear": "How far a leg's joint comes apart. The limit counts from any gap that the example has itself",
    "under": "How deep any other part goes into the ground, such as a head, a tail or a prop",
    "crossing": (
        f"How much too close the bones of two legs come. They should stay {quality._LEG_ROOM:.0%} apart, "
        "or half as far apart as when standing if that is less"
    ),
    "flip": "How many degrees a bone turns in one frame. "
    "A toe or a part off the legs may flick as it does in the example",
}
# Blender's search leaves these operators out, but scripts may call them.
SCRIPTED = {"add_leg", "remove_leg", "toggle_leg", "flip_knee", "turn_forward", "settle_doubt"}
SCRIPTED |= {"apply_preset", "add_example"}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def presets():
    rows = []
    for file in sorted(SHIPPED.glob("*.json")):
        preset = json.loads(file.read_text(encoding="utf-8"))
        least, most = preset.get("legs", (1, limits.MOST_LEGS))
        legs = f"{least} to {most}" if most < limits.MOST_LEGS else f"{least} or more" if least > 1 else "Any"
        rows.append((code([file.stem.replace("_", "-")]), legs, preset["description"]))
    return table(("Preset", "Legs", "Walk"), rows)


def gaits():
    rows = {}
    for legs in (2, 4, 6, 8):
        for name, gait in gaits_for(np.tile([1, -1], legs // 2)).items():
            if name not in ("even", "metachronal", "custom"):
                spacing = f"{gait.spacing * 360:.0f}°" if legs > 2 else ""
                offset = f"{gait.offset * 360:.0f}°" + ", reversed in front" * gait.rotary
                rows.setdefault((code([name]), spacing, offset, f"{gait.duty:.2f}"), []).append(str(legs))
    header = ("Legs", "Gait", "Phase Spacing", "Side Offset", "Usual duty factor")
    return table(header, [(", ".join(legs), *row) for row, legs in rows.items()])


def figures():
    turns = [
        f"{turn} at {fps} fps" for fps, turn in zip(joints._FRAME_RATES, joints._FASTEST_TURNS) if 15 <= fps <= 120
    ]
    most = {name: f"{limit:g}" for name, limit in quality._LIMITS.items()}
    most["flip"] = f"{', '.join(turns)}. Less if the turn is sudden"
    rows = [(code([each.name]), FIGURES[each.name], most[each.name]) for each in fields(quality.Quality)]
    return table(("Figure", "Meaning", "Warns above"), rows)


def gaze():
    parts = {
        "Chest, where it carries no legs": look._CHEST,
        "Each bone of the neck": look._NECK_BONE,
        "The whole neck": look._NECK,
        "Head": look._HEAD,
        'Eyes: deforming bones under the head with "eye" in their names': look.EYES,
    }
    rows = [(part, *(f"{angle:.0f}°" for angle in np.degrees(most))) for part, most in parts.items()]
    return table(("Part", "Largest turn to each side", "Largest turn up or down"), rows)


def sizes():
    most = {
        "Legs on a rig": limits.MOST_LEGS,
        "Frames in a clip, or in another action that is exported": limits.MOST_FRAMES,
        f"Keys in a clip, set, crowd or export. A bone takes {limits._KEYS_PER_POSE} on each frame": limits.MOST_KEYS,
        f"Keys in a crowd, if no clip has more than {limits.MEMBER_KEYS:,}": limits.MOST_CROWD_KEYS,
        "Creatures in a herd or a crowd": limits.MOST_IN_HERD,
        "Footsteps on a route": limits.MOST_FOOTSTEPS,
        "Frames in one cycle of steps on a route": limits.MOST_CYCLE_FRAMES,
        "Frames of a clip that is checked, fixed or learned from": limits.MOST_CLIP_FRAMES,
        "Examples in a style": limits.MOST_EXAMPLES,
        "Clips in a set": MOST_CLIPS,
        "Triangles of terrain, and as many vertices. An instanced mesh counts once": limits.MOST_TRIANGLES,
        "Triangles of terrain near the route, with every instance": limits.MOST_NEAR_TRIANGLES,
        "Vertices of terrain that deforms, times the frames of the walk": limits.MOST_MOVING_VERTICES,
        f"Frames a second. The least is {limits.FRAME_RATES[0]}": limits.FRAME_RATES[1],
        "Bytes in a preset, saved style, clip list or anatomy file": limits.MOST_JSON_BYTES,
    }
    return table(("What", "Most"), [(what, f"{count:,}") for what, count in most.items()])


def sets():
    standard, full, quadruped = ([clip["name"] for clip in each] for each in (DEFAULT_SET, full_set(2), full_set(4)))
    rows = [
        ("Standard", len(standard), code(standard)),
        ("Full", len(full), "Also " + code(name for name in full if name not in standard)),
        ("Full, on four legs", len(quadruped), "Also " + code(name for name in quadruped if name not in full)),
    ]
    return table(("Set", "Clips", "Names"), rows)


def schema_fields(properties):
    """Leaves out the fields that have no description."""
    rows = [(code([name]), each["description"]) for name, each in properties.items() if "description" in each]
    return table(("Field", "Meaning"), [(name, meaning.rstrip(".")) for name, meaning in rows])


def schema():
    return json.loads((ROOT / "core" / "output" / "footfall.schema.json").read_text(encoding="utf-8"))


def file_fields():
    return schema_fields(schema()["properties"])


def body_fields():
    return schema_fields(schema()["properties"]["body"]["properties"])


def leg_fields():
    return schema_fields(schema()["properties"]["legs"]["items"]["properties"])


def clip_fields():
    return schema_fields(schema()["$defs"]["clip"]["properties"])


def parsers():
    return next(each for each in arguments._parser()._actions if isinstance(each, argparse._SubParsersAction)).choices


def commands():
    rows = [(code([each.usage.removesuffix(" [options]")]), each.description) for each in parsers().values()]
    return table(("Command", "What it does"), rows)


def flags():
    """The flags that are not settings. One that several commands take is described as the first of them does."""
    found = {}
    for command, parser in parsers().items():
        settings = {"bake": (Settings, ExportSettings), "fix": (ExportSettings,), "creature": (CreatureSettings,)}
        skipped = {"help", "output", *(name for each in settings.get(command, ()) for name in specs(each))}
        for action in parser._actions:
            if action.option_strings and action.dest not in skipped:
                value = action.metavar or "|".join(action.choices or ())
                usage = f"{action.option_strings[-1]} {value if isinstance(value, str) else ' '.join(value)}".strip()
                found.setdefault(usage, (action.help, []))[1].append(command)
    groups = {}
    for usage, (meaning, takers) in found.items():
        groups.setdefault(tuple(takers), []).append((code([usage]), meaning))
    titles = {takers: "every command" if len(takers) == len(parsers()) else code(takers) for takers in groups}
    return "\n".join(table((f"Flag of {titles[takers]}", "Meaning"), rows) for takers, rows in groups.items())


def functions():
    rows = []
    for name in api.__all__:
        if inspect.isfunction(function := getattr(api, name)) and not name.endswith("_steps"):
            given = inspect.signature(function)
            bare = [each.replace(annotation=each.empty) for each in given.parameters.values()]
            summary = (inspect.getdoc(function) or "").partition("\n")[0].split(". ")[0].rstrip(".")
            rows.append((code([f"{name}{inspect.Signature(bare)}"]), summary))
    return table(("Function", "What it does or returns"), rows)


def buttons():
    rows = []
    found = [each for each in operators._CLASSES if issubclass(each, bpy.types.Operator)]
    for operator in sorted(found, key=lambda each: each.bl_idname):
        name = operator.bl_idname.removeprefix("footfall.")
        if "INTERNAL" not in operator.bl_options or name in SCRIPTED:
            declared = inspect.get_annotations(operator, eval_str=True)
            shown = [key for key, made in declared.items() if "HIDDEN" not in made.keywords.get("options", ())]
            rows.append((code([name]), operator.bl_label, code(shown)))
    return table(("`bpy.ops.footfall.`", "Label", "Arguments"), rows)


TABLES = {
    each.__name__: each
    for each in (
        *(presets, gaits, figures, gaze, sizes, sets),
        *(file_fields, body_fields, leg_fields, clip_fields),
        *(commands, flags, functions, buttons),
    )
}


def filled(text):
    return BLOCK.sub(lambda found: f"{found[1]}\n{TABLES[found[2]]()}\n{found[3]}", text)


def main(console):
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        if (current := filled(text)) != text:
            page.write_text(current, encoding="utf-8")
            console.result(f"Wrote {page.relative_to(ROOT)}")


if __name__ == "__main__":
    run_and_exit(main)
