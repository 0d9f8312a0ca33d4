// A stable distribution sort, after Dobosiewicz, "Sorting by distributive partitioning" (1978).
//
// One counting pass deals the keys into buckets that cut their range evenly, a few keys to each. Every key is
// then within a few places of its own, and comparing it with its neighbours finds that place without a
// branch. A crowded bucket is sorted in the same way over its own range. Many keys are first split into parts
// that fit the cache, which workers can share.
//
// The first two levels cut floats by value, and leave far outliers to the end buckets. Later ones cut the
// exact range of the codes into at least 16, so no input takes more than a dozen levels.
//
// `pairs` holds each unsorted range, in the order of its indices. Until a range is done, its stretch of
// `order` is free: it holds the range's entry in the list of those that wait, and then each key's bucket.
#include "buckets.h"

enum {
    KEYS_PER_BUCKET = 2,
    DIRECT_MOST = 32768, // the most keys that are dealt straight into buckets
    KEYS_PER_PART = 1024,
    LEAST_PARTS = 16,
    MOST_PARTS = 1024,
    KEYS_PER_TASK = 2 * DIRECT_MOST,
    MOST_TASKS = 64,
    GUESSING_LEVELS = 2,
    CACHE_LINE = 64,
    CHUNK = 512 // keys that pass through the stack at a time
};

typedef struct sort_range {
    uint32_t begin, count, level;
} sort_range;

// What one worker sorts with.
typedef struct sorter {
    const sort_kernels *kernels;
    const sort_input *keys;
    sort_pair *pairs;
    uint32_t *order;
    uint32_t *counts;
    sort_pair *spare;
    uint32_t spare_capacity;
    uint32_t waiting; // where the first waiting range begins, or GSYS_NONE
} sorter;

static uint32_t round_to_lanes(uint32_t count) {
    return (count + SORT_LANES - 1) / SORT_LANES * SORT_LANES;
}

static uint32_t bucket_count(uint32_t keys) {
    return round_to_lanes(keys / KEYS_PER_BUCKET);
}

static uint32_t part_count(uint32_t keys) {
    return GSYS_MIN(GSYS_MAX(round_to_lanes(keys / KEYS_PER_PART), LEAST_PARTS), MOST_PARTS);
}

// ---- Choosing the buckets ----

// Sets the scale, and returns whether it is usable: the floats' range may be infinite, or tiny.
static bool scale_mapping(sort_mapping *mapping, uint32_t buckets) {
    uint32_t difference = (uint32_t)mapping->high - (uint32_t)mapping->low;
    mapping->shift = difference >> 31;
    mapping->origin = sort_code_value(mapping->low);
    float span = mapping->by_value ? sort_code_value(mapping->high) - mapping->origin
                                   : (float)(difference >> mapping->shift);
    mapping->scale = (float)buckets / span;
    mapping->last_bucket = (int32_t)buckets - 1;
    return gsys_float_is_finite(span) && gsys_float_is_finite(mapping->scale);
}

// Every lane reaches from `low` to `high`, so a few outliers cannot stretch that. If the whole range is far
// wider, this narrows the mapping to a little more than it.
static void ignore_outliers(sort_mapping *mapping, int32_t low, int32_t high) {
    if (low >= high) return;
    if (mapping->by_value) {
        float from = sort_code_value(low), to = sort_code_value(high), margin = (to - from) * 0.125f;
        if (!gsys_float_is_finite(margin)) return;
        if (sort_code_value(mapping->high) - sort_code_value(mapping->low) < margin * 24) return;
        low = sort_float_code(gsys_float_bits(from - margin));
        high = sort_float_code(gsys_float_bits(to + margin));
    } else {
        int64_t margin = ((int64_t)high - low) / 8 + 1;
        if ((int64_t)mapping->high - mapping->low < margin * 24) return;
        low = (int32_t)GSYS_MAX(low - margin, INT32_MIN);
        high = (int32_t)GSYS_MIN(high + margin, INT32_MAX);
    }
    mapping->low = GSYS_MAX(mapping->low, low);
    mapping->high = GSYS_MIN(mapping->high, high);
}

// Returns false if all the keys are equal.
static bool choose_mapping(const sort_bounds *bounds, sort_kind kind, uint32_t level, uint32_t buckets,
                           sort_mapping *mapping) {
    int32_t low = INT32_MAX, high = INT32_MIN, inner_low = INT32_MIN, inner_high = INT32_MAX;
    for (uint32_t lane = 0; lane < SORT_LANES; lane++) {
        low = GSYS_MIN(low, bounds->low[lane]);
        high = GSYS_MAX(high, bounds->high[lane]);
        inner_low = GSYS_MAX(inner_low, bounds->low[lane]);
        inner_high = GSYS_MIN(inner_high, bounds->high[lane]);
    }
    if (low == high) return false;
    if (level < GUESSING_LEVELS) {
        *mapping = (sort_mapping){.low = low, .high = high, .by_value = kind == SORT_FLOATS};
        ignore_outliers(mapping, inner_low, inner_high);
        if (scale_mapping(mapping, buckets)) return true;
    }
    *mapping = (sort_mapping){.low = low, .high = high};
    return scale_mapping(mapping, buckets);
}

// ---- Dealing ----

// A chunk's size, chosen so that the last is not too short for the kernels.
static uint32_t next_chunk(uint32_t left) {
    return left <= CHUNK ? left : GSYS_MIN(CHUNK, left - SORT_LANES);
}

// Notes each key's bucket in `order`, and counts them.
static void count_keys(const sorter *s, const sort_input *input, sort_range range,
                       const sort_mapping *mapping) {
    uint32_t *counts = s->counts;
    gsys_zero(counts, ((size_t)mapping->last_bucket + 1) * sizeof *counts);
    for (uint32_t at = range.begin, end = at + range.count, size; at < end; at += size) {
        size = next_chunk(end - at);
        uint32_t *buckets = s->order + at;
        s->kernels->map(input, at, size, mapping, buckets);
        size_t i = 0;
        for (; i + SORT_BATCH <= size; i += SORT_BATCH) {
            uint32_t batch[SORT_BATCH];
            SORT_UNROLL for (size_t k = 0; k < SORT_BATCH; k++) batch[k] = buckets[i + k];
            SORT_UNROLL for (size_t k = 0; k < SORT_BATCH; k++) counts[batch[k]]++;
        }
        for (; i < size; i++) counts[buckets[i]]++;
    }
}

// Copies `size` bytes of each pair to the next place in its bucket. `ahead`, unless 0, is how many bytes past
// that place to prefetch.
static GSYS_ALWAYS_INLINE void deal(const void *from, const uint32_t *buckets, size_t count,
                                    uint32_t *offsets, void *to, size_t to_stride, size_t size,
                                    size_t ahead) {
    const uint8_t *source = from;
    uint8_t *target = to;
    size_t i = 0;
    for (; i + SORT_BATCH <= count; i += SORT_BATCH) {
        uint32_t batch[SORT_BATCH];
        SORT_UNROLL for (size_t k = 0; k < SORT_BATCH; k++) batch[k] = buckets[i + k];
        SORT_UNROLL for (size_t k = 0; k < SORT_BATCH; k++) batch[k] = offsets[batch[k]]++;
        SORT_UNROLL for (size_t k = 0; k < SORT_BATCH; k++) {
            memcpy(target + batch[k] * to_stride, source + (i + k) * sizeof(sort_pair), size);
            if (ahead) GSYS_PREFETCH(target + batch[k] * to_stride + ahead);
        }
    }
    for (; i < count; i++)
        memcpy(target + offsets[buckets[i]]++ * to_stride, source + i * sizeof(sort_pair), size);
}

static void deal_pairs(const sort_pair *from, const uint32_t *buckets, size_t count, uint32_t *offsets,
                       sort_pair *to) {
    deal(from, buckets, count, offsets, to, sizeof *to, sizeof *to, 0);
}

// Deals one field of each pair in a range, working out the buckets again.
static void deal_field(const sorter *s, const sort_input *input, sort_range range,
                       const sort_mapping *mapping, size_t field, void *to, size_t to_stride) {
    for (uint32_t at = range.begin, end = at + range.count, size; at < end; at += size) {
        uint32_t buckets[CHUNK];
        size = next_chunk(end - at);
        s->kernels->map(input, at, size, mapping, buckets);
        deal((const uint8_t *)(s->pairs + at) + field, buckets, size, s->counts, to, to_stride,
             sizeof(uint32_t), 0);
    }
}

// Deals a range of the host's keys into `pairs`. Parts are too many streams for the processor to foresee, so
// where they outgrow the cache (`far`) each asks for its next line.
static void deal_keys(const sorter *s, sort_range range, bool far) {
    sort_pair chunk[CHUNK];
    for (uint32_t at = range.begin, end = at + range.count, size; at < end; at += size) {
        size = next_chunk(end - at);
        s->kernels->pair(s->keys, at, size, chunk);
        if (far) {
            deal(chunk, s->order + at, size, s->counts, s->pairs, sizeof *chunk, sizeof *chunk, CACHE_LINE);
        } else {
            deal_pairs(chunk, s->order + at, size, s->counts, s->pairs);
        }
    }
}

// ---- Finishing ----

// Sorts a small range at once, and lists a larger one. `from` holds its pairs.
static void settle(sorter *s, const sort_pair *from, sort_range range) {
    uint32_t *order = s->order + range.begin;
    if (range.count <= SORT_RANK_MOST) {
        if (range.count) s->kernels->rank(from, range.count, order);
        return;
    }
    if (from != s->pairs + range.begin) memcpy(s->pairs + range.begin, from, range.count * sizeof *from);
    order[0] = range.count;
    order[1] = range.level;
    order[2] = s->waiting;
    s->waiting = range.begin;
}

// Finishes a group that has crowded buckets, which end at `ends`. Offsets count from the range's beginning.
static void finish_crowded(sorter *s, const sort_pair *dealt, sort_range range, uint32_t from,
                           const uint32_t *ends, uint32_t buckets) {
    uint32_t *order = s->order + range.begin, at = from, most = 0;
    for (uint32_t bucket = 0; bucket < buckets; at = ends[bucket++]) {
        uint32_t count = ends[bucket] - at;
        if (count <= SORT_BUCKET_MOST) {
            most = GSYS_MAX(most, count);
            continue;
        }
        if (most) s->kernels->rank_nearby(dealt + from, at - from, most - 1, order + from);
        settle(s, dealt + at, (sort_range){range.begin + at, count, range.level + 1});
        from = ends[bucket];
        most = 0;
    }
    if (most) s->kernels->rank_nearby(dealt + from, at - from, most - 1, order + from);
}

// Sorts a range that fits the cache: the whole of the host's keys, or some pairs.
static void sort_directly(sorter *s, const sort_input *input, sort_range range, const sort_mapping *mapping) {
    uint32_t buckets = (uint32_t)mapping->last_bucket + 1, offset = 0;
    uint32_t fullest[DIRECT_MOST / KEYS_PER_BUCKET / SORT_GROUP];
    count_keys(s, input, range, mapping);
    for (uint32_t first = 0; first < buckets; first += SORT_GROUP) {
        uint32_t size = GSYS_MIN(SORT_GROUP, buckets - first);
        fullest[first / SORT_GROUP] = s->kernels->accumulate(s->counts + first, size, &offset);
    }
    const sort_pair *dealt = s->spare;
    if (input->kind == SORT_PAIRS) {
        deal_pairs(s->pairs + range.begin, s->order + range.begin, range.count, s->counts, s->spare);
    } else {
        deal_keys(s, range, false);
        dealt = s->pairs;
    }
    for (uint32_t first = 0, from = 0; first < buckets; first += SORT_GROUP) {
        uint32_t size = GSYS_MIN(SORT_GROUP, buckets - first), most = fullest[first / SORT_GROUP];
        uint32_t end = s->counts[first + size - 1];
        if (most > SORT_BUCKET_MOST) {
            finish_crowded(s, dealt, range, from, s->counts + first, size);
        } else if (most) {
            s->kernels->rank_nearby(dealt + from, end - from, most - 1, s->order + range.begin + from);
        }
        from = end;
    }
}

// Splits a range that is too large for `spare`, with only its stretch of `order` to work in: this is what
// keeps the scratch memory near 8 bytes a key. Indices are dealt to `order`, and codes to the fields that
// they left.
static void split_in_place(sorter *s, const sort_input *input, sort_range range,
                           const sort_mapping *mapping) {
    uint32_t parts = (uint32_t)mapping->last_bucket + 1, offset = 0;
    uint32_t *counts = s->counts, *order = s->order + range.begin;
    sort_pair *pairs = s->pairs + range.begin;
    count_keys(s, input, range, mapping);
    s->kernels->accumulate(counts, parts, &offset);
    deal_field(s, input, range, mapping, offsetof(sort_pair, index), order, sizeof *order);
    memmove(counts + 1, counts, (parts - 1) * sizeof *counts); // each part begins where the last one ended
    counts[0] = 0;
    deal_field(s, input, range, mapping, offsetof(sort_pair, code), &pairs->index, sizeof *pairs);
    for (size_t i = 0; i < range.count; i++) pairs[i] = (sort_pair){(int32_t)pairs[i].index, order[i]};
    for (uint32_t part = 0, from = 0; part < parts; from = counts[part++]) {
        settle(s, pairs + from, (sort_range){range.begin + from, counts[part] - from, range.level + 1});
    }
}

static void sort_waiting(sorter *s) {
    const sort_input input = {s->pairs, SORT_PAIRS, 0};
    while (s->waiting != GSYS_NONE) {
        uint32_t *order = s->order + s->waiting;
        sort_range range = {s->waiting, order[0], order[1]};
        s->waiting = order[2];

        bool fits = range.count <= s->spare_capacity;
        uint32_t buckets = fits ? bucket_count(range.count) : part_count(range.count);
        sort_bounds bounds;
        sort_mapping mapping;
        s->kernels->bound(&input, range.begin, range.count, &bounds);
        if (!choose_mapping(&bounds, s->keys->kind, range.level, buckets, &mapping)) {
            const sort_pair *pairs = s->pairs + range.begin;
            for (size_t i = 0; i < range.count; i++) order[i] = pairs[i].index;
        } else if (fits) {
            sort_directly(s, &input, range, &mapping);
        } else {
            split_in_place(s, &input, range, &mapping);
        }
    }
}

// ---- The whole sort ----

// The scratch memory is the pairs, and then counts and spare pairs for each task. A task takes a stripe of
// the keys while they are split, and then the parts that begin in that stripe.
typedef struct sort_job {
    sorter shared;
    uint32_t count, tasks;
    sort_mapping mapping;
    sort_bounds bounds[MOST_TASKS];
    uint32_t part_begins[MOST_PARTS + 1];
} sort_job;

static uint32_t task_count(const gsys_env *env, uint32_t count) {
    uint32_t workers = GSYS_MIN(env->jobs.worker_count, MOST_TASKS);
    return GSYS_MAX(GSYS_MIN(workers, count / KEYS_PER_TASK), 1);
}

static uint32_t spare_capacity(uint32_t count) {
    return GSYS_MIN(count / 2, DIRECT_MOST);
}

static uint32_t counts_capacity(uint32_t count) {
    return bucket_count(GSYS_MIN(count, DIRECT_MOST));
}

static size_t task_size(uint32_t count) {
    return counts_capacity(count) * sizeof(uint32_t) + spare_capacity(count) * sizeof(sort_pair);
}

uint64_t gsys_sort_scratch_size(const gsys_env *env, uint32_t count) {
    if (count <= SORT_RANK_MOST) return 0;
    return (uint64_t)round_to_lanes(count) * sizeof(sort_pair) +
           (uint64_t)task_count(env, count) * task_size(count);
}

static sorter sorter_of(const sort_job *job, uint32_t task) {
    sorter s = job->shared;
    uint8_t *own = (uint8_t *)(s.pairs + round_to_lanes(job->count)) + task * task_size(job->count);
    s.counts = (uint32_t *)(void *)own;
    s.spare = (sort_pair *)(void *)(s.counts + counts_capacity(job->count));
    s.spare_capacity = spare_capacity(job->count);
    return s;
}

static sort_range stripe_of(const sort_job *job, uint32_t task) {
    uint32_t begin = (uint32_t)((uint64_t)job->count * task / job->tasks);
    return (sort_range){begin, (uint32_t)((uint64_t)job->count * (task + 1) / job->tasks) - begin, 0};
}

static void bound_stripes(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    sort_job *job = context;
    for (uint32_t task = begin; task < end; task++) {
        sort_range stripe = stripe_of(job, task);
        job->shared.kernels->bound(job->shared.keys, stripe.begin, stripe.count, &job->bounds[task]);
    }
}

static void count_stripes(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const sort_job *job = context;
    for (uint32_t task = begin; task < end; task++) {
        sorter s = sorter_of(job, task);
        count_keys(&s, s.keys, stripe_of(job, task), &job->mapping);
    }
}

static void deal_stripes(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t task = begin; task < end; task++) {
        sorter s = sorter_of(context, task);
        deal_keys(&s, stripe_of(context, task), true);
    }
}

static void sort_parts(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const sort_job *job = context;
    for (uint32_t task = begin; task < end; task++) {
        sorter s = sorter_of(job, task);
        sort_range stripe = stripe_of(job, task);
        for (int32_t part = 0; part <= job->mapping.last_bucket; part++) {
            uint32_t from = job->part_begins[part];
            if (from < stripe.begin || from >= stripe.begin + stripe.count) continue;
            settle(&s, s.pairs + from, (sort_range){from, job->part_begins[part + 1] - from, 1});
            sort_waiting(&s);
        }
    }
}

static void sort_in_parts(const gsys_env *env, sort_job *job) {
    gsys_parallel_for(env, job->tasks, 1, count_stripes, job);
    uint32_t *counts = sorter_of(job, 0).counts, offset = 0;
    size_t stride = task_size(job->count) / sizeof *counts, parts = (size_t)job->mapping.last_bucket + 1;
    for (size_t part = 0; part < parts; part++) {
        job->part_begins[part] = offset;
        for (size_t task = 0; task < job->tasks; task++) {
            uint32_t here = counts[task * stride + part];
            counts[task * stride + part] = offset;
            offset += here;
        }
    }
    job->part_begins[parts] = offset;
    gsys_parallel_for(env, job->tasks, 1, deal_stripes, job);
    gsys_parallel_for(env, job->tasks, 1, sort_parts, job);
}

static void bound_all(const gsys_env *env, sort_job *job) {
    gsys_parallel_for(env, job->tasks, 1, bound_stripes, job);
    for (uint32_t task = 1; task < job->tasks; task++) {
        for (uint32_t lane = 0; lane < SORT_LANES; lane++) {
            job->bounds[0].low[lane] = GSYS_MIN(job->bounds[0].low[lane], job->bounds[task].low[lane]);
            job->bounds[0].high[lane] = GSYS_MAX(job->bounds[0].high[lane], job->bounds[task].high[lane]);
        }
    }
}

static void sort_few(const sort_kernels *kernels, const sort_input *keys, uint32_t count, uint32_t *order) {
    sort_pair pairs[SORT_RANK_MOST];
    if (count >= SORT_LANES) {
        kernels->pair(keys, 0, count, pairs);
    } else {
        for (uint32_t i = 0; i < count; i++) pairs[i] = (sort_pair){sort_code_at(keys, i), i};
    }
    if (count) kernels->rank(pairs, count, order);
}

void gsys_sort_by_buckets(const gsys_env *env, const sort_input *keys, uint32_t count, void *scratch,
                          uint32_t *order) {
    const sort_kernels *kernels = &gsys_sort_kernels;
#if GSYS_HAS_AVX2
    if (env->avx2) kernels = &gsys_sort_kernels_avx2;
#endif
    if (count <= SORT_RANK_MOST) {
        sort_few(kernels, keys, count, order);
        return;
    }
    sort_job job;
    job.shared =
        (sorter){.kernels = kernels, .keys = keys, .pairs = scratch, .order = order, .waiting = GSYS_NONE};
    job.count = count;
    job.tasks = task_count(env, count);
    bound_all(env, &job);

    bool fits = count <= DIRECT_MOST;
    if (!choose_mapping(job.bounds, keys->kind, 0, fits ? bucket_count(count) : part_count(count),
                        &job.mapping)) {
        for (uint32_t i = 0; i < count; i++) order[i] = i;
    } else if (fits) {
        sorter s = sorter_of(&job, 0);
        sort_directly(&s, keys, (sort_range){0, count, 0}, &job.mapping);
        sort_waiting(&s);
    } else {
        sort_in_parts(env, &job);
    }
}
