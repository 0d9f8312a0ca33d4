// Moving agents from one instance to another.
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

typedef struct move {
    squad from, to;
    uint8_t bytes[4096];
    uint64_t size;
    uint32_t flags;
    const uint64_t *ids;
    gsys_utility_agent agents[64];
    uint32_t count;
    char cuts[256];
} move;

// At tick 2, unit 0 shoots at unit 1 with its own weight, and unit 1 flees; both have 5 ticks of a cooldown
// left. The other instance is at tick 1000.
static void start_move(move *m, const char *brain_there) {
    memset(m, 0, sizeof *m);
    squad_start(&m->from, soldier);
    m->from.units[1].a = 1;
    assert_ok(gsys_utility_set_weight(m->from.utility, m->from.units[0].agent, "shoot", 3));
    for (uint32_t i = 0; i < 4; i++) squad_decide(&m->from, i / 2);
    assert_ok(gsys_utility_update(m->from.utility, 2));
    squad_start(&m->to, brain_there);
    assert_ok(gsys_utility_update(m->to.utility, 1000));
}

static void finish_move(move *m) {
    squad_finish(&m->from);
    squad_finish(&m->to);
}

static void pack(move *m, uint32_t first, uint32_t count) {
    assert_ok(gsys_utility_export(m->from.utility, &m->from.units[first].agent, sizeof(unit), count, m->bytes,
                                  sizeof m->bytes, &m->size, NULL));
}

static void note_cut(void *user, const gsys_reference *cut) {
    move *m = user;
    size_t used = strlen(m->cuts);
    snprintf(m->cuts + used, sizeof m->cuts - used, "%u:%s:%u%s ", cut->item, cut->kind, (unsigned)cut->id,
             cut->name);
}

static gsys_result read_parcel(void *user, const uint8_t *bytes, uint64_t size, gsys_error *error) {
    move *m = user;
    gsys_import_desc desc = {
        .size = sizeof desc, .flags = m->flags, .ids = m->ids, .left_behind = note_cut, .user = m};
    return gsys_utility_import(m->to.utility, bytes, size, &desc, m->agents, COUNT_OF(m->agents), &m->count,
                               error);
}

static gsys_result unpack(move *m) {
    return read_parcel(m, m->bytes, m->size, &m->to.error);
}

// Lets the newcomers stand for the first units.
static void take_seats(move *m) {
    for (uint32_t i = 0; i < m->count; i++) m->to.units[i].agent = m->agents[i];
}

static gsys_utility_agent_status status_of(const move *m, uint32_t place) {
    gsys_utility_agent_status status = {.size = sizeof status};
    assert_ok(gsys_utility_agent_info(m->to.utility, m->agents[place], &status));
    return status;
}

static uint32_t losses_at_next_update(const move *m) {
    gsys_span events;
    assert_ok(gsys_utility_update(m->to.utility, 1000));
    assert_ok(gsys_utility_events(m->to.utility, &events));
    return events.count;
}

TEST(an_agent_keeps_its_action_target_weights_and_cooldowns_under_another_clock) {
    move m;
    start_move(&m, soldier);
    uint64_t hash = gsys_utility_hash(m.from.utility);
    pack(&m, 0, 2);
    assert_int_equal(gsys_utility_hash(m.from.utility), hash);
    assert_ok(unpack(&m));
    take_seats(&m);
    assert_string_equal(m.cuts, "");
    assert_int_equal(losses_at_next_update(&m), 0);
    const gsys_utility_option *shoot = squad_option(&m.to, 0, 1);
    require(shoot->target == 101 && shoot->inertia == 2 && shoot->agent_weight == 3);
    assert_ok(gsys_utility_update(m.to.utility, 1004));
    require(!squad_decide(&m.to, 0).changed);
    assert_ok(gsys_utility_update(m.to.utility, 1005));
    assert_string_equal(squad_pick(&m.to, 0), "throw");
    finish_move(&m);
}

TEST(a_target_in_the_parcel_follows_it_to_its_new_id) {
    move m;
    start_move(&m, soldier);
    pack(&m, 0, 2);
    m.ids = (const uint64_t[]){500, 501};
    assert_ok(unpack(&m));
    require(status_of(&m, 0).id == 500 && status_of(&m, 0).target == 501);
    finish_move(&m);
}

TEST(a_target_that_stays_behind_ends_the_action_and_is_listed) {
    move m;
    start_move(&m, soldier);
    pack(&m, 0, 1);
    assert_ok(unpack(&m));
    take_seats(&m);
    assert_string_equal(m.cuts, "0:target:101 ");
    require(status_of(&m, 0).action == GSYS_NONE && status_of(&m, 0).target == 0);
    assert_int_equal(squad_option(&m.to, 0, 1)->cooldown, 4); // it is lasting
    assert_int_equal(losses_at_next_update(&m), 1);
    finish_move(&m);
}

TEST(actions_are_matched_by_name_and_a_missing_one_is_listed) {
    move m;
    start_move(&m, veteran);
    pack(&m, 0, 2);
    assert_ok(unpack(&m));
    take_seats(&m);
    assert_string_equal(m.cuts, "1:action:0flee ");
    require(status_of(&m, 0).action == 0 && status_of(&m, 1).action == GSYS_NONE);
    assert_int_equal(squad_option(&m.to, 1, SQUAD_SIZE - 1)->cooldown, 5);
    assert_int_equal(losses_at_next_update(&m), 1);
    finish_move(&m);
}

TEST(a_missing_brain_fails_an_import_unless_it_is_lenient) {
    move m;
    start_move(&m, soldier);
    assert_ok(squad_read(&m.from, "{'name': 'modded', 'actions': {'throw': {'cooldown': 9}}}"));
    assert_ok(gsys_utility_set_brain(m.from.utility, m.from.units[1].agent, m.from.brain));
    pack(&m, 1, 2);
    assert_result(unpack(&m), GSYS_ERR_NOT_FOUND);
    assert_contains(m.to.error.message, "\"modded\"");
    m.flags = GSYS_LOAD_LENIENT;
    assert_ok(unpack(&m));
    assert_string_equal(m.cuts, "0:brain:0modded ");
    require(m.agents[0] == 0 && status_of(&m, 1).id == 102);
    assert_ok(gsys_utility_update(m.to.utility, 1001));
    gsys_span events;
    assert_ok(gsys_utility_events(m.to.utility, &events));
    gsys_utility_event lost = {GSYS_UTILITY_EVENT_AGENT_LOST, 0, 0, 101};
    assert_int_equal(events.count, 1);
    assert_memory_equal(events.data, &lost, sizeof lost);
    finish_move(&m);
}

TEST(an_agents_draws_go_on_where_they_were) {
    static const char gambler[] = "{'choose': 3, 'actions': {'a': {}, 'b': {}, 'c': {}}}";
    move m;
    start_move(&m, gambler);
    assert_ok(squad_read(&m.from, gambler));
    for (uint32_t i = 0; i < 5; i++) squad_decide(&m.from, 0);
    pack(&m, 0, 1);
    assert_ok(unpack(&m));
    take_seats(&m);
    for (uint32_t i = 0; i < 40; i++)
        assert_int_equal(squad_decide(&m.to, 0).action, squad_decide(&m.from, 0).action);
    finish_move(&m);
}

TEST(bad_calls_are_refused) {
    move m;
    start_move(&m, soldier);
    gsys_utility_agent agents[] = {m.from.units[0].agent, 0};
    assert_result(gsys_utility_export(m.from.utility, agents, 0, 2, NULL, 0, &m.size, &m.to.error),
                  GSYS_ERR_STALE_HANDLE);
    assert_int_equal(m.to.error.item, 1);
    assert_result(gsys_utility_export(NULL, agents, 0, 1, NULL, 0, &m.size, NULL), GSYS_ERR_ARGUMENT);
    pack(&m, 0, 0);
    assert_result(gsys_utility_import(NULL, m.bytes, m.size, NULL, agents, 2, &m.count, NULL),
                  GSYS_ERR_ARGUMENT);
    assert_ok(unpack(&m));
    assert_int_equal(m.count, 0);
    finish_move(&m);
}

// Each trial has a new instance, as a failed import keeps the room that it made.
TEST(each_failed_allocation_changes_nothing) {
    gsys_result result = GSYS_ERR_MEMORY;
    for (uint64_t nth = 1; result != GSYS_OK; nth++) {
        move m;
        start_move(&m, veteran);
        pack(&m, 0, SQUAD_SIZE);
        uint64_t hash = gsys_utility_hash(m.to.utility);
        test_host_fail_after(&m.to.host, nth);
        result = unpack(&m);
        test_host_fail_after(&m.to.host, 0);
        if (result != GSYS_OK) {
            require(result == GSYS_ERR_MEMORY && gsys_utility_hash(m.to.utility) == hash);
            assert_ok(unpack(&m));
        }
        take_seats(&m);
        assert_string_equal(m.cuts, "1:action:0flee ");
        require(squad_option(&m.to, 0, 0)->agent_weight == 3);
        finish_move(&m);
    }
}

static void exercise(void *user) {
    move *m = user;
    copy_by_snapshot(gsys_utility_instance(m->to.utility), gsys_utility_instance(m->from.utility));
    for (uint32_t i = 0; i < m->count; i++) {
        if (!m->agents[i]) continue;
        m->to.units[0].agent = m->agents[i];
        squad_decide(&m->to, 0);
        assert_ok(gsys_utility_remove(m->to.utility, m->agents[i]));
    }
}

TEST(damaged_parcels_are_refused_or_harmless) {
    move m;
    start_move(&m, soldier);
    pack(&m, 0, 3);
    damage_trial trial = {gsys_utility_instance(m.to.utility), read_parcel, exercise, &m};
    for (m.flags = 0; m.flags <= GSYS_LOAD_LENIENT; m.flags++) check_damaged_bytes(&trial, m.bytes, m.size);
    finish_move(&m);
}

TEST(an_import_before_the_first_update_counts_from_the_tick_before_that) {
    move m;
    start_move(&m, soldier);
    squad_finish(&m.to);
    squad_start(&m.to, soldier);
    pack(&m, 0, 2);
    assert_ok_despite_failures(&m.to.host, gsys_utility_instance(m.to.utility), unpack(&m));
    take_seats(&m);
    copy_by_snapshot(gsys_utility_instance(m.to.utility), gsys_utility_instance(m.to.utility));
    assert_ok(gsys_utility_update(m.to.utility, 5001));
    assert_int_equal(squad_option(&m.to, 0, 0)->cooldown, 4);
    assert_ok(gsys_utility_update(m.to.utility, 5004));
    assert_int_equal(squad_option(&m.to, 0, 0)->cooldown, 1);
    finish_move(&m);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_agent_keeps_its_action_target_weights_and_cooldowns_under_another_clock),
        cmocka_unit_test(a_target_in_the_parcel_follows_it_to_its_new_id),
        cmocka_unit_test(a_target_that_stays_behind_ends_the_action_and_is_listed),
        cmocka_unit_test(actions_are_matched_by_name_and_a_missing_one_is_listed),
        cmocka_unit_test(a_missing_brain_fails_an_import_unless_it_is_lenient),
        cmocka_unit_test(an_agents_draws_go_on_where_they_were),
        cmocka_unit_test(bad_calls_are_refused),
        cmocka_unit_test(each_failed_allocation_changes_nothing),
        cmocka_unit_test(damaged_parcels_are_refused_or_harmless),
        cmocka_unit_test(an_import_before_the_first_update_counts_from_the_tick_before_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
