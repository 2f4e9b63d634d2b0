/* Making and freeing a rig, and what can be read from it. */
#include <string.h>

#include "rig/edit/state.h"

void sinew_rig_defaults_into(sinew_rig_options *made, size_t size) {
    sinew_rig_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

static sinew_status list_sources(sinew_rig *rig) {
    const sinew_surface *surface = rig->surface;
    uint32_t *starts = rig->source_starts = SN_NEW(&rig->memory, uint32_t, surface->vertex_count + 2);
    rig->sources = SN_NEW_UNCLEARED(&rig->memory, uint32_t, surface->source_count);
    SN_TRY(sn_arena_status(&rig->memory));
    for (size_t vertex = 0; vertex < surface->source_count; vertex++)
        starts[surface->welded_of[vertex] + 2]++;
    for (size_t welded = 0; welded < surface->vertex_count; welded++)
        starts[welded + 2] += starts[welded + 1];
    for (uint32_t vertex = 0; vertex < surface->source_count; vertex++)
        rig->sources[starts[surface->welded_of[vertex] + 1]++] = vertex;
    return SINEW_OK;
}

static sinew_status make_body(sinew_context *context, sinew_rig *rig, const bool *excluded) {
    const sinew_mesh *mesh = &rig->mesh;
    size_t kept = 0;
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++)
        kept += !excluded || !excluded[triangle];
    if (kept == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE, "every mesh is excluded. Leave the body in.");
    if (kept == mesh->triangle_count) {
        rig->body.surface = rig->surface;
        return SINEW_OK;
    }
    uint32_t *vertex_of = rig->body.vertex_of = SN_NEW_UNCLEARED(&rig->memory, uint32_t, mesh->vertex_count);
    uint32_t *indices = SN_NEW_UNCLEARED(&rig->memory, uint32_t, 3 * kept), count = 0;
    sinew_vec3 *positions = SN_NEW_UNCLEARED(&rig->memory, sinew_vec3, mesh->vertex_count);
    SN_TRY(sn_arena_status(&rig->memory));
    memset(vertex_of, 0xFF, mesh->vertex_count * sizeof *vertex_of);
    for (size_t corner = 0, next = 0; corner < 3 * mesh->triangle_count; corner++) {
        uint32_t vertex = mesh->indices[corner];
        if (excluded[corner / 3])
            continue;
        if (vertex_of[vertex] == UINT32_MAX) {
            positions[count] = mesh->positions[vertex];
            vertex_of[vertex] = count++;
        }
        indices[next++] = vertex_of[vertex];
    }
    SN_TRY(sinew_surface_create(context, &(sinew_mesh){positions, count, indices, kept}, &rig->body.surface));
    sn_arena_release(&rig->memory, positions);
    sn_arena_release(&rig->memory, indices);
    return SINEW_OK;
}

static sinew_status fill_rig(sinew_context *context, sinew_rig *rig, const sinew_mesh *mesh,
                             const sinew_rig_options *options) {
    if (mesh->triangle_count == 0)
        return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                       "it has no triangles to rig. Export the character's mesh, or mesh a point cloud first.");
    SN_TRY(sinew_surface_create(context, mesh, &rig->surface));
    rig->mesh = *mesh;
    rig->mesh.positions = SN_COPY(&rig->memory, sinew_vec3, mesh->positions, mesh->vertex_count);
    rig->bearer_of_id = SN_NEW(&rig->memory, uint16_t, SN_MAX_BONE_ID + 1);
    rig->is_changed = SN_NEW(&rig->memory, bool, mesh->vertex_count);
    rig->changed = SN_NEW_UNCLEARED(&rig->memory, uint32_t, mesh->vertex_count);
    SN_TRY(list_sources(rig));
    SN_TRY(make_body(context, rig, options->excluded_triangles));
    rig->mesh.indices = NULL;
    SN_TRY(sinew_weights_create(context, mesh->vertex_count, SN_RIG_INFLUENCES, NULL, NULL, &rig->weights));
    return sn_rig_start_history(context, rig);
}

sinew_status sinew_rig_create(sinew_context *context, const sinew_mesh *mesh, const sinew_rig_options *options,
                              sinew_rig **rig) {
    sinew_rig_options chosen = sinew_rig_defaults();
    sn_overlay_options(&chosen, options);
    *rig = sn_arena_new_owner(context, sizeof **rig);
    if (!*rig)
        return SINEW_ERROR_MEMORY;
    sinew_status status = fill_rig(context, *rig, mesh, &chosen);
    if (status != SINEW_OK) {
        sinew_rig_destroy(*rig);
        *rig = NULL;
    }
    return status;
}

void sinew_rig_destroy(sinew_rig *rig) {
    if (!rig)
        return;
    sn_rig_free_history(rig);
    sn_figure_destroy(rig->figure);
    sinew_weights_destroy(rig->weights);
    if (rig->body.surface != rig->surface)
        sinew_surface_destroy(rig->body.surface);
    sinew_surface_destroy(rig->surface);
    sn_arena_free(&rig->memory);
}

static sinew_status complete(sn_edit *edit) {
    SN_TRY(sn_edit_derive(edit));
    return sn_edit_replay_steps(edit);
}

sinew_status sinew_rig_complete(sinew_context *context, sinew_rig *rig) {
    if (sn_rig_now(rig)->derived && !sn_rig_now(rig)->stale)
        return SINEW_OK;
    sn_edit edit;
    SN_TRY(sn_edit_begin(context, rig, &edit));
    return sn_edit_end(&edit, complete(&edit));
}

const sinew_template_settings *sinew_rig_template(const sinew_rig *rig) { return &sn_rig_now(rig)->settings; }

const sinew_marker *sinew_rig_markers(const sinew_rig *rig) {
    return sn_rig_now(rig)->has_markers ? sn_rig_now(rig)->markers : NULL;
}

float sinew_rig_confidence(const sinew_rig *rig) { return sn_rig_now(rig)->confidence; }

bool sinew_rig_is_adopted(const sinew_rig *rig) { return sn_rig_now(rig)->adopted; }

const sinew_surface *sinew_rig_surface(const sinew_rig *rig) { return rig->surface; }

const sinew_skeleton *sinew_rig_skeleton(const sinew_rig *rig) { return sn_rig_now(rig)->skeleton; }

const sinew_weights *sinew_rig_weights(const sinew_rig *rig) { return sn_rig_now(rig)->derived ? rig->weights : NULL; }

bool sinew_rig_weights_are_stale(const sinew_rig *rig) { return sn_rig_now(rig)->derived && sn_rig_now(rig)->stale; }

size_t sinew_rig_painted_count(const sinew_rig *rig) { return sn_rig_now(rig)->painted_count; }
