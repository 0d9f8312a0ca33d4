// Response curves without an instance, against their formulas in double precision.
#include "squad.h"

#include <math.h>

static double sigmoid(const gsys_utility_curve *curve, double x) {
    return 1 / (1 + exp(-curve->steepness * (x - curve->midpoint)));
}

// Every parameter of `curve` must be set, because this applies no defaults.
static double formula(const gsys_utility_curve *curve, double x) {
    double first = sigmoid(curve, 0), last = sigmoid(curve, 1);
    double above = sigmoid(curve, 2.0 * curve->midpoint - 1);
    switch (curve->kind) {
    case GSYS_UTILITY_POWER: return pow(x, curve->exponent);
    case GSYS_UTILITY_LOGISTIC: return (sigmoid(curve, x) - first) / (last - first);
    case GSYS_UTILITY_LOGIT:
        return curve->midpoint +
               log((first + x * (last - first)) / (above + (1 - x) * (last - first))) / curve->steepness;
    default: return exp2(-4 * pow((x - curve->midpoint) / curve->width, 2));
    }
}

static void check_formula(gsys_utility_curve curve) {
    float x[2001], y[2001];
    curve.flags = GSYS_UTILITY_ZERO_MIDPOINT;
    for (uint32_t i = 0; i < COUNT_OF(x); i++) x[i] = (float)i / 2000;
    assert_ok(gsys_utility_curve_value_many(&curve, x, 0, COUNT_OF(x), y));
    for (uint32_t i = 0; i < COUNT_OF(x); i++) {
        assert_near(y[i], formula(&curve, x[i]), 1e-6);
        require(y[i] >= 0 && y[i] <= 1);
    }
    if (curve.kind != GSYS_UTILITY_BELL) require(y[0] == 0 && y[2000] == 1);
}

TEST(curves_are_within_a_millionth_of_their_formulas_and_exact_at_the_ends) {
    static const float exponents[] = {0.01f, 0.3f, 0.5f, 1, 1.5f, 2, 3, 4, 17, 100};
    static const float steepnesses[] = {1, 2.5f, 10, 33, 80}, midpoints[] = {0, 0.13f, 0.5f, 0.9f, 1};
    static const float widths[] = {0.001f, 0.05f, 0.4f, 3, 100};
    for (uint32_t i = 0; i < COUNT_OF(exponents); i++) {
        check_formula((gsys_utility_curve){.kind = GSYS_UTILITY_POWER, .exponent = exponents[i]});
    }
    for (uint32_t i = 0; i < 25; i++) {
        gsys_utility_curve curve = {
            .steepness = steepnesses[i / 5], .width = widths[i / 5], .midpoint = midpoints[i % 5]};
        for (curve.kind = GSYS_UTILITY_LOGISTIC; curve.kind <= GSYS_UTILITY_BELL; curve.kind++) {
            check_formula(curve);
        }
    }
}

static float value(gsys_utility_curve curve, float x) {
    return gsys_utility_curve_value(&curve, x);
}

TEST(zeros_mean_the_defaults) {
    require(value((gsys_utility_curve){0}, 0.3f) == 0.3f);
    require(value((gsys_utility_curve){.kind = GSYS_UTILITY_POWER}, 0.5f) == 0.25f);
    require(value((gsys_utility_curve){.kind = GSYS_UTILITY_BELL}, 0.5f) == 1);
    assert_near(value((gsys_utility_curve){.kind = GSYS_UTILITY_BELL}, 0.7f), 0.5, 1e-6);
    assert_near(value((gsys_utility_curve){.kind = GSYS_UTILITY_LOGISTIC}, 0.6f), 0.734193, 1e-6);
    require(value((gsys_utility_curve){.kind = GSYS_UTILITY_STEP}, 0.5f) == 1);
    require(value((gsys_utility_curve){.kind = GSYS_UTILITY_STEP}, nextafterf(0.5f, 0)) == 0);
    require(value((gsys_utility_curve){.kind = GSYS_UTILITY_STEP, .flags = GSYS_UTILITY_ZERO_MIDPOINT}, 0) ==
            1);
}

TEST(from_and_to_set_a_curves_output_range) {
    gsys_utility_curve falling = {.kind = GSYS_UTILITY_LOGISTIC, .from = 1}, raised = {.from = 0.1f, .to = 1};
    require(value(falling, 0) == 1 && value(falling, 1) == 0);
    require(value(raised, 0) == 0.1f && value(raised, 1) == 1);
}

TEST(x_is_clamped_and_nan_gives_zero) {
    gsys_utility_curve falling = {.from = 1};
    require(value(falling, -5) == 1 && value(falling, -INFINITY) == 1 && value(falling, INFINITY) == 0);
    require(value(falling, NAN) == 0);
}

TEST(a_narrow_bell_never_reaches_zero) {
    require(value((gsys_utility_curve){.kind = GSYS_UTILITY_BELL, .width = 0.001f}, 0) > 0);
}

TEST(a_piecewise_curve_is_exact_at_its_points_and_jumps) {
    static const gsys_utility_point points[] = {{0.1f, 0.3f}, {0.4f, 0}, {0.6f, 0}, {0.6f, 0.7f}, {0.9f, 1}};
    gsys_utility_curve curve = {.kind = GSYS_UTILITY_PIECEWISE, .points = points, .point_count = 5};
    require(value(curve, 0) == 0.3f && value(curve, 0.1f) == 0.3f && value(curve, 0.4f) == 0);
    require(value(curve, nextafterf(0.6f, 0)) == 0 && value(curve, 0.6f) == 0.7f && value(curve, 1) == 1);
    assert_near(value(curve, 0.25f), 0.15, 1e-6);
}

TEST(many_values_take_a_stride_or_work_in_place) {
    gsys_utility_curve square = {.kind = GSYS_UTILITY_POWER};
    float x[] = {0.5f, 9, 0.25f, 9}, y[2];
    assert_ok(gsys_utility_curve_value_many(&square, x, 8, 2, y));
    assert_ok(gsys_utility_curve_value_many(&square, x, 0, 4, x));
    require(y[0] == 0.25f && y[1] == 0.0625f && x[2] == 0.0625f && x[3] == 1);
}

TEST(an_invalid_curve_is_refused_with_the_name_of_its_field) {
    static const gsys_utility_point backwards[] = {{0.5f, 0}, {0.2f, 1}}, high[] = {{0, 0}, {1, 2}};
    const struct {
        gsys_utility_curve curve;
        const char *message;
    } cases[] = {
        {{.kind = 7}, "kind"},
        {{.flags = 2}, "flags"},
        {{.from = -1}, "from"},
        {{.to = NAN}, "to"},
        {{.kind = GSYS_UTILITY_POWER, .exponent = -1}, "exponent"},
        {{.kind = GSYS_UTILITY_LOGIT, .steepness = 81}, "steepness"},
        {{.kind = GSYS_UTILITY_STEP, .midpoint = 2}, "midpoint"},
        {{.kind = GSYS_UTILITY_BELL, .width = INFINITY}, "width"},
        {{.kind = GSYS_UTILITY_PIECEWISE, .point_count = 2}, "from 2 to 32"},
        {{.kind = GSYS_UTILITY_PIECEWISE, .point_count = UINT32_MAX, .points = high}, "from 2 to 32"},
        {{.kind = GSYS_UTILITY_PIECEWISE, .point_count = 2, .points = high}, "from 0 to 1"},
        {{.kind = GSYS_UTILITY_PIECEWISE, .point_count = 2, .points = backwards}, "rising x"},
    };
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        gsys_error error;
        assert_result(gsys_utility_curve_check(&cases[i].curve, &error), GSYS_ERR_INVALID);
        assert_contains(error.message, cases[i].message);
        require(value(cases[i].curve, 1) == 0);
    }
    assert_result(gsys_utility_curve_check(NULL, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_utility_curve_value_many(&cases->curve, NULL, 0, 1, NULL), GSYS_ERR_ARGUMENT);
    require(gsys_utility_curve_value(NULL, 1) == 0);
}

TEST(the_hosts_float_mode_changes_no_bit) {
    float x[100], usual[100], hostile[100];
    for (uint32_t i = 0; i < 100; i++) x[i] = (float)i / 99;
    for (uint32_t kind = GSYS_UTILITY_POWER; kind <= GSYS_UTILITY_BELL; kind++) {
        gsys_utility_curve curve = {.kind = kind, .exponent = 1.7f, .from = 0.9f, .to = 0.2f};
        assert_ok(gsys_utility_curve_value_many(&curve, x, 0, 100, usual));
        set_hostile_float_mode(true);
        for (uint32_t i = 0; i < 100; i++) hostile[i] = gsys_utility_curve_value(&curve, x[i]);
        bool is_mode_unchanged = float_mode_is_hostile();
        set_hostile_float_mode(false);
        require(is_mode_unchanged);
        assert_memory_equal(usual, hostile, sizeof usual);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(curves_are_within_a_millionth_of_their_formulas_and_exact_at_the_ends),
        cmocka_unit_test(zeros_mean_the_defaults),
        cmocka_unit_test(from_and_to_set_a_curves_output_range),
        cmocka_unit_test(x_is_clamped_and_nan_gives_zero),
        cmocka_unit_test(a_narrow_bell_never_reaches_zero),
        cmocka_unit_test(a_piecewise_curve_is_exact_at_its_points_and_jumps),
        cmocka_unit_test(many_values_take_a_stride_or_work_in_place),
        cmocka_unit_test(an_invalid_curve_is_refused_with_the_name_of_its_field),
        cmocka_unit_test(the_hosts_float_mode_changes_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
