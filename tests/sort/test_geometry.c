// Depths from the host's arrays, and sorted index buffers.
#include "model.h"

#include <math.h>

typedef struct sprite {
    uint32_t colour;
    float position[3];
    float bias;
    int32_t layer;
} sprite;

static gsys_sort_geometry sprites_of(const sprite *sprites, uint32_t count) {
    gsys_sort_geometry geometry = points_of(sprites->position, count);
    geometry.position_stride = geometry.bias_stride = geometry.layer_stride = sizeof *sprites;
    geometry.biases = &sprites->bias;
    geometry.layers = &sprites->layer;
    return geometry;
}

static gsys_sort_geometry mesh_of(const float *positions, uint32_t vertex_count, const void *indices,
                                  uint32_t index_size, uint32_t count) {
    gsys_sort_geometry mesh = points_of(positions, count);
    mesh.vertex_count = vertex_count;
    mesh.indices = indices;
    mesh.index_size = index_size;
    return mesh;
}

TEST(depth_is_along_the_view_or_the_distance_from_the_eye) {
    const float positions[] = {0, 0, 5, 9, 0, 4, 0, 0, -8};
    gsys_sort_geometry points = points_of(positions, 3);
    gsys_sort_view view = view_along(0, 0, 1e-40f);
    uint32_t order[3];
    assert_ok(gsys_sort_items(shared, &points, &view, order, NULL));
    assert_order(order, 0, 1, 2);
    view = (gsys_sort_view){.size = sizeof view, .flags = GSYS_SORT_BY_DISTANCE, .eye = {0, 0, 1}};
    assert_ok(gsys_sort_items(shared, &points, &view, order, NULL));
    assert_order(order, 1, 2, 0);
    view.flags |= GSYS_SORT_FRONT_TO_BACK;
    assert_ok(gsys_sort_items(shared, &points, &view, order, NULL));
    assert_order(order, 0, 2, 1);
}

TEST(layers_outrank_depth_and_a_bias_is_in_world_units) {
    const sprite sprites[] = {
        {.position = {0, 0, 99}, .layer = 1},
        {.position = {0, 0, NAN}},
        {.position = {0, 0, 5}},
        {.position = {0, 0, 4}, .bias = 1.5f},
        {.position = {0, 0, 1}, .layer = INT32_MIN},
    };
    gsys_sort_geometry geometry = sprites_of(sprites, 5);
    gsys_sort_view view = view_along(0, 0, 100);
    uint32_t order[5];
    assert_ok(gsys_sort_items(shared, &geometry, &view, order, NULL));
    assert_order(order, 4, 3, 2, 1, 0);
}

static bool sprite_before(const void *context, uint32_t a, uint32_t b) {
    const sprite *sprites = context;
    if (sprites[a].layer != sprites[b].layer) return sprites[a].layer < sprites[b].layer;
    return float_before(sprites[a].position[1] + sprites[a].bias, sprites[b].position[1] + sprites[b].bias,
                        true);
}

TEST(many_sprites_match_the_model_on_workers_in_a_hostile_float_mode) {
    enum {
        COUNT = 150000
    };
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    sprite *sprites = allocate(COUNT, sizeof *sprites);
    uint32_t *order = allocate(COUNT, sizeof *order);
    for (uint32_t i = 0; i < COUNT; i++) {
        sprites[i].position[1] = gsys_random_float(&random) * 100;
        sprites[i].bias = gsys_random_float(&random);
        sprites[i].layer = i % 16 ? 0 : gsys_random_between(&random, -2000, 2000);
    }
    gsys_sort_geometry geometry = sprites_of(sprites, COUNT);
    gsys_sort_view view = view_along(0, 1, 0);
    set_hostile_float_mode(true);
    assert_ok_despite_failures(&shared_host, NULL, gsys_sort_items(shared, &geometry, &view, order, NULL));
    assert_true(float_mode_is_hostile());
    set_hostile_float_mode(false);
    check_order(order, COUNT, sprite_before, sprites);
    free(sprites);
    free(order);
}

TEST(index_65535_survives_in_a_16_bit_mesh) {
    float *positions = allocate(65536 * 3, sizeof *positions);
    positions[65535 * 3 + 2] = 30;
    positions[32768 * 3 + 2] = 3;
    const uint16_t indices[] = {0, 1, 2, 3, 65535, 4, 32768, 6, 5};
    uint16_t sorted[9], again[9];
    gsys_sort_geometry mesh = mesh_of(positions, 65536, indices, 2, 3);
    gsys_sort_view view = view_along(0, 0, 1);
    assert_ok(gsys_sort_mesh(shared, &mesh, &view, sorted, NULL));
    assert_memory_equal(sorted, ((const uint16_t[]){3, 65535, 4, 32768, 6, 5, 0, 1, 2}), sizeof sorted);
    assert_ok(gsys_sort_write_indices(&mesh, (const uint32_t[]){1, 2, 0}, again));
    assert_memory_equal(sorted, again, sizeof sorted);
    assert_result(gsys_sort_write_indices(&mesh, (const uint32_t[]){1, 3, 0}, again), GSYS_ERR_ARGUMENT);
    free(positions);
}

TEST(an_index_past_the_last_vertex_names_the_first_such_triangle) {
    enum {
        COUNT = 100000
    };
    float *positions = random_positions(100, 1);
    uint32_t *indices = allocate(COUNT * 3, sizeof *indices), *sorted = allocate(COUNT * 3, sizeof *sorted);
    for (uint32_t i = 0; i < COUNT * 3; i++) indices[i] = i % 100;
    gsys_sort_geometry mesh = mesh_of(positions, 100, indices, 4, COUNT);
    gsys_sort_view view = view_along(1, 2, 3);
    gsys_error error;
    indices[41234 * 3 + 1] = 100;
    indices[99999 * 3] = UINT32_MAX;
    assert_result(gsys_sort_mesh(shared, &mesh, &view, sorted, &error), GSYS_ERR_INVALID);
    assert_int_equal(error.item, 41234);
    assert_contains(error.message, "triangle 41234 has the index 100");
    for (uint32_t i = 0; i < COUNT * 3; i++) require(sorted[i] == 0);
    free(positions), free(indices), free(sorted);
}

typedef struct indexed_mesh {
    const float *positions;
    const uint32_t *indices;
} indexed_mesh;

static bool triangle_before(const void *context, uint32_t a, uint32_t b) {
    const indexed_mesh *mesh = context;
    float sums[2] = {0};
    for (size_t corner = 0; corner < 3; corner++) {
        sums[0] += mesh->positions[(size_t)mesh->indices[(size_t)a * 3 + corner] * 3];
        sums[1] += mesh->positions[(size_t)mesh->indices[(size_t)b * 3 + corner] * 3];
    }
    return sums[0] < sums[1];
}

TEST(triangles_sort_by_centroid_and_keep_their_winding) {
    enum {
        COUNT = 70000,
        VERTICES = 5000
    };
    gsys_random random;
    gsys_random_seed(&random, 2, 0);
    float *positions = random_positions(VERTICES, 2);
    for (uint32_t i = 0; i < VERTICES * 3; i++) positions[i] = floorf(positions[i] * 100);
    uint32_t *indices = allocate(COUNT * 7, sizeof *indices), *sorted = indices + COUNT * 3,
             *order = sorted + COUNT * 3;
    for (uint32_t i = 0; i < COUNT * 3; i++) indices[i] = gsys_random_below(&random, VERTICES);
    gsys_sort_geometry mesh = mesh_of(positions, VERTICES, indices, 4, COUNT);
    gsys_sort_view view = view_along(-1, 0, 0);
    assert_ok(gsys_sort_items(shared, &mesh, &view, order, NULL));
    check_order(order, COUNT, triangle_before, &(indexed_mesh){positions, indices});
    assert_ok_despite_failures(&shared_host, NULL, gsys_sort_mesh(shared, &mesh, &view, sorted, NULL));
    for (size_t i = 0; i < COUNT; i++)
        require(memcmp(sorted + i * 3, indices + (size_t)order[i] * 3, 12) == 0);
    free(positions);
    free(indices);
}

TEST(bad_geometry_and_views_are_refused) {
    const float positions[9] = {0};
    uint32_t indices[3] = {0, 1, 2}, out[3];
    gsys_sort_geometry mesh = mesh_of(positions, 3, indices, 4, 1), points = points_of(positions, 3);
    gsys_sort_view view = view_along(0, 0, 1);
    const gsys_sort_geometry bad_meshes[] = {
        {0},
        mesh_of(NULL, 3, indices, 4, 1),
        mesh_of(positions, 3, NULL, 4, 1),
        mesh_of(positions, 3, indices, 0, 1),
        mesh_of(positions, 3, indices, 3, 1),
        points,
    };
    const gsys_sort_view bad_views[] = {
        {0},
        view_along(0, 0, 0),
        view_along(NAN, 0, 1),
        {.size = sizeof view, .flags = 4, .direction = {1}},
        {.size = sizeof view, .eye = {0, INFINITY, 0}, .direction = {1}},
    };
    for (uint32_t i = 0; i < COUNT_OF(bad_meshes); i++) {
        assert_result(gsys_sort_mesh(shared, &bad_meshes[i], &view, out, NULL), GSYS_ERR_ARGUMENT);
    }
    for (uint32_t i = 0; i < COUNT_OF(bad_views); i++) {
        assert_result(gsys_sort_mesh(shared, &mesh, &bad_views[i], out, NULL), GSYS_ERR_ARGUMENT);
    }
    assert_result(gsys_sort_mesh(shared, &mesh, &view, indices, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_mesh(NULL, &mesh, &view, out, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_items(NULL, &points, &view, out, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_items(shared, NULL, &view, out, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_items(shared, &points, NULL, out, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_items(shared, &points, &view, NULL, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_write_indices(&points, indices, out), GSYS_ERR_ARGUMENT);
    points.count = UINT32_MAX;
    assert_result(gsys_sort_items(shared, &points, &view, out, NULL), GSYS_ERR_LIMIT);
    mesh = mesh_of(NULL, 0, NULL, 2, 0);
    assert_ok(gsys_sort_mesh(shared, &mesh, &view, NULL, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SORT_TEST(depth_is_along_the_view_or_the_distance_from_the_eye),
        SORT_TEST(layers_outrank_depth_and_a_bias_is_in_world_units),
        SORT_TEST(many_sprites_match_the_model_on_workers_in_a_hostile_float_mode),
        SORT_TEST(index_65535_survives_in_a_16_bit_mesh),
        SORT_TEST(an_index_past_the_last_vertex_names_the_first_such_triangle),
        SORT_TEST(triangles_sort_by_centroid_and_keep_their_winding),
        SORT_TEST(bad_geometry_and_views_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
