// Spawners: creating a wave of units at random positions, found by rejection sampling.
//
// A wave's progress is kept in its task, so a wave that runs out of memory resumes at the same unit. Each
// unit has its own random stream, so its position depends only on the seed, the spawner's name and its
// number.
#include "state.h"

enum {
    DRAWS_PER_ATTEMPT = 256, // samples of a shape's bounding box, to find one inside the shape
    MAX_SKIPPED_UNITS = 16   // ends a wave; a large one with no free space could otherwise take minutes
};

static double draw_between(gsys_random *random, double low, double high) {
    return low + (high - low) * ((double)gsys_random_u32(random) * 0x1p-32);
}

// Draws a uniform position in the spawner's disc or region. Needs the default floating-point mode.
GSYS_NOINLINE static bool draw_position(const encounter_mission *mission, const gsys_value *values,
                                        gsys_random *random, double *position) {
    uint32_t region =
        values[SPAWNER_IN].text ? mission_find_object(mission, values[SPAWNER_IN].id) : GSYS_NONE;
    for (uint32_t i = 0; i < DRAWS_PER_ATTEMPT; i++) {
        if (region == GSYS_NONE) {
            double x = draw_between(random, -1, 1), y = draw_between(random, -1, 1);
            if (x * x + y * y > 1) continue;
            position[0] = values[SPAWNER_AT].place[0] + x * values[SPAWNER_RADIUS].number;
            position[1] = values[SPAWNER_AT].place[1] + y * values[SPAWNER_RADIUS].number;
            position[2] = values[SPAWNER_AT].place[2];
            return true;
        }
        const mission_object *object = &mission->objects.data[region];
        const mission_box *box = &mission->regions.data[object->region_index].box;
        for (uint32_t axis = 0; axis < 2; axis++)
            position[axis] = draw_between(random, box->low[axis], box->high[axis]);
        position[2] = object->values[REGION_AT].place[2];
        if (gsys_encounter_region_contains(mission, object, position[0], position[1])) return true;
    }
    return false;
}

// Draws positions until the host accepts one.
static bool find_position(gsys_encounter *encounter, const gsys_value *values, gsys_encounter_spawn *spawn) {
    gsys_random random;
    uint64_t seed = gsys_hash_bytes(&spawn->number, sizeof spawn->number, encounter->state.scalars.seed);
    gsys_random_seed(&random, seed, spawn->spawner);
    for (uint32_t attempt = 0; attempt < GSYS_ENCOUNTER_SPAWN_ATTEMPTS; attempt++) {
        spawn->attempt = attempt;
        gsys_fp_mode mode = gsys_fp_enter();
        bool is_drawn = draw_position(&encounter->mission, values, &random, spawn->place);
        gsys_fp_leave(mode);
        if (!is_drawn) continue;
        if (encounter->desc.accept && !encounter->desc.accept(encounter->desc.user, spawn)) continue;
        if (gsys_double_is_finite(spawn->place[0]) && gsys_double_is_finite(spawn->place[1])) return true;
    }
    return false;
}

// The host's `spawn` may move the new unit before the unit has the tags that regions filter on. This undoes
// that move and its events, so that the unit later enters each region once, with its tags.
static void undo_early_move(gsys_encounter *encounter, gsys_object unit, uint32_t first_event) {
    encounter_state *state = &encounter->state;
    GSYS_ASSERT(first_event >= state->scalars.posted_count);
    unit_record *record = encounter_find_unit(encounter, unit);
    if (!record || record->departure) return;
    record->has_position = false;
    uint32_t kept = first_event;
    for (uint32_t i = first_event; i < state->pending_events.count; i++) {
        gsys_encounter_event event = state->pending_events.data[i];
        bool is_crossing =
            event.kind == GSYS_ENCOUNTER_EVENT_ENTERED || event.kind == GSYS_ENCOUNTER_EVENT_LEFT;
        if (event.unit != unit || !is_crossing) state->pending_events.data[kept++] = event;
    }
    state->pending_events.count = kept;
}

// Has the host create the next unit, and records it in the task. Returns GSYS_ERR_NOT_FOUND if no position
// was accepted.
static gsys_result create_unit(gsys_encounter *encounter, const gsys_encounter_call *call,
                               uint32_t unit_number) {
    gsys_encounter_spawn spawn = {.spawner = call->key,
                                  .number = unit_number,
                                  .name = call->name,
                                  .values = call->values + SPAWNER_HOST_VALUES};
    if (!find_position(encounter, call->values, &spawn)) return GSYS_ERR_NOT_FOUND;
    const gsys_encounter_desc *desc = &encounter->desc;
    gsys_object unit = 0;
    uint32_t first_event = encounter->state.pending_events.count;
    GSYS_TRY(desc->spawn ? desc->spawn(desc->user, &spawn, &unit) : gsys_index_add(desc->index, 0, &unit));
    encounter_task *task = encounter_current_task(encounter);
    task->unit = unit;
    const unit_record *record = encounter_find_unit(encounter, unit);
    bool was_moved_by_host = record && record->has_position;
    task->x = was_moved_by_host ? record->x : spawn.place[0];
    task->y = was_moved_by_host ? record->y : spawn.place[1];
    undo_early_move(encounter, unit, first_event);
    return GSYS_OK;
}

// Gives the task's unit its tags and its position. It is safe to call again after a failure.
static gsys_result tag_and_position_unit(gsys_encounter *encounter, const gsys_encounter_call *call) {
    const encounter_task *task = encounter_current_task(encounter);
    const gsys_value *tags = &call->values[SPAWNER_TAGS];
    for (uint32_t i = 0; i <= tags->count; i++) {
        const char *name = i == 0 ? call->name : tags->items[i - 1].text; // the spawner's name is a tag too
        gsys_tag tag;
        GSYS_TRY(gsys_index_define_tag(encounter->desc.index, name, &tag));
        GSYS_TRY(gsys_index_tag(encounter->desc.index, task->unit, tag));
    }
    GSYS_TRY(encounter_reserve_events(encounter, 1));
    encounter_record_event(encounter, GSYS_ENCOUNTER_EVENT_SPAWNED, call->key, task->unit, 0);
    gsys_result result =
        gsys_encounter_apply_moves(encounter, &(gsys_encounter_position){task->unit, task->x, task->y}, 0, 1);
    if (result != GSYS_OK) encounter->state.pending_events.count--; // withdraws the SPAWNED event
    encounter->state.scalars.are_objectives_dirty = true;
    return result;
}

gsys_result gsys_encounter_signal_spawner(void *user, const gsys_encounter_call *call) {
    gsys_encounter *encounter = user;
    if (call->signal != GSYS_ENCOUNTER_ACTIVATE) return GSYS_OK;
    encounter_task *task = encounter_current_task(encounter);
    encounter_object_state *object_state = &encounter->state.objects.data[task->object];
    if (task->count == GSYS_NONE) task->count = (uint32_t)call->values[SPAWNER_COUNT].integer;
    GSYS_ASSERT(task->count <= ENCOUNTER_MAX_WAVE);
    while (task->count && task->skipped_count < MAX_SKIPPED_UNITS) {
        gsys_result result =
            task->unit ? GSYS_OK : create_unit(encounter, call, (uint32_t)object_state->progress);
        if (result == GSYS_OK) result = tag_and_position_unit(encounter, call);
        if (result == GSYS_ERR_MEMORY) return result;
        task = encounter_current_task(encounter); // the host's callbacks may have moved the queue
        if (result != GSYS_OK && !task->skipped_count) {
            gsys_log(&encounter->base.env, GSYS_LOG_WARNING, "spawner \"%s\" skipped a unit: %s", call->name,
                     result == GSYS_ERR_NOT_FOUND ? "no position was accepted" : gsys_result_text(result));
        }
        task->count--;
        if (result != GSYS_OK) task->skipped_count++;
        task->unit = 0;
        task->x = task->y = 0;
        object_state->progress = (uint32_t)object_state->progress + 1;
    }
    uint32_t object = task->object;
    uint32_t signal = task->skipped_count ? GSYS_ENCOUNTER_FAIL : GSYS_ENCOUNTER_SUCCEED;
    GSYS_TRY(encounter_reserve_tasks(encounter, 1));
    encounter_queue_signal(encounter, object, signal);
    return GSYS_OK;
}
