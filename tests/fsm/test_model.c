// A seeded random run against a slow model, which keeps trees of structs and searches them all for the next
// timer. On both sides, each state draws its next step from a generator in its frame, and hashes all that it
// receives into a log.
#include "support/support.h"

#include <gsys/fsm.h>

enum {
    MACHINES = 40,
    STATES = 4,
    SIGNALS = 3,
    MAX_ORDERS = 6,
    MAX_TASKS = 2048,
    MAX_PENDING = 4096,
    WAITS_NOTHING = 0,
    FINISH = GSYS_FSM_WAITS_FIRST + 1,
    GOTO
};

static const gsys_fsm_row rows[] = {
    {.from = 1, .signal = 1, .to = 2},
    {.from = 2, .signal = 2, .to = GSYS_FSM_IDLE},
    {.from = GSYS_FSM_IDLE, .signal = 1, .to = 3},
    {.from = GSYS_FSM_ANY, .signal = 3, .to = 4},
};

typedef struct random_step {
    uint32_t kind, ticks, is_timed, signal, machine, state, children, sends_signal;
} random_step;

static uint32_t draw(uint32_t *seed, uint32_t bound) {
    *seed = *seed * 1664525u + 1013904223u;
    return (*seed >> 12) % bound;
}

// Only lower states are spawned, which bounds the trees.
static random_step draw_step(uint32_t *seed, uint32_t state, uint64_t id, uint64_t now) {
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
    random_step next = {.kind = kinds[draw(seed, COUNT_OF(kinds))]};
    next.ticks = draw(seed, 20) ? draw(seed, 6) : draw(seed, 1000);
    next.is_timed = next.kind == GSYS_FSM_WAITS_TICKS || draw(seed, 2);
    next.signal = 1 + draw(seed, SIGNALS);
    next.machine = (uint32_t)(id + 1 + draw(seed, MACHINES - 1)) % MACHINES;
    next.state = 1 + draw(seed, state);
    next.children = state > 1 ? draw(seed, 4) : 0;
    next.sends_signal = draw(seed, 8) == 0;
    return next;
}

static void add_to_log(uint64_t *log, uint64_t id, uint64_t state, uint64_t reason, uint64_t value) {
    *log = gsys_hash_bytes((uint64_t[]){id, state, reason, value}, 32, *log);
}

// ---- The model ----

typedef struct model_task {
    bool is_used, has_begun, is_timed;
    uint32_t machine, state, seed, waits, signal, awaited, reason, ticks_left;
    uint64_t value, due, timer, waiter_serial; // `timer` and `joined` are serial numbers, or 0
    struct model_task *parent, *children[3];
    uint32_t child_count;
} model_task;

typedef struct message {
    uint32_t machine, signal;
    uint64_t value;
} message;

typedef struct model_machine {
    model_task *orders[MAX_ORDERS];
    message held[GSYS_FSM_MAX_HELD];
    uint32_t order_count, held_count, reason;
    uint64_t result;
    bool is_paused;
} model_machine;

static struct {
    model_task tasks[MAX_TASKS];
    model_machine machines[MACHINES];
    message pending[MAX_PENDING];
    uint32_t task_count, pending_count;
    uint64_t now, serial, log;
} model;

static bool is_active(const model_task *task) {
    while (task->parent) task = task->parent;
    const model_machine *machine = &model.machines[task->machine];
    return !machine->is_paused && machine->order_count && machine->orders[0] == task;
}

// Starts or suspends a task's timer, according to whether the task is active.
static void sync_timer(model_task *task) {
    bool needs_timer = is_active(task) && (task->is_timed || task->waits == GSYS_FSM_WAITS_TURN);
    if (needs_timer && !task->timer) task->timer = ++model.serial, task->due = model.now + task->ticks_left;
    if (!needs_timer && task->timer)
        task->timer = 0, task->ticks_left = task->due > model.now ? (uint32_t)(task->due - model.now) : 0;
}

static void sync_tree(model_task *task) {
    sync_timer(task);
    for (uint32_t i = 0; i < task->child_count; i++) sync_tree(task->children[i]);
}

static void sync_machine(const model_machine *machine) {
    for (uint32_t i = 0; i < machine->order_count; i++) sync_tree(machine->orders[i]);
}

static void set_wait(model_task *task, uint32_t waits, bool is_timed, uint32_t ticks) {
    task->waits = waits, task->is_timed = is_timed, task->ticks_left = is_timed ? ticks : 0,
    task->timer = task->waiter_serial = 0;
    sync_timer(task);
}

static void end_task(model_task *task, uint32_t reason);

static void wake(model_task *task, uint32_t reason, uint64_t value) {
    for (uint32_t i = 0; i < task->child_count; i++) end_task(task->children[i], GSYS_FSM_CANCELLED);
    task->reason = reason, task->value = value;
    set_wait(task, GSYS_FSM_WAITS_TURN, false, 0);
}

static void begin_task(model_task *task, uint32_t state, uint32_t seed, uint32_t reason, uint64_t value) {
    task->state = state, task->seed = seed, task->has_begun = false;
    wake(task, reason, value);
}

static model_task *new_task(uint32_t id, model_task *parent) {
    uint32_t i = 0;
    while (model.tasks[i].is_used) require(++i < MAX_TASKS);
    if (i == model.task_count) model.task_count++;
    model.tasks[i] = (model_task){.is_used = true, .machine = id, .parent = parent};
    return &model.tasks[i];
}

static void free_children(model_task *task) {
    while (task->child_count) task->children[--task->child_count]->is_used = false;
}

static void end_task(model_task *task, uint32_t reason) {
    if (task->waits == WAITS_NOTHING) return;
    for (uint32_t i = 0; i < task->child_count; i++) end_task(task->children[i], GSYS_FSM_CANCELLED);
    free_children(task);
    if (task->has_begun) add_to_log(&model.log, task->machine, task->state, 100 + reason, task->seed);
    set_wait(task, WAITS_NOTHING, false, 0);
}

static void drop_order(model_machine *machine, uint32_t reason) {
    end_task(machine->orders[0], reason);
    machine->orders[0]->is_used = false;
    memmove(machine->orders, machine->orders + 1, --machine->order_count * sizeof *machine->orders);
}

static void go_idle(uint32_t id, uint32_t reason, uint64_t result) {
    model.machines[id].reason = reason, model.machines[id].result = result;
    for (;;) {
        model_task *first = NULL;
        for (model_task *task = model.tasks; task < model.tasks + model.task_count; task++) {
            if (task->is_used && task->waiter_serial && task->awaited == id &&
                (!first || task->waiter_serial < first->waiter_serial))
                first = task;
        }
        if (!first) return;
        wake(first, reason, result);
    }
}

static void finish(model_task *task, uint64_t result) {
    model_machine *machine = &model.machines[task->machine];
    if (!task->parent) {
        drop_order(machine, GSYS_FSM_FINISHED);
        if (machine->order_count == 0) go_idle(task->machine, GSYS_FSM_FINISHED, result);
        sync_machine(machine);
        return;
    }
    end_task(task, GSYS_FSM_FINISHED);
    bool have_all_ended = true;
    for (uint32_t i = 0; i < task->parent->child_count; i++)
        have_all_ended &= task->parent->children[i]->waits == WAITS_NOTHING;
    if (have_all_ended || task->parent->waits == GSYS_FSM_WAITS_FIRST)
        wake(task->parent, GSYS_FSM_FINISHED, result);
}

static void send(message sent, uint32_t index) {
    require(model.pending_count < MAX_PENDING);
    memmove(model.pending + index + 1, model.pending + index, (model.pending_count++ - index) * sizeof sent);
    model.pending[index] = sent;
}

// Returns whether it did nothing but wait for ticks.
static bool run_model_task(model_task *task) {
    add_to_log(&model.log, task->machine, task->state, task->reason, task->value + model.now);
    free_children(task);
    task->has_begun = true;
    random_step next = draw_step(&task->seed, task->state, task->machine, model.now);
    if (next.sends_signal) send((message){next.machine, next.signal, task->seed}, model.pending_count);
    const model_machine *other = &model.machines[next.machine];
    bool spawns = next.kind == GSYS_FSM_WAITS_ALL || next.kind == GSYS_FSM_WAITS_FIRST;
    if (next.kind == FINISH) {
        finish(task, task->seed);
    } else if (next.kind == GOTO) {
        end_task(task, GSYS_FSM_MOVED);
        begin_task(task, next.state, task->seed, GSYS_FSM_STARTED, 0);
    } else if (next.kind == GSYS_FSM_WAITS_TICKS && next.ticks == 0) {
        wake(task, GSYS_FSM_TIMEOUT, 0);
    } else if (spawns && next.children == 0) {
        wake(task, GSYS_FSM_FINISHED, 0);
    } else if (next.kind == GSYS_FSM_WAITS_MACHINE && other->order_count == 0) {
        wake(task, other->reason, other->result);
    } else {
        set_wait(task, next.kind, next.is_timed, next.ticks);
        task->signal = next.signal, task->awaited = next.machine;
        if (next.kind == GSYS_FSM_WAITS_MACHINE) task->waiter_serial = ++model.serial;
        for (uint32_t i = 0; spawns && i < next.children; i++) {
            task->children[task->child_count++] = new_task(task->machine, task);
            begin_task(task->children[i], task->state - 1, task->seed + i, GSYS_FSM_STARTED, 0);
        }
    }
    return next.kind == GSYS_FSM_WAITS_TICKS && next.ticks && !next.sends_signal;
}

static model_task *first_ready(model_task *task) {
    model_task *ready = task->waits == GSYS_FSM_WAITS_TURN ? task : NULL;
    for (uint32_t i = 0; !ready && i < task->child_count; i++) ready = first_ready(task->children[i]);
    return ready;
}

// Returns whether anything ran.
static bool run_machine(const model_machine *machine) {
    bool ran = false;
    for (model_task *task; machine->order_count && (task = first_ready(machine->orders[0])); ran = true)
        run_model_task(task);
    return ran;
}

static void model_order(uint32_t id, uint32_t mode, uint32_t state, uint32_t seed, uint32_t reason,
                        uint64_t value) {
    model_machine *machine = &model.machines[id];
    while (mode == GSYS_FSM_REPLACE && machine->order_count) drop_order(machine, GSYS_FSM_CANCELLED);
    uint32_t index = mode == GSYS_FSM_INTERRUPT ? 0 : machine->order_count;
    memmove(machine->orders + index + 1, machine->orders + index,
            (machine->order_count++ - index) * sizeof *machine->orders);
    machine->orders[index] = new_task(id, NULL);
    begin_task(machine->orders[index], state, seed, reason, value);
    sync_machine(machine);
}

// `t` is NULL for an idle machine.
static bool try_rows(model_task *task, uint32_t from, message sent) {
    for (const gsys_fsm_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (row->from != from || row->signal != sent.signal || (task && task->state == row->to)) continue;
        if (!task) {
            model_order(sent.machine, GSYS_FSM_QUEUE, row->to, 0, GSYS_FSM_SIGNALLED, sent.value);
        } else if (row->to == GSYS_FSM_IDLE) {
            finish(task, sent.value);
        } else {
            end_task(task, GSYS_FSM_MOVED);
            begin_task(task, row->to, 0, GSYS_FSM_SIGNALLED, sent.value);
        }
        return true;
    }
    return false;
}

static bool offer(model_task *task, message sent, bool with_rows) {
    if (task->waits == WAITS_NOTHING) return false;
    bool taken = false;
    for (uint32_t i = 0; i < task->child_count; i++) taken |= offer(task->children[i], sent, with_rows);
    if (taken) return true;
    if (task->waits != GSYS_FSM_WAITS_SIGNAL || task->signal != sent.signal)
        return with_rows && try_rows(task, task->state, sent);
    wake(task, GSYS_FSM_SIGNALLED, sent.value);
    return true;
}

static void deliver(void) {
    message sent = model.pending[0];
    model_machine *machine = &model.machines[sent.machine];
    if (!machine->is_paused && run_machine(machine)) return;
    memmove(model.pending, model.pending + 1, --model.pending_count * sizeof sent);
    if (machine->is_paused) {
        if (machine->held_count < GSYS_FSM_MAX_HELD) machine->held[machine->held_count++] = sent;
        return;
    }
    model_task *current = machine->order_count ? machine->orders[0] : NULL;
    bool taken = current ? offer(current, sent, true) : try_rows(NULL, GSYS_FSM_IDLE, sent);
    taken = taken || try_rows(current, GSYS_FSM_ANY, sent);
    for (uint32_t i = 1; !taken && i < machine->order_count; i++)
        taken = offer(machine->orders[i], sent, false);
    run_machine(machine);
}

static void model_update(uint64_t now) {
    for (model.now = now;;) {
        while (model.pending_count) deliver();
        model_task *next = NULL;
        for (model_task *task = model.tasks; task < model.tasks + model.task_count; task++) {
            if (!task->is_used || !task->timer || task->due > now) continue;
            if (!next || task->due < next->due || (task->due == next->due && task->timer < next->timer))
                next = task;
        }
        if (!next) return;
        uint32_t id = next->machine;
        bool waited_for_ticks = next->waits == GSYS_FSM_WAITS_TICKS;
        if (next->waits != GSYS_FSM_WAITS_TURN) wake(next, GSYS_FSM_TIMEOUT, 0);
        // A state that only goes from one wait for ticks to another leaves its siblings to their own turns.
        if (waited_for_ticks && run_model_task(next)) continue;
        run_machine(&model.machines[id]);
    }
}

// ---- The library ----

static gsys_machine handles[MACHINES];

static gsys_fsm_step take_random_step(void *log, const gsys_fsm_run *run) {
    add_to_log(log, run->id, run->state, run->reason, run->value + run->now);
    uint32_t *seed = run->frame;
    random_step next = draw_step(seed, run->state, run->id, run->now);
    if (next.sends_signal) assert_ok(gsys_fsm_signal(run->fsm, handles[next.machine], next.signal, *seed));
    if (next.kind == GSYS_FSM_WAITS_TICKS) return gsys_fsm_wait(run, 1, next.ticks);
    if (next.is_timed) gsys_fsm_timeout(run, next.ticks);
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

static void log_exit(void *log, const gsys_fsm_run *run) {
    add_to_log(log, run->id, run->state, 100 + run->reason, *(uint32_t *)run->frame);
}

static gsys_fsm *create(uint64_t *log) {
    static const char *const names[] = {"", "a", "b", "c", "d"};
    gsys_fsm *fsm;
    assert_ok(gsys_fsm_create(&(gsys_fsm_desc){.size = sizeof(gsys_fsm_desc), .user = log}, &fsm));
    for (uint32_t i = 1; i <= STATES; i++) {
        gsys_fsm_state_desc desc = {.size = sizeof desc,
                                    .frame_size = 4 * i * i,
                                    .name = names[i],
                                    .run = take_random_step,
                                    .exit = log_exit};
        assert_ok(gsys_fsm_define_state(fsm, i, &desc));
    }
    for (uint32_t i = 1; i <= SIGNALS; i++) assert_ok(gsys_fsm_define_signal(fsm, i, names[i]));
    assert_ok(gsys_fsm_define_rows(fsm, rows, COUNT_OF(rows), NULL));
    for (uint32_t id = 0; id < MACHINES; id++) assert_ok(gsys_fsm_add(fsm, id, &handles[id]));
    return fsm;
}

static void act_on_both(gsys_fsm *fsm, uint32_t *seed) {
    uint32_t id = draw(seed, MACHINES), action = draw(seed, 20), state = 1 + draw(seed, STATES);
    model_machine *machine = &model.machines[id];
    if (action < 6) {
        uint32_t mode = machine->order_count < MAX_ORDERS ? action % 3 : GSYS_FSM_REPLACE;
        assert_ok(gsys_fsm_order(fsm, handles[id], mode, state, seed, sizeof *seed));
        model_order(id, mode, state, *seed, GSYS_FSM_STARTED, 0);
    } else if (action < 10) {
        assert_ok(gsys_fsm_signal(fsm, handles[id], 1 + action % SIGNALS, *seed));
        send((message){id, 1 + action % SIGNALS, *seed}, model.pending_count);
    } else if (action == 10 && machine->order_count) {
        assert_ok(gsys_fsm_stop(fsm, handles[id]));
        while (machine->order_count) drop_order(machine, GSYS_FSM_CANCELLED);
        go_idle(id, GSYS_FSM_CANCELLED, 0);
    } else if (action < 15) {
        machine->is_paused = action == 11;
        assert_ok(machine->is_paused ? gsys_fsm_pause(fsm, handles[id]) : gsys_fsm_resume(fsm, handles[id]));
        sync_machine(machine);
        while (!machine->is_paused && machine->held_count) send(machine->held[--machine->held_count], 0);
    } else {
        model_update(model.now + (draw(seed, 50) ? draw(seed, 2) : draw(seed, 600)));
        assert_ok(gsys_fsm_update(fsm, model.now, NULL));
    }
    assert_int_equal(gsys_fsm_state(fsm, handles[id]),
                     machine->order_count ? machine->orders[0]->state : GSYS_FSM_IDLE);
}

TEST(a_random_run_matches_the_model_through_snapshots_and_rollbacks) {
    uint64_t log = 0;
    gsys_fsm *fsm = create(&log), *twin = create(&log);
    gsys_checkpoint *checkpoint;
    assert_ok(gsys_checkpoint_create(NULL, &checkpoint));
    for (uint32_t id = 0; id < MACHINES; id++) model.machines[id].reason = GSYS_FSM_FINISHED;
    for (uint32_t step = 0, seed = 1; step < 100000; step++) {
        act_on_both(fsm, &seed);
        validate(gsys_fsm_instance(fsm));
        if (log != model.log) fail_test(__FILE__, __LINE__, "the logs differ at step %u", step);
        if (step % 97 == 0) { // continue with a restored twin
            copy_by_snapshot(gsys_fsm_instance(fsm), gsys_fsm_instance(twin));
            gsys_fsm *first = fsm;
            fsm = twin, twin = first;
        }
        if (step % 251 == 0) { // diverge, and roll back
            assert_ok(gsys_checkpoint_take(checkpoint, &(gsys_part){"fsm", gsys_fsm_instance(fsm)}, 1));
            assert_ok(gsys_fsm_update(fsm, model.now + 300, NULL));
            assert_ok(gsys_fsm_reserve(fsm, step / 50));
            assert_ok(gsys_fsm_remove_many(fsm, handles, 0, MACHINES / 2, NULL));
            assert_ok(gsys_checkpoint_restore(checkpoint));
            validate(gsys_fsm_instance(fsm));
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
