// The pools of tasks, nodes, notes and frames. Each is one array with a free list, so a checkpoint is a plain
// copy. Frames too large for a task lie in a heap of 16-byte units, with a free list for each size.
#include "state.h"

// The most that one step takes of anything: its children, and a node each for itself and a machine it waits
// for.
enum {
    STEP_ROOM = GSYS_FSM_MAX_CHILDREN + 2
};

void gsys_fsm_start_state(fsm_state *state) {
    state->at.signals = GSYS_NONE;
}

void gsys_fsm_visit_state(gsys_visitor *visitor, void *data) {
    fsm_state *state = data;
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_array(visitor, &state->tasks);
    gsys_visit_array(visitor, &state->nodes);
    gsys_visit_array(visitor, &state->notes);
    gsys_visit_array(visitor, &state->heap);
    gsys_visit_array(visitor, &state->free_frames);
    gsys_visit_array(visitor, &state->events);
    gsys_visit_array(visitor, &state->losses);
    gsys_wheel_visit(visitor, &state->wheel);
    gsys_visit_value(visitor, &state->at);
}

// ---- Room ----

static bool holds_running_frame(const gsys_fsm *fsm, const gsys_array *array) {
    if (fsm->running == GSYS_NONE || fsm->pinned.data) return false;
    bool in_task = fsm_script_of(fsm, fsm->running)->frame_size <= FSM_UNIT;
    return array == (in_task ? &fsm->state.tasks.raw : &fsm->state.heap.raw);
}

// Grows an array of frames. The running callback goes on using its frame in the old block.
static gsys_result grow_frames(gsys_fsm *fsm, gsys_array *array, size_t item_size, uint64_t total) {
    if (!holds_running_frame(fsm, array)) return gsys_array_grow(&fsm->base.env, array, item_size, total);
    gsys_array larger = {0};
    GSYS_TRY(
        gsys_array_grow(&fsm->base.env, &larger, item_size, GSYS_MAX(total, array->capacity / 2 * 3ull)));
    memcpy(larger.data, array->data, array->count * item_size);
    larger.count = array->count;
    fsm->pinned = *array;
    fsm->pinned_item_size = item_size;
    *array = larger;
    return GSYS_OK;
}

void gsys_fsm_unpin(gsys_fsm *fsm) {
    const fsm_script *script = fsm_script_of(fsm, fsm->running);
    void *frame = fsm_frame(&fsm->state, fsm_task_at(&fsm->state, fsm->running), script);
    memcpy(frame, fsm->run.frame, script->frame_size);
    gsys_array_release(&fsm->base.env, &fsm->pinned, fsm->pinned_item_size);
}

static gsys_result room_for_tasks(gsys_fsm *fsm, fsm_state *state, uint32_t more) {
    gsys_env *env = &fsm->base.env;
    uint64_t total = gsys_slots_needed(&state->slots, more);
    if (total > state->tasks.capacity) GSYS_TRY(grow_frames(fsm, &state->tasks.raw, sizeof(fsm_task), total));
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->slots, more));
    return gsys_wheel_reserve(env, &state->wheel, total);
}

static gsys_result room_for_frames(gsys_fsm *fsm, fsm_state *state, uint64_t units) {
    gsys_u32s *lists = &state->free_frames;
    GSYS_TRY(gsys_array_reserve(&fsm->base.env, lists, fsm->largest_frame + 1));
    while (lists->count <= fsm->largest_frame) gsys_array_push(lists, GSYS_NONE);
    uint64_t total = state->heap.count + units + ((uint64_t)STEP_ROOM + fsm->branches) * fsm->largest_frame;
    return total <= state->heap.capacity ? GSYS_OK : grow_frames(fsm, &state->heap.raw, FSM_UNIT, total);
}

gsys_result gsys_fsm_room(gsys_fsm *fsm, fsm_state *state, fsm_needs needs) {
    gsys_env *env = &fsm->base.env;
    if (needs.tasks > UINT32_MAX / 2) return GSYS_ERR_LIMIT;
    GSYS_TRY(room_for_tasks(fsm, state, needs.tasks + STEP_ROOM));
    uint32_t nodes = state->nodes.count - state->at.free_nodes,
             notes = state->notes.count - state->at.free_notes;
    GSYS_TRY(gsys_array_reserve(env, &state->nodes, nodes + needs.nodes + STEP_ROOM));
    GSYS_TRY(gsys_array_reserve(env, &state->notes, notes + needs.notes + STEP_ROOM));
    return fsm->largest_frame ? room_for_frames(fsm, state, needs.units) : GSYS_OK;
}

// ---- Tasks and nodes ----

uint32_t gsys_fsm_new_task(fsm_state *state, uint64_t id, uint32_t machine) {
    uint32_t slot = gsys_slots_add(&state->slots);
    state->tasks.count = state->slots.generations.count;
    state->tasks.data[slot] = (fsm_task){.id = id};
    if (machine != GSYS_NONE) gsys_fsm_link(state, slot)->machine = machine;
    return slot;
}

void gsys_fsm_free_task(fsm_state *state, uint32_t slot) {
    if (fsm_task_at(state, slot)->linked) gsys_fsm_unlink(state, slot);
    gsys_slots_remove(&state->slots, slot);
}

fsm_node *gsys_fsm_link(fsm_state *state, uint32_t slot) {
    fsm_task *task = fsm_task_at(state, slot);
    if (task->linked) return fsm_node_at(state, slot);
    uint32_t index = state->at.free_node;
    if (state->at.free_nodes) {
        state->at.free_node = state->nodes.data[index].machine;
        state->at.free_nodes--;
    } else {
        index = state->nodes.count++;
    }
    fsm_node *node = &state->nodes.data[index];
    *node = (fsm_node)FSM_BLANK_NODE;
    node->machine = slot;
    node->ties.spare = task->extra;
    task->extra = index;
    task->linked = true;
    return node;
}

void gsys_fsm_unlink(fsm_state *state, uint32_t slot) {
    fsm_task *task = fsm_task_at(state, slot);
    fsm_node *node = fsm_node_at(state, slot);
    node->machine = state->at.free_node;
    state->at.free_node = task->extra;
    state->at.free_nodes++;
    task->extra = node->ties.spare;
    task->linked = false;
}

// ---- Frames ----

void *gsys_fsm_new_frame(fsm_state *state, uint32_t slot, uint32_t size) {
    fsm_task *task = fsm_task_at(state, slot);
    memset(task->frame, 0, sizeof task->frame);
    uint32_t units = fsm_units(size);
    if (units == 0) return task->frame;
    uint32_t *list = &state->free_frames.data[units];
    if (*list != GSYS_NONE) {
        task->heap_frame = *list;
        *list = state->heap.data[*list].next_free;
    } else {
        task->heap_frame = state->heap.count;
        state->heap.count += units;
    }
    return memset(&state->heap.data[task->heap_frame], 0, (size_t)units * FSM_UNIT);
}

void gsys_fsm_free_frame(fsm_state *state, uint32_t slot, uint32_t size) {
    if (size <= FSM_UNIT) return;
    uint32_t frame = fsm_task_at(state, slot)->heap_frame, *list = &state->free_frames.data[fsm_units(size)];
    state->heap.data[frame].next_free = *list;
    *list = frame;
}

// ---- Lists of notes ----

uint32_t gsys_fsm_splice(fsm_state *state, uint32_t front, uint32_t back) {
    if (front == GSYS_NONE) return back;
    if (back == GSYS_NONE) return front;
    fsm_note *notes = state->notes.data;
    uint32_t front_last = notes[front].previous, back_last = notes[back].previous;
    notes[front_last].next = back;
    notes[back].previous = front_last;
    notes[back_last].next = front;
    notes[front].previous = back_last;
    return front;
}

uint32_t gsys_fsm_append(fsm_state *state, uint32_t *list, fsm_note note) {
    uint32_t index = state->at.free_note;
    if (state->at.free_notes) {
        state->at.free_note = state->notes.data[index].next;
        state->at.free_notes--;
    } else {
        index = state->notes.count++;
    }
    note.next = note.previous = index;
    state->notes.data[index] = note;
    *list = gsys_fsm_splice(state, *list, index);
    return index;
}

fsm_note gsys_fsm_take(fsm_state *state, uint32_t *list, uint32_t note) {
    fsm_note *notes = state->notes.data, taken = notes[note];
    notes[taken.previous].next = taken.next;
    notes[taken.next].previous = taken.previous;
    if (*list == note) *list = taken.next == note ? GSYS_NONE : taken.next;
    notes[note].next = state->at.free_note;
    state->at.free_note = note;
    state->at.free_notes++;
    return taken;
}
