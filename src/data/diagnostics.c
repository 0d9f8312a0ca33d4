// The list of diagnostics is kept in the order in which the host receives them: by file, in order of first
// appearance, and then by line and column. The list is short, so each new one is inserted at its sorted
// position.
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

static const char *copy_text(gsys_diagnostics *diagnostics, const char *text) {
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
    return copy_text(diagnostics, line.message);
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

// ---- Errors and warnings ----

// The index at which to insert a diagnostic, or GSYS_NONE for a duplicate. Duplicates arise because an error
// in a prefab is found again at each use of the prefab.
static uint32_t insertion_index(const gsys_diagnostics *diagnostics, const gsys_error *added) {
    uint32_t index = diagnostics->list.count;
    for (uint32_t i = 0; i < diagnostics->list.count; i++) {
        const gsys_diagnostic *existing = &diagnostics->list.data[i];
        if (strcmp(existing->source, added->source) != 0) continue;
        if (existing->line > added->line ||
            (existing->line == added->line && existing->column > added->column))
            return i;
        bool is_same_position = existing->line == added->line && existing->column == added->column;
        if (is_same_position && strcmp(existing->message, added->message) == 0) return GSYS_NONE;
        index = i + 1;
    }
    return index;
}

void gsys_diagnostics_collect(void *user, uint32_t level, const gsys_error *diagnostic) {
    gsys_diagnostics *diagnostics = user;
    uint32_t *count = level == GSYS_LOG_ERROR ? &diagnostics->errors : &diagnostics->warnings;
    if (diagnostics->stopped != GSYS_OK || *count == GSYS_DIAGNOSTICS_MAX_ERRORS) return;
    // Duplicates count towards the limit too. Otherwise a prefab with very many uses would cost a search of
    // the list for each error in each use.
    ++*count;
    uint32_t index = insertion_index(diagnostics, diagnostic);
    if (index != GSYS_NONE) {
        gsys_diagnostic added = {.level = level,
                                 .result = diagnostic->result,
                                 .line = diagnostic->line,
                                 .column = diagnostic->column};
        added.source = copy_text(diagnostics, diagnostic->source);
        added.message = copy_text(diagnostics, diagnostic->message);
        if (!gsys_diagnostics_try(diagnostics,
                                  gsys_array_reserve_extra(diagnostics->env, &diagnostics->list, 1)))
            return;
        gsys_diagnostic *gap = diagnostics->list.data + index;
        memmove(gap + 1, gap, (diagnostics->list.count - index) * sizeof *gap);
        *gap = added;
        diagnostics->list.count++;
    }
    if (diagnostics->errors == GSYS_DIAGNOSTICS_MAX_ERRORS) diagnostics->stopped = GSYS_ERR_INVALID;
}

// A `result` of GSYS_OK makes a warning.
GSYS_PRINTF(5, 0)
static void report_at(gsys_diagnostics *diagnostics, gsys_result result, const gsys_json_value *value,
                      bool at_key, const char *format, va_list arguments) {
    gsys_json_position position = {0};
    const char *source = gsys_json_value_source(value);
    if (value && value->origin) {
        bool uses_key = at_key && value->key;
        position = uses_key ? value->key_position : value->position;
        if (uses_key) source = value->origin->key_source;
    }
    gsys_error diagnostic;
    gsys_vfail_at(&diagnostic, result, source, position.line, position.column, format, arguments);
    gsys_diagnostics_collect(diagnostics, result == GSYS_OK ? GSYS_LOG_WARNING : GSYS_LOG_ERROR, &diagnostic);
}

void gsys_report_error(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_at(diagnostics, GSYS_ERR_INVALID, value, false, format, arguments);
    va_end(arguments);
}

void gsys_report_key_error(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *format,
                           ...) {
    va_list arguments;
    va_start(arguments, format);
    report_at(diagnostics, GSYS_ERR_INVALID, value, true, format, arguments);
    va_end(arguments);
}

void gsys_report_warning(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *format,
                         ...) {
    va_list arguments;
    va_start(arguments, format);
    report_at(diagnostics, GSYS_OK, value, true, format, arguments);
    va_end(arguments);
}

void gsys_report_limit(gsys_diagnostics *diagnostics, const gsys_json_value *value, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_at(diagnostics, GSYS_ERR_LIMIT, value, false, format, arguments);
    va_end(arguments);
    gsys_diagnostics_try(diagnostics, GSYS_ERR_LIMIT);
}

bool gsys_expect_type(gsys_diagnostics *diagnostics, const gsys_json_value *value, uint32_t type) {
    if (gsys_json_type(value) == type) return true;
    const char *expected = gsys_json_type_text(type), *found = gsys_json_type_text(gsys_json_type(value));
    if (value && value->key) {
        gsys_report_error(diagnostics, value, "\"%s\" must be %s, not %s", value->key, expected, found);
    } else {
        gsys_report_error(diagnostics, value, "expected %s, not %s", expected, found);
    }
    return false;
}

bool gsys_diagnostics_consider(gsys_diagnostics *diagnostics, gsys_suggestion *suggestion,
                               const char *known) {
    if (diagnostics->compared >= GSYS_DIAGNOSTICS_HINT_BUDGET) return false;
    uint32_t known_size = (uint32_t)GSYS_MIN(strlen(known), GSYS_MAX_NAME) + 1;
    uint32_t typed_length = (uint32_t)GSYS_MIN(strlen(suggestion->typed), GSYS_DIAGNOSTICS_HINT_BUDGET);
    diagnostics->compared += known_size * known_size + typed_length;
    gsys_suggestion_consider(suggestion, known);
    return true;
}

const char *gsys_did_you_mean(gsys_diagnostics *diagnostics, const char *best) {
    return best ? gsys_diagnostics_format(diagnostics, "; did you mean \"%s\"?", best) : "";
}

gsys_result gsys_diagnostics_finish(gsys_diagnostics *diagnostics, gsys_report_fn *report, void *user,
                                    gsys_error *error) {
    gsys_result result = GSYS_OK;
    // Errors found after memory ran out may be false, and the warnings would be repeated when the host
    // retries.
    uint32_t count = diagnostics->stopped == GSYS_ERR_MEMORY ? 0 : diagnostics->list.count;
    for (uint32_t i = 0; i < count; i++) {
        const gsys_diagnostic *entry = &diagnostics->list.data[i];
        gsys_error diagnostic;
        gsys_fail_at(&diagnostic, entry->result, entry->source, entry->line, entry->column, "%s",
                     entry->message);
        if (report) report(user, entry->level, &diagnostic);
        if (result != GSYS_OK || entry->level != GSYS_LOG_ERROR) continue;
        result = entry->result;
        if (error) *error = diagnostic;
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
