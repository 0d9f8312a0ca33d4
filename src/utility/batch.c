// A host's batch: checking it, so that the jobs that follow cannot fail, sorting its agents by brain, and
// reading its fields.
#include "turn.h"

// Checks the tables that a brain reads, and notes how many rows its agents have.
static gsys_result check_tables(utility_call *call, utility_shelf *shelf, uint32_t place, gsys_error *error) {
    const utility_brain *brain = shelf->brain;
    shelf->row_limit = call->agents.count;
    for (uint32_t i = 0; i < brain->first_source[COST_AGENT_CALLBACK]; i++) {
        i += brain->sources[i].run - 1; // where the last of a run fits, all do
        const utility_input *source = &brain->sources[i];
        const gsys_span *table = source->table < call->table_count ? &call->tables[source->table] : NULL;
        if (!table || (table->count && !table->data)) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, place,
                                  "input \"%s\" is in table %u, which the batch lacks", source->name,
                                  source->table);
        }
        uint64_t end = (uint64_t)source->offset + utility_type_size(source->type);
        if (table->count && end > utility_table_stride(table, source)) {
            return gsys_fail_item(error, GSYS_ERR_ARGUMENT, place,
                                  "input \"%s\" lies beyond the stride of table %u", source->name,
                                  source->table);
        }
        if (source->cost == COST_AGENT_FIELD) shelf->row_limit = GSYS_MIN(shelf->row_limit, table->count);
    }
    call->calls_host |= brain->calls_host;
    shelf->batch = call->utility->batches;
    return GSYS_OK;
}

typedef struct row_list {
    const uint32_t *rows; // NULL for 0, 1, 2...
    size_t stride;
    uint32_t count;
} row_list;

static uint32_t row_at(row_list list, uint32_t i) {
    uint32_t row = i;
    if (list.rows) memcpy(&row, (const char *)list.rows + i * list.stride, sizeof row);
    return row;
}

static uint32_t slot_in(const gsys_slots *slots, gsys_span handles, uint32_t row) {
    gsys_utility_agent handle;
    memcpy(&handle, (const char *)handles.data + (size_t)row * handles.stride, sizeof handle);
    return gsys_slots_find(slots, handle);
}

// Checks one item in full, and gives its brain.
static gsys_result check_item(utility_call *call, uint32_t row, uint32_t place, uint32_t *brain,
                              gsys_error *error) {
    gsys_utility *utility = call->utility;
    if (row >= call->agents.count) {
        return gsys_fail_item(error, GSYS_ERR_ARGUMENT, place, "row %u is beyond the batch's %u agents", row,
                              call->agents.count);
    }
    uint32_t slot = slot_in(&utility->state.slots, call->agents, row);
    if (slot == GSYS_NONE)
        return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, place, "row %u holds no live agent", row);
    *brain = utility->state.agents.data[slot].brain;
    utility_shelf *shelf = &utility->shelves.data[*brain];
    if (shelf->batch != utility->batches) GSYS_TRY(check_tables(call, shelf, place, error));
    if (row < shelf->row_limit) return GSYS_OK;
    return gsys_fail_item(error, GSYS_ERR_ARGUMENT, place, "row %u is beyond a table of %u rows", row,
                          shelf->row_limit);
}

// Makes entries from `place` on, while the items are sound and of this brain. Returns where it stopped.
static GSYS_NOINLINE uint32_t list_run(const utility_call *call, row_list list, uint32_t place,
                                       uint32_t brain) {
    const gsys_utility *utility = call->utility;
    const gsys_slots slots = utility->state.slots;
    const gsys_span handles = call->agents;
    const utility_agent *agents = utility->state.agents.data;
    uint32_t row_limit = utility->shelves.data[brain].row_limit;
    for (utility_entry *entry = utility->entries.data + place; place < list.count; place++, entry++) {
        uint32_t row = row_at(list, place);
        if (row >= row_limit) break;
        uint32_t slot = slot_in(&slots, handles, row);
        if (slot == GSYS_NONE || agents[slot].brain != brain) break;
        *entry = (utility_entry){slot, row, place, brain};
    }
    return place;
}

static gsys_result check_repeats(gsys_utility *utility, uint32_t count, gsys_error *error) {
    const utility_entry *entries = utility->entries.data;
    uint32_t rising = 1;
    while (rising < count && entries[rising - 1].slot < entries[rising].slot) rising++;
    if (rising >= count) return GSYS_OK;

    uint32_t words = GSYS_MAX(utility->seen.count, utility->state.agents.count / 64 + 1);
    GSYS_TRY(gsys_fail_plain(error, gsys_array_resize(&utility->base.env, &utility->seen, words)));
    uint64_t *seen = utility->seen.data;
    uint32_t fresh = 0;
    for (; fresh < count; fresh++) {
        uint32_t slot = entries[fresh].slot;
        if (seen[slot / 64] >> slot % 64 & 1) break;
        seen[slot / 64] |= (uint64_t)1 << slot % 64;
    }
    for (uint32_t i = 0; i < fresh; i++) seen[entries[i].slot / 64] = 0;
    if (fresh == count) return GSYS_OK;
    return gsys_fail_item(error, GSYS_ERR_ARGUMENT, fresh, "the agent in row %u is in the batch twice",
                          entries[fresh].row);
}

// A counting sort, by way of the room after the entries.
static gsys_result sort_by_brain(gsys_utility *utility, uint32_t count) {
    GSYS_TRY(gsys_array_reserve(&utility->base.env, &utility->entries, 2 * (uint64_t)count));
    utility_entry *entries = utility->entries.data, *unsorted = entries + count;
    utility_shelf *shelves = utility->shelves.data;
    memcpy(unsorted, entries, count * sizeof *entries);
    for (uint32_t i = 0; i < utility->shelves.count; i++) shelves[i].next = 0;
    for (uint32_t i = 0; i < count; i++) shelves[unsorted[i].brain].next++;
    for (uint32_t i = 0, start = 0; i < utility->shelves.count; i++) {
        uint32_t size = shelves[i].next;
        shelves[i].next = start;
        start += size;
    }
    for (uint32_t i = 0; i < count; i++) entries[shelves[unsorted[i].brain].next++] = unsorted[i];
    return GSYS_OK;
}

gsys_result gsys_utility_call_open(utility_call *call, gsys_utility *utility, const gsys_utility_batch *batch,
                                   const uint32_t *rows, uint32_t stride, uint32_t count, gsys_error *error) {
    gsys_utility_batch ours;
    GSYS_TRY(utility_open_desc(utility, &ours, sizeof ours, batch, error));
    *call = (utility_call){utility, ours.agents,  ours.tables, ours.tables ? ours.table_count : 0,
                           false,   gsys_fp_get()};
    if (!call->agents.data) call->agents.count = 0;
    if (!call->agents.stride) call->agents.stride = sizeof(gsys_utility_agent);

    // One more than there are agents is enough to meet a repeat or a stale handle, whatever `count` claims.
    row_list list = {rows, stride ? stride : sizeof *rows,
                     GSYS_MIN(count, utility->state.slots.live_count + 1)};
    utility->entries.count = 0;
    GSYS_TRY(gsys_fail_plain(error, gsys_array_reserve(&utility->base.env, &utility->entries, list.count)));
    utility->batches++;
    uint32_t runs = 0;
    for (uint32_t place = 0, brain = 0; place < list.count; runs++) {
        GSYS_TRY(check_item(call, row_at(list, place), place, &brain, error));
        place = list_run(call, list, place, brain);
    }
    utility->entries.count = list.count;
    GSYS_TRY(check_repeats(utility, list.count, error));
    return runs > 1 ? gsys_fail_plain(error, sort_by_brain(utility, list.count)) : GSYS_OK;
}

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

bool gsys_utility_fields(const utility_call *call, const utility_input *source, const uint32_t *rows,
                         uint32_t count, float *values) {
    const gsys_span table = call->tables[source->table];
    size_t stride = utility_table_stride(&table, source), offset = source->offset;
    bool has_nan = false;
    switch (source->type) {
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
