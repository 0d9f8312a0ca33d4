// A host that checks how it is used. Each block's size and alignment are kept in front of it.
#include "support.h"

#include <stdio.h>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

#define MAX_BLOCK_SIZE ((uint64_t)1 << 31)

typedef struct block_header {
    uint64_t bytes, alignment;
} block_header;

// A block that needs an alignment of 16 gets no more than that, which exposes code that assumes more.
static size_t header_size(uint32_t alignment) {
    return alignment > sizeof(block_header) ? alignment : sizeof(block_header);
}

static void *allocate_checked(void *user, uint64_t bytes, uint32_t alignment) {
    test_host *host = user;
    bool is_power_of_two = alignment > 0 && (alignment & (alignment - 1)) == 0;
    require(bytes > 0 && is_power_of_two && alignment <= 64);
    host->allocations++;
    if (host->allocations == host->fail_at || bytes > MAX_BLOCK_SIZE) return NULL;
    void *base;
    size_t header = header_size(alignment);
    require(posix_memalign(&base, 64, header + bytes) == 0);
    *(block_header *)base = (block_header){bytes, alignment};
    ASAN_POISON_MEMORY_REGION(base, header);
    host->live_bytes += bytes;
    return memset((char *)base + header, 0xCD, bytes);
}

static void release_checked(void *user, void *block, uint64_t bytes, uint32_t alignment) {
    test_host *host = user;
    require(block);
    block_header *header = (block_header *)((char *)block - header_size(alignment));
    ASAN_UNPOISON_MEMORY_REGION(header, sizeof *header);
    require(header->bytes == bytes && header->alignment == alignment);
    host->live_bytes -= bytes;
    free(header);
}

static void record_log_line(void *user, uint32_t level, const char *message) {
    test_host *host = user;
    require(level >= GSYS_LOG_INFO && level <= GSYS_LOG_ERROR);
    host->logged++;
    snprintf(host->last_log, sizeof host->last_log, "%s", message);
}

void test_host_start(test_host *host) {
    *host = (test_host){.allocator = {sizeof(gsys_allocator), 0, allocate_checked, release_checked, host}};
    host->host = (gsys_host){.size = sizeof(gsys_host), .allocator = &host->allocator};
    host->host.log = record_log_line;
    host->host.log_user = host;
}

// A parallel-for that takes ranges of random sizes from either end of the remaining items.
static void run_shuffled(void *user, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    static gsys_random random = {1, 1};
    static bool is_running;
    test_host *host = user;
    uint64_t allocations = host->allocations;
    require(!is_running && grain > 0);
    is_running = true;
    for (uint32_t begin = 0, end = count; begin < end;) {
        uint32_t size = 1 + gsys_random_below(&random, count / host->jobs.worker_count + 1);
        uint32_t worker = gsys_random_below(&random, host->jobs.worker_count);
        if (size > end - begin) size = end - begin;
        if (gsys_random_below(&random, 2)) {
            job(context, begin, begin + size, worker);
            begin += size;
        } else {
            job(context, end - size, end, worker);
            end -= size;
        }
    }
    is_running = false;
    require(host->allocations == allocations);
}

void test_host_use_workers(test_host *host, uint32_t count) {
    host->jobs = (gsys_jobs){sizeof(gsys_jobs), count, run_shuffled, host};
    host->host.jobs = &host->jobs;
}

void test_host_fail_after(test_host *host, uint64_t nth) {
    host->fail_at = nth ? host->allocations + nth : 0;
}

void test_host_finish(const test_host *host) {
    assert_int_equal(host->live_bytes, 0);
}

failure_run failure_run_start(test_host *host, gsys_instance *instance) {
    test_host_fail_after(host, 1);
    return (failure_run){host, instance, hash_of(instance), 1, host->live_bytes};
}

bool failure_run_next(failure_run *run, gsys_result result, const char *file, int line) {
    bool has_failed = run->host->allocations >= run->host->fail_at;
    test_host_fail_after(run->host, 0);
    validate(run->instance);
    if (result == GSYS_OK) return false;
    if (result != GSYS_ERR_MEMORY || !has_failed) {
        fail_test(file, line, "got \"%s\" with allocation %d set to fail", gsys_result_text(result),
                  (int)run->nth);
    }
    if (hash_of(run->instance) != run->hash) {
        fail_test(file, line, "the state changed when allocation %d failed", (int)run->nth);
    }
    // A failed call may keep the memory that it had reserved. The retry then makes fewer allocations before
    // the same point, so counting starts again from 1.
    bool has_kept_memory = run->host->live_bytes > run->live_bytes;
    run->nth = has_kept_memory ? 1 : run->nth + 1;
    if (has_kept_memory) run->live_bytes = run->host->live_bytes;
    test_host_fail_after(run->host, run->nth);
    return true;
}
