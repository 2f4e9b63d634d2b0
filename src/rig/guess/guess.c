/* Fits every template in every plausible frame, and keeps the fit that costs least. */
#include "rig/guess/template.h"
#include "skeleton/skeleton.h"

/* `rarity` is added to a template's cost. Its bounds' length from front to back is seldom outside these shares of
   their height, which spares most models a hopeless fit, and their width is seldom over `widest` of that length. */
static const struct {
    const sn_template *shape;
    float rarity, shortest, longest, widest;
} TEMPLATES[] = {
    {&sn_humanoid_template, 0, 0, 1, INFINITY},
    {&sn_quadruped_template, -0.1f, 0.7f, INFINITY,
     0.85f}, /* a llama passes for a person more easily than the reverse */
};

/* Costs of leaving the conventions, and the evidence that it takes to face away from them. */
static const float Z_UP_COST = 0.6f, SIDEWAYS_COST = 0.2f, ASYMMETRY_COST = 2.5f, FRONT_BIAS = 0.8f;

/* At this cost the confidence is a half, and the user is warned. */
static const float POOR_COST = 3.5f;

static const float SURE_FACING = 0.7f;

enum { MAX_HYPOTHESES = 4 * SN_COUNT(TEMPLATES) };

typedef struct sn_guessed {
    const sn_template *shape;
    sinew_axis faces, up;
    float prior; /* beyond that of the likeliest frame */
    sn_fit fit;
    bool unsure_of_facing;
} sn_guessed;

static const sn_template *template_of(sinew_template kind) {
    for (size_t i = 0; i < SN_COUNT(TEMPLATES); i++)
        if (TEMPLATES[i].shape->kind == kind)
            return TEMPLATES[i].shape;
    return NULL;
}

void sinew_template_defaults_into(sinew_template_settings *made, size_t size) {
    sinew_template_settings defaults = {
        .size = sizeof defaults, .spine = 3, .neck = 2, .tail = 4, .ears = true, .jaw = true};
    sn_hand_out(made, size, &defaults);
}

int sinew_marker_count(sinew_template kind) { return template_of(kind) ? template_of(kind)->marker_count : 0; }

const sinew_marker_info *sinew_marker_describe(sinew_template kind, int index) {
    assert(index >= 0 && index < sinew_marker_count(kind));
    return &template_of(kind)->markers[index];
}

/* The figure as a template is shown it, once it is stripped. */
static sn_figure *bare_for(const sn_template *shape, const sn_figure *figure, sinew_axis faces, sinew_axis up) {
    return shape ? figure->bare[shape->undressed][sn_axis_line(faces)][up - SINEW_AXIS_PLUS_X] : NULL;
}

static sn_view view_for(const sn_template *shape, const sn_figure *figure, sinew_axis faces, sinew_axis up) {
    const sn_figure *bare = bare_for(shape, figure, faces, up);
    return sn_figure_view(bare ? bare : figure, faces, up);
}

static sinew_axis opposite(sinew_axis axis) {
    return (sinew_axis)(SINEW_AXIS_PLUS_X + (((int)axis - SINEW_AXIS_PLUS_X) ^ 1));
}

static sinew_status check_range(sinew_context *context, const char *what, int value, int low, int high) {
    if (value >= low && value <= high)
        return SINEW_OK;
    return sn_fail(context, SINEW_ERROR_ARGUMENT, "%s cannot be %d. Choose from %d to %d.", what, value, low, high);
}

static sinew_status check_settings(sinew_context *context, const sinew_template_settings *settings) {
    SN_TRY(check_range(context, "the template", (int)settings->kind, SINEW_TEMPLATE_AUTO, SINEW_TEMPLATE_CUSTOM));
    SN_TRY(check_range(context, "the facing", (int)settings->faces, SINEW_AXIS_AUTO, SINEW_AXIS_MINUS_Z));
    SN_TRY(check_range(context, "the up axis", (int)settings->up, SINEW_AXIS_AUTO, SINEW_AXIS_MINUS_Z));
    SN_TRY(check_range(context, "the kind of fingers", (int)settings->fingers, 0, SINEW_FINGERS_NONE));
    if (settings->kind == SINEW_TEMPLATE_HUMANOID)
        SN_TRY(check_range(context, "a person's number of spine bones", settings->spine, 1, 3));
    SN_TRY(check_range(context, "the number of spine bones", settings->spine, 1, SINEW_MAX_CHAIN));
    SN_TRY(check_range(context, "the number of neck bones", settings->neck, 1, SINEW_MAX_CHAIN));
    SN_TRY(check_range(context, "the number of tail bones", settings->tail, 0, SINEW_MAX_CHAIN));
    if (settings->faces && settings->up && sn_axis_line(settings->faces) == sn_axis_line(settings->up))
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "a model cannot face along its up axis. Change one of the two.");
    return SINEW_OK;
}

/* The front that files with this up axis have by convention: glTF's, or Blender's. */
static sinew_axis usual_front(sinew_axis up) { return sn_axis_line(up) == 2 ? SINEW_AXIS_MINUS_Y : SINEW_AXIS_PLUS_Z; }

static void insert_by_prior(sn_guessed *list, int *count, sn_guessed hypothesis) {
    int place = (*count)++;
    for (; place > 0 && list[place - 1].prior > hypothesis.prior; place--)
        list[place] = list[place - 1];
    list[place] = hypothesis;
}

/* Of two opposite facings it lists one. The list is never empty. */
static int list_hypotheses(const sn_figure *figure, const sinew_template_settings *given, sn_guessed *list) {
    const sn_mirror *mirrors = figure->mirrors;
    float least_asymmetry = sn_min(mirrors[0].error, sn_min(mirrors[1].error, mirrors[2].error));
    int count = 0;
    for (int i = 0; i < 4; i++) {
        bool z_up = i / 2, sideways = i % 2;
        sinew_axis up = given->up ? given->up : z_up ? SINEW_AXIS_PLUS_Z : SINEW_AXIS_PLUS_Y;
        sinew_axis across = sn_axis_line(up) == 0 ? SINEW_AXIS_PLUS_Y : SINEW_AXIS_PLUS_X;
        sinew_axis faces = given->faces ? given->faces : sideways ? across : usual_front(up);
        if ((given->up && z_up) || (given->faces && sideways) || sn_axis_line(faces) == sn_axis_line(up))
            continue;
        sn_view view = sn_figure_view(figure, faces, up);
        float prior = ASYMMETRY_COST * view.asymmetry + (z_up ? Z_UP_COST : 0) + (sideways ? SIDEWAYS_COST : 0);
        prior += sn_misfit(view.asymmetry - least_asymmetry, 0, 0.3f, 0.2f); /* another plane is far better */
        float width = (view.high.x - view.low.x) / sn_max(view.high.z - view.low.z, 1);
        float length = (view.high.z - view.low.z) / sn_max(view.high.y, 1);
        for (size_t t = 0; t < SN_COUNT(TEMPLATES); t++) {
            float odd = TEMPLATES[t].rarity + sn_misfit(length, TEMPLATES[t].shortest, INFINITY, 0.15f) +
                        0.5f * sn_misfit(length, 0, TEMPLATES[t].longest, 0.4f) +
                        0.6f * sn_misfit(width, 0, TEMPLATES[t].widest, 0.15f);
            if (!template_of(given->kind) || TEMPLATES[t].shape->kind == given->kind)
                insert_by_prior(list, &count, (sn_guessed){TEMPLATES[t].shape, faces, up, prior + odd});
        }
    }
    return count;
}

static sinew_status prepare_for(const sn_template *shape, sn_figure *figure, sinew_axis faces, sinew_axis up) {
    SN_TRY(sn_figure_strip(figure, faces, up, shape->undressed));
    return shape->undressed ? SINEW_OK : sn_figure_find_tips(figure, bare_for(shape, figure, faces, up));
}

static sinew_status run_fit(sinew_context *context, sn_figure *figure, sn_guessed *guess) {
    SN_TRY(prepare_for(guess->shape, figure, guess->faces, guess->up));
    sn_view view = view_for(guess->shape, figure, guess->faces, guess->up);
    sn_arena scratch = sn_arena_make(context);
    guess->fit = (sn_fit){0};
    sinew_status status = guess->shape->fit(&scratch, &view, &guess->fit);
    sn_arena_free(&scratch);
    return status;
}

/* Finds the cost, and the rest of the fit only if that comes with it. */
static sinew_status appraise(sinew_context *context, sn_figure *figure, sn_guessed *guess) {
    if (!guess->shape->appraise)
        return run_fit(context, figure, guess);
    SN_TRY(sn_figure_strip(figure, guess->faces, guess->up, guess->shape->undressed));
    sn_view view = view_for(guess->shape, figure, guess->faces, guess->up);
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = guess->shape->appraise(&scratch, &view, &guess->fit.cost);
    sn_arena_free(&scratch);
    return status;
}

static sinew_status remember(sn_figure *figure, const sn_guessed *guess) {
    if (!figure->guessed)
        figure->guessed = SN_NEW(&figure->memory, sn_guessed, 1);
    SN_TRY(sn_arena_status(&figure->memory));
    *figure->guessed = *guess;
    return SINEW_OK;
}

static float total_of(const sn_guessed *guess) { return guess->prior + guess->fit.cost; }

/* A fit that needed an unusual frame is worth less. */
static float misfit_of(const sn_guessed *guess) { return guess->fit.cost + 0.5f * guess->prior; }

static sinew_status choose(sinew_context *context, sn_figure *figure, const sinew_template_settings *given,
                           sn_guessed *best) {
    sinew_template_settings allowed = *given;
    bool lump = sn_figure_is_lump(figure); /* it fits nothing in any frame, so one try will do */
    if (lump && !allowed.kind)
        allowed.kind = SINEW_TEMPLATE_HUMANOID;
    if (lump && !allowed.up && !allowed.faces)
        allowed.up = SINEW_AXIS_PLUS_Y;
    sn_guessed list[MAX_HYPOTHESES];
    int count = list_hypotheses(figure, &allowed, list);
    count = lump ? 1 : count;
    for (int i = count - 1; i >= 0; i--)
        list[i].prior -= list[0].prior;
    *best = list[0];
    sn_guessed upright = {.prior = INFINITY};
    for (int i = 0; i < count && (i == 0 || list[i].prior < total_of(best)); i++) {
        SN_TRY(appraise(context, figure, &list[i]));
        if (i == 0 || total_of(&list[i]) < total_of(best))
            *best = list[i];
        if (list[i].up == SINEW_AXIS_PLUS_Y && total_of(&list[i]) < total_of(&upright))
            upright = list[i];
    }
    if (misfit_of(best) > POOR_COST && upright.shape) /* a poor fit is no reason to lay a model on its back */
        *best = upright;
    if (best->shape->appraise)
        SN_TRY(run_fit(context, figure, best));
    float evidence = best->fit.facing + (best->faces == usual_front(best->up) ? FRONT_BIAS : 0);
    if (!given->faces && evidence < 0) {
        best->faces = opposite(best->faces);
        SN_TRY(run_fit(context, figure, best));
    }
    best->unsure_of_facing = !given->faces && fabsf(evidence) < SURE_FACING;
    return remember(figure, best);
}

sinew_status sn_guess_template(sinew_context *context, sn_figure *figure, sinew_template_settings *settings) {
    SN_TRY(check_settings(context, settings));
    if (settings->kind && settings->faces && settings->up)
        return SINEW_OK;
    if (settings->kind == SINEW_TEMPLATE_CUSTOM) { /* nothing is known of its shape, so the conventions hold */
        if (!settings->up)
            settings->up =
                settings->faces && sn_axis_line(settings->faces) == 1 ? SINEW_AXIS_PLUS_Z : SINEW_AXIS_PLUS_Y;
        if (!settings->faces)
            settings->faces = usual_front(settings->up);
        return SINEW_OK;
    }
    sn_guessed best;
    SN_TRY(sn_begin_stage(context, "Finding the limbs"));
    SN_TRY(choose(context, figure, settings, &best));
    settings->kind = best.shape->kind;
    settings->faces = best.faces;
    settings->up = best.up;
    return SINEW_OK;
}

static void warn_of_fit(sinew_context *context, const sn_guessed *guess, const sn_view *view) {
    if (misfit_of(guess) > POOR_COST) {
        sn_warn(context, "unknown-shape",
                "the model does not look like a standing person or animal, so it was rigged as %s at a guess. Move "
                "the markers, or choose the custom template and place bones of your own.",
                guess->shape->noun);
        return;
    }
    if (sn_stands_on_base(view))
        sn_warn(context, "on-a-base",
                "it stands on a base, which moves with the hips and holds on to any foot that is joined to it. Remove "
                "the base before you animate it.");
    if (guess->fit.fused_arms)
        sn_warn(context, "fused-arms",
                "the arms are fused to the body, so lifting one will stretch its side. Model a gap under each arm, "
                "as in an A-pose.");
    if (guess->fit.extra_limbs)
        sn_warn(context, "extra-limbs",
                "it seems to have wings or other limbs that get no bones, so they will move with the trunk. Add bones "
                "for them, or choose the custom template.");
    if (guess->unsure_of_facing)
        sn_warn(context, "unsure-facing",
                "its front and back look alike. If it walks backward, set which way it faces.");
}

sinew_status sn_guess_markers(sinew_context *context, sn_figure *figure, const sinew_template_settings *settings,
                              sinew_marker *markers, float *confidence) {
    SN_TRY(check_settings(context, settings));
    sn_guessed guess = {template_of(settings->kind), settings->faces, settings->up};
    if (!guess.shape) {
        *confidence = 1;
        return SINEW_OK;
    }
    const sn_guessed *last = figure->guessed;
    if (last && last->shape == guess.shape && last->faces == guess.faces && last->up == guess.up)
        guess = *last;
    else
        SN_TRY(run_fit(context, figure, &guess));
    SN_TRY(remember(figure, &guess));
    sn_view view = view_for(guess.shape, figure, guess.faces, guess.up);
    int doubts = 0;
    for (int i = 0; i < guess.shape->marker_count; i++) {
        bool fingertip = guess.shape->markers[i].fingertip;
        markers[i] = guess.fit.markers[i];
        markers[i].position = sn_view_to_model(&view, markers[i].position);
        markers[i].doubtful |= misfit_of(&guess) > POOR_COST && !markers[i].absent && !fingertip;
        doubts += markers[i].doubtful;
    }
    *confidence = 1 / (1 + sn_square(misfit_of(&guess) / POOR_COST));
    *confidence *= doubts ? 0.8f - 0.4f * (float)doubts / (float)guess.shape->marker_count : 1;
    *confidence *= guess.unsure_of_facing ? 0.7f : 1;
    warn_of_fit(context, &guess, &view);
    return SINEW_OK;
}

/* Keeps a marker that lies absurdly far away within what the arithmetic can bear. */
static void markers_in_view(const sn_view *view, const sinew_marker *markers, int count, sinew_marker *seen) {
    const float far = 1e4f;
    for (int i = 0; i < count; i++) {
        sinew_vec3 point = sn_view_from_model(view, markers[i].position);
        seen[i] = markers[i];
        seen[i].position =
            sn_vec3(sn_clamp(point.x, -far, far), sn_clamp(point.y, -far, far), sn_clamp(point.z, -far, far));
    }
}

sinew_vec3 sn_centre_marker(const sn_figure *figure, const sinew_template_settings *settings,
                            const sinew_marker *markers, int index) {
    const sn_template *shape = template_of(settings->kind);
    assert(shape && index >= 0 && index < shape->marker_count);
    sn_view view = view_for(shape, figure, settings->faces, settings->up);
    sinew_marker seen[SINEW_MAX_MARKERS];
    markers_in_view(&view, markers, shape->marker_count, seen);
    if (markers[index].absent)
        return markers[index].position;
    sinew_vec3 centred = shape->markers[index].on_surface ? sn_view_onto_surface(&view, seen[index].position)
                                                          : shape->centre(&view, seen, index);
    const float rounding = 0.01f;
    bool moved = sn_distance(centred, seen[index].position) > rounding;
    return moved ? sn_view_to_model(&view, centred) : markers[index].position;
}

static sinew_status build(sn_arena *scratch, sn_figure *figure, const sinew_template_settings *settings,
                          const sinew_marker *markers, sinew_skeleton *skeleton) {
    const sn_template *shape = template_of(settings->kind);
    if (shape)
        SN_TRY(prepare_for(shape, figure, settings->faces, settings->up));
    sn_view view = view_for(shape, figure, settings->faces, settings->up);
    if (shape) {
        sinew_marker seen[SINEW_MAX_MARKERS];
        markers_in_view(&view, markers, shape->marker_count, seen);
        SN_TRY(shape->build(scratch, &view, settings, seen, skeleton));
    }
    sinew_quat turn = sn_quat_mul(figure->turn, sn_facing_rotation(settings->faces, settings->up));
    sinew_vec3 origin = {0, 0, skeleton->count ? skeleton->bones[0].head.z : 0};
    for (sinew_bone *bone = skeleton->bones; skeleton->count && bone < skeleton->bones + skeleton->count; bone++) {
        bone->head = sn_view_to_model(&view, bone->head);
        bone->tail = sn_view_to_model(&view, bone->tail);
        bone->rotation = sn_quat_unit(sn_quat_mul(turn, bone->rotation));
    }
    sinew_skeleton_set_placement(skeleton, sn_view_to_model(&view, origin), turn);
    return SINEW_OK;
}

sinew_status sn_build_template(sinew_context *context, sn_figure *figure, const sinew_template_settings *settings,
                               const sinew_marker *markers, sinew_skeleton **skeleton) {
    *skeleton = NULL;
    SN_TRY(check_settings(context, settings));
    sinew_skeleton *made;
    SN_TRY(sinew_skeleton_create(context, &made));
    sn_arena scratch = sn_arena_make(context);
    sinew_status status = build(&scratch, figure, settings, markers, made);
    sn_arena_free(&scratch);
    if (status == SINEW_OK)
        *skeleton = made;
    else
        sinew_skeleton_destroy(made);
    return status;
}

sinew_status sn_finish_weights(sn_arena *scratch, sn_figure *figure, const sinew_template_settings *settings,
                               const sinew_skeleton *skeleton, const sinew_treatment *given, sinew_treatment *used,
                               sinew_weights *weights) {
    const sn_template *shape = template_of(settings->kind);
    SN_TRY(sn_figure_strip(figure, settings->faces, settings->up, shape->undressed));
    sn_view view = view_for(shape, figure, settings->faces, settings->up);
    sn_weigh_base(&view, skeleton, given, used, weights);
    return shape->reweigh ? shape->reweigh(scratch, &view, skeleton, given, used, weights) : SINEW_OK;
}
