/* Wavefront OBJ. It is read here, and not by assimp, to be quick and to keep the order of its vertices. */
#include <string.h>

#include "base/maths.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/import/polygons.h"
#include "formats/import/readers.h"
#include "formats/lines.h"
#include "formats/model_limits.h"

enum { MOST_LIBRARIES = 256 };

typedef struct reader {
    sn_arena *scratch;
    const sn_source *source;
    sn_lines lines;
    sn_polygons mesh;
    sn_polygon style; /* of the faces to come */
    sn_material_library library;
    json_object *libraries_seen, *object_of_name;
    const char **object_names;
    size_t object_count;
    char splitter;  /* 'o' or 'g': the statement that starts a mesh */
    size_t painted; /* vertices that ZBrush's comments have coloured */
} reader;

static sinew_status fault(const reader *job, const char *what) {
    if (job->lines.unended)
        return sn_fail(job->scratch->context, SINEW_ERROR_MALFORMED,
                       "the file is cut short: its last line, %zu, has %s. Get the whole file.", job->lines.number,
                       what);
    return sn_fail(job->scratch->context, SINEW_ERROR_MALFORMED, "line %zu has %s. Mend it, or export the model again.",
                   job->lines.number, what);
}

static void paint(reader *job, size_t vertex, sinew_vec4 colour) {
    sn_polygons *mesh = &job->mesh;
    while (mesh->colour_count <= vertex)
        if (!SN_PUSH(job->scratch, mesh->colours, mesh->colour_count, (sinew_vec4){1, 1, 1, 1}))
            return;
    mesh->colours[vertex] = colour;
}

static sinew_status read_position(reader *job, char *rest) {
    float v[7];
    int count = sn_take_floats(&rest, v, 7);
    if (count < 3)
        return fault(job, "a position that is not three numbers (NaN, infinite or missing)");
    if (count >= 6)
        paint(job, job->mesh.position_count, (sinew_vec4){v[3], v[4], v[5], 1});
    (void)SN_PUSH(job->scratch, job->mesh.positions, job->mesh.position_count, sn_vec3(v[0], v[1], v[2]));
    return SINEW_OK;
}

/* "#MRGB" has eight hexadecimal digits for each vertex: a mask, red, green and blue. */
static void read_polypaint(reader *job, const char *digits) {
    for (size_t left = strspn(digits, "0123456789abcdefABCDEF"); left >= 8 && job->painted < SN_MAX_VERTICES;
         left -= 8) {
        uint32_t bits = 0;
        for (int i = 0; i < 8; i++, digits++)
            bits = bits << 4 | (uint32_t)(sn_is_digit(*digits) ? *digits - '0' : sn_to_lower(*digits) - 'a' + 10);
        paint(job, job->painted++,
              (sinew_vec4){(float)(bits >> 16 & 255) / 255, (float)(bits >> 8 & 255) / 255, (float)(bits & 255) / 255,
                           1});
    }
}

/* Indices count from 1, or back from the last item so far. One that leads nowhere is found out later. */
static char *scan_index(char *text, size_t count, uint32_t *index) {
    int64_t written;
    char *after = sn_is_blank(*text) ? NULL : (char *)sn_scan_integer(text, &written);
    if (!after)
        return text;
    int64_t place = written < 0 ? (int64_t)count + written : written - 1;
    *index = written == 0 ? SN_NO_INDEX : place >= 0 && place < SN_NO_INDEX ? (uint32_t)place : SN_NO_INDEX - 1;
    return after;
}

static sinew_status read_face(reader *job, char *rest) {
    sn_polygons *mesh = &job->mesh;
    size_t first = mesh->corner_count;
    while (*rest && *rest != '#') {
        sn_corner corner = {SN_NO_INDEX, SN_NO_INDEX, SN_NO_INDEX};
        char *after = scan_index(rest, mesh->position_count, &corner.position);
        if (*after == '/')
            after = scan_index(after + 1, mesh->uv_count, &corner.uv);
        if (*after == '/')
            after = scan_index(after + 1, mesh->normal_count, &corner.normal);
        if (after == rest)
            return fault(job, "a face whose corners are not indices");
        corner.colour = corner.position;
        if (!SN_PUSH(job->scratch, mesh->corners, mesh->corner_count, corner))
            return SINEW_OK;
        rest = sn_skip_blanks(after);
    }
    if (mesh->corner_count - first < 3) { /* a stray edge, unless the file ends in it */
        mesh->corner_count = first;
        return job->lines.unended ? fault(job, "a face with too few corners") : SINEW_OK;
    }
    job->style.corner_count = (uint32_t)(mesh->corner_count - first);
    (void)SN_PUSH(job->scratch, mesh->faces, mesh->face_count, job->style);
    return SINEW_OK;
}

static sinew_status start_object(reader *job, const char *name) {
    name = *name && strcmp(name, "default") != 0 ? name : job->source->name;
    int known = sn_json_index(job->object_of_name, name);
    job->style.object = known < 0 ? (uint32_t)job->object_count : (uint32_t)known;
    if (known >= 0)
        return SINEW_OK;
    if (job->object_count == SN_MAX_NODES)
        return sn_fail(job->scratch->context, SINEW_ERROR_LIMIT,
                       "it has more than the limit of %d objects. Merge some.", SN_MAX_NODES);
    sn_json_set_int(job->object_of_name, name, job->style.object);
    (void)SN_PUSH(job->scratch, job->object_names, job->object_count, name);
    return SINEW_OK;
}

static sinew_status try_library(reader *job, const char *reference, sn_finding *finding) {
    const char *path;
    SN_TRY(sn_find_neighbour(job->scratch, &job->source->origin, reference, SN_NEIGHBOUR_DATA, finding, &path));
    if (*finding != SN_FOUND || sn_json_get(job->libraries_seen, path))
        return SINEW_OK;
    sn_json_set_int(job->libraries_seen, path, 1);
    sn_bytes file;
    sinew_status status = sn_read_file(job->scratch, path, SN_MAX_JSON_BYTES, &file);
    if (status == SINEW_ERROR_READ || status == SINEW_ERROR_LIMIT) {
        sn_warn(job->scratch->context, "missing-file", "%s", sinew_context_error(job->scratch->context));
        return SINEW_OK;
    }
    SN_TRY(status);
    /* Its pictures are named from its own folder. */
    int length = reference[0] == '/' || strchr(reference, ':') ? 0 : (int)strlen(reference);
    while (length > 0 && reference[length - 1] != '/' && reference[length - 1] != '\\')
        length--;
    const char *folder = sn_arena_format(job->scratch, "%.*s", length, reference);
    SN_TRY(sn_arena_status(job->scratch));
    return sn_read_mtl(job->scratch, &job->library, (char *)file.data, file.size, folder);
}

/* The line is one name with spaces, or several names. Failing those, the files were probably renamed together. */
static sinew_status read_libraries(reader *job, char *rest) {
    const char *whole = sn_arena_text(job->scratch, rest);
    const char *twin = sn_arena_format(job->scratch, "%s.mtl", job->source->name);
    SN_TRY(sn_arena_status(job->scratch));
    if (sn_json_get(job->libraries_seen, whole) || json_object_object_length(job->libraries_seen) > MOST_LIBRARIES)
        return SINEW_OK;
    sn_finding finding, other = SN_MISSING;
    SN_TRY(try_library(job, whole, &finding));
    sn_json_set_int(job->libraries_seen, whole, 1);
    bool found = finding == SN_FOUND;
    for (int i = 0; finding != SN_FOUND && *rest && i < MOST_LIBRARIES; i++) {
        SN_TRY(try_library(job, sn_cut_word(&rest), &other));
        found |= other == SN_FOUND;
    }
    if (!found)
        SN_TRY(try_library(job, twin, &other));
    if (!found && other != SN_FOUND)
        sn_warn(job->scratch->context, sn_finding_code(finding, SN_NEIGHBOUR_DATA), "the material file \"%s\" %s",
                whole, sn_finding_advice(finding));
    return SINEW_OK;
}

static sinew_status read_statement(reader *job, char *line) {
    sn_polygons *mesh = &job->mesh;
    float v[3] = {0};
    size_t material;
    if (sn_take_word(&line, "f"))
        return read_face(job, line);
    if (sn_take_word(&line, "v"))
        return read_position(job, line);
    if (sn_take_word(&line, "vt")) {
        sn_take_floats(&line, v, 2);
        (void)SN_PUSH(job->scratch, mesh->uvs, mesh->uv_count, (sinew_vec2){v[0], v[1]});
    } else if (sn_take_word(&line, "vn")) {
        sn_take_floats(&line, v, 3);
        (void)SN_PUSH(job->scratch, mesh->normals, mesh->normal_count, sn_vec3(v[0], v[1], v[2]));
    } else if (sn_take_word(&line, "s")) {
        job->style.smooth = strcmp(line, "0") != 0 && !sn_equals_folded(line, "off");
    } else if (sn_take_word(&line, "usemtl")) {
        SN_TRY(sn_need_material(job->scratch, &job->library, line, &material));
        job->style.material = (uint32_t)material;
    } else if (sn_take_word(&line, "mtllib")) {
        return read_libraries(job, line);
    } else if (sn_take_word(&line, "#MRGB")) {
        read_polypaint(job, line);
    } else if (sn_take_word(&line, (char[]){job->splitter, '\0'})) {
        return start_object(job, line);
    }
    return SINEW_OK;
}

static int count_statements(const char *text, char letter, int most) {
    int count = 0;
    for (const char *at = text; count < most && (at = strchr(at, letter)); at++)
        count += (at == text || at[-1] == '\n' || at[-1] == '\r') && sn_is_blank(at[1]);
    return count;
}

/* Objects become meshes. Many programs write groups for them instead. */
static char choose_splitter(const char *text) {
    int objects = count_statements(text, 'o', 2);
    return objects == 2 || (objects == 1 && count_statements(text, 'g', 2) < 2) ? 'o' : 'g';
}

static sinew_status read_all(reader *job, sn_gltf *gltf) {
    sinew_context *context = job->scratch->context;
    sn_polygons *mesh = &job->mesh;
    size_t plain;
    SN_TRY(sn_need_material(job->scratch, &job->library, "", &plain));
    SN_TRY(start_object(job, ""));
    for (char *line; (line = sn_next_statement(&job->lines));) {
        SN_TRY(read_statement(job, line));
        SN_TRY(sn_arena_status(job->scratch));
        SN_TRY(sn_check_polygon_counts(context, (double)mesh->position_count,
                                       (double)(mesh->corner_count - 2 * mesh->face_count)));
        SN_TRY(sn_lines_progress(context, &job->lines, job->source->size));
    }
    return sn_add_polygons(job->scratch, gltf, mesh, job->object_names, job->object_count, &job->library,
                           &job->source->origin);
}

sinew_status sn_read_obj(sn_arena *scratch, sn_gltf *gltf, const sn_source *source) {
    reader job = {.scratch = scratch,
                  .source = source,
                  .lines = {source->data, source->data + source->size},
                  .library.index_of_name = json_object_new_object(),
                  .libraries_seen = json_object_new_object(),
                  .object_of_name = json_object_new_object(),
                  .splitter = choose_splitter(source->data)};
    sinew_status status = read_all(&job, gltf);
    json_object_put(job.library.index_of_name);
    json_object_put(job.libraries_seen);
    json_object_put(job.object_of_name);
    return status;
}
