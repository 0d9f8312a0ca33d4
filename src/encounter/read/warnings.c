// Warns about the parts of a mission that can never happen, by reachability analysis of an AND/OR graph.
//
// Each node is something that may happen, such as an object's activation, and an edge means that one thing
// can cause another. Most nodes are reachable if any of their inputs is. A trigger's firing needs all three
// of its inputs: its message is sent, it is enabled, and its group is active.
//
// The analysis is conservative. It assumes that every condition can hold, and that the host's messages and
// kinds can do anything, so that it warns only about what is certain.
//
// Each tag also gets an upper bound on its number of units, from the spawners that give the tag and from how
// often those can be activated.
#include "draft.h"

// The nodes are numbered in this order: the mission's, each object's, each trigger's, and then one for each
// event and tag.
enum {
    NODE_START,
    NODE_WIN,
    NODE_LOSE,
    MISSION_NODES
};
enum {
    ACTIVATED,
    DEACTIVATED,
    SUCCEEDED,
    FAILED,
    COUNTED,
    HAS_UNITS, // the objective is active, and some unit has had its tag
    NODES_PER_OBJECT
};
enum {
    RECEIVES,
    IS_ENABLED,
    FIRES,
    NODES_PER_TRIGGER
};

// More units than any objective can need. Sums and products saturate at this value.
#define UNBOUNDED ((uint64_t)1 << 31)

static void add_product(uint64_t *sum, uint64_t factor, uint64_t other_factor) {
    *sum = GSYS_MIN(*sum + GSYS_MIN(factor, UNBOUNDED) * GSYS_MIN(other_factor, UNBOUNDED), UNBOUNDED);
}

static uint32_t object_node(uint32_t object, uint32_t offset) {
    GSYS_ASSERT(offset < NODES_PER_OBJECT);
    return MISSION_NODES + object * NODES_PER_OBJECT + offset;
}

static uint32_t trigger_node(const mission_draft *draft, uint32_t trigger, uint32_t offset) {
    return object_node(draft->objects.count, 0) + trigger * NODES_PER_TRIGGER + offset;
}

static uint32_t group_node(uint32_t group) {
    return group == GSYS_NONE ? NODE_START : object_node(group, ACTIVATED);
}

static bool can_happen(const mission_draft *draft, uint32_t node) {
    return draft->nodes.data[node].missing_inputs == 0;
}

// ---- Building the graph ----

static void add_edge(mission_draft *draft, uint32_t from, uint32_t to) {
    GSYS_ASSERT(from < draft->nodes.count && to < draft->nodes.count);
    if (!draft_reserve_one(draft, &draft->edges)) return;
    gsys_array_push(&draft->edges, (draft_edge){to, draft->nodes.data[from].last_edge});
    draft->nodes.data[from].last_edge = draft->edges.count - 1;
}

void gsys_encounter_begin_graph(mission_draft *draft) {
    uint32_t count = trigger_node(draft, draft->triggers.count, 0);
    if (!gsys_diagnostics_try(&draft->diagnostics,
                              gsys_array_reserve(draft->diagnostics.env, &draft->nodes, count)))
        return;
    for (uint32_t i = 0; i < count; i++)
        gsys_array_push(&draft->nodes, (draft_node){.last_edge = GSYS_NONE, .missing_inputs = 1});
    for (uint32_t i = 0; i < draft->triggers.count; i++) {
        uint32_t fires = trigger_node(draft, i, FIRES);
        draft->nodes.data[fires].missing_inputs = 3;
        add_edge(draft, trigger_node(draft, i, RECEIVES), fires);
        add_edge(draft, trigger_node(draft, i, IS_ENABLED), fires);
        add_edge(draft, group_node(draft->mission.triggers.data[i].group), fires);
        if (gsys_json_boolean(gsys_json_member(&draft->triggers.data[i], "active"), 1))
            add_edge(draft, NODE_START, trigger_node(draft, i, IS_ENABLED));
    }
}

// The node that must be reachable for an event to happen to this object.
static uint32_t node_for_event(const mission_draft *draft, uint32_t event, gsys_encounter_key key) {
    uint32_t object = mission_find_object(&draft->mission, key);
    if (event == GSYS_ENCOUNTER_EVENT_WON) return NODE_WIN;
    if (event == GSYS_ENCOUNTER_EVENT_LOST) return NODE_LOSE;
    if (object == GSYS_NONE) return NODE_START;
    if (event == GSYS_ENCOUNTER_EVENT_COUNTED) return object_node(object, COUNTED);
    // The nodes ACTIVATED to FAILED are in the order of their events. Any other event needs an active object.
    bool is_status_event = event <= GSYS_ENCOUNTER_EVENT_FAILED;
    return object_node(object, is_status_event ? event - GSYS_ENCOUNTER_EVENT_ACTIVATED : ACTIVATED);
}

static uint32_t named_node(mission_draft *draft, uint64_t key) {
    uint32_t node = gsys_map_get(&draft->nodes_by_name, key);
    if (node != GSYS_NONE) return node;
    if (!draft_reserve_one(draft, &draft->nodes) ||
        !draft_put(draft, &draft->nodes_by_name, key, draft->nodes.count))
        return NODE_START;
    gsys_array_push(&draft->nodes, (draft_node){.last_edge = GSYS_NONE, .missing_inputs = 1});
    return draft->nodes.count - 1;
}

// The node for "some unit has this tag". The game may give a tag that is defined in the index at any time.
static uint32_t tag_graph_node(mission_draft *draft, const char *tag) {
    if (tag_is_family(tag) || encounter_find_tag(draft->encounter, tag)) return NODE_START;
    return named_node(draft, ~gsys_hash_name(tag)); // inverted, to differ from an event of the same name
}

static uint32_t message_node(mission_draft *draft, const gsys_trigger_clause *clause) {
    if (clause->kind->parameter_count == 0 || !clause->values->text) return NODE_START;
    if (strcmp(clause->kind->name, "event") == 0) return named_node(draft, clause->values->id);
    uint32_t event = gsys_encounter_event_of(clause->kind);
    // The game may send its own messages at any time, and may change the state of an inactive object.
    if (!event || event == GSYS_ENCOUNTER_EVENT_CHANGED) return NODE_START;
    return node_for_event(draft, event, clause->values->id);
}

static void graph_given_tag(mission_draft *draft, uint32_t from, const char *tag, uint64_t units) {
    uint32_t node = tag_graph_node(draft, tag);
    add_edge(draft, from, node);
    add_product(&draft->nodes.data[node].max_units, units, 1);
}

// Adds edges to the tags that an object or a result gives, each to at most `units` units.
static void graph_given_tags(mission_draft *draft, uint32_t from, const gsys_parameter *parameters,
                             uint32_t count, const gsys_value *values, uint64_t units) {
    for (uint32_t i = 0; i < count; i++) {
        if (!(parameters[i].flags & GSYS_PARAMETER_DECLARES) || strcmp(parameters[i].domain, "tag") != 0)
            continue;
        if (values[i].text) graph_given_tag(draft, from, values[i].text, units);
        for (uint32_t j = 0; j < values[i].count; j++)
            graph_given_tag(draft, from, values[i].items[j].text, units);
    }
}

static uint64_t max_firings(const gsys_json_value *trigger) {
    if (gsys_json_boolean(gsys_json_member(trigger, "always"), 0)) return UNBOUNDED;
    int64_t times;
    return gsys_json_integer(gsys_json_member(trigger, "times"), &times) == GSYS_OK ? (uint64_t)times : 1;
}

// Counts the times that a result may activate an object. `count` is the "count" of a `spawn`, or NULL.
static void count_activation(mission_draft *draft, gsys_encounter_key key, uint64_t firings,
                             const gsys_value *count) {
    uint32_t index = mission_find_object(&draft->mission, key);
    if (index == GSYS_NONE) return;
    draft_object *object = &draft->objects.data[index];
    if (count && gsys_value_is_given(count)) {
        add_product(&object->max_counted_units, firings,
                    count->flags & GSYS_VALUE_FIELD ? UNBOUNDED : (uint64_t)count->integer);
    } else {
        add_product(&object->max_activations, firings, 1);
    }
}

// Counts the activations by one result. A result with no known effect, such as one of the host's, is assumed
// to activate the objects that it names any number of times.
static void count_activations(mission_draft *draft, uint32_t trigger, const gsys_trigger_clause *clause) {
    const gsys_trigger_kind *kind = clause->kind;
    uint32_t effect = gsys_encounter_effect_of(kind);
    if (effect && effect != GSYS_ENCOUNTER_EVENT_ACTIVATED) return;
    uint64_t firings = effect ? max_firings(&draft->triggers.data[trigger]) : UNBOUNDED;
    bool is_spawn = effect && kind->parameter_count == 2; // `activate` has one parameter
    const gsys_value *count = is_spawn ? &clause->values[1] : NULL;
    for (uint32_t i = 0; i < kind->parameter_count; i++) {
        const gsys_parameter *parameter = &kind->parameters[i];
        const gsys_value *names = &clause->values[i];
        if (parameter->type != GSYS_TYPE_NAME || !parameter->domain || strcmp(parameter->domain, "tag") == 0)
            continue;
        if (names->text) count_activation(draft, names->id, firings, count);
        for (uint32_t j = 0; j < names->count; j++)
            count_activation(draft, names->items[j].id, firings, count);
    }
}

static void record_start_trigger(mission_draft *draft, uint32_t trigger, const gsys_trigger_clause *clause) {
    if (clause->depth == 0 && gsys_encounter_event_of(clause->kind) == GSYS_ENCOUNTER_EVENT_STARTED &&
        draft_reserve_one(draft, &draft->start_triggers))
        gsys_array_push(&draft->start_triggers, trigger);
}

void gsys_encounter_graph_clause(mission_draft *draft, const gsys_trigger_clause *clause) {
    if (draft->diagnostics.stopped != GSYS_OK || clause->type == GSYS_TYPE_CONDITION) return;
    uint32_t trigger = gsys_map_get(&draft->mission.triggers_by_key, clause->key);
    GSYS_ASSERT(trigger != GSYS_NONE);
    uint32_t fires = trigger_node(draft, trigger, FIRES);
    if (clause->type == GSYS_TYPE_MESSAGE) {
        record_start_trigger(draft, trigger, clause);
        uint32_t message = message_node(draft, clause);
        bool is_posted = clause->depth != 0;
        if (is_posted) {
            add_edge(draft, fires, message);
        } else {
            add_edge(draft, message, trigger_node(draft, trigger, RECEIVES));
        }
        return;
    }
    const gsys_value *names = clause->values;
    graph_given_tags(draft, fires, clause->kind->parameters, clause->kind->parameter_count, names, UNBOUNDED);
    count_activations(draft, trigger, clause);
    if (strcmp(clause->kind->name, "enable") == 0) {
        for (uint32_t i = 0; i < names->count; i++) {
            uint32_t other = gsys_map_get(&draft->mission.triggers_by_key, names->items[i].id);
            if (other != GSYS_NONE) add_edge(draft, fires, trigger_node(draft, other, IS_ENABLED));
        }
    }
    uint32_t effect = gsys_encounter_effect_of(clause->kind);
    if (!effect) return;
    bool has_names = clause->kind->parameter_count != 0;
    if (!has_names || names->text)
        add_edge(draft, fires, node_for_event(draft, effect, has_names ? names->id : 0));
    bool is_at_start =
        draft->start_triggers.count && draft->start_triggers.data[draft->start_triggers.count - 1] == trigger;
    for (uint32_t i = 0; has_names && i < names->count; i++) {
        add_edge(draft, fires, node_for_event(draft, effect, names->items[i].id));
        uint32_t object = mission_find_object(&draft->mission, names->items[i].id);
        if (is_at_start && object != GSYS_NONE) draft->objects.data[object].is_signalled_at_start = true;
    }
}

// Whether an object can succeed or fail, as `ending` says, without a signal from a trigger.
static bool ends_by_itself(const mission_object *object, uint32_t ending) {
    switch (object->kind->index) {
    case KIND_GROUP:
    case KIND_REGION:
    case KIND_COUNTER:
    case KIND_POINT:
    case KIND_TAG:
    case KIND_OBJECTIVE: return false;
    case KIND_TIMER: return ending == SUCCEEDED && !object->values[TIMER_REPEAT].integer;
    case KIND_DESTROY: return ending == SUCCEEDED || !object->values[DESTROY_COUNT].integer;
    case KIND_SURVIVE: return ending == SUCCEEDED || object->values[DEFEND_UNITS].text;
    case KIND_DEFEND: return ending == FAILED || !object_is_untimed_defence(object);
    default: return true;
    }
}

// An upper bound on the units that an object can give its tags to. Its group comes before it, so the group's
// activations have been counted.
static uint64_t bound_tagged_units(mission_draft *draft, uint32_t index) {
    const mission_object *object = &draft->mission.objects.data[index];
    draft_object *source = &draft->objects.data[index];
    uint64_t group_activations =
        object->group == GSYS_NONE ? 1 : draft->objects.data[object->group].max_activations;
    if (object->starts_active) add_product(&source->max_activations, group_activations, 1);
    if (!object_is(object, KIND_SPAWNER)) return UNBOUNDED;
    uint64_t units = source->max_counted_units;
    add_product(&units, source->max_activations, (uint64_t)object->values[SPAWNER_COUNT].integer);
    return units;
}

static void graph_objects(mission_draft *draft) {
    for (uint32_t i = 0; i < draft->objects.count; i++) {
        const mission_object *object = &draft->mission.objects.data[i];
        uint32_t activated = object_node(i, ACTIVATED);
        if (object->starts_active) add_edge(draft, group_node(object->group), activated);
        if (object->group != GSYS_NONE)
            add_edge(draft, object_node(object->group, DEACTIVATED), object_node(i, DEACTIVATED));
        uint64_t units = bound_tagged_units(draft, i);
        graph_given_tags(draft, activated, object->kind->def.parameters, object->kind->def.parameter_count,
                         object->values, units);
        if (object_is(object, KIND_SPAWNER)) graph_given_tag(draft, activated, object->name, units);
        const char *tag = gsys_encounter_objective_tag(object);
        uint32_t has_units = tag ? object_node(i, HAS_UNITS) : activated;
        if (tag) {
            draft->nodes.data[has_units].missing_inputs = 2;
            add_edge(draft, activated, has_units);
            add_edge(draft, tag_graph_node(draft, tag), has_units);
        }
        // The time of a `defend` or a `survive` runs out whether or not it has any units.
        if (ends_by_itself(object, SUCCEEDED))
            add_edge(draft, object_protects_units(object) ? activated : has_units, object_node(i, SUCCEEDED));
        if (ends_by_itself(object, FAILED)) add_edge(draft, has_units, object_node(i, FAILED));
        if (object_is_objective(object) && !object->is_optional)
            add_edge(draft, object_node(i, FAILED), NODE_LOSE);
    }
}

// ---- Searching the graph ----

// A depth-first search that marks every node that `first` makes reachable. `stack` has capacity for all
// nodes.
static void search_from(mission_draft *draft, uint32_t *stack, uint32_t first) {
    uint32_t count = 0;
    if (!can_happen(draft, first)) stack[count++] = first;
    draft->nodes.data[first].missing_inputs = 0;
    while (count) {
        uint32_t from = stack[--count];
        for (uint32_t edge = draft->nodes.data[from].last_edge; edge != GSYS_NONE;
             edge = draft->edges.data[edge].previous) {
            uint32_t to = draft->edges.data[edge].to;
            if (!can_happen(draft, to) && --draft->nodes.data[to].missing_inputs == 0) stack[count++] = to;
        }
    }
}

// Whether a primary objective can succeed, or can cease to be required because of itself or of a group.
static bool can_stop_blocking_win(const mission_draft *draft, uint32_t index) {
    const mission_object *objects = draft->mission.objects.data;
    if (object_is_untimed_defence(&objects[index]) && can_happen(draft, object_node(index, ACTIVATED)))
        return true;
    for (uint32_t ancestor = index; ancestor != GSYS_NONE; ancestor = objects[ancestor].group) {
        if (objects[ancestor].exclusion_count) return true;
        if (can_happen(draft, object_node(ancestor, DEACTIVATED))) return true;
        if (can_happen(draft, object_node(ancestor, SUCCEEDED))) return true;
        if (ancestor != index && can_happen(draft, object_node(ancestor, FAILED))) return true;
    }
    return false;
}

// Why the objectives cannot win the mission, or NULL if they can.
static const char *obstacle_to_winning(mission_draft *draft) {
    bool any_can_succeed = false;
    for (uint32_t i = 0; i < draft->mission.objectives.count; i++) {
        uint32_t index = draft->mission.objectives.data[i];
        const mission_object *object = &draft->mission.objects.data[index];
        if (object->is_optional) continue;
        if (!can_stop_blocking_win(draft, index))
            return gsys_diagnostics_format(&draft->diagnostics, "the primary objective \"%s\" cannot succeed",
                                           object->name);
        any_can_succeed |= can_happen(draft, object_node(index, SUCCEEDED));
    }
    return any_can_succeed ? NULL : "no primary objective can succeed";
}

static void warn_of_trigger(mission_draft *draft, uint32_t trigger) {
    if (can_happen(draft, trigger_node(draft, trigger, FIRES))) return;
    const gsys_json_value *json = &draft->triggers.data[trigger];
    const char *reason = "nothing causes its message";
    if (!can_happen(draft, group_node(draft->mission.triggers.data[trigger].group))) {
        reason = "nothing activates its group";
    } else if (!can_happen(draft, trigger_node(draft, trigger, IS_ENABLED))) {
        reason = "nothing enables it";
    }
    gsys_report_warning(&draft->diagnostics, json, "the trigger \"%s\" can never fire: %s", json->key,
                        reason);
}

// The message "started" is sent only once, so a trigger misses it if its group is activated later.
static void warn_of_missed_start(mission_draft *draft, uint32_t trigger) {
    if (!can_happen(draft, trigger_node(draft, trigger, FIRES))) return;
    const mission_object *objects = draft->mission.objects.data;
    for (uint32_t group = draft->mission.triggers.data[trigger].group; group != GSYS_NONE;
         group = objects[group].group) {
        if (draft->objects.data[group].is_signalled_at_start) return;
        if (objects[group].starts_active) continue;
        const gsys_json_value *json = &draft->triggers.data[trigger];
        gsys_report_warning(
            &draft->diagnostics, json,
            "the trigger \"%s\" can never fire: \"%s\" is inactive when the mission starts; listen for "
            "\"activated\"",
            json->key, objects[group].name);
        return;
    }
}

static void warn_of_too_few_units(mission_draft *draft, const mission_object *object,
                                  const gsys_json_value *json) {
    const char *tag = gsys_encounter_objective_tag(object);
    uint32_t node = tag_graph_node(draft, tag);
    uint64_t needed = (uint64_t)object_units_needed(object), max_units = draft->nodes.data[node].max_units;
    if (node == NODE_START || max_units >= needed) return;
    gsys_report_warning(
        &draft->diagnostics, json,
        "the objective \"%s\" needs %u with the tag \"%s\", and the mission spawns at most %u", object->name,
        (uint32_t)needed, tag, (uint32_t)max_units);
}

static void warn_of_object(mission_draft *draft, uint32_t index) {
    const mission_object *object = &draft->mission.objects.data[index];
    const gsys_json_value *json = &draft->objects.data[index].json;
    const char *tag = gsys_encounter_objective_tag(object);
    if (!can_happen(draft, object_node(index, ACTIVATED))) {
        if (object_is_objective(object))
            gsys_report_warning(&draft->diagnostics, json, "nothing activates the objective \"%s\"",
                                object->name);
    } else if (tag && can_happen(draft, object_node(index, HAS_UNITS))) {
        warn_of_too_few_units(draft, object, json);
    } else if (tag) {
        gsys_report_warning(&draft->diagnostics, json,
                            "the objective \"%s\" has no units: nothing spawns or tags \"%s\"", object->name,
                            tag);
    }
}

void gsys_encounter_report_warnings(mission_draft *draft) {
    graph_objects(draft);
    uint32_t *stack = gsys_diagnostics_alloc(&draft->diagnostics, draft->nodes.count, sizeof *stack);
    if (!stack) return;
    search_from(draft, stack, NODE_START);
    const char *obstacle = can_happen(draft, NODE_WIN) ? NULL : obstacle_to_winning(draft);
    if (obstacle) {
        gsys_report_warning(&draft->diagnostics, draft->root,
                            "the mission cannot %s: %s, and no \"win\" can run",
                            can_happen(draft, NODE_LOSE) ? "be won" : "end", obstacle);
    }
    // A `defend` with no time succeeds with the mission, so it is searched from only if the mission can be
    // won.
    for (uint32_t i = 0; !obstacle && i < draft->objects.count; i++) {
        if (object_is_untimed_defence(&draft->mission.objects.data[i]) &&
            can_happen(draft, object_node(i, ACTIVATED)))
            search_from(draft, stack, object_node(i, SUCCEEDED));
    }
    for (uint32_t i = 0; i < draft->objects.count; i++) warn_of_object(draft, i);
    for (uint32_t i = 0; i < draft->start_triggers.count; i++)
        warn_of_missed_start(draft, draft->start_triggers.data[i]);
    for (uint32_t i = 0; i < draft->triggers.count; i++) warn_of_trigger(draft, i);
}
