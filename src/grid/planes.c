// Planes: one layer of one chunk, as a single value or as a block of cells.
//
// Blocks come from lists of spares, so that an edit can reserve for the worst case and take only what it
// needs, and so that streaming reuses the blocks of the chunks that it unloads.
#include "parts.h"

static void put_spare(grid_spares *spares, void *block) {
    memcpy(block, &spares->first, sizeof spares->first);
    spares->first = block;
    spares->count++;
}

static void *take_spare(grid_spares *spares) {
    void *block = spares->first;
    memcpy(&spares->first, block, sizeof spares->first);
    spares->count--;
    return block;
}

gsys_result gsys_grid_spare_room(gsys_grid *grid, uint32_t shift, uint64_t count) {
    while (grid->spares[shift].count < count) {
        void *block = gsys_alloc(&grid->base.env, grid_plane_bytes(&grid->state.shape, shift));
        if (!block) return GSYS_ERR_MEMORY;
        put_spare(&grid->spares[shift], block);
    }
    return GSYS_OK;
}

static void keep_spares(gsys_grid *grid, uint32_t shift, uint64_t count) {
    while (grid->spares[shift].count > count) {
        gsys_free(&grid->base.env, take_spare(&grid->spares[shift]),
                  grid_plane_bytes(&grid->state.shape, shift));
    }
}

void gsys_grid_trim_spares(gsys_grid *grid) {
    uint64_t streamed = grid_is_plain(grid) ? 0 : (uint64_t)grid->chunks_per_tick * grid->state.layer_count;
    for (uint32_t shift = 0; shift < GSYS_COUNT_OF(grid->spares); shift++) {
        keep_spares(grid, shift, GRID_SPARES_KEPT + streamed + grid->spares[shift].reserved);
    }
}

void gsys_grid_free_spares(gsys_grid *grid) {
    for (uint32_t shift = 0; shift < GSYS_COUNT_OF(grid->spares); shift++) keep_spares(grid, shift, 0);
}

void gsys_grid_fill_values(void *values, uint32_t shift, uint32_t bits, uint32_t count) {
    uint8_t *bytes = values;
    size_t size = (size_t)count << shift, at = 0;
    uint64_t pattern = bits * (shift == 0   ? 0x0101010101010101u
                               : shift == 1 ? 0x0001000100010001u
                                            : 0x100000001u);
    if (pattern == (pattern & 0xFF) * 0x0101010101010101u) {
        memset(bytes, (uint8_t)pattern, size);
        return;
    }
    for (; at + sizeof pattern <= size; at += sizeof pattern) memcpy(bytes + at, &pattern, sizeof pattern);
    for (; at < size; at++) bytes[at] = (uint8_t)(pattern >> at % 8 * 8);
}

gsys_result gsys_grid_give_block(gsys_grid *grid, grid_plane *plane, uint32_t shift) {
    GSYS_TRY(gsys_grid_spare_room(grid, shift, 1));
    plane->cells.data = take_spare(&grid->spares[shift]);
    plane->cells.capacity = grid_plane_bytes(&grid->state.shape, shift);
    return GSYS_OK;
}

void gsys_grid_expand(gsys_grid *grid, grid_plane *plane, uint32_t shift) {
    uint32_t bytes = grid_plane_bytes(&grid->state.shape, shift);
    if (plane->cells.count) return;
    // A checkpoint's restore may have left a block here.
    if (plane->cells.capacity == 0) gsys_grid_give_block(grid, plane, shift);
    plane->cells.count = bytes;
    gsys_grid_fill_values(plane->cells.data, shift, plane->uniform, bytes >> shift);
}

void gsys_grid_flatten(gsys_grid *grid, grid_plane *plane, uint32_t shift, uint32_t bits) {
    if (plane->cells.capacity) put_spare(&grid->spares[shift], plane->cells.data);
    *plane = (grid_plane){.uniform = bits};
}

bool gsys_grid_is_uniform(const grid_plane *plane, uint32_t shift) {
    const gsys_bytes *cells = &plane->cells;
    return cells->count == 0 ||
           memcmp(cells->data, cells->data + (1u << shift), cells->count - (1u << shift)) == 0;
}

void gsys_grid_flatten_if_uniform(gsys_grid *grid, grid_plane *plane, uint32_t shift) {
    if (gsys_grid_is_uniform(plane, shift)) gsys_grid_flatten(grid, plane, shift, grid_bits(plane, shift, 0));
}
