/* A document's animations and their channels. takes.h has their keys. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "formats/gltf/document.h"

int sn_gltf_moved_node(const json_object *channel) {
    const json_object *target = sn_json_get(channel, "target");
    return sn_json_text_is(target, "path", "weights") ? -1 : sn_json_index(target, "node");
}

void sn_gltf_mark_animated(const sn_gltf *gltf, bool *animated) {
    for (int i = 0; i < sn_gltf_count(gltf, "animations"); i++) {
        const json_object *channels = sn_json_get(sn_gltf_item(gltf, "animations", i), "channels");
        for (int k = 0; k < sn_json_count(channels); k++)
            if (sn_gltf_moved_node(sn_json_at(channels, k)) >= 0)
                animated[sn_gltf_moved_node(sn_json_at(channels, k))] = true;
    }
}

sinew_status sn_find_take(sinew_context *context, const sn_gltf *gltf, const char *name, int *animation) {
    char names[SN_MESSAGE_SIZE / 2] = "";
    int alike = -1;
    for (int i = 0; i < sn_gltf_count(gltf, "animations"); i++) {
        const char *own = sn_json_text(sn_gltf_item(gltf, "animations", i), "name", "");
        if (strcmp(own, name) == 0) {
            *animation = i;
            return SINEW_OK;
        }
        alike = alike < 0 && sn_equals_folded(own, name) ? i : alike;
        size_t length = strlen(names);
        if (length + strlen(own) + sizeof ", \"\"" <= sizeof names)
            snprintf(names + length, sizeof names - length, "%s\"%s\"", length ? ", " : "", own);
    }
    if (alike >= 0) {
        *animation = alike;
        return SINEW_OK;
    }
    return sn_fail(context, SINEW_ERROR_ARGUMENT, "it has no clip named \"%s\". %s%s.", name,
                   names[0] ? "Its clips are " : "Give it clips with `sinew animate`", names);
}

void sn_gltf_tidy_samplers(json_object *animation) {
    json_object *channels = sn_json_get(animation, "channels"), *samplers = json_object_new_array();
    for (int i = 0; i < sn_json_count(channels); i++) {
        json_object *channel = sn_json_at(channels, i);
        sn_json_push(samplers,
                     sn_json_copy(sn_json_at(sn_json_get(animation, "samplers"), sn_json_index(channel, "sampler"))));
        sn_json_set_int(channel, "sampler", i);
    }
    sn_json_set(animation, "samplers", samplers);
}

static bool has_channels(json_object *animation, int index, void *data) {
    (void)index, (void)data;
    return sn_json_get(animation, "channels") != NULL;
}

int sn_gltf_keep_channels(sn_gltf *gltf, sn_json_keep_fn *keep, void *data) {
    int changed = 0;
    for (int i = 0; i < sn_gltf_count(gltf, "animations"); i++) {
        json_object *animation = sn_gltf_item(gltf, "animations", i);
        int before = sn_json_count(sn_json_get(animation, "channels"));
        sn_json_filter(animation, "channels", keep, data);
        if (sn_json_count(sn_json_get(animation, "channels")) < before) {
            sn_gltf_tidy_samplers(animation);
            changed++;
        }
    }
    sn_json_filter(gltf->root, "animations", has_channels, NULL);
    return changed;
}

static bool has_its_mesh(json_object *channel, int index, void *gltf) {
    (void)index;
    const json_object *target = sn_json_get(channel, "target");
    return !sn_json_text_is(target, "path", "weights") || sn_gltf_node_primitives(gltf, sn_json_index(target, "node"));
}

void sn_gltf_drop_idle_channels(sn_gltf *gltf) { sn_gltf_keep_channels(gltf, has_its_mesh, gltf); }
