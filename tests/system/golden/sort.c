// The sort: keys of every type and distribution, a mesh, lists under a budget, and a direction table.
#include "scene.h"

#define MAX_KEYS 140000
#define POINTS 1500
#define TRIANGLES 70000

static gsys_sort *sort;
static gsys_sort_table *table;
static float positions[POINTS][3], biases[POINTS];
static int32_t layers[POINTS];
static uint16_t corners[TRIANGLES][3];
static uint32_t order[MAX_KEYS];

static const gsys_sort_geometry points = {.size = sizeof points, .count = POINTS, .positions = positions[0]};

static struct { gsys_sort_list lazy, incremental, from_table; } saved;

static void open_scene(void) {
    gsys_random setup_random;
    gsys_random_seed(&setup_random, 2, 0);
    for (uint32_t i = 0; i < POINTS; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) positions[i][axis] = gsys_random_float(&setup_random) * 64;
        biases[i] = gsys_random_float(&setup_random);
        layers[i] = gsys_random_between(&setup_random, -1, 1);
    }
    for (uint32_t i = 0; i < 3 * TRIANGLES; i++)
        corners[i / 3][i % 3] = (uint16_t)gsys_random_below(&setup_random, POINTS);
    MUST(gsys_sort_create(&(gsys_sort_desc){.size = sizeof(gsys_sort_desc), .host = &host}, &sort));
    gsys_sort_table_desc desc = {.size = sizeof desc, .tolerance = 0.1f};
    MUST(gsys_sort_table_create(sort, &points, &desc, &table, &error));
    add_part("sort", gsys_sort_instance(sort));
}

static void add_lists(void) {
    gsys_sort_list_desc lazy = {.size = sizeof lazy, .turn_threshold = 0.2f, .move_threshold = 9};
    gsys_sort_list_desc incremental = {.size = sizeof incremental, .budget = 400};
    MUST(gsys_sort_add_list(sort, &lazy, &saved.lazy));
    MUST(gsys_sort_add_list(sort, &incremental, &saved.incremental));
    MUST(gsys_sort_add_list(sort, NULL, &saved.from_table));
}

static void sort_keys(uint32_t kind, uint32_t count) {
    static float floats[MAX_KEYS];
    static uint32_t integer_keys[MAX_KEYS];
    static uint64_t wide_keys[MAX_KEYS];
    uint32_t flags = random_below(2);
    for (uint32_t i = 0; i < count; i++) {
        if (kind == 0) floats[i] = float_between(-50, 50);
        if (kind == 1) floats[i] = float_of_bits(gsys_random_u32(rng()));
        if (kind == 2) floats[i] = i % 2 ? denormal() : (float)random_between(-2, 2);
        if (kind == 3) integer_keys[i] = gsys_random_u32(rng()) >> i % 32;
        if (kind == 4) wide_keys[i] = gsys_random_u64(rng()) >> i % 3 * 28;
    }
    if (kind < 3) MUST(gsys_sort_floats(sort, floats, count, flags, order));
    if (kind == 3) MUST(gsys_sort_u32(sort, integer_keys, count, flags, order));
    if (kind == 4) MUST(gsys_sort_u64(sort, wide_keys, count, flags | GSYS_SORT_SIGNED, order));
    hash_output(order, count * sizeof *order);
}

static void sort_mesh(const gsys_sort_view *view, uint32_t count) {
    static uint16_t sorted[TRIANGLES][3];
    gsys_sort_geometry mesh = points;
    mesh.count = count;
    mesh.vertex_count = POINTS;
    mesh.index_size = sizeof(uint16_t);
    mesh.indices = corners;
    MUST(gsys_sort_mesh(sort, &mesh, view, sorted, &error));
    hash_output(sorted, count * sizeof *sorted);
}

// A refresh may also report `changed` after a load or a rollback, so the hash must not depend on that.
static void hash_list(gsys_sort_list list) {
    uint32_t count;
    const uint32_t *indices = gsys_sort_order(sort, list, &count);
    hash_output(indices, count * sizeof *indices);
}

static void tick(uint32_t now) {
    if (now == 0) add_lists();
    float angle = (float)now / 64;
    gsys_sort_view view = {
        .size = sizeof view,
        .flags = now / 100 % 4,
        .eye = {(float)(now % 256) / 4, 30, 7},
        .direction = {gsys_math_sin(angle), gsys_math_sin(angle / 8), gsys_math_cos(angle)}};
    sort_keys(now % 5, now % 451 == 0 ? MAX_KEYS : random_below(now % 16 ? 100 : 5000));
    if (now % 10 == 0) sort_mesh(&view, now % 950 == 0 ? TRIANGLES : 500);

    gsys_sort_geometry sprites = points;
    sprites.count -= now / 70 % 5;
    sprites.layers = layers;
    sprites.biases = biases;
    MUST(gsys_sort_refresh(sort, saved.lazy, &points, &view, NULL, &error));
    hash_list(saved.lazy);
    MUST(gsys_sort_refresh(sort, saved.incremental, &sprites, &view, NULL, &error));
    hash_list(saved.incremental);
    MUST(gsys_sort_follow_table(sort, saved.from_table, table, view.direction, NULL));
    hash_list(saved.from_table);
}

static void close_scene(void) {
    MUST(gsys_sort_table_destroy(table));
    MUST(gsys_sort_destroy(sort));
}

const scene sort_scene = {"sort", true, &saved, sizeof saved, open_scene, tick, close_scene};
