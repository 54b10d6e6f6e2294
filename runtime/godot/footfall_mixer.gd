# SPDX-License-Identifier: MIT-0
# You may use this file in any project, open or closed, with no credit.
extends AnimationNodeExtension
## A node of an AnimationTree that plays clips at the times and weights that a script gives it.

const Clip := preload("footfall_clips.gd").Clip

var weights := {}
var times := {}

var _before := {}


## Returns a tree in which `upper` is laid over `whole` on the tracks at these paths, by the amount of "Upper".
static func layered(whole: AnimationNode, upper: AnimationNode, paths: Array) -> AnimationNodeBlendTree:
	var tree := AnimationNodeBlendTree.new()
	var blend := AnimationNodeBlend2.new()
	blend.filter_enabled = true
	for path: NodePath in paths:
		blend.set_filter_path(path, true)
	tree.add_node("Whole", whole)
	tree.add_node("Slot", upper)
	tree.add_node("Upper", blend)
	tree.connect_node("Upper", 0, "Whole")
	tree.connect_node("Upper", 1, "Slot")
	tree.connect_node("output", 0, "Upper")
	return tree


func _process_animation_node(_playback: PackedFloat64Array, test_only: bool) -> PackedFloat32Array:
	if not test_only:
		for clip: Clip in weights:
			# A clip's method and audio tracks fire for the keys that it has passed since the last frame.
			var passed: float = times[clip] - _before.get(clip, times[clip])
			passed = fposmod(passed, clip.seconds) if clip.loop else maxf(passed, 0.0)
			blend_animation(clip.animation, times[clip], passed, false, false, weights[clip])
		_before = times.duplicate()
	return PackedFloat32Array([1.0, 0.0, 0.0, Animation.LOOP_LINEAR, 0.0, 1.0])
