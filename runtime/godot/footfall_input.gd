# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends RefCounted
## Steers a character from input actions. An action that the project's Input Map lacks gets the keys and buttons here.

const DEAD_ZONE := 0.2
const DEFAULTS := {
	move_forward = {keys = [KEY_W, KEY_UP], stick = [JOY_AXIS_LEFT_Y, -1.0]},
	move_back = {keys = [KEY_S, KEY_DOWN], stick = [JOY_AXIS_LEFT_Y, 1.0]},
	move_left = {keys = [KEY_A, KEY_LEFT], stick = [JOY_AXIS_LEFT_X, -1.0]},
	move_right = {keys = [KEY_D, KEY_RIGHT], stick = [JOY_AXIS_LEFT_X, 1.0]},
	turn_left = {keys = [KEY_Q]},
	turn_right = {keys = [KEY_E]},
	run = {keys = [KEY_SHIFT], stick = [JOY_AXIS_TRIGGER_RIGHT, 1.0]},
	sprint = {keys = [KEY_F], button = JOY_BUTTON_LEFT_STICK},
	strafe = {keys = [KEY_V], stick = [JOY_AXIS_TRIGGER_LEFT, 1.0]},
	crouch = {keys = [KEY_C], button = JOY_BUTTON_B},
	jump = {keys = [KEY_SPACE], button = JOY_BUTTON_A},
}


static func add_missing_actions() -> void:
	for action: String in DEFAULTS:
		if InputMap.has_action(action):
			continue
		InputMap.add_action(action, DEAD_ZONE)
		var binding: Dictionary = DEFAULTS[action]
		for key: Key in binding["keys"]:
			var event := InputEventKey.new()
			event.physical_keycode = key
			InputMap.action_add_event(action, event)
		if binding.has("stick"):
			var event := InputEventJoypadMotion.new()
			event.device = -1
			event.axis = binding.stick[0]
			event.axis_value = binding.stick[1]
			InputMap.action_add_event(action, event)
		if binding.has("button"):
			var event := InputEventJoypadButton.new()
			event.device = -1
			event.button_index = binding.button
			InputMap.action_add_event(action, event)


static func steer(character: CharacterBody3D) -> void:
	var stick := Input.get_vector("move_right", "move_left", "move_back", "move_forward")
	var camera := character.get_viewport().get_camera_3d()
	character.steering = stick
	character.direction = Vector3.ZERO
	character.facing = Vector3.ZERO
	if camera and character.camera_relative and not _turns_with(camera, character):
		var left := (-camera.global_basis.x * Vector3(1, 0, 1)).normalized()
		var ahead := left.cross(Vector3.UP)
		character.steering = Vector2.ZERO
		character.direction = left * stick.x + ahead * stick.y
		if character.strafing != Input.is_action_pressed("strafe"):
			character.facing = ahead
	character.turning = Input.get_axis("turn_right", "turn_left")
	character.pace = 1.0 + float(Input.is_action_pressed("run")) * (1.0 + float(Input.is_action_pressed("sprint")))
	character.crouching = Input.is_action_pressed("crouch")
	if Input.is_action_just_pressed("jump"):
		character.jump()


## A character that turned to face the way of such a camera would spin for ever.
static func _turns_with(node: Node, character: Node) -> bool:
	while node is Node3D and node != character and not node.top_level:
		node = node.get_parent()
	return node == character
