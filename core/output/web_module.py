"""The one ES module that an export for the web gets, joined from the small ones in `runtime/three/`."""

from __future__ import annotations

import re
from collections.abc import Callable

NAME = "footfall.js"
_PARTS = "math clips ground limb foot foot_placement gaits motion stance character input".split()  # noqa: SIM905
_PUBLIC = "export { Character, FootPlacement, PlayerInput, raycastGround };"
_HEAD = re.compile(r"\A(//.*\n)+\n")
_IMPORT = re.compile(r"^import [^;]*;\n+", re.MULTILINE)


def joined(read: Callable[[str], str]) -> str:
    """Return the module's text. `read` gives that of a part by its file's name."""
    texts = [read(f"{part}.js") for part in _PARTS]
    licence = texts[0].partition("\n\n")[0]
    parts = [re.sub("^export ", "", _IMPORT.sub("", _HEAD.sub("", text)), flags=re.MULTILINE) for text in texts]
    return "\n".join([f'{licence}\n\nimport * as THREE from "three";\n', *parts, _PUBLIC]) + "\n"
