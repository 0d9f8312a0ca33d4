// Adding to and removing from the awake list. due.c describes it.
#ifndef GSYS_SLEEP_AWAKE_LIST_H
#define GSYS_SLEEP_AWAKE_LIST_H

#include "internal.h"

static inline void sleep_append_awake(sleep_state *state, uint32_t slot, uint32_t band, uint64_t now) {
    const sleep_entity *entity = &state->entities.data[slot];
    GSYS_ASSERT(!entity->is_awake && band < state->settings.band_count);
    uint32_t awake_index = state->awake.count;
    sleep_status_of(state, entity)->awake_index = awake_index;
    gsys_sleep_turn turn = {.entity = sleep_entity_handle(state, slot), .id = entity->id, .band = band};
    gsys_array_push(&state->awake, turn);
    gsys_array_push(&state->awake_hot_indices, entity->hot);
    if (!state->scalars.has_schedules) return;
    gsys_array_push(&state->schedules, (sleep_schedule){.next_due = UINT64_MAX, .last_due = now});
    gsys_sleep_assign_phase(state, &state->schedules.data[awake_index], band, now);
}

// Removes an entry, and returns the tick at which its entity was last due.
static inline uint64_t sleep_remove_awake(sleep_state *state, uint32_t awake_index) {
    GSYS_ASSERT(awake_index < state->awake.count);
    uint32_t moved_hot = state->awake_hot_indices.data[--state->awake_hot_indices.count];
    state->awake_hot_indices.data[awake_index] = moved_hot;
    state->awake.data[awake_index] = state->awake.data[--state->awake.count];
    state->hot_statuses.data[moved_hot].awake_index = awake_index;
    if (!state->scalars.has_schedules) return state->scalars.now;
    uint64_t last_due = state->schedules.data[awake_index].last_due;
    state->schedules.data[awake_index] = state->schedules.data[--state->schedules.count];
    return last_due;
}

#endif
