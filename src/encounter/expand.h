// The state of an expansion, shared by its two halves: expand.c walks the file, and arguments.c fills
// parameters in.
#ifndef GSYS_ENCOUNTER_EXPAND_H
#define GSYS_ENCOUNTER_EXPAND_H

#include "draft.h"

// The keys that any use of a prefab may have. Its others are arguments.
#define USE_KEYS "prefab|active|excludes|doc|only_if|unless|objects|triggers"

enum {
    BYTES_PER_WEIGHT = 32
};

// A prefab's text, or the mission's.
typedef struct prefab {
    const char *name;
    const gsys_json_value *json; // NULL if its file could not be read
    const struct prefab *outer;  // whose "prefabs" it is a member of, or NULL
    uint32_t number;
    bool is_listed; // its own prefabs are in the table
} prefab;

typedef struct argument {
    uint64_t hash; // of its name, in any letter case
    const char *name;
    gsys_json_value value;
    uint64_t weight;
    bool was_mistyped; // so it is not also called missing
} argument;

// One use of a prefab.
typedef struct scope {
    const struct scope *caller;
    prefab *text;
    const char *prefix; // of its names: "" or "outer.inner."
    argument *arguments;
    uint32_t argument_count;
    // The strings of a prefab are marked with its prefix. These are the latest origin so marked, and its
    // mark.
    const gsys_json_origin *unmarked, *marked;
} scope;

typedef struct expansion {
    draft *d;
    gsys_diagnostics *diagnostics;
    uint64_t weight; // of all the values so far: one for each, and more for long strings
    uint32_t depth;
    GSYS_ARRAY(prefab *) prefabs;
    gsys_map prefabs_by_name;
} expansion;

// Counts work against the limit that keeps prefabs from multiplying. Returns whether the reading goes on.
bool gsys_encounter_weigh(expansion *x, const gsys_json_value *at, uint64_t weight);

// Finds the members of an object that have these keys. With `what`, any other member is a fault.
void gsys_encounter_pick_keys(gsys_diagnostics *diagnostics, const gsys_json_value *json, const char *keys,
                              const char *what, const gsys_json_value **found);

// A value with the scope's parameters filled in. What needs no change is shared with `json`.
gsys_json_value gsys_encounter_fill_in(expansion *x, scope *inside, const gsys_json_value *json);

// Gives a scope its arguments: the members of `given` but for those named in `except`, filled in as `caller`
// has them, and then the defaults. One that is missing is a fault at `use`. Returns whether the scope can be
// used.
bool gsys_encounter_bind(expansion *x, scope *inside, const gsys_json_value *parameters, scope *caller,
                         const gsys_json_value *given, const char *except, const gsys_json_value *use);

#endif
