// Judging the objectives that concern units, and deciding whether the mission is won or lost.
//
// An objective is judged from a census of its tag: who has it now, from the index, and who left play with it,
// from the tallies. So it makes no difference whether a death came before or after the objective was
// activated.
//
// A unit that only loses the tag may get it back, so it counts as alive until the next tick, and never fails
// an objective by itself. Judging again when nothing has changed changes nothing, so the tags' versions need
// not be saved.
#include "state.h"

typedef struct census {
    int64_t present, unloaded, dead, despawned;
    int64_t living;    // the present and the unloaded, and those that have only just lost the tag
    bool has_new_loss; // since the objective was last judged in full
} census;

const gsys_value *gsys_encounter_watched_units(const mission_object *object) {
    switch (object->kind->number) {
    case KIND_DESTROY: return &object->values[DESTROY_UNITS];
    case KIND_DEFEND:
    case KIND_SURVIVE: return &object->values[DEFEND_UNITS];
    case KIND_REACH: return &object->values[REACH_UNITS];
    case KIND_OCCUPY: return &object->values[OCCUPY_UNITS];
    default: return NULL;
    }
}

const char *gsys_encounter_watched_tag(const mission_object *object) {
    const gsys_value *units = gsys_encounter_watched_units(object);
    return units ? units->text : NULL;
}

gsys_result gsys_encounter_define_families(gsys_encounter *encounter) {
    gsys_tag tag;
    for (uint32_t i = 0; i < encounter->plan.families.count; i++)
        GSYS_TRY(gsys_index_define_tag(encounter->desc.index, encounter->plan.families.data[i], &tag));
    return GSYS_OK;
}

// Counts an objective's units, and brings its history up to date.
static census take_census(const gsys_encounter *encounter, const mission_object *object,
                          unit_history *history) {
    const gsys_value *tag = gsys_encounter_watched_units(object);
    tag_tally tally = gsys_encounter_tally(encounter, tag->text);
    census units = {.present = gsys_index_member_count(encounter->desc.index, tag->id),
                    .unloaded = tally.left[GSYS_ENCOUNTER_UNLOAD],
                    .dead = tally.left[GSYS_ENCOUNTER_DEATH],
                    .despawned = tally.left[GSYS_ENCOUNTER_DESPAWN]};
    uint64_t total = (uint64_t)(units.present + units.unloaded + units.dead + units.despawned);
    uint64_t now = gsys_trigger_time(encounter->trigger, 0);
    if (now > history->dropped_at) history->dropped = 0;
    if (total < history->total) {
        history->dropped += history->total - total;
    } else {
        history->dropped -= GSYS_MIN(history->dropped, total - history->total);
    }
    history->dropped_at = history->dropped ? now : 0;
    history->total = total;
    history->had_units |= total != 0;
    units.living = units.present + units.unloaded + (int64_t)history->dropped;

    uint64_t losses = (uint64_t)(units.dead + (object_is_vigil(object) ? 0 : units.despawned));
    units.has_new_loss = losses && losses != history->losses;
    if (!history->dropped) history->losses = losses;
    return units;
}

// Each of these returns the signal that the objective has earned, or 0.

static uint32_t judge_destroy(const gsys_value *values, census units, object_state *own) {
    int64_t count = values[DESTROY_COUNT].integer;
    own->goal = count ? count : units.living + units.dead + units.despawned;
    own->progress = GSYS_MIN(units.dead, own->goal);
    if (units.dead && units.dead >= own->goal) return GSYS_ENCOUNTER_SUCCEED;
    return !count && !units.living && units.despawned ? GSYS_ENCOUNTER_FAIL : 0;
}

static uint32_t judge_defend(const gsys_value *values, census units) {
    int64_t at_least = values[DEFEND_AT_LEAST].integer, unharmed = units.living + units.despawned;
    return units.has_new_loss && (!at_least || unharmed < at_least) ? GSYS_ENCOUNTER_FAIL : 0;
}

// Before any has left, too few only means that they have not all come yet.
static bool too_few_are_left(census units, int64_t needed) {
    return units.has_new_loss && units.living < GSYS_MAX(needed, 1);
}

static uint32_t judge_reach(const gsys_encounter *encounter, const gsys_value *values, census units,
                            object_state *own) {
    int64_t count = values[REACH_COUNT].integer;
    int64_t inside =
        gsys_encounter_count(encounter, values[REACH_UNITS].text, values[REACH_REGION].id, NULL, 0);
    own->goal = count ? count : units.living;
    own->progress = GSYS_MIN(inside, own->goal);
    if (inside && inside >= own->goal) return GSYS_ENCOUNTER_SUCCEED;
    return too_few_are_left(units, count) ? GSYS_ENCOUNTER_FAIL : 0;
}

// Runs an occupation's timer while, and only while, the region is held.
static gsys_result time_occupation(gsys_encounter *encounter, uint32_t number) {
    const mission_object *object = &encounter->plan.objects.data[number];
    const gsys_value *values = object->values;
    gsys_encounter_key region = values[OCCUPY_REGION].id;
    const char *against = values[OCCUPY_AGAINST].text;
    bool is_held = gsys_encounter_count(encounter, values[OCCUPY_UNITS].text, region, NULL, 0) >=
                       values[OCCUPY_COUNT].integer &&
                   !(against && gsys_encounter_count(encounter, against, region, NULL, 0));
    object_state *own = &encounter->state.objects.data[number];
    if (!is_held) {
        gsys_encounter_stop_timer(encounter, number);
        if (!values[OCCUPY_KEEP].integer) own->progress = 0;
    }
    if (!is_held || own->order) return GSYS_OK;
    int64_t time = object_time(object), served = GSYS_MIN(GSYS_MAX(own->progress, 0), time);
    return gsys_encounter_start_timer(encounter, number, object->clock, (uint32_t)(time - served));
}

// Reports, once, a shortage of units that has lasted into another tick. It needs room for an event.
static void note_shortage(gsys_encounter *encounter, const mission_object *object, census units,
                          unit_history *history) {
    int64_t needed = object_is_vigil(object) ? 0 : object_units_needed(object);
    int64_t found = units.present + units.unloaded + (object_is(object, KIND_DESTROY) ? units.dead : 0);
    uint64_t now = gsys_trigger_time(encounter->trigger, 0);
    if (!history->missing) history->short_from = now;
    history->missing = (uint64_t)GSYS_MAX(needed - found, 0);
    if (!history->missing) history->short_from = history->is_stalled = false;
    if (!history->missing || history->is_stalled || now <= history->short_from) return;

    history->is_stalled = true;
    encounter_record(encounter, GSYS_ENCOUNTER_EVENT_STALLED, object->key, 0, (int64_t)history->missing);
    // To wait for a first wave is usual.
    gsys_log(&encounter->base.env, history->had_units ? GSYS_LOG_WARNING : GSYS_LOG_INFO,
             "objective \"%s\" cannot be met now: it needs %u with the tag \"%s\", and has %u", object->name,
             (uint32_t)needed, gsys_encounter_watched_tag(object), (uint32_t)found);
}

// The versions of an objective's tags, as one number that is not 0.
static uint64_t tag_versions(const gsys_encounter *encounter, const mission_object *object) {
    const gsys_index *index = encounter->desc.index;
    uint64_t units = gsys_index_tag_version(index, gsys_encounter_watched_units(object)->id);
    bool is_contested = object_is(object, KIND_OCCUPY) && object->values[OCCUPY_AGAINST].text;
    uint64_t against = is_contested ? gsys_index_tag_version(index, object->values[OCCUPY_AGAINST].id) : 0;
    return units + (against << 32 | against >> 32) + 1;
}

static gsys_result judge_one(gsys_encounter *encounter, uint32_t number) {
    const mission_object *object = &encounter->plan.objects.data[number];
    const gsys_value *values = object->values;
    object_state *own = &encounter->state.objects.data[number];
    bool awaits_tick = own->units.dropped || (own->units.missing && !own->units.is_stalled);
    if (!encounter->state.at.is_stirred && !awaits_tick && tag_versions(encounter, object) == own->seen)
        return GSYS_OK;

    GSYS_TRY(encounter_room_for_tasks(encounter, 1));
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    // The host may have removed a family, whose units are still there.
    if (!gsys_index_tag_version(encounter->desc.index, gsys_encounter_watched_units(object)->id))
        GSYS_TRY(gsys_encounter_define_families(encounter));
    if (object_is(object, KIND_OCCUPY)) GSYS_TRY(time_occupation(encounter, number));
    census units = take_census(encounter, object, &own->units);
    uint32_t signal;
    switch (object->kind->number) {
    case KIND_DESTROY: signal = judge_destroy(values, units, own); break;
    case KIND_REACH: signal = judge_reach(encounter, values, units, own); break;
    case KIND_OCCUPY:
        signal = too_few_are_left(units, values[OCCUPY_COUNT].integer) ? GSYS_ENCOUNTER_FAIL : 0;
        break;
    default: signal = judge_defend(values, units);
    }
    own->seen = tag_versions(encounter, object);
    if (signal) {
        encounter_queue(encounter, number, signal);
    } else {
        note_shortage(encounter, object, units, &own->units);
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_judge(gsys_encounter *encounter) {
    encounter_state *state = &encounter->state;
    for (uint32_t i = 0; i < state->watched.count && state->at.outcome == GSYS_ENCOUNTER_RUNNING; i++) {
        GSYS_TRY(judge_one(encounter, state->watched.data[i]));
    }
    state->at.is_stirred = false;
    return gsys_encounter_settle(encounter);
}

// ---- The outcome ----

// Whether an inactive objective is no longer waited for.
static bool is_written_off(const gsys_encounter *encounter, uint32_t number) {
    for (; number != GSYS_NONE; number = encounter->plan.objects.data[number].group) {
        const object_state *own = &encounter->state.objects.data[number];
        if (own->is_dropped || own->status >= GSYS_ENCOUNTER_SUCCEEDED) return true;
        if (gsys_encounter_is_excluded(encounter, &encounter->plan.objects.data[number]) &&
            own->status == GSYS_ENCOUNTER_INACTIVE)
            return true;
    }
    return false;
}

static uint32_t outcome_by_objectives(const gsys_encounter *encounter) {
    bool any_succeeded = false, any_outstanding = false;
    for (uint32_t i = 0; i < encounter->plan.objectives.count; i++) {
        uint32_t number = encounter->plan.objectives.data[i];
        const mission_object *object = &encounter->plan.objects.data[number];
        if (object->is_optional) continue;
        switch (encounter->state.objects.data[number].status) {
        case GSYS_ENCOUNTER_FAILED: return GSYS_ENCOUNTER_LOST;
        case GSYS_ENCOUNTER_SUCCEEDED: any_succeeded = true; break;
        case GSYS_ENCOUNTER_ACTIVE: any_outstanding |= !object_is_standing(object); break;
        default: any_outstanding = any_outstanding || !is_written_off(encounter, number);
        }
    }
    return any_succeeded && !any_outstanding ? GSYS_ENCOUNTER_WON : GSYS_ENCOUNTER_RUNNING;
}

gsys_result gsys_encounter_end(gsys_encounter *encounter, uint32_t outcome) {
    encounter_state *state = &encounter->state;
    if (state->at.outcome != GSYS_ENCOUNTER_RUNNING || outcome == GSYS_ENCOUNTER_RUNNING) return GSYS_OK;
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    GSYS_TRY(encounter_room_for_tasks(encounter, state->watched.count));
    state->at.outcome = outcome;
    bool is_won = outcome == GSYS_ENCOUNTER_WON;
    encounter_record(encounter, is_won ? GSYS_ENCOUNTER_EVENT_WON : GSYS_ENCOUNTER_EVENT_LOST, 0, 0, 0);
    for (uint32_t i = 0; is_won && i < state->watched.count; i++) {
        uint32_t number = state->watched.data[i];
        if (object_is_standing(&encounter->plan.objects.data[number]))
            encounter_queue(encounter, number, GSYS_ENCOUNTER_SUCCEED);
    }
    return GSYS_OK;
}

gsys_result gsys_encounter_decide(gsys_encounter *encounter) {
    if (encounter->state.at.may_have_ended)
        GSYS_TRY(gsys_encounter_end(encounter, outcome_by_objectives(encounter)));
    encounter->state.at.may_have_ended = false;
    return gsys_encounter_settle(encounter);
}
