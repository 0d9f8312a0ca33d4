// A designer's two triggers, in words that the program supplies. One of them then says why it did not fire.
#include <gsys/trigger.h>

#include <stdio.h>
#include <string.h>

static const char file[] = "{ \"taunt\": {\"on\": \"hit\", \"always\": true, \"cooldown\": 2,"
                           "            \"if\": {\"compare\": {\"value\": \"@damage\", \"at_most\": 5}},"
                           "            \"do\": {\"say\": \"Is that all?\"}},"
                           "  \"rage\": {\"on\": \"hit\","
                           "           \"if\": {\"compare\": {\"value\": \"@damage\", \"at_least\": 20}},"
                           "           \"do\": [{\"say\": \"You will pay.\"},"
                           "                  {\"delay\": {\"time\": 2, \"do\": {\"say\": \"Guards!\"}}}]}}";

static gsys_result say(void *user, const gsys_trigger_call *call) {
    (void)user;
    printf("tick %llu: %s\n", (unsigned long long)gsys_trigger_time(call->trigger, 0), call->values[0].text);
    return GSYS_OK;
}

static gsys_result play(gsys_bus *bus, gsys_trigger *trigger, const gsys_json *json) {
    const gsys_parameter damage = {GSYS_TYPE_INTEGER, .name = "damage"};
    const gsys_parameter line = {GSYS_TYPE_TEXT, GSYS_PARAMETER_REQUIRED, .name = "line"};
    const gsys_trigger_kind hit_kind = {sizeof hit_kind, 1, "hit", "The boss was hit.",
                                        .parameters = &damage};
    const gsys_trigger_kind say_kind = {sizeof say_kind, 1, "say", "The boss speaks.", &line, .result = say};
    gsys_bus_topic hit = 0;
    gsys_result result = gsys_trigger_define_message(trigger, &hit_kind, &hit, NULL);
    if (result == GSYS_OK) result = gsys_trigger_define_result(trigger, &say_kind, NULL);
    if (result == GSYS_OK) result = gsys_trigger_read_triggers(trigger, NULL, gsys_json_root(json), NULL);

    const int64_t blows[] = {3, 4, 25, 2, 30, 9};
    for (uint64_t tick = 0; tick < 6 && result == GSYS_OK; tick++) {
        result = gsys_bus_post(bus, hit, 0, 0, &blows[tick], sizeof blows[tick]);
        if (result == GSYS_OK) result = gsys_trigger_update(trigger, tick, NULL);
        if (result == GSYS_OK) result = gsys_bus_update(bus, tick, NULL);
    }
    char why[512];
    if (result == GSYS_OK)
        result = gsys_trigger_explain_text(trigger, gsys_hash_name("taunt"), why, sizeof why, NULL);
    if (result == GSYS_OK) printf("\n%s", why);
    return result;
}

int main(void) {
    gsys_json *json = NULL;
    gsys_trigger *trigger = NULL;
    gsys_trigger_desc desc = {.size = sizeof desc};
    gsys_result result = gsys_bus_create(NULL, &desc.bus);
    if (result == GSYS_OK) result = gsys_trigger_create(&desc, &trigger);
    if (result == GSYS_OK) result = gsys_json_create(NULL, file, strlen(file), &json, NULL);
    if (result == GSYS_OK) result = play(desc.bus, trigger, json);
    if (result != GSYS_OK) fprintf(stderr, "trigger: %s\n", gsys_result_text(result));
    gsys_json_destroy(json);
    gsys_trigger_destroy(trigger);
    gsys_bus_destroy(desc.bus);
    return result != GSYS_OK;
}
