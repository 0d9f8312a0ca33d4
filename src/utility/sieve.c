// The sieve: finding the few actions that could win for an agent, so that only those are scored.
//
// A factor's doubt is a byte, d, such that the factor is at most 2^(-d/32) of its greatest value. A ruler
// cuts a field into 32 bins, and each term has a table of its doubt in every bin. Factors multiply, so doubts
// add: a few byte operations bound an action's score for many agents at once. The least doubtful action is
// scored first, and then only those whose bound reaches the best score so far. An action that many agents
// need is scored for all, so a sieve that holds little back costs little.
//
// Every doubt is rounded down, so the sieve changes how long a decision takes and never its result.
#include "tile.h"

#define DOUBTS_PER_HALVING 32.0f
#define LEAST_SIEVED_TERMS 20 // in a tier: with fewer, there is little to save
#define PICKING_COST 3        // of scoring a picked lane, over scoring one among all
#define LEAST_SIDE_BY_SIDE 6  // agents in a tile

// ---- Planning ----

static uint8_t doubt_of(float share) {
    if (share == 0.0f) return UTILITY_HOPELESS;
    return (uint8_t)utility_bin(-utility_log2(share), 0.0003f, DOUBTS_PER_HALVING, UTILITY_MOST_DOUBT);
}

// Numbers far from 1 would overflow a bin's scale or a ratio of weights.
static bool is_moderate(float value) {
    return utility_in_range(fabsf(value), 1e-12f, 1e12f);
}

static bool can_be_sieved(const gsys_utility_action *action) {
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        if (!is_moderate(action->considerations[i].high - action->considerations[i].low)) return false;
    }
    return action->combine != GSYS_UTILITY_MAX && action->consideration_count && is_moderate(action->weight);
}

// The score if every consideration gives 1.
static float best_score(const gsys_utility_action *action) {
    return action->weight * (action->combine == GSYS_UTILITY_SUM ? (float)action->consideration_count : 1.0f);
}

static void plan_tier(utility_brain *brain, const uint32_t *actions, uint32_t count) {
    uint32_t terms = 0, most_terms = 0;
    float top = 0.0f;
    for (uint32_t i = 0; i < count; i++) {
        const gsys_utility_action *action = &brain->desc.actions[actions[i]];
        if (!can_be_sieved(action)) continue;
        terms += action->consideration_count;
        most_terms = GSYS_MAX(most_terms, action->consideration_count);
        top = GSYS_MAX(top, best_score(action) * action->inertia);
    }
    if (terms < LEAST_SIEVED_TERMS || terms < 4 * most_terms) return;
    for (uint32_t i = 0; i < count; i++) {
        const gsys_utility_action *action = &brain->desc.actions[actions[i]];
        utility_plan *plan = &brain->plans[actions[i]];
        plan->sieved = can_be_sieved(action);
        plan->doubt = doubt_of(best_score(action) / top);
        plan->doubt_if_current = doubt_of(best_score(action) * action->inertia / top);
        plan->log_top = utility_log2(top);
    }
}

// Terms share a ruler, and the work of binning, as long as each one's range keeps half of its bins.
static uint16_t share_ruler(utility_brain *brain, const utility_term *term) {
    float end = term->low + term->range;
    const utility_ruler own = {term->source, GSYS_MIN(term->low, end), GSYS_MAX(term->low, end),
                               .narrowest = fabsf(term->range)};
    utility_ruler joint = own;
    uint16_t at = 0;
    for (; at < brain->ruler_count; at++, joint = own) {
        const utility_ruler *other = &brain->rulers[at];
        if (other->source != own.source) continue;
        joint.low = GSYS_MIN(own.low, other->low);
        joint.high = GSYS_MAX(own.high, other->high);
        joint.narrowest = GSYS_MIN(own.narrowest, other->narrowest);
        if (joint.high - joint.low <= 2 * joint.narrowest) break;
    }
    joint.scale = UTILITY_BINS / (joint.high - joint.low);
    brain->rulers[at] = joint;
    brain->ruler_count += at == brain->ruler_count;
    return at;
}

// The input at a place among the bins. The first and the last bin have no outer edge.
static float bin_edge(const utility_ruler *ruler, double place) {
    if (place < 0 || place > UTILITY_BINS) return place < 0 ? -INFINITY : INFINITY;
    return (float)(ruler->low + place / ruler->scale);
}

static void plan_doubts(utility_term *term, const utility_ruler *ruler, const gsys_utility_action *action) {
    const gsys_utility_curve *curve = &action->considerations[term->consideration].curve;
    for (uint32_t bin = 0; bin < UTILITY_BINS; bin++) {
        float a = utility_place(term, bin_edge(ruler, bin - 0.001));
        float b = utility_place(term, bin_edge(ruler, bin + 1.001));
        float factor = gsys_utility_ceiling(term, curve, GSYS_MIN(a, b), GSYS_MAX(a, b));
        // A mean that falls s short of 1 is at most e^-s, which has a factor for each term.
        if (term->combine == GSYS_UTILITY_SUM && (factor > 0.0f || !term->veto)) {
            factor = utility_exp2((factor - 1.0f) * LOG2_E / (float)action->consideration_count);
        }
        term->doubts[bin] = doubt_of(factor);
    }
}

void gsys_utility_plan_sieve(utility_brain *brain) {
    for (uint32_t rank = 0, end; rank < brain->desc.action_count; rank = end) {
        end = utility_tier_end(brain, rank);
        plan_tier(brain, brain->by_tier + rank, end - rank);
    }
    for (const utility_plan *plan = brain->plans; plan < brain->plans + brain->desc.action_count; plan++) {
        for (uint32_t t = 0; plan->sieved && t < plan->term_count; t++) {
            plan->terms[t].ruler = share_ruler(brain, &plan->terms[t]);
        }
    }
    for (uint32_t i = 0; i < brain->desc.action_count; i++) {
        const utility_plan *plan = &brain->plans[i];
        for (uint32_t t = 0; plan->sieved && t < plan->term_count; t++) {
            utility_term *term = &plan->terms[t];
            plan_doubts(term, &brain->rulers[term->ruler], &brain->desc.actions[i]);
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

// Doubts borrow the action's column of totals.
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
    static const uint8_t cooling_doubts[UTILITY_BINS] = {0, UTILITY_HOPELESS};
    const utility_tile *tile = work->tile;
    const utility_plan *plan = &tile->brain->plans[action];
    uint32_t count = tile->count, spare = tile->brain->ruler_count;
    utility_guess guess;
    guess.action = (uint8_t)action;
    guess.base = plan->doubt;
    guess.base_if_current = plan->doubt_if_current;
    guess.current = current;
    guess.factor_count = 0;
    guess.min_count = plan->terms->combine == GSYS_UTILITY_MIN ? plan->term_count : 0;
    for (uint32_t i = 0; i < plan->term_count; i++) {
        add_factor(&guess, plan->terms[i].doubts, bins_of(tile, plan->terms[i].ruler));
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
    utility_fill(scores, count, plan->start);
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
        if (count * PICKING_COST > tile->count) {
            gsys_utility_bid(tile, action);
            memset(doubts_of(tile, action), UTILITY_HOPELESS, UTILITY_TILE); // no later round picks it
        } else if (count) {
            bid_in_lanes(tile, action, lanes, count);
        }
    }
}

static void sieve_side_by_side(const sieve *work) {
    const utility_tile *tile = work->tile;
    for (uint32_t i = 0; i < tile->brain->ruler_count; i++) {
        const utility_ruler *ruler = &tile->brain->rulers[i];
        tile->kernels->bin(utility_column(tile, 0, ruler->source), ruler->low, ruler->scale, UTILITY_BINS - 1,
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

static uint32_t doubt_alone(const utility_plan *plan, const uint8_t *bins, bool current) {
    uint32_t sum = 0, worst = 0;
    for (const utility_term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        uint32_t entry = term->doubts[bins[term->ruler]];
        sum += entry;
        worst = GSYS_MAX(worst, entry);
    }
    if (plan->terms->combine == GSYS_UTILITY_MIN) sum = worst;
    sum += current ? plan->doubt_if_current : plan->doubt;
    return worst == UTILITY_HOPELESS ? worst : GSYS_MIN(sum, UTILITY_MOST_DOUBT);
}

// The same for an agent that has too few others beside it to pay for the kernels.
static void sieve_alone(const sieve *work, uint16_t lane) {
    utility_tile *tile = work->tile;
    const utility_brain *brain = tile->brain;
    uint8_t *bins = bins_of(tile, 0);
    for (uint32_t i = 0; i < brain->ruler_count; i++) {
        const utility_ruler *ruler = &brain->rulers[i];
        bins[i] = (uint8_t)utility_bin(utility_column(tile, 0, ruler->source)[lane], ruler->low, ruler->scale,
                                       UTILITY_BINS - 1);
    }
    uint32_t keys[GSYS_UTILITY_MAX_ACTIONS], first = UINT32_MAX; // a doubt, and below it the action
    for (uint32_t i = 0; i < work->count; i++) {
        const utility_plan *plan = &brain->plans[work->actions[i]];
        keys[i] =
            doubt_alone(plan, bins, work->actions[i] == tile->auction.current[lane]) << 8 | work->actions[i];
        first = GSYS_MIN(first, keys[i]);
    }
    uint16_t lanes[1 + UTILITY_GROUP] = {lane};
    bid_in_lanes(tile, first & 0xFF, lanes, 1);
    float best = GSYS_MAX(tile->auction.best[lane], work->least_score);
    float most = GSYS_MIN((work->log_top - utility_log2(best)) * DOUBTS_PER_HALVING, UTILITY_MOST_DOUBT);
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
