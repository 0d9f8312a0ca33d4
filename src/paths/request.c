// Time-sliced pathfinding: a queue of requests that share a budget of work in each update.
//
// Requests run oldest first, so only the oldest is ever half done. Its logical state is the work that it has
// been charged, and a digest of the grid that it has explored (digest.c). The paused search itself is only a
// cache. If that is lost, through a load for example, it is replayed up to the same work, free of charge.
// If the digest has changed, the request restarts. request_rounds.c lets workers answer requests in advance.
#include "state.h"

enum {
    MAX_RESTARTS = 3
};

// ---- Adding and removing requests ----

static gsys_result reserve_extra_requests(gsys_paths *paths, uint32_t extra) {
    gsys_env *env = &paths->base.env;
    paths_state *state = &paths->state;
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->slots, extra));
    GSYS_TRY(gsys_array_reserve_nested(env, &state->requests, gsys_slots_needed(&state->slots, extra)));
    return gsys_array_reserve_extra(env, &state->queue, extra);
}

gsys_result gsys_paths_reserve(gsys_paths *paths, uint32_t request_count) {
    GSYS_TRY(paths_check_writable(paths));
    uint32_t live_count = paths->state.slots.live_count;
    GSYS_TRY(reserve_extra_requests(paths, request_count > live_count ? request_count - live_count : 0));
    GSYS_TRY(gsys_array_reserve(&paths->base.env, &paths->staged_results, request_count));
    return gsys_array_reserve(&paths->base.env, &paths->state.events, request_count);
}

static gsys_result copy_list(gsys_env *env, gsys_array *to, const void *from, uint32_t count,
                             size_t item_size) {
    GSYS_TRY(gsys_array_set_count(env, to, item_size, count));
    gsys_copy(to->data, from, count * item_size);
    return GSYS_OK;
}

static gsys_result copy_lists(gsys_env *env, paths_request *request, const gsys_paths_query *query) {
    GSYS_TRY(copy_list(env, &request->goals.raw, query->goals, query->goal_count, sizeof *query->goals));
    GSYS_TRY(copy_list(env, &request->group.raw, query->group, query->group_count, sizeof *query->group));
    return copy_list(env, &request->overlay.raw, query->overlay, query->overlay_count,
                     sizeof *query->overlay);
}

static void swap_arrays(gsys_array *a, gsys_array *b) {
    gsys_array old_a = *a;
    *a = *b;
    *b = old_a;
}

gsys_result gsys_paths_add_request(gsys_paths *paths, const gsys_paths_query *query,
                                   gsys_paths_request *request) {
    GSYS_TRY(paths_check_writable(paths));
    if (!request) return GSYS_ERR_ARGUMENT;
    paths_state *state = &paths->state;
    gsys_paths_query checked;
    GSYS_TRY(gsys_paths_read_query(paths, query, &checked, NULL));
    GSYS_TRY(reserve_extra_requests(paths, 1));
    // Copying the lists can fail, and taking a slot cannot be undone. So they are copied to a spare request
    // first, and swapped in afterwards.
    paths_request *spare = &paths->spare_request;
    GSYS_TRY(copy_lists(&paths->base.env, spare, &checked));

    uint32_t slot = gsys_slots_add(&state->slots);
    state->requests.count = state->slots.generations.count;
    paths_request *added = &state->requests.data[slot];
    swap_arrays(&added->goals.raw, &spare->goals.raw);
    swap_arrays(&added->group.raw, &spare->group.raw);
    swap_arrays(&added->overlay.raw, &spare->overlay.raw);
    added->progress = (paths_progress){0};
    added->answer = (gsys_paths_answer){0};
    added->query = checked;
    added->query.goals = added->query.group = NULL;
    added->query.overlay = NULL;
    added->query.layer = 0;
    added->layer_hash =
        checked.flags & GSYS_PATHS_MATCH_VALUE ? gsys_grid_get_layer_hash(paths->grid, checked.layer) : 0;
    gsys_array_push(&state->queue, slot);
    *request = gsys_slots_handle(&state->slots, slot);
    return GSYS_OK;
}

static void remove_from_queue(gsys_u32s *queue, uint32_t first, uint32_t count) {
    GSYS_ASSERT(first + count <= queue->count);
    if (count == 0) return;
    queue->count -= count;
    memmove(queue->data + first, queue->data + first + count, (queue->count - first) * sizeof *queue->data);
}

gsys_result gsys_paths_remove_request(gsys_paths *paths, gsys_paths_request request) {
    GSYS_TRY(paths_check_writable(paths));
    paths_state *state = &paths->state;
    uint32_t slot = gsys_slots_find(&state->slots, request);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (state->requests.data[slot].answer.status == GSYS_PATHS_PENDING) {
        uint32_t index = 0;
        while (state->queue.data[index] != slot) index++;
        remove_from_queue(&state->queue, index, 1);
    }
    paths_request *removed = &state->requests.data[slot];
    removed->goals.count = removed->group.count = removed->overlay.count = 0;
    paths_clear_output(&removed->output);
    gsys_slots_remove(&state->slots, slot);
    return GSYS_OK;
}

gsys_result gsys_paths_request_info(const gsys_paths *paths, gsys_paths_request request,
                                    gsys_paths_answer *answer) {
    if (!paths || !answer) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&paths->state.slots, request);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    const paths_request *found = &paths->state.requests.data[slot];
    *answer = found->answer;
    if (answer->status == GSYS_PATHS_PENDING) {
        answer->work = found->progress.work;
    } else {
        paths_set_answer_pointers(answer, &found->output, 0, 0, found->output.costs.count);
    }
    return GSYS_OK;
}

gsys_result gsys_paths_set_budget(gsys_paths *paths, uint32_t budget) {
    GSYS_TRY(paths_check_writable(paths));
    paths->state.budget = budget;
    return GSYS_OK;
}

gsys_result gsys_paths_events(const gsys_paths *paths, gsys_span *events) {
    if (!paths || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&paths->state.events);
    return GSYS_OK;
}

// ---- Running one request ----
//
// These functions write to `staged` and to the request's output, and subtract the work charged from `budget`.

// After MAX_RESTARTS, a request keeps its progress, so its next search repeats that much work without being
// charged for it. Constant edits therefore cannot starve it.
static void restart_progress(paths_progress *progress) {
    if (progress->restart_count < MAX_RESTARTS)
        *progress = (paths_progress){.restart_count = progress->restart_count + 1};
}

static gsys_result run_nearest_request(gsys_paths *paths, paths_request *request, paths_staged_result *staged,
                                       uint64_t *budget) {
    gsys_paths_query query = request->query;
    if (query.flags & GSYS_PATHS_MATCH_VALUE) {
        query.layer = gsys_grid_find_layer_by_hash(paths->grid, request->layer_hash);
        if (!gsys_grid_is_integer_layer(paths->grid, query.layer)) {
            staged->answer.status = GSYS_PATHS_UNREACHABLE;
            return GSYS_OK;
        }
    }
    paths_access access = gsys_paths_sync_and_access(paths, query.profile);
    paths_progress *progress = &staged->progress;
    paths_nearest_args args = {&access, paths->grid, &query, paths_filter_of(paths, query.filter),
                               &progress->nearest};
    gsys_paths_recheck_nearest(&args, progress->change_count, progress->work);
    if (progress->nearest.is_outdated) restart_progress(progress);
    progress->change_count = gsys_grid_get_change_counters(paths->grid).change_count;

    uint64_t work_charged = progress->work, work_limit = work_charged + *budget;
    uint32_t status = gsys_paths_run_nearest(&args, &progress->work, work_limit);
    if (status != GSYS_PATHS_PENDING && progress->nearest.is_outdated) {
        // A request with no restarts left runs on while it is outdated, so that it does not start over after
        // every edit. It starts over only now, when it would have ended.
        progress->nearest = (paths_nearest_progress){0};
        progress->work = 0;
        status = gsys_paths_run_nearest(&args, &progress->work, work_limit);
    }
    staged->answer.status = status;
    staged->answer.work = progress->work;
    *budget = work_limit - GSYS_MAX(progress->work, work_charged);
    gsys_paths_write_nearest(&args, &request->output, &staged->answer);
    return access.result;
}

static uint32_t connectivity_of(paths_access *access, const gsys_paths_query *query) {
    return query->kind == GSYS_PATHS_PATH ? gsys_paths_check_connectivity(access, query, false)
                                          : GSYS_PATHS_FOUND;
}

// For a path, a reach or a flow field.
static gsys_result run_search_request(gsys_paths *paths, uint32_t slot, paths_staged_result *staged,
                                      uint64_t *budget) {
    paths_request *request = &paths->state.requests.data[slot];
    paths_progress *progress = &staged->progress;
    gsys_paths_query query = paths_query_of(request);
    GSYS_TRY(gsys_paths_ensure_search(paths, &paths->request_search));
    paths_search *search = paths->request_search;
    paths_access access = gsys_paths_sync_and_access(paths, query.profile);

    // Decide whether to resume the paused search, to replay it, or to restart the request.
    gsys_paths_request handle = gsys_slots_handle(&paths->state.slots, slot);
    grid_change_counters counters = gsys_grid_get_change_counters(paths->grid);
    bool can_resume = paths->active_request == handle;
    bool grid_has_changed = counters.change_count != paths->request_counters.change_count ||
                            counters.restore_count != paths->request_counters.restore_count;
    uint32_t connectivity = GSYS_PATHS_PENDING; // a request that ends in its first update may not need it
    if (can_resume && !grid_has_changed) {
        connectivity = search->connectivity;
    } else if (progress->work) {
        // Connectivity can depend on cells that the search has not explored, so it is part of the digest.
        connectivity = connectivity_of(&access, &query);
        if (gsys_paths_digest(&access, &query, connectivity, progress->explored_tiles) != progress->digest) {
            can_resume = false;
            restart_progress(progress);
        }
        GSYS_TRY(access.result);
    }
    search->records_cached_jumps = true;
    if (!can_resume) gsys_paths_begin_search(search, access, &query, connectivity);
    paths->active_request = handle;
    paths->request_counters = counters;

    uint64_t work_limit = progress->work + *budget;
    gsys_paths_run_search(search, work_limit);
    GSYS_TRY(search->access.result);
    // Setting up and flood filling add many units of work at once, so a search may end beyond the limit. Its
    // answer then waits until later budgets have covered that work.
    if (search->phase == PATHS_ENDED && search->work <= work_limit) {
        *budget = work_limit - GSYS_MAX(search->work, progress->work);
        gsys_paths_write_answer(search, &request->output, &staged->answer);
        return search->access.result;
    }
    *budget = 0;
    if (connectivity == GSYS_PATHS_PENDING)
        connectivity = search->connectivity = connectivity_of(&access, &query);
    progress->work = work_limit;
    progress->explored_tiles = gsys_paths_explored_tiles(search);
    progress->digest = gsys_paths_digest(&access, &query, connectivity, progress->explored_tiles);
    return access.result;
}

// ---- Updates ----

// Stages a result for the first request that has none. `job` is that request's job in a round, or NULL.
static gsys_result run_next_request(gsys_paths *paths, paths_job *job, uint64_t *budget) {
    GSYS_TRY(gsys_array_reserve_extra(&paths->base.env, &paths->staged_results, 1));
    uint32_t slot = paths->state.queue.data[paths->staged_results.count];
    paths_request *request = &paths->state.requests.data[slot];
    paths_staged_result *staged = &paths->staged_results.data[paths->staged_results.count++];
    staged->progress = request->progress;
    staged->answer = (gsys_paths_answer){0};
    paths_clear_output(&request->output);
    if (request->query.kind == GSYS_PATHS_NEAREST) return run_nearest_request(paths, request, staged, budget);

    // A search that needs exactly the budget may pause before it finds that it has ended.
    if (job && job->result == GSYS_OK && job->answer.work < *budget) {
        GSYS_TRY(gsys_paths_collect_output(paths, job, &request->output));
        staged->answer = job->answer;
        *budget -= job->answer.work;
    } else {
        GSYS_TRY(run_search_request(paths, slot, staged, budget));
    }
    GSYS_ASSERT(staged->answer.status != GSYS_PATHS_PENDING || *budget == 0);
    if (staged->answer.status != GSYS_PATHS_PENDING) gsys_paths_note_request_work(paths, staged->answer.work);
    return GSYS_OK;
}

static gsys_result run_requests_with_workers(gsys_paths *paths, uint32_t count, uint64_t *budget) {
    uint32_t first = paths->staged_results.count;
    GSYS_TRY(gsys_paths_run_round(paths, first, count, *budget));
    uint64_t cell_count = 0, cost_count = 0;
    for (uint32_t i = 0; i < count && *budget != 0; i++) {
        GSYS_TRY(run_next_request(paths, &paths->jobs.data[i], budget));
        cell_count += paths_queued_request(paths, first + i)->output.cells.count;
        cost_count += paths_queued_request(paths, first + i)->output.costs.count;
    }
    return gsys_paths_reserve_worker_outputs(paths, cell_count, cost_count);
}

// Does all that can fail. It fills `staged_results`, and changes nothing that the host can observe.
static gsys_result run_requests(gsys_paths *paths) {
    paths_state *state = &paths->state;
    uint64_t budget = state->budget;
    paths->staged_results.count = 0;
    while (paths->staged_results.count < state->queue.count && budget > 0) {
        uint32_t round_size = gsys_paths_round_size(paths, paths->staged_results.count, budget);
        GSYS_TRY(round_size ? run_requests_with_workers(paths, round_size, &budget)
                            : run_next_request(paths, NULL, &budget));
    }
    return gsys_array_reserve(&paths->base.env, &state->events, paths->staged_results.count);
}

static void commit_results(gsys_paths *paths) {
    paths_state *state = &paths->state;
    state->events.count = 0;
    for (uint32_t i = 0; i < paths->staged_results.count; i++) {
        const paths_staged_result *staged = &paths->staged_results.data[i];
        uint32_t slot = state->queue.data[i];
        paths_request *request = &state->requests.data[slot];
        request->progress = staged->progress;
        if (staged->answer.status == GSYS_PATHS_PENDING) break;
        request->answer = staged->answer;
        request->goals.count = request->group.count = request->overlay.count = 0;
        gsys_paths_event event = {.kind = GSYS_PATHS_EVENT_ANSWERED,
                                  .status = staged->answer.status,
                                  .request = gsys_slots_handle(&state->slots, slot),
                                  .id = request->query.id};
        gsys_array_push(&state->events, event);
    }
    remove_from_queue(&state->queue, 0, state->events.count);
}

gsys_result gsys_paths_update(gsys_paths *paths, uint64_t now) {
    GSYS_TRY(paths_check_writable(paths));
    if (now < paths->state.now) return GSYS_ERR_TIME;
    gsys_zone_begin(&paths->base.env, "paths.update");
    gsys_paths_trim_caches(paths);
    paths->base.busy++;
    gsys_result result = run_requests(paths);
    paths->base.busy--;
    if (result == GSYS_OK) {
        commit_results(paths);
        paths->state.now = now;
    } else {
        paths->active_request = 0; // the search may have failed, or have run ahead of the request's progress
    }
    gsys_zone_end(&paths->base.env);
    return result;
}
