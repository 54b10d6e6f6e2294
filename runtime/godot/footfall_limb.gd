# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## One leg's bones: reads them as the clips have them, and bends the leg's hinges to put its foot elsewhere.

const HALVINGS := 6  # of the search for how far to bend
const EASY_REACH := 0.99  # of the straight leg; a knee that locks would pop
const LEAST_SOLE := 0.15  # of a one-bone leg's length, from which its sole counts as broad

var points := PackedVector3Array()  ## Of the sole, in the body's space.
var lowest := 0
var middle: Vector3  ## Of the sole.
var heading := 0.0  ## Of the foot, in radians to the left.
var pitch := 0.0  ## Toes down.
var hip: Vector3
var end: Vector3  ## The ankle, or the lowest point of a leg that has no foot.
var reach := 0.0  ## From the hip to that end.
var shortfall := 0.0  ## How far it fell short of its place when it was last posed.
var foot: int  ## -1 for a leg that has none.
var is_boot := false  ## The whole leg is one bone with a broad sole, which tips as the leg swings.

var _skeleton: Skeleton3D
var _bones: Array[int] = []  # the hip's, and then each hinge's
var _straight := PackedFloat32Array()
var _folded := PackedFloat32Array()
var _axis: Vector3  # of the hinges, in the hip's space
var _side: Vector3  # the foot's left, in its own space
var _ahead: Vector3
var _carriers: Array[int] = []  # of the sole's points, and last of its middle
var _rests := PackedVector3Array()
var _poses: Array[Transform3D] = []
var _foot_pose: Transform3D
var _flat := PackedVector2Array()  # each segment in the plane of the hinges
var _bends := PackedFloat32Array()
var _aside := 0.0  # how far the end is out of that plane


func _init(skeleton: Skeleton3D, to_model: Transform3D, data: Dictionary) -> void:
	_skeleton = skeleton
	var own_space := func(bone: int) -> Transform3D: return (to_model * skeleton.get_bone_global_rest(bone)).affine_inverse()
	_bones.append(skeleton.find_bone(data.hip))
	for hinge: Dictionary in data.hinges:
		_bones.append(skeleton.find_bone(hinge.bone))
		_straight.append(deg_to_rad(hinge.straight))
		_folded.append(deg_to_rad(hinge.folded))
	foot = skeleton.find_bone(data.ankle)
	_axis = own_space.call(_bones[0]).basis * vector(data.hinge_axis)
	if foot >= 0:
		_side = own_space.call(foot).basis * vector(data.foot_left)
		_ahead = own_space.call(foot).basis * vector(data.foot_forward)
	for point: Array in data.corners.map(func(index: int) -> Array: return data.points[index]) + [[data.engine_foot, data.sole]]:
		_carriers.append(skeleton.find_bone(point[0]))
		_rests.append(own_space.call(_carriers[-1]) * vector(point[1]))
	var length := (own_space.call(_bones[0]) as Transform3D).affine_inverse().origin.distance_to(vector(data.sole))
	is_boot = foot < 0 and _straight.is_empty() and data.box.front + data.box.back > LEAST_SOLE * length
	points.resize(_rests.size() - 1)
	_poses.resize(_bones.size())
	_flat.resize(_bones.size())
	_bends.resize(_straight.size())


static func vector(parts: Array) -> Vector3:
	return Vector3(parts[0], parts[1], parts[2])


func read(to_body: Transform3D) -> void:
	for index in points.size():
		points[index] = to_body * (_skeleton.get_bone_global_pose(_carriers[index]) * _rests[index])
	_find_lowest()
	middle = to_body * (_skeleton.get_bone_global_pose(_carriers[-1]) * _rests[-1])
	for index in _bones.size():
		_poses[index] = to_body * _skeleton.get_bone_global_pose(_bones[index])
	hip = _poses[0].origin
	end = points[lowest]
	if foot >= 0:
		_foot_pose = to_body * _skeleton.get_bone_global_pose(foot)
		end = _foot_pose.origin
		var side := _foot_pose.basis * _side
		heading = atan2(-side.z, side.x)
		pitch = side.cross(Vector3.UP).signed_angle_to(_foot_pose.basis * _ahead, side)

	var axis := (_poses[0].basis * _axis).normalized()
	var first := (end - hip).slide(axis).normalized()
	var second := axis.cross(first)
	for index in _bones.size():
		var segment := _joint(index + 1) - _joint(index)
		_flat[index] = Vector2(segment.dot(first), segment.dot(second))
		if index:
			_bends[index - 1] = _flat[index - 1].angle_to(_flat[index])
	_aside = (end - hip).dot(axis)
	reach = maxf(EASY_REACH * _chord(_straight, 1.0), hip.distance_to(end))


## Returns the place that the leg's end has on the foot.
func ankle() -> Vector3:
	return _foot_pose.origin if foot >= 0 else end


func pitch_by(angle: float) -> void:
	if foot < 0 or absf(angle) < 1e-3:
		return
	var move := _about(middle, Basis((_foot_pose.basis * _side).normalized(), angle))
	_foot_pose = move * _foot_pose
	points = move * points
	_find_lowest()


## Poses the leg. `trunk` and `sole` are the moves of the hip and of the foot, in the body's space.
func solve(trunk: Transform3D, sole: Transform3D, from_body: Transform3D) -> void:
	if is_boot:
		_skeleton.set_bone_global_pose(_bones[0], from_body * sole * _poses[0])
		return
	var goal := trunk.affine_inverse() * (sole * ankle())
	var distance := minf(hip.distance_to(goal), reach)
	shortfall = hip.distance_to(goal) - distance
	var limit := _folded if distance < hip.distance_to(end) else _straight
	var share := _share_for(limit, distance)
	var axis := (_poses[0].basis * _axis).normalized()
	var moves: Array[Transform3D] = [Transform3D.IDENTITY]
	for index in _bends.size():
		moves.append(moves[-1] * _about(_joint(index + 1), Basis(axis, share * (limit[index] - _bends[index]))))
	var chord := moves[-1] * end - hip
	var aim := _about(hip, arc(chord, goal - hip))
	# A leg that cannot fold so far, or has no knee, draws into its hip.
	aim.origin += (goal - hip).normalized() * (distance - chord.length())
	var carry := trunk * aim
	for index in _bones.size():
		_skeleton.set_bone_global_pose(_bones[index], from_body * carry * moves[index] * _poses[index])
	if foot >= 0:
		_skeleton.set_bone_global_pose(foot, from_body * Transform3D(sole.basis * _foot_pose.basis, carry * (moves[-1] * end)))


## Returns how far all hinges go toward the limit for the leg to span this distance.
func _share_for(limit: PackedFloat32Array, distance: float) -> float:
	var low := Vector2(0.0, hip.distance_to(end) - distance)  # a share, and its error
	var high := Vector2(1.0, _chord(limit, 1.0) - distance)
	if low.y * high.y >= 0.0:
		return float(absf(high.y) < absf(low.y))
	for _halving in HALVINGS:
		var share := (low.x + high.x) / 2.0
		var tried := Vector2(share, _chord(limit, share) - distance)
		if tried.y * low.y > 0.0:
			low = tried
		else:
			high = tried
	return lerpf(low.x, high.x, low.y / (low.y - high.y))


func _chord(limit: PackedFloat32Array, share: float) -> float:
	var sum := _flat[0]
	var turn := 0.0
	for index in _bends.size():
		turn += share * (limit[index] - _bends[index])
		sum += _flat[index + 1].rotated(turn)
	return sqrt(sum.length_squared() + _aside * _aside)


func _find_lowest() -> void:
	for index in points.size():
		if points[index].y < points[lowest].y:
			lowest = index


func _joint(index: int) -> Vector3:
	return _poses[index].origin if index < _poses.size() else end


static func _about(point: Vector3, turn: Basis) -> Transform3D:
	return Transform3D(turn, point - turn * point)


## Quaternion's own shortest arc rounds small turns to none.
static func arc(from: Vector3, to: Vector3) -> Basis:
	var axis := from.normalized().cross(to.normalized())
	return Basis(axis.normalized(), from.angle_to(to)) if axis.length() > 1e-6 else Basis.IDENTITY
