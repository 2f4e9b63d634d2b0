/* Matches two skeletons: by role, then by name, then as the user says. */
#include "motion/retargeter.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "motion/posed_rest.h"

void sinew_retarget_defaults_into(sinew_retarget_options *made, size_t size) {
    sinew_retarget_options defaults = {.size = sizeof defaults, .plant_feet = true};
    sn_hand_out(made, size, &defaults);
}

static const char *without_namespace(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static int find_by_name(const sinew_skeleton *skeleton, const char *name) {
    int found = *name ? sinew_skeleton_find(skeleton, name) : -1;
    for (int i = 0; *name && found < 0 && i < skeleton->count; i++)
        if (sn_equals_folded(without_namespace(skeleton->bones[i].name), without_namespace(name)))
            found = i;
    return found;
}

/* One of the user's pairs. The target is a bone, a role, or both. */
typedef struct overruling {
    int target, source;
    sinew_role role;
} overruling;

static sinew_status read_pair(sinew_context *context, const sinew_retargeter *made, sinew_bone_pair pair,
                              overruling *read) {
    if (!pair.target)
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "a pair of the map has no target. Name one of the model's bones.");
    read->target = find_by_name(made->target->skeleton, pair.target);
    read->source = pair.source ? find_by_name(made->source->skeleton, pair.source) : -1;
    read->role =
        read->target < 0 ? sn_listed_role(SINEW_NAMES_MIXAMO, pair.target) : made->target->facts[read->target].role;
    if (read->target < 0 && read->role.chain == SINEW_CHAIN_NONE)
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "the map names \"%s\", which is no bone of the model. Its keys are the model's bones, and its "
                       "values the clip's.",
                       pair.target);
    if (pair.source && read->source < 0)
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "the map names \"%s\", which is no bone of the clip. Check its spelling.", pair.source);
    if (read->target < 0)
        read->target = sinew_anatomy_find(made->target, read->role);
    return SINEW_OK;
}

/* Whether the map takes a bone that was passed over for a person's limb. */
static bool was_misread(const sinew_anatomy *anatomy, const sinew_role *hints) {
    for (int i = 0; i < anatomy->skeleton->count; i++)
        if (sn_chain_is_limb(hints[i].chain) && !sn_chain_is_limb(anatomy->facts[i].role.chain))
            return true;
    return anatomy->plan == SINEW_PLAN_OTHER;
}

/* Recognises one skeleton again, if it was not understood, with the roles that its partners in the map have. */
static sinew_status learn_from_pairs(sn_arena *scratch, sinew_retargeter *made, const overruling *pairs, size_t count,
                                     bool of_source) {
    sinew_anatomy **anatomy = of_source ? &made->source : &made->target, *again;
    sinew_role *hints = SN_NEW(scratch, sinew_role, (size_t)(*anatomy)->skeleton->count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++) {
        if (pairs[i].source >= 0 && of_source)
            hints[pairs[i].source] = pairs[i].role;
        else if (pairs[i].source >= 0 && pairs[i].target >= 0)
            hints[pairs[i].target] = made->source->facts[pairs[i].source].role;
    }
    if (!was_misread(*anatomy, hints))
        return SINEW_OK;
    SN_TRY(sn_anatomy_create(scratch->context, (*anatomy)->skeleton, hints, &again));
    sinew_anatomy_destroy(*anatomy);
    *anatomy = again;
    return SINEW_OK;
}

/* The rest pose may be any frame of a clip, so its heading says nothing finer than a quarter turn. */
static sinew_quat square_stage(sinew_quat orientation) {
    sinew_vec3 up = sn_nearest_axis(sn_rotate(orientation, sn_vec3(0, 1, 0)));
    sinew_vec3 forward = sn_nearest_axis(sn_rotate(orientation, sn_vec3(0, 0, 1)));
    return sn_quat_from_axes(sn_cross(up, forward), up, forward);
}

static void link_locally(sinew_retargeter *made, int target, int source) {
    sinew_quat basis =
        made->by_role ? sn_quat_mul(sn_quat_inverse(made->to.axes[target]), made->from.axes[source]) : SN_QUAT_IDENTITY;
    made->links[target] = (sn_link){.kind = SN_LINK_LOCAL, .source = source, .second = source, .basis = basis};
}

/* Whether a bone hangs free of the body's chains, as a wing or a sword does. Roots and helpers in a limb do not. */
static bool is_extra(const sinew_anatomy *anatomy, int bone) {
    if (anatomy->facts[bone].carrier != sn_parent_of(anatomy, bone) || sn_says(anatomy, bone, SN_WORD(TWIST)))
        return false;
    for (int i = bone; i < anatomy->skeleton->count; i++)
        if (anatomy->facts[i].role.chain != SINEW_CHAIN_NONE && sn_bone_is_under(anatomy->skeleton, i, bone))
            return false;
    return true;
}

static void link_names(sinew_retargeter *made) {
    const sinew_skeleton *target = made->target->skeleton;
    for (int i = 0; i < target->count; i++) {
        int source =
            made->links[i].kind == SN_LINK_NONE ? find_by_name(made->source->skeleton, target->bones[i].name) : -1;
        if (source >= 0 && (!made->by_role || (is_extra(made->target, i) && is_extra(made->source, source))))
            link_locally(made, i, source);
    }
}

static void link_pair(sinew_retargeter *made, const overruling *pair) {
    if (pair->target < 0)
        return;
    if (pair->source < 0)
        made->links[pair->target] = (sn_link){0};
    else if (made->by_role && made->target->facts[pair->target].role.chain != SINEW_CHAIN_NONE &&
             made->source->facts[pair->source].role.chain != SINEW_CHAIN_NONE)
        made->links[pair->target] = (sn_link){.kind = SN_LINK_ROLE, .source = pair->source, .second = pair->source};
    else
        link_locally(made, pair->target, pair->source);
}

/* The ratio of the matched bones' lengths. */
static float scale_by_names(const sinew_retargeter *made) {
    float lengths[2] = {0, 0};
    for (int i = 0; i < made->target->skeleton->count; i++) {
        int parent = sn_parent_of(made->target, i);
        if (parent < 0 || made->links[i].kind == SN_LINK_NONE || made->links[parent].kind == SN_LINK_NONE)
            continue;
        lengths[0] += sn_distance(sn_head_of(made->target, i), sn_head_of(made->target, parent));
        lengths[1] += sn_distance(sn_head_of(made->source, made->links[i].source),
                                  sn_head_of(made->source, made->links[parent].source));
    }
    return lengths[0] > 0 && lengths[1] > 0 ? lengths[0] / lengths[1] : 1;
}

static sinew_status refuse(sinew_context *context, const sinew_retargeter *made) {
    static const char *const plans[] = {"of a kind that Sinew does not know", "a person's", "an animal's"};
    enum { MOST_LISTED = 30 };
    const sinew_skeleton *source = made->source->skeleton;
    char list[SN_MESSAGE_SIZE / 2] = "";
    int unmatched = 0;
    for (int i = 0; i < source->count; i++) {
        size_t used = strlen(list);
        if (find_by_name(made->target->skeleton, source->bones[i].name) < 0 && unmatched++ < MOST_LISTED)
            snprintf(list + used, sizeof list - used, "%s%.40s", used ? ", " : "", source->bones[i].name);
    }
    return sn_fail(context, SINEW_ERROR_UNSUITABLE,
                   "the clip does not fit: its skeleton is %s, and the model's is %s. %d of its bones are unmatched: "
                   "%s%s. Choose another clip, or pair the bones in a map.",
                   plans[made->source->plan], plans[made->target->plan], unmatched, list,
                   unmatched > MOST_LISTED ? " and more" : "");
}

static int count_deforming(const sinew_skeleton *skeleton) {
    int count = 0;
    for (int i = 0; i < skeleton->count; i++)
        count += skeleton->bones[i].deforms;
    return count;
}

/* A wolf and a person both have a Head, and that is no reason to play one's clip on the other. */
static bool names_fit(const sinew_retargeter *made) {
    int matched = 0;
    for (int i = 0; i < made->target->skeleton->count; i++)
        matched += made->links[i].kind != SN_LINK_NONE && made->target->skeleton->bones[i].deforms;
    int fewer = sn_min_int(count_deforming(made->source->skeleton), count_deforming(made->target->skeleton));
    return matched > 0 && 2 * matched > fewer &&
           (made->source->plan == SINEW_PLAN_OTHER || made->target->plan == SINEW_PLAN_OTHER);
}

static sinew_status match(sn_arena *scratch, sinew_retargeter *made, const sinew_bone_pair *given, size_t count) {
    overruling *pairs = SN_NEW(scratch, overruling, count);
    SN_TRY(sn_arena_status(scratch));
    for (size_t i = 0; i < count; i++)
        SN_TRY(read_pair(scratch->context, made, given[i], &pairs[i]));
    for (int of_source = 1; count > 0 && of_source >= 0; of_source--)
        SN_TRY(learn_from_pairs(scratch, made, pairs, count, of_source));
    made->by_role = made->source->plan == made->target->plan && made->source->plan != SINEW_PLAN_OTHER;
    made->links = SN_NEW(&made->memory, sn_link, (size_t)made->target->skeleton->count);
    SN_TRY(sn_arena_status(&made->memory));
    if (made->by_role) {
        SN_TRY(sn_puppet_make(&made->memory, made->source, square_stage(made->source->orientation), &made->from));
        SN_TRY(sn_puppet_make(&made->memory, made->target, made->target->orientation, &made->to));
        made->rest_is_posed = sn_rest_is_posed(&made->from);
        if (made->rest_is_posed)
            sn_read_trunk_from_axes(&made->from);
        sn_link_roles(made);
    }
    link_names(made);
    bool paired = false;
    for (size_t i = 0; i < count; i++) {
        link_pair(made, &pairs[i]);
        paired = paired || (pairs[i].target >= 0 && pairs[i].source >= 0);
    }
    made->scale = made->by_role ? made->to.leg_length / made->from.leg_length : scale_by_names(made);
    return made->by_role || paired || names_fit(made) ? SINEW_OK : refuse(scratch->context, made);
}

sinew_status sinew_retargeter_create(sinew_context *context, const sinew_skeleton *source, const sinew_skeleton *target,
                                     const sinew_retarget_options *options, sinew_retargeter **retargeter) {
    *retargeter = NULL;
    sinew_retarget_options chosen = sinew_retarget_defaults();
    sn_overlay_options(&chosen, options);
    sinew_retargeter *made = sn_arena_new_owner(context, sizeof *made);
    if (!made)
        return SINEW_ERROR_MEMORY;
    made->options = chosen;
    made->options.pairs = NULL;
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = sinew_anatomy_create(context, source, &made->source);
    if (status == SINEW_OK)
        status = sinew_anatomy_create(context, target, &made->target);
    if (status == SINEW_OK)
        status = match(&scratch, made, chosen.pairs, chosen.pair_count);
    sn_arena_free(&scratch);
    if (status == SINEW_OK)
        *retargeter = made;
    else
        sinew_retargeter_destroy(made);
    return status;
}

void sinew_retargeter_destroy(sinew_retargeter *retargeter) {
    if (!retargeter)
        return;
    sinew_anatomy_destroy(retargeter->source);
    sinew_anatomy_destroy(retargeter->target);
    sn_arena_free(&retargeter->memory);
}

int sinew_retargeter_source_bone(const sinew_retargeter *retargeter, int target_bone) {
    assert(target_bone >= 0 && target_bone < retargeter->target->skeleton->count);
    const sn_link *link = &retargeter->links[target_bone];
    return link->kind == SN_LINK_NONE ? -1 : link->blend > 0.5f ? link->second : link->source;
}

const sinew_anatomy *sinew_retargeter_source_anatomy(const sinew_retargeter *retargeter) { return retargeter->source; }
const sinew_anatomy *sinew_retargeter_target_anatomy(const sinew_retargeter *retargeter) { return retargeter->target; }
