// Large brains of awkward shapes, whose batches skip actions, against explanations, which skip nothing.
#include "squad.h"

#include <math.h>
#include <stdio.h>

enum {
    ROWS = 150,
    FIELDS = 5,
    MOST_TERMS = 6
};

typedef struct record {
    gsys_utility_agent agent;
    float fields[FIELDS];
} record;

// What a brain and its inputs are like.
typedef struct style {
    uint32_t kind;    // of every curve, or GSYS_NONE
    uint32_t combine; // of every action, or GSYS_NONE
    float lowest;     // of every curve: near 1, little can be skipped
    float origin, unit;
    float weight;
    bool equal; // the weights are, so that many scores tie
} style;

static record records[ROWS];
static gsys_random dice;
static uint32_t brain_number;
static char names[GSYS_UTILITY_MAX_ACTIONS][4];

static uint32_t below(uint32_t bound) {
    return gsys_random_below(&dice, bound);
}

// Often on the edge of a bin.
static float fraction(void) {
    return below(2) ? (float)below(33) / 32 : gsys_random_float(&dice);
}

static float stretch(void) {
    return below(4) ? 1 : (float)(2 + below(60));
}

static style invent_style(void) {
    static const float lowests[] = {0, 0, 0, 0.5f, 0.97f}, units[] = {1, 100, 1e-9f, 1e9f},
                       weights[] = {1, 1e-11f, 1e8f};
    style made = {.kind = below(2) ? GSYS_NONE : below(2) ? GSYS_UTILITY_STEP : below(7)};
    made.combine = below(4) ? below(3) : GSYS_NONE;
    made.lowest = lowests[below(COUNT_OF(lowests))];
    made.unit = units[below(COUNT_OF(units))];
    made.origin = below(3) ? 0 : -made.unit * (float)below(100000);
    made.weight = weights[below(COUNT_OF(weights))];
    made.equal = below(2);
    return made;
}

static gsys_utility_consideration invent_consideration(const style *how) {
    static const gsys_utility_point points[] = {{0.1f, 0}, {0.3f, 0},    {0.301f, 1}, {0.302f, 0},
                                                {0.5f, 0}, {0.5f, 0.7f}, {1, 0}};
    gsys_utility_consideration made = {.input = names[below(FIELDS)]};
    float start = how->origin + (below(2) ? 0 : how->unit * fraction()), end = start + how->unit * stretch();
    bool rises = below(2), falls = below(2);
    made.low = rises ? start : end;
    made.high = rises ? end : start;
    made.curve = (gsys_utility_curve){.kind = how->kind == GSYS_NONE ? below(7) : how->kind,
                                      .from = falls ? 1 : how->lowest,
                                      .to = falls ? how->lowest : 1,
                                      .point_count = COUNT_OF(points),
                                      .points = points};
    made.curve.exponent = below(2) ? 0.01f + fraction() : 100 * fraction();
    made.curve.steepness = 1 + 79 * fraction();
    made.curve.midpoint = fraction();
    made.curve.width = below(2) ? 0.001f : fraction() + 0.01f;
    return made;
}

// Returns how many actions the brain has.
static uint32_t invent_brain(gsys_utility *utility, const style *how) {
    static gsys_utility_consideration considerations[GSYS_UTILITY_MAX_ACTIONS][MOST_TERMS];
    static gsys_utility_action actions[GSYS_UTILITY_MAX_ACTIONS];
    uint32_t count = below(30) ? 12 + below(20) : GSYS_UTILITY_MAX_ACTIONS, tiers = 1 + below(2);
    for (uint32_t i = 0; i < count; i++) {
        gsys_utility_action *action = &actions[i];
        *action = (gsys_utility_action){.name = names[i], .considerations = considerations[i]};
        action->consideration_count = 2 + below(MOST_TERMS - 1);
        action->combine = how->combine == GSYS_NONE ? below(4) : how->combine;
        action->tier = (int32_t)below(tiers);
        action->weight = how->weight * (how->equal ? 1 : 0.01f + fraction());
        action->least_score = below(8) ? 0 : how->weight * fraction();
        action->cooldown = below(8) ? 0 : 2;
        for (uint32_t j = 0; j < MOST_TERMS; j++) {
            considerations[i][j] = invent_consideration(how);
            if (action->combine == GSYS_UTILITY_SUM && below(2))
                considerations[i][j].flags = GSYS_UTILITY_NO_VETO;
        }
    }
    gsys_utility_brain_desc desc = {sizeof desc, count, below(2) ? 1 : stretch() * 1.25f, .name = "brain",
                                    actions};
    assert_ok(gsys_utility_define_brain(utility, &desc, &brain_number, NULL));
    return count;
}

static void check_a_decision(gsys_utility *utility, const style *how) {
    for (record *each = records; each < records + ROWS; each++) {
        for (uint32_t i = 0; i < FIELDS; i++) {
            float along = fraction();
            each->fields[i] = how->origin + how->unit * (along * stretch() * 1.5f - 0.25f);
        }
        if (below(50) == 0) each->fields[below(FIELDS)] = below(2) ? NAN : INFINITY;
    }
    const gsys_span table = {records, ROWS, sizeof *records};
    const gsys_utility_batch batch = {sizeof batch, 1, table, &table};
    gsys_utility_choice choices[ROWS];
    uint32_t count = below(3) ? ROWS - below(9) : 1 + below(9);
    assert_ok(gsys_utility_decide_many(utility, &batch, NULL, 0, count, choices, NULL));
    for (uint32_t row = 0; row < count; row++) {
        gsys_utility_explanation explanation = {.size = sizeof explanation};
        assert_ok(gsys_utility_explain(utility, &batch, row, &choices[row], &explanation, NULL));
        assert_memory_equal(&explanation.choice, &choices[row], sizeof *choices);
    }
}

static void check_a_brain(uint32_t host_flags) {
    gsys_utility *utility;
    gsys_host host = {.size = sizeof host, .flags = host_flags};
    assert_ok(gsys_utility_create(&(gsys_utility_desc){sizeof(gsys_utility_desc), .host = &host}, &utility));
    for (uint32_t i = 0; i < FIELDS; i++) {
        gsys_utility_input_desc input = {sizeof input, .offset = (uint32_t)offsetof(record, fields) + 4 * i,
                                         .name = names[i]};
        assert_ok(gsys_utility_define_input(utility, &input, NULL));
    }
    style how = invent_style();
    uint32_t action_count = invent_brain(utility, &how);
    for (uint32_t row = 0; row < ROWS; row++)
        assert_ok(gsys_utility_add(utility, brain_number, row, &records[row].agent));
    for (uint32_t left = below(3) ? 0 : below(ROWS); left > 0; left--) {
        float weight = below(99) ? 2 * fraction() : GSYS_UTILITY_MAX_WEIGHT;
        assert_ok(gsys_utility_set_weight(utility, records[left].agent, names[below(action_count)], weight));
    }
    for (uint64_t tick = 0; tick < 3; tick++) {
        assert_ok(gsys_utility_update(utility, tick));
        check_a_decision(utility, &how);
    }
    assert_ok(gsys_utility_destroy(utility));
}

TEST(skipping_actions_never_changes_a_choice) {
    const char *seed = getenv("GSYS_TEST_SEED");
    gsys_random_seed(&dice, seed ? strtoull(seed, NULL, 10) : 1, 0);
    for (uint32_t i = 0; i < GSYS_UTILITY_MAX_ACTIONS; i++) snprintf(names[i], sizeof names[i], "%u", i);
    for (uint32_t round = 0; round < 400; round++) check_a_brain(round % 2 ? GSYS_HOST_PORTABLE : 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_actions_never_changes_a_choice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
