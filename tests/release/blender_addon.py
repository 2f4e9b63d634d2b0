# Installs the add-on as a user would, and runs both of its operators. blender.test.mjs checks the result.
import os

from mathutils import Vector

bpy.ops.preferences.addon_install(filepath=given["addon"])
bpy.ops.preferences.addon_enable(module="sinew_blender")


def select(*objects):
    for each in bpy.data.objects:
        each.select_set(each in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def points(body):
    posed = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [posed.matrix_world @ vertex.co for vertex in posed.data.vertices]


def worst_sum(body, armature):
    bones = {group.index for group in body.vertex_groups if group.name in armature.data.bones}
    return max(abs(1 - sum(g.weight for g in v.groups if g.group in bones)) for v in body.data.vertices)


def bend(body, armature, name):
    """How far the bend moves the left and the right fingertips."""
    rest = points(body)
    bone = armature.pose.bones[name]
    bone.rotation_mode = "XYZ"
    bone.rotation_euler = (1.5708, 0, 0)
    moves = sorted((a.x, (a - b).length) for a, b in zip(rest, points(body)))
    bone.rotation_euler = (0, 0, 0)
    return [moves[-1][1], moves[0][1]]


bpy.ops.import_scene.gltf(filepath=given["model"])
body = next(each for each in bpy.data.objects if each.type == "MESH")
body.name = 'Héro "1"'
body.location, body.scale = (3, 1, 0), (2, 2, 2)
body.vertex_groups.new(name="Mask").add([5], 0.25, "REPLACE")
before = points(body)
select(body)
result = {}

os.environ["PATH"] = ""
try:
    bpy.ops.sinew.rig()
except RuntimeError as error:
    result["missing"] = str(error)

os.environ["PATH"] = given["folder"]
bpy.ops.sinew.rig(fingers="mitten")
result["selected"] = body.parent.select_get()
armature = body.parent
bones = armature.data.bones
result["rig"] = {
    "bones": len(bones),
    "gap": (bones["LeftForeArm"].tail_local - bones["LeftHand"].head_local).length,
    "moved": max((a - b).length for a, b in zip(before, points(body))),
    "sum": worst_sum(body, armature),
    "bend": bend(body, armature, "LeftForeArm"),
}

# Half of the body under a mirror, and a speck that no bone can see, on an armature that has moved.
select(body)
bpy.ops.object.mode_set(mode="EDIT")
bpy.ops.mesh.select_all(action="SELECT")
bpy.ops.mesh.bisect(plane_co=body.matrix_world.translation, plane_no=(1, 0, 0), clear_inner=True)
bpy.ops.mesh.primitive_cube_add(size=0.01, location=body.matrix_world @ Vector((0.3, 0.4, 1)))
bpy.ops.object.mode_set(mode="OBJECT")
body.modifiers.clear()
body.modifiers.new("Mirror", "MIRROR")
body.vertex_groups["Head"].add(range(len(body.data.vertices)), 1, "REPLACE")
body.vertex_groups["Mask"].add([5], 0.25, "REPLACE")
armature.location.y += 4
bpy.context.view_layer.update()
select(body, armature)
bpy.ops.sinew.weights()
result["weights"] = {
    "sum": worst_sum(body, armature),
    "mask": body.vertex_groups["Mask"].weight(5),
    "bend": bend(body, armature, "RightForeArm"),
}
