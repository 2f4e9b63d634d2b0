/* Finds fingertips as the persistent maxima of distance from the wrist. The distance runs over the mesh's edges, so
   fingers that nearly touch stay apart. Lengths are shares of the hand's length. */
#include "rig/guess/person/person.h"

#include "geometry/voxels_queue.h"

enum { MAX_TIPS = 24 };

static const float HAND_REACH = 1.6f, LEAST_PERSISTENCE = 0.08f, SAME_TIP = 0.075f, SHORTEST_FINGER = 0.35f;
static const float SKIN_DEEP = 0.06f, WIDEST_WRIST = 0.6f;

typedef struct fingertip {
    sinew_vec3 point, outward;
    float distance, persistence;
} fingertip;

typedef struct hand_search {
    const sn_view *view;
    sinew_vec3 wrist, along;
    float length;

    int count;          /* of the vertices in the hand's region */
    uint32_t *vertices; /* in the surface */
    int *local_of;      /* for each of the surface's vertices, 1 + its index here, or 0 */
    sinew_vec3 *points;
    float *distance;
    int *order, *previous, *summit_of, reached;

    fingertip tips[MAX_TIPS];
    int tip_count;
} hand_search;

static sinew_status gather(sn_arena *scratch, hand_search *job) {
    const sinew_surface *surface = job->view->figure->surface;
    job->local_of = SN_NEW(scratch, int, surface->vertex_count);
    SN_TRY(sn_arena_status(scratch));
    sinew_vec3 wrist = sn_view_to_unit(job->view, job->wrist), along = sn_view_direction_to_unit(job->view, job->along);
    float reach = HAND_REACH * job->length / job->view->figure->cells_per_unit;
    for (uint32_t v = 0; v < surface->vertex_count; v++) {
        sinew_vec3 offset = sn_sub(surface->positions[v], wrist);
        if (sn_dot(offset, offset) < reach * reach && sn_dot(offset, along) > 0 &&
            sn_figure_has_vertex(job->view->figure, v) && SN_PUSH(scratch, job->vertices, job->count, v))
            job->local_of[v] = job->count;
    }
    job->points = SN_NEW(scratch, sinew_vec3, job->count);
    job->distance = SN_NEW(scratch, float, job->count);
    job->order = SN_NEW(scratch, int, job->count);
    job->previous = SN_NEW(scratch, int, job->count);
    job->summit_of = SN_NEW(scratch, int, job->count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < job->count; i++) {
        job->points[i] = sn_view_from_unit(job->view, surface->positions[job->vertices[i]]);
        job->distance[i] = INFINITY;
        job->summit_of[i] = -1;
    }
    return SINEW_OK;
}

static const uint32_t *neighbours_of(const hand_search *job, int i, const uint32_t **end) {
    const sinew_surface *surface = job->view->figure->surface;
    *end = surface->neighbours + surface->neighbour_starts[job->vertices[i] + 1];
    return surface->neighbours + surface->neighbour_starts[job->vertices[i]];
}

static bool is_at_border(const hand_search *job, int i) {
    for (const uint32_t *end, *next = neighbours_of(job, i, &end); next < end; next++)
        if (!job->local_of[*next])
            return true;
    return false;
}

/* A path that sees its start keeps a straight line to it, so that coarse triangles add no false peaks. */
static void spread(hand_search *job, sn_queue *queue) {
    while (queue->count) {
        sn_queued from = sn_queue_pop(queue);
        if (from.key > job->distance[from.item])
            continue;
        job->order[job->reached++] = from.item;
        for (const uint32_t *end, *next = neighbours_of(job, from.item, &end); next < end; next++) {
            int to = job->local_of[*next] - 1;
            if (to < 0)
                continue;
            float distance = from.key + sn_distance(job->points[from.item], job->points[to]);
            if (distance < job->distance[to]) {
                job->distance[to] = distance;
                job->previous[to] = from.item;
                sn_queue_push(queue, distance, to);
            }
        }
    }
}

static void start_at(hand_search *job, sn_queue *queue, int i) {
    job->distance[i] = sn_distance(job->points[i], job->wrist);
    job->previous[i] = i;
    sn_queue_push(queue, job->distance[i], i);
}

/* Paths start at the cut through the wrist, and on a loose piece at its vertex nearest to the wrist. */
static sinew_status measure(sn_arena *scratch, hand_search *job) {
    sn_queue queue = {.arena = scratch}, nearest = {.arena = scratch};
    for (int i = 0; i < job->count; i++) {
        float distance = sn_distance(job->points[i], job->wrist);
        if (distance < WIDEST_WRIST * job->length && is_at_border(job, i))
            start_at(job, &queue, i);
        else
            sn_queue_push(&nearest, distance, i);
    }
    spread(job, &queue);
    while (nearest.count) {
        int i = sn_queue_pop(&nearest).item;
        if (job->distance[i] == INFINITY) {
            start_at(job, &queue, i);
            spread(job, &queue);
        }
    }
    return sn_arena_status(scratch);
}

/* The middle of the finger's end, of which the farthest vertex is only a corner. */
static sinew_vec3 end_around(const hand_search *job, int summit, sinew_vec3 *outward) {
    enum { MOST = 96 };
    int cap[MOST] = {summit}, count = 1, base = summit;
    sinew_vec3 sum = {0};
    for (int k = 0; k < count; k++) { /* along the edges, or it would take in the next finger */
        sum = sn_add(sum, job->points[cap[k]]);
        for (const uint32_t *end, *next = neighbours_of(job, cap[k], &end); next < end && count < MOST; next++) {
            int i = job->local_of[*next] - 1;
            bool fresh = i >= 0 && job->distance[summit] - job->distance[i] < 0.06f * job->length &&
                         sn_distance(job->points[i], job->points[summit]) < 0.14f * job->length;
            for (int seen = 0; seen < count && fresh; seen++)
                fresh = cap[seen] != i;
            if (fresh)
                cap[count++] = i;
        }
    }
    while (job->previous[base] != base && job->distance[summit] - job->distance[base] < 0.2f * job->length)
        base = job->previous[base];
    *outward = sn_unit_or(sn_sub(job->points[summit], job->points[base]), job->along);
    return sn_scale(sum, 1 / (float)count);
}

/* Where the path to a vertex starts. */
static int root_of(const hand_search *job, int i) {
    while (job->previous[i] != i)
        i = job->previous[i];
    return i;
}

/* A loose piece that starts clear of the wrist and ends far to the side is a hip joint or a pouch beside the hand. */
static bool is_bystander(const hand_search *job, int summit) {
    return job->distance[root_of(job, summit)] > WIDEST_WRIST * job->length &&
           sn_length(sn_reject(sn_sub(job->points[summit], job->wrist), job->along)) > job->length;
}

/* A jointed finger's inner pieces end too, but another piece carries on from there. */
static bool is_continued(const hand_search *job, int summit) {
    const uint32_t *piece_of = job->view->figure->surface->piece_of;
    for (int i = 0; i < job->count; i++) {
        float distance = sn_distance(job->points[i], job->points[summit]);
        int end = job->summit_of[i];
        if (distance > 0.1f * job->length || piece_of[job->vertices[i]] == piece_of[job->vertices[summit]] ||
            job->distance[end] < job->distance[i] + 0.06f * job->length ||
            sn_distance(job->points[end], job->wrist) <
                sn_distance(job->points[summit], job->wrist) + 0.05f * job->length)
            continue;
        /* The next finger's last piece is near as well, but it lies to the side. */
        bool ahead = sn_angle(sn_sub(job->points[end], job->points[summit]), sn_sub(job->points[summit], job->wrist)) <
                     sn_radians(50);
        if (sn_distance(job->points[root_of(job, i)], job->points[summit]) < (ahead ? 0.2f : 0.1f) * job->length)
            return true;
    }
    return false;
}

static void consider(hand_search *job, int summit, float persistence) {
    if (persistence < LEAST_PERSISTENCE * job->length || job->distance[summit] < SHORTEST_FINGER * job->length ||
        is_at_border(job, summit) || is_bystander(job, summit) || is_continued(job, summit))
        return;
    fingertip tip = {.distance = job->distance[summit], .persistence = persistence};
    tip.point = end_around(job, summit, &tip.outward);
    int place = job->tip_count;
    for (int i = 0; i < job->tip_count; i++)
        place = sn_distance(job->tips[i].point, tip.point) < SAME_TIP * job->length ? i : place;
    if (place == MAX_TIPS || (place < job->tip_count && job->tips[place].persistence > persistence))
        return;
    job->tip_count += place == job->tip_count;
    job->tips[place] = tip;
}

static int find_summit(int *summit_of, int i) {
    while (summit_of[i] != i)
        i = summit_of[i] = summit_of[summit_of[i]];
    return i;
}

static sinew_status find_tips(sn_arena *scratch, hand_search *job) {
    float *persistence = SN_NEW(scratch, float, job->count);
    SN_TRY(sn_arena_status(scratch));
    for (int k = job->reached - 1; k >= 0; k--) {
        int i = job->order[k], own = job->summit_of[i] = i;
        for (const uint32_t *end, *next = neighbours_of(job, i, &end); next < end; next++) {
            int other = job->local_of[*next] - 1;
            if (other < 0 || job->summit_of[other] < 0 || (other = find_summit(job->summit_of, other)) == own)
                continue;
            int lower = job->distance[own] <= job->distance[other] ? own : other;
            persistence[lower] = job->distance[lower] - job->distance[i];
            own = job->summit_of[lower] = own + other - lower;
        }
        persistence[own] = job->distance[own] - job->distance[i];
    }
    for (int i = 0; i < job->count; i++)
        job->summit_of[i] = find_summit(job->summit_of, i);
    enum { MOST_CONSIDERED = 200 }; /* a heap of splinters is not a hand */
    for (int i = 0, tried = 0; i < job->count && tried < MOST_CONSIDERED; i++)
        if (persistence[i] >= LEAST_PERSISTENCE * job->length) {
            consider(job, i, persistence[i]);
            tried++;
        }
    return SINEW_OK;
}

static void remove_tip(hand_search *job, int index) { job->tips[index] = job->tips[--job->tip_count]; }

/* Whether unbroken flesh lies between two tips, a little below the skin. */
static bool are_one_flesh(const hand_search *job, const fingertip *a, const fingertip *b) {
    if (sn_distance(a->point, b->point) < 0.6f * sn_min(a->persistence, b->persistence))
        return false; /* a deep cleft parts them */
    for (int way = 0; way < 2; way++) {
        sinew_vec3 from =
            sn_add_scaled(a->point, way ? a->outward : sn_unit(sn_sub(a->point, job->wrist)), -SKIN_DEEP * job->length);
        sinew_vec3 to =
            sn_add_scaled(b->point, way ? b->outward : sn_unit(sn_sub(b->point, job->wrist)), -SKIN_DEEP * job->length);
        if (sn_view_ray(job->view, from, sn_unit_or(sn_sub(to, from), job->along)) > sn_distance(from, to) &&
            sn_bvh_inside(job->view->figure->surface->bvh, sn_view_to_unit(job->view, sn_lerp(from, to, 0.5f))))
            return true;
    }
    return false;
}

/* The corners of a coarse stump or mitten stand out along its edges, but they are one tip. */
static void merge_corners(hand_search *job) {
    for (int i = 0; i < job->tip_count; i++) {
        sinew_vec3 sum = job->tips[i].point;
        float count = 1;
        for (int k = job->tip_count - 1; k > i; k--)
            if (are_one_flesh(job, &job->tips[i], &job->tips[k])) {
                sum = sn_add(sum, job->tips[k].point);
                count++;
                job->tips[i].persistence = sn_max(job->tips[i].persistence, job->tips[k].persistence);
                remove_tip(job, k);
            }
        job->tips[i].point = sn_scale(sum, 1 / count);
    }
}

static void keep_five(hand_search *job) {
    while (job->tip_count > SN_FINGERS) {
        int weakest = 0;
        for (int i = 1; i < job->tip_count; i++)
            if (job->tips[i].persistence * job->tips[i].distance <
                job->tips[weakest].persistence * job->tips[weakest].distance)
                weakest = i;
        remove_tip(job, weakest);
    }
}

/* The thumb is short, apart from the others, and more often in front than behind. -1 if no tip is like that. */
static int pick_thumb(const hand_search *job) {
    int thumb = -1;
    float best = job->tip_count == SN_FINGERS ? -INFINITY : 0.3f, longest = 0;
    for (int i = 0; i < job->tip_count; i++)
        longest = sn_max(longest, sn_dot(sn_sub(job->tips[i].point, job->wrist), job->along));
    for (int i = 0; i < job->tip_count && job->tip_count > 1; i++) {
        sinew_vec3 offset = sn_sub(job->tips[i].point, job->wrist);
        float apart = INFINITY;
        for (int k = 0; k < job->tip_count; k++)
            apart = k == i ? apart : sn_min(apart, sn_distance(job->tips[k].point, job->tips[i].point));
        float score = (longest - sn_dot(offset, job->along) + 0.5f * apart + 0.15f * sn_reject(offset, job->along).z) /
                      job->length;
        thumb = score > best ? i : thumb;
        best = sn_max(score, best);
    }
    return thumb;
}

/* Orders the fingers along the line through the two that are farthest apart, starting at the thumb's end. */
static void sort_fingers(hand_search *job, sinew_vec3 thumb) {
    sinew_vec3 across = {0};
    for (int i = 0; i < job->tip_count; i++)
        for (int k = 0; k < job->tip_count; k++) {
            sinew_vec3 a = sn_reject(sn_sub(job->tips[i].point, thumb), job->along);
            sinew_vec3 b = sn_reject(sn_sub(job->tips[k].point, thumb), job->along);
            if (sn_length(a) <= sn_length(b) && sn_distance(a, b) > sn_length(across))
                across = sn_sub(b, a);
        }
    for (int i = 1; i < job->tip_count; i++)
        for (int k = i; k > 0 && sn_dot(sn_sub(job->tips[k].point, job->tips[k - 1].point), across) < 0; k--) {
            fingertip later = job->tips[k];
            job->tips[k] = job->tips[k - 1];
            job->tips[k - 1] = later;
        }
}

/* Once the thumb is taken, a tip that is far shorter than the rest is a knuckle or a bump. */
static void drop_knuckles(hand_search *job) {
    float longest = 0, farthest = 0;
    for (int i = 0; i < job->tip_count; i++) {
        longest = sn_max(longest, job->tips[i].distance);
        farthest = sn_max(farthest, sn_distance(job->tips[i].point, job->wrist));
    }
    for (int i = job->tip_count - 1; i >= 0; i--) /* a curled finger is near, but long */
        if (job->tips[i].distance < 0.8f * longest && sn_distance(job->tips[i].point, job->wrist) < 0.66f * farthest)
            remove_tip(job, i);
}

/* A mitten's tip is the middle of its end, wherever the farthest corner lies. */
static void centre_mitten(const hand_search *job, fingertip *tip) {
    sinew_vec3 sum = {0};
    float total = 0, far = sn_dot(tip->point, job->along);
    for (int i = 0; i < job->count; i++) {
        float weight = sn_max(sn_dot(job->points[i], job->along) - far + 0.12f * job->length, 0);
        weight *= sn_distance(job->points[i], tip->point) < 0.5f * job->length;
        sum = sn_add_scaled(sum, job->points[i], weight);
        total += weight;
    }
    if (total > 0)
        tip->point = sn_add(tip->point, sn_reject(sn_sub(sn_scale(sum, 1 / total), tip->point), job->along));
}

static void name_fingers(hand_search *job, int side, sinew_marker *markers) {
    static const sinew_vec2 USUAL[SN_FINGERS] = {{0.6f, 0.3f}, {0.95f, 0.14f}, {1, 0}, {0.95f, -0.1f}, {0.83f, -0.2f}};
    sinew_vec3 forward = sn_unit_or(sn_reject(sn_vec3(0, 0.1f, 1), job->along), sn_perpendicular(job->along));
    for (int finger = 0; finger < SN_FINGERS; finger++) {
        sinew_vec3 offset = sn_add_scaled(sn_scale(job->along, USUAL[finger].x), forward, USUAL[finger].y);
        markers[sn_fingertip(side, finger)] =
            (sinew_marker){sn_add_scaled(job->wrist, offset, job->length), .absent = true};
    }
    if (job->tip_count < 2) /* a stump or a fist */
        return;
    int thumb = pick_thumb(job);
    if (thumb >= 0) {
        markers[sn_fingertip(side, SN_THUMB)] = (sinew_marker){sn_view_onto_surface(job->view, job->tips[thumb].point)};
        remove_tip(job, thumb);
    }
    drop_knuckles(job);
    if (job->tip_count == 1)
        centre_mitten(job, &job->tips[0]);
    sort_fingers(job, markers[sn_fingertip(side, SN_THUMB)].position);
    for (int i = 0; i < job->tip_count; i++)
        markers[sn_fingertip(side, SN_INDEX + i)] = (sinew_marker){sn_view_onto_surface(job->view, job->tips[i].point)};
}

sinew_status sn_find_fingertips(sn_arena *scratch, const sn_view *view, int side, sinew_vec3 wrist, sinew_vec3 tip,
                                sinew_marker *markers) {
    hand_search job = {view, wrist, sn_unit_or(sn_sub(tip, wrist), sn_vec3(0, -1, 0)),
                       sn_max(sn_distance(tip, wrist), 1)};
    SN_TRY(gather(scratch, &job));
    SN_TRY(measure(scratch, &job));
    SN_TRY(find_tips(scratch, &job));
    merge_corners(&job);
    keep_five(&job);
    name_fingers(&job, side, markers);
    return SINEW_OK;
}
