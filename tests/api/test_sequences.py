"""Random sequences of ordinary steps. After each, nothing is lost, a bake repeats with
nothing remembered, and an export is true.

FOOTFALL_SEEDS="100 200" runs that range of seeds.
"""

import os

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion

from footfall import api
from footfall.jobs.bake.live import playing_clip, preview, settle
from footfall.jobs.examples.memory import forget_examples
from footfall.jobs.shot.routes import forget_clips
from footfall.scene import files
from footfall.scene.keys.fcurves import fcurves_of
from footfall.scene.ownership.actions import own_clips
from footfall.scene.ownership.polish import layers_of
from footfall.scene.recent import end_drag
from footfall.scene.rig.reading import forget_skeletons
from footfall.scene.shot.director import director_of, keyed_curves
from footfall.scene.shot.marks import marks_of
from footfall.scene.stored_settings import route_inputs, store_values
from support import control_rigs, rigs
from support.addon import sidebar  # noqa: F401
from support.examples import artist_clip
from support.exports import exported_joints
from support.poses import frames_of, keys_of, played
from support.shots import append

JOINTS = ["hips", "head", "hand.L", "hand.R", "foot.L", "toe.R"]
SEEDS = range(*map(int, os.environ.get("FOOTFALL_SEEDS", "0 4").split()))
LENGTH = 9
EDITS = ("skin", "bones", "example", "size")  # in the middle of a drag


def forget_everything():
    for forget in (end_drag, forget_skeletons, forget_examples, forget_clips):
        forget()


class Session:
    """A user at work. Each public method is a step."""

    def __init__(self, seed, folder):
        self.random, self.folder, self.count = np.random.default_rng(seed), folder, 0
        self.use((rigs.humanoid, control_rigs.with_ik)[seed % 2]())
        self.their_keys = keys_of(artist_clip(self.rig, "Stroll", lean=8))
        self.polish_keys, self.marks, self.crouches = {}, 0, set()
        self.recipes, self.baked = {}, set()  # how each clip is made, and those that are up to date
        self.bake()

    def use(self, rig):
        self.rig = bpy.context.view_layer.objects.active = rig

    def run(self, recipe):
        results = recipe(self.rig)
        for result in results if isinstance(results, list) else [results]:
            self.recipes[result.settings.name] = recipe
            self.baked.add(result.settings.name)

    def bake(self):
        store_values(self.rig, lean=int(self.random.integers(10)))
        self.baked.clear()
        self.run(lambda rig: api.bake(rig, keep_loop=True))

    def bake_like_the_example(self):
        self.run(lambda rig: api.bake(rig, example="Stroll", name="Like", path=None))

    def bake_set(self):
        self.run(lambda rig: api.bake_set(rig, ["Idle", "Walk", "Run"]))

    def fix(self):
        self.run(lambda rig: api.fix_clip(rig, "Stroll", name="Fixed"))

    def play(self):
        bpy.ops.footfall.play_clip(name=self.random.choice(list(own_clips(self.rig))))

    def polish(self):
        bpy.context.scene.frame_set(int(self.random.integers(1, 10)))
        layer, arm = api.add_polish_layer(self.rig), self.rig.pose.bones[self.random.choice(["head", "upper_arm.L"])]
        arm.rotation_quaternion = arm.rotation_quaternion @ Quaternion((1, 0, 0), self.random.uniform(0.3, 0.6))
        arm.keyframe_insert("rotation_quaternion", frame=1)
        self.polish_keys[playing_clip(self.rig)] = keys_of(layer)

    def mark(self):
        path = route_inputs(self.rig).get("path") or api.draw_path(self.rig, [(0, -3, 0)])
        api.add_mark(path, 1.5, wait=float(self.random.uniform(0.2, 0.5)))
        self.marks = 1
        self.bake()

    def key(self):
        self.crouches.add(frame := int(self.random.integers(1, 60)))
        api.key_setting(self.rig, "crouch", float(self.random.uniform(0, 0.5)), frame)
        self.bake()

    def duplicate(self):
        """The twin is baked in another way, which must leave the rig as it is."""
        bpy.context.scene.collection.objects.link(twin := self.rig.copy())
        api.bake(twin, gait="run", path=None)

    def clean_copy(self):
        self.use(api.clean_copy(self.rig))
        self.polish_keys = {}
        self.bake()

    def save_and_open(self):
        name = self.rig.name
        files.load(self._saved())
        self.use(bpy.data.objects[name])

    def append(self):
        api.store_examples(self.rig, "Stroll")  # or nothing would bring that action along
        store_values(self.rig, style=None)
        names, path = [self.rig.name, *(each.name for each in self.rig.children)], self._saved()
        files.start_empty()
        append(path, *names)
        self.use(bpy.data.objects[names[0]])

    def _saved(self):
        self.count += 1
        files.save(path := self.folder / f"{self.count}.blend")
        return path

    def check_their_work(self):
        assert keys_of(bpy.data.actions["Stroll"]) == self.their_keys
        assert len(marks_of(route_inputs(self.rig).get("path"))) == self.marks
        crouch = (director := director_of(self.rig)) and keyed_curves(director).get("crouch")
        assert {round(key.co.x) for key in (crouch.keyframe_points if crouch else ())} == self.crouches
        for name, action in own_clips(self.rig).items():
            layers = [keys_of(each.action) for each in layers_of(self.rig, action).players]
            assert layers == ([self.polish_keys[name]] if name in self.polish_keys else []), name

    def check_the_export(self):
        name = playing_clip(self.rig)
        result = api.export(self.rig, self.folder / "hero.glb", clips=name, mesh=False)
        assert np.allclose(exported_joints(result.files[0], JOINTS)[name], self._shown(), atol=2e-3)

    def check_a_second_bake(self):
        if (name := playing_clip(self.rig)) in self.baked:
            before = self._shown()
            forget_everything()
            self.run(self.recipes[name])
            bpy.ops.footfall.play_clip(name=name)
            assert np.allclose(self._shown(), before, atol=1e-3)

    def check_a_drag(self, edit):
        """Nothing of an earlier tick shows in a later one, and nothing of a drag in the bake that ends it."""
        self.bake()
        style = {"example": "Stroll"} if edit == "example" else {}
        for lean in (9, 12):
            preview(self.rig, lean=lean, **style)
        is_reported = getattr(self, f"_edit_{edit}")()
        bpy.context.view_layer.update()

        def drag():
            for lean in (14, 15):
                preview(self.rig, lean=lean, **style)
            sketch = self._shown()
            settle(self.rig, lean=15, **style)
            return sketch, self._shown()

        sketch, kept = drag()
        forget_everything()
        fresh_sketch, fresh = drag()
        assert np.allclose(kept, fresh, atol=1e-5)
        assert not is_reported or np.allclose(sketch, fresh_sketch, atol=1e-5)

    # Each edit returns whether Blender's report of it differs from that of a tick's own keys.
    def _edit_bones(self):
        bpy.ops.object.mode_set(mode="EDIT")
        for side in "LR":
            self.rig.data.edit_bones[f"thigh.{side}"].head.z += 0.04
        bpy.ops.object.mode_set(mode="OBJECT")
        return True

    def _edit_skin(self):
        for mesh in (child.data for child in self.rig.children if child.type == "MESH"):
            mesh.transform(Matrix.Translation((0, 0, -0.03)))
            mesh.update()
        return True

    def _edit_size(self):
        self.rig.pose.bones["root"].scale = (1.2,) * 3
        return False

    def _edit_example(self):
        for fcurve in fcurves_of(stroll := bpy.data.actions["Stroll"]):
            if fcurve.data_path == 'pose.bones["head"].rotation_quaternion' and fcurve.array_index == 1:
                for key in fcurve.keyframe_points:
                    key.co.y += 0.2
        assert keys_of(stroll) != self.their_keys
        self.their_keys = keys_of(stroll)
        return False

    def _shown(self):
        return played(self.rig, frames_of(own_clips(self.rig)[playing_clip(self.rig)]), JOINTS)[..., :3, 3]


STEPS = [name for name in vars(Session) if not name.startswith(("_", "check_")) and name not in ("use", "run")]


@pytest.mark.parametrize("seed", SEEDS)
def test_ordinary_steps_in_any_order(sidebar, tmp_path, monkeypatch, seed):  # noqa: F811
    monkeypatch.setattr("footfall.scene.recent._LONGEST_REST", 1e9)  # A drag lasts, whatever the machine's load.
    session = Session(seed, tmp_path)
    for step in session.random.choice([*STEPS, "polish"], LENGTH):
        print(step)
        getattr(session, step)()
        session.check_their_work()
        session.check_the_export()
        session.check_a_second_bake()
        session.check_their_work()
    session.check_a_drag(EDITS[(seed + seed // 4) % 4])
    session.check_their_work()
