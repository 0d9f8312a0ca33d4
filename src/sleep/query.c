// Radius queries, k-nearest-neighbour queries, and the list of what an observer sees.
//
// Each is a heapsort in the caller's array. While a query runs, the array is a max-heap of the nearest hits
// so far, and a hit's `distance` is squared.
#include "internal.h"

typedef struct hit_heap {
    const sleep_entity *entities; // for breaking ties
    gsys_sleep_hit *hits;
    uint32_t capacity, count;
    uint32_t total; // also counts the hits that did not fit
} hit_heap;

// Ties go by slot, with riders last: a rider is exactly as far away as its leader, and must come after it.
static inline bool comes_after(const hit_heap *heap, const gsys_sleep_hit *a, const gsys_sleep_hit *b) {
    if (GSYS_LIKELY(a->distance != b->distance)) return a->distance > b->distance;
    uint32_t slot_a = (uint32_t)a->entity, slot_b = (uint32_t)b->entity;
    bool is_a_rider = heap->entities[slot_a].is_rider, is_b_rider = heap->entities[slot_b].is_rider;
    return is_a_rider != is_b_rider ? is_a_rider : slot_a > slot_b;
}

// Replaces the top of the heap's first `count` hits with `hit`, and sifts it down.
static void replace_top(const hit_heap *heap, uint32_t count, gsys_sleep_hit hit) {
    gsys_sleep_hit *hits = heap->hits;
    uint32_t gap = 0;
    for (uint32_t child; (child = 2 * gap + 1) < count; gap = child) {
        child += child + 1 < count && comes_after(heap, &hits[child + 1], &hits[child]);
        if (!comes_after(heap, &hits[child], &hit)) break;
        hits[gap] = hits[child];
    }
    hits[gap] = hit;
}

static void add_hit(hit_heap *heap, gsys_sleep_hit hit) {
    heap->total++;
    if (heap->count < heap->capacity) {
        uint32_t gap = heap->count++;
        while (gap > 0) {
            uint32_t parent = (gap - 1) / 2;
            if (!comes_after(heap, &hit, &heap->hits[parent])) break;
            heap->hits[gap] = heap->hits[parent];
            gap = parent;
        }
        heap->hits[gap] = hit;
    } else if (heap->count && comes_after(heap, &heap->hits[0], &hit)) {
        replace_top(heap, heap->count, hit);
    }
}

// Sorts the hits, nearest first, and takes the square roots of their distances.
static GSYS_NOINLINE void sort_hits(const hit_heap *heap) {
    for (uint32_t count = heap->count; count--;) {
        gsys_sleep_hit furthest = heap->hits[0];
        replace_top(heap, count, heap->hits[count]);
        furthest.distance = gsys_sqrt(furthest.distance);
        heap->hits[count] = furthest;
    }
}

static gsys_sleep_hit hit_of(const sleep_state *state, uint32_t slot, double distance_squared,
                             uint32_t band) {
    const sleep_entity *entity = &state->entities.data[slot];
    return (gsys_sleep_hit){
        .entity = sleep_entity_handle(state, slot),
        .id = entity->id,
        .distance = distance_squared,
        .band = band,
        .awake = entity->is_awake,
    };
}

// ---- What an observer sees ----

gsys_result gsys_sleep_list_seen(const gsys_sleep *sleep, gsys_observer observer, gsys_sleep_hit *out,
                                 uint32_t capacity, uint32_t *total) {
    uint32_t observer_slot;
    GSYS_TRY(sleep_find_observer(sleep, observer, &observer_slot));
    if (!total || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    const sleep_state *state = &sleep->state;
    const gsys_u64s *pairs = &state->observers.data[observer_slot].pairs;
    const double *origin = sleep_observer_position(state, &state->observers.data[observer_slot]);
    hit_heap heap = {.entities = state->entities.data, .hits = out, .capacity = capacity};
    gsys_fp_mode mode = gsys_fp_enter();
    for (uint32_t i = 0; i < pairs->count; i++) {
        if (i + SLEEP_PREFETCH_DISTANCE < pairs->count) {
            GSYS_PREFETCH(&state->entities.data[sleep_pair_slot(pairs->data[i + SLEEP_PREFETCH_DISTANCE])]);
        }
        sleep_pair pair = pairs->data[i];
        uint32_t slot = sleep_pair_slot(pair), visibility = sleep_pair_visibility(pair);
        if (!visibility || state->entities.data[slot].is_removed) continue;
        const double *position = state->hot_positions.data[sleep_pair_hot(pair)].position;
        double distance_squared = sleep_distance_squared(position, origin);
        add_hit(&heap, hit_of(state, slot, distance_squared, sleep_visibility_band(visibility)));
    }
    sort_hits(&heap);
    gsys_fp_leave(mode);
    *total = heap.total;
    return GSYS_OK;
}

// ---- Around a point ----

// Longer than the distance between any two valid positions.
#define UNLIMITED_RADIUS (4 * GSYS_SLEEP_MAX_COORDINATE)

typedef struct query_context {
    sleep_search search; // first, so that the callback can cast its argument
    const sleep_state *state;
    gsys_simd simd;
    gsys_sleep_query query;
    double max_distance_squared; // a nearest-neighbour query lowers it once the heap is full
    hit_heap heap;
    gsys_fp_mode host_mode;
} query_context;

static bool passes_filter(query_context *context, const gsys_sleep_hit *hit) {
    if (!context->query.filter) return true;
    gsys_fp_leave(context->host_mode);
    bool passes = context->query.filter(context->query.user, hit->entity, hit->id) != 0;
    context->host_mode = gsys_fp_enter();
    return passes;
}

static void test_candidates(sleep_search *search, const uint32_t *slots, uint32_t count) {
    query_context *context = (query_context *)search;
    const sleep_state *state = context->state;
    const gsys_sleep_query *query = &context->query;
    hit_heap *heap = &context->heap;
    for (uint32_t i = 0; i < count; i++) GSYS_PREFETCH(&state->entities.data[slots[i]]);
    for (uint32_t i = 0; i < count; i++) {
        const sleep_entity *entity = &state->entities.data[slots[i]];
        GSYS_ASSERT(!entity->is_removed);
        if (query->flags & (entity->is_awake ? GSYS_SLEEP_SKIP_AWAKE : GSYS_SLEEP_SKIP_ASLEEP)) continue;
        if (query->layers && !(query->layers & entity->layers)) continue;
        double distance_squared =
            sleep_distance_squared(sleep_entity_position(state, entity), search->position);
        if (distance_squared > context->max_distance_squared) continue;
        gsys_sleep_hit hit = hit_of(state, slots[i], distance_squared, sleep_band_of(state, entity));
        if (!passes_filter(context, &hit)) continue;
        add_hit(heap, hit);
        if (search->is_nearest_first && heap->count == heap->capacity)
            context->max_distance_squared = heap->hits[0].distance;
    }
    if (search->is_nearest_first) search->radius = gsys_sqrt(context->max_distance_squared);
}

// Not inlined, so that the compiler cannot move its arithmetic across the change of floating-point mode.
static GSYS_NOINLINE void collect_hits(query_context *context) {
    const sleep_state *state = context->state;
    sleep_search *search = &context->search;
    bool is_unlimited = search->is_nearest_first && context->query.radius == 0;
    search->radius = is_unlimited ? UNLIMITED_RADIUS : GSYS_MIN(context->query.radius, UNLIMITED_RADIUS);
    context->max_distance_squared = search->radius * search->radius;
    gsys_sleep_octrees_search(context->simd, &state->entity_octrees, search);
    // The octrees lack the entities for which they had no memory.
    for (uint32_t slot = 0; state->scalars.unindexed_count && slot < state->entities.count; slot++) {
        const sleep_entity *entity = &state->entities.data[slot];
        if (!entity->is_removed && !entity->sphere.block) test_candidates(search, &slot, 1);
    }
    sort_hits(&context->heap);
}

// Whether a radius is finite and not negative, which allows -0.
static bool is_valid_query_radius(double radius) {
    uint64_t bits = gsys_double_bits(radius);
    return bits <= gsys_double_bits(DBL_MAX) || bits << 1 == 0;
}

static gsys_result run_query(const gsys_sleep *sleep, const gsys_sleep_query *query, bool is_nearest_query,
                             gsys_sleep_hit *out, uint32_t capacity, uint32_t *count) {
    if (!sleep || !count || (capacity && !out)) return GSYS_ERR_ARGUMENT;
    query_context context = {
        .search = {.is_nearest_first = is_nearest_query, .receive = test_candidates},
        .state = &sleep->state,
        .simd = sleep->base.env.simd,
        .heap = {.entities = sleep->state.entities.data, .hits = out, .capacity = capacity},
    };
    GSYS_TRY(gsys_desc_read(&context.query, sizeof context.query, query));
    if (!sleep_read_position(sleep->state.settings.dimensions, context.query.position,
                             context.search.position))
        return GSYS_ERR_ARGUMENT;
    if (!is_valid_query_radius(context.query.radius) || context.query.reserved) return GSYS_ERR_ARGUMENT;
    if (context.query.flags > (GSYS_SLEEP_SKIP_ASLEEP | GSYS_SLEEP_SKIP_AWAKE)) return GSYS_ERR_ARGUMENT;

    context.host_mode = gsys_fp_enter();
    if (capacity || !is_nearest_query) collect_hits(&context);
    gsys_fp_leave(context.host_mode);
    *count = is_nearest_query ? context.heap.count : context.heap.total;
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
