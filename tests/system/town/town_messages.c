// The subsystems for messages and scripting: the bus, triggers, a mission and a trace.
#include "town.h"

// ---- The bus ----

gsys_result town_receive(void *user, const gsys_bus_message *message, uint64_t value) {
    test_town *town = user;
    if (message->topic == town->topics[0]) {
        gsys_result result = gsys_bus_post(message->bus, town->topics[1], value, 0, NULL, 0);
        if (result != GSYS_OK) return result;
    }
    town->callbacks = mix_hash(mix_hash(town->callbacks, message->sender), value);
    return GSYS_OK;
}

static void create_bus(test_town *town) {
    MUST_SUCCEED(town, gsys_bus_create(DESC(gsys_bus_desc, .host = &town->host), &town->bus));
}

// No owner or target is ever used twice.
static void subscribe(test_town *town, uint32_t i) {
    citizen *member = &town->citizens[i];
    uint64_t id = town->now << 20 | (i + 1);
    gsys_bus_subscription_desc desc = {sizeof desc, 0, town->topics[0], 0, id, id, i, .handler_name = "hear"};
    MUST_SUCCEED(town, gsys_bus_subscribe(town->bus, &desc, &member->subscription));
    MUST_SUCCEED(town, gsys_bus_post_after(town->bus, 50, town->topics[0], i, id, member->position, 12,
                                           &member->delay));
}

static void fill_bus(test_town *town) {
    MUST_SUCCEED(town, gsys_bus_define_topic(town->bus, "hit", &town->topics[0]));
    MUST_SUCCEED(town, gsys_bus_define_topic(town->bus, "reply", &town->topics[1]));
    MUST_SUCCEED(town, gsys_bus_define_handler(town->bus, "hear", town_receive, town));
    MUST_SUCCEED(town, gsys_bus_listen(town->bus, town->topics[1], town_receive, town, NULL));
    MUST_SUCCEED(town, gsys_bus_add_outbox(town->bus, 1024, &town->outbox));
    for (uint32_t i = 0; i < town->count; i++) subscribe(town, i);
}

static void tick_bus(test_town *town) {
    static const uint8_t payload[200];
    uint32_t i = random_below(town, town->count), size = random_below(town, sizeof payload);
    MUST_SUCCEED(town, gsys_bus_update(town->bus, town->now, &town->error));
    MUST_SUCCEED(town, gsys_bus_post(town->bus, town->topics[0], town->now, i + 1, payload, size));
    if (town->now % 8 == 1)
        MUST_SUCCEED(town, gsys_bus_post_after(town->bus, 20, town->topics[1], i, 0, payload, 64, NULL));
    if (town->now % 8 == 2)
        MUST_SUCCEED(town, gsys_bus_outbox_post(town->outbox, i, town->topics[1], i, 0, payload, size));
    if (town->now % 8 == 3) MUST_SUCCEED(town, gsys_bus_merge(town->bus));
    if (town->now % 4 || !town->churns) return;
    gsys_bus_cancel(town->bus, town->citizens[i].delay); // unless it has arrived
    MUST_SUCCEED(town, gsys_bus_unsubscribe(town->bus, town->citizens[i].subscription));
    subscribe(town, i);
}

static uint64_t read_bus(const test_town *town) {
    gsys_bus_topic topic;
    uint64_t size;
    uint64_t digest = mix_hash(gsys_bus_hash(town->bus), gsys_bus_queued_count(town->bus));
    digest = mix_answer(digest, gsys_bus_find_topic(town->bus, "reply", &topic), &topic, sizeof topic);
    return mix_answer(digest, gsys_bus_save(town->bus, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *bus_instance(test_town *town) {
    return gsys_bus_instance(town->bus);
}

const subsystem bus_subsystem = {"bus", NULL, create_bus, fill_bus, tick_bus, read_bus, bus_instance};

// ---- Triggers ----

static const char triggers_text[] =
    "{\"wound\": {\"on\": \"hit\", \"always\": true, \"if\": {\"compare\": {\"value\": \"@damage\", "
    "\"at_least\": 5}},"
    "   \"do\": [{\"say\": 1}, {\"delay\": {\"time\": 17, \"do\": {\"post\": {\"event\": \"alarm\"}}}}]},"
    " \"alarm\": {\"on\": {\"event\": \"alarm\"}, \"always\": true,"
    "   \"do\": {\"delay\": {\"time\": 1, \"clock\": \"rounds\", \"do\": {\"say\": 2}}}}}";
const gsys_json_file town_triggers = {sizeof triggers_text - 1, triggers_text, "triggers.json"};

gsys_result town_say(void *user, const gsys_trigger_call *call) {
    test_town *town = user;
    town->callbacks = mix_hash(town->callbacks, call->key);
    return GSYS_OK;
}

static void prepare_trigger(test_town *town) {
    MUST_SUCCEED(town, gsys_bus_create(DESC(gsys_bus_desc, .host = &town->host), &town->trigger_bus));
}

static void create_trigger(test_town *town) {
    MUST_SUCCEED(town,
                 gsys_trigger_create(DESC(gsys_trigger_desc, .host = &town->host, .bus = town->trigger_bus),
                                     &town->trigger));
}

static void read_triggers(test_town *town) {
    gsys_json *json = NULL;
    gsys_json_desc desc = {sizeof desc, .host = &town->host};
    MUST_SUCCEED(town, gsys_json_create(&desc, town_triggers.text, town_triggers.size, &json, &town->error));
    MUST_SUCCEED(town, gsys_trigger_read_triggers(town->trigger, NULL, gsys_json_root(json), &town->error));
    gsys_json_destroy(json);
}

static void fill_trigger(test_town *town) {
    const gsys_parameter damage = {.type = GSYS_TYPE_NUMBER, .name = "damage"};
    gsys_trigger_kind hit = {sizeof hit, 1, "hit", .parameters = &damage};
    gsys_trigger_kind say = {sizeof say, 1, "say", .parameters = &damage, .result = town_say, .user = town};
    MUST_SUCCEED(town, gsys_trigger_define_clock(town->trigger, "rounds", &town->rounds));
    MUST_SUCCEED(town, gsys_trigger_define_message(town->trigger, &hit, &town->hit, &town->error));
    MUST_SUCCEED(town, gsys_trigger_define_result(town->trigger, &say, &town->error));
    read_triggers(town);
}

static void tick_trigger(test_town *town) {
    double damage = (double)(town->now / 8 % 10) + 4;
    if (town->now % 8 == 0)
        MUST_SUCCEED(town, gsys_bus_post(town->trigger_bus, town->hit, 0, 0, &damage, sizeof damage));
    if (town->now % 16 == 0) MUST_SUCCEED(town, gsys_trigger_advance(town->trigger, town->rounds, 1));
    if (town->churns && town->now % 1024 == 1023) read_triggers(town);
    MUST_SUCCEED(town, gsys_trigger_update(town->trigger, town->now, &town->error));
    MUST_SUCCEED(town, gsys_bus_update(town->trigger_bus, town->now, &town->error));
}

static uint64_t read_trigger(const test_town *town) {
    char text[1024] = "";
    uint64_t size;
    uint64_t digest = mix_hash(gsys_trigger_hash(town->trigger), gsys_trigger_definition_hash(town->trigger));
    gsys_result result =
        gsys_trigger_explain_text(town->trigger, gsys_hash_name("wound"), text, sizeof text, &size);
    digest = mix_answer(digest, result, text, sizeof text);
    digest =
        mix_answer(digest, gsys_trigger_export_schema(town->trigger, 0, NULL, 0, &size), &size, sizeof size);
    return mix_answer(digest, gsys_trigger_save(town->trigger, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *trigger_instance(test_town *town) {
    return gsys_trigger_instance(town->trigger);
}

const subsystem trigger_subsystem = {"trigger",    prepare_trigger, create_trigger,  fill_trigger,
                                     tick_trigger, read_trigger,    trigger_instance};

// ---- The mission ----

#define SQUAD 4 // the first citizens have units

static const char mission_text[] =
    "{\"objects\": {"
    "  \"pond\": {\"kind\": \"region\", \"at\": [8, 8], \"radius\": 9},"
    "  \"squad\": {\"kind\": \"spawner\", \"at\": [20, 20], \"radius\": 2, \"count\": 4},"
    "  \"recruit\": {\"kind\": \"spawner\", \"in\": \"pond\", \"count\": 1, \"tags\": \"squad\"},"
    "  \"bell\": {\"kind\": \"timer\", \"time\": 45, \"repeat\": true},"
    "  \"visits\": {\"kind\": \"counter\"},"
    "  \"lamp\": {\"kind\": \"lamp\"},"
    "  \"last\": {\"kind\": \"survive\", \"time\": 2000000000}},"
    " \"triggers\": {"
    "  \"visit\": {\"on\": {\"entered\": \"pond\"}, \"always\": true, \"do\": {\"add\": \"visits\"}},"
    "  \"replace\": {\"on\": \"died\", \"always\": true, \"do\": {\"spawn\": \"recruit\"}}}}";
const gsys_json_file town_mission = {sizeof mission_text - 1, mission_text, "mission.json"};

gsys_result town_spawn(void *user, const gsys_encounter_spawn *spawn, gsys_object *unit) {
    test_town *town = user;
    uint32_t i = 0;
    while (i < SQUAD && town->citizens[i].unit.unit) i++;
    gsys_result result = i < SQUAD ? gsys_index_add(town->units, i, unit) : GSYS_ERR_LIMIT;
    if (result != GSYS_OK) return result;
    town->citizens[i].unit = (gsys_encounter_position){*unit, spawn->place[0], spawn->place[1]};
    town->callbacks = mix_hash(town->callbacks, spawn->number);
    return GSYS_OK;
}

gsys_result town_signal_lamp(void *user, const gsys_encounter_call *call) {
    test_town *town = user;
    gsys_result result = gsys_encounter_wake(call->encounter, call->key, 0, 30);
    if (result == GSYS_OK) town->callbacks = mix_hash(town->callbacks, call->signal);
    return result;
}

static void prepare_encounter(test_town *town) {
    MUST_SUCCEED(town, gsys_bus_create(DESC(gsys_bus_desc, .host = &town->host), &town->mission_bus));
    MUST_SUCCEED(town, gsys_index_create(DESC(gsys_index_desc, .host = &town->host), &town->units));
}

static void create_encounter(test_town *town) {
    gsys_encounter_desc desc = {sizeof desc,          .host = &town->host, .bus = town->mission_bus,
                                .index = town->units, .spawn = town_spawn, .user = town};
    MUST_SUCCEED(town, gsys_encounter_create(&desc, &town->encounter));
}

static void fill_encounter(test_town *town) {
    gsys_encounter_kind lamp = {sizeof lamp, .name = "lamp", .states = "dim|lit", .signal = town_signal_lamp,
                                .user = town};
    MUST_SUCCEED(town, gsys_encounter_define_object(town->encounter, &lamp, &town->error));
    MUST_SUCCEED(town, gsys_encounter_read_mission(town->encounter, NULL, &town_mission, &town->error));
}

static void tick_encounter(test_town *town) {
    gsys_encounter_position *member = &town->citizens[random_below(town, SQUAD)].unit;
    uint32_t choice = random_below(town, 64);
    if (member->unit && choice < 16)
        MUST_SUCCEED(town, gsys_encounter_move(town->encounter, member->unit, 2 * choice, 8));
    if (member->unit && choice == 16 && town->churns) {
        MUST_SUCCEED(town, gsys_encounter_remove(town->encounter, member->unit, GSYS_ENCOUNTER_DEATH));
        MUST_SUCCEED(town, gsys_index_remove(town->units, member->unit));
        member->unit = 0;
    }
    if (town->churns && town->now % 4096 == 2047)
        MUST_SUCCEED(town, gsys_encounter_read_mission(town->encounter, NULL, &town_mission, &town->error));
    MUST_SUCCEED(town, gsys_encounter_update(town->encounter, town->now, &town->error));
    MUST_SUCCEED(town, gsys_bus_update(town->mission_bus, town->now, &town->error));
}

static uint64_t read_encounter(const test_town *town) {
    const gsys_encounter *encounter = town->encounter;
    const gsys_value squad = {.id = gsys_hash_name("squad"), .text = "squad"};
    gsys_encounter_object_status status = {.size = sizeof status};
    gsys_object units[SQUAD] = {0};
    uint32_t total;
    uint64_t size;
    uint64_t digest = mix_hash(gsys_encounter_hash(encounter), gsys_encounter_mission_hash(encounter));
    gsys_result result =
        gsys_encounter_list_units(encounter, &squad, gsys_hash_name("pond"), units, SQUAD, &total);
    digest = mix_answer(digest, result, units, sizeof units);
    result = gsys_encounter_object_info(encounter, gsys_hash_name("visits"), &status);
    digest = mix_answer(digest, result, &status.progress, sizeof status.progress);
    digest =
        mix_answer(digest, gsys_encounter_export_graphviz(encounter, NULL, 0, &size), &size, sizeof size);
    digest = mix_answer(digest, gsys_encounter_export_schema(encounter, NULL, 0, &size), &size, sizeof size);
    return mix_answer(digest, gsys_encounter_save(encounter, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *encounter_instance(test_town *town) {
    return gsys_encounter_instance(town->encounter);
}

const subsystem encounter_subsystem = {"encounter",    prepare_encounter, create_encounter,  fill_encounter,
                                       tick_encounter, read_encounter,    encounter_instance};

// ---- The trace ----

static void create_trace(test_town *town) {
    MUST_SUCCEED(town, gsys_trace_create(DESC(gsys_trace_desc, .host = &town->host), &town->trace));
}

static void record_citizen(test_town *town, uint32_t i) {
    gsys_trace_unit unit = {sizeof unit, .id = i, .x = town->citizens[i].position[0], .name = "citizen"};
    MUST_SUCCEED(town, gsys_trace_record_unit(town->trace, &unit));
    MUST_SUCCEED(town, gsys_trace_record_note(town->trace, i, "mood", "calm"));
}

static void fill_trace(test_town *town) {
    for (uint32_t i = 0; i < town->count; i++) record_citizen(town, i);
}

// A trace grows with all that changes, by design. Recording the same values again must cost nothing.
static void tick_trace(test_town *town) {
    MUST_SUCCEED(town, gsys_trace_update(town->trace, town->now));
    if (town->now % 16 == 0) record_citizen(town, random_below(town, town->count));
}

static uint64_t read_trace(const test_town *town) {
    uint64_t size;
    uint64_t digest = mix_answer(0, gsys_trace_export_json(town->trace, NULL, 0, &size), &size, sizeof size);
    return mix_answer(digest, gsys_trace_export_html(town->trace, NULL, 0, &size), &size, sizeof size);
}

const subsystem trace_subsystem = {"trace", NULL, create_trace, fill_trace, tick_trace, read_trace, NULL};
