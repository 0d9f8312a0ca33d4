// Asserts the invariants that state.h describes. Only builds with assertions have this code.
#include "state.h"

#if GSYS_ASSERTS

// Checks that a list is made of items, each on its own line as `open`, content, `close` and a comma. A "<"
// could end the page's script element, so there must be none. Returns the number of items.
static uint32_t validate_items(const trace_chars *list, char open, char close) {
    uint32_t item_count = 0;
    for (uint32_t start = 0, end; start < list->count; start = end, item_count++) {
        for (end = start + 1; end < list->count && list->data[end] != '\n'; end++) {
            GSYS_ASSERT(list->data[end] != '<' && list->data[end] != 0);
        }
        GSYS_ASSERT(end - start >= 4);
        GSYS_ASSERT(list->data[start] == '\n' && list->data[start + 1] == open);
        GSYS_ASSERT(list->data[end - 2] == close && list->data[end - 1] == ',');
    }
    return item_count;
}

// The records' ticks never fall, and none is after the clock.
static void validate_ticks(const gsys_trace *trace) {
    const char *records = trace->records.data;
    uint64_t previous_tick = 0;
    for (uint32_t i = 0; i < trace->records.count; i++) {
        if (records[i] != '\n') continue;
        uint64_t tick = 0;
        for (i += 2; records[i] != ','; i++) tick = 10 * tick + (uint64_t)(records[i] - '0');
        GSYS_ASSERT(tick >= previous_tick);
        previous_tick = tick;
    }
    GSYS_ASSERT(previous_tick <= trace->now && trace->now <= GSYS_TRACE_MAX_TICK);
}

// The map finds every entry and nothing else. Each string has an entry, and those are in the strings' order.
static void validate_entries(const gsys_trace *trace, uint32_t record_count) {
    gsys_map_validate(&trace->entries_by_key);
    GSYS_ASSERT(trace->entries_by_key.count == trace->entries.count);
    uint32_t next_text = 0;
    for (uint32_t i = 0; i < trace->entries.count; i++) {
        GSYS_ASSERT(gsys_map_get(&trace->entries_by_key, trace->entries.data[i].key) == i);
        next_text += trace->entries.data[i].value == next_text;
    }
    GSYS_ASSERT(next_text == trace->text_count);
    uint32_t subject_count = trace->entries.count - trace->text_count;
    GSYS_ASSERT(subject_count <= record_count);
}

static void validate_no_call_in_progress(const gsys_trace *trace) {
    GSYS_ASSERT(trace->result == GSYS_OK && trace->undo_log.count == 0);
    GSYS_ASSERT(trace->committed.record_bytes == trace->records.count);
    GSYS_ASSERT(trace->committed.text_bytes == trace->texts.count);
    GSYS_ASSERT(trace->committed.text_count == trace->text_count);
    GSYS_ASSERT(trace->committed.entry_count == trace->entries.count);
}

void gsys_trace_validate(const gsys_trace *trace) {
    validate_no_call_in_progress(trace);
    GSYS_ASSERT((uint64_t)trace->records.count + trace->texts.count <= trace->max_bytes);
    uint32_t text_count = validate_items(&trace->texts, '"', '"');
    uint32_t record_count = validate_items(&trace->records, '[', ']');
    GSYS_ASSERT(text_count == trace->text_count);
    validate_ticks(trace);
    validate_entries(trace, record_count);
}

#endif
