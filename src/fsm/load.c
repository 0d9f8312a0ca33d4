// Reading the stored form, trusting none of it. States and signals are found by name,
// but only when something uses them. Until a live slot has been read, its `removed` flag is set.
#include "stored.h"

// The fewest bytes that each takes.
enum {
    STORED_NAME = 6,
    STORED_MACHINE = 27,
    STORED_ORDER = 14,
    STORED_WAITER = 8,
    STORED_SIGNAL = 22,
    STORED_EVENT = 21,
    STORED_LOSS = 17
};

static gsys_result expect(const fsm_loader *loader, bool sound, const char *what) {
    return gsys_read_check(loader->reader, sound, what) ? GSYS_OK : GSYS_ERR_CORRUPT;
}

// Each thing that is read takes less than a step does.
static gsys_result make_room(const fsm_loader *loader) {
    return gsys_fsm_room(loader->fsm, loader->state, (fsm_needs){0});
}

// ---- Names ----

static fsm_saved read_definition(const fsm_loader *loader, const fsm_table *table) {
    gsys_reader *reader = loader->reader;
    fsm_saved saved = {.name = gsys_read_string(reader)};
    if (table == &loader->states) {
        gsys_fsm_find_state(loader->fsm, saved.name, &saved.number);
        saved.version = gsys_read_u32(reader);
        saved.frame_size = gsys_read_u32(reader);
    } else {
        gsys_fsm_find_signal(loader->fsm, saved.name, &saved.number);
    }
    bool sound = gsys_read_check(reader, saved.frame_size <= GSYS_FSM_MAX_FRAME, table->kind);
    return sound && *saved.name ? saved : (fsm_saved){0};
}

static gsys_result read_table(fsm_loader *loader, fsm_table *table) {
    gsys_reader *reader = loader->reader;
    uint32_t count = gsys_read_count(reader, STORED_NAME);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = gsys_read_u16(reader);
        fsm_saved saved = read_definition(loader, table);
        bool ascends = number > 0 && number >= table->saved.count;
        GSYS_TRY(expect(loader, ascends, table->kind));
        GSYS_TRY(gsys_array_resize(&loader->fsm->base.env, &table->saved, number + 1));
        table->saved.data[number] = saved;
    }
    return reader->result;
}

fsm_saved gsys_fsm_read_name(const fsm_loader *loader, const fsm_table *table) {
    if (loader->context) {
        fsm_saved saved = read_definition(loader, table);
        if (saved.name && !saved.number)
            gsys_import_missing(loader->context, loader->machine, table->kind, saved.name);
        return saved;
    }
    uint32_t number = gsys_read_u16(loader->reader);
    bool known = number < table->saved.count && table->saved.data[number].name;
    if (number == 0 || !gsys_read_check(loader->reader, known, table->kind)) return (fsm_saved){0};
    fsm_saved *saved = &table->saved.data[number];
    if (saved->number == 0 && !saved->missed) {
        saved->missed = true;
        gsys_read_missing(loader->reader, table->kind, saved->name);
    }
    return *saved;
}

// ---- What a lenient load loses ----

static gsys_machine machine_being_read(const fsm_loader *loader) {
    return gsys_slots_handle(&loader->state->slots, loader->machine);
}

static gsys_result note_loss(fsm_loader *loader, fsm_loss loss) {
    GSYS_TRY(gsys_array_reserve_extra(&loader->fsm->base.env, &loader->losses, 1));
    gsys_array_push(&loader->losses, loss);
    return GSYS_OK;
}

gsys_result gsys_fsm_note_if_lost(fsm_loader *loader, fsm_saved signal, gsys_machine machine,
                                  uint64_t value) {
    if (!signal.name || signal.number) return GSYS_OK;
    return note_loss(loader, (fsm_loss){machine, value, GSYS_FSM_EVENT_SIGNAL_LOST});
}

// The machine is unwound once the load has succeeded.
static gsys_result leave_idle(fsm_loader *loader) {
    fsm_task *machine = fsm_task_at(loader->state, loader->machine);
    if (machine->cancelled) return GSYS_OK;
    machine->cancelled = loader->state->at.has_lost_states = true;
    return note_loss(loader, (fsm_loss){machine_being_read(loader), 0, GSYS_FSM_EVENT_IDLE});
}

// ---- Tasks ----

static gsys_result refuse_frame(const fsm_loader *loader, const fsm_saved *saved, uint32_t point) {
    const fsm_script *script = &loader->fsm->scripts.data[saved->number];
    if (saved->version == script->version && saved->frame_size == script->frame_size) {
        return gsys_read_fail(loader->reader, GSYS_ERR_VERSION,
                              "state \"%s\" was saved at resume point %u, which it no longer has",
                              saved->name, point);
    }
    return gsys_read_fail(
        loader->reader, GSYS_ERR_VERSION,
        "state \"%s\" was saved as version %u with a frame of %u bytes, and is now version %u with %u",
        saved->name, saved->version, saved->frame_size, script->version, script->frame_size);
}

static gsys_result migrate(fsm_loader *loader, fsm_task *task, const fsm_saved *saved, const void *stored) {
    gsys_fsm *fsm = loader->fsm;
    const fsm_script *script = &fsm->scripts.data[task->state];
    if (!loader->old_frame) loader->old_frame = gsys_alloc(&fsm->base.env, GSYS_FSM_MAX_FRAME);
    if (!loader->old_frame) return GSYS_ERR_MEMORY;
    gsys_copy(loader->old_frame, stored, saved->frame_size);
    gsys_fsm_migration migration = {
        .size = sizeof migration,
        .state = task->state,
        .old_version = saved->version,
        .old_size = saved->frame_size,
        .point = task->point,
        .id = task->id,
        .old_frame = loader->old_frame,
        .frame = fsm_frame(loader->state, task, script),
    };
    fsm->base.busy++;
    fsm->sealed = true;
    gsys_result result = script->migrate(script->user, &migration);
    fsm->sealed = false;
    fsm->base.busy--;
    if (result != GSYS_OK) {
        return gsys_read_fail(loader->reader, result < 0 ? result : GSYS_ERR_VERSION,
                              "state \"%s\" could not be migrated from version %u", saved->name,
                              saved->version);
    }
    if (task->point == 0) return GSYS_OK;
    if (!fsm_has_point(script->points, migration.point)) {
        return gsys_read_fail(loader->reader, GSYS_ERR_VERSION,
                              "state \"%s\" was migrated to resume point %u, which it does not have",
                              saved->name, migration.point);
    }
    task->point = (uint8_t)migration.point;
    return GSYS_OK;
}

static gsys_result read_frame(fsm_loader *loader, uint32_t slot) {
    fsm_task *task = fsm_task_at(loader->state, slot);
    fsm_saved saved = gsys_fsm_read_name(loader, &loader->states);
    task->state = (uint16_t)saved.number;
    task->point = gsys_read_u8(loader->reader);
    const void *stored = gsys_read_view(loader->reader, saved.frame_size);
    bool may_wait = task->point != 0 || task->waits == GSYS_FSM_WAITS_TURN;
    GSYS_TRY(expect(loader, saved.name && may_wait && task->point <= GSYS_FSM_MAX_POINT, "state"));
    if (saved.number == 0) return leave_idle(loader);
    const fsm_script *script = &loader->fsm->scripts.data[saved.number];
    void *frame = gsys_fsm_new_frame(loader->state, slot, script->frame_size);
    bool same = saved.version == script->version && saved.frame_size == script->frame_size;
    if (same) gsys_copy(frame, stored, saved.frame_size);
    if (same && (task->point == 0 || fsm_has_point(script->points, task->point))) return GSYS_OK;
    return script->migrate ? migrate(loader, task, &saved, stored)
                           : refuse_frame(loader, &saved, task->point);
}

static gsys_result read_timer(fsm_loader *loader, uint32_t slot, bool awake) {
    const fsm_state *state = loader->state;
    fsm_task *task = fsm_task_at(state, slot);
    uint32_t timed = gsys_read_u8(loader->reader), spare = gsys_read_u32(loader->reader);
    bool ready = task->waits == GSYS_FSM_WAITS_TURN, timer = fsm_has_timer(state, slot);
    bool sound = ready ? timed == 0 : task->waits == GSYS_FSM_WAITS_TICKS ? timed == 1 : timed <= 1;
    sound = sound && timer == (awake && (ready || timed));
    if (timer) {
        uint64_t latest = state->at.now + (ready ? 0 : UINT32_MAX);
        sound = sound && gsys_wheel_due(&state->wheel, slot) <= latest && spare <= INT32_MAX;
        loader->timers++;
    }
    task->frozen = timed && !awake;
    *fsm_spare(state, slot) = spare;
    return expect(loader, sound, "timer");
}

static gsys_result read_awaited_signals(fsm_loader *loader, uint32_t slot) {
    fsm_signals signals = {0};
    uint32_t count = gsys_read_u8(loader->reader), kept = 0;
    GSYS_TRY(expect(loader, count <= GSYS_FSM_MAX_SIGNALS, "wait"));
    for (uint32_t i = 0; i < count; i++) {
        fsm_saved signal = gsys_fsm_read_name(loader, &loader->signals);
        GSYS_TRY(gsys_fsm_note_if_lost(loader, signal, machine_being_read(loader), 0));
        if (signal.number) signals.numbers[kept++] = (uint16_t)signal.number;
    }
    bool timed = fsm_task_at(loader->state, slot)->frozen || fsm_has_timer(loader->state, slot);
    gsys_fsm_listen(loader->state, slot, signals, timed);
    return count && !kept && !timed ? leave_idle(loader) : loader->reader->result;
}

static gsys_result read_wait(fsm_loader *loader, uint32_t slot) {
    fsm_state *state = loader->state;
    gsys_reader *reader = loader->reader;
    uint32_t waits = fsm_task_at(state, slot)->waits;
    if (waits == GSYS_FSM_WAITS_TURN) {
        fsm_cause cause = {.reason = gsys_read_u8(reader)};
        cause.child = gsys_read_u8(reader);
        fsm_saved signal = gsys_fsm_read_name(loader, &loader->signals);
        cause.signal = (uint16_t)signal.number;
        cause.value = gsys_read_u64(reader);
        GSYS_TRY(gsys_fsm_note_if_lost(loader, signal, machine_being_read(loader), cause.value));
        if (cause.reason) gsys_fsm_link(state, slot)->ties.cause = cause;
        return expect(loader, cause.reason <= GSYS_FSM_CANCELLED && cause.child < GSYS_FSM_MAX_CHILDREN,
                      "cause");
    }
    if (waits == GSYS_FSM_WAITS_SIGNAL) return read_awaited_signals(loader, slot);
    if (waits == GSYS_FSM_WAITS_MACHINE) {
        uint32_t place = loader->context ? gsys_read_u32(reader) : GSYS_NONE;
        gsys_fsm_link(state, slot)->ties.note = place;
        loader->waiters++;
        if (loader->context && place != GSYS_NONE) {
            return expect(loader, place < loader->context->count && place != loader->machine, "wait");
        }
    }
    return reader->result;
}

// Makes a vacant task, in its stored slot if it has one: of the machine being read, or else a machine.
static gsys_result claim_slot(fsm_loader *loader, uint32_t *slot) {
    fsm_state *state = loader->state;
    if (loader->context) {
        GSYS_TRY(make_room(loader));
        *slot = gsys_fsm_new_task(state, fsm_task_at(state, loader->machine)->id, loader->machine);
        return GSYS_OK;
    }
    *slot = gsys_read_u32(loader->reader);
    GSYS_TRY(
        expect(loader, gsys_slots_live(&state->slots, *slot) && fsm_task_at(state, *slot)->removed, "slot"));
    GSYS_TRY(make_room(loader));
    fsm_task_at(state, *slot)->removed = false;
    loader->tasks++;
    if (loader->machine != GSYS_NONE) {
        fsm_task_at(state, *slot)->id = fsm_task_at(state, loader->machine)->id;
        gsys_fsm_link(state, *slot)->machine = loader->machine;
    }
    return GSYS_OK;
}

static bool children_suit(const fsm_task *task, uint32_t count, uint32_t unfinished) {
    switch (task->waits) {
    case GSYS_FSM_WAITS_ALL: return unfinished > 0;
    case GSYS_FSM_WAITS_FIRST: return unfinished > 0 && unfinished == count;
    case GSYS_FSM_WAITS_TURN: return task->point ? unfinished == 0 : count == 0;
    default: return count == 0;
    }
}

static gsys_result read_task(fsm_loader *loader, uint32_t slot, uint32_t depth, bool awake) {
    fsm_state *state = loader->state;
    gsys_reader *reader = loader->reader;
    fsm_task *task = fsm_task_at(state, slot);
    uint32_t waits = gsys_read_u8(reader);
    GSYS_TRY(expect(loader, waits <= GSYS_FSM_WAITS_FIRST && depth < GSYS_FSM_MAX_DEPTH, "wait"));
    task->waits = waits & 7;
    if (waits == FSM_WAITS_NOTHING) {
        task->result = gsys_read_u64(reader);
        task->was_cancelled = gsys_read_u8(reader);
        return expect(loader, task->was_cancelled <= 1, "result");
    }
    GSYS_TRY(read_frame(loader, slot));
    GSYS_TRY(read_timer(loader, slot, awake));
    GSYS_TRY(read_wait(loader, slot));

    uint32_t count = gsys_read_u8(reader), unfinished = 0, last = GSYS_NONE;
    GSYS_TRY(expect(loader, count <= GSYS_FSM_MAX_CHILDREN, "children"));
    for (uint32_t i = 0, child; i < count; i++, last = child) {
        GSYS_TRY(claim_slot(loader, &child));
        fsm_node_at(state, child)->ties.parent = slot;
        *(i ? &fsm_node_at(state, last)->ties.sibling : &gsys_fsm_link(state, slot)->ties.child) = child;
        GSYS_TRY(read_task(loader, child, depth + 1, awake));
        unfinished += !fsm_is_vacant(state, child);
    }
    return expect(loader, children_suit(fsm_task_at(state, slot), count, unfinished), "children");
}

// ---- Machines ----

// Reads the signals that a machine holds or, for GSYS_NONE, those on their way.
static gsys_result read_signals(fsm_loader *loader, uint32_t holder) {
    fsm_state *state = loader->state;
    gsys_reader *reader = loader->reader;
    uint32_t count = gsys_read_count(reader, STORED_SIGNAL);
    GSYS_TRY(expect(loader, holder == GSYS_NONE || count <= GSYS_FSM_MAX_HELD, "signals"));
    for (uint32_t i = 0; i < count; i++) {
        fsm_note note = {.machine = gsys_read_u64(reader)};
        fsm_saved signal = gsys_fsm_read_name(loader, &loader->signals);
        note.signal = signal.number;
        note.value = gsys_read_u64(reader);
        note.hops = gsys_read_u32(reader);
        bool is_its_own = holder == GSYS_NONE || note.machine == gsys_slots_handle(&state->slots, holder);
        GSYS_TRY(expect(loader, is_its_own && note.hops <= INT32_MAX, "signal"));
        GSYS_TRY(make_room(loader));
        GSYS_TRY(gsys_fsm_note_if_lost(loader, signal, note.machine, note.value));
        if (note.signal == 0) continue;
        if (holder != GSYS_NONE) gsys_fsm_link(state, holder)->held_count++;
        gsys_fsm_append(state, holder == GSYS_NONE ? &state->at.signals : &fsm_node_at(state, holder)->held,
                        note);
    }
    return GSYS_OK;
}

gsys_result gsys_fsm_read_orders(fsm_loader *loader, bool awake) {
    fsm_state *state = loader->state;
    uint32_t machine = loader->machine;
    GSYS_TRY(read_task(loader, machine, 0, awake));
    uint32_t orders = gsys_read_count(loader->reader, STORED_ORDER);
    for (uint32_t i = 0, order; i < orders; i++) {
        GSYS_TRY(claim_slot(loader, &order));
        gsys_fsm_append(state, &gsys_fsm_link(state, machine)->orders, (fsm_note){.task = order});
        GSYS_TRY(read_task(loader, order, 0, false));
        GSYS_TRY(expect(loader, !fsm_is_vacant(state, machine) && !fsm_is_vacant(state, order), "order"));
    }
    return loader->reader->result;
}

static gsys_result read_machine(fsm_loader *loader) {
    fsm_state *state = loader->state;
    gsys_reader *reader = loader->reader;
    uint32_t machine;
    loader->machine = GSYS_NONE;
    GSYS_TRY(claim_slot(loader, &machine));
    loader->machine = machine;
    fsm_task_at(state, machine)->id = gsys_read_u64(reader);
    bool paused = gsys_read_u8(reader) != 0;
    fsm_task_at(state, machine)->paused = paused;
    GSYS_TRY(gsys_fsm_read_orders(loader, !paused));
    return paused ? read_signals(loader, machine) : reader->result;
}

static gsys_result read_waiters(fsm_loader *loader) {
    fsm_state *state = loader->state;
    GSYS_TRY(expect(loader, gsys_read_count(loader->reader, STORED_WAITER) == loader->waiters, "waiters"));
    for (uint32_t i = 0; i < loader->waiters; i++) {
        uint32_t machine = gsys_read_u32(loader->reader), slot = gsys_read_u32(loader->reader);
        bool sound = fsm_is_machine(state, machine) && !fsm_is_vacant(state, machine) &&
                     gsys_slots_live(&state->slots, slot) &&
                     fsm_task_at(state, slot)->waits == GSYS_FSM_WAITS_MACHINE &&
                     fsm_node_at(state, slot)->ties.note == GSYS_NONE &&
                     fsm_machine_of(state, slot) != machine;
        GSYS_TRY(expect(loader, sound, "waiter"));
        GSYS_TRY(make_room(loader));
        gsys_fsm_await(state, slot, gsys_slots_handle(&state->slots, machine));
    }
    return GSYS_OK;
}

static gsys_result read_events(fsm_loader *loader) {
    gsys_reader *reader = loader->reader;
    uint32_t count = gsys_read_count(reader, STORED_EVENT);
    GSYS_TRY(gsys_array_reserve(&loader->fsm->base.env, &loader->state->events, count));
    for (uint32_t i = 0; i < count; i++) {
        gsys_fsm_event event = {.kind = gsys_read_u8(reader)};
        event.state = gsys_fsm_read_name(loader, &loader->states).number;
        event.machine = gsys_read_u64(reader);
        event.id = gsys_read_u64(reader);
        bool of_signal = event.kind == GSYS_FSM_EVENT_OVERFLOW;
        event.value = of_signal ? gsys_fsm_read_name(loader, &loader->signals).number : gsys_read_u64(reader);
        bool known = event.kind >= GSYS_FSM_EVENT_FINISHED && event.kind <= GSYS_FSM_EVENT_SIGNAL_LOST;
        GSYS_TRY(expect(loader, known && (event.kind != GSYS_FSM_EVENT_FAULT || event.value - 1 < INT32_MAX),
                        "event"));
        gsys_array_push(&loader->state->events, event);
    }
    return reader->result;
}

// Those that were stored go before those of this load.
static gsys_result read_losses(fsm_loader *loader) {
    gsys_reader *reader = loader->reader;
    fsm_state *state = loader->state;
    uint32_t count = reader->version >= 2 ? gsys_read_count(reader, STORED_LOSS) : 0;
    GSYS_TRY(
        gsys_array_reserve(&loader->fsm->base.env, &state->losses, (uint64_t)count + loader->losses.count));
    for (uint32_t i = 0; i < count; i++) {
        fsm_loss loss = {.kind = gsys_read_u8(reader)};
        loss.machine = gsys_read_u64(reader);
        loss.value = gsys_read_u64(reader);
        GSYS_TRY(expect(loader, loss.kind == GSYS_FSM_EVENT_IDLE || loss.kind == GSYS_FSM_EVENT_SIGNAL_LOST,
                        "event"));
        gsys_array_push(&state->losses, loss);
    }
    for (uint32_t i = 0; i < loader->losses.count; i++)
        gsys_array_push(&state->losses, loader->losses.data[i]);
    return reader->result;
}

static gsys_result read_world(fsm_loader *loader) {
    fsm_state *state = loader->state;
    gsys_reader *reader = loader->reader;
    gsys_env *env = &loader->fsm->base.env;
    GSYS_TRY(read_table(loader, &loader->states));
    GSYS_TRY(read_table(loader, &loader->signals));
    state->at.now = gsys_read_u64(reader);
    state->at.unfinished = gsys_read_u8(reader) != 0;
    state->at.stall.machine = gsys_read_u64(reader);
    state->at.stall.hops = gsys_read_u32(reader);
    state->at.stall.steps = gsys_read_u32(reader);
    GSYS_TRY(expect(loader, state->at.stall.hops <= INT32_MAX, "clock"));
    GSYS_TRY(gsys_slots_read(env, &state->slots, reader));
    uint32_t slots = state->slots.generations.count;
    GSYS_TRY(make_room(loader));
    for (uint32_t slot = 0; slot < slots; slot++) gsys_array_push(&state->tasks, (fsm_task){.removed = true});
    GSYS_TRY(gsys_wheel_read(env, &state->wheel, slots, reader));
    GSYS_TRY(expect(loader, state->wheel.scalars.cursor <= state->at.now && state->at.now <= FSM_LAST_TICK,
                    "clock"));

    uint32_t machines = gsys_read_count(reader, STORED_MACHINE);
    for (uint32_t i = 0; i < machines; i++) GSYS_TRY(read_machine(loader));
    bool all_read =
        loader->tasks == state->slots.live_count && loader->timers == state->wheel.scalars.live_count;
    GSYS_TRY(expect(loader, all_read, "count of states"));
    GSYS_TRY(read_waiters(loader));
    GSYS_TRY(read_signals(loader, GSYS_NONE));
    GSYS_TRY(read_events(loader));
    GSYS_TRY(read_losses(loader));
    state->at.updated = reader->version < 2 || gsys_read_u8(reader) != 0;
    return expect(loader, state->at.updated || state->at.now == 0, "clock");
}

fsm_loader gsys_fsm_open_loader(gsys_fsm *fsm, fsm_state *staged, gsys_reader *reader) {
    gsys_fsm_start_state(staged);
    return (fsm_loader){fsm, staged, reader, .states.kind = "state", .signals.kind = "signal"};
}

void gsys_fsm_close_loader(fsm_loader *loader) {
    gsys_env *env = &loader->fsm->base.env;
    gsys_array_free(env, &loader->states.saved);
    gsys_array_free(env, &loader->signals.saved);
    gsys_array_free(env, &loader->losses);
    if (loader->old_frame) gsys_free(env, loader->old_frame, GSYS_FSM_MAX_FRAME);
}

gsys_result gsys_fsm_prepare(gsys_instance *instance, void *staged, gsys_reader *reader) {
    fsm_loader loader = gsys_fsm_open_loader((gsys_fsm *)instance, staged, reader);
    gsys_result result = gsys_read_try(reader, read_world(&loader));
    gsys_fsm_close_loader(&loader);
    return result;
}

// A tick that ran out of memory returns its first fault when it is completed. The events still have that.
static void recall_fault(gsys_fsm *fsm) {
    fsm->fault.result = GSYS_OK;
    for (uint32_t i = 0; fsm->state.at.unfinished && i < fsm->state.events.count; i++) {
        const gsys_fsm_event *event = &fsm->state.events.data[i];
        if (event->kind != GSYS_FSM_EVENT_FAULT) continue;
        gsys_fail(&fsm->fault, -(gsys_result)event->value,
                  "state \"%s\" had a fault; the machine with id %llu is stopped",
                  gsys_fsm_state_name(fsm, event->state), (unsigned long long)event->id);
        return;
    }
}

void gsys_fsm_commit(gsys_instance *instance) {
    gsys_fsm *fsm = (gsys_fsm *)instance;
    fsm_state *state = &fsm->state;
    recall_fault(fsm);
    if (!state->at.has_lost_states) return;
    state->at.has_lost_states = false;
    for (uint32_t slot = 0; slot < state->tasks.count; slot++) {
        fsm_task *task = fsm_task_at(state, slot);
        if (!task->cancelled) continue;
        task->cancelled = false;
        gsys_fsm_cancel(fsm, slot);
    }
    fsm->muted = true;
    gsys_fsm_do_chores(fsm);
    fsm->muted = false;
}
