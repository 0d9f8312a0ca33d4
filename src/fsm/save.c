// Serialization: writing snapshots, whose layout is in docs/formats.md. The state hash covers the same bytes,
// except that it leaves out the tables of names, and has the hash of each name instead of its number.
#include "save.h"

// Writes a reference to a state or a signal, or to none for 0.
static void write_name(const fsm_saver *saver, const fsm_name_table *table, uint32_t number) {
    if (saver->is_hashing) {
        uint64_t hash = number ? table->names.entries.data[fsm_name_id(table, number)].hash : 0;
        gsys_write_u64(saver->writer, hash);
    } else if (saver->context) {
        const char *name = number ? gsys_names_text(&table->names, fsm_name_id(table, number)) : NULL;
        gsys_write_string(saver->writer, name);
    } else {
        gsys_write_u16(saver->writer, (uint16_t)number);
    }
}

// Writes whether the wait is timed, and then the ticks left or the hops of the chain that set the timer.
// A snapshot has the due ticks of running timers in its timer wheel.
static void write_timer(const fsm_saver *saver, uint32_t slot) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    const fsm_task *task = fsm_task_at(runtime, slot);
    bool has_timer = fsm_has_timer(runtime, slot);
    bool is_timed = task->waits != GSYS_FSM_WAITS_TURN && (has_timer || task->is_suspended);
    bool has_hops = has_timer && task->waits != GSYS_FSM_WAITS_TICKS;
    uint32_t ticks_or_hops = 0;
    if (saver->context && has_timer) {
        ticks_or_hops = fsm_ticks_left(runtime, slot);
    } else if (task->is_suspended || has_hops) {
        ticks_or_hops = *fsm_aux_word(runtime, slot);
    }
    gsys_write_u8(saver->writer, is_timed);
    gsys_write_u32(saver->writer, ticks_or_hops);
}

static uint32_t list_length(const fsm_runtime *runtime, uint32_t list) {
    uint32_t length = 0;
    FSM_EACH_ITEM (item, runtime, list) length++;
    return length;
}

static void write_wait(const fsm_saver *saver, uint32_t slot) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    const fsm_task *task = fsm_task_at(runtime, slot);
    const fsm_links *links = &fsm_node_or_blank(runtime, slot)->links;
    gsys_writer *writer = saver->writer;
    if (task->waits == GSYS_FSM_WAITS_TURN) {
        gsys_write_u8(writer, (uint8_t)links->cause.reason);
        gsys_write_u8(writer, (uint8_t)links->cause.child);
        write_name(saver, &saver->fsm->signals, links->cause.signal);
        gsys_write_u64(writer, links->cause.value);
    } else if (fsm_public_wait(task) == GSYS_FSM_WAITS_SIGNAL) {
        fsm_signals signals = fsm_signals_of(runtime, slot);
        uint8_t count = 0;
        while (count < GSYS_FSM_MAX_SIGNALS && signals.numbers[count]) count++;
        gsys_write_u8(writer, count);
        for (uint32_t i = 0; i < count; i++) write_name(saver, &saver->fsm->signals, signals.numbers[i]);
    } else if (task->waits == GSYS_FSM_WAITS_MACHINE && saver->context) {
        gsys_write_u32(writer, gsys_export_index_of(saver->context, fsm_awaited_machine(runtime, slot)));
    }
}

static void write_frame_layout(gsys_writer *writer, const fsm_definition *definition) {
    gsys_write_u32(writer, definition->version);
    gsys_write_u32(writer, definition->frame_size);
}

// In a parcel, each marked handle becomes its machine's index plus 1, or 0 if that is not in the parcel.
static void write_frame(const fsm_saver *saver, const char *frame, const fsm_definition *definition) {
    uint32_t written = 0;
    for (uint32_t i = 0; saver->context && i < definition->frame_size / sizeof(gsys_machine); i++) {
        gsys_machine handle = fsm_handle_in_frame(frame, definition, i);
        if (handle == 0) continue;
        uint32_t offset = i * (uint32_t)sizeof handle;
        uint32_t index = gsys_export_index_of(saver->context, handle);
        gsys_write_bytes(saver->writer, frame + written, offset - written);
        gsys_write_u64(saver->writer, index == GSYS_NONE ? 0 : index + 1);
        written = offset + (uint32_t)sizeof handle;
    }
    gsys_write_bytes(saver->writer, frame + written, definition->frame_size - written);
}

static void write_task(const fsm_saver *saver, uint32_t slot) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    fsm_task *task = fsm_task_at(runtime, slot);
    gsys_writer *writer = saver->writer;
    gsys_write_u8(writer, (uint8_t)fsm_public_wait(task));
    if (fsm_is_empty(runtime, slot)) {
        gsys_write_u64(writer, task->result);
        gsys_write_u8(writer, (uint8_t)task->was_cancelled);
        return;
    }
    const fsm_definition *definition = fsm_definition_of(saver->fsm, slot);
    write_name(saver, &saver->fsm->states, task->state);
    if (saver->context) write_frame_layout(writer, definition);
    gsys_write_u8(writer, task->point);
    write_frame(saver, fsm_frame(runtime, task, definition), definition);
    write_timer(saver, slot);
    write_wait(saver, slot);

    uint8_t child_count = 0;
    FSM_EACH_CHILD (child, runtime, slot) child_count++;
    gsys_write_u8(writer, child_count);
    FSM_EACH_CHILD (child, runtime, slot) {
        if (!saver->context) gsys_write_u32(writer, child);
        write_task(saver, child);
    }
}

static void write_signals(const fsm_saver *saver, uint32_t list) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    gsys_write_u32(saver->writer, list_length(runtime, list));
    FSM_EACH_ITEM (index, runtime, list) {
        const fsm_list_item *item = &runtime->items.data[index];
        gsys_write_u64(saver->writer, item->machine);
        write_name(saver, &saver->fsm->signals, item->signal);
        gsys_write_u64(saver->writer, item->value);
        gsys_write_u32(saver->writer, item->hops);
    }
}

void gsys_fsm_write_orders(const fsm_saver *saver, uint32_t machine) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    uint32_t orders = fsm_node_or_blank(runtime, machine)->orders;
    write_task(saver, machine);
    gsys_write_u32(saver->writer, list_length(runtime, orders));
    FSM_EACH_ITEM (item, runtime, orders) {
        if (!saver->context) gsys_write_u32(saver->writer, runtime->items.data[item].task);
        write_task(saver, runtime->items.data[item].task);
    }
}

static void write_machine(const fsm_saver *saver, uint32_t machine) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    const fsm_node *node = fsm_node_or_blank(runtime, machine);
    gsys_writer *writer = saver->writer;
    gsys_write_u32(writer, machine);
    gsys_write_u64(writer, fsm_task_at(runtime, machine)->id);
    gsys_write_u8(writer, fsm_task_at(runtime, machine)->is_paused);
    gsys_fsm_write_orders(saver, machine);
    if (fsm_task_at(runtime, machine)->is_paused) write_signals(saver, node->held);
}

static void write_machines(const fsm_saver *saver) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    uint32_t machine_count = 0, waiter_count = 0;
    for (uint32_t slot = 0; slot < runtime->tasks.count; slot++) {
        if (!fsm_is_machine(runtime, slot)) continue;
        machine_count++;
        waiter_count += list_length(runtime, fsm_node_or_blank(runtime, slot)->waiters);
    }
    gsys_write_u32(saver->writer, machine_count);
    for (uint32_t slot = 0; slot < runtime->tasks.count; slot++) {
        if (fsm_is_machine(runtime, slot)) write_machine(saver, slot);
    }
    gsys_write_u32(saver->writer, waiter_count);
    for (uint32_t slot = 0; waiter_count && slot < runtime->tasks.count; slot++) {
        if (!fsm_is_machine(runtime, slot)) continue;
        FSM_EACH_ITEM (item, runtime, fsm_node_or_blank(runtime, slot)->waiters) {
            gsys_write_u32(saver->writer, slot);
            gsys_write_u32(saver->writer, runtime->items.data[item].task);
        }
    }
}

static void write_events(const fsm_saver *saver) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    gsys_write_u32(saver->writer, runtime->events.count);
    for (uint32_t i = 0; i < runtime->events.count; i++) {
        const gsys_fsm_event *event = &runtime->events.data[i];
        gsys_write_u8(saver->writer, (uint8_t)event->kind);
        write_name(saver, &saver->fsm->states, event->state);
        gsys_write_u64(saver->writer, event->machine);
        gsys_write_u64(saver->writer, event->id);
        if (event->kind == GSYS_FSM_EVENT_OVERFLOW) {
            write_name(saver, &saver->fsm->signals, (uint32_t)event->value);
        } else {
            gsys_write_u64(saver->writer, event->value);
        }
    }
}

static void write_losses(const fsm_runtime *runtime, gsys_writer *writer) {
    gsys_write_u32(writer, runtime->pending_events.count);
    for (uint32_t i = 0; i < runtime->pending_events.count; i++) {
        gsys_write_u8(writer, (uint8_t)runtime->pending_events.data[i].kind);
        gsys_write_u64(writer, runtime->pending_events.data[i].machine);
        gsys_write_u64(writer, runtime->pending_events.data[i].value);
    }
}

static void write_runtime(const fsm_saver *saver) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    gsys_write_u64(saver->writer, runtime->scalars.now);
    gsys_write_u8(saver->writer, (uint8_t)runtime->scalars.is_mid_tick);
    gsys_write_u64(saver->writer, runtime->scalars.retry.machine);
    gsys_write_u32(saver->writer, runtime->scalars.retry.hops);
    gsys_write_u32(saver->writer, runtime->scalars.retry.steps);
    gsys_slots_write(&runtime->slots, saver->writer);
    gsys_wheel_write(&runtime->wheel, saver->writer);
    write_machines(saver);
    write_signals(saver, runtime->scalars.signal_queue);
    write_events(saver);
    write_losses(runtime, saver->writer);
    gsys_write_u8(saver->writer, runtime->scalars.has_updated);
}

static void write_tables(const gsys_fsm *fsm, gsys_writer *writer) {
    gsys_write_u32(writer, fsm->states.numbers.count);
    for (uint32_t state = 0; state < fsm->states.name_ids.count; state++) {
        if (!fsm_is_defined(&fsm->states, state)) continue;
        gsys_write_u16(writer, (uint16_t)state);
        gsys_write_string(writer, gsys_fsm_state_name(fsm, state));
        write_frame_layout(writer, &fsm->definitions.data[state]);
    }
    gsys_write_u32(writer, fsm->signals.numbers.count);
    for (uint32_t signal = 0; signal < fsm->signals.name_ids.count; signal++) {
        if (!fsm_is_defined(&fsm->signals, signal)) continue;
        gsys_write_u16(writer, (uint16_t)signal);
        gsys_write_string(writer, gsys_fsm_signal_name(fsm, signal));
    }
}

void gsys_fsm_write(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_fsm *fsm = (const gsys_fsm *)instance;
    write_tables(fsm, writer);
    write_runtime(&(fsm_saver){.fsm = fsm, .writer = writer});
}

void gsys_fsm_write_hashed(const gsys_instance *instance, gsys_writer *writer) {
    write_runtime(&(fsm_saver){.fsm = (const gsys_fsm *)instance, .writer = writer, .is_hashing = true});
}
