/* Draws with the library: both samples stand still, get their skeletons and weights, and walk. film OUTPUT.gif */
#include <sinew/sinew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 560, HEIGHT = 280, STEPS = 16, LOOPS = 2, STAGE = 15, FRAMES = 3 * STAGE + LOOPS * STEPS };

static sinew_context *context;

static void must(sinew_status status) {
    if (status == SINEW_OK)
        return;
    fprintf(stderr, "%s\n", context ? sinew_context_error(context) : "out of memory");
    exit(1);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

typedef struct actor {
    sinew_sample *sample;
    sinew_rig *rig;
    sinew_clip *walk;
    sinew_drawing rest;
    sinew_transform *pose;
    sinew_vec3 *positions, *normals;
} actor;

static actor hire(sinew_sample_kind kind, int x, int width, float turn) {
    actor made = {.rest = sinew_drawing_defaults()};
    sinew_sample_options sample = sinew_sample_defaults(kind);
    must(sinew_sample_create(context, &sample, &made.sample));
    sinew_mesh mesh = made.rest.mesh = sinew_sample_mesh(made.sample);
    must(sinew_rig_create(context, &mesh, NULL, &made.rig));
    must(sinew_rig_complete(context, made.rig));
    sinew_builtin_options clip = sinew_builtin_defaults();
    clip.in_place = true;
    must(sinew_builtin_clip(context, sinew_rig_skeleton(made.rig), "walk", &clip, &made.walk));
    made.rest.appearance = sinew_sample_appearance(made.sample);
    made.rest.camera = sinew_camera_framing(mesh.positions, mesh.vertex_count, (sinew_quat){0, 0, 0, 1}, turn, 0.16f,
                                            (float)width / HEIGHT);
    made.rest.x = x;
    made.rest.width = width;
    made.rest.height = HEIGHT;
    made.pose = allocate((size_t)sinew_skeleton_bone_count(sinew_rig_skeleton(made.rig)), sizeof *made.pose);
    made.positions = allocate(mesh.vertex_count, sizeof *made.positions);
    made.normals = allocate(mesh.vertex_count, sizeof *made.normals);
    return made;
}

static void dismiss(actor done) {
    sinew_clip_destroy(done.walk);
    sinew_rig_destroy(done.rig);
    sinew_sample_destroy(done.sample);
    free(done.pose);
    free(done.positions);
    free(done.normals);
}

static void draw(sinew_canvas *canvas, const actor *who, int frame) {
    static const char *const labels[] = {"still model", "skeleton", "weights", "walking"};
    const sinew_skeleton *skeleton = sinew_rig_skeleton(who->rig);
    int stage = frame < 3 * STAGE ? frame / STAGE : 3;
    sinew_drawing drawing = who->rest;
    drawing.label = drawing.x == 0 ? labels[stage] : NULL;
    if (stage == 1) {
        drawing.skeleton = skeleton;
        drawing.fade = 0.6f;
    } else if (stage == 2) {
        drawing.weights = sinew_rig_weights(who->rig);
    } else if (stage == 3) {
        float share = (float)((frame - 3 * STAGE) % STEPS) / STEPS;
        sinew_clip_sample(who->walk, share * sinew_clip_duration(who->walk), who->pose);
        must(sinew_skin_pose(context, skeleton, who->pose, sinew_rig_weights(who->rig), SINEW_SKIN_LINEAR,
                             &(sinew_vertices){drawing.mesh.positions, drawing.appearance.normals},
                             &(sinew_vertices_out){who->positions, who->normals}));
        drawing.mesh.positions = who->positions;
        drawing.appearance.normals = who->normals;
    }
    must(sinew_canvas_draw(context, canvas, &drawing));
}

int main(int count, char **words) {
    if (count != 2) {
        fputs("usage: film OUTPUT.gif\n", stderr);
        return 2;
    }
    must(sinew_context_create(NULL, &context));
    actor cast[] = {hire(SINEW_SAMPLE_PERSON, 0, WIDTH / 2, 0.6f), hire(SINEW_SAMPLE_ANIMAL, WIDTH / 2, WIDTH / 2, 1)};
    sinew_canvas *canvas;
    must(sinew_canvas_create(context, WIDTH, HEIGHT, &canvas));
    size_t frame_bytes = (size_t)4 * WIDTH * HEIGHT;
    uint8_t *pixels = allocate(FRAMES, frame_bytes);
    sinew_image frames[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        for (int who = 0; who < 2 && (i % STAGE == 0 || i > 3 * STAGE); who++)
            draw(canvas, &cast[who], i);
        frames[i] = sinew_canvas_image(canvas);
        frames[i].pixels = memcpy(pixels + (size_t)i * frame_bytes, frames[i].pixels, frame_bytes);
    }
    must(sinew_image_save_gif(context, frames, FRAMES, 0.07f, words[1]));
    free(pixels);
    sinew_canvas_destroy(canvas);
    dismiss(cast[0]);
    dismiss(cast[1]);
    sinew_context_destroy(context);
    return 0;
}
