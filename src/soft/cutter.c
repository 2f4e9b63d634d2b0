/* A blade moves a little each frame, through flesh that moves too. Were each move cut by its own plane, the slits
   would not meet, and would shave crumbs off each other. So a particle takes its level as the edge passes it, and
   keeps that until the blade is far away. That makes one surface of the whole stroke, and each move opens the part
   of it that lies just behind the edge. */
#include "soft/cutter.h"

#include <string.h>

/* All in typical edges. */
static const float TRAIL_STEP = 0.5f, TRAIL_THICKNESS = 1, LEAST_SWEEP = 0.15f, SAME_PLACE = 1e-3f;
static const float OPENING_WAKE = 1.5f, KEEPING_WAKE = 4; /* beyond the latest move */

void sinew_cut_defaults_into(sinew_cut *made, size_t size) {
    sinew_cut defaults = {.size = sizeof defaults, .normal = {1, 0, 0}};
    sn_hand_out(made, size, &defaults);
}

/* A point that lies off the trail may also lie as far beside it, or the outside of a bend would be missed. */
static bool triangle_covers(sinew_vec3 a, sinew_vec3 b, sinew_vec3 c, sinew_vec3 point, float thickness) {
    sinew_vec3 at[3] = {a, b, c}, offset = sn_sub(point, sn_triangle_point(at, sn_triangle_nearest(at, point)));
    float height = fabsf(sn_dot(offset, sn_unit(sn_triangle_area(at))));
    return height <= thickness && sn_length(offset) <= sqrtf(2) * height + SAME_PLACE * thickness;
}

bool sn_cutter_covers(const sn_cutter *cutter, sinew_vec3 point) {
    if (cutter->cut.shape == SINEW_CUT_PLANE)
        return true;
    if (cutter->cut.shape == SINEW_CUT_DISC)
        return sn_length(sn_reject(sn_sub(point, cutter->cut.point), cutter->cut.normal)) <= cutter->cut.radius;
    const sn_blade *blade = cutter->blade;
    if (sn_segment_distance(point, blade->latest[0], blade->latest[1]) > cutter->wake)
        return false;
    for (int i = 0; i < blade->trail_count; i++) {
        const sinew_vec3 *from = blade->trail[i],
                         *to = i + 1 < blade->trail_count ? blade->trail[i + 1] : blade->latest;
        if (triangle_covers(from[0], from[1], to[1], point, cutter->thickness) ||
            triangle_covers(from[0], to[1], to[0], point, cutter->thickness))
            return true;
    }
    return false;
}

/* How far the end that moved most went across the edge, and the normal of what it swept. */
static float sweep(const sinew_vec3 from[2], const sinew_vec3 to[2], sinew_vec3 *normal) {
    sinew_vec3 edge = sn_unit(sn_sub(to[1], to[0]));
    sinew_vec3 first = sn_cross(edge, sn_sub(to[0], from[0])), second = sn_cross(edge, sn_sub(to[1], from[1]));
    *normal = sn_unit(sn_add_scaled(first, second, sn_dot(first, second) < 0 ? -1.0f : 1.0f));
    return sn_max(sn_length(first), sn_length(second));
}

static void extend_trail(sn_blade *blade, const sinew_vec3 edge[2]) {
    if (blade->trail_count == SN_BLADE_TRAIL)
        memmove(blade->trail[0], blade->trail[1], (size_t)--blade->trail_count * sizeof blade->trail[0]);
    memcpy(blade->trail[blade->trail_count++], edge, sizeof blade->trail[0]);
}

static void move_blade(sinew_soft_body *body, sn_cutter *cutter) {
    sn_blade *blade = &body->blade;
    sinew_cut *cut = &cutter->cut;
    sinew_vec3 normal;
    float gap = sn_distance(blade->latest[0], cut->blade_from[0]) + sn_distance(blade->latest[1], cut->blade_from[1]);
    if (blade->trail_count == 0 || gap > SAME_PLACE * body->spacing || blade->in_rest_space != cut->in_rest_space) {
        *blade = (sn_blade){.stroke = blade->stroke + 1, .in_rest_space = cut->in_rest_space};
        extend_trail(blade, cut->blade_from);
    } else if (sweep(blade->trail[blade->trail_count - 1], blade->latest, &normal) >= TRAIL_STEP * body->spacing) {
        extend_trail(blade, blade->latest);
    }
    memcpy(blade->latest, cut->blade_to, sizeof blade->latest);
    /* The heading is taken over some distance, so that a trembling hand does not turn it. */
    int back = blade->trail_count - 1;
    if (back > 0 && sweep(blade->trail[back], blade->latest, &normal) < TRAIL_STEP * body->spacing)
        back--;
    cutter->idle = sweep(blade->trail[back], blade->latest, &normal) < LEAST_SWEEP * body->spacing;
    if (cutter->idle)
        return;
    sinew_vec3 travel =
        sn_sub(sn_add(blade->latest[0], blade->latest[1]), sn_add(blade->trail[back][0], blade->trail[back][1]));
    cutter->heading = sn_reject(sn_reject(travel, normal), sn_unit(sn_sub(blade->latest[1], blade->latest[0])));
    cutter->wake = OPENING_WAKE * body->spacing + sweep(cut->blade_from, cut->blade_to, &travel);
    bool first = sn_length(blade->normal) == 0;
    blade->normal = cut->normal = sn_scale(normal, sn_dot(normal, blade->normal) < 0 ? -1.0f : 1.0f);
    cut->point = sn_lerp(cut->blade_to[0], cut->blade_to[1], 0.5f);
    cutter->opening = sn_begin_opening(cut->point, cut->normal, cut->in_rest_space);
    if (first) {
        blade->uv_origin = cut->point;
        memcpy(blade->uv_axes, cutter->opening.axes, sizeof blade->uv_axes);
    }
    cutter->opening.origin = blade->uv_origin;
    memcpy(cutter->opening.axes, blade->uv_axes, sizeof blade->uv_axes);
}

static sinew_status check(sinew_context *context, const sinew_cut *cut) {
    if ((unsigned)cut->shape > SINEW_CUT_BLADE)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A cut is a plane, a disc or a blade.");
    if (cut->shape == SINEW_CUT_BLADE) {
        if (!sn_finite(cut->blade_from[0]) || !sn_finite(cut->blade_from[1]) || !sn_finite(cut->blade_to[0]) ||
            !sn_finite(cut->blade_to[1]) || sn_distance(cut->blade_to[0], cut->blade_to[1]) == 0)
            return sn_fail(context, SINEW_ERROR_ARGUMENT, "A blade needs two different, finite ends.");
        return SINEW_OK;
    }
    if (!sn_finite(cut->point) || !(sn_length(cut->normal) > 0.5f))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A cut needs a finite point, and a normal that is not zero.");
    if (cut->shape == SINEW_CUT_DISC && !(cut->radius > 0))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A disc needs a radius above 0.");
    return SINEW_OK;
}

static void set_levels(sinew_soft_body *body, const sn_cutter *cutter) {
    const sinew_cut *cut = &cutter->cut;
    uint32_t last = body->blade.stroke++;
    float keeping = cutter->wake + (KEEPING_WAKE - OPENING_WAKE) * body->spacing;
    for (uint32_t i = 0; i < body->particle_count; i++) {
        sn_particle *particle = &body->particles[i];
        sinew_vec3 place = sn_place(body, i, cut->in_rest_space), offset = sn_sub(place, cut->point);
        bool kept = particle->stroke == last;
        particle->level = particle->kept_level = kept ? particle->kept_level : sn_dot(offset, cut->normal);
        if (cut->shape == SINEW_CUT_BLADE && (kept || sn_dot(offset, cutter->heading) < 0) &&
            sn_segment_distance(place, cut->blade_to[0], cut->blade_to[1]) < keeping)
            particle->stroke = body->blade.stroke;
    }
}

sinew_status sn_aim_cutter(sinew_soft_body *body, const sinew_cut *cut, sn_cutter *cutter) {
    *cutter = (sn_cutter){sinew_cut_defaults(), .blade = &body->blade, .thickness = TRAIL_THICKNESS * body->spacing};
    sn_overlay_options(&cutter->cut, cut);
    cutter->cut.normal = sn_unit(cutter->cut.normal);
    cut = &cutter->cut;
    SN_TRY(check(body->memory.context, cut));
    if (cut->shape == SINEW_CUT_BLADE) {
        move_blade(body, cutter);
    } else {
        body->blade.stroke++;
        cutter->opening = sn_begin_opening(cut->point, cut->normal, cut->in_rest_space);
    }
    cutter->opening.removes = cut->removes;
    if (!cutter->idle)
        set_levels(body, cutter);
    return SINEW_OK;
}

void sn_keep_levels(sinew_soft_body *body) {
    for (size_t i = 0; i < body->particle_count; i++)
        body->particles[i].kept_level = body->particles[i].level;
}
