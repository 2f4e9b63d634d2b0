/* Rigs a mesh that is held in plain arrays. It needs only the core library. */
#include <sinew/sinew.h>
#include <stdio.h>

static sinew_status rig_mesh(sinew_context *context, const sinew_mesh *mesh) {
    sinew_rig *rig;
    sinew_status status = sinew_rig_create(context, mesh, NULL, &rig);
    if (status == SINEW_OK)
        status = sinew_rig_complete(context, rig);
    if (status == SINEW_OK) {
        const sinew_skeleton *skeleton = sinew_rig_skeleton(rig);
        const uint16_t *bones = sinew_weights_bones(sinew_rig_weights(rig)); /* four a vertex, strongest first */
        size_t top = 0;
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            top = mesh->positions[vertex].y > mesh->positions[top].y ? vertex : top;
        printf("%d bones; the highest vertex follows %s\n", sinew_skeleton_bone_count(skeleton),
               sinew_skeleton_bone(skeleton, bones[4 * top])->name);
    }
    sinew_rig_destroy(rig);
    return status;
}

int main(void) {
    sinew_context *context;
    if (sinew_context_create(NULL, &context) != SINEW_OK)
        return 1;

    /* The sample stands in for your own positions and indices. */
    sinew_sample_options options = sinew_sample_defaults(SINEW_SAMPLE_PERSON);
    options.cell = 0.03f;
    sinew_sample *sample;
    sinew_status status = sinew_sample_create(context, &options, &sample);
    if (status == SINEW_OK) {
        sinew_mesh mesh = sinew_sample_mesh(sample);
        status = rig_mesh(context, &mesh);
    }
    if (status != SINEW_OK)
        fprintf(stderr, "%s\n", sinew_context_error(context));
    sinew_sample_destroy(sample);
    sinew_context_destroy(context);
    return status != SINEW_OK;
}
