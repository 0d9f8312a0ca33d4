// What all of a town shares: the allocator, opening and closing, and calls that must succeed.
#include "town.h"

#include "core/serial/instance.h"

#include <stdio.h>

const subsystem *const subsystems[SUBSYSTEMS] = {&index_subsystem,     &fsm_subsystem,  &utility_subsystem,
                                                 &sleep_subsystem,     &grid_subsystem, &paths_subsystem,
                                                 &sort_subsystem,      &bus_subsystem,  &trigger_subsystem,
                                                 &encounter_subsystem, &trace_subsystem};

void town_abort(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    abort();
}

// The counts are relaxed, so that they put no order on threads and hide no race.
static void *allocate_counted(void *user, uint64_t bytes, uint32_t alignment) {
    town *t = user;
    uint64_t number = atomic_fetch_add_explicit(&t->allocations, 1, memory_order_relaxed) + 1;
    uint64_t available = TOWN_MEMORY_CAP - atomic_load_explicit(&t->live_bytes, memory_order_relaxed);
    void *block;
    if (number == t->failing_allocation || bytes > available) return NULL;
    if (posix_memalign(&block, alignment < sizeof block ? sizeof block : alignment, bytes)) return NULL;
    atomic_fetch_add_explicit(&t->live_bytes, bytes, memory_order_relaxed);
    return block;
}

static void release_counted(void *user, void *block, uint64_t bytes, uint32_t alignment) {
    (void)alignment;
    atomic_fetch_sub_explicit(&((town *)user)->live_bytes, bytes, memory_order_relaxed);
    free(block);
}

void town_fail_allocation(town *t, uint64_t nth) {
    if (nth == 1) t->live_before = t->live_bytes;
    t->nth = nth;
    t->failing_allocation = nth ? t->allocations + nth : 0;
}

bool town_must_repeat(town *t, gsys_result result, const char *call) {
    if (t->fails_allocations && result == GSYS_ERR_MEMORY && t->nth < 1000) {
        // A failed call may keep the memory that it had reserved, so counting then starts again from 1.
        town_fail_allocation(t, t->live_bytes > t->live_before ? 1 : t->nth + 1);
        t->failure_count++;
        return true;
    }
    if (t->fails_allocations) town_fail_allocation(t, 0);
    if (result == GSYS_OK || t->allows_errors) return false;
    town_abort(call, t->error.result == result ? t->error.message : gsys_result_text(result));
}

void town_start(town *t, uint32_t count) {
    memset(t, 0, sizeof *t);
    t->allocator = (gsys_allocator){sizeof t->allocator, 0, allocate_counted, release_counted, t};
    t->host = (gsys_host){.size = sizeof t->host, .allocator = &t->allocator};
    t->count = count;
    t->citizens = calloc(count, sizeof *t->citizens);
    t->choices = calloc(count, sizeof *t->choices);
    if (!t->citizens || !t->choices) town_abort("a town", "out of memory");
    gsys_random_seed(&t->rng, 1, 0);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++)
            t->citizens[i].position[axis] = (float)random_below(t, TOWN_SIDE);
        t->citizens[i].hunger = (float)random_below(t, 100);
    }
}

void town_open(town *t, const subsystem *which) {
    if (which->prepare) which->prepare(t);
    which->create(t);
    which->fill(t);
}

void town_open_all(town *t) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) town_open(t, subsystems[i]);
}

void town_tick_all(town *t) {
    for (uint32_t i = 0; i < SUBSYSTEMS; i++) subsystems[i]->tick(t);
    t->now++;
}

uint64_t town_hash(town *t) {
    const uint64_t hashes[] = {gsys_index_hash(t->index),     gsys_fsm_hash(t->fsm),
                               gsys_utility_hash(t->utility), gsys_sleep_hash(t->sleep),
                               gsys_grid_hash(t->grid),       gsys_grid_hash(t->map),
                               gsys_paths_hash(t->paths),     gsys_sort_hash(t->sort),
                               gsys_bus_hash(t->bus),         gsys_bus_hash(t->trigger_bus),
                               gsys_trigger_hash(t->trigger), gsys_bus_hash(t->mission_bus),
                               gsys_index_hash(t->units),     gsys_encounter_hash(t->encounter)};
    return gsys_hash_bytes(hashes, sizeof hashes, 0);
}

void town_validate(town *t) {
    const gsys_instance *instances[] = {
        gsys_index_instance(t->index),     gsys_fsm_instance(t->fsm),
        gsys_utility_instance(t->utility), gsys_sleep_instance(t->sleep),
        gsys_grid_instance(t->grid),       gsys_grid_instance(t->map),
        gsys_paths_instance(t->paths),     gsys_sort_instance(t->sort),
        gsys_bus_instance(t->bus),         gsys_bus_instance(t->trigger_bus),
        gsys_trigger_instance(t->trigger), gsys_bus_instance(t->mission_bus),
        gsys_index_instance(t->units),     gsys_encounter_instance(t->encounter)};
    for (uint32_t i = 0; i < COUNT_OF(instances); i++) gsys_instance_validate(instances[i]);
}

void town_finish(town *t) {
    town_validate(t);
    gsys_index_iterator_destroy(t->iterator);
    gsys_index_destroy(t->index);
    gsys_fsm_destroy(t->fsm);
    gsys_utility_destroy(t->utility);
    gsys_sleep_destroy(t->sleep);
    gsys_grid_destroy(t->grid);
    gsys_grid_memory_store_destroy(t->store);
    gsys_paths_destroy(t->paths);
    gsys_grid_destroy(t->map);
    gsys_sort_destroy(t->sort);
    gsys_sort_table_destroy(t->directions);
    gsys_bus_destroy(t->bus);
    gsys_trigger_destroy(t->trigger);
    gsys_bus_destroy(t->trigger_bus);
    gsys_encounter_destroy(t->encounter);
    gsys_index_destroy(t->units);
    gsys_bus_destroy(t->mission_bus);
    gsys_trace_destroy(t->trace);
    free(t->citizens);
    free(t->choices);
    if (t->live_bytes) town_abort("a town", "memory was not released");
}
