// Direction tables: baking, saving and loading them, and giving their orders to lists.
#include "model.h"

#include "common/mesh.h"

#include <math.h>

#define DEGREE (3.14159265f / 180)

static gsys_sort_table *bake(const gsys_sort_geometry *geometry, uint32_t directions, float tolerance) {
    gsys_sort_table *table;
    gsys_sort_table_desc desc = {.size = sizeof desc, .directions = directions, .tolerance = tolerance};
    assert_ok(gsys_sort_table_create(shared, geometry, &desc, &table, NULL));
    return table;
}

static gsys_sort_list add_list(float hysteresis) {
    gsys_sort_list list;
    gsys_sort_list_desc desc = {.size = sizeof desc, .hysteresis = hysteresis};
    assert_ok(gsys_sort_add_list(shared, &desc, &list));
    return list;
}

static bool follow(gsys_sort_list list, const gsys_sort_table *table, const float direction[3]) {
    uint32_t changed = 7;
    assert_ok_despite_failures(&shared_host, NULL,
                               gsys_sort_follow_table(shared, list, table, direction, &changed));
    validate(gsys_sort_instance(shared));
    return changed;
}

static bool follow_heading(gsys_sort_list list, const gsys_sort_table *table, float degrees) {
    return follow(list, table, (const float[]){sinf(degrees * DEGREE), 0, cosf(degrees * DEGREE)});
}

// Bakes, saves and loads a table, checks each of its orders, and returns its bytes for each item and
// direction.
static double check_lossless(const gsys_sort_geometry *geometry, uint32_t directions) {
    uint64_t size;
    gsys_sort_table *baked = bake(geometry, directions, 0), *table;
    assert_ok(gsys_sort_table_save(baked, NULL, 0, &size));
    uint8_t *bytes = allocate(size, 1);
    assert_ok(gsys_sort_table_save(baked, bytes, size, &size));
    assert_ok(gsys_sort_table_load(shared, bytes, size, &table, NULL));
    assert_int_equal(gsys_sort_table_count(table), geometry->count);
    assert_true(gsys_sort_table_memory(baked) < size + 512);

    gsys_sort_list list = add_list(0);
    uint32_t *exact = allocate(geometry->count, sizeof *exact), count;
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        if (directions == 8 ? !(x && y && z) : !(x || y || z)) continue;
        gsys_sort_view view = view_along((float)x, (float)y, (float)z);
        assert_ok(gsys_sort_items(shared, geometry, &view, exact, NULL));
        follow(list, table, (const float[]){(float)x + 0.1f, (float)y - 0.1f, (float)z});
        const uint32_t *order = gsys_sort_order(shared, list, &count);
        require(count == geometry->count && (!count || memcmp(order, exact, count * sizeof *exact) == 0));
    }
    assert_ok(gsys_sort_table_destroy(baked));
    assert_ok(gsys_sort_table_destroy(table));
    free(exact);
    free(bytes);
    return (double)size / directions / geometry->count;
}

TEST(each_order_is_the_exact_one_ties_included) {
    static const uint32_t counts[] = {0, 1, 2, 63, 64, 65, 1000};
    float *positions = random_positions(1000, 1);
    for (int ties = 0; ties < 2; ties++) {
        for (uint32_t i = 0; i < COUNT_OF(counts); i++) {
            gsys_sort_geometry points = points_of(positions, counts[i]);
            check_lossless(&points, 8);
            check_lossless(&points, 26);
        }
        for (int i = 0; i < 3000; i++) positions[i] = floorf(positions[i] / 4);
    }
    free(positions);
}

TEST(the_fish_takes_under_a_byte_for_each_triangle_and_direction) {
    triangle_mesh fish;
    require(mesh_read(data_path_or_skip("meshes/fish.obj"), &fish));
    gsys_sort_geometry mesh = {sizeof mesh, fish.triangle_count,         fish.vertex_count,
                               4,           .positions = fish.positions, .indices = fish.indices};
    assert_true(check_lossless(&mesh, 8) < 1);
    assert_true(check_lossless(&mesh, 26) < 1);
    mesh_free(&fish);
}

TEST(a_tolerance_bounds_the_error_and_shrinks_the_table) {
    float *positions = random_positions(2000, 2);
    gsys_sort_geometry points = points_of(positions, 2000);
    gsys_sort_table *exact = bake(&points, 26, 0), *lossy = bake(&points, 26, 0.5f);
    assert_true(gsys_sort_table_memory(lossy) < gsys_sort_table_memory(exact) / 2);
    gsys_sort_list list = add_list(0);
    for (int sign = -1; sign <= 1; sign += 2) {
        follow(list, lossy, (const float[]){(float)sign, 0, 0});
        const uint32_t *order = gsys_sort_order(shared, list, NULL);
        check_permutation(order, 2000);
        float nearest = INFINITY;
        for (uint32_t i = 0; i < 2000; i++) {
            float depth = positions[(size_t)order[i] * 3] * (float)sign;
            require(depth < nearest + 0.5f);
            nearest = fminf(nearest, depth);
        }
    }
    assert_ok(gsys_sort_table_destroy(exact));
    assert_ok(gsys_sort_table_destroy(lossy));
    free(positions);
}

// The boundary between two of the 26 directions lies at 22.5 degrees.
TEST(a_view_that_jitters_between_two_directions_decodes_nothing_even_after_a_load) {
    float *positions = random_positions(200, 3);
    gsys_sort_geometry points = points_of(positions, 200);
    gsys_sort_table *table = bake(&points, 0, 0);
    gsys_sort_list list = add_list(4 * DEGREE), without_hysteresis = add_list(-1);
    assert_true(follow_heading(list, table, 0));
    for (int frame = 0; frame < 10; frame++) {
        assert_false(follow_heading(list, table, frame % 2 ? 22 : 24.4f));
        assert_true(follow_heading(without_hysteresis, table, frame % 2 ? 22 : 23));
        copy_by_snapshot(gsys_sort_instance(shared), gsys_sort_instance(shared));
    }
    assert_true(follow_heading(list, table, 24.6f));
    assert_false(follow_heading(list, table, 20.6f));
    assert_true(follow_heading(list, table, 20.4f));
    gsys_sort_list_status status = {.size = sizeof status};
    assert_ok(gsys_sort_list_info(shared, list, &status));
    assert_int_equal(status.sorts, 3);
    assert_near(status.direction[2], 1, 0);
    assert_ok(gsys_sort_table_destroy(table));
    free(positions);
}

TEST(a_list_can_change_tables_and_go_back_to_exact_sorting) {
    float *positions = random_positions(400, 4);
    gsys_sort_geometry first = points_of(positions, 200), second = points_of(positions + 600, 200);
    gsys_sort_table *a = bake(&first, 26, 0), *b = bake(&second, 26, 0);
    gsys_sort_list list;
    gsys_sort_view view = view_along(0.1f, 0, 1);
    uint32_t changed;
    assert_ok(gsys_sort_add_list(
        shared, &(gsys_sort_list_desc){sizeof(gsys_sort_list_desc), .turn_threshold = 1}, &list));
    assert_true(follow(list, a, view.direction));
    assert_true(follow(list, b, view.direction));
    assert_ok(gsys_sort_refresh(shared, list, &second, &view, &changed, NULL));
    assert_true(changed);
    assert_true(follow(list, b, view.direction));
    assert_ok(gsys_sort_table_destroy(a));
    assert_ok(gsys_sort_table_destroy(b));
    free(positions);
}

TEST(baking_gives_the_same_bytes_on_every_path_and_after_running_out_of_memory) {
    static uint8_t bytes[2][20000];
    uint64_t sizes[2];
    float *positions = random_positions(500, 5);
    gsys_sort_geometry points = points_of(positions, 500);
    for (int is_unusual_host = 0; is_unusual_host < 2; is_unusual_host++) {
        test_host host;
        test_host_start(&host);
        host.host.flags = is_unusual_host ? GSYS_HOST_PORTABLE : 0;
        gsys_sort *baker = create_sort(&host);
        gsys_sort_table *table = NULL, *loaded = NULL;
        set_hostile_float_mode(is_unusual_host);
        assert_ok_despite_failures(&host, NULL, gsys_sort_table_create(baker, &points, NULL, &table, NULL));
        set_hostile_float_mode(false);
        assert_ok(gsys_sort_destroy(baker));
        assert_ok(gsys_sort_table_save(table, bytes[is_unusual_host], sizeof bytes[is_unusual_host],
                                       &sizes[is_unusual_host]));
        assert_ok_despite_failures(
            &shared_host, NULL,
            gsys_sort_table_load(shared, bytes[is_unusual_host], sizes[is_unusual_host], &loaded, NULL));
        assert_ok(gsys_sort_table_destroy(table));
        assert_ok(gsys_sort_table_destroy(loaded));
        test_host_finish(&host);
    }
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(bytes[0], bytes[1], sizes[0]);
    free(positions);
}

TEST(damaged_tables_are_refused_or_still_whole_permutations) {
    float *positions = random_positions(70, 6);
    gsys_sort_geometry points = points_of(positions, 70);
    gsys_sort_table *table = bake(&points, 8, 0);
    gsys_sort_list list = add_list(0);
    uint8_t bytes[1024], damaged[1024];
    uint64_t size;
    assert_ok(gsys_sort_table_save(table, bytes, sizeof bytes, &size));
    assert_ok(gsys_sort_table_destroy(table));
    for (uint64_t bit = 0; bit < size * 8; bit++) {
        memcpy(damaged, bytes, size);
        damaged[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_true(gsys_sort_table_load(shared, bytes, bit / 8, &table, NULL) < GSYS_OK);
        assert_true(gsys_sort_table_load(shared, damaged, size, &table, NULL) < GSYS_OK);
        repair_checksum(damaged, size);
        if (gsys_sort_table_load(shared, damaged, size, &table, NULL) != GSYS_OK) continue;
        follow(list, table,
               (const float[]){bit & 1 ? 1.0f : -1.0f, bit & 2 ? 1.0f : -1.0f, bit & 4 ? 1.0f : -1.0f});
        check_permutation(gsys_sort_order(shared, list, NULL), gsys_sort_table_count(table));
        assert_ok(gsys_sort_table_destroy(table));
    }
    free(positions);
}

TEST(what_cannot_be_baked_or_followed_is_refused) {
    float positions[9] = {[4] = NAN};
    gsys_sort_geometry points = points_of(positions, 3);
    gsys_sort_table *table;
    gsys_error error;
    assert_result(gsys_sort_table_create(shared, &points, NULL, &table, &error), GSYS_ERR_INVALID);
    assert_int_equal(error.item, 1);
    positions[4] = 0;
    const gsys_sort_table_desc bad[] = {{0}, {sizeof *bad, .directions = 6}, {sizeof *bad, .tolerance = -1}};
    for (uint32_t i = 0; i < COUNT_OF(bad); i++) {
        assert_result(gsys_sort_table_create(shared, &points, &bad[i], &table, NULL), GSYS_ERR_ARGUMENT);
    }
    table = bake(&points, 8, INFINITY);
    points.biases = positions;
    gsys_sort_table *created = table, *loaded = table;
    assert_result(gsys_sort_table_create(shared, &points, NULL, &created, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_table_create(NULL, &points, NULL, &created, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_table_load(shared, NULL, 0, &loaded, NULL), GSYS_ERR_ARGUMENT);
    assert_true(!created && !loaded);
    assert_result(gsys_sort_table_save(NULL, NULL, 0, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_follow_table(shared, add_list(0), table, positions, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_follow_table(shared, add_list(0), NULL, positions, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_follow_table(shared, 0, table, positions, NULL), GSYS_ERR_STALE_HANDLE);
    assert_int_equal(gsys_sort_table_count(NULL) | gsys_sort_table_memory(NULL), 0);
    assert_ok(gsys_sort_table_destroy(NULL));
    assert_ok(gsys_sort_table_destroy(table));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SORT_TEST(each_order_is_the_exact_one_ties_included),
        SORT_TEST(the_fish_takes_under_a_byte_for_each_triangle_and_direction),
        SORT_TEST(a_tolerance_bounds_the_error_and_shrinks_the_table),
        SORT_TEST(a_view_that_jitters_between_two_directions_decodes_nothing_even_after_a_load),
        SORT_TEST(a_list_can_change_tables_and_go_back_to_exact_sorting),
        SORT_TEST(baking_gives_the_same_bytes_on_every_path_and_after_running_out_of_memory),
        SORT_TEST(damaged_tables_are_refused_or_still_whole_permutations),
        SORT_TEST(what_cannot_be_baked_or_followed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
