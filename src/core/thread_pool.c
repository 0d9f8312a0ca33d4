// A thread pool that runs one parallel-for loop at a time. Workers claim ranges of the loop under a mutex.
// There are several ranges for each worker, so that a slow worker delays the loop only a little. The calling
// thread is worker 0.
#include "env.h"
#include "thread.h"

#if GSYS_HAS_THREADS
enum {
    RANGES_PER_WORKER = 4
};

typedef struct pool_thread {
    gsys_pool *pool;
    gsys_thread thread;
} pool_thread;
#endif

struct gsys_pool {
    gsys_env env;
    gsys_jobs jobs;
#if GSYS_HAS_THREADS
    gsys_mutex loop_mutex; // held for the whole of a loop
    gsys_mutex mutex;      // guards all the fields below
    gsys_condition has_work, is_done;
    gsys_job_fn *job;
    void *context;
    uint32_t next_item, count; // the items from next_item up to count are unclaimed
    uint32_t range_size;       // items that a worker claims at a time
    uint32_t unfinished_count; // items that are unclaimed or still running
    bool is_stopping;
    pool_thread threads[GSYS_MAX_WORKERS]; // by worker index; 0 is unused
#endif
};

#if GSYS_HAS_THREADS

// Claims and runs ranges until none is left. The mutex is locked on entry and on return.
static void run_ranges(gsys_pool *pool, uint32_t worker) {
    while (pool->next_item < pool->count) {
        uint32_t begin = pool->next_item, end = begin + GSYS_MIN(pool->range_size, pool->count - begin);
        pool->next_item = end;
        gsys_mutex_unlock(&pool->mutex);
        pool->job(pool->context, begin, end, worker);
        gsys_mutex_lock(&pool->mutex);
        GSYS_ASSERT(end - begin <= pool->unfinished_count);
        pool->unfinished_count -= end - begin;
    }
}

static GSYS_THREAD_MAIN(worker_main, argument) {
    pool_thread *self = argument;
    gsys_pool *pool = self->pool;
    gsys_mutex_lock(&pool->mutex);
    while (!pool->is_stopping) {
        run_ranges(pool, (uint32_t)(self - pool->threads));
        if (pool->unfinished_count == 0) gsys_condition_broadcast(&pool->is_done);
        gsys_condition_wait(&pool->has_work, &pool->mutex);
    }
    gsys_mutex_unlock(&pool->mutex);
    return 0;
}

static void run_loop(void *user, uint32_t count, uint32_t grain, gsys_job_fn *job, void *context) {
    gsys_pool *pool = user;
    gsys_mutex_lock(&pool->loop_mutex);
    gsys_mutex_lock(&pool->mutex);
    pool->job = job;
    pool->context = context;
    pool->next_item = 0;
    pool->count = pool->unfinished_count = count;
    uint32_t even_share = count / (RANGES_PER_WORKER * pool->jobs.worker_count);
    pool->range_size = GSYS_MAX(GSYS_MAX(grain, 1), even_share);
    if (count > pool->range_size) gsys_condition_broadcast(&pool->has_work);
    run_ranges(pool, 0);
    while (pool->unfinished_count > 0) gsys_condition_wait(&pool->is_done, &pool->mutex);
    gsys_mutex_unlock(&pool->mutex);
    gsys_mutex_unlock(&pool->loop_mutex);
}

static bool start_threads(gsys_pool *pool, uint32_t worker_count) {
    long processors = gsys_processor_count();
    if (worker_count == 0) worker_count = (uint32_t)GSYS_MIN(GSYS_MAX(processors, 1), GSYS_MAX_WORKERS);
    gsys_mutex_init(&pool->loop_mutex);
    gsys_mutex_init(&pool->mutex);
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
    gsys_mutex_lock(&pool->mutex);
    pool->is_stopping = true;
    gsys_condition_broadcast(&pool->has_work);
    gsys_mutex_unlock(&pool->mutex);
    for (uint32_t i = 1; i < pool->jobs.worker_count; i++) gsys_thread_join(pool->threads[i].thread);
    gsys_condition_destroy(&pool->is_done);
    gsys_condition_destroy(&pool->has_work);
    gsys_mutex_destroy(&pool->mutex);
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
