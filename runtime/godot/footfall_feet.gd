# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## Foot lock. A blend of two planted clips is not planted, so this holds each foot still while it touches the
## ground, bends the leg to suit, and gives the difference back while the foot is in the air.

signal landed(leg: String, spot: Vector3)

# Lengths are in leg lengths. All are tuned.
const TOUCHING := 0.012
const LIFTED := 0.025
const RELEASE := 14.0  # a second: how fast a foot in the air goes back to its clip
const FARTHEST := 0.3  # from its clip, before a planted foot takes a step of its own
const FARTHEST_AT_REST := 0.04
const STEP_SECONDS := 0.28
const STEP_HEIGHT := 0.06
const DEEPEST_DROP := 0.12  # of the body, for a leg to reach
const RISE := 8.0  # a second: how fast the body comes back up

var _model: Node3D
var _skeleton: Skeleton3D
var _legs: Array[Leg] = []
var _size: float
var _height: float
var _drop := 0.0


class Leg:
	var name: String
	var hip: int
	var knee: int  # -1 for a leg that has none
	var foot: int  # keeps its rotation; -1 for a leg that ends in a point
	var bones: Array[int] = []  # that carry the sole's points
	var points: Array[Vector3] = []
	var before := PackedVector3Array()  # where the clips had those points on the last frame
	var lowest := 0
	var offset := Vector3.ZERO  # from where the clips have the foot
	var down := false
	var lifted := false
	var step := -1.0  # the share of a step of its own that has passed
	var step_from := Vector3.ZERO


func _init(model: Node3D, legs: Array, leg_length: float) -> void:
	_model = model
	_height = model.position.y
	_skeleton = model.find_children("*", "Skeleton3D")[0]
	_size = leg_length
	var to_model := model.global_transform.affine_inverse() * _skeleton.global_transform
	for data: Dictionary in legs:
		var leg := Leg.new()
		leg.name = data.name
		leg.hip = _skeleton.find_bone(data.hip)
		leg.knee = _skeleton.find_bone(data.knee)
		leg.foot = _skeleton.find_bone(data.foot)
		for point: Array in data.points:
			var bone := _skeleton.find_bone(point[0])
			leg.bones.append(bone)
			leg.points.append((to_model * _skeleton.get_bone_global_rest(bone)).affine_inverse() * point[1])
		_legs.append(leg)


## Call after the AnimationTree has posed the skeleton and the character has moved. In the air, the ground is -INF.
func update(delta: float, ground: float, locking: bool, resting: bool) -> void:
	_model.position.y = _height
	var lacking := 0.0
	var targets: Array[Vector3] = []
	for leg in _legs:
		targets.append(_hold(leg, delta, ground, locking, resting))
		if leg.down and locking:
			lacking = maxf(lacking, _lacking(leg, targets[-1]))
	_drop = maxf(minf(lacking, DEEPEST_DROP * _size), _drop * exp(-RISE * delta))
	_model.global_position.y -= _drop
	for index in _legs.size():
		_reach(_legs[index], targets[index], ground if locking else -INF)


## Returns where the lowest point of the sole should be.
func _hold(leg: Leg, delta: float, ground: float, locking: bool, resting: bool) -> Vector3:
	var points := _sole(leg)
	leg.lowest = _lowest(points)
	var height := (points[leg.lowest].y - ground) / _size
	var touching := height < TOUCHING
	if leg.step >= 0.0:
		leg.step += delta / STEP_SECONDS
		leg.offset = leg.step_from * smoothstep(0.85, 0.15, leg.step)
		leg.step = -1.0 if leg.step >= 1.0 else leg.step
	elif locking and touching and leg.down:
		leg.offset -= (points[leg.lowest] - leg.before[leg.lowest]) * Vector3(1, 0, 1)
		if leg.offset.length() > (FARTHEST_AT_REST if resting else FARTHEST) * _size and _may_step():
			leg.step = 0.0
			leg.step_from = leg.offset
	elif not (locking and touching):
		leg.offset *= exp(-RELEASE * delta)
	leg.before = points

	var target := points[leg.lowest] + leg.offset
	if locking:
		target.y = ground + maxf(height, STEP_HEIGHT * sin(PI * leg.step) if leg.step >= 0.0 else 0.0) * _size
	leg.down = touching and leg.step < 0.0
	leg.lifted = leg.lifted or target.y - ground > LIFTED * _size
	if leg.down and leg.lifted:
		leg.lifted = false
		landed.emit(leg.name, target)
	return target


func _may_step() -> bool:
	return _legs.filter(func(leg: Leg) -> bool: return leg.step >= 0.0).size() < maxf(_legs.size() / 3.0, 1.0)


## Returns how far the body must sink for a straight leg to reach.
func _lacking(leg: Leg, target: Vector3) -> float:
	var hip := _joint(leg.hip)
	var end := _end(leg)
	var knee := _joint(leg.knee) if leg.knee >= 0 else end
	var reach := maxf(0.995 * (hip.distance_to(knee) + knee.distance_to(end)), hip.distance_to(end))
	var chord := end + target - _point(leg, leg.lowest) - hip
	return -chord.y - sqrt(maxf(reach * reach - chord.x * chord.x - chord.z * chord.z, 0.0))


func _reach(leg: Leg, target: Vector3, ground: float) -> void:
	if target.distance_to(_point(leg, leg.lowest)) < 1e-4 * _size:
		return
	_bend(leg, target - _point(leg, leg.lowest))
	if leg.foot < 0:  # the tip has turned with its bone, and another point of it may be lowest now
		var points := _sole(leg)
		_bend(leg, Vector3.UP * maxf(ground - points[_lowest(points)].y, 0.0))


## Moves the leg's end by two-bone IK, in the plane that the leg already has.
func _bend(leg: Leg, move: Vector3) -> void:
	var hip := _joint(leg.hip)
	var goal := _end(leg) + move
	var foot := _skeleton.get_bone_global_pose(maxi(leg.foot, 0)).basis
	if leg.knee >= 0:
		var thigh := hip - _joint(leg.knee)
		var shin := _end(leg) - _joint(leg.knee)
		var hinge := thigh.cross(shin)
		var cosine := thigh.length_squared() + shin.length_squared() - hip.distance_squared_to(goal)
		var angle := acos(clampf(cosine / (2.0 * thigh.length() * shin.length()), -0.9998, 0.98))
		if hinge.length() > 1e-5 * _size * _size:
			_turn(leg.knee, Quaternion(hinge.normalized(), angle - thigh.angle_to(shin)))
	var chord := _end(leg) - hip
	var axis := chord.cross(goal - hip)
	if axis.length() > 1e-7 * _size * _size:
		_turn(leg.hip, Quaternion(axis.normalized(), chord.angle_to(goal - hip)))
	if leg.foot >= 0:
		_set_basis(leg.foot, foot)


func _turn(bone: int, by: Quaternion) -> void:
	var world := _skeleton.global_basis
	_set_basis(bone, world.inverse() * Basis(by) * world * _skeleton.get_bone_global_pose(bone).basis)


func _set_basis(bone: int, basis: Basis) -> void:
	var parent := _skeleton.get_bone_parent(bone)
	var above := _skeleton.get_bone_global_pose(parent).basis if parent >= 0 else Basis.IDENTITY
	_skeleton.set_bone_pose_rotation(bone, (above.inverse() * basis).get_rotation_quaternion())


func _end(leg: Leg) -> Vector3:
	return _joint(leg.foot) if leg.foot >= 0 else _point(leg, leg.lowest)


func _joint(bone: int) -> Vector3:
	return _skeleton.global_transform * _skeleton.get_bone_global_pose(bone).origin


func _point(leg: Leg, index: int) -> Vector3:
	return _skeleton.global_transform * (_skeleton.get_bone_global_pose(leg.bones[index]) * leg.points[index])


func _sole(leg: Leg) -> PackedVector3Array:
	var points := PackedVector3Array()
	for index in leg.points.size():
		points.append(_point(leg, index))
	return points


func _lowest(points: PackedVector3Array) -> int:
	var lowest := 0
	for index in points.size():
		if points[index].y < points[lowest].y:
			lowest = index
	return lowest
