"""Shared steps of the route and terrain tests. Lengths given to these helpers are in leg lengths."""

import bpy
import numpy as np

from footfall import api
from footfall.core.pipeline import plan_walk
from footfall.core.rig.standing import stand
from footfall.core.settings import Settings
from footfall.core.styles import style_of
from footfall.core.work import finish
from footfall.jobs.shot.routes import read_route
from footfall.scene.generated.course import add_path, extrude
from footfall.scene.rig.reading import read_skeleton
from support import measure, rigs


class Subject:
    """A hand-built rig in the open scene."""

    def __init__(self, kind):
        self.rig, self.legs = getattr(rigs, kind)(), rigs.LEGS[kind]
        self.size = self.character.leg_length

    @property
    def character(self):
        return stand(read_skeleton(self.rig), api.anatomy_of(self.rig))

    def path(self, *points, kind="POLY", closed=False):
        """Points are (x, y) or (x, y, z). The rigs face -Y."""
        return add_path("Path", np.array([(*point, 0)[:3] for point in points]) * self.size, kind, closed)

    def straight(self, length, height=0):
        return self.path((0, 0, height), (0, -length, height))

    def solids(self, *outlines, width=6):
        """Each outline is a list of (distance along -Y, height)."""
        return extrude("Terrain", [np.array(each, float) for each in outlines], self.size, width)

    def box(self, middle, sizes):
        bpy.ops.mesh.primitive_cube_add(size=self.size, location=np.array(middle) * self.size, scale=sizes)
        return bpy.context.object

    def plan(self, **values):
        objects = {name: values.pop(name, None) for name in ("path", "terrain", "no_step", "face_target")}
        character, settings = self.character, Settings.of(**values)
        route = finish(read_route(self.rig, character, settings, 30, **objects))
        return finish(plan_walk(style_of(character, settings), 30, route))

    def assert_planted(self, ground=None):
        """The baked action meets the standard for routes, on the evaluated skin."""
        score = measure.score(self.rig, self.legs, ground=ground)
        measure.assert_sound(score, tear=0.5)
        assert min(score.down) >= 0.4
        assert score.touching[:, [0, -1]].all(), "it starts and ends standing"
        return score


def keyed_empty(size, keys, channel="location"):
    empty = bpy.data.objects.new("Leader", None)
    bpy.context.scene.collection.objects.link(empty)
    key(empty, size, keys, channel)
    return empty


def key(obj, scale, keys, channel="location"):
    for frame, value in keys.items():
        setattr(obj, channel, np.array(value) * scale)
        obj.keyframe_insert(channel, frame=frame)


def speeds_of(plan):
    return np.linalg.norm(np.diff(plan.trajectory.position, axis=0), axis=1) * plan.fps


def headings_of(plan):
    """Degrees to the left of -Y, unwrapped."""
    forward = plan.trajectory.rotation[:, :, 0]
    return np.degrees(np.unwrap(np.arctan2(forward[:, 0], -forward[:, 1])))


def airborne(plan, times):
    """(times, legs) bool"""
    steps, times = plan.steps, np.asarray(times)[:, None]
    down = (steps.land <= times) & (times <= steps.lift)
    return ~np.stack([down[:, steps.leg == leg].any(axis=1) for leg in np.unique(steps.leg)], axis=1)
