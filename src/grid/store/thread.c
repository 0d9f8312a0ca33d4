// A runner with a thread of its own, which sleeps between tasks.
#include "core/thread.h"
#include "io.h"

struct gsys_grid_thread {
    gsys_env env;
    gsys_grid_runner runner;
    uint32_t grid_count;
#if GSYS_HAS_THREADS
    gsys_thread thread;
    gsys_mutex lock;
    gsys_condition changed;
    gsys_grid_task_fn *task; // from its submission until it has returned
    void *context;
    bool stopping;
#endif
};

#if GSYS_HAS_THREADS

static GSYS_THREAD_MAIN(serve_tasks, argument) {
    gsys_grid_thread *thread = argument;
    gsys_mutex_lock(&thread->lock);
    while (thread->task || !thread->stopping) {
        if (!thread->task) {
            gsys_condition_wait(&thread->changed, &thread->lock);
            continue;
        }
        gsys_mutex_unlock(&thread->lock);
        thread->task(thread->context);
        gsys_mutex_lock(&thread->lock);
        thread->task = NULL;
        gsys_condition_broadcast(&thread->changed);
    }
    gsys_mutex_unlock(&thread->lock);
    return 0;
}

static void submit_task(void *user, gsys_grid_task_fn *task, void *context) {
    gsys_grid_thread *thread = user;
    gsys_mutex_lock(&thread->lock);
    while (thread->task) gsys_condition_wait(&thread->changed, &thread->lock);
    thread->task = task;
    thread->context = context;
    gsys_condition_broadcast(&thread->changed);
    gsys_mutex_unlock(&thread->lock);
}

static uint32_t complete_task(void *user, uint32_t wait) {
    gsys_grid_thread *thread = user;
    gsys_mutex_lock(&thread->lock);
    while (wait && thread->task) gsys_condition_wait(&thread->changed, &thread->lock);
    bool is_done = !thread->task;
    gsys_mutex_unlock(&thread->lock);
    return is_done;
}

static void count_grids(gsys_grid_thread *thread, int32_t change) {
    gsys_mutex_lock(&thread->lock);
    thread->grid_count += (uint32_t)change;
    gsys_mutex_unlock(&thread->lock);
}

static void finish_locks(gsys_grid_thread *thread) {
    gsys_condition_destroy(&thread->changed);
    gsys_mutex_destroy(&thread->lock);
}

static bool start_serving(gsys_grid_thread *thread) {
    gsys_mutex_init(&thread->lock);
    gsys_condition_init(&thread->changed);
    if (gsys_thread_start(&thread->thread, serve_tasks, thread)) return true;
    finish_locks(thread);
    return false;
}

static void stop_serving(gsys_grid_thread *thread) {
    gsys_mutex_lock(&thread->lock);
    thread->stopping = true;
    gsys_condition_broadcast(&thread->changed);
    gsys_mutex_unlock(&thread->lock);
    gsys_thread_join(thread->thread);
    finish_locks(thread);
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
#define start_serving(thread) true
#define stop_serving(thread) ((void)0)

#endif

void gsys_grid_count_runner_user(const gsys_grid_runner *runner, int32_t change) {
    gsys_grid_thread *thread = runner->user;
    if (runner->submit == submit_task && runner->complete == complete_task) count_grids(thread, change);
}

GSYS_COLD gsys_result gsys_grid_thread_create(const gsys_grid_thread_desc *desc, gsys_grid_thread **thread) {
    gsys_grid_thread_desc ours;
    gsys_result result;
    if (!thread) return GSYS_ERR_ARGUMENT;
    *thread = NULL;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    if (ours.reserved) return GSYS_ERR_ARGUMENT;
    gsys_grid_thread *created = gsys_env_create(ours.host, sizeof *created, &result);
    if (!created) return result;
    created->runner = (gsys_grid_runner){sizeof created->runner, 0, submit_task, complete_task, created};
    if (!start_serving(created)) {
        gsys_env_destroy(&created->env, sizeof *created);
        return GSYS_ERR_MEMORY;
    }
    *thread = created;
    return GSYS_OK;
}

gsys_result gsys_grid_thread_destroy(gsys_grid_thread *thread) {
    if (!thread) return GSYS_OK;
    if (thread->grid_count) return GSYS_ERR_STATE;
    stop_serving(thread);
    gsys_env_destroy(&thread->env, sizeof *thread);
    return GSYS_OK;
}

const gsys_grid_runner *gsys_grid_thread_runner(const gsys_grid_thread *thread) {
    return thread ? &thread->runner : NULL;
}
