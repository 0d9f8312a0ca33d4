// Records into traces, and reads their JSON back to see what was kept, dropped or refused.
#include "support/support.h"
#include "trace/state.h"

#include <gsys/json.h>
#include <gsys/trace.h>

#include <math.h>

typedef gsys_result export_fn(const gsys_trace *, char *, uint64_t, uint64_t *);

// Every test reads its trace through this, so each export also validates it.
static char *exported(const gsys_trace *trace, export_fn *writer) {
    gsys_trace_validate(trace);
    uint64_t size;
    assert_ok(writer(trace, NULL, 0, &size));
    char *text = malloc(size + 1);
    require(text);
    assert_ok(writer(trace, text, size + 1, NULL));
    assert_int_equal(strlen(text), size);
    return text;
}

static gsys_json *parsed(const gsys_trace *trace) {
    char *text = exported(trace, gsys_trace_export_json);
    gsys_json *json;
    gsys_json_desc strict = {.size = sizeof strict, .flags = GSYS_JSON_STRICT};
    assert_ok(gsys_json_create(&strict, text, strlen(text), &json, NULL));
    free(text);
    return json;
}

static const gsys_json_value *member(const gsys_json *json, const char *key) {
    return gsys_json_get(gsys_json_root(json), key);
}

static uint64_t json_hash(const gsys_trace *trace) {
    char *text = exported(trace, gsys_trace_export_json);
    uint64_t hash = gsys_hash_name(text);
    free(text);
    return hash;
}

static void assert_json_contains(const gsys_trace *trace, const char *part) {
    char *text = exported(trace, gsys_trace_export_json);
    assert_contains(text, part);
    free(text);
}

static gsys_trace *new_trace(gsys_trace_desc desc) {
    gsys_trace *trace;
    desc.size = sizeof desc;
    assert_ok(gsys_trace_create(&desc, &trace));
    return trace;
}

static uint64_t microsecond_clock(void *user) {
    return *(uint64_t *)user += 1000;
}

// Retries a call until it succeeds, making each of its allocations fail once if there is a `host`.
#define RECORD(call)                                                                                         \
    for (uint64_t nth = 1, before = json_hash(trace);; nth++) {                                              \
        if (host) test_host_fail_after(host, nth);                                                           \
        gsys_result result = (call);                                                                         \
        if (result == GSYS_OK) break;                                                                        \
        assert_result(result, GSYS_ERR_MEMORY);                                                              \
        assert_int_equal(json_hash(trace), before);                                                          \
    }

static void record_one_of_each(gsys_trace *trace, test_host *host) {
    const uint8_t cells[] = {0, 0, 0, 1, 1, 0};
    const uint32_t palette[] = {0x00FF0A, 0};
    gsys_trace_map map = {sizeof map, 3, 2, 2, .x = -1, .height = 0.5, .cells = cells, .palette = palette};
    gsys_trace_unit units[] = {{sizeof *units, .id = UINT64_MAX, .x = 1.5, .y = -0.0004, .health = 3,
                                .max_health = 9, .name = "orc"},
                               {sizeof *units, GSYS_TRACE_BOX | GSYS_TRACE_AREA, .x = -123456789.0126,
                                .y = 0.05, .width = 4, .state = GSYS_TRACE_UNIT_GONE, .colour = 0x123456,
                                .symbol = "+"}};
    gsys_trace_objective objective = {
        sizeof objective, GSYS_TRACE_OBJECTIVE_FAILED, 0, INT64_MIN, 7, "orc", "+"};
    uint64_t now = 0;
    gsys_profiler *profiler;
    gsys_profiler_desc timed = {.size = sizeof timed, .clock = microsecond_clock, .user = &now};
    assert_ok(gsys_profiler_create(&timed, &profiler));
    gsys_profiler_begin(profiler, "tick");
    gsys_profiler_begin(profiler, "<ai>");
    gsys_profiler_end(profiler);
    gsys_profiler_end(profiler);

    RECORD(gsys_trace_record_map(trace, &map))
    assert_ok(gsys_trace_update(trace, 4));
    RECORD(gsys_trace_record_unit_many(trace, units, 0, 2, NULL))
    units[0].x = units[1].y = 2;
    RECORD(gsys_trace_record_unit_many(trace, units, 0, 2, NULL))
    RECORD(gsys_trace_record_note(trace, UINT64_MAX, "Why", "orc\r\n\n  walks\n"))
    RECORD(gsys_trace_record_objective(trace, &objective))
    RECORD(gsys_trace_record_message(trace, "Why", "orc", &units[1].id))
    RECORD(gsys_trace_record_message(trace, NULL, "a\nb", NULL))
    RECORD(gsys_trace_record_trigger(trace, "gate", GSYS_TRACE_TRIGGER_REFUSED, 2, "Why"))
    RECORD(gsys_trace_record_profile(trace, profiler))
    assert_ok(gsys_trace_update(trace, 9));
    gsys_profiler_destroy(profiler);
}

static void assert_is_one_of_each(const gsys_trace *trace) {
    char *text = exported(trace, gsys_trace_export_json);
    assert_string_equal(
        text,
        "{\"format\":\"gsys-trace\",\"version\":1,\"title\":\"\",\"ticks_per_second\":60,\"last_tick\":9,\n"
        "\"texts\":[\n\"18446744073709551615\",\n\"orc\",\n\"\",\n\"0\",\n\"+\",\n\"Why\",\n\"  walks\",\n"
        "\"a\\u000ab\",\n\"gate\"],\n"
        "\"records\":[\n"
        "[0,\"map\",-1,0,3,0.5,3,2,2,\"#00ff0a\",\"#000000\",0,3,1,2,0,1],\n"
        "[4,\"unit\",0,1,2,\"#ffffff\",\"disc\",1,1,\"awake\"],\n"
        "[4,\"move\",0,1.5,0],\n"
        "[4,\"health\",0,3,9],\n"
        "[4,\"unit\",3,2,4,\"#123456\",\"box area\",4,4,\"gone\"],\n"
        "[4,\"move\",3,-123456789.013,0.05],\n"
        "[4,\"health\",3,0,0],\n"
        "[4,\"move\",0,2,0],\n"
        "[4,\"move\",3,-123456789.013,2],\n"
        "[4,\"note\",0,5,1,2,6],\n"
        "[4,\"objective\",3,1,4,\"failed\",-9223372036854775808,7],\n"
        "[4,\"message\",5,1,3],\n"
        "[4,\"message\",2,7,null],\n"
        "[4,\"trigger\",8,\"refused\",2,5]],\n"
        "\"profile\":[\n[\"tick\",0,1,3000,2000],\n[\"\\u003cai\\u003e\",1,1,1000,1000]]}\n");
    free(text);
}

TEST(version_1_of_the_format_is_written_as_documented) {
    gsys_trace *trace = new_trace((gsys_trace_desc){0});
    record_one_of_each(trace, NULL);
    assert_is_one_of_each(trace);
    gsys_trace_destroy(trace);
}

TEST(the_threads_float_mode_changes_nothing) {
    gsys_trace *trace = new_trace((gsys_trace_desc){0});
    gsys_trace_unit unit = {.size = sizeof unit, .x = 1.0005, .y = 0.0015};
    set_hostile_float_mode(true);
    assert_ok(gsys_trace_record_unit(trace, &unit));
    assert_true(float_mode_is_hostile());
    set_hostile_float_mode(false);
    assert_json_contains(trace, "\"move\",0,1.001,0.002]");
    gsys_trace_destroy(trace);
}

TEST(running_out_of_memory_changes_nothing) {
    test_host host;
    test_host_start(&host);
    gsys_trace *trace;
    gsys_trace_desc desc = {.size = sizeof desc, .host = &host.host};
    assert_ok_despite_failures(&host, NULL, gsys_trace_create(&desc, &trace));
    record_one_of_each(trace, &host);
    assert_is_one_of_each(trace);
    assert_int_equal(gsys_trace_memory(trace), host.live_bytes);
    gsys_trace_destroy(trace);
    test_host_finish(&host);
}

TEST(an_empty_trace_is_valid_json) {
    gsys_trace *trace;
    assert_ok(gsys_trace_create(NULL, &trace));
    gsys_json *json = parsed(trace);
    assert_int_equal(gsys_json_type(member(json, "records")), GSYS_JSON_ARRAY);
    assert_int_equal(gsys_json_count(member(json, "records")), 0);
    gsys_json_destroy(json);
    gsys_trace_destroy(trace);
}

TEST(ticks_within_the_reserve_allocate_nothing) {
    test_host host;
    test_host_start(&host);
    gsys_trace *trace = new_trace((gsys_trace_desc){.host = &host.host});
    assert_ok(gsys_trace_reserve(trace, 1, 1 << 16));
    uint64_t allocations = 0;
    for (uint32_t tick = 0; tick < 1000; tick++) {
        if (tick == 2) allocations = host.allocations;
        gsys_trace_unit unit = {.size = sizeof unit, .x = tick};
        assert_ok(gsys_trace_update(trace, tick));
        assert_ok(gsys_trace_record_unit(trace, &unit));
    }
    assert_int_equal(host.allocations, allocations);
    gsys_trace_destroy(trace);
    test_host_finish(&host);
}

TEST(messages_repeat_and_verdicts_do_not) {
    gsys_trace *trace = new_trace((gsys_trace_desc){0});
    for (uint32_t i = 0; i < 4; i++) {
        assert_ok(gsys_trace_record_message(trace, "t", "t", NULL));
        assert_ok(gsys_trace_record_trigger(trace, "t", GSYS_TRACE_TRIGGER_FIRED, 1 + i / 2, "t"));
    }
    gsys_json *json = parsed(trace);
    assert_int_equal(gsys_json_count(member(json, "records")), 4 + 2);
    assert_int_equal(gsys_json_count(member(json, "texts")), 1);
    gsys_json_destroy(json);
    gsys_trace_destroy(trace);
}

// The model is a list of the moves that should be kept. Some batches end in an invalid unit, and keep
// nothing.
TEST(random_batches_keep_exactly_the_changes) {
    enum {
        UNITS = 40,
        TICKS = 400,
        BATCH = 6
    };
    static uint32_t expected[TICKS * BATCH][3];
    uint32_t positions[UNITS] = {0}, expected_count = 0;
    gsys_random random;
    gsys_random_seed(&random, 10, 0);
    gsys_trace *trace = new_trace((gsys_trace_desc){0});
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        struct {
            gsys_trace_unit unit;
            double host_field;
        } batch[BATCH];
        bool is_invalid = gsys_random_below(&random, 3) == 0;
        for (uint32_t i = 0; i < BATCH; i++) {
            uint32_t id = gsys_random_below(&random, 1 + tick / 10), x = 1 + gsys_random_below(&random, 2);
            batch[i].unit = (gsys_trace_unit){.size = sizeof(gsys_trace_unit), .id = id, .x = x};
            if (is_invalid || positions[id] == x) continue;
            positions[id] = x;
            memcpy(expected[expected_count++], (uint32_t[3]){tick, id, x}, sizeof *expected);
        }
        if (is_invalid) batch[BATCH - 1].unit.y = NAN;
        gsys_error error = {0};
        assert_ok(gsys_trace_update(trace, tick));
        assert_result(gsys_trace_record_unit_many(trace, &batch->unit, sizeof *batch, BATCH, &error),
                      is_invalid ? GSYS_ERR_ARGUMENT : GSYS_OK);
        gsys_trace_validate(trace);
        if (is_invalid) assert_int_equal(error.item, BATCH - 1);
    }

    gsys_json *json = parsed(trace);
    uint32_t move_count = 0, other_count = 0;
    for (uint32_t i = 0; i < gsys_json_count(member(json, "records")); i++) {
        const gsys_json_value *record = gsys_json_at(member(json, "records"), i);
        if (strcmp(gsys_json_string(gsys_json_at(record, 1), NULL), "move") != 0) {
            other_count++;
            continue;
        }
        uint32_t text = (uint32_t)gsys_json_number(gsys_json_at(record, 2), 1e9);
        const char *id = gsys_json_string(gsys_json_at(member(json, "texts"), text), NULL);
        require(id && move_count < expected_count);
        assert_near(gsys_json_number(gsys_json_at(record, 0), -1), expected[move_count][0], 0);
        assert_int_equal(strtoul(id, NULL, 10), expected[move_count][1]);
        assert_near(gsys_json_number(gsys_json_at(record, 3), -1), expected[move_count++][2], 0);
    }
    assert_int_equal(move_count, expected_count);
    for (uint32_t id = 0; id < UNITS; id++) other_count -= positions[id] ? 2 : 0;
    assert_int_equal(other_count, 0);
    gsys_json_destroy(json);
    gsys_trace_destroy(trace);
}

TEST(markup_and_invalid_utf8_are_escaped) {
    const char *text = "\"'\\ </script><!-- <script> &amp; \x01\x7F \xF0\x9F\x98\x80 \xE2\x80\xA8 \xFF\xC3";
    gsys_trace *trace = new_trace((gsys_trace_desc){.title = text});
    assert_ok(gsys_trace_record_message(trace, text, NULL, NULL));
    const char *read_back = "\"'\\ </script><!-- <script> &amp; \x01\x7F \xF0\x9F\x98\x80 \xE2\x80\xA8 "
                            "\xEF\xBF\xBD\xEF\xBF\xBD";
    gsys_json *json = parsed(trace);
    assert_string_equal(gsys_json_string(member(json, "title"), NULL), read_back);
    assert_string_equal(gsys_json_string(gsys_json_at(member(json, "texts"), 0), NULL), read_back);

    char *plain = exported(trace, gsys_trace_export_json), *page = exported(trace, gsys_trace_export_html);
    assert_null(strchr(plain, '<'));
    assert_contains(page, plain);
    free(plain);
    free(page);
    gsys_json_destroy(json);
    gsys_trace_destroy(trace);
}

TEST(a_full_trace_refuses_changes_and_keeps_what_it_has) {
    gsys_trace *trace = new_trace((gsys_trace_desc){.max_bytes = 1000});
    gsys_trace_unit unit = {.size = sizeof unit};
    gsys_result result;
    uint64_t before;
    do {
        before = json_hash(trace);
        unit.x++;
        result = gsys_trace_record_unit(trace, &unit);
    } while (result == GSYS_OK && unit.x < 1000);
    assert_result(result, GSYS_ERR_LIMIT);
    assert_int_equal(json_hash(trace), before);
    assert_near(unit.x, 50, 10);
    unit.x--;
    assert_ok(gsys_trace_record_unit(trace, &unit));
    assert_result(gsys_trace_reserve(trace, 0, 1001), GSYS_ERR_LIMIT);
    gsys_json_destroy(parsed(trace));
    gsys_trace_destroy(trace);
}

TEST(bad_input_is_refused_and_changes_nothing) {
    gsys_trace *trace;
    gsys_trace_desc huge = {.size = sizeof huge, .max_bytes = GSYS_TRACE_MAX_BYTES + 1};
    assert_result(gsys_trace_create(&huge, &trace), GSYS_ERR_LIMIT);
    trace = new_trace((gsys_trace_desc){0});
    assert_ok(gsys_trace_update(trace, GSYS_TRACE_MAX_TICK));
    uint64_t before = json_hash(trace);
    assert_result(gsys_trace_update(trace, 3), GSYS_ERR_TIME);
    assert_result(gsys_trace_update(trace, GSYS_TRACE_MAX_TICK + 1), GSYS_ERR_LIMIT);

    const uint32_t size = sizeof(gsys_trace_unit);
    const gsys_trace_unit units[] = {{0},
                                     {size, .flags = 4},
                                     {size, .state = 4},
                                     {size, .x = INFINITY},
                                     {size, .height = NAN},
                                     {size, .width = -1},
                                     {size, .colour = 1 << 24}};
    for (uint32_t i = 0; i < COUNT_OF(units); i++)
        assert_result(gsys_trace_record_unit(trace, &units[i]), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trace_record_unit(trace, &(gsys_trace_unit){size, .y = -2e12}), GSYS_ERR_LIMIT);

    gsys_trace_map map = {sizeof map, 2, 1, 1, .cells = (uint8_t[]){0, 1}, .palette = (uint32_t[]){0}};
    assert_result(gsys_trace_record_map(trace, &map), GSYS_ERR_ARGUMENT);
    map.rows = GSYS_TRACE_MAX_MAP_EDGE + 1;
    assert_result(gsys_trace_record_map(trace, &map), GSYS_ERR_LIMIT);
    gsys_trace_objective objective = {.size = sizeof objective, .status = 4};
    assert_result(gsys_trace_record_objective(trace, &objective), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trace_record_trigger(trace, "t", 3, 0, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trace_record_map(trace, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trace_record_unit(trace, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trace_record_objective(trace, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trace_record_profile(trace, NULL), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trace_record_note(NULL, 0, "", ""), GSYS_ERR_ARGUMENT);
    assert_result(gsys_trace_record_message(NULL, "", "", NULL), GSYS_ERR_ARGUMENT);
    char small_buffer[16];
    assert_result(gsys_trace_export_html(trace, small_buffer, sizeof small_buffer, NULL), GSYS_ERR_CAPACITY);
    assert_int_equal(json_hash(trace), before);
    gsys_trace_destroy(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_of_the_format_is_written_as_documented),
        cmocka_unit_test(the_threads_float_mode_changes_nothing),
        cmocka_unit_test(running_out_of_memory_changes_nothing),
        cmocka_unit_test(an_empty_trace_is_valid_json),
        cmocka_unit_test(ticks_within_the_reserve_allocate_nothing),
        cmocka_unit_test(messages_repeat_and_verdicts_do_not),
        cmocka_unit_test(random_batches_keep_exactly_the_changes),
        cmocka_unit_test(markup_and_invalid_utf8_are_escaped),
        cmocka_unit_test(a_full_trace_refuses_changes_and_keeps_what_it_has),
        cmocka_unit_test(bad_input_is_refused_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
