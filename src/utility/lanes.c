// The portable kernels. Each loop does one thing to whole groups, so that a compiler can vectorise it.
#include "lanes.h"

static bool gather(const char *first, size_t stride, const uint32_t *rows, uint32_t width, uint32_t count,
                   float *columns) {
    size_t lanes = utility_whole_groups(count);
    uint32_t nans = 0;
    for (size_t group = 0; group < lanes; group += 4) {
        const char *a = first + rows[group] * stride, *b = first + rows[group + 1] * stride;
        const char *c = first + rows[group + 2] * stride, *d = first + rows[group + 3] * stride;
        for (size_t field = 0; field < width; field++) {
            float *column = columns + field * UTILITY_TILE + group;
            memcpy(&column[0], a + field * sizeof(float), sizeof(float));
            memcpy(&column[1], b + field * sizeof(float), sizeof(float));
            memcpy(&column[2], c + field * sizeof(float), sizeof(float));
            memcpy(&column[3], d + field * sizeof(float), sizeof(float));
        }
    }
    for (const float *column = columns; column < columns + width * UTILITY_TILE; column += UTILITY_TILE) {
        for (size_t i = 0; i < lanes; i++) nans += (uint32_t)(isnan(column[i]) != 0);
    }
    return nans != 0;
}

// Each piece overwrites the lanes that reach it.
static void apply_pieces(const utility_pieces *pieces, uint32_t count, float *restrict x) {
    size_t lanes = utility_whole_groups(count);
    float y[UTILITY_TILE];
    for (size_t i = 0; i < lanes; i++) y[i] = pieces->base[0];
    for (uint32_t at = 1; at < pieces->count; at++) {
        for (size_t i = 0; i < lanes; i++) {
            y[i] = utility_select(x[i] >= pieces->start[at], utility_piece(pieces, at, x[i]), y[i]);
        }
    }
    for (size_t i = 0; i < lanes; i++) x[i] = utility_clamp(y[i]);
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
        for (size_t i = 0; i < lanes; i++) x[i] = gsys_sqrtf(x[i]);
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
    case FORM_PIECEWISE: apply_pieces(shape->pieces, count, x); break;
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

static void bid(const utility_bid *restrict bid, uint32_t count, utility_auction *restrict auction) {
    size_t lanes = utility_whole_groups(count);
    float scores[UTILITY_TILE];
    for (size_t i = 0; i < lanes; i++) scores[i] = bid->totals[i] * bid->weight;
    if (bid->agent_weights) {
        for (size_t i = 0; i < lanes; i++) scores[i] *= bid->agent_weights[i];
    }
    for (size_t i = 0; i < lanes; i++) {
        bool current = auction->current[i] == bid->action;
        float score = scores[i] * utility_select(current, bid->inertia, 1.0f), best = auction->best[i];
        uint32_t winner = auction->winner[i];
        bool wins_tie = current | ((winner != auction->current[i]) & (bid->action < winner));
        bool wins = (score >= bid->least) & ((score > best) | (wins_tie & (score == best)));
        auction->best[i] = utility_select(wins, score, best);
        auction->winner[i] = winner ^ ((winner ^ bid->action) & (0u - wins));
    }
}

// ---- The sieve ----

static void bin(const float *restrict inputs, float low, float scale, float last, uint32_t count,
                uint8_t *restrict bins) {
    size_t lanes = utility_whole_byte_groups(count);
    int32_t wide[UTILITY_TILE];
    for (size_t i = 0; i < lanes; i++) wide[i] = utility_bin(inputs[i], low, scale, last);
    for (size_t i = 0; i < lanes; i++) bins[i] = (uint8_t)wide[i];
}

static void take_logs(const float *restrict scores, float least, uint32_t count, float *restrict logs) {
    size_t lanes = utility_whole_groups(count);
    for (size_t i = 0; i < lanes; i++)
        logs[i] = utility_log2(utility_select(scores[i] > least, scores[i], least));
}

static void doubt(const utility_guess *restrict guess, uint32_t count, uint8_t *restrict doubts,
                  uint8_t *restrict least) {
    size_t lanes = utility_whole_byte_groups(count);
    uint16_t sums[UTILITY_TILE];
    uint8_t entries[UTILITY_TILE], worst[UTILITY_TILE] = {0};
    uint8_t action = guess->action, base = guess->base, base_if_current = guess->base_if_current;
    for (size_t i = 0; i < lanes; i++) sums[i] = guess->current[i] == action ? base_if_current : base;
    for (uint32_t at = 0; at < guess->factor_count; at++) {
        const uint8_t *table = guess->factors[at].table, *bins = guess->factors[at].bins;
        for (size_t i = 0; i < lanes; i += 4) {
            entries[i] = table[bins[i]], entries[i + 1] = table[bins[i + 1]];
            entries[i + 2] = table[bins[i + 2]], entries[i + 3] = table[bins[i + 3]];
        }
        for (size_t i = 0; i < lanes; i++) worst[i] = GSYS_MAX(worst[i], entries[i]);
        if (at + 1 < guess->min_count) continue;
        const uint8_t *added = at < guess->min_count ? worst : entries;
        for (size_t i = 0; i < lanes; i++) sums[i] = (uint16_t)(sums[i] + added[i]);
    }
    for (size_t i = 0; i < lanes; i++) doubts[i] = (uint8_t)GSYS_MIN((int16_t)sums[i], UTILITY_MOST_DOUBT);
    for (size_t i = 0; i < lanes; i++) doubts[i] |= worst[i] == UTILITY_HOPELESS ? UTILITY_HOPELESS : 0;
    for (size_t i = 0; i < lanes; i++) least[i] = GSYS_MIN(least[i], doubts[i]);
}

static uint32_t select_lanes(const uint8_t *restrict doubts, const uint8_t *restrict from,
                             const uint8_t *restrict to, uint32_t count, uint16_t *restrict lanes) {
    uint8_t inside[UTILITY_TILE] = {0};
    size_t whole = utility_whole_byte_groups(count);
    for (size_t i = 0; i < whole; i++) inside[i] = (doubts[i] >= from[i]) & (doubts[i] < to[i]);
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        lanes[found] = (uint16_t)i;
        found += inside[i];
    }
    return found;
}

utility_kernels gsys_utility_kernels(void) {
    return (utility_kernels){gather, consider, bid, bin, take_logs, doubt, select_lanes};
}
