// Queries. The caller's array is a heap of the nearest hits so far, with the furthest on top, and is sorted
// at the end. Until then a hit's distance is squared.
#include "state.h"

#include <math.h>

typedef struct ranking {
    const sleep_entity *entities;
    gsys_sleep_hit *hits;
    uint32_t capacity, count;
    uint32_t total;
} ranking;

// A rider is exactly as far as its leader, and goes after it.
static inline bool is_further(const ranking *best, const gsys_sleep_hit *a, const gsys_sleep_hit *b) {
    if (GSYS_LIKELY(a->distance != b->distance)) return a->distance > b->distance;
    const sleep_entity *first = &best->entities[(uint32_t)a->entity],
                       *second = &best->entities[(uint32_t)b->entity];
    return first->rides != second->rides ? first->rides : first > second;
}

// Puts `hit` in the place of the top of a heap.
static void replace_top(const ranking *best, uint32_t count, gsys_sleep_hit hit) {
    gsys_sleep_hit *heap = best->hits;
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_further(best, &heap[child + 1], &heap[child]);
        if (!is_further(best, &heap[child], &hit)) break;
        heap[at] = heap[child];
    }
    heap[at] = hit;
}

static void rank(ranking *best, gsys_sleep_hit hit) {
    best->total++;
    if (best->count < best->capacity) {
        uint32_t at = best->count++;
        for (; at && is_further(best, &hit, &best->hits[(at - 1) / 2]); at = (at - 1) / 2) {
            best->hits[at] = best->hits[(at - 1) / 2];
        }
        best->hits[at] = hit;
    } else if (best->count && is_further(best, &best->hits[0], &hit)) {
        replace_top(best, best->count, hit);
    }
}

static GSYS_NOINLINE void sort_hits(const ranking *best) {
    for (uint32_t count = best->count; count--;) {
        gsys_sleep_hit furthest = best->hits[0];
        replace_top(best, count, best->hits[count]);
        furthest.distance = gsys_sqrt(furthest.distance);
        best->hits[count] = furthest;
    }
}

static gsys_sleep_hit hit_of(const sleep_state *state, uint32_t slot, double distance_squared,
                             uint32_t band) {
    const sleep_entity *entity = &state->entities.data[slot];
    return (gsys_sleep_hit){sleep_handle_of(state, slot), entity->id, distance_squared, band, entity->awake};
}

// ---- What an observer sees ----

gsys_result gsys_sleep_list_seen(const gsys_sleep *sleep, gsys_observer observer, gsys_sleep_hit *out,
                                 uint32_t capacity, uint32_t *total) {
    uint32_t own;
    GSYS_TRY(sleep_find_observer(sleep, observer, &own));
    if (!total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    const sleep_state *state = &sleep->state;
    const gsys_u64s *pairs = &state->observers.data[own].pairs;
    const double *from = sleep_eye_position(state, &state->observers.data[own].eye);
    ranking best = {.entities = state->entities.data, .hits = out, .capacity = capacity};
    gsys_fp_mode mode = gsys_fp_enter();
    for (uint32_t i = 0; i < pairs->count; i++) {
        uint32_t slot = sleep_pair_slot(pairs->data[i]), sight = sleep_pair_sight(pairs->data[i]);
        if (i + SLEEP_AHEAD < pairs->count) {
            GSYS_PREFETCH(&state->entities.data[sleep_pair_slot(pairs->data[i + SLEEP_AHEAD])]);
        }
        if (!sight || state->entities.data[slot].removed) continue;
        const double *at = state->spots.data[sleep_pair_hot(pairs->data[i])].at;
        rank(&best, hit_of(state, slot, sleep_distance_squared(at, from), sleep_sight_band(sight)));
    }
    sort_hits(&best);
    gsys_fp_leave(mode);
    *total = best.total;
    return GSYS_OK;
}

// ---- Around a point ----

#define ACROSS_THE_WORLD (4 * GSYS_SLEEP_MAX_COORDINATE)

typedef struct inquiry {
    sleep_search search; // first
    const sleep_state *state;
    gsys_sleep_query query;
    double limit; // squared
    ranking best;
    gsys_fp_mode host_mode;
} inquiry;

static bool passes_filter(inquiry *own, const gsys_sleep_hit *hit) {
    if (!own->query.filter) return true;
    gsys_fp_leave(own->host_mode);
    bool passes = own->query.filter(own->query.user, hit->entity, hit->id) != 0;
    own->host_mode = gsys_fp_enter();
    return passes;
}

static void consider(sleep_search *search, const uint32_t *slots, uint32_t count) {
    inquiry *own = (inquiry *)search;
    const sleep_state *state = own->state;
    for (uint32_t i = 0; i < count; i++) GSYS_PREFETCH(&state->entities.data[slots[i]]);
    for (uint32_t i = 0; i < count; i++) {
        const sleep_entity *entity = &state->entities.data[slots[i]];
        if (own->query.flags & (entity->awake ? GSYS_SLEEP_SKIP_AWAKE : GSYS_SLEEP_SKIP_ASLEEP)) continue;
        if (own->query.layers && !(own->query.layers & entity->layers)) continue;
        double distance = sleep_distance_squared(sleep_position(state, entity), search->at);
        if (distance > own->limit) continue;
        gsys_sleep_hit hit = hit_of(state, slots[i], distance, sleep_band_of(state, entity));
        if (!passes_filter(own, &hit)) continue;
        rank(&own->best, hit);
        if (search->nearest_first && own->best.count == own->best.capacity)
            own->limit = own->best.hits[0].distance;
    }
    if (search->nearest_first) search->radius = gsys_sqrt(own->limit);
}

static GSYS_NOINLINE void inquire(inquiry *own) {
    const sleep_state *state = own->state;
    bool endless = own->search.nearest_first && own->query.radius == 0;
    own->search.radius = endless ? ACROSS_THE_WORLD : GSYS_MIN(own->query.radius, ACROSS_THE_WORLD);
    own->limit = own->search.radius * own->search.radius;
    gsys_sleep_search(&state->forest, &own->search);
    for (uint32_t slot = 0; state->at.unfiled && slot < state->entities.count; slot++) {
        const sleep_entity *entity = &state->entities.data[slot];
        if (!entity->removed && !entity->ball.block) consider(&own->search, &slot, 1);
    }
    sort_hits(&own->best);
}

static gsys_result run_query(const gsys_sleep *sleep, const gsys_sleep_query *query, bool nearest,
                             gsys_sleep_hit *out, uint32_t capacity, uint32_t *count) {
    if (!sleep || !count || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    inquiry own = {
        .search = {.nearest_first = nearest, .visit = consider},
        .state = &sleep->state,
        .best = {.entities = sleep->state.entities.data, .hits = out, .capacity = capacity},
    };
    GSYS_TRY(gsys_desc_read(&own.query, sizeof own.query, query));
    uint64_t radius = gsys_double_bits(own.query.radius);
    bool sound = sleep_read_position(sleep->state.settings.dimensions, own.query.position, own.search.at) &&
                 (radius <= gsys_double_bits(DBL_MAX) || radius << 1 == 0) && !own.query.reserved &&
                 own.query.flags <= (GSYS_SLEEP_SKIP_ASLEEP | GSYS_SLEEP_SKIP_AWAKE);
    if (!sound) return GSYS_ERR_ARGUMENT;
    own.host_mode = gsys_fp_enter();
    if (capacity || !nearest) inquire(&own);
    gsys_fp_leave(own.host_mode);
    *count = nearest ? own.best.count : own.best.total;
    return GSYS_OK;
}

gsys_result gsys_sleep_list_within(const gsys_sleep *sleep, const gsys_sleep_query *query,
                                   gsys_sleep_hit *out, uint32_t capacity, uint32_t *total) {
    return run_query(sleep, query, false, out, capacity, total);
}

gsys_result gsys_sleep_list_nearest(const gsys_sleep *sleep, const gsys_sleep_query *query,
                                    gsys_sleep_hit *out, uint32_t k, uint32_t *found) {
    return run_query(sleep, query, true, out, k, found);
}
