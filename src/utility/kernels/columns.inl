// The kernels that have a lane for each agent or candidate. kernels.h has their contracts.
//
// A costly curve is split into several short loops over a column. The processor can then overlap the work of
// many vectors, where one long chain of dependent operations would stall it.

// `lanes` is a multiple of eight, so a loop over vectors of four can be unrolled with no remainder.
#if VEC_LANES == 4
#define FOR_EACH_VECTOR(i, lanes)                                                                            \
    for (size_t pair = 0; pair < (lanes); pair += 8)                                                         \
    GSYS_UNROLL for (size_t i = pair, half = 0; half < 2; half++, (i) += VEC_LANES)
#else
#define FOR_EACH_VECTOR(i, lanes) for (size_t i = 0; (i) < (lanes); (i) += VEC_LANES)
#endif

// Takes masks that were combined as integers, which a compiler can vectorise on one lane.
VEC_INLINE bool is_any_lane_set(vi32 masks) {
    return vmask_any(vi32_greater(vi32_splat(0), masks));
}

static VEC_TARGET void fill(float *column, uint32_t count, float value) {
    size_t lanes = utility_padded_count(count);
    FOR_EACH_VECTOR(i, lanes) vf32_store(column + i, vf32_splat(value));
}

static VEC_TARGET bool gather(const char *restrict first_row, size_t stride, const uint32_t *restrict rows,
                              uint32_t width, uint32_t count, float *restrict columns) {
    size_t lanes = utility_padded_count(count), field = 0;
    vi32 nans = vi32_splat(0);
    for (; field + 4 <= width; field += 4) {
        float *column = columns + field * UTILITY_MAX_LANES;
        FOR_EACH_VECTOR(i, lanes) {
            vf32 fields[4];
            vf32_gather_four(first_row + field * sizeof(float), rows + i, stride, fields);
            GSYS_UNROLL
            for (size_t j = 0; j < 4; j++) {
                vf32_store(column + j * UTILITY_MAX_LANES + i, fields[j]);
                nans = vi32_or(nans, vi32_from_mask(vf32_is_nan(fields[j])));
            }
        }
    }
    for (; field < width; field++) {
        float *column = columns + field * UTILITY_MAX_LANES;
        FOR_EACH_VECTOR(i, lanes) {
            vf32 values = vf32_gather(first_row + field * sizeof(float), rows + i, stride);
            vf32_store(column + i, values);
            nans = vi32_or(nans, vi32_from_mask(vf32_is_nan(values)));
        }
    }
    return is_any_lane_set(nans);
}

// ---- Terms ----

VEC_INLINE vf32 load_x(const utility_term *term, const float *inputs) {
    return normalize(vf32_load(inputs), vf32_splat(term->input_start), vf32_splat(term->input_span));
}

VEC_INLINE vf32 rescale_for(const utility_curve *curve, vf32 raw) {
    return rescale(raw, vf32_splat(curve->raw_start), vf32_splat(curve->raw_scale));
}

// Maps a formula's y to the output range, compensates it, and multiplies one vector of totals by the result.
VEC_INLINE void multiply(const utility_term *term, float *totals, vf32 y) {
    vf32 value = y;
    // Most curves have no output range. On one lane, a branch would stop the compiler from vectorising.
    if (VEC_LANES == 1 || term->has_output_range) {
        value = add_product(vf32_splat(term->curve.output_start), y, vf32_splat(term->curve.output_span));
    }
    value = compensate(value, vf32_splat(term->linear_factor), vf32_splat(term->square_factor));
    vf32_store(totals, vf32_mul(vf32_load(totals), value));
}

VEC_INLINE void multiply_by_power(const utility_term *restrict term, const float *restrict inputs,
                                  size_t lanes, float *restrict totals) {
    float xs[UTILITY_MAX_LANES], exponents[UTILITY_MAX_LANES];
    vf32 rate = vf32_splat(term->curve.rate);
    FOR_EACH_VECTOR(i, lanes) vf32_store(xs + i, load_x(term, inputs + i));
    FOR_EACH_VECTOR(i, lanes) vf32_store(exponents + i, power_exponent(vf32_load(xs + i), rate));
    FOR_EACH_VECTOR(i, lanes) {
        multiply(term, totals + i, power_y(vf32_load(xs + i), vf32_load(exponents + i)));
    }
}

VEC_INLINE void multiply_by_logistic(const utility_term *restrict term, const float *restrict inputs,
                                     size_t lanes, float *restrict totals) {
    float exponents[UTILITY_MAX_LANES], exponentials[UTILITY_MAX_LANES];
    vf32 midpoint = vf32_splat(term->curve.midpoint), rate = vf32_splat(term->curve.rate);
    FOR_EACH_VECTOR(i, lanes) {
        vf32_store(exponents + i, logistic_exponent(load_x(term, inputs + i), midpoint, rate));
    }
    FOR_EACH_VECTOR(i, lanes) vf32_store(exponentials + i, exp2_of(vf32_load(exponents + i)));
    FOR_EACH_VECTOR(i, lanes) {
        multiply(term, totals + i, rescale_for(&term->curve, raw_logistic(vf32_load(exponentials + i))));
    }
}

VEC_INLINE void multiply_by_logit(const utility_term *restrict term, const float *restrict inputs,
                                  size_t lanes, float *restrict totals) {
    float odds[UTILITY_MAX_LANES], raws[UTILITY_MAX_LANES];
    const utility_curve *curve = &term->curve;
    vf32 gap_below = vf32_splat(curve->gap_below), gap_above = vf32_splat(curve->gap_above);
    vf32 rise = vf32_splat(curve->rise);
    FOR_EACH_VECTOR(i, lanes) {
        vf32_store(odds + i, logit_odds(load_x(term, inputs + i), gap_below, rise, gap_above));
    }
    FOR_EACH_VECTOR(i, lanes) vf32_store(raws + i, log2_of(vf32_load(odds + i)));
    FOR_EACH_VECTOR(i, lanes) multiply(term, totals + i, rescale_for(curve, vf32_load(raws + i)));
}

VEC_INLINE void multiply_by_bell(const utility_term *restrict term, const float *restrict inputs,
                                 size_t lanes, float *restrict totals) {
    float exponents[UTILITY_MAX_LANES];
    vf32 midpoint = vf32_splat(term->curve.midpoint), rate = vf32_splat(term->curve.rate);
    FOR_EACH_VECTOR(i, lanes) {
        vf32_store(exponents + i, bell_exponent(load_x(term, inputs + i), midpoint, rate));
    }
    FOR_EACH_VECTOR(i, lanes) multiply(term, totals + i, exp2_of(vf32_load(exponents + i)));
}

VEC_INLINE vf32 apply_segment_of(const utility_segments *segments, uint32_t segment, vf32 y, vf32 x) {
    return apply_segment(y, x, vf32_splat(segments->start_x[segment]), vf32_splat(segments->start_y[segment]),
                         vf32_splat(segments->slope[segment]));
}

VEC_INLINE void multiply_by_piecewise(const utility_term *restrict term, const float *restrict inputs,
                                      size_t lanes, float *restrict totals) {
    float xs[UTILITY_MAX_LANES], ys[UTILITY_MAX_LANES];
    const utility_segments *restrict segments = term->curve.segments;
    // The first and the last segments are horizontal. So the second stands in for the first, if its x stops
    // at its start, and x needs no upper limit.
    uint32_t last = segments->count - 1;
    vf32 input_start = vf32_splat(term->input_start), input_span = vf32_splat(term->input_span);
    vf32 first_x = vf32_splat(segments->start_x[1]), first_y = vf32_splat(segments->start_y[1]);
    vf32 first_slope = vf32_splat(segments->slope[1]);
    FOR_EACH_VECTOR(i, lanes) {
        vf32 x = at_least_zero(vf32_div(vf32_sub(vf32_load(inputs + i), input_start), input_span));
        vf32_store(xs + i, x);
        vf32_store(ys + i, add_product(first_y, at_least_zero(vf32_sub(x, first_x)), first_slope));
    }
    for (uint32_t segment = 2; segment < last; segment++) {
        FOR_EACH_VECTOR(i, lanes) {
            vf32_store(ys + i, apply_segment_of(segments, segment, vf32_load(ys + i), vf32_load(xs + i)));
        }
    }
    vf32 last_x = vf32_splat(segments->start_x[last]), last_y = vf32_splat(segments->start_y[last]);
    FOR_EACH_VECTOR(i, lanes) {
        vf32 y = vf32_select(vf32_less_equal(last_x, vf32_load(xs + i)), last_y, vf32_load(ys + i));
        multiply(term, totals + i, saturate(y));
    }
}

VEC_INLINE void multiply_by_step(utility_step step, const float *restrict inputs, size_t lanes,
                                 float *restrict totals) {
    FOR_EACH_VECTOR(i, lanes) {
        vmask is_below = vf32_less(vf32_load(inputs + i), vf32_splat(step.threshold));
        vf32 value = vf32_select(is_below, vf32_splat(step.value_below), vf32_splat(step.value_above));
        vf32_store(totals + i, vf32_mul(vf32_load(totals + i), value));
    }
}

// Multiplies each lane's total by the term's compensated value.
static VEC_TARGET void multiply_column(const utility_term *restrict term, const float *restrict inputs,
                                       uint32_t count, float *restrict totals) {
    size_t lanes = utility_padded_count(count);
    switch (term->curve.formula) {
    case FORMULA_LINEAR:
        FOR_EACH_VECTOR(i, lanes) multiply(term, totals + i, load_x(term, inputs + i));
        break;
    case FORMULA_SQUARE:
        FOR_EACH_VECTOR(i, lanes) multiply(term, totals + i, square_y(load_x(term, inputs + i)));
        break;
    case FORMULA_CUBE:
        FOR_EACH_VECTOR(i, lanes) multiply(term, totals + i, cube_y(load_x(term, inputs + i)));
        break;
    case FORMULA_SQUARE_ROOT:
        FOR_EACH_VECTOR(i, lanes) multiply(term, totals + i, vf32_sqrt(load_x(term, inputs + i)));
        break;
    case FORMULA_STEP: multiply_by_step(term->step, inputs, lanes, totals); break;
    case FORMULA_POWER: multiply_by_power(term, inputs, lanes, totals); break;
    case FORMULA_LOGISTIC: multiply_by_logistic(term, inputs, lanes, totals); break;
    case FORMULA_LOGIT: multiply_by_logit(term, inputs, lanes, totals); break;
    case FORMULA_BELL: multiply_by_bell(term, inputs, lanes, totals); break;
    case FORMULA_PIECEWISE: multiply_by_piecewise(term, inputs, lanes, totals); break;
    }
}

// For a sum or a max. A value vetoes if it equals `vetoing_value`.
VEC_INLINE vf32 apply_veto(vf32 new_total, vf32 old_total, vf32 value, vf32 vetoing_value) {
    vmask is_vetoed = vmask_or(vf32_less(old_total, vf32_splat(0.0f)), vf32_equal(value, vetoing_value));
    return vf32_select(is_vetoed, vf32_splat(UTILITY_VETOED), new_total);
}

// The same as utility_combine, for a min, a sum or a max.
VEC_INLINE void combine_column(const utility_term *restrict term, const float *restrict values, size_t lanes,
                               float *restrict totals) {
    vf32 vetoing_value = vf32_splat(utility_vetoing_value(term));
    if (term->combine == GSYS_UTILITY_MIN) {
        FOR_EACH_VECTOR(i, lanes) {
            vf32_store(totals + i, vf32_min(vf32_load(totals + i), vf32_load(values + i)));
        }
    } else if (term->combine == GSYS_UTILITY_SUM) {
        FOR_EACH_VECTOR(i, lanes) {
            vf32 total = vf32_load(totals + i), value = vf32_load(values + i);
            vf32_store(totals + i, apply_veto(vf32_add(total, value), total, value, vetoing_value));
        }
    } else {
        FOR_EACH_VECTOR(i, lanes) {
            vf32 total = vf32_load(totals + i), value = vf32_load(values + i);
            vf32_store(totals + i, apply_veto(vf32_max(total, value), total, value, vetoing_value));
        }
    }
}

static VEC_TARGET void apply_term(const utility_term *term, const float *inputs, uint32_t count,
                                  float *totals) {
    GSYS_ASSERT(count <= UTILITY_MAX_LANES);
    if (term->combine == GSYS_UTILITY_PRODUCT) {
        multiply_column(term, inputs, count, totals);
        return;
    }
    float values[UTILITY_MAX_LANES];
    fill(values, count, 1.0f);
    multiply_column(term, inputs, count, values);
    combine_column(term, values, utility_padded_count(count), totals);
}

// ---- The argmax ----

// `score` lacks only the inertia.
VEC_INLINE void submit_scores(const utility_submission *submission, vf32 score, size_t lane,
                              utility_argmax *argmax) {
    vi32 action = vi32_splat((int32_t)submission->action);
    vmask is_current = vi32_equal(vi32_load(argmax->current_action + lane), action);
    score = vf32_select(is_current, vf32_mul(score, vf32_splat(submission->inertia)), score);

    // Floats of 0 or more compare as their bits do. As an integer `is_current` is -1, so adding it turns
    // "greater" into "greater or equal", and the current action wins a tie.
    vf32 best_score = vf32_load(argmax->best_score + lane);
    vi32 threshold = vi32_add(vf32_bits(best_score), vi32_from_mask(is_current));
    vmask is_high_enough = vf32_less_equal(vf32_splat(submission->min_score), score);
    vmask wins = vmask_and(vi32_greater(vf32_bits(score), threshold), is_high_enough);
    vf32_store(argmax->best_score + lane, vf32_select(wins, score, best_score));
    vi32_store(argmax->best_action + lane, vi32_select(wins, action, vi32_load(argmax->best_action + lane)));
}

static VEC_TARGET void submit(const utility_submission *restrict submission, uint32_t count,
                              utility_argmax *restrict argmax) {
    size_t lanes = utility_padded_count(count);
    const float *totals = submission->totals, *agent_weights = submission->agent_weights;
    vf32 weight = vf32_splat(submission->weight);
    if (agent_weights) {
        FOR_EACH_VECTOR(i, lanes) {
            vf32 score = vf32_mul(vf32_mul(vf32_load(totals + i), weight), vf32_load(agent_weights + i));
            submit_scores(submission, score, i, argmax);
        }
    } else {
        FOR_EACH_VECTOR(i, lanes) {
            submit_scores(submission, vf32_mul(vf32_load(totals + i), weight), i, argmax);
        }
    }
}

static VEC_TARGET bool finish_tier(uint32_t count, utility_argmax *argmax) {
    size_t lanes = utility_padded_count(count);
    vf32 infinity = vf32_splat(INFINITY);
    vi32 undecided = vi32_splat(0);
    FOR_EACH_VECTOR(i, lanes) {
        vf32 score = vf32_load(argmax->best_score + i), winning_score = vf32_load(argmax->winning_score + i);
        vmask is_undecided = vf32_equal(score, vf32_splat(0.0f));
        vf32_store(argmax->winning_score + i, vf32_select(vf32_equal(score, infinity), winning_score, score));
        vf32_store(argmax->best_score + i, vf32_select(is_undecided, score, infinity));
        undecided = vi32_or(undecided, vi32_from_mask(is_undecided));
    }
    return !is_any_lane_set(undecided);
}
