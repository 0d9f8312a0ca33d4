// Brain numbers, events and query results stay the same across a restore, a load, and a load by the game's
// next version.
#include "squad.h"

#include <stdio.h>

static uint32_t define(test_squad *squad, char name) {
    char json[128];
    snprintf(json, sizeof json,
             "{'name': '%c', 'actions': {'rest': {'weight': 0.5}, 'be_%c': {'cooldown': 9}}}", name, name);
    assert_ok(squad_read(squad, json));
    return squad->brain;
}

// The first letter of a brain's name, or 0 if no brain has that number.
static int initial_of(const test_squad *squad, uint32_t brain) {
    gsys_utility_brain_desc desc = {.size = sizeof desc};
    return gsys_utility_describe_brain(squad->utility, brain, &desc) == GSYS_OK ? desc.name[0] : 0;
}

TEST(a_brains_number_means_the_same_in_the_next_version_whether_held_or_saved) {
    static const char versions[][5] = {"xabc", "cba", "bc"};
    test_squad old, next;
    squad_start_empty(&old);
    const uint32_t saved[] = {define(&old, 'a'), define(&old, 'b'), define(&old, 'c')};
    gsys_utility_agent agent;
    assert_ok(gsys_utility_add(old.utility, saved[1], 1, &agent));
    for (uint32_t v = 0; v < COUNT_OF(versions); v++) {
        const char *names = versions[v];
        uint32_t held[4] = {0};
        squad_start_empty(&next);
        for (uint32_t i = 0; names[i]; i++) held[i] = define(&next, names[i]);
        copy_by_snapshot(gsys_utility_instance(old.utility), gsys_utility_instance(next.utility));
        for (uint32_t i = 0; names[i]; i++) assert_int_equal(initial_of(&next, held[i]), names[i]);
        for (int name = 'a'; name <= 'c'; name++)
            assert_int_equal(initial_of(&next, saved[name - 'a']), strchr(names, name) ? name : 0);
        assert_int_equal(initial_of(&next, 0), names[0]); // as a version 1 save numbers them
        gsys_utility_agent_status status = {.size = sizeof status};
        assert_ok(gsys_utility_agent_info(next.utility, agent, &status));
        assert_int_equal(status.brain, saved[1]);
        squad_finish(&next);
    }
    squad_finish(&old);
}

TEST(two_brains_cannot_share_a_number) {
    test_squad squad;
    squad_start_empty(&squad);
    assert_ok(squad_read(&squad, "{'name': 'brain 14245', 'actions': {}}"));
    assert_result(squad_read(&squad, "{'name': 'brain 32036', 'actions': {}}"), GSYS_ERR_INVALID);
    assert_contains(squad.text, "\"brain 14245\"");
    squad_finish(&squad);
}

static uint64_t hash_of_queries(test_squad *squad) {
    gsys_span events;
    assert_ok(gsys_utility_events(squad->utility, &events));
    uint64_t digest = gsys_hash_bytes(events.data, (uint64_t)events.count * events.stride, 0);
    for (uint32_t row = 0; row < SQUAD_SIZE; row++) {
        gsys_utility_agent_status status = {.size = sizeof status};
        assert_ok(gsys_utility_agent_info(squad->utility, squad->units[row].agent, &status));
        digest =
            gsys_hash_bytes(&status, sizeof status, digest + gsys_hash_name(squad_explain(squad, row, NULL)));
    }
    return digest;
}

static uint32_t event_count_at(test_squad *squad, uint64_t now) {
    gsys_span events;
    assert_ok(gsys_utility_update(squad->utility, now));
    assert_ok(gsys_utility_events(squad->utility, &events));
    return events.count;
}

TEST(events_and_queries_give_the_same_after_a_restore_and_a_load) {
    test_squad squad, loaded;
    squad_start_empty(&squad);
    uint32_t first = define(&squad, 'a'), second = define(&squad, 'b');
    for (uint32_t row = 0; row < SQUAD_SIZE; row++) {
        assert_ok(gsys_utility_add(squad.utility, first, 100 + row, &squad.units[row].agent));
        squad_decide(&squad, row);
    }
    assert_ok(gsys_utility_set_brain(squad.utility, squad.units[0].agent, second));
    assert_int_equal(event_count_at(&squad, 1), 1);
    for (uint32_t row = 1; row < 3; row++)
        assert_ok(gsys_utility_set_brain(squad.utility, squad.units[row].agent, second));
    uint64_t query_hash = hash_of_queries(&squad);

    squad_start_empty(&loaded);
    define(&loaded, 'b');
    define(&loaded, 'a');
    memcpy(loaded.units, squad.units, sizeof squad.units);
    copy_by_snapshot(gsys_utility_instance(squad.utility), gsys_utility_instance(loaded.utility));
    assert_int_equal(hash_of_queries(&loaded), query_hash);
    assert_int_equal(event_count_at(&loaded, 2), 2);

    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_utility_instance(squad.utility)}, 1));
    assert_int_equal(event_count_at(&squad, 2), 2);
    uint32_t later = define(&squad, 'c');
    assert_ok(gsys_checkpoint_restore(checkpoint));
    assert_int_equal(hash_of_queries(&squad), query_hash);
    assert_int_equal(event_count_at(&squad, 2), 2);
    assert_int_equal(initial_of(&squad, later), 'c');
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    squad_finish(&squad);
    squad_finish(&loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_brains_number_means_the_same_in_the_next_version_whether_held_or_saved),
        cmocka_unit_test(two_brains_cannot_share_a_number),
        cmocka_unit_test(events_and_queries_give_the_same_after_a_restore_and_a_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
