// The kernels that score one agent, with a lane for each term and then for each action. kernels.h has their
// contracts, and blocks.h the layout.
//
// These kernels prune nothing. Scoring every action without a branch on any input is several times as fast as
// a search whose early-outs the processor cannot predict.

// One vector of a block's field. A block may be wider than a vector.
#define BLOCK_FLOATS(field) vf32_load(block->field + lane)
#define BLOCK_INTEGERS(field) vi32_load(block->field + lane)

// Sets every bit of a lane, which makes it NaN.
VEC_INLINE vf32 nan_where(vmask mask, vf32 value) {
    return vf32_from_bits(vi32_or(vf32_bits(value), vi32_from_mask(mask)));
}

// ---- Terms ----

VEC_INLINE vf32 block_piecewise(const utility_term_block *block, size_t lane, vf32 x) {
    vf32 y = BLOCK_FLOATS(segments[0].start_y);
    for (uint32_t i = 1; i < block->segment_count; i++) {
        y = apply_segment(y, x, BLOCK_FLOATS(segments[i].start_x), BLOCK_FLOATS(segments[i].start_y),
                          BLOCK_FLOATS(segments[i].slope));
    }
    return saturate(y);
}

VEC_INLINE vf32 block_formula(const utility_term_block *block, size_t lane, vf32 x) {
    switch (block->formula) {
    case FORMULA_LINEAR: break;
    case FORMULA_SQUARE: return square_y(x);
    case FORMULA_CUBE: return cube_y(x);
    case FORMULA_SQUARE_ROOT: return vf32_sqrt(x);
    case FORMULA_POWER: return power_y(x, power_exponent(x, BLOCK_FLOATS(rate)));
    case FORMULA_LOGISTIC: {
        vf32 raw = raw_logistic(exp2_of(logistic_exponent(x, BLOCK_FLOATS(midpoint), BLOCK_FLOATS(rate))));
        return rescale(raw, BLOCK_FLOATS(raw_start), BLOCK_FLOATS(raw_scale));
    }
    case FORMULA_LOGIT: {
        vf32 odds = logit_odds(x, BLOCK_FLOATS(gap_below), BLOCK_FLOATS(rise), BLOCK_FLOATS(gap_above));
        return rescale(log2_of(odds), BLOCK_FLOATS(raw_start), BLOCK_FLOATS(raw_scale));
    }
    case FORMULA_BELL: return exp2_of(bell_exponent(x, BLOCK_FLOATS(midpoint), BLOCK_FLOATS(rate)));
    case FORMULA_STEP: return step_y(x, BLOCK_FLOATS(midpoint));
    case FORMULA_PIECEWISE: return block_piecewise(block, lane, x);
    }
    return x;
}

// Runs at least once, and exactly once if a vector is as wide as a block.
#define FOR_EACH_TERM_VECTOR(lane, block)                                                                    \
    for (size_t lane = 0; (lane) == 0 || (VEC_LANES < UTILITY_BLOCK_LANES && (lane) < (block)->lane_count);  \
         (lane) += VEC_LANES)

// Writes each term's y, or NaN if its input is NaN. Two passes have shorter chains of dependent operations
// than one, so the processor can overlap more blocks.
static VEC_TARGET void compute_ys(const utility_stage *stage, const char *fields, float *ys) {
    ys[UTILITY_Y_ZERO] = 0.0f;
    ys[UTILITY_Y_ONE] = 1.0f;
    const utility_term_block *end = stage->terms + stage->term_block_count;
    float *block_ys = ys + UTILITY_FIRST_TERM_Y;
    for (const utility_term_block *block = stage->terms; block < end; block++) {
        FOR_EACH_TERM_VECTOR(lane, block) {
            vf32 input = vf32_gather(fields, block->field_offsets + lane, 1);
            vf32 x = normalize(input, BLOCK_FLOATS(input_start), BLOCK_FLOATS(input_span));
            vf32_store(block_ys + lane, nan_where(vf32_is_nan(input), x));
        }
        block_ys += UTILITY_BLOCK_LANES;
    }
    block_ys = ys + UTILITY_FIRST_TERM_Y;
    for (const utility_term_block *block = stage->terms; block < end; block++) {
        if (block->formula == FORMULA_LINEAR) break; // these come last, and their y is x
        FOR_EACH_TERM_VECTOR(lane, block) {
            vf32 x = vf32_load(block_ys + lane);
            vf32_store(block_ys + lane, nan_where(vf32_is_nan(x), block_formula(block, lane, x)));
        }
        block_ys += UTILITY_BLOCK_LANES;
    }
}

// ---- Actions ----

// The same as utility_combine, with each lane's own way to combine.
VEC_INLINE vf32 combine_row(const utility_action_block *block, size_t lane, vf32 total, vf32 value) {
    vf32 combined = vf32_mul(total, value);
    if (block->has_only_products) return combined;
    vmask is_sum = vi32_equal(BLOCK_INTEGERS(combine), vi32_splat(GSYS_UTILITY_SUM));
    vmask is_min = vi32_equal(BLOCK_INTEGERS(combine), vi32_splat(GSYS_UTILITY_MIN));
    vmask is_max = vi32_equal(BLOCK_INTEGERS(combine), vi32_splat(GSYS_UTILITY_MAX));
    if (vmask_any(is_sum)) combined = vf32_select(is_sum, vf32_add(total, value), combined);
    if (vmask_any(is_min)) combined = vf32_select(is_min, vf32_min(total, value), combined);
    if (vmask_any(is_max)) combined = vf32_select(is_max, vf32_max(total, value), combined);
    // A value of NaN has passed through each of the four. A vetoed total is negative or NaN.
    return vf32_select(vf32_less_equal(vf32_splat(0.0f), total), combined, total);
}

VEC_INLINE vmask is_cooling_down(const utility_action_block *block, size_t lane,
                                 const utility_agent_view *agent) {
    uint32_t running_bits = 0;
    GSYS_UNROLL
    for (size_t i = 0; i < VEC_LANES; i++) {
        running_bits |= (uint32_t)(agent->timers[block->timers[lane + i]] > agent->now) << (lane + i);
    }
    return vi32_greater(vi32_and(vi32_splat((int32_t)running_bits), BLOCK_INTEGERS(timer_bits)),
                        vi32_splat(0));
}

// The total over the agent's fields. In a product, a value of 0 vetoes without any test.
VEC_INLINE vf32 block_total(const utility_action_block *block, size_t lane, const utility_agent_view *agent,
                            const float *ys) {
    vf32 total = BLOCK_FLOATS(initial_total);
    if (block->has_cooldowns) total = nan_where(is_cooling_down(block, lane, agent), total);
    for (uint32_t i = 0; i < block->field_row_count; i++) {
        vf32 value = vf32_gather(ys, block->field_rows[i].y_indices + lane, sizeof *ys);
        if (block->has_output_ranges) {
            value = add_product(BLOCK_FLOATS(field_rows[i].output_start), value,
                                BLOCK_FLOATS(field_rows[i].output_span));
        }
        if (!block->has_only_products) {
            value = nan_where(vf32_equal(value, BLOCK_FLOATS(field_rows[i].vetoing_value)), value);
        }
        value = compensate(value, BLOCK_FLOATS(linear_factor), BLOCK_FLOATS(square_factor));
        total = combine_row(block, lane, total, value);
    }
    return total;
}

// The same as utility_score, but 0 if that is below the action's least score.
VEC_INLINE vf32 block_score(const utility_action_block *block, size_t lane, const utility_agent_view *agent,
                            vf32 total) {
    vf32 score = vf32_mul(total, BLOCK_FLOATS(weight));
    if (agent->weights) {
        score = vf32_mul(score, vf32_gather(agent->weights, block->actions + lane, sizeof *agent->weights));
    }
    vmask is_current = vi32_equal(BLOCK_INTEGERS(actions), vi32_splat((int32_t)agent->current_action));
    score = vf32_mul(score, vf32_select(is_current, BLOCK_FLOATS(inertia), vf32_splat(1.0f)));
    return vf32_keep(vf32_less_equal(BLOCK_FLOATS(min_score), score), score);
}

#define FOR_EACH_ACTION_VECTOR(i, stage) for (size_t i = 0; i < (stage)->action_count; i += VEC_LANES)

VEC_INLINE const utility_action_block *block_of(const utility_stage *stage, size_t position) {
    return &stage->actions[position / UTILITY_BLOCK_LANES];
}

VEC_INLINE size_t lane_of(size_t position) {
    return VEC_LANES == UTILITY_BLOCK_LANES ? 0 : position % UTILITY_BLOCK_LANES;
}

static VEC_TARGET void total_actions(const utility_stage *restrict stage,
                                     const utility_agent_view *restrict agent, float *restrict ys,
                                     float *restrict totals) {
    compute_ys(stage, agent->fields, ys);
    FOR_EACH_ACTION_VECTOR(i, stage)
    vf32_store(totals + i, block_total(block_of(stage, i), lane_of(i), agent, ys));
}

static VEC_TARGET void bound_actions(const utility_stage *restrict stage,
                                     const utility_agent_view *restrict agent, const float *restrict totals,
                                     size_t stride, float *restrict bounds) {
    FOR_EACH_ACTION_VECTOR(i, stage) {
        const utility_action_block *block = block_of(stage, i);
        size_t lane = lane_of(i);
        vf32 total = vf32_gather(totals, block->positions + lane, stride * sizeof *totals);
        for (uint32_t row = 0; row < block->bound_row_count; row++) {
            total = combine_row(block, lane, total, BLOCK_FLOATS(bound_rows[row]));
        }
        vf32_store(bounds + i, block_score(block, lane, agent, total));
    }
}

// ---- The best action ----
//
// No score is below 0 or NaN, so scores compare as their bits do.

VEC_INLINE vi32 tiers_at(const utility_stage *stage, size_t position) {
    return vi32_load(block_of(stage, position)->tier + lane_of(position));
}

// Copies the scores of the highest tier that has a score above 0, and writes 0 for the other tiers.
VEC_INLINE void keep_top_tier(const utility_stage *stage, const float *scores, float *kept) {
    vi32 top_tier = vi32_splat(INT32_MIN);
    FOR_EACH_ACTION_VECTOR(i, stage) {
        vmask can_be_taken = vi32_greater(vi32_load(scores + i), vi32_splat(0));
        top_tier = vi32_max(top_tier, vi32_select(can_be_taken, tiers_at(stage, i), vi32_splat(INT32_MIN)));
    }
    top_tier = vi32_max_of_lanes(top_tier);
    FOR_EACH_ACTION_VECTOR(i, stage) {
        vf32_store(kept + i, vf32_keep(vi32_equal(tiers_at(stage, i), top_tier), vf32_load(scores + i)));
    }
}

VEC_INLINE vi32 highest_in_each_lane(const utility_stage *stage, const float *scores) {
    vi32 highest = vi32_splat(0);
    FOR_EACH_ACTION_VECTOR(i, stage) highest = vi32_max(highest, vi32_load(scores + i));
    return highest;
}

// The first position that has `score`; there must be one. The position is unpredictable, so this collects a
// word of comparisons before it branches.
VEC_INLINE uint32_t first_position_of(const utility_stage *stage, const float *scores, vi32 score) {
    for (uint32_t first = 0;; first += 64) {
        GSYS_ASSERT(first < stage->action_count);
        uint64_t matches = 0;
        for (uint32_t i = 0; i < GSYS_MIN(stage->action_count - first, 64); i += VEC_LANES) {
            matches |= (uint64_t)vmask_bits(vi32_equal(vi32_load(scores + first + i), score)) << i;
        }
        if (matches) return first + gsys_lowest_bit(matches);
    }
}

// Finds the highest score, given the highest in each lane.
VEC_INLINE utility_best find_highest(const utility_stage *stage, const utility_agent_view *agent,
                                     const float *scores, vi32 highest) {
    highest = vi32_max_of_lanes(highest);
    uint32_t score_bits = (uint32_t)vi32_first_lane(highest);
    uint32_t first = first_position_of(stage, scores, highest);
    // If the current action is not in the stage, the first action stands in for it, and wins a tie anyway.
    uint32_t current = agent->current_position - stage->first_position;
    current = current < stage->action_count ? current : 0;
    // Whether the current action wins is unpredictable too, so a mask selects the position.
    uint32_t current_wins = 0u - (gsys_float_bits(scores[current]) == score_bits);
    return (utility_best){(current & current_wins) | (first & ~current_wins),
                          gsys_float_from_bits(score_bits)};
}

static VEC_TARGET utility_best find_best(const utility_stage *stage, const utility_agent_view *agent,
                                         const float *scores) {
    float top_tier_scores[GSYS_UTILITY_MAX_ACTIONS];
    if (stage->has_several_tiers) {
        keep_top_tier(stage, scores, top_tier_scores);
        scores = top_tier_scores;
    }
    return find_highest(stage, agent, scores, highest_in_each_lane(stage, scores));
}

static VEC_TARGET utility_best take_best(const utility_stage *stage, const utility_agent_view *agent,
                                         float *bounds) {
    utility_best best = find_best(stage, agent, bounds);
    // A whole vector is stored, because the next call would stall on loading one that was written in part.
    uint32_t lane = best.position % VEC_LANES;
    float *vector = bounds + (best.position - lane);
    vmask is_taken = vi32_equal(vi32_lane_numbers(), vi32_splat((int32_t)lane));
    vf32_store(vector, vf32_select(is_taken, vf32_splat(0.0f), vf32_load(vector)));
    return best;
}

static VEC_TARGET utility_best choose(const utility_stage *restrict stage,
                                      const utility_agent_view *restrict agent, float *restrict ys) {
    compute_ys(stage, agent->fields, ys);
    float scores[GSYS_UTILITY_MAX_ACTIONS];
    vi32 highest = vi32_splat(0);
    FOR_EACH_ACTION_VECTOR(i, stage) {
        const utility_action_block *block = block_of(stage, i);
        vf32 score = block_score(block, lane_of(i), agent, block_total(block, lane_of(i), agent, ys));
        vf32_store(scores + i, score);
        highest = vi32_max(highest, vf32_bits(score));
    }
    if (stage->has_several_tiers) return find_best(stage, agent, scores);
    return find_highest(stage, agent, scores, highest);
}
