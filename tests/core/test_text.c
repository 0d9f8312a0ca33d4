// Error messages, escaping and number formatting.
#include "support/support.h"

#include "core/text.h"

#include <math.h>
#include <stdio.h>

TEST(every_result_has_its_own_text) {
    for (gsys_result a = GSYS_ERR_UNSUPPORTED - 1; a <= GSYS_OK; a++) {
        for (gsys_result b = a + 1; b <= GSYS_OK; b++)
            assert_string_not_equal(gsys_result_text(a), gsys_result_text(b));
    }
}

TEST(an_error_is_formatted_with_the_parts_that_it_has) {
    gsys_error error;
    char line[GSYS_ERROR_TEXT_SIZE];
    gsys_fail_at(&error, GSYS_ERR_INVALID, "a.json", 3, 14, "no %s", "unit");
    assert_string_equal(gsys_error_format(&error, line, sizeof line), "a.json:3:14: no unit");
    gsys_fail_at(&error, GSYS_ERR_INVALID, error.source, 0, 0, "still %s", error.message);
    assert_string_equal(gsys_error_format(&error, line, sizeof line), "a.json: still no unit");
    gsys_fail_item(&error, GSYS_ERR_INVALID, 7, "é😀");
    require(error.item == 7 && error.result == GSYS_ERR_INVALID);
    static const char *const cuts[] = {"", "", "é", "é", "é", "é", "é😀"};
    for (uint32_t i = 0; i < COUNT_OF(cuts); i++)
        assert_string_equal(gsys_error_format(&error, line, i + 1), cuts[i]);
}

TEST(special_characters_are_escaped_for_json_and_graphviz) {
    char out[128];
    uint64_t size;
    gsys_text text = gsys_text_to(out, sizeof out);
    gsys_text_json(&text, "\"</script>\\%s\n😀\xFF");
    gsys_text_dot(&text, "\"a\\N&lt;\n\t");
    assert_ok(gsys_text_finish(&text, &size));
    assert_string_equal(out, "\"\\\"\\u003c/script\\u003e\\\\%s\\u000a😀\uFFFD\"\\\"a\\\\N&amp;lt;\\n ");
    assert_int_equal(size, strlen(out));
}

TEST(numbers_print_as_percent_g_does) {
    gsys_random rng;
    gsys_random_seed(&rng, 6, 0);
    for (int i = 0; i < 20000; i++) {
        double value =
            (gsys_random_u32(&rng) / 4294967311.0 - 0.5) * pow(10, gsys_random_between(&rng, -12, 7));
        char expected[32];
        snprintf(expected, sizeof expected, "%g", value);
        if (value != floor(value)) assert_string_equal(gsys_number_text(value).text, expected);
    }
    assert_string_equal(gsys_number_text(123456789012).text, "123456789012");
    assert_string_equal(gsys_number_text(99.9999999).text, "100");
    assert_string_equal(gsys_number_text(1e300).text, "1e+300");
    assert_string_equal(gsys_number_text(-INFINITY).text, "-inf");
    assert_string_equal(gsys_number_text(-NAN).text, "nan");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_has_its_own_text),
        cmocka_unit_test(an_error_is_formatted_with_the_parts_that_it_has),
        cmocka_unit_test(special_characters_are_escaped_for_json_and_graphviz),
        cmocka_unit_test(numbers_print_as_percent_g_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
