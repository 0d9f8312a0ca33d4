// Using instances whose state came from a fuzzer: what a host would do next, whatever the calls return.
#include "fuzz.h"

#define MAX_ITEMS 16 // of each kind that is queried

static char text[1 << 12];
static volatile uint64_t sink;

// Reads bytes, so that the sanitizer checks them.
static void touch(const void *bytes, uint64_t size) {
    if (size) sink = gsys_hash_bytes(bytes, size, 0) + ((const uint8_t *)bytes)[size - 1];
}

static uint32_t capped(uint32_t total) {
    return total < MAX_ITEMS ? total : MAX_ITEMS;
}

static void touch_events(const world *w) {
    gsys_span spans[9] = {0};
    gsys_index_events(w->index, &spans[0]);
    gsys_sleep_events(w->sleep, &spans[1]);
    gsys_sleep_due(w->sleep, &spans[2]);
    gsys_utility_events(w->utility, &spans[3]);
    gsys_fsm_events(w->fsm, &spans[4]);
    gsys_grid_events(w->grid, &spans[5]);
    gsys_paths_events(w->paths, &spans[6]);
    gsys_trigger_events(w->trigger, &spans[7]);
    gsys_encounter_events(w->encounter, &spans[8]);
    for (uint32_t i = 0; i < COUNT_OF(spans); i++)
        touch(spans[i].data, (uint64_t)spans[i].count * spans[i].stride);
}

static gsys_result update_main_instance(world *w, uint64_t now) {
    if (w->encounter) return validated(w, gsys_encounter_update(w->encounter, now, NULL));
    if (w->trigger) return validated(w, gsys_trigger_update(w->trigger, now, NULL));
    if (w->bus) return validated(w, gsys_bus_update(w->bus, now, NULL));
    if (w->paths) return validated(w, gsys_paths_update(w->paths, now));
    if (w->grid) return validated(w, gsys_grid_update(w->grid, now, NULL));
    if (w->fsm) return validated(w, gsys_fsm_update(w->fsm, now, NULL));
    if (w->utility) return validated(w, gsys_utility_update(w->utility, now));
    if (w->sleep) return validated(w, gsys_sleep_update(w->sleep, now));
    return validated(w, gsys_index_update(w->index, now));
}

// The loaded clock may have any value, so this jumps ahead until the update accepts the tick.
static void update(world *w, uint64_t *now, uint32_t ticks) {
    *now = *now > UINT64_MAX - ticks ? UINT64_MAX : *now + ticks;
    while (update_main_instance(w, *now) == GSYS_ERR_TIME && *now < UINT64_MAX) *now = *now << 4 | 15;
    if (w->trigger) validated(w, gsys_bus_update(w->bus, *now, NULL));
    if (w->paths) validated(w, gsys_grid_update(w->grid, *now, NULL));
}

// ---- One round with each module ----

static void use_blob(world *w, uint32_t round) {
    (void)round;
    uint64_t size;
    const void *bytes = gsys_blob_get(w->blob, &size, NULL);
    touch(bytes, size);
}

static void use_index(world *w, uint32_t round) {
    gsys_object objects[MAX_ITEMS] = {0}, added = 0;
    gsys_tag tags[MAX_ITEMS] = {0}, object_tags[MAX_ITEMS];
    uint32_t tag_count = 0, count = 0, total;
    gsys_index_list_tags(w->index, tags, MAX_ITEMS, &tag_count);
    validated(w, gsys_index_add(w->index, 1, &added));
    for (uint32_t i = 0; i < capped(tag_count); i++) {
        gsys_index_query query = {sizeof query, 1, 0, i > 0, .all = &tags[i], .none = tags};
        const uint64_t *members;
        if (gsys_index_member_ids(w->index, tags[i], &members, &total) == GSYS_OK)
            touch(members, total * sizeof *members);
        gsys_index_list(w->index, &query, objects, MAX_ITEMS, &total);
        validated(w, gsys_index_tag(w->index, added, tags[i]));
    }
    gsys_index_list(w->index, NULL, objects, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        const char *name = gsys_index_name(w->index, objects[i]);
        if (name) require(gsys_index_find_object(w->index, name, &added) == GSYS_OK && added == objects[i]);
        gsys_index_list_tags_of(w->index, objects[i], object_tags, MAX_ITEMS, &total);
        if (i % 4 == round) validated(w, gsys_index_remove(w->index, objects[i]));
        if (i % 4 == 3) validated(w, gsys_index_untag(w->index, objects[i], tags[round]));
    }
    validated(w, gsys_index_step_search(w->index, w->handles.search, 4, score_by_id, NULL, NULL));
    if (round < 2) return;
    validated(w, gsys_index_remove_watch(w->index, w->handles.watch));
    validated(w, gsys_index_remove_tag(w->index, tags[0]));
}

static void use_sleep(world *w, uint32_t round) {
    gsys_sleep_hit hits[MAX_ITEMS];
    gsys_sleep_query query = {sizeof query, .radius = 50};
    gsys_sleep_entity_desc desc = {.size = sizeof desc};
    const double position[3] = {40.0 * round, 1, 1};
    uint32_t count = 0;
    gsys_sleep_list_within(w->sleep, &query, hits, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < COUNT_OF(w->handles.observers); i++)
        gsys_sleep_list_seen(w->sleep, w->handles.observers[i], hits, MAX_ITEMS, &count);
    validated(w, gsys_sleep_move_observer(w->sleep, w->handles.observers[0], position));
    validated(w, gsys_sleep_add(w->sleep, &desc, NULL));
    query.radius = 0;
    if (gsys_sleep_list_nearest(w->sleep, &query, hits, MAX_ITEMS, &count) != GSYS_OK) return;
    for (uint32_t i = 0; i < count; i++) {
        gsys_sleep_entity_status status = {.size = sizeof status};
        assert_ok(gsys_sleep_entity_info(w->sleep, hits[i].entity, &status));
        if (round == 0) continue;
        if (i % 4 == round) validated(w, gsys_sleep_remove(w->sleep, hits[i].entity));
        if (i % 4 == 0) validated(w, gsys_sleep_move(w->sleep, hits[i].entity, position));
        if (i % 8 == 3) validated(w, gsys_sleep_set_leader(w->sleep, hits[i].entity, hits[0].entity, i / 8));
    }
    if (round == 2) validated(w, gsys_sleep_remove_observer(w->sleep, w->handles.observers[1]));
}

static void use_utility(world *w, uint32_t round) {
    gsys_utility_choice choices[CROWD];
    gsys_span table;
    gsys_utility_batch batch = batch_of_needs(w, &table);
    uint32_t rows[CROWD], count = 0, brain;
    uint64_t size;
    for (uint32_t row = 0; row < CROWD; row++) {
        gsys_utility_agent_status status = {.size = sizeof status};
        if (gsys_utility_agent_info(w->utility, w->handles.agents[row], &status) == GSYS_OK)
            rows[count++] = row;
    }
    if (round == 0) gsys_utility_explain_text(w->utility, &batch, 1, NULL, text, sizeof text, &size, NULL);
    validated(w, gsys_utility_decide_many(w->utility, &batch, rows, 0, count, choices, NULL));
    validated(w, gsys_utility_decide(w->utility, &batch, 0, choices, NULL));
    validated(w, gsys_utility_finish(w->utility, w->handles.agents[1]));
    validated(w, gsys_utility_remove(w->utility, w->handles.agents[4 + round]));
    if (gsys_utility_find_brain(w->utility, "villager", &brain) != GSYS_OK) return;
    validated(w, gsys_utility_add(w->utility, brain, 1, &w->handles.agents[4 + round]));
    validated(w, gsys_utility_set_brain(w->utility, w->handles.agents[8 + round], brain));
}

static void use_fsm(world *w, uint32_t round) {
    gsys_machine machines[MAX_ITEMS];
    uint32_t count = 0;
    uint64_t size;
    gsys_fsm_list(w->fsm, machines, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        gsys_fsm_machine_status status = {.size = sizeof status};
        assert_ok(gsys_fsm_machine_info(w->fsm, machines[i], &status));
        if (round == 0) gsys_fsm_explain_text(w->fsm, machines[i], text, sizeof text, &size);
        if (round == 1) validated(w, gsys_fsm_resume(w->fsm, machines[i]));
        if (round == 1) validated(w, gsys_fsm_signal(w->fsm, machines[i], SPOTTED + i % 2, i));
        if (round == 1 && i % 4 == 0)
            validated(w, gsys_fsm_order(w->fsm, machines[i], GSYS_FSM_INTERRUPT, RACE, NULL, 0));
        if (round == 2 && i % 3 == 0) validated(w, gsys_fsm_remove(w->fsm, machines[i]));
        if (round == 2 && i % 3 == 1) validated(w, gsys_fsm_pause(w->fsm, machines[i]));
    }
    validated(w, gsys_fsm_add(w->fsm, 1, machines));
}

// An obstacle may cover millions of chunks, and removing it would then take the fuzzer's time.
static bool is_small_obstacle(const world *w) {
    gsys_grid_box box;
    return gsys_grid_obstacle_info(w->grid, w->handles.obstacle, &box) == GSYS_OK &&
           (int64_t)box.rect.x1 - box.rect.x0 < 256 && (int64_t)box.rect.y1 - box.rect.y0 < 256;
}

static void use_grid(world *w, uint32_t round) {
    gsys_grid_cell chunks[MAX_ITEMS];
    gsys_grid_sight sight;
    gsys_span cells;
    uint32_t count = 0;
    gsys_grid_list_chunks(w->grid, chunks, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        const void *data;
        uint64_t size;
        assert_ok(gsys_grid_get_data(w->grid, chunks[i].x, chunks[i].y, &data, &size));
        touch(data, size);
        if (gsys_grid_view_chunk(w->grid, round + 1, chunks[i].x, chunks[i].y, &cells) == GSYS_OK)
            touch(cells.data, (uint64_t)cells.count * cells.stride);
    }
    gsys_grid_line_of_sight(w->grid, &(gsys_grid_point){37, 0, 2, 0}, &(gsys_grid_point){46, 2, 2, 0},
                            &sight);
    validated(w, gsys_grid_set(w->grid, GSYS_GRID_TERRAIN, 43, 0, 50));
    validated(w, gsys_grid_move_marker(w->grid, w->handles.markers[0],
                                       &(gsys_grid_point){40, 1, (int32_t)round, 0}));
    if (round == 1) {
        validated(w, gsys_grid_move_focus(w->grid, w->handles.focus, 0, 0));
        if (is_small_obstacle(w)) validated(w, gsys_grid_remove_obstacle(w->grid, w->handles.obstacle));
        validated(w, gsys_grid_fetch(w->grid, &(gsys_grid_rect){-4, 0, 3, 3}, NULL));
    } else if (round == 2) {
        validated(w, gsys_grid_remove_pin(w->grid, w->handles.pin));
        validated(w, gsys_grid_remove_marker(w->grid, w->handles.markers[1]));
        validated(w, gsys_grid_flush(w->grid, NULL));
    }
}

static void use_paths(world *w, uint32_t round) {
    for (uint32_t i = 0; i < COUNT_OF(w->handles.requests); i++) {
        gsys_paths_answer answer;
        if (gsys_paths_request_info(w->paths, w->handles.requests[i], &answer) != GSYS_OK) continue;
        touch(answer.cells, answer.count * sizeof *answer.cells);
        gsys_grid_cell cell = {answer.area.x1, answer.area.y1};
        for (uint32_t step = 0; step < 4; step++) gsys_paths_follow(&answer, cell.x, cell.y, &cell);
        if (i == round) validated(w, gsys_paths_remove_request(w->paths, w->handles.requests[i]));
    }
    if (round == 1) validated(w, gsys_grid_set(w->grid, SOIL, 3, 2, 0));
    if (round == 2) validated(w, gsys_paths_set_budget(w->paths, 300));
}

static void use_sort(world *w, uint32_t round) {
    gsys_sort_geometry points = sort_points();
    gsys_sort_view view = {sizeof view, .direction = {1, 0, (float)(round == 2)}};
    points.count -= round == 2;
    for (uint32_t i = 0; i < COUNT_OF(w->handles.lists); i++) {
        uint32_t count = 0;
        const uint32_t *order = gsys_sort_order(w->sort, w->handles.lists[i], &count);
        check_permutation(order, count);
        validated(w, gsys_sort_refresh(w->sort, w->handles.lists[i], &points, &view, NULL, NULL));
    }
}

static void use_bus(world *w, uint32_t round) {
    gsys_bus_subscription_desc desc = {sizeof desc, .topic = 1, .owner = 9, .handler_name = "hear"};
    uint64_t due;
    sink = gsys_bus_queued_count(w->bus);
    gsys_bus_delay_due(w->bus, w->handles.delays[0], &due);
    validated(w, gsys_bus_post_after(w->bus, 3, 1, 0, 7, text, 24, NULL));
    validated(w, gsys_bus_post(w->bus, 2, 0, 7, text, 8));
    validated(w, gsys_bus_subscribe(w->bus, &desc, NULL));
    if (round < 2) return;
    validated(w, gsys_bus_cancel(w->bus, w->handles.delays[1]));
    validated(w, gsys_bus_unsubscribe(w->bus, w->handles.subscriptions[2]));
    validated(w, gsys_bus_unsubscribe_owner(w->bus, 9, NULL));
}

static void use_trigger(world *w, uint32_t round) {
    gsys_trigger_key keys[MAX_ITEMS];
    gsys_bus_topic hit;
    uint32_t count = 0;
    uint64_t size;
    gsys_trigger_list(w->trigger, keys, MAX_ITEMS, &count);
    for (uint32_t i = 0; round == 0 && i < capped(count); i++)
        gsys_trigger_explain_text(w->trigger, keys[i], text, sizeof text, &size);
    assert_ok(gsys_bus_find_topic(w->bus, "hit", &hit));
    validated(w, gsys_bus_post(w->bus, hit, 0, w->handles.dead, &(int64_t){7}, sizeof(int64_t)));
    validated(w, gsys_trigger_advance(w->trigger, 1, 1));
}

static void use_encounter(world *w, uint32_t round) {
    gsys_encounter_key keys[MAX_ITEMS];
    gsys_object units[MAX_ITEMS], unit;
    uint32_t count = 0;
    gsys_encounter_list(w->encounter, NULL, keys, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        gsys_encounter_object_status status = {.size = sizeof status};
        assert_ok(gsys_encounter_object_info(w->encounter, keys[i], &status));
        gsys_encounter_region_status region = {.size = sizeof region};
        gsys_encounter_region_info(w->encounter, keys[i], &region);
        gsys_encounter_find_value(w->encounter, keys[i], "at", &(gsys_value){0});
        if (round == 2)
            validated(w,
                      gsys_encounter_signal(w->encounter, keys[i], GSYS_ENCOUNTER_ACTIVATE + (i % 4 == 3)));
    }
    gsys_index_list(w->index, NULL, units, MAX_ITEMS, &count);
    for (uint32_t i = 0; i < capped(count); i++) {
        validated(w, gsys_encounter_move(w->encounter, units[i], 20.0 * round, i));
        if (i % 3 == round)
            validated(w, gsys_encounter_remove(w->encounter, units[i], GSYS_ENCOUNTER_DEATH + i / 3 % 3));
    }
    if (round == 1 && validated(w, gsys_index_add(w->index, 0, &unit)) == GSYS_OK)
        validated(w, gsys_encounter_restore(w->encounter, w->handles.unloaded, unit));
    use_trigger(w, round);
}

void exercise(world *w, uint32_t scene_number) {
    static void (*const uses[SCENES])(world *, uint32_t) = {use_blob, use_index,   use_sleep,    use_utility,
                                                            use_fsm,  use_grid,    use_paths,    use_sort,
                                                            use_bus,  use_trigger, use_encounter};
    static const uint32_t ticks[] = {1, 6, 100};
    uint64_t now = SAVED_AT;
    for (uint32_t round = 0; round < COUNT_OF(ticks); round++) {
        touch_events(w);
        uses[scene_number](w, round);
        update(w, &now, ticks[round]);
    }
}
