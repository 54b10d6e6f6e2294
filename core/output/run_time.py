"""What the scripts in `runtime/` need to know of the body and its legs. The sidecar holds it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import FootfallError
from ..math import DEGREE, Array, X, Y, Z, rotate, unit, unrotate
from ..pose.trunk.height import room_to_crouch
from ..rig.character import Character
from ..rig.leg_model import FootKind, LegKind, LegModel, chords_of
from ..settings.full_set import CROUCH
from .game import GameSkeleton
from .sidecar import tidy
from .spelling import bone_name

NEEDED = ("Idle", "Walk")  # the clips without which there is no character to steer

# All tuned. Lengths are in leg lengths.
_STEP_HEIGHT = 0.33  # the highest kerb, unless the body is lower than two of them
_JUMP_HEIGHT = 0.6  # hip heights, until the game sets its own
_LEAST_BASE = 0.17  # from the middle to each ray that carries the body; less would not span a stair's tread
_LEAST_ROOM = 0.08  # of the collider round those rays
_FOOT_HEIGHT = 0.2  # below which a foot's skin has to fit on a tread
_TIP_HEIGHT = 0.06  # likewise for a leg that ends in a point
_ROLLS = np.array([-90, -35, -6, -6, 6, 6, 35, 80, 130]) * DEGREE  # toes down; a corner is the lowest point in each
_BANKS = np.array([0, 0, -0.2, 0.2, -0.2, 0.2, 0, 0, 0])  # how far the foot leans to the side in each
_SAME_CORNER = 0.03  # corners that are nearer than this count as one


def with_run_time_data(
    head: Mapping[str, Any], character: Character, game: GameSkeleton, to_file: Callable[[Array], Array]
) -> dict[str, Any]:
    """Return the sidecar's head with the body, and more of each leg. `to_file` takes world points to the model."""
    scale, engine = head["scale"], head["engine"]
    legs = [
        {**entry, **_leg(character, leg, game.feet[leg.name], engine, scale, to_file)}
        for entry, leg in zip(head["legs"], character.legs, strict=True)
    ]
    root = (game.rests[0, :3, 3] - character.origin) @ character.axes
    body = {"origin": _rounded(to_file(character.origin)), "root": _rounded(root[:2] * scale)}
    return {**head, "legs": legs, "body": body | _body(character, scale)}


def check_walk(clips: Sequence[Mapping[str, Any]]) -> None:
    if not any(clip["name"] == "Walk" and clip["loop"] and clip["speed"] > 0 for clip in clips):
        raise FootfallError("Engine Setup needs Walk to be a loop with a speed. Bake a set first.")


def _body(character: Character, scale: float) -> dict[str, Any]:
    skeleton, anatomy, posture = character.skeleton, character.anatomy, character.posture
    trunk = [skeleton.index[name] for name in (anatomy.body, *anatomy.spine, *anatomy.neck, anatomy.head) if name]
    parts = [posture.skin_of([*trunk, *(bone for leg in character.legs for bone in leg.bones)]), character.homes]
    parts += [leg.joints for leg in character.legs]
    parts += [posture.points_of(character.neck.bones[-1:])] if character.neck else []
    points, size = np.vstack(parts), character.leg_length
    height = float(points[:, 2].max())
    base = np.maximum(_extents(character.homes), _LEAST_BASE * size)
    return {
        "leg_length": tidy(size * scale),
        "hip_height": tidy(character.hip_height * scale),
        "splay": tidy(character.splay),
        "height": tidy(height * scale),
        "crouch_height": tidy((height - CROUCH * room_to_crouch(character)) * scale),
        "step_height": tidy(min(_STEP_HEIGHT * size, height / 2) * scale),
        "gravity": tidy(character.gravity * scale),
        "jump_height": tidy(_JUMP_HEIGHT * character.pendulum * scale),
        "base": _box(base * scale),
        "box": _box(np.maximum(_extents(points), base + _LEAST_ROOM * size) * scale),
    }


def _leg(
    character: Character,
    leg: LegModel,
    foot: tuple[str, Array],
    engine: str,
    scale: float,
    to_file: Callable[[Array], Array],
) -> dict[str, Any]:
    skeleton, posture, sole = character.skeleton, character.posture, leg.sole
    carrier, carriers = skeleton.index[foot[0]], sole.probes.bones[:, 0]
    home = posture.heads[carrier] + rotate(posture.turns[carrier], foot[1] - skeleton.heads[carrier])
    standing = sole.probes.points + sole.middle
    rests = skeleton.heads[carriers] + unrotate(posture.turns[carriers], standing - posture.heads[carriers])
    top = (_TIP_HEIGHT if sole.kind is FootKind.POINT else _FOOT_HEIGHT) * character.leg_length
    low = np.flatnonzero(standing[:, 2] <= standing[:, 2].min() + top)
    ankle = leg.bones[sole.foot] if sole.foot < len(leg.bones) else None
    hinges = leg.starts[1:] if leg.kind is not LegKind.STIFF else ()
    folds = np.vstack(
        [leg.folds[:, -1], leg.folds[np.abs(leg.folds[:, -1]).argmax(0), -1, np.arange(len(leg.lengths))]]
    )
    tightest = folds[chords_of(leg.lengths, folds).argmin()]

    def named(bone: int) -> str:
        return bone_name(engine, skeleton.names[bone])

    def at_rest(bone: int, axis: Array) -> list[float]:
        return _rounded(unit(to_file(unrotate(posture.turns[bone], axis)) - to_file(np.zeros(3))))

    return {
        "home": _rounded(home[:2] * scale),
        "box": _box(_extents(standing[low] - home) * scale),
        "hip": named(leg.bones[0]),
        "hinges": [
            {"bone": named(leg.bones[start]), "straight": round(straight, 2), "folded": round(folded, 2)}
            for start, straight, folded in zip(hinges, *np.degrees([leg.folds[1, 0, 1:], tightest[1:]]).tolist())
        ],
        "hinge_axis": at_rest(leg.bones[0], leg.frame[:, 2]),
        "ankle": "" if ankle is None else named(ankle),
        "foot_left": at_rest(leg.bones[-1] if ankle is None else ankle, Y),
        "foot_forward": at_rest(leg.bones[-1] if ankle is None else ankle, X),
        "points": [[named(bone), _rounded(point)] for bone, point in zip(carriers, to_file(rests))],
        # A leg of one bone tips its sole every way, and not only about the ankle's hinge.
        "corners": (low[_corners(standing[low] / character.leg_length)] if len(leg.bones) > 1 else low).tolist(),
    }


def _corners(points: Array) -> list[int]:
    """Return the few points of a standing foot that can be its lowest as it rolls."""
    downward: Array = np.outer(np.sin(_ROLLS), X) + np.outer(_BANKS, Y) - np.outer(np.cos(_ROLLS), Z)
    corners = [int(points[:, 2].argmin())]
    for corner in (points @ downward.T).argmax(0).tolist():
        corners += [corner] * bool(np.linalg.norm(points[corners] - points[corner], axis=1).min() > _SAME_CORNER)
    return corners


def _extents(points: Array) -> Array:
    return np.maximum([points[:, 0].max(), -points[:, 0].min(), np.abs(points[:, 1]).max()], 0)


def _box(extents: Array) -> dict[str, float]:
    return dict(zip(("front", "back", "side"), _rounded(extents)))


def _rounded(values: Array) -> list[float]:
    return [float(f"{tidy(value):.5g}") for value in values]
