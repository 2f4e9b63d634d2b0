/* Pins, hands and stitches. */
#include <string.h>

#include "soft/body.h"

static const float STITCH_SPEED = 2; /* at which a stitch draws in, in the body's lengths a second */

void sinew_soft_body_set_particle(sinew_soft_body *body, size_t particle, sinew_vec3 position, sinew_vec3 velocity) {
    assert(particle < body->particle_count);
    if (!sn_finite(position) || !sn_finite(velocity))
        return;
    sn_set_xyz(&body->points[particle], position);
    sn_set_xyz(&body->velocities[particle], velocity);
}

void sinew_soft_body_pin(sinew_soft_body *body, size_t particle, sinew_vec3 position) {
    assert(particle < body->particle_count);
    if (!sn_finite(position))
        return;
    body->holds[particle].pinned = true;
    body->holds[particle].pin = position;
}

void sinew_soft_body_unpin(sinew_soft_body *body, size_t particle) {
    assert(particle < body->particle_count);
    body->holds[particle].pinned = false;
}

void sinew_soft_body_release(sinew_soft_body *body, int grab) {
    assert(grab >= 0 && grab < SINEW_SOFT_MAX_GRABS);
    for (size_t i = 0; i < body->particle_count; i++)
        if (body->holds[i].hand == grab + 1)
            body->holds[i].hand = 0;
    body->hands[grab].force = sn_vec3(0, 0, 0);
}

void sinew_soft_body_grab(sinew_soft_body *body, int grab, sinew_vec3 point, float radius) {
    if (!sn_finite(point))
        return;
    sinew_soft_body_release(body, grab);
    body->hands[grab].from = body->hands[grab].to = point;
    uint32_t nearest = SN_NO_LINK;
    float least = INFINITY;
    for (uint32_t i = 0; i < body->particle_count; i++) {
        float distance = sn_distance(sn_xyz(body->points[i]), point);
        if (body->particles[i].first_link != SN_NO_LINK && distance < least) {
            least = distance;
            nearest = i;
        }
    }
    for (uint32_t i = 0; i < body->particle_count && nearest != SN_NO_LINK; i++) {
        sinew_vec3 offset = sn_sub(sn_xyz(body->points[i]), point);
        bool same_piece = body->stale || body->piece_of[i] == body->piece_of[nearest];
        if (i == nearest || (sn_length(offset) <= radius && same_piece)) {
            body->holds[i].hand = (uint8_t)(grab + 1);
            body->holds[i].grab_offset = offset;
        }
    }
}

void sinew_soft_body_move_grab(sinew_soft_body *body, int grab, sinew_vec3 point) {
    assert(grab >= 0 && grab < SINEW_SOFT_MAX_GRABS);
    if (sn_finite(point))
        body->hands[grab].to = point;
}

sinew_vec3 sinew_soft_body_grab_force(const sinew_soft_body *body, int grab) {
    assert(grab >= 0 && grab < SINEW_SOFT_MAX_GRABS);
    return body->hands[grab].force;
}

void sinew_soft_body_unstitch(sinew_soft_body *body, size_t first, size_t second) {
    size_t kept = 0;
    for (size_t i = 0; i < body->stitch_count; i++) {
        const uint32_t *ends = body->stitches[i].ends;
        if (!(ends[0] == first && ends[1] == second) && !(ends[0] == second && ends[1] == first))
            body->stitches[kept++] = body->stitches[i];
    }
    body->stitch_count = kept;
}

sinew_status sinew_soft_body_stitch(sinew_context *context, sinew_soft_body *body, size_t first, size_t second,
                                    float length) {
    SN_TRY(sn_soft_take_up(context, body));
    if (first >= body->particle_count || second >= body->particle_count || first == second)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A stitch needs two different particles, below %zu.",
                       body->particle_count);
    if (!(length >= 0 && length < INFINITY))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "A stitch cannot be %g long. Give 0 or more.", length);
    SN_RESERVE(&body->memory, body->stitches, body->stitch_count + 1);
    SN_TRY(sn_arena_status(&body->memory));
    sinew_soft_body_unstitch(body, first, second);
    float gap = sn_distance(sn_xyz(body->points[first]), sn_xyz(body->points[second]));
    body->stitches[body->stitch_count++] = (sn_stitch){{(uint32_t)first, (uint32_t)second}, length, gap};
    return SINEW_OK;
}

/* Adds a bone's share to the hold's, or puts it in place of a weaker one. */
static void add_share(sn_hold *hold, uint16_t bone, float share) {
    int weakest = 0;
    for (int i = 0; i < SN_TIE_BONES; i++) {
        if (hold->bones[i] == bone && hold->shares[i] > 0) {
            hold->shares[i] += share;
            return;
        }
        weakest = hold->shares[i] < hold->shares[weakest] ? i : weakest;
    }
    if (share > hold->shares[weakest]) {
        hold->bones[weakest] = bone;
        hold->shares[weakest] = share;
    }
}

sn_hold sn_blend_holds(const sn_hold *a, const sn_hold *b, float t) {
    sn_hold blend = {.pin = sn_lerp(a->pin, b->pin, t),
                     .grab_offset = sn_lerp(a->grab_offset, b->grab_offset, t),
                     .pinned = a->pinned && b->pinned,
                     .in_core = a->in_core && b->in_core,
                     .hangs_from_core = a->hangs_from_core,
                     .hand = a->hand == b->hand ? a->hand : 0};
    float total = 0;
    for (int i = 0; i < SN_TIE_BONES && (a->shares[0] > 0 || b->shares[0] > 0); i++) {
        add_share(&blend, a->bones[i], a->shares[i] * (1 - t));
        add_share(&blend, b->bones[i], b->shares[i] * t);
    }
    for (int i = 0; i < SN_TIE_BONES; i++)
        total += blend.shares[i];
    for (int i = 0; i < SN_TIE_BONES && total > 0; i++)
        blend.shares[i] /= total;
    return blend;
}

void sn_soft_begin_holds(sinew_soft_body *body, float substep) {
    float spring = sn_square(2 * SN_PI * body->tie_frequency * substep);
    body->anchor_count = 0;
    for (uint32_t i = 0; i < body->particle_count; i++) {
        const sn_hold *hold = &body->holds[i];
        const sn_particle *particle = &body->particles[i];
        bool fixed = hold->pinned || hold->in_core || !(particle->mass > 0);
        body->points[i].w = fixed ? 0 : 1 / particle->mass;
        if (!fixed && !sn_is_held(hold))
            continue;
        sn_anchor anchor = {i, sn_xyz(body->points[i]), sn_xyz(body->points[i]), 1, 0};
        if (hold->pinned) {
            anchor.to = hold->pin;
        } else if (hold->hand && !fixed) {
            anchor.hand = hold->hand;
            anchor.from = sn_add(body->hands[hold->hand - 1].from, hold->grab_offset);
            anchor.to = sn_add(body->hands[hold->hand - 1].to, hold->grab_offset);
        } else if (hold->shares[0] > 0) {
            anchor.from = sn_tied_place(hold, body->pose_from, particle->rest);
            anchor.to = sn_tied_place(hold, body->pose_to, particle->rest);
            anchor.share = fixed ? 1 : spring / (1 + spring);
        }
        body->anchors[body->anchor_count++] = anchor;
    }
    for (int i = 0; i < SINEW_SOFT_MAX_GRABS; i++)
        body->hands[i].force = sn_vec3(0, 0, 0);
}

void sn_soft_pull_anchors(sinew_soft_body *body, float progress) {
    for (size_t i = 0; i < body->anchor_count; i++) {
        const sn_anchor *anchor = &body->anchors[i];
        sinew_vec4 *point = &body->points[anchor->particle];
        sinew_vec3 goal = progress < 1 ? sn_lerp(anchor->from, anchor->to, progress) : anchor->to;
        sinew_vec3 lag = sn_sub(sn_xyz(*point), goal);
        sn_set_xyz(point, sn_add_scaled(goal, lag, 1 - anchor->share));
        if (anchor->hand) {
            sn_hand *hand = &body->hands[anchor->hand - 1];
            hand->force = sn_add_scaled(hand->force, lag, body->particles[anchor->particle].mass);
        }
    }
}

void sn_soft_pull_stitches(sinew_soft_body *body, float substep) {
    for (size_t i = 0; i < body->stitch_count; i++) {
        sn_stitch *stitch = &body->stitches[i];
        sinew_vec4 *a = &body->points[stitch->ends[0]], *b = &body->points[stitch->ends[1]];
        sinew_vec3 span = sn_sub(sn_xyz(*b), sn_xyz(*a));
        float gap = sn_length(span), weight = a->w + b->w;
        bool in_flesh = body->particles[stitch->ends[0]].mass > 0 && body->particles[stitch->ends[1]].mass > 0;
        stitch->reach = sn_max(stitch->length, stitch->reach - STITCH_SPEED * body->extent * substep);
        if (gap <= stitch->reach || weight == 0 || !in_flesh)
            continue;
        float pull = (gap - stitch->reach) / gap / weight;
        sn_nudge(a, span, pull * a->w);
        sn_nudge(b, span, -pull * b->w);
    }
}

void sn_soft_end_holds(sinew_soft_body *body, float seconds, float substep) {
    for (int i = 0; i < SINEW_SOFT_MAX_GRABS; i++) {
        body->hands[i].from = body->hands[i].to;
        body->hands[i].force = sn_scale(body->hands[i].force, 1 / (substep * seconds));
    }
    if (body->bone_count)
        memcpy(body->pose_from, body->pose_to, body->bone_count * sizeof *body->pose_to);
}
