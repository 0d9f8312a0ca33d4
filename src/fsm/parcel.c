// Export and import of chosen machines, as a parcel. docs/formats.md gives the layout. In a parcel, a machine
// is known by its index.
//
// An import reads the machines into a staged runtime, as a load does, with every timer suspended. Once all is
// valid and the capacity is reserved, it copies them into the instance and restarts their timers.
#include "save.h"

// The kinds of cut reference: a link between a machine in the parcel and one outside. These numbers are
// serialized.
enum {
    CUT_END,
    CUT_AWAITED,
    CUT_FRAME,
    CUT_WAITER,
    CUT_KINDS
};

// ---- Export ----

static bool find_host_id(const gsys_instance *instance, uint64_t handle, uint64_t *id) {
    const fsm_runtime *runtime = &((const gsys_fsm *)instance)->runtime;
    uint32_t slot = fsm_find(runtime, handle);
    if (slot != GSYS_NONE) *id = fsm_task_at(runtime, slot)->id;
    return slot != GSYS_NONE;
}

static void write_if_cut(const fsm_saver *saver, uint8_t kind, gsys_machine handle) {
    uint64_t id;
    if (!find_host_id(&saver->fsm->base, handle, &id)) return;
    if (gsys_export_index_of(saver->context, handle) != GSYS_NONE) return;
    gsys_write_u8(saver->writer, kind);
    gsys_write_u64(saver->writer, id);
}

static void write_cuts_of_tree(const fsm_saver *saver, uint32_t slot) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    fsm_task *task = fsm_task_at(runtime, slot);
    const fsm_definition *definition = fsm_definition_of(saver->fsm, slot);
    if (task->waits == GSYS_FSM_WAITS_MACHINE)
        write_if_cut(saver, CUT_AWAITED, fsm_awaited_machine(runtime, slot));
    const void *frame = fsm_frame(runtime, task, definition);
    for (uint32_t i = 0; i < definition->frame_size / sizeof(gsys_machine); i++) {
        write_if_cut(saver, CUT_FRAME, fsm_handle_in_frame(frame, definition, i));
    }
    FSM_EACH_CHILD (child, runtime, slot) write_cuts_of_tree(saver, child);
}

static void write_cuts(const fsm_saver *saver, uint32_t machine) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    const fsm_node *node = fsm_node_or_blank(runtime, machine);
    write_cuts_of_tree(saver, machine);
    FSM_EACH_ITEM (item, runtime, node->orders) write_cuts_of_tree(saver, runtime->items.data[item].task);
    FSM_EACH_ITEM (item, runtime, node->waiters) {
        uint32_t waiter = fsm_machine_of(runtime, runtime->items.data[item].task);
        write_if_cut(saver, CUT_WAITER, gsys_slots_handle(&runtime->slots, waiter));
    }
    gsys_write_u8(saver->writer, CUT_END);
}

static void write_signals(const fsm_saver *saver, uint32_t list) {
    const fsm_runtime *runtime = &saver->fsm->runtime;
    FSM_EACH_ITEM (item_index, runtime, list) {
        const fsm_list_item *item = &runtime->items.data[item_index];
        uint32_t index = gsys_export_index_of(saver->context, item->machine);
        if (index == GSYS_NONE) continue;
        gsys_write_u32(saver->writer, index);
        gsys_write_string(saver->writer, gsys_fsm_signal_name(saver->fsm, item->signal));
        gsys_write_u64(saver->writer, item->value);
    }
}

static void export_machines(const gsys_instance *instance, const gsys_export_context *context,
                            gsys_writer *writer) {
    fsm_saver saver = {.fsm = (const gsys_fsm *)instance, .writer = writer, .context = context};
    const fsm_runtime *runtime = &saver.fsm->runtime;
    for (uint32_t index = 0; index < context->count; index++) {
        uint32_t machine = (uint32_t)gsys_export_handle(context, index);
        gsys_write_u8(writer, fsm_task_at(runtime, machine)->is_paused);
        gsys_fsm_write_orders(&saver, machine);
        write_cuts(&saver, machine);
    }
    // Held signals are written as if they were queued. If their machine is still paused, it will hold them
    // again.
    for (uint32_t index = 0; index < context->count; index++) {
        uint32_t machine = (uint32_t)gsys_export_handle(context, index);
        write_signals(&saver, fsm_node_or_blank(runtime, machine)->held);
    }
    write_signals(&saver, runtime->scalars.signal_queue);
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
        fsm_list_item item = {.machine = loader->machine};
        fsm_saved_name signal = gsys_fsm_read_name(loader, &loader->signals);
        item.signal = signal.number;
        item.value = gsys_read_u64(reader);
        GSYS_TRY(gsys_fsm_report_if_lost(loader, signal, item.machine, item.value));
        GSYS_TRY(fsm_reserve_step(loader->fsm, loader->runtime));
        if (item.signal) gsys_fsm_list_append(loader->runtime, &loader->runtime->scalars.signal_queue, item);
    }
    return reader->result;
}

static gsys_result read_parcel(fsm_loader *loader) {
    fsm_runtime *staged = loader->runtime;
    uint32_t count = loader->context->count;
    GSYS_TRY(gsys_fsm_reserve_extra(loader->fsm, staged, (fsm_reservation){.tasks = count}));
    for (uint32_t index = 0; index < count; index++) {
        gsys_fsm_new_task(staged, gsys_import_id(loader->context, index), GSYS_NONE);
    }
    for (loader->machine = 0; loader->machine < count; loader->machine++) {
        GSYS_TRY(fsm_reserve_step(loader->fsm, staged));
        fsm_task_at(staged, loader->machine)->is_paused = gsys_read_u8(loader->reader) != 0;
        GSYS_TRY(gsys_fsm_read_orders(loader, false));
        GSYS_TRY(read_cuts(loader));
    }
    return read_signals(loader);
}

// ---- Copying the staged machines into the instance ----

static void copy_frame(const fsm_loader *loader, fsm_task *original, uint32_t slot) {
    const fsm_definition *definition = &loader->fsm->definitions.data[original->state];
    char *frame = gsys_fsm_new_frame(&loader->fsm->runtime, slot, definition->frame_size);
    gsys_copy(frame, fsm_frame(loader->runtime, original, definition), definition->frame_size);
    for (uint32_t i = 0; i < definition->frame_size / sizeof(gsys_machine); i++) {
        uint64_t index_plus_one = fsm_handle_in_frame(frame, definition, i);
        if (index_plus_one == 0) continue;
        const gsys_import_context *context = loader->context;
        gsys_machine handle = index_plus_one <= context->count ? context->handles[index_plus_one - 1] : 0;
        memcpy(frame + i * sizeof handle, &handle, sizeof handle);
    }
}

// If the awaited machine is not in the parcel, or a lenient import leaves it idle, the wait ends as if that
// machine had been removed.
static void await_imported_machine(const fsm_loader *loader, uint32_t slot, uint32_t index) {
    fsm_runtime *runtime = &loader->fsm->runtime;
    bool arrives_with_orders = index != GSYS_NONE && !fsm_is_empty(loader->runtime, index) &&
                               !fsm_task_at(loader->runtime, index)->is_cancelled;
    if (arrives_with_orders) {
        gsys_fsm_await_machine(runtime, slot, loader->context->handles[index]);
        return;
    }
    fsm_task_at(runtime, slot)->waits = GSYS_FSM_WAITS_TURN;
    fsm_task_at(runtime, slot)->is_suspended = false;
    fsm_node_at(runtime, slot)->links.cause = (fsm_cause){.reason = GSYS_FSM_CANCELLED};
}

static void copy_tree(const fsm_loader *loader, uint32_t staged_slot, uint32_t slot) {
    const fsm_runtime *staged = loader->runtime;
    fsm_runtime *runtime = &loader->fsm->runtime;
    fsm_task *original = fsm_task_at(staged, staged_slot);
    fsm_task *task = fsm_task_at(runtime, slot);
    fsm_copy_state(task, original);
    if (fsm_is_empty(staged, staged_slot)) return;
    copy_frame(loader, original, slot);
    *fsm_aux_word(runtime, slot) = *fsm_aux_word(staged, staged_slot);
    if (!original->has_node) return;
    const fsm_links *links = &fsm_node_at(staged, staged_slot)->links;
    gsys_fsm_ensure_node(runtime, slot)->links.cause = links->cause; // or the signals, which share the union
    if (task->waits == GSYS_FSM_WAITS_MACHINE) await_imported_machine(loader, slot, links->item);

    uint32_t *next_link = &fsm_node_at(runtime, slot)->links.child;
    FSM_EACH_CHILD (child, staged, staged_slot) {
        uint32_t copy = gsys_fsm_new_task(runtime, task->id, fsm_machine_of(runtime, slot));
        *next_link = copy;
        next_link = &fsm_node_at(runtime, copy)->links.sibling;
        fsm_node_at(runtime, copy)->links.parent = slot;
        copy_tree(loader, child, copy);
    }
}

static void copy_machine(const fsm_loader *loader, uint32_t index) {
    const fsm_runtime *staged = loader->runtime;
    fsm_runtime *runtime = &loader->fsm->runtime;
    uint32_t machine = (uint32_t)loader->context->handles[index];
    fsm_task *task = fsm_task_at(runtime, machine);
    task->is_paused = fsm_task_at(staged, index)->is_paused;
    if (fsm_task_at(staged, index)->is_cancelled) {
        task->was_cancelled = true;
        return;
    }
    copy_tree(loader, index, machine);
    FSM_EACH_ITEM (item, staged, fsm_node_or_blank(staged, index)->orders) {
        uint32_t order = gsys_fsm_new_task(runtime, task->id, machine);
        gsys_fsm_list_append(runtime, &gsys_fsm_ensure_node(runtime, machine)->orders,
                             (fsm_list_item){.task = order});
        copy_tree(loader, staged->items.data[item].task, order);
    }
    gsys_fsm_restart_timers(loader->fsm, machine);
}

static gsys_result add_machines(const fsm_loader *loader) {
    const fsm_runtime *staged = loader->runtime;
    fsm_runtime *runtime = &loader->fsm->runtime;
    gsys_import_context *context = loader->context;
    // Each waiter takes an item, and may give the awaited machine a node.
    uint64_t waiter_count = loader->waiter_count;
    fsm_reservation extra = {.tasks = staged->tasks.count,
                             .nodes = staged->nodes.count + waiter_count,
                             .items = staged->items.count + waiter_count,
                             .units = staged->frame_heap.count};
    GSYS_TRY(gsys_import_finish_reading(context));
    GSYS_TRY(gsys_fsm_reserve_extra(loader->fsm, runtime, extra));
    GSYS_TRY(gsys_array_reserve_extra(context->env, &runtime->pending_events, loader->pending_events.count));

    for (uint32_t index = 0; index < context->count; index++) {
        uint32_t machine = gsys_fsm_new_task(runtime, fsm_task_at(staged, index)->id, GSYS_NONE);
        context->handles[index] = gsys_slots_handle(&runtime->slots, machine);
    }
    for (uint32_t index = 0; index < context->count; index++) copy_machine(loader, index);
    FSM_EACH_ITEM (index, staged, staged->scalars.signal_queue) {
        fsm_list_item item = staged->items.data[index];
        item.machine = context->handles[item.machine];
        gsys_fsm_list_append(runtime, &runtime->scalars.signal_queue, item);
    }
    for (uint32_t i = 0; i < loader->pending_events.count; i++) {
        fsm_pending_event event = loader->pending_events.data[i];
        event.machine = context->handles[(uint32_t)event.machine]; // its staged slot is its index
        gsys_array_push(&runtime->pending_events, event);
    }
    return GSYS_OK;
}

static gsys_result import_machines(gsys_instance *instance, gsys_import_context *context) {
    fsm_runtime staged = {0};
    fsm_loader loader = gsys_fsm_open_loader((gsys_fsm *)instance, &staged, &context->reader);
    loader.context = context;
    gsys_result result = read_parcel(&loader);
    if (result == GSYS_OK) result = add_machines(&loader);
    loader.fsm->is_reporting_import = result == GSYS_OK;
    gsys_fsm_close_loader(&loader);
    gsys_visit_free(&instance->env, gsys_fsm_visit_runtime, &staged);
    return result;
}

// ---- Public functions ----

static const gsys_parcel_format fsm_parcel = {"fsm.parcel", 1, find_host_id, export_machines,
                                              import_machines};

gsys_result gsys_fsm_export(const gsys_fsm *fsm, const gsys_machine *machines, uint32_t stride,
                            uint32_t count, void *out, uint64_t capacity, uint64_t *size, gsys_error *error) {
    return gsys_parcel_export(&fsm_parcel, fsm ? &fsm->base : NULL, machines, stride, count, out, capacity,
                              size, error);
}

gsys_result gsys_fsm_import(gsys_fsm *fsm, const void *bytes, uint64_t size, const gsys_import_desc *desc,
                            gsys_machine *out, uint32_t capacity, uint32_t *total, gsys_error *error) {
    GSYS_TRY(gsys_parcel_import(&fsm_parcel, gsys_fsm_instance(fsm), bytes, size, desc, out, capacity, total,
                                error));
    fsm->is_reporting_import = false;
    gsys_fsm_run_deferred_cancels(fsm); // `left_behind` may have cancelled orders
    return GSYS_OK;
}
