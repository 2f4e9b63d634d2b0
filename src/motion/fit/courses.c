/* Chains as lines through their joints, so that two with different numbers of bones can be compared. */
#include "motion/fit/fit.h"

static sinew_vec3 end_of(const sn_puppet *puppet, sinew_chain kind, const sn_course *course) {
    const sinew_anatomy *anatomy = puppet->body.anatomy;
    int last = course->bones[course->count - 1], next = sn_joint_after(anatomy, last);
    int head = sn_first_of(anatomy, SINEW_CHAIN_HEAD, SINEW_SIDE_MIDDLE);
    if (kind == SINEW_CHAIN_SPINE || kind == SINEW_CHAIN_NECK)
        next = kind == SINEW_CHAIN_NECK
                   ? head
                   : sn_either_bone(sn_first_of(anatomy, SINEW_CHAIN_NECK, SINEW_SIDE_MIDDLE), head);
    if (next >= 0)
        return puppet->rest[next];
    sinew_vec3 span = sn_bone_span(&puppet->body, last);
    if (!(sn_length(span) > 0) && course->count > 1) /* as long as the bone before it */
        span = sn_sub(puppet->rest[last], puppet->rest[course->bones[course->count - 2]]);
    return sn_add(puppet->rest[last], span);
}

sn_course sn_course_of(const sn_puppet *puppet, sinew_chain kind, sinew_side side) {
    const sn_chain *chain = &puppet->body.anatomy->chains[kind][side];
    const sn_leg *leg = kind >= SINEW_CHAIN_FRONT_LEG && chain->count > 0
                            ? &puppet->legs[2 * (kind == SINEW_CHAIN_FRONT_LEG) + (side == SINEW_SIDE_RIGHT)]
                            : NULL;
    sn_course course = {leg ? leg->count : chain->count, leg ? leg->bones : chain->bones};
    if (course.count == 0)
        return course;
    for (int i = 0; i < course.count; i++)
        course.points[i] = puppet->rest[course.bones[i]];
    course.points[course.count] = leg ? leg->ankle.rest : end_of(puppet, kind, &course);
    for (int i = 1; i <= course.count; i++)
        course.shares[i] =
            course.shares[i - 1] + sn_distance(course.points[i - 1], course.points[i]) + 1e-4f * puppet->leg_length;
    for (int i = 1; i <= course.count; i++)
        course.shares[i] /= course.shares[course.count];
    return course;
}

sinew_vec3 sn_course_match(const sn_course *from, int joint, const sn_course *onto) {
    if (from->count == onto->count)
        return onto->points[joint];
    int i = 0;
    while (i + 1 < onto->count && onto->shares[i + 1] < from->shares[joint])
        i++;
    float t = (from->shares[joint] - onto->shares[i]) / sn_max(onto->shares[i + 1] - onto->shares[i], 1e-9f);
    return sn_lerp(onto->points[i], onto->points[i + 1], t);
}
