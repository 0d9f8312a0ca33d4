// Connected-component labelling within one tile, and the portals that lead from each component to the
// neighbouring tiles. connectivity.c searches the graph that these form.
//
// Components are found by union-find over runs: a run is a row's consecutive walkable cells, and it is united
// with each run that it touches in the row before. Diagonal steps can be ignored. They may not cut corners,
// so they connect nothing that straight steps do not.
#include "nav_cache.h"

enum {
    MAX_RUNS = PATHS_TILE_INTERIOR * PATHS_TILE_INTERIOR / 2
};

// The index of the run that holds a walkable cell.
static uint32_t run_at(const paths_tile *tile, uint32_t x, uint32_t y) {
    GSYS_ASSERT(paths_bitmap_get(tile->rows, x, y));
    uint64_t starts = paths_run_starts(tile->rows[y] & PATHS_INTERIOR_BITS);
    uint32_t starts_up_to_x = gsys_count_bits(starts << (PATHS_TILE_LAST - x)); // the shift drops later bits
    return tile->first_run[y] + starts_up_to_x - 1;
}

paths_component *gsys_paths_component_at(const paths_tile *tile, uint32_t x, uint32_t y) {
    uint32_t run = run_at(tile, x, y);
    GSYS_ASSERT(run < tile->run_components.count);
    return &tile->components.data[tile->run_components.data[run]];
}

// Union-find's "find", with path halving.
static uint16_t find_root(uint16_t *parents, uint32_t run) {
    while (parents[run] != run) {
        parents[run] = parents[parents[run]];
        run = parents[run];
    }
    return (uint16_t)run;
}

// Gives each run a parent: itself, or an earlier run of its component. Returns the number of runs.
static uint32_t unite_runs(paths_tile *tile, uint16_t *parents, uint32_t *component_count) {
    uint32_t run_count = 0, union_count = 0;
    for (uint32_t y = 1; y <= PATHS_TILE_INTERIOR; y++) {
        uint64_t row = tile->rows[y] & PATHS_INTERIOR_BITS;
        uint64_t previous_row = y > 1 ? tile->rows[y - 1] : 0;
        tile->first_run[y] = (uint16_t)run_count;
        for (uint64_t starts = paths_run_starts(row); starts; starts &= starts - 1, run_count++)
            parents[run_count] = (uint16_t)run_count;
        for (uint64_t contacts = paths_run_starts(row & previous_row); contacts; contacts &= contacts - 1) {
            uint32_t x = gsys_lowest_bit(contacts);
            uint16_t previous_root = find_root(parents, run_at(tile, x, y - 1));
            uint16_t root = find_root(parents, run_at(tile, x, y));
            parents[GSYS_MAX(previous_root, root)] = GSYS_MIN(previous_root, root);
            union_count += previous_root != root;
        }
    }
    *component_count = run_count - union_count;
    return run_count;
}

// Adds a portal for each run of cells that is walkable on both sides of an edge of the interior.
static void find_portals(paths_tile *tile) {
    uint8_t portal_count = 0;
    for (uint32_t i = 0; i < GSYS_COUNT_OF(paths_sides); i++) {
        uint8_t side = paths_sides[i];
        bool edge_is_row = paths_dy[side] != 0, is_low_side = side <= PATHS_WEST;
        const uint64_t *lines = edge_is_row ? tile->rows : tile->columns;
        uint32_t edge_line = is_low_side ? 1 : PATHS_TILE_INTERIOR;
        uint32_t border_line = is_low_side ? 0 : PATHS_TILE_LAST;
        uint8_t line_in_neighbour = (uint8_t)(PATHS_TILE_LAST - edge_line);
        uint64_t openings = paths_run_starts(lines[edge_line] & lines[border_line] & PATHS_INTERIOR_BITS);
        for (; openings; openings &= openings - 1) {
            uint8_t offset = (uint8_t)gsys_lowest_bit(openings);
            paths_component *component = edge_is_row ? gsys_paths_component_at(tile, offset, edge_line)
                                                     : gsys_paths_component_at(tile, edge_line, offset);
            portal_count++;
            GSYS_ASSERT(portal_count < GSYS_COUNT_OF(tile->portals));
            tile->portals[portal_count] = (paths_portal){.direction = side,
                                                         .x = edge_is_row ? offset : line_in_neighbour,
                                                         .y = edge_is_row ? line_in_neighbour : offset,
                                                         .next = component->first_portal};
            component->first_portal = portal_count;
        }
    }
}

static void flag_components_touching_unloaded(paths_tile *tile) {
    const uint64_t *unloaded = tile->unloaded;
    for (uint32_t y = 1; y <= PATHS_TILE_INTERIOR; y++) {
        uint64_t beside_unloaded = unloaded[y - 1] | unloaded[y + 1] | unloaded[y] << 1 | unloaded[y] >> 1;
        uint64_t starts = paths_run_starts(beside_unloaded & tile->rows[y] & PATHS_INTERIOR_BITS);
        for (; starts; starts &= starts - 1)
            gsys_paths_component_at(tile, gsys_lowest_bit(starts), y)->touches_unloaded = true;
    }
}

bool gsys_paths_build_components(paths_access *access, paths_tile *tile) {
    if (tile->has_components) return true;
    if (!paths_require_writable(access)) return false;
    uint16_t parents[MAX_RUNS];
    uint32_t component_count;
    uint32_t run_count = unite_runs(tile, parents, &component_count);
    tile->run_components.count = tile->components.count = 0;
    if (!paths_reserve_extra(access, &tile->run_components, run_count)) return false;
    if (!paths_reserve_extra(access, &tile->components, component_count)) return false;
    gsys_paths_recount_tile_bytes(access->cache, tile);

    for (uint32_t run = 0; run < run_count; run++) {
        if (parents[run] == run) {
            gsys_array_push(&tile->run_components, (uint16_t)tile->components.count);
            gsys_array_push(&tile->components, (paths_component){0});
        } else {
            uint16_t component = tile->run_components.data[parents[run]];
            gsys_array_push(&tile->run_components, component);
        }
    }
    GSYS_ASSERT(tile->components.count == component_count);
    find_portals(tile);
    flag_components_touching_unloaded(tile);
    tile->has_components = true;
    return true;
}
