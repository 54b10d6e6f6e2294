"""Prints what ufbx reads in FBX files, as JSON. A script, because its Python binding can crash as it frees a scene."""

import json
import os
import sys

import ufbx

_ALIVE = []  # the binding hands out a wrapper again after it has been freed


def parts(transform):
    return {name: list(getattr(transform, name)) for name in ("translation", "rotation", "scale")}


def describe(scene):
    takes, nodes = list(scene.anim_stacks), list(scene.nodes)
    _ALIVE.extend([scene, scene.settings, takes, nodes, [take.anim for take in takes], [node.bone for node in nodes]])
    return {
        "up": "XYZ"[int(scene.settings.axes.up) // 2],
        "metres": scene.settings.unit_meters,
        "takes": [take.name for take in takes],
        "nodes": [
            {
                "name": node.name,
                "parent": node.parent.name,
                "bone": node.bone is not None,
                "rest": parts(node.local_transform),
                "place": list(node.node_to_world.c3),
                "starts": {t.name: parts(ufbx.evaluate_transform(t.anim, node, t.time_begin)) for t in takes},
                "ends": {t.name: parts(ufbx.evaluate_transform(t.anim, node, t.time_end)) for t in takes},
            }
            for node in nodes
            if not node.is_root
        ],
    }


if __name__ == "__main__":
    print(json.dumps([describe(ufbx.load_file(path)) for path in sys.argv[1:]]), flush=True)
    os._exit(0)
