extends SceneTree
## Steers hero.tscn over a floor, and writes its poses to played.json. Run by godot_check.py.

const Check := preload("godot_check.gd")
## A name, seconds, and what is set on the character as the stretch begins.
const SCRIPT := [
	["stand", 0.5, {}],
	["walk", 2.0, {"steering": Vector2(0, 1)}],
	["speed up", 2.0, {"pace": 2.0}],
	["turn", 1.5, {"turning": 1.0}],
	["running jump", 2.0, {"turning": 0.0, "jump": true}],
	["sprint", 1.5, {"pace": 3.0}],
	["stop", 2.5, {"steering": Vector2.ZERO, "pace": 1.0}],
	["standing jump", 2.5, {"jump": true}],
	["turn on spot", 2.0, {"turning": -1.0}],
	["strafe", 1.5, {"turning": 0.0, "steering": Vector2(1, 0)}],
	["back", 1.5, {"steering": Vector2(-0.4, -0.9)}],
	["crouch", 2.0, {"steering": Vector2(0, 1), "crouching": true}],
	["diagonal run", 2.0, {"steering": Vector2(-0.7, 0.7), "pace": 2.0, "crouching": false}],
	["rest", 2.0, {"steering": Vector2.ZERO, "pace": 1.0}],
]

var _steps := 0
var _pose := []


func _initialize() -> void:
	var ground := StaticBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = WorldBoundaryShape3D.new()
	ground.add_child(shape)
	root.add_child(ground)
	var hero: CharacterBody3D = load("res://hero.tscn").instantiate()
	hero.keyboard = false
	hero.foot_lock = "no-foot-lock" not in OS.get_cmdline_user_args()
	hero.footstep.connect(func(_leg: String, _spot: Vector3) -> void: _steps += 1)
	root.add_child(hero)
	for frame in 10:
		await physics_frame

	var skeleton: Skeleton3D = hero.find_children("*", "Skeleton3D")[0]
	var to_model: Transform3D = hero.get_node("Model").global_transform.affine_inverse() * skeleton.global_transform
	var bones := range(skeleton.get_bone_count())
	# The feet are placed by a modifier, whose pose lasts only until the skeleton has been drawn.
	skeleton.skeleton_updated.connect(func() -> void:
		_pose = bones.map(func(bone): return Check._columns(skeleton.global_transform * skeleton.get_bone_global_pose(bone))))
	var stretches := []
	for line: Array in SCRIPT:
		for property: String in line[2]:
			if property == "jump":
				hero.jump()
			else:
				hero.set(property, line[2][property])
		var start := hero.position
		var poses := []
		var states := {}
		_steps = 0
		for frame in roundi(line[1] * Engine.physics_ticks_per_second):
			await physics_frame
			states[hero.playing] = true
			poses.append(_pose)
		var gone := start.distance_to(hero.position)
		stretches.append({"name": line[0], "poses": poses, "states": states.keys(), "steps": _steps, "gone": gone})
	var rests := bones.map(func(bone): return Check._columns(to_model * skeleton.get_bone_global_rest(bone)))
	var played := {"bones": bones.map(skeleton.get_bone_name), "rests": rests, "stretches": stretches}
	FileAccess.open("res://played.json", FileAccess.WRITE).store_string(JSON.stringify(played))
	quit()
