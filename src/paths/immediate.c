// Queries that are answered at once (gsys_paths_search and _search_many): one on the calling thread, or a
// batch on the host's worker threads.
//
// A worker can neither allocate nor add to a navigation cache, so it fails a job that needs to. A batch
// therefore runs in rounds. After each around the calling thread retries the failed jobs, which warms the
// caches for the next round. The rounds grow as long as few jobs fail.
#include "state.h"

enum {
    MIN_JOBS_PER_WORKER = 4, // in one round
    MAX_JOBS_PER_WORKER = 256
};

// ---- One query ----

// Appends the answer's arrays to the worker's output. `env` is NULL on a worker thread.
static void run_job(const gsys_paths *paths, gsys_env *env, paths_worker *worker, paths_job *job) {
    const gsys_paths_query *query = &job->query;
    paths_access access = {.env = env, .cache = paths_cache_of(paths, query->profile)};
    job->first_cell = worker->output.cells.count;
    job->first_cost = worker->output.costs.count;
    if (query->kind == GSYS_PATHS_NEAREST) {
        paths_nearest_progress progress = {0};
        paths_nearest_args args = {&access, paths->grid, query, paths_filter_of(paths, query->filter),
                                   &progress};
        job->answer = (gsys_paths_answer){0};
        job->answer.status = gsys_paths_run_nearest(&args, &job->answer.work, UINT64_MAX);
        gsys_paths_write_nearest(&args, &worker->output, &job->answer);
        job->result = access.result;
    } else {
        gsys_paths_begin_search(worker->search, access, query, job->connectivity);
        gsys_paths_run_search(worker->search, UINT64_MAX);
        gsys_paths_write_answer(worker->search, &worker->output, &job->answer);
        job->result = worker->search->access.result;
    }
    job->cost_count = worker->output.costs.count - job->first_cost;
}

static gsys_result run_job_on_calling_thread(gsys_paths *paths, paths_job *job) {
    paths_access access = gsys_paths_sync_and_access(paths, job->query.profile);
    run_job(paths, access.env, &paths->calling_thread, job);
    return job->result;
}

// The job's answer, with pointers into the output that holds its arrays.
static gsys_paths_answer answer_of(const paths_job *job, const paths_output *output) {
    gsys_paths_answer answer = job->answer;
    paths_set_answer_pointers(&answer, output, job->first_cell, job->first_cost, job->cost_count);
    return answer;
}

// The instance is busy until end_call, since a filter runs the host's code.
static gsys_result begin_call(gsys_paths *paths, const char *zone) {
    gsys_paths_trim_caches(paths);
    GSYS_TRY(gsys_paths_ensure_search(paths, &paths->calling_thread.search));
    gsys_zone_begin(&paths->base.env, zone);
    paths_clear_output(&paths->calling_thread.output);
    paths->base.busy++;
    return GSYS_OK;
}

static void end_call(gsys_paths *paths) {
    paths->base.busy--;
    gsys_zone_end(&paths->base.env);
}

gsys_result gsys_paths_search(gsys_paths *paths, const gsys_paths_query *query, gsys_paths_answer *answer) {
    GSYS_TRY(paths_check_writable(paths));
    if (!answer) return GSYS_ERR_ARGUMENT;
    paths_job job = {.connectivity = GSYS_PATHS_PENDING};
    GSYS_TRY(gsys_paths_read_query(paths, query, &job.query, NULL));
    GSYS_TRY(begin_call(paths, "paths.search"));
    if (run_job_on_calling_thread(paths, &job) == GSYS_OK)
        *answer = answer_of(&job, &paths->calling_thread.output);
    end_call(paths);
    return job.result;
}

// ---- Batches ----

typedef struct batch_round {
    gsys_paths *paths;
    paths_job *jobs;
    uint32_t count;
} batch_round;

static void run_jobs_on_worker(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const batch_round *batch = context;
    GSYS_ASSERT(worker < batch->paths->workers.count);
    for (paths_job *job = batch->jobs + begin; job < batch->jobs + end; job++) {
        job->worker = worker;
        run_job(batch->paths, NULL, &batch->paths->workers.data[worker], job);
    }
}

// Does in advance what workers cannot do: syncs the caches, checks connectivity, and reserves memory.
static gsys_result prepare_round(const batch_round *batch) {
    gsys_paths *paths = batch->paths;
    for (paths_job *job = batch->jobs; job < batch->jobs + batch->count; job++) {
        paths_access access = gsys_paths_sync_and_access(paths, job->query.profile);
        if (job->query.kind == GSYS_PATHS_PATH)
            job->connectivity = gsys_paths_check_connectivity(&access, &job->query, false);
        GSYS_TRY(access.result);
    }
    return gsys_paths_prepare_workers(paths, paths->calling_thread.search);
}

gsys_result gsys_paths_prepare_workers(gsys_paths *paths, const paths_search *model) {
    GSYS_TRY(gsys_array_resize(&paths->base.env, &paths->workers, paths->base.env.jobs.worker_count));
    for (uint32_t i = 0; i < paths->workers.count; i++) {
        paths_worker *worker = &paths->workers.data[i];
        GSYS_TRY(gsys_paths_ensure_search(paths, &worker->search));
        GSYS_TRY(gsys_paths_reserve_like(&paths->base.env, worker->search, model));
        paths_clear_output(&worker->output);
    }
    return GSYS_OK;
}

static gsys_result reserve_extra_output(gsys_env *env, paths_output *output, uint64_t cell_count,
                                        uint64_t cost_count) {
    GSYS_TRY(gsys_array_reserve_extra(env, &output->cells, cell_count));
    GSYS_TRY(gsys_array_reserve_extra(env, &output->costs, cost_count));
    return gsys_array_reserve_extra(env, &output->steps, cost_count);
}

gsys_result gsys_paths_reserve_worker_outputs(gsys_paths *paths, uint64_t cell_count, uint64_t cost_count) {
    for (uint32_t i = 0; i < paths->workers.count; i++) {
        paths_output *worker_output = &paths->workers.data[i].output;
        paths_clear_output(worker_output);
        GSYS_TRY(reserve_extra_output(&paths->base.env, worker_output, cell_count, cost_count));
    }
    return GSYS_OK;
}

gsys_result gsys_paths_collect_output(gsys_paths *paths, paths_job *job, paths_output *output) {
    GSYS_TRY(reserve_extra_output(&paths->base.env, output, job->answer.count, job->cost_count));
    gsys_paths_answer source = answer_of(job, &paths->workers.data[job->worker].output);
    job->first_cell = output->cells.count;
    job->first_cost = output->costs.count;
    if (source.cells)
        memcpy(output->cells.data + job->first_cell, source.cells, source.count * sizeof *source.cells);
    if (source.costs)
        memcpy(output->costs.data + job->first_cost, source.costs, job->cost_count * sizeof *source.costs);
    if (source.steps) memcpy(output->steps.data + job->first_cost, source.steps, job->cost_count);
    output->cells.count += source.count;
    output->costs.count += job->cost_count;
    output->steps.count += job->cost_count;
    return GSYS_OK;
}

static gsys_result run_round(batch_round *batch, uint32_t *retry_count) {
    gsys_paths *paths = batch->paths;
    paths_output *output = &paths->calling_thread.output;
    uint32_t cells_before = output->cells.count, costs_before = output->costs.count;
    GSYS_TRY(prepare_round(batch));
    gsys_parallel_for(&paths->base.env, batch->count, 1, run_jobs_on_worker, batch);
    for (paths_job *job = batch->jobs; job < batch->jobs + batch->count; job++) {
        if (job->result == GSYS_OK) {
            GSYS_TRY(gsys_paths_collect_output(paths, job, output));
        } else {
            ++*retry_count;
            GSYS_TRY(run_job_on_calling_thread(paths, job));
        }
    }
    return gsys_paths_reserve_worker_outputs(paths, output->cells.count - cells_before,
                                             output->costs.count - costs_before);
}

static gsys_result run_batch(gsys_paths *paths) {
    uint32_t worker_count = paths->base.env.jobs.worker_count, job_count = paths->jobs.count;
    if (worker_count == 1 || job_count == 1) {
        for (uint32_t i = 0; i < job_count; i++)
            GSYS_TRY(run_job_on_calling_thread(paths, &paths->jobs.data[i]));
        return GSYS_OK;
    }
    uint32_t jobs_per_worker = MIN_JOBS_PER_WORKER;
    for (uint32_t done = 0; done < job_count;) {
        batch_round batch = {paths, paths->jobs.data + done,
                             GSYS_MIN(jobs_per_worker * worker_count, job_count - done)};
        uint32_t retry_count = 0;
        GSYS_TRY(run_round(&batch, &retry_count));
        done += batch.count;
        if (retry_count <= batch.count / 4)
            jobs_per_worker = GSYS_MIN(jobs_per_worker * 2, MAX_JOBS_PER_WORKER);
    }
    return GSYS_OK;
}

static bool points_into(const gsys_grid_cell *list, const gsys_array *cells) {
    return (uintptr_t)list - (uintptr_t)cells->data < (uint64_t)cells->capacity * sizeof *list;
}

// A query may use the last answer's cells as its goals or its group, and the batch's first answer would
// overwrite them. If any query does, this swaps that array with `previous_cells`.
static void protect_previous_cells(gsys_paths *paths) {
    paths_output *output = &paths->calling_thread.output;
    gsys_array cells = output->cells.raw;
    for (const paths_job *job = paths->jobs.data; job < paths->jobs.data + paths->jobs.count; job++) {
        if (!points_into(job->query.goals, &cells) && !points_into(job->query.group, &cells)) continue;
        output->cells.raw = paths->previous_cells.raw;
        output->cells.count = 0;
        paths->previous_cells.raw = cells;
        return;
    }
}

gsys_result gsys_paths_search_many(gsys_paths *paths, const gsys_paths_query *queries, uint32_t stride,
                                   uint32_t count, gsys_paths_answer *answers, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, paths_check_writable(paths)));
    if (count == 0) return GSYS_OK;
    if (!queries || !answers) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (count > GSYS_PATHS_MAX_LISTED)
        return gsys_fail(error, GSYS_ERR_LIMIT, "a batch has at most %d queries", GSYS_PATHS_MAX_LISTED);
    paths->jobs.count = 0; // so that the resize zeroes every job
    GSYS_TRY(gsys_fail_plain(error, gsys_array_resize(&paths->base.env, &paths->jobs, count)));
    // The host may have been built for another release, with another size of query.
    if (stride == 0) stride = queries->size;
    for (uint32_t i = 0; i < count; i++) {
        gsys_result result = gsys_paths_read_query(paths, (const char *)queries + (size_t)i * stride,
                                                   &paths->jobs.data[i].query, error);
        if (result != GSYS_OK && error) error->item = i;
        GSYS_TRY(result);
    }
    GSYS_TRY(gsys_fail_plain(error, begin_call(paths, "paths.search_many")));
    protect_previous_cells(paths);
    gsys_result result = run_batch(paths);
    for (uint32_t i = 0; i < count && result == GSYS_OK; i++)
        answers[i] = answer_of(&paths->jobs.data[i], &paths->calling_thread.output);
    end_call(paths);
    return gsys_fail_plain(error, result);
}
