// An instance's copy of the host services: memory, jobs, log, profiler and the choice of code path.
#ifndef GSYS_CORE_ENV_H
#define GSYS_CORE_ENV_H

#include "core/simd/simd.h"
#include "error.h"

#include <gsys/profiler.h>

typedef struct gsys_env {
    gsys_allocator allocator;
    gsys_jobs jobs; // worker_count is at least 1
    gsys_profiler *profiler;
    gsys_log_fn *log;
    void *log_user;
    uint64_t bytes; // currently allocated
    gsys_simd simd; // the widest vectors to use
} gsys_env;

// Checks `host`, then allocates a zeroed struct of `size` bytes that begins with a gsys_env, and fills that
// in. On failure it returns NULL, with the cause in `result`.
void *gsys_env_create(const gsys_host *host, size_t size, gsys_result *result);
void gsys_env_destroy(gsys_env *env, size_t size);

// The same services as a gsys_host, for creating a helper instance. It points into `env`.
gsys_host gsys_env_host(const gsys_env *env);

// Blocks are aligned to 16 bytes, or to a cache line if they have 1 KiB or more. A size of 0 gives NULL.
void *gsys_alloc(gsys_env *env, uint64_t bytes);
void *gsys_alloc_zeroed(gsys_env *env, uint64_t bytes);
void gsys_free(gsys_env *env, void *block, uint64_t bytes);

// Runs `job` over items 0 to `count - 1`, in the default floating-point mode. If there are more than `grain`
// items, the host's workers run it. Otherwise the calling thread does, as worker 0. The job must not
// allocate, log or open a profiler zone.
void gsys_parallel_for(const gsys_env *env, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context);

void gsys_log(const gsys_env *env, uint32_t level, const char *format, ...) GSYS_PRINTF(3, 4);

// Opens a profiler zone. `name` is a literal of the form "module.verb". `env` is not const, so that a `const`
// call, which may run on any thread, cannot open a zone.
static inline void gsys_zone_begin(gsys_env *env, const char *name) {
    if (GSYS_UNLIKELY(env->profiler)) gsys_profiler_begin(env->profiler, name);
}

static inline void gsys_zone_end(gsys_env *env) {
    if (GSYS_UNLIKELY(env->profiler)) gsys_profiler_end(env->profiler);
}

#endif
