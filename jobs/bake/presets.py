"""Presets by name or by file."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import FootfallError, SettingError
from ...core.gait.tables import fitting_gaits
from ...core.settings.declare import is_text, shown
from ...core.settings.names import file_safe, folded
from ...core.settings.presets import is_for, read_preset, write_preset
from ...core.settings.reading import json_file
from ...core.styles.example.record import is_style
from ...scene.files.loading import absolute
from ...scene.ownership.files import Permit, check_writable, staged

SHIPPED = Path(__file__).parents[2] / "presets"
_WINDOWS_DEVICE = re.compile(r"CON|PRN|AUX|NUL|COM\d|LPT\d", re.IGNORECASE)  # On Windows no file can have such a name.


def user_folder() -> Path:
    """Return where the user's own presets are kept, beside Blender's other presets."""
    return Path(bpy.utils.user_resource("SCRIPTS", path="presets")) / "footfall"


def preset_files() -> dict[str, Path]:
    """Return every preset by name, such as "heavy-mech". The user's own hide shipped ones of the same name."""
    files = [file for folder in (SHIPPED, user_folder()) for file in sorted(folder.glob("*"))]
    return {_plain(file.stem): file for file in files if file.suffix.lower() == ".json"}


def preset_values(name_or_path: str | os.PathLike[str], leg_length: float) -> dict[str, Any]:
    """Return the settings that a preset gives, in world units, on a rig of this leg length."""
    return _read(name_or_path, leg_length)[0]


def preset_description(name_or_path: str | os.PathLike[str]) -> str:
    return _read(name_or_path, 1.0)[1]


def preset_suits(file: Path, legs: int) -> bool:
    """Return whether a preset is for this many legs.

    One that cannot be read is offered, so that choosing it says why.
    """
    try:
        with json_file(file, "preset") as table:
            if is_style(table):
                return True
            gait = read_preset(table, 1.0)[0].get("gait", "walk")
            return is_for(table, legs) and gait in fitting_gaits(legs)
    except FootfallError:
        return True


def save_preset(name_or_path: str | os.PathLike[str], values: Mapping[str, Any], leg_length: float) -> Path:
    """Write settings to a .json file, or under a name among the user's presets."""
    file = file_to_save(name_or_path, style=False)
    text = write_preset(values, leg_length)
    with staged(file.parent, Permit([file])) as folder:
        (folder / file.name).write_text(text, encoding="utf-8")
    return file


def file_to_save(name_or_path: str | os.PathLike[str], style: bool) -> Path:
    """Return the file for a preset or a saved style. Under a name, neither replaces one of the other kind."""
    if not isinstance(name_or_path, str | os.PathLike) or not is_text(os.fspath(name_or_path)):
        raise SettingError(f"Give a name or the path of a .json file to save to, not {shown(name_or_path)}.")
    file = absolute(name_or_path)
    if file.suffix.lower() == ".json":
        return file
    file = _user_file(str(name_or_path))
    if file.is_file() and is_saved_style(file) != style:
        kind = "preset" if style else "saved style"
        raise SettingError(f"You have a {kind} named '{name_or_path}'. Choose another name, or delete that one.")
    return file


def is_saved_style(file: Path) -> bool:
    try:
        with json_file(file, "preset") as table:
            return is_style(table)
    except FootfallError:
        return False


def delete_preset(name: str) -> None:
    """Delete one of the user's own presets."""
    file = preset_files().get(_plain(name))
    if file is None or file.parent != user_folder():
        raise SettingError(f"'{name}' is not one of your own presets. Only those can be deleted.")
    check_writable(file)
    try:
        file.unlink()
    except OSError as error:
        raise FootfallError(f"Cannot delete '{file}': {error.strerror}.") from error


def _read(name_or_path: str | os.PathLike[str], leg_length: float) -> tuple[dict[str, Any], str]:
    if not isinstance(name_or_path, str | os.PathLike):
        raise SettingError(f"'preset' must be a name or the path of a JSON file, not {name_or_path!r}.")
    known = preset_files()
    file = absolute(name_or_path) if _is_file(name_or_path) else known.get(_plain(str(name_or_path)))
    if file is None:
        raise SettingError(f"There is no preset '{name_or_path}'. Give a JSON file or one of: {', '.join(known)}.")
    with json_file(file, "preset") as table:
        if is_style(table):
            return {"style": "example", "example_file": str(file)}, "A style that was learned from a clip"
        return read_preset(table, leg_length)


def _is_file(path: str | os.PathLike[str]) -> bool:
    try:
        return absolute(path).is_file()
    except (OSError, ValueError):  # It is too long for a path, or is not one.
        return False


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", folded(file_safe(name))).strip("-")


def _user_file(name: str) -> Path:
    """Return the file for one of the user's own presets: the one that this name already finds, or a new one."""
    if not _plain(name):
        raise SettingError("A preset's name needs a letter or a digit.")
    known = preset_files().get(_plain(name))
    if known and known.parent == user_folder():
        return known
    stem = re.sub(r"[\s_]+", "_", file_safe(name)).strip("_")
    return user_folder() / f"{stem}{'_' if _WINDOWS_DEVICE.fullmatch(stem) else ''}.json"
