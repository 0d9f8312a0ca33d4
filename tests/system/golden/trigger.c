// Triggers: comparisons, chances, random branches, cooldowns, and delays on two clocks.
#include "scene.h"

static const char file[] =
    "{\"graze\": {\"on\": \"hit\", \"always\": true, \"cooldown\": 3,"
    "   \"if\": [{\"compare\": {\"value\": \"@damage\", \"at_most\": 12.3}}, {\"chance\": 0.6}],"
    "   \"do\": {\"random\": {\"of\": [{\"say\": 0.1}, {\"say\": \"@damage\"}, {\"cancel\": \"grudge\"}],"
    "                         \"weights\": [15, 7, 3]}}},"
    " \"wound\": {\"on\": \"hit\", \"always\": true,"
    "   \"if\": {\"compare\": {\"value\": \"@damage\", \"at_least\": 35}},"
    "   \"do\": [{\"delay\": {\"time\": 170, \"do\": {\"say\": \"@damage\"}}},"
    "            {\"if\": {\"test\": {\"waiting\": \"grudge\"}, \"else\": {\"delay\": {\"name\": \"grudge\","
    "               \"time\": 2, \"clock\": \"rounds\", \"do\": {\"post\": {\"event\": \"alarm\"}}}}}}]},"
    " \"nick\": {\"on\": \"hit\", \"always\": true,"
    "   \"if\": {\"compare\": {\"value\": \"@damage\", \"at_least\": 1e-320, \"at_most\": 1e-300}},"
    "   \"do\": {\"say\": \"@damage\"}},"
    " \"alarm\": {\"on\": {\"event\": \"alarm\"}, \"times\": 60, \"do\": [{\"disable\": \"graze\"},"
    "   {\"delay\": {\"time\": 9, \"do\": {\"enable\": \"graze\"}}}]}}";

static gsys_bus *bus;
static gsys_trigger *trigger;
static gsys_bus_topic hit;
static gsys_trigger_clock rounds;

static gsys_result say(void *user, const gsys_trigger_call *call) {
    (void)user;
    hash_output(&call->values[0].number, sizeof(double));
    hash_number(call->key ^ call->random);
    return GSYS_OK;
}

static void open_scene(void) {
    const gsys_parameter damage = {.type = GSYS_TYPE_NUMBER, .name = "damage"};
    gsys_trigger_kind kind = {
        .size = sizeof kind, .parameter_count = 1, .name = "hit", .parameters = &damage};
    MUST(gsys_bus_create(&(gsys_bus_desc){.size = sizeof(gsys_bus_desc), .host = &host}, &bus));
    gsys_trigger_desc desc = {.size = sizeof desc, .seed = 7, .host = &host, .bus = bus};
    MUST(gsys_trigger_create(&desc, &trigger));
    MUST(gsys_trigger_define_clock(trigger, "rounds", &rounds));
    MUST(gsys_trigger_define_message(trigger, &kind, &hit, &error));
    kind.name = "say";
    kind.result = say;
    MUST(gsys_trigger_define_result(trigger, &kind, &error));

    gsys_json *json;
    MUST(gsys_json_create(NULL, file, sizeof file - 1, &json, &error));
    MUST(gsys_trigger_read_triggers(trigger, NULL, gsys_json_root(json), &error));
    gsys_json_destroy(json);
    add_part("trigger.bus", gsys_bus_instance(bus));
    add_part("trigger", gsys_trigger_instance(trigger));
}

static void tick(uint32_t now) {
    gsys_span events;
    MUST(gsys_trigger_update(trigger, now, &error));
    MUST(gsys_bus_update(bus, now, &error));
    MUST(gsys_trigger_events(trigger, &events));
    hash_span(events);
    if (now == 0) hash_number(gsys_trigger_definition_hash(trigger));
    if (one_in(10)) MUST(gsys_trigger_advance(trigger, rounds, 1));
    double damage = float_between(0, 40);
    uint64_t denormal_bits = random_below(5000);
    MUST(gsys_bus_post(bus, hit, 0, 0, one_in(5) ? (void *)&denormal_bits : &damage, sizeof damage));
}

static void close_scene(void) {
    MUST(gsys_trigger_destroy(trigger));
    MUST(gsys_bus_destroy(bus));
}

const scene trigger_scene = {"trigger", false, NULL, 0, open_scene, tick, close_scene};
