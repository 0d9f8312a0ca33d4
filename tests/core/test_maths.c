// The library's maths against libm's doubles, and its random streams against their definition.
#include "support/support.h"

#include "core/fp.h"

#include <math.h>

static const float special[] = {0,       -0.0f,    1,       -1,        2,        -2,        3,   -3,
                                0.5f,    -0.5f,    1e-45f,  -1e-45f,   1e-39f,   FLT_MAX,   NAN, -FLT_MAX,
                                88.722f, -103.97f, 0x1p24f, -16777215, INFINITY, -INFINITY, 10,  3.14159274f};

static void assert_within_one_ulp(float value, double exact) {
    uint32_t bits = gsys_float_bits(value), rounded = gsys_float_bits((float)exact);
    if (isnan(exact)) {
        assert_int_equal(bits, GSYS_FLOAT_NAN_BITS);
        return;
    }
    uint32_t allowed = exact == 0 || isinf(exact) ? 0 : 1;
    uint32_t distance = bits > rounded ? bits - rounded : rounded - bits;
    if (distance > allowed) fail_test(__FILE__, __LINE__, "got %a, not %a", (double)value, exact);
}

static void check_all_functions(float a, float b) {
    assert_within_one_ulp(gsys_math_sin(a), sin((double)a));
    assert_within_one_ulp(gsys_math_cos(a), cos((double)a));
    assert_within_one_ulp(gsys_math_exp(a), exp((double)a));
    assert_within_one_ulp(gsys_math_log(a), log((double)a));
    assert_within_one_ulp(gsys_math_atan2(a, b), atan2((double)a, (double)b));
    assert_within_one_ulp(gsys_math_pow(a, b), pow((double)a, (double)b));
}

// Half from the whole float range, and half from -16 to 16.
static float any_float(gsys_random *rng) {
    if (gsys_random_below(rng, 2)) return gsys_float_from_bits(gsys_random_u32(rng));
    return (float)gsys_random_between(rng, -(1 << 20), 1 << 20) / 65536;
}

TEST(each_function_is_within_one_ulp) {
    gsys_random rng;
    gsys_random_seed(&rng, 2, 0);
    for (int i = 0; i < 200000; i++) {
        float a = any_float(&rng);
        check_all_functions(a, any_float(&rng));
    }
    for (int turn = 1; turn < 20000; turn++) check_all_functions((float)(turn * (M_PI / 2)), 1);
}

TEST(zeros_infinities_and_nan_behave_as_in_c) {
    for (uint32_t i = 0; i < COUNT_OF(special); i++) {
        for (uint32_t j = 0; j < COUNT_OF(special); j++) check_all_functions(special[i], special[j]);
    }
    require(gsys_math_pow(2, 10) == 1024 && gsys_math_pow(-3, 3) == -27 && gsys_math_pow(9, 0.5f) == 3);
    require(gsys_math_exp(0) == 1 && gsys_math_cos(0) == 1);
}

TEST(a_square_root_is_rounded_once_whatever_the_float_mode) {
    gsys_random rng;
    gsys_random_seed(&rng, 5, 0);
    for (int i = 0; i < 100000; i++) {
        uint64_t bits = gsys_random_u64(&rng) % gsys_double_bits(INFINITY);
        volatile double square = gsys_double_from_bits(i % 10 ? bits : bits >> 12); // a tenth are denormal
        volatile double exact = sqrt(square);
        set_hostile_float_mode(i % 2);
        double root = gsys_math_sqrt(square);
        set_hostile_float_mode(false);
        assert_int_equal(gsys_double_bits(root), gsys_double_bits(exact));
    }
    // This root lies just below halfway between two doubles. Rounding it to 64 bits first gives 1.
    require(gsys_math_sqrt(0x1.fffffffffffffp-1) == 0x1.fffffffffffffp-1);
    require(gsys_math_sqrt(INFINITY) == INFINITY && signbit(gsys_math_sqrt(-0.0)));
    assert_int_equal(gsys_double_bits(gsys_math_sqrt(-1e-320)), GSYS_DOUBLE_NAN_BITS);
    assert_int_equal(gsys_double_bits(gsys_math_sqrt(-NAN)), GSYS_DOUBLE_NAN_BITS);
}

static uint64_t hash_of_many_results(bool hostile) {
    gsys_random rng;
    gsys_random_seed(&rng, 3, 0);
    uint64_t hash = 0;
    set_hostile_float_mode(hostile);
    for (int i = 0; i < 20000; i++) {
        float a = any_float(&rng), b = any_float(&rng);
        float results[] = {gsys_math_sin(a),       gsys_math_cos(a),      gsys_math_exp(a),
                           gsys_math_log(a),       gsys_math_atan2(a, b), gsys_math_pow(a, b),
                           gsys_random_float(&rng)};
        hash = gsys_hash_bytes(results, sizeof results, hash);
    }
    require(float_mode_is_hostile() == hostile);
    set_hostile_float_mode(false);
    return hash;
}

TEST(results_never_change_whatever_the_float_mode) {
    assert_int_equal(hash_of_many_results(false), 0x1830053957D6FA96);
    assert_int_equal(hash_of_many_results(true), 0x1830053957D6FA96);
}

// The first outputs of the PCG reference implementation's demo, for seed 42 and sequence 54.
TEST(the_generator_is_pcg32) {
    static const uint32_t published[] = {0xA15C02B7, 0x7B47F409, 0xBA1D3330, 0x83D2F293, 0xBFA4784B};
    gsys_random rng = {109 + 42, 109};
    gsys_random_u32(&rng);
    for (uint32_t i = 0; i < COUNT_OF(published); i++) assert_int_equal(gsys_random_u32(&rng), published[i]);
}

TEST(draws_are_even_and_in_range) {
    gsys_random rng;
    gsys_random_seed(&rng, 4, 0);
    int faces[7] = {0}, low_third = 0;
    for (int i = 0; i < 70000; i++) {
        int32_t face = gsys_random_between(&rng, -3, 3);
        require(face >= -3 && face <= 3);
        faces[face + 3]++;
        low_third += gsys_random_below(&rng, 0xC0000000) % 3 == 0; // a biased generator gives a half
        float unit = gsys_random_float(&rng);
        require(unit >= 0 && unit < 1);
    }
    for (int i = 0; i < 7; i++) assert_near(faces[i], 10000, 400);
    assert_near(low_third, 23333, 600);
    require(gsys_random_between(&rng, 5, 4) == 5 && gsys_random_below(&rng, 0) == 0);
    require(gsys_random_between(&rng, INT32_MIN, INT32_MAX) !=
            gsys_random_between(&rng, INT32_MIN, INT32_MAX));
    require(gsys_random_u64(NULL) == 0 && gsys_random_below(NULL, 7) == 0);
}

TEST(neighbouring_seeds_and_streams_are_unrelated) {
    int heads[2] = {0};
    for (uint64_t i = 0; i < 10000; i++) {
        gsys_random by_seed, by_stream;
        gsys_random_seed(&by_seed, i, 0);
        gsys_random_seed(&by_stream, 0, i);
        heads[0] += (int)gsys_random_below(&by_seed, 2);
        heads[1] += (int)gsys_random_below(&by_stream, 2);
    }
    assert_near(heads[0], 5000, 200);
    assert_near(heads[1], 5000, 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_is_within_one_ulp),
        cmocka_unit_test(zeros_infinities_and_nan_behave_as_in_c),
        cmocka_unit_test(a_square_root_is_rounded_once_whatever_the_float_mode),
        cmocka_unit_test(results_never_change_whatever_the_float_mode),
        cmocka_unit_test(the_generator_is_pcg32),
        cmocka_unit_test(draws_are_even_and_in_range),
        cmocka_unit_test(neighbouring_seeds_and_streams_are_unrelated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
