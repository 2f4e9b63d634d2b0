/* What is drawn flat over the mesh: bones and labels. */
#include <string.h>

#include "base/colour.h"
#include "base/text.h"
#include "render/shot.h"

enum { INK = 0x202838, LABEL = 0x596376 };

/* Each letter is strokes, parted by spaces, through points of a grid 4 wide and 6 high: a digit for X, one for Y. */
static const char *const GLYPHS[128] = {
    ['A'] = "002640 1232",
    ['B'] = "00063645443303 3342413000",
    ['C'] = "4536160501103041",
    ['D'] = "00062644422000",
    ['E'] = "46060040 0333",
    ['F'] = "460600 0333",
    ['G'] = "45361605011030414323",
    ['H'] = "0006 4046 0343",
    ['I'] = "1636 2620 1030",
    ['J'] = "4641301001",
    ['K'] = "0006 4602 1340",
    ['L'] = "060040",
    ['M'] = "0006224640",
    ['N'] = "00064046",
    ['O'] = "100105163645413010",
    ['P'] = "00063645443303",
    ['Q'] = "100105163645413010 2240",
    ['R'] = "00063645443303 2340",
    ['S'] = "453616050413334241301001",
    ['T'] = "0646 2620",
    ['U'] = "060110304146",
    ['V'] = "062046",
    ['W'] = "0610243046",
    ['X'] = "0046 0640",
    ['Y'] = "062346 2320",
    ['Z'] = "06460040",
    ['0'] = "100105163645413010 2323",
    ['1'] = "152620 1030",
    ['2'] = "05163645440040",
    ['3'] = "0516364544334241301001 2333",
    ['4'] = "30360242",
    ['5'] = "460604344341301001",
    ['6'] = "36160501103041423303",
    ['7'] = "064610",
    ['8'] = "13040516364544331302011030414233",
    ['9'] = "10304145361605041343",
    ['.'] = "2020",
    [','] = "2110",
    [':'] = "2121 2424",
    ['-'] = "1333",
    ['_'] = "0040",
    ['+'] = "0343 2125",
    ['/'] = "1036",
    ['('] = "36242230",
    [')'] = "16242210",
    ['%'] = "0046 0505 4141",
    ['='] = "0242 0444",
    ['\''] = "2625",
    ['|'] = "2026",
    [' '] = "",
    ['?'] = "05163645442322 2020",
};

void sn_draw_stroke(sn_shot *view, sinew_vec2 from, sinew_vec2 to, float from_radius, float to_radius,
                    sinew_vec3 colour) {
    sinew_vec3 a = {from.x, from.y, 0}, b = {to.x, to.y, 0}, low = sn_lower(a, b), high = sn_upper(a, b);
    float margin = sn_max(from_radius, to_radius) + 1;
    int right = sn_min_int((int)(high.x + margin), view->width - 1),
        bottom = sn_min_int((int)(high.y + margin), view->height - 1);
    for (int y = sn_max_int((int)(low.y - margin), 0); y <= bottom; y++)
        for (int x = sn_max_int((int)(low.x - margin), 0); x <= right; x++) {
            sinew_vec3 point = {(float)x + 0.5f, (float)y + 0.5f, 0}, *pixel = &view->pixels[y * view->width + x];
            float t = sn_along_segment(point, a, b);
            float cover = sn_mix(from_radius, to_radius, t) + 0.5f - sn_distance(point, sn_lerp(a, b, t));
            *pixel = sn_lerp(*pixel, colour, sn_clamp(cover, 0, 1));
        }
}

static sinew_vec2 glyph_point(const char *digits, sinew_vec2 origin, float step) {
    return (sinew_vec2){origin.x + step * (float)(digits[0] - '0'), origin.y - step * (float)(digits[1] - '0')};
}

void sn_draw_label(sn_shot *view, const char *text) {
    float step = sn_max(1.35f, (float)view->height / 260), radius = 0.52f * step;
    sinew_vec2 origin = {8 * step, (float)view->height - 7 * step};
    sinew_vec3 colour = sn_colour_from_hex(LABEL);
    for (; *text && origin.x + 4 * step < (float)view->width; text++) {
        unsigned char letter = (unsigned char)sn_to_upper(*text);
        if ((letter & 0xC0) == 0x80) /* one question mark stands for a whole UTF-8 character */
            continue;
        for (const char *at = letter < 128 && GLYPHS[letter] ? GLYPHS[letter] : GLYPHS['?']; *at;) {
            if (sn_is_digit(at[2]))
                sn_draw_stroke(view, glyph_point(at, origin, step), glyph_point(at + 2, origin, step), radius, radius,
                               colour);
            at += at[2] == ' ' ? 3 : 2;
        }
        origin.x += (letter == ' ' ? 4 : 6.2f) * step;
    }
}

/* Thick at the head, thin at the tail, and outlined. A short bone is drawn finer, so that fingers stay apart. */
static void draw_bone(sn_shot *view, sinew_vec3 head, sinew_vec3 tail, int bone, bool link) {
    sinew_vec3 a = sn_shot_project(view, head), b = sn_shot_project(view, tail), ink = sn_colour_from_hex(INK);
    if (a.z <= 0 || b.z <= 0)
        return;
    sinew_vec2 from = {a.x, a.y}, to = {b.x, b.y};
    float line = sn_max(0.6f, (float)view->height / 600);
    float length = sn_distance(head, tail) / view->unit * view->focal_length;
    float radius = sn_clamp(0.11f * length, 0.7f * line, 4.2f * line);
    if (link) {
        sn_draw_stroke(view, from, to, 0.6f * line, 0.6f * line, ink);
        return;
    }
    sn_draw_stroke(view, from, to, radius + line, 1.3f * line, ink);
    sn_draw_stroke(view, from, to, radius, 0.3f * line, sinew_bone_colour(bone));
    sn_draw_stroke(view, from, from, 0.9f * radius + 0.6f * line, 0.9f * radius + 0.6f * line, ink);
    sn_draw_stroke(view, from, from, 0.9f * radius - 0.4f * line, 0.9f * radius - 0.4f * line, sn_vec3(1, 1, 1));
}

static bool has_tail(const sinew_bone *bone) { return memcmp(&bone->head, &bone->tail, sizeof bone->head) != 0; }

sinew_status sn_draw_skeleton(sn_arena *scratch, sn_shot *view) {
    const sinew_skeleton *skeleton = view->drawing->skeleton;
    int count = sinew_skeleton_bone_count(skeleton);
    sinew_transform *rest = SN_NEW_UNCLEARED(scratch, sinew_transform, (size_t)count);
    sinew_matrix *moves = SN_NEW_UNCLEARED(scratch, sinew_matrix, (size_t)count);
    SN_TRY(sn_arena_status(scratch));
    sinew_rest_pose(skeleton, rest);
    sinew_pose_skin_matrices(skeleton, view->drawing->pose ? view->drawing->pose : rest, moves);
    for (int i = 0; i < count; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(skeleton, i);
        const sinew_bone *parent = bone->parent < 0 ? NULL : sinew_skeleton_bone(skeleton, bone->parent);
        if (parent && parent->deforms)
            draw_bone(view,
                      sn_matrix_point(&moves[bone->parent],
                                      sn_lerp(parent->head, parent->tail,
                                              sn_along_segment(bone->head, parent->head, parent->tail))),
                      sn_matrix_point(&moves[i], bone->head), bone->parent, has_tail(parent));
    }
    for (int i = 0; i < count; i++) {
        const sinew_bone *bone = sinew_skeleton_bone(skeleton, i);
        if (bone->deforms)
            draw_bone(view, sn_matrix_point(&moves[i], bone->head), sn_matrix_point(&moves[i], bone->tail), i, false);
    }
    return SINEW_OK;
}
