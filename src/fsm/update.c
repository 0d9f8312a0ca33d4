// The update: signals first, then timers one by one, with each machine that wakes driven until all its states
// wait. Most wakes are a state going from one wait for ticks to another, and those have a loop of their own.
#include "state.h"

enum {
    STEP_EVENTS = 3, // a fault, a finished order and an idle machine
    BASE_FUEL = 1 << 20,
    FUEL_PER_TASK = 64,
    NEARER = 2 // how many timers ahead to prefetch a node
};

static gsys_result room_for_step(gsys_fsm *fsm) {
    GSYS_TRY(gsys_array_reserve_extra(&fsm->base.env, &fsm->state.events, STEP_EVENTS));
    return gsys_fsm_room(fsm, &fsm->state, (fsm_needs){0});
}

// ---- Driving one machine ----

static uint32_t first_ready(const fsm_state *state, uint32_t slot) {
    if (fsm_task_at(state, slot)->waits == GSYS_FSM_WAITS_TURN) return slot;
    FSM_EACH_CHILD (child, state, slot) {
        uint32_t ready = first_ready(state, child);
        if (ready != GSYS_NONE) return ready;
    }
    return GSYS_NONE;
}

static void run_task(gsys_fsm *fsm, uint32_t slot) {
    fsm_state *state = &fsm->state;
    if (fsm->steps++ >= fsm->chain_limit) {
        gsys_fsm_fault(fsm, slot, GSYS_ERR_LIMIT, "is in an endless chain of steps that take no time");
        return;
    }
    fsm_clear_timer(state, slot);
    fsm_task *task = fsm_task_at(state, slot);
    fsm_cause cause = fsm_view(state, slot)->ties.cause;
    if (task->point == 0) gsys_fsm_tell_trace(fsm, GSYS_FSM_TRACE_ENTER, slot, cause, GSYS_FSM_IDLE);
    FSM_EACH_CHILD (child, state, slot) fsm->results[fsm->result_count++] = fsm_task_at(state, child)->result;
    if (fsm->result_count) gsys_fsm_free_children(state, slot);

    const fsm_script *script = fsm_script_of(fsm, slot);
    gsys_fsm_open_run(fsm, slot, cause);
    if (task->point == 0) task->point = FSM_BEGUN;
    fsm->in_state = true;
    gsys_fsm_step step = script->run(script->user, &fsm->run);
    gsys_fsm_close_run(fsm);
    gsys_fsm_take_step(fsm, slot, step);
}

// `hops` is that of whatever woke the machine.
static void take_in_hand(gsys_fsm *fsm, uint32_t machine, uint32_t hops) {
    fsm->driving = machine;
    fsm->hops = hops + 1;
    fsm->steps = 0;
}

static void stall(gsys_fsm *fsm) {
    uint32_t machine = fsm->driving;
    fsm->state.at.stall = (fsm_stall){gsys_slots_handle(&fsm->state.slots, machine), fsm->hops, fsm->steps};
    fsm->driving = GSYS_NONE;
    gsys_fsm_thaw(fsm, machine);
}

// Runs the machine in hand until none of its states is ready, and lets go of it.
static gsys_result drive(gsys_fsm *fsm) {
    const fsm_state *state = &fsm->state;
    for (;;) {
        if (fsm->first_chore != GSYS_NONE) gsys_fsm_do_chores(fsm);
        uint32_t machine = fsm->driving;
        if (machine == GSYS_NONE) break; // it was removed
        if (fsm_view(state, machine)->orders != GSYS_NONE) gsys_fsm_settle(fsm, machine);
        uint32_t ready = fsm_task_at(state, machine)->paused ? GSYS_NONE : first_ready(state, machine);
        if (ready == GSYS_NONE) {
            gsys_fsm_settle(fsm, machine); // to give back a node that it no longer needs
            break;
        }
        gsys_result result = room_for_step(fsm);
        if (result != GSYS_OK) {
            stall(fsm);
            return result;
        }
        run_task(fsm, ready);
    }
    fsm->driving = GSYS_NONE;
    return GSYS_OK;
}

static gsys_result go_on_from_stall(gsys_fsm *fsm) {
    fsm_stall stalled = fsm->state.at.stall;
    fsm->state.at.stall = (fsm_stall){0};
    fsm->driving = fsm_find(&fsm->state, stalled.machine);
    fsm->hops = stalled.hops;
    fsm->steps = stalled.steps;
    return drive(fsm);
}

// ---- Timers ----

static gsys_result fire_timer(gsys_fsm *fsm, uint32_t slot) {
    const fsm_state *state = &fsm->state;
    take_in_hand(fsm, fsm_machine_of(state, slot), *fsm_spare(state, slot));
    if (fsm_task_at(state, slot)->waits != GSYS_FSM_WAITS_TURN) gsys_fsm_wake(fsm, slot, (fsm_cause){0});
    return drive(fsm);
}

// Takes over from the quick loop, after a state has done more than that can deal with.
static GSYS_NOINLINE gsys_result finish_step(gsys_fsm *fsm, gsys_fsm_step step) {
    fsm_disturb(fsm);
    uint32_t slot = fsm->running;
    gsys_fsm_close_run(fsm);
    fsm->driving = fsm_machine_of(&fsm->state, slot);
    fsm->steps++;
    gsys_fsm_take_step(fsm, slot, step);
    return drive(fsm);
}

// A hint may lie anywhere, which pointer arithmetic does not allow.
static inline void prefetch_task(const fsm_task *tasks, uint32_t hint) {
    GSYS_PREFETCH((const void *)((uintptr_t)tasks + hint * sizeof *tasks));
}

// A state that reads a `run` which has only just been written stalls on it, so a batch's are all written
// first, up to the first task that does not wait for ticks.
static GSYS_NOINLINE void prepare_mixed(gsys_fsm *fsm, const gsys_wheel_batch *batch) {
    fsm_quick *quick = &fsm->quick;
    uint32_t i = 0;
    for (gsys_fsm_run *run = quick->runs; i < quick->count && batch->ids[i] != GSYS_NONE; i++, run++) {
        prefetch_task(fsm->state.tasks.data, batch->prefetch_ids[i]);
        fsm_task *task = fsm_task_at(&fsm->state, batch->ids[i]);
        if (task->waits != GSYS_FSM_WAITS_TICKS) break;
        run->state = task->state;
        run->point = task->point;
        run->id = task->id;
        run->frame = fsm_frame(&fsm->state, task, &fsm->scripts.data[task->state]);
        GSYS_PREFETCH(run->frame);
    }
    quick->count = i;
}

// The quick loop. It resumes tasks for as long as each makes no call to the instance, and waits for ticks
// again. Returns whether all did; one that does more is left running, with its step in `quick.step`.
static GSYS_ALWAYS_INLINE bool resume_runs(gsys_fsm *fsm, const uint32_t *ids) {
    fsm_quick *quick = &fsm->quick;
    const gsys_fsm_run *run = quick->runs;

    for (size_t i = 0, count = quick->count; i < count; run++) {
        fsm_script script = fsm->scripts.data[run->state];
        gsys_fsm_step step = script.run(script.user, run);
        uint64_t point = step >> 32;
        if (GSYS_UNLIKELY((uint32_t)step == 0) || GSYS_UNLIKELY(point >= quick->point_limit) ||
            GSYS_UNLIKELY(!(script.points >> point & 1))) {
            quick->step = step;
            return false;
        }
        fsm_task *task = fsm_task_at(&fsm->state, ids[i]);
        task->point = (uint8_t)point;
        quick->rests[i] = (uint32_t)step;
        quick->done = (uint32_t)++i;
    }
    return true;
}

static GSYS_NOINLINE bool resume_batch(gsys_fsm *fsm, const gsys_wheel_batch *batch) {
    fsm->quick.count = GSYS_MIN(batch->count, fsm->quick.reach);

    prepare_mixed(fsm, batch);
    return resume_runs(fsm, batch->ids);
}

static void set_rests(gsys_fsm *fsm) {
    fsm_quick *quick = &fsm->quick;
    if (quick->done)
        gsys_wheel_reschedule_batch(&fsm->state.wheel, fsm->state.at.now, quick->rests, quick->done);
    quick->done = 0;
}

void gsys_fsm_leave_quick_loop(gsys_fsm *fsm) {
    fsm->running = fsm_running(fsm);
    fsm->run = fsm->quick.runs[fsm->quick.done];
    fsm->quick.point_limit = 0;
    fsm->quick.reach = fsm->quick.done;
    set_rests(fsm);
}

static gsys_result resume_sleepers(gsys_fsm *fsm) {
    fsm_state *state = &fsm->state;
    fsm_quick *quick = &fsm->quick;
    if (quick->runs->now != state->at.now || !quick->runs->fsm) {
        gsys_fsm_run run = {.size = sizeof run, .reason = GSYS_FSM_TIMEOUT, .now = state->at.now, .fsm = fsm};
        for (uint32_t i = 0; i < GSYS_WHEEL_BLOCK; i++) quick->runs[i] = run;
    }
    take_in_hand(fsm, GSYS_NONE, 0);
    fsm->in_state = true;
    quick->point_limit = GSYS_FSM_MAX_POINT + 1;
    uint32_t slot;
    do {
        gsys_wheel_batch batch = gsys_wheel_peek_batch(&state->wheel);
        quick->reach = GSYS_MIN(2 * quick->reach + 1, GSYS_WHEEL_BLOCK);
        if (!resume_batch(fsm, &batch)) return finish_step(fsm, quick->step);
        set_rests(fsm);
        slot = gsys_wheel_peek(&state->wheel, state->at.now);
    } while (slot != GSYS_NONE && fsm_task_at(state, slot)->waits == GSYS_FSM_WAITS_TICKS);
    quick->point_limit = 0;
    gsys_fsm_close_run(fsm);
    return GSYS_OK;
}

// For timers that fire one by one. Each call brings in one far task, and the node of one that is nearer.
static void prefetch_ahead(const fsm_state *state) {
    gsys_wheel_batch batch = gsys_wheel_peek_batch(&state->wheel);
    prefetch_task(state->tasks.data, batch.prefetch_ids[0]);
    GSYS_PREFETCH(
        (const void *)((uintptr_t)state->wheel.places.data + batch.prefetch_ids[0] * sizeof(uint32_t)));
    uint32_t nearer = batch.count > NEARER ? batch.ids[NEARER] : GSYS_NONE;
    if (nearer != GSYS_NONE) GSYS_PREFETCH(fsm_view(state, nearer));
}

// ---- Signals ----

static uint32_t count_tasks(const fsm_state *state, uint32_t slot) {
    uint32_t count = 1;
    FSM_EACH_CHILD (child, state, slot) count += count_tasks(state, child);
    return count;
}

static gsys_result deliver_signal(gsys_fsm *fsm) {
    fsm_state *state = &fsm->state;
    uint32_t machine = fsm_find(state, state->notes.data[state->at.signals].machine);
    if (machine == GSYS_NONE || fsm_task_at(state, machine)->paused) {
        fsm_note signal = gsys_fsm_take(state, &state->at.signals, state->at.signals);
        if (machine != GSYS_NONE) gsys_fsm_hold(fsm, machine, signal);
        return GSYS_OK;
    }
    // An order that was given first must begin first, or it could not hear the signal.
    uint32_t ready = first_ready(state, machine);
    if (ready != GSYS_NONE) return fire_timer(fsm, ready);

    fsm->branches = count_tasks(state, machine);
    gsys_result result = fsm->branches > 1 ? room_for_step(fsm) : GSYS_OK;
    if (result == GSYS_OK) {
        fsm_note signal = gsys_fsm_take(state, &state->at.signals, state->at.signals);
        take_in_hand(fsm, machine, signal.hops);
        gsys_fsm_offer(fsm, machine, signal.signal, signal.value);
    }
    fsm->branches = 0;
    return result == GSYS_OK ? drive(fsm) : result;
}

// ---- The tick ----

// A machine that the host has since given an order is not idle, and gets no event that says so.
static gsys_result report_losses(gsys_fsm *fsm) {
    fsm_state *state = &fsm->state;
    GSYS_TRY(gsys_array_reserve_extra(&fsm->base.env, &state->events, state->losses.count));
    for (uint32_t i = 0; i < state->losses.count; i++) {
        const fsm_loss *loss = &state->losses.data[i];
        uint32_t machine = fsm_find(state, loss->machine);
        if (machine == GSYS_NONE) continue;
        if (loss->kind == GSYS_FSM_EVENT_IDLE && !fsm_is_vacant(state, machine)) continue;
        gsys_fsm_record(fsm, loss->kind, machine, fsm_task_at(state, machine)->state, loss->value);
    }
    state->losses.count = 0;
    return GSYS_OK;
}

// Before the first update, every timed wait is one that was imported, and was counted from tick 0.
static void start_clock(fsm_state *state, uint64_t now) {
    for (uint32_t slot = 0; now > 1 && slot < state->tasks.count; slot++) {
        if (fsm_is_machine(state, slot)) gsys_fsm_postpone(state, slot, now - 1);
    }
    state->at.updated = true;
}

static gsys_result run_all_due(gsys_fsm *fsm) {
    fsm_state *state = &fsm->state;
    if (state->losses.count) GSYS_TRY(report_losses(fsm));
    if (state->at.stall.machine) GSYS_TRY(go_on_from_stall(fsm));
    for (;;) {
        bool signalled = state->at.signals != GSYS_NONE;
        uint32_t slot = signalled ? GSYS_NONE : gsys_wheel_peek(&state->wheel, state->at.now);
        if (!signalled && slot == GSYS_NONE) return GSYS_OK;
        GSYS_TRY(room_for_step(fsm));
        if (signalled) {
            GSYS_TRY(deliver_signal(fsm));
        } else if (fsm_task_at(state, slot)->waits == GSYS_FSM_WAITS_TICKS) {
            GSYS_TRY(resume_sleepers(fsm));
        } else {
            prefetch_ahead(state);
            GSYS_TRY(fire_timer(fsm, slot));
        }
    }
}

static gsys_result check_update(const gsys_fsm *fsm, uint64_t now, gsys_error *error) {
    if (!fsm) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (fsm->base.busy) return gsys_fail_plain(error, GSYS_ERR_BUSY);
    if (now >= fsm->state.at.now && now <= FSM_LAST_TICK) return GSYS_OK;
    return gsys_fail(error, GSYS_ERR_TIME, "the clock cannot go from tick %llu to tick %llu",
                     (unsigned long long)fsm->state.at.now, (unsigned long long)now);
}

gsys_result gsys_fsm_update(gsys_fsm *fsm, uint64_t now, gsys_error *error) {
    GSYS_TRY(check_update(fsm, now, error));
    fsm_state *state = &fsm->state;
    gsys_zone_begin(&fsm->base.env, "fsm.update");
    if (!state->at.unfinished) state->events.count = 0;
    if (!state->at.updated) start_clock(state, now);
    state->at.now = now;
    state->at.unfinished = true;
    uint32_t notes = state->notes.count - state->at.free_notes;
    fsm->fuel = BASE_FUEL + FUEL_PER_TASK * ((uint64_t)state->slots.live_count + notes);
    fsm->base.busy++;
    gsys_result result = run_all_due(fsm);
    fsm->base.busy--;
    fsm->hops = 0;
    gsys_zone_end(&fsm->base.env);
    GSYS_TRY(gsys_fail_plain(error, result));

    state->at.unfinished = false;
    result = fsm->fault.result;
    if (result != GSYS_OK && error) *error = fsm->fault;
    fsm->fault.result = GSYS_OK;
    return result;
}
