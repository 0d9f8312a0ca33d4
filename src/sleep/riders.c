// Keeping riders behind their leaders: in what an observer sees, and in the order of events.
//
// A scan judges each pair alone. Where its flips concern a rider or a leader with riders, scan.c goes over
// the list again, and hides each rider whose leader is not seen.
#include "state.h"

// A rider leaves before its leader. So does one that rode at the last update, since the host may only know
// of that ride: unless it has riders of its own now, who go first.
uint32_t gsys_sleep_leaving_pass(const sleep_state *state, uint32_t slot) {
    const sleep_entity *entity = &state->entities.data[slot];
    bool rode = sleep_set_has(&state->alighted, slot);
    if (!rode) return entity->rides ? 1 : 3;
    return sleep_leads(state, entity) && state->links.data[entity->link].riders ? 2 : 0;
}

// A negative leash marks riders, their leaders and the removed, without a look at the entity.
static bool has_a_role(const sleep_state *state, sleep_pair pair) {
    return state->leashes.data[sleep_pair_hot(pair)] < 0 &&
           state->entities.data[sleep_pair_slot(pair)].link != SLEEP_NO_LINK;
}

bool gsys_sleep_flips_concern_riders(const sleep_state *state, const sleep_observer *observer,
                                     const sleep_flip *flips, uint32_t count) {
    const sleep_pair *pairs = observer->pairs.data;
    for (uint32_t i = 0; i < count; i++) {
        if (has_a_role(state, pairs[flips[i] >> 5])) return true;
    }
    for (uint32_t i = 0; state->at.boarded && i < observer->pairs.count; i++) {
        if (sleep_pair_sight(pairs[i]) && has_a_role(state, pairs[i])) return true;
    }
    return false;
}

const sleep_pair *gsys_sleep_leader_pair(const sleep_state *state, const sleep_observer *observer,
                                         const sleep_entity *rider) {
    uint32_t slot = sleep_leader_of(state, rider), hot = state->entities.data[slot].hot;
    if (hot == GSYS_NONE) return NULL;
    return sleep_find_pair(observer, slot, hot);
}
