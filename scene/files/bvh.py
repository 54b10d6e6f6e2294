"""A BVH's text and size, which are known before Blender's slow importer is given it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import FootfallError
from ...core.settings.limits import check_capture_size, check_clip_size

_MOTION_HEAD = 3  # Lines before the first frame: MOTION, Frames and Frame Time.
_CHANNELS = {f"{axis}{kind}" for axis in "XYZ" for kind in ("POSITION", "ROTATION", "SCALE")}


@dataclass(frozen=True, eq=False)
class Capture:
    head: list[str]
    frames: list[str]  # a line for each
    joints: int

    def text(self, frames: int) -> str:
        return "\n".join([*self.head, *self.frames[:frames], ""])


def read_bvh(path: Path) -> Capture:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise FootfallError(f"'{path.name}' is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise FootfallError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error
    numbered = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    lines = [line for _, line in numbered]
    words = [line.split(None, 1)[0].upper() for line in lines]
    end = words.index("MOTION") + _MOTION_HEAD if "MOTION" in words else len(lines)
    capture = Capture(lines[:end], lines[end:], max(1, words.count("ROOT") + words.count("JOINT")))
    check_capture_size(path.name, capture.joints, len(capture.frames))
    if fault := _fault(numbered, end):
        raise FootfallError(f"'{path.name}' is not a readable .bvh file: {fault}. Mend it, or export it again.")
    return capture


def check_as_clip(path: Path, span: Sequence[float] | None) -> None:
    """Refuse a BVH whose motion, or this part of it, is too long to check, fix or learn from. Other files pass."""
    if path.suffix.lower() == ".bvh" and path.is_file():
        capture = read_bvh(path)
        first, last = span or (1, len(capture.frames))
        check_clip_size(path.name, capture.joints, min(last, len(capture.frames)) - max(first, 1))


def _fault(lines: Sequence[tuple[int, str]], head: int) -> str:
    """Return what is wrong with these numbered lines, if it is something that the importer would not explain."""
    rows = [(number, line.upper().split()) for number, line in lines[:head]]
    if not rows or rows[0][1][0] != "HIERARCHY":
        return "it does not begin with HIERARCHY"
    channels = 0
    for (_, joint), (second, offset), (third, listed) in zip(rows, rows[2:], rows[3:]):
        if joint[0] in ("ROOT", "JOINT"):
            if offset[0] != "OFFSET":
                return f"line {second} should be a joint's OFFSET"
            if listed[0] != "CHANNELS" or not _CHANNELS.issuperset(listed[2:]):
                return f"line {third} should list a joint's CHANNELS, such as Xrotation"
            channels += len(listed[2:])
    short = next((number for number, line in lines[head:] if len(line.split()) < channels), None)
    return f"line {short} has fewer values than the {channels} channels" if short else ""
