/* What a limb shows of its joints: it narrows at them, and modellers put extra rings of vertices there. */
#include "rig/guess/person/person.h"

enum { MOST_VERTICES = 20000, VALLEY_WINDOW = 6, RING_WINDOW = 6 };

/* The section's size, measured on the triangles: cells are too coarse for a wrist. */
static float width_at(const sn_view *view, sinew_vec3 point, sinew_vec3 along, float most) {
    enum { CHORDS = 4 };
    sinew_vec3 u = sn_perpendicular(along), v = sn_cross(along, u);
    float widest = 0, sum = 0;
    for (int i = 0; i < CHORDS; i++) {
        float chord = 0;
        for (int sign = -1; sign <= 1; sign += 2) {
            sinew_vec3 out = sn_scale(sn_spoke(u, v, SN_PI * (float)i / CHORDS), (float)sign);
            float run = sn_min(sn_voxels_run(&view->solid, point, out), most);
            float back = sn_view_ray(view, sn_add_scaled(point, out, run + 1), sn_scale(out, -1));
            chord += back < 2 ? run + 1 - back : run;
        }
        widest = sn_max(widest, chord);
        sum += chord / CHORDS;
    }
    return sn_max((widest + sum) / 2, 0.5f);
}

static void count_vertices(const sn_view *view, const sn_profile *limb, const float *widths, float *counts) {
    const sinew_surface *surface = view->figure->surface;
    sinew_vec3 first = limb->middles[0], last = limb->middles[SN_STATIONS - 1];
    sinew_vec3 along = sn_unit_or(sn_sub(last, first), sn_vec3(0, 1, 0));
    float reach = 0, places[SN_STATIONS];
    for (int i = 0; i < SN_STATIONS; i++) {
        reach = sn_max(reach, sn_segment_distance(limb->middles[i], first, last) + widths[i]);
        places[i] = sn_dot(limb->middles[i], along);
    }
    for (size_t v = 0; v < surface->vertex_count; v += 1 + surface->vertex_count / MOST_VERTICES) {
        sinew_vec3 point = sn_view_from_unit(view, surface->positions[v]);
        float place = sn_dot(point, along);
        if (place < places[0] || place >= places[SN_STATIONS - 1] ||
            sn_length(sn_reject(sn_sub(point, first), along)) > reach || !sn_figure_has_vertex(view->figure, v))
            continue;
        int i = 0;
        while (places[i + 1] <= place)
            i++;
        float share = (place - places[i]) / (places[i + 1] - places[i]);
        if (sn_distance(point, limb->middles[i]) < 0.8f * widths[i] + 1) {
            counts[i] += 1 - share;
            counts[i + 1] += share;
        }
    }
}

static int station(int i) { return sn_clamp_int(i, 0, SN_STATIONS - 1); }

void sn_measure_profile(const sn_view *view, float radius, sn_profile *limb) {
    float widths[SN_STATIONS], counts[SN_STATIONS] = {0};
    for (int i = 0; i < SN_STATIONS; i++) {
        sinew_vec3 along = sn_sub(limb->middles[station(i + 4)], limb->middles[station(i - 4)]);
        widths[i] = width_at(view, limb->middles[i], sn_unit_or(along, sn_vec3(0, 1, 0)), 3 * radius + 1);
    }
    count_vertices(view, limb, widths, counts);
    for (int i = 0; i < SN_STATIONS; i++) {
        float before = widths[i], after = widths[i], near = 0, around = 0;
        for (int k = 1; k <= VALLEY_WINDOW; k++) {
            before = sn_max(before, widths[station(i - k)]);
            after = sn_max(after, widths[station(i + k)]);
        }
        for (int k = -RING_WINDOW; k <= RING_WINDOW; k++) {
            near += counts[station(i + k)] * sn_max(3 - fabsf((float)k), 0) / 9;
            around += counts[station(i + k)] / (2 * RING_WINDOW + 1);
        }
        limb->wider_before[i] = logf(before / widths[i]);
        limb->wider_after[i] = logf(after / widths[i]);
        limb->rings[i] = logf((near + 0.3f * around + 0.1f) / (1.3f * around + 0.1f));
    }
}

float sn_choose_station(const float costs[SN_STATIONS]) {
    int best = 0;
    for (int i = 1; i < SN_STATIONS; i++)
        best = costs[i] < costs[best] ? i : best;
    float sum = 0, total = 0;
    for (int i = station(best - 5); i <= station(best + 5); i++) {
        float weight = expf(costs[best] - costs[i]);
        sum += weight * (float)i;
        total += weight;
    }
    return sum / total;
}

void sn_choose_twin_stations(float costs[2][SN_STATIONS], const float lengths[2], float stations[2]) {
    float unequal = fabsf(lengths[0] - lengths[1]) / (lengths[0] + lengths[1]);
    float share = 0.5f * (1 - sn_smoothstep(0.05f, 0.1f, unequal));
    for (int side = 0; side < 2; side++) {
        float both[SN_STATIONS];
        for (int i = 0; i < SN_STATIONS; i++)
            both[i] = sn_mix(costs[side][i], costs[!side][i], share);
        stations[side] = sn_choose_station(both);
    }
}

sinew_vec3 sn_profile_at(const sn_profile *limb, float place) {
    int i = (int)sn_clamp(place, 0, SN_STATIONS - 2);
    return sn_lerp(limb->middles[i], limb->middles[i + 1], place - (float)i);
}
