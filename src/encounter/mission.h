// A mission's definition: the contents of its file, flattened. It never changes once it has been read, and it
// is never saved. state.h has the state that does change.
//
// The tree of groups is held in pre-order: objects are in the file's order, each group before its members,
// so a group's descendants are the objects after it and before its `subtree_end`. Each use of a prefab has
// become a group, and every name is a full name, such as "extraction.ship".
#ifndef GSYS_ENCOUNTER_MISSION_H
#define GSYS_ENCOUNTER_MISSION_H

#include "core/containers/map.h"
#include "data/parameters.h"

#include <gsys/encounter.h>

// The indices of the built-in kinds. The host's kinds follow them.
enum {
    KIND_GROUP,
    KIND_REGION,
    KIND_SPAWNER,
    KIND_TIMER,
    KIND_COUNTER,
    KIND_POINT,
    KIND_TAG,
    KIND_OBJECTIVE,
    KIND_DESTROY,
    KIND_DEFEND,
    KIND_SURVIVE,
    KIND_REACH,
    KIND_OCCUPY,
    KIND_FIRST_HOST
};

// The indices of each built-in kind's values. The kinds that have a duration all begin with TIMED_*.
// clang-format off
enum { GROUP_EXCLUDES };
enum { REGION_AT, REGION_RADIUS, REGION_WIDTH, REGION_HEIGHT, REGION_POINTS, REGION_UNITS };
enum { SPAWNER_AT, SPAWNER_RADIUS, SPAWNER_IN, SPAWNER_COUNT, SPAWNER_TAGS, SPAWNER_HOST_VALUES };
enum { TIMED_TIME, TIMED_CLOCK, TIMER_REPEAT };
enum { COUNTER_VALUE };
enum { DESTROY_UNITS, DESTROY_COUNT };
enum { DEFEND_UNITS = TIMED_CLOCK + 1, DEFEND_AT_LEAST }; // also for `survive`
enum { REACH_UNITS, REACH_REGION, REACH_COUNT };
enum { OCCUPY_UNITS = TIMED_CLOCK + 1, OCCUPY_REGION, OCCUPY_COUNT, OCCUPY_AGAINST, OCCUPY_KEEP };
// clang-format on

enum {
    ENCOUNTER_MAX_WAVE = 100000, // units that one activation spawns
    ENCOUNTER_COMMON_KEYS = 2    // "active" and "doc", which end the keys of every kind
};

typedef struct encounter_kind {
    gsys_encounter_kind def;
    uint32_t index; // in the encounter's `kinds`
    // Its parameters; then "title" and "optional", if it is an objective; then the common keys.
    gsys_signature keys;
} encounter_kind;

// An axis-aligned bounding box on the ground.
typedef struct mission_box {
    double low[2], high[2];
} mission_box;

typedef struct mission_object {
    gsys_encounter_key key;
    const char *name, *title;
    const encounter_kind *kind;
    const gsys_value *values;
    uint32_t group;        // the index of the group that contains it, or GSYS_NONE
    uint32_t subtree_end;  // the index after its last descendant
    uint32_t data_offset;  // of its saved data, in words of the state's `data`
    uint32_t region_index; // for a region: its index in `regions`
    uint32_t last_trigger; // for a group: heads the list of its triggers, or GSYS_NONE
    uint32_t exclusion_count;
    uint32_t *exclusions;     // for a group: the groups that it excludes or is excluded by
    gsys_trigger_clock clock; // that its duration is counted on
    bool starts_active;
    bool is_optional;
} mission_object;

typedef struct mission_trigger {
    gsys_trigger_key key;
    uint32_t group;             // or GSYS_NONE
    uint32_t previous_in_group; // the index of a trigger, or GSYS_NONE
} mission_trigger;

typedef struct mission_region {
    mission_box box;
    uint32_t object;
} mission_region;

enum {
    MISSION_STRIPS = 64 // on each axis
};

// The broad phase for finding the regions at a position. Each axis is cut into strips, and each strip has a
// bitset of the regions whose bounding boxes overlap it. A position can be only in the regions that are in
// the bitsets of both its strips. Against testing every box, this makes moving units nearly twice as fast
// among ten regions, and eight times as fast among a hundred.
typedef struct mission_strips {
    double origin[2], scale[2]; // from a coordinate to a strip
    uint32_t words;             // in one bitset
    uint64_t *bits;             // the bitsets of the x strips, and then those of the y strips
} mission_strips;

typedef struct encounter_mission {
    gsys_arena arena;
    const char *title; // NULL until a mission has been read
    uint64_t hash;     // of everything but the contents of its triggers
    uint32_t data_words;
    GSYS_ARRAY(mission_object) objects;
    gsys_map objects_by_key;
    GSYS_ARRAY(mission_trigger) triggers;
    gsys_map triggers_by_key;
    gsys_u32s objectives; // object indices, ascending
    GSYS_ARRAY(mission_region) regions;
    mission_strips strips;
    GSYS_ARRAY(const char *) families; // the wildcard tags that it uses, such as "enemy.*"
    gsys_map named_tags;               // a set: the hash of each tag that it names
} encounter_mission;

void gsys_encounter_free_mission(gsys_env *env, encounter_mission *mission);

// An object's index, or GSYS_NONE.
static inline uint32_t mission_find_object(const encounter_mission *mission, gsys_encounter_key key) {
    return gsys_map_get(&mission->objects_by_key, key);
}

// While a mission is being read, an object of an unknown kind has a NULL `kind`.
static inline bool object_is(const mission_object *object, uint32_t kind) {
    return object->kind && object->kind->index == kind;
}

static inline bool object_is_objective(const mission_object *object) {
    return object->kind->def.flags & GSYS_ENCOUNTER_OBJECTIVE;
}

// A `defend` with no time limit. It does not delay a win, and it succeeds when the mission is won.
static inline bool object_is_untimed_defence(const mission_object *object) {
    return object_is(object, KIND_DEFEND) && !gsys_value_is_given(&object->values[TIMED_TIME]);
}

// An objective that keeps units alive. It never waits for more units to arrive.
static inline bool object_protects_units(const mission_object *object) {
    return object_is(object, KIND_DEFEND) || object_is(object, KIND_SURVIVE);
}

// The fewest units with which an objective that has a tag can be met.
static inline int64_t object_units_needed(const mission_object *object) {
    uint32_t count_index = DESTROY_COUNT;
    if (object_protects_units(object)) count_index = DEFEND_AT_LEAST;
    if (object_is(object, KIND_REACH)) count_index = REACH_COUNT;
    if (object_is(object, KIND_OCCUPY)) count_index = OCCUPY_COUNT;
    return GSYS_MAX(object->values[count_index].integer, 1);
}

// The "time" of a built-in object, on its clock; or 0 if it has none.
static inline uint32_t object_duration(const mission_object *object) {
    uint32_t kind = object->kind->index;
    bool is_timed = kind == KIND_TIMER || kind == KIND_DEFEND || kind == KIND_SURVIVE || kind == KIND_OCCUPY;
    return is_timed ? (uint32_t)object->values[TIMED_TIME].integer : 0;
}

static inline bool tag_is_family(const char *name) {
    size_t length = strlen(name);
    return length >= 2 && strcmp(name + length - 2, ".*") == 0;
}

// The family "enemy.*" covers the tag "enemy", and every tag that starts with "enemy.".
static inline bool family_covers(const char *family, const char *tag) {
    GSYS_ASSERT(tag_is_family(family));
    size_t stem = strlen(family) - 2;
    return strncmp(tag, family, stem) == 0 && (tag[stem] == 0 || tag[stem] == '.');
}

// ---- regions.c ----

// Computes the regions' bounding boxes, and builds the strips.
gsys_result gsys_encounter_build_strips(gsys_env *env, encounter_mission *mission);

// These three need the default floating-point mode. The last gives the bitset of a coordinate's strip.
void gsys_encounter_describe_region(const encounter_mission *mission, const mission_object *region,
                                    gsys_encounter_region_status *status);
bool gsys_encounter_region_contains(const encounter_mission *mission, const mission_object *region, double x,
                                    double y);
const uint64_t *gsys_encounter_strip_bits(const mission_strips *strips, uint32_t axis, double coordinate);

#endif
