// The JSON reader: the public test suite, positions, encodings and comments, numbers and limits.
#include "support/support.h"

#include "core/fp.h"

#include <gsys/json.h>

#include <dirent.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

static gsys_json *parse(const void *text, size_t size) {
    gsys_json *json;
    gsys_error error;
    if (gsys_json_create(NULL, text, size, &json, &error) != GSYS_OK) {
        fail_test(__FILE__, __LINE__, "%u:%u: %s", error.line, error.column, error.message);
    }
    return json;
}

static void assert_refused_by(gsys_json_desc desc, const char *text, gsys_result result,
                              const char *message) {
    desc.size = sizeof desc;
    desc.source = "a.json";
    gsys_json *json;
    gsys_error error;
    char line[GSYS_ERROR_TEXT_SIZE];
    assert_result(gsys_json_create(&desc, text, strlen(text), &json, &error), result);
    assert_null(json);
    assert_contains(gsys_error_format(&error, line, sizeof line), message);
}

static void assert_refused(const char *text, const char *message) {
    assert_refused_by((gsys_json_desc){0}, text, GSYS_ERR_SYNTAX, message);
}

TEST(strict_mode_gets_the_public_test_suite_right) {
    const char *folder = data_path_or_skip("json");
    DIR *files = opendir(folder);
    require(files);
    uint32_t accepted = 0, refused = 0;
    for (struct dirent *file; (file = readdir(files));) {
        if (file->d_name[1] != '_') continue;
        char path[2048];
        snprintf(path, sizeof path, "%s/%s", folder, file->d_name);
        uint64_t size;
        char *text = read_test_file(path, &size);
        gsys_json_desc desc = {.size = sizeof desc, .flags = GSYS_JSON_STRICT};
        gsys_json *json;
        gsys_error error;
        bool is_accepted = gsys_json_create(&desc, text, size, &json, &error) == GSYS_OK;
        if (is_accepted != (file->d_name[0] == 'y' && !strstr(file->d_name, "duplicated_key"))) {
            fail_test(__FILE__, __LINE__, "%s: %s", file->d_name, is_accepted ? "accepted" : error.message);
        }
        require(is_accepted || (error.line > 0 && error.column > 0));
        *(is_accepted ? &accepted : &refused) += 1;
        gsys_json_destroy(json);
        gsys_json_create(NULL, text, size, &json, NULL);
        require(json || !is_accepted);
        gsys_json_destroy(json);
        free(text);
    }
    closedir(files);
    require(accepted > 0 && refused > 0);
}

static const char sample[] = "// A squad\n"
                             "{\n"
                             "  \"naïve😀\": [1, -2.5e1, /* none */ null,],\n"
                             "\n"
                             "\t\"text\": \"a\\n\\u00e9\\ud83d\\ude00\\u0000b\", \"on\": true,\n"
                             "}";

static void assert_position(const gsys_json_value *value, uint32_t line, uint32_t key_column,
                            uint32_t column) {
    assert_int_equal(gsys_json_line(value), line);
    assert_int_equal(gsys_json_key_line(value), line);
    assert_int_equal(gsys_json_key_column(value), key_column);
    assert_int_equal(gsys_json_column(value), column);
}

static void assert_is_sample(const void *text, size_t size) {
    gsys_json *json = parse(text, size);
    const gsys_json_value *root = gsys_json_root(json), *list = gsys_json_get(root, "naïve😀");
    require(gsys_json_count(root) == 3 && gsys_json_count(list) == 3 && list == gsys_json_at(root, 0));
    assert_position(root, 2, 1, 1);
    assert_position(list, 3, 3, 13);
    assert_position(gsys_json_at(list, 2), 3, 36, 36);
    assert_position(gsys_json_get(root, "on"), 5, 42, 48);
    assert_near(gsys_json_number(gsys_json_at(list, 1), 0), -25, 0);
    assert_int_equal(gsys_json_type(gsys_json_at(list, 2)), GSYS_JSON_NULL);
    assert_int_equal(gsys_json_boolean(gsys_json_get(root, "on"), 0), 1);
    assert_string_equal(gsys_json_key(gsys_json_at(root, 1), NULL), "text");
    uint32_t length;
    assert_memory_equal(gsys_json_string(gsys_json_get(root, "text"), &length), "a\né😀\0b", 11);
    assert_int_equal(length, 10);
    gsys_json_destroy(json);
}

TEST(every_key_and_value_has_its_line_and_column) {
    assert_is_sample(sample, strlen(sample));
}

TEST(line_endings_and_a_byte_order_mark_change_nothing) {
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    for (uint32_t i = 0; i < COUNT_OF(endings); i++) {
        char text[256] = "\xEF\xBB\xBF", *end = text + 3;
        for (const char *c = sample; *c; c++)
            end += *c == '\n' ? sprintf(end, "%s", endings[i]) : sprintf(end, "%c", *c);
        assert_is_sample(text, strlen(text));
        assert_is_sample(text + 3, strlen(text + 3));
    }
}

TEST(utf16_reads_like_utf8_in_either_byte_order) {
    static const uint16_t wide[] =
        u"\uFEFF// A squad\r\n{\r\n  \"naïve😀\": [1, -2.5e1, /* none */ null,],\r\n\r\n"
        u"\t\"text\": \"a\\né😀\\u0000b\",                 \"on\": true,\r\n}";
    uint16_t text[COUNT_OF(wide)];
    for (int swapped = 0; swapped < 2; swapped++) {
        for (uint32_t i = 0; i < COUNT_OF(wide); i++)
            text[i] = swapped ? __builtin_bswap16(wide[i]) : wide[i];
        assert_is_sample(text, sizeof text - 2);
        assert_is_sample(text + 1, sizeof text - 4);
    }
    static const uint16_t half_a_pair[] = {'\n', '"', 0xD83D, '"'};
    gsys_json *json;
    gsys_error error;
    assert_result(gsys_json_create(NULL, half_a_pair, sizeof half_a_pair, &json, &error), GSYS_ERR_SYNTAX);
    require(error.line == 2 && error.column == 2);
    assert_result(gsys_json_create(NULL, wide, sizeof wide - 1, &json, &error), GSYS_ERR_SYNTAX);
}

TEST(errors_give_the_position_and_the_cause) {
    assert_refused("", "a.json:1:1: expected a value, but the text ends");
    assert_refused("{\"a\": 1\n \"b\": 2}", "a.json:2:2: expected `,` or `}`, but found `\"`");
    assert_refused("{\"a\": 1,\n \"\\u0061\": 2}", "a.json:2:2: duplicate key \"a\": it is also on line 1");
    assert_refused("[True]", "1:2: expected a value, but found `True`");
    assert_refused("{name: 1}", "1:2: expected a key in double quotes, but found `name`");
    assert_refused("[“a”]", "found U+201C: strings take straight double quotes");
    assert_refused("[\"caf\xE9\"]", "1:6: the text is not valid Unicode here");
    assert_refused("\n[\"open\n]", "2:2: this string has no closing quote");
    assert_refused("[\"C:\\maps\"]", "1:5: unknown escape");
    assert_refused("[\n{}\n", "3:1: the text ends, but the `[` on line 1 is not closed");
    assert_refused("[] /* open", "1:4: this comment never ends");
    assert_refused("[1,,]", "1:4: expected a value");
    assert_refused("[,]", "1:2: expected a value");
    assert_refused("007", "no leading zeros");
    assert_refused("\"\\udc00\"", "half of a surrogate pair");
    assert_refused("{} {}", "1:4: expected the end of the text");
}

TEST(the_same_key_may_appear_in_different_objects) {
    const char *text =
        "{\"a\": {\"a\": {\"b\": 1}, \"b\": 2}, \"b\": [{\"a\": 3}, {\"a\": 4}], \"a\\u0000\": 5}";
    gsys_json *json = parse(text, strlen(text));
    const gsys_json_value *second = gsys_json_at(gsys_json_get(gsys_json_root(json), "b"), 1);
    assert_near(gsys_json_number(gsys_json_get(second, "a"), 0), 4, 0);
    gsys_json_destroy(json);
}

TEST(input_past_a_limit_is_refused) {
    static char deep[100001];
    assert_refused_by((gsys_json_desc){0}, memset(deep, '[', sizeof deep - 1), GSYS_ERR_LIMIT,
                      "1:65: arrays and objects nest more than 64 deep");
    assert_refused_by((gsys_json_desc){.max_depth = GSYS_JSON_MAX_DEPTH}, deep, GSYS_ERR_LIMIT, "1:513");
    assert_refused_by((gsys_json_desc){.max_bytes = 4}, "12345", GSYS_ERR_LIMIT,
                      "has 5 bytes; the limit is 4");
    assert_refused_by((gsys_json_desc){.max_values = 3}, "[1,2,3]", GSYS_ERR_LIMIT,
                      "1:6: there are more than 3");
    assert_refused_by((gsys_json_desc){0}, "1e309", GSYS_ERR_LIMIT, "too large");
    assert_refused_by((gsys_json_desc){0}, "1e99999999999999999999", GSYS_ERR_LIMIT, "too large");
    assert_refused_by((gsys_json_desc){.max_depth = 513}, "1", GSYS_ERR_ARGUMENT, "bad argument");
}

static double number_of(const char *text) {
    gsys_json *json = parse(text, strlen(text));
    double number = gsys_json_number(gsys_json_root(json), NAN);
    gsys_json_destroy(json);
    return number;
}

static void assert_reads_as_strtod(const char *text) {
    double expected = strtod(text, NULL);
    if (isinf(expected)) {
        assert_refused_by((gsys_json_desc){0}, text, GSYS_ERR_LIMIT, "too large");
    } else if (gsys_double_bits(number_of(text)) != gsys_double_bits(expected)) {
        fail_test(__FILE__, __LINE__, "%s read as %a, not %a", text, number_of(text), expected);
    }
}

TEST(numbers_are_rounded_correctly) {
    static const char *const edges[] = {"-0",
                                        "0e999",
                                        "1e-400",
                                        "4.9e-324",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "2.2250738585072011e-308",
                                        "1.7976931348623158e308",
                                        "1.7976931348623159e308",
                                        "9007199254740993",
                                        "1e23",
                                        "0.1",
                                        "1e-324",
                                        "9e-324"};
    for (uint32_t i = 0; i < COUNT_OF(edges); i++) assert_reads_as_strtod(edges[i]);
    gsys_random rng;
    gsys_random_seed(&rng, 5, 0);
    for (int i = 0; i < 6000; i++) {
        char text[1100];
        double value = gsys_double_from_bits(gsys_random_u64(&rng) >> (i % 5 ? 0 : 11));
        if (!isfinite(nextafter(fabs(value), INFINITY))) continue;
        snprintf(text, sizeof text, "%.*e", i % 20, value);
        assert_reads_as_strtod(text);
        snprintf(text, sizeof text, "%.*f", i % 12, gsys_random_u32(&rng) / 4096.0);
        assert_reads_as_strtod(text);
        if (i % 10) continue;
        // Halfway between two doubles, where a long double holds that; and then more by 1 in the 900th digit.
        snprintf(text, sizeof text, "%.900Le", ((long double)value + nextafter(value, INFINITY)) / 2);
        assert_reads_as_strtod(text);
        strchr(text, 'e')[-1] = '1';
        assert_reads_as_strtod(text);
    }
}

// test_locale.sh runs this program in a locale with a decimal comma.
TEST(numbers_read_the_same_in_any_locale_and_float_mode) {
    setlocale(LC_ALL, "");
    if (getenv("EXPECT_DECIMAL_COMMA")) assert_string_equal(localeconv()->decimal_point, ",");
    set_hostile_float_mode(true);
    double tenth = number_of("0.1"), tiny = number_of("1.5e-310");
    set_hostile_float_mode(false);
    setlocale(LC_ALL, "C");
    require(tenth == 0.1 && tiny == 1.5e-310);
}

TEST(whole_numbers_are_exact_to_64_bits) {
    const char *text =
        "[9007199254740993, -9223372036854775808, 12.50e2, -0.0, 9223372036854775808, 1.5, 1e-1, \"1\"]";
    static const int64_t whole[] = {9007199254740993, INT64_MIN, 1250, 0};
    gsys_json *json = parse(text, strlen(text));
    for (uint32_t i = 0; i < 9; i++) {
        int64_t integer = 1;
        gsys_result result = gsys_json_integer(gsys_json_at(gsys_json_root(json), i), &integer);
        require(i < COUNT_OF(whole) ? result == GSYS_OK && integer == whole[i] : result == GSYS_ERR_INVALID);
    }
    gsys_json_destroy(json);
}

TEST(a_missing_value_reads_as_the_fallback) {
    const gsys_json_value *missing = gsys_json_at(gsys_json_get(gsys_json_root(NULL), "a"), 0);
    require(gsys_json_type(missing) == GSYS_JSON_MISSING && gsys_json_line(missing) == 0);
    require(gsys_json_number(missing, 7) == 7 && gsys_json_boolean(missing, 1) == 1);
    require(!gsys_json_string(missing, NULL) && !gsys_json_key(missing, NULL));
    assert_string_equal(gsys_json_type_text(GSYS_JSON_ARRAY), "an array");
}

TEST(a_failed_allocation_or_a_truncated_text_leaks_nothing) {
    test_host host;
    test_host_start(&host);
    gsys_json_desc desc = {.size = sizeof desc, .host = &host.host, .source = "squad.json"};
    gsys_json *json = NULL;
    assert_ok_despite_failures(&host, NULL, gsys_json_create(&desc, sample, strlen(sample), &json, NULL));
    assert_string_equal(gsys_json_source(json), "squad.json");
    gsys_json_destroy(json);
    for (size_t size = 1; size < strlen(sample); size++) {
        char *truncated = malloc(size);
        require(truncated);
        assert_result(gsys_json_create(&desc, memcpy(truncated, sample, size), size, &json, NULL),
                      GSYS_ERR_SYNTAX);
        free(truncated);
    }
    test_host_finish(&host);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strict_mode_gets_the_public_test_suite_right),
        cmocka_unit_test(every_key_and_value_has_its_line_and_column),
        cmocka_unit_test(line_endings_and_a_byte_order_mark_change_nothing),
        cmocka_unit_test(utf16_reads_like_utf8_in_either_byte_order),
        cmocka_unit_test(errors_give_the_position_and_the_cause),
        cmocka_unit_test(the_same_key_may_appear_in_different_objects),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(numbers_are_rounded_correctly),
        cmocka_unit_test(numbers_read_the_same_in_any_locale_and_float_mode),
        cmocka_unit_test(whole_numbers_are_exact_to_64_bits),
        cmocka_unit_test(a_missing_value_reads_as_the_fallback),
        cmocka_unit_test(a_failed_allocation_or_a_truncated_text_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
