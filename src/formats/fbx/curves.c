/* Clips as FBX animation stacks. FBX blends Euler angles where glTF blends quaternions, so keys are added until the
   two agree, whichever of them a reader does. */
#include <string.h>

#include "base/maths.h"
#include "formats/fbx/scene.h"

#define TICKS_A_SECOND 46186158000.0
#define DEGREES (180 / 3.14159265358979323846)
#define TURN_ERROR 4e-4f /* radians, midway between two keys */
#define LONGEST_TURN 0.3f
enum { MOST_HALVINGS = 6, LINEAR_KEY = 0x104, CURVE_VERSION = 4009 };

int64_t sn_fbx_ticks(float seconds) { return llround(fmin((double)seconds, 1e8) * TICKS_A_SECOND); }

static double distance_after_wrapping(double angles[3], const double near[3]) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        angles[i] = near[i] + remainder(angles[i] - near[i], 360);
        sum += fabs(angles[i] - near[i]);
    }
    return sum;
}

/* Through the half sum and half difference of the outer angles, which stay exact where one of them is lost:
   Bernardes and Viollet, "Quaternion to Euler angles conversion", 2022. */
void sn_fbx_euler(sinew_quat rotation, double angles[3]) {
    double w = (double)rotation.w, x = (double)rotation.x, y = (double)rotation.y, z = (double)rotation.z;
    double a = w - y, b = x + z, c = w + y, d = z - x, near[3] = {angles[0], angles[1], angles[2]};
    double sum = hypot(a, b) < 1e-6 ? (near[0] + near[2]) / 2 : DEGREES * atan2(b, a);
    double difference = hypot(c, d) < 1e-6 ? (near[2] - near[0]) / 2 : DEGREES * atan2(d, c);
    double middle = DEGREES * 2 * atan2(hypot(c, d), hypot(a, b)) - 90;
    double one[3] = {sum - difference, middle, sum + difference}, other[3] = {one[0] + 180, 180 - middle, one[2] + 180};
    bool first = distance_after_wrapping(one, near) <= distance_after_wrapping(other, near) + 1e-3;
    memcpy(angles, first ? one : other, sizeof one);
}

static sinew_vec4 turn_between(const double from[3], const double to[3]) {
    sinew_quat turn = SN_QUAT_IDENTITY;
    for (int i = 0; i < 3; i++) {
        float angle = (float)(remainder((from[i] + to[i]) / 2, 360) / DEGREES);
        turn = sn_quat_mul(sn_quat_about(sn_vec3(i == 0, i == 1, i == 2), angle), turn);
    }
    return (sinew_vec4){turn.x, turn.y, turn.z, turn.w};
}

/* Up to three curves over the same times. */
typedef struct curves {
    sn_arena *arena;
    int64_t *ticks;
    float *values[3];
    size_t count;
} curves;

static void add_key(curves *to, float time, const double values[3]) {
    int64_t ticks = sn_fbx_ticks(time);
    bool fits = to->count == 0 || ticks > to->ticks[to->count - 1];
    for (int i = 0; i < 3; i++)
        fits = fits && SN_RESERVE(to->arena, to->values[i], to->count + 1);
    if (fits && SN_PUSH(to->arena, to->ticks, to->count, ticks))
        for (int i = 0; i < 3; i++)
            to->values[i][to->count - 1] = (float)values[i];
}

/* Adds the keys after `start`, up to `end`. `angles` holds those at `start`, and then those at `end`. */
static void add_turn(curves *to, const sn_track *track, float start, float end, double angles[3], int halvings) {
    sinew_vec4 from = sn_sample_track(track, SN_ROTATION, start), q = sn_sample_track(track, SN_ROTATION, end);
    double next[3] = {angles[0], angles[1], angles[2]};
    sn_fbx_euler((sinew_quat){q.x, q.y, q.z, q.w}, next);
    float middle = (start + end) / 2;
    float error =
        sn_value_difference(SN_ROTATION, turn_between(angles, next), sn_sample_track(track, SN_ROTATION, middle));
    if (halvings < MOST_HALVINGS && end - start > 1e-3f &&
        (error > TURN_ERROR || sn_value_difference(SN_ROTATION, from, q) > LONGEST_TURN)) {
        add_turn(to, track, start, middle, angles, halvings + 1);
        add_turn(to, track, middle, end, angles, halvings + 1);
        return;
    }
    memcpy(angles, next, sizeof next);
    add_key(to, end, angles);
}

/* Every curve runs from 0 to the clip's end, since readers take a clip's length from its curves. */
static void sample_track(curves *to, const sn_track *track, sn_channel channel, double factor, float duration) {
    double values[3] = {0};
    for (size_t i = 0; i < track->count + 2; i++) {
        float time = i == 0 ? 0 : i <= track->count ? track->times[i - 1] : duration;
        sinew_vec4 v = sn_sample_track(track, channel, time);
        if (channel == SN_ROTATION && i > 1) {
            add_turn(to, track, track->times[i - 2], time, values, 0);
            continue;
        }
        if (channel == SN_ROTATION)
            sn_fbx_euler((sinew_quat){v.x, v.y, v.z, v.w}, values);
        else
            memcpy(values, (double[]){factor * (double)v.x, factor * (double)v.y, factor * (double)v.z}, sizeof values);
        add_key(to, time, values);
    }
}

static int64_t add_curve(sn_fbx_scene *out, const curves *from, int axis) {
    sn_fbx_file *file = &out->file;
    int64_t id = sn_fbx_add(out, SN_FBX_CURVE, "", "AnimCurve", "");
    sn_fbx_leaf(file, "Default", "D", (double)from->values[axis][0]);
    sn_fbx_leaf(file, "KeyVer", "I", CURVE_VERSION);
    sn_fbx_array(file, "KeyTime", 'l', from->ticks, from->count);
    sn_fbx_array(file, "KeyValueFloat", 'f', from->values[axis], from->count);
    sn_fbx_array(file, "KeyAttrFlags", 'i', (const int32_t[]){LINEAR_KEY}, 1);
    sn_fbx_array(file, "KeyAttrDataFloat", 'f', (const float[]){0, 0, 0, 0}, 4);
    sn_fbx_array(file, "KeyAttrRefCount", 'i', (const int32_t[]){(int32_t)from->count}, 1);
    sn_fbx_close(file);
    return id;
}

typedef struct driven {
    const char *name, *property, *axes[3];
} driven;

static const driven channels[SN_CHANNELS + 1] = {{"T", "Lcl Translation", {"d|X", "d|Y", "d|Z"}},
                                                 {"R", "Lcl Rotation", {"d|X", "d|Y", "d|Z"}},
                                                 {"S", "Lcl Scaling", {"d|X", "d|Y", "d|Z"}},
                                                 {"DeformPercent", "DeformPercent", {"d|DeformPercent"}}};

/* A channel of SN_CHANNELS is a morph target's weight. */
static sinew_status add_track(sn_fbx_scene *out, const sn_take *take, const sn_track *track, sn_channel channel,
                              int64_t layer, int64_t object) {
    const driven *what = &channels[channel];
    sn_arena arena = sn_arena_make(out->scratch->context);
    curves made = {.arena = &arena};
    sample_track(&made, track, channel == SN_CHANNELS ? SN_SCALE : channel,
                 channel == SN_CHANNELS      ? 100
                 : channel == SN_TRANSLATION ? out->unit
                                             : 1,
                 sn_take_duration(take));
    sinew_status status = sn_arena_status(&arena);
    if (status == SINEW_OK) {
        int64_t id = sn_fbx_add(out, SN_FBX_CURVE_NODE, what->name, "AnimCurveNode", "");
        sn_fbx_open(&out->file, "Properties70", "");
        for (int i = 0; i < 3 && what->axes[i]; i++)
            sn_fbx_property(&out->file, what->axes[i], "Number", "", "A", "D", (double)made.values[i][0]);
        sn_fbx_close(&out->file);
        sn_fbx_close(&out->file);
        sn_fbx_link_up(out, id, layer, NULL);
        sn_fbx_link_up(out, id, object, what->property);
        for (int i = 0; i < 3 && what->axes[i]; i++)
            sn_fbx_link_up(out, add_curve(out, &made, i), id, what->axes[i]);
    }
    sn_arena_free(&arena);
    return status;
}

const char *sn_fbx_take_name(sn_fbx_scene *out, int animation) {
    const char *name = sn_json_text(sn_gltf_item(out->gltf, "animations", animation), "name", "");
    bool usable = *name;
    for (int i = 0; usable && i < animation; i++)
        usable = !sn_json_text_is(sn_gltf_item(out->gltf, "animations", i), "name", name);
    name = usable ? name : sn_arena_format(out->scratch, "%s%d", *name ? name : "Clip", animation);
    out->file.failed |= !name;
    return name ? name : "";
}

/* A node that any clip moves has all three channels in each, as readers differ on what a missing one means. */
static sinew_status add_node_tracks(sn_fbx_scene *out, const sn_take *take, int node, int64_t layer) {
    const sn_fbx_node *made = &out->nodes[node];
    for (sn_channel channel = 0; made->moves && channel < SN_CHANNELS; channel++) {
        const sn_track *track = &take->keys.tracks[SN_CHANNELS * node + (int)channel];
        sinew_vec4 rest = sn_channel_of(&take->rest[node], channel);
        SN_TRY(add_track(out, take, track->count ? track : &(sn_track){1, &(float){0}, &rest}, channel, layer,
                         made->model));
    }
    for (int i = 0; made->morphs && take->morphs[node] && i < sn_gltf_morph_count(out->gltf, node); i++)
        if (take->morphs[node][i].count > 0)
            SN_TRY(add_track(out, take, &take->morphs[node][i], SN_CHANNELS, layer, made->morphs[i]));
    return SINEW_OK;
}

sinew_status sn_fbx_add_take(sn_take *take, void *data) {
    static const char *const spans[] = {"LocalStart", "LocalStop", "ReferenceStart", "ReferenceStop"};
    sn_fbx_scene *out = data;
    const char *name = sn_fbx_take_name(out, take->animation);
    int64_t stack = sn_fbx_add(out, SN_FBX_STACK, name, "AnimStack", "");
    sn_fbx_open(&out->file, "Properties70", "");
    for (size_t i = 0; i < SN_COUNT(spans); i++)
        sn_fbx_property(&out->file, spans[i], "KTime", "Time", "", "L",
                        sn_fbx_ticks(i % 2 ? sn_take_duration(take) : 0));
    sn_fbx_close(&out->file);
    sn_fbx_close(&out->file);
    int64_t layer = sn_fbx_add(out, SN_FBX_LAYER, name, "AnimLayer", "");
    sn_fbx_close(&out->file);
    sn_fbx_link_up(out, layer, stack, NULL);
    for (int node = 0; node < take->node_count; node++)
        SN_TRY(add_node_tracks(out, take, node, layer));
    return SINEW_OK;
}
