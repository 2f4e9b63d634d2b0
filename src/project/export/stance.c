/* Gives a person a T-pose or an A-pose to rest in. Bones keep their own axes, so clips keep their keys. */
#include "formats/gltf/warp.h"
#include "motion/puppet.h"
#include "project/export/steps.h"

/* A limb that is nearer than this to where it should point is left alone, as is the artist's mesh. */
#define ARM_SLACK sn_radians(2)
#define LEG_SLACK sn_radians(15)
#define FINGER_SLACK sn_radians(25)
#define A_POSE_DROOP sn_radians(45)

typedef struct restancing {
    sn_gltf *gltf;
    const sn_scene *scene;
    sinew_matrix *moves;    /* for each node, from the old rest to the new, in model space */
    sinew_transform *rests; /* for each node */
} restancing;

/* Holds the bone at `turn` from the T-pose, if it is further from that than `slack`, as its carrier leaves it. */
static bool hold_if_off(const sn_puppet *puppet, sn_stance *stance, int bone, sinew_quat turn, float slack) {
    if (bone < 0)
        return false;
    sinew_quat now = sn_quat_mul(stance->turns[bone], puppet->from_t_pose[bone]);
    if (fabsf(sn_quat_dot(now, turn)) > cosf(slack / 2))
        return false;
    sn_hold(puppet, stance, bone, turn);
    sn_stance_settle(puppet, stance);
    return true;
}

static bool pose_side(const sn_puppet *puppet, sn_stance *stance, sinew_side side, float droop) {
    const sinew_anatomy *anatomy = puppet->body.anatomy;
    sinew_quat arm = sn_quat_about(sn_vec3(0, 0, 1), -sn_side_sign(side) * droop);
    bool moved = false, leg_moved = false;
    for (sinew_chain kind = SINEW_CHAIN_UPPER_ARM; kind <= SINEW_CHAIN_HAND; kind++)
        moved |= hold_if_off(puppet, stance, sn_first_of(anatomy, kind, side), arm,
                             kind == SINEW_CHAIN_HAND ? LEG_SLACK : ARM_SLACK);
    for (sinew_chain kind = SINEW_CHAIN_INDEX; kind <= SINEW_CHAIN_PINKY; kind++)
        for (int link = 0; link < anatomy->chains[kind][side].count; link++)
            moved |= hold_if_off(puppet, stance, anatomy->chains[kind][side].bones[link], arm, FINGER_SLACK);
    for (sinew_chain kind = SINEW_CHAIN_UPPER_LEG; kind <= SINEW_CHAIN_LOWER_LEG; kind++)
        leg_moved |= hold_if_off(puppet, stance, sn_first_of(anatomy, kind, side), SN_QUAT_IDENTITY,
                                 leg_moved ? ARM_SLACK : LEG_SLACK);
    int foot = sn_first_of(anatomy, SINEW_CHAIN_FOOT, side);
    if (foot >= 0) /* the sole stays flat */
        sn_hold(puppet, stance, foot, puppet->from_t_pose[foot]);
    sn_stance_settle(puppet, stance);
    return moved || leg_moved;
}

static sinew_status find_moves(restancing *job, const sn_exporting *export, sn_arena *scratch, bool *moved) {
    sn_puppet puppet;
    sn_stance stance;
    SN_TRY(sn_puppet_make(scratch, export->anatomy, export->orientation, &puppet));
    SN_TRY(sn_stance_make(scratch, &puppet, &stance));
    sn_stance_reset(&puppet, &stance);
    sn_stance_settle(&puppet, &stance);
    SN_EACH_SIDE(side) {
        *moved |= pose_side(&puppet, &stance, side, export->options->stance == SINEW_STANCE_A ? A_POSE_DROOP : 0);
    }
    for (int i = 0; i < puppet.leg_count; i++) /* straighter legs lift the body, and the feet stay on the floor */
        stance.centre.y += (puppet.legs[i].ankle.rest.y - sn_mark_place(&puppet, &stance, puppet.legs[i].ankle).y) /
                           (float)puppet.leg_count;
    sn_stance_settle(&puppet, &stance);
    sinew_quat stage = export->orientation;
    for (int i = 0; i < job->scene->node_count; i++) {
        int node = job->scene->top_down[i], bone = job->scene->nodes[node].bone,
            parent = job->scene->nodes[node].parent;
        job->moves[node] = parent < 0 ? SN_MATRIX_IDENTITY : job->moves[parent];
        if (bone >= 0) {
            sinew_quat turn = sn_quat_mul(stage, sn_quat_mul(stance.turns[bone], sn_quat_inverse(stage)));
            sinew_vec3 place = sn_rotate(stage, stance.places[bone]);
            job->moves[node] = sn_matrix_rigid(sn_sub(place, sn_rotate(turn, sn_head_of(export->anatomy, bone))), turn);
        }
        sinew_matrix above =
            parent < 0 ? SN_MATRIX_IDENTITY : sn_matrix_mul(&job->moves[parent], &job->scene->nodes[parent].bind);
        sinew_matrix frame = sn_matrix_mul(&job->moves[node], &job->scene->nodes[node].bind);
        job->rests[node] = bone >= 0 ? sn_frame_within(&above, &frame)
                                     : sn_gltf_node_transform(sn_gltf_item(job->gltf, "nodes", node));
    }
    return SINEW_OK;
}

/* What a clip left at the old rest now needs a key. */
static sinew_status keep_take(sn_take *take, void *data) {
    const restancing *job = data;
    for (int node = 0; node < take->node_count; node++)
        if (job->scene->nodes[node].bone >= 0)
            SN_TRY(sn_take_map_keys(take, job->gltf, node, NULL, NULL, job->rests[node]));
    sn_gltf_tidy_samplers(sn_gltf_item(job->gltf, "animations", take->animation));
    return SINEW_OK;
}

/* Each vertex goes where skinning it back to the old pose gives the old vertex. Skinning it forward would thin the
   shoulders once now, and again in every clip. */
static sinew_status restance_skin(const restancing *job, sn_arena *scratch, int skin) {
    const json_object *joints = sn_json_get(sn_gltf_item(job->gltf, "skins", skin), "joints");
    int count = sn_json_count(joints);
    sinew_matrix *binds = sn_gltf_inverse_binds(scratch, job->gltf, skin);
    sinew_matrix *backs = SN_NEW(scratch, sinew_matrix, (size_t)count);
    SN_TRY(sn_arena_status(scratch));
    for (int i = 0; i < count; i++) {
        sn_matrix_invert(&job->moves[sn_json_as_index(sn_json_at(joints, i))], &backs[i]);
        binds[i] = sn_matrix_mul(&binds[i], &backs[i]);
    }
    SN_TRY(sn_gltf_set_inverse_binds(job->gltf, skin, binds, count));
    sinew_palette *palette;
    SN_TRY(sinew_palette_create(scratch->context, count, NULL, SINEW_SKIN_LINEAR, &palette));
    sinew_palette_set(palette, backs);
    sinew_status status = SINEW_OK;
    for (int node = 0; node < job->scene->node_count && status == SINEW_OK; node++)
        if (sn_gltf_node_skin(job->gltf, node) == skin)
            status = sn_gltf_skin_node(job->gltf, node, palette, sn_scene_reach(job->scene), true);
    sinew_palette_destroy(palette);
    return status;
}

sinew_status sn_change_stance(sinew_context *context, sn_gltf *gltf, const sn_scene *scene, sn_arena *scratch,
                              void *data) {
    size_t count = (size_t)scene->node_count;
    restancing job = {gltf, scene, SN_NEW(scratch, sinew_matrix, count), SN_NEW(scratch, sinew_transform, count)};
    bool *skinned = SN_NEW(scratch, bool, count), moved = false;
    SN_TRY(sn_arena_status(scratch));
    SN_TRY(find_moves(&job, data, scratch, &moved));
    if (!moved)
        return SINEW_OK;
    SN_TRY(sn_each_take(context, gltf, keep_take, &job));
    for (int i = 0; i < scene->node_count; i++) {
        skinned[i] = sn_gltf_node_skin(gltf, i) >= 0;
        sn_gltf_set_node_transform(sn_gltf_item(gltf, "nodes", i), job.rests[i]);
    }
    SN_TRY(sn_gltf_unshare_meshes(gltf, skinned));
    for (int skin = 0; skin < sn_gltf_count(gltf, "skins"); skin++)
        SN_TRY(restance_skin(&job, scratch, skin));
    return SINEW_OK;
}
