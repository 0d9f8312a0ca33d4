// Makes the kept files. It never replaces one: a new version of a format gets a file with a new name.
#include "kept.h"

#include <gsys/sqlite.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const char *destination;
static uint32_t made;

// Frees the contents.
static void keep(const char *name, byte_buffer contents) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", destination, name);
    FILE *file = fopen(path, "wbx");
    if (file) {
        require(fwrite(contents.bytes, 1, contents.size, file) == contents.size && fclose(file) == 0);
        made++;
    } else if (errno != EEXIST) {
        fail_test(__FILE__, __LINE__, "%s cannot be written", path);
    }
    free(contents.bytes);
}

static void keep_scenes(void) {
    static world worlds[SCENES];
    gsys_part parts[MAX_SECTIONS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < SCENES; i++) {
        world *w = &worlds[i];
        world_start(w, CAP);
        if (i) w->handles = w[-1].handles;
        scenes[i]->open(w);
        scenes[i]->fill(w);
        for (uint32_t j = 0; j < w->part_count; j++) parts[count++] = w->parts[j];
        if (parcel_names[i]) keep(parcel_names[i], export_parcel(w, i, crowd_of(w, i) + 1, PARCEL_ENTITIES));
    }
    gsys_blob *blob;
    assert_ok(gsys_blob_create(NULL, &blob));
    assert_ok(gsys_blob_set(blob, &worlds[SCENES - 1].handles, sizeof(kept_handles), 1));
    parts[count++] = (gsys_part){"cast", gsys_blob_instance(blob)};
    keep("world.snapshot", save_parts(parts, count));
    assert_ok(gsys_blob_destroy(blob));

    const record_log *log = &worlds[GRID].log;
    byte_buffer records = {malloc(log->size), log->size};
    require(records.bytes);
    memcpy(records.bytes, log->bytes, log->size);
    keep("store.records", records);
    keep("named.parcel", export_parcel(&worlds[INDEX], INDEX, worlds[INDEX].handles.objects, 1));

    interrupt_grid(&worlds[GRID]);
    interrupt_trigger(&worlds[TRIGGER]);
    interrupt_encounter(&worlds[ENCOUNTER]);
    count = 0;
    for (uint32_t i = 0; i < SCENES; i++) {
        for (uint32_t j = 0; (i == GRID || i >= TRIGGER) && j < worlds[i].part_count; j++)
            parts[count++] = worlds[i].parts[j];
    }
    keep("interrupted.snapshot", save_parts(parts, count));
    for (uint32_t i = 0; i < SCENES; i++) world_finish(&worlds[i]);
}

static void keep_sqlite_store(void) {
    char path[] = "/tmp/gsys-store-XXXXXX";
    world w;
    gsys_sqlite *sqlite;
    byte_buffer file = {(uint8_t *)path, 0};
    write_scratch(path, file);
    assert_ok(gsys_sqlite_create(&(gsys_sqlite_desc){sizeof(gsys_sqlite_desc), .path = path}, &sqlite, NULL));
    world_start(&w, CAP);
    w.store = *gsys_sqlite_calls(sqlite);
    grid_scene.open(&w);
    grid_scene.fill(&w);
    world_finish(&w);
    assert_ok(gsys_sqlite_destroy(sqlite));
    require(file.bytes = (uint8_t *)read_test_file(path, &file.size));
    require(unlink(path) == 0);
    keep("store.sqlite", file);
}

static void keep_trace(void) {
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
    keep("trace.json", json);
}

// The first release's index, loaded by a game that has two more watches and has removed one of them.
static void keep_index_2(void) {
    static world w;
    gsys_index_watch watch;
    byte_buffer old = read_kept("world.snapshot");
    open_scene(&w, INDEX);
    assert_ok(gsys_index_add_watch(w.index,
                                   &(gsys_index_query){sizeof(gsys_index_query), .all_count = 1,
                                                       .all = &(gsys_tag){gsys_hash_name("hurt")}},
                                   &watch));
    assert_ok(gsys_index_add_watch(w.index, NULL, &watch));
    assert_ok(gsys_snapshot_load(w.parts, 1, old.bytes, old.size, NULL, NULL));
    assert_ok(gsys_index_remove_watch(w.index, watch));
    assert_ok(gsys_index_update(w.index, SAVED_AT + 1));
    keep("index-2.snapshot", save_parts(w.parts, 1));
    world_finish(&w);
    free(old.bytes);
}

// The squad has gone from the index, so "hold" is stalled; and a raider has just been removed from it.
static void keep_encounter_2(void) {
    static world w;
    gsys_object units[2];
    uint32_t count;
    open_scene(&w, ENCOUNTER);
    encounter_scene.fill(&w);
    assert_ok(gsys_encounter_list_units(w.encounter, &(gsys_value){.text = "squad"}, 0, units, 2, &count));
    assert_ok(gsys_index_remove_many(w.index, units, 0, 2, NULL));
    for (uint32_t now = SAVED_AT + 1; now <= SAVED_AT + 2; now++)
        assert_ok(gsys_encounter_update(w.encounter, now, NULL));
    assert_ok(gsys_encounter_list_units(w.encounter, &(gsys_value){.text = "raiders"}, 0, units, 1, &count));
    assert_ok(gsys_index_remove(w.index, units[0]));
    keep("encounter-2.snapshot", save_parts((gsys_part[]){w.parts[0], w.parts[2]}, 2));
    world_finish(&w);
}

// The first release's requests, and behind them one with an empty list of goals.
static void keep_paths_2(void) {
    static world w;
    gsys_paths_query query = {sizeof query, .from = {2, 2}, .goals = &(gsys_grid_cell){0}, .id = 45};
    load_scene(&w, PATHS);
    assert_ok(gsys_paths_find_profile(w.paths, "walker", &query.profile));
    assert_ok(gsys_paths_add_request(w.paths, &query, &(gsys_paths_request){0}));
    keep("paths-2.snapshot", save_parts(w.parts, 1));
    world_finish(&w);
}

// Each part is made in a world of its own, and holds something that only version 2 can store.
static void keep_entities_2(void) {
    static world wreck, sleepers, dropped, villagers, agents;
    const gsys_load_desc lenient = {sizeof lenient, .flags = GSYS_LOAD_LENIENT};
    uint64_t arrived[CROWD];
    uint32_t total;
    gsys_fsm *idled;
    byte_buffer old = read_kept("world.snapshot"), parcel = read_kept("sleep.parcel");

    load_scene(&wreck, SLEEP); // a leader and its rider are removed
    assert_ok(
        gsys_sleep_remove_many(wreck.sleep, &wreck.handles.sleepers[1], 3 * sizeof(gsys_sleeper), 2, NULL));

    open_scene(&sleepers, SLEEP); // an import before any update
    assert_ok(import_parcel(&sleepers, SLEEP, parcel, NULL, arrived, &total, NULL));
    free(parcel.bytes);

    load_scene(&villagers, UTILITY); // the same, of an agent with a cooldown
    parcel = export_parcel(&villagers, UTILITY, villagers.handles.agents, 1);
    open_scene(&agents, UTILITY);
    assert_ok(import_parcel(&agents, UTILITY, parcel, NULL, arrived, &total, NULL));

    world_start(&dropped, CAP); // lenient loads with nothing defined
    open_utility_without_brains(&dropped);
    assert_ok(gsys_fsm_create(NULL, &idled));
    gsys_part bare[] = {dropped.parts[0], {"fsm", gsys_fsm_instance(idled)}};
    assert_ok(gsys_snapshot_load(bare, 2, old.bytes, old.size, &lenient, NULL));

    gsys_part parts[] = {{"wreck", wreck.parts[0].instance},
                         {"sleepers", sleepers.parts[0].instance},
                         {"agents", agents.parts[0].instance},
                         {"dropped", bare[0].instance},
                         {"idled", bare[1].instance}};
    keep("entities-2.snapshot", save_parts(parts, COUNT_OF(parts)));
    world *worlds[] = {&wreck, &sleepers, &dropped, &villagers, &agents};
    for (uint32_t i = 0; i < COUNT_OF(worlds); i++) world_finish(worlds[i]);
    assert_ok(gsys_fsm_destroy(idled));
    free(parcel.bytes);
    free(old.bytes);
}

// The triggers' scene, on a bus with a topic that no message uses.
static void keep_messages_2(void) {
    static world w;
    open_scene(&w, TRIGGER);
    assert_ok(gsys_bus_define_topic(w.bus, "unheard", &(gsys_bus_topic){0}));
    trigger_scene.fill(&w);
    gsys_bus_outbox *outbox;
    assert_ok(gsys_bus_add_outbox(w.bus, 64, &outbox));
    assert_ok(gsys_bus_outbox_post(outbox, 7, 3, 0, 0, NULL, 0));
    keep("messages-2.snapshot", save_parts(w.parts, w.part_count));
    world_finish(&w);
}

static void raise_mound(world *w, int64_t height) {
    assert_ok(gsys_grid_fetch(w->grid, &(gsys_grid_rect){0, 0, 3, 3}, NULL));
    assert_ok(gsys_grid_set(w->grid, GSYS_GRID_TERRAIN, 1, 2, height));
}

// A game on the version 1 store quits with a mound of 30 and an obstacle. The next saves a slot once a mound
// of 35 has unloaded, and then flushes mounds of 40, 41 and 42.
static void keep_grid_2(void) {
    static world w;
    open_scene(&w, GRID);
    raise_mound(&w, 30);
    assert_ok(
        gsys_grid_add_obstacle(w.grid, &(gsys_grid_box){{3, 3, 3, 3}, 6, GSYS_GRID_ABOVE_GROUND, 5}, NULL));
    assert_ok(gsys_grid_destroy(w.grid));
    assert_ok(open_streaming_grid(&w, 0));
    raise_mound(&w, 35);
    for (uint32_t now = 0; now < 4; now++) assert_ok(gsys_grid_update(w.grid, now, NULL));
    assert_ok(gsys_grid_add_pin(w.grid, &(gsys_grid_rect){80, 80, 81, 81}, &w.handles.pin));
    assert_ok(gsys_grid_update(w.grid, 4, NULL));
    keep("grid-2.snapshot", save_parts(&(gsys_part){"grid", gsys_grid_instance(w.grid)}, 1));

    byte_buffer piece = {malloc(4096), 0};
    require(piece.bytes);
    assert_ok(gsys_grid_export_revision(w.grid, gsys_grid_revision(w.grid), &(uint64_t){0}, piece.bytes, 4096,
                                        &piece.size, NULL));
    keep("revision.piece", piece);
    for (int64_t height = 40; height <= 42; height++) {
        raise_mound(&w, height);
        assert_ok(gsys_grid_flush(w.grid, NULL));
    }
    world_finish(&w);
    byte_buffer records = {malloc(w.log.size), w.log.size};
    require(records.bytes);
    memcpy(records.bytes, w.log.bytes, w.log.size);
    keep("store-2.records", records);
}

uint32_t make_missing_files(const char *folder) {
    world w;
    destination = folder;
    made = 0;
    keep_scenes();
    keep_sqlite_store();
    keep_trace();
    keep_entities_2();
    keep_index_2();
    keep_grid_2();
    keep_encounter_2();
    keep_paths_2();
    keep_messages_2();
    world_start(&w, CAP);
    sort_scene.open(&w);
    bus_scene.open(&w);
    keep("directions.table", make_table(&w, 26));
    keep("bus.recording", make_recording(&w));
    world_finish(&w);
    return made;
}
