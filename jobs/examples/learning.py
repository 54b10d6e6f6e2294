"""From a choice of clips or of a file to learned examples."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bpy.types import Action, Object

from ...core.errors import FootfallError, NoLegsError, SettingError
from ...core.rig.character import Character
from ...core.settings import Settings
from ...core.settings.names import listed
from ...core.settings.reading import json_file
from ...core.settings.style import needs_examples
from ...core.styles.example.learning import learn
from ...core.styles.example.model import Example
from ...core.styles.example.record import read_style
from ...scene.examples.channels import read_channels
from ...scene.examples.choice import KEYWORDS, Choice, choice_of, store_choice, stored_choice
from ...scene.examples.finding import actions_for, find_action, fits, pick_name, short_name
from ...scene.examples.reading import Span, action_print, checked_span, read_action, span_of
from ...scene.examples.visiting import visiting
from ...scene.files.bvh import check_as_clip
from ...scene.files.loading import INPUT_SUFFIXES, absolute, parts_of
from ...scene.recent import held
from ...scene.rig.reading import require_armature
from ...scene.state import scene_rate
from ...scene.stored_settings import store_values, stored_section
from ..rig.anatomy import character_of

T = TypeVar("T")
_MOST_REMEMBERED = 48  # Examples that are kept once learned: twice as many as one bake may use.

# By what was asked for: a print of all that it was learned from, and the examples or names. Holds no Blender data.
_learned: dict[tuple[Any, ...], tuple[Any, list[Any]]] = {}


def store_examples(armature: Object, example: Any = None, *, file: Any = None, frames: Any = None) -> None:
    """Save a choice of examples with the rig, and make Example its style. With none, the choice is forgotten.

    The arguments are `bake`'s `example`, `example_file` and `example_frames`.
    """
    require_armature(armature)
    store_choice(armature, choice := choice_of(armature, example, file, frames))
    if choice or needs_examples(stored_section(armature, "settings").get("style")):
        store_values(armature, style="example" if choice else None)


def stored_examples(armature: Object) -> dict[str, Any]:
    """Return the rig's choice of examples as keywords of `bake`."""
    require_armature(armature)
    choice = stored_choice(armature)
    keywords = {"example": list(choice.actions or choice.clips), "example_file": choice.file}
    return {name: value for name, value in {**keywords, "example_frames": choice.frames}.items() if value}


def names_example(keywords: Mapping[str, Any]) -> bool:
    return keywords.get("example") not in (None, [], ()) or keywords.get("example_file") is not None


def without_examples(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the other keywords of `bake`. Giving an example chooses the Example style, unless they name another."""
    others = {name: value for name, value in keywords.items() if name not in KEYWORDS}
    return {**others, "style": others.get("style") or "example"} if names_example(keywords) else others


def choice_for(armature: Object, settings: Settings, preset: Mapping[str, Any], keywords: Mapping[str, Any]) -> Choice:
    """Return the examples of a bake: those of its keywords, or else of its preset, or else those stored on the rig."""
    given = next(filter(names_example, (keywords, preset)), None)
    frames = checked_span(keywords.get("example_frames"), "example_frames")
    if not needs_examples(settings.style):
        if frames and not given:
            raise SettingError("'example_frames' are frames of an example, and there is none. Give 'example' too.")
        return Choice()
    choice = choice_of(armature, *map(given.get, KEYWORDS)) if given else stored_choice(armature)
    return replace(choice, frames=frames or choice.frames)


def learn_examples(armature: Object, character: Character, choice: Choice) -> list[Example]:
    """Return the examples of a choice, learning those that are new or have changed. The scene does not change."""
    if choice.file:
        path = absolute(choice.file)
        return _remembered(_file_key(choice), _file_print(path), partial(_from_file, path, choice))
    examples = []
    for action in choice.actions:
        keys = held(("example", *_action_key(armature, action, choice)), partial(action_print, armature, action))
        made_of = character, action.name, scene_rate(), keys
        make = partial(_learn, armature, action, action.name, choice.frames)
        examples += _remembered(_action_key(armature, action, choice), made_of, make)
    return examples


def last_learned(armature: Object, choice: Choice) -> list[Example] | None:
    """Return the examples as they were last learned, if they have been. It reads nothing, so a panel may ask."""
    keys = [_file_key(choice)] if choice.file else [_action_key(armature, each, choice) for each in choice.actions]
    return [each for key in keys for each in _learned[key][1]] if all(key in _learned for key in keys) else None


def clips_in_file(file: str) -> list[str]:
    """Return the names of the clips that an example file offers."""
    path = absolute(file)
    if _is_style(path):
        return [example.name for example in _saved_style(path)]

    def read() -> list[str]:
        with visiting(path) as visit:
            return list(_playable(visit.armatures, visit.actions))

    return _remembered((path,), _file_print(path), read)


def file_has_changed(choice: Choice) -> bool:
    """Return whether the choice is of a file that is no longer as it was when it was learned."""
    known = _learned.get(_file_key(choice)) if choice.file else None
    return known is not None and known[0] != _file_print(absolute(choice.file))


def forget_actions(armature: Object) -> None:
    """Have the rig's actions read afresh. Drivers and other objects can change a pose in ways that no print shows."""
    for key in [key for key in _learned if key[0] == armature.session_uid]:
        del _learned[key]


def forget_examples() -> None:
    _learned.clear()


def _remembered(key: tuple[Any, ...], made_of: Any, make: Callable[[], list[T]]) -> list[T]:
    known = _learned.pop(key, None)
    _learned[key] = known if known and known[0] == made_of else (made_of, make())
    if len(_learned) > _MOST_REMEMBERED:
        del _learned[next(iter(_learned))]
    return _learned[key][1]


def _action_key(armature: Object, action: Action, choice: Choice) -> tuple[Any, ...]:
    return armature.session_uid, action.session_uid, choice.frames


def _file_key(choice: Choice) -> tuple[Any, ...]:
    return absolute(choice.file), choice.clips, choice.frames


def _file_print(path: Path) -> Any:
    try:
        return [
            (each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in map(Path.stat, parts_of(path))
        ]
    except OSError:  # Reading it says what is wrong.
        return None


def _learn(armature: Object, action: Action, name: str, frames: Span | None) -> list[Example]:
    character, action = character_of(armature), find_action(armature, action)
    reading = read_action(armature, character, action, span_of(armature, action, frames), scene_rate())
    channels = read_channels(armature, action, reading.frames)
    return [learn(character, reading.animation, short_name(name, [armature.name]), channels)]


def _is_style(path: Path) -> bool:
    if path.suffix.lower() not in (*INPUT_SUFFIXES, ".json"):
        kinds = ", ".join(INPUT_SUFFIXES)
        raise FootfallError(f"Footfall cannot learn from '{path.name}'. Give a saved style (.json) or one of: {kinds}.")
    return path.suffix.lower() == ".json"


def _saved_style(path: Path) -> list[Example]:
    with json_file(path, "saved style") as table:
        return read_style(table)


def _from_file(path: Path, choice: Choice) -> list[Example]:
    owner = f"'{path.name}'"
    if _is_style(path):
        if choice.frames:
            raise SettingError(f"{owner} is a saved style, so you cannot choose frames in it. Leave out the frames.")
        saved = _saved_style(path)
        named = {example.name: example for example in saved}
        return [named[pick_name(name, named, owner)] for name in choice.clips] or saved
    check_as_clip(path, choice.frames)
    with visiting(path) as visit:
        clips = _playable(visit.armatures, visit.actions)
        if not clips:
            raise FootfallError(f"{owner} has no clip that moves its armature. Choose a file with a walk in it.")
        if len(clips) > 1 and not choice.clips:
            raise FootfallError(f"{owner} has {len(clips)} clips. Name one or more as the example: {listed(clips)}.")
        rigs = [name for rig in visit.armatures for name in (rig.name, rig.name.rpartition(".")[0])]
        examples = []
        for name in [pick_name(each, clips, owner, rigs) for each in choice.clips] or clips:
            rig = next(each for each in visit.armatures if fits(each, clips[name]))
            try:
                examples += _learn(rig, clips[name], name, choice.frames)
            except NoLegsError as error:
                raise FootfallError(
                    f"No legs were found on the rig in {owner}. Open that file, add its legs, and use Save Style."
                ) from error
        return examples


def _playable(armatures: Sequence[Object], actions: dict[str, Action]) -> dict[str, Action]:
    fitting = {action for rig in armatures for action in actions_for(rig, actions.values())}
    return {name: action for name, action in actions.items() if action in fitting}
