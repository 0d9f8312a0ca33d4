// Creating and destroying a trace, its clock, and the steps that build, deduplicate, commit and roll back its
// records. state.h describes the layout.
#include "state.h"

#include "core/fp.h"

enum {
    DEFAULT_MAX_BYTES = 64 << 20,
    DEFAULT_TICKS_PER_SECOND = 60,
    ENTRIES_PER_THING = 6, // a unit has three strings (id, name, symbol) and three kinds of record
    MAX_U64_DIGITS = 20
};

// Hash seeds, so that a string and a subject with the same bytes get different keys.
enum {
    TEXT_SEED,
    RECORD_SEED
};

// ---- Appending ----
//
// The small functions here have many callers, and are kept out of line to keep the module small.

// Lengthens `chars` and returns the new part. Returns NULL if the call has failed, here or earlier.
static char *extend(gsys_trace *trace, trace_chars *chars, uint64_t size) {
    bool is_records_or_texts = chars == &trace->records || chars == &trace->texts;
    uint64_t used_bytes =
        is_records_or_texts ? (uint64_t)trace->records.count + trace->texts.count : chars->count;
    if (used_bytes + size > trace->max_bytes) gsys_trace_fail(trace, GSYS_ERR_LIMIT);
    if (trace->result == GSYS_OK) trace->result = gsys_array_reserve_extra(&trace->env, chars, size);
    if (trace->result != GSYS_OK) return NULL;
    chars->count += (uint32_t)size;
    return chars->data + chars->count - size;
}

GSYS_NOINLINE static void append(gsys_trace *trace, trace_chars *chars, const char *bytes, uint64_t size) {
    char *end = size ? extend(trace, chars, size) : NULL;
    if (end) memcpy(end, bytes, (size_t)size);
}

static void append_quoted(gsys_trace *trace, trace_chars *chars, const char *string) {
    gsys_text measure = gsys_text_to(NULL, 0);
    gsys_text_json(&measure, string);
    // Formatting an escape writes a terminator after it. That always fits, because the closing quote follows.
    gsys_text text = gsys_text_to(extend(trace, chars, measure.size), measure.size);
    gsys_text_json(&text, string);
}

// Writes a number's decimal digits so that they end just before `end`. Returns the first digit's address.
static char *format_backwards(char *end, uint64_t number) {
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    return end;
}

GSYS_NOINLINE static void append_number(gsys_trace *trace, trace_chars *chars, const char *prefix,
                                        uint64_t number) {
    char digits[MAX_U64_DIGITS], *end = digits + sizeof digits, *first = format_backwards(end, number);
    append(trace, chars, prefix, strlen(prefix));
    append(trace, chars, first, (uint64_t)(end - first));
}

// ---- The deduplication table ----

// Returns the entry's index, or GSYS_NONE.
GSYS_NOINLINE static uint32_t find_entry(const gsys_trace *trace, uint64_t key) {
    return gsys_map_get(&trace->entries_by_key, key);
}

GSYS_NOINLINE static void add_entry(gsys_trace *trace, uint64_t key, uint64_t value) {
    if (trace->result == GSYS_OK) trace->result = gsys_array_reserve_extra(&trace->env, &trace->entries, 1);
    if (trace->result == GSYS_OK)
        trace->result = gsys_map_reserve_extra(&trace->env, &trace->entries_by_key, 1);
    if (trace->result != GSYS_OK) return;
    GSYS_ASSERT(find_entry(trace, key) == GSYS_NONE);
    gsys_map_put(&trace->entries_by_key, key, trace->entries.count);
    gsys_array_push(&trace->entries, (trace_dedup_entry){key, value});
}

// ---- Building a record ----

static void append_to_draft(gsys_trace *trace, const char *json) {
    append(trace, &trace->draft, json, strlen(json));
}

GSYS_NOINLINE void gsys_trace_put_keyword(gsys_trace *trace, const char *keyword) {
    append_to_draft(trace, ",\"");
    append_to_draft(trace, keyword);
    append_to_draft(trace, "\"");
}

void gsys_trace_begin_record(gsys_trace *trace, const char *kind) {
    trace->draft.count = 0;
    gsys_trace_put_keyword(trace, kind);
}

void gsys_trace_put_null(gsys_trace *trace) {
    append_to_draft(trace, ",null");
}

void gsys_trace_put_unsigned(gsys_trace *trace, uint64_t number) {
    append_number(trace, &trace->draft, ",", number);
}

void gsys_trace_put_signed(gsys_trace *trace, int64_t number) {
    uint64_t magnitude = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    append_number(trace, &trace->draft, number < 0 ? ",-" : ",", magnitude);
}

// Takes a pointer and is not inlined, so that the compiler cannot move its arithmetic across the caller's
// change of float mode.
GSYS_NOINLINE static void put_three_decimals(gsys_trace *trace, const double *distance) {
    double magnitude = *distance < 0 ? -*distance : *distance;
    if (magnitude > GSYS_TRACE_MAX_DISTANCE) gsys_trace_fail(trace, GSYS_ERR_LIMIT);
    if (trace->result != GSYS_OK) return;
    uint64_t thousandths = (uint64_t)(int64_t)(magnitude * 1000 + 0.5);
    bool needs_sign = *distance < 0 && thousandths != 0;
    append_number(trace, &trace->draft, needs_sign ? ",-" : ",", thousandths / 1000);
    if (thousandths % 1000 == 0) return;

    // Adding 1000 keeps the leading zeros, and the point then replaces its 1: 50 becomes "1050" and ".050".
    char fraction[4];
    uint32_t length = sizeof fraction;
    format_backwards(fraction + length, 1000 + thousandths % 1000);
    fraction[0] = '.';
    while (fraction[length - 1] == '0') length--;
    append(trace, &trace->draft, fraction, length);
}

void gsys_trace_put_distance(gsys_trace *trace, double distance) {
    if (!gsys_double_is_finite(distance)) gsys_trace_fail(trace, GSYS_ERR_ARGUMENT);
    gsys_fp_mode host_mode = gsys_fp_enter();
    put_three_decimals(trace, &distance);
    gsys_fp_leave(host_mode);
}

// Appends a string's index to the draft, and adds the string to the table if it is new.
static void put_interned(gsys_trace *trace, const char *bytes, size_t size) {
    uint64_t key = gsys_hash_bytes(bytes, size, TEXT_SEED);
    uint32_t entry = find_entry(trace, key);
    gsys_trace_put_unsigned(trace, entry == GSYS_NONE ? trace->text_count : trace->entries.data[entry].value);
    if (entry != GSYS_NONE) return;
    trace->scratch.count = 0;
    append(trace, &trace->scratch, bytes, size);
    append(trace, &trace->scratch, "", 1);
    if (trace->result != GSYS_OK) return;
    append(trace, &trace->texts, "\n", 1);
    append_quoted(trace, &trace->texts, trace->scratch.data);
    append(trace, &trace->texts, ",", 1);
    add_entry(trace, key, trace->text_count++);
}

// An id is written as a string, because JSON readers round numbers above 2^53.
void gsys_trace_put_id(gsys_trace *trace, uint64_t id) {
    char digits[MAX_U64_DIGITS], *end = digits + sizeof digits, *first = format_backwards(end, id);
    put_interned(trace, first, (size_t)(end - first));
}

void gsys_trace_put_text(gsys_trace *trace, const char *text) {
    put_interned(trace, text ? text : "", text ? strlen(text) : 0);
}

void gsys_trace_put_lines(gsys_trace *trace, const char *text) {
    while (text && *text && trace->result == GSYS_OK) {
        size_t size = strcspn(text, "\n");
        bool ends_in_return = size && text[size - 1] == '\r';
        put_interned(trace, text, ends_in_return ? size - 1 : size);
        text += size;
        if (*text == '\n') text++;
    }
}

// ---- Adding a record, and ending a call ----

void gsys_trace_add_record(gsys_trace *trace) {
    append_number(trace, &trace->records, "\n[", trace->now);
    append(trace, &trace->records, trace->draft.data, trace->draft.count);
    append(trace, &trace->records, "],", 2);
}

void gsys_trace_add_record_if_changed(gsys_trace *trace, uint32_t subject_size) {
    if (trace->result != GSYS_OK) return;
    GSYS_ASSERT(subject_size > 0 && subject_size <= trace->draft.count);
    uint64_t key = gsys_hash_bytes(trace->draft.data, subject_size, RECORD_SEED);
    uint64_t value = gsys_hash_bytes(trace->draft.data, trace->draft.count, RECORD_SEED);
    uint32_t entry = find_entry(trace, key);
    if (entry != GSYS_NONE) {
        trace_dedup_entry *latest = &trace->entries.data[entry];
        if (latest->value == value) return;
        trace->result = gsys_array_reserve_extra(&trace->env, &trace->undo_log, 1);
        if (trace->result != GSYS_OK) return;
        gsys_array_push(&trace->undo_log, *latest);
        latest->value = value;
    } else {
        add_entry(trace, key, value);
    }
    gsys_trace_add_record(trace);
}

static void roll_back(gsys_trace *trace) {
    while (trace->undo_log.count) {
        trace_dedup_entry old = trace->undo_log.data[--trace->undo_log.count];
        uint32_t entry = find_entry(trace, old.key);
        GSYS_ASSERT(entry != GSYS_NONE);
        trace->entries.data[entry] = old;
    }
    while (trace->entries.count > trace->committed.entry_count) {
        gsys_map_remove(&trace->entries_by_key, trace->entries.data[--trace->entries.count].key);
    }
    GSYS_ASSERT(trace->records.count >= trace->committed.record_bytes);
    trace->records.count = trace->committed.record_bytes;
    trace->texts.count = trace->committed.text_bytes;
    trace->text_count = trace->committed.text_count;
}

gsys_result gsys_trace_end_call(gsys_trace *trace) {
    gsys_result result = trace->result;
    if (result != GSYS_OK) roll_back(trace);
    trace->committed = (trace_sizes){.record_bytes = trace->records.count,
                                     .text_bytes = trace->texts.count,
                                     .text_count = trace->text_count,
                                     .entry_count = trace->entries.count};
    trace->undo_log.count = 0;
    trace->result = GSYS_OK;
    return result;
}

// ---- The instance ----

gsys_result gsys_trace_create(const gsys_trace_desc *desc, gsys_trace **trace) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    *trace = NULL;
    gsys_trace_desc copy;
    GSYS_TRY(gsys_desc_read(&copy, sizeof copy, desc));
    if (copy.max_bytes > GSYS_TRACE_MAX_BYTES) return GSYS_ERR_LIMIT;

    gsys_result result;
    gsys_trace *created = gsys_env_create(copy.host, sizeof *created, &result);
    if (!created) return result;
    created->max_bytes = copy.max_bytes ? copy.max_bytes : DEFAULT_MAX_BYTES;
    created->ticks_per_second = copy.ticks_per_second ? copy.ticks_per_second : DEFAULT_TICKS_PER_SECOND;
    append_quoted(created, &created->title, copy.title);
    result = created->result;
    if (result == GSYS_OK) {
        *trace = created;
    } else {
        gsys_trace_destroy(created);
    }
    return result;
}

gsys_result gsys_trace_destroy(gsys_trace *trace) {
    if (!trace) return GSYS_OK;
    gsys_array_free(&trace->env, &trace->title);
    gsys_array_free(&trace->env, &trace->records);
    gsys_array_free(&trace->env, &trace->texts);
    gsys_array_free(&trace->env, &trace->entries);
    gsys_array_free(&trace->env, &trace->zones);
    gsys_array_free(&trace->env, &trace->undo_log);
    gsys_array_free(&trace->env, &trace->draft);
    gsys_array_free(&trace->env, &trace->scratch);
    gsys_visit_free(&trace->env, gsys_map_visit, &trace->entries_by_key);
    gsys_env_destroy(&trace->env, sizeof *trace);
    return GSYS_OK;
}

gsys_result gsys_trace_reserve(gsys_trace *trace, uint32_t things, uint64_t bytes) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    if (bytes > trace->max_bytes || things > trace->max_bytes) return GSYS_ERR_LIMIT;
    uint32_t entry_count = things * ENTRIES_PER_THING;
    GSYS_TRY(gsys_array_reserve(&trace->env, &trace->records, bytes));
    GSYS_TRY(gsys_array_reserve(&trace->env, &trace->texts, bytes));
    GSYS_TRY(gsys_array_reserve(&trace->env, &trace->entries, entry_count));
    uint32_t extra = entry_count - GSYS_MIN(entry_count, trace->entries.count);
    return gsys_map_reserve_extra(&trace->env, &trace->entries_by_key, extra);
}

uint64_t gsys_trace_memory(const gsys_trace *trace) {
    return trace ? trace->env.bytes : 0;
}

gsys_result gsys_trace_update(gsys_trace *trace, uint64_t now) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    if (now < trace->now) return GSYS_ERR_TIME;
    if (now > GSYS_TRACE_MAX_TICK) return GSYS_ERR_LIMIT;
    trace->now = now;
    return GSYS_OK;
}
