// Random brains and random operations, against a model that scores every option in full.
//
// Three instances, the twins, receive the same calls. The first has default settings. The second uses the
// portable kernels, unevenly split jobs and a non-default float mode. The third uses 128-bit vectors and real
// threads, and is often reloaded from the first's snapshots. All must make the same choices, bit for bit, and
// pass the validator after every call.
#include "squad.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    ROWS = 800,
    BRAINS = 3,
    NAMES = 13,
    TERMS = 5,
    POINTS = 12,
    TWINS = 3,
    MAX_CANDIDATES = 150
};

// ---- The host ----

enum {
    FIRST_TARGET_FIELD = 14,
    FIRST_CALLBACK = 16,
    FIRST_TARGET_CALLBACK = 18,
    INPUTS = 20
};

typedef struct body {
    gsys_utility_agent agent;
    double wide;
    float floats[6];
    int32_t i32;
    uint32_t u32;
    int16_t i16;
    uint16_t u16;
    int8_t i8;
    uint8_t u8;
} body;

static body bodies[ROWS];
static float packed[ROWS];
static atomic_uint call_counts[ROWS][INPUTS]; // of callbacks about the agent, or about its first candidate
static gsys_random rng;
static char input_names[INPUTS][4];
static const char *const action_names[NAMES] = {"a", "b", "c", "d", "e", "f", "g",
                                                "h", "i", "j", "k", "l", "m"};
static const char *const brain_names[BRAINS] = {"plain", "costly", "aiming"};

static uint32_t random_below(uint32_t bound) {
    return gsys_random_below(&rng, bound);
}

// Often a round number, so that ties, zeros and the edges of steps are common.
static float random_fraction(void) {
    return random_below(2) ? (float)random_below(5) / 4 : gsys_random_float(&rng);
}

static float input_value(uint32_t input, uint32_t row, uint32_t target) {
    const body *row_body = &bodies[row];
    const float others[] = {(float)row_body->wide, (float)row_body->i32, (float)row_body->u32, row_body->i16,
                            row_body->u16,         row_body->i8,         row_body->u8,         packed[row]};
    if (input < FIRST_TARGET_FIELD) return input < 6 ? row_body->floats[input] : others[input - 6];
    if (input < FIRST_CALLBACK) return input % 2 ? (float)bodies[target].i16 : bodies[target].floats[0];
    if (input < FIRST_TARGET_CALLBACK) return bodies[(row + input) % ROWS].floats[1];
    return bodies[(row + target + input) % ROWS].floats[2];
}

static uint32_t list_candidates(void *user, const gsys_utility_query *query, gsys_utility_candidate *out,
                                uint32_t capacity) {
    (void)user;
    uint32_t count = query->row % 97 == 0 ? capacity : query->row % 11;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = (query->row + i) % ROWS;
        out[i] = (gsys_utility_candidate){.id = row, .row = row};
    }
    return count;
}

static float input_callback(void *user, const gsys_utility_query *query) {
    uint32_t input = (uint32_t)(uintptr_t)user;
    if (input < FIRST_TARGET_CALLBACK || query->target_row == query->row) call_counts[query->row][input]++;
    return input_value(input, query->row, query->target_row);
}

static void randomize_bodies(void) {
    for (uint32_t row = 0; row < ROWS; row++) {
        if (random_below(2)) continue;
        body *row_body = &bodies[row];
        for (uint32_t i = 0; i < 6; i++) row_body->floats[i] = random_fraction() * 10 - 1;
        if (random_below(200) == 0) row_body->floats[random_below(6)] = random_below(2) ? NAN : -INFINITY;
        row_body->wide = random_below(500) ? random_fraction() * 8.1 : NAN;
        row_body->i32 = gsys_random_between(&rng, -2, 9);
        row_body->i16 = (int16_t)row_body->i32;
        row_body->i8 = (int8_t)row_body->i32;
        row_body->u32 = row_body->u16 = row_body->u8 = (uint8_t)random_below(random_below(9) ? 9 : 256);
        packed[row] = random_fraction() * 8;
    }
}

static void define_vocabulary(gsys_utility *utility) {
    static const uint32_t offsets[] = {offsetof(body, wide), offsetof(body, i32), offsetof(body, u32),
                                       offsetof(body, i16),  offsetof(body, u16), offsetof(body, i8),
                                       offsetof(body, u8)};
    for (uint32_t i = 0; i < INPUTS; i++) {
        snprintf(input_names[i], sizeof input_names[i], "%u", i);
        gsys_utility_input_desc desc = {
            .size = sizeof desc, .name = input_names[i], .user = (void *)(uintptr_t)i};
        if (i < 6) desc.offset = (uint32_t)offsetof(body, floats) + 4 * i;
        if (i >= 6 && i < 13) desc.offset = offsets[i - 6], desc.type = GSYS_UTILITY_DOUBLE + i - 6;
        if (i == 13) desc.table = 1;
        if (i == 14) desc.offset = offsetof(body, floats);
        if (i == 15) desc.offset = offsetof(body, i16), desc.type = GSYS_UTILITY_INT16;
        if (i >= FIRST_CALLBACK) desc.ask = input_callback;
        if (i == 14 || i == 15 || i >= FIRST_TARGET_CALLBACK) desc.flags = GSYS_UTILITY_OF_TARGET;
        assert_ok(gsys_utility_define_input(utility, &desc, NULL));
    }
    gsys_utility_targets_desc targets = {sizeof targets, MAX_CANDIDATES, "near", list_candidates, NULL};
    assert_ok(gsys_utility_define_targets(utility, &targets, NULL));
}

// ---- Random brains ----

typedef struct model_brain {
    gsys_utility_brain_desc desc;
    gsys_utility_action actions[NAMES];
    uint32_t names[NAMES];
    gsys_utility_consideration considerations[NAMES][TERMS];
    uint32_t inputs[NAMES][TERMS];
    gsys_utility_point points[POINTS];
} model_brain;

static model_brain brains[BRAINS];

static gsys_utility_curve random_curve(const model_brain *brain) {
    static const float exponents[] = {0.5f, 1, 2, 3, 0.3f, 4.5f};
    gsys_utility_curve curve = {.kind = random_below(7), .points = brain->points};
    curve.exponent = exponents[random_below(6)];
    curve.steepness = 1 + 30 * random_fraction();
    curve.midpoint = random_fraction();
    curve.width = 0.1f + random_fraction();
    curve.point_count = 2 + random_below(POINTS - 1);
    if (random_below(2)) curve.from = random_fraction(), curve.to = random_fraction();
    return curve;
}

static void randomize_action(model_brain *brain, uint32_t brain_index, uint32_t index) {
    gsys_utility_action *action = &brain->actions[index];
    *action = (gsys_utility_action){.name = action_names[brain->names[index]],
                                    .considerations = brain->considerations[index]};
    action->targets = brain_index == 2 && random_below(2) ? "near" : NULL;
    action->consideration_count = random_below(TERMS + 1);
    action->combine = random_below(brain_index ? 2 : 8) ? GSYS_UTILITY_PRODUCT : random_below(4);
    action->flags = random_below(2) ? GSYS_UTILITY_LASTING : 0;
    action->tier = random_below(5) || !action->consideration_count ? 0 : gsys_random_between(&rng, -1, 2);
    action->weight = action->consideration_count ? 1 + random_fraction() : 0.25f;
    action->inertia = random_below(2) ? 1 : 1 + random_fraction();
    action->least_score = random_below(3) ? 0 : random_fraction();
    action->cooldown = random_below(3) ? 0 : 1 + random_below(5);
    for (uint32_t i = 0; i < action->consideration_count; i++) {
        uint32_t input = random_below(FIRST_TARGET_FIELD);
        if (brain_index > 0 && random_below(4) == 0) input = FIRST_CALLBACK + random_below(2);
        if (action->targets && random_below(2)) input = FIRST_TARGET_FIELD + random_below(6);
        bool is_sum_or_max = action->combine == GSYS_UTILITY_SUM || action->combine == GSYS_UTILITY_MAX;
        gsys_utility_consideration *consideration = &brain->considerations[index][i];
        *consideration =
            (gsys_utility_consideration){.input = input_names[input], .curve = random_curve(brain)};
        float start = random_below(2) ? 0 : 4 * random_fraction() - 1,
              end = random_below(2) ? 8 : start + 0.5f + 8 * random_fraction();
        bool rises = random_below(2);
        consideration->low = rises ? start : end;
        consideration->high = rises ? end : start;
        consideration->flags = is_sum_or_max && random_below(2) ? GSYS_UTILITY_NO_VETO : 0;
        brain->inputs[index][i] = input;
    }
}

static void randomize_brain(uint32_t brain_index) {
    model_brain *brain = &brains[brain_index];
    brain->desc =
        (gsys_utility_brain_desc){sizeof brain->desc, .name = brain_names[brain_index], brain->actions};
    brain->desc.action_count = NAMES - random_below(4);
    brain->desc.choose = random_below(4) ? 1 : 3;
    brain->desc.within = random_below(2) ? 0 : random_fraction();
    for (uint32_t i = 0; i < POINTS; i++) {
        float x = i && random_below(5) == 0 ? brain->points[i - 1].x : (float)(i + 1) / 16;
        brain->points[i] = (gsys_utility_point){x, random_fraction()};
    }
    for (uint32_t i = 0, first = random_below(NAMES); i < brain->desc.action_count; i++) {
        brain->names[i] = (first + 2 * i) % NAMES;
        randomize_action(brain, brain_index, i);
    }
}

// ---- The model ----

// Actions are identified by their index in `action_names`, so that a reload moves nothing.
typedef struct model_agent {
    uint32_t brain, action;
    uint64_t target;
    uint64_t cooldown_ends[NAMES];
    float weights[NAMES];
} model_agent;

typedef struct model_option {
    uint32_t action, target_row;
    int32_t tier;
    float score;
    bool is_current;
} model_option;

static model_agent agents[ROWS];
static uint32_t numbers[BRAINS];   // the same in every twin
static uint32_t lost_action_count; // since the last update
static uint64_t now;

static const gsys_utility_action *action_named(uint32_t brain, uint32_t name) {
    for (uint32_t i = 0; i < brains[brain].desc.action_count; i++) {
        if (brains[brain].names[i] == name) return &brains[brain].actions[i];
    }
    return NULL;
}

static void migrate_by_name(model_agent *agent) {
    for (uint32_t name = 0; name < NAMES; name++) {
        const gsys_utility_action *action = action_named(agent->brain, name);
        if (!action) agent->weights[name] = 1;
        if (!action || !action->cooldown || (agent->action == name && action->flags))
            agent->cooldown_ends[name] = 0;
        if (agent->action == name && (!action || !action->targets)) agent->target = 0;
        lost_action_count += agent->action == name && !action;
        if (agent->action == name && !action) agent->action = GSYS_NONE;
    }
}

// Agent fields are combined first (0), then target fields (1), then callbacks (2).
static uint32_t read_order_of(uint32_t input) {
    return (uint32_t)(input >= FIRST_TARGET_FIELD) + (input >= FIRST_CALLBACK);
}

// For an upper bound, every input but the agent's fields counts as a value of 1.
static float combined(const model_brain *brain, uint32_t index, uint32_t row, uint32_t target,
                      bool is_upper_bound) {
    const gsys_utility_action *action = &brain->actions[index];
    uint32_t count = action->consideration_count;
    float total =
        count && (action->combine == GSYS_UTILITY_SUM || action->combine == GSYS_UTILITY_MAX) ? 0 : 1;
    for (uint32_t step = 0; step < 3 * count; step++) {
        const gsys_utility_consideration *c = &action->considerations[step % count];
        uint32_t input = brain->inputs[index][step % count];
        if (read_order_of(input) != step / count) continue;
        float value = 1, linear_factor = 2 - 1 / (float)count;
        if (!is_upper_bound || read_order_of(input) == 0) {
            float x = (input_value(input, row, target) - c->low) / (c->high - c->low);
            value = gsys_utility_curve_value(&c->curve, x);
            if (isnan(x) || (value == 0 && !c->flags)) return 0;
        }
        if (action->combine == GSYS_UTILITY_PRODUCT)
            total *= value * (linear_factor - (linear_factor - 1) * value);
        if (action->combine == GSYS_UTILITY_SUM) total += value;
        if (action->combine == GSYS_UTILITY_MIN) total = fminf(total, value);
        if (action->combine == GSYS_UTILITY_MAX) total = fmaxf(total, value);
    }
    return total;
}

static bool beats(model_option a, model_option b) {
    if (a.tier != b.tier) return a.tier > b.tier;
    return a.score != b.score ? a.score > b.score : a.is_current;
}

// Every option that could be taken, best first.
static uint32_t list_options(uint32_t row, model_option *options) {
    const model_agent *agent = &agents[row];
    const model_brain *brain = &brains[agent->brain];
    uint32_t count = 0;
    for (uint32_t index = 0; index < brain->desc.action_count; index++) {
        const gsys_utility_action *action = &brain->actions[index];
        uint32_t name = brain->names[index], candidate_count = 1;
        gsys_utility_candidate candidates[MAX_CANDIDATES] = {{.row = GSYS_NONE}};
        if (action->targets) {
            candidate_count =
                list_candidates(NULL, &(gsys_utility_query){.row = row}, candidates, MAX_CANDIDATES);
        }
        for (uint32_t i = 0; i < candidate_count && agent->cooldown_ends[name] <= now; i++) {
            model_option option = {index, candidates[i].row, action->tier, 0,
                                   name == agent->action && candidates[i].id == agent->target};
            option.score = combined(brain, index, row, option.target_row, false) * action->weight *
                           agent->weights[name] * (option.is_current ? action->inertia : 1);
            if (option.score < 0x1p-126f || option.score < action->least_score) continue;
            uint32_t rank = count++;
            for (; rank > 0 && beats(option, options[rank - 1]); rank--) options[rank] = options[rank - 1];
            options[rank] = option;
        }
    }
    return count;
}

// Each callback was called at most once, and only for an action whose upper bound could still win.
static void check_callback_calls(uint32_t row, const model_option *best) {
    const model_agent *agent = &agents[row];
    const model_brain *brain = &brains[agent->brain];
    bool needed[INPUTS] = {false};
    for (uint32_t index = 0; index < brain->desc.action_count; index++) {
        const gsys_utility_action *action = &brain->actions[index];
        uint32_t name = brain->names[index];
        float upper_bound = combined(brain, index, row, 0, true) * action->weight * agent->weights[name] *
                            (name == agent->action ? action->inertia : 1);
        if (upper_bound == 0 || upper_bound < action->least_score || agent->cooldown_ends[name] > now)
            continue;
        if (best && action->tier < best->tier) continue;
        if (best && action->tier == best->tier && brain->desc.choose == 1 && upper_bound < best->score)
            continue;
        for (uint32_t i = 0; i < action->consideration_count; i++) needed[brain->inputs[index][i]] = true;
    }
    for (uint32_t input = FIRST_CALLBACK; input < INPUTS; input++)
        require(call_counts[row][input] <= needed[input]);
}

static void stop_action(model_agent *agent) {
    const gsys_utility_action *action = action_named(agent->brain, agent->action);
    if (action && action->flags) agent->cooldown_ends[agent->action] = now + action->cooldown;
    agent->action = GSYS_NONE;
    agent->target = 0;
}

static void check_and_apply_choice(uint32_t row, const gsys_utility_choice *choice) {
    model_agent *agent = &agents[row];
    const model_brain *brain = &brains[agent->brain];
    model_option options[NAMES * MAX_CANDIDATES];
    uint32_t count = list_options(row, options), rank = 0;
    check_callback_calls(row, count ? options : NULL);
    if (count == 0) {
        require(choice->action == GSYS_NONE && choice->changed == (agent->action != GSYS_NONE));
        stop_action(agent);
        return;
    }
    while (rank < count &&
           (options[rank].action != choice->action || options[rank].target_row != choice->target_row))
        rank++;
    require(rank < count && rank < brain->desc.choose && options[rank].tier == options[0].tier);
    require(choice->score == options[rank].score && choice->score >= options[0].score * brain->desc.within);
    require(choice->changed == !options[rank].is_current);
    require(rank == 0 || !options[0].is_current || brain->actions[options[0].action].inertia == 1);

    uint32_t name = brain->names[choice->action];
    if (name != agent->action) stop_action(agent);
    if (!brain->actions[choice->action].flags)
        agent->cooldown_ends[name] = now + brain->actions[choice->action].cooldown;
    agent->action = name;
    agent->target = choice->target;
}

// ---- The random run ----

static gsys_utility *twins[TWINS];
static const gsys_span tables[] = {{bodies, ROWS, sizeof(body)}, {packed, ROWS, 0}};
static const gsys_utility_batch batch = {sizeof batch, 2, {bodies, ROWS, sizeof(body)}, tables};

#define ON_EACH_TWIN(call)                                                                                   \
    for (uint32_t t = TWINS; t-- > 0;) {                                                                     \
        gsys_utility *twin = twins[t];                                                                       \
        memset(call_counts, 0, sizeof call_counts);                                                          \
        set_hostile_float_mode(t == 1);                                                                      \
        gsys_result result = (call);                                                                         \
        set_hostile_float_mode(false);                                                                       \
        assert_ok(result);                                                                                   \
        validate(gsys_utility_instance(twin));                                                               \
    }

static void add_agent(uint32_t row) {
    agents[row] = (model_agent){.brain = random_below(8) ? 0 : random_below(BRAINS), .action = GSYS_NONE};
    for (uint32_t i = 0; i < NAMES; i++) agents[row].weights[i] = 1;
    gsys_utility_agent handles[TWINS];
    ON_EACH_TWIN(gsys_utility_add(twin, numbers[agents[row].brain], row, &handles[t]));
    require(handles[0] == handles[1] && handles[0] == handles[2]);
    bodies[row].agent = handles[0];
}

static void change_at_random(uint32_t row) {
    model_agent *agent = &agents[row];
    gsys_utility_agent handle = bodies[row].agent;
    uint32_t name = random_below(NAMES), operation = random_below(5), ticks = random_below(9);
    const gsys_utility_action *action = action_named(agent->brain, name);
    if (operation == 0) {
        ON_EACH_TWIN(gsys_utility_remove(twin, handle));
        add_agent(row);
    } else if (operation == 1) {
        agent->brain = random_below(2) ? 0 : random_below(BRAINS);
        migrate_by_name(agent);
        ON_EACH_TWIN(gsys_utility_set_brain(twin, handle, numbers[agent->brain]));
    } else if (operation == 2) {
        stop_action(agent);
        ON_EACH_TWIN(gsys_utility_finish(twin, handle));
    } else if (operation == 3 && action) {
        agent->weights[name] = 2 * random_fraction();
        ON_EACH_TWIN(gsys_utility_set_weight(twin, handle, action->name, agent->weights[name]));
    } else if (action && action->cooldown) {
        if (ticks && action->flags && agent->action == name) stop_action(agent);
        agent->cooldown_ends[name] = now + ticks;
        ON_EACH_TWIN(gsys_utility_set_cooldown(twin, handle, action->name, ticks));
    }
}

static void reload(uint32_t brain_index) {
    randomize_brain(brain_index);
    ON_EACH_TWIN(gsys_utility_define_brain(twin, &brains[brain_index].desc, &numbers[brain_index], NULL));
    for (uint32_t row = 0; row < ROWS; row++) migrate_by_name(&agents[row]);
}

static gsys_utility_choice explained(uint32_t row, const gsys_utility_choice *made) {
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    assert_ok(gsys_utility_explain(twins[0], &batch, row, made, &explanation, NULL));
    return explanation.choice;
}

static gsys_result decide_one_by_one(gsys_utility *twin, const uint32_t *rows, uint32_t count,
                                     gsys_utility_choice *choices) {
    gsys_result result = GSYS_OK;
    for (uint32_t i = 0; i < count && result == GSYS_OK; i++) {
        result = gsys_utility_decide(twin, &batch, rows[i], &choices[i], NULL);
    }
    return result;
}

static void decide_for_some(void) {
    static gsys_utility_choice choices[TWINS][ROWS];
    uint32_t rows[ROWS], count = ROWS;
    if (random_below(2)) count = 1 + random_below(random_below(2) ? 8 : 100);
    uint32_t step = random_below(2) ? 1 : 7, first = random_below(ROWS);
    for (uint32_t i = 0; i < ROWS; i++) rows[i] = (first + i * step) % ROWS;
    gsys_utility_choice explained_before = explained(rows[0], NULL);

    bool is_one_by_one = random_below(3) == 0;
    ON_EACH_TWIN(is_one_by_one ? decide_one_by_one(twin, rows, count, choices[t])
                               : gsys_utility_decide_many(twin, &batch, rows, 0, count, choices[t], NULL));
    for (uint32_t t = 1; t < TWINS; t++)
        assert_memory_equal(choices[0], choices[t], count * sizeof explained_before);
    for (uint32_t i = 0; i < count; i++) check_and_apply_choice(rows[i], &choices[0][i]);

    assert_memory_equal(&explained_before, choices[0], sizeof explained_before);
    for (uint32_t i = 0; i < count; i += 9) {
        gsys_utility_choice explained_after = explained(rows[i], &choices[0][i]);
        assert_memory_equal(&explained_after, &choices[0][i], sizeof explained_after);
    }
}

static void change_and_roll_back(gsys_checkpoint *checkpoint) {
    static gsys_utility_choice choices[ROWS];
    gsys_utility_agent extra;
    assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){NULL, gsys_utility_instance(twins[1])}, 1));
    assert_ok(gsys_utility_update(twins[1], now + 3));
    assert_ok(gsys_utility_decide_many(twins[1], &batch, NULL, 0, ROWS, choices, NULL));
    assert_ok(gsys_utility_remove_many(twins[1], &bodies->agent, sizeof(body), random_below(ROWS), NULL));
    assert_ok(gsys_utility_add(twins[1], numbers[0], 0, &extra));
    assert_ok(gsys_utility_set_weight(twins[1], extra, brains[0].actions[0].name, 3));
    validate(gsys_utility_instance(twins[1]));
    assert_ok(gsys_checkpoint_restore(checkpoint));
    validate(gsys_utility_instance(twins[1]));
}

static void run_ticks(uint32_t ticks) {
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    for (uint32_t tick = 0; tick < ticks; tick++) {
        now += random_below(3);
        ON_EACH_TWIN(gsys_utility_update(twin, now));
        for (uint32_t t = 0; t < TWINS; t++) {
            gsys_span events;
            assert_ok(gsys_utility_events(twins[t], &events));
            assert_int_equal(events.count, lost_action_count);
        }
        lost_action_count = 0;
        randomize_bodies();
        for (uint32_t i = random_below(30); i > 0; i--) change_at_random(random_below(ROWS));
        if (random_below(2) == 0) reload(random_below(BRAINS));
        if (random_below(8) == 0)
            copy_by_snapshot(gsys_utility_instance(twins[0]), gsys_utility_instance(twins[2]));
        if (random_below(8) == 0) change_and_roll_back(checkpoint);
        decide_for_some();
        for (uint32_t t = 1; t < TWINS; t++)
            require(gsys_utility_hash(twins[t]) == gsys_utility_hash(twins[0]));
    }
    assert_ok(gsys_checkpoint_destroy(checkpoint));
}

TEST(every_path_decides_as_the_model_does) {
    const char *seed = getenv("GSYS_TEST_SEED");
    gsys_random_seed(&rng, seed ? strtoull(seed, NULL, 10) : 1, 0);
    test_host hosts[TWINS];
    gsys_pool *pool;
    assert_ok(gsys_pool_create(&(gsys_pool_desc){.size = sizeof(gsys_pool_desc), .worker_count = 3}, &pool));
    for (uint32_t t = 0; t < TWINS; t++) test_host_start(&hosts[t]);
    hosts[1].host.flags = GSYS_HOST_PORTABLE;
    test_host_use_workers(&hosts[1], 5);
    hosts[2].host.flags = GSYS_HOST_SIMD_128;
    hosts[2].host.jobs = gsys_pool_jobs(pool);
    for (uint32_t t = 0; t < TWINS; t++) {
        gsys_utility_desc desc = {.size = sizeof desc, .seed = 5, .host = &hosts[t].host};
        assert_ok(gsys_utility_create(&desc, &twins[t]));
        define_vocabulary(twins[t]);
    }
    for (uint32_t i = 0; i < BRAINS; i++) reload(i);
    lost_action_count = 0; // the reloads counted the model's rows, which held no agents yet
    for (uint32_t row = 0; row < ROWS; row++) add_agent(row);

    run_ticks(400);

    for (uint32_t t = 0; t < TWINS; t++) {
        assert_ok(gsys_utility_destroy(twins[t]));
        test_host_finish(&hosts[t]);
    }
    assert_ok(gsys_pool_destroy(pool));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_decides_as_the_model_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
