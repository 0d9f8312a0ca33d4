// A mission: waves spawn in regions of each shape, wander through them and die, under timers and objectives.
#include "scene.h"

#define UNITS 256

static const char mission[] =
    "{\"objects\": {"
    "  \"pond\": {\"kind\": \"region\", \"at\": [10.1, 20.7], \"radius\": 14.3},"
    "  \"yard\": {\"kind\": \"region\", \"at\": [-15, 3.3], \"width\": 21.7, \"height\": 30},"
    "  \"wood\": {\"kind\": \"region\", \"points\": [[0.3, -30], [33.1, -21], [12, -9.9], [25, 8], [-4, 1]]},"
    "  \"squad\": {\"kind\": \"spawner\", \"at\": [-12, 0], \"radius\": 6.5, \"count\": 12},"
    "  \"wolves\": {\"kind\": \"spawner\", \"in\": \"wood\", \"count\": 5, \"tags\": \"beast\"},"
    "  \"frogs\": {\"kind\": \"spawner\", \"in\": \"pond\", \"count\": 2, \"tags\": \"beast\"},"
    "  \"waves\": {\"kind\": \"timer\", \"time\": 45, \"repeat\": true},"
    "  \"visits\": {\"kind\": \"counter\"},"
    "  \"last\": {\"kind\": \"survive\", \"time\": 1950},"
    "  \"cull\": {\"kind\": \"destroy\", \"units\": \"beast\", \"count\": 150, \"optional\": true},"
    "  \"siege\": {\"kind\": \"group\", \"objects\": {"
    "    \"hold\": {\"kind\": \"occupy\", \"units\": \"beast\", \"region\": \"yard\", \"time\": 900,"
    "               \"keep\": true, \"optional\": true}}}},"
    " \"triggers\": {"
    "  \"wave\": {\"on\": {\"elapsed\": \"waves\"}, \"always\": true,"
    "             \"do\": {\"random\": [{\"spawn\": \"wolves\"}, {\"spawn\": \"frogs\"}]}},"
    "  \"visit\": {\"on\": {\"entered\": \"pond\"}, \"always\": true, \"if\": {\"has_tag\": \"wolves\"},"
    "              \"do\": [{\"add\": \"visits\"}, {\"delay\": {\"time\": 30, \"do\": {\"tag\": \"wet\"}}}]},"
    "  \"besiege\": {\"on\": {\"counted\": \"visits\"},"
    "                \"if\": {\"counter\": {\"of\": \"visits\", \"at_least\": 20}},"
    "                \"do\": {\"activate\": \"siege\"}}}}";

static gsys_bus *bus;
static gsys_index *units;
static gsys_encounter *encounter;

static struct {
    uint64_t count;
    gsys_encounter_position positions[UNITS];
} saved;

static gsys_result spawn(void *user, const gsys_encounter_spawn *request, gsys_object *unit) {
    (void)user;
    if (saved.count == UNITS) return GSYS_ERR_LIMIT;
    hash_output(request->place, sizeof request->place);
    MUST(gsys_index_add(units, request->number, unit));
    // On whole numbers, so that the steps below are exact.
    saved.positions[saved.count++] =
        (gsys_encounter_position){*unit, (int32_t)request->place[0], (int32_t)request->place[1]};
    return GSYS_OK;
}

static void open_scene(void) {
    MUST(gsys_bus_create(&(gsys_bus_desc){.size = sizeof(gsys_bus_desc), .host = &host}, &bus));
    MUST(gsys_index_create(&(gsys_index_desc){.size = sizeof(gsys_index_desc), .host = &host}, &units));
    gsys_encounter_desc desc = {
        .size = sizeof desc, .seed = 11, .host = &host, .bus = bus, .index = units, .spawn = spawn};
    MUST(gsys_encounter_create(&desc, &encounter));
    gsys_json_file file = {.size = sizeof mission - 1, .text = mission};
    MUST(gsys_encounter_read_mission(encounter, NULL, &file, &error));
    add_part("encounter.bus", gsys_bus_instance(bus));
    add_part("encounter.index", gsys_index_instance(units));
    add_part("encounter", gsys_encounter_instance(encounter));
}

static void tick(uint32_t now) {
    for (uint32_t i = 0; i < saved.count; i++) {
        saved.positions[i].x += float_between(-1, 1);
        saved.positions[i].y += float_between(-1, 1);
    }
    MUST(gsys_encounter_move_many(encounter, saved.positions, 0, (uint32_t)saved.count, &error));
    if (saved.count > 25 && one_in(8)) {
        gsys_encounter_position *leaving = &saved.positions[random_below((uint32_t)saved.count)];
        uint32_t how = one_in(6) ? GSYS_ENCOUNTER_DESPAWN : GSYS_ENCOUNTER_DEATH;
        MUST(gsys_encounter_remove(encounter, leaving->unit, how));
        MUST(gsys_index_remove(units, leaving->unit));
        *leaving = saved.positions[--saved.count];
    }
    gsys_span events;
    MUST(gsys_encounter_update(encounter, now, &error));
    MUST(gsys_encounter_events(encounter, &events));
    hash_span(events);
    MUST(gsys_bus_update(bus, now, &error));
    if (now == 0) hash_number(gsys_encounter_mission_hash(encounter));
}

static void close_scene(void) {
    MUST(gsys_encounter_destroy(encounter));
    MUST(gsys_index_destroy(units));
    MUST(gsys_bus_destroy(bus));
}

const scene encounter_scene = {"encounter", false, &saved, sizeof saved, open_scene, tick, close_scene};
