# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends CharacterBody3D
## Steers a character that Footfall exported. Turn Keyboard off to drive it from your own code, through direction and
## facing or steering and turning, with pace, crouching, jump() and play().

signal footstep(leg: String, spot: Vector3)
signal clip_finished(clip: String)

const Clips := preload("footfall_clips.gd")
const FootPlacement := preload("footfall_foot_placement.gd")
const Mixer := preload("footfall_mixer.gd")
const Motion := preload("footfall_motion.gd")
const PlayerInput := preload("footfall_input.gd")
const Stance := preload("footfall_stance.gd")

# All are tuned.
const GRACE := 0.12  # seconds that a jump may be asked for too late or too early, and before a fall begins
const SLOT_FADE := 0.15  # seconds
const GLANCING := 0.3  # the least share of its push that takes the character along a wall

## The player steers it, with keys or a gamepad.
@export var keyboard := true
## The stick points the way as the camera sees it.
## Off, or with a camera that turns with the character, it points to the character's own left and ahead.
@export var camera_relative := true
## It faces the way that the camera looks, and not the way that it goes.
@export var strafing := false
## Seconds from standing to a walk, and from each gait to the next.
@export var response := 0.3
## Degrees a second that turning gives, while moving.
@export var turn_rate := 90.0
## How much shorter its steps are on a slope. At 0 it keeps its speed.
@export var slope_slowing := 3.0
## The highest kerb that it climbs, in metres.
@export var step_height := 0.3
## How tall its collider is in a crouch, in metres. It stays down until there is room to stand.
@export var crouch_height := 1.5
@export var gravity := 9.81
## In metres.
@export var jump_height := 0.5
## How hard it can push in the air, as a share of that on the ground.
@export_range(0.0, 1.0) var air_control := 0.3
## Puts the feet on the ground, and holds them there.
@export var foot_lock := true
@export var feet: FootPlacement

var direction := Vector3.ZERO  ## The way to go in the world, up to a length of 1. The character turns to face it.
var facing := Vector3.ZERO  ## A way in the world to face instead.
var steering := Vector2.ZERO  ## A way to go without turning: x is to its left and y is ahead, up to a length of 1.
var turning := 0.0  ## 1 is left and -1 is right.
var pace := 1.0  ## 1 walks, 2 runs and 3 sprints.
var crouching := false
var jump_speed: float:  ## Upward, as it leaves the ground. Another way to say the jump's height.
	get: return sqrt(2.0 * gravity * jump_height)
	set(speed): jump_height = speed * speed / (2.0 * gravity)
var playing: String:  ## The name of the clip with the most say.
	get: return _motion.playing.name
var leg_length: float:
	get: return _clips.body.leg_length
var legs: Array:  ## Each leg's name, and the points of its sole at rest in the model's space, each with its bone.
	get: return _clips.legs.map(func(leg: Dictionary) -> Dictionary: return {
		name = leg.name,
		points = leg.points.map(func(point: Array) -> Array: return [point[0], FootPlacement.Limb.vector(point[1])]),
	})

var _slot := Mixer.new()
var _upper: Clips.Clip  # what plays on the upper body, until it is stopped
var _upper_weight := 0.0
var _own: Clips.Clip  # likewise on the whole body
var _aloft := 0.0  # seconds since the floor was left
var _jump_asked := INF  # seconds ago
var _wall := Vector3.ZERO

@onready var _clips: Clips = Clips.of(feet.data)
@onready var _motion := Motion.new(_clips)
@onready var _stance := Stance.new(self, $Shape, _clips.body, step_height, crouch_height)
@onready var _tree: AnimationTree = $AnimationTree


func _ready() -> void:
	feet.footstep.connect(footstep.emit)
	var mixer := Mixer.new()
	mixer.weights = _motion.weights
	mixer.times = _motion.times
	# Both states play the same mix. They let other scripts see a fall in the usual place.
	var states := AnimationNodeStateMachine.new()
	var layers := Mixer.layered(mixer, _slot, _upper_body())
	for state: String in ["Ground", "Fall"]:
		states.add_node(state, layers)
	_tree.tree_root = states


## Jumps, if the set has a jump and the character is on the ground or about to be.
func jump() -> void:
	_jump_asked = 0.0


## Plays one of the model's clips: once, or until stop_clip() if it loops. On the whole body it takes over the steering.
func play(clip_name: String, upper_body := false) -> void:
	var clip: Clips.Clip = _clips.by_name.get(clip_name)
	if not clip and not _tree.has_animation(clip_name):
		push_error("The model has no clip named '%s'. It has: %s." % [clip_name, ", ".join(_tree.get_animation_list())])
		return
	if not clip:
		clip = Clips.Clip.new()
		clip.name = clip_name
		clip.animation = clip_name
		clip.seconds = _tree.get_animation(clip_name).length
		clip.loop = _tree.get_animation(clip_name).loop_mode != Animation.LOOP_NONE
	if upper_body:
		_upper = clip
		_slot.weights = {clip: 1.0}
		_slot.times = {clip: 0.0}
	elif _motion.state != Motion.State.FLIGHT:
		_own = clip
		_motion.perform(clip)


func stop_clip() -> void:
	_upper = null
	_motion.stop_performing()


func _physics_process(delta: float) -> void:
	if keyboard:
		PlayerInput.add_missing_actions()
		PlayerInput.steer(self)
	var was_flying := _motion.state == Motion.State.FLIGHT
	_tell_motion()
	if _jump_asked < GRACE and _aloft < GRACE and not was_flying:
		_jump_asked = INF
		_motion.jump()
	_jump_asked += delta
	_motion.update(delta)
	var flying := _motion.state == Motion.State.FLIGHT
	if flying and not was_flying:
		velocity.y = jump_speed + gravity * delta / 2.0  # The move takes a whole frame's gravity off first.
	_move(delta, flying)
	_animate(delta)


func _tell_motion() -> void:
	var way := (direction * Vector3(1, 0, 1) + global_basis * Vector3(steering.x, 0.0, steering.y)).limit_length()
	if way.dot(_wall) < 0.0:
		way = way.slide(_wall) if way.slide(_wall).length() > GLANCING * way.length() else Vector3.ZERO
	var faced := (facing if facing else way * float(not steering)) * global_basis
	_motion.wish = way * global_basis
	_motion.faces_travel = not facing and not steering
	_motion.bearing = atan2(faced.x, faced.z) if faced else 0.0
	_motion.pace = pace
	_motion.turning = clampf(turning, -1.0, 1.0)
	_stance.crouch(crouching and _motion.can_crouch())
	_motion.crouching = _stance.crouched
	_motion.response = maxf(response, 1e-3)
	_motion.turn_rate = deg_to_rad(turn_rate)
	_motion.air_control = air_control
	_motion.flight = (1.0 - velocity.y / maxf(jump_speed, 1e-3)) / 2.0


func _move(delta: float, flying: bool) -> void:
	rotate_y(_motion.yaw_rate * delta)
	var slowing := 1.0 / (1.0 + slope_slowing * _stance.grade ** 2)
	var level := global_basis * _motion.velocity * slowing
	if level.dot(_stance.too_steep) < 0.0:
		level = level.slide(_stance.too_steep)
	velocity = Vector3(level.x, velocity.y - gravity * delta, level.z)
	_stance.move(delta, flying)
	_feel_wall()
	_aloft = 0.0 if is_on_floor() else _aloft + delta
	if flying and is_on_floor() and velocity.y <= 0.0:
		_motion.land()
	elif not flying and _aloft > GRACE:
		_motion.fall()
	feet.grounded = _motion.state != Motion.State.FLIGHT
	feet.stride_scale = _motion.stride_scale * slowing
	feet.turn_lead = _motion.turn_lead
	feet.placing = foot_lock
	feet.ground_mask = collision_mask


## Remembers a wall for as long as the character is at it, so that it does not run on the spot.
func _feel_wall() -> void:
	if _stance.too_steep:
		_wall = _stance.too_steep
	elif is_on_wall() and is_on_floor():
		_wall = (get_wall_normal() * Vector3(1, 0, 1)).normalized()
	elif is_on_ceiling() and is_on_floor():  # A round top meets a lintel from below.
		for index in get_slide_collision_count():
			var normal := get_slide_collision(index).get_normal()
			_wall = (normal * Vector3(1, 0, 1)).normalized() if normal.y < 0.0 else _wall
	elif _wall and not test_move(global_transform, -_wall * 0.05 * leg_length):
		_wall = Vector3.ZERO
	var own := _wall * global_basis
	if _motion.velocity.dot(own) < 0.0:
		_motion.velocity = _motion.velocity.slide(own.normalized())


func _animate(delta: float) -> void:
	var state := &"Fall" if playing == "Fall" else &"Ground"
	var playback: AnimationNodeStateMachinePlayback = _tree["parameters/playback"]
	if playback.get_current_node() != state:
		playback.start(state)
	for clip: Clips.Clip in _slot.times:
		var time: float = _slot.times[clip] + delta
		_slot.times[clip] = fmod(time, clip.seconds) if clip.loop else minf(time, clip.seconds)
	if _upper and not _upper.loop and _slot.times[_upper] > _upper.seconds - SLOT_FADE:
		var finished := _upper.name
		_upper = null
		clip_finished.emit(finished)
	if _own and _motion.state != Motion.State.OWN:
		var finished := _own.name
		_own = null
		clip_finished.emit(finished)
	_upper_weight = move_toward(_upper_weight, float(_upper != null), delta / SLOT_FADE)
	_tree["parameters/%s/Upper/blend_amount" % state] = _upper_weight
	_tree.advance(delta)


## Returns the tracks of every bone that neither is in a leg nor carries one.
func _upper_body() -> Array:
	var skeleton := feet.get_skeleton()
	var hips := _clips.legs.map(func(leg: Dictionary) -> int: return skeleton.find_bone(leg.hip))
	var soles := _clips.legs.map(func(leg: Dictionary) -> int: return skeleton.find_bone(leg.engine_foot))
	var line_of := func(bone: int) -> Array:
		var line := [bone]
		while skeleton.get_bone_parent(line[-1]) >= 0:
			line.append(skeleton.get_bone_parent(line[-1]))
		return line
	var lower := []
	for bone: int in hips + soles:
		lower += line_of.call(bone)
	var paths := []
	for bone in skeleton.get_bone_count():
		if bone not in lower and not line_of.call(bone).any(func(above: int) -> bool: return above in hips + soles):
			paths.append(NodePath("%s:%s" % [$Model.get_path_to(skeleton), skeleton.get_bone_name(bone)]))
	return paths
