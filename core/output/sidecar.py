"""The .footfall.json beside an export: what a game needs to know of each clip.

footfall.schema.json, in this folder, describes the format.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import FootfallError
from ..settings.names import folded
from .travel import Travel

FORMAT = 1
SCHEMA = Path(__file__).with_name("footfall.schema.json")
_INSTANT = 1e-5  # seconds; two times that are this near are the same
_NUMBER_LIST = re.compile(r"\[\n[-+\d.e,\s]+\]")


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
    footsteps: Sequence[tuple[str, float]] = ()  # the leg that lands, and when
    travel: Travel | None = None
    footprints: Mapping[str, Sequence[Sequence[float]]] = field(default_factory=dict)  # see `travel.footprints`
    gait: str = ""
    joins: tuple[str, str] | None = None  # the clips that a one-shot leads from and to

    def lasting(self, seconds: float) -> ClipFacts:
        """Return the same motion, played to take this long."""
        ratio = seconds / self.seconds
        contacts = {leg: [(down * ratio, up * ratio) for down, up in spans] for leg, spans in self.contacts.items()}
        footsteps = [(leg, time * ratio) for leg, time in self.footsteps]
        rates = {"speed": self.speed / ratio, "turn_rate": self.turn_rate / ratio}
        return replace(self, seconds=seconds, contacts=contacts, footsteps=footsteps, **rates)  # type: ignore[arg-type]

    def repeated(self, cycles: int) -> ClipFacts:
        """Return the facts of a loop that is played this many times. Its `travel` is left as it is."""
        starts = [cycle * self.seconds for cycle in range(cycles)]
        contacts: dict[str, list[tuple[float, float]]] = {leg: [] for leg in self.contacts}
        for leg, spans in contacts.items():
            for down, up in ((start + down, start + up) for start in starts for down, up in self.contacts[leg]):
                stays_down = bool(spans) and down - spans[-1][1] < _INSTANT
                spans.append((spans.pop()[0] if stays_down else down, up))
        footsteps = [(leg, start + time) for start in starts for leg, time in self.footsteps]
        return replace(self, seconds=cycles * self.seconds, contacts=contacts, footsteps=footsteps)


def footsteps_in(
    contacts: Mapping[str, Sequence[Sequence[float]]], seconds: float, loop: bool
) -> list[tuple[str, float]]:
    """Return the landings that contacts show. A foot that is down from the start may have been down before."""
    found = []
    for leg, spans in contacts.items():
        lands_at_0 = loop and bool(spans) and spans[-1][1] < seconds - _INSTANT
        found += [(leg, down) for down, _ in spans if down > 0 or lands_at_0]
    return sorted(found, key=lambda footstep: footstep[1])


def sidecar_path(path: Path) -> Path:
    return path.with_suffix(".footfall.json")


def spare_sidecar_path(model: Path) -> Path:
    return model.with_name(f"{model.name}.footfall.json")


def choose_sidecar(model: Path, is_untouched: Callable[[Path], bool]) -> tuple[Path, list[str]]:
    """Return the file for a model's clip data, and a warning if the usual one is another model's or the user's."""

    def obstacle(sidecar: Path) -> str:
        if others := _other_models(sidecar, model):
            return f"'{sidecar.name}' describes '{others[0]}'"
        return "" if is_untouched(sidecar) else f"'{sidecar.name}' was edited after Footfall wrote it"

    usual, spare = sidecar_path(model), spare_sidecar_path(model)
    if read_entries(spare) and not _other_models(spare, model):  # the engines' scripts read that one first
        if is_untouched(spare):
            return spare, []
        raise FootfallError(f"{obstacle(spare)}. Move it, or choose another name.")
    if not obstacle(usual):
        return usual, []
    if obstacle(spare):
        raise FootfallError(f"{obstacle(usual)}, and {obstacle(spare)}. Move one, or choose another name.")
    return spare, [f"{obstacle(usual)}, so the data for '{model.name}' is in '{spare.name}'."]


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


def clip_entry(clip: ClipFacts, scale: float, animation: str, file: str, engine_name: str) -> dict[str, Any]:
    """Return one clip as the sidecar and glTF extras give it. `scale` is metres for a world unit."""
    return {
        "name": clip.name,
        "animation": animation,
        "engine_name": engine_name,
        "file": file,
        "generated": clip.generated,
        "seconds": tidy(clip.seconds),
        "loop": bool(clip.loop),
        "speed": tidy(clip.speed * scale),
        "direction": tidy(clip.direction),
        "turn_rate": tidy(clip.turn_rate),
        "root_motion": bool(clip.root_motion),
        "contacts": {leg: [[tidy(down), tidy(up)] for down, up in spans] for leg, spans in clip.contacts.items()},
        "footsteps": [{"leg": leg, "time": tidy(time)} for leg, time in clip.footsteps],
        **({"footprints": scaled_footprints(clip.footprints, scale)} if clip.footprints else {}),
        **({"gait": clip.gait} if clip.gait else {}),
        **(dict(zip(("from_clip", "to_clip"), clip.joins)) if clip.joins else {}),
        **(_travel_fields(clip, clip.travel, scale) if clip.travel else {}),
    }


def scaled_footprints(footprints: Mapping[str, Sequence[Sequence[float]]], scale: float) -> dict[str, Any]:
    return {
        leg: [[float(f"{tidy(part * scale):.4g}") for part in spot] for spot in spots]
        for leg, spots in footprints.items()
    }


def _travel_fields(clip: ClipFacts, travel: Travel, scale: float) -> dict[str, Any]:
    speeds = (clip.speed, clip.speed) if clip.loop else travel.end_speeds(clip.seconds)
    lengths = dict(zip(("forward", "left", "up"), travel.offsets.T * scale))
    curves = {"distance": travel.distance * scale, "turn": travel.turn, **lengths}
    return {
        "entry_speed": tidy(speeds[0] * scale),
        "exit_speed": tidy(speeds[1] * scale),
        "travel": {  # Half of these numbers are zeros, which are shorter without a point.
            name: [tidy(value) if value else 0 for value in curve.round(6).tolist()] for name, curve in curves.items()
        },
    }


def sidecar_text(character: Mapping[str, Any], clips: Sequence[Mapping[str, Any]], notes: Sequence[str]) -> str:
    document = {"format": FORMAT, **character, "clips": clips, "import_notes": notes}
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    return _NUMBER_LIST.sub(lambda found: json.dumps(json.loads(found[0])), text) + "\n"


def tidy(number: float) -> float:
    """Return the number without the noise in the last digits, and without a minus on zero."""
    return float(f"{round(float(number), 9):.7g}") + 0.0
