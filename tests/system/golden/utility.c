// Utility AI: every curve, type of field and way to combine, with callbacks, targets, cooldowns and draws.
#include "scene.h"

#define AGENTS 3000
#define SOCIAL 200 // the first agents, whose brain has callbacks

typedef struct unit {
    gsys_utility_agent agent;
    double wealth;
    float hunger, fear;
    int32_t debt;
    uint16_t stamina;
    int8_t mood;
    uint8_t ammo;
} unit;

static gsys_utility *utility;
static uint32_t brains[4];

static struct { unit units[AGENTS]; } saved;

static const char *const texts[] = {
    "{\"name\": \"social\", \"inertia\": 1.3, \"choose\": 3, \"within\": 0.6, \"actions\": {"
    " \"help\": {\"targets\": \"others\", \"cooldown\": 9, \"lasting\": true, \"considerations\": {"
    "   \"their_hunger\": {\"range\": [0, 100], \"curve\": \"logistic\", \"midpoint\": 0.65},"
    "   \"luck\": {\"curve\": \"power\", \"exponent\": 0.7}}},"
    " \"sulk\": {\"weight\": 0.6, \"considerations\": {\"mood\": {\"range\": [127, -128]}, \"luck\": {}}}}}",

    "{\"name\": \"worker\", \"inertia\": 1.1, \"least_score\": 0.02, \"actions\": {"
    " \"eat\": {\"weight\": 1.5, \"cooldown\": 12, \"considerations\": {"
    "   \"hunger\": {\"range\": [0, 100], \"curve\": \"logistic\", \"steepness\": 12},"
    "   \"ammo\": {\"range\": [0, 255], \"curve\": \"step\", \"midpoint\": 0.1}}},"
    " \"rest\": {\"combine\": \"min\", \"considerations\": {"
    "   \"stamina\": {\"range\": [65535, 0], \"curve\": \"logit\", \"steepness\": 8},"
    "   \"mood\": {\"range\": [-128, 127], \"curve\": \"bell\", \"width\": 0.3}}},"
    " \"trade\": {\"combine\": \"sum\", \"weight\": 0.4, \"considerations\": {"
    "   \"wealth\": {\"range\": [0, 1000], \"curve\": \"power\", \"exponent\": 1.5},"
    "   \"debt\": {\"range\": [-9999, 9999], \"curve\": \"piecewise\","
    "              \"points\": [[0.2, 1], [0.3, 0.05], [0.85, 0.1], [0.95, 1]]}}},"
    " \"flee\": {\"tier\": 1, \"least_score\": 0.8, \"combine\": \"max\", \"considerations\": {"
    "   \"fear\": {\"curve\": \"power\", \"exponent\": 6}, \"hunger\": {\"range\": [0, 130]}}}}}",

    // Its scores are denormal whenever its fear is.
    "{\"name\": \"timid\", \"choose\": 2, \"actions\": {"
    " \"hide\": {\"considerations\": {\"fear\": {}}},"
    " \"wait\": {\"weight\": 1.2, \"considerations\": {\"fear\": {}, \"hunger\": {\"range\": [0, 100]}}}}}"};

static float read_luck(void *user, const gsys_utility_query *query) {
    (void)user;
    return (float)((query->id * 37 + saved.units[query->row].stamina) % 1024) / 1024;
}

static uint32_t list_targets(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                             uint32_t capacity) {
    (void)user;
    uint32_t count = query->row % capacity;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = (query->row * 7 + i * 131) % AGENTS;
        out[i] = (gsys_utility_candidate){.id = row, .row = row};
    }
    return count;
}

// A large brain whose only inputs are fields.
static void define_large_brain(uint32_t *brain) {
    static const char *const names[] = {"rest", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
    static const gsys_utility_consideration fields[] = {{.input = "hunger", .high = 100},
                                                        {.input = "debt", .low = 9999, .high = -9999},
                                                        {.input = "ammo", .high = 255},
                                                        {.input = "fear"},
                                                        {.input = "wealth", .high = 1000}};
    gsys_utility_consideration considerations[COUNT_OF(names)][3];
    gsys_utility_action actions[COUNT_OF(names)];
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        for (uint32_t j = 0; j < 3; j++) {
            considerations[i][j] = fields[(i + j) % COUNT_OF(fields)];
            considerations[i][j].curve = (gsys_utility_curve){.kind = (i + j) % 5, .from = (float)(i % 2)};
        }
        actions[i] = (gsys_utility_action){.name = names[i],
                                           .considerations = considerations[i],
                                           .consideration_count = 3,
                                           .weight = (float)(8 + i) / 8,
                                           .cooldown = i % 3 * 20};
    }
    gsys_utility_brain_desc desc = {sizeof desc, COUNT_OF(actions), 1.2f, .name = "large",
                                    .actions = actions};
    MUST(gsys_utility_define_brain(utility, &desc, brain, &error));
}

static void open_scene(void) {
    const gsys_utility_input_desc inputs[] = {
        {.name = "wealth", .offset = offsetof(unit, wealth), .type = GSYS_UTILITY_DOUBLE},
        {.name = "hunger", .offset = offsetof(unit, hunger)},
        {.name = "fear", .offset = offsetof(unit, fear)},
        {.name = "debt", .offset = offsetof(unit, debt), .type = GSYS_UTILITY_INT32},
        {.name = "stamina", .offset = offsetof(unit, stamina), .type = GSYS_UTILITY_UINT16},
        {.name = "mood", .offset = offsetof(unit, mood), .type = GSYS_UTILITY_INT8},
        {.name = "ammo", .offset = offsetof(unit, ammo), .type = GSYS_UTILITY_UINT8},
        {.name = "their_hunger", .offset = offsetof(unit, hunger), .flags = GSYS_UTILITY_OF_TARGET},
        {.name = "luck", .ask = read_luck}};
    gsys_utility_desc desc = {.size = sizeof desc, .seed = 5, .host = &host};
    MUST(gsys_utility_create(&desc, &utility));
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        gsys_utility_input_desc input = inputs[i];
        input.size = sizeof input;
        MUST(gsys_utility_define_input(utility, &input, &error));
    }
    gsys_utility_targets_desc targets = {sizeof targets, .capacity = 12, .name = "others",
                                         .list = list_targets};
    MUST(gsys_utility_define_targets(utility, &targets, &error));
    for (uint32_t i = 0; i < COUNT_OF(texts); i++) {
        gsys_json_file file = {.size = strlen(texts[i]), .text = texts[i]};
        MUST(gsys_utility_read_brain(utility, NULL, &file, &brains[i], &error));
    }
    define_large_brain(&brains[3]);
    add_part("utility", gsys_utility_instance(utility));
}

static void change_inputs(unit *subject) {
    subject->wealth = (double)random_below(1100u << 20) / (1 << 20);
    subject->hunger = one_in(200) ? float_of_bits(0xFFC00001) : float_between(-5, 105);
    subject->fear = one_in(8) ? denormal() : float_between(0, 1);
    subject->debt = random_between(-12000, 12000);
    subject->stamina = (uint16_t)random_below(65536);
    subject->mood = (int8_t)random_between(-128, 127);
    subject->ammo = (uint8_t)random_below(256);
}

// Long runs of rows share a brain, and the last rows are mixed.
static uint32_t pick_brain(uint32_t row) {
    if (row < SOCIAL) return 0;
    if (row < 1400) return 1;
    if (row < 2500) return 3;
    return 1 + random_below(3);
}

static void add(uint32_t row) {
    uint32_t brain = pick_brain(row);
    MUST(gsys_utility_add(utility, brains[brain], row, &saved.units[row].agent));
    if (brain % 2 && row % 5 == 0)
        MUST(gsys_utility_set_weight(utility, saved.units[row].agent, "rest", float_between(0, 3)));
    change_inputs(&saved.units[row]);
}

static void tick(uint32_t now) {
    static gsys_utility_choice choices[AGENTS];
    static uint32_t rows[AGENTS];
    for (uint32_t row = 0; now == 0 && row < AGENTS; row++) add(row);
    for (uint32_t i = 0; i < 30; i++) change_inputs(&saved.units[random_below(AGENTS)]);
    uint32_t row = random_below(AGENTS);
    MUST(gsys_utility_remove(utility, saved.units[row].agent));
    add(row);
    MUST(gsys_utility_finish(utility, saved.units[random_below(AGENTS)].agent));
    if (now % 20 == 0) EXPORT_AND_IMPORT(utility, utility, &saved.units[row / 2].agent);
    MUST(gsys_utility_update(utility, now));

    gsys_span table = {saved.units, AGENTS, sizeof(unit)};
    gsys_utility_batch batch = {.size = sizeof batch, .table_count = 1, .agents = table, .tables = &table};
    // Usually a few scattered agents decide. At times all do, or all that have no callbacks.
    bool is_all = now % 50 == 0, is_plain = now % 50 == 25;
    uint32_t count = is_plain ? AGENTS - SOCIAL : AGENTS;
    if (!is_all && !is_plain) count = 1 + random_below(60);
    for (uint32_t i = 0; i < count; i++) rows[i] = is_plain ? SOCIAL + i : (row + i * 43) % AGENTS;
    MUST(gsys_utility_decide_many(utility, &batch, is_all ? NULL : rows, 0, count, choices, &error));
    hash_output(choices, count * sizeof *choices);

    gsys_utility_explanation explanation = {.size = sizeof explanation};
    MUST(gsys_utility_explain(utility, &batch, row, NULL, &explanation, &error));
    hash_span(explanation.options);
    MUST(gsys_utility_decide(utility, &batch, row, choices, &error));
    hash_output(choices, sizeof *choices);
}

static void close_scene(void) {
    MUST(gsys_utility_destroy(utility));
}

const scene utility_scene = {"utility", true, &saved, sizeof saved, open_scene, tick, close_scene};
