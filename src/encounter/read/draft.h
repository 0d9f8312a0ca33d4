// The draft: a mission while it is being read. Reading has four passes. An error in one pass does not stop
// the next, so that the designer gets every error at once.
//
//     expand.c     flattens groups and prefabs into lists of objects and triggers, and substitutes parameters
//     read.c       reads each object's values, then the triggers, and installs the finished mission
//     resolve.c    turns each name and place in those values into a full name or world coordinates
//     warnings.c   searches a graph of causes and effects for things that can never happen
#ifndef GSYS_ENCOUNTER_DRAFT_H
#define GSYS_ENCOUNTER_DRAFT_H

#include "encounter/state.h"

#include "data/json.h"

// What reading keeps about an object, besides its mission_object.
typedef struct draft_object {
    gsys_json_value json;       // its keys, without structural keys such as "kind" and "objects"
    double position[3];         // its resolved "at", cached once another place has referred to it
    uint64_t max_activations;   // an upper bound, which leaves out the `spawn` results that give a count
    uint64_t max_counted_units; // an upper bound on the units from the `spawn` results that give a count
    bool has_position;
    bool is_prefab;
    // Its kind is unknown, or it is a prefab that could not be expanded. That has been reported, so no use of
    // its name causes a further error.
    bool has_error;
    bool is_signalled_at_start; // by a trigger on "started"
} draft_object;

typedef struct draft_name {
    const char *text;
    const gsys_json_value *json;
} draft_name;

// A node of the graph in warnings.c: something that may happen. It is reachable once `missing_inputs` is 0.
typedef struct draft_node {
    uint32_t last_edge;      // heads the list of its outgoing edges, or GSYS_NONE
    uint32_t missing_inputs; // how many more incoming edges must be reached
    uint64_t max_units;      // for a tag's node: an upper bound on the units that can ever have the tag
} draft_node;

typedef struct draft_edge {
    uint32_t to;       // a node
    uint32_t previous; // the next edge in the list of the same source node, or GSYS_NONE
} draft_edge;

typedef struct mission_draft {
    gsys_encounter *encounter;
    gsys_encounter_read_desc desc;
    gsys_diagnostics diagnostics;
    const gsys_json_value *root;
    encounter_mission mission;
    encounter_state staged_state; // replaces the encounter's state if the read succeeds
    bool has_finished_checks;     // the trigger module has called the `finish` hook

    GSYS_ARRAY(draft_object) objects;     // parallel to `mission.objects`
    GSYS_ARRAY(gsys_json_value) triggers; // parallel to `mission.triggers`; each key is a full name

    GSYS_ARRAY(draft_name) declared_tags; // each tag that the mission can give to a unit, once
    GSYS_ARRAY(draft_name) used_tags;     // each use of a tag, to be checked at the end
    gsys_map known_tags;                  // a set: the declared tags, and the families that have been checked
    gsys_map spellings_by_name;           // from a name in any letter case to an index in `first_spellings`
    GSYS_ARRAY(const char *) first_spellings;
    gsys_map left_out;    // a set: the draft_scoped_key of each member that "only_if" or "unless" removed
    uint32_t place_depth; // of the places being resolved that refer to other places

    GSYS_ARRAY(draft_node) nodes;
    GSYS_ARRAY(draft_edge) edges;
    gsys_map nodes_by_name;   // for the nodes of events and tags
    gsys_u32s start_triggers; // the triggers on "started"
} mission_draft;

// Reserves capacity for one more item. If memory runs out, this stops the read and returns false.
#define draft_reserve_one(draft, array)                                                                      \
    gsys_diagnostics_try(&(draft)->diagnostics, gsys_array_reserve_extra((draft)->diagnostics.env, array, 1))

// Puts a key in a map. If memory runs out, this stops the read and returns false.
static inline bool draft_put(mission_draft *draft, gsys_map *map, uint64_t key, uint32_t value) {
    if (!gsys_diagnostics_try(&draft->diagnostics, gsys_map_reserve_extra(draft->diagnostics.env, map, 1)))
        return false;
    gsys_map_put(map, key, value);
    return true;
}

static inline uint64_t draft_scoped_key(const char *prefix, const char *name) {
    return gsys_hash_bytes(name, strlen(name), gsys_hash_name(prefix));
}

// A copy that lives as long as the mission. If memory runs out, this stops the read and returns "".
static inline const char *draft_copy_string(mission_draft *draft, const char *text) {
    const char *kept = gsys_arena_strdup(draft->diagnostics.env, &draft->mission.arena, text);
    gsys_diagnostics_try(&draft->diagnostics, kept ? GSYS_OK : GSYS_ERR_MEMORY);
    return kept ? kept : "";
}

// ---- expand.c ----

// Fills the draft's lists of objects and triggers from its `root`.
void gsys_encounter_expand(mission_draft *draft);

// ---- resolve.c ----

// The `resolve` hook of gsys_trigger_read_desc.
uint32_t gsys_encounter_resolve(void *user, const gsys_parameter *parameter, const gsys_json_value *json,
                                gsys_value *value);

// A reader for an object's values, which resolves names and places in the same way.
gsys_value_reader gsys_encounter_value_reader(mission_draft *draft);

// Warns if another name of this domain differs only in letter case. `name` must outlive the read.
void gsys_encounter_check_spelling(mission_draft *draft, const char *domain, const char *name,
                                   const gsys_json_value *json);

// Records that the mission can give this tag to a unit.
void gsys_encounter_declare_tag(mission_draft *draft, const char *name, const gsys_json_value *json);

// Checks that a state or a signal that a clause names belongs to the kind of the object that it names.
void gsys_encounter_check_state_or_signal(mission_draft *draft, const gsys_trigger_clause *clause,
                                          const gsys_json_value *json);

// Checks that every tag that is used is declared by the mission or defined in the index.
void gsys_encounter_check_tags(mission_draft *draft);

// ---- warnings.c ----

// Adds the nodes of the objects and triggers to the graph.
void gsys_encounter_begin_graph(mission_draft *draft);

// Adds the edges for one clause of a trigger.
void gsys_encounter_graph_clause(mission_draft *draft, const gsys_trigger_clause *clause);

// Completes and searches the graph. The mission must have no errors.
void gsys_encounter_report_warnings(mission_draft *draft);

#endif
