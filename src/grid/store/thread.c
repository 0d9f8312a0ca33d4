// A ready-made runner: a background thread that runs a grid's I/O tasks, and sleeps between them.
#include "core/thread.h"
#include "store.h"

struct gsys_grid_thread {
    gsys_env env;
    gsys_grid_runner runner;
    uint32_t grid_count;
#if GSYS_HAS_THREADS
    gsys_thread thread;
    gsys_mutex mutex;
    gsys_condition changed;
    gsys_grid_task_fn *task; // set from when a task is submitted until it has returned
    void *context;
    bool is_stopping;
#endif
};

#if GSYS_HAS_THREADS

static GSYS_THREAD_MAIN(thread_main, argument) {
    gsys_grid_thread *thread = argument;
    gsys_mutex_lock(&thread->mutex);
    while (thread->task || !thread->is_stopping) {
        if (!thread->task) {
            gsys_condition_wait(&thread->changed, &thread->mutex);
            continue;
        }
        gsys_mutex_unlock(&thread->mutex);
        thread->task(thread->context);
        gsys_mutex_lock(&thread->mutex);
        thread->task = NULL;
        gsys_condition_broadcast(&thread->changed);
    }
    gsys_mutex_unlock(&thread->mutex);
    return 0;
}

static void submit_task(void *user, gsys_grid_task_fn *task, void *context) {
    gsys_grid_thread *thread = user;
    gsys_mutex_lock(&thread->mutex);
    while (thread->task) gsys_condition_wait(&thread->changed, &thread->mutex);
    thread->task = task;
    thread->context = context;
    gsys_condition_broadcast(&thread->changed);
    gsys_mutex_unlock(&thread->mutex);
}

static uint32_t complete_task(void *user, uint32_t wait) {
    gsys_grid_thread *thread = user;
    gsys_mutex_lock(&thread->mutex);
    while (wait && thread->task) gsys_condition_wait(&thread->changed, &thread->mutex);
    bool is_done = !thread->task;
    gsys_mutex_unlock(&thread->mutex);
    return is_done;
}

static void count_grids(gsys_grid_thread *thread, int32_t change) {
    gsys_mutex_lock(&thread->mutex);
    thread->grid_count += (uint32_t)change;
    gsys_mutex_unlock(&thread->mutex);
}

static void destroy_mutex_and_condition(gsys_grid_thread *thread) {
    gsys_condition_destroy(&thread->changed);
    gsys_mutex_destroy(&thread->mutex);
}

static bool start_thread(gsys_grid_thread *thread) {
    gsys_mutex_init(&thread->mutex);
    gsys_condition_init(&thread->changed);
    if (gsys_thread_start(&thread->thread, thread_main, thread)) return true;
    destroy_mutex_and_condition(thread);
    return false;
}

static void stop_thread(gsys_grid_thread *thread) {
    gsys_mutex_lock(&thread->mutex);
    thread->is_stopping = true;
    gsys_condition_broadcast(&thread->changed);
    gsys_mutex_unlock(&thread->mutex);
    gsys_thread_join(thread->thread);
    destroy_mutex_and_condition(thread);
}

#else

static void submit_task(void *user, gsys_grid_task_fn *task, void *context) {
    (void)user;
    task(context);
}

static uint32_t complete_task(void *user, uint32_t wait) {
    (void)user;
    (void)wait;
    return true;
}

#define count_grids(thread, change) ((thread)->grid_count += (uint32_t)(change))
#define start_thread(thread) true
#define stop_thread(thread) ((void)0)

#endif

void gsys_grid_count_runner_user(const gsys_grid_runner *runner, int32_t change) {
    gsys_grid_thread *thread = runner->user;
    if (runner->submit == submit_task && runner->complete == complete_task) count_grids(thread, change);
}

GSYS_COLD gsys_result gsys_grid_thread_create(const gsys_grid_thread_desc *desc, gsys_grid_thread **thread) {
    gsys_grid_thread_desc settings;
    gsys_result result;
    if (!thread) return GSYS_ERR_ARGUMENT;
    *thread = NULL;
    GSYS_TRY(gsys_desc_read(&settings, sizeof settings, desc));
    if (settings.reserved) return GSYS_ERR_ARGUMENT;
    gsys_grid_thread *created = gsys_env_create(settings.host, sizeof *created, &result);
    if (!created) return result;
    created->runner = (gsys_grid_runner){sizeof created->runner, 0, submit_task, complete_task, created};
    if (!start_thread(created)) {
        gsys_env_destroy(&created->env, sizeof *created);
        return GSYS_ERR_MEMORY;
    }
    *thread = created;
    return GSYS_OK;
}

gsys_result gsys_grid_thread_destroy(gsys_grid_thread *thread) {
    if (!thread) return GSYS_OK;
    if (thread->grid_count) return GSYS_ERR_STATE;
    stop_thread(thread);
    gsys_env_destroy(&thread->env, sizeof *thread);
    return GSYS_OK;
}

const gsys_grid_runner *gsys_grid_thread_runner(const gsys_grid_thread *thread) {
    return thread ? &thread->runner : NULL;
}
