// The types that the three files of prefab expansion share. Expansion works like macro expansion: expand.c
// traverses the file, prefabs.c finds the definition of each prefab, and arguments.c substitutes parameters.
#ifndef GSYS_ENCOUNTER_EXPAND_H
#define GSYS_ENCOUNTER_EXPAND_H

#include "draft.h"

// The keys that every use of a prefab may have. Any other key of a use is an argument.
#define USE_KEYS "prefab|active|excludes|doc|only_if|unless|objects|triggers"

enum {
    BYTES_PER_VALUE = 32 // this many bytes of text cost as much as one JSON value
};

// The definition of a prefab. The mission itself is treated as the outermost prefab.
typedef struct prefab_def {
    const char *name;               // for errors: the prefab "camp"
    const gsys_json_value *json;    // NULL if its file could not be read
    const struct prefab_def *outer; // the definition whose "prefabs" contains this one, or NULL
    uint32_t index;                 // in the expander's `prefabs`
    bool has_added_inner_prefabs;   // the members of its "prefabs" are in the table
} prefab_def;

// A parameter of a prefab, with its value in one use.
typedef struct prefab_argument {
    uint64_t hash; // of its name, ignoring letter case
    const char *name;
    gsys_json_value value;
    uint64_t cost;     // of its value, which is charged again at each substitution
    bool was_mistyped; // an unknown argument resembles its name, so it is not also reported as missing
} prefab_argument;

// One use of a prefab: a frame of the expansion's call stack.
typedef struct prefab_scope {
    const struct prefab_scope *caller;
    prefab_def *prefab;
    const char *prefix; // of the names inside it: "" or "outer.inner."
    prefab_argument *arguments;
    uint32_t argument_count;
} prefab_scope;

typedef struct mission_expander {
    mission_draft *draft;
    gsys_diagnostics *diagnostics;
    uint64_t cost;  // of the expansion so far: one for each JSON value, and more for long strings
    uint32_t depth; // of groups and prefabs
    GSYS_ARRAY(prefab_def *) prefabs;
    gsys_map prefabs_by_name;
} mission_expander;

// ---- prefabs.c ----

// Adds a definition to the table under `name`, which is a path for a file and NULL for the mission.
// Returns NULL if memory ran out.
prefab_def *gsys_encounter_add_prefab(mission_expander *expander, const char *name, prefab_def prefab);

// The member of `outer`'s "prefabs" with this name; or, if `outer` is NULL, the file with this path. NULL if
// the table has none.
prefab_def *gsys_encounter_find_prefab(const mission_expander *expander, const prefab_def *outer,
                                       const char *name);

// The prefab that `name` means in a scope: a file, which is opened if need be, or else the nearest enclosing
// definition of that name. Returns NULL after an error.
prefab_def *gsys_encounter_look_up_prefab(mission_expander *expander, const prefab_scope *scope,
                                          const gsys_json_value *name);

bool gsys_encounter_is_file_name(const char *name);

// ---- arguments.c ----

// Charges work against the limit that keeps nested prefabs from expanding exponentially. Returns false if the
// read has stopped.
bool gsys_encounter_charge(mission_expander *expander, const gsys_json_value *json, uint64_t cost);

// Sets `found[i]` to the member of `json` whose key is word `i` of `keys`, which are separated by bars.
// `found` starts zeroed. If `subject` is not NULL, any other member is an error, and `subject` names
// the object in its message.
void gsys_encounter_find_keys(gsys_diagnostics *diagnostics, const gsys_json_value *json, const char *keys,
                              const char *subject, const gsys_json_value **found);

// A copy of `json` in which each "$name" is replaced by the scope's argument, and each other string carries
// the scope's prefix in its origin.
gsys_json_value gsys_encounter_substitute(mission_expander *expander, const prefab_scope *scope,
                                          const gsys_json_value *json);

// Fills in a scope's arguments. They are the members of `given`, other than those in `ignored_keys`, with the
// caller's parameters substituted; and then the defaults. A missing argument is reported at `use`. Returns
// whether the scope can be used.
bool gsys_encounter_bind_arguments(mission_expander *expander, prefab_scope *scope,
                                   const gsys_json_value *parameters, const prefab_scope *caller,
                                   const gsys_json_value *given, const char *ignored_keys,
                                   const gsys_json_value *use);

#endif
