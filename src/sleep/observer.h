// An observer, and its list of pairs. state.h gives the invariant of the lists.
#ifndef GSYS_SLEEP_OBSERVER_H
#define GSYS_SLEEP_OBSERVER_H

#include "forest.h"

#include <gsys/sleep.h>

// slot << 32 | hot << 5 | sight, where sight is 0 for unseen, or else band << 2 | 2. These places suit the
// scan.
typedef uint64_t sleep_pair;

#define SLEEP_SIGHT_BITS 31u
#define SLEEP_MAX_HOT (1u << 27)
#define SLEEP_OBSERVER_FLAGS (GSYS_SLEEP_OWN_EVENTS | GSYS_SLEEP_WATCH_ONLY)

static inline sleep_pair sleep_pair_of(uint32_t slot, uint32_t hot, uint32_t sight) {
    return (uint64_t)slot << 32 | hot << 5 | sight;
}

static inline uint32_t sleep_pair_slot(sleep_pair pair) {
    return (uint32_t)(pair >> 32);
}

static inline uint32_t sleep_pair_hot(sleep_pair pair) {
    return (uint32_t)pair >> 5;
}

static inline uint32_t sleep_pair_sight(sleep_pair pair) {
    return (uint32_t)pair & SLEEP_SIGHT_BITS;
}

static inline uint32_t sleep_sight_in(uint32_t band) {
    return band << 2 | 2;
}

static inline uint32_t sleep_sight_band(uint32_t sight) {
    return sight >> 2;
}

typedef struct sleep_eye {
    sleep_ball ball;    // at its anchor. It is not filed while its list needs a sweep.
    double position[3]; // unless it follows
    double at[3];       // where the latest update found it
    double from[3];     // where it was before that
    uint64_t id;
    gsys_sleeper follow;
    float scale, radius;
    uint32_t layers, flags;
    double calm; // its fringe holds until it and any one entity have gone this far between them
    float drift; // how far they may have gone since the update before
    float margin;
    float step, last_step; // its two latest moves
    uint32_t sorted;       // pairs after these are new, and unseen
    uint32_t seen;
    uint8_t restless; // scans to wait before it finds its fringe again
    bool removed;     // like an entity
    bool stirred;     // its list needs a scan
} sleep_eye;

typedef struct sleep_observer {
    sleep_eye eye;
    gsys_u64s pairs;
    gsys_u64s fringe; // the pairs that may soon flip, each with its place in `pairs` for a slot; see scan.c
} sleep_observer;

// Searches the sorted part of a list, which is not empty.
static inline const sleep_pair *sleep_find_pair(const sleep_observer *observer, uint32_t slot, uint32_t hot) {
    sleep_pair highest = sleep_pair_of(slot, hot, SLEEP_SIGHT_BITS);
    const sleep_pair *at = observer->pairs.data;
    for (uint32_t count = observer->eye.sorted; count > 1; count -= count / 2) {
        at += at[count / 2] <= highest ? count / 2 : 0;
    }
    return (*at | SLEEP_SIGHT_BITS) == highest ? at : NULL;
}

// Where a hot entity was when it changed. While these are few, only the lists near them are scanned.
typedef struct sleep_stir {
    double at[3];
    double range, leash;
} sleep_stir;

enum {
    SLEEP_MAX_STIRS = 256
};

#endif
