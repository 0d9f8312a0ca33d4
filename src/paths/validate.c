// Asserts the invariants of the registries, the requests and the paused search. The navigation caches have a
// validator of their own, in validate_cache.c.
#include "heuristic.h"
#include "state.h"

#if GSYS_ASSERTS

#include <stdlib.h>

static void validate_registry(const paths_registry *registry, uint32_t definition_count) {
    gsys_names_validate(&registry->names);
    gsys_map_validate(&registry->ordinals);
    GSYS_ASSERT(registry->names.ids.live_count == definition_count &&
                registry->ordinals.count == definition_count);
}

// ---- Requests ----

static void validate_pending_request(const gsys_paths *paths, const paths_request *request) {
    const gsys_paths_query *query = &request->query;
    GSYS_ASSERT(!query->goals && !query->group && !query->overlay && query->layer == 0);
    GSYS_ASSERT(query->goal_count == request->goals.count && query->group_count == request->group.count);
    GSYS_ASSERT(query->overlay_count == request->overlay.count);
    GSYS_ASSERT(query->profile <= paths->caches.count && query->filter <= paths->filters.count);
    // The query is valid, and has its defaults filled in.
    gsys_paths_query checked = paths_query_of(request);
    gsys_result result = gsys_paths_check_query(paths, &checked, NULL);
    GSYS_ASSERT(result == GSYS_OK && checked.radius == query->radius && checked.max_cost == query->max_cost);
    GSYS_ASSERT(checked.to.x == query->to.x && checked.to.y == query->to.y);

    const paths_nearest_progress *nearest = &request->progress.nearest;
    GSYS_ASSERT(nearest->ring <= query->radius && nearest->side < 4);
    if (nearest->has_best)
        GSYS_ASSERT(paths_box_contains(paths_box_around(query->from, query->radius), nearest->best.x,
                                       nearest->best.y));
}

static void validate_answered_request(const paths_request *request) {
    const gsys_paths_answer *answer = &request->answer;
    const paths_output *output = &request->output;
    GSYS_ASSERT(answer->status <= GSYS_PATHS_NOT_LOADED);
    GSYS_ASSERT(!answer->cells && !answer->costs && !answer->steps);
    GSYS_ASSERT(answer->count == output->cells.count && output->steps.count == output->costs.count);
    if (output->costs.count)
        GSYS_ASSERT(output->costs.count == paths_box_area(paths_box_from_rect(answer->area)));
    GSYS_ASSERT(request->goals.count == 0 && request->group.count == 0 && request->overlay.count == 0);
}

// The queue holds each pending request exactly once, and nothing else.
static void validate_requests(const gsys_paths *paths) {
    const paths_state *state = &paths->state;
    gsys_slots_validate(&state->slots);
    GSYS_ASSERT(state->requests.count == state->slots.generations.count);
    bool *is_queued = calloc((size_t)state->requests.count + 1, sizeof *is_queued);
    if (!is_queued) return;
    for (uint32_t i = 0; i < state->queue.count; i++) {
        uint32_t slot = state->queue.data[i];
        GSYS_ASSERT(gsys_slots_live(&state->slots, slot) && !is_queued[slot]);
        is_queued[slot] = true;
    }
    for (uint32_t slot = 0; slot < state->requests.count; slot++) {
        if (!gsys_slots_live(&state->slots, slot)) continue;
        const paths_request *request = &state->requests.data[slot];
        GSYS_ASSERT(is_queued[slot] == (request->answer.status == GSYS_PATHS_PENDING));
        if (is_queued[slot]) {
            validate_pending_request(paths, request);
        } else {
            validate_answered_request(request);
        }
    }
    free(is_queued);
}

// ---- The paused search ----

static void validate_search_tiles(const paths_search *search) {
    GSYS_ASSERT(search->active_tile_count <= search->tiles.count);
    uint32_t listed_count = 0, stacked_count = 0;
    for (uint32_t i = 0; i < search->directory.count; i++) listed_count += search->directory.data[i] != NULL;
    GSYS_ASSERT(listed_count == search->active_tile_count);
    for (uint32_t i = 0; i < search->active_tile_count; i++) {
        const paths_search_tile *tile = search->tiles.data[i];
        GSYS_ASSERT(tile->index == i && paths_find_search_tile(search, tile->x0 + 1, tile->y0 + 1) == tile);
        int64_t grid_x = search->origin_x + tile->x0 + 1, grid_y = search->origin_y + tile->y0 + 1;
        GSYS_ASSERT(tile->cached ==
                    paths_find_tile(search->access.cache, paths_tile_of(grid_x), paths_tile_of(grid_y)));
        stacked_count += tile->is_in_flood_stack;
    }
    if (search->phase == PATHS_EXPANDING || search->phase == PATHS_ENDED) return;
    GSYS_ASSERT(stacked_count == search->flood_stack.count);
    for (uint32_t i = 0; i < search->flood_stack.count; i++)
        GSYS_ASSERT(search->tiles.data[search->flood_stack.data[i]]->is_in_flood_stack);
}

// The nodes form a tree, and no edge of it is cheaper than open terrain.
static void validate_nodes(const paths_search *search) {
    const paths_profile *profile = &search->access.cache->profile;
    for (uint32_t i = 1; i < search->nodes.count; i++) {
        const paths_node *node = &search->nodes.data[i];
        GSYS_ASSERT(node->parent < i &&
                    paths_box_contains(search->window, paths_x(node->position), paths_y(node->position)));
        if (!node->parent) {
            GSYS_ASSERT(node->g_cost == 0);
            continue;
        }
        if (node->g_cost == 0) continue; // the cell before a sidestep is only a parent, and has no g cost
        const paths_node *parent = &search->nodes.data[node->parent];
        int32_t dx = paths_x(node->position) - paths_x(parent->position);
        int32_t dy = paths_y(node->position) - paths_y(parent->position);
        GSYS_ASSERT(node->g_cost >= parent->g_cost + paths_open_terrain_cost(profile, dx, dy));
    }
    if (search->best_node) GSYS_ASSERT(search->cost_limit == search->nodes.data[search->best_node].g_cost);
}

static uint64_t best_g_of(const paths_search *search, uint32_t key) {
    uint32_t vertex = paths_key_vertex(key);
    if (!(key & PATHS_CELL_KEY)) {
        GSYS_ASSERT(vertex < search->jump_point_best_g.count);
        return search->jump_point_best_g.data[vertex];
    }
    GSYS_ASSERT(vertex / PATHS_TILE_CELLS < search->active_tile_count);
    return search->tiles.data[vertex / PATHS_TILE_CELLS]->cost_tile->best_g[vertex % PATHS_TILE_CELLS];
}

// No node is in a later bucket than its f cost calls for, which is what keeps paths optimal.
static void validate_open_list(const paths_search *search) {
    const paths_open_list *list = &search->open_list;
    uint32_t count = 0;
    for (uint32_t ahead = 0; ahead < PATHS_BUCKET_COUNT; ahead++) {
        uint32_t bucket_number = list->current_bucket + ahead, bucket = bucket_number % PATHS_BUCKET_COUNT;
        GSYS_ASSERT((list->occupied[bucket / 64] >> bucket % 64 & 1) == (list->heads[bucket] != 0));
        for (uint32_t i = list->heads[bucket]; i; i = search->nodes.data[i].next, count++) {
            GSYS_ASSERT(i < search->nodes.count);
            const paths_node *node = &search->nodes.data[i];
            GSYS_ASSERT(node->next < i);
            uint64_t f_cost =
                node->g_cost + (search->uses_blocks ? 0 : paths_heuristic(search, node->position));
            GSYS_ASSERT(f_cost >> list->bucket_shift >= bucket_number);
            if (search->uses_blocks) continue;
            uint64_t best_g = best_g_of(search, node->key);
            GSYS_ASSERT(best_g >= search->generation && best_g <= search->generation + node->g_cost);
        }
    }
    GSYS_ASSERT(count == list->count);
}

// Whether a step from one cell of a block to an adjacent one would lower the g cost there.
static bool step_would_lower(const paths_block *block, int32_t x, int32_t y, uint32_t direction) {
    int32_t to_x = x + paths_dx[direction], to_y = y + paths_dy[direction];
    if ((uint32_t)(to_x | to_y) >= PATHS_BLOCK_SIDE) return false;
    if (!block->costs[to_y][to_x] || !block->costs[y][to_x] || !block->costs[to_y][x]) return false;
    uint32_t length = to_x != x && to_y != y ? GSYS_PATHS_DIAGONAL_STEP : GSYS_PATHS_STEP;
    return block->g_costs[y][x] + length * block->costs[to_y][to_x] < block->g_costs[to_y][to_x];
}

// No blocked cell is reached, and in a block that is not open, no step lowers a g cost.
static void validate_block(const paths_search *search, const paths_block *block) {
    GSYS_ASSERT(block->x0 % PATHS_BLOCK_SPACING == 0 && block->y0 % PATHS_BLOCK_SPACING == 0);
    for (int32_t y = 0; y < PATHS_BLOCK_SIDE; y++) {
        for (int32_t x = 0; x < PATHS_BLOCK_SIDE; x++) {
            GSYS_ASSERT(block->costs[y][x] || block->g_costs[y][x] == PATHS_UNREACHED);
            uint32_t directions =
                block->f_cost == PATHS_UNREACHED ? search->access.cache->profile.direction_mask : 0;
            for (; directions; directions &= directions - 1)
                GSYS_ASSERT(!step_would_lower(block, x, y, gsys_lowest_bit(directions)));
        }
    }
}

// Every node of a field is either free or in the bucket of its cost, and no cell is settled too early.
static void validate_field(const paths_search *search) {
    const paths_field *field = &search->field;
    uint32_t queued_count = 0, free_count = 0, settled_count = 0;
    for (uint32_t ahead = 0; ahead < PATHS_FIELD_BUCKETS; ahead++) {
        uint32_t bucket = (field->current_bucket + ahead) % PATHS_FIELD_BUCKETS;
        GSYS_ASSERT((field->occupied[bucket / 64] >> bucket % 64 & 1) == (field->heads[bucket] != 0));
        for (uint32_t i = field->heads[bucket]; i; i = field->nodes.data[i].next, queued_count++) {
            const paths_field_node *node = &field->nodes.data[i];
            uint32_t cell = paths_key_vertex(node->key);
            GSYS_ASSERT(paths_field_bucket_of(field, node->cost) == field->current_bucket + ahead);
            GSYS_ASSERT(cell < field->best_costs.count && field->best_costs.data[cell] <= node->cost);
            GSYS_ASSERT(field->flags.data[cell] & PATHS_FIELD_OWNED);
        }
    }
    for (uint32_t i = field->first_free_node; i; i = field->nodes.data[i].next) free_count++;
    GSYS_ASSERT(queued_count == field->queued_count && 1 + queued_count + free_count == field->nodes.count);
    for (uint32_t row = 0; row < field->settled.count; row++) {
        for (uint64_t bits = field->settled.data[row]; bits; bits &= bits - 1, settled_count++) {
            uint32_t cost = field->best_costs.data[row * PATHS_TILE_SIDE + gsys_lowest_bit(bits)];
            GSYS_ASSERT(cost < search->cost_limit &&
                        paths_field_bucket_of(field, cost) <= field->current_bucket);
        }
    }
    GSYS_ASSERT(settled_count == field->settled_count);
    for (uint32_t i = 0; i < field->search_tiles.count; i++)
        GSYS_ASSERT(search->tiles.data[field->search_tiles.data[i]]->field_tile == i + 1);
}

static void validate_paused_search(const gsys_paths *paths) {
    const paths_state *state = &paths->state;
    uint32_t slot = gsys_slots_find(&state->slots, paths->active_request);
    if (slot == GSYS_NONE || state->requests.data[slot].answer.status != GSYS_PATHS_PENDING) return;
    const paths_request *request = &state->requests.data[slot];
    const paths_search *search = paths->request_search;
    GSYS_ASSERT(slot == state->queue.data[0]);
    GSYS_ASSERT(search->access.result == GSYS_OK &&
                search->access.cache == paths_cache_of(paths, request->query.profile));
    GSYS_ASSERT(search->work >= request->progress.work);
    validate_search_tiles(search);
    if (search->query.kind != GSYS_PATHS_PATH) {
        if (search->phase == PATHS_EXPANDING) validate_field(search);
        return;
    }
    for (uint32_t i = 0; i < search->blocks.count; i++) validate_block(search, &search->blocks.data[i]);
    if (!search->uses_blocks) validate_nodes(search);
    if (search->phase == PATHS_EXPANDING) validate_open_list(search);
}

void gsys_paths_validate(const gsys_instance *instance) {
    const gsys_paths *paths = (const gsys_paths *)instance;
    validate_registry(&paths->profile_registry, paths->caches.count);
    validate_registry(&paths->filter_registry, paths->filters.count);
    validate_requests(paths);
    validate_paused_search(paths);
    for (uint32_t i = 0; i < paths->caches.count; i++) gsys_paths_validate_cache(paths->caches.data[i]);
}

#endif
