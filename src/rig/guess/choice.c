/* Fits every template in every plausible frame, and keeps the fit that costs least. */
#include "rig/guess/choice.h"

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

static const float SURE_FACING = 0.7f;

enum { MAX_HYPOTHESES = 4 * SN_COUNT(TEMPLATES) };

const sn_template *sn_template_of(sinew_template kind) {
    for (size_t i = 0; i < SN_COUNT(TEMPLATES); i++)
        if (TEMPLATES[i].shape->kind == kind)
            return TEMPLATES[i].shape;
    return NULL;
}

/* The figure as a template is shown it, once it is stripped. */
static sn_figure *bare_for(const sn_template *shape, const sn_figure *figure, sinew_axis faces, sinew_axis up) {
    return shape ? figure->bare[shape->undressed][sn_axis_line(faces)][up - SINEW_AXIS_PLUS_X] : NULL;
}

sn_view sn_view_for(const sn_template *shape, const sn_figure *figure, sinew_axis faces, sinew_axis up) {
    const sn_figure *bare = bare_for(shape, figure, faces, up);
    return sn_figure_view(bare ? bare : figure, faces, up);
}

static sinew_axis opposite(sinew_axis axis) {
    return (sinew_axis)(SINEW_AXIS_PLUS_X + (((int)axis - SINEW_AXIS_PLUS_X) ^ 1));
}

static void insert_by_prior(sn_guessed *list, int *count, sn_guessed hypothesis) {
    int place = (*count)++;
    for (; place > 0 && list[place - 1].prior > hypothesis.prior; place--)
        list[place] = list[place - 1];
    list[place] = hypothesis;
}

/* Of two opposite facings it lists one. The list is never empty. */
static int list_hypotheses(const sn_figure *figure, const sinew_template_settings *given, bool trusts_best_mirror,
                           sn_guessed *list) {
    const sn_mirror *mirrors = figure->mirrors;
    float least_asymmetry = sn_min(mirrors[0].error, sn_min(mirrors[1].error, mirrors[2].error));
    int count = 0;
    for (int i = 0; i < 4; i++) {
        bool z_up = i / 2, sideways = i % 2;
        sinew_axis up = given->up ? given->up : z_up ? SINEW_AXIS_PLUS_Z : SINEW_AXIS_PLUS_Y;
        sinew_axis across = sn_axis_line(up) == 0 ? SINEW_AXIS_PLUS_Y : SINEW_AXIS_PLUS_X;
        sinew_axis faces = given->faces ? given->faces : sideways ? across : sn_usual_front(up);
        if ((given->up && z_up) || (given->faces && sideways) || sn_axis_line(faces) == sn_axis_line(up))
            continue;
        sn_view view = sn_figure_view(figure, faces, up);
        float prior = ASYMMETRY_COST * view.asymmetry + (z_up ? Z_UP_COST : 0) + (sideways ? SIDEWAYS_COST : 0);
        if (trusts_best_mirror)
            prior += sn_misfit(view.asymmetry - least_asymmetry, 0, 0.3f, 0.2f);
        float width = (view.high.x - view.low.x) / sn_max(view.high.z - view.low.z, 1);
        float length = (view.high.z - view.low.z) / sn_max(view.high.y, 1);
        for (size_t t = 0; t < SN_COUNT(TEMPLATES); t++) {
            float odd = TEMPLATES[t].rarity + sn_misfit(length, TEMPLATES[t].shortest, INFINITY, 0.15f) +
                        0.5f * sn_misfit(length, 0, TEMPLATES[t].longest, 0.4f) +
                        0.6f * sn_misfit(width, 0, TEMPLATES[t].widest, 0.15f);
            if (!sn_template_of(given->kind) || TEMPLATES[t].shape->kind == given->kind)
                insert_by_prior(list, &count, (sn_guessed){TEMPLATES[t].shape, faces, up, prior + odd});
        }
    }
    return count;
}

sinew_status sn_prepare_for(const sn_template *shape, sn_figure *figure, sinew_axis faces, sinew_axis up) {
    SN_TRY(sn_figure_strip(figure, faces, up, shape->undressed));
    return shape->undressed ? SINEW_OK : sn_figure_find_tips(figure, bare_for(shape, figure, faces, up));
}

static sinew_status run_fit(sinew_context *context, sn_figure *figure, sn_guessed *guess) {
    SN_TRY(sn_prepare_for(guess->shape, figure, guess->faces, guess->up));
    sn_view view = sn_view_for(guess->shape, figure, guess->faces, guess->up);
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
    sn_view view = sn_view_for(guess->shape, figure, guess->faces, guess->up);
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

static sinew_status find_cheapest(sinew_context *context, sn_figure *figure, const sinew_template_settings *allowed,
                                  bool trusts_best_mirror, sn_guessed *best) {
    sn_guessed list[MAX_HYPOTHESES];
    int count = list_hypotheses(figure, allowed, trusts_best_mirror, list);
    count = sn_figure_is_lump(figure) ? 1 : count;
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
    if (sn_misfit_of(best) > SN_POOR_COST && upright.shape) /* a poor fit is no reason to lay a model on its back */
        *best = upright;
    return SINEW_OK;
}

sinew_status sn_choose_fit(sinew_context *context, sn_figure *figure, const sinew_template_settings *given,
                           sn_guessed *best) {
    sinew_template_settings allowed = *given;
    bool lump = sn_figure_is_lump(figure); /* it fits nothing in any frame, so one try will do */
    if (lump && !allowed.kind)
        allowed.kind = SINEW_TEMPLATE_HUMANOID;
    if (lump && !allowed.up && !allowed.faces)
        allowed.up = SINEW_AXIS_PLUS_Y;
    SN_TRY(find_cheapest(context, figure, &allowed, true, best));
    if (sn_misfit_of(best) > SN_POOR_COST && !lump) { /* a flat person who leans mirrors best from front to back */
        sn_guessed other;
        SN_TRY(find_cheapest(context, figure, &allowed, false, &other));
        if (other.shape == &sn_humanoid_template && sn_misfit_of(&other) <= SN_POOR_COST)
            *best = other;
    }
    if (best->shape->appraise)
        SN_TRY(run_fit(context, figure, best));
    float evidence = best->fit.facing + (best->faces == sn_usual_front(best->up) ? FRONT_BIAS : 0);
    if (!given->faces && evidence < 0) {
        best->faces = opposite(best->faces);
        SN_TRY(run_fit(context, figure, best));
    }
    best->unsure_of_facing = !given->faces && fabsf(evidence) < SURE_FACING;
    return remember(figure, best);
}

sinew_status sn_recall_fit(sinew_context *context, sn_figure *figure, sn_guessed *guess) {
    const sn_guessed *last = figure->guessed;
    if (last && last->shape == guess->shape && last->faces == guess->faces && last->up == guess->up)
        *guess = *last;
    else
        SN_TRY(run_fit(context, figure, guess));
    return remember(figure, guess);
}
