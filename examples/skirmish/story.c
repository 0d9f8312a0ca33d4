// Prints the narration of the game, a line at a time.
// The mission's events come from subscriptions to the bus.
#include "replay.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

unit_label unit_name(const unit_data *unit) {
    unit_label name;
    snprintf(name.text, sizeof name.text, "%s %u", unit_types[unit->type].name, unit->number);
    return name;
}

void story_print(const skirmish_game *game, const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    // Control characters in a designer's text could break the line, or send commands to the terminal.
    for (size_t i = 0; line[i]; i++) {
        if (iscntrl((unsigned char)line[i])) line[i] = ' ';
    }
    line[0] = (char)toupper((unsigned char)line[0]);
    printf("%6" PRIu64 "  %s\n", game->state.now, line);
    replay_record_line(game, line);
}

static const struct {
    const char *topic;
    const char *label;
} mission_events[] = {
    {.topic = "encounter.started", .label = "Mission"},
    {.topic = "encounter.won", .label = "Mission won"},
    {.topic = "encounter.lost", .label = "Mission lost"},
    {.topic = "encounter.activated", .label = "New objective"},
    {.topic = "encounter.succeeded", .label = "Objective done"},
    {.topic = "encounter.failed", .label = "Objective failed"},
};

// A message's target is the key of an object, or 0 for the mission as a whole.
static gsys_result print_mission_event(void *user, const gsys_bus_message *message, uint64_t event_index) {
    const skirmish_game *game = user;
    gsys_encounter_object_status object = {.size = sizeof object};
    if (!message->target) {
        story_print(game, "%s: %s", mission_events[event_index].label, gsys_encounter_title(game->encounter));
    } else if (gsys_encounter_object_info(game->encounter, message->target, &object) == GSYS_OK &&
               (object.flags & GSYS_ENCOUNTER_OBJECTIVE)) {
        story_print(game, "%s: %s%s", mission_events[event_index].label, object.title,
                    object.flags & GSYS_ENCOUNTER_OPTIONAL ? " (optional)" : "");
    }
    return GSYS_OK;
}

void story_listen(skirmish_game *game) {
    for (uint32_t i = 0; i < COUNT_OF(mission_events); i++) {
        // The priority puts this ahead of the triggers, so that a cause is printed before its effects.
        gsys_bus_subscription_desc desc = {
            .size = sizeof desc, .priority = 1, .value = i, .handler = print_mission_event, .user = game};
        CHECK(gsys_bus_define_topic(game->bus, mission_events[i].topic, &desc.topic));
        CHECK(gsys_bus_subscribe(game->bus, &desc, NULL));
    }
}
