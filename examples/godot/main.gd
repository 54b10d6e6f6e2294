# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends Node3D
## A small level for the character, with a camera that follows it and a print at each footstep. Make the character first:
##     footfall bake RIG -o examples/godot/hero.glb --clips full --root-motion --engine godot --engine-setup

const PRINT_SECONDS := 8.0
# The level's lengths are in leg lengths.
const RISE := 0.16
const TREAD := 0.3
const STEPS := 8

var _look := Vector2(0.0, 0.35)  # radians round the character, and over it
var _target := Vector3.ZERO

@onready var character := $Character
@onready var size: float = character.leg_length
@onready var camera: Camera3D = $Camera


func _ready() -> void:
	character.footstep.connect(_leave_print)
	$Floor.scale = Vector3.ONE * size
	$Ground.scale = $Floor.scale
	$Sun.directional_shadow_max_distance = 20.0 * size
	camera.far = 500.0 * size
	_box(Vector3(5, 0.1, 1.5), Vector3(0, 0.05, 3))
	for step in STEPS:
		var length := TREAD * (STEPS - step) + 3.0
		_box(Vector3(5, RISE, length), Vector3(0, RISE * (step + 0.5), 5.0 + TREAD * step + length / 2.0))
	var ramp := _box(Vector3(5, 0.2, 6), Vector3(0, RISE * STEPS, 8.0 + TREAD * STEPS))
	ramp.rotate_x(0.3)
	ramp.translate(Vector3(0, -0.1, 3) * size)
	_box(Vector3(0.5, 2.5, 8), Vector3(7, 1.25, 4))


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask:
		_look = (_look + event.relative * Vector2(-0.005, 0.005)).clamp(Vector2(-INF, 0.0), Vector2(INF, 1.4))


func _physics_process(delta: float) -> void:
	_target = _target.lerp(character.position + Vector3.UP * size, 1.0 - exp(-delta / 0.15))
	var behind := Basis.from_euler(Vector3(_look.y, _look.x, 0.0)) * Vector3.FORWARD
	camera.look_at_from_position(_target + behind * 5.0 * size, _target)


func _box(extents: Vector3, centre: Vector3) -> CSGBox3D:
	var box := CSGBox3D.new()
	box.size = extents * size
	box.position = centre * size
	box.use_collision = true
	add_child(box)
	return box


func _leave_print(_leg: String, spot: Vector3) -> void:
	var disc := CylinderMesh.new()
	disc.top_radius = 0.05 * size
	disc.bottom_radius = disc.top_radius
	disc.height = 0.01 * size
	disc.material = StandardMaterial3D.new()
	disc.material.albedo_color = Color(0.27, 0.33, 0.4)
	var mark := MeshInstance3D.new()
	mark.mesh = disc
	mark.position = spot
	add_child(mark)
	get_tree().create_timer(PRINT_SECONDS).timeout.connect(mark.queue_free)
