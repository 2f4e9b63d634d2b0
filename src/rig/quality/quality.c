/* The report, and the checks that need only the table of weights. */
#include "rig/quality/audit.h"

enum { USUAL_INFLUENCES = 4 };

static const float SUM_TOLERANCE = 0.01f; /* weights stored as bytes are off by less */

/* Vertices with one kind of flaw, and the first of them. */
typedef struct tally {
    size_t count, example;
} tally;

static void count_if(tally *flawed, bool condition, size_t vertex) {
    if (condition && flawed->count++ == 0)
        flawed->example = vertex;
}

void sinew_quality_defaults_into(sinew_quality_options *made, size_t size) {
    sinew_quality_options defaults = {.size = sizeof defaults};
    sn_hand_out(made, size, &defaults);
}

void sn_audit_add(sn_audit *audit, const char *code, bool fault, int bone, sinew_vec3 place, const char *text) {
    sinew_quality *report = audit->report;
    (void)SN_PUSH(&report->memory, report->findings, report->finding_count,
                  (sinew_finding_info){code, text, fault, bone, place});
}

static int nearest_bone(const sn_audit *audit, sinew_vec3 point) {
    int best = -1;
    for (int i = 0; i < audit->skeleton->count; i++)
        if (audit->skeleton->bones[i].deforms &&
            (best < 0 || sn_distance(point, audit->skeleton->bones[i].head) <
                             sn_distance(point, audit->skeleton->bones[best].head)))
            best = i;
    return best;
}

static void report_vertices(sn_audit *audit, tally flawed, const char *code, bool fault, const char *flaw,
                            const char *remedy) {
    if (flawed.count == 0 || !flaw)
        return;
    sinew_vec3 place = audit->mesh->positions[flawed.example];
    int owner = sn_audit_owner(audit, flawed.example), bone = owner < 0 ? nearest_bone(audit, place) : owner;
    sn_audit_add(audit, code, fault, bone, place,
                 SN_AUDIT_TEXT(audit, "%zu %s %s, as near %s. %s", flawed.count,
                               flawed.count == 1 ? "vertex has" : "vertices have", flaw, sn_audit_name(audit, bone),
                               remedy));
}

/* Also fills the audit's own, repaired table. */
static void audit_table(sn_audit *audit, const sinew_weights *given, int limit) {
    sinew_quality_info *figures = &audit->report->figures;
    tally unweighted = {0}, bad_sums = {0}, crowded = {0};
    int allowed = limit ? limit : USUAL_INFLUENCES;
    for (size_t v = 0; v < given->vertex_count; v++) {
        sn_row row = {0};
        float sum = 0;
        bool valid = true;
        for (size_t slot = v * (size_t)given->influences; slot < (v + 1) * (size_t)given->influences; slot++) {
            float share = given->shares[slot];
            bool sound = share == 0 || (share > 0 && isfinite(share) && given->bones[slot] < audit->skeleton->count);
            if (sound)
                sn_row_add(&row, given->bones[slot], share);
            valid &= sound;
            sum += share;
        }
        if (audit->used[v]) {
            count_if(&unweighted, row.count == 0, v);
            count_if(&bad_sums, row.count > 0 && !(valid && fabsf(sum - 1) <= SUM_TOLERANCE), v);
            count_if(&crowded, row.count > allowed, v);
            figures->most_influences = sn_max_int(figures->most_influences, row.count);
            for (int i = 0; i < row.count; i++)
                audit->weighted[row.bones[i]] = true;
        }
        sn_row_store(&row, audit->weights, v);
    }
    figures->unweighted = unweighted.count;
    figures->bad_sums = bad_sums.count;
    report_vertices(audit, unweighted, "unweighted", true, "no weight",
                    "They stay behind when it moves: run `sinew weights`.");
    report_vertices(audit, bad_sums, "bad-sum", true, "weights that are not shares of 1",
                    "Viewers shrink or swell them: normalise the weights.");
    report_vertices(audit, crowded, "too-many-influences", limit != 0,
                    SN_AUDIT_TEXT(audit, "more than %d bones", allowed),
                    "An engine that reads no more drops the rest: limit the weights.");
}

static sinew_status run_audit(sn_audit *audit, const sinew_weights *given, int limit) {
    sinew_context *context = audit->scratch->context;
    audit->used = SN_NEW(audit->scratch, bool, audit->mesh->vertex_count);
    audit->weighted = SN_NEW(audit->scratch, bool, audit->skeleton->count);
    SN_TRY(sn_arena_status(audit->scratch));
    SN_TRY(sinew_weights_create(context, given->vertex_count, given->influences, NULL, NULL, &audit->weights));
    SN_TRY(sn_begin_stage(context, "Checking"));
    for (size_t i = 0; i < 3 * audit->mesh->triangle_count; i++)
        audit->used[audit->mesh->indices[i]] = true;
    audit_table(audit, given, limit);
    SN_TRY(sn_audit_strays(audit));
    SN_TRY(sn_audit_poses(audit));
    sn_audit_joints(audit);
    SN_TRY(sn_audit_symmetry(audit));
    return sn_arena_status(&audit->report->memory);
}

sinew_status sinew_quality_create(sinew_context *context, const sinew_mesh *mesh, const sinew_skeleton *skeleton,
                                  const sinew_weights *weights, const sinew_quality_options *options,
                                  sinew_quality **quality) {
    *quality = NULL;
    sinew_quality_options chosen = sinew_quality_defaults();
    sn_overlay_options(&chosen, options);
    if (weights->vertex_count != mesh->vertex_count)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "the weights are for %zu vertices, but the mesh has %zu.",
                       weights->vertex_count, mesh->vertex_count);
    if (chosen.influences < 0)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "the limit of influences cannot be negative.");
    sinew_surface *surface;
    SN_TRY(sinew_surface_create(context, mesh, &surface));
    sn_arena scratch = sn_arena_make(context);
    sn_audit audit = {&scratch, mesh, surface, skeleton, .report = sn_arena_new_owner(context, sizeof(sinew_quality))};
    sinew_status status = audit.report ? run_audit(&audit, weights, chosen.influences) : SINEW_ERROR_MEMORY;
    sinew_weights_destroy(audit.weights);
    sn_arena_free(&scratch);
    sinew_surface_destroy(surface);
    if (status == SINEW_OK)
        *quality = audit.report;
    else
        sinew_quality_destroy(audit.report);
    return status;
}

void sinew_quality_destroy(sinew_quality *quality) {
    if (quality)
        sn_arena_free(&quality->memory);
}

const sinew_quality_info *sinew_quality_describe(const sinew_quality *quality) { return &quality->figures; }

size_t sinew_quality_finding_count(const sinew_quality *quality) { return quality->finding_count; }

const sinew_finding_info *sinew_quality_finding(const sinew_quality *quality, size_t index) {
    assert(index < quality->finding_count);
    return &quality->findings[index];
}
