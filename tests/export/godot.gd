# Prints what Godot made of res://model.glb, as JSON.
extends SceneTree

func describe(node, found):
	if node is Skeleton:
		for i in node.get_bone_count():
			found.bones[node.get_bone_name(i)] = node.get_bone_parent(i)
	if node is AnimationPlayer:
		for name in node.get_animation_list():
			var clip = node.get_animation(name)
			found.clips[name] = {"length": clip.length, "loops": clip.loop, "tracks": clip.get_track_count()}
	if node is MeshInstance:
		var box = node.mesh.get_aabb()
		found.meshes[node.name] = {"low": box.position.y, "high": box.end.y, "morphs": node.mesh.get_blend_shape_count()}
	for child in node.get_children():
		describe(child, found)

func _init():
	var found = {"bones": {}, "clips": {}, "meshes": {}}
	var scene = load("res://model.glb").instance()
	describe(scene, found)
	scene.free()
	print("FOUND ", to_json(found))
	quit()
