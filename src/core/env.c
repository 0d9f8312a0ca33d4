// Host services: checking the host's structs once, and then calling through them.
#include "env.h"

#include "cpu.h"
#include "fp.h"
#include "text.h"

enum {
    HOST_FLAGS = GSYS_HOST_PORTABLE | GSYS_HOST_SIMD_128 | GSYS_HOST_SIMD_256
};

// The host's flag that sets each limit on the vector width.
static const uint32_t simd_limit_flags[] = {[GSYS_SIMD_NONE] = GSYS_HOST_PORTABLE,
                                            [GSYS_SIMD_128] = GSYS_HOST_SIMD_128,
                                            [GSYS_SIMD_256] = GSYS_HOST_SIMD_256,
                                            [GSYS_SIMD_512] = 0};

static gsys_simd choose_simd(uint32_t host_flags) {
    gsys_simd simd = GSYS_SIMD_NONE, widest = gsys_cpu_simd();
    while (simd < widest && !(host_flags & simd_limit_flags[simd])) simd++;
    return simd;
}

static gsys_result read_host(gsys_env *env, const gsys_host *host_desc) {
    gsys_host host;
    GSYS_TRY(gsys_desc_read(&host, sizeof host, host_desc));
    if (host.flags & ~(uint32_t)HOST_FLAGS) return GSYS_ERR_ARGUMENT;
    *env = (gsys_env){.profiler = host.profiler, .log = host.log, .log_user = host.log_user};
    env->simd = choose_simd(host.flags);

    const gsys_allocator *allocator = host.allocator ? host.allocator : gsys_allocator_default();
    GSYS_TRY(gsys_desc_read(&env->allocator, sizeof env->allocator, allocator));
    if (!env->allocator.allocate || !env->allocator.release || env->allocator.reserved)
        return GSYS_ERR_ARGUMENT;

    GSYS_TRY(gsys_desc_read(&env->jobs, sizeof env->jobs, host.jobs));
    if (env->jobs.worker_count > GSYS_MAX_WORKERS) return GSYS_ERR_LIMIT;
    if (env->jobs.worker_count == 0) env->jobs.worker_count = 1;
    if (env->jobs.worker_count > 1 && !env->jobs.parallel_for) return GSYS_ERR_ARGUMENT;

    if (gsys_fp_is_valid()) return GSYS_OK;
    gsys_log(env, GSYS_LOG_ERROR, "gsys was built with fused multiply-adds: build it with -ffp-contract=off");
    return GSYS_ERR_UNSUPPORTED;
}

const char *gsys_host_simd(const gsys_host *host) {
    gsys_host settings;
    if (gsys_desc_read(&settings, sizeof settings, host) != GSYS_OK) return NULL;
    switch (choose_simd(settings.flags)) {
    case GSYS_SIMD_512: return "avx512";
    case GSYS_SIMD_256: return "avx2";
    case GSYS_SIMD_128: return GSYS_SIMD_128_NAME;
    default: return "portable";
    }
}

void *gsys_env_create(const gsys_host *host, size_t size, gsys_result *result) {
    gsys_env env;
    *result = read_host(&env, host);
    if (*result != GSYS_OK) return NULL;
    gsys_env *created = gsys_alloc_zeroed(&env, size);
    if (created) *created = env;
    *result = created ? GSYS_OK : GSYS_ERR_MEMORY;
    return created;
}

void gsys_env_destroy(gsys_env *env, size_t size) {
    gsys_env copy = *env; // `env` is part of the block that is being freed
    gsys_free(&copy, env, size);
}

gsys_host gsys_env_host(const gsys_env *env) {
    return (gsys_host){.size = sizeof(gsys_host),
                       .flags = simd_limit_flags[env->simd],
                       .allocator = &env->allocator,
                       .jobs = &env->jobs,
                       .profiler = env->profiler,
                       .log = env->log,
                       .log_user = env->log_user};
}

// ---- Memory ----

static uint32_t alignment_of(uint64_t bytes) {
    const uint32_t simd_alignment = 16, cache_line = 64, large_block = 1024;
    return bytes < large_block ? simd_alignment : cache_line;
}

void *gsys_alloc(gsys_env *env, uint64_t bytes) {
    if (bytes == 0 || bytes > PTRDIFF_MAX) return NULL;
    void *block = env->allocator.allocate(env->allocator.user, bytes, alignment_of(bytes));
    if (block) env->bytes += bytes;
    return block;
}

void *gsys_alloc_zeroed(gsys_env *env, uint64_t bytes) {
    void *block = gsys_alloc(env, bytes);
    if (block) memset(block, 0, (size_t)bytes);
    return block;
}

void gsys_free(gsys_env *env, void *block, uint64_t bytes) {
    if (!block) return;
    GSYS_ASSERT(bytes > 0 && bytes <= env->bytes);
    env->bytes -= bytes;
    env->allocator.release(env->allocator.user, block, bytes, alignment_of(bytes));
}

// ---- Jobs and the log ----

typedef struct parallel_loop {
    gsys_job_fn *job;
    void *context;
} parallel_loop;

// Each of the host's threads has its own floating-point mode, so every range sets the default one.
static void run_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const parallel_loop *loop = context;
    gsys_fp_mode mode = gsys_fp_enter();
    if (begin < end) loop->job(loop->context, begin, end, worker);
    gsys_fp_leave(mode);
}

void gsys_parallel_for(const gsys_env *env, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    parallel_loop loop = {job, context};
    grain = GSYS_MAX(grain, 1);
    if (env->jobs.worker_count > 1 && count > grain) {
        env->jobs.parallel_for(env->jobs.user, count, grain, run_range, &loop);
    } else {
        run_range(&loop, 0, count, 0);
    }
}

void gsys_log(const gsys_env *env, uint32_t level, const char *format, ...) {
    if (!env->log) return;
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    gsys_text_line(message, sizeof message, format, arguments);
    va_end(arguments);
    env->log(env->log_user, level, message);
}
