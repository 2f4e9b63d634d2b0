#include "server/export_options.h"

#include <stdio.h>
#include <stdlib.h>

static const char ENGINES[] = "none|godot|unity|unreal|three|vrm", FORMATS[] = "glb|gltf|fbx|vrm|bvh",
                  STANCES[] = "keep|t|a",
                  NAMES[] = "keep|mixamo|unreal|unity|vrm|rigify|biped|cmu|citizen|animal|godot";

/* VRM's terms, which are all text. The library checks the words. */
enum { TITLE, AUTHOR, COPYRIGHT, LICENCE, USERS, COMMERCIAL, MODIFICATION, CREDIT, TERM_COUNT };
static const char *const term_keys[TERM_COUNT] = {"title", "author",     "copyright",    "licence",
                                                  "users", "commercial", "modification", "credit"};

typedef struct export_choices {
    sinew_engine engine;
    sinew_export_options options;
    char terms[TERM_COUNT][MESSAGE_MAX_NAME + 1];
    bool redistribution;
} export_choices;

static export_choices choices_of(const editor *e) {
    return e->export_choices ? *e->export_choices : (export_choices){.options = sinew_export_defaults()};
}

sinew_export_options export_options_get(const editor *e, sinew_vrm_terms *terms) {
    if (!e->export_choices)
        return sinew_export_defaults();
    const char *given[TERM_COUNT];
    for (int i = 0; i < TERM_COUNT; i++)
        given[i] = e->export_choices->terms[i][0] ? e->export_choices->terms[i] : NULL;
    *terms = (sinew_vrm_terms){.size = sizeof(sinew_vrm_terms),
                               .title = given[TITLE],
                               .author = given[AUTHOR],
                               .copyright = given[COPYRIGHT],
                               .licence_url = given[LICENCE],
                               .avatar_users = given[USERS],
                               .commercial = given[COMMERCIAL],
                               .modification = given[MODIFICATION],
                               .credit = given[CREDIT],
                               .redistribution = e->export_choices->redistribution};
    sinew_export_options options = e->export_choices->options;
    options.terms = terms;
    return options;
}

/* Size and detail are the model's own matter, so they outlast a change of engine. */
static void take_preset(export_choices *choices, sinew_engine engine) {
    sinew_export_options before = choices->options;
    choices->engine = engine;
    choices->options = sinew_export_preset(engine);
    choices->options.height = before.height;
    choices->options.triangles = before.triangles;
    choices->options.lods = before.lods;
}

static void read_options(message *m, sinew_export_options *options) {
    static const float TALLEST = 1e5f;
    if (message_has(m, "format"))
        options->format = (sinew_format)message_choice(m, "format", FORMATS);
    if (message_has(m, "stance"))
        options->stance = (sinew_stance)message_choice(m, "stance", STANCES);
    if (message_has(m, "names"))
        options->names = (sinew_convention)message_choice(m, "names", NAMES);
    if (message_has(m, "triangles"))
        options->triangles = (size_t)message_integer(m, "triangles", 0, INT_MAX);
    if (message_has(m, "lods"))
        options->lods = (int)message_integer(m, "lods", 0, SINEW_MAX_LODS);
    message_optional_number(m, "height", 0, TALLEST, &options->height);
    message_optional_flag(m, "ground", &options->ground);
    message_optional_flag(m, "forward", &options->forward);
    message_optional_flag(m, "root", &options->root);
}

/* Changes the fields that the request has. */
static sinew_status set_export(editor *e, message *m) {
    export_choices choices = choices_of(e);
    if (message_has(m, "engine"))
        take_preset(&choices, (sinew_engine)message_choice(m, "engine", ENGINES));
    read_options(m, &choices.options);
    for (int i = 0; i < TERM_COUNT; i++)
        if (message_has(m, term_keys[i]))
            snprintf(choices.terms[i], sizeof choices.terms[i], "%s", message_text(m, term_keys[i]));
    message_optional_flag(m, "redistribution", &choices.redistribution);
    if (message_failed(m))
        return SINEW_ERROR_ARGUMENT;
    if (!e->export_choices && !(e->export_choices = malloc(sizeof choices)))
        return message_out_of_memory(m);
    *e->export_choices = choices;
    return SINEW_OK;
}

static void describe(editor *e, json_object *state) {
    export_choices choices = choices_of(e);
    const sinew_export_options *options = &choices.options;
    json_object *object = put_object(state, "export");
    put_choice(object, "engine", ENGINES, (int)choices.engine);
    put_choice(object, "format", FORMATS, (int)options->format);
    put_choice(object, "stance", STANCES, (int)options->stance);
    put_choice(object, "names", NAMES, (int)options->names);
    put_number(object, "height", options->height);
    put_flag(object, "ground", options->ground);
    put_flag(object, "forward", options->forward);
    put_flag(object, "root", options->root);
    put_integer(object, "triangles", (int64_t)options->triangles);
    put_integer(object, "lods", options->lods);
    put_integer(object, "twist", options->twist);
    put_flag(object, "ikBones", options->ik_bones);
    put_flag(object, "centimetres", options->centimetres);
    put_text(object, "loopSuffix", options->loop_suffix);
    for (int i = 0; i < TERM_COUNT; i++)
        put_text(object, term_keys[i], choices.terms[i]);
    put_flag(object, "redistribution", choices.redistribution);
}

static void forget_choices(editor *e) {
    free(e->export_choices);
    e->export_choices = NULL;
}

static const editor_command commands[] = {
    {"set_export", set_export, COMMAND_NEEDS_MODEL},
    {0},
};

const editor_part export_options_part = {commands, describe, forget_choices};
