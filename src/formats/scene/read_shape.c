/* A scene's objects: points, groups, and what each kind adds. */
#include <string.h>

#include "base/text.h"
#include "formats/scene/scene.h"

enum { KIND_TEXT = SINEW_OBJECT_SURFACE + 1, MOST_RESOLUTION = 65536 };

static const char *const KINDS[] = {"mesh", "lattice", "bezier", "nurbs", "text", NULL};
static const char *const INTERPOLATIONS[] = {"bspline", "linear", "cardinal", "catmull_rom", NULL};

static void read_points(sn_field list, sinew_object *object) {
    size_t count = sn_field_length(list);
    sinew_vec3 *points = sn_field_allocate(list, count, sizeof *points);
    for (size_t i = 0; i < count && sn_field_ok(list); i++)
        sn_field_vec3(sn_field_item(&list, i), &points[i]);
    object->points = points;
    object->point_count = count;
}

static uint32_t read_index(sn_field field, const sinew_object *object) {
    return (uint32_t)sn_field_integer(field, 0, (int64_t)object->point_count - 1, 0);
}

/* `last_group` holds, for each point, one more than the last group that had it. */
static sinew_vertex_group read_group(const sn_field *field, const sinew_object *object, size_t *last_group) {
    sn_field_expect_keys(field, " name indices weights ");
    const char *name = sn_field_unique_name(field);
    sn_field index_list = sn_field_required(field, "indices"), weight_list = sn_field_required(field, "weights");
    size_t count = sn_field_length(index_list);
    if (sn_field_length(weight_list) != count)
        sn_field_fail(weight_list, "must have one weight for each of the %zu indices.", count);
    uint32_t *indices = sn_field_allocate(*field, count, sizeof *indices);
    float *weights = sn_field_allocate(*field, count, sizeof *weights);
    for (size_t i = 0; i < count && sn_field_ok(*field); i++) {
        weights[i] = sn_field_number(sn_field_item(&weight_list, i), 0, SN_SCENE_LARGEST, 0);
        indices[i] = read_index(sn_field_item(&index_list, i), object);
        if (last_group[indices[i]] == field->index + 1)
            sn_field_fail(sn_field_item(&index_list, i), "repeats point %u. List it once.", indices[i]);
        last_group[indices[i]] = field->index + 1;
    }
    return (sinew_vertex_group){name, indices, weights, count};
}

static void read_groups(sn_field list, sinew_object *object) {
    size_t count = sn_field_length(list);
    sinew_vertex_group *groups = sn_field_allocate(list, count, sizeof *groups);
    size_t *last_group = sn_field_allocate(list, object->point_count + 1, sizeof *last_group);
    for (size_t i = 0; i < count && sn_field_ok(list); i++) {
        sn_field item = sn_field_item(&list, i);
        groups[i] = read_group(&item, object, last_group);
    }
    sn_arena_release(list.reader->memory, last_group);
    object->groups = groups;
    object->group_count = count;
}

static void read_faces(sn_field list, sinew_object *object) {
    size_t total = 0;
    for (size_t i = 0; i < sn_field_length(list); i++) {
        size_t corners = sn_field_length(sn_field_item(&list, i));
        if (corners < 3)
            sn_field_fail(sn_field_item(&list, i), "must have three corners or more.");
        total += corners - 2;
    }
    uint32_t *next = sn_field_allocate(list, total, 3 * sizeof *next);
    object->triangles = next;
    object->triangle_count = total;
    for (size_t i = 0; i < sn_field_length(list); i++) {
        sn_field face = sn_field_item(&list, i);
        for (size_t corner = 2; corner < sn_field_length(face); corner++) {
            *next++ = read_index(sn_field_item(&face, 0), object);
            *next++ = read_index(sn_field_item(&face, corner - 1), object);
            *next++ = read_index(sn_field_item(&face, corner), object);
        }
    }
}

static void read_resolution(const sn_field *field, size_t axes, sinew_object *object) {
    sn_field list = sn_field_required(field, "resolution");
    if (sn_field_length(list) != axes)
        sn_field_fail(list, "must be a list of %zu whole numbers.", axes);
    uint64_t nodes = 1;
    for (size_t axis = 0; axis < axes; axis++) {
        object->resolution[axis] = (int)sn_field_integer(sn_field_item(&list, axis), 1, MOST_RESOLUTION, 1);
        nodes *= (uint64_t)object->resolution[axis];
    }
    if (nodes != object->point_count)
        sn_field_fail(list, "calls for %llu points, but there are %zu. Make them agree.", (unsigned long long)nodes,
                      object->point_count);
}

static void read_lattice(const sn_field *field, sinew_object *object) {
    read_resolution(field, 3, object);
    sn_field list = sn_field_member(field, "interpolation");
    for (size_t axis = 0; list.value && axis < 3; axis++)
        object->interpolation[axis] = (sinew_interpolation)sn_field_choice(sn_field_item(&list, axis), INTERPOLATIONS);
}

static void read_surface(const sn_field *field, sinew_object *object) {
    read_resolution(field, 2, object);
    sn_field list = sn_field_member(field, "rational_weights");
    if (!list.value)
        return;
    if (sn_field_length(list) != object->point_count)
        sn_field_fail(list, "must have one weight for each of the %zu points.", object->point_count);
    float *weights = sn_field_allocate(list, object->point_count, sizeof *weights);
    for (size_t i = 0; i < sn_field_length(list); i++)
        weights[i] = sn_field_number(sn_field_item(&list, i), 1e-6f, 1e6f, 1);
    object->rational_weights = weights;
}

static void read_splines(const sn_field *field, sinew_object *object) {
    if (object->point_count % 3 != 0)
        sn_field_fail(sn_field_member(field, "points"), "must come in threes: left handle, knot, right handle.");
    sn_field list = sn_field_member(field, "splines");
    size_t count = sn_field_length(list), knots = 0;
    sinew_spline *splines = sn_field_allocate(list, count, sizeof *splines);
    for (size_t i = 0; i < count && sn_field_ok(list); i++) {
        sn_field item = sn_field_item(&list, i);
        sn_field_expect_keys(&item, " knots cyclic ");
        splines[i].knot_count = (uint32_t)sn_field_integer(sn_field_required(&item, "knots"), 1, INT32_MAX, 1);
        splines[i].cyclic = sn_field_flag(sn_field_member(&item, "cyclic"), false);
        knots += splines[i].knot_count;
    }
    if (count > 0 && 3 * knots != object->point_count)
        sn_field_fail(list, "calls for %zu points, but there are %zu. Make them agree.", 3 * knots,
                      object->point_count);
    object->splines = splines;
    object->spline_count = count;
}

static bool is_system_font(const char *font) {
    bool is_below =
        sn_starts_with_folded(font, "/usr/share/fonts/") || sn_starts_with_folded(font, "/usr/local/share/fonts/");
    return is_below && !strstr(font, "..");
}

static sinew_status find_font(sn_arena *memory, sn_origin origin, const char *font, const char **path) {
    sn_finding finding;
    origin.allow_outside_files |= is_system_font(font);
    SN_TRY(sn_find_neighbour(memory, &origin, font, SN_NEIGHBOUR_DATA, &finding, path));
    return finding == SN_FOUND ? SINEW_OK
                               : sn_fail(memory->context, SINEW_ERROR_READ, "%s %s", font, sn_finding_advice(finding));
}

static void read_text(const sn_field *field, const sn_origin *origin, sinew_object *object) {
    sn_arena *memory = field->reader->memory;
    const char *text = sn_field_text(sn_field_required(field, "text"), "");
    const char *font = sn_field_text(sn_field_required(field, "font"), "");
    float size = sn_field_number(sn_field_member(field, "size"), 1e-6f, 1e6f, 1);
    if (!origin->path)
        sn_field_fail(sn_field_member(field, "font"), "cannot be read for a scene that is not a file.");
    if (!sn_field_ok(*field))
        return;
    const char *path;
    sinew_status status = find_font(memory, *origin, font, &path);
    if (status == SINEW_OK)
        status = sn_outline_text(memory, path, text, size, object);
    field->reader->status = sn_blame(memory->context, status, "object.font");
}

void sn_read_scene_shape(const sn_field *field, const sn_origin *origin, sinew_object *object) {
    sn_field_expect_keys(field, " name kind matrix points groups parent modifiers faces resolution interpolation"
                                " rational_weights splines text font size ");
    *object = sinew_object_defaults();
    int kind = sn_field_choice(sn_field_required(field, "kind"), KINDS);
    sn_field_matrix(sn_field_member(field, "matrix"), &object->matrix);
    if (kind == KIND_TEXT) {
        read_text(field, origin, object);
    } else {
        object->kind = (sinew_object_kind)kind;
        read_points(sn_field_required(field, "points"), object);
    }
    if (kind == SINEW_OBJECT_MESH)
        read_faces(sn_field_member(field, "faces"), object);
    else if (kind == SINEW_OBJECT_LATTICE)
        read_lattice(field, object);
    else if (kind == SINEW_OBJECT_CURVES)
        read_splines(field, object);
    else if (kind == SINEW_OBJECT_SURFACE)
        read_surface(field, object);
    read_groups(sn_field_member(field, "groups"), object);
}
