// Every kept file opens, means what it meant when it was written, and can be played further. The scenes in
// ../world define the contents.
//
// With `--make FOLDER` this writes the files that the folder lacks, instead of testing.
#include "kept.h"

#include <gsys/sqlite.h>

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#define KEY gsys_hash_name

#define assert_collected(world, ...)                                                                         \
    do {                                                                                                     \
        const uint64_t expected[] = {__VA_ARGS__};                                                           \
        assert_int_equal((world)->collected_count, COUNT_OF(expected));                                      \
        for (uint32_t item = 0; item < COUNT_OF(expected); item++)                                           \
            assert_int_equal((world)->collected[item], expected[item]);                                      \
        (world)->collected_count = 0;                                                                        \
    } while (0)

static test_world world;

static void collect_left_behind(void *user, const gsys_reference *reference) {
    (void)user;
    world_collect(&world, reference->item);
    world_collect(&world, KEY(reference->kind));
    world_collect(&world, reference->id);
}

// Opens an empty scene, and imports its parcel to the indices that the entities had in that scene.
static void import_kept(uint32_t scene_number) {
    uint64_t imported[ENTITY_COUNT];
    uint32_t total;
    byte_buffer parcel = read_kept(parcel_names[scene_number]);
    gsys_import_desc desc = {sizeof desc, .left_behind = collect_left_behind};
    open_scene(&world, scene_number);
    assert_ok(import_parcel(&world, scene_number, parcel, &desc, imported, &total, NULL));
    assert_int_equal(total, PARCEL_ENTITIES);
    memcpy(entity_handles_of(&world, scene_number) + 1, imported, PARCEL_ENTITIES * sizeof *imported);
    free(parcel.bytes);
}

TEST(a_blob_keeps_its_bytes_and_version) {
    uint32_t version;
    load_scene(&world, BLOB);
    assert_string_equal(gsys_blob_get(world.blob, NULL, &version), "the host's own");
    assert_int_equal(version, 7);
    world_finish(&world);
}

// ---- The index ----

static void collect_members(const char *name) {
    gsys_tag tag;
    const uint64_t *ids;
    uint32_t count;
    assert_ok(gsys_index_find_tag(world.index, name, &tag));
    assert_ok(gsys_index_member_ids(world.index, tag, &ids, &count));
    for (uint32_t i = 0; i < count; i++) world_collect(&world, ids[i]);
}

static void collect_index_events(void) {
    gsys_span events;
    assert_ok(gsys_index_events(world.index, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_index_event *event = GSYS_SPAN_AT(gsys_index_event, events, i);
        assert_int_equal(event->watch, world.handles.watch);
        world_collect(&world, event->kind);
        world_collect(&world, event->id);
    }
}

TEST(an_index_keeps_its_tags_names_watch_and_search) {
    gsys_index_search_status search = {.size = sizeof search};
    load_scene(&world, INDEX);
    collect_members("hurt");
    assert_collected(&world, 101, 102, 105, 108);
    collect_members("unit.*");
    assert_collected(&world, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110);
    assert_string_equal(gsys_index_name(world.index, world.handles.objects[0]), "h\xC3\xA9ros");
    assert_false(gsys_index_exists(world.index, world.handles.objects[ENTITY_COUNT - 1]));

    collect_index_events();
    assert_collected(&world, GSYS_INDEX_EVENT_ENTERED, 105, GSYS_INDEX_EVENT_ENTERED, 111);
    assert_result(gsys_index_update(world.index, SAVED_AT - 1), GSYS_ERR_TIME);
    assert_ok(gsys_index_update(world.index, SAVED_AT + 1));
    collect_index_events();
    assert_collected(&world, GSYS_INDEX_EVENT_LEFT, 111, GSYS_INDEX_EVENT_ENTERED, 101);

    assert_ok(gsys_index_step_search(world.index, world.handles.search, 6, score_by_id, NULL, &search));
    assert_true(search.done && search.scored == ENTITY_COUNT - 1 && search.id == 104);
    world_finish(&world);
}

TEST(a_parcel_of_objects_keeps_their_tags) {
    import_kept(INDEX);
    collect_members("hurt");
    assert_collected(&world, 101, 102, 105);
    collect_members("unit.air");
    assert_collected(&world, 101, 103, 105);

    gsys_object imported[ENTITY_COUNT];
    uint32_t total;
    byte_buffer named = read_kept("named.parcel");
    assert_ok(import_parcel(&world, INDEX, named, NULL, imported, &total, NULL));
    assert_string_equal(gsys_index_name(world.index, imported[0]), "h\xC3\xA9ros");
    free(named.bytes);
    world_finish(&world);
}

// ---- Sleep ----

static gsys_sleep_entity_status sleeper_status(uint32_t index) {
    gsys_sleep_entity_status status = {.size = sizeof status};
    assert_ok(gsys_sleep_entity_info(world.sleep, world.handles.sleepers[index], &status));
    assert_int_equal(status.id, FIRST_ID + index);
    return status;
}

static void collect_sleep_events(uint64_t now, uint32_t kind) {
    gsys_span events;
    assert_ok(gsys_sleep_update(world.sleep, now));
    assert_ok(gsys_sleep_events(world.sleep, &events));
    for (uint32_t i = 0; i < events.count; i++) {
        const gsys_sleep_event *event = GSYS_SPAN_AT(gsys_sleep_event, events, i);
        if (event->kind == kind) world_collect(&world, event->id);
    }
}

TEST(sleep_keeps_its_groups_holds_observers_and_pending_changes) {
    gsys_sleep_observer_status watcher = {.size = sizeof watcher};
    load_scene(&world, SLEEP);
    for (uint32_t i = 0; i < ENTITY_COUNT - 1; i++) {
        if (sleeper_status(i).awake) world_collect(&world, i);
    }
    assert_collected(&world, 0, 1, 2, 3, 4, 6, 7, 9);
    assert_true(sleeper_status(4).rides && sleeper_status(4).position[0] == 10 &&
                sleeper_status(9).leader == world.handles.sleepers[1]);
    assert_true(sleeper_status(1).band == 0 && sleeper_status(3).band == 1 && sleeper_status(3).range == 35);
    assert_ok(gsys_sleep_observer_info(world.sleep, world.handles.observers[1], &watcher));
    assert_true(watcher.follow == world.handles.sleepers[8] && watcher.radius == 12 && watcher.seen == 3);

    collect_sleep_events(SAVED_AT + 1, GSYS_SLEEP_EVENT_WOKE);
    assert_collected(&world, 105, 110);
    collect_sleep_events(SAVED_AT + 19, GSYS_SLEEP_EVENT_SLEPT);
    assert_collected(&world, 105);
    collect_sleep_events(SAVED_AT + 20, GSYS_SLEEP_EVENT_SLEPT);
    assert_collected(&world, 106);
    world_finish(&world);
}

TEST(a_parcel_of_sleepers_keeps_their_positions_group_and_hold) {
    import_kept(SLEEP);
    assert_true(sleeper_status(4).rides && sleeper_status(4).leader == world.handles.sleepers[1]);
    assert_true(sleeper_status(3).position[0] == 30 && sleeper_status(3).position[1] == 0.5 &&
                sleeper_status(3).position[2] == -2);
    collect_sleep_events(1, GSYS_SLEEP_EVENT_WOKE);
    assert_collected(&world, 105);
    world_finish(&world);
}

// ---- Utility AI ----

static gsys_utility_agent_status agent_status(uint32_t index) {
    gsys_utility_agent_status status = {.size = sizeof status};
    assert_ok(gsys_utility_agent_info(world.utility, world.handles.agents[index], &status));
    assert_int_equal(status.id, FIRST_ID + index);
    return status;
}

static gsys_utility_option option_of(uint32_t row, uint32_t index) {
    gsys_span table;
    gsys_utility_batch batch = batch_of_needs(&world, &table);
    gsys_utility_explanation explanation = {.size = sizeof explanation};
    assert_ok(gsys_utility_explain(world.utility, &batch, row, NULL, &explanation, NULL));
    require(index < explanation.options.count);
    return *GSYS_SPAN_AT(gsys_utility_option, explanation.options, index);
}

static void check_helper_and_weight(void) {
    assert_string_equal(
        gsys_utility_action_name(world.utility, agent_status(1).brain, agent_status(1).action), "help");
    assert_int_equal(agent_status(1).target, 102);
    assert_near(option_of(3, 3).agent_weight, 2.5, 0); // eat, help twice, rest
}

TEST(agents_keep_their_actions_cooldowns_weights_and_events) {
    gsys_span events;
    load_scene(&world, UTILITY);
    check_helper_and_weight();
    assert_int_equal(option_of(0, 0).cooldown, 4 + 20 - SAVED_AT);
    assert_int_equal(agent_status(8).action, GSYS_NONE);
    assert_ok(gsys_utility_events(world.utility, &events));
    for (uint32_t i = 0; i < events.count; i++)
        world_collect(&world, GSYS_SPAN_AT(gsys_utility_event, events, i)->id);
    assert_collected(&world, 108, 109, 110);
    world_finish(&world);
}

TEST(a_parcel_of_agents_keeps_their_actions_and_weights) {
    import_kept(UTILITY);
    check_helper_and_weight();
    world_finish(&world);
}

// ---- State machines ----

// Collects the tick, the id and the result of each order that finishes.
static void play_machines(uint64_t from, uint64_t to) {
    for (uint64_t now = from; now <= to; now++) {
        gsys_span events;
        uint32_t old_count = world.collected_count;
        assert_ok(gsys_fsm_update(world.fsm, now, NULL));
        assert_ok(gsys_fsm_events(world.fsm, &events));
        world.collected_count = old_count; // without what the exit handlers collect
        for (uint32_t i = 0; i < events.count; i++) {
            const gsys_fsm_event *event = GSYS_SPAN_AT(gsys_fsm_event, events, i);
            if (event->kind != GSYS_FSM_EVENT_FINISHED) continue;
            world_collect(&world, now);
            world_collect(&world, event->id);
            world_collect(&world, event->value);
        }
    }
}

TEST(machines_resume_from_every_kind_of_wait) {
    load_scene(&world, FSM);
    assert_int_equal(gsys_fsm_state(world.fsm, world.handles.machines[6]), STUNNED);
    play_machines(11, 15); // a pending signal, a new order, a queued one and an interruption
    assert_collected(&world, 11, 103, 33, 12, 109, 12, 13, 103, 13, 15, 104, 15);
    play_machines(16, 60); // a walk and its escort, two races, and the timeout of what was interrupted
    assert_collected(&world, 20, 100, 20, 20, 101, 20, 26, 102, 726, 34, 108, 1534, 58, 104, 0);
    assert_ok(gsys_fsm_resume(world.fsm, world.handles.machines[5]));
    play_machines(61, 61);
    assert_collected(&world, 61, 105, 55);
    world_finish(&world);
}

TEST(a_parcel_of_machines_resumes_with_the_time_left) {
    import_kept(FSM);
    assert_collected(&world, 0, KEY("awaited"), 100, 0, KEY("frame"), 100);
    play_machines(0, 50);
    assert_collected(&world, 0, 103, 33, 0, 101, 0, 2, 103, 2, 5, 104, 5, 16, 102, 716, 48, 104, 0);
    world_finish(&world);
}

// ---- The grid and its store ----

static int64_t cell_value(uint32_t layer, int32_t x, int32_t y) {
    int64_t value;
    assert_ok(gsys_grid_get(world.grid, layer, x, y, &value));
    return value;
}

static void check_data(int32_t chunk_x, const char *expected) {
    const void *data;
    uint64_t size;
    assert_ok(gsys_grid_get_data(world.grid, chunk_x, 0, &data, &size));
    assert_int_equal(size, strlen(expected) + 1);
    assert_string_equal(data, expected);
}

static void check_stored_chunks(int64_t mound) {
    float moisture;
    assert_ok(gsys_grid_fetch(world.grid, &(gsys_grid_rect){-4, 0, 3, 3}, NULL));
    assert_int_equal(cell_value(GSYS_GRID_TERRAIN, 1, 2), mound);
    assert_int_equal(cell_value(GSYS_GRID_STEEPNESS, 1, 2), mound - 1);
    assert_int_equal(cell_value(SOIL, 1, 2), 2);
    assert_ok(gsys_grid_get_float(world.grid, MOISTURE, -3, 1, &moisture));
    assert_near(moisture, 0.75, 0);
    check_data(-1, "chest");
}

TEST(a_grid_keeps_its_cells_obstacles_watches_and_revision) {
    gsys_grid_box box;
    double centre[2];
    load_scene(&world, GRID);
    assert_ok(gsys_grid_cell_centre(world.grid, 0, 0, centre));
    assert_true(centre[0] == -7.75 && centre[1] == 0.25);
    assert_true(cell_value(SOIL, 41, 1) == 9 && cell_value(GSYS_GRID_HEIGHT, 42, 1) == 30 &&
                cell_value(SOIL, 80, 80) == 2);
    check_data(10, "camp");
    assert_ok(gsys_grid_obstacle_info(world.grid, world.handles.obstacle, &box));
    assert_int_equal(box.id, 77);

    // The obstacle came after the last update, and the focus's next chunk is being loaded.
    assert_true(gsys_grid_is_sighted(world.grid, world.handles.sight) &&
                !gsys_grid_is_loaded(world.grid, 12, 0));
    assert_ok(gsys_grid_update(world.grid, SAVED_AT + 1, NULL));
    assert_true(!gsys_grid_is_sighted(world.grid, world.handles.sight) &&
                gsys_grid_is_loaded(world.grid, 12, 0));
    assert_false(gsys_grid_is_loaded(world.grid, 0, 0));
    check_stored_chunks(25);
    world_finish(&world);
}

TEST(a_stores_records_open_at_the_last_flush) {
    open_scene(&world, GRID);
    check_stored_chunks(20);
    world_finish(&world);
}

TEST(a_sqlite_store_opens_and_has_the_snapshots_revision) {
    char path[] = "/tmp/gsys-store-XXXXXX";
    gsys_sqlite *sqlite;
    byte_buffer file = read_kept("store.sqlite"), snapshot = read_kept("world.snapshot");
    write_scratch(path, file);
    gsys_sqlite_desc desc = {sizeof desc, GSYS_SQLITE_MUST_EXIST, .path = path};
    assert_ok(gsys_sqlite_create(&desc, &sqlite, NULL));
    world_start(&world, MEMORY_CAP);
    world.store = *gsys_sqlite_calls(sqlite);
    grid_scene.open(&world);
    check_stored_chunks(20);
    assert_ok(gsys_snapshot_load(world.parts, 1, snapshot.bytes, snapshot.size, NULL, NULL));
    check_stored_chunks(25);
    assert_ok(gsys_grid_flush(world.grid, NULL));
    world_finish(&world);
    assert_ok(gsys_sqlite_destroy(sqlite));
    assert_int_equal(unlink(path), 0);
    free(file.bytes);
    free(snapshot.bytes);
}

// ---- Paths ----

static gsys_paths_answer answer_to(uint32_t index) {
    gsys_paths_answer answer;
    assert_ok(gsys_paths_request_info(world.paths, world.handles.requests[index], &answer));
    return answer;
}

TEST(paths_keep_their_answers_and_finish_their_searches) {
    load_scene(&world, PATHS);
    gsys_paths_answer path = answer_to(0), reach = answer_to(1), flow = answer_to(2), nearest = answer_to(3);
    assert_true(path.cost == 19 * GSYS_PATHS_STEP && path.count == 20 && path.cells[19].x == 5);
    assert_true(reach.count == 3 && gsys_paths_follow(&reach, 0, 1, NULL) == GSYS_PATHS_STEP);
    assert_int_equal(gsys_paths_follow(&flow, 13, 5, NULL), GSYS_PATHS_DIAGONAL_STEP);
    assert_true(nearest.count == 1 && nearest.cells[0].x == 5 && nearest.cells[0].y == 5);
    assert_true(answer_to(4).status == GSYS_PATHS_PENDING && answer_to(4).work > 0);

    for (uint32_t now = SAVED_AT + 1; now < 200; now++) assert_ok(gsys_paths_update(world.paths, now));
    assert_int_equal(answer_to(4).cost, 29 * GSYS_PATHS_STEP);
    assert_int_equal(answer_to(5).cost, 8 * GSYS_PATHS_STEP); // round the costly cell, to the nearer goal
    flow = answer_to(6);
    assert_int_equal(gsys_paths_follow(&flow, 9, 0, NULL), GSYS_PATHS_STEP + GSYS_PATHS_DIAGONAL_STEP);
    world_finish(&world);
}

TEST(paths_of_version_2_keep_an_empty_list_of_goals) {
    byte_buffer saved = read_kept("paths-2.snapshot");
    gsys_span events;
    load_scene(&world, PATHS);
    assert_ok(gsys_snapshot_load(world.parts, 1, saved.bytes, saved.size, NULL, NULL));
    assert_ok(gsys_paths_set_budget(world.paths, 10000));
    assert_ok(gsys_paths_update(world.paths, SAVED_AT + 1));
    assert_ok(gsys_paths_events(world.paths, &events));
    require(events.count == 4 && answer_to(4).cost == 29 * GSYS_PATHS_STEP);
    const gsys_paths_event *last = GSYS_SPAN_AT(gsys_paths_event, events, 3);
    require(last->id == 45 && last->status == GSYS_PATHS_UNREACHABLE);
    free(saved.bytes);
    world_finish(&world);
}

// ---- The sort ----

// Whether a list runs from the highest coordinate on an axis to the lowest.
static bool is_descending_along(gsys_sort_list list, uint32_t axis) {
    uint32_t count;
    const uint32_t *order = gsys_sort_order(world.sort, list, &count);
    const float *positions = sort_points().positions;
    bool is_descending = count == POINT_COUNT;
    for (uint32_t i = 0; i < count; i++)
        is_descending &= positions[3 * order[i] + axis] == (float)(POINT_COUNT - 1 - i);
    return is_descending;
}

TEST(lists_keep_their_orders_and_finish_a_sort) {
    gsys_sort_geometry points = sort_points();
    gsys_sort_view view = {sizeof view, .direction = {1, 0, 0}};
    gsys_sort_list_status status = {.size = sizeof status};
    load_scene(&world, SORT);
    assert_true(is_descending_along(world.handles.lists[0], 0) &&
                is_descending_along(world.handles.lists[2], 1));
    assert_ok(gsys_sort_list_info(world.sort, world.handles.lists[1], &status));
    assert_true(status.under_way && !is_descending_along(world.handles.lists[1], 0));
    for (uint32_t i = 0; i < 4; i++)
        assert_ok(gsys_sort_refresh(world.sort, world.handles.lists[1], &points, &view, NULL, NULL));
    assert_true(is_descending_along(world.handles.lists[1], 0));
    world_finish(&world);
}

TEST(a_direction_table_gives_its_orders) {
    gsys_sort_table *table;
    gsys_sort_list list;
    byte_buffer file = read_kept("directions.table");
    open_scene(&world, SORT);
    assert_ok(gsys_sort_table_load(world.sort, file.bytes, file.size, &table, NULL));
    assert_ok(gsys_sort_add_list(world.sort, NULL, &list));
    for (uint32_t axis = 0; axis < 2; axis++) {
        float direction[3] = {0};
        direction[axis] = 1;
        assert_ok(gsys_sort_follow_table(world.sort, list, table, direction, NULL));
        assert_true(is_descending_along(list, axis));
    }
    assert_ok(gsys_sort_table_destroy(table));
    world_finish(&world);
    free(file.bytes);
}

// ---- The bus, triggers and missions ----

TEST(a_bus_delivers_its_waiting_messages_to_its_subscribers) {
    uint64_t due;
    load_scene(&world, BUS);
    assert_ok(gsys_bus_delay_due(world.bus, world.handles.delays[1], &due));
    assert_int_equal(due, SAVED_AT + 5000);
    assert_result(gsys_bus_cancel(world.bus, world.handles.delays[2]), GSYS_ERR_STALE_HANDLE);
    assert_ok(gsys_bus_update(world.bus, SAVED_AT + 4, NULL));
    assert_collected(&world, 201, 101, 302);
    assert_ok(gsys_bus_update(world.bus, due, NULL));
    assert_collected(&world, 103, 304);
    world_finish(&world);
}

TEST(a_recording_plays_to_its_end) {
    uint32_t finished;
    byte_buffer file = read_kept("bus.recording");
    open_scene(&world, BUS);
    assert_ok(gsys_bus_start_replay(world.bus, file.bytes, file.size, NULL));
    assert_ok(gsys_bus_replay(world.bus, UINT64_MAX, &finished, NULL));
    assert_true(finished && gsys_bus_now(world.bus) == 6000);
    assert_collected(&world, 201, 101, 302, 103, 105, 304);
    world_finish(&world);
    free(file.bytes);
}

static gsys_trigger_status trigger_named(const char *name) {
    gsys_trigger_status status = {.size = sizeof status};
    assert_ok(gsys_trigger_info(world.trigger, KEY(name), &status));
    return status;
}

TEST(triggers_keep_their_firings_and_delays) {
    load_scene(&world, TRIGGER);
    assert_true(trigger_named("first").firings == 1 && trigger_named("first").outcome == GSYS_TRIGGER_SPENT);
    assert_true(trigger_named("often").fired_at == 6 &&
                trigger_named("often").outcome == GSYS_TRIGGER_COOLING);
    assert_false(trigger_named("last").enabled);
    assert_ok(gsys_trigger_update(world.trigger, 20, NULL));
    assert_int_equal(world.collected_count, 0);
    assert_ok(gsys_trigger_advance(world.trigger, 1, 1));
    assert_ok(gsys_trigger_update(world.trigger, 21, NULL));
    assert_collected(&world, 42, 2);
    world_finish(&world);
}

static gsys_encounter_object_status object_named(const char *name) {
    gsys_encounter_object_status status = {.size = sizeof status};
    assert_ok(gsys_encounter_object_info(world.encounter, KEY(name), &status));
    return status;
}

static void play_mission(uint64_t from, uint64_t to) {
    for (uint64_t now = from; now <= to; now++) {
        assert_ok(gsys_encounter_update(world.encounter, now, NULL));
        assert_ok(gsys_bus_update(world.bus, now, NULL));
    }
}

TEST(a_mission_continues_and_is_won) {
    gsys_object raiders[3];
    uint32_t count;
    load_scene(&world, ENCOUNTER);
    assert_true(object_named("kills").progress == 1 && object_named("repel").progress == 1);
    assert_true(object_named("ship").state == 1 && *(const uint32_t *)object_named("ship").data == 1);
    assert_int_equal(object_named("later").status, GSYS_ENCOUNTER_INACTIVE);
    play_mission(SAVED_AT + 1, 30);
    assert_collected(&world, 5);
    assert_true(object_named("ship").state == 2 && object_named("hold").status == GSYS_ENCOUNTER_SUCCEEDED);
    assert_int_equal(object_named("last").status, GSYS_ENCOUNTER_ACTIVE);

    assert_ok(gsys_index_add(world.index, 0, raiders));
    assert_ok(gsys_encounter_restore(world.encounter, world.handles.unloaded, raiders[0]));
    assert_ok(
        gsys_encounter_list_units(world.encounter, &(gsys_value){.text = "raiders"}, 0, raiders, 3, &count));
    assert_int_equal(count, 3);
    for (uint32_t i = 0; i < 3; i++)
        assert_ok(gsys_encounter_remove(world.encounter, raiders[i], GSYS_ENCOUNTER_DEATH));
    play_mission(31, 32);
    assert_true(gsys_encounter_outcome(world.encounter) == GSYS_ENCOUNTER_WON &&
                object_named("kills").progress == 4);
    world_finish(&world);
}

// ---- Work that was half done ----

static void load_interrupted(uint32_t scene_number) {
    byte_buffer file = read_kept("interrupted.snapshot");
    open_scene(&world, scene_number);
    assert_ok(gsys_snapshot_load(world.parts, world.part_count, file.bytes, file.size, NULL, NULL));
    free(file.bytes);
}

TEST(a_flush_that_had_begun_reaches_the_store) {
    load_interrupted(GRID);
    for (uint32_t now = SAVED_AT + 1; now < SAVED_AT + 4; now++)
        assert_ok(gsys_grid_update(world.grid, now, NULL));
    assert_ok(gsys_grid_destroy(world.grid));
    assert_ok(open_streaming_grid(&world, 0));
    assert_ok(gsys_grid_fetch(world.grid, &(gsys_grid_rect){40, 0, 43, 3}, NULL));
    assert_int_equal(cell_value(SOIL, 41, 1), 9);
    world_finish(&world);
}

TEST(a_result_and_the_message_behind_it_run_once) {
    load_interrupted(TRIGGER);
    for (uint32_t now = 21; now < 23; now++) assert_ok(gsys_trigger_update(world.trigger, now, NULL));
    assert_collected(&world, 42, 3);
    world_finish(&world);
}

TEST(a_wave_and_the_signal_behind_it_run_once) {
    uint32_t count;
    load_interrupted(ENCOUNTER);
    assert_int_equal(object_named("ship").state, 1);
    play_mission(SAVED_AT + 1, SAVED_AT + 2);
    assert_ok(gsys_encounter_list_units(world.encounter, &(gsys_value){.text = "squad"}, 0, NULL, 0, &count));
    assert_true(count == 4 && object_named("ship").state == 3);
    world_finish(&world);
}

TEST(the_maker_replaces_no_file) {
    char folder[] = "/tmp/gsys-kept-XXXXXX", path[64];
    require(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/world.snapshot", folder);
    FILE *file = fopen(path, "wb");
    require(file && fputs("old", file) >= 0 && fclose(file) == 0);
    uint32_t written_count = make_missing_files(folder);
    char *after = read_test_file(path, NULL);
    assert_string_equal(after, "old");
    free(after);

    glob_t found;
    snprintf(path, sizeof path, "%s/*", folder);
    require(glob(path, 0, NULL, &found) == 0 && found.gl_pathc == written_count + 1 && written_count > 0);
    for (size_t i = 0; i < found.gl_pathc; i++) assert_int_equal(unlink(found.gl_pathv[i]), 0);
    globfree(&found);
    assert_int_equal(rmdir(folder), 0);
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "--make") == 0) {
        printf("Wrote %u files. Those that were there are unchanged.\n", make_missing_files(argv[2]));
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blob_keeps_its_bytes_and_version),
        cmocka_unit_test(an_index_keeps_its_tags_names_watch_and_search),
        cmocka_unit_test(a_parcel_of_objects_keeps_their_tags),
        cmocka_unit_test(sleep_keeps_its_groups_holds_observers_and_pending_changes),
        cmocka_unit_test(a_parcel_of_sleepers_keeps_their_positions_group_and_hold),
        cmocka_unit_test(agents_keep_their_actions_cooldowns_weights_and_events),
        cmocka_unit_test(a_parcel_of_agents_keeps_their_actions_and_weights),
        cmocka_unit_test(machines_resume_from_every_kind_of_wait),
        cmocka_unit_test(a_parcel_of_machines_resumes_with_the_time_left),
        cmocka_unit_test(a_grid_keeps_its_cells_obstacles_watches_and_revision),
        cmocka_unit_test(a_stores_records_open_at_the_last_flush),
        cmocka_unit_test(a_sqlite_store_opens_and_has_the_snapshots_revision),
        cmocka_unit_test(paths_keep_their_answers_and_finish_their_searches),
        cmocka_unit_test(paths_of_version_2_keep_an_empty_list_of_goals),
        cmocka_unit_test(lists_keep_their_orders_and_finish_a_sort),
        cmocka_unit_test(a_direction_table_gives_its_orders),
        cmocka_unit_test(a_bus_delivers_its_waiting_messages_to_its_subscribers),
        cmocka_unit_test(a_recording_plays_to_its_end),
        cmocka_unit_test(triggers_keep_their_firings_and_delays),
        cmocka_unit_test(a_mission_continues_and_is_won),
        cmocka_unit_test(a_flush_that_had_begun_reaches_the_store),
        cmocka_unit_test(a_result_and_the_message_behind_it_run_once),
        cmocka_unit_test(a_wave_and_the_signal_behind_it_run_once),
        cmocka_unit_test(the_maker_replaces_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
