"""Learning from the clips of other files: one file, several, or a folder of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bpy.types import Action, Object

from ...core.errors import FootfallError, NoLegsError, SettingError
from ...core.settings.limits import check_example_count
from ...core.settings.names import folded, listed
from ...core.settings.reading import json_file
from ...core.styles.acts.learning import learn_clip
from ...core.styles.acts.model import Act
from ...core.styles.example.model import Example
from ...core.styles.example.record import read_style
from ...scene.examples.choice import Choice
from ...scene.examples.finding import actions_for, fits, pick_name
from ...scene.examples.reading import Span
from ...scene.examples.visiting import visiting
from ...scene.files.bvh import check_as_clip
from ...scene.files.loading import INPUT_SUFFIXES, absolute, parts_of
from ..rig.anatomy import character_of
from .memory import Key, Learner, has_changed, learned, recalled, remembered

T = TypeVar("T")


def examples_in_files(choice: Choice) -> list[Example | Act]:
    found = remembered(choice_key(choice), _choice_print(choice), partial(_examples, choice))
    return [each for each in found if not isinstance(each, str)]


def files_left_out(choice: Choice) -> list[str]:
    """Return a warning for each file of a folder from which nothing was learned."""
    return [each for each in recalled(choice_key(choice)) or () if isinstance(each, str)]


def choice_key(choice: Choice) -> Key:
    return tuple(map(absolute, choice.files)), choice.clips, choice.frames


def file_has_changed(choice: Choice) -> bool:
    """Return whether the choice is of files that are no longer as they were when they were learned."""
    return bool(choice.files) and has_changed(choice_key(choice), _choice_print(choice))


def files_of(given: Sequence[Any]) -> list[Path]:
    """Return these files, with those that hold clips in place of each folder. An idle comes first."""
    found = []
    for path in map(absolute, given):
        try:
            inside = [each for each in path.iterdir() if each.suffix.lower() in INPUT_SUFFIXES and each.name[0] != "."]
        except OSError:  # It is a file, or reading it says what is wrong.
            inside = [path]
        found += sorted(inside, key=lambda each: ("idle" not in folded(each.stem), each.name))
    return list(dict.fromkeys(found))


def clips_in_files(given: Sequence[Any]) -> dict[str, tuple[Path, str]]:
    """Return the clips that files offer, by name: each one's file, and its name there.

    Among several files, one that has a single clip gives that its own name.
    """
    paths, found = files_of(given), dict[str, tuple[Path, str]]()
    for path in paths:
        names = _clips_in(path)
        found |= {path.stem if len(names) == 1 < len(paths) else name: (path, name) for name in names}
    return found


def from_file(path: Path, names: Sequence[str], learner: Learner[T], frames: Span | None = None) -> list[T]:
    """Return what is learned from each of these clips of a model or a capture, or from its only one."""
    return remembered((path, tuple(names), learner, frames), _print(path), partial(_read, path, names, learner, frames))


def is_style(path: Path) -> bool:
    if path.suffix.lower() not in (*INPUT_SUFFIXES, ".json"):
        kinds = ", ".join(INPUT_SUFFIXES)
        raise FootfallError(f"Footfall cannot learn from '{path.name}'. Give a saved style (.json) or one of: {kinds}.")
    return path.suffix.lower() == ".json"


def _examples(choice: Choice) -> list[Example | Act | str]:
    paths, given = files_of(choice.files), list(map(absolute, choice.files))
    if not paths:
        raise FootfallError(f"The folder '{given[0].name}' has no file with a clip: {', '.join(INPUT_SUFFIXES)}.")
    if paths == given[:1]:
        return [*_in_file(paths[0], choice.clips, choice.frames)]
    wanted: dict[Path, list[str]] = {} if choice.clips else {path: [] for path in paths}
    for name in choice.clips:
        path, clip = find_in_files(choice.files, name)
        wanted.setdefault(path, []).extend(clip)
    check_example_count(sum(len(names) or 1 for names in wanted.values()))
    found: list[Example | Act | str] = []
    for path, names in wanted.items():
        try:
            own = _in_file(path, names, choice.frames)
            found += own if names or is_style(path) else [replace(each, name=path.stem) for each in own]
        except FootfallError as error:
            if choice.clips or path in given:
                raise type(error)(str(error) if path.name in str(error) else f"In '{path.name}', {error}") from error
            found.append(f"'{path.name}' is not used as an example. {error}")
    return found


def find_in_files(given: Sequence[Any], name: str) -> tuple[Path, list[str]]:
    """Return the file that has a clip, and its name there. A file that has that name itself needs none."""
    paths = files_of(given)
    if own := [path for path in paths if folded(name.strip()) in (folded(path.stem), folded(path.name))]:
        return own[0], []
    clips = clips_in_files(given)
    path, clip = clips[pick_name(name, clips, f"'{paths[0].name}'" if len(paths) == 1 else "The choice of files")]
    return path, [clip]


def _in_file(path: Path, names: Sequence[str], frames: Span | None) -> list[Example | Act]:
    if not is_style(path):
        return [each for own in from_file(path, names, learn_clip, frames) for each in own]
    if frames:
        raise SettingError(f"'{path.name}' is a saved style, so you cannot choose frames in it. Leave out the frames.")
    saved = _saved_style(path)
    picked = [pick_name(name, {each.name: each for each in saved}, f"'{path.name}'") for name in names]
    return [each for name in picked for each in saved if each.name == name] or saved


def _clips_in(path: Path) -> list[str]:
    if is_style(path):
        return list(dict.fromkeys(example.name for example in _saved_style(path)))

    def read() -> list[str]:
        with visiting(path) as visit:
            return list(_playable(visit.armatures, visit.actions))

    return remembered((path,), _print(path), read)


def _choice_print(choice: Choice) -> Any:
    return [(path, _print(path)) for path in files_of(choice.files)]


def _print(path: Path) -> Any:
    try:
        return [
            (each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in map(Path.stat, parts_of(path))
        ]
    except OSError:  # Reading it says what is wrong.
        return None


def _saved_style(path: Path) -> list[Example | Act]:
    with json_file(path, "saved style") as table:
        return read_style(table)


def _read(path: Path, names: Sequence[str], learner: Learner[T], frames: Span | None) -> list[T]:
    owner = f"'{path.name}'"
    check_as_clip(path, frames)
    with visiting(path) as visit:
        clips = _playable(visit.armatures, visit.actions)
        if not clips:
            raise FootfallError(f"{owner} has no clip that moves its armature. Choose a file with a walk in it.")
        if len(clips) > 1 and not names:
            raise FootfallError(f"{owner} has {len(clips)} clips. Name one or more as the example: {listed(clips)}.")
        rigs = [name for rig in visit.armatures for name in (rig.name, rig.name.rpartition(".")[0])]
        found = []
        for name in [pick_name(each, clips, owner, rigs) for each in names] or clips:
            rig = next(each for each in visit.armatures if fits(each, clips[name]))
            try:
                found.append(learned(rig, character_of(rig), clips[name], name, learner, frames))
            except NoLegsError as error:
                raise FootfallError(
                    f"No legs were found on the rig in {owner}. Open that file, add its legs, and use Save Style."
                ) from error
        return found


def _playable(armatures: Sequence[Object], actions: dict[str, Action]) -> dict[str, Action]:
    fitting = {action for rig in armatures for action in actions_for(rig, actions.values())}
    return {name: action for name, action in actions.items() if action in fitting}
