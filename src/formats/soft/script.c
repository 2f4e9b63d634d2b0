#include "formats/soft/script.h"

#include "base/maths.h"
#include "formats/fields.h"
#include "soft/body.h"

enum { VERSION = 1, MOST_BODIES = 64, MOST_ITEMS = 100000 };
static const float LARGEST = 1e6f;

sn_path_key sn_follow_path(sn_path path, float time) {
    size_t next = 0;
    while (next + 1 < path.count && path.keys[next].time < time)
        next++;
    sn_path_key from = path.keys[next ? next - 1 : 0], to = path.keys[next];
    float t = next ? sn_clamp((time - from.time) / (to.time - from.time), 0, 1) : 0;
    return (sn_path_key){time, sn_lerp(from.point, to.point, t), sn_lerp(from.end, to.end, t)};
}

bool sn_zone_holds(const sn_zone *zone, sinew_vec3 point) {
    return sn_distance(point, sn_upper(zone->low, sn_lower(point, zone->high))) <= zone->radius;
}

static float number(const sn_field *object, const char *key, float low, float high, float fallback) {
    return sn_field_number(sn_field_member(object, key), low, high, fallback);
}

static float moment(const sn_field *object, const char *key, float fallback) {
    return number(object, key, 0, SINEW_SOFT_MAX_SECONDS, fallback);
}

static sinew_vec3 vector(const sn_field *object, const char *key, bool required, sinew_vec3 fallback) {
    sn_field_vec3(required ? sn_field_required(object, key) : sn_field_member(object, key), &fallback);
    return fallback;
}

static sinew_vec3 direction(const sn_field *object, bool required, sinew_vec3 fallback) {
    sinew_vec3 normal = sn_unit(vector(object, "normal", required, fallback));
    if (sn_length(normal) == 0)
        sn_field_fail(sn_field_member(object, "normal"), "is zero. Give it a direction.");
    return normal;
}

static float radius_of(const sn_field *object) {
    return sn_field_number(sn_field_required(object, "radius"), 1e-6f, LARGEST, 1);
}

/* Reads each item of a list into zeroed memory. */
static void *read_list(const sn_field *object, const char *key, size_t most, size_t size, size_t *count,
                       void (*read)(const sn_field *item, void *into, const void *with), const void *with) {
    sn_field list = sn_field_member(object, key);
    size_t length = sn_field_length(list);
    if (length > most)
        sn_field_fail(list, "has %zu items. Give at most %zu.", length, most);
    char *items = sn_field_allocate(list, length, size);
    for (*count = 0; *count < length && sn_field_ok(list); ++*count) {
        sn_field item = sn_field_item(&list, *count);
        read(&item, items + *count * size, with);
    }
    return items;
}

typedef struct key_names {
    const char *point, *known;
    bool with_end;
} key_names;

static const key_names POINTS = {"point", " time point "}, EDGES = {"point", " time point end ", true};
static const key_names OFFSETS = {"offset", " time offset "};

static void read_key(const sn_field *item, void *into, const void *with) {
    const key_names *names = with;
    sn_path_key *key = into;
    sn_field_expect_keys(item, names->known);
    key->time = moment(item, "time", 0);
    key->point = vector(item, names->point, true, key->point);
    key->end = names->with_end ? vector(item, "end", true, key->end) : key->point;
    if (item->index > 0 && !(key->time > key[-1].time))
        sn_field_fail(sn_field_member(item, "time"), "must be later than the one before it.");
}

/* Without a "path", the object itself says where the thing stays. */
static sn_path read_path(const sn_field *object, const key_names *names, size_t fewest) {
    sn_path path;
    path.keys = read_list(object, "path", MOST_ITEMS, sizeof *path.keys, &path.count, read_key, names);
    if (path.count < fewest)
        sn_field_fail(sn_field_member(object, "path"), "needs at least %zu keys. Add them.", fewest);
    if (path.count > 0)
        return path;
    sn_path_key only = {0, vector(object, names->point, names != &OFFSETS, sn_vec3(0, 0, 0))};
    only.end = names->with_end ? vector(object, "end", true, only.point) : only.point;
    path.keys = sn_field_allocate(*object, 1, sizeof only);
    if (path.keys)
        path.keys[path.count++] = only;
    return path;
}

static sn_zone read_zone(const sn_field *object) {
    sn_zone zone = {{-LARGEST, -LARGEST, -LARGEST}, {LARGEST, LARGEST, LARGEST}};
    if (sn_field_member(object, "centre").value) {
        zone.low = zone.high = vector(object, "centre", true, zone.low);
        zone.radius = radius_of(object);
    } else if (sn_field_member(object, "low").value || sn_field_member(object, "high").value) {
        sinew_vec3 low = vector(object, "low", true, zone.low), high = vector(object, "high", true, zone.high);
        zone = (sn_zone){sn_lower(low, high), sn_upper(low, high), 0};
    } else {
        sn_field_fail(*object, "needs a place. Give \"low\" and \"high\", or \"centre\" and \"radius\".");
    }
    return zone;
}

static sinew_soft_material read_material(sn_field field, sinew_soft_material material) {
    sn_field law = sn_field_member(&field, "law");
    sn_field_expect_keys(&field, " law young_modulus poisson_ratio density damping friction tear_strain ");
    if (law.value)
        material.law = (sinew_soft_law)sn_field_choice(law, (const char *const[]){"neo-hookean", "edges", NULL});
    material.young_modulus = number(&field, "young_modulus", 0, 1e13f, material.young_modulus);
    material.poisson_ratio = number(&field, "poisson_ratio", 0, 0.499f, material.poisson_ratio);
    material.density = number(&field, "density", 0, LARGEST, material.density);
    material.damping = number(&field, "damping", 0, 1e4f, material.damping);
    material.friction = number(&field, "friction", 0, 100, material.friction);
    material.tear_strain = number(&field, "tear_strain", 0, 100, material.tear_strain);
    if (sn_field_ok(field))
        field.reader->status = sn_soft_check_material(field.reader->memory->context, &material);
    return material;
}

static void read_region(const sn_field *item, void *into, const void *body_material) {
    sn_script_region *region = into;
    sn_field index = sn_field_member(item, "index");
    sn_field_expect_keys(item, " index low high centre radius material ");
    region->zoned = !index.value;
    /* Zones are numbered down from the top, clear of a file's own regions. */
    region->index =
        (int)sn_field_integer(index, 0, SINEW_SOFT_MAX_REGIONS - 1, SINEW_SOFT_MAX_REGIONS - 1 - (int64_t)item->index);
    if (region->zoned)
        region->zone = read_zone(item);
    region->material = read_material(sn_field_required(item, "material"), *(const sinew_soft_material *)body_material);
}

static void read_pin(const sn_field *item, void *into, const void *with) {
    (void)with;
    sn_script_pin *pin = into;
    sn_field_expect_keys(item, " low high centre radius path until ");
    pin->zone = read_zone(item);
    pin->offsets = read_path(item, &OFFSETS, 0);
    pin->until = moment(item, "until", INFINITY);
}

static void read_grab(const sn_field *item, void *into, const void *with) {
    (void)with;
    sn_script_grab *grab = into;
    sn_field_expect_keys(item, " radius path ");
    grab->radius = number(item, "radius", 0, LARGEST, 0);
    grab->path = read_path(item, &POINTS, 2);
}

static void read_stitch(const sn_field *item, void *into, const void *with) {
    (void)with;
    sn_script_stitch *stitch = into;
    sn_field_expect_keys(item, " point end length time ");
    stitch->ends[0] = vector(item, "point", true, stitch->ends[0]);
    stitch->ends[1] = vector(item, "end", true, stitch->ends[1]);
    stitch->length = number(item, "length", 0, LARGEST, 0);
    stitch->time = moment(item, "time", 0);
}

static void read_name(const sn_field *item, void *into, const void *with) {
    (void)with;
    *(const char **)into = sn_field_text(*item, "");
}

static sn_script_rig read_rig(sn_field field) {
    sn_script_rig rig = {.options = sinew_soft_tie_defaults()};
    sn_field_expect_keys(&field, " clip core frequency loose ");
    rig.clip = field.value ? sn_field_text(sn_field_required(&field, "clip"), NULL) : NULL;
    rig.options.core = number(&field, "core", 0, 1, rig.options.core);
    rig.options.frequency = number(&field, "frequency", 0, 1e4f, rig.options.frequency);
    rig.loose = read_list(&field, "loose", MOST_ITEMS, sizeof *rig.loose, &rig.loose_count, read_name, NULL);
    return rig;
}

static void read_body(const sn_field *item, void *into, const void *with) {
    (void)with;
    sn_script_body *body = into;
    sn_field uv = sn_field_member(item, "uv"), material = sn_field_member(item, "material");
    sn_field_expect_keys(item, " model tets uv detail move velocity material regions pins grabs stitches rig ");
    body->model = sn_field_text(sn_field_member(item, "model"), NULL);
    if (body->model && item->index == 0)
        sn_field_fail(sn_field_member(item, "model"), "cannot be given: the first body is the command's. Remove it.");
    body->options = sinew_soft_defaults();
    body->options.tet_count = (size_t)sn_field_integer(sn_field_member(item, "tets"), 1, SINEW_SOFT_MAX_TETS, 0);
    if (uv.value)
        body->options.unwrap = (sinew_unwrap)sn_field_choice(uv, (const char *const[]){"source", "atlas", "box", NULL});
    body->options.detail = sn_field_flag(sn_field_member(item, "detail"), false);
    body->move = vector(item, "move", false, body->move);
    body->velocity = vector(item, "velocity", false, body->velocity);
    body->has_velocity = sn_field_member(item, "velocity").value != NULL;
    body->has_material = material.value != NULL;
    body->material = read_material(material, sinew_soft_material_defaults());
    body->regions = read_list(item, "regions", SINEW_SOFT_MAX_REGIONS - 1, sizeof *body->regions, &body->region_count,
                              read_region, &body->material);
    body->pins = read_list(item, "pins", MOST_ITEMS, sizeof *body->pins, &body->pin_count, read_pin, NULL);
    body->grabs =
        read_list(item, "grabs", SINEW_SOFT_MAX_GRABS, sizeof *body->grabs, &body->grab_count, read_grab, NULL);
    body->stitches =
        read_list(item, "stitches", MOST_ITEMS, sizeof *body->stitches, &body->stitch_count, read_stitch, NULL);
    body->rig = read_rig(sn_field_member(item, "rig"));
}

static void read_tool(const sn_field *item, void *into, const void *with) {
    (void)with;
    sn_script_tool *entry = into;
    sinew_soft_tool tool = sinew_soft_tool_defaults();
    sn_field_expect_keys(item, " shape point end normal radius friction path ");
    tool.shape = (sinew_tool_shape)sn_field_choice(sn_field_required(item, "shape"),
                                                   (const char *const[]){"plane", "sphere", "capsule", NULL});
    tool.normal = direction(item, false, tool.normal);
    tool.radius = tool.shape == SINEW_TOOL_PLANE ? 0 : radius_of(item);
    tool.friction = number(item, "friction", 0, 100, tool.friction);
    *entry = (sn_script_tool){tool, read_path(item, tool.shape == SINEW_TOOL_CAPSULE ? &EDGES : &POINTS, 0)};
}

static void read_cut(const sn_field *item, void *into, const void *with) {
    const sn_script *script = with;
    sn_script_cut *entry = into;
    sinew_cut cut = sinew_cut_defaults();
    sn_field space = sn_field_member(item, "space");
    sn_field_expect_keys(item, " shape time point normal radius path removes space body ");
    cut.shape = (sinew_cut_shape)sn_field_choice(sn_field_member(item, "shape"),
                                                 (const char *const[]){"plane", "disc", "blade", NULL});
    cut.removes = sn_field_flag(sn_field_member(item, "removes"), false);
    cut.in_rest_space = space.value ? sn_field_choice(space, (const char *const[]){"world", "rest", NULL})
                                    : cut.shape != SINEW_CUT_BLADE;
    if (cut.shape == SINEW_CUT_BLADE) {
        entry->blade = read_path(item, &EDGES, 2);
    } else {
        cut.point = vector(item, "point", true, cut.point);
        cut.normal = direction(item, true, cut.normal);
        cut.radius = cut.shape == SINEW_CUT_DISC ? radius_of(item) : 0;
    }
    entry->cut = cut;
    entry->time = entry->blade.count ? entry->blade.keys[0].time : moment(item, "time", 0);
    entry->body = (size_t)sn_field_integer(sn_field_member(item, "body"), 0, (int64_t)script->body_count - 1, 0);
}

static void read_script(const sn_field *root, sn_script *script) {
    sn_field floor = sn_field_member(root, "floor");
    sinew_soft_world_options *world = &script->world;
    sn_field_header(root, "sinew-soft-scene", VERSION, false);
    sn_field_expect_keys(root,
                         " format version description seconds gravity drag substeps collide floor bodies tools cuts ");
    script->seconds = moment(root, "seconds", -1);
    world->gravity = vector(root, "gravity", false, world->gravity);
    world->drag = number(root, "drag", 0, LARGEST, world->drag);
    world->substeps = (int)sn_field_integer(sn_field_member(root, "substeps"), 0, SINEW_SOFT_MAX_SUBSTEPS, 0);
    world->bodies_collide = sn_field_flag(sn_field_member(root, "collide"), true);
    if (!floor.value || json_object_is_type(floor.value, json_type_boolean)) {
        script->floor = sn_field_flag(floor, true) ? SN_FLOOR_BELOW : SN_FLOOR_NONE;
    } else {
        script->floor = SN_FLOOR_AT_HEIGHT;
        script->floor_height = sn_field_number(floor, -LARGEST, LARGEST, 0);
    }
    script->bodies =
        read_list(root, "bodies", MOST_BODIES, sizeof *script->bodies, &script->body_count, read_body, NULL);
    if (script->body_count == 0 && (script->bodies = sn_field_allocate(*root, 1, sizeof *script->bodies)))
        read_body(&(sn_field){root->reader}, &script->bodies[script->body_count++], NULL);
    /* The floor takes a slot. */
    script->tools =
        read_list(root, "tools", SINEW_SOFT_MAX_TOOLS - 1, sizeof *script->tools, &script->tool_count, read_tool, NULL);
    script->cuts = read_list(root, "cuts", MOST_ITEMS, sizeof *script->cuts, &script->cut_count, read_cut, script);
}

sinew_status sn_parse_script(sn_arena *arena, sn_bytes text, sn_script *script) {
    json_object *document = NULL;
    sn_field_reader reader = {arena, "soft scene", LARGEST};
    *script = (sn_script){.world = sinew_soft_world_defaults()};
    if (text.data)
        SN_TRY(sn_json_parse(arena->context, text, &document));
    read_script(&(sn_field){&reader, document}, script);
    json_object_put(document);
    return reader.status;
}
