// Makes the kept files. It never replaces one: a new version of a format gets a file with a new name.
#include "kept.h"

#include <gsys/sqlite.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const char *destination;
static uint32_t written_count;

// Frees the contents.
static void write_if_missing(const char *name, byte_buffer contents) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", destination, name);
    FILE *file = fopen(path, "wbx");
    if (file) {
        require(fwrite(contents.bytes, 1, contents.size, file) == contents.size && fclose(file) == 0);
        written_count++;
    } else if (errno != EEXIST) {
        fail_test(__FILE__, __LINE__, "%s cannot be written", path);
    }
    free(contents.bytes);
}

static void make_scenes(void) {
    static test_world worlds[SCENES];
    gsys_part parts[MAX_SECTIONS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < SCENES; i++) {
        test_world *world = &worlds[i];
        world_start(world, MEMORY_CAP);
        if (i) world->handles = worlds[i - 1].handles;
        scenes[i]->open(world);
        scenes[i]->fill(world);
        for (uint32_t j = 0; j < world->part_count; j++) parts[count++] = world->parts[j];
        if (parcel_names[i])
            write_if_missing(parcel_names[i],
                             export_parcel(world, i, entity_handles_of(world, i) + 1, PARCEL_ENTITIES));
    }
    gsys_blob *blob;
    assert_ok(gsys_blob_create(NULL, &blob));
    assert_ok(gsys_blob_set(blob, &worlds[SCENES - 1].handles, sizeof(kept_handles), 1));
    parts[count++] = (gsys_part){"cast", gsys_blob_instance(blob)};
    write_if_missing("world.snapshot", save_parts(parts, count));
    assert_ok(gsys_blob_destroy(blob));

    const record_log *log = &worlds[GRID].log;
    byte_buffer records = {malloc(log->size), log->size};
    require(records.bytes);
    memcpy(records.bytes, log->bytes, log->size);
    write_if_missing("store.records", records);
    write_if_missing("named.parcel", export_parcel(&worlds[INDEX], INDEX, worlds[INDEX].handles.objects, 1));

    interrupt_grid(&worlds[GRID]);
    interrupt_trigger(&worlds[TRIGGER]);
    interrupt_encounter(&worlds[ENCOUNTER]);
    count = 0;
    for (uint32_t i = 0; i < SCENES; i++) {
        bool is_interrupted = i == GRID || i == TRIGGER || i == ENCOUNTER;
        if (!is_interrupted) continue;
        for (uint32_t j = 0; j < worlds[i].part_count; j++) parts[count++] = worlds[i].parts[j];
    }
    write_if_missing("interrupted.snapshot", save_parts(parts, count));
    for (uint32_t i = 0; i < SCENES; i++) world_finish(&worlds[i]);
}

static void make_sqlite_store(void) {
    char path[] = "/tmp/gsys-store-XXXXXX";
    test_world world;
    gsys_sqlite *sqlite;
    byte_buffer file = {(uint8_t *)path, 0};
    write_scratch(path, file);
    assert_ok(gsys_sqlite_create(&(gsys_sqlite_desc){sizeof(gsys_sqlite_desc), .path = path}, &sqlite, NULL));
    world_start(&world, MEMORY_CAP);
    world.store = *gsys_sqlite_calls(sqlite);
    grid_scene.open(&world);
    grid_scene.fill(&world);
    world_finish(&world);
    assert_ok(gsys_sqlite_destroy(sqlite));
    require(file.bytes = (uint8_t *)read_test_file(path, &file.size));
    require(unlink(path) == 0);
    write_if_missing("store.sqlite", file);
}

static void make_trace(void) {
    const uint64_t id = UINT64_MAX;
    const gsys_trace_map map = {sizeof map,
                                2,
                                1,
                                2,
                                .cells = (const uint8_t[]){0, 1},
                                .palette = (const uint32_t[]){0x102030, 0xFFFFFF}};
    gsys_trace_unit unit = {
        sizeof unit, .id = id, .x = 1.5, .y = -2, .health = 3, .max_health = 5, .name = "Zo\xC3\xAB <b>"};
    const gsys_trace_objective objective = {sizeof objective, GSYS_TRACE_OBJECTIVE_ACTIVE, 1, 2, 4, "Hold",
                                            "optional"};
    gsys_trace *trace;
    assert_ok(gsys_trace_create(&(gsys_trace_desc){sizeof(gsys_trace_desc), 30, .title = "Raid"}, &trace));
    assert_ok(gsys_trace_record_map(trace, &map));
    assert_ok(gsys_trace_record_unit(trace, &unit));
    assert_ok(gsys_trace_record_note(trace, id, "Orders", "walk\nwait"));
    assert_ok(gsys_trace_record_objective(trace, &objective));
    assert_ok(gsys_trace_update(trace, SAVED_AT));
    unit.x = 4;
    unit.state = GSYS_TRACE_UNIT_FALLEN;
    assert_ok(gsys_trace_record_unit(trace, &unit));
    assert_ok(gsys_trace_record_message(trace, "died", "Ouch", &id));
    assert_ok(gsys_trace_record_trigger(trace, "count", GSYS_TRACE_TRIGGER_FIRED, 1, "has_tag"));
    byte_buffer json;
    assert_ok(gsys_trace_export_json(trace, NULL, 0, &json.size));
    require(json.bytes = malloc(json.size + 1));
    assert_ok(gsys_trace_export_json(trace, (char *)json.bytes, json.size + 1, &json.size));
    assert_ok(gsys_trace_destroy(trace));
    write_if_missing("trace.json", json);
}

// The first release's index, loaded by a game that has two more watches and has removed one of them.
static void make_index_2(void) {
    static test_world world;
    gsys_index_watch watch;
    byte_buffer old = read_kept("world.snapshot");
    open_scene(&world, INDEX);
    assert_ok(gsys_index_add_watch(world.index,
                                   &(gsys_index_query){sizeof(gsys_index_query), .all_count = 1,
                                                       .all = &(gsys_tag){gsys_hash_name("hurt")}},
                                   &watch));
    assert_ok(gsys_index_add_watch(world.index, NULL, &watch));
    assert_ok(gsys_snapshot_load(world.parts, 1, old.bytes, old.size, NULL, NULL));
    assert_ok(gsys_index_remove_watch(world.index, watch));
    assert_ok(gsys_index_update(world.index, SAVED_AT + 1));
    write_if_missing("index-2.snapshot", save_parts(world.parts, 1));
    world_finish(&world);
    free(old.bytes);
}

// The squad has gone from the index, so "hold" is stalled; and a raider has just been removed from it.
static void make_encounter_2(void) {
    static test_world world;
    gsys_object units[2];
    uint32_t count;
    open_scene(&world, ENCOUNTER);
    encounter_scene.fill(&world);
    assert_ok(
        gsys_encounter_list_units(world.encounter, &(gsys_value){.text = "squad"}, 0, units, 2, &count));
    assert_ok(gsys_index_remove_many(world.index, units, 0, 2, NULL));
    for (uint32_t now = SAVED_AT + 1; now <= SAVED_AT + 2; now++)
        assert_ok(gsys_encounter_update(world.encounter, now, NULL));
    assert_ok(
        gsys_encounter_list_units(world.encounter, &(gsys_value){.text = "raiders"}, 0, units, 1, &count));
    assert_ok(gsys_index_remove(world.index, units[0]));
    write_if_missing("encounter-2.snapshot", save_parts((gsys_part[]){world.parts[0], world.parts[2]}, 2));
    world_finish(&world);
}

// The first release's requests, followed by one with an empty list of goals.
static void make_paths_2(void) {
    static test_world world;
    gsys_paths_query query = {sizeof query, .from = {2, 2}, .goals = &(gsys_grid_cell){0}, .id = 45};
    load_scene(&world, PATHS);
    assert_ok(gsys_paths_find_profile(world.paths, "walker", &query.profile));
    assert_ok(gsys_paths_add_request(world.paths, &query, &(gsys_paths_request){0}));
    write_if_missing("paths-2.snapshot", save_parts(world.parts, 1));
    world_finish(&world);
}

// Each part is made in a world of its own, and holds something that only version 2 can serialize.
static void make_entities_2(void) {
    static test_world removed_pair, sleepers, dropped, villagers, agents;
    const gsys_load_desc lenient = {sizeof lenient, .flags = GSYS_LOAD_LENIENT};
    uint64_t imported[ENTITY_COUNT];
    uint32_t total;
    gsys_fsm *idled;
    byte_buffer old = read_kept("world.snapshot"), parcel = read_kept("sleep.parcel");

    load_scene(&removed_pair, SLEEP); // a leader and its rider are removed
    assert_ok(gsys_sleep_remove_many(removed_pair.sleep, &removed_pair.handles.sleepers[1],
                                     3 * sizeof(gsys_sleeper), 2, NULL));

    open_scene(&sleepers, SLEEP); // an import before any update
    assert_ok(import_parcel(&sleepers, SLEEP, parcel, NULL, imported, &total, NULL));
    free(parcel.bytes);

    load_scene(&villagers, UTILITY); // the same, of an agent with a cooldown
    parcel = export_parcel(&villagers, UTILITY, villagers.handles.agents, 1);
    open_scene(&agents, UTILITY);
    assert_ok(import_parcel(&agents, UTILITY, parcel, NULL, imported, &total, NULL));

    world_start(&dropped, MEMORY_CAP); // lenient loads with nothing defined
    open_utility_without_brains(&dropped);
    assert_ok(gsys_fsm_create(NULL, &idled));
    gsys_part undefined_parts[] = {dropped.parts[0], {"fsm", gsys_fsm_instance(idled)}};
    assert_ok(gsys_snapshot_load(undefined_parts, 2, old.bytes, old.size, &lenient, NULL));

    gsys_part parts[] = {{"wreck", removed_pair.parts[0].instance},
                         {"sleepers", sleepers.parts[0].instance},
                         {"agents", agents.parts[0].instance},
                         {"dropped", undefined_parts[0].instance},
                         {"idled", undefined_parts[1].instance}};
    write_if_missing("entities-2.snapshot", save_parts(parts, COUNT_OF(parts)));
    test_world *worlds[] = {&removed_pair, &sleepers, &dropped, &villagers, &agents};
    for (uint32_t i = 0; i < COUNT_OF(worlds); i++) world_finish(worlds[i]);
    assert_ok(gsys_fsm_destroy(idled));
    free(parcel.bytes);
    free(old.bytes);
}

// The triggers' scene, on a bus with a topic that no message uses.
static void make_messages_2(void) {
    static test_world world;
    open_scene(&world, TRIGGER);
    assert_ok(gsys_bus_define_topic(world.bus, "unheard", &(gsys_bus_topic){0}));
    trigger_scene.fill(&world);
    gsys_bus_outbox *outbox;
    assert_ok(gsys_bus_add_outbox(world.bus, 64, &outbox));
    assert_ok(gsys_bus_outbox_post(outbox, 7, 3, 0, 0, NULL, 0));
    write_if_missing("messages-2.snapshot", save_parts(world.parts, world.part_count));
    world_finish(&world);
}

static void set_mound_height(test_world *world, int64_t height) {
    assert_ok(gsys_grid_fetch(world->grid, &(gsys_grid_rect){0, 0, 3, 3}, NULL));
    assert_ok(gsys_grid_set(world->grid, GSYS_GRID_TERRAIN, 1, 2, height));
}

// A game on the version 1 store quits with a mound of 30 and an obstacle. The next saves a slot once a mound
// of 35 has unloaded, and then flushes mounds of 40, 41 and 42.
static void make_grid_2(void) {
    static test_world world;
    open_scene(&world, GRID);
    set_mound_height(&world, 30);
    assert_ok(gsys_grid_add_obstacle(world.grid, &(gsys_grid_box){{3, 3, 3, 3}, 6, GSYS_GRID_ABOVE_GROUND, 5},
                                     NULL));
    assert_ok(gsys_grid_destroy(world.grid));
    assert_ok(open_streaming_grid(&world, 0));
    set_mound_height(&world, 35);
    for (uint32_t now = 0; now < 4; now++) assert_ok(gsys_grid_update(world.grid, now, NULL));
    assert_ok(gsys_grid_add_pin(world.grid, &(gsys_grid_rect){80, 80, 81, 81}, &world.handles.pin));
    assert_ok(gsys_grid_update(world.grid, 4, NULL));
    write_if_missing("grid-2.snapshot", save_parts(&(gsys_part){"grid", gsys_grid_instance(world.grid)}, 1));

    byte_buffer piece = {malloc(4096), 0};
    require(piece.bytes);
    assert_ok(gsys_grid_export_revision(world.grid, gsys_grid_revision(world.grid), &(uint64_t){0},
                                        piece.bytes, 4096, &piece.size, NULL));
    write_if_missing("revision.piece", piece);
    for (int64_t height = 40; height <= 42; height++) {
        set_mound_height(&world, height);
        assert_ok(gsys_grid_flush(world.grid, NULL));
    }
    world_finish(&world);
    byte_buffer records = {malloc(world.log.size), world.log.size};
    require(records.bytes);
    memcpy(records.bytes, world.log.bytes, world.log.size);
    write_if_missing("store-2.records", records);
}

uint32_t make_missing_files(const char *folder) {
    test_world world;
    destination = folder;
    written_count = 0;
    make_scenes();
    make_sqlite_store();
    make_trace();
    make_entities_2();
    make_index_2();
    make_grid_2();
    make_encounter_2();
    make_paths_2();
    make_messages_2();
    world_start(&world, MEMORY_CAP);
    sort_scene.open(&world);
    bus_scene.open(&world);
    write_if_missing("directions.table", make_table(&world, 26));
    write_if_missing("bus.recording", make_recording(&world));
    world_finish(&world);
    return written_count;
}
