// Joining and leaving groups. A group is a ring of at least two links; the order in the ring alters no
// result.
#include "state.h"

static uint32_t new_link(sleep_state *state, uint32_t slot) {
    uint32_t link = state->at.free_link;
    if (link == SLEEP_NO_LINK) {
        link = state->links.count++;
    } else {
        state->at.free_link = state->links.data[link].next;
    }
    state->links.data[link] = (sleep_link){.slot = slot, .leader = link, .next = link, .previous = link};
    state->entities.data[slot].link = link & SLEEP_NO_LINK;
    return link;
}

static void free_link(sleep_state *state, uint32_t link) {
    sleep_link *links = state->links.data, *own = &links[link];
    sleep_entity *entity = &state->entities.data[own->slot];
    links[own->previous].next = own->next;
    links[own->next].previous = own->previous;
    links[own->leader].riders -= entity->rides;
    own->next = state->at.free_link;
    state->at.free_link = link;

    if (entity->rides) {
        sleep_set_add(&state->alighted, own->slot);
        if (entity->hot != GSYS_NONE) sleep_stir_spot(state, entity->hot); // its leader may have hidden it
    }
    entity->link = SLEEP_NO_LINK;
    entity->rides = false;
    gsys_sleep_note_role(state, entity);
    sleep_set_add(&state->touched, own->slot);
}

void gsys_sleep_join(sleep_state *state, uint32_t slot, uint32_t leader, bool rides) {
    sleep_entity *entities = state->entities.data;
    uint32_t first = entities[leader].link == SLEEP_NO_LINK ? new_link(state, leader) : entities[leader].link;
    uint32_t link = new_link(state, slot);
    sleep_link *links = state->links.data;
    links[link].leader = links[link].next = first;
    links[link].previous = links[first].previous;
    links[links[first].previous].next = link;
    links[first].previous = link;
    links[first].riders += rides;

    entities[slot].rides = rides;
    state->at.boarded |= rides;
    if (rides && entities[slot].hot != GSYS_NONE) sleep_stir_spot(state, entities[slot].hot);
    gsys_sleep_note_role(state, &entities[slot]);
    gsys_sleep_note_role(state, &entities[leader]);
    sleep_set_add(&state->touched, slot);
    sleep_set_add(&state->touched, leader);
}

void gsys_sleep_part(sleep_state *state, uint32_t slot) {
    uint32_t link = state->entities.data[slot].link;
    if (link == SLEEP_NO_LINK) return;
    uint32_t first = state->links.data[link].leader;
    const sleep_link *leader = &state->links.data[first];
    if (link != first) free_link(state, link);
    while (link == first && leader->next != first) free_link(state, leader->next);

    gsys_sleep_note_role(state, &state->entities.data[leader->slot]);
    sleep_set_add(&state->touched, leader->slot);
    if (leader->next == first) free_link(state, first);
}

gsys_result gsys_sleep_set_leader(gsys_sleep *sleep, gsys_sleeper entity, gsys_sleeper leader,
                                  uint32_t flags) {
    uint32_t slot, leader_slot;
    GSYS_TRY(sleep_find(sleep, entity, &slot));
    if (flags & ~(uint32_t)GSYS_SLEEP_RIDE || leader == entity) return GSYS_ERR_ARGUMENT;
    sleep_state *state = &sleep->state;
    if (!leader) {
        gsys_sleep_part(state, slot);
        return GSYS_OK;
    }
    GSYS_TRY(sleep_find(sleep, leader, &leader_slot));
    const sleep_entity *head = &state->entities.data[leader_slot];
    bool led = head->link != SLEEP_NO_LINK && !sleep_leads(state, head);
    if (led || sleep_leads(state, &state->entities.data[slot])) return GSYS_ERR_STATE;
    GSYS_TRY(gsys_array_reserve_extra(&sleep->base.env, &state->links, 2));

    gsys_sleep_part(state, slot);
    gsys_sleep_join(state, slot, leader_slot, flags & GSYS_SLEEP_RIDE);
    if (flags & GSYS_SLEEP_RIDE) gsys_sleep_place(&sleep->base.env, state, slot, sleep_position(state, head));
    return GSYS_OK;
}
