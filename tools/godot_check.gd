extends SceneTree
## Plays every clip of the imported models with root motion, and writes what happens to played.json.
## Run by godot_check.py, with the frame rate, the root motion track and the models' names as arguments.


func _initialize() -> void:
	await process_frame
	var arguments := OS.get_cmdline_user_args()
	var models := {}
	for file in arguments.slice(2):
		var model: Node = load("res://" + file).instantiate()
		root.add_child(model)
		models[file] = _play_all(model, float(arguments[0]), arguments[1])
	FileAccess.open("res://played.json", FileAccess.WRITE).store_string(JSON.stringify(models))
	quit()


func _play_all(model: Node, fps: float, track: String) -> Dictionary:
	var skeleton: Skeleton3D = model.find_children("*", "Skeleton3D")[0]
	var player: AnimationPlayer = model.get_node("AnimationPlayer")
	var top := skeleton.get_bone_name(skeleton.get_parentless_bones()[0])
	player.root_motion_track = track
	player.root_motion_local = true
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	var bones := range(skeleton.get_bone_count())
	var root_rest := skeleton.global_transform * skeleton.get_bone_global_rest(skeleton.find_bone(top))
	var clips := {}
	for clip in player.get_animation_list():
		var animation := player.get_animation(clip)
		skeleton.reset_bone_poses()
		player.play(clip)
		player.seek(0.0, true)
		player.advance(0.0)
		var carried := Transform3D.IDENTITY
		var poses := []
		for frame in roundi(animation.length * fps) + 1:
			if frame > 0:
				# A clip that plays once forgets its last step of root motion on reaching its very end.
				var left := animation.length - player.current_animation_position
				player.advance(1.0 / fps if animation.loop_mode else minf(1.0 / fps, left - 3e-5 * maxf(animation.length, 1.0)))
				carried.basis *= Basis(player.get_root_motion_rotation())
				carried.origin += carried.basis * player.get_root_motion_position()
			var place := root_rest * carried * root_rest.inverse() * skeleton.global_transform
			poses.append(bones.map(func(bone): return _columns(place * skeleton.get_bone_global_pose(bone))))
		player.stop()
		clips[clip] = {"loop": animation.loop_mode == Animation.LOOP_LINEAR, "seconds": animation.length, "poses": poses}
	return {
		"bones": bones.map(skeleton.get_bone_name),
		"rests": bones.map(func(bone): return _columns(skeleton.global_transform * skeleton.get_bone_global_rest(bone))),
		"clips": clips,
	}


static func _columns(matrix: Transform3D) -> Array:
	return [matrix.basis.x, matrix.basis.y, matrix.basis.z, matrix.origin].map(func(v): return [v.x, v.y, v.z])
