"""Runs the installed `sinew` on the selected meshes. They stay the same objects, and gain vertex groups."""

import json
import os
import shutil
import struct
import subprocess
import tempfile
from typing import Any, Optional

import bmesh
import bpy
import numpy
from bpy.types import Context, Event, Object
from mathutils import Matrix, Vector

bl_info = {
    "name": "Sinew",
    "description": "A skeleton and skin weights for the selected meshes",
    "version": (0, 1, 0),
    "blender": (3, 0, 0),
    "location": "3D Viewport > Object",
    "category": "Rigging",
}

Json = dict[str, Any]

# From Blender's world, where Z is up and a character faces -Y, to glTF's.
TO_GLTF = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
FROM_GLTF = TO_GLTF.inverted()
COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"VEC4": 4, "MAT4": 16}
# Their remedies name flags, or a file that is gone.
COMMAND_LINE_WARNINGS = {"doubtful-markers", "flag-unused", "odd-size"}


def as_sentence(message: str) -> str:
    text = message.removeprefix("Selection.glb: ").removeprefix("Selection.sinew: ")
    return text[:1].upper() + text[1:]


def rest_triangles(context: Context, body: Object) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Positions in glTF's space, and indices. Only mirrors count, which keep the mesh's own vertices first."""
    hidden = [m for m in body.modifiers if m.show_viewport and (m.type != "MIRROR" or any(m.use_bisect_axis))]
    for modifier in hidden:
        modifier.show_viewport = False
    try:
        mesh = body.evaluated_get(context.evaluated_depsgraph_get()).data
        mesh.calc_loop_triangles()
        positions = numpy.empty(3 * len(mesh.vertices), "<f4")
        indices = numpy.empty(3 * len(mesh.loop_triangles), "<i4")
        mesh.vertices.foreach_get("co", positions)
        mesh.loop_triangles.foreach_get("vertices", indices)
    finally:
        for modifier in hidden:
            modifier.show_viewport = True
    place = numpy.array(TO_GLTF @ body.matrix_world)
    indices = indices.reshape(-1, 3)[:, :: -1 if body.matrix_world.is_negative else 1]
    return (positions.reshape(-1, 3) @ place[:3, :3].T + place[:3, 3]).astype("<f4"), indices


def write_meshes(context: Context, bodies: list[Object], path: str) -> None:
    """Blender's own exporter splits and reorders vertices, so the weights could not be told apart afterwards."""
    views, accessors, meshes, data = [], [], [], bytearray()
    for body in bodies:
        positions, indices = rest_triangles(context, body)
        primitive = {"attributes": {"POSITION": len(views)}, "indices": len(views) + 1}
        meshes.append({"name": body.name, "primitives": [primitive]})
        for array, component, kind, count in (
            (positions, 5126, "VEC3", len(positions)),
            (indices, 5125, "SCALAR", indices.size),
        ):
            accessors.append({"bufferView": len(views), "componentType": component, "type": kind, "count": count})
            views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
            data += array.tobytes()
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(len(bodies)))}],
        "nodes": [{"mesh": index} for index in range(len(bodies))],
        "meshes": meshes,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    with open(path, "wb") as file:
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON") + text)
        file.write(struct.pack("<I4s", len(data), b"BIN") + data)


class Rigged:
    """What the add-on needs of the .glb that Sinew wrote."""

    def __init__(self, path: str) -> None:
        with open(path, "rb") as file:
            self.bytes = file.read()
        length = struct.unpack_from("<I", self.bytes, 12)[0]
        self.document = json.loads(self.bytes[20 : 20 + length])
        self.start = 28 + length
        self.skin = self.document["skins"][0]
        self.names = [self.document["nodes"][node]["name"] for node in self.skin["joints"]]

    def array(self, index: int) -> numpy.ndarray:
        accessor = self.document["accessors"][index]
        view = self.document["bufferViews"][accessor["bufferView"]]
        kind, width = numpy.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        offset = self.start + view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        return numpy.ndarray((accessor["count"], width), kind, self.bytes, offset, strides)

    def frames(self) -> dict[str, Matrix]:
        matrices = self.array(self.skin["inverseBindMatrices"]).reshape(-1, 4, 4)
        return {name: FROM_GLTF @ Matrix(m.T.tolist()).inverted() for name, m in zip(self.names, matrices)}

    def weights(self, name: str) -> tuple[list[list[int]], list[list[float]]]:
        mesh = next(mesh for mesh in self.document["meshes"] if mesh["name"] == name)
        attributes = mesh["primitives"][0]["attributes"]
        return self.array(attributes["JOINTS_0"]).tolist(), self.array(attributes["WEIGHTS_0"]).tolist()


def bones_of(armature: Object) -> list[Json]:
    place = TO_GLTF @ armature.matrix_world
    return [
        {
            "name": bone.name,
            "parent": bone.parent and bone.parent.name,
            "head": list(place @ bone.head_local),
            "tail": list(place @ bone.tail_local),
            "deforms": bone.use_deform,
        }
        for bone in armature.data.bones
    ]


def build_armature(context: Context, name: str, bones: list[Json], frames: dict[str, Matrix]) -> Object:
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.show_in_front = True
    context.collection.objects.link(armature)
    armature.select_set(True)
    context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    made, heads = armature.data.edit_bones, {bone["name"]: bone["head"] for bone in bones}
    for bone in bones:
        parent = made.get(bone["parent"] or "")
        tail = heads[bone["tail"]] if isinstance(bone["tail"], str) else bone["tail"] or bone["head"]
        length = (Vector(tail) - Vector(bone["head"])).length
        edited = made.new(bone["name"])
        # Blender drops a bone that has no length.
        edited.tail = (0, length or (parent.length / 3 if parent else 0.1), 0)
        edited.matrix = frames[bone["name"]]
        edited.parent = parent
        edited.use_deform = bone["deforms"]
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def bind(body: Object, armature: Object, rigged: Rigged) -> None:
    """Fills the groups of the deforming bones. Other groups stay as they are."""
    groups = {}
    for joint, name in enumerate(rigged.names):
        if armature.data.bones[name].use_deform:
            groups[joint] = (body.vertex_groups.get(name) or body.vertex_groups.new(name=name)).index
    replaced = set(groups.values())
    mesh = bmesh.new()
    mesh.from_mesh(body.data)
    layer = mesh.verts.layers.deform.verify()
    for vertex, joints, shares in zip(mesh.verts, *rigged.weights(body.name)):
        row = vertex[layer]
        for group in replaced.intersection(row.keys()):
            del row[group]
        for joint, share in zip(joints, shares):
            if share > 0:
                row[groups[joint]] = share
    mesh.to_mesh(body.data)
    mesh.free()
    modifier = next((m for m in body.modifiers if m.type == "ARMATURE"), None)
    (modifier or body.modifiers.new("Armature", "ARMATURE")).object = armature
    if body.parent != armature and armature.parent != body:
        place = body.matrix_world.copy()
        body.parent, body.parent_type = armature, "OBJECT"
        body.matrix_parent_inverse = armature.matrix_world.inverted_safe()
        body.matrix_basis = place


def selected_bodies(context: Context) -> list[Object]:
    return [o for o in context.selected_objects if o.type == "MESH" and o.data.polygons]


def chosen_armature(context: Context) -> Optional[Object]:
    selected = [o for o in context.selected_objects if o.type == "ARMATURE"]
    return next(filter(None, selected + [body.find_armature() for body in selected_bodies(context)]), None)


def sinew_program(context: Context) -> Optional[str]:
    addon = context.preferences.addons.get(__name__)
    return shutil.which(os.path.expanduser(bpy.path.abspath(addon.preferences.program)) if addon else "sinew")


class SinewJob:
    """One run of `sinew rig`. From a menu it runs beside the interface, and Esc cancels it."""

    bl_options = {"REGISTER", "UNDO"}

    def path(self, name: str) -> str:
        return os.path.join(self.folder.name, name)

    def start(self, context: Context) -> bool:
        program, bodies = sinew_program(context), selected_bodies(context)
        shared = [body.name for body in bodies if body.data.users > 1 + body.data.use_fake_user or body.data.library]
        if not program:
            self.report({"ERROR"}, "The sinew program was not found. Install it, or name it in the add-on's preferences")
        elif shared:
            self.report({"ERROR"}, f"{shared[0]} shares its mesh. Use Object > Relations > Make Single User first")
        else:
            self.names = [body.name for body in bodies]
            self.folder = tempfile.TemporaryDirectory(prefix="sinew-")
            write_meshes(context, bodies, self.path("Selection.glb"))
            words = [program, "rig", "Selection.glb", "--json", *self.prepare(context)]
            with open(self.path("report.json"), "wb") as report:
                self.process = subprocess.Popen(words, cwd=self.folder.name, stdout=report, stderr=subprocess.DEVNULL)
        return bool(program and not shared)

    def finish(self, context: Context) -> set[str]:
        code = self.process.wait()
        with self.folder, open(self.path("report.json"), encoding="utf-8") as file:
            report = json.loads(file.read() or "{}")
            if code != 0:
                error = report.get("error", f"Sinew ended with code {code}. Update it, and try again")
                self.report({"ERROR"}, as_sentence(error))
                return {"CANCELLED"}
            rigged, bodies = Rigged(self.path(report["output"])), [bpy.data.objects[name] for name in self.names]
            armature = self.armature_for(context, rigged)
            for body in bodies:
                bind(body, armature, rigged)
        for warning in report["warnings"]:
            if warning["code"] not in COMMAND_LINE_WARNINGS:
                self.report({"WARNING"}, as_sentence(warning["text"]))
        if report["doubtful"]:
            joints = ", ".join(report["doubtful"]).replace("_", " ")
            self.report({"WARNING"}, f"Check these joints: {joints}. Move their bones, then use Weights with Sinew")
        return {"FINISHED"}

    def execute(self, context: Context) -> set[str]:
        return self.finish(context) if self.start(context) else {"CANCELLED"}

    def invoke(self, context: Context, event: Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        if not self.start(context):
            return {"CANCELLED"}
        self.timer = context.window_manager.event_timer_add(0.05, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if self.process.poll() is None:
            context.workspace.status_text_set(f"{self.bl_label}: {self.timer.time_duration:.0f} s. Esc cancels")
            return {"RUNNING_MODAL"}
        self.stop_waiting(context)
        return self.finish(context)

    def stop_waiting(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self.timer)
        context.workspace.status_text_set(None)

    def cancel(self, context: Context) -> None:
        self.stop_waiting(context)
        self.process.terminate()
        self.process.wait()
        self.folder.cleanup()


def choices(*words: str) -> list[tuple[str, str, str]]:
    return [(word, word.capitalize(), "") for word in words]


class SINEW_OT_rig(SinewJob, bpy.types.Operator):
    """Give the selected meshes one armature and weights"""

    bl_idname = "sinew.rig"
    bl_label = "Rig with Sinew"

    template: bpy.props.EnumProperty(name="Template", items=choices("auto", "humanoid", "quadruped"))
    fingers: bpy.props.EnumProperty(name="Fingers", items=choices("five", "mitten", "none"))
    tail: bpy.props.IntProperty(name="Tail Bones", default=4, min=0, max=32)

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select the character's meshes in Object Mode")
        return context.mode == "OBJECT" and bool(selected_bodies(context))

    def prepare(self, context: Context) -> list[str]:
        return ["--template", self.template, "--fingers", self.fingers, "--tail", str(self.tail)]

    def armature_for(self, context: Context, rigged: Rigged) -> Object:
        with open(self.path("Selection.sinew"), encoding="utf-8") as file:
            return build_armature(context, f"{self.names[0]} Rig", json.load(file)["bones"], rigged.frames())


class SINEW_OT_weights(SinewJob, bpy.types.Operator):
    """Bind the selected meshes to the selected armature, whatever state the meshes are in"""

    bl_idname = "sinew.weights"
    bl_label = "Weights with Sinew"

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select the meshes and their armature in Object Mode")
        return context.mode == "OBJECT" and bool(selected_bodies(context) and chosen_armature(context))

    def prepare(self, context: Context) -> list[str]:
        self.armature = chosen_armature(context)
        template = {"kind": "custom", "faces": "+z", "up": "+y"}
        with open(self.path("Selection.sinew"), "w", encoding="utf-8") as file:
            json.dump({"format": "sinew-rig", "version": 1, "template": template, "bones": bones_of(self.armature)}, file)
        return []

    def armature_for(self, context: Context, rigged: Rigged) -> Object:
        return self.armature


class SinewPreferences(bpy.types.AddonPreferences):
    bl_idname = __name__

    program: bpy.props.StringProperty(name="Program", default="sinew", subtype="FILE_PATH")

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "program")


def draw_menu(menu: bpy.types.Menu, context: Context) -> None:
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_DEFAULT"
    menu.layout.operator(SINEW_OT_rig.bl_idname)
    menu.layout.operator(SINEW_OT_weights.bl_idname)


CLASSES = (SINEW_OT_rig, SINEW_OT_weights, SinewPreferences)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.VIEW3D_MT_object.append(draw_menu)


def unregister() -> None:
    bpy.types.VIEW3D_MT_object.remove(draw_menu)
    for each in CLASSES:
        bpy.utils.unregister_class(each)
