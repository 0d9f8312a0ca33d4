// A scout walks east through a small mission, and kills what it meets. The mission decides the rest.
#include <gsys/encounter.h>

#include <stdio.h>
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

static gsys_object first_unit(const gsys_encounter *encounter, const char *tag) {
    gsys_object unit = 0;
    uint32_t total;
    gsys_encounter_list_units(encounter, &(gsys_value){.text = tag}, 0, &unit, 1, &total);
    return unit;
}

// Every event of the encounter is a message on the bus, whose target is the object's key.
static gsys_result narrate(void *user, const gsys_bus_message *message, uint64_t value) {
    (void)value;
    gsys_encounter_object_status object = {.size = sizeof object, .name = ""};
    gsys_encounter_object_info(user, message->target, &object);
    printf("tick %llu: %s %s\n", (unsigned long long)gsys_bus_now(message->bus),
           gsys_bus_topic_name(message->bus, message->topic), object.name);
    return GSYS_OK;
}

static gsys_result play(gsys_encounter *encounter, gsys_bus *bus, gsys_error *error) {
    gsys_json_file file = {strlen(mission), mission, "walk.json"};
    gsys_result result = gsys_encounter_read_mission(encounter, NULL, &file, error);
    if (result == GSYS_OK) result = gsys_bus_listen(bus, 0, narrate, encounter, NULL);
    for (uint64_t tick = 0; tick < 20 && result == GSYS_OK && !gsys_encounter_outcome(encounter); tick++) {
        gsys_object scout = first_unit(encounter, "scout"), wolf = first_unit(encounter, "wolves");
        if (scout) result = gsys_encounter_move(encounter, scout, (double)tick, 0);
        if (result == GSYS_OK && wolf) result = gsys_encounter_remove(encounter, wolf, GSYS_ENCOUNTER_DEATH);
        if (result == GSYS_OK) result = gsys_encounter_update(encounter, tick, error);
        if (result == GSYS_OK) result = gsys_bus_update(bus, tick, error);
    }
    return result;
}

int main(void) {
    gsys_encounter *encounter = NULL;
    gsys_encounter_desc desc = {.size = sizeof desc};
    gsys_error error = {0};
    gsys_result result = gsys_bus_create(NULL, &desc.bus);
    if (result == GSYS_OK) result = gsys_index_create(NULL, &desc.index);
    if (result == GSYS_OK) result = gsys_encounter_create(&desc, &encounter);
    if (result == GSYS_OK) result = play(encounter, desc.bus, &error);
    char text[GSYS_ERROR_TEXT_SIZE];
    if (result != GSYS_OK)
        fprintf(stderr, "%s\n",
                error.result ? gsys_error_format(&error, text, sizeof text) : gsys_result_text(result));
    gsys_encounter_destroy(encounter);
    gsys_index_destroy(desc.index);
    gsys_bus_destroy(desc.bus);
    return result != GSYS_OK;
}
