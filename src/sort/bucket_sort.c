// A stable bucket sort, in which a bitonic sorting network sorts each bucket.
//
// A key's "code" is a signed 32-bit integer, such that ascending codes are the order requested. A "word" is a
// 32-bit integer with the key, quantised, in its upper bits and the key's position in its lower bits. So
// words are unique, and sorting them is stable.
//
// 1. The keys' range is divided evenly into "bins" (mapping.c).
// 2. A counting sort scatters each key's word into its bin, in `order`.
// 3. Consecutive bins are joined into a "bucket", as many as fit the network's registers. So buckets are
//    narrow where the keys are dense. The network sorts each bucket (kernels/network.inl).
// 4. Words that quantising has tied are sorted by their whole keys, and each word is replaced with its key's
//    index (kernels/words.inl).
// 5. A "crowded" bin, which is too large for the network, is sorted recursively over its own range.
//
// Each recursion divides the range by at least 16, and the network's size is bounded, so the sort takes O(n).
//
// A small input skips the bins, and goes straight to the network. A large input is first split into
// partitions, each of which is sorted as above. That leaves a word enough bits for its key, keeps the work in
// the cache, and lets worker threads share it.
//
// `pairs` holds each partition and each crowded bin, with its indices ascending. Until such a range is
// sorted, the same range of `order` is scratch memory, and holds the range's record on the stack of pending
// ranges.
#include "bucket_sort.h"

#include "mapping.h"

enum {
    BINS_PER_BLOCK = 1 << SORT_BIN_BITS, // so evenly spread keys fill the network with a bucket's bins
    MAX_WITHOUT_SCRATCH = 64,            // no width divides this few keys into bins
    KEYS_PER_TASK = 65536,
    MAX_TASKS = 64,
    MIN_PARTITIONED = 2 * KEYS_PER_TASK,
    KEYS_PER_PARTITION = 700, // about 1,000 outside the mapping's margins, which are nearly empty
    MAX_USUAL_PARTITIONS = 2048,
    CACHE_LINE = 64,
    BATCH_SIZE = 512, // keys that a kernel handles at a time, so that they fit a buffer on the stack
    STREAM_SIZE = 32  // see count_batch
};

typedef struct sort_range {
    uint32_t begin, count;
} sort_range;

// A pending range's record, as offsets in its part of `order`.
enum {
    PENDING_COUNT,
    PENDING_NEXT
};

// One task's view of the sort.
typedef struct sort_task {
    const sort_kernels *kernels;
    const sort_input *keys;
    sort_pair *pairs; // shared, as is `order`; tasks write to disjoint ranges
    uint32_t *order;
    uint32_t *counts;       // by bin: its count, then its next free offset, and so finally its end
    uint32_t first_pending; // where the top range of the stack begins, or GSYS_NONE
} sort_task;

static uint32_t bin_count_for(const sort_kernels *kernels, uint32_t key_count) {
    return GSYS_MIN(key_count / (kernels->block_size / BINS_PER_BLOCK), sort_max_bins_for(key_count));
}

// ---- Counting and scattering ----
//
// The functions that hold a batch are not inlined, so that it is off the stack while the buckets are sorted.

// The size of the next batch. It leaves at least SORT_MAX_LANES keys for the last, as the kernels require.
static uint32_t next_batch_size(uint32_t remaining) {
    GSYS_ASSERT(remaining >= SORT_MAX_LANES);
    return remaining <= BATCH_SIZE ? remaining : GSYS_MIN(BATCH_SIZE, remaining - SORT_MAX_LANES);
}

// Neighbouring keys often share a bin, as in a mesh or in keys that are nearly sorted, and each update of
// its count then waits for the one before. So this takes turns among several streams that lie far apart.
static void count_batch(const uint32_t *bins, size_t size, uint32_t *counts) {
    if (size < BATCH_SIZE) {
        GSYS_UNROLL_4
        for (size_t i = 0; i < size; i++) counts[bins[i]]++;
        return;
    }
    for (size_t i = 0; i < STREAM_SIZE; i++) {
        GSYS_UNROLL
        for (size_t stream = 0; stream < BATCH_SIZE; stream += STREAM_SIZE) counts[bins[stream + i]]++;
    }
}

static GSYS_NOINLINE void count_keys(const sort_task *task, const sort_input *input, sort_range range,
                                     const sort_mapping *mapping) {
    gsys_zero(task->counts, mapping->bin_count * sizeof *task->counts);
    for (uint32_t first = range.begin, end = first + range.count, size; first < end; first += size) {
        _Alignas(64) uint32_t bins[BATCH_SIZE];
        size = next_batch_size(end - first);
        task->kernels->map_to_bins(input, first, size, mapping, bins, NULL);
        count_batch(bins, size, task->counts);
    }
}

// An exclusive prefix sum, in place. Returns an upper bound on the counts, less than twice the largest.
static uint32_t prefix_sum(uint32_t *counts, size_t bin_count) {
    uint32_t sum = 0, combined = 0;
    GSYS_UNROLL_4
    for (size_t bin = 0; bin < bin_count; bin++) {
        uint32_t count = counts[bin];
        counts[bin] = sum;
        sum += count;
        combined |= count;
    }
    return combined;
}

// Copies each key's word to the next free offset of its bin. Unless `must_be_stable`, it reads each whole
// batch in streams, as count_batch does.
static GSYS_NOINLINE void scatter_words(const sort_task *task, const sort_input *input, uint32_t count,
                                        const sort_mapping *mapping, bool must_be_stable, uint32_t *to) {
    uint32_t *offsets = task->counts;
    for (uint32_t first = 0, size; first < count; first += size) {
        _Alignas(64) uint32_t bins[BATCH_SIZE], words[BATCH_SIZE];
        size = next_batch_size(count - first);
        task->kernels->map_to_bins(input, first, size, mapping, bins, words);
        if (must_be_stable || size < BATCH_SIZE) {
            GSYS_UNROLL_4
            for (size_t i = 0; i < size; i++) to[offsets[bins[i]]++] = words[i];
            continue;
        }
        for (size_t i = 0; i < STREAM_SIZE; i++) {
            GSYS_UNROLL
            for (size_t stream = 0; stream < BATCH_SIZE; stream += STREAM_SIZE)
                to[offsets[bins[stream + i]]++] = words[stream + i];
        }
    }
}

// Converts a range of the host's keys to pairs, and copies each to the next free offset of its partition.
static void scatter_pairs(const sort_task *task, sort_range range, const sort_mapping *mapping) {
    uint32_t *offsets = task->counts;
    sort_pair *pairs = task->pairs;
    for (uint32_t first = range.begin, end = first + range.count, size; first < end; first += size) {
        _Alignas(64) uint32_t partitions[BATCH_SIZE];
        _Alignas(64) int32_t codes[BATCH_SIZE];
        size = next_batch_size(end - first);
        task->kernels->map_to_bins(task->keys, first, size, mapping, partitions, NULL);
        task->kernels->make_codes(task->keys, first, size, codes);
        GSYS_UNROLL_4
        for (size_t i = 0; i < size; i++) {
            // One store of the whole pair is faster than a store of each field.
            uint64_t pair = (uint64_t)(first + i) << 32 | (uint32_t)codes[i];
            sort_pair *to = &pairs[offsets[partitions[i]]++];
            memcpy(to, &pair, sizeof pair);
            // The processor cannot predict writes to so many partitions. The counts follow the last one.
            GSYS_PREFETCH(to + CACHE_LINE / sizeof *to);
        }
    }
}

// ---- Sorting a range ----

static bool have_same_bits(sort_input keys, const uint32_t *indices, size_t count) {
    uint32_t first = sort_bits_at(keys, indices[0]);
    GSYS_UNROLL_4
    for (size_t i = 1; i < count; i++) {
        if (sort_bits_at(keys, indices[i]) != first) return false;
    }
    return true;
}

// Makes pairs from a crowded bin's indices, and pushes it onto the stack, unless its keys are all equal.
static GSYS_NOINLINE void defer_bin(sort_task *task, sort_range bin) {
    const sort_input keys = *task->keys;
    uint32_t *order = task->order + bin.begin;
    sort_pair *pairs = task->pairs + bin.begin;
    if (have_same_bits(keys, order, bin.count)) return;
    for (uint32_t first = 0, size; first < bin.count; first += size) {
        uint32_t bits[BATCH_SIZE];
        int32_t codes[BATCH_SIZE];
        size = next_batch_size(bin.count - first);
        GSYS_UNROLL_4
        for (size_t i = 0; i < size; i++) bits[i] = sort_bits_at(keys, order[first + i]);
        task->kernels->make_codes(&(sort_input){bits, keys.kind, keys.xor_mask}, 0, size, codes);
        GSYS_UNROLL_4
        for (size_t i = 0; i < size; i++) pairs[first + i] = (sort_pair){codes[i], order[first + i]};
    }
    order[PENDING_COUNT] = bin.count;
    order[PENDING_NEXT] = task->first_pending;
    task->first_pending = bin.begin;
}

// Sorts all of the host's keys, or a range of pairs, apart from the crowded bins, which it defers. `input`
// starts at the range's first key.
static void sort_in_bins(sort_task *task, const sort_input *input, sort_range range,
                         const sort_mapping *mapping) {
    const sort_kernels *kernels = task->kernels;
    uint32_t *order = task->order + range.begin;
    // Writing `order` in sequence brings it into the cache faster than the scatter's own writes would.
    gsys_zero(order, range.count * sizeof *order);
    count_keys(task, input, (sort_range){.count = range.count}, mapping);
    uint32_t bin_size_bound = prefix_sum(task->counts, mapping->bin_count);
    bool may_have_heavy_bin = bin_size_bound > SORT_MAX_LIGHT_BLOCKS * kernels->block_size;
    scatter_words(task, input, range.count, mapping, may_have_heavy_bin, order);

    uint32_t *ends = task->counts;
    GSYS_ASSERT(ends[mapping->bin_count - 1] == range.count);
    for (size_t i = 0; i < SORT_MAX_LANES; i++) ends[mapping->bin_count + i] = INT32_MAX;
    kernels->sort_bins(input, mapping, ends, order);
    if (bin_size_bound <= kernels->max_small) return;
    for (uint32_t bin = 0, begin = 0; bin < mapping->bin_count; begin = ends[bin++]) {
        uint32_t count = ends[bin] - begin;
        if (count > kernels->max_small) defer_bin(task, (sort_range){range.begin + begin, count});
    }
}

// Sorts a partition or a crowded bin. It may defer crowded bins of its own.
static void sort_pairs(sort_task *task, sort_range range) {
    const sort_kernels *kernels = task->kernels;
    const sort_pair *pairs = task->pairs + range.begin;
    const sort_input input = {.data = pairs, .kind = SORT_PAIRS};
    uint32_t *order = task->order + range.begin;
    if (range.count <= kernels->max_small) {
        kernels->sort_small(&input, range.count, order);
        return;
    }
    sort_mapping mapping;
    uint32_t max_bins = bin_count_for(kernels, range.count);
    bool all_are_equal = !gsys_sort_exact_mapping(kernels, &input, range.count, max_bins, &mapping);
    if (all_are_equal) {
        for (size_t i = 0; i < range.count; i++) order[i] = pairs[i].index;
    } else {
        sort_in_bins(task, &input, range, &mapping);
    }
}

static void sort_pending_ranges(sort_task *task) {
    while (task->first_pending != GSYS_NONE) {
        const uint32_t *record = task->order + task->first_pending;
        sort_range range = {task->first_pending, record[PENDING_COUNT]};
        task->first_pending = record[PENDING_NEXT];
        sort_pairs(task, range);
    }
}

// ---- Tasks and their scratch memory ----
//
// The scratch memory holds the pairs, each task's counts, and where each partition begins. While the keys are
// partitioned, each task handles an equal slice of them. It then sorts the partitions that begin within that
// slice.

typedef struct sort_job {
    sort_task shared; // the fields that are the same for every task
    uint32_t count, task_count;
    sort_mapping mapping;
    uint32_t *partition_begins; // and the end of the last
} sort_job;

static uint32_t task_count_for(const gsys_env *env, uint32_t count) {
    uint32_t worker_count = GSYS_MIN(env->jobs.worker_count, MAX_TASKS);
    return GSYS_MAX(GSYS_MIN(worker_count, count / KEYS_PER_TASK), 1);
}

// The bins, and the padding that sort_bins needs. It is even, so the scratch memory is whole 64-bit words.
static size_t counts_capacity_for(uint32_t count) {
    return (sort_max_bins_for(count) + 1) / 2 * 2 + SORT_MAX_LANES;
}

uint64_t gsys_sort_scratch_size(const gsys_env *env, uint32_t count) {
    if (count <= MAX_WITHOUT_SCRATCH) return 0;
    uint64_t table_count = task_count_for(env, count) + (count >= MIN_PARTITIONED);
    return (uint64_t)count * sizeof(sort_pair) + table_count * counts_capacity_for(count) * sizeof(uint32_t);
}

static sort_task task_at(const sort_job *job, uint32_t index) {
    GSYS_ASSERT(index < job->task_count);
    sort_task task = job->shared;
    task.counts = (uint32_t *)(void *)(task.pairs + job->count) + index * counts_capacity_for(job->count);
    return task;
}

static sort_range slice_at(const sort_job *job, uint32_t index) {
    uint32_t begin = (uint32_t)((uint64_t)job->count * index / job->task_count);
    uint32_t end = (uint32_t)((uint64_t)job->count * (index + 1) / job->task_count);
    return (sort_range){.begin = begin, .count = end - begin};
}

// These three are the bodies of parallel loops over the tasks.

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
        scatter_pairs(&task, slice_at(job, i), &job->mapping);
    }
}

static void sort_partitions(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const sort_job *job = context;
    for (uint32_t i = begin; i < end; i++) {
        sort_task task = task_at(job, i);
        sort_range slice = slice_at(job, i);
        for (uint32_t partition = 0; partition < job->mapping.bin_count; partition++) {
            uint32_t first = job->partition_begins[partition];
            if (first < slice.begin || first >= slice.begin + slice.count) continue;
            sort_pairs(&task, (sort_range){first, job->partition_begins[partition + 1] - first});
            sort_pending_ranges(&task);
        }
    }
}

// ---- The whole sort ----

static void sort_in_partitions(const gsys_env *env, sort_job *job) {
    gsys_parallel_for(env, job->task_count, 1, count_slices, job);
    // A prefix sum over the partitions, and within each over the tasks, keeps the scatter stable.
    uint32_t *counts = task_at(job, 0).counts, offset = 0;
    size_t task_stride = counts_capacity_for(job->count), partition_count = job->mapping.bin_count;
    job->partition_begins = counts + job->task_count * task_stride;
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

// Narrower vectors are faster for keys that fit their smallest network.
static const sort_kernels *kernels_for(const gsys_env *env, uint32_t count) {
    const uint32_t smallest_network_128 = 16, smallest_network_256 = 32;
    gsys_simd simd = env->simd;
    if (count <= smallest_network_256) simd = GSYS_MIN(simd, GSYS_SIMD_256);
    if (count <= smallest_network_128) simd = GSYS_MIN(simd, GSYS_SIMD_128);
    return GSYS_SIMD_SELECT(simd, &gsys_sort_kernels);
}

void gsys_sort_by_buckets(const gsys_env *env, const sort_input *keys, uint32_t count, void *scratch,
                          uint32_t *order) {
    GSYS_ASSERT(keys->kind != SORT_PAIRS);
    const sort_kernels *kernels = kernels_for(env, count);
    if (count <= kernels->max_unbinned) {
        kernels->sort_small(keys, count, order);
        return;
    }
    GSYS_ASSERT(count > MAX_WITHOUT_SCRATCH);
    sort_job job = {.count = count, .task_count = task_count_for(env, count)};
    job.shared = (sort_task){
        .kernels = kernels, .keys = keys, .pairs = scratch, .order = order, .first_pending = GSYS_NONE};

    bool needs_partitions = count >= MIN_PARTITIONED;
    uint32_t usual_bins = needs_partitions ? GSYS_MIN(count / KEYS_PER_PARTITION, MAX_USUAL_PARTITIONS)
                                           : bin_count_for(kernels, count);
    bool all_are_equal = !gsys_sort_estimate_mapping(kernels, keys, count, usual_bins, &job.mapping);
    if (all_are_equal) {
        for (uint32_t i = 0; i < count; i++) order[i] = i;
    } else if (needs_partitions) {
        sort_in_partitions(env, &job);
    } else {
        sort_task task = task_at(&job, 0);
        sort_in_bins(&task, keys, (sort_range){.count = count}, &job.mapping);
        sort_pending_ranges(&task);
    }
}
