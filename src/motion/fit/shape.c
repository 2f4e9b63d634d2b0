/* The map of each of the body's bones.

   Riggers agree on where an elbow is, but not on where a spine bone starts. So limbs go joint to joint, while the
   trunk is stretched as a whole between its hips and its shoulders. */
#include "motion/fit/fit.h"

static const sinew_vec3 origin = {0, 0, 0};

static sinew_vec3 girdle_joint(const sn_puppet *puppet, bool shoulders, int right) {
    if (!shoulders || puppet->leg_count > 2)
        return puppet->rest[puppet->legs[2 * shoulders + right].bones[0]];
    return puppet
        ->rest[sn_first_of(puppet->body.anatomy, SINEW_CHAIN_UPPER_ARM, (sinew_side)(SINEW_SIDE_LEFT + right))];
}

static sinew_vec3 girdle_centre(const sn_puppet *puppet, bool shoulders) {
    return sn_lerp(girdle_joint(puppet, shoulders, 0), girdle_joint(puppet, shoulders, 1), 0.5f);
}

static float size_of(const sn_puppet *puppet) {
    return puppet->leg_length + sn_distance(girdle_centre(puppet, false), girdle_centre(puppet, true));
}

/* Under the mesh, or else at 0, if the ankles are a fair way above that. */
static float find_floor(const sn_puppet *puppet, const sinew_mesh *mesh) {
    float floor = mesh->vertex_count ? INFINITY : 0, ankle = puppet->legs[0].ankle.rest.y;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        floor = sn_min(floor, sn_rotate(puppet->body.into_stage, mesh->positions[i]).y);
    return floor <= ankle && ankle - floor < 0.5f * puppet->leg_length ? floor : ankle - 0.09f * puppet->leg_length;
}

sinew_status sn_fit_start(sn_arena *memory, const sinew_anatomy *body, const sinew_mesh *body_mesh,
                          const sinew_anatomy *target, const sinew_mesh *target_mesh, sn_fit *fit) {
    SN_TRY(sn_puppet_make(memory, body, body->orientation, &fit->from));
    SN_TRY(sn_puppet_make(memory, target, target->orientation, &fit->to));
    fit->from_floor = find_floor(&fit->from, body_mesh);
    fit->to_floor = find_floor(&fit->to, target_mesh);
    fit->scale = size_of(&fit->to) / size_of(&fit->from);
    fit->maps = SN_NEW(memory, sinew_matrix, (size_t)fit->from.count);
    return sn_arena_status(memory);
}

/* Scales about `from`, turns, and moves that point to `to`. */
static sinew_matrix map_of(sinew_vec3 from, const sinew_matrix *stretch, sinew_quat turn, sinew_vec3 to) {
    sinew_matrix back = sn_matrix_rigid(sn_scale(from, -1), SN_QUAT_IDENTITY), onward = sn_matrix_rigid(to, turn);
    back = sn_matrix_mul(stretch, &back);
    return sn_matrix_mul(&onward, &back);
}

/* `axis` is a unit vector, or zero. */
static sinew_matrix stretch_along(sinew_vec3 axis, float along, float across) {
    sinew_vec3 columns[3];
    for (int i = 0; i < 3; i++)
        columns[i] = sn_add_scaled(sn_scale(sn_vec3(i == 0, i == 1, i == 2), across), axis,
                                   (along - across) * sn_component(axis, i));
    return sn_matrix_from_columns(columns[0], columns[1], columns[2], origin);
}

/* Takes one segment to another, with `turn` deciding the roll. */
static sinew_matrix map_segment(const sinew_vec3 from[2], const sinew_vec3 to[2], sinew_quat turn, float girth) {
    sinew_vec3 span = sn_sub(from[1], from[0]), goal = sn_sub(to[1], to[0]);
    bool known = sn_length(span) > 0 && sn_length(goal) > 0;
    float along = known ? sn_clamp(sn_length(goal) / sn_length(span), 0.15f * girth, 6 * girth) : girth;
    sinew_matrix stretch = stretch_along(sn_unit(span), along, girth);
    return map_of(from[0], &stretch, sn_quat_mul(sn_quat_between(sn_rotate(turn, span), goal), turn), to[0]);
}

/* The target's bone of the same role, or the last of that chain. -1 if it has no such chain. */
static int partner_of(const sn_fit *fit, int bone) {
    sinew_role role = fit->from.body.anatomy->facts[bone].role;
    const sinew_anatomy *target = fit->to.body.anatomy;
    return sn_either_bone(sinew_anatomy_find(target, role), sn_last_of(target, role.chain, role.side));
}

static sinew_quat turn_to(const sn_fit *fit, int bone, int partner) {
    return sn_quat_mul(fit->to.from_t_pose[partner], sn_quat_inverse(fit->from.from_t_pose[bone]));
}

static float ratio_near(float to, float from, float usual, float most) {
    return from > 0 && to > 0 ? sn_clamp(to / from, usual / most, usual * most) : usual;
}

/* Its width goes a little toward the target's, so that the limbs' roots have less to be pulled. */
static sinew_matrix map_trunk(const sn_fit *fit) {
    sinew_vec3 from[2], to[2];
    float widths[2] = {0, 0};
    for (int i = 0; i < 2; i++) {
        from[i] = girdle_centre(&fit->from, i);
        to[i] = girdle_centre(&fit->to, i);
        widths[0] += sn_distance(from[i], girdle_joint(&fit->from, i, 0));
        widths[1] += sn_distance(to[i], girdle_joint(&fit->to, i, 0));
    }
    sinew_matrix wider =
        stretch_along(sn_vec3(1, 0, 0), ratio_near(widths[1], widths[0], fit->scale, 1.3f) / fit->scale, 1);
    wider = map_of(from[0], &wider, SN_QUAT_IDENTITY, from[0]);
    sinew_matrix map = map_segment(from, to, turn_to(fit, fit->from.hips, fit->to.hips), fit->scale);
    return sn_matrix_mul(&map, &wider);
}

/* It stays flat, with its sole on the target's floor. */
static sinew_matrix map_foot(const sn_fit *fit, const sn_leg *from, const sn_leg *to) {
    float height = ratio_near(to->ankle.rest.y - fit->to_floor, from->ankle.rest.y - fit->from_floor, fit->scale, 3);
    float length =
        ratio_near(to->toe.rest.z - to->ankle.rest.z, from->toe.rest.z - from->ankle.rest.z, fit->scale, 1.3f);
    sinew_matrix stretch =
        sn_matrix_from_transform((sinew_transform){origin, SN_QUAT_IDENTITY, {fit->scale, height, length}});
    return map_of(from->ankle.rest, &stretch, to->foot < 0 ? SN_QUAT_IDENTITY : turn_to(fit, from->foot, to->foot),
                  to->ankle.rest);
}

static sinew_matrix map_whole(const sn_fit *fit, int bone, int partner, float scale) {
    sinew_matrix stretch = stretch_along(origin, scale, scale);
    return map_of(fit->from.rest[bone], &stretch, turn_to(fit, bone, partner), fit->to.rest[partner]);
}

static float hand_scale(const sn_fit *fit, sinew_side side) {
    int hand = sn_first_of(fit->from.body.anatomy, SINEW_CHAIN_HAND, side);
    int partner = sn_first_of(fit->to.body.anatomy, SINEW_CHAIN_HAND, side);
    if (hand < 0 || partner < 0)
        return fit->scale;
    return ratio_near(sn_length(sn_bone_span(&fit->to.body, partner)), sn_length(sn_bone_span(&fit->from.body, hand)),
                      fit->scale, 1.4f);
}

/* A bone of a limb, a finger or a tail. One that is no part of its chain's course keeps its map. */
static void map_link(const sn_fit *fit, int bone, int partner, sinew_role role, sinew_matrix *map) {
    sn_course from = sn_course_of(&fit->from, role.chain, role.side),
              to = sn_course_of(&fit->to, role.chain, role.side);
    for (int i = 0; i < from.count; i++) {
        if (from.bones[i] != bone)
            continue;
        sinew_vec3 goals[2] = {sn_course_match(&from, i, &to), sn_course_match(&from, i + 1, &to)};
        float girth = sn_chain_is_finger(role.chain) ? hand_scale(fit, role.side) : fit->scale;
        *map = map_segment(&from.points[i], goals, turn_to(fit, bone, partner), girth);
    }
}

/* A neck or a collarbone starts where the trunk has put it, and ends at the target's joint. */
static sinew_matrix map_bridge(const sn_fit *fit, sinew_role role, sinew_chain end_kind, const sinew_matrix *trunk) {
    int first = sn_first_of(fit->from.body.anatomy, role.chain, role.side);
    int end = sn_first_of(fit->from.body.anatomy, end_kind, role.side), goal = end < 0 ? -1 : partner_of(fit, end);
    if (goal < 0)
        return *trunk;
    sinew_vec3 from[2] = {fit->from.rest[first], fit->from.rest[end]}, start = sn_matrix_point(trunk, from[0]);
    if (sn_distance(from[0], from[1]) < 0.02f * fit->from.leg_length)
        return *trunk;
    /* Sheared and not turned, so that its two ends still face their neighbours. */
    sinew_vec3 span = sn_sub(from[1], from[0]), miss = sn_sub(fit->to.rest[goal], sn_matrix_point(trunk, from[1]));
    sinew_vec3 goal_span = sn_sub(fit->to.rest[goal], start), columns[3];
    if (sn_dot(goal_span, sn_matrix_vector(trunk, span)) < 0.2f * sn_square(fit->scale) * sn_dot(span, span))
        return *trunk;
    for (int i = 0; i < 3; i++)
        columns[i] = sn_add_scaled(sn_matrix_column(trunk, i), miss, sn_component(span, i) / sn_dot(span, span));
    sinew_matrix shear = sn_matrix_from_columns(columns[0], columns[1], columns[2], origin);
    return map_of(from[0], &shear, SN_QUAT_IDENTITY, start);
}

void sn_fit_stretch(sn_fit *fit) {
    sinew_matrix trunk = map_trunk(fit);
    for (int k = 0; k < fit->from.count; k++) {
        int bone = fit->from.order[k], carrier = fit->from.carriers[bone], partner = partner_of(fit, bone);
        sinew_role role = fit->from.body.anatomy->facts[bone].role;
        sinew_matrix *map = &fit->maps[bone];
        *map = carrier < 0 ? trunk : fit->maps[carrier];
        if (role.chain == SINEW_CHAIN_NECK || role.chain == SINEW_CHAIN_SHOULDER)
            *map = map_bridge(fit, role, role.chain == SINEW_CHAIN_NECK ? SINEW_CHAIN_HEAD : SINEW_CHAIN_UPPER_ARM,
                              &trunk);
        else if (partner >= 0 && role.chain == SINEW_CHAIN_HEAD)
            *map = map_whole(fit, bone, partner, fit->scale);
        else if (partner >= 0 && role.chain == SINEW_CHAIN_HAND)
            *map = map_whole(fit, bone, partner, hand_scale(fit, role.side));
        else if (partner >= 0 &&
                 (role.chain == SINEW_CHAIN_TAIL || (role.chain > SINEW_CHAIN_SHOULDER &&
                                                     role.chain != SINEW_CHAIN_FOOT && role.chain != SINEW_CHAIN_TOE)))
            map_link(fit, bone, partner, role, map);
        for (int i = 0; i < fit->from.leg_count; i++)
            if (fit->from.legs[i].foot == bone)
                *map = map_foot(fit, &fit->from.legs[i], &fit->to.legs[i]);
    }
}

/* Where the body has a target bone's joint. False if it has none. */
static bool find_joint(const sn_fit *fit, const sn_puppet *posed, int bone, sinew_vec3 *place) {
    sinew_role role = fit->to.body.anatomy->facts[bone].role;
    for (int i = 0; i < fit->to.leg_count; i++) {
        if (fit->to.legs[i].foot == bone) {
            *place = posed->legs[i].ankle.rest;
            return true;
        }
    }
    if (role.chain == SINEW_CHAIN_NONE)
        return false;
    sn_course own = sn_course_of(&fit->to, role.chain, role.side), body = sn_course_of(posed, role.chain, role.side);
    for (int i = 0; body.count > 0 && i < own.count; i++) {
        if (own.bones[i] == bone) {
            *place =
                sn_chain_is_finger(role.chain) && i < body.count ? body.points[i] : sn_course_match(&own, i, &body);
            return true;
        }
    }
    return false;
}

/* Other bones keep their offsets from their carriers, scaled as that bone's length was. */
static sinew_status move_joints(sn_arena *scratch, sn_fit *fit, const sn_puppet *posed) {
    sn_puppet *to = &fit->to;
    sinew_vec3 *places = SN_NEW(scratch, sinew_vec3, (size_t)to->count);
    float *scales = SN_NEW(scratch, float, (size_t)to->count);
    SN_TRY(sn_arena_status(scratch));
    for (int k = 0; k < to->count; k++) {
        int bone = to->order[k], carrier = to->carriers[bone];
        sinew_role role = to->body.anatomy->facts[bone].role;
        scales[bone] = carrier < 0 ? 1 / fit->scale : scales[carrier];
        if (!find_joint(fit, posed, bone, &places[bone])) {
            places[bone] =
                carrier < 0 ? sn_scale(to->rest[bone], scales[bone])
                            : sn_add_scaled(places[carrier], sn_sub(to->rest[bone], to->rest[carrier]), scales[bone]);
            continue;
        }
        int next = role.side == SINEW_SIDE_MIDDLE ? -1 : sn_joint_after(to->body.anatomy, bone);
        sinew_vec3 end;
        scales[bone] = 1 / fit->scale;
        if (next >= 0 && find_joint(fit, posed, next, &end))
            scales[bone] = ratio_near(sn_distance(end, places[bone]), sn_distance(to->rest[next], to->rest[bone]),
                                      scales[bone], 10);
    }
    for (int i = 0; i < to->leg_count; i++)
        to->legs[i].ankle.rest = posed->legs[i].ankle.rest;
    to->rest = places;
    return SINEW_OK;
}

sinew_status sn_fit_pose(sn_arena *scratch, sn_fit *fit) {
    sn_puppet posed = fit->from;
    sn_stance stance;
    SN_TRY(sn_stance_make(scratch, &fit->from, &stance));
    sn_stance_reset(&fit->from, &stance);
    for (int i = 0; i < fit->from.count; i++) {
        int partner = partner_of(fit, i);
        if (partner >= 0)
            sn_hold(&fit->from, &stance, i, fit->to.from_t_pose[partner]);
    }
    sn_stance_settle(&fit->from, &stance);
    float lift = sn_mark_place(&fit->from, &stance, fit->from.legs[0].ankle).y - fit->from.legs[0].ankle.rest.y;
    stance.centre = sn_scale(sn_vec3(fit->to.centre.x, fit->to_floor, fit->to.centre.z), 1 / fit->scale);
    stance.centre.y += fit->from.centre.y - fit->from_floor - lift;
    sn_stance_settle(&fit->from, &stance);
    for (int i = 0; i < fit->from.count; i++) {
        int leader = i; /* skin on a bone above the hips goes along with them */
        while (fit->from.carriers[leader] >= 0)
            leader = fit->from.carriers[leader];
        leader = leader == fit->from.hips ? i : fit->from.hips;
        fit->maps[i] = map_of(fit->from.rest[leader], &SN_MATRIX_IDENTITY, stance.turns[leader], stance.places[leader]);
    }
    posed.rest = stance.places;
    for (int i = 0; i < posed.leg_count; i++)
        posed.legs[i].ankle.rest = sn_mark_place(&fit->from, &stance, fit->from.legs[i].ankle);
    return move_joints(scratch, fit, &posed);
}

sinew_matrix sn_fit_vertex_map(const sn_fit *fit, const sinew_weights *weights, size_t vertex) {
    size_t width = (size_t)sinew_weights_influences(weights);
    const uint16_t *bones = sinew_weights_bones(weights) + vertex * width;
    const float *shares = sinew_weights_shares(weights) + vertex * width;
    sinew_matrix sum = fit->maps[fit->from.hips];
    float total = 0;
    for (size_t i = 0; i < width; i++) {
        if (!(shares[i] > 0))
            continue;
        total += shares[i];
        for (int cell = 0; cell < 12; cell++)
            sum.rows[cell / 4][cell % 4] =
                sn_mix(sum.rows[cell / 4][cell % 4], fit->maps[bones[i]].rows[cell / 4][cell % 4], shares[i] / total);
    }
    sinew_matrix into_stage = sn_matrix_rigid(origin, fit->from.body.into_stage);
    sinew_matrix out_of_stage = sn_matrix_rigid(origin, sn_quat_inverse(fit->to.body.into_stage));
    sum = sn_matrix_mul(&sum, &into_stage);
    return sn_matrix_mul(&out_of_stage, &sum);
}
