/* sinew check: audits rigged files. */
#include "cli/cli.h"

static json_object *describe_place(int bone, sinew_vec3 point, const sinew_skeleton *skeleton) {
    json_object *object = json_object_new_object();
    json_object_object_add(object, "bone", bone < 0 ? NULL : cli_json_text(sinew_skeleton_bone(skeleton, bone)->name));
    json_object_object_add(object, "place", cli_json_point(point));
    return object;
}

static json_object *describe_site(sinew_quality_site site, const sinew_skeleton *skeleton) {
    if (site.bone < 0)
        return NULL;
    json_object *object = describe_place(site.bone, site.place, skeleton);
    json_object_object_add(object, "pose", cli_json_text(sinew_test_pose_name(site.pose)));
    return object;
}

static json_object *describe_figures(const sinew_quality_info *figures, const sinew_skeleton *skeleton) {
    const struct {
        const char *name;
        double value;
        bool whole;
    } rows[] = {
        {"unweighted", (double)figures->unweighted, true},
        {"bad_sums", (double)figures->bad_sums, true},
        {"most_influences", figures->most_influences, true},
        {"torn_edges", (double)figures->torn_edges, true},
        {"joints_outside", figures->joints_outside, true},
        {"stray_vertices", (double)figures->stray_vertices, true},
        {"asymmetry", figures->asymmetry, false},
        {"over_stretched", figures->over_stretched, false},
        {"worst_stretch", figures->worst_stretch, false},
        {"volume_loss", figures->volume_loss, false},
    };
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        json_object_object_add(object, rows[i].name,
                               rows[i].value < 0 ? NULL
                               : rows[i].whole   ? json_object_new_int64((int64_t)rows[i].value)
                                                 : cli_json_number(rows[i].value));
    json_object_object_add(object, "stretch_site", describe_site(figures->stretch_site, skeleton));
    json_object_object_add(object, "volume_site", describe_site(figures->volume_site, skeleton));
    return object;
}

static json_object *describe_finding(const sinew_finding_info *finding, const sinew_skeleton *skeleton) {
    json_object *object = describe_place(finding->bone, finding->place, skeleton);
    json_object_object_add(object, "code", cli_json_text(finding->code));
    json_object_object_add(object, "fault", json_object_new_boolean(finding->fault));
    json_object_object_add(object, "text", cli_json_text(finding->text));
    return object;
}

static const char *site_text(cli *run, sinew_quality_site site, const sinew_skeleton *skeleton) {
    if (site.bone < 0)
        return "";
    return cli_format(run, ", at %s (%.3g, %.3g, %.3g) in the %s pose", sinew_skeleton_bone(skeleton, site.bone)->name,
                      site.place.x, site.place.y, site.place.z, sinew_test_pose_name(site.pose));
}

static int show(cli *run, const char *input, const sinew_skeleton *skeleton, const sinew_quality *quality) {
    const sinew_quality_info *figures = sinew_quality_describe(quality);
    size_t count = sinew_quality_finding_count(quality), faults = 0;
    for (size_t i = 0; i < count; i++)
        faults += sinew_quality_finding(quality, i)->fault;
    bool passed = faults == 0 && (count == 0 || !cli_has(run, "--strict")), quiet = run->quiet;
    json_object *report = json_object_new_object(), *findings = json_object_new_array();
    cli_flush_warnings(run, input);
    run->quiet = quiet && passed; /* a failure always says why */
    cli_say(run, "%s: %s, with %zu fault%s and %zu remark%s", input, passed ? "passed" : "FAILED", faults,
            faults == 1 ? "" : "s", count - faults, count - faults == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++) {
        const sinew_finding_info *finding = sinew_quality_finding(quality, i);
        cli_say(run, "  %s at (%.3g, %.3g, %.3g): %s", finding->fault ? "fault" : "remark", finding->place.x,
                finding->place.y, finding->place.z, finding->text);
        json_object_array_add(findings, describe_finding(finding, skeleton));
    }
    run->quiet = quiet;
    cli_say(run, "  most bones on a vertex: %d", figures->most_influences);
    cli_say(run, "  edges that double in the test poses: %.2f%%", 100 * figures->over_stretched);
    cli_say(run, "  worst stretch: %.1f times%s", figures->worst_stretch,
            site_text(run, figures->stretch_site, skeleton));
    cli_say(run, "  worst volume loss: %.0f%%%s", 100 * figures->volume_loss,
            site_text(run, figures->volume_site, skeleton));
    json_object_object_add(report, "passed", json_object_new_boolean(passed));
    json_object_object_add(report, "figures", describe_figures(figures, skeleton));
    json_object_object_add(report, "findings", findings);
    cli_finish(run, input, report);
    return passed ? CLI_DONE : CLI_FAILED;
}

static int check_model(cli *run, const char *input, const sinew_model *model, const sinew_quality_options *options) {
    const sinew_skeleton *skeleton = sinew_model_skeleton(model);
    sinew_mesh mesh = sinew_model_mesh(model);
    if (!skeleton)
        return cli_fail_with(run, input, "it has no skeleton to check. Give it one with `sinew rig`.");
    if (mesh.triangle_count == 0)
        return cli_fail_with(run, input, "it has a skeleton but no mesh. Check the model that it is meant for.");
    sinew_weights *weights = NULL;
    sinew_quality *quality = NULL;
    bool audited = sinew_model_weights(run->context, model, &weights) == SINEW_OK &&
                   sinew_quality_create(run->context, &mesh, skeleton, weights, options, &quality) == SINEW_OK;
    int code = audited ? show(run, input, skeleton, quality) : cli_fail(run, input);
    sinew_quality_destroy(quality);
    sinew_weights_destroy(weights);
    return code;
}

static int run_check(cli *run) {
    sinew_quality_options options = sinew_quality_defaults();
    options.influences = cli_integer(run, "--influences", 1, SINEW_MAX_INFLUENCES, options.influences);
    if (run->misused)
        return CLI_USAGE;
    int code = CLI_DONE;
    for (int i = 0; i < run->operand_count; i++) {
        sinew_model *model = NULL;
        if (cli_load_model(run, run->operands[i], &model) != CLI_DONE ||
            check_model(run, run->operands[i], model, &options) != CLI_DONE)
            code = CLI_FAILED;
        sinew_model_destroy(model);
        if (cli_interrupted())
            return CLI_FAILED;
    }
    return code;
}

const cli_command cli_check_command = {
    .name = "check",
    .operands = "MODEL...",
    .least_operands = 1,
    .most_operands = -1,
    .summary = "Audit a rigged model's weights and joints",
    .details = "It names bones and places, and exits 1 on a fault: a vertex without weight, weights that do not\n"
               "sum to 1, a torn seam, or a strong weight on a far bone. Remarks may be what the artist meant.\n\n"
               "  sinew check characters/*.glb --influences 4",
    .flags = (const cli_flag[]){{"--influences", "N", "more bones than this on a vertex is a fault"},
                                {"--strict", NULL, "exit 1 on remarks too"},
                                {0}},
    .run = run_check,
};
