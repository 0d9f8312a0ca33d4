// Findings are kept in the order in which they are reported: by file, as first met, then by position.
// There are few, so each is put in its place as it comes.
#include "diagnostics.h"

#include "core/text.h"
#include "json.h"

bool gsys_diagnostics_try(gsys_diagnostics *diagnostics, gsys_result result) {
    if (diagnostics->stopped == GSYS_OK) diagnostics->stopped = result;
    return diagnostics->stopped == GSYS_OK;
}

void *gsys_diagnostics_alloc(gsys_diagnostics *diagnostics, uint64_t count, size_t item_size) {
    if (diagnostics->stopped != GSYS_OK) return NULL;
    void *block = gsys_arena_alloc(diagnostics->env, &diagnostics->arena, count * item_size);
    if (!block) diagnostics->stopped = GSYS_ERR_MEMORY;
    return block;
}

static const char *keep(gsys_diagnostics *diagnostics, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = gsys_diagnostics_alloc(diagnostics, size, 1);
    return copy ? memcpy(copy, text, size) : "";
}

const char *gsys_diagnostics_format(gsys_diagnostics *diagnostics, const char *format, ...) {
    gsys_error line;
    va_list arguments;
    va_start(arguments, format);
    gsys_text_line(line.message, sizeof line.message, format, arguments);
    va_end(arguments);
    return keep(diagnostics, line.message);
}

const gsys_json_value *gsys_diagnostics_parse(gsys_diagnostics *diagnostics, const gsys_json_file *file) {
    if (!gsys_diagnostics_try(diagnostics,
                              gsys_array_reserve_extra(diagnostics->env, &diagnostics->documents, 1)))
        return NULL;
    gsys_host host = gsys_env_host(diagnostics->env);
    gsys_json_desc desc = {.size = sizeof desc, .host = &host, .source = file->source};
    gsys_json *json;
    gsys_error error;
    gsys_result result = gsys_json_create(&desc, file->text, file->size, &json, &error);
    if (result == GSYS_OK) gsys_array_push(&diagnostics->documents, json);
    if (result == GSYS_ERR_SYNTAX || result == GSYS_ERR_LIMIT) {
        gsys_diagnostics_collect(diagnostics, GSYS_LOG_ERROR, &error);
    } else {
        gsys_diagnostics_try(diagnostics, result);
    }
    return gsys_json_root(json);
}

// ---- Findings ----

// Where a finding belongs, or GSYS_NONE if it is there already: a prefab's faults come once for each use.
static uint32_t place_of(const gsys_diagnostics *diagnostics, const gsys_error *added) {
    uint32_t place = diagnostics->list.count;
    for (uint32_t i = 0; i < diagnostics->list.count; i++) {
        const gsys_diagnostic *old = &diagnostics->list.data[i];
        if (strcmp(old->source, added->source) != 0) continue;
        if (old->line > added->line || (old->line == added->line && old->column > added->column)) return i;
        bool same_place = old->line == added->line && old->column == added->column;
        if (same_place && strcmp(old->message, added->message) == 0) return GSYS_NONE;
        place = i + 1;
    }
    return place;
}

void gsys_diagnostics_collect(void *user, uint32_t level, const gsys_error *finding) {
    gsys_diagnostics *diagnostics = user;
    uint32_t *count = level == GSYS_LOG_ERROR ? &diagnostics->errors : &diagnostics->warnings;
    if (diagnostics->stopped != GSYS_OK || *count == GSYS_DIAGNOSTICS_MAX_ERRORS) return;
    // Repeats count too, or a prefab used without end would cost a search for each of its faults.
    ++*count;
    uint32_t place = place_of(diagnostics, finding);
    if (place != GSYS_NONE) {
        gsys_diagnostic added = {level, finding->result, finding->line, finding->column, NULL, NULL};
        added.source = keep(diagnostics, finding->source);
        added.message = keep(diagnostics, finding->message);
        if (!gsys_diagnostics_try(diagnostics,
                                  gsys_array_reserve_extra(diagnostics->env, &diagnostics->list, 1)))
            return;
        gsys_diagnostic *at = diagnostics->list.data + place;
        memmove(at + 1, at, (diagnostics->list.count++ - place) * sizeof *at);
        *at = added;
    }
    if (diagnostics->errors == GSYS_DIAGNOSTICS_MAX_ERRORS) diagnostics->stopped = GSYS_ERR_INVALID;
}

GSYS_PRINTF(5, 0)
static void note(gsys_diagnostics *diagnostics, gsys_result result, const gsys_json_value *at, bool at_key,
                 const char *format, va_list arguments) {
    gsys_json_position place = {0};
    const char *source = gsys_json_value_source(at);
    if (at && at->origin) {
        place = at_key && at->key ? at->key_position : at->position;
        if (at_key && at->key) source = at->origin->key_source;
    }
    gsys_error finding;
    gsys_vfail_at(&finding, result, source, place.line, place.column, format, arguments);
    gsys_diagnostics_collect(diagnostics, result == GSYS_OK ? GSYS_LOG_WARNING : GSYS_LOG_ERROR, &finding);
}

void gsys_report_error(gsys_diagnostics *diagnostics, const gsys_json_value *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note(diagnostics, GSYS_ERR_INVALID, at, false, format, arguments);
    va_end(arguments);
}

void gsys_report_key_error(gsys_diagnostics *diagnostics, const gsys_json_value *at, const char *format,
                           ...) {
    va_list arguments;
    va_start(arguments, format);
    note(diagnostics, GSYS_ERR_INVALID, at, true, format, arguments);
    va_end(arguments);
}

void gsys_report_warning(gsys_diagnostics *diagnostics, const gsys_json_value *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note(diagnostics, GSYS_OK, at, true, format, arguments);
    va_end(arguments);
}

void gsys_report_limit(gsys_diagnostics *diagnostics, const gsys_json_value *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    note(diagnostics, GSYS_ERR_LIMIT, at, false, format, arguments);
    va_end(arguments);
    gsys_diagnostics_try(diagnostics, GSYS_ERR_LIMIT);
}

bool gsys_expect_type(gsys_diagnostics *diagnostics, const gsys_json_value *value, uint32_t type) {
    if (gsys_json_type(value) == type) return true;
    const char *wanted = gsys_json_type_text(type), *found = gsys_json_type_text(gsys_json_type(value));
    if (value && value->key) {
        gsys_report_error(diagnostics, value, "\"%s\" must be %s, not %s", value->key, wanted, found);
    } else {
        gsys_report_error(diagnostics, value, "expected %s, not %s", wanted, found);
    }
    return false;
}

bool gsys_diagnostics_consider(gsys_diagnostics *diagnostics, gsys_suggestion *suggestion,
                               const char *known) {
    if (diagnostics->compared >= GSYS_DIAGNOSTICS_HINT_BUDGET) return false;
    uint32_t length = (uint32_t)GSYS_MIN(strlen(known), GSYS_MAX_NAME) + 1;
    diagnostics->compared +=
        length * length + (uint32_t)GSYS_MIN(strlen(suggestion->typed), GSYS_DIAGNOSTICS_HINT_BUDGET);
    gsys_suggestion_consider(suggestion, known);
    return true;
}

const char *gsys_did_you_mean(gsys_diagnostics *diagnostics, const char *best) {
    return best ? gsys_diagnostics_format(diagnostics, "; did you mean \"%s\"?", best) : "";
}

gsys_result gsys_diagnostics_finish(gsys_diagnostics *diagnostics, gsys_report_fn *report, void *user,
                                    gsys_error *error) {
    gsys_result result = GSYS_OK;
    // Faults found while memory was short may be false, and warnings would come again with the retry.
    uint32_t count = diagnostics->stopped == GSYS_ERR_MEMORY ? 0 : diagnostics->list.count;
    for (uint32_t i = 0; i < count; i++) {
        const gsys_diagnostic *at = &diagnostics->list.data[i];
        gsys_error finding;
        gsys_fail_at(&finding, at->result, at->source, at->line, at->column, "%s", at->message);
        if (report) report(user, at->level, &finding);
        if (result != GSYS_OK || at->level != GSYS_LOG_ERROR) continue;
        result = at->result;
        if (error) *error = finding;
    }
    if (result == GSYS_OK) result = gsys_fail_plain(error, diagnostics->stopped);
    for (uint32_t i = 0; i < diagnostics->documents.count; i++)
        gsys_json_destroy(diagnostics->documents.data[i]);
    gsys_array_free(diagnostics->env, &diagnostics->documents);
    gsys_array_free(diagnostics->env, &diagnostics->list);
    gsys_arena_free(diagnostics->env, &diagnostics->arena);
    return result;
}

// ---- Keys in any letter case ----

const gsys_json_value *gsys_json_member(const gsys_json_value *object, const char *key) {
    if (gsys_json_type(object) != GSYS_JSON_OBJECT) return NULL;
    for (uint32_t i = 0; i < object->size; i++) {
        if (gsys_equal_ignoring_case(object->items[i].key, key)) return &object->items[i];
    }
    return NULL;
}

// FNV-1a.
uint64_t gsys_hash_ignoring_case(const char *text) {
    uint64_t hash = 0xCBF29CE484222325u;
    for (; *text; text++) {
        hash = (hash ^ (uint8_t)gsys_ascii_lower(*text)) * 0x100000001B3u;
    }
    return hash;
}
