// The table of names: a handle pool for the ids, an array of strings by id, and a map from hash to id.
#include "names.h"

#include "core/text.h"

gsys_result gsys_name_check(const char *name) {
    if (!name || !name[0]) return GSYS_ERR_ARGUMENT;
    size_t length = 0;
    while (name[length] && length <= GSYS_MAX_NAME) length++;
    if (length > GSYS_MAX_NAME) return GSYS_ERR_LIMIT;
    return gsys_utf8_is_valid(name, length) ? GSYS_OK : GSYS_ERR_ARGUMENT;
}

uint32_t gsys_names_find(const gsys_names *names, const char *name) {
    uint32_t id = name ? gsys_map_get(&names->by_hash, gsys_hash_name(name)) : GSYS_NONE;
    return id != GSYS_NONE && strcmp(names->entries.data[id].text.data, name) == 0 ? id : GSYS_NONE;
}

static gsys_result allocate_id(gsys_env *env, gsys_names *names, uint32_t *id) {
    GSYS_TRY(gsys_slots_reserve_extra(env, &names->ids, 1));
    GSYS_TRY(gsys_array_reserve_nested(env, &names->entries, gsys_slots_needed(&names->ids, 1)));
    *id = gsys_slots_add(&names->ids);
    names->entries.count = names->ids.generations.count;
    return GSYS_OK;
}

// Ids are not handles and need no generation. Resetting it keeps the slot from ever being retired.
static void release_id(gsys_names *names, uint32_t id) {
    names->ids.generations.data[id] = 1;
    gsys_slots_remove(&names->ids, id);
}

gsys_result gsys_names_add(gsys_env *env, gsys_names *names, const char *name, uint32_t *id) {
    GSYS_TRY(gsys_name_check(name));
    uint64_t hash = gsys_hash_name(name);
    if (gsys_map_get(&names->by_hash, hash) != GSYS_NONE) return GSYS_ERR_EXISTS;
    uint32_t new_id;
    uint32_t size = (uint32_t)strlen(name) + 1;
    GSYS_TRY(gsys_map_reserve_extra(env, &names->by_hash, 1));
    GSYS_TRY(allocate_id(env, names, &new_id));
    gsys_name_entry *entry = &names->entries.data[new_id];
    if (gsys_array_resize(env, &entry->text, size) != GSYS_OK) {
        release_id(names, new_id);
        return GSYS_ERR_MEMORY;
    }
    memmove(entry->text.data, name, size);
    entry->hash = hash;
    gsys_map_put(&names->by_hash, hash, new_id);
    if (id) *id = new_id;
    return GSYS_OK;
}

gsys_result gsys_names_intern(gsys_env *env, gsys_names *names, const char *name, uint32_t *id) {
    uint32_t found = gsys_names_find(names, name);
    if (found == GSYS_NONE) return gsys_names_add(env, names, name, id);
    if (id) *id = found;
    return GSYS_OK;
}

void gsys_names_remove(gsys_names *names, uint32_t id) {
    if (!gsys_slots_live(&names->ids, id)) return;
    gsys_map_remove(&names->by_hash, names->entries.data[id].hash);
    release_id(names, id);
}

static void visit_name(gsys_visitor *visitor, void *data) {
    gsys_name_entry *entry = data;
    gsys_visit_value(visitor, &entry->hash);
    gsys_visit_array(visitor, &entry->text);
}

void gsys_names_visit(gsys_visitor *visitor, void *data) {
    gsys_names *names = data;
    gsys_slots_visit(visitor, &names->ids);
    gsys_visit_nested(visitor, &names->entries, visit_name);
    gsys_map_visit(visitor, &names->by_hash);
}

#if GSYS_ASSERTS

void gsys_names_validate(const gsys_names *names) {
    gsys_slots_validate(&names->ids);
    gsys_map_validate(&names->by_hash);
    GSYS_ASSERT(names->entries.count == names->ids.generations.count);
    GSYS_ASSERT(names->ids.live_count + names->ids.free_count == names->entries.count); // none has retired
    GSYS_ASSERT(names->by_hash.count == names->ids.live_count);
    for (uint32_t id = 0; id < names->entries.count; id++) {
        if (!gsys_slots_live(&names->ids, id)) continue;
        const gsys_name_entry *entry = &names->entries.data[id];
        GSYS_ASSERT(entry->text.count > 0 && entry->text.data[entry->text.count - 1] == 0);
        GSYS_ASSERT(strlen(entry->text.data) + 1 == entry->text.count);
        GSYS_ASSERT(gsys_name_check(entry->text.data) == GSYS_OK);
        GSYS_ASSERT(entry->hash == gsys_hash_name(entry->text.data));
        GSYS_ASSERT(gsys_map_get(&names->by_hash, entry->hash) == id);
    }
}

#endif
