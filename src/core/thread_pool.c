// A thread pool that runs one parallel-for loop at a time. Workers claim ranges of the loop from an atomic
// counter. There are several ranges for each worker, so that a slow worker delays the loop only a little. The
// calling thread is worker 0.
//
// Waking a thread takes about as long as a small loop. So a thread that has to wait spins briefly before it
// sleeps, and the loops of one tick find the workers awake.
#if defined(__linux__) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE // NOLINT(*-reserved-*): this macro makes the C library declare sched_getaffinity
#endif

#include "env.h"
#include "thread.h"

#if GSYS_HAS_THREADS
enum {
    RANGES_PER_WORKER = 4,
    MAX_SPINS = 8192, // 0.1 to 0.4 ms on current processors
    SPINS_PER_YIELD = 256
};

typedef struct pool_thread {
    gsys_pool *pool;
    gsys_thread thread;
} pool_thread;

// A worker may read this only while it holds an unfinished range, which keeps the next loop from starting.
typedef struct pool_loop {
    gsys_job_fn *job;
    void *context;
    uint32_t count, range_size;
    int32_t range_count;
} pool_loop;
#endif

struct gsys_pool {
    gsys_env env;
    gsys_jobs jobs;
#if GSYS_HAS_THREADS
    uint32_t spin_limit;   // 0 if there are more workers than processors, since spinning would then delay one
    gsys_mutex loop_mutex; // held for the whole of a loop
    pool_loop loop;
    gsys_atomic unclaimed_ranges, unfinished_ranges;
    gsys_mutex sleep_mutex; // goes with the two conditions, and guards `is_stopping`
    gsys_condition has_work, is_done;
    bool is_stopping;
    pool_thread threads[GSYS_MAX_WORKERS]; // by worker index; 0 is unused
#endif
};

#if GSYS_HAS_THREADS

// The mutex keeps the broadcast from falling between a thread's last test and its sleep.
static void wake_sleepers(gsys_pool *pool, gsys_condition *condition) {
    gsys_mutex_lock(&pool->sleep_mutex);
    gsys_condition_broadcast(condition);
    gsys_mutex_unlock(&pool->sleep_mutex);
}

static void run_claimed_range(gsys_pool *pool, int32_t range, uint32_t worker) {
    const pool_loop *loop = &pool->loop;
    uint32_t begin = (uint32_t)range * loop->range_size;
    loop->job(loop->context, begin, begin + GSYS_MIN(loop->range_size, loop->count - begin), worker);
    bool was_last = gsys_atomic_decrement(&pool->unfinished_ranges) == 0;
    if (was_last && worker != 0) wake_sleepers(pool, &pool->is_done);
}

// Claims and runs ranges until none is left.
static void run_ranges(gsys_pool *pool, uint32_t worker) {
    for (int32_t unclaimed; (unclaimed = gsys_atomic_load(&pool->unclaimed_ranges)) > 0;) {
        if (gsys_atomic_replace(&pool->unclaimed_ranges, unclaimed, unclaimed - 1))
            run_claimed_range(pool, pool->loop.range_count - unclaimed, worker);
    }
}

// Returns false once the pool is stopping. A worker that wakes too late for a loop spins for the next.
static bool wait_for_work(gsys_pool *pool) {
    for (uint32_t spin = 0; spin < pool->spin_limit; spin++) {
        if (gsys_atomic_load(&pool->unclaimed_ranges) > 0) return true;
        // On a busy machine, the thread that will start the next loop may be waiting for this processor.
        if (spin % SPINS_PER_YIELD == SPINS_PER_YIELD - 1) gsys_thread_yield();
        gsys_spin_pause();
    }
    gsys_mutex_lock(&pool->sleep_mutex);
    if (!pool->is_stopping && gsys_atomic_load(&pool->unclaimed_ranges) == 0)
        gsys_condition_wait(&pool->has_work, &pool->sleep_mutex);
    bool is_running = !pool->is_stopping;
    gsys_mutex_unlock(&pool->sleep_mutex);
    return is_running;
}

static void wait_until_done(gsys_pool *pool) {
    for (uint32_t spin = 0; spin < pool->spin_limit; spin++) {
        if (gsys_atomic_load(&pool->unfinished_ranges) == 0) return;
        gsys_spin_pause();
    }
    gsys_mutex_lock(&pool->sleep_mutex);
    while (gsys_atomic_load(&pool->unfinished_ranges) > 0)
        gsys_condition_wait(&pool->is_done, &pool->sleep_mutex);
    gsys_mutex_unlock(&pool->sleep_mutex);
}

static GSYS_THREAD_MAIN(worker_main, argument) {
    pool_thread *self = argument;
    while (wait_for_work(self->pool)) run_ranges(self->pool, (uint32_t)(self - self->pool->threads));
    return 0;
}

static void run_loop(void *user, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    if (count == 0) return;
    gsys_pool *pool = user;
    uint32_t even_share = (count - 1) / (RANGES_PER_WORKER * pool->jobs.worker_count) + 1;
    uint32_t range_size = GSYS_MAX(grain, even_share);
    int32_t range_count = (int32_t)((count - 1) / range_size + 1);

    gsys_mutex_lock(&pool->loop_mutex);
    pool->loop = (pool_loop){job, context, count, range_size, range_count};
    gsys_atomic_store(&pool->unfinished_ranges, range_count);
    // The caller keeps the first range, whose data is then in the same processor's cache in every tick.
    gsys_atomic_store(&pool->unclaimed_ranges, range_count - 1);
    if (range_count > 1) wake_sleepers(pool, &pool->has_work);
    run_claimed_range(pool, 0, 0);
    run_ranges(pool, 0);
    wait_until_done(pool);
    gsys_mutex_unlock(&pool->loop_mutex);
}

static bool start_threads(gsys_pool *pool, uint32_t worker_count) {
    long processors = gsys_processor_count();
    if (worker_count == 0) worker_count = (uint32_t)GSYS_MIN(GSYS_MAX(processors, 1), GSYS_MAX_WORKERS);
    pool->spin_limit = (long)worker_count <= processors ? MAX_SPINS : 0;
    gsys_mutex_init(&pool->loop_mutex);
    gsys_mutex_init(&pool->sleep_mutex);
    gsys_condition_init(&pool->has_work);
    gsys_condition_init(&pool->is_done);
    for (; pool->jobs.worker_count < worker_count; pool->jobs.worker_count++) {
        pool_thread *worker = &pool->threads[pool->jobs.worker_count];
        worker->pool = pool;
        if (!gsys_thread_start(&worker->thread, worker_main, worker)) return false;
    }
    return true;
}

static void stop_threads(gsys_pool *pool) {
    gsys_mutex_lock(&pool->sleep_mutex);
    pool->is_stopping = true;
    gsys_condition_broadcast(&pool->has_work);
    gsys_mutex_unlock(&pool->sleep_mutex);
    for (uint32_t i = 1; i < pool->jobs.worker_count; i++) gsys_thread_join(pool->threads[i].thread);
    gsys_condition_destroy(&pool->is_done);
    gsys_condition_destroy(&pool->has_work);
    gsys_mutex_destroy(&pool->sleep_mutex);
    gsys_mutex_destroy(&pool->loop_mutex);
}

#else

static void run_loop(void *user, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    (void)user, (void)grain;
    if (count) job(context, 0, count, 0);
}

static bool start_threads(gsys_pool *pool, uint32_t worker_count) {
    (void)pool, (void)worker_count;
    return true;
}

static void stop_threads(gsys_pool *pool) {
    (void)pool;
}

#endif

gsys_result gsys_pool_create(const gsys_pool_desc *desc, gsys_pool **pool) {
    if (!pool) return GSYS_ERR_ARGUMENT;
    *pool = NULL;
    gsys_pool_desc settings;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (settings.worker_count > GSYS_MAX_WORKERS) return GSYS_ERR_LIMIT;
    gsys_result result;
    gsys_pool *created = gsys_env_create(settings.host, sizeof *created, &result);
    if (!created) return result;
    created->jobs =
        (gsys_jobs){.size = sizeof(gsys_jobs), .worker_count = 1, .parallel_for = run_loop, .user = created};
    if (!start_threads(created, settings.worker_count)) {
        gsys_pool_destroy(created);
        return GSYS_ERR_MEMORY;
    }
    *pool = created;
    return GSYS_OK;
}

gsys_result gsys_pool_destroy(gsys_pool *pool) {
    if (!pool) return GSYS_OK;
    stop_threads(pool);
    gsys_env_destroy(&pool->env, sizeof *pool);
    return GSYS_OK;
}

const gsys_jobs *gsys_pool_jobs(const gsys_pool *pool) {
    return pool ? &pool->jobs : NULL;
}
