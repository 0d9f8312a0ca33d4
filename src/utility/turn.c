// One agent's decision as a best-first search.
//
// An option's bound is its score if every term not yet read gave its highest value. Options are tried from
// the highest bound down, and each is dropped, before any further callback, once its bound cannot make the
// shortlist.
#include "turn.h"

#define NOT_ASKED 0xFFFFFFFFu // as an answer's bits: a NaN, and no answer is stored as this one

void gsys_utility_turn_begin(utility_turn *turn, const utility_call *call, const utility_entry *entry,
                             uint32_t worker) {
    const gsys_utility *utility = call->utility;
    const utility_state *state = &utility->state;
    const utility_agent *agent = &state->agents.data[entry->slot];
    const utility_brain *brain = utility_brain_at(utility, agent->brain);
    turn->call = call;
    turn->brain = brain;
    turn->scratch = utility->scratch + (size_t)worker * utility->scratch_size;
    turn->query = (gsys_utility_query){.agent = gsys_slots_handle(&state->slots, entry->slot),
                                       .id = agent->id,
                                       .row = entry->row,
                                       .target_row = GSYS_NONE,
                                       .worker = worker};
    turn->weights = utility_weights(&state->crowds.data[agent->brain], brain, agent->member);
    turn->draws = agent->draws;
    turn->previous = utility_action_of(agent);
    turn->previous_target = agent->target;
    turn->long_list = GSYS_NONE;
    turn->short_count = 0;
    memset(turn->listed, 0, brain->list_count * sizeof *turn->listed);
    memset(turn->scratch + brain->layout.answers, 0xFF,
           utility_source_count(brain, COST_AGENT_CALLBACK) * sizeof(uint32_t));
}

// ---- Asking the host ----

static gsys_utility_candidate *candidates_of(const utility_turn *turn, const utility_list *list) {
    return (gsys_utility_candidate *)(void *)(turn->scratch + list->scratch_at);
}

// A row for each candidate, of the answer from each callback about a target.
static uint32_t *answers_of(const utility_turn *turn, const utility_list *list) {
    return (uint32_t *)(void *)(candidates_of(turn, list) + list->capacity);
}

const gsys_utility_candidate *gsys_utility_turn_candidates(utility_turn *turn, uint32_t action,
                                                           uint32_t *count) {
    static const gsys_utility_candidate nobody = {.row = GSYS_NONE};
    uint32_t place = turn->brain->plans[action].list;
    *count = 1;
    if (place == GSYS_NONE) return &nobody;

    const utility_list *list = &turn->brain->lists[place];
    if (!turn->listed[place]) {
        gsys_fp_leave(turn->call->host_mode);
        uint32_t written = list->list(list->user, &turn->query, candidates_of(turn, list), list->capacity);
        gsys_fp_enter();
        written = GSYS_MIN(written, list->capacity);
        if (written > GSYS_UTILITY_MAX_CANDIDATES && turn->long_list == GSYS_NONE) turn->long_list = place;
        memset(answers_of(turn, list), 0xFF,
               (size_t)written * utility_source_count(turn->brain, COST_TARGET_CALLBACK) * sizeof(uint32_t));
        turn->listed[place] = (uint16_t)(written + 1);
    }
    *count = turn->listed[place] - 1u;
    return candidates_of(turn, list);
}

bool gsys_utility_turn_is_capped(const utility_turn *turn, uint32_t action) {
    uint32_t place = turn->brain->plans[action].list;
    return place != GSYS_NONE && turn->listed[place] > turn->brain->lists[place].capacity;
}

static float ask(const utility_turn *turn, const utility_input *source, const gsys_utility_query *query,
                 uint32_t *answer) {
    if (*answer == NOT_ASKED) {
        gsys_fp_leave(turn->call->host_mode);
        float value = source->ask(source->user, query);
        gsys_fp_enter();
        *answer = gsys_float_is_nan(value) ? GSYS_FLOAT_NAN_BITS : gsys_float_bits(value);
    }
    return gsys_float_from_bits(*answer);
}

static float field_of(const utility_turn *turn, const utility_input *source, uint32_t row) {
    float value;
    bool is_nan = gsys_utility_fields(turn->call, source, &row, 1, &value);
    return is_nan ? gsys_float_from_bits(GSYS_FLOAT_NAN_BITS) : value;
}

float gsys_utility_turn_input(utility_turn *turn, uint32_t action, uint32_t candidate,
                              const utility_term *term) {
    const utility_brain *brain = turn->brain;
    const utility_input *source = &brain->sources[term->source];
    uint32_t place = term->source - brain->first_source[source->cost];
    if (source->cost == COST_AGENT_FIELD) return field_of(turn, source, turn->query.row);
    if (source->cost == COST_AGENT_CALLBACK) {
        return ask(turn, source, &turn->query,
                   (uint32_t *)(void *)(turn->scratch + brain->layout.answers) + place);
    }
    const utility_list *list = &brain->lists[brain->plans[action].list];
    const gsys_utility_candidate *target = &candidates_of(turn, list)[candidate];
    if (source->cost == COST_TARGET_FIELD) return field_of(turn, source, target->row);

    gsys_utility_query query = turn->query;
    query.target = target->id;
    query.target_row = target->row;
    size_t first = (size_t)candidate * utility_source_count(brain, COST_TARGET_CALLBACK);
    return ask(turn, source, &query, answers_of(turn, list) + first + place);
}

// ---- The shortlist ----

static bool is_better(utility_pick a, utility_pick b) {
    if (a.score != b.score) return a.score > b.score;
    if (a.current != b.current) return a.current;
    return a.action != b.action ? a.action < b.action : a.candidate < b.candidate;
}

static bool is_within(const utility_turn *turn, float score) {
    return score >= turn->shortlist[0].score * turn->brain->desc.within;
}

// Whether the best so far is the agent's own action, with the inertia that spares it a draw.
static bool is_held(const utility_turn *turn) {
    const utility_pick *best = turn->shortlist;
    return turn->short_count && best->current && turn->brain->desc.actions[best->action].inertia > 1.0f;
}

static inline bool makes_shortlist(const utility_turn *turn, utility_pick pick) {
    if (!(pick.score >= turn->brain->plans[pick.action].least)) return false;
    if (turn->short_count == 0) return true;
    if (turn->short_count == turn->brain->desc.choose &&
        !is_better(pick, turn->shortlist[turn->short_count - 1])) {
        return false;
    }
    return is_within(turn, pick.score);
}

static void shortlist(utility_turn *turn, utility_pick pick) {
    if (turn->short_count < turn->brain->desc.choose) turn->short_count++;
    uint32_t at = turn->short_count - 1;
    for (; at > 0 && is_better(pick, turn->shortlist[at - 1]); at--)
        turn->shortlist[at] = turn->shortlist[at - 1];
    turn->shortlist[at] = pick;
}

void gsys_utility_turn_offer(utility_turn *turn, utility_pick pick) {
    if (makes_shortlist(turn, pick)) shortlist(turn, pick);
}

const utility_pick *gsys_utility_turn_draw(utility_turn *turn) {
    const utility_pick *picks = turn->shortlist;
    if (turn->short_count <= 1) return turn->short_count ? picks : NULL;
    if (is_held(turn)) turn->short_count = 1;
    while (!is_within(turn, picks[turn->short_count - 1].score)) turn->short_count--;

    double sum = 0;
    for (uint32_t i = 0; i < turn->short_count; i++) sum += picks[i].score;
    double left = sum * 0x1p-53 * (double)(gsys_hash_bytes(&turn->draws, sizeof turn->draws, 0) >> 11);
    uint32_t at = 0;
    for (; at + 1 < turn->short_count && left >= picks[at].score; at++) left -= picks[at].score;
    return &picks[at];
}

gsys_utility_choice gsys_utility_turn_choice(utility_turn *turn, const utility_pick *drawn) {
    gsys_utility_choice choice = {.action = GSYS_NONE,
                                  .behaviour = GSYS_NONE,
                                  .target_row = GSYS_NONE,
                                  .previous = turn->previous,
                                  .previous_target = turn->previous_target};
    if (drawn) {
        uint32_t count;
        const gsys_utility_candidate *candidates = gsys_utility_turn_candidates(turn, drawn->action, &count);
        choice.action = drawn->action;
        choice.behaviour = turn->brain->plans[drawn->action].behaviour;
        choice.score = drawn->score;
        choice.target = candidates[drawn->candidate].id;
        choice.target_row = candidates[drawn->candidate].row;
    }
    choice.changed = !utility_is_current(turn, choice.action, choice.target);
    return choice;
}

// ---- The search ----

// The bound of an option whose terms before `next` have given `total`.
static inline float bound_of(const utility_turn *turn, utility_pick pick, uint32_t next, float total) {
    const utility_plan *plan = &turn->brain->plans[pick.action];
    for (uint32_t i = next; i < plan->term_count; i++) {
        total = utility_fold(&plan->terms[i], total, plan->terms[i].ceiling);
    }
    return utility_score(turn, pick.action, total, pick.current);
}

// Asks the callbacks of an option whose bound makes the shortlist, for as long as it does, and offers it.
static void try_option(utility_turn *turn, utility_pick pick, float total) {
    const utility_plan *plan = &turn->brain->plans[pick.action];
    for (uint32_t i = plan->fields; i < plan->term_count; i++) {
        const utility_term *term = &plan->terms[i];
        total =
            utility_consider(term, total, gsys_utility_turn_input(turn, pick.action, pick.candidate, term));
        pick.score = bound_of(turn, pick, i + 1, total);
        if (!makes_shortlist(turn, pick)) return;
    }
    shortlist(turn, pick);
}

// Folds the candidates' own fields into their totals.
static void consider_candidates(const utility_turn *turn, const utility_plan *plan,
                                const gsys_utility_candidate *candidates, uint32_t count, float *totals) {
    float inputs[UTILITY_TILE];
    uint32_t rows[UTILITY_TILE];
    for (uint32_t i = 0; i < count; i++) rows[i] = candidates[i].row;
    for (uint32_t i = count; i < utility_whole_groups(count); i++) inputs[i] = totals[i] = 0.0f;
    for (uint32_t t = plan->agent_fields; t < plan->fields; t++) {
        const utility_input *source = &turn->brain->sources[plan->terms[t].source];
        bool has_nan = gsys_utility_fields(turn->call, source, rows, count, inputs);
        turn->call->utility->kernels.consider(&plan->terms[t], inputs, count, totals);
        if (has_nan) utility_veto_nans(inputs, count, totals);
    }
}

static void try_candidates(utility_turn *turn, uint32_t action, float total) {
    const utility_plan *plan = &turn->brain->plans[action];
    uint32_t all;
    const gsys_utility_candidate *candidates = gsys_utility_turn_candidates(turn, action, &all);
    for (uint32_t first = 0; first < all; first += UTILITY_TILE) {
        uint32_t count = GSYS_MIN(all - first, UTILITY_TILE), best = 0;
        float totals[UTILITY_TILE];
        for (uint32_t i = 0; i < count; i++) totals[i] = total;
        consider_candidates(turn, plan, candidates + first, count, totals);

        // The most promising goes first, to set a bar for the rest.
        for (uint32_t i = 1; i < count; i++) best = totals[i] > totals[best] ? i : best;
        for (uint32_t step = 0; step < count; step++) {
            uint32_t i = step == 0 ? best : step - (step <= best);
            utility_pick pick = {0.0f, action, first + i,
                                 utility_is_current(turn, action, candidates[first + i].id)};
            pick.score = bound_of(turn, pick, plan->fields, totals[i]);
            if (makes_shortlist(turn, pick)) try_option(turn, pick, totals[i]);
        }
    }
}

// An action's bound as a number that orders as is_better does; 0 if it cannot be taken.
static uint64_t key_of(const utility_turn *turn, uint32_t action, float hope) {
    bool current = action == turn->previous;
    const float inertias[] = {1.0f, turn->brain->desc.actions[action].inertia};
    float bound = hope * utility_agent_weight(turn, action) * inertias[current];
    uint64_t key = (uint64_t)gsys_float_bits(bound) << 32 | (uint64_t)current << 8 | (255 - action);
    return key & (0 - (uint64_t)(bound >= turn->brain->plans[action].least));
}

// Keys are used because picking the greatest needs no branch, and which one that is cannot be predicted.
static void search_tier(utility_turn *turn, const uint32_t *actions, uint32_t count, const float *totals,
                        const float *hopes) {
    uint64_t keys[GSYS_UTILITY_MAX_ACTIONS];
    for (uint32_t i = 0; i < count; i++) keys[i] = key_of(turn, actions[i], hopes[actions[i] * UTILITY_TILE]);
    for (uint64_t tried = UINT64_MAX;;) {
        uint64_t gap = tried - 1; // from just below the last key to the next; those already tried wrap around
        for (uint32_t i = 0; i < count; i++) gap = GSYS_MIN(gap, tried - 1 - keys[i]);
        tried -= gap + 1;
        if (!tried) return;
        utility_pick pick = {gsys_float_from_bits((uint32_t)(tried >> 32)), 255u - (uint8_t)tried, 0,
                             tried >> 8 & 1};
        if (!makes_shortlist(turn, pick) || (is_held(turn) && !is_better(pick, turn->shortlist[0]))) return;
        const utility_plan *plan = &turn->brain->plans[pick.action];
        if (plan->list != GSYS_NONE) {
            try_candidates(turn, pick.action, totals[pick.action * UTILITY_TILE]);
        } else {
            try_option(turn, pick, totals[pick.action * UTILITY_TILE]);
        }
    }
}

void gsys_utility_turn_search(utility_turn *turn, const float *totals, const float *hopes) {
    const utility_brain *brain = turn->brain;
    for (uint32_t rank = 0, end; rank < brain->desc.action_count && !turn->short_count; rank = end) {
        end = utility_tier_end(brain, rank);
        search_tier(turn, brain->by_tier + rank, end - rank, totals, hopes);
    }
}
