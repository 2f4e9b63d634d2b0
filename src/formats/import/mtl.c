/* Wavefront MTL, with the common additions for physically based materials. */
#include <string.h>

#include "base/text.h"
#include "formats/import/materials.h"
#include "formats/lines.h"
#include "formats/model_limits.h"

static const struct {
    const char *word;
    sn_map_kind kind;
} map_words[] = {{"map_Kd", SN_MAP_COLOUR},   {"map_d", SN_MAP_OPACITY},    {"norm", SN_MAP_NORMAL},
                 {"map_Kn", SN_MAP_NORMAL},   {"map_bump", SN_MAP_BUMP},    {"bump", SN_MAP_BUMP},
                 {"map_Ke", SN_MAP_EMISSION}, {"map_Pr", SN_MAP_ROUGHNESS}, {"map_Pm", SN_MAP_METALNESS},
                 {"map_ao", SN_MAP_OCCLUSION}};

sinew_status sn_need_material(sn_arena *arena, sn_material_library *library, const char *name, size_t *index) {
    int known = sn_json_index(library->index_of_name, name);
    *index = known < 0 ? library->count : (size_t)known;
    if (known >= 0)
        return SINEW_OK;
    if (library->count == SN_MAX_MATERIALS)
        return sn_fail(arena->context, SINEW_ERROR_LIMIT, "it has more than the limit of %d materials. Merge some.",
                       SN_MAX_MATERIALS);
    sn_json_set_int(library->index_of_name, name, (int64_t)*index);
    (void)SN_PUSH(arena, library->materials, library->count, sn_plain_material_defaults(name));
    return sn_arena_status(arena);
}

/* Options come first, and the rest of the line is the file's name, spaces and all. */
static char *read_map_options(sn_map *map, char *rest) {
    static const char *const with_a_word[] = {"-blendu", "-blendv", "-cc",     "-imfchan",   "-type",
                                              "-bm",     "-boost",  "-texres", "-colorspace"};
    for (char *before = NULL; rest != before;) {
        before = rest;
        float numbers[3];
        bool offset = sn_take_word(&rest, "-o");
        if (offset || sn_take_word(&rest, "-s")) {
            int count = sn_take_floats(&rest, numbers, 3);
            memcpy(offset ? map->offset : map->scale, numbers, (size_t)(count < 2 ? count : 2) * sizeof(float));
        }
        if (sn_take_word(&rest, "-t") || sn_take_word(&rest, "-mm"))
            sn_take_floats(&rest, numbers, 3);
        if (sn_take_word(&rest, "-clamp"))
            map->clamped = sn_equals_folded(sn_cut_word(&rest), "on");
        for (size_t i = 0; i < SN_COUNT(with_a_word); i++)
            if (sn_take_word(&rest, with_a_word[i]))
                sn_cut_word(&rest);
    }
    size_t length = strlen(rest);
    if (length < 2 || rest[0] != '"' || rest[length - 1] != '"')
        return rest;
    rest[length - 1] = '\0';
    return rest + 1;
}

static void read_colour(char *rest, float colour[3]) {
    if (sn_take_floats(&rest, colour, 3) == 1)
        colour[1] = colour[2] = colour[0];
}

static void read_number(sn_plain_material *material, char *line) {
    float clearness;
    if (sn_take_word(&line, "Kd"))
        read_colour(line, material->colour);
    else if (sn_take_word(&line, "Ke"))
        read_colour(line, material->emission);
    else if (sn_take_word(&line, "d"))
        sn_take_floats(&line, &material->opacity, 1);
    else if (sn_take_word(&line, "Ns"))
        sn_take_floats(&line, &material->shininess, 1);
    else if (sn_take_word(&line, "Pr"))
        sn_take_floats(&line, &material->roughness, 1);
    else if (sn_take_word(&line, "Pm"))
        sn_take_floats(&line, &material->metalness, 1);
    else if (sn_take_word(&line, "Tr") && sn_take_floats(&line, &clearness, 1) && material->opacity == 1)
        material->opacity = 1 - clearness;
}

sinew_status sn_read_mtl(sn_arena *arena, sn_material_library *library, char *text, size_t size, const char *folder) {
    SN_TRY(sn_plain_text(arena, &text, &size));
    sn_lines lines = {text, text + size};
    size_t current = SIZE_MAX;
    for (char *line; (line = sn_next_statement(&lines));) {
        SN_TRY(sn_lines_progress(arena->context, &lines, size));
        if (sn_take_word(&line, "newmtl"))
            SN_TRY(sn_need_material(arena, library, line, &current));
        else if (current != SIZE_MAX)
            read_number(&library->materials[current], line);
        for (size_t i = 0; current != SIZE_MAX && i < SN_COUNT(map_words); i++) {
            if (!sn_take_word(&line, map_words[i].word))
                continue;
            sn_map *map = &library->materials[current].maps[map_words[i].kind];
            const char *file = read_map_options(map, line);
            bool relative = file[0] && file[0] != '/' && !strchr(file, ':');
            map->file = sn_arena_format(arena, "%s%s", relative ? folder : "", file);
            break;
        }
    }
    return sn_arena_status(arena);
}
