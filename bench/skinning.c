/* Skinning on one core, four weights with normals, against a loop that only copies as many bytes. It prints one JSON
   object for bench/skinning.bench.mjs: for each size, millions of vertices a second in the order of `contender`. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "support/testing.h"

enum { BONES = 52, WIDTH = 4, SMALL = 20000, LARGE = 4000000, VERTICES_IN_ALL = 60000000, FRAMES = 10 };
enum { READ_FLOATS = 3 + 3 + WIDTH, BLOCK = SINEW_SKIN_BLOCK };

typedef enum contender { COPY, PREPARED_LINEAR, PREPARED_DUAL, PLAIN_LINEAR, PLAIN_DUAL, CONTENDERS } contender;

typedef struct workload {
    size_t count;
    sinew_vec3 *positions, *normals, *posed_positions, *posed_normals;
    uint16_t *bones;
    float *shares, *copy_source;
    sinew_matrix matrices[BONES];
    sinew_palette *palettes[2];
    sinew_prepared_skin *prepared;
} workload;

static void *need(void *memory) {
    if (!memory)
        abort();
    return memory;
}

/* A tube along a chain of bones, each vertex on the four nearest. bench/skinning_blender.py builds the same. */
static void make_workload(sinew_context *context, size_t count, workload *work) {
    *work = (workload){count};
    sinew_vec3 **arrays[] = {&work->positions, &work->normals, &work->posed_positions, &work->posed_normals};
    for (size_t i = 0; i < 4; i++)
        *arrays[i] = need(calloc(count, sizeof(sinew_vec3)));
    work->bones = need(calloc(count, WIDTH * sizeof(uint16_t)));
    work->shares = need(calloc(count, WIDTH * sizeof(float)));
    work->copy_source = need(malloc(count * READ_FLOATS * sizeof(float)));
    memset(work->copy_source, 1, count * READ_FLOATS * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        double along = (double)i / (double)count * (BONES - WIDTH + 1);
        work->normals[i] = sn_vec3(cosf((float)i), 0, sinf((float)i));
        work->positions[i] = sn_add(work->normals[i], sn_vec3(0, (float)along, 0));
        for (int slot = 0; slot < WIDTH; slot++) {
            work->bones[i * WIDTH + slot] = (uint16_t)((int)along + slot);
            work->shares[i * WIDTH + slot] = 0.1f * (float)(WIDTH - slot);
        }
    }
    for (int i = 0; i < BONES; i++)
        work->matrices[i] = sn_matrix_rigid(sn_vec3(0.1f, 0, 0), sn_quat_about(sn_vec3(0, 0, 1), 0.05f * (float)i));
    sinew_influences influences = {work->bones, work->shares, WIDTH};
    sinew_prepared_skin_create(context, &influences, &(sinew_vertices){work->positions, work->normals}, count,
                               &work->prepared);
    need(work->prepared);
    for (int method = 0; method < 2; method++) {
        sinew_palette_create(context, BONES, NULL, (sinew_skin_method)method, &work->palettes[method]);
        need(work->palettes[method]);
    }
}

static void free_workload(workload *work) {
    void *arrays[] = {work->positions, work->normals, work->posed_positions, work->posed_normals,
                      work->bones,     work->shares,  work->copy_source};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
    sinew_palette_destroy(work->palettes[0]);
    sinew_palette_destroy(work->palettes[1]);
    sinew_prepared_skin_destroy(work->prepared);
}

/* Reads 40 bytes a vertex and writes 24, as the prepared kernel does. The shares are folded in, so they are read. */
static void copy_only(const workload *work) {
    typedef uint32_t words __attribute__((vector_size(16), aligned(4), may_alias));
    const words *from = (const words *)work->copy_source;
    words *positions = (words *)work->posed_positions, *normals = (words *)work->posed_normals;
    for (size_t block = 0; block < work->count / BLOCK; block++, from += 20, positions += 6, normals += 6) {
        words shares = from[12] ^ from[13] ^ from[14] ^ from[15] ^ from[16] ^ from[17] ^ from[18] ^ from[19];
#pragma GCC unroll 6
        for (int i = 0; i < 6; i++) {
            positions[i] = from[i] ^ shares;
            normals[i] = from[6 + i];
        }
    }
}

/* A frame includes setting the palette. */
static void run_frame(const workload *work, contender who) {
    sinew_palette *palette = work->palettes[who == PREPARED_DUAL || who == PLAIN_DUAL];
    sinew_vertices_out posed = {work->posed_positions, work->posed_normals};
    if (who == COPY) {
        copy_only(work);
        return;
    }
    sinew_palette_set(palette, work->matrices);
    if (who == PREPARED_LINEAR || who == PREPARED_DUAL)
        sinew_skin_prepared(palette, work->prepared, &posed, 0, work->count);
    else
        sinew_skin(palette, &(sinew_influences){work->bones, work->shares, WIDTH},
                   &(sinew_vertices){work->positions, work->normals}, &posed, 0, work->count);
}

/* Millions of vertices a second of CPU time: the best of rounds in which all take turns. */
static void measure(sinew_context *context, size_t count) {
    double rates[CONTENDERS] = {0};
    workload work;
    make_workload(context, count, &work);
    size_t frames = count == SMALL ? FRAMES : 1;
    for (size_t turn = 0; turn < VERTICES_IN_ALL / (frames * count) * CONTENDERS; turn++) {
        clock_t start = clock();
        for (size_t frame = 0; frame < frames; frame++)
            run_frame(&work, (contender)(turn % CONTENDERS));
        double rate = (double)(frames * count) / 1e6 * CLOCKS_PER_SEC / (double)(clock() - start);
        rates[turn % CONTENDERS] = fmax(rates[turn % CONTENDERS], rate);
    }
    free_workload(&work);
    for (int i = 0; i < CONTENDERS; i++)
        printf("%s%.1f", i ? ", " : "[", rates[i]);
    printf("]");
}

int main(void) {
    sinew_context *context = NULL;
    sinew_context_create(NULL, &context);
    printf("{\"large\": ");
    measure(need(context), LARGE);
    printf(", \"small\": ");
    measure(context, SMALL);
    puts("}");
    sinew_context_destroy(context);
    return 0;
}
