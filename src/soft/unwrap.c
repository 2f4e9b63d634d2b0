/* Box projection, and what the unwraps share. */
#include "soft/unwrap.h"

#include "soft/topology.h"

static const float FACING_REACH = 0.5f; /* in typical edges */
static const float PALEST_TINT = 0.01f;

static bool is_skin(const sinew_soft_body *body, uint32_t face) { return *sn_face_kind(body, face) < SN_FACE_INSIDE; }

/* Seen from outside, each side is upright and not mirrored. */
static sinew_vec2 project(sinew_vec3 offset, sinew_vec3 normal) {
    sinew_vec3 size = {fabsf(normal.x), fabsf(normal.y), fabsf(normal.z)};
    sinew_vec2 seen = size.x >= sn_largest(size) ? (sinew_vec2){normal.x > 0 ? -offset.z : offset.z, -offset.y}
                      : size.y >= size.z         ? (sinew_vec2){offset.x, normal.y > 0 ? offset.z : -offset.z}
                                                 : (sinew_vec2){normal.z > 0 ? offset.x : -offset.x, -offset.y};
    return (sinew_vec2){sn_clamp(0.5f + seen.x, 0, 1), sn_clamp(0.5f + seen.y, 0, 1)};
}

void sn_unwrap_box(sinew_soft_body *body) {
    sinew_vec3 low = {INFINITY, INFINITY, INFINITY}, high = sn_scale(low, -1);
    for (size_t i = 0; i < body->surface_particle_count; i++) {
        low = sn_lower(low, body->particles[body->surface_particles[i]].rest);
        high = sn_upper(high, body->particles[body->surface_particles[i]].rest);
    }
    sinew_vec3 centre = sn_lerp(low, high, 0.5f);
    for (size_t i = 0; i < body->surface_count; i++) {
        uint32_t face = body->surface_faces[i];
        sinew_vec3 at[3];
        sn_face_places(body, face, true, at);
        for (int corner = 0; corner < 3 && is_skin(body, face); corner++)
            sn_write_corner_uv(body, face, corner,
                               project(sn_scale(sn_sub(at[corner], centre), 1 / body->extent), sn_triangle_area(at)));
    }
}

typedef struct facing {
    const sinew_mesh *mesh;
    sinew_vec3 normal;
} facing;

static bool faces_same_way(void *user, uint32_t triangle) {
    const facing *wanted = user;
    sinew_vec3 at[3];
    sn_mesh_triangle(wanted->mesh, triangle, at);
    return sn_dot(sn_triangle_area(at), wanted->normal) > 0;
}

sn_bvh_hit sn_source_near(const sn_unwrapping *work, sinew_vec3 point, sinew_vec3 normal) {
    sn_bvh_hit hit = {0}, better;
    facing wanted = {work->source, normal};
    sn_bvh_nearest(work->bvh, point, INFINITY, NULL, NULL, &hit);
    bool improved = !faces_same_way(&wanted, hit.triangle) &&
                    sn_bvh_nearest(work->bvh, point, hit.distance + FACING_REACH * work->body->spacing, faces_same_way,
                                   &wanted, &better);
    return improved ? better : hit;
}

static sinew_status list_skin(sn_arena *scratch, sn_unwrapping *work) {
    const sinew_soft_body *body = work->body;
    work->faces = SN_NEW(scratch, sn_skin_face, body->surface_count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < body->surface_count; i++)
        if (is_skin(body, body->surface_faces[i]))
            work->faces[work->count++].face = body->surface_faces[i];
    return SINEW_OK;
}

static sinew_unwrap resolve(sinew_context *context, const sn_unwrapping *work, sinew_unwrap unwrap) {
    if (unwrap == SINEW_UNWRAP_SOURCE && work->source && !work->looks.uvs) {
        sn_warn(context, "no-uvs", "The model has no UVs of its own, so the body has box UVs.");
        return SINEW_UNWRAP_BOX;
    }
    if (unwrap != SINEW_UNWRAP_AUTO)
        return unwrap;
    for (size_t i = 0; work->source && work->looks.colours && i < work->source->vertex_count; i++)
        if (sn_distance(sn_xyz(work->looks.colours[i]), sn_vec3(1, 1, 1)) > PALEST_TINT)
            return SINEW_UNWRAP_ATLAS;
    return work->source && work->looks.uvs ? SINEW_UNWRAP_SOURCE : SINEW_UNWRAP_BOX;
}

static sinew_status lay_out(sn_arena *scratch, sn_unwrapping *work, sinew_unwrap unwrap, sn_paints *paints) {
    sinew_context *context = scratch->context;
    if ((unsigned)unwrap > SINEW_UNWRAP_BOX || (unwrap == SINEW_UNWRAP_SOURCE && !work->source))
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "There is no source model to take UVs from. Use the box or the atlas unwrap.");
    SN_TRY(sn_begin_stage(context, "Unwrapping"));
    SN_TRY(list_skin(scratch, work));
    if (work->source) {
        SN_TRY(sn_check_looks(context, work->source, &work->looks));
        SN_TRY(sn_bvh_build(scratch, work->source, &work->bvh));
    }
    if (unwrap == SINEW_UNWRAP_ATLAS) {
        sinew_material baked;
        SN_TRY(sn_unwrap_atlas(scratch, work, &baked));
        return sn_copy_paints(context, &baked, 1, paints);
    }
    SN_TRY(sn_copy_paints(context, work->looks.materials, work->looks.material_count, paints));
    if (unwrap == SINEW_UNWRAP_SOURCE)
        return sn_unwrap_source(scratch, work);
    for (size_t i = 0; i < work->count && work->source && work->looks.triangle_materials; i++) {
        sinew_vec3 at[3];
        sn_face_places(work->body, work->faces[i].face, true, at);
        uint32_t nearest = sn_source_near(work, sn_triangle_centre(at), sn_triangle_area(at)).triangle;
        work->faces[i].material = (uint16_t)work->looks.triangle_materials[nearest];
    }
    return SINEW_OK;
}

sinew_status sinew_soft_body_unwrap(sinew_context *context, sinew_soft_body *body, sinew_unwrap unwrap,
                                    const sinew_mesh *source, const sinew_appearance *appearance) {
    SN_TRY(sn_soft_take_up(context, body));
    sn_arena scratch = sn_arena_make(context);
    sn_unwrapping work = {.body = body, .source = source, .looks = appearance ? *appearance : (sinew_appearance){0}};
    sn_paints paints = {.memory = sn_arena_make(context)};
    unwrap = resolve(context, &work, unwrap);
    sinew_status status = lay_out(&scratch, &work, unwrap, &paints);
    for (size_t i = 0; i < work.count && status == SINEW_OK; i++) {
        *sn_face_kind(body, work.faces[i].face) = work.faces[i].material;
        for (int corner = 0; corner < 3; corner++)
            *sn_face_uv(body, work.faces[i].face, corner) = work.faces[i].uvs[corner];
    }
    if (status == SINEW_OK && unwrap == SINEW_UNWRAP_BOX)
        sn_unwrap_box(body);
    sn_arena_free(status == SINEW_OK ? &body->paints.memory : &paints.memory);
    if (status == SINEW_OK) {
        body->paints = paints;
        body->has_atlas = unwrap == SINEW_UNWRAP_ATLAS;
    }
    sn_arena_free(&scratch);
    return status;
}
