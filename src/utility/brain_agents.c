// The dense arrays of each brain's agents, and the migration of agents from one brain to another, which
// matches actions by name. state.h describes the layout.
#include "state.h"

#include "core/containers/introsort.h"

void gsys_utility_brain_agents_visit(gsys_visitor *visitor, void *data) {
    utility_brain_agents *agents = data;
    gsys_visit_array(visitor, &agents->slots);
    gsys_visit_array(visitor, &agents->timers);
    gsys_visit_array(visitor, &agents->weights);
}

gsys_result gsys_utility_brain_agents_reserve(gsys_env *env, utility_brain_agents *agents,
                                              const utility_brain *brain, uint64_t total,
                                              bool needs_weights) {
    GSYS_TRY(gsys_array_reserve(env, &agents->slots, total));
    GSYS_TRY(gsys_array_reserve(env, &agents->timers, total * brain->timer_count));
    if (!needs_weights && !agents->weights.count) return GSYS_OK;
    return gsys_array_reserve(env, &agents->weights, total * brain->desc.action_count);
}

// Gives weights of 1 to every agent that has none, in reserved capacity.
static void add_default_weights(utility_brain_agents *agents, const utility_brain *brain) {
    uint32_t total = agents->slots.count * brain->desc.action_count;
    while (agents->weights.count < total) gsys_array_push(&agents->weights, 1.0f);
}

uint32_t gsys_utility_brain_agents_add(utility_brain_agents *agents, const utility_brain *brain,
                                       uint32_t slot) {
    gsys_array_push(&agents->slots, slot);
    for (uint32_t i = 0; i < brain->timer_count; i++) gsys_array_push(&agents->timers, 0);
    if (agents->weights.count) add_default_weights(agents, brain);
    return agents->slots.count - 1;
}

gsys_result gsys_utility_brain_agents_set_weight(gsys_env *env, utility_brain_agents *agents,
                                                 const utility_brain *brain, uint32_t dense_index,
                                                 uint32_t action, float weight) {
    GSYS_ASSERT(dense_index < agents->slots.count && action < brain->desc.action_count);
    if (!agents->weights.count) {
        // For the whole capacity, so that adding the agents which the host has reserved allocates nothing.
        GSYS_TRY(gsys_utility_brain_agents_reserve(env, agents, brain, agents->slots.capacity, true));
        add_default_weights(agents, brain);
    }
    agents->weights.data[(size_t)dense_index * brain->desc.action_count + action] = weight;
    return GSYS_OK;
}

// Overwrites one agent's items with the last agent's, and shortens the array. An empty array stays empty.
static void swap_remove(gsys_array *array, size_t item_size, uint32_t items_per_agent, uint32_t dense_index) {
    if (!array->count) return;
    array->count -= items_per_agent;
    char *items = array->data;
    size_t bytes_per_agent = items_per_agent * item_size;
    memmove(items + dense_index * bytes_per_agent, items + array->count * item_size, bytes_per_agent);
}

void gsys_utility_brain_agents_remove(utility_state *state, const utility_brain *brain,
                                      const utility_agent *agent) {
    utility_brain_agents *agents = &state->brain_agents.data[agent->brain];
    uint32_t dense_index = agent->dense_index;
    GSYS_ASSERT(dense_index < agents->slots.count);
    GSYS_ASSERT(&state->agents.data[agents->slots.data[dense_index]] == agent);
    uint32_t last_slot = agents->slots.data[agents->slots.count - 1];
    state->agents.data[last_slot].dense_index = dense_index;
    swap_remove(&agents->slots.raw, sizeof(uint32_t), 1, dense_index);
    swap_remove(&agents->timers.raw, sizeof(uint64_t), brain->timer_count, dense_index);
    swap_remove(&agents->weights.raw, sizeof(float), brain->desc.action_count, dense_index);
}

void gsys_utility_set_action(utility_agent *agent, const utility_brain *brain, uint32_t action) {
    GSYS_ASSERT(action == GSYS_NONE || action < brain->desc.action_count);
    agent->action = action == GSYS_NONE ? UTILITY_NO_ACTION : (uint16_t)action;
    if (action == GSYS_NONE || brain->actions[action].target_list == GSYS_NONE) agent->target = 0;
}

// ---- Migration ----

typedef struct utility_migration {
    const utility_brain *old_brain, *new_brain;
    const utility_brain_agents *old_agents;
    utility_brain_agents *new_agents;
    uint32_t new_actions[GSYS_UTILITY_MAX_ACTIONS]; // for each old action, its new index or GSYS_NONE
} utility_migration;

static void match_actions(utility_migration *migration) {
    const gsys_utility_brain_desc *old_desc = &migration->old_brain->desc;
    for (uint32_t i = 0; i < old_desc->action_count; i++) {
        migration->new_actions[i] = gsys_utility_find_action(migration->new_brain, old_desc->actions[i].name);
    }
}

// Adds an agent to the new brain's arrays, in reserved capacity, with the weights and timers of the actions
// that both brains have. Returns its new dense index.
static uint32_t copy_weights_and_timers(const utility_migration *migration, uint32_t slot,
                                        uint32_t old_index) {
    const utility_brain *old_brain = migration->old_brain, *new_brain = migration->new_brain;
    uint32_t new_index = gsys_utility_brain_agents_add(migration->new_agents, new_brain, slot);
    const float *old_weights = utility_weights(migration->old_agents, old_brain, old_index);
    if (old_weights) add_default_weights(migration->new_agents, new_brain);
    float *new_weights = utility_weights(migration->new_agents, new_brain, new_index);
    for (uint32_t old_action = 0; old_action < old_brain->desc.action_count; old_action++) {
        uint32_t new_action = migration->new_actions[old_action];
        if (new_action == GSYS_NONE) continue;
        if (old_weights && new_weights) new_weights[new_action] = old_weights[old_action];
        if (utility_has_cooldown(old_brain, old_action) && utility_has_cooldown(new_brain, new_action)) {
            *utility_timer(migration->new_agents, new_brain, new_index, new_action) =
                *utility_timer(migration->old_agents, old_brain, old_index, old_action);
        }
    }
    return new_index;
}

static bool loses_action(const utility_migration *migration, const utility_agent *agent) {
    return agent->action != UTILITY_NO_ACTION && migration->new_actions[agent->action] == GSYS_NONE;
}

// For an agent that already has its new dense index. If the current action has become a lasting one, the
// cooldown that began when the agent took it is cancelled.
static void migrate_current_action(const utility_migration *migration, utility_agent *agent) {
    uint32_t action = agent->action == UTILITY_NO_ACTION ? GSYS_NONE : migration->new_actions[agent->action];
    gsys_utility_set_action(agent, migration->new_brain, action);
    if (utility_is_lasting(migration->new_brain, action)) {
        *utility_timer(migration->new_agents, migration->new_brain, agent->dense_index, action) = 0;
    }
}

gsys_result gsys_utility_migrate_agent(gsys_utility *utility, uint32_t slot, uint32_t new_brain_index) {
    gsys_env *env = &utility->base.env;
    utility_state *state = &utility->state;
    utility_agent *agent = &state->agents.data[slot];
    GSYS_ASSERT(gsys_slots_live(&state->slots, slot) && agent->brain != new_brain_index);
    utility_migration migration = {
        .old_brain = utility_brain_at(utility, agent->brain),
        .new_brain = utility_brain_at(utility, new_brain_index),
        .old_agents = &state->brain_agents.data[agent->brain],
        .new_agents = &state->brain_agents.data[new_brain_index],
    };
    uint64_t total = (uint64_t)migration.new_agents->slots.count + 1;
    bool has_weights = migration.old_agents->weights.count != 0;
    GSYS_TRY(gsys_utility_brain_agents_reserve(env, migration.new_agents, migration.new_brain, total,
                                               has_weights));
    match_actions(&migration);
    if (loses_action(&migration, agent)) {
        GSYS_TRY(gsys_array_reserve_extra(env, &state->pending_events, 1));
        utility_push_action_lost(state, slot);
    }
    uint32_t new_index = copy_weights_and_timers(&migration, slot, agent->dense_index);
    gsys_utility_brain_agents_remove(state, migration.old_brain, agent);
    agent->brain = (uint16_t)new_brain_index;
    agent->dense_index = new_index;
    migrate_current_action(&migration, agent);
    return GSYS_OK;
}

gsys_result gsys_utility_migrate_all_agents(gsys_utility *utility, uint32_t brain_index,
                                            const utility_brain *new_brain) {
    gsys_env *env = &utility->base.env;
    utility_state *state = &utility->state;
    utility_brain_agents *old_agents = &state->brain_agents.data[brain_index], new_agents = {0};
    utility_migration migration = {.old_brain = utility_brain_at(utility, brain_index),
                                   .new_brain = new_brain,
                                   .old_agents = old_agents,
                                   .new_agents = &new_agents};
    match_actions(&migration);

    uint32_t event_count = 0;
    for (uint32_t i = 0; i < old_agents->slots.count; i++) {
        event_count += loses_action(&migration, &state->agents.data[old_agents->slots.data[i]]);
    }
    GSYS_TRY(gsys_array_reserve_extra(env, &state->pending_events, event_count));
    bool has_weights = old_agents->weights.count != 0;
    gsys_result result = gsys_utility_brain_agents_reserve(env, &new_agents, new_brain,
                                                           old_agents->slots.capacity, has_weights);
    if (result != GSYS_OK) {
        gsys_visit_free(env, gsys_utility_brain_agents_visit, &new_agents);
        return result;
    }

    // The events must come in slot order, because the dense order differs between an instance and its loaded
    // snapshot. Each agent's `dense_index` still leads to its old timers and weights after the sort.
    gsys_introsort_u32(old_agents->slots.data, old_agents->slots.count);
    for (uint32_t i = 0; i < old_agents->slots.count; i++) {
        uint32_t slot = old_agents->slots.data[i];
        utility_agent *agent = &state->agents.data[slot];
        if (loses_action(&migration, agent)) utility_push_action_lost(state, slot);
        agent->dense_index = copy_weights_and_timers(&migration, slot, agent->dense_index);
        migrate_current_action(&migration, agent);
    }
    gsys_visit_free(env, gsys_utility_brain_agents_visit, old_agents);
    *old_agents = new_agents;
    return GSYS_OK;
}
