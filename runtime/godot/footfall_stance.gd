# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## Carries a CharacterBody3D on four rays, so that its collider clears kerbs and stairs and lies along a slope.

const Ground := preload("footfall_ground.gd")

# All are tuned.
const LOOKING_AHEAD := 0.7  # leg lengths beyond the leading ray
const SUSPENSION := 0.07  # seconds in which the body follows its rays over a step
const TILTING := 0.15  # seconds

var slope := Vector3.ZERO  ## The ground's rise to the left and ahead.
var grade := 0.0  ## How steep the way is, up or down, here or a step ahead.
var too_steep := Vector3.ZERO  ## The level way down from any ground under a ray that cannot be climbed.
var crouched := false

var _body: CharacterBody3D
var _ground := Ground.new()
var _shape: CollisionShape3D
var _shape_rest: Transform3D
var _shapes: Array[Shape3D]  # standing and crouched
var _ducking: float  # how much lower the second one's top is
var _crown: Array[Vector3] = []  # on that top, round its rim and in the middle
var _tilts: bool
var _rays: Array[CollisionShape3D] = []
var _pad := CollisionShape3D.new()  # stands in for the rays on a WorldBoundaryShape3D, which they pass through
var _spots: Array[Vector3] = []  # ahead, behind, left and right
var _length: float
var _give := 0.0  # how far the shapes are over the body


## `data` is the sidecar's body.
func _init(body: CharacterBody3D, shape: CollisionShape3D, data: Dictionary, step_height: float, crouch_height: float) -> void:
	_body = body
	_shape = shape
	_shape_rest = shape.transform.translated(Vector3.UP * (step_height - data.step_height))
	_tilts = shape.shape is ConvexPolygonShape3D
	_ducking = clampf(data.height - crouch_height, 0.0, 0.9 * (data.height - data.step_height))
	_shapes = [shape.shape, _lowered(shape.shape)]
	for left: float in [-data.box.side, 0.0, data.box.side]:
		for ahead: float in [-data.box.back, 0.0, data.box.front]:
			_crown.append(Vector3(left, data.height - _ducking, ahead))
	_ground.size = data.leg_length
	var base: Dictionary = data.base
	_spots = [Vector3.BACK * base.front, Vector3.FORWARD * base.back, Vector3.RIGHT * base.side, Vector3.LEFT * base.side]
	_length = 1.5 * step_height
	var ray := SeparationRayShape3D.new()
	ray.length = _length
	for _spot in _spots:
		_rays.append(CollisionShape3D.new())
		_rays[-1].shape = ray
		_rays[-1].disabled = true
		body.add_child(_rays[-1])
	_pad.shape = SphereShape3D.new()
	_pad.shape.radius = step_height / 8.0
	body.add_child(_pad)
	body.floor_snap_length = 1.5 * step_height
	_place_shapes()


## Does the body's move_and_slide.
func move(delta: float, flying: bool) -> void:
	var height := _body.global_position.y
	var own_rise := maxf(_body.velocity.y * delta, 0.0)
	_body.move_and_slide()
	if not flying:  # A snap can miss at the edge of a step, and the body would not try again.
		_body.apply_floor_snap()
	var was := Vector3(slope.x, _give, slope.z)
	var rise := 0.0
	if _body.is_on_floor():
		rise = _body.global_position.y - height - own_rise - _body.get_platform_velocity().y * delta
		rise = maxf(rise, 0.0) if flying else rise
	var give := (_give + rise) * exp(-delta / SUSPENSION)
	_body.global_position.y -= give - _give
	_give = give
	slope = slope.lerp(_feel_ground(), 1.0 - exp(-delta / TILTING))
	grade = lerpf(grade, _feel_way(), 1.0 - exp(-delta / TILTING))
	if not was.is_equal_approx(Vector3(slope.x, _give, slope.z)):
		_place_shapes()


## Lowers the collider, or raises it once there is room.
func crouch(wanted: bool) -> void:
	if wanted == crouched or (crouched and _crown.any(_is_covered)):
		return
	crouched = wanted
	_shape.shape = _shapes[int(crouched)]
	_place_shapes()


func _is_covered(spot: Vector3) -> bool:
	return not _ground.over(_body.global_transform * (spot + Vector3.UP * (_give + slope.dot(spot))), _ducking).is_empty()


## Returns a copy with a lower top, since all characters of a scene share its shapes.
func _lowered(shape: Shape3D) -> Shape3D:
	var copy: Shape3D = shape.duplicate()
	if copy is ConvexPolygonShape3D:
		var top: float = Array(copy.points).map(func(point: Vector3) -> float: return point.y).max() - _ducking
		copy.points = Array(copy.points).map(func(point: Vector3) -> Vector3: return point.min(Vector3(INF, top, INF)))
	elif copy is BoxShape3D:
		copy.size.y -= _ducking
	elif "height" in copy:
		copy.height -= _ducking
	return copy


func _feel_ground() -> Vector3:
	too_steep = Vector3.ZERO
	_ground.space = _body.get_world_3d().direct_space_state
	_ground.mask = _body.collision_mask
	var heights: Array[float] = []
	var on_boundary := true
	for spot in _spots:
		var hit := _ground.under(_body.global_transform * (spot + Vector3.UP * slope.dot(spot)))
		heights.append(hit.position.y if hit else NAN)
		on_boundary = on_boundary and hit and _is_boundary(hit)
		if hit and _body.is_on_floor() and hit.face.angle_to(Vector3.UP) > _body.floor_max_angle + 0.01:
			too_steep = (hit.face * Vector3(1, 0, 1)).normalized()
	if _pad.disabled == on_boundary:
		_pad.disabled = not on_boundary
		for ray in _rays:
			ray.disabled = on_boundary
	return Vector3(_rise(heights, 2), 0.0, _rise(heights, 0)) if _body.is_on_floor() else Vector3.ZERO


static func _is_boundary(hit: Dictionary) -> bool:
	var shape := PhysicsServer3D.body_get_shape(hit.rid, hit.shape)
	return PhysicsServer3D.shape_get_type(shape) == PhysicsServer3D.SHAPE_WORLD_BOUNDARY


func _feel_way() -> float:
	var way := (_body.velocity * _body.global_basis * Vector3(1, 0, 1)).normalized()
	var here := absf(slope.dot(way))
	if not way or not _body.is_on_floor():
		return slope.length()
	var leading := way * _spots[0 if way.z > 0.0 else 1].length()
	var near := _ground.under(_body.global_transform * (leading + Vector3.UP * slope.dot(leading)))
	var far := _ground.under(near.position + _body.global_basis * way * LOOKING_AHEAD * _ground.size) if near else {}
	var ahead: float = absf(far.position.y - near.position.y) / (LOOKING_AHEAD * _ground.size) if far else 0.0
	return maxf(here, ahead) if ahead <= tan(_body.floor_max_angle) else here


## Returns the slope between two opposite rays. A drop is no slope.
func _rise(heights: Array[float], first: int) -> float:
	var rise := (heights[first] - heights[first + 1]) / _spots[first].distance_to(_spots[first + 1])
	return rise if absf(rise) <= tan(_body.floor_max_angle) else 0.0


func _place_shapes() -> void:
	var tilt := Basis(Vector3.RIGHT, -atan(slope.z)) * Basis(Vector3.BACK, atan(slope.x)) if _tilts else Basis.IDENTITY
	var sunk := _ducking / 2.0 if crouched and not _tilts else 0.0  # Any shape but a hull shrinks about its middle.
	_shape.transform = Transform3D(tilt, Vector3.UP * (_give - sunk)) * _shape_rest
	_pad.position.y = _pad.shape.radius + _give
	for index in _rays.size():
		var top := _spots[index] + Vector3.UP * (_length + _give + slope.dot(_spots[index]))
		_rays[index].transform = Transform3D(Basis(Vector3.RIGHT, PI / 2.0), top)
