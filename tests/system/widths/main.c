// Compares every vector width that the processor has with plain C, and prints the name of each.
#include "widths.h"

#include <gsys/core.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *current_width = "portable";

void check(bool condition, const char *subject) {
    if (condition) return;
    fprintf(stderr, "widths: %s: %s differs\n", current_width, subject);
    exit(1);
}

static void make_operands(operands *inputs) {
    static const float special_floats[] = {0,         -0.0f, 1,      -1,      INFINITY,
                                           -INFINITY, NAN,   1e-40f, FLT_MIN, FLT_MAX};
    static const int32_t special_integers[] = {0, 1, -1, INT32_MIN, INT32_MAX, (1 << 24) + 1};
    gsys_random random;
    gsys_random_seed(&random, 1, 0);
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < OPERAND_COUNT; i++) {
            int32_t integer = (int32_t)gsys_random_below(&random, UINT32_MAX);
            double real = integer / 1000.0;
            if (gsys_random_below(&random, 2)) {
                integer = special_integers[gsys_random_below(&random, GSYS_COUNT_OF(special_integers))];
                real = special_floats[gsys_random_below(&random, GSYS_COUNT_OF(special_floats))];
            }
            inputs->integers[side][i] = integer;
            inputs->floats[side][i] = (float)real;
            inputs->doubles[side][i] = real;
        }
    }
}

static void compare_operations(gsys_simd simd) {
    static operands inputs;
    make_operands(&inputs);
    operation_results expected = {0}, results = {0};
    run_operations_portable(&inputs, &expected);
    GSYS_SIMD_SELECT(simd, run_operations)(&inputs, &results);
    check(results.count == expected.count, "the number of operations");
    for (uint32_t i = 0; i < results.count; i++)
        check(results.hashes[i] == expected.hashes[i], results.names[i]);
}

int main(void) {
    const uint32_t limits[] = {GSYS_HOST_PORTABLE, GSYS_HOST_SIMD_128, GSYS_HOST_SIMD_256, 0};
    for (gsys_simd simd = GSYS_SIMD_128; simd <= GSYS_SIMD_512; simd++) {
        gsys_host host = {.size = sizeof host, .flags = limits[simd]};
        if (strcmp(gsys_host_simd(&host), current_width) == 0) break; // the processor has no wider vectors
        current_width = gsys_host_simd(&host);
        compare_operations(simd);
        printf("%s\n", current_width);
    }
    return 0;
}
