// Exporting agents from one instance and importing them into another.
#include "squad.h"

#include "support/damage.h"

#include <stdio.h>

static const char soldier[] =
    "{'inertia': 2, 'actions': {'throw': {'weight': 9, 'cooldown': 7},"
    "  'shoot': {'weight': 0.5, 'targets': 'others', 'cooldown': 4, 'lasting': true},"
    "  'flee': {'considerations': {'a': {}}}}}";
// The same actions in another order, without one of them.
static const char veteran[] =
    "{'inertia': 2, 'actions': {"
    "  'shoot': {'weight': 0.5, 'targets': 'others', 'cooldown': 4, 'lasting': true},"
    "  'throw': {'weight': 9, 'cooldown': 7}}}";

typedef struct transfer {
    test_squad from, to;
    uint8_t bytes[4096];
    uint64_t size;
    uint32_t flags;
    const uint64_t *ids;
    gsys_utility_agent agents[64];
    uint32_t count;
    char left_behind[256];
} transfer;

// At tick 2, unit 0 shoots at unit 1 with a weight of 3, and unit 1 flees; both have 5 ticks of a cooldown
// left. The other instance is at tick 1000.
static void start_transfer(transfer *t, const char *destination_brain) {
    memset(t, 0, sizeof *t);
    squad_start(&t->from, soldier);
    t->from.units[1].a = 1;
    assert_ok(gsys_utility_set_weight(t->from.utility, t->from.units[0].agent, "shoot", 3));
    for (uint32_t i = 0; i < 4; i++) squad_decide(&t->from, i / 2);
    assert_ok(gsys_utility_update(t->from.utility, 2));
    squad_start(&t->to, destination_brain);
    assert_ok(gsys_utility_update(t->to.utility, 1000));
}

static void finish_transfer(transfer *t) {
    squad_finish(&t->from);
    squad_finish(&t->to);
}

static void export_agents(transfer *t, uint32_t first, uint32_t count) {
    assert_ok(gsys_utility_export(t->from.utility, &t->from.units[first].agent, sizeof(unit), count, t->bytes,
                                  sizeof t->bytes, &t->size, NULL));
}

static void append_left_behind(void *user, const gsys_reference *reference) {
    transfer *t = user;
    size_t used = strlen(t->left_behind);
    snprintf(t->left_behind + used, sizeof t->left_behind - used, "%u:%s:%u%s ", reference->item,
             reference->kind, (unsigned)reference->id, reference->name);
}

static gsys_result read_parcel(void *user, const uint8_t *bytes, uint64_t size, gsys_error *error) {
    transfer *t = user;
    gsys_import_desc desc = {
        .size = sizeof desc, .flags = t->flags, .ids = t->ids, .left_behind = append_left_behind, .user = t};
    return gsys_utility_import(t->to.utility, bytes, size, &desc, t->agents, COUNT_OF(t->agents), &t->count,
                               error);
}

static gsys_result import_agents(transfer *t) {
    gsys_result result = read_parcel(t, t->bytes, t->size, &t->to.error);
    validate(gsys_utility_instance(t->to.utility));
    return result;
}

// Gives the imported agents to the destination's first units.
static void assign_imported_agents(transfer *t) {
    for (uint32_t i = 0; i < t->count; i++) t->to.units[i].agent = t->agents[i];
}

static gsys_utility_agent_status status_of(const transfer *t, uint32_t index) {
    gsys_utility_agent_status status = {.size = sizeof status};
    assert_ok(gsys_utility_agent_info(t->to.utility, t->agents[index], &status));
    return status;
}

static uint32_t event_count_at_next_update(const transfer *t) {
    gsys_span events;
    assert_ok(gsys_utility_update(t->to.utility, 1000));
    assert_ok(gsys_utility_events(t->to.utility, &events));
    return events.count;
}

TEST(an_agent_keeps_its_action_target_weights_and_cooldowns_under_another_clock) {
    transfer t;
    start_transfer(&t, soldier);
    uint64_t hash = gsys_utility_hash(t.from.utility);
    export_agents(&t, 0, 2);
    assert_int_equal(gsys_utility_hash(t.from.utility), hash);
    assert_ok(import_agents(&t));
    assign_imported_agents(&t);
    assert_string_equal(t.left_behind, "");
    assert_int_equal(event_count_at_next_update(&t), 0);
    const gsys_utility_option *shoot = squad_option(&t.to, 0, 1);
    require(shoot->target == 101 && shoot->inertia == 2 && shoot->agent_weight == 3);
    assert_ok(gsys_utility_update(t.to.utility, 1004));
    require(!squad_decide(&t.to, 0).changed);
    assert_ok(gsys_utility_update(t.to.utility, 1005));
    assert_string_equal(squad_decide_name(&t.to, 0), "throw");
    finish_transfer(&t);
}

TEST(a_target_in_the_parcel_follows_it_to_its_new_id) {
    transfer t;
    start_transfer(&t, soldier);
    export_agents(&t, 0, 2);
    t.ids = (const uint64_t[]){500, 501};
    assert_ok(import_agents(&t));
    require(status_of(&t, 0).id == 500 && status_of(&t, 0).target == 501);
    finish_transfer(&t);
}

TEST(a_target_that_stays_behind_ends_the_action_and_is_listed) {
    transfer t;
    start_transfer(&t, soldier);
    export_agents(&t, 0, 1);
    assert_ok(import_agents(&t));
    assign_imported_agents(&t);
    assert_string_equal(t.left_behind, "0:target:101 ");
    require(status_of(&t, 0).action == GSYS_NONE && status_of(&t, 0).target == 0);
    assert_int_equal(squad_option(&t.to, 0, 1)->cooldown, 4); // it is lasting
    assert_int_equal(event_count_at_next_update(&t), 1);
    finish_transfer(&t);
}

TEST(actions_are_matched_by_name_and_a_missing_one_is_listed) {
    transfer t;
    start_transfer(&t, veteran);
    export_agents(&t, 0, 2);
    assert_ok(import_agents(&t));
    assign_imported_agents(&t);
    assert_string_equal(t.left_behind, "1:action:0flee ");
    require(status_of(&t, 0).action == 0 && status_of(&t, 1).action == GSYS_NONE);
    assert_int_equal(squad_option(&t.to, 1, SQUAD_SIZE - 1)->cooldown, 5);
    assert_int_equal(event_count_at_next_update(&t), 1);
    finish_transfer(&t);
}

TEST(a_missing_brain_fails_an_import_unless_it_is_lenient) {
    transfer t;
    start_transfer(&t, soldier);
    assert_ok(squad_read(&t.from, "{'name': 'modded', 'actions': {'throw': {'cooldown': 9}}}"));
    assert_ok(gsys_utility_set_brain(t.from.utility, t.from.units[1].agent, t.from.brain));
    export_agents(&t, 1, 2);
    assert_result(import_agents(&t), GSYS_ERR_NOT_FOUND);
    assert_contains(t.to.error.message, "\"modded\"");
    t.flags = GSYS_LOAD_LENIENT;
    assert_ok(import_agents(&t));
    assert_string_equal(t.left_behind, "0:brain:0modded ");
    require(t.agents[0] == 0 && status_of(&t, 1).id == 102);
    assert_ok(gsys_utility_update(t.to.utility, 1001));
    gsys_span events;
    assert_ok(gsys_utility_events(t.to.utility, &events));
    gsys_utility_event lost = {GSYS_UTILITY_EVENT_AGENT_LOST, 0, 0, 101};
    assert_int_equal(events.count, 1);
    assert_memory_equal(events.data, &lost, sizeof lost);
    finish_transfer(&t);
}

TEST(an_agents_random_sequence_continues) {
    static const char gambler[] = "{'choose': 3, 'actions': {'a': {}, 'b': {}, 'c': {}}}";
    transfer t;
    start_transfer(&t, gambler);
    assert_ok(squad_read(&t.from, gambler));
    for (uint32_t i = 0; i < 5; i++) squad_decide(&t.from, 0);
    export_agents(&t, 0, 1);
    assert_ok(import_agents(&t));
    assign_imported_agents(&t);
    for (uint32_t i = 0; i < 40; i++)
        assert_int_equal(squad_decide(&t.to, 0).action, squad_decide(&t.from, 0).action);
    finish_transfer(&t);
}

TEST(bad_calls_are_refused) {
    transfer t;
    start_transfer(&t, soldier);
    gsys_utility_agent agents[] = {t.from.units[0].agent, 0};
    assert_result(gsys_utility_export(t.from.utility, agents, 0, 2, NULL, 0, &t.size, &t.to.error),
                  GSYS_ERR_STALE_HANDLE);
    assert_int_equal(t.to.error.item, 1);
    assert_result(gsys_utility_export(NULL, agents, 0, 1, NULL, 0, &t.size, NULL), GSYS_ERR_ARGUMENT);
    export_agents(&t, 0, 0);
    assert_result(gsys_utility_import(NULL, t.bytes, t.size, NULL, agents, 2, &t.count, NULL),
                  GSYS_ERR_ARGUMENT);
    assert_ok(import_agents(&t));
    assert_int_equal(t.count, 0);
    finish_transfer(&t);
}

// Each trial has a new instance, because a failed import keeps the capacity that it reserved.
TEST(each_failed_allocation_changes_nothing) {
    gsys_result result = GSYS_ERR_MEMORY;
    for (uint64_t nth = 1; result != GSYS_OK; nth++) {
        transfer t;
        start_transfer(&t, veteran);
        export_agents(&t, 0, SQUAD_SIZE);
        uint64_t hash = gsys_utility_hash(t.to.utility);
        test_host_fail_after(&t.to.host, nth);
        result = import_agents(&t);
        test_host_fail_after(&t.to.host, 0);
        if (result != GSYS_OK) {
            require(result == GSYS_ERR_MEMORY && gsys_utility_hash(t.to.utility) == hash);
            assert_ok(import_agents(&t));
        }
        assign_imported_agents(&t);
        assert_string_equal(t.left_behind, "1:action:0flee ");
        require(squad_option(&t.to, 0, 0)->agent_weight == 3);
        finish_transfer(&t);
    }
}

static void exercise(void *user) {
    transfer *t = user;
    copy_by_snapshot(gsys_utility_instance(t->to.utility), gsys_utility_instance(t->from.utility));
    for (uint32_t i = 0; i < t->count; i++) {
        if (!t->agents[i]) continue;
        t->to.units[0].agent = t->agents[i];
        squad_decide(&t->to, 0);
        assert_ok(gsys_utility_remove(t->to.utility, t->agents[i]));
    }
}

TEST(damaged_parcels_are_refused_or_harmless) {
    transfer t;
    start_transfer(&t, soldier);
    export_agents(&t, 0, 3);
    damage_trial trial = {gsys_utility_instance(t.to.utility), read_parcel, exercise, &t};
    for (t.flags = 0; t.flags <= GSYS_LOAD_LENIENT; t.flags++) check_damaged_bytes(&trial, t.bytes, t.size);
    finish_transfer(&t);
}

TEST(an_import_before_the_first_update_counts_from_the_tick_before_that) {
    transfer t;
    start_transfer(&t, soldier);
    squad_finish(&t.to);
    squad_start(&t.to, soldier);
    export_agents(&t, 0, 2);
    assert_ok_despite_failures(&t.to.host, gsys_utility_instance(t.to.utility), import_agents(&t));
    assign_imported_agents(&t);
    copy_by_snapshot(gsys_utility_instance(t.to.utility), gsys_utility_instance(t.to.utility));
    assert_ok(gsys_utility_update(t.to.utility, 5001));
    assert_int_equal(squad_option(&t.to, 0, 0)->cooldown, 4);
    assert_ok(gsys_utility_update(t.to.utility, 5004));
    assert_int_equal(squad_option(&t.to, 0, 0)->cooldown, 1);
    finish_transfer(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_agent_keeps_its_action_target_weights_and_cooldowns_under_another_clock),
        cmocka_unit_test(a_target_in_the_parcel_follows_it_to_its_new_id),
        cmocka_unit_test(a_target_that_stays_behind_ends_the_action_and_is_listed),
        cmocka_unit_test(actions_are_matched_by_name_and_a_missing_one_is_listed),
        cmocka_unit_test(a_missing_brain_fails_an_import_unless_it_is_lenient),
        cmocka_unit_test(an_agents_random_sequence_continues),
        cmocka_unit_test(bad_calls_are_refused),
        cmocka_unit_test(each_failed_allocation_changes_nothing),
        cmocka_unit_test(damaged_parcels_are_refused_or_harmless),
        cmocka_unit_test(an_import_before_the_first_update_counts_from_the_tick_before_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
