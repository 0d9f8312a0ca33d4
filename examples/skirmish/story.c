// The story, a line at a time. The mission's part of it comes from listening on the bus.
#include "replay.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

unit_name name_of(const unit *u) {
    unit_name name;
    snprintf(name.text, sizeof name.text, "%s %u", unit_types[u->type].name, u->number);
    return name;
}

void tell(const game *g, const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    // A designer's text stays on its line, and sends the terminal no commands.
    for (char *c = line; *c; c++) {
        if (iscntrl((unsigned char)*c)) *c = ' ';
    }
    line[0] = (char)toupper((unsigned char)line[0]);
    printf("%6" PRIu64 "  %s\n", g->state.now, line);
    replay_line(g, line);
}

static const struct {
    const char *topic;
    const char *news;
} happenings[] = {
    {"encounter.started", "Mission"},          {"encounter.won", "Mission won"},
    {"encounter.lost", "Mission lost"},        {"encounter.activated", "New objective"},
    {"encounter.succeeded", "Objective done"}, {"encounter.failed", "Objective failed"},
};

static gsys_result tell_happening(void *user, const gsys_bus_message *message, uint64_t which) {
    const game *g = user;
    gsys_encounter_object_status object = {.size = sizeof object};
    if (!message->target) {
        tell(g, "%s: %s", happenings[which].news, gsys_encounter_title(g->encounter));
    } else if (gsys_encounter_object_info(g->encounter, message->target, &object) == GSYS_OK &&
               (object.flags & GSYS_ENCOUNTER_OBJECTIVE)) {
        tell(g, "%s: %s%s", happenings[which].news, object.title,
             object.flags & GSYS_ENCOUNTER_OPTIONAL ? " (optional)" : "");
    }
    return GSYS_OK;
}

void story_listen(game *g) {
    for (uint32_t i = 0; i < COUNT_OF(happenings); i++) {
        // Ahead of the triggers, so that a cause is told before its effects.
        gsys_bus_subscription_desc desc = {
            .size = sizeof desc, .priority = 1, .handler = tell_happening, .user = g, .value = i};
        MUST(gsys_bus_define_topic(g->bus, happenings[i].topic, &desc.topic));
        MUST(gsys_bus_subscribe(g->bus, &desc, NULL));
    }
}
