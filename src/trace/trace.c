// The instance, and how a record is drafted, kept or taken back. state.h has the layout.
#include "state.h"

#include "core/fp.h"

enum {
    DEFAULT_MAX_BYTES = 64 << 20,
    DEFAULT_TICKS_PER_SECOND = 60,
    FACTS_PER_THING = 6 // a unit's id, name, symbol, looks, place and health
};

// Seeds that keep a text apart from a record with the same bytes.
enum {
    ABOUT_TEXT,
    ABOUT_RECORD
};

// ---- Growing ----

// Lengthens `chars` and returns the new part; or NULL, once the call has failed.
static char *extend(gsys_trace *trace, trace_chars *chars, uint64_t size) {
    bool is_kept = chars == &trace->records || chars == &trace->texts;
    uint64_t held = is_kept ? (uint64_t)trace->records.count + trace->texts.count : chars->count;
    if (held + size > trace->max_bytes) gsys_trace_refuse(trace, GSYS_ERR_LIMIT);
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
    // Formatting wants room for a terminator, but a closing quote always follows it.
    gsys_text text = gsys_text_to(extend(trace, chars, measure.size), measure.size);
    gsys_text_json(&text, string);
}

// Writes a number so that it ends at `end`, and returns where it starts.
static char *digits_before(char *end, uint64_t number) {
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    return end;
}

GSYS_NOINLINE static void append_count(gsys_trace *trace, trace_chars *chars, const char *lead,
                                       uint64_t count) {
    char digits[20], *end = digits + sizeof digits, *first = digits_before(end, count);
    append(trace, chars, lead, strlen(lead));
    append(trace, chars, first, (uint64_t)(end - first));
}

// ---- Facts ----

// Its place, or GSYS_NONE.
GSYS_NOINLINE static uint32_t find_fact(const gsys_trace *trace, uint64_t subject) {
    return gsys_map_get(&trace->by_subject, subject);
}

GSYS_NOINLINE static void add_fact(gsys_trace *trace, uint64_t subject, uint64_t value) {
    if (trace->result == GSYS_OK) trace->result = gsys_array_reserve_extra(&trace->env, &trace->facts, 1);
    if (trace->result == GSYS_OK) trace->result = gsys_map_reserve_extra(&trace->env, &trace->by_subject, 1);
    if (trace->result != GSYS_OK) return;
    gsys_map_put(&trace->by_subject, subject, trace->facts.count);
    gsys_array_push(&trace->facts, (trace_fact){subject, value});
}

// ---- Drafting ----

void gsys_trace_put(gsys_trace *trace, const char *json) {
    append(trace, &trace->draft, json, strlen(json));
}

GSYS_NOINLINE void gsys_trace_put_word(gsys_trace *trace, const char *word) {
    gsys_trace_put(trace, ",\"");
    gsys_trace_put(trace, word);
    gsys_trace_put(trace, "\"");
}

void gsys_trace_draft(gsys_trace *trace, const char *kind) {
    trace->draft.count = 0;
    gsys_trace_put_word(trace, kind);
}

void gsys_trace_put_count(gsys_trace *trace, uint64_t count) {
    append_count(trace, &trace->draft, ",", count);
}

void gsys_trace_put_integer(gsys_trace *trace, int64_t integer) {
    append_count(trace, &trace->draft, integer < 0 ? ",-" : ",",
                 integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer);
}

GSYS_NOINLINE static void put_thousandths(gsys_trace *trace, const double *distance) {
    double size = *distance < 0 ? -*distance : *distance;
    if (size > GSYS_TRACE_MAX_DISTANCE) gsys_trace_refuse(trace, GSYS_ERR_LIMIT);
    if (trace->result != GSYS_OK) return;
    uint64_t thousandths = (uint64_t)(int64_t)(size * 1000 + 0.5);
    append_count(trace, &trace->draft, *distance < 0 && thousandths ? ",-" : ",", thousandths / 1000);
    if (thousandths % 1000 == 0) return;
    char fraction[4];
    uint32_t length = sizeof fraction;
    *digits_before(fraction + length, 1000 + thousandths % 1000) = '.';
    while (fraction[length - 1] == '0') length--;
    append(trace, &trace->draft, fraction, length);
}

void gsys_trace_put_distance(gsys_trace *trace, double distance) {
    if (!gsys_double_is_finite(distance)) gsys_trace_refuse(trace, GSYS_ERR_ARGUMENT);
    gsys_fp_mode mode = gsys_fp_enter();
    put_thousandths(trace, &distance);
    gsys_fp_leave(mode);
}

// Puts the number of a text, adding the text if it is new.
static void put_piece(gsys_trace *trace, const char *bytes, size_t size) {
    uint64_t subject = gsys_hash_bytes(bytes, size, ABOUT_TEXT);
    uint32_t known = find_fact(trace, subject);
    gsys_trace_put_count(trace, known == GSYS_NONE ? trace->text_count : trace->facts.data[known].value);
    if (known != GSYS_NONE) return;
    trace->scratch.count = 0;
    append(trace, &trace->scratch, bytes, size);
    append(trace, &trace->scratch, "", 1);
    if (trace->result != GSYS_OK) return;
    append(trace, &trace->texts, "\n", 1);
    append_quoted(trace, &trace->texts, trace->scratch.data);
    append(trace, &trace->texts, ",", 1);
    add_fact(trace, subject, trace->text_count++);
}

// An id is stored as a text, since JSON readers round numbers past 2^53.
void gsys_trace_put_id(gsys_trace *trace, uint64_t id) {
    char digits[20], *end = digits + sizeof digits, *first = digits_before(end, id);
    put_piece(trace, first, (size_t)(end - first));
}

void gsys_trace_put_text(gsys_trace *trace, const char *text) {
    put_piece(trace, text ? text : "", text ? strlen(text) : 0);
}

void gsys_trace_put_lines(gsys_trace *trace, const char *text) {
    while (text && *text && trace->result == GSYS_OK) {
        size_t size = strcspn(text, "\n");
        put_piece(trace, text, size - (size && text[size - 1] == '\r'));
        text += size + (text[size] != 0);
    }
}

// ---- Keeping ----

void gsys_trace_keep(gsys_trace *trace) {
    append_count(trace, &trace->records, "\n[", trace->now);
    append(trace, &trace->records, trace->draft.data, trace->draft.count);
    append(trace, &trace->records, "],", 2);
}

void gsys_trace_keep_change(gsys_trace *trace, uint32_t subject_size) {
    if (trace->result != GSYS_OK) return;
    uint64_t subject = gsys_hash_bytes(trace->draft.data, subject_size, ABOUT_RECORD);
    uint64_t value = gsys_hash_bytes(trace->draft.data, trace->draft.count, ABOUT_RECORD);
    uint32_t known = find_fact(trace, subject);
    if (known != GSYS_NONE) {
        trace_fact *latest = &trace->facts.data[known];
        if (latest->value == value) return;
        trace->result = gsys_array_reserve_extra(&trace->env, &trace->replaced, 1);
        if (trace->result != GSYS_OK) return;
        gsys_array_push(&trace->replaced, *latest);
        latest->value = value;
    } else {
        add_fact(trace, subject, value);
    }
    gsys_trace_keep(trace);
}

static void take_back(gsys_trace *trace) {
    while (trace->replaced.count) {
        trace_fact old = trace->replaced.data[--trace->replaced.count];
        trace->facts.data[find_fact(trace, old.subject)] = old;
    }
    while (trace->facts.count > trace->before.fact_count) {
        gsys_map_remove(&trace->by_subject, trace->facts.data[--trace->facts.count].subject);
    }
    trace->records.count = trace->before.record_bytes;
    trace->texts.count = trace->before.text_bytes;
    trace->text_count = trace->before.text_count;
}

gsys_result gsys_trace_finish(gsys_trace *trace) {
    gsys_result result = trace->result;
    if (result != GSYS_OK) take_back(trace);
    trace->before =
        (trace_extent){trace->records.count, trace->texts.count, trace->text_count, trace->facts.count};
    trace->replaced.count = 0;
    trace->result = GSYS_OK;
    return result;
}

// ---- The instance ----

gsys_result gsys_trace_create(const gsys_trace_desc *desc, gsys_trace **trace) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    *trace = NULL;
    gsys_trace_desc own;
    GSYS_TRY(gsys_desc_read(&own, sizeof own, desc));
    if (own.max_bytes > GSYS_TRACE_MAX_BYTES) return GSYS_ERR_LIMIT;

    gsys_result result;
    gsys_trace *created = gsys_env_create(own.host, sizeof *created, &result);
    if (!created) return result;
    created->max_bytes = own.max_bytes ? own.max_bytes : DEFAULT_MAX_BYTES;
    created->ticks_per_second = own.ticks_per_second ? own.ticks_per_second : DEFAULT_TICKS_PER_SECOND;
    append_quoted(created, &created->title, own.title);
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
    gsys_array_free(&trace->env, &trace->facts);
    gsys_array_free(&trace->env, &trace->zones);
    gsys_array_free(&trace->env, &trace->replaced);
    gsys_array_free(&trace->env, &trace->draft);
    gsys_array_free(&trace->env, &trace->scratch);
    gsys_visit_free(&trace->env, gsys_map_visit, &trace->by_subject);
    gsys_env_destroy(&trace->env, sizeof *trace);
    return GSYS_OK;
}

gsys_result gsys_trace_reserve(gsys_trace *trace, uint32_t things, uint64_t bytes) {
    if (!trace) return GSYS_ERR_ARGUMENT;
    if (bytes > trace->max_bytes || things > trace->max_bytes) return GSYS_ERR_LIMIT;
    uint32_t facts = things * FACTS_PER_THING;
    GSYS_TRY(gsys_array_reserve(&trace->env, &trace->records, bytes));
    GSYS_TRY(gsys_array_reserve(&trace->env, &trace->texts, bytes));
    GSYS_TRY(gsys_array_reserve(&trace->env, &trace->facts, facts));
    return gsys_map_reserve_extra(&trace->env, &trace->by_subject,
                                  facts - GSYS_MIN(facts, trace->facts.count));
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
