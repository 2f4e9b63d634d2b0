/* A host's whole loop around a soft body: press it with a probe, pull it, slice it, and keep a copy of its render
   buffers up to date, as a GPU's would be.  example_soft_host MODEL */
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FLOOR, PROBE };                                        /* tool slots */
enum { PRESSED = 30, PULLED = 60, SLICED = 120, DONE = 150 }; /* the frames at which each act ends */

/* Every call gives SINEW_OK, which is 0, or leaves its reason in the context. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        if (call)                                                                                                      \
            return false;                                                                                              \
    } while (0)

typedef struct gpu_buffer {
    char *bytes;
    size_t capacity;
} gpu_buffer;

typedef struct host {
    sinew_context *context;
    sinew_soft_world *world;
    sinew_soft_body *body;
    sinew_vec3 low, high, touched;
    gpu_buffer positions, normals, uvs, indices, materials;
    float hardest_push, hardest_pull, cut_area;
} host;

/* Stands for glBufferSubData and its like. A buffer that a cut has outgrown is made anew. */
static void upload(gpu_buffer *buffer, const void *items, size_t count, size_t size, sinew_ranges changed) {
    sinew_range whole = {0, count};
    if (count * size > buffer->capacity) {
        free(buffer->bytes);
        buffer->capacity = 2 * count * size;
        buffer->bytes = malloc(buffer->capacity);
        changed = (sinew_ranges){&whole, 1};
    }
    for (size_t i = 0; i < changed.count && buffer->bytes; i++)
        memcpy(buffer->bytes + changed.ranges[i].first * size, (const char *)items + changed.ranges[i].first * size,
               changed.ranges[i].count * size);
}

static bool draw(host *h) {
    sinew_soft_buffers now;
    TRY(sinew_soft_body_detail(h->context, h->body, &now));
    size_t vertices = now.mesh.vertex_count, triangles = now.mesh.triangle_count;
    upload(&h->positions, now.mesh.positions, vertices, sizeof(sinew_vec3), now.moved);
    upload(&h->normals, now.appearance.normals, vertices, sizeof(sinew_vec3), now.moved);
    upload(&h->uvs, now.appearance.uvs, vertices, sizeof(sinew_vec2), now.repainted);
    upload(&h->indices, now.mesh.indices, triangles, 3 * sizeof(uint32_t), now.remade);
    upload(&h->materials, now.appearance.triangle_materials, triangles, sizeof(uint32_t), now.remade);
    return true;
}

/* Stands for the mouse, or a haptic device. */
static bool read_input(host *h, int frame) {
    float height = h->high.y - h->low.y, middle = (h->low.z + h->high.z) / 2;
    sinew_soft_hit hit;
    sinew_vec3 above = {(h->low.x + h->high.x) / 2, h->high.y + height, middle};
    if ((frame == 0 || frame == PRESSED) && sinew_soft_body_pick(h->body, above, (sinew_vec3){0, -1, 0}, &hit))
        h->touched = hit.position;
    if (frame < PRESSED) {
        sinew_soft_tool probe = sinew_soft_tool_defaults();
        probe.shape = SINEW_TOOL_SPHERE;
        probe.radius = 0.1f * height;
        probe.point = h->touched;
        probe.point.y += probe.radius * (1 - 2 * (float)frame / PRESSED);
        TRY(sinew_soft_world_set_tool(h->context, h->world, PROBE, &probe));
    } else if (frame == PRESSED) {
        TRY(sinew_soft_world_set_tool(h->context, h->world, PROBE, NULL));
        sinew_soft_body_grab(h->body, 0, h->touched, 0.1f * height);
    } else if (frame < PULLED) {
        h->touched.y += 0.01f * height;
        sinew_soft_body_move_grab(h->body, 0, h->touched);
    } else if (frame < SLICED) {
        /* Each move of the blade starts where the last one ended. */
        sinew_cut cut = sinew_cut_defaults();
        float step = 1.6f * height / (SLICED - PULLED), top = h->high.y + 0.5f * height;
        cut.shape = SINEW_CUT_BLADE;
        for (int end = 0; end < 2; end++) {
            float x = end ? h->high.x + height : h->low.x - height;
            cut.blade_from[end] = (sinew_vec3){x, top - step * (float)(frame - PULLED), middle};
            cut.blade_to[end] = (sinew_vec3){x, top - step * (float)(frame + 1 - PULLED), middle};
        }
        sinew_soft_body_release(h->body, 0);
        TRY(sinew_soft_body_cut(h->context, h->body, &cut));
    }
    return true;
}

/* Stands for force feedback, sounds and blood. */
static void respond(host *h) {
    float push = sinew_soft_world_tool_force(h->world, PROBE).y, pull = -sinew_soft_body_grab_force(h->body, 0).y;
    h->hardest_push = push > h->hardest_push ? push : h->hardest_push;
    h->hardest_pull = pull > h->hardest_pull ? pull : h->hardest_pull;
    for (const sinew_soft_event_info *event; (event = sinew_soft_body_next_event(h->body));)
        h->cut_area += event->area;
}

static bool run(host *h, const char *path) {
    sinew_soft_options options = sinew_soft_defaults();
    options.tet_count = 2000;
    options.detail = true;
    TRY(sinew_soft_body_load(h->context, path, &options, &h->body));
    TRY(sinew_soft_world_create(h->context, NULL, &h->world));
    TRY(sinew_soft_world_add(h->context, h->world, h->body));
    h->low = sinew_soft_body_measure(h->body).low;
    h->high = sinew_soft_body_measure(h->body).high;
    sinew_soft_tool floor = sinew_soft_tool_defaults();
    floor.point = h->low;
    TRY(sinew_soft_world_set_tool(h->context, h->world, FLOOR, &floor));
    for (int frame = 0; frame < DONE; frame++) {
        TRY(!read_input(h, frame));
        TRY(sinew_soft_world_step(h->context, h->world, 1.0f / 60));
        respond(h);
        TRY(!draw(h));
    }
    printf("pushed with %.0f N, pulled with %.0f N, opened %.3f square metres, left %zu pieces\n", h->hardest_push,
           h->hardest_pull, h->cut_area, sinew_soft_body_measure(h->body).piece_count);
    return true;
}

int main(int count, char **words) {
    host h = {0};
    if (count != 2 || sinew_context_create(NULL, &h.context))
        return fputs("usage: example_soft_host MODEL\n", stderr), 2;
    bool done = run(&h, words[1]);
    if (!done)
        fprintf(stderr, "%s\n", sinew_context_error(h.context));
    free(h.positions.bytes);
    free(h.normals.bytes);
    free(h.uvs.bytes);
    free(h.indices.bytes);
    free(h.materials.bytes);
    sinew_soft_world_destroy(h.world);
    sinew_soft_body_destroy(h.body);
    sinew_context_destroy(h.context);
    return !done;
}
