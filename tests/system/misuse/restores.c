// At each of a run of ticks, the scene is checkpointed or saved, and the function is called. The game plays
// on, and is put back. The same call must then give the same result and the same outputs.
#include "restores.h"

#define TICKS 24

typedef struct saved_town {
    gsys_part parts[3];
    uint32_t count;
    gsys_checkpoint *checkpoint; // or else a snapshot
    void *bytes;
    uint64_t size;
    town host_state;
    citizen citizens[CITIZENS];
    gsys_utility_choice choices[CITIZENS];
} saved_town;

// The subsystem's instance, after those that it depends on.
static void list_parts(scene *s, saved_town *saved) {
    town *w = &s->town;
    const gsys_part all[] = {{"map", gsys_grid_instance(w->map)},
                             {"trigger_bus", gsys_bus_instance(w->trigger_bus)},
                             {"mission_bus", gsys_bus_instance(w->mission_bus)},
                             {"units", gsys_index_instance(w->units)},
                             {"subsystem", s->subsystem->instance(w)}};
    for (uint32_t i = 0; i < COUNT_OF(all); i++) {
        if (all[i].instance) saved->parts[saved->count++] = all[i];
    }
}

static void must(gsys_result result, const char *what) {
    if (result != GSYS_OK) town_abort(what, gsys_result_text(result));
}

static void save_town(scene *s, saved_town *saved, bool as_snapshot) {
    *saved = (saved_town){.host_state = s->town};
    memcpy(saved->citizens, s->town.citizens, sizeof saved->citizens);
    memcpy(saved->choices, s->town.choices, sizeof saved->choices);
    list_parts(s, saved);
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

static gsys_result restore_town(scene *s, saved_town *saved) {
    town *w = &s->town;
    gsys_result result = saved->checkpoint ? gsys_checkpoint_restore(saved->checkpoint)
                                           : gsys_snapshot_load(saved->parts, saved->count, saved->bytes,
                                                                saved->size, NULL, NULL);
    gsys_checkpoint_destroy(saved->checkpoint);
    free(saved->bytes);
    // The allocator's counts, and what the host has allocated, are not rolled back.
    saved->host_state.live_bytes = w->live_bytes;
    saved->host_state.allocations = w->allocations;
    saved->host_state.outbox = w->outbox;
    *w = saved->host_state;
    memcpy(w->citizens, saved->citizens, sizeof saved->citizens);
    memcpy(w->choices, saved->choices, sizeof saved->choices);
    town_validate(w);
    return result;
}

static trial call(scene *s, const function *f) {
    trial t = {s, f, VALID_CALL, .notes_answer = true};
    f->attempt(&t);
    free_arrays(&t);
    town_validate(&s->town);
    return t;
}

static void play(scene *s, uint32_t ticks) {
    for (; ticks > 0; ticks--, s->town.now++) s->subsystem->tick(&s->town);
}

static const char *check_with(const function *f, bool as_snapshot, bool *saw_items) {
    const char *problem = NULL;
    scene s;
    scene_open(&s, f->subsystem, f->form, false);
    f->first(&(trial){.scene = &s});
    s.town.allows_errors = true;
    for (uint32_t tick = 0; tick < TICKS && !problem; tick++) {
        saved_town saved;
        save_town(&s, &saved, as_snapshot);
        trial before = call(&s, f);
        play(&s, 1 + tick % 3);
        if (restore_town(&s, &saved) != GSYS_OK) problem = "the game could not be put back";
        trial after = call(&s, f);
        if (!problem && (after.result != before.result || after.answer != before.answer))
            problem =
                as_snapshot ? "it answered otherwise after a load" : "it answered otherwise after a restore";
        *saw_items |= before.saw_items;
        // Things come and go from half way, after the scene's handles have been tested.
        s.town.churns = tick >= TICKS / 2;
        play(&s, 1);
    }
    scene_close(&s);
    return problem;
}

const char *check_restores(const function *f) {
    bool saw_items = false;
    const char *problem = check_with(f, false, &saw_items);
    if (!problem) problem = check_with(f, true, &saw_items);
    if (!problem && !saw_items && strstr(f->name, "_events")) problem = "it never had an event to compare";
    return problem;
}
