// Using instances whose state came from a fuzzer: what a host would do next, whatever the calls return.
#include "fuzz.h"

#define MAX_ITEMS 16 // of each kind that is queried

static char text[1 << 12];
static volatile uint64_t sink;

// Reads bytes, so that the sanitizer checks them.
static void read_all_bytes(const void *bytes, uint64_t size) {
    if (size) sink = gsys_hash_bytes(bytes, size, 0) + ((const uint8_t *)bytes)[size - 1];
}

static uint32_t capped(uint32_t total) {
    return total < MAX_ITEMS ? total : MAX_ITEMS;
}

static void read_all_events(const test_world *world) {
    gsys_span spans[9] = {0};
    gsys_index_events(world->index, &spans[0]);
    gsys_sleep_events(world->sleep, &spans[1]);
    gsys_sleep_due(world->sleep, &spans[2]);
    gsys_utility_events(world->utility, &spans[3]);
    gsys_fsm_events(world->fsm, &spans[4]);
    gsys_grid_events(world->grid, &spans[5]);
    gsys_paths_events(world->paths, &spans[6]);
    gsys_trigger_events(world->trigger, &spans[7]);
    gsys_encounter_events(world->encounter, &spans[8]);
    for (uint32_t i = 0; i < COUNT_OF(spans); i++)
        read_all_bytes(spans[i].data, (uint64_t)spans[i].count * spans[i].stride);
}

static gsys_result update_main_instance(test_world *world, uint64_t now) {
    if (world->encounter) return validated(world, gsys_encounter_update(world->encounter, now, NULL));
    if (world->trigger) return validated(world, gsys_trigger_update(world->trigger, now, NULL));
    if (world->bus) return validated(world, gsys_bus_update(world->bus, now, NULL));
    if (world->paths) return validated(world, gsys_paths_update(world->paths, now));
    if (world->grid) return validated(world, gsys_grid_update(world->grid, now, NULL));
    if (world->fsm) return validated(world, gsys_fsm_update(world->fsm, now, NULL));
    if (world->utility) return validated(world, gsys_utility_update(world->utility, now));
    if (world->sleep) return validated(world, gsys_sleep_update(world->sleep, now));
    return validated(world, gsys_index_update(world->index, now));
}

// The loaded clock may have any value, so this jumps ahead until the update accepts the tick.
static void update(test_world *world, uint64_t *now, uint32_t ticks) {
    *now = *now > UINT64_MAX - ticks ? UINT64_MAX : *now + ticks;
    while (update_main_instance(world, *now) == GSYS_ERR_TIME && *now < UINT64_MAX) *now = *now << 4 | 15;
    if (world->trigger) validated(world, gsys_bus_update(world->bus, *now, NULL));
    if (world->paths) validated(world, gsys_grid_update(world->grid, *now, NULL));
}

// ---- One round with each module ----

static void use_blob(test_world *world, uint32_t round) {
    (void)round;
    uint64_t size;
    const void *bytes = gsys_blob_get(world->blob, &size, NULL);
    read_all_bytes(bytes, size);
}

static void use_index(test_world *world, uint32_t round) {
    gsys_object objects[MAX_ITEMS] = {0}, added = 0;
    gsys_tag tags[MAX_ITEMS] = {0}, object_tags[MAX_ITEMS];
    uint32_t tag_count = 0, count = 0, total;
    gsys_index_list_tags(world->index, tags, MAX_ITEMS, &tag_count);
    validated(world, gsys_index_add(world->index, 1, &added));
    for (uint32_t i = 0; i < capped(tag_count); i++) {
        gsys_index_query query = {sizeof query, 1, 0, i > 0, .all = &tags[i], .none = tags};
        const uint64_t *members;
        if (gsys_index_member_ids(world->index, tags[i], &members, &total) == GSYS_OK)
            read_all_bytes(members, total * sizeof *members);
        gsys_index_list(world->index, &query, objects, MAX_ITEMS, &total);
        validated(world, gsys_index_tag(world->index, added, tags[i]));
    }
    gsys_index_list(world->index, NULL, objects, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        const char *name = gsys_index_name(world->index, objects[i]);
        if (name)
            require(gsys_index_find_object(world->index, name, &added) == GSYS_OK && added == objects[i]);
        gsys_index_list_tags_of(world->index, objects[i], object_tags, MAX_ITEMS, &total);
        if (i % 4 == round) validated(world, gsys_index_remove(world->index, objects[i]));
        if (i % 4 == 3) validated(world, gsys_index_untag(world->index, objects[i], tags[round]));
    }
    validated(world, gsys_index_step_search(world->index, world->handles.search, 4, score_by_id, NULL, NULL));
    if (round < 2) return;
    validated(world, gsys_index_remove_watch(world->index, world->handles.watch));
    validated(world, gsys_index_remove_tag(world->index, tags[0]));
}

static void use_sleep(test_world *world, uint32_t round) {
    gsys_sleep_hit hits[MAX_ITEMS];
    gsys_sleep_query query = {sizeof query, .radius = 50};
    gsys_sleep_entity_desc desc = {.size = sizeof desc};
    const double position[3] = {40.0 * round, 1, 1};
    uint32_t count = 0;
    gsys_sleep_list_within(world->sleep, &query, hits, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < COUNT_OF(world->handles.observers); i++)
        gsys_sleep_list_seen(world->sleep, world->handles.observers[i], hits, MAX_ITEMS, &count);
    validated(world, gsys_sleep_move_observer(world->sleep, world->handles.observers[0], position));
    validated(world, gsys_sleep_add(world->sleep, &desc, NULL));
    query.radius = 0;
    if (gsys_sleep_list_nearest(world->sleep, &query, hits, MAX_ITEMS, &count) != GSYS_OK) return;
    for (uint32_t i = 0; i < count; i++) {
        gsys_sleep_entity_status status = {.size = sizeof status};
        assert_ok(gsys_sleep_entity_info(world->sleep, hits[i].entity, &status));
        if (round == 0) continue;
        if (i % 4 == round) validated(world, gsys_sleep_remove(world->sleep, hits[i].entity));
        if (i % 4 == 0) validated(world, gsys_sleep_move(world->sleep, hits[i].entity, position));
        if (i % 8 == 3)
            validated(world, gsys_sleep_set_leader(world->sleep, hits[i].entity, hits[0].entity, i / 8));
    }
    if (round == 2) validated(world, gsys_sleep_remove_observer(world->sleep, world->handles.observers[1]));
}

static void use_utility(test_world *world, uint32_t round) {
    gsys_utility_choice choices[ENTITY_COUNT];
    gsys_span table;
    gsys_utility_batch batch = batch_of_needs(world, &table);
    uint32_t rows[ENTITY_COUNT], count = 0, brain;
    uint64_t size;
    for (uint32_t row = 0; row < ENTITY_COUNT; row++) {
        gsys_utility_agent_status status = {.size = sizeof status};
        if (gsys_utility_agent_info(world->utility, world->handles.agents[row], &status) == GSYS_OK)
            rows[count++] = row;
    }
    if (round == 0)
        gsys_utility_explain_text(world->utility, &batch, 1, NULL, text, sizeof text, &size, NULL);
    validated(world, gsys_utility_decide_many(world->utility, &batch, rows, 0, count, choices, NULL));
    validated(world, gsys_utility_decide(world->utility, &batch, 0, choices, NULL));
    validated(world, gsys_utility_finish(world->utility, world->handles.agents[1]));
    validated(world, gsys_utility_remove(world->utility, world->handles.agents[4 + round]));
    if (gsys_utility_find_brain(world->utility, "villager", &brain) != GSYS_OK) return;
    validated(world, gsys_utility_add(world->utility, brain, 1, &world->handles.agents[4 + round]));
    validated(world, gsys_utility_set_brain(world->utility, world->handles.agents[8 + round], brain));
}

static void use_fsm(test_world *world, uint32_t round) {
    gsys_machine machines[MAX_ITEMS];
    uint32_t count = 0;
    uint64_t size;
    gsys_fsm_list(world->fsm, machines, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        gsys_fsm_machine_status status = {.size = sizeof status};
        assert_ok(gsys_fsm_machine_info(world->fsm, machines[i], &status));
        if (round == 0) gsys_fsm_explain_text(world->fsm, machines[i], text, sizeof text, &size);
        if (round == 1) validated(world, gsys_fsm_resume(world->fsm, machines[i]));
        if (round == 1) validated(world, gsys_fsm_signal(world->fsm, machines[i], SPOTTED + i % 2, i));
        if (round == 1 && i % 4 == 0)
            validated(world, gsys_fsm_order(world->fsm, machines[i], GSYS_FSM_INTERRUPT, RACE, NULL, 0));
        if (round == 2 && i % 3 == 0) validated(world, gsys_fsm_remove(world->fsm, machines[i]));
        if (round == 2 && i % 3 == 1) validated(world, gsys_fsm_pause(world->fsm, machines[i]));
    }
    validated(world, gsys_fsm_add(world->fsm, 1, machines));
}

// An obstacle may cover millions of chunks, and removing it would then take the fuzzer's time.
static bool is_small_obstacle(const test_world *world) {
    gsys_grid_box box;
    return gsys_grid_obstacle_info(world->grid, world->handles.obstacle, &box) == GSYS_OK &&
           (int64_t)box.rect.x1 - box.rect.x0 < 256 && (int64_t)box.rect.y1 - box.rect.y0 < 256;
}

static void use_grid(test_world *world, uint32_t round) {
    gsys_grid_cell chunks[MAX_ITEMS];
    gsys_grid_sight sight;
    gsys_span cells;
    uint32_t count = 0;
    gsys_grid_list_chunks(world->grid, chunks, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        const void *data;
        uint64_t size;
        assert_ok(gsys_grid_get_data(world->grid, chunks[i].x, chunks[i].y, &data, &size));
        read_all_bytes(data, size);
        if (gsys_grid_view_chunk(world->grid, round + 1, chunks[i].x, chunks[i].y, &cells) == GSYS_OK)
            read_all_bytes(cells.data, (uint64_t)cells.count * cells.stride);
    }
    gsys_grid_line_of_sight(world->grid, &(gsys_grid_point){37, 0, 2, 0}, &(gsys_grid_point){46, 2, 2, 0},
                            &sight);
    validated(world, gsys_grid_set(world->grid, GSYS_GRID_TERRAIN, 43, 0, 50));
    validated(world, gsys_grid_move_marker(world->grid, world->handles.markers[0],
                                           &(gsys_grid_point){40, 1, (int32_t)round, 0}));
    if (round == 1) {
        validated(world, gsys_grid_move_focus(world->grid, world->handles.focus, 0, 0));
        if (is_small_obstacle(world))
            validated(world, gsys_grid_remove_obstacle(world->grid, world->handles.obstacle));
        validated(world, gsys_grid_fetch(world->grid, &(gsys_grid_rect){-4, 0, 3, 3}, NULL));
    } else if (round == 2) {
        validated(world, gsys_grid_remove_pin(world->grid, world->handles.pin));
        validated(world, gsys_grid_remove_marker(world->grid, world->handles.markers[1]));
        validated(world, gsys_grid_flush(world->grid, NULL));
    }
}

static void use_paths(test_world *world, uint32_t round) {
    for (uint32_t i = 0; i < COUNT_OF(world->handles.requests); i++) {
        gsys_paths_answer answer;
        if (gsys_paths_request_info(world->paths, world->handles.requests[i], &answer) != GSYS_OK) continue;
        read_all_bytes(answer.cells, answer.count * sizeof *answer.cells);
        gsys_grid_cell cell = {answer.area.x1, answer.area.y1};
        for (uint32_t step = 0; step < 4; step++) gsys_paths_follow(&answer, cell.x, cell.y, &cell);
        if (i == round) validated(world, gsys_paths_remove_request(world->paths, world->handles.requests[i]));
    }
    if (round == 1) validated(world, gsys_grid_set(world->grid, SOIL, 3, 2, 0));
    if (round == 2) validated(world, gsys_paths_set_budget(world->paths, 300));
}

static void use_sort(test_world *world, uint32_t round) {
    gsys_sort_geometry points = sort_points();
    gsys_sort_view view = {sizeof view, .direction = {1, 0, (float)(round == 2)}};
    points.count -= round == 2;
    for (uint32_t i = 0; i < COUNT_OF(world->handles.lists); i++) {
        uint32_t count = 0;
        const uint32_t *order = gsys_sort_order(world->sort, world->handles.lists[i], &count);
        check_permutation(order, count);
        validated(world, gsys_sort_refresh(world->sort, world->handles.lists[i], &points, &view, NULL, NULL));
    }
}

static void use_bus(test_world *world, uint32_t round) {
    gsys_bus_subscription_desc desc = {sizeof desc, .topic = 1, .owner = 9, .handler_name = "hear"};
    uint64_t due;
    sink = gsys_bus_queued_count(world->bus);
    gsys_bus_delay_due(world->bus, world->handles.delays[0], &due);
    validated(world, gsys_bus_post_after(world->bus, 3, 1, 0, 7, text, 24, NULL));
    validated(world, gsys_bus_post(world->bus, 2, 0, 7, text, 8));
    validated(world, gsys_bus_subscribe(world->bus, &desc, NULL));
    if (round < 2) return;
    validated(world, gsys_bus_cancel(world->bus, world->handles.delays[1]));
    validated(world, gsys_bus_unsubscribe(world->bus, world->handles.subscriptions[2]));
    validated(world, gsys_bus_unsubscribe_owner(world->bus, 9, NULL));
}

static void use_trigger(test_world *world, uint32_t round) {
    gsys_trigger_key keys[MAX_ITEMS];
    gsys_bus_topic hit;
    uint32_t count = 0;
    uint64_t size;
    gsys_trigger_list(world->trigger, keys, MAX_ITEMS, &count);
    for (uint32_t i = 0; round == 0 && i < capped(count); i++)
        gsys_trigger_explain_text(world->trigger, keys[i], text, sizeof text, &size);
    assert_ok(gsys_bus_find_topic(world->bus, "hit", &hit));
    validated(world, gsys_bus_post(world->bus, hit, 0, world->handles.dead, &(int64_t){7}, sizeof(int64_t)));
    validated(world, gsys_trigger_advance(world->trigger, 1, 1));
}

static void use_encounter(test_world *world, uint32_t round) {
    gsys_encounter_key keys[MAX_ITEMS];
    gsys_object units[MAX_ITEMS], unit;
    uint32_t count = 0;
    gsys_encounter_list(world->encounter, NULL, keys, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        gsys_encounter_object_status status = {.size = sizeof status};
        assert_ok(gsys_encounter_object_info(world->encounter, keys[i], &status));
        gsys_encounter_region_status region = {.size = sizeof region};
        gsys_encounter_region_info(world->encounter, keys[i], &region);
        gsys_encounter_find_value(world->encounter, keys[i], "at", &(gsys_value){0});
        if (round == 2)
            validated(world, gsys_encounter_signal(world->encounter, keys[i],
                                                   GSYS_ENCOUNTER_ACTIVATE + (i % 4 == 3)));
    }
    gsys_index_list(world->index, NULL, units, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        validated(world, gsys_encounter_move(world->encounter, units[i], 20.0 * round, i));
        if (i % 3 == round)
            validated(world,
                      gsys_encounter_remove(world->encounter, units[i], GSYS_ENCOUNTER_DEATH + i / 3 % 3));
    }
    if (round == 1 && validated(world, gsys_index_add(world->index, 0, &unit)) == GSYS_OK)
        validated(world, gsys_encounter_restore(world->encounter, world->handles.unloaded, unit));
    use_trigger(world, round);
}

void exercise(test_world *world, uint32_t scene_number) {
    static void (*const uses[SCENES])(test_world *, uint32_t) = {
        use_blob,  use_index, use_sleep, use_utility, use_fsm,      use_grid,
        use_paths, use_sort,  use_bus,   use_trigger, use_encounter};
    static const uint32_t ticks[] = {1, 6, 100};
    uint64_t now = SAVED_AT;
    for (uint32_t round = 0; round < COUNT_OF(ticks); round++) {
        read_all_events(world);
        uses[scene_number](world, round);
        update(world, &now, ticks[round]);
    }
}
