// Sorting keys: every shape of input, at the sizes where the method changes, at every vector width.
#include "model.h"

#include <float.h>
#include <math.h>

static void sort_floats(const float *keys, uint32_t count, uint32_t flags, uint32_t *order) {
    gsys_sort *sort;
    gsys_sort_create(NULL, &sort);
    assert_ok(gsys_sort_floats(sort, keys, count, flags, order));
    gsys_sort_destroy(sort);
}

TEST(ties_never_flicker) {
    gsys_sort *sort;
    assert_ok(gsys_sort_create(NULL, &sort));
    for (int frame = 0; frame < 100; frame++) {
        uint32_t order[3] = {2, 0, 1};
        assert_ok(gsys_sort_floats(sort, (const float[]){5, 5, 5}, 3, GSYS_SORT_DESCENDING, order));
        assert_order(order, 0, 1, 2);
    }
    assert_ok(gsys_sort_destroy(sort));
}

TEST(negative_depths_sort_by_value) {
    uint32_t order[4];
    sort_floats((const float[]){-1, 2, -3, 4}, 4, GSYS_SORT_DESCENDING, order);
    assert_order(order, 3, 1, 0, 2);
}

TEST(nan_goes_last_in_both_directions) {
    uint32_t order[4];
    sort_floats((const float[]){1, NAN, 3}, 3, GSYS_SORT_DESCENDING, order);
    assert_order(order, 2, 0, 1);
    sort_floats((const float[]){-NAN, 1, NAN, INFINITY}, 4, GSYS_SORT_ASCENDING, order);
    assert_order(order, 1, 3, 0, 2);
}

TEST(the_two_zeros_are_equal) {
    uint32_t order[3];
    for (uint32_t flags = 0; flags <= GSYS_SORT_DESCENDING; flags++) {
        sort_floats((const float[]){0.0f, -0.0f, 0.0f}, 3, flags, order);
        assert_order(order, 0, 1, 2);
    }
}

// ---- Against the model ----

typedef struct key_array {
    const void *keys;
    uint32_t flags;
} key_array;

static bool floats_before(const void *context, uint32_t a, uint32_t b) {
    const key_array *array = context;
    const float *keys = array->keys;
    return float_before(keys[a], keys[b], array->flags & GSYS_SORT_DESCENDING);
}

static bool u32s_before(const void *context, uint32_t a, uint32_t b) {
    const key_array *array = context;
    const uint32_t *keys = array->keys;
    uint32_t x = keys[array->flags & GSYS_SORT_DESCENDING ? b : a],
             y = keys[array->flags & GSYS_SORT_DESCENDING ? a : b];
    return array->flags & GSYS_SORT_SIGNED ? (int32_t)x < (int32_t)y : x < y;
}

static bool u64s_before(const void *context, uint32_t a, uint32_t b) {
    const key_array *array = context;
    const uint64_t *keys = array->keys;
    uint64_t x = keys[array->flags & GSYS_SORT_DESCENDING ? b : a],
             y = keys[array->flags & GSYS_SORT_DESCENDING ? a : b];
    return array->flags & GSYS_SORT_SIGNED ? (int64_t)x < (int64_t)y : x < y;
}

TEST(keys_that_span_the_whole_float_range_sort_exactly) {
    float keys[1000] = {FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, -FLT_TRUE_MIN};
    uint32_t order[1000];
    for (int i = 4; i < 1000; i++) keys[i] = ldexpf(i % 2 ? 1.0f : -1.0f, i * 37 % 277 - 149);
    for (int infinities = 0; infinities < 2; infinities++) {
        sort_floats(keys, 1000, GSYS_SORT_DESCENDING, order);
        check_order(order, 1000, floats_before, &(key_array){keys, GSYS_SORT_DESCENDING});
        keys[500] = INFINITY;
        keys[501] = -INFINITY;
    }
    assert_int_equal(order[0], 500);
    assert_int_equal(order[999], 501);
}

enum {
    SHAPES = 24
};

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t shaped_key(uint32_t shape, uint32_t i, uint32_t count, gsys_random *random) {
    static const uint32_t special_values[] = {0,          1,          0x7F7FFFFF, 0x7F800000,
                                              0x7F800001, 0x7FFFFFFF, 0x80000000, 0x80000001,
                                              0xFF7FFFFF, 0xFF800000, 0xFFC00000, 0xFFFFFFFF};
    uint32_t random_bits = gsys_random_u32(random);
    float unit = gsys_random_float(random);
    switch (shape) {
    case 0: return random_bits;
    case 1: return bits_of(unit * 200 - 100);
    case 2: return bits_of((float)(random_bits % 8) * 100 + unit);
    case 3: return bits_of(i == count / 3 ? 1e30f : unit);
    case 4: return bits_of((float)(random_bits % 16));
    case 5: return bits_of(7);
    case 6: return bits_of((float)i);
    case 7: return bits_of((float)(count - i + i % 3));
    case 8: return special_values[random_bits % COUNT_OF(special_values)];
    case 9:
        return random_bits % 3 ? bits_of(unit) : special_values[random_bits / 3 % COUNT_OF(special_values)];
    case 10: return (random_bits % 300) | (random_bits & 0x80000000u); // denormals
    case 11:
        return 0x3F800000 +
               (random_bits % 50 ? random_bits % 2 : random_bits >> (8 + i % 24)); // nested clusters
    case 12: return bits_of((float)(i % 8) * 1000 + unit * 7001);                  // periodic
    case 13: return i == count / 2 ? 0xFFFFFFFF : random_bits % 1000;
    case 14: return bits_of((unit - 0.5f) * FLT_MAX * 2);
    case 15: return bits_of(ldexpf(1 + unit, (int)(random_bits % 40))); // even by code, and not by value
    case 16: return bits_of((float)(random_bits % (count / 4 + 1)));    // a few copies of each key
    case 17:
        return bits_of((float)(random_bits % (count / 40 + 1))); // and more, though too few to crowd a bin
    case 18: return i == count - 1 ? bits_of(1) : bits_of(7);    // the sample is all equal
    case 19:
        return random_bits % 2 ? bits_of(unit - 0.5f) : random_bits & 0x80000000u; // half are zeros
    // Runs of ties, which are short in the first shape and long in the second.
    case 20: return bits_of((float)(random_bits % (count / 5 + 1)) - 9) + (random_bits >> 30);
    case 21: return bits_of((float)(random_bits % (count / 70 + 2)) - 9) + (random_bits >> 27);
    case 22: return random_bits >> (i % 32); // every level of recursion has a crowded bin
    default: return bits_of(unit * unit * unit * unit);
    }
}

static void check_shape(gsys_sort *sort, uint32_t shape, uint32_t count, uint32_t flags, bool is_hostile) {
    gsys_random random;
    gsys_random_seed(&random, count, shape);
    uint32_t *narrow = allocate(count, 4), *order = allocate(count, 4);
    uint64_t *wide = allocate(count, 8);
    float *floats = allocate(count, 4);
    for (uint32_t i = 0; i < count; i++) {
        narrow[i] = shaped_key(shape, i, count, &random);
        wide[i] =
            (uint64_t)narrow[i] << (count % 3 * 16) ^ shaped_key((shape + count) % SHAPES, i, count, &random);
    }
    memcpy(floats, narrow, (size_t)count * 4);
    set_hostile_float_mode(is_hostile);
    assert_ok(gsys_sort_floats(sort, floats, count, flags, order));
    assert_int_equal(float_mode_is_hostile(), is_hostile);
    set_hostile_float_mode(false);
    check_order(order, count, floats_before, &(key_array){floats, flags});
    assert_ok(gsys_sort_u32(sort, narrow, count, flags, order));
    check_order(order, count, u32s_before, &(key_array){narrow, flags});
    assert_ok(gsys_sort_u64(sort, wide, count, flags, order));
    check_order(order, count, u64s_before, &(key_array){wide, flags});
    free(narrow), free(order), free(wide), free(floats);
}

static void check_sizes(uint32_t host_flags, uint32_t workers, const uint32_t *counts, uint32_t size_count) {
    test_host host;
    test_host_start(&host);
    host.host.flags = host_flags;
    if (workers > 1) test_host_use_workers(&host, workers);
    for (uint32_t i = 0; i < size_count; i++) {
        gsys_sort *sort = create_sort(&host);
        for (uint32_t shape = 0; shape < SHAPES; shape++)
            check_shape(sort, shape, counts[i], (shape + i) % 4, i % 3 == 1);
        assert_ok(gsys_sort_destroy(sort));
    }
    test_host_finish(&host);
}

static const uint32_t width_limits[] = {GSYS_HOST_PORTABLE, GSYS_HOST_SIMD_128, GSYS_HOST_SIMD_256, 0};

static void check_every_width(uint32_t workers, const uint32_t *counts, uint32_t size_count) {
    const char *last_width = "";
    for (uint32_t i = 0; i < COUNT_OF(width_limits); i++) {
        const char *width = gsys_host_simd(&(gsys_host){.size = sizeof(gsys_host), .flags = width_limits[i]});
        if (strcmp(width, last_width) != 0) check_sizes(width_limits[i], workers, counts, size_count);
        last_width = width;
    }
}

TEST(every_small_count_sorts_at_every_width) {
    uint32_t counts[280];
    for (uint32_t i = 0; i < COUNT_OF(counts); i++) counts[i] = i;
    check_every_width(1, counts, COUNT_OF(counts));
}

TEST(every_shape_sorts_at_every_width) {
    static const uint32_t counts[] = {512,  513,  519,  770,  1024, 1025, 1031,
                                      1700, 2048, 2049, 4097, 9000, 40000};
    check_every_width(1, counts, COUNT_OF(counts));
}

TEST(the_most_keys_without_partitions_sort) {
    check_sizes(0, 1, (const uint32_t[]){131071}, 1);
}

TEST(workers_give_the_same_order) {
    check_sizes(0, 7, (const uint32_t[]){200003}, 1);
}

// Many of these keys fall in one partition, which leaves its words few bits for a key.
TEST(uneven_partitions_sort_at_every_width) {
    for (uint32_t i = 0; i < COUNT_OF(width_limits); i++) {
        test_host host;
        test_host_start(&host);
        host.host.flags = width_limits[i];
        gsys_sort *sort = create_sort(&host);
        check_shape(sort, 22, 300000, i, false);
        assert_ok(gsys_sort_destroy(sort));
        test_host_finish(&host);
    }
}

// A word holds all of a key's bits up to some range, and just past that range it drops only the lowest.
TEST(keys_that_differ_in_their_lowest_bit_sort_in_a_range_of_any_width) {
    static const uint32_t counts[] = {300, 9000};
    static uint32_t keys[9000], order[9000];
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    gsys_sort *sort;
    assert_ok(gsys_sort_create(NULL, &sort));
    for (uint32_t shift = 0; shift < 32; shift++) {
        // So few keys are not 0 that the sort measures their exact range.
        for (uint32_t i = 7; i < COUNT_OF(keys); i += 200) {
            keys[i] = (gsys_random_u32(&random) >> shift) | 1;
            keys[i + 1] = keys[i] - 1;
        }
        for (uint32_t i = 0; i < COUNT_OF(counts); i++) {
            assert_ok(gsys_sort_u32(sort, keys, counts[i], 0, order));
            check_order(order, counts[i], u32s_before, &(key_array){keys, 0});
        }
    }
    assert_ok(gsys_sort_destroy(sort));
}

TEST(real_threads_sort_a_million_keys) {
    gsys_pool *pool;
    gsys_sort *sort;
    assert_ok(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = 4}, &pool));
    gsys_host host = {.size = sizeof host, .jobs = gsys_pool_jobs(pool)};
    assert_ok(gsys_sort_create(&(gsys_sort_desc){.size = sizeof(gsys_sort_desc), .host = &host}, &sort));
    check_shape(sort, 2, 1000000, GSYS_SORT_DESCENDING, false);
    assert_ok(gsys_sort_destroy(sort));
    assert_ok(gsys_pool_destroy(pool));
}

// ---- Memory and errors ----

TEST(scratch_stays_under_16_bytes_a_key_and_reserving_is_enough) {
    for (uint32_t count = 1000; count <= 1000000; count = count * 3 / 2) {
        test_host host;
        test_host_start(&host);
        test_host_use_workers(&host, 64);
        gsys_sort *sort = create_sort(&host);
        assert_ok(gsys_sort_reserve(sort, count - 50, 0));
        assert_ok(gsys_sort_reserve(sort, count, 0));
        assert_true(gsys_sort_memory(sort) <= (uint64_t)count * 16);
        assert_ok(gsys_sort_reserve(sort, count, GSYS_SORT_RESERVE_ALL));
        uint64_t allocations = host.allocations;
        if (count < 50000) check_shape(sort, 11, count, 0, false);
        assert_int_equal(host.allocations, allocations);
        assert_ok(gsys_sort_destroy(sort));
        test_host_finish(&host);
    }
}

TEST(a_failed_allocation_leaves_the_order_unchanged) {
    test_host host;
    test_host_start(&host);
    gsys_sort *sort = NULL;
    gsys_sort_desc desc = {.size = sizeof desc, .host = &host.host};
    static const uint64_t keys[500] = {1};
    uint32_t order[500] = {77};
    assert_ok_despite_failures(&host, NULL, gsys_sort_create(&desc, &sort));
    assert_ok_despite_failures(&host, NULL,
                               order[0] == 77 ? gsys_sort_u64(sort, keys, 500, 0, order) : GSYS_ERR_STATE);
    assert_int_equal(order[499], 0);
    assert_ok(gsys_sort_destroy(sort));
    test_host_finish(&host);
}

TEST(bad_arguments_are_refused) {
    gsys_sort *sort;
    float key = 0;
    uint32_t order;
    assert_result(gsys_sort_create(NULL, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_create(&(gsys_sort_desc){0}, &sort), GSYS_ERR_ARGUMENT);
    assert_ok(gsys_sort_create(NULL, &sort));
    assert_ok(gsys_sort_floats(sort, NULL, 0, 0, NULL));
    assert_ok(gsys_sort_u64(sort, NULL, 0, 0, NULL));
    assert_result(gsys_sort_floats(NULL, &key, 1, 0, &order), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_floats(sort, NULL, 1, 0, &order), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_floats(sort, &key, 1, 0, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_floats(sort, &key, 1, 4, &order), GSYS_ERR_ARGUMENT);
    assert_result(gsys_sort_floats(sort, &key, UINT32_MAX, 0, &order), GSYS_ERR_LIMIT);
    assert_result(gsys_sort_reserve(sort, GSYS_SORT_MAX_COUNT + 1, 0), GSYS_ERR_LIMIT);
    assert_result(gsys_sort_reserve(NULL, 1, 0), GSYS_ERR_ARGUMENT);
    assert_int_equal(gsys_sort_memory(NULL) | gsys_sort_hash(NULL), 0);
    assert_ok(gsys_sort_destroy(NULL));
    assert_ok(gsys_sort_destroy(sort));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_never_flicker),
        cmocka_unit_test(negative_depths_sort_by_value),
        cmocka_unit_test(nan_goes_last_in_both_directions),
        cmocka_unit_test(the_two_zeros_are_equal),
        cmocka_unit_test(keys_that_span_the_whole_float_range_sort_exactly),
        cmocka_unit_test(every_small_count_sorts_at_every_width),
        cmocka_unit_test(every_shape_sorts_at_every_width),
        cmocka_unit_test(the_most_keys_without_partitions_sort),
        cmocka_unit_test(workers_give_the_same_order),
        cmocka_unit_test(uneven_partitions_sort_at_every_width),
        cmocka_unit_test(keys_that_differ_in_their_lowest_bit_sort_in_a_range_of_any_width),
        cmocka_unit_test(real_threads_sort_a_million_keys),
        cmocka_unit_test(scratch_stays_under_16_bytes_a_key_and_reserving_is_enough),
        cmocka_unit_test(a_failed_allocation_leaves_the_order_unchanged),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
