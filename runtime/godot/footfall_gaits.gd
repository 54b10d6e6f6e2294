# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## The loops of a set, by gait and direction. Velocities are in the body's space: x to the left and z ahead.

const Clips := preload("footfall_clips.gd")
const Clip := Clips.Clip

const WAYS := ["ForwardLeft", "Left", "BackLeft", "Back", "BackRight", "Right", "ForwardRight", ""]
# Both are tuned.
const WIDEST_BLEND := deg_to_rad(100.0)  # loops farther apart than this cancel each other into a shuffle
const FARTHEST_WAY := deg_to_rad(60.0)  # from the steering to a loop that may serve for it

var upright: Array[String] = []  ## The names of the gaits, from the slowest.

var _clips: Dictionary
var _rings := {}  # for each gait, its loops in order of direction


func _init(clips: Dictionary) -> void:
	_clips = clips
	var ring := _loops("Strafe")
	for gait: String in ["Walk", "Run", "Sprint"]:
		if _loops(gait):
			ring.merge(_loops(gait), true)  # Where a gait lacks a direction, it has the slower gait's.
			upright.append(gait)
			_set_ring(gait, ring)
	var crouched := _loops("CrouchWalk")
	if crouched.size() == 1:  # The character rises to go any other way.
		for loop: Clip in _rings.Walk:
			crouched.get_or_add(_degrees(loop), loop)
	if crouched and clips.has("CrouchIdle"):
		_set_ring("CrouchWalk", crouched)


func has(gait: String) -> bool:
	return _rings.has(gait)


## Returns the weights of the two loops on either side of a way, or else of the nearest. None may be near.
func toward(gait: String, way: Vector3) -> Dictionary:
	var loops: Array = _rings[gait]
	var nearest: Clip = loops[0]
	for index in loops.size():
		var first: Clip = loops[index]
		var second: Clip = loops[(index + 1) % loops.size()]
		var after := first.velocity.cross(way).y * first.seconds
		var before := way.cross(second.velocity).y * second.seconds
		var apart := first.velocity.signed_angle_to(second.velocity, Vector3.UP)
		if after > 0.0 and before > 0.0 and apart > 0.0 and apart < WIDEST_BLEND:
			return {first: before / (after + before), second: after / (after + before)}
		if first.velocity.angle_to(way) < nearest.velocity.angle_to(way):
			nearest = first
	return {nearest: 1.0} if nearest.velocity.angle_to(way) < FARTHEST_WAY else {}


## Gives the arc that turns this way its share of the gait's forward loop.
func lean(gait: String, weights: Dictionary, turn_rate: float) -> void:
	var arc: Clip = _clips.get(gait + ("ArcLeft" if turn_rate > 0.0 else "ArcRight"))
	var straight: Clip = _clips.get(gait)
	if arc and arc.turn_rate and weights.has(straight):
		weights[arc] = weights[straight] * clampf(turn_rate / arc.turn_rate, 0.0, 1.0)
		weights[straight] -= weights[arc]


## Returns the velocity of loops that are played in step.
static func velocity_of(weights: Dictionary) -> Vector3:
	var stride := Vector3.ZERO
	for loop: Clip in weights:
		stride += weights[loop] * loop.velocity * loop.seconds
	return stride / seconds_of(weights) if weights else stride


static func seconds_of(weights: Dictionary) -> float:
	var seconds := 0.0
	for loop: Clip in weights:
		seconds += weights[loop] * loop.seconds
	return seconds


## A name says which gait a loop belongs to. The way that it goes is its own, whatever it is called.
func _loops(gait: String) -> Dictionary:
	var loops := {}
	for way: String in WAYS:
		var clip: Clip = _clips.get(gait + way)
		if clip and clip.loop and clip.velocity:
			loops[_degrees(clip)] = clip
	return loops


func _set_ring(gait: String, loops: Dictionary) -> void:
	loops.sort()
	_rings[gait] = loops.values()


static func _degrees(loop: Clip) -> int:
	return posmod(roundi(rad_to_deg(atan2(loop.velocity.x, loop.velocity.z))), 360)
