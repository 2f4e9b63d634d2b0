#include "rig/animals.h"

#include <stdio.h>

static const char *const LEGS[] = {"LeftFront", "RightFront", "LeftBack", "RightBack"};

sinew_rig *rig_mesh(sinew_context *context, const sinew_mesh *mesh) {
    sinew_rig *rig;
    assert_ok(context, sinew_rig_create(context, mesh, NULL, &rig));
    assert_ok(context, sinew_rig_complete(context, rig));
    assert_int_equal(sinew_rig_template(rig)->kind, SINEW_TEMPLATE_QUADRUPED);
    assert_weights_whole(rig);
    return rig;
}

const char *leg_bone(int leg, int joint) {
    static char name[32];
    const char *const joints[] = {"UpperLeg", "LowerLeg", leg < 2 ? "Wrist" : "Hock", "Paw"};
    snprintf(name, sizeof name, "%s%s", LEGS[leg], joints[joint]);
    return name;
}

sinew_marker marker_named(const sinew_rig *rig, const char *name) {
    return sinew_rig_markers(rig)[marker_index(rig, name)];
}

size_t vertex_near(const sinew_rig *rig, sinew_vec3 point) {
    sinew_hit hit;
    assert_true(sinew_surface_nearest(sinew_rig_surface(rig), point, &hit));
    return hit.vertex;
}

float limb_share(const sinew_rig *rig, sinew_vec3 point, const char *top) {
    const sinew_skeleton *skeleton = sinew_rig_skeleton(rig);
    size_t vertex = vertex_near(rig, point);
    float sum = 0;
    for (int bone = 0, first = bone_index(rig, top); bone < sinew_skeleton_bone_count(skeleton); bone++) {
        int above = bone;
        while (above > first)
            above = sinew_skeleton_bone(skeleton, above)->parent;
        sum += above == first ? sinew_weights_share(sinew_rig_weights(rig), vertex, bone) : 0;
    }
    return sum;
}
