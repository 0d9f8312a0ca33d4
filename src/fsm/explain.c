// Inspection, for debugging and tools: a machine's status, its stack of states as data and as text, and the
// transition table as a Graphviz graph.
#include "internal.h"

#include "core/text.h"

static gsys_result find_machine(const gsys_fsm *fsm, gsys_machine machine, uint32_t *slot) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    *slot = fsm_find(&fsm->runtime, machine);
    return *slot == GSYS_NONE ? GSYS_ERR_STALE_HANDLE : GSYS_OK;
}

uint32_t gsys_fsm_state(const gsys_fsm *fsm, gsys_machine machine) {
    uint32_t slot;
    if (find_machine(fsm, machine, &slot) != GSYS_OK) return GSYS_FSM_IDLE;
    return fsm_task_at(&fsm->runtime, slot)->state;
}

gsys_result gsys_fsm_list(const gsys_fsm *fsm, gsys_machine *out, uint32_t capacity, uint32_t *total) {
    if (!fsm || !total || (!out && capacity)) return GSYS_ERR_ARGUMENT;
    *total = 0;
    for (uint32_t slot = 0; slot < fsm->runtime.tasks.count; slot++) {
        if (!fsm_is_machine(&fsm->runtime, slot)) continue;
        if (*total < capacity) out[*total] = gsys_slots_handle(&fsm->runtime.slots, slot);
        ++*total;
    }
    return GSYS_OK;
}

static uint32_t innermost_task(const fsm_runtime *runtime, uint32_t slot) {
    FSM_EACH_CHILD (child, runtime, slot) {
        if (!fsm_is_empty(runtime, child)) return innermost_task(runtime, child);
    }
    return slot;
}

gsys_result gsys_fsm_machine_info(const gsys_fsm *fsm, gsys_machine machine,
                                  gsys_fsm_machine_status *status) {
    uint32_t slot;
    GSYS_TRY(find_machine(fsm, machine, &slot));
    const fsm_runtime *runtime = &fsm->runtime;
    const fsm_task *task = fsm_task_at(runtime, slot);
    const fsm_node *node = fsm_node_or_blank(runtime, slot);
    gsys_fsm_machine_status filled_status = {
        .size = sizeof filled_status,
        .state = task->state,
        .inner_state = fsm_task_at(runtime, innermost_task(runtime, slot))->state,
        .orders = !fsm_is_empty(runtime, slot),
        .paused = task->is_paused,
        .held_signals = node->held_count,
        .id = task->id,
    };
    FSM_EACH_ITEM (item, runtime, node->orders) filled_status.orders++;
    return gsys_desc_write(status, &filled_status, sizeof filled_status);
}

// ---- The stack ----

typedef void fsm_entry_fn(const gsys_fsm *fsm, void *context, const gsys_fsm_entry *entry);

static uint32_t ticks_left_of(const gsys_fsm *fsm, uint32_t slot) {
    const fsm_runtime *runtime = &fsm->runtime;
    if (fsm_task_at(runtime, slot)->is_suspended) return *fsm_aux_word(runtime, slot);
    // The fast path has not yet rescheduled the timers of the tasks that it has run in this batch.
    for (uint32_t i = 0; i < fsm->fast_path.done_count; i++) {
        if (gsys_wheel_peek_batch(&runtime->wheel).ids[i] == slot) return fsm->fast_path.wait_ticks[i];
    }
    return fsm_ticks_left(runtime, slot);
}

static gsys_fsm_entry entry_of(const gsys_fsm *fsm, uint32_t slot) {
    const fsm_runtime *runtime = &fsm->runtime;
    fsm_task *task = fsm_task_at(runtime, slot);
    bool is_running = slot == fsm_running_task(fsm);
    gsys_fsm_entry entry = {
        .state = task->state,
        .point = fsm_public_point(task),
        .waits = is_running && fsm->is_in_state ? GSYS_FSM_WAITS_TURN : fsm_public_wait(task),
        .frame = fsm_frame(runtime, task, fsm_definition_of(fsm, slot)),
        .name = gsys_fsm_state_name(fsm, task->state),
    };
    if (is_running && fsm->outgrown_array.data) entry.frame = fsm->run.frame;
    entry.timed = entry.waits != GSYS_FSM_WAITS_TURN && (task->is_suspended || fsm_has_timer(runtime, slot));
    if (entry.timed) entry.ticks_left = ticks_left_of(fsm, slot);
    if (entry.waits == GSYS_FSM_WAITS_MACHINE) entry.machine = fsm_awaited_machine(runtime, slot);
    fsm_signals signals = fsm_signals_of(runtime, slot);
    for (uint32_t i = 0; i < GSYS_FSM_MAX_SIGNALS && signals.numbers[i]; i++) {
        entry.signals[entry.signal_count++] = signals.numbers[i];
    }
    return entry;
}

static void visit_tree(const gsys_fsm *fsm, uint32_t slot, uint32_t order, fsm_entry_fn *visit,
                       void *context) {
    if (fsm_is_empty(&fsm->runtime, slot)) return;
    gsys_fsm_entry entry = entry_of(fsm, slot);
    entry.order = order;
    entry.depth = fsm_depth_of(&fsm->runtime, slot);
    visit(fsm, context, &entry);
    FSM_EACH_CHILD (child, &fsm->runtime, slot) visit_tree(fsm, child, order, visit, context);
}

static void visit_machine(const gsys_fsm *fsm, uint32_t machine, fsm_entry_fn *visit, void *context) {
    const fsm_runtime *runtime = &fsm->runtime;
    uint32_t order = 0;
    visit_tree(fsm, machine, order, visit, context);
    FSM_EACH_ITEM (item, runtime, fsm_node_or_blank(runtime, machine)->orders) {
        visit_tree(fsm, runtime->items.data[item].task, ++order, visit, context);
    }
}

typedef struct fsm_listing {
    gsys_fsm_entry *out;
    uint32_t capacity;
    uint32_t total;
} fsm_listing;

static void list_entry(const gsys_fsm *fsm, void *context, const gsys_fsm_entry *entry) {
    (void)fsm;
    fsm_listing *listing = context;
    if (listing->total < listing->capacity) listing->out[listing->total] = *entry;
    listing->total++;
}

gsys_result gsys_fsm_explain(const gsys_fsm *fsm, gsys_machine machine, gsys_fsm_entry *out,
                             uint32_t capacity, uint32_t *total) {
    if (!total || (!out && capacity)) return GSYS_ERR_ARGUMENT;
    uint32_t slot;
    GSYS_TRY(find_machine(fsm, machine, &slot));
    fsm_listing listing = {out, capacity, 0};
    visit_machine(fsm, slot, list_entry, &listing);
    *total = listing.total;
    return GSYS_OK;
}

static const char *plural_ending(uint32_t count) {
    return count == 1 ? "" : "s";
}

static void describe_wait(const gsys_fsm *fsm, gsys_text *text, const gsys_fsm_entry *entry) {
    switch (entry->waits) {
    case GSYS_FSM_WAITS_TURN: gsys_text_add(text, "is ready"); return;
    case GSYS_FSM_WAITS_TICKS:
        gsys_text_format(text, "waits %u more tick%s", entry->ticks_left, plural_ending(entry->ticks_left));
        return;
    case GSYS_FSM_WAITS_SIGNAL:
        gsys_text_add(text, entry->signal_count ? "waits for" : "holds");
        for (uint32_t i = 0; i < entry->signal_count; i++) {
            gsys_text_format(text, "%s \"%s\"", i ? " or" : "", gsys_fsm_signal_name(fsm, entry->signals[i]));
        }
        break;
    case GSYS_FSM_WAITS_MACHINE:
        gsys_text_format(text, "waits for machine %llu",
                         (unsigned long long)fsm_task_at(&fsm->runtime, (uint32_t)entry->machine)->id);
        break;
    case GSYS_FSM_WAITS_ALL: gsys_text_add(text, "waits for"); break;
    default: gsys_text_add(text, "waits for the first of"); break;
    }
    if (entry->timed) {
        gsys_text_format(text, ", at most %u more tick%s", entry->ticks_left,
                         plural_ending(entry->ticks_left));
    }
}

static void describe_entry(const gsys_fsm *fsm, void *context, const gsys_fsm_entry *entry) {
    gsys_text *text = context;
    const char *label = entry->order == 0 ? "now  " : "then ";
    if (entry->depth > 0) label = "     ";
    gsys_text_format(text, "  %s%*s%s", label, (int)entry->depth * 2, "", entry->name);
    if (entry->point) {
        gsys_text_format(text, " at point %u ", entry->point);
        describe_wait(fsm, text, entry);
    } else {
        gsys_text_add(text, " is yet to begin");
    }
    gsys_text_add(text, "\n");
}

gsys_result gsys_fsm_explain_text(const gsys_fsm *fsm, gsys_machine machine, char *out, uint64_t capacity,
                                  uint64_t *size) {
    uint32_t slot;
    GSYS_TRY(find_machine(fsm, machine, &slot));
    const fsm_task *task = fsm_task_at(&fsm->runtime, slot);
    uint32_t held = fsm_node_or_blank(&fsm->runtime, slot)->held_count;
    gsys_text text = gsys_text_to(out, capacity);
    gsys_text_format(&text, "machine %llu", (unsigned long long)task->id);
    if (fsm_is_empty(&fsm->runtime, slot)) gsys_text_add(&text, ", idle");
    if (task->is_paused) gsys_text_add(&text, ", paused");
    if (held) gsys_text_format(&text, ", holding %u signal%s", held, plural_ending(held));
    gsys_text_add(&text, "\n");
    visit_machine(fsm, slot, describe_entry, &text);
    return gsys_text_finish(&text, size);
}

// ---- Graphviz ----

static void add_node_name(gsys_text *text, uint32_t state) {
    if (state == GSYS_FSM_ANY) {
        gsys_text_add(text, "any");
    } else {
        gsys_text_format(text, "s%u", state);
    }
}

static void add_label(gsys_text *text, const char *label, const char *style) {
    gsys_text_add(text, " [label=\"");
    gsys_text_dot(text, label);
    gsys_text_format(text, "\"%s];\n", style);
}

gsys_result gsys_fsm_export_graphviz(const gsys_fsm *fsm, char *out, uint64_t capacity, uint64_t *size) {
    if (!fsm) return GSYS_ERR_ARGUMENT;
    gsys_text text = gsys_text_to(out, capacity);
    gsys_text_add(&text, "digraph fsm {\n  node [shape=box, style=rounded];\n");
    for (uint32_t state = 0; state < fsm->definitions.count; state++) {
        const char *name = gsys_fsm_state_name(fsm, state);
        if (!name) continue;
        gsys_text_format(&text, "  s%u", state);
        add_label(&text, name, state == GSYS_FSM_IDLE ? ", shape=ellipse" : "");
    }
    bool any_is_drawn = false;
    for (uint32_t i = 0; i < fsm->rows.count; i++) {
        const gsys_fsm_row *row = &fsm->rows.data[i].row;
        if (row->from == GSYS_FSM_ANY && !any_is_drawn) {
            gsys_text_add(&text, "  any [label=\"any state\", shape=plaintext];\n");
            any_is_drawn = true;
        }
        gsys_text_add(&text, "  ");
        add_node_name(&text, row->from);
        gsys_text_format(&text, " -> s%u", row->to);
        add_label(&text, gsys_fsm_signal_name(fsm, row->signal), row->guard ? ", style=dashed" : "");
    }
    gsys_text_add(&text, "}\n");
    return gsys_text_finish(&text, size);
}
