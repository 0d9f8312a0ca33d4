// Runs queued requests ahead of their turn on the host's workers, a round of them at a time.
//
// A round is speculative, and changes no request. request.c then takes the requests in order as usual, and
// uses a worker's answer only if the whole search fits in the budget that is left. A search depends on
// nothing but its query and the grid, so that answer is the one that the calling thread would have found. Any
// other request runs on the calling thread, which alone can allocate, fill the caches and keep a search half
// done.
//
// So the size of a round, and which of its searches succeed, can affect only the time that an update takes.
#include "state.h"

enum {
    MAX_REQUESTS_PER_WORKER = 256, // in one round
    MIN_WORK_PER_RANGE = 32,       // less is not worth sending to another thread
    RECENT_REQUESTS = 64,          // about how many the mean work is taken over
    // A worker cannot check connectivity, as a long search must. Checking in advance would slow short
    // searches.
    MIN_WORK_TO_CHECK_CONNECTIVITY = 32
};

// ---- The size of a round ----

void gsys_paths_note_request_work(gsys_paths *paths, uint64_t work) {
    if (paths->recent_request_count == RECENT_REQUESTS) {
        paths->recent_request_count /= 2;
        paths->recent_request_work /= 2;
    }
    paths->recent_request_count++;
    paths->recent_request_work += work;
}

static uint64_t mean_request_work(const gsys_paths *paths) {
    return paths->recent_request_work / paths->recent_request_count + 1;
}

static uint32_t requests_per_range(const gsys_paths *paths) {
    return (uint32_t)(MIN_WORK_PER_RANGE / mean_request_work(paths)) + 1;
}

// A search for the nearest cell may call the host's filter, which should not run for a request out of its
// turn.
static bool can_run_ahead(const paths_request *request) {
    return request->progress.work == 0 && request->query.kind != GSYS_PATHS_NEAREST;
}

uint32_t gsys_paths_round_size(const gsys_paths *paths, uint32_t first, uint64_t budget) {
    uint32_t worker_count = paths->base.env.jobs.worker_count;
    if (worker_count == 1 || paths->recent_request_count == 0 ||
        !can_run_ahead(paths_queued_request(paths, first)))
        return 0;
    uint32_t count = GSYS_MIN(paths->state.queue.count - first, MAX_REQUESTS_PER_WORKER * worker_count);
    count = (uint32_t)GSYS_MIN(count, budget / mean_request_work(paths));
    return count >= 2 * requests_per_range(paths) ? count : 0;
}

// ---- Running a round ----

typedef struct request_round {
    gsys_paths *paths;
    uint32_t first; // the index in the queue of job 0
} request_round;

// Returns the work that the search took, whether or not it ended.
static uint64_t run_ahead(const gsys_paths *paths, const paths_request *request, paths_worker *worker,
                          paths_job *job) {
    gsys_paths_query query = paths_query_of(request);
    paths_search *search = worker->search;
    gsys_paths_begin_search(search, (paths_access){.cache = paths_cache_of(paths, query.profile)}, &query,
                            job->connectivity);
    gsys_paths_run_search(search, worker->work_left);
    if (search->phase == PATHS_ENDED) {
        job->first_cell = worker->output.cells.count;
        job->first_cost = worker->output.costs.count;
        gsys_paths_write_answer(search, &worker->output, &job->answer);
        job->cost_count = worker->output.costs.count - job->first_cost;
        job->result = search->access.result;
    }
    return search->work;
}

static void run_range(void *context, uint32_t begin, uint32_t end, uint32_t worker_index) {
    const request_round *current = context;
    gsys_paths *paths = current->paths;
    paths_worker worker = paths->workers.data[worker_index]; // a copy, since workers share cache lines there
    for (uint32_t i = begin; i < end && worker.work_left > 0; i++) {
        const paths_request *request = paths_queued_request(paths, current->first + i);
        if (!can_run_ahead(request)) continue;
        paths->jobs.data[i].worker = worker_index;
        uint64_t work = run_ahead(paths, request, &worker, &paths->jobs.data[i]);
        worker.work_left -= GSYS_MIN(work, worker.work_left);
    }
    paths->workers.data[worker_index] = worker;
}

// Does in advance what workers cannot do: syncs the caches, and checks connectivity.
static gsys_result prepare_jobs(gsys_paths *paths, uint32_t first, uint32_t count) {
    GSYS_TRY(gsys_array_reserve(&paths->base.env, &paths->jobs, count));
    paths->jobs.count = count;
    bool checks_connectivity = mean_request_work(paths) >= MIN_WORK_TO_CHECK_CONNECTIVITY;
    paths_access access = {0};
    for (uint32_t i = 0; i < count; i++) {
        const paths_request *request = paths_queued_request(paths, first + i);
        paths_job *job = &paths->jobs.data[i];
        job->result = GSYS_ERR_BUSY;
        job->connectivity = GSYS_PATHS_PENDING;
        if (!can_run_ahead(request)) continue;
        if (access.cache != paths_cache_of(paths, request->query.profile))
            access = gsys_paths_sync_and_access(paths, request->query.profile);
        if (!checks_connectivity || request->query.kind != GSYS_PATHS_PATH) continue;
        gsys_paths_query query = paths_query_of(request);
        job->connectivity = gsys_paths_check_connectivity(&access, &query, false);
        GSYS_TRY(access.result);
    }
    return GSYS_OK;
}

gsys_result gsys_paths_run_round(gsys_paths *paths, uint32_t first, uint32_t count, uint64_t budget) {
    GSYS_TRY(prepare_jobs(paths, first, count));
    GSYS_TRY(gsys_paths_ensure_search(paths, &paths->request_search));
    GSYS_TRY(gsys_paths_prepare_workers(paths, paths->request_search));
    // Each worker has its share of the budget, which bounds the time that is lost on searches that do not
    // end.
    for (uint32_t i = 0; i < paths->workers.count; i++)
        paths->workers.data[i].work_left = budget / paths->workers.count + 1;
    request_round current = {paths, first};
    gsys_parallel_for(&paths->base.env, count, requests_per_range(paths), run_range, &current);
    return GSYS_OK;
}
