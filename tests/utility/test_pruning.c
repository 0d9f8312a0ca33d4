// Decisions against explanations, on large brains with extreme ranges and weights and many ties. A decision
// uses SIMD, or for a single agent prunes actions. An explanation scores every action with scalar code.
#include "squad.h"

#include <math.h>
#include <stdio.h>

enum {
    ROWS = 150,
    FIELDS = 5,
    MAX_TERMS = 6
};

typedef struct record {
    gsys_utility_agent agent;
    float fields[FIELDS];
} record;

// The settings from which a random brain and its inputs are generated.
typedef struct brain_style {
    uint32_t kind;      // of every curve, or GSYS_NONE
    uint32_t combine;   // of every action, or GSYS_NONE
    float lowest;       // of every curve: near 1, little can be pruned
    float origin, unit; // of the inputs' values
    float weight;
    bool has_equal_weights; // so that many scores tie
} brain_style;

static record records[ROWS];
static gsys_random rng;
static uint32_t brain_number;
static char names[GSYS_UTILITY_MAX_ACTIONS][4];

static uint32_t random_below(uint32_t bound) {
    return gsys_random_below(&rng, bound);
}

// Often a multiple of 1/32, so that ties and the edges of steps are common.
static float random_fraction(void) {
    return random_below(2) ? (float)random_below(33) / 32 : gsys_random_float(&rng);
}

static float random_stretch(void) {
    return random_below(4) ? 1 : (float)(2 + random_below(60));
}

static brain_style random_style(void) {
    static const float lowests[] = {0, 0, 0, 0.5f, 0.97f}, units[] = {1, 100, 1e-9f, 1e9f},
                       weights[] = {1, 1e-11f, 1e8f};
    brain_style style = {.kind = random_below(2)   ? GSYS_NONE
                                 : random_below(2) ? GSYS_UTILITY_STEP
                                                   : random_below(7)};
    style.combine = random_below(4) ? random_below(3) : GSYS_NONE;
    style.lowest = lowests[random_below(COUNT_OF(lowests))];
    style.unit = units[random_below(COUNT_OF(units))];
    style.origin = random_below(3) ? 0 : -style.unit * (float)random_below(100000);
    style.weight = weights[random_below(COUNT_OF(weights))];
    style.has_equal_weights = random_below(2);
    return style;
}

static gsys_utility_consideration random_consideration(const brain_style *style) {
    static const gsys_utility_point points[] = {{0.1f, 0}, {0.3f, 0},    {0.301f, 1}, {0.302f, 0},
                                                {0.5f, 0}, {0.5f, 0.7f}, {1, 0}};
    gsys_utility_consideration consideration = {.input = names[random_below(FIELDS)]};
    float start = style->origin + (random_below(2) ? 0 : style->unit * random_fraction()),
          end = start + style->unit * random_stretch();
    bool rises = random_below(2), falls = random_below(2);
    consideration.low = rises ? start : end;
    consideration.high = rises ? end : start;
    consideration.curve =
        (gsys_utility_curve){.kind = style->kind == GSYS_NONE ? random_below(7) : style->kind,
                             .from = falls ? 1 : style->lowest,
                             .to = falls ? style->lowest : 1,
                             .point_count = COUNT_OF(points),
                             .points = points};
    consideration.curve.exponent = random_below(2) ? 0.01f + random_fraction() : 1 + 99 * random_fraction();
    consideration.curve.steepness = 1 + 79 * random_fraction();
    consideration.curve.midpoint = random_fraction();
    consideration.curve.width = random_below(2) ? 0.001f : random_fraction() + 0.01f;
    return consideration;
}

// Returns how many actions the brain has.
static uint32_t define_random_brain(gsys_utility *utility, const brain_style *style) {
    static gsys_utility_consideration considerations[GSYS_UTILITY_MAX_ACTIONS][MAX_TERMS];
    static gsys_utility_action actions[GSYS_UTILITY_MAX_ACTIONS];
    uint32_t count = random_below(30) ? 12 + random_below(20) : GSYS_UTILITY_MAX_ACTIONS,
             tiers = 1 + random_below(2);
    for (uint32_t i = 0; i < count; i++) {
        gsys_utility_action *action = &actions[i];
        *action = (gsys_utility_action){.name = names[i], .considerations = considerations[i]};
        action->consideration_count = 2 + random_below(MAX_TERMS - 1);
        action->combine = style->combine == GSYS_NONE ? random_below(4) : style->combine;
        action->tier = (int32_t)random_below(tiers);
        action->weight = style->weight * (style->has_equal_weights ? 1 : 0.01f + random_fraction());
        action->least_score = random_below(8) ? 0 : style->weight * random_fraction();
        action->cooldown = random_below(8) ? 0 : 2;
        for (uint32_t j = 0; j < MAX_TERMS; j++) {
            considerations[i][j] = random_consideration(style);
            if (action->combine == GSYS_UTILITY_SUM && random_below(2))
                considerations[i][j].flags = GSYS_UTILITY_NO_VETO;
        }
    }
    gsys_utility_brain_desc desc = {sizeof desc, count, random_below(2) ? 1 : random_stretch() * 1.25f,
                                    .name = "brain", actions};
    assert_ok(gsys_utility_define_brain(utility, &desc, &brain_number, NULL));
    return count;
}

static void check_a_decision(gsys_utility *utility, const brain_style *style) {
    for (record *row_record = records; row_record < records + ROWS; row_record++) {
        for (uint32_t i = 0; i < FIELDS; i++) {
            float along = random_fraction();
            row_record->fields[i] = style->origin + style->unit * (along * random_stretch() * 1.5f - 0.25f);
        }
        if (random_below(50) == 0)
            row_record->fields[random_below(FIELDS)] = random_below(2) ? NAN : INFINITY;
    }
    const gsys_span table = {records, ROWS, sizeof *records};
    const gsys_utility_batch batch = {sizeof batch, 1, table, &table};
    gsys_utility_choice choices[ROWS];
    uint32_t count = ROWS - random_below(9);
    if (random_below(2)) {
        assert_ok(gsys_utility_decide_many(utility, &batch, NULL, 0, count, choices, NULL));
    } else {
        for (uint32_t row = 0; row < count; row++)
            assert_ok(gsys_utility_decide(utility, &batch, row, &choices[row], NULL));
    }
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
    brain_style style = random_style();
    uint32_t action_count = define_random_brain(utility, &style);
    for (uint32_t row = 0; row < ROWS; row++)
        assert_ok(gsys_utility_add(utility, brain_number, row, &records[row].agent));
    for (uint32_t row = random_below(3) ? 0 : random_below(ROWS); row > 0; row--) {
        float weight = random_below(99) ? 2 * random_fraction() : GSYS_UTILITY_MAX_WEIGHT;
        assert_ok(
            gsys_utility_set_weight(utility, records[row].agent, names[random_below(action_count)], weight));
    }
    for (uint64_t tick = 0; tick < 3; tick++) {
        assert_ok(gsys_utility_update(utility, tick));
        check_a_decision(utility, &style);
    }
    assert_ok(gsys_utility_destroy(utility));
}

TEST(pruning_and_simd_never_change_a_choice) {
    const char *seed = getenv("GSYS_TEST_SEED");
    gsys_random_seed(&rng, seed ? strtoull(seed, NULL, 10) : 1, 0);
    for (uint32_t i = 0; i < GSYS_UTILITY_MAX_ACTIONS; i++) snprintf(names[i], sizeof names[i], "%u", i);
    static const uint32_t widths[] = {GSYS_HOST_PORTABLE, GSYS_HOST_SIMD_128, 0};
    for (uint32_t round = 0; round < 240; round++) check_a_brain(widths[round % COUNT_OF(widths)]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_and_simd_never_change_a_choice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
