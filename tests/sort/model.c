#include "model.h"

#include <math.h>

void *allocate(size_t count, size_t size) {
    void *block = calloc(count ? count : 1, size);
    require(block);
    return block;
}

void check_permutation(const uint32_t *order, uint32_t count) {
    bool *seen = allocate(count, sizeof *seen);
    for (uint32_t i = 0; i < count; i++) {
        require(order[i] < count && !seen[order[i]]);
        seen[order[i]] = true;
    }
    free(seen);
}

void check_order(const uint32_t *order, uint32_t count, model_before_fn *before, const void *context) {
    check_permutation(order, count);
    for (uint32_t i = 1; i < count; i++) {
        uint32_t a = order[i - 1], b = order[i];
        require(a < b ? !before(context, b, a) : before(context, a, b));
    }
}

bool float_before(float a, float b, bool descending) {
    if (isnan(a) || isnan(b)) return !isnan(a);
    return descending ? a > b : a < b;
}

gsys_sort *create_sort(test_host *host) {
    gsys_sort *sort;
    assert_ok(
        gsys_sort_create(&(gsys_sort_desc){.size = sizeof(gsys_sort_desc), .host = &host->host}, &sort));
    return sort;
}

float *random_positions(uint32_t count, uint64_t seed) {
    gsys_random random;
    gsys_random_seed(&random, seed, 0);
    float *positions = allocate((size_t)count * 3, sizeof *positions);
    for (size_t i = 0; i < (size_t)count * 3; i++) positions[i] = gsys_random_float(&random) * 20 - 10;
    return positions;
}

gsys_sort *shared;
test_host shared_host;

int start_shared(void **unused) {
    (void)unused;
    test_host_start(&shared_host);
    test_host_use_workers(&shared_host, 5);
    shared = create_sort(&shared_host);
    return 0;
}

int finish_shared(void **unused) {
    (void)unused;
    validate(gsys_sort_instance(shared));
    assert_ok(gsys_sort_destroy(shared));
    test_host_finish(&shared_host);
    return 0;
}
