// Evaluates the objectives that follow units, and decides whether the mission is won or lost.
//
// An objective is evaluated from counts for its tag: the units that have it now, from the index, and the
// units that left play with it, from the departure counts. So it makes no difference whether a unit died
// before or after the objective was activated.
//
// A unit that only loses the tag may get it back, so it counts as alive until the next tick, and that loss
// alone never fails an objective.
//
// An objective is skipped while the versions of its tags are unchanged and nothing is dirty, which keeps an
// idle tick cheap. Evaluation is idempotent, so those versions need not be saved.
#include "state.h"

typedef struct unit_counts {
    int64_t in_play, unloaded, dead, despawned;
    int64_t living;    // in play, unloaded, or untagged during this tick
    bool has_new_loss; // since the last evaluation at which no unit had just been untagged
} unit_counts;

const gsys_value *gsys_encounter_objective_units(const mission_object *object) {
    switch (object->kind->index) {
    case KIND_DESTROY: return &object->values[DESTROY_UNITS];
    case KIND_DEFEND:
    case KIND_SURVIVE: return &object->values[DEFEND_UNITS];
    case KIND_REACH: return &object->values[REACH_UNITS];
    case KIND_OCCUPY: return &object->values[OCCUPY_UNITS];
    default: return NULL;
    }
}

const char *gsys_encounter_objective_tag(const mission_object *object) {
    const gsys_value *units = gsys_encounter_objective_units(object);
    return units ? units->text : NULL;
}

gsys_result gsys_encounter_define_families(gsys_encounter *encounter) {
    gsys_tag tag;
    for (uint32_t i = 0; i < encounter->mission.families.count; i++)
        GSYS_TRY(gsys_index_define_tag(encounter->desc.index, encounter->mission.families.data[i], &tag));
    return GSYS_OK;
}

// Counts an objective's units, and brings its history up to date.
static unit_counts count_units(const gsys_encounter *encounter, const mission_object *object,
                               unit_history *history) {
    const gsys_value *tag = gsys_encounter_objective_units(object);
    GSYS_ASSERT(tag && tag->text);
    tag_departures departures = gsys_encounter_departures(encounter, tag->text);
    unit_counts units = {.in_play = gsys_index_member_count(encounter->desc.index, tag->id),
                         .unloaded = departures.counts[GSYS_ENCOUNTER_UNLOAD],
                         .dead = departures.counts[GSYS_ENCOUNTER_DEATH],
                         .despawned = departures.counts[GSYS_ENCOUNTER_DESPAWN]};
    uint64_t total = (uint64_t)(units.in_play + units.unloaded + units.dead + units.despawned);
    uint64_t now = gsys_trigger_time(encounter->trigger, 0);
    if (now > history->untagged_tick) history->untagged = 0;
    // The total falls only when units lose the tag, and a rise first cancels such losses.
    if (total < history->total) {
        history->untagged += history->total - total;
    } else {
        history->untagged -= GSYS_MIN(history->untagged, total - history->total);
    }
    history->untagged_tick = history->untagged ? now : 0;
    history->total = total;
    history->had_units |= total != 0;
    units.living = units.in_play + units.unloaded + (int64_t)history->untagged;

    // A despawned unit is unharmed, so it is no loss to an objective that protects units.
    uint64_t losses = (uint64_t)(units.dead + (object_protects_units(object) ? 0 : units.despawned));
    units.has_new_loss = losses && losses != history->losses;
    if (!history->untagged) history->losses = losses;
    return units;
}

// The evaluate_* functions return the signal to send to the objective, or 0. A count of 0 means all units.

static uint32_t evaluate_destroy(const gsys_value *values, unit_counts units,
                                 encounter_object_state *object_state) {
    int64_t count = values[DESTROY_COUNT].integer;
    object_state->goal = count ? count : units.living + units.dead + units.despawned;
    object_state->progress = GSYS_MIN(units.dead, object_state->goal);
    if (units.dead && units.dead >= object_state->goal) return GSYS_ENCOUNTER_SUCCEED;
    bool has_one_escaped = !count && !units.living && units.despawned;
    return has_one_escaped ? GSYS_ENCOUNTER_FAIL : 0;
}

static uint32_t evaluate_defend(const gsys_value *values, unit_counts units) {
    int64_t at_least = values[DEFEND_AT_LEAST].integer, unharmed = units.living + units.despawned;
    bool are_too_few_unharmed = !at_least || unharmed < at_least;
    return units.has_new_loss && are_too_few_unharmed ? GSYS_ENCOUNTER_FAIL : 0;
}

// Without a loss, too few units may only mean that the rest have not spawned yet.
static bool too_few_are_left(unit_counts units, int64_t needed) {
    return units.has_new_loss && units.living < GSYS_MAX(needed, 1);
}

static uint32_t evaluate_reach(const gsys_encounter *encounter, const gsys_value *values, unit_counts units,
                               encounter_object_state *object_state) {
    int64_t count = values[REACH_COUNT].integer;
    int64_t inside =
        gsys_encounter_count_units(encounter, values[REACH_UNITS].text, values[REACH_REGION].id, NULL, 0);
    object_state->goal = count ? count : units.living;
    object_state->progress = GSYS_MIN(inside, object_state->goal);
    if (inside && inside >= object_state->goal) return GSYS_ENCOUNTER_SUCCEED;
    return too_few_are_left(units, count) ? GSYS_ENCOUNTER_FAIL : 0;
}

// Runs the timer of an `occupy` while, and only while, its region is held.
static gsys_result update_occupy_timer(gsys_encounter *encounter, uint32_t index) {
    const mission_object *object = &encounter->mission.objects.data[index];
    const gsys_value *values = object->values;
    gsys_encounter_key region = values[OCCUPY_REGION].id;
    const char *enemy_tag = values[OCCUPY_AGAINST].text;
    uint32_t occupiers = gsys_encounter_count_units(encounter, values[OCCUPY_UNITS].text, region, NULL, 0);
    bool is_held = occupiers >= values[OCCUPY_COUNT].integer;
    if (is_held && enemy_tag)
        is_held = gsys_encounter_count_units(encounter, enemy_tag, region, NULL, 0) == 0;
    encounter_object_state *object_state = &encounter->state.objects.data[index];
    if (!is_held) {
        gsys_encounter_stop_timer(encounter, index);
        if (!values[OCCUPY_KEEP].integer) object_state->progress = 0;
    }
    if (!is_held || object_state->timer_order) return GSYS_OK;
    int64_t time = object_duration(object), elapsed = GSYS_MIN(GSYS_MAX(object_state->progress, 0), time);
    return gsys_encounter_start_timer(encounter, index, object->clock, (uint32_t)(time - elapsed));
}

// Reports a shortage of units once it has lasted into a second tick. It needs capacity for one event.
static void report_shortage(gsys_encounter *encounter, const mission_object *object, unit_counts units,
                            unit_history *history) {
    int64_t needed = object_protects_units(object) ? 0 : object_units_needed(object);
    int64_t available = units.in_play + units.unloaded + (object_is(object, KIND_DESTROY) ? units.dead : 0);
    uint64_t now = gsys_trigger_time(encounter->trigger, 0);
    if (!history->missing) history->shortage_start = now;
    history->missing = (uint64_t)GSYS_MAX(needed - available, 0);
    if (!history->missing) {
        history->shortage_start = 0;
        history->is_stalled = false;
        return;
    }
    if (history->is_stalled || now <= history->shortage_start) return;

    history->is_stalled = true;
    encounter_record_event(encounter, GSYS_ENCOUNTER_EVENT_STALLED, object->key, 0,
                           (int64_t)history->missing);
    // Waiting for the first wave is normal, so that is logged only as information.
    gsys_log(&encounter->base.env, history->had_units ? GSYS_LOG_WARNING : GSYS_LOG_INFO,
             "objective \"%s\" cannot be met now: it needs %u with the tag \"%s\", and has %u", object->name,
             (uint32_t)needed, gsys_encounter_objective_tag(object), (uint32_t)available);
}

// Combines the versions of an objective's tags. Adding 1 keeps the result apart from a new object's 0.
static uint64_t combined_tag_versions(const gsys_encounter *encounter, const mission_object *object) {
    const gsys_index *index = encounter->desc.index;
    uint64_t units = gsys_index_tag_version(index, gsys_encounter_objective_units(object)->id);
    bool is_contested = object_is(object, KIND_OCCUPY) && object->values[OCCUPY_AGAINST].text;
    uint64_t against = is_contested ? gsys_index_tag_version(index, object->values[OCCUPY_AGAINST].id) : 0;
    return units + (against << 32 | against >> 32) + 1;
}

static gsys_result evaluate_objective(gsys_encounter *encounter, uint32_t index) {
    const mission_object *object = &encounter->mission.objects.data[index];
    const gsys_value *values = object->values;
    encounter_object_state *object_state = &encounter->state.objects.data[index];
    const unit_history *history = &object_state->history;
    bool changes_with_time = history->untagged || (history->missing && !history->is_stalled);
    bool needs_evaluation = encounter->state.scalars.are_objectives_dirty || changes_with_time ||
                            combined_tag_versions(encounter, object) != object_state->tag_versions;
    if (!needs_evaluation) return GSYS_OK;

    GSYS_ASSERT(object_state->status == GSYS_ENCOUNTER_ACTIVE);
    GSYS_TRY(encounter_reserve_tasks(encounter, 1));
    GSYS_TRY(encounter_reserve_events(encounter, 1));
    // The host may have removed a family from the index while its units are still there.
    if (!gsys_index_tag_version(encounter->desc.index, gsys_encounter_objective_units(object)->id))
        GSYS_TRY(gsys_encounter_define_families(encounter));
    if (object_is(object, KIND_OCCUPY)) GSYS_TRY(update_occupy_timer(encounter, index));
    unit_counts units = count_units(encounter, object, &object_state->history);
    uint32_t signal;
    switch (object->kind->index) {
    case KIND_DESTROY: signal = evaluate_destroy(values, units, object_state); break;
    case KIND_REACH: signal = evaluate_reach(encounter, values, units, object_state); break;
    case KIND_OCCUPY:
        signal = too_few_are_left(units, values[OCCUPY_COUNT].integer) ? GSYS_ENCOUNTER_FAIL : 0;
        break;
    default: signal = evaluate_defend(values, units); // `defend` and `survive`
    }
    object_state->tag_versions = combined_tag_versions(encounter, object);
    if (signal) {
        encounter_queue_signal(encounter, index, signal);
    } else {
        report_shortage(encounter, object, units, &object_state->history);
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_evaluate_objectives(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    if (state->scalars.outcome == GSYS_ENCOUNTER_RUNNING) {
        for (uint32_t i = 0; i < state->tracked_objectives.count; i++)
            GSYS_TRY(evaluate_objective(encounter, state->tracked_objectives.data[i]));
    }
    state->scalars.are_objectives_dirty = false;
    return gsys_encounter_drain_queue(encounter);
}

// ---- The outcome ----

// Whether an inactive objective is not required for a win, because it or a group that contains it has been
// deactivated, has ended or is excluded.
static bool is_abandoned(const gsys_encounter *encounter, uint32_t index) {
    for (; index != GSYS_NONE; index = encounter->mission.objects.data[index].group) {
        const encounter_object_state *object_state = &encounter->state.objects.data[index];
        if (object_state->is_deactivated || status_has_ended(object_state->status)) return true;
        bool is_inactive = object_state->status == GSYS_ENCOUNTER_INACTIVE;
        if (is_inactive && gsys_encounter_is_excluded(encounter, &encounter->mission.objects.data[index]))
            return true;
    }
    return false;
}

static uint32_t outcome_by_objectives(const gsys_encounter *encounter) {
    bool has_any_succeeded = false, is_any_required = false;
    for (uint32_t i = 0; i < encounter->mission.objectives.count; i++) {
        uint32_t index = encounter->mission.objectives.data[i];
        const mission_object *object = &encounter->mission.objects.data[index];
        if (object->is_optional) continue;
        switch (encounter->state.objects.data[index].status) {
        case GSYS_ENCOUNTER_FAILED: return GSYS_ENCOUNTER_LOST;
        case GSYS_ENCOUNTER_SUCCEEDED: has_any_succeeded = true; break;
        case GSYS_ENCOUNTER_ACTIVE: is_any_required |= !object_is_untimed_defence(object); break;
        default: is_any_required = is_any_required || !is_abandoned(encounter, index);
        }
    }
    return has_any_succeeded && !is_any_required ? GSYS_ENCOUNTER_WON : GSYS_ENCOUNTER_RUNNING;
}

gsys_result gsys_encounter_end_mission(gsys_encounter *encounter, uint32_t outcome) {
    encounter_state *state = &encounter->state;
    if (state->scalars.outcome != GSYS_ENCOUNTER_RUNNING || outcome == GSYS_ENCOUNTER_RUNNING) return GSYS_OK;
    GSYS_TRY(encounter_reserve_events(encounter, 1));
    GSYS_TRY(encounter_reserve_tasks(encounter, state->tracked_objectives.count));
    state->scalars.outcome = outcome;
    bool is_won = outcome == GSYS_ENCOUNTER_WON;
    encounter_record_event(encounter, is_won ? GSYS_ENCOUNTER_EVENT_WON : GSYS_ENCOUNTER_EVENT_LOST, 0, 0, 0);
    for (uint32_t i = 0; is_won && i < state->tracked_objectives.count; i++) {
        uint32_t index = state->tracked_objectives.data[i];
        if (object_is_untimed_defence(&encounter->mission.objects.data[index]))
            encounter_queue_signal(encounter, index, GSYS_ENCOUNTER_SUCCEED);
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_update_outcome(gsys_encounter *encounter) {
    if (encounter->state.scalars.is_outcome_dirty)
        GSYS_TRY(gsys_encounter_end_mission(encounter, outcome_by_objectives(encounter)));
    encounter->state.scalars.is_outcome_dirty = false;
    return gsys_encounter_drain_queue(encounter);
}
