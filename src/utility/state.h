// The instance and its agents.
//
// An agent is a record by slot. What depends on its brain's size lives in that brain's crowd, in a row that
// moves when another member leaves: a timer for each action that has a cooldown, and a weight for each
// action. A crowd has no weights at all until one is set. A lasting action never cools while its agent is
// doing it.
//
// Inside the module a brain is known by its place, in the order of definition. The host has its number.
#ifndef GSYS_UTILITY_STATE_H
#define GSYS_UTILITY_STATE_H

#include "brain.h"

#include "core/serial/instance.h"

#define UTILITY_IDLE 0xFFFFu // an agent's action when it has none

typedef struct utility_agent {
    uint64_t id;
    uint64_t target;
    uint64_t draws; // hashed to give its next draw
    uint32_t member;
    uint16_t brain;
    uint16_t action;
} utility_agent;

typedef struct utility_crowd {
    gsys_u32s members;  // slots
    gsys_u64s ready_at; // ticks
    GSYS_ARRAY(float) weights;
} utility_crowd;

typedef GSYS_ARRAY(gsys_utility_event) utility_events;

typedef struct utility_state {
    uint64_t now;
    uint64_t seed;
    gsys_slots slots;
    GSYS_ARRAY(utility_agent) agents;
    GSYS_ARRAY(utility_crowd) crowds; // by brain
    utility_events events, pending;
    gsys_u64s early; // agents imported before the first update, whose cooldowns were counted from tick 0
    bool updated;
} utility_state;

// A brain, and what a batch notes about it.
typedef struct utility_shelf {
    utility_brain *brain;
    uint32_t number;
    uint64_t batch;     // the rest holds for the batch with this number
    uint32_t row_limit; // the rows that its tables have
    uint32_t next;      // where its next entry goes, when they are sorted
} utility_shelf;

// An agent in a batch.
typedef struct utility_entry {
    uint32_t slot;
    uint32_t row;
    uint32_t place; // of its choice
    uint32_t brain;
} utility_entry;

struct gsys_utility {
    gsys_instance base;
    utility_state state;

    utility_vocabulary vocabulary;
    gsys_names brain_names; // their ids are the brains' places
    gsys_map by_number;
    GSYS_ARRAY(utility_shelf) shelves;
    gsys_u32s by_name; // the brains, in an order that does not depend on when each was defined
    utility_kernels kernels;
    void *user;

    char *scratch; // a block for each worker
    uint32_t scratch_size;
    uint64_t batches;
    GSYS_ARRAY(utility_entry) entries;
    gsys_u64s seen; // a bit for each slot; all clear between calls
    GSYS_ARRAY(gsys_utility_option) options;
    GSYS_ARRAY(gsys_utility_reading) readings;
    gsys_u32s ranking;
};

// What a call that changes the instance checks first.
static inline gsys_result utility_writable(const gsys_utility *utility) {
    if (!utility) return GSYS_ERR_ARGUMENT;
    return utility->base.busy ? GSYS_ERR_BUSY : GSYS_OK;
}

// The same, for a call that needs a descriptor, which this copies.
static inline gsys_result utility_open_desc(const gsys_utility *utility, void *ours, uint32_t size,
                                            const void *theirs, gsys_error *error) {
    GSYS_TRY(gsys_fail_plain(error, utility_writable(utility)));
    if (theirs && gsys_desc_read(ours, size, theirs) == GSYS_OK) return GSYS_OK;
    gsys_fail(error, GSYS_ERR_ARGUMENT, "a struct is NULL, or its `size` is not its sizeof");
    return GSYS_ERR_ARGUMENT;
}

static inline const utility_brain *utility_brain_at(const gsys_utility *utility, uint32_t place) {
    return utility->shelves.data[place].brain;
}

// Numbers lie above every place, because the host's bytes in a version 1 snapshot know a brain by its place.
static inline uint32_t utility_number_of_name(uint64_t hash) {
    return GSYS_UTILITY_MAX_BRAINS + (uint32_t)(hash % (INT32_MAX - GSYS_UTILITY_MAX_BRAINS));
}

static inline uint32_t utility_brain_number(const gsys_utility *utility, uint32_t place) {
    return utility->shelves.data[place].number;
}

// The place of a number from the host, which may be a place already; GSYS_NONE if it names no brain.
static inline uint32_t utility_brain_place(const gsys_utility *utility, uint32_t number) {
    return number < utility->shelves.count ? number : gsys_map_get(&utility->by_number, number);
}

static inline uint32_t utility_action_of(const utility_agent *agent) {
    return agent->action == UTILITY_IDLE ? GSYS_NONE : agent->action;
}

static inline uint64_t *utility_timer(const utility_crowd *crowd, const utility_brain *brain, uint32_t member,
                                      uint32_t action) {
    return &crowd->ready_at.data[(size_t)member * brain->timer_count + brain->plans[action].timer];
}

static inline float *utility_weights(const utility_crowd *crowd, const utility_brain *brain,
                                     uint32_t member) {
    return crowd->weights.count ? &crowd->weights.data[(size_t)member * brain->desc.action_count] : NULL;
}

static inline uint32_t utility_ticks_left(const utility_state *state, const utility_brain *brain,
                                          const utility_agent *agent, uint32_t action) {
    if (brain->plans[action].timer == GSYS_NONE) return 0;
    uint64_t ready_at = *utility_timer(&state->crowds.data[agent->brain], brain, agent->member, action);
    return ready_at > state->now ? (uint32_t)(ready_at - state->now) : 0;
}

// For an action that has a timer.
static inline void utility_cool(const utility_state *state, const utility_brain *brain,
                                const utility_agent *agent, uint32_t action, uint32_t ticks) {
    uint64_t ready_at = state->now + GSYS_MIN(ticks, UINT64_MAX - state->now);
    *utility_timer(&state->crowds.data[agent->brain], brain, agent->member, action) = ready_at;
}

static inline void utility_start_cooldown(const utility_state *state, const utility_brain *brain,
                                          const utility_agent *agent, uint32_t action) {
    utility_cool(state, brain, agent, action, brain->desc.actions[action].cooldown);
}

static inline bool utility_is_lasting(const utility_brain *brain, uint32_t action) {
    return action != GSYS_NONE && (brain->desc.actions[action].flags & GSYS_UTILITY_LASTING);
}

// Uses reserved room.
static inline void utility_report_loss(utility_state *state, uint32_t slot) {
    gsys_utility_event event = {GSYS_UTILITY_EVENT_ACTION_LOST, 0, gsys_slots_handle(&state->slots, slot),
                                state->agents.data[slot].id};
    gsys_array_push(&state->pending, event);
}

// Uses reserved room.
static inline void utility_report_dropped(utility_state *state, gsys_utility_agent agent, uint64_t id) {
    gsys_array_push(&state->pending, (gsys_utility_event){GSYS_UTILITY_EVENT_AGENT_LOST, 0, agent, id});
}

// ---- instance.c ----

// Adds an agent in reserved room, and returns its slot.
uint32_t gsys_utility_seat(gsys_utility *utility, uint32_t brain, uint64_t id);

// ---- crowd.c ----

void gsys_utility_crowd_visit(gsys_visitor *visitor, void *crowd);

// Makes room for `total` members, with weights if `weighted` or if the crowd has them.
gsys_result gsys_utility_crowd_reserve(gsys_env *env, utility_crowd *crowd, const utility_brain *brain,
                                       uint64_t total, bool weighted);

// Adds a member in reserved room, with timers of 0 and weights of 1, and returns it.
uint32_t gsys_utility_crowd_join(utility_crowd *crowd, const utility_brain *brain, uint32_t slot);

gsys_result gsys_utility_crowd_set_weight(gsys_env *env, utility_crowd *crowd, const utility_brain *brain,
                                          uint32_t member, uint32_t action, float weight);

void gsys_utility_crowd_leave(utility_state *state, const utility_brain *brain, const utility_agent *agent);

// Fits a brain's agents to the brain that is about to replace it, or changes nothing.
gsys_result gsys_utility_crowd_refit(gsys_utility *utility, uint32_t number, const utility_brain *brain);

// Moves an agent to another brain, or changes nothing.
gsys_result gsys_utility_crowd_move(gsys_utility *utility, uint32_t slot, uint32_t number);

// Sets an agent's action, which may be GSYS_NONE. Its target stays if the action has targets.
void gsys_utility_set_action(utility_agent *agent, const utility_brain *brain, uint32_t action);

// ---- store.c ----

void gsys_utility_write(const gsys_instance *instance, gsys_writer *writer);
gsys_result gsys_utility_prepare(gsys_instance *instance, void *staged, gsys_reader *reader);

// ---- define.c ----

// Compiles a descriptor that has no fault, and adds or reloads the brain; or with GSYS_UTILITY_CHECK_ONLY
// tells whether it would fit the limits. It needs the default float mode.
gsys_result gsys_utility_install(gsys_utility *utility, const gsys_utility_brain_desc *desc, uint32_t flags,
                                 uint32_t *number, gsys_error *error);

#endif
