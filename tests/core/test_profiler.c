// The profiler, on a clock that the tests move by hand.
#include "support/support.h"

#include <gsys/json.h>
#include <gsys/profiler.h>

static uint64_t clock_ns;
static int hook_depth, hook_calls;

static uint64_t read_clock(void *user) {
    (void)user;
    return clock_ns;
}

static void hook_begin(void *user, const char *name) {
    require(user == &hook_depth && name);
    hook_depth++;
    hook_calls++;
}

static void hook_end(void *user) {
    require(user == &hook_depth && hook_depth-- > 0);
}

static gsys_profiler *create_profiler(gsys_profiler_desc desc) {
    desc.size = sizeof desc;
    desc.begin = hook_begin;
    desc.end = hook_end;
    desc.clock = read_clock;
    desc.user = &hook_depth;
    hook_calls = 0;
    gsys_profiler *profiler;
    assert_ok(gsys_profiler_create(&desc, &profiler));
    return profiler;
}

static void spend(gsys_profiler *profiler, const char *name, uint64_t ns) {
    gsys_profiler_begin(profiler, name);
    clock_ns += ns;
    gsys_profiler_end(profiler);
}

static void play_frame(gsys_profiler *profiler) {
    gsys_profiler_begin(profiler, "frame");
    clock_ns += 1000000;
    spend(profiler, "think", 2000000);
    gsys_profiler_begin(profiler, "draw");
    spend(profiler, "think", 500000);
    gsys_profiler_end(profiler);
    spend(profiler, "think", 2000000);
    gsys_profiler_end(profiler);
}

static uint32_t zone_count(const gsys_profiler *profiler) {
    uint32_t total;
    assert_ok(gsys_profiler_list_zones(profiler, NULL, 0, &total));
    return total;
}

TEST(the_call_tree_has_calls_total_and_self_time) {
    gsys_profiler *profiler = create_profiler((gsys_profiler_desc){0});
    play_frame(profiler);
    play_frame(profiler);
    gsys_profiler_zone zones[4];
    uint32_t total;
    assert_ok(gsys_profiler_list_zones(profiler, zones, 4, &total));
    require(total == 4 && zones[0].parent == GSYS_NONE && zones[2].parent == 0 && zones[3].parent == 2);
    char report[512];
    assert_ok(gsys_profiler_export_text(profiler, report, sizeof report, NULL));
    assert_string_equal(report, "     calls    total ms     self ms  zone\n"
                                "         2      11.000       2.000  frame\n"
                                "         4       8.000       8.000    think\n"
                                "         2       1.000       0.000    draw\n"
                                "         2       1.000       1.000      think\n");
    uint64_t size;
    assert_result(gsys_profiler_export_text(profiler, report, 10, &size), GSYS_ERR_CAPACITY);
    require(size > 200 && strlen(report) == 9);
    assert_ok(gsys_profiler_reset(profiler));
    assert_int_equal(zone_count(profiler), 0);
    gsys_profiler_destroy(profiler);
}

TEST(the_trace_is_json_of_the_latest_zones) {
    gsys_profiler *profiler = create_profiler((gsys_profiler_desc){.trace_capacity = 2});
    spend(profiler, "forgotten", 5);
    spend(profiler, "say \"</script>\"", 1500);
    spend(profiler, "last", 20);
    char trace[512];
    uint64_t size;
    assert_ok(gsys_profiler_export_trace(profiler, trace, sizeof trace, &size));
    gsys_json *json;
    assert_ok(gsys_json_create(&(gsys_json_desc){.size = sizeof(gsys_json_desc), .flags = GSYS_JSON_STRICT},
                               trace, size, &json, NULL));
    const gsys_json_value *events = gsys_json_get(gsys_json_root(json), "traceEvents");
    assert_int_equal(gsys_json_count(events), 2);
    assert_string_equal(gsys_json_string(gsys_json_get(gsys_json_at(events, 0), "name"), NULL),
                        "say \"</script>\"");
    assert_near(gsys_json_number(gsys_json_get(gsys_json_at(events, 1), "ts"), 0), 1.5, 0);
    assert_near(gsys_json_number(gsys_json_get(gsys_json_at(events, 1), "dur"), 0), 0.02, 0);
    gsys_json_destroy(json);
    gsys_profiler_destroy(profiler);
}

TEST(hooks_stay_paired_when_switched_in_mid_zone) {
    gsys_profiler *profiler = create_profiler((gsys_profiler_desc){.flags = GSYS_PROFILER_HOOKS_ONLY});
    gsys_profiler_begin(profiler, "on");
    assert_ok(gsys_profiler_enable(profiler, 0));
    assert_result(gsys_profiler_reset(profiler), GSYS_ERR_BUSY);
    gsys_profiler_end(profiler);
    gsys_profiler_end(profiler);
    gsys_profiler_begin(profiler, "off");
    assert_ok(gsys_profiler_enable(profiler, 1));
    spend(profiler, "still off", 1);
    gsys_profiler_end(profiler);
    spend(profiler, NULL, 1);
    require(hook_calls == 2 && hook_depth == 0 && zone_count(profiler) == 0);
    gsys_profiler_destroy(profiler);
}

TEST(zones_that_cannot_be_recorded_count_towards_their_parent) {
    test_host host;
    test_host_start(&host);
    gsys_profiler *profiler = create_profiler((gsys_profiler_desc){.host = &host.host});
    for (int i = 0; i < 100; i++) gsys_profiler_begin(profiler, "deep");
    clock_ns += 7;
    for (int i = 0; i < 99; i++) gsys_profiler_end(profiler);
    test_host_fail_after(&host, 1);
    spend(profiler, "no memory", 3);
    gsys_profiler_end(profiler);
    gsys_profiler_zone zones[GSYS_PROFILER_MAX_DEPTH];
    uint32_t total;
    assert_ok(gsys_profiler_list_zones(profiler, zones, COUNT_OF(zones), &total));
    require(total == COUNT_OF(zones) && zones[total - 1].self_ns == 7 && hook_depth == 0);
    require(zones[0].total_ns == 10 && zones[0].self_ns == 3);
    gsys_profiler_destroy(profiler);
    test_host_finish(&host);
}

TEST(the_librarys_zones_nest_in_the_hosts) {
    gsys_host host = {.size = sizeof host};
    assert_ok(gsys_profiler_create(NULL, &host.profiler));
    gsys_blob *blob;
    assert_ok(gsys_blob_create(&(gsys_blob_desc){.size = sizeof(gsys_blob_desc), .host = &host}, &blob));
    gsys_profiler_begin(host.profiler, "quickload");
    copy_by_snapshot(gsys_blob_instance(blob), gsys_blob_instance(blob));
    gsys_profiler_end(host.profiler);
    char report[512];
    assert_ok(gsys_profiler_export_text(host.profiler, report, sizeof report, NULL));
    assert_contains(report, "    snapshot.load\n");
    gsys_blob_destroy(blob);
    gsys_profiler_destroy(host.profiler);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_call_tree_has_calls_total_and_self_time),
        cmocka_unit_test(the_trace_is_json_of_the_latest_zones),
        cmocka_unit_test(hooks_stay_paired_when_switched_in_mid_zone),
        cmocka_unit_test(zones_that_cannot_be_recorded_count_towards_their_parent),
        cmocka_unit_test(the_librarys_zones_nest_in_the_hosts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
