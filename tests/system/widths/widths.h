// Checks that every vector width gives the same bits. The program uses no test library, so that
// scripts/cross.sh can run it on arm64 and wasm too.
#ifndef TESTS_WIDTHS_H
#define TESTS_WIDTHS_H

#include "core/simd/simd.h"

enum {
    OPERAND_COUNT = 4096,
    MAX_OPERATIONS = 128
};

// Random values mixed with special ones, such as zeros, infinities, denormals and NaN.
typedef struct operands {
    float floats[2][OPERAND_COUNT];
    int32_t integers[2][OPERAND_COUNT];
    double doubles[2][OPERAND_COUNT];
} operands;

// For each operation, a hash of its results on all the operands.
typedef struct operation_results {
    const char *names[MAX_OPERATIONS];
    uint64_t hashes[MAX_OPERATIONS];
    uint32_t count;
} operation_results;

typedef void run_operations_fn(const operands *inputs, operation_results *results);
GSYS_SIMD_DECLARE(run_operations_fn, run_operations);

// Ends the program with a message unless the condition holds.
void check(bool condition, const char *subject);

#endif
