"""`footfall fix`: a copy of a clip with its feet planted, written out beside the original."""

from __future__ import annotations

from argparse import Namespace

from .. import api
from ..api.files import check_as_clip, choose_actions, direct, libraries, load, parts_of, same_file, save_blend
from .bake import report
from .console import Console
from .flags import flag
from .outputs import add_to_file, check_target
from .rigs import chosen_clip, chosen_rig
from .signals import stop_if_asked


def execute(arguments: Namespace, console: Console) -> None:
    source, target = arguments.input, direct(arguments.output)
    in_place = arguments.overwrite and same_file(source, target)
    protected = [*(() if in_place else parts_of(source)), *filter(None, [arguments.anatomy])]
    check_target(target, protected, arguments.overwrite)
    check_as_clip(source, arguments.frames)
    load(source, fps=None)
    protected += libraries()
    armature = chosen_rig(arguments, console)
    original = chosen_clip(armature, arguments.clip)
    result = api.fix_clip(armature, original, name=arguments.name, frames=arguments.frames)
    stop_if_asked()
    unused = []
    if target.suffix.lower() == ".blend":
        written = save_blend(armature, target, protected)
        unused = [f"{flag(name)} has no effect on a .blend." for name in arguments.export]
    else:
        clips = [
            name for name, each in choose_actions(armature, None, True).items() if each in (result.action, original)
        ]
        adds = add_to_file(arguments, in_place)
        written = api.export(armature, target, clips=clips, protect=protected, add_to_file=adds, **arguments.export)
    report(result, console)
    for line in (*(f"Wrote {target.with_name(file.name)}" for file in written.files), *written.notes):
        console.result(line)
    for warning in (*written.warnings, *unused):
        console.warn(warning)
