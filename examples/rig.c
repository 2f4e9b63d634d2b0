/* Rigs a model through the public API, step by step:  example_rig MODEL OUTPUT.glb */
#include <sinew/sinew.h>
#include <stdio.h>

int main(int count, char **words) {
    sinew_context *context = NULL;
    sinew_project *project = NULL;
    sinew_model *rigged = NULL;
    if (count != 3 || sinew_context_create(NULL, &context))
        return fputs("usage: example_rig MODEL OUTPUT.glb\n", stderr), 2;

    /* Every call gives SINEW_OK, which is 0, or leaves its reason in the context. */
    bool failed = sinew_project_open(context, words[1], NULL, &project);
    sinew_rig *rig = failed ? NULL : sinew_project_rig(project);
    if (!failed && !sinew_project_was_resumed(project)) { /* a rig file holds the user's work: do not guess over it */
        failed = sinew_rig_set_template(context, rig, NULL); /* guesses template, facing and up */
        failed = failed || sinew_rig_guess_markers(context, rig);
        failed = failed || sinew_rig_centre_markers(context, rig);
        failed = failed || sinew_rig_build_skeleton(context, rig);
        failed = failed || sinew_rig_make_weights(context, rig);
    }
    failed = failed || sinew_project_rigged_model(context, project, &rigged);
    failed = failed || sinew_model_save(context, rigged, words[2]);
    failed = failed || sinew_project_save(context, project); /* the rig file, beside the model */
    if (failed)
        fprintf(stderr, "%s\n", sinew_context_error(context));

    sinew_model_destroy(rigged);
    sinew_project_destroy(project);
    sinew_context_destroy(context);
    return failed;
}
