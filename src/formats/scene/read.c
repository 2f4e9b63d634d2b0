/* Reads a scene file, and ties its objects, armatures and lattices together by name. */
#include "base/text.h"
#include "formats/scene/scene.h"

enum { SCENE_VERSION = 1, MOST_LATTICES = 1024 };

static const size_t LARGEST_SCENE_FILE = (size_t)1 << 30;

typedef struct scene_reader {
    sinew_deform_scene *scene;
    sn_field armatures, lattices;
} scene_reader;

static size_t read_reference(sn_field field, sn_field list) {
    size_t index = sn_field_find_named(field, list);
    if (index == sn_field_length(list))
        sn_field_fail(field, "is \"%s\", which is unknown. Name one of the scene's \"%s\".", sn_field_text(field, ""),
                      list.key);
    return index;
}

static const sinew_armature *find_armature(const scene_reader *read, sn_field field) {
    if (!field.value)
        return NULL;
    size_t index = read_reference(field, read->armatures);
    return sn_field_ok(field) ? &read->scene->armatures[index] : NULL;
}

static sinew_modifier read_modifier(const scene_reader *read, const sn_field *field) {
    sinew_modifier modifier = sinew_modifier_defaults();
    if (sn_field_choice(sn_field_required(field, "type"), (const char *const[]){"armature", "lattice", NULL}) == 0) {
        sn_field_expect_keys(field, " name type mask invert_mask armature multi use_groups use_envelopes"
                                    " preserve_volume compensate_rest_curve ");
        modifier.armature = find_armature(read, sn_field_required(field, "armature"));
        modifier.settings = sn_read_scene_settings(field);
        modifier.multi = sn_field_flag(sn_field_member(field, "multi"), false);
    } else {
        sn_field_expect_keys(field, " name type mask invert_mask lattice strength ");
        size_t index = read_reference(sn_field_required(field, "lattice"), read->lattices);
        modifier.lattice = sn_field_ok(*field) ? &read->scene->lattices[index] : NULL;
        modifier.strength = sn_field_number(sn_field_member(field, "strength"), -SN_SCENE_LARGEST, SN_SCENE_LARGEST, 1);
    }
    modifier.mask = sn_field_text(sn_field_member(field, "mask"), NULL);
    modifier.invert_mask = sn_field_flag(sn_field_member(field, "invert_mask"), false);
    return modifier;
}

static void read_stack(const scene_reader *read, const sn_field *field, sn_field list, sinew_object *object) {
    object->parent = find_armature(read, sn_field_member(field, "parent"));
    size_t count = sn_field_length(list);
    sinew_modifier *modifiers = sn_field_allocate(list, count, sizeof *modifiers);
    for (size_t i = 0; i < count && sn_field_ok(list); i++) {
        sn_field item = sn_field_item(&list, i);
        modifiers[i] = read_modifier(read, &item);
    }
    object->modifiers = modifiers;
    object->modifier_count = count;
}

typedef enum visit { UNVISITED, VISITING, VISITED } visit;

static void refuse_cycles(const scene_reader *read, size_t index, visit *visits) {
    const sinew_object *lattice = &read->scene->lattices[index];
    visits[index] = VISITING;
    for (size_t i = 0; i < lattice->modifier_count; i++) {
        if (!lattice->modifiers[i].lattice)
            continue;
        size_t other = (size_t)(lattice->modifiers[i].lattice - read->scene->lattices);
        sn_field item = sn_field_item(&read->lattices, index), list = sn_field_member(&item, "modifiers");
        sn_field modifier = sn_field_item(&list, i);
        if (visits[other] == VISITING)
            sn_field_fail(sn_field_member(&modifier, "lattice"), "makes a cycle of lattices. Remove the modifier.");
        else if (visits[other] == UNVISITED)
            refuse_cycles(read, other, visits);
    }
    visits[index] = VISITED;
}

static void read_lattices(const scene_reader *read) {
    sn_field list = read->lattices;
    size_t count = sn_field_length(list);
    if (count > MOST_LATTICES)
        sn_field_fail(list, "has more than %d items. Remove some.", MOST_LATTICES);
    read->scene->lattices = sn_field_allocate(list, count, sizeof(sinew_object));
    visit *visits = sn_field_allocate(list, count, sizeof *visits);
    for (size_t i = 0; i < count && sn_field_ok(list); i++) {
        sn_field item = sn_field_item(&read->lattices, i);
        sn_field_unique_name(&item);
        sn_field_choice(sn_field_member(&item, "kind"), (const char *const[]){"lattice", NULL});
        sn_read_scene_shape(&item, NULL, &read->scene->lattices[i]);
        read_stack(read, &item, sn_field_member(&item, "modifiers"), &read->scene->lattices[i]);
    }
    for (size_t i = 0; i < count && sn_field_ok(list); i++)
        if (visits[i] == UNVISITED)
            refuse_cycles(read, i, visits);
}

static void read_operation(const scene_reader *read, sn_field field) {
    if (!field.value)
        return;
    sinew_deform_scene *scene = read->scene;
    sn_field_expect_keys(&field, " type armature bones ");
    int type = sn_field_choice(sn_field_required(&field, "type"),
                               (const char *const[]){"envelopes_to_groups", "heat_to_groups", NULL});
    scene->task = type == 0 ? SN_SCENE_ENVELOPES_TO_GROUPS : SN_SCENE_HEAT_TO_GROUPS;
    scene->binder = find_armature(read, sn_field_required(&field, "armature"));
    sn_field names = sn_field_member(&field, "bones");
    if (!sn_field_given(names))
        return;
    bool *chosen = sn_field_allocate(names, (size_t)sinew_skeleton_bone_count(scene->binder->skeleton), sizeof *chosen);
    for (size_t i = 0; i < sn_field_length(names); i++) {
        const char *name = sn_field_text(sn_field_item(&names, i), "");
        int bone = sinew_skeleton_find(scene->binder->skeleton, name);
        if (bone < 0)
            sn_field_fail(sn_field_item(&names, i), "is \"%s\", an unknown bone. Name one of the armature.", name);
        else
            chosen[bone] = true;
    }
    scene->chosen = chosen;
}

static sinew_status read_scene(sinew_deform_scene *scene, json_object *document, const sn_origin *origin) {
    sn_field_reader reader = {&scene->memory, "deform scene", SN_SCENE_LARGEST};
    sn_field root = {&reader, document};
    sn_field_header(&root, "sinew-scene", SCENE_VERSION, true);
    sn_field_expect_keys(&root, " format version name description object armatures lattices modifiers operation"
                                " expected ");
    scene->name = sn_field_text(sn_field_member(&root, "name"), "Object");

    scene_reader read = {scene, sn_field_member(&root, "armatures"), sn_field_member(&root, "lattices")};
    size_t count = sn_field_length(read.armatures);
    scene->armatures = sn_field_allocate(root, count, sizeof *scene->armatures);
    scene->skeletons = sn_field_allocate(root, count, sizeof *scene->skeletons);
    for (size_t i = 0; i < count && sn_field_ok(root); i++) {
        sn_field item = sn_field_item(&read.armatures, scene->armature_count++);
        sn_read_scene_armature(&item, &scene->armatures[i], &scene->skeletons[i]);
    }
    read_lattices(&read);
    sn_field object = sn_field_required(&root, "object"), misplaced = sn_field_member(&object, "modifiers");
    if (misplaced.value)
        sn_field_fail(misplaced, "belongs beside \"object\", not in it. Move it there.");
    sn_read_scene_shape(&object, origin, &scene->object);
    read_stack(&read, &object, sn_field_member(&root, "modifiers"), &scene->object);
    read_operation(&read, sn_field_member(&root, "operation"));
    return reader.status;
}

static sinew_status keep_if_whole(sinew_status status, sinew_deform_scene **scene) {
    if (status != SINEW_OK) {
        sinew_deform_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}

sinew_status sn_parse_scene(sinew_context *context, sn_bytes text, const sn_origin *origin,
                            sinew_deform_scene **scene) {
    *scene = NULL;
    json_object *document;
    SN_TRY(sn_json_parse(context, text, &document));
    *scene = sn_arena_new_owner(context, sizeof **scene);
    sinew_status status = *scene ? read_scene(*scene, document, origin) : SINEW_ERROR_MEMORY;
    json_object_put(document);
    return keep_if_whole(status, scene);
}

sinew_status sinew_deform_scene_load(sinew_context *context, const char *path, const sinew_load_options *options,
                                     sinew_deform_scene **scene) {
    *scene = NULL;
    sn_origin origin = sn_origin_of(path, options);
    sn_arena scratch = sn_arena_make(context);
    sn_bytes text;
    sinew_status status = sn_read_file(&scratch, path, LARGEST_SCENE_FILE, &text);
    if (status == SINEW_OK)
        status = sn_parse_scene(context, text, &origin, scene);
    sn_arena_free(&scratch);
    return sn_blame(context, status, path);
}

sinew_status sinew_deform_scene_from_text(sinew_context *context, const char *font_path, const char *text, float size,
                                          sinew_deform_scene **scene) {
    *scene = sn_arena_new_owner(context, sizeof **scene);
    if (!*scene)
        return SINEW_ERROR_MEMORY;
    (*scene)->name = "Text";
    (*scene)->object = sinew_object_defaults();
    return keep_if_whole(sn_outline_text(&(*scene)->memory, font_path, text, size, &(*scene)->object), scene);
}

void sinew_deform_scene_destroy(sinew_deform_scene *scene) {
    if (!scene)
        return;
    for (size_t i = 0; i < scene->armature_count; i++)
        sinew_skeleton_destroy(scene->skeletons[i]);
    sn_arena_free(&scene->memory);
}

const sinew_object *sinew_deform_scene_object(const sinew_deform_scene *scene) { return &scene->object; }

bool sinew_deform_scene_makes_groups(const sinew_deform_scene *scene) { return scene->task != SN_SCENE_DEFORM; }
