// Whether a trigger that a patch has added waits for something that the mission has been through already.
// A status or a state lasts, so the triggers can still announce it. Other messages tell of a moment.
#include "state.h"

static uint32_t warn_that_it_has_passed(const gsys_encounter *encounter, const gsys_trigger_clause *message) {
    gsys_trigger_status trigger = {.size = sizeof trigger};
    gsys_trigger_info(encounter->trigger, message->key, &trigger);
    gsys_log(&encounter->base.env, GSYS_LOG_WARNING,
             "the new trigger \"%s\" waits for the message \"%s\", which has passed and does not come again",
             trigger.name, message->kind->name);
    return 0;
}

static uint32_t has_missed(const gsys_encounter *encounter, const gsys_trigger_clause *message) {
    const encounter_state *state = &encounter->state;
    uint32_t event = gsys_encounter_event_of(message->kind);
    if (event == GSYS_ENCOUNTER_EVENT_STARTED) return warn_that_it_has_passed(encounter, message);
    if (event < GSYS_ENCOUNTER_EVENT_ACTIVATED || event > GSYS_ENCOUNTER_EVENT_ELAPSED) return 0;
    uint32_t number =
        gsys_value_is_given(message->values) ? encounter_find(encounter, message->values->id) : GSYS_NONE;
    if (number == GSYS_NONE) return 0;

    const mission_object *object = &encounter->plan.objects.data[number];
    const object_state *own = &state->objects.data[number];
    switch (event) {
    case GSYS_ENCOUNTER_EVENT_ACTIVATED:
        if (own->status >= GSYS_ENCOUNTER_SUCCEEDED && object_is_objective(object))
            return warn_that_it_has_passed(encounter, message);
        return own->status == GSYS_ENCOUNTER_ACTIVE;
    case GSYS_ENCOUNTER_EVENT_DEACTIVATED: return own->status == GSYS_ENCOUNTER_INACTIVE && own->is_dropped;
    case GSYS_ENCOUNTER_EVENT_FAILED: return own->status == GSYS_ENCOUNTER_FAILED;
    case GSYS_ENCOUNTER_EVENT_CHANGED:
        // An object starts in its first state, with no message.
        return own->state != 0 && gsys_value_is_given(&message->values[1]) &&
               gsys_words_find(object->kind->def.states, message->values[1].text) == own->state;
    default: return own->status == GSYS_ENCOUNTER_SUCCEEDED; // which a timer has, once it has elapsed
    }
}

uint32_t gsys_encounter_has_missed(void *user, gsys_trigger_key key) {
    const gsys_encounter *encounter = user;
    gsys_trigger_clause message;
    uint32_t total;
    return encounter->state.at.has_started &&
           gsys_trigger_explain(encounter->trigger, key, &message, 1, &total) == GSYS_OK &&
           has_missed(encounter, &message);
}
