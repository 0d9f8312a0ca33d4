// The rules of a decision, one at a time.
#include "squad.h"

#include <math.h>

#define assert_picks(s, name) assert_string_equal(squad_pick(s, 0), name)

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
    squad s;
    squad_start(&s, "{'inertia': 1.25, 'actions': {'rival': {'considerations': {'b': {}}},"
                    "                              'held': {'considerations': {'a': {}}}}}");
    for (uint32_t tick = 0; tick < 20; tick++) {
        s.units[0].a = tick % 2 ? 0.50f : 0.52f;
        s.units[0].b = tick % 2 ? 0.52f : 0.50f;
        gsys_utility_choice choice = squad_decide(&s, 0);
        require(choice.action == 1 && choice.changed == (tick == 0));
    }
    s.units[0].b = 0.625f;
    assert_picks(&s, "held");
    s.units[0].b = nextafterf(0.625f, 1);
    assert_picks(&s, "rival");
    squad_finish(&s);
}

TEST(when_every_action_is_vetoed_there_is_no_action) {
    squad s;
    squad_start(&s, "{'actions': {'x': {'considerations': {'a': {}}}, 'y': {'considerations': {'b': {}}}}}");
    gsys_utility_choice choice = squad_decide(&s, 0);
    require(choice.action == GSYS_NONE && choice.score == 0 && !choice.changed);
    assert_contains(squad_why(&s, 0, &choice), "test 100 at tick 0: no action\n");
    assert_contains(s.text, "a 0 in 0..1, linear gives 0: veto");
    s.units[0].a = 1;
    assert_picks(&s, "x");
    s.units[0].a = 0;
    choice = squad_decide(&s, 0);
    require(choice.action == GSYS_NONE && choice.changed && choice.previous == 0);
    squad_finish(&s);
}

TEST(an_input_of_nan_scores_zero_and_explain_says_why) {
    squad s;
    squad_start(&s, "{'actions': {'x': {'weight': 9, 'combine': 'max', 'considerations': {"
                    "  'a': {'output': [1, 0], 'veto': false}, 'b': {'output': [1, 1]}}}, 'y': {}}}");
    s.units[0].a = NAN;
    gsys_utility_choice choices[SQUAD_SIZE];
    assert_ok(gsys_utility_decide_many(s.utility, &s.batch, NULL, 0, SQUAD_SIZE, choices, NULL));
    for (uint32_t i = 0; i < SQUAD_SIZE; i++) require(choices[i].action == (i == 0));
    require(squad_option(&s, 0, 0)->verdict == GSYS_UTILITY_NAN_INPUT && squad_option(&s, 0, 0)->score == 0);
    assert_contains(squad_why(&s, 0, NULL), "x: 0, vetoed: an input is NaN\n      a nan in 0..1");
    squad_finish(&s);
}

TEST(a_range_with_no_width_is_refused_at_load) {
    squad s;
    squad_open(&s);
    assert_result(squad_read(&s, "{'actions': {'x': {'considerations': {'a': {'range': [5, 5]}}}}}"),
                  GSYS_ERR_INVALID);
    assert_string_equal(s.text, "brain.json:1:54: the range has no width: both ends are 5");
    assert_result(squad_read(&s, "{'actions': {'x': {'considerations': {'a': {'range': [0, 0]}}}}}"),
                  GSYS_ERR_INVALID);
    squad_finish(&s);
}

TEST(values_combine_in_four_ways_and_zero_vetoes_each) {
    squad s;
    squad_start(&s, "{'actions': {"
                    "'p': {'considerations': {'a': {}, 'b': {}}},"
                    "'s': {'combine': 'sum', 'considerations': {'a': {}, 'b': {}}},"
                    "'n': {'combine': 'min', 'considerations': {'a': {}, 'b': {}}},"
                    "'x': {'combine': 'max', 'considerations': {'a': {}, 'b': {}}},"
                    "'or': {'combine': 'max', 'considerations': {'a': {'veto': false}, 'b': {}}}}}");
    s.units[0] = (unit){s.units[0].agent, .a = 0.5f, .b = 0.75f};
    const float expected[] = {0.625f * 0.84375f, 1.25f, 0.5f, 0.75f, 0.75f};
    for (uint32_t i = 0; i < 5; i++) require(squad_option(&s, 0, i)->score == expected[i]);
    assert_picks(&s, "s");
    s.units[0].a = 0;
    for (uint32_t i = 0; i < 4; i++) require(squad_option(&s, 0, i)->verdict == GSYS_UTILITY_VETOED);
    assert_picks(&s, "or");
    squad_finish(&s);
}

TEST(a_step_falls_exactly_where_the_designer_put_it) {
    squad s;
    squad_start(&s, "{'actions': {'x': {'considerations': {"
                    "  'a': {'range': [0, 100], 'curve': 'step', 'midpoint': 0.3}}}}}");
    s.units[0].a = 30;
    assert_picks(&s, "x");
    s.units[0].a = 29.99999f;
    assert_picks(&s, "none");
    squad_finish(&s);
}

TEST(a_higher_tier_wins_once_it_reaches_its_least_score) {
    squad s;
    squad_start(&s, "{'least_score': 0.5, 'actions': {'work': {'weight': 100, 'inertia': 10},"
                    "  'flee': {'tier': 1, 'considerations': {'a': {}}},"
                    "  'duck': {'tier': 2, 'least_score': 0, 'considerations': {'b': {}}}}}");
    s.units[0].a = 0.25f;
    assert_picks(&s, "work");
    assert_contains(squad_why(&s, 0, NULL), "flee: 0.25, too low: it needs 0.5 (tier 1)");
    s.units[0].a = 0.5f;
    assert_contains(squad_why(&s, 0, NULL), "work: 1000, outranked by a higher tier");
    assert_picks(&s, "flee");
    s.units[0].b = 0.001f;
    assert_picks(&s, "duck");
    squad_finish(&s);
}

TEST(a_cooldown_runs_from_the_choice) {
    squad s;
    squad_start(&s, "{'actions': {'throw': {'weight': 2, 'cooldown': 3}, 'shoot': {}}}");
    for (uint32_t tick = 0; tick < 10; tick++) {
        assert_ok(gsys_utility_update(s.utility, tick));
        assert_picks(&s, tick % 3 ? "shoot" : "throw");
    }
    assert_contains(squad_why(&s, 0, NULL), "throw: 2, cooling down, 3 ticks left");
    assert_ok(gsys_utility_set_cooldown(s.utility, s.units[0].agent, "throw", 0));
    assert_picks(&s, "throw");
    assert_result(gsys_utility_set_cooldown(s.utility, s.units[0].agent, "shoot", 1), GSYS_ERR_STATE);
    assert_result(gsys_utility_update(s.utility, 8), GSYS_ERR_TIME);

    assert_ok(gsys_utility_update(s.utility, UINT64_MAX - 1));
    assert_picks(&s, "throw");
    assert_picks(&s, "shoot");
    squad_finish(&s);
}

TEST(a_lasting_action_cools_from_when_it_stops) {
    squad s;
    squad_start(&s, "{'actions': {'nap': {'weight': 2, 'cooldown': 5, 'lasting': true},"
                    "             'wake': {'weight': 3, 'considerations': {'a': {}}}}}");
    assert_picks(&s, "nap");
    assert_ok(gsys_utility_update(s.utility, 1));
    assert_picks(&s, "nap");
    s.units[0].a = 1;
    gsys_utility_choice woke = squad_decide(&s, 0);
    assert_contains(squad_why(&s, 0, &woke), "nap: 2, outscored");
    s.units[0].a = 0;
    assert_ok(gsys_utility_update(s.utility, 5));
    assert_picks(&s, "none");
    assert_ok(gsys_utility_update(s.utility, 6));
    assert_picks(&s, "nap");
    assert_ok(gsys_utility_finish(s.utility, s.units[0].agent));
    require(squad_option(&s, 0, 0)->cooldown == 5);
    squad_finish(&s);
}

TEST(an_agents_own_weights_make_a_personality) {
    squad s;
    squad_start(&s, "{'actions': {'heal': {'weight': 50}, 'attack': {'weight': 51}}}");
    assert_ok(gsys_utility_set_weight(s.utility, s.units[7].agent, "heal", 1.5f));
    assert_ok(gsys_utility_remove(s.utility, s.units[1].agent));
    assert_picks(&s, "attack");
    assert_string_equal(squad_pick(&s, 7), "heal");
    assert_contains(squad_why(&s, 7, NULL), "weight 50 * own weight 1.5");
    assert_ok(gsys_utility_set_weight(s.utility, s.units[0].agent, "attack", -0.0f));
    assert_picks(&s, "heal");
    squad_finish(&s);
}

TEST(a_draw_among_the_best_few_follows_their_scores) {
    squad s;
    squad_start(&s, "{'choose': 3, 'actions': {'d': {'weight': 0.9}, 'c': {}, 'b': {'weight': 3},"
                    "                          'a': {'weight': 6}}}");
    uint32_t counts[4] = {0};
    for (uint32_t i = 0; i < 10000; i++) counts[squad_decide(&s, i % SQUAD_SIZE).action]++;
    require(counts[0] == 0);
    assert_near(counts[1], 1000, 120);
    assert_near(counts[3], 6000, 200);
    assert_contains(squad_why(&s, 0, NULL), "among the best, but not drawn");

    assert_ok(squad_read(&s,
                         "{'choose': 3, 'within': 0.5, 'actions': {'c': {}, 'b': {'weight': 3},"
                         "                                         'a': {'weight': 6, 'inertia': 1.1}}}"));
    bool settled = false;
    for (uint32_t i = 0; i < 200; i++) {
        uint32_t action = squad_decide(&s, 0).action;
        require(action == 2 || (action == 1 && !settled));
        settled = action == 2;
    }
    require(settled);
    squad_finish(&s);
}

TEST(the_seed_decides_the_draws) {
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

// A brain this large is sieved. Its scores crowd together, so a bound that is a hair too low loses a winner.
// An explanation scores every action, and never uses the sieve.
TEST(a_crowd_of_near_ties_is_decided_as_explanations_say) {
    enum {
        ACTIONS = 40,
        AGENTS = 1500
    };
    static const gsys_utility_point spike[] = {
        {0.3f, 0.9f}, {0.31f, 1}, {0.32f, 0.9f}, {0.7f, 0.9f}, {0.7f, 0.95f}};
    static const char *const inputs[] = {"a", "b", "c"};
    static gsys_utility_consideration considerations[ACTIONS];
    static gsys_utility_action actions[ACTIONS];
    static char names[ACTIONS][4];
    static unit units[AGENTS];
    static gsys_utility_choice choices[AGENTS];
    gsys_random dice;
    gsys_random_seed(&dice, 3, 0);
    for (uint32_t i = 0; i < ACTIONS; i++) {
        gsys_utility_curve curve = {i % 7,          .midpoint = gsys_random_float(&dice),
                                    .width = 0.01f, .from = 0.9f,
                                    .to = 1,        .point_count = 5,
                                    .points = spike};
        considerations[i] = (gsys_utility_consideration){
            .input = inputs[i % 3], .low = (float)(1 - i % 2), .high = (float)(i % 2), .curve = curve};
        names[i][0] = (char)('0' + i);
        actions[i] = (gsys_utility_action){names[i], .considerations = &considerations[i], 1};
        actions[i].weight = i % 7 == GSYS_UTILITY_BELL || i % 7 == GSYS_UTILITY_PIECEWISE ? 1.04f : 1;
    }
    squad s;
    squad_open(&s);
    gsys_utility_brain_desc desc = {sizeof desc, ACTIONS, .inertia = 1.01f, .name = "crowded", actions};
    assert_ok(gsys_utility_define_brain(s.utility, &desc, &s.brain, NULL));
    for (uint32_t i = 0; i < AGENTS; i++) assert_ok(gsys_utility_add(s.utility, s.brain, i, &units[i].agent));
    s.table = s.batch.agents = (gsys_span){units, AGENTS, sizeof(unit)};

    for (uint32_t round = 0; round < 6; round++) {
        for (uint32_t i = 0; i < AGENTS; i++) {
            units[i].a = gsys_random_float(&dice);
            units[i].b = nextafterf((float)gsys_random_below(&dice, 33) / 32, i % 2 ? 2 : -1);
            units[i].c = (float)gsys_random_below(&dice, 101) / 100;
            if (round > 3)
                assert_ok(gsys_utility_set_weight(s.utility, units[i].agent, names[i % ACTIONS], 1.03f));
            if (round % 2) choices[i] = squad_decide(&s, i);
        }
        if (round % 2 == 0)
            assert_ok(gsys_utility_decide_many(s.utility, &s.batch, NULL, 0, AGENTS, choices, NULL));
        for (uint32_t i = 0; i < AGENTS; i++) {
            gsys_utility_explanation explanation = {.size = sizeof explanation};
            assert_ok(gsys_utility_explain(s.utility, &s.batch, i, &choices[i], &explanation, NULL));
            assert_memory_equal(&explanation.choice, &choices[i], sizeof *choices);
        }
    }
    squad_finish(&s);
}

TEST(a_spike_narrower_than_the_sieves_bins_still_wins) {
    static const gsys_utility_point spike[] = {{0.29f, 0}, {0.3f, 1}, {0.31f, 0}};
    static const gsys_utility_consideration level = {.input = "a", .curve = {.from = 0.5f, .to = 0.5f}};
    static const gsys_utility_consideration peak = {
        .input = "a", .curve = {GSYS_UTILITY_PIECEWISE, .point_count = 3, .points = spike}};
    gsys_utility_action actions[24];
    char names[24][2] = {0};
    for (uint32_t i = 0; i < 24; i++) {
        names[i][0] = (char)('a' + i);
        actions[i] = (gsys_utility_action){names[i], .considerations = i == 23 ? &peak : &level, 1};
    }
    squad s;
    squad_start(&s, "{'actions': {}}");
    gsys_utility_brain_desc desc = {sizeof desc, 24, .name = "test", actions};
    assert_ok(gsys_utility_define_brain(s.utility, &desc, NULL, NULL));
    s.units[0].a = 0.3f;
    assert_picks(&s, "x");
    squad_finish(&s);
}

// ---- Targets and callbacks ----

TEST(the_best_pair_of_action_and_candidate_wins_and_inertia_knows_the_target) {
    squad s;
    squad_start(&s, "{'inertia': 1.25, 'actions': {"
                    "  'attack': {'targets': 'others', 'considerations': {'target_a': {}}},"
                    "  'heal': {'targets': 'others', 'considerations': {'target_costly': {}}}}}");
    s.units[3].a = 0.5f;
    s.units[5].costly = 0.4f;
    gsys_utility_choice choice = squad_decide(&s, 0);
    require(choice.action == 0 && choice.target == 103 && choice.target_row == 3 && s.list_asks == 1);
    s.units[2].a = 0.6f;
    require(!squad_decide(&s, 0).changed);
    s.units[2].a = 0.7f;
    choice = squad_decide(&s, 0);
    require(choice.action == 0 && choice.target == 102 && choice.changed && choice.previous_target == 103);
    s.units[5].costly = 1;
    choice = squad_decide(&s, 0);
    require(choice.action == 1 && choice.target == 105);
    s.target_count = 0;
    assert_picks(&s, "none");
    assert_contains(squad_why(&s, 0, NULL), "  heal: 0, no candidate in \"others\"\n");
    squad_finish(&s);
}

TEST(a_candidate_past_the_tables_end_is_vetoed) {
    squad s;
    squad_start(&s, "{'actions': {'x': {'targets': 'others', 'considerations': {'target_a': {}}}}}");
    s.units[1].a = 0.1f;
    s.units[6].a = 1;
    s.table.count = 4;
    require(squad_decide(&s, 0).target == 101 && squad_option(&s, 0, 5)->verdict == GSYS_UTILITY_NAN_INPUT);
    squad_finish(&s);
}

TEST(a_callback_is_asked_at_most_once_a_decision) {
    squad s;
    squad_start(&s, "{'actions': {"
                    "  'x': {'considerations': {'costly': {}, 'again': {'input': 'costly'}}},"
                    "  'y': {'targets': 'others', 'considerations': {'costly': {}, 'target_costly': {}}},"
                    "  'z': {'targets': 'others', 'considerations': {'target_costly': {}}}}}");
    s.units[0].costly = 0.5f;
    assert_picks(&s, "x");
    require(s.costly_asks == 1 && s.target_asks == 7 && s.list_asks == 1);
    squad_finish(&s);
}

TEST(a_callback_is_asked_only_while_its_action_can_still_win) {
    squad s;
    squad_start(&s, "{'actions': {"
                    "  'x': {'considerations': {'costly': {'output': [0, 0.8]}, 'a': {}}, 'combine': 'min'},"
                    "  'y': {'considerations': {'b': {}}},"
                    "  'z': {'tier': -1, 'weight': 9, 'targets': 'others'}}}");
    const struct {
        float a, b;
        uint32_t asks;
    } cases[] = {{0, 0.1f, 0}, {0.4f, 0.5f, 0}, {1, 0.81f, 0}, {0.6f, 0.5f, 1}};
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        s.units[0].a = cases[i].a;
        s.units[0].b = cases[i].b;
        assert_picks(&s, "y");
        require(s.costly_asks == cases[i].asks && s.list_asks == 0);
    }
    squad_finish(&s);
}

TEST(an_agent_that_keeps_its_action_without_a_draw_asks_nothing_for_the_rest) {
    squad s;
    squad_start(&s, "{'choose': 3, 'inertia': 1.25, 'actions': {"
                    "  'x': {'considerations': {'a': {}}},"
                    "  'y': {'considerations': {'b': {}, 'costly': {}}, 'combine': 'min'}}}");
    s.units[0].a = 0.5f;
    assert_picks(&s, "x");
    s.units[0].b = 0.6f;
    assert_picks(&s, "x");
    require(s.costly_asks == 0);
    s.units[0].b = 0.7f;
    assert_picks(&s, "x");
    require(s.costly_asks == 1);
    squad_finish(&s);
}

TEST(the_most_promising_candidate_spares_the_rest_their_callbacks) {
    squad s;
    squad_start(&s, "{'actions': {'x': {'targets': 'others', 'considerations': {"
                    "  'target_costly': {}, 'target_a': {}}}}}");
    for (uint32_t i = 0; i < SQUAD_SIZE; i++)
        s.units[i] = (unit){s.units[i].agent, (float)i / 8, .costly = 1};
    require(squad_decide(&s, 0).target == 107 && s.target_asks == 1);
    squad_finish(&s);
}

static void meddle(squad *s) {
    gsys_utility *utility = s->utility;
    gsys_utility_choice choice;
    uint64_t size;
    assert_result(gsys_utility_remove(utility, s->units[1].agent), GSYS_ERR_BUSY);
    assert_result(gsys_utility_decide(utility, &s->batch, 1, &choice, NULL), GSYS_ERR_BUSY);
    assert_result(gsys_utility_explain_text(utility, &s->batch, 1, NULL, NULL, 0, &size, NULL),
                  GSYS_ERR_BUSY);
    assert_result(squad_read(s, "{'actions': {}}"), GSYS_ERR_BUSY);
    assert_result(gsys_utility_update(utility, 9), GSYS_ERR_BUSY);
    assert_result(gsys_utility_save(utility, NULL, 0, &size), GSYS_ERR_BUSY);
    assert_result(gsys_utility_destroy(utility), GSYS_ERR_BUSY);

    gsys_utility_agent_status first = {.size = sizeof first};
    assert_ok(gsys_utility_agent_info(utility, s->units[0].agent, &first));
    require(first.action == GSYS_NONE);
}

TEST(a_callback_sees_agents_as_they_were_and_can_change_nothing) {
    squad s;
    squad_start(&s, "{'actions': {'x': {}}}");
    assert_ok(squad_read(&s, "{'name': 'later', 'actions': {'x': {'considerations': {'costly': {}}}}}"));
    assert_ok(gsys_utility_set_brain(s.utility, s.units[7].agent, s.brain));
    s.on_ask = meddle;
    gsys_utility_choice choices[SQUAD_SIZE];
    assert_ok(gsys_utility_decide_many(s.utility, &s.batch, NULL, 0, SQUAD_SIZE, choices, NULL));
    require(s.costly_asks == 1);
    squad_finish(&s);
}

static void require_hostile_mode(squad *s) {
    (void)s;
    require(float_mode_is_hostile());
}

TEST(a_callback_runs_in_the_hosts_float_mode) {
    squad s;
    squad_start(&s, "{'actions': {'x': {'considerations': {'costly': {}}}}}");
    s.on_ask = require_hostile_mode;
    set_hostile_float_mode(true);
    squad_decide(&s, 0);
    squad_why(&s, 0, NULL);
    set_hostile_float_mode(false);
    require(s.costly_asks == 2);
    squad_finish(&s);
}

// ---- Explanations ----

TEST(explain_tells_every_step_of_the_decision_just_made) {
    squad s;
    squad_start(&s, "{'inertia': 1.5, 'actions': {'idle': {'weight': 0.1},"
                    "  'heal': {'weight': 2, 'cooldown': 9, 'targets': 'others', 'considerations': {"
                    "    'hurt': {'input': 'target_a', 'range': [0, 100], 'output': [1, 0]},"
                    "    'b': {'curve': 'power'}}}}}");
    s.target_count = 3;
    s.units[1].a = 100;
    s.units[2].a = 25;
    assert_picks(&s, "idle");
    s.units[0].b = 0.5f;
    gsys_utility_choice choice = squad_decide(&s, 0);
    uint64_t hash = gsys_utility_hash(s.utility), size;
    assert_string_equal(squad_why(&s, 0, &choice),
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
    assert_ok(gsys_utility_explain_text(s.utility, &s.batch, 0, &choice, NULL, 0, &size, NULL));
    require(size == strlen(s.text) && gsys_utility_hash(s.utility) == hash);
    assert_result(gsys_utility_explain_text(s.utility, &s.batch, 0, &choice, s.text, size, &size, NULL),
                  GSYS_ERR_CAPACITY);

    gsys_utility_explanation data = {.size = sizeof data};
    assert_ok(gsys_utility_explain(s.utility, &s.batch, 0, &choice, &data, NULL));
    const gsys_utility_option *option = GSYS_SPAN_AT(gsys_utility_option, data.options, 2);
    const gsys_utility_reading *hurt =
        GSYS_SPAN_AT(gsys_utility_reading, data.readings, option->first_reading);
    require(option->verdict == GSYS_UTILITY_CHOSEN && option->reading_count == 2 &&
            option->score == choice.score);
    require(hurt->consideration == 0 && hurt->input == 25 && hurt->x == 0.25f && hurt->value == 0.75f);
    squad_finish(&s);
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
        cmocka_unit_test(a_lasting_action_cools_from_when_it_stops),
        cmocka_unit_test(an_agents_own_weights_make_a_personality),
        cmocka_unit_test(a_draw_among_the_best_few_follows_their_scores),
        cmocka_unit_test(the_seed_decides_the_draws),
        cmocka_unit_test(a_crowd_of_near_ties_is_decided_as_explanations_say),
        cmocka_unit_test(a_spike_narrower_than_the_sieves_bins_still_wins),
        cmocka_unit_test(the_best_pair_of_action_and_candidate_wins_and_inertia_knows_the_target),
        cmocka_unit_test(a_candidate_past_the_tables_end_is_vetoed),
        cmocka_unit_test(a_callback_is_asked_at_most_once_a_decision),
        cmocka_unit_test(a_callback_is_asked_only_while_its_action_can_still_win),
        cmocka_unit_test(an_agent_that_keeps_its_action_without_a_draw_asks_nothing_for_the_rest),
        cmocka_unit_test(the_most_promising_candidate_spares_the_rest_their_callbacks),
        cmocka_unit_test(a_callback_sees_agents_as_they_were_and_can_change_nothing),
        cmocka_unit_test(a_callback_runs_in_the_hosts_float_mode),
        cmocka_unit_test(explain_tells_every_step_of_the_decision_just_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
