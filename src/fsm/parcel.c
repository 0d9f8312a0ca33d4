// Chosen machines as a parcel. docs/fsm.md gives the layout.
//
// An import reads the machines into a state of their own, as a load does, with every wait frozen. When all is
// sound and there is room, it copies them into the instance and thaws them.
#include "stored.h"

// The references that a parcel lists as cut, by their stored numbers.
enum {
    CUT_END,
    CUT_AWAITED,
    CUT_FRAME,
    CUT_WAITER,
    CUT_KINDS
};

// ---- Export ----

static bool identify(const gsys_instance *instance, uint64_t handle, uint64_t *id) {
    const fsm_state *state = &((const gsys_fsm *)instance)->state;
    uint32_t slot = fsm_find(state, handle);
    if (slot != GSYS_NONE) *id = fsm_task_at(state, slot)->id;
    return slot != GSYS_NONE;
}

static void write_if_cut(const fsm_saver *saver, uint8_t kind, gsys_machine handle) {
    uint64_t id;
    if (!identify(&saver->fsm->base, handle, &id)) return;
    if (gsys_export_index_of(saver->context, handle) != GSYS_NONE) return;
    gsys_write_u8(saver->writer, kind);
    gsys_write_u64(saver->writer, id);
}

static void write_cuts_of_tree(const fsm_saver *saver, uint32_t slot) {
    const fsm_state *state = &saver->fsm->state;
    fsm_task *task = fsm_task_at(state, slot);
    const fsm_script *script = fsm_script_of(saver->fsm, slot);
    if (task->waits == GSYS_FSM_WAITS_MACHINE) write_if_cut(saver, CUT_AWAITED, fsm_awaited(state, slot));
    for (uint32_t i = 0; i < script->frame_size / sizeof(gsys_machine); i++) {
        write_if_cut(saver, CUT_FRAME, fsm_handle_in(fsm_frame(state, task, script), script, i));
    }
    FSM_EACH_CHILD (child, state, slot) write_cuts_of_tree(saver, child);
}

static void write_cuts(const fsm_saver *saver, uint32_t machine) {
    const fsm_state *state = &saver->fsm->state;
    const fsm_node *node = fsm_view(state, machine);
    write_cuts_of_tree(saver, machine);
    FSM_EACH_NOTE (note, state, node->orders) write_cuts_of_tree(saver, state->notes.data[note].task);
    FSM_EACH_NOTE (note, state, node->waiters) {
        uint32_t waiter = fsm_machine_of(state, state->notes.data[note].task);
        write_if_cut(saver, CUT_WAITER, gsys_slots_handle(&state->slots, waiter));
    }
    gsys_write_u8(saver->writer, CUT_END);
}

static void write_signals(const fsm_saver *saver, uint32_t list) {
    const fsm_state *state = &saver->fsm->state;
    FSM_EACH_NOTE (index, state, list) {
        const fsm_note *note = &state->notes.data[index];
        uint32_t place = gsys_export_index_of(saver->context, note->machine);
        if (place == GSYS_NONE) continue;
        gsys_write_u32(saver->writer, place);
        gsys_write_string(saver->writer, gsys_fsm_signal_name(saver->fsm, note->signal));
        gsys_write_u64(saver->writer, note->value);
    }
}

static void pack(const gsys_instance *instance, const gsys_export_context *context, gsys_writer *writer) {
    fsm_saver saver = {.fsm = (const gsys_fsm *)instance, .writer = writer, .context = context};
    const fsm_state *state = &saver.fsm->state;
    for (uint32_t place = 0; place < context->count; place++) {
        uint32_t machine = (uint32_t)gsys_export_handle(context, place);
        gsys_write_u8(writer, fsm_task_at(state, machine)->paused);
        gsys_fsm_write_orders(&saver, machine);
        write_cuts(&saver, machine);
    }
    // Held signals travel as if just sent, and are held again if their machine is still paused.
    for (uint32_t place = 0; place < context->count; place++) {
        write_signals(&saver, fsm_view(state, (uint32_t)gsys_export_handle(context, place))->held);
    }
    write_signals(&saver, state->at.signals);
    gsys_write_u32(writer, GSYS_NONE);
}

// ---- Reading ----

static gsys_result read_cuts(const fsm_loader *loader) {
    static const char kinds[CUT_KINDS][8] = {"", "awaited", "frame", "waiter"};
    gsys_reader *reader = loader->reader;
    for (uint32_t kind; (kind = gsys_read_u8(reader)) != CUT_END;) {
        uint64_t id = gsys_read_u64(reader);
        if (!gsys_read_check(reader, kind < CUT_KINDS, "reference")) break;
        GSYS_TRY(gsys_import_cut_reference(loader->context, loader->machine, kinds[kind], id, NULL));
    }
    return reader->result;
}

static gsys_result read_signals(fsm_loader *loader) {
    gsys_reader *reader = loader->reader;
    while ((loader->machine = gsys_read_u32(reader)) != GSYS_NONE) {
        if (!gsys_read_check(reader, loader->machine < loader->context->count, "signal")) break;
        fsm_note note = {.machine = loader->machine};
        fsm_saved signal = gsys_fsm_read_name(loader, &loader->signals);
        note.signal = signal.number;
        note.value = gsys_read_u64(reader);
        GSYS_TRY(gsys_fsm_note_if_lost(loader, signal, note.machine, note.value));
        GSYS_TRY(gsys_fsm_room(loader->fsm, loader->state, (fsm_needs){0}));
        if (note.signal) gsys_fsm_append(loader->state, &loader->state->at.signals, note);
    }
    return reader->result;
}

static gsys_result read_parcel(fsm_loader *loader) {
    fsm_state *staged = loader->state;
    uint32_t count = loader->context->count;
    GSYS_TRY(gsys_fsm_room(loader->fsm, staged, (fsm_needs){.tasks = count}));
    for (uint32_t place = 0; place < count; place++) {
        gsys_fsm_new_task(staged, gsys_import_id(loader->context, place), GSYS_NONE);
    }
    for (loader->machine = 0; loader->machine < count; loader->machine++) {
        GSYS_TRY(gsys_fsm_room(loader->fsm, staged, (fsm_needs){0}));
        fsm_task_at(staged, loader->machine)->paused = gsys_read_u8(loader->reader) != 0;
        GSYS_TRY(gsys_fsm_read_orders(loader, false));
        GSYS_TRY(read_cuts(loader));
    }
    return read_signals(loader);
}

// ---- Adding what was read ----

static void copy_frame(const fsm_loader *loader, fsm_task *original, uint32_t slot) {
    const fsm_script *script = &loader->fsm->scripts.data[original->state];
    char *frame = gsys_fsm_new_frame(&loader->fsm->state, slot, script->frame_size);
    gsys_copy(frame, fsm_frame(loader->state, original, script), script->frame_size);
    for (uint32_t i = 0; i < script->frame_size / sizeof(gsys_machine); i++) {
        uint64_t number = fsm_handle_in(frame, script, i);
        if (number == 0) continue;
        gsys_machine handle = number <= loader->context->count ? loader->context->handles[number - 1] : 0;
        memcpy(frame + i * sizeof handle, &handle, sizeof handle);
    }
}

// A wait for a machine that stayed behind, or lost its orders on the way, ends as if that had been removed.
static void await_place(const fsm_loader *loader, uint32_t slot, uint32_t place) {
    fsm_state *state = &loader->fsm->state;
    if (place != GSYS_NONE && !fsm_is_vacant(loader->state, place) &&
        !fsm_task_at(loader->state, place)->cancelled) {
        gsys_fsm_await(state, slot, loader->context->handles[place]);
        return;
    }
    fsm_task_at(state, slot)->waits = GSYS_FSM_WAITS_TURN;
    fsm_task_at(state, slot)->frozen = false;
    fsm_node_at(state, slot)->ties.cause = (fsm_cause){.reason = GSYS_FSM_CANCELLED};
}

static void copy_tree(const fsm_loader *loader, uint32_t from, uint32_t slot) {
    const fsm_state *staged = loader->state;
    fsm_state *state = &loader->fsm->state;
    fsm_task *original = fsm_task_at(staged, from), *task = fsm_task_at(state, slot);
    fsm_copy_state(task, original);
    if (fsm_is_vacant(staged, from)) return;
    copy_frame(loader, original, slot);
    *fsm_spare(state, slot) = *fsm_spare(staged, from);
    if (!original->linked) return;
    const fsm_ties *ties = &fsm_node_at(staged, from)->ties;
    gsys_fsm_link(state, slot)->ties.cause = ties->cause; // or its signals, which share those bytes
    if (task->waits == GSYS_FSM_WAITS_MACHINE) await_place(loader, slot, ties->note);

    uint32_t *next = &fsm_node_at(state, slot)->ties.child;
    FSM_EACH_CHILD (child, staged, from) {
        uint32_t copy = gsys_fsm_new_task(state, task->id, fsm_machine_of(state, slot));
        *next = copy;
        next = &fsm_node_at(state, copy)->ties.sibling;
        fsm_node_at(state, copy)->ties.parent = slot;
        copy_tree(loader, child, copy);
    }
}

static void copy_machine(const fsm_loader *loader, uint32_t place) {
    const fsm_state *staged = loader->state;
    fsm_state *state = &loader->fsm->state;
    uint32_t machine = (uint32_t)loader->context->handles[place];
    fsm_task *task = fsm_task_at(state, machine);
    task->paused = fsm_task_at(staged, place)->paused;
    if (fsm_task_at(staged, place)->cancelled) {
        task->was_cancelled = true;
        return;
    }
    copy_tree(loader, place, machine);
    FSM_EACH_NOTE (note, staged, fsm_view(staged, place)->orders) {
        uint32_t order = gsys_fsm_new_task(state, task->id, machine);
        gsys_fsm_append(state, &gsys_fsm_link(state, machine)->orders, (fsm_note){.task = order});
        copy_tree(loader, staged->notes.data[note].task, order);
    }
    gsys_fsm_thaw(loader->fsm, machine);
}

static gsys_result add_machines(const fsm_loader *loader) {
    const fsm_state *staged = loader->state;
    fsm_state *state = &loader->fsm->state;
    gsys_import_context *context = loader->context;
    uint64_t waiters = loader->waiters; // each takes a note, and may give its machine a node
    fsm_needs needs = {staged->tasks.count, staged->nodes.count + waiters, staged->notes.count + waiters,
                       staged->heap.count};
    GSYS_TRY(gsys_import_finish_reading(context));
    GSYS_TRY(gsys_fsm_room(loader->fsm, state, needs));
    GSYS_TRY(gsys_array_reserve_extra(context->env, &state->losses, loader->losses.count));

    for (uint32_t place = 0; place < context->count; place++) {
        uint32_t machine = gsys_fsm_new_task(state, fsm_task_at(staged, place)->id, GSYS_NONE);
        context->handles[place] = gsys_slots_handle(&state->slots, machine);
    }
    for (uint32_t place = 0; place < context->count; place++) copy_machine(loader, place);
    FSM_EACH_NOTE (index, staged, staged->at.signals) {
        fsm_note note = staged->notes.data[index];
        note.machine = context->handles[note.machine];
        gsys_fsm_append(state, &state->at.signals, note);
    }
    for (uint32_t i = 0; i < loader->losses.count; i++) {
        fsm_loss loss = loader->losses.data[i];
        loss.machine = context->handles[(uint32_t)loss.machine]; // its staged slot is its place
        gsys_array_push(&state->losses, loss);
    }
    return GSYS_OK;
}

static gsys_result unpack(gsys_instance *instance, gsys_import_context *context) {
    fsm_state staged = {0};
    fsm_loader loader = gsys_fsm_open_loader((gsys_fsm *)instance, &staged, &context->reader);
    loader.context = context;
    gsys_result result = read_parcel(&loader);
    if (result == GSYS_OK) result = add_machines(&loader);
    loader.fsm->reporting = result == GSYS_OK;
    gsys_fsm_close_loader(&loader);
    gsys_visit_free(&instance->env, gsys_fsm_visit_state, &staged);
    return result;
}

// ---- The calls ----

static const gsys_parcel_format fsm_parcel = {"fsm.parcel", 1, identify, pack, unpack};

gsys_result gsys_fsm_export(const gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                            uint32_t count, void *out, uint64_t capacity, uint64_t *size, gsys_error *error) {
    return gsys_parcel_export(&fsm_parcel, fsm ? &fsm->base : NULL, machines, stride, count, out, capacity,
                              size, error);
}

gsys_result gsys_fsm_import(gsys_fsm *fsm, const void *bytes, uint64_t size, const gsys_import_desc *desc,
                            gsys_machine *out, uint32_t capacity, uint32_t *total, gsys_error *error) {
    GSYS_TRY(gsys_parcel_import(&fsm_parcel, gsys_fsm_instance(fsm), bytes, size, desc, out, capacity, total,
                                error));
    fsm->reporting = false;
    gsys_fsm_do_chores(fsm); // `left_behind` may have cancelled orders
    return GSYS_OK;
}
