"""Artists' rigs, where they are present. Generated ones hide the cost of real skin and of retries on rough ground."""

import time
from statistics import median
from unittest.mock import patch

import scenes
import timed_jobs
from timing import best_of, table

from footfall import api
from footfall.scene import isolation
from footfall.scene.terrain import rays

_ROUNDS = 3
_LONG_ENOUGH = 10  # seconds of processor time, after which a rig gets no more rounds


def frame_cost(rig, course):
    """Seconds of processor time for each frame of a walk: in all, and in Blender's ray trees and playing the rig."""
    frames, in_blender = [], []

    def timed(function):
        def call(*arguments):
            start, answer = time.process_time(), function(*arguments)
            in_blender.append(time.process_time() - start)
            return answer

        return call

    with (
        patch.object(rays, "_cast", timed(rays._cast)),
        patch.object(isolation, "_set_frame", timed(isolation._set_frame)),
    ):
        whole = best_of(1, lambda: frames.append(len(api.bake(rig, **course).clip.heads))).cpu
    return whole / frames[0], sum(in_blender) / frames[0]


def row(name):
    rig, rounds = scenes.shared_rig(name), []
    tick = best_of(4, timed_jobs.slider(rig).run).cpu
    courses, start = [scenes.course(rig, kind) for kind in ("level", "stairs", "rocks")], time.process_time()
    while len(rounds) < _ROUNDS and time.process_time() - start < _LONG_ENOUGH:
        rounds.append([frame_cost(rig, course) for course in courses])
    cells = [f"`{name}`", len(rig.data.bones), f"{1000 * tick:.0f}", f"{1000 * min(rounds)[0][0]:.2f}"]
    for column in (1, 2):
        pairs = [(each[0], each[column]) for each in rounds]
        cells.append(f"{median(rough[0] / level[0] for level, rough in pairs):.1f}×")
        cells.append(f"{median(1 + max(rough[1] - level[1], 0) / level[0] for level, rough in pairs):.1f}×")
    return cells


def artists_table():
    header = "Rig", "Bones", "Slider", "A level frame", "Stairs ÷ level", "Floor", "Rocks ÷ level", "Floor"
    rows = list(map(row, scenes.shared_rigs()))
    return table(header, rows) if rows else "These rigs are not in the repository."
