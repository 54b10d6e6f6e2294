"""The .footfall.json beside an export: what a game needs to know of each clip.

footfall.schema.json, in this folder, describes the format.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import FootfallError
from ..settings.names import folded

FORMAT = 1
SCHEMA = Path(__file__).with_name("footfall.schema.json")


@dataclass(frozen=True)
class ClipFacts:
    name: str
    seconds: float
    loop: bool
    speed: float  # units per second
    direction: float  # degrees to the left of forward
    turn_rate: float  # degrees per second to the left
    root_motion: bool
    contacts: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)  # per leg: (down, up) seconds
    generated: bool = True  # False for the rig's other actions

    def lasting(self, seconds: float) -> ClipFacts:
        """Return the same motion, played to take this long."""
        ratio = seconds / self.seconds
        contacts = {leg: [(down * ratio, up * ratio) for down, up in spans] for leg, spans in self.contacts.items()}
        return replace(
            self, seconds=seconds, speed=self.speed / ratio, turn_rate=self.turn_rate / ratio, contacts=contacts
        )


def sidecar_path(path: Path) -> Path:
    return path.with_suffix(".footfall.json")


def choose_sidecar(model: Path) -> tuple[Path, list[str]]:
    """Return the file for a model's clip data, and a warning if another model has the usual one."""
    usual, spare = sidecar_path(model), model.with_name(f"{model.name}.footfall.json")
    others = _other_models(usual, model)
    if not _other_models(spare, model) and read_entries(spare):
        return spare, []
    if not others:
        return usual, []
    if _other_models(spare, model):
        raise FootfallError(f"'{usual.name}' and '{spare.name}' both describe other models. Choose another name.")
    return spare, [f"'{usual.name}' describes '{others[0]}', so the data for '{model.name}' is in '{spare.name}'."]


def read_entries(sidecar: Path) -> list[dict[str, Any]]:
    """Return the clips of a sidecar, or none if there is no such file or it is something else."""
    try:
        clips = json.loads(sidecar.read_bytes())["clips"]
        return [clip for clip in clips if all(isinstance(clip[key], str) for key in ("name", "animation", "file"))]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return []


def _other_models(sidecar: Path, model: Path) -> list[str]:
    """Return the existing files that the sidecar describes, but for this model and its files of one clip each."""
    own = re.compile(f"{re.escape(folded(model.stem))}([_@].*)?{re.escape(model.suffix.lower())}")
    names = [entry["file"] for entry in read_entries(sidecar)]
    return [name for name in names if not own.fullmatch(folded(name)) and os.path.lexists(sidecar.parent / name)]


def clip_entry(clip: ClipFacts, scale: float, animation: str, file: str) -> dict[str, Any]:
    """Return one clip as the sidecar and glTF extras give it. `scale` is metres for a world unit."""
    return {
        "name": clip.name,
        "animation": animation,
        "file": file,
        "generated": clip.generated,
        "seconds": tidy(clip.seconds),
        "loop": bool(clip.loop),
        "speed": tidy(clip.speed * scale),
        "direction": tidy(clip.direction),
        "turn_rate": tidy(clip.turn_rate),
        "root_motion": bool(clip.root_motion),
        "contacts": {leg: [[tidy(down), tidy(up)] for down, up in spans] for leg, spans in clip.contacts.items()},
    }


def sidecar_text(character: Mapping[str, Any], clips: Sequence[Mapping[str, Any]], notes: Sequence[str]) -> str:
    document = {"format": FORMAT, **character, "clips": clips, "import_notes": notes}
    return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def tidy(number: float) -> float:
    """Return the number without the noise in the last digits, and without a minus on zero."""
    return float(f"{round(float(number), 9):.7g}") + 0.0
