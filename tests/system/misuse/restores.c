// At each of a run of ticks, the scene is checkpointed or saved, and the function is called. The game
// continues, and is then restored or loaded. The same call must then give the same result and the same
// outputs.
#include "restores.h"

#define TICKS 24

typedef struct saved_town {
    gsys_part parts[3];
    uint32_t count;
    gsys_checkpoint *checkpoint; // or else a snapshot
    void *bytes;
    uint64_t size;
    test_town host_state;
    citizen citizens[CITIZENS];
    gsys_utility_choice choices[CITIZENS];
} saved_town;

// The subsystem's instance, after those that it depends on.
static void list_parts(test_scene *scene, saved_town *saved) {
    test_town *town = &scene->town;
    const gsys_part all[] = {{"map", gsys_grid_instance(town->map)},
                             {"trigger_bus", gsys_bus_instance(town->trigger_bus)},
                             {"mission_bus", gsys_bus_instance(town->mission_bus)},
                             {"units", gsys_index_instance(town->units)},
                             {"subsystem", scene->subsystem->instance(town)}};
    for (uint32_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i].instance) saved->parts[saved->count++] = all[i];
    }
}

static void must(gsys_result result, const char *subject) {
    if (result != GSYS_OK) town_abort(subject, gsys_result_text(result));
}

static void save_town(test_scene *scene, saved_town *saved, bool as_snapshot) {
    *saved = (saved_town){.host_state = scene->town};
    memcpy(saved->citizens, scene->town.citizens, sizeof saved->citizens);
    memcpy(saved->choices, scene->town.choices, sizeof saved->choices);
    list_parts(scene, saved);
    if (as_snapshot) {
        must(gsys_snapshot_save(saved->parts, saved->count, NULL, 0, &saved->size), "measuring");
        saved->bytes = malloc(saved->size);
        must(gsys_snapshot_save(saved->parts, saved->count, saved->bytes, saved->size, &saved->size),
             "saving");
    } else {
        must(gsys_checkpoint_create(NULL, &saved->checkpoint), "making a checkpoint");
        must(gsys_checkpoint_take(saved->checkpoint, saved->parts, saved->count), "taking a checkpoint");
    }
}

static gsys_result restore_town(test_scene *scene, saved_town *saved) {
    test_town *town = &scene->town;
    gsys_result result = saved->checkpoint ? gsys_checkpoint_restore(saved->checkpoint)
                                           : gsys_snapshot_load(saved->parts, saved->count, saved->bytes,
                                                                saved->size, NULL, NULL);
    gsys_checkpoint_destroy(saved->checkpoint);
    free(saved->bytes);
    // The allocator's counts, and what the host has allocated, are not rolled back.
    saved->host_state.live_bytes = town->live_bytes;
    saved->host_state.allocations = town->allocations;
    saved->host_state.outbox = town->outbox;
    *town = saved->host_state;
    memcpy(town->citizens, saved->citizens, sizeof saved->citizens);
    memcpy(town->choices, saved->choices, sizeof saved->choices);
    town_validate(town);
    return result;
}

static call_trial call(test_scene *scene, const api_function *function) {
    call_trial trial = {scene, function, VALID_CALL, .digests_answer = true};
    function->attempt(&trial);
    free_arrays(&trial);
    town_validate(&scene->town);
    return trial;
}

static void play(test_scene *scene, uint32_t ticks) {
    for (; ticks > 0; ticks--, scene->town.now++) scene->subsystem->tick(&scene->town);
}

static const char *check_with(const api_function *function, bool as_snapshot, bool *saw_items) {
    const char *problem = NULL;
    test_scene scene;
    scene_open(&scene, function->subsystem, function->form, false);
    function->prepare(&(call_trial){.scene = &scene});
    scene.town.allows_errors = true;
    for (uint32_t tick = 0; tick < TICKS && !problem; tick++) {
        saved_town saved;
        save_town(&scene, &saved, as_snapshot);
        call_trial before = call(&scene, function);
        play(&scene, 1 + tick % 3);
        if (restore_town(&scene, &saved) != GSYS_OK) problem = "the game could not be restored";
        call_trial after = call(&scene, function);
        if (!problem && (after.result != before.result || after.answer != before.answer))
            problem =
                as_snapshot ? "it answered otherwise after a load" : "it answered otherwise after a restore";
        *saw_items |= before.saw_items;
        // Entities are added and removed from half way, after the scene's handles have been tested.
        scene.town.churns = tick >= TICKS / 2;
        play(&scene, 1);
    }
    scene_close(&scene);
    return problem;
}

const char *check_restores(const api_function *function) {
    bool saw_items = false;
    const char *problem = check_with(function, false, &saw_items);
    if (!problem) problem = check_with(function, true, &saw_items);
    if (!problem && !saw_items && strstr(function->name, "_events"))
        problem = "it never had an event to compare";
    return problem;
}
