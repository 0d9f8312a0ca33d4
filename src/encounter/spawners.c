// Spawning a wave. How far it has come is kept in its task, so a wave that runs out of memory goes on from
// the same unit. Each unit draws from a stream of its own, so its place depends on nothing but the seed, the
// spawner's name and its number.
#include "state.h"

enum {
    DRAWS_PER_ATTEMPT = 256, // from a shape's box, to land in the shape
    MAX_LEFT_OUT = 16        // then the wave ends, or one with no room could take minutes
};

static double draw_between(gsys_random *random, double low, double high) {
    return low + (high - low) * ((double)gsys_random_u32(random) * 0x1p-32);
}

GSYS_NOINLINE static bool draw_place(const mission *plan, const gsys_value *values, gsys_random *random,
                                     double *place) {
    uint32_t region = values[SPAWNER_IN].text ? mission_find(plan, values[SPAWNER_IN].id) : GSYS_NONE;
    for (uint32_t i = 0; i < DRAWS_PER_ATTEMPT; i++) {
        if (region == GSYS_NONE) {
            double x = draw_between(random, -1, 1), y = draw_between(random, -1, 1);
            if (x * x + y * y > 1) continue;
            place[0] = values[SPAWNER_AT].place[0] + x * values[SPAWNER_RADIUS].number;
            place[1] = values[SPAWNER_AT].place[1] + y * values[SPAWNER_RADIUS].number;
            place[2] = values[SPAWNER_AT].place[2];
            return true;
        }
        const mission_object *object = &plan->objects.data[region];
        const mission_box *box = &plan->regions.data[object->region].box;
        for (uint32_t axis = 0; axis < 2; axis++)
            place[axis] = draw_between(random, box->low[axis], box->high[axis]);
        place[2] = object->values[REGION_AT].place[2];
        if (gsys_encounter_contains(plan, object, place[0], place[1])) return true;
    }
    return false;
}

static bool find_place(gsys_encounter *encounter, const gsys_value *values, gsys_encounter_spawn *spawn) {
    gsys_random random;
    gsys_random_seed(&random, gsys_hash_bytes(&spawn->number, sizeof spawn->number, encounter->state.at.seed),
                     spawn->spawner);
    for (uint32_t attempt = 0; attempt < GSYS_ENCOUNTER_SPAWN_ATTEMPTS; attempt++) {
        spawn->attempt = attempt;
        gsys_fp_mode mode = gsys_fp_enter();
        bool is_drawn = draw_place(&encounter->plan, values, &random, spawn->place);
        gsys_fp_leave(mode);
        if (!is_drawn || (encounter->desc.accept && !encounter->desc.accept(encounter->desc.user, spawn)))
            continue;
        if (gsys_double_is_finite(spawn->place[0]) && gsys_double_is_finite(spawn->place[1])) return true;
    }
    return false;
}

// A host may place a unit as it makes it, before it has the tags that regions heed. This takes that back,
// with the events from `first` on, so that the unit enters its regions once, with its tags.
static void unplace(gsys_encounter *encounter, gsys_object unit, uint32_t first) {
    encounter_state *state = &encounter->state;
    unit_record *record = encounter_unit(encounter, unit);
    if (!record || record->fate) return;
    record->is_placed = false;
    uint32_t kept = first;
    for (uint32_t i = first; i < state->pending.count; i++) {
        gsys_encounter_event event = state->pending.data[i];
        bool is_crossing =
            event.kind == GSYS_ENCOUNTER_EVENT_ENTERED || event.kind == GSYS_ENCOUNTER_EVENT_LEFT;
        if (event.unit != unit || !is_crossing) state->pending.data[kept++] = event;
    }
    state->pending.count = kept;
}

// Has the host make the next unit, and notes it in the task. GSYS_ERR_NOT_FOUND if there is no place for it.
static gsys_result make_unit(gsys_encounter *encounter, const gsys_encounter_call *call, uint32_t number) {
    gsys_encounter_spawn spawn = {.spawner = call->key,
                                  .number = number,
                                  .name = call->name,
                                  .values = call->values + SPAWNER_HOST_VALUES};
    if (!find_place(encounter, call->values, &spawn)) return GSYS_ERR_NOT_FOUND;
    const gsys_encounter_desc *desc = &encounter->desc;
    gsys_object unit = 0;
    uint32_t events = encounter->state.pending.count;
    GSYS_TRY(desc->spawn ? desc->spawn(desc->user, &spawn, &unit) : gsys_index_add(desc->index, 0, &unit));
    encounter_task *task = encounter_present_task(encounter);
    task->unit = unit;
    const unit_record *record = encounter_unit(encounter, unit);
    task->x = record && record->is_placed ? record->x : spawn.place[0];
    task->y = record && record->is_placed ? record->y : spawn.place[1];
    unplace(encounter, unit, events);
    return GSYS_OK;
}

// Tags and places the task's unit. It can be done again after a failure.
static gsys_result enlist_unit(gsys_encounter *encounter, const gsys_encounter_call *call) {
    const encounter_task *task = encounter_present_task(encounter);
    const gsys_value *tags = &call->values[SPAWNER_TAGS];
    for (uint32_t i = 0; i <= tags->count; i++) {
        gsys_tag tag;
        GSYS_TRY(
            gsys_index_define_tag(encounter->desc.index, i ? tags->items[i - 1].text : call->name, &tag));
        GSYS_TRY(gsys_index_tag(encounter->desc.index, task->unit, tag));
    }
    GSYS_TRY(encounter_room_for_events(encounter, 1));
    encounter_record(encounter, GSYS_ENCOUNTER_EVENT_SPAWNED, call->key, task->unit, 0);
    gsys_result result =
        gsys_encounter_place(encounter, &(gsys_encounter_position){task->unit, task->x, task->y}, 0, 1);
    if (result != GSYS_OK) encounter->state.pending.count--;
    encounter->state.at.is_stirred = true;
    return result;
}

gsys_result gsys_encounter_signal_spawner(void *user, const gsys_encounter_call *call) {
    gsys_encounter *encounter = user;
    if (call->signal != GSYS_ENCOUNTER_ACTIVATE) return GSYS_OK;
    encounter_task *task = encounter_present_task(encounter);
    object_state *own = &encounter->state.objects.data[task->object];
    if (task->count == GSYS_NONE) task->count = (uint32_t)call->values[SPAWNER_COUNT].integer;
    while (task->count && task->left_out < MAX_LEFT_OUT) {
        gsys_result result = task->unit ? GSYS_OK : make_unit(encounter, call, (uint32_t)own->progress);
        if (result == GSYS_OK) result = enlist_unit(encounter, call);
        if (result == GSYS_ERR_MEMORY) return result;
        task = encounter_present_task(encounter);
        if (result != GSYS_OK && !task->left_out) {
            gsys_log(&encounter->base.env, GSYS_LOG_WARNING, "spawner \"%s\" left a unit out: %s", call->name,
                     result == GSYS_ERR_NOT_FOUND ? "no place was accepted" : gsys_result_text(result));
        }
        *task = (encounter_task){task->object, task->signal, task->count - 1, .is_applied = true,
                                 .left_out = (uint8_t)(task->left_out + (result != GSYS_OK))};
        own->progress = (uint32_t)own->progress + 1;
    }
    uint32_t object = task->object, signal = task->left_out ? GSYS_ENCOUNTER_FAIL : GSYS_ENCOUNTER_SUCCEED;
    GSYS_TRY(encounter_room_for_tasks(encounter, 1));
    encounter_queue(encounter, object, signal);
    return GSYS_OK;
}
