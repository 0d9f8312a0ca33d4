// A brain laid out for SIMD across its terms and actions, so that one agent can be scored alone.
//
// The actions are in the brain's `by_tier` order, and an action's index in that order is its position. They
// are cut into stages: each is one tier, or several small ones. A stage is scored only if no earlier stage
// had an action to take.
//
// A stage is an array of structures of arrays, eight lanes to a block, whatever the vector width.
// - A term block holds terms about the agent's fields that share a formula. Evaluating a stage's term blocks
//   fills an array of values, in which NaN stands for a veto.
// - An action block holds eight consecutive actions. Its row i has each action's term i, so combining the
//   rows in turn rounds as combining one action's terms does. An action with fewer terms is padded with a
//   value that changes nothing: 1 for a product or a min, and 0 for a sum or a max.
//
// Unused lanes hold valid parameters and indices, and an unused action has a weight of 0.
#ifndef GSYS_UTILITY_BLOCKS_H
#define GSYS_UTILITY_BLOCKS_H

#include "term.h"

#define UTILITY_BLOCK_LANES 8
#define UTILITY_BLOCK_ALIGNMENT 32

// The array of values starts with the two paddings, and then has eight values for each term block.
#define UTILITY_VALUE_ZERO 0
#define UTILITY_VALUE_ONE 1
#define UTILITY_FIRST_TERM_VALUE UTILITY_BLOCK_LANES

typedef float utility_float_lanes[UTILITY_BLOCK_LANES];
typedef uint32_t utility_integer_lanes[UTILITY_BLOCK_LANES];

// One segment of each lane's piecewise curve. A curve with fewer segments repeats its last.
typedef struct utility_segment_row {
    utility_float_lanes start_x, start_y, slope;
} utility_segment_row;

// Most fields are those of utility_term and utility_curve.
typedef struct utility_term_block {
    _Alignas(UTILITY_BLOCK_ALIGNMENT) utility_formula formula;
    uint32_t lane_count;
    uint32_t segment_count;
    utility_segment_row *segments;
    _Alignas(UTILITY_BLOCK_ALIGNMENT)
        utility_integer_lanes field_offsets; // in bytes, from the agent's fields
    utility_float_lanes input_start, input_span;
    utility_float_lanes output_start, output_span;
    utility_float_lanes linear_factor, square_factor;
    utility_float_lanes vetoing_value;
    utility_float_lanes rate, midpoint;
    utility_float_lanes raw_start, raw_scale;
    utility_float_lanes gap_below, rise, gap_above;
} utility_term_block;

typedef struct utility_action_block {
    // For the terms about the agent's fields: indices into the values.
    _Alignas(UTILITY_BLOCK_ALIGNMENT) utility_integer_lanes *field_rows;
    // For the other terms: their highest values.
    utility_float_lanes *bound_rows;
    uint32_t field_row_count, bound_row_count;
    bool has_only_products;
    bool has_cooldowns;
    _Alignas(UTILITY_BLOCK_ALIGNMENT) utility_integer_lanes actions; // indices in the brain
    utility_integer_lanes positions;                                 // counted from the stage's first
    utility_integer_lanes combine;
    utility_integer_lanes tier;       // signed
    utility_integer_lanes timers;     // indices into the agent's timers; 0 for an action without a cooldown
    utility_integer_lanes timer_bits; // 1 << lane for an action with a cooldown, and otherwise 0
    utility_float_lanes initial_total;
    utility_float_lanes weight, inertia, min_score;
} utility_action_block;

typedef struct utility_stage {
    utility_term_block *terms;
    utility_action_block *actions;
    uint32_t term_block_count;
    uint32_t first_position, action_count;
    bool has_several_tiers;
} utility_stage;

// The stages, their blocks and their rows are one allocation, which starts at `stages`.
typedef struct utility_blocks {
    utility_stage *stages;
    uint32_t stage_count;
    uint32_t value_count; // the most that any stage needs
    uint64_t bytes;
} utility_blocks;

// A term vetoes if its value equals this. No value is negative.
static inline float utility_vetoing_value(const utility_term *term) {
    return term->can_veto ? 0.0f : -1.0f;
}

#endif
