/* Bones and clips by the names that an engine looks for. */
#include <string.h>

#include "base/text.h"
#include "project/export/steps.h"
#include "sinew/twist.h"

enum { NAME_SIZE = 64 };

/* Unreal counts a limb's twist bones from the shoulder or the hip, but from the wrist or the ankle. */
static int unreal_twist_number(const sinew_anatomy *anatomy, int bone) {
    const sinew_skeleton *skeleton = anatomy->skeleton;
    int limb = sn_parent_of(anatomy, bone), number = 1;
    sinew_chain chain = anatomy->facts[limb].role.chain;
    float sign = chain == SINEW_CHAIN_FOREARM || chain == SINEW_CHAIN_LOWER_LEG ? -1.0f : 1.0f;
    float own = sign * sn_distance(sn_head_of(anatomy, bone), sn_head_of(anatomy, limb));
    for (int i = limb + 1; i < skeleton->count; i++) {
        float other = sign * sn_distance(sn_head_of(anatomy, i), sn_head_of(anatomy, limb));
        if (sn_parent_of(anatomy, i) == limb && sinew_is_twist_bone(skeleton, i, NULL))
            number += other < own || (other == own && i < bone);
    }
    return number;
}

/* A bone without a role keeps its name, unless that is made of its parent's, as a twist bone's is. */
static const char *new_name(sn_arena *scratch, const sinew_anatomy *anatomy, sinew_convention names, int bone,
                            const char *parent_name) {
    const sinew_bone *bones = anatomy->skeleton->bones;
    char name[NAME_SIZE];
    if (sinew_role_name(anatomy->facts[bone].role, names, name, sizeof name))
        return sn_arena_text(scratch, name);
    if (!parent_name)
        return NULL;
    size_t stem = strlen(bones[bones[bone].parent].name), length = strlen(parent_name);
    if (names == SINEW_NAMES_UNREAL && sinew_is_twist_bone(anatomy->skeleton, bone, NULL) &&
        anatomy->facts[bones[bone].parent].role.side != SINEW_SIDE_MIDDLE)
        return sn_arena_format(scratch, "%.*s_twist_%02d%s", (int)length - 2, parent_name,
                               unreal_twist_number(anatomy, bone), parent_name + length - 2);
    if (stem > 0 && strncmp(bones[bone].name, bones[bones[bone].parent].name, stem) == 0 &&
        bones[bone].name[stem] == '_')
        return sn_arena_format(scratch, "%s%s", parent_name, bones[bone].name + stem);
    bool ends_chain =
        anatomy->facts[bone].next < 0 && sn_chain_is_finger(anatomy->facts[bones[bone].parent].role.chain);
    return ends_chain || (anatomy->facts[bone].next < 0 && sn_says(anatomy, bone, SN_WORD(END)))
               ? sn_arena_format(scratch, "%s_end", parent_name)
               : NULL;
}

sinew_status sn_rename_bones(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                             void *data) {
    (void)context;
    const sn_exporting *job = data;
    int count = scene->skeleton->count;
    const char **names = SN_NEW(scratch, const char *, (size_t)count);
    SN_TRY(sn_arena_status(scratch));
    if (job->anatomy->convention == job->options->names)
        return SINEW_OK;
    for (int i = 0; i < count; i++) {
        int parent = sn_parent_of(job->anatomy, i);
        names[i] = new_name(scratch, job->anatomy, job->options->names, i, parent < 0 ? NULL : names[parent]);
        if (names[i]) /* first, as one bone's old name may be another's new one */
            sn_json_remove(sn_gltf_item(gltf, "nodes", scene->node_of_bone[i]), "name");
    }
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < count; i++)
        if (names[i])
            SN_TRY(sn_claim_name(scratch, gltf, scene->node_of_bone[i], names[i]));
    return SINEW_OK;
}

/* Other files do not say which clips loop: those do that move, and end as they began, wherever that is. */
static bool comes_round(const sn_take *take, const sn_scene *scene) {
    bool moves = false;
    for (int node = 0; node < take->node_count; node++) {
        const sn_track *track = &take->keys.tracks[SN_CHANNELS * node + SN_ROTATION];
        for (size_t i = 1; scene->nodes[node].bone >= 0 && i < track->count; i++) {
            bool differs = sn_value_difference(SN_ROTATION, track->values[0], track->values[i]) > sn_radians(1);
            if (differs && i + 1 == track->count)
                return false;
            moves |= differs;
        }
    }
    return moves;
}

/* A punch also ends as it began, so the name has to agree. */
static bool sounds_like_loop(const char *name) {
    static const char *const words[] = {"idle",   "walk",  "run",  "jog", "sprint", "trot", "gallop",
                                        "canter", "crawl", "swim", "fly", "loop",   "cycle"};
    for (const char *at = name; *at; at++) {
        bool starts_word = at == name || !sn_is_letter(at[-1]) || (sn_is_lower(at[-1]) && sn_is_upper(*at));
        for (size_t i = 0; starts_word && i < SN_COUNT(words); i++)
            if (sn_starts_with_folded(at, words[i]))
                return true;
    }
    return false;
}

typedef struct looping {
    sn_gltf *gltf;
    const sn_scene *scene;
    const char *suffix;
} looping;

static sinew_status name_loop(sn_take *take, void *data) {
    const looping *job = data;
    json_object *animation = sn_gltf_item(job->gltf, "animations", take->animation);
    json_object *stated = sn_json_get(sn_json_get(animation, "extras"), "loop");
    const char *name = sn_json_text(animation, "name", "clip");
    bool loops = stated ? json_object_get_boolean(stated) : sounds_like_loop(name) && comes_round(take, job->scene);
    if (!loops || sn_ends_with_folded(name, job->suffix))
        return SINEW_OK;
    name = sn_arena_format(&take->keys.memory, "%s%s", name, job->suffix);
    SN_TRY(sn_arena_status(&take->keys.memory));
    sn_json_set_text(animation, "name", name);
    return SINEW_OK;
}

sinew_status sn_name_loops(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                           void *data) {
    (void)scratch;
    looping job = {gltf, scene, ((const sn_exporting *)data)->options->loop_suffix};
    return sn_each_take(context, gltf, name_loop, &job);
}
