// The pools of tasks, nodes, list items and frames. Each is one array with a free list, so a checkpoint is a
// plain copy. A frame that is too large for its task is in the frame heap, an array of 16-byte units with a
// free list for each size. No pool shrinks.
#include "internal.h"

// The most that one step takes from any pool: one object for each child that it spawns, a node for the task
// itself, and a node for the machine that it waits for.
enum {
    MAX_OBJECTS_PER_STEP = GSYS_FSM_MAX_CHILDREN + 2
};

void gsys_fsm_init_runtime(fsm_runtime *runtime) {
    runtime->scalars.signal_queue = GSYS_NONE;
}

void gsys_fsm_visit_runtime(gsys_visitor *visitor, void *data) {
    fsm_runtime *runtime = data;
    gsys_slots_visit(visitor, &runtime->slots);
    gsys_visit_array(visitor, &runtime->tasks);
    gsys_visit_array(visitor, &runtime->nodes);
    gsys_visit_array(visitor, &runtime->items);
    gsys_visit_array(visitor, &runtime->frame_heap);
    gsys_visit_array(visitor, &runtime->free_frame_lists);
    gsys_visit_array(visitor, &runtime->events);
    gsys_visit_array(visitor, &runtime->pending_events);
    gsys_wheel_visit(visitor, &runtime->wheel);
    gsys_visit_value(visitor, &runtime->scalars);
}

// ---- Reserving ----

static bool holds_running_frame(const gsys_fsm *fsm, const gsys_array *array) {
    if (fsm->running_task == GSYS_NONE || fsm->outgrown_array.data) return false;
    bool is_in_task = fsm_definition_of(fsm, fsm->running_task)->frame_size <= FSM_FRAME_UNIT;
    return array == (is_in_task ? &fsm->runtime.tasks.raw : &fsm->runtime.frame_heap.raw);
}

// Grows the array of tasks or the frame heap. A callback's frame must not move under it, so if that frame is
// in the array, the old block is kept until the callback returns.
static gsys_result grow_frames(gsys_fsm *fsm, gsys_array *array, size_t item_size, uint64_t total) {
    if (!holds_running_frame(fsm, array)) return gsys_array_grow(&fsm->base.env, array, item_size, total);
    gsys_array larger = {0};
    uint64_t capacity = GSYS_MAX(total, array->capacity / 2 * 3ull);
    GSYS_TRY(gsys_array_grow(&fsm->base.env, &larger, item_size, capacity));
    memcpy(larger.data, array->data, array->count * item_size);
    larger.count = array->count;
    fsm->outgrown_array = *array;
    fsm->outgrown_item_size = item_size;
    *array = larger;
    return GSYS_OK;
}

void gsys_fsm_release_outgrown_array(gsys_fsm *fsm) {
    const fsm_definition *definition = fsm_definition_of(fsm, fsm->running_task);
    void *frame = fsm_frame(&fsm->runtime, fsm_task_at(&fsm->runtime, fsm->running_task), definition);
    memcpy(frame, fsm->run.frame, definition->frame_size);
    gsys_array_release(&fsm->base.env, &fsm->outgrown_array, fsm->outgrown_item_size);
}

static gsys_result reserve_tasks(gsys_fsm *fsm, fsm_runtime *runtime, uint32_t more) {
    gsys_env *env = &fsm->base.env;
    uint64_t total = gsys_slots_needed(&runtime->slots, more);
    if (total > runtime->tasks.capacity)
        GSYS_TRY(grow_frames(fsm, &runtime->tasks.raw, sizeof(fsm_task), total));
    GSYS_TRY(gsys_slots_reserve_extra(env, &runtime->slots, more));
    return gsys_wheel_reserve(env, &runtime->wheel, total);
}

static gsys_result reserve_frames(gsys_fsm *fsm, fsm_runtime *runtime, uint64_t units) {
    gsys_u32s *lists = &runtime->free_frame_lists;
    GSYS_TRY(gsys_array_reserve(&fsm->base.env, lists, fsm->largest_frame_units + 1));
    while (lists->count <= fsm->largest_frame_units) gsys_array_push(lists, GSYS_NONE);
    uint64_t step_frames = (uint64_t)MAX_OBJECTS_PER_STEP + fsm->offered_task_count;
    uint64_t total = runtime->frame_heap.count + units + step_frames * fsm->largest_frame_units;
    if (total <= runtime->frame_heap.capacity) return GSYS_OK;
    return grow_frames(fsm, &runtime->frame_heap.raw, FSM_FRAME_UNIT, total);
}

gsys_result gsys_fsm_reserve_extra(gsys_fsm *fsm, fsm_runtime *runtime, fsm_reservation extra) {
    gsys_env *env = &fsm->base.env;
    if (extra.tasks > UINT32_MAX / 2) return GSYS_ERR_LIMIT;
    GSYS_TRY(reserve_tasks(fsm, runtime, extra.tasks + MAX_OBJECTS_PER_STEP));
    uint32_t live_nodes = runtime->nodes.count - runtime->scalars.free_node_count;
    uint32_t live_items = runtime->items.count - runtime->scalars.free_item_count;
    GSYS_TRY(gsys_array_reserve(env, &runtime->nodes, live_nodes + extra.nodes + MAX_OBJECTS_PER_STEP));
    GSYS_TRY(gsys_array_reserve(env, &runtime->items, live_items + extra.items + MAX_OBJECTS_PER_STEP));
    return fsm->largest_frame_units ? reserve_frames(fsm, runtime, extra.units) : GSYS_OK;
}

// ---- Tasks and nodes ----

uint32_t gsys_fsm_new_task(fsm_runtime *runtime, uint64_t id, uint32_t machine) {
    uint32_t slot = gsys_slots_add(&runtime->slots);
    GSYS_ASSERT(slot < runtime->tasks.capacity);
    runtime->tasks.count = runtime->slots.generations.count;
    runtime->tasks.data[slot] = (fsm_task){.id = id};
    if (machine != GSYS_NONE) gsys_fsm_ensure_node(runtime, slot)->machine = machine;
    return slot;
}

void gsys_fsm_free_task(fsm_runtime *runtime, uint32_t slot) {
    GSYS_ASSERT(fsm_is_empty(runtime, slot) && !fsm_has_timer(runtime, slot));
    if (fsm_task_at(runtime, slot)->has_node) gsys_fsm_release_node(runtime, slot);
    gsys_slots_remove(&runtime->slots, slot);
}

fsm_node *gsys_fsm_ensure_node(fsm_runtime *runtime, uint32_t slot) {
    fsm_task *task = fsm_task_at(runtime, slot);
    if (task->has_node) return fsm_node_at(runtime, slot);
    uint32_t index = runtime->scalars.free_node;
    if (runtime->scalars.free_node_count) {
        runtime->scalars.free_node = runtime->nodes.data[index].next_free;
        runtime->scalars.free_node_count--;
        fsm_prefetch(runtime->nodes.data, runtime->scalars.free_node, sizeof(fsm_node));
    } else {
        GSYS_ASSERT(runtime->nodes.count < runtime->nodes.capacity);
        index = runtime->nodes.count++;
    }
    fsm_node *node = &runtime->nodes.data[index];
    *node = (fsm_node)FSM_BLANK_NODE;
    node->machine = slot;
    node->links.aux = task->node_or_aux;
    task->node_or_aux = index;
    task->has_node = true;
    return node;
}

void gsys_fsm_release_node(fsm_runtime *runtime, uint32_t slot) {
    fsm_task *task = fsm_task_at(runtime, slot);
    fsm_node *node = fsm_node_at(runtime, slot);
    node->next_free = runtime->scalars.free_node;
    runtime->scalars.free_node = task->node_or_aux;
    runtime->scalars.free_node_count++;
    task->node_or_aux = node->links.aux;
    task->has_node = false;
}

// ---- Frames ----

void *gsys_fsm_new_frame(fsm_runtime *runtime, uint32_t slot, uint32_t size) {
    fsm_task *task = fsm_task_at(runtime, slot);
    memset(task->frame, 0, sizeof task->frame);
    uint32_t units = fsm_heap_units(size);
    if (units == 0) return task->frame;
    uint32_t *list = &runtime->free_frame_lists.data[units];
    if (*list != GSYS_NONE) {
        task->heap_frame = *list;
        *list = runtime->frame_heap.data[*list].next_free;
    } else {
        GSYS_ASSERT(units <= runtime->frame_heap.capacity - runtime->frame_heap.count);
        task->heap_frame = runtime->frame_heap.count;
        runtime->frame_heap.count += units;
    }
    return memset(&runtime->frame_heap.data[task->heap_frame], 0, (size_t)units * FSM_FRAME_UNIT);
}

void gsys_fsm_free_frame(fsm_runtime *runtime, uint32_t slot, uint32_t size) {
    if (size <= FSM_FRAME_UNIT) return;
    uint32_t frame = fsm_task_at(runtime, slot)->heap_frame;
    uint32_t *list = &runtime->free_frame_lists.data[fsm_heap_units(size)];
    runtime->frame_heap.data[frame].next_free = *list;
    *list = frame;
}

// ---- Lists ----

uint32_t gsys_fsm_list_join(fsm_runtime *runtime, uint32_t front, uint32_t back) {
    if (front == GSYS_NONE) return back;
    if (back == GSYS_NONE) return front;
    fsm_list_item *items = runtime->items.data;
    uint32_t front_last = items[front].previous, back_last = items[back].previous;
    items[front_last].next = back;
    items[back].previous = front_last;
    items[back_last].next = front;
    items[front].previous = back_last;
    return front;
}

uint32_t gsys_fsm_list_append(fsm_runtime *runtime, uint32_t *list, fsm_list_item item) {
    uint32_t index = runtime->scalars.free_item;
    if (runtime->scalars.free_item_count) {
        runtime->scalars.free_item = runtime->items.data[index].next;
        runtime->scalars.free_item_count--;
    } else {
        GSYS_ASSERT(runtime->items.count < runtime->items.capacity);
        index = runtime->items.count++;
    }
    item.next = item.previous = index;
    runtime->items.data[index] = item;
    *list = gsys_fsm_list_join(runtime, *list, index);
    return index;
}

fsm_list_item gsys_fsm_list_remove(fsm_runtime *runtime, uint32_t *list, uint32_t index) {
    GSYS_ASSERT(*list != GSYS_NONE && index < runtime->items.count);
    fsm_list_item *items = runtime->items.data;
    fsm_list_item removed = items[index];
    items[removed.previous].next = removed.next;
    items[removed.next].previous = removed.previous;
    if (*list == index) *list = removed.next == index ? GSYS_NONE : removed.next;
    items[index].next = runtime->scalars.free_item;
    runtime->scalars.free_item = index;
    runtime->scalars.free_item_count++;
    return removed;
}
