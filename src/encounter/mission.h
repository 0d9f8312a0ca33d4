// A mission's definitions: what its file says, flattened. They never change once read, and are never saved.
//
// Objects lie in the file's order, each group before its members, so a group's descendants are the objects
// from the one after it up to its `end`. Prefabs have become groups, and every name is a full one.
#ifndef GSYS_ENCOUNTER_MISSION_H
#define GSYS_ENCOUNTER_MISSION_H

#include "core/containers/map.h"
#include "data/parameters.h"

#include <gsys/encounter.h>

// The built-in kinds' numbers. The host's follow.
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

// The places of their values. Kinds that run a time have it first, and so share TIMED_*.
// clang-format off
enum { GROUP_EXCLUDES };
enum { REGION_AT, REGION_RADIUS, REGION_WIDTH, REGION_HEIGHT, REGION_POINTS, REGION_UNITS };
enum { SPAWNER_AT, SPAWNER_RADIUS, SPAWNER_IN, SPAWNER_COUNT, SPAWNER_TAGS, SPAWNER_HOST_VALUES };
enum { TIMED_TIME, TIMED_CLOCK, TIMER_REPEAT };
enum { COUNTER_VALUE };
enum { DESTROY_UNITS, DESTROY_COUNT };
enum { DEFEND_UNITS = TIMED_CLOCK + 1, DEFEND_AT_LEAST }; // and survive's
enum { REACH_UNITS, REACH_REGION, REACH_COUNT };
enum { OCCUPY_UNITS = TIMED_CLOCK + 1, OCCUPY_REGION, OCCUPY_COUNT, OCCUPY_AGAINST, OCCUPY_KEEP };
// clang-format on

enum {
    ENCOUNTER_MAX_WAVE = 100000 // units that one activation spawns
};

typedef struct encounter_kind {
    gsys_encounter_kind def;
    uint32_t number;
    // Its parameters; then "title" and "optional", if it is an objective; then "active" and "doc".
    gsys_signature keys;
} encounter_kind;

typedef struct mission_box {
    double low[2], high[2];
} mission_box;

typedef struct mission_object {
    gsys_encounter_key key;
    const char *name, *title;
    const encounter_kind *kind;
    const gsys_value *values;
    uint32_t group; // or GSYS_NONE
    uint32_t end;
    uint32_t data_word;    // where its saved bytes start
    uint32_t region;       // a region's place among the regions
    uint32_t last_trigger; // of a group's own, or GSYS_NONE
    uint32_t rival_count;
    uint32_t *rivals; // the groups that a group excludes or is excluded by
    gsys_trigger_clock clock;
    bool starts_active;
    bool is_optional;
} mission_object;

typedef struct mission_trigger {
    gsys_trigger_key key;
    uint32_t group;
    uint32_t earlier; // in the same group, or GSYS_NONE
} mission_trigger;

typedef struct mission_region {
    mission_box box;
    uint32_t object;
} mission_region;

enum {
    MISSION_STRIPS = 64
};

// Each axis is cut into strips, and each strip has a bit for every region whose box reaches into it.
// A place can only be in the regions that its two strips share.
typedef struct mission_strips {
    double origin[2], scale[2];
    uint32_t words; // in one strip
    uint64_t *bits;
} mission_strips;

typedef struct mission {
    gsys_arena arena;
    const char *title; // NULL until one is read
    uint64_t hash;     // of all but what its triggers say
    uint32_t data_words;
    GSYS_ARRAY(mission_object) objects;
    gsys_map objects_by_key;
    GSYS_ARRAY(mission_trigger) triggers;
    gsys_map triggers_by_key;
    gsys_u32s objectives;
    GSYS_ARRAY(mission_region) regions;
    mission_strips strips;
    GSYS_ARRAY(const char *) families; // the tags that it uses which end in ".*"
    gsys_map tags;                     // has a key for each tag that it names: the name's hash
} mission;

void gsys_encounter_free_mission(gsys_env *env, mission *plan);

// An object's number, or GSYS_NONE.
static inline uint32_t mission_find(const mission *plan, gsys_encounter_key key) {
    return gsys_map_get(&plan->objects_by_key, key);
}

static inline bool object_is(const mission_object *object, uint32_t kind) {
    return object->kind && object->kind->number == kind;
}

static inline bool object_is_objective(const mission_object *object) {
    return object->kind->def.flags & GSYS_ENCOUNTER_OBJECTIVE;
}

// A defence with no end of its own. It holds up no victory, and succeeds with the mission.
static inline bool object_is_standing(const mission_object *object) {
    return object_is(object, KIND_DEFEND) && !gsys_value_is_given(&object->values[TIMED_TIME]);
}

// An objective that keeps units alive, and so never waits for any.
static inline bool object_is_vigil(const mission_object *object) {
    return object_is(object, KIND_DEFEND) || object_is(object, KIND_SURVIVE);
}

// The fewest units that an objective with a tag asks for.
static inline int64_t object_units_needed(const mission_object *object) {
    uint32_t place = object_is_vigil(object)          ? (uint32_t)DEFEND_AT_LEAST
                     : object_is(object, KIND_REACH)  ? (uint32_t)REACH_COUNT
                     : object_is(object, KIND_OCCUPY) ? (uint32_t)OCCUPY_COUNT
                                                      : (uint32_t)DESTROY_COUNT;
    return GSYS_MAX(object->values[place].integer, 1);
}

// How long a built-in object runs, or 0.
static inline uint32_t object_time(const mission_object *object) {
    uint32_t kind = object->kind->number;
    bool is_timed = kind == KIND_TIMER || kind == KIND_DEFEND || kind == KIND_SURVIVE || kind == KIND_OCCUPY;
    return is_timed ? (uint32_t)object->values[TIMED_TIME].integer : 0;
}

static inline bool tag_is_family(const char *name) {
    size_t length = strlen(name);
    return length >= 2 && strcmp(name + length - 2, ".*") == 0;
}

static inline bool family_covers(const char *family, const char *tag) {
    size_t stem = strlen(family) - 2;
    return strncmp(tag, family, stem) == 0 && (tag[stem] == 0 || tag[stem] == '.');
}

// ---- regions.c ----

// Works out the regions' boxes and the strips.
gsys_result gsys_encounter_map_regions(gsys_env *env, mission *plan);

// These need the default floating-point mode.
void gsys_encounter_measure(const mission *plan, const mission_object *region,
                            gsys_encounter_region_status *status);
bool gsys_encounter_contains(const mission *plan, const mission_object *region, double x, double y);
const uint64_t *gsys_encounter_strip(const mission_strips *strips, uint32_t axis, double coordinate);

#endif
