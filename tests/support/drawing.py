"""What the panels draw.

Blender draws nothing without a window, so they draw into a recorder that checks each call against Blender's own
description of its layout.
"""

from types import MethodType, SimpleNamespace

import bpy

from footfall import panels
from footfall.properties.view import view_of


class Recorder:
    def __init__(self, seen):
        self.seen = seen

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert set(options) <= set(parameters.keys())
            if "icon" in options:
                assert options["icon"] in parameters["icon"].enum_items
            if name.startswith("prop"):
                arguments[0].path_resolve(arguments[1])
                self.seen.append(arguments[1])
            elif name.startswith("operator"):
                getattr(bpy.ops.footfall, arguments[0].removeprefix("footfall.")).get_rna_type()
                self.seen.append(arguments[0])
                return Button(self.seen)
            elif name == "template_list":
                rows = getattr(bpy.types, arguments[0])
                for index in range(len(getattr(*arguments[2:4]))):
                    rig = bpy.context.view_layer.objects.active
                    rows.draw_row(rows, self, rig, view_of(rig), index)
            elif name == "label":
                self.seen.append(options["text"])
            return (Recorder(self.seen), Recorder(self.seen)) if name == "panel" else Recorder(self.seen)

        return call


class Button:
    def __init__(self, seen):
        vars(self)["seen"] = seen

    def __setattr__(self, name, value):
        self.seen.append(value)


def drawn(*only):
    seen = []
    for panel in only or panels.CLASSES:
        if issubclass(panel, bpy.types.Panel) and getattr(panel, "poll", bool)(bpy.context):
            this = SimpleNamespace(layout=Recorder(seen))
            if hasattr(panel, "draw_rig"):
                this.draw_rig = MethodType(panel.draw_rig, this)
            panel.draw(this, bpy.context)
    return seen


def words():
    return " ".join(map(str, drawn()))
