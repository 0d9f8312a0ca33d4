// Judging the objectives that concern units, and deciding whether the mission is won or lost.
//
// An objective is judged from a census of its tag: who has it now, from the index, and who left play with it,
// from the tallies. So it makes no difference whether a death came before or after the objective was
// activated.
#include "state.h"

typedef struct census {
    int64_t present, unloaded, dead, despawned;
} census;

const char *gsys_encounter_watched_tag(const mission_object *object) {
    switch (object->kind->number) {
    case KIND_DESTROY: return object->values[DESTROY_UNITS].text;
    case KIND_DEFEND:
    case KIND_SURVIVE: return object->values[DEFEND_UNITS].text;
    case KIND_REACH: return object->values[REACH_UNITS].text;
    case KIND_OCCUPY: return object->values[OCCUPY_UNITS].text;
    default: return NULL;
    }
}

// Each of these returns the signal that the objective has earned, or 0.

static uint32_t judge_destroy(const gsys_value *values, census units, object_state *own) {
    int64_t count = values[DESTROY_COUNT].integer, living = units.present + units.unloaded;
    own->goal = count ? count : living + units.dead + units.despawned;
    own->progress = GSYS_MIN(units.dead, own->goal);
    if (units.dead && units.dead >= own->goal) return GSYS_ENCOUNTER_SUCCEED;
    return !count && !living && units.despawned ? GSYS_ENCOUNTER_FAIL : 0;
}

static uint32_t judge_defend(const gsys_value *values, census units) {
    int64_t at_least = values[DEFEND_AT_LEAST].integer,
            unharmed = units.present + units.unloaded + units.despawned;
    return units.dead && (!at_least || unharmed < at_least) ? GSYS_ENCOUNTER_FAIL : 0;
}

// Before any has left, too few only means that they have not all come yet.
static bool too_few_are_left(census units, int64_t needed) {
    return (units.dead || units.despawned) && units.present + units.unloaded < GSYS_MAX(needed, 1);
}

static uint32_t judge_reach(const gsys_encounter *encounter, const gsys_value *values, census units,
                            object_state *own) {
    int64_t count = values[REACH_COUNT].integer;
    int64_t inside =
        gsys_encounter_count(encounter, values[REACH_UNITS].text, values[REACH_REGION].id, NULL, 0);
    own->goal = count ? count : units.present + units.unloaded;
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

static gsys_result judge_one(gsys_encounter *encounter, uint32_t number) {
    const mission_object *object = &encounter->plan.objects.data[number];
    const gsys_value *values = object->values;
    object_state *own = &encounter->state.objects.data[number];
    const char *tag = gsys_encounter_watched_tag(object);
    // The host may change tags in the index without a word, so a change of size counts as a stir.
    uint32_t present = gsys_encounter_count(encounter, tag, 0, NULL, 0);
    const char *against = object_is(object, KIND_OCCUPY) ? values[OCCUPY_AGAINST].text : NULL;
    uint64_t seen =
        present | (against ? (uint64_t)gsys_encounter_count(encounter, against, 0, NULL, 0) << 32 : 0);
    if (!encounter->state.at.is_stirred && seen == own->seen) return GSYS_OK;

    GSYS_TRY(encounter_room_for_tasks(encounter, 1));
    tag_tally tally = gsys_encounter_tally(encounter, tag);
    census units = {present, tally.left[GSYS_ENCOUNTER_UNLOAD], tally.left[GSYS_ENCOUNTER_DEATH],
                    tally.left[GSYS_ENCOUNTER_DESPAWN]};
    uint32_t signal;
    switch (object->kind->number) {
    case KIND_DESTROY: signal = judge_destroy(values, units, own); break;
    case KIND_REACH: signal = judge_reach(encounter, values, units, own); break;
    case KIND_OCCUPY:
        GSYS_TRY(time_occupation(encounter, number));
        signal = too_few_are_left(units, values[OCCUPY_COUNT].integer) ? GSYS_ENCOUNTER_FAIL : 0;
        break;
    default: signal = judge_defend(values, units);
    }
    if (signal) encounter_queue(encounter, number, signal);
    own->seen = seen;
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
