// The instance's life, clock and events, and its agents.
#include "state.h"

#include "core/containers/timer_wheel.h"

static void visit_state(gsys_visitor *visitor, void *data) {
    utility_state *state = data;
    gsys_visit_value(visitor, &state->now);
    gsys_visit_value(visitor, &state->seed);
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_array(visitor, &state->agents);
    gsys_visit_nested(visitor, &state->crowds, gsys_utility_crowd_visit);
    gsys_visit_array(visitor, &state->events);
    gsys_visit_array(visitor, &state->pending);
    gsys_visit_array(visitor, &state->early);
    gsys_visit_value(visitor, &state->updated);
}

// A checkpoint may be older than some brains. The restore has emptied their crowds, and kept the room.
static void commit_state(gsys_instance *instance) {
    gsys_utility *utility = (gsys_utility *)instance;
    utility->state.crowds.count = utility->shelves.count;
}

static const gsys_module utility_module = {
    .name = "utility",
    .version = 2,
    .size = sizeof(gsys_utility),
    .state_offset = offsetof(gsys_utility, state),
    .state_size = sizeof(utility_state),
    .visit = visit_state,
    .write = gsys_utility_write,
    .prepare = gsys_utility_prepare,
    .commit = commit_state,
};

gsys_result gsys_utility_create(const gsys_utility_desc *desc, gsys_utility **utility) {
    if (!utility) return GSYS_ERR_ARGUMENT;
    *utility = NULL;
    gsys_utility_desc ours;
    GSYS_TRY(gsys_desc_read(&ours, sizeof ours, desc));
    if (ours.reserved) return GSYS_ERR_ARGUMENT;

    gsys_result result;
    gsys_utility *made = gsys_instance_create(&utility_module, ours.host, &result);
    if (!made) return result;
    made->state.seed = ours.seed;
    made->user = ours.user;
    made->kernels = gsys_utility_kernels();
#if GSYS_HAS_AVX2
    if (made->base.env.avx2) made->kernels = gsys_utility_kernels_avx2();
#endif
    *utility = made;
    return GSYS_OK;
}

gsys_result gsys_utility_destroy(gsys_utility *utility) {
    if (!utility) return GSYS_OK;
    GSYS_TRY(utility_writable(utility));
    gsys_env *env = &utility->base.env;
    for (uint32_t i = 0; i < utility->shelves.count; i++) {
        utility_brain *brain = utility->shelves.data[i].brain;
        gsys_free(env, brain, brain->bytes);
    }
    gsys_utility_vocabulary_free(env, &utility->vocabulary);
    gsys_visit_free(env, gsys_names_visit, &utility->brain_names);
    gsys_visit_free(env, gsys_map_visit, &utility->by_number);
    gsys_array_free(env, &utility->shelves);
    gsys_array_free(env, &utility->by_name);
    gsys_free(env, utility->scratch, (uint64_t)utility->scratch_size * env->jobs.worker_count);
    gsys_array_free(env, &utility->entries);
    gsys_array_free(env, &utility->seen);
    gsys_array_free(env, &utility->options);
    gsys_array_free(env, &utility->readings);
    gsys_array_free(env, &utility->ranking);
    gsys_instance_destroy(&utility->base);
    return GSYS_OK;
}

uint64_t gsys_utility_memory(const gsys_utility *utility) {
    return gsys_instance_memory((const gsys_instance *)utility);
}

static void start_clock(gsys_utility *utility, uint64_t now) {
    utility_state *state = &utility->state;
    for (uint32_t i = 0; now > 1 && i < state->early.count; i++) {
        uint32_t slot = gsys_slots_find(&state->slots, state->early.data[i]);
        if (slot == GSYS_NONE) continue;
        const utility_agent *agent = &state->agents.data[slot];
        const utility_brain *brain = utility_brain_at(utility, agent->brain);
        for (uint32_t action = 0; action < brain->desc.action_count; action++) {
            uint32_t ticks = utility_ticks_left(state, brain, agent, action);
            if (!ticks) continue;
            *utility_timer(&state->crowds.data[agent->brain], brain, agent->member, action) =
                gsys_tick_after(now - 1, ticks);
        }
    }
    state->early.count = 0;
    state->updated = true;
}

gsys_result gsys_utility_update(gsys_utility *utility, uint64_t now) {
    GSYS_TRY(utility_writable(utility));
    utility_state *state = &utility->state;
    if (now < state->now) return GSYS_ERR_TIME;
    if (!state->updated) start_clock(utility, now);
    state->now = now;
    utility_events shown = state->pending;
    state->pending = state->events;
    state->pending.count = 0;
    state->events = shown;
    return GSYS_OK;
}

gsys_result gsys_utility_events(const gsys_utility *utility, gsys_span *events) {
    if (!utility || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&utility->state.events);
    return GSYS_OK;
}

// ---- Adding and removing ----

static gsys_result room_for_agents(gsys_utility *utility, uint32_t brain, uint32_t more) {
    gsys_env *env = &utility->base.env;
    utility_state *state = &utility->state;
    utility_crowd *crowd = &state->crowds.data[brain];
    GSYS_TRY(gsys_slots_reserve_extra(env, &state->slots, more));
    GSYS_TRY(gsys_array_reserve(env, &state->agents, gsys_slots_needed(&state->slots, more)));
    uint64_t total = (uint64_t)crowd->members.count + more;
    return gsys_utility_crowd_reserve(env, crowd, utility_brain_at(utility, brain), total, false);
}

gsys_result gsys_utility_reserve(gsys_utility *utility, uint32_t brain, uint32_t count) {
    GSYS_TRY(utility_writable(utility));
    brain = utility_brain_place(utility, brain);
    if (brain == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    gsys_env *env = &utility->base.env;
    const utility_state *state = &utility->state;

    // A crowd's room stands for what was reserved for it, so that reservations for several brains add up.
    uint64_t total = 0;
    for (uint32_t i = 0; i < state->crowds.count; i++) {
        total += GSYS_MAX(state->crowds.data[i].members.capacity, i == brain ? count : 0);
    }
    if (total >= UINT32_MAX / 2) return GSYS_ERR_LIMIT;
    uint32_t more = (uint32_t)total - state->slots.live_count;
    uint64_t slots = gsys_slots_needed(&state->slots, more);
    GSYS_TRY(gsys_slots_reserve_extra(env, &utility->state.slots, more));
    GSYS_TRY(gsys_array_reserve(env, &utility->state.agents, slots));
    GSYS_TRY(gsys_array_reserve(env, &utility->entries, utility->shelves.count > 1 ? 2 * total : total));
    GSYS_TRY(gsys_array_reserve(env, &utility->seen, slots / 64 + 1));
    return gsys_utility_crowd_reserve(env, &state->crowds.data[brain], utility_brain_at(utility, brain),
                                      count, false);
}

static uint64_t item_at(const uint64_t *items, uint32_t stride, uint32_t i) {
    uint64_t item;
    memcpy(&item, (const char *)items + (size_t)i * (stride ? stride : sizeof item), sizeof item);
    return item;
}

uint32_t gsys_utility_seat(gsys_utility *utility, uint32_t brain, uint64_t id) {
    utility_state *state = &utility->state;
    uint32_t slot = gsys_slots_add(&state->slots);
    const uint64_t identity[] = {id, gsys_slots_handle(&state->slots, slot)};
    state->agents.count = state->slots.generations.count;
    state->agents.data[slot] = (utility_agent){
        .id = id,
        .draws = gsys_hash_bytes(identity, sizeof identity, state->seed),
        .member = gsys_utility_crowd_join(&state->crowds.data[brain], utility_brain_at(utility, brain), slot),
        .brain = (uint16_t)brain,
        .action = UTILITY_IDLE,
    };
    return slot;
}

gsys_result gsys_utility_add_many(gsys_utility *utility, uint32_t brain, const uint64_t *ids, uint32_t stride,
                                  uint32_t count, gsys_utility_agent *agents) {
    GSYS_TRY(utility_writable(utility));
    if (count && (!ids || !agents)) return GSYS_ERR_ARGUMENT;
    brain = utility_brain_place(utility, brain);
    if (brain == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    GSYS_TRY(room_for_agents(utility, brain, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_utility_seat(utility, brain, item_at(ids, stride, i));
        agents[i] = gsys_slots_handle(&utility->state.slots, slot);
    }
    return GSYS_OK;
}

gsys_result gsys_utility_add(gsys_utility *utility, uint32_t brain, uint64_t id, gsys_utility_agent *agent) {
    return gsys_utility_add_many(utility, brain, &id, 0, 1, agent);
}

gsys_result gsys_utility_remove_many(gsys_utility *utility, const gsys_utility_agent *agents, uint32_t stride,
                                     uint32_t count, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, utility_writable(utility)));
    if (count && !agents) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    utility_state *state = &utility->state;
    for (uint32_t i = 0; i < count; i++) {
        if (gsys_slots_find(&state->slots, item_at(agents, stride, i)) == GSYS_NONE) {
            return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "item %u is no live agent", i);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_slots_find(&state->slots, item_at(agents, stride, i));
        if (slot == GSYS_NONE) continue;
        const utility_agent *agent = &state->agents.data[slot];
        gsys_utility_crowd_leave(state, utility_brain_at(utility, agent->brain), agent);
        gsys_slots_remove(&state->slots, slot);
    }
    return GSYS_OK;
}

gsys_result gsys_utility_remove(gsys_utility *utility, gsys_utility_agent agent) {
    return gsys_utility_remove_many(utility, &agent, 0, 1, NULL);
}

// ---- One agent ----

static gsys_result open_agent(gsys_utility *utility, gsys_utility_agent handle, utility_agent **agent) {
    GSYS_TRY(utility_writable(utility));
    uint32_t slot = gsys_slots_find(&utility->state.slots, handle);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    *agent = &utility->state.agents.data[slot];
    return GSYS_OK;
}

gsys_result gsys_utility_set_brain(gsys_utility *utility, gsys_utility_agent agent, uint32_t brain) {
    utility_agent *found;
    GSYS_TRY(open_agent(utility, agent, &found));
    brain = utility_brain_place(utility, brain);
    if (brain == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    return brain == found->brain ? GSYS_OK : gsys_utility_crowd_move(utility, (uint32_t)agent, brain);
}

gsys_result gsys_utility_set_weight(gsys_utility *utility, gsys_utility_agent agent, const char *action,
                                    float weight) {
    utility_agent *found;
    GSYS_TRY(open_agent(utility, agent, &found));
    // As bits, so that the host's float mode has no say, and -0 is stored as 0.
    uint32_t bits = gsys_float_bits(weight) == 0x80000000u ? 0 : gsys_float_bits(weight);
    if (!action || bits > gsys_float_bits(GSYS_UTILITY_MAX_WEIGHT)) return GSYS_ERR_ARGUMENT;
    const utility_brain *brain = utility_brain_at(utility, found->brain);
    uint32_t place = gsys_utility_action_named(brain, action);
    if (place == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    return gsys_utility_crowd_set_weight(&utility->base.env, &utility->state.crowds.data[found->brain], brain,
                                         found->member, place, gsys_float_from_bits(bits));
}

gsys_result gsys_utility_set_cooldown(gsys_utility *utility, gsys_utility_agent agent, const char *action,
                                      uint32_t ticks) {
    utility_agent *found;
    GSYS_TRY(open_agent(utility, agent, &found));
    if (!action) return GSYS_ERR_ARGUMENT;
    const utility_state *state = &utility->state;
    const utility_brain *brain = utility_brain_at(utility, found->brain);
    uint32_t place = gsys_utility_action_named(brain, action);
    if (place == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    if (brain->plans[place].timer == GSYS_NONE) return GSYS_ERR_STATE;
    if (ticks && place == found->action && utility_is_lasting(brain, place)) {
        gsys_utility_set_action(found, brain, GSYS_NONE);
    }
    utility_cool(state, brain, found, place, ticks);
    return GSYS_OK;
}

gsys_result gsys_utility_finish(gsys_utility *utility, gsys_utility_agent agent) {
    utility_agent *found;
    GSYS_TRY(open_agent(utility, agent, &found));
    const utility_brain *brain = utility_brain_at(utility, found->brain);
    if (utility_is_lasting(brain, utility_action_of(found))) {
        utility_start_cooldown(&utility->state, brain, found, found->action);
    }
    gsys_utility_set_action(found, brain, GSYS_NONE);
    return GSYS_OK;
}

gsys_result gsys_utility_agent_info(const gsys_utility *utility, gsys_utility_agent agent,
                                    gsys_utility_agent_status *status) {
    if (!utility || !status) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&utility->state.slots, agent);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    const utility_agent *found = &utility->state.agents.data[slot];
    const utility_plan *plans = utility_brain_at(utility, found->brain)->plans;
    gsys_utility_agent_status ours = {
        .size = sizeof ours,
        .brain = utility_brain_number(utility, found->brain),
        .action = utility_action_of(found),
        .behaviour = found->action == UTILITY_IDLE ? GSYS_NONE : plans[found->action].behaviour,
        .id = found->id,
        .target = found->target,
    };
    return gsys_desc_write(status, &ours, sizeof ours);
}

// ---- Saving ----

gsys_result gsys_utility_save(const gsys_utility *utility, void *out, uint64_t capacity, uint64_t *size) {
    return gsys_instance_save((const gsys_instance *)utility, out, capacity, size);
}

gsys_result gsys_utility_load(gsys_utility *utility, const void *bytes, uint64_t size, gsys_error *error) {
    return gsys_instance_load(gsys_utility_instance(utility), bytes, size, error);
}

uint64_t gsys_utility_hash(const gsys_utility *utility) {
    return gsys_instance_hash((const gsys_instance *)utility);
}

gsys_instance *gsys_utility_instance(gsys_utility *utility) {
    return (gsys_instance *)utility;
}
