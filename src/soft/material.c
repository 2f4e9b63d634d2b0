/* Materials, and the regions that have them. */
#include <string.h>

#include "soft/body.h"

/* Without a Young's modulus, a column as tall as the body sags under its weight by 1 / (2 * FIRMNESS). */
static const float FIRMNESS = 20, STANDARD_GRAVITY = 9.81f;
/* Springs alone have a Poisson's ratio of 1/4, and some volume constraint must remain to undo an inversion. */
static const float LEAST_SPRING_RATIO = 0.3f;
static const float MOST_POISSON_RATIO = 0.499f, MOST_MODULUS = 1e13f, LEAST_DENSITY = 1e-3f, MOST_DENSITY = 1e6f;

void sinew_soft_material_defaults_into(sinew_soft_material *made, size_t size) {
    sinew_soft_material defaults = {
        .size = sizeof defaults, .poisson_ratio = 0.45f, .density = 1000, .damping = 3, .friction = 0.6f};
    sn_hand_out(made, size, &defaults);
}

void sinew_soft_body_material_into(sinew_soft_material *made, size_t size, const sinew_soft_body *body, int region) {
    assert(region >= 0 && region < SINEW_SOFT_MAX_REGIONS);
    sinew_soft_material material = body->materials[region];
    if (material.young_modulus == 0)
        material.young_modulus = FIRMNESS * material.density * STANDARD_GRAVITY * body->extent;
    material.size = sizeof material;
    sn_hand_out(made, size, &material);
}

sn_moduli sn_soft_moduli(const sinew_soft_body *body, int region) {
    sinew_soft_material material = sinew_soft_body_material(body, region);
    if (material.law == SINEW_SOFT_EDGES_AND_VOLUME)
        material.poisson_ratio = sn_max(material.poisson_ratio, LEAST_SPRING_RATIO);
    return (sn_moduli){.shear = material.young_modulus / (2 * (1 + material.poisson_ratio)),
                       .bulk = material.young_modulus / (3 * (1 - 2 * material.poisson_ratio))};
}

sinew_status sn_soft_check_material(sinew_context *context, const sinew_soft_material *material) {
    const struct {
        const char *name;
        float value, low, high;
    } limits[] = {
        {"law", (float)material->law, SINEW_SOFT_NEO_HOOKEAN, SINEW_SOFT_EDGES_AND_VOLUME},
        {"Young's modulus", material->young_modulus, material->young_modulus == 0 ? 0.0f : 1.0f, MOST_MODULUS},
        {"Poisson's ratio", material->poisson_ratio, 0, MOST_POISSON_RATIO},
        {"density", material->density, LEAST_DENSITY, MOST_DENSITY},
        {"damping", material->damping, 0, 1e4f},
        {"friction", material->friction, 0, 100},
        {"tear strain", material->tear_strain, 0, 100},
    };
    for (size_t i = 0; i < SN_COUNT(limits); i++)
        if (!(limits[i].value >= limits[i].low && limits[i].value <= limits[i].high))
            return sn_fail(context, SINEW_ERROR_ARGUMENT, "The material's %s is %g. Give one from %g to %g.",
                           limits[i].name, limits[i].value, limits[i].low, limits[i].high);
    return SINEW_OK;
}

/* After a failure nothing that it derived is trusted, so the caller can take its change back. */
static sinew_status derive_again(sinew_soft_body *body) {
    sn_soft_change_all(body);
    sinew_status status = sn_soft_refresh(body);
    if (status != SINEW_OK)
        sn_soft_change_all(body);
    return status;
}

sinew_status sinew_soft_body_set_material(sinew_context *context, sinew_soft_body *body, int region,
                                          const sinew_soft_material *material) {
    sinew_soft_material chosen = sinew_soft_material_defaults();
    sn_overlay_options(&chosen, material);
    SN_TRY(sn_soft_check_material(context, &chosen));
    if (region < -1 || region >= SINEW_SOFT_MAX_REGIONS)
        return sn_fail(context, SINEW_ERROR_ARGUMENT, "There is no region %d. Give one from 0 to %d.", region,
                       SINEW_SOFT_MAX_REGIONS - 1);
    SN_TRY(sn_soft_take_up(context, body));
    sinew_soft_material old[SINEW_SOFT_MAX_REGIONS];
    memcpy(old, body->materials, sizeof old);
    for (int i = 0; i < SINEW_SOFT_MAX_REGIONS; i++)
        if (region == -1 || region == i)
            body->materials[i] = chosen;
    sinew_status status = derive_again(body);
    if (status != SINEW_OK)
        memcpy(body->materials, old, sizeof old);
    return status;
}

sinew_status sinew_soft_body_set_regions(sinew_context *context, sinew_soft_body *body, const uint8_t *regions) {
    SN_TRY(sn_soft_take_up(context, body));
    uint8_t *old = SN_NEW_UNCLEARED(&body->memory, uint8_t, body->tet_count);
    SN_TRY(sn_arena_status(&body->memory));
    for (size_t i = 0; i < body->tet_count; i++) {
        old[i] = body->tets[i].region;
        body->tets[i].region = regions ? regions[i] : 0;
    }
    sinew_status status = derive_again(body);
    for (size_t i = 0; status != SINEW_OK && i < body->tet_count; i++)
        body->tets[i].region = old[i];
    sn_arena_release(&body->memory, old);
    return status;
}
