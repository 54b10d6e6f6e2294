"""The commands and their flags, and every check that needs no file."""

from __future__ import annotations

import argparse
import math
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..core.creature import CreatureSettings
from ..core.errors import FootfallError, SettingError
from ..core.output import engines
from ..core.settings import Settings
from ..core.settings.export import ExportSettings
from ..core.settings.limits import FRAME_RATES
from .directing import add_directing_flags, read_directing_flags
from .flags import add_flags, flag, given
from .herd_flags import add_herd_flags, check_herd_flags

OUTPUT_SUFFIXES = (".blend", *engines.SUFFIXES)
FORWARDS = {"X": (1.0, 0.0, 0.0), "-X": (-1.0, 0.0, 0.0), "Y": (0.0, 1.0, 0.0), "-Y": (0.0, -1.0, 0.0)}
# These inputs of a bake name something in the file. Each has its kind and its help text.
SCENE_INPUTS = {
    "path": ("OBJECT", "A curve to walk along, or an animated object to follow"),
    "terrain": ("OBJECT_OR_COLLECTION", "The ground to walk on"),
    "no_step": ("OBJECT_OR_COLLECTION", "What the feet must stay off"),
    "face_target": ("OBJECT", "What the creature faces as it walks"),
    "look_at": ("OBJECT", "What the eyes, head, neck and chest turn to"),
    "left_hand": ("OBJECT", "What the left wrist goes to"),
    "right_hand": ("OBJECT", "What the right wrist goes to"),
}
_REPLACE = "Replace the whole output file. Its old clips and everything else in it are lost"
_READABLE = "a .blend, .glb, .gltf, .vrm, .fbx or .bvh file"


class UsageError(FootfallError):
    """The arguments are wrong, whatever the files hold."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See '{self.prog} --help'.")


class _Frames(argparse.Action):
    """A first and a last frame."""

    def __init__(self, option_strings: Sequence[str], dest: str, help: str) -> None:
        super().__init__(option_strings, dest, nargs=2, type=float, metavar=("FIRST", "LAST"), help=help)

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if not -math.inf < values[0] < values[1] < math.inf:
            raise argparse.ArgumentError(self, "must be two frames, the earlier first")
        setattr(namespace, self.dest, tuple(values))


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The flags as attributes, and checked settings as the dictionaries `settings` and `export`."""
    arguments = _parser().parse_args(_with_forward_joined(words))
    try:
        if arguments.command == "creature":
            arguments.settings = given(arguments, CreatureSettings)
            check_output(arguments.output)
        elif arguments.command == "fix":
            arguments.export = given(arguments, ExportSettings)
            check_output(arguments.output)
        elif arguments.command == "learn" and arguments.output.suffix.lower() != ".json":
            raise UsageError(f"A style is saved as JSON. End '{arguments.output}' with .json.")
        elif arguments.command == "bake":
            arguments.settings, arguments.export = given(arguments, Settings), given(arguments, ExportSettings)
            read_directing_flags(arguments)
            check_herd_flags(arguments)
    except SettingError as error:
        raise UsageError(error) from error
    return arguments


def check_output(path: Path) -> None:
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise UsageError(f"Footfall cannot write '{path}'. End the name with one of: {', '.join(OUTPUT_SUFFIXES)}.")


def _parser() -> _Parser:
    manifest = tomllib.loads((Path(__file__).parents[1] / "blender_manifest.toml").read_text(encoding="utf-8"))
    statuses = "Exit status: 0 done, 1 the job cannot be done, 2 wrong arguments, 130 stopped by Ctrl-C."
    parser = _Parser(prog="footfall", description=f"{manifest['tagline']}.", epilog=statuses, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"footfall {manifest['version']}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, help: str, usage: str) -> Any:
        usage = f"footfall {name} {usage} [options]"
        made = commands.add_parser(name, help=help, description=help, usage=usage, allow_abbrev=False)
        made.add_argument("--verbose", action="store_true", help="Show Blender's own messages on standard error")
        return made

    demo = command("demo", "Build, bake and export some creatures, with pictures of the result", "[-o DIR]")
    demo.add_argument("-o", "--output", type=Path, default=Path("footfall-demo"), metavar="DIR", help="Where to write")

    creature = command("creature", "Write a rigged, skinned robot", "--legs N -o FILE")
    creature.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="A .blend, .glb, .gltf or .fbx file"
    )
    add_flags(creature, CreatureSettings)

    inspect = command("inspect", "Show the legs and other parts found in a rig", "INPUT [--json]")
    inspect.add_argument("input", type=Path, metavar="INPUT", help=_READABLE)
    inspect.add_argument("--json", action="store_true", help="Print the result as JSON")
    _add_rig_flags(inspect)

    _add_bake_flags(command("bake", "Bake a walk, or a set of clips, and write it out", "INPUT... -o OUTPUT"))

    check = command("check", "Show any clip's cycle, contacts, speed, gait and quality", "INPUT --clip NAME [--json]")
    _add_clip_flags(check)
    check.add_argument("--json", action="store_true", help="Print JSON")

    fix = command("fix", "Write a copy of any clip with its feet planted", "INPUT --clip NAME --name NEW -o OUTPUT")
    _add_clip_flags(fix)
    fix.add_argument("--name", metavar="NEW", help="The copy's name (default: the clip's name followed by Fixed)")
    fix.add_argument("-o", "--output", type=Path, required=True, help="A .blend, .glb, .gltf or .fbx file")
    fix.add_argument("--overwrite", action="store_true", help="Allow writing to the input file. Nothing in it is lost")
    fix.add_argument("--replace", action="store_true", help=_REPLACE)
    add_flags(fix, ExportSettings)

    learn = command("learn", "Save clips as a style that other rigs can walk in", "INPUT --clip NAME -o STYLE.json")
    _add_clip_flags(learn, several=True)
    learn.add_argument("-o", "--output", type=Path, required=True, metavar="STYLE.json", help="Where to write")
    return parser


def _add_clip_flags(parser: argparse.ArgumentParser, several: bool = False) -> None:
    add = parser.add_argument
    add("input", type=Path, metavar="INPUT", help=_READABLE)
    help = "The clip's name, or the part of it after the last | (default: the file's only clip)"
    help += ". Repeat the flag for more clips" * several
    add("--clip", action="append" if several else "store", metavar="NAME", help=help)
    add("--frames", action=_Frames, help="Only this part of the clip, in the file's own frames")
    _add_rig_flags(parser)


def _add_rig_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the rig, and corrections to what is detected").add_argument
    add("--armature", metavar="NAME", help="The armature to use (default: the one that moves the most mesh)")
    add("--anatomy", type=Path, metavar="FILE", help="Use this anatomy: the output of `inspect --json`, edited")
    add("--add-leg", action="append", default=[], metavar="BONE,...", help="Make a leg of these bones")
    add("--add-foot", action="append", default=[], metavar="BONE", help="Make a leg of the limb that has this bone")
    add("--flip-knee", action="append", default=[], metavar="LEG", help="Make this leg's knee point the other way")
    add("--other-reading", action="append", default=[], type=int, metavar="N", help="Take the other answer to doubt N")
    add("--remove-leg", action="append", default=[], metavar="LEG", help="Leave out a leg, such as L2")
    add("--forward", type=_forward, metavar="AXIS", help=f"The way the rig faces: {', '.join(FORWARDS)}")
    add("--current-pose", action="store_true", help="Take the file's pose as the standing pose")


def _add_bake_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help=_READABLE)
    add("-o", "--output", required=True, help="A .blend, .glb, .gltf or .fbx file, or a folder for many inputs")
    formats = [suffix[1:] for suffix in OUTPUT_SUFFIXES]
    add("--format", type=str.lower, choices=formats, help="The kind of file to write into a folder (default: glb)")
    add("--overwrite", action="store_true", help="Allow writing to the input file. A model keeps its contents")
    add("--replace", action="store_true", help=_REPLACE)
    add("--fps", type=_frame_rate, metavar="N", help="Frames a second (default: the rate of a .blend, otherwise 30)")
    add("--preset", metavar="FILE", help="A preset's JSON file or name. Other flags override it")
    add("--vary", action="store_true", help="Give each input its own timing and character, picked by --seed")
    add("--set", action="store_true", help="Bake the locomotion set: idle, walk, run, strafes, turns, start and stop")
    add("--clips", metavar="full|NAME,...|FILE", help="Bake the full set, only these clips, or those in a JSON list")
    add("--clean-copy", action="store_true", help="Bake onto a plain copy of the deforming skeleton")
    add(
        "--example",
        action="append",
        metavar="NAME",
        help="A clip to take the style from. Repeat for idle, walk and run",
    )
    files = "Take the examples from another rig's file, a saved style or a folder. Repeat for more files"
    add("--example-file", type=Path, action="append", metavar="FILE", help=files)
    add("--example-frames", action=_Frames, help="Learn from only this part of the example")
    for name, (kind, help) in SCENE_INPUTS.items():
        add(flag(name), metavar=kind, help=help)
    _add_rig_flags(parser)
    add_directing_flags(parser)
    add_herd_flags(parser)
    add_flags(parser, Settings)
    add_flags(parser, ExportSettings)


def _with_forward_joined(words: Sequence[str]) -> list[str]:
    """argparse would take the `-Y` of `--forward -Y` for a flag."""
    joined: list[str] = []
    for word in words:
        joined.append(f"{joined.pop()}={word}" if joined[-1:] == ["--forward"] else word)
    return joined


def _forward(text: str) -> tuple[float, float, float]:
    axis = text.upper().removeprefix("+")
    if axis not in FORWARDS:
        raise argparse.ArgumentTypeError(f"must be one of {', '.join(FORWARDS)}, not '{text}'")
    return FORWARDS[axis]


def _frame_rate(text: str) -> float:
    try:
        fps = float(text)
    except ValueError:
        fps = math.nan
    low, high = FRAME_RATES
    if not low <= fps <= high:
        raise argparse.ArgumentTypeError(f"must be a number from {low} to {high}, not '{text}'")
    return fps
