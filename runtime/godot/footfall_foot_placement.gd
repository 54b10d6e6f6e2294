# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends SkeletonModifier3D
## Puts the feet of a character that Footfall exported on the level's own ground, whatever moves and animates it.
## Make this node a child of the model's Skeleton3D, and give it the model's .footfall.json.

signal footstep(leg: String, spot: Vector3)

const Clips := preload("footfall_clips.gd")
const Foot := preload("footfall_foot.gd")
const Ground := preload("footfall_ground.gd")
const Limb := preload("footfall_limb.gd")

# Lengths are in leg lengths, and times in seconds. All are tuned.
const TELEPORT := 1.0  # in one frame
const FARTHEST := 0.45  # from its clips, before a planted foot takes a step of its own
const FARTHEST_AT_REST := 0.05
const DRAGGED := 0.01  # out of its leg's reach, from which a planted foot may be only half as far
const REST := 0.8  # shared among the feet: between two steps that tidy the stance
const DEEPEST_DROP := 0.4  # of the hips' height, for a leg to reach
const RISING := 0.25  # in which the body comes back up
const EASING := 0.06
const FOLLOWING := 0.14  # in which it follows a change of slope
const TILTING := 0.12
const LEAST_SPREAD := 0.25  # of the feet, for them to show a slope

@export var data: JSON
## Off leaves the pose alone, and still sends footsteps.
@export var placing := true
## The layers that the feet stand on.
@export_flags_3d_physics var ground_mask := 1
## Steps on these layers count in place of a slope just over them, as where an unseen ramp covers stairs.
@export_flags_3d_physics var detail_mask := 0xFFFFFFFE

var grounded := true  ## Turn this off in a jump or a fall.
var stride_scale := 1.0  ## The body's speed as a share of the clips'. Steps shorten to suit.
var turn_lead := 0.0  ## Radians that the body will turn in half a stance, beyond what the clips do.

var _clips: Clips
var _ground := Ground.new()
var _feet: Array[Foot] = []
var _curves: Array[StringName] = []
var _to_body: Transform3D  # from the skeleton's space
var _from_body: Transform3D
var _was := Vector3.INF  # where the body was on the last frame
var _slope := Vector3.ZERO  # of the ground under the feet: its rise to the left and ahead
var _level := 0.0  # of that ground under the body, in the world
var _climb := 0.0  # how fast that rises
var _ends := Vector2(INF, -INF)  # how far ahead the last legs and the first ones stand
var _deepest := Vector2.ZERO  # that those ends of the body have lately had to drop, for their legs to reach
var _drop := Vector2.ZERO
var _rested := 0.0


func _ready() -> void:
	var skeleton := get_skeleton()
	if not skeleton or not data or not data.data.has("body"):
		push_error("%s needs a Skeleton3D as its parent, and the .footfall.json of an export with Engine Setup." % name)
		active = false
		return
	_clips = Clips.of(data)
	var model: Node3D = skeleton.owner
	var to_model := model.global_transform.affine_inverse() * skeleton.global_transform
	var facing := Basis.looking_at(Limb.vector(data.data.forward), Vector3.UP, true)
	_to_body = Transform3D(facing, Limb.vector(_clips.body.origin)).affine_inverse() * to_model
	_from_body = _to_body.affine_inverse()
	for leg: Dictionary in _clips.legs:
		_curves.append(StringName("footfall_step_%d" % _feet.size()))
		_feet.append(Foot.new(Limb.new(skeleton, to_model, leg), Clips.level(leg.home), leg.box, _ground))
		_ends = Vector2(minf(_ends.x, _feet[-1].home.z), maxf(_ends.y, _feet[-1].home.z))
		skeleton.set_meta(_curves[-1], Vector4.ZERO)
	for player: AnimationPlayer in model.find_children("*", "AnimationPlayer"):
		_add_step_curves(player, player.get_node(player.root_node).get_path_to(skeleton))
	skeleton.modifier_callback_mode_process = Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_PHYSICS


## Lets go of the ground. A teleport by more than a leg's length does this by itself.
func reset() -> void:
	_was = Vector3.INF


## Gives each clip a track for each leg, so that any AnimationTree blends where and when the feet will land.
func _add_step_curves(player: AnimationPlayer, skeleton: NodePath) -> void:
	for clip: Clips.Clip in _clips.by_name.values():
		for leg in _feet.size() if player.has_animation(clip.animation) else 0:
			var animation := player.get_animation(clip.animation)
			var path := NodePath("%s:metadata/%s" % [skeleton, _curves[leg]])
			if animation.find_track(path, Animation.TYPE_VALUE) >= 0:
				break
			var track := animation.add_track(Animation.TYPE_VALUE)
			animation.track_set_path(track, path)
			for time in clip.step_keys(leg):
				animation.track_insert_key(track, time, clip.step(leg, time))


func _process_modification_with_delta(delta: float) -> void:
	var skeleton := get_skeleton()
	var body := skeleton.global_transform * _from_body
	_ground.space = get_world_3d().direct_space_state
	_ground.size = _clips.body.leg_length * body.basis.get_scale().y
	_ground.mask = ground_mask
	_ground.detail_mask = detail_mask
	for foot in _feet:
		foot.limb.read(_to_body)
	if not _was.is_finite() or body.origin.distance_to(_was) > TELEPORT * _ground.size:
		for foot in _feet:
			foot.reset(body)
		_climb = 0.0
		_deepest = Vector2.ZERO
		_drop = Vector2.ZERO
		_level = _fit_ground(INF, body)
	elif delta > 0.0 and grounded:
		_step(delta, body)
		_follow(delta, _fit_ground(delta, body))
	elif delta > 0.0:
		_fly(delta, body)
	_was = body.origin
	if placing:
		_pose(delta, body)


func _step(delta: float, body: Transform3D) -> void:
	var tilt := _tilt()
	var planted := 0
	var idle := true
	for index in _feet.size():
		var foot := _feet[index]
		var home := tilt * foot.home * Vector3(1, 0, 1)
		var warp := body * Transform3D(Basis.from_scale(Vector3.ONE * stride_scale), home - foot.home * stride_scale)
		var lead := body.basis * (home.rotated(Vector3.UP, turn_lead) - home)
		foot.ride()
		if foot.update(delta, body, get_skeleton().get_meta(_curves[index]), warp, lead):
			footstep.emit(_clips.legs[index].name, foot.spot)
		planted += int(foot.down)
		idle = idle and (foot.down or foot.stepping)
	_rested = _rested + delta if idle else 0.0
	_mend_stance(body, planted)


## The foot that is farthest from its place takes a step, if enough others are down.
func _mend_stance(body: Transform3D, planted: int) -> void:
	var resting := _rested > REST / maxi(_feet.size(), 4)
	var worst: Foot
	var farthest := (FARTHEST_AT_REST if resting else FARTHEST) * _ground.size
	for foot in _feet:
		if not foot.down:
			continue
		var distance := foot.misplacement(body) if resting else ((foot.natural - foot.spot) * Vector3(1, 0, 1)).length()
		if not _rested and foot.limb.shortfall > DRAGGED * _clips.body.leg_length:
			distance *= 2.0
		if distance > farthest:
			worst = foot
			farthest = distance
	if resting:
		_rested = 0.0
	if worst and (planted > _feet.size() / 2.0 or farthest > TELEPORT * _ground.size):
		worst.step_by_itself(body)


func _fly(delta: float, body: Transform3D) -> void:
	var keep := exp(-delta / TILTING)
	for foot in _feet:
		foot.fly(delta, body, body.origin.y - _was.y)
	_level = body.origin.y + (_level - _was.y) * keep
	_climb = 0.0
	_slope *= keep


## Fits a plane to the feet, and returns its height under the body.
func _fit_ground(delta: float, body: Transform3D) -> float:
	var to_body := body.affine_inverse()
	var mean := Vector3.ZERO
	for foot in _feet:
		mean += to_body * (foot.spot + Vector3.UP * foot.raised * float(foot.limb.is_boot)) / _feet.size()
	if _feet.size() > 2:
		var rises := Vector3.ZERO
		var spreads := Vector3.ZERO
		for foot in _feet:
			var from_mean := to_body * foot.spot - mean
			rises += from_mean * from_mean.y
			spreads += from_mean * from_mean
		var slope := rises / spreads.maxf(_feet.size() * (LEAST_SPREAD * _clips.body.leg_length) ** 2)
		# Upright legs take up a slope to the side, and only a sprawled body lies along it.
		_slope = _slope.lerp(slope * Vector3(_clips.body.splay, 0, 1), 1.0 - exp(-delta / TILTING))
	return (body * Vector3(0.0, mean.y - _slope.dot(mean), 0.0)).y


## An alpha-beta filter, which smooths the steps of a climb without lagging behind it.
func _follow(delta: float, level: float) -> void:
	var keep := exp(-delta / FOLLOWING)
	var error := level - _level - _climb * delta
	_level = level - error * keep * keep
	_climb += error * (1.0 - keep) ** 2 / delta


func _tilt() -> Basis:
	return Basis(Vector3.RIGHT, -atan(_slope.z)) * Basis(Vector3.BACK, atan(_slope.x))


func _pose(delta: float, body: Transform3D) -> void:
	var skeleton := get_skeleton()
	var to_body := body.affine_inverse()
	var pivot: Vector3 = Vector3.UP * _clips.body.hip_height * (1.0 - _clips.body.splay)
	var trunk := Transform3D(_tilt(), pivot - _tilt() * pivot)
	trunk.origin.y += (_level - body.origin.y) / body.basis.get_scale().y
	var soles := _feet.map(func(foot: Foot) -> Transform3D: return to_body * foot.placement())
	var lacking := _lacking(trunk, soles)
	if lacking.x != lacking.y:  # The hips are not just over the ends.
		lacking += _lacking(_dropped(trunk, lacking), soles)
	lacking = lacking.minf(DEEPEST_DROP * _clips.body.hip_height)
	_deepest = lacking.max(_deepest * exp(-delta / RISING))
	_drop = lacking.max(_deepest.lerp(_drop, exp(-delta / EASING)))
	trunk = _dropped(trunk, _drop)
	for bone in skeleton.get_parentless_bones():
		skeleton.set_bone_global_pose(bone, _from_body * trunk * _to_body * skeleton.get_bone_global_pose(bone))
	for index in _feet.size():
		_feet[index].limb.solve(trunk, soles[index], _from_body)


## Returns how far the back and the front have to drop for their legs to reach.
func _lacking(trunk: Transform3D, soles: Array) -> Vector2:
	var lacking := Vector2.ZERO
	for index in _feet.size():
		var foot := _feet[index]
		# The body comes down for a foot before that lands, and before it is past the last edge.
		var chord: Vector3 = soles[index] * foot.limb.ankle() - trunk * foot.limb.hip
		chord.y -= foot.raised * float(not foot.down) * _clips.body.leg_length / _ground.size
		var lack := -chord.y - sqrt(maxf(foot.limb.reach ** 2 - chord.x ** 2 - chord.z ** 2, 0.0))
		var bears := Vector2(float(foot.home.z - _ends.x < 0.9 * _span()), float(_ends.y - foot.home.z < 0.9 * _span()))
		lacking = lacking.max(bears * lack * smoothstep(0.7, 0.2, foot.remaining))
	return lacking


func _dropped(trunk: Transform3D, drop: Vector2) -> Transform3D:
	var dip := Basis(Vector3.RIGHT, atan((drop.y - drop.x) / _span()))
	var middle := trunk * Vector3(0.0, _clips.body.hip_height, (_ends.x + _ends.y) / 2.0)
	return Transform3D(dip, middle - dip * middle + Vector3.DOWN * (drop.x + drop.y) / 2.0) * trunk


func _span() -> float:
	return maxf(_ends.y - _ends.x, LEAST_SPREAD * _clips.body.leg_length)
