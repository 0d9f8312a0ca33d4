// A grid that does not stream, on a host that counts its memory.
#ifndef TESTS_GRID_UNSTREAMED_GRID_H
#define TESTS_GRID_UNSTREAMED_GRID_H

#include "support/support.h"

#include <gsys/grid_sight.h>

#define RECT(x0, y0, x1, y1) (&(gsys_grid_rect){x0, y0, x1, y1})
#define POINT(x, y, height) (&(gsys_grid_point){x, y, height, 0})

static test_host host;

static inline gsys_grid *make_grid(uint32_t edge, const gsys_grid_rect *bounds) {
    gsys_grid *grid;
    test_host_start(&host);
    gsys_grid_desc desc = {.size = sizeof desc, .chunk_edge = edge, .host = &host.host, .bounds = bounds};
    assert_ok_despite_failures(&host, NULL, gsys_grid_create(&desc, &grid));
    return grid;
}

static inline void finish(gsys_grid *grid) {
    validate(gsys_grid_instance(grid));
    require(gsys_grid_memory(grid) == host.live_bytes);
    assert_ok(gsys_grid_destroy(grid));
    test_host_finish(&host);
}

#endif
