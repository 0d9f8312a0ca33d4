// Kinds of object: defining and finding them, and the definitions of the built-in kinds, which go through the
// same public call as the host's.
#include "state.h"

enum {
    MAX_KIND_PARAMETERS = 24,
    MAX_SPAWN_PARAMETERS = 16,
    MAX_DATA_SIZE = 65536,
    OBJECT_TYPES = GSYS_TYPE_BIT(GSYS_TYPE_MESSAGE) - 1 // every type of parameter but the clauses
};

const encounter_kind *gsys_encounter_find_kind(const gsys_encounter *encounter, const char *name) {
    for (uint32_t i = 0; i < encounter->kinds.count; i++) {
        if (gsys_equal_ignoring_case(encounter->kinds.data[i]->def.name, name))
            return encounter->kinds.data[i];
    }
    return NULL;
}

// Fills `keys` with a kind's parameters and the keys that the library adds. Checks that they are valid, and
// that no parameter has the name of a structural key.
static gsys_result list_keys(encounter_kind *kind, gsys_parameter *keys, gsys_error *error) {
    static const gsys_parameter objective_keys[] = {
        {GSYS_TYPE_TEXT, .name = "title", .doc = "What the player is told. Default: its name."},
        {GSYS_TYPE_BOOLEAN, .name = "optional", .doc = "It does not count towards winning or losing."}};
    static const gsys_parameter common_keys[ENCOUNTER_COMMON_KEYS] = {
        {GSYS_TYPE_BOOLEAN, .name = "active",
         .doc = "Whether it starts with the mission, or with its group."},
        {GSYS_TYPE_TEXT, .name = "doc"}};
    const gsys_encounter_kind *def = &kind->def;
    uint32_t count = def->parameter_count;
    gsys_copy(keys, def->parameters, count * sizeof *keys);
    if (def->flags & GSYS_ENCOUNTER_OBJECTIVE) {
        for (uint32_t i = 0; i < GSYS_COUNT_OF(objective_keys); i++) keys[count++] = objective_keys[i];
    }
    for (uint32_t i = 0; i < ENCOUNTER_COMMON_KEYS; i++) keys[count++] = common_keys[i];
    GSYS_ASSERT(count <= GSYS_MAX_PARAMETERS);
    kind->keys = (gsys_signature){def->name, keys, count};
    GSYS_TRY(gsys_signature_check(kind->keys, OBJECT_TYPES, error));
    for (uint32_t i = 0; i < def->parameter_count; i++) {
        if (gsys_words_find("kind|prefab|only_if|unless|objects|triggers", keys[i].name) == GSYS_NONE)
            continue;
        return gsys_fail_item(error, GSYS_ERR_ARGUMENT, i, "parameter \"%s\" of \"%s\": its name is taken",
                              keys[i].name, def->name);
    }
    return GSYS_OK;
}

static gsys_result add_kind(gsys_encounter *encounter, encounter_kind kind) {
    gsys_env *env = &encounter->base.env;
    gsys_arena *arena = &encounter->vocabulary_arena;
    GSYS_TRY(gsys_array_reserve_extra(env, &encounter->kinds, 1));
    encounter_kind *copy = gsys_arena_alloc(env, arena, sizeof *copy);
    kind.def.parameters = kind.keys.parameters = gsys_signature_copy(env, arena, kind.keys);
    if (!copy || !kind.def.parameters) return GSYS_ERR_MEMORY;
    const char **texts[] = {&kind.def.name, &kind.def.doc, &kind.def.states, &kind.def.signals};
    for (uint32_t i = 0; i < GSYS_COUNT_OF(texts); i++) {
        if (!gsys_copy_string_field(env, arena, texts[i])) return GSYS_ERR_MEMORY;
    }
    kind.keys.name = kind.def.name;
    *copy = kind;
    gsys_array_push(&encounter->kinds, copy);
    return GSYS_OK;
}

gsys_result gsys_encounter_define_object(gsys_encounter *encounter, const gsys_encounter_kind *kind,
                                         gsys_error *error) {
    encounter_kind defined = {0};
    const gsys_encounter_kind *def = &defined.def;
    if (!encounter || !kind || gsys_desc_read(&defined.def, sizeof defined.def, kind) != GSYS_OK)
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (def->reserved || def->flags > GSYS_ENCOUNTER_OBJECTIVE || (def->parameter_count && !def->parameters))
        return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    if (def->parameter_count > MAX_KIND_PARAMETERS || def->data_size > MAX_DATA_SIZE) {
        return gsys_fail(error, GSYS_ERR_LIMIT,
                         "a kind of object has at most %d parameters and %d bytes of data",
                         MAX_KIND_PARAMETERS, MAX_DATA_SIZE);
    }
    gsys_parameter keys[GSYS_MAX_PARAMETERS];
    GSYS_TRY(list_keys(&defined, keys, error));
    if (!gsys_words_are_valid(def->states) || !gsys_words_are_valid(def->signals))
        return gsys_fail(error, GSYS_ERR_ARGUMENT, "the states or signals of \"%s\" are not distinct names",
                         def->name);
    if (gsys_encounter_find_kind(encounter, def->name))
        return gsys_fail(error, GSYS_ERR_EXISTS, "there is already a kind of object \"%s\"", def->name);
    defined.index = encounter->kinds.count;
    return gsys_fail_plain(error, add_kind(encounter, defined));
}

// ---- The built-in kinds ----

enum {
    REQUIRED = GSYS_PARAMETER_REQUIRED
};

// Shorthands for parameters. Lengths and counts are limited to far below 2^53 and 2^32, so that their sums
// cannot overflow.
#define LENGTH GSYS_TYPE_NUMBER, 0, 0, 1e15
#define UNIT_COUNT GSYS_TYPE_INTEGER, 0, 1, 1e9
#define TAG(flags, key)                                                                                      \
    { GSYS_TYPE_NAME, flags, .name = (key), .domain = "tag" }
#define REGION(flags, key)                                                                                   \
    { GSYS_TYPE_NAME, flags, .name = (key), .domain = "region" }
#define TIME(flags)                                                                                          \
    { GSYS_TYPE_INTEGER, flags, 1, UINT32_MAX, .name = "time" }
#define CLOCK                                                                                                \
    { GSYS_TYPE_NAME, .name = "clock", .doc = "Default: ticks.", .domain = "clock" }
#define TIMED(flags) [TIMED_TIME] = TIME(flags), [TIMED_CLOCK] = CLOCK

static const gsys_parameter group[] = {
    [GROUP_EXCLUDES] = {GSYS_TYPE_NAME, GSYS_PARAMETER_LIST, .name = "excludes",
                        .doc = "Groups that cannot run beside this one.", .domain = "group"}};
static const gsys_parameter region[] = {
    [REGION_AT] = {GSYS_TYPE_PLACE, .name = "at", .doc = "The centre of a circle or a box."},
    [REGION_RADIUS] = {LENGTH, .name = "radius"},
    [REGION_WIDTH] = {LENGTH, .name = "width"},
    [REGION_HEIGHT] = {LENGTH, .name = "height"},
    [REGION_POINTS] = {GSYS_TYPE_PLACE, GSYS_PARAMETER_LIST, .name = "points", .doc = "A polygon's corners.",
                       .domain = "outline"},
    [REGION_UNITS] = TAG(0, "units")};
static const gsys_parameter spawner[] = {
    [SPAWNER_AT] = {GSYS_TYPE_PLACE, .name = "at"},
    [SPAWNER_RADIUS] = {LENGTH, .name = "radius", .doc = "How far from the place they may stand."},
    [SPAWNER_IN] = REGION(0, "in"),
    [SPAWNER_COUNT] = {GSYS_TYPE_INTEGER, 0, 0, ENCOUNTER_MAX_WAVE, 1, .name = "count"},
    [SPAWNER_TAGS] = TAG(GSYS_PARAMETER_LIST | GSYS_PARAMETER_DECLARES, "tags")};
static const gsys_parameter timer[] = {
    TIMED(REQUIRED), [TIMER_REPEAT] = {GSYS_TYPE_BOOLEAN, .name = "repeat"}};
static const gsys_parameter counter[] = {
    [COUNTER_VALUE] = {GSYS_TYPE_INTEGER, .name = "value", .doc = "At the start."}};
static const gsys_parameter point[] = {{GSYS_TYPE_PLACE, REQUIRED, .name = "at"}};
static const gsys_parameter destroy[] = {
    [DESTROY_UNITS] = TAG(REQUIRED, "units"),
    [DESTROY_COUNT] = {UNIT_COUNT, .name = "count", .doc = "Default: all."}};
static const gsys_parameter defend[] = {
    TIMED(0), [DEFEND_UNITS] = TAG(REQUIRED, "units"),
    [DEFEND_AT_LEAST] = {UNIT_COUNT, .name = "at_least", .doc = "How many must live. Default: all."}};
static const gsys_parameter survive[] = {
    TIMED(REQUIRED), [DEFEND_UNITS] = TAG(0, "units"),
    [DEFEND_AT_LEAST] = {UNIT_COUNT, 1, .name = "at_least", .doc = "How many must live. Default: 1."}};
static const gsys_parameter reach[] = {
    [REACH_UNITS] = TAG(REQUIRED, "units"),
    [REACH_REGION] = REGION(REQUIRED, "region"),
    [REACH_COUNT] = {UNIT_COUNT, .name = "count", .doc = "Default: all who live."}};
static const gsys_parameter occupy[] = {
    TIMED(REQUIRED),
    [OCCUPY_UNITS] = TAG(REQUIRED, "units"),
    [OCCUPY_REGION] = REGION(REQUIRED, "region"),
    [OCCUPY_COUNT] = {UNIT_COUNT, 1, .name = "count"},
    [OCCUPY_AGAINST] = TAG(0, "against"),
    [OCCUPY_KEEP] = {GSYS_TYPE_BOOLEAN, .name = "keep", .doc = "A break does not start the time again."}};

#define KIND(flags, name, doc, parameters)                                                                   \
    sizeof(gsys_encounter_kind), flags, GSYS_COUNT_OF(parameters), 0, 0, 0, name, doc, parameters
#define OBJECTIVE(name, doc, parameters) KIND(GSYS_ENCOUNTER_OBJECTIVE, name, doc, parameters)

static const gsys_encounter_kind builtins[KIND_FIRST_HOST] = {
    [KIND_GROUP] = {KIND(0, "group", "Objects and triggers that start together.", group),
                    .signal = gsys_encounter_signal_group},
    [KIND_REGION] = {KIND(0, "region", "A circle, a box or a polygon.", region),
                     .signal = gsys_encounter_signal_region},
    [KIND_SPAWNER] = {KIND(0, "spawner", "Makes units, which take its name as a tag.", spawner),
                      .signal = gsys_encounter_signal_spawner},
    [KIND_TIMER] = {KIND(0, "timer", "Posts \"elapsed\" when its time is up.", timer),
                    .signal = gsys_encounter_signal_timed},
    [KIND_COUNTER] = {KIND(0, "counter", "A whole number.", counter), .signal = NULL},
    [KIND_POINT] = {KIND(0, "point", "A place with a name.", point), .signal = NULL},
    [KIND_TAG] = {sizeof(gsys_encounter_kind), .name = "tag", .doc = "A tag that is a prefab's own."},
    [KIND_OBJECTIVE] = {sizeof(gsys_encounter_kind), GSYS_ENCOUNTER_OBJECTIVE, .name = "objective",
                        .doc = "An objective that triggers succeed or fail."},
    [KIND_DESTROY] = {OBJECTIVE("destroy", "Kill the units.", destroy), .signal = NULL},
    [KIND_DEFEND] = {OBJECTIVE("defend", "Keep the units alive.", defend),
                     .signal = gsys_encounter_signal_timed},
    [KIND_SURVIVE] = {OBJECTIVE("survive", "Last for a time.", survive),
                      .signal = gsys_encounter_signal_timed},
    [KIND_REACH] = {OBJECTIVE("reach", "Bring the units into a region.", reach), .signal = NULL},
    [KIND_OCCUPY] = {OBJECTIVE("occupy", "Hold a region for a time.", occupy),
                     .signal = gsys_encounter_signal_timed}};

gsys_result gsys_encounter_define_builtins(gsys_encounter *encounter) {
    uint32_t host_count = encounter->desc.spawn_parameter_count;
    if (host_count > MAX_SPAWN_PARAMETERS) return GSYS_ERR_LIMIT;
    if (host_count && !encounter->desc.spawn_parameters) return GSYS_ERR_ARGUMENT;
    gsys_parameter spawner_keys[SPAWNER_HOST_VALUES + MAX_SPAWN_PARAMETERS];
    memcpy(spawner_keys, spawner, sizeof spawner);
    gsys_copy(spawner_keys + SPAWNER_HOST_VALUES, encounter->desc.spawn_parameters,
              host_count * sizeof *spawner_keys);
    for (uint32_t i = 0; i < KIND_FIRST_HOST; i++) {
        gsys_encounter_kind kind = builtins[i];
        kind.user = encounter;
        if (i == KIND_SPAWNER) {
            kind.parameters = spawner_keys;
            kind.parameter_count += host_count;
        }
        gsys_error error;
        gsys_result result = gsys_encounter_define_object(encounter, &kind, &error);
        if (result == GSYS_ERR_ARGUMENT) gsys_log(&encounter->base.env, GSYS_LOG_ERROR, "%s", error.message);
        GSYS_TRY(result);
    }
    return GSYS_OK;
}
