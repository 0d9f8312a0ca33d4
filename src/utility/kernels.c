// The portable kernels. Each loop does one simple operation on whole vectors, so that a compiler can
// vectorise it.
#include "kernels.h"

static bool gather(const char *first_row, size_t stride, const uint32_t *rows, uint32_t width, uint32_t count,
                   float *columns) {
    size_t lanes = utility_padded_count(count);
    uint32_t nan_count = 0;
    for (size_t field = 0; field < width; field++) {
        const char *first_field = first_row + field * sizeof(float);
        float *column = columns + field * UTILITY_MAX_LANES;
        for (size_t i = 0; i < lanes; i++) memcpy(&column[i], first_field + rows[i] * stride, sizeof(float));
        for (size_t i = 0; i < lanes; i++) nan_count += (uint32_t)(isnan(column[i]) != 0);
    }
    return nan_count != 0;
}

// Each segment in turn overwrites the lanes whose x is at or past its start.
static void apply_piecewise(const utility_segments *segments, uint32_t count, float *restrict x) {
    size_t lanes = utility_padded_count(count);
    float y[UTILITY_MAX_LANES];
    for (size_t i = 0; i < lanes; i++) y[i] = segments->start_y[0];
    for (uint32_t segment = 1; segment < segments->count; segment++) {
        for (size_t i = 0; i < lanes; i++) {
            bool is_reached = x[i] >= segments->start_x[segment];
            y[i] = utility_select(is_reached, utility_segment_y(segments, segment, x[i]), y[i]);
        }
    }
    for (size_t i = 0; i < lanes; i++) x[i] = utility_saturate(y[i]);
}

// Replaces each x with its y.
static void apply_formula(const utility_curve *curve, uint32_t count, float *restrict x) {
    size_t lanes = utility_padded_count(count);
    switch (curve->formula) {
    case FORMULA_LINEAR: break;
    case FORMULA_SQUARE:
        for (size_t i = 0; i < lanes; i++) x[i] = x[i] * x[i];
        break;
    case FORMULA_CUBE:
        for (size_t i = 0; i < lanes; i++) x[i] = x[i] * x[i] * x[i];
        break;
    case FORMULA_SQUARE_ROOT:
        for (size_t i = 0; i < lanes; i++) x[i] = gsys_sqrtf(x[i]);
        break;
    case FORMULA_POWER:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_power(curve, x[i]);
        break;
    case FORMULA_LOGISTIC:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_rescale(curve, utility_raw_logistic(curve, x[i]));
        break;
    case FORMULA_LOGIT:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_rescale(curve, utility_raw_logit(curve, x[i]));
        break;
    case FORMULA_BELL:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_bell(curve, x[i]);
        break;
    case FORMULA_STEP:
        for (size_t i = 0; i < lanes; i++) x[i] = x[i] >= curve->midpoint ? 1.0f : 0.0f;
        break;
    case FORMULA_PIECEWISE: apply_piecewise(curve->segments, count, x); break;
    }
}

static void apply_term(const utility_term *restrict term, const float *restrict inputs, uint32_t count,
                       float *restrict totals) {
    size_t lanes = utility_padded_count(count);
    float values[UTILITY_MAX_LANES];
    for (size_t i = 0; i < lanes; i++) values[i] = utility_normalize(term, inputs[i]);
    apply_formula(&term->curve, count, values);
    for (size_t i = 0; i < lanes; i++) {
        values[i] = utility_compensate(term, utility_output(&term->curve, values[i]));
    }
    if (term->combine == GSYS_UTILITY_PRODUCT) {
        for (size_t i = 0; i < lanes; i++) totals[i] *= values[i];
    } else {
        for (size_t i = 0; i < lanes; i++) totals[i] = utility_combine(term, totals[i], values[i]);
    }
}

// The conditions use & and |, because && and || would be branches.
static void submit(const utility_submission *restrict submission, uint32_t count,
                   utility_argmax *restrict argmax) {
    size_t lanes = utility_padded_count(count);
    uint32_t action = submission->action;
    float scores[UTILITY_MAX_LANES];
    for (size_t i = 0; i < lanes; i++) scores[i] = submission->totals[i] * submission->weight;
    if (submission->agent_weights) {
        for (size_t i = 0; i < lanes; i++) scores[i] *= submission->agent_weights[i];
    }
    for (size_t i = 0; i < lanes; i++) {
        uint32_t current_action = argmax->current_action[i], best_action = argmax->best_action[i];
        bool is_current = action == current_action;
        float score = scores[i] * utility_select(is_current, submission->inertia, 1.0f);
        float best_score = argmax->best_score[i];

        bool wins_tie = is_current | ((best_action != current_action) & (action < best_action));
        bool beats_best = (score > best_score) | (wins_tie & (score == best_score));
        bool wins = beats_best & (score >= submission->min_score);
        uint32_t win_mask = 0u - wins;
        argmax->best_score[i] = utility_select(wins, score, best_score);
        argmax->best_action[i] = (action & win_mask) | (best_action & ~win_mask);
    }
}

utility_kernels gsys_utility_kernels_portable(void) {
    return (utility_kernels){gather, apply_term, submit};
}
