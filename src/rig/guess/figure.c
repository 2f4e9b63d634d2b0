/* Measures a surface once, and answers questions about it in a character's own frame. */
#include "rig/guess/figure.h"

#include "rig/guess/pieces.h"

/* The grid has about this many cells, within these limits along its longest side. */
static const float GRID_CELLS = 450e3f, FEWEST_ALONG = 96, MOST_ALONG = 144;
static const float LEAST_TIP = 2;
static const float LUMP_RADIUS = 0.42f; /* of the longest side */

static float choose_resolution(const sn_figure *figure) {
    sinew_vec3 sides = sn_sub(figure->high, figure->low);
    float longest = sn_max(sn_largest(sides), 1e-4f);
    sides = sn_scale(sides, 1 / longest);
    float along = cbrtf(GRID_CELLS / sn_max(sides.x * sides.y * sides.z, 1e-3f));
    return sn_clamp(roundf(along), FEWEST_ALONG, MOST_ALONG) / longest;
}

static sinew_status keep_body(sn_arena *scratch, const sn_figure *figure, sinew_mesh *mesh) {
    bool whole = !figure->on_base;
    for (size_t p = 0; p < figure->surface->piece_count; p++)
        whole &= figure->pieces[p].role == SN_PIECE_BODY;
    if (whole)
        return SINEW_OK;
    uint32_t *kept = SN_NEW_UNCLEARED(scratch, uint32_t, 3 * mesh->triangle_count);
    SN_TRY(sn_arena_status(scratch));
    size_t count = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        for (size_t i = 0; i < 3; i++)
            kept[3 * count + i] = mesh->indices[3 * t + i];
        count += sn_figure_has_triangle((void *)figure, (uint32_t)t);
    }
    mesh->indices = kept;
    mesh->triangle_count = count;
    return SINEW_OK;
}

sinew_status sn_figure_fill_solid(sn_arena *scratch, sn_figure *figure) {
    const sinew_surface *surface = figure->surface;
    sinew_mesh body = {surface->positions, surface->vertex_count, surface->indices, surface->triangle_count};
    SN_TRY(keep_body(scratch, figure, &body));
    SN_TRY(sn_voxels_fill(scratch->context, &body, figure->centre, figure->cells_per_unit, &figure->solid));
    SN_TRY(sn_voxels_join(scratch->context, &figure->solid));
    const sn_voxels *solid = &figure->solid;
    int first = 0;
    while (first < solid->count && solid->depth[first] == 0)
        first++;
    if (first == solid->count) /* a surface without triangles is one cell */
        solid->depth[sn_voxels_cell(solid, solid->size[0] / 2, solid->size[1] / 2, solid->size[2] / 2)] = 1;
    return SINEW_OK;
}

/* A deep cell near the middle of the bounds: in the trunk, even where the head is thicker. */
static int find_core(const sn_voxels *solid) {
    const int *size = solid->size;
    int best = sn_voxels_cell(solid, size[0] / 2, size[1] / 2, size[2] / 2);
    sinew_vec3 middle = sn_voxels_middle(solid, best);
    float best_score = -INFINITY;
    for (int z = 0; z < size[2]; z++)
        for (int y = 0; y < size[1]; y++)
            for (int x = 0; x < size[0]; x++) {
                int cell = sn_voxels_cell(solid, x, y, z);
                if (solid->depth[cell] == 0)
                    continue;
                float score = solid->depth[cell] - 0.25f * sn_distance(sn_voxels_point(solid, x, y, z), middle);
                if (score > best_score) {
                    best_score = score;
                    best = cell;
                }
            }

    return best;
}

/* Gives the figure a copy of its surface in which the body stands square to the axes. */
static sinew_status straighten(sn_figure *figure) {
    sinew_surface *copy = SN_COPY(&figure->memory, sinew_surface, figure->surface, 1);
    sinew_vec3 *positions = SN_NEW_UNCLEARED(&figure->memory, sinew_vec3, figure->surface->vertex_count);
    SN_TRY(sn_arena_status(&figure->memory));
    for (size_t v = 0; v < copy->vertex_count; v++)
        positions[v] = sn_rotate(sn_quat_inverse(figure->turn), copy->positions[v]);
    copy->positions = positions;
    figure->surface = copy;
    sinew_mesh mesh = {positions, copy->vertex_count, copy->indices, copy->triangle_count};
    return sn_bvh_build(&figure->memory, &mesh, &copy->bvh);
}

static sinew_status measure(sn_arena *scratch, sn_figure *figure, const bool *excluded) {
    SN_TRY(sn_begin_stage(scratch->context, "Measuring the shape"));
    SN_TRY(sn_figure_sort_pieces(scratch, figure, excluded, &figure->turn));
    if (figure->turn.w < 1) {
        SN_TRY(straighten(figure));
        SN_TRY(sn_figure_sort_pieces(scratch, figure, excluded, NULL));
    }
    sinew_vec3 crossing = {figure->mirrors[0].place, figure->mirrors[1].place, figure->mirrors[2].place};
    figure->centre = sn_lower(sn_upper(crossing, figure->low), figure->high);
    figure->cells_per_unit = choose_resolution(figure);
    SN_TRY(sn_voxels_create(&figure->memory, figure->low, figure->high, figure->centre, figure->cells_per_unit,
                            &figure->solid));
    return sn_figure_fill_solid(scratch, figure);
}

bool sn_figure_is_lump(const sn_figure *figure) {
    sinew_vec3 middle =
        sn_scale(sn_sub(sn_lerp(figure->low, figure->high, 0.5f), figure->centre), figure->cells_per_unit);
    float longest = sn_largest(sn_sub(figure->high, figure->low)) * figure->cells_per_unit;
    return sn_voxels_depth(&figure->solid, middle) > LUMP_RADIUS * longest;
}

sinew_status sn_figure_find_tips(sn_figure *owner, sn_figure *figure) {
    if (figure->tip_count)
        return SINEW_OK;
    sn_path_options from_core = {.source = find_core(&figure->solid)};
    SN_TRY(sn_voxels_paths(&owner->memory, &figure->solid, from_core, &figure->from_core));
    return sn_voxels_tips(owner->memory.context, &figure->solid, &figure->from_core, LEAST_TIP, figure->tips,
                          SN_MAX_TIPS, &figure->tip_count);
}

sinew_status sn_figure_create(sinew_context *context, const sinew_surface *surface, const bool *excluded,
                              sn_figure **figure) {
    sn_figure *made = sn_arena_new_owner(context, sizeof *made);
    *figure = NULL;
    if (!made)
        return SINEW_ERROR_MEMORY;
    made->surface = surface;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = measure(&scratch, made, excluded);
    sn_arena_free(&scratch);
    if (status == SINEW_OK)
        *figure = made;
    else
        sn_figure_destroy(made);
    return status;
}

void sn_figure_destroy(sn_figure *figure) {
    if (figure)
        sn_arena_free(&figure->memory);
}

static sinew_vec3 direction_of(sinew_axis axis) {
    assert(axis >= SINEW_AXIS_PLUS_X && axis <= SINEW_AXIS_MINUS_Z);
    int index = (int)axis - SINEW_AXIS_PLUS_X;
    return sn_along_axis(index / 2, index % 2 ? -1 : 1);
}

sinew_quat sn_facing_rotation(sinew_axis faces, sinew_axis up) {
    return sn_quat_from_axes(sn_cross(direction_of(up), direction_of(faces)), direction_of(up), direction_of(faces));
}

sn_view sn_figure_view(const sn_figure *figure, sinew_axis faces, sinew_axis up) {
    sinew_vec3 left = sn_cross(direction_of(up), direction_of(faces));
    assert(sn_length(left) > 0);
    sn_view view = {.figure = figure, .axes = {left, direction_of(up), direction_of(faces)}};
    view.asymmetry = figure->mirrors[left.x != 0 ? 0 : left.y != 0 ? 1 : 2].error;
    sinew_vec3 a = sn_view_from_unit(&view, figure->low), b = sn_view_from_unit(&view, figure->high);
    sinew_vec3 centre = sn_view_from_unit(&view, figure->centre);
    view.offset = sn_vec3(-centre.x, -sn_min(a.y, b.y), -(a.z + b.z) / 2);
    view.low = sn_add(sn_lower(a, b), view.offset);
    view.high = sn_add(sn_upper(a, b), view.offset);
    view.solid = sn_voxels_turned(&figure->solid, view.axes);
    view.solid.origin = sn_add(view.solid.origin, sn_add(centre, view.offset));
    return view;
}

sinew_mirror sn_figure_midplane(const sn_figure *figure, const sinew_template_settings *settings) {
    sn_view view = sn_figure_view(figure, settings->faces, settings->up);
    sinew_vec3 left = sn_rotate(figure->turn, view.axes[0]);
    return (sinew_mirror){left, sn_dot(sn_view_to_model(&view, sn_vec3(0, 0, 0)), left), -1};
}

float sn_view_ray(const sn_view *view, sinew_vec3 origin, sinew_vec3 direction) {
    sn_bvh_hit hit;
    bool met =
        sn_bvh_ray(view->figure->surface->bvh, sn_view_to_unit(view, origin),
                   sn_view_direction_to_unit(view, direction), 4, sn_figure_has_triangle, (void *)view->figure, &hit);
    return met ? hit.distance * view->figure->cells_per_unit : INFINITY;
}

sinew_vec3 sn_view_onto_surface(const sn_view *view, sinew_vec3 point) {
    sn_bvh_hit hit;
    bool met = sn_bvh_nearest(view->figure->surface->bvh, sn_view_to_unit(view, point), INFINITY,
                              sn_figure_has_triangle, (void *)view->figure, &hit);
    return met ? sn_view_from_unit(view, hit.position) : point;
}

/* One step toward the middle: the mean of the midpoints of short chords through the point. */
static sinew_vec3 toward_middle(const sn_view *view, sinew_vec3 point, sinew_vec3 along, float reach) {
    enum { CHORDS = 8 };
    sinew_vec3 u = sn_perpendicular(along), v = sn_cross(along, u), step = {0};
    float ahead[CHORDS], behind[CHORDS], shortest = INFINITY;
    sinew_vec3 directions[CHORDS];
    for (int i = 0; i < CHORDS; i++) {
        float angle = SN_PI * (float)i / CHORDS;
        directions[i] = sn_spoke(u, v, angle);
        ahead[i] = sn_voxels_run(&view->solid, point, directions[i]);
        behind[i] = sn_voxels_run(&view->solid, point, sn_scale(directions[i], -1));
        shortest = sn_min(shortest, ahead[i] + behind[i]);
    }
    /* A chord that runs on into the trunk counts only as far as the limb's own width. */
    float most = sn_min(reach, sn_max(0.75f * shortest, 1.5f));
    for (int i = 0; i < CHORDS; i++)
        step = sn_add_scaled(step, directions[i], (sn_min(ahead[i], most) - sn_min(behind[i], most)) / CHORDS);
    return step;
}

sinew_vec3 sn_view_centre(const sn_view *view, sinew_vec3 point, sinew_vec3 along, float reach) {
    const float close_enough = 0.3f;
    along = sn_unit_or(along, sn_vec3(0, 1, 0));
    int cell = sn_voxels_nearest(&view->solid, point, reach);
    if (cell < 0)
        return point;
    sinew_vec3 middle = sn_voxels_solid(&view->solid, point) ? point : sn_voxels_middle(&view->solid, cell);
    for (int i = 0; i < 16; i++) {
        sinew_vec3 step = toward_middle(view, middle, along, reach), next = sn_add(middle, step);
        if (sn_length(step) < close_enough || !sn_voxels_solid(&view->solid, next) || sn_distance(next, point) > reach)
            break;
        middle = next;
    }
    return middle;
}
