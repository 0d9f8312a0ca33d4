// The table of prefab definitions. A prefab is a member of some "prefabs" object, and its name is then looked
// up with lexical scoping; or it is a file, which the host opens. Each file is opened once, and is keyed by
// its normalized path.
#include "expand.h"

enum {
    MAX_PATH = 1024,
    FILE_BYTES_PER_VALUE = 64 // this many bytes of a file cost as much as one JSON value
};

// ---- The table ----

static uint64_t prefab_key(const prefab_def *outer, const char *name) {
    return name ? gsys_hash_bytes(name, strlen(name), outer ? outer->index + 1u : 0) : 0;
}

prefab_def *gsys_encounter_add_prefab(mission_expander *expander, const char *name, prefab_def prefab) {
    prefab_def *added = gsys_diagnostics_alloc(expander->diagnostics, 1, sizeof *added);
    if (!added || !draft_reserve_one(expander->draft, &expander->prefabs)) return NULL;
    prefab.index = expander->prefabs.count;
    if (!draft_put(expander->draft, &expander->prefabs_by_name, prefab_key(prefab.outer, name), prefab.index))
        return NULL;
    *added = prefab;
    gsys_array_push(&expander->prefabs, added);
    return added;
}

prefab_def *gsys_encounter_find_prefab(const mission_expander *expander, const prefab_def *outer,
                                       const char *name) {
    uint32_t index = gsys_map_get(&expander->prefabs_by_name, prefab_key(outer, name));
    return index == GSYS_NONE ? NULL : expander->prefabs.data[index];
}

// ---- Files ----

static bool is_slash(char character) {
    return character == '/' || character == '\\';
}

static bool is_parent_component(const char *component, size_t length) {
    return length == 2 && memcmp(component, "..", 2) == 0;
}

// Appends the components of `text` to `path`, resolving "." and "..", so that one file has one path.
// Returns false if the path would be too long.
static bool append_components(char *path, size_t *length, const char *text, size_t size) {
    if (*length == 0 && size && is_slash(*text)) path[(*length)++] = '/';
    for (size_t start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && !is_slash(text[end]);) end++;
        const char *component = text + start;
        size_t component_length = end - start;
        if (component_length == 0 || (component_length == 1 && *component == '.')) continue;

        size_t last_start = *length; // of the last component in `path`
        while (last_start > 0 && path[last_start - 1] != '/') last_start--;
        bool has_last = last_start < *length;
        bool can_go_up = has_last && !is_parent_component(path + last_start, *length - last_start);
        if (can_go_up && is_parent_component(component, component_length)) {
            *length = last_start > 1 ? last_start - 1 : last_start; // keeps the slash only if it is the root
            continue;
        }
        if (*length + component_length + sizeof "/" > MAX_PATH) return false;
        if (has_last) path[(*length)++] = '/';
        memcpy(path + *length, component, component_length);
        *length += component_length;
    }
    GSYS_ASSERT(*length < MAX_PATH);
    path[*length] = 0;
    return true;
}

// Joins a relative path to the folder of the file that it is written in. Returns false if it is too long.
static bool join_path(char *path, const gsys_json_value *name) {
    const char *source = name->origin->source;
    size_t folder_length = is_slash(*name->string) ? 0 : strlen(source), length = 0;
    while (folder_length > 0 && !is_slash(source[folder_length - 1])) folder_length--;
    return append_components(path, &length, source, folder_length) &&
           append_components(path, &length, name->string, strlen(name->string));
}

// A file that cannot be read is added to the table too, so that its error is reported once.
static prefab_def *open_prefab_file(mission_expander *expander, const gsys_json_value *name) {
    char path[MAX_PATH];
    if (!join_path(path, name)) {
        gsys_report_error(expander->diagnostics, name, "a prefab's path has at most %d bytes", MAX_PATH - 2);
        return NULL;
    }
    prefab_def *known = gsys_encounter_find_prefab(expander, NULL, path);
    if (known) return known;
    const gsys_encounter_read_desc *desc = &expander->draft->desc;
    gsys_json_file file = {.source = path};
    gsys_result result =
        desc->open ? desc->open(desc->user, path, &file.text, &file.size) : GSYS_ERR_UNSUPPORTED;
    prefab_def prefab = {.name = gsys_diagnostics_format(expander->diagnostics, "the prefab \"%s\"", path)};
    if (result == GSYS_OK) {
        // A file is charged by its size, so that many large files cannot exhaust memory.
        if (gsys_encounter_charge(expander, name, file.size / FILE_BYTES_PER_VALUE))
            prefab.json = gsys_diagnostics_parse(expander->diagnostics, &file);
    } else if (result == GSYS_ERR_MEMORY) {
        gsys_diagnostics_try(expander->diagnostics, result);
    } else {
        gsys_report_error(expander->diagnostics, name, "cannot read %s: %s", prefab.name,
                          desc->open ? gsys_result_text(result) : "this game opens no files");
    }
    return gsys_encounter_add_prefab(expander, path, prefab);
}

bool gsys_encounter_is_file_name(const char *name) {
    size_t length = strlen(name), extension_length = strlen(".json");
    return length > extension_length && gsys_equal_ignoring_case(name + length - extension_length, ".json");
}

// ---- Looking a name up ----

prefab_def *gsys_encounter_look_up_prefab(mission_expander *expander, const prefab_scope *scope,
                                          const gsys_json_value *name) {
    if (gsys_encounter_is_file_name(name->string)) return open_prefab_file(expander, name);
    for (const prefab_def *outer = scope->prefab; outer; outer = outer->outer) {
        prefab_def *found = gsys_encounter_find_prefab(expander, outer, name->string);
        if (!found) continue;
        bool is_alias =
            found->json->type == GSYS_JSON_STRING && gsys_encounter_is_file_name(found->json->string);
        return is_alias ? open_prefab_file(expander, found->json) : found;
    }
    gsys_suggestion suggestion = {.typed = name->string};
    for (const prefab_def *outer = scope->prefab; outer; outer = outer->outer) {
        const gsys_json_value *inner_prefabs = gsys_json_member(outer->json, "prefabs");
        for (uint32_t i = 0; gsys_json_type(inner_prefabs) == GSYS_JSON_OBJECT && i < inner_prefabs->size;
             i++) {
            gsys_diagnostics_consider(expander->diagnostics, &suggestion, inner_prefabs->items[i].key);
        }
    }
    gsys_report_error(expander->diagnostics, name, "unknown prefab \"%s\"%s", name->string,
                      suggestion.best ? gsys_did_you_mean(expander->diagnostics, suggestion.best)
                                      : "; give a member of \"prefabs\", or a path that ends in .json");
    return NULL;
}
