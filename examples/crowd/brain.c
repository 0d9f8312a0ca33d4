// Turns. Sleep says whose turn it is. They walk on and sense, one call decides for them all, and a new choice
// becomes an order.
#include "game.h"

#define FETCH_AHEAD 8
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CONSIDERING(list) .considerations = (list), .consideration_count = COUNT_OF(list)

static const gsys_utility_input_desc inputs[] = {
    {.size = sizeof *inputs, .name = "hunger", .offset = offsetof(actor, body.hunger)},
    {.size = sizeof *inputs, .name = "fatigue", .offset = offsetof(actor, body.fatigue)},
    {.size = sizeof *inputs, .name = "fear", .offset = offsetof(actor, body.fear)},
    {.size = sizeof *inputs, .name = "lure", .offset = offsetof(actor, body.lure)},
};

static const gsys_utility_consideration afraid[] = {{.input = "fear"}};
static const gsys_utility_consideration hungry_and_calm[] = {
    {.input = "hunger", .curve.kind = GSYS_UTILITY_POWER}, {.input = "fear", .curve.from = 1}};
static const gsys_utility_consideration hungry_and_called[] = {{.input = "hunger"}, {.input = "lure"}};
static const gsys_utility_consideration tired_and_calm[] = {
    {.input = "fatigue", .curve.kind = GSYS_UTILITY_POWER}, {.input = "fear", .curve.from = 1}};

// In the order of their numbers, from FLEE.
static const gsys_utility_action actions[] = {
    {.name = "flee", CONSIDERING(afraid), .weight = 2},
    {.name = "graze", CONSIDERING(hungry_and_calm)},
    {.name = "join", CONSIDERING(hungry_and_called), .weight = 0.8f},
    {.name = "rest", CONSIDERING(tired_and_calm)},
    {.name = "roam", .weight = 0.4f},
};

void brain_define(game *g) {
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++)
        check(gsys_utility_define_input(g->utility, &inputs[i], NULL));
    for (uint32_t i = 0; i < COUNT_OF(actions); i++)
        check(gsys_utility_define_behaviour(g->utility, FLEE + i, actions[i].name, NULL));
    gsys_utility_brain_desc brain = {.size = sizeof brain,
                                     .name = "creature",
                                     .inertia = INERTIA,
                                     .actions = actions,
                                     .action_count = COUNT_OF(actions)};
    check(gsys_utility_define_brain(g->utility, &brain, &g->brain, NULL));
}

static void fetch(const actor *self) {
#ifdef __GNUC__
    __builtin_prefetch(&self->agent);
    __builtin_prefetch(&self->body.threat);
#else
    (void)self;
#endif
}

// The actors are scattered, so waiting for memory would be most of the work if they were not fetched ahead.
static void walk_and_sense(game *g, gsys_span turns) {
    for (uint32_t i = 0; i < turns.count; i++)
        g->due_rows[i] = g->creatures[GSYS_SPAN_AT(gsys_sleep_turn, turns, i)->id].row;
    for (uint32_t i = 0; i < turns.count; i++) {
        if (i + FETCH_AHEAD < turns.count) fetch(&g->actors[g->due_rows[i + FETCH_AHEAD]]);
        const gsys_sleep_turn *turn = GSYS_SPAN_AT(gsys_sleep_turn, turns, i);
        body *self = &g->actors[g->due_rows[i]].body;
        body_age(self, turn->elapsed);
        g->played.steps += body_walk(self, g->now);
        if (turn->band == 0) body_look(self, g->players);
        g->positions[i][0] = self->cell.x;
        g->positions[i][1] = self->cell.y;
    }
    // Given its own list back, sleep looks up no handle.
    const gsys_sleeper *sleepers = &GSYS_SPAN_AT(gsys_sleep_turn, turns, 0)->entity;
    check(gsys_sleep_move_many(g->sleep, sleepers, turns.stride, g->positions[0], 0, turns.count, NULL));
}

static void decide(game *g, uint32_t count) {
    gsys_span table = {g->actors, g->row_count, sizeof(actor)};
    gsys_utility_batch batch = {.size = sizeof batch,
                                .agents = {&g->actors[0].agent, g->row_count, sizeof(actor)},
                                .tables = &table,
                                .table_count = 1};
    check(gsys_utility_decide_many(g->utility, &batch, g->due_rows, 0, count, g->choices, NULL));
    g->played.decisions += count;
}

// One call for each action, to those that have changed their minds.
static void give_orders(game *g, uint32_t decided) {
    uint32_t changed = 0;
    for (uint32_t i = 0; i < decided; i++) {
        g->due_rows[changed] = g->due_rows[i];
        g->choices[changed].behaviour = g->choices[i].behaviour;
        changed += g->choices[i].changed;
    }
    for (uint32_t state = FLEE; state <= ROAM; state++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < changed; i++) {
            if (g->choices[i].behaviour == state) g->machines[count++] = g->actors[g->due_rows[i]].machine;
        }
        check(gsys_fsm_order_many(g->fsm, g->machines, 0, count, GSYS_FSM_REPLACE, state, NULL, 0, NULL));
    }
}

void brain_take_turns(game *g) {
    gsys_span turns;
    check(gsys_sleep_due(g->sleep, &turns));
    if (turns.count == 0) return;
    walk_and_sense(g, turns);
    decide(g, turns.count);
    give_orders(g, turns.count);
}
