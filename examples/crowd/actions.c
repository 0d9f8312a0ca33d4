// Acting. Each action is a state with the action's number, and costs nothing while it waits.
#include "game.h"

enum {
    TRAVEL = ROAM + 1 // a state that the actions call
};

enum {
    PATH_ANSWERED = 1 // a signal
};

// ---- Messages ----

static void tell_herd(game *g, const actor *self, gsys_bus_topic topic, gsys_grid_cell place) {
    uint32_t first = self->id - self->id % HERD;
    for (uint32_t mate = first; mate < first + HERD && mate < g->world.creatures; mate++) {
        if (mate != self->id) check(gsys_bus_post(g->bus, topic, self->id, mate, &place, sizeof place));
    }
}

static gsys_result hear(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    game *g = user;
    g->played.messages++;
    uint32_t row = g->creatures[message->target].row;
    if (row == GSYS_NONE) return GSYS_OK; // a sleeper hears nothing
    const gsys_grid_cell *place = message->payload;
    if (message->topic == g->alarm) body_hear_alarm(&g->actors[row].body, *place);
    if (message->topic == g->call) body_hear_call(&g->actors[row].body, *place);
    return GSYS_OK;
}

// ---- Travelling ----

typedef struct travel_frame {
    uint64_t purpose;
    gsys_paths_request request; // while it waits for the answer
} travel_frame;

static void ask_the_way(game *g, uint64_t row, travel_frame *trip) {
    body *self = &g->actors[row].body;
    gsys_paths_query query = {.size = sizeof query,
                              .profile = g->on_foot,
                              .from = self->cell,
                              .to = body_pick_goal(self, &g->world, (action)trip->purpose),
                              .radius = PATH_RADIUS,
                              .id = row};
    check(gsys_paths_add_request(g->paths, &query, &trip->request));
}

// Returns the ticks that the trip will take.
static uint32_t set_out(game *g, body *self, travel_frame *trip) {
    gsys_paths_answer path;
    check(gsys_paths_request_info(g->paths, trip->request, &path));
    uint32_t ticks = 0;
    if (path.status == GSYS_PATHS_FOUND) {
        ticks = body_set_out(self, path.cells, path.count, (action)trip->purpose, g->now);
        g->played.paths++;
    }
    check(gsys_paths_remove_request(g->paths, trip->request));
    trip->request = 0;
    return ticks;
}

// The machine waits out the whole trip, while the body catches up along its route at each of its turns.
static gsys_fsm_step travel(void *user, const gsys_fsm_run *run) {
    game *g = user;
    travel_frame *my = GSYS_FSM_FRAME(run, travel_frame);
    GSYS_FSM_BEGIN(run);
    ask_the_way(g, run->id, my);
    GSYS_FSM_WAIT_SIGNAL(run, 1, PATH_ANSWERED);
    GSYS_FSM_WAIT(run, 2, set_out(g, &g->actors[run->id].body, my));
    GSYS_FSM_END(run);
}

// However the trip ends: by arriving, by a change of mind, or by falling asleep.
static void end_travel(void *user, const gsys_fsm_run *run) {
    game *g = user;
    const travel_frame *my = GSYS_FSM_FRAME(run, travel_frame);
    if (my->request) check(gsys_paths_remove_request(g->paths, my->request));
    body *self = &g->actors[run->id].body;
    g->played.steps += body_walk(self, g->now);
    self->steps_left = 0;
}

// ---- The actions ----

static gsys_fsm_step flee(void *user, const gsys_fsm_run *run) {
    game *g = user;
    actor *self = &g->actors[run->id];
    GSYS_FSM_BEGIN(run);
    if (self->body.sees_player) {
        tell_herd(g, self, g->alarm, self->body.threat);
        check(gsys_index_tag(g->index, g->creatures[self->id].object, g->wary));
    }
    GSYS_FSM_CALL_WITH(run, 1, TRAVEL, travel_frame, .purpose = FLEE);
    self->body.fear = 0;
    GSYS_FSM_END(run);
}

static gsys_fsm_step graze(void *user, const gsys_fsm_run *run) {
    game *g = user;
    actor *self = &g->actors[run->id];
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_CALL_WITH(run, 1, TRAVEL, travel_frame, .purpose = GRAZE);
    tell_herd(g, self, g->call, self->body.cell);
    GSYS_FSM_WAIT(run, 2, MEAL_TIME);
    body_eat(&self->body);
    GSYS_FSM_END(run);
}

static gsys_fsm_step join(void *user, const gsys_fsm_run *run) {
    game *g = user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_CALL_WITH(run, 1, TRAVEL, travel_frame, .purpose = JOIN);
    GSYS_FSM_WAIT(run, 2, MEAL_TIME);
    body_eat(&g->actors[run->id].body);
    GSYS_FSM_END(run);
}

static gsys_fsm_step rest(void *user, const gsys_fsm_run *run) {
    game *g = user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_WAIT(run, 1, REST_TIME);
    g->actors[run->id].body.fatigue = 0;
    GSYS_FSM_END(run);
}

static gsys_fsm_step roam(void *user, const gsys_fsm_run *run) {
    (void)user;
    GSYS_FSM_BEGIN(run);
    GSYS_FSM_CALL_WITH(run, 1, TRAVEL, travel_frame, .purpose = ROAM);
    GSYS_FSM_WAIT(run, 2, PAUSE_TIME);
    GSYS_FSM_END(run);
}

void actions_define(game *g) {
    gsys_fsm_state_desc states[] = {
        [FLEE] = {.name = "flee", .run = flee},
        [GRAZE] = {.name = "graze", .run = graze},
        [JOIN] = {.name = "join", .run = join},
        [REST] = {.name = "rest", .run = rest},
        [ROAM] = {.name = "roam", .run = roam},
        [TRAVEL] = {.name = "travel", .run = travel, .exit = end_travel, .frame_size = sizeof(travel_frame)},
    };
    for (uint32_t state = FLEE; state <= TRAVEL; state++) {
        states[state].size = sizeof *states;
        check(gsys_fsm_define_state(g->fsm, state, &states[state]));
    }
    check(gsys_fsm_define_signal(g->fsm, PATH_ANSWERED, "path answered"));
    check(gsys_bus_define_topic(g->bus, "alarm", &g->alarm));
    check(gsys_bus_define_topic(g->bus, "call", &g->call));
    check(gsys_bus_listen(g->bus, g->alarm, hear, g, NULL));
    check(gsys_bus_listen(g->bus, g->call, hear, g, NULL));
}

// ---- A tick ----

static void find_paths(game *g) {
    gsys_span events;
    check(gsys_paths_update(g->paths, g->now));
    check(gsys_paths_events(g->paths, &events));
    uint32_t count = 0;
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_paths_event *event = GSYS_SPAN_AT(gsys_paths_event, events, i);
        if (event->kind == GSYS_PATHS_EVENT_ANSWERED) g->machines[count++] = g->actors[event->id].machine;
    }
    check(gsys_fsm_signal_many(g->fsm, g->machines, 0, count, PATH_ANSWERED, 0, NULL));
}

// An action that has ended loses its inertia, so the creature chooses afresh at its next turn.
static void run_machines(game *g) {
    gsys_span events;
    check(gsys_fsm_update(g->fsm, g->now, NULL));
    check(gsys_fsm_events(g->fsm, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_fsm_event *event = GSYS_SPAN_AT(gsys_fsm_event, events, i);
        if (event->kind == GSYS_FSM_EVENT_IDLE)
            check(gsys_utility_finish(g->utility, g->actors[event->id].agent));
    }
}

void actions_run(game *g) {
    find_paths(g);
    run_machines(g);
    check(gsys_bus_update(g->bus, g->now, NULL));
}
