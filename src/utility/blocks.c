// Lays out a compiled brain's terms and actions in stages and blocks. blocks.h describes the result.
//
// A stage's terms are placed by a counting sort on their formula. Each formula's terms start in a new block.
#include "brain.h"

// gsys_alloc aligns a block of this size to a cache line.
#define MIN_ALIGNED_BYTES 1024

// Each stage costs a call, and a branch that is often mispredicted. So a stage whose terms fill fewer than
// MIN_STAGE_VECTORS also takes the next tier, unless they would then fill more than MAX_SHARED_VECTORS.
#define MIN_STAGE_VECTORS 2
#define MAX_SHARED_VECTORS 8

#define FORMULA_COUNT (FORMULA_PIECEWISE + 1)

// The formulas with the longest chains of dependent operations go first, so that the rest overlap with them.
static const utility_formula formula_order[FORMULA_COUNT] = {
    FORMULA_POWER,       FORMULA_LOGIT, FORMULA_LOGISTIC, FORMULA_BELL,   FORMULA_PIECEWISE,
    FORMULA_SQUARE_ROOT, FORMULA_STEP,  FORMULA_CUBE,     FORMULA_SQUARE, FORMULA_LINEAR};

typedef struct stage_builder {
    const utility_brain *brain;
    utility_stage stage;
    uint32_t next_lane[FORMULA_COUNT]; // where each formula's next term goes, counted across the term blocks
    uint32_t max_segment_count;        // of any piecewise curve
    uint64_t bytes;                    // of the blocks and their rows
    char *free_memory;
} stage_builder;

static uint32_t block_count_for(uint32_t lane_count) {
    return utility_padded_count(lane_count) / UTILITY_BLOCK_LANES;
}

static void *take_memory(stage_builder *builder, uint32_t count, size_t item_size) {
    void *items = builder->free_memory;
    builder->free_memory += count * item_size;
    return items;
}

// The index in the brain of a stage's action.
static uint32_t action_at(const stage_builder *builder, uint32_t position) {
    GSYS_ASSERT(position < builder->stage.action_count);
    return builder->brain->by_tier[builder->stage.first_position + position];
}

// ---- Term blocks ----

// Sets each formula's first lane, and returns the bytes that the term blocks and their rows need.
static uint64_t plan_term_blocks(stage_builder *builder) {
    uint32_t term_counts[FORMULA_COUNT] = {0};
    for (uint32_t i = 0; i < builder->stage.action_count; i++) {
        const utility_action *action = &builder->brain->actions[action_at(builder, i)];
        for (uint32_t j = 0; j < action->first_target_term; j++) {
            const utility_curve *curve = &action->terms[j].curve;
            term_counts[curve->formula]++;
            if (!curve->segments) continue;
            builder->max_segment_count = GSYS_MAX(builder->max_segment_count, curve->segments->count);
        }
    }
    uint32_t block_count = 0;
    for (uint32_t i = 0; i < FORMULA_COUNT; i++) {
        builder->next_lane[formula_order[i]] = block_count * UTILITY_BLOCK_LANES;
        block_count += block_count_for(term_counts[formula_order[i]]);
    }
    builder->stage.term_block_count = block_count;
    uint32_t segment_row_count = block_count_for(term_counts[FORMULA_PIECEWISE]) * builder->max_segment_count;
    return block_count * sizeof(utility_term_block) + segment_row_count * sizeof(utility_segment_row);
}

static void set_segments(const stage_builder *builder, utility_term_block *block, uint32_t lane,
                         const utility_segments *segments) {
    block->segment_count = GSYS_MAX(block->segment_count, segments->count);
    for (uint32_t row = 0; row < builder->max_segment_count; row++) {
        uint32_t segment = GSYS_MIN(row, segments->count - 1);
        block->segments[row].start_x[lane] = segments->start_x[segment];
        block->segments[row].start_y[lane] = segments->start_y[segment];
        block->segments[row].slope[lane] = segments->slope[segment];
    }
}

static void set_term(const stage_builder *builder, utility_term_block *block, uint32_t lane,
                     const utility_term *term) {
    const utility_curve *curve = &term->curve;
    const utility_brain *brain = builder->brain;
    uint32_t offset_in_copy = term->input * (uint32_t)sizeof(float);
    block->field_offsets[lane] =
        brain->reads_rows_in_place ? brain->inputs[term->input].offset : offset_in_copy;
    block->input_start[lane] = term->input_start;
    block->input_span[lane] = term->input_span;
    block->rate[lane] = curve->rate;
    block->midpoint[lane] = curve->midpoint;
    block->raw_start[lane] = curve->raw_start;
    block->raw_scale[lane] = curve->raw_scale;
    block->gap_below[lane] = curve->gap_below;
    block->rise[lane] = curve->rise;
    block->gap_above[lane] = curve->gap_above;
    if (curve->segments) set_segments(builder, block, lane, curve->segments);
}

// Returns the index of the term's y. A block's first term fills every lane, so that none is left invalid.
static uint32_t add_term(stage_builder *builder, const utility_term *term) {
    uint32_t index = builder->next_lane[term->curve.formula]++;
    utility_term_block *block = &builder->stage.terms[index / UTILITY_BLOCK_LANES];
    if (block->lane_count == 0) {
        block->formula = term->curve.formula;
        if (term->curve.segments) {
            block->segments = take_memory(builder, builder->max_segment_count, sizeof *block->segments);
        }
        for (uint32_t lane = 1; lane < UTILITY_BLOCK_LANES; lane++) set_term(builder, block, lane, term);
    }
    set_term(builder, block, block->lane_count++, term);
    return UTILITY_FIRST_TERM_Y + index;
}

// ---- Action blocks ----

// Returns the block that starts at a position in the stage, with only its counts and flags filled in.
static utility_action_block plan_action_block(const stage_builder *builder, uint32_t first) {
    const utility_brain *brain = builder->brain;
    utility_action_block block = {.has_only_products = true};
    for (uint32_t i = first; i < GSYS_MIN(first + UTILITY_BLOCK_LANES, builder->stage.action_count); i++) {
        uint32_t index = action_at(builder, i);
        const utility_action *action = &brain->actions[index];
        block.field_row_count = GSYS_MAX(block.field_row_count, action->first_target_term);
        block.bound_row_count =
            GSYS_MAX(block.bound_row_count, action->term_count - action->first_target_term);
        block.has_only_products &= brain->desc.actions[index].combine == GSYS_UTILITY_PRODUCT;
        block.has_cooldowns |= utility_has_cooldown(brain, index);
    }
    return block;
}

static uint64_t measure_action_blocks(const stage_builder *builder) {
    uint64_t bytes = 0;
    for (uint32_t first = 0; first < builder->stage.action_count; first += UTILITY_BLOCK_LANES) {
        utility_action_block block = plan_action_block(builder, first);
        bytes += sizeof block + block.field_row_count * sizeof *block.field_rows +
                 block.bound_row_count * sizeof *block.bound_rows;
    }
    return bytes;
}

static void set_field_term(stage_builder *builder, utility_action_block *block, utility_field_row *row,
                           uint32_t lane, const utility_term *term) {
    row->y_indices[lane] = add_term(builder, term);
    row->output_start[lane] = term->curve.output_start;
    row->output_span[lane] = term->curve.output_span;
    row->vetoing_value[lane] = utility_vetoing_value(term);
    block->linear_factor[lane] = term->linear_factor;
    block->square_factor[lane] = term->square_factor;
    block->has_output_ranges |= term->has_output_range;
}

static void set_rows(stage_builder *builder, utility_action_block *block, uint32_t lane,
                     const utility_action *action) {
    bool is_padded_with_one =
        block->combine[lane] == GSYS_UTILITY_PRODUCT || block->combine[lane] == GSYS_UTILITY_MIN;
    block->linear_factor[lane] = 1.0f;
    for (uint32_t i = 0; i < block->field_row_count; i++) {
        utility_field_row *row = &block->field_rows[i];
        row->y_indices[lane] = is_padded_with_one ? UTILITY_Y_ONE : UTILITY_Y_ZERO;
        row->output_span[lane] = 1.0f;
        row->vetoing_value[lane] = UTILITY_NO_VETOING_VALUE;
        if (i < action->first_target_term) set_field_term(builder, block, row, lane, &action->terms[i]);
    }
    for (uint32_t row = 0; row < block->bound_row_count; row++) {
        block->bound_rows[row][lane] = is_padded_with_one ? 1.0f : 0.0f;
        if (action->first_target_term + row >= action->term_count) continue;
        const utility_term *term = &action->terms[action->first_target_term + row];
        block->bound_rows[row][lane] = term->max_value == utility_vetoing_value(term) ? NAN : term->max_value;
    }
}

static void add_action(stage_builder *builder, uint32_t position) {
    uint32_t index = action_at(builder, position), lane = position % UTILITY_BLOCK_LANES;
    const utility_action *action = &builder->brain->actions[index];
    const gsys_utility_action *desc = &builder->brain->desc.actions[index];
    utility_action_block *block = &builder->stage.actions[position / UTILITY_BLOCK_LANES];
    if (lane == 0) {
        *block = plan_action_block(builder, position);
        block->field_rows = take_memory(builder, block->field_row_count, sizeof *block->field_rows);
        block->bound_rows = take_memory(builder, block->bound_row_count, sizeof *block->bound_rows);
    }
    block->actions[lane] = index;
    block->positions[lane] = position;
    block->combine[lane] = desc->combine;
    block->tier[lane] = (uint32_t)desc->tier;
    block->timers[lane] = desc->cooldown ? action->timer : 0;
    block->timer_bits[lane] = desc->cooldown ? 1u << lane : 0;
    block->initial_total[lane] = action->initial_total;
    block->weight[lane] = desc->weight;
    block->inertia[lane] = desc->inertia;
    block->min_score[lane] = action->min_score;
    set_rows(builder, block, lane, action);
}

// ---- Stages ----

// The number of terms about the agent's fields, in the actions between two positions.
static uint32_t count_terms(const utility_brain *brain, uint32_t start, uint32_t end) {
    uint32_t count = 0;
    for (uint32_t i = start; i < end; i++) count += brain->actions[brain->by_tier[i]].first_target_term;
    return count;
}

// The position after the stage that starts at `start`.
static uint32_t find_stage_end(const utility_brain *brain, uint32_t start, gsys_simd simd) {
    uint32_t lanes = utility_vector_lanes(simd), end = utility_tier_end(brain, start);
    while (end < brain->desc.action_count && count_terms(brain, start, end) < MIN_STAGE_VECTORS * lanes) {
        uint32_t next_end = utility_tier_end(brain, end);
        if (count_terms(brain, start, next_end) > MAX_SHARED_VECTORS * lanes) break;
        end = next_end;
    }
    return end;
}

static stage_builder plan_stage(const utility_brain *brain, uint32_t start, gsys_simd simd) {
    uint32_t end = find_stage_end(brain, start, simd);
    stage_builder builder = {.brain = brain,
                             .stage = {.first_position = start,
                                       .action_count = end - start,
                                       .term_count = count_terms(brain, start, end),
                                       .has_several_tiers = end != utility_tier_end(brain, start)}};
    builder.bytes = plan_term_blocks(&builder);
    builder.bytes += measure_action_blocks(&builder);
    return builder;
}

static void build_stage(stage_builder *builder, char *memory) {
    utility_stage *stage = &builder->stage;
    builder->free_memory = memory;
    stage->terms = take_memory(builder, stage->term_block_count, sizeof *stage->terms);
    stage->actions = take_memory(builder, block_count_for(stage->action_count), sizeof *stage->actions);
    for (uint32_t position = 0; position < stage->action_count; position++) add_action(builder, position);
    GSYS_ASSERT(builder->free_memory == memory + builder->bytes);
}

gsys_result gsys_utility_build_blocks(gsys_env *env, utility_brain *brain) {
    utility_blocks blocks = {0};
    for (uint32_t start = 0; start < brain->desc.action_count; blocks.stage_count++) {
        stage_builder builder = plan_stage(brain, start, env->simd);
        uint32_t y_count = UTILITY_FIRST_TERM_Y + builder.stage.term_block_count * UTILITY_BLOCK_LANES;
        blocks.y_count = GSYS_MAX(blocks.y_count, y_count);
        blocks.bytes += builder.bytes;
        start += builder.stage.action_count;
    }
    size_t stage_bytes = blocks.stage_count * sizeof(utility_stage);
    stage_bytes =
        (stage_bytes + UTILITY_BLOCK_ALIGNMENT - 1) / UTILITY_BLOCK_ALIGNMENT * UTILITY_BLOCK_ALIGNMENT;
    blocks.bytes = GSYS_MAX(stage_bytes + blocks.bytes, MIN_ALIGNED_BYTES);
    blocks.stages = gsys_alloc_zeroed(env, blocks.bytes);
    if (!blocks.stages) return GSYS_ERR_MEMORY;

    char *memory = (char *)blocks.stages + stage_bytes;
    for (uint32_t i = 0, start = 0; i < blocks.stage_count; i++) {
        stage_builder builder = plan_stage(brain, start, env->simd);
        build_stage(&builder, memory);
        blocks.stages[i] = builder.stage;
        memory += builder.bytes;
        start += builder.stage.action_count;
    }
    brain->blocks = blocks;
    return GSYS_OK;
}
