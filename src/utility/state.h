// The utility AI instance and its agents.
//
// Each agent has a fixed-size record, indexed by its slot. Data whose size depends on the brain is in dense
// arrays, one set for each brain (utility_brain_agents), at the agent's `dense_index`. Removing an agent
// moves the brain's last agent into the gap.
//
// Invariants, which validate.c checks:
// - An agent's target is 0 unless its action has a target list.
// - The cooldown of a lasting action is never running while the agent is doing that action.
//
// A brain has two identifiers. Inside the module it has an index, in order of definition. The host has its
// number, which is a hash of its name.
#ifndef GSYS_UTILITY_STATE_H
#define GSYS_UTILITY_STATE_H

#include "brain.h"

#include "core/serial/instance.h"

#define UTILITY_NO_ACTION 0xFFFFu // GSYS_NONE in 16 bits

typedef struct utility_agent {
    uint64_t id;
    uint64_t target;
    uint64_t random_counter; // rises with every decision, and is hashed to give a random number
    uint32_t dense_index;
    uint16_t brain;  // an index
    uint16_t action; // an index, or UTILITY_NO_ACTION
} utility_agent;

// The agents of one brain. Each array is in order of `dense_index`.
typedef struct utility_brain_agents {
    gsys_u32s slots;
    gsys_u64s timers;          // for each agent, the tick at which each of its cooldowns ends
    GSYS_ARRAY(float) weights; // for each agent, a weight for each action; empty until one is set
} utility_brain_agents;

typedef GSYS_ARRAY(gsys_utility_event) utility_events;

// Everything that a load or a restore replaces.
typedef struct utility_state {
    uint64_t now;
    uint64_t seed;
    gsys_slots slots;
    GSYS_ARRAY(utility_agent) agents;
    GSYS_ARRAY(utility_brain_agents) brain_agents; // by brain index
    utility_events events;                         // visible to the host
    utility_events pending_events;                 // visible after the next update
    // The handles of agents imported before the first update. Their timers count from tick 0, and the first
    // update shifts them to the host's clock.
    gsys_u64s early_imports;
    bool has_updated;
} utility_state;

// Holds a brain across reloads.
typedef struct utility_brain_slot {
    utility_brain *brain;
    uint32_t number;
    // The rest is scratch for batch.c.
    uint64_t checked_batch; // the latest batch whose tables were checked against this brain's inputs
    uint32_t row_limit;     // in that batch, the number of rows that have all of the brain's agent fields
    uint32_t sort_cursor;
} utility_brain_slot;

// One agent in a batch.
typedef struct utility_batch_item {
    uint32_t slot;
    uint32_t row;
    uint32_t choice_index; // where its choice goes in the host's array
    uint32_t brain;
} utility_batch_item;

struct gsys_utility {
    gsys_instance base;
    utility_state state;

    // Definitions, which are not saved.
    utility_vocabulary vocabulary;
    GSYS_ARRAY(utility_brain_slot) brains;
    gsys_names brain_names;    // a name's id is the brain's index
    gsys_map brains_by_number; // to the index
    gsys_u32s brains_by_name;  // indices sorted by name, an order that is independent of definition order
    utility_kernels kernels;
    void *user;

    // Scratch for deciding.
    char *scratch;         // a block for each worker
    uint32_t scratch_size; // of one block: the most that any brain needs
    uint64_t batch_serial; // counts the batches
    GSYS_ARRAY(utility_batch_item) batch_items;
    gsys_u64s slots_in_batch; // a bit for each slot; all clear between calls

    // The latest explanation.
    GSYS_ARRAY(gsys_utility_option) options;
    GSYS_ARRAY(gsys_utility_reading) readings;
    gsys_u32s option_order; // as printed
};

// ---- Arguments ----

// The first check of every call that changes the instance.
static inline gsys_result utility_check_writable(const gsys_utility *utility) {
    if (!utility) return GSYS_ERR_ARGUMENT;
    return utility->base.busy ? GSYS_ERR_BUSY : GSYS_OK;
}

// The same for a call with a required descriptor, which is also copied.
static inline gsys_result utility_check_and_copy_desc(const gsys_utility *utility, void *copy, uint32_t size,
                                                      const void *desc, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, utility_check_writable(utility)));
    if (desc && gsys_desc_read(copy, size, desc) == GSYS_OK) return GSYS_OK;
    gsys_fail(error, GSYS_ERR_ARGUMENT, "a struct is NULL, or its `size` is not its sizeof");
    return GSYS_ERR_ARGUMENT;
}

// ---- Brains ----

static inline const utility_brain *utility_brain_at(const gsys_utility *utility, uint32_t brain_index) {
    GSYS_ASSERT(brain_index < utility->brains.count);
    return utility->brains.data[brain_index].brain;
}

// Every number is above every index, so that the public calls can accept either. They must, because a host
// that saved a version 1 snapshot may have saved brain indices beside it.
static inline uint32_t utility_number_for_name(const char *name) {
    uint64_t number_count = INT32_MAX - GSYS_UTILITY_MAX_BRAINS;
    return GSYS_UTILITY_MAX_BRAINS + (uint32_t)(gsys_hash_name(name) % number_count);
}

static inline uint32_t utility_brain_number(const gsys_utility *utility, uint32_t brain_index) {
    GSYS_ASSERT(brain_index < utility->brains.count);
    return utility->brains.data[brain_index].number;
}

// Turns a number or an index from the host into an index; GSYS_NONE if there is no such brain.
static inline uint32_t utility_brain_index(const gsys_utility *utility, uint32_t number_or_index) {
    if (number_or_index < utility->brains.count) return number_or_index;
    return gsys_map_get(&utility->brains_by_number, number_or_index);
}

// ---- An agent's action, weights and cooldowns ----

// The action's index, or GSYS_NONE.
static inline uint32_t utility_current_action(const utility_agent *agent) {
    return agent->action == UTILITY_NO_ACTION ? GSYS_NONE : agent->action;
}

// Takes a float's bits, so that the floating-point mode cannot affect the test. Floats of 0 or more compare
// as their bits do, and the bits of NaN and of negative numbers, -0 included, are greater.
static inline bool utility_is_valid_weight(uint32_t bits) {
    return bits <= gsys_float_bits(GSYS_UTILITY_MAX_WEIGHT);
}

// An agent's weight for each action; NULL if all are 1.
static inline float *utility_weights(const utility_brain_agents *agents, const utility_brain *brain,
                                     uint32_t dense_index) {
    GSYS_ASSERT(dense_index < agents->slots.count);
    if (!agents->weights.count) return NULL;
    return &agents->weights.data[(size_t)dense_index * brain->desc.action_count];
}

static inline uint64_t *utility_timer(const utility_brain_agents *agents, const utility_brain *brain,
                                      uint32_t dense_index, uint32_t action) {
    GSYS_ASSERT(dense_index < agents->slots.count && utility_has_cooldown(brain, action));
    return &agents->timers.data[(size_t)dense_index * brain->timer_count + brain->actions[action].timer];
}

static inline uint64_t *utility_agent_timer(const utility_state *state, const utility_brain *brain,
                                            const utility_agent *agent, uint32_t action) {
    return utility_timer(&state->brain_agents.data[agent->brain], brain, agent->dense_index, action);
}

// The ticks left of a cooldown; 0 for an action that has none.
static inline uint32_t utility_cooldown_left(const utility_state *state, const utility_brain *brain,
                                             const utility_agent *agent, uint32_t action) {
    if (!utility_has_cooldown(brain, action)) return 0;
    uint64_t end = *utility_agent_timer(state, brain, agent, action);
    return end > state->now ? (uint32_t)(end - state->now) : 0;
}

// A cooldown that would pass the last 64-bit tick ends on that tick.
static inline void utility_set_cooldown_left(const utility_state *state, const utility_brain *brain,
                                             const utility_agent *agent, uint32_t action, uint32_t ticks) {
    *utility_agent_timer(state, brain, agent, action) = state->now + GSYS_MIN(ticks, UINT64_MAX - state->now);
}

static inline void utility_start_cooldown(const utility_state *state, const utility_brain *brain,
                                          const utility_agent *agent, uint32_t action) {
    utility_set_cooldown_left(state, brain, agent, action, brain->desc.actions[action].cooldown);
}

// ---- Events ----
//
// Both need reserved capacity in `pending_events`.

static inline void utility_push_action_lost(utility_state *state, uint32_t slot) {
    GSYS_ASSERT(gsys_slots_live(&state->slots, slot));
    gsys_utility_event event = {.kind = GSYS_UTILITY_EVENT_ACTION_LOST,
                                .agent = gsys_slots_handle(&state->slots, slot),
                                .id = state->agents.data[slot].id};
    gsys_array_push(&state->pending_events, event);
}

static inline void utility_push_agent_lost(utility_state *state, gsys_utility_agent agent, uint64_t id) {
    gsys_utility_event event = {.kind = GSYS_UTILITY_EVENT_AGENT_LOST, .agent = agent, .id = id};
    gsys_array_push(&state->pending_events, event);
}

// ---- utility.c ----

// Reserves slots and records for `extra` more agents.
gsys_result gsys_utility_reserve_slots(gsys_utility *utility, uint32_t extra);

// Adds an agent with no action, and returns its slot. Its slot and its entry among the brain's agents must be
// reserved.
uint32_t gsys_utility_add_agent(gsys_utility *utility, uint32_t brain_index, uint64_t id);

// ---- brain_agents.c ----

void gsys_utility_brain_agents_visit(gsys_visitor *visitor, void *data);

// Reserves capacity for `total` agents. That includes weights if `needs_weights`, or if there are any
// already.
gsys_result gsys_utility_brain_agents_reserve(gsys_env *env, utility_brain_agents *agents,
                                              const utility_brain *brain, uint64_t total, bool needs_weights);

// Adds an agent with no running cooldown and weights of 1, in reserved capacity. Returns its dense index.
uint32_t gsys_utility_brain_agents_add(utility_brain_agents *agents, const utility_brain *brain,
                                       uint32_t slot);

void gsys_utility_brain_agents_remove(utility_state *state, const utility_brain *brain,
                                      const utility_agent *agent);

// The first weight that is set for a brain allocates the weights of all its agents.
gsys_result gsys_utility_brain_agents_set_weight(gsys_env *env, utility_brain_agents *agents,
                                                 const utility_brain *brain, uint32_t dense_index,
                                                 uint32_t action, float weight);

// Sets an agent's action, which may be GSYS_NONE. The agent keeps its target if the action has a target list.
void gsys_utility_set_action(utility_agent *agent, const utility_brain *brain, uint32_t action);

// Moves one agent to another brain. A failure changes nothing.
gsys_result gsys_utility_migrate_agent(gsys_utility *utility, uint32_t slot, uint32_t new_brain_index);

// Converts all of a brain's agents for the reloaded brain that is about to replace it. A failure changes
// nothing.
gsys_result gsys_utility_migrate_all_agents(gsys_utility *utility, uint32_t brain_index,
                                            const utility_brain *new_brain);

// ---- define.c ----

// Compiles a descriptor that has passed the check, and adds or reloads the brain. With
// GSYS_UTILITY_CHECK_ONLY it only reports whether the brain is within the limits. It needs the default
// floating-point mode.
gsys_result gsys_utility_install_brain(gsys_utility *utility, const gsys_utility_brain_desc *desc,
                                       uint32_t flags, uint32_t *number, gsys_error *error);

// ---- save.c ----

void gsys_utility_write(const gsys_instance *instance, gsys_writer *writer);
gsys_result gsys_utility_prepare(gsys_instance *instance, void *staged, gsys_reader *reader);

// ---- validate.c ----

void gsys_utility_validate(const gsys_instance *instance);

#endif
