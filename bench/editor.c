/* What a marker move and a brush dab cost on a model of over 100k vertices, against one full weighting in the same
   run, and how much the editor sends for each. Times are the whole answer to the page's request, on one core.
   Each should cost under 1/20 of the weighting. */
#include "server/editor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "support/testing.h"

enum { LEAST_VERTICES = 100000, STEPS = 40, WEIGHTINGS = 3 };
static const float BRUSH_RADIUS = 0.08f; /* metres: the page's first size, on this model */

typedef struct cost {
    double seconds, bytes;
} cost;

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void must(sinew_context *context, sinew_status status) {
    if (status == SINEW_OK)
        return;
    fprintf(stderr, "%s\n", sinew_context_error(context));
    exit(2);
}

SERVER_PRINTF(2) static cost ask(editor *e, const char *format, ...) {
    char fields[512], request[640];
    va_list values;
    va_start(values, format);
    vsnprintf(fields, sizeof fields, format, values);
    va_end(values);
    int length = snprintf(request, sizeof request, "{%s,\"model\":1,\"revision\":%u}", fields, e->revision);
    e->save_due = 0; /* the rig file is written in pauses, not for each request */
    uint64_t before = sinew_rig_revision(e->rig);
    size_t size = 0;
    double start = processor_seconds();
    free(editor_answer(e, request, (size_t)length, &size));
    cost spent = {processor_seconds() - start, (double)size};
    if (sinew_rig_revision(e->rig) == before) {
        fprintf(stderr, "This changed nothing: %s\n", request);
        exit(2);
    }
    return spent;
}

static size_t write_model(sinew_context *context, const char *path) {
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    options.cell = 0.0047f;
    options.crisp = false;
    sinew_sample *sample;
    sinew_model *model;
    must(context, sinew_sample_create(context, &options, &sample));
    sinew_mesh mesh = sinew_sample_mesh(sample);
    must(context, sinew_model_from_mesh(context, "Person", &mesh, NULL, &model));
    must(context, sinew_model_save(context, model, path));
    sinew_model_destroy(model);
    sinew_sample_destroy(sample);
    return mesh.vertex_count;
}

static void report(const char *name, size_t vertices, cost total, cost weighting) {
    printf("Editor: %s, %zuk vertices\t%.2f ms, %.1f kB sent\tfull weighting %.0f ms, %.0f kB sent\t1/%.0f\n", name,
           vertices / 1000, 1e3 * total.seconds / STEPS, 1e-3 * total.bytes / STEPS, 1e3 * weighting.seconds,
           1e-3 * weighting.bytes, weighting.seconds * STEPS / total.seconds);
}

static void add_cost(cost *total, cost one) {
    total->seconds += one.seconds;
    total->bytes += one.bytes;
}

static cost stroke(editor *e, const char *brush) {
    const sinew_skeleton *skeleton = sinew_rig_skeleton(e->rig);
    const sinew_bone *thigh = sinew_skeleton_bone(skeleton, sinew_skeleton_find(skeleton, "LeftUpLeg"));
    cost total = {0};
    for (int step = 0; step < STEPS; step++) {
        sinew_vec3 at = sn_lerp(thigh->head, thigh->tail, 0.5f + (float)step / STEPS);
        add_cost(&total, ask(e,
                             "\"command\":\"paint\",\"brush\":\"%s\",\"bone\":%u,\"radius\":%g,\"strength\":0.2,"
                             "\"share\":1,\"mirror\":true,\"begin\":%s,\"points\":[%g,%g,%g]",
                             brush, thigh->id, BRUSH_RADIUS, step ? "false" : "true", at.x, at.y, at.z + 0.05f));
    }
    return total;
}

static cost drag(editor *e) {
    int knee = 0;
    while (strcmp(sinew_marker_describe(SINEW_TEMPLATE_HUMANOID, knee)->name, "left_knee") != 0)
        knee++;
    cost total = {0};
    for (int step = 0; step < STEPS; step++) {
        sinew_vec3 at = sinew_rig_markers(e->rig)[knee].position;
        add_cost(
            &total,
            ask(e, "\"command\":\"move_marker\",\"marker\":%d,\"symmetric\":true,\"begin\":%s,\"position\":[%g,%g,%g]",
                knee, step ? "false" : "true", at.x, at.y + 0.002f, at.z));
    }
    return total;
}

int main(void) {
    sinew_context_options options = sinew_context_defaults();
    options.threads = 1;
    sinew_context *context;
    if (sinew_context_create(&options, &context) != SINEW_OK)
        return 2;
    const char *path = test_scratch_path("person.glb");
    size_t vertices = write_model(context, path);
    editor e;
    editor_init(&e, context, NULL, ".");
    must(context, editor_open(&e, path));
    ask(&e, "\"command\":\"start\"");
    cost weighting = ask(&e, "\"command\":\"make_weights\"");
    for (int round = 0; round < WEIGHTINGS; round++) {
        double start = processor_seconds();
        must(context, sinew_rig_make_weights(context, e.rig));
        weighting.seconds = fmin(weighting.seconds, processor_seconds() - start);
    }
    ask(&e, "\"command\":\"make_weights\"");
    report("mirrored Add dab", vertices, stroke(&e, "add"), weighting);
    report("mirrored Smooth dab", vertices, stroke(&e, "smooth"), weighting);
    report("marker move", vertices, drag(&e), weighting);
    editor_free(&e);
    sinew_context_destroy(context);
    return vertices >= LEAST_VERTICES ? 0 : 1;
}
