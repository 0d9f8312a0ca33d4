// What all of a town shares: the allocator, opening and closing, and calls that must succeed.
#include "town.h"

#include "core/serial/instance.h"

#include <stdio.h>

const subsystem *const subsystems[SUBSYSTEMS] = {&index_subsystem,     &fsm_subsystem,  &utility_subsystem,
                                                 &sleep_subsystem,     &grid_subsystem, &paths_subsystem,
                                                 &sort_subsystem,      &bus_subsystem,  &trigger_subsystem,
                                                 &encounter_subsystem, &trace_subsystem};

void town_abort(const char *subject, const char *reason) {
    fprintf(stderr, "%s: %s\n", subject, reason);
    abort();
}

// The counts are relaxed, so that they put no order on threads and hide no race.
static void *allocate_counted(void *user, uint64_t bytes, uint32_t alignment) {
    test_town *town = user;
    uint64_t number = atomic_fetch_add_explicit(&town->allocations, 1, memory_order_relaxed) + 1;
    uint64_t available = TOWN_MEMORY_CAP - atomic_load_explicit(&town->live_bytes, memory_order_relaxed);
    void *block;
    if (number == town->failing_allocation || bytes > available) return NULL;
    if (posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes)) return NULL;
    atomic_fetch_add_explicit(&town->live_bytes, bytes, memory_order_relaxed);
    return block;
}

static void release_counted(void *user, void *block, uint64_t bytes, uint32_t alignment) {
    (void)alignment;
    atomic_fetch_sub_explicit(&((test_town *)user)->live_bytes, bytes, memory_order_relaxed);
    free(block);
}

void town_fail_allocation(test_town *town, uint64_t nth) {
    if (nth == 1) town->live_before = town->live_bytes;
    town->nth = nth;
    town->failing_allocation = nth ? town->allocations + nth : 0;
}

bool town_must_repeat(test_town *town, gsys_result result, const char *call) {
    if (town->fails_allocations && result == GSYS_ERR_MEMORY && town->nth < 1000) {
        // A failed call may keep the memory that it had reserved, so counting then starts again from 1.
        town_fail_allocation(town, town->live_bytes > town->live_before ? 1 : town->nth + 1);
        town->failure_count++;
        return true;
    }
    if (town->fails_allocations) town_fail_allocation(town, 0);
    if (result == GSYS_OK || town->allows_errors) return false;
    town_abort(call, town->error.result == result ? town->error.message : gsys_result_text(result));
}

void town_start(test_town *town, uint32_t count) {
    memset(town, 0, sizeof *town);
    town->allocator = (gsys_allocator){sizeof town->allocator, 0, allocate_counted, release_counted, town};
    town->host = (gsys_host){.size = sizeof town->host, .allocator = &town->allocator};
    town->count = count;
    town->citizens = calloc(count, sizeof *town->citizens);
    town->choices = calloc(count, sizeof *town->choices);
    if (!town->citizens || !town->choices) town_abort("a town", "out of memory");
    gsys_random_seed(&town->rng, 1, 0);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++)
            town->citizens[i].position[axis] = (float)random_below(town, TOWN_SIDE);
        town->citizens[i].hunger = (float)random_below(town, 100);
    }
}

void town_open(test_town *town, const subsystem *tested) {
    if (tested->prepare) tested->prepare(town);
    tested->create(town);
    tested->fill(town);
}

void town_open_all(test_town *town) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) town_open(town, subsystems[i]);
}

void town_tick_all(test_town *town) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) subsystems[i]->tick(town);
    town->now++;
}

uint64_t town_hash(test_town *town) {
    const uint64_t hashes[] = {gsys_index_hash(town->index),     gsys_fsm_hash(town->fsm),
                               gsys_utility_hash(town->utility), gsys_sleep_hash(town->sleep),
                               gsys_grid_hash(town->grid),       gsys_grid_hash(town->map),
                               gsys_paths_hash(town->paths),     gsys_sort_hash(town->sort),
                               gsys_bus_hash(town->bus),         gsys_bus_hash(town->trigger_bus),
                               gsys_trigger_hash(town->trigger), gsys_bus_hash(town->mission_bus),
                               gsys_index_hash(town->units),     gsys_encounter_hash(town->encounter)};
    return gsys_hash_bytes(hashes, sizeof hashes, 0);
}

void town_validate(test_town *town) {
    const gsys_instance *instances[] = {
        gsys_index_instance(town->index),     gsys_fsm_instance(town->fsm),
        gsys_utility_instance(town->utility), gsys_sleep_instance(town->sleep),
        gsys_grid_instance(town->grid),       gsys_grid_instance(town->map),
        gsys_paths_instance(town->paths),     gsys_sort_instance(town->sort),
        gsys_bus_instance(town->bus),         gsys_bus_instance(town->trigger_bus),
        gsys_trigger_instance(town->trigger), gsys_bus_instance(town->mission_bus),
        gsys_index_instance(town->units),     gsys_encounter_instance(town->encounter)};
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) gsys_instance_validate(instances[i]);
}

void town_finish(test_town *town) {
    town_validate(town);
    gsys_index_iterator_destroy(town->iterator);
    gsys_index_destroy(town->index);
    gsys_fsm_destroy(town->fsm);
    gsys_utility_destroy(town->utility);
    gsys_sleep_destroy(town->sleep);
    gsys_grid_destroy(town->grid);
    gsys_grid_memory_store_destroy(town->store);
    gsys_paths_destroy(town->paths);
    gsys_grid_destroy(town->map);
    gsys_sort_destroy(town->sort);
    gsys_sort_table_destroy(town->directions);
    gsys_bus_destroy(town->bus);
    gsys_trigger_destroy(town->trigger);
    gsys_bus_destroy(town->trigger_bus);
    gsys_encounter_destroy(town->encounter);
    gsys_index_destroy(town->units);
    gsys_bus_destroy(town->mission_bus);
    gsys_trace_destroy(town->trace);
    free(town->citizens);
    free(town->choices);
    if (town->live_bytes) town_abort("a town", "memory was not released");
}
