#include "base/maths.h"
#include "sinew/binding.h"
#include "weights/table.h"

enum { WORD_BITS = 32 };

typedef struct bone_set {
    uint32_t words[SINEW_MAX_BONES / WORD_BITS + 1];
} bone_set;

static bool holds(const bone_set *set, int bone) { return set->words[bone / WORD_BITS] >> bone % WORD_BITS & 1; }

/* The part of a vertex's row, of sum 1, that is inside the set or outside it. Returns that part's sum. */
static float take_part(const sinew_weights *weights, size_t vertex, const bone_set *set, bool inside, sn_row *part) {
    sn_row whole;
    whole.count = part->count = 0;
    sn_row_add_vertex(&whole, weights, vertex, 1);
    sn_row_finish(&whole, SN_ROW_CAPACITY);
    float sum = 0;
    for (int i = 0; i < whole.count; i++)
        if (holds(set, whole.bones[i]) == inside) {
            sn_row_add(part, whole.bones[i], whole.shares[i]);
            sum += whole.shares[i];
        }
    return sum;
}

sinew_status sinew_merge_weights(sinew_context *context, const sinew_weights *old, const sinew_weights *fresh,
                                 const int *bones, size_t bone_count, sinew_weights **weights) {
    *weights = NULL;
    if (old->vertex_count != fresh->vertex_count)
        return sn_fail(context, SINEW_ERROR_ARGUMENT,
                       "the old weights are for %zu vertices and the fresh ones for %zu. Weigh the same mesh.",
                       old->vertex_count, fresh->vertex_count);
    bone_set chosen = {0};
    for (size_t i = 0; i < bone_count; i++) {
        if (bones[i] < 0 || bones[i] >= SINEW_MAX_BONES)
            return sn_fail(context, SINEW_ERROR_ARGUMENT, "there is no bone %d. Choose one of the skeleton's.",
                           bones[i]);
        chosen.words[bones[i] / WORD_BITS] |= 1u << bones[i] % WORD_BITS;
    }
    int influences = sn_max_int(old->influences, fresh->influences);
    SN_TRY(sinew_weights_create(context, old->vertex_count, influences, NULL, NULL, weights));
    for (size_t vertex = 0; vertex < old->vertex_count; vertex++) {
        sn_row row, others;
        float rest = 1 - take_part(fresh, vertex, &chosen, true, &row);
        float others_sum = take_part(old, vertex, &chosen, false, &others);
        if (others.count == 0)
            others_sum = take_part(fresh, vertex, &chosen, false, &others);
        for (int i = 0; i < others.count && rest > 1e-6f; i++)
            sn_row_add(&row, others.bones[i], others.shares[i] * (rest / others_sum));
        sn_row_store(&row, *weights, vertex);
    }
    return SINEW_OK;
}
