/* Cholesky on one front, without subtraction: Grassmann, Taksar and Heyman, "Regenerative analysis and steady state
   distributions for Markov chains", 1985. The matrix holds conductances, which elimination only adds to, and each
   pivot is the sum of its column. Nothing cancels, so single precision is enough however weak the terminals are. */
#include <string.h>

#include "base/lanes.h"
#include "geometry/cholesky/fronts.h"

enum { TILE = SN_LANES * SN_LANES };

/* Smaller values become 0, since their products would be subnormal, and slow. */
#define NEGLIGIBLE 1e-18f

/* A packed share is a float's bits from the 12th on, counted from those of 2^-31. */
#define LEAST_SHARE 0x1p-31f
#define LEAST_SHARE_BITS (96u << 23)
enum { DROPPED_BITS = 12 };

#define EACH_LANE(statement)                                                                                           \
    statement(0) statement(1) statement(2) statement(3) statement(4) statement(5) statement(6) statement(7)

static inline sn_lanes unless_negligible(sn_lanes values) {
    return sn_lanes_and(values, sn_lanes_less(sn_lanes_all(NEGLIGIBLE), values));
}

static inline float sum_of(sn_lanes lanes) {
    float v[SN_LANES];
    sn_lanes_store(v, lanes);
    return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
}

/* tile += rows * transpose(columns), over the two panels' first `depth` columns. */
static inline void add_product(float *tile, const float *rows, const float *columns, size_t depth) {
#define LOAD(c) sn_lanes sum##c = sn_lanes_load(tile + (c)*SN_LANES);
#define ADD(c) sum##c = sn_lanes_mul_add(row, sn_lanes_all(columns[c]), sum##c);
#define STORE(c) sn_lanes_store(tile + (c)*SN_LANES, sum##c);
    EACH_LANE(LOAD)
    for (const float *end = rows + depth * SN_LANES; rows < end; rows += SN_LANES, columns += SN_LANES) {
        sn_lanes row = sn_lanes_load(rows);
        EACH_LANE(ADD)
    }
    EACH_LANE(STORE)
#undef LOAD
#undef ADD
#undef STORE
}

/* The same for two tiles, half their columns at a time, which takes a third fewer loads. */
static inline void add_two_products(float *const tiles[2], const float *const rows[2], const float *columns,
                                    size_t depth) {
#define EACH_OF_FOUR(statement) statement(0) statement(1) statement(2) statement(3)
#define LOAD(c)                                                                                                        \
    sn_lanes upper##c = sn_lanes_load(tiles[0] + half + (c)*SN_LANES),                                                 \
             lower##c = sn_lanes_load(tiles[1] + half + (c)*SN_LANES);
#define ADD(c)                                                                                                         \
    factor = sn_lanes_all(own[at + (c)]);                                                                              \
    upper##c = sn_lanes_mul_add(upper, factor, upper##c);                                                              \
    lower##c = sn_lanes_mul_add(lower, factor, lower##c);
#define STORE(c)                                                                                                       \
    sn_lanes_store(tiles[0] + half + (c)*SN_LANES, upper##c);                                                          \
    sn_lanes_store(tiles[1] + half + (c)*SN_LANES, lower##c);
    for (size_t half = 0; half < TILE; half += TILE / 2) {
        const float *own = columns + half / SN_LANES;
        EACH_OF_FOUR(LOAD)
        for (size_t at = 0; at < depth * SN_LANES; at += SN_LANES) {
            sn_lanes upper = sn_lanes_load(rows[0] + at), lower = sn_lanes_load(rows[1] + at), factor;
            EACH_OF_FOUR(ADD)
        }
        EACH_OF_FOUR(STORE)
    }
#undef LOAD
#undef ADD
#undef STORE
}

static inline size_t panel_size(size_t panel, size_t width) { return TILE * (panel < width ? panel + 1 : width); }

/* Finishes a pivot's column, which lacks only the earlier columns of its own block. */
static inline void finish_column(float *diagonal_tile, size_t block, size_t column, size_t panels, size_t width) {
    static const float lane_numbers[SN_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    sn_lanes multipliers[SN_LANES], total = sn_lanes_all(0);
    for (size_t earlier = 0; earlier < column; earlier++)
        multipliers[earlier] = sn_lanes_all(diagonal_tile[earlier * SN_LANES + column]);
    size_t at = 0;
    for (size_t panel = block; panel < panels; at += panel_size(panel++, width)) {
        float *tile = diagonal_tile + at;
        sn_lanes sum = sn_lanes_load(tile + column * SN_LANES);
        for (size_t earlier = 0; earlier < column; earlier++)
            sum = sn_lanes_mul_add(sn_lanes_load(tile + earlier * SN_LANES), multipliers[earlier], sum);
        if (panel == block)
            sum = sn_lanes_and(sum, sn_lanes_less(sn_lanes_all((float)column), sn_lanes_load(lane_numbers)));
        sn_lanes_store(tile + column * SN_LANES, sum);
        total = sn_lanes_add(total, sum);
    }
    float pivot = sum_of(total), scale = pivot > 0 ? 1 / sqrtf(pivot) : 0;
    at = column * SN_LANES;
    for (size_t panel = block; panel < panels; at += panel_size(panel++, width))
        sn_lanes_store(diagonal_tile + at,
                       unless_negligible(sn_lanes_mul(sn_lanes_load(diagonal_tile + at), sn_lanes_all(scale))));
    diagonal_tile[column * SN_LANES + column] = scale;
}

static inline void pack(sn_lanes shares, uint16_t *restrict packed) {
    float values[SN_LANES];
    uint32_t bits[SN_LANES];
    sn_lanes_store(values, sn_lanes_max(sn_lanes_min(shares, sn_lanes_all(1)), sn_lanes_all(LEAST_SHARE)));
    memcpy(bits, values, sizeof bits);
    for (int lane = 0; lane < SN_LANES; lane++)
        packed[lane] = (uint16_t)((bits[lane] + (1u << (DROPPED_BITS - 1)) - LEAST_SHARE_BITS) >> DROPPED_BITS);
}

static inline void unpack(const uint16_t *restrict packed, float *restrict shares) {
    uint32_t bits[SN_LANES];
    for (int lane = 0; lane < SN_LANES; lane++)
        bits[lane] = ((uint32_t)packed[lane] << DROPPED_BITS) + LEAST_SHARE_BITS;
    memcpy(shares, bits, sizeof bits);
}

/* Each finished column is its conductances over the root of their sum, and its diagonal is 1 over that root. */
static inline void pack_factor(sn_front_shape shape, const float *matrix, uint16_t *factor) {
    size_t panels = sn_row_panels(shape), width = sn_column_panels(shape);
    for (size_t block = 0; block < sn_panels(shape.pivots); block++) {
        size_t count = sn_min_size(shape.pivots - block * SN_LANES, SN_LANES);
        const float *diagonal = matrix + sn_panel_start(block, width) + block * TILE, *tile = diagonal;
        for (size_t panel = block; panel < panels; tile += panel_size(panel++, width)) {
            uint16_t *packed = factor + sn_factor_start(shape, panel) + block * TILE;
            for (size_t column = 0; column < count; column++)
                pack(sn_lanes_mul(sn_lanes_load(tile + column * SN_LANES),
                                  sn_lanes_all(diagonal[column * SN_LANES + column])),
                     packed + column * SN_LANES);
        }
    }
}

void SN_KERNEL(sn_factor_front)(sn_front_shape shape, float *matrix, uint16_t *factor) {
    size_t panels = sn_row_panels(shape), width = sn_column_panels(shape), pivots = shape.pivots;
    for (size_t block = 0; block < width; block++) {
        size_t first = block * SN_LANES, depth = sn_min_size(first, pivots);
        float *own = matrix + sn_panel_start(block, width), *rows = own;
        for (size_t panel = block; panel < panels && depth > 0; panel += 2) {
            float *next = rows + panel_size(panel, width);
            if (panel + 1 == panels) {
                add_product(rows + block * TILE, rows, own, depth);
                break;
            }
            add_two_products((float *const[]){rows + block * TILE, next + block * TILE},
                             (const float *const[]){rows, next}, own, depth);
            rows = next + panel_size(panel + 1, width);
        }
        for (size_t column = 0; column < SN_LANES && first + column < pivots; column++)
            finish_column(own + block * TILE, block, column, panels, width);
    }
    pack_factor(shape, matrix, factor);
}

/* Solves one block of pivots for SN_LANES terminals. `tiles` are the block's, one for each panel. */
static inline void substitute_block(sn_front_shape shape, const float *tiles, size_t block, float *values,
                                    size_t width) {
    size_t count = sn_min_size(shape.pivots - block * SN_LANES, SN_LANES), panels = sn_row_panels(shape);
    sn_lanes sums[SN_LANES];
    for (size_t column = 0; column < SN_LANES; column++)
        sums[column] = sn_lanes_all(0);
    for (size_t panel = block + 1; panel < panels; panel++) {
        const float *tile = tiles + panel * TILE;
#define LOAD(r) sn_lanes row##r = sn_lanes_load(values + (panel * SN_LANES + (r)) * width);
#define ADD(r) sum = sn_lanes_mul_add(row##r, sn_lanes_all(tile[r]), sum);
        EACH_LANE(LOAD)
        for (size_t column = 0; column < count; column++, tile += SN_LANES) {
            sn_lanes sum = sums[column];
            EACH_LANE(ADD)
            sums[column] = sum;
        }
#undef LOAD
#undef ADD
    }
    const float *tile = tiles + block * TILE;
    for (size_t row = count; row-- > 0;) {
        sn_lanes value = unless_negligible(sums[row]);
        sn_lanes_store(values + (block * SN_LANES + row) * width, value);
        for (size_t column = 0; column < row; column++)
            sums[column] = sn_lanes_mul_add(value, sn_lanes_all(tile[column * SN_LANES + row]), sums[column]);
    }
}

void SN_KERNEL(sn_substitute_front)(sn_front_shape shape, const uint16_t *factor, float *unpacked, float *values,
                                    size_t width) {
    for (size_t block = sn_panels(shape.pivots); block-- > 0;) {
        size_t count = SN_LANES * sn_min_size(shape.pivots - block * SN_LANES, SN_LANES);
        for (size_t panel = block; panel < sn_row_panels(shape); panel++) {
            const uint16_t *packed = factor + sn_factor_start(shape, panel) + block * TILE;
            for (size_t at = 0; at < count; at += SN_LANES)
                unpack(packed + at, unpacked + panel * TILE + at);
        }
        for (size_t group = 0; group < width; group += SN_LANES)
            substitute_block(shape, unpacked, block, values + group, width);
    }
}
