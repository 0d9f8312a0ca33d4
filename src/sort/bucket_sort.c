// A stable bucket sort, after Dobosiewicz, "Sorting by distributive partitioning" (1978).
//
// 1. The keys' range is divided evenly into buckets, with about two keys to a bucket.
// 2. A counting sort scatters the keys into those buckets. Every key is then close to its final index.
// 3. Comparing each key with its few neighbours gives that index, without a branch. This makes the whole sort
//    about three times as fast as finishing with an insertion sort.
// 4. A bucket that is too full for step 3 is sorted recursively, over its own range.
//
// A large input is first split into partitions, each of which is sorted as above. That bounds the scratch
// memory, and lets worker threads share the work.
//
// The first two levels of recursion divide floats by value, and ignore far outliers. Deeper levels divide the
// exact range of the codes into at least 16 buckets, so no input needs more than a dozen levels.
//
// `pairs` holds each unsorted range, with its indices ascending. Until a range is sorted, the same range of
// `order` is scratch memory. It holds the range's record on the stack of pending ranges, and later the bucket
// of each key.
#include "bucket_sort.h"

enum {
    KEYS_PER_BUCKET = 2,
    MAX_UNPARTITIONED = 32768, // the most keys that are scattered straight into buckets
    KEYS_PER_PARTITION = 1024,
    MIN_PARTITIONS = 16,
    MAX_PARTITIONS = 1024,
    KEYS_PER_TASK = 2 * MAX_UNPARTITIONED,
    MAX_TASKS = 64,
    HEURISTIC_LEVELS = 2,
    BLOCK_SIZE = 512 // keys that a kernel handles at a time, so that they fit a buffer on the stack
};

typedef struct sort_range {
    uint32_t begin, count;
    uint32_t level; // of recursion
} sort_range;

// A pending range's record, as offsets in its part of `order`.
enum {
    PENDING_COUNT,
    PENDING_LEVEL,
    PENDING_NEXT
};

// One task's view of the sort.
typedef struct sort_task {
    const sort_kernels *kernels;
    const sort_input *keys;
    sort_pair *pairs; // shared, as is `order`; tasks write to disjoint ranges
    uint32_t *order;
    uint32_t *counts; // by bucket: its count, then its next free offset, and so finally its end
    sort_pair *buffer;
    uint32_t buffer_capacity;
    uint32_t first_pending; // where the top range of the stack begins, or GSYS_NONE
} sort_task;

static uint32_t round_up_to_lanes(uint32_t count) {
    return (count + SORT_LANES - 1) / SORT_LANES * SORT_LANES;
}

static uint32_t bucket_count_for(uint32_t key_count) {
    return round_up_to_lanes(key_count / KEYS_PER_BUCKET);
}

static uint32_t partition_count_for(uint32_t key_count) {
    return GSYS_MIN(GSYS_MAX(round_up_to_lanes(key_count / KEYS_PER_PARTITION), MIN_PARTITIONS),
                    MAX_PARTITIONS);
}

// ---- Mapping keys to buckets ----

// Sets the scale, and returns whether it is usable: a range of floats may be infinite, or tiny.
static bool scale_mapping(sort_mapping *mapping, uint32_t bucket_count) {
    uint32_t code_span = (uint32_t)mapping->high - (uint32_t)mapping->low;
    mapping->shift = code_span >> 31;
    mapping->origin = sort_float_of_code(mapping->low);
    float span = mapping->is_by_value ? sort_float_of_code(mapping->high) - mapping->origin
                                      : (float)(code_span >> mapping->shift);
    mapping->scale = (float)bucket_count / span;
    mapping->last_bucket = (int32_t)bucket_count - 1;
    return gsys_float_is_finite(span) && gsys_float_is_finite(mapping->scale);
}

enum {
    MARGIN_DIVISOR = 8,        // the margin is this fraction of the common range
    MIN_MARGINS_TO_NARROW = 24 // so the whole range must be three times as wide as the common range
};

// `low` and `high` bound the range that all eight lanes have in common, which a few outliers cannot widen. If
// the whole range is far wider, this narrows the mapping to the common range plus a margin, and the outliers
// go to the end buckets. With one distant object, that makes a sort of thousands of depths three times as
// fast.
static void ignore_outliers(sort_mapping *mapping, int32_t low, int32_t high) {
    if (low >= high) return;
    if (mapping->is_by_value) {
        float low_value = sort_float_of_code(low), high_value = sort_float_of_code(high);
        float margin = (high_value - low_value) / MARGIN_DIVISOR;
        float whole_span = sort_float_of_code(mapping->high) - sort_float_of_code(mapping->low);
        if (!gsys_float_is_finite(margin) || whole_span < margin * MIN_MARGINS_TO_NARROW) return;
        low = sort_code_of_float(gsys_float_bits(low_value - margin));
        high = sort_code_of_float(gsys_float_bits(high_value + margin));
    } else {
        int64_t margin = ((int64_t)high - low) / MARGIN_DIVISOR + 1;
        if ((int64_t)mapping->high - mapping->low < margin * MIN_MARGINS_TO_NARROW) return;
        low = (int32_t)GSYS_MAX(low - margin, INT32_MIN);
        high = (int32_t)GSYS_MIN(high + margin, INT32_MAX);
    }
    mapping->low = GSYS_MAX(mapping->low, low);
    mapping->high = GSYS_MIN(mapping->high, high);
}

// Returns false if all the keys are equal.
static bool choose_mapping(const sort_bounds *bounds, sort_kind kind, uint32_t level, uint32_t bucket_count,
                           sort_mapping *mapping) {
    int32_t low = INT32_MAX, high = INT32_MIN, common_low = INT32_MIN, common_high = INT32_MAX;
    for (uint32_t lane = 0; lane < SORT_LANES; lane++) {
        low = GSYS_MIN(low, bounds->low[lane]);
        high = GSYS_MAX(high, bounds->high[lane]);
        common_low = GSYS_MAX(common_low, bounds->low[lane]);
        common_high = GSYS_MIN(common_high, bounds->high[lane]);
    }
    if (low == high) return false;
    if (level < HEURISTIC_LEVELS) {
        // Depths are spread evenly in value, and not in their bits. For depths on both sides of zero, mapping
        // by value is twice as fast.
        *mapping = (sort_mapping){.low = low, .high = high, .is_by_value = kind == SORT_FLOATS};
        ignore_outliers(mapping, common_low, common_high);
        if (scale_mapping(mapping, bucket_count)) return true;
    }
    *mapping = (sort_mapping){.low = low, .high = high};
    return scale_mapping(mapping, bucket_count);
}

// ---- Counting and scattering ----

// The size of the next block. It leaves at least SORT_LANES keys for the last block, as the kernels require.
static uint32_t next_block_size(uint32_t remaining) {
    GSYS_ASSERT(remaining >= SORT_LANES);
    return remaining <= BLOCK_SIZE ? remaining : GSYS_MIN(BLOCK_SIZE, remaining - SORT_LANES);
}

// Writes each key's bucket to `order`, and counts the keys in each bucket.
static void count_keys(const sort_task *task, const sort_input *input, sort_range range,
                       const sort_mapping *mapping) {
    uint32_t *counts = task->counts;
    gsys_zero(counts, ((size_t)mapping->last_bucket + 1) * sizeof *counts);
    for (uint32_t first = range.begin, end = first + range.count, size; first < end; first += size) {
        size = next_block_size(end - first);
        uint32_t *buckets = task->order + first;
        task->kernels->map_to_buckets(input, first, size, mapping, buckets);
        for (size_t i = 0; i < size; i++) counts[buckets[i]]++;
    }
}

// Copies each pair to the next free offset of its bucket.
static void scatter_pairs(const sort_pair *from, const uint32_t *buckets, size_t count, uint32_t *offsets,
                          sort_pair *to) {
    for (size_t i = 0; i < count; i++) to[offsets[buckets[i]]++] = from[i];
}

// Converts a range of the host's keys to pairs, and scatters those into `pairs`. count_keys has run.
static void scatter_keys(const sort_task *task, sort_range range) {
    for (uint32_t first = range.begin, end = first + range.count, size; first < end; first += size) {
        sort_pair block[BLOCK_SIZE];
        size = next_block_size(end - first);
        task->kernels->make_pairs(task->keys, first, size, block);
        scatter_pairs(block, task->order + first, size, task->counts, task->pairs);
    }
}

// Scatters one 32-bit field of each pair in a range. It maps the pairs to their buckets again.
static void scatter_field(const sort_task *task, const sort_input *input, sort_range range,
                          const sort_mapping *mapping, size_t field_offset, void *to, size_t to_stride) {
    for (uint32_t first = range.begin, end = first + range.count, size; first < end; first += size) {
        uint32_t buckets[BLOCK_SIZE];
        size = next_block_size(end - first);
        task->kernels->map_to_buckets(input, first, size, mapping, buckets);
        for (size_t i = 0; i < size; i++) {
            const uint8_t *field = (const uint8_t *)&task->pairs[first + i] + field_offset;
            memcpy((uint8_t *)to + task->counts[buckets[i]]++ * to_stride, field, sizeof(uint32_t));
        }
    }
}

// ---- Sorting a range ----

// Sorts a small range at once, or pushes a larger one onto the stack of pending ranges. `pairs` are the
// range's.
static void sort_or_defer(sort_task *task, const sort_pair *pairs, sort_range range) {
    uint32_t *order = task->order + range.begin;
    if (range.count <= SORT_MAX_SMALL) {
        if (range.count) task->kernels->sort_small(pairs, range.count, order);
        return;
    }
    if (pairs != task->pairs + range.begin)
        memcpy(task->pairs + range.begin, pairs, range.count * sizeof *pairs);
    order[PENDING_COUNT] = range.count;
    order[PENDING_LEVEL] = range.level;
    order[PENDING_NEXT] = task->first_pending;
    task->first_pending = range.begin;
}

// Sorts consecutive buckets that are all small. Offsets count from the start of `range`, as `scattered` does.
static void sort_small_buckets(const sort_task *task, const sort_pair *scattered, sort_range range,
                               uint32_t begin, uint32_t end, uint32_t largest_bucket) {
    GSYS_ASSERT(largest_bucket <= SORT_MAX_SMALL_BUCKET && end - begin <= SORT_GROUP_SIZE * largest_bucket);
    if (largest_bucket == 0) return;
    task->kernels->sort_nearly_sorted(scattered + begin, end - begin, largest_bucket - 1,
                                      task->order + range.begin + begin);
}

// Sorts a group of buckets of which some are large. The group starts at offset `begin`.
static void sort_mixed_buckets(sort_task *task, const sort_pair *scattered, sort_range range, uint32_t begin,
                               const uint32_t *bucket_ends, uint32_t bucket_count) {
    uint32_t small_begin = begin, largest_small = 0; // of the small buckets since the last large one
    for (uint32_t bucket = 0; bucket < bucket_count; begin = bucket_ends[bucket++]) {
        uint32_t count = bucket_ends[bucket] - begin;
        if (count <= SORT_MAX_SMALL_BUCKET) {
            largest_small = GSYS_MAX(largest_small, count);
            continue;
        }
        sort_small_buckets(task, scattered, range, small_begin, begin, largest_small);
        sort_or_defer(task, scattered + begin, (sort_range){range.begin + begin, count, range.level + 1});
        small_begin = bucket_ends[bucket];
        largest_small = 0;
    }
    sort_small_buckets(task, scattered, range, small_begin, begin, largest_small);
}

// Sorts all of the host's keys, or a range of pairs that fits the task's buffer. It may defer large buckets.
static void sort_unpartitioned(sort_task *task, const sort_input *input, sort_range range,
                               const sort_mapping *mapping) {
    GSYS_ASSERT(range.count <= MAX_UNPARTITIONED);
    uint32_t bucket_count = (uint32_t)mapping->last_bucket + 1, offset = 0;
    uint32_t largest_in_group[MAX_UNPARTITIONED / KEYS_PER_BUCKET / SORT_GROUP_SIZE];
    count_keys(task, input, range, mapping);
    for (uint32_t first = 0; first < bucket_count; first += SORT_GROUP_SIZE) {
        uint32_t group_size = GSYS_MIN(SORT_GROUP_SIZE, bucket_count - first);
        largest_in_group[first / SORT_GROUP_SIZE] =
            task->kernels->prefix_sum(task->counts + first, group_size, &offset);
    }
    GSYS_ASSERT(offset == range.count);

    const sort_pair *scattered = task->buffer;
    if (input->kind == SORT_PAIRS) {
        scatter_pairs(task->pairs + range.begin, task->order + range.begin, range.count, task->counts,
                      task->buffer);
    } else {
        GSYS_ASSERT(range.begin == 0);
        scatter_keys(task, range);
        scattered = task->pairs;
    }
    for (uint32_t first = 0, begin = 0; first < bucket_count; first += SORT_GROUP_SIZE) {
        uint32_t group_size = GSYS_MIN(SORT_GROUP_SIZE, bucket_count - first);
        uint32_t largest_bucket = largest_in_group[first / SORT_GROUP_SIZE];
        uint32_t end = task->counts[first + group_size - 1];
        if (largest_bucket > SORT_MAX_SMALL_BUCKET) {
            sort_mixed_buckets(task, scattered, range, begin, task->counts + first, group_size);
        } else {
            sort_small_buckets(task, scattered, range, begin, end, largest_bucket);
        }
        begin = end;
    }
}

// Partitions a range of pairs that does not fit the task's buffer, using only the range's part of `order`.
// This keeps the scratch memory near 8 bytes a key. The indices are scattered to `order`, and then the codes
// are scattered to the index fields that this has freed.
static void partition_in_place(sort_task *task, const sort_input *input, sort_range range,
                               const sort_mapping *mapping) {
    uint32_t partition_count = (uint32_t)mapping->last_bucket + 1, offset = 0;
    uint32_t *counts = task->counts, *order = task->order + range.begin;
    sort_pair *pairs = task->pairs + range.begin;
    count_keys(task, input, range, mapping);
    task->kernels->prefix_sum(counts, partition_count, &offset);
    scatter_field(task, input, range, mapping, offsetof(sort_pair, index), order, sizeof *order);
    // Rewind the offsets: each partition begins where the one before it ends.
    memmove(counts + 1, counts, (partition_count - 1) * sizeof *counts);
    counts[0] = 0;
    scatter_field(task, input, range, mapping, offsetof(sort_pair, code), &pairs->index, sizeof *pairs);
    for (size_t i = 0; i < range.count; i++)
        pairs[i] = (sort_pair){.code = (int32_t)pairs[i].index, .index = order[i]};
    for (uint32_t partition = 0, begin = 0; partition < partition_count; begin = counts[partition++])
        sort_or_defer(task, pairs + begin,
                      (sort_range){range.begin + begin, counts[partition] - begin, range.level + 1});
}

static void sort_pending_ranges(sort_task *task) {
    const sort_input input = {.data = task->pairs, .kind = SORT_PAIRS};
    while (task->first_pending != GSYS_NONE) {
        uint32_t *order = task->order + task->first_pending;
        sort_range range = {task->first_pending, order[PENDING_COUNT], order[PENDING_LEVEL]};
        task->first_pending = order[PENDING_NEXT];
        GSYS_ASSERT(range.count > SORT_MAX_SMALL && range.level <= 12);

        bool fits_buffer = range.count <= task->buffer_capacity;
        uint32_t bucket_count =
            fits_buffer ? bucket_count_for(range.count) : partition_count_for(range.count);
        sort_bounds bounds;
        sort_mapping mapping;
        task->kernels->find_bounds(&input, range.begin, range.count, &bounds);
        bool all_are_equal = !choose_mapping(&bounds, task->keys->kind, range.level, bucket_count, &mapping);
        if (all_are_equal) {
            const sort_pair *pairs = task->pairs + range.begin;
            for (size_t i = 0; i < range.count; i++) order[i] = pairs[i].index;
        } else if (fits_buffer) {
            sort_unpartitioned(task, &input, range, &mapping);
        } else {
            partition_in_place(task, &input, range, &mapping);
        }
    }
}

// ---- Tasks and their scratch memory ----
//
// The scratch memory holds the pairs, followed by each task's counts and buffer. While the keys are
// partitioned, each task handles an equal slice of them. It then sorts the partitions that begin within that
// slice.

typedef struct sort_job {
    sort_task shared; // the fields that are the same for every task
    uint32_t count, task_count;
    sort_mapping mapping;
    sort_bounds bounds[MAX_TASKS];
    uint32_t partition_begins[MAX_PARTITIONS + 1];
} sort_job;

static uint32_t task_count_for(const gsys_env *env, uint32_t count) {
    uint32_t worker_count = GSYS_MIN(env->jobs.worker_count, MAX_TASKS);
    return GSYS_MAX(GSYS_MIN(worker_count, count / KEYS_PER_TASK), 1);
}

static uint32_t buffer_capacity_for(uint32_t count) {
    return GSYS_MIN(count / 2, MAX_UNPARTITIONED);
}

static uint32_t counts_capacity_for(uint32_t count) {
    return bucket_count_for(GSYS_MIN(count, MAX_UNPARTITIONED));
}

static size_t task_scratch_size(uint32_t count) {
    return counts_capacity_for(count) * sizeof(uint32_t) + buffer_capacity_for(count) * sizeof(sort_pair);
}

uint64_t gsys_sort_scratch_size(const gsys_env *env, uint32_t count) {
    if (count <= SORT_MAX_SMALL) return 0;
    return (uint64_t)round_up_to_lanes(count) * sizeof(sort_pair) +
           (uint64_t)task_count_for(env, count) * task_scratch_size(count);
}

static sort_task task_at(const sort_job *job, uint32_t index) {
    GSYS_ASSERT(index < job->task_count);
    sort_task task = job->shared;
    uint8_t *scratch =
        (uint8_t *)(task.pairs + round_up_to_lanes(job->count)) + index * task_scratch_size(job->count);
    task.counts = (uint32_t *)(void *)scratch;
    task.buffer = (sort_pair *)(void *)(task.counts + counts_capacity_for(job->count));
    task.buffer_capacity = buffer_capacity_for(job->count);
    return task;
}

static sort_range slice_at(const sort_job *job, uint32_t index) {
    uint32_t begin = (uint32_t)((uint64_t)job->count * index / job->task_count);
    uint32_t end = (uint32_t)((uint64_t)job->count * (index + 1) / job->task_count);
    return (sort_range){.begin = begin, .count = end - begin};
}

// These four are the bodies of parallel loops over the tasks.

static void find_slice_bounds(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    sort_job *job = context;
    for (uint32_t i = begin; i < end; i++) {
        sort_range slice = slice_at(job, i);
        job->shared.kernels->find_bounds(job->shared.keys, slice.begin, slice.count, &job->bounds[i]);
    }
}

static void count_slices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const sort_job *job = context;
    for (uint32_t i = begin; i < end; i++) {
        sort_task task = task_at(job, i);
        count_keys(&task, task.keys, slice_at(job, i), &job->mapping);
    }
}

static void scatter_slices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const sort_job *job = context;
    for (uint32_t i = begin; i < end; i++) {
        sort_task task = task_at(job, i);
        scatter_keys(&task, slice_at(job, i));
    }
}

static void sort_partitions(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const sort_job *job = context;
    for (uint32_t i = begin; i < end; i++) {
        sort_task task = task_at(job, i);
        sort_range slice = slice_at(job, i);
        for (int32_t partition = 0; partition <= job->mapping.last_bucket; partition++) {
            uint32_t first = job->partition_begins[partition],
                     count = job->partition_begins[partition + 1] - first;
            if (first < slice.begin || first >= slice.begin + slice.count) continue;
            sort_or_defer(&task, task.pairs + first, (sort_range){first, count, 1});
            sort_pending_ranges(&task);
        }
    }
}

// ---- The whole sort ----

static void sort_in_partitions(const gsys_env *env, sort_job *job) {
    gsys_parallel_for(env, job->task_count, 1, count_slices, job);
    // A prefix sum over the partitions, and within each over the tasks, keeps the scatter stable.
    uint32_t *counts = task_at(job, 0).counts, offset = 0;
    size_t task_stride = task_scratch_size(job->count) / sizeof *counts;
    size_t partition_count = (size_t)job->mapping.last_bucket + 1;
    for (size_t partition = 0; partition < partition_count; partition++) {
        job->partition_begins[partition] = offset;
        for (size_t i = 0; i < job->task_count; i++) {
            uint32_t count = counts[i * task_stride + partition];
            counts[i * task_stride + partition] = offset;
            offset += count;
        }
    }
    GSYS_ASSERT(offset == job->count);
    job->partition_begins[partition_count] = offset;
    gsys_parallel_for(env, job->task_count, 1, scatter_slices, job);
    gsys_parallel_for(env, job->task_count, 1, sort_partitions, job);
}

// Leaves the bounds of all the keys in `bounds[0]`.
static void find_all_bounds(const gsys_env *env, sort_job *job) {
    gsys_parallel_for(env, job->task_count, 1, find_slice_bounds, job);
    for (uint32_t i = 1; i < job->task_count; i++) {
        for (uint32_t lane = 0; lane < SORT_LANES; lane++) {
            job->bounds[0].low[lane] = GSYS_MIN(job->bounds[0].low[lane], job->bounds[i].low[lane]);
            job->bounds[0].high[lane] = GSYS_MAX(job->bounds[0].high[lane], job->bounds[i].high[lane]);
        }
    }
}

static void sort_few_keys(const sort_kernels *kernels, const sort_input *keys, uint32_t count,
                          uint32_t *order) {
    sort_pair pairs[SORT_MAX_SMALL];
    if (count >= SORT_LANES) {
        kernels->make_pairs(keys, 0, count, pairs);
    } else {
        for (uint32_t i = 0; i < count; i++) pairs[i] = (sort_pair){sort_code_at(keys, i), i};
    }
    if (count) kernels->sort_small(pairs, count, order);
}

void gsys_sort_by_buckets(const gsys_env *env, const sort_input *keys, uint32_t count, void *scratch,
                          uint32_t *order) {
    GSYS_ASSERT(keys->kind != SORT_PAIRS);
    const sort_kernels *kernels = &gsys_sort_kernels;
#if GSYS_HAS_AVX2
    if (env->avx2) kernels = &gsys_sort_kernels_avx2;
#endif
    if (count <= SORT_MAX_SMALL) {
        sort_few_keys(kernels, keys, count, order);
        return;
    }
    sort_job job; // too large to zero
    job.shared = (sort_task){
        .kernels = kernels, .keys = keys, .pairs = scratch, .order = order, .first_pending = GSYS_NONE};
    job.count = count;
    job.task_count = task_count_for(env, count);
    find_all_bounds(env, &job);

    bool needs_partitions = count > MAX_UNPARTITIONED;
    uint32_t bucket_count = needs_partitions ? partition_count_for(count) : bucket_count_for(count);
    bool all_are_equal = !choose_mapping(job.bounds, keys->kind, 0, bucket_count, &job.mapping);
    if (all_are_equal) {
        for (uint32_t i = 0; i < count; i++) order[i] = i;
    } else if (needs_partitions) {
        sort_in_partitions(env, &job);
    } else {
        sort_task task = task_at(&job, 0);
        sort_unpartitioned(&task, keys, (sort_range){.count = count}, &job.mapping);
        sort_pending_ranges(&task);
    }
}
