/* Opens a model together with its rig file. */
#include <string.h>

#include "base/text.h"
#include "project/project.h"

#define RIGGED "_Rigged"

void sinew_project_defaults_into(sinew_project_options *made, size_t size) {
    sinew_project_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

/* Says how to go on past a rig file that cannot be used. */
static sinew_status blame_rig_file(sinew_context *context, sinew_status status, const char *path) {
    if (status == SINEW_ERROR_MALFORMED || status == SINEW_ERROR_ARGUMENT || status == SINEW_ERROR_UNSUITABLE)
        sn_fail(context, status, "%s To start without this rig file, use --fresh, which keeps it as a backup.",
                sinew_context_error(context));
    return sn_blame(context, status, path);
}

static sinew_status read_rig_file(sn_arena *arena, const char *path, sn_rig_job *job, sn_saved_rig *saved) {
    sn_bytes text;
    SN_TRY(sn_read_file(arena, path, SN_RIG_FILE_LIMIT, &text));
    return blame_rig_file(arena->context, sn_rig_file_read(arena, text, job, saved), path);
}

/* For `knight_Rigged.glb`: the still model that `knight.sinew` names, if both are there. */
static sinew_status find_still_model(sn_arena *scratch, const char **path) {
    size_t stem = (size_t)(sn_path_ending(*path) - *path), mark = strlen(RIGGED);
    if (stem <= mark || strncmp(*path + stem - mark, RIGGED, mark) != 0 || !sn_file_exists(*path))
        return SINEW_OK;
    const char *rig_path = sn_arena_format(scratch, "%.*s.sinew", (int)(stem - mark), *path);
    SN_TRY(sn_arena_status(scratch));
    sn_rig_job job;
    sn_saved_rig saved;
    sinew_status status = sn_file_exists(rig_path) ? read_rig_file(scratch, rig_path, &job, &saved) : SINEW_ERROR_READ;
    if (status != SINEW_OK)
        return status == SINEW_ERROR_MEMORY || status == SINEW_ERROR_CANCELLED ? status : SINEW_OK;
    const char *still = sn_arena_format(scratch, "%.*s%s", (int)(sn_path_name(*path) - *path), *path, job.model_name);
    SN_TRY(sn_arena_status(scratch));
    if (strncmp(still, *path, stem - mark) == 0 && sn_path_ending(still) == still + stem - mark &&
        sn_file_exists(still))
        *path = still;
    return SINEW_OK;
}

static sinew_status choose_paths(sinew_project *project, sn_arena *scratch, const char *path, const char *rig_path) {
    SN_TRY(find_still_model(scratch, &path));
    int stem = (int)(sn_path_ending(path) - path);
    sn_arena *memory = &project->memory;
    project->model_path = sn_arena_text(memory, path);
    project->rig_path = rig_path ? sn_arena_text(memory, rig_path) : sn_arena_format(memory, "%.*s.sinew", stem, path);
    project->output_path = sn_arena_format(memory, "%.*s" RIGGED ".glb", stem, path);
    SN_TRY(sn_arena_status(memory));
    if (sn_same_file(project->rig_path, path))
        return sn_fail(memory->context, SINEW_ERROR_ARGUMENT,
                       "%s: is named as both the model and its rig file. Name the model, such as a .glb.", path);
    return SINEW_OK;
}

static sinew_status settle_job(sinew_project *project, const sn_rig_job *saved, const sinew_project_options *options) {
    sn_arena *memory = &project->memory;
    const char *const *excluded = options->excluded_count ? options->excluded : saved->excluded;
    sn_rig_job *job = &project->job;
    job->model_name = sn_path_name(project->model_path);
    job->prefix = sn_arena_text(memory, options->prefix ? options->prefix : saved->prefix);
    for (size_t i = 0; i < (options->excluded_count ? options->excluded_count : saved->excluded_count); i++) {
        const char *name = sn_arena_text(memory, excluded[i]);
        SN_PUSH(memory, job->excluded, job->excluded_count, name);
    }
    return sn_arena_status(memory);
}

static sinew_status no_such_mesh(sn_arena *scratch, const sinew_model *model, const char *name) {
    const char *names = "", *last = "";
    for (size_t i = 0; names && i < sinew_model_part_count(model) && strlen(names) < 400; i++) {
        const sinew_part_info *part = sinew_model_part(model, i);
        const char *shown = part->node_name[0] ? part->node_name : part->mesh_name;
        if (shown[0] && strcmp(shown, last) != 0)
            names = sn_arena_format(scratch, "%s%s\"%s\"", names, names[0] ? ", " : "", shown);
        last = shown;
    }
    SN_TRY(sn_arena_status(scratch));
    return sn_fail(scratch->context, SINEW_ERROR_ARGUMENT, "it has no mesh named \"%s\" to exclude. %s%s.", name,
                   names[0] ? "Its meshes are " : "Its meshes have no names", names);
}

static void flag_triangles(const sinew_part_info *part, bool *flags) {
    memset(flags + part->first_triangle, true, part->triangle_count);
}

/* A name from the rig file may have gone with a change of the model; one from the caller must be there. */
static sinew_status flag_excluded(sinew_project *project, sn_arena *scratch, bool must_exist, bool *flags) {
    for (size_t k = 0; k < sinew_model_part_count(project->model); k++)
        if (sinew_model_part(project->model, k)->coarser)
            flag_triangles(sinew_model_part(project->model, k), flags);
    for (size_t i = 0; i < project->job.excluded_count; i++) {
        const char *name = project->job.excluded[i];
        bool found = false;
        for (size_t k = 0; k < sinew_model_part_count(project->model); k++) {
            const sinew_part_info *part = sinew_model_part(project->model, k);
            if (name[0] && (strcmp(part->node_name, name) == 0 || strcmp(part->mesh_name, name) == 0)) {
                flag_triangles(part, flags);
                found = true;
            }
        }
        if (!found && must_exist)
            return no_such_mesh(scratch, project->model, name);
        if (!found)
            sn_warn(scratch->context, "unknown-mesh", "the rig file excludes \"%s\", but there is no such mesh.", name);
    }
    return SINEW_OK;
}

static sinew_status create_rig(sinew_project *project, sn_arena *scratch, const sinew_project_options *options) {
    sinew_mesh mesh = sinew_model_mesh(project->model);
    bool *excluded = SN_NEW(scratch, bool, mesh.triangle_count);
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(flag_excluded(project, scratch, options->excluded_count > 0, excluded));
    sinew_rig_options rig_options = sinew_rig_defaults();
    rig_options.excluded_triangles = excluded;
    return sinew_rig_create(scratch->context, &mesh, &rig_options, &project->rig);
}

static sinew_template_settings overruled(sinew_template_settings settings, const sinew_project_options *options) {
    sinew_template_settings given = sinew_template_defaults();
    sn_overlay_options(&given, options->settings);
    unsigned fields = options->given_settings;
    if (given.kind && given.kind != settings.kind && given.kind != SINEW_TEMPLATE_CUSTOM) /* its front is another */
        settings.faces = settings.up = SINEW_AXIS_AUTO;
    if (sn_along_one_line(given.faces, settings.up))
        settings.up = SINEW_AXIS_AUTO;
    if (given.up && given.up != settings.up)
        settings.faces = SINEW_AXIS_AUTO;
    settings.kind = given.kind ? given.kind : settings.kind;
    settings.faces = given.faces ? given.faces : settings.faces;
    settings.up = given.up ? given.up : settings.up;
    settings.fingers = fields & SINEW_SETTING_FINGERS ? given.fingers : settings.fingers;
    settings.spine = fields & SINEW_SETTING_SPINE ? given.spine : settings.spine;
    settings.neck = fields & SINEW_SETTING_NECK ? given.neck : settings.neck;
    settings.tail = fields & SINEW_SETTING_TAIL ? given.tail : settings.tail;
    settings.ears = fields & SINEW_SETTING_EARS ? given.ears : settings.ears;
    settings.jaw = fields & SINEW_SETTING_JAW ? given.jaw : settings.jaw;
    settings.twist = fields & SINEW_SETTING_TWIST ? given.twist : settings.twist;
    return settings;
}

static sinew_status resume(sinew_context *context, sinew_project *project, const sn_saved_rig *saved,
                           const sinew_project_options *options) {
    sinew_template_settings wanted = overruled(saved->settings, options);
    if (options->given_settings & SINEW_SETTING_SPINE && wanted.kind == SINEW_TEMPLATE_HUMANOID && wanted.spine > 3)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "a person has 1 to 3 spine bones, not %d. Ask for fewer.",
                       wanted.spine);
    const sinew_skeleton *own = saved->adopted_weights ? sinew_model_skeleton(project->model) : NULL;
    sinew_weights *weights = NULL;
    if (own)
        SN_TRY(sinew_model_weights(context, project->model, &weights));
    sinew_status status = sn_rig_restore(context, project->rig, saved, &wanted, own, weights);
    sinew_weights_destroy(weights);
    SN_TRY(blame_rig_file(context, status, project->rig_path));
    const sinew_template_settings *now = sinew_rig_template(project->rig), *was = &saved->settings;
    project->keeps_backup = sinew_rig_painted_count(project->rig) < saved->paint_count ||
                            (was->kind && now->kind != was->kind) || (was->faces && now->faces != was->faces) ||
                            (was->up && now->up != was->up);
    return SINEW_OK;
}

static sinew_status start_afresh(sinew_context *context, sinew_project *project, const sinew_project_options *options) {
    project->keeps_backup = true; /* of any rig file that is there by the time of the save */
    sinew_template_settings settings = sinew_template_defaults();
    float declared = sinew_model_describe(project->model)->facing.z;
    if (declared != 0) { /* a VRM: a person, whose format says where it looks */
        settings.kind = SINEW_TEMPLATE_HUMANOID;
        settings.faces = declared > 0 ? SINEW_AXIS_PLUS_Z : SINEW_AXIS_MINUS_Z;
        settings.up = SINEW_AXIS_PLUS_Y;
    } else if (!options->settings) {
        return SINEW_OK;
    }
    settings = overruled(settings, options);
    return sinew_rig_set_template(context, project->rig, &settings);
}

static sinew_status fill_project(sinew_project *project, sn_arena *scratch, const char *path,
                                 const sinew_project_options *options) {
    sinew_context *context = scratch->context;
    SN_TRY(choose_paths(project, scratch, path, options->rig_path));
    project->model_stamp = sn_file_stamp(project->model_path);
    SN_TRY(sinew_model_load(context, project->model_path, options->load, &project->model));
    sn_rig_job job = {.prefix = ""};
    sn_saved_rig saved;
    project->resumed = !options->fresh && sn_file_exists(project->rig_path);
    if (project->resumed)
        SN_TRY(read_rig_file(scratch, project->rig_path, &job, &saved));
    SN_TRY(settle_job(project, &job, options));
    SN_TRY(sn_blame(context, create_rig(project, scratch, options), project->model_path));
    SN_TRY(project->resumed ? resume(context, project, &saved, options)
                            : sn_blame(context, start_afresh(context, project, options), project->model_path));
    sinew_rig_forget_history(project->rig);
    project->saved_revision = sinew_rig_revision(project->rig);
    return SINEW_OK;
}

sinew_status sinew_project_open(sinew_context *context, const char *path, const sinew_project_options *options,
                                sinew_project **project) {
    sinew_project_options chosen = sinew_project_defaults();
    sn_overlay_options(&chosen, options);
    *project = sn_arena_new_owner(context, sizeof **project);
    if (!*project)
        return SINEW_ERROR_MEMORY;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = fill_project(*project, &scratch, path, &chosen);
    sn_arena_free(&scratch);
    if (status != SINEW_OK) {
        sinew_project_destroy(*project);
        *project = NULL;
    }
    return status;
}
