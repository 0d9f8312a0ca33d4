// The tags whose names have a dot, in order of name, so that a family finds its own without seeing the rest.
//
// They form a list, and a treap over it (Seidel and Aragon, "Randomized Search Trees", 1996) whose priorities
// are the names' hashes. A reference is a tag's slot plus 1, and 0 is none.
#include "state.h"

static index_tag *tag_at(const index_state *state, uint32_t reference) {
    return &state->tags.data[reference - 1];
}

static uint64_t priority(const index_state *state, uint32_t reference) {
    return state->tag_names.entries.data[reference - 1].hash;
}

// Which side of a tag a name belongs on: 1 if it comes later.
static uint32_t side(const index_state *state, uint32_t reference, const char *name) {
    return strcmp(name, index_name_of(state, tag_at(state, reference))) > 0;
}

uint32_t *gsys_index_dotted_from(index_state *state, const char *name) {
    uint32_t *link = &state->first_dotted;
    for (uint32_t at = state->dotted_root; at;) {
        uint32_t later = side(state, at, name);
        if (later) link = &tag_at(state, at)->next_dotted;
        at = tag_at(state, at)->below[later];
    }
    return link;
}

// The place in the treap that a tag has, or should take.
static uint32_t *place_of(index_state *state, uint32_t own, const char *name) {
    uint32_t *at = &state->dotted_root;
    while (*at && priority(state, *at) > priority(state, own)) {
        at = &tag_at(state, *at)->below[side(state, *at, name)];
    }
    return at;
}

void gsys_index_add_dotted(index_state *state, index_tag *tag) {
    const char *name = index_name_of(state, tag);
    if (!strchr(name, '.')) return;
    uint32_t own = tag->members.owner + 1, *link = gsys_index_dotted_from(state, name);
    tag->next_dotted = *link;
    *link = own;

    // What was in its place is split, into the names before its own and those after.
    uint32_t *place = place_of(state, own, name), *ends[2] = {&tag->below[1], &tag->below[0]};
    for (uint32_t rest = *place; rest;) {
        uint32_t later = side(state, rest, name);
        *ends[later] = rest;
        ends[later] = &tag_at(state, rest)->below[later];
        rest = *ends[later];
    }
    *ends[0] = *ends[1] = 0;
    *place = own;
}

void gsys_index_drop_dotted(index_state *state, const index_tag *tag) {
    const char *name = index_name_of(state, tag);
    if (!strchr(name, '.')) return;
    *gsys_index_dotted_from(state, name) = tag->next_dotted;

    // Its two sides are merged in its place.
    uint32_t *place = place_of(state, tag->members.owner + 1, name);
    uint32_t sides[2] = {tag->below[0], tag->below[1]};
    while (sides[0] && sides[1]) {
        uint32_t top = priority(state, sides[1]) > priority(state, sides[0]);
        *place = sides[top];
        place = &tag_at(state, sides[top])->below[!top];
        sides[top] = *place;
    }
    *place = sides[0] | sides[1];
}
