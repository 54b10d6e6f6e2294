# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## From what the player wants to a velocity and the clips that show it. The velocity answers at once, and the clips'
## rate and stride are fitted to it. Vectors are in the body's space: x to the left and z ahead.

const Clips := preload("footfall_clips.gd")
const Gaits := preload("footfall_gaits.gd")
const Clip := Clips.Clip

enum State {LOOPS, START, STOP, TURN, PIVOT, OWN, WIND_UP, FLIGHT, LAND}

# Times are in seconds. All are tuned.
const FADE := 0.06  # in which a crossfade goes two thirds of its way
const QUICKEST := 2.0  # times its own rate, that a clip may play
const PIVOT_RATE := 1.6
const WIND_UP := 0.1  # before a jump from a stand
const STOP_LAG := 0.15
const LONGEST_STRIDE := 1.15  # of a clip's own
const SPOT_STEPS := 1.5  # times the clip's angle, that a step on the spot may turn
const STANDING := 0.15  # of the walk's speed
const RUNNING := 1.3  # likewise
const STRAIGHT := deg_to_rad(25.0)  # off forward, within which a start or a stop serves
const TURN_ANGLES := Vector2(deg_to_rad(50.0), deg_to_rad(120.0))  # that take a turn clip: to look, and to set off
const ABOUT_TURN := deg_to_rad(135.0)
const KEEP_GAIT := 0.1  # how much better another gait has to suit the speed
const MATCHES := 20  # times of a clip that are compared with the present pose

# What is wanted.
var wish := Vector3.ZERO  ## Up to a length of 1.
var pace := 1.0
var turning := 0.0  ## Up to 1, to the left.
var bearing := 0.0  ## Radians to the left that the body should come to face.
var faces_travel := false
var crouching := false  ## Only if it can.
var flight := 0.0  ## How much of a jump has passed: 0.5 at the top.

var response := 0.3
var turn_rate := PI / 2.0
var air_control := 0.3

# What comes of it.
var state := State.LOOPS
var velocity := Vector3.ZERO
var yaw_rate := 0.0
var stride_scale := 1.0
var turn_lead := 0.0
var playing: Clip  ## The clip with the most say.
var weights := {}
var times := {}

var _clips: Dictionary
var _gaits: Gaits
var _gait := "Walk"
var _phase := 0.0
var _spot_rate: float
var _facing_rate: float
var _radius := 0.0  # of the feet round the body
var _size: float
var _walk: float


func _init(clips: Clips) -> void:
	_clips = clips.by_name
	_gaits = Gaits.new(_clips)
	_size = clips.body.leg_length
	_walk = _clips.Walk.velocity.length()
	for leg: Dictionary in clips.legs:
		_radius = maxf(_radius, Clips.level(leg.home).length())
	var on_the_spot: Clip = _clips.get("TurnLeft")
	_spot_rate = QUICKEST * SPOT_STEPS * on_the_spot.turn_rate if on_the_spot else minf(PI / 2.0, _walk / maxf(_radius, 1e-6))
	_facing_rate = _spot_rate * (2.0 if clips.legs.size() <= 2 else 1.0)
	playing = _clips.Idle
	weights[playing] = 1.0
	times[playing] = 0.0


func can_crouch() -> bool:
	return _gaits.has("CrouchWalk")


## Begins a jump, if the set has one. The body should leave the ground once the state is FLIGHT.
func jump() -> void:
	if state in [State.WIND_UP, State.FLIGHT] or not _clips.has("JumpStart"):
		return
	var running: bool = _clips.has("RunJump") and _is_straight(velocity) and velocity.z > RUNNING * _walk
	var clip: Clip = _clips.RunJump if running else _clips.JumpStart
	flight = 0.0
	if velocity.length() > STANDING * _walk:
		_play(State.FLIGHT, clip, clip.flight.x)
	else:
		_play(State.WIND_UP, clip, maxf(clip.flight.x - QUICKEST * WIND_UP, 0.0))


func fall() -> void:
	_play(State.FLIGHT, _clips.get("Fall", _clips.Idle), 0.0)


func land() -> void:
	if playing.name == "RunJump":
		_play(State.LAND, playing, playing.flight.y)
	elif _clips.has("Land"):
		_play(State.LAND, _clips.Land, _clips.Land.flight.y)
	else:
		_to_loops()


## Plays one of the game's own clips, which moves the body by its travel.
func perform(clip: Clip) -> void:
	_play(State.OWN, clip, 0.0)


func stop_performing() -> void:
	if state == State.OWN:
		_to_loops()


func update(delta: float) -> void:
	var goal := _goal()
	_choose(goal)
	var rate := 1.0
	var wanted := {playing: 1.0}
	var shown := Vector2.ZERO  # the clips' own speed and turn rate
	match state:
		State.TURN, State.PIVOT, State.OWN:
			rate = _follow_clip(delta)
		State.FLIGHT:
			_fly(delta)
			rate = float(playing.loop)
		_:
			_accelerate(goal, delta)
	if state == State.LOOPS:
		wanted = _loops()
		shown = _shown_by(wanted)
		rate = _loop_rate(shown)
		_phase = fmod(_phase + rate * delta / Gaits.seconds_of(wanted), 1.0)
	else:
		var time: float = times[playing]
		shown.x = playing.velocity_at(time).length()
		shown.y = (playing.turn(time + rate * delta) - playing.turn(time)) / maxf(rate * delta, 1e-6)
		if state == State.WIND_UP:
			rate = QUICKEST
		elif state == State.START:
			rate = clampf(velocity.length() / maxf(shown.x, 1e-6), 1.0, QUICKEST)
		elif state == State.STOP:  # Its last foot lands just after the body has stopped.
			var stopping := velocity.length() * response / _walk + STOP_LAG
			rate = clampf((playing.last_landing - time) / stopping, 1.0, QUICKEST)
	var scale := velocity.length() / (shown.x * rate) if shown.x * rate > STANDING * _walk else 1.0
	var fade := 1.0 - exp(-delta / FADE)
	stride_scale = lerpf(stride_scale, minf(scale, LONGEST_STRIDE), fade)
	turn_lead = lerpf(turn_lead, (yaw_rate - shown.y * rate) * 0.3 * _clips[_gait].seconds / maxf(rate, 1.0), fade)
	var beyond: float = times[playing] + rate * delta - playing.seconds
	_mix(wanted, fade, delta, rate)
	if state not in [State.LOOPS, State.FLIGHT] and not playing.loop and beyond >= 0.0:
		_run_on(beyond)


## Returns the velocity that is wanted, as near as the set has loops for it.
func _goal() -> Vector3:
	var way := Vector3.BACK * wish.length() * clampf(cos(bearing) - cos(TURN_ANGLES.y), 0.0, 1.0) if faces_travel else wish
	if way.is_zero_approx() or state == State.WIND_UP:
		return Vector3.ZERO
	if crouching:
		return Gaits.velocity_of(_gaits.toward("CrouchWalk", way)) * way.length()
	var level := way.length() * clampf(pace, 0.0, _gaits.upright.size())
	var faster := clampi(ceili(level - 1e-4) - 1, 0, _gaits.upright.size() - 1)
	var slower := Gaits.velocity_of(_gaits.toward(_gaits.upright[faster - 1], way)) if faster else Vector3.ZERO
	return slower.lerp(Gaits.velocity_of(_gaits.toward(_gaits.upright[faster], way)), level - faster)


func _accelerate(goal: Vector3, delta: float) -> void:
	var slower := 0.0
	var gap := _walk
	for gait in _gaits.upright:
		var speed: float = _clips[gait].velocity.length() if _clips.has(gait) else 0.0
		if velocity.length() > slower:
			gap = maxf(speed - slower, _walk)
		slower = speed
	velocity = velocity.move_toward(goal, gap * delta / response)
	_steer(delta)


func _steer(delta: float) -> void:
	var moving := minf(velocity.length() / _walk, 1.0)
	var quickening := 2.0 * _facing_rate / response
	var wanted := turning * lerpf(_spot_rate, minf(turn_rate, _facing_rate), moving)
	if bearing and not _pivot():
		var braking := minf(sqrt(quickening * absf(bearing)), absf(bearing) / (2.0 * delta))
		wanted = signf(bearing) * minf(_facing_rate, braking)
	yaw_rate = move_toward(yaw_rate, wanted, quickening * delta)


func _fly(delta: float) -> void:
	_steer(delta)
	velocity = velocity.rotated(Vector3.UP, -yaw_rate * delta)
	if wish:
		var gait: Clip = _clips.get(_gaits.upright[clampi(roundi(pace) - 1, 0, _gaits.upright.size() - 1)], _clips.Walk)
		velocity = velocity.move_toward(wish * gait.velocity.length(), air_control * _walk * delta / response)
	if not playing.loop:
		# JumpStart ends before its feet reach for the ground, and RunJump holds that pose.
		var whole := playing.name == "RunJump"
		times[playing] = lerpf(playing.flight.x, playing.flight.y, minf(flight, 0.95) if whole else minf(flight / 0.85, 1.0))
		if flight > (1.3 if whole else 0.85):
			fall()


## Moves the body as the clip does, and returns the clip's rate. A turn is scaled to end on the bearing.
func _follow_clip(delta: float) -> float:
	var time: float = times[playing]
	var rate := PIVOT_RATE if state == State.PIVOT else 1.0
	if state == State.TURN:
		rate = clampf(_spot_rate / absf(playing.turn_rate), 1.0, QUICKEST * SPOT_STEPS)
	velocity = playing.velocity_at(time) * float(state != State.TURN)
	yaw_rate = (playing.turn(time + rate * delta) - playing.turn(time)) / delta
	if state != State.OWN and absf(_turn_left()) > 0.05:
		yaw_rate *= clampf(bearing / _turn_left(), 0.0, SPOT_STEPS)
	return rate


## Ends a one-shot that no longer suits, and begins one that does.
func _choose(goal: Vector3) -> void:
	var speed := velocity.length()
	var standing := speed < STANDING * _walk
	var plain := not crouching and not turning
	if state == State.WIND_UP and times[playing] >= playing.flight.x:
		state = State.FLIGHT
		flight = 0.0
	elif not _still_suits(goal, plain):
		_to_loops()
	if state not in [State.LOOPS, State.START] or not plain:
		return
	var side := "Left" if bearing > 0.0 else "Right"
	var turn: Clip = _clips.get("Turn%s%d" % [side, 180 if absf(bearing) > ABOUT_TURN else 90])
	var fast := maxf(goal.length(), speed) > RUNNING * _walk
	var start: Clip = _clips.get("RunStart" if fast else "Start")
	var stop: Clip = _clips.get("RunStop" if fast else "Stop")
	if _pivot():
		if speed < LONGEST_STRIDE * _pivot().velocity_at(0.0).length():
			_play(State.PIVOT, _pivot(), _best_time(_pivot(), 0.25 * _pivot().seconds))
	elif turn and standing and absf(bearing) > (TURN_ANGLES.y if wish else TURN_ANGLES.x) and not goal:
		_play(State.TURN, turn, _first_lift(turn))
	elif start and standing and playing.name == "Idle" and _is_straight(goal) and goal.z > 0.7 * _walk:
		_play(State.START, start, _first_lift(start))
	elif stop and not wish and _is_straight(velocity) and speed > 0.5 * _walk:
		if speed < LONGEST_STRIDE * stop.velocity_at(0.0).length():
			var stopping := speed * response / _walk
			_play(State.STOP, stop, _best_time(stop, maxf(stop.last_landing - stopping / 2.0, 0.0), speed * stopping / 2.0))


func _still_suits(goal: Vector3, plain: bool) -> bool:
	match state:
		State.START:
			var top := playing.velocity_at(playing.seconds).length()
			var goes_on := _is_straight(goal) and goal.z > 0.6 * top if wish else velocity.z > 0.5 * _walk
			return plain and goes_on and velocity.z < 1.2 * top
		State.STOP:
			return plain and not wish and absf(bearing) < STRAIGHT
		State.TURN:
			return plain and absf(bearing - _turn_left()) < PI / 2.0 and not (wish and absf(bearing) < TURN_ANGLES.x)
		State.PIVOT:
			return wish and absf(angle_difference(_turn_left(), bearing)) < PI / 2.0
		State.LAND:
			if playing.name == "RunJump":
				return _is_straight(goal) and absf(goal.z / playing.velocity.length() - 1.0) < 0.3
			return plain and not wish and absf(bearing) < STRAIGHT and velocity.length() < 0.5 * _walk
	return true


## Returns the pivot that an about-turn in a run calls for, or null.
func _pivot() -> Clip:
	if state == State.FLIGHT or not faces_travel or absf(bearing) < ABOUT_TURN or velocity.z < RUNNING * _walk or crouching:
		return null
	return _clips.get("RunPivotLeft" if bearing > 0.0 else "RunPivotRight")


## Returns the weights of the loops that show the present velocity and turn.
func _loops() -> Dictionary:
	var speed := velocity.length()
	var found := {}
	if speed > STANDING * _walk / 2.0:
		var least := INF
		var gait_was := _gait
		for gait: String in ["CrouchWalk"] if crouching else _gaits.upright:
			var loops := _gaits.toward(gait, velocity)
			var misfit := absf(log(speed / Gaits.velocity_of(loops).length())) - KEEP_GAIT * float(gait == gait_was)
			if loops and misfit < least:
				least = misfit
				found = loops
				_gait = gait if _clips.has(gait) else "Walk"
		_gaits.lean(_gait, found, yaw_rate)
	var on_the_spot: Clip = _clips.get("TurnLeft" if yaw_rate > 0.0 else "TurnRight")
	if not found and on_the_spot and absf(yaw_rate) > STANDING * _spot_rate and not crouching:
		found = {on_the_spot: 1.0}
		_gait = "Walk"
	return found if found else {_clips.CrouchIdle if crouching else _clips.Idle: 1.0}


func _shown_by(loops: Dictionary) -> Vector2:
	var shown := Vector2(Gaits.velocity_of(loops).length(), 0.0)
	for loop: Clip in loops:
		shown.y += loops[loop] * loop.turn_rate
	return shown


## Cadence and stride share a change of speed. A turn that the clips lack takes quicker steps.
func _loop_rate(shown: Vector2) -> float:
	if not shown.x:
		return clampf(absf(yaw_rate / shown.y) / SPOT_STEPS, 1.0, QUICKEST) if shown.y else 1.0
	var share := velocity.length() / shown.x
	var rate := maxf(sqrt(share), share / LONGEST_STRIDE) + absf(yaw_rate - shown.y) * _radius / shown.x
	return clampf(rate, 1.0 / QUICKEST, QUICKEST)


func _mix(wanted: Dictionary, fade: float, delta: float, rate: float) -> void:
	var total := 0.0
	for clip: Clip in wanted:
		weights.get_or_add(clip, 0.0)
		if state == State.LOOPS and wanted[clip] > wanted.get(playing, 0.0):
			playing = clip
	for clip: Clip in weights.keys():
		weights[clip] = lerpf(weights[clip], wanted.get(clip, 0.0), fade)
		if weights[clip] < 0.01 and not wanted.get(clip):
			weights.erase(clip)
		else:
			total += weights[clip]
	if state != State.LOOPS:
		_phase = fmod(_phase + delta / _clips[_gait].seconds, 1.0)
	for clip: Clip in weights:
		weights[clip] /= total
		var time: float = times.get(clip, 0.0) + delta * (rate if clip == playing else 1.0)
		if _steps(clip) and not (clip == playing and state == State.OWN):
			time = _phase * clip.seconds
		times[clip] = fmod(time, clip.seconds) if clip.loop else minf(time, clip.seconds)


func _play(new_state: State, clip: Clip, time: float) -> void:
	state = new_state
	playing = clip
	times[clip] = time


## A one-shot ends on the first pose of the loop that it leads to, so it needs no crossfade.
func _run_on(time: float) -> void:
	var next: Clip = _clips.get(playing.leads_to)
	state = State.LOOPS
	if next and next.loop:
		weights[next] = weights.get(next, 0.0) + weights.get(playing, 0.0)
		weights.erase(playing)
		_play(State.LOOPS, next, time)
		_phase = time / next.seconds


func _to_loops() -> void:
	var loop: Clip = _clips.get(playing.leads_to)
	loop = loop if loop and _steps(loop) else _clips[_gait]
	_phase = _best_time(loop, loop.seconds) / loop.seconds
	state = State.LOOPS


## Returns the time at which a clip's legs are most like the present ones, and that leaves about `distance` to go.
func _best_time(clip: Clip, latest: float, distance := NAN) -> float:
	var best := Vector2(0.0, INF)  # a time, and its cost
	var period: float = _clips[_gait].seconds
	for index in MATCHES:
		var time := latest * index / MATCHES
		var to_go := clip.distance(clip.seconds) - clip.distance(time)
		var cost := 0.0 if is_nan(distance) else absf(to_go - distance) / (4.0 * _size)
		for leg in playing.stances.size():
			var now := playing.step(leg, times[playing])
			var then := clip.step(leg, time)
			var unlike := absf(now.y - then.y) / period * 2.0 if now.w > 0.0 else absf(now.z - then.z) / _size
			cost += (unlike if now.w == then.w else 1.0) / playing.stances.size()
		if cost < best.y:
			best = Vector2(time, cost)
	return best.x


## Returns a time just before a clip's first foot lifts. A player does not wait for the weight to shift.
func _first_lift(clip: Clip) -> float:
	var first := clip.seconds
	for stances: Array in clip.stances:
		first = minf(first, stances[0][1] if stances else 0.0)
	return maxf(first - FADE, 0.0)


func _turn_left() -> float:
	return playing.turn(playing.seconds) - playing.turn(times[playing])


func _steps(clip: Clip) -> bool:
	return clip.loop and (clip.velocity or clip.turn_rate)


func _is_straight(way: Vector3) -> bool:
	return way.z > 0.0 and way.angle_to(Vector3.BACK) < STRAIGHT
