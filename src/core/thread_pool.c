// A thread pool that runs one loop at a time. Workers claim ranges from it under a lock, a few each, so that
// a slow one holds the others up by little. The calling thread is worker 0.
#include "env.h"
#include "thread.h"

#if GSYS_HAS_THREADS
typedef struct pool_thread {
    gsys_pool *pool;
    gsys_thread thread;
} pool_thread;
#endif

struct gsys_pool {
    gsys_env env;
    gsys_jobs jobs;
#if GSYS_HAS_THREADS
    gsys_mutex turn; // held for the whole of a loop
    gsys_mutex lock; // guards all below
    gsys_condition work, done;
    gsys_job_fn *job;
    void *context;
    uint32_t next, count, range; // what is left to claim, and how much at a time
    uint32_t unfinished;
    bool stopping;
    pool_thread threads[GSYS_MAX_WORKERS]; // by worker index; 0 is unused
#endif
};

#if GSYS_HAS_THREADS

// Enters and leaves with the lock held.
static void run_ranges(gsys_pool *pool, uint32_t worker) {
    while (pool->next < pool->count) {
        uint32_t begin = pool->next, end = begin + GSYS_MIN(pool->range, pool->count - begin);
        pool->next = end;
        gsys_mutex_unlock(&pool->lock);
        pool->job(pool->context, begin, end, worker);
        gsys_mutex_lock(&pool->lock);
        pool->unfinished -= end - begin;
    }
}

static GSYS_THREAD_MAIN(serve, argument) {
    pool_thread *self = argument;
    gsys_pool *pool = self->pool;
    gsys_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        run_ranges(pool, (uint32_t)(self - pool->threads));
        if (pool->unfinished == 0) gsys_condition_broadcast(&pool->done);
        gsys_condition_wait(&pool->work, &pool->lock);
    }
    gsys_mutex_unlock(&pool->lock);
    return 0;
}

static void run_loop(void *user, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    gsys_pool *pool = user;
    gsys_mutex_lock(&pool->turn);
    gsys_mutex_lock(&pool->lock);
    pool->job = job;
    pool->context = context;
    pool->next = 0;
    pool->count = pool->unfinished = count;
    pool->range = GSYS_MAX(GSYS_MAX(grain, 1), count / (4 * pool->jobs.worker_count));
    if (count > pool->range) gsys_condition_broadcast(&pool->work);
    run_ranges(pool, 0);
    while (pool->unfinished > 0) gsys_condition_wait(&pool->done, &pool->lock);
    gsys_mutex_unlock(&pool->lock);
    gsys_mutex_unlock(&pool->turn);
}

static bool start_threads(gsys_pool *pool, uint32_t worker_count) {
    long processors = gsys_processor_count();
    if (worker_count == 0) worker_count = (uint32_t)GSYS_MIN(GSYS_MAX(processors, 1), GSYS_MAX_WORKERS);
    gsys_mutex_init(&pool->turn);
    gsys_mutex_init(&pool->lock);
    gsys_condition_init(&pool->work);
    gsys_condition_init(&pool->done);
    for (; pool->jobs.worker_count < worker_count; pool->jobs.worker_count++) {
        pool_thread *added = &pool->threads[pool->jobs.worker_count];
        added->pool = pool;
        if (!gsys_thread_start(&added->thread, serve, added)) return false;
    }
    return true;
}

static void stop_threads(gsys_pool *pool) {
    gsys_mutex_lock(&pool->lock);
    pool->stopping = true;
    gsys_condition_broadcast(&pool->work);
    gsys_mutex_unlock(&pool->lock);
    for (uint32_t i = 1; i < pool->jobs.worker_count; i++) gsys_thread_join(pool->threads[i].thread);
    gsys_condition_destroy(&pool->done);
    gsys_condition_destroy(&pool->work);
    gsys_mutex_destroy(&pool->lock);
    gsys_mutex_destroy(&pool->turn);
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
    gsys_pool_desc own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, desc));
    if (own.worker_count > GSYS_MAX_WORKERS) return GSYS_ERR_LIMIT;
    gsys_result result;
    gsys_pool *created = gsys_env_create(own.host, sizeof *created, &result);
    if (!created) return result;
    created->jobs = (gsys_jobs){sizeof(gsys_jobs), 1, run_loop, created};
    if (!start_threads(created, own.worker_count)) {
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
