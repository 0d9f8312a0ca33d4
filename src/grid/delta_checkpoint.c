// A checkpoint's mirror of the bulk of a grid. See mirror.h.
#include "grid/store/io.h"

// More checkpoints than this, living or not, and each makes one whole copy again.
#define MAX_KNOWN_MIRRORS 4096

typedef struct grid_mirror {
    const gsys_grid *grid; // only to compare: it may be gone
    uint32_t epoch;
    uint64_t alike_at;
    uint64_t revision;
    grid_state bulk;      // only its chunks, planes and pages
    gsys_bytes obstacles; // as walked
} grid_mirror;

// ---- Writes ----

gsys_result gsys_grid_writes_room(gsys_env *env, grid_writes *writes, uint32_t total) {
    if (total <= writes->items.count) return GSYS_OK;
    GSYS_TRY(gsys_array_resize(env, &writes->groups,
                               GSYS_MAX(writes->groups.count, total / GRID_WRITES_GROUP + 1)));
    return gsys_array_resize(env, &writes->items, total);
}

uint32_t gsys_grid_next_write(const grid_writes *writes, uint32_t item, uint64_t since) {
    for (uint32_t group = item / GRID_WRITES_GROUP; group < writes->groups.count; group++) {
        if (writes->groups.data[group] <= since) continue;
        uint32_t end = GSYS_MIN((group + 1) * GRID_WRITES_GROUP, writes->items.count);
        for (item = GSYS_MAX(item, group * GRID_WRITES_GROUP); item < end; item++) {
            if (writes->items.data[item] > since) return item;
        }
    }
    return GSYS_NONE;
}

void gsys_grid_free_written(gsys_env *env, grid_written *written) {
    gsys_array_free(env, &written->chunks.items);
    gsys_array_free(env, &written->chunks.groups);
    gsys_array_free(env, &written->pages.items);
    gsys_array_free(env, &written->pages.groups);
    gsys_visit_free(env, gsys_map_visit, &written->mirrors);
}

// ---- Copying, either way ----

typedef struct bulk_copy {
    gsys_grid *grid;
    const grid_state *from;
    grid_state *to;
    gsys_env *env;  // of `to`
    uint64_t since; // 0 if the two have nothing in common
} bulk_copy;

#define EACH_WRITTEN(copy, kind, item, count)                                                                \
    for (uint32_t item = 0;                                                                                  \
         (item = gsys_grid_next_write(&(copy)->grid->written.kind, item, (copy)->since)) < (count); item++)

// Whether only a chunk's flags can differ.
static bool has_same_contents(const bulk_copy *copy, uint32_t slot) {
    return copy->since && slot < copy->to->chunks.count &&
           copy->to->chunks.data[slot].stamp == copy->from->chunks.data[slot].stamp;
}

static gsys_result reserve_contents(const bulk_copy *copy, uint32_t slot) {
    for (uint32_t layer = 0; layer < copy->grid->state.layer_count; layer++) {
        uint32_t size = copy->from->layers[layer].planes.data[slot].cells.count;
        grid_plane *plane = &copy->to->layers[layer].planes.data[slot];
        if (size <= plane->cells.capacity) continue;
        GSYS_TRY(copy->to == &copy->grid->state
                     ? gsys_grid_give_block(copy->grid, plane, copy->to->layers[layer].shift)
                     : gsys_array_reserve(copy->env, &plane->cells, size));
    }
    return gsys_array_reserve(copy->env, &copy->to->chunks.data[slot].data,
                              copy->from->chunks.data[slot].data.count);
}

// The grid's arrays never shrink, so a restore moves none of them, and its shortcuts stay good.
static gsys_result reserve_bulk(const bulk_copy *copy) {
    uint32_t count = copy->from->chunks.count;
    GSYS_TRY(gsys_array_reserve(copy->env, &copy->to->sky.pages, copy->from->sky.pages.count));
    GSYS_TRY(gsys_array_reserve_nested(copy->env, &copy->to->chunks, count));
    for (uint32_t layer = 0; layer < copy->grid->state.layer_count; layer++)
        GSYS_TRY(gsys_array_reserve_nested(copy->env, &copy->to->layers[layer].planes, count));
    EACH_WRITTEN(copy, chunks, slot, count) GSYS_TRY(reserve_contents(copy, slot));
    return GSYS_OK;
}

static void copy_bytes(gsys_bytes *to, const gsys_bytes *from) {
    to->count = from->count;
    gsys_copy(to->data, from->data, from->count);
}

static void copy_chunk(const bulk_copy *copy, uint32_t slot) {
    bool is_same = has_same_contents(copy, slot);
    memcpy(&copy->to->chunks.data[slot], &copy->from->chunks.data[slot], offsetof(grid_chunk, data));
    if (is_same) return;
    copy_bytes(&copy->to->chunks.data[slot].data, &copy->from->chunks.data[slot].data);
    for (uint32_t layer = 0; layer < copy->grid->state.layer_count; layer++) {
        const grid_plane *from = &copy->from->layers[layer].planes.data[slot];
        grid_plane *to = &copy->to->layers[layer].planes.data[slot];
        to->uniform = from->uniform;
        copy_bytes(&to->cells, &from->cells);
    }
}

// The slots that a smaller count leaves behind keep their blocks.
static void copy_bulk(const bulk_copy *copy) {
    const grid_state *from = copy->from;
    grid_state *to = copy->to;
    EACH_WRITTEN(copy, chunks, slot, from->chunks.count) copy_chunk(copy, slot);
    EACH_WRITTEN(copy, pages, page, from->sky.pages.count)
    to->sky.pages.data[page] = from->sky.pages.data[page];
    for (uint32_t layer = 0; layer < copy->grid->state.layer_count; layer++)
        to->layers[layer].planes.count = from->chunks.count;
    to->chunks.count = from->chunks.count;
    to->sky.pages.count = from->sky.pages.count;
}

static gsys_visitor visit_obstacles(gsys_grid *grid, const grid_mirror *mirror, gsys_visit_mode mode) {
    gsys_visitor visitor = {.mode = mode, .env = &grid->base.env, .copy = mirror->obstacles.data};
    gsys_grid_visit_obstacles(&visitor, &grid->state.obstacles);
    return visitor;
}

// ---- Taking ----

// A grid may have the address of one that was destroyed, but it then knows none of that one's mirrors.
static bulk_copy copy_to_mirror(gsys_grid *grid, grid_mirror *mirror, gsys_env *env) {
    bool is_own = mirror->grid == grid && mirror->epoch == grid->base.epoch &&
                  gsys_map_get(&grid->written.mirrors, (uintptr_t)mirror) != GSYS_NONE;
    return (bulk_copy){grid, &grid->state, &mirror->bulk, env, is_own ? mirror->alike_at : 0};
}

static bool obstacles_differ(const bulk_copy *copy) {
    return copy->since == 0 || copy->grid->written.obstacles > copy->since;
}

static gsys_result reserve_take(gsys_instance *instance, void *data, gsys_env *env) {
    gsys_grid *grid = (gsys_grid *)instance;
    grid_mirror *mirror = data;
    if (grid->written.mirrors.count == MAX_KNOWN_MIRRORS) gsys_map_clear(&grid->written.mirrors);
    bulk_copy copy = copy_to_mirror(grid, mirror, env);
    if (copy.since == 0) GSYS_TRY(gsys_map_reserve_extra(&instance->env, &grid->written.mirrors, 1));
    GSYS_TRY(gsys_array_reserve(env, &mirror->obstacles,
                                visit_obstacles(grid, mirror, GSYS_VISIT_MEASURE).offset));
    return reserve_bulk(&copy);
}

static void take_mirror(gsys_instance *instance, void *data) {
    gsys_grid *grid = (gsys_grid *)instance;
    grid_mirror *mirror = data;
    bulk_copy copy = copy_to_mirror(grid, mirror, NULL);
    copy_bulk(&copy);
    if (obstacles_differ(&copy))
        mirror->obstacles.count = (uint32_t)visit_obstacles(grid, mirror, GSYS_VISIT_TAKE).offset;
    gsys_map_put(&grid->written.mirrors, (uintptr_t)mirror, 0);
    mirror->grid = grid;
    mirror->epoch = instance->epoch;
    mirror->alike_at = ++grid->last_stamp;
    mirror->revision = grid->state.stream.revision;
}

uint64_t gsys_grid_revision_of_mirror(const void *mirror) {
    return ((const grid_mirror *)mirror)->revision;
}

// ---- Restoring ----

static bulk_copy copy_to_grid(gsys_grid *grid, const grid_mirror *mirror) {
    return (bulk_copy){grid, &mirror->bulk, &grid->state, &grid->base.env, mirror->alike_at};
}

static gsys_result reserve_restore(gsys_instance *instance, void *data) {
    gsys_grid *grid = (gsys_grid *)instance;
    const grid_mirror *mirror = data;
    if (grid->transfer && !grid_catalogue_has(&grid->transfer->catalogue, mirror->revision))
        return GSYS_ERR_STATE;
    GSYS_TRY(grid_room_for_marks(grid));
    bulk_copy copy = copy_to_grid(grid, mirror);
    if (obstacles_differ(&copy)) GSYS_TRY(visit_obstacles(grid, mirror, GSYS_VISIT_RESERVE).result);
    return reserve_bulk(&copy);
}

// What is about to be replaced leaves the maps and the shortcuts. The maps never shrink either.
static void unlist_written(const bulk_copy *copy) {
    gsys_grid *grid = copy->grid;
    grid_state *state = &grid->state;
    EACH_WRITTEN(copy, chunks, slot, state->chunks.count) {
        const grid_chunk *chunk = &state->chunks.data[slot];
        gsys_map_remove(&state->slots, grid_key(chunk->x, chunk->y));
        gsys_grid_unlink(grid, chunk);
        grid_write_chunk(grid, slot);
    }
    EACH_WRITTEN(copy, pages, page, state->sky.pages.count) {
        gsys_map_remove(&state->sky.places, state->sky.pages.data[page].key);
        grid_write_page(grid, page);
    }
}

static void list_written(const bulk_copy *copy) {
    gsys_grid *grid = copy->grid;
    grid_state *state = &grid->state;
    EACH_WRITTEN(copy, chunks, slot, state->chunks.count) {
        const grid_chunk *chunk = grid_write_chunk(grid, slot);
        gsys_map_put(&state->slots, grid_key(chunk->x, chunk->y), slot);
        gsys_grid_link(grid, slot);
    }
    EACH_WRITTEN(copy, pages, page, state->sky.pages.count) {
        gsys_map_put(&state->sky.places, grid_write_page(grid, page)->key, page);
    }
}

static void restore_mirror(gsys_instance *instance, void *data) {
    gsys_grid *grid = (gsys_grid *)instance;
    grid_mirror *mirror = data;
    bulk_copy copy = copy_to_grid(grid, mirror);
    unlist_written(&copy);
    copy_bulk(&copy);
    list_written(&copy);
    if (grid->written.layout > copy.since) grid->written.layout = ++grid->last_stamp;
    if (obstacles_differ(&copy)) {
        visit_obstacles(grid, mirror, GSYS_VISIT_RESTORE);
        grid->written.obstacles = ++grid->last_stamp;
    }
    mirror->alike_at = grid->last_stamp;
}

static void free_mirror(gsys_env *env, void *data) {
    grid_mirror *mirror = data;
    gsys_visit_free(env, gsys_grid_module.visit, &mirror->bulk);
    gsys_array_free(env, &mirror->obstacles);
}

const gsys_delta_hooks gsys_grid_mirroring = {sizeof(grid_mirror), reserve_take,   take_mirror,
                                              reserve_restore,     restore_mirror, free_mirror};
