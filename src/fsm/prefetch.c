// Prefetching for the general path of the update, and for calls that change many machines.
//
// A step that ends or wakes a child state follows links from a task to its node, to a relative's task and to
// that task's node. Among thousands of machines each link is a cache miss. Following one link at a time for a
// whole batch of tasks lets the misses overlap.
#include "internal.h"

static void prefetch_tasks(const fsm_runtime *runtime, const uint32_t *slots, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        fsm_prefetch_timer(runtime, slots[i]);
        fsm_prefetch(runtime->slots.generations.data, slots[i], sizeof(uint32_t));
    }
}

// Lists the nodes of those tasks that have one, and returns their number.
static uint32_t prefetch_nodes(const fsm_runtime *runtime, const uint32_t *slots, uint32_t count,
                               uint32_t *nodes) {
    uint32_t node_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (slots[i] >= runtime->tasks.count) continue;
        const fsm_task *task = fsm_task_at(runtime, slots[i]);
        nodes[node_count] = task->node_or_aux;
        node_count += task->has_node;
    }
    for (uint32_t i = 0; i < node_count; i++) GSYS_PREFETCH(&runtime->nodes.data[nodes[i]]);
    return node_count;
}

void gsys_fsm_prefetch_families(const fsm_runtime *runtime, const uint32_t *slots, uint32_t count) {
    GSYS_ASSERT(count <= FSM_PREFETCH_BATCH);
    uint32_t nodes[FSM_PREFETCH_BATCH], relatives[FSM_PREFETCH_BATCH];
    prefetch_tasks(runtime, slots, count);
    uint32_t node_count = prefetch_nodes(runtime, slots, count, nodes);
    for (uint32_t i = 0; i < node_count; i++) {
        const fsm_links *links = &runtime->nodes.data[nodes[i]].links;
        relatives[i] = GSYS_MIN(links->parent, links->child); // GSYS_NONE only if it has neither
    }
    prefetch_tasks(runtime, relatives, node_count);
    prefetch_nodes(runtime, relatives, node_count, nodes);
}

uint32_t gsys_fsm_prefetch_receivers(const fsm_runtime *runtime) {
    uint32_t machines[FSM_PREFETCH_BATCH], count = 0;
    FSM_EACH_ITEM (item, runtime, runtime->scalars.signal_queue) {
        machines[count++] = (uint32_t)runtime->items.data[item].machine;
        if (count == FSM_PREFETCH_BATCH) break;
    }
    if (count > 1) gsys_fsm_prefetch_families(runtime, machines, count);
    return count;
}

uint32_t gsys_fsm_prefetch_due_tasks(const fsm_runtime *runtime) {
    gsys_wheel_batch batch = gsys_wheel_peek_batch(&runtime->wheel);
    prefetch_tasks(runtime, batch.prefetch_ids, batch.count);
    gsys_fsm_prefetch_families(runtime, batch.ids, batch.count);
    return batch.count;
}
