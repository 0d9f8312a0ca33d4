// Joining and leaving groups. A group is a circular list of sleep_member, whose order alters no result.
#include "internal.h"

// Makes an entity the only member of a new list, and returns its index in `members`.
static uint32_t new_member(sleep_state *state, uint32_t slot) {
    GSYS_ASSERT(!sleep_is_in_group(&state->entities.data[slot]));
    uint32_t member = state->scalars.free_member;
    if (member == SLEEP_NO_MEMBER) {
        GSYS_ASSERT(state->members.count < state->members.capacity);
        member = state->members.count++;
    } else {
        state->scalars.free_member = state->members.data[member].next;
    }
    state->members.data[member] =
        (sleep_member){.slot = slot, .leader = member, .next = member, .previous = member};
    state->entities.data[slot].member = member & SLEEP_NO_MEMBER;
    return member;
}

static void free_member(sleep_state *state, uint32_t member) {
    sleep_member *members = state->members.data, *freed = &members[member];
    sleep_entity *entity = &state->entities.data[freed->slot];
    members[freed->previous].next = freed->next;
    members[freed->next].previous = freed->previous;
    members[freed->leader].rider_count -= entity->is_rider;
    freed->next = state->scalars.free_member;
    state->scalars.free_member = member;

    if (entity->is_rider) {
        sleep_set_add(&state->dismounted, freed->slot);
        // An observer that does not see the former leader may see this entity from now on.
        if (entity->hot != GSYS_NONE) sleep_mark_region_dirty(state, entity->hot);
    }
    entity->member = SLEEP_NO_MEMBER;
    entity->is_rider = false;
    gsys_sleep_update_slack_sign(state, entity);
    sleep_set_add(&state->unresolved, freed->slot);
}

void gsys_sleep_join_group(sleep_state *state, uint32_t slot, uint32_t leader_slot, bool is_rider) {
    sleep_entity *entity = &state->entities.data[slot], *leader_entity = &state->entities.data[leader_slot];
    GSYS_ASSERT(slot != leader_slot && !sleep_is_led(state, leader_entity));
    if (!sleep_is_in_group(leader_entity)) new_member(state, leader_slot);
    uint32_t leader = leader_entity->member, member = new_member(state, slot);
    sleep_member *members = state->members.data;
    members[member].leader = members[member].next = leader;
    members[member].previous = members[leader].previous;
    members[members[leader].previous].next = member;
    members[leader].previous = member;
    members[leader].rider_count += is_rider;

    entity->is_rider = is_rider;
    state->scalars.has_new_riders |= is_rider;
    if (is_rider && entity->hot != GSYS_NONE) sleep_mark_region_dirty(state, entity->hot);
    gsys_sleep_update_slack_sign(state, entity);
    gsys_sleep_update_slack_sign(state, leader_entity);
    sleep_set_add(&state->unresolved, slot);
    sleep_set_add(&state->unresolved, leader_slot);
}

void gsys_sleep_leave_group(sleep_state *state, uint32_t slot) {
    uint32_t member = state->entities.data[slot].member;
    if (member == SLEEP_NO_MEMBER) return;
    const sleep_member *members = state->members.data;
    uint32_t leader = members[member].leader;
    if (member == leader) {
        while (members[leader].next != leader) free_member(state, members[leader].next);
    } else {
        free_member(state, member);
    }
    gsys_sleep_update_slack_sign(state, sleep_member_entity(state, leader));
    sleep_set_add(&state->unresolved, members[leader].slot);
    bool is_leader_alone = members[leader].next == leader;
    if (is_leader_alone) free_member(state, leader);
}

gsys_result gsys_sleep_set_leader(gsys_sleep *sleep, gsys_sleeper entity, gsys_sleeper leader,
                                  uint32_t flags) {
    uint32_t slot, leader_slot;
    GSYS_TRY(sleep_find_entity(sleep, entity, &slot));
    if (flags & ~(uint32_t)GSYS_SLEEP_RIDE || leader == entity) return GSYS_ERR_ARGUMENT;
    gsys_env *env = &sleep->base.env;
    sleep_state *state = &sleep->state;
    if (!leader) {
        gsys_sleep_leave_group(state, slot);
        return GSYS_OK;
    }
    GSYS_TRY(sleep_find_entity(sleep, leader, &leader_slot));
    const sleep_entity *leader_entity = &state->entities.data[leader_slot];
    bool would_nest =
        sleep_is_led(state, leader_entity) || sleep_is_leader(state, &state->entities.data[slot]);
    if (would_nest) return GSYS_ERR_STATE;
    GSYS_TRY(gsys_array_reserve_extra(env, &state->members, 2));

    bool is_rider = flags & GSYS_SLEEP_RIDE;
    gsys_sleep_leave_group(state, slot);
    gsys_sleep_join_group(state, slot, leader_slot, is_rider);
    if (is_rider) gsys_sleep_set_position(env, state, slot, sleep_entity_position(state, leader_entity).at);
    return GSYS_OK;
}
