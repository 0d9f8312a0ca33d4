// The rules of a decision, one at a time.
#include "squad.h"

#include <math.h>

#define assert_chooses(squad, name) assert_string_equal(squad_decide_name(squad, 0), name)

TEST(plain_weights_need_no_inputs) {
    gsys_utility_action actions[] = {{.name = "heal", .weight = 50}, {.name = "attack", .weight = 51}};
    gsys_utility_brain_desc desc = {
        .size = sizeof desc, .name = "soldier", .actions = actions, .action_count = 2};
    gsys_utility *utility;
    gsys_utility_agent agent;
    gsys_utility_choice choice;
    gsys_utility_batch batch = {.size = sizeof batch, .agents = {&agent, 1, 0}};
    assert_ok(gsys_utility_create(NULL, &utility));
    uint32_t brain;
    assert_ok(gsys_utility_define_brain(utility, &desc, &brain, NULL));
    assert_ok(gsys_utility_add(utility, brain, 0, &agent));
    assert_ok(gsys_utility_decide(utility, &batch, 0, &choice, NULL));
    require(choice.action == 1 && choice.score == 51 && choice.changed && choice.previous == GSYS_NONE);
    require(choice.behaviour == GSYS_NONE && choice.target_row == GSYS_NONE);
    assert_ok(gsys_utility_destroy(utility));
}

TEST(scores_that_swap_every_tick_cause_no_switch_until_a_rival_passes_the_inertia) {
    test_squad squad;
    squad_start(&squad, "{'inertia': 1.25, 'actions': {'rival': {'considerations': {'b': {}}},"
                        "                              'held': {'considerations': {'a': {}}}}}");
    for (uint32_t tick = 0; tick < 20; tick++) {
        squad.units[0].a = tick % 2 ? 0.50f : 0.52f;
        squad.units[0].b = tick % 2 ? 0.52f : 0.50f;
        gsys_utility_choice choice = squad_decide(&squad, 0);
        require(choice.action == 1 && choice.changed == (tick == 0));
    }
    squad.units[0].b = 0.625f;
    assert_chooses(&squad, "held");
    squad.units[0].b = nextafterf(0.625f, 1);
    assert_chooses(&squad, "rival");
    squad_finish(&squad);
}

TEST(when_every_action_is_vetoed_there_is_no_action) {
    test_squad squad;
    squad_start(&squad,
                "{'actions': {'x': {'considerations': {'a': {}}}, 'y': {'considerations': {'b': {}}}}}");
    gsys_utility_choice choice = squad_decide(&squad, 0);
    require(choice.action == GSYS_NONE && choice.score == 0 && !choice.changed);
    assert_contains(squad_explain(&squad, 0, &choice), "test 100 at tick 0: no action\n");
    assert_contains(squad.text, "a 0 in 0..1, linear gives 0: veto");
    squad.units[0].a = 1;
    assert_chooses(&squad, "x");
    squad.units[0].a = 0;
    choice = squad_decide(&squad, 0);
    require(choice.action == GSYS_NONE && choice.changed && choice.previous == 0);
    squad_finish(&squad);
}

TEST(an_input_of_nan_scores_zero_and_explain_says_why) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'x': {'weight': 9, 'combine': 'max', 'considerations': {"
                        "  'a': {'output': [1, 0], 'veto': false}, 'b': {'output': [1, 1]}}}, 'y': {}}}");
    squad.units[0].a = NAN;
    gsys_utility_choice choices[SQUAD_SIZE];
    assert_ok(gsys_utility_decide_many(squad.utility, &squad.batch, NULL, 0, SQUAD_SIZE, choices, NULL));
    for (uint32_t i = 0; i < SQUAD_SIZE; i++) require(choices[i].action == (i == 0));
    require(squad_option(&squad, 0, 0)->verdict == GSYS_UTILITY_NAN_INPUT &&
            squad_option(&squad, 0, 0)->score == 0);
    assert_contains(squad_explain(&squad, 0, NULL), "x: 0, vetoed: an input is NaN\n      a nan in 0..1");
    squad_finish(&squad);
}

TEST(a_range_with_no_width_is_refused_at_load) {
    test_squad squad;
    squad_start_empty(&squad);
    assert_result(squad_read(&squad, "{'actions': {'x': {'considerations': {'a': {'range': [5, 5]}}}}}"),
                  GSYS_ERR_INVALID);
    assert_string_equal(squad.text, "brain.json:1:54: the range has no width: both ends are 5");
    assert_result(squad_read(&squad, "{'actions': {'x': {'considerations': {'a': {'range': [0, 0]}}}}}"),
                  GSYS_ERR_INVALID);
    squad_finish(&squad);
}

TEST(values_combine_in_four_ways_and_zero_vetoes_each) {
    test_squad squad;
    squad_start(&squad, "{'actions': {"
                        "'p': {'considerations': {'a': {}, 'b': {}}},"
                        "'s': {'combine': 'sum', 'considerations': {'a': {}, 'b': {}}},"
                        "'n': {'combine': 'min', 'considerations': {'a': {}, 'b': {}}},"
                        "'x': {'combine': 'max', 'considerations': {'a': {}, 'b': {}}},"
                        "'or': {'combine': 'max', 'considerations': {'a': {'veto': false}, 'b': {}}}}}");
    squad.units[0] = (unit){squad.units[0].agent, .a = 0.5f, .b = 0.75f};
    const float expected[] = {0.625f * 0.84375f, 1.25f, 0.5f, 0.75f, 0.75f};
    for (uint32_t i = 0; i < 5; i++) require(squad_option(&squad, 0, i)->score == expected[i]);
    assert_chooses(&squad, "s");
    squad.units[0].a = 0;
    for (uint32_t i = 0; i < 4; i++) require(squad_option(&squad, 0, i)->verdict == GSYS_UTILITY_VETOED);
    assert_chooses(&squad, "or");
    squad_finish(&squad);
}

TEST(a_step_falls_exactly_where_the_designer_put_it) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'x': {'considerations': {"
                        "  'a': {'range': [0, 100], 'curve': 'step', 'midpoint': 0.3}}}}}");
    squad.units[0].a = 30;
    assert_chooses(&squad, "x");
    squad.units[0].a = 29.99999f;
    assert_chooses(&squad, "none");
    squad_finish(&squad);
}

TEST(a_higher_tier_wins_once_it_reaches_its_least_score) {
    test_squad squad;
    squad_start(&squad, "{'least_score': 0.5, 'actions': {'work': {'weight': 100, 'inertia': 10},"
                        "  'flee': {'tier': 1, 'considerations': {'a': {}}},"
                        "  'duck': {'tier': 2, 'least_score': 0, 'considerations': {'b': {}}}}}");
    squad.units[0].a = 0.25f;
    assert_chooses(&squad, "work");
    assert_contains(squad_explain(&squad, 0, NULL), "flee: 0.25, too low: it needs 0.5 (tier 1)");
    squad.units[0].a = 0.5f;
    assert_contains(squad_explain(&squad, 0, NULL), "work: 1000, outranked by a higher tier");
    assert_chooses(&squad, "flee");
    squad.units[0].b = 0.001f;
    assert_chooses(&squad, "duck");
    squad_finish(&squad);
}

TEST(a_cooldown_runs_from_the_choice) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'throw': {'weight': 2, 'cooldown': 3}, 'shoot': {}}}");
    for (uint32_t tick = 0; tick < 10; tick++) {
        assert_ok(gsys_utility_update(squad.utility, tick));
        assert_chooses(&squad, tick % 3 ? "shoot" : "throw");
    }
    assert_contains(squad_explain(&squad, 0, NULL), "throw: 2, cooling down, 3 ticks left");
    assert_ok(gsys_utility_set_cooldown(squad.utility, squad.units[0].agent, "throw", 0));
    assert_chooses(&squad, "throw");
    assert_result(gsys_utility_set_cooldown(squad.utility, squad.units[0].agent, "shoot", 1), GSYS_ERR_STATE);
    assert_result(gsys_utility_update(squad.utility, 8), GSYS_ERR_TIME);

    assert_ok(gsys_utility_update(squad.utility, UINT64_MAX - 1));
    assert_chooses(&squad, "throw");
    assert_chooses(&squad, "shoot");
    squad_finish(&squad);
}

TEST(a_lasting_actions_cooldown_starts_when_it_stops) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'nap': {'weight': 2, 'cooldown': 5, 'lasting': true},"
                        "             'wake': {'weight': 3, 'considerations': {'a': {}}}}}");
    assert_chooses(&squad, "nap");
    assert_ok(gsys_utility_update(squad.utility, 1));
    assert_chooses(&squad, "nap");
    squad.units[0].a = 1;
    gsys_utility_choice woke = squad_decide(&squad, 0);
    assert_contains(squad_explain(&squad, 0, &woke), "nap: 2, outscored");
    squad.units[0].a = 0;
    assert_ok(gsys_utility_update(squad.utility, 5));
    assert_chooses(&squad, "none");
    assert_ok(gsys_utility_update(squad.utility, 6));
    assert_chooses(&squad, "nap");
    assert_ok(gsys_utility_finish(squad.utility, squad.units[0].agent));
    require(squad_option(&squad, 0, 0)->cooldown == 5);
    squad_finish(&squad);
}

TEST(an_agents_weights_apply_to_that_agent_alone) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'heal': {'weight': 50}, 'attack': {'weight': 51}}}");
    assert_ok(gsys_utility_set_weight(squad.utility, squad.units[7].agent, "heal", 1.5f));
    assert_ok(gsys_utility_remove(squad.utility, squad.units[1].agent));
    assert_chooses(&squad, "attack");
    assert_string_equal(squad_decide_name(&squad, 7), "heal");
    assert_contains(squad_explain(&squad, 7, NULL), "weight 50 * own weight 1.5");
    assert_ok(gsys_utility_set_weight(squad.utility, squad.units[0].agent, "attack", -0.0f));
    assert_chooses(&squad, "heal");
    squad_finish(&squad);
}

TEST(a_random_choice_among_the_best_is_weighted_by_score) {
    test_squad squad;
    squad_start(&squad, "{'choose': 3, 'actions': {'d': {'weight': 0.9}, 'c': {}, 'b': {'weight': 3},"
                        "                          'a': {'weight': 6}}}");
    uint32_t counts[4] = {0};
    for (uint32_t i = 0; i < 10000; i++) counts[squad_decide(&squad, i % SQUAD_SIZE).action]++;
    require(counts[0] == 0);
    assert_near(counts[1], 1000, 120);
    assert_near(counts[3], 6000, 200);
    assert_contains(squad_explain(&squad, 0, NULL), "among the best, but not drawn");

    assert_ok(squad_read(&squad,
                         "{'choose': 3, 'within': 0.5, 'actions': {'c': {}, 'b': {'weight': 3},"
                         "                                         'a': {'weight': 6, 'inertia': 1.1}}}"));
    bool has_taken_best = false;
    for (uint32_t i = 0; i < 200; i++) {
        uint32_t action = squad_decide(&squad, 0).action;
        require(action == 2 || (action == 1 && !has_taken_best));
        has_taken_best = action == 2;
    }
    require(has_taken_best);
    squad_finish(&squad);
}

TEST(the_seed_determines_the_random_choices) {
    gsys_utility_action actions[] = {{.name = "heads"}, {.name = "tails"}};
    gsys_utility_brain_desc coin = {sizeof coin, 2, .choose = 2, .name = "coin", .actions = actions};
    uint64_t tosses[3] = {0};
    for (uint32_t run = 0; run < 3; run++) {
        gsys_utility *utility;
        gsys_utility_agent agent;
        gsys_utility_batch batch = {.size = sizeof batch, .agents = {&agent, 1, 0}};
        assert_ok(
            gsys_utility_create(&(gsys_utility_desc){sizeof(gsys_utility_desc), .seed = run / 2}, &utility));
        uint32_t brain;
        assert_ok(gsys_utility_define_brain(utility, &coin, &brain, NULL));
        assert_ok(gsys_utility_add(utility, brain, 0, &agent));
        for (uint32_t i = 0; i < 64; i++) {
            gsys_utility_choice choice;
            assert_ok(gsys_utility_decide(utility, &batch, 0, &choice, NULL));
            tosses[run] = tosses[run] << 1 | choice.action;
        }
        assert_ok(gsys_utility_destroy(utility));
    }
    require(tosses[0] == tosses[1] && tosses[1] != tosses[2]);
}

// ---- Targets and callbacks ----

TEST(the_best_pair_of_action_and_candidate_wins_and_inertia_follows_the_target) {
    test_squad squad;
    squad_start(&squad, "{'inertia': 1.25, 'actions': {"
                        "  'attack': {'targets': 'others', 'considerations': {'target_a': {}}},"
                        "  'heal': {'targets': 'others', 'considerations': {'target_costly': {}}}}}");
    squad.units[3].a = 0.5f;
    squad.units[5].costly = 0.4f;
    gsys_utility_choice choice = squad_decide(&squad, 0);
    require(choice.action == 0 && choice.target == 103 && choice.target_row == 3 && squad.list_calls == 1);
    squad.units[2].a = 0.6f;
    require(!squad_decide(&squad, 0).changed);
    squad.units[2].a = 0.7f;
    choice = squad_decide(&squad, 0);
    require(choice.action == 0 && choice.target == 102 && choice.changed && choice.previous_target == 103);
    squad.units[5].costly = 1;
    choice = squad_decide(&squad, 0);
    require(choice.action == 1 && choice.target == 105);
    squad.target_count = 0;
    assert_chooses(&squad, "none");
    assert_contains(squad_explain(&squad, 0, NULL), "  heal: 0, no candidate in \"others\"\n");
    squad_finish(&squad);
}

TEST(a_candidate_past_the_tables_end_is_vetoed) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'x': {'targets': 'others', 'considerations': {'target_a': {}}}}}");
    squad.units[1].a = 0.1f;
    squad.units[6].a = 1;
    squad.table.count = 4;
    require(squad_decide(&squad, 0).target == 101 &&
            squad_option(&squad, 0, 5)->verdict == GSYS_UTILITY_NAN_INPUT);
    squad.target_count = 7;
    squad.table.count = 6; // only the last candidate is past the end
    require(squad_decide(&squad, 0).target == 101);
    squad_finish(&squad);
}

// The step is at 0 and upside down, so its value is always 0.
TEST(a_callback_that_can_only_veto_is_never_called) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'x': {'combine': 'sum', 'considerations': {"
                        "  'a': {}, 'costly': {'curve': 'step', 'midpoint': 0, 'output': [1, 0]}}}}}");
    squad.units[0].a = 1;
    require(squad_decide(&squad, 0).action == GSYS_NONE && squad.costly_calls == 0);
    squad_finish(&squad);
}

TEST(a_callback_is_called_at_most_once_in_a_decision) {
    test_squad squad;
    squad_start(&squad, "{'actions': {"
                        "  'x': {'considerations': {'costly': {}, 'again': {'input': 'costly'}}},"
                        "  'y': {'targets': 'others', 'considerations': {'costly': {}, 'target_costly': {}}},"
                        "  'z': {'targets': 'others', 'considerations': {'target_costly': {}}}}}");
    squad.units[0].costly = 0.5f;
    assert_chooses(&squad, "x");
    require(squad.costly_calls == 1 && squad.target_calls == 7 && squad.list_calls == 1);
    squad_finish(&squad);
}

TEST(a_callback_is_called_only_while_its_action_can_still_win) {
    test_squad squad;
    squad_start(&squad,
                "{'actions': {"
                "  'x': {'considerations': {'costly': {'output': [0, 0.8]}, 'a': {}}, 'combine': 'min'},"
                "  'y': {'considerations': {'b': {}}},"
                "  'z': {'tier': -1, 'weight': 9, 'targets': 'others'}}}");
    const struct {
        float a, b;
        uint32_t calls;
    } cases[] = {{0, 0.1f, 0}, {0.4f, 0.5f, 0}, {1, 0.81f, 0}, {0.6f, 0.5f, 1}};
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        squad.units[0].a = cases[i].a;
        squad.units[0].b = cases[i].b;
        assert_chooses(&squad, "y");
        require(squad.costly_calls == cases[i].calls && squad.list_calls == 0);
    }
    squad_finish(&squad);
}

TEST(an_agent_that_keeps_its_action_calls_no_callback_for_the_others) {
    test_squad squad;
    squad_start(&squad, "{'choose': 3, 'inertia': 1.25, 'actions': {"
                        "  'x': {'considerations': {'a': {}}},"
                        "  'y': {'considerations': {'b': {}, 'costly': {}}, 'combine': 'min'}}}");
    squad.units[0].a = 0.5f;
    assert_chooses(&squad, "x");
    squad.units[0].b = 0.6f;
    assert_chooses(&squad, "x");
    require(squad.costly_calls == 0);
    squad.units[0].b = 0.7f;
    assert_chooses(&squad, "x");
    require(squad.costly_calls == 1);
    squad_finish(&squad);
}

TEST(the_most_promising_candidate_prunes_the_callbacks_of_the_others) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'x': {'targets': 'others', 'considerations': {"
                        "  'target_costly': {}, 'target_a': {}}}}}");
    for (uint32_t i = 0; i < SQUAD_SIZE; i++)
        squad.units[i] = (unit){squad.units[i].agent, (float)i / 8, .costly = 1};
    require(squad_decide(&squad, 0).target == 107 && squad.target_calls == 1);
    squad_finish(&squad);
}

static void try_to_change_the_instance(test_squad *squad) {
    gsys_utility *utility = squad->utility;
    gsys_utility_choice choice;
    uint64_t size;
    assert_result(gsys_utility_remove(utility, squad->units[1].agent), GSYS_ERR_BUSY);
    assert_result(gsys_utility_decide(utility, &squad->batch, 1, &choice, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_utility_explain_text(utility, &squad->batch, 1, NULL, NULL, 0, &size, NULL),
                  GSYS_ERR_BUSY);
    assert_result(squad_read(squad, "{'actions': {}}"), GSYS_ERR_BUSY);
    assert_result(gsys_utility_update(utility, 9), GSYS_ERR_BUSY);
    assert_result(gsys_utility_save(utility, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_utility_destroy(utility), GSYS_ERR_BUSY);

    gsys_utility_agent_status first = {.size = sizeof first};
    assert_ok(gsys_utility_agent_info(utility, squad->units[0].agent, &first));
    require(first.action == GSYS_NONE);
}

TEST(a_callback_sees_agents_as_they_were_and_can_change_nothing) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'x': {}}}");
    assert_ok(squad_read(&squad, "{'name': 'later', 'actions': {'x': {'considerations': {'costly': {}}}}}"));
    assert_ok(gsys_utility_set_brain(squad.utility, squad.units[7].agent, squad.brain));
    squad.on_costly_call = try_to_change_the_instance;
    gsys_utility_choice choices[SQUAD_SIZE];
    assert_ok(gsys_utility_decide_many(squad.utility, &squad.batch, NULL, 0, SQUAD_SIZE, choices, NULL));
    require(squad.costly_calls == 1);
    squad_finish(&squad);
}

static void require_hostile_mode(test_squad *squad) {
    (void)squad;
    require(float_mode_is_hostile());
}

TEST(a_callback_runs_in_the_hosts_float_mode) {
    test_squad squad;
    squad_start(&squad, "{'actions': {'x': {'considerations': {'costly': {}}}}}");
    squad.on_costly_call = require_hostile_mode;
    set_hostile_float_mode(true);
    squad_decide(&squad, 0);
    squad_explain(&squad, 0, NULL);
    set_hostile_float_mode(false);
    require(squad.costly_calls == 2);
    squad_finish(&squad);
}

// ---- Explanations ----

TEST(an_explanation_shows_every_step_of_the_decision_just_made) {
    test_squad squad;
    squad_start(&squad, "{'inertia': 1.5, 'actions': {'idle': {'weight': 0.1},"
                        "  'heal': {'weight': 2, 'cooldown': 9, 'targets': 'others', 'considerations': {"
                        "    'hurt': {'input': 'target_a', 'range': [0, 100], 'output': [1, 0]},"
                        "    'b': {'curve': 'power'}}}}}");
    squad.target_count = 3;
    squad.units[1].a = 100;
    squad.units[2].a = 25;
    assert_chooses(&squad, "idle");
    squad.units[0].b = 0.5f;
    gsys_utility_choice choice = squad_decide(&squad, 0);
    uint64_t hash = gsys_utility_hash(squad.utility), size;
    assert_string_equal(squad_explain(&squad, 0, &choice),
                        "test 100 at tick 0: heal -> 102\n"
                        "  heal -> 102: 0.58, chosen\n"
                        "      hurt: target_a 25 in 0..100, falling linear gives 0.75\n"
                        "      b 0.5 in 0..1, power gives 0.25\n"
                        "      compensated product 0.29 * weight 2\n"
                        "  idle: 0.15, outscored\n"
                        "      weight 0.1 * inertia 1.5\n"
                        "  heal -> 101: 0, vetoed\n"
                        "      hurt: target_a 100 in 0..100, falling linear gives 0: veto\n"
                        "      b 0.5 in 0..1, power gives 0.25\n");
    assert_ok(gsys_utility_explain_text(squad.utility, &squad.batch, 0, &choice, NULL, 0, &size, NULL));
    require(size == strlen(squad.text) && gsys_utility_hash(squad.utility) == hash);
    assert_result(
        gsys_utility_explain_text(squad.utility, &squad.batch, 0, &choice, squad.text, size, &size, NULL),
        GSYS_ERR_CAPACITY);

    gsys_utility_explanation data = {.size = sizeof data};
    assert_ok(gsys_utility_explain(squad.utility, &squad.batch, 0, &choice, &data, NULL));
    const gsys_utility_option *option = GSYS_SPAN_AT(gsys_utility_option, data.options, 2);
    const gsys_utility_reading *hurt =
        GSYS_SPAN_AT(gsys_utility_reading, data.readings, option->first_reading);
    require(option->verdict == GSYS_UTILITY_CHOSEN && option->reading_count == 2 &&
            option->score == choice.score);
    require(hurt->consideration == 0 && hurt->input == 25 && hurt->x == 0.25f && hurt->value == 0.75f);
    squad_finish(&squad);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_weights_need_no_inputs),
        cmocka_unit_test(scores_that_swap_every_tick_cause_no_switch_until_a_rival_passes_the_inertia),
        cmocka_unit_test(when_every_action_is_vetoed_there_is_no_action),
        cmocka_unit_test(an_input_of_nan_scores_zero_and_explain_says_why),
        cmocka_unit_test(a_range_with_no_width_is_refused_at_load),
        cmocka_unit_test(values_combine_in_four_ways_and_zero_vetoes_each),
        cmocka_unit_test(a_step_falls_exactly_where_the_designer_put_it),
        cmocka_unit_test(a_higher_tier_wins_once_it_reaches_its_least_score),
        cmocka_unit_test(a_cooldown_runs_from_the_choice),
        cmocka_unit_test(a_lasting_actions_cooldown_starts_when_it_stops),
        cmocka_unit_test(an_agents_weights_apply_to_that_agent_alone),
        cmocka_unit_test(a_random_choice_among_the_best_is_weighted_by_score),
        cmocka_unit_test(the_seed_determines_the_random_choices),
        cmocka_unit_test(the_best_pair_of_action_and_candidate_wins_and_inertia_follows_the_target),
        cmocka_unit_test(a_candidate_past_the_tables_end_is_vetoed),
        cmocka_unit_test(a_callback_that_can_only_veto_is_never_called),
        cmocka_unit_test(a_callback_is_called_at_most_once_in_a_decision),
        cmocka_unit_test(a_callback_is_called_only_while_its_action_can_still_win),
        cmocka_unit_test(an_agent_that_keeps_its_action_calls_no_callback_for_the_others),
        cmocka_unit_test(the_most_promising_candidate_prunes_the_callbacks_of_the_others),
        cmocka_unit_test(a_callback_sees_agents_as_they_were_and_can_change_nothing),
        cmocka_unit_test(a_callback_runs_in_the_hosts_float_mode),
        cmocka_unit_test(an_explanation_shows_every_step_of_the_decision_just_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
