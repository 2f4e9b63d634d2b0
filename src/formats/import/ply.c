/* PLY, as text and in both byte orders, with the colours, UVs and texture comments that scanners write. */
#include <float.h>
#include <string.h>

#include "base/maths.h"
#include "base/text.h"
#include "formats/import/polygons.h"
#include "formats/import/readers.h"
#include "formats/lines.h"
#include "formats/model_limits.h"

enum { MOST_ELEMENTS = 32, MOST_PROPERTIES = 128 };

typedef enum type { INT8, UINT8, INT16, UINT16, INT32, UINT32, FLOAT32, FLOAT64, NO_TYPE } type;
static const struct {
    const char *name, *other_name;
    size_t size;
    float white; /* as a colour */
} types[NO_TYPE] = {{"char", "int8", 1, 127},       {"uchar", "uint8", 1, 255}, {"short", "int16", 2, 32767},
                    {"ushort", "uint16", 2, 65535}, {"int", "int32", 4, 255},   {"uint", "uint32", 4, 255},
                    {"float", "float32", 4, 1},     {"double", "float64", 8, 1}};

typedef enum role { X, Y, Z, NX, NY, NZ, U, V, RED, GREEN, BLUE, ALPHA, TEXTURE, INDICES, CORNER_UVS, UNUSED } role;
static const char *const role_names[UNUSED][3] = {{"x"},
                                                  {"y"},
                                                  {"z"},
                                                  {"nx"},
                                                  {"ny"},
                                                  {"nz"},
                                                  {"s", "u", "texture_u"},
                                                  {"t", "v", "texture_v"},
                                                  {"red", "r", "diffuse_red"},
                                                  {"green", "g", "diffuse_green"},
                                                  {"blue", "b", "diffuse_blue"},
                                                  {"alpha", "a"},
                                                  {"texnumber"},
                                                  {"vertex_indices", "vertex_index"},
                                                  {"texcoord"}};

typedef struct element {
    const char *name;
    double count;
    struct property {
        type type, count_type; /* NO_TYPE unless it is a list */
        role role;
    } properties[MOST_PROPERTIES];
    int property_count;
    bool has[UNUSED + 1];
} element;

typedef struct reader {
    sn_arena *scratch;
    sn_lines lines;
    char *rest; /* of a text line */
    bool text, swapped;
    element *elements;
    int element_count;
    sn_polygons mesh;
    sn_material_library library;
    size_t vertex_uvs, vertex_colours; /* how many of each belong to vertices, and not to faces */
} reader;

static sinew_status cut_short(const reader *job) {
    return sn_fail(job->scratch->context, SINEW_ERROR_MALFORMED,
                   "the file is cut short: it holds less than its header says. Get the whole file.");
}

static sinew_status broken(const reader *job, const char *what) {
    return sn_fail(job->scratch->context, SINEW_ERROR_MALFORMED, "it has %s. Export the model again.", what);
}

static type take_type(char **line) {
    type found = INT8;
    while (found < NO_TYPE && !sn_take_word(line, types[found].name) && !sn_take_word(line, types[found].other_name))
        found++;
    return found;
}

static bool read_property(element *owner, char *line) {
    bool list = sn_take_word(&line, "list");
    struct property added = {.count_type = list ? take_type(&line) : NO_TYPE, .role = UNUSED};
    added.type = take_type(&line);
    for (role known = list ? INDICES : X; known < (list ? UNUSED : INDICES); known++)
        for (int i = 0; i < 3 && role_names[known][i]; i++)
            if (sn_equals_folded(line, role_names[known][i]) && !owner->has[known])
                added.role = known;
    if (added.type == NO_TYPE || (list && added.count_type == NO_TYPE) || owner->property_count == MOST_PROPERTIES)
        return false;
    owner->has[added.role] = true;
    owner->properties[owner->property_count++] = added;
    return true;
}

static bool read_header_line(reader *job, char *line) {
    /* Skipping a garbled statement would misread all the data. */
    bool remark = sn_starts_with_folded(line, "comment") || sn_starts_with_folded(line, "obj_info");
    bool vital = !remark && (strstr(line, "property") || strstr(line, "element"));
    if (sn_take_word(&line, "format")) {
        job->text = sn_take_word(&line, "ascii");
        job->swapped = sn_take_word(&line, "binary_big_endian");
    } else if (sn_take_word(&line, "element")) {
        if (job->element_count == MOST_ELEMENTS)
            return false;
        element *added = &job->elements[job->element_count++];
        added->name = sn_cut_word(&line);
        return sn_take_number(&line, &added->count) && added->count >= 0 && added->count == floor(added->count);
    } else if (sn_take_word(&line, "property")) {
        return job->element_count > 0 && read_property(&job->elements[job->element_count - 1], line);
    } else if (sn_take_word(&line, "comment") && sn_take_word(&line, "TextureFile") &&
               job->library.count < SN_MAX_MATERIALS) {
        sn_plain_material material = sn_plain_material_defaults("");
        material.maps[SN_MAP_COLOUR].file = line;
        (void)SN_PUSH(job->scratch, job->library.materials, job->library.count, material);
    }
    return !vital;
}

static sinew_status read_header(reader *job) {
    for (bool crlf = false;;) {
        const char *before = job->lines.next;
        bool line_has_crlf = strncmp(before + strcspn(before, "\r\n"), "\r\n", 2) == 0;
        char *line = sn_next_line(&job->lines);
        if (!line || job->lines.unended)
            return cut_short(job);
        if (sn_take_word(&line, "end_header")) {
            job->lines.next -= line_has_crlf && !crlf && !job->text; /* that line feed was the first byte of data */
            return sn_arena_status(job->scratch);
        }
        crlf |= line_has_crlf;
        if (!read_header_line(job, line))
            return sn_fail(job->scratch->context, SINEW_ERROR_MALFORMED,
                           "line %zu of its PLY header makes no sense. Export the model again.", job->lines.number);
    }
}

static double decode(const uint8_t *bytes, type kind, bool swapped) {
    union {
        uint8_t bytes[8];
        int8_t i8;
        int16_t i16;
        int32_t i32;
        uint32_t u32;
        float f32;
        double f64;
    } value = {0};
    for (size_t i = 0, size = types[kind].size; i < size; i++)
        value.bytes[i] = bytes[swapped ? size - 1 - i : i];
    if (kind >= FLOAT32)
        return kind == FLOAT32 ? value.f32 : value.f64;
    return kind == INT8 ? value.i8 : kind == INT16 ? value.i16 : kind == INT32 ? value.i32 : (double)value.u32;
}

/* A word that is not a number gives NaN, which matters only in a position or an index. */
static sinew_status take(reader *job, type kind, double *value) {
    if (!job->text) {
        if ((size_t)(job->lines.end - job->lines.next) < types[kind].size)
            return cut_short(job);
        *value = decode((const uint8_t *)job->lines.next, kind, job->swapped);
        job->lines.next += types[kind].size;
        return SINEW_OK;
    }
    while (!job->rest || !*job->rest)
        if (!(job->rest = sn_next_line(&job->lines)))
            return cut_short(job);
    if (!sn_take_number(&job->rest, value)) {
        sn_cut_word(&job->rest);
        *value = NAN;
    }
    return SINEW_OK;
}

static float narrow(double value) { return fabs(value) <= FLT_MAX ? (float)value : NAN; }

static sinew_status read_list(reader *job, struct property list) {
    sn_polygons *mesh = &job->mesh;
    double count = 0, value = 0, before = 0;
    SN_TRY(take(job, list.count_type, &count));
    if (!(count >= 0 && count <= SN_MAX_TRIANGLES))
        return broken(job, "a list whose length is out of range");
    for (size_t i = 0; i < (size_t)count; i++, before = value) {
        SN_TRY(take(job, list.type, &value));
        uint32_t index = value >= 0 && value < SN_NO_INDEX ? (uint32_t)value : SN_NO_INDEX;
        if (list.role == INDICES)
            (void)SN_PUSH(job->scratch, mesh->corners, mesh->corner_count,
                          (sn_corner){index, job->vertex_uvs ? index : SN_NO_INDEX, index,
                                      job->vertex_colours ? index : SN_NO_INDEX});
        if (list.role == CORNER_UVS && i % 2 == 1)
            (void)SN_PUSH(job->scratch, mesh->uvs, mesh->uv_count, (sinew_vec2){narrow(before), narrow(value)});
        SN_TRY(sn_arena_status(job->scratch));
    }
    return SINEW_OK;
}

static void add_vertex(reader *job, const element *kind, const float *v) {
    sn_polygons *mesh = &job->mesh;
    (void)SN_PUSH(job->scratch, mesh->positions, mesh->position_count, sn_vec3(v[X], v[Y], v[Z]));
    if (kind->has[NX])
        (void)SN_PUSH(job->scratch, mesh->normals, mesh->normal_count, sn_vec3(v[NX], v[NY], v[NZ]));
    if (kind->has[U] && SN_PUSH(job->scratch, mesh->uvs, mesh->uv_count, (sinew_vec2){v[U], v[V]}))
        job->vertex_uvs++;
    if (kind->has[RED] &&
        SN_PUSH(job->scratch, mesh->colours, mesh->colour_count, (sinew_vec4){v[RED], v[GREEN], v[BLUE], v[ALPHA]}))
        job->vertex_colours++;
}

/* The face's corners and their own UVs are the last that were added. */
static void add_face(reader *job, const element *kind, const float *v, size_t first_corner, size_t first_uv) {
    sn_polygons *mesh = &job->mesh;
    size_t count = mesh->corner_count - first_corner;
    bool coloured =
        kind->has[RED] && !job->vertex_colours &&
        SN_PUSH(job->scratch, mesh->colours, mesh->colour_count, (sinew_vec4){v[RED], v[GREEN], v[BLUE], v[ALPHA]});
    for (size_t i = 0; i < count; i++) {
        if (mesh->uv_count - first_uv == count)
            mesh->corners[first_corner + i].uv = (uint32_t)(first_uv + i);
        if (coloured)
            mesh->corners[first_corner + i].colour = (uint32_t)mesh->colour_count - 1;
    }
    uint32_t material = (uint32_t)sn_clamp(v[TEXTURE], 0, (float)job->library.count - 1);
    if (count < 3)
        mesh->corner_count = first_corner;
    else
        (void)SN_PUSH(job->scratch, mesh->faces, mesh->face_count, (sn_polygon){(uint32_t)count, material});
}

/* Strips lie end to end in one list, with -1 between them. */
static void add_strips(reader *job, size_t first_corner) {
    sn_polygons *mesh = &job->mesh;
    size_t count = mesh->corner_count - first_corner;
    const sn_corner *strips = count ? SN_COPY(job->scratch, sn_corner, mesh->corners + first_corner, count) : NULL;
    mesh->corner_count = first_corner;
    for (size_t i = 0, run = 0; strips && i < count && !job->scratch->failed; i++) {
        run = strips[i].position == SN_NO_INDEX ? 0 : run + 1;
        size_t back[] = {run % 2 ? 2 : 1, run % 2 ? 1 : 2, 0};
        for (int k = 0; run >= 3 && k < 3; k++)
            (void)SN_PUSH(job->scratch, mesh->corners, mesh->corner_count, strips[i - back[k]]);
        if (run >= 3)
            (void)SN_PUSH(job->scratch, mesh->faces, mesh->face_count, (sn_polygon){3});
    }
    sn_arena_release(job->scratch, strips);
}

static sinew_status read_element(reader *job, const element *kind) {
    bool vertices = sn_equals_folded(kind->name, "vertex"), strips = sn_equals_folded(kind->name, "tristrips");
    bool faces = strips || sn_equals_folded(kind->name, "face");
    if (vertices && (!kind->has[X] || !kind->has[Y] || !kind->has[Z] || job->mesh.position_count > 0))
        return broken(job, "vertices without x, y and z, or two sets of vertices");
    for (size_t row = 0; kind->property_count > 0 && (double)row < kind->count; row++) {
        float values[UNUSED + 1] = {[ALPHA] = 1};
        size_t first_corner = job->mesh.corner_count, first_uv = job->mesh.uv_count;
        for (const struct property *at = kind->properties; at < kind->properties + kind->property_count; at++) {
            double value = 0;
            if (at->count_type != NO_TYPE)
                SN_TRY(read_list(job, (struct property){at->type, at->count_type, faces ? at->role : UNUSED}));
            else
                SN_TRY(take(job, at->type, &value));
            values[at->role] = narrow(value) / (at->role >= RED && at->role <= ALPHA ? types[at->type].white : 1);
        }
        if (vertices)
            add_vertex(job, kind, values);
        else if (strips)
            add_strips(job, first_corner);
        else if (faces)
            add_face(job, kind, values, first_corner, first_uv);
        SN_TRY(sn_arena_status(job->scratch));
        if (row % (1 << 16) == 0)
            SN_TRY(sn_progress(job->scratch->context, (float)((double)row / kind->count)));
    }
    return SINEW_OK;
}

sinew_status sn_read_ply(sn_arena *scratch, sn_gltf *gltf, const sn_source *source) {
    reader job = {.scratch = scratch,
                  .lines = {source->data, source->data + source->size},
                  .elements = SN_NEW(scratch, element, MOST_ELEMENTS)};
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(read_header(&job));
    if (job.library.count == 0)
        (void)SN_PUSH(scratch, job.library.materials, job.library.count, sn_plain_material_defaults(""));
    SN_TRY(sn_arena_status(scratch));
    for (const element *kind = job.elements; kind < job.elements + job.element_count; kind++)
        SN_TRY(sn_check_polygon_counts(scratch->context, sn_equals_folded(kind->name, "vertex") ? kind->count : 0,
                                       sn_equals_folded(kind->name, "face") ? kind->count : 0));
    for (int i = 0; i < job.element_count; i++)
        SN_TRY(read_element(&job, &job.elements[i]));
    return sn_add_polygons(scratch, gltf, &job.mesh, &source->name, 1, &job.library, &source->origin);
}
