// Scoring many agents, or many candidates, side by side.
//
// A column is one float for each of up to UTILITY_TILE lanes. Kernels work on whole groups of eight lanes,
// or of 64 where there are bytes: the lanes beyond `count` must be set, but mean nothing.
#ifndef GSYS_UTILITY_LANES_H
#define GSYS_UTILITY_LANES_H

#include "curve.h"

// Enough lanes to give each action a useful share of a sieved tile. It is no power of two, which would put
// the same lane of every column in one cache set.
#define UTILITY_TILE 704
#define UTILITY_GROUP 8
#define UTILITY_BYTE_GROUP 64

// See sieve.c.
#define UTILITY_BINS 32
#define UTILITY_MOST_DOUBT 254
#define UTILITY_HOPELESS 255 // the doubt of what is sure to be 0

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
    uint16_t ruler;               // for the sieve
    uint8_t doubts[UTILITY_BINS]; // in each of the ruler's bins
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

// One action's doubt about a tile of agents: a base, and for each factor an entry of its table.
typedef struct utility_guess {
    uint8_t action;
    uint8_t base, base_if_current;
    uint32_t factor_count;
    uint32_t min_count; // the first so many are the terms of a min, of which only the most doubtful counts
    struct {
        const uint8_t *table;
        const uint8_t *bins;
    } factors[GSYS_UTILITY_MAX_CONSIDERATIONS + 2];
    const uint8_t *current;
} utility_guess;

typedef struct utility_kernels {
    // Copies `width` floats that lie side by side in each of the rows into as many columns, one after
    // another. Returns whether any is NaN.
    bool (*gather)(const char *first, size_t stride, const uint32_t *rows, uint32_t width, uint32_t count,
                   float *columns);
    // Folds a term into each lane's total. An input of NaN counts as the low end of the range.
    void (*consider)(const utility_term *term, const float *inputs, uint32_t count, float *totals);
    // Bids may come in any order, and more than once.
    void (*bid)(const utility_bid *bid, uint32_t count, utility_auction *auction);

    // Writes (input - low) * scale, rounded down and clamped to 0..`last`. NaN gives 0.
    void (*bin)(const float *inputs, float low, float scale, float last, uint32_t count, uint8_t *bins);
    // Writes the log2 of each score, or of `least` where that is greater.
    void (*logs)(const float *scores, float least, uint32_t count, float *logs);
    // Writes each lane's doubt, and lowers `least` to it.
    void (*doubt)(const utility_guess *guess, uint32_t count, uint8_t *doubts, uint8_t *least);
    // Lists the lanes whose doubt is at least `from` and below `to`, and returns how many there are.
    uint32_t (*select)(const uint8_t *doubts, const uint8_t *from, const uint8_t *to, uint32_t count,
                       uint16_t *lanes);
} utility_kernels;

utility_kernels gsys_utility_kernels(void);
#if GSYS_HAS_AVX2
utility_kernels gsys_utility_kernels_avx2(void);
#endif

static inline uint32_t utility_whole_groups(uint32_t count) {
    return (count + UTILITY_GROUP - 1) & ~(uint32_t)(UTILITY_GROUP - 1);
}

static inline uint32_t utility_whole_byte_groups(uint32_t count) {
    return (count + UTILITY_BYTE_GROUP - 1) & ~(uint32_t)(UTILITY_BYTE_GROUP - 1);
}

static inline void utility_fill(float *column, uint32_t count, float value) {
    for (float *group = column; group < column + count; group += UTILITY_GROUP) {
        for (size_t i = 0; i < UTILITY_GROUP; i++) group[i] = value;
    }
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

static inline int32_t utility_bin(float input, float low, float scale, float last) {
    float at = (input - low) * scale;
    at = utility_select(at > 0.0f, at, 0.0f);
    return (int32_t)utility_select(at < last, at, last);
}

static inline void utility_veto_nans(const float *inputs, uint32_t count, float *totals) {
    for (uint32_t i = 0; i < count; i++) {
        if (gsys_float_is_nan(inputs[i])) totals[i] = UTILITY_VETOED;
    }
}

#endif
