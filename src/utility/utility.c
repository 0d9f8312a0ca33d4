// The utility AI instance: creating and destroying it, its clock and events, and the calls on its agents.
#include "state.h"

#include "core/containers/timer_wheel.h"

static void visit_state(gsys_visitor *visitor, void *data) {
    utility_state *state = data;
    gsys_visit_value(visitor, &state->now);
    gsys_visit_value(visitor, &state->seed);
    gsys_slots_visit(visitor, &state->slots);
    gsys_visit_array(visitor, &state->agents);
    gsys_visit_nested(visitor, &state->brain_agents, gsys_utility_brain_agents_visit);
    gsys_visit_array(visitor, &state->events);
    gsys_visit_array(visitor, &state->pending_events);
    gsys_visit_array(visitor, &state->early_imports);
    gsys_visit_value(visitor, &state->has_updated);
}

// Some brains may have been defined after the checkpoint was taken. Restoring it has emptied their arrays of
// agents and kept their capacity, so only the count needs to be put back.
static void commit_state(gsys_instance *instance) {
    gsys_utility *utility = (gsys_utility *)instance;
    utility->state.brain_agents.count = utility->brains.count;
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
    .validate = GSYS_VALIDATOR(gsys_utility_validate),
};

gsys_result gsys_utility_create(const gsys_utility_desc *desc, gsys_utility **utility) {
    if (!utility) return GSYS_ERR_ARGUMENT;
    *utility = NULL;
    gsys_utility_desc copy;
    GSYS_TRY(gsys_desc_read(&copy, sizeof copy, desc));
    if (copy.reserved) return GSYS_ERR_ARGUMENT;

    gsys_result result;
    gsys_utility *created = gsys_instance_create(&utility_module, copy.host, &result);
    if (!created) return result;
    created->state.seed = copy.seed;
    created->user = copy.user;
    created->kernels = GSYS_SIMD_SELECT_UP_TO_256(created->base.env.simd, gsys_utility_kernels)();
    *utility = created;
    return GSYS_OK;
}

gsys_result gsys_utility_destroy(gsys_utility *utility) {
    if (!utility) return GSYS_OK;
    GSYS_TRY(utility_check_writable(utility));
    gsys_env *env = &utility->base.env;
    for (uint32_t i = 0; i < utility->brains.count; i++)
        gsys_utility_brain_free(env, utility->brains.data[i].brain);
    gsys_utility_vocabulary_free(env, &utility->vocabulary);
    gsys_visit_free(env, gsys_names_visit, &utility->brain_names);
    gsys_visit_free(env, gsys_map_visit, &utility->brains_by_number);
    gsys_array_free(env, &utility->brains);
    gsys_array_free(env, &utility->brains_by_name);
    gsys_free(env, utility->scratch, (uint64_t)utility->scratch_size * env->jobs.worker_count);
    gsys_array_free(env, &utility->batch_items);
    gsys_array_free(env, &utility->slots_in_batch);
    gsys_array_free(env, &utility->options);
    gsys_array_free(env, &utility->readings);
    gsys_array_free(env, &utility->option_order);
    gsys_instance_destroy(&utility->base);
    return GSYS_OK;
}

uint64_t gsys_utility_memory(const gsys_utility *utility) {
    return gsys_instance_memory((const gsys_instance *)utility);
}

// The first update shifts the cooldowns of agents that were imported before it. They were counted from tick
// 0, and must count from the tick before `now`.
static void start_clock(gsys_utility *utility, uint64_t now) {
    utility_state *state = &utility->state;
    GSYS_ASSERT(state->now == 0);
    for (uint32_t i = 0; now > 1 && i < state->early_imports.count; i++) {
        uint32_t slot = gsys_slots_find(&state->slots, state->early_imports.data[i]);
        if (slot == GSYS_NONE) continue;
        const utility_agent *agent = &state->agents.data[slot];
        const utility_brain *brain = utility_brain_at(utility, agent->brain);
        for (uint32_t action = 0; action < brain->desc.action_count; action++) {
            uint32_t ticks = utility_cooldown_left(state, brain, agent, action);
            if (ticks) *utility_agent_timer(state, brain, agent, action) = gsys_tick_after(now - 1, ticks);
        }
    }
    state->early_imports.count = 0;
    state->has_updated = true;
}

gsys_result gsys_utility_update(gsys_utility *utility, uint64_t now) {
    GSYS_TRY(utility_check_writable(utility));
    utility_state *state = &utility->state;
    if (now < state->now) return GSYS_ERR_TIME;
    if (!state->has_updated) start_clock(utility, now);
    state->now = now;
    utility_events visible = state->pending_events;
    state->pending_events = state->events;
    state->pending_events.count = 0;
    state->events = visible;
    return GSYS_OK;
}

gsys_result gsys_utility_events(const gsys_utility *utility, gsys_span *events) {
    if (!utility || !events) return GSYS_ERR_ARGUMENT;
    *events = gsys_array_span(&utility->state.events);
    return GSYS_OK;
}

// ---- Adding and removing agents ----

gsys_result gsys_utility_reserve_slots(gsys_utility *utility, uint32_t extra) {
    utility_state *state = &utility->state;
    GSYS_TRY(gsys_slots_reserve_extra(&utility->base.env, &state->slots, extra));
    return gsys_array_reserve(&utility->base.env, &state->agents, gsys_slots_needed(&state->slots, extra));
}

gsys_result gsys_utility_reserve(gsys_utility *utility, uint32_t brain, uint32_t count) {
    GSYS_TRY(utility_check_writable(utility));
    uint32_t brain_index = utility_brain_index(utility, brain);
    if (brain_index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    gsys_env *env = &utility->base.env;
    const utility_state *state = &utility->state;

    // Each brain's capacity is taken as its reservation, so that the reservations of several brains add up.
    uint64_t total = 0;
    for (uint32_t i = 0; i < state->brain_agents.count; i++) {
        total += GSYS_MAX(state->brain_agents.data[i].slots.capacity, i == brain_index ? count : 0);
    }
    if (total >= UINT32_MAX / 2) return GSYS_ERR_LIMIT;
    uint32_t extra = (uint32_t)total - state->slots.live_count;
    uint64_t item_capacity = utility->brains.count > 1 ? 2 * total : total; // sorting by brain needs twice
    uint64_t word_capacity = gsys_slots_needed(&state->slots, extra) / 64 + 1;
    GSYS_TRY(gsys_utility_reserve_slots(utility, extra));
    GSYS_TRY(gsys_array_reserve(env, &utility->batch_items, item_capacity));
    GSYS_TRY(gsys_array_reserve(env, &utility->slots_in_batch, word_capacity));
    return gsys_utility_brain_agents_reserve(env, &state->brain_agents.data[brain_index],
                                             utility_brain_at(utility, brain_index), count, false);
}

// Reads an id or a handle from the host's array. A stride of 0 means packed.
static uint64_t strided_u64(const uint64_t *items, uint32_t stride, uint32_t index) {
    uint64_t item;
    memcpy(&item, (const char *)items + (size_t)index * (stride ? stride : sizeof item), sizeof item);
    return item;
}

uint32_t gsys_utility_add_agent(gsys_utility *utility, uint32_t brain_index, uint64_t id) {
    utility_state *state = &utility->state;
    const utility_brain *brain = utility_brain_at(utility, brain_index);
    uint32_t slot = gsys_slots_add(&state->slots);
    const uint64_t identity[] = {id, gsys_slots_handle(&state->slots, slot)};
    state->agents.count = state->slots.generations.count;
    GSYS_ASSERT(state->agents.count <= state->agents.capacity);
    state->agents.data[slot] = (utility_agent){
        .id = id,
        .random_counter = gsys_hash_bytes(identity, sizeof identity, state->seed),
        .dense_index = gsys_utility_brain_agents_add(&state->brain_agents.data[brain_index], brain, slot),
        .brain = (uint16_t)brain_index,
        .action = UTILITY_NO_ACTION,
    };
    return slot;
}

gsys_result gsys_utility_add_many(gsys_utility *utility, uint32_t brain, const uint64_t *ids, uint32_t stride,
                                  uint32_t count, gsys_utility_agent *agents) {
    GSYS_TRY(utility_check_writable(utility));
    if (count && (!ids || !agents)) return GSYS_ERR_ARGUMENT;
    uint32_t brain_index = utility_brain_index(utility, brain);
    if (brain_index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    utility_brain_agents *brain_agents = &utility->state.brain_agents.data[brain_index];
    uint64_t total = (uint64_t)brain_agents->slots.count + count;
    GSYS_TRY(gsys_utility_reserve_slots(utility, count));
    GSYS_TRY(gsys_utility_brain_agents_reserve(&utility->base.env, brain_agents,
                                               utility_brain_at(utility, brain_index), total, false));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_utility_add_agent(utility, brain_index, strided_u64(ids, stride, i));
        agents[i] = gsys_slots_handle(&utility->state.slots, slot);
    }
    return GSYS_OK;
}

gsys_result gsys_utility_add(gsys_utility *utility, uint32_t brain, uint64_t id, gsys_utility_agent *agent) {
    return gsys_utility_add_many(utility, brain, &id, 0, 1, agent);
}

gsys_result gsys_utility_remove_many(gsys_utility *utility, const gsys_utility_agent *agents, uint32_t stride,
                                     uint32_t count, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, utility_check_writable(utility)));
    if (count && !agents) return gsys_fail_plain(error, GSYS_ERR_ARGUMENT);
    utility_state *state = &utility->state;
    for (uint32_t i = 0; i < count; i++) {
        if (gsys_slots_find(&state->slots, strided_u64(agents, stride, i)) == GSYS_NONE) {
            return gsys_fail_item(error, GSYS_ERR_STALE_HANDLE, i, "item %u is no live agent", i);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = gsys_slots_find(&state->slots, strided_u64(agents, stride, i));
        if (slot == GSYS_NONE) continue; // it was listed twice
        const utility_agent *agent = &state->agents.data[slot];
        gsys_utility_brain_agents_remove(state, utility_brain_at(utility, agent->brain), agent);
        gsys_slots_remove(&state->slots, slot);
    }
    return GSYS_OK;
}

gsys_result gsys_utility_remove(gsys_utility *utility, gsys_utility_agent agent) {
    return gsys_utility_remove_many(utility, &agent, 0, 1, NULL);
}

// ---- One agent ----

static gsys_result find_writable_agent(gsys_utility *utility, gsys_utility_agent handle,
                                       utility_agent **agent) {
    GSYS_TRY(utility_check_writable(utility));
    uint32_t slot = gsys_slots_find(&utility->state.slots, handle);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    *agent = &utility->state.agents.data[slot];
    return GSYS_OK;
}

gsys_result gsys_utility_set_brain(gsys_utility *utility, gsys_utility_agent agent, uint32_t brain) {
    utility_agent *record;
    GSYS_TRY(find_writable_agent(utility, agent, &record));
    uint32_t brain_index = utility_brain_index(utility, brain);
    if (brain_index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    if (brain_index == record->brain) return GSYS_OK;
    return gsys_utility_migrate_agent(utility, gsys_slots_find(&utility->state.slots, agent), brain_index);
}

gsys_result gsys_utility_set_weight(gsys_utility *utility, gsys_utility_agent agent, const char *action,
                                    float weight) {
    utility_agent *record;
    GSYS_TRY(find_writable_agent(utility, agent, &record));
    uint32_t bits = gsys_float_bits(weight);
    if (bits == gsys_float_bits(-0.0f)) bits = 0;
    if (!action || !utility_is_valid_weight(bits)) return GSYS_ERR_ARGUMENT;
    const utility_brain *brain = utility_brain_at(utility, record->brain);
    uint32_t action_index = gsys_utility_find_action(brain, action);
    if (action_index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    utility_brain_agents *brain_agents = &utility->state.brain_agents.data[record->brain];
    return gsys_utility_brain_agents_set_weight(&utility->base.env, brain_agents, brain, record->dense_index,
                                                action_index, gsys_float_from_bits(bits));
}

gsys_result gsys_utility_set_cooldown(gsys_utility *utility, gsys_utility_agent agent, const char *action,
                                      uint32_t ticks) {
    utility_agent *record;
    GSYS_TRY(find_writable_agent(utility, agent, &record));
    if (!action) return GSYS_ERR_ARGUMENT;
    const utility_state *state = &utility->state;
    const utility_brain *brain = utility_brain_at(utility, record->brain);
    uint32_t action_index = gsys_utility_find_action(brain, action);
    if (action_index == GSYS_NONE) return GSYS_ERR_NOT_FOUND;
    if (!utility_has_cooldown(brain, action_index)) return GSYS_ERR_STATE;
    bool is_doing_lasting_action = action_index == record->action && utility_is_lasting(brain, action_index);
    if (ticks && is_doing_lasting_action) gsys_utility_set_action(record, brain, GSYS_NONE);
    utility_set_cooldown_left(state, brain, record, action_index, ticks);
    return GSYS_OK;
}

gsys_result gsys_utility_finish(gsys_utility *utility, gsys_utility_agent agent) {
    utility_agent *record;
    GSYS_TRY(find_writable_agent(utility, agent, &record));
    const utility_brain *brain = utility_brain_at(utility, record->brain);
    if (utility_is_lasting(brain, utility_current_action(record))) {
        utility_start_cooldown(&utility->state, brain, record, record->action);
    }
    gsys_utility_set_action(record, brain, GSYS_NONE);
    return GSYS_OK;
}

gsys_result gsys_utility_agent_info(const gsys_utility *utility, gsys_utility_agent agent,
                                    gsys_utility_agent_status *status) {
    if (!utility || !status) return GSYS_ERR_ARGUMENT;
    uint32_t slot = gsys_slots_find(&utility->state.slots, agent);
    if (slot == GSYS_NONE) return GSYS_ERR_STALE_HANDLE;
    const utility_agent *record = &utility->state.agents.data[slot];
    const utility_action *actions = utility_brain_at(utility, record->brain)->actions;
    gsys_utility_agent_status filled = {
        .size = sizeof filled,
        .brain = utility_brain_number(utility, record->brain),
        .action = utility_current_action(record),
        .behaviour = record->action == UTILITY_NO_ACTION ? GSYS_NONE : actions[record->action].behaviour,
        .id = record->id,
        .target = record->target,
    };
    return gsys_desc_write(status, &filled, sizeof filled);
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
