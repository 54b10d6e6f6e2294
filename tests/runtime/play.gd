extends SceneTree
## Plays trials.json with hero.tscn, and writes what it sees on each frame to played.json. See support/levels.py.

var _hero: Node3D
var _skeleton: Skeleton3D
var _points: Array
var _pose := {}
var _events := []


func _initialize() -> void:
	await process_frame
	var played := []
	for trial: Dictionary in JSON.parse_string(FileAccess.get_file_as_string("res://trials.json")):
		played.append(await _play(trial))
	FileAccess.open("res://played.json", FileAccess.WRITE).store_string(JSON.stringify(played))
	quit()


func _play(trial: Dictionary) -> Array:
	var world := Node3D.new()
	root.add_child(world)
	var bodies: Array = trial.parts.map(_body)
	bodies.map(world.add_child)
	_hero = load("res://hero.tscn").instantiate()
	_hero.keyboard = false
	world.add_child(_hero)
	_hero.footstep.connect(func(leg: String, _spot: Vector3) -> void: _events.append(leg))
	_hero.clip_finished.connect(func(clip: String) -> void: _events.append(clip))
	_watch(_hero.get_node("Model"), _hero.legs)
	for _frame in 20:
		await physics_frame
	if trial.own_controller:
		_take_over()
	var lines := []
	for line: Array in trial.lines:
		for key: String in line[1]:
			_do(key, line[1][key])
		lines.append([])
		for _frame in roundi(line[0] * 60):
			_events = []
			for index in bodies.size():
				bodies[index].position += _vector(trial.parts[index].velocity) / 60.0
			if trial.own_controller:
				_hero.velocity = Vector3(0, -1, trial.own_controller)
				_hero.move_and_slide()
			await physics_frame
			lines[-1].append(_pose.merged({position = _list(_hero.position), yaw = _hero.rotation.y, clip = _hero.playing, events = _events}))
	world.free()
	return lines


## Leaves only the feet of Footfall's, with an ordinary tree that plays Walk.
func _take_over() -> void:
	_hero.set_physics_process(false)
	var tree: AnimationTree = _hero.get_node("AnimationTree")
	tree.tree_root = AnimationNodeAnimation.new()
	tree.tree_root.animation = "Walk"
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS


func _do(key: String, value: Variant) -> void:
	if key == "press":
		_hero.keyboard = true
		var camera := Camera3D.new()
		_hero.get_parent().add_child(camera)
		camera.look_at(Vector3.RIGHT)
		var event := InputEventKey.new()
		event.physical_keycode = OS.find_keycode_from_string(value)
		event.pressed = true
		_hero.PlayerInput.add_missing_actions()
		Input.parse_input_event(event)
	elif _hero.has_method(key):
		_hero.callv(key, value)
	elif value is Array:
		_hero.set(key, _vector(value) if value.size() == 3 else Vector2(value[0], value[1]))
	else:
		_hero.set(key, value)


func _body(part: Dictionary) -> StaticBody3D:
	var body := AnimatableBody3D.new() if _vector(part.velocity) else StaticBody3D.new()
	body.set("sync_to_physics", false)
	body.collision_layer = int(part.solid) + 2 * int(part.seen)
	var collider := CollisionShape3D.new()
	collider.shape = ConcavePolygonShape3D.new()
	var corners: Array = part.corners.map(_vector)
	corners.reverse()  # Godot's faces go clockwise.
	collider.shape.set_faces(corners)
	body.add_child(collider)
	return body


func _watch(model: Node3D, legs: Array) -> void:
	_skeleton = model.find_children("*", "Skeleton3D")[0]
	var to_model := model.global_transform.affine_inverse() * _skeleton.global_transform
	_points = legs.map(func(leg: Dictionary) -> Array: return leg.points.map(func(point: Array) -> Array:
		var bone := _skeleton.find_bone(point[0])
		return [bone, (to_model * _skeleton.get_bone_global_rest(bone)).affine_inverse() * point[1]]))
	_skeleton.skeleton_updated.connect(_read_pose)


func _read_pose() -> void:
	var in_world := func(point: Array) -> Array: return _list(_skeleton.global_transform * (_skeleton.get_bone_global_pose(point[0]) * point[1]))
	_pose = {soles = _points.map(func(leg: Array) -> Array: return leg.map(in_world)), joints = {}}
	for bone in _skeleton.get_bone_count():
		_pose.joints[_skeleton.get_bone_name(bone)] = in_world.call([bone, Vector3.ZERO])


func _vector(parts: Array) -> Vector3:
	return Vector3(parts[0], parts[1], parts[2])


func _list(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]
