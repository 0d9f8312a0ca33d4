// The state machines that carry out a unit's actions. Each state is a coroutine, which can be saved during a
// wait. The code before GSYS_FSM_BEGIN runs every time that the state resumes. The number after `run` in each
// wait or call is its resume point.
#include "game.h"

enum {
    SIGNAL_PATH_READY = 1
};
enum {
    AIM_TICKS = 6,
    HEAL_TICKS = 14,
    HEAL_RANGE = 3,
    HEAL_AMOUNT = 40,
    RETRY_TICKS = 8
};

// ---- Walking ----

// A state's frame holds its arguments, and the variables that must survive a wait.
typedef struct walk_frame {
    gsys_grid_cell to;
    uint32_t range;             // any cell this near to `to` is a goal
    int32_t sight_height;       // if not 0, a goal needs a line of sight to this height above `to`
    uint32_t is_chase;          // the target moves, so walk only a part of the path
    uint32_t step;              // the index in the path of the next cell
    gsys_paths_request request; // the library keeps and saves the path
} walk_frame;

static void request_path(skirmish_game *game, const unit_data *unit, walk_frame *frame) {
    uint32_t flags = GSYS_PATHS_PARTIAL; // if there is no path, go as near as possible
    if (frame->sight_height) flags |= GSYS_PATHS_NEED_SIGHT;
    gsys_paths_query query = {
        .size = sizeof query,
        .profile = game->on_foot_profile,
        .flags = flags,
        .from = unit->cell,
        .to = frame->to,
        .range = frame->range,
        .eye_height = EYE_HEIGHT,
        .target_height = frame->sight_height,
        .id = unit_id(game, unit),
    };
    CHECK(gsys_paths_add_request(game->paths, &query, &frame->request));
}

static bool can_step(skirmish_game *game, const gsys_grid_cell step[2]) {
    uint32_t walkable_count;
    CHECK(gsys_paths_check(game->paths, game->on_foot_profile, step, 0, 2, &walkable_count));
    return walkable_count == 2;
}

// Finishes with 1 if the unit has reached the end of its path, and with 0 if it should search again.
static gsys_fsm_step walk(void *user, const gsys_fsm_run *run) {
    skirmish_game *game = user;
    unit_data *unit = &game->state.units[run->id];
    walk_frame *frame = GSYS_FSM_FRAME(run, walk_frame);
    gsys_paths_answer path = {.status = GSYS_PATHS_PENDING};
    if (frame->request) CHECK(gsys_paths_request_info(game->paths, frame->request, &path));

    GSYS_FSM_BEGIN(run);
    request_path(game, unit, frame);
    while (path.status == GSYS_PATHS_PENDING) GSYS_FSM_WAIT_SIGNAL(run, 1, SIGNAL_PATH_READY);
    for (frame->step = 1; frame->step < path.count; frame->step++) {
        GSYS_FSM_WAIT(run, 2, unit_types[unit->type].step_ticks);
        // A building may have been spawned across the path.
        if (!path.cells || !can_step(game, &path.cells[frame->step - 1])) return gsys_fsm_finish(run, 0);
        unit_move(game, unit, path.cells[frame->step]);
        bool should_search_again = frame->is_chase && frame->step > 3 + path.count / 4;
        if (should_search_again) return gsys_fsm_finish(run, 0);
    }
    if (path.count < 2) GSYS_FSM_WAIT(run, 3, RETRY_TICKS); // so that a caller does not search every tick
    return gsys_fsm_finish(run, 1);
    GSYS_FSM_END(run);
}

// The exit handler of `walk`, which runs however the state ends.
static void remove_path_request(void *user, const gsys_fsm_run *run) {
    skirmish_game *game = user;
    CHECK(gsys_paths_remove_request(game->paths, GSYS_FSM_FRAME(run, walk_frame)->request));
}

// Gives the cells that a unit has yet to walk to, and returns their number, which is 0 if it is not walking.
uint32_t orders_remaining_path(const skirmish_game *game, const unit_data *unit,
                               const gsys_grid_cell **cells_left) {
    gsys_fsm_entry stack[3];
    uint32_t total = 0;
    gsys_fsm_explain(game->fsm, unit->machine, stack, COUNT_OF(stack), &total);
    for (uint32_t i = 0; i < total && i < COUNT_OF(stack); i++) {
        if (stack[i].state != STATE_WALK) continue;
        const walk_frame *walking = stack[i].frame;
        gsys_paths_answer path;
        if (gsys_paths_request_info(game->paths, walking->request, &path) != GSYS_OK) break;
        if (!path.cells || walking->step >= path.count) break;
        *cells_left = path.cells + walking->step;
        return path.count - walking->step;
    }
    return 0;
}

// ---- The actions that a brain chooses ----

typedef struct action_frame {
    uint64_t target;
} action_frame;

// Returns the first unit that has the tag that `unit` was ordered to seek, or NULL.
static const unit_data *find_sought_unit(const skirmish_game *game, const unit_data *unit) {
    gsys_index_query query = {.size = sizeof query, .all_count = 1, .all = &unit->seek_tag};
    gsys_object found = 0;
    if (unit->seek_tag) CHECK(gsys_index_first(game->index, &query, &found));
    return found ? &game->state.units[gsys_index_id(game->index, found)] : NULL;
}

// Carries out the mission's standing order.
static gsys_fsm_step advance(void *user, const gsys_fsm_run *run) {
    skirmish_game *game = user;
    unit_data *unit = &game->state.units[run->id];
    const unit_data *sought = find_sought_unit(game, unit);

    GSYS_FSM_BEGIN(run);
    while (sought) {
        GSYS_FSM_CALL_WITH(run, 1, STATE_WALK, walk_frame, .to = sought->cell, .range = 3,
                           .sight_height = EYE_HEIGHT, .is_chase = 1);
    }
    while (!unit->seek_tag) {
        GSYS_FSM_CALL_WITH(run, 2, STATE_WALK, walk_frame, .to = unit->destination, .range = 2);
        if (run->value) break; // the result of the walk: it has arrived
    }
    unit->has_order = false;
    GSYS_FSM_END(run);
}

static void fire(skirmish_game *game, const unit_data *unit, unit_data *target) {
    const unit_type *type = &unit_types[unit->type];
    bool is_hit = gsys_random_below(&game->state.random, 100) < type->accuracy;
    int32_t damage = gsys_random_between(&game->state.random, type->damage / 2, type->damage);
    smoke_add(game, unit->cell, SMOKE_GUNSHOT);
    if (unit->type == MORTAR) {
        gsys_grid_cell crater = target->cell;
        if (!is_hit) {
            crater.x += gsys_random_between(&game->state.random, -2, 2);
            crater.y += gsys_random_between(&game->state.random, -2, 2);
        }
        terrain_mark(game, crater, MARK_CRATER);
        smoke_add(game, crater, SMOKE_SHELL);
    }
    send_cue(game, (game_cue){.kind = is_hit ? CUE_HIT : CUE_MISS, .from = unit, .to = target});
    if (is_hit) unit_change_health(game, target, -damage, unit);
}

// Of the units on one cell, this is true for all but the first.
static bool shares_its_cell(const skirmish_game *game, const unit_data *unit) {
    for (uint32_t id = 0; id < unit_id(game, unit); id++) {
        const unit_data *other = &game->state.units[id];
        if (other->status == UNIT_ALIVE && is_within(other->cell, unit->cell, 0)) return true;
    }
    return false;
}

// Units can pass through each other, but they spread out while they fight.
static void step_aside(skirmish_game *game, unit_data *unit) {
    if (!shares_its_cell(game, unit) || unit_types[unit->type].step_ticks == 0) return;
    gsys_grid_cell step[2] = {unit->cell, unit->cell};
    step[1].x += gsys_random_between(&game->state.random, -1, 1);
    step[1].y += gsys_random_between(&game->state.random, -1, 1);
    if (can_step(game, step)) unit_move(game, unit, step[1]);
}

static gsys_fsm_step attack(void *user, const gsys_fsm_run *run) {
    skirmish_game *game = user;
    unit_data *unit = &game->state.units[run->id];
    unit_data *target = &game->state.units[GSYS_FSM_FRAME(run, action_frame)->target];
    if (target->status != UNIT_ALIVE || target->team == unit->team) return gsys_fsm_finish(run, 0);

    GSYS_FSM_BEGIN(run);
    for (;;) {
        if (unit_can_hit(game, unit, target)) {
            GSYS_FSM_WAIT(run, 1, AIM_TICKS);
            if (unit_can_hit(game, unit, target)) fire(game, unit, target);
            GSYS_FSM_WAIT(run, 2, unit_types[unit->type].reload_ticks);
            step_aside(game, unit);
        } else if (unit_types[unit->type].step_ticks) {
            GSYS_FSM_CALL_WITH(
                run, 3, STATE_WALK, walk_frame, .to = target->cell, .range = unit_types[unit->type].range - 1,
                .sight_height = target->walls ? ROOF_HEIGHT + EYE_HEIGHT : EYE_HEIGHT, .is_chase = 1);
        } else {
            break;
        }
    }
    GSYS_FSM_END(run);
}

static gsys_fsm_step heal(void *user, const gsys_fsm_run *run) {
    skirmish_game *game = user;
    unit_data *unit = &game->state.units[run->id];
    unit_data *patient = &game->state.units[GSYS_FSM_FRAME(run, action_frame)->target];
    if (patient->status != UNIT_ALIVE || unit->medkits == 0) return gsys_fsm_finish(run, 0);

    GSYS_FSM_BEGIN(run);
    while (!is_within(unit->cell, patient->cell, HEAL_RANGE)) {
        GSYS_FSM_CALL_WITH(run, 1, STATE_WALK, walk_frame, .to = patient->cell, .range = 1, .is_chase = 1);
    }
    GSYS_FSM_WAIT(run, 2, HEAL_TICKS);
    unit->medkits--;
    send_cue(game, (game_cue){.kind = CUE_HEAL, .from = unit, .to = patient});
    unit_change_health(game, patient, HEAL_AMOUNT, unit);
    story_print(game, "%s heals %s, to %d hit points.", unit_name(unit).text,
                patient == unit ? "a wound" : unit_name(patient).text, patient->hit_points);
    GSYS_FSM_END(run);
}

// ---- A player's orders ----

static gsys_fsm_step go(void *user, const gsys_fsm_run *run) {
    (void)user;
    const player_command *frame = GSYS_FSM_FRAME(run, player_command);

    GSYS_FSM_BEGIN(run);
    do {
        GSYS_FSM_CALL_WITH(run, 1, STATE_WALK, walk_frame, .to = frame->to);
    } while (!run->value);
    GSYS_FSM_END(run);
}

static gsys_fsm_step engage(void *user, const gsys_fsm_run *run) {
    (void)user;
    const player_command *frame = GSYS_FSM_FRAME(run, player_command);

    GSYS_FSM_BEGIN(run);
    GSYS_FSM_CALL_WITH(run, 1, STATE_ATTACK, action_frame, .target = frame->target % MAX_UNITS);
    GSYS_FSM_END(run);
}

// ---- Defining and running the machines ----

void orders_define(skirmish_game *game) {
    // With `last_point`, a load can reject a saved resume point that the state does not have.
    gsys_fsm_state_desc states[] = {
        [STATE_ADVANCE] = {.frame_size = sizeof(action_frame),
                           .last_point = 2,
                           .name = "advance",
                           .run = advance},
        [STATE_ATTACK] = {.frame_size = sizeof(action_frame),
                          .last_point = 3,
                          .name = "attack",
                          .run = attack},
        [STATE_HEAL] = {.frame_size = sizeof(action_frame), .last_point = 2, .name = "heal", .run = heal},
        [STATE_WALK] = {.frame_size = sizeof(walk_frame),
                        .last_point = 3,
                        .name = "walk",
                        .run = walk,
                        .exit = remove_path_request},
        [STATE_GO] = {.frame_size = sizeof(player_command), .last_point = 1, .name = "go", .run = go},
        [STATE_ENGAGE] = {.frame_size = sizeof(player_command),
                          .last_point = 1,
                          .name = "engage",
                          .run = engage},
    };
    for (uint32_t state = STATE_ADVANCE; state < COUNT_OF(states); state++) {
        states[state].size = sizeof *states;
        CHECK(gsys_fsm_define_state(game->fsm, state, &states[state]));
    }
    CHECK(gsys_fsm_define_signal(game->fsm, SIGNAL_PATH_READY, "path ready"));
}

void orders_give(skirmish_game *game, unit_data *unit, uint32_t state, uint64_t target) {
    action_frame frame = {.target = target};
    CHECK(gsys_fsm_order(game->fsm, unit->machine, GSYS_FSM_REPLACE, state, &frame, sizeof frame));
}

// Runs the pathfinder, signals the machines whose paths are ready, and then runs the machines.
bool orders_update(skirmish_game *game) {
    gsys_span events;
    CHECK(gsys_paths_update(game->paths, game->state.now));
    CHECK(gsys_paths_events(game->paths, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const unit_data *unit = &game->state.units[GSYS_SPAN_AT(gsys_paths_event, events, i)->id];
        CHECK(gsys_fsm_signal(game->fsm, unit->machine, SIGNAL_PATH_READY, 0));
    }

    gsys_error error;
    if (gsys_fsm_update(game->fsm, game->state.now, &error) != GSYS_OK) return report_error(&error);
    CHECK(gsys_fsm_events(game->fsm, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_fsm_event *event = GSYS_SPAN_AT(gsys_fsm_event, events, i);
        unit_data *unit = &game->state.units[event->id];
        if (event->kind != GSYS_FSM_EVENT_IDLE || unit->status != UNIT_ALIVE) continue;
        CHECK(gsys_utility_finish(game->utility, unit->agent)); // the action is over, so it chooses afresh
        if (event->state == STATE_GO || event->state == STATE_ENGAGE) player_orders_done(game, unit);
    }
    return true;
}
