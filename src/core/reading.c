// Findings are kept in the order in which they are reported: by file, as first met, then by position.
// There are few, so each is put in its place as it comes.
#include "reading.h"

#include "json.h"
#include "text.h"

bool gsys_reading_try(gsys_reading *reading, gsys_result result) {
    if (reading->stopped == GSYS_OK) reading->stopped = result;
    return reading->stopped == GSYS_OK;
}

void *gsys_reading_alloc(gsys_reading *reading, uint64_t count, size_t item_size) {
    if (reading->stopped != GSYS_OK) return NULL;
    void *block = gsys_arena_alloc(reading->env, &reading->arena, count * item_size);
    if (!block) reading->stopped = GSYS_ERR_MEMORY;
    return block;
}

static const char *keep(gsys_reading *reading, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = gsys_reading_alloc(reading, size, 1);
    return copy ? memcpy(copy, text, size) : "";
}

const char *gsys_reading_format(gsys_reading *reading, const char *format, ...) {
    gsys_error line;
    va_list arguments;
    va_start(arguments, format);
    gsys_text_line(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    return keep(reading, line.message);
}

const gsys_json_value *gsys_reading_parse(gsys_reading *reading, const gsys_json_file *file) {
    if (!gsys_reading_try(reading, gsys_array_room(reading->env, &reading->documents, 1))) return NULL;
    gsys_host host = gsys_env_host(reading->env);
    gsys_json_desc desc = {.size = sizeof desc, .host = &host, .source = file->source};
    gsys_json *json;
    gsys_error error;
    gsys_result result = gsys_json_create(&desc, file->text, file->size, &json, &error);
    if (result == GSYS_OK) gsys_array_push(&reading->documents, json);
    if (result == GSYS_ERR_SYNTAX || result == GSYS_ERR_LIMIT) {
        gsys_reading_adopt(reading, GSYS_LOG_ERROR, &error);
    } else {
        gsys_reading_try(reading, result);
    }
    return gsys_json_root(json);
}

// ---- Findings ----

// Where a finding belongs, or GSYS_NONE if it is there already: a prefab's faults come once for each use.
static uint32_t place_of(const gsys_reading *reading, const gsys_error *added) {
    uint32_t place = reading->findings.count;
    for (uint32_t i = 0; i < reading->findings.count; i++) {
        const gsys_finding *old = &reading->findings.data[i];
        if (strcmp(old->source, added->source) != 0) continue;
        if (old->line > added->line || (old->line == added->line && old->column > added->column)) return i;
        bool same_place = old->line == added->line && old->column == added->column;
        if (same_place && strcmp(old->message, added->message) == 0) return GSYS_NONE;
        place = i + 1;
    }
    return place;
}

void gsys_reading_adopt(void *user, uint32_t level, const gsys_error *finding) {
    gsys_reading *reading = user;
    uint32_t *count = level == GSYS_LOG_ERROR ? &reading->errors : &reading->warnings;
    if (reading->stopped != GSYS_OK || *count == GSYS_READING_MAX_FAULTS) return;
    // Repeats count too, or a prefab used without end would cost a search for each of its faults.
    ++*count;
    uint32_t place = place_of(reading, finding);
    if (place != GSYS_NONE) {
        gsys_finding added = {level, finding->result, finding->line, finding->column, NULL, NULL};
        added.source = keep(reading, finding->source);
        added.message = keep(reading, finding->message);
        if (!gsys_reading_try(reading, gsys_array_room(reading->env, &reading->findings, 1))) return;
        gsys_finding *at = reading->findings.data + place;
        memmove(at + 1, at, (reading->findings.count++ - place) * sizeof *at);
        *at = added;
    }
    if (reading->errors == GSYS_READING_MAX_FAULTS) reading->stopped = GSYS_ERR_INVALID;
}

GSYS_PRINTF(5, 0)
static void note(gsys_reading *reading, gsys_result result, const gsys_json_value *at, bool at_key,
                 const char *format, va_list arguments) {
    gsys_json_place place = {0};
    const char *source = gsys_json_value_source(at);
    if (at && at->origin) {
        place = at_key && at->key ? at->key_place : at->place;
        if (at_key && at->key) source = at->origin->key_source;
    }
    gsys_error finding;
    gsys_fail_list(&finding, result, source, place.line, place.column, format, arguments);
    gsys_reading_adopt(reading, result == GSYS_OK ? GSYS_LOG_WARNING : GSYS_LOG_ERROR, &finding);
}

void gsys_fault(gsys_reading *reading, const gsys_json_value *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note(reading, GSYS_ERR_INVALID, at, false, format, arguments);
    va_end(arguments);
}

void gsys_fault_key(gsys_reading *reading, const gsys_json_value *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note(reading, GSYS_ERR_INVALID, at, true, format, arguments);
    va_end(arguments);
}

void gsys_warn(gsys_reading *reading, const gsys_json_value *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note(reading, GSYS_OK, at, true, format, arguments);
    va_end(arguments);
}

void gsys_fault_limit(gsys_reading *reading, const gsys_json_value *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note(reading, GSYS_ERR_LIMIT, at, false, format, arguments);
    va_end(arguments);
    gsys_reading_try(reading, GSYS_ERR_LIMIT);
}

bool gsys_expect(gsys_reading *reading, const gsys_json_value *value, uint32_t type) {
    if (gsys_json_type(value) == type) return true;
    const char *wanted = gsys_json_type_text(type), *found = gsys_json_type_text(gsys_json_type(value));
    if (value && value->key) {
        gsys_fault(reading, value, "\"%s\" must be %s, not %s", value->key, wanted, found);
    } else {
        gsys_fault(reading, value, "expected %s, not %s", wanted, found);
    }
    return false;
}

bool gsys_reading_offer(gsys_reading *reading, gsys_suggestion *suggestion, const char *known) {
    if (reading->compared >= GSYS_READING_HINT_BUDGET) return false;
    uint32_t length = (uint32_t)GSYS_MIN(strlen(known), GSYS_MAX_NAME) + 1;
    reading->compared +=
        length * length + (uint32_t)GSYS_MIN(strlen(suggestion->typed), GSYS_READING_HINT_BUDGET);
    gsys_suggestion_offer(suggestion, known);
    return true;
}

const char *gsys_did_you_mean(gsys_reading *reading, const char *best) {
    return best ? gsys_reading_format(reading, "; did you mean \"%s\"?", best) : "";
}

gsys_result gsys_reading_finish(gsys_reading *reading, gsys_report_fn *report, void *user,
                                gsys_error *error) {
    gsys_result result = GSYS_OK;
    // Faults found while memory was short may be false, and warnings would come again with the retry.
    uint32_t count = reading->stopped == GSYS_ERR_MEMORY ? 0 : reading->findings.count;
    for (uint32_t i = 0; i < count; i++) {
        const gsys_finding *at = &reading->findings.data[i];
        gsys_error finding;
        gsys_fail_at(&finding, at->result, at->source, at->line, at->column, "%s", at->message);
        if (report) report(user, at->level, &finding);
        if (result != GSYS_OK || at->level != GSYS_LOG_ERROR) continue;
        result = at->result;
        if (error) *error = finding;
    }
    if (result == GSYS_OK) result = gsys_fail_plain(error, reading->stopped);
    for (uint32_t i = 0; i < reading->documents.count; i++) gsys_json_destroy(reading->documents.data[i]);
    gsys_array_free(reading->env, &reading->documents);
    gsys_array_free(reading->env, &reading->findings);
    gsys_arena_free(reading->env, &reading->arena);
    return result;
}

// ---- Keys in any letter case ----

const gsys_json_value *gsys_json_member(const gsys_json_value *object, const char *key) {
    if (gsys_json_type(object) != GSYS_JSON_OBJECT) return NULL;
    for (uint32_t i = 0; i < object->size; i++) {
        if (gsys_text_equal_folded(object->items[i].key, key)) return &object->items[i];
    }
    return NULL;
}

// FNV-1a.
uint64_t gsys_hash_folded(const char *text) {
    uint64_t hash = 0xCBF29CE484222325u;
    for (; *text; text++) {
        hash = (hash ^ (uint8_t)gsys_fold(*text)) * 0x100000001B3u;
    }
    return hash;
}
