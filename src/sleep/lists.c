// Keeping each observer's list of pairs complete. See state.h for the invariant.
//
// It is mended from whichever side has strayed: an observer sweeps the forest of entities, and an entity that
// has arrived somewhere searches the forests of observers. New pairs go on the end of a list, and are merged
// in before its scan. A failure leaves the work that remains still marked.
#include "state.h"

#include "core/containers/introsort.h"

#include <math.h>

// Covers the rounding of the sums below, and of the float that holds a radius.
#define ROUNDING (1 + 1e-6)

// The cost of a sweep, in scans of one pair: a fixed part, and a part for each pair.
#define SWEEP_COST 1500
#define SWEEP_COST_PER_PAIR 20

// How much of its margin an observer's anchor lies ahead of it.
#define LEAD 0.75

// The cost of finding the observers near one stir, in the same unit.
#define STIR_COST 128

static sleep_forest *forest_of(sleep_state *state, const sleep_eye *eye) {
    return eye->radius > 0 ? &state->by_radius : &state->by_scale;
}

void gsys_sleep_unfile_observer(sleep_state *state, uint32_t slot) {
    sleep_eye *eye = &state->observers.data[slot].eye;
    eye->calm = 0;
    gsys_sleep_unfile(forest_of(state, eye), sleep_balls_of(&state->observers), slot);
}

// ---- Pairs ----

static inline bool belongs(const sleep_eye *eye, const double at[3], float range, double leash,
                           uint32_t layers) {
    double reach = (double)(eye->radius > 0 ? eye->radius : range) * eye->scale;
    reach = (reach + eye->margin + leash) * ROUNDING;
    return (sleep_distance_squared(eye->ball.at, at) <= reach * reach) & ((layers & eye->layers) != 0);
}

static uint32_t slot_of(const sleep_state *state, const sleep_observer *observer) {
    return (uint32_t)(observer - state->observers.data);
}

static bool is_listed(const sleep_state *state, const sleep_observer *observer, uint32_t slot, uint32_t hot) {
    if (hot == GSYS_NONE || observer->eye.sorted == 0) return false;
    if (state->statuses.data[hot].pairs == 1)
        return state->statuses.data[hot].holders == slot_of(state, observer);
    return sleep_find_pair(observer, slot, hot) != NULL;
}

// Adds the pair if it belongs and is missing.
static gsys_result offer(gsys_env *env, sleep_state *state, sleep_observer *observer, uint32_t slot) {
    const sleep_entity *entity = &state->entities.data[slot];
    double leash = sleep_leash(state, entity->hot);
    if (!belongs(&observer->eye, sleep_position(state, entity), entity->ball.range, leash, entity->layers))
        return GSYS_OK;
    observer->eye.stirred = true;
    if (is_listed(state, observer, slot, entity->hot)) return GSYS_OK;
    GSYS_TRY(gsys_array_reserve_extra(env, &observer->pairs, 1));
    GSYS_TRY(gsys_sleep_heat(env, state, slot));
    gsys_array_push(&observer->pairs, sleep_pair_of(slot, entity->hot, 0));
    state->statuses.data[entity->hot].pairs++;
    state->statuses.data[entity->hot].holders ^= slot_of(state, observer);
    state->at.pairs++;
    sleep_void_fringe(&observer->eye);
    return GSYS_OK;
}

// An entity that no list names is judged, and cools there if nothing else keeps it hot.
static inline void drop(sleep_state *state, uint32_t observer, sleep_pair pair) {
    uint32_t hot = sleep_pair_hot(pair);
    state->at.pairs--;
    state->statuses.data[hot].holders ^= observer;
    if (--state->statuses.data[hot].pairs) return;
    if (state->statuses.data[hot].slot == GSYS_NONE) {
        gsys_sleep_free_hot(state, hot);
    } else {
        sleep_set_add(&state->touched, sleep_pair_slot(pair));
    }
}

// Drops the unseen pairs that no longer belong. The list has no new pairs.
static void prune(sleep_state *state, sleep_observer *observer) {
    sleep_pair *pairs = observer->pairs.data;
    uint32_t count = observer->pairs.count, kept = 0;
    // A pair's spare lowest bit marks it. In one loop, each pair's place would wait for the last one's test.
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hot = sleep_pair_hot(pairs[i]);
        const sleep_spot *spot = &state->spots.data[hot];
        bool near =
            belongs(&observer->eye, spot->at, spot->range, fabs(state->leashes.data[hot]), spot->layers);
        pairs[i] |= (uint64_t)!near & (uint64_t)(sleep_pair_sight(pairs[i]) == 0);
    }
    // Swapping keeps the order of those that stay, and gathers the rest at the end.
    for (uint32_t i = 0; i < count; i++) {
        sleep_pair pair = pairs[i];
        pairs[i] = pairs[kept];
        pairs[kept] = pair;
        kept += (pair & 1) == 0;
    }
    for (uint32_t i = kept; i < count; i++) {
        GSYS_PREFETCH(&state->statuses.data[sleep_pair_hot(pairs[i])]);
        GSYS_PREFETCH(&state->touched.words.data[sleep_pair_slot(pairs[i]) / 64]);
    }
    for (uint32_t i = kept; i < count; i++) drop(state, slot_of(state, observer), pairs[i]);
    observer->eye.sorted = observer->pairs.count = kept;
    observer->eye.calm = 0;
}

void gsys_sleep_sort_list(sleep_observer *observer) {
    sleep_pair *pairs = observer->pairs.data, fresh[512];
    uint32_t old = observer->eye.sorted, count = observer->pairs.count - old;
    if (count == 0) return;
    observer->eye.sorted = observer->pairs.count;
    if (count > GSYS_COUNT_OF(fresh)) {
        gsys_introsort_u64(pairs, old + count);
        return;
    }
    memcpy(fresh, pairs + old, count * sizeof *fresh);
    gsys_introsort_u64(fresh, count);
    for (; count; count--) {
        for (; old && pairs[old - 1] > fresh[count - 1]; old--) pairs[old + count - 1] = pairs[old - 1];
        pairs[old + count - 1] = fresh[count - 1];
    }
}

void gsys_sleep_forget_observer(sleep_state *state, uint32_t slot) {
    sleep_observer *observer = &state->observers.data[slot];
    for (uint32_t i = 0; i < observer->pairs.count; i++) drop(state, slot, observer->pairs.data[i]);
    observer->pairs.count = observer->fringe.count = 0;
    observer->eye = (sleep_eye){0};
    gsys_slots_remove(&state->observer_slots, slot);
}

// ---- Searches ----

typedef struct gathering {
    sleep_search search; // first
    gsys_sleep *sleep;
    gsys_result result;
} gathering;

static void gather(sleep_search *search, const uint32_t *items, uint32_t count) {
    gathering *own = (gathering *)search;
    gsys_u32s *found = &own->sleep->found;
    if (own->result == GSYS_OK) own->result = gsys_array_reserve_extra(&own->sleep->base.env, found, count);
    if (own->result != GSYS_OK) return;
    memcpy(found->data + found->count, items, count * sizeof *items);
    found->count += count;
}

// Adds to `found`.
static gsys_result search(gsys_sleep *sleep, const sleep_forest *forest, const double at[3], double scale,
                          double radius) {
    if (!forest->at.planted) return GSYS_OK;
    gathering own = {
        {{at[0], at[1], at[2]}, scale * ROUNDING, radius * ROUNDING, false, gather}, sleep, GSYS_OK};
    gsys_sleep_search(forest, &own.search);
    return own.result;
}

// An observer that is not filed is left out: it will sweep.
static gsys_result write_roster(gsys_sleep *sleep) {
    const sleep_state *state = &sleep->state;
    if (state->observers.count > SLEEP_ROSTER_SIZE) return GSYS_OK;
    const double *anchors[SLEEP_ROSTER_SIZE];
    double scale = 0, radius = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        const sleep_eye *eye = &state->observers.data[slot].eye;
        anchors[slot] = eye->ball.block ? eye->ball.at : NULL;
        if (eye->radius == 0) scale = GSYS_MAX(scale, eye->scale);
        radius = GSYS_MAX(radius, (double)eye->radius * eye->scale + eye->margin);
    }
    sleep->roster.scale = scale;
    sleep->roster.radius = radius;
    sleep_roster_write(&sleep->roster, anchors, state->observers.count);
    return gsys_array_reserve(&sleep->base.env, &sleep->found, state->observers.count);
}

// Fills `found` with the observers that may have an entity within `factor` times their reach.
static gsys_result find_observers(gsys_sleep *sleep, const sleep_stir *entity, double factor) {
    const sleep_state *state = &sleep->state;
    sleep->found.count = 0;
    if (state->observers.count <= SLEEP_ROSTER_SIZE) {
        double reach = (sleep->roster.scale * entity->range + sleep->roster.radius) * factor + entity->leash;
        sleep_roster_read(&sleep->roster, entity->at, reach * ROUNDING, &sleep->found);
        return GSYS_OK;
    }
    GSYS_TRY(search(sleep, &state->by_scale, entity->at, entity->range * factor, entity->leash));
    return search(sleep, &state->by_radius, entity->at, factor, entity->leash);
}

// ---- From the entities' side ----

static gsys_result file_stragglers(gsys_env *env, sleep_state *state) {
    for (uint32_t slot = 0; state->at.unfiled; slot++) {
        const sleep_entity *entity = &state->entities.data[slot];
        if (entity->removed || entity->ball.block) continue;
        // It has moved by an unknown part of its leash.
        gsys_sleep_anchor(env, state, slot, sleep_position(state, entity), 0);
        if (!entity->ball.block) return GSYS_ERR_MEMORY;
    }
    return GSYS_OK;
}

static gsys_result announce(gsys_sleep *sleep, uint32_t slot) {
    sleep_state *state = &sleep->state;
    const sleep_entity *entity = &state->entities.data[slot];
    if (entity->removed) return GSYS_OK;
    sleep_stir where = {.range = entity->ball.range, .leash = sleep_leash(state, entity->hot)};
    sleep_set_point(where.at, sleep_position(state, entity));
    GSYS_TRY(find_observers(sleep, &where, 1));
    for (uint32_t i = 0; i < sleep->found.count; i++) {
        GSYS_TRY(offer(&sleep->base.env, state, &state->observers.data[sleep->found.data[i]], slot));
    }
    return GSYS_OK;
}

static gsys_result announce_arrivals(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    gsys_u32s *work = &sleep->work;
    // Observers that are not filed will sweep. That is all of them after a load, or in a new world.
    if (!state->by_scale.at.planted && !state->by_radius.at.planted) sleep_set_clear(&state->arrived);
    GSYS_TRY(gsys_array_reserve(&sleep->base.env, work, state->arrived.count));
    sleep_set_list(&state->arrived, work);
    for (uint32_t i = 0; i < work->count; i++) {
        sleep_prefetch_entities(state, work, i);
        GSYS_TRY(announce(sleep, work->data[i]));
        sleep_set_remove(&state->arrived, work->data[i]);
    }
    return GSYS_OK;
}

static gsys_result spread_stirs(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    if (state->at.stirs > SLEEP_MAX_STIRS || (uint64_t)state->at.stirs * STIR_COST > state->at.pairs) {
        for (uint32_t slot = 0; slot < state->observers.count; slot++)
            state->observers.data[slot].eye.stirred = true;
        state->at.stirs = 0;
    }
    for (; state->at.stirs; state->at.stirs--) {
        GSYS_TRY(find_observers(sleep, &state->stirs[state->at.stirs - 1], state->settings.leave_scale));
        for (uint32_t i = 0; i < sleep->found.count; i++) {
            state->observers.data[sleep->found.data[i]].eye.stirred = true;
        }
    }
    return GSYS_OK;
}

// ---- From the observers' side ----

static bool has_strayed(const sleep_eye *eye) {
    return sleep_distance_squared(eye->at, eye->ball.at) > (double)eye->margin * eye->margin;
}

// Finds where the observer now stands, and takes it out of its forest if that is past its margin.
static void locate(sleep_state *state, uint32_t slot) {
    sleep_eye *eye = &state->observers.data[slot].eye;
    const double *at = sleep_eye_position(state, eye);
    if (eye->follow && state->entities.data[(uint32_t)eye->follow].removed) eye->stirred = true;
    bool moved = at[0] != eye->at[0] || at[1] != eye->at[1] || at[2] != eye->at[2];
    double step = moved ? gsys_sqrt(sleep_distance_squared(at, eye->at)) : 0, drift = step + state->at.stride;
    eye->calm -= drift * ROUNDING;
    eye->drift = (float)drift;
    eye->stirred |= moved || drift > 0;
    if (state->at.unsettled || state->at.stirs > SLEEP_MAX_STIRS) sleep_void_fringe(eye);
    if (!moved) return;
    eye->last_step = eye->step;
    eye->step = (float)step;
    sleep_set_point(eye->from, eye->at);
    sleep_set_point(eye->at, at);
    if (has_strayed(eye)) gsys_sleep_unfile_observer(state, slot);
}

// A wide margin makes sweeps rare and lists long. It is steered to where the two cost about the same.
static float next_margin(const sleep_state *state, const sleep_observer *observer) {
    const sleep_eye *eye = &observer->eye;
    double step = GSYS_MIN(eye->step, eye->last_step); // a lone teleport says nothing of its speed
    double reach =
        (double)(eye->radius > 0 ? eye->radius : gsys_sleep_longest_range(&state->forest)) * eye->scale;
    if (step == 0 || step > reach / 2) return 0;

    double waste = eye->margin * (1 + LEAD) / step * (observer->pairs.count - eye->seen);
    double cost = SWEEP_COST + (double)SWEEP_COST_PER_PAIR * observer->pairs.count;
    double margin = eye->margin * (waste < cost / 4 ? 2 : waste < cost ? 1.2 : 0.8);
    // Observers that set out together must not all sweep in the same ticks.
    if (eye->margin == 0) margin = step * (4 + slot_of(state, observer) % 61 / 15.0);
    return (float)GSYS_MIN(margin, GSYS_MIN(128 * step, reach / 2));
}

// Most observers keep going, so the anchor goes ahead; but not where rounding would put it out of the margin.
static void drop_anchor(sleep_eye *eye) {
    double steps = eye->step > 0 && eye->step < eye->margin ? LEAD * eye->margin / eye->step : 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        eye->ball.at[axis] = eye->at[axis] + (eye->at[axis] - eye->from[axis]) * steps;
    if (has_strayed(eye)) sleep_set_point(eye->ball.at, eye->at);
}

// Most of what a sweep finds is listed already. This drops nearly all of those without fetching their
// entities.
static void skip_listed(const sleep_observer *observer, gsys_u32s *found) {
    uint32_t table[1024], kept = 0;
    if (observer->pairs.count == 0) return;
    memset(table, 0xFF, sizeof table);
    for (uint32_t i = 0; i < observer->pairs.count; i++) {
        uint32_t slot = sleep_pair_slot(observer->pairs.data[i]);
        table[slot % GSYS_COUNT_OF(table)] = slot;
    }
    for (uint32_t i = 0; i < found->count; i++) {
        uint32_t slot = found->data[kept] = found->data[i];
        kept += table[slot % GSYS_COUNT_OF(table)] != slot;
    }
    found->count = kept;
}

static gsys_result sweep(gsys_sleep *sleep, uint32_t slot) {
    gsys_env *env = &sleep->base.env;
    sleep_state *state = &sleep->state;
    sleep_observer *observer = &state->observers.data[slot];
    sleep_eye *eye = &observer->eye;
    eye->stirred = true;
    if (eye->removed) return GSYS_OK;
    eye->margin = next_margin(state, observer);
    eye->ball.range = eye->radius > 0 ? eye->radius * eye->scale : eye->scale;
    drop_anchor(eye);
    prune(state, observer);

    gsys_u32s *found = &sleep->found;
    found->count = 0;
    double radius = (double)eye->radius * eye->scale + eye->margin;
    GSYS_TRY(search(sleep, &state->forest, eye->ball.at, eye->radius > 0 ? 0 : eye->scale, radius));
    skip_listed(observer, found);
    for (uint32_t i = 0; i < found->count; i++) {
        sleep_prefetch_entities(state, found, i);
        GSYS_TRY(offer(env, state, observer, found->data[i]));
    }
    return gsys_sleep_file(env, forest_of(state, eye), sleep_balls_of(&state->observers), slot, eye->margin);
}

// ---- All together ----

static gsys_result refresh(gsys_sleep *sleep) {
    sleep_state *state = &sleep->state;
    // An observer that stands still never sweeps, so those that walk away from it would stay hot for ever.
    bool tidy = state->at.doubtful_pairs > 2 * state->at.pairs;
    if (tidy) state->at.doubtful_pairs = 0;
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        if (!gsys_slots_live(&state->observer_slots, slot)) continue;
        if (tidy) prune(state, &state->observers.data[slot]);
        locate(state, slot);
    }
    state->at.stride = 0;
    state->at.unsettled = false;
    GSYS_TRY(file_stragglers(&sleep->base.env, state));
    if (state->at.stirs || state->arrived.count) GSYS_TRY(write_roster(sleep));
    GSYS_TRY(spread_stirs(sleep));
    GSYS_TRY(announce_arrivals(sleep));
    for (uint32_t slot = 0; slot < state->observers.count; slot++) {
        bool filed = state->observers.data[slot].eye.ball.block != 0;
        if (!filed && gsys_slots_live(&state->observer_slots, slot)) GSYS_TRY(sweep(sleep, slot));
    }
    return GSYS_OK;
}

gsys_result gsys_sleep_refresh_lists(gsys_sleep *sleep) {
    gsys_zone_begin(&sleep->base.env, "sleep.lists");
    gsys_result result = refresh(sleep);
    gsys_zone_end(&sleep->base.env);
    return result;
}
