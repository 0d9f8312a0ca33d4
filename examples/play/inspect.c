// Reads state back from gsys for drawing: the mission's objects, and what a unit's state machine is doing.
#include "play.h"

#include <string.h>

object_list objects_of(const skirmish_game *game, const char *kind) {
    object_list list = {.game = game};
    CHECK(gsys_encounter_list(game->encounter, kind, list.keys, COUNT_OF(list.keys), &list.count));
    return list;
}

object_list objectives_of(const skirmish_game *game) {
    object_list list = {.game = game};
    CHECK(gsys_encounter_list_objectives(game->encounter, list.keys, COUNT_OF(list.keys), &list.count));
    return list;
}

bool next_object(object_list *list) {
    if (list->next >= list->count || list->next >= COUNT_OF(list->keys)) return false;
    list->key = list->keys[list->next++];
    list->object.size = sizeof list->object;
    CHECK(gsys_encounter_object_info(list->game->encounter, list->key, &list->object));
    return true;
}

// gsys_fsm_explain lists the states of the running order (order 0),
// outermost first, and then the queued orders.
unit_activity activity_of(const skirmish_game *game, const unit_data *unit) {
    unit_activity activity = {.states = "idle"};
    gsys_fsm_entry entries[COUNT_OF(activity.commands)];
    uint32_t total = 0;
    gsys_fsm_explain(game->fsm, unit->machine, entries, COUNT_OF(entries), &total);
    for (uint32_t i = 0; i < total && i < COUNT_OF(entries); i++) {
        const gsys_fsm_entry *entry = &entries[i];
        if (entry->order == 0) {
            size_t length = i == 0 ? 0 : strlen(activity.states);
            snprintf(activity.states + length, sizeof activity.states - length, "%s%s", i == 0 ? "" : " > ",
                     entry->name);
        }
        if (entry->state == STATE_GO || entry->state == STATE_ENGAGE) {
            activity.commands[activity.command_count++] = *(const player_command *)entry->frame;
        }
    }
    return activity;
}
