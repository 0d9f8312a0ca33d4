// The portable kernels. Each loop does one thing to whole groups, so that a compiler can use the target's
// SIMD.
#include "lanes.h"

static bool gather(const char *first, size_t stride, const uint32_t *rows, uint32_t width, uint32_t count,
                   float *columns) {
    uint32_t lanes = utility_whole_groups(count), nans = 0;
    for (uint32_t field = 0; field < width; field++, first += sizeof(float), columns += UTILITY_TILE) {
        for (uint32_t i = 0; i < lanes; i++) memcpy(&columns[i], first + rows[i] * stride, sizeof(float));
        for (uint32_t i = 0; i < lanes; i++) nans += gsys_float_is_nan(columns[i]);
    }
    return nans != 0;
}

static void apply_shape(const utility_shape *shape, uint32_t count, float *restrict x) {
    size_t lanes = utility_whole_groups(count);
    switch (shape->form) {
    case FORM_LINEAR: break;
    case FORM_SQUARE:
        for (size_t i = 0; i < lanes; i++) x[i] = x[i] * x[i];
        break;
    case FORM_CUBE:
        for (size_t i = 0; i < lanes; i++) x[i] = x[i] * x[i] * x[i];
        break;
    case FORM_ROOT:
        for (size_t i = 0; i < lanes; i++) x[i] = sqrtf(x[i]);
        break;
    case FORM_POWER:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_power(shape, x[i]);
        break;
    case FORM_LOGISTIC:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_stretch(shape, utility_sigmoid(shape, x[i]));
        break;
    case FORM_LOGIT:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_stretch(shape, utility_log_odds(shape, x[i]));
        break;
    case FORM_BELL:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_bell(shape, x[i]);
        break;
    case FORM_STEP:
        for (size_t i = 0; i < lanes; i++) x[i] = x[i] >= shape->midpoint ? 1.0f : 0.0f;
        break;
    case FORM_PIECEWISE:
        for (size_t i = 0; i < lanes; i++) x[i] = utility_piecewise(shape->pieces, x[i]);
        break;
    }
}

static void consider(const utility_term *restrict term, const float *restrict inputs, uint32_t count,
                     float *restrict totals) {
    size_t lanes = utility_whole_groups(count);
    float x[UTILITY_TILE];
    for (size_t i = 0; i < lanes; i++) x[i] = utility_place(term, inputs[i]);
    apply_shape(&term->shape, count, x);
    for (size_t i = 0; i < lanes; i++) x[i] = utility_compensate(term, utility_output(&term->shape, x[i]));
    if (term->combine == GSYS_UTILITY_PRODUCT) {
        for (size_t i = 0; i < lanes; i++) totals[i] *= x[i];
    } else {
        for (size_t i = 0; i < lanes; i++) totals[i] = utility_fold(term, totals[i], x[i]);
    }
}

static void bid(const utility_bid *bid, uint32_t count, utility_auction *auction) {
    for (uint32_t i = 0; i < count; i++) {
        bool current = auction->current[i] == bid->action;
        float score = bid->totals[i] * bid->weight;
        if (bid->agent_weights) score *= bid->agent_weights[i];
        if (current) score *= bid->inertia;
        if (score >= bid->least && (current ? score >= auction->best[i] : score > auction->best[i])) {
            auction->best[i] = score;
            auction->winner[i] = bid->action;
        }
    }
}

utility_kernels gsys_utility_kernels(void) {
    return (utility_kernels){gather, consider, bid};
}
