"""A herd, or any rigs, as one GLB in which one animation plays them all."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.output.game import UPRIGHT, at_origin, transforms
from ...core.settings.declare import check, specs
from ...core.settings.export import ExportSettings
from ...core.work import finish
from ...scene.export.choosing import choose_actions, key_frames
from ...scene.export.gltf_joining import HERD, JoinedGltf
from ...scene.export.parts import find_parts
from ...scene.files.gltf import read_glb
from ...scene.files.loading import absolute
from ...scene.files.parsing import UnreadableError, parsing
from ...scene.keys.layers import shown_action
from ...scene.ownership.actions import own_clips
from ...scene.ownership.files import Permit, staged
from ...scene.rig.reading import require_armature
from ...scene.rig.scale import placement_of
from ...scene.state import scene_rate
from ..bake.live import playing_clip
from .data import read_subject
from .exporting import PathLike, export
from .writing import ExportResult

# Each member is exported by itself with these settings, so that copies of one rig come out alike.
_OF_A_MEMBER: dict[str, Any] = {**vars(ExportSettings()), "placement": "origin", "add_to_file": False}


def export_herd(
    armatures: Iterable[Object],
    path: PathLike,
    *,
    protect: Iterable[PathLike] = (),
    replace: bool = False,
    fps: float | None = None,
    export_scale: float | None = None,
) -> ExportResult:
    """Write rigs into one .glb, where they stand in the scene, with one animation that plays what each is playing.

    Copies share their meshes. A file that is not an earlier herd is replaced only with `replace`.
    """
    return finish(export_herd_steps(armatures, path, protect, replace, fps, export_scale))


def export_herd_steps(
    armatures: Iterable[Object],
    path: PathLike,
    protect: Iterable[PathLike] = (),
    replace: bool = False,
    fps: float | None = None,
    export_scale: float | None = None,
) -> Generator[float, None, ExportResult]:
    """`export_herd` in steps: yields progress from 0 to 1 and returns the result. Closing it early writes nothing."""
    rigs, file = list(dict.fromkeys(armatures)), absolute(path)
    scale = 1.0 if export_scale is None else check("export_scale", specs(ExportSettings)["export_scale"], export_scale)
    return _exporting(rigs, file, Permit([file], protected=[Path(each) for each in protect]), replace, fps, scale)


def check_herd_file(path: Path, replace: bool) -> None:
    """Refuse a file that a herd cannot be written to, or only at a loss."""
    if path.suffix.lower() != ".glb":
        raise FootfallError(
            f"A herd is exported as one .glb, so Footfall cannot write '{path.name}'. Change its ending."
        )
    if replace or not os.path.lexists(path) or not path.is_file() or not path.stat().st_size:
        return
    with suppress(UnreadableError), parsing(path):
        if any(HERD in each.get("extras", {}) for each in read_glb(path)[0].get("scenes", ())):
            return
    raise FootfallError(
        f"'{path}' is not a herd that Footfall wrote, and all in it would be lost. "
        "Choose another name, or turn on Replace File (--replace)."
    )


def _exporting(
    rigs: list[Object], path: Path, permit: Permit, replace: bool, fps: float | None, scale: float
) -> Generator[float, None, ExportResult]:
    if not rigs:
        raise FootfallError("There is no armature to export. Select one or more.")
    for rig in rigs:
        require_armature(rig)
    permit.check([path])
    check_herd_file(path, replace)
    names = {rig: playing_clip(rig) for rig in rigs}
    actions = {rig: own_clips(rig)[name] if name else shown_action(rig) for rig, name in names.items()}
    if idle := next((rig for rig in rigs if actions[rig] is None), None):
        raise FootfallError(f"'{idle.name}' plays no clip. Bake the herd first, or leave that rig out.")
    firsts = {rig: key_frames(action, scene_rate())[0] for rig, action in actions.items() if action}
    joined, sizes = JoinedGltf(path.stem, next(filter(None, names.values()), "Herd")), dict[Any, float]()
    warnings, to_file = dict[str, str](), transforms(UPRIGHT.T, np.zeros(3))
    if len({key_frames(each, scene_rate())[2] for each in actions.values() if each and each.use_cyclic}) > 1:
        warnings["loops"] = (
            "The members' loops differ in length, so the shorter ones pause before the animation repeats. "
            "Bake them with one Cycle Time, or along a path."
        )
    with staged(path.parent, permit) as folder:
        (scratch := folder / "members").mkdir()
        for number, rig in enumerate(rigs):
            yield number / len(rigs)
            game, kind = read_subject(rig).game, frozenset(each.data for each in find_parts(rig).meshes)
            size = float(np.cbrt(abs(np.linalg.det(placement_of(rig)))))
            shrink = sizes.setdefault(kind, size) / size
            clips = {"clips": [names[rig] or _other_name(rig, actions[rig])], "export_scale": shrink}
            written = export(rig, scratch / "member.glb", fps=fps, **{**_OF_A_MEMBER, **clips})
            for warning in written.warnings:  # What holds for every copy is said once.
                warnings.setdefault(warning, f"{rig.name}: {warning}")
            back = np.diag([scale, scale, scale, 1]) @ np.linalg.inv(at_origin(game, shrink).matrix)
            start = (firsts[rig] - min(firsts.values())) / scene_rate()
            joined.add(written.files[0], rig.name, to_file @ back @ to_file.T, start, kind)
            for each in written.files:
                each.unlink()
        joined.write(folder / path.name)
    return ExportResult((path,), ("The file has one animation, which moves them all.",), tuple(warnings.values()))


def _other_name(armature: Object, action: Any) -> str:
    return next((name for name, each in choose_actions(armature, [], True).items() if each == action), action.name)
