// The scenes of the bus, triggers and missions.
#include "world.h"

// ---- The bus: a handler collects its subscription's value plus the sum of the payload's bytes ----

static gsys_result receive_message(void *user, const gsys_bus_message *message, uint64_t value) {
    const uint8_t *payload = message->payload;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < message->payload_size; i++) sum += payload[i];
    world_collect(user, value + sum);
    return GSYS_OK;
}

static void create_bus(test_world *world) {
    gsys_bus_desc desc = {sizeof desc, 16, 1 << 13, .payload_version = 2, .host = &world->host};
    assert_ok(gsys_bus_create(&desc, &world->bus));
}

static void open_bus(test_world *world) {
    create_bus(world);
    assert_ok(gsys_bus_define_handler(world->bus, "hear", receive_message, world));
    world_add_part(world, "bus", gsys_bus_instance(world->bus));
}

static void fill_bus(test_world *world) {
    static const uint8_t long_payload[40] = {[39] = 4};
    gsys_bus *bus = world->bus;
    gsys_bus_topic hit, noise;
    assert_ok(gsys_bus_define_topic(bus, "hit", &hit));
    assert_ok(gsys_bus_define_topic(bus, "noise", &noise));
    const gsys_bus_subscription_desc descs[] = {
        {sizeof *descs, 0, hit, .owner = 9, .value = 100, .handler_name = "hear"},
        {sizeof *descs, GSYS_BUS_ONCE, 0, 5, .value = 200, .handler_name = "hear"},
        {sizeof *descs, 0, noise, .target = 7, .value = 300, .handler_name = "hear"}};
    assert_ok(gsys_bus_update(bus, SAVED_AT, NULL));
    for (uint32_t i = 0; i < COUNT_OF(descs); i++)
        assert_ok(gsys_bus_subscribe(bus, &descs[i], &world->handles.subscriptions[i]));
    assert_ok(gsys_bus_post(bus, hit, 1, 2, "\1", 1));
    assert_ok(gsys_bus_post(bus, noise, 1, 7, "\2", 1));
    assert_ok(gsys_bus_post_after(bus, 5, hit, 1, 2, "\3", 1, &world->handles.delays[0]));
    assert_ok(gsys_bus_post_after(bus, 5000, noise, 1, 7, long_payload, 40, &world->handles.delays[1]));
    assert_ok(gsys_bus_post_after(bus, 1, hit, 1, 2, NULL, 0, &world->handles.delays[2]));
    assert_ok(gsys_bus_cancel(bus, world->handles.delays[2]));
}

const scene bus_scene = {"bus", open_bus, fill_bus};

byte_buffer make_recording(test_world *world) {
    gsys_bus *bus = world->bus;
    gsys_bus_topic hit;
    byte_buffer recording;
    assert_ok(gsys_bus_start_recording(bus));
    fill_bus(world);
    assert_ok(gsys_bus_find_topic(bus, "hit", &hit));
    assert_ok(gsys_bus_update(bus, 20, NULL));
    assert_ok(gsys_bus_send(bus, hit, 1, 2, "\5", 1));
    assert_ok(gsys_bus_post(bus, hit, 1, 2, "\6", 1));
    assert_ok(gsys_bus_discard(bus, hit, NULL));
    assert_ok(gsys_bus_unsubscribe_owner(bus, 9, NULL));
    assert_ok(gsys_bus_update(bus, 6000, NULL));
    assert_ok(gsys_bus_unsubscribe(bus, world->handles.subscriptions[2]));
    assert_ok(gsys_bus_stop_recording(bus));
    assert_ok(gsys_bus_export_recording(bus, NULL, 0, &recording.size));
    require(recording.bytes = malloc(recording.size));
    assert_ok(gsys_bus_export_recording(bus, recording.bytes, recording.size, &recording.size));
    return recording;
}

// ---- Triggers: one is spent, one cools down, one is switched off, and a delay waits on each clock ----

const char scene_triggers[] =
    "{\"first\": {\"on\": \"hit\", \"do\": [{\"disable\": \"last\"},"
    "   {\"delay\": {\"time\": 15, \"do\": {\"say\": \"@damage\"}}},"
    "   {\"delay\": {\"name\": \"grudge\", \"time\": 2, \"clock\": \"rounds\", \"do\": {\"say\": 2}}}]},"
    " \"often\": {\"on\": \"hit\", \"always\": true, \"cooldown\": 8,"
    "   \"if\": [{\"compare\": {\"value\": \"@damage\", \"at_least\": 5}}, {\"waiting\": \"grudge\"}],"
    "   \"do\": {\"random\": [{\"say\": 3}, {\"say\": 3}]}},"
    " \"last\": {\"on\": \"hit\", \"times\": 3, \"do\": {\"post\": {\"event\": \"alarm\"}}}}";

static gsys_result say(void *user, const gsys_trigger_call *call) {
    if (((test_world *)user)->reports_out_of_memory) return GSYS_ERR_MEMORY;
    world_collect(user, (uint64_t)call->values[0].integer);
    return GSYS_OK;
}

static void define_vocabulary(test_world *world) {
    const gsys_parameter hit[] = {{GSYS_TYPE_INTEGER, .name = "damage"},
                                  {GSYS_TYPE_ID, GSYS_PARAMETER_TARGET, .name = "unit"}};
    const gsys_parameter say_parameters[] = {
        {GSYS_TYPE_INTEGER, GSYS_PARAMETER_REQUIRED, 0, 1000, .name = "number"},
        {GSYS_TYPE_TEXT, .name = "line"},
        {GSYS_TYPE_NAME, GSYS_PARAMETER_DECLARES, .name = "name", .domain = "dialogue"},
        {GSYS_TYPE_CHOICE, GSYS_PARAMETER_LIST, .name = "sound", .choices = "alarm|horn"},
        {GSYS_TYPE_PLACE, .name = "at"}};
    gsys_trigger_clock rounds;
    gsys_trigger_kind kind = {sizeof kind, COUNT_OF(hit), "hit", .parameters = hit};
    assert_ok(gsys_trigger_define_message(world->trigger, &kind, NULL, NULL));
    kind = (gsys_trigger_kind){sizeof kind,   COUNT_OF(say_parameters),
                               "say",         .parameters = say_parameters,
                               .result = say, .user = world};
    assert_ok(gsys_trigger_define_result(world->trigger, &kind, NULL));
    assert_ok(gsys_trigger_define_clock(world->trigger, "rounds", &rounds));
}

static void open_trigger(test_world *world) {
    gsys_json *json;
    create_bus(world);
    gsys_trigger_desc desc = {sizeof desc, .seed = 7, .host = &world->host, .bus = world->bus};
    assert_ok(gsys_trigger_create(&desc, &world->trigger));
    define_vocabulary(world);
    assert_ok(gsys_json_create(NULL, scene_triggers, sizeof scene_triggers - 1, &json, NULL));
    assert_ok(gsys_trigger_read_triggers(world->trigger, NULL, gsys_json_root(json), NULL));
    assert_ok(gsys_json_destroy(json));
    world_add_part(world, "trigger", gsys_trigger_instance(world->trigger));
    world_add_part(world, "trigger.bus", gsys_bus_instance(world->bus));
}

static void fill_trigger(test_world *world) {
    gsys_bus_topic hit;
    assert_ok(gsys_bus_find_topic(world->bus, "hit", &hit));
    assert_ok(gsys_trigger_update(world->trigger, 6, NULL));
    assert_ok(gsys_bus_send(world->bus, hit, 0, 0, &(int64_t){42}, sizeof(int64_t)));
    assert_ok(gsys_trigger_advance(world->trigger, 1, 1));
    assert_ok(gsys_trigger_update(world->trigger, SAVED_AT, NULL));
    assert_ok(gsys_bus_send(world->bus, hit, 0, 0, &(int64_t){9}, sizeof(int64_t)));
}

void interrupt_trigger(test_world *world) {
    gsys_bus_topic hit;
    world->reports_out_of_memory = true;
    assert_ok(gsys_bus_find_topic(world->bus, "hit", &hit));
    assert_result(gsys_trigger_update(world->trigger, 21, NULL), GSYS_ERR_MEMORY);
    assert_result(gsys_bus_send(world->bus, hit, 0, 0, &(int64_t){6}, sizeof(int64_t)), GSYS_ERR_MEMORY);
    world->reports_out_of_memory = false;
}

const scene trigger_scene = {"trigger", open_trigger, fill_trigger};

// ---- A mission ----
//
// Of four raiders, one is dead and one is unloaded. The squad holds the yard, and a ship is landing.

const char scene_mission[] =
    "{\"title\": \"Raid\", \"objects\": {"
    "  \"yard\": {\"kind\": \"region\", \"at\": [0, 0], \"radius\": 5},"
    "  \"squad\": {\"kind\": \"spawner\", \"in\": \"yard\", \"count\": 2},"
    "  \"raiders\": {\"kind\": \"spawner\", \"at\": [50, 0], \"count\": 4, \"unit\": \"raider\"},"
    "  \"fuse\": {\"kind\": \"timer\", \"time\": 30},"
    "  \"kills\": {\"kind\": \"counter\"},"
    "  \"ship\": {\"kind\": \"dropship\", \"at\": [9, 9]},"
    "  \"repel\": {\"kind\": \"destroy\", \"units\": \"raiders\"},"
    "  \"hold\": {\"kind\": \"occupy\", \"units\": \"squad\", \"region\": \"yard\", \"time\": 20},"
    "  \"later\": {\"kind\": \"group\", \"objects\": {"
    "    \"last\": {\"kind\": \"survive\", \"time\": 1, \"clock\": \"rounds\", \"optional\": true}}}},"
    " \"triggers\": {"
    "  \"count\": {\"on\": \"died\", \"always\": true, \"if\": {\"has_tag\": \"raiders\"},"
    "              \"do\": [{\"add\": \"kills\"}, {\"delay\": {\"time\": 12, \"do\": {\"say\": 5}}}]},"
    "  \"bang\": {\"on\": {\"elapsed\": \"fuse\"}, \"do\": {\"activate\": \"later\"}}}}";

// Each flight takes 15 ticks, and the saved data counts the flights.
static gsys_result signal_dropship(void *user, const gsys_encounter_call *call) {
    (void)user;
    if (call->signal == GSYS_ENCOUNTER_WAKE) {
        gsys_encounter_set_state(call->encounter, call->key, call->state + 1);
    } else if (call->signal == GSYS_ENCOUNTER_ACTIVATE || call->signal == GSYS_ENCOUNTER_OWN_SIGNALS) {
        ++*(uint32_t *)call->data;
        gsys_encounter_wake(call->encounter, call->key, 0, 15);
        gsys_encounter_set_state(call->encounter, call->key, call->signal == GSYS_ENCOUNTER_ACTIVATE ? 1 : 3);
    }
    return GSYS_OK;
}

// Like any game, this one limits the number of units.
static gsys_result spawn_unit(void *user, const gsys_encounter_spawn *spawn, gsys_object *unit) {
    test_world *world = user;
    uint32_t count;
    if (world->reports_out_of_memory) return GSYS_ERR_MEMORY;
    assert_ok(gsys_index_count(world->index, NULL, &count));
    return count < 64 ? gsys_index_add(world->index, spawn->number, unit) : GSYS_ERR_LIMIT;
}

void open_encounter_without_mission(test_world *world) {
    const gsys_parameter spawn[] = {{GSYS_TYPE_CHOICE, .name = "unit", .choices = "soldier|raider|turret"}};
    const gsys_parameter position = {GSYS_TYPE_PLACE, GSYS_PARAMETER_REQUIRED, .name = "at"};
    create_bus(world);
    assert_ok(
        gsys_index_create(&(gsys_index_desc){sizeof(gsys_index_desc), .host = &world->host}, &world->index));
    gsys_encounter_desc desc = {
        sizeof desc,  1, 11, &world->host, world->bus, world->index, spawn, .spawn = spawn_unit,
        .user = world};
    assert_ok(gsys_encounter_create(&desc, &world->encounter));
    world->trigger = gsys_encounter_trigger(world->encounter);
    define_vocabulary(world);
    gsys_encounter_kind ship = {
        sizeof ship,           .parameter_count = 1,     .data_size = 4,
        .name = "dropship",    .parameters = &position,  .states = "away|landing|landed|leaving|gone",
        .signals = "take_off", .signal = signal_dropship};
    assert_ok(gsys_encounter_define_object(world->encounter, &ship, NULL));
    world_add_part(world, "encounter", gsys_encounter_instance(world->encounter));
    world_add_part(world, "encounter.bus", gsys_bus_instance(world->bus));
    world_add_part(world, "encounter.index", gsys_index_instance(world->index));
}

static void open_encounter(test_world *world) {
    open_encounter_without_mission(world);
    gsys_json_file file = {.size = sizeof scene_mission - 1, .text = scene_mission};
    assert_ok(gsys_encounter_read_mission(world->encounter, NULL, &file, NULL));
}

static void remove_a_raider(test_world *world, uint32_t how, gsys_object *unit) {
    uint32_t total;
    assert_ok(
        gsys_encounter_list_units(world->encounter, &(gsys_value){.text = "raiders"}, 0, unit, 1, &total));
    assert_ok(gsys_encounter_remove(world->encounter, *unit, how));
    assert_ok(gsys_index_remove(world->index, *unit));
}

static void fill_encounter(test_world *world) {
    for (uint32_t now = 0; now <= SAVED_AT; now++) {
        if (now == 9) remove_a_raider(world, GSYS_ENCOUNTER_DEATH, &world->handles.dead);
        assert_ok(gsys_encounter_update(world->encounter, now, NULL));
        assert_ok(gsys_bus_update(world->bus, now, NULL));
    }
    remove_a_raider(world, GSYS_ENCOUNTER_UNLOAD, &world->handles.unloaded);
}

void interrupt_encounter(test_world *world) {
    world->reports_out_of_memory = true;
    assert_ok(gsys_encounter_signal(world->encounter, gsys_hash_name("squad"), GSYS_ENCOUNTER_ACTIVATE));
    assert_ok(gsys_encounter_signal(world->encounter, gsys_hash_name("ship"), GSYS_ENCOUNTER_OWN_SIGNALS));
    world->reports_out_of_memory = false;
}

const scene encounter_scene = {"encounter", open_encounter, fill_encounter};
