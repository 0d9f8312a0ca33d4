// The creatures' utility AI. Each tick, the sleep module lists the creatures that are due for
// an update. They move and sense, one batched call decides for them all, and each changed
// choice starts a state on a state machine.
#include "game.h"

enum {
    PREFETCH_DISTANCE = 8,
    MIN_TURNS_PER_JOB = 128
};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const gsys_utility_input_desc inputs[] = {
    {.size = sizeof *inputs, .offset = offsetof(actor_data, body.hunger), .name = "hunger"},
    {.size = sizeof *inputs, .offset = offsetof(actor_data, body.fatigue), .name = "fatigue"},
    {.size = sizeof *inputs, .offset = offsetof(actor_data, body.fear), .name = "fear"},
    {.size = sizeof *inputs, .offset = offsetof(actor_data, body.lure), .name = "lure"},
};

// A brain can be built in C as well as read from JSON. The default curve is a straight line from 0 to 1.
static const gsys_utility_consideration afraid[] = {{.input = "fear"}};
static const gsys_utility_consideration hungry_and_calm[] = {
    {.input = "hunger", .curve = {.kind = GSYS_UTILITY_POWER}},
    {.input = "fear", .curve = {.from = 1, .to = 0}},
};
static const gsys_utility_consideration hungry_and_called[] = {{.input = "hunger"}, {.input = "lure"}};
static const gsys_utility_consideration tired_and_calm[] = {
    {.input = "fatigue", .curve = {.kind = GSYS_UTILITY_POWER}},
    {.input = "fear", .curve = {.from = 1, .to = 0}},
};

// In the order of `action_kind`.
static const gsys_utility_action actions[] = {
    {.name = "flee", .considerations = afraid, .consideration_count = 1, .weight = 2},
    {.name = "graze", .considerations = hungry_and_calm, .consideration_count = 2},
    {.name = "join", .considerations = hungry_and_called, .consideration_count = 2, .weight = 0.8f},
    {.name = "rest", .considerations = tired_and_calm, .consideration_count = 2},
    {.name = "roam", .weight = 0.4f},
};

void brain_define(crowd_game *game) {
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        check(gsys_utility_define_input(game->utility, &inputs[i], NULL));
    }
    for (uint32_t i = 0; i < COUNT_OF(actions); i++) {
        check(gsys_utility_define_behaviour(game->utility, FLEE + i, actions[i].name, NULL));
    }
    gsys_utility_brain_desc brain = {
        .size = sizeof brain,
        .action_count = COUNT_OF(actions),
        .inertia = INERTIA,
        .name = "creature",
        .actions = actions,
    };
    check(gsys_utility_define_brain(game->utility, &brain, &game->brain, NULL));
}

typedef struct turn_job {
    crowd_game *game;
    gsys_span due;
    uint32_t steps_by_worker[GSYS_MAX_WORKERS];
} turn_job;

// A turn changes only its own actor, so the workers can share the due list.
static void walk_and_sense(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    turn_job *job = context;
    const crowd_game *game = job->game;
    // The actors that are due are scattered in memory. Finding them all first lets the cache misses overlap.
    for (uint32_t i = begin; i < end; i++)
        game->due_rows[i] = game->rows[GSYS_SPAN_AT(gsys_sleep_turn, job->due, i)->id];
    uint32_t steps = 0;
    for (uint32_t i = begin; i < end; i++) {
        if (i + PREFETCH_DISTANCE < end) PREFETCH(&game->actors[game->due_rows[i + PREFETCH_DISTANCE]]);
        const gsys_sleep_turn *turn = GSYS_SPAN_AT(gsys_sleep_turn, job->due, i);
        body_data *body = &game->actors[game->due_rows[i]].body;
        body_update_needs(body, turn->elapsed);
        steps += body_follow_route(body, game->now);
        if (turn->band == 0) body_look_for_players(body, &game->positions); // only the nearest can see one
        game->moves[i] = (creature_move){turn->entity, {body->cell.x, body->cell.y}, body->has_moved};
        body->has_moved = false;
    }
    job->steps_by_worker[worker] += steps;
}

void brain_take_turns(crowd_game *game) {
    turn_job job = {.game = game};
    check(gsys_sleep_due(game->sleep, &job.due));
    game->turn_count = job.due.count;
    run_in_parallel(game, game->turn_count, MIN_TURNS_PER_JOB, walk_and_sense, &job);
    for (uint32_t worker = 0; worker < GSYS_MAX_WORKERS; worker++)
        game->totals.steps += job.steps_by_worker[worker];
}

static void decide(crowd_game *game, uint32_t count) {
    gsys_span agents = {
        .data = &game->actors[0].agent, .count = game->row_count, .stride = sizeof(actor_data)};
    gsys_span table = {.data = game->actors, .count = game->row_count, .stride = sizeof(actor_data)};
    gsys_utility_batch batch = {.size = sizeof batch, .table_count = 1, .agents = agents, .tables = &table};
    check(gsys_utility_decide_many(game->utility, &batch, game->due_rows, 0, count, game->choices, NULL));
    game->totals.decisions += count;
}

// Starts the new state of each creature whose choice has changed, with one batched call for each action.
static void give_orders(crowd_game *game, uint32_t decided) {
    // Move the changed choices to the front. Copying every one avoids a branch that is hard to predict.
    uint32_t changed = 0;
    for (uint32_t i = 0; i < decided; i++) {
        game->due_rows[changed] = game->due_rows[i];
        game->choices[changed].behaviour = game->choices[i].behaviour;
        changed += game->choices[i].changed;
    }
    for (uint32_t state = FLEE; state <= ROAM; state++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < changed; i++) {
            if (game->choices[i].behaviour == state) {
                game->machines[count++] = game->actors[game->due_rows[i]].machine;
            }
        }
        check(
            gsys_fsm_order_many(game->fsm, game->machines, 0, count, GSYS_FSM_REPLACE, state, NULL, 0, NULL));
    }
}

void brain_decide(crowd_game *game) {
    if (game->turn_count == 0) return;
    decide(game, game->turn_count);
    give_orders(game, game->turn_count);
}
