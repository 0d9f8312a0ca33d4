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
    case FORMULA_SQUARE: return vf32_mul(x, x);
    case FORMULA_CUBE: return vf32_mul(vf32_mul(x, x), x);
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

// The compensated value, or NaN for a veto.
VEC_INLINE vf32 block_value(const utility_term_block *block, size_t lane, const char *fields) {
    vf32 input = vf32_gather(fields, block->field_offsets + lane, 1);
    vf32 y =
        block_formula(block, lane, normalize(input, BLOCK_FLOATS(input_start), BLOCK_FLOATS(input_span)));
    vf32 value = add_product(BLOCK_FLOATS(output_start), y, BLOCK_FLOATS(output_span));
    vmask vetoes = vmask_or(vf32_is_nan(input), vf32_equal(value, BLOCK_FLOATS(vetoing_value)));
    return nan_where(vetoes, compensate(value, BLOCK_FLOATS(linear_factor), BLOCK_FLOATS(square_factor)));
}

static VEC_TARGET void compute_values(const utility_stage *restrict stage,
                                      const utility_agent_view *restrict agent, float *restrict values) {
    values[UTILITY_VALUE_ZERO] = 0.0f;
    values[UTILITY_VALUE_ONE] = 1.0f;
    const char *fields = agent->fields;
    float *next = values + UTILITY_FIRST_TERM_VALUE;
    const utility_term_block *block = stage->terms, *end = block + stage->term_block_count;
    for (; block < end; block++, next += UTILITY_BLOCK_LANES) {
        size_t lane = 0;
        do {
            vf32_store(next + lane, block_value(block, lane, fields));
            lane += VEC_LANES;
        } while (lane < UTILITY_BLOCK_LANES && lane < block->lane_count);
    }
}

// ---- Actions ----

VEC_INLINE vf32 combine_row(const utility_action_block *block, size_t lane, vf32 total, vf32 value) {
    vf32 combined = vf32_mul(total, value);
    if (block->has_only_products) return combined;
    vi32 combine = BLOCK_INTEGERS(combine);
    combined =
        vf32_select(vi32_equal(combine, vi32_splat(GSYS_UTILITY_SUM)), vf32_add(total, value), combined);
    combined =
        vf32_select(vi32_equal(combine, vi32_splat(GSYS_UTILITY_MIN)), vf32_min(total, value), combined);
    combined =
        vf32_select(vi32_equal(combine, vi32_splat(GSYS_UTILITY_MAX)), vf32_max(total, value), combined);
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

VEC_INLINE vf32 block_total(const utility_action_block *block, size_t lane, const utility_agent_view *agent,
                            const float *values) {
    vf32 total = BLOCK_FLOATS(initial_total);
    if (block->has_cooldowns) total = nan_where(is_cooling_down(block, lane, agent), total);
    for (uint32_t row = 0; row < block->field_row_count; row++) {
        total = combine_row(block, lane, total,
                            vf32_gather(values, block->field_rows[row] + lane, sizeof *values));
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
                                     const utility_agent_view *restrict agent, float *restrict values,
                                     float *restrict totals) {
    compute_values(stage, agent, values);
    FOR_EACH_ACTION_VECTOR(i, stage)
    vf32_store(totals + i, block_total(block_of(stage, i), lane_of(i), agent, values));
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
// No score is negative or NaN, so scores compare as their bits do.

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

// Finds the highest score, given the highest in each lane. Where it lies is unpredictable, so this has no
// branch on that.
VEC_INLINE utility_best find_highest(const utility_stage *stage, uint32_t current_action, const float *scores,
                                     vi32 highest) {
    highest = vi32_max_of_lanes(highest);
    // The lowest rank wins. The current action's rank is its position, and any other's has a higher bit too.
    uint32_t best_rank = UINT32_MAX;
    FOR_EACH_ACTION_VECTOR(i, stage) {
        vi32 actions = vi32_load(block_of(stage, i)->actions + lane_of(i));
        uint32_t current_bits = vmask_bits(vi32_equal(actions, vi32_splat((int32_t)current_action)));
        uint32_t best_bits = vmask_bits(vi32_equal(vi32_load(scores + i), highest));
        // Bits 0 to 7 are the current action, 8 to 15 are any action, and 16 is none.
        uint32_t bit = gsys_lowest_bit((best_bits & current_bits) | best_bits << 8 | 1u << 16);
        uint32_t rank = (bit / 8) * GSYS_UTILITY_MAX_ACTIONS + (uint32_t)i + bit % 8;
        best_rank = GSYS_MIN(best_rank, rank);
    }
    return (utility_best){best_rank % GSYS_UTILITY_MAX_ACTIONS,
                          gsys_float_from_bits((uint32_t)vi32_first_lane(highest))};
}

static VEC_TARGET utility_best find_best(const utility_stage *stage, uint32_t current_action,
                                         const float *scores) {
    float top_tier_scores[GSYS_UTILITY_MAX_ACTIONS];
    if (stage->has_several_tiers) {
        keep_top_tier(stage, scores, top_tier_scores);
        scores = top_tier_scores;
    }
    return find_highest(stage, current_action, scores, highest_in_each_lane(stage, scores));
}

static VEC_TARGET utility_best take_best(const utility_stage *stage, uint32_t current_action, float *bounds) {
    utility_best best = find_best(stage, current_action, bounds);
    // A whole vector is stored, because the next call would stall on loading one that was written in part.
    uint32_t lane = best.position % VEC_LANES;
    float *vector = bounds + (best.position - lane);
    vmask is_taken = vi32_equal(vi32_lane_numbers(), vi32_splat((int32_t)lane));
    vf32_store(vector, vf32_select(is_taken, vf32_splat(0.0f), vf32_load(vector)));
    return best;
}

static VEC_TARGET utility_best choose(const utility_stage *restrict stage,
                                      const utility_agent_view *restrict agent, float *restrict values) {
    compute_values(stage, agent, values);
    float scores[GSYS_UTILITY_MAX_ACTIONS];
    vi32 highest = vi32_splat(0);
    FOR_EACH_ACTION_VECTOR(i, stage) {
        const utility_action_block *block = block_of(stage, i);
        vf32 score = block_score(block, lane_of(i), agent, block_total(block, lane_of(i), agent, values));
        vf32_store(scores + i, score);
        highest = vi32_max(highest, vf32_bits(score));
    }
    if (stage->has_several_tiers) return find_best(stage, agent->current_action, scores);
    return find_highest(stage, agent->current_action, scores, highest);
}
