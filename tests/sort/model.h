// What the tests of sorting share. Their model is the definition of a stable order, checked pair by pair.
#ifndef TESTS_SORT_MODEL_H
#define TESTS_SORT_MODEL_H

#include "support/support.h"

#include <gsys/sort.h>

// Whether item `a` belongs strictly before item `b`.
typedef bool model_before_fn(const void *context, uint32_t a, uint32_t b);

// Checks that `order` is the unique stable order: a permutation, sorted, with ties by rising index.
void check_order(const uint32_t *order, uint32_t count, model_before_fn *before, const void *context);
void check_permutation(const uint32_t *order, uint32_t count);

// NaN is last in both directions.
bool float_before(float a, float b, bool descending);

gsys_sort *create_sort(test_host *host);

// Runs a test with a new instance in `shared`, on a host of five workers, and checks afterwards for leaks.
#define SORT_TEST(name) cmocka_unit_test_setup_teardown(name, start_shared, finish_shared)

extern gsys_sort *shared;
extern test_host shared_host;
int start_shared(void **unused);
int finish_shared(void **unused);

// Zeroed memory, never NULL.
void *allocate(size_t count, size_t size);

// Packed positions in a cube from -10 to 10. The caller frees them.
float *random_positions(uint32_t count, uint64_t seed);

static inline gsys_sort_geometry points_of(const float *positions, uint32_t count) {
    return (gsys_sort_geometry){.size = sizeof(gsys_sort_geometry), .count = count, .positions = positions};
}

static inline gsys_sort_view view_along(float x, float y, float z) {
    return (gsys_sort_view){.size = sizeof(gsys_sort_view), .direction = {x, y, z}};
}

#define assert_order(order, ...)                                                                             \
    assert_memory_equal(order, ((const uint32_t[]){__VA_ARGS__}), sizeof((const uint32_t[]){__VA_ARGS__}))

#endif
