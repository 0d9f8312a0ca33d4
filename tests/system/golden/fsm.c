// State machines: every kind of wait, under orders, signals, rows, pauses and removals.
#include "scene.h"

#define MACHINES 400

enum state {
    PATROL = 1,
    WALK,
    RACE,
    ESCORT,
    STUNNED
};

enum signal {
    SPOTTED = 1,
    HIT
};

typedef struct walk_frame {
    uint32_t steps, pace;
} walk_frame;

typedef struct patrol_frame {
    uint32_t post, seen[15];
} patrol_frame;

static gsys_fsm *fsm;

static struct { gsys_machine machines[MACHINES]; } saved;

static void hash_run(void *user, const gsys_fsm_run *run) {
    (void)user;
    const uint64_t fields[] = {run->id, run->state, run->point, run->reason, run->value, run->now};
    hash_output(fields, sizeof fields);
}

static gsys_fsm_step walk(void *user, const gsys_fsm_run *run) {
    walk_frame *frame = run->frame;
    hash_run(user, run);
    GSYS_FSM_BEGIN(run);
    for (; frame->steps > 0; frame->steps--) GSYS_FSM_WAIT(run, 1, frame->pace);
    return gsys_fsm_finish(run, run->now);
    GSYS_FSM_END(run);
}

static gsys_fsm_step patrol(void *user, const gsys_fsm_run *run) {
    patrol_frame *frame = run->frame;
    hash_run(user, run);
    GSYS_FSM_BEGIN(run);
    for (; frame->post < COUNT_OF(frame->seen); frame->post++) {
        GSYS_FSM_CALL_WITH(run, 1, WALK, walk_frame, 2, random_below(9));
        GSYS_FSM_WAIT_SIGNAL_FOR(run, 2, one_in(20) ? 5000 : 15, SPOTTED);
        frame->seen[frame->post] = (uint32_t)run->value;
    }
    GSYS_FSM_END(run);
}

static gsys_fsm_step race(void *user, const gsys_fsm_run *run) {
    hash_run(user, run);
    GSYS_FSM_BEGIN(run);
    for (uint32_t i = 0; i < 3; i++) GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, 3, random_below(12));
    GSYS_FSM_WAIT_FIRST(run, 1);
    GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, 1 + run->child, 300);
    GSYS_FSM_SPAWN_WITH(run, WALK, walk_frame, 4, 2);
    GSYS_FSM_WAIT_ALL(run, 2);
    return gsys_fsm_goto(run, PATROL, NULL, 0);
    GSYS_FSM_END(run);
}

static gsys_fsm_step escort(void *user, const gsys_fsm_run *run) {
    hash_run(user, run);
    GSYS_FSM_BEGIN(run);
    gsys_fsm_timeout(run, 90);
    GSYS_FSM_WAIT_MACHINE(run, 1, saved.machines[(run->id + 1) % MACHINES]);
    MUST(gsys_fsm_signal(run->fsm, saved.machines[random_below(MACHINES)], SPOTTED, run->id));
    GSYS_FSM_END(run);
}

static void define(uint32_t state, const char *name, gsys_fsm_state_fn *run, uint32_t frame_size) {
    gsys_fsm_state_desc desc = {sizeof desc, frame_size, .name = name, .run = run, .exit = hash_run};
    MUST(gsys_fsm_define_state(fsm, state, &desc));
}

static void open_scene(void) {
    const gsys_fsm_row rows[] = {{.from = PATROL, .signal = HIT, .to = STUNNED},
                                 {.from = STUNNED, .signal = SPOTTED, .to = RACE}};
    MUST(gsys_fsm_create(&(gsys_fsm_desc){.size = sizeof(gsys_fsm_desc), .host = &host}, &fsm));
    define(PATROL, "patrol", patrol, sizeof(patrol_frame));
    define(WALK, "walk", walk, sizeof(walk_frame));
    define(RACE, "race", race, 0);
    define(ESCORT, "escort", escort, 0);
    define(STUNNED, "stunned", NULL, 0);
    MUST(gsys_fsm_define_signal(fsm, SPOTTED, "spotted"));
    MUST(gsys_fsm_define_signal(fsm, HIT, "hit"));
    MUST(gsys_fsm_define_rows(fsm, rows, COUNT_OF(rows), &error));
    add_part("fsm", gsys_fsm_instance(fsm));
}

static void order(gsys_machine machine, uint32_t mode) {
    MUST(gsys_fsm_order(fsm, machine, mode, PATROL + random_below(4), NULL, 0));
}

static void add(uint32_t i) {
    MUST(gsys_fsm_add(fsm, i, &saved.machines[i]));
    order(saved.machines[i], GSYS_FSM_REPLACE);
}

static void issue_random_command(uint32_t i) {
    gsys_machine machine = saved.machines[i];
    switch (random_below(12)) {
    case 0: order(machine, random_below(3)); break;
    case 1: MUST(gsys_fsm_signal(fsm, machine, HIT, 0)); break;
    case 2: MUST(gsys_fsm_pause(fsm, machine)); break;
    case 3:
        MUST(gsys_fsm_remove(fsm, machine));
        add(i);
        break;
    default:
        MUST(gsys_fsm_resume(fsm, machine));
        MUST(gsys_fsm_signal(fsm, machine, SPOTTED, random_below(100)));
    }
}

static void tick(uint32_t now) {
    for (uint32_t i = 0; now == 0 && i < MACHINES; i++) add(i);
    gsys_span events;
    MUST(gsys_fsm_update(fsm, now + now / 500 * 70, &error)); // the clock jumps at times
    MUST(gsys_fsm_events(fsm, &events));
    hash_span(events);
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_fsm_event *event = GSYS_SPAN_AT(gsys_fsm_event, events, i);
        if (event->kind == GSYS_FSM_EVENT_IDLE) order(event->machine, GSYS_FSM_QUEUE);
    }
    for (uint32_t i = 0; i < 6; i++) issue_random_command(random_below(MACHINES));
    if (now % 7 == 0) EXPORT_AND_IMPORT(fsm, fsm, &saved.machines[now % MACHINES]);
}

static void close_scene(void) {
    MUST(gsys_fsm_destroy(fsm));
}

const scene fsm_scene = {"fsm", false, &saved, sizeof saved, open_scene, tick, close_scene};
