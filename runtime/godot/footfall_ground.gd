# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## The level's ground as feet find it, and its profile along one step.

# Lengths are in leg lengths. All are tuned.
const ABOVE := 0.6  # the last known height, where a ray starts: over a step, but under a bridge
const BELOW := 0.8  # that height, where it ends
const UNDER_RAMP := 0.35  # the deepest that stairs lie under the unseen ramp over them
const SPACING := 0.13  # of a profile's rays
const LEAST_EDGE := 0.02  # the lowest step that counts as one
const HALVINGS := 4  # of the spacing, to find an edge
const STEEPEST := 0.64  # the upward part of the normal of the steepest ground that a foot lies flat on

var space: PhysicsDirectSpaceState3D
var size := 1.0  ## The leg length in the world.
var mask := 1
var detail_mask := 0

var _ray := PhysicsRayQueryParameters3D.new()


## The ground along a straight line. Distances and heights are from `origin`.
class Profile:
	var origin: Vector3
	var way: Vector3
	var spacing: float
	var heights := PackedFloat32Array()
	var edges: Array[Edge] = []

	func along(point: Vector3) -> float:
		return (point - origin).dot(way)

	func covers(point: Vector3, margin: float) -> bool:
		var distance := along(point)
		var aside := absf((point - origin).dot(way.cross(Vector3.UP)))
		return aside < spacing and distance > margin and distance < spacing * (heights.size() - 1) - margin

	func height_near(distance: float) -> float:
		return origin.y + heights[clampi(roundi(distance / spacing), 0, heights.size() - 1)]


class Edge:
	var distance: float
	var top: float
	var rises: bool  ## The high side is the far one.
	var slope := 0.0  ## At which a foot goes up to it and comes down from it.


## Returns the hit under or over a point that is near the ground, as intersect_ray does.
## Its `normal` is the one for a sole, and its `face` the ground's own.
func under(point: Vector3) -> Dictionary:
	var hit := _cast(point + Vector3.UP * ABOVE * size, (ABOVE + BELOW) * size, mask)
	if hit and detail_mask and hit.normal.y < 0.99:
		var detail := _cast(hit.position + Vector3.UP * LEAST_EDGE * size, UNDER_RAMP * size, detail_mask)
		hit = detail if detail else hit
	if hit:
		hit.face = hit.normal
		hit.normal = hit.normal if hit.normal.y > STEEPEST else Vector3.UP
	return hit


## Returns the hit on what is within this height over a point.
func over(point: Vector3, height: float) -> Dictionary:
	return _cast(point, -height, mask)


func profile(origin: Vector3, way: Vector3, length: float) -> Profile:
	var found := Profile.new()
	found.origin = origin
	found.way = way
	found.spacing = SPACING * size
	var last := {}
	var level := origin.y
	for index in ceili(length / found.spacing) + 1:
		var hit := _sample(origin + way * index * found.spacing, level)
		if last and minf(_off_plane(hit, last), _off_plane(last, hit)) > LEAST_EDGE * size:
			_add_edge(found, last, hit, level)
		level = hit.position.y if hit.has("collider") else level
		found.heights.append(level - origin.y)
		last = hit
	return found


func _add_edge(to: Profile, near: Dictionary, far: Dictionary, level: float) -> void:
	for _halving in HALVINGS:
		var middle := _sample((near.position + far.position) / 2.0, level)
		if _off_plane(middle, near) < _off_plane(middle, far):
			near = middle
		else:
			far = middle
	if _off_plane(far, near) > LEAST_EDGE * size:
		var edge := Edge.new()
		edge.distance = to.along((near.position + far.position) / 2.0)
		edge.top = maxf(near.position.y, far.position.y) - to.origin.y
		edge.rises = far.position.y > near.position.y
		to.edges.append(edge)


## A hole counts as a floor at the end of the ray.
func _sample(point: Vector3, level: float) -> Dictionary:
	var hit := under(Vector3(point.x, level, point.z))
	return hit if hit else {position = Vector3(point.x, level - BELOW * size, point.z), normal = Vector3.UP}


func _off_plane(hit: Dictionary, plane: Dictionary) -> float:
	return absf((hit.position - plane.position).dot(plane.normal))


func _cast(from: Vector3, depth: float, layers: int) -> Dictionary:
	_ray.from = from
	_ray.to = from + Vector3.DOWN * depth
	_ray.collision_mask = layers
	var hit := space.intersect_ray(_ray)
	while hit and hit.collider is CharacterBody3D:  # Nobody stands on a character.
		_ray.exclude += [hit.rid]
		hit = space.intersect_ray(_ray)
	return hit
