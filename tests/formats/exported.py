# Builds a bent, morphing, textured limb under moved nodes, exports it, and gives what Blender shows at frame 7.
import bmesh

scene = bpy.context.scene
scene.frame_start, scene.frame_end = 0, 12


def add(name, data, parent, place):
    made = bpy.data.objects.new(name, data)
    scene.collection.objects.link(made)
    made.parent, made.location = parent, place
    return made


def box(name, parent, place):
    shape = bmesh.new()
    shape.loops.layers.uv.new()
    bmesh.ops.create_cube(shape, size=0.5, calc_uvs=True)
    mesh = bpy.data.meshes.new(name)
    shape.to_mesh(mesh)
    return add(name, mesh, parent, place)


stage = add("Stage", None, None, (1, 2, 3))
stage.rotation_euler = (0.3, 0, 0.5)
rig = add("Rig", bpy.data.armatures.new("Rig"), stage, (0.5, 0, 0))
bpy.context.view_layer.objects.active = rig
bpy.ops.object.mode_set(mode="EDIT")
upper, lower = rig.data.edit_bones.new("Upper"), rig.data.edit_bones.new("Lower")
upper.tail, lower.head, lower.tail, lower.parent = (0, 0, 1), (0, 0, 1), (0, 0.2, 2), upper
bpy.ops.object.mode_set(mode="OBJECT")

paint = bpy.data.materials.new("Paint")
paint.use_nodes = True
texture = paint.node_tree.nodes.new("ShaderNodeTexImage")
texture.image = bpy.data.images.load(given["picture"])
paint.node_tree.links.new(texture.outputs["Color"], paint.node_tree.nodes["Principled BSDF"].inputs["Base Color"])

limb = box("Limb", rig, (0, 0, 1))
limb.data.materials.append(paint)
limb.modifiers.new("Skin", "ARMATURE").object = rig
for name, share in (("Upper", 0.25), ("Lower", 0.75)):
    limb.vertex_groups.new(name=name).add(range(8), share, "REPLACE")
limb.shape_key_add(name="Basis")
bulge = limb.shape_key_add(name="Bulge")
bulge.data[0].co.x -= 0.5

badge = box("Badge", stage, (0, 1, 0))
for colour in badge.data.color_attributes.new("Colour", "BYTE_COLOR", "CORNER").data:
    colour.color = (1, 0.2159, 0, 1)

bone = rig.pose.bones["Lower"]
for frame, bend in ((12, 1), (0, 0)):
    bone.rotation_quaternion = (1, bend, 0, 0)
    bone.keyframe_insert("rotation_quaternion", frame=frame)
    bulge.value = bend
    bulge.keyframe_insert("value", frame=frame)


def shown():
    scene.frame_set(7)
    graph = bpy.context.evaluated_depsgraph_get()
    points = [mesh.matrix_world @ v.co for mesh in (limb, badge) for v in mesh.evaluated_get(graph).to_mesh().vertices]
    scene.frame_set(0)
    return [[point.x, point.z, -point.y] for point in points]


fbx = dict(bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0)
bpy.ops.export_scene.fbx(filepath=given["y_up.fbx"], path_mode="COPY", embed_textures=True, **fbx)
bpy.ops.export_scene.fbx(filepath=given["z_up.fbx"], axis_up="Z", axis_forward="Y", apply_scale_options="FBX_SCALE_ALL", **fbx)
result = {"fbx": shown()}
limb.shape_key_clear()
if getattr(bpy.app.build_options, "collada", False):  # newer builds have dropped it
    bpy.ops.wm.collada_export(filepath=given["z_up.dae"])
    result["dae"] = shown()
limb.data.materials.clear()
bpy.ops.export_scene.fbx(filepath=given["bare.fbx"], **fbx)
