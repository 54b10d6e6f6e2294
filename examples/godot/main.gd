# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends Node3D
## Follows the character, and leaves a print at each footstep. Make the character first:
##     footfall bake RIG -o examples/godot/hero.glb --clips full --root-motion --engine godot --engine-setup

const PRINT_SECONDS := 8.0

@onready var character := $Character
@onready var size: float = 2.0 * character.leg_length
@onready var camera: Camera3D = $Camera


func _ready() -> void:
	character.footstep.connect(_leave_print)
	$Floor.scale = Vector3.ONE * size
	$Sun.directional_shadow_max_distance = 10.0 * size
	camera.far = 500.0 * size


func _process(_delta: float) -> void:
	var target: Vector3 = character.position + Vector3.UP * 0.4 * size
	camera.look_at_from_position(target + Vector3(-1.5, 1.0, -1.9) * size, target)


func _leave_print(_leg: String, spot: Vector3) -> void:
	var disc := CylinderMesh.new()
	disc.top_radius = 0.03 * size
	disc.bottom_radius = disc.top_radius
	disc.height = 0.004 * size
	var mark := MeshInstance3D.new()
	mark.mesh = disc
	mark.position = Vector3(spot.x, 0.0, spot.z)
	add_child(mark)
	get_tree().create_timer(PRINT_SECONDS).timeout.connect(mark.queue_free)
