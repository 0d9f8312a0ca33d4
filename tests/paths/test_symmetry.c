// Mirroring or turning the map changes no status and no optimal cost, for any query, option or unit size.
//
// Each image is also moved by some chunks, so that the caches' tiles fall differently on it.
#include "world.h"

enum {
    SIDE = 80,
    EDGE = 8,
    IMAGES = 8,
    MARK = 1 // a value of the layer "marks", which lies on a unit's anchor
};

typedef struct image {
    uint32_t turn; // bits that mirror x, mirror y, and then swap them
    gsys_grid_cell origin;
    gsys_grid *grid;
    gsys_paths *paths;
    uint32_t ground, marks, profile, filter;
} image;

typedef struct scene {
    gsys_random random;
    int32_t size; // of the unit
    image images[IMAGES];
} scene;

typedef struct asking {
    gsys_paths_query query;
    gsys_grid_cell goals[40], group[3];
    gsys_paths_overlay overlay[120];
} asking;

static int32_t between(scene *s, int32_t low, int32_t high) {
    return gsys_random_between(&s->random, low, high);
}

static bool one_in(scene *s, int32_t count) {
    return between(s, 1, count) == 1;
}

// Where the low corner of a square goes.
static gsys_grid_cell moved(const image *in, gsys_grid_cell cell, int32_t size) {
    int32_t x = in->turn & 1 ? SIDE - size - cell.x : cell.x,
            y = in->turn & 2 ? SIDE - size - cell.y : cell.y;
    return (gsys_grid_cell){in->origin.x + (in->turn & 4 ? y : x), in->origin.y + (in->turn & 4 ? x : y)};
}

static gsys_grid_rect moved_rect(const image *in, gsys_grid_rect rect) {
    gsys_grid_cell a = moved(in, (gsys_grid_cell){rect.x0, rect.y0}, 1),
                   b = moved(in, (gsys_grid_cell){rect.x1, rect.y1}, 1);
    return (gsys_grid_rect){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.x < b.x ? b.x : a.x,
                            a.y < b.y ? b.y : a.y};
}

// ---- Maps ----

static uint32_t is_marked(void *user, uint64_t id, int32_t x, int32_t y) {
    const image *in = user;
    int64_t value;
    (void)id;
    return gsys_grid_get(in->grid, in->marks, x, y, &value) == GSYS_OK && value == MARK;
}

static void open_image(image *in, bool is_bounded, const gsys_paths_profile_desc *profile) {
    gsys_grid_rect bounds = moved_rect(in, (gsys_grid_rect){0, 0, SIDE - 1, SIDE - 1});
    gsys_grid_desc desc = {sizeof desc, .chunk_edge = EDGE, .bounds = is_bounded ? &bounds : NULL};
    assert_ok(gsys_grid_create(&desc, &in->grid));
    assert_ok(gsys_grid_define_layer(in->grid, "ground", GSYS_GRID_U8, PATH_WALL, &in->ground));
    assert_ok(gsys_grid_define_layer(in->grid, "marks", GSYS_GRID_U8, 0, &in->marks));
    assert_ok(gsys_paths_create(&(gsys_paths_desc){sizeof(gsys_paths_desc), .grid = in->grid}, &in->paths));
    assert_ok(gsys_paths_define_profile(in->paths, "unit", profile, &in->profile));
    assert_ok(gsys_paths_define_filter(in->paths, "marked", is_marked, in, &in->filter));
}

// Leaves alone a rectangle that is not all loaded, since writing to it would load it.
static bool is_loaded(const scene *s, gsys_grid_rect rect) {
    static uint8_t cells[SIDE * SIDE];
    gsys_grid_rect first = moved_rect(&s->images[0], rect);
    return rect.x0 >= 0 && rect.y0 >= 0 && rect.x1 < SIDE && rect.y1 < SIDE &&
           gsys_grid_copy_out(s->images[0].grid, s->images[0].ground, &first, cells, 0) == GSYS_OK;
}

static void fill(scene *s, bool is_terrain, gsys_grid_rect rect, int64_t value) {
    for (const image *in = s->images; in < s->images + IMAGES; in++) {
        gsys_grid_rect own = moved_rect(in, rect);
        assert_ok(gsys_grid_fill(in->grid, is_terrain ? GSYS_GRID_TERRAIN : in->ground, &own, value));
    }
}

static gsys_grid_cell any_cell(scene *s) {
    int32_t margin = one_in(s, 12) ? s->size + 1 : 0, x = between(s, -margin, SIDE - s->size + margin);
    return (gsys_grid_cell){x, between(s, -margin, SIDE - s->size + margin)};
}

static gsys_grid_cell cell_near(scene *s, gsys_grid_cell cell, int32_t distance) {
    cell.x += between(s, -distance, distance);
    cell.y += between(s, -distance, distance);
    return cell;
}

static void add_feature(scene *s) {
    gsys_grid_cell at = any_cell(s);
    int32_t kind = between(s, 0, 7), most = kind < 2 ? 50 : kind == 2 ? 16 + s->size : 9;
    gsys_grid_rect rect = {at.x, at.y, at.x, at.y};
    rect.x1 += kind == 0 ? 0 : between(s, 0, most);
    rect.y1 += kind == 1 ? 0 : between(s, 0, most);
    if (!is_loaded(s, rect)) return;
    gsys_grid_rect room = {rect.x0 + 1, rect.y0 + 1, rect.x1 - 1, rect.y1 - 1};
    if (kind <= 2) fill(s, false, rect, PATH_WALL);
    if (kind == 2 && room.x0 <= room.x1 && room.y0 <= room.y1) fill(s, false, room, PATH_GRASS);
    if (kind == 3 || kind == 4) fill(s, false, rect, between(s, PATH_MUD, PATH_SWAMP));
    if (kind == 5) fill(s, true, rect, between(s, 0, 5));
    for (const image *in = s->images; kind >= 6 && in < s->images + IMAGES; in++)
        assert_ok(gsys_grid_add_obstacle(in->grid, &(gsys_grid_box){moved_rect(in, rect), .top = 4}, NULL));
}

static void add_mark(scene *s) {
    gsys_grid_cell at = any_cell(s);
    if (!is_loaded(s, (gsys_grid_rect){at.x, at.y, at.x + s->size - 1, at.y + s->size - 1})) return;
    for (const image *in = s->images; in < s->images + IMAGES; in++)
        assert_ok(
            gsys_grid_set(in->grid, in->marks, moved(in, at, s->size).x, moved(in, at, s->size).y, MARK));
}

// A map without bounds lacks some chunks.
static void start_scene(scene *s, uint32_t seed, int32_t size) {
    static const uint8_t tables[][5] = {{1, 0, 1, 1, 1}, {3, 0, 3, 3, 3}, {2, 0, 5, 1, 40}};
    gsys_random_seed(&s->random, seed, 3);
    s->size = size;
    gsys_paths_profile_desc profile = {sizeof profile, .unit_size = (uint32_t)size, .layer = "ground",
                                       .cost_count = 5, .costs = tables[between(s, 0, 2)]};
    profile.moves = one_in(s, 3) ? GSYS_PATHS_FOUR_WAYS : GSYS_PATHS_EIGHT_WAYS;
    profile.flags = (uint32_t)between(s, 0, GSYS_PATHS_LIMIT_SLOPE | GSYS_PATHS_IGNORE_OBSTACLES);
    profile.max_steepness = profile.flags & GSYS_PATHS_LIMIT_SLOPE ? 2 : 0;
    bool is_bounded = one_in(s, 2);
    for (uint32_t i = 0; i < IMAGES; i++) {
        s->images[i] = (image){.turn = i, .origin.x = EDGE * between(s, -12, 4)};
        s->images[i].origin.y = EDGE * between(s, -12, 4);
        open_image(&s->images[i], is_bounded, &profile);
    }
    for (int32_t i = 0; i < SIDE / EDGE * (SIDE / EDGE); i++) {
        int32_t x = i % (SIDE / EDGE) * EDGE, y = i / (SIDE / EDGE) * EDGE;
        if (is_bounded || !one_in(s, 4 + 4 * size))
            fill(s, false, (gsys_grid_rect){x, y, x + EDGE - 1, y + EDGE - 1}, PATH_GRASS);
    }
    for (int32_t i = 3 + between(s, 40, 160) / size; i > 0; i--) add_feature(s);
    for (int32_t i = between(s, 0, 12); i > 0; i--) add_mark(s);
}

// ---- Queries ----

// Sometimes a fence round one end, which may have gaps.
static void choose_overlay(scene *s, asking *ask) {
    gsys_paths_query *query = &ask->query;
    gsys_grid_cell centre = one_in(s, 2) ? query->from : query->to;
    int32_t gap = between(s, 1, 4), side = s->size + 2 * gap - 1, holes = between(s, 0, 1) ? 1000 : 20;
    for (int32_t i = 0; one_in(s, 1 + (i == 0)) && i < 4 * side; i++) {
        int32_t along = i % side, x[4] = {along, side, side - along, 0};
        gsys_grid_cell cell = {centre.x - gap + x[i / side], centre.y - gap + x[(i / side + 3) % 4]};
        ask->overlay[query->overlay_count++] = (gsys_paths_overlay){cell, one_in(s, holes) ? 9 : 0};
    }
    for (int32_t i = between(s, 0, 20); i > 0; i--) {
        gsys_grid_cell cell = cell_near(s, centre, 12);
        ask->overlay[query->overlay_count++] = (gsys_paths_overlay){cell, (uint32_t)between(s, 0, 3) * 4};
    }
}

static void choose_goal(scene *s, asking *ask) {
    gsys_paths_query *query = &ask->query;
    int32_t kind = between(s, 0, 5);
    if (kind == 0) {
        query->goals = ask->goals;
        query->goal_count = (uint32_t)between(s, 0, one_in(s, 4) ? (int32_t)COUNT_OF(ask->goals) : 3);
        for (uint32_t i = 0; i < query->goal_count; i++) ask->goals[i] = cell_near(s, query->to, 10);
    }
    if (kind == 1 || kind == 2) query->range = (uint32_t)between(s, 0, 9);
    if (kind == 2) query->flags |= GSYS_PATHS_NEED_SIGHT;
    query->eye_height = between(s, 0, 3);
    query->target_height = between(s, 0, 3);
}

static void ask_anything(scene *s, asking *ask) {
    gsys_paths_query *query = &ask->query;
    *query = (gsys_paths_query){sizeof *query, .profile = s->images[0].profile, .from = any_cell(s)};
    query->kind = (uint32_t)between(s, 0, 9);
    if (query->kind > GSYS_PATHS_NEAREST) query->kind = GSYS_PATHS_PATH;
    query->to = one_in(s, 2) ? any_cell(s) : cell_near(s, query->from, 20);
    if (one_in(s, 2)) query->radius = (uint32_t)between(s, 1, one_in(s, 2) ? 32 : SIDE);
    if (query->kind == GSYS_PATHS_NEAREST) {
        if (s->size == 1 && one_in(s, 3)) query->profile = 0;
        if (query->profile && one_in(s, 2)) query->flags |= GSYS_PATHS_CONNECTED;
        if (one_in(s, 2)) query->flags |= GSYS_PATHS_MATCH_VALUE;
        if (one_in(s, 3)) query->filter = s->images[0].filter;
        query->layer = s->images[0].marks;
        query->value = MARK;
        return;
    }
    if (query->kind == GSYS_PATHS_REACH || one_in(s, 4))
        query->max_cost = (uint32_t)between(s, 1, 70 * GSYS_PATHS_STEP);
    if (query->kind != GSYS_PATHS_REACH) choose_goal(s, ask);
    if (query->kind == GSYS_PATHS_PATH && one_in(s, 2)) query->flags |= GSYS_PATHS_PARTIAL;
    if (query->kind == GSYS_PATHS_PATH && one_in(s, 4)) query->flags |= GSYS_PATHS_SMOOTH;
    if (query->kind == GSYS_PATHS_FLOW) query->group_count = (uint32_t)between(s, 0, COUNT_OF(ask->group));
    for (uint32_t i = 0; i < query->group_count; i++) ask->group[i] = cell_near(s, query->from, 3);
    if (one_in(s, 3)) choose_overlay(s, ask);
}

// The overlay, and a target that has to be seen, are cells of the map. All others are places for the unit.
static gsys_paths_answer ask_in(const scene *s, const image *in, asking ask) {
    gsys_paths_query *query = &ask.query;
    query->from = moved(in, query->from, s->size);
    query->to = moved(in, query->to, query->flags & GSYS_PATHS_NEED_SIGHT ? 1 : s->size);
    for (uint32_t i = 0; i < query->goal_count; i++) ask.goals[i] = moved(in, ask.goals[i], s->size);
    for (uint32_t i = 0; i < query->group_count; i++) ask.group[i] = moved(in, ask.group[i], s->size);
    for (uint32_t i = 0; i < query->overlay_count; i++)
        ask.overlay[i].cell = moved(in, ask.overlay[i].cell, 1);
    query->goals = query->goals ? ask.goals : NULL;
    query->group = ask.group;
    query->overlay = ask.overlay;
    gsys_paths_answer answer;
    assert_ok(gsys_paths_search(in->paths, query, &answer));
    return answer;
}

// ---- Comparing ----

typedef struct outcome {
    uint32_t status, is_partial, cost, connected;
    uint64_t digest; // of the costs in a field; or how far the nearest cell is
} outcome;

static outcome outcome_in(const scene *s, const image *in, asking ask) {
    const gsys_paths_query *query = &ask.query;
    gsys_grid_cell from = moved(in, query->from, s->size), to = moved(in, query->to, s->size);
    gsys_paths_answer answer = ask_in(s, in, ask);
    outcome seen = {answer.status, answer.is_partial, answer.cost, 0, 0};
    for (int32_t i = 0; answer.costs && i < SIDE * SIDE; i++) {
        gsys_grid_cell cell = moved(in, (gsys_grid_cell){i % SIDE, i / SIDE}, s->size);
        seen.digest = seen.digest * 31 + gsys_paths_follow(&answer, cell.x, cell.y, NULL);
    }
    if (query->kind == GSYS_PATHS_NEAREST && answer.count) {
        int64_t dx = answer.cells[0].x - from.x, dy = answer.cells[0].y - from.y;
        seen.digest = (uint64_t)(dx * dx + dy * dy);
    }
    // Equally cheap paths run out of `max_cost` at different cells, so compare what the whole way costs.
    if (answer.is_partial && query->max_cost) {
        require(answer.cost <= query->max_cost);
        ask.query.max_cost = 0;
        seen.cost = ask_in(s, in, ask).cost;
    }
    assert_ok(gsys_paths_connected(in->paths, in->profile, &from, &to, &seen.connected));
    return seen;
}

// GSYS_TEST_ROUNDS in the environment makes a longer run.
TEST(mirroring_or_turning_the_map_changes_no_status_or_optimal_cost) {
    const char *text = getenv("GSYS_TEST_ROUNDS");
    uint32_t rounds = text ? (uint32_t)strtoul(text, NULL, 10) : 2 * GSYS_PATHS_MAX_UNIT_SIZE;
    uint32_t ends[GSYS_PATHS_NEAREST + 1][GSYS_PATHS_NOT_LOADED + 1] = {{0}};
    for (uint32_t seed = 0; seed < rounds; seed++) {
        scene s;
        start_scene(&s, seed, 1 + (int32_t)(seed / 2 % (seed % 2 ? GSYS_PATHS_MAX_UNIT_SIZE : 3)));
        for (uint32_t turn = 0; turn < 100; turn++) {
            asking ask;
            ask_anything(&s, &ask);
            outcome first = outcome_in(&s, &s.images[0], ask);
            ends[ask.query.kind][first.status]++;
            for (uint32_t i = 1; i < IMAGES; i++) {
                outcome other = outcome_in(&s, &s.images[i], ask);
                if (memcmp(&first, &other, sizeof first) == 0) continue;
                fail_test(__FILE__, __LINE__,
                          "seed %u, query %u of kind %u: status %u and cost %u, but %u and %u in image %u",
                          seed, turn, ask.query.kind, first.status, first.cost, other.status, other.cost, i);
            }
        }
        for (uint32_t i = 0; i < IMAGES; i++) {
            assert_ok(gsys_paths_destroy(s.images[i].paths));
            assert_ok(gsys_grid_destroy(s.images[i].grid));
        }
    }
    for (uint32_t kind = 0; kind <= GSYS_PATHS_NEAREST; kind++) {
        for (uint32_t status = GSYS_PATHS_FOUND; status <= GSYS_PATHS_NOT_LOADED; status++)
            require(ends[kind][status] > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mirroring_or_turning_the_map_changes_no_status_or_optimal_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
