// Requests: a queue of searches that share a budget of work.
//
// Only the oldest is ever half done. Its search is a cache, good for as long as a digest of the ground that
// it has seen stays the same; that depends on the cells alone, so a restored twin restarts with it.
#include "state.h"

enum {
    MAX_RESTARTS = 3
};

// ---- Adding and removing ----

static gsys_result make_room(gsys_paths *paths, uint32_t more) {
    gsys_env *env = &paths->base.env;
    paths_state *state = &paths->state;
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->slots, more));
    GSYS_TRY(gsys_array_reserve_nested(env, &state->requests, gsys_slots_needed(&state->slots, more)));
    return gsys_array_reserve_extra(env, &state->queue, more);
}

gsys_result gsys_paths_reserve(gsys_paths *paths, uint32_t request_count) {
    GSYS_TRY(paths_ready(paths));
    uint32_t live = paths->state.slots.live_count;
    GSYS_TRY(make_room(paths, request_count > live ? request_count - live : 0));
    GSYS_TRY(gsys_array_reserve(&paths->base.env, &paths->turns, request_count));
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

gsys_result gsys_paths_add_request(gsys_paths *paths, const gsys_paths_query *query,
                                   gsys_paths_request *request) {
    GSYS_TRY(paths_ready(paths));
    if (!request) return GSYS_ERR_ARGUMENT;
    paths_state *state = &paths->state;
    gsys_paths_query own;
    GSYS_TRY(gsys_paths_read_query(paths, query, &own, NULL));
    GSYS_TRY(make_room(paths, 1));
    // The lists go to a spare first: a slot, once issued, cannot be taken back.
    GSYS_TRY(copy_lists(&paths->base.env, &paths->spare, &own));

    uint32_t slot = gsys_slots_add(&state->slots);
    state->requests.count = state->slots.generations.count;
    paths_request *made = &state->requests.data[slot], vacant = *made;
    *made = (paths_request){.query = own,
                            .goals.raw = paths->spare.goals.raw,
                            .group.raw = paths->spare.group.raw,
                            .overlay.raw = paths->spare.overlay.raw,
                            .output = vacant.output};
    paths->spare = (paths_request){
        .goals.raw = vacant.goals.raw, .group.raw = vacant.group.raw, .overlay.raw = vacant.overlay.raw};
    made->query.goals = made->query.group = NULL;
    made->query.overlay = NULL;
    made->query.layer = 0;
    if (own.flags & GSYS_PATHS_MATCH_VALUE)
        made->layer_name = gsys_grid_read_layer_hash(paths->grid, own.layer);
    gsys_array_push(&state->queue, slot);
    *request = gsys_slots_handle(&state->slots, slot);
    return GSYS_OK;
}

static void dequeue(gsys_u32s *queue, uint32_t first, uint32_t count) {
    queue->count -= count;
    if (count)
        memmove(queue->data + first, queue->data + first + count,
                (queue->count - first) * sizeof *queue->data);
}

gsys_result gsys_paths_remove_request(gsys_paths *paths, gsys_paths_request request) {
    GSYS_TRY(paths_ready(paths));
    paths_state *state = &paths->state;
    uint32_t slot = gsys_slots_find(&state->slots, request);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    if (state->requests.data[slot].answer.status == GSYS_PATHS_PENDING) {
        uint32_t place = 0;
        while (state->queue.data[place] != slot) place++;
        dequeue(&state->queue, place, 1);
    }
    gsys_visit_clear(gsys_paths_walk_request, &state->requests.data[slot]);
    gsys_slots_remove(&state->slots, slot);
    return GSYS_OK;
}

gsys_result gsys_paths_request_info(const gsys_paths *paths, gsys_paths_request request,
                                    gsys_paths_answer *answer) {
    if (!paths || !answer) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&paths->state.slots, request);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    const paths_request *own = &paths->state.requests.data[slot];
    *answer = own->answer;
    if (answer->status == GSYS_PATHS_PENDING) {
        answer->work = own->progress.work;
    } else {
        paths_attach(answer, &own->output, 0, 0, own->output.costs.count);
    }
    return GSYS_OK;
}

gsys_result gsys_paths_set_budget(gsys_paths *paths, uint32_t budget) {
    GSYS_TRY(paths_ready(paths));
    paths->state.budget = budget;
    return GSYS_OK;
}

gsys_result gsys_paths_events(const gsys_paths *paths, gsys_span *events) {
    if (!paths || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&paths->state.events);
    return GSYS_OK;
}

// ---- Digests ----

static uint64_t fold_heights(uint64_t digest, const gsys_grid *grid, const gsys_paths_query *query) {
    paths_box box = paths_box_grown(paths_box_at(query->to.x, query->to.y), query->range, query->range);
    box = paths_box_cut(box, paths_grid_bounds(grid));
    if (paths_box_is_empty(box)) return digest;
    for (int64_t y = box.y0; y <= box.y1; y++) {
        int32_t heights[2 * GSYS_PATHS_MAX_RANGE + 1];
        for (int64_t x = box.x0; x <= box.x1; x++) {
            int64_t height;
            bool is_loaded =
                gsys_grid_get(grid, GSYS_GRID_HEIGHT, (int32_t)x, (int32_t)y, &height) == GSYS_OK;
            heights[x - box.x0] = is_loaded ? (int32_t)height : INT32_MIN;
        }
        digest = gsys_hash_bytes(heights, (uint64_t)(box.x1 - box.x0 + 1) * sizeof *heights, digest);
    }
    return digest;
}

// The tiles that a search can look at: jumps run on past its window.
static paths_box tiles_in_reach(const paths_ground *ground, const gsys_paths_query *query) {
    const gsys_grid *grid = ground->grid;
    paths_box window = gsys_paths_window(grid, query, ground->profile.unit_size);
    if (paths_box_is_empty(window)) return PATHS_NO_BOX;
    window = paths_box_grown(window, PATHS_JUMP + 1, PATHS_JUMP + 1);
    return gsys_paths_tiles_under(paths_box_cut(window, paths_grid_bounds(grid)));
}

typedef struct digester {
    paths_access *access;
    paths_box reach; // in tiles
    uint64_t digest;
} digester;

static void fold_tiles(digester *fold, paths_box tiles) {
    tiles = paths_box_cut(tiles, fold->reach);
    for (int64_t y = tiles.y0; y <= tiles.y1; y++) {
        for (int64_t x = tiles.x0; x <= tiles.x1; x++) {
            paths_tile *tile = gsys_paths_tile(fold->access, x, y);
            if (!tile) return;
            fold->digest = paths_fold(fold->digest, gsys_paths_tile_hash(tile));
        }
    }
}

// The tiles that cells of a query's lists are painted on: a unit's size and a stop round each, and the rims.
static void fold_listed(void *context, paths_box cells) {
    digester *fold = context;
    fold_tiles(
        fold, gsys_paths_tiles_under(paths_box_grown(cells, fold->access->ground->profile.unit_size + 1, 2)));
}

static uint64_t digest_of(paths_access *access, const gsys_paths_query *query, uint32_t verdict,
                          const gsys_grid_rect *seen) {
    const gsys_grid *grid = access->ground->grid;
    gsys_grid_rect bounds = gsys_grid_read_bounds(grid);
    digester fold = {access, tiles_in_reach(access->ground, query),
                     gsys_hash_bytes(&bounds, sizeof bounds, paths_is_hopeless(verdict) ? verdict : 0)};
    fold_tiles(&fold, paths_box_of(seen));
    if (query->kind != GSYS_PATHS_REACH) gsys_paths_each_goal(access->ground, query, fold_listed, &fold);
    for (uint32_t i = 0; i < query->overlay_count; i++)
        fold_listed(&fold, paths_box_at(query->overlay[i].cell.x, query->overlay[i].cell.y));
    for (uint32_t i = 0; i < query->group_count; i++)
        fold_listed(&fold, paths_box_at(query->group[i].x, query->group[i].y));
    return query->flags & GSYS_PATHS_NEED_SIGHT ? fold_heights(fold.digest, grid, query) : fold.digest;
}

static gsys_grid_rect tiles_seen(const paths_search *search) {
    if (paths_box_is_empty(search->seen)) return (gsys_grid_rect){0};
    paths_box tiles =
        gsys_paths_tiles_under(paths_box_moved(search->seen, search->origin_x, search->origin_y));
    return (gsys_grid_rect){(int32_t)tiles.x0, (int32_t)tiles.y0, (int32_t)tiles.x1, (int32_t)tiles.y1};
}

// ---- Updates ----

// After a few restarts a request keeps its credit, so that constant edits cannot starve it.
static void restart(paths_progress *progress) {
    if (progress->restarts < MAX_RESTARTS) *progress = (paths_progress){.restarts = progress->restarts + 1};
}

static gsys_result serve_nearest(gsys_paths *paths, paths_request *request, paths_turn *turn,
                                 uint64_t *budget) {
    gsys_paths_query query = request->query;
    if (query.flags & GSYS_PATHS_MATCH_VALUE) {
        query.layer = gsys_grid_find_layer_by_hash(paths->grid, request->layer_name);
        if (!gsys_grid_is_integer_layer(paths->grid, query.layer)) {
            turn->answer.status = GSYS_PATHS_UNREACHABLE;
            return GSYS_OK;
        }
    }
    paths_access access = gsys_paths_access(paths, query.profile);
    paths_progress *progress = &turn->progress;
    paths_rings *rings = &progress->rings;
    const paths_filter *filter = paths_filter_of(paths, query.filter);
    gsys_paths_review_nearest(&access, paths->grid, &query, filter, rings, progress->changes, progress->work);
    if (rings->is_in_doubt) restart(progress);
    progress->changes = gsys_grid_read_change_counters(paths->grid).change_count;

    uint64_t credit = progress->work, until = credit + *budget;
    for (;;) {
        turn->answer.status =
            gsys_paths_find_nearest(&access, paths->grid, &query, filter, rings, &progress->work, until);
        if (turn->answer.status == GSYS_PATHS_PENDING || !rings->is_in_doubt) break;
        // Out of restarts, it catches up when it would have ended, and not after every edit.
        *rings = (paths_rings){0};
        progress->work = 0;
    }
    turn->answer.work = progress->work;
    *budget = until - GSYS_MAX(progress->work, credit);
    gsys_paths_write_nearest(&access, rings, &request->output, &turn->answer);
    return access.result;
}

static uint32_t verdict_on(paths_access *access, const gsys_paths_query *query) {
    return query->kind == GSYS_PATHS_PATH ? gsys_paths_judge(access, query, false) : GSYS_PATHS_FOUND;
}

static gsys_result serve_search(gsys_paths *paths, uint32_t slot, paths_turn *turn, uint64_t *budget) {
    paths_request *request = &paths->state.requests.data[slot];
    paths_progress *progress = &turn->progress;
    gsys_paths_query query = request->query;
    query.goals = request->goals.data;
    query.overlay = request->overlay.data;
    query.group = request->group.data;
    GSYS_TRY(gsys_paths_need_search(paths, &paths->trickle));
    paths_search *search = paths->trickle;
    paths_access access = gsys_paths_access(paths, query.profile);

    gsys_paths_request handle = gsys_slots_handle(&paths->state.slots, slot);
    uint32_t verdict = search->verdict;
    if (paths->trickling != handle ||
        paths->trickle_changes != gsys_grid_read_change_counters(paths->grid).change_count ||
        paths->trickle_restores != gsys_grid_read_change_counters(paths->grid).restore_count) {
        // The verdict can turn on ground that the search has not seen. One that ends at once needs none.
        verdict = progress->work ? verdict_on(&access, &query) : GSYS_PATHS_PENDING;
        if (progress->work && digest_of(&access, &query, verdict, &progress->seen) != progress->digest) {
            paths->trickling = 0;
            restart(progress);
        }
        GSYS_TRY(access.result);
    }
    search->tracks_seen = true;
    if (paths->trickling != handle) gsys_paths_begin(search, access, &query, verdict);
    paths->trickling = handle;
    paths->trickle_changes = gsys_grid_read_change_counters(paths->grid).change_count;
    paths->trickle_restores = gsys_grid_read_change_counters(paths->grid).restore_count;

    uint64_t until = progress->work + *budget;
    gsys_paths_run(search, until);
    GSYS_TRY(search->access.result);
    if (search->phase == PATHS_ENDED && search->work <= until) {
        *budget = until - GSYS_MAX(search->work, progress->work);
        gsys_paths_write_answer(search, &request->output, &turn->answer);
        return search->access.result;
    }
    *budget = 0;
    if (verdict == GSYS_PATHS_PENDING) verdict = search->verdict = verdict_on(&access, &query);
    progress->work = until;
    progress->seen = tiles_seen(search);
    progress->digest = digest_of(&access, &query, verdict, &progress->seen);
    return access.result;
}

// Requests come from all over the map, so the next one's tile is fetched while this one is served.
static void prefetch_start(const gsys_paths *paths, const gsys_paths_query *query) {
    const paths_ground *ground = paths_ground_of(paths, query->profile);
    const paths_tile *tile =
        ground ? paths_find_tile(ground, paths_tile_of(query->from.x), paths_tile_of(query->from.y)) : NULL;
    for (size_t at = 0; tile && at < offsetof(paths_tile, unloaded); at += 64)
        GSYS_PREFETCH((const char *)tile + at);
}

// Fills `turns`, and changes nothing that shows.
static gsys_result take_turns(gsys_paths *paths) {
    paths_state *state = &paths->state;
    uint64_t budget = state->budget;
    paths->turns.count = 0;
    for (uint32_t i = 0; i < state->queue.count && budget > 0; i++) {
        paths_request *request = &state->requests.data[state->queue.data[i]];
        paths_turn turn = {.progress = request->progress};
        if (i + 1 < state->queue.count)
            prefetch_start(paths, &state->requests.data[state->queue.data[i + 1]].query);
        GSYS_TRY(gsys_array_reserve_extra(&paths->base.env, &paths->turns, 1));
        paths_empty_output(&request->output);
        if (request->query.kind == GSYS_PATHS_NEAREST) {
            GSYS_TRY(serve_nearest(paths, request, &turn, &budget));
        } else {
            GSYS_TRY(serve_search(paths, state->queue.data[i], &turn, &budget));
        }
        gsys_array_push(&paths->turns, turn);
    }
    return gsys_array_reserve(&paths->base.env, &state->events, paths->turns.count);
}

static void apply_turns(gsys_paths *paths) {
    paths_state *state = &paths->state;
    state->events.count = 0;
    for (uint32_t i = 0; i < paths->turns.count; i++) {
        const paths_turn *turn = &paths->turns.data[i];
        uint32_t slot = state->queue.data[i];
        paths_request *request = &state->requests.data[slot];
        request->progress = turn->progress;
        if (turn->answer.status == GSYS_PATHS_PENDING) break;
        request->answer = turn->answer;
        request->goals.count = request->group.count = request->overlay.count = 0;
        gsys_array_push(&state->events,
                        (gsys_paths_event){GSYS_PATHS_EVENT_ANSWERED, turn->answer.status,
                                           gsys_slots_handle(&state->slots, slot), request->query.id});
    }
    dequeue(&state->queue, 0, state->events.count);
}

gsys_result gsys_paths_update(gsys_paths *paths, uint64_t now) {
    GSYS_TRY(paths_ready(paths));
    if (now < paths->state.now) return GSYS_ERR_TIME;
    gsys_zone_begin(&paths->base.env, "paths.update");
    gsys_paths_trim(paths);
    paths->base.busy++;
    gsys_result result = take_turns(paths);
    paths->base.busy--;
    if (result == GSYS_OK) {
        apply_turns(paths);
        paths->state.now = now;
    } else {
        paths->trickling = 0;
    }
    gsys_zone_end(&paths->base.env);
    return result;
}
