/* sinew info: a model in a few lines. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"

static const char *counted(cli *run, size_t count, const char *one, const char *many) {
    return cli_format(run, "%zu %s", count, count == 1 ? one : many);
}

static void print_facts(cli *run, const sinew_model *model) {
    const sinew_model_info *facts = sinew_model_describe(model);
    sinew_mesh mesh = sinew_model_mesh(model);
    printf("Format     %s\n", facts->format);
    printf("Mesh       %s and %s in %s\n", counted(run, mesh.triangle_count, "triangle", "triangles"),
           counted(run, mesh.vertex_count, "vertex", "vertices"),
           counted(run, sinew_model_part_count(model), "part", "parts"));
    printf("Size       %.4g wide (X), %.4g high (Y), %.4g deep (Z)\n", facts->high.x - facts->low.x,
           facts->high.y - facts->low.y, facts->high.z - facts->low.z);
    printf("Look       %s, %s%s\n", counted(run, facts->material_count, "material", "materials"),
           counted(run, facts->picture_count, "picture", "pictures"),
           facts->missing_picture_count ? cli_format(run, " (%zu missing)", facts->missing_picture_count) : "");
    printf("Rig        %s\n", facts->joint_count ? counted(run, facts->joint_count, "bone", "bones") : "none");
    printf("Animation  %s, %s\n", counted(run, facts->clip_count, "clip", "clips"),
           counted(run, facts->morph_target_count, "morph target", "morph targets"));
}

static json_object *facts_as_json(const sinew_model *model) {
    const sinew_model_info *facts = sinew_model_describe(model);
    const struct {
        const char *key;
        size_t count;
    } counts[] = {{"vertices", sinew_model_mesh(model).vertex_count},
                  {"triangles", sinew_model_mesh(model).triangle_count},
                  {"parts", sinew_model_part_count(model)},
                  {"nodes", facts->node_count},
                  {"materials", facts->material_count},
                  {"pictures", facts->picture_count},
                  {"missing_pictures", facts->missing_picture_count},
                  {"morph_targets", facts->morph_target_count},
                  {"bones", facts->joint_count},
                  {"clips", facts->clip_count}};
    json_object *report = json_object_new_object();
    json_object_object_add(report, "format", cli_json_text(facts->format));
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        json_object_object_add(report, counts[i].key, json_object_new_uint64(counts[i].count));
    json_object_object_add(report, "low", cli_json_point(facts->low));
    json_object_object_add(report, "high", cli_json_point(facts->high));
    return report;
}

/* The names that other commands' flags take. */
static json_object *list_names(const sinew_model *model) {
    json_object *meshes = json_object_new_array(), *bones = json_object_new_array(), *clips = json_object_new_array();
    const char *last = "";
    for (size_t i = 0; i < sinew_model_part_count(model); i++) {
        const sinew_part_info *part = sinew_model_part(model, i);
        const char *name = part->node_name[0] ? part->node_name : part->mesh_name;
        if (name[0] && strcmp(name, last) != 0)
            json_object_array_add(meshes, cli_json_text(name));
        last = name;
    }
    const sinew_skeleton *skeleton = sinew_model_skeleton(model);
    bool skinned = sinew_model_describe(model)->joint_count > 0;
    for (int i = 0; skeleton && i < sinew_skeleton_bone_count(skeleton); i++)
        if (!skinned || sinew_skeleton_bone(skeleton, i)->deforms)
            json_object_array_add(bones, cli_json_text(sinew_skeleton_bone(skeleton, i)->name));
    for (size_t i = 0; i < sinew_model_clip_count(model); i++)
        json_object_array_add(clips, cli_json_text(sinew_model_clip_name(model, i)));
    json_object *names = json_object_new_object();
    json_object_object_add(names, "meshes", meshes);
    json_object_object_add(names, "bones", bones);
    json_object_object_add(names, "clips", clips);
    return names;
}

/* In JSON's quotes, which also keep escape sequences from the terminal. */
static void print_names(json_object *names) {
    json_object_object_foreach(names, kind, list) {
        if (json_object_array_length(list) > 0)
            printf("\nIts %s:\n", kind);
        for (size_t i = 0; i < json_object_array_length(list); i++)
            printf("  %s\n",
                   json_object_to_json_string_ext(json_object_array_get_idx(list, i), JSON_C_TO_STRING_NOSLASHESCAPE));
    }
}

static int run_info(cli *run) {
    sinew_model *model;
    if (cli_load_model(run, run->operands[0], &model) != CLI_DONE)
        return CLI_FAILED;
    json_object *report = facts_as_json(model), *names = cli_has(run, "--list") ? list_names(model) : NULL;
    if (names)
        json_object_object_add(report, "names", json_object_get(names));
    int code = cli_finish(run, run->operands[0], report);
    if (!run->json)
        print_facts(run, model);
    if (!run->json && names)
        print_names(names);
    json_object_put(names);
    sinew_model_destroy(model);
    return code;
}

const cli_command cli_info_command = {
    .name = "info",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Describe a model in a few lines",
    .details = "Sizes are in the bind pose, and in metres if the file states its unit.\n\n  sinew info knight.fbx",
    .flags = (const cli_flag[]){{"--list", NULL, "also list the names of its meshes, bones and clips"}, {0}},
    .run = run_info,
};
