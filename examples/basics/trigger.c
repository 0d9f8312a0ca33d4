// Triggers: event, condition and action rules that a designer writes in JSON. The program defines the message
// "hit" and the result (action) "say" for them to use. At the end, one trigger explains why it did not fire.
#include <gsys/trigger.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char rules[] = "{ \"taunt\": {\"on\": \"hit\", \"always\": true, \"cooldown\": 2,"
                            "            \"if\": {\"compare\": {\"value\": \"@damage\", \"at_most\": 5}},"
                            "            \"do\": {\"say\": \"Is that all?\"}},"
                            "  \"rage\": {\"on\": \"hit\","
                            "           \"if\": {\"compare\": {\"value\": \"@damage\", \"at_least\": 20}},"
                            "           \"do\": [{\"say\": \"You will pay.\"},"
                            "                  {\"delay\": {\"time\": 2, \"do\": {\"say\": \"Guards!\"}}}]}}";

static void check(gsys_result result) {
    if (result == GSYS_OK) return;
    fprintf(stderr, "trigger: %s\n", gsys_result_text(result));
    exit(1);
}

static gsys_result say(void *user, const gsys_trigger_call *call) {
    (void)user;
    printf("tick %llu: %s\n", (unsigned long long)gsys_trigger_time(call->trigger, 0), call->values[0].text);
    return GSYS_OK;
}

// Returns the bus topic on which the game posts the message.
static gsys_bus_topic define_hit(gsys_trigger *trigger) {
    gsys_parameter damage = {.type = GSYS_TYPE_INTEGER, .name = "damage"};
    gsys_trigger_kind kind = {
        .size = sizeof kind,
        .parameter_count = 1,
        .name = "hit",
        .doc = "The boss was hit.",
        .parameters = &damage,
    };
    gsys_bus_topic topic;
    check(gsys_trigger_define_message(trigger, &kind, &topic, NULL));
    return topic;
}

static void define_say(gsys_trigger *trigger) {
    gsys_parameter line = {.type = GSYS_TYPE_TEXT, .flags = GSYS_PARAMETER_REQUIRED, .name = "line"};
    gsys_trigger_kind kind = {
        .size = sizeof kind,
        .parameter_count = 1,
        .name = "say",
        .doc = "The boss speaks.",
        .parameters = &line,
        .result = say,
    };
    check(gsys_trigger_define_result(trigger, &kind, NULL));
}

int main(void) {
    gsys_bus *bus;
    gsys_trigger *trigger;
    check(gsys_bus_create(NULL, &bus));
    gsys_trigger_desc desc = {.size = sizeof desc, .bus = bus};
    check(gsys_trigger_create(&desc, &trigger));
    gsys_bus_topic hit = define_hit(trigger);
    define_say(trigger);

    gsys_json *json;
    check(gsys_json_create(NULL, rules, strlen(rules), &json, NULL));
    check(gsys_trigger_read_triggers(trigger, NULL, gsys_json_root(json), NULL));
    gsys_json_destroy(json);

    const int64_t damages[] = {3, 4, 25, 2, 30, 9};
    for (uint64_t tick = 0; tick < 6; tick++) {
        check(gsys_bus_post(bus, hit, 0, 0, &damages[tick], sizeof damages[tick]));
        check(gsys_trigger_update(trigger, tick, NULL));
        check(gsys_bus_update(bus, tick, NULL));
    }
    char explanation[512];
    check(gsys_trigger_explain_text(trigger, gsys_hash_name("taunt"), explanation, sizeof explanation, NULL));
    printf("\n%s", explanation);

    check(gsys_trigger_destroy(trigger));
    check(gsys_bus_destroy(bus));
    return 0;
}
