"""Ground whose height is set in each of the ways that Blender has. Each maker returns the setting's owner and path."""

import bpy

from support.shots import link


def grid(cuts=8):
    bpy.ops.mesh.primitive_grid_add(size=12, x_subdivisions=cuts, y_subdivisions=cuts)
    bpy.context.object.name = "Ground"
    return bpy.context.object


def node_tree(ground):
    """Return a tree that passes the ground through a Transform node, and that node."""
    tree = bpy.data.node_groups.new("Raise", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    first, move, last = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeTransform", "NodeGroupOutput"))
    tree.links.new(first.outputs[0], move.inputs[0])
    tree.links.new(move.outputs[0], last.inputs[0])
    ground.modifiers.new("Nodes", "NODES").node_group = tree
    return tree, move


def _displace(ground):
    swell = ground.modifiers.new("Swell", "DISPLACE")
    swell.mid_level, swell.direction = 0, "Z"
    return swell


def modifier(ground):
    return _displace(ground), "strength", -1


def texture(ground):
    swell = _displace(ground)
    swell.texture = paint = bpy.data.textures.new("Paint", "CLOUDS")
    paint.contrast, paint.use_clamp, swell.mid_level = 0, False, -0.5  # so that its brightness is the height
    return paint, "intensity", -1


def shape_key(ground):
    ground.shape_key_add()
    hill = ground.shape_key_add()
    for point in hill.data:
        point.co.z += 1
    return hill, "value", -1


def nodes(ground):
    return node_tree(ground)[1].inputs["Translation"], "default_value", 2


def object_in_nodes(ground):
    tree, move = node_tree(ground)
    (info := tree.nodes.new("GeometryNodeObjectInfo")).inputs[0].default_value = handle = link("Handle")
    tree.links.new(info.outputs["Location"], move.inputs["Translation"])
    return handle, "location", 2


def hook(ground):
    (hooked := ground.modifiers.new("Hook", "HOOK")).object = handle = link("Handle")
    hooked.vertex_indices_set(range(len(ground.data.vertices)))
    return handle, "location", 2


def lattice(ground):
    ground.modifiers.new("Cage", "LATTICE").object = cage = link("Cage", bpy.data.lattices.new("Cage"))
    cage.shape_key_add()
    raised = cage.shape_key_add()
    for point in raised.data:
        point.co.z += 1
    return raised, "value", -1


def constraint(ground):
    (copy := ground.constraints.new("COPY_LOCATION")).target = above = link("Above")
    above.location.z = 1
    return copy, "influence", -1


def vertex_parent(ground):
    mesh = bpy.data.meshes.new("Buoy")
    mesh.from_pydata([(0, 0, 0)], [], [])
    ground.parent, ground.parent_type = link("Buoy", mesh), "VERTEX"
    return shape_key(ground.parent)


def driver_input(ground):
    driver = _displace(ground).driver_add("strength").driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = link("Handle"), '["height"]'
    return target.id, '["height"]', -1


def instance(ground):
    tile = link("Tile", ground.data)
    bpy.context.scene.collection.objects.unlink(tile)
    tree, move = node_tree(ground)
    (info := tree.nodes.new("GeometryNodeCollectionInfo")).inputs[0].default_value = bpy.data.collections.new("Kit")
    info.inputs[0].default_value.objects.link(tile)
    tree.links.new(info.outputs[0], move.inputs[0])
    return tile, "location", 2


def collection_instance(ground):
    kit, tile = bpy.data.collections.new("Kit"), bpy.data.objects.new("Tile", ground.data)
    kit.objects.link(tile)
    ground.data = bpy.data.meshes.new("Nothing")
    holder = link("Holder")
    holder.instance_type, holder.instance_collection = "COLLECTION", kit
    bpy.data.objects.remove(ground)
    holder.name = "Ground"
    return tile, "location", 2


CAUSES = (
    *(modifier, texture, shape_key, nodes, object_in_nodes, hook, lattice, constraint, vertex_parent, driver_input),
    *(instance, collection_instance),
)


def raised_by(cause, keys=None):
    """Return level ground, and a function that sets its height, or keys it on a frame."""
    owner, path, index = cause(grid())

    def set_height(height, frame=None):
        if path.startswith("["):
            owner[path[2:-2]] = float(height)
            owner.update_tag()
        elif index < 0:
            setattr(owner, path, height)
        else:
            getattr(owner, path)[index] = height
        if frame is not None:
            owner.keyframe_insert(path, index=index, frame=frame)

    set_height(0)
    for frame, height in (keys or {}).items():
        set_height(height, frame)
    bpy.context.scene.frame_set(1)
    return bpy.data.objects["Ground"], set_height
