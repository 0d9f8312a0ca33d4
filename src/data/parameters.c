// Word lists, hints for unknown words, and checking and copying the parameters that a kind declares.
#include "parameters.h"

#include "core/containers/names.h"
#include "core/fp.h"

// ---- Word lists ----

bool gsys_words_next(const char **words, gsys_word *word) {
    if (!*words) return false;
    size_t length = strcspn(*words, "|"), copied = GSYS_MIN(length, GSYS_MAX_NAME);
    memcpy(word->text, *words, copied);
    word->text[copied] = 0;
    *words = (*words)[length] ? *words + length + 1 : NULL;
    return true;
}

bool gsys_words_at(const char *words, uint32_t i, gsys_word *word) {
    while (gsys_words_next(&words, word)) {
        if (i-- == 0) return true;
    }
    return false;
}

uint32_t gsys_words_find(const char *words, const char *word) {
    for (uint32_t i = 0; words; i++) {
        const char *typed = word;
        for (; *typed && *words != '|' && gsys_ascii_lower(*typed) == gsys_ascii_lower(*words); typed++)
            words++;
        if (!*typed && (!*words || *words == '|')) return i;
        while (*words && *words != '|') words++;
        words = *words ? words + 1 : NULL;
    }
    return GSYS_NONE;
}

bool gsys_words_are_valid(const char *words) {
    gsys_word word;
    while (words) {
        if (strcspn(words, "|") > GSYS_MAX_NAME || !gsys_words_next(&words, &word)) return false;
        if (gsys_name_check(word.text) != GSYS_OK || gsys_words_find(words, word.text) != GSYS_NONE)
            return false;
    }
    return true;
}

// ---- Hints ----

// Pairs of a word that people write from habit and the word that gsys uses for it. Edit distance alone would
// miss these, or would suggest "any" for "and".
static const char synonyms[] =
    "and|all|or|any|type|kind|when|on|then|do|actions|do|conditions|if|name|title|"
    "description|doc|position|at|center|at|centre|at|complete|succeed|targets|units";

void gsys_hint_consider(gsys_hint *hint, const char *known) {
    size_t length = strlen(hint->list), space = sizeof hint->list - length;
    hint->is_truncated |= strlen(known) + sizeof ", " > space;
    if (!hint->is_truncated) {
        if (length) hint->list[length++] = ',';
        if (length) hint->list[length++] = ' ';
        memcpy(hint->list + length, known, strlen(known) + 1);
    }

    gsys_suggestion *suggestion = &hint->suggestion;
    uint32_t synonym_index = gsys_words_find(synonyms, suggestion->typed);
    gsys_word intended;
    bool is_synonym = synonym_index != GSYS_NONE && synonym_index % 2 == 0;
    if (is_synonym && gsys_words_at(synonyms, synonym_index + 1, &intended) &&
        gsys_equal_ignoring_case(intended.text, known)) {
        *suggestion = (gsys_suggestion){.typed = suggestion->typed, .best = known};
    } else {
        gsys_suggestion_consider(suggestion, known);
    }
    // `known` may be a temporary, so it is copied. A suggested word is always short enough to fit.
    if (suggestion->best == known) suggestion->best = memcpy(hint->best.text, known, strlen(known) + 1);
}

const char *gsys_hint_text(gsys_diagnostics *diagnostics, const gsys_hint *hint) {
    if (hint->suggestion.best || !*hint->list) return gsys_did_you_mean(diagnostics, hint->suggestion.best);
    return gsys_diagnostics_format(diagnostics, "; the choices are %s%s", hint->list,
                                   hint->is_truncated ? ", ..." : "");
}

const char *gsys_words_hint(gsys_diagnostics *diagnostics, const char *words, const char *typed) {
    gsys_hint hint = {.suggestion.typed = typed};
    for (gsys_word word; gsys_words_next(&words, &word);) gsys_hint_consider(&hint, word.text);
    return gsys_hint_text(diagnostics, &hint);
}

// ---- Signatures ----

uint32_t gsys_signature_find(gsys_signature signature, const char *name) {
    for (uint32_t i = 0; i < signature.count; i++) {
        if (gsys_equal_ignoring_case(signature.parameters[i].name, name)) return i;
    }
    return GSYS_NONE;
}

// Whole numbers up to here are exact as doubles, and convert to 64 bits on every platform.
static bool is_in_exact_range(double value) {
    return gsys_double_is_finite(value) && value >= -0x1p53 && value <= 0x1p53;
}

// What is wrong with a parameter, or NULL.
static const char *parameter_problem(const gsys_parameter *parameter, uint32_t types) {
    uint32_t type = parameter->type, flags = parameter->flags;
    gsys_word word;
    if (gsys_name_check(parameter->name) != GSYS_OK) return "its name is not valid";
    if (type == 0 || type > GSYS_TYPE_RESULT) return "its type is unknown";
    if (!(types & GSYS_TYPE_BIT(type))) return "this sort of kind cannot take its type";
    if (flags >= GSYS_PARAMETER_TARGET * 2) return "it has unknown flags";
    if (!is_in_exact_range(parameter->low) || !is_in_exact_range(parameter->high) ||
        !is_in_exact_range(parameter->preset))
        return "its range and preset must be within 2^53";
    if (parameter->low > parameter->high) return "its range is empty";
    if ((type == GSYS_TYPE_CHOICE) != (parameter->choices != NULL))
        return "a choice, and no other, has choices";
    if (!gsys_words_are_valid(parameter->choices)) return "its choices are not distinct names";
    bool is_index = parameter->preset >= 0 && parameter->preset < 1e9;
    if (parameter->choices &&
        !(is_index && gsys_words_at(parameter->choices, (uint32_t)parameter->preset, &word)))
        return "its preset is not one of its choices";
    if ((flags & GSYS_PARAMETER_DECLARES) && (type != GSYS_TYPE_NAME || !parameter->domain))
        return "only a name with a domain can declare";
    if ((flags & GSYS_PARAMETER_INVOLVED) && (type != GSYS_TYPE_ID || (flags & GSYS_PARAMETER_LIST)))
        return "only a single id can be the one involved";
    return NULL;
}

gsys_result gsys_signature_check(gsys_signature signature, uint32_t types, gsys_error *error) {
    if (gsys_name_check(signature.name) != GSYS_OK || (signature.count && !signature.parameters))
        return gsys_fail(error, GSYS_ERR_ARGUMENT,
                         "a kind needs a valid name, and an array of parameters if their count is not 0");
    if (signature.count > GSYS_MAX_PARAMETERS)
        return gsys_fail(error, GSYS_ERR_LIMIT, "\"%s\" has too many parameters", signature.name);
    for (uint32_t i = 0; i < signature.count; i++) {
        const gsys_parameter *parameter = &signature.parameters[i];
        const char *problem = parameter_problem(parameter, types);
        if (!problem && gsys_signature_find(signature, parameter->name) != i) problem = "its name is taken";
        if (!problem) continue;
        return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "parameter \"%s\" of \"%s\": %s",
                              parameter->name ? parameter->name : "", signature.name, problem);
    }
    return GSYS_OK;
}

bool gsys_copy_string_field(gsys_env *env, gsys_arena *arena, const char **text) {
    if (!*text) return true;
    *text = gsys_arena_strdup(env, arena, *text);
    return *text != NULL;
}

const gsys_parameter *gsys_signature_copy(gsys_env *env, gsys_arena *arena, gsys_signature signature) {
    gsys_parameter *copies = gsys_arena_alloc(env, arena, signature.count * sizeof *copies);
    for (uint32_t i = 0; copies && i < signature.count; i++) {
        copies[i] = signature.parameters[i];
        const char **texts[] = {&copies[i].name, &copies[i].doc, &copies[i].domain, &copies[i].choices};
        for (uint32_t j = 0; j < GSYS_COUNT_OF(texts); j++) {
            if (!gsys_copy_string_field(env, arena, texts[j])) return NULL;
        }
    }
    return copies;
}
