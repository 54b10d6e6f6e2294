# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## What a .footfall.json says of the clips. Places are in the body's space: x to the left, y up and z ahead.

const EDGE := 0.001  # seconds between a landing or a lift and the keys on either side of it

var body: Dictionary
var legs: Array
var by_name := {}


class Clip:
	var name: String
	var animation: StringName
	var seconds: float
	var loop := false
	var velocity := Vector3.ZERO  ## The mean.
	var turn_rate := 0.0  ## Radians a second to the left.
	var leads_to := ""
	var flight := Vector2.ZERO  ## The start and the end of the longest time with no foot down.
	var last_landing := 0.0
	var stances := []  ## For each leg: [down, up, footprint], and last the first one of the clip that follows.
	var travel := {}

	## Returns where the clip has taken the body by this time.
	func place(time: float) -> Transform3D:
		return Transform3D(Basis(Vector3.UP, turn(time)), Vector3(_at("left", time), 0.0, _at("forward", time)))

	func turn(time: float) -> float:
		return deg_to_rad(_at("turn", time))

	func distance(time: float) -> float:
		return _at("distance", time)

	## Returns the velocity as the body faces at this time.
	func velocity_at(time: float) -> Vector3:
		var span := seconds / 30.0
		var from := clampf(time - span / 2.0, 0.0, seconds - span)
		return (place(from + span).origin - place(from).origin) * Basis(Vector3.UP, turn(time)) / span

	## Returns a leg's step curve: x and z are its footprint, y the seconds until it lands, and w is 1 in the air or -1.
	func step(leg: int, time: float) -> Vector4:
		for stance: Array in stances[leg]:
			if time <= stance[1]:
				var spot: Vector3 = stance[2] * place(time)
				return Vector4(spot.x, maxf(stance[0] - time, 0.0), spot.z, 1.0 if time < stance[0] else -1.0)
		return Vector4(0.0, 0.0, 0.0, 1.0)

	## Returns the times at which that curve needs keys.
	func step_keys(leg: int) -> Array[float]:
		var edges := [0.0]
		for stance: Array in stances[leg]:
			edges += [minf(stance[0], seconds), minf(stance[1], seconds)]
		edges.append(seconds)
		var times: Array[float] = []
		for index in edges.size() - 1:
			if edges[index + 1] - edges[index] > 4.0 * EDGE:
				for key in 4:
					times.append(lerpf(edges[index] + EDGE, edges[index + 1] - EDGE, key / 3.0))
		return times

	func _at(curve: String, time: float) -> float:
		if travel.is_empty():
			return 0.0
		var values: Array = travel[curve]
		var key := clampf(time / seconds, 0.0, 1.0) * (values.size() - 1)
		return lerpf(values[floori(key)], values[ceili(key)], fmod(key, 1.0))


## Returns the one copy that all characters with this data share.
static func of(data: JSON) -> RefCounted:
	if not data.has_meta("clips"):
		data.set_meta("clips", new(data.data))
	return data.get_meta("clips")


func _init(data: Dictionary) -> void:
	body = data.body
	legs = data.legs
	for entry: Dictionary in data.clips:
		by_name[entry.name] = _read(entry)
	for clip: Clip in by_name.values():
		var next: Clip = clip if clip.loop else by_name.get(clip.leads_to)
		for leg in mini(clip.stances.size(), next.stances.size()) if next else 0:
			for stance: Array in next.stances[leg].slice(0, 1):
				var spot: Vector3 = clip.place(clip.seconds) * stance[2]
				clip.stances[leg].append([clip.seconds + stance[0], clip.seconds + stance[1], spot])


func _read(entry: Dictionary) -> Clip:
	var clip := Clip.new()
	clip.name = entry.name
	clip.animation = entry.engine_name
	clip.seconds = entry.seconds
	clip.loop = entry.loop
	clip.velocity = Vector3.BACK.rotated(Vector3.UP, deg_to_rad(entry.direction)) * entry.speed
	clip.turn_rate = deg_to_rad(entry.turn_rate)
	clip.leads_to = entry.get("to_clip", "")
	clip.travel = entry.get("travel", {})
	var spans := [[clip.seconds, clip.seconds]]
	for leg: Dictionary in legs:
		var contacts: Array = entry.contacts.get(leg.name, [])
		var footprints: Array = entry.get("footprints", {}).get(leg.name, [])
		clip.stances.append([])
		for index in contacts.size():
			var spot: Vector3 = level(footprints[index]) + level(body.root) if footprints else level(leg.home)
			var span: Array = contacts[index]
			clip.stances[-1].append([span[0], span[1], clip.place((span[0] + span[1]) / 2.0) * spot])
			clip.last_landing = maxf(clip.last_landing, span[0])
		spans += contacts
	spans.sort()
	var lifted := 0.0
	for span: Array in spans:
		if span[0] - lifted > clip.flight.y - clip.flight.x:
			clip.flight = Vector2(lifted, span[0])
		lifted = maxf(lifted, span[1])
	return clip


## Returns the data's [forward, left] in the body's space.
static func level(pair: Array) -> Vector3:
	return Vector3(pair[1], 0.0, pair[0])
