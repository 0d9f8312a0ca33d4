// Delays: firings that wait on a clock. Each has a slot, a timer in its clock's wheel, and a place in a list
// that keeps the order in which they were set.
#include "state.h"

static gsys_result reserve_delay(gsys_env *env, trigger_state *state, const trigger_delay *delay) {
    uint64_t total = gsys_slots_needed(&state->delay_slots, 1);
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->delay_slots, 1));
    GSYS_TRY(gsys_array_reserve(env, &state->delays, total));
    GSYS_TRY(gsys_map_reserve_extra(env, &state->delays_by_name, delay->name != 0));
    return gsys_wheel_reserve_extra(env, &state->wheels[delay->firing.clock], total, 1);
}

gsys_result gsys_trigger_add_delay(gsys_env *env, trigger_state *state, const trigger_delay *delay) {
    GSYS_TRY(reserve_delay(env, state, delay));
    uint32_t namesake = delay->name ? gsys_map_get(&state->delays_by_name, delay->name) : GSYS_NONE;
    uint32_t slot = gsys_slots_add(&state->delay_slots), last = state->at.last_delay;
    state->delays.count = state->delay_slots.generations.count;
    trigger_delay *delays = state->delays.data;
    delays[slot] = *delay;
    delays[slot].before = last;
    delays[slot].after = GSYS_NONE;
    *(last == GSYS_NONE ? &state->at.first_delay : &delays[last].after) = slot;
    state->at.last_delay = slot;
    gsys_wheel_set(&state->wheels[delay->firing.clock], slot, delay->firing.due);
    if (namesake != GSYS_NONE) gsys_trigger_drop_delay(state, namesake);
    if (delay->name) gsys_map_put(&state->delays_by_name, delay->name, slot);
    return GSYS_OK;
}

void gsys_trigger_drop_delay(trigger_state *state, uint32_t slot) {
    trigger_delay *delays = state->delays.data, *delay = &delays[slot];
    *(delay->before == GSYS_NONE ? &state->at.first_delay : &delays[delay->before].after) = delay->after;
    *(delay->after == GSYS_NONE ? &state->at.last_delay : &delays[delay->after].before) = delay->before;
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

    trigger_delay delay = {*frame->firing, call->values[TRIGGER_DELAY_NAME].id, .clause = frame->clause};
    // Counting from the last delay's end keeps a chain of them in step, however far the clock jumps.
    uint64_t start = frame->firing->clock == clock ? frame->firing->due : trigger->state.at.times[clock];
    delay.firing.clock = clock;
    delay.firing.due = gsys_tick_after(start, (uint32_t)call->values[TRIGGER_DELAY_TIME].integer);
    return gsys_trigger_add_delay(&trigger->base.env, &trigger->state, &delay);
}
