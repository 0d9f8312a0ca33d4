// Writing the stored form, which docs/fsm.md lays out. The hash covers the same, but has each name's hash in
// place of its number, and no tables.
#include "stored.h"

static void write_number(const fsm_saver *saver, const fsm_glossary *glossary, uint32_t number) {
    if (saver->hashing) {
        uint64_t hash = number ? glossary->names.entries.data[glossary->entries.data[number] - 1].hash : 0;
        gsys_write_u64(saver->writer, hash);
    } else if (saver->context) {
        uint32_t entry = number ? glossary->entries.data[number] - 1 : GSYS_NONE;
        gsys_write_string(saver->writer, gsys_names_text(&glossary->names, entry));
    } else {
        gsys_write_u16(saver->writer, (uint16_t)number);
    }
}

static uint32_t length_of(const fsm_state *state, uint32_t list) {
    uint32_t length = 0;
    FSM_EACH_NOTE (note, state, list) length++;
    return length;
}

static void write_wait(const fsm_saver *saver, uint32_t slot) {
    const fsm_state *state = &saver->fsm->state;
    const fsm_task *task = fsm_task_at(state, slot);
    const fsm_ties *ties = &fsm_view(state, slot)->ties;
    gsys_writer *writer = saver->writer;
    bool timer = fsm_has_timer(state, slot);
    uint32_t spare =
        task->frozen || (timer && task->waits != GSYS_FSM_WAITS_TICKS) ? *fsm_spare(state, slot) : 0;
    gsys_write_u8(writer, task->waits != GSYS_FSM_WAITS_TURN && (timer || task->frozen));
    gsys_write_u32(writer, saver->context && timer ? fsm_ticks_left(state, slot) : spare);
    if (task->waits == GSYS_FSM_WAITS_TURN) {
        gsys_write_u8(writer, (uint8_t)ties->cause.reason);
        gsys_write_u8(writer, (uint8_t)ties->cause.child);
        write_number(saver, &saver->fsm->signals, ties->cause.signal);
        gsys_write_u64(writer, ties->cause.value);
    } else if (fsm_waits(task) == GSYS_FSM_WAITS_SIGNAL) {
        fsm_signals signals = fsm_signals_of(state, slot);
        uint8_t count = 0;
        while (count < GSYS_FSM_MAX_SIGNALS && signals.numbers[count]) count++;
        gsys_write_u8(writer, count);
        for (uint32_t i = 0; i < count; i++) write_number(saver, &saver->fsm->signals, signals.numbers[i]);
    } else if (task->waits == GSYS_FSM_WAITS_MACHINE && saver->context) {
        gsys_write_u32(writer, gsys_export_index_of(saver->context, fsm_awaited(state, slot)));
    }
}

static void write_shape(gsys_writer *writer, const fsm_script *script) {
    gsys_write_u32(writer, script->version);
    gsys_write_u32(writer, script->frame_size);
}

// In a parcel, each handle becomes its machine's place plus 1, or 0.
static void write_frame(const fsm_saver *saver, const char *frame, const fsm_script *script) {
    uint32_t done = 0;
    for (uint32_t i = 0; saver->context && i < script->frame_size / sizeof(gsys_machine); i++) {
        gsys_machine handle = fsm_handle_in(frame, script, i);
        if (handle == 0) continue;
        uint32_t at = i * (uint32_t)sizeof handle, place = gsys_export_index_of(saver->context, handle);
        gsys_write_bytes(saver->writer, frame + done, at - done);
        gsys_write_u64(saver->writer, place == GSYS_NONE ? 0 : place + 1);
        done = at + (uint32_t)sizeof handle;
    }
    gsys_write_bytes(saver->writer, frame + done, script->frame_size - done);
}

static void write_task(const fsm_saver *saver, uint32_t slot) {
    const fsm_state *state = &saver->fsm->state;
    fsm_task *task = fsm_task_at(state, slot);
    gsys_writer *writer = saver->writer;
    gsys_write_u8(writer, (uint8_t)fsm_waits(task));
    if (fsm_is_vacant(state, slot)) {
        gsys_write_u64(writer, task->result);
        gsys_write_u8(writer, (uint8_t)task->was_cancelled);
        return;
    }
    const fsm_script *script = fsm_script_of(saver->fsm, slot);
    write_number(saver, &saver->fsm->states, task->state);
    if (saver->context) write_shape(writer, script);
    gsys_write_u8(writer, task->point);
    write_frame(saver, fsm_frame(state, task, script), script);
    write_wait(saver, slot);

    uint8_t children = 0;
    FSM_EACH_CHILD (child, state, slot) children++;
    gsys_write_u8(writer, children);
    FSM_EACH_CHILD (child, state, slot) {
        if (!saver->context) gsys_write_u32(writer, child);
        write_task(saver, child);
    }
}

static void write_signals(const fsm_saver *saver, uint32_t list) {
    const fsm_state *state = &saver->fsm->state;
    gsys_write_u32(saver->writer, length_of(state, list));
    FSM_EACH_NOTE (index, state, list) {
        const fsm_note *note = &state->notes.data[index];
        gsys_write_u64(saver->writer, note->machine);
        write_number(saver, &saver->fsm->signals, note->signal);
        gsys_write_u64(saver->writer, note->value);
        gsys_write_u32(saver->writer, note->hops);
    }
}

void gsys_fsm_write_orders(const fsm_saver *saver, uint32_t machine) {
    const fsm_state *state = &saver->fsm->state;
    uint32_t orders = fsm_view(state, machine)->orders;
    write_task(saver, machine);
    gsys_write_u32(saver->writer, length_of(state, orders));
    FSM_EACH_NOTE (note, state, orders) {
        if (!saver->context) gsys_write_u32(saver->writer, state->notes.data[note].task);
        write_task(saver, state->notes.data[note].task);
    }
}

static void write_machine(const fsm_saver *saver, uint32_t machine) {
    const fsm_state *state = &saver->fsm->state;
    const fsm_node *node = fsm_view(state, machine);
    gsys_writer *writer = saver->writer;
    gsys_write_u32(writer, machine);
    gsys_write_u64(writer, fsm_task_at(state, machine)->id);
    gsys_write_u8(writer, fsm_task_at(state, machine)->paused);
    gsys_fsm_write_orders(saver, machine);
    if (fsm_task_at(state, machine)->paused) write_signals(saver, node->held);
}

static void write_machines(const fsm_saver *saver) {
    const fsm_state *state = &saver->fsm->state;
    uint32_t machines = 0, waiters = 0;
    for (uint32_t slot = 0; slot < state->tasks.count; slot++) {
        if (!fsm_is_machine(state, slot)) continue;
        machines++;
        waiters += length_of(state, fsm_view(state, slot)->waiters);
    }
    gsys_write_u32(saver->writer, machines);
    for (uint32_t slot = 0; slot < state->tasks.count; slot++) {
        if (fsm_is_machine(state, slot)) write_machine(saver, slot);
    }
    gsys_write_u32(saver->writer, waiters);
    for (uint32_t slot = 0; waiters && slot < state->tasks.count; slot++) {
        if (!fsm_is_machine(state, slot)) continue;
        FSM_EACH_NOTE (note, state, fsm_view(state, slot)->waiters) {
            gsys_write_u32(saver->writer, slot);
            gsys_write_u32(saver->writer, state->notes.data[note].task);
        }
    }
}

static void write_events(const fsm_saver *saver) {
    const fsm_state *state = &saver->fsm->state;
    gsys_write_u32(saver->writer, state->events.count);
    for (uint32_t i = 0; i < state->events.count; i++) {
        const gsys_fsm_event *event = &state->events.data[i];
        gsys_write_u8(saver->writer, (uint8_t)event->kind);
        write_number(saver, &saver->fsm->states, event->state);
        gsys_write_u64(saver->writer, event->machine);
        gsys_write_u64(saver->writer, event->id);
        if (event->kind == GSYS_FSM_EVENT_OVERFLOW) {
            write_number(saver, &saver->fsm->signals, (uint32_t)event->value);
        } else {
            gsys_write_u64(saver->writer, event->value);
        }
    }
}

static void write_losses(const fsm_state *state, gsys_writer *writer) {
    gsys_write_u32(writer, state->losses.count);
    for (uint32_t i = 0; i < state->losses.count; i++) {
        gsys_write_u8(writer, (uint8_t)state->losses.data[i].kind);
        gsys_write_u64(writer, state->losses.data[i].machine);
        gsys_write_u64(writer, state->losses.data[i].value);
    }
}

static void write_world(const fsm_saver *saver) {
    const fsm_state *state = &saver->fsm->state;
    gsys_write_u64(saver->writer, state->at.now);
    gsys_write_u8(saver->writer, (uint8_t)state->at.unfinished);
    gsys_write_u64(saver->writer, state->at.stall.machine);
    gsys_write_u32(saver->writer, state->at.stall.hops);
    gsys_write_u32(saver->writer, state->at.stall.steps);
    gsys_slots_write(&state->slots, saver->writer);
    gsys_wheel_write(&state->wheel, saver->writer);
    write_machines(saver);
    write_signals(saver, state->at.signals);
    write_events(saver);
    write_losses(state, saver->writer);
    gsys_write_u8(saver->writer, state->at.updated);
}

static void write_tables(const gsys_fsm *fsm, gsys_writer *writer) {
    gsys_write_u32(writer, fsm->states.numbers.count);
    for (uint32_t state = 0; state < fsm->states.entries.count; state++) {
        if (!fsm_is_defined(&fsm->states, state)) continue;
        gsys_write_u16(writer, (uint16_t)state);
        gsys_write_string(writer, gsys_fsm_state_name(fsm, state));
        write_shape(writer, &fsm->scripts.data[state]);
    }
    gsys_write_u32(writer, fsm->signals.numbers.count);
    for (uint32_t signal = 0; signal < fsm->signals.entries.count; signal++) {
        if (!fsm_is_defined(&fsm->signals, signal)) continue;
        gsys_write_u16(writer, (uint16_t)signal);
        gsys_write_string(writer, gsys_fsm_signal_name(fsm, signal));
    }
}

void gsys_fsm_write(const gsys_instance *instance, gsys_writer *writer) {
    const gsys_fsm *fsm = (const gsys_fsm *)instance;
    write_tables(fsm, writer);
    write_world(&(fsm_saver){.fsm = fsm, .writer = writer});
}

void gsys_fsm_write_hashed(const gsys_instance *instance, gsys_writer *writer) {
    write_world(&(fsm_saver){.fsm = (const gsys_fsm *)instance, .writer = writer, .hashing = true});
}
