"""All that Blender reads to evaluate an object, found by following its pointers. Nothing here evaluates the scene."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from enum import Enum
from typing import Any, NamedTuple, cast

import bpy
from bpy.types import ID, Object

from ..keys.fcurves import fcurves_of

# What Blender itself ties to the clock, with no key or driver.
_TIMED_MODIFIERS = {
    *("WAVE", "CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID", "BUILD", "EXPLODE", "OCEAN", "PARTICLE_SYSTEM"),
    *("MESH_CACHE", "MESH_SEQUENCE_CACHE"),
}
_TIMED_NODES = {
    *("GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"),
    *("GeometryNodeBake", "GeometryNodeInputActiveCamera"),
}
_TIMED_CONSTRAINTS = {"TRANSFORM_CACHE", "FOLLOW_TRACK", "CAMERA_SOLVER", "OBJECT_SOLVER"}
_SHAPE_CONSTRAINTS = {"SHRINKWRAP", "GEOMETRY_ATTRIBUTE"}
_LINE_CONSTRAINTS = {"FOLLOW_PATH", "CLAMP_TO", "SPLINE_IK"}
_SHAPE_PATHS = ("pose.", "modifiers[", "data.", "dimensions")
_NO_SHAPE = (bpy.types.Material, bpy.types.Scene, bpy.types.World, bpy.types.WindowManager, bpy.types.Text)
# Properties of the interface, those that Blender writes as it evaluates, and detail too fine for a foot.
_UNREAD = (
    *("rna_type", "name", "show_expanded", "show_in_editmode", "show_on_cage", "show_render", "show_group_selector"),
    *("show_manage_panel", "is_active", "active", "select", "use_pin_to_last", "open_", "panels", "node_warnings"),
    *("bake", "point_cache", "solver_result", "frame_current", "set_inverse_pending", "particles", "child_particles"),
    *("animation_data", "users_", "is_override_data", "vertex_indices", "custom_profile"),
)
_NUMBERS_ONLY = (bpy.types.CurveMapping, bpy.types.ColorRamp)
_HOLDERS = ("POINTER", "COLLECTION")
_DEEPEST = 4  # Levels of structs inside one another, enough to reach the points of a curve mapping.
_listed: dict[type, tuple[list[str], ...]] = {}


class Aspect(Enum):
    """What is read of a data-block."""

    PLACE = 0  # an object's transform
    LINE = 1  # a curve's middle, whatever its bevel
    SHAPE = 2  # geometry, an armature's pose, or the whole of any other block


class Input(NamedTuple):
    block: Any
    aspect: Aspect


class Setting(NamedTuple):
    owner: Any
    name: str  # as a curve's path ends
    value: Any


def inputs_of(wanted: Iterable[Input], stop: Collection[Input] = ()) -> dict[Input, list[Input]]:
    """Return these and all that they depend on, each with what it reads itself. Those in `stop` are left out."""
    found: dict[Input, list[Input]] = {}
    waiting = list(wanted)
    while waiting:
        if (each := waiting.pop()) not in found and each not in stop:
            found[each] = [read for read in _reads(each) if read.block and not isinstance(read.block, _NO_SHAPE)]
            waiting += found[each]
    return found


def changing(objects: Iterable[Object], also: Collection[Object] = (), ignore: Object | None = None) -> set[Object]:
    """Return the objects whose place or shape may depend on the frame, or on the objects in `also`."""
    wanted = [Input(obj, Aspect.SHAPE) for obj in objects if not _is_inert(obj)]
    readers: dict[Input, list[Input]] = {}
    inputs = inputs_of(wanted, [Input(ignore, aspect) for aspect in Aspect])
    for reader, reads in inputs.items():
        for read in reads:
            readers.setdefault(read, []).append(reader)
    found, waiting = set(), [each for each in inputs if each.block in also or _is_timed(each)]
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            waiting += readers.get(each, ())
    return {each.block for each in wanted if each in found}


def last_change(objects: Iterable[Object]) -> float:
    """Return the frame after which these objects stay as they are. It is infinite unless plain keys alone move them."""
    last = -math.inf
    for each in inputs_of(Input(obj, Aspect.SHAPE) for obj in objects):
        data = getattr(each.block, "animation_data", None)
        if _follows_clock(each) or (data and (data.drivers or data.nla_tracks)):
            return math.inf
        for curve in fcurves_of(data.action if data else None):
            last = max(
                last, curve.range()[1] if curve.extrapolation == "CONSTANT" and not curve.modifiers else math.inf
            )
    return last


def settings_of(struct: Any, pointers_only: bool = False, depth: int = _DEEPEST) -> Iterator[Setting]:
    """Yield every value that a modifier, a constraint, a node or the like holds, however deep."""
    values, texts, pointers, collections = _properties(struct)
    if not pointers_only:
        yield from (Setting(struct, name, getattr(struct, name)) for name in values)
        # These are names, such as a bone's, which may change while all stays the same.
        yield from (Setting(struct, name, bool(getattr(struct, name))) for name in texts)
    inners: list[tuple[str, Any]] = [(name, getattr(struct, name)) for name in pointers]
    inners += [(name, each) for name in collections for each in getattr(struct, name)]
    for name, inner in inners:
        if isinstance(inner, ID):
            yield Setting(struct, name, inner)
        elif inner is not None and depth and not (pointers_only and isinstance(inner, _NUMBERS_ONLY)):
            yield from settings_of(inner, pointers_only, depth - 1)
    if isinstance(struct, bpy.types.Node):
        sockets = [each for each in struct.inputs if not each.is_linked] if len(struct.inputs) else struct.outputs
        valued: list[Any] = [each for each in sockets if hasattr(each, "default_value")]
        yield from (Setting(each, "default_value", each.default_value) for each in valued)
    elif isinstance(struct, bpy.types.NodesModifier) and not hasattr(struct, "properties"):
        yield from (Setting(struct, f'["{name}"]', value) for name, value in cast(Any, struct).items())


def parts_of(read: Input) -> list[Any]:
    """Return the modifiers, constraints and nodes that act on it, or for a texture and the like the block itself."""
    block = read.block
    if isinstance(block, bpy.types.NodeTree):
        return _nodes_in_use(block)
    if not isinstance(block, Object):
        return [block] if isinstance(block, bpy.types.Texture | bpy.types.ParticleSettings) else []
    if read.aspect is Aspect.PLACE:
        return [*block.constraints]
    bones = block.pose.bones if block.pose else ()
    return [*block.modifiers, *(each for bone in bones for each in bone.constraints)]


def _is_inert(obj: Any) -> bool:
    """Most objects of a level are plain meshes, and this spares them the search."""
    if obj.type != "MESH" or obj.parent or obj.animation_data or obj.modifiers or obj.constraints or obj.rigid_body:
        return False
    return obj.instance_type == "NONE" and not (obj.data.animation_data or obj.data.shape_keys)


def _is_timed(read: Input) -> bool:
    data = getattr(read.block, "animation_data", None)
    return bool(data and (data.action or data.drivers or data.nla_tracks)) or _follows_clock(read)


def _follows_clock(read: Input) -> bool:
    block = read.block
    if isinstance(block, bpy.types.Image):
        return block.source in ("SEQUENCE", "MOVIE")
    if isinstance(block, bpy.types.NodeTree):
        return any(node.bl_idname in _TIMED_NODES for node in parts_of(read))
    if not isinstance(block, Object):
        return False
    if block.rigid_body and block.rigid_body.type == "ACTIVE":
        return True
    return any(each.type in _TIMED_MODIFIERS or each.type in _TIMED_CONSTRAINTS for each in parts_of(read))


def _reads(read: Input) -> Iterator[Input]:
    block, is_object = read.block, isinstance(read.block, Object)
    for part in parts_of(read):
        for owner, _, value in settings_of(part, pointers_only=True):
            if isinstance(value, ID) and not isinstance(value, bpy.types.Action):
                yield Input(value, _aspect_read(part, owner, value))
    for curve in getattr(getattr(block, "animation_data", None), "drivers", ()):
        if not is_object or curve.data_path.startswith(_SHAPE_PATHS) != (read.aspect is Aspect.PLACE):
            for target in (target for variable in curve.driver.variables for target in variable.targets):
                is_deep = target.bone_target or target.data_path.startswith(_SHAPE_PATHS)
                yield Input(target.id, Aspect.PLACE if isinstance(target.id, Object) and not is_deep else Aspect.SHAPE)
    if isinstance(block, bpy.types.Collection):
        yield from (Input(obj, Aspect.SHAPE) for obj in block.all_objects)
    elif not is_object:
        solid = ("bevel_object", "taper_object") if read.aspect is Aspect.SHAPE else ()
        yield from (Input(getattr(block, name, None), Aspect.SHAPE) for name in ("shape_keys", *solid))
    elif read.aspect is not Aspect.PLACE:
        instanced = block.children if block.instance_type in ("VERTS", "FACES") else [block.instance_collection]
        yield from (Input(each, Aspect.SHAPE) for each in instanced)
        yield from (Input(block, Aspect.PLACE), Input(block.data, read.aspect))
    elif block.parent:
        plain = Aspect.LINE if block.parent.type == "CURVE" and block.parent.data.use_path else Aspect.PLACE
        yield Input(block.parent, plain if block.parent_type == "OBJECT" else Aspect.SHAPE)


def _aspect_read(part: Any, owner: Any, target: Any) -> Aspect:
    if not isinstance(target, Object) or not isinstance(part, bpy.types.Constraint):
        return Aspect.SHAPE
    if part.type in _SHAPE_CONSTRAINTS or getattr(owner, "subtarget", False):
        return Aspect.SHAPE
    return Aspect.LINE if part.type in _LINE_CONSTRAINTS else Aspect.PLACE


def _nodes_in_use(tree: Any) -> list[Any]:
    feeders: dict[Any, list[Any]] = {}
    for link in tree.links:
        feeders.setdefault(link.to_node, []).append(link.from_node)
    nodes = [node for node in tree.nodes if node.bl_idname in ("NodeGroupOutput", "TextureNodeOutput")]
    seen = set(nodes)
    for node in nodes:
        for feeder in feeders.get(node, ()):
            if feeder not in seen:
                seen.add(feeder)
                nodes.append(feeder)
    return nodes


def _properties(struct: Any) -> tuple[list[str], ...]:
    """Return the names of the values, texts, pointers and collections that may bear on the result."""
    if listed := _listed.get(type(struct)):
        return listed
    base: Any = next((each for each in (bpy.types.Node, ID) if isinstance(struct, each)), None)
    common = set(base.bl_rna.properties.keys()) - {"mute"} if base else set()
    items = [
        item
        for item in struct.bl_rna.properties
        if not (item.identifier in common or item.identifier.startswith(_UNREAD))
    ]
    items = [item for item in items if item.type in _HOLDERS or not item.is_readonly]
    holders = [[item.identifier for item in items if item.type == kind] for kind in ("STRING", *_HOLDERS)]
    values = [item.identifier for item in items if item.type not in ("STRING", *_HOLDERS)]
    # A kind that is made at run time, as for the inputs of a node group, may have others the next time.
    if getattr(bpy.types, struct.bl_rna.identifier, None) is type(struct) and not isinstance(
        struct, bpy.types.PropertyGroup
    ):
        _listed[type(struct)] = values, *holders
    return values, *holders
