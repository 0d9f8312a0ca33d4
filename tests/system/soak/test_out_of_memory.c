// Whole games in which every allocation fails once, and each call is repeated until it succeeds.
// Handlers, states and results must run just as often as in a twin that never lacks memory.
#include "system/town/town.h"

#include "support/support.h"

#include <stdio.h>

// Plays a game in both twins, and compares the digests that it gives.
static void check_twins(const char *name, uint32_t citizens, uint32_t variant,
                        uint64_t (*play)(town *, uint32_t)) {
    uint64_t digests[2];
    for (uint32_t i = 0; i < 2; i++) {
        town t;
        town_start(&t, citizens);
        t.churns = true;
        t.fails_allocations = i;
        digests[i] = play(&t, variant);
        require((t.failure_count > 0) == t.fails_allocations);
        town_finish(&t);
    }
    if (digests[0] != digests[1]) fail_test(__FILE__, __LINE__, "%s (%u) went another way", name, variant);
}

// A trigger that lacks memory while the bus delivers waits for the next update. So that this comes before the
// clocks move, both twins repeat the updates.
static void tick_to_the_end(town *t, const subsystem *which) {
    which->tick(t);
    for (uint32_t i = 0; t->trigger && i < 3; i++) {
        MUST_SUCCEED(t, gsys_trigger_update(t->trigger, t->now, &t->error));
        MUST_SUCCEED(t, gsys_bus_update(t->trigger_bus, t->now, &t->error));
    }
    for (uint32_t i = 0; t->encounter && i < 3; i++) {
        MUST_SUCCEED(t, gsys_encounter_update(t->encounter, t->now, &t->error));
        MUST_SUCCEED(t, gsys_bus_update(t->mission_bus, t->now, &t->error));
    }
    town_validate(t);
}

static uint64_t play_subsystem(town *t, uint32_t number) {
    town_open(t, subsystems[number]);
    for (; t->now < 2100; t->now++) tick_to_the_end(t, subsystems[number]);
    return mix_hash(mix_hash(t->callbacks, town_hash(t)), subsystems[number]->read(t));
}

TEST(nothing_is_lost_or_run_twice) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) check_twins(subsystems[i]->name, 200, i, play_subsystem);
}

// A load leaves arrays with no spare capacity, so they grow again in whichever call comes next.
static void save_and_load(town *t, gsys_instance *instance) {
    uint64_t size;
    uint8_t *bytes = save_instance(instance, &size);
    MUST_SUCCEED(t, gsys_snapshot_load(&(gsys_part){NULL, instance}, 1, bytes, size, NULL, &t->error));
    free(bytes);
    town_validate(t);
}

static uint64_t play_between_loads(town *t, uint32_t number) {
    const subsystem *which = subsystems[number];
    town_open(t, which);
    for (; t->now < 600; t->now++) {
        tick_to_the_end(t, which);
        if (t->now % 7 == 0) save_and_load(t, which->instance(t));
    }
    return mix_hash(t->callbacks, town_hash(t));
}

TEST(nothing_is_lost_in_a_game_that_is_loaded_every_few_ticks) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) {
        if (subsystems[i]->instance) check_twins(subsystems[i]->name, 24, i, play_between_loads);
    }
}

// ---- Missions ----

typedef struct script {
    char text[16384];
    int size;
} script;

// Appends `format` for each number below `count`, with that number in place of up to two "%u".
static void repeat(script *to, uint32_t count, const char *format) {
    for (uint32_t i = 0; i < count; i++) {
        to->size += snprintf(to->text + to->size, sizeof to->text - (size_t)to->size, format, i, i);
        require((size_t)to->size < sizeof to->text);
    }
}

// With each size, arrays and arenas fill up at other steps of reading and of playing.
static void write_mission(script *to, uint32_t size) {
    repeat(
        to, 1,
        "{\"objects\": {\"rings\": {\"kind\": \"counter\"}, \"bell\": {\"kind\": \"timer\", \"time\": 2},");
    repeat(to, 1, "\"yard\": {\"kind\": \"region\", \"points\": [[0, 0], [9, 0], [9, 9], [0, 9]]},");
    repeat(to, 1, "\"squad\": {\"kind\": \"spawner\", \"in\": \"yard\", \"count\": 2, \"active\": false},");
    repeat(to, 1, "\"peace\": {\"kind\": \"group\", \"excludes\": \"war\"},");
    repeat(to, 1, "\"war\": {\"kind\": \"group\", \"objects\": {");
    repeat(to, size, "\"fuse%u\": {\"kind\": \"timer\", \"time\": 1%u},");
    repeat(to, size / 2, "\"reach%u\": {\"kind\": \"reach\", \"units\": \"squad\", \"region\": \"yard\"},");
    repeat(to, size / 3, "\"guard%u\": {\"kind\": \"defend\", \"units\": \"squad\"},");
    repeat(to, 1, "\"last\": {\"kind\": \"survive\", \"time\": 130}}}}, \"triggers\": {");
    repeat(to, size / 2,
           "\"ring%u\": {\"on\": \"succeeded\", \"times\": 1%u,"
           " \"do\": {\"if\": {\"test\": {\"chance\": 1}, \"then\": {\"add\": \"rings\"}}}},");
    repeat(to, 1,
           "\"begin\": {\"on\": {\"elapsed\": \"bell\"}, \"do\": [{\"spawn\": \"squad\"}, {\"activate\": "
           "\"war\"}]}}}");
}

// Work that lacks memory inside a result waits for the next update, so only the sum of messages is the same.
static gsys_result add_up(void *user, const gsys_bus_message *message, uint64_t value) {
    ((town *)user)->callbacks += mix_hash(mix_hash(value, message->topic), message->target);
    return GSYS_OK;
}

static uint64_t play_mission(town *t, uint32_t size) {
    script mission = {.size = 0};
    write_mission(&mission, size);
    gsys_json_file file = {(uint64_t)mission.size, mission.text, NULL};
    encounter_subsystem.prepare(t);
    MUST_SUCCEED(t, gsys_encounter_create(
                        DESC(gsys_encounter_desc, .host = &t->host, .bus = t->mission_bus, .index = t->units),
                        &t->encounter));
    MUST_SUCCEED(t, gsys_bus_listen(t->mission_bus, 0, add_up, t, NULL));
    MUST_SUCCEED(t, gsys_encounter_read_mission(t->encounter, NULL, &file, &t->error));
    for (uint64_t now = 0; now < 140; now++) {
        MUST_SUCCEED(t, gsys_encounter_update(t->encounter, now, &t->error));
        if (now == 2 && size % 2) save_and_load(t, gsys_encounter_instance(t->encounter));
        MUST_SUCCEED(t, gsys_bus_update(t->mission_bus, now, &t->error));
        town_validate(t);
        if (now == 9 || now == 131) save_and_load(t, gsys_encounter_instance(t->encounter));
    }
    assert_int_equal(gsys_encounter_outcome(t->encounter), GSYS_ENCOUNTER_WON);
    return t->callbacks;
}

TEST(nothing_is_lost_in_missions_of_many_sizes) {
    for (uint32_t size = 0; size < 20; size++) check_twins("a mission", 8, size, play_mission);
}

TEST(a_unit_that_fails_to_come_back_keeps_none_of_its_tags) {
    town t;
    gsys_tag tags[12];
    uint32_t total, failures = 0;
    town_start(&t, 8);
    town_open(&t, &encounter_subsystem);
    encounter_subsystem.tick(&t);
    gsys_object unit = t.citizens[0].unit.unit;
    for (uint32_t i = 0; i < COUNT_OF(tags); i++) {
        assert_ok(gsys_index_define_tag(t.units, (char[]){(char)('a' + i), 0}, &tags[i]));
        assert_ok(gsys_index_tag(t.units, unit, tags[i]));
    }
    assert_ok(gsys_encounter_remove(t.encounter, unit, GSYS_ENCOUNTER_UNLOAD));
    for (uint32_t i = 0; i < COUNT_OF(tags); i += 2) assert_ok(gsys_index_remove_tag(t.units, tags[i]));

    uint64_t hash = gsys_encounter_hash(t.encounter);
    t.fails_allocations = true;
    for (town_fail_allocation(&t, 1);
         town_must_repeat(&t, gsys_encounter_restore(t.encounter, unit, unit), "restore");) {
        assert_ok(gsys_index_list_tags_of(t.units, unit, NULL, 0, &total));
        town_validate(&t);
        require(total == 0 && gsys_encounter_hash(t.encounter) == hash);
        failures++;
    }
    assert_ok(gsys_index_list_tags_of(t.units, unit, NULL, 0, &total));
    require(failures > 1 && total == COUNT_OF(tags) + 1); // with its spawner's
    town_finish(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_lost_or_run_twice),
        cmocka_unit_test(nothing_is_lost_in_a_game_that_is_loaded_every_few_ticks),
        cmocka_unit_test(nothing_is_lost_in_missions_of_many_sizes),
        cmocka_unit_test(a_unit_that_fails_to_come_back_keeps_none_of_its_tags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
