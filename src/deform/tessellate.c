/* Surfaces are evaluated as in Piegl and Tiller, "The NURBS Book", 1997: cubic, with clamped uniform knots. */
#include "deform/tessellate.h"

#include "deform/bones.h"

enum { STEPS_PER_SEGMENT = 12, STEPS_PER_SPAN = 6, MOST_SURFACE_STEPS = 1024, TUBE_SIDES = 6, MOST_DEGREE = 3 };

/* As shares of the object's longest side. */
static const float TUBE_RADIUS = 0.002f, BEAD_RADIUS = 0.008f;

/* After a failed allocation it goes on without effect, and the arena says so at the end. */
typedef struct builder {
    sn_arena *arena;
    const sinew_vec3 *points; /* in the world */
    float size;
    sinew_vec3 *positions;
    uint32_t *indices;
    size_t vertex_count, index_count;
} builder;

static void add_vertex(builder *mesh, sinew_vec3 position) {
    (void)SN_PUSH(mesh->arena, mesh->positions, mesh->vertex_count, position);
}

static void add_triangle(builder *mesh, size_t a, size_t b, size_t c) {
    const size_t corners[3] = {a, b, c};
    for (int i = 0; i < 3; i++)
        (void)SN_PUSH(mesh->arena, mesh->indices, mesh->index_count, (uint32_t)corners[i]);
}

static void add_quad(builder *mesh, size_t a, size_t b, size_t c, size_t d) {
    add_triangle(mesh, a, b, c);
    add_triangle(mesh, a, c, d);
}

/* `radii` has one share of the object's size for each point, or is NULL for an even tube. */
static void add_tube(builder *mesh, const sinew_vec3 *path, const float *radii, size_t count) {
    sinew_vec3 across = {1, 0, 0};
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 along = sn_sub(path[sn_min_size(i + 1, count - 1)], path[i ? i - 1 : 0]);
        sinew_quat frame = sn_quat_aim(along, across);
        across = sn_rotate(frame, sn_vec3(1, 0, 0));
        size_t ring = mesh->vertex_count;
        for (size_t side = 0; side < TUBE_SIDES; side++) {
            float angle = 2 * SN_PI * (float)side / TUBE_SIDES;
            sinew_vec3 outward = sn_rotate(frame, sn_vec3(cosf(angle), 0, -sinf(angle)));
            add_vertex(mesh, sn_add_scaled(path[i], outward, mesh->size * (radii ? radii[i] : TUBE_RADIUS)));
            size_t here = ring + side, next = ring + (side + 1) % TUBE_SIDES;
            if (i > 0)
                add_quad(mesh, here - TUBE_SIDES, next - TUBE_SIDES, next, here);
        }
    }
}

static void add_beads(builder *mesh, size_t count) {
    const float radii[3] = {BEAD_RADIUS / 8, BEAD_RADIUS, BEAD_RADIUS / 8};
    sinew_vec3 up = {0, BEAD_RADIUS * mesh->size, 0};
    for (const sinew_vec3 *point = mesh->points; point < mesh->points + count; point++)
        add_tube(mesh, (sinew_vec3[]){sn_sub(*point, up), *point, sn_add(*point, up)}, radii, 3);
}

static void add_lattice(builder *mesh, const sinew_object *lattice) {
    size_t step = 1;
    for (int axis = 0; axis < 3; step *= (size_t)lattice->resolution[axis++])
        for (size_t i = 0; i < lattice->point_count; i++)
            if (i / step % (size_t)lattice->resolution[axis] > 0)
                add_tube(mesh, (sinew_vec3[]){mesh->points[i - step], mesh->points[i]}, NULL, 2);
}

static void add_spline(builder *mesh, const sinew_vec3 *triples, sinew_spline spline) {
    for (size_t knot = 0; knot + (spline.cyclic ? 0 : 1) < spline.knot_count; knot++) {
        const sinew_vec3 *from = &triples[3 * knot], *to = &triples[3 * ((knot + 1) % spline.knot_count)];
        sinew_vec3 path[STEPS_PER_SEGMENT + 1], tangent;
        for (int i = 0; i <= STEPS_PER_SEGMENT; i++)
            path[i] =
                sn_bezier_point((sinew_vec3[]){from[1], from[2], to[0], to[1]}, (float)i / STEPS_PER_SEGMENT, &tangent);
        add_tube(mesh, path, NULL, STEPS_PER_SEGMENT + 1);
    }
}

static void add_curves(builder *mesh, const sinew_object *curves) {
    if (curves->spline_count == 0)
        add_spline(mesh, mesh->points, (sinew_spline){(uint32_t)(curves->point_count / 3), false});
    const sinew_vec3 *triples = mesh->points;
    for (size_t i = 0; i < curves->spline_count; triples += 3 * (size_t)curves->splines[i++].knot_count)
        add_spline(mesh, triples, curves->splines[i]);
}

/* The B-splines that are not 0 at one place along a row of control points. */
typedef struct basis {
    int first, degree;
    float values[MOST_DEGREE + 1];
} basis;

static basis basis_at(int control_count, float share) {
    int degree = sn_min_int(MOST_DEGREE, control_count - 1), spans = control_count - degree;
    float place = share * (float)spans;
    basis found = {sn_min_int((int)place, spans - 1), degree, {1}};
    for (int level = 1; level <= degree; level++) {
        float carried = 0;
        for (int i = 0; i < level; i++) {
            float high = (float)sn_min_int(found.first + i + 1, spans);
            float low = (float)sn_max_int(found.first + i + 1 - level, 0), part = found.values[i] / (high - low);
            found.values[i] = carried + (high - place) * part;
            carried = (place - low) * part;
        }
        found.values[level] = carried;
    }
    return found;
}

static sinew_vec3 surface_point(const builder *mesh, const sinew_object *surface, float u, float v) {
    basis across = basis_at(surface->resolution[0], u), along = basis_at(surface->resolution[1], v);
    sinew_vec3 sum = {0};
    float total = 0;
    for (int j = 0; j <= along.degree; j++) {
        for (int i = 0; i <= across.degree; i++) {
            size_t index = (size_t)(along.first + j) * (size_t)surface->resolution[0] + (size_t)(across.first + i);
            float weight = across.values[i] * along.values[j];
            weight *= surface->rational_weights ? surface->rational_weights[index] : 1;
            sum = sn_add_scaled(sum, mesh->points[index], weight);
            total += weight;
        }
    }
    return sn_scale(sum, 1 / total);
}

static void add_surface(builder *mesh, const sinew_object *surface) {
    size_t columns = sn_min_size(STEPS_PER_SPAN * (size_t)surface->resolution[0], MOST_SURFACE_STEPS);
    size_t rows = sn_min_size(STEPS_PER_SPAN * (size_t)surface->resolution[1], MOST_SURFACE_STEPS);
    if (surface->resolution[0] == 1 || surface->resolution[1] == 1) {
        sinew_vec3 path[MOST_SURFACE_STEPS + 1];
        size_t steps = sn_max_size(columns, rows);
        for (size_t i = 0; i <= steps; i++)
            path[i] = surface_point(mesh, surface, (float)i / (float)steps, (float)i / (float)steps);
        add_tube(mesh, path, NULL, steps + 1);
        return;
    }
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column <= columns; column++) {
            size_t here = mesh->vertex_count;
            add_vertex(mesh, surface_point(mesh, surface, (float)column / (float)columns, (float)row / (float)rows));
            if (row > 0 && column > 0)
                add_quad(mesh, here - columns - 2, here - columns - 1, here, here - 1);
        }
    }
}

static void add_faces(builder *mesh, const sinew_object *object) {
    int flip = sn_matrix_determinant(&object->matrix) < 0;
    for (size_t i = 0; i < object->point_count; i++)
        add_vertex(mesh, mesh->points[i]);
    for (size_t i = 0; i < object->triangle_count; i++) {
        const uint32_t *corners = &object->triangles[3 * i];
        add_triangle(mesh, corners[0], corners[1 + flip], corners[2 - flip]);
    }
}

sinew_status sn_tessellate(sn_arena *arena, const sinew_object *object, const sinew_vec3 *points, sinew_mesh *mesh) {
    sinew_vec3 *placed = SN_NEW(arena, sinew_vec3, object->point_count), low, high;
    SN_TRY(sn_arena_status(arena));
    for (size_t i = 0; i < object->point_count; i++)
        placed[i] = sn_matrix_point(&object->matrix, points[i]);
    sn_bounds(placed, object->point_count, &low, &high);
    float size = sn_largest(sn_sub(high, low));
    builder made = {.arena = arena, .points = placed, .size = size > 0 ? size : 1};
    if (object->kind == SINEW_OBJECT_LATTICE)
        add_lattice(&made, object);
    else if (object->kind == SINEW_OBJECT_CURVES)
        add_curves(&made, object);
    else if (object->kind == SINEW_OBJECT_SURFACE)
        add_surface(&made, object);
    else if (object->triangle_count > 0)
        add_faces(&made, object);
    if (made.index_count == 0)
        add_beads(&made, object->point_count);
    *mesh = (sinew_mesh){made.positions, made.vertex_count, made.indices, made.index_count / 3};
    return sn_arena_status(arena);
}
