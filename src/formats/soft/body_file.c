/* Saves and loads a body. Each part is laid out once, by a function that either writes its fields or reads them. */
#include "formats/soft/body_file.h"

#include <string.h>

#include "base/hash.h"
#include "formats/pictures/codecs.h"
#include "sinew/soft_files.h"
#include "soft/rider.h"

enum { VERSION = 1, WORD = 4, MAGIC_BYTES = 8 };
static const char MAGIC[MAGIC_BYTES] = {'S', 'I', 'N', 'E', 'W', 'S', 'B', '\n'};
static const float LARGEST = 1e18f;

/* Version 1 is laid out by these. */
_Static_assert(SINEW_SOFT_MAX_REGIONS == 256 && SN_TIE_BONES == 4 && SN_FACE_INSIDE == 0xFFFE &&
                   SN_FACE_JOINED == 0xFFFF,
               "the file would change");
enum { STITCH_WORDS = 4, RIDER_VERTEX_WORDS = 16, RIDER_TRIANGLE_WORDS = 4 };

/* After a fault, reading gives zeros. */
typedef struct stream {
    sn_arena *scratch;
    sinew_status status;
    bool reading;
    sn_bytes file;    /* that is read, without its hash */
    uint8_t *written; /* or written */
    size_t at;
} stream;

static void require(stream *s, bool holds, const char *part) {
    if (!holds && s->status == SINEW_OK)
        s->status = sn_fail(s->scratch->context, SINEW_ERROR_MALFORMED,
                            "the body is damaged: %s. Make it again from its model.", part);
}

static bool note(stream *s, sinew_status status) {
    s->status = s->status == SINEW_OK ? status : s->status;
    return s->status == SINEW_OK;
}

/* Writes the bytes, or points to those that are read. */
static void pass_bytes(stream *s, const uint8_t **data, size_t size) {
    if (s->reading)
        require(s, size <= s->file.size - s->at, "it ends too soon");
    else if (s->status == SINEW_OK && !SN_RESERVE(s->scratch, s->written, s->at + size))
        note(s, sn_arena_status(s->scratch));
    if (s->status != SINEW_OK)
        return;
    if (s->reading)
        *data = s->file.data + s->at;
    else if (size > 0)
        memcpy(s->written + s->at, *data, size);
    s->at += size;
}

/* Gives back what it wrote or read, which is at most `most`. */
static uint32_t pass_word(stream *s, size_t value, size_t most) {
    uint8_t bytes[WORD] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16), (uint8_t)(value >> 24)};
    const uint8_t *data = bytes;
    pass_bytes(s, &data, WORD);
    uint32_t word = data[0] | (uint32_t)data[1] << 8 | (uint32_t)data[2] << 16 | (uint32_t)data[3] << 24;
    require(s, word <= most, "a count or an index is out of range");
    return s->status == SINEW_OK || !s->reading ? word : 0;
}

static size_t pass_count(stream *s, size_t count, size_t least_bytes_each) {
    return pass_word(s, count, s->reading ? (s->file.size - s->at) / least_bytes_each : UINT32_MAX);
}

static uint32_t pass_index(stream *s, uint32_t index, size_t count) {
    require(s, count > 0, "an index is out of range");
    return pass_word(s, index, count - 1);
}

static void pass_floats(stream *s, void *floats, size_t count) {
    for (uint8_t *at = floats; count > 0; count--, at += WORD) {
        uint32_t bits;
        float value;
        memcpy(&bits, at, WORD);
        bits = pass_word(s, bits, UINT32_MAX);
        memcpy(&value, &bits, WORD);
        require(s, fabsf(value) < LARGEST, "a number is not finite");
        if (s->reading)
            memcpy(at, &bits, WORD);
    }
}

#define PASS(s, field) pass_floats(s, &(field), sizeof(field) / sizeof(float))

static void pass_run(stream *s, sn_bytes *run) {
    run->size = pass_count(s, run->size, 1);
    pass_bytes(s, &run->data, run->size);
}

/* A picture is stored as a PNG by the first material that has it. Later ones name that material. */
static void pass_paint(stream *s, sinew_material *materials, size_t index) {
    sinew_material *material = &materials[index];
    sn_bytes name = {(const uint8_t *)material->name, s->reading ? 0 : strlen(material->name)}, png = {0};
    size_t owner = 0;
    while (owner < index && materials[owner].texture.pixels != material->texture.pixels)
        owner++;
    if (!s->reading && owner == index && material->texture.pixels && s->status == SINEW_OK)
        note(s, sn_encode_png(s->scratch, &material->texture, &png));
    pass_run(s, &name);
    PASS(s, material->colour);
    PASS(s, material->alpha_cutoff);
    owner = pass_word(s, owner, index);
    pass_run(s, &png);
    if (!s->reading || s->status != SINEW_OK)
        return;
    material->name = sn_arena_format(s->scratch, "%.*s", (int)sn_min_size(name.size, INT16_MAX), name.data);
    material->texture = materials[owner].texture;
    if (note(s, sn_arena_status(s->scratch)) && png.size > 0)
        note(s, sn_decode_picture(s->scratch, png, &material->texture));
}

static void pass_paints(stream *s, sn_paints *paints) {
    size_t count = pass_word(s, paints->count, SN_FACE_INSIDE - 1);
    sinew_material *materials = s->reading ? SN_NEW(s->scratch, sinew_material, count) : paints->materials;
    note(s, sn_arena_status(s->scratch));
    for (size_t i = 0; i < count && s->status == SINEW_OK; i++)
        pass_paint(s, materials, i);
    if (s->reading && s->status == SINEW_OK)
        note(s, sn_copy_paints(s->scratch->context, materials, count, paints));
}

/* The rest shape comes first, since the body is made from it. */
static void pass_shape(stream *s, sinew_soft_body **body) {
    sinew_tet_mesh mesh = {0};
    mesh.vertex_count = pass_count(s, s->reading ? 0 : (*body)->particle_count, sizeof(sinew_vec3));
    mesh.tet_count = pass_count(s, s->reading ? 0 : (*body)->tet_count, 4 * (size_t)WORD);
    sinew_vec3 *rest = SN_NEW(s->scratch, sinew_vec3, mesh.vertex_count);
    uint32_t *corners = SN_NEW(s->scratch, uint32_t, 4 * mesh.tet_count);
    if (!note(s, sn_arena_status(s->scratch)))
        return;
    for (size_t i = 0; i < mesh.vertex_count; i++)
        pass_floats(s, s->reading ? &rest[i] : &(*body)->particles[i].rest, 3);
    for (size_t i = 0; i < 4 * mesh.tet_count; i++)
        corners[i] = pass_index(s, s->reading ? 0 : (*body)->tets[i / 4].corners[i % 4], mesh.vertex_count);
    mesh.positions = rest;
    mesh.corners = corners;
    if (s->reading && s->status == SINEW_OK)
        note(s, sn_soft_begin(s->scratch->context, &mesh, body));
    for (size_t i = 0; i < 4 * mesh.tet_count && s->status == SINEW_OK; i++)
        require(s, (*body)->tets[i / 4].corners[i % 4] == corners[i], "a tetrahedron is inside out");
}

static void pass_materials(stream *s, sinew_soft_body *body) {
    for (sinew_soft_material *material = body->materials; material < body->materials + SINEW_SOFT_MAX_REGIONS;
         material++) {
        bool repeats = material > body->materials && memcmp(material, material - 1, sizeof *material) == 0;
        if (pass_word(s, repeats, material > body->materials)) {
            memcpy(material, material - 1, sizeof *material);
            continue;
        }
        material->law = (sinew_soft_law)pass_word(s, material->law, SINEW_SOFT_EDGES_AND_VOLUME);
        PASS(s, material->young_modulus);
        PASS(s, material->poisson_ratio);
        PASS(s, material->density);
        PASS(s, material->damping);
        PASS(s, material->friction);
        PASS(s, material->tear_strain);
        if (s->status == SINEW_OK)
            note(s, sn_soft_check_material(s->scratch->context, material));
    }
}

static void pass_pose(stream *s, sinew_soft_body *body) {
    size_t count = pass_count(s, body->bone_count, sizeof(sinew_matrix));
    if (s->reading) {
        body->pose_from = SN_NEW(&body->memory, sinew_matrix, count);
        body->pose_to = SN_NEW(&body->memory, sinew_matrix, count);
    }
    if (!note(s, sn_arena_status(&body->memory)))
        return;
    body->bone_count = count;
    PASS(s, body->tie_frequency);
    for (size_t i = 0; i < count; i++) {
        PASS(s, body->pose_from[i]);
        PASS(s, body->pose_to[i]);
    }
}

static void pass_particle(stream *s, sinew_soft_body *body, size_t index) {
    enum { PINNED = 1, TIED = 2, IN_CORE = 4, HANGS_FROM_CORE = 8, ALL = 15 };
    sn_hold *hold = &body->holds[index];
    pass_floats(s, &body->points[index], 3);
    pass_floats(s, &body->velocities[index], 3);
    PASS(s, body->particles[index].spacing);
    uint32_t flags = pass_word(s,
                               (hold->pinned ? PINNED : 0) | (hold->shares[0] > 0 ? TIED : 0) |
                                   (hold->in_core ? IN_CORE : 0) | (hold->hangs_from_core ? HANGS_FROM_CORE : 0),
                               ALL);
    hold->pinned = flags & PINNED;
    hold->in_core = flags & IN_CORE;
    hold->hangs_from_core = flags & HANGS_FROM_CORE;
    if (hold->pinned)
        PASS(s, hold->pin);
    for (int i = 0; i < SN_TIE_BONES && flags & TIED; i++) {
        hold->bones[i] = (uint16_t)pass_index(s, hold->bones[i], body->bone_count);
        PASS(s, hold->shares[i]);
    }
}

static void pass_tet(stream *s, sinew_soft_body *body, uint32_t index) {
    sn_tet *tet = &body->tets[index];
    tet->region = (uint8_t)pass_index(s, tet->region, SINEW_SOFT_MAX_REGIONS);
    PASS(s, tet->least_quality);
    require(s, tet->least_quality > 0, "a tetrahedron has no least quality");
    for (int face = 0; face < 4; face++) {
        tet->faces[face] = (uint16_t)pass_word(s, tet->faces[face], SN_FACE_JOINED);
        require(s, tet->faces[face] < body->paints.count || tet->faces[face] >= SN_FACE_INSIDE,
                "a material is missing");
    }
    for (int slot = 0; slot < 12; slot++)
        PASS(s, body->uvs[sinew_tet_uv_slot(index, slot / 3, slot % 3)]);
}

static void pass_stitches(stream *s, sinew_soft_body *body) {
    size_t count = pass_count(s, body->stitch_count, STITCH_WORDS * (size_t)WORD);
    if (s->reading)
        body->stitches = SN_NEW(&body->memory, sn_stitch, count);
    if (!note(s, sn_arena_status(&body->memory)))
        return;
    body->stitch_count = count;
    for (size_t i = 0; i < count; i++) {
        sn_stitch *stitch = &body->stitches[i];
        for (int end = 0; end < 2; end++)
            stitch->ends[end] = pass_index(s, stitch->ends[end], body->particle_count);
        PASS(s, stitch->length);
        PASS(s, stitch->reach);
        require(s, stitch->length >= 0, "a stitch has no length");
    }
}

static void pass_rider(stream *s, const sinew_soft_body *body, sn_rider *rider) {
    pass_paints(s, &rider->paints);
    rider->coloured = pass_word(s, rider->coloured, 1);
    size_t vertices = pass_count(s, rider->vertex_count, RIDER_VERTEX_WORDS * (size_t)WORD);
    size_t triangles = pass_count(s, rider->triangle_count, RIDER_TRIANGLE_WORDS * (size_t)WORD);
    if (s->reading) {
        rider->vertices = SN_NEW(&rider->memory, sn_rider_vertex, vertices);
        rider->triangles = SN_NEW(&rider->memory, sn_rider_triangle, triangles);
    }
    if (!note(s, sn_arena_status(&rider->memory)))
        return;
    rider->vertex_count = vertices;
    rider->triangle_count = triangles;
    for (size_t i = 0; i < vertices; i++) {
        sn_rider_vertex *vertex = &rider->vertices[i];
        PASS(s, vertex->rest.position);
        PASS(s, vertex->rest.normal);
        PASS(s, vertex->rest.uv);
        PASS(s, vertex->rest.colour);
        PASS(s, vertex->home);
        vertex->tet = pass_index(s, vertex->tet, body->tet_count);
        if (s->reading)
            sn_seat_vertex(body, vertex, vertex->tet);
    }
    for (size_t i = 0; i < triangles; i++) {
        sn_rider_triangle *triangle = &rider->triangles[i];
        for (int k = 0; k < 3; k++)
            triangle->corners[k] = pass_index(s, triangle->corners[k], vertices);
        triangle->material = pass_word(s, triangle->material, rider->paints.count);
    }
}

static void pass_body(stream *s, sinew_soft_body *body) {
    PASS(s, body->extent);
    PASS(s, body->spacing);
    require(s, body->spacing > 1e-9f && body->extent > 1e-9f, "it has no size");
    pass_paints(s, &body->paints);
    pass_materials(s, body);
    pass_pose(s, body);
    for (size_t i = 0; i < body->particle_count && s->status == SINEW_OK; i++)
        pass_particle(s, body, i);
    for (uint32_t i = 0; i < body->tet_count && s->status == SINEW_OK; i++)
        pass_tet(s, body, i);
    pass_stitches(s, body);
    if (!pass_word(s, body->rider != NULL, 1))
        return;
    if (s->reading)
        body->rider = sn_arena_new_owner(s->scratch->context, sizeof *body->rider);
    if (note(s, body->rider ? SINEW_OK : SINEW_ERROR_MEMORY))
        pass_rider(s, body, body->rider);
}

static sinew_status read_body(stream *s, sn_bytes file, sinew_soft_body **body) {
    sinew_context *context = s->scratch->context;
    if (file.size < MAGIC_BYTES + WORD + SN_BODY_HASH_BYTES || memcmp(file.data, MAGIC, MAGIC_BYTES) != 0)
        return sn_fail(context, SINEW_ERROR_MALFORMED,
                       "it is not a body that Sinew saved. Make it again from its model.");
    s->file = file;
    s->at = MAGIC_BYTES;
    uint32_t version = pass_word(s, 0, UINT32_MAX);
    if (version > VERSION)
        return sn_fail(context, SINEW_ERROR_UNSUPPORTED,
                       "the body has version %u, and this Sinew reads up to %d. Update Sinew.", version, VERSION);
    require(s, version > 0, "it has no version");
    size_t size = s->at = file.size - SN_BODY_HASH_BYTES;
    uint64_t hash = pass_word(s, 0, UINT32_MAX);
    hash |= (uint64_t)pass_word(s, 0, UINT32_MAX) << 32;
    require(s, hash == sn_hash(0, file.data, size), "it was cut short or changed");
    s->file.size = size;
    s->at = MAGIC_BYTES + WORD;
    pass_shape(s, body);
    SN_TRY(s->status);
    pass_body(s, *body);
    SN_TRY(s->status);
    return sn_soft_finish(*body);
}

sinew_status sn_parse_body(sinew_context *context, sn_bytes file, sinew_soft_body **body) {
    *body = NULL;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = read_body(&(stream){&scratch, .reading = true}, file, body);
    sn_arena_free(&scratch);
    return sn_soft_hand_over(status, body);
}

static sinew_status write_body(stream *s, sinew_soft_body *body, const char *path) {
    if (body->tet_count == 0)
        return sn_fail(s->scratch->context, SINEW_ERROR_UNSUITABLE, "the whole body has been cut away. Cut less.");
    SN_TRY(sn_begin_stage(s->scratch->context, "Writing"));
    pass_bytes(s, &(const uint8_t *){(const uint8_t *)MAGIC}, MAGIC_BYTES);
    pass_word(s, VERSION, VERSION);
    pass_shape(s, &body);
    pass_body(s, body);
    SN_TRY(s->status);
    uint64_t hash = sn_hash(0, s->written, s->at);
    pass_word(s, (uint32_t)hash, UINT32_MAX);
    pass_word(s, (uint32_t)(hash >> 32), UINT32_MAX);
    SN_TRY(s->status);
    return sn_write_file(s->scratch->context, path, &(sn_bytes){s->written, s->at}, 1);
}

sinew_status sinew_soft_body_save(sinew_context *context, sinew_soft_body *body, const char *path) {
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = write_body(&(stream){&scratch}, body, path);
    sn_arena_free(&scratch);
    return sn_blame(context, status, path);
}
