// A mission with objectives, read from JSON. The program only moves a scout east and kills each wolf that
// appears. The mission spawns the units, starts the ambush and decides when the game is won.
#include <gsys/encounter.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char mission[] =
    "{\"objects\": {"
    "   \"ford\":    {\"kind\": \"region\", \"at\": [4, 0], \"radius\": 1},"
    "   \"camp\":    {\"kind\": \"region\", \"at\": [9, 0], \"width\": 2, \"height\": 2},"
    "   \"scout\":   {\"kind\": \"spawner\", \"at\": [0, 0]},"
    "   \"go_home\": {\"kind\": \"reach\", \"units\": \"scout\", \"region\": \"camp\"},"
    "   \"ambush\":  {\"kind\": \"group\", \"objects\": {"
    "     \"wolves\": {\"kind\": \"spawner\", \"in\": \"ford\", \"count\": 2},"
    "     \"hunt\":   {\"kind\": \"destroy\", \"units\": \"wolves\"}}}},"
    " \"triggers\": {\"spring\": {\"on\": {\"entered\": \"ford\"}, \"do\": {\"activate\": \"ambush\"}}}}";

// A call that is given this and fails writes the details here, such as the line in the mission.
static gsys_error error;

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    char text[GSYS_ERROR_TEXT_SIZE];
    fprintf(stderr, "%s\n",
            error.result ? gsys_error_format(&error, text, sizeof text) : gsys_result_text(result));
    exit(1);
}

// Returns 0 if no unit has the tag.
static gsys_object first_unit(const gsys_encounter *encounter, const char *tag) {
    gsys_value units = {.text = tag};
    gsys_object unit = 0;
    uint32_t total;
    gsys_encounter_list_units(encounter, &units, 0, &unit, 1, &total);
    return unit;
}

// The encounter posts each of its events to the bus. The message's target is the key of the mission's object.
static gsys_result print_message(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    const gsys_encounter *encounter = (const gsys_encounter *)user;
    gsys_encounter_object_status object = {.size = sizeof object, .name = ""};
    gsys_encounter_object_info(encounter, message->target, &object);
    printf("tick %llu: %s %s\n", (unsigned long long)gsys_bus_now(message->bus),
           gsys_bus_topic_name(message->bus, message->topic), object.name);
    return GSYS_OK;
}

int main(void) {
    gsys_bus *bus;
    gsys_index *index;
    gsys_encounter *encounter;
    check(gsys_bus_create(NULL, &bus));
    check(gsys_index_create(NULL, &index));
    gsys_encounter_desc desc = {.size = sizeof desc, .bus = bus, .index = index};
    check(gsys_encounter_create(&desc, &encounter));

    gsys_json_file file = {.size = strlen(mission), .text = mission, .source = "walk.json"};
    check(gsys_encounter_read_mission(encounter, NULL, &file, &error));
    check(gsys_bus_listen(bus, 0, print_message, encounter, NULL)); // topic 0 means every topic

    for (uint64_t tick = 0; tick < 20 && gsys_encounter_outcome(encounter) == GSYS_ENCOUNTER_RUNNING;
         tick++) {
        gsys_object scout = first_unit(encounter, "scout");
        gsys_object wolf = first_unit(encounter, "wolves");
        if (scout) check(gsys_encounter_move(encounter, scout, (double)tick, 0));
        if (wolf) check(gsys_encounter_remove(encounter, wolf, GSYS_ENCOUNTER_DEATH));
        check(gsys_encounter_update(encounter, tick, &error));
        check(gsys_bus_update(bus, tick, &error));
    }
    check(gsys_encounter_destroy(encounter));
    check(gsys_index_destroy(index));
    check(gsys_bus_destroy(bus));
    return 0;
}
