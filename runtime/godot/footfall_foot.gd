# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## Where one foot goes: still on its foothold while it is down, and over what lies between while it swings.

const Ground := preload("footfall_ground.gd")
const Limb := preload("footfall_limb.gd")

# Lengths are in leg lengths, and times in seconds. All are tuned.
const LIFTED := 0.02  # the height at which a foot counts as in the air, if its clips do not say
const LOWEST_ARC := 0.022  # of any swing
const LOWEST_STEP := 0.6  # of the height that the clips give it
const LEAST_SLOPE := 0.7  # at which a foot leaves the ground and meets it
const OWN_ARC := 0.06  # of a step that is in no clip
const OWN_SECONDS := 0.28
const CLEARANCE := 0.02  # over an edge
const RISER_ROOM := Vector2(0.04, 0.08)  # between a foot and the step above it, if the tread allows: going down, and going up
const EDGE_ROOM := 0.05  # between the middle of a sole and the step below it
const FARTHEST_FOOTHOLD := 0.4  # from where the clips would land
const EASY_DROP := 0.3  # under the body, beyond the slope of stairs; a foot would rather stay out of a deeper one
const PRICES := {needed = 20.0, roomy = 5.0, overhang = 1.6}  # of a length that a foothold lacks, against one of moving it
const LONG_STEP := 0.2
const EDGE_SLOPES := Vector2(0.6, 8.0)  # the least and the most at which a foot goes up to an edge
const MOST_TWIST := 0.6  # radians between a planted foot and its clips
const FINISH := 0.12  # the longest that a foot stays up once its clips have landed
const SETTLING := 0.02
const SETTLED := 0.002  # the height from which a foot that has landed is right on the ground
const LETTING_GO := 0.08

var limb: Limb
var home: Vector3  ## In the body's space.
var down := true
var stepping := false  ## It takes a step that is in no clip.
var spot: Vector3  ## Under the middle of the sole. In a swing, on the line from one foothold to the next.
var natural: Vector3  ## Where the clips would have that.
var height := 0.0  ## Of the sole's lowest point over the spot.
var raised := 0.0  ## More than that, to clear the ground.
var remaining := 0.0  ## The share of its swing.
var turn: Basis  ## From the body's space to the world.

var _ground: Ground
var _box: Dictionary  # how far the foot reaches from the middle of its sole
var _normal := Vector3.UP
var _twist := 0.0
var _heading := 0.0
var _shift := Vector3.ZERO  # from natural to spot
var _settled := Vector3.INF  # from the spot to natural, as a step of its own left them
var _warped := Vector3.ZERO  # how far the stride's scale has moved natural
var _sunk := 0.0  # what is taken off the clips' height
var _offsets := PackedVector3Array()  # of the sole's points from the spot, in the world
var _settling := false  # it has landed, and is not yet right on the ground
var _span := 0.0  # of the swing, in the clips' seconds
var _finish := 0.0
var _lift_pitch := 0.0
var _flat := 0.0  # how much of a heel strike is taken out
var _start: Vector3
var _target: Vector3
var _brink: Vector3  # on the edge of the step that it stands on
var _outward := Vector3.ZERO  # over that edge, if there is one
var _profile: Ground.Profile
var _support: Node3D
var _support_was: Transform3D


func _init(own_limb: Limb, own_home: Vector3, box: Dictionary, ground: Ground) -> void:
	limb = own_limb
	home = own_home
	_box = box
	_ground = ground
	_offsets.resize(limb.points.size())


## Forgets all, and stands where the clips have the foot.
func reset(body: Transform3D) -> void:
	natural = body * (limb.middle * Vector3(1, 0, 1))
	_twist = 0.0
	_sunk = 0.0
	height = 0.0
	raised = 0.0
	spot = natural
	_profile = null
	var hold := foothold(natural, body)
	spot = hold.position
	_normal = hold.normal
	_stand_on(hold.get("collider"))
	_plant()
	_orient(body)


## Moves with what the foot stands on.
func ride() -> void:
	if not is_instance_valid(_support) or not _support.is_inside_tree() or _support.global_transform == _support_was:
		return
	var move := _support.global_transform * _support_was.affine_inverse()
	_support_was = _support.global_transform
	spot = move * spot
	_start = move * _start
	_brink = move * _brink
	_outward = move.basis * _outward
	_target = move * _target
	_normal = (move.basis * _normal).normalized()
	_heading += move.basis.get_euler().y
	if _profile:
		_profile.origin = move * _profile.origin
		_profile.way = (move.basis * _profile.way * Vector3(1, 0, 1)).normalized()


## Returns how far a step would take a resting foot. One that has just stepped has the best foothold that there is.
func misplacement(body: Transform3D) -> float:
	var distance: float = ((foothold(natural, body).position - spot) * Vector3(1, 0, 1)).length()
	return minf(distance, ((natural - spot - _settled) * Vector3(1, 0, 1)).length()) if _settled.is_finite() else distance


func step_by_itself(body: Transform3D) -> void:
	_lift(body)
	stepping = true
	_finish = OWN_SECONDS


## Returns whether the foot lands. `step` is the blend of the clips' step curves.
## `warp` takes a place on the clips' floor to the world, and `lead` is how far beyond that the foot should land.
func update(delta: float, body: Transform3D, step: Vector4, warp: Transform3D, lead: Vector3) -> bool:
	var scale := minf(warp.basis.get_scale().y / body.basis.get_scale().y, 1.0)
	var clip_height := limb.points[limb.lowest].y * body.basis.get_scale().y
	var aloft := step.w + 0.6 * clampf(clip_height / (LIFTED * _ground.size) - 1.0, -1.0, 1.0) > 0.0
	clip_height *= maxf(scale, LOWEST_STEP)  # A shorter step is a lower one too.
	var was_natural := natural
	natural = warp * (limb.middle * Vector3(1, 0, 1))
	_warped = natural - body * (limb.middle * Vector3(1, 0, 1))
	if down and not aloft:
		_hold(delta, body)
		_sunk = clip_height - height
		return false
	if down:
		_lift(body)
		_shift = (spot - was_natural) * Vector3(1, 0, 1)

	var before := remaining
	var foreseen := aloft and step.y > 0.0
	_count_down(delta, aloft, step.y)
	var landing := natural.lerp(warp * Vector3(step.x, 0.0, step.z), smoothstep(0.0, LETTING_GO, step.y) * float(foreseen))
	var share := 1.0 - smoothstep(0.0, 1.0, remaining) / maxf(smoothstep(0.0, 1.0, before), 1e-6)
	var to_go := was_natural.distance_to(landing)
	var long := foreseen and to_go > LONG_STEP * _ground.size * remaining
	if long:  # It keeps the clips' own easing, though less so the shorter it is made.
		share = maxf(1.0 - natural.distance_to(landing) / to_go, share * smoothstep(0.3, 0.0, remaining))
		share = maxf(share, (1.0 - scale) * (before - remaining))
	elif aloft and not foreseen:  # Its clips have no step curves, so it can only follow the ground.
		share = 1.0 - exp(-delta / LETTING_GO)
	var was := spot
	_swing(clampf(share, 0.0, 1.0), landing, foothold(landing + lead, body), long)
	_sunk *= exp(-delta / LETTING_GO)
	_clear(body, clip_height - _sunk, ((spot - was) * Vector3(1, 0, 1)).length(), scale, before)
	if remaining > 0.0:
		return false
	_plant()
	return true


## Follows the body through the air, which has risen this far since the last frame.
func fly(delta: float, body: Transform3D, rise: float) -> void:
	if down:
		_lift(body)
	var keep := exp(-delta / LETTING_GO)
	natural = body * (limb.middle * Vector3(1, 0, 1))
	_shift = (_shift + _warped) * keep
	_warped = Vector3.ZERO
	_twist *= keep
	_sunk *= keep
	_normal = Vector3.UP.lerp(_normal, keep).normalized()
	spot = natural + _shift + Vector3.UP * (spot.y + rise - natural.y) * keep
	height = limb.points[limb.lowest].y * body.basis.get_scale().y - _sunk
	_orient(body)
	raised = maxf(_over_ground(raised) - spot.y - height, 0.0)
	_start = spot
	_target = spot
	_profile = null
	_support = null
	_span = 0.0
	_finish = FINISH / 2.0
	remaining = 1.0
	stepping = false


## Returns the foot's move from where the clips have it in the body's space, to the world.
func placement() -> Transform3D:
	return Transform3D(turn, spot + Vector3.UP * (height + raised) - turn * _anchor())


## Returns the nearest place at which the whole foot is clear of the steps above it and has enough under it.
func foothold(wanted: Vector3, body: Transform3D) -> Dictionary:
	var margin := (FARTHEST_FOOTHOLD + RISER_ROOM.x) * _ground.size + maxf(_box.front, _box.back)
	if not _profile or not _profile.covers(wanted, margin / 2.0):
		var stride := (wanted - spot) * Vector3(1, 0, 1)
		var way := stride.normalized() if stride.length() > LONG_STEP * _ground.size else (body.basis.z * Vector3(1, 0, 1)).normalized()
		_profile = _ground.profile(spot - way * margin, way, maxf(stride.dot(way), 0.0) + 2.0 * margin)
		_target = wanted
	for move: float in _moves(_profile.along(wanted), body):
		var place := wanted + _profile.way * move
		place.y = _profile.height_near(_profile.along(place))
		var hit := _ground.under(place)
		if hit:
			return _clear_of_sides(hit, body)
	return {position = Vector3(wanted.x, spot.y, wanted.z), normal = Vector3.UP}


## Returns the moves along the profile that are worth a try, the best first.
func _moves(wanted: float, body: Transform3D) -> Array:
	var size := _ground.size
	var ahead := _extent(_profile.way, body) + Ground.LEAST_EDGE * size
	var behind := _extent(-_profile.way, body) + Ground.LEAST_EDGE * size
	var barred: Array[Vector3] = []  # from, to, and the cost of each unit inside
	for edge in _profile.edges:
		var at := edge.distance - wanted
		if absf(at) < (FARTHEST_FOOTHOLD + RISER_ROOM.y) * size + maxf(ahead, behind):
			var needed := Vector2(-ahead, EDGE_ROOM * size) if edge.rises else Vector2(-EDGE_ROOM * size, behind)
			var roomy := needed + (Vector2(-RISER_ROOM.y, 0.0) if edge.rises else Vector2(0.0, RISER_ROOM.x)) * size
			barred.append(Vector3(at + needed.x, at + needed.y, PRICES.needed))
			barred.append(Vector3(at + roomy.x, at + roomy.y, PRICES.roomy))
			barred.append(Vector3(at - ahead, at + behind, PRICES.overhang))
	if barred.is_empty():
		return [0.0]
	var chosen := _profile.along(_target) - wanted
	var strides := not down and _profile.along(_target) - _profile.along(_start) > LONG_STEP * size
	var passed := _profile.along(spot) - wanted if strides else -INF  # A foot does not turn back.
	var costs := {}
	for span: Vector3 in barred + [Vector3.ZERO]:
		for move: float in [span.x, span.y]:
			# The nearer it is to landing, the more a foot keeps to its choice.
			var cost := absf(move) + (0.0 if down else minf(2.0 * (1.0 - remaining), 0.99)) * absf(move - chosen)
			cost += PRICES.roomy * maxf(passed - move, 0.0)
			var drop := body.origin.y - _profile.height_near(wanted + move) - EASY_DROP * size
			cost += PRICES.roomy * maxf(drop - EDGE_SLOPES.x * absf(wanted + move - _profile.along(body.origin)), 0.0)
			for other in barred:
				cost += other.z * maxf(minf(move - other.x, other.y - move), 0.0)
			# Beyond the profile's ends there may be edges that it does not show.
			var known := _profile.covers(_profile.origin + _profile.way * (wanted + move), maxf(ahead, behind))
			if move == 0.0 or (known and absf(move) < FARTHEST_FOOTHOLD * size):
				costs[move] = cost
	var moves := costs.keys()
	moves.sort_custom(func(first: float, second: float) -> bool: return costs[first] < costs[second])
	return moves


## The profile does not show a kerb that runs beside it, so this moves the foot away from any corner that is in one.
func _clear_of_sides(hit: Dictionary, body: Transform3D) -> Dictionary:
	var away := Vector3.ZERO
	var room := Ground.LEAST_EDGE / 2.0 * _ground.size
	for ahead: float in [_box.front + room, -_box.back - room]:
		for left: float in [_box.side + room, -_box.side - room]:
			var out := body.basis * Vector3(left, 0.0, ahead)
			var corner := _ground.under(hit.position + out)
			if corner and (corner.position - hit.position).dot(hit.normal) > 2.0 * Ground.LEAST_EDGE * _ground.size:
				away -= out
	var across := _profile.way.cross(Vector3.UP)
	across *= signf(snappedf(away.dot(across), 1e-4))
	var moved := _ground.under(hit.position + across * _extent(-across, body)) if across else {}
	return moved if moved else hit


func _extent(way: Vector3, body: Transform3D) -> float:
	var ahead := way.dot(body.basis.z)
	return absf(ahead) * (_box.front if ahead > 0.0 else _box.back) + absf(way.dot(body.basis.x)) * _box.side


func _lift(body: Transform3D) -> void:
	spot.y += raised
	raised = 0.0
	down = false
	remaining = 1.0
	_span = 0.0
	_lift_pitch = limb.pitch
	_start = spot
	_shift = (spot - natural) * Vector3(1, 0, 1)
	_profile = null
	_orient(body)


func _plant() -> void:
	down = true
	_settling = true
	_settled = natural - spot if stepping else Vector3.INF
	stepping = false
	remaining = 0.0
	_outward = Vector3.ZERO
	var nearest: float = _box.front + _box.back
	for edge in _profile.edges if _profile else []:
		var ahead: float = edge.distance - _profile.along(spot)
		if absf(ahead) < nearest and edge.rises == (ahead < 0.0):
			nearest = absf(ahead)
			_brink = spot + _profile.way * ahead
			_outward = _profile.way * signf(ahead)
	_profile = null


## Keeps the point that carries the sole still, while the foot rolls as its clips have it.
func _hold(delta: float, body: Transform3D) -> void:
	var was := _offsets.duplicate()
	_flat *= exp(-delta / FINISH)
	limb.pitch_by(-minf(limb.pitch, 0.0) * _flat)
	if limb.foot >= 0:
		_twist = clampf(angle_difference(body.basis.get_euler().y + limb.heading, _heading), -MOST_TWIST, MOST_TWIST)
	_orient(body)
	var low := _offsets[limb.lowest]
	var room := (_brink - spot).dot(_outward)
	var move := was[limb.lowest] - low
	var least := INF
	for index in _offsets.size():
		# If its lowest point hangs over an edge, the sole rolls on that edge.
		var inside := room - _offsets[index].dot(_outward)
		var share := inside / (inside + low.dot(_outward) - room) if low.dot(_outward) > room else 0.0
		var point := _offsets[index].lerp(low, share)
		if inside >= 0.0 and point.dot(_normal) < least:
			least = point.dot(_normal)
			move = was[index].lerp(was[limb.lowest], share) - point
	spot += Vector3(move.x, -(move.x * _normal.x + move.z * _normal.z) / _normal.y, move.z)
	var over := height + raised
	var resting := _over_ground(over) - spot.y if limb.is_boot else -INF  # A boot may span several steps.
	raised = resting if is_finite(resting) else -least / _normal.y if least < INF else 0.0
	# What is left of its swing's height dies away, and the foot then rolls right on the ground.
	height = maxf(over - raised, 0.0) * exp(-delta / SETTLING) if _settling else 0.0
	_settling = height > SETTLED * _ground.size


## `seconds` are those until the clips land. Once they have, or if they never lifted, the foot keeps its own time.
func _count_down(delta: float, aloft: bool, seconds: float) -> void:
	if aloft and seconds > 0.0:
		stepping = false
		_span = maxf(_span, seconds)
		remaining = seconds / _span
		_finish = minf(seconds, FINISH)
	elif aloft:
		_finish = 2.0 * delta
	else:
		remaining *= maxf(1.0 - delta / _finish, 0.0)
		_finish -= delta


## Sets the height of a swinging foot that has just moved this far, from the share `before` of its swing.
func _clear(body: Transform3D, clip_height: float, moved: float, scale: float, before: float) -> void:
	var midway := minf(2.0 * sin(PI * remaining), 1.0)
	var arc := (OWN_ARC if stepping else LOWEST_ARC) * midway * _ground.size
	height = maxf(maxf(clip_height, arc), minf(LEAST_SLOPE * moved, LOWEST_ARC * _ground.size))
	var descent := LEAST_SLOPE * ((_target - spot) * Vector3(1, 0, 1)).length()
	if _start.distance_to(_target) > 2.0 * LONG_STEP * _ground.size:  # A foot that is there early comes down early.
		height = minf(height, LOWEST_ARC * _ground.size / 2.0 + descent)
	else:  # A step that has been shortened to a shuffle hardly lifts.
		height = maxf(height * maxf(scale, LOWEST_STEP), arc)
	# A shorter step rolls less between the pitch that it leaves with and the one that it lands with.
	var roll := limb.pitch - _lift_pitch * smoothstep(0.4, 1.0, remaining)
	var unrolled := -(1.0 - scale * scale) * roll * (midway if remaining < 0.5 else 1.0)
	# A heel that will hang over an edge cannot strike first, so the foot lands flat.
	var there := _profile.along(_target)
	var hangs := false
	for edge in _profile.edges:
		hangs = hangs or (edge.rises and absf(there - edge.distance) < _box.back)
	_flat = move_toward(_flat, float(hangs), maxf(before - remaining, 0.0) * 4.0)
	limb.pitch_by(unrolled - minf(limb.pitch + unrolled, 0.0) * _flat)
	_orient(body)
	var clearance := height if limb.is_boot else minf(height, CLEARANCE * _ground.size)
	var needed := maxf(_over_edges() + minf(clearance, descent), _over_ground(raised) + clearance) - spot.y - height
	raised = needed if limb.is_boot and is_finite(needed) else maxf(needed, 0.0)  # A boot's heel may land under its spot.


## Takes the foot a share of the way that is left to its foothold. A `long` step never goes past that.
func _swing(share: float, landing: Vector3, hold: Dictionary, long: bool) -> void:
	_target = hold.position
	_stand_on(hold.get("collider"))
	_shift = _shift.lerp((_target - landing) * Vector3(1, 0, 1), share)
	_twist *= 1.0 - share
	_normal = _normal.lerp(hold.normal, share).normalized()
	var stride := (_target - _start) * Vector3(1, 0, 1)
	var grade := stride * (_target.y - _start.y) / maxf(stride.length_squared(), (FARTHEST_FOOTHOLD * _ground.size) ** 2)
	if long:
		_shift += _profile.way * _profile.way.dot(spot.lerp(_target, share) - natural - _shift)
	var place := natural + _shift
	place.y = lerpf(spot.y + grade.dot(place - spot), _target.y + grade.dot(place - _target), share)
	spot = place


func _orient(body: Transform3D) -> void:
	turn = Basis(Vector3.UP, _twist) * body.basis
	if limb.foot >= 0:
		turn = Basis(Quaternion(Vector3.UP, _normal)) * turn
	var anchor := _anchor()
	if limb.is_boot:
		var leg := body.basis * (anchor - limb.hip)
		turn = Limb.arc(leg, leg + (spot - body * anchor) * Vector3(1, 0, 1)) * turn
	_heading = body.basis.get_euler().y + limb.heading + _twist
	for index in _offsets.size():
		_offsets[index] = turn * (limb.points[index] - anchor)


func _anchor() -> Vector3:
	return Vector3(limb.middle.x, limb.points[limb.lowest].y, limb.middle.z)


## Returns the least height of the sole that takes it smoothly over each edge of the profile.
func _over_edges() -> float:
	var least := -INF
	var here := _profile.along(spot)
	var there := _profile.along(_target)
	var low := _offsets[limb.lowest]
	for edge in _profile.edges:
		var top := _profile.origin.y + edge.top
		if edge.slope == 0.0:
			edge.slope = _slope_to(edge.distance - here, top - spot.y - raised)
		var ahead := edge.distance - here
		if top - EDGE_SLOPES.x * (absf(ahead) - _box.front - _box.back) < spot.y:
			continue
		var slope := maxf(edge.slope, _slope_to(edge.distance - there, top - _target.y))
		for offset in _offsets:
			least = maxf(least, top - offset.y - slope * _gap(ahead, offset))
			# The edge may be between two points of the sole.
			var share := (ahead - low.dot(_profile.way)) / (offset - low).dot(_profile.way)
			if share > 0.0 and share < 1.0:
				least = maxf(least, top - lerpf(low.y, offset.y, share))
	return least


## Returns the slope that takes every point of the sole to an edge that is this far ahead of the spot and over it.
func _slope_to(ahead: float, rise: float) -> float:
	var slope := EDGE_SLOPES.x
	for offset in _offsets if rise > 0.0 else PackedVector3Array():
		slope = maxf(slope, (rise - offset.y) / _gap(ahead, offset))
	return minf(slope, EDGE_SLOPES.y)


func _gap(ahead: float, offset: Vector3) -> float:
	return maxf(absf(ahead - offset.dot(_profile.way)) - Ground.LEAST_EDGE / 2.0 * _ground.size, 1e-6)


## Returns the least height of the sole at which none of its points is in the ground.
## A boot's heel may be far up a slope, so its rays start from the height that it `had` over the spot.
func _over_ground(had: float) -> float:
	var least := -INF
	for offset in _offsets:
		var hit := _ground.under(spot + Vector3(offset.x, had * float(limb.is_boot), offset.z))
		if hit:
			least = maxf(least, hit.position.y - offset.y)
	return least


func _stand_on(collider: Object) -> void:
	_support = collider as Node3D
	if _support:
		_support_was = _support.global_transform
