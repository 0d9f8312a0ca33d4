// Deserialization: reading snapshots, and the orders in a parcel, into a staged runtime. Every value is
// checked, because the bytes may be damaged. States and signals are matched by name, and a missing one is an
// error only if something uses it. In a snapshot, `is_removed` marks each live slot until its task is read.
#include "save.h"

// The fewest bytes that each kind of record takes, for checking counts.
enum {
    MIN_NAME_BYTES = 6,
    MIN_MACHINE_BYTES = 27,
    MIN_ORDER_BYTES = 14,
    MIN_WAITER_BYTES = 8,
    MIN_SIGNAL_BYTES = 22,
    MIN_EVENT_BYTES = 21,
    MIN_PENDING_EVENT_BYTES = 17
};

static gsys_result expect(const fsm_loader *loader, bool is_valid, const char *subject) {
    return gsys_read_check(loader->reader, is_valid, subject) ? GSYS_OK : GSYS_ERR_CORRUPT;
}

// No record takes more from the pools than a step does.
static gsys_result reserve_for_record(const fsm_loader *loader) {
    return fsm_reserve_step(loader->fsm, loader->runtime);
}

// ---- Names ----

static fsm_saved_name read_definition(const fsm_loader *loader, const fsm_saved_table *table) {
    gsys_reader *reader = loader->reader;
    fsm_saved_name saved = {.name = gsys_read_string(reader)};
    if (table == &loader->states) {
        gsys_fsm_find_state(loader->fsm, saved.name, &saved.number);
        saved.version = gsys_read_u32(reader);
        saved.frame_size = gsys_read_u32(reader);
    } else {
        gsys_fsm_find_signal(loader->fsm, saved.name, &saved.number);
    }
    bool is_valid = gsys_read_check(reader, saved.frame_size <= GSYS_FSM_MAX_FRAME, table->kind);
    return is_valid && *saved.name ? saved : (fsm_saved_name){0};
}

static gsys_result read_table(fsm_loader *loader, fsm_saved_table *table) {
    gsys_reader *reader = loader->reader;
    uint32_t count = gsys_read_count(reader, MIN_NAME_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = gsys_read_u16(reader);
        fsm_saved_name saved = read_definition(loader, table);
        bool is_ascending = number > 0 && number >= table->saved.count;
        GSYS_TRY(expect(loader, is_ascending, table->kind));
        GSYS_TRY(gsys_array_resize(&loader->fsm->base.env, &table->saved, number + 1));
        table->saved.data[number] = saved;
    }
    return reader->result;
}

fsm_saved_name gsys_fsm_read_name(const fsm_loader *loader, const fsm_saved_table *table) {
    if (loader->context) {
        fsm_saved_name saved = read_definition(loader, table);
        if (saved.name && !saved.number)
            gsys_import_missing(loader->context, loader->machine, table->kind, saved.name);
        return saved;
    }
    uint32_t number = gsys_read_u16(loader->reader);
    bool is_known = number < table->saved.count && table->saved.data[number].name;
    if (number == 0 || !gsys_read_check(loader->reader, is_known, table->kind)) return (fsm_saved_name){0};
    fsm_saved_name *saved = &table->saved.data[number];
    if (saved->number == 0 && !saved->was_reported) {
        saved->was_reported = true;
        gsys_read_missing(loader->reader, table->kind, saved->name);
    }
    return *saved;
}

// ---- The effects of a lenient load ----

static gsys_machine machine_being_read(const fsm_loader *loader) {
    return gsys_slots_handle(&loader->runtime->slots, loader->machine);
}

static gsys_result add_pending_event(fsm_loader *loader, fsm_pending_event event) {
    GSYS_TRY(gsys_array_reserve_extra(&loader->fsm->base.env, &loader->pending_events, 1));
    gsys_array_push(&loader->pending_events, event);
    return GSYS_OK;
}

gsys_result gsys_fsm_report_if_lost(fsm_loader *loader, fsm_saved_name signal, gsys_machine machine,
                                    uint64_t value) {
    if (!signal.name || signal.number) return GSYS_OK;
    return add_pending_event(
        loader, (fsm_pending_event){.machine = machine, .value = value, .kind = GSYS_FSM_EVENT_SIGNAL_LOST});
}

// Marks the machine being read as cancelled. Its states are ended when the load commits.
static gsys_result leave_idle(fsm_loader *loader) {
    fsm_task *machine = fsm_task_at(loader->runtime, loader->machine);
    if (machine->is_cancelled) return GSYS_OK;
    machine->is_cancelled = loader->runtime->scalars.has_machines_to_cancel = true;
    return add_pending_event(
        loader, (fsm_pending_event){.machine = machine_being_read(loader), .kind = GSYS_FSM_EVENT_IDLE});
}

// ---- Tasks ----

static gsys_result refuse_frame(const fsm_loader *loader, const fsm_saved_name *saved, uint32_t point) {
    const fsm_definition *definition = &loader->fsm->definitions.data[saved->number];
    if (saved->version == definition->version && saved->frame_size == definition->frame_size) {
        return gsys_read_fail(loader->reader, GSYS_ERR_VERSION,
                              "state \"%s\" was saved at resume point %u, which it no longer has",
                              saved->name, point);
    }
    return gsys_read_fail(
        loader->reader, GSYS_ERR_VERSION,
        "state \"%s\" was saved as version %u with a frame of %u bytes, and is now version %u with %u",
        saved->name, saved->version, saved->frame_size, definition->version, definition->frame_size);
}

static gsys_result migrate(fsm_loader *loader, fsm_task *task, const fsm_saved_name *saved,
                           const void *saved_frame) {
    gsys_fsm *fsm = loader->fsm;
    const fsm_definition *definition = &fsm->definitions.data[task->state];
    if (!loader->old_frame) loader->old_frame = gsys_alloc(&fsm->base.env, GSYS_FSM_MAX_FRAME);
    if (!loader->old_frame) return GSYS_ERR_MEMORY;
    gsys_copy(loader->old_frame, saved_frame, saved->frame_size);
    gsys_fsm_migration migration = {
        .size = sizeof migration,
        .state = task->state,
        .old_version = saved->version,
        .old_size = saved->frame_size,
        .point = task->point,
        .id = task->id,
        .old_frame = loader->old_frame,
        .frame = fsm_frame(loader->runtime, task, definition),
    };
    fsm->base.busy++;
    fsm->is_read_only = true;
    gsys_result result = definition->migrate(definition->user, &migration);
    fsm->is_read_only = false;
    fsm->base.busy--;
    if (result != GSYS_OK) {
        return gsys_read_fail(loader->reader, result < 0 ? result : GSYS_ERR_VERSION,
                              "state \"%s\" could not be migrated from version %u", saved->name,
                              saved->version);
    }
    if (task->point == 0) return GSYS_OK;
    if (!fsm_has_point(definition->points, migration.point)) {
        return gsys_read_fail(loader->reader, GSYS_ERR_VERSION,
                              "state \"%s\" was migrated to resume point %u, which it does not have",
                              saved->name, migration.point);
    }
    task->point = (uint8_t)migration.point;
    return GSYS_OK;
}

static gsys_result read_frame(fsm_loader *loader, uint32_t slot) {
    fsm_task *task = fsm_task_at(loader->runtime, slot);
    fsm_saved_name saved = gsys_fsm_read_name(loader, &loader->states);
    task->state = (uint16_t)saved.number;
    task->point = gsys_read_u8(loader->reader);
    const void *saved_frame = gsys_read_view(loader->reader, saved.frame_size);
    // A state that has not begun can only be ready.
    bool is_point_valid =
        task->point == 0 ? task->waits == GSYS_FSM_WAITS_TURN : task->point <= GSYS_FSM_MAX_POINT;
    GSYS_TRY(expect(loader, saved.name && is_point_valid, "state"));
    if (saved.number == 0) return leave_idle(loader);
    const fsm_definition *definition = &loader->fsm->definitions.data[saved.number];
    void *frame = gsys_fsm_new_frame(loader->runtime, slot, definition->frame_size);
    bool has_same_layout = saved.version == definition->version && saved.frame_size == definition->frame_size;
    if (has_same_layout) gsys_copy(frame, saved_frame, saved.frame_size);
    bool has_point = task->point == 0 || fsm_has_point(definition->points, task->point);
    if (has_same_layout && has_point) return GSYS_OK;
    return definition->migrate ? migrate(loader, task, &saved, saved_frame)
                               : refuse_frame(loader, &saved, task->point);
}

// A snapshot's timer wheel has been read already, and must agree with the task.
static gsys_result read_timer(fsm_loader *loader, uint32_t slot, bool is_active) {
    const fsm_runtime *runtime = loader->runtime;
    fsm_task *task = fsm_task_at(runtime, slot);
    uint32_t timed_flag = gsys_read_u8(loader->reader);
    uint32_t ticks_or_hops = gsys_read_u32(loader->reader);
    bool is_timed = timed_flag != 0;
    bool is_ready = task->waits == GSYS_FSM_WAITS_TURN;
    bool has_timer = fsm_has_timer(runtime, slot);

    bool flag_matches_wait = is_timed ? !is_ready : task->waits != GSYS_FSM_WAITS_TICKS;
    bool needs_timer = is_active && (is_ready || is_timed);
    GSYS_TRY(expect(loader, timed_flag <= 1 && flag_matches_wait && has_timer == needs_timer, "timer"));
    if (has_timer) {
        uint64_t latest_due = runtime->scalars.now + (is_ready ? 0 : UINT32_MAX);
        bool is_due_in_range = gsys_wheel_due(&runtime->wheel, slot) <= latest_due;
        GSYS_TRY(expect(loader, is_due_in_range && ticks_or_hops <= INT32_MAX, "timer"));
        loader->timer_count++;
    }
    task->is_suspended = is_timed && !is_active;
    *fsm_aux_word(runtime, slot) = ticks_or_hops;
    return GSYS_OK;
}

static gsys_result read_awaited_signals(fsm_loader *loader, uint32_t slot) {
    fsm_signals signals = {0};
    uint32_t count = gsys_read_u8(loader->reader), kept_count = 0;
    GSYS_TRY(expect(loader, count <= GSYS_FSM_MAX_SIGNALS, "wait"));
    for (uint32_t i = 0; i < count; i++) {
        fsm_saved_name signal = gsys_fsm_read_name(loader, &loader->signals);
        GSYS_TRY(gsys_fsm_report_if_lost(loader, signal, machine_being_read(loader), 0));
        if (signal.number) signals.numbers[kept_count++] = (uint16_t)signal.number;
    }
    bool is_timed = fsm_task_at(loader->runtime, slot)->is_suspended || fsm_has_timer(loader->runtime, slot);
    gsys_fsm_await_signals(loader->runtime, slot, &signals, is_timed);
    bool can_never_wake = count > 0 && kept_count == 0 && !is_timed;
    return can_never_wake ? leave_idle(loader) : loader->reader->result;
}

static gsys_result read_wait(fsm_loader *loader, uint32_t slot) {
    fsm_runtime *runtime = loader->runtime;
    gsys_reader *reader = loader->reader;
    uint32_t waits = fsm_task_at(runtime, slot)->waits;
    if (waits == GSYS_FSM_WAITS_TURN) {
        fsm_cause cause = {.reason = gsys_read_u8(reader)};
        cause.child = gsys_read_u8(reader);
        fsm_saved_name signal = gsys_fsm_read_name(loader, &loader->signals);
        cause.signal = (uint16_t)signal.number;
        cause.value = gsys_read_u64(reader);
        GSYS_TRY(gsys_fsm_report_if_lost(loader, signal, machine_being_read(loader), cause.value));
        if (cause.reason) gsys_fsm_ensure_node(runtime, slot)->links.cause = cause;
        return expect(loader, cause.reason <= GSYS_FSM_CANCELLED && cause.child < GSYS_FSM_MAX_CHILDREN,
                      "cause");
    }
    if (waits == GSYS_FSM_WAITS_SIGNAL) return read_awaited_signals(loader, slot);
    if (waits == GSYS_FSM_WAITS_MACHINE) {
        // read_waiters, or the import, replaces this index with the list item.
        uint32_t index = loader->context ? gsys_read_u32(reader) : GSYS_NONE;
        gsys_fsm_ensure_node(runtime, slot)->links.item = index;
        loader->waiter_count++;
        if (loader->context && index != GSYS_NONE) {
            return expect(loader, index < loader->context->count && index != loader->machine, "wait");
        }
    }
    return reader->result;
}

// Makes an empty task for the machine being read, or a new machine if that is GSYS_NONE. A snapshot gives the
// task's slot; a parcel does not.
static gsys_result claim_slot(fsm_loader *loader, uint32_t *slot) {
    fsm_runtime *runtime = loader->runtime;
    if (loader->context) {
        GSYS_TRY(reserve_for_record(loader));
        *slot = gsys_fsm_new_task(runtime, fsm_task_at(runtime, loader->machine)->id, loader->machine);
        return GSYS_OK;
    }
    *slot = gsys_read_u32(loader->reader);
    bool is_unread = gsys_slots_live(&runtime->slots, *slot) && fsm_task_at(runtime, *slot)->is_removed;
    GSYS_TRY(expect(loader, is_unread, "slot"));
    GSYS_TRY(reserve_for_record(loader));
    fsm_task_at(runtime, *slot)->is_removed = false;
    loader->task_count++;
    if (loader->machine != GSYS_NONE) {
        fsm_task_at(runtime, *slot)->id = fsm_task_at(runtime, loader->machine)->id;
        gsys_fsm_ensure_node(runtime, *slot)->machine = loader->machine;
    }
    return GSYS_OK;
}

static bool children_match_wait(const fsm_task *task, uint32_t count, uint32_t unfinished) {
    switch (task->waits) {
    case GSYS_FSM_WAITS_ALL: return unfinished > 0;
    case GSYS_FSM_WAITS_FIRST: return unfinished > 0 && unfinished == count;
    case GSYS_FSM_WAITS_TURN: return task->point ? unfinished == 0 : count == 0;
    default: return count == 0;
    }
}

static gsys_result read_task(fsm_loader *loader, uint32_t slot, uint32_t depth, bool is_active) {
    fsm_runtime *runtime = loader->runtime;
    gsys_reader *reader = loader->reader;
    fsm_task *task = fsm_task_at(runtime, slot);
    uint32_t waits = gsys_read_u8(reader);
    GSYS_TRY(expect(loader, waits <= GSYS_FSM_WAITS_FIRST && depth < GSYS_FSM_MAX_DEPTH, "wait"));
    task->waits = waits & FSM_WAITS_MASK;
    if (waits == FSM_WAITS_NOTHING) {
        task->result = gsys_read_u64(reader);
        task->was_cancelled = gsys_read_u8(reader);
        return expect(loader, task->was_cancelled <= 1, "result");
    }
    GSYS_TRY(read_frame(loader, slot));
    GSYS_TRY(read_timer(loader, slot, is_active));
    GSYS_TRY(read_wait(loader, slot));

    uint32_t count = gsys_read_u8(reader);
    GSYS_TRY(expect(loader, count <= GSYS_FSM_MAX_CHILDREN, "children"));
    uint32_t unfinished = 0, previous_child = GSYS_NONE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t child;
        GSYS_TRY(claim_slot(loader, &child));
        fsm_node_at(runtime, child)->links.parent = slot;
        if (previous_child == GSYS_NONE) {
            gsys_fsm_ensure_node(runtime, slot)->links.child = child;
        } else {
            fsm_node_at(runtime, previous_child)->links.sibling = child;
        }
        previous_child = child;
        GSYS_TRY(read_task(loader, child, depth + 1, is_active));
        unfinished += !fsm_is_empty(runtime, child);
    }
    return expect(loader, children_match_wait(fsm_task_at(runtime, slot), count, unfinished), "children");
}

// ---- Machines ----

// Reads the signals that the machine `holder` holds or, for GSYS_NONE, the signal queue.
static gsys_result read_signals(fsm_loader *loader, uint32_t holder) {
    fsm_runtime *runtime = loader->runtime;
    gsys_reader *reader = loader->reader;
    uint32_t count = gsys_read_count(reader, MIN_SIGNAL_BYTES);
    GSYS_TRY(expect(loader, holder == GSYS_NONE || count <= GSYS_FSM_MAX_HELD, "signals"));
    for (uint32_t i = 0; i < count; i++) {
        fsm_list_item item = {.machine = gsys_read_u64(reader)};
        fsm_saved_name signal = gsys_fsm_read_name(loader, &loader->signals);
        item.signal = signal.number;
        item.value = gsys_read_u64(reader);
        item.hops = gsys_read_u32(reader);
        bool is_for_holder =
            holder == GSYS_NONE || item.machine == gsys_slots_handle(&runtime->slots, holder);
        GSYS_TRY(expect(loader, is_for_holder && item.hops <= INT32_MAX, "signal"));
        GSYS_TRY(reserve_for_record(loader));
        GSYS_TRY(gsys_fsm_report_if_lost(loader, signal, item.machine, item.value));
        if (item.signal == 0) continue;
        if (holder == GSYS_NONE) {
            gsys_fsm_list_append(runtime, &runtime->scalars.signal_queue, item);
        } else {
            fsm_node *node = gsys_fsm_ensure_node(runtime, holder);
            gsys_fsm_list_append(runtime, &node->held, item);
            node->held_count++;
        }
    }
    return GSYS_OK;
}

gsys_result gsys_fsm_read_orders(fsm_loader *loader, bool is_active) {
    fsm_runtime *runtime = loader->runtime;
    uint32_t machine = loader->machine;
    GSYS_TRY(read_task(loader, machine, 0, is_active));
    uint32_t order_count = gsys_read_count(loader->reader, MIN_ORDER_BYTES);
    for (uint32_t i = 0; i < order_count; i++) {
        uint32_t order;
        GSYS_TRY(claim_slot(loader, &order));
        gsys_fsm_list_append(runtime, &gsys_fsm_ensure_node(runtime, machine)->orders,
                             (fsm_list_item){.task = order});
        GSYS_TRY(read_task(loader, order, 0, false));
        GSYS_TRY(expect(loader, !fsm_is_empty(runtime, machine) && !fsm_is_empty(runtime, order), "order"));
    }
    return loader->reader->result;
}

static gsys_result read_machine(fsm_loader *loader) {
    fsm_runtime *runtime = loader->runtime;
    gsys_reader *reader = loader->reader;
    uint32_t machine;
    loader->machine = GSYS_NONE;
    GSYS_TRY(claim_slot(loader, &machine));
    loader->machine = machine;
    fsm_task_at(runtime, machine)->id = gsys_read_u64(reader);
    bool is_paused = gsys_read_u8(reader) != 0;
    fsm_task_at(runtime, machine)->is_paused = is_paused;
    GSYS_TRY(gsys_fsm_read_orders(loader, !is_paused));
    return is_paused ? read_signals(loader, machine) : reader->result;
}

static gsys_result read_waiters(fsm_loader *loader) {
    fsm_runtime *runtime = loader->runtime;
    uint32_t count = gsys_read_count(loader->reader, MIN_WAITER_BYTES);
    GSYS_TRY(expect(loader, count == loader->waiter_count, "waiters"));
    for (uint32_t i = 0; i < loader->waiter_count; i++) {
        uint32_t machine = gsys_read_u32(loader->reader);
        uint32_t slot = gsys_read_u32(loader->reader);
        bool has_orders = fsm_is_machine(runtime, machine) && !fsm_is_empty(runtime, machine);
        bool is_waiter = gsys_slots_live(&runtime->slots, slot) &&
                         fsm_task_at(runtime, slot)->waits == GSYS_FSM_WAITS_MACHINE;
        GSYS_TRY(expect(loader, has_orders && is_waiter, "waiter"));
        bool is_unlisted = fsm_node_at(runtime, slot)->links.item == GSYS_NONE;
        GSYS_TRY(expect(loader, is_unlisted && fsm_machine_of(runtime, slot) != machine, "waiter"));
        GSYS_TRY(reserve_for_record(loader));
        gsys_fsm_await_machine(runtime, slot, gsys_slots_handle(&runtime->slots, machine));
    }
    return GSYS_OK;
}

static gsys_result read_events(fsm_loader *loader) {
    gsys_reader *reader = loader->reader;
    uint32_t count = gsys_read_count(reader, MIN_EVENT_BYTES);
    GSYS_TRY(gsys_array_reserve(&loader->fsm->base.env, &loader->runtime->events, count));
    for (uint32_t i = 0; i < count; i++) {
        gsys_fsm_event event = {.kind = gsys_read_u8(reader)};
        event.state = gsys_fsm_read_name(loader, &loader->states).number;
        event.machine = gsys_read_u64(reader);
        event.id = gsys_read_u64(reader);
        bool has_signal_value = event.kind == GSYS_FSM_EVENT_OVERFLOW;
        event.value =
            has_signal_value ? gsys_fsm_read_name(loader, &loader->signals).number : gsys_read_u64(reader);
        bool is_known = event.kind >= GSYS_FSM_EVENT_FINISHED && event.kind <= GSYS_FSM_EVENT_SIGNAL_LOST;
        bool is_negated_error = event.value >= 1 && event.value <= INT32_MAX;
        GSYS_TRY(
            expect(loader, is_known && (event.kind != GSYS_FSM_EVENT_FAULT || is_negated_error), "event"));
        gsys_array_push(&loader->runtime->events, event);
    }
    return reader->result;
}

// The saved pending events go before those that this load causes.
static gsys_result read_pending_events(fsm_loader *loader) {
    gsys_reader *reader = loader->reader;
    fsm_runtime *runtime = loader->runtime;
    uint32_t count = reader->version >= 2 ? gsys_read_count(reader, MIN_PENDING_EVENT_BYTES) : 0;
    GSYS_TRY(gsys_array_reserve(&loader->fsm->base.env, &runtime->pending_events,
                                (uint64_t)count + loader->pending_events.count));
    for (uint32_t i = 0; i < count; i++) {
        fsm_pending_event event = {.kind = gsys_read_u8(reader)};
        event.machine = gsys_read_u64(reader);
        event.value = gsys_read_u64(reader);
        GSYS_TRY(expect(loader, event.kind == GSYS_FSM_EVENT_IDLE || event.kind == GSYS_FSM_EVENT_SIGNAL_LOST,
                        "event"));
        gsys_array_push(&runtime->pending_events, event);
    }
    for (uint32_t i = 0; i < loader->pending_events.count; i++)
        gsys_array_push(&runtime->pending_events, loader->pending_events.data[i]);
    return reader->result;
}

static gsys_result read_runtime(fsm_loader *loader) {
    fsm_runtime *runtime = loader->runtime;
    gsys_reader *reader = loader->reader;
    gsys_env *env = &loader->fsm->base.env;
    GSYS_TRY(read_table(loader, &loader->states));
    GSYS_TRY(read_table(loader, &loader->signals));
    runtime->scalars.now = gsys_read_u64(reader);
    runtime->scalars.is_mid_tick = gsys_read_u8(reader) != 0;
    runtime->scalars.retry.machine = gsys_read_u64(reader);
    runtime->scalars.retry.hops = gsys_read_u32(reader);
    runtime->scalars.retry.steps = gsys_read_u32(reader);
    GSYS_TRY(expect(loader, runtime->scalars.retry.hops <= INT32_MAX, "clock"));
    GSYS_TRY(gsys_slots_read(env, &runtime->slots, reader));
    uint32_t slot_count = runtime->slots.generations.count;
    GSYS_TRY(reserve_for_record(loader));
    for (uint32_t slot = 0; slot < slot_count; slot++)
        gsys_array_push(&runtime->tasks, (fsm_task){.is_removed = true});
    GSYS_TRY(gsys_wheel_read(env, &runtime->wheel, slot_count, reader));
    uint64_t now = runtime->scalars.now;
    GSYS_TRY(expect(loader, runtime->wheel.scalars.cursor <= now && now <= FSM_LAST_TICK, "clock"));

    uint32_t machine_count = gsys_read_count(reader, MIN_MACHINE_BYTES);
    for (uint32_t i = 0; i < machine_count; i++) GSYS_TRY(read_machine(loader));
    bool is_all_read = loader->task_count == runtime->slots.live_count &&
                       loader->timer_count == runtime->wheel.scalars.live_count;
    GSYS_TRY(expect(loader, is_all_read, "count of states"));
    GSYS_TRY(read_waiters(loader));
    GSYS_TRY(read_signals(loader, GSYS_NONE));
    GSYS_TRY(read_events(loader));
    GSYS_TRY(read_pending_events(loader));
    runtime->scalars.has_updated = reader->version < 2 || gsys_read_u8(reader) != 0;
    return expect(loader, runtime->scalars.has_updated || runtime->scalars.now == 0, "clock");
}

fsm_loader gsys_fsm_open_loader(gsys_fsm *fsm, fsm_runtime *staged, gsys_reader *reader) {
    gsys_fsm_init_runtime(staged);
    return (fsm_loader){
        .fsm = fsm, .runtime = staged, .reader = reader, .states.kind = "state", .signals.kind = "signal"};
}

void gsys_fsm_close_loader(fsm_loader *loader) {
    gsys_env *env = &loader->fsm->base.env;
    gsys_array_free(env, &loader->states.saved);
    gsys_array_free(env, &loader->signals.saved);
    gsys_array_free(env, &loader->pending_events);
    if (loader->old_frame) gsys_free(env, loader->old_frame, GSYS_FSM_MAX_FRAME);
}

gsys_result gsys_fsm_prepare(gsys_instance *instance, void *staged, gsys_reader *reader) {
    fsm_loader loader = gsys_fsm_open_loader((gsys_fsm *)instance, staged, reader);
    gsys_result result = gsys_read_try(reader, read_runtime(&loader));
    gsys_fsm_close_loader(&loader);
    return result;
}

// A tick that ran out of memory returns its first fault when a later update completes it. The error is not
// saved, so it is rebuilt from the tick's events.
static void restore_first_fault(gsys_fsm *fsm) {
    fsm->first_fault.result = GSYS_OK;
    if (!fsm->runtime.scalars.is_mid_tick) return;
    for (uint32_t i = 0; i < fsm->runtime.events.count; i++) {
        const gsys_fsm_event *event = &fsm->runtime.events.data[i];
        if (event->kind != GSYS_FSM_EVENT_FAULT) continue;
        gsys_fail(&fsm->first_fault, -(gsys_result)event->value,
                  "state \"%s\" had a fault; the machine with id %llu is stopped",
                  gsys_fsm_state_name(fsm, event->state), (unsigned long long)event->id);
        return;
    }
}

void gsys_fsm_commit(gsys_instance *instance) {
    gsys_fsm *fsm = (gsys_fsm *)instance;
    fsm_runtime *runtime = &fsm->runtime;
    restore_first_fault(fsm);
    if (!runtime->scalars.has_machines_to_cancel) return;
    runtime->scalars.has_machines_to_cancel = false;
    for (uint32_t slot = 0; slot < runtime->tasks.count; slot++) {
        fsm_task *task = fsm_task_at(runtime, slot);
        if (!task->is_cancelled) continue;
        task->is_cancelled = false; // gsys_fsm_cancel skips a machine that has this flag
        gsys_fsm_cancel(fsm, slot);
    }
    fsm->skips_callbacks = true;
    gsys_fsm_run_deferred_cancels(fsm);
    fsm->skips_callbacks = false;
}
