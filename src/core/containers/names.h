// A string interning table, which gives each name a small id. A zeroed struct is an empty table.
//
// The lowest unused id is always issued next, so a table that only grows numbers its names 0, 1, 2 and so on.
// Adding a name and removing it again leaves the logical state unchanged, so a call that fails part of the
// way can undo its add. A name's text does not move until the name is removed or the table is restored.
#ifndef GSYS_CORE_NAMES_H
#define GSYS_CORE_NAMES_H

#include "handle_pool.h"
#include "map.h"

typedef struct gsys_name_entry {
    uint64_t hash;
    GSYS_ARRAY(char) text; // with its terminator
} gsys_name_entry;

typedef struct gsys_names {
    gsys_slots ids;
    GSYS_ARRAY(gsys_name_entry) entries; // by id, unused ids included; ids.live_count counts the names
    gsys_map by_hash;
} gsys_names;

// Fails with GSYS_ERR_ARGUMENT for NULL, "" or invalid UTF-8, and GSYS_ERR_LIMIT past GSYS_MAX_NAME bytes.
gsys_result gsys_name_check(const char *name);

// The id of a name, or GSYS_NONE. `name` may be NULL.
uint32_t gsys_names_find(const gsys_names *names, const char *name);

// Adds a new name. Fails as gsys_name_check does, and with GSYS_ERR_EXISTS if the table already has this name
// or another with the same hash. `id` is optional.
gsys_result gsys_names_add(gsys_env *env, gsys_names *names, const char *name, uint32_t *id);

// Finds a name, or else adds it.
gsys_result gsys_names_intern(gsys_env *env, gsys_names *names, const char *name, uint32_t *id);

// Does nothing if the id is not in use.
void gsys_names_remove(gsys_names *names, uint32_t id);

// The name with this id, or NULL.
static inline const char *gsys_names_text(const gsys_names *names, uint32_t id) {
    return gsys_slots_live(&names->ids, id) ? names->entries.data[id].text.data : NULL;
}

void gsys_names_visit(gsys_visitor *visitor, void *data);

#if GSYS_ASSERTS
// Asserts the invariants of the table.
void gsys_names_validate(const gsys_names *names);
#endif

#endif
