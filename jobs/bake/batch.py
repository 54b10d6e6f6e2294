"""Many rigs at once, each with a walk of its own."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import FootfallError
from ...core.settings import Settings
from ...core.settings.limits import check_job
from ...core.settings.presets import layered
from ...core.work import finish
from ...scene.clips.draft import Prepared
from ...scene.rig.reading import require_armature
from ...scene.state import all_or_nothing
from ...scene.stored_settings import stored_values
from ..examples.learning import forget_actions
from .baking import BakeResult, at_frame_rate, commit_steps
from .guarding import guarded
from .preparing import PREPARED, preparing
from .presets import preset_values

_GOLDEN_ANGLE = 137.508  # Degrees. Steps of this size keep any number of phases well apart.
_PLANNED = 0.2  # Share of the progress bar that is full once every clip is planned. Tuned.
_CHARACTER_SPREAD = 0.3  # The most that weight and energy vary in a crowd, on their scale of -1 to 1. Tuned.
_LEAST_IRREGULARITY = 0.15  # On its scale of 0 to 1. With less, a crowd steps like clockwork. Tuned.


def bake_many(armatures: Iterable[Object], seed: int | None = 0, **settings: Any) -> list[BakeResult]:
    """Bake every armature, or none if one fails. Keywords are those of `bake`.

    `seed` gives each rig its own phase and character, the same each time. With None, nothing is varied.
    """
    return finish(bake_many_steps(armatures, seed, **settings))


def bake_many_steps(
    armatures: Iterable[Object], seed: int | None = 0, **settings: Any
) -> Generator[float, None, list[BakeResult]]:
    """`bake_many` in steps: yields progress from 0 to 1 and returns the results. Closing it early changes nothing."""
    return guarded(_baking(armatures, seed, settings))


def _baking(
    armatures: Iterable[Object], seed: int | None, settings: dict[str, Any]
) -> Generator[float, None, list[BakeResult]]:
    rigs = list(dict.fromkeys(armatures))
    if not rigs:
        raise FootfallError("There is no armature to bake. Select one or more.")
    for rig in rigs:
        require_armature(rig)
    # By name, so that the order of selection does not matter.
    places = {rig: place for place, rig in enumerate(sorted(rigs, key=lambda rig: rig.name))}
    jobs = []
    for rig in rigs:
        with _blamed(label := f"'{rig.name}'"):
            jobs.append((label, rig, settings if seed is None else varied(rig, seed, places[rig], settings)))
    with at_frame_rate(settings.get("fps")) as warnings:
        return (yield from commit_steps((yield from prepare_together(jobs)), warnings))


def prepare_together(jobs: Sequence[tuple[str, Object, Mapping[str, Any]]]) -> Generator[float, None, list[Prepared]]:
    """Prepare clips, each given as a label for its errors, a rig and the keywords of `bake`. Yields progress.

    All are planned before any is posed, so that a job that is too large as a whole is refused early.
    """
    sizes: list[int] = []
    started = []
    for _, rig, _ in jobs:
        forget_actions(rig)
    for label, rig, keywords in jobs:
        started.append((label, steps := preparing(rig, sizes, relearn=False, **keywords)))
        with _blamed(label), all_or_nothing() as undo:
            undo.callback(steps.close)
            while len(sizes) < len(started):
                yield _PLANNED * (len(started) - 1 + next(steps)) / len(jobs)
        check_job(sum(sizes))
        yield _PLANNED * len(started) / len(jobs)
    prepared: list[Prepared] = []
    for label, steps in started:
        with _blamed(label), closing(steps):
            try:
                while True:
                    yield _PLANNED + (PREPARED - _PLANNED) * (len(prepared) + next(steps)) / len(jobs)
            except StopIteration as stop:
                prepared.append(stop.value)
        yield _PLANNED + (PREPARED - _PLANNED) * len(prepared) / len(jobs)
    return prepared


@contextmanager
def _blamed(label: str) -> Iterator[None]:
    try:
        yield
    except FootfallError as error:
        raise type(error)(f"{label}: {error}") from error


def varied(armature: Object, seed: int, place: int, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords of `bake` for one member of a crowd: its own settings, moved a little."""
    preset = preset_values(keywords["preset"], 1.0) if keywords.get("preset") else {}
    values = layered(stored_values(armature), preset, keywords)
    own = Settings.of(
        seed=seed, **{key: values.get(key) for key in ("weight", "energy", "irregularity", "phase_offset")}
    )
    first_phase = np.random.default_rng(own.seed).uniform(0, 360)
    random = np.random.default_rng([own.seed, place])
    weight, energy = np.clip(random.uniform(-1, 1, 2) * _CHARACTER_SPREAD + (own.weight, own.energy), -1, 1).tolist()
    return {
        **keywords,
        "phase_offset": (own.phase_offset + first_phase + place * _GOLDEN_ANGLE) % 360,
        "weight": weight,
        "energy": energy,
        "irregularity": max(own.irregularity, _LEAST_IRREGULARITY),
        "seed": int(random.integers(2**31)),
    }
