// What the tests of pathfinding share: small worlds (world.c), and a slow reference model (model.c).
#ifndef TESTS_PATHS_WORLD_H
#define TESTS_PATHS_WORLD_H

#include "support/support.h"

#include <gsys/grid_path.h>
#include <gsys/grid_sight.h>

#define STEP GSYS_PATHS_STEP
#define DIAGONAL GSYS_PATHS_DIAGONAL_STEP

// The values of the layer "ground".
enum {
    PATH_GRASS,
    PATH_WALL,
    PATH_MUD,
    PATH_ROAD,
    PATH_SWAMP
};

// Every world has these profiles, and a filter.
enum {
    PATH_WALKER = 1, // all but walls cost 1
    PATH_ROOK,       // the same, with four ways
    PATH_TANK,       // two cells wide, with a slope limit; all but walls cost 3
    PATH_RIDER,      // terrain costs
    PATH_CART,       // terrain costs, four ways, three cells wide, through obstacles
    PATH_PROFILES = PATH_CART,
    PATH_EVERY_NTH = 1 // accepts the cells where x + 3y is a multiple of the query's id
};

extern const gsys_paths_profile_desc path_profiles[PATH_PROFILES];
uint32_t path_every_nth(void *user, uint64_t id, int32_t x, int32_t y);

typedef struct path_world {
    gsys_grid *grid;
    gsys_paths *paths;
    uint32_t ground;
} path_world;

// `bounds` and `host` may be NULL.
path_world path_world_create(const gsys_grid_rect *bounds, uint32_t chunk_edge, const gsys_host *host);

// From rows of '.' for grass, '#' for wall and '~' for swamp, ending with NULL.
path_world path_world_from_rows(const char *const *rows);

// A square world with a pillar on every third cell each way, so that every search has many jump points.
path_world path_world_forest(int32_t side, const gsys_host *host);

// Another instance over the same grid. `desc` may be NULL.
gsys_paths *path_world_twin(const path_world *world, const gsys_paths_desc *desc);

// A generator for chunks of edge 32: grass, with an endless wall along x = 64.
gsys_result path_generate_long_wall(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                                    void *const *cells);

void path_validate(gsys_paths *paths);
void path_world_destroy(path_world *world);

void path_fill(const path_world *world, int32_t x0, int32_t y0, int32_t x1, int32_t y1, int64_t value);

gsys_paths_query path_query(uint32_t profile, int32_t from_x, int32_t from_y, int32_t to_x, int32_t to_y);
gsys_paths_answer path_search(const path_world *world, gsys_paths_query query);

uint32_t path_connected(const path_world *world, gsys_grid_cell from, gsys_grid_cell to); // for the walker
gsys_paths_request path_add(gsys_paths *paths, gsys_paths_query query);

// Updates until the request is answered. `ticks` may be NULL.
gsys_paths_answer path_await(gsys_paths *paths, gsys_paths_request request, uint32_t *ticks);

// Adds five requests, which cover every kind. Two are then answered, one is half done, and two are waiting.
void path_fill_queue(const path_world *world);

size_t path_cell_count(gsys_grid_rect area);

void path_assert_cell(gsys_grid_cell cell, int32_t x, int32_t y);
void path_assert_same_answer(const gsys_paths_answer *a, const gsys_paths_answer *b);

// Checks an answer against the model. `area` covers all that is loaded, and one cell more on each side where
// more could be loaded.
void path_assert_matches_model(const path_world *world, gsys_grid_rect area, const gsys_paths_query *query,
                               const gsys_paths_answer *answer);

// The same for a query whose profile is not in `path_profiles`. Its table has five entries.
void path_assert_matches_model_of(const path_world *world, const gsys_paths_profile_desc *profile,
                                  gsys_grid_rect area, const gsys_paths_query *query,
                                  const gsys_paths_answer *answer);

#endif
