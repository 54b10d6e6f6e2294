"""Install the zip into a clean profile and bake through its operators.

    check_install.py save ZIP FOLDER       tune a creature, save it, bake it and record the poses
    check_install.py compare ZIP FOLDER    open that file, in another Blender, and require the same poses

A program of its own, because the profile is chosen before Blender starts.
"""

import os
import sys
import tempfile
import traceback
from importlib import import_module
from pathlib import Path

PACKAGE = "bl_ext.user_default.footfall"


def baked_poses(bpy, np):
    """(frames, bones, 4, 4) of the active armature after a click on Bake."""
    assert bpy.ops.footfall.bake() == {"FINISHED"}
    rig = bpy.context.object
    first, last = map(round, rig.animation_data.action.frame_range)
    poses = []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        poses.append([np.array(bone.matrix) for bone in rig.pose.bones])
    assert np.ptp(np.array(poses)[..., :3, 3], axis=0).max() > 0.1, "the creature does not move"
    return np.array(poses)


def check(stage, archive, folder):
    import bpy
    import numpy as np

    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    assert PACKAGE in bpy.context.preferences.addons, "the extension is not enabled"
    scene, record = str(folder / "creature.blend"), folder / "poses.npy"
    if stage == "save":
        assert bpy.ops.footfall.add_creature() == {"FINISHED"}
        stored = import_module(f"{PACKAGE}.scene.stored_settings")
        stored.store_values(bpy.context.object, gait="trot", step_height=0.17, energy=0.4, leg_phases={"L1": 20.0})
        bpy.ops.wm.save_as_mainfile(filepath=scene)
        np.save(record, baked_poses(bpy, np))
    else:
        bpy.ops.wm.open_mainfile(filepath=scene)
        np.testing.assert_allclose(baked_poses(bpy, np), np.load(record), atol=1e-4)
    assert "footfall" not in sys.modules, "the extension imported the checkout"
    print(f"Blender {bpy.app.version_string}: {stage} passed")


if __name__ == "__main__":
    status = 0
    with tempfile.TemporaryDirectory() as profile:
        os.environ["BLENDER_USER_RESOURCES"] = profile
        try:
            check(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
        except Exception:
            traceback.print_exc()
            status = 1
    sys.stdout.flush()
    os._exit(status)  # Blender 4.x can hang or crash while the interpreter shuts down
