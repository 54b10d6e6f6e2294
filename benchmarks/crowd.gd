extends SceneTree
## Walks a number of characters up stairs.json for a number of frames. Run by run_time.py.


func _initialize() -> void:
	var words := OS.get_cmdline_user_args()
	var corners: Array = JSON.parse_string(FileAccess.get_file_as_string("res://stairs.json"))
	corners.reverse()  # Godot's faces go clockwise.
	var stairs := CollisionShape3D.new()
	stairs.shape = ConcavePolygonShape3D.new()
	stairs.shape.set_faces(corners.map(func(corner: Array) -> Vector3: return Vector3(corner[0], corner[1], corner[2])))
	root.add_child(StaticBody3D.new())
	root.get_child(0).add_child(stairs)
	var heroes := []
	for index in int(words[0]):
		heroes.append(load("res://hero.tscn").instantiate())
		heroes[-1].keyboard = false
		heroes[-1].collision_layer = 0
		heroes[-1].direction = Vector3.BACK
		root.add_child(heroes[-1])
	for frame in int(words[1]):
		for index in heroes.size() if frame % 400 == 0 else 0:
			heroes[index].position = Vector3(index - 25, 0.0, 0.5)
		await physics_frame
	quit()
