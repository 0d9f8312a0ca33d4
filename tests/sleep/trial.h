// The state of one seeded run against the model, and the random changes that drive it.
//
// A twin runs beside the primary instance, and differs in everything that must not affect a result: it takes
// the portable path, has workers, runs in a hostile floating-point mode, and often loses its caches in a
// load. Both are validated after every change.
#ifndef TESTS_SLEEP_TRIAL_H
#define TESTS_SLEEP_TRIAL_H

#include "model.h"

#include "support/support.h"

typedef struct scenario {
    gsys_sleep_desc desc;
    uint32_t entities, observers, ticks;
    double origin, side;
    bool is_calm;                // few changes a tick, and observers that mostly stand still
    bool has_small_steps;        // little else changes, so that margins and loose bounds last long
    bool has_whole_numbers;      // so that distances tie, and fall exactly on the edges of ranges
    bool has_mixed_ranges;       // ranges that differ 10,000-fold
    bool has_one_range;          // except for a few entities, for a short time
    bool has_busy_spells;        // in which all entities move, mostly in the order of their slots
    bool has_many_riders;        // which often change leaders
    bool has_failed_allocations; // at random
} scenario;

typedef struct trial_state {
    scenario rules;
    gsys_random random;
    test_host host, twin_host;
    gsys_sleep *primary, *twin;
    model world, saved_world;
    model_events events;
    uint32_t tick;
    uint32_t event_counts[5]; // by kind
} trial_state;

extern trial_state trial;

// Makes a call on both instances. Inside `call`, the instance is named `sleep`.
#define ON_BOTH(call, expected)                                                                              \
    do {                                                                                                     \
        gsys_sleep *sleep = trial.primary;                                                                   \
        gsys_result result = (call);                                                                         \
        if (result == GSYS_ERR_MEMORY && trial.rules.has_failed_allocations) result = (call);                \
        assert_result(result, expected);                                                                     \
        sleep = trial.twin;                                                                                  \
        set_hostile_float_mode(true);                                                                        \
        result = (call);                                                                                     \
        require(float_mode_is_hostile());                                                                    \
        set_hostile_float_mode(false);                                                                       \
        assert_result(result, expected);                                                                     \
    } while (0)
#define BOTH(call) ON_BOTH(call, GSYS_OK)

void validate_both(void);

uint32_t random_below(uint32_t bound);
double random_between(double low, double high);
void pick_position(double position[3]);

// The entity in a random slot, or NULL if that slot is free or its entity is removed.
model_entity *pick_entity(void);

// These change both instances and the model. The first two do nothing if every slot is taken.
void add_entity(void);
void add_observer(void);
void make_random_changes(void);

#endif
