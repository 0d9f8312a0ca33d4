// Copies the bulk of a grid to and from a delta checkpoint. See delta_checkpoint.h.
#include "grid/store/store.h"

// The grid is not notified when a checkpoint is destroyed, so `known_checkpoints` would grow without limit.
// It is cleared at this size, and the next take of each checkpoint is then a full copy.
#define MAX_KNOWN_CHECKPOINTS 4096

typedef struct grid_delta_checkpoint {
    const gsys_grid *grid; // only for comparison, since that grid may have been destroyed
    uint32_t epoch;
    uint64_t synced_stamp; // the grid's `last_stamp` at this checkpoint's last take or restore
    uint64_t revision;     // of the store
    grid_state bulk;       // only its chunks, their layers and the max-height pages are used
    gsys_bytes obstacles;  // as gsys_grid_visit_obstacles copies them
} grid_delta_checkpoint;

// ---- Write stamps ----

gsys_result gsys_grid_reserve_stamps(gsys_env *env, grid_stamp_table *table, uint32_t item_count) {
    if (item_count <= table->items.count) return GSYS_OK;
    GSYS_TRY(gsys_array_resize(env, &table->groups,
                               GSYS_MAX(table->groups.count, item_count / GRID_STAMP_GROUP + 1)));
    return gsys_array_resize(env, &table->items, item_count);
}

uint32_t gsys_grid_next_written(const grid_stamp_table *table, uint32_t item, uint64_t since) {
    for (uint32_t group = item / GRID_STAMP_GROUP; group < table->groups.count; group++) {
        if (table->groups.data[group] <= since) continue;
        uint32_t end = GSYS_MIN((group + 1) * GRID_STAMP_GROUP, table->items.count);
        for (item = GSYS_MAX(item, group * GRID_STAMP_GROUP); item < end; item++) {
            if (table->items.data[item] > since) return item;
        }
    }
    return GSYS_NONE;
}

void gsys_grid_free_write_stamps(gsys_env *env, grid_write_stamps *write_stamps) {
    gsys_array_free(env, &write_stamps->chunks.items);
    gsys_array_free(env, &write_stamps->chunks.groups);
    gsys_array_free(env, &write_stamps->pages.items);
    gsys_array_free(env, &write_stamps->pages.groups);
    gsys_visit_free(env, gsys_map_visit, &write_stamps->known_checkpoints);
}

// ---- Copying in either direction ----

typedef struct bulk_copy {
    gsys_grid *grid;
    const grid_state *from;
    grid_state *to;
    gsys_env *env;  // allocates for `to`
    uint64_t since; // items written after this stamp are copied; 0 copies everything
} bulk_copy;

// Loops over the indices, below `count`, of the chunks or pages that have been written since `copy->since`.
#define FOR_EACH_WRITTEN(copy, kind, item, count)                                                            \
    for (uint32_t item = 0;                                                                                  \
         (item = gsys_grid_next_written(&(copy)->grid->write_stamps.kind, item, (copy)->since)) < (count);   \
         item++)

// Whether a chunk's cells and data are the same on both sides, so that only its flags can differ. Without
// this test, restoring two checkpoints in turn would copy every chunk that either had ever restored.
static bool has_same_contents(const bulk_copy *copy, uint32_t chunk_index) {
    return copy->since && chunk_index < copy->to->chunks.count &&
           copy->to->chunks.data[chunk_index].content_stamp ==
               copy->from->chunks.data[chunk_index].content_stamp;
}

static gsys_result reserve_contents(const bulk_copy *copy, uint32_t chunk_index) {
    for (uint32_t layer = 0; layer < copy->grid->state.layer_count; layer++) {
        uint32_t size = copy->from->layers[layer].per_chunk.data[chunk_index].cells.count;
        grid_chunk_layer *chunk_layer = &copy->to->layers[layer].per_chunk.data[chunk_index];
        if (size <= chunk_layer->cells.capacity) continue;
        bool is_restore = copy->to == &copy->grid->state; // the grid's buffers come from its pools
        GSYS_TRY(is_restore ? gsys_grid_attach_buffer(copy->grid, chunk_layer, copy->to->layers[layer].shift)
                            : gsys_array_reserve(copy->env, &chunk_layer->cells, size));
    }
    return gsys_array_reserve(copy->env, &copy->to->chunks.data[chunk_index].data,
                              copy->from->chunks.data[chunk_index].data.count);
}

// The grid's arrays never shrink, so a restore does not move them, and the chunk cache's pointers stay valid.
static gsys_result reserve_bulk(const bulk_copy *copy) {
    uint32_t count = copy->from->chunks.count;
    GSYS_TRY(
        gsys_array_reserve(copy->env, &copy->to->max_heights.pages, copy->from->max_heights.pages.count));
    GSYS_TRY(gsys_array_reserve_nested(copy->env, &copy->to->chunks, count));
    for (uint32_t layer = 0; layer < copy->grid->state.layer_count; layer++)
        GSYS_TRY(gsys_array_reserve_nested(copy->env, &copy->to->layers[layer].per_chunk, count));
    FOR_EACH_WRITTEN(copy, chunks, chunk_index, count) {
        GSYS_TRY(reserve_contents(copy, chunk_index));
    }
    return GSYS_OK;
}

static void copy_bytes(gsys_bytes *to, const gsys_bytes *from) {
    to->count = from->count;
    gsys_copy(to->data, from->data, from->count);
}

static void copy_chunk(const bulk_copy *copy, uint32_t chunk_index) {
    bool is_unchanged = has_same_contents(copy, chunk_index);
    const grid_chunk *from_chunk = &copy->from->chunks.data[chunk_index];
    grid_chunk *to_chunk = &copy->to->chunks.data[chunk_index];
    memcpy(to_chunk, from_chunk, offsetof(grid_chunk, data)); // every field before `data`, which is the last
    if (is_unchanged) return;
    copy_bytes(&to_chunk->data, &from_chunk->data);
    for (uint32_t layer = 0; layer < copy->grid->state.layer_count; layer++) {
        const grid_chunk_layer *from = &copy->from->layers[layer].per_chunk.data[chunk_index];
        grid_chunk_layer *to = &copy->to->layers[layer].per_chunk.data[chunk_index];
        to->uniform_bits = from->uniform_bits;
        copy_bytes(&to->cells, &from->cells);
    }
}

// If the number of chunks falls, the array elements beyond the new count keep their buffers for later use.
static void copy_bulk(const bulk_copy *copy) {
    const grid_state *from = copy->from;
    grid_state *to = copy->to;
    FOR_EACH_WRITTEN(copy, chunks, chunk_index, from->chunks.count) {
        copy_chunk(copy, chunk_index);
    }
    FOR_EACH_WRITTEN(copy, pages, page_index, from->max_heights.pages.count) {
        to->max_heights.pages.data[page_index] = from->max_heights.pages.data[page_index];
    }
    for (uint32_t layer = 0; layer < copy->grid->state.layer_count; layer++)
        to->layers[layer].per_chunk.count = from->chunks.count;
    to->chunks.count = from->chunks.count;
    to->max_heights.pages.count = from->max_heights.pages.count;
}

static gsys_visitor visit_obstacles(gsys_grid *grid, const grid_delta_checkpoint *checkpoint,
                                    gsys_visit_mode mode) {
    gsys_visitor visitor = {.mode = mode, .env = &grid->base.env, .copy = checkpoint->obstacles.data};
    gsys_grid_visit_obstacles(&visitor, &grid->state.obstacles);
    return visitor;
}

// ---- Taking ----

// A new grid may have the address of a destroyed one. `known_checkpoints` tells the two apart.
static bulk_copy plan_take(gsys_grid *grid, grid_delta_checkpoint *checkpoint, gsys_env *env) {
    bool was_taken_here =
        checkpoint->grid == grid && checkpoint->epoch == grid->base.epoch &&
        gsys_map_get(&grid->write_stamps.known_checkpoints, (uintptr_t)checkpoint) != GSYS_NONE;
    return (bulk_copy){grid, &grid->state, &checkpoint->bulk, env,
                       was_taken_here ? checkpoint->synced_stamp : 0};
}

static bool obstacles_differ(const bulk_copy *copy) {
    return copy->since == 0 || copy->grid->write_stamps.obstacles > copy->since;
}

static gsys_result reserve_take(gsys_instance *instance, void *data, gsys_env *env) {
    gsys_grid *grid = (gsys_grid *)instance;
    grid_delta_checkpoint *checkpoint = data;
    if (grid->write_stamps.known_checkpoints.count == MAX_KNOWN_CHECKPOINTS)
        gsys_map_clear(&grid->write_stamps.known_checkpoints);
    bulk_copy copy = plan_take(grid, checkpoint, env);
    if (copy.since == 0)
        GSYS_TRY(gsys_map_reserve_extra(&instance->env, &grid->write_stamps.known_checkpoints, 1));
    GSYS_TRY(gsys_array_reserve(env, &checkpoint->obstacles,
                                visit_obstacles(grid, checkpoint, GSYS_VISIT_MEASURE).offset));
    return reserve_bulk(&copy);
}

static void take_checkpoint(gsys_instance *instance, void *data) {
    gsys_grid *grid = (gsys_grid *)instance;
    grid_delta_checkpoint *checkpoint = data;
    bulk_copy copy = plan_take(grid, checkpoint, NULL);
    copy_bulk(&copy);
    if (obstacles_differ(&copy))
        checkpoint->obstacles.count = (uint32_t)visit_obstacles(grid, checkpoint, GSYS_VISIT_TAKE).offset;
    gsys_map_put(&grid->write_stamps.known_checkpoints, (uintptr_t)checkpoint, 0);
    checkpoint->grid = grid;
    checkpoint->epoch = instance->epoch;
    checkpoint->synced_stamp = ++grid->last_stamp;
    checkpoint->revision = grid->state.stream.revision;
}

uint64_t gsys_grid_checkpoint_revision(const void *checkpoint) {
    return ((const grid_delta_checkpoint *)checkpoint)->revision;
}

// ---- Restoring ----

static bulk_copy plan_restore(gsys_grid *grid, const grid_delta_checkpoint *checkpoint) {
    return (bulk_copy){grid, &checkpoint->bulk, &grid->state, &grid->base.env, checkpoint->synced_stamp};
}

static gsys_result reserve_restore(gsys_instance *instance, void *data) {
    gsys_grid *grid = (gsys_grid *)instance;
    const grid_delta_checkpoint *checkpoint = data;
    if (grid->io && !grid_catalogue_has(&grid->io->catalogue, checkpoint->revision)) return GSYS_ERR_STATE;
    GSYS_TRY(grid_ensure_ref_capacity(grid));
    bulk_copy copy = plan_restore(grid, checkpoint);
    if (obstacles_differ(&copy)) GSYS_TRY(visit_obstacles(grid, checkpoint, GSYS_VISIT_RESERVE).result);
    return reserve_bulk(&copy);
}

// Removes the chunks and pages that are about to be replaced from the hash maps and the chunk cache. The maps
// never shrink either, so they have capacity for the restored ones.
static void remove_written_from_lookups(const bulk_copy *copy) {
    gsys_grid *grid = copy->grid;
    grid_state *state = &grid->state;
    FOR_EACH_WRITTEN(copy, chunks, chunk_index, state->chunks.count) {
        const grid_chunk *chunk = &state->chunks.data[chunk_index];
        gsys_map_remove(&state->chunk_by_key, grid_pack_key(chunk->x, chunk->y));
        gsys_grid_uncache_chunk(grid, chunk->x, chunk->y);
        grid_chunk_for_write(grid, chunk_index);
    }
    FOR_EACH_WRITTEN(copy, pages, page_index, state->max_heights.pages.count) {
        gsys_map_remove(&state->max_heights.page_by_key, state->max_heights.pages.data[page_index].key);
        grid_page_for_write(grid, page_index);
    }
}

static void add_written_to_lookups(const bulk_copy *copy) {
    gsys_grid *grid = copy->grid;
    grid_state *state = &grid->state;
    FOR_EACH_WRITTEN(copy, chunks, chunk_index, state->chunks.count) {
        const grid_chunk *chunk = grid_chunk_for_write(grid, chunk_index);
        gsys_map_put(&state->chunk_by_key, grid_pack_key(chunk->x, chunk->y), chunk_index);
        gsys_grid_cache_chunk(grid, chunk_index);
    }
    FOR_EACH_WRITTEN(copy, chunks, chunk_index, state->chunks.count) {
        const grid_chunk *chunk = &state->chunks.data[chunk_index];
        gsys_grid_refresh_flat_heights(grid, grid_chunk_cells(&state->shape, chunk->x, chunk->y));
    }
    FOR_EACH_WRITTEN(copy, pages, page_index, state->max_heights.pages.count) {
        gsys_map_put(&state->max_heights.page_by_key, grid_page_for_write(grid, page_index)->key, page_index);
    }
}

static void restore_checkpoint(gsys_instance *instance, void *data) {
    gsys_grid *grid = (gsys_grid *)instance;
    grid_delta_checkpoint *checkpoint = data;
    bulk_copy copy = plan_restore(grid, checkpoint);
    remove_written_from_lookups(&copy);
    copy_bulk(&copy);
    add_written_to_lookups(&copy);
    if (grid->write_stamps.chunk_set > copy.since) grid->write_stamps.chunk_set = ++grid->last_stamp;
    if (obstacles_differ(&copy)) {
        visit_obstacles(grid, checkpoint, GSYS_VISIT_RESTORE);
        grid->write_stamps.obstacles = ++grid->last_stamp;
    }
    checkpoint->synced_stamp = grid->last_stamp;
}

static void free_checkpoint(gsys_env *env, void *data) {
    grid_delta_checkpoint *checkpoint = data;
    gsys_visit_free(env, gsys_grid_module.visit, &checkpoint->bulk);
    gsys_array_free(env, &checkpoint->obstacles);
}

const gsys_delta_hooks gsys_grid_delta_hooks = {.size = sizeof(grid_delta_checkpoint),
                                                .reserve_take = reserve_take,
                                                .take = take_checkpoint,
                                                .reserve_restore = reserve_restore,
                                                .restore = restore_checkpoint,
                                                .release = free_checkpoint};
