"""Times Blender's armature modifier on the mesh of bench/skinning.c, for bench/skinning.bench.mjs.

The time of an update with the modifier off is taken away, so only the modifier is counted.
"""

import math
import time

import bpy

VERTICES, BONES, WIDTH, ROUNDS, FRAMES = 20000, 52, 4, 100, 2


def add_object(name: str, data: bpy.types.ID) -> bpy.types.Object:
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def make_armature() -> bpy.types.Object:
    armature = add_object("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for index in range(BONES):
        bone = armature.data.edit_bones.new(str(index))
        bone.head, bone.tail = (0, index, 0), (0, index + 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    for index, bone in enumerate(armature.pose.bones):
        bone.rotation_quaternion = (math.cos(0.025 * index), 0, 0, math.sin(0.025 * index))
    return armature


def make_tube() -> bpy.types.Object:
    heights = [i / VERTICES * (BONES - WIDTH + 1) for i in range(VERTICES)]
    tube = add_object("Tube", bpy.data.meshes.new("Tube"))
    tube.data.from_pydata([(math.cos(i), y, math.sin(i)) for i, y in enumerate(heights)], [], [])
    groups = [tube.vertex_groups.new(name=str(index)) for index in range(BONES)]
    for vertex, height in enumerate(heights):
        for slot in range(WIDTH):
            groups[int(height) + slot].add([vertex], 0.1 * (WIDTH - slot), "REPLACE")
    return tube


def seconds_per_update(tube: bpy.types.Object) -> float:
    best = math.inf
    for _ in range(ROUNDS):
        start = time.process_time()
        for _ in range(FRAMES):
            tube.update_tag(refresh={"DATA"})
            bpy.context.view_layer.update()
        best = min(best, (time.process_time() - start) / FRAMES)
    return best


def main() -> None:
    tube = make_tube()
    modifier = tube.modifiers.new("Armature", "ARMATURE")
    modifier.object = make_armature()
    modifier.show_viewport = False
    idle = seconds_per_update(tube)
    modifier.show_viewport = True
    rates = []
    for preserve_volume in (False, True):
        modifier.use_deform_preserve_volume = preserve_volume
        rates.append(VERTICES / 1e6 / (seconds_per_update(tube) - idle))
    print("RATES", *rates)


main()
