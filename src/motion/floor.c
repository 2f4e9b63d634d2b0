#include "motion/floor.h"

#include "motion/clip.h"

/* In legs. */
static const float band = 0.03f;       /* the spread of one level's heights */
static const float deepest_dip = 0.2f; /* below the floor */

static size_t count_in_band(const float *heights, size_t count, size_t first, size_t *end, float leg) {
    while (*end < count && heights[*end] <= heights[first] + band * leg)
        ++*end;
    return *end - first;
}

float sn_find_floor(float *heights, size_t count, float leg) {
    sn_sort_floats(heights, count);
    size_t most = 0, first = 0, end = 0;
    for (size_t i = 0; i < count && heights[i] <= heights[0] + deepest_dip * leg; i++) {
        size_t near = count_in_band(heights, count, i, &end, leg);
        most = near > most ? near : most;
    }
    for (end = 0; 5 * count_in_band(heights, count, first, &end, leg) < 3 * most;)
        first++;
    /* That band only reaches into the crowd. The crowd's own middle is a little further up. */
    size_t middle = (first + end) / 2;
    count_in_band(heights, count, middle, &end, leg / 2);
    return heights[(first + end - 1) / 2];
}
