// Long target lists: every candidate is scored, and reaching a cap or the limit is always reported.
#include "squad.h"

enum {
    LIMIT = GSYS_UTILITY_MAX_CANDIDATES
};

static test_squad squad;
static uint32_t lengths[SQUAD_SIZE]; // of each unit's list

static uint32_t list_crowd(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                           uint32_t capacity) {
    (void)user;
    uint32_t count = 0;
    for (; count < lengths[query->row] && count < capacity; count++)
        out[count] = (gsys_utility_candidate){.id = count + 1};
    return count;
}

// The last candidate is always the best.
static float worth(void *user, const gsys_utility_query *query) {
    (void)user;
    return (float)query->target;
}

static void start(uint32_t capacity, uint32_t length) {
    squad_start_empty(&squad);
    gsys_utility_targets_desc crowd = {sizeof crowd, capacity, "crowd", .list = list_crowd};
    gsys_utility_input_desc input = {sizeof input, GSYS_UTILITY_OF_TARGET, .name = "worth", .ask = worth};
    assert_ok(gsys_utility_define_targets(squad.utility, &crowd, NULL));
    assert_ok(gsys_utility_define_input(squad.utility, &input, NULL));
    assert_ok(squad_read(&squad, "{'actions': {'hit': {'targets': 'crowd', 'cooldown': 3,"
                                 "  'considerations': {'worth': {'range': [0, 8192]}}}}}"));
    for (uint32_t i = 0; i < SQUAD_SIZE; i++) {
        assert_ok(gsys_utility_add(squad.utility, squad.brain, 100 + i, &squad.units[i].agent));
        lengths[i] = length;
    }
}

static const char *explain(uint32_t row) {
    static char text[1 << 20];
    assert_ok(
        gsys_utility_explain_text(squad.utility, &squad.batch, row, NULL, text, sizeof text, NULL, NULL));
    return text;
}

TEST(every_candidate_up_to_the_limit_is_scored) {
    start(0, 1130);
    lengths[1] = LIMIT;
    for (uint32_t row = 0; row < 2; row++) {
        require(!squad_option(&squad, row, lengths[row] - 1)->capped && !strstr(explain(row), "candidates"));
        assert_int_equal(squad_decide(&squad, row).target, lengths[row]);
    }
    squad_finish(&squad);
}

TEST(an_explanation_says_when_the_hosts_cap_is_reached) {
    start(64, 1130);
    lengths[1] = 63;
    require(squad_option(&squad, 0, 0)->capped && !squad_option(&squad, 1, 0)->capped);
    assert_contains(explain(0),
                    "\n  hit: \"crowd\" is at its cap of 64, and any further candidates are not scored\n");
    assert_int_equal(squad_decide(&squad, 0).target, 64);
    squad_finish(&squad);
}

TEST(a_list_past_the_limit_fails_the_batch_by_name_and_changes_nothing) {
    start(0, 10);
    lengths[5] = lengths[6] = LIMIT + 1;
    uint64_t hash = gsys_utility_hash(squad.utility);
    gsys_utility_choice choices[SQUAD_SIZE];
    assert_result(
        gsys_utility_decide_many(squad.utility, &squad.batch, NULL, 0, SQUAD_SIZE, choices, &squad.error),
        GSYS_ERR_LIMIT);
    assert_int_equal(squad.error.item, 5);
    assert_string_equal(squad.error.message,
                        "the list \"crowd\" has more than 4096 candidates for the agent with id 105");
    require(gsys_utility_hash(squad.utility) == hash);
    for (uint32_t i = 0; i < SQUAD_SIZE; i++) require(choices[i].action == GSYS_NONE && !choices[i].changed);

    assert_result(gsys_utility_decide(squad.utility, &squad.batch, 6, choices, &squad.error), GSYS_ERR_LIMIT);
    assert_contains(squad.error.message, "the agent with id 106");
    require(gsys_utility_hash(squad.utility) == hash && choices->action == GSYS_NONE && !choices->changed);
    assert_contains(explain(5), "\"crowd\" is past the limit of 4096 candidates");
    squad_finish(&squad);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_candidate_up_to_the_limit_is_scored),
        cmocka_unit_test(an_explanation_says_when_the_hosts_cap_is_reached),
        cmocka_unit_test(a_list_past_the_limit_fails_the_batch_by_name_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
