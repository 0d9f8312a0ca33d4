// A mission while it is being read. The work goes in four steps, and a fault in one does not stop the next:
//
//     expand.c   flattens groups and prefabs into lists of objects and triggers, with parameters filled in
//     read.c     reads each object's values, then has the triggers read, and at last swaps the mission in
//     resolve.c  turns each name and place that either finds into a full name or world coordinates
//     check.c    follows what can lead to what, for the warnings
#ifndef GSYS_ENCOUNTER_DRAFT_H
#define GSYS_ENCOUNTER_DRAFT_H

#include "state.h"

#include "data/json.h"

// What the file says of an object. An object of an unknown kind, or a prefab that could not be used, is
// faulty: its name may be used in any way without a further fault.
typedef struct draft_object {
    gsys_json_value json;   // without the keys that shape the file
    double place[3];        // its "at", once another place has named it
    uint64_t activations;   // the most that triggers can make, but for the `spawn` results that give a count
    uint64_t counted_units; // the most that those can make
    bool has_place;
    bool is_prefab;
    bool has_error;
    bool is_signalled_at_start; // by a trigger on "started"
} draft_object;

typedef struct draft_name {
    const char *text;
    const gsys_json_value *json;
} draft_name;

// What can happen: a node of check.c's graph. It is reached when `needs` of the edges into it are.
typedef struct draft_fact {
    uint32_t last_edge; // or GSYS_NONE
    uint32_t needs;
    uint64_t supply; // of a tag: the most units that can ever have it
} draft_fact;

typedef struct draft_edge {
    uint32_t to, earlier;
} draft_edge;

typedef struct draft {
    gsys_encounter *encounter;
    gsys_encounter_read_desc desc;
    gsys_diagnostics diagnostics;
    const gsys_json_value *root;
    mission plan;
    encounter_state staged;
    bool is_concluded;

    GSYS_ARRAY(draft_object) objects;     // beside the plan's
    GSYS_ARRAY(gsys_json_value) triggers; // beside the plan's, as members by their full names

    GSYS_ARRAY(draft_name) given_tags, used_tags; // each given one once; each use that was not yet given
    gsys_map tags_by_name;                        // of the given ones and the families
    gsys_map spellings;                           // from a name in any letter case to its first spelling
    GSYS_ARRAY(const char *) spelt;
    gsys_map left_out; // by "only_if" or "unless", under draft_scoped_key
    uint32_t place_depth;

    GSYS_ARRAY(draft_fact) facts;
    GSYS_ARRAY(draft_edge) edges;
    gsys_map facts_by_name; // of events and tags
    gsys_u32s starters;     // the triggers on "started"
} draft;

// Makes room for one more item, or stops the reading.
#define draft_room(d, array)                                                                                 \
    gsys_diagnostics_try(&(d)->diagnostics, gsys_array_reserve_extra((d)->diagnostics.env, array, 1))

// Puts a key in a map, or stops the reading.
static inline bool draft_put(draft *d, gsys_map *map, uint64_t key, uint32_t value) {
    if (!gsys_diagnostics_try(&d->diagnostics, gsys_map_reserve_extra(d->diagnostics.env, map, 1)))
        return false;
    gsys_map_put(map, key, value);
    return true;
}

static inline uint64_t draft_scoped_key(const char *prefix, const char *name) {
    return gsys_hash_bytes(name, strlen(name), gsys_hash_name(prefix));
}

// A copy that lasts as long as the mission; "" if memory ran out.
static inline const char *draft_keep(draft *d, const char *text) {
    const char *kept = gsys_arena_strdup(d->diagnostics.env, &d->plan.arena, text);
    gsys_diagnostics_try(&d->diagnostics, kept ? GSYS_OK : GSYS_ERR_MEMORY);
    return kept ? kept : "";
}

// ---- expand.c ----

void gsys_encounter_expand(draft *d);

// ---- resolve.c ----

// The `resolve` hook of gsys_trigger_read_desc, and the same for a gsys_value_reader.
uint32_t gsys_encounter_resolve(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                                gsys_value *value);
gsys_value_reader gsys_encounter_value_reader(draft *d);

// Warns if another name of this domain differs only in letter case. `name` must last as long as the reading.
void gsys_encounter_note_spelling(draft *d, const char *domain, const char *name,
                                  const gsys_json_value *json);

void gsys_encounter_give_tag(draft *d, const char *name, const gsys_json_value *json);

// Checks the states and signals that a clause names against its object's kind.
void gsys_encounter_check_words(draft *d, const gsys_trigger_clause *clause, const gsys_json_value *json);

// Checks that something gives each tag that is used.
void gsys_encounter_check_tags(draft *d);

// ---- check.c ----

void gsys_encounter_begin_graph(draft *d);
void gsys_encounter_graph_clause(draft *d, const gsys_trigger_clause *clause);

// For a mission without faults.
void gsys_encounter_warn(draft *d);

#endif
