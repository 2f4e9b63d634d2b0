/* sinew soft: drops, cuts and bakes a soft body. */
#include "cli/cli.h"

enum { FEWEST_TETS = 20, MOST_TETS = SINEW_SOFT_MAX_TETS / 4 };

static bool read_cut(cli *run, const char *text, sinew_cut *cut, float *time) {
    float numbers[6];
    const char *rest = cli_scan_numbers(text, numbers, 6);
    *time = 0;
    if (rest && *rest == '@')
        rest = cli_scan_numbers(rest + 1, time, 1);
    if (!rest || *rest || *time < 0 || *time > SINEW_SOFT_MAX_SECONDS || !(numbers[3] || numbers[4] || numbers[5])) {
        cli_usage_error(
            run,
            "--cut takes a point, a normal that is not zero and perhaps a time, as in 0,1,0,1,0,0@0.5, not \"%s\".",
            text);
        return false;
    }
    *cut = sinew_cut_defaults();
    cut->point = (sinew_vec3){numbers[0], numbers[1], numbers[2]};
    cut->normal = (sinew_vec3){numbers[3], numbers[4], numbers[5]};
    cut->in_rest_space = true;
    return true;
}

static bool is_picture(const char *path) { return cli_path_ends_in(path, ".gif, .png"); }

static sinew_status play(cli *run, sinew_soft_scene *scene, const char *output, float *seconds) {
    sinew_status status = SINEW_OK;
    if (cli_has(run, "--clip"))
        status = sinew_soft_scene_set_clip(run->context, scene, cli_text(run, "--clip"));
    for (int i = 0; status == SINEW_OK && cli_repeated(run, "--cut", i); i++) {
        sinew_cut cut;
        float time;
        if (read_cut(run, cli_repeated(run, "--cut", i), &cut, &time))
            status = sinew_soft_scene_add_cut(run->context, scene, &cut, time);
    }
    if (!cli_has(run, "--seconds"))
        *seconds = sinew_soft_scene_seconds(scene);
    sinew_soft_recording recording = cli_path_ends_in(output, ".gif") ? SINEW_SOFT_RECORD_FILM
                                     : cli_has(run, "--bake")         ? SINEW_SOFT_RECORD_MORPHS
                                                                      : SINEW_SOFT_RECORD_NOTHING;
    return status == SINEW_OK ? sinew_soft_scene_play(run->context, scene, *seconds, recording) : status;
}

static void describe(cli *run, sinew_soft_scene *scene, float seconds, json_object *report) {
    size_t tets = 0, particles = 0, pieces = 0, inverted = 0;
    double mass = 0, rest_volume = 0, volume = 0;
    float quality = 1;
    for (size_t i = 0; i < sinew_soft_scene_body_count(scene); i++) {
        const sinew_soft_body *body = sinew_soft_scene_body(scene, i);
        sinew_soft_measures measures = sinew_soft_body_measure(body);
        tets += sinew_soft_body_tet_count(body);
        particles += sinew_soft_body_particle_count(body);
        pieces += measures.piece_count;
        inverted += measures.inverted_count;
        mass += measures.mass;
        rest_volume += measures.rest_volume;
        volume += measures.volume;
        quality = measures.worst_quality < quality ? measures.worst_quality : quality;
    }
    json_object_object_add(report, "tets", json_object_new_uint64(tets));
    json_object_object_add(report, "particles", json_object_new_uint64(particles));
    json_object_object_add(report, "pieces", json_object_new_uint64(pieces));
    json_object_object_add(report, "inverted", json_object_new_uint64(inverted));
    json_object_object_add(report, "worst_quality", cli_json_number(quality));
    json_object_object_add(report, "mass", cli_json_number(mass));
    json_object_object_add(report, "rest_volume", cli_json_number(rest_volume));
    json_object_object_add(report, "volume", cli_json_number(volume));
    json_object_object_add(report, "simulated_seconds", cli_json_number(seconds));
    if (tets > 0)
        cli_say(run, "%zu tetrahedra in %zu piece%s, with %.1f%% of their rest volume after %g s.", tets, pieces,
                pieces == 1 ? "" : "s", 100 * volume / rest_volume, seconds);
}

static int write_output(cli *run, sinew_soft_scene *scene, const char *input, const char *output, json_object *report) {
    if (!is_picture(output) && !cli_path_ends_in(output, ".softbody")) {
        sinew_model *model;
        if (sinew_soft_scene_model(run->context, scene, &model) != SINEW_OK)
            return cli_fail(run, input);
        int code = cli_write_model(run, model, input, output, report);
        sinew_model_destroy(model);
        return code;
    }
    if (!is_picture(output) && sinew_soft_scene_body_count(scene) > 1)
        cli_warn(run, input, "one-body", "a .softbody holds one body, so only the scene's first is saved.");
    if ((is_picture(output) ? sinew_soft_scene_save_picture(run->context, scene, output)
                            : sinew_soft_body_save(run->context, sinew_soft_scene_body(scene, 0), output)) != SINEW_OK)
        return cli_fail(run, input);
    cli_flush_warnings(run, input);
    cli_say(run, "Wrote %s", output);
    json_object_object_add(report, "output", cli_json_text(output));
    return CLI_DONE;
}

static int run_soft(cli *run) {
    const char *input = run->operands[0], *output = cli_output_path(run, input, "_Soft.glb");
    sinew_soft_options options = sinew_soft_defaults();
    options.tet_count = (size_t)cli_integer(run, "--tets", FEWEST_TETS, MOST_TETS, 0);
    options.unwrap = (sinew_unwrap)cli_choice(run, "--uv", (int)options.unwrap);
    options.detail = cli_has(run, "--detail");
    sinew_load_options load = cli_load_options(run);
    options.load = &load;
    float seconds = cli_number(run, "--seconds", 0, SINEW_SOFT_MAX_SECONDS, 0);
    for (int i = 0; cli_repeated(run, "--cut", i); i++)
        if (!read_cut(run, cli_repeated(run, "--cut", i), &(sinew_cut){0}, &(float){0}))
            return CLI_USAGE;
    if (run->misused)
        return CLI_USAGE;
    if (cli_has(run, "--bake") && cli_path_ends_in(output, ".png, .softbody"))
        return cli_usage_error(run, "--bake writes an animation, which %s cannot hold. Name a .glb.", output);
    if ((is_picture(output) || cli_path_ends_in(output, ".softbody")) && cli_given_export_flag(run))
        return cli_usage_error(run, "%s is for a model, which %s is not. Name a .glb.", cli_given_export_flag(run),
                               output);
    sinew_soft_scene *scene;
    if (sinew_soft_scene_load(run->context, input, cli_text(run, "--scene"), &options, &scene) != SINEW_OK)
        return cli_fail(run, input);
    json_object *report = json_object_new_object();
    int code = play(run, scene, output, &seconds) == SINEW_OK ? CLI_DONE : cli_fail(run, input);
    if (code == CLI_DONE) {
        describe(run, scene, seconds, report);
        code = write_output(run, scene, input, output, report);
    }
    sinew_soft_scene_destroy(scene);
    return cli_end(run, input, report, code);
}

const cli_command cli_soft_command = {
    .name = "soft",
    .operands = "MODEL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Make a soft body of a model, then drop it, cut it or play a scene",
    .details = "MODEL is a closed model, a saved .softbody, or tetrahedra: .node, .ele, .msh, .mesh or .vtk. It drops\n"
               "onto a floor just below it. docs/soft-bodies.md has the scene format.\n\n"
               "  sinew soft cow.glb --cut 0,0.5,0,0,0,1@0.5 -o cow.gif\n"
               "  sinew soft cow_Rigged.glb --clip trot --detail --bake",
    .output = "a model, a .softbody, a .png, or a .gif of the motion (default: <model>_Soft.glb)",
    .writes_model = true,
    .other_endings = ".softbody, .png, .gif",
    .flags =
        (const cli_flag[]){
            {"--seconds", "S", "how long to simulate; 0 leaves the body at rest, in place (default: 2)"},
            {"--tets", "N", "about how many tetrahedra to fill the model with (default: 5000)"},
            {"--uv", "source|atlas|box", "the model's UVs, a baked atlas, or box projection (default: what suits it)"},
            {"--cut", "PX,PY,PZ,NX,NY,NZ[@S]", "split along a plane in rest space, at S seconds; may be repeated"},
            {"--scene", "FILE", "follow a scene: materials, pins, tools, blades, more bodies"},
            {"--detail", NULL, "show the model's own mesh, riding in the tetrahedra"},
            {"--clip", "NAME", "tie the body to the model's rig, and play one of its clips or a built-in one"},
            {"--bake", NULL, "write the motion as a morph-target animation"},
            {0}},
    .run = run_soft,
};
