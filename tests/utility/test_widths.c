// Decisions against explanations, at every vector width, on brains of every size with extreme ranges and
// weights and many ties. A decision uses SIMD across agents or across considerations, and a search prunes
// actions. An explanation scores every action with scalar code.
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
    double last_field; // a copy
} record;

// The settings from which a random brain and its inputs are generated.
typedef struct brain_style {
    uint32_t kind;      // of every curve, or GSYS_NONE
    uint32_t combine;   // of every action, or GSYS_NONE
    float lowest;       // of every curve: near 1, little can be pruned
    float origin, unit; // of the inputs' values
    float weight;
    bool has_equal_weights;  // so that many scores tie
    uint32_t callback_count; // of the inputs, from the first
    bool has_double_field;   // so that a row is not read in place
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
    style.callback_count = random_below(4) ? 0 : 1 + random_below(FIELDS);
    style.has_double_field = random_below(4) == 0;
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
                             .point_count = 2 + random_below(COUNT_OF(points) - 1),
                             .points = points};
    consideration.curve.exponent = random_below(2) ? 0.01f + random_fraction() : 1 + 99 * random_fraction();
    consideration.curve.steepness = 1 + 79 * random_fraction();
    consideration.curve.flags = GSYS_UTILITY_ZERO_MIDPOINT;
    consideration.curve.midpoint = random_fraction();
    consideration.curve.width = random_below(2) ? 0.001f : random_fraction() + 0.01f;
    return consideration;
}

// Returns how many actions the brain has.
static uint32_t define_random_brain(gsys_utility *utility, const brain_style *style) {
    static gsys_utility_consideration considerations[GSYS_UTILITY_MAX_ACTIONS][MAX_TERMS];
    static gsys_utility_action actions[GSYS_UTILITY_MAX_ACTIONS];
    uint32_t count = random_below(20) ? 1 + random_below(32) : GSYS_UTILITY_MAX_ACTIONS - random_below(192);
    uint32_t tiers = random_below(2) ? 1 : 2 + random_below(7);
    for (uint32_t i = 0; i < count; i++) {
        gsys_utility_action *action = &actions[i];
        *action = (gsys_utility_action){.name = names[i], .considerations = considerations[i]};
        action->consideration_count = random_below(20) ? 1 + random_below(MAX_TERMS) : 0;
        action->combine = style->combine == GSYS_NONE ? random_below(4) : style->combine;
        action->tier = (int32_t)random_below(tiers) - 2;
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
    desc.choose = random_below(6) ? 1 : 4;
    assert_ok(gsys_utility_define_brain(utility, &desc, &brain_number, NULL));
    return count;
}

// Decides for the first `count` rows, `batch_size` at a time, and compares each choice with its explanation.
static void decide_and_explain(gsys_utility *utility, uint32_t count, uint32_t batch_size) {
    const gsys_span table = {records, ROWS, sizeof *records};
    const gsys_utility_batch batch = {sizeof batch, 1, table, &table};
    gsys_utility_choice choices[ROWS];
    uint32_t rows[ROWS];
    for (uint32_t row = 0; row < count; row++) rows[row] = row;
    for (uint32_t row = 0; row < count; row += batch_size) {
        uint32_t size = batch_size < count - row ? batch_size : count - row;
        assert_ok(batch_size == 1
                      ? gsys_utility_decide(utility, &batch, row, &choices[row], NULL)
                      : gsys_utility_decide_many(utility, &batch, &rows[row], 0, size, &choices[row], NULL));
    }
    for (uint32_t row = 0; row < count; row++) {
        gsys_utility_explanation explanation = {.size = sizeof explanation};
        assert_ok(gsys_utility_explain(utility, &batch, row, &choices[row], &explanation, NULL));
        assert_memory_equal(&explanation.choice, &choices[row], sizeof *choices);
    }
}

static void randomize_records(const brain_style *style) {
    for (record *row_record = records; row_record < records + ROWS; row_record++) {
        for (uint32_t i = 0; i < FIELDS; i++) {
            float along = random_fraction();
            row_record->fields[i] = style->origin + style->unit * (along * random_stretch() * 1.5f - 0.25f);
        }
        if (random_below(50) == 0)
            row_record->fields[random_below(FIELDS)] = random_below(2) ? NAN : INFINITY;
        row_record->last_field = row_record->fields[FIELDS - 1];
    }
}

static float read_field(void *field, const gsys_utility_query *query) {
    return records[query->row].fields[(uintptr_t)field];
}

// Each call has the next vector width.
static gsys_utility *create_with_inputs(const brain_style *style) {
    static const uint32_t widths[] = {GSYS_HOST_PORTABLE, GSYS_HOST_SIMD_128, 0};
    static uint32_t call_count;
    gsys_utility *utility;
    gsys_host host = {.size = sizeof host, .flags = widths[call_count++ % COUNT_OF(widths)]};
    assert_ok(gsys_utility_create(&(gsys_utility_desc){sizeof(gsys_utility_desc), .host = &host}, &utility));
    for (uint32_t i = 0; i < FIELDS; i++) {
        gsys_utility_input_desc input = {sizeof input, .offset = (uint32_t)offsetof(record, fields) + 4 * i,
                                         .name = names[i], .user = (void *)(uintptr_t)i};
        if (i < style->callback_count) input.ask = read_field;
        if (i == FIELDS - 1 && style->has_double_field) {
            input.offset = offsetof(record, last_field);
            input.type = GSYS_UTILITY_DOUBLE;
        }
        assert_ok(gsys_utility_define_input(utility, &input, NULL));
    }
    return utility;
}

static void add_agents(gsys_utility *utility) {
    for (uint32_t row = 0; row < ROWS; row++)
        assert_ok(gsys_utility_add(utility, brain_number, row, &records[row].agent));
}

static void check_a_brain(void) {
    brain_style style = random_style();
    gsys_utility *utility = create_with_inputs(&style);
    uint32_t action_count = define_random_brain(utility, &style);
    add_agents(utility);
    validate(gsys_utility_instance(utility));
    for (uint32_t row = random_below(3) ? 0 : random_below(ROWS); row > 0; row--) {
        float weight = random_below(99) ? 2 * random_fraction() : GSYS_UTILITY_MAX_WEIGHT;
        assert_ok(
            gsys_utility_set_weight(utility, records[row].agent, names[random_below(action_count)], weight));
    }
    for (uint64_t tick = 0; tick < 3; tick++) {
        assert_ok(gsys_utility_update(utility, tick));
        randomize_records(&style);
        const uint32_t batch_sizes[] = {1, 2 + random_below(15), ROWS};
        decide_and_explain(utility, ROWS - random_below(9), batch_sizes[random_below(COUNT_OF(batch_sizes))]);
    }
    assert_ok(gsys_utility_destroy(utility));
}

TEST(pruning_and_simd_never_change_a_choice) {
    for (uint32_t round = 0; round < 300; round++) check_a_brain();
}

// A batch compares the input with a threshold, where an explanation normalizes it.
TEST(a_step_falls_between_the_same_two_floats_in_a_batch) {
    for (uint32_t round = 0; round < 300; round++) {
        brain_style style = random_style();
        style.kind = GSYS_UTILITY_STEP;
        style.callback_count = style.has_double_field = 0;
        gsys_utility *utility = create_with_inputs(&style);
        gsys_utility_consideration step = random_consideration(&style);
        step.input = names[0];
        gsys_utility_action action = {.name = "act", .considerations = &step, .consideration_count = 1};
        gsys_utility_brain_desc desc = {sizeof desc, 1, .name = "brain", &action};
        assert_ok(gsys_utility_define_brain(utility, &desc, &brain_number, NULL));
        add_agents(utility);

        float input = step.low + step.curve.midpoint * (step.high - step.low);
        for (uint32_t i = 0; i < ROWS / 2; i++) input = nextafterf(input, -INFINITY);
        for (uint32_t row = 0; row < ROWS; row++)
            records[row].fields[0] = input = nextafterf(input, INFINITY);
        const float extremes[] = {-INFINITY, -0.0f, 0.0f, INFINITY, NAN};
        for (uint32_t row = 0; row < COUNT_OF(extremes); row++) records[row].fields[0] = extremes[row];
        decide_and_explain(utility, ROWS, ROWS);
        assert_ok(gsys_utility_destroy(utility));
    }
}

int main(void) {
    const char *seed = getenv("GSYS_TEST_SEED");
    gsys_random_seed(&rng, seed ? strtoull(seed, NULL, 10) : 1, 0);
    for (uint32_t i = 0; i < GSYS_UTILITY_MAX_ACTIONS; i++) snprintf(names[i], sizeof names[i], "%u", i);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_and_simd_never_change_a_choice),
        cmocka_unit_test(a_step_falls_between_the_same_two_floats_in_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
