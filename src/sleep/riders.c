// Making sure that an observer sees a rider only while it sees the rider's leader.
//
// The scan tests each pair alone. A rider and its leader usually change visibility together, and the scan's
// result is then right as it is. If it would leave a rider seen without its leader, the list is scanned again
// here, with a slower test that includes the leader.
#include "visibility.h"

typedef struct rider_check {
    const sleep_state *state;
    const sleep_observer *observer;
    sleep_view view;
} rider_check;

// The entity of a pair if it is a rider or has riders, else NULL. The sign of the slack rules out most
// entities without a cache miss.
static const sleep_entity *rider_or_carrier(const sleep_state *state, sleep_pair pair) {
    if (sleep_bounds_of(state, sleep_pair_hot(pair))->slack > 0) return NULL;
    const sleep_entity *entity = &state->entities.data[sleep_pair_slot(pair)];
    return sleep_is_in_group(entity) ? entity : NULL;
}

// Whether the observer sees an entity by distance and layers alone.
static bool passes_visibility_test(const rider_check *check, uint32_t slot) {
    const sleep_pair *pair = sleep_find_pair(check->observer, slot, check->state->entities.data[slot].hot);
    return pair && sleep_test_visibility(&check->view, *pair);
}

static bool is_rider_of_unseen_leader(const rider_check *check, sleep_pair pair) {
    const sleep_entity *entity = rider_or_carrier(check->state, pair);
    if (!entity || !entity->is_rider) return false;
    return !passes_visibility_test(check, sleep_leader_slot(check->state, entity));
}

static bool is_leader_of_seen_rider(const rider_check *check, sleep_pair pair) {
    const sleep_state *state = check->state;
    const sleep_entity *entity = rider_or_carrier(state, pair);
    if (!entity || !sleep_is_leader(state, entity)) return false;
    SLEEP_FOR_EACH_MEMBER(member, state, entity->member) {
        uint32_t slot = state->members.data[member].slot;
        if (state->entities.data[slot].is_rider && passes_visibility_test(check, slot)) return true;
    }
    return false;
}

static bool would_see_rider_alone(const rider_check *check, const sleep_change *changes, uint32_t count) {
    const gsys_u64s *pairs = &check->observer->pairs;
    for (uint32_t i = 0; i < count; i++) {
        sleep_pair pair = pairs->data[sleep_change_pair_index(changes[i])];
        bool will_be_seen = sleep_change_visibility(changes[i]) != 0;
        if (will_be_seen && is_rider_of_unseen_leader(check, pair)) return true;
        if (!will_be_seen && is_leader_of_seen_rider(check, pair)) return true;
    }
    // An entity that was seen already may have started to ride an unseen leader, which gives no change.
    if (!check->state->scalars.has_new_riders) return false;
    for (uint32_t i = 0; i < pairs->count; i++) {
        sleep_pair pair = pairs->data[i];
        if (sleep_pair_visibility(pair) && is_rider_of_unseen_leader(check, pair)) return true;
    }
    return false;
}

uint32_t gsys_sleep_hide_riders(const sleep_state *state, const sleep_observer *observer,
                                sleep_change *changes, uint32_t count) {
    GSYS_ASSERT(observer->sorted_count == observer->pairs.count);
    if (count == 0 && !state->scalars.has_new_riders) return 0;
    rider_check check = {.state = state, .observer = observer};
    sleep_fill_view(&check.view, state, observer);
    if (!would_see_rider_alone(&check, changes, count)) return count;
    count = 0;
    for (uint32_t i = 0; i < observer->pairs.count; i++) {
        sleep_pair pair = observer->pairs.data[i];
        uint32_t visibility = sleep_test_visibility(&check.view, pair);
        if (visibility && is_rider_of_unseen_leader(&check, pair)) visibility = 0;
        if (visibility != sleep_pair_visibility(pair)) changes[count++] = sleep_change_of(i, visibility);
    }
    return count;
}
