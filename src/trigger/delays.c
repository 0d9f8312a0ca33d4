// Delays: firings that wait for a clock. Each waiting delay has a slot, a timer in its clock's timer wheel,
// and a node in a doubly linked list that keeps the order in which the delays were started.
#include "state.h"

static gsys_result reserve_delay(gsys_env *env, trigger_state *state, const trigger_delay *delay) {
    uint64_t total = gsys_slots_needed(&state->delay_slots, 1);
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->delay_slots, 1));
    GSYS_TRY(gsys_array_reserve(env, &state->delays, total));
    GSYS_TRY(gsys_map_reserve_extra(env, &state->delays_by_name, delay->name != 0));
    return gsys_wheel_reserve_extra(env, &state->wheels[delay->firing.clock], total, 1);
}

gsys_result gsys_trigger_add_delay(gsys_env *env, trigger_state *state, const trigger_delay *delay) {
    GSYS_ASSERT(delay->firing.clock < GSYS_TRIGGER_MAX_CLOCKS && delay->clause != GSYS_NONE);
    GSYS_TRY(reserve_delay(env, state, delay));
    uint32_t same_name_slot = delay->name ? gsys_map_get(&state->delays_by_name, delay->name) : GSYS_NONE;
    uint32_t slot = gsys_slots_add(&state->delay_slots), last = state->scalars.last_delay;
    state->delays.count = state->delay_slots.generations.count;
    trigger_delay *delays = state->delays.data;
    delays[slot] = *delay;
    delays[slot].previous = last;
    delays[slot].next = GSYS_NONE;
    uint32_t *forward_link = last == GSYS_NONE ? &state->scalars.first_delay : &delays[last].next;
    *forward_link = slot;
    state->scalars.last_delay = slot;
    gsys_wheel_set(&state->wheels[delay->firing.clock], slot, delay->firing.due);
    if (same_name_slot != GSYS_NONE) gsys_trigger_remove_delay(state, same_name_slot);
    if (delay->name) gsys_map_put(&state->delays_by_name, delay->name, slot);
    return GSYS_OK;
}

void gsys_trigger_remove_delay(trigger_state *state, uint32_t slot) {
    GSYS_ASSERT(gsys_slots_live(&state->delay_slots, slot));
    trigger_delay *delays = state->delays.data, *delay = &delays[slot];
    uint32_t *forward_link =
        delay->previous == GSYS_NONE ? &state->scalars.first_delay : &delays[delay->previous].next;
    uint32_t *backward_link =
        delay->next == GSYS_NONE ? &state->scalars.last_delay : &delays[delay->next].previous;
    GSYS_ASSERT(*forward_link == slot && *backward_link == slot);
    *forward_link = delay->next;
    *backward_link = delay->previous;
    if (delay->name) gsys_map_remove(&state->delays_by_name, delay->name);
    gsys_wheel_cancel(&state->wheels[delay->firing.clock], slot);
    gsys_slots_remove(&state->delay_slots, slot);
}

gsys_result gsys_trigger_start_delay(void *user, const gsys_trigger_call *call) {
    (void)user;
    const trigger_frame *frame = (const trigger_frame *)call;
    gsys_trigger *trigger = call->trigger;
    const gsys_value *clock_name = &call->values[TRIGGER_DELAY_CLOCK];
    gsys_trigger_clock clock = 0;
    if (gsys_value_is_given(clock_name)) GSYS_TRY(gsys_trigger_find_clock(trigger, clock_name->text, &clock));

    trigger_delay delay = {
        .firing = *frame->firing, .name = call->values[TRIGGER_DELAY_NAME].id, .clause = frame->clause};
    // A nested delay counts from the outer delay's due time, so a chain of delays does not drift when the
    // clock jumps.
    uint64_t start = frame->firing->clock == clock ? frame->firing->due : trigger->state.scalars.times[clock];
    delay.firing.clock = clock;
    delay.firing.due = gsys_tick_after(start, (uint32_t)call->values[TRIGGER_DELAY_TIME].integer);
    return gsys_trigger_add_delay(&trigger->base.env, &trigger->state, &delay);
}
