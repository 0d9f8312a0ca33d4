// A "field" is a reach or a flow field: the cost of every cell from a start, or to the nearest goal. It is
// found by Dijkstra's algorithm with a circular bucket queue (Dial, 1969).
//
// A bucket is no wider than the cheapest step, so no cell can improve another in its own bucket. A cell is
// therefore "settled", with its final cost, as soon as its bucket is the lowest, and a whole batch of cells
// can be expanded before any successor is queued. That divides the search into three short loops with few
// branches. Where costs are uniform, the pruning rules of jump point search leave about one successor a cell.
//
// Each search tile that the field enters gets a "field tile". These lie end to end in flat arrays, so a cell
// is one index: the field tile's number * PATHS_TILE_CELLS + the cell's index in the tile. A tile "owns" the
// cells of its interior that are in the window. A step onto any other cell is passed on to that cell's owner.
#ifndef GSYS_PATHS_FIELD_H
#define GSYS_PATHS_FIELD_H

#include "paths/jumps/jump_points.h"

enum {
    // The dearest step, a diagonal one at 255 times the lowest cost, spans 361 buckets.
    PATHS_FIELD_BUCKETS = 512,
    PATHS_FIELD_FRACTION_BITS = 41, // of `buckets_per_cost`
    PATHS_NEIGHBOURHOODS = 512      // see neighbourhood_of in field.c
};

// A cell's flags. The first three describe a column of three cells, so three adjacent bytes describe all of
// a cell's neighbours.
enum {
    PATHS_FIELD_WALKABLE = 1,
    PATHS_FIELD_NORTH_WALKABLE = 2,
    PATHS_FIELD_SOUTH_WALKABLE = 4,
    PATHS_FIELD_UNPRUNED = 8, // as in the search tile
    PATHS_FIELD_OWNED = 16
};

// A way to reach a cell. It is stale if the cell has since been reached more cheaply.
typedef struct paths_field_node {
    uint32_t key; // the paths_key of the cell and of the direction of the last step
    uint32_t cost;
    uint32_t next; // the next node in its bucket or in the free list, or 0
} paths_field_node;

// Tables that depend on no query. They are built for the first field of a search.
typedef struct paths_field_tables {
    bool is_built;
    // Direction masks: by whether diagonal steps are allowed, by entry direction, and by neighbourhood.
    uint8_t successors[2][PATHS_NO_DIRECTION + 1][PATHS_NEIGHBOURHOODS];
    // By direction mask: its directions as a list, which is copied without a loop, and the list's length.
    uint8_t direction_lists[256][8];
    uint8_t direction_counts[256];
} paths_field_tables;

typedef struct paths_field {
    // Every settled cell is at most `radius` steps from the box around the sources. Field tiles are set up
    // only that far and one cell more, so that a small field does not pay for whole tiles.
    paths_box sources; // in window coordinates
    uint32_t radius;
    uint32_t max_radius; // the most steps that the cost limit allows

    gsys_u32s search_tiles;      // by field tile: an index in the search's `tiles`
    gsys_u32s best_costs;        // by cell: the lowest cost so far, or else the cost limit
    gsys_bytes cell_costs;       // by cell: the search tile's `costs`
    gsys_bytes flags;            // by cell
    gsys_bytes entry_directions; // by settled cell: the direction of the step that reached it
    gsys_u64s settled;           // a bitmap of the cells
    uint32_t settled_count;

    GSYS_ARRAY(paths_field_node) nodes; // index 0 is unused
    uint32_t first_free_node;
    uint32_t queued_count;
    uint32_t current_bucket;                     // take it modulo PATHS_FIELD_BUCKETS
    uint64_t buckets_per_cost;                   // the reciprocal of the cheapest step, rounded up
    uint64_t occupied[PATHS_FIELD_BUCKETS / 64]; // a bit for each bucket that is not empty
    uint32_t heads[PATHS_FIELD_BUCKETS];         // the node on top of each bucket's stack, or 0

    uint32_t covered_members; // this many of a flow field's group, from the first, are blocked or final
    uint32_t group_limit;     // 1 + the highest cost among those; 0 while all of them are blocked

    paths_field_tables tables;
} paths_field;

static inline uint32_t paths_field_bucket_of(const paths_field *field, uint32_t cost) {
    return (uint32_t)(cost * field->buckets_per_cost >> PATHS_FIELD_FRACTION_BITS);
}

#endif
