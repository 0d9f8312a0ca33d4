// The warnings: what in a mission can never happen.
//
// Each thing that may happen is a fact, and an edge says that one can lead to another. Facts are reached from
// the start as in a search of any graph, but a trigger's firing needs three edges: its message, its switch
// and its group. Conditions are taken to hold, and the host's messages and kinds to do anything, so a warning
// is never a guess.
//
// Beside that, each tag gets an upper bound on its units, from the spawners that give it and how often they
// can be activated.
#include "draft.h"

// The facts: three of the mission's, then those of each object, of each trigger, and of each event and tag.
enum {
    FACT_START,
    FACT_WIN,
    FACT_LOSE,
    MISSION_FACTS
};
enum {
    ACTIVATED,
    DEACTIVATED,
    SUCCEEDED,
    FAILED,
    COUNTED,
    MANNED, // an objective is active, and some unit has had its tag
    OBJECT_FACTS
};
enum {
    HEARS,
    IS_ON,
    FIRES,
    TRIGGER_FACTS
};

// More units than any objective asks for. Sums and products stop here.
#define UNBOUNDED ((uint64_t)1 << 31)

static void add_product(uint64_t *sum, uint64_t a, uint64_t b) {
    *sum = GSYS_MIN(*sum + GSYS_MIN(a, UNBOUNDED) * GSYS_MIN(b, UNBOUNDED), UNBOUNDED);
}

static uint32_t object_fact(uint32_t object, uint32_t which) {
    return MISSION_FACTS + object * OBJECT_FACTS + which;
}

static uint32_t trigger_fact(const draft *d, uint32_t trigger, uint32_t which) {
    return object_fact(d->objects.count, 0) + trigger * TRIGGER_FACTS + which;
}

static uint32_t group_fact(uint32_t group) {
    return group == GSYS_NONE ? FACT_START : object_fact(group, ACTIVATED);
}

static bool can_happen(const draft *d, uint32_t fact) {
    return d->facts.data[fact].needs == 0;
}

// ---- Building the graph ----

static void lead(draft *d, uint32_t from, uint32_t to) {
    if (!draft_room(d, &d->edges)) return;
    gsys_array_push(&d->edges, (draft_edge){to, d->facts.data[from].last_edge});
    d->facts.data[from].last_edge = d->edges.count - 1;
}

void gsys_encounter_begin_graph(draft *d) {
    uint32_t count = trigger_fact(d, d->triggers.count, 0);
    if (!gsys_diagnostics_try(&d->diagnostics, gsys_array_reserve(d->diagnostics.env, &d->facts, count)))
        return;
    for (uint32_t i = 0; i < count; i++) gsys_array_push(&d->facts, (draft_fact){GSYS_NONE, 1, 0});
    for (uint32_t i = 0; i < d->triggers.count; i++) {
        uint32_t fires = trigger_fact(d, i, FIRES);
        d->facts.data[fires].needs = 3;
        lead(d, trigger_fact(d, i, HEARS), fires);
        lead(d, trigger_fact(d, i, IS_ON), fires);
        lead(d, group_fact(d->plan.triggers.data[i].group), fires);
        if (gsys_json_boolean(gsys_json_member(&d->triggers.data[i], "active"), 1))
            lead(d, FACT_START, trigger_fact(d, i, IS_ON));
    }
}

// The fact that must hold for an event to happen to this object.
static uint32_t fact_behind(const draft *d, uint32_t event, gsys_encounter_key key) {
    uint32_t object = mission_find(&d->plan, key);
    if (event == GSYS_ENCOUNTER_EVENT_WON) return FACT_WIN;
    if (event == GSYS_ENCOUNTER_EVENT_LOST) return FACT_LOSE;
    if (object == GSYS_NONE) return FACT_START;
    if (event == GSYS_ENCOUNTER_EVENT_COUNTED) return object_fact(object, COUNTED);
    return object_fact(object, event <= GSYS_ENCOUNTER_EVENT_FAILED ? event - GSYS_ENCOUNTER_EVENT_ACTIVATED
                                                                    : ACTIVATED);
}

static uint32_t named_fact(draft *d, uint64_t key) {
    uint32_t fact = gsys_map_get(&d->facts_by_name, key);
    if (fact != GSYS_NONE) return fact;
    if (!draft_room(d, &d->facts) || !draft_put(d, &d->facts_by_name, key, d->facts.count)) return FACT_START;
    gsys_array_push(&d->facts, (draft_fact){GSYS_NONE, 1, 0});
    return d->facts.count - 1;
}

// That some unit has the tag. The game may give one of its own at any time.
static uint32_t fact_of_tag(draft *d, const char *tag) {
    return tag_is_family(tag) || encounter_tag(d->encounter, tag) ? FACT_START
                                                                  : named_fact(d, ~gsys_hash_name(tag));
}

static uint32_t fact_of_message(draft *d, const gsys_trigger_clause *clause) {
    if (clause->kind->parameter_count == 0 || !clause->values->text) return FACT_START;
    if (strcmp(clause->kind->name, "event") != 0) {
        uint32_t event = gsys_encounter_event_of(clause->kind);
        // The game's code may change the state of an object that is not active.
        return event && event != GSYS_ENCOUNTER_EVENT_CHANGED ? fact_behind(d, event, clause->values->id)
                                                              : FACT_START;
    }
    return named_fact(d, clause->values->id);
}

static void give_tag(draft *d, uint32_t from, const char *tag, uint64_t units) {
    uint32_t fact = fact_of_tag(d, tag);
    lead(d, from, fact);
    add_product(&d->facts.data[fact].supply, units, 1);
}

// Notes the tags that an object or a result gives, to at most so many units.
static void graph_given_tags(draft *d, uint32_t from, const gsys_parameter *parameters, uint32_t count,
                             const gsys_value *values, uint64_t units) {
    for (uint32_t i = 0; i < count; i++) {
        if (!(parameters[i].flags & GSYS_PARAMETER_DECLARES) || strcmp(parameters[i].domain, "tag") != 0)
            continue;
        if (values[i].text) give_tag(d, from, values[i].text, units);
        for (uint32_t j = 0; j < values[i].count; j++) give_tag(d, from, values[i].items[j].text, units);
    }
}

static uint64_t most_firings(const gsys_json_value *trigger) {
    if (gsys_json_boolean(gsys_json_member(trigger, "always"), 0)) return UNBOUNDED;
    int64_t times;
    return gsys_json_integer(gsys_json_member(trigger, "times"), &times) == GSYS_OK ? (uint64_t)times : 1;
}

// Notes that a result may activate an object. `count` is a `spawn`'s, or NULL.
static void note_activation(draft *d, gsys_encounter_key key, uint64_t firings, const gsys_value *count) {
    uint32_t number = mission_find(&d->plan, key);
    if (number == GSYS_NONE) return;
    draft_object *object = &d->objects.data[number];
    if (count && gsys_value_is_given(count)) {
        add_product(&object->counted_units, firings,
                    count->flags & GSYS_VALUE_FIELD ? UNBOUNDED : (uint64_t)count->integer);
    } else {
        add_product(&object->activations, firings, 1);
    }
}

// A result of the host's may do anything to the objects that it names.
static void note_activations(draft *d, uint32_t trigger, const gsys_trigger_clause *clause) {
    const gsys_trigger_kind *kind = clause->kind;
    uint32_t effect = gsys_encounter_effect_of(kind);
    if (effect && effect != GSYS_ENCOUNTER_EVENT_ACTIVATED) return;
    uint64_t firings = effect ? most_firings(&d->triggers.data[trigger]) : UNBOUNDED;
    const gsys_value *count = effect && kind->parameter_count == 2 ? &clause->values[1] : NULL;
    for (uint32_t i = 0; i < kind->parameter_count; i++) {
        const gsys_parameter *parameter = &kind->parameters[i];
        const gsys_value *names = &clause->values[i];
        if (parameter->type != GSYS_TYPE_NAME || !parameter->domain || strcmp(parameter->domain, "tag") == 0)
            continue;
        if (names->text) note_activation(d, names->id, firings, count);
        for (uint32_t j = 0; j < names->count; j++) note_activation(d, names->items[j].id, firings, count);
    }
}

static void note_start(draft *d, uint32_t trigger, const gsys_trigger_clause *clause) {
    if (clause->depth == 0 && gsys_encounter_event_of(clause->kind) == GSYS_ENCOUNTER_EVENT_STARTED &&
        draft_room(d, &d->starters))
        gsys_array_push(&d->starters, trigger);
}

void gsys_encounter_graph_clause(draft *d, const gsys_trigger_clause *clause) {
    if (d->diagnostics.stopped != GSYS_OK || clause->type == GSYS_TYPE_CONDITION) return;
    uint32_t trigger = gsys_map_get(&d->plan.triggers_by_key, clause->key),
             fires = trigger_fact(d, trigger, FIRES);
    if (clause->type == GSYS_TYPE_MESSAGE) {
        note_start(d, trigger, clause);
        uint32_t message = fact_of_message(d, clause);
        lead(d, clause->depth ? fires : message, clause->depth ? message : trigger_fact(d, trigger, HEARS));
        return;
    }
    const gsys_value *names = clause->values;
    graph_given_tags(d, fires, clause->kind->parameters, clause->kind->parameter_count, names, UNBOUNDED);
    note_activations(d, trigger, clause);
    if (strcmp(clause->kind->name, "enable") == 0) {
        for (uint32_t i = 0; i < names->count; i++) {
            uint32_t other = gsys_map_get(&d->plan.triggers_by_key, names->items[i].id);
            if (other != GSYS_NONE) lead(d, fires, trigger_fact(d, other, IS_ON));
        }
    }
    uint32_t effect = gsys_encounter_effect_of(clause->kind);
    if (!effect) return;
    bool has_names = clause->kind->parameter_count != 0;
    if (!has_names || names->text) lead(d, fires, fact_behind(d, effect, has_names ? names->id : 0));
    bool is_at_start = d->starters.count && d->starters.data[d->starters.count - 1] == trigger;
    for (uint32_t i = 0; has_names && i < names->count; i++) {
        lead(d, fires, fact_behind(d, effect, names->items[i].id));
        uint32_t object = mission_find(&d->plan, names->items[i].id);
        if (is_at_start && object != GSYS_NONE) d->objects.data[object].is_signalled_at_start = true;
    }
}

static bool ends_by_itself(const mission_object *object, uint32_t how) {
    switch (object->kind->number) {
    case KIND_GROUP:
    case KIND_REGION:
    case KIND_COUNTER:
    case KIND_POINT:
    case KIND_TAG:
    case KIND_OBJECTIVE: return false;
    case KIND_TIMER: return how == SUCCEEDED && !object->values[TIMER_REPEAT].integer;
    case KIND_DESTROY: return how == SUCCEEDED || !object->values[DESTROY_COUNT].integer;
    case KIND_SURVIVE: return how == SUCCEEDED || object->values[DEFEND_UNITS].text;
    case KIND_DEFEND: return how == FAILED || !object_is_standing(object);
    default: return true;
    }
}

// The most units that an object can give its tags to. Its group, which comes before it, has been counted.
static uint64_t count_supply(draft *d, uint32_t number) {
    const mission_object *object = &d->plan.objects.data[number];
    draft_object *own = &d->objects.data[number];
    if (object->starts_active)
        add_product(&own->activations,
                    object->group == GSYS_NONE ? 1 : d->objects.data[object->group].activations, 1);
    if (!object_is(object, KIND_SPAWNER)) return UNBOUNDED;
    uint64_t units = own->counted_units;
    add_product(&units, own->activations, (uint64_t)object->values[SPAWNER_COUNT].integer);
    return units;
}

static void graph_objects(draft *d) {
    for (uint32_t i = 0; i < d->objects.count; i++) {
        const mission_object *object = &d->plan.objects.data[i];
        uint32_t activated = object_fact(i, ACTIVATED);
        if (object->starts_active) lead(d, group_fact(object->group), activated);
        if (object->group != GSYS_NONE)
            lead(d, object_fact(object->group, DEACTIVATED), object_fact(i, DEACTIVATED));
        uint64_t units = count_supply(d, i);
        graph_given_tags(d, activated, object->kind->def.parameters, object->kind->def.parameter_count,
                         object->values, units);
        if (object_is(object, KIND_SPAWNER)) give_tag(d, activated, object->name, units);
        const char *tag = gsys_encounter_watched_tag(object);
        uint32_t manned = tag ? object_fact(i, MANNED) : activated;
        if (tag) {
            d->facts.data[manned].needs = 2;
            lead(d, activated, manned);
            lead(d, fact_of_tag(d, tag), manned);
        }
        // A time runs out whether or not there is anyone to defend.
        if (ends_by_itself(object, SUCCEEDED))
            lead(d, object_is_vigil(object) ? activated : manned, object_fact(i, SUCCEEDED));
        if (ends_by_itself(object, FAILED)) lead(d, manned, object_fact(i, FAILED));
        if (object_is_objective(object) && !object->is_optional) lead(d, object_fact(i, FAILED), FACT_LOSE);
    }
}

// ---- Following it ----

// `stack` has room for every fact.
static void reach(draft *d, uint32_t *stack, uint32_t first) {
    uint32_t count = 0;
    if (!can_happen(d, first)) stack[count++] = first;
    d->facts.data[first].needs = 0;
    while (count) {
        for (uint32_t at = d->facts.data[stack[--count]].last_edge; at != GSYS_NONE;
             at = d->edges.data[at].earlier) {
            uint32_t to = d->edges.data[at].to;
            if (!can_happen(d, to) && --d->facts.data[to].needs == 0) stack[count++] = to;
        }
    }
}

static bool can_be_settled(const draft *d, uint32_t number) {
    const mission_object *objects = d->plan.objects.data;
    if (object_is_standing(&objects[number]) && can_happen(d, object_fact(number, ACTIVATED))) return true;
    for (uint32_t at = number; at != GSYS_NONE; at = objects[at].group) {
        if (objects[at].rival_count || can_happen(d, object_fact(at, DEACTIVATED)) ||
            can_happen(d, object_fact(at, SUCCEEDED)) ||
            (at != number && can_happen(d, object_fact(at, FAILED))))
            return true;
    }
    return false;
}

// Why the objectives cannot win the mission, or NULL if they can.
static const char *obstacle_to_winning(draft *d) {
    bool any_can_succeed = false;
    for (uint32_t i = 0; i < d->plan.objectives.count; i++) {
        uint32_t number = d->plan.objectives.data[i];
        const mission_object *object = &d->plan.objects.data[number];
        if (object->is_optional) continue;
        if (!can_be_settled(d, number))
            return gsys_diagnostics_format(&d->diagnostics, "the primary objective \"%s\" cannot succeed",
                                           object->name);
        any_can_succeed |= can_happen(d, object_fact(number, SUCCEEDED));
    }
    return any_can_succeed ? NULL : "no primary objective can succeed";
}

static void warn_of_trigger(draft *d, uint32_t trigger) {
    if (can_happen(d, trigger_fact(d, trigger, FIRES))) return;
    const gsys_json_value *json = &d->triggers.data[trigger];
    const char *reason = !can_happen(d, group_fact(d->plan.triggers.data[trigger].group))
                             ? "nothing activates its group"
                         : !can_happen(d, trigger_fact(d, trigger, IS_ON)) ? "nothing enables it"
                                                                           : "nothing causes its message";
    gsys_report_warning(&d->diagnostics, json, "the trigger \"%s\" can never fire: %s", json->key, reason);
}

// The message "started" comes once, so a trigger misses it in a group that opens later.
static void warn_of_late_starter(draft *d, uint32_t trigger) {
    if (!can_happen(d, trigger_fact(d, trigger, FIRES))) return;
    for (uint32_t at = d->plan.triggers.data[trigger].group; at != GSYS_NONE;
         at = d->plan.objects.data[at].group) {
        if (d->objects.data[at].is_signalled_at_start) return;
        if (d->plan.objects.data[at].starts_active) continue;
        const gsys_json_value *json = &d->triggers.data[trigger];
        gsys_report_warning(
            &d->diagnostics, json,
            "the trigger \"%s\" can never fire: \"%s\" is inactive when the mission starts; listen for "
            "\"activated\"",
            json->key, d->plan.objects.data[at].name);
        return;
    }
}

static void warn_of_too_few_units(draft *d, const mission_object *object, const gsys_json_value *json) {
    const char *tag = gsys_encounter_watched_tag(object);
    uint32_t fact = fact_of_tag(d, tag);
    uint64_t needed = (uint64_t)object_units_needed(object), supply = d->facts.data[fact].supply;
    if (fact == FACT_START || supply >= needed) return;
    gsys_report_warning(
        &d->diagnostics, json,
        "the objective \"%s\" needs %u with the tag \"%s\", and the mission spawns at most %u", object->name,
        (uint32_t)needed, tag, (uint32_t)supply);
}

static void warn_of_object(draft *d, uint32_t number) {
    const mission_object *object = &d->plan.objects.data[number];
    const gsys_json_value *json = &d->objects.data[number].json;
    const char *tag = gsys_encounter_watched_tag(object);
    if (can_happen(d, object_fact(number, ACTIVATED))) {
        if (tag && can_happen(d, object_fact(number, MANNED))) warn_of_too_few_units(d, object, json);
        if (tag && !can_happen(d, object_fact(number, MANNED)))
            gsys_report_warning(&d->diagnostics, json,
                                "the objective \"%s\" has no units: nothing spawns or tags \"%s\"",
                                object->name, tag);
    } else if (object_is_objective(object)) {
        gsys_report_warning(&d->diagnostics, json, "nothing activates the objective \"%s\"", object->name);
    }
}

void gsys_encounter_warn(draft *d) {
    graph_objects(d);
    uint32_t *stack = gsys_diagnostics_alloc(&d->diagnostics, d->facts.count, sizeof *stack);
    if (!stack) return;
    reach(d, stack, FACT_START);
    const char *obstacle = can_happen(d, FACT_WIN) ? NULL : obstacle_to_winning(d);
    if (obstacle) {
        gsys_report_warning(&d->diagnostics, d->root, "the mission cannot %s: %s, and no \"win\" can run",
                            can_happen(d, FACT_LOSE) ? "be won" : "end", obstacle);
    }
    // Standing defences succeed with the mission, so they are left until that is known to be possible.
    for (uint32_t i = 0; !obstacle && i < d->objects.count; i++) {
        if (object_is_standing(&d->plan.objects.data[i]) && can_happen(d, object_fact(i, ACTIVATED)))
            reach(d, stack, object_fact(i, SUCCEEDED));
    }
    for (uint32_t i = 0; i < d->objects.count; i++) warn_of_object(d, i);
    for (uint32_t i = 0; i < d->starters.count; i++) warn_of_late_starter(d, d->starters.data[i]);
    for (uint32_t i = 0; i < d->triggers.count; i++) warn_of_trigger(d, i);
}
