// The creatures' actions, as coroutines.
// Each is a state with the same number as its `action_kind`, and costs no time while it waits.
#include "game.h"

enum {
    PATH_ANSWERED = 1 // a signal
};

// ---- Messages ----

static void notify_herd(crowd_game *game, const actor_data *actor, gsys_bus_topic topic,
                        gsys_grid_cell cell) {
    uint32_t first = actor->id - actor->id % HERD_SIZE;
    for (uint32_t mate = first; mate < first + HERD_SIZE && mate < game->world.creatures; mate++) {
        if (mate != actor->id) check(gsys_bus_post(game->bus, topic, actor->id, mate, &cell, sizeof cell));
    }
}

static gsys_result receive_message(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    crowd_game *game = user;
    game->totals.messages++;
    uint32_t row = game->rows[message->target];
    if (row == GSYS_NONE) return GSYS_OK; // it is asleep
    const gsys_grid_cell *cell = message->payload;
    if (message->topic == game->alarm) body_hear_alarm(&game->actors[row].body, *cell);
    if (message->topic == game->call) body_hear_call(&game->actors[row].body, *cell);
    return GSYS_OK;
}

// ---- Travelling ----

// The frame of each action that begins with a trip.
typedef struct trip_frame {
    gsys_paths_request request; // 0 unless the state is waiting for its path
} trip_frame;

static void request_path(crowd_game *game, const gsys_fsm_run *run) {
    body_data *body = &game->actors[run->id].body;
    gsys_paths_query query = {
        .size = sizeof query,
        .profile = game->on_foot_profile,
        .from = body->cell,
        .to = body_pick_goal(body, &game->world, (action_kind)run->state),
        .radius = PATH_RADIUS,
        .id = run->id,
    };
    check(gsys_paths_add_request(game->paths, &query, &GSYS_FSM_FRAME(run, trip_frame)->request));
}

// Returns the ticks that the trip will take.
static uint32_t start_route(crowd_game *game, const gsys_fsm_run *run) {
    trip_frame *frame = GSYS_FSM_FRAME(run, trip_frame);
    gsys_paths_answer path;
    check(gsys_paths_request_info(game->paths, frame->request, &path));
    uint32_t ticks = 0;
    if (path.status == GSYS_PATHS_FOUND) {
        ticks = body_start_route(&game->actors[run->id].body, path.cells, path.count, (action_kind)run->state,
                                 game->now);
        game->totals.paths++;
    }
    check(gsys_paths_remove_request(game->paths, frame->request));
    frame->request = 0;
    return ticks;
}

// This runs on arrival. It is also the exit handler, for a change of action or a creature that falls asleep.
static void end_trip(void *user, const gsys_fsm_run *run) {
    crowd_game *game = user;
    const trip_frame *frame = GSYS_FSM_FRAME(run, trip_frame);
    if (frame->request) check(gsys_paths_remove_request(game->paths, frame->request));
    body_data *body = &game->actors[run->id].body;
    game->totals.steps += body_follow_route(body, game->now);
    body->steps_left = 0;
}

// Waits once for the path and once for the whole trip, at resume points 1 and 2. The body catches up along
// its route whenever the creature is updated. A child state would also serve, with more memory for each
// machine.
#define TRAVEL(game, run)                                                                                    \
    do {                                                                                                     \
        request_path(game, run);                                                                             \
        GSYS_FSM_WAIT_SIGNAL(run, 1, PATH_ANSWERED);                                                         \
        GSYS_FSM_WAIT(run, 2, start_route(game, run));                                                       \
        end_trip(game, run);                                                                                 \
    } while (0)

// ---- The actions ----

static gsys_fsm_step flee(void *user, const gsys_fsm_run *run) {
    crowd_game *game = user;
    actor_data *actor = &game->actors[run->id];
    GSYS_FSM_BEGIN(run);
    if (actor->body.sees_player) {
        notify_herd(game, actor, game->alarm, actor->body.threat);
        check(gsys_index_tag(game->index, game->objects[actor->id], game->wary));
    }
    TRAVEL(game, run);
    actor->body.fear = 0;
    GSYS_FSM_END(run);
}

static gsys_fsm_step graze(void *user, const gsys_fsm_run *run) {
    crowd_game *game = user;
    actor_data *actor = &game->actors[run->id];
    GSYS_FSM_BEGIN(run);
    TRAVEL(game, run);
    notify_herd(game, actor, game->call, actor->body.cell);
    GSYS_FSM_WAIT(run, 3, MEAL_TICKS);
    body_eat(&actor->body);
    GSYS_FSM_END(run);
}

static gsys_fsm_step join(void *user, const gsys_fsm_run *run) {
    crowd_game *game = user;
    GSYS_FSM_BEGIN(run);
    TRAVEL(game, run);
    GSYS_FSM_WAIT(run, 3, MEAL_TICKS);
    body_eat(&game->actors[run->id].body);
    GSYS_FSM_END(run);
}

static gsys_fsm_step rest(void *user, const gsys_fsm_run *run) {
    crowd_game *game = user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, REST_TICKS);
    game->actors[run->id].body.fatigue = 0;
    GSYS_FSM_END(run);
}

static gsys_fsm_step roam(void *user, const gsys_fsm_run *run) {
    crowd_game *game = user;
    GSYS_FSM_BEGIN(run);
    TRAVEL(game, run);
    GSYS_FSM_WAIT(run, 3, PAUSE_TICKS);
    GSYS_FSM_END(run);
}

void actions_define(crowd_game *game) {
    gsys_fsm_state_desc states[] = {
        [FLEE] = {.frame_size = sizeof(trip_frame), .name = "flee", .run = flee, .exit = end_trip},
        [GRAZE] = {.frame_size = sizeof(trip_frame), .name = "graze", .run = graze, .exit = end_trip},
        [JOIN] = {.frame_size = sizeof(trip_frame), .name = "join", .run = join, .exit = end_trip},
        [REST] = {.name = "rest", .run = rest},
        [ROAM] = {.frame_size = sizeof(trip_frame), .name = "roam", .run = roam, .exit = end_trip},
    };
    for (uint32_t state = FLEE; state <= ROAM; state++) {
        states[state].size = sizeof *states;
        check(gsys_fsm_define_state(game->fsm, state, &states[state]));
    }
    check(gsys_fsm_define_signal(game->fsm, PATH_ANSWERED, "path answered"));
    check(gsys_bus_define_topic(game->bus, "alarm", &game->alarm));
    check(gsys_bus_define_topic(game->bus, "call", &game->call));
    check(gsys_bus_listen(game->bus, game->alarm, receive_message, game, NULL));
    check(gsys_bus_listen(game->bus, game->call, receive_message, game, NULL));
}

// ---- A tick ----

void actions_find_paths(crowd_game *game) {
    check(gsys_paths_update(game->paths, game->now));
}

// A creature that has had a new order since its path was found has removed its request, and gets no signal.
static void signal_answers(crowd_game *game) {
    gsys_span events;
    check(gsys_paths_events(game->paths, &events));
    uint32_t count = 0;
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_paths_event *event = GSYS_SPAN_AT(gsys_paths_event, events, i);
        gsys_paths_answer path;
        if (event->kind != GSYS_PATHS_EVENT_ANSWERED) continue;
        if (gsys_paths_request_info(game->paths, event->request, &path) == GSYS_ERR_STALE_HANDLE) continue;
        game->machines[count++] = game->actors[event->id].machine;
        PREFETCH(&game->actors[event->id].body); // for the state that the signal wakes
    }
    check(gsys_fsm_signal_many(game->fsm, game->machines, 0, count, PATH_ANSWERED, 0, NULL));
}

// A finished action loses its inertia (its bonus for being the current one),
// so the next decision starts afresh.
static void run_machines(crowd_game *game) {
    gsys_span events;
    check(gsys_fsm_update(game->fsm, game->now, NULL));
    check(gsys_fsm_events(game->fsm, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_fsm_event *event = GSYS_SPAN_AT(gsys_fsm_event, events, i);
        if (event->kind == GSYS_FSM_EVENT_IDLE) {
            check(gsys_utility_finish(game->utility, game->actors[event->id].agent));
        }
    }
}

void actions_run(crowd_game *game) {
    signal_answers(game);
    run_machines(game);
    check(gsys_bus_update(game->bus, game->now, NULL));
}
