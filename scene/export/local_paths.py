"""Take the folders of the user's computer out of the texts in a model."""

from __future__ import annotations

import os
import re
from typing import Any

from ..stored_settings import PREFIX

# The folders of an absolute path: from a drive, a network share, the root or the home folder to the last slash.
_FOLDERS = re.compile(r"""(?:file:/*|(?<![\w:/\\.]))(?:[A-Za-z]:[\\/]|\\\\|~?/)[\\/]*(?:[^\\/:"\n]+[\\/]+)+""")
_USERS_FOLDERS = ("/home/", "/Users/", "/Volumes/", "/media/", "/mnt/", "/private/", "/tmp/", "/var/", "//")


def without_folders(text: str) -> str:
    """Return the text with each local path cut down to its last name."""
    return _FOLDERS.sub(lambda found: "" if _is_local(found[0], text[found.end() :]) else found[0], text)


def public_extras(value: Any) -> Any:
    """Return custom properties without local paths, and without what Footfall stores on a rig."""
    if isinstance(value, dict):
        return {without_folders(key): public_extras(each) for key, each in value.items() if not key.startswith(PREFIX)}
    if isinstance(value, list):
        return list(map(public_extras, value))
    return without_folders(value) if isinstance(value, str) else value


def file_name(path: str) -> str:
    """Return the last name of a path from any system."""
    return re.split(r"[\\/]", path)[-1]


def _is_local(folders: str, rest: str) -> bool:
    """Engines have paths that look the same, such as /Game/Heroes/Fox and /root/Player. Those stay."""
    if not folders.startswith("/") or folders.startswith(_USERS_FOLDERS):
        return True
    return os.path.lexists("/".join((folders + rest).split("/")[:3]))
