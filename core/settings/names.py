"""Names that users type, in any script: how they are compared, and how they become file names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable

# This matches ASCII punctuation, control characters, line breaks, overrides of writing direction and lone surrogates.
_UNSAFE = re.compile(r"[^\w\- \xa0-\U0010ffff]|[\u2028-\u202e\ud800-\udfff]")
_MOST_LISTED = 20  # Names in one message. A longer list would bury the rest of the message.


def folded(name: str) -> str:
    """Return a form that is the same in any letter case, and whether accents are composed or not."""
    return unicodedata.normalize("NFC", name.casefold())


def spelled_as_in(name: str, known: Collection[str]) -> str:
    """Return the one known name that differs from this one in letter case at most, or else the name unchanged."""
    if name in known:
        return name
    alike = [each for each in known if folded(each) == folded(name.strip())]
    return alike[0] if len(alike) == 1 else name


def leg_name(name: str) -> str:
    """Return a name of the kind that detection gives, such as l2, in capitals. Any other stays as it is."""
    return name.upper() if re.fullmatch(r"[lrc]\d*", name) else name


def file_safe(name: str) -> str:
    """Replace what cannot be in a file's name with underscores. Every script keeps its marks and joiners."""
    return _UNSAFE.sub("_", name)


def listed(names: Iterable[str], like: str = "walk") -> str:
    """Return names for a message. Where there are too many, those that have `like` in them are kept."""
    names = list(names)
    if len(names) <= _MOST_LISTED:
        return ", ".join(names) or "none"
    names.sort(key=lambda name: folded(like[:4]) not in folded(name))
    return f"{', '.join(names[:_MOST_LISTED])} and {len(names) - _MOST_LISTED} more"
