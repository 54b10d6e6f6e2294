"""A BVH's text and size, which are known before Blender's slow importer is given it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import FootfallError
from ...core.settings.limits import check_capture_size, check_clip_size

_MOTION_HEAD = 3  # lines: MOTION, Frames and Frame Time


@dataclass(frozen=True, eq=False)
class Capture:
    head: list[str]
    frames: list[str]  # a line for each
    joints: int

    def text(self, frames: int) -> str:
        return "\n".join([*self.head, *self.frames[:frames], ""])


def read_bvh(path: Path) -> Capture:
    try:
        lines = [line for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    except UnicodeDecodeError:
        raise FootfallError(f"'{path.name}' is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise FootfallError(f"Cannot read '{path}': {error.strerror}. Check the path.") from error
    words = [line.split(None, 1)[0].upper() for line in lines]
    end = words.index("MOTION") + _MOTION_HEAD if "MOTION" in words else len(lines)
    capture = Capture(lines[:end], lines[end:], max(1, words.count("ROOT") + words.count("JOINT")))
    check_capture_size(path.name, capture.joints, len(capture.frames))
    return capture


def check_as_clip(path: Path, span: Sequence[float] | None) -> None:
    """Refuse a BVH whose motion, or this part of it, is too long to check, fix or learn from. Other files pass."""
    if path.suffix.lower() == ".bvh" and path.is_file():
        capture = read_bvh(path)
        first, last = span or (1, len(capture.frames))
        check_clip_size(path.name, capture.joints, min(last, len(capture.frames)) - max(first, 1))
