// How units do what they chose: coroutines that read from top to bottom, and are saved in mid-wait.
#include "game.h"

enum {
    SIGNAL_PATH_READY = 1
};
enum {
    AIM_TICKS = 6,
    HEAL_TICKS = 14,
    HEAL_RANGE = 3,
    HEAL_AMOUNT = 40
};

// ---- Walking ----

typedef struct walk_frame {
    gsys_grid_cell to;
    uint32_t range;    // anywhere this near will do
    int32_t eye_on;    // if not 0, the goal must see this height above `to`
    uint32_t is_chase; // the goal moves, so walk only a part of the way
    uint32_t step;
    gsys_paths_request request; // the library keeps and saves the path
} walk_frame;

static void request_path(game *g, const unit *me, walk_frame *my) {
    gsys_paths_query query = {.size = sizeof query, .profile = g->on_foot, .id = id_of(g, me)};
    query.from = me->cell;
    query.to = my->to;
    query.range = my->range;
    query.flags = GSYS_PATHS_PARTIAL | (my->eye_on ? GSYS_PATHS_NEED_SIGHT : 0);
    query.eye_height = EYE_HEIGHT;
    query.target_height = my->eye_on;
    MUST(gsys_paths_add_request(g->paths, &query, &my->request));
}

static bool can_step(game *g, const gsys_grid_cell step[2]) {
    uint32_t good;
    MUST(gsys_paths_check(g->paths, g->on_foot, step, 0, 2, &good));
    return good == 2;
}

// Finishes with 1 if the unit has arrived.
static gsys_fsm_step walk(void *user, const gsys_fsm_run *run) {
    game *g = user;
    unit *me = &g->state.units[run->id];
    walk_frame *my = GSYS_FSM_FRAME(run, walk_frame);
    gsys_paths_answer path = {.status = GSYS_PATHS_PENDING};
    if (my->request) MUST(gsys_paths_request_info(g->paths, my->request, &path));

    GSYS_FSM_BEGIN(run);
    request_path(g, me, my);
    while (path.status == GSYS_PATHS_PENDING) GSYS_FSM_WAIT_SIGNAL(run, 1, SIGNAL_PATH_READY);
    for (my->step = 1; my->step < path.count; my->step++) {
        GSYS_FSM_WAIT(run, 2, unit_types[me->type].pace);
        // A building may have gone up across the path.
        if (!path.cells || !can_step(g, &path.cells[my->step - 1])) return gsys_fsm_finish(run, 0);
        unit_move(g, me, path.cells[my->step]);
        if (my->is_chase && my->step > 3 + path.count / 4) return gsys_fsm_finish(run, 0);
    }
    if (path.count < 2) GSYS_FSM_WAIT(run, 3, 8); // nowhere to go: do not ask again at once
    return gsys_fsm_finish(run, 1);
    GSYS_FSM_END(run);
}

static void forget_path(void *user, const gsys_fsm_run *run) {
    game *g = user;
    MUST(gsys_paths_remove_request(g->paths, GSYS_FSM_FRAME(run, walk_frame)->request));
}

// The cells that a unit has yet to step on, if it is walking.
uint32_t orders_path(const game *g, const unit *u, const gsys_grid_cell **cells_left) {
    gsys_fsm_entry stack[3];
    uint32_t total = 0;
    gsys_fsm_explain(g->fsm, u->machine, stack, COUNT_OF(stack), &total);
    for (uint32_t i = 0; i < total && i < COUNT_OF(stack); i++) {
        if (stack[i].state != STATE_WALK) continue;
        const walk_frame *walking = stack[i].frame;
        gsys_paths_answer path;
        if (gsys_paths_request_info(g->paths, walking->request, &path) != GSYS_OK) break;
        if (!path.cells || walking->step >= path.count) break;
        *cells_left = path.cells + walking->step;
        return path.count - walking->step;
    }
    return 0;
}

// ---- The three choices ----

typedef struct order_frame {
    uint64_t target;
} order_frame;

// The first unit that has the tag that this one was told to seek, or NULL.
static const unit *sought_by(const game *g, const unit *me) {
    gsys_index_query query = {.size = sizeof query, .all = &me->seek, .all_count = 1};
    gsys_object found = 0;
    if (me->seek) MUST(gsys_index_first(g->index, &query, &found));
    return found ? &g->state.units[gsys_index_id(g->index, found)] : NULL;
}

static gsys_fsm_step advance(void *user, const gsys_fsm_run *run) {
    game *g = user;
    unit *me = &g->state.units[run->id];
    const unit *sought = sought_by(g, me);

    GSYS_FSM_BEGIN(run);
    while (sought) {
        GSYS_FSM_CALL_WITH(run, 1, STATE_WALK, walk_frame, .to = sought->cell, .range = 3,
                           .eye_on = EYE_HEIGHT, .is_chase = 1);
    }
    while (!me->seek) {
        GSYS_FSM_CALL_WITH(run, 2, STATE_WALK, walk_frame, .to = me->rally, .range = 2);
        if (run->value) break;
    }
    me->has_order = false;
    GSYS_FSM_END(run);
}

static void fire(game *g, const unit *me, unit *target) {
    const unit_type *type = &unit_types[me->type];
    bool hit = gsys_random_below(&g->state.dice, 100) < type->accuracy;
    int32_t damage = gsys_random_between(&g->state.dice, type->damage / 2, type->damage);
    smoke_add(g, me->cell, 1, 5, 235);
    if (me->type == MORTAR) {
        gsys_grid_cell crater = target->cell;
        if (!hit) crater.x += gsys_random_between(&g->state.dice, -2, 2);
        if (!hit) crater.y += gsys_random_between(&g->state.dice, -2, 2);
        terrain_mark(g, crater, MARK_CRATER);
        smoke_add(g, crater, 3, 14, 110);
    }
    give_cue(g, (cue){hit ? CUE_HIT : CUE_MISS, .from = me, .to = target});
    if (hit) unit_change_health(g, target, -damage, me);
}

// Units can pass through each other, but do not stay to fight on one cell.
static void make_room(game *g, unit *me) {
    bool crowded = false;
    for (const unit *other = g->state.units; other < me; other++) {
        crowded = crowded || (other->fate == IN_PLAY && within(other->cell, me->cell, 0));
    }
    if (!crowded || unit_types[me->type].pace == 0) return;
    gsys_grid_cell step[2] = {me->cell, me->cell};
    step[1].x += gsys_random_between(&g->state.dice, -1, 1);
    step[1].y += gsys_random_between(&g->state.dice, -1, 1);
    if (can_step(g, step)) unit_move(g, me, step[1]);
}

static gsys_fsm_step attack(void *user, const gsys_fsm_run *run) {
    game *g = user;
    unit *me = &g->state.units[run->id];
    unit *target = &g->state.units[GSYS_FSM_FRAME(run, order_frame)->target];
    if (target->fate != IN_PLAY || target->team == me->team) return gsys_fsm_finish(run, 0);

    GSYS_FSM_BEGIN(run);
    for (;;) {
        if (unit_can_hit(g, me, target)) {
            GSYS_FSM_WAIT(run, 1, AIM_TICKS);
            if (unit_can_hit(g, me, target)) fire(g, me, target);
            GSYS_FSM_WAIT(run, 2, unit_types[me->type].reload);
            make_room(g, me);
        } else if (unit_types[me->type].pace) {
            GSYS_FSM_CALL_WITH(run, 3, STATE_WALK, walk_frame, .to = target->cell,
                               .range = unit_types[me->type].range - 1, .is_chase = 1,
                               .eye_on = target->walls ? ROOF_HEIGHT + EYE_HEIGHT : EYE_HEIGHT);
        } else {
            break;
        }
    }
    GSYS_FSM_END(run);
}

static gsys_fsm_step heal(void *user, const gsys_fsm_run *run) {
    game *g = user;
    unit *me = &g->state.units[run->id];
    unit *patient = &g->state.units[GSYS_FSM_FRAME(run, order_frame)->target];
    if (patient->fate != IN_PLAY || me->medkits == 0) return gsys_fsm_finish(run, 0);

    GSYS_FSM_BEGIN(run);
    while (!within(me->cell, patient->cell, HEAL_RANGE)) {
        GSYS_FSM_CALL_WITH(run, 1, STATE_WALK, walk_frame, .to = patient->cell, .range = 1, .is_chase = 1);
    }
    GSYS_FSM_WAIT(run, 2, HEAL_TICKS);
    me->medkits--;
    give_cue(g, (cue){CUE_HEAL, .from = me, .to = patient});
    unit_change_health(g, patient, HEAL_AMOUNT, me);
    tell(g, "%s heals %s, to %d hit points.", name_of(me).text,
         patient == me ? "a wound" : name_of(patient).text, patient->hit_points);
    GSYS_FSM_END(run);
}

// ---- A player's orders ----

static gsys_fsm_step go(void *user, const gsys_fsm_run *run) {
    (void)user;
    const player_command *my = GSYS_FSM_FRAME(run, player_command);

    GSYS_FSM_BEGIN(run);
    do {
        GSYS_FSM_CALL_WITH(run, 1, STATE_WALK, walk_frame, .to = my->to);
    } while (!run->value);
    GSYS_FSM_END(run);
}

static gsys_fsm_step engage(void *user, const gsys_fsm_run *run) {
    (void)user;
    const player_command *my = GSYS_FSM_FRAME(run, player_command);

    GSYS_FSM_BEGIN(run);
    GSYS_FSM_CALL_WITH(run, 1, STATE_ATTACK, order_frame, .target = my->target % MAX_UNITS);
    GSYS_FSM_END(run);
}

// ---- The machines ----

void orders_define(game *g) {
    const gsys_fsm_state_desc states[] = {
        [STATE_ADVANCE] = {.name = "advance",
                           .run = advance,
                           .frame_size = sizeof(order_frame),
                           .last_point = 2},
        [STATE_ATTACK] = {.name = "attack",
                          .run = attack,
                          .frame_size = sizeof(order_frame),
                          .last_point = 3},
        [STATE_HEAL] = {.name = "heal", .run = heal, .frame_size = sizeof(order_frame), .last_point = 2},
        [STATE_WALK] = {.name = "walk",
                        .run = walk,
                        .exit = forget_path,
                        .frame_size = sizeof(walk_frame),
                        .last_point = 3},
        [STATE_GO] = {.name = "go", .run = go, .frame_size = sizeof(player_command), .last_point = 1},
        [STATE_ENGAGE] = {.name = "engage",
                          .run = engage,
                          .frame_size = sizeof(player_command),
                          .last_point = 1},
    };
    for (uint32_t state = STATE_ADVANCE; state < COUNT_OF(states); state++) {
        gsys_fsm_state_desc desc = states[state];
        desc.size = sizeof desc;
        MUST(gsys_fsm_define_state(g->fsm, state, &desc));
    }
    MUST(gsys_fsm_define_signal(g->fsm, SIGNAL_PATH_READY, "path ready"));
}

void orders_give(game *g, unit *u, uint32_t state, uint64_t target) {
    order_frame frame = {target};
    MUST(gsys_fsm_order(g->fsm, u->machine, GSYS_FSM_REPLACE, state, &frame, sizeof frame));
}

bool orders_update(game *g) {
    gsys_span events;
    MUST(gsys_paths_update(g->paths, g->state.now));
    MUST(gsys_paths_events(g->paths, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const unit *u = &g->state.units[GSYS_SPAN_AT(gsys_paths_event, events, i)->id];
        MUST(gsys_fsm_signal(g->fsm, u->machine, SIGNAL_PATH_READY, 0));
    }

    gsys_error error;
    if (gsys_fsm_update(g->fsm, g->state.now, &error) != GSYS_OK) return complain(&error);
    MUST(gsys_fsm_events(g->fsm, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_fsm_event *event = GSYS_SPAN_AT(gsys_fsm_event, events, i);
        unit *u = &g->state.units[event->id];
        if (event->kind != GSYS_FSM_EVENT_IDLE || u->fate != IN_PLAY) continue;
        MUST(gsys_utility_finish(g->utility, u->agent));
        if (event->state == STATE_GO || event->state == STATE_ENGAGE) player_orders_done(g, u);
    }
    return true;
}
