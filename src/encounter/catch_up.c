// The `missed` hook of the encounter's triggers: whether a trigger that a patch has added listens for
// something that has already happened. An object's status or state persists, so the message about it can
// still be delivered. Every other message reports a single moment, and is not repeated.
#include "state.h"

// Always returns 0, because the message is not delivered.
static uint32_t warn_of_past_message(const gsys_encounter *encounter, const gsys_trigger_clause *message) {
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
    if (event == GSYS_ENCOUNTER_EVENT_STARTED) return warn_of_past_message(encounter, message);
    bool can_persist = event >= GSYS_ENCOUNTER_EVENT_ACTIVATED && event <= GSYS_ENCOUNTER_EVENT_ELAPSED;
    if (!can_persist || !gsys_value_is_given(message->values)) return 0;
    uint32_t index = encounter_find_object(encounter, message->values->id);
    if (index == GSYS_NONE) return 0;

    const mission_object *object = &encounter->mission.objects.data[index];
    const encounter_object_state *object_state = &state->objects.data[index];
    switch (event) {
    case GSYS_ENCOUNTER_EVENT_ACTIVATED:
        if (status_has_ended(object_state->status) && object_is_objective(object))
            return warn_of_past_message(encounter, message);
        return object_state->status == GSYS_ENCOUNTER_ACTIVE;
    case GSYS_ENCOUNTER_EVENT_DEACTIVATED: return object_state->is_deactivated;
    case GSYS_ENCOUNTER_EVENT_FAILED: return object_state->status == GSYS_ENCOUNTER_FAILED;
    case GSYS_ENCOUNTER_EVENT_CHANGED:
        // An object starts in its first state, with no message.
        return object_state->state != 0 && gsys_value_is_given(&message->values[1]) &&
               gsys_words_find(object->kind->def.states, message->values[1].text) == object_state->state;
    default: // SUCCEEDED, or ELAPSED: a timer that does not repeat succeeds when it elapses
        return object_state->status == GSYS_ENCOUNTER_SUCCEEDED;
    }
}

uint32_t gsys_encounter_has_missed(void *user, gsys_trigger_key key) {
    const gsys_encounter *encounter = user;
    gsys_trigger_clause message;
    uint32_t total;
    return encounter->state.scalars.has_started &&
           gsys_trigger_explain(encounter->trigger, key, &message, 1, &total) == GSYS_OK &&
           has_missed(encounter, &message);
}
