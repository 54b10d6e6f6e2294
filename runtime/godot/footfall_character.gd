# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends CharacterBody3D
## Steers a character that Footfall exported. Turn Keyboard off to drive it from your own code, through
## steering, pace, turning, crouching and jump().

signal footstep(leg: String, spot: Vector3)

const Feet := preload("footfall_feet.gd")
const GROUND := "parameters/Ground/"
# Both are tuned.
const WIDEST_BLEND := deg_to_rad(100.0)  # loops farther apart than this cancel each other into a shuffle
const FARTHEST_WAY := deg_to_rad(60.0)  # from the steering to a loop that may serve for it

## W and S walk, A and D strafe, Q and E turn, Shift runs, Shift and F sprint, C crouches and Space jumps.
@export var keyboard := true
## Seconds from standing to a walk, and from each gait to the next.
@export var response := 0.3
## Degrees a second, while moving.
@export var turn_rate := 90.0
## How many times faster than it was baked the crouch before a standing jump plays.
@export var wind_up_speed := 1.8
@export var gravity := 9.81
@export var jump_speed := 3.0
## Keeps planted feet still while clips blend.
@export var foot_lock := true

@export_group("Measured")
## For each gait from the slowest, its loops in order of direction: velocity to the left, velocity ahead, cycles a second.
@export var gaits: Array = []
## Each loop's speed, turn rate and length, and the moment of the take-off.
@export var clips := {}
@export var legs: Array = []
@export var leg_length := 1.0
@export var root_motion := true

var steering := Vector2.ZERO  ## x is to the left and y is ahead, up to a length of 1.
var pace := 1.0  ## 1 walks, 2 runs and 3 sprints.
var turning := 0.0  ## 1 is left and -1 is right.
var crouching := false

var _place := Vector2.ZERO  # the way of travel, times the pace
var _turn := 0.0
var _crouch := 0.0
var _wind_up := -1.0  # seconds of the clip until the take-off
var _airborne := false

@onready var _tree: AnimationTree = $AnimationTree
@onready var _model: Node3D = $Model
@onready var _states: AnimationNodeStateMachinePlayback = _tree["parameters/playback"]
@onready var _feet := Feet.new(_model, legs, leg_length)


func _ready() -> void:
	_states.start("Ground")
	_feet.landed.connect(footstep.emit)


func jump() -> void:
	if _airborne or _wind_up >= 0.0 or not clips.has("JumpStart"):
		return
	if _place.is_zero_approx():
		_wind_up = clips.JumpStart.take_off
		_states.travel("JumpStart")
	else:
		_states.travel("Leap")
		_take_off()


func _physics_process(delta: float) -> void:
	if keyboard:
		_read_keys()
	var most := delta / response
	var top := 1.0 if crouching else minf(pace, gaits.size())
	if not _airborne and _wind_up < 0.0:
		_place = _place.move_toward(_possible(steering.limit_length() * top), most)
	_turn = move_toward(_turn, turning, most)
	_crouch = move_toward(_crouch, float(crouching and clips.has("CrouchWalk")), most)
	var motion := _blend()

	var seconds := delta * (wind_up_speed if _wind_up >= 0.0 else 1.0)
	_tree.advance(seconds)
	if _wind_up >= 0.0:
		_wind_up -= seconds
		if _wind_up < 0.0:
			_take_off()
	_move(motion, delta)
	_feet.update(delta, -INF if _airborne else global_position.y, foot_lock and not _airborne, _place.is_zero_approx() and _turn == 0.0)


func _read_keys() -> void:
	steering = Vector2(_axis(KEY_D, KEY_A), _axis(KEY_S, KEY_W))
	turning = _axis(KEY_E, KEY_Q)
	pace = 1.0 + float(Input.is_physical_key_pressed(KEY_SHIFT)) * (1.0 + float(Input.is_physical_key_pressed(KEY_F)))
	crouching = Input.is_physical_key_pressed(KEY_C)
	if Input.is_physical_key_pressed(KEY_SPACE):
		jump()


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))


## Sets the tree's parameters. Returns the blend's velocity to the left and ahead, and its turn in radians a second.
func _blend() -> Vector3:
	var level := _level(_place)
	var slower := _gait_toward(maxi(ceili(level) - 2, 0), _place)
	var motion := _gait_toward(clampi(ceili(level) - 1, 0, gaits.size() - 1), _place)
	if level > 1.0:
		motion = slower.lerp(motion, level + 1.0 - ceilf(level))
	else:
		motion *= Vector3(level, level, 1.0)
	_tree[GROUND + "Move/blend_position"] = Vector2(motion.x, motion.y)

	var moving := minf(level, 1.0)
	if clips.has("CrouchWalk"):
		# There is one crouching walk, so the character rises to go any other way.
		var ahead := maxf(_place.normalized().y, 0.0) if level > 0.0 else 1.0
		var crouch := _crouch * ahead * ahead * (1.0 - absf(_turn) * (1.0 - moving))
		var crouched: Dictionary = clips.CrouchWalk
		_tree[GROUND + "Crouched/blend_position"] = moving * crouched.speed
		_tree[GROUND + "Crouch/blend_amount"] = crouch
		motion = motion.lerp(Vector3(0.0, moving * crouched.speed, 1.0 / crouched.seconds), crouch)

	var on_the_spot := 0.0
	if clips.has("TurnLeft") and not _airborne:
		on_the_spot = _turn * (1.0 - moving)
		_tree[GROUND + "Turn/blend_amount"] = on_the_spot
		motion = motion.lerp(Vector3(0.0, 0.0, 1.0 / clips.TurnLeft.seconds), absf(on_the_spot))
	# Every loop lasts 1 in the tree, so all advance by the same share of a cycle.
	_tree[GROUND + "Cadence/scale"] = motion.z if level > 0.0 or on_the_spot != 0.0 else 1.0 / clips.Idle.seconds
	var spot_rate: float = clips.TurnLeft.turn_rate if on_the_spot != 0.0 else 0.0
	return Vector3(motion.x, motion.y, deg_to_rad(on_the_spot * spot_rate + (_turn - on_the_spot) * turn_rate))


## Returns the nearest way that the set has loops for, at the same pace, or zero if none is near.
func _possible(place: Vector2) -> Vector2:
	var motion := _gait_toward(clampi(ceili(_level(place)) - 1, 0, gaits.size() - 1), place)
	return _way(motion) * place.length()


## Returns a gait's velocity and cadence this way, from the two loops on either side, or else from the nearest.
func _gait_toward(gait: int, way: Vector2) -> Vector3:
	var loops: Array = gaits[gait]
	var nearest: Vector3 = loops[0]
	for index in loops.size():
		var first: Vector3 = loops[index]
		var second: Vector3 = loops[(index + 1) % loops.size()]
		var after := Vector2(first.x, first.y).cross(way.normalized())
		var before := way.normalized().cross(Vector2(second.x, second.y))
		var apart := _way(second).angle_to(_way(first))
		if after <= 0.0 and before <= 0.0 and after + before < 0.0 and apart > 0.0 and apart < WIDEST_BLEND:
			return first.lerp(second, after / (after + before))
		if _way(first).dot(way) > _way(nearest).dot(way):
			nearest = first
	return nearest if _way(nearest).dot(way.normalized()) > cos(FARTHEST_WAY) else Vector3(0.0, 0.0, nearest.z)


## Returns the pace. Rounding must not tip a whole one into the next gait.
func _level(place: Vector2) -> float:
	return snappedf(place.length(), 1e-4)


func _way(motion: Vector3) -> Vector2:
	return Vector2(motion.x, motion.y).normalized()


func _move(motion: Vector3, delta: float) -> void:
	rotate_y(motion.z * delta)
	var level := global_basis * Vector3(motion.x, 0.0, motion.y)
	if root_motion and not _airborne and _states.get_current_node() == &"Ground" and not _states.get_fading_from_node():
		level = _model.global_basis * _tree.get_root_motion_position() / delta
	velocity = Vector3(level.x, velocity.y - gravity * delta, level.z)
	move_and_slide()
	if _airborne and is_on_floor():
		_airborne = false
		_states.travel("Land" if _place.is_zero_approx() and clips.has("JumpStart") else "Ground")
	elif not _airborne and not is_on_floor() and velocity.y < -0.5 * jump_speed:  # off a ledge
		_airborne = true
		_wind_up = -1.0
		_states.travel("Fall" if clips.has("JumpStart") else "Ground")
	elif _states.get_current_node() == &"Land" and _wind_up < 0.0 and not _airborne:
		var landed := _states.get_current_play_position() > _states.get_current_length() - 2.0 * delta
		if landed or not _place.is_zero_approx() or _turn != 0.0:
			_states.travel("Ground")


func _take_off() -> void:
	velocity.y = jump_speed
	_airborne = true
