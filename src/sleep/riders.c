// Keeping riders behind their leaders: in what an observer sees, and in the order of events.
//
// A scan judges each pair alone. A rider and its leader mostly flip together, and its flips are then right as
// they are. Where they would leave a rider seen without its leader, the list is scanned again.
#include "view.h"

// A rider leaves before its leader. So does one that rode at the last update, since the host may only know
// of that ride: unless it has riders of its own now, who go first.
uint32_t gsys_sleep_leaving_pass(const sleep_state *state, uint32_t slot) {
    const sleep_entity *entity = &state->entities.data[slot];
    bool rode = sleep_set_has(&state->alighted, slot);
    if (!rode) return entity->rides ? 1 : 3;
    return sleep_leads(state, entity) && state->links.data[entity->link].riders ? 2 : 0;
}

// The entity of a pair, if it is in a group and rides or has riders. The leash tells that without a cache
// miss.
static const sleep_entity *rider_or_leader(const sleep_state *state, sleep_pair pair) {
    if (state->leashes.data[sleep_pair_hot(pair)] > 0) return NULL;
    const sleep_entity *entity = &state->entities.data[sleep_pair_slot(pair)];
    return entity->link == SLEEP_NO_LINK ? NULL : entity;
}

static bool is_in_sight(const sleep_state *state, const sleep_view *eye, const sleep_observer *observer,
                        uint32_t slot) {
    uint32_t hot = state->entities.data[slot].hot;
    const sleep_pair *pair = hot == GSYS_NONE ? NULL : sleep_find_pair(observer, slot, hot);
    return pair && sleep_sight_of(eye, state->spots.data, *pair);
}

static bool is_rider_without_leader(const sleep_state *state, const sleep_view *eye,
                                    const sleep_observer *observer, sleep_pair pair) {
    const sleep_entity *entity = rider_or_leader(state, pair);
    return entity && entity->rides && !is_in_sight(state, eye, observer, sleep_leader_of(state, entity));
}

static bool has_rider_in_sight(const sleep_state *state, const sleep_view *eye,
                               const sleep_observer *observer, sleep_pair pair) {
    const sleep_entity *entity = rider_or_leader(state, pair);
    uint32_t first = entity && sleep_leads(state, entity) ? entity->link : SLEEP_NO_LINK;
    for (uint32_t link = first; link != SLEEP_NO_LINK; link = sleep_next_link(state, link, first)) {
        uint32_t slot = state->links.data[link].slot;
        if (state->entities.data[slot].rides && is_in_sight(state, eye, observer, slot)) return true;
    }
    return false;
}

static bool leaves_rider_alone(const sleep_state *state, const sleep_view *eye,
                               const sleep_observer *observer, const sleep_flip *flips, uint32_t count) {
    const sleep_pair *pairs = observer->pairs.data;
    for (uint32_t i = 0; i < count; i++) {
        sleep_pair pair = pairs[flips[i] >> 5];
        if (flips[i] & SLEEP_SIGHT_BITS ? is_rider_without_leader(state, eye, observer, pair)
                                        : has_rider_in_sight(state, eye, observer, pair))
            return true;
    }
    for (uint32_t i = 0; state->at.boarded && i < observer->pairs.count; i++) {
        if (sleep_pair_sight(pairs[i]) && is_rider_without_leader(state, eye, observer, pairs[i]))
            return true;
    }
    return false;
}

uint32_t gsys_sleep_hide_riders(const sleep_state *state, sleep_observer *observer, sleep_flip *flips,
                                uint32_t count) {
    if (count == 0 && !state->at.boarded) return 0;
    sleep_view eye = sleep_view_of(&state->settings, &observer->eye);
    if (!leaves_rider_alone(state, &eye, observer, flips, count)) return count;
    count = 0;
    for (uint32_t i = 0; i < observer->pairs.count; i++) {
        sleep_pair pair = observer->pairs.data[i];
        uint32_t sight = sleep_sight_of(&eye, state->spots.data, pair);
        if (sight && is_rider_without_leader(state, &eye, observer, pair)) sight = 0;
        if (sight != sleep_pair_sight(pair)) flips[count++] = i << 5 | sight;
    }
    sleep_void_fringe(&observer->eye); // which knows nothing of riders
    return count;
}
