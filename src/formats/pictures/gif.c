/* Animated GIFs. The palette comes from splitting the colour cube where that removes the most variance, after
   Wan, Wong and Prusinkiewicz, "An algorithm for multidimensional data clustering", 1988. */
#include <gif_lib.h>
#include <string.h>

#include "base/maths.h"
#include "formats/model_limits.h"
#include "formats/pictures/codecs.h"

enum { BITS = 6, CELL_COUNT = 1 << 3 * BITS, COLOURS = 255, UNCHANGED = 255, SHORTEST_DELAY = 2 };

/* The pixels whose colours agree in their top bits. */
typedef struct cell {
    double count, sums[3];
    uint32_t key;
} cell;

typedef struct box {
    size_t begin, end;
    double mean[3], spread; /* the summed squared error along `axis`, its widest */
    int axis;
} box;

typedef struct palette {
    GifColorType colours[COLOURS + 1];
    uint8_t *of_key;
} palette;

static uint32_t key_of(const uint8_t *pixel) {
    return (uint32_t)(pixel[0] >> (8 - BITS) << 2 * BITS | pixel[1] >> (8 - BITS) << BITS | pixel[2] >> (8 - BITS));
}

static double colour_of(const cell *item, int axis) { return item->sums[axis] / item->count; }

static box measure(const cell *cells, size_t begin, size_t end) {
    box made = {.begin = begin, .end = end};
    for (int axis = 0; axis < 3; axis++) {
        double count = 0, sum = 0, spread = 0;
        for (size_t i = begin; i < end; i++) {
            count += cells[i].count;
            sum += cells[i].sums[axis];
        }
        made.mean[axis] = sum / count;
        /* The root keeps a large plain background from taking the colours that small details need. */
        for (size_t i = begin; i < end; i++)
            spread += sqrt(cells[i].count) * (colour_of(&cells[i], axis) - made.mean[axis]) *
                      (colour_of(&cells[i], axis) - made.mean[axis]);
        if (spread > made.spread && end - begin > 1) {
            made.spread = spread;
            made.axis = axis;
        }
    }
    return made;
}

static int split_cube(cell *cells, size_t cell_count, box *boxes) {
    int count = 1;
    boxes[0] = measure(cells, 0, cell_count);
    while (count < COLOURS) {
        box *worst = boxes;
        for (int i = 1; i < count; i++)
            worst = boxes[i].spread > worst->spread ? &boxes[i] : worst;
        if (worst->spread == 0)
            break;
        size_t middle = worst->begin;
        for (size_t i = worst->begin; i < worst->end; i++) {
            if (colour_of(&cells[i], worst->axis) < worst->mean[worst->axis]) {
                cell lower = cells[i];
                cells[i] = cells[middle];
                cells[middle++] = lower;
            }
        }
        if (middle == worst->begin || middle == worst->end) {
            worst->spread = 0;
            continue;
        }
        boxes[count++] = measure(cells, middle, worst->end);
        *worst = measure(cells, worst->begin, middle);
    }
    return count;
}

static uint8_t nearest_box(const cell *item, const box *boxes, int count) {
    double colour[3] = {colour_of(item, 0), colour_of(item, 1), colour_of(item, 2)}, least = INFINITY;
    int best = 0;
    for (int i = 0; i < count; i++) {
        double distance = 0;
        for (int axis = 0; axis < 3; axis++)
            distance += (colour[axis] - boxes[i].mean[axis]) * (colour[axis] - boxes[i].mean[axis]);
        best = distance < least ? i : best;
        least = distance < least ? distance : least;
    }
    return (uint8_t)best;
}

static sinew_status fit_palette(sn_arena *scratch, const sinew_image *frames, size_t frame_count, palette *fitted) {
    cell *cells = SN_NEW(scratch, cell, CELL_COUNT);
    fitted->of_key = SN_NEW(scratch, uint8_t, CELL_COUNT);
    SN_TRY(sn_arena_status(scratch));
    for (size_t frame = 0; frame < frame_count; frame++) {
        for (size_t i = 0; i < (size_t)frames->width * (size_t)frames->height; i++) {
            const uint8_t *pixel = frames[frame].pixels + 4 * i;
            cell *item = &cells[key_of(pixel)];
            item->count++;
            for (int axis = 0; axis < 3; axis++)
                item->sums[axis] += pixel[axis];
        }
    }
    size_t used = 0;
    for (uint32_t key = 0; key < CELL_COUNT; key++) {
        cells[key].key = key;
        if (cells[key].count > 0)
            cells[used++] = cells[key];
    }
    box boxes[COLOURS];
    int count = split_cube(cells, used, boxes);
    for (int i = 0; i < count; i++)
        fitted->colours[i] = (GifColorType){(uint8_t)lround(boxes[i].mean[0]), (uint8_t)lround(boxes[i].mean[1]),
                                            (uint8_t)lround(boxes[i].mean[2])};
    for (size_t i = 0; i < used; i++)
        fitted->of_key[cells[i].key] = nearest_box(&cells[i], boxes, count);
    return SINEW_OK;
}

typedef struct output {
    sn_arena *scratch;
    uint8_t *bytes, *line;
    size_t size;
} output;

static int gather(GifFileType *gif, const GifByteType *bytes, int count) {
    output *out = gif->UserData;
    if (!SN_RESERVE(out->scratch, out->bytes, out->size + (size_t)count))
        return 0;
    memcpy(out->bytes + out->size, bytes, (size_t)count);
    out->size += (size_t)count;
    return count;
}

static bool put_header(GifFileType *gif, const sinew_image *first, palette *fitted) {
    static const uint8_t loop_for_ever[] = {1, 0, 0};
    ColorMapObject map = {.ColorCount = COLOURS + 1, .BitsPerPixel = 8, .Colors = fitted->colours};
    EGifSetGifVersion(gif, true);
    return EGifPutScreenDesc(gif, first->width, first->height, 8, 0, &map) &&
           EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) && EGifPutExtensionBlock(gif, 11, "NETSCAPE2.0") &&
           EGifPutExtensionBlock(gif, sizeof loop_for_ever, loop_for_ever) && EGifPutExtensionTrailer(gif);
}

/* Pixels that the frame before had too are left transparent, which packs far better. */
static bool put_frame(GifFileType *gif, const sinew_image *frame, const sinew_image *before, const palette *fitted,
                      int delay) {
    uint8_t *line = ((output *)gif->UserData)->line, control[4];
    EGifGCBToExtension(&(GraphicsControlBlock){DISPOSE_DO_NOT, false, delay, before ? UNCHANGED : NO_TRANSPARENT_COLOR},
                       control);
    bool good = EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, sizeof control, control) &&
                EGifPutImageDesc(gif, 0, 0, frame->width, frame->height, false, NULL);
    for (size_t y = 0, at = 0; good && y < (size_t)frame->height; y++) {
        for (int x = 0; x < frame->width; x++, at += 4) {
            uint8_t colour = fitted->of_key[key_of(frame->pixels + at)];
            line[x] = before && fitted->of_key[key_of(before->pixels + at)] == colour ? UNCHANGED : colour;
        }
        good = EGifPutLine(gif, line, frame->width);
    }
    return good;
}

static sinew_status write_gif(sn_arena *scratch, const sinew_image *frames, size_t frame_count, float seconds,
                              const char *path) {
    sinew_context *context = scratch->context;
    palette fitted = {0};
    output out = {.scratch = scratch, .line = SN_NEW(scratch, uint8_t, (size_t)frames->width)};
    SN_TRY(fit_palette(scratch, frames, frame_count, &fitted));
    SN_TRY(sn_begin_stage(context, "Writing"));
    int error;
    GifFileType *gif = EGifOpen(&out, gather, &error);
    bool good = gif && put_header(gif, frames, &fitted);
    sinew_status status = SINEW_OK;
    for (size_t i = 0; good && status == SINEW_OK && i < frame_count; i++) {
        /* Delays are whole hundredths of a second, so the rounding is carried from frame to frame. */
        long delay = lround(100.0 * seconds * (double)(i + 1)) - lround(100.0 * seconds * (double)i);
        good =
            put_frame(gif, &frames[i], i > 0 ? &frames[i - 1] : NULL, &fitted, sn_max_int((int)delay, SHORTEST_DELAY));
        status = sn_progress(context, (float)i / (float)frame_count);
    }
    if (gif)
        EGifCloseFile(gif, &error);
    SN_TRY(status);
    SN_TRY(sn_arena_status(scratch));
    return good ? sn_write_file(context, path, &(sn_bytes){out.bytes, out.size}, 1) : sn_out_of_memory(context);
}

sinew_status sinew_image_save_gif(sinew_context *context, const sinew_image *frames, size_t frame_count,
                                  float seconds_per_frame, const char *path) {
    enum { LONGEST_FRAME = 600 };
    bool sound = frame_count > 0 && seconds_per_frame > 0 && seconds_per_frame <= LONGEST_FRAME && frames->width > 0 &&
                 frames->height > 0 && frames->width <= SN_MAX_PICTURE_SIDE && frames->height <= SN_MAX_PICTURE_SIDE;
    for (size_t i = 1; i < frame_count; i++)
        sound &= frames[i].width == frames->width && frames[i].height == frames->height;
    if (!sound)
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "%s: a GIF needs frames of one size, each shown for up to %d seconds.", path, LONGEST_FRAME);
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = write_gif(&scratch, frames, frame_count, seconds_per_frame, path);
    sn_arena_free(&scratch);
    return sn_blame(context, status, path);
}
