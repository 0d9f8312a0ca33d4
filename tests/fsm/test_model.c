// A seeded random run against a slow model: trees of structs, and a search of all of them for the next timer.
// Both sides draw each state's next move from a generator in its frame, and fold all that they see into a
// log.
#include "support/support.h"

#include <gsys/fsm.h>

enum {
    MACHINES = 40,
    STATES = 4,
    SIGNALS = 3,
    MAX_ORDERS = 6,
    MAX_TASKS = 2048,
    MAX_PENDING = 4096,
    WAITS_DONE = 0,
    FINISH = GSYS_FSM_WAITS_FIRST + 1,
    GOTO
};

static const gsys_fsm_row rows[] = {
    {.from = 1, .signal = 1, .to = 2},
    {.from = 2, .signal = 2, .to = GSYS_FSM_IDLE},
    {.from = GSYS_FSM_IDLE, .signal = 1, .to = 3},
    {.from = GSYS_FSM_ANY, .signal = 3, .to = 4},
};

typedef struct move {
    uint32_t kind, ticks, timed, signal, machine, state, children, tells;
} move;

static uint32_t draw(uint32_t *seed, uint32_t bound) {
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 12) % bound;
}

// Only lower states are spawned, which bounds the trees.
static move next_move(uint32_t *seed, uint32_t state, uint64_t id, uint64_t now) {
    static const uint32_t kinds[] = {GSYS_FSM_WAITS_TICKS,
                                     GSYS_FSM_WAITS_TICKS,
                                     GSYS_FSM_WAITS_TICKS,
                                     GSYS_FSM_WAITS_SIGNAL,
                                     GSYS_FSM_WAITS_MACHINE,
                                     GSYS_FSM_WAITS_ALL,
                                     GSYS_FSM_WAITS_FIRST,
                                     FINISH,
                                     GOTO};
    *seed += (uint32_t)(id * 977 + now);
    move next = {.kind = kinds[draw(seed, COUNT_OF(kinds))]};
    next.ticks = draw(seed, 20) ? draw(seed, 6) : draw(seed, 1000);
    next.timed = next.kind == GSYS_FSM_WAITS_TICKS || draw(seed, 2);
    next.signal = 1 + draw(seed, SIGNALS);
    next.machine = (uint32_t)(id + 1 + draw(seed, MACHINES - 1)) % MACHINES;
    next.state = 1 + draw(seed, state);
    next.children = state > 1 ? draw(seed, 4) : 0;
    next.tells = draw(seed, 8) == 0;
    return next;
}

static void fold(uint64_t *log, uint64_t id, uint64_t state, uint64_t reason, uint64_t value) {
    *log = gsys_hash_bytes((uint64_t[]){id, state, reason, value}, 32, *log);
}

// ---- The model ----

typedef struct task {
    bool used, begun, timed;
    uint32_t machine, state, seed, waits, signal, awaited, reason, left;
    uint64_t value, due, timer, joined; // `timer` and `joined` are serial numbers, or 0
    struct task *parent, *children[3];
    uint32_t child_count;
} task;

typedef struct message {
    uint32_t machine, signal;
    uint64_t value;
} message;

typedef struct machine {
    task *orders[MAX_ORDERS];
    message held[GSYS_FSM_MAX_HELD];
    uint32_t order_count, held_count, reason;
    uint64_t result;
    bool paused;
} machine;

static struct {
    task tasks[MAX_TASKS];
    machine machines[MACHINES];
    message pending[MAX_PENDING];
    uint32_t task_count, pending_count;
    uint64_t now, serial, log;
} model;

static bool is_awake(const task *t) {
    while (t->parent) t = t->parent;
    const machine *m = &model.machines[t->machine];
    return !m->paused && m->order_count && m->orders[0] == t;
}

// Gives or takes a task's timer, as it is awake or not.
static void sync_timer(task *t) {
    bool wanted = is_awake(t) && (t->timed || t->waits == GSYS_FSM_WAITS_TURN);
    if (wanted && !t->timer) t->timer = ++model.serial, t->due = model.now + t->left;
    if (!wanted && t->timer) t->timer = 0, t->left = t->due > model.now ? (uint32_t)(t->due - model.now) : 0;
}

static void sync_tree(task *t) {
    sync_timer(t);
    for (uint32_t i = 0; i < t->child_count; i++) sync_tree(t->children[i]);
}

static void sync_machine(const machine *m) {
    for (uint32_t i = 0; i < m->order_count; i++) sync_tree(m->orders[i]);
}

static void set_wait(task *t, uint32_t waits, bool timed, uint32_t ticks) {
    t->waits = waits, t->timed = timed, t->left = timed ? ticks : 0, t->timer = t->joined = 0;
    sync_timer(t);
}

static void end_task(task *t, uint32_t reason);

static void wake(task *t, uint32_t reason, uint64_t value) {
    for (uint32_t i = 0; i < t->child_count; i++) end_task(t->children[i], GSYS_FSM_CANCELLED);
    t->reason = reason, t->value = value;
    set_wait(t, GSYS_FSM_WAITS_TURN, false, 0);
}

static void begin_task(task *t, uint32_t state, uint32_t seed, uint32_t reason, uint64_t value) {
    t->state = state, t->seed = seed, t->begun = false;
    wake(t, reason, value);
}

static task *new_task(uint32_t id, task *parent) {
    uint32_t i = 0;
    while (model.tasks[i].used) require(++i < MAX_TASKS);
    if (i == model.task_count) model.task_count++;
    model.tasks[i] = (task){.used = true, .machine = id, .parent = parent};
    return &model.tasks[i];
}

static void free_children(task *t) {
    while (t->child_count) t->children[--t->child_count]->used = false;
}

static void end_task(task *t, uint32_t reason) {
    if (t->waits == WAITS_DONE) return;
    for (uint32_t i = 0; i < t->child_count; i++) end_task(t->children[i], GSYS_FSM_CANCELLED);
    free_children(t);
    if (t->begun) fold(&model.log, t->machine, t->state, 100 + reason, t->seed);
    set_wait(t, WAITS_DONE, false, 0);
}

static void drop_order(machine *m, uint32_t reason) {
    end_task(m->orders[0], reason);
    m->orders[0]->used = false;
    memmove(m->orders, m->orders + 1, --m->order_count * sizeof *m->orders);
}

static void go_idle(uint32_t id, uint32_t reason, uint64_t result) {
    model.machines[id].reason = reason, model.machines[id].result = result;
    for (;;) {
        task *first = NULL;
        for (task *t = model.tasks; t < model.tasks + model.task_count; t++) {
            if (t->used && t->joined && t->awaited == id && (!first || t->joined < first->joined)) first = t;
        }
        if (!first) return;
        wake(first, reason, result);
    }
}

static void finish(task *t, uint64_t result) {
    machine *m = &model.machines[t->machine];
    if (!t->parent) {
        drop_order(m, GSYS_FSM_FINISHED);
        if (m->order_count == 0) go_idle(t->machine, GSYS_FSM_FINISHED, result);
        sync_machine(m);
        return;
    }
    end_task(t, GSYS_FSM_FINISHED);
    bool all = true;
    for (uint32_t i = 0; i < t->parent->child_count; i++) all &= t->parent->children[i]->waits == WAITS_DONE;
    if (all || t->parent->waits == GSYS_FSM_WAITS_FIRST) wake(t->parent, GSYS_FSM_FINISHED, result);
}

static void send(message sent, uint32_t at) {
    require(model.pending_count < MAX_PENDING);
    memmove(model.pending + at + 1, model.pending + at, (model.pending_count++ - at) * sizeof sent);
    model.pending[at] = sent;
}

// Returns whether it did nothing but wait for ticks.
static bool run_model_task(task *t) {
    fold(&model.log, t->machine, t->state, t->reason, t->value + model.now);
    free_children(t);
    t->begun = true;
    move next = next_move(&t->seed, t->state, t->machine, model.now);
    if (next.tells) send((message){next.machine, next.signal, t->seed}, model.pending_count);
    const machine *other = &model.machines[next.machine];
    bool spawns = next.kind == GSYS_FSM_WAITS_ALL || next.kind == GSYS_FSM_WAITS_FIRST;
    if (next.kind == FINISH) {
        finish(t, t->seed);
    } else if (next.kind == GOTO) {
        end_task(t, GSYS_FSM_MOVED);
        begin_task(t, next.state, t->seed, GSYS_FSM_STARTED, 0);
    } else if (next.kind == GSYS_FSM_WAITS_TICKS && next.ticks == 0) {
        wake(t, GSYS_FSM_TIMEOUT, 0);
    } else if (spawns && next.children == 0) {
        wake(t, GSYS_FSM_FINISHED, 0);
    } else if (next.kind == GSYS_FSM_WAITS_MACHINE && other->order_count == 0) {
        wake(t, other->reason, other->result);
    } else {
        set_wait(t, next.kind, next.timed, next.ticks);
        t->signal = next.signal, t->awaited = next.machine;
        if (next.kind == GSYS_FSM_WAITS_MACHINE) t->joined = ++model.serial;
        for (uint32_t i = 0; spawns && i < next.children; i++) {
            t->children[t->child_count++] = new_task(t->machine, t);
            begin_task(t->children[i], t->state - 1, t->seed + i, GSYS_FSM_STARTED, 0);
        }
    }
    return next.kind == GSYS_FSM_WAITS_TICKS && next.ticks && !next.tells;
}

static task *first_ready(task *t) {
    task *ready = t->waits == GSYS_FSM_WAITS_TURN ? t : NULL;
    for (uint32_t i = 0; !ready && i < t->child_count; i++) ready = first_ready(t->children[i]);
    return ready;
}

// Returns whether anything ran.
static bool drive(const machine *m) {
    bool ran = false;
    for (task *t; m->order_count && (t = first_ready(m->orders[0])); ran = true) run_model_task(t);
    return ran;
}

static void model_order(uint32_t id, uint32_t mode, uint32_t state, uint32_t seed, uint32_t reason,
                        uint64_t value) {
    machine *m = &model.machines[id];
    while (mode == GSYS_FSM_REPLACE && m->order_count) drop_order(m, GSYS_FSM_CANCELLED);
    uint32_t at = mode == GSYS_FSM_INTERRUPT ? 0 : m->order_count;
    memmove(m->orders + at + 1, m->orders + at, (m->order_count++ - at) * sizeof *m->orders);
    m->orders[at] = new_task(id, NULL);
    begin_task(m->orders[at], state, seed, reason, value);
    sync_machine(m);
}

// `t` is NULL for an idle machine.
static bool try_rows(task *t, uint32_t from, message sent) {
    for (const gsys_fsm_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (row->from != from || row->signal != sent.signal || (t && t->state == row->to)) continue;
        if (!t) {
            model_order(sent.machine, GSYS_FSM_QUEUE, row->to, 0, GSYS_FSM_SIGNALLED, sent.value);
        } else if (row->to == GSYS_FSM_IDLE) {
            finish(t, sent.value);
        } else {
            end_task(t, GSYS_FSM_MOVED);
            begin_task(t, row->to, 0, GSYS_FSM_SIGNALLED, sent.value);
        }
        return true;
    }
    return false;
}

static bool offer(task *t, message sent, bool with_rows) {
    if (t->waits == WAITS_DONE) return false;
    bool taken = false;
    for (uint32_t i = 0; i < t->child_count; i++) taken |= offer(t->children[i], sent, with_rows);
    if (taken) return true;
    if (t->waits != GSYS_FSM_WAITS_SIGNAL || t->signal != sent.signal)
        return with_rows && try_rows(t, t->state, sent);
    wake(t, GSYS_FSM_SIGNALLED, sent.value);
    return true;
}

static void deliver(void) {
    message sent = model.pending[0];
    machine *m = &model.machines[sent.machine];
    if (!m->paused && drive(m)) return;
    memmove(model.pending, model.pending + 1, --model.pending_count * sizeof sent);
    if (m->paused) {
        if (m->held_count < GSYS_FSM_MAX_HELD) m->held[m->held_count++] = sent;
        return;
    }
    task *current = m->order_count ? m->orders[0] : NULL;
    bool taken = current ? offer(current, sent, true) : try_rows(NULL, GSYS_FSM_IDLE, sent);
    taken = taken || try_rows(current, GSYS_FSM_ANY, sent);
    for (uint32_t i = 1; !taken && i < m->order_count; i++) taken = offer(m->orders[i], sent, false);
    drive(m);
}

static void model_update(uint64_t now) {
    for (model.now = now;;) {
        while (model.pending_count) deliver();
        task *next = NULL;
        for (task *t = model.tasks; t < model.tasks + model.task_count; t++) {
            if (!t->used || !t->timer || t->due > now) continue;
            if (!next || t->due < next->due || (t->due == next->due && t->timer < next->timer)) next = t;
        }
        if (!next) return;
        uint32_t id = next->machine;
        bool slept = next->waits == GSYS_FSM_WAITS_TICKS;
        if (next->waits != GSYS_FSM_WAITS_TURN) wake(next, GSYS_FSM_TIMEOUT, 0);
        // A state that only goes from one wait for ticks to another leaves its siblings to their own turns.
        if (slept && run_model_task(next)) continue;
        drive(&model.machines[id]);
    }
}

// ---- The real thing ----

static gsys_machine handles[MACHINES];

static gsys_fsm_step wander(void *log, const gsys_fsm_run *run) {
    fold(log, run->id, run->state, run->reason, run->value + run->now);
    uint32_t *seed = run->frame;
    move next = next_move(seed, run->state, run->id, run->now);
    if (next.tells) assert_ok(gsys_fsm_signal(run->fsm, handles[next.machine], next.signal, *seed));
    if (next.kind == GSYS_FSM_WAITS_TICKS) return gsys_fsm_wait(run, 1, next.ticks);
    if (next.timed) gsys_fsm_timeout(run, next.ticks);
    switch (next.kind) {
    case GSYS_FSM_WAITS_SIGNAL: return gsys_fsm_wait_signals(run, 2, &next.signal, 1);
    case GSYS_FSM_WAITS_MACHINE: return gsys_fsm_wait_machine(run, 3, handles[next.machine]);
    case FINISH: return gsys_fsm_finish(run, *seed);
    case GOTO: return gsys_fsm_goto(run, next.state, seed, sizeof *seed);
    default:
        for (uint32_t i = 0; i < next.children; i++)
            GSYS_FSM_SPAWN_WITH(run, run->state - 1, uint32_t, *seed + i);
        return next.kind == GSYS_FSM_WAITS_ALL ? gsys_fsm_wait_all(run, 4) : gsys_fsm_wait_first(run, 5);
    }
}

static void leave(void *log, const gsys_fsm_run *run) {
    fold(log, run->id, run->state, 100 + run->reason, *(uint32_t *)run->frame);
}

static gsys_fsm *create(uint64_t *log) {
    static const char *const names[] = {"", "a", "b", "c", "d"};
    gsys_fsm *fsm;
    assert_ok(gsys_fsm_create(&(gsys_fsm_desc){.size = sizeof(gsys_fsm_desc), .user = log}, &fsm));
    for (uint32_t i = 1; i <= STATES; i++) {
        gsys_fsm_state_desc desc = {
            .size = sizeof desc, .frame_size = 4 * i * i, .name = names[i], .run = wander, .exit = leave};
        assert_ok(gsys_fsm_define_state(fsm, i, &desc));
    }
    for (uint32_t i = 1; i <= SIGNALS; i++) assert_ok(gsys_fsm_define_signal(fsm, i, names[i]));
    assert_ok(gsys_fsm_define_rows(fsm, rows, COUNT_OF(rows), NULL));
    for (uint32_t id = 0; id < MACHINES; id++) assert_ok(gsys_fsm_add(fsm, id, &handles[id]));
    return fsm;
}

static void act_on_both(gsys_fsm *fsm, uint32_t *seed) {
    uint32_t id = draw(seed, MACHINES), action = draw(seed, 20), state = 1 + draw(seed, STATES);
    machine *m = &model.machines[id];
    if (action < 6) {
        uint32_t mode = m->order_count < MAX_ORDERS ? action % 3 : GSYS_FSM_REPLACE;
        assert_ok(gsys_fsm_order(fsm, handles[id], mode, state, seed, sizeof *seed));
        model_order(id, mode, state, *seed, GSYS_FSM_STARTED, 0);
    } else if (action < 10) {
        assert_ok(gsys_fsm_signal(fsm, handles[id], 1 + action % SIGNALS, *seed));
        send((message){id, 1 + action % SIGNALS, *seed}, model.pending_count);
    } else if (action == 10 && m->order_count) {
        assert_ok(gsys_fsm_stop(fsm, handles[id]));
        while (m->order_count) drop_order(m, GSYS_FSM_CANCELLED);
        go_idle(id, GSYS_FSM_CANCELLED, 0);
    } else if (action < 15) {
        m->paused = action == 11;
        assert_ok(m->paused ? gsys_fsm_pause(fsm, handles[id]) : gsys_fsm_resume(fsm, handles[id]));
        sync_machine(m);
        while (!m->paused && m->held_count) send(m->held[--m->held_count], 0);
    } else {
        model_update(model.now + (draw(seed, 50) ? draw(seed, 2) : draw(seed, 600)));
        assert_ok(gsys_fsm_update(fsm, model.now, NULL));
    }
    assert_int_equal(gsys_fsm_state(fsm, handles[id]), m->order_count ? m->orders[0]->state : GSYS_FSM_IDLE);
}

TEST(a_random_run_matches_the_model_through_snapshots_and_rollbacks) {
    uint64_t log = 0;
    gsys_fsm *fsm = create(&log), *twin = create(&log);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    for (uint32_t id = 0; id < MACHINES; id++) model.machines[id].reason = GSYS_FSM_FINISHED;
    for (uint32_t step = 0, seed = 1; step < 100000; step++) {
        act_on_both(fsm, &seed);
        if (log != model.log) fail_test(__FILE__, __LINE__, "the logs differ at step %u", step);
        if (step % 97 == 0) { // go on with a restored twin
            copy_by_snapshot(gsys_fsm_instance(fsm), gsys_fsm_instance(twin));
            gsys_fsm *first = fsm;
            fsm = twin, twin = first;
        }
        if (step % 251 == 0) { // stray, and roll back
            assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"fsm", gsys_fsm_instance(fsm)}, 1));
            assert_ok(gsys_fsm_update(fsm, model.now + 300, NULL));
            assert_ok(gsys_fsm_reserve(fsm, step / 50));
            assert_ok(gsys_fsm_remove_many(fsm, handles, 0, MACHINES / 2, NULL));
            assert_ok(gsys_checkpoint_restore(checkpoint));
            log = model.log;
        }
    }
    require(model.serial > 100000);
    assert_ok(gsys_checkpoint_destroy(checkpoint));
    assert_ok(gsys_fsm_destroy(fsm));
    assert_ok(gsys_fsm_destroy(twin));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_random_run_matches_the_model_through_snapshots_and_rollbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
