/* Carries a body's weights over to the target's bones, by role. */
#include "motion/fit/fit.h"
#include "weights/table.h"

/* Where one bone's weight goes: to one bone, or along a chain that has another number of them. */
typedef struct heir {
    int bone;
    const sn_course *course;
} heir;

static bool course_has(const sn_course *course, int bone, int *link) {
    for (*link = 0; *link < course->count; ++*link)
        if (course->bones[*link] == bone)
            return true;
    return false;
}

/* Its bone is -1 if the target has nothing like it. */
static heir heir_by_role(sn_arena *scratch, const sn_fit *fit, int bone) {
    const sinew_anatomy *target = fit->to.body.anatomy;
    sinew_role role = fit->from.body.anatomy->facts[bone].role;
    for (int i = 0; i < fit->from.leg_count; i++)
        if (fit->from.legs[i].foot == bone)
            return (heir){fit->to.legs[i].ankle.bone};
    sn_course own = sn_course_of(&fit->from, role.chain, role.side);
    sn_course other = sn_course_of(&fit->to, sn_nearest_finger(target, role.chain, role.side), role.side);
    int link;
    if (!course_has(&own, bone, &link)) { /* an animal's shoulder blade or toe */
        int own_top = fit->from.body.anatomy->facts[own.bones[0]].role.link;
        role.link +=
            target->facts[other.bones[0]].role.link - own_top + (role.link > own_top ? other.count - own.count : 0);
        return (heir){sinew_anatomy_find(target, role)};
    }
    if (other.count == 0)
        return (heir){-1};
    /* The trunk's joints were not brought to the target's, so its weights go by place. */
    if (other.count == 1 || (other.count == own.count && role.chain != SINEW_CHAIN_SPINE))
        return (heir){other.bones[sn_min_int(link, other.count - 1)]};
    return (heir){other.bones[0], SN_COPY(scratch, sn_course, &other, 1)};
}

static heir find_heir(sn_arena *scratch, const sn_fit *fit, int bone, const heir *heirs) {
    const sinew_anatomy *body = fit->from.body.anatomy, *target = fit->to.body.anatomy;
    heir found = {-1};
    if (body->facts[bone].role.chain != SINEW_CHAIN_NONE) {
        found = heir_by_role(scratch, fit, bone);
    } else if (sn_says(body, bone, SN_WORD(ACCESSORY))) {
        int namesake = sinew_skeleton_find(target->skeleton, body->skeleton->bones[bone].name);
        found.bone = namesake >= 0 && target->skeleton->bones[namesake].deforms ? namesake : -1;
    }
    int carrier = fit->from.carriers[bone];
    return found.bone >= 0 ? found : carrier < 0 ? (heir){fit->to.hips} : heirs[carrier];
}

/* Each bone has all of it at its own middle. */
static void spread_along(sn_row *row, const sn_course *course, sinew_vec3 point, float share) {
    int nearest = 0;
    for (int i = 1; i < course->count; i++)
        if (sn_segment_distance(point, course->points[i], course->points[i + 1]) <
            sn_segment_distance(point, course->points[nearest], course->points[nearest + 1]))
            nearest = i;
    /* Measured along the whole chain's direction, which unlike the nearest bone's does not jump at a bend. */
    sinew_vec3 axis = sn_unit(sn_sub(course->points[course->count], course->points[0]));
    int first = sn_max_int(nearest - 2, 0), last = sn_min_int(nearest + 2, course->count - 1);
    float before = 0;
    for (int i = first; i <= last; i++) {
        float middle = sn_dot(sn_sub(sn_lerp(course->points[i], course->points[i + 1], 0.5f), point), axis);
        if (middle >= 0) {
            float t = i == first ? 1 : before / (before - middle);
            sn_row_add(row, course->bones[sn_max_int(i - 1, first)], share * (1 - t));
            sn_row_add(row, course->bones[i], share * t);
            return;
        }
        before = middle;
    }
    sn_row_add(row, course->bones[last], share);
}

sinew_status sn_fit_weights(sn_arena *scratch, const sn_fit *fit, const sinew_weights *weights,
                            const sinew_vec3 *positions, sinew_weights *moved) {
    heir *heirs = SN_NEW(scratch, heir, (size_t)fit->from.count);
    for (int k = 0; heirs && k < fit->from.count; k++)
        heirs[fit->from.order[k]] = find_heir(scratch, fit, fit->from.order[k], heirs);
    SN_TRY(sn_arena_status(scratch));
    size_t width = (size_t)weights->influences;
    for (size_t vertex = 0; vertex < weights->vertex_count; vertex++) {
        sn_row row;
        row.count = 0;
        for (size_t slot = vertex * width; slot < (vertex + 1) * width; slot++) {
            const heir *to = weights->shares[slot] > 0 ? &heirs[weights->bones[slot]] : NULL;
            if (to && to->course)
                spread_along(&row, to->course, sn_rotate(fit->to.body.into_stage, positions[vertex]),
                             weights->shares[slot]);
            else if (to)
                sn_row_add(&row, to->bone, weights->shares[slot]);
        }
        if (row.count == 0)
            sn_row_add(&row, fit->to.hips, 1);
        sn_row_store(&row, moved, vertex);
    }
    return SINEW_OK;
}
