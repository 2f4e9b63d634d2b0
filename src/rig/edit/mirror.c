/* The plane that symmetry works across. */
#include "rig/edit/state.h"

enum { COVERAGE_SAMPLES = 4000 };

/* The sum of the spans from right bones to their left twins. */
static sinew_vec3 leftward(const sinew_skeleton *skeleton) {
    sinew_vec3 span = {0, 0, 0};
    for (int i = 0; i < skeleton->count; i++)
        if (sinew_name_side(skeleton->bones[i].name) == SINEW_SIDE_LEFT)
            span =
                sn_add(span, sn_sub(skeleton->bones[i].head, skeleton->bones[sinew_skeleton_twin(skeleton, i)].head));
    return span;
}

void sn_facing_of_twins(const sinew_skeleton *skeleton, sinew_template_settings *settings) {
    static const sinew_axis facings[] = {SINEW_AXIS_PLUS_Z, SINEW_AXIS_MINUS_Z, SINEW_AXIS_PLUS_X, SINEW_AXIS_MINUS_X};
    sinew_vec3 span = leftward(skeleton);
    settings->up = SINEW_AXIS_PLUS_Y;
    float best = -INFINITY;
    for (size_t i = 0; i < SN_COUNT(facings); i++) {
        float agreement = sn_dot(span, sn_rotate(sn_facing_rotation(facings[i], settings->up), sn_vec3(1, 0, 0)));
        if (agreement > best) {
            best = agreement;
            settings->faces = facings[i];
        }
    }
}

sinew_status sn_edit_mirror_plane(sn_edit *edit, sinew_mirror *mirror) {
    sinew_rig *rig = edit->rig;
    sinew_template_settings settings = edit->state->settings;
    uint64_t key = 1 + (uint64_t)settings.faces + 8 * (uint64_t)settings.up;
    if (rig->mirror_key != key) {
        sn_figure *figure;
        SN_TRY(sn_edit_figure(edit, &figure));
        SN_TRY(sn_guess_template(edit->context, figure, &settings));
        rig->mirror = sn_figure_midplane(figure, &settings);
        rig->mirror_key = key;
    }
    *mirror = rig->mirror;
    return SINEW_OK;
}

sinew_vec3 sn_keep_on_plane(const sinew_rig *rig, const sinew_mirror *mirror, sinew_vec3 from, sinew_vec3 to) {
    if (fabsf(sn_off_plane(mirror, from)) > SN_MIRROR_REACH * rig->surface->size)
        return to;
    return sn_add_scaled(to, mirror->left, -sn_off_plane(mirror, to));
}

bool sn_mirror_image(const sinew_rig *rig, const sinew_mirror *mirror, size_t welded, sn_bvh_hit *image) {
    const sinew_surface *surface = rig->surface;
    sinew_vec3 reflected = sn_reflect(mirror, rig->mesh.positions[surface->source_of[welded]]);
    return sn_bvh_nearest(surface->bvh, sn_to_unit(surface, reflected), SN_MIRROR_REACH, NULL, NULL, image);
}

static float measure_coverage(const sinew_rig *rig) {
    size_t count = rig->surface->vertex_count, samples = sn_min_size(count, COVERAGE_SAMPLES), found = 0;
    for (size_t i = 0; i < samples; i++) {
        sn_bvh_hit image;
        found += sn_mirror_image(rig, &rig->mirror, (size_t)((uint64_t)i * count / samples), &image);
    }
    return (float)found / (float)samples;
}

sinew_status sinew_rig_mirror_plane(sinew_context *context, sinew_rig *rig, sinew_mirror *mirror) {
    sn_edit look = {context, rig, sn_rig_now(rig), sn_arena_make(context)}; /* reads the state, and changes nothing */
    sinew_mirror plane;
    sinew_status status = sn_edit_mirror_plane(&look, &plane);
    sn_arena_free(&look.scratch);
    SN_TRY(status);
    if (rig->mirror.coverage < 0)
        rig->mirror.coverage = measure_coverage(rig);
    *mirror = rig->mirror;
    return SINEW_OK;
}
