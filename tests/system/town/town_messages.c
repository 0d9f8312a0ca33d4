// The subsystems for messages and scripting: the bus, triggers, a mission and a trace.
#include "town.h"

// ---- The bus ----

gsys_result town_hear(void *user, const gsys_bus_message *message, uint64_t value) {
    town *t = user;
    if (message->topic == t->topics[0]) {
        gsys_result result = gsys_bus_post(message->bus, t->topics[1], value, 0, NULL, 0);
        if (result != GSYS_OK) return result;
    }
    t->callbacks = mix_hash(mix_hash(t->callbacks, message->sender), value);
    return GSYS_OK;
}

static void create_bus(town *t) {
    MUST_SUCCEED(t, gsys_bus_create(DESC(gsys_bus_desc, .host = &t->host), &t->bus));
}

// No owner or target is ever used twice.
static void subscribe(town *t, uint32_t i) {
    citizen *member = &t->citizens[i];
    uint64_t id = t->now << 20 | (i + 1);
    gsys_bus_subscription_desc desc = {sizeof desc, 0, t->topics[0], 0, id, id, i, .handler_name = "hear"};
    MUST_SUCCEED(t, gsys_bus_subscribe(t->bus, &desc, &member->subscription));
    MUST_SUCCEED(t,
                 gsys_bus_post_after(t->bus, 50, t->topics[0], i, id, member->position, 12, &member->delay));
}

static void fill_bus(town *t) {
    MUST_SUCCEED(t, gsys_bus_define_topic(t->bus, "hit", &t->topics[0]));
    MUST_SUCCEED(t, gsys_bus_define_topic(t->bus, "reply", &t->topics[1]));
    MUST_SUCCEED(t, gsys_bus_define_handler(t->bus, "hear", town_hear, t));
    MUST_SUCCEED(t, gsys_bus_listen(t->bus, t->topics[1], town_hear, t, NULL));
    MUST_SUCCEED(t, gsys_bus_add_outbox(t->bus, 1024, &t->outbox));
    for (uint32_t i = 0; i < t->count; i++) subscribe(t, i);
}

static void tick_bus(town *t) {
    static const uint8_t payload[200];
    uint32_t i = random_below(t, t->count), size = random_below(t, sizeof payload);
    MUST_SUCCEED(t, gsys_bus_update(t->bus, t->now, &t->error));
    MUST_SUCCEED(t, gsys_bus_post(t->bus, t->topics[0], t->now, i + 1, payload, size));
    if (t->now % 8 == 1)
        MUST_SUCCEED(t, gsys_bus_post_after(t->bus, 20, t->topics[1], i, 0, payload, 64, NULL));
    if (t->now % 8 == 2)
        MUST_SUCCEED(t, gsys_bus_outbox_post(t->outbox, i, t->topics[1], i, 0, payload, size));
    if (t->now % 8 == 3) MUST_SUCCEED(t, gsys_bus_merge(t->bus));
    if (t->now % 4 || !t->churns) return;
    gsys_bus_cancel(t->bus, t->citizens[i].delay); // unless it has arrived
    MUST_SUCCEED(t, gsys_bus_unsubscribe(t->bus, t->citizens[i].subscription));
    subscribe(t, i);
}

static uint64_t read_bus(const town *t) {
    gsys_bus_topic topic;
    uint64_t size, digest = mix_hash(gsys_bus_hash(t->bus), gsys_bus_queued_count(t->bus));
    digest = mix_answer(digest, gsys_bus_find_topic(t->bus, "reply", &topic), &topic, sizeof topic);
    return mix_answer(digest, gsys_bus_save(t->bus, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *bus_instance(town *t) {
    return gsys_bus_instance(t->bus);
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
    town *t = user;
    t->callbacks = mix_hash(t->callbacks, call->key);
    return GSYS_OK;
}

static void prepare_trigger(town *t) {
    MUST_SUCCEED(t, gsys_bus_create(DESC(gsys_bus_desc, .host = &t->host), &t->trigger_bus));
}

static void create_trigger(town *t) {
    MUST_SUCCEED(t, gsys_trigger_create(DESC(gsys_trigger_desc, .host = &t->host, .bus = t->trigger_bus),
                                        &t->trigger));
}

static void read_triggers(town *t) {
    gsys_json *json = NULL;
    gsys_json_desc desc = {sizeof desc, .host = &t->host};
    MUST_SUCCEED(t, gsys_json_create(&desc, town_triggers.text, town_triggers.size, &json, &t->error));
    MUST_SUCCEED(t, gsys_trigger_read_triggers(t->trigger, NULL, gsys_json_root(json), &t->error));
    gsys_json_destroy(json);
}

static void fill_trigger(town *t) {
    const gsys_parameter damage = {.type = GSYS_TYPE_NUMBER, .name = "damage"};
    gsys_trigger_kind hit = {sizeof hit, 1, "hit", .parameters = &damage};
    gsys_trigger_kind say = {sizeof say, 1, "say", .parameters = &damage, .result = town_say, .user = t};
    MUST_SUCCEED(t, gsys_trigger_define_clock(t->trigger, "rounds", &t->rounds));
    MUST_SUCCEED(t, gsys_trigger_define_message(t->trigger, &hit, &t->hit, &t->error));
    MUST_SUCCEED(t, gsys_trigger_define_result(t->trigger, &say, &t->error));
    read_triggers(t);
}

static void tick_trigger(town *t) {
    double damage = (double)(t->now / 8 % 10) + 4;
    if (t->now % 8 == 0) MUST_SUCCEED(t, gsys_bus_post(t->trigger_bus, t->hit, 0, 0, &damage, sizeof damage));
    if (t->now % 16 == 0) MUST_SUCCEED(t, gsys_trigger_advance(t->trigger, t->rounds, 1));
    if (t->churns && t->now % 1024 == 1023) read_triggers(t);
    MUST_SUCCEED(t, gsys_trigger_update(t->trigger, t->now, &t->error));
    MUST_SUCCEED(t, gsys_bus_update(t->trigger_bus, t->now, &t->error));
}

static uint64_t read_trigger(const town *t) {
    char text[1024] = "";
    uint64_t size, digest = mix_hash(gsys_trigger_hash(t->trigger), gsys_trigger_definition_hash(t->trigger));
    gsys_result result =
        gsys_trigger_explain_text(t->trigger, gsys_hash_name("wound"), text, sizeof text, &size);
    digest = mix_answer(digest, result, text, sizeof text);
    digest =
        mix_answer(digest, gsys_trigger_export_schema(t->trigger, 0, NULL, 0, &size), &size, sizeof size);
    return mix_answer(digest, gsys_trigger_save(t->trigger, NULL, 0, &size), &size, sizeof size);
}

static gsys_instance *trigger_instance(town *t) {
    return gsys_trigger_instance(t->trigger);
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
    town *t = user;
    uint32_t i = 0;
    while (i < SQUAD && t->citizens[i].unit.unit) i++;
    gsys_result result = i < SQUAD ? gsys_index_add(t->units, i, unit) : GSYS_ERR_LIMIT;
    if (result != GSYS_OK) return result;
    t->citizens[i].unit = (gsys_encounter_position){*unit, spawn->place[0], spawn->place[1]};
    t->callbacks = mix_hash(t->callbacks, spawn->number);
    return GSYS_OK;
}

gsys_result town_light(void *user, const gsys_encounter_call *call) {
    town *t = user;
    gsys_result result = gsys_encounter_wake(call->encounter, call->key, 0, 30);
    if (result == GSYS_OK) t->callbacks = mix_hash(t->callbacks, call->signal);
    return result;
}

static void prepare_encounter(town *t) {
    MUST_SUCCEED(t, gsys_bus_create(DESC(gsys_bus_desc, .host = &t->host), &t->mission_bus));
    MUST_SUCCEED(t, gsys_index_create(DESC(gsys_index_desc, .host = &t->host), &t->units));
}

static void create_encounter(town *t) {
    gsys_encounter_desc desc = {sizeof desc,       .host = &t->host,    .bus = t->mission_bus,
                                .index = t->units, .spawn = town_spawn, .user = t};
    MUST_SUCCEED(t, gsys_encounter_create(&desc, &t->encounter));
}

static void fill_encounter(town *t) {
    gsys_encounter_kind lamp = {sizeof lamp, .name = "lamp", .states = "dim|lit", .signal = town_light,
                                .user = t};
    MUST_SUCCEED(t, gsys_encounter_define_object(t->encounter, &lamp, &t->error));
    MUST_SUCCEED(t, gsys_encounter_read_mission(t->encounter, NULL, &town_mission, &t->error));
}

static void tick_encounter(town *t) {
    gsys_encounter_position *member = &t->citizens[random_below(t, SQUAD)].unit;
    uint32_t choice = random_below(t, 64);
    if (member->unit && choice < 16)
        MUST_SUCCEED(t, gsys_encounter_move(t->encounter, member->unit, 2 * choice, 8));
    if (member->unit && choice == 16 && t->churns) {
        MUST_SUCCEED(t, gsys_encounter_remove(t->encounter, member->unit, GSYS_ENCOUNTER_DEATH));
        MUST_SUCCEED(t, gsys_index_remove(t->units, member->unit));
        member->unit = 0;
    }
    if (t->churns && t->now % 4096 == 2047)
        MUST_SUCCEED(t, gsys_encounter_read_mission(t->encounter, NULL, &town_mission, &t->error));
    MUST_SUCCEED(t, gsys_encounter_update(t->encounter, t->now, &t->error));
    MUST_SUCCEED(t, gsys_bus_update(t->mission_bus, t->now, &t->error));
}

static uint64_t read_encounter(const town *t) {
    const gsys_encounter *encounter = t->encounter;
    const gsys_value squad = {.id = gsys_hash_name("squad"), .text = "squad"};
    gsys_encounter_object_status status = {.size = sizeof status};
    gsys_object units[SQUAD] = {0};
    uint32_t total;
    uint64_t size, digest = mix_hash(gsys_encounter_hash(encounter), gsys_encounter_mission_hash(encounter));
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

static gsys_instance *encounter_instance(town *t) {
    return gsys_encounter_instance(t->encounter);
}

const subsystem encounter_subsystem = {"encounter",    prepare_encounter, create_encounter,  fill_encounter,
                                       tick_encounter, read_encounter,    encounter_instance};

// ---- The trace ----

static void create_trace(town *t) {
    MUST_SUCCEED(t, gsys_trace_create(DESC(gsys_trace_desc, .host = &t->host), &t->trace));
}

static void record_citizen(town *t, uint32_t i) {
    gsys_trace_unit unit = {sizeof unit, .id = i, .x = t->citizens[i].position[0], .name = "citizen"};
    MUST_SUCCEED(t, gsys_trace_record_unit(t->trace, &unit));
    MUST_SUCCEED(t, gsys_trace_record_note(t->trace, i, "mood", "calm"));
}

static void fill_trace(town *t) {
    for (uint32_t i = 0; i < t->count; i++) record_citizen(t, i);
}

// A trace grows with all that changes, by design. Recording the same values again must cost nothing.
static void tick_trace(town *t) {
    MUST_SUCCEED(t, gsys_trace_update(t->trace, t->now));
    if (t->now % 16 == 0) record_citizen(t, random_below(t, t->count));
}

static uint64_t read_trace(const town *t) {
    uint64_t size,
        digest = mix_answer(0, gsys_trace_export_json(t->trace, NULL, 0, &size), &size, sizeof size);
    return mix_answer(digest, gsys_trace_export_html(t->trace, NULL, 0, &size), &size, sizeof size);
}

const subsystem trace_subsystem = {"trace", NULL, create_trace, fill_trace, tick_trace, read_trace, NULL};
