// Runs each vector operation on all the operands. One that works lane by lane is hashed, and main.c compares
// that hash with the one from plain C. One that moves values between lanes is checked here.
#include "widths.h"

#include <gsys/core.h>

static void record(operation_results *results, const char *name, const void *lanes, size_t size) {
    check(results->count < MAX_OPERATIONS, "MAX_OPERATIONS");
    results->names[results->count] = name;
    results->hashes[results->count++] = gsys_hash_bytes(lanes, size, 0);
}

// In `expression`, x and y are floats, and a and b are integers.
#define INTEGERS(expression)                                                                                 \
    do {                                                                                                     \
        for (size_t i = 0; i < OPERAND_COUNT; i += VEC_LANES) {                                              \
            vf32 x = vf32_load(inputs->floats[0] + i), y = vf32_load(inputs->floats[1] + i);                 \
            vi32 a = vi32_load(inputs->integers[0] + i), b = vi32_load(inputs->integers[1] + i);             \
            (void)x, (void)y, (void)a, (void)b;                                                              \
            vi32_store(lanes + i, expression);                                                               \
        }                                                                                                    \
        record(results, #expression, lanes, sizeof lanes);                                                   \
    } while (0)

#define FLOATS(expression) INTEGERS(canonical_bits(expression))
#define MASKS(expression) INTEGERS(vi32_from_mask(expression))

// Processors differ in the bits of the NaN that arithmetic produces.
VEC_INLINE vi32 canonical_bits(vf32 x) {
    return vi32_select(vf32_is_nan(x), vi32_splat(-1), vf32_bits(x));
}

static VEC_TARGET void run_float_operations(const operands *inputs, operation_results *results) {
    int32_t lanes[OPERAND_COUNT];
    FLOATS(vf32_add(x, y));
    FLOATS(vf32_sub(x, vf32_splat(0.3f)));
    FLOATS(vf32_mul(x, y));
    FLOATS(vf32_div(x, y));
    FLOATS(vf32_sqrt(x));
    FLOATS(vf32_min(x, y));
    FLOATS(vf32_max(x, y));
    MASKS(vf32_less(x, y));
    MASKS(vf32_less_equal(x, y));
    MASKS(vf32_equal(x, y));
    MASKS(vf32_is_nan(x));
    FLOATS(vf32_select(vi32_greater(a, b), x, y));
    FLOATS(vf32_keep(vi32_greater(a, b), x));
    FLOATS(vf32_from_bits(a));
    FLOATS(vf32_from_i32(a));
    INTEGERS(vf32_truncate(vf32_min(vf32_max(x, vf32_splat(-2e9f)), vf32_splat(2e9f))));
}

static VEC_TARGET void run_integer_operations(const operands *inputs, operation_results *results) {
    int32_t lanes[OPERAND_COUNT];
    INTEGERS(vi32_add(vi32_splat((int32_t)i), vi32_lane_numbers()));
    INTEGERS(vi32_add(a, b));
    INTEGERS(vi32_sub(a, b));
    INTEGERS(vi32_mul(a, b));
    INTEGERS(vi32_and(a, b));
    INTEGERS(vi32_or(a, b));
    INTEGERS(vi32_xor(a, b));
    INTEGERS(vi32_shift_left(a, (int)(i / 16 % 32)));
    INTEGERS(vi32_shift_right(a, (int)(i / 16 % 32)));
    INTEGERS(vi32_shift_right_unsigned(a, (int)(i / 16 % 32)));
    INTEGERS(vi32_min(a, b));
    INTEGERS(vi32_max(a, b));
    INTEGERS(vi32_min_unsigned(a, b));
    INTEGERS(vi32_max_unsigned(a, b));
    MASKS(vi32_greater(a, b));
    MASKS(vi32_equal(a, b));
    INTEGERS(vi32_select(vf32_less(x, y), a, b));
    MASKS(vmask_and(vf32_less(x, y), vi32_greater(a, b)));
    MASKS(vmask_or(vf32_less(x, y), vi32_greater(a, b)));
}

// Whether two doubles have the same bits, or are both NaN.
static bool is_same(double a, double b) {
    return memcmp(&a, &b, sizeof a) == 0 || (a != a && b != b); // NOLINT: comparing the bits is the test
}

static VEC_TARGET void check_double_operations(const operands *inputs) {
    for (size_t i = 0; i < OPERAND_COUNT; i += VEC_LANES_64) {
        const double *xs = inputs->doubles[0] + i, *ys = inputs->doubles[1] + i;
        vf64 x = vf64_load(xs), y = vf64_load(ys);
        double values[VEC_LANES_64];
        vf64_store(values, vf64_mul(vf64_add(x, vf64_splat(0.3)), vf64_sub(x, y)));
        uint32_t less = 0, less_equal = 0;
        for (uint32_t lane = 0; lane < VEC_LANES_64; lane++) {
            check(is_same(values[lane], (xs[lane] + 0.3) * (xs[lane] - ys[lane])), "vf64 arithmetic");
            less |= (uint32_t)(xs[lane] < ys[lane]) << lane;
            less_equal |= (uint32_t)(xs[lane] <= ys[lane]) << lane;
        }
        check(vmask64_bits(vf64_less(x, y)) == less, "vf64_less");
        check(vmask64_bits(vf64_less_equal(x, y)) == less_equal, "vf64_less_equal");
    }
}

// Each operand is a pair of the 32-bit ones, so some are zero in one half only.
static VEC_TARGET void check_64_bit_integer_operations(const operands *inputs) {
    for (size_t i = 0; i < OPERAND_COUNT; i += VEC_LANES_64 * sizeof(uint64_t) / sizeof(int32_t)) {
        uint64_t as[VEC_LANES_64], bs[VEC_LANES_64], either[VEC_LANES_64], only_a[VEC_LANES_64];
        memcpy(as, inputs->integers[0] + i, sizeof as);
        memcpy(bs, inputs->integers[1] + i, sizeof bs);
        vi64 a = vi64_load(as), b = vi64_load(bs);
        vi64_store(either, vi64_or(a, b));
        vi64_store(only_a, vi64_and_not(a, b));
        uint32_t disjoint = 0;
        for (uint32_t lane = 0; lane < VEC_LANES_64; lane++) {
            check(either[lane] == (as[lane] | bs[lane]), "vi64_or");
            check(only_a[lane] == (as[lane] & ~bs[lane]), "vi64_and_not");
            disjoint |= (uint32_t)((as[lane] & bs[lane]) == 0) << lane;
        }
        check(vmask64_bits(vi64_is_zero(vi64_and(a, b))) == disjoint, "vi64_is_zero");
    }
}

static VEC_TARGET void check_64_bit_arithmetic(const operands *inputs) {
    const uint64_t addend = 0x80000001FFFFFFFFu;
    for (size_t i = 0; i < OPERAND_COUNT; i += VEC_LANES_64) {
        const double *xs = inputs->doubles[0] + i, *ys = inputs->doubles[1] + i;
        vf64 x = vf64_load(xs), y = vf64_load(ys);
        uint64_t as[VEC_LANES_64], bs[VEC_LANES_64], mixed[VEC_LANES_64], kept[VEC_LANES_64];
        double chosen[VEC_LANES_64];
        memcpy(as, xs, sizeof as);
        memcpy(bs, ys, sizeof bs);
        vi64 sum = vi64_add(vf64_bits(x), vi64_splat(addend));
        vi64_store(mixed, vi64_xor(sum, vi64_shift_left(vf64_bits(y), 29)));
        vi64_store(kept, vi64_keep(vf64_less(x, y), vf64_bits(x)));
        vf64_store(chosen, vf64_select(vf64_less(x, y), x, vf64_from_bits(vi64_load(bs))));
        for (uint32_t lane = 0; lane < VEC_LANES_64; lane++) {
            check(mixed[lane] == ((as[lane] + addend) ^ bs[lane] << 29), "vi64 arithmetic");
            check(kept[lane] == (xs[lane] < ys[lane] ? as[lane] : 0), "vi64_keep");
            check(is_same(chosen[lane], xs[lane] < ys[lane] ? xs[lane] : ys[lane]), "vf64_select");
        }
    }
}

static VEC_TARGET void check_gathering_doubles(const operands *inputs) {
    static const size_t starts[] = {40, 3, 3, 0, 977, 12, 1, 250}; // in bytes, so most are not aligned
    const size_t offset = 8;
    const char *addresses[VEC_LANES_64];
    for (size_t lane = 0; lane < VEC_LANES_64; lane++)
        addresses[lane] = (const char *)inputs->integers[0] + starts[lane];
    vf64 two[2];
    vf64_gather_two(addresses, offset, two);
    for (size_t field = 0; field < 2; field++) {
        uint64_t lanes[VEC_LANES_64];
        vi64_store(lanes, vf64_bits(two[field]));
        for (size_t lane = 0; lane < VEC_LANES_64; lane++) {
            const char *expected = addresses[lane] + offset + field * sizeof(double);
            check(memcmp(&lanes[lane], expected, sizeof(double)) == 0, "vf64_gather_two");
        }
    }
}

static VEC_TARGET void check_operations_across_lanes(const operands *inputs) {
    for (size_t i = 0; i < OPERAND_COUNT; i += VEC_LANES) {
        const int32_t *as = inputs->integers[0] + i, *bs = inputs->integers[1] + i;
        vi32 a = vi32_load(as), b = vi32_load(bs);
        uint32_t equal = 0;
        for (uint32_t lane = 0; lane < VEC_LANES; lane++) equal |= (uint32_t)(as[lane] == bs[lane]) << lane;
        check(vmask_bits(vi32_equal(a, b)) == equal, "vmask_bits");
        check(vmask_any(vi32_equal(a, b)) == (equal != 0), "vmask_any");
        float copy[VEC_LANES];
        vf32_store(copy, vf32_load(as));
        check(memcmp((const void *)copy, as, sizeof copy) == 0, "vf32_store");
    }
}

static VEC_TARGET void check_shuffles(const operands *inputs) {
    int32_t values[2 * VEC_LANES], lanes[VEC_LANES];
    for (int i = 0; i < 2 * VEC_LANES; i++) values[i] = inputs->integers[0][0] ^ i * 0x01010101;
    vi32 a = vi32_load(values), b = vi32_load(values + VEC_LANES);
    for (int bits = 0; bits < VEC_LANES; bits++) {
        vi32_store(lanes, vi32_swap_lanes(a, bits));
        for (int lane = 0; lane < VEC_LANES; lane++)
            check(lanes[lane] == values[lane ^ bits], "vi32_swap_lanes");
    }
    for (int bit = 1; bit < VEC_LANES; bit *= 2) {
        vi32_store(lanes, vi32_blend_lanes(a, b, bit));
        for (int lane = 0; lane < VEC_LANES; lane++)
            check(lanes[lane] == values[lane & bit ? VEC_LANES + lane : lane], "vi32_blend_lanes");
    }
    vi32_store(lanes, vi32_even_lanes(a, b));
    for (size_t lane = 0; lane < VEC_LANES; lane++) check(lanes[lane] == values[2 * lane], "vi32_even_lanes");
    vi32_store(lanes, vi32_odd_lanes(a, b));
    for (size_t lane = 0; lane < VEC_LANES; lane++)
        check(lanes[lane] == values[2 * lane + 1], "vi32_odd_lanes");
}

#if VEC_LANES <= 8
static VEC_TARGET void check_moves_between_lanes(const operands *inputs) {
    const int32_t *values = inputs->integers[0];
    int32_t lanes[VEC_LANES];
    vi32 first = vi32_load(values), second = vi32_load(values + VEC_LANES);
    vi32_store(lanes, vi32_previous_lanes(first, second));
    check(memcmp(lanes, values + VEC_LANES - 1, sizeof lanes) == 0, "vi32_previous_lanes");
    vi32_store(lanes, vi32_next_lanes(first, second));
    check(memcmp(lanes, values + 1, sizeof lanes) == 0, "vi32_next_lanes");

    static const uint8_t bytes[] = {9, 255, 0, 128, 1, 127, 200, 7, 64};
    vi32_store(lanes, vi32_load_u8(bytes + 1));
    for (size_t lane = 0; lane < VEC_LANES; lane++) check(lanes[lane] == bytes[1 + lane], "vi32_load_u8");

    vi32 rows[VEC_LANES];
    for (size_t row = 0; row < VEC_LANES; row++) rows[row] = vi32_load(values + row * VEC_LANES);
    vi32_transpose(rows);
    for (size_t row = 0; row < VEC_LANES; row++) {
        vi32_store(lanes, rows[row]);
        for (size_t lane = 0; lane < VEC_LANES; lane++)
            check(lanes[lane] == values[lane * VEC_LANES + row], "vi32_transpose");
    }
}

// The stride and the base are odd, so that most floats are not aligned.
static VEC_TARGET void check_gathering(const operands *inputs) {
    static const uint32_t indices[] = {40, 3, 3, 0, 977, 12, 1, 250};
    const size_t stride = 7;
    const char *base = (const char *)inputs->integers[0] + 1;
    vf32 four[4];
    vf32_gather_four(base, indices, stride, four);
    for (size_t field = 0; field < 4; field++) {
        const char *field_base = base + field * sizeof(float);
        int32_t alone[VEC_LANES], together[VEC_LANES];
        vf32_store(alone, vf32_gather(field_base, indices, stride));
        vf32_store(together, four[field]);
        for (size_t lane = 0; lane < VEC_LANES; lane++) {
            int32_t expected;
            memcpy(&expected, field_base + indices[lane] * stride, sizeof expected);
            check(alone[lane] == expected, "vf32_gather");
            check(together[lane] == expected, "vf32_gather_four");
        }
    }
}

static VEC_TARGET void check_reducing(const operands *inputs) {
    for (size_t i = 0; i < OPERAND_COUNT; i += VEC_LANES) {
        const int32_t *values = inputs->integers[0] + i;
        int32_t greatest = INT32_MIN, lanes[VEC_LANES];
        for (size_t lane = 0; lane < VEC_LANES; lane++) greatest = GSYS_MAX(greatest, values[lane]);
        vi32_store(lanes, vi32_max_of_lanes(vi32_load(values)));
        for (size_t lane = 0; lane < VEC_LANES; lane++) check(lanes[lane] == greatest, "vi32_max_of_lanes");
        check(vi32_first_lane(vi32_load(values)) == values[0], "vi32_first_lane");
    }
}
#endif

VEC_TARGET void VEC_NAME(run_operations)(const operands *inputs, operation_results *results) {
    run_float_operations(inputs, results);
    run_integer_operations(inputs, results);
    check_double_operations(inputs);
    check_64_bit_integer_operations(inputs);
    check_64_bit_arithmetic(inputs);
    check_gathering_doubles(inputs);
    check_operations_across_lanes(inputs);
    check_shuffles(inputs);
#if VEC_LANES <= 8
    check_moves_between_lanes(inputs);
    check_gathering(inputs);
    check_reducing(inputs);
#endif
}
