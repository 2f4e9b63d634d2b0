/* The renderer, on squares whose pixels are known, and previews, through the library and the command. */
#include <stdlib.h>
#include <unistd.h>

#include "base/context.h"
#include "support/editing.h"

enum { SIDE = 64 };

static const uint32_t SQUARES[] = {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7};
static const sinew_vec3 CORNERS[] = {{-1, -1, 0},  {1, -1, 0},  {1, 1, 0},  {-1, 1, 0},
                                     {-1, -1, -1}, {1, -1, -1}, {1, 1, -1}, {-1, 1, -1}};
static const sinew_vec2 UVS[] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}, {0, 1}, {1, 1}, {1, 0}, {0, 0}};

typedef struct pixels {
    uint8_t at[SIDE][SIDE][4];
} pixels;

/* The first square covers the middle half of the picture, and hides the second. */
static sinew_drawing squares(int count) {
    sinew_drawing drawing = sinew_drawing_defaults();
    drawing.mesh = (sinew_mesh){CORNERS, 8, SQUARES, 2 * (size_t)count};
    drawing.camera = (sinew_camera){{0, 0, 10}, {0, 0, 0}, {0, 1, 0}, 2 * atanf(0.2f), -1};
    drawing.ground = false;
    return drawing;
}

static pixels draw(sinew_context *context, sinew_drawing drawing) {
    sinew_canvas *canvas;
    pixels drawn;
    assert_ok(context, sinew_canvas_create(context, SIDE, SIDE, &canvas));
    assert_ok(context, sinew_canvas_draw(context, canvas, &drawing));
    memcpy(&drawn, sinew_canvas_image(canvas).pixels, sizeof drawn);
    sinew_canvas_destroy(canvas);
    return drawn;
}

/* 'r', 'g' or 'b' for a strong colour, else '-'. */
static char hue(const uint8_t *pixel) {
    for (int i = 0; i < 3; i++)
        if (pixel[i] > pixel[(i + 1) % 3] + 80 && pixel[i] > pixel[(i + 2) % 3] + 80)
            return "rgb"[i];
    return '-';
}

static int count_unlike(const pixels *a, const pixels *b, int tolerance) {
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        count += abs(a->at[i / SIDE][i % SIDE][1] - b->at[i / SIDE][i % SIDE][1]) > tolerance;
    return count;
}

static void a_square_covers_its_pixels_and_no_more(void **state) {
    pixels empty = draw(*state, squares(0)), drawn = draw(*state, squares(1));
    assert_int_equal(count_unlike(&empty, &drawn, 0), SIDE * SIDE / 4);
    assert_int_equal(drawn.at[15][15][0], empty.at[0][0][0]);
    assert_int_equal(drawn.at[16][16][0], drawn.at[31][32][0]); /* the diagonal shows no crack */
}

static void an_edge_through_a_pixel_is_blended(void **state) {
    sinew_drawing drawing = squares(1);
    drawing.camera.eye.x = drawing.camera.target.x = 1.0f / 48; /* a third of a pixel */
    pixels drawn = draw(*state, drawing);
    assert_between(drawn.at[32][15][0], drawn.at[32][47][0] + 1, drawn.at[32][14][0] - 1);
    assert_between(drawn.at[32][47][0], drawn.at[32][46][0] + 1, drawn.at[32][15][0] - 1);
}

static void textures_are_upright_and_cut_outs_show_what_is_behind(void **state) {
    static const uint8_t texels[] = {255, 0, 0, 255, 0, 255, 0, 255, 255, 0, 0, 0, 255, 0, 0, 255};
    sinew_material materials[] = {{NULL, {1, 1, 1, 1}, {texels, 2, 2}, 0.5f}, {NULL, {0, 0, 1, 1}}};
    sinew_drawing drawing = squares(2);
    drawing.appearance = (sinew_appearance){
        .uvs = UVS, .triangle_materials = (const uint32_t[]){0, 0, 1, 1}, .materials = materials, .material_count = 2};
    pixels drawn = draw(*state, drawing);
    assert_int_equal(hue(drawn.at[24][24]), 'r');
    assert_int_equal(hue(drawn.at[24][40]), 'g');
    assert_int_equal(hue(drawn.at[40][24]), 'b');
    materials[0].alpha_cutoff = 0;
    drawn = draw(*state, drawing);
    assert_int_equal(hue(drawn.at[40][24]), 'r');
}

static void winding_and_wrong_normals_do_not_darken_it(void **state) {
    static const sinew_vec3 normals[8] = {{1, 0, 0}, {0, 0, 0}, {0, -1, 0}, {NAN, 0, 0}};
    sinew_drawing drawing = squares(1);
    pixels right = draw(*state, drawing);
    drawing.mesh.indices = (const uint32_t[]){2, 1, 0, 3, 2, 0};
    drawing.appearance.normals = normals;
    pixels wrong = draw(*state, drawing);
    assert_int_equal(count_unlike(&right, &wrong, 1), 0);
}

static void plain_white_stands_out_from_the_background(void **state) {
    sinew_drawing drawing = squares(1);
    drawing.appearance = (sinew_appearance){.materials = &(sinew_material){NULL, {1, 1, 1, 1}}, .material_count = 1};
    pixels drawn = draw(*state, drawing);
    assert_between(drawn.at[32][32][1], 150, drawn.at[0][0][1] - 20);
}

static void weights_show_in_bone_colours_and_none_in_black(void **state) {
    sinew_weights *weights;
    assert_ok(*state, sinew_weights_create(*state, 8, 1, (const uint16_t[8]){0, 0, 1, 2}, (const float[8]){0, 1, 1, 1},
                                           &weights));
    sinew_drawing drawing = squares(1);
    drawing.weights = weights;
    pixels drawn = draw(*state, drawing);
    sinew_weights_destroy(weights);
    assert_between(drawn.at[47][16][0] + drawn.at[47][16][1] + drawn.at[47][16][2], 0, 200);
    const uint8_t *seen[] = {drawn.at[47][47], drawn.at[16][47], drawn.at[16][16]};
    for (int bone = 0; bone < 3; bone++) {
        sinew_vec3 colour = sn_vec3(powf(seen[bone][0], 2.2f), powf(seen[bone][1], 2.2f), powf(seen[bone][2], 2.2f));
        assert_points_near(sn_unit(colour), sn_unit(sinew_bone_colour(bone)), 0.1);
    }
}

static void framing_fits_any_size_and_place(void **state) {
    sinew_mesh mesh = editing_sample(SINEW_SAMPLE_ANIMAL);
    sinew_vec3 *positions = malloc(mesh.vertex_count * sizeof *positions);
    pixels drawn[3], empty = draw(*state, squares(0));
    for (int i = 0; i < 3; i++) {
        for (size_t v = 0; v < mesh.vertex_count; v++)
            positions[v] = sn_scale(sn_add(mesh.positions[v], sn_vec3(9 * (float)i, 0, 0)), powf(1e4f, (float)i - 1));
        sinew_drawing drawing = squares(0);
        drawing.mesh = (sinew_mesh){positions, mesh.vertex_count, mesh.indices, mesh.triangle_count};
        drawing.camera = sinew_camera_framing(positions, mesh.vertex_count, SN_QUAT_IDENTITY, 1.2f, 0.2f, 1);
        drawn[i] = draw(*state, drawing);
        assert_between(count_unlike(&drawn[0], &drawn[i], 8), 0, 4);
    }
    assert_between(count_unlike(&drawn[0], &empty, 8), 400, 2000);
    for (int y = 0; y < SIDE; y++)
        assert_true(drawn[0].at[y][1][1] == empty.at[y][1][1] && drawn[0].at[y][SIDE - 2][1] == empty.at[y][1][1]);
    free(positions);
}

static void wild_triangles_and_cameras_are_survived(void **state) {
    static const float wild[] = {0, 1, -1, 10, 9.999f, 1e-30f, 1e30f, -3e38f, INFINITY, NAN};
    uint64_t seed = 5;
    for (int round = 0; round < 150; round++) {
        sinew_vec3 points[10];
        for (int i = 0; i < 10; i++)
            points[i] = sn_vec3(wild[sn_random(&seed) % (round % 2 ? 10 : 5)], wild[sn_random(&seed) % 6],
                                wild[sn_random(&seed) % 8]);
        sinew_drawing drawing = squares(2);
        drawing.mesh.positions = points;
        drawing.ground = true;
        drawing.label = "\xC3\xA9t\xE9 \x01~ and far too long to fit";
        if (round % 3 == 0)
            drawing.camera = sinew_camera_framing(points, 8, SN_QUAT_IDENTITY, (float)round, 2, 1);
        if (round % 5 == 0)
            drawing.camera.eye = points[9];
        pixels drawn = draw(*state, drawing);
        assert_int_equal(drawn.at[round % SIDE][32][3], 255);
    }
}

static void bad_scenes_are_refused(void **state) {
    sinew_canvas *canvas;
    assert_fails(*state, sinew_canvas_create(*state, 0, 5, &canvas), SINEW_ERROR_ARGUMENT, "sides");
    assert_ok(*state, sinew_canvas_create(*state, SIDE, SIDE, &canvas));
    sinew_drawing drawing = squares(2);
    drawing.mesh.vertex_count = 7;
    assert_fails(*state, sinew_canvas_draw(*state, canvas, &drawing), SINEW_ERROR_MALFORMED, "triangle 3");
    drawing = squares(1);
    drawing.x = 1;
    drawing.width = drawing.height = SIDE;
    assert_fails(*state, sinew_canvas_draw(*state, canvas, &drawing), SINEW_ERROR_ARGUMENT, "within the canvas");
    sinew_canvas_destroy(canvas);
}

/* One view of a saved picture, which must have this many. */
static pixels tile_of(sinew_context *context, const char *path, int tile, int tiles) {
    sinew_picture *picture;
    pixels part;
    assert_ok(context, sinew_picture_load(context, path, &picture));
    sinew_image image = sinew_picture_image(picture);
    assert_int_equal(image.width * image.height, tiles * SIDE * SIDE);
    for (int y = 0; y < SIDE; y++)
        memcpy(part.at[y], image.pixels + 4 * ((tile / 4 * SIDE + y) * image.width + tile % 4 * SIDE), 4 * SIDE);
    sinew_picture_destroy(picture);
    return part;
}

static const char *rigged_fox(sinew_context *context) {
    const char *still = test_scratch_path("fox.glb"), *rigged = test_scratch_path("fox_Rigged.glb");
    sinew_mesh mesh = editing_sample(SINEW_SAMPLE_ANIMAL);
    if (access(rigged, F_OK) == 0)
        return rigged;
    editing_save_mesh(context, &mesh, still);
    assert_int_equal(RUN_SINEW("rig", still, "--preview", test_scratch_path("fox.jpg")).code, 2);
    assert_int_not_equal(access(rigged, F_OK), 0);
    test_run run = RUN_SINEW("rig", still, "--preview", test_scratch_path("fox.png"), "--json");
    assert_int_equal(run.code, 0);
    assert_contains(run.out, "fox.png");
    assert_int_equal(access(test_scratch_path("fox.png"), F_OK), 0);
    return rigged;
}

static uint64_t hash_of_file(const char *path) {
    size_t size;
    char *bytes = test_read_file(path, &size);
    uint64_t hash = sn_hash(0, bytes, size);
    free(bytes);
    return hash;
}

static void a_sheet_has_eight_unlike_views_on_any_threads(void **state) {
    const char *fox = rigged_fox(*state), *sheet = test_scratch_path("fox_Rigged_Preview.png"),
               *other = test_scratch_path("other.PNG");
    assert_int_equal(RUN_SINEW("preview", fox, "--size", "64", "--threads", "1").code, 0);
    assert_int_equal(RUN_SINEW("preview", fox, "--size", "64", "--threads", "3", "-o", other).code, 0);
    assert_true(hash_of_file(sheet) == hash_of_file(other));
    pixels tiles[8];
    for (int i = 0; i < 8; i++) {
        tiles[i] = tile_of(*state, sheet, i, 8);
        for (int earlier = 0; earlier < i; earlier++)
            assert_between(count_unlike(&tiles[i], &tiles[earlier], 12), 200, 2500);
    }
    assert_int_equal(RUN_SINEW("preview", test_scratch_path("fox.glb"), "--size", "64", "-o", other).code, 0);
    tile_of(*state, other, 3, 4);
}

static void a_film_plays_the_named_clip_and_keeps_up_with_it(void **state) {
    const char *fox = rigged_fox(*state), *trot = test_scratch_path("trot.gif"), *film = test_scratch_path("film.gif"),
               *walking = test_scratch_path("walking.glb");
    assert_int_equal(RUN_SINEW("preview", fox, "--size", "64", "-o", trot).code, 0);
    assert_int_equal(RUN_SINEW("preview", fox, "--size", "64", "-o", film, "--clip", "Trot").code, 0);
    assert_true(hash_of_file(trot) == hash_of_file(film));
    assert_int_equal(RUN_SINEW("preview", fox, "--size", "64", "-o", film).code, 0);
    assert_true(hash_of_file(trot) != hash_of_file(film));
    pixels on_the_spot = tile_of(*state, film, 0, 1);
    assert_int_equal(RUN_SINEW("animate", fox, "walk", "-o", walking).code, 0);
    assert_int_equal(RUN_SINEW("preview", walking, "--size", "64", "-o", film).code, 0);
    pixels travelling = tile_of(*state, film, 0, 1);
    assert_between(count_unlike(&on_the_spot, &travelling, 20), 0, 20);
}

static void mistakes_are_explained(void **state) {
    const char *fox = rigged_fox(*state);
    test_run run = RUN_SINEW("preview", fox, "--clip", "fly");
    assert_int_equal(run.code, 1);
    assert_contains(run.err, "idle, walk, trot, gallop");
    run = RUN_SINEW("preview", test_scratch_path("fox.glb"), "--clip", "walk");
    assert_int_equal(run.code, 1);
    assert_contains(run.err, "sinew rig");
    uint64_t before = hash_of_file(fox);
    run = RUN_SINEW("preview", fox, "-o", fox);
    assert_int_equal(run.code, 2);
    assert_contains(run.err, ".png, .gif");
    assert_true(hash_of_file(fox) == before);
}

static bool note_progress(void *user, const char *stage, float done) {
    float *last = user;
    if (strcmp(stage, "Drawing") == 0) {
        assert_between(done, *last, 1);
        *last = done;
    }
    return true;
}

static sinew_status preview_job(sinew_context *context, void *path) {
    sinew_model *model;
    sinew_preview_options options = sinew_preview_defaults();
    options.side = SIDE;
    SN_TRY(sinew_model_load(context, test_scratch_path("fox_Rigged.glb"), NULL, &model));
    sinew_status status = sinew_model_save_preview(context, model, &options, path);
    sinew_model_destroy(model);
    return status;
}

static void progress_rises_and_failures_leak_nothing(void **state) {
    rigged_fox(*state);
    const char *paths[] = {test_scratch_path("swept.png"), test_scratch_path("gallop.gif")};
    for (int i = 0; i < 2; i++) {
        float last = 0;
        sinew_context *watched;
        sinew_context_options options = sinew_context_defaults();
        options.progress = note_progress;
        options.progress_user = &last;
        assert_int_equal(sinew_context_create(&options, &watched), SINEW_OK);
        assert_ok(watched, preview_job(watched, (void *)paths[i]));
        assert_between(last, 0.8, 1);
        sinew_context_destroy(watched);
        test_sweep(preview_job, (void *)paths[i], 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_square_covers_its_pixels_and_no_more),
        TEST(an_edge_through_a_pixel_is_blended),
        TEST(textures_are_upright_and_cut_outs_show_what_is_behind),
        TEST(winding_and_wrong_normals_do_not_darken_it),
        TEST(plain_white_stands_out_from_the_background),
        TEST(weights_show_in_bone_colours_and_none_in_black),
        TEST(framing_fits_any_size_and_place),
        TEST(wild_triangles_and_cameras_are_survived),
        TEST(bad_scenes_are_refused),
        TEST(a_sheet_has_eight_unlike_views_on_any_threads),
        TEST(a_film_plays_the_named_clip_and_keeps_up_with_it),
        TEST(mistakes_are_explained),
        TEST(progress_rises_and_failures_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
