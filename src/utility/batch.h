// A batch from the host: the arrays that one call to decide or explain reads, and the checks on them.
#ifndef GSYS_UTILITY_BATCH_H
#define GSYS_UTILITY_BATCH_H

#include "state.h"

typedef struct utility_batch {
    gsys_utility *utility;
    gsys_span agents; // handles, with the stride filled in
    const gsys_span *tables;
    uint32_t table_count;
    bool has_callbacks;     // some agent's brain has one
    gsys_fp_mode host_mode; // the calling thread's, in which callbacks run on every worker
} utility_batch;

// Checks the host's batch and its list of rows. On success `utility->batch_items` has an item for each row,
// sorted by brain, and every agent field that a brain reads is within its table.
gsys_result gsys_utility_batch_prepare(utility_batch *batch, gsys_utility *utility,
                                       const gsys_utility_batch *host_batch, const uint32_t *rows,
                                       uint32_t stride, uint32_t count, gsys_error *error);

// Reads a field of each row as a float. A row past the table's end gives NaN. Returns whether any is NaN.
bool gsys_utility_read_fields(const utility_batch *batch, const utility_input *field, const uint32_t *rows,
                              uint32_t count, float *values);

// Reads each of a brain's agent fields from one row, as floats in the order of the brain's inputs.
void gsys_utility_read_row(const gsys_span *tables, const utility_brain *brain, uint32_t row, float *values);

static inline size_t utility_table_stride(const gsys_span *table, const utility_input *field) {
    return table->stride ? table->stride : field->size;
}

// The start of a row in a field's table.
static inline const char *utility_row_address(const gsys_span *table, const utility_input *field,
                                              uint32_t row) {
    return (const char *)table->data + row * utility_table_stride(table, field);
}

static inline char *utility_worker_scratch(const gsys_utility *utility, uint32_t worker) {
    GSYS_ASSERT(worker < utility->base.env.jobs.worker_count);
    return utility->scratch + (size_t)worker * utility->scratch_size;
}

// Fills in all but the view's `fields`.
static inline void utility_view_agent(utility_agent_view *view, const utility_state *state,
                                      const utility_brain *brain, const utility_agent *agent) {
    const utility_brain_agents *agents = &state->brain_agents.data[agent->brain];
    view->weights = utility_weights(agents, brain, agent->dense_index);
    view->timers =
        brain->timer_count ? agents->timers.data + (size_t)agent->dense_index * brain->timer_count : NULL;
    view->now = state->now;
    view->current_action = view->current_position = GSYS_NONE;
    if (agent->action == UTILITY_NO_ACTION) return;
    view->current_action = agent->action;
    view->current_position = brain->actions[agent->action].position;
}

// Returns the `fields` for the view of the agent in `row`. They may be a copy, at the start of `scratch`.
static inline const char *utility_agent_fields(const utility_batch *batch, const utility_brain *brain,
                                               uint32_t row, char *scratch) {
    const utility_input *field = brain->inputs;
    if (brain->reads_rows_in_place) return utility_row_address(&batch->tables[field->table], field, row);
    gsys_utility_read_row(batch->tables, brain, row, (float *)(void *)scratch);
    return scratch;
}

// Writes the choice of an action without targets, or of GSYS_NONE, by an agent that had no target. Field by
// field, because GCC assembles a whole struct on the stack, and the copy from there stalls.
static inline void utility_set_plain_choice(gsys_utility_choice *choice, const utility_action *actions,
                                            uint32_t action, float score, uint32_t previous) {
    choice->action = action;
    choice->behaviour = action == GSYS_NONE ? GSYS_NONE : actions[action].behaviour;
    choice->score = score;
    choice->target_row = GSYS_NONE;
    choice->target = choice->previous_target = 0;
    choice->previous = previous;
    choice->changed = action != previous;
}

// ---- The checks ----
//
// These are inline, because they are a large part of the cost of one agent's decision.

// Checks and copies the host's struct, for a writable instance. Leaves `host_mode` to the caller.
static inline gsys_result utility_batch_open(utility_batch *batch, gsys_utility *utility,
                                             const gsys_utility_batch *host_batch, gsys_error *error) {
    gsys_utility_batch copy;
    if (GSYS_UNLIKELY(!host_batch || host_batch->size != sizeof copy)) {
        GSYS_TRY(utility_check_and_copy_desc(utility, &copy, sizeof copy, host_batch, error));
        host_batch = &copy;
    }
    const gsys_span *agents = &host_batch->agents;
    *batch =
        (utility_batch){.utility = utility,
                        .agents = {.data = agents->data,
                                   .count = agents->data ? agents->count : 0,
                                   .stride = agents->stride ? agents->stride : sizeof(gsys_utility_agent)},
                        .tables = host_batch->tables,
                        .table_count = host_batch->tables ? host_batch->table_count : 0};
    return GSYS_OK;
}

// Finds the agent in `item->row`, and sets the item's slot and brain.
static inline gsys_result utility_find_agent(const gsys_span *handles, const gsys_slots *slots,
                                             const utility_agent *agents, utility_batch_item *item,
                                             gsys_error *error) {
    if (GSYS_UNLIKELY(item->row >= handles->count)) {
        gsys_fail_item(error, GSYS_ERR_ARGUMENT, item->choice_index, "row %u is beyond the batch's %u agents",
                       item->row, handles->count);
        return GSYS_ERR_ARGUMENT;
    }
    gsys_utility_agent handle;
    memcpy(&handle, (const char *)handles->data + (size_t)item->row * handles->stride, sizeof handle);
    item->slot = gsys_slots_find(slots, handle);
    if (GSYS_UNLIKELY(item->slot == GSYS_NONE)) {
        gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, item->choice_index, "row %u holds no live agent",
                       item->row);
        return GSYS_ERR_STALE_HANDLE;
    }
    item->brain = agents[item->slot].brain;
    return GSYS_OK;
}

// Checks that the tables hold every field that a brain reads. `row_limit` receives the number of rows that
// have all of its agent fields, and `item` is for the error.
static inline gsys_result utility_check_tables(const utility_batch *batch, const utility_brain *brain,
                                               uint32_t item, uint32_t *row_limit, gsys_error *error) {
    *row_limit = batch->agents.count;
    for (uint32_t i = 0; i < brain->last_field_count; i++) {
        const utility_input *field = brain->last_fields[i];
        const gsys_span *table = field->table < batch->table_count ? &batch->tables[field->table] : NULL;
        if (GSYS_UNLIKELY(!table || (!table->data && table->count))) {
            gsys_fail_item(error, GSYS_ERR_ARGUMENT, item,
                           "input \"%s\" is in table %u, which the batch lacks", field->name, field->table);
            return GSYS_ERR_ARGUMENT;
        }
        uint64_t field_end = (uint64_t)field->offset + field->size;
        if (GSYS_UNLIKELY(field_end > utility_table_stride(table, field) && table->count)) {
            gsys_fail_item(error, GSYS_ERR_ARGUMENT, item, "input \"%s\" is beyond the stride of table %u",
                           field->name, field->table);
            return GSYS_ERR_ARGUMENT;
        }
        if (field->kind == INPUT_AGENT_FIELD) *row_limit = GSYS_MIN(*row_limit, table->count);
    }
    return GSYS_OK;
}

static inline gsys_result utility_check_row(const utility_batch_item *item, uint32_t row_limit,
                                            gsys_error *error) {
    if (GSYS_LIKELY(item->row < row_limit)) return GSYS_OK;
    gsys_fail_item(error, GSYS_ERR_ARGUMENT, item->choice_index, "row %u is beyond a table of %u rows",
                   item->row, row_limit);
    return GSYS_ERR_ARGUMENT;
}

#endif
