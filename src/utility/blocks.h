// A brain laid out for SIMD across its terms and actions, so that one agent can be scored alone.
//
// The actions are in the brain's `by_tier` order, and an action's index in that order is its position. They
// are cut into stages: each is one tier, or a few small ones. A stage is scored only if no earlier stage
// had an action to take.
//
// A stage is an array of structures of arrays, eight lanes to a block, whatever the vector width.
// - A term block holds terms about the agent's fields that share a formula. Evaluating a stage's term blocks
//   fills an array with each term's y, before its output range. From there on, NaN stands for a veto.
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

// The array of ys starts with the two paddings, and then has eight floats for each term block.
#define UTILITY_Y_ZERO 0
#define UTILITY_Y_ONE 1
#define UTILITY_FIRST_TERM_Y UTILITY_BLOCK_LANES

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
    _Alignas(UTILITY_BLOCK_ALIGNMENT) utility_integer_lanes field_offsets; // in bytes
    utility_float_lanes input_start, input_span;
    utility_float_lanes rate, midpoint;
    utility_float_lanes raw_start, raw_scale;
    utility_float_lanes gap_below, rise, gap_above;
} utility_term_block;

// One term of each lane's action, about the agent's fields.
typedef struct utility_field_row {
    utility_integer_lanes y_indices;
    utility_float_lanes output_start, output_span;
    utility_float_lanes vetoing_value;
} utility_field_row;

typedef struct utility_action_block {
    _Alignas(UTILITY_BLOCK_ALIGNMENT) utility_field_row *field_rows;
    utility_float_lanes *bound_rows; // the highest values of the other terms
    uint32_t field_row_count, bound_row_count;
    bool has_only_products;
    bool has_output_ranges;
    bool has_cooldowns;
    _Alignas(UTILITY_BLOCK_ALIGNMENT) utility_integer_lanes actions; // indices in the brain
    utility_integer_lanes positions;                                 // in the stage
    utility_integer_lanes combine;
    utility_integer_lanes tier;       // signed
    utility_integer_lanes timers;     // indices into the agent's timers; 0 for an action without a cooldown
    utility_integer_lanes timer_bits; // 1 << lane for an action with a cooldown, and otherwise 0
    utility_float_lanes initial_total;
    utility_float_lanes linear_factor, square_factor;
    utility_float_lanes weight, inertia, min_score;
} utility_action_block;

typedef struct utility_stage {
    utility_term_block *terms; // the linear ones come last
    utility_action_block *actions;
    uint32_t term_count, term_block_count;
    uint32_t first_position, action_count;
    bool has_several_tiers;
} utility_stage;

// The stages, their blocks and their rows are one allocation, which starts at `stages`.
typedef struct utility_blocks {
    utility_stage *stages;
    uint32_t stage_count;
    uint32_t y_count; // the most that any stage needs
    uint64_t bytes;
} utility_blocks;

#endif
