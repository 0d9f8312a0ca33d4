// Whole games in which every allocation fails once, and each call is repeated until it succeeds.
// Handlers, states and results must run just as often as in a twin that never lacks memory.
#include "system/town/town.h"

#include "support/support.h"

#include <stdio.h>

// Plays a game in both twins, and compares the digests that it gives.
static void check_twins(const char *name, uint32_t citizens, uint32_t variant,
                        uint64_t (*play)(test_town *, uint32_t)) {
    uint64_t digests[2];
    for (uint32_t i = 0; i < 2; i++) {
        test_town town;
        town_start(&town, citizens);
        town.churns = true;
        town.fails_allocations = i;
        digests[i] = play(&town, variant);
        require((town.failure_count > 0) == town.fails_allocations);
        town_finish(&town);
    }
    if (digests[0] != digests[1]) fail_test(__FILE__, __LINE__, "%s (%u) diverged", name, variant);
}

// A trigger that lacks memory while the bus delivers waits for the next update. So that this comes before the
// clocks move, both twins repeat the updates.
static void tick_to_the_end(test_town *town, const subsystem *tested) {
    tested->tick(town);
    for (uint32_t i = 0; town->trigger && i < 3; i++) {
        MUST_SUCCEED(town, gsys_trigger_update(town->trigger, town->now, &town->error));
        MUST_SUCCEED(town, gsys_bus_update(town->trigger_bus, town->now, &town->error));
    }
    for (uint32_t i = 0; town->encounter && i < 3; i++) {
        MUST_SUCCEED(town, gsys_encounter_update(town->encounter, town->now, &town->error));
        MUST_SUCCEED(town, gsys_bus_update(town->mission_bus, town->now, &town->error));
    }
    town_validate(town);
}

static uint64_t play_subsystem(test_town *town, uint32_t number) {
    town_open(town, subsystems[number]);
    for (; town->now < 2100; town->now++) tick_to_the_end(town, subsystems[number]);
    return mix_hash(mix_hash(town->callbacks, town_hash(town)), subsystems[number]->read(town));
}

TEST(nothing_is_lost_or_run_twice) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) check_twins(subsystems[i]->name, 200, i, play_subsystem);
}

// A load leaves arrays with no spare capacity, so they grow again in whichever call comes next.
static void save_and_load(test_town *town, gsys_instance *instance) {
    uint64_t size;
    uint8_t *bytes = save_instance(instance, &size);
    MUST_SUCCEED(town, gsys_snapshot_load(&(gsys_part){NULL, instance}, 1, bytes, size, NULL, &town->error));
    free(bytes);
    town_validate(town);
}

static uint64_t play_between_loads(test_town *town, uint32_t number) {
    const subsystem *tested = subsystems[number];
    town_open(town, tested);
    for (; town->now < 600; town->now++) {
        tick_to_the_end(town, tested);
        if (town->now % 7 == 0) save_and_load(town, tested->instance(town));
    }
    return mix_hash(town->callbacks, town_hash(town));
}

TEST(nothing_is_lost_in_a_game_that_is_loaded_every_few_ticks) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) {
        if (subsystems[i]->instance) check_twins(subsystems[i]->name, 24, i, play_between_loads);
    }
}

// ---- Missions ----

typedef struct mission_text {
    char text[16384];
    int size;
} mission_text;

// Appends `format` for each number below `count`, with that number substituted for up to two "%u".
static void repeat(mission_text *mission, uint32_t count, const char *format) {
    for (uint32_t i = 0; i < count; i++) {
        mission->size += snprintf(mission->text + mission->size, sizeof mission->text - (size_t)mission->size,
                                  format, i, i);
        require((size_t)mission->size < sizeof mission->text);
    }
}

// With each size, arrays and arenas fill up at other steps of reading and of playing.
static void write_mission(mission_text *mission, uint32_t size) {
    repeat(
        mission, 1,
        "{\"objects\": {\"rings\": {\"kind\": \"counter\"}, \"bell\": {\"kind\": \"timer\", \"time\": 2},");
    repeat(mission, 1, "\"yard\": {\"kind\": \"region\", \"points\": [[0, 0], [9, 0], [9, 9], [0, 9]]},");
    repeat(mission, 1,
           "\"squad\": {\"kind\": \"spawner\", \"in\": \"yard\", \"count\": 2, \"active\": false},");
    repeat(mission, 1, "\"peace\": {\"kind\": \"group\", \"excludes\": \"war\"},");
    repeat(mission, 1, "\"war\": {\"kind\": \"group\", \"objects\": {");
    repeat(mission, size, "\"fuse%u\": {\"kind\": \"timer\", \"time\": 1%u},");
    repeat(mission, size / 2,
           "\"reach%u\": {\"kind\": \"reach\", \"units\": \"squad\", \"region\": \"yard\"},");
    repeat(mission, size / 3, "\"guard%u\": {\"kind\": \"defend\", \"units\": \"squad\"},");
    repeat(mission, 1, "\"last\": {\"kind\": \"survive\", \"time\": 130}}}}, \"triggers\": {");
    repeat(mission, size / 2,
           "\"ring%u\": {\"on\": \"succeeded\", \"times\": 1%u,"
           " \"do\": {\"if\": {\"test\": {\"chance\": 1}, \"then\": {\"add\": \"rings\"}}}},");
    repeat(mission, 1,
           "\"begin\": {\"on\": {\"elapsed\": \"bell\"}, \"do\": [{\"spawn\": \"squad\"}, {\"activate\": "
           "\"war\"}]}}}");
}

// Work that lacks memory inside a result waits for the next update, so only the sum of messages is the same.
static gsys_result sum_messages(void *user, const gsys_bus_message *message, uint64_t value) {
    ((test_town *)user)->callbacks += mix_hash(mix_hash(value, message->topic), message->target);
    return GSYS_OK;
}

static uint64_t play_mission(test_town *town, uint32_t size) {
    mission_text mission = {.size = 0};
    write_mission(&mission, size);
    gsys_json_file file = {(uint64_t)mission.size, mission.text, NULL};
    encounter_subsystem.prepare(town);
    MUST_SUCCEED(town, gsys_encounter_create(DESC(gsys_encounter_desc, .host = &town->host,
                                                  .bus = town->mission_bus, .index = town->units),
                                             &town->encounter));
    MUST_SUCCEED(town, gsys_bus_listen(town->mission_bus, 0, sum_messages, town, NULL));
    MUST_SUCCEED(town, gsys_encounter_read_mission(town->encounter, NULL, &file, &town->error));
    for (uint64_t now = 0; now < 140; now++) {
        MUST_SUCCEED(town, gsys_encounter_update(town->encounter, now, &town->error));
        if (now == 2 && size % 2) save_and_load(town, gsys_encounter_instance(town->encounter));
        MUST_SUCCEED(town, gsys_bus_update(town->mission_bus, now, &town->error));
        town_validate(town);
        if (now == 9 || now == 131) save_and_load(town, gsys_encounter_instance(town->encounter));
    }
    assert_int_equal(gsys_encounter_outcome(town->encounter), GSYS_ENCOUNTER_WON);
    return town->callbacks;
}

TEST(nothing_is_lost_in_missions_of_many_sizes) {
    for (uint32_t size = 0; size < 20; size++) check_twins("a mission", 8, size, play_mission);
}

TEST(a_unit_whose_restore_fails_keeps_none_of_its_tags) {
    test_town town;
    gsys_tag tags[12];
    uint32_t total, failures = 0;
    town_start(&town, 8);
    town_open(&town, &encounter_subsystem);
    encounter_subsystem.tick(&town);
    gsys_object unit = town.citizens[0].unit.unit;
    for (uint32_t i = 0; i < COUNT_OF(tags); i++) {
        assert_ok(gsys_index_define_tag(town.units, (char[]){(char)('a' + i), 0}, &tags[i]));
        assert_ok(gsys_index_tag(town.units, unit, tags[i]));
    }
    assert_ok(gsys_encounter_remove(town.encounter, unit, GSYS_ENCOUNTER_UNLOAD));
    for (uint32_t i = 0; i < COUNT_OF(tags); i += 2) assert_ok(gsys_index_remove_tag(town.units, tags[i]));

    uint64_t hash = gsys_encounter_hash(town.encounter);
    town.fails_allocations = true;
    for (town_fail_allocation(&town, 1);
         town_must_repeat(&town, gsys_encounter_restore(town.encounter, unit, unit), "restore");) {
        assert_ok(gsys_index_list_tags_of(town.units, unit, NULL, 0, &total));
        town_validate(&town);
        require(total == 0 && gsys_encounter_hash(town.encounter) == hash);
        failures++;
    }
    assert_ok(gsys_index_list_tags_of(town.units, unit, NULL, 0, &total));
    require(failures > 1 && total == COUNT_OF(tags) + 1); // with its spawner's
    town_finish(&town);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_lost_or_run_twice),
        cmocka_unit_test(nothing_is_lost_in_a_game_that_is_loaded_every_few_ticks),
        cmocka_unit_test(nothing_is_lost_in_missions_of_many_sizes),
        cmocka_unit_test(a_unit_whose_restore_fails_keeps_none_of_its_tags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
