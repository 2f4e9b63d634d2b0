/* Follows thin limbs by distance over the mesh's edges. The contours of that distance are rings around the limb, and
   their centres are its axis: Lazarus and Verroust, "Level set diagrams of polyhedral objects", 1999. */
#include "geometry/voxels_queue.h"
#include "rig/quadruped/quadruped.h"

static const float BUSH_CLEARANCE = 1.5f; /* in radii: this far from the body, a tail may be as thick as it likes */

typedef struct walk {
    const sn_view *view;
    const sinew_surface *surface;
    float *distance; /* in cells; INFINITY where not reached */
    sn_queue queue;
} walk;

typedef struct ring {
    sinew_vec3 sum; /* of offsets from the tip */
    float squares, count;
} ring;

static sinew_vec3 place_of(const walk *over, size_t vertex) {
    return sn_view_from_unit(over->view, over->surface->positions[vertex]);
}

static sinew_status begin(sn_arena *scratch, const sn_view *view, walk *over) {
    const sinew_surface *surface = view->figure->surface;
    *over = (walk){view, surface, SN_NEW_UNCLEARED(scratch, float, surface->vertex_count), {scratch}};
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < surface->vertex_count; i++)
        over->distance[i] = INFINITY;
    return SINEW_OK;
}

static void offer(walk *over, size_t vertex, float distance) {
    if (distance < over->distance[vertex]) {
        over->distance[vertex] = distance;
        sn_queue_push(&over->queue, distance, (int)vertex);
    }
}

/* The nearest vertex not yet left behind, or -1. */
static int advance(walk *over) {
    const sinew_surface *surface = over->surface;
    while (over->queue.count > 0) {
        sn_queued next = sn_queue_pop(&over->queue);
        if (next.key > over->distance[next.item])
            continue;
        for (uint32_t i = surface->neighbour_starts[next.item]; i < surface->neighbour_starts[next.item + 1]; i++) {
            if (over->view->figure->on_base && !sn_figure_has_vertex(over->view->figure, surface->neighbours[i]))
                continue;
            float step = sn_distance(surface->positions[next.item], surface->positions[surface->neighbours[i]]);
            offer(over, surface->neighbours[i], next.key + step * over->view->figure->cells_per_unit);
        }
        return next.item;
    }
    return -1;
}

/* Starts from the belt of edges around the trunk's middle. What lies ahead of it is walled off. */
static void start_at_belt(walk *over, const sn_trunk *trunk) {
    const sinew_surface *surface = over->surface;
    float top = trunk->back + 0.3f * trunk->radius;
    for (size_t v = 0; v < surface->vertex_count; v++) {
        sinew_vec3 place = place_of(over, v);
        if (!sn_figure_has_vertex(over->view->figure, v) || place.z < trunk->middle.z || place.y > top)
            continue;
        over->distance[v] = 0;
        for (uint32_t i = surface->neighbour_starts[v]; i < surface->neighbour_starts[v + 1]; i++) {
            float behind = trunk->middle.z - place_of(over, surface->neighbours[i]).z;
            if (behind > 0)
                offer(over, surface->neighbours[i], behind);
        }
    }
}

/* A loose piece is entered where it is nearest to the trunk through the solid. */
static sinew_status enter_loose_pieces(sn_arena *scratch, walk *over, const sn_animal *animal) {
    const sinew_surface *surface = over->surface;
    sn_queued *entries = SN_NEW(scratch, sn_queued, surface->piece_count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t v = 0; v < surface->vertex_count; v++) {
        if (isfinite(over->distance[v]) || !sn_figure_has_vertex(over->view->figure, v) ||
            place_of(over, v).z > animal->trunk.middle.z)
            continue;
        int cell = sn_voxels_nearest(&over->view->solid, place_of(over, v), 1.5f);
        sn_queued *entry = &entries[surface->piece_of[v]];
        if (cell >= 0 && (entry->key == 0 || animal->from_trunk.distance[cell] + 1 < entry->key))
            *entry = (sn_queued){animal->from_trunk.distance[cell] + 1, (int)v};
    }
    for (size_t piece = 0; piece < surface->piece_count; piece++)
        if (entries[piece].key > 0)
            offer(over, (size_t)entries[piece].item, entries[piece].key);
    return SINEW_OK;
}

static bool is_summit(const walk *over, size_t vertex) {
    const sinew_surface *surface = over->surface;
    for (uint32_t i = surface->neighbour_starts[vertex]; i < surface->neighbour_starts[vertex + 1]; i++)
        if (over->distance[surface->neighbours[i]] > over->distance[vertex])
            return false;
    return isfinite(over->distance[vertex]) && over->distance[vertex] > 0;
}

static bool on_back_leg(const sn_animal *animal, sinew_vec3 point) {
    for (int leg = SN_FIRST_BACK_LEG; leg < SN_LEGS; leg++) {
        const sn_axis *axis = &animal->legs[leg].axis;
        for (int i = 0; i < axis->count; i++)
            if (sn_distance(point, axis->points[i]) < 2 * axis->radii[i] + 2 &&
                fabsf(point.y - axis->points[i].y) < 2 && (point.x / axis->points[i].x > 0.4f || i < 3))
                return true;
    }
    return false;
}

sinew_status sn_animal_rear_ends(sn_arena *scratch, const sn_animal *animal, sinew_vec3 *ends, int capacity,
                                 int *count) {
    const float least_apart = 4;
    walk over;
    SN_TRY(begin(scratch, animal->view, &over));
    start_at_belt(&over, &animal->trunk);
    while (advance(&over) >= 0)
        continue;
    SN_TRY(enter_loose_pieces(scratch, &over, animal));
    while (advance(&over) >= 0)
        continue;
    for (size_t v = 0; v < over.surface->vertex_count; v++)
        if (is_summit(&over, v) && place_of(&over, v).z < animal->front)
            sn_queue_push(&over.queue, -over.distance[v], (int)v);
    for (*count = 0; over.queue.count > 0 && *count < capacity;) {
        sinew_vec3 place = place_of(&over, (size_t)sn_queue_pop(&over.queue).item);
        bool fresh = !on_back_leg(animal, place);
        for (int i = 0; i < *count; i++)
            fresh &= sn_distance(ends[i], place) > least_apart;
        if (fresh)
            ends[(*count)++] = place;
    }
    return sn_arena_status(scratch);
}

/* Adds where each edge that leads onward from a vertex crosses a whole distance. */
static void add_crossings(const walk *over, int vertex, sinew_vec3 tip, ring *rings) {
    const sinew_surface *surface = over->surface;
    float near = over->distance[vertex];
    sinew_vec3 from = sn_sub(place_of(over, (size_t)vertex), tip);
    for (uint32_t i = surface->neighbour_starts[vertex]; i < surface->neighbour_starts[vertex + 1]; i++) {
        float far = over->distance[surface->neighbours[i]];
        sinew_vec3 to = sn_sub(place_of(over, surface->neighbours[i]), tip);
        for (int level = (int)near + 1; (float)level <= far && far < INFINITY && level < SN_MAX_AXIS_POINTS; level++) {
            sinew_vec3 crossing = sn_lerp(from, to, ((float)level - near) / (far - near));
            rings[level] = (ring){sn_add(rings[level].sum, crossing), rings[level].squares + sn_dot(crossing, crossing),
                                  rings[level].count + 1};
        }
    }
}

static size_t nearest_vertex(const walk *over, sinew_vec3 point) {
    sinew_vec3 wanted = sn_view_to_unit(over->view, point);
    size_t best = 0;
    float least = INFINITY;
    for (size_t v = 0; v < over->surface->vertex_count; v++) {
        float apart = sn_distance_squared(over->surface->positions[v], wanted);
        if (apart < least && sn_figure_has_vertex(over->view->figure, v)) {
            least = apart;
            best = v;
        }
    }
    return best;
}

sinew_status sn_animal_trace(sn_arena *scratch, const sn_view *view, sinew_vec3 tip, sinew_vec3 goal, float reach,
                             float thickest, sn_axis *axis) {
    walk over;
    ring rings[SN_MAX_AXIS_POINTS] = {0};
    SN_TRY(begin(scratch, view, &over));
    axis->count = 0;
    sn_axis_add(axis, tip, 0);
    if (over.surface->vertex_count > 0)
        offer(&over, nearest_vertex(&over, tip), 0);
    for (bool going = true; going;) {
        int vertex = advance(&over);
        float complete = vertex < 0 ? SN_MAX_AXIS_POINTS : over.distance[vertex];
        while (going && axis->count < SN_MAX_AXIS_POINTS && (float)axis->count <= complete &&
               rings[axis->count].count > 0) {
            const ring *next = &rings[axis->count];
            sinew_vec3 centre = sn_scale(next->sum, 1 / next->count);
            float radius = sqrtf(sn_max(next->squares / next->count - sn_dot(centre, centre), 0));
            sn_axis_add(axis, sn_add(tip, centre), radius);
            float left = sn_distance(sn_axis_end(axis), goal);
            going = left > reach && (radius < thickest || left > BUSH_CLEARANCE * thickest);
        }
        going &= complete < SN_MAX_AXIS_POINTS;
        if (going)
            add_crossings(&over, vertex, tip, rings);
    }
    sn_arena_release(scratch, over.distance);
    return sn_arena_status(scratch);
}
