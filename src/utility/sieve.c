// The sieve: finding the few actions that could win for an agent, so that only those are scored.
//
// A factor's doubt is a byte, d, such that the factor is at most 2^(-d/32) of its greatest value. Each field
// is cut into 32 bins, and each term has a table of its doubt in every bin. Factors multiply, so doubts add:
// a few byte operations bound an action's score for many agents at once. The least doubtful action is scored
// first, and then only those whose bound reaches the best score so far.
//
// Every doubt is rounded down, so the sieve changes how long a decision takes and never its result.
#include "tile.h"

#define DOUBTS_PER_HALVING 32.0f
#define LEAST_SIEVED_TERMS 20 // in a tier: with fewer, there is little to save
#define LEAST_SIDE_BY_SIDE 6  // agents in a tile

// ---- Planning ----

static uint8_t doubt_of(float share) {
    return (uint8_t)(utility_clamp((-utility_log2(share) * DOUBTS_PER_HALVING - 0.01f) / 255.0f) * 255.0f);
}

// Numbers far from 1 would overflow a bin's scale or a ratio of weights.
static bool is_moderate(float value) {
    return utility_in_range(fabsf(value), 1e-12f, 1e12f);
}

static bool can_be_sieved(const gsys_utility_action *action) {
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        if (!is_moderate(action->considerations[i].high - action->considerations[i].low)) return false;
    }
    return action->combine == GSYS_UTILITY_PRODUCT && action->consideration_count &&
           is_moderate(action->weight);
}

static void plan_tier(utility_brain *brain, const uint32_t *actions, uint32_t count) {
    uint32_t terms = 0, most_terms = 0;
    float top = 0.0f;
    for (uint32_t i = 0; i < count; i++) {
        const gsys_utility_action *action = &brain->desc.actions[actions[i]];
        if (!can_be_sieved(action)) continue;
        terms += action->consideration_count;
        most_terms = GSYS_MAX(most_terms, action->consideration_count);
        top = GSYS_MAX(top, action->weight * action->inertia);
    }
    if (terms < LEAST_SIEVED_TERMS || terms < 4 * most_terms) return;
    for (uint32_t i = 0; i < count; i++) {
        const gsys_utility_action *action = &brain->desc.actions[actions[i]];
        utility_plan *plan = &brain->plans[actions[i]];
        plan->sieved = can_be_sieved(action);
        plan->doubt = doubt_of(action->weight / top);
        plan->doubt_if_current = doubt_of(action->weight * action->inertia / top);
        plan->log_top = utility_log2(top);
    }
}

// Spreads a field's bins over all the ranges that sieved terms give it.
static void plan_bins(utility_brain *brain, uint32_t source) {
    float low = INFINITY, high = -INFINITY;
    for (const utility_plan *plan = brain->plans; plan < brain->plans + brain->desc.action_count; plan++) {
        for (const utility_term *term = plan->terms; plan->sieved && term < plan->terms + plan->term_count;
             term++) {
            if (term->source != source) continue;
            low = GSYS_MIN(low, GSYS_MIN(term->low, term->low + term->range));
            high = GSYS_MAX(high, GSYS_MAX(term->low, term->low + term->range));
        }
    }
    if (low >= high) return;
    brain->sources[source].bin_low = low;
    brain->sources[source].bin_scale = UTILITY_BINS / (high - low);
}

// The input at a place among the bins. The first and the last bin have no outer edge.
static float bin_edge(const utility_input *source, double place) {
    if (place < 0 || place > UTILITY_BINS) return place < 0 ? -INFINITY : INFINITY;
    return (float)(source->bin_low + place / source->bin_scale);
}

static void plan_doubts(utility_term *term, const utility_input *source, const gsys_utility_curve *curve) {
    for (uint32_t bin = 0; bin < UTILITY_BINS; bin++) {
        float a = utility_place(term, bin_edge(source, bin - 0.001));
        float b = utility_place(term, bin_edge(source, bin + 1.001));
        float ceiling = gsys_utility_ceiling(term, curve, GSYS_MIN(a, b), GSYS_MAX(a, b));
        term->doubts[bin] = doubt_of(ceiling);
    }
}

void gsys_utility_plan_sieve(utility_brain *brain) {
    for (uint32_t rank = 0, end; rank < brain->desc.action_count; rank = end) {
        end = utility_tier_end(brain, rank);
        plan_tier(brain, brain->by_tier + rank, end - rank);
    }
    for (uint32_t i = 0; i < utility_source_count(brain, COST_AGENT_FIELD); i++) plan_bins(brain, i);
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        const utility_plan *plan = &brain->plans[i];
        for (utility_term *term = plan->terms; plan->sieved && term < plan->terms + plan->term_count;
             term++) {
            plan_doubts(term, &brain->sources[term->source],
                        &brain->desc.actions[i].considerations[term->consideration].curve);
        }
    }
    for (uint32_t bin = 0; bin < UTILITY_BINS; bin++) {
        brain->weight_doubts[bin] = doubt_of((float)(bin + 1) / UTILITY_BINS);
    }
}

// ---- Sieving ----

typedef struct sieve {
    utility_tile *tile;
    const uint32_t *actions;
    uint32_t count;
    float top_weight;  // no agent's own is greater
    float log_top;     // of the score that no doubt stands for, raised a little to cover rounding
    float least_score; // of any of the actions
} sieve;

static uint8_t *bins_of(const utility_tile *tile, uint32_t index) {
    return (uint8_t *)tile->scratch + tile->brain->layout.bins + (size_t)index * UTILITY_TILE;
}

// A sieved action has no other use for its column of totals.
static uint8_t *doubts_of(const utility_tile *tile, uint32_t action) {
    return (uint8_t *)utility_column(tile, tile->brain->layout.totals, action);
}

// At least 1.
static float greatest_weight(const sieve *work) {
    if (!work->tile->crowd->weights.count) return 1.0f;
    float tops[UTILITY_GROUP], top = 1.0f;
    utility_fill(tops, UTILITY_GROUP, top);
    for (uint32_t at = 0; at < work->count; at++) {
        const float *weights = utility_weight_column(work->tile, work->actions[at]);
        for (const float *group = weights; group < weights + work->tile->count; group += UTILITY_GROUP) {
            for (size_t i = 0; i < UTILITY_GROUP; i++) tops[i] = GSYS_MAX(tops[i], group[i]);
        }
    }
    for (size_t i = 0; i < UTILITY_GROUP; i++) top = GSYS_MAX(top, tops[i]);
    return top;
}

static void add_factor(utility_guess *guess, const uint8_t *table, const uint8_t *bins) {
    guess->factors[guess->factor_count].table = table;
    guess->factors[guess->factor_count++].bins = bins;
}

// Writes an action's doubts. The agent's own weight and a cooldown are two more factors.
static void doubt_action(const sieve *work, uint32_t action, const uint8_t *current, uint8_t *least) {
    static const uint8_t cooling_doubts[UTILITY_BINS] = {0, UTILITY_MOST_DOUBT};
    const utility_tile *tile = work->tile;
    const utility_plan *plan = &tile->brain->plans[action];
    uint32_t count = tile->count, spare = utility_source_count(tile->brain, COST_AGENT_FIELD);
    utility_guess guess;
    guess.action = (uint8_t)action;
    guess.base = plan->doubt;
    guess.base_if_current = plan->doubt_if_current;
    guess.current = current;
    guess.factor_count = 0;
    for (uint32_t i = 0; i < plan->term_count; i++) {
        add_factor(&guess, plan->terms[i].doubts, bins_of(tile, plan->terms[i].source));
    }
    const float *weights = utility_weight_column(tile, action);
    if (weights) {
        tile->kernels->bin(weights, 0.0f, UTILITY_BINS / work->top_weight, UTILITY_BINS - 1, count,
                           bins_of(tile, spare));
        add_factor(&guess, tile->brain->weight_doubts, bins_of(tile, spare));
    }
    if (plan->timer != GSYS_NONE) {
        uint8_t *restrict cooling = bins_of(tile, spare + 1);
        for (uint32_t i = 0; i < count; i++) cooling[i] = utility_is_cooling(tile, plan, i);
        memset(cooling + count, 0, utility_whole_byte_groups(count) - count);
        add_factor(&guess, cooling_doubts, cooling);
    }
    tile->kernels->doubt(&guess, count, doubts_of(tile, action), least);
}

// Writes for each lane the least doubt at which no action could win it.
static void set_bars(const sieve *work, uint8_t *bars) {
    const utility_tile *tile = work->tile;
    float logs[UTILITY_TILE];
    tile->kernels->logs(tile->auction.best, work->least_score, tile->count, logs);
    for (uint32_t i = tile->count; i % UTILITY_BYTE_GROUP; i++) logs[i] = INFINITY;
    tile->kernels->bin(logs, work->log_top + 1.0f / DOUBTS_PER_HALVING, -DOUBTS_PER_HALVING,
                       UTILITY_MOST_DOUBT + 1, tile->count, bars);
}

// Writes an action's score, before inertia, for some of the lanes. `lanes` has room for a group more.
static void score_lanes(const utility_tile *tile, uint32_t action, uint16_t *lanes, uint32_t count,
                        float *restrict scores) {
    const utility_plan *plan = &tile->brain->plans[action];
    float inputs[UTILITY_TILE];
    size_t whole = utility_whole_groups(count);
    memset(lanes + count, 0, UTILITY_GROUP * sizeof *lanes);
    utility_fill(scores, count, 1.0f);
    for (const utility_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        const float *column = utility_column(tile, 0, term->source);
        for (size_t i = 0; i < whole; i += 4) {
            inputs[i] = column[lanes[i]], inputs[i + 1] = column[lanes[i + 1]];
            inputs[i + 2] = column[lanes[i + 2]], inputs[i + 3] = column[lanes[i + 3]];
        }
        tile->kernels->consider(term, inputs, count, scores);
        if (tile->has_nan) utility_veto_nans(inputs, count, scores);
    }
    float weight = tile->brain->desc.actions[action].weight;
    for (size_t i = 0; i < whole; i++) scores[i] *= weight;
    const float *weights = utility_weight_column(tile, action);
    for (uint32_t i = 0; weights && i < count; i++) scores[i] *= weights[lanes[i]];
    for (uint32_t i = 0; plan->timer != GSYS_NONE && i < count; i++) {
        if (utility_is_cooling(tile, plan, lanes[i])) scores[i] = 0.0f;
    }
}

// Unlike a bid for all lanes, this may come before or after its rivals'.
static void bid_in_lanes(utility_tile *tile, uint32_t action, uint16_t *lanes, uint32_t count) {
    float scores[UTILITY_TILE];
    score_lanes(tile, action, lanes, count, scores);
    const float inertias[] = {1.0f, tile->brain->desc.actions[action].inertia};
    const float least = tile->brain->plans[action].least;
    utility_auction *auction = &tile->auction;
    for (size_t i = 0; i < count; i++) {
        size_t lane = lanes[i];
        uint32_t current = auction->current[lane];
        float score = scores[i] * inertias[action == current];
        if (score < GSYS_MAX(auction->best[lane], least)) continue;
        if (GSYS_UNLIKELY(score <= auction->best[lane]) && action != current &&
            (auction->winner[lane] == current || auction->winner[lane] < action)) {
            continue;
        }
        auction->best[lane] = score;
        auction->winner[lane] = action;
    }
}

static void score_round(const sieve *work, const uint8_t *from, const uint8_t *to) {
    utility_tile *tile = work->tile;
    uint16_t lanes[UTILITY_TILE + UTILITY_GROUP];
    for (uint32_t i = 0; i < work->count; i++) {
        uint32_t action = work->actions[i];
        uint32_t count = tile->kernels->select(doubts_of(tile, action), from, to, tile->count, lanes);
        if (count) bid_in_lanes(tile, action, lanes, count);
    }
}

static void sieve_side_by_side(const sieve *work) {
    const utility_tile *tile = work->tile;
    for (uint32_t i = 0; i < utility_source_count(tile->brain, COST_AGENT_FIELD); i++) {
        const utility_input *source = &tile->brain->sources[i];
        tile->kernels->bin(utility_column(tile, 0, i), source->bin_low, source->bin_scale, UTILITY_BINS - 1,
                           tile->count, bins_of(tile, i));
    }
    static const uint8_t zeros[UTILITY_TILE] = {0};
    uint8_t current[UTILITY_TILE] = {0}, least[UTILITY_TILE], first[UTILITY_TILE] = {0}, second[UTILITY_TILE];
    // An idle agent passes for one that is doing action 255, which only lowers a doubt.
    for (uint32_t i = 0; i < tile->count; i++) current[i] = (uint8_t)tile->auction.current[i];
    memset(least, UTILITY_MOST_DOUBT, sizeof least);
    for (uint32_t i = 0; i < work->count; i++) doubt_action(work, work->actions[i], current, least);

    set_bars(work, first);
    for (size_t i = 0; i < UTILITY_TILE; i++) first[i] = GSYS_MIN(first[i], (uint8_t)(least[i] + 1));
    score_round(work, zeros, first);
    set_bars(work, second);
    score_round(work, first, second);
}

// The same for an agent that has too few others beside it to pay for the kernels.
static void sieve_alone(const sieve *work, uint16_t lane) {
    utility_tile *tile = work->tile;
    const utility_brain *brain = tile->brain;
    for (uint32_t i = 0; i < utility_source_count(brain, COST_AGENT_FIELD); i++) {
        const utility_input *source = &brain->sources[i];
        bins_of(tile, 0)[i] = (uint8_t)utility_bin(utility_column(tile, 0, i)[lane], source->bin_low,
                                                   source->bin_scale, UTILITY_BINS - 1);
    }
    const uint8_t *bins = bins_of(tile, 0);
    uint32_t keys[GSYS_UTILITY_MAX_ACTIONS], first = UINT32_MAX; // a doubt, and below it the action
    for (uint32_t i = 0; i < work->count; i++) {
        const utility_plan *plan = &brain->plans[work->actions[i]];
        uint32_t doubt =
            work->actions[i] == tile->auction.current[lane] ? plan->doubt_if_current : plan->doubt;
        for (uint32_t t = 0; t < plan->term_count; t++)
            doubt += plan->terms[t].doubts[bins[plan->terms[t].source]];
        keys[i] = GSYS_MIN(doubt, UTILITY_MOST_DOUBT) << 8 | work->actions[i];
        first = GSYS_MIN(first, keys[i]);
    }
    uint16_t lanes[1 + UTILITY_GROUP] = {lane};
    bid_in_lanes(tile, first & 0xFF, lanes, 1);
    float best = GSYS_MAX(tile->auction.best[lane], work->least_score);
    float most = (work->log_top - utility_log2(best)) * DOUBTS_PER_HALVING;
    for (uint32_t i = 0; i < work->count; i++) {
        if (keys[i] != first && (float)(keys[i] >> 8) <= most) bid_in_lanes(tile, keys[i] & 0xFF, lanes, 1);
    }
}

void gsys_utility_sieve(utility_tile *tile, const uint32_t *actions, uint32_t count) {
    const utility_plan *plans = tile->brain->plans;
    sieve work = {.tile = tile, .actions = actions, .count = count, .least_score = INFINITY};
    for (uint32_t i = 0; i < count; i++)
        work.least_score = GSYS_MIN(work.least_score, plans[actions[i]].least);
    work.top_weight = greatest_weight(&work);
    work.log_top = plans[actions[0]].log_top + utility_log2(work.top_weight) + 0.001f;
    if (tile->count >= LEAST_SIDE_BY_SIDE) {
        sieve_side_by_side(&work);
    } else {
        for (uint32_t lane = 0; lane < tile->count; lane++) sieve_alone(&work, (uint16_t)lane);
    }
}
