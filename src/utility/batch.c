// Prepares a host's batch for deciding. Every argument is checked first, so that the parallel jobs need no
// checks. The agents are then sorted by brain, so that SIMD can score them together.
#include "batch.h"

// Checks that the tables hold every field that a brain reads, and sets the brain's `row_limit`.
static gsys_result check_tables(utility_batch *batch, utility_brain_slot *brain_slot, uint32_t item,
                                gsys_error *error) {
    const utility_brain *brain = brain_slot->brain;
    uint32_t field_count = brain->first_input[INPUT_AGENT_CALLBACK];
    brain_slot->row_limit = batch->agents.count;
    for (uint32_t i = 0; i < field_count; i += brain->inputs[i].gather_width) {
        // If the last of several adjacent fields is within the row, they all are.
        const utility_input *field = &brain->inputs[i + brain->inputs[i].gather_width - 1];
        const gsys_span *table = field->table < batch->table_count ? &batch->tables[field->table] : NULL;
        if (!table || (table->count && !table->data)) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, item,
                                  "input \"%s\" is in table %u, which the batch lacks", field->name,
                                  field->table);
        }
        uint64_t field_end = (uint64_t)field->offset + utility_type_size(field->type);
        if (table->count && field_end > utility_table_stride(table, field)) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, item,
                                  "input \"%s\" is beyond the stride of table %u", field->name, field->table);
        }
        if (field->kind == INPUT_AGENT_FIELD) {
            brain_slot->row_limit = GSYS_MIN(brain_slot->row_limit, table->count);
        }
    }
    batch->has_callbacks |= brain->has_callbacks;
    brain_slot->checked_batch = batch->utility->batch_serial;
    return GSYS_OK;
}

// Checks each row, and fills `batch_items`, whose capacity is reserved. NULL `rows` means 0, 1, 2 and so on.
static gsys_result list_items(utility_batch *batch, const uint32_t *rows, size_t stride, uint32_t count,
                              bool *has_mixed_brains, gsys_error *error) {
    gsys_utility *utility = batch->utility;
    const gsys_span handles = batch->agents;
    const gsys_slots slots = utility->state.slots;
    const utility_agent *agents = utility->state.agents.data;
    utility_batch_item *items = utility->batch_items.data;
    uint32_t brain = GSYS_NONE, row_limit = 0; // of the previous item
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i;
        if (rows) memcpy(&row, (const char *)rows + i * stride, sizeof row);
        if (row >= handles.count) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "row %u is beyond the batch's %u agents", row,
                                  handles.count);
        }
        gsys_utility_agent handle;
        memcpy(&handle, (const char *)handles.data + (size_t)row * handles.stride, sizeof handle);
        uint32_t slot = gsys_slots_find(&slots, handle);
        if (slot == GSYS_NONE) {
            return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "row %u holds no live agent", row);
        }
        if (GSYS_UNLIKELY(agents[slot].brain != brain)) {
            *has_mixed_brains = i > 0;
            brain = agents[slot].brain;
            utility_brain_slot *brain_slot = &utility->brains.data[brain];
            if (brain_slot->checked_batch != utility->batch_serial) {
                GSYS_TRY(check_tables(batch, brain_slot, i, error));
            }
            row_limit = brain_slot->row_limit;
        }
        if (row >= row_limit) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "row %u is beyond a table of %u rows", row,
                                  row_limit);
        }
        items[i] = (utility_batch_item){.slot = slot, .row = row, .choice_index = i, .brain = brain};
    }
    utility->batch_items.count = count;
    return GSYS_OK;
}

static gsys_result check_for_duplicates(gsys_utility *utility, gsys_error *error) {
    uint32_t word_count = GSYS_MAX(utility->slots_in_batch.count, utility->state.agents.count / 64 + 1);
    gsys_result result = gsys_array_resize(&utility->base.env, &utility->slots_in_batch, word_count);
    GSYS_TRY(gsys_fail_plain(error, result));

    uint64_t *words = utility->slots_in_batch.data;
    const utility_batch_item *items = utility->batch_items.data;
    uint32_t count = utility->batch_items.count, distinct = 0;
    for (; distinct < count; distinct++) {
        uint32_t slot = items[distinct].slot;
        uint64_t bit = (uint64_t)1 << (slot % 64);
        if (words[slot / 64] & bit) break;
        words[slot / 64] |= bit;
    }
    for (uint32_t i = 0; i < distinct; i++) words[items[i].slot / 64] = 0;
    if (distinct == count) return GSYS_OK;
    return gsys_fail_item(error, GSYS_ERR_ARGUMENT, distinct, "the agent in row %u is in the batch twice",
                          items[distinct].row);
}

// A stable counting sort, with the spare capacity after the items as its buffer. Without it, a batch that
// mixes a few brains at random would be scored one or two agents at a time, which is several times slower.
static gsys_result sort_by_brain(gsys_utility *utility) {
    uint32_t count = utility->batch_items.count;
    GSYS_TRY(gsys_array_reserve(&utility->base.env, &utility->batch_items, 2 * (uint64_t)count));
    utility_batch_item *sorted = utility->batch_items.data, *unsorted = sorted + count;
    memcpy(unsorted, sorted, count * sizeof *sorted);

    utility_brain_slot *brains = utility->brains.data;
    for (uint32_t i = 0; i < utility->brains.count; i++) brains[i].sort_cursor = 0;
    for (uint32_t i = 0; i < count; i++) brains[unsorted[i].brain].sort_cursor++;
    for (uint32_t i = 0, start = 0; i < utility->brains.count; i++) {
        uint32_t item_count = brains[i].sort_cursor;
        brains[i].sort_cursor = start;
        start += item_count;
    }
    for (uint32_t i = 0; i < count; i++) sorted[brains[unsorted[i].brain].sort_cursor++] = unsorted[i];
    return GSYS_OK;
}

gsys_result gsys_utility_batch_prepare(utility_batch *batch, gsys_utility *utility,
                                       const gsys_utility_batch *host_batch, const uint32_t *rows,
                                       uint32_t stride, uint32_t count, gsys_error *error) {
    gsys_utility_batch copy;
    GSYS_TRY(utility_check_and_copy_desc(utility, &copy, sizeof copy, host_batch, error));
    *batch = (utility_batch){.utility = utility,
                             .agents = copy.agents,
                             .tables = copy.tables,
                             .table_count = copy.tables ? copy.table_count : 0,
                             .host_mode = gsys_fp_get()};
    if (!batch->agents.data) batch->agents.count = 0;
    if (!batch->agents.stride) batch->agents.stride = sizeof(gsys_utility_agent);

    // More rows than there are agents must include a duplicate or a stale handle. One extra row is enough to
    // find it, so an absurd `count` cannot cause an absurd allocation.
    uint32_t item_count = GSYS_MIN(count, utility->state.slots.live_count + 1);
    utility->batch_items.count = 0;
    gsys_result result = gsys_array_reserve(&utility->base.env, &utility->batch_items, item_count);
    GSYS_TRY(gsys_fail_plain(error, result));

    utility->batch_serial++;
    bool has_mixed_brains = false;
    GSYS_TRY(list_items(batch, rows, stride ? stride : sizeof *rows, item_count, &has_mixed_brains, error));
    if (item_count > 1) GSYS_TRY(check_for_duplicates(utility, error));
    GSYS_ASSERT(item_count == count);
    return has_mixed_brains ? gsys_fail_plain(error, sort_by_brain(utility)) : GSYS_OK;
}

// The body of gsys_utility_read_fields for one type of field.
#define READ_FIELDS(type)                                                                                    \
    for (uint32_t i = 0; i < count; i++) {                                                                   \
        type value;                                                                                          \
        values[i] = gsys_float_from_bits(GSYS_FLOAT_NAN_BITS);                                               \
        if (rows[i] < table.count) {                                                                         \
            memcpy(&value, (const char *)table.data + rows[i] * stride + offset, sizeof value);              \
            values[i] = (float)value;                                                                        \
        }                                                                                                    \
        has_nan |= gsys_float_is_nan(values[i]);                                                             \
    }

bool gsys_utility_read_fields(const utility_batch *batch, const utility_input *field, const uint32_t *rows,
                              uint32_t count, float *values) {
    GSYS_ASSERT(!field->callback && field->table < batch->table_count);
    const gsys_span table = batch->tables[field->table];
    size_t stride = utility_table_stride(&table, field), offset = field->offset;
    bool has_nan = false;
    switch (field->type) {
    case GSYS_UTILITY_FLOAT: READ_FIELDS(float) break;
    case GSYS_UTILITY_DOUBLE: READ_FIELDS(double) break;
    case GSYS_UTILITY_INT32: READ_FIELDS(int32_t) break;
    case GSYS_UTILITY_UINT32: READ_FIELDS(uint32_t) break;
    case GSYS_UTILITY_INT16: READ_FIELDS(int16_t) break;
    case GSYS_UTILITY_UINT16: READ_FIELDS(uint16_t) break;
    case GSYS_UTILITY_INT8: READ_FIELDS(int8_t) break;
    default: READ_FIELDS(uint8_t) break;
    }
    return has_nan;
}
