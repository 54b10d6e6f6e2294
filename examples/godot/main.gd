extends Node3D
## Steers the character from the keyboard, follows it, and leaves a print at each footstep.

const PRINT_SECONDS := 8.0

@onready var character := $Character
@onready var camera: Camera3D = $Camera


func _ready() -> void:
	character.footstep.connect(_leave_print)
	$Floor.scale = Vector3.ONE * character.size
	$Sun.directional_shadow_max_distance = 10.0 * character.size
	camera.far = 500.0 * character.size


func _process(_delta: float) -> void:
	var ahead := _axis(KEY_S, KEY_W)
	if ahead > 0.0 and Input.is_physical_key_pressed(KEY_SHIFT):
		ahead = 2.0
	character.steering = Vector2(_axis(KEY_D, KEY_A), ahead)
	character.turning = _axis(KEY_E, KEY_Q)
	var target: Vector3 = character.position + Vector3.UP * 0.4 * character.size
	camera.look_at_from_position(target + Vector3(-1.5, 1.0, -1.9) * character.size, target)


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))


func _leave_print(_leg: String, spot: Vector3) -> void:
	var disc := CylinderMesh.new()
	disc.top_radius = 0.03 * character.size
	disc.bottom_radius = disc.top_radius
	disc.height = 0.004 * character.size
	var mark := MeshInstance3D.new()
	mark.mesh = disc
	mark.position = Vector3(spot.x, 0.0, spot.z)
	add_child(mark)
	get_tree().create_timer(PRINT_SECONDS).timeout.connect(mark.queue_free)
