// Agents' state through reloads, saves and rollbacks; failed allocations; and invalid arguments.
#include "squad.h"

#include <math.h>
#include <stdio.h>

static const char old_brain[] =
    "{'inertia': 2, 'actions': {"
    "  'throw': {'weight': 9, 'cooldown': 7}, 'flee': {'considerations': {'a': {}}},"
    "  'shoot': {'weight': 0.5, 'targets': 'others'}}}";
static const char new_brain[] =
    "{'inertia': 2, 'actions': {'new': {'weight': 0.1, 'cooldown': 3},"
    "  'shoot': {'weight': 0.5, 'targets': 'others'}, 'throw': {'cooldown': 20}}}";

// At tick 2, unit 0 shoots with a weight of 3 and unit 1 flees; both have 5 ticks of a cooldown left.
static void start_fight(test_squad *squad) {
    squad_start(squad, old_brain);
    squad->units[1].a = 1;
    assert_ok(gsys_utility_set_weight(squad->utility, squad->units[0].agent, "shoot", 3));
    assert_ok(gsys_utility_remove(squad->utility, squad->units[5].agent));
    for (uint32_t i = 0; i < 4; i++) squad_decide(squad, i / 2);
    assert_ok(gsys_utility_update(squad->utility, 2));
}

static void check_fight_under_new_brain(test_squad *squad) {
    const gsys_utility_option *shoot = squad_option(squad, 0, 1);
    require(shoot->target == 101 && shoot->inertia == 2 && shoot->agent_weight == 3);
    require(squad_option(squad, 0, 8)->cooldown == 5 && squad_option(squad, 0, 0)->cooldown == 0);

    gsys_span events;
    assert_ok(gsys_utility_events(squad->utility, &events));
    require(events.count == 0);
    assert_ok(gsys_utility_update(squad->utility, 3));
    assert_ok(gsys_utility_events(squad->utility, &events));
    require(events.count == 1);
    const gsys_utility_event *lost = events.data;
    require(lost->kind == GSYS_UTILITY_EVENT_ACTION_LOST && lost->agent == squad->units[1].agent &&
            lost->id == 101);
    require(squad_decide(squad, 1).previous == GSYS_NONE);
}

TEST(a_reload_keeps_the_state_of_every_action_that_kept_its_name) {
    test_squad squad;
    start_fight(&squad);
    uint32_t number = squad.brain;
    assert_ok(squad_read(&squad, new_brain));
    require(squad.brain == number);
    check_fight_under_new_brain(&squad);
    squad_finish(&squad);
}

TEST(a_failed_reload_leaves_the_old_brain) {
    test_squad squad;
    start_fight(&squad);
    uint64_t hash = gsys_utility_hash(squad.utility);
    assert_result(squad_read(&squad, "{'actions': {'x': {'weight': -1}}}"), GSYS_ERR_INVALID);
    require(gsys_utility_hash(squad.utility) == hash);
    assert_string_equal(squad_decide_name(&squad, 1), "flee");
    squad_finish(&squad);
}

static void record_dropped(void *user, const char *part, const char *kind, const char *name) {
    (void)part;
    test_squad *squad = user;
    snprintf(squad->text, sizeof squad->text, "%s %s", kind, name);
}

static gsys_result load_from(test_squad *to, const test_squad *from, uint32_t flags) {
    uint64_t size;
    uint8_t *bytes = save_instance(gsys_utility_instance(from->utility), &size);
    gsys_load_desc desc = {.size = sizeof desc, .flags = flags, .dropped = record_dropped, .user = to};
    gsys_part part = {NULL, gsys_utility_instance(to->utility)};
    gsys_result result = gsys_snapshot_load(&part, 1, bytes, size, &desc, &to->error);
    free(bytes);
    memcpy(to->units, from->units, sizeof to->units);
    return result;
}

TEST(a_save_loads_against_a_changed_brain_by_name) {
    test_squad old, squad;
    start_fight(&old);
    squad_start_empty(&squad);
    assert_ok(squad_read(&squad, "{'name': 'unrelated', 'actions': {}}"));
    assert_ok(squad_read(&squad, new_brain));
    assert_ok_despite_failures(&squad.host, gsys_utility_instance(squad.utility), load_from(&squad, &old, 0));
    assert_string_equal(squad.text, "action flee");
    assert_ok(squad_read(&old, new_brain));
    require(gsys_utility_hash(squad.utility) == gsys_utility_hash(old.utility));
    check_fight_under_new_brain(&squad);
    squad_finish(&old);
    squad_finish(&squad);
}

TEST(a_missing_brain_fails_a_load_unless_it_is_lenient) {
    test_squad old, squad;
    start_fight(&old);
    assert_ok(squad_read(&old, "{'name': 'modded', 'actions': {'throw': {'cooldown': 1}, 'shoot': {}}}"));
    assert_ok(gsys_utility_set_brain(old.utility, old.units[0].agent, old.brain));
    squad_start(&squad, old_brain);
    assert_result(load_from(&squad, &old, 0), GSYS_ERR_NOT_FOUND);
    assert_contains(squad.error.message, "modded");
    assert_ok(load_from(&squad, &old, GSYS_LOAD_LENIENT));
    assert_string_equal(squad.text, "brain modded");
    assert_result(gsys_utility_finish(squad.utility, squad.units[0].agent), GSYS_ERR_STALE_HANDLE);
    assert_string_equal(squad_decide_name(&squad, 1), "flee");

    copy_by_snapshot(gsys_utility_instance(squad.utility), gsys_utility_instance(old.utility));
    assert_ok(gsys_utility_update(old.utility, 3));
    gsys_span events;
    assert_ok(gsys_utility_events(old.utility, &events));
    gsys_utility_event lost = {GSYS_UTILITY_EVENT_AGENT_LOST, 0, squad.units[0].agent, 100};
    assert_int_equal(events.count, 1);
    assert_memory_equal(events.data, &lost, sizeof lost);
    squad_finish(&old);
    squad_finish(&squad);
}

TEST(a_checkpoint_survives_a_new_brain_and_an_identical_reload_but_not_a_changed_one) {
    test_squad squad;
    start_fight(&squad);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_utility_instance(squad.utility)}, 1));
    uint64_t hash = gsys_utility_hash(squad.utility);
    assert_ok(squad_read(&squad, old_brain));
    assert_ok(squad_read(&squad, "{'name': 'later', 'actions': {'x': {}}}"));
    for (uint32_t round = 0; round < 2; round++) {
        assert_ok(gsys_utility_set_brain(squad.utility, squad.units[0].agent, squad.brain));
        assert_string_equal(squad_decide_name(&squad, 0), "x");
        assert_ok(gsys_checkpoint_restore(checkpoint));
        require(gsys_utility_hash(squad.utility) == hash);
    }
    assert_ok(squad_read(&squad, new_brain));
    assert_result(gsys_checkpoint_restore(checkpoint), GSYS_ERR_STATE);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    squad_finish(&squad);
}

static void use_what_loaded(void *user) {
    test_squad *squad = user;
    for (uint32_t i = 0; i < SQUAD_SIZE; i++) {
        gsys_utility_choice choice;
        gsys_utility_decide(squad->utility, &squad->batch, i, &choice, NULL);
        if (i % 2) gsys_utility_remove(squad->utility, squad->units[i].agent);
    }
    assert_ok(gsys_utility_add(squad->utility, squad->brain, 1, &(gsys_utility_agent){0}));
}

TEST(damaged_snapshots_are_refused_or_harmless) {
    test_squad from, to;
    start_fight(&from);
    assert_ok(squad_read(&from, new_brain));
    squad_start(&to, new_brain);
    check_damaged_snapshots(gsys_utility_instance(from.utility), gsys_utility_instance(to.utility),
                            use_what_loaded, &to);
    squad_finish(&from);
    squad_finish(&to);
}

// ---- Memory ----

TEST(every_call_survives_every_failed_allocation) {
    static const uint32_t rows[] = {3, 1, 2, 0};
    static const uint64_t ids[40] = {0};
    test_squad squad;
    squad_start(&squad, old_brain);
    gsys_utility *utility = squad.utility;
    gsys_instance *instance = gsys_utility_instance(utility);
    gsys_utility_agent agents[40];
    gsys_utility_choice choices[4];
    gsys_utility_action action = {.name = "throw", .cooldown = 2};
    gsys_utility_brain_desc desc = {
        .size = sizeof desc, .name = "second", .actions = &action, .action_count = 1};
    uint64_t size;
    uint32_t first = squad.brain;
    assert_ok_despite_failures(&squad.host, instance,
                               gsys_utility_define_brain(utility, &desc, &squad.brain, NULL));
    assert_ok_despite_failures(&squad.host, instance,
                               gsys_utility_set_weight(utility, squad.units[1].agent, "throw", 2));
    assert_ok_despite_failures(&squad.host, instance,
                               gsys_utility_set_brain(utility, squad.units[1].agent, squad.brain));
    assert_ok_despite_failures(&squad.host, instance,
                               gsys_utility_add_many(utility, first, ids, 0, 40, agents));
    assert_ok_despite_failures(&squad.host, instance,
                               gsys_utility_decide_many(utility, &squad.batch, rows, 0, 4, choices, NULL));
    assert_ok_despite_failures(
        &squad.host, instance,
        gsys_utility_explain_text(utility, &squad.batch, 0, NULL, NULL, 0, &size, NULL));
    assert_ok_despite_failures(&squad.host, instance, gsys_utility_reserve(utility, squad.brain, 500));
    require(choices[1].score == 2);
    squad_finish(&squad);
}

TEST(after_reserving_nothing_allocates) {
    static const uint32_t rows[] = {7, 6, 5, 4, 3, 2, 1, 0};
    test_squad squad;
    squad_start_empty(&squad);
    assert_ok(squad_read(&squad, old_brain));
    uint32_t first = squad.brain;
    assert_ok(squad_read(&squad, "{'name': 'other', 'actions': {'x': {'considerations': {'costly': {}}}}}"));
    assert_ok(gsys_utility_reserve(squad.utility, first, 100));
    assert_ok(gsys_utility_reserve(squad.utility, squad.brain, 100));
    uint64_t allocations = squad.host.allocations;
    for (uint32_t tick = 0; tick < 20; tick++) {
        gsys_utility_agent agents[200];
        gsys_utility_choice choices[SQUAD_SIZE];
        for (uint32_t i = 0; i < 200; i++)
            assert_ok(gsys_utility_add(squad.utility, i % 2 ? squad.brain : first, 100 + i, &agents[i]));
        for (uint32_t i = 0; i < SQUAD_SIZE; i++) squad.units[i].agent = agents[i];
        assert_ok(gsys_utility_update(squad.utility, tick));
        assert_ok(gsys_utility_decide_many(squad.utility, &squad.batch, rows, 0, SQUAD_SIZE, choices, NULL));
        assert_ok(gsys_utility_remove_many(squad.utility, agents, 0, 200, NULL));
    }
    require(squad.host.allocations == allocations);
    squad_finish(&squad);
}

// ---- Invalid arguments ----

static void assert_batch_fails(test_squad *squad, const uint32_t *rows, uint32_t count, gsys_result result,
                               uint32_t item, const char *message) {
    gsys_utility_choice choices[SQUAD_SIZE];
    uint64_t hash = gsys_utility_hash(squad->utility);
    assert_result(
        gsys_utility_decide_many(squad->utility, &squad->batch, rows, 0, count, choices, &squad->error),
        result);
    assert_contains(squad->error.message, message);
    require(squad->error.item == item && gsys_utility_hash(squad->utility) == hash);
    if (rows) return;

    // The same row fails alone.
    squad->error.message[0] = 0;
    uint32_t row = item == GSYS_NONE ? 0 : item;
    assert_result(gsys_utility_decide(squad->utility, &squad->batch, row, choices, &squad->error), result);
    assert_contains(squad->error.message, message);
    require(squad->error.item == (item == GSYS_NONE ? GSYS_NONE : 0) &&
            gsys_utility_hash(squad->utility) == hash);
}

TEST(an_invalid_batch_names_its_item_and_changes_no_agent) {
    test_squad squad;
    squad_start(&squad, old_brain);
    assert_batch_fails(&squad, (uint32_t[]){1, 2, 1}, 3, GSYS_ERR_ARGUMENT, 2, "twice");
    assert_batch_fails(&squad, (uint32_t[]){1, 2, 2}, 3, GSYS_ERR_ARGUMENT, 2, "twice");
    assert_batch_fails(&squad, NULL, UINT32_MAX, GSYS_ERR_ARGUMENT, 8,
                       "row 8 is beyond the batch's 8 agents");
    squad.table.count = 3;
    assert_batch_fails(&squad, NULL, 8, GSYS_ERR_ARGUMENT, 3, "beyond a table of 3 rows");
    squad.table.stride = 0;
    assert_batch_fails(&squad, NULL, 1, GSYS_ERR_ARGUMENT, 0, "input \"a\" is beyond the stride of table 0");
    squad.batch.table_count = 0;
    assert_batch_fails(&squad, NULL, 1, GSYS_ERR_ARGUMENT, 0,
                       "input \"a\" is in table 0, which the batch lacks");
    assert_ok(gsys_utility_remove(squad.utility, squad.units[0].agent));
    assert_batch_fails(&squad, NULL, 1, GSYS_ERR_STALE_HANDLE, 0, "no live agent");
    squad.batch.size = 0;
    assert_batch_fails(&squad, NULL, 1, GSYS_ERR_ARGUMENT, GSYS_NONE, "size");
    squad_finish(&squad);
}

// The byte ends before the double does, but only the double fits in a packed array of its own type.
TEST(every_type_of_field_is_checked_against_its_tables_stride) {
    test_squad squad;
    squad_start_empty(&squad);
    gsys_utility_input_desc wide = {sizeof wide, .type = GSYS_UTILITY_DOUBLE, .name = "wide"};
    gsys_utility_input_desc narrow = {sizeof narrow, .offset = 2, .type = GSYS_UTILITY_UINT8,
                                      .name = "narrow"};
    assert_ok(gsys_utility_define_input(squad.utility, &wide, NULL));
    assert_ok(gsys_utility_define_input(squad.utility, &narrow, NULL));
    assert_ok(squad_read(&squad, "{'actions': {'act': {'considerations': {'wide': {}, 'narrow': {}}}}}"));
    assert_ok(gsys_utility_add(squad.utility, squad.brain, 0, &squad.units[0].agent));
    squad.table.stride = 0;
    assert_batch_fails(&squad, NULL, 1, GSYS_ERR_ARGUMENT, 0, "input \"narrow\" is beyond the stride");
    squad.table.stride = 4;
    assert_batch_fails(&squad, NULL, 1, GSYS_ERR_ARGUMENT, 0, "input \"wide\" is beyond the stride");
    squad_finish(&squad);
}

TEST(removing_many_is_all_or_nothing) {
    test_squad squad;
    squad_start(&squad, old_brain);
    gsys_utility_agent agents[] = {squad.units[0].agent, squad.units[0].agent, 0};
    assert_result(gsys_utility_remove_many(squad.utility, agents, 0, 3, &squad.error), GSYS_ERR_STALE_HANDLE);
    assert_int_equal(squad.error.item, 2);
    assert_ok(gsys_utility_remove_many(squad.utility, agents, 0, 2, NULL));
    assert_ok(
        gsys_utility_remove_many(squad.utility, &squad.units[1].agent, sizeof(unit), SQUAD_SIZE - 1, NULL));
    squad_finish(&squad);
}

TEST(an_invalid_descriptor_names_the_invalid_action) {
    static const gsys_utility_consideration unnamed = {0}, flagged = {.input = "a", .flags = 8};
    const struct {
        gsys_utility_action action;
        gsys_result result;
        const char *message;
    } cases[] = {
        {{0}, GSYS_ERR_INVALID, "an action's name must be"},
        {{.name = "ok"}, GSYS_ERR_INVALID, "action \"ok\": an earlier action has the same name"},
        {{.name = "x", .weight = NAN}, GSYS_ERR_INVALID, "\"weight\" must be from 0"},
        {{.name = "x", .combine = 4}, GSYS_ERR_INVALID, "unknown way to combine"},
        {{.name = "x", .reserved = {0, 1}}, GSYS_ERR_INVALID, "reserved"},
        {{.name = "x", .consideration_count = 1}, GSYS_ERR_ARGUMENT, "`considerations` is NULL"},
        {{.name = "x", .consideration_count = UINT32_MAX}, GSYS_ERR_LIMIT, "the limit is 32"},
        {{"x", .considerations = &unnamed, 1}, GSYS_ERR_INVALID, "action \"x\", consideration 0: \"input\""},
        {{"x", .considerations = &flagged, 1}, GSYS_ERR_INVALID, "unknown flag"},
    };
    test_squad squad;
    squad_start_empty(&squad);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        gsys_utility_action actions[] = {{.name = "ok"}, cases[i].action};
        gsys_utility_brain_desc desc = {
            .size = sizeof desc, .name = "b", .actions = actions, .action_count = 2};
        assert_result(gsys_utility_define_brain(squad.utility, &desc, NULL, &squad.error), cases[i].result);
        assert_contains(squad.error.message, cases[i].message);
        require(squad.error.item == 1);
    }
    squad_finish(&squad);
}

TEST(an_invalid_vocabulary_is_refused) {
    test_squad squad;
    squad_start_empty(&squad);
    gsys_utility_input_desc input = {.size = sizeof input, .name = "a"};
    assert_result(gsys_utility_define_input(squad.utility, &input, &squad.error), GSYS_ERR_EXISTS);
    assert_string_equal(squad.error.message, "there is already an input \"a\"");
    input.name = NULL;
    assert_result(gsys_utility_define_input(squad.utility, &input, NULL), GSYS_ERR_ARGUMENT);
    input.table = GSYS_UTILITY_MAX_TABLES;
    assert_result(gsys_utility_define_input(squad.utility, &input, NULL), GSYS_ERR_LIMIT);
    input.type = 8;
    assert_result(gsys_utility_define_input(squad.utility, &input, NULL), GSYS_ERR_ARGUMENT);
    gsys_utility_targets_desc targets = {.size = sizeof targets, .name = "x"};
    assert_result(gsys_utility_define_targets(squad.utility, &targets, NULL), GSYS_ERR_ARGUMENT);
    targets.capacity = GSYS_UTILITY_MAX_CANDIDATES + 1;
    assert_result(gsys_utility_define_targets(squad.utility, &targets, NULL), GSYS_ERR_LIMIT);
    assert_result(gsys_utility_define_behaviour(squad.utility, GSYS_NONE, "x", NULL), GSYS_ERR_ARGUMENT);
    squad_finish(&squad);
}

TEST(the_most_brains_fit_and_one_more_is_refused) {
    test_squad squad;
    squad_start_empty(&squad);
    char name[16];
    gsys_utility_brain_desc desc = {.size = sizeof desc, .name = name};
    for (uint32_t i = 0; i <= GSYS_UTILITY_MAX_BRAINS; i++) {
        snprintf(name, sizeof name, "%04u", i);
        assert_result(gsys_utility_define_brain(squad.utility, &desc, NULL, NULL),
                      i < GSYS_UTILITY_MAX_BRAINS ? GSYS_OK : GSYS_ERR_LIMIT);
    }
    assert_result(squad_read(&squad, old_brain), GSYS_ERR_LIMIT);
    assert_ok(gsys_utility_find_brain(squad.utility, "4095", &squad.brain));
    assert_ok(gsys_utility_add(squad.utility, squad.brain, 100, &squad.units[0].agent));
    assert_string_equal(squad_decide_name(&squad, 0), "none");
    squad_finish(&squad);
}

static uint32_t list_nothing(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                             uint32_t capacity) {
    (void)user, (void)query, (void)out, (void)capacity;
    return 0;
}

static float return_zero(void *user, const gsys_utility_query *query) {
    (void)user, (void)query;
    return 0;
}

TEST(a_brain_that_needs_too_much_scratch_is_refused) {
    static char names[GSYS_UTILITY_MAX_ACTIONS][4];
    static gsys_utility_consideration considerations[GSYS_UTILITY_MAX_ACTIONS];
    static gsys_utility_action actions[GSYS_UTILITY_MAX_ACTIONS];
    test_squad squad;
    squad_start_empty(&squad);
    for (uint32_t i = 0; i < GSYS_UTILITY_MAX_ACTIONS; i++) {
        snprintf(names[i], sizeof names[i], "%u", i);
        gsys_utility_targets_desc list = {sizeof list, GSYS_UTILITY_MAX_CANDIDATES, names[i], list_nothing,
                                          NULL};
        gsys_utility_input_desc input = {sizeof input, GSYS_UTILITY_OF_TARGET, .name = names[i], return_zero};
        assert_ok(gsys_utility_define_targets(squad.utility, &list, NULL));
        assert_ok(gsys_utility_define_input(squad.utility, &input, NULL));
        considerations[i].input = names[i];
        actions[i] = (gsys_utility_action){names[i], .targets = names[i], &considerations[i], 1};
    }
    gsys_utility_brain_desc desc = {sizeof desc, GSYS_UTILITY_MAX_ACTIONS, .name = "vast", actions};
    assert_result(gsys_utility_define_brain(squad.utility, &desc, NULL, &squad.error), GSYS_ERR_LIMIT);
    assert_contains(squad.error.message, "64 MiB");
    squad_finish(&squad);
}

TEST(nulls_stale_handles_and_out_of_range_numbers_are_refused) {
    test_squad squad;
    squad_start(&squad, old_brain);
    gsys_utility *utility = squad.utility;
    gsys_utility_agent agent = squad.units[0].agent, stale = agent + ((uint64_t)2 << 32);
    gsys_utility_agent_status state = {.size = sizeof state};
    gsys_utility_brain_desc desc = {.size = sizeof desc};
    uint64_t hash = gsys_utility_hash(utility);
    const gsys_result bad_arguments[] = {
        gsys_utility_create(NULL, NULL),
        gsys_utility_create(&(gsys_utility_desc){0}, &(gsys_utility *){0}),
        gsys_utility_update(NULL, 0),
        gsys_utility_events(utility, NULL),
        gsys_utility_define_input(utility, NULL, NULL),
        gsys_utility_define_brain(utility, NULL, NULL, NULL),
        gsys_utility_read_brain(utility, NULL, NULL, NULL, NULL),
        gsys_utility_read_brain(utility, NULL, &(gsys_json_file){.size = 4}, NULL, NULL),
        gsys_utility_find_brain(utility, NULL, &squad.brain),
        gsys_utility_describe_brain(utility, squad.brain, NULL),
        gsys_utility_add(utility, squad.brain, 0, NULL),
        gsys_utility_remove_many(utility, NULL, 0, 1, NULL),
        gsys_utility_set_weight(utility, agent, NULL, 1),
        gsys_utility_set_weight(utility, agent, "flee", NAN),
        gsys_utility_set_weight(utility, agent, "flee", -1),
        gsys_utility_set_weight(utility, agent, "flee", INFINITY),
        gsys_utility_set_cooldown(utility, agent, NULL, 1),
        gsys_utility_agent_info(utility, agent, NULL),
        gsys_utility_decide(utility, &squad.batch, 0, NULL, NULL),
        gsys_utility_decide_many(utility, NULL, NULL, 0, 0, NULL, NULL),
        gsys_utility_explain(utility, &squad.batch, 0, NULL, NULL, NULL),
        gsys_utility_explain(utility, &squad.batch, 0, NULL, &(gsys_utility_explanation){0}, NULL),
        gsys_utility_explain_text(NULL, &squad.batch, 0, NULL, NULL, 0, NULL, NULL),
        gsys_utility_load(NULL, NULL, 0, NULL),
    };
    const gsys_result not_found[] = {
        gsys_utility_reserve(utility, 1, 1),
        gsys_utility_find_brain(utility, "Test", &squad.brain),
        gsys_utility_describe_brain(utility, 1, &desc),
        gsys_utility_add(utility, GSYS_NONE, 0, &agent),
        gsys_utility_set_brain(utility, agent, 1),
        gsys_utility_set_weight(utility, agent, "fly", 1),
        gsys_utility_set_cooldown(utility, agent, "fly", 1),
    };
    for (uint32_t i = 0; i < COUNT_OF(bad_arguments); i++) assert_result(bad_arguments[i], GSYS_ERR_ARGUMENT);
    for (uint32_t i = 0; i < COUNT_OF(not_found); i++) assert_result(not_found[i], GSYS_ERR_NOT_FOUND);
    assert_result(gsys_utility_finish(utility, stale), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_utility_agent_info(utility, 0, &state), GSYS_ERR_STALE_HANDLE);
    assert_result(gsys_utility_reserve(utility, squad.brain, UINT32_MAX), GSYS_ERR_LIMIT);
    assert_result(gsys_utility_add_many(utility, squad.brain, &hash, 0, UINT32_MAX, &agent), GSYS_ERR_LIMIT);
    require(!gsys_utility_action_name(utility, squad.brain, 3) && !gsys_utility_action_name(utility, 1, 0));
    require(!gsys_utility_brain_hash(utility, 1) && !gsys_utility_hash(NULL) && !gsys_utility_memory(NULL));
    gsys_utility_choice invalid_choice = {.action = 999, .previous = 999};
    assert_result(gsys_utility_explain_text(utility, &squad.batch, 0, &invalid_choice, NULL, 0, &hash, NULL),
                  GSYS_ERR_STATE);
    require(gsys_utility_hash(utility) == hash);
    assert_ok(gsys_utility_destroy(NULL));
    squad_finish(&squad);
}

TEST(a_behaviour_that_is_defined_late_reaches_the_actions_that_name_it) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'flee': {}}}");
    assert_ok(gsys_utility_define_behaviour(squad.utility, 40, "flee", NULL));
    assert_int_equal(squad_decide(&squad, 0).behaviour, 40);
    squad_finish(&squad);
}

TEST(a_choice_that_the_inputs_do_not_lead_to_is_not_explained) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'rest': {'weight': 0.5}, 'flee': {'considerations': {'a': {}}}}}");
    gsys_utility_choice made = squad_decide(&squad, 0);
    assert_contains(squad_explain(&squad, 0, &made), "rest: 0.5, chosen");
    squad.units[0].a = 1;
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    assert_result(gsys_utility_explain(squad.utility, &squad.batch, 0, &made, &explanation, &squad.error),
                  GSYS_ERR_STATE);
    assert_contains(squad.error.message, "changed");
    squad_finish(&squad);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reload_keeps_the_state_of_every_action_that_kept_its_name),
        cmocka_unit_test(a_failed_reload_leaves_the_old_brain),
        cmocka_unit_test(a_save_loads_against_a_changed_brain_by_name),
        cmocka_unit_test(a_missing_brain_fails_a_load_unless_it_is_lenient),
        cmocka_unit_test(a_checkpoint_survives_a_new_brain_and_an_identical_reload_but_not_a_changed_one),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(every_call_survives_every_failed_allocation),
        cmocka_unit_test(after_reserving_nothing_allocates),
        cmocka_unit_test(an_invalid_batch_names_its_item_and_changes_no_agent),
        cmocka_unit_test(every_type_of_field_is_checked_against_its_tables_stride),
        cmocka_unit_test(removing_many_is_all_or_nothing),
        cmocka_unit_test(an_invalid_descriptor_names_the_invalid_action),
        cmocka_unit_test(an_invalid_vocabulary_is_refused),
        cmocka_unit_test(the_most_brains_fit_and_one_more_is_refused),
        cmocka_unit_test(a_brain_that_needs_too_much_scratch_is_refused),
        cmocka_unit_test(nulls_stale_handles_and_out_of_range_numbers_are_refused),
        cmocka_unit_test(a_behaviour_that_is_defined_late_reaches_the_actions_that_name_it),
        cmocka_unit_test(a_choice_that_the_inputs_do_not_lead_to_is_not_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
