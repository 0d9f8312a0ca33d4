// The messages, conditions and results that an encounter adds to its triggers. They are defined through the
// same public calls as the host's. A callback's `values` are in the order of its parameter list below.
//
// A trigger built in C has not been checked against the mission, so any name here may be unknown, or may be
// an object of the wrong kind. Such a condition does not hold, and such a result fails.
#include "state.h"

static const encounter_object_state *state_of(const gsys_encounter *encounter, const gsys_value *name) {
    uint32_t index = encounter_find_object(encounter, name->id);
    return index == GSYS_NONE ? NULL : &encounter->state.objects.data[index];
}

static const gsys_encounter_kind *kind_of(const gsys_encounter *encounter, const gsys_value *name) {
    uint32_t index = encounter_find_object(encounter, name->id);
    return index == GSYS_NONE ? NULL : &encounter->mission.objects.data[index].kind->def;
}

// ---- Conditions ----

// `bounds` are the values of "at_least" and "at_most". With neither, the value must be at least 1.
static bool is_within(int64_t value, const gsys_value *bounds) {
    bool has_low = gsys_value_is_given(&bounds[0]), has_high = gsys_value_is_given(&bounds[1]);
    if (!has_low && !has_high) return value >= 1;
    return (!has_low || value >= bounds[0].integer) && (!has_high || value <= bounds[1].integer);
}

static uint32_t holds_has_tag(void *user, const gsys_trigger_call *call) {
    return gsys_encounter_has_tag(user, call->values[1].id, call->values[0].text);
}

static uint32_t holds_in_region(void *user, const gsys_trigger_call *call) {
    return gsys_encounter_is_inside(user, call->values[1].id, call->values[0].id);
}

static uint32_t holds_count(void *user, const gsys_trigger_call *call) {
    return is_within(gsys_encounter_count_units(user, call->values[0].text, call->values[1].id, NULL, 0),
                     &call->values[2]);
}

static uint32_t holds_status(void *user, const gsys_trigger_call *call) {
    const encounter_object_state *object_state = state_of(user, call->values);
    if (!object_state) return 0;
    const gsys_value *statuses = &call->values[1];
    if (!gsys_value_is_given(statuses)) return object_state->status == GSYS_ENCOUNTER_ACTIVE;
    for (uint32_t i = 0; i < statuses->count; i++) {
        if (statuses->items[i].integer == object_state->status) return 1;
    }
    return 0;
}

static uint32_t holds_state(void *user, const gsys_trigger_call *call) {
    const encounter_object_state *object_state = state_of(user, call->values);
    const gsys_encounter_kind *kind = kind_of(user, call->values);
    return object_state && kind && gsys_words_find(kind->states, call->values[1].text) == object_state->state;
}

static uint32_t holds_counter(void *user, const gsys_trigger_call *call) {
    const encounter_object_state *object_state = state_of(user, call->values);
    return object_state && is_within(object_state->progress, &call->values[1]);
}

// ---- Results ----

// Each result first finishes any paused tasks, so that results take effect in their order.
static gsys_result finish_paused_work(gsys_encounter *encounter) {
    return gsys_encounter_drain_queue(encounter) == GSYS_ERR_MEMORY ? GSYS_ERR_MEMORY : GSYS_OK;
}

static gsys_result signal_all(gsys_encounter *encounter, const gsys_value *names, uint32_t signal) {
    GSYS_TRY(finish_paused_work(encounter));
    GSYS_TRY(encounter_reserve_tasks(encounter, names->count));
    for (uint32_t i = 0; i < names->count; i++) {
        if (!state_of(encounter, &names->items[i])) return GSYS_ERR_NOT_FOUND;
    }
    for (uint32_t i = 0; i < names->count; i++)
        encounter_queue_signal(encounter, encounter_find_object(encounter, names->items[i].id), signal);
    return gsys_encounter_drain_deferring_errors(encounter);
}

static gsys_result run_activate(void *user, const gsys_trigger_call *call) {
    return signal_all(user, call->values, GSYS_ENCOUNTER_ACTIVATE);
}

static gsys_result run_deactivate(void *user, const gsys_trigger_call *call) {
    return signal_all(user, call->values, GSYS_ENCOUNTER_DEACTIVATE);
}

static gsys_result run_succeed(void *user, const gsys_trigger_call *call) {
    return signal_all(user, call->values, GSYS_ENCOUNTER_SUCCEED);
}

static gsys_result run_fail(void *user, const gsys_trigger_call *call) {
    return signal_all(user, call->values, GSYS_ENCOUNTER_FAIL);
}

static gsys_result run_signal(void *user, const gsys_trigger_call *call) {
    const gsys_encounter_kind *kind = kind_of(user, call->values);
    uint32_t signal = kind ? gsys_words_find(kind->signals, call->values[1].text) : GSYS_NONE;
    if (signal == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    GSYS_TRY(finish_paused_work(user));
    return gsys_encounter_signal(user, call->values->id, GSYS_ENCOUNTER_OWN_SIGNALS + signal);
}

static gsys_result run_spawn(void *user, const gsys_trigger_call *call) {
    gsys_encounter *encounter = user;
    if (!state_of(encounter, call->values)) return GSYS_ERR_NOT_FOUND;
    GSYS_TRY(finish_paused_work(encounter));
    GSYS_TRY(encounter_reserve_tasks(encounter, 1));
    uint32_t count = gsys_value_is_given(&call->values[1]) ? (uint32_t)call->values[1].integer : GSYS_NONE;
    gsys_array_push(&encounter->state.tasks,
                    (encounter_task){.object = encounter_find_object(encounter, call->values->id),
                                     .signal = GSYS_ENCOUNTER_ACTIVATE,
                                     .count = count});
    return gsys_encounter_drain_deferring_errors(encounter);
}

// Lists in `scratch_units` the units that `values` select. Those are the values of "units" and "in".
static gsys_result select_units(gsys_encounter *encounter, const gsys_value *values) {
    gsys_u64s *selected = &encounter->scratch_units;
    uint32_t total;
    GSYS_TRY(finish_paused_work(encounter));
    selected->count = 0;
    GSYS_TRY(gsys_encounter_list_units(encounter, &values[0], values[1].id, NULL, 0, &total));
    GSYS_TRY(gsys_array_reserve(&encounter->base.env, selected, total));
    return gsys_encounter_list_units(encounter, &values[0], values[1].id, selected->data, total,
                                     &selected->count);
}

// A retry after running out of memory does not select the units that have already lost their tags, so no unit
// is despawned twice.
static gsys_result run_despawn(void *user, const gsys_trigger_call *call) {
    gsys_encounter *encounter = user;
    GSYS_TRY(select_units(encounter, call->values));
    GSYS_TRY(encounter_reserve_tasks(encounter, encounter->scratch_units.count));
    for (uint32_t i = 0; i < encounter->scratch_units.count; i++) {
        gsys_object unit = encounter->scratch_units.data[i];
        gsys_result result = gsys_encounter_remove_from_play(encounter, unit, GSYS_ENCOUNTER_DESPAWN);
        if (result == GSYS_ERR_STATE) continue; // a wreck that the host has tagged again
        GSYS_TRY(result);
        gsys_array_push(&encounter->state.tasks,
                        (encounter_task){.object = GSYS_NONE, .signal = TASK_DESPAWN, .unit = unit});
    }
    return gsys_encounter_drain_deferring_errors(encounter);
}

static gsys_result change_tag(gsys_encounter *encounter, const gsys_value *values, bool is_adding) {
    GSYS_TRY(select_units(encounter, &values[1]));
    gsys_tag tag;
    GSYS_TRY(gsys_index_define_tag(encounter->desc.index, values[0].text, &tag));
    encounter->state.scalars.are_objectives_dirty = true;
    const gsys_u64s *selected = &encounter->scratch_units;
    gsys_index *index = encounter->desc.index;
    if (is_adding) return gsys_index_tag_many(index, selected->data, 0, selected->count, tag, NULL);
    return gsys_index_untag_many(index, selected->data, 0, selected->count, tag, NULL);
}

static gsys_result run_tag(void *user, const gsys_trigger_call *call) {
    return change_tag(user, call->values, true);
}

static gsys_result run_untag(void *user, const gsys_trigger_call *call) {
    return change_tag(user, call->values, false);
}

// Adds to a counter, or sets it. The sum saturates at the limits of int64_t.
static gsys_result change_counter(gsys_encounter *encounter, const gsys_value *values, bool is_adding) {
    GSYS_TRY(finish_paused_work(encounter));
    const encounter_object_state *object_state = state_of(encounter, values);
    if (!object_state) return GSYS_ERR_NOT_FOUND;
    int64_t base = is_adding ? object_state->progress : 0, amount = values[1].integer;
    int64_t sum = amount > 0 ? GSYS_MIN(base, INT64_MAX - amount) + amount
                             : GSYS_MAX(base, INT64_MIN - amount) + amount;
    return gsys_encounter_set_progress(encounter, values->id, sum, object_state->goal);
}

static gsys_result run_set(void *user, const gsys_trigger_call *call) {
    return change_counter(user, call->values, false);
}

static gsys_result run_add(void *user, const gsys_trigger_call *call) {
    return change_counter(user, call->values, true);
}

static gsys_result end_mission(gsys_encounter *encounter, uint32_t outcome) {
    GSYS_TRY(finish_paused_work(encounter));
    GSYS_TRY(gsys_encounter_end_mission(encounter, outcome));
    return gsys_encounter_drain_deferring_errors(encounter);
}

static gsys_result run_win(void *user, const gsys_trigger_call *call) {
    (void)call;
    return end_mission(user, GSYS_ENCOUNTER_WON);
}

static gsys_result run_lose(void *user, const gsys_trigger_call *call) {
    (void)call;
    return end_mission(user, GSYS_ENCOUNTER_LOST);
}

// ---- The definitions ----

enum {
    REQUIRED = GSYS_PARAMETER_REQUIRED
};

#define NAME(flags, key, of)                                                                                 \
    { GSYS_TYPE_NAME, flags, .name = (key), .domain = (of) }
#define SUBJECT(key) NAME(GSYS_PARAMETER_TARGET, key, key)
#define UNIT(flags)                                                                                          \
    { GSYS_TYPE_ID, flags, .name = "unit" }
#define BOUNDS                                                                                               \
    {GSYS_TYPE_INTEGER, .name = "at_least"}, {                                                               \
        GSYS_TYPE_INTEGER, .name = "at_most"                                                                 \
    }
#define UNITS_IN                                                                                             \
    {GSYS_TYPE_ID, GSYS_PARAMETER_INVOLVED, .name = "units", .doc = "Default: the unit involved.",           \
     .domain = "tag"},                                                                                       \
        NAME(0, "in", "region")

static const gsys_parameter of_object[] = {SUBJECT("object")};
static const gsys_parameter of_state[] = {SUBJECT("object"), NAME(0, "state", "state")};
static const gsys_parameter of_timer[] = {SUBJECT("timer")};
static const gsys_parameter of_counter[] = {SUBJECT("counter"), {GSYS_TYPE_INTEGER, .name = "value"}};
static const gsys_parameter of_region[] = {SUBJECT("region"), UNIT(GSYS_PARAMETER_SENDER)};
static const gsys_parameter of_spawner[] = {SUBJECT("spawner"), UNIT(GSYS_PARAMETER_SENDER)};
static const gsys_parameter of_unit[] = {UNIT(GSYS_PARAMETER_SENDER)};

static const gsys_parameter has_tag[] = {NAME(REQUIRED, "tag", "tag"), UNIT(GSYS_PARAMETER_INVOLVED)};
static const gsys_parameter in_region[] = {NAME(REQUIRED, "region", "region"), UNIT(GSYS_PARAMETER_INVOLVED)};
static const gsys_parameter count[] = {NAME(REQUIRED, "units", "tag"), NAME(0, "in", "region"), BOUNDS};
static const gsys_parameter status[] = {NAME(REQUIRED, "of", "object"),
                                        {GSYS_TYPE_CHOICE, GSYS_PARAMETER_LIST, .name = "is",
                                         .doc = "Default: active.",
                                         .choices = "inactive|active|succeeded|failed"}};
static const gsys_parameter state[] = {NAME(REQUIRED, "of", "object"), NAME(REQUIRED, "is", "state")};
static const gsys_parameter counter[] = {NAME(REQUIRED, "of", "counter"), BOUNDS};

static const gsys_parameter objects[] = {NAME(REQUIRED | GSYS_PARAMETER_LIST, "objects", "object")};
static const gsys_parameter custom_signal[] = {NAME(REQUIRED, "to", "object"),
                                               NAME(REQUIRED, "name", "signal")};
static const gsys_parameter spawn[] = {
    NAME(REQUIRED, "from", "spawner"),
    {GSYS_TYPE_INTEGER, 0, 0, ENCOUNTER_MAX_WAVE, .name = "count", .doc = "Default: the spawner's."}};
static const gsys_parameter despawn[] = {UNITS_IN};
static const gsys_parameter tag[] = {NAME(REQUIRED | GSYS_PARAMETER_DECLARES, "name", "tag"), UNITS_IN};
static const gsys_parameter untag[] = {NAME(REQUIRED, "name", "tag"), UNITS_IN};
static const gsys_parameter set[] = {NAME(REQUIRED, "counter", "counter"),
                                     {GSYS_TYPE_INTEGER, REQUIRED, .name = "to"}};
static const gsys_parameter add[] = {NAME(REQUIRED, "counter", "counter"),
                                     {GSYS_TYPE_INTEGER, .preset = 1, .name = "amount"}};

#define KIND(name, doc, parameters)                                                                          \
    sizeof(gsys_trigger_kind), GSYS_COUNT_OF(parameters), name, doc, parameters
#define KIND_WITHOUT_PARAMETERS(name, doc) sizeof(gsys_trigger_kind), 0, name, doc, NULL
#define MESSAGE(name, doc, fields)                                                                           \
    { KIND(name, doc, fields), .topic = "encounter." name }

// In the order of GSYS_ENCOUNTER_EVENT_*, from 1.
static const gsys_trigger_kind messages[] = {
    {KIND_WITHOUT_PARAMETERS("started", "The mission has started."), .topic = "encounter.started"},
    {KIND_WITHOUT_PARAMETERS("won", "The mission is won."), .topic = "encounter.won"},
    {KIND_WITHOUT_PARAMETERS("lost", "The mission is lost."), .topic = "encounter.lost"},
    MESSAGE("activated", "An object has become active.", of_object),
    MESSAGE("deactivated", "An object has become inactive.", of_object),
    MESSAGE("succeeded", "An object has succeeded.", of_object),
    MESSAGE("failed", "An object has failed.", of_object),
    MESSAGE("changed", "An object has changed its state.", of_state),
    MESSAGE("elapsed", "A timer has run out.", of_timer),
    MESSAGE("counted", "A counter has changed.", of_counter),
    MESSAGE("entered", "A unit has entered a region.", of_region),
    MESSAGE("left", "A unit has left a region.", of_region),
    MESSAGE("spawned", "A spawner has made a unit.", of_spawner),
    MESSAGE("died", "A unit has died.", of_unit),
    MESSAGE("despawned", "A unit has left play unharmed.", of_unit),
    MESSAGE("unloaded", "A unit has been unloaded from memory.", of_unit)};

static const gsys_trigger_kind conditions[] = {
    {KIND("has_tag", "The unit involved has the tag.", has_tag), .condition = holds_has_tag},
    {KIND("in_region", "The unit involved is in the region.", in_region), .condition = holds_in_region},
    {KIND("count", "So many units have the tag. Default: at least one.", count), .condition = holds_count},
    {KIND("status", "An object has one of these statuses.", status), .condition = holds_status},
    {KIND("state", "An object is in this state.", state), .condition = holds_state},
    {KIND("counter", "A counter is within the bounds. Default: at least 1.", counter),
     .condition = holds_counter}};

// Each result with the event that it causes, which read/warnings.c uses.
static const struct {
    gsys_trigger_kind kind;
    uint32_t effect;
} results[] = {
    {{KIND("activate", "Starts objects.", objects), .result = run_activate}, GSYS_ENCOUNTER_EVENT_ACTIVATED},
    {{KIND("deactivate", "Stops objects.", objects), .result = run_deactivate},
     GSYS_ENCOUNTER_EVENT_DEACTIVATED},
    {{KIND("succeed", "Makes objects succeed.", objects), .result = run_succeed},
     GSYS_ENCOUNTER_EVENT_SUCCEEDED},
    {{KIND("fail", "Makes objects fail.", objects), .result = run_fail}, GSYS_ENCOUNTER_EVENT_FAILED},
    {{KIND("signal", "Sends an object one of its kind's own signals.", custom_signal), .result = run_signal},
     0},
    {{KIND("spawn", "Makes a wave of units.", spawn), .result = run_spawn}, GSYS_ENCOUNTER_EVENT_ACTIVATED},
    {{KIND("despawn", "Takes units out of play, unharmed.", despawn), .result = run_despawn}, 0},
    {{KIND("tag", "Gives units a tag.", tag), .result = run_tag}, 0},
    {{KIND("untag", "Takes a tag from units.", untag), .result = run_untag}, 0},
    {{KIND("set", "Sets a counter.", set), .result = run_set}, GSYS_ENCOUNTER_EVENT_COUNTED},
    {{KIND("add", "Adds to a counter.", add), .result = run_add}, GSYS_ENCOUNTER_EVENT_COUNTED},
    {{KIND_WITHOUT_PARAMETERS("win", "Wins the mission."), .result = run_win}, GSYS_ENCOUNTER_EVENT_WON},
    {{KIND_WITHOUT_PARAMETERS("lose", "Loses the mission."), .result = run_lose}, GSYS_ENCOUNTER_EVENT_LOST}};

uint32_t gsys_encounter_event_of(const gsys_trigger_kind *message) {
    for (uint32_t i = 0; i < GSYS_COUNT_OF(messages); i++) {
        if (strcmp(messages[i].name, message->name) == 0) return i + 1;
    }
    return 0;
}

uint32_t gsys_encounter_effect_of(const gsys_trigger_kind *result) {
    for (uint32_t i = 0; i < GSYS_COUNT_OF(results); i++) {
        if (results[i].kind.result == result->result) return results[i].effect;
    }
    return 0;
}

gsys_result gsys_encounter_define_vocabulary(gsys_encounter *encounter) {
    for (uint32_t i = 0; i < GSYS_COUNT_OF(messages); i++) {
        GSYS_TRY(
            gsys_trigger_define_message(encounter->trigger, &messages[i], &encounter->topics[i + 1], NULL));
    }
    for (uint32_t i = 0; i < GSYS_COUNT_OF(conditions); i++) {
        gsys_trigger_kind kind = conditions[i];
        kind.user = encounter;
        GSYS_TRY(gsys_trigger_define_condition(encounter->trigger, &kind, NULL));
    }
    for (uint32_t i = 0; i < GSYS_COUNT_OF(results); i++) {
        gsys_trigger_kind kind = results[i].kind;
        kind.user = encounter;
        GSYS_TRY(gsys_trigger_define_result(encounter->trigger, &kind, NULL));
    }
    return GSYS_OK;
}
