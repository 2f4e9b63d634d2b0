/* FBX and DAE, by way of apps/import. What comes back is checked like any stranger's glTF. */
#include <string.h>

#include "base/process.h"
#include "formats/import/materials.h"
#include "formats/import/readers.h"
#include "formats/model_limits.h"

#define HELPER "sinew-import"

enum { BUSY_MACHINE = 8 }; /* how many times its processor time the helper may take by the clock */

static sinew_status find_helper(sn_arena *scratch, const char **path) {
    static const char *const places[] = {"libexec/sinew/", "../libexec/sinew/", ""};
    const char *folder = sn_program_folder(scratch);
    for (size_t i = 0; folder && i < SN_COUNT(places); i++) {
        *path = sn_arena_format(scratch, "%s/%s" HELPER, folder, places[i]);
        if (!*path || sn_file_exists(*path))
            return sn_arena_status(scratch);
    }
    *path = SINEW_INSTALLED_IMPORTER;
    return sn_arena_status(scratch);
}

static sinew_status explain(sinew_context *context, const sn_process *run, const char *format, size_t seconds) {
    const char *said = (const char *)run->output.data;
    if (run->ending == SN_NOT_STARTED)
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED,
                       "reading %s needs the program %s, which cannot be started. Install Sinew again.", format,
                       run->words[0]);
    if (run->ending == SN_TIMED_OUT)
        return sn_fail(context, SINEW_ERROR_LIMIT,
                       "reading it as %s took more than the limit of %zu seconds, so it is probably broken. Export it "
                       "again, or as glTF.",
                       format, seconds);
    if (run->ending == SN_CRASHED || !*said)
        return sn_fail(
            context, SINEW_ERROR_MALFORMED,
            "it crashed the %s reader, so it is probably broken, as by a cycle of nodes. Export it again, or as glTF.",
            format);
    if (strstr(said, "bad_alloc") || strstr(said, "max_size") || strstr(said, "bad_array"))
        return sn_fail(context, SINEW_ERROR_LIMIT,
                       "it claims more memory than the limit for a file of its size. Export it again, or as glTF.");
    int length = (int)strcspn(said, "\n");
    length -= length > 0 && said[length - 1] == '.';
    return strncmp(said, "glTF", 4) == 0
               ? SINEW_OK
               : sn_fail(context, SINEW_ERROR_MALFORMED, "it cannot be read as %s: %.*s. Export it again, or as glTF.",
                         format, length < 400 ? length : 400, said);
}

static sn_plain_material read_material(const sn_gltf *gltf, const json_object *item) {
    static const char *const names[SN_MAP_KINDS] = {"colour",   "opacity",   "normal",    "bump",
                                                    "emission", "roughness", "metalness", "occlusion"};
    sn_plain_material material = sn_plain_material_defaults(sn_json_text(item, "name", ""));
    sn_json_floats(item, "colour", material.colour, 3);
    sn_json_floats(item, "emission", material.emission, 3);
    material.opacity = (float)sn_json_number(item, "opacity", material.opacity);
    material.shininess = (float)sn_json_number(item, "shininess", material.shininess);
    material.roughness = (float)sn_json_number(item, "roughness", material.roughness);
    material.metalness = (float)sn_json_number(item, "metalness", material.metalness);
    for (int kind = 0; kind < SN_MAP_KINDS; kind++) {
        const json_object *map = sn_json_get(sn_json_get(item, "maps"), names[kind]);
        int view = sn_json_index(map, "bufferView");
        material.maps[kind].file = sn_json_text(map, "file", NULL);
        material.maps[kind].set = sn_json_index(map, "set");
        sn_json_floats(map, "offset", material.maps[kind].offset, 2);
        sn_json_floats(map, "scale", material.maps[kind].scale, 2);
        if (sn_gltf_item(gltf, "bufferViews", view))
            material.maps[kind].bytes = gltf->views[view];
    }
    return material;
}

static sinew_status replace_materials(sn_arena *scratch, sn_gltf *gltf, const sn_origin *origin) {
    int count = sn_gltf_count(gltf, "materials");
    sn_plain_material *materials = SN_NEW(scratch, sn_plain_material, (size_t)count);
    SN_TRY(sn_arena_status(scratch));
    json_object *plain = json_object_get(sn_json_get(gltf->root, "materials"));
    for (int i = 0; i < count; i++)
        materials[i] = read_material(gltf, sn_json_at(plain, i));
    sn_json_remove(gltf->root, "materials");
    sinew_status status = sn_add_plain_materials(gltf, origin, materials, (size_t)count);
    json_object_put(plain);
    return status;
}

/* A face's morph targets move few of a body's vertices. */
static sinew_status thin_targets(sn_arena *scratch, sn_gltf *gltf, const json_object *primitive) {
    const json_object *targets = sn_json_get(primitive, "targets");
    for (int i = 0; i < sn_json_count(targets); i++) {
        SN_JSON_EACH (sn_json_at(targets, i), attribute) {
            int accessor = sn_json_as_index(attribute.val);
            size_t count = sn_gltf_accessor_count(gltf, accessor);
            const float *deltas = sn_gltf_floats(scratch, gltf, accessor, 3);
            SN_TRY(sn_arena_status(scratch));
            SN_TRY(sn_gltf_add_deltas(gltf, (const sinew_vec3 *)deltas, count, &accessor));
            sn_json_set_int(sn_json_at(targets, i), attribute.key, accessor);
            sn_arena_release(scratch, deltas);
        }
    }
    return SINEW_OK;
}

sinew_status sn_read_through_helper(sn_arena *scratch, sn_gltf *gltf, const sn_source *source, sn_format format) {
    SN_TRY(sn_check_framing(scratch, source, format));
    const char *helper = source->importer;
    if (!helper)
        SN_TRY(find_helper(scratch, &helper));
    size_t seconds = SN_HELPER_SECONDS + SN_HELPER_SECONDS_PER_MB * (source->size >> 20);
    size_t megabytes = SN_HELPER_MB + SN_HELPER_MB_PER_MB * (source->size >> 20);
    const char *words[] = {helper, format == SN_FORMAT_FBX ? "fbx" : "dae", sn_arena_format(scratch, "%zu", seconds),
                           sn_arena_format(scratch, "%zu", megabytes), NULL};
    SN_TRY(sn_arena_status(scratch));
    sn_process run = {.words = words,
                      .input = {(const uint8_t *)source->data, source->size},
                      .seconds = (double)(BUSY_MACHINE * seconds),
                      .output_limit = SN_MAX_FILE_BYTES};
    SN_TRY(sn_run_process(&gltf->memory, &run));
    SN_TRY(explain(scratch->context, &run, gltf->format, seconds));
    SN_TRY(sn_gltf_read(gltf, run.output, &(sn_origin){0}));
    for (int i = 0; i < sn_gltf_count(gltf, "skipped"); i++) {
        const char *text = json_object_get_string(sn_gltf_item(gltf, "skipped", i));
        sn_warn(scratch->context, "part-skipped", "a broken part of it was left out: %.*s",
                text ? (int)strcspn(text, "\n") : 0, text ? text : "");
    }
    sn_json_remove(gltf->root, "skipped");
    for (int mesh = 0; mesh < sn_gltf_count(gltf, "meshes"); mesh++) {
        const json_object *primitives = sn_json_get(sn_gltf_item(gltf, "meshes", mesh), "primitives");
        for (int i = 0; i < sn_json_count(primitives); i++)
            SN_TRY(thin_targets(scratch, gltf, sn_json_at(primitives, i)));
    }
    return replace_materials(scratch, gltf, &source->origin);
}
