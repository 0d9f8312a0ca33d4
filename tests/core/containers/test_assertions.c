// A broken precondition aborts, and each container's validator catches corruption.
//
// Each case runs in a child process, on a copy of containers that the parent has filled.
#include "support/support.h"

#include "core/containers/names.h"
#include "core/containers/timer_wheel.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static gsys_env *env;
static gsys_u32s array;  // full
static gsys_map map;     // keys 0 to 3, with no capacity for another
static gsys_slots slots; // slots 0 and 2 are live, and 1 is free
static gsys_names names; // "ada" and "bo"
static gsys_wheel wheel; // ids 0 and 1 have a near and a far timer, with no capacity for id 2's

static void validate_all(void) {
    gsys_map_validate(&map);
    gsys_slots_validate(&slots);
    gsys_names_validate(&names);
    gsys_wheel_validate(&wheel);
}

static int set_up(void **unused) {
    (void)unused;
    gsys_result result;
    env = gsys_env_create(NULL, sizeof *env, &result);
    assert_ok(gsys_array_resize(env, &array, 8));
    assert_ok(gsys_map_reserve_extra(env, &map, 4));
    for (uint32_t key = 0; key < 4; key++) gsys_map_put(&map, key, key);
    assert_ok(gsys_slots_reserve_extra(env, &slots, 3));
    for (int i = 0; i < 3; i++) gsys_slots_add(&slots);
    gsys_slots_remove(&slots, 1);
    assert_ok(gsys_names_add(env, &names, "ada", NULL));
    assert_ok(gsys_names_add(env, &names, "bo", NULL));
    assert_ok(gsys_wheel_reserve_extra(env, &wheel, 3, 2));
    gsys_wheel_set(&wheel, 0, 5);
    gsys_wheel_set(&wheel, 1, 100000);
    validate_all();
    return 0;
}

static int tear_down(void **unused) {
    (void)unused;
    gsys_array_free(env, &array);
    gsys_visit_free(env, gsys_map_visit, &map);
    gsys_visit_free(env, gsys_slots_visit, &slots);
    gsys_visit_free(env, gsys_names_visit, &names);
    gsys_visit_free(env, gsys_wheel_visit, &wheel);
    gsys_env_destroy(env, sizeof *env);
    return 0;
}

// Forks. Returns true in the child. The parent checks that the child aborts with `condition` in its message.
static bool is_child_that_must_abort(const char *condition, int line) {
    int ends[2], status;
    fflush(NULL);
    require(pipe(ends) == 0);
    pid_t child = fork();
    require(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(ends[1], STDERR_FILENO);
        return true;
    }
    close(ends[1]);
    char message[1024] = "";
    FILE *errors = fdopen(ends[0], "r");
    require(errors);
    message[fread(message, 1, sizeof message - 1, errors)] = 0;
    fclose(errors);
    require(waitpid(child, &status, 0) == child);
    if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGABRT) fail_test(__FILE__, line, "it did not abort");
    check_contains(message, "gsys assertion failed: ", __FILE__, line);
    check_contains(message, condition, __FILE__, line);
    return false;
}

#define assert_aborts(statement, condition)                                                                  \
    do {                                                                                                     \
        if (!is_child_that_must_abort(condition, __LINE__)) break;                                           \
        statement;                                                                                           \
        _exit(0);                                                                                            \
    } while (0)

#define assert_caught(corruption, condition) assert_aborts(corruption; validate_all(), condition)

TEST(adding_without_reserved_capacity_aborts) {
    assert_aborts(gsys_array_push(&array, 1), "count < (&array)->capacity");
    assert_aborts(gsys_map_put(&map, 4, 4), "map->count < map->entries.count / 2");
    assert_aborts(gsys_map_put(&(gsys_map){0}, 0, 0), "map->count < map->entries.count");
    assert_aborts(for (int i = 0; i < 100; i++) gsys_slots_add(&slots), "count < slots->capacity");
    assert_aborts(gsys_wheel_set(&wheel, 2, 7), "live_count < wheel->scalars.capacity");
    assert_aborts(gsys_wheel_set(&wheel, 3, 7), "id < wheel->scalars.id_limit");
}

TEST(replacing_needs_no_reserved_capacity) {
    gsys_map_put(&map, 3, 3);
    gsys_wheel_set(&wheel, 0, 5);
    validate_all();
}

TEST(using_a_free_slot_or_an_absent_timer_aborts) {
    assert_aborts(gsys_slots_remove(&slots, 1), "gsys_slots_live(slots, slot)");
    assert_aborts(gsys_slots_handle(&slots, 3), "gsys_slots_live(slots, slot)");
    assert_aborts(gsys_wheel_due(&wheel, 2), "gsys_wheel_has(wheel, id)");
    assert_aborts(gsys_wheel_peek_batch(&wheel), "head != 0");
}

TEST(a_bit_scan_of_zero_aborts) {
    assert_aborts(gsys_lowest_bit(0), "word != 0");
    assert_aborts(gsys_highest_bit(0), "word != 0");
}

TEST(the_map_validator_catches_corruption) {
    assert_caught(map.count--, "used_count == map->count");
    assert_caught(map.shift++, "map->shift");
    assert_caught(gsys_map_probe(&map, 1)->key = 2, "gsys_map_probe(map, entry->key) == entry");
}

TEST(the_handle_pool_validator_catches_corruption) {
    assert_caught(slots.live_count++, "live_count == slots->live_count");
    assert_caught(slots.generations.data[0]++, "is_marked == is_free");
    assert_caught(slots.free_words.data[0] = 0, "is_marked == (bits != 0)");
    assert_caught(slots.search_from = 1, "slots->search_from");
}

TEST(the_name_table_validator_catches_corruption) {
    assert_caught(names.entries.data[0].text.data[0] = 'A', "entry->hash == gsys_hash_name");
    assert_caught(gsys_map_put(&names.by_hash, gsys_hash_name("bo"), 0), "entry->hash) == id");
    assert_caught(gsys_slots_remove(&names.ids, 1), "names->by_hash.count == names->ids.live_count");
}

TEST(the_timer_wheel_validator_catches_corruption) {
    assert_caught(wheel.scalars.live_count--, "totals.live == wheel->scalars.live_count");
    assert_caught(wheel.scalars.occupied[0] = 0, "occupied == wheel->scalars.occupied[word]");
    assert_caught(wheel.locations.data[0]++, "== location");
    assert_caught(wheel.locations.data[2] = 1, "located_count == wheel->scalars.live_count");
    assert_caught(wheel.due_ticks.data[wheel.locations.data[1]] *= 2, "far_bucket(wheel, due)");
    assert_caught(wheel.scalars.cursor = 6, "near_bucket(due)");
    assert_caught(wheel.scalars.free_block = 1, "count < wheel->blocks.count");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adding_without_reserved_capacity_aborts),
        cmocka_unit_test(replacing_needs_no_reserved_capacity),
        cmocka_unit_test(using_a_free_slot_or_an_absent_timer_aborts),
        cmocka_unit_test(a_bit_scan_of_zero_aborts),
        cmocka_unit_test(the_map_validator_catches_corruption),
        cmocka_unit_test(the_handle_pool_validator_catches_corruption),
        cmocka_unit_test(the_name_table_validator_catches_corruption),
        cmocka_unit_test(the_timer_wheel_validator_catches_corruption),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
