extends Node3D
## A Footfall set in a blend space, moved by root motion. Make the character first:
##     footfall bake RIG -o examples/godot/hero.glb --set --root-motion --engine godot

signal footstep(leg: String, spot: Vector3)

## Each clip's place in the blend space: x to the left, y ahead.
const PLACES := {
	"Idle": Vector2.ZERO,
	"Walk": Vector2(0, 1),
	"Run": Vector2(0, 2),
	"WalkBack": Vector2(0, -1),
	"StrafeLeft": Vector2(1, 0),
	"StrafeRight": Vector2(-1, 0),
}
const RESPONSE := 5.0  # blend space units a second

@export_file("*.glb", "*.gltf", "*.fbx") var model := "res://hero.glb"

var steering := Vector2.ZERO  ## The place in the blend space to head for.
var turning := 0.0  ## 1 is left and -1 is right.
var size := 1.0  ## The character's greatest extent.

var _clips := {}
var _feet := {}
var _skeleton: Skeleton3D
var _tree := AnimationTree.new()
var _place := Vector2.ZERO
var _turn := 0.0
var _phase := 0.0


func _ready() -> void:
	var sidecar := model.get_basename() + ".footfall.json"
	if not FileAccess.file_exists(sidecar):
		push_error("There is no %s. The top of character.gd has the command that makes it." % sidecar)
		set_process(false)
		return
	var data: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(sidecar))
	var body: Node = load(model).instantiate()
	add_child(body)
	_skeleton = body.find_children("*", "Skeleton3D")[0]
	for clip: Dictionary in data.clips:
		_clips[clip.name] = clip
	for leg: Dictionary in data.legs:
		var foot := _skeleton.find_bone(leg.foot)
		var sole := Vector3(leg.sole[0], leg.sole[1], leg.sole[2])
		_feet[leg.name] = {"bone": foot, "sole": _skeleton.get_bone_global_rest(foot).inverse() * sole}
	var bounds := AABB()
	for bone in _skeleton.get_bone_count():
		bounds = bounds.expand(_skeleton.get_bone_global_rest(bone).origin)
	size = bounds.get_longest_axis_size()

	body.add_child(_tree)
	_tree.anim_player = _tree.get_path_to(body.get_node("AnimationPlayer"))
	_tree.tree_root = _blend_tree()
	_tree.root_motion_track = "%s:%s" % [body.get_path_to(_skeleton), data.root]
	_tree.root_motion_local = true
	_tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	for clip: String in PLACES:
		_tree["parameters/move/%d/time/scale" % PLACES.keys().find(clip)] = _clips[clip].seconds
	for clip in ["TurnLeft", "TurnRight"]:
		_tree["parameters/%s/time/scale" % clip] = _clips[clip].seconds


func _process(delta: float) -> void:
	_place = _place.move_toward(steering, RESPONSE * delta)
	_turn = move_toward(_turn, turning, RESPONSE * delta)
	var moving := minf(_place.length(), 1.0)
	var on_the_spot := _turn * (1.0 - moving)
	_tree["parameters/move/blend_position"] = _place
	_tree["parameters/turn/blend_amount"] = on_the_spot

	# Every loop lasts 1 in the tree, so this advances them all by the same share of a cycle.
	var leading := _leading_clip(on_the_spot)
	var cycles: float = delta / leading.seconds
	_tree.advance(cycles)
	quaternion = (quaternion * _tree.get_root_motion_rotation()).normalized()
	position += quaternion * _tree.get_root_motion_position()
	rotate_y(deg_to_rad(_clips.TurnLeft.turn_rate) * _turn * moving * delta)
	_announce_footsteps(leading, cycles)


func _blend_tree() -> AnimationNodeBlendTree:
	var space := AnimationNodeBlendSpace2D.new()
	space.max_space = Vector2(1, 2)
	space.sync = true
	for clip: String in PLACES:
		space.add_blend_point(_loop(clip), PLACES[clip])
	var turn := AnimationNodeBlend3.new()
	turn.sync = true
	var tree := AnimationNodeBlendTree.new()
	tree.add_node("turn", turn)
	var inputs := {"TurnRight": _loop("TurnRight"), "move": space, "TurnLeft": _loop("TurnLeft")}
	for input: String in inputs:
		tree.add_node(input, inputs[input])
		tree.connect_node("turn", inputs.keys().find(input), input)
	tree.connect_node("output", 0, "turn")
	return tree


## A clip behind a time scale, which _ready sets so that it lasts 1.
func _loop(clip: String) -> AnimationNodeBlendTree:
	var animation := AnimationNodeAnimation.new()
	animation.animation = clip
	var tree := AnimationNodeBlendTree.new()
	tree.add_node("clip", animation)
	tree.add_node("time", AnimationNodeTimeScale.new())
	tree.connect_node("time", 0, "clip")
	tree.connect_node("output", 0, "time")
	return tree


## The clip that sets the tempo and the footsteps. Idle leads only when nothing else plays.
func _leading_clip(on_the_spot: float) -> Dictionary:
	if absf(on_the_spot) > _place.length():
		return _clips.TurnLeft if on_the_spot > 0.0 else _clips.TurnRight
	if _place.is_zero_approx():
		return _clips.Idle
	var names := PLACES.keys().slice(1)
	names.sort_custom(func(a, b): return PLACES[a].distance_to(_place) < PLACES[b].distance_to(_place))
	return _clips[names[0]]


func _announce_footsteps(clip: Dictionary, cycles: float) -> void:
	for leg: String in clip.contacts:
		var spans: Array = clip.contacts[leg]
		for span: Array in spans:
			var carried_over: bool = span[0] == 0.0 and is_equal_approx(spans[-1][1], clip.seconds)
			if not carried_over and fposmod(span[0] / clip.seconds - _phase, 1.0) < cycles:
				var foot: Dictionary = _feet[leg]
				footstep.emit(leg, _skeleton.to_global(_skeleton.get_bone_global_pose(foot.bone) * foot.sole))
	_phase = fposmod(_phase + cycles, 1.0)
