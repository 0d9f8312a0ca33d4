// What a focus loads and keeps, for random edges, radii and places.
#include "grid/mock_store.h"

typedef struct walker {
    gsys_random random;
    gsys_grid *grid;
    gsys_grid_focus focus;
    int32_t edge, radius;
    uint64_t now;
} walker;

static gsys_result make_flat(void *user, int32_t chunk_x, int32_t chunk_y, uint32_t edge,
                             void *const *cells) {
    (void)user, (void)chunk_x, (void)chunk_y, (void)edge, (void)cells;
    return GSYS_OK;
}

static int32_t pick(walker *w, int32_t low, int32_t high) {
    return gsys_random_between(&w->random, low, high);
}

static walker start(uint32_t seed, uint32_t delay) {
    walker w = {0};
    gsys_random_seed(&w.random, seed, 0);
    w.edge = pick(&w, 4, 12);
    w.radius = pick(&w, 0, 1) ? pick(&w, 0, 6) * w.edge : pick(&w, 0, 6 * w.edge);
    gsys_grid_desc desc = {sizeof desc,
                           GSYS_GRID_LOCKSTEP,
                           (uint32_t)w.edge,
                           .chunks_per_tick = 1000,
                           .lockstep_delay = delay,
                           .generate = make_flat};
    assert_ok(gsys_grid_create(&desc, &w.grid));
    assert_ok(gsys_grid_add_focus(w.grid, 0, 0, (uint32_t)w.radius, &w.focus));
    return w;
}

static void step_to(walker *w, int32_t x, int32_t y) {
    assert_ok(gsys_grid_move_focus(w->grid, w->focus, x, y));
    assert_ok(gsys_grid_update(w->grid, ++w->now, NULL));
}

static void check_circle(const walker *w, int32_t x, int32_t y) {
    for (int32_t dy = -w->radius; dy <= w->radius; dy++) {
        for (int32_t dx = -w->radius; dx <= w->radius; dx++) {
            gsys_grid_cell chunk;
            if (dx * dx + dy * dy > w->radius * w->radius) continue;
            assert_ok(gsys_grid_chunk_at(w->grid, x + dx, y + dy, &chunk));
            require(gsys_grid_is_loaded(w->grid, chunk.x, chunk.y));
            require(!gsys_grid_is_leaving(w->grid, chunk.x, chunk.y));
        }
    }
}

// Often at a chunk's border.
static int32_t pick_place(walker *w) {
    return pick(w, -4, 4) * w->edge + (pick(w, 0, 1) ? pick(w, -1, 0) : pick(w, 0, w->edge));
}

TEST(every_cell_within_the_radius_loads_wherever_the_focus_stands) {
    for (uint32_t seed = 0; seed < 60; seed++) {
        walker w = start(seed, 0);
        for (uint32_t i = 0; i < 8; i++) {
            int32_t x = pick_place(&w), y = pick_place(&w);
            step_to(&w, x, y);
            check_circle(&w, x, y);
        }
        assert_ok(gsys_grid_destroy(w.grid));
    }
}

// Without a margin round the corners, the diagonal steps would reload chunks.
TEST(no_walk_that_spans_a_chunk_or_less_loads_a_chunk_twice) {
    for (uint32_t seed = 0; seed < 100; seed++) {
        walker w = start(seed, seed % 3);
        bool was_loaded[32][32] = {{0}};
        int32_t x0 = pick_place(&w), y0 = pick_place(&w);
        for (uint32_t i = 0; i < 40; i++) {
            gsys_span events;
            int32_t dx = pick(&w, 0, 2) * w.edge / 2, dy = pick(&w, 0, 2) * w.edge / 2;
            for (int32_t ticks = pick(&w, 1, 3); ticks > 0; ticks--) {
                step_to(&w, x0 + dx, y0 + dy);
                assert_ok(gsys_grid_events(w.grid, &events));
                for (uint32_t j = 0; j < events.count; j++) {
                    const gsys_grid_event *event = GSYS_SPAN_AT(gsys_grid_event, events, j);
                    bool *was = &was_loaded[event->chunk.y + 16][event->chunk.x + 16];
                    require(event->kind == GSYS_GRID_EVENT_GENERATED && !*was);
                    *was = true;
                }
            }
        }
        assert_ok(gsys_grid_destroy(w.grid));
    }
}

TEST(a_walk_in_time_with_the_delay_still_loads_both_its_ends) {
    for (uint32_t seed = 0; seed < 10; seed++) {
        walker w = start(seed, 3);
        for (int32_t i = 0; i < 24; i++) step_to(&w, -(i / 3 % 2), -(i / 3 % 2));
        check_circle(&w, 0, 0);
        check_circle(&w, -1, -1);
        require(summary_of(w.grid).missing_chunks == 0);
        assert_ok(gsys_grid_destroy(w.grid));
    }
}

TEST(a_focus_keeps_nothing_more_than_two_chunks_beyond_its_radius) {
    for (uint32_t seed = 0; seed < 30; seed++) {
        walker w = start(seed, 0);
        gsys_grid_cell chunks[400];
        uint32_t total;
        for (uint32_t i = 0; i < 8; i++) {
            int32_t x = pick_place(&w);
            step_to(&w, x, pick_place(&w));
        }
        for (uint32_t i = 0; i < 2; i++) step_to(&w, 0, 0);
        assert_ok(gsys_grid_list_chunks(w.grid, chunks, COUNT_OF(chunks), &total));
        require(total <= COUNT_OF(chunks));
        int32_t reach = (w.radius + w.edge - 1) / w.edge;
        for (uint32_t i = 0; i < total; i++) {
            int32_t x = abs(chunks[i].x) > 2 ? abs(chunks[i].x) - 2 : 0;
            int32_t y = abs(chunks[i].y) > 2 ? abs(chunks[i].y) - 2 : 0;
            require(x * x + y * y <= reach * reach);
        }
        assert_ok(gsys_grid_destroy(w.grid));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cell_within_the_radius_loads_wherever_the_focus_stands),
        cmocka_unit_test(no_walk_that_spans_a_chunk_or_less_loads_a_chunk_twice),
        cmocka_unit_test(a_walk_in_time_with_the_delay_still_loads_both_its_ends),
        cmocka_unit_test(a_focus_keeps_nothing_more_than_two_chunks_beyond_its_radius),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
