// Scoring many agents, or many candidates, side by side.
//
// A column is one float for each of up to UTILITY_TILE lanes. Kernels work on whole groups of eight lanes:
// they read and write up to seven beyond `count`, which must be set but mean nothing.
#ifndef GSYS_UTILITY_LANES_H
#define GSYS_UTILITY_LANES_H

#include "curve.h"

#define UTILITY_TILE 128 // so that a brain's columns stay in the first-level cache
#define UTILITY_GROUP 8

// The total of a vetoed option. No sum of values can bring it back above 0.
#define UTILITY_VETOED (-1024.0f)

// A consideration, ready to evaluate.
typedef struct utility_term {
    utility_shape shape;
    float low, range;
    float lift, bend; // compensation is v * (lift - bend * v)
    float ceiling;    // no compensated value is higher
    uint32_t combine;
    uint32_t source;        // among the brain's
    uint32_t consideration; // among the action's
    bool veto;
} utility_term;

// One action's bid for a tile of agents.
typedef struct utility_bid {
    uint32_t action;
    float weight, inertia;
    float least; // above 0
    const float *totals;
    const float *agent_weights; // NULL if all are 1
} utility_bid;

// The bidding in a tile.
typedef struct utility_auction {
    uint32_t current[UTILITY_TILE];
    uint32_t winner[UTILITY_TILE];
    float best[UTILITY_TILE];
} utility_auction;

typedef struct utility_kernels {
    // Copies `width` floats that lie side by side in each of the rows into as many columns, one after
    // another. Returns whether any is NaN.
    bool (*gather)(const char *first, size_t stride, const uint32_t *rows, uint32_t width, uint32_t count,
                   float *columns);
    // Folds a term into each lane's total. An input of NaN counts as the low end of the range.
    void (*consider)(const utility_term *term, const float *inputs, uint32_t count, float *totals);
    void (*bid)(const utility_bid *bid, uint32_t count, utility_auction *auction);
} utility_kernels;

utility_kernels gsys_utility_kernels(void);
#if GSYS_HAS_AVX2
utility_kernels gsys_utility_kernels_avx2(void);
#endif

static inline uint32_t utility_whole_groups(uint32_t count) {
    return (count + UTILITY_GROUP - 1) & ~(uint32_t)(UTILITY_GROUP - 1);
}

// Division, where a reciprocal would be quicker, puts 30 in a range of 100 exactly on a step at 0.3.
static inline float utility_place(const utility_term *term, float input) {
    return utility_clamp((input - term->low) / term->range);
}

static inline float utility_compensate(const utility_term *term, float value) {
    return value * (term->lift - term->bend * value);
}

// Takes a compensated value. It never falls as `value` rises, so folding ceilings gives an upper bound.
static inline float utility_fold(const utility_term *term, float total, float value) {
    if (term->combine == GSYS_UTILITY_PRODUCT) return total * value;
    if (term->combine == GSYS_UTILITY_MIN) return total < value ? total : value;
    if (total < 0.0f || (term->veto && value == 0.0f)) return UTILITY_VETOED;
    if (term->combine == GSYS_UTILITY_SUM) return total + value;
    return total > value ? total : value;
}

static inline float utility_value(const utility_term *term, float input) {
    return utility_output(&term->shape, gsys_utility_shape_at(&term->shape, utility_place(term, input)));
}

// A whole consideration for one input.
static inline float utility_consider(const utility_term *term, float total, float input) {
    if (gsys_float_is_nan(input)) return UTILITY_VETOED;
    return utility_fold(term, total, utility_compensate(term, utility_value(term, input)));
}

static inline void utility_veto_nans(const float *inputs, uint32_t count, float *totals) {
    for (uint32_t i = 0; i < count; i++) {
        if (gsys_float_is_nan(inputs[i])) totals[i] = UTILITY_VETOED;
    }
}

#endif
