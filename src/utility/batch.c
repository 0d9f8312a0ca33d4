// Prepares a host's batch for deciding. Every argument is checked first, so that the parallel jobs need no
// checks. The agents are then sorted by brain, so that SIMD can score them together.
#include "batch.h"

// Checks the tables once for each brain in a batch, and sets the brain's `row_limit`.
static gsys_result check_brain(utility_batch *batch, utility_brain_slot *brain_slot, uint32_t item,
                               gsys_error *error) {
    if (brain_slot->checked_batch == batch->utility->batch_serial) return GSYS_OK;
    GSYS_TRY(utility_check_tables(batch, brain_slot->brain, item, &brain_slot->row_limit, error));
    batch->has_callbacks |= brain_slot->brain->has_callbacks;
    brain_slot->checked_batch = batch->utility->batch_serial;
    return GSYS_OK;
}

// The agents of a list of rows are scattered in memory, and checking one is too long for many cache misses to
// overlap. Among 10,000 agents, this makes a batch of a tenth of them about 1.3 times as fast.
static void prefetch_agents(const utility_batch *batch, const uint32_t *rows, size_t stride, uint32_t count) {
    const gsys_span handles = batch->agents;
    const utility_state *state = &batch->utility->state;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row;
        memcpy(&row, (const char *)rows + i * stride, sizeof row);
        if (row >= handles.count) return;
        uint32_t slot; // the low half of the handle
        memcpy(&slot, (const char *)handles.data + (size_t)row * handles.stride, sizeof slot);
        if (slot < state->agents.count) GSYS_PREFETCH(&state->agents.data[slot]);
    }
}

// Checks each row, and fills `batch_items`, whose capacity is reserved. NULL `rows` means 0, 1, 2 and so on.
static gsys_result list_items(utility_batch *batch, const uint32_t *rows, size_t stride, uint32_t count,
                              bool *has_mixed_brains, gsys_error *error) {
    gsys_utility *utility = batch->utility;
    // These are copied, because the compiler must assume that storing an item can change them.
    const gsys_span handles = batch->agents;
    const gsys_slots slots = utility->state.slots;
    const utility_agent *agents = utility->state.agents.data;
    utility_batch_item *items = utility->batch_items.data;
    if (rows) prefetch_agents(batch, rows, stride, count);
    uint32_t brain = GSYS_NONE, row_limit = 0; // of the previous item
    for (uint32_t i = 0; i < count; i++) {
        utility_batch_item item = {.row = i, .choice_index = i};
        if (rows) memcpy(&item.row, (const char *)rows + i * stride, sizeof item.row);
        GSYS_TRY(utility_find_agent(&handles, &slots, agents, &item, error));
        if (GSYS_UNLIKELY(item.brain != brain)) {
            *has_mixed_brains = i > 0;
            brain = item.brain;
            GSYS_TRY(check_brain(batch, &utility->brains.data[brain], i, error));
            row_limit = utility->brains.data[brain].row_limit;
        }
        GSYS_TRY(utility_check_row(&item, row_limit, error));
        items[i] = item;
    }
    utility->batch_items.count = count;
    return GSYS_OK;
}

static bool are_in_slot_order(const utility_batch_item *items, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        if (items[i].slot <= items[i - 1].slot) return false;
    }
    return true;
}

static gsys_result check_for_duplicates(gsys_utility *utility, gsys_error *error) {
    uint32_t word_count = GSYS_MAX(utility->slots_in_batch.count, utility->state.agents.count / 64 + 1);
    gsys_result result = gsys_array_resize(&utility->base.env, &utility->slots_in_batch, word_count);
    GSYS_TRY(gsys_fail_plain(error, result));

    uint64_t *words = utility->slots_in_batch.data;
    const utility_batch_item *items = utility->batch_items.data;
    uint32_t count = utility->batch_items.count, distinct = 0;
    if (are_in_slot_order(items, count)) return GSYS_OK;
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
    GSYS_TRY(gsys_fail_plain(error, utility_check_writable(utility)));
    GSYS_TRY(utility_batch_open(batch, utility, host_batch, error));
    batch->host_mode = gsys_fp_get();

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

// ---- Reading fields ----

#define RETURN_AS_FLOAT(type)                                                                                \
    do {                                                                                                     \
        type value;                                                                                          \
        memcpy(&value, address, sizeof value);                                                               \
        return (float)value;                                                                                 \
    } while (0)

static GSYS_ALWAYS_INLINE float read_as_float(const char *address, uint32_t type) {
    if (type == GSYS_UTILITY_FLOAT) RETURN_AS_FLOAT(float);
    switch (type) {
    case GSYS_UTILITY_DOUBLE: RETURN_AS_FLOAT(double);
    case GSYS_UTILITY_INT32: RETURN_AS_FLOAT(int32_t);
    case GSYS_UTILITY_UINT32: RETURN_AS_FLOAT(uint32_t);
    case GSYS_UTILITY_INT16: RETURN_AS_FLOAT(int16_t);
    case GSYS_UTILITY_UINT16: RETURN_AS_FLOAT(uint16_t);
    case GSYS_UTILITY_INT8: RETURN_AS_FLOAT(int8_t);
    default: RETURN_AS_FLOAT(uint8_t);
    }
}

void gsys_utility_read_row(const gsys_span *tables, const utility_brain *brain, uint32_t row, float *values) {
    const utility_input *fields = brain->inputs;
    for (uint32_t i = 0, count = utility_input_count(brain, INPUT_AGENT_FIELD); i < count; i++) {
        const gsys_span *table = &tables[fields[i].table];
        GSYS_ASSERT(row < table->count);
        values[i] =
            read_as_float(utility_row_address(table, &fields[i], row) + fields[i].offset, fields[i].type);
    }
}

// Inlined with a constant `type`, so that the loop has no switch.
static GSYS_ALWAYS_INLINE bool read_column(gsys_span table, const utility_input *field, uint32_t type,
                                           const uint32_t *rows, uint32_t count, float *values) {
    size_t stride = utility_table_stride(&table, field), offset = field->offset;
    bool has_nan = false;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = gsys_float_from_bits(GSYS_FLOAT_NAN_BITS);
        if (rows[i] < table.count)
            values[i] = read_as_float((const char *)table.data + rows[i] * stride + offset, type);
        has_nan |= gsys_float_is_nan(values[i]);
    }
    return has_nan;
}

bool gsys_utility_read_fields(const utility_batch *batch, const utility_input *field, const uint32_t *rows,
                              uint32_t count, float *values) {
    GSYS_ASSERT(!field->callback && field->table < batch->table_count);
    gsys_span table = batch->tables[field->table];
    switch (field->type) {
    case GSYS_UTILITY_FLOAT: return read_column(table, field, GSYS_UTILITY_FLOAT, rows, count, values);
    case GSYS_UTILITY_DOUBLE: return read_column(table, field, GSYS_UTILITY_DOUBLE, rows, count, values);
    case GSYS_UTILITY_INT32: return read_column(table, field, GSYS_UTILITY_INT32, rows, count, values);
    case GSYS_UTILITY_UINT32: return read_column(table, field, GSYS_UTILITY_UINT32, rows, count, values);
    case GSYS_UTILITY_INT16: return read_column(table, field, GSYS_UTILITY_INT16, rows, count, values);
    case GSYS_UTILITY_UINT16: return read_column(table, field, GSYS_UTILITY_UINT16, rows, count, values);
    case GSYS_UTILITY_INT8: return read_column(table, field, GSYS_UTILITY_INT8, rows, count, values);
    default: return read_column(table, field, GSYS_UTILITY_UINT8, rows, count, values);
    }
}
