// Which chunks a focus loads and keeps, for random chunk edges, radii and positions.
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

static int32_t pick(walker *walk, int32_t low, int32_t high) {
    return gsys_random_between(&walk->random, low, high);
}

static walker start(uint32_t seed, uint32_t delay) {
    walker walk = {0};
    gsys_random_seed(&walk.random, seed, 0);
    walk.edge = pick(&walk, 4, 12);
    walk.radius = pick(&walk, 0, 1) ? pick(&walk, 0, 6) * walk.edge : pick(&walk, 0, 6 * walk.edge);
    gsys_grid_desc desc = {sizeof desc,
                           GSYS_GRID_LOCKSTEP,
                           (uint32_t)walk.edge,
                           .chunks_per_tick = 1000,
                           .lockstep_delay = delay,
                           .generate = make_flat};
    assert_ok(gsys_grid_create(&desc, &walk.grid));
    assert_ok(gsys_grid_add_focus(walk.grid, 0, 0, (uint32_t)walk.radius, &walk.focus));
    return walk;
}

static void step_to(walker *walk, int32_t x, int32_t y) {
    assert_ok(gsys_grid_move_focus(walk->grid, walk->focus, x, y));
    assert_ok(gsys_grid_update(walk->grid, ++walk->now, NULL));
    if (walk->now % 8 == 1) validate(gsys_grid_instance(walk->grid));
}

static void check_circle(const walker *walk, int32_t x, int32_t y) {
    for (int32_t dy = -walk->radius; dy <= walk->radius; dy++) {
        for (int32_t dx = -walk->radius; dx <= walk->radius; dx++) {
            gsys_grid_cell chunk;
            if (dx * dx + dy * dy > walk->radius * walk->radius) continue;
            assert_ok(gsys_grid_chunk_at(walk->grid, x + dx, y + dy, &chunk));
            require(gsys_grid_is_loaded(walk->grid, chunk.x, chunk.y));
            require(!gsys_grid_is_leaving(walk->grid, chunk.x, chunk.y));
        }
    }
}

// Half of the results are at a chunk's border.
static int32_t pick_coordinate(walker *walk) {
    return pick(walk, -4, 4) * walk->edge +
           (pick(walk, 0, 1) ? pick(walk, -1, 0) : pick(walk, 0, walk->edge));
}

TEST(every_cell_within_the_radius_loads_wherever_the_focus_is) {
    for (uint32_t seed = 0; seed < 60; seed++) {
        walker walk = start(seed, 0);
        for (uint32_t i = 0; i < 8; i++) {
            int32_t x = pick_coordinate(&walk), y = pick_coordinate(&walk);
            step_to(&walk, x, y);
            check_circle(&walk, x, y);
        }
        assert_ok(gsys_grid_destroy(walk.grid));
    }
}

// Without a margin around the corners, the diagonal steps would reload chunks.
TEST(no_walk_that_spans_a_chunk_or_less_loads_a_chunk_twice) {
    for (uint32_t seed = 0; seed < 100; seed++) {
        walker walk = start(seed, seed % 3);
        bool was_loaded[32][32] = {{0}};
        int32_t x0 = pick_coordinate(&walk), y0 = pick_coordinate(&walk);
        for (uint32_t i = 0; i < 40; i++) {
            gsys_span events;
            int32_t dx = pick(&walk, 0, 2) * walk.edge / 2, dy = pick(&walk, 0, 2) * walk.edge / 2;
            for (int32_t ticks = pick(&walk, 1, 3); ticks > 0; ticks--) {
                step_to(&walk, x0 + dx, y0 + dy);
                assert_ok(gsys_grid_events(walk.grid, &events));
                for (uint32_t j = 0; j < events.count; j++) {
                    const gsys_grid_event *event = GSYS_SPAN_AT(gsys_grid_event, events, j);
                    bool *was_seen = &was_loaded[event->chunk.y + 16][event->chunk.x + 16];
                    require(event->kind == GSYS_GRID_EVENT_GENERATED && !*was_seen);
                    *was_seen = true;
                }
            }
        }
        assert_ok(gsys_grid_destroy(walk.grid));
    }
}

TEST(a_focus_that_alternates_in_step_with_the_delay_loads_both_positions) {
    for (uint32_t seed = 0; seed < 10; seed++) {
        walker walk = start(seed, 3);
        for (int32_t i = 0; i < 24; i++) step_to(&walk, -(i / 3 % 2), -(i / 3 % 2));
        check_circle(&walk, 0, 0);
        check_circle(&walk, -1, -1);
        require(grid_status_of(walk.grid).missing_chunks == 0);
        assert_ok(gsys_grid_destroy(walk.grid));
    }
}

TEST(a_focus_keeps_nothing_more_than_two_chunks_beyond_its_radius) {
    for (uint32_t seed = 0; seed < 30; seed++) {
        walker walk = start(seed, 0);
        gsys_grid_cell chunks[400];
        uint32_t total;
        for (uint32_t i = 0; i < 8; i++) {
            int32_t x = pick_coordinate(&walk);
            step_to(&walk, x, pick_coordinate(&walk));
        }
        for (uint32_t i = 0; i < 2; i++) step_to(&walk, 0, 0);
        assert_ok(gsys_grid_list_chunks(walk.grid, chunks, COUNT_OF(chunks), &total));
        require(total <= COUNT_OF(chunks));
        int32_t radius_in_chunks = (walk.radius + walk.edge - 1) / walk.edge;
        for (uint32_t i = 0; i < total; i++) {
            int32_t x = abs(chunks[i].x) > 2 ? abs(chunks[i].x) - 2 : 0;
            int32_t y = abs(chunks[i].y) > 2 ? abs(chunks[i].y) - 2 : 0;
            require(x * x + y * y <= radius_in_chunks * radius_in_chunks);
        }
        assert_ok(gsys_grid_destroy(walk.grid));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cell_within_the_radius_loads_wherever_the_focus_is),
        cmocka_unit_test(no_walk_that_spans_a_chunk_or_less_loads_a_chunk_twice),
        cmocka_unit_test(a_focus_that_alternates_in_step_with_the_delay_loads_both_positions),
        cmocka_unit_test(a_focus_keeps_nothing_more_than_two_chunks_beyond_its_radius),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
