// Saves that have a valid checksum but contradict themselves. Each is made by changing one field of the
// private state while the encounter is saved, and must be refused with a message that names the invalid data.
#include "game.h"

#include "encounter/state.h"

#include <math.h>
#include <stdio.h>

static const char mission[] = "{'objects': {'yard': {'kind': 'region', 'at': [0, 0], 'radius': 3},"
                              " 'fuse': {'kind': 'timer', 'time': 300},"
                              " 'hold': {'kind': 'occupy', 'units': 'red', 'region': 'yard', 'time': 9},"
                              " 'wave': {'kind': 'spawner', 'in': 'yard', 'active': false, 'tags': 'new'}}}";

static test_game source, target;
static encounter_state *state; // of `source`
static gsys_object living_unit, unloaded_unit;

static gsys_result load_from_source(gsys_error *error) {
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_encounter_instance(source.encounter), &size);
    gsys_result result = gsys_encounter_load(target.encounter, bytes, size, error);
    free(bytes);
    game_validate(&target);
    return result;
}

// Gives `source` a timer, a unit in every kind of list, events, and two tasks, of which the first is half
// done.
static void start(void) {
    game_start_with(&source, mission);
    game_start_with(&target, mission);
    state = &source.encounter->state;
    living_unit = game_add_unit(&source, "red", 0, 0);
    unloaded_unit = game_add_unit(&source, "red", 9, 0);
    game_remove(&source, unloaded_unit, GSYS_ENCOUNTER_UNLOAD);
    game_tick(&source);
    assert_ok(gsys_index_remove(source.index, game_add_unit(&source, "red", 9, 0)));
    game_remove(&source, game_add_unit(&source, "red", 9, 0), GSYS_ENCOUNTER_DEATH);
    game_remove(&source, game_add_unit(&source, "tan", 9, 0), GSYS_ENCOUNTER_DEATH);
    test_host_fail_after(&source.host, 1);
    assert_ok(gsys_encounter_signal(source.encounter, KEY("wave"), GSYS_ENCOUNTER_ACTIVATE));
    assert_ok(encounter_reserve_tasks(source.encounter, 1));
    encounter_queue_signal(source.encounter, encounter_find_object(source.encounter, KEY("fuse")),
                           GSYS_ENCOUNTER_ACTIVATE);
    assert_ok(load_from_source(NULL));
}

// The unchanged state still loads, so each refusal was caused by its own change alone.
static void finish(void) {
    assert_ok(load_from_source(NULL));
    game_finish(&source);
    game_finish(&target);
}

static void check_refusal(const char *subject, int line) {
    char expected[64];
    snprintf(expected, sizeof expected, "is damaged: bad %s", subject);
    gsys_error error = {0};
    uint64_t hash = gsys_encounter_hash(target.encounter);
    gsys_result result = load_from_source(&error);
    const char *found = strstr(error.message, expected);
    if (result != GSYS_ERR_CORRUPT || !found || strcmp(found, expected) != 0)
        fail_test(__FILE__, line, "got \"%s\", not \"%s\"", error.message, expected);
    assert_int_equal(gsys_encounter_hash(target.encounter), hash);
}

// Checks that a save is refused while `field` has `value`, and then puts the field back.
#define assert_refused_with(field, value, subject)                                                           \
    do {                                                                                                     \
        __typeof__(field) original = (field);                                                                \
        (field) = (value);                                                                                   \
        check_refusal(subject, __LINE__);                                                                    \
        (field) = original;                                                                                  \
    } while (0)

static encounter_object_state *object_named(const char *name) {
    return &state->objects.data[encounter_find_object(source.encounter, KEY(name))];
}

TEST(an_invalid_outcome_or_count_of_timers_is_refused) {
    start();
    assert_refused_with(state->scalars.outcome, GSYS_ENCOUNTER_LOST + 1, "outcome");
    assert_refused_with(state->scalars.last_timer_order, (uint64_t)INT64_MAX + 1, "count of timers");
    finish();
}

TEST(an_object_that_contradicts_its_status_or_the_count_of_timers_is_refused) {
    start();
    encounter_object_state *fuse = object_named("fuse"), *wave = object_named("wave");
    assert_refused_with(wave->status, GSYS_ENCOUNTER_FAILED + 1, "status");
    assert_refused_with(fuse->status, GSYS_ENCOUNTER_INACTIVE, "status"); // it has a timer
    assert_refused_with(fuse->is_deactivated, true, "status");
    assert_refused_with(fuse->timer_order, state->scalars.last_timer_order + 1, "timer");
    finish();
}

TEST(an_objective_with_impossibly_many_units_is_refused) {
    start();
    unit_history *history = &object_named("hold")->history;
    assert_refused_with(history->total, (uint64_t)1 << 48, "count of units");
    assert_refused_with(history->untagged, (uint64_t)1 << 48, "count of units");
    finish();
}

TEST(an_invalid_or_repeated_unit_is_refused) {
    start();
    unit_record *record = encounter_find_unit(source.encounter, unloaded_unit);
    require(record);
    assert_refused_with(record->x, NAN, "position");
    assert_refused_with(record->unit, living_unit, "unit");
    assert_refused_with(record->departure, DEPARTURE_REPORTED + 1, "unit");
    tag_node *node = &state->tag_nodes.data[record->first_tag_node];
    assert_refused_with(node->tag, state->departures_by_tag.count, "tag of a unit");
    finish();
}

TEST(a_repeated_tag_or_a_wrong_count_of_unloaded_units_is_refused) {
    start();
    uint32_t *unloaded_count = &state->departures_by_tag.data[0].counts[GSYS_ENCOUNTER_UNLOAD];
    assert_refused_with(*unloaded_count, 2, "count of unloaded units");
    uint32_t id = 0;
    while (id + 1 < state->departures_by_tag.count &&
           strcmp(gsys_names_text(&state->tag_names, id), "tan") != 0)
        id++;
    char *name = (char *)gsys_names_text(&state->tag_names, id);
    assert_string_equal(name, "tan");
    memcpy(name, "red", sizeof "red");
    check_refusal("tag", __LINE__);
    memcpy(name, "tan", sizeof "tan");
    finish();
}

TEST(lists_of_departed_units_that_disagree_with_the_units_are_refused) {
    const char *subject = "list of departed units";
    start();
    gsys_u64s *expiring = &state->expiring_units;
    assert_int_equal(expiring->count, 2);
    assert_refused_with(state->scalars.expired_count, 3, subject);
    assert_refused_with(expiring->count, 1, subject);
    assert_refused_with(state->removed_from_index.count, 0, subject);

    // With an extra item the list lacks no unit, so only that item can cause the refusal.
    const gsys_object unknown_unit = UINT64_MAX;
    assert_ok(gsys_array_reserve_extra(&source.encounter->base.env, expiring, 1));
    const gsys_object extra_units[] = {unknown_unit, unloaded_unit, expiring->data[0]};
    for (uint32_t i = 0; i < COUNT_OF(extra_units); i++) {
        expiring->data[2] = extra_units[i];
        assert_refused_with(expiring->count, 3, subject);
    }
    finish();
}

TEST(a_task_that_is_invalid_or_cannot_be_half_done_is_refused) {
    start();
    encounter_task *first = encounter_current_task(source.encounter), *second = first + 1;
    require(first->is_applied && !second->is_applied);
    assert_refused_with(second->signal, GSYS_ENCOUNTER_WAKE + 1, "task");
    assert_refused_with(first->count, ENCOUNTER_MAX_WAVE + 1, "task");
    assert_refused_with(second->is_applied, true, "task");
    assert_refused_with(first->signal, TASK_DESPAWN, "task");
    assert_refused_with(first->signal, GSYS_ENCOUNTER_FAIL, "task"); // its object is active
    finish();
}

TEST(an_invalid_event_or_count_of_posted_events_is_refused) {
    start();
    require(state->pending_events.count > 0 && state->events.count > 0);
    assert_refused_with(state->pending_events.data[0].kind, 0, "event");
    assert_refused_with(state->events.data[0].kind, GSYS_ENCOUNTER_EVENT_STALLED + 1, "event");
    assert_refused_with(state->scalars.posted_count, state->pending_events.count + 1, "count of events");
    finish();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_invalid_outcome_or_count_of_timers_is_refused),
        cmocka_unit_test(an_object_that_contradicts_its_status_or_the_count_of_timers_is_refused),
        cmocka_unit_test(an_objective_with_impossibly_many_units_is_refused),
        cmocka_unit_test(an_invalid_or_repeated_unit_is_refused),
        cmocka_unit_test(a_repeated_tag_or_a_wrong_count_of_unloaded_units_is_refused),
        cmocka_unit_test(lists_of_departed_units_that_disagree_with_the_units_are_refused),
        cmocka_unit_test(a_task_that_is_invalid_or_cannot_be_half_done_is_refused),
        cmocka_unit_test(an_invalid_event_or_count_of_posted_events_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
