// Radius queries, k-nearest-neighbour queries, and the list of what an observer sees.
//
// Each gathers hits in the caller's array, with squared distances, and sorts them there. Once the array is
// full, it is a max-heap of the nearest hits so far. A few hits are sorted by rank, and many by heapsort.
#include "sleep/kernels/kernels.h"

typedef struct hit_heap {
    const sleep_entity *entities; // for breaking ties
    gsys_simd simd;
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

// Puts `hit` at index `gap` of the heap's first `count` hits, and sifts it down.
static void sift_down(const hit_heap *heap, uint32_t gap, uint32_t count, gsys_sleep_hit hit) {
    gsys_sleep_hit *hits = heap->hits;
    for (uint32_t child; (child = 2 * gap + 1) < count; gap = child) {
        child += child + 1 < count && comes_after(heap, &hits[child + 1], &hits[child]);
        if (!comes_after(heap, &hits[child], &hit)) break;
        hits[gap] = hits[child];
    }
    hits[gap] = hit;
}

static void make_heap(const hit_heap *heap) {
    for (uint32_t i = heap->count / 2; i--;) sift_down(heap, i, heap->count, heap->hits[i]);
}

static inline void add_hit(hit_heap *heap, gsys_sleep_hit hit) {
    heap->total++;
    if (heap->count < heap->capacity) {
        heap->hits[heap->count++] = hit;
        if (heap->count == heap->capacity) make_heap(heap);
    } else if (heap->count && comes_after(heap, &heap->hits[0], &hit)) {
        sift_down(heap, 0, heap->count, hit);
    }
}

// The keys have only the leading bits of the distances, so an insertion sort settles the near ties.
static void sort_by_rank(const hit_heap *heap) {
    int32_t keys[SLEEP_MAX_RANKED], ranks[SLEEP_MAX_RANKED];
    gsys_sleep_hit ranked[SLEEP_MAX_RANKED], *hits = heap->hits;
    uint32_t count = heap->count;
    if (count < 2) return;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t leading_bits = (uint32_t)(gsys_double_bits(hits[i].distance) >> 32);
        keys[i] = (int32_t)(leading_bits / SLEEP_MAX_RANKED * SLEEP_MAX_RANKED + i);
    }
    GSYS_SIMD_SELECT(heap->simd, gsys_sleep_rank)(keys, count, ranks);
    for (uint32_t i = 0; i < count; i++) ranked[ranks[i]] = hits[i];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t gap = i;
        for (; gap && comes_after(heap, &hits[gap - 1], &ranked[i]); gap--) hits[gap] = hits[gap - 1];
        hits[gap] = ranked[i];
    }
}

static void sort_by_heap(const hit_heap *heap) {
    if (heap->count < heap->capacity) make_heap(heap);
    for (uint32_t count = heap->count; count--;) {
        gsys_sleep_hit furthest = heap->hits[0];
        sift_down(heap, 0, count, heap->hits[count]);
        heap->hits[count] = furthest;
    }
}

// Sorts the hits, nearest first, and takes the square roots of their distances.
static GSYS_NOINLINE void sort_hits(const hit_heap *heap) {
    if (heap->count <= SLEEP_MAX_RANKED) {
        sort_by_rank(heap);
    } else {
        sort_by_heap(heap);
    }
    for (uint32_t i = 0; i < heap->count; i++) heap->hits[i].distance = gsys_sqrt(heap->hits[i].distance);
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
    sleep_point origin = sleep_observer_position(state, &state->observers.data[observer_slot]);
    hit_heap heap = {
        .entities = state->entities.data, .simd = sleep->base.env.simd, .hits = out, .capacity = capacity};
    gsys_fp_mode mode = gsys_fp_enter();
    for (uint32_t i = 0; i < pairs->count; i++) {
        if (i + SLEEP_PREFETCH_DISTANCE < pairs->count) {
            GSYS_PREFETCH(&state->entities.data[sleep_pair_slot(pairs->data[i + SLEEP_PREFETCH_DISTANCE])]);
        }
        sleep_pair pair = pairs->data[i];
        uint32_t slot = sleep_pair_slot(pair), visibility = sleep_pair_visibility(pair);
        if (!visibility || state->entities.data[slot].is_removed) continue;
        sleep_point position = sleep_row_position(state, sleep_pair_row(state, pair));
        double distance_squared = sleep_distance_squared(position.at, origin.at);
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
    gsys_sleep_query query;
    double max_distance_squared; // a nearest-neighbour query lowers it once the heap is full
    uint32_t candidate_count;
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
    context->candidate_count += count;
    for (uint32_t i = 0; i < count; i++) GSYS_PREFETCH(&state->entities.data[slots[i]]);
    for (uint32_t i = 0; i < count; i++) {
        const sleep_entity *entity = &state->entities.data[slots[i]];
        if (entity->is_removed) continue;
        if (query->flags & (entity->is_awake ? GSYS_SLEEP_SKIP_AWAKE : GSYS_SLEEP_SKIP_ASLEEP)) continue;
        if (query->layers && !(query->layers & entity->layers)) continue;
        double distance_squared =
            sleep_distance_squared(sleep_entity_position(state, entity).at, search->position);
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
    double max_radius = is_unlimited ? UNLIMITED_RADIUS : GSYS_MIN(context->query.radius, UNLIMITED_RADIUS);
    // The grid cannot search nearest first, so it searches ever larger spheres until one holds enough.
    bool widens = search->is_nearest_first && state->scalars.is_busy;
    for (double radius = widens ? 0.5 / state->grid.scalars.cells_per_unit : max_radius;; radius *= 2) {
        bool is_last = radius >= max_radius ||
                       context->candidate_count >= state->slots.live_count - state->scalars.removed_count;
        search->radius = is_last ? max_radius : radius;
        context->max_distance_squared = search->radius * search->radius;
        context->heap.count = context->heap.total = context->candidate_count = 0;
        gsys_sleep_search_entities(context->heap.simd, state, search);
        if (is_last || context->heap.count == context->heap.capacity) break;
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
        .heap = {.entities = sleep->state.entities.data,
                 .simd = sleep->base.env.simd,
                 .hits = out,
                 .capacity = capacity},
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
