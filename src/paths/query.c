// Queries that are answered at once, alone or in batches.
//
// Workers cannot allocate or fill caches, so a batch goes in waves. The calling thread does again the queries
// that a worker had to leave, which warms the caches for the next wave; waves grow as fewer are left.
#include "state.h"

enum {
    DEFAULT_RADIUS = 4096,
    FIRST_WAVE = 4, // queries for each worker
    LARGEST_WAVE = 256
};

// ---- Checking ----

static bool is_height(int32_t height) {
    return height >= -GSYS_GRID_MAX_POINT_HEIGHT && height <= GSYS_GRID_MAX_POINT_HEIGHT;
}

static bool has_goal(const gsys_paths_query *query) {
    return query->kind == GSYS_PATHS_PATH || query->kind == GSYS_PATHS_FLOW;
}

// Refusing what a kind would ignore catches a mistyped query.
static bool suits_kind(const gsys_paths_query *query) {
    static const uint32_t flags[] = {
        [GSYS_PATHS_PATH] =
            GSYS_PATHS_NEED_SIGHT | GSYS_PATHS_PARTIAL | GSYS_PATHS_SMOOTH | GSYS_PATHS_ANY_GOAL,
        [GSYS_PATHS_FLOW] = GSYS_PATHS_NEED_SIGHT | GSYS_PATHS_ANY_GOAL,
        [GSYS_PATHS_NEAREST] = GSYS_PATHS_MATCH_VALUE | GSYS_PATHS_CONNECTED,
    };
    if (query->kind >= GSYS_COUNT_OF(flags) || (query->flags & ~flags[query->kind])) return false;
    if (!has_goal(query) && (query->goal_count || query->range)) return false;
    if (query->group_count && query->kind != GSYS_PATHS_FLOW) return false;
    return !query->reserved && (query->kind == GSYS_PATHS_NEAREST ? !query->overlay_count : !query->filter);
}

// What makes a query malformed, or NULL.
static const char *fault_of(const gsys_paths_query *query) {
    bool needs_profile = query->kind != GSYS_PATHS_NEAREST || (query->flags & GSYS_PATHS_CONNECTED);
    if (!suits_kind(query))
        return "the query's kind is unknown, or does not take all of its flags and fields";
    if (query->profile == GSYS_NONE || (needs_profile && !query->profile))
        return "the query names no defined profile";
    if (query->filter == GSYS_NONE) return "the query names no defined filter";
    if (paths_lists_goals(query) && (query->range || (query->flags & GSYS_PATHS_NEED_SIGHT)))
        return "a set of goals takes no range or sight";
    if ((query->goal_count && !query->goals) || (query->overlay_count && !query->overlay) ||
        (query->group_count && !query->group)) {
        return "a list of the query has a count, but is NULL";
    }
    return NULL;
}

// The part of a query that is past its limit, or NULL.
static const char *excess_of(const gsys_paths_query *query) {
    if (query->radius > GSYS_PATHS_MAX_RADIUS) return "radius";
    if (query->range > GSYS_PATHS_MAX_RANGE) return "range";
    if (!is_height(query->eye_height) || !is_height(query->target_height)) return "eye or target height";
    uint32_t longest = GSYS_MAX(query->goal_count, GSYS_MAX(query->overlay_count, query->group_count));
    return longest > GSYS_PATHS_MAX_LISTED ? "longest list" : NULL;
}

gsys_result gsys_paths_check_query(const gsys_paths *paths, gsys_paths_query *query, gsys_error *error) {
    query->profile = paths_place_of(&paths->defined_profiles, query->profile);
    query->filter = paths_place_of(&paths->defined_filters, query->filter);
    const char *fault = fault_of(query), *excess = excess_of(query);
    if (fault) return gsys_fail(error, GSYS_ERR_ARGUMENT, "%s", fault);
    if (excess) return gsys_fail(error, GSYS_ERR_LIMIT, "the query's %s is past its limit", excess);
    for (uint32_t i = 0; i < query->overlay_count; i++) {
        if (query->overlay[i].cost > UINT8_MAX)
            return gsys_fail(error, GSYS_ERR_ARGUMENT, "cell %u of the overlay costs more than 255", i);
    }
    if (query->radius == 0) query->radius = DEFAULT_RADIUS;
    if (query->max_cost == 0 && query->kind != GSYS_PATHS_REACH) query->max_cost = GSYS_PATHS_MAX_COST;
    query->max_cost = GSYS_MIN(query->max_cost, GSYS_PATHS_MAX_COST);
    if (query->goal_count) query->to = query->goals[0];
    return GSYS_OK;
}

gsys_result gsys_paths_read_query(const gsys_paths *paths, const void *theirs, gsys_paths_query *query,
                                  gsys_error *error) {
    GSYS_TRY(
        gsys_fail_plain(error, theirs ? gsys_desc_read(query, sizeof *query, theirs) : GSYS_ERR_ARGUMENT));
    if ((query->flags & GSYS_PATHS_MATCH_VALUE) && !gsys_grid_is_integer_layer(paths->grid, query->layer)) {
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the query names no layer of whole numbers");
    }
    // A request keeps no pointer, so the flag stands for it.
    if (query->goals && query->goal_count == 0 && has_goal(query)) query->flags |= GSYS_PATHS_ANY_GOAL;
    return gsys_paths_check_query(paths, query, error);
}

// ---- One query ----

void gsys_paths_write_nearest(paths_access *access, const paths_rings *rings, paths_output *output,
                              gsys_paths_answer *answer) {
    if (answer->status != GSYS_PATHS_FOUND || !paths_room(access, &output->cells, 1)) return;
    gsys_array_push(&output->cells, rings->best);
    answer->count = 1;
}

// Adds the answer's arrays to the worker's output. `env` is NULL off the calling thread.
static void do_job(const gsys_paths *paths, gsys_env *env, paths_worker *worker, paths_job *job) {
    const gsys_paths_query *query = &job->query;
    paths_access access = {env, paths_ground_of(paths, query->profile), GSYS_OK};
    job->first_cell = worker->output.cells.count;
    job->first_cost = worker->output.costs.count;
    if (query->kind == GSYS_PATHS_NEAREST) {
        paths_rings rings = {0};
        job->answer = (gsys_paths_answer){0};
        job->answer.status =
            gsys_paths_find_nearest(&access, paths->grid, query, paths_filter_of(paths, query->filter),
                                    &rings, &job->answer.work, UINT64_MAX);
        gsys_paths_write_nearest(&access, &rings, &worker->output, &job->answer);
        job->result = access.result;
    } else {
        gsys_paths_begin(worker->search, access, query, job->verdict);
        gsys_paths_run(worker->search, UINT64_MAX);
        gsys_paths_write_answer(worker->search, &worker->output, &job->answer);
        job->result = worker->search->access.result;
    }
    job->cost_count = worker->output.costs.count - job->first_cost;
}

static gsys_result do_job_here(gsys_paths *paths, paths_job *job) {
    do_job(paths, gsys_paths_access(paths, job->query.profile).env, &paths->own, job);
    return job->result;
}

static void give_answer(const gsys_paths *paths, const paths_job *job, gsys_paths_answer *answer) {
    *answer = job->answer;
    paths_attach(answer, &paths->own.output, job->first_cell, job->first_cost, job->cost_count);
}

static gsys_result begin_searching(gsys_paths *paths, const char *zone) {
    gsys_paths_trim(paths);
    GSYS_TRY(gsys_paths_need_search(paths, &paths->own.search));
    gsys_zone_begin(&paths->base.env, zone);
    paths_empty_output(&paths->own.output);
    paths->base.busy++;
    return GSYS_OK;
}

static void end_searching(gsys_paths *paths) {
    paths->base.busy--;
    gsys_zone_end(&paths->base.env);
}

gsys_result gsys_paths_search(gsys_paths *paths, const gsys_paths_query *query, gsys_paths_answer *answer) {
    GSYS_TRY(paths_ready(paths));
    if (!answer) return GSYS_ERR_ARGUMENT;
    paths_job job = {.verdict = GSYS_PATHS_PENDING};
    GSYS_TRY(gsys_paths_read_query(paths, query, &job.query, NULL));
    GSYS_TRY(begin_searching(paths, "paths.search"));
    if (do_job_here(paths, &job) == GSYS_OK) give_answer(paths, &job, answer);
    end_searching(paths);
    return job.result;
}

// ---- Batches ----

typedef struct wave {
    gsys_paths *paths;
    paths_job *jobs;
    uint32_t count;
} wave;

static void do_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const wave *work = context;
    for (paths_job *job = work->jobs + begin; job < work->jobs + end; job++) {
        job->worker = worker;
        do_job(work->paths, NULL, &work->paths->workers.data[worker], job);
    }
}

// Does beforehand what workers cannot: follows edits, asks the regions, and finds them memory.
static gsys_result equip(const wave *work) {
    gsys_paths *paths = work->paths;
    for (paths_job *job = work->jobs; job < work->jobs + work->count; job++) {
        paths_access access = gsys_paths_access(paths, job->query.profile);
        if (job->query.kind == GSYS_PATHS_PATH) job->verdict = gsys_paths_judge(&access, &job->query, false);
        GSYS_TRY(access.result);
    }
    for (paths_worker *worker = paths->workers.data; worker < paths->workers.data + paths->workers.count;
         worker++) {
        GSYS_TRY(gsys_paths_need_search(paths, &worker->search));
        GSYS_TRY(gsys_paths_match_memory(&paths->base.env, worker->search, paths->own.search));
        paths_empty_output(&worker->output);
    }
    return GSYS_OK;
}

static gsys_result make_room(gsys_env *env, paths_output *output, uint32_t cells, uint32_t costs) {
    GSYS_TRY(gsys_array_reserve_extra(env, &output->cells, cells));
    GSYS_TRY(gsys_array_reserve_extra(env, &output->costs, costs));
    return gsys_array_reserve_extra(env, &output->steps, costs);
}

// Moves a job's arrays from its worker's output to the instance's.
static gsys_result collect(gsys_paths *paths, paths_job *job) {
    const paths_output *from = &paths->workers.data[job->worker].output;
    paths_output *to = &paths->own.output;
    GSYS_TRY(make_room(&paths->base.env, to, job->answer.count, job->cost_count));
    gsys_paths_answer theirs = job->answer;
    paths_attach(&theirs, from, job->first_cell, job->first_cost, job->cost_count);
    job->first_cell = to->cells.count;
    job->first_cost = to->costs.count;
    if (theirs.cells)
        memcpy(to->cells.data + to->cells.count, theirs.cells, theirs.count * sizeof *theirs.cells);
    if (theirs.costs)
        memcpy(to->costs.data + to->costs.count, theirs.costs, job->cost_count * sizeof *theirs.costs);
    if (theirs.steps) memcpy(to->steps.data + to->steps.count, theirs.steps, job->cost_count);
    to->cells.count += theirs.count;
    to->steps.count = to->costs.count += job->cost_count;
    return GSYS_OK;
}

static gsys_result run_wave(wave *work, uint32_t *left_over) {
    gsys_paths *paths = work->paths;
    const paths_output *output = &paths->own.output;
    uint32_t cells_before = output->cells.count, costs_before = output->costs.count;
    GSYS_TRY(equip(work));
    gsys_parallel_for(&paths->base.env, work->count, 1, do_range, work);
    for (paths_job *job = work->jobs; job < work->jobs + work->count; job++) {
        *left_over += job->result != GSYS_OK;
        GSYS_TRY(job->result == GSYS_OK ? collect(paths, job) : do_job_here(paths, job));
    }
    // Any worker may be given all of the next such wave.
    for (uint32_t i = 0; i < paths->workers.count; i++) {
        paths_output *own = &paths->workers.data[i].output;
        paths_empty_output(own);
        GSYS_TRY(make_room(&paths->base.env, own, output->cells.count - cells_before,
                           output->costs.count - costs_before));
    }
    return GSYS_OK;
}

static gsys_result run_jobs(gsys_paths *paths) {
    uint32_t workers = paths->base.env.jobs.worker_count, count = paths->jobs.count;
    if (workers == 1 || count == 1) {
        for (uint32_t i = 0; i < count; i++) GSYS_TRY(do_job_here(paths, &paths->jobs.data[i]));
        return GSYS_OK;
    }
    GSYS_TRY(gsys_array_resize(&paths->base.env, &paths->workers, workers));
    for (uint32_t done = 0, share = FIRST_WAVE; done < count;) {
        wave work = {paths, paths->jobs.data + done, GSYS_MIN(share * workers, count - done)};
        uint32_t left_over = 0;
        GSYS_TRY(run_wave(&work, &left_over));
        done += work.count;
        if (left_over <= work.count / 4) share = GSYS_MIN(share * 2, LARGEST_WAVE);
    }
    return GSYS_OK;
}

static bool lies_in(const gsys_array *cells, const gsys_grid_cell *list) {
    return (uintptr_t)list - (uintptr_t)cells->data < (uint64_t)cells->capacity * sizeof *list;
}

// Sets the last answer's cells aside if a query lists them, since the batch's first answer would replace
// them.
static void keep_listed_cells(gsys_paths *paths) {
    gsys_array cells = paths->own.output.cells.raw;
    for (const paths_job *job = paths->jobs.data; job < paths->jobs.data + paths->jobs.count; job++) {
        if (!lies_in(&cells, job->query.goals) && !lies_in(&cells, job->query.group)) continue;
        paths->own.output.cells.raw = paths->listed_cells.raw;
        paths->own.output.cells.count = 0;
        paths->listed_cells.raw = cells;
        return;
    }
}

gsys_result gsys_paths_search_many(gsys_paths *paths, const gsys_paths_query *queries, uint32_t stride,
                                   uint32_t count, gsys_paths_answer *answers, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, paths_ready(paths)));
    if (count == 0) return GSYS_OK;
    if (!queries || !answers) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (count > GSYS_PATHS_MAX_LISTED)
        return gsys_fail(error, GSYS_ERR_LIMIT, "a batch has at most %d queries", GSYS_PATHS_MAX_LISTED);
    paths->jobs.count = 0;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_resize(&paths->base.env, &paths->jobs, count)));
    // Packed queries are their own size apart, whichever release the host was built for.
    if (stride == 0) stride = queries->size;
    for (uint32_t i = 0; i < count; i++) {
        gsys_result result = gsys_paths_read_query(paths, (const char *)queries + (size_t)i * stride,
                                                   &paths->jobs.data[i].query, error);
        if (result != GSYS_OK && error) error->item = i;
        GSYS_TRY(result);
    }
    GSYS_TRY(gsys_fail_plain(error, begin_searching(paths, "paths.search_many")));
    keep_listed_cells(paths);
    gsys_result result = run_jobs(paths);
    for (uint32_t i = 0; i < count && result == GSYS_OK; i++)
        give_answer(paths, &paths->jobs.data[i], &answers[i]);
    end_searching(paths);
    return gsys_fail_plain(error, result);
}
